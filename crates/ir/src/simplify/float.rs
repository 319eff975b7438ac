//! Float arithmetic.
//!
//! Vulkan lets a compiler reassociate, and ignore NaNs, infinities and the sign of zero, unless the operation is exact
//! or the float controls say otherwise. Rules that use this freedom ask [`is_loose`] first. They use it sparingly
//! where shaders are known to count on more: a clamp still removes NaNs, and adding a huge constant still rounds.

use super::float_bounds::Bounds;
use super::select;
use crate::{Builder, Draft, Flags, FloatControls, Op, Type, Value, eval};

#[inline]
fn allows_changes(b: &Builder, ty: Type, flags: Flags) -> bool {
    let strict =
        FloatControls::SIGNED_ZERO_INF_NAN_PRESERVE | FloatControls::DENORM_FLUSH | FloatControls::ROUND_TO_ZERO;
    !flags.contains(Flags::EXACT) && (!ty.is_float() || !b.entry.controls(ty.scalar()).intersects(strict))
}

/// Whether a rule may change the bits of the result.
#[inline]
pub(super) fn is_loose(b: &Builder, draft: &Draft) -> bool {
    allows_changes(b, draft.ty, draft.flags)
}

/// The same for the request being served, if its result has this type.
pub(crate) fn is_loose_type(b: &Builder, ty: Type) -> bool {
    b.target.simplify && !b.is_exact() && allows_changes(b, ty, Flags::empty())
}

pub(super) fn is_loose_value(b: &Builder, value: Value) -> bool {
    allows_changes(b, b.ty(value), b[value].flags)
}

/// The other operand and the constant of `op`, if that makes `value` and may be merged into its user.
#[inline]
fn loose_constant_of(b: &Builder, value: Value, op: Op) -> Option<(Value, f64)> {
    let (first, second) = b.operands_of(value, op).filter(|_| is_loose_value(b, value))?;
    Some((first, b.float_constant(second)?))
}

/// Whether a merged constant keeps its precision in `ty`.
fn is_normal(ty: Type, value: f64) -> bool {
    let (least, greatest) = if ty == Type::F16 { (6.2e-5, 6.5e4) } else { (1.2e-38, 3.4e38) };
    (least..greatest).contains(&value.abs())
}

pub(super) fn unary(b: &mut Builder, draft: &Draft, x: Value) -> Option<Value> {
    let (op, inner) = (draft.op, b[x]);
    let source = inner.arg(0);
    let is_whole = matches!(inner.op, Op::Floor | Op::Ceil | Op::Trunc | Op::RoundEven | Op::UToF | Op::SToF);
    match (op, inner.op) {
        (Op::FNeg, Op::FNeg) => return Some(source),
        (Op::FAbs, Op::FNeg) => return Some(b.unary(op, source)),
        (Op::FAbs, Op::FAbs | Op::Saturate | Op::UToF) | (Op::Saturate, Op::Saturate) => return Some(x),
        (Op::Floor | Op::Ceil | Op::Trunc | Op::RoundEven, _) if is_whole => return Some(x),
        (Op::Saturate, Op::FMax) if b.constant(inner.arg(1)) == Some(0) => return Some(b.unary(op, source)),
        _ if !is_loose(b, draft) || !is_loose_value(b, x) => return None,
        _ => {}
    }
    // Machines have only estimates of the roots and reciprocals of doubles.
    let is_native = b.target.scalar && draft.ty != Type::F64;
    match (op, inner.op) {
        (Op::FAbs, _) => (Bounds::of(b, x).low >= 0.0).then_some(x),
        (Op::Reciprocal, Op::Reciprocal) if is_native => Some(source),
        (Op::Log2, Op::Exp2) | (Op::Exp2, Op::Log2) => Some(source),
        (Op::Reciprocal, Op::Sqrt) if is_native => Some(b.unary(Op::InverseSqrt, source)),
        (Op::Reciprocal, Op::InverseSqrt) if is_native => Some(b.unary(Op::Sqrt, source)),
        (Op::Sqrt, Op::FMul) if source == inner.arg(1) => Some(b.unary(Op::FAbs, source)),
        (Op::Exp2, Op::FMul) => {
            let (logarithm, exponent) = loose_constant_of(b, x, Op::FMul)?;
            power(b, b.operand_of(logarithm, Op::Log2)?, exponent)
        }
        _ => None,
    }
}

/// The powers that take no more instructions than a logarithm, a product and an exponential.
fn power(b: &mut Builder, x: Value, exponent: f64) -> Option<Value> {
    Some(match exponent {
        0.5 => b.unary(Op::Sqrt, x),
        -0.5 => b.unary(Op::InverseSqrt, x),
        1.0 => x,
        2.0 | 4.0 | 6.0 | 8.0 => {
            let root = power(b, x, exponent / 2.0)?;
            b.mul(root, root)
        }
        3.0 | 5.0 => {
            let rest = power(b, x, exponent - 1.0)?;
            b.mul(rest, x)
        }
        _ => return None,
    })
}

#[inline]
pub(super) fn binary(b: &mut Builder, draft: &Draft, x: Value, y: Value) -> Option<Value> {
    match (draft.op, b.float_constant(y)) {
        (Op::FMul, None) => multiply(b, draft, x, y),
        (Op::FMul, Some(factor)) => scale(b, draft, x, factor),
        (Op::FAdd | Op::FSub, None) => add(b, draft, x, y),
        (Op::FAdd, Some(addend)) => offset(b, draft, x, addend),
        (Op::FSub, Some(subtrahend)) => Some(b.with_float(Op::FAdd, x, -subtrahend)),
        (Op::FDiv, Some(1.0)) => is_loose(b, draft).then_some(x),
        (Op::FMin | Op::FMax, Some(limit)) => clamp(b, draft, x, limit),
        (Op::FMin | Op::FMax, None) => (x == y && is_loose(b, draft)).then_some(x),
        _ => None,
    }
}

#[inline]
fn multiply(b: &mut Builder, draft: &Draft, x: Value, y: Value) -> Option<Value> {
    match (b[x].op, b[y].op) {
        (Op::FNeg, Op::FNeg) => Some(b.mul(b[x].arg(0), b[y].arg(0))),
        (Op::FAbs, _) if x == y => Some(b.mul(b[x].arg(0), b[x].arg(0))),
        (Op::Sqrt, _) if x == y && is_loose(b, draft) && is_loose_value(b, x) => Some(b.unary(Op::FAbs, b[x].arg(0))),
        (Op::Select, _) | (_, Op::Select) if is_loose(b, draft) => {
            let one = eval::from_f64(draft.ty.scalar(), 1.0);
            select::mask_by_product(b, x, y, one).or_else(|| select::mask_by_product(b, y, x, one))
        }
        _ => None,
    }
}

/// A product with a constant, with the negation or the constant factor of the other operand moved into that constant.
fn merge_factor(b: &Builder, draft: &Draft, x: Value, factor: f64) -> Option<(Value, f64)> {
    if let Some(positive) = b.operand_of(x, Op::FNeg) {
        return Some((positive, -factor));
    }
    let (base, inner) = loose_constant_of(b, x, Op::FMul).filter(|_| is_loose(b, draft))?;
    is_normal(draft.ty, inner * factor).then_some((base, inner * factor))
}

fn scale(b: &mut Builder, draft: &Draft, x: Value, factor: f64) -> Option<Value> {
    if let Some((base, factor)) = merge_factor(b, draft, x, factor) {
        return Some(b.with_float(Op::FMul, base, factor));
    }
    match factor {
        _ if !is_loose(b, draft) => None,
        0.0 => Some(b.float(draft.ty, 0.0)),
        1.0 => Some(x),
        -1.0 => Some(b.unary(Op::FNeg, x)),
        _ => select::distribute(b, draft, x, 0),
    }
}

#[inline]
fn add(b: &mut Builder, draft: &Draft, x: Value, y: Value) -> Option<Value> {
    let subtracts = draft.op == Op::FSub;
    if let Some(positive) = b.operand_of(y, Op::FNeg).filter(|_| subtracts || draft.ty != Type::F64) {
        return Some(b.binary(if subtracts { Op::FAdd } else { Op::FSub }, x, positive));
    }
    if !subtracts {
        return b
            .operand_of(x, Op::FNeg)
            .filter(|_| draft.ty != Type::F64)
            .map(|positive| b.binary(Op::FSub, y, positive));
    }
    if !is_loose(b, draft) {
        return None;
    } else if x == y {
        return Some(b.float(draft.ty, 0.0));
    } else if b.operand_of(y, Op::Floor) == Some(x) {
        return Some(b.unary(Op::Fract, x));
    }
    let minuend = b.float_constant(x)?;
    if minuend == 0.0 {
        return Some(b.unary(Op::FNeg, y));
    }
    if let Some((inner, subtrahend)) = b.operands_of(y, Op::FSub).filter(|_| is_loose_value(b, y)) {
        let inner = b.float_constant(inner).filter(|&inner| is_modest(inner))?;
        return Some(b.with_float(Op::FAdd, subtrahend, minuend - inner));
    }
    select::distribute(b, draft, y, 1)
}

/// Adding more than this, and taking it away again, is how shaders round.
fn is_modest(addend: f64) -> bool {
    addend.abs() < 512.0
}

fn offset(b: &mut Builder, draft: &Draft, x: Value, addend: f64) -> Option<Value> {
    if !is_loose(b, draft) {
        return None;
    } else if addend == 0.0 {
        return Some(x);
    }
    if let Some((base, inner)) = loose_constant_of(b, x, Op::FAdd).filter(|&(_, inner)| is_modest(inner)) {
        return Some(b.with_float(Op::FAdd, base, inner + addend));
    }
    select::distribute(b, draft, x, 0)
}

fn clamp(b: &mut Builder, draft: &Draft, x: Value, limit: f64) -> Option<Value> {
    let is_min = draft.op == Op::FMin;
    if is_min && limit == 1.0 && b.constant_operand_of(x, Op::FMax).is_some_and(|(_, low)| low == 0) {
        return Some(b.unary(Op::Saturate, b[x].arg(0)));
    }
    if !is_loose(b, draft) {
        return None;
    }
    if let Some((base, inner)) = loose_constant_of(b, x, draft.op) {
        return Some(b.with_float(draft.op, base, if is_min { inner.min(limit) } else { inner.max(limit) }));
    }
    match (is_min, limit) {
        (true, 1.0..) | (false, ..=0.0) if b[x].op == Op::Saturate => Some(x),
        // A saturation is free on the instruction before it.
        (false, 0.0) if b.target.scalar && b[x].op != Op::FMin && Bounds::of(b, x).high <= 1.0 => {
            Some(b.unary(Op::Saturate, x))
        }
        (false, 0.0) => {
            let (base, _) = loose_constant_of(b, x, Op::FMin).filter(|&(_, high)| high == 1.0)?;
            Some(b.unary(Op::Saturate, base))
        }
        (true, 1.0) if b.target.scalar && Bounds::of(b, x).low >= 0.0 => Some(b.unary(Op::Saturate, x)),
        _ => None,
    }
}

pub(super) fn fma(b: &mut Builder, draft: &Draft, x: Value, y: Value, z: Value) -> Option<Value> {
    let is_loose = is_loose(b, draft);
    if is_loose && b.float_constant(z) == Some(0.0) {
        return Some(b.mul(x, y));
    }
    let Some(factor) = b.float_constant(y) else {
        let (x, y) = (b.operand_of(x, Op::FNeg)?, b.operand_of(y, Op::FNeg)?);
        return Some(b.emit(Op::Fma, draft.ty, &[x, y, z]));
    };
    if let Some((base, factor)) = merge_factor(b, draft, x, factor) {
        let factor = b.float(draft.ty, factor);
        return Some(b.emit(Op::Fma, draft.ty, &[base, factor, z]));
    }
    if let Some((_, other)) = loose_constant_of(b, z, Op::FMul).filter(|&(base, _)| base == x && is_loose)
        && is_normal(draft.ty, factor + other)
        && (factor + other).abs() >= other.abs() / 2.0
    {
        return Some(b.with_float(Op::FMul, x, factor + other));
    }
    match factor {
        1.0 => Some(b.binary(Op::FAdd, x, z)),
        -1.0 if draft.ty != Type::F64 => Some(b.binary(Op::FSub, z, x)),
        0.0 if is_loose => Some(z),
        _ if is_loose && b.constant(x).is_some() => {
            let product = b.mul(x, y);
            Some(b.binary(Op::FAdd, z, product))
        }
        _ => None,
    }
}

/// Moves negations off the operands of a comparison, which turns it round.
pub(super) fn compare(b: &mut Builder, draft: &Draft, x: Value, y: Value) -> Option<Value> {
    [x, y].iter().all(|&side| matches!(b[side].op, Op::FNeg | Op::Const)).then(|| {
        let args = [y, x].map(|side| b.unary(Op::FNeg, side));
        b.build(Draft { args: &args, ..*draft })
    })
}
