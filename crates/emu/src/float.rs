//! The three float formats behind one trait, and exact arithmetic in every rounding mode.

use std::ops::{Add, Mul, Neg};

use half::f16;

use crate::Rounding;

pub(crate) trait Float:
    Copy + PartialOrd + Add<Output = Self> + Mul<Output = Self> + Neg<Output = Self> + Send + Sync + 'static
{
    const BITS: u32;
    /// The stored bits of the significand.
    const FRACTION: u32;
    const SIGN: u64 = 1 << (Self::BITS - 1);
    const INFINITY: u64 = Self::SIGN - (1 << Self::FRACTION);
    const QUIET: u64 = 1 << (Self::FRACTION - 1);
    const BIAS: i32 = (Self::INFINITY >> Self::FRACTION) as i32 / 2;

    fn from_raw(bits: u64) -> Self;
    fn raw(self) -> u64;
    fn wide(self) -> f64;
    fn nearest(value: f64) -> Self;
    /// Rounds to nearest, once.
    fn fma(self, factor: Self, addend: Self) -> Self;

    #[inline]
    fn is_nan(self) -> bool {
        self.partial_cmp(&self).is_none()
    }

    fn is_signalling(self) -> bool {
        self.is_nan() && self.raw() & Self::QUIET == 0
    }

    fn quieted(self) -> Self {
        Self::from_raw(self.raw() | Self::QUIET)
    }

    fn has_sign(self) -> bool {
        self.raw() & Self::SIGN != 0
    }

    fn biased_exponent(self) -> i32 {
        ((self.raw() & Self::INFINITY) >> Self::FRACTION) as i32
    }

    /// A denormal becomes a zero of the same sign.
    #[inline]
    fn flushed(self) -> Self {
        if self.raw() & Self::INFINITY == 0 { Self::from_raw(self.raw() & Self::SIGN) } else { self }
    }
}

impl Float for f16 {
    const BITS: u32 = 16;
    const FRACTION: u32 = 10;

    #[inline]
    fn from_raw(bits: u64) -> Self {
        Self::from_bits(bits as u16)
    }

    #[inline]
    fn raw(self) -> u64 {
        self.to_bits().into()
    }

    #[inline]
    fn wide(self) -> f64 {
        self.to_f32().into()
    }

    /// Goes through the odd neighbour in 32 bits, which makes the second rounding harmless.
    #[inline]
    fn nearest(value: f64) -> Self {
        let single = value as f32;
        let is_inexact = f64::from(single) != value && !value.is_nan();
        let toward_zero = single.to_bits() - u32::from(f64::from(single).abs() > value.abs());
        Self::from_f32(f32::from_bits(toward_zero | u32::from(is_inexact)))
    }

    #[inline]
    fn fma(self, factor: Self, addend: Self) -> Self {
        Self::nearest(self.wide() * factor.wide() + addend.wide())
    }
}

impl Float for f32 {
    const BITS: u32 = 32;
    const FRACTION: u32 = 23;

    #[inline]
    fn from_raw(bits: u64) -> Self {
        Self::from_bits(bits as u32)
    }

    #[inline]
    fn raw(self) -> u64 {
        self.to_bits().into()
    }

    #[inline]
    fn wide(self) -> f64 {
        self.into()
    }

    #[inline]
    fn nearest(value: f64) -> Self {
        value as f32
    }

    /// Vectorises on hosts that have no fused instruction. The product is exact in 64 bits, and an inexact sum
    /// moves to its odd neighbour.
    #[inline]
    fn fma(self, factor: Self, addend: Self) -> Self {
        let (product, addend) = (self.wide() * factor.wide(), addend.wide());
        let sum = product + addend;
        let share = sum - product;
        let error = (product - (sum - share)) + (addend - share);
        let is_inexact = u64::from(error.abs() > 0.0);
        let toward_zero = sum.to_bits() - ((sum.to_bits() ^ error.to_bits()) >> 63 & is_inexact);
        f64::from_bits(toward_zero | is_inexact) as f32
    }
}

impl Float for f64 {
    const BITS: u32 = 64;
    const FRACTION: u32 = 52;

    #[inline]
    fn from_raw(bits: u64) -> Self {
        Self::from_bits(bits)
    }

    #[inline]
    fn raw(self) -> u64 {
        self.to_bits()
    }

    #[inline]
    fn wide(self) -> f64 {
        self
    }

    #[inline]
    fn nearest(value: f64) -> Self {
        value
    }

    #[inline]
    fn fma(self, factor: Self, addend: Self) -> Self {
        self.mul_add(factor, addend)
    }
}

/// The number `(a * b + c) * 2^scale`, not yet rounded. Every arithmetic instruction is a case of it.
#[derive(Clone, Copy)]
pub(crate) struct Exact {
    factors: [f64; 2],
    addend: Option<f64>,
    scale: i32,
}

/// `magnitude * 2^exponent`.
#[derive(Clone, Copy)]
struct Term {
    negative: bool,
    magnitude: u128,
    exponent: i32,
}

impl Term {
    fn of(value: f64) -> Self {
        let biased = value.biased_exponent();
        let magnitude = value.to_bits() & ((1 << 52) - 1) | u64::from(biased != 0) << 52;
        Self { negative: value.has_sign(), magnitude: magnitude.into(), exponent: biased.max(1) - 1075 }
    }

    /// With the leading one at bit 125, which leaves room for a carry. The magnitude is not zero.
    fn normalised(self) -> Self {
        let shift = self.magnitude.leading_zeros() - 2;
        Self { magnitude: self.magnitude << shift, exponent: self.exponent - shift as i32, ..self }
    }

    fn plus(self, other: Self, rounding: Rounding) -> Self {
        let cancelled = Self { negative: rounding == Rounding::Down, magnitude: 0, exponent: 0 };
        match (self.magnitude, other.magnitude) {
            (0, 0) if self.negative != other.negative => return cancelled,
            (0, _) => return other,
            (_, 0) => return self,
            _ => {}
        }
        let mut terms = [self.normalised(), other.normalised()];
        terms.sort_by_key(|term| (term.exponent, term.magnitude));
        let [small, large] = terms;
        let aligned = shift_sticky(small.magnitude, (large.exponent - small.exponent) as u32);
        let magnitude =
            if small.negative == large.negative { large.magnitude + aligned } else { large.magnitude - aligned };
        if magnitude == 0 { cancelled } else { Self { magnitude, ..large } }
    }

    fn round<F: Float>(self, rounding: Rounding) -> F {
        let sign = if self.negative { F::SIGN } else { 0 };
        if self.magnitude == 0 {
            return F::from_raw(sign);
        }
        let top = (self.exponent + self.magnitude.ilog2() as i32).max(1 - F::BIAS);
        // Two bits are kept below the last place: the half, and whether anything lies under it.
        let excess = top - F::FRACTION as i32 - 2 - self.exponent;
        let kept = match u32::try_from(excess) {
            Ok(excess) => shift_sticky(self.magnitude, excess),
            Err(_) => self.magnitude << -excess,
        } as u64;
        let is_away = rounding == if self.negative { Rounding::Down } else { Rounding::Up };
        let is_nearest = rounding == Rounding::NearestEven;
        let increment = if is_nearest { kept & 2 != 0 && kept & 5 != 0 } else { is_away && kept & 3 != 0 };
        let exponent = (top.min(F::BIAS + 1) + F::BIAS - 1) as u64;
        let bits = (exponent << F::FRACTION) + (kept >> 2) + u64::from(increment);
        F::from_raw(sign | bits.min(F::INFINITY - u64::from(!is_nearest && !is_away)))
    }
}

/// A right shift that sets the lowest bit if it drops any ones.
fn shift_sticky(value: u128, count: u32) -> u128 {
    let kept = value.checked_shr(count).unwrap_or(0);
    kept | u128::from(kept.checked_shl(count).unwrap_or(0) != value)
}

impl Exact {
    pub fn of(value: f64) -> Self {
        Self::product(value, 1.0)
    }

    pub fn product(a: f64, b: f64) -> Self {
        Self { factors: [a, b], addend: None, scale: 0 }
    }

    pub fn plus(self, addend: f64) -> Self {
        Self { addend: Some(addend), ..self }
    }

    pub fn scaled(self, scale: i32) -> Self {
        Self { scale: scale.clamp(-5000, 5000), ..self }
    }

    pub fn is_finite(self) -> bool {
        self.factors.iter().chain(&self.addend).all(|value| value.is_finite())
    }

    pub fn round<F: Float>(self, rounding: Rounding) -> F {
        if !self.is_finite() {
            return F::nearest(self.factors[0].mul_add(self.factors[1], self.addend.unwrap_or(0.0)));
        }
        let [a, b] = self.factors.map(Term::of);
        let product = Term {
            negative: a.negative != b.negative,
            magnitude: a.magnitude * b.magnitude,
            exponent: a.exponent + b.exponent,
        };
        let sum = self.addend.map_or(product, |addend| product.plus(Term::of(addend), rounding));
        Term { exponent: sum.exponent + self.scale, ..sum }.round(rounding)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Random bits with long runs of equal bits, which reach ties, cancellation and denormals.
    fn awkward<F: Float>(rng: &mut fastrand::Rng) -> F {
        let fraction = (rng.u64(..) >> rng.u32(..64) << rng.u32(..64)) ^ if rng.bool() { 0 } else { u64::MAX };
        let exponent = if rng.bool() { rng.i32(..) } else { F::BIAS + rng.i32(-12..12) };
        let sign = rng.u64(..) & F::SIGN;
        F::from_raw(sign | (exponent as u64) << F::FRACTION & F::INFINITY | fraction & (2 * F::QUIET - 1))
    }

    fn check_against_host<F: Float>() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let [a, b, c] = [(); 3].map(|()| awkward::<F>(&mut rng));
            let exact = Exact::product(a.wide(), b.wide()).plus(c.wide());
            let [nearest, up, down, truncated] =
                [Rounding::NearestEven, Rounding::Up, Rounding::Down, Rounding::TowardZero]
                    .map(|r| exact.round::<F>(r));
            if nearest.is_nan() {
                assert!(a.fma(b, c).is_nan());
                continue;
            }
            assert_eq!(nearest.raw(), a.fma(b, c).raw(), "{} * {} + {}", a.wide(), b.wide(), c.wide());
            assert!(down <= nearest && nearest <= up);
            assert!((up.raw() & !F::SIGN).abs_diff(down.raw() & !F::SIGN) <= 1);
            assert!(truncated == if nearest.has_sign() { up } else { down });
        }
    }

    #[test]
    fn exact_arithmetic_matches_the_host_and_directed_modes_bracket_it() {
        check_against_host::<f16>();
        check_against_host::<f32>();
        check_against_host::<f64>();
    }

    #[test]
    fn directed_modes_see_a_tiny_addend_and_stop_short_of_infinity() {
        assert_eq!(Exact::of(1.0).plus(-1e-300).round::<f64>(Rounding::TowardZero), 1f64.next_down());
        assert_eq!(Exact::of(1.0).plus(1e-300).round::<f32>(Rounding::Up), 1f32.next_up());
        assert_eq!(Exact::of(1e9).round::<f16>(Rounding::TowardZero), f16::MAX);
        assert_eq!(Exact::of(1.0).plus(-1.0).round::<f32>(Rounding::Down).to_bits(), 1 << 31);
    }
}
