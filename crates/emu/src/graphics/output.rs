//! What happens to a shaded fragment: the depth test, blending and the store.

use std::array::from_fn;

use super::{Blend, BlendFactor, BlendOp, ColorTarget, Location, Quad};
use crate::format::{Numeric, Texel};
use crate::texture::Place;
use crate::{Cause, Memory};

/// What a fragment shader gave for one lane.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Fragment {
    /// By location. The second source of dual-source blending is at 1.
    pub colors: [Texel; 8],
    /// For each location, the components that the shader gave, with red at bit 0. The others keep their values.
    pub written: [u8; 8],
    pub depth: Option<f32>,
    /// The samples to keep: none, if the lane was discarded.
    pub sample_mask: u32,
}

impl Default for Fragment {
    fn default() -> Self {
        Self { colors: [[0; 4]; 8], written: [0; 8], depth: None, sample_mask: !0 }
    }
}

fn place(quad: &Quad, lane: usize, sample: u32) -> Place {
    let [x, y] = quad.pixel(lane);
    Place { layer: quad.layer(), sample, ..Place::at(x, y) }
}

fn samples(mask: u32) -> impl Iterator<Item = u32> {
    (0..8).filter(move |sample| mask >> sample & 1 == 1)
}

/// Tests and writes the depth of the samples in `mask`, and returns those that pass.
pub(super) fn test_depth(memory: &Memory, quad: &Quad, lane: usize, mask: u32, own: Option<f32>) -> Result<u32, Cause> {
    let Some(target) = &quad.draw.depth else { return Ok(mask) };
    let (format, [near, far]) = (target.image.format, quad.draw.viewport.depth);
    let mut passed = 0;
    for sample in samples(mask) {
        let depth = own.unwrap_or_else(|| quad.barycentrics(lane, Location::Sample(sample)).depth);
        let mut bytes = [0; 16];
        format.encode([depth.max(near.min(far)).min(near.max(far)).to_bits(), 0, 0, 0], &mut bytes);
        let (new, place) = (format.decode(&bytes), place(quad, lane, sample));
        if target.compare.holds(f32::from_bits(new[0]), f32::from_bits(target.image.load(memory, place)?[0])) {
            passed |= 1 << sample;
            if target.write {
                target.image.store(memory, place, new)?;
            }
        }
    }
    Ok(passed)
}

pub(super) fn write_colors(memory: &Memory, quad: &Quad, lane: usize, mask: u32, from: &Fragment) -> Result<(), Cause> {
    for (location, target) in quad.draw.colors.iter().enumerate().take(8) {
        let Some(target) = target else { continue };
        let components = target.write_mask & from.written[location];
        for sample in samples(mask).filter(|_| components != 0) {
            let place = place(quad, lane, sample);
            let old = target.image.load(memory, place)?;
            let new = blended(target, from.colors[location], from.colors[1], old);
            let merged = from_fn(|index| if components >> index & 1 == 1 { new[index] } else { old[index] });
            target.image.store(memory, place, merged)?;
        }
    }
    Ok(())
}

fn blended(target: &ColorTarget, source: Texel, second: Texel, destination: Texel) -> Texel {
    let Some(blend) = target.blend.filter(|_| !target.image.format.is_integer()) else { return source };
    let clamp = |value: f32| match target.image.format.numeric {
        Numeric::Unorm | Numeric::Srgb => value.clamp(0.0, 1.0),
        Numeric::Snorm => value.clamp(-1.0, 1.0),
        _ => value,
    };
    let [source, second, destination] = [source, second, destination].map(|texel| texel.map(f32::from_bits).map(clamp));
    let Blend { color, alpha, constant } = blend;
    let constant = constant.map(clamp);
    from_fn(|index| {
        let weight = |factor| match factor {
            BlendFactor::Zero => 0.0,
            BlendFactor::One => 1.0,
            BlendFactor::SourceColor => source[index],
            BlendFactor::OneMinusSourceColor => 1.0 - source[index],
            BlendFactor::DestinationColor => destination[index],
            BlendFactor::OneMinusDestinationColor => 1.0 - destination[index],
            BlendFactor::SourceAlpha => source[3],
            BlendFactor::OneMinusSourceAlpha => 1.0 - source[3],
            BlendFactor::DestinationAlpha => destination[3],
            BlendFactor::OneMinusDestinationAlpha => 1.0 - destination[3],
            BlendFactor::ConstantColor => constant[index],
            BlendFactor::OneMinusConstantColor => 1.0 - constant[index],
            BlendFactor::ConstantAlpha => constant[3],
            BlendFactor::OneMinusConstantAlpha => 1.0 - constant[3],
            BlendFactor::SourceAlphaSaturate if index == 3 => 1.0,
            BlendFactor::SourceAlphaSaturate => source[3].min(1.0 - destination[3]),
            BlendFactor::SecondColor => second[index],
            BlendFactor::OneMinusSecondColor => 1.0 - second[index],
            BlendFactor::SecondAlpha => second[3],
            BlendFactor::OneMinusSecondAlpha => 1.0 - second[3],
        };
        let equation = if index == 3 { alpha } else { color };
        let (new, old) = (source[index] * weight(equation.source), destination[index] * weight(equation.destination));
        let value = match equation.op {
            BlendOp::Add => new + old,
            BlendOp::Subtract => new - old,
            BlendOp::ReverseSubtract => old - new,
            BlendOp::Min => source[index].min(destination[index]),
            BlendOp::Max => source[index].max(destination[index]),
        };
        value.to_bits()
    })
}
