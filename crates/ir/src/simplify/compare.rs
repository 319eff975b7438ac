//! Comparisons, and the minima and maxima of integers.

use super::arithmetic::base_and_offset;
use super::{float, has_facts, is_non_negative, known, possible_ones, select};
use crate::{Builder, Draft, Op, Type, Value};

/// The comparison that is true where `op` is false, and whether it takes the operands the other way round.
const fn negation(op: Op) -> Option<(Op, bool)> {
    Some(match op {
        Op::IEq => (Op::INe, false),
        Op::INe => (Op::IEq, false),
        Op::ULt => (Op::ULe, true),
        Op::ULe => (Op::ULt, true),
        Op::SLt => (Op::SLe, true),
        Op::SLe => (Op::SLt, true),
        Op::FEq => (Op::FNeUnordered, false),
        Op::FNeUnordered => (Op::FEq, false),
        Op::FNe => (Op::FEqUnordered, false),
        Op::FEqUnordered => (Op::FNe, false),
        Op::FLt => (Op::FLeUnordered, true),
        Op::FLeUnordered => (Op::FLt, true),
        Op::FLe => (Op::FLtUnordered, true),
        Op::FLtUnordered => (Op::FLe, true),
        _ => return None,
    })
}

fn negated(b: &Builder, comparison: Value) -> Option<(Op, [Value; 2])> {
    let inst = &b[comparison];
    let (op, swapped) = negation(inst.op)?;
    Some((op, [inst.arg(usize::from(swapped)), inst.arg(usize::from(!swapped))]))
}

pub(super) fn opposite(b: &mut Builder, comparison: Value) -> Option<Value> {
    let (op, args) = negated(b, comparison)?;
    Some(b.build(Draft::new(op, Type::BOOL, &args).flags(b[comparison].flags)))
}

pub(super) fn are_opposite(b: &Builder, x: Value, y: Value) -> bool {
    negated(b, x).is_some_and(|(op, [first, second])| b.operands_of(y, op) == Some((first, second)))
}

/// The least and greatest values of an integer. If it is `signed` they are moved up by half the range, which keeps
/// their order.
fn span(b: &Builder, x: Value, signed: bool) -> (u64, u64) {
    let ty = b.ty(x);
    let (mask, sign) = (ty.scalar().mask(), u64::from(signed) << (ty.bits() - 1));
    let (min, max) = match b.constant(x) {
        Some(bits) => (bits, bits),
        None if has_facts(ty) => (known(b, x).min.into(), known(b, x).max.into()),
        None => (0, mask),
    };
    if (min ^ max) & sign == 0 { (min ^ sign, max ^ sign) } else { (0, mask) }
}

/// Whether `x <= y`, or `x < y` if `strictly`, where their ranges tell.
fn order(b: &Builder, x: Value, y: Value, signed: bool, strictly: bool) -> Option<bool> {
    if x == y {
        return Some(!strictly);
    }
    let ((x_min, x_max), (y_min, y_max)) = (span(b, x, signed), span(b, y, signed));
    let holds = |x, y| if strictly { x < y } else { x <= y };
    (holds(x_max, y_min) == holds(x_min, y_max)).then(|| holds(x_max, y_min))
}

pub(super) fn extreme(b: &mut Builder, op: Op, x: Value, y: Value) -> Option<Value> {
    let (signed, is_min) = (matches!(op, Op::SMin | Op::SMax), matches!(op, Op::UMin | Op::SMin));
    if let Some(x_is_less) = order(b, x, y, signed, false).or_else(|| order(b, x, y, signed, true)) {
        return Some(if x_is_less == is_min { x } else { y });
    }
    let (base, inner) = b.operands_of(x, op).filter(|&(_, inner)| b.constant(inner).and(b.constant(y)).is_some())?;
    let limit = b.binary(op, inner, y);
    Some(b.binary(op, base, limit))
}

#[inline]
pub(super) fn compare(b: &mut Builder, draft: &Draft, x: Value, y: Value) -> Option<Value> {
    let distributed = match (b.constant(x), b.constant(y)) {
        (Some(_), _) => select::distribute(b, draft, y, 1),
        (_, Some(_)) => select::distribute(b, draft, x, 0),
        _ => None,
    };
    distributed.or_else(|| match draft.op {
        Op::IEq | Op::INe => equality(b, draft.op, x, y),
        Op::ULt | Op::ULe | Op::SLt | Op::SLe => inequality(b, draft.op, x, y),
        _ => float::compare(b, draft, x, y),
    })
}

fn equality(b: &mut Builder, op: Op, x: Value, y: Value) -> Option<Value> {
    let ((x_min, x_max), (y_min, y_max)) = (span(b, x, false), span(b, y, false));
    let ((x_base, x_offset), (y_base, y_offset)) = (base_and_offset(b, x), base_and_offset(b, y));
    if x_base == y_base {
        return Some(b.bool((x_offset == y_offset) == (op == Op::IEq)));
    }
    let constant = b.constant(y);
    if x_max < y_min || y_max < x_min || constant.is_some_and(|bits| bits & !possible_ones(b, x) != 0) {
        return Some(b.bool(op == Op::INe));
    }
    let constant = constant?;
    if x_offset != 0 {
        let moved = b.bits(b.ty(x), constant.wrapping_sub(x_offset));
        return Some(b.compare(op, x_base, moved));
    }
    let (first, second) = b.operands_of(x, Op::ISub).or(b.operands_of(x, Op::Xor)).filter(|_| constant == 0)?;
    Some(b.compare(op, first, second))
}

fn inequality(b: &mut Builder, op: Op, x: Value, y: Value) -> Option<Value> {
    let (signed, strictly) = (matches!(op, Op::SLt | Op::SLe), matches!(op, Op::ULt | Op::SLt));
    if let Some(holds) = order(b, x, y, signed, strictly) {
        return Some(b.bool(holds));
    }
    if signed && !(is_non_negative(b, x) && is_non_negative(b, y)) {
        return None;
    }
    let side = [x, y].iter().position(|&side| b.constant(side).is_some())?;
    let mut args = [x, y];
    let (limit, sum) = (b[args[side]].bits(), args[1 - side]);
    let (base, offset) = b.constant_operand_of(sum, Op::IAdd).filter(|_| b.never_wraps(sum))?;
    (args[side], args[1 - side]) = (b.bits(b.ty(x), limit.checked_sub(offset)?), base);
    Some(b.compare(if strictly { Op::ULt } else { Op::ULe }, args[0], args[1]))
}
