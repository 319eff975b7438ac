//! Logic on integers and booleans, right shifts and bit fields.

use super::arithmetic::{base_and_factor, with_constant};
use super::{compare, is_non_negative, low_bits, possible_ones, select};
use crate::{Builder, Draft, Op, Type, Value};

/// A value that already exists, and has the `wanted` bits of `x` with less work.
#[inline]
pub(super) fn strip(b: &Builder, mut x: Value, wanted: u64) -> Value {
    const STEPS: usize = 4;
    for _ in 0..STEPS {
        let inst = &b[x];
        let reach = match inst.op {
            Op::And if b.constant(inst.arg(1)).is_some_and(|mask| wanted & !mask == 0) => {
                x = inst.arg(0);
                continue;
            }
            Op::UBitExtract | Op::SBitExtract
                if b.constant(inst.arg(1)) == Some(0)
                    && b.constant(inst.arg(2)).is_some_and(|count| wanted & !low_bits(count) == 0) =>
            {
                x = inst.arg(0);
                continue;
            }
            Op::Or | Op::Xor => wanted,
            // Carries only travel upwards.
            Op::IAdd => u64::MAX.checked_shr(wanted.leading_zeros()).unwrap_or(0),
            _ => break,
        };
        let Some(side) = (0..2).find(|&side| possible_ones(b, inst.arg(side)) & reach == 0) else { break };
        x = inst.arg(1 - side);
    }
    x
}

pub(super) fn not(b: &mut Builder, x: Value) -> Option<Value> {
    b.operand_of(x, Op::Not).or_else(|| compare::opposite(b, x))
}

#[inline]
pub(super) fn logic(b: &mut Builder, draft: &Draft, x: Value, y: Value, constant: Option<u64>) -> Option<Value> {
    let (op, ty) = (draft.op, draft.ty);
    let Some(bits) = constant else { return logic_of_variables(b, op, x, y) };
    let ones = possible_ones(b, x);
    match op {
        Op::And if ones & bits == 0 => return Some(b.bits(ty, 0)),
        Op::And if ones & !bits == 0 => return Some(x),
        Op::Or | Op::Xor if bits == 0 => return Some(x),
        Op::Or if ones & !bits == 0 => return Some(y),
        Op::Xor if bits == ty.scalar().mask() => return Some(b.unary(Op::Not, x)),
        _ => {}
    }
    if let Some((base, inner)) = b.constant_operand_of(x, op) {
        let both = match op {
            Op::And => inner & bits,
            Op::Or => inner | bits,
            _ => inner ^ bits,
        };
        return Some(b.with_bits(op, base, both));
    }
    if op == Op::And { mask(b, x, bits) } else { None }
}

fn logic_of_variables(b: &mut Builder, op: Op, x: Value, y: Value) -> Option<Value> {
    let ty = b.ty(x);
    if x == y {
        return Some(if op == Op::Xor { b.bits(ty, 0) } else { x });
    }
    // The canonical order has made `y` the newer, so only it can be made from the other.
    if b.operand_of(y, Op::Not) == Some(x) || compare::are_opposite(b, x, y) {
        return Some(b.bits(ty, if op == Op::And { 0 } else { u64::MAX }));
    }
    let inner = b[y];
    if matches!(inner.op, Op::And | Op::Or | Op::Xor)
        && let Some(side) = (0..2).find(|&side| inner.arg(side) == x)
    {
        match (op, inner.op) {
            (Op::Xor, Op::Xor) => return Some(inner.arg(1 - side)),
            (Op::And, Op::And) | (Op::Or, Op::Or) => return Some(y),
            (Op::And, Op::Or) | (Op::Or, Op::And) => return Some(x),
            _ => {}
        }
    }
    if ty == Type::BOOL {
        return joint_zero_test(b, op, x, y);
    } else if op != Op::And {
        return None;
    }
    let ones = ty.scalar().mask();
    select::mask_by_product(b, x, y, ones).or_else(|| select::mask_by_product(b, y, x, ones))
}

/// Whether two words are both zero, or either is not, takes one comparison.
fn joint_zero_test(b: &mut Builder, op: Op, x: Value, y: Value) -> Option<Value> {
    let test = if op == Op::And { Op::IEq } else { Op::INe };
    let tested =
        |value| b.constant_operand_of(value, test).filter(|&(word, with)| with == 0 && b.ty(word) == Type::I32);
    let ((x, _), (y, _)) = tested(x).zip(tested(y)).filter(|_| op != Op::Xor && b.target.scalar)?;
    let (either, zero) = (b.binary(Op::Or, x, y), b.u32(0));
    Some(b.compare(test, either, zero))
}

fn mask(b: &mut Builder, x: Value, bits: u64) -> Option<Value> {
    let stripped = strip(b, x, bits);
    if stripped != x {
        return Some(b.with_bits(Op::And, stripped, bits));
    }
    if bits & bits.wrapping_add(1) != 0 || !has_fields(b, x) {
        return None;
    }
    let (base, offset, available) = as_field(b, x)?;
    let count = bits.count_ones().into();
    (count <= available).then(|| field(b, Op::UBitExtract, base, offset, count))
}

/// Machines extract fields from words in one instruction; a driver finds them for itself.
fn has_fields(b: &Builder, x: Value) -> bool {
    b.target.scalar && b.ty(x) == Type::I32
}

/// Reads the low bits of a word as a field of another: its base, offset and length.
fn as_field(b: &Builder, x: Value) -> Option<(Value, u64, u64)> {
    let inst = &b[x];
    let count = match inst.op {
        _ if inst.ty != Type::I32 => return None,
        Op::LShr | Op::AShr => 32 - b.constant(inst.arg(1))?,
        Op::UBitExtract | Op::SBitExtract => b.constant(inst.arg(2))?,
        _ => return None,
    };
    Some((inst.arg(0), b.constant(inst.arg(1))?, count))
}

pub(super) fn field(b: &mut Builder, op: Op, base: Value, offset: u64, count: u64) -> Value {
    let args = [base, b.u32(offset as u32), b.u32(count as u32)];
    b.emit(op, b.ty(base), &args)
}

/// A bit field at a constant place.
pub(super) fn extract(b: &mut Builder, op: Op, x: Value, offset: u64, count: u64) -> Option<Value> {
    let (width, signed) = (b.ty(x).bits().into(), op == Op::SBitExtract);
    if count == 0 || offset + count > width {
        return Some(b.bits(b.ty(x), 0));
    }
    let from_field_on = possible_ones(b, x) >> offset;
    if signed && from_field_on >> (count - 1) & 1 == 0 {
        return Some(field(b, Op::UBitExtract, x, offset, count));
    }
    if offset + count == width || (!signed && from_field_on >> count == 0) {
        return Some(b.with_bits(if signed { Op::AShr } else { Op::LShr }, x, offset));
    }
    if offset == 0 && !signed {
        return Some(b.with_bits(Op::And, x, low_bits(count)));
    }
    let stripped = strip(b, x, low_bits(count) << offset);
    if stripped != x {
        return Some(field(b, op, stripped, offset, count));
    }
    if let Some((base, up)) = b.constant_operand_of(x, Op::Shl).filter(|&(_, up)| up <= offset) {
        return Some(field(b, op, base, offset - up, count));
    }
    let (base, start, available) = as_field(b, x)?;
    (offset + count <= available).then(|| field(b, op, base, start + offset, count))
}

/// Takes a shift's count modulo the width.
pub(super) fn reduce_count(b: &mut Builder, draft: &Draft, x: Value, count: Value) -> Option<Value> {
    if b.constant(x) == Some(0) {
        return Some(x);
    }
    let wanted = u64::from(draft.ty.bits() - 1);
    let reduced = match b.constant(count) {
        Some(count) => b.u32((count & wanted) as u32),
        // SPIR-V leaves a larger count undefined, so there the mask must stay.
        None if b.target.scalar => strip(b, count, wanted),
        None => count,
    };
    (reduced != count).then(|| b.build(Draft { args: &[x, reduced], ..*draft }))
}

pub(super) fn shift_right(b: &mut Builder, draft: &Draft, x: Value, y: Value, count: Option<u64>) -> Option<Value> {
    let (op, ty, width) = (draft.op, draft.ty, u64::from(draft.ty.bits()));
    if op == Op::AShr && is_non_negative(b, x) {
        return Some(b.binary(Op::LShr, x, y));
    }
    let Some(count) = count.filter(|&count| count < width) else { return reduce_count(b, draft, x, y) };
    if count == 0 {
        return Some(x);
    }
    if let Some((base, inner)) = b.constant_operand_of(x, op) {
        let vanishes = op == Op::LShr && inner + count >= width;
        return Some(if vanishes { b.bits(ty, 0) } else { b.with_bits(op, base, (inner + count).min(width - 1)) });
    }
    let stripped = strip(b, x, ty.scalar().mask() & !low_bits(count));
    if stripped != x {
        return Some(b.binary(op, stripped, y));
    }
    if op == Op::LShr
        && let Some(value) = shift_exact_value(b, x, count).or_else(|| shift_high_half(b, x, count))
    {
        return Some(value);
    }
    if has_fields(b, x) { shift_as_field(b, op, x, count) } else { None }
}

/// Divides a product or a sum that has not wrapped, term by term.
fn shift_exact_value(b: &mut Builder, x: Value, count: u64) -> Option<Value> {
    if !b.never_wraps(x) {
        return None;
    }
    let lost = low_bits(count);
    if let Some((base, factor)) = base_and_factor(b, x) {
        return if factor & lost == 0 {
            Some(with_constant(b, Op::IMul, base, factor >> count, true))
        } else {
            factor.is_power_of_two().then(|| b.with_bits(Op::LShr, base, count - u64::from(factor.ilog2())))
        };
    }
    let (first, second) = b.operands_of(x, Op::IAdd)?;
    if (possible_ones(b, first) & lost) + (possible_ones(b, second) & lost) > lost {
        return None;
    }
    if let Some(offset) = b.constant(second) {
        let base = b.with_bits(Op::LShr, first, count);
        return Some(with_constant(b, Op::IAdd, base, offset >> count, true));
    }
    let (kept, _) =
        [(first, second), (second, first)].into_iter().find(|&(_, small)| possible_ones(b, small) <= lost)?;
    Some(b.with_bits(Op::LShr, kept, count))
}

fn shift_high_half(b: &mut Builder, x: Value, count: u64) -> Option<Value> {
    (b.target.scalar && count >= 32).then(|| {
        let high = b.emit(Op::HighHalf, Type::I32, &[x]);
        let halves = [b.with_bits(Op::LShr, high, count - 32), b.u32(0)];
        b.emit(Op::Join, Type::I64, &halves)
    })
}

fn shift_as_field(b: &mut Builder, op: Op, x: Value, count: u64) -> Option<Value> {
    let extract = if op == Op::LShr { Op::UBitExtract } else { Op::SBitExtract };
    if let Some((base, up)) = b.constant_operand_of(x, Op::Shl).filter(|&(_, up)| up <= count) {
        return Some(field(b, extract, base, count - up, 32 - count));
    }
    if b[x].op == extract {
        let (base, offset, length) = as_field(b, x)?;
        return (count < length).then(|| field(b, extract, base, offset + count, length - count));
    }
    let (base, mask) = b.constant_operand_of(x, Op::And).filter(|_| op == Op::LShr)?;
    (mask >> count & ((mask >> count) + 1) == 0)
        .then(|| field(b, extract, base, count, (mask >> count).count_ones().into()))
}
