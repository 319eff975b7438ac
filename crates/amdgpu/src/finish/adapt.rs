//! Rewrites what the code generator assumes of every chip into what this one has, once registers are known.
//!
//! The code generator writes literals into any instruction, drops results into the null register, reaches scratch memory
//! with scratch instructions, and keeps `s[104:105]` spare. GCN has none of that, and gives a wave only the SGPRs that
//! it asks for. So stand-ins name the registers that replace them, and are moved to just above the program's own.

use wavesmith_amdgpu_isa::{Chip, Family, Features, Fields, Flags, Generation, Inst, MemoryFlags, Op, Operand, Type};

use super::Assembly;

/// The pair that long branches, copies and changes of EXEC use.
pub(super) const SPARE: Operand = Operand::sgpr(104, 2);
/// On GCN, a second pair for constants and unwanted results.
const HELPER: Operand = Operand::sgpr(112, 2);
/// Before gfx9, where the prologue puts the descriptor of the wave's scratch memory.
pub const SCRATCH_DESCRIPTOR: Operand = Operand::sgpr(108, 4);

/// Fewer instructions than this, with their waits, cannot outrun a short branch.
const SHORT_PROGRAM: usize = 4096;
const USUAL_PRIORITY: u16 = 2;

/// The SGPRs that the allocator may give out.
pub const fn allocatable_sgprs(chip: &Chip) -> u32 {
    match chip.generation.is_gcn() {
        false => SPARE.code() as u32,
        true if chip.supports(Op::scratch_load_b32) => chip.sgprs - 4,
        true => (chip.sgprs - 8) / 4 * 4,
    }
}

/// Keeps its buffers from one program to the next.
#[derive(Default)]
pub struct Adapter {
    old: Vec<Inst>,
    /// For each old instruction: whether a branch lands on it, and then where it went.
    is_target: Vec<bool>,
    moved: Vec<u32>,
}

impl Adapter {
    /// On GCN, gives how many SGPRs the program then names, the `launch_sgprs` among them.
    pub fn run(&mut self, chip: &Chip, assembly: &mut Assembly, launch_sgprs: u32) -> Option<u32> {
        assembly.spare = None;
        let is_native = chip.has(Features::SCRATCH_WITHOUT_ADDRESS)
            && !chip.features.intersects(Features::EXPORT_PRIORITY_BUG | Features::CACHE_SCOPES);
        if is_native {
            return None;
        }
        std::mem::swap(&mut self.old, &mut assembly.insts);
        assembly.insts.clear();
        self.is_target.clear();
        self.is_target.resize(self.old.len() + 1, false);
        assembly.labels.iter().for_each(|&target| self.is_target[target as usize] = true);
        self.moved.clear();
        let mut writer = Writer { chip, out: &mut assembly.insts, held: None, vccz_is_right: false };
        let minds_exports = chip.has(Features::EXPORT_PRIORITY_BUG) && self.old.iter().any(|inst| inst.op == Op::exp);
        // The first instruction may count from its own address.
        let start = usize::from(self.old[0].op == Op::s_getpc_b64);
        for (index, inst) in self.old.iter().enumerate() {
            if minds_exports && index == start {
                writer.out.push(Inst::control(Op::s_setprio, USUAL_PRIORITY));
            }
            self.moved.push(writer.out.len() as u32);
            if self.is_target[index] {
                (writer.held, writer.vccz_is_right) = (None, false);
            }
            writer.instruction(inst);
            if minds_exports && inst.op == Op::exp {
                writer.after_export(self.old[index + 1].op);
            }
        }
        self.moved.push(assembly.insts.len() as u32);
        assembly.labels.iter_mut().for_each(|target| *target = self.moved[*target as usize]);
        chip.generation.is_gcn().then(|| place_stand_ins(chip, assembly, launch_sgprs))
    }
}

fn place_stand_ins(chip: &Chip, assembly: &mut Assembly, launch_sgprs: u32) -> u32 {
    let stand_ins = [SCRATCH_DESCRIPTOR, SPARE, HELPER];
    let (mut end, mut is_used) = (launch_sgprs as u16, [false, assembly.insts.len() >= SHORT_PROGRAM, false]);
    for operand in assembly.insts.iter().flat_map(|inst| inst.dst.iter().chain(inst.src())) {
        if u32::from(operand.code()) < chip.sgprs {
            end = end.max(operand.code() + u16::from(operand.dwords()));
        } else if operand.is_scalar_register() {
            (0..3).for_each(|index| is_used[index] |= operand.overlaps(stand_ins[index]));
        }
    }
    let homes: [u16; 3] = std::array::from_fn(|index| {
        let dwords = u16::from(stand_ins[index].dwords());
        let home = end.next_multiple_of(dwords);
        end = if is_used[index] { home + dwords } else { end };
        home
    });
    let place = |operand: &mut Operand| {
        if let Some(index) = stand_ins.iter().position(|stand_in| operand.overlaps(*stand_in)) {
            *operand = Operand::new(operand.code() - stand_ins[index].code() + homes[index], operand.dwords());
        }
    };
    for inst in assembly.insts.iter_mut().filter(|_| is_used != [false; 3]) {
        inst.dst.iter_mut().for_each(place);
        inst.src_mut().iter_mut().for_each(place);
    }
    assembly.spare = Some(Operand::new(homes[1], 2));
    end.into()
}

struct Writer<'a> {
    chip: &'a Chip,
    out: &'a mut Vec<Inst>,
    /// The constant that the helper registers hold, and how many of them it takes.
    held: Option<(u64, u8)>,
    /// VCC was last written whole.
    vccz_is_right: bool,
}

impl Writer<'_> {
    fn helper(&self) -> Operand {
        if self.chip.generation.is_gcn() { HELPER } else { SPARE }
    }

    fn push(&mut self, inst: Inst) {
        let vcc = Operand::VCC.sized(2);
        for result in inst.dst {
            self.held = self.held.filter(|_| !result.overlaps(self.helper()));
            self.vccz_is_right = if result.overlaps(vcc) { result == vcc } else { self.vccz_is_right };
        }
        self.out.push(inst);
    }

    /// Registers that hold `bits`.
    fn constant(&mut self, bits: u64, dwords: u8) -> Operand {
        let helper = self.helper().sized(dwords);
        if self.held != Some((bits, dwords)) {
            for index in 0..dwords {
                let word = (bits >> (32 * index)) as u32;
                let inline =
                    Operand::constant(word.into(), Type::B32).filter(|&inline| inline != Operand::INVERSE_TWO_PI);
                let mut copy = Inst::new(Op::s_mov_b32, &[helper.dword(index)], &[inline.unwrap_or(Operand::LITERAL)]);
                copy.literal = if inline.is_none() { word } else { 0 };
                self.push(copy);
            }
            self.held = Some((bits, dwords));
        }
        helper
    }

    fn instruction(&mut self, inst: &Inst) {
        let (chip, family) = (self.chip, inst.op.family());
        match inst.op {
            _ if family == Family::Scratch => self.scratch(*inst),
            Op::s_barrier if !chip.supports(Op::s_barrier) => {
                self.push(Inst::new(Op::s_barrier_signal, &[], &[Operand::int(-1).expect("an inline constant")]));
                self.push(Inst::control(Op::s_barrier_wait, u16::MAX));
            }
            Op::buffer_gl0_inv | Op::buffer_gl1_inv if !chip.supports(inst.op) => self.invalidate(inst.op),
            _ if family.is_vmem() && inst.op.has(Flags::ATOMIC) && chip.has(Features::CACHE_SCOPES) => {
                let mut inst = *inst;
                if let Fields::Memory { flags, .. } | Fields::Image { flags, .. } = &mut inst.fields {
                    *flags |= MemoryFlags::SCOPE_DEV;
                }
                self.push(inst);
            }
            Op::v_swap_b32 if !chip.supports(inst.op) => {
                let (a, b) = (inst.dst[0], inst.source(0));
                [a, b, a].into_iter().for_each(|result| self.push(Inst::new(Op::v_xor_b32, &[result], &[a, b])));
            }
            Op::s_cbranch_vccz | Op::s_cbranch_vccnz if !self.trusts_vccz() => {
                let (vcc, holds) = (Operand::VCC.sized(2), inst.op == Op::s_cbranch_vccnz);
                self.push(Inst::new(Op::s_and_b64, &[HELPER], &[vcc, vcc]));
                self.push(
                    Inst::new(if holds { Op::s_cbranch_scc1 } else { Op::s_cbranch_scc0 }, &[], &[]).with(inst.fields),
                );
            }
            _ if chip.generation.is_gcn() && (family.is_valu() || family.is_salu()) => self.alu(*inst),
            _ => self.push(*inst),
        }
    }

    fn trusts_vccz(&self) -> bool {
        !self.chip.has(Features::VCCZ_BUG) || self.vccz_is_right && self.chip.generation >= Generation::Gfx8
    }

    /// A GCN workgroup shares its first-level cache, so only a wider scope needs anything.
    fn invalidate(&mut self, op: Op) {
        let is_device = op == Op::buffer_gl1_inv;
        if self.chip.supports(Op::global_inv) {
            let flags = if is_device { MemoryFlags::SCOPE_DEV } else { MemoryFlags::SCOPE_SE };
            self.push(Inst::new(Op::global_inv, &[], &[]).with(Fields::Memory { offset: 0, flags, format: 0 }));
        } else if is_device {
            self.push(Inst::new(Op::buffer_wbinvl1, &[], &[]));
        }
    }

    /// Selection has counted a literal, and an inline constant that the chip lacks, against the constant bus.
    fn alu(&mut self, mut inst: Inst) {
        for result in inst.dst.iter_mut().filter(|result| result.code() == Operand::NULL.code()) {
            *result = HELPER.sized(result.dwords());
        }
        if inst.op.row().dst[1] == Type::Mask && inst.dst[1].is_none() {
            inst.dst[1] = HELPER;
        }
        let is_long = inst.is_long(self.chip.generation);
        for index in 0..inst.src().len().min(3) {
            let (source, ty) = (inst.source(index), inst.op.row().src[index]);
            let is_missing = source == Operand::INVERSE_TWO_PI && !self.chip.has(Features::INVERSE_TWO_PI);
            if (is_missing || is_long && source.is_literal())
                && let Some(bits) = source.constant_bits(ty, inst.literal)
            {
                inst.src_mut()[index] = self.constant(bits, if ty == Type::Mask { 2 } else { ty.data_dwords() });
            }
        }
        self.push(inst);
    }

    fn scratch(&mut self, mut inst: Inst) {
        let (vector, scalar) = (inst.source(0), inst.source(1));
        if self.chip.supports(inst.op) {
            if vector.is_none() && scalar.is_none() && !self.chip.has(Features::SCRATCH_WITHOUT_ADDRESS) {
                inst.src_mut()[1] = self.constant(0, 1);
            }
            return self.push(inst);
        }
        let Fields::Memory { offset, mut flags, format } = inst.fields else { return self.push(inst) };
        // A scalar offset is added after the lanes are interleaved. Only spills have one, and those are aligned.
        let mut scalar_offset = Operand::ZERO;
        if !scalar.is_none() {
            scalar_offset = HELPER.dword(0);
            let lanes = Operand::int(64).expect("an inline constant");
            self.push(Inst::new(Op::s_mul_i32, &[scalar_offset], &[scalar, lanes]));
        }
        flags.set(MemoryFlags::OFFEN, !vector.is_none());
        let op = inst.op.in_family(Family::Mubuf).unwrap_or(inst.op);
        let sources = [SCRATCH_DESCRIPTOR, vector, scalar_offset, inst.source(2)];
        self.push(Inst::new(op, &inst.dst, &sources).with(Fields::Memory { offset, flags, format }));
    }

    /// After a run of exports, the wave lets the others go first until those are out.
    fn after_export(&mut self, next: Op) {
        if next == Op::exp {
            return;
        }
        let (goes_on, nop) = (next != Op::s_endpgm, Inst::control(Op::s_nop, 0));
        self.out.push(Inst::control(Op::s_setprio, 0));
        self.out.extend(goes_on.then(|| Inst::new(Op::s_waitcnt_expcnt, &[], &[Operand::NULL]).with(Fields::Imm(0))));
        self.out.extend([nop, nop]);
        self.out.extend(goes_on.then(|| Inst::control(Op::s_setprio, USUAL_PRIORITY)));
    }
}
