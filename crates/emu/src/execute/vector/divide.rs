//! The helpers of exact division, and of range reduction for the trigonometric functions.

use super::float::fused;
use super::kernel::{Denormals, Kernel, Value, flagged, lanewise, round};
use crate::Rounding;
use crate::float::{Exact, Float};

/// The first 1,201 bits of the fraction of 2/pi.
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_0000,
];

/// The power of two by which operands are moved away from the ends of the range.
fn step<F: Float>() -> i32 {
    if F::BITS == 32 { 64 } else { 128 }
}

/// Scales the denominator or the numerator. The flag says that the quotient has to be scaled back.
pub(super) fn scale<F: Float + Value>() -> Kernel {
    flagged(|value: F, denominator: F, numerator: F, _| {
        let smallest = F::from_raw(1 << F::FRACTION).wide();
        let widest_gap = if F::BITS == 32 { 96 } else { 768 };
        let is_denominator = i32::from(value == denominator);
        let inverse_is_denormal = denominator.wide().abs() > smallest.recip();
        let quotient_is_denormal = (numerator.wide() / denominator.wide()).abs() < smallest;
        let (steps, flag) = match (inverse_is_denormal, quotient_is_denormal) {
            _ if numerator.wide() == 0.0 || denominator.wide() == 0.0 => return (F::nearest(f64::NAN), false),
            _ if numerator.biased_exponent() - denominator.biased_exponent() >= widest_gap => (is_denominator, true),
            _ if denominator.biased_exponent() == 0 => (1, false),
            (true, true) => (-is_denominator, true),
            (true, false) => (-1, false),
            (false, true) => (1 - is_denominator, true),
            _ => (i32::from(numerator.biased_exponent() <= if F::BITS == 32 { 23 } else { 53 }), false),
        };
        (Exact::of(value.wide()).scaled(steps * step::<F>()).round(Rounding::NearestEven), flag)
    })
}

/// The last step of a division. The size of the quotient so far tells which way it was scaled.
pub(super) fn fused_scale<F: Float + Value>() -> Kernel {
    let kernel = lanewise(|a: F, b: F, quotient: F, lane| {
        let direction = if quotient.biased_exponent() > F::BIAS { 1 } else { -1 };
        round::<F>(fused(a, b, quotient).scaled(if lane.flag { direction * step::<F>() } else { 0 }), lane.mode)
    });
    kernel.reading_flags().with_denormals(Denormals::KeepsInputs)
}

/// Replaces the quotient in the special cases, and gives it its sign.
pub(super) fn fix_up<F: Float>(quotient: F, denominator: F, numerator: F) -> F {
    let (top, bottom) = (numerator.wide().abs(), denominator.wide().abs());
    let gap = numerator.biased_exponent() - denominator.biased_exponent();
    let magnitude = match quotient.raw() & !F::SIGN {
        _ if top.is_nan() => return numerator.quieted(),
        _ if bottom.is_nan() => return denominator.quieted(),
        _ if top == bottom && (top == 0.0 || top.is_infinite()) => {
            return F::from_raw(F::SIGN | F::INFINITY | F::QUIET);
        }
        _ if bottom == 0.0 || top.is_infinite() => F::INFINITY,
        _ if top == 0.0 || bottom.is_infinite() || F::BITS > 16 && gap < -F::BIAS - F::FRACTION as i32 => 0,
        magnitude => magnitude.min(F::INFINITY),
    };
    F::from_raw((numerator.raw() ^ denominator.raw()) & F::SIGN | magnitude)
}

/// 53 bits of 2/pi, from where they start to matter for this argument.
pub(super) fn two_over_pi_segment(argument: f64, segment: u32) -> f64 {
    let exponent = argument.biased_exponent();
    let skipped = 53 * (segment & 31) as i32 + (exponent - 1077).max(0);
    let word = |index: i32| u128::from(TWO_OVER_PI.get(index as usize).copied().unwrap_or(0));
    let bits = (word(skipped / 64) << 64 | word(skipped / 64 + 1)) << (skipped % 64) >> (128 - 53);
    let scale = if exponent >= 1968 { 128 } else { 0 } - 53 - skipped;
    Exact::of(bits as f64).scaled(scale).round(Rounding::TowardZero)
}
