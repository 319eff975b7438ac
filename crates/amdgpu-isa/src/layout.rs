//! Where each field sits in an instruction's first 64 bits. The encoder and the decoder share these figures.

use crate::{Family, Flags, Generation, MemoryFlags, Op, Operand};

#[derive(Clone, Copy)]
pub(crate) struct Bits {
    pub shift: u8,
    pub width: u8,
}

impl Bits {
    pub const fn mask(self) -> u32 {
        ((1u64 << self.width) - 1) as u32
    }

    pub const fn get(self, word: u64) -> u32 {
        (word >> self.shift) as u32 & self.mask()
    }

    pub const fn is_set(self, word: u64) -> bool {
        self.get(word) != 0
    }
}

pub(crate) const fn bits(shift: u8, width: u8) -> Bits {
    Bits { shift, width }
}

const fn bit(shift: u8) -> Bits {
    bits(shift, 1)
}

/// A field that the generation lacks: only zero fits.
const ABSENT: Bits = bits(0, 0);

/// What marks a family, and where its opcode is.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub mark: u32,
    pub mask: u32,
    pub opcode: Bits,
    /// The opcode's top bit, where it was added away from the others.
    pub opcode_top: Bits,
}

impl Header {
    pub const fn with_opcode(self, opcode: u16) -> u64 {
        let (low, top) = (opcode as u32 & self.opcode.mask(), opcode >> self.opcode.width);
        self.mark as u64 | (low as u64) << self.opcode.shift | (top as u64) << self.opcode_top.shift
    }
}

const fn header(mark: u32, mask: u32, opcode: Bits) -> Header {
    Header { mark, mask, opcode, opcode_top: ABSENT }
}

const TOP_6: u32 = 0xfc00_0000;

pub(crate) const fn header_of(family: Family, generation: Generation) -> Header {
    let gfx10 = matches!(generation, Generation::Gfx10);
    let segment = if gfx10 { 14 } else { 16 };
    match family {
        Family::Sop1 => header(0xbe80_0000, 0xff80_0000, bits(8, 8)),
        Family::Sopc => header(0xbf00_0000, 0xff80_0000, bits(16, 7)),
        Family::Sopp => header(0xbf80_0000, 0xff80_0000, bits(16, 7)),
        Family::Sopk => header(0xb000_0000, 0xf000_0000, bits(23, 5)),
        Family::Sop2 => header(0x8000_0000, 0xc000_0000, bits(23, 7)),
        Family::Smem => header(0xf400_0000, TOP_6, bits(18, 8)),
        Family::Vop1 => header(0x7e00_0000, 0xfe00_0000, bits(9, 8)),
        Family::Vopc => header(0x7c00_0000, 0xfe00_0000, bits(17, 8)),
        Family::Vop2 => header(0, 0x8000_0000, bits(25, 6)),
        Family::Vop3 => header(0xd400_0000, TOP_6, bits(16, 10)),
        Family::Vop3p => header(0xcc00_0000, 0xff00_0000, bits(16, 7)),
        Family::Vintrp => header(0xc800_0000, TOP_6, bits(16, 2)),
        Family::Vinterp => header(0xcd00_0000, 0xff00_0000, bits(16, 7)),
        Family::Ldsdir => header(0xce00_0000, 0xff00_0000, bits(20, 2)),
        Family::Ds => header(0xd800_0000, TOP_6, bits(18, 8)),
        Family::Mubuf => header(0xe000_0000, TOP_6, bits(18, 8)),
        Family::Mtbuf if gfx10 => Header { opcode_top: bit(53), ..header(0xe800_0000, TOP_6, bits(16, 3)) },
        Family::Mtbuf => header(0xe800_0000, TOP_6, bits(15, 4)),
        Family::Flat => header(0xdc00_0000, TOP_6 | 3 << segment, bits(18, 7)),
        Family::Scratch => header(0xdc00_0000 | 1 << segment, TOP_6 | 3 << segment, bits(18, 7)),
        Family::Global => header(0xdc00_0000 | 2 << segment, TOP_6 | 3 << segment, bits(18, 7)),
        Family::Mimg if gfx10 => Header { opcode_top: bit(0), ..header(0xf000_0000, TOP_6, bits(18, 7)) },
        Family::Mimg => header(0xf000_0000, TOP_6, bits(18, 8)),
        Family::Exp => header(0xf800_0000, TOP_6, ABSENT),
    }
}

/// The VOP3 opcode of a short one, if it has a long form.
pub(crate) const fn long_opcode(op: Op, opcode: u16) -> Option<u16> {
    match op.family() {
        _ if op.has(Flags::SHORT_ONLY) => None,
        Family::Vopc => Some(opcode),
        Family::Vop2 => Some(0x100 + opcode),
        Family::Vop1 => Some(0x180 + opcode),
        _ => None,
    }
}

/// Translates an operand code to or from the generation's numbering: gfx11 exchanged M0 and NULL.
pub(crate) const fn renumber(code: u16, generation: Generation) -> u16 {
    if code & !1 == Operand::M0.code() && matches!(generation, Generation::Gfx11) { code ^ 1 } else { code }
}

pub(crate) type FlagBits = [(MemoryFlags, u8)];

pub(crate) mod scalar {
    use super::*;
    pub const SRC: [Bits; 2] = [bits(0, 8), bits(8, 8)];
    pub const DST: Bits = bits(16, 7);
    pub const IMMEDIATE: Bits = bits(0, 16);
}

pub(crate) mod smem {
    use super::*;
    pub const BASE: Bits = bits(0, 6);
    pub const DATA: Bits = bits(6, 7);
    pub const OFFSET: Bits = bits(32, 21);
    pub const SOFFSET: Bits = bits(57, 7);
    pub const FLAGS: [&FlagBits; Generation::COUNT] =
        [&[(MemoryFlags::DLC, 14), (MemoryFlags::GLC, 16)], &[(MemoryFlags::DLC, 13), (MemoryFlags::GLC, 14)]];
}

/// VOP1, VOP2 and VOPC.
pub(crate) mod short {
    use super::*;
    pub const SRC0: Bits = bits(0, 9);
    pub const SRC1: Bits = bits(9, 8);
    pub const DST: Bits = bits(17, 8);
    /// In a 16-bit operand's register number.
    pub const HIGH_HALF: u16 = 128;
}

/// VOP3, VOP3P and VINTERP.
pub(crate) mod long {
    use super::*;
    pub const DST: Bits = bits(0, 8);
    pub const ABS: Bits = bits(8, 3);
    pub const OPSEL: Bits = bits(11, 4);
    pub const CLAMP: Bits = bit(15);
    pub const SRC: [Bits; 3] = [bits(32, 9), bits(41, 9), bits(50, 9)];
    pub const OMOD: Bits = bits(59, 2);
    pub const NEG: Bits = bits(61, 3);
    pub const CARRY: Bits = bits(8, 7);
    pub const PACKED_OPSEL: Bits = bits(11, 3);
    pub const OPSEL_HI_LOW: Bits = bits(59, 2);
    pub const OPSEL_HI_TOP: Bits = bit(14);
    pub const WAIT_EXP: Bits = bits(8, 3);
    pub const ATTRIBUTE: Bits = bits(32, 6);
    pub const CHANNEL: Bits = bits(38, 2);
    pub const HIGH: Bits = bit(40);
}

/// The dword that follows when the first source holds one of the marks.
pub(crate) mod extension {
    use super::*;
    pub const DPP8_MARK: u16 = 233;
    pub const DPP8_FETCH_INACTIVE_MARK: u16 = 234;
    pub const SDWA_MARK: u16 = 249;
    pub const DPP_MARK: u16 = 250;

    pub const SRC0: Bits = bits(0, 8);
    pub const LANES: Bits = bits(8, 24);

    pub const CONTROL: Bits = bits(8, 9);
    pub const FETCH_INACTIVE: Bits = bit(18);
    pub const ZERO_FILL: Bits = bit(19);
    pub const DPP_NEG: [Bits; 2] = [bit(20), bit(22)];
    pub const DPP_ABS: [Bits; 2] = [bit(21), bit(23)];
    pub const BANK_MASK: Bits = bits(24, 4);
    pub const ROW_MASK: Bits = bits(28, 4);

    pub const DST_SEL: Bits = bits(8, 3);
    pub const DST_UNUSED: Bits = bits(11, 2);
    pub const CLAMP: Bits = bit(13);
    pub const OMOD: Bits = bits(14, 2);
    pub const MASK_DST: Bits = bits(8, 7);
    pub const HAS_MASK_DST: Bits = bit(15);
    pub const SRC_SEL: [Bits; 2] = [bits(16, 3), bits(24, 3)];
    pub const SIGN_EXTEND: [Bits; 2] = [bit(19), bit(27)];
    pub const SDWA_NEG: [Bits; 2] = [bit(20), bit(28)];
    pub const SDWA_ABS: [Bits; 2] = [bit(21), bit(29)];
    pub const IS_SCALAR: [Bits; 2] = [bit(23), bit(31)];
}

pub(crate) mod dual {
    use super::*;
    pub const HEADER: Header = header(0xc800_0000, TOP_6, ABSENT);
    pub const OPCODE: [Bits; 2] = [bits(22, 4), bits(17, 5)];
    pub const SRC0: [Bits; 2] = [bits(0, 9), bits(32, 9)];
    pub const SRC1: [Bits; 2] = [bits(9, 8), bits(41, 8)];
    pub const DST_X: Bits = bits(56, 8);
    /// Its lowest bit is the opposite of X's.
    pub const DST_Y: Bits = bits(49, 7);
    pub const OPS: [(Op, u32); 16] = [
        (Op::v_fmac_f32, 0),
        (Op::v_fmaak_f32, 1),
        (Op::v_fmamk_f32, 2),
        (Op::v_mul_f32, 3),
        (Op::v_add_f32, 4),
        (Op::v_sub_f32, 5),
        (Op::v_subrev_f32, 6),
        (Op::v_mul_dx9_zero_f32, 7),
        (Op::v_mov_b32, 8),
        (Op::v_cndmask_b32, 9),
        (Op::v_max_f32, 10),
        (Op::v_min_f32, 11),
        (Op::v_dot2acc_f32_f16, 12),
        (Op::v_add_nc_u32, 16),
        (Op::v_lshlrev_b32, 17),
        (Op::v_and_b32, 18),
    ];

    pub fn opcode(op: Op) -> Option<u32> {
        OPS.iter().find(|entry| entry.0 == op).map(|entry| entry.1)
    }
}

/// VINTRP and LDSDIR.
pub(crate) mod attribute {
    use super::*;
    /// VINTRP's source, or LDSDIR's result.
    pub const REGISTER: Bits = bits(0, 8);
    pub const CHANNEL: Bits = bits(8, 2);
    pub const INDEX: Bits = bits(10, 6);
    pub const WAIT: Bits = bits(16, 4);
    pub const DST: Bits = bits(18, 8);
}

/// The four register bytes of LDS, flat and export instructions.
pub(crate) const REGISTERS: [Bits; 4] = [bits(32, 8), bits(40, 8), bits(48, 8), bits(56, 8)];

pub(crate) mod ds {
    use super::*;
    pub const OFFSET: Bits = bits(0, 16);
    pub const GDS: Bits = bit(17);
}

pub(crate) mod buffer {
    use super::*;
    use MemoryFlags as F;
    pub const OFFSET: Bits = bits(0, 12);
    pub const TO_LDS: Bits = bit(16);
    pub const FORMAT: Bits = bits(19, 7);
    pub const ADDRESS: Bits = bits(32, 8);
    pub const DATA: Bits = bits(40, 8);
    pub const DESCRIPTOR: Bits = bits(48, 5);
    pub const SOFFSET: Bits = bits(56, 8);
    pub const FLAGS: [&FlagBits; Generation::COUNT] = [
        &[(F::OFFEN, 12), (F::IDXEN, 13), (F::GLC, 14), (F::DLC, 15), (F::SLC, 54), (F::TFE, 55)],
        &[(F::SLC, 12), (F::DLC, 13), (F::GLC, 14), (F::TFE, 53), (F::OFFEN, 54), (F::IDXEN, 55)],
    ];
}

/// Flat, global and scratch.
pub(crate) mod flat {
    use super::*;
    use MemoryFlags as F;
    pub const OFFSET: [Bits; Generation::COUNT] = [bits(0, 12), bits(0, 13)];
    pub const SCALAR_ADDRESS: Bits = bits(48, 7);
    pub const TO_LDS: [Bits; Generation::COUNT] = [bit(13), ABSENT];
    /// For scratch on gfx11.
    pub const HAS_VECTOR_ADDRESS: Bits = bit(55);
    /// The scalar address of a gfx10.3 scratch access that has no address register at all.
    pub const NO_ADDRESS: u32 = 0x7f;
    pub const FLAGS: [&FlagBits; Generation::COUNT] =
        [&[(F::DLC, 12), (F::GLC, 16), (F::SLC, 17)], &[(F::DLC, 13), (F::GLC, 14), (F::SLC, 15)]];
}

pub(crate) mod image {
    use super::*;
    use MemoryFlags as F;
    pub const EXTRA_DWORDS: [Bits; Generation::COUNT] = [bits(1, 2), bit(0)];
    pub const DIM: [Bits; Generation::COUNT] = [bits(3, 3), bits(2, 3)];
    pub const DMASK: Bits = bits(8, 4);
    pub const SAMPLER: [Bits; Generation::COUNT] = [bits(53, 5), bits(58, 5)];
    #[rustfmt::skip]
    pub const FLAGS: [&FlagBits; Generation::COUNT] = [
        &[(F::DLC, 7), (F::UNORM, 12), (F::GLC, 13), (F::R128, 15), (F::TFE, 16), (F::LWE, 17), (F::SLC, 25),
          (F::A16, 62), (F::D16, 63)],
        &[(F::UNORM, 7), (F::SLC, 12), (F::DLC, 13), (F::GLC, 14), (F::R128, 15), (F::A16, 16), (F::D16, 17),
          (F::TFE, 53), (F::LWE, 54)],
    ];
}

pub(crate) mod export {
    use super::*;
    pub const ENABLE: Bits = bits(0, 4);
    pub const TARGET: Bits = bits(4, 6);
    pub const DONE: Bits = bit(11);
    pub const COMPRESSED: [Bits; Generation::COUNT] = [bit(10), ABSENT];
    pub const VALID_MASK: [Bits; Generation::COUNT] = [bit(12), ABSENT];
    pub const ROW: [Bits; Generation::COUNT] = [ABSENT, bit(13)];

    /// A compressed export holds two channels in each of its first two registers.
    pub const fn uses_register(enable: u8, compressed: bool, index: usize) -> bool {
        if compressed { enable >> (2 * index) & 3 != 0 } else { enable >> index & 1 != 0 }
    }
}
