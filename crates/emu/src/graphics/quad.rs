//! Four neighbouring fragments of one primitive, and everything that a fragment shader may ask about them.

use super::setup::{Setup, dot};
use super::{Draw, Primitive, Vertex};

/// Where in a pixel to interpolate.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Location {
    Center,
    /// The centre if every sample is covered, or none; otherwise the first covered sample.
    Centroid,
    Sample(u32),
    /// From the centre, in fragments.
    Offset([f32; 2]),
}

/// The weights of a primitive's second and third vertex at some point, and its depth there.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Barycentrics {
    pub perspective: [f32; 2],
    pub linear: [f32; 2],
    pub depth: f32,
    pub over_w: f32,
}

/// Lanes run top left, top right, bottom left, bottom right.
#[derive(Clone, Copy)]
pub struct Quad<'a> {
    pub draw: &'a Draw,
    pub(super) setup: &'a Setup<'a>,
    /// The first pixel of lane 0.
    pub origin: [u32; 2],
    /// Of each fragment, in pixels.
    pub size: [u32; 2],
    /// For each lane, the covered samples of the whole fragment: a byte for each pixel.
    pub coverage: [u32; 4],
    /// The sample that this run of the shader is for, if it runs for each.
    pub sample: Option<u32>,
}

/// Vulkan's standard position of a sample, from the pixel's top left corner.
pub fn sample_position(samples: u32, sample: u32) -> [f32; 2] {
    let sixteenths: &[[u8; 2]] = match samples {
        2 => &[[12, 12], [4, 4]],
        4 => &[[6, 2], [14, 6], [2, 10], [10, 14]],
        8 => &[[9, 5], [7, 11], [13, 9], [5, 3], [3, 13], [1, 7], [11, 15], [15, 1]],
        _ => &[[8, 8]],
    };
    sixteenths[sample as usize % sixteenths.len()].map(|part| f32::from(part) / 16.0)
}

impl<'a> Quad<'a> {
    pub fn primitive(&self) -> &'a Primitive {
        self.setup.primitive
    }

    /// The provoking vertex, which flat inputs come from, is the first.
    pub fn vertices(&self) -> [&'a Vertex; 3] {
        self.setup.vertices
    }

    /// 1 for a point, 2 for a line and 3 for a triangle.
    pub fn corners(&self) -> usize {
        self.setup.corners
    }

    /// Whether two quads come from one primitive.
    pub fn shares_primitive(&self, other: &Self) -> bool {
        std::ptr::eq(self.setup, other.setup)
    }

    pub fn front_facing(&self) -> bool {
        self.setup.front
    }

    pub fn layer(&self) -> u32 {
        self.setup.layer
    }

    /// The top left one of the lane's fragment.
    pub fn pixel(&self, lane: usize) -> [u32; 2] {
        [self.origin[0] + lane as u32 % 2 * self.size[0], self.origin[1] + lane as u32 / 2 * self.size[1]]
    }

    /// Of all a fragment's pixels.
    pub fn samples(&self) -> u32 {
        self.draw.samples * self.size[0] * self.size[1]
    }

    /// The `ShadingRateKHR` input.
    pub fn shading_rate(&self) -> u32 {
        self.size[0].ilog2() << 2 | self.size[1].ilog2()
    }

    /// The quad moved on to one of the pixels of its fragments, with the coverage of that alone.
    fn part(self, index: u32) -> Self {
        let origin = [self.origin[0] + index % self.size[0], self.origin[1] + index / self.size[0]];
        Self { origin, coverage: self.coverage.map(|mask| mask >> (8 * index) & 0xff), ..self }
    }

    pub(super) fn parts(self) -> impl Iterator<Item = Self> {
        (0..self.size[0] * self.size[1]).map(move |index| self.part(index))
    }

    /// Gives each pixel of each fragment the coverage that `cover` finds for it.
    pub(super) fn covered<E>(self, mut cover: impl FnMut(&Self, usize) -> Result<u32, E>) -> Result<Self, E> {
        let mut coverage = [0; 4];
        for (index, part) in self.parts().enumerate() {
            for (lane, mask) in coverage.iter_mut().enumerate() {
                *mask |= cover(&part, lane)? << (8 * index);
            }
        }
        Ok(Self { coverage, ..self })
    }

    /// The samples that a lane's results go to: the `SampleMask` input. A helper lane has none.
    pub fn sample_mask(&self, lane: usize) -> u32 {
        self.coverage[lane] & self.sample.map_or(!0, |sample| 1 << sample)
    }

    /// Where this run of the shader is: its sample, or else the centre.
    pub fn location(&self) -> Location {
        self.sample.map_or(Location::Center, Location::Sample)
    }

    /// In pixels from the framebuffer's corner.
    pub fn position(&self, lane: usize, location: Location) -> [f32; 2] {
        let (samples, covered) = (self.draw.samples, self.coverage[lane]);
        let [x, y] = match location {
            Location::Centroid if covered != 0 && covered.count_ones() < self.samples() => {
                let first = covered.trailing_zeros();
                return self.part(first / 8).position(lane, Location::Sample(first % 8));
            }
            Location::Center | Location::Centroid => self.size.map(|pixels| 0.5 * pixels as f32),
            Location::Sample(sample) => sample_position(samples, sample),
            Location::Offset(offset) => [0, 1].map(|axis| (offset[axis] + 0.5) * self.size[axis] as f32),
        };
        let [column, row] = self.pixel(lane);
        [column as f32 + x, row as f32 + y]
    }

    /// In a point, the perspective weights are `PointCoord`.
    pub fn barycentrics(&self, lane: usize, location: Location) -> Barycentrics {
        let [x, y] = self.position(lane, location).map(f64::from);
        let weights = self.setup.planes.map(|plane| dot(plane, [x, y, 1.0]));
        let clip = |axis: usize| self.vertices().map(|vertex| f64::from(vertex.position[axis]));
        let (over_w, w) = (weights.iter().sum::<f64>(), clip(3));
        let [near, far] = self.draw.viewport.depth.map(f64::from);
        Barycentrics {
            perspective: [1, 2].map(|vertex| (weights[vertex] / over_w) as f32),
            linear: [1, 2].map(|vertex| (weights[vertex] * w[vertex]) as f32),
            depth: (near + (far - near) * dot(weights, clip(2))) as f32,
            over_w: over_w as f32,
        }
    }

    /// `FragCoord`.
    pub fn frag_coord(&self, lane: usize) -> [f32; 4] {
        let ([x, y], at) = (self.position(lane, self.location()), self.barycentrics(lane, self.location()));
        [x, y, at.depth, at.over_w]
    }

    /// Interpolates a value of each vertex, with the same roundings as the hardware.
    pub fn interpolate([first, second, third]: [f32; 3], [i, j]: [f32; 2]) -> f32 {
        (third - first).mul_add(j, (second - first).mul_add(i, first))
    }
}
