//! The builder's judgement: what folds, what is known of a value, and which ifs are better as selects.

use crate::{Builder, Draft, Facts, Op, Value};

/// A simpler value that computes `draft`, if a rule knows one.
pub(crate) fn simplify(b: &mut Builder, draft: Draft) -> Option<Value> {
    match *draft.args {
        [condition, yes, no] if draft.op == Op::Select => Some(if b.constant(condition)? != 0 { yes } else { no }),
        _ => None,
    }
}

/// What is known of the integer that `draft` computes.
pub(crate) fn infer_facts(b: &Builder, draft: Draft) -> Facts {
    match draft.op {
        Op::Result => draft.args.iter().map(|&arg| b.facts(arg)).reduce(Facts::either).unwrap_or(Facts::NONE),
        _ => Facts::NONE,
    }
}

/// Whether to run both arms of the if at `opener`, which reach to the end of the code so far, and then pick with
/// `selects` selects. The builder can only do so if all in them is safe to run unasked, except that the first arm
/// may hold a `Terminate` or `Demote` whose condition is the constant true.
pub(crate) fn should_flatten(b: &Builder, opener: Value, selects: usize) -> bool {
    let is_free = |at: u32| b[Value(at)].floats() || matches!(b[Value(at)].op, Op::Nop | Op::Else | Op::Construct);
    selects <= 4 && b.target.scalar && (opener.0 + 1..b.position().0).all(is_free)
}
