//! Conversions. Those to integers saturate and turn a NaN into zero, as Rust's casts do.

use half::f16;

use super::kernel::{Kernel, Value, binary, lanewise, rounded, ternary, unary};
use crate::Rounding;
use crate::float::{Exact, Float};

pub(super) fn kernel(stem: &str, from: &str) -> Option<Kernel> {
    Some(match (stem.strip_prefix("cvt_")?, from) {
        ("f32", "i32") => unary(|a: i32| a as f32).or_directed(exact::<i32, f32>()),
        ("f32", "u32") => unary(|a: u32| a as f32).or_directed(exact::<u32, f32>()),
        ("f32", "f64") => unary(|a: f64| a as f32).or_directed(exact::<f64, f32>()),
        ("f16", "f32") => unary(f16::from_f32).or_directed(exact::<f32, f16>()),
        ("f16", "i16") => exact::<i16, f16>(),
        ("f16", "u16") => exact::<u16, f16>(),
        ("f32", "f16") => unary(f16::to_f32),
        ("f64", "f32") => unary(<f64 as From<f32>>::from),
        ("f64", "i32") => unary(<f64 as From<i32>>::from),
        ("f64", "u32") => unary(<f64 as From<u32>>::from),
        ("f32", "ubyte0" | "ubyte1" | "ubyte2" | "ubyte3") => {
            let shift = 8 * from[5..].parse::<u32>().ok()?;
            unary(move |a: u32| f32::from((a >> shift) as u8))
        }
        ("off_f32", "i4") => unary(|a: i32| (a << 28 >> 28) as f32 / 16.0),
        ("i32", "f32") => unary(|a: f32| a as i32),
        ("u32", "f32") => unary(|a: f32| a as u32),
        ("i32", "f64") => unary(|a: f64| a as i32),
        ("u32", "f64") => unary(|a: f64| a as u32),
        ("i16", "f16") => unary(|a: f16| a.to_f32() as i16),
        ("u16", "f16") => unary(|a: f16| a.to_f32() as u16),
        ("floor_i32", "f32") => unary(|a: f32| a.floor() as i32),
        ("nearest_i32", "f32") => unary(|a: f32| (a.wide() + 0.5).floor() as i32),
        ("i32", "i16") => unary(<i32 as From<i16>>::from),
        ("u32", "u16") => unary(<u32 as From<u16>>::from),
        ("norm_i16", "f16") => unary(snorm::<f16>),
        ("norm_u16", "f16") => unary(unorm::<f16>),
        ("pk_norm_i16", "f16") => pack(snorm::<f16>),
        ("pk_norm_u16", "f16") => pack(unorm::<f16>),
        ("pk_norm_i16", "f32") => pack(snorm::<f32>),
        ("pk_norm_u16", "f32") => pack(unorm::<f32>),
        ("pk_i16", "f32") => pack(|a: f32| a as i16 as u16),
        ("pk_u16", "f32") => pack(|a: f32| a as u16),
        ("pk_i16", "i32") => pack(|a: i32| a.clamp(i16::MIN.into(), i16::MAX.into()) as u16),
        ("pk_u16", "u32") => pack(|a: u32| a.min(u16::MAX.into()) as u16),
        ("pk_rtz_f16", "f32") => lanewise(|a: f32, b: f32, (), lane| {
            let halves = [a, b].map(|value| Exact::of(value.into()).round::<f16>(Rounding::TowardZero));
            if lane.mode.flushes_results(16) { halves.map(Float::flushed) } else { halves }
        }),
        ("pk_u8", "f32") => ternary(|a: f32, byte: u32, others: u32| {
            let shift = 8 * (byte & 3);
            others & !(0xff << shift) | u32::from(a.round_ties_even() as u8) << shift
        }),
        _ => return None,
    })
}

fn exact<A: Value + Into<f64>, R: Value + Float>() -> Kernel {
    rounded::<A, (), (), R>(|a, (), ()| Exact::of(a.into()))
}

fn pack<A: Value>(convert: fn(A) -> u16) -> Kernel {
    binary(move |low, high| u32::from(convert(low)) | u32::from(convert(high)) << 16)
}

fn snorm<F: Float>(a: F) -> u16 {
    (a.wide().clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i16 as u16
}

fn unorm<F: Float>(a: F) -> u16 {
    (a.wide() * 65535.0).round_ties_even() as u16
}
