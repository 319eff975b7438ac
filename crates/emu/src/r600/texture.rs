//! Texture fetches, on the shared sampler.
//!
//! The source register has the coordinates in x, y and z, with an array's layer always in z. A cube's coordinates are
//! what `CUBE` leads to: 1 to 2 across the face, and in z the face plus eight times the layer. A level or a bias is in
//! w. So is the reference of a comparison, unless one of those has pushed it to z.

use std::array::from_fn;

use wavesmith_r600_isa::{Fetch, FetchOp, Generation};

use super::arithmetic::{bits, float};
use super::bindings::bound;
use super::fetch::Fetched;
use super::transfer::from_lane;
use super::wave::{Lanes, ONE, Wave};
use super::{Bound, Resource, illegal};
use crate::texture::{Dimension, Face, Image, Lod, Lookup, Place};
use crate::{Cause, Memory, set_bits};

/// What earlier instructions of the clause have set for a later one.
#[derive(Default)]
pub(super) struct Pending {
    gradients: [Option<Box<[Lanes; 4]>>; 2],
    offsets: Option<Box<[Lanes; 4]>>,
}

/// The sample map of an image that is not compressed: each sample is in its own place.
const IDENTITY_MAP: u32 = 0x7654_3210;

/// The texel that integer coordinates name, in level 0.
pub(super) fn place(image: &Image, [x, y, z, _]: [u32; 4]) -> Place {
    let position = from_fn(|axis| if axis < image.dimension.axes() { [x, y, z][axis] } else { 0 });
    Place {
        position,
        layer: if image.arrayed || image.dimension == Dimension::Cube { z } else { 0 },
        ..Place::default()
    }
}

/// The change in a register across a lane's quad, along x or y.
fn gradient(register: &[Lanes; 4], lane: usize, axis: usize, is_fine: bool) -> [f32; 4] {
    let start = lane & !if is_fine { 1 << axis } else { 3 };
    register.each_ref().map(|channel| float(channel[start + (1 << axis)]) - float(channel[start]))
}

fn size(image: &Image, level: u32) -> [u32; 4] {
    let [width, height, depth] = image.level_size(level);
    match image.dimension {
        Dimension::D1 if image.arrayed => [width, image.layers, image.layers, image.levels],
        Dimension::D3 => [width, height, depth, image.levels],
        _ => [width, height, image.layers, image.levels],
    }
}

impl Wave {
    pub fn fetch_texture(
        &self,
        memory: &Memory,
        code: Bound,
        fetch: &Fetch,
        lanes: u64,
        pending: &mut Pending,
    ) -> Result<Fetched, Cause> {
        use FetchOp::*;
        let (source, fields) = (self.selected(fetch.source, fetch.source_select)?, &fetch.texture);
        let each = |one: u32, texel: &dyn Fn(usize) -> Result<[u32; 4], Cause>| {
            let mut texels = [[0; 4]; 64];
            set_bits(lanes).try_for_each(|lane| texel(lane).map(|texel| texels[lane] = texel)).map(|()| (texels, one))
        };
        let kept = match fetch.op {
            SET_GRADIENTS_H => Some(&mut pending.gradients[0]),
            SET_GRADIENTS_V => Some(&mut pending.gradients[1]),
            SET_TEXTURE_OFFSETS => Some(&mut pending.offsets),
            GET_GRADIENTS_H | GET_GRADIENTS_V => {
                let axis = usize::from(fetch.op == GET_GRADIENTS_V);
                return each(ONE, &|lane| Ok(gradient(&source, lane, axis, fields.mode == 1).map(bits)));
            }
            _ => None,
        };
        if let Some(kept) = kept {
            *kept = Some(Box::new(source));
            return each(ONE, &|_| Ok([0; 4]));
        }

        let number = self.indexed(fetch.resource, fetch.resource_index)?;
        let Resource::Image(image) = bound(&code.bindings.resources, "resource", number)? else {
            return illegal("the resource is a buffer, not an image");
        };
        let sampler = || bound(&code.bindings.samplers, "sampler", self.indexed(fields.sampler, fields.sampler_index)?);
        let look_up = |lane| lookup(&image, fetch, &source, pending, lane);
        each(image.format.one(), &|lane| match fetch.op {
            GET_TEXTURE_RESINFO => Ok(size(&image, source[3][lane])),
            GET_NUMBER_OF_SAMPLES => Ok([0, 0, 0, image.samples]),
            LD if fields.mode == 1 => Ok([IDENTITY_MAP, 0, 0, 0]),
            LD => {
                let offset = |axis: usize| fields.offsets.get(axis).map_or(0, |&halves| i32::from(halves) >> 1);
                let at = from_fn(|axis| source[axis][lane].wrapping_add_signed(offset(axis)));
                let (level, sample) = if image.samples > 1 { (0, at[3]) } else { (at[3], 0) };
                image.load(memory, Place { level, sample, ..place(&image, at) })
            }
            GET_LOD => {
                let [level, unclamped] = sampler()?.query_lod(memory, &image, &look_up(lane)?);
                Ok([unclamped, level, 0.0, 0.0].map(bits))
            }
            GATHER4 | GATHER4_O | GATHER4_C | GATHER4_C_O => {
                let mut lookup = look_up(lane)?;
                // Integers are never filtered, so their footprint starts at the nearest texel.
                for axis in (0..2).filter(|_| image.format.is_integer() && image.dimension != Dimension::Cube) {
                    lookup.coordinates[axis] += 0.5 / image.size[axis] as f32;
                }
                let [a, b, c, d] = sampler()?.gather(memory, &image, &lookup, fields.mode.into())?;
                Ok(if code.shader.chip.generation == Generation::Cayman { [a, b, c, d] } else { [c, a, b, d] })
            }
            _ => sampler()?.sample(memory, &image, &look_up(lane)?),
        })
    }
}

fn lookup(image: &Image, fetch: &Fetch, source: &[Lanes; 4], pending: &Pending, lane: usize) -> Result<Lookup, Cause> {
    use FetchOp::*;
    let (op, fields, [x, y, z, w]) = (fetch.op, &fetch.texture, from_lane(source, lane).map(float));
    let face = (image.dimension == Dimension::Cube).then(|| Face((z as u32 % 8).min(5)));
    // From the units of the instruction to those of the sampler.
    let scaled = |[s, t, r, _]: [f32; 4]| match face {
        Some(face) => face.global([2.0 * s, 2.0 * t, 0.0]),
        None => from_fn(|axis| match (axis < image.dimension.axes(), fields.normalized[axis]) {
            (false, _) => 0.0,
            (true, true) => [s, t, r][axis],
            (true, false) => [s, t, r][axis] / image.size[axis] as f32,
        }),
    };
    let lod = match (op, &pending.gradients) {
        (SAMPLE_L | SAMPLE_C_L, _) => Lod::Explicit(w),
        (SAMPLE | SAMPLE_LB | SAMPLE_C | SAMPLE_C_LB | GET_LOD, _) => {
            Lod::Gradients([0, 1].map(|axis| scaled(gradient(source, lane, axis, false))))
        }
        (SAMPLE_G | SAMPLE_C_G, [Some(across), Some(down)]) => {
            Lod::Gradients([across, down].map(|given| scaled(from_lane(given, lane).map(float))))
        }
        (SAMPLE_G | SAMPLE_C_G, _) => return illegal("the clause has not set both gradients"),
        _ => Lod::Explicit(0.0),
    };
    let offset = match (op, &pending.offsets) {
        (GATHER4_O | GATHER4_C_O, Some(given)) => from_fn(|axis| if axis < 2 { given[axis][lane] as i32 } else { 0 }),
        (GATHER4_O | GATHER4_C_O, None) => return illegal("the clause has not set offsets"),
        _ => fields.offsets.map(|halves| i32::from(halves) >> 1),
    };
    Ok(Lookup {
        coordinates: face.map_or_else(|| scaled([x, y, z, w]), |face| face.direction([x - 1.0, y - 1.0])),
        layer: if face.is_some() {
            (z / 8.0).floor()
        } else if image.arrayed {
            z
        } else {
            0.0
        },
        face: face.map(|face| face.0),
        lod,
        bias: f32::from(fields.bias) / 16.0 + if matches!(op, SAMPLE_LB | SAMPLE_C_LB) { w } else { 0.0 },
        min_lod: None,
        offset,
        reference: match op {
            SAMPLE_C_L | SAMPLE_C_LB => Some(z),
            SAMPLE_C | SAMPLE_C_LZ | SAMPLE_C_G | GATHER4_C | GATHER4_C_O => Some(w),
            _ => None,
        },
    })
}
