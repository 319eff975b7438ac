//! Where each field sits in an instruction's words. The encoder and the decoder share these figures.

use crate::{Encoding, Family, Generation, MemoryFlags, Op, Operand};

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

/// No word starts with it.
const NEVER: Header = header(1, 0, ABSENT);

/// gfx12's image instructions that go through the sampler have a mark of their own.
pub(crate) const SAMPLE_HEADER: Header = header(0xe400_0000, TOP_6, bits(14, 8));

pub(crate) const fn header_of(family: Family, encoding: Encoding) -> Header {
    use Encoding::*;
    let segment = match family {
        Family::Scratch => 1,
        Family::Global => 2,
        _ => 0,
    };
    match (family, encoding) {
        (Family::Sop1, _) => header(0xbe80_0000, 0xff80_0000, bits(8, 8)),
        (Family::Sopc, _) => header(0xbf00_0000, 0xff80_0000, bits(16, 7)),
        (Family::Sopp, _) => header(0xbf80_0000, 0xff80_0000, bits(16, 7)),
        (Family::Sopk, _) => header(0xb000_0000, 0xf000_0000, bits(23, 5)),
        (Family::Sop2, _) => header(0x8000_0000, 0xc000_0000, bits(23, 7)),
        (Family::Smem, Gfx6) => header(0xc000_0000, 0xf800_0000, bits(22, 5)),
        (Family::Smem, Gfx8 | Gfx9) => header(0xc000_0000, TOP_6, bits(18, 8)),
        (Family::Smem, Gfx12) => header(0xf400_0000, TOP_6, bits(13, 6)),
        (Family::Smem, _) => header(0xf400_0000, TOP_6, bits(18, 8)),
        (Family::Vop1, _) => header(0x7e00_0000, 0xfe00_0000, bits(9, 8)),
        (Family::Vopc, _) => header(0x7c00_0000, 0xfe00_0000, bits(17, 8)),
        (Family::Vop2, _) => header(0, 0x8000_0000, bits(25, 6)),
        (Family::Vop3, Gfx6) => header(0xd000_0000, TOP_6, bits(17, 9)),
        (Family::Vop3, Gfx8 | Gfx9) => header(0xd000_0000, TOP_6, bits(16, 10)),
        (Family::Vop3, _) => header(0xd400_0000, TOP_6, bits(16, 10)),
        (Family::Vop3p, Gfx9) => header(0xd380_0000, 0xff80_0000, bits(16, 7)),
        (Family::Vop3p, Gfx10 | Gfx11 | Gfx12) => header(0xcc00_0000, 0xff00_0000, bits(16, 7)),
        (Family::Vintrp, Gfx6 | Gfx10) => header(0xc800_0000, TOP_6, bits(16, 2)),
        (Family::Vintrp, Gfx8 | Gfx9) => header(0xd400_0000, TOP_6, bits(16, 2)),
        (Family::Vinterp, Gfx11 | Gfx12) => header(0xcd00_0000, 0xff00_0000, bits(16, 7)),
        (Family::Ldsdir, Gfx11 | Gfx12) => header(0xce00_0000, 0xff00_0000, bits(20, 2)),
        (Family::Vop3p | Family::Vintrp | Family::Vinterp | Family::Ldsdir, _) => NEVER,
        (Family::Ds, Gfx8 | Gfx9) => header(0xd800_0000, TOP_6, bits(17, 8)),
        (Family::Ds, _) => header(0xd800_0000, TOP_6, bits(18, 8)),
        (Family::Mubuf, Gfx12) => header(0xc400_0000, TOP_6 | 1 << 21, bits(14, 7)),
        (Family::Mubuf, _) => header(0xe000_0000, TOP_6, bits(18, 8)),
        (Family::Mtbuf, Gfx6) => header(0xe800_0000, TOP_6, bits(16, 3)),
        (Family::Mtbuf, Gfx10) => Header { opcode_top: bit(53), ..header(0xe800_0000, TOP_6, bits(16, 3)) },
        (Family::Mtbuf, Gfx12) => header(0xc420_0000, TOP_6 | 15 << 18, bits(14, 4)),
        (Family::Mtbuf, _) => header(0xe800_0000, TOP_6, bits(15, 4)),
        (Family::Flat | Family::Scratch | Family::Global, Gfx12) => {
            header(0xec00_0000 | segment << 24, 0xff00_0000, bits(14, 8))
        }
        (Family::Flat | Family::Scratch | Family::Global, _) => {
            let place = if matches!(encoding, Gfx11) { 16 } else { 14 };
            header(0xdc00_0000 | segment << place, TOP_6 | 3 << place, bits(18, 7))
        }
        (Family::Mimg, Gfx10) => Header { opcode_top: bit(0), ..header(0xf000_0000, TOP_6, bits(18, 7)) },
        (Family::Mimg, Gfx11) => header(0xf000_0000, TOP_6, bits(18, 8)),
        (Family::Mimg, Gfx12) => header(0xd000_0000, TOP_6, bits(14, 8)),
        (Family::Mimg, _) => header(0xf000_0000, TOP_6, bits(18, 7)),
        (Family::Exp, Gfx8 | Gfx9) => header(0xc400_0000, TOP_6, ABSENT),
        (Family::Exp, _) => header(0xf800_0000, TOP_6, ABSENT),
    }
}

/// The VOP3 opcode of a short one, if it has a long form.
pub(crate) const fn long_opcode(op: Op, generation: Generation, opcode: u16) -> Option<u16> {
    match (op.row().family_on(generation), generation.encoding()) {
        _ if op.is_short_only(generation) => None,
        (Family::Vopc, _) => Some(opcode),
        (Family::Vop2, _) => Some(0x100 + opcode),
        (Family::Vop1, Encoding::Gfx8 | Encoding::Gfx9) => Some(0x140 + opcode),
        (Family::Vop1, _) => Some(0x180 + opcode),
        _ => None,
    }
}

/// Translates an operand code to or from the encoding's numbering: gfx11 exchanged M0 and NULL.
pub(crate) const fn renumber(code: u16, encoding: Encoding) -> u16 {
    if code & !1 == Operand::M0.code() && encoding as u8 >= Encoding::Gfx11 as u8 { code ^ 1 } else { code }
}

pub(crate) type FlagBits = [(MemoryFlags, u8)];
/// What differs between encodings, in the order of [`Encoding`].
pub(crate) type ByEncoding<T> = [T; Encoding::COUNT];

/// gfx12's vector memory instructions, which take three dwords.
pub(crate) mod wide {
    use super::*;
    use MemoryFlags as F;
    pub const SCALAR: Bits = bits(0, 7);
    pub const RESULT: Bits = bits(32, 8);
    pub const DESCRIPTOR: Bits = bits(41, 9);
    pub const FORMAT: Bits = bits(55, 7);
    pub const HAS_VECTOR_ADDRESS: Bits = bit(49);
    pub const STORED: Bits = bits(55, 8);
    pub const DIM: Bits = bits(0, 3);
    pub const DMASK: Bits = bits(22, 4);
    pub const SAMPLER: Bits = bits(55, 9);
    pub const FIFTH_ADDRESS: Bits = bits(56, 8);
    /// In the third dword.
    pub const ADDRESS: Bits = bits(0, 8);
    pub const OFFSET: Bits = bits(8, 24);
    pub const POLICY: &FlagBits = &[(F::SCOPE_SE, 50), (F::SCOPE_DEV, 51), (F::GLC, 52), (F::SLC, 53), (F::DLC, 54)];
    pub const BUFFER_FLAGS: &FlagBits = &[(F::TFE, 22), (F::OFFEN, 62), (F::IDXEN, 63)];
    pub const IMAGE_FLAGS: &FlagBits = &[(F::R128, 4), (F::D16, 5), (F::A16, 6), (F::TFE, 55)];
    pub const SAMPLE_FLAGS: &FlagBits =
        &[(F::TFE, 3), (F::R128, 4), (F::D16, 5), (F::A16, 6), (F::UNORM, 13), (F::LWE, 40)];
}

pub(crate) mod scalar {
    use super::*;
    pub const SRC: [Bits; 2] = [bits(0, 8), bits(8, 8)];
    pub const DST: Bits = bits(16, 7);
    pub const IMMEDIATE: Bits = bits(0, 16);
}

pub(crate) mod smem {
    use super::*;
    use MemoryFlags as F;
    pub const BASE: ByEncoding<Bits> = [bits(9, 6), bits(0, 6), bits(0, 6), bits(0, 6), bits(0, 6), bits(0, 6)];
    pub const DATA: ByEncoding<Bits> = [bits(15, 7), bits(6, 7), bits(6, 7), bits(6, 7), bits(6, 7), bits(6, 7)];
    /// In dwords before gfx8. On GCN it names an SGPR instead unless `IS_CONSTANT` is set.
    pub const OFFSET: ByEncoding<Bits> =
        [bits(0, 8), bits(32, 20), bits(32, 21), bits(32, 21), bits(32, 21), bits(32, 24)];
    pub const IS_CONSTANT: ByEncoding<Bits> = [bit(8), bit(17), bit(17), ABSENT, ABSENT, ABSENT];
    /// On gfx9.
    pub const HAS_SOFFSET: Bits = bit(14);
    pub const SOFFSET: Bits = bits(57, 7);
    pub const FLAGS: ByEncoding<&FlagBits> = [
        &[],
        &[(F::GLC, 16)],
        &[(F::GLC, 16)],
        &[(F::DLC, 14), (F::GLC, 16)],
        &[(F::DLC, 13), (F::GLC, 14)],
        &[(F::SCOPE_SE, 21), (F::SCOPE_DEV, 22), (F::GLC, 23), (F::SLC, 24)],
    ];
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
    /// Before gfx8, where instructions with a carry have none.
    pub const EARLY_CLAMP: Bits = bit(11);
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
    /// On gfx12.
    pub const SKIPS_MEMORY_WAIT: Bits = bit(23);
    pub const DST: Bits = bits(18, 8);
}

/// The four register bytes of LDS, flat and export instructions.
pub(crate) const REGISTERS: [Bits; 4] = [bits(32, 8), bits(40, 8), bits(48, 8), bits(56, 8)];

pub(crate) mod ds {
    use super::*;
    pub const OFFSET: Bits = bits(0, 16);
    pub const GDS: ByEncoding<Bits> = [bit(17), bit(16), bit(16), bit(17), bit(17), ABSENT];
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
    const GFX8_FLAGS: &FlagBits = &[(F::OFFEN, 12), (F::IDXEN, 13), (F::GLC, 14), (F::SLC, 17), (F::TFE, 55)];
    const GFX8_TYPED_FLAGS: &FlagBits = &[(F::OFFEN, 12), (F::IDXEN, 13), (F::GLC, 14), (F::SLC, 54), (F::TFE, 55)];

    pub const fn flags(family: Family, encoding: Encoding) -> &'static FlagBits {
        match (encoding, family) {
            (Encoding::Gfx6, _) => {
                &[(F::OFFEN, 12), (F::IDXEN, 13), (F::GLC, 14), (F::ADDR64, 15), (F::SLC, 54), (F::TFE, 55)]
            }
            (Encoding::Gfx8 | Encoding::Gfx9, Family::Mubuf) => GFX8_FLAGS,
            (Encoding::Gfx8 | Encoding::Gfx9, _) => GFX8_TYPED_FLAGS,
            (Encoding::Gfx10, _) => {
                &[(F::OFFEN, 12), (F::IDXEN, 13), (F::GLC, 14), (F::DLC, 15), (F::SLC, 54), (F::TFE, 55)]
            }
            _ => &[(F::SLC, 12), (F::DLC, 13), (F::GLC, 14), (F::TFE, 53), (F::OFFEN, 54), (F::IDXEN, 55)],
        }
    }
}

/// Flat, global and scratch.
pub(crate) mod flat {
    use super::*;
    use MemoryFlags as F;
    pub const OFFSET: ByEncoding<Bits> = [ABSENT, ABSENT, bits(0, 13), bits(0, 12), bits(0, 13), wide::OFFSET];
    pub const SCALAR_ADDRESS: Bits = bits(48, 7);
    pub const TO_LDS: ByEncoding<Bits> = [ABSENT, ABSENT, bit(13), bit(13), ABSENT, ABSENT];
    /// For scratch on gfx11.
    pub const HAS_VECTOR_ADDRESS: Bits = bit(55);
    /// As a scalar address: on gfx9 there is none, and on gfx10.3 a scratch access has no address register at all.
    pub const NO_ADDRESS: u32 = 0x7f;
    const GCN_FLAGS: &FlagBits = &[(F::GLC, 16), (F::SLC, 17)];
    pub const FLAGS: ByEncoding<&FlagBits> = [
        GCN_FLAGS,
        GCN_FLAGS,
        GCN_FLAGS,
        &[(F::DLC, 12), (F::GLC, 16), (F::SLC, 17)],
        &[(F::DLC, 13), (F::GLC, 14), (F::SLC, 15)],
        wide::POLICY,
    ];
}

/// Before gfx12.
pub(crate) mod image {
    use super::*;
    use MemoryFlags as F;
    pub const EXTRA_DWORDS: ByEncoding<Bits> = [ABSENT, ABSENT, ABSENT, bits(1, 2), bit(0), ABSENT];
    pub const DIM: ByEncoding<Bits> = [ABSENT, ABSENT, ABSENT, bits(3, 3), bits(2, 3), ABSENT];
    /// GCN's `da`.
    pub const IS_LAYERED: Bits = bit(14);
    pub const DMASK: Bits = bits(8, 4);
    pub const SAMPLER: ByEncoding<Bits> = [bits(53, 5), bits(53, 5), bits(53, 5), bits(53, 5), bits(58, 5), ABSENT];
    const EARLY_FLAGS: &FlagBits =
        &[(F::UNORM, 12), (F::GLC, 13), (F::R128, 15), (F::TFE, 16), (F::LWE, 17), (F::SLC, 25)];
    #[rustfmt::skip]
    pub const FLAGS: ByEncoding<&FlagBits> = [
        EARLY_FLAGS,
        EARLY_FLAGS,
        &[(F::UNORM, 12), (F::GLC, 13), (F::A16, 15), (F::TFE, 16), (F::LWE, 17), (F::SLC, 25), (F::D16, 63)],
        &[(F::DLC, 7), (F::UNORM, 12), (F::GLC, 13), (F::R128, 15), (F::TFE, 16), (F::LWE, 17), (F::SLC, 25),
          (F::A16, 62), (F::D16, 63)],
        &[(F::UNORM, 7), (F::SLC, 12), (F::DLC, 13), (F::GLC, 14), (F::R128, 15), (F::A16, 16), (F::D16, 17),
          (F::TFE, 53), (F::LWE, 54)],
        &[],
    ];
}

pub(crate) mod export {
    use super::*;
    pub const ENABLE: Bits = bits(0, 4);
    pub const TARGET: Bits = bits(4, 6);
    pub const DONE: Bits = bit(11);
    pub const COMPRESSED: ByEncoding<Bits> = [bit(10), bit(10), bit(10), bit(10), ABSENT, ABSENT];
    pub const VALID_MASK: ByEncoding<Bits> = [bit(12), bit(12), bit(12), bit(12), ABSENT, ABSENT];
    pub const ROW: ByEncoding<Bits> = [ABSENT, ABSENT, ABSENT, ABSENT, bit(13), bit(13)];

    /// A compressed export holds two channels in each of its first two registers.
    pub const fn uses_register(enable: u8, compressed: bool, index: usize) -> bool {
        if compressed { enable >> (2 * index) & 3 != 0 } else { enable >> index & 1 != 0 }
    }
}
