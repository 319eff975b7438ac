//! One workgroup of a primitive shader for each batch: thread `n` has the batch's `n`th vertex and `n`th primitive.
//! On the vertex stage a thread has only a vertex.

use std::array::from_fn;

use super::register::{
    POS_FORMAT, PRIMITIVEID_EN, RSRC1_GS, RSRC1_VS, RSRC2_GS, RSRC2_VS, SHADER_STAGES_EN, VS_OUT_CNTL, VS_OUT_CONFIG,
};
use super::{DrawError, LoadedStage, set_input};
use crate::descriptor::{Rings, bits};
use crate::graphics::{Batch, Draw, Primitive, Vertex};
use crate::junk::{junk, junk_bytes};
use crate::{Cause, Generation, Lds, Machine, Memory, Stage, Wave};

const POSITION_TARGET: u32 = 12;
const PRIMITIVE_TARGET: u32 = 20;
const PARAMETER_TARGET: u32 = 32;
const PASSTHROUGH: u32 = 25;
const PASSTHROUGH_WITHOUT_MESSAGE: u32 = 26;

pub(super) fn shade(
    machine: &Machine,
    stage: &LoadedStage,
    rings: Rings,
    draw: &Draw,
    batch: &mut Batch,
) -> Result<Vec<Vertex>, DrawError> {
    if stage.setup.stage == Stage::Vertex {
        return shade_on_vertex_stage(machine, stage, draw, batch);
    }
    let threads = batch.vertices.len().max(batch.primitives.len());
    let count = threads.div_ceil(stage.setup.wave_size as usize);
    let mut waves =
        (0..count).map(|index| launch(stage, rings, draw, batch, index, count)).collect::<Result<Vec<_>, _>>()?;
    let ring = rings.attributes + u64::from(Rings::ATTRIBUTE_OFFSET);
    let attributes = stage.field(VS_OUT_CONFIG, 1, 5) + 1;
    let all_attributes = attributes + stage.field(VS_OUT_CONFIG, 8, 5);
    if stage.setup.generation >= Generation::Gfx11 {
        machine.memory.write(ring, &junk_bytes(threads.next_multiple_of(32) * all_attributes as usize * 16))?;
    }
    machine.run(&stage.program, &mut waves, &mut Lds::new(stage.field(RSRC2_GS, 19, 8) * 512))?;

    let group = Outputs { stage, waves: &waves, memory: machine.memory, ring, attributes, all_attributes };
    let (vertices, primitives) = group.counts(batch)?;
    let corners = draw.topology.corners();
    let primitives = (0..primitives).map(|thread| group.primitive(thread, corners, vertices, batch));
    batch.primitives = primitives.filter_map(Result::transpose).collect::<Result<_, _>>()?;
    Ok((0..vertices).map(|thread| group.vertex(thread)).collect::<Result<_, _>>()?)
}

fn shade_on_vertex_stage(
    machine: &Machine,
    stage: &LoadedStage,
    draw: &Draw,
    batch: &mut Batch,
) -> Result<Vec<Vertex>, DrawError> {
    let mut threads: Vec<(u32, u32)> = batch.vertices.iter().map(|&vertex| (vertex, junk(2))).collect();
    // A vertex that is to know its primitive is not shared with another.
    if stage.flag(PRIMITIVEID_EN, 0) {
        threads.clear();
        for primitive in &mut batch.primitives {
            let first = threads.len();
            threads.extend(primitive.corners.map(|corner| (batch.vertices[corner], primitive.id)));
            primitive.corners = from_fn(|corner| first + if corner < draw.topology.corners() { corner } else { 0 });
        }
    }
    let (instance, mut waves) = (batch.instance - draw.instances.start, Vec::new());
    for (index, lanes) in threads.chunks(stage.setup.wave_size as usize).enumerate() {
        let mut wave = stage.wave(format!("vertex wave {index}, instance {}", batch.instance), 0);
        wave.set_exec(u64::MAX >> (64 - lanes.len()));
        if stage.flag(RSRC2_VS, 0) {
            wave.sgprs[stage.user_data.len()] = wave.scratch_offset();
        }
        for (lane, &(vertex, primitive)) in lanes.iter().enumerate() {
            let inputs = match stage.setup.generation.is_gcn() {
                true => [vertex, instance, primitive, junk(3)],
                false => [vertex, junk(1), primitive, instance],
            };
            for (register, &value) in inputs[..=stage.field(RSRC1_VS, 24, 2) as usize].iter().enumerate() {
                set_input(&mut wave, register, lane, value)?;
            }
        }
        machine.run(&stage.program, std::slice::from_mut(&mut wave), &mut Lds::new(0))?;
        waves.push(wave);
    }
    let attributes = stage.field(VS_OUT_CONFIG, 1, 5) + 1;
    let outputs =
        Outputs { stage, waves: &waves, memory: machine.memory, ring: 0, attributes, all_attributes: attributes };
    Ok((0..threads.len()).map(|thread| outputs.vertex(thread)).collect::<Result<_, _>>()?)
}

/// How far apart a primitive's three vertex numbers lie. Each has a bit fewer.
fn corner_bits(generation: Generation) -> u32 {
    if generation == Generation::Gfx12 { 9 } else { 10 }
}

fn launch(
    stage: &LoadedStage,
    rings: Rings,
    draw: &Draw,
    batch: &Batch,
    index: usize,
    count: usize,
) -> Result<Wave, Cause> {
    let size = stage.setup.wave_size as usize;
    let vertices = batch.vertices.chunks(size).nth(index).unwrap_or_default();
    let primitives = batch.primitives.chunks(size).nth(index).unwrap_or_default();
    let mut wave = stage.wave(format!("vertex wave {index}, instance {}", batch.instance), 8);
    // The shader must work out EXEC from the counts.
    wave.set_exec(u64::from(junk(0)) * 0x1_0000_0001);
    wave.sgprs[..2].copy_from_slice(&[rings.table as u32, (rings.table >> 32) as u32]);
    wave.sgprs[2] = (batch.vertices.len() << 12 | batch.primitives.len() << 22) as u32;
    wave.sgprs[3] = (vertices.len() | primitives.len() << 8 | index << 24 | count << 28) as u32;
    let generation = stage.setup.generation;
    wave.sgprs[5] = if generation < Generation::Gfx11 { wave.scratch_offset() } else { Rings::ATTRIBUTE_OFFSET / 512 };
    for (lane, primitive) in primitives.iter().enumerate() {
        let [a, b, c] = primitive.corners.map(|corner| corner as u32);
        let passes_through = stage.flag(SHADER_STAGES_EN, PASSTHROUGH);
        let packed = a | (b | c << corner_bits(generation)) << corner_bits(generation);
        let inputs = match generation {
            Generation::Gfx12 => [packed, primitive.id, 0, 0],
            _ => [if passes_through { packed } else { a | b << 16 }, c, primitive.id, 0],
        };
        for (register, &value) in inputs[..=stage.field(RSRC1_GS, 29, 2) as usize].iter().enumerate() {
            set_input(&mut wave, register, lane, value)?;
        }
    }
    let (first, to_instance) = if generation == Generation::Gfx12 { (3, 1) } else { (5, 3) };
    for (lane, &vertex) in vertices.iter().enumerate() {
        set_input(&mut wave, first, lane, vertex)?;
        if stage.field(RSRC2_GS, 16, 2) as usize >= to_instance {
            set_input(&mut wave, first + to_instance, lane, batch.instance - draw.instances.start)?;
        }
    }
    Ok(wave)
}

/// What a finished workgroup left behind.
struct Outputs<'a> {
    stage: &'a LoadedStage,
    waves: &'a [Wave],
    memory: &'a Memory,
    ring: u64,
    /// Of each vertex. Those of each primitive follow them, up to `all_attributes`.
    attributes: u32,
    all_attributes: u32,
}

impl Outputs<'_> {
    /// How many vertices and primitives the shader said that it would export.
    fn counts(&self, batch: &Batch) -> Result<(usize, usize), Cause> {
        let is_implied = self.stage.flag(SHADER_STAGES_EN, PASSTHROUGH_WITHOUT_MESSAGE);
        let mut requests = self.waves.iter().map(|wave| wave.output_request);
        match (requests.next().flatten(), requests.any(|request| request.is_some())) {
            (None, false) if is_implied => Ok((batch.vertices.len(), batch.primitives.len())),
            (Some(m0), false) if !is_implied => Ok((bits(m0, 0, 11) as usize, bits(m0, 12, 11) as usize)),
            _ if is_implied => {
                Err(Cause::Illegal("the shader sends GS_ALLOC_REQ, which its registers rule out".into()))
            }
            _ => {
                Err(Cause::Illegal("the first wave of a primitive shader, and no other, must send GS_ALLOC_REQ".into()))
            }
        }
    }

    /// Channels that the export left off hold junk.
    fn exported(&self, thread: usize, target: u32) -> Option<[u32; 4]> {
        let size = self.stage.setup.wave_size as usize;
        let (exports, lane) = (&self.waves.get(thread / size)?.exports, thread % size);
        let export =
            exports.iter().rfind(|export| u32::from(export.target) == target && export.exec >> lane & 1 == 1)?;
        Some(from_fn(
            |channel| if export.enable >> channel & 1 == 1 { export.data[channel][lane] } else { junk(channel) },
        ))
    }

    fn required(&self, thread: usize, target: u32, what: &str) -> Result<[u32; 4], Cause> {
        self.exported(thread, target)
            .ok_or_else(|| Cause::Illegal(format!("thread {thread} does not export its {what}")))
    }

    fn attribute(&self, thread: usize, index: u32) -> Result<[u32; 4], Cause> {
        if self.stage.setup.generation < Generation::Gfx11 {
            return Ok(self.exported(thread, PARAMETER_TARGET + index).unwrap_or(from_fn(junk)));
        }
        let element = (thread as u32 / 32 * self.all_attributes + index) * 32 + thread as u32 % 32;
        let read = |channel: u32| self.memory.read_u32(self.ring + u64::from(16 * element + 4 * channel));
        Ok([read(0)?, read(1)?, read(2)?, read(3)?])
    }

    /// `None` for a null primitive. Its attributes are numbered with those of the vertices, which it lacks.
    fn primitive(
        &self,
        thread: usize,
        corners: usize,
        vertices: usize,
        batch: &Batch,
    ) -> Result<Option<Primitive>, Cause> {
        let [packed, ..] = self.required(thread, PRIMITIVE_TARGET, "primitive")?;
        if packed >> 31 == 1 {
            return Ok(None);
        }
        let step = corner_bits(self.stage.setup.generation);
        let corners =
            from_fn(|corner| bits(packed, if corner < corners { step * corner as u32 } else { 0 }, step - 1) as usize);
        if corners.iter().any(|&corner| corner >= vertices) {
            return Err(Cause::Illegal(format!("primitive {thread} names a vertex beyond the {vertices} exported")));
        }
        let attribute = |index| if index < self.attributes { Ok(from_fn(junk)) } else { self.attribute(thread, index) };
        let attributes = (0..self.all_attributes).map(attribute).collect::<Result<_, _>>()?;
        let id = batch.primitives.get(thread).map_or(0, |primitive| primitive.id);
        Ok(Some(Primitive { corners, id, attributes }))
    }

    fn vertex(&self, thread: usize) -> Result<Vertex, Cause> {
        let control = |bit| self.stage.flag(VS_OUT_CNTL, bit);
        // The position, the point size with the layer, and two vectors of distances, in targets with no gaps.
        let (mut vectors, mut targets) = ([[0; 4]; 4], 0);
        for (vector, is_on) in vectors.iter_mut().zip([true, control(21), control(22), control(23)]) {
            if is_on {
                *vector = self.required(thread, POSITION_TARGET + targets, "position vectors")?;
                targets += 1;
            }
        }
        let declared = (0..5).filter(|index| self.stage.field(POS_FORMAT, 4 * index, 4) != 0).count();
        if declared != targets as usize || self.exported(thread, POSITION_TARGET + targets).is_some() {
            return Err(Cause::Illegal("the position exports, their formats and PA_CL_VS_OUT_CNTL disagree".into()));
        }
        let distance = |plane: u32| f32::from_bits(vectors[2 + plane as usize / 4][plane as usize % 4]);
        let distances = |first: u32| (0..8).filter(|plane| control(first + plane)).map(distance).collect();
        let attributes = if self.stage.flag(VS_OUT_CONFIG, 7) { 0 } else { self.attributes };
        Ok(Vertex {
            position: vectors[0].map(f32::from_bits),
            point_size: if control(16) { f32::from_bits(vectors[1][0]) } else { 1.0 },
            clip_distances: distances(0),
            cull_distances: distances(8),
            layer: control(18).then(|| bits(vectors[1][2], 0, 13)),
            attributes: (0..attributes).map(|index| self.attribute(thread, index)).collect::<Result<_, _>>()?,
        })
    }
}
