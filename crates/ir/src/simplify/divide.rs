//! Integer division. By a constant it becomes a multiplication by a scaled reciprocal, after Granlund and Montgomery,
//! "Division by invariant integers using multiplication". A narrow range of the dividend allows a shorter multiplier.

use super::arithmetic::{base_and_factor, with_constant};
use super::{has_facts, is_non_negative, known};
use crate::eval::sign_extend;
use crate::{Builder, Op, Scalar, Value};

pub(super) fn divide(b: &mut Builder, op: Op, x: Value, y: Value, divisor: Option<u64>) -> Option<Value> {
    let (ty, signed, is_quotient) = (b.ty(x), !matches!(op, Op::UDiv | Op::URem), matches!(op, Op::UDiv | Op::SDiv));
    if signed && is_non_negative(b, x) && is_non_negative(b, y) {
        return Some(b.binary(if is_quotient { Op::UDiv } else { Op::URem }, x, y));
    }
    if !signed && has_facts(ty) && known(b, x).max < known(b, y).min {
        return Some(if is_quotient { b.bits(ty, 0) } else { x });
    }
    let Some(divisor) = divisor else { return if signed { None } else { by_shifted_one(b, op, x, y) } };
    let is_power = divisor.is_power_of_two() && (!signed || is_non_negative(b, y));
    match op {
        Op::UDiv if is_power => return Some(b.with_bits(Op::LShr, x, divisor.ilog2().into())),
        Op::URem | Op::SMod if is_power => return Some(b.with_bits(Op::And, x, divisor - 1)),
        Op::SDiv if divisor == 1 => return Some(x),
        _ if divisor == 0 || !b.target.scalar => return None,
        _ => {}
    }
    if ty.bits() < 32 {
        let [x, y] =
            [x, y].map(|value| b.convert(if signed { Op::SignExtend } else { Op::ZeroExtend }, Scalar::I32, value));
        let wide = b.binary(op, x, y);
        return Some(b.convert(Op::Truncate, ty.scalar(), wide));
    }
    let signed_divisor = sign_extend(ty.scalar(), divisor);
    let quotient = if signed { signed_quotient(b, x, signed_divisor) } else { unsigned_quotient(b, x, divisor) };
    if is_quotient {
        return Some(quotient);
    }
    let multiple = with_constant(b, Op::IMul, quotient, divisor, !signed);
    let remainder = b.binary(Op::ISub, x, multiple);
    if !signed && has_facts(ty) {
        b.assume(remainder, crate::Facts::between(0, divisor as u32 - 1));
    }
    Some(if op == Op::SMod { with_sign_of_divisor(b, remainder, y, signed_divisor < 0) } else { remainder })
}

/// By `1 << count`.
fn by_shifted_one(b: &mut Builder, op: Op, x: Value, y: Value) -> Option<Value> {
    let (_, count) = b.operands_of(y, Op::Shl).filter(|&(one, _)| b.constant(one) == Some(1))?;
    if op == Op::UDiv {
        return Some(b.binary(Op::LShr, x, count));
    }
    let mask = b.with_bits(Op::ISub, y, 1);
    Some(b.binary(Op::And, x, mask))
}

/// The least `shift` from `least` on, and its multiplier, for which `x * multiplier >> shift` is `x / divisor`
/// for every `x` up to `max`.
fn reciprocal(divisor: u64, max: u64, least: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    let suits = |shift: u32| {
        let below_power = u128::MAX >> (128 - shift);
        let excess = divisor - 1 - below_power % divisor;
        (excess * u128::from(max) <= below_power).then(|| (below_power / divisor + 1, shift))
    };
    (least..=128).find_map(suits).expect("twice the width is enough")
}

fn unsigned_quotient(b: &mut Builder, x: Value, divisor: u64) -> Value {
    let ty = b.ty(x);
    let (width, mask) = (ty.bits(), ty.scalar().mask());
    if let Some((base, factor)) = base_and_factor(b, x).filter(|&(_, factor)| b.never_wraps(x) && factor % divisor == 0)
    {
        return with_constant(b, Op::IMul, base, factor / divisor, true);
    }
    let max = if has_facts(ty) { known(b, x).max.into() } else { mask };
    // A product that fits a word is faster than the high half of one.
    if max >> 24 == 0
        && let (multiplier, shift @ ..32) = reciprocal(divisor, max, 1)
        && multiplier * u128::from(max) <= mask.into()
    {
        let product = b.with_bits(Op::IMul, x, multiplier as u64);
        return b.with_bits(Op::LShr, product, shift.into());
    }
    let (multiplier, shift) = reciprocal(divisor, max, width);
    if multiplier <= mask.into() {
        let high = b.with_bits(Op::UMulHigh, x, multiplier as u64);
        return b.with_bits(Op::LShr, high, (shift - width).into());
    }
    if divisor.is_multiple_of(2) && has_facts(ty) {
        let halved = b.with_bits(Op::LShr, x, divisor.trailing_zeros().into());
        return b.with_bits(Op::UDiv, halved, divisor >> divisor.trailing_zeros());
    }
    // The multiplier has one bit too many. Adding `x` makes up for it, by halves so that the sum cannot overflow.
    let high = b.with_bits(Op::UMulHigh, x, multiplier as u64);
    let gap = b.binary(Op::ISub, x, high);
    let half_gap = b.with_bits(Op::LShr, gap, 1);
    let half_sum = b.binary(Op::IAdd, half_gap, high);
    b.with_bits(Op::LShr, half_sum, (shift - width - 1).into())
}

fn signed_quotient(b: &mut Builder, x: Value, divisor: i64) -> Value {
    let (width, magnitude) = (b.ty(x).bits(), divisor.unsigned_abs());
    let top = u64::from(width - 1);
    let quotient = if magnitude.is_power_of_two() {
        // The bias makes a negative dividend round towards zero.
        let sign = b.with_bits(Op::AShr, x, top);
        let bias =
            if magnitude == 2 { b.with_bits(Op::LShr, x, top) } else { b.with_bits(Op::And, sign, magnitude - 1) };
        let biased = b.binary(Op::IAdd, x, bias);
        b.with_bits(Op::AShr, biased, magnitude.ilog2().into())
    } else {
        let (multiplier, shift) = reciprocal(magnitude, 1 << top, width);
        let high = b.with_bits(Op::SMulHigh, x, multiplier as u64);
        let high = if multiplier >> top == 0 { high } else { b.binary(Op::IAdd, high, x) };
        let (floor, is_negative) = (b.with_bits(Op::AShr, high, (shift - width).into()), b.with_bits(Op::LShr, x, top));
        b.binary(Op::IAdd, floor, is_negative)
    };
    if divisor < 0 { b.with_bits(Op::IMul, quotient, u64::MAX) } else { quotient }
}

fn with_sign_of_divisor(b: &mut Builder, remainder: Value, divisor: Value, is_negative: bool) -> Value {
    // The unsigned order puts a positive remainder below a negative one.
    let moved = b.binary(Op::IAdd, remainder, divisor);
    if !is_negative {
        return b.binary(Op::UMin, remainder, moved);
    }
    let zero = b.bits(b.ty(remainder), 0);
    let is_positive = b.compare(Op::SLt, zero, remainder);
    b.select(is_positive, moved, remainder)
}
