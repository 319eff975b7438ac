//! Vector float arithmetic. Instructions that the hardware approximates are computed in doubles and rounded once.

use std::f64::consts::TAU;

use half::f16;
use wavesmith_amdgpu_isa::Op;

use super::divide;
use super::kernel::{Denormals, Kernel, Value, binary, lanewise, round, rounded, ternary, unary};
use crate::float::{Exact, Float};
use crate::{Mode, Rounding};

pub(super) fn kernel<F: Float + Value>(stem: &str) -> Option<Kernel> {
    Some(match stem {
        "add" => binary(|a: F, b: F| a + b).or_directed(exact2::<F>(|a, b, ()| Exact::of(a.wide()).plus(b.wide()))),
        "sub" => binary(|a: F, b: F| a + -b).or_directed(exact2::<F>(|a, b, ()| Exact::of(a.wide()).plus(-b.wide()))),
        "subrev" => {
            binary(|a: F, b: F| b + -a).or_directed(exact2::<F>(|a, b, ()| Exact::of(b.wide()).plus(-a.wide())))
        }
        "mul" => binary(|a: F, b: F| a * b).or_directed(exact2::<F>(|a, b, ()| Exact::product(a.wide(), b.wide()))),
        "fma" | "fmac" | "fmaak" | "fmamk" => fma::<F>(),
        "mad" | "mac" | "madak" | "madmk" => multiply_then_add::<F>(|a, b| Exact::product(a.wide(), b.wide())),
        "min_legacy" => binary(|a: F, b: F| if a < b { a } else { b }),
        "max_legacy" => binary(|a: F, b: F| if a >= b { a } else { b }),
        "minimum" => binary(minimum::<F>),
        "maximum" => binary(maximum::<F>),
        "minimum3" => ternary(|a: F, b, c| minimum(minimum(a, b), c)),
        "maximum3" => ternary(|a: F, b, c| maximum(maximum(a, b), c)),
        "minimummaximum" => ternary(|a: F, b, c| maximum(minimum(a, b), c)),
        "maximumminimum" => ternary(|a: F, b, c| minimum(maximum(a, b), c)),
        "rcp_legacy" => unless_denormal::<F>(|a| if a == 0.0 { a } else { a.recip() }),
        "rsq_legacy" => unless_denormal::<F>(|a| if a == 0.0 { a } else { reciprocal_root(a) }),
        "rsq_clamp" => unless_denormal::<F>(|a| reciprocal_root(a).clamp(f32::MIN.into(), f32::MAX.into())),
        "ldexp" if F::BITS == 16 => rounded::<_, _, _, F>(|a: F, n: i16, ()| Exact::of(a.wide()).scaled(n.into())),
        "ldexp" => rounded::<_, _, _, F>(|a: F, n: i32, ()| Exact::of(a.wide()).scaled(n)),
        "min" => lanewise(|a: F, b, (), lane| min(a, b, lane.mode)),
        "max" => lanewise(|a: F, b, (), lane| max(a, b, lane.mode)),
        "min3" => select3::<F>(|a, b, c, mode| min(min(a, b, mode), c, mode)),
        "max3" => select3::<F>(|a, b, c, mode| max(max(a, b, mode), c, mode)),
        "minmax" => select3::<F>(|a, b, c, mode| max(min(a, b, mode), c, mode)),
        "maxmin" => select3::<F>(|a, b, c, mode| min(max(a, b, mode), c, mode)),
        "med3" => select3::<F>(median),
        "trunc" => through_double::<F>(f64::trunc),
        "floor" => through_double::<F>(f64::floor),
        "ceil" => through_double::<F>(f64::ceil),
        "rndne" => through_double::<F>(f64::round_ties_even),
        "fract" => unary(fract::<F>),
        "frexp_mant" => through_double::<F>(|a| libm::frexp(a).0),
        "frexp_exp_i32" => unary(exponent::<F>),
        "frexp_exp_i16" => unary(|a: F| exponent(a) as i16),
        "rcp" | "rcp_iflag" => unless_denormal::<F>(f64::recip),
        "sqrt" => unless_denormal::<F>(f64::sqrt),
        "rsq" => unless_denormal::<F>(reciprocal_root),
        "exp" | "exp_legacy" => unless_denormal::<F>(libm::exp2),
        "log" | "log_legacy" => unless_denormal::<F>(libm::log2),
        "sin" => through_double::<F>(sine),
        "cos" => through_double::<F>(cosine),
        "div_scale" => divide::scale::<F>(),
        "div_fmas" => divide::fused_scale::<F>(),
        "div_fixup" => ternary(divide::fix_up::<F>),
        _ => return None,
    })
}

/// Opcodes that exist for one format only, or that mix formats.
pub(super) fn special(op: Op) -> Option<Kernel> {
    let to_half = |a: f32, b: f32, c: f32, mode| round::<f16>(Exact::of(a.fma(b, c).into()), mode);
    Some(match op {
        Op::v_fma_mix_f32 | Op::v_interp_p10_f32 | Op::v_interp_p2_f32 | Op::v_interp_p10_f16_f32 => fma::<f32>(),
        Op::v_fma_mixlo_f16 | Op::v_fma_mixhi_f16 | Op::v_interp_p2_f16_f32 => {
            lanewise(move |a, b, c, lane| to_half(a, b, c, lane.mode))
        }
        Op::v_interp_p10_rtz_f16_f32 => ternary(|a: f32, b, c| fused(a, b, c).round::<f32>(Rounding::TowardZero)),
        Op::v_interp_p2_rtz_f16_f32 => ternary(|a: f32, b, c| fused(a, b, c).round::<f16>(Rounding::TowardZero)),
        Op::v_mad_mix_f32 => kernel::<f32>("mad")?,
        Op::v_mad_mixlo_f16 | Op::v_mad_mixhi_f16 => {
            lanewise(|a: f32, b: f32, c: f32, lane| round::<f16>(Exact::of(((a * b).flushed() + c).into()), lane.mode))
                .with_denormals(Denormals::Flushes)
        }
        Op::v_mad_legacy_f32 | Op::v_mac_legacy_f32 => multiply_then_add::<f32>(zero_wins),
        Op::v_mul_dx9_zero_f32 => exact2::<f32>(|a, b, ()| zero_wins(a, b)),
        Op::v_fma_dx9_zero_f32 | Op::v_fmac_dx9_zero_f32 => {
            rounded::<_, _, _, f32>(|a, b, c: f32| zero_wins(a, b).plus(c.into()))
        }
        Op::v_mullit_f32 => ternary(|a: f32, b: f32, c: f32| match b > f32::MIN && c > 0.0 {
            true => zero_wins(a, b).round(Rounding::NearestEven),
            false => f32::MIN,
        }),
        Op::v_cubeid_f32 => ternary(|x, y, z| cube(x, y, z)[0]),
        Op::v_cubesc_f32 => ternary(|x, y, z| cube(x, y, z)[1]),
        Op::v_cubetc_f32 => ternary(|x, y, z| cube(x, y, z)[2]),
        Op::v_cubema_f32 => ternary(|x, y, z| cube(x, y, z)[3]),
        Op::v_pack_b32_f16 => binary(|low: f16, high: f16| [low, high]),
        Op::v_trig_preop_f64 => binary(divide::two_over_pi_segment),
        _ => return None,
    })
}

pub(super) fn fused<F: Float>(a: F, b: F, c: F) -> Exact {
    Exact::product(a.wide(), b.wide()).plus(c.wide())
}

fn fma<F: Float + Value>() -> Kernel {
    ternary(F::fma).or_directed(rounded::<F, F, F, F>(fused))
}

/// Rounds the product, and flushes denormals in every mode.
fn multiply_then_add<F: Float + Value>(product: fn(F, F) -> Exact) -> Kernel {
    let kernel = lanewise(move |a: F, b: F, c: F, lane| {
        round::<F>(Exact::of(round::<F>(product(a, b), lane.mode).flushed().wide()).plus(c.wide()), lane.mode)
    });
    kernel.with_denormals(Denormals::Flushes)
}

/// Before gfx9, an angle of over 256 turns is taken as none.
pub(super) fn near_zero<F: Float + Value>(stem: &str) -> Kernel {
    let function = if stem == "sin" { sine } else { cosine };
    unary(move |a: F| F::nearest(function(if a.wide().abs() > 256.0 && a.wide().is_finite() { 0.0 } else { a.wide() })))
}

/// IEEE 754's, where a NaN wins.
fn minimum<F: Float>(a: F, b: F) -> F {
    [a, b].into_iter().find(|value| value.is_nan()).map_or_else(|| min(a, b, Mode(0)), Float::quieted)
}

fn maximum<F: Float>(a: F, b: F) -> F {
    [a, b].into_iter().find(|value| value.is_nan()).map_or_else(|| max(a, b, Mode(0)), Float::quieted)
}

fn exact2<F: Float + Value>(exact: fn(F, F, ()) -> Exact) -> Kernel {
    rounded::<F, F, (), F>(exact)
}

fn select3<F: Float + Value>(select: impl Fn(F, F, F, Mode) -> F + Send + Sync + 'static) -> Kernel {
    lanewise(move |a, b, c, lane| select(a, b, c, lane.mode))
}

fn through_double<F: Float + Value>(function: fn(f64) -> f64) -> Kernel {
    unary(move |a: F| F::nearest(function(a.wide())))
}

/// The 32-bit forms of these instructions flush denormals in every mode.
fn unless_denormal<F: Float + Value>(function: fn(f64) -> f64) -> Kernel {
    through_double::<F>(function).with_denormals(if F::BITS == 32 { Denormals::Flushes } else { Denormals::ByMode })
}

/// The product by the rules of Direct3D 9, where zero times anything is zero.
fn zero_wins(a: f32, b: f32) -> Exact {
    if a == 0.0 || b == 0.0 { Exact::of(0.0) } else { Exact::product(a.into(), b.into()) }
}

/// A NaN loses to a number, unless it signals in IEEE mode. `equal` merges the signs of two zeros.
#[inline]
fn choose<F: Float>(a: F, b: F, prefers_a: bool, equal: u64, mode: Mode) -> F {
    if mode.is_ieee() && (a.is_signalling() | b.is_signalling()) {
        return if a.is_signalling() { a } else { b }.quieted();
    }
    let chosen = if prefers_a | b.is_nan() { a } else { b };
    if a == b { F::from_raw(equal) } else { chosen }
}

#[inline]
fn min<F: Float>(a: F, b: F, mode: Mode) -> F {
    choose(a, b, a < b, a.raw() | b.raw(), mode)
}

#[inline]
fn max<F: Float>(a: F, b: F, mode: Mode) -> F {
    choose(a, b, a > b, a.raw() & b.raw(), mode)
}

fn median<F: Float>(a: F, b: F, c: F, mode: Mode) -> F {
    match max(max(a, b, mode), c, mode) {
        _ if a.is_nan() || b.is_nan() || c.is_nan() => min(min(a, b, mode), c, mode),
        largest if largest == a => max(b, c, mode),
        largest if largest == b => max(a, c, mode),
        _ => max(a, b, mode),
    }
}

/// Never reaches one.
fn fract<F: Float>(a: F) -> F {
    let fraction = F::nearest(a.wide() - a.wide().floor());
    F::from_raw(fraction.raw() - u64::from(fraction.wide() == 1.0))
}

fn exponent<F: Float>(a: F) -> i32 {
    if a.wide().is_finite() { libm::frexp(a.wide()).1 } else { 0 }
}

/// One Newton step with exact residuals removes the error of the two roundings.
fn reciprocal_root(a: f64) -> f64 {
    let guess = a.sqrt().recip();
    let product = a * guess;
    let residual = (-product).mul_add(guess, 1.0) - a.mul_add(guess, -product) * guess;
    if residual.is_finite() { (0.5 * guess).mul_add(residual, guess) } else { guess }
}

/// The angle is in turns, and is reduced exactly, so that multiples of a quarter give exact results.
fn sine(turns: f64) -> f64 {
    let near = if turns == 0.0 { turns } else { turns - turns.round() };
    let folded = if near.abs() > 0.25 { 0.5f64.copysign(near) - near } else { near };
    libm::sin(folded * TAU)
}

fn cosine(turns: f64) -> f64 {
    sine(0.25 - (turns - turns.round()).abs())
}

/// The face that a direction hits, the two coordinates on it, and twice the major axis.
fn cube(x: f32, y: f32, z: f32) -> [f32; 4] {
    if z.abs() >= x.abs() && z.abs() >= y.abs() {
        if z < 0.0 { [5.0, -x, -y, 2.0 * z] } else { [4.0, x, -y, 2.0 * z] }
    } else if y.abs() >= x.abs() {
        if y < 0.0 { [3.0, x, -z, 2.0 * y] } else { [2.0, x, z, 2.0 * y] }
    } else if x < 0.0 {
        [1.0, z, -y, 2.0 * x]
    } else {
        [0.0, -z, -y, 2.0 * x]
    }
}
