//! Geometry shaders: as primitive shaders, or on the geometry stage, whose messages build the strips and whose
//! vertices a copy shader takes from a ring.

use super::groups::{Assembled, Group, Limits, deal};
use super::outputs::{Outputs, Shaded};
use super::register::{
    ESGS_RING_ITEMSIZE, GE_CNTL, GS_INSTANCE_CNT, GS_MAX_VERT_OUT, GS_MODE, GS_ONCHIP_CNTL, GS_OUT_PRIM_TYPE,
    GS_VERT_ITEMSIZE, GSVS_RING_ITEMSIZE, MAX_OUTPUT_PER_SUBGROUP, NGG_SUBGRP_CNTL, RSRC1_ES, RSRC2_ES, RSRC2_GS,
};
use super::vertex::run_vertex_stage;
use super::{DrawError, LoadedStage};
use crate::descriptor::Rings;
use crate::graphics::{Primitive, strip};
use crate::junk::{junk, junk_bytes};
use crate::{Cause, Generation, Lds, Machine, Wave, set_bits};

/// Messages on stream 0. The two bits of the operation are a cut and an emit.
const GEOMETRY: u16 = 2;
const DONE: u16 = 3;
const CUT: u16 = 1 << 4;
const EMIT: u16 = 2 << 4;
/// The id of a group's first wave. It is not zero, so code that does not pass it on faults.
const FIRST_WAVE_ID: u32 = 5;

pub(super) struct Geometry {
    /// `None` where the geometry stage runs both shaders.
    pub export: Option<LoadedStage>,
    pub stage: LoadedStage,
    /// `None` for a primitive shader.
    pub copy: Option<LoadedStage>,
}

fn illegal<T>(fault: impl Into<String>) -> Result<T, Cause> {
    Err(Cause::Illegal(fault.into()))
}

impl LoadedStage {
    /// What one workgroup of a primitive shader takes.
    pub fn primitive_limits(&self) -> Result<Limits, Cause> {
        let (vertices, primitives) = match self.setup.generation >= Generation::Gfx11 {
            true => (self.field(GE_CNTL, 9, 9), self.field(GE_CNTL, 0, 9)),
            false => (self.field(GS_ONCHIP_CNTL, 0, 11), self.field(GS_ONCHIP_CNTL, 11, 11)),
        };
        if self.setup.generation == Generation::Gfx10_3 && vertices < 29 {
            return illegal("a primitive shader's workgroup must have room for 29 vertices");
        }
        Ok(Limits { vertices, primitives, is_late: self.setup.generation < Generation::Gfx10_3 })
    }
}

impl Geometry {
    fn invocations(&self) -> u32 {
        if self.stage.flag(GS_INSTANCE_CNT, 0) { self.stage.field(GS_INSTANCE_CNT, 2, 7).max(1) } else { 1 }
    }

    fn corners(&self) -> Result<usize, Cause> {
        match self.stage.field(GS_OUT_PRIM_TYPE, 0, 6) {
            kind @ ..3 => Ok(kind as usize + 1),
            kind => Err(Cause::Unsupported(format!("the output primitive type {kind}"))),
        }
    }

    pub fn limits(&self) -> Result<Limits, Cause> {
        let stage = &self.stage;
        if self.copy.is_none() {
            return stage.primitive_limits();
        }
        let longest_strip = 1024 >> stage.field(GS_MODE, 4, 2);
        let (is_scenario_g, is_on_chip) = (stage.field(GS_MODE, 0, 3) == 3, stage.field(GS_MODE, 21, 2) != 0);
        if !is_scenario_g || is_on_chip != self.export.is_none() || longest_strip < stage.field(GS_MAX_VERT_OUT, 0, 11)
        {
            return illegal("VGT_GS_MODE does not suit the geometry shader");
        }
        if self.export.is_some() {
            return Ok(Limits {
                vertices: Rings::EXPORT_VERTICES,
                primitives: 64 / self.invocations(),
                is_late: false,
            });
        }
        let primitives =
            stage.field(GS_ONCHIP_CNTL, 11, 11).min(stage.field(GS_ONCHIP_CNTL, 22, 10) / self.invocations());
        Ok(Limits { vertices: stage.field(GS_ONCHIP_CNTL, 0, 11), primitives, is_late: true })
    }

    /// What the group's invocations emit, in order.
    pub fn run(&self, machine: &Machine, rings: Rings, group: &Group) -> Result<Vec<Shaded>, DrawError> {
        let invocations = || 0..self.invocations();
        let threads: Vec<_> =
            group.primitives.iter().flat_map(|primitive| invocations().map(move |id| (primitive, id))).collect();
        match &self.copy {
            Some(copy) => Ok(vec![self.run_with_copy_shader(machine, copy, rings, group, &threads)?]),
            None if !self.stage.flag(GS_INSTANCE_CNT, 31) => {
                Ok(vec![self.run_primitive_shader(machine, rings, group, &threads)?])
            }
            None if self.stage.setup.generation < Generation::Gfx11 && group.vertices[0].is_tessellated() => {
                Ok(illegal("a workgroup for each invocation cannot follow the tessellator before gfx11")?)
            }
            None => threads.chunks(1).map(|thread| self.run_primitive_shader(machine, rings, group, thread)).collect(),
        }
    }

    /// The first VGPRs of a thread of a merged stage. Edge flags lie among them, and are set.
    fn merged_inputs(&self, &(primitive, invocation): &(&Assembled<usize>, u32)) -> [u32; 5] {
        let generation = self.stage.setup.generation;
        let scale = if generation == Generation::Gfx12 { 1 } else { self.stage.field(ESGS_RING_ITEMSIZE, 0, 15) };
        let corner = |index: usize| primitive.corners.get(index).map_or(0xff, |&corner| corner as u32 * scale);
        let pair = |first| corner(first) | corner(first + 1) << 16;
        let triple = |first| corner(first) | corner(first + 1) << 9 | corner(first + 2) << 18 | 0x402_0100;
        match generation {
            Generation::Gfx12 => [triple(0) | invocation << 27, primitive.id, triple(3), 0, 0],
            _ => [pair(0), pair(2), primitive.id, invocation | if generation.is_gcn() { 0 } else { 7 << 8 }, pair(4)],
        }
    }

    fn merged_lds(&self) -> Lds {
        Lds::new(self.stage.field(RSRC2_GS, 19, 8) * 512)
    }

    /// The workgroup has a thread for each vertex that may be emitted.
    fn run_primitive_shader(
        &self,
        machine: &Machine,
        rings: Rings,
        group: &Group,
        threads: &[(&Assembled<usize>, u32)],
    ) -> Result<Shaded, DrawError> {
        let stage = &self.stage;
        let places = threads.len() * stage.field(NGG_SUBGRP_CNTL, 0, 9) as usize;
        if places > stage.field(MAX_OUTPUT_PER_SUBGROUP, 0, 10) as usize {
            illegal(format!("a workgroup may emit {places} vertices, which GE_MAX_OUTPUT_PER_SUBGROUP rules out"))?;
        }
        let inputs: Vec<_> = threads.iter().map(|thread| self.merged_inputs(thread)).collect();
        let mut waves = stage.primitive_waves(rings, [places; 2], group, &inputs)?;
        let outputs = Outputs::of_workgroup(machine, stage, rings, &mut waves, &mut self.merged_lds())?;
        let shaded = outputs.all([places; 2], self.corners()?)?;
        if shaded.vertices.len() > places {
            illegal(format!("the workgroup asks for {} vertices, and may emit {places}", shaded.vertices.len()))?;
        }
        Ok(shaded)
    }

    fn run_with_copy_shader(
        &self,
        machine: &Machine,
        copy: &LoadedStage,
        rings: Rings,
        group: &Group,
        threads: &[(&Assembled<usize>, u32)],
    ) -> Result<Shaded, DrawError> {
        let stage = &self.stage;
        let (item, most) = (stage.field(GSVS_RING_ITEMSIZE, 0, 15), stage.field(GS_MAX_VERT_OUT, 0, 11));
        if item < most * stage.field(GS_VERT_ITEMSIZE, 0, 15) || stage.setup.wave_size != 64 {
            illegal("the geometry stage needs waves of 64, and room in the ring for all that a lane may emit")?;
        }
        let share = |wave: u32| Rings::GEOMETRY_OFFSET + wave * 64 * 4 * item;
        let used = share(threads.len().div_ceil(64) as u32);
        machine.memory.write(rings.between.geometry, &junk_bytes(used as usize))?;
        let (mut waves, mut lds);
        if let Some(export) = &self.export {
            let offsets = self.run_export_stage(machine, export, rings, group)?;
            let inputs = threads.iter().map(|&(primitive, invocation)| {
                let [a, b, c, d, e, f] =
                    std::array::from_fn(|at| primitive.corners.get(at).map_or(junk(at), |&at| offsets[at]));
                [a, b, primitive.id, c, d, e, f, invocation]
            });
            (waves, lds) = (
                stage.plain_waves("geometry", threads.len(), |wave| vec![share(wave), FIRST_WAVE_ID + wave]),
                Lds::new(0),
            );
            deal(&mut waves, 0, 7, inputs)?;
        } else {
            let inputs: Vec<_> = threads.iter().map(|thread| self.merged_inputs(thread)).collect();
            (waves, lds) = (stage.geometry_waves(rings, 0, group, &inputs)?, self.merged_lds());
            for (index, wave) in (0..).zip(&mut waves) {
                wave.sgprs[2] = share(index);
                wave.sgprs[3] |= (FIRST_WAVE_ID + index) << 16;
            }
        }
        machine.run(&stage.program, &mut waves, &mut lds)?;

        let (corners, mut starts, mut primitives) = (self.corners()?, Vec::new(), Vec::new());
        for (index, wave) in (0..).zip(&waves) {
            let lanes = threads.len().saturating_sub(64 * index as usize).min(64);
            for (lane, strips) in (0..).zip(strips(wave, FIRST_WAVE_ID + index, lanes)?) {
                let (first, count) = (starts.len(), strips.iter().sum::<usize>() as u32);
                if count > most {
                    illegal(format!("an invocation emits {count} vertices, and VGT_GS_MAX_VERT_OUT is {most}"))?;
                }
                // The ring interleaves the dwords of 16 lanes.
                let start = share(index) / 4 + lane / 16 * 16 * item + lane % 16;
                starts.extend((0..count).map(|vertex| [start + 16 * vertex, junk(1), junk(2), junk(3)]));
                strips.into_iter().fold(first, |first, length| {
                    primitives.extend(strip(corners, first..first + length).map(|corners| Primitive::new(corners, 0)));
                    first + length
                });
            }
        }
        Ok(Shaded { corners, vertices: run_vertex_stage(machine, copy, &starts)?, primitives })
    }

    /// Gives the dword of the export ring at which each vertex starts. The ring interleaves those of a whole wave.
    fn run_export_stage(
        &self,
        machine: &Machine,
        export: &LoadedStage,
        rings: Rings,
        group: &Group,
    ) -> Result<Vec<u32>, DrawError> {
        let share = |wave: u32| Rings::EXPORT_OFFSET + wave * 64 * 4 * self.stage.field(ESGS_RING_ITEMSIZE, 0, 15);
        let patches = if export.flag(RSRC2_ES, 7) { &[Rings::PATCH_OFFSET, junk(1)][..] } else { &[] };
        let mut waves = export.plain_waves("export", group.vertices.len(), |wave| [patches, &[share(wave)]].concat());
        machine.memory.write(rings.between.export, &junk_bytes(share(waves.len() as u32) as usize))?;
        let inputs = group.vertices.iter().map(|vertex| vertex.vgprs(export, junk(2)));
        deal(&mut waves, 0, export.field(RSRC1_ES, 24, 2), inputs)?;
        export.run_apart(machine, &mut waves, &mut Lds::new(0))?;
        Ok((0..group.vertices.len() as u32).map(|thread| share(thread / 64) / 4 + thread % 64).collect())
    }
}

/// For each of the `lanes` that run a geometry shader in a wave, the lengths of the strips that its messages describe.
fn strips(wave: &Wave, id: u32, lanes: usize) -> Result<Vec<Vec<usize>>, Cause> {
    let mut strips = vec![vec![0]; lanes];
    let emits = match wave.messages.split_last() {
        None if lanes == 0 => &[],
        Some((last, emits)) if lanes > 0 && last.kind == DONE => emits,
        _ => {
            return illegal("a wave must end with GS_DONE if it has geometry threads, and send nothing if it has none");
        }
    };
    if wave.messages.iter().any(|message| message.m0 & 0xff != id) {
        return illegal("a message of a geometry wave does not have that wave's id in M0");
    }
    for message in emits {
        if message.kind & !(CUT | EMIT) != GEOMETRY || message.kind == GEOMETRY {
            return Err(Cause::Unsupported(format!("the message {:#x} among a geometry shader's", message.kind)));
        } else if message.exec == 0 || set_bits(message.exec).any(|lane| lane >= lanes) {
            return illegal("a geometry message is sent for no lanes, or for one that has no primitive");
        }
        for lane in set_bits(message.exec) {
            *strips[lane].last_mut().expect("a strip is open") += usize::from(message.kind & EMIT != 0);
            strips[lane].extend((message.kind & CUT != 0).then_some(0));
        }
    }
    Ok(strips)
}
