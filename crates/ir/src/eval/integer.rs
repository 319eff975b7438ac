//! Operations on integers and booleans. The caller drops the excess bits of each result.

use super::{Operation, Outcome};
use crate::{DotMode, Op, Scalar};

/// Reads the bits of an integer as signed.
#[inline]
pub const fn sign_extend(ty: Scalar, bits: u64) -> i64 {
    let spare = 64 - ty.bits();
    (bits << spare) as i64 >> spare
}

#[inline]
pub(super) fn eval(operation: &Operation, [a, b, c]: [u64; 3]) -> Option<Outcome> {
    let (ty, width) = (operation.operand, operation.operand.bits());
    let signed = |bits| sign_extend(ty, bits);
    let count = b as u32 & (width - 1);
    let highest = |bits: u64| bits.checked_ilog2().map_or(u64::MAX, u64::from);
    Some(Outcome::defined(match operation.op {
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UMulHigh => ((u128::from(a) * u128::from(b)) >> width) as u64,
        Op::SMulHigh => ((i128::from(signed(a)) * i128::from(signed(b))) >> width) as u64,
        Op::UDiv | Op::URem | Op::SDiv | Op::SRem | Op::SMod => return Some(divide(operation.op, ty, a, b)),
        Op::IAbs => signed(a).unsigned_abs(),
        Op::UMin => a.min(b),
        Op::UMax => a.max(b),
        Op::SMin => signed(a).min(signed(b)) as u64,
        Op::SMax => signed(a).max(signed(b)) as u64,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Not => !a,
        Op::Shl => a << count,
        Op::LShr => a >> count,
        Op::AShr => (signed(a) >> count) as u64,
        Op::BitCount => a.count_ones().into(),
        Op::FindLsb => highest(a.isolate_lowest_one()),
        Op::FindUMsb => highest(a),
        Op::FindSMsb => highest((signed(a) ^ (signed(a) >> 63)) as u64),
        Op::BitReverse => a.reverse_bits() >> (64 - width),
        Op::UBitExtract | Op::SBitExtract => return Some(extract_bits(operation.op, width, a, b, c)),
        Op::Dot4x8 => dot(DotMode::from_bits_truncate(operation.imm), a as u32, b as u32, c as u32),
        Op::IEq => (a == b).into(),
        Op::INe => (a != b).into(),
        Op::ULt => (a < b).into(),
        Op::ULe => (a <= b).into(),
        Op::SLt => (signed(a) < signed(b)).into(),
        Op::SLe => (signed(a) <= signed(b)).into(),
        Op::ZeroExtend | Op::Truncate => a,
        Op::SignExtend => signed(a) as u64,
        Op::Join => a | b << 32,
        Op::HighHalf => a >> 32,
        _ => return None,
    }))
}

fn divide(op: Op, ty: Scalar, a: u64, b: u64) -> Outcome {
    if b == 0 {
        return Outcome { bits: if matches!(op, Op::UDiv | Op::SDiv) { u64::MAX } else { a }, defined: false };
    }
    let (dividend, divisor) = (sign_extend(ty, a), sign_extend(ty, b));
    let remainder = dividend.wrapping_rem(divisor);
    let bits = match op {
        Op::UDiv => return Outcome::defined(a / b),
        Op::URem => return Outcome::defined(a % b),
        Op::SDiv => dividend.wrapping_div(divisor),
        Op::SMod if remainder != 0 && (remainder < 0) != (divisor < 0) => remainder + divisor,
        _ => remainder,
    };
    Outcome { bits: bits as u64, defined: divisor != -1 || a != 1 << (ty.bits() - 1) }
}

fn extract_bits(op: Op, width: u32, base: u64, offset: u64, count: u64) -> Outcome {
    let defined = offset + count <= width.into();
    if count == 0 || !defined {
        return Outcome { bits: 0, defined };
    }
    let (top, spare) = (base << (64 - offset - count), 64 - count);
    Outcome::defined(if op == Op::SBitExtract { (top as i64 >> spare) as u64 } else { top >> spare })
}

fn dot(mode: DotMode, left: u32, right: u32, addend: u32) -> u64 {
    let bytes = |word: u32, side| {
        word.to_le_bytes().map(|byte| if mode.contains(side) { i64::from(byte as i8) } else { i64::from(byte) })
    };
    let (left, right) = (bytes(left, DotMode::LEFT_SIGNED), bytes(right, DotMode::RIGHT_SIGNED));
    let products: i64 = left.iter().zip(right).map(|(left, right)| left * right).sum();
    let sum = if !mode.contains(DotMode::SATURATE) {
        products + i64::from(addend)
    } else if mode.intersects(DotMode::LEFT_SIGNED | DotMode::RIGHT_SIGNED) {
        (addend as i32).saturating_add(products as i32).into()
    } else {
        addend.saturating_add(products as u32).into()
    };
    sum as u64
}
