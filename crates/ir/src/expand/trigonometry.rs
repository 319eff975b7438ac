//! The trigonometric and hyperbolic functions.
//!
//! The polynomials are minimax fits for relative error, lowest power first. Each stays within 1e-5; Vulkan allows
//! the inverse functions 4096 units in the last place, which is at least 2.4e-4.

use super::real::{copy_sign, exp, log};
use crate::{Builder, Draft, Op, Scalar, Type, Value};
use std::f64::consts::{FRAC_PI_2, PI};

/// `atan(x) / x` in powers of `x * x`, on `[0, 1]`.
const ATAN: [f64; 6] = [1.0, -0.333088965, 0.19618276, -0.122514026, 0.0587690973, -0.0139546307];
/// `asin(x) / x` in powers of `sqrt(1 - x)`, in which it is smooth at both ends of `[0, 1]`.
const ASIN: [f64; 7] = [FRAC_PI_2, -1.41381627, 1.560739, -1.44520457, 1.20369532, -0.669902503, 0.19368886];
/// `acos(x) / sqrt(1 - x)` in powers of `x`, on `[0, 1]`.
const ACOS: [f64; 5] = [FRAC_PI_2, -0.214240829, 0.0850858703, -0.036313591, 0.00889512478];

/// Works in single precision, since halves would lose too much on the way.
pub(super) fn expand(b: &mut Builder, draft: Draft) -> Value {
    let x = b.convert(Op::FConvert, Scalar::F32, draft.args[draft.args.len() - 1]);
    let value = match draft.op {
        Op::Tan => {
            let (sine, cosine) = (b.unary(Op::Sin, x), b.unary(Op::Cos, x));
            b.binary(Op::FDiv, sine, cosine)
        }
        Op::Asin => {
            let root = root_of_rest(b, x);
            let ratio = polynomial(b, root, &ASIN);
            b.mul(x, ratio)
        }
        Op::Acos => acos(b, x),
        Op::Atan => atan(b, x),
        Op::Atan2 => {
            let y = b.convert(Op::FConvert, Scalar::F32, draft.args[0]);
            atan2(b, y, x)
        }
        op => hyperbolic(b, op, x),
    };
    b.convert(Op::FConvert, draft.ty.scalar(), value)
}

fn polynomial(b: &mut Builder, x: Value, coefficients: &[f64]) -> Value {
    let terms = coefficients.iter().rev();
    terms.fold(Value::NONE, |sum, &coefficient| {
        let coefficient = b.float(Type::F32, coefficient);
        if sum == Value::NONE { coefficient } else { b.mul_add(sum, x, coefficient) }
    })
}

fn subtract_from(b: &mut Builder, constant: f64, x: Value) -> Value {
    let constant = b.float(Type::F32, constant);
    b.binary(Op::FSub, constant, x)
}

/// `sqrt(1 - |x|)`.
fn root_of_rest(b: &mut Builder, x: Value) -> Value {
    let magnitude = b.unary(Op::FAbs, x);
    let rest = subtract_from(b, 1.0, magnitude);
    b.unary(Op::Sqrt, rest)
}

/// `whole - angle` if `less < more`, and otherwise `angle`.
fn complement_if_less(b: &mut Builder, less: Value, more: Value, whole: f64, angle: Value) -> Value {
    let (is_less, complement) = (b.compare(Op::FLt, less, more), subtract_from(b, whole, angle));
    b.select(is_less, complement, angle)
}

fn acos(b: &mut Builder, x: Value) -> Value {
    let (root, magnitude) = (root_of_rest(b, x), b.unary(Op::FAbs, x));
    let ratio = polynomial(b, magnitude, &ACOS);
    let (angle, zero) = (b.mul(root, ratio), b.float(Type::F32, 0.0));
    complement_if_less(b, x, zero, PI, angle)
}

/// The angle of the point `(run, rise)` in the first quadrant, given the lesser of them divided by the greater.
fn quadrant_angle(b: &mut Builder, rise: Value, run: Value, slope: Value) -> Value {
    let square = b.mul(slope, slope);
    let ratio = polynomial(b, square, &ATAN);
    let angle = b.mul(slope, ratio);
    complement_if_less(b, run, rise, FRAC_PI_2, angle)
}

fn atan(b: &mut Builder, x: Value) -> Value {
    let (magnitude, one) = (b.unary(Op::FAbs, x), b.float(Type::F32, 1.0));
    let reciprocal = b.unary(Op::Reciprocal, magnitude);
    let slope = b.binary(Op::FMin, magnitude, reciprocal);
    let angle = quadrant_angle(b, magnitude, one, slope);
    copy_sign(b, angle, x)
}

fn atan2(b: &mut Builder, y: Value, x: Value) -> Value {
    let [rise, run] = [y, x].map(|value| b.unary(Op::FAbs, value));
    let [lesser, greater] = [Op::FMin, Op::FMax].map(|op| b.binary(op, rise, run));
    // The reciprocal of the largest floats would be flushed to zero.
    let [zero, quarter, one] = [0.0, 0.25, 1.0].map(|value| b.float(Type::F32, value));
    let is_large = b.compare(Op::FLt, one, greater);
    let scale = b.select(is_large, quarter, one);
    let [lesser, greater] = [lesser, greater].map(|value| b.mul(value, scale));
    let slope = b.binary(Op::FDiv, lesser, greater);
    // The origin has no angle, but shaders expect a number there.
    let slope = b.exactly(|b| b.unary(Op::Saturate, slope));
    let angle = quadrant_angle(b, rise, run, slope);
    let angle = complement_if_less(b, x, zero, PI, angle);
    copy_sign(b, angle, y)
}

fn hyperbolic(b: &mut Builder, op: Op, x: Value) -> Value {
    match op {
        Op::Sinh | Op::Cosh => {
            let rising = exp(b, x, 1.0);
            let falling = b.unary(Op::Reciprocal, rising);
            let twice = b.binary(if op == Op::Sinh { Op::FSub } else { Op::FAdd }, rising, falling);
            b.with_float(Op::FMul, twice, 0.5)
        }
        // As 1 - 2 / (e^2x + 1), which needs no clamp against overflow.
        Op::Tanh => {
            let growth = exp(b, x, 2.0);
            let sum = b.with_float(Op::FAdd, growth, 1.0);
            let reciprocal = b.unary(Op::Reciprocal, sum);
            polynomial(b, reciprocal, &[1.0, -2.0])
        }
        Op::Asinh => {
            let magnitude = b.unary(Op::FAbs, x);
            let area = log_of_sum_with_root(b, magnitude, 1.0);
            copy_sign(b, area, x)
        }
        Op::Acosh => log_of_sum_with_root(b, x, -1.0),
        Op::Atanh => {
            let (above, below) = (b.with_float(Op::FAdd, x, 1.0), subtract_from(b, 1.0, x));
            let ratio = b.binary(Op::FDiv, above, below);
            log(b, ratio, 0.5)
        }
        _ => unreachable!("{op:?} has no expansion"),
    }
}

/// `log(x + sqrt(x * x + addend))`.
fn log_of_sum_with_root(b: &mut Builder, x: Value, addend: f64) -> Value {
    let addend = b.float(Type::F32, addend);
    let square = b.mul_add(x, x, addend);
    let root = b.unary(Op::Sqrt, square);
    let sum = b.binary(Op::FAdd, x, root);
    log(b, sum, 1.0)
}
