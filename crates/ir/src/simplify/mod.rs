//! The builder's judgement: what folds, what is known of a value, and which ifs are better as selects.
//!
//! A rule looks at a request and at what made its operands, never at their uses, so a value gets the same bits in
//! every variant of a shader. Rules go one way and ask only for simpler things, which bounds them. They bring in no
//! operation that a machine lacks unless they were given one, so a back end can build lowered code through them.
//!
//! The canonical form has constants as last operands, and an integer sum's constant outermost.

mod arithmetic;
mod bits;
mod compare;
mod convert;
mod divide;
mod flatten;
mod float;
mod float_bounds;
mod fold;
mod infer;
mod select;
#[cfg(test)]
mod tests;

pub(crate) use flatten::should_flatten;
pub(crate) use float::is_loose_type;
pub(crate) use infer::infer_facts;

use crate::{Builder, Class, Draft, Facts, Flags, Op, Type, Value};

/// A simpler value that computes `draft`, if a rule knows one.
#[inline]
pub(crate) fn simplify(b: &mut Builder, draft: &Draft) -> Option<Value> {
    if !draft.op.is_componentwise() || draft.op.class() != Class::Pure {
        return fold::special(b, draft);
    }
    if !draft.ty.is_scalar() || draft.op.is_library() {
        return fold::whole(b, draft);
    }
    Some(scalar(b, draft))
}

/// Gives the simplest value for primitive arithmetic on scalars, and appends it if need be.
#[inline]
pub(crate) fn scalar(b: &mut Builder, draft: &Draft) -> Value {
    match *draft.args {
        [x, y] => binary(b, draft, x, y),
        [x, y, z] => ternary(b, draft, x, y, z),
        _ => unary(b, draft, draft.args[0]),
    }
}

/// An operand with its bits, if it is a constant. An undefined one may as well be zero.
#[inline]
fn operand(b: &mut Builder, value: Value) -> (Value, Option<u64>) {
    match b[value].op {
        Op::Const => (value, Some(b[value].bits())),
        Op::Undef => (b.bits(b.ty(value), 0), Some(0)),
        _ => (value, None),
    }
}

#[inline]
fn unary(b: &mut Builder, draft: &Draft, x: Value) -> Value {
    if let (x, Some(bits)) = operand(b, x) {
        return fold::scalar(b, draft, x, [bits, 0, 0]);
    }
    let simpler = select::distribute(b, draft, x, 0).or_else(|| match draft.op {
        Op::Not => bits::not(b, x),
        Op::IAbs => is_non_negative(b, x).then_some(x),
        _ if b.ty(x) != draft.ty => convert::unary(b, draft, x),
        _ if draft.ty.is_float() => float::unary(b, draft, x),
        _ => None,
    });
    simpler.unwrap_or_else(|| keep(b, draft))
}

#[inline]
fn binary(b: &mut Builder, draft: &Draft, x: Value, y: Value) -> Value {
    let (mut x, mut y) = (operand(b, x), operand(b, y));
    if let (Some(left), Some(right)) = (x.1, y.1) {
        return fold::scalar(b, draft, x.0, [left, right, 0]);
    }
    if draft.op.commutes() && (x.1.is_some(), x.0) > (y.1.is_some(), y.0) {
        (x, y) = (y, x);
    }
    let (x, (y, constant)) = (x.0, y);
    let may_wrap = matches!(draft.op, Op::IAdd | Op::ISub | Op::IMul | Op::Shl);
    let no_wrap = if may_wrap && infer::cannot_wrap(b, draft.op, x, y) { Flags::NO_WRAP } else { Flags::empty() };
    let draft = &Draft { args: &[x, y], flags: draft.flags | no_wrap, ..*draft };
    let simpler = match draft.op {
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FMin | Op::FMax => float::binary(b, draft, x, y),
        Op::IAdd | Op::ISub | Op::IMul | Op::Shl => arithmetic::binary(b, draft, x, y, constant),
        Op::And | Op::Or | Op::Xor => bits::logic(b, draft, x, y, constant),
        Op::LShr | Op::AShr => bits::shift_right(b, draft, x, y, constant),
        Op::UDiv | Op::SDiv | Op::URem | Op::SRem | Op::SMod => divide::divide(b, draft.op, x, y, constant),
        Op::UMin | Op::UMax | Op::SMin | Op::SMax => compare::extreme(b, draft.op, x, y),
        Op::Join => convert::join(b, x, y),
        Op::Ldexp => (constant == Some(0) && float::is_loose(b, draft)).then_some(x),
        _ if draft.ty == Type::BOOL => compare::compare(b, draft, x, y),
        _ => None,
    };
    simpler.unwrap_or_else(|| keep(b, draft))
}

fn ternary(b: &mut Builder, draft: &Draft, x: Value, y: Value, z: Value) -> Value {
    if draft.op == Op::Select {
        return select::select(b, draft, x, y, z).unwrap_or_else(|| keep(b, draft));
    }
    let (mut x, mut y, z) = (operand(b, x), operand(b, y), operand(b, z));
    if let (Some(first), Some(second), Some(third)) = (x.1, y.1, z.1) {
        return fold::scalar(b, draft, x.0, [first, second, third]);
    }
    if draft.op == Op::Fma && (x.1.is_some(), x.0) > (y.1.is_some(), y.0) {
        (x, y) = (y, x);
    }
    let draft = &Draft { args: &[x.0, y.0, z.0], ..*draft };
    let simpler = match (draft.op, y.1, z.1) {
        (Op::Fma, ..) => float::fma(b, draft, x.0, y.0, z.0),
        (_, Some(offset), Some(count)) => bits::extract(b, draft.op, x.0, offset, count),
        _ => None,
    };
    simpler.unwrap_or_else(|| keep(b, draft))
}

/// Appends a scalar that no rule changes, unless its range is a single value.
#[inline]
fn keep(b: &mut Builder, draft: &Draft) -> Value {
    let value = b.number_pure(draft);
    let facts = b.facts(value);
    if facts.min == facts.max { b.bits(draft.ty, facts.min.into()) } else { value }
}

const fn has_facts(ty: Type) -> bool {
    matches!(ty, Type::I32 | Type::I16 | Type::I8)
}

/// The facts of an integer, cut down to its width. Only for a type that [`has_facts`].
#[inline]
fn known(b: &Builder, value: Value) -> Facts {
    let mask = b.ty(value).scalar().mask() as u32;
    b.facts(value).both(Facts { min: 0, max: mask, ones: mask })
}

/// The bits of an integer or a boolean that may be 1.
#[inline]
fn possible_ones(b: &Builder, value: Value) -> u64 {
    let ty = b.ty(value);
    if has_facts(ty) { known(b, value).ones.into() } else { b.constant(value).unwrap_or(ty.scalar().mask()) }
}

fn is_non_negative(b: &Builder, value: Value) -> bool {
    possible_ones(b, value) >> (b.ty(value).bits() - 1) == 0
}

/// A mask of `count` bits, of which there are at most 64.
const fn low_bits(count: u64) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}
