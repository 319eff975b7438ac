//! Conversion of one channel between its stored bits and 32 bits.

use half::f16;

use super::Numeric;

pub(super) fn mask(width: u8) -> u32 {
    u32::MAX >> (32 - width)
}

fn sign_extend(bits: u32, width: u8) -> i32 {
    (bits << (32 - width)).cast_signed() >> (32 - width)
}

/// Widens the half in the low 16 bits.
pub(crate) fn f32_from_half(bits: u32) -> f32 {
    f16::from_bits(bits as u16).to_f32()
}

pub(crate) fn f16_toward_zero(value: f64) -> u16 {
    let nearest = f16::from_f64(value);
    nearest.to_bits() - u16::from(nearest.to_f64().abs() > value.abs())
}

pub(super) fn decode(numeric: Numeric, width: u8, bits: u32) -> u32 {
    let (most, signed) = (mask(width), sign_extend(bits, width));
    let value = match numeric {
        Numeric::Uint => return bits,
        Numeric::Sint => return signed.cast_unsigned(),
        Numeric::Float if width == 32 => return bits,
        Numeric::Float if width == 16 => f32_from_half(bits),
        // The small floats are halves without the sign and the lowest mantissa bits.
        Numeric::Float => f32_from_half(bits << (15 - width)),
        Numeric::Unorm => bits as f32 / most as f32,
        Numeric::Snorm => (signed as f32 / (most >> 1) as f32).max(-1.0),
        Numeric::Uscaled => bits as f32,
        Numeric::Sscaled => signed as f32,
        Numeric::Srgb => linear_from_srgb(bits as f32 / most as f32),
    };
    value.to_bits()
}

pub(super) fn encode(numeric: Numeric, width: u8, bits: u32) -> u32 {
    let (most, value) = (mask(width), f32::from_bits(bits));
    let most_signed = (most >> 1).cast_signed();
    let signed = |value: i32| value.clamp(-most_signed - 1, most_signed).cast_unsigned() & most;
    let normalised = |value: f32| (f64::from(value.clamp(0.0, 1.0)) * f64::from(most)).round_ties_even() as u32;
    match numeric {
        Numeric::Uint => bits.min(most),
        Numeric::Sint => signed(bits.cast_signed()),
        Numeric::Float if width == 32 => bits,
        Numeric::Float if width == 16 => f16::from_f32(value).to_bits().into(),
        Numeric::Float if value.is_nan() => most,
        Numeric::Float if value <= 0.0 => 0,
        Numeric::Float => u32::from(f16_toward_zero(value.into())) >> (15 - width),
        Numeric::Unorm => normalised(value),
        Numeric::Snorm => signed((f64::from(value.clamp(-1.0, 1.0)) * f64::from(most_signed)).round_ties_even() as i32),
        Numeric::Uscaled => (value as u32).min(most),
        Numeric::Sscaled => signed(value as i32),
        Numeric::Srgb => normalised(srgb_from_linear(value)),
    }
}

fn linear_from_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}

fn srgb_from_linear(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * libm::powf(value, 1.0 / 2.4) - 0.055 }
}
