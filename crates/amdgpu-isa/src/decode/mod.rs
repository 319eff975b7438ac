//! Code words to instructions.
//!
//! Operands come with their sizes. Inline constants, the literal and NULL always have size one, absent modifiers are
//! [`Fields::None`], and the register halves of short 16-bit forms are moved into `opsel`.

mod wide;

use crate::layout::{
    Bits, ByEncoding, FlagBits, Header, REGISTERS, SAMPLE_HEADER, attribute, buffer, ds, dual, export, extension, flat,
    header_of, image, long, long_opcode, renumber, scalar, short, smem,
};
use crate::{
    Chip, Dpp, Encoding, Family, Features, Fields, Flags, Generation, Inst, MemoryFlags, Modifiers, Op, Operand, Sdwa,
    Type, Wave,
};

#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
pub enum DecodeError {
    #[error("the code ends inside an instruction")]
    Truncated,
    #[error("{0:#010x} starts no instruction that is known for this chip")]
    Unknown(u32),
}

/// Decodes the instruction that starts `code`, and gives its length in dwords. The wave size sets that of lane masks.
pub fn decode(chip: &Chip, wave: Wave, code: &[u32]) -> Result<(Inst, usize), DecodeError> {
    let &first = code.first().ok_or(DecodeError::Truncated)?;
    let word = u64::from(first) | u64::from(code.get(1).copied().unwrap_or(0)) << 32;
    let mut reader =
        Reader { chip, generation: chip.generation, encoding: chip.generation.encoding(), wave, code, word, length: 1 };
    let mut inst = reader
        .instruction()
        .filter(|inst| fits_the_register_files(inst) && fits_the_chip(chip, inst))
        .ok_or(DecodeError::Unknown(first))?;
    if inst.has_literal() {
        inst.literal = reader.next_dword();
    }
    if reader.length > code.len() { Err(DecodeError::Truncated) } else { Ok((inst, reader.length)) }
}

/// Decodes all of `code`, giving each instruction's start in dwords. After an error it goes on at the next dword.
pub fn decode_all<'a>(
    chip: &'a Chip,
    wave: Wave,
    code: &'a [u32],
) -> impl Iterator<Item = (usize, Result<Inst, DecodeError>)> + 'a {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next;
        let decoded = (start < code.len()).then(|| decode(chip, wave, &code[start..]))?;
        next += decoded.map_or(1, |(_, length)| length);
        Some((start, decoded.map(|(inst, _)| inst)))
    })
}

fn fits_the_register_files(inst: &Inst) -> bool {
    inst.dst.iter().chain(inst.src()).all(|operand| {
        let end = operand.code() + u16::from(operand.dwords());
        if operand.is_scalar_register() { end <= 128 } else { end <= 512 }
    })
}

fn fits_the_chip(chip: &Chip, inst: &Inst) -> bool {
    !chip.generation.is_gcn() || !(inst.has_literal() && inst.is_long(chip.generation))
}

static HEADERS: ByEncoding<[(Family, Header); Family::ALL.len()]> = {
    let mut headers = [[(Family::Exp, dual::HEADER); Family::ALL.len()]; Encoding::COUNT];
    let mut index = 0;
    while index < Family::ALL.len() * Encoding::COUNT {
        let (place, encoding) = (index / Encoding::COUNT, Encoding::ALL[index % Encoding::COUNT]);
        headers[encoding as usize][place] = (Family::ALL[place], header_of(Family::ALL[place], encoding));
        index += 1;
    }
    headers
};

const SLOTS: usize = 256 * Family::ALL.len() + 1024;

const fn slot(family: Family, opcode: u16) -> usize {
    let table = if matches!(family, Family::Vop3) { Family::ALL.len() } else { family as usize };
    256 * table + opcode as usize
}

static OPS: [&[Option<Op>; SLOTS]; Generation::COUNT] = for_each_generation!(ops);

const fn ops(generation: Generation) -> [Option<Op>; SLOTS] {
    let mut table = [None; SLOTS];
    let mut index = 0;
    while index < Op::ALL.len() {
        let op = Op::ALL[index];
        if let Some(opcode) = op.row().opcode(generation) {
            let own = slot(op.row().family_on(generation), opcode);
            assert!(table[own].replace(op).is_none(), "two rows share an opcode");
            if let Some(long) = long_opcode(op, generation, opcode) {
                table[slot(Family::Vop3, long)] = Some(op);
            }
        }
        index += 1;
    }
    table
}

struct Reader<'a> {
    chip: &'a Chip,
    generation: Generation,
    encoding: Encoding,
    wave: Wave,
    code: &'a [u32],
    word: u64,
    length: usize,
}

impl Reader<'_> {
    fn instruction(&mut self) -> Option<Inst> {
        if self.chip.has(Features::DUAL_ISSUE) && self.starts_with(dual::HEADER) {
            return self.dual();
        }
        let is_wide = self.encoding == Encoding::Gfx12;
        let is_sample = is_wide && self.starts_with(SAMPLE_HEADER);
        let found = HEADERS[self.encoding as usize].iter().copied().find(|entry| self.starts_with(entry.1));
        let (family, header) = if is_sample { (Family::Mimg, SAMPLE_HEADER) } else { found? };
        let opcode = self.get(header.opcode) | self.get(header.opcode_top) << header.opcode.width;
        let op = OPS[self.generation as usize][slot(family, opcode as u16)]?;
        match family {
            Family::Sop1 | Family::Sop2 | Family::Sopc | Family::Sopk | Family::Sopp => return Some(self.scalar(op)),
            Family::Vop1 | Family::Vop2 | Family::Vopc => return self.short(op),
            Family::Vintrp | Family::Ldsdir => return self.attribute(op),
            _ => self.length = 2,
        }
        match family {
            _ if is_wide && family.is_vmem() => (is_sample == op.goes_through_sampler()).then(|| self.wide(op)),
            Family::Vop3 if op.is_long_interpolation() => self.long_interpolation(op),
            Family::Vop3 | Family::Vop3p | Family::Vinterp => self.long(op),
            Family::Smem => Some(self.scalar_memory(op)),
            Family::Ds => Some(self.lds(op)),
            Family::Mubuf | Family::Mtbuf => self.buffer(op),
            Family::Mimg => self.image(op),
            Family::Exp => Some(self.export()),
            _ => (self.get(flat::TO_LDS[self.encoding as usize]) == 0).then(|| self.flat(op)),
        }
    }

    fn starts_with(&self, header: Header) -> bool {
        self.word as u32 & header.mask == header.mark
    }

    fn get(&self, field: Bits) -> u32 {
        field.get(self.word)
    }

    fn byte(&self, field: Bits) -> u8 {
        self.get(field) as u8
    }

    fn signed(&self, field: Bits) -> i32 {
        let unused = 32 - u32::from(field.width);
        (self.get(field).unbounded_shl(unused) as i32).unbounded_shr(unused)
    }

    fn next_dword(&mut self) -> u32 {
        self.length += 1;
        self.code.get(self.length - 1).copied().unwrap_or(0)
    }

    fn sized(&self, code: u32, dwords: u8) -> Operand {
        let operand = Operand::new(renumber(code as u16, self.encoding), 1);
        match dwords {
            0 => Operand::NONE,
            _ if operand.is_inline_constant() || operand.is_literal() || operand == Operand::NULL => operand,
            _ => operand.sized(dwords),
        }
    }

    fn operand(&self, field: Bits, ty: Type) -> Operand {
        self.sized(self.get(field), ty.dwords(self.wave))
    }

    fn unless_null(&self, field: Bits, dwords: u8) -> Operand {
        Some(self.sized(self.get(field), dwords)).filter(|&operand| operand != Operand::NULL).unwrap_or(Operand::NONE)
    }

    fn vgprs(&self, field: Bits, dwords: u8) -> Operand {
        self.sized(256 + self.get(field), dwords)
    }

    fn result(&self, field: Bits, op: Op) -> Operand {
        let ty = op.row().results_on(self.generation)[0];
        if ty == Type::Mask || op.has_scalar_result() {
            self.operand(field, ty)
        } else {
            self.vgprs(field, ty.data_dwords())
        }
    }

    fn vcc(&self, ty: Type) -> Operand {
        self.sized(Operand::VCC.code().into(), ty.dwords(self.wave))
    }

    fn flags(&self, places: &FlagBits) -> MemoryFlags {
        places.iter().filter(|(_, bit)| self.word >> bit & 1 != 0).map(|place| place.0).collect()
    }

    fn scalar(&self, op: Op) -> Inst {
        let row = op.row();
        let dst = [self.operand(scalar::DST, row.dst[0])];
        if matches!(row.family, Family::Sopk | Family::Sopp) {
            let source = op.fixed_literal().map_or(self.operand(scalar::DST, row.src[0]), |_| Operand::LITERAL);
            return Inst::new(op, &dst, &[source][..row.src_count()])
                .with(Fields::Imm(self.get(scalar::IMMEDIATE) as u16));
        }
        let mut sources = [self.operand(scalar::SRC[0], row.src[0]), Operand::LITERAL, Operand::LITERAL];
        sources[op.second_field()] = self.operand(scalar::SRC[1], row.src[op.second_field()]);
        let inst = Inst::new(op, &dst, &sources[..row.src_count()]);
        match op {
            Op::s_sendmsg_rtn_b32 | Op::s_sendmsg_rtn_b64 => inst.with(Fields::Imm(self.get(scalar::SRC[0]) as u16)),
            Op::s_set_gpr_idx_on => inst.with(Fields::Imm(self.get(scalar::SRC[1]) as u16)),
            _ => inst,
        }
    }

    /// The sources of a short form or of half a dual-issue pair.
    fn short_sources(&self, op: Op, first: Bits, second: Bits) -> [Operand; 3] {
        let types = op.row().src;
        let mut sources = [self.operand(first, types[0]), Operand::NONE, self.vcc(types[2])];
        sources[op.second_field()] = match op.has(Flags::CROSSES_LANES) {
            true => self.operand(second, types[1]),
            false => self.vgprs(second, types[op.second_field()].data_dwords()),
        };
        if let Some(index) = op.fixed_literal() {
            sources[index] = Operand::LITERAL;
        }
        sources
    }

    fn short(&mut self, op: Op) -> Option<Inst> {
        let row = op.row();
        let is_comparison = row.results_on(self.generation)[0] == Type::Mask;
        let result = if is_comparison { self.vcc(Type::Mask) } else { self.result(short::DST, op) };
        let sources = self.short_sources(op, short::SRC0, short::SRC1);
        let mut inst = Inst::new(op, &[result, self.vcc(row.dst[1])], &sources[..row.src_count()]);
        let mut modifiers = Modifiers::default();
        self.extension(&mut inst, &mut modifiers)?;
        if self.chip.has(Features::TRUE16) {
            let mut split = |index: usize, operand: &mut Operand, ty: Type| {
                if ty.is_half() && operand.is_vgpr() && operand.code() & short::HIGH_HALF != 0 {
                    *operand = Operand::new(operand.code() - short::HIGH_HALF, 1);
                    modifiers.opsel |= 1 << index;
                }
            };
            split(3, &mut inst.dst[0], row.dst[0]);
            inst.src_mut().iter_mut().enumerate().for_each(|(index, source)| split(index, source, row.src[index]));
        }
        inst.set_modifiers(modifiers);
        Some(inst)
    }

    fn long(&mut self, op: Op) -> Option<Inst> {
        let row = op.row();
        let mut sources = [0, 1, 2].map(|index| self.operand(long::SRC[index], row.src[index]));
        let mut results = [self.result(long::DST, op), self.operand(long::CARRY, row.dst[1])];
        if op.has(Flags::MATRICES) {
            let dwords = self.chip.matrix_dwords(op, self.wave);
            sources = [0, 1, 2].map(|index| self.sized(self.get(long::SRC[index]), dwords[index]));
            results[0] = results[0].sized(dwords[2]);
        }
        let mut inst = Inst::new(op, &results, &sources[..row.src_count()]);
        inst.long = op.has_short_form(self.generation);
        let used = (1 << row.src_count()) - 1;
        let mut modifiers = Modifiers {
            neg: self.byte(long::NEG) & used,
            clamp: match self.encoding {
                Encoding::Gfx6 => row.dst[1] == Type::None && long::EARLY_CLAMP.is_set(self.word),
                _ => long::CLAMP.is_set(self.word),
            },
            ..Modifiers::default()
        };
        match row.family {
            Family::Vinterp => {
                modifiers.opsel = self.byte(long::OPSEL);
                return Some(inst.with(Fields::Interpolate { modifiers, wait_exp: self.byte(long::WAIT_EXP) }));
            }
            Family::Vop3p => {
                modifiers.abs = self.byte(long::ABS) & used;
                modifiers.opsel = self.byte(long::PACKED_OPSEL) & used;
                modifiers.opsel_hi = (self.byte(long::OPSEL_HI_LOW) | self.byte(long::OPSEL_HI_TOP) << 2) & used;
            }
            _ if row.dst[1] != Type::None => modifiers.omod = self.byte(long::OMOD),
            _ => {
                modifiers.abs = self.byte(long::ABS) & used;
                modifiers.opsel = if self.encoding < Encoding::Gfx9 { 0 } else { self.byte(long::OPSEL) & (used | 8) };
                modifiers.omod = self.byte(long::OMOD);
            }
        }
        if self.chip.has(Features::LONG_DPP) {
            self.extension(&mut inst, &mut modifiers)?;
        }
        inst.set_modifiers(modifiers);
        Some(inst)
    }

    /// Reads the DPP or SDWA dword, if the first source announces one.
    fn extension(&mut self, inst: &mut Inst, modifiers: &mut Modifiers) -> Option<()> {
        use extension::*;
        let mark = inst.source(0).code();
        if !matches!(mark, DPP8_MARK | DPP8_FETCH_INACTIVE_MARK | SDWA_MARK | DPP_MARK) {
            return Some(());
        }
        self.word = self.next_dword().into();
        inst.src_mut()[0] = self.vgprs(SRC0, inst.op.row().src[0].data_dwords());
        inst.fields = match mark {
            SDWA_MARK if self.chip.has(Features::SDWA) => self.sdwa(inst, modifiers),
            SDWA_MARK => return None,
            _ if !self.chip.has(if mark == DPP_MARK { Features::DPP } else { Features::ROW_XOR_DPP }) => return None,
            DPP_MARK => {
                if !inst.is_long(self.generation) {
                    (modifiers.neg, modifiers.abs) = (self.gather(DPP_NEG), self.gather(DPP_ABS));
                }
                let dpp = Dpp {
                    control: self.get(CONTROL) as u16,
                    row_mask: self.byte(ROW_MASK),
                    bank_mask: self.byte(BANK_MASK),
                    zero_fill: ZERO_FILL.is_set(self.word),
                    fetch_inactive: FETCH_INACTIVE.is_set(self.word),
                };
                Fields::Dpp(*modifiers, dpp)
            }
            _ => {
                let [lanes @ .., _] = self.get(LANES).to_le_bytes();
                Fields::Dpp8 { modifiers: *modifiers, lanes, fetch_inactive: mark == DPP8_FETCH_INACTIVE_MARK }
            }
        };
        (!inst.has_literal()).then_some(())
    }

    /// A mask of one bit from each source's own place.
    fn gather(&self, places: [Bits; 2]) -> u8 {
        self.byte(places[0]) | self.byte(places[1]) << 1
    }

    fn sdwa(&self, inst: &mut Inst, modifiers: &mut Modifiers) -> Fields {
        use extension::*;
        for (source, is_scalar) in inst.src_mut().iter_mut().zip(IS_SCALAR) {
            if is_scalar.is_set(self.word) {
                *source = self.sized(u32::from(source.code() & 255), 1);
            }
        }
        (modifiers.neg, modifiers.abs) = (self.gather(SDWA_NEG), self.gather(SDWA_ABS));
        let src_sel = SRC_SEL.map(|field| self.byte(field));
        let mut sdwa = Sdwa { dst_sel: Sdwa::DWORD, dst_unused: 0, src_sel, sign_extend: self.gather(SIGN_EXTEND) };
        if inst.op.family() != Family::Vopc {
            (sdwa.dst_sel, sdwa.dst_unused) = (self.byte(DST_SEL), self.byte(DST_UNUSED));
            (modifiers.clamp, modifiers.omod) = (CLAMP.is_set(self.word), self.byte(OMOD));
        } else if HAS_MASK_DST.is_set(self.word) {
            inst.dst[0] = self.result(MASK_DST, inst.op);
        }
        Fields::Sdwa(*modifiers, sdwa)
    }

    fn dual(&mut self) -> Option<Inst> {
        self.length = 2;
        let op = |field| dual::OPS.iter().find(|entry| entry.1 == self.get(field)).map(|entry| entry.0);
        let ops = [op(dual::OPCODE[0])?, op(dual::OPCODE[1])?];
        let sources = [0, 1].map(|half| self.short_sources(ops[half], dual::SRC0[half], dual::SRC1[half]));
        let (x, y) = (self.byte(dual::DST_X), self.byte(dual::DST_Y) << 1);
        let results = [Operand::vgpr(x, 1), Operand::vgpr(y | !x & 1, 1)];
        Some(Inst::new(ops[0], &results, sources.as_flattened()).with(Fields::Dual(ops[1])))
    }

    fn attribute(&self, op: Op) -> Option<Inst> {
        let (register, result) = (self.vgprs(attribute::REGISTER, 1), self.vgprs(attribute::DST, 1));
        let (inst, wait) = match op {
            Op::lds_param_load | Op::lds_direct_load => {
                let waits = self.encoding == Encoding::Gfx12 && !attribute::SKIPS_MEMORY_WAIT.is_set(self.word);
                let memory_wait = if waits { Fields::WAIT_FOR_MEMORY_READS } else { 0 };
                (Inst::new(op, &[register], &[]), self.byte(attribute::WAIT) | memory_wait)
            }
            Op::v_interp_mov_f32 => {
                let vertex = Some(self.get(attribute::REGISTER)).filter(|&vertex| vertex < 3)?;
                (Inst::new(op, &[result], &[Operand::int(vertex.into())?]), 0)
            }
            _ => (Inst::new(op, &[result], &[register]), 0),
        };
        let (index, channel) = (self.byte(attribute::INDEX), self.byte(attribute::CHANNEL));
        Some(inst.with(Fields::Attribute { index, channel, high: false, wait }))
    }

    fn long_interpolation(&self, op: Op) -> Option<Inst> {
        let row = op.row();
        let sources = [0, 1].map(|index| self.operand(long::SRC[index + 1], row.src[index]));
        let (index, channel) = (self.byte(long::ATTRIBUTE), self.byte(long::CHANNEL));
        let fields = Fields::Attribute { index, channel, high: long::HIGH.is_set(self.word), wait: 0 };
        // The attribute takes the place of the modifiers in `Fields`, so forms that have any are not known.
        let is_plain = [long::ABS, long::OPSEL, long::CLAMP, long::OMOD, long::NEG].iter().all(|&f| self.get(f) == 0);
        is_plain.then(|| Inst::new(op, &[self.vgprs(long::DST, 1)], &sources[..row.src_count()]).with(fields))
    }

    fn scalar_memory(&mut self, op: Op) -> Inst {
        let (row, encoding) = (op.row(), self.encoding as usize);
        let is_one_word = self.encoding == Encoding::Gfx6;
        self.length -= usize::from(is_one_word);
        let result = [self.operand(smem::DATA[encoding], row.dst[0])];
        if row.src[0] == Type::None {
            return Inst::new(op, &result, &[]);
        }
        let (field, is_constant) = (smem::OFFSET[encoding], smem::IS_CONSTANT[encoding].is_set(self.word));
        let (register, offset) = match self.encoding {
            Encoding::Gfx6 if is_constant => (Operand::NONE, 4 * self.get(field) as i32),
            Encoding::Gfx6 if self.get(field) == 255 => (Operand::NONE, (self.next_dword() << 2) as i32),
            Encoding::Gfx8 if is_constant => (Operand::NONE, self.get(field) as i32),
            Encoding::Gfx9 if smem::HAS_SOFFSET.is_set(self.word) => {
                (self.operand(smem::SOFFSET, Type::B32), if is_constant { self.signed(field) } else { 0 })
            }
            Encoding::Gfx9 if is_constant => (Operand::NONE, self.signed(field)),
            Encoding::Gfx6 | Encoding::Gfx8 | Encoding::Gfx9 => (self.sized(self.get(field) & 127, 1), 0),
            _ => (self.unless_null(smem::SOFFSET, 1), self.signed(field)),
        };
        let base = self.sized(2 * self.get(smem::BASE[encoding]), row.src[0].data_dwords());
        let fields = Fields::Memory { offset, flags: self.flags(smem::FLAGS[encoding]), format: 0 };
        Inst::new(op, &result, &[base, register]).with(fields)
    }

    fn lds(&self, op: Op) -> Inst {
        let row = op.row();
        let sources = [0, 1, 2].map(|index| self.vgprs(REGISTERS[index], row.src[index].data_dwords()));
        Inst::new(op, &[self.vgprs(REGISTERS[3], row.dst[0].data_dwords())], &sources).with(Fields::Lds {
            offset: self.get(ds::OFFSET) as u16,
            gds: ds::GDS[self.encoding as usize].is_set(self.word),
        })
    }

    /// What a load or an atomic returns.
    fn returned(&self, field: Bits, op: Op, flags: MemoryFlags, dwords: u8) -> [Operand; 1] {
        let returns = !op.has(Flags::ATOMIC) || flags.contains(MemoryFlags::GLC);
        [self.vgprs(field, if returns { dwords } else { 0 })]
    }

    fn buffer(&self, op: Op) -> Option<Inst> {
        let row = op.row();
        if !op.has(Flags::LOADS | Flags::STORES | Flags::ATOMIC) {
            return Some(Inst::new(op, &[], &[]));
        }
        let flags = self.flags(buffer::flags(row.family, self.encoding));
        let sources = [
            self.sized(4 * self.get(buffer::DESCRIPTOR), 4),
            self.vgprs(buffer::ADDRESS, flags.buffer_address_dwords()),
            self.operand(buffer::SOFFSET, Type::B32),
            self.vgprs(buffer::DATA, row.src[0].data_dwords()),
        ];
        let loaded = row.dst[0].data_dwords() + u8::from(flags.contains(MemoryFlags::TFE));
        let format = if row.family == Family::Mtbuf { self.byte(buffer::FORMAT) } else { 0 };
        let fields = Fields::Memory { offset: self.get(buffer::OFFSET) as i32, flags, format };
        let loads_to_lds = row.family == Family::Mubuf && buffer::TO_LDS.is_set(self.word);
        (!loads_to_lds).then(|| Inst::new(op, &self.returned(buffer::DATA, op, flags, loaded), &sources).with(fields))
    }

    fn flat(&self, op: Op) -> Inst {
        let row = op.row();
        let is_off = self.get(flat::SCALAR_ADDRESS) == flat::NO_ADDRESS;
        let scalar = |dwords| match self.encoding {
            Encoding::Gfx9 if is_off => Operand::NONE,
            _ => self.unless_null(flat::SCALAR_ADDRESS, dwords),
        };
        let (scalar, vector_dwords) = match (row.family, self.encoding) {
            (Family::Flat, _) => (Operand::NONE, 2),
            (Family::Global, _) => (scalar(2), op.flat_address_dwords(!scalar(2).is_none())),
            (_, Encoding::Gfx11) => (scalar(1), self.byte(flat::HAS_VECTOR_ADDRESS)),
            (_, Encoding::Gfx10) if is_off => (Operand::NONE, 0),
            _ => (scalar(1), scalar(1).is_none().into()),
        };
        let sources =
            [self.vgprs(REGISTERS[0], vector_dwords), scalar, self.vgprs(REGISTERS[1], row.src[0].data_dwords())];
        let (offset, flags) =
            (self.signed(flat::OFFSET[self.encoding as usize]), self.flags(flat::FLAGS[self.encoding as usize]));
        let result = self.returned(REGISTERS[3], op, flags, row.dst[0].data_dwords());
        Inst::new(op, &result, &sources).with(Fields::Memory { offset, flags, format: 0 })
    }

    fn image(&mut self, op: Op) -> Option<Inst> {
        let (encoding, is_gcn) = (self.encoding as usize, self.generation.is_gcn());
        let dim = if is_gcn { 4 * self.byte(image::IS_LAYERED) } else { self.byte(image::DIM[encoding]) };
        let (dmask, flags) = (self.byte(image::DMASK), self.flags(image::FLAGS[encoding]));
        let (stored, loaded) = op.image_stored_and_loaded(dmask, flags);
        let sources = [
            self.sized(4 * self.get(buffer::DESCRIPTOR), if flags.contains(MemoryFlags::R128) { 4 } else { 8 }),
            self.sized(4 * self.get(image::SAMPLER[encoding]), if op.has(Flags::SAMPLER) { 4 } else { 0 }),
            self.vgprs(buffer::DATA, stored),
        ];
        let mut inst = Inst::new(op, &self.returned(buffer::DATA, op, flags, loaded), &sources);

        let extra_dwords = self.get(image::EXTRA_DWORDS[encoding]) as usize;
        let mut registers = [self.byte(buffer::ADDRESS); 13];
        for four in registers[1..].chunks_mut(4).take(extra_dwords) {
            four.copy_from_slice(&self.next_dword().to_le_bytes());
        }
        let dwords = if is_gcn { op.least_image_address_dwords() } else { op.image_address_dwords(dim, flags) };
        let named = 1 + 4 * extra_dwords;
        inst.push_addresses(&registers[..named], dwords);
        let is_whole = named == 1 || named >= dwords.into() || self.chip.has(Features::PARTIAL_NSA);
        is_whole.then_some(inst.with(Fields::Image { dmask, dim, flags }))
    }

    fn export(&self) -> Inst {
        let is_set = |places: ByEncoding<Bits>| places[self.encoding as usize].is_set(self.word);
        let (enable, compressed) = (self.byte(export::ENABLE), is_set(export::COMPRESSED));
        let sources = [0, 1, 2, 3]
            .map(|index| self.vgprs(REGISTERS[index], export::uses_register(enable, compressed, index).into()));
        Inst::new(Op::exp, &[], &sources).with(Fields::Export {
            target: self.byte(export::TARGET),
            enable,
            compressed,
            done: export::DONE.is_set(self.word),
            valid_mask: is_set(export::VALID_MASK),
            row: is_set(export::ROW),
        })
    }
}

impl Inst {
    /// Adds an image address of `dwords`. What `registers` have no room for follows the last of them.
    fn push_addresses(&mut self, registers: &[u8], dwords: u8) {
        let count = registers.len().min(dwords.into());
        for (index, &register) in registers[..count].iter().enumerate() {
            self.push_src(Operand::vgpr(register, if index + 1 == count { dwords + 1 - count as u8 } else { 1 }));
        }
    }
}
