//! Instructions to code words.
//!
//! The encoder is the last to see an instruction, so it refuses whatever the hardware would read differently:
//! an operand of the wrong kind or alignment, a value too wide for its field, a modifier with no place to go.

mod wide;

use crate::layout::{
    Bits, FlagBits, REGISTERS, SAMPLE_HEADER, attribute, buffer, ds, dual, export, extension, flat, header_of, image,
    long, long_opcode, renumber, scalar, short, smem,
};
use crate::{
    Chip, Encoding, Family, Features, Fields, Flags, Generation, Inst, MemoryFlags, Modifiers, Op, Operand, Type,
};

#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
#[error("{} cannot be encoded: {reason}", op.row().name)]
pub struct EncodeError {
    pub op: Op,
    pub reason: &'static str,
}

/// Appends the words of `inst` to `code`. After an error, `code` ends with words that mean nothing.
pub fn encode(chip: &Chip, inst: &Inst, code: &mut Vec<u32>) -> Result<(), EncodeError> {
    let mut packer =
        Packer { chip, generation: chip.generation, encoding: chip.generation.encoding(), inst, word: 0, fault: None };
    packer.instruction(code);
    packer.fault.map_or(Ok(()), |reason| Err(EncodeError { op: inst.op, reason }))
}

/// For each opcode, its own form and its long one with every other field zero.
static BLANKS: [&[[u64; 2]; Op::ALL.len()]; Generation::COUNT] = for_each_generation!(blanks);

const fn blanks(generation: Generation) -> [[u64; 2]; Op::ALL.len()] {
    let (mut blanks, encoding) = ([[UNKNOWN; 2]; Op::ALL.len()], generation.encoding());
    let mut index = 0;
    while index < Op::ALL.len() {
        let op = Op::ALL[index];
        if let Some(opcode) = op.row().opcode(generation) {
            let is_sample = matches!(encoding, Encoding::Gfx12) && op.goes_through_sampler();
            let header = if is_sample { SAMPLE_HEADER } else { header_of(op.row().family_on(generation), encoding) };
            let own = header.with_opcode(opcode);
            let long = match long_opcode(op, generation, opcode) {
                Some(opcode) => header_of(Family::Vop3, encoding).with_opcode(opcode),
                None if op.has_short_form(generation) => UNKNOWN,
                None => own,
            };
            blanks[index] = [own, long];
        }
        index += 1;
    }
    blanks
}

const UNKNOWN: u64 = u64::MAX;
const WRONG_FIELDS: &str = "its fields are those of another family";

struct Packer<'a> {
    chip: &'a Chip,
    generation: Generation,
    encoding: Encoding,
    inst: &'a Inst,
    word: u64,
    fault: Option<&'static str>,
}

impl Packer<'_> {
    #[inline(always)]
    fn instruction(&mut self, code: &mut Vec<u32>) {
        let inst = self.inst;
        let row = inst.op.row();
        self.word = BLANKS[self.generation as usize][inst.op as usize][usize::from(inst.long)];
        self.require(self.word != UNKNOWN, "the chip has no such opcode, or not in this form");
        match row.family {
            Family::Vop1 | Family::Vop2 | Family::Vopc | Family::Vop3 | Family::Vop3p => self.valu(code),
            Family::Sop1 | Family::Sop2 | Family::Sopc | Family::Sopk | Family::Sopp => {
                self.scalar();
                code.push(self.word as u32);
                self.literal(code);
            }
            Family::Vintrp | Family::Ldsdir => {
                self.attribute();
                code.push(self.word as u32);
            }
            family if family.is_vmem() && self.encoding == Encoding::Gfx12 => self.wide(code),
            family => {
                match family {
                    Family::Smem => return self.scalar_memory(code),
                    Family::Vinterp => self.interpolate(),
                    Family::Ds => self.lds(),
                    Family::Mubuf | Family::Mtbuf => self.buffer(),
                    Family::Mimg => return self.image(code),
                    Family::Exp => self.export(),
                    _ => self.flat(),
                }
                self.push_both(code);
            }
        }
    }

    #[inline(always)]
    fn fail(&mut self, reason: &'static str) {
        std::hint::cold_path();
        self.fault.get_or_insert(reason);
    }

    #[inline(always)]
    fn require(&mut self, holds: bool, reason: &'static str) {
        if !holds {
            self.fail(reason);
        }
    }

    #[inline(always)]
    fn put(&mut self, field: Bits, value: impl Into<u32>) {
        let value = value.into();
        self.require(value <= field.mask(), "a value or operand does not fit its field");
        self.word |= u64::from(value) << field.shift;
    }

    #[inline(always)]
    fn push_both(&self, code: &mut Vec<u32>) {
        code.extend([self.word as u32, (self.word >> 32) as u32]);
    }

    #[inline(always)]
    fn literal(&self, code: &mut Vec<u32>) {
        if self.inst.has_literal() {
            code.push(self.inst.literal);
        }
    }

    /// The code of any operand that is present.
    #[inline(always)]
    fn code(&mut self, operand: Operand) -> u16 {
        self.require(!operand.is_none(), "an operand is missing");
        if operand.dwords() > 1 && operand.is_scalar_register() {
            let low_bits = if operand.dwords() == 2 { 1 } else { 3 };
            self.require(operand.code() & low_bits == 0, "an SGPR range is misaligned");
        }
        if self.generation.is_gcn() {
            self.require(operand.code() != Operand::NULL.code(), "the chip has no null register");
            let is_missing = operand == Operand::INVERSE_TWO_PI && !self.chip.has(Features::INVERSE_TWO_PI);
            self.require(!is_missing, "the chip lacks this inline constant");
        }
        renumber(operand.code(), self.encoding)
    }

    #[inline(always)]
    fn operand(&mut self, field: Bits, operand: Operand) {
        let code = self.code(operand);
        self.put(field, code);
    }

    #[inline(always)]
    fn operand_or_null(&mut self, field: Bits, operand: Operand) {
        self.operand(field, if operand.is_none() { Operand::NULL } else { operand });
    }

    /// An aligned SGPR range, in a field that leaves out `dropped` low bits.
    fn range(&mut self, field: Bits, operand: Operand, dropped: u8) {
        self.require(operand.is_scalar_register(), "an operand must be in SGPRs");
        self.require(operand.code().trailing_zeros() >= dropped.into(), "an SGPR range is misaligned");
        self.put(field, operand.code() >> dropped);
    }

    #[inline(always)]
    fn vgpr(&mut self, field: Bits, operand: Operand) {
        self.require(operand.is_vgpr(), "an operand must be a VGPR");
        self.put(field, operand.code() & 255);
    }

    /// A VGPR range that must have `dwords` registers, and be absent if that is none.
    fn vgprs(&mut self, field: Bits, operand: Operand, dwords: u8) {
        self.require(operand.dwords() == dwords, "a VGPR range has the wrong size");
        if !operand.is_none() {
            self.vgpr(field, operand);
        }
    }

    fn flags(&mut self, places: &[&FlagBits], mut flags: MemoryFlags) {
        for &(flag, bit) in places.iter().copied().flatten() {
            self.word |= u64::from(flags.contains(flag)) << bit;
            flags.remove(flag);
        }
        self.require(flags.is_empty(), "it has a flag that its family lacks");
    }

    #[inline(always)]
    fn scalar(&mut self) {
        let (inst, row) = (self.inst, self.inst.op.row());
        if row.dst[0] != Type::None {
            self.operand(scalar::DST, inst.dst[0]);
        }
        if matches!(row.family, Family::Sopk | Family::Sopp) {
            self.require(matches!(inst.fields, Fields::None | Fields::Imm(_)), WRONG_FIELDS);
            self.put(scalar::IMMEDIATE, inst.immediate());
            if row.src[0] != Type::None && inst.op.fixed_literal().is_none() {
                self.operand(scalar::DST, inst.source(0));
            }
        } else if matches!(inst.op, Op::s_sendmsg_rtn_b32 | Op::s_sendmsg_rtn_b64) {
            self.put(scalar::SRC[0], inst.immediate());
        } else {
            for (field, index) in scalar::SRC.into_iter().zip([0, inst.op.second_field()]) {
                if row.src[index] != Type::None {
                    self.operand(field, inst.source(index));
                }
            }
            if inst.op == Op::s_set_gpr_idx_on {
                self.put(scalar::SRC[1], inst.immediate());
            }
        }
    }

    #[inline(always)]
    fn valu(&mut self, code: &mut Vec<u32>) {
        let inst = self.inst;
        let first = inst.source(0);
        let mark = match inst.fields {
            Fields::None | Fields::Alu(_) => None,
            Fields::Attribute { .. } if inst.op.is_long_interpolation() => {
                return self.long_interpolation(code);
            }
            Fields::Dual(_) => return self.dual(code),
            Fields::Dpp(..) => Some(extension::DPP_MARK),
            Fields::Dpp8 { fetch_inactive: false, .. } => Some(extension::DPP8_MARK),
            Fields::Dpp8 { .. } => Some(extension::DPP8_FETCH_INACTIVE_MARK),
            Fields::Sdwa(..) => Some(extension::SDWA_MARK),
            _ => return self.fail(WRONG_FIELDS),
        };
        let first = if inst.is_long(self.generation) {
            self.long(mark.map_or(first, |mark| Operand::new(mark, 1)));
            self.push_both(code);
            first
        } else {
            let first = self.short_operand(0, first, inst.op.row().src[0]);
            self.short(mark.map_or(first, |mark| Operand::new(mark, 1)));
            code.push(self.word as u32);
            first
        };
        if mark.is_some() {
            self.extension(first);
            code.push(self.word as u32);
        } else {
            self.literal(code);
        }
    }

    /// Folds the choice of half, bit `index` of `opsel`, into the register number where the chip wants that.
    #[inline(always)]
    fn short_operand(&mut self, index: usize, operand: Operand, ty: Type) -> Operand {
        let high = self.inst.modifiers().opsel >> index & 1 != 0;
        if ty.is_half() && operand.is_vgpr() && self.chip.has(Features::TRUE16) {
            self.require(operand.code() & short::HIGH_HALF == 0, "a short 16-bit form reaches only v0-v127");
            return Operand::new(operand.code() | if high { short::HIGH_HALF } else { 0 }, 1);
        }
        self.require(!high, "only the long form can select this half");
        operand
    }

    #[inline(always)]
    fn short(&mut self, first: Operand) {
        let (inst, row) = (self.inst, self.inst.op.row());
        let is_sdwa = matches!(inst.fields, Fields::Sdwa(..));
        if inst.fields != Fields::None && !is_sdwa {
            let Modifiers { neg, abs, omod, clamp, .. } = inst.modifiers();
            let signs_fit = if matches!(inst.fields, Fields::Dpp(..)) { neg | abs < 4 } else { neg | abs == 0 };
            self.require(signs_fit && omod == 0 && !clamp, "its modifiers need the long form");
        }
        if row.src[0] != Type::None {
            self.operand(short::SRC0, first);
        }
        if row.src[1] != Type::None {
            let index = inst.op.second_field();
            let second = self.short_operand(index, inst.source(index), row.src[index]);
            if (is_sdwa || inst.op.has(Flags::CROSSES_LANES)) && !second.is_vgpr() {
                self.operand(short::SRC1, second)
            } else {
                self.vgpr(short::SRC1, second)
            }
        }
        if self.generation.is_gcn() {
            self.require(inst.constant_bus_reads() <= 1, "it reads too many scalars");
            self.require(row.dst[1] == Type::None || is_vcc(inst.dst[1]), "its short form writes only VCC");
        }
        match row.results_on(self.generation)[0] {
            Type::None => {}
            Type::Mask => self.require(is_sdwa || is_vcc(inst.dst[0]), "a short comparison writes only VCC"),
            _ if inst.op.has(Flags::SCALAR_RESULT) => self.operand(short::DST, inst.dst[0]),
            ty => {
                let result = self.short_operand(3, inst.dst[0], ty);
                self.vgpr(short::DST, result);
            }
        }
        if row.src[2] != Type::None {
            self.short_third_operand();
        }
    }

    #[inline(always)]
    fn short_third_operand(&mut self) {
        let inst = self.inst;
        let implied = match inst.op.fixed_literal() {
            Some(index) => inst.source(index).is_literal(),
            None => is_vcc(inst.source(2)) && (inst.op.row().dst[1] == Type::None || is_vcc(inst.dst[1])),
        };
        self.require(implied, "its short form implies another operand");
    }

    #[inline(always)]
    fn long(&mut self, first: Operand) {
        let (inst, row) = (self.inst, self.inst.op.row());
        let modifiers = inst.modifiers();
        self.require(inst.constant_bus_reads() <= self.chip.constant_bus_limit(inst.op), "it reads too many scalars");
        if self.generation.is_gcn() {
            self.require(!inst.has_literal(), "the chip has no literal in long forms");
            let selects = self.encoding == Encoding::Gfx9 && !inst.op.has_short_form(self.generation);
            self.require(selects || modifiers.opsel == 0, "it cannot select halves on this chip");
        }
        if row.family == Family::Vop3p {
            self.put(long::PACKED_OPSEL, modifiers.opsel);
            self.put(long::OPSEL_HI_LOW, modifiers.opsel_hi & 3);
            self.put(long::OPSEL_HI_TOP, modifiers.opsel_hi & 4 != 0 || row.src[2] == Type::None);
            self.require(modifiers.omod == 0, "packed instructions have no output modifier");
            if inst.op.has(Flags::MATRICES) {
                let [left, right, addend] = [0, 1, 2].map(|index| inst.source(index));
                let are_vgprs = left.is_vgpr() && right.is_vgpr() && (addend.is_vgpr() || addend.is_inline_constant());
                self.require(are_vgprs, "a matrix must be in VGPRs, unless it is an inline constant that is added");
            }
        } else {
            // LLVM and Mesa disagree on whether the accumulator has an `opsel` bit of its own.
            self.require(inst.op != Op::v_fmac_f16 || modifiers.opsel == 0, "only `v_fma_f16` selects halves here");
            self.put(long::OPSEL, modifiers.opsel);
            self.put(long::OMOD, modifiers.omod);
        }
        self.put(long::ABS, modifiers.abs);
        self.put(long::NEG, modifiers.neg);
        if self.encoding == Encoding::Gfx6 {
            self.require(!modifiers.clamp || row.dst[0].is_float() && row.dst[1] == Type::None, "it cannot clamp");
            self.put(long::EARLY_CLAMP, modifiers.clamp);
        } else {
            self.put(long::CLAMP, modifiers.clamp);
        }
        match row.results_on(self.generation)[0] {
            Type::Mask => self.operand(long::DST, inst.dst[0]),
            Type::None if inst.op.has(Flags::WRITES_EXEC) => self.operand(long::DST, Operand::EXEC),
            Type::None => {}
            _ if inst.op.has_scalar_result() => self.operand(long::DST, inst.dst[0]),
            _ => self.vgpr(long::DST, inst.dst[0]),
        }
        if row.dst[1] != Type::None {
            self.require(modifiers.abs | modifiers.opsel == 0, "the carry takes the place of `abs` and `opsel`");
            self.operand_or_null(long::CARRY, inst.dst[1]);
        }
        for (index, field) in long::SRC.into_iter().enumerate() {
            if row.src[index] != Type::None {
                self.operand(field, if index == 0 { first } else { inst.source(index) });
            }
        }
    }

    fn extension(&mut self, first: Operand) {
        use extension::*;
        let inst = self.inst;
        self.word = 0;
        self.require(!inst.has_literal(), "DPP and SDWA leave no room for a literal");
        if let Fields::Sdwa(..) = inst.fields {
            return self.sdwa();
        }
        let is_long = inst.is_long(self.generation);
        self.require(!is_long || self.chip.has(Features::LONG_DPP), "the chip has DPP only in short forms");
        self.require(inst.op.takes_dpp() && self.chip.has(Features::DPP), "it has no DPP form");
        let needs = match inst.fields {
            Fields::Dpp(_, dpp) if matches!(dpp.control, 0x130..=0x13f | 0x142 | 0x143) => Features::WAVE_DPP,
            Fields::Dpp(_, dpp) if dpp.control < 0x150 && !dpp.fetch_inactive => Features::DPP,
            _ => Features::ROW_XOR_DPP,
        };
        self.require(self.chip.has(needs), "the chip lacks this DPP control");
        self.vgpr(SRC0, first);
        match inst.fields {
            Fields::Dpp(modifiers, dpp) => {
                self.put(CONTROL, dpp.control);
                self.put(FETCH_INACTIVE, dpp.fetch_inactive);
                self.put(ZERO_FILL, dpp.zero_fill);
                self.put(BANK_MASK, dpp.bank_mask);
                self.put(ROW_MASK, dpp.row_mask);
                if !is_long {
                    self.spread(DPP_NEG, modifiers.neg);
                    self.spread(DPP_ABS, modifiers.abs);
                }
            }
            Fields::Dpp8 { lanes: [low, middle, high], .. } => {
                self.put(LANES, u32::from_le_bytes([low, middle, high, 0]))
            }
            _ => {}
        }
    }

    /// Puts a bit of `mask` in each source's own place.
    fn spread(&mut self, places: [Bits; 2], mask: u8) {
        self.put(places[0], mask & 1);
        self.put(places[1], mask >> 1);
    }

    fn sdwa(&mut self) {
        use extension::*;
        let (inst, row) = (self.inst, self.inst.op.row());
        let Fields::Sdwa(modifiers, sdwa) = inst.fields else { return };
        self.require(self.chip.has(Features::SDWA) && !inst.is_long(self.generation), "it has no SDWA form");
        if self.encoding == Encoding::Gfx8 {
            let is_plain = inst.src().iter().take(2).all(|source| source.is_vgpr()) && modifiers.omod == 0;
            self.require(is_plain && (row.family != Family::Vopc || is_vcc(inst.dst[0])), "SDWA takes only VGPRs here");
        }
        let first = self.code(inst.source(0));
        self.put(SRC0, first & 255);
        for index in 0..row.src_count().min(2) {
            self.put(SRC_SEL[index], sdwa.src_sel[index]);
            self.put(IS_SCALAR[index], !inst.source(index).is_vgpr());
        }
        self.spread(SIGN_EXTEND, sdwa.sign_extend);
        self.spread(SDWA_NEG, modifiers.neg);
        self.spread(SDWA_ABS, modifiers.abs);
        if row.family != Family::Vopc {
            self.put(DST_SEL, sdwa.dst_sel);
            self.put(DST_UNUSED, sdwa.dst_unused);
            self.put(CLAMP, modifiers.clamp);
            self.put(OMOD, modifiers.omod);
        } else if row.results_on(self.generation)[0] == Type::Mask && !is_vcc(inst.dst[0]) {
            self.operand(MASK_DST, inst.dst[0]);
            self.put(HAS_MASK_DST, true);
        }
    }

    fn dual(&mut self, code: &mut Vec<u32>) {
        let Some(halves @ [x, y]) = self.inst.halves() else { return };
        self.require(self.chip.has(Features::DUAL_ISSUE), "the chip has no dual issue");
        self.require(Inst::can_pair(&x, &y), "its halves cannot issue together");
        self.word = dual::HEADER.mark.into();
        for (index, half) in halves.iter().enumerate() {
            self.put(dual::OPCODE[index], dual::opcode(half.op).unwrap_or(u32::MAX));
            self.operand(dual::SRC0[index], half.source(0));
            if half.op != Op::v_mov_b32 {
                self.vgpr(dual::SRC1[index], half.source(half.op.second_field()));
            }
        }
        self.vgpr(dual::DST_X, x.dst[0]);
        self.put(dual::DST_Y, (y.dst[0].code() & 255) >> 1);
        self.push_both(code);
        self.literal(code);
    }

    fn attribute(&mut self) {
        let inst = self.inst;
        let (index, channel, wait) = match inst.fields {
            Fields::Attribute { index, channel, high: false, wait } => (index, channel, wait),
            _ => return self.fail(WRONG_FIELDS),
        };
        self.put(attribute::INDEX, index);
        self.put(attribute::CHANNEL, channel);
        if inst.op.family() == Family::Ldsdir {
            if self.encoding == Encoding::Gfx12 {
                self.put(attribute::WAIT, wait & !Fields::WAIT_FOR_MEMORY_READS);
                self.put(attribute::SKIPS_MEMORY_WAIT, wait & Fields::WAIT_FOR_MEMORY_READS == 0);
            } else {
                self.put(attribute::WAIT, wait);
            }
            return self.vgpr(attribute::REGISTER, inst.dst[0]);
        }
        self.vgpr(attribute::DST, inst.dst[0]);
        match (inst.op, inst.source(0).int_value()) {
            (Op::v_interp_mov_f32, Some(vertex @ 0..3)) => self.put(attribute::REGISTER, vertex as u32),
            (Op::v_interp_mov_f32, _) => self.fail("its source must be the constant 0, 1 or 2"),
            _ => self.vgpr(attribute::REGISTER, inst.source(0)),
        }
    }

    fn long_interpolation(&mut self, code: &mut Vec<u32>) {
        let inst = self.inst;
        let Fields::Attribute { index, channel, high, .. } = inst.fields else { return };
        self.vgpr(long::DST, inst.dst[0]);
        self.put(long::ATTRIBUTE, index);
        self.put(long::CHANNEL, channel);
        self.put(long::HIGH, high);
        for index in 0..inst.op.row().src_count() {
            self.operand(long::SRC[index + 1], inst.source(index));
        }
        self.push_both(code);
    }

    fn interpolate(&mut self) {
        let inst = self.inst;
        let Fields::Interpolate { modifiers, wait_exp } = inst.fields else { return self.fail(WRONG_FIELDS) };
        self.require(modifiers.abs | modifiers.omod == 0, "interpolation has no `abs` or output modifier");
        self.vgpr(long::DST, inst.dst[0]);
        self.put(long::WAIT_EXP, wait_exp);
        self.put(long::OPSEL, modifiers.opsel);
        self.put(long::CLAMP, modifiers.clamp);
        self.put(long::NEG, modifiers.neg);
        for index in 0..3 {
            self.require(inst.source(index).is_vgpr(), "an operand must be a VGPR");
            self.operand(long::SRC[index], inst.source(index));
        }
    }

    /// Puts the flags of a scalar, buffer or flat access, and gives its offset.
    fn access(&mut self, places: &[&FlagBits]) -> u32 {
        let Fields::Memory { offset, flags, .. } = self.inst.fields else {
            self.require(self.inst.fields == Fields::None, WRONG_FIELDS);
            return 0;
        };
        self.require(self.chip.offset_range(self.inst.op).contains(&offset), "its offset is out of range");
        self.flags(places, flags);
        offset as u32
    }

    fn put_signed(&mut self, field: Bits, value: u32) {
        self.put(field, value & field.mask());
    }

    fn scalar_memory(&mut self, code: &mut Vec<u32>) {
        let (inst, row, encoding) = (self.inst, self.inst.op.row(), self.encoding as usize);
        let (mut offset, register) = (self.access(&[smem::FLAGS[encoding]]), inst.source(1));
        if row.dst[0] != Type::None {
            self.require(inst.dst[0].dwords() == row.dst[0].data_dwords(), "an SGPR range has the wrong size");
            self.operand(smem::DATA[encoding], inst.dst[0]);
        }
        let is_one_word = self.encoding == Encoding::Gfx6;
        if is_one_word {
            self.require(offset.is_multiple_of(4), "its offset is not a multiple of four");
            offset /= 4;
        }
        let (field, mut literal) = (smem::OFFSET[encoding], None);
        if row.src[0] != Type::None {
            self.range(smem::BASE[encoding], inst.source(0), 1);
            if !self.generation.is_gcn() {
                self.put_signed(field, offset);
                self.operand_or_null(smem::SOFFSET, register);
            } else if !register.is_none() && offset == 0 {
                self.operand(field, register);
            } else if is_one_word && register.is_none() && offset > field.mask() {
                self.operand(field, Operand::LITERAL);
                literal = Some(offset);
            } else {
                self.put(field, offset);
                self.put(smem::IS_CONSTANT[encoding], true);
                if !register.is_none() {
                    self.require(self.chip.has(Features::TWO_SCALAR_OFFSETS), "it takes a register or a constant");
                    self.put(smem::HAS_SOFFSET, true);
                    self.operand(smem::SOFFSET, register);
                }
            }
        }
        code.push(self.word as u32);
        code.extend(if is_one_word { literal } else { Some((self.word >> 32) as u32) });
    }

    fn lds(&mut self) {
        let (inst, row) = (self.inst, self.inst.op.row());
        match inst.fields {
            Fields::None => {}
            Fields::Lds { offset, gds } => {
                self.put(ds::OFFSET, offset);
                self.put(ds::GDS[self.encoding as usize], gds);
            }
            _ => self.fail(WRONG_FIELDS),
        }
        for (index, ty) in row.src.iter().enumerate() {
            self.vgprs(REGISTERS[index], inst.source(index), ty.data_dwords());
        }
        self.vgprs(REGISTERS[3], inst.dst[0], row.dst[0].data_dwords());
    }

    /// Checks that an atomic has a result exactly if it asks for one, and gives the result's size.
    fn result_dwords(&mut self, loaded: u8) -> u8 {
        let inst = self.inst;
        if inst.op.has(Flags::ATOMIC) && !inst.memory_flags().contains(MemoryFlags::GLC) {
            self.require(inst.dst[0].is_none(), "an atomic returns a value only with `glc`");
            return 0;
        }
        loaded
    }

    /// The one data field of buffer and image instructions.
    fn data(&mut self, stored: Operand, stored_dwords: u8, loaded_dwords: u8) {
        let result = self.inst.dst[0];
        let in_place = stored.is_none() || result.is_none() || stored.code() == result.code();
        self.require(in_place, "an atomic returns its value in its data registers");
        let loaded_dwords = self.result_dwords(loaded_dwords);
        let field = if self.encoding == Encoding::Gfx12 { crate::layout::wide::RESULT } else { buffer::DATA };
        self.vgprs(field, stored, stored_dwords);
        self.vgprs(field, result, loaded_dwords);
    }

    fn buffer(&mut self) {
        let (inst, row) = (self.inst, self.inst.op.row());
        if !inst.op.has(Flags::LOADS | Flags::STORES | Flags::ATOMIC) {
            return;
        }
        let flags = inst.memory_flags();
        let offset = self.access(&[buffer::flags(row.family, self.encoding)]);
        self.put_signed(buffer::OFFSET, offset);
        if let (Family::Mtbuf, Fields::Memory { format, .. }) = (row.family, inst.fields) {
            self.put(buffer::FORMAT, format);
        }
        self.range(buffer::DESCRIPTOR, inst.source(0), 2);
        self.vgprs(buffer::ADDRESS, inst.source(1), flags.buffer_address_dwords());
        self.require(!inst.source(2).is_literal(), "its scalar offset cannot be a literal");
        self.operand(buffer::SOFFSET, if inst.source(2).is_none() { Operand::ZERO } else { inst.source(2) });
        let status = u8::from(flags.contains(MemoryFlags::TFE));
        self.data(inst.source(3), row.src[0].data_dwords(), row.dst[0].data_dwords() + status);
    }

    fn flat(&mut self) {
        let (inst, row) = (self.inst, self.inst.op.row());
        let (vector, scalar) = (inst.source(0), inst.source(1));
        let offset = self.access(&[flat::FLAGS[self.encoding as usize]]);
        self.put_signed(flat::OFFSET[self.encoding as usize], offset);
        let vector_dwords = match row.family {
            Family::Scratch => vector.dwords().min(1),
            _ => inst.op.flat_address_dwords(!scalar.is_none()),
        };
        self.vgprs(REGISTERS[0], vector, vector_dwords);
        self.vgprs(REGISTERS[1], inst.source(2), row.src[0].data_dwords());
        let result_dwords = self.result_dwords(row.dst[0].data_dwords());
        self.vgprs(REGISTERS[3], inst.dst[0], result_dwords);
        match (row.family, self.encoding) {
            (Family::Flat, _) => self.require(scalar.is_none(), "it takes no scalar address"),
            (Family::Scratch, Encoding::Gfx11) => self.put(flat::HAS_VECTOR_ADDRESS, !vector.is_none()),
            (Family::Scratch, _) if vector.is_none() && scalar.is_none() => {
                self.require(self.chip.has(Features::SCRATCH_WITHOUT_ADDRESS), "it needs an address");
                return self.put(flat::SCALAR_ADDRESS, flat::NO_ADDRESS);
            }
            (Family::Scratch, _) => self.require(vector.is_none() || scalar.is_none(), "it takes only one address"),
            _ => {}
        }
        if !self.generation.is_gcn() || !scalar.is_none() {
            self.operand_or_null(flat::SCALAR_ADDRESS, scalar);
        } else if row.family != Family::Flat {
            self.put(flat::SCALAR_ADDRESS, flat::NO_ADDRESS);
        }
    }

    fn image(&mut self, code: &mut Vec<u32>) {
        let (inst, op, encoding) = (self.inst, self.inst.op, self.encoding as usize);
        let Fields::Image { dmask, dim, flags } = inst.fields else { return self.fail(WRONG_FIELDS) };
        let Some((&first, rest)) = inst.src().get(3..).and_then(<[_]>::split_first) else {
            return self.fail("it has no address");
        };
        self.put(image::DMASK, dmask);
        if self.generation.is_gcn() {
            self.put(image::IS_LAYERED, matches!(dim, 3..=5 | 7));
        } else {
            self.put(image::DIM[encoding], dim);
        }
        self.flags(&[image::FLAGS[encoding]], flags);
        self.range(buffer::DESCRIPTOR, inst.source(0), 2);
        if op.has(Flags::SAMPLER) {
            self.range(image::SAMPLER[encoding], inst.source(1), 2);
        }
        let (stored, loaded) = op.image_stored_and_loaded(dmask, flags);
        self.data(inst.source(2), stored, loaded);
        self.vgpr(buffer::ADDRESS, first);
        self.put(image::EXTRA_DWORDS[encoding], rest.len().div_ceil(4) as u32);
        self.push_both(code);
        self.check_image_address(dim, flags);
        code.extend(rest.chunks(4).map(register_bytes));
    }

    fn check_image_address(&mut self, dim: u8, flags: MemoryFlags) {
        let (op, addresses) = (self.inst.op, &self.inst.src()[3..]);
        let total: u8 = addresses.iter().map(|address| address.dwords()).sum();
        let is_decoded = self.generation.is_gcn() && total == op.least_image_address_dwords();
        self.require(is_decoded || total == op.image_address_dwords(dim, flags), "its address has the wrong size");
        let ends_in_range = addresses.len() == 1
            || self.chip.has(Features::PARTIAL_NSA) && addresses.len() == self.chip.image_addresses(op);
        let singles = &addresses[..addresses.len() - usize::from(ends_in_range)];
        self.require(singles.iter().all(|address| address.dwords() == 1), "separate addresses are single registers");
        self.require(addresses.iter().all(|address| address.is_vgpr()), "an operand must be a VGPR");
    }

    fn export(&mut self) {
        let Fields::Export { target, enable, compressed, done, valid_mask, row } = self.inst.fields else {
            return self.fail(WRONG_FIELDS);
        };
        let encoding = self.encoding as usize;
        self.put(export::TARGET, target);
        self.put(export::ENABLE, enable);
        self.put(export::DONE, done);
        self.put(export::COMPRESSED[encoding], compressed);
        self.put(export::ROW[encoding], row);
        // Where the bit is gone, every export behaves as if it were set.
        self.put(export::VALID_MASK[encoding], valid_mask && export::VALID_MASK[encoding].width > 0);
        for (index, field) in REGISTERS.into_iter().enumerate() {
            self.vgprs(field, self.inst.source(index), export::uses_register(enable, compressed, index).into());
        }
    }
}

fn register_bytes(four: &[Operand]) -> u32 {
    four.iter().rfold(0, |word, next| word << 8 | u32::from(next.code() as u8))
}

fn is_vcc(operand: Operand) -> bool {
    operand.code() == Operand::VCC.code()
}
