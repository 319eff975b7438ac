//! The draw loop: shades each batch's vertices, finds the covered quads and shades them a wave at a time.

use super::assembly::assemble;
use super::output::{test_depth, write_colors};
use super::setup::{SUBPIXELS, Setup};
use super::{Batch, Draw, Fragment, Primitive, Quad, Topology, Vertex, sample_position};
use crate::{Cause, Memory};

/// How the fragment shader wants to be run.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct FragmentMode {
    /// The most quads in one call: a quarter of the subgroup size.
    pub quads: usize,
    pub per_sample: bool,
    /// `EarlyFragmentTests`.
    pub early_tests: bool,
    /// Each fragment is one pixel, whatever the shading rate.
    pub full_rate: bool,
}

/// The programmable stages of a draw that has only two.
pub trait Shaders: FragmentStage {
    /// Returns one vertex for each of the batch's. It may change or drop the batch's primitives.
    fn shade_vertices(&mut self, batch: &mut Batch) -> Result<Vec<Vertex>, Self::Error>;
}

pub trait FragmentStage {
    type Error: From<Cause>;

    fn fragment_mode(&self) -> FragmentMode;

    /// Shades quads, which may come from several primitives, as one subgroup. `fragments` has a default value for
    /// each of their lanes. What helper lanes leave there is ignored.
    fn shade_fragments(&mut self, quads: &[Quad], fragments: &mut [Fragment]) -> Result<(), Self::Error>;
}

impl Draw {
    /// Draws into the targets, which are in `memory`.
    pub fn run<S: Shaders>(&self, memory: &Memory, shaders: &mut S) -> Result<(), S::Error> {
        if self.topology == Topology::Patches {
            return Err(Cause::Illegal("patches are drawn without tessellation shaders".into()).into());
        }
        let batches = assemble(self);
        for instance in self.instances.clone() {
            for batch in &batches {
                let mut batch = Batch { instance, ..batch.clone() };
                let vertices = shaders.shade_vertices(&mut batch)?;
                self.rasterise(memory, shaders, self.topology.corners(), &vertices, &batch.primitives)?;
            }
        }
        Ok(())
    }

    /// Draws what the last stage before rasterisation has made: points, lines or triangles, as `corners` says. Each
    /// corner must be one of `vertices`.
    pub fn rasterise<S: FragmentStage>(
        &self,
        memory: &Memory,
        shaders: &mut S,
        corners: usize,
        vertices: &[Vertex],
        primitives: &[Primitive],
    ) -> Result<(), S::Error> {
        if ![1, 2, 4, 8].contains(&self.samples) {
            return Err(Cause::Unsupported(format!("a framebuffer of {} samples", self.samples)).into());
        }
        let setups = primitives.iter().filter_map(|primitive| Setup::new(self, corners, primitive, vertices));
        let setups: Vec<_> = setups.collect();
        let mode = shaders.fragment_mode();
        let runs: Vec<Option<u32>> =
            if mode.per_sample || self.sample_shading { (0..self.samples).map(Some).collect() } else { vec![None] };
        let mut wave = Vec::with_capacity(mode.quads);
        let may_be_coarse = !(mode.full_rate || mode.per_sample || self.sample_shading);
        for quad in setups.iter().flat_map(|setup| self.quads(setup, may_be_coarse)) {
            let quad = quad.covered(|part, lane| {
                let covered = self.coverage(part.setup, part.pixel(lane));
                if mode.early_tests { test_depth(memory, part, lane, covered, None) } else { Ok(covered) }
            })?;
            for quad in runs.iter().map(|&sample| Quad { sample, ..quad }) {
                if (0..4).any(|lane| quad.sample_mask(lane) != 0) {
                    wave.push(quad);
                }
                if wave.len() == mode.quads {
                    shade(memory, shaders, &mut wave)?;
                }
            }
        }
        if wave.is_empty() { Ok(()) } else { shade(memory, shaders, &mut wave) }
    }

    /// The quads around a primitive, with no coverage yet.
    fn quads<'a>(&'a self, setup: &'a Setup, may_be_coarse: bool) -> impl Iterator<Item = Quad<'a>> {
        let rates = [self.is_coarse, setup.vertices[0].is_coarse, setup.primitive.is_coarse];
        let size = [0, 1].map(|axis| 1 + u32::from(may_be_coarse && rates.iter().any(|rate| rate[axis])));
        let starts = move |axis: usize| {
            let (span, step) = (setup.span(axis, self.size[axis]), 2 * size[axis]);
            (span.start / step * step..span.end).step_by(step as usize)
        };
        let origins = starts(1).flat_map(move |y| starts(0).map(move |x| [x, y]));
        origins.map(move |origin| Quad { draw: self, setup, origin, size, coverage: [0; 4], sample: None })
    }

    fn coverage(&self, setup: &Setup, pixel: [u32; 2]) -> u32 {
        let covered = |&sample: &u32| {
            let offset = sample_position(self.samples, sample);
            let point =
                [0, 1].map(|axis| i64::from(pixel[axis]) * SUBPIXELS + (offset[axis] * SUBPIXELS as f32) as i64);
            (0..2).all(|axis| pixel[axis] < self.size[axis] && self.in_viewport(axis, point[axis]))
                && setup.covers(point)
        };
        (0..self.samples).filter(covered).map(|sample| 1 << sample).sum::<u32>() & self.sample_mask
    }

    fn in_viewport(&self, axis: usize, subpixel: i64) -> bool {
        let (start, size) = (self.viewport.origin[axis], self.viewport.size[axis]);
        (start.min(start + size)..start.max(start + size)).contains(&(subpixel as f32 / SUBPIXELS as f32))
    }
}

/// Shades and empties a wave, and writes its results in the order of the primitives.
fn shade<S: FragmentStage>(memory: &Memory, shaders: &mut S, wave: &mut Vec<Quad>) -> Result<(), S::Error> {
    let mut fragments = vec![Fragment::default(); 4 * wave.len()];
    shaders.shade_fragments(wave, &mut fragments)?;
    let late_tests = !shaders.fragment_mode().early_tests;
    for (index, fragment) in fragments.iter().enumerate() {
        let lane = index % 4;
        for part in wave[index / 4].parts() {
            let mut mask = part.sample_mask(lane) & fragment.sample_mask;
            if late_tests {
                mask = test_depth(memory, &part, lane, mask, fragment.depth)?;
            }
            write_colors(memory, &part, lane, mask, fragment)?;
        }
    }
    wave.clear();
    Ok(())
}
