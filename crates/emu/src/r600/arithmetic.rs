//! What each ALU operation gives for one lane.
//!
//! Denormals count as zero, going in and coming out. The functions of the transcendental unit are correctly rounded
//! here, and close to that in hardware.

use half::f16;
use wavesmith_r600_isa::{AluOp, Chip, Generation};

use super::wave::ONE;
use crate::float::Float;

pub(super) type Function = fn(u32, u32, u32) -> u32;

pub(super) fn float(bits: u32) -> f32 {
    f32::from_bits(bits).flushed()
}

pub(super) fn bits(value: f32) -> u32 {
    value.flushed().to_bits()
}

/// Zero times anything is zero.
fn legacy_product(a: f32, b: f32) -> f32 {
    if a == 0.0 || b == 0.0 { 0.0 } else { (a * b).flushed() }
}

/// Each with its arguments as floats, or as signed integers.
macro_rules! floats {
    (|$($name:ident),*| $result:expr) => {
        |a, b, c| {
            let [$($name,)* ..] = [a, b, c].map(float);
            bits($result)
        }
    };
}
macro_rules! signed {
    (|$($name:ident),*| $result:expr) => {
        |a, b, c| {
            let [$($name,)* ..] = [a, b, c].map(u32::cast_signed);
            ($result) as u32
        }
    };
}

/// The comparison in a `SET`, `PRED_SET` or `KILL`.
pub(super) fn comparison(op: AluOp) -> Option<fn(u32, u32) -> bool> {
    use AluOp::*;
    Some(match op {
        SETE | SETE_DX10 | PRED_SETE | KILLE => |a, b| float(a) == float(b),
        SETGT | SETGT_DX10 | PRED_SETGT | KILLGT => |a, b| float(a) > float(b),
        SETGE | SETGE_DX10 | PRED_SETGE | KILLGE => |a, b| float(a) >= float(b),
        SETNE | SETNE_DX10 | PRED_SETNE | KILLNE => |a, b| float(a) != float(b),
        SETE_INT | PRED_SETE_INT | KILLE_INT => |a, b| a == b,
        SETGT_INT | PRED_SETGT_INT | KILLGT_INT => |a, b| a as i32 > b as i32,
        SETGE_INT | PRED_SETGE_INT | KILLGE_INT => |a, b| a as i32 >= b as i32,
        SETNE_INT | PRED_SETNE_INT | KILLNE_INT => |a, b| a != b,
        SETGT_UINT | PRED_SETGT_UINT | KILLGT_UINT => |a, b| a > b,
        SETGE_UINT | PRED_SETGE_UINT | KILLGE_UINT => |a, b| a >= b,
        _ => return None,
    })
}

/// For the operations that need nothing from another slot or lane, and the products in a dot product.
pub(super) fn function(chip: &Chip, op: AluOp) -> Option<Function> {
    float_function(chip, op).or_else(|| integer_function(op)).or_else(|| conversion(chip, op))
}

fn float_function(chip: &Chip, op: AluOp) -> Option<Function> {
    use AluOp::*;
    Some(match op {
        NOP | GROUP_BARRIER | SET_CF_IDX0 | SET_CF_IDX1 => |_, _, _| 0,
        MOV | MOVA_INT | MOVA_GPR_INT | MAX4 => |a, _, _| a,
        ADD => floats!(|a, b| a + b),
        MUL | DOT4 | DOT => floats!(|a, b| legacy_product(a, b)),
        MUL_IEEE | DOT4_IEEE | DOT_IEEE => floats!(|a, b| a * b),
        MAX => floats!(|a, b| if a >= b { a } else { b }),
        MIN => floats!(|a, b| if a < b { a } else { b }),
        MAX_DX10 => floats!(|a, b| if a >= b || b.is_nan() { a } else { b }),
        MIN_DX10 => floats!(|a, b| if a < b || b.is_nan() { a } else { b }),
        FRACT => floats!(|a| a - a.floor()),
        TRUNC => floats!(|a| a.trunc()),
        CEIL => floats!(|a| a.ceil()),
        RNDNE => floats!(|a| a.round_ties_even()),
        FLOOR => floats!(|a| a.floor()),
        MULADD => floats!(|a, b, c| legacy_product(a, b) + c),
        MULADD_M2 => floats!(|a, b, c| (legacy_product(a, b) + c) * 2.0),
        MULADD_M4 => floats!(|a, b, c| (legacy_product(a, b) + c) * 4.0),
        MULADD_D2 => floats!(|a, b, c| (legacy_product(a, b) + c) * 0.5),
        MULADD_IEEE => floats!(|a, b, c| (a * b).flushed() + c),
        FMA => floats!(|a, b, c| a.fma(b, c)),
        EXP_IEEE => floats!(|a| libm::exp2(a.into()) as f32),
        LOG_IEEE => floats!(|a| libm::log2(a.into()) as f32),
        LOG_CLAMPED => floats!(|a| (libm::log2(a.into()) as f32).clamp(f32::MIN, f32::INFINITY)),
        RECIP_IEEE => floats!(|a| 1.0 / a),
        RECIP_CLAMPED => floats!(|a| (1.0 / a).clamp(f32::MIN, f32::MAX)),
        RECIPSQRT_IEEE => floats!(|a| f64::from(a).sqrt().recip() as f32),
        RECIPSQRT_CLAMPED => floats!(|a| (f64::from(a).sqrt().recip() as f32).clamp(f32::MIN, f32::MAX)),
        SQRT_IEEE => floats!(|a| a.sqrt()),
        // R600 takes radians, and later chips turns.
        SIN if chip.generation == Generation::R600 => floats!(|a| libm::sin(a.into()) as f32),
        COS if chip.generation == Generation::R600 => floats!(|a| libm::cos(a.into()) as f32),
        SIN => floats!(|a| libm::sin(f64::from(a) * std::f64::consts::TAU) as f32),
        COS => floats!(|a| libm::cos(f64::from(a) * std::f64::consts::TAU) as f32),
        CNDE => |a, b, c| if float(a) == 0.0 { b } else { c },
        CNDGT => |a, b, c| if float(a) > 0.0 { b } else { c },
        CNDGE => |a, b, c| if float(a) >= 0.0 { b } else { c },
        _ => return None,
    })
}

fn low_24(value: u32) -> u64 {
    (value & 0xff_ffff).into()
}

fn signed_24(value: u32) -> i64 {
    ((value << 8) as i32 >> 8).into()
}

/// `width` bits from `offset` on, or as many as there are, moved to the top; and how far to move them down.
fn field(value: u32, offset: u32, width: u32) -> (u32, u32) {
    let (offset, width) = (offset % 32, width % 32);
    let width = width.min(32 - offset);
    (if width == 0 { 0 } else { value << (32 - offset - width) }, (32 - width) % 32)
}

fn integer_function(op: AluOp) -> Option<Function> {
    use AluOp::*;
    Some(match op {
        AND_INT => |a, b, _| a & b,
        OR_INT => |a, b, _| a | b,
        XOR_INT => |a, b, _| a ^ b,
        NOT_INT => |a, _, _| !a,
        ADD_INT => |a, b, _| a.wrapping_add(b),
        SUB_INT => |a, b, _| a.wrapping_sub(b),
        MAX_INT => signed!(|a, b| a.max(b)),
        MIN_INT => signed!(|a, b| a.min(b)),
        MAX_UINT => |a, b, _| a.max(b),
        MIN_UINT => |a, b, _| a.min(b),
        ASHR_INT => signed!(|a, b| a >> (b & 31)),
        LSHR_INT => |a, b, _| a.wrapping_shr(b),
        LSHL_INT => |a, b, _| a.wrapping_shl(b),
        ADDC_UINT => |a, b, _| a.overflowing_add(b).1.into(),
        SUBB_UINT => |a, b, _| (a < b).into(),
        MULLO_INT | MULLO_UINT => |a, b, _| a.wrapping_mul(b),
        MULHI_INT => signed!(|a, b| (i64::from(a) * i64::from(b)) >> 32),
        MULHI_UINT => |a, b, _| ((u64::from(a) * u64::from(b)) >> 32) as u32,
        RECIP_UINT => {
            |a, _, _| (1u64 << 32).checked_div(a.into()).and_then(|exact| exact.try_into().ok()).unwrap_or(!0)
        }
        MUL_UINT24 => |a, b, _| (low_24(a) * low_24(b)) as u32,
        MULHI_UINT24 => |a, b, _| ((low_24(a) * low_24(b)) >> 32) as u32,
        MULADD_UINT24 => |a, b, c| c.wrapping_add((low_24(a) * low_24(b)) as u32),
        MUL_INT24 => |a, b, _| (signed_24(a) * signed_24(b)) as u32,
        MULHI_INT24 => |a, b, _| ((signed_24(a) * signed_24(b)) >> 32) as u32,
        MULADD_INT24 => |a, b, c| c.wrapping_add((signed_24(a) * signed_24(b)) as u32),
        BFREV_INT => |a, _, _| a.reverse_bits(),
        BFM_INT => |a, b, _| (1u32.wrapping_shl(a) - 1).wrapping_shl(b),
        BCNT_INT => |a, _, _| a.count_ones(),
        FFBH_UINT => |a, _, _| if a == 0 { !0 } else { a.leading_zeros() },
        FFBL_INT => |a, _, _| if a == 0 { !0 } else { a.trailing_zeros() },
        FFBH_INT => signed!(|a| if a == a >> 31 { -1 } else { (a ^ a >> 31).leading_zeros() as i32 }),
        BFE_UINT => |a, b, c| field(a, b, c).0 >> field(a, b, c).1,
        BFE_INT => |a, b, c| (field(a, b, c).0 as i32 >> field(a, b, c).1) as u32,
        BFI_INT => |a, b, c| a & b | !a & c,
        BIT_ALIGN_INT => |a, b, c| ((u64::from(a) << 32 | u64::from(b)) >> (c % 32)) as u32,
        BYTE_ALIGN_INT => |a, b, c| ((u64::from(a) << 32 | u64::from(b)) >> (c % 4 * 8)) as u32,
        CNDE_INT => |a, b, c| if a == 0 { b } else { c },
        CNDGT_INT => signed!(|a, b, c| if a > 0 { b } else { c }),
        CNDGE_INT => signed!(|a, b, c| if a >= 0 { b } else { c }),
        _ => return None,
    })
}

fn conversion(chip: &Chip, op: AluOp) -> Option<Function> {
    use AluOp::*;
    Some(match op {
        // On Evergreen these follow the rounding mode, so compilers put `TRUNC` first.
        FLT_TO_INT if chip.generation == Generation::Evergreen => |a, _, _| float(a).round_ties_even() as i32 as u32,
        FLT_TO_UINT if chip.generation == Generation::Evergreen => |a, _, _| float(a).round_ties_even() as u32,
        FLT_TO_INT => |a, _, _| float(a) as i32 as u32,
        FLT_TO_UINT => |a, _, _| float(a) as u32,
        FLT_TO_INT_FLOOR | MOVA_FLOOR => |a, _, _| float(a).floor() as i32 as u32,
        FLT_TO_INT_RPI => |a, _, _| (f64::from(float(a)) + 0.5).floor() as i32 as u32,
        INT_TO_FLT => |a, _, _| bits(a as i32 as f32),
        UINT_TO_FLT => |a, _, _| bits(a as f32),
        FLT32_TO_FLT16 => |a, _, _| f16::from_f32(float(a)).to_bits().into(),
        FLT16_TO_FLT32 => |a, _, _| bits(f16::from_bits(a as u16).to_f32()),
        UBYTE0_FLT => |a, _, _| bits((a as u8).into()),
        UBYTE1_FLT => |a, _, _| bits(((a >> 8) as u8).into()),
        UBYTE2_FLT => |a, _, _| bits(((a >> 16) as u8).into()),
        UBYTE3_FLT => |a, _, _| bits(((a >> 24) as u8).into()),
        _ => return None,
    })
}

/// With `DX10_CLAMP`, a NaN becomes zero.
pub(super) fn clamp(value: u32, drops_nan: bool) -> u32 {
    match float(value) {
        value if value >= 1.0 => ONE,
        value if value > 0.0 || value.is_nan() && !drops_nan => value.to_bits(),
        _ => 0,
    }
}
