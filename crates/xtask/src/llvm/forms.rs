//! Instances of an opcode that between them use each of its encodings, kinds of operand, modifiers and flags.
//! Each is in the shape that the decoder gives.

use wavesmith::isa::{
    Chip, Delay, Dependency, Dpp, Family, Features, Fields, Flags, Generation, Inst, MemoryFlags, Modifiers, Op,
    Operand, Sdwa, Type, Waits, Wave, message,
};

pub fn forms(chip: &Chip, wave: Wave, op: Op) -> Vec<Inst> {
    let mut forms = Forms { chip, wave, op, all: Vec::new() };
    match op.family() {
        Family::Sop1 | Family::Sop2 | Family::Sopc => forms.scalar(),
        Family::Sopk | Family::Sopp => forms.immediate(),
        Family::Smem => forms.scalar_memory(),
        Family::Vinterp => forms.interpolation(),
        _ if op.row().name.contains("interp") || op.family() == Family::Ldsdir => forms.attribute(),
        _ if op.has(Flags::MATRICES) => forms.matrices(),
        family if family.is_valu() => forms.vector(),
        Family::Ds => forms.lds(),
        Family::Mubuf | Family::Mtbuf => forms.buffer(),
        Family::Mimg => forms.image(),
        Family::Exp => forms.export(),
        _ => forms.flat(),
    }
    forms.all.retain(|inst| suits(chip, inst));
    forms.all
}

/// Whether the chip has the kinds of operand and the flags that `inst` uses.
fn suits(chip: &Chip, inst: &Inst) -> bool {
    let (generation, modifiers) = (chip.generation, inst.modifiers());
    if !generation.is_gcn() {
        return true;
    }
    let is_valu = inst.op.family().is_valu();
    let lacks_literal = inst.has_literal() && inst.is_long(generation);
    let lacks_halves = modifiers.opsel != 0 && (generation < Generation::Gfx9 || inst.op.has_short_form(generation));
    let cannot_clamp = modifiers.clamp && generation < Generation::Gfx8 && inst.op.row().dst[1] != Type::None;
    let is_busy = is_valu && !inst.op.has(Flags::CROSSES_LANES) && inst.constant_bus_reads() > 1;
    let is_early_sdwa = generation == Generation::Gfx8 && matches!(inst.fields, Fields::Sdwa(..));
    let is_vcc = |operand: Operand| operand.code() == Operand::VCC.code();
    let has_scalar = inst.src().iter().chain(&inst.dst).any(|&at| at.is_scalar_register() && !is_vcc(at));
    !(inst.src().contains(&Operand::NULL)
        || inst.memory_flags().contains(MemoryFlags::DLC)
        || lacks_literal
        || lacks_halves
        || cannot_clamp
        || is_busy
        || is_early_sdwa && has_scalar)
}

const LITERAL: u32 = 0x1234;

fn vgprs(first: u8, dwords: u8) -> Operand {
    if dwords == 0 { Operand::NONE } else { Operand::vgpr(first, dwords) }
}

fn sgprs(first: u8, dwords: u8) -> Operand {
    if dwords == 0 { Operand::NONE } else { Operand::sgpr(first, dwords) }
}

fn replaced(mut inst: Inst, index: usize, operand: Operand) -> Inst {
    inst.src_mut()[index] = operand;
    inst.literal = if inst.has_literal() { LITERAL } else { 0 };
    inst
}

fn modified(mut inst: Inst, change: impl FnOnce(&mut Modifiers)) -> Inst {
    let mut modifiers = inst.modifiers();
    change(&mut modifiers);
    inst.set_modifiers(modifiers);
    inst
}

struct Forms<'a> {
    chip: &'a Chip,
    wave: Wave,
    op: Op,
    all: Vec<Inst>,
}

impl Forms<'_> {
    fn is(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.op.row().name.contains(word))
    }

    fn cache_flags(&self) -> [MemoryFlags; 4] {
        use MemoryFlags as F;
        match self.chip.has(Features::CACHE_SCOPES) {
            true => [F::SCOPE_SE, F::GLC | F::SCOPE_DEV, F::SLC | F::SCOPE_SE | F::SCOPE_DEV, F::DLC],
            false => [F::empty(), F::GLC, F::SLC, F::DLC],
        }
    }

    fn sources(&self) -> impl Iterator<Item = (usize, Type)> + use<> {
        let row = self.op.row();
        row.src.into_iter().enumerate().take(row.src_count())
    }

    /// The instruction with a register range of its own in each place. Lane masks are always SGPRs.
    fn with_registers(&self, file: fn(u8, u8) -> Operand) -> Inst {
        let range = |first, ty: Type| if ty == Type::Mask { sgprs } else { file }(first, ty.dwords(self.wave));
        let sources: Vec<Operand> = self.sources().map(|(index, ty)| range(8 + 4 * index as u8, ty)).collect();
        let [result, carry] = self.op.row().results_on(self.chip.generation);
        let result = if self.op.has(Flags::SCALAR_RESULT) { sgprs(4, 1) } else { range(4, result) };
        Inst::new(self.op, &[result, range(2, carry)], &sources)
    }

    /// Adds `inst` with each kind of scalar in one place.
    fn scalars_at(&mut self, inst: Inst, index: usize, takes_literal: bool) {
        let ty = self.op.row().src[index];
        let dwords = ty.dwords(self.wave);
        let special = if dwords == 1 { Operand::M0 } else { Operand::EXEC.sized(2) };
        let float = Operand::new(247, 1);
        let mut operands = vec![sgprs(100, dwords), special, Operand::NULL];
        operands.extend(Operand::int(-16));
        // LLVM spells float constants as bits in 16-bit integer operands, and has none for `v_pk_fmac_f16`.
        let takes_float = !matches!(ty, Type::B16 | Type::V2B16) && !self.is(&["align", "pk_fmac"]);
        let takes_float = takes_float && !(ty == Type::F16 && self.op.family() == Family::Sopc);
        // Before gfx8 it has no 16-bit inline constants at all.
        if ty.is_half() && self.chip.generation < Generation::Gfx8 {
            return self.all.push(replaced(inst, index, special));
        }
        operands.extend(takes_float.then_some(float));
        operands.extend(takes_literal.then_some(Operand::LITERAL));
        self.all.extend(operands.into_iter().map(|operand| replaced(inst, index, operand)));
    }

    fn scalar(&mut self) {
        let inst = self.with_registers(sgprs);
        match self.op.fixed_literal() {
            Some(index) => return self.all.push(replaced(inst, index, Operand::LITERAL)),
            None if self.op == Op::s_barrier_signal => {
                return self.all.extend(Operand::int(-1).map(|all| replaced(inst, 0, all)));
            }
            None if self.op == Op::s_set_gpr_idx_on => return self.all.push(inst.with(Fields::Imm(9))),
            None => self.all.push(if self.is(&["sendmsg"]) { inst.with(Fields::Imm(0xff)) } else { inst }),
        }
        if !self.is(&["movrels", "setpc", "rfe"]) {
            self.sources().for_each(|(index, _)| self.scalars_at(inst, index, true));
        }
    }

    fn immediate(&mut self) {
        let inst = match self.with_registers(sgprs) {
            inst if self.op == Op::s_setreg_imm32_b32 => replaced(inst, 0, Operand::LITERAL),
            inst if self.is(&["s_waitcnt_"]) && self.op.family() == Family::Sopk => replaced(inst, 0, Operand::NULL),
            inst => inst,
        };
        let waits = [Waits::NONE, Waits { vm: 37, ..Waits::NONE }, Waits { vm: 1, exp: 2, lgkm: 35 }];
        let immediates = match self.op {
            _ if self.op.has(Flags::NO_IMMEDIATE) => vec![0],
            _ if self.op.has(Flags::BRANCH) => vec![0, 1, 0xfffe],
            _ if self.is(&["etreg"]) => vec![0xf801, 0x1901, 0xf814],
            _ if self.is(&["sendmsg"]) => {
                vec![message::INTERRUPT, message::GS_DONE, message::GS_CUT, message::GS_EMIT, message::GS_ALLOC_REQ]
            }
            Op::s_waitcnt => waits.map(|waits| waits.encode(self.chip)).into(),
            Op::s_waitcnt_depctr => vec![0, 0x0fff, Dependency::NONE, Dependency::NONE & !Dependency::VaSdst.mask()],
            Op::s_delay_alu => vec![Delay::Salu(3).first(), Delay::Trans(3).first() | Delay::Valu(4).second(5)],
            Op::s_barrier_wait => vec![0xffff],
            Op::s_version => vec![3],
            _ if self.op.family() == Family::Sopk => vec![3, 0x8765],
            _ => vec![0, 3],
        };
        self.all.extend(immediates.into_iter().map(|immediate| inst.with(Fields::Imm(immediate))));
    }

    fn vector(&mut self) {
        let mut inst = self.with_registers(vgprs);
        if self.is(&["readlane", "writelane", "lane16", "lanex16"]) {
            let scalars = self.sources().skip(usize::from(self.op != Op::v_writelane_b32));
            // GCN reads one scalar at a time.
            let scalar = |index: usize| sgprs(if self.chip.generation.is_gcn() { 8 } else { 8 + index as u8 }, 1);
            return self.all.push(scalars.fold(inst, |inst, (index, _)| replaced(inst, index, scalar(index))));
        }
        if self.is(&["v_s_"]) {
            return self.all.push(replaced(inst, 0, sgprs(8, 1)));
        }
        if self.op.has_short_form(self.chip.generation) {
            self.short(inst);
            inst.long = true;
        }
        if !self.op.has(Flags::SHORT_ONLY) && !inst.src().is_empty() {
            self.long(inst);
        }
    }

    fn matrices(&mut self) {
        let [left, right, sum] = self.chip.matrix_dwords(self.op, self.wave);
        let inst = Inst::new(self.op, &[vgprs(1, sum)], &[vgprs(10, left), vgprs(131, right), vgprs(240, sum)]);
        let (inst, ty) = (modified(inst, |m| m.opsel_hi = 7), self.op.row().src[2]);
        self.all.extend([inst, replaced(inst, 2, Operand::ZERO), replaced(inst, 2, Operand::new(247, 1))]);
        self.all.extend([1, 2].map(|neg| modified(inst, |m| m.neg = neg)));
        self.all.push(modified(inst, |m| if ty.is_float() { (m.neg, m.abs) = (4, 6) } else { m.clamp = true }));
        if ty.is_half() && !self.chip.has(Features::DENSE_MATRICES) {
            self.all.push(modified(inst, |m| m.opsel = 4));
        }
    }

    fn takes_only_vgprs(&self) -> bool {
        self.is(&["movrels", "swap", "readfirstlane", "permlane"])
    }

    /// The bits of `opsel` that stand for register halves.
    fn halves(&self, inst: &Inst) -> Vec<u8> {
        let sources = self.sources().filter(|&(index, ty)| ty.is_half() && inst.source(index).is_vgpr());
        sources.map(|(index, _)| 1 << index).chain(self.op.row().dst[0].is_half().then_some(8)).collect()
    }

    fn short(&mut self, mut inst: Inst) {
        let vcc = Operand::VCC.sized(self.wave.mask_dwords());
        let row = self.op.row();
        let results = row.results_on(self.chip.generation);
        (0..2).filter(|&index| results[index] == Type::Mask).for_each(|index| inst.dst[index] = vcc);
        inst = match row.src[2] {
            Type::Mask => replaced(inst, 2, vcc),
            _ if let Some(index) = self.op.fixed_literal() => replaced(inst, index, Operand::LITERAL),
            _ => inst,
        };
        self.all.push(inst);
        if !inst.src().is_empty() && !self.takes_only_vgprs() && self.op != Op::v_movreld_b32 {
            self.scalars_at(inst, 0, true);
        }
        if self.chip.has(Features::TRUE16) {
            self.all.extend(self.halves(&inst).into_iter().map(|bit| modified(inst, |m| m.opsel = bit)));
        }
        if self.op.takes_dpp() && self.chip.has(Features::DPP) {
            self.permuted(inst);
            self.sub_dword(inst);
        }
        self.pairs(inst);
    }

    fn permuted(&mut self, inst: Inst) {
        let row = self.op.row();
        if self.chip.generation < Generation::Gfx11 && row.family == Family::Vopc {
            return;
        }
        let is_rdna = self.chip.has(Features::ROW_XOR_DPP);
        let own: &[u16] = if is_rdna { &[0x155, 0x16f] } else { &[0x130, 0x134, 0x138, 0x13c, 0x142, 0x143] };
        let controls = [0x1b, 0x101, 0x11f, 0x123, 0x140, 0x141].into_iter().chain(own.iter().copied());
        for (index, control) in (0..).zip(controls).take(if self.op == Op::v_add_f32 { 12 } else { 2 }) {
            let dpp = Dpp {
                control,
                row_mask: 0xa,
                bank_mask: 3,
                zero_fill: index == 0,
                fetch_inactive: index == 1 && is_rdna,
            };
            let (neg, abs) = if row.src[0].is_float() && index < 2 { (index, 1 - index) } else { (0, 0) };
            self.all.push(inst.with(Fields::Dpp(Modifiers { neg, abs, ..inst.modifiers() }, dpp)));
        }
        for fetch_inactive in [false, true].into_iter().filter(|_| is_rdna) {
            self.all.push(inst.with(Fields::Dpp8 {
                modifiers: inst.modifiers(),
                lanes: [0x77, 0x39, 5],
                fetch_inactive,
            }));
        }
    }

    fn sub_dword(&mut self, inst: Inst) {
        let row = self.op.row();
        if !self.chip.has(Features::SDWA) || self.op.has(Flags::ACCUMULATES) {
            return;
        }
        let (dst_sel, dst_unused) = if row.family == Family::Vopc { (Sdwa::DWORD, 0) } else { (1, Sdwa::PRESERVE) };
        let is_float = row.src[0].is_float();
        let src_sel = [5, if row.src_count() > 1 { 2 } else { 0 }];
        let sdwa =
            Sdwa { dst_sel, dst_unused, src_sel, sign_extend: u8::from(!is_float && self.op != Op::v_cndmask_b32) };
        let modifiers = Modifiers { neg: is_float.into(), abs: is_float.into(), ..Modifiers::default() };
        let mut inst = inst.with(Fields::Sdwa(modifiers, sdwa));
        self.all.extend((0..row.src_count().min(2)).map(|index| replaced(inst, index, sgprs(9, 1))));
        if row.results_on(self.chip.generation)[0] == Type::Mask && self.chip.generation > Generation::Gfx8 {
            inst.dst[0] = sgprs(6, self.wave.mask_dwords());
        }
        self.all.push(inst);
    }

    /// The instruction beside a move, and beside its own like, where dual issue allows.
    fn pairs(&mut self, inst: Inst) {
        let mut twin = inst;
        twin.dst[0] = vgprs(5, 1);
        twin.src_mut().iter_mut().filter(|source| source.is_vgpr()).for_each(|source| *source = source.dword(1));
        let mov = Inst::new(Op::v_mov_b32, &[vgprs(7, 1)], &[sgprs(3, 1)]);
        if self.chip.has(Features::DUAL_ISSUE) && self.wave == Wave::W32 {
            self.all.extend([(inst, twin), (inst, mov), (mov, inst)].iter().filter_map(|(x, y)| Inst::pair(x, y)));
        }
    }

    fn long(&mut self, mut inst: Inst) {
        let row = self.op.row();
        let is_packed = row.family == Family::Vop3p && !self.is(&["mix"]);
        if is_packed {
            inst = modified(inst, |m| m.opsel_hi = (1 << row.src_count()) - 1);
        }
        self.all.push(inst);
        for (index, ty) in self.sources().filter(|(_, ty)| !matches!(ty, Type::Mask | Type::B128)) {
            if !self.takes_only_vgprs() && self.op != Op::v_movreld_b32 {
                self.scalars_at(inst, index, true);
            }
            if ty.is_float() {
                self.all.push(modified(inst, |m| m.neg = 1 << index));
                self.all.extend((row.dst[1] == Type::None).then(|| modified(inst, |m| m.abs = 1 << index)));
            }
            if self.is(&["v_pk_", "mix"]) {
                self.all.push(modified(inst, |m| m.opsel = 1 << index));
                self.all.push(modified(inst, |m| m.opsel_hi ^= 1 << index));
            }
        }
        if row.dst[0].is_float() && !self.is(&["pack", "_f16_f16"]) {
            self.all.push(modified(inst, |m| m.clamp = true));
        }
        if matches!(row.dst[0], Type::F32 | Type::F64) && row.family != Family::Vop3p {
            self.all.extend((1..4).map(|omod| modified(inst, |m| m.omod = omod)));
        }
        // On gfx10, LLVM takes `op_sel` only on some of the opcodes that have no short form.
        let selects = self.chip.has(Features::TRUE16) || row.src_count() == 3 || self.is(&["pack", "_nc_"]);
        if selects && !self.is(&["legacy"]) && row.family != Family::Vop3p && self.op != Op::v_fmac_f16 {
            self.all.extend(self.halves(&inst).into_iter().map(|bit| modified(inst, |m| m.opsel = bit)));
        }
        if self.chip.has(Features::LONG_DPP) && self.op.takes_dpp() {
            self.permuted(inst);
        }
    }

    fn interpolation(&mut self) {
        let inst =
            self.with_registers(vgprs).with(Fields::Interpolate { modifiers: Modifiers::default(), wait_exp: 5 });
        self.all.extend([inst, modified(inst, |m| (m.neg, m.clamp) = (5, true))]);
        self.all.extend(self.halves(&inst).into_iter().map(|bit| modified(inst, |m| m.opsel = bit)));
    }

    fn attribute(&mut self) {
        let (index, channel) = if self.op == Op::lds_direct_load { (0, 0) } else { (31, 2) };
        let (high, wait) = (self.op.family() == Family::Vop3, if self.op.family() == Family::Ldsdir { 9 } else { 0 });
        let inst = self.with_registers(vgprs).with(Fields::Attribute { index, channel, high, wait });
        match self.op {
            Op::v_interp_mov_f32 => self.all.extend((0..3).filter_map(Operand::int).map(|p| replaced(inst, 0, p))),
            _ => self.all.push(inst),
        }
    }

    /// Adds an access with each of `flags`, at both ends of its offset range. `data` is where an atomic returns.
    fn accesses(&mut self, sources: &[Operand], data: u8, flags: impl IntoIterator<Item = MemoryFlags>, format: u8) {
        let range = self.chip.offset_range(self.op);
        // Before gfx8 a scalar load counts in dwords.
        let is_scalar = self.op.family() == Family::Smem;
        let end = if is_scalar && self.chip.generation < Generation::Gfx8 { range.end() & !3 } else { *range.end() };
        let has_room = !is_scalar || sources[1].is_none() || self.chip.has(Features::TWO_SCALAR_OFFSETS);
        let offsets = if has_room { [*range.start(), end] } else { [0; 2] };
        for (flags, offset) in flags.into_iter().zip(offsets.into_iter().cycle()) {
            let dwords = self.op.row().dst[0].data_dwords() + u8::from(flags.contains(MemoryFlags::TFE));
            let result = match self.op.family() {
                Family::Smem => sgprs(data, dwords),
                _ => self.returned(vgprs(data, dwords), flags),
            };
            // Atomics bypass the cache that `dlc` is for, and this subtraction exists only with a result.
            let is_meaningless = self.op.has(Flags::ATOMIC) && flags.contains(MemoryFlags::DLC);
            if !is_meaningless && (!self.is(&["csub"]) || flags.contains(MemoryFlags::GLC)) {
                self.all.push(Inst::new(self.op, &[result], sources).with(Fields::Memory { offset, flags, format }));
            }
        }
    }

    fn returned(&self, result: Operand, flags: MemoryFlags) -> Operand {
        if self.op.has(Flags::ATOMIC) && !flags.contains(MemoryFlags::GLC) { Operand::NONE } else { result }
    }

    fn scalar_memory(&mut self) {
        let inst = self.with_registers(sgprs);
        if inst.src().is_empty() {
            return self.all.push(inst);
        }
        for offset in [Operand::NONE, sgprs(3, 1), Operand::M0] {
            let flags = match self.chip.generation {
                Generation::Gfx6 | Generation::Gfx7 => [MemoryFlags::empty(); 3],
                Generation::Gfx12 => [MemoryFlags::SCOPE_SE, MemoryFlags::GLC, MemoryFlags::SCOPE_DEV],
                _ => [MemoryFlags::empty(), MemoryFlags::GLC, MemoryFlags::DLC],
            };
            self.accesses(&[inst.source(0), offset], 16, flags, 0);
        }
    }

    fn lds(&mut self) {
        let row = self.op.row();
        let sources = [0, 1, 2].map(|index| vgprs(8 + 4 * index, row.src[usize::from(index)].data_dwords()));
        let inst = Inst::new(self.op, &[vgprs(4, row.dst[0].data_dwords())], &sources);
        let offsets: &[u16] = match self.op {
            Op::ds_nop => &[0],
            Op::ds_swizzle_b32 => &[0x801b, 0x401f, 0x1c1f, 0x0078, 0x0907],
            _ => &[0, 0xfe01],
        };
        self.all.extend(offsets.iter().map(|&offset| inst.with(Fields::Lds { offset, gds: false })));
    }

    fn buffer(&mut self) {
        if self.is(&["inv"]) {
            return self.all.push(Inst::new(self.op, &[], &[]));
        }
        let (data, is_typed) = (vgprs(4, self.op.row().src[0].data_dwords()), self.op.family() == Family::Mtbuf);
        let (offen, idxen) = (MemoryFlags::OFFEN, MemoryFlags::IDXEN);
        let zero = if self.chip.generation == Generation::Gfx12 { Operand::NULL } else { Operand::ZERO };
        let modes = [
            (MemoryFlags::empty(), 0, zero),
            (offen, 1, sgprs(3, 1)),
            (idxen, 1, Operand::M0),
            (offen | idxen, 2, if self.chip.has(Features::NULL_REGISTER) { Operand::NULL } else { zero }),
        ];
        let wide = self.chip.has(Features::ADDR64).then_some((MemoryFlags::ADDR64, 2, zero));
        for (mode, dwords, offset) in modes.into_iter().chain(wide) {
            let sources = [sgprs(12, 4), vgprs(20, dwords), offset, data];
            self.accesses(&sources, 4, self.cache_flags().map(|flags| flags | mode), is_typed.into());
        }
        let sources = [sgprs(12, 4), Operand::NONE, zero, data];
        match self.op {
            Op::tbuffer_load_format_x => {
                (1..128).for_each(|format| self.accesses(&sources, 4, [MemoryFlags::GLC], format))
            }
            Op::buffer_load_format_xy => self.accesses(&sources, 4, [MemoryFlags::TFE], 0),
            _ => {}
        }
    }

    fn flat(&mut self) {
        if !self.op.has(Flags::LOADS | Flags::STORES | Flags::ATOMIC) {
            let fields = Fields::Memory { offset: 0, flags: MemoryFlags::SCOPE_DEV, format: 0 };
            return self.all.push(Inst::new(self.op, &[], &[]).with(fields));
        }
        let modes: &[(u8, u8)] = match self.op.family() {
            _ if self.is(&["addtid"]) => &[(0, 0), (0, 2)],
            Family::Flat => &[(2, 0)],
            Family::Global => &[(2, 0), (1, 2)],
            _ if self.chip.has(Features::ARCHITECTED_SCRATCH) => &[(0, 0), (1, 0), (0, 1), (1, 1)],
            _ if self.chip.has(Features::SCRATCH_WITHOUT_ADDRESS) => &[(0, 0), (1, 0), (0, 1)],
            _ => &[(1, 0), (0, 1)],
        };
        for &(vector, scalar) in modes {
            let sources = [vgprs(20, vector), sgprs(6, scalar), vgprs(8, self.op.row().src[0].data_dwords())];
            self.accesses(&sources, 4, self.cache_flags(), 0);
        }
    }

    fn image(&mut self) {
        let op = self.op;
        let (generation, mut flags) = (self.chip.generation, Vec::new());
        flags.extend((generation < Generation::Gfx12 || op.has(Flags::SAMPLER)).then_some(MemoryFlags::UNORM));
        flags.extend((generation >= Generation::Gfx9).then_some(MemoryFlags::A16));
        flags.extend(self.cache_flags());
        if op.has(Flags::LOADS) && !self.is(&["pck", "resinfo", "get_lod"]) {
            // LLVM cannot disassemble a gather with a status for GCN.
            flags.extend((!generation.is_gcn() || !op.has(Flags::FOUR_TEXELS)).then_some(MemoryFlags::TFE));
            flags.extend((generation >= Generation::Gfx9).then_some(MemoryFlags::D16));
        }
        flags.retain(|flags| !(generation == Generation::Gfx12 && op.has(Flags::ATOMIC) && *flags == MemoryFlags::DLC));
        let dmask = match op {
            _ if self.is(&["cmpswap"]) => 3,
            _ if op.has(Flags::ATOMIC | Flags::FOUR_TEXELS) => 1,
            _ => 0xd,
        };
        let dims =
            if op == Op::image_msaa_load { 6..8 } else { 0..if op.has(Flags::SAMPLER | Flags::LEVEL) { 6 } else { 8 } };
        let dims = dims.filter(|dim| !generation.is_gcn() || dim % 4 == 0);
        for (dim, flags) in dims.flat_map(|dim| flags.iter().map(move |&flags| (dim, flags))) {
            let dwords = op.image_data_dwords(dmask, flags);
            let stored = vgprs(4, if op.has(Flags::LOADS) { 0 } else { dwords });
            let loaded = vgprs(4, if op.has(Flags::STORES) { 0 } else { dwords >> u8::from(dmask == 3) });
            let sampler = sgprs(20, if op.has(Flags::SAMPLER) { 4 } else { 0 });
            let inst = Inst::new(op, &[self.returned(loaded, flags)], &[sgprs(12, 8), sampler, stored]);
            let address =
                if generation.is_gcn() { op.least_image_address_dwords() } else { op.image_address_dwords(dim, flags) };
            let most = self.chip.image_addresses(op) as u8;
            let fewest = (generation < Generation::Gfx12).then_some(1);
            let scattered = (address <= most || self.chip.has(Features::PARTIAL_NSA)).then_some(address.min(most));
            for separate in fewest.into_iter().chain(scattered) {
                let mut inst = inst.with(Fields::Image { dmask, dim, flags });
                (1..separate).for_each(|index| inst.push_src(vgprs(60 - 2 * index, 1)));
                inst.push_src(vgprs(100, address + 1 - separate));
                self.all.push(inst);
            }
        }
    }

    fn export(&mut self) {
        let is_old = self.chip.has(Features::COMPRESSED_EXPORTS);
        let targets: &[u8] = if is_old { &[0, 7, 8, 9, 12, 16, 20, 32, 63] } else { &[0, 7, 8, 12, 16, 20, 21, 22] };
        let is_known = |target: &&u8| !self.chip.generation.is_gcn() || !matches!(target, 16 | 20);
        for (index, &target) in targets.iter().filter(is_known).enumerate() {
            let (done, flag) = (index % 2 == 0, index % 3 == 0);
            let (enable, compressed) = ([0xf, 0x5, 0, 0x3][index % 4], is_old && index % 4 == 3);
            let used = if compressed { 1 } else { enable };
            let sources = [0, 1, 2, 3].map(|channel| vgprs(4 + channel, used >> channel & 1));
            let fields =
                Fields::Export { target, enable, compressed, done, valid_mask: flag && is_old, row: flag && !is_old };
            self.all.push(Inst::new(Op::exp, &[], &sources).with(fields));
        }
    }
}
