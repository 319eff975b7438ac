//! The interpreter as the rasteriser's shader stages.

use wavesmith::ir::interpret::{Interpolate, Lanes, first_lanes};
use wavesmith::ir::{Builtin, Interpolation, Modes, Op, Per, Sampling, Slot, Varying};
use wavesmith_emu::Memory;
use wavesmith_emu::graphics::{
    Batch, Draw, Fragment, FragmentMode, FragmentStage, Location, Primitive, Quad, Shaders, Vertex, sample_position,
};

use super::Loaded;
use super::host::Invocations;
use super::varyings::{locate, read, read_attribute, write};
use crate::{Attribute, Error};

pub(super) struct Stages<'a, 'b> {
    pub vertex: &'b mut Loaded<'a>,
    pub fragment: FragmentShader<'a, 'b>,
    pub attributes: &'a [Attribute],
}

pub(super) struct FragmentShader<'a, 'b> {
    pub shader: &'b mut Loaded<'a>,
    pub draw: &'a Draw,
}

impl FragmentShader<'_, '_> {
    pub fn rasterise(&mut self, corners: usize, vertices: &[Vertex], primitives: &[Primitive]) -> Result<(), Error> {
        self.draw.rasterise(self.shader.memory, self, corners, vertices, primitives)
    }
}

impl Shaders for Stages<'_, '_> {
    fn shade_vertices(&mut self, batch: &mut Batch) -> Result<Vec<Vertex>, Error> {
        let (mut shaded, size) = (vec![Vertex::default(); batch.vertices.len()], self.vertex.subgroup_size);
        for (indices, results) in batch.vertices.chunks(size).zip(shaded.chunks_mut(size)) {
            let (draw, attributes, instance) = (self.fragment.draw, self.attributes, batch.instance);
            let vertices = Invocations::Vertices(Vertices { draw, attributes, instance, indices, results });
            let lanes = first_lanes(indices.len() as u32);
            self.vertex.with_host(vertices, |interpreter, host| interpreter.shade(host, lanes, 0))?;
        }
        Ok(shaded)
    }
}

impl FragmentStage for Stages<'_, '_> {
    type Error = Error;

    fn fragment_mode(&self) -> FragmentMode {
        self.fragment.fragment_mode()
    }

    fn shade_fragments(&mut self, quads: &[Quad], results: &mut [Fragment]) -> Result<(), Error> {
        self.fragment.shade_fragments(quads, results)
    }
}

impl FragmentStage for FragmentShader<'_, '_> {
    type Error = Error;

    fn fragment_mode(&self) -> FragmentMode {
        let function = &self.shader.module.functions[0];
        let modes = function.entry.modes;
        let asks_for_sample = |(_, inst): (_, &wavesmith::ir::Inst)| {
            inst.op == Op::Builtin
                && matches!(Builtin::from_imm(inst.imm()), Builtin::SampleId | Builtin::SamplePosition)
        };
        let knows_samples = |(_, inst): (_, &wavesmith::ir::Inst)| match inst.op {
            Op::Builtin => inst.imm() == Builtin::SampleMask as u32,
            Op::Output => function.entry.outputs[inst.imm() as usize].slot == Slot::SampleMask,
            op => op == Op::InterpolateAtSample,
        };
        let asks_for_samples = modes.contains(Modes::SAMPLE_SHADING)
            || function.entry.inputs.iter().any(|input| input.sampling == Sampling::Sample)
            || function.body.iter().any(asks_for_sample);
        FragmentMode {
            full_rate: asks_for_samples || function.body.iter().any(knows_samples),
            quads: self.shader.subgroup_size / 4,
            per_sample: self.draw.samples > 1 && asks_for_samples,
            early_tests: modes.contains(Modes::EARLY_FRAGMENT_TESTS),
        }
    }

    fn shade_fragments(&mut self, quads: &[Quad], results: &mut [Fragment]) -> Result<(), Error> {
        let is_helper = |&lane: &usize| quads[lane / 4].sample_mask(lane % 4) == 0;
        let helpers: Lanes = (0..results.len()).filter(is_helper).map(|lane| 1 << lane).sum();
        let lanes = first_lanes(results.len() as u32);
        let fragments = Invocations::Fragments(Fragments { quads, results });
        let survivors =
            self.shader.with_host(fragments, |interpreter, host| interpreter.shade(host, lanes, helpers))?;
        for (_, discarded) in results.iter_mut().enumerate().filter(|(lane, _)| survivors >> lane & 1 == 0) {
            discarded.sample_mask = 0;
        }
        Ok(())
    }
}

pub(super) struct Vertices<'a> {
    draw: &'a Draw,
    attributes: &'a [Attribute],
    instance: u32,
    indices: &'a [u32],
    results: &'a mut [Vertex],
}

impl Vertices<'_> {
    pub fn builtin(&self, builtin: Builtin, lane: usize) -> u32 {
        match builtin {
            Builtin::VertexIndex => self.indices[lane],
            Builtin::InstanceIndex => self.instance,
            Builtin::BaseInstance => self.draw.instances.start,
            Builtin::ViewIndex => self.draw.layer,
            _ => 0,
        }
    }

    pub fn input(&self, memory: &Memory, input: &Varying, word: usize, lane: usize) -> u32 {
        let fetch = |(location, component): (usize, usize)| {
            let attribute = self.attributes.iter().find(|attribute| attribute.location as usize == location)?;
            let index = if attribute.per_instance { self.instance } else { self.indices[lane] };
            let (offset, size) = (u64::from(index) * u64::from(attribute.stride), attribute.format.bytes());
            let mut bytes = [0; 16];
            if offset + size as u64 <= attribute.buffer.size.into() {
                memory.read(attribute.buffer.address + offset, &mut bytes[..size]).ok()?;
            }
            Some(attribute.format.decode(&bytes)[component])
        };
        locate(input.slot, word).and_then(fetch).unwrap_or(0)
    }

    pub fn output(&mut self, slot: Slot, word: usize, lane: usize, bits: u32) {
        write(&mut self.results[lane], slot, word, bits);
    }
}

pub(super) struct Fragments<'a> {
    pub quads: &'a [Quad<'a>],
    results: &'a mut [Fragment],
}

impl Fragments<'_> {
    pub fn builtin(&self, builtin: Builtin, lane: usize) -> [u32; 4] {
        let (quad, corner) = (&self.quads[lane / 4], lane % 4);
        let sample = quad.sample.unwrap_or(0);
        let word = match builtin {
            Builtin::FragCoord => return quad.frag_coord(corner).map(f32::to_bits),
            Builtin::SamplePosition => {
                return [0, 1, 0, 1].map(|axis| sample_position(quad.draw.samples, sample)[axis].to_bits());
            }
            Builtin::FrontFacing => quad.front_facing().into(),
            Builtin::ShadingRate => quad.shading_rate(),
            Builtin::SampleId => sample,
            Builtin::SampleMask => quad.sample_mask(corner),
            Builtin::ViewIndex => quad.draw.layer,
            _ => 0,
        };
        [word; 4]
    }

    pub fn input(&self, input: &Varying, word: usize, lane: usize, at: Interpolate) -> u32 {
        let quad = &self.quads[lane / 4];
        let location = match (at, input.sampling) {
            (Interpolate::AsDeclared, Sampling::Center) => Location::Center,
            (Interpolate::AsDeclared, Sampling::Sample) => quad.location(),
            (Interpolate::AsDeclared | Interpolate::Centroid, _) => Location::Centroid,
            (Interpolate::Sample(sample), _) => Location::Sample(sample),
            (Interpolate::Offset(offset), _) => Location::Offset(offset),
        };
        let words = quad.vertices().map(|vertex| read(vertex, input.slot, word));
        let of_primitive = &quad.primitive().attributes;
        let weights = || quad.barycentrics(lane % 4, location);
        match (input.slot, input.interpolation) {
            (Slot::Layer, _) => quad.layer(),
            (Slot::PrimitiveId, _) => quad.primitive().id,
            (Slot::PointCoord, _) => weights().perspective[word % 2].to_bits(),
            // Only a mesh shader's primitives have attributes.
            (slot, _) if input.per == Per::Primitive || (slot == Slot::ViewportIndex && !of_primitive.is_empty()) => {
                read_attribute(of_primitive, slot, word)
            }
            _ if !input.ty.is_float() || input.ty.bits() == 64 => words[0],
            (_, Interpolation::Flat) => words[0],
            (_, Interpolation::Linear) => Quad::interpolate(words.map(f32::from_bits), weights().linear).to_bits(),
            _ => Quad::interpolate(words.map(f32::from_bits), weights().perspective).to_bits(),
        }
    }

    pub fn output(&mut self, slot: Slot, word: usize, lane: usize, bits: u32) {
        let fragment = &mut self.results[lane];
        match (slot, locate(slot, word)) {
            (_, Some((location, component))) if location < fragment.colors.len() => {
                fragment.colors[location][component] = bits;
                fragment.written[location] |= 1 << component;
            }
            (Slot::Depth, _) => fragment.depth = Some(f32::from_bits(bits)),
            (Slot::SampleMask, _) => fragment.sample_mask = bits,
            _ => {}
        }
    }
}
