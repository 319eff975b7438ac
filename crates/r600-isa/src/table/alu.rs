//! ALU instructions.

use super::NO;
use crate::{Chip, Features, Generation};

/// The slots that an instruction can take.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Units {
    /// The slot of its destination's channel, or the transcendental one if that is taken.
    Any,
    Vector,
    Transcendental,
    /// Both of x and y, or both of z and w.
    Two,
    /// All of x, y and z, and w if it likes: Cayman's stand-in for the transcendental slot.
    Three,
    Four,
}

/// What an instruction gives, or does besides.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Class {
    Float,
    /// Bits that no output modifier applies to.
    Integer,
    Double,
    Interpolation,
    /// May set the predicate and the active lanes.
    Predicate,
    Kill,
    /// Sets the address register.
    Address,
    Lds,
    /// Also puts a value in the LDS queue.
    LdsReturn,
    Other,
}

struct Row {
    sources: u8,
    class: Class,
    /// Before Evergreen, and from it on.
    opcodes: [u8; 2],
    /// A letter of [`Units`] for each generation.
    units: &'static [u8; 4],
}

macro_rules! rows {
    ($($name:ident $sources:literal $class:ident $old:tt $new:tt $units:literal)*) => {
        mnemonics! {
            /// AMD's names.
            AluOp: Row {
                $($name => Row { sources: $sources, class: Class::$class, opcodes: [$old, $new], units: $units },)*
            }
        }
    };
}

rows! {
    // Float arithmetic. Without `_IEEE`, zero times anything is zero; with `_DX10`, a NaN loses to a number.
    NOP                       0 Other         0x1a 0x1a b"AAAA"
    MOV                       1 Float         0x19 0x19 b"AAAA"
    ADD                       2 Float         0x00 0x00 b"AAAA"
    MUL                       2 Float         0x01 0x01 b"AAAA"
    MUL_IEEE                  2 Float         0x02 0x02 b"AAAA"
    MAX                       2 Float         0x03 0x03 b"AAAA"
    MIN                       2 Float         0x04 0x04 b"AAAA"
    MAX_DX10                  2 Float         0x05 0x05 b"AAAA"
    MIN_DX10                  2 Float         0x06 0x06 b"AAAA"
    FRACT                     1 Float         0x10 0x10 b"AAAA"
    TRUNC                     1 Float         0x11 0x11 b"AAAA"
    CEIL                      1 Float         0x12 0x12 b"AAAA"
    RNDNE                     1 Float         0x13 0x13 b"AAAA"
    FLOOR                     1 Float         0x14 0x14 b"AAAA"
    MULADD                    3 Float         0x10 0x14 b"AAAA"
    MULADD_M2                 3 Float         0x11 0x15 b"AAAA"
    MULADD_M4                 3 Float         0x12 0x16 b"AAAA"
    MULADD_D2                 3 Float         0x13 0x17 b"AAAA"
    MULADD_IEEE               3 Float         0x14 0x18 b"AAAA"
    MULADD_IEEE_M2            3 Float         0x15 NO   b"AA--"
    MULADD_IEEE_M4            3 Float         0x16 NO   b"AA--"
    MULADD_IEEE_D2            3 Float         0x17 NO   b"AA--"
    FMA                       3 Float         NO   0x07 b"--VV"
    MUL_LIT                   3 Float         0x0c 0x1f b"TTTV"

    // Functions.
    EXP_IEEE                  1 Float         0x61 0x81 b"TTT3"
    LOG_CLAMPED               1 Float         0x62 0x82 b"TTT3"
    LOG_IEEE                  1 Float         0x63 0x83 b"TTT3"
    RECIP_CLAMPED             1 Float         0x64 0x84 b"TTT3"
    RECIP_FF                  1 Float         0x65 0x85 b"TTT3"
    RECIP_IEEE                1 Float         0x66 0x86 b"TTT3"
    RECIPSQRT_CLAMPED         1 Float         0x67 0x87 b"TTT3"
    RECIPSQRT_FF              1 Float         0x68 0x88 b"TTT3"
    RECIPSQRT_IEEE            1 Float         0x69 0x89 b"TTT3"
    SQRT_IEEE                 1 Float         0x6a 0x8a b"TTT3"
    SIN                       1 Float         0x6e 0x8d b"TTT3"
    COS                       1 Float         0x6f 0x8e b"TTT3"

    // Across slots.
    DOT4                      2 Float         0x50 0xbe b"4444"
    DOT4_IEEE                 2 Float         0x51 0xbf b"4444"
    CUBE                      2 Float         0x52 0xc0 b"4444"
    MAX4                      1 Float         0x53 0xc1 b"4444"
    DOT                       2 Float         NO   0xd0 b"--VV"
    DOT_IEEE                  2 Float         NO   0xaf b"--VV"
    INTERP_XY                 2 Interpolation NO   0xd6 b"--44"
    INTERP_ZW                 2 Interpolation NO   0xd7 b"--44"
    INTERP_X                  2 Interpolation NO   0xd8 b"--22"
    INTERP_Z                  2 Interpolation NO   0xd9 b"--22"
    INTERP_LOAD_P0            1 Float         NO   0xe0 b"--VV"
    INTERP_LOAD_P10           1 Float         NO   0xe1 b"--VV"
    INTERP_LOAD_P20           1 Float         NO   0xe2 b"--VV"

    // Comparisons give 1.0 for true, or all ones with a suffix. Selects compare their first source with zero.
    SETE                      2 Float         0x08 0x08 b"AAAA"
    SETGT                     2 Float         0x09 0x09 b"AAAA"
    SETGE                     2 Float         0x0a 0x0a b"AAAA"
    SETNE                     2 Float         0x0b 0x0b b"AAAA"
    SETE_DX10                 2 Integer       0x0c 0x0c b"AAAA"
    SETGT_DX10                2 Integer       0x0d 0x0d b"AAAA"
    SETGE_DX10                2 Integer       0x0e 0x0e b"AAAA"
    SETNE_DX10                2 Integer       0x0f 0x0f b"AAAA"
    SETE_INT                  2 Integer       0x3a 0x3a b"AAAA"
    SETGT_INT                 2 Integer       0x3b 0x3b b"AAAA"
    SETGE_INT                 2 Integer       0x3c 0x3c b"AAAA"
    SETNE_INT                 2 Integer       0x3d 0x3d b"AAAA"
    SETGT_UINT                2 Integer       0x3e 0x3e b"AAAA"
    SETGE_UINT                2 Integer       0x3f 0x3f b"AAAA"
    CNDE                      3 Float         0x18 0x19 b"AAAA"
    CNDGT                     3 Float         0x19 0x1a b"AAAA"
    CNDGE                     3 Float         0x1a 0x1b b"AAAA"
    CNDE_INT                  3 Integer       0x1c 0x1c b"AAAA"
    CNDGT_INT                 3 Integer       0x1d 0x1d b"AAAA"
    CNDGE_INT                 3 Integer       0x1e 0x1e b"AAAA"
    PRED_SETE                 2 Predicate     0x20 0x20 b"AAAA"
    PRED_SETGT                2 Predicate     0x21 0x21 b"AAAA"
    PRED_SETGE                2 Predicate     0x22 0x22 b"AAAA"
    PRED_SETNE                2 Predicate     0x23 0x23 b"AAAA"
    PRED_SETE_INT             2 Predicate     0x42 0x42 b"AAAA"
    PRED_SETGT_INT            2 Predicate     0x43 0x43 b"AAAA"
    PRED_SETGE_INT            2 Predicate     0x44 0x44 b"AAAA"
    PRED_SETNE_INT            2 Predicate     0x45 0x45 b"AAAA"
    PRED_SETGT_UINT           2 Predicate     0x1e 0x1e b"AAAA"
    PRED_SETGE_UINT           2 Predicate     0x1f 0x1f b"AAAA"
    KILLE                     2 Kill          0x2c 0x2c b"AAAA"
    KILLGT                    2 Kill          0x2d 0x2d b"AAAA"
    KILLGE                    2 Kill          0x2e 0x2e b"AAAA"
    KILLNE                    2 Kill          0x2f 0x2f b"AAAA"
    KILLE_INT                 2 Kill          0x46 0x46 b"AAAA"
    KILLGT_INT                2 Kill          0x47 0x47 b"AAAA"
    KILLGE_INT                2 Kill          0x48 0x48 b"AAAA"
    KILLNE_INT                2 Kill          0x49 0x49 b"AAAA"
    KILLGT_UINT               2 Kill          0x40 0x40 b"AAAA"
    KILLGE_UINT               2 Kill          0x41 0x41 b"AAAA"

    // Integers.
    AND_INT                   2 Integer       0x30 0x30 b"AAAA"
    OR_INT                    2 Integer       0x31 0x31 b"AAAA"
    XOR_INT                   2 Integer       0x32 0x32 b"AAAA"
    NOT_INT                   1 Integer       0x33 0x33 b"AAAA"
    ADD_INT                   2 Integer       0x34 0x34 b"AAAA"
    SUB_INT                   2 Integer       0x35 0x35 b"AAAA"
    MAX_INT                   2 Integer       0x36 0x36 b"AAAA"
    MIN_INT                   2 Integer       0x37 0x37 b"AAAA"
    MAX_UINT                  2 Integer       0x38 0x38 b"AAAA"
    MIN_UINT                  2 Integer       0x39 0x39 b"AAAA"
    ASHR_INT                  2 Integer       0x70 0x15 b"TAAA"
    LSHR_INT                  2 Integer       0x71 0x16 b"TAAA"
    LSHL_INT                  2 Integer       0x72 0x17 b"TAAA"
    ADDC_UINT                 2 Integer       NO   0x52 b"--AA"
    SUBB_UINT                 2 Integer       NO   0x53 b"--AA"
    MULLO_INT                 2 Integer       0x73 0x8f b"TTT4"
    MULHI_INT                 2 Integer       0x74 0x90 b"TTT4"
    MULLO_UINT                2 Integer       0x75 0x91 b"TTT4"
    MULHI_UINT                2 Integer       0x76 0x92 b"TTT4"
    RECIP_INT                 1 Integer       0x77 0x93 b"TTT-"
    RECIP_UINT                1 Integer       0x78 0x94 b"TTT-"
    MUL_UINT24                2 Integer       NO   0xb5 b"--VV"
    MULHI_UINT24              2 Integer       NO   0xb2 b"--VV"
    MULADD_UINT24             3 Integer       NO   0x10 b"--VV"
    MUL_INT24                 2 Integer       NO   0x5b b"---V"
    MULHI_INT24               2 Integer       NO   0x5c b"---V"
    MULADD_INT24              3 Integer       NO   0x08 b"---V"
    BFREV_INT                 1 Integer       NO   0x51 b"--AA"
    BFM_INT                   2 Integer       NO   0xa0 b"--VV"
    BCNT_INT                  1 Integer       NO   0xaa b"--VV"
    FFBH_UINT                 1 Integer       NO   0xab b"--VV"
    FFBL_INT                  1 Integer       NO   0xac b"--VV"
    FFBH_INT                  1 Integer       NO   0xad b"--VV"
    BFE_UINT                  3 Integer       NO   0x04 b"--VV"
    BFE_INT                   3 Integer       NO   0x05 b"--VV"
    BFI_INT                   3 Integer       NO   0x06 b"--VV"
    BIT_ALIGN_INT             3 Integer       NO   0x0c b"--VV"
    BYTE_ALIGN_INT            3 Integer       NO   0x0d b"--VV"
    MBCNT_32HI_INT            1 Integer       NO   0xb3 b"--VV"
    MBCNT_32LO_ACCUM_PREV_INT 1 Integer       NO   0xb7 b"--VV"

    // Conversions.
    FLT_TO_INT                1 Integer       0x6b 0x50 b"TTAV"
    FLT_TO_UINT               1 Integer       0x79 0x9a b"TTTV"
    FLT_TO_INT_RPI            1 Integer       NO   0xb0 b"--VV"
    FLT_TO_INT_FLOOR          1 Integer       NO   0xb1 b"--VV"
    INT_TO_FLT                1 Float         0x6c 0x9b b"TTTV"
    UINT_TO_FLT               1 Float         0x6d 0x9c b"TTTV"
    FLT32_TO_FLT16            1 Integer       NO   0xa2 b"--VV"
    FLT16_TO_FLT32            1 Float         NO   0xa3 b"--VV"
    UBYTE0_FLT                1 Float         NO   0xa4 b"--VV"
    UBYTE1_FLT                1 Float         NO   0xa5 b"--VV"
    UBYTE2_FLT                1 Float         NO   0xa6 b"--VV"
    UBYTE3_FLT                1 Float         NO   0xa7 b"--VV"

    // 64-bit floats.
    ADD_64                    2 Double        0x17 0xcb b"2222"
    MUL_64                    2 Double        0x1b 0xca b"4444"
    FMA_64                    3 Double        NO   0x0a b"--44"
    MIN_64                    2 Double        NO   0xbc b"--22"
    MAX_64                    2 Double        NO   0xbd b"--22"
    SETE_64                   2 Double        NO   0xb8 b"--22"
    SETNE_64                  2 Double        NO   0xb9 b"--22"
    SETGT_64                  2 Double        NO   0xba b"--22"
    SETGE_64                  2 Double        NO   0xbb b"--22"
    FRACT_64                  1 Double        0x7b 0xc6 b"2222"
    FREXP_64                  1 Double        0x07 0xc4 b"4444"
    LDEXP_64                  2 Double        0x7a 0xc5 b"2222"
    FLT64_TO_FLT32            1 Double        0x1c 0xcd b"2222"
    FLT32_TO_FLT64            1 Double        0x1d 0xce b"2222"
    RECIP_64                  2 Double        NO   0x95 b"--T3"
    RECIPSQRT_64              2 Double        NO   0x97 b"--T3"
    SQRT_64                   2 Double        NO   0x99 b"--T3"

    // Index registers and barriers.
    MOVA_INT                  1 Address       0x18 0xcc b"VVVV"
    MOVA_FLOOR                1 Address       0x16 NO   b"VV--"
    MOVA_GPR_INT              1 Address       0x60 NO   b"T---"
    SET_CF_IDX0               0 Other         NO   0x58 b"--A-"
    SET_CF_IDX1               0 Other         NO   0x59 b"--A-"
    GROUP_BARRIER             0 Other         NO   0x54 b"--AA"

    // LDS. The first source is a byte address.
    LDS_ADD                   2 Lds           NO   0x00 b"--VV"
    LDS_SUB                   2 Lds           NO   0x01 b"--VV"
    LDS_RSUB                  2 Lds           NO   0x02 b"--VV"
    LDS_INC                   2 Lds           NO   0x03 b"--VV"
    LDS_DEC                   2 Lds           NO   0x04 b"--VV"
    LDS_MIN_INT               2 Lds           NO   0x05 b"--VV"
    LDS_MAX_INT               2 Lds           NO   0x06 b"--VV"
    LDS_MIN_UINT              2 Lds           NO   0x07 b"--VV"
    LDS_MAX_UINT              2 Lds           NO   0x08 b"--VV"
    LDS_AND                   2 Lds           NO   0x09 b"--VV"
    LDS_OR                    2 Lds           NO   0x0a b"--VV"
    LDS_XOR                   2 Lds           NO   0x0b b"--VV"
    LDS_MSKOR                 3 Lds           NO   0x0c b"--VV"
    LDS_WRITE                 2 Lds           NO   0x0d b"--VV"
    LDS_WRITE_REL             3 Lds           NO   0x0e b"--VV"
    LDS_CMP_STORE             3 Lds           NO   0x10 b"--VV"
    LDS_BYTE_WRITE            2 Lds           NO   0x12 b"--VV"
    LDS_SHORT_WRITE           2 Lds           NO   0x13 b"--VV"
    LDS_ADD_RET               2 LdsReturn     NO   0x20 b"--VV"
    LDS_SUB_RET               2 LdsReturn     NO   0x21 b"--VV"
    LDS_RSUB_RET              2 LdsReturn     NO   0x22 b"--VV"
    LDS_INC_RET               2 LdsReturn     NO   0x23 b"--VV"
    LDS_DEC_RET               2 LdsReturn     NO   0x24 b"--VV"
    LDS_MIN_INT_RET           2 LdsReturn     NO   0x25 b"--VV"
    LDS_MAX_INT_RET           2 LdsReturn     NO   0x26 b"--VV"
    LDS_MIN_UINT_RET          2 LdsReturn     NO   0x27 b"--VV"
    LDS_MAX_UINT_RET          2 LdsReturn     NO   0x28 b"--VV"
    LDS_AND_RET               2 LdsReturn     NO   0x29 b"--VV"
    LDS_OR_RET                2 LdsReturn     NO   0x2a b"--VV"
    LDS_XOR_RET               2 LdsReturn     NO   0x2b b"--VV"
    LDS_MSKOR_RET             3 LdsReturn     NO   0x2c b"--VV"
    LDS_XCHG_RET              2 LdsReturn     NO   0x2d b"--VV"
    LDS_CMP_XCHG_RET          3 LdsReturn     NO   0x30 b"--VV"
    LDS_READ_RET              1 LdsReturn     NO   0x32 b"--VV"
    LDS_BYTE_READ_RET         1 LdsReturn     NO   0x36 b"--VV"
    LDS_UBYTE_READ_RET        1 LdsReturn     NO   0x37 b"--VV"
    LDS_SHORT_READ_RET        1 LdsReturn     NO   0x38 b"--VV"
    LDS_USHORT_READ_RET       1 LdsReturn     NO   0x39 b"--VV"
}

impl AluOp {
    #[inline]
    pub const fn sources(self) -> usize {
        self.row().sources as usize
    }

    #[inline]
    pub const fn class(self) -> Class {
        self.row().class
    }

    #[inline]
    pub const fn is_lds(self) -> bool {
        matches!(self.class(), Class::Lds | Class::LdsReturn)
    }

    /// `None` if the chip lacks the instruction.
    #[inline]
    pub const fn units(self, chip: &Chip) -> Option<Units> {
        if (matches!(self.class(), Class::Double) || matches!(self, Self::FMA)) && !chip.has(Features::DOUBLES) {
            return None;
        }
        match self.row().units[chip.generation as usize] {
            b'A' => Some(Units::Any),
            b'V' => Some(Units::Vector),
            b'T' => Some(Units::Transcendental),
            b'2' => Some(Units::Two),
            b'3' => Some(Units::Three),
            b'4' => Some(Units::Four),
            _ => None,
        }
    }

    /// Opcodes are counted apart for up to two sources, for three, and for LDS.
    pub(crate) const fn space(self) -> usize {
        if self.is_lds() { 2 } else { (self.sources() == 3) as usize }
    }

    pub(crate) const fn opcode(self, generation: Generation) -> u8 {
        self.row().opcodes[generation as usize / 2]
    }

    pub(crate) fn from_opcode(chip: &Chip, space: usize, opcode: usize) -> Option<Self> {
        static BY_OPCODE: [[[Option<AluOp>; 256]; 3]; 2] = {
            let (mut table, mut index) = ([[[None; 256]; 3]; 2], 0);
            while index < 2 * AluOp::ALL.len() {
                let (op, era) = (AluOp::ALL[index / 2], index % 2);
                if op.row().opcodes[era] != NO {
                    let entry = &mut table[era][op.space()][op.row().opcodes[era] as usize];
                    assert!(entry.replace(op).is_none(), "two rows share an opcode");
                }
                index += 1;
            }
            table
        };
        BY_OPCODE[chip.generation as usize / 2][space].get(opcode).copied()?.filter(|op| op.units(chip).is_some())
    }
}
