//! What follows from an instruction's opcode and fields: operand sizes, offset ranges, modifiers.

use std::ops::RangeInclusive;

use crate::layout::{buffer, ds, flat, smem};
use crate::{
    Chip, Encoding, Family, Features, Fields, Flags, Generation, Inst, MemoryFlags, Modifiers, Op, Operand, Type, Wave,
};

/// For each `dim`: how many coordinates an address has, and how many of them have gradients.
const DIMENSIONS: [(u8, u8); 8] = [(1, 1), (2, 2), (3, 3), (3, 2), (2, 1), (3, 2), (3, 2), (4, 2)];

impl Op {
    /// How many dwords the address of an image instruction has.
    pub fn image_address_dwords(self, dim: u8, flags: MemoryFlags) -> u8 {
        let count = |parts: Flags| (self.row().flags & parts).bits().count_ones() as u8;
        let packed = |values: u8, halves: bool| if halves { values.div_ceil(2) } else { values };
        let (coordinates, axes) = if self == Op::image_get_resinfo { (0, 0) } else { DIMENSIONS[usize::from(dim & 7)] };
        count(Flags::OFFSET | Flags::BIAS | Flags::COMPARE)
            + 2 * count(Flags::GRADIENTS) * packed(axes, self.has(Flags::HALF_GRADIENTS))
            + packed(coordinates + count(Flags::LEVEL | Flags::CLAMP), flags.contains(MemoryFlags::A16))
    }

    /// The size that stands for an address on GCN, whose encoding does not say: the least that LLVM's assembler takes.
    pub fn least_image_address_dwords(self) -> u8 {
        1 + (self.row().flags & (Flags::OFFSET | Flags::BIAS | Flags::COMPARE | Flags::GRADIENTS)).bits().count_ones()
            as u8
    }

    /// Whether gfx12 encodes an image instruction as a sample, with room for one address fewer.
    pub const fn goes_through_sampler(self) -> bool {
        self.has(Flags::SAMPLER) || matches!(self, Op::image_msaa_load)
    }

    /// How many dwords an image instruction loads or stores.
    pub fn image_data_dwords(self, dmask: u8, flags: MemoryFlags) -> u8 {
        let channels = if self.has(Flags::FOUR_TEXELS) { 4 } else { dmask.count_ones().max(1) as u8 };
        let dwords = if flags.contains(MemoryFlags::D16) { channels.div_ceil(2) } else { channels };
        dwords + u8::from(flags.intersects(MemoryFlags::TFE | MemoryFlags::LWE))
    }

    /// The dwords that an image instruction reads as data, and those that it returns if it returns any.
    pub(crate) fn image_stored_and_loaded(self, dmask: u8, flags: MemoryFlags) -> (u8, u8) {
        let dwords = self.image_data_dwords(dmask, flags);
        match self {
            Op::image_atomic_cmpswap | Op::image_atomic_fcmpswap => (dwords, dwords.div_ceil(2)),
            _ if self.has(Flags::ATOMIC) => (dwords, dwords),
            _ if self.has(Flags::STORES) => (dwords, 0),
            _ => (0, dwords),
        }
    }

    /// The size of the vector address of a flat or global access.
    pub(crate) fn flat_address_dwords(self, has_scalar_address: bool) -> u8 {
        match self {
            Op::global_load_addtid_b32 | Op::global_store_addtid_b32 => 0,
            _ => 2 - u8::from(has_scalar_address),
        }
    }

    /// Whether it has a VOP3 encoding only as the long form of a short one.
    #[inline]
    pub const fn has_short_form(self, generation: Generation) -> bool {
        matches!(self.row().family_on(generation), Family::Vop1 | Family::Vop2 | Family::Vopc)
    }

    /// Whether it has a short form and no long one.
    #[inline]
    pub const fn is_short_only(self, generation: Generation) -> bool {
        self.has(Flags::SHORT_ONLY) || self.has(Flags::CROSSES_LANES) && self.has_short_form(generation)
    }

    /// Whether a VALU opcode can take its first source from another lane.
    pub fn takes_dpp(self) -> bool {
        let row = self.row();
        let is_narrow = row.src.iter().chain(&row.dst).all(|ty| ty.data_dwords() < 2);
        let special = Flags::SHORT_ONLY
            | Flags::SCALAR_RESULT
            | Flags::QUARTER_RATE
            | Flags::CROSSES_LANES
            | Flags::READS_M0
            | Flags::READS_VCC;
        let is_excepted = matches!(
            self,
            Op::v_div_scale_f32
                | Op::v_div_fixup_f32
                | Op::v_fma_dx9_zero_f32
                | Op::v_fmac_dx9_zero_f32
                | Op::v_mac_legacy_f32
        );
        let is_mixed = row.src[0] == Type::F32;
        is_narrow
            && row.src[0] != Type::None
            && !self.has(special)
            && !is_excepted
            && (row.family != Family::Vop3p || is_mixed)
    }

    /// Which source a short form keeps in its second field, which holds only a VGPR.
    pub(crate) const fn second_field(self) -> usize {
        if matches!(self.fixed_literal(), Some(1)) { 2 } else { 1 }
    }

    /// Which source is always the literal.
    pub const fn fixed_literal(self) -> Option<usize> {
        match self {
            Op::s_setreg_imm32_b32 => Some(0),
            Op::v_fmamk_f32 | Op::v_fmamk_f16 | Op::v_madmk_f32 | Op::v_madmk_f16 | Op::s_fmamk_f32 => Some(1),
            Op::v_fmaak_f32 | Op::v_fmaak_f16 | Op::v_madak_f32 | Op::v_madak_f16 | Op::s_fmaak_f32 => Some(2),
            _ => None,
        }
    }

    /// Whether a vector instruction's first result is an SGPR.
    pub const fn has_scalar_result(self) -> bool {
        matches!(self.row().dst[0], Type::Mask) || self.has(Flags::SCALAR_RESULT)
    }

    /// Whether it is one of the VOP3 opcodes that read an attribute from LDS.
    pub(crate) const fn is_long_interpolation(self) -> bool {
        matches!(self, Op::v_interp_p1ll_f16 | Op::v_interp_p1lv_f16 | Op::v_interp_p2_f16)
    }
}

impl MemoryFlags {
    pub(crate) fn buffer_address_dwords(self) -> u8 {
        u8::from(self.contains(Self::IDXEN))
            + u8::from(self.contains(Self::OFFEN))
            + 2 * u8::from(self.contains(Self::ADDR64))
    }
}

impl Chip {
    /// The byte offsets that fit in a memory instruction; the last is one below a power of two. Two-address LDS
    /// opcodes split the field in two. Where the chip lacks global or scratch instructions, theirs is a buffer's.
    pub fn offset_range(&self, op: Op) -> RangeInclusive<i32> {
        let encoding = self.generation.encoding();
        let flat_limit = (flat::OFFSET[encoding as usize].mask() / 2) as i32;
        let scalar_limit = (smem::OFFSET[encoding as usize].mask() / 2) as i32;
        let buffer_limit = if encoding == Encoding::Gfx12 { flat_limit } else { buffer::OFFSET.mask() as i32 };
        match op.family() {
            Family::Smem if self.generation == Generation::Gfx6 => 0..=0x3ff,
            Family::Smem if self.generation == Generation::Gfx7 => 0..=i32::MAX,
            Family::Smem if self.generation.is_gcn() => 0..=0xf_ffff,
            Family::Smem if op.row().src[0] == Type::B128 => 0..=scalar_limit,
            Family::Smem => !scalar_limit..=scalar_limit,
            Family::Mubuf | Family::Mtbuf => 0..=buffer_limit,
            Family::Global | Family::Scratch if encoding < Encoding::Gfx9 => 0..=buffer_limit,
            Family::Flat if encoding < Encoding::Gfx12 => 0..=flat_limit,
            Family::Flat | Family::Global | Family::Scratch => !flat_limit..=flat_limit,
            Family::Ds => 0..=ds::OFFSET.mask() as i32,
            _ => 0..=0,
        }
    }

    /// The VGPRs of each source of a matrix multiplication. Its result is as large as the last.
    pub fn matrix_dwords(&self, op: Op, wave: Wave) -> [u8; 3] {
        let (row, share) = (op.row(), 8 / wave.mask_dwords());
        let factors_in_dword = if row.src[0] == Type::V2F16 { 2 } else { 4 };
        let (factor, sum) = match self.has(Features::DENSE_MATRICES) {
            true => (share / factors_in_dword, if row.src[2].is_half() { share / 2 } else { share }),
            false => (16 / factors_in_dword, share),
        };
        [factor, factor, sum]
    }

    /// How many separate address operands an image instruction takes.
    pub fn image_addresses(&self, op: Op) -> usize {
        self.max_image_addresses as usize
            - usize::from(self.generation == Generation::Gfx12 && op.goes_through_sampler())
    }

    /// How many different SGPRs and literals a VALU opcode may read.
    pub fn constant_bus_limit(&self, op: Op) -> u32 {
        if matches!(op, Op::v_lshlrev_b64 | Op::v_lshrrev_b64 | Op::v_ashrrev_i64) { 1 } else { self.constant_bus }
    }
}

impl Inst {
    /// A source, or none past the last.
    #[inline]
    pub fn source(&self, index: usize) -> Operand {
        self.src.get(index).copied().unwrap_or(Operand::NONE)
    }

    #[inline]
    pub fn modifiers(&self) -> Modifiers {
        match self.fields {
            Fields::Alu(modifiers)
            | Fields::Dpp(modifiers, _)
            | Fields::Dpp8 { modifiers, .. }
            | Fields::Sdwa(modifiers, _)
            | Fields::Interpolate { modifiers, .. } => modifiers,
            _ => Modifiers::default(),
        }
    }

    /// Replaces the modifiers of a VALU instruction, keeping its other fields.
    pub fn set_modifiers(&mut self, new: Modifiers) {
        match &mut self.fields {
            Fields::Dpp(modifiers, _)
            | Fields::Dpp8 { modifiers, .. }
            | Fields::Sdwa(modifiers, _)
            | Fields::Interpolate { modifiers, .. } => *modifiers = new,
            fields => *fields = if new == Modifiers::default() { Fields::None } else { Fields::Alu(new) },
        }
    }

    /// The immediate of a SOPP or SOPK instruction, or zero.
    #[inline]
    pub fn immediate(&self) -> u16 {
        if let Fields::Imm(value) = self.fields { value } else { 0 }
    }

    #[inline]
    pub fn memory_flags(&self) -> MemoryFlags {
        match self.fields {
            Fields::Memory { flags, .. } | Fields::Image { flags, .. } => flags,
            _ => MemoryFlags::empty(),
        }
    }

    #[inline]
    pub fn has_literal(&self) -> bool {
        // Only a dual-issue pair has one past its third source, and it has six.
        self.src[..8].iter().fold(false, |found, source| found | source.is_literal())
    }

    /// Whether a VALU instruction takes the VOP3 or VOP3P encoding.
    #[inline]
    pub fn is_long(&self, generation: Generation) -> bool {
        match self.op.row().family_on(generation) {
            Family::Vop3 | Family::Vop3p => true,
            Family::Vop1 | Family::Vop2 | Family::Vopc => self.long,
            _ => false,
        }
    }

    /// Where a branch goes, in dwords from its own start.
    pub fn branch_distance(&self) -> Option<isize> {
        self.op.has(Flags::BRANCH).then(|| isize::from(self.immediate() as i16) + 1)
    }

    /// X and Y of a dual-issue pair, as instructions of their own.
    pub fn halves(&self) -> Option<[Inst; 2]> {
        let Fields::Dual(y) = self.fields else { return None };
        Some([(0, self.op), (1, y)].map(|(half, op)| {
            let sources: [Operand; 3] = std::array::from_fn(|index| self.source(3 * half + index));
            let mut inst = Inst::new(op, &[self.dst[half]], &sources[..op.row().src_count()]);
            inst.literal = self.literal;
            inst
        }))
    }

    /// How many different SGPRs and literals a VALU instruction reads. Not for a dual-issue pair.
    #[inline]
    pub fn constant_bus_reads(&self) -> u32 {
        let [a, b, c, ..] = self.src;
        let reads =
            [a.is_on_constant_bus(), b.is_on_constant_bus() & (b != a), c.is_on_constant_bus() & (c != a) & (c != b)];
        reads.into_iter().map(u32::from).sum::<u32>() + u32::from(self.op.has(Flags::READS_VCC))
    }
}

impl Operand {
    #[inline]
    pub(crate) fn is_on_constant_bus(self) -> bool {
        self.is_scalar_register() | self.is_literal() | (self.code() == Self::SCC.code())
    }
}
