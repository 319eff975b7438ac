//! Selects, and what is done to a choice between constants.

use super::float;
use crate::{Builder, Draft, Op, Type, Value};

/// The rules that hold for any type.
pub(super) fn choice(b: &Builder, ty: Type, condition: Value, yes: Value, no: Value) -> Option<Value> {
    let picked = match b.constant(condition) {
        Some(0) => no,
        None if b[yes].op == Op::Undef => no,
        None if yes != no && b[no].op != Op::Undef && b[condition].op != Op::Undef => return None,
        _ => yes,
    };
    (b.ty(picked) == ty).then_some(picked)
}

pub(super) fn select(b: &mut Builder, draft: &Draft, condition: Value, yes: Value, no: Value) -> Option<Value> {
    if let Some(value) = choice(b, draft.ty, condition, yes, no) {
        return Some(value);
    }
    if let Some(opposite) = b.operand_of(condition, Op::Not) {
        return Some(b.select(opposite, no, yes));
    }
    let decided = |value: Value, side: usize| {
        if b.operand_of(value, Op::Select) == Some(condition) { b[value].arg(side) } else { value }
    };
    let (inner_yes, inner_no) = (decided(yes, 1), decided(no, 2));
    if (inner_yes, inner_no) != (yes, no) {
        return Some(b.select(condition, inner_yes, inner_no));
    }
    if draft.ty == Type::BOOL { logical(b, condition, yes, no) } else { extreme(b, draft, condition, yes, no) }
}

fn logical(b: &mut Builder, condition: Value, yes: Value, no: Value) -> Option<Value> {
    let known =
        |value: Value, if_condition: u64| if value == condition { Some(if_condition) } else { b.constant(value) };
    let (op, negates, other) = match (known(yes, 1), known(no, 0)) {
        (Some(1), _) => (Op::Or, false, no),
        (_, Some(0)) => (Op::And, false, yes),
        (Some(_), _) => (Op::And, true, no),
        (_, Some(_)) => (Op::Or, true, yes),
        _ => return None,
    };
    let condition = if negates { b.unary(Op::Not, condition) } else { condition };
    Some(b.binary(op, condition, other))
}

/// A choice between the two things that the condition compares.
fn extreme(b: &mut Builder, draft: &Draft, condition: Value, yes: Value, no: Value) -> Option<Value> {
    let test = b[condition];
    let in_order = (test.arg(0), test.arg(1)) == (yes, no);
    if !in_order && (test.arg(0), test.arg(1)) != (no, yes) {
        return None;
    }
    let (min, max) = match test.op {
        Op::IEq => return Some(no),
        Op::INe => return Some(yes),
        Op::ULt | Op::ULe if draft.ty == Type::I32 => (Op::UMin, Op::UMax),
        Op::SLt | Op::SLe if draft.ty == Type::I32 => (Op::SMin, Op::SMax),
        Op::FLt | Op::FLe if float::is_loose(b, draft) && float::is_loose_value(b, condition) => (Op::FMin, Op::FMax),
        _ => return None,
    };
    Some(b.binary(if in_order { min } else { max }, yes, no))
}

fn between_constants(b: &Builder, value: Value) -> Option<(Value, Value, Value)> {
    let inst = &b[value];
    (inst.op == Op::Select && b[inst.arg(1)].op == Op::Const && b[inst.arg(2)].op == Op::Const)
        .then(|| (inst.arg(0), inst.arg(1), inst.arg(2)))
}

/// Folds an operation into a choice between constants, which is its operand at `position`. Any other is a constant.
#[inline]
pub(super) fn distribute(b: &mut Builder, draft: &Draft, operand: Value, position: usize) -> Option<Value> {
    let (condition, yes, no) = between_constants(b, operand)?;
    let [yes, no] = [yes, no].map(|constant| {
        let mut args = [draft.args[0], draft.args[draft.args.len() - 1]];
        args[position] = constant;
        b.build(Draft { args: &args[..draft.args.len()], ..*draft })
    });
    Some(b.select(condition, yes, no))
}

/// `x` times, or masked by, a `factor` that is either 0 or the operation's `neutral` constant.
#[inline]
pub(super) fn mask_by_product(b: &mut Builder, x: Value, factor: Value, neutral: u64) -> Option<Value> {
    let (condition, yes, no) = between_constants(b, factor)?;
    match (b[yes].bits(), b[no].bits()) {
        (kept, 0) if kept == neutral => Some(b.select(condition, x, no)),
        (0, kept) if kept == neutral => Some(b.select(condition, yes, x)),
        _ => None,
    }
}
