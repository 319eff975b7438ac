//! An image in memory, and access to single texels.

use serde::{Deserialize, Serialize};

use crate::format::{Format, Texel};
use crate::{Cause, Memory};

/// An array has the dimension of its layers; a multisampled image is `D2`.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Dimension {
    /// A typed buffer: like `D1`, with no limit on its width.
    Buffer,
    D1,
    D2,
    D3,
    Cube,
}

impl Dimension {
    /// How many coordinates find a texel within a layer or a face.
    pub fn axes(self) -> usize {
        match self {
            Self::Buffer | Self::D1 => 1,
            Self::D2 | Self::Cube => 2,
            Self::D3 => 3,
        }
    }
}

/// Texels are packed without gaps: by level, then layer or slice, row, column and sample.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Image {
    pub address: u64,
    pub format: Format,
    pub dimension: Dimension,
    /// Whether shaders declare it as an array, which may still have one layer.
    pub arrayed: bool,
    /// Width, height and depth of level 0; 1 along the axes that it lacks.
    pub size: [u32; 3],
    /// Six for each cube, in the order +X, -X, +Y, -Y, +Z, -Z.
    pub layers: u32,
    pub levels: u32,
    pub samples: u32,
}

/// Which texel of an image. Negative coordinates, cast, lie outside like any other.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Place {
    pub position: [u32; 3],
    /// For cubes, six times the array index plus the face.
    pub layer: u32,
    pub level: u32,
    pub sample: u32,
}

impl Place {
    pub fn at(x: u32, y: u32) -> Self {
        Self { position: [x, y, 0], ..Self::default() }
    }
}

impl Image {
    /// An image of one level, one sample and one layer or cube, with no address yet.
    pub fn new(format: Format, dimension: Dimension, size: [u32; 3]) -> Self {
        let layers = if dimension == Dimension::Cube { 6 } else { 1 };
        Self { address: 0, format, dimension, arrayed: false, size, layers, levels: 1, samples: 1 }
    }

    /// Allocates the image. Zeros follow `texels` if they are too few.
    pub fn allocate(self, memory: &mut Memory, texels: &[u8]) -> Self {
        let mut bytes = texels.to_vec();
        bytes.resize(self.bytes() as usize, 0);
        Self { address: memory.allocate(&bytes), ..self }
    }

    pub fn level_size(&self, level: u32) -> [u32; 3] {
        self.size.map(|extent| extent.unbounded_shr(level).max(extent.min(1)))
    }

    /// The bytes before a level.
    pub fn level_offset(&self, level: u32) -> u64 {
        let texels = |level| self.level_size(level).map(u64::from).iter().product::<u64>();
        (0..level).map(texels).sum::<u64>() * u64::from(self.layers * self.samples) * self.format.bytes() as u64
    }

    /// The size of the whole image.
    pub fn bytes(&self) -> u64 {
        self.level_offset(self.levels)
    }

    /// Every texel, in the order of memory.
    pub fn places(self) -> impl Iterator<Item = Place> {
        (0..self.levels).flat_map(move |level| {
            let [width, height, depth] = self.level_size(level);
            (0..width * height * depth * self.layers * self.samples).map(move |index| {
                let (texel, sample) = (index / self.samples, index % self.samples);
                let position = [texel % width, texel / width % height, texel / width / height % depth];
                Place { position, layer: texel / (width * height * depth), level, sample }
            })
        })
    }

    /// `None` outside the image. Atomics go through this address and [`Memory::atomic`].
    pub fn texel_address(&self, place: Place) -> Option<u64> {
        let ([x, y, z], [width, height, depth]) = (place.position, self.level_size(place.level));
        let digits = [(place.layer, self.layers), (z, depth), (y, height), (x, width), (place.sample, self.samples)];
        if place.level >= self.levels || digits.iter().any(|(digit, limit)| digit >= limit) {
            return None;
        }
        let index = digits.iter().fold(0, |index, &(digit, limit)| index * u64::from(limit) + u64::from(digit));
        Some(self.address + self.level_offset(place.level) + index * self.format.bytes() as u64)
    }

    /// Outside the image, every stored channel reads as zero.
    pub fn load(&self, memory: &Memory, place: Place) -> Result<Texel, Cause> {
        let mut bytes = [0; 16];
        if let Some(address) = self.texel_address(place) {
            memory.read(address, &mut bytes[..self.format.bytes()])?;
        }
        Ok(self.format.decode(&bytes))
    }

    /// Does nothing outside the image.
    pub fn store(&self, memory: &Memory, place: Place, texel: Texel) -> Result<(), Cause> {
        let mut bytes = [0; 16];
        self.format.encode(texel, &mut bytes);
        self.texel_address(place).map_or(Ok(()), |address| memory.write(address, &bytes[..self.format.bytes()]))
    }

    /// Stores one value in every texel.
    pub fn clear(&self, memory: &Memory, texel: Texel) -> Result<(), Cause> {
        let mut bytes = vec![0; self.format.bytes()];
        self.format.encode(texel, &mut bytes);
        memory.write(self.address, &bytes.repeat(self.bytes() as usize / bytes.len()))
    }
}
