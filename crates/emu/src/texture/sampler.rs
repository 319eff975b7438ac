//! Level of detail, addressing, filtering, comparison and gathering.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

use super::cube::Face;
use super::{Dimension, Image, Place};
use crate::format::{Numeric, Texel};
use crate::{Cause, Memory};

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub enum Filter {
    #[default]
    Nearest,
    Linear,
}

/// In the order of `VkSamplerAddressMode`.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub enum AddressMode {
    #[default]
    Repeat,
    MirroredRepeat,
    ClampToEdge,
    ClampToBorder,
    MirrorClampToEdge,
}

/// Integer or float, as the image's format is.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub enum Border {
    #[default]
    TransparentBlack,
    OpaqueBlack,
    OpaqueWhite,
}

/// In the order of `VkCompareOp`, which is also the hardware's.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub enum Compare {
    #[default]
    Never,
    Less,
    Equal,
    LessOrEqual,
    Greater,
    NotEqual,
    GreaterOrEqual,
    Always,
}

impl Compare {
    pub fn holds(self, new: f32, stored: f32) -> bool {
        match self {
            Self::Never => false,
            Self::Less => new < stored,
            Self::Equal => new == stored,
            Self::LessOrEqual => new <= stored,
            Self::Greater => new > stored,
            Self::NotEqual => new != stored,
            Self::GreaterOrEqual => new >= stored,
            Self::Always => true,
        }
    }
}

/// By default: nearest texel of the nearest level, repeating, over every level.
#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
pub struct Sampler {
    pub mag_filter: Filter,
    pub min_filter: Filter,
    pub mip_filter: Filter,
    pub address: [AddressMode; 3],
    pub border: Border,
    /// Applies to lookups that have a reference value.
    pub compare: Compare,
    pub lod_bias: f32,
    pub min_lod: f32,
    pub max_lod: f32,
    /// Coordinates count texels, rather than running from 0 to 1.
    pub unnormalized: bool,
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            mag_filter: Filter::Nearest,
            min_filter: Filter::Nearest,
            mip_filter: Filter::Nearest,
            address: [AddressMode::Repeat; 3],
            border: Border::TransparentBlack,
            compare: Compare::Never,
            lod_bias: 0.0,
            min_lod: 0.0,
            max_lod: 15.0,
            unnormalized: false,
        }
    }
}

/// Where the level of detail comes from.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Lod {
    Explicit(f32),
    /// How the coordinates change from pixel to pixel, along x and along y.
    Gradients([[f32; 3]; 2]),
}

impl Default for Lod {
    fn default() -> Self {
        Self::Explicit(0.0)
    }
}

impl Lod {
    /// The implicit level of detail of a quad, from the coordinates of its top left, top right and bottom left
    /// pixels, for the pixel that has the coordinates `own`.
    pub fn implicit(dimension: Dimension, quad: [[f32; 3]; 3], own: [f32; 3]) -> Self {
        // Hardware sees directions only after their projection on the cube, so their lengths must not matter.
        let length = |vector: [f32; 3]| Face::of(vector).local(vector)[2];
        let scaled = |vector: [f32; 3]| vector.map(|part| part / length(vector) * length(own));
        let [origin, right, below] = if dimension == Dimension::Cube { quad.map(scaled) } else { quad };
        Self::Gradients([right, below].map(|other| from_fn(|axis| other[axis] - origin[axis])))
    }
}

/// The operands of one sample or gather.
#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub struct Lookup {
    /// A direction, for cubes.
    pub coordinates: [f32; 3],
    /// The array index, which is rounded and clamped. It counts cubes, not faces.
    pub layer: f32,
    /// The cube's face, where the shader has already chosen it.
    pub face: Option<u32>,
    pub lod: Lod,
    pub bias: f32,
    pub min_lod: Option<f32>,
    pub offset: [i32; 3],
    /// The depth to compare texels with.
    pub reference: Option<f32>,
}

impl Sampler {
    pub fn sample(&self, memory: &Memory, image: &Image, lookup: &Lookup) -> Result<Texel, Cause> {
        let access = Access::new(memory, image, self, lookup);
        let lod = access.clamped(access.lod());
        let filter = if lod <= 0.0 { self.mag_filter } else { self.min_filter };
        let level = access.level(lod);
        let (first, weight) = (level as u32, level.fract());
        let near = access.filtered(first, filter)?;
        Ok(if weight == 0.0 { near } else { access.blend(near, access.filtered(first + 1, filter)?, weight) })
    }

    /// One component of the four texels that a linear filter would read, anticlockwise from the bottom left.
    pub fn gather(&self, memory: &Memory, image: &Image, lookup: &Lookup, component: usize) -> Result<Texel, Cause> {
        let access = Access::new(memory, image, self, lookup);
        let level = access.level(access.clamped(access.lod())).round() as u32;
        let ([x, y, _], _) = access.footprint(level, Filter::Linear);
        let mut gathered = [0; 4];
        for (value, [dx, dy]) in gathered.iter_mut().zip([[0, 1], [1, 1], [1, 0], [0, 0]]) {
            *value = access.texel(level, [x + dx, y + dy, 0])?[component];
        }
        Ok(gathered)
    }

    /// The level that a sample would read, and the level of detail before any clamp.
    pub fn query_lod(&self, memory: &Memory, image: &Image, lookup: &Lookup) -> [f32; 2] {
        let access = Access::new(memory, image, self, lookup);
        let lod = access.lod();
        [access.level(access.clamped(lod)), lod]
    }
}

/// A lookup with its layer and face resolved.
struct Access<'a> {
    memory: &'a Memory,
    image: &'a Image,
    sampler: &'a Sampler,
    lookup: &'a Lookup,
    coordinates: [f32; 3],
    /// Of a cube, the layer of its first face.
    layer: u32,
    face: Option<Face>,
}

impl<'a> Access<'a> {
    fn new(memory: &'a Memory, image: &'a Image, sampler: &'a Sampler, lookup: &'a Lookup) -> Self {
        let is_cube = image.dimension == Dimension::Cube;
        let face = is_cube.then(|| lookup.face.map_or_else(|| Face::of(lookup.coordinates), Face));
        let step = if is_cube { 6 } else { 1 };
        let layer = (lookup.layer.round_ties_even() as u32).min((image.layers / step).saturating_sub(1)) * step;
        let on_face = face.map(|face| face.project(lookup.coordinates).map(|part| part.clamp(0.0, 1.0)));
        let coordinates = on_face.map_or(lookup.coordinates, |[s, t]| [s, t, 0.0]);
        Self { memory, image, sampler, lookup, coordinates, layer, face }
    }

    fn lod(&self) -> f32 {
        let base = match self.lookup.lod {
            Lod::Explicit(lod) => lod,
            Lod::Gradients(gradients) => {
                let [across, down] = gradients.map(|gradient| self.squared_texels(gradient));
                0.5 * libm::log2f(across.max(down))
            }
        };
        base + self.sampler.lod_bias + self.lookup.bias
    }

    fn squared_texels(&self, gradient: [f32; 3]) -> f32 {
        let gradient = self.face.map_or(gradient, |face| face.project_gradient(self.lookup.coordinates, gradient));
        let texels = (0..self.image.dimension.axes()).map(|axis| gradient[axis] * self.scale(self.image.size[axis]));
        texels.map(|length| length * length).sum()
    }

    fn scale(&self, extent: u32) -> f32 {
        if self.sampler.unnormalized { 1.0 } else { extent as f32 }
    }

    fn clamped(&self, lod: f32) -> f32 {
        lod.max(self.sampler.min_lod).max(self.lookup.min_lod.unwrap_or(f32::MIN)).min(self.sampler.max_lod)
    }

    /// Has a fraction only where two levels are blended.
    fn level(&self, lod: f32) -> f32 {
        let level = lod.max(0.0).min((self.image.levels - 1) as f32);
        if self.sampler.mip_filter == Filter::Linear { level } else { (level + 0.5).ceil() - 1.0 }
    }

    /// The first texel that a filter reads, and the weight of the next one along each axis.
    fn footprint(&self, level: u32, filter: Filter) -> ([i64; 3], [f32; 3]) {
        let (mut first, mut weights) = ([0; 3], [0.0; 3]);
        let size = self.image.level_size(level);
        for axis in 0..self.image.dimension.axes() {
            let shift = if filter == Filter::Linear { 0.5 } else { 0.0 };
            let position = self.coordinates[axis] * self.scale(size[axis]) - shift;
            first[axis] = i64::from(position.floor() as i32) + i64::from(self.lookup.offset[axis]);
            if filter == Filter::Linear && position.is_finite() {
                weights[axis] = position - position.floor();
            } else if self.face.is_some() {
                first[axis] = first[axis].clamp(0, i64::from(size[axis]) - 1);
            }
        }
        (first, weights)
    }

    fn filtered(&self, level: u32, filter: Filter) -> Result<Texel, Cause> {
        let (first, weights) = self.footprint(level, filter);
        self.blended_along(level, first, &weights)
    }

    /// Blends along the last axis of `weights` what has been blended along those before it.
    fn blended_along(&self, level: u32, mut texel: [i64; 3], weights: &[f32]) -> Result<Texel, Cause> {
        let Some((&weight, rest)) = weights.split_last() else { return self.texel(level, texel) };
        let near = self.blended_along(level, texel, rest)?;
        if weight == 0.0 {
            return Ok(near);
        }
        texel[rest.len()] += 1;
        Ok(self.blend(near, self.blended_along(level, texel, rest)?, weight))
    }

    /// Integers cannot be filtered, so the nearer texel wins.
    fn blend(&self, near: Texel, far: Texel, weight: f32) -> Texel {
        if self.image.format.is_integer() {
            return if weight < 0.5 { near } else { far };
        }
        let (weight, wide) = (f64::from(weight), |bits| f64::from(f32::from_bits(bits)));
        from_fn(|index| ((wide(near[index]) * (1.0 - weight) + wide(far[index]) * weight) as f32).to_bits())
    }

    /// One texel after addressing and comparison.
    fn texel(&self, level: u32, position: [i64; 3]) -> Result<Texel, Cause> {
        let size = self.image.level_size(level);
        if let Some(face) = self.face {
            return self.cube_texel(level, face, [position[0], position[1]]);
        }
        let mut place = Place { layer: self.layer, level, ..Place::default() };
        for axis in 0..self.image.dimension.axes() {
            match wrap(self.sampler.address[axis], position[axis], size[axis].into()) {
                Some(index) => place.position[axis] = index,
                None => return Ok(self.compared(self.border())),
            }
        }
        Ok(self.compared(self.image.load(self.memory, place)?))
    }

    fn cube_texel(&self, level: u32, face: Face, position: [i64; 2]) -> Result<Texel, Cause> {
        let size = self.image.level_size(level)[0];
        let inside = position.map(|index| index.clamp(0, i64::from(size) - 1));
        let (face, [x, y]) = match (position[0] == inside[0], position[1] == inside[1]) {
            (true, true) => (face, inside.map(|index| index as u32)),
            (false, false) => {
                // Only three texels meet at a corner. Their mean stands in for the fourth.
                let near = |position| self.cube_texel(level, face, position);
                let sides = self.blend(near([position[0], inside[1]])?, near([inside[0], position[1]])?, 0.5);
                return Ok(self.blend(near(inside)?, sides, 2.0 / 3.0));
            }
            _ => face.across_edge(position, size),
        };
        let place = Place { layer: self.layer + face.0, level, ..Place::at(x, y) };
        Ok(self.compared(self.image.load(self.memory, place)?))
    }

    fn border(&self) -> Texel {
        let one = self.image.format.one();
        self.image.format.select(match self.sampler.border {
            Border::TransparentBlack => [0; 4],
            Border::OpaqueBlack => [0, 0, 0, one],
            Border::OpaqueWhite => [one; 4],
        })
    }

    fn compared(&self, mut texel: Texel) -> Texel {
        if let Some(mut reference) = self.lookup.reference {
            if self.image.format.numeric == Numeric::Unorm {
                reference = reference.clamp(0.0, 1.0);
            }
            texel[0] = f32::from(self.sampler.compare.holds(reference, f32::from_bits(texel[0]))).to_bits();
        }
        texel
    }
}

/// `None` is the border.
fn wrap(mode: AddressMode, index: i64, size: i64) -> Option<u32> {
    let mirror = |index: i64| if index < 0 { !index } else { index };
    let wrapped = match mode {
        AddressMode::Repeat => index.rem_euclid(size),
        AddressMode::MirroredRepeat => size - 1 - mirror(index.rem_euclid(2 * size) - size),
        AddressMode::ClampToEdge => index.clamp(0, size - 1),
        AddressMode::ClampToBorder => index,
        AddressMode::MirrorClampToEdge => mirror(index).min(size - 1),
    };
    (0..size).contains(&wrapped).then_some(wrapped as u32)
}
