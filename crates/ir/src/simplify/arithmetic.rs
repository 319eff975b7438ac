//! Integer sums, products and left shifts. Constants move outwards, so that neighbouring addresses share a base.

use super::{bits, low_bits, possible_ones, select};
use crate::{Builder, Draft, Flags, Op, Type, Value};

#[inline]
pub(super) fn binary(b: &mut Builder, draft: &Draft, x: Value, y: Value, constant: Option<u64>) -> Option<Value> {
    let no_wrap = draft.flags.contains(Flags::NO_WRAP);
    match (draft.op, constant) {
        (Op::IAdd, Some(addend)) => add_constant(b, x, addend, no_wrap),
        (Op::IAdd, None) => add(b, x, y, no_wrap).or_else(|| add(b, y, x, no_wrap)),
        (Op::ISub, Some(subtrahend)) => Some(b.with_bits(Op::IAdd, x, subtrahend.wrapping_neg())),
        (Op::ISub, None) => subtract(b, x, y),
        (Op::IMul, Some(factor)) => multiply(b, x, factor, no_wrap),
        (Op::IMul, None) => select::mask_by_product(b, x, y, 1).or_else(|| select::mask_by_product(b, y, x, 1)),
        (_, Some(count)) if count < draft.ty.bits().into() => shift_left(b, x, count, no_wrap),
        _ => bits::reduce_count(b, draft, x, y),
    }
}

fn build(b: &mut Builder, op: Op, x: Value, y: Value, no_wrap: bool) -> Value {
    b.build(Draft::new(op, b.ty(x), &[x, y]).flags(if no_wrap { Flags::NO_WRAP } else { Flags::empty() }))
}

pub(super) fn with_constant(b: &mut Builder, op: Op, x: Value, constant: u64, no_wrap: bool) -> Value {
    let constant = b.bits(if op == Op::Shl { Type::I32 } else { b.ty(x) }, constant);
    build(b, op, x, constant, no_wrap)
}

/// Reads a value as a base plus a constant, which may be 0.
pub(super) fn base_and_offset(b: &Builder, value: Value) -> (Value, u64) {
    b.constant_operand_of(value, Op::IAdd).unwrap_or((value, 0))
}

/// Reads a product or a left shift as a base times a constant.
pub(super) fn base_and_factor(b: &Builder, value: Value) -> Option<(Value, u64)> {
    let shifted = || b.constant_operand_of(value, Op::Shl).map(|(base, count)| (base, 1 << count));
    b.constant_operand_of(value, Op::IMul).or_else(shifted)
}

fn add_constant(b: &mut Builder, x: Value, addend: u64, no_wrap: bool) -> Option<Value> {
    if addend == 0 {
        return Some(x);
    }
    if let Some((base, offset)) = b.constant_operand_of(x, Op::IAdd) {
        return Some(with_constant(b, Op::IAdd, base, offset.wrapping_add(addend), no_wrap && b.never_wraps(x)));
    }
    let (minuend, subtrahend) = b.operands_of(x, Op::ISub)?;
    let minuend = b.bits(b.ty(x), b.constant(minuend)?.wrapping_add(addend));
    Some(b.binary(Op::ISub, minuend, subtrahend))
}

/// The rules that look into `x`.
#[inline]
fn add(b: &mut Builder, x: Value, y: Value, no_wrap: bool) -> Option<Value> {
    if let Some((base, offset)) = b.constant_operand_of(x, Op::IAdd) {
        let no_wrap = no_wrap && b.never_wraps(x);
        let sum = build(b, Op::IAdd, base, y, no_wrap);
        return Some(with_constant(b, Op::IAdd, sum, offset, no_wrap));
    }
    let (minuend, subtrahend) = b.operands_of(x, Op::ISub)?;
    if subtrahend == y {
        return Some(minuend);
    }
    (b.constant(minuend)? == 0).then(|| b.binary(Op::ISub, y, subtrahend))
}

fn subtract(b: &mut Builder, x: Value, y: Value) -> Option<Value> {
    let ((x_base, x_offset), (y_base, y_offset)) = (base_and_offset(b, x), base_and_offset(b, y));
    let other_term = |sum: Value, term: Value| {
        let (first, second) = b.operands_of(sum, Op::IAdd)?;
        if first == term { Some(second) } else { (second == term).then_some(first) }
    };
    let offset = x_offset.wrapping_sub(y_offset);
    if x_base == y_base {
        return Some(b.bits(b.ty(x), offset));
    }
    if let Some(rest) = other_term(x_base, y_base) {
        return Some(b.with_bits(Op::IAdd, rest, offset));
    }
    if let Some((minuend, subtrahend)) = b.operands_of(y, Op::ISub) {
        if minuend == x {
            return Some(subtrahend);
        } else if b.constant(minuend) == Some(0) {
            return Some(b.binary(Op::IAdd, x, subtrahend));
        }
    }
    let minuend = b.constant(x).filter(|_| y_offset != 0)?;
    let minuend = b.bits(b.ty(x), minuend.wrapping_sub(y_offset));
    Some(b.binary(Op::ISub, minuend, y_base))
}

fn multiply(b: &mut Builder, x: Value, factor: u64, no_wrap: bool) -> Option<Value> {
    let ty = b.ty(x);
    match factor {
        0 => Some(b.bits(ty, 0)),
        _ if factor.is_power_of_two() => Some(with_constant(b, Op::Shl, x, factor.ilog2().into(), no_wrap)),
        _ if factor == ty.scalar().mask() => {
            let zero = b.bits(ty, 0);
            Some(b.binary(Op::ISub, zero, x))
        }
        _ => scale(b, x, factor, no_wrap),
    }
}

/// What products and left shifts share. A shift of a shift or a sum asks for no product.
fn scale(b: &mut Builder, x: Value, factor: u64, no_wrap: bool) -> Option<Value> {
    let no_wrap = no_wrap && b.never_wraps(x);
    if let Some((base, inner)) = base_and_factor(b, x) {
        return Some(with_constant(b, Op::IMul, base, inner.wrapping_mul(factor), no_wrap));
    }
    let (base, offset) = b.constant_operand_of(x, Op::IAdd)?;
    let scaled = with_constant(b, Op::IMul, base, factor, no_wrap);
    Some(with_constant(b, Op::IAdd, scaled, offset.wrapping_mul(factor), no_wrap))
}

fn shift_left(b: &mut Builder, x: Value, count: u64, no_wrap: bool) -> Option<Value> {
    let ty = b.ty(x);
    if count == 0 {
        return Some(x);
    }
    if let Some((base, down)) = b.constant_operand_of(x, Op::LShr) {
        if possible_ones(b, base) & low_bits(down) == 0 {
            return Some(match count.checked_sub(down) {
                Some(up) => with_constant(b, Op::Shl, base, up, no_wrap),
                None => b.with_bits(Op::LShr, base, down - count),
            });
        } else if down == count && ty == Type::I32 {
            return Some(b.with_bits(Op::And, base, !low_bits(count)));
        }
    }
    if ty == Type::I64 && count >= 32 && b.target.scalar {
        let low = b.emit(Op::Truncate, Type::I32, &[x]);
        let halves = [b.u32(0), b.with_bits(Op::Shl, low, count - 32)];
        return Some(b.emit(Op::Join, ty, &halves));
    }
    let stripped = bits::strip(b, x, ty.scalar().mask() >> count);
    if stripped != x { Some(b.with_bits(Op::Shl, stripped, count)) } else { scale(b, x, 1 << count, no_wrap) }
}
