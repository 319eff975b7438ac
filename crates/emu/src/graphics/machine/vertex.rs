//! One workgroup of a primitive shader for each batch: thread `n` has the batch's `n`th vertex and `n`th primitive.
//! On the vertex stage a thread has only a vertex.

use std::array::from_fn;

use super::outputs::{Outputs, corner_bits};
use super::register::{PRIMITIVEID_EN, RSRC1_GS, RSRC1_VS, RSRC2_GS, RSRC2_VS, SHADER_STAGES_EN};
use super::{DrawError, LoadedStage, set_input};
use crate::descriptor::Rings;
use crate::graphics::{Batch, Draw, Vertex};
use crate::junk::junk;
use crate::{Cause, Generation, Lds, Machine, Stage, Wave};

const PASSTHROUGH: u32 = 25;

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
    let lds = &mut Lds::new(stage.field(RSRC2_GS, 19, 8) * 512);
    let group = Outputs::of_workgroup(machine, stage, rings, &mut waves, lds)?;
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
    let outputs = Outputs::new(stage, &waves, machine.memory, 0);
    Ok((0..threads.len()).map(|thread| outputs.vertex(thread)).collect::<Result<_, _>>()?)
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
