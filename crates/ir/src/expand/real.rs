//! The common and the exponential functions of scalar floats.

use crate::{Builder, Draft, Op, Scalar, Type, Value, simplify};
use std::f64::consts::{LN_2, LOG2_E, PI};

pub(super) fn expand(b: &mut Builder, draft: Draft) -> Option<Value> {
    Some(match (draft.op, draft.args) {
        // Folded whole, a quotient of constants is correctly rounded.
        (Op::FDiv, &[x, y]) if b.target.simplify && b.constant(x).and(b.constant(y)).is_some() => {
            simplify::simplify(b, &draft).expect("constants fold")
        }
        (Op::FDiv, &[x, y]) => {
            let reciprocal = b.unary(Op::Reciprocal, y);
            b.mul(x, reciprocal)
        }
        (Op::FClamp, &[x, low, high]) => {
            let raised = b.binary(Op::FMax, x, low);
            b.binary(Op::FMin, raised, high)
        }
        (Op::Mix, &[x, y, weight]) => mix(b, x, y, weight),
        (Op::Step, &[edge, x]) => {
            let below = b.compare(Op::FLt, x, edge);
            let [zero, one] = [0.0, 1.0].map(|value| b.float(draft.ty, value));
            b.select(below, zero, one)
        }
        (Op::SmoothStep, &[low, high, x]) => smooth_step(b, low, high, x),
        (Op::FRem | Op::FMod, &[x, y]) => {
            let quotient = b.binary(Op::FDiv, x, y);
            let whole = b.unary(if draft.op == Op::FRem { Op::Trunc } else { Op::Floor }, quotient);
            b.mul_subtract(y, whole, x)
        }
        (Op::FSign, &[x]) => sign(b, x),
        (Op::Radians, &[x]) => b.with_float(Op::FMul, x, PI / 180.0),
        (Op::Degrees, &[x]) => b.with_float(Op::FMul, x, 180.0 / PI),
        (Op::Pow, &[x, y]) => {
            let logarithm = b.unary(Op::Log2, x);
            let scaled = b.mul(logarithm, y);
            b.unary(Op::Exp2, scaled)
        }
        (Op::Exp, &[x]) => exp(b, x, 1.0),
        (Op::Log, &[x]) => log(b, x, 1.0),
        (Op::IsNan, &[x]) => b.exactly(|b| b.compare(Op::FNeUnordered, x, x)),
        (Op::IsInf, &[x]) => {
            let (magnitude, infinity) = (b.unary(Op::FAbs, x), b.float(b.ty(x), f64::INFINITY));
            b.exactly(|b| b.compare(Op::FEq, magnitude, infinity))
        }
        (Op::QuantizeToF16, &[x]) => b.exactly(|b| quantize(b, x)),
        _ => return None,
    })
}

/// `e` to the power of `x * scale`.
pub(super) fn exp(b: &mut Builder, x: Value, scale: f64) -> Value {
    let scaled = b.with_float(Op::FMul, x, LOG2_E * scale);
    b.unary(Op::Exp2, scaled)
}

/// The natural logarithm, times `scale`.
pub(super) fn log(b: &mut Builder, x: Value, scale: f64) -> Value {
    let logarithm = b.unary(Op::Log2, x);
    b.with_float(Op::FMul, logarithm, LN_2 * scale)
}

/// Gives `magnitude`, an `f32` that is not negative, the sign of `signed`.
pub(super) fn copy_sign(b: &mut Builder, magnitude: Value, signed: Value) -> Value {
    let [magnitude, signed] = [magnitude, signed].map(|value| b.convert(Op::Bitcast, Scalar::I32, value));
    let magnitude = b.with_bits(Op::And, magnitude, 0x7fff_ffff);
    let sign = b.with_bits(Op::And, signed, 0x8000_0000);
    let bits = b.binary(Op::Or, magnitude, sign);
    b.convert(Op::Bitcast, Scalar::F32, bits)
}

/// `x + (y - x) * weight` would lose a small `y` beside a large `x`, so it serves only for constants that it suits.
fn mix(b: &mut Builder, x: Value, y: Value, weight: Value) -> Value {
    if b[weight].op == Op::Select && simplify::is_loose_type(b, b.ty(x)) {
        match [1, 2].map(|side| b.float_constant(b[weight].arg(side))) {
            [Some(1.0), Some(0.0)] => return b.select(b[weight].arg(0), y, x),
            [Some(0.0), Some(1.0)] => return b.select(b[weight].arg(0), x, y),
            _ => {}
        }
    }
    if !b.is_exact()
        && let (Some(from), Some(to)) = (b.float_constant(x), b.float_constant(y))
        && (to == 0.0 || from.abs() <= 16.0 * to.abs())
    {
        let span = b.float(b.ty(x), to - from);
        return b.mul_add(weight, span, x);
    }
    let from_x = if b.is_exact() || b.constant(weight).is_some() {
        let one = b.float(b.ty(x), 1.0);
        let rest = b.binary(Op::FSub, one, weight);
        b.mul(x, rest)
    } else {
        b.mul_subtract(weight, x, x)
    };
    b.mul_add(y, weight, from_x)
}

fn smooth_step(b: &mut Builder, low: Value, high: Value, x: Value) -> Value {
    let [offset, span] = [x, high].map(|value| b.binary(Op::FSub, value, low));
    let ratio = b.binary(Op::FDiv, offset, span);
    let t = b.unary(Op::Saturate, ratio);
    let [minus_two, three] = [-2.0, 3.0].map(|value| b.float(b.ty(x), value));
    let (square, factor) = (b.mul(t, t), b.mul_add(t, minus_two, three));
    b.mul(square, factor)
}

fn sign(b: &mut Builder, x: Value) -> Value {
    let ty = b.ty(x);
    if ty == Type::F32 {
        // Once the addition has made -0 into +0, the bits as an integer have the float's sign.
        let canonical = b.exactly(|b| b.with_float(Op::FAdd, x, 0.0));
        let bits = b.convert(Op::Bitcast, Scalar::I32, canonical);
        let sign = b.unary(Op::ISign, bits);
        return b.convert(Op::SToF, Scalar::F32, sign);
    }
    let [minus_one, zero, one] = [-1.0, 0.0, 1.0].map(|value| b.float(ty, value));
    let (is_positive, is_negative) = (b.compare(Op::FLt, zero, x), b.compare(Op::FLt, x, zero));
    let unless_negative = b.select(is_positive, one, zero);
    b.select(is_negative, minus_one, unless_negative)
}

/// What would be a denormal half becomes a zero of the same sign.
fn quantize(b: &mut Builder, x: Value) -> Value {
    let half = b.convert(Op::FConvert, Scalar::F16, x);
    let rounded = b.convert(Op::FConvert, Scalar::F32, half);
    let (magnitude, least) = (b.unary(Op::FAbs, x), b.float(Type::F32, half::f16::MIN_POSITIVE.to_f64()));
    let is_tiny = b.compare(Op::FLt, magnitude, least);
    let zero = b.with_float(Op::FMul, x, 0.0);
    b.select(is_tiny, zero, rounded)
}
