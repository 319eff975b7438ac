//! Operations on floats. Each is done in `f64` and keeps the sign of its rounding error, which is all that it takes to
//! round once, to any width and in either mode.

use super::{Operation, Outcome, sign_extend};
use crate::{FloatControls, Op, Scalar};
use half::f16;

/// The value of a float's bits.
#[inline]
pub fn to_f64(ty: Scalar, bits: u64) -> f64 {
    match ty {
        Scalar::F16 => f16::from_bits(bits as u16).to_f64(),
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// The bits of the float nearest to `value`.
#[inline]
pub fn from_f64(ty: Scalar, value: f64) -> u64 {
    match ty {
        Scalar::F16 if value.is_nan() => 0x7e00,
        Scalar::F32 if value.is_nan() => 0x7fc0_0000,
        _ if value.is_nan() => 0x7ff8 << 48,
        Scalar::F16 => {
            // Rounding to odd on the way keeps the second rounding right.
            let single = value as f32;
            let odd = (single.to_bits() - u32::from(f64::from(single).abs() > value.abs()))
                | u32::from(f64::from(single) != value);
            f16::from_f32(f32::from_bits(odd)).to_bits().into()
        }
        Scalar::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

/// The `f64` nearest to an exact result, and a number with the sign of what it lacks.
#[derive(Clone, Copy)]
struct Rounded {
    value: f64,
    error: f64,
}

impl Rounded {
    const fn exact(value: f64) -> Self {
        Self { value, error: 0.0 }
    }

    /// Knuth's two-sum.
    fn sum(a: f64, b: f64) -> Self {
        let value = a + b;
        let b_part = value - a;
        Self { value, error: (a - (value - b_part)) + (b - b_part) }.overflowed_from([a, b])
    }

    fn product(a: f64, b: f64) -> Self {
        Self { value: a * b, error: libm::fma(a, b, -(a * b)) }.overflowed_from([a, b])
    }

    fn quotient(a: f64, b: f64) -> Self {
        Self { value: a / b, error: libm::fma(-(a / b), b, a) * b.signum() }.overflowed_from([a, 1.0 / b])
    }

    /// Follows Boldo and Muller, "Exact and approximated error of the FMA".
    fn fused(a: f64, b: f64, c: f64) -> Self {
        let (value, product) = (libm::fma(a, b, c), Self::product(a, b));
        let low = Self::sum(c, product.error);
        let high = Self::sum(product.value, low.value);
        Self { value, error: (high.value - value) + high.error + low.error }.overflowed_from([a, b, c])
    }

    fn overflowed_from<const N: usize>(self, operands: [f64; N]) -> Self {
        if self.value.is_finite() {
            return self;
        }
        Self { error: if operands.iter().all(|operand| operand.is_finite()) { -self.value } else { 0.0 }, ..self }
    }

    fn is_too_far_from_zero(self) -> bool {
        (self.value > 0.0 && self.error < 0.0) || (self.value < 0.0 && self.error > 0.0)
    }

    #[inline]
    fn round(self, ty: Scalar, to_zero: bool) -> u64 {
        let inexact = self.error.abs() > 0.0;
        if !to_zero && (!inexact || ty == Scalar::F64) {
            return from_f64(ty, self.value);
        }
        let truncated = self.value.to_bits() - u64::from(self.is_too_far_from_zero());
        let odd = f64::from_bits(truncated | u64::from(inexact && ty != Scalar::F64));
        let nearest = from_f64(ty, odd);
        nearest - u64::from(to_zero && to_f64(ty, nearest).abs() > odd.abs())
    }
}

const fn sign_bit(ty: Scalar) -> u64 {
    1 << (ty.bits() - 1)
}

#[inline]
fn flush(operation: &Operation, ty: Scalar, bits: u64) -> u64 {
    if !operation.controls(ty).contains(FloatControls::DENORM_FLUSH) {
        return bits;
    }
    if bits & from_f64(ty, f64::INFINITY) == 0 { bits & sign_bit(ty) } else { bits }
}

#[inline]
fn finish(operation: &Operation, result: Rounded) -> u64 {
    let ty = operation.result;
    let to_zero = operation.op == Op::FConvertToZero || operation.controls(ty).contains(FloatControls::ROUND_TO_ZERO);
    flush(operation, ty, result.round(ty, to_zero))
}

pub(super) fn from_integer(operation: &Operation, integer: i128) -> u64 {
    let value = integer as f64;
    finish(operation, Rounded { value, error: (integer - value as i128) as f64 })
}

#[inline]
pub(super) fn eval(operation: &Operation, args: [u64; 3]) -> Option<Outcome> {
    let ty = operation.operand;
    let [a, b, c] = args.map(|bits| to_f64(ty, flush(operation, ty, bits)));
    let unordered = a.is_nan() || b.is_nan();
    Some(Outcome::defined(match operation.op {
        Op::FNeg => args[0] ^ sign_bit(ty),
        Op::FAbs => args[0] & !sign_bit(ty),
        Op::FEq => (a == b).into(),
        Op::FNe => (a != b && !unordered).into(),
        Op::FLt => (a < b).into(),
        Op::FLe => (a <= b).into(),
        Op::FEqUnordered => (a == b || unordered).into(),
        Op::FNeUnordered => (a != b).into(),
        Op::FLtUnordered => (a < b || unordered).into(),
        Op::FLeUnordered => (a <= b || unordered).into(),
        Op::FToU | Op::FToS => return Some(to_integer(operation, a)),
        Op::FrexpMantissa => return Some(Outcome { bits: from_f64(ty, libm::frexp(a).0), defined: a.is_finite() }),
        Op::FrexpExponent if !a.is_finite() => return Some(Outcome { bits: 0, defined: false }),
        Op::FrexpExponent => libm::frexp(a).1 as u64,
        Op::Ldexp => finish(operation, Rounded::exact(libm::ldexp(a, sign_extend(Scalar::I32, args[1]) as i32))),
        Op::FAdd => finish(operation, Rounded::sum(a, b)),
        Op::FSub => finish(operation, Rounded::sum(a, -b)),
        // The product of two narrower floats is exact.
        Op::FMul if ty != Scalar::F64 => finish(operation, Rounded::exact(a * b)),
        Op::Fma if ty != Scalar::F64 => finish(operation, Rounded::sum(a * b, c)),
        Op::FMul => finish(operation, Rounded::product(a, b)),
        Op::Fma => finish(operation, Rounded::fused(a, b, c)),
        Op::FDiv => finish(operation, Rounded::quotient(a, b)),
        op => finish(operation, Rounded::exact(function(op, ty, a, b)?)),
    }))
}

/// The operations that are exact, or that need not be rounded correctly.
fn function(op: Op, ty: Scalar, a: f64, b: f64) -> Option<f64> {
    Some(match op {
        Op::FConvert | Op::FConvertToZero => a,
        Op::FMin | Op::FMax if a.is_nan() => b,
        Op::FMin | Op::FMax if b.is_nan() => a,
        Op::FMin => std::cmp::min_by(a, b, f64::total_cmp),
        Op::FMax => std::cmp::max_by(a, b, f64::total_cmp),
        Op::Saturate if a > 0.0 => a.min(1.0),
        Op::Saturate => 0.0,
        Op::Floor => libm::floor(a),
        Op::Ceil => libm::ceil(a),
        Op::Trunc => libm::trunc(a),
        Op::RoundEven => libm::rint(a),
        // Just below an integer the difference would round up to 1.
        Op::Fract => (a - libm::floor(a)).clamp(0.0, to_f64(ty, from_f64(ty, 1.0) - 1)),
        Op::Reciprocal => 1.0 / a,
        Op::Sqrt => a.sqrt(),
        Op::InverseSqrt => 1.0 / a.sqrt(),
        Op::Exp2 => libm::exp2(a),
        Op::Log2 => libm::log2(a),
        Op::Sin => libm::sin(a),
        Op::Cos => libm::cos(a),
        _ => return None,
    })
}

/// Out of range this saturates, and NaN gives 0.
fn to_integer(operation: &Operation, value: f64) -> Outcome {
    let mask = i128::from(operation.result.mask());
    let (min, max) = if operation.op == Op::FToU { (0, mask) } else { (!(mask >> 1), mask >> 1) };
    let whole = value as i128;
    Outcome { bits: whole.clamp(min, max) as u64, defined: !value.is_nan() && (min..=max).contains(&whole) }
}
