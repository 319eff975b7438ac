//! Draws with a mesh shader: a primitive shader whose workgroups are launched whole, with no vertices to work on.
//!
//! On gfx10.3 a workgroup stands for one point of a draw, and has a thread for each vertex and primitive that it may
//! export. From gfx11 it is launched like a compute shader's, and its waves export rows.

use super::outputs::Outputs;
use super::pixel::{self, Pixels};
use super::register::*;
use super::task::{self, TaskCode};
use super::{DrawError, LoadedStage, StageCode, set_input};
use crate::compute::position;
use crate::descriptor::{Rings, bits};
use crate::graphics::{Draw, Primitive};
use crate::junk::{junk, junk_bytes};
use crate::{Cause, Generation, Lds, Machine, Stage, Wave};

const MAX_THREADS: u32 = 256;
const MAX_LDS_BYTES: u32 = 32 << 10;
const PRIMITIVE_TARGET: u32 = 20;

/// A mesh shader, and which of its user SGPRs the command processor fills in for each grid.
#[derive(Clone, Copy, Debug)]
pub struct MeshCode<'a> {
    pub stage: StageCode<'a>,
    /// The first of three.
    pub grid_sgpr: Option<usize>,
    /// Takes the entry of the task rings that asked for the grid.
    pub ring_entry_sgpr: Option<usize>,
}

/// A mesh shader and a pixel shader.
pub struct MeshPipeline {
    mesh: LoadedStage,
    grid_sgpr: Option<usize>,
    ring_entry_sgpr: Option<usize>,
    pixel: LoadedStage,
    rings: Rings,
}

fn illegal<T>(fault: impl Into<String>) -> Result<T, Cause> {
    Err(Cause::Illegal(fault.into()))
}

impl MeshPipeline {
    pub fn new(generation: Generation, mesh: MeshCode, pixel: StageCode, rings: Rings) -> Result<Self, Cause> {
        let MeshCode { stage, grid_sgpr, ring_entry_sgpr } = mesh;
        let (mesh, pixel) = (
            LoadedStage::new(generation, Stage::Primitive, stage)?,
            LoadedStage::new(generation, Stage::Pixel, pixel)?,
        );
        pixel::check_inputs(&pixel)?;
        let pipeline = Self { mesh, grid_sgpr, ring_entry_sgpr, pixel, rings };
        pipeline.check_registers()?;
        Ok(pipeline)
    }

    fn has_rows(&self) -> bool {
        self.mesh.setup.generation >= Generation::Gfx11
    }

    fn threads(&self) -> u32 {
        match self.has_rows() {
            true => self.mesh.field(MESHLET_DIM, 24, 8) + 1,
            false => self.mesh.field(GS_MAX_VERT_OUT, 0, 11).max(self.mesh.field(NGG_SUBGRP_CNTL, 0, 9)),
        }
    }

    /// The most vertices and primitives that every register has room for.
    fn room(&self) -> [u32; 2] {
        let stage = &self.mesh;
        let vertices = stage.field(MAX_OUTPUT_PER_SUBGROUP, 0, 10).min(stage.field(GS_MAX_VERT_OUT, 0, 11));
        let allocated = [0, 9].map(|low| if self.has_rows() { stage.field(MESHLET_EXP_ALLOC, low, 9) } else { !0 });
        [vertices.min(allocated[0]), stage.field(NGG_SUBGRP_CNTL, 0, 9).min(allocated[1])]
    }

    fn lds_bytes(&self) -> u32 {
        self.mesh.field(RSRC2_GS, 19, 8) * 512
    }

    fn has_payload(&self) -> bool {
        self.mesh.flag(DRAW_PAYLOAD_CNTL, 3)
    }

    fn check_registers(&self) -> Result<(), Cause> {
        let (stage, generation) = (&self.mesh, self.mesh.setup.generation);
        let fast_launch = if self.has_rows() && generation < Generation::Gfx12 { 2 } else { 1 };
        let last_sgpr = self.grid_sgpr.map(|first| first + 2).max(self.ring_entry_sgpr);
        if generation < Generation::Gfx10_3 {
            illegal("this chip has no mesh shaders")
        } else if generation < Generation::Gfx12 && !stage.flag(SHADER_STAGES_EN, 13)
            || !(stage.flag(SHADER_STAGES_EN, 5) || generation == Generation::Gfx12)
            || stage.field(SHADER_STAGES_EN, 19, 2) != fast_launch
            || stage.field(SHADER_STAGES_EN, 25, 2) != 0
        {
            illegal("VGT_SHADER_STAGES_EN does not ask for the fast launch of a primitive shader")
        } else if stage.field(PRIMITIVE_TYPE, 0, 6) != 1 || stage.field(GE_CNTL, 0, 18) != 1 << 9 | 1 {
            illegal("a workgroup of a mesh shader must stand for one point")
        } else if !(1..=MAX_THREADS).contains(&self.threads()) || self.lds_bytes() > MAX_LDS_BYTES {
            illegal("a primitive shader has from 1 to 256 threads, and at most 32 KiB of LDS")
        } else if stage.field(GS_OUT_PRIM_TYPE, 0, 6) > 2 {
            illegal("a mesh shader makes points, lines or triangles")
        } else if stage.field(IDX_FORMAT, 0, 4) != 1 + u32::from(self.has_payload()) {
            illegal("SPI_SHADER_IDX_FORMAT and VGT_DRAW_PAYLOAD_CNTL disagree")
        } else if last_sgpr.is_some_and(|last| last >= stage.user_data.len()) {
            illegal("the command processor is to fill in a user SGPR that the mesh shader lacks")
        } else {
            Ok(())
        }
    }

    /// `grid` is that of the task shader, if there is one.
    pub fn draw(
        &self,
        machine: &Machine,
        draw: &Draw,
        task: Option<TaskCode>,
        grid: [u32; 3],
    ) -> Result<(), DrawError> {
        let Some(task) = task else { return self.draw_grid(machine, draw, grid, None) };
        task::run(machine, task, self.rings, grid, |grid, entry| self.draw_grid(machine, draw, grid, Some(entry)))
    }

    fn draw_grid(&self, machine: &Machine, draw: &Draw, grid: [u32; 3], entry: Option<u32>) -> Result<(), DrawError> {
        let corners = self.mesh.field(GS_OUT_PRIM_TYPE, 0, 6) as usize + 1;
        for index in 0..task::workgroups(grid)? {
            let count = self.threads().div_ceil(self.mesh.setup.wave_size);
            let waves = (0..count).map(|wave| self.launch(grid, entry, index, wave, count));
            let mut waves = waves.collect::<Result<Vec<_>, _>>()?;
            if self.mesh.flag(SHADER_STAGES_EN, 24) {
                machine.memory.write(self.rings.mesh_outputs, &junk_bytes(Rings::MESH_OUTPUT_BYTES as usize))?;
            }
            let lds = &mut Lds::new(self.lds_bytes());
            let outputs = Outputs::of_workgroup(machine, &self.mesh, self.rings, &mut waves, lds)?;
            let [vertices, primitives] = self.counts(&outputs)?;
            let primitives = (0..primitives).map(|thread| self.primitive(&outputs, thread, corners, vertices));
            let primitives: Vec<_> = primitives.filter_map(Result::transpose).collect::<Result<_, _>>()?;
            let vertices: Vec<_> = (0..vertices).map(|thread| outputs.vertex(thread)).collect::<Result<_, _>>()?;
            if let Some(sink) = &machine.options.vertex_sink {
                vertices.iter().for_each(|vertex| drop(sink.send(vertex.clone())));
            }
            let pixels = &mut Pixels { stage: &self.pixel, machine, draw };
            draw.rasterise(machine.memory, pixels, corners, &vertices, &primitives)?;
        }
        Ok(())
    }

    /// Wave `number` of the `count` in the workgroup with this `index`.
    fn launch(&self, grid: [u32; 3], entry: Option<u32>, index: u32, number: u32, count: u32) -> Result<Wave, Cause> {
        let (stage, [x, y, z]) = (&self.mesh, position(index.into(), grid));
        let mut wave = stage.wave(format!("mesh workgroup {x},{y},{z}, wave {number}"), 8);
        // The shader must turn its lanes on itself.
        wave.set_exec(u64::from(junk(0)) * 0x1_0000_0001);
        wave.sgprs[..2].copy_from_slice(&[self.rings.table as u32, (self.rings.table >> 32) as u32]);
        wave.sgprs[3] = count << 28 | number << 24;
        if let Some(first) = self.grid_sgpr {
            wave.sgprs[8 + first..][..3].copy_from_slice(&grid);
        }
        if let (Some(sgpr), Some(entry)) = (self.ring_entry_sgpr, entry) {
            wave.sgprs[8 + sgpr] = entry;
        }
        if !self.has_rows() {
            let ordered_id = if stage.flag(SHADER_STAGES_EN, 24) { 1 + index % 2 } else { junk(2) & 0xfff };
            wave.sgprs[2] = 1 << 22 | 1 << 12 | ordered_id;
            wave.sgprs[5] = wave.scratch_offset();
            // Only the first thread is known to get the point's index.
            set_input(&mut wave, 5, 0, if number == 0 { index } else { junk(5) })?;
            return Ok(wave);
        }
        wave.exports_rows = true;
        wave.sgprs[2] = 0;
        wave.sgprs[4..6].copy_from_slice(&[y << 16 | x, z << 16 | (Rings::ATTRIBUTE_OFFSET / 512)]);
        let (size, lanes) = ([0, 8, 16].map(|low| stage.field(MESHLET_DIM, low, 8) + 1), stage.setup.wave_size);
        for thread in number * lanes..self.threads().min((number + 1) * lanes) {
            let [x, y, z] = position(thread.into(), size);
            set_input(&mut wave, 0, (thread % lanes) as usize, z << 20 | y << 10 | x)?;
        }
        Ok(wave)
    }

    fn counts(&self, outputs: &Outputs) -> Result<[usize; 2], Cause> {
        let ((vertices, primitives), room) = (outputs.counts([0; 2])?, self.room());
        let counts = format!("the workgroup asks for {vertices} vertices and {primitives} primitives");
        if vertices > room[0] as usize || primitives > room[1] as usize {
            return illegal(format!("{counts}, and its registers allow {} and {}", room[0], room[1]));
        }
        if (vertices == 0) != (primitives == 0) {
            return illegal(format!("{counts}, of which only one is none"));
        }
        outputs.check_nothing_beyond(vertices, primitives)?;
        Ok([vertices, primitives])
    }

    /// With what the second channel of its export says.
    fn primitive(
        &self,
        outputs: &Outputs,
        thread: usize,
        corners: usize,
        vertices: usize,
    ) -> Result<Option<Primitive>, Cause> {
        let primitive = outputs.primitive(thread, corners, vertices)?;
        let [_, payload, ..] = outputs.required(thread, PRIMITIVE_TARGET, "primitive")?;
        if outputs.channels(thread, PRIMITIVE_TARGET) != if self.has_payload() { 3 } else { 1 } {
            return illegal(format!("the export of primitive {thread} has other channels than SPI_SHADER_IDX_FORMAT"));
        }
        let Some(primitive) = primitive.clone().filter(|_| self.has_payload()) else { return Ok(primitive) };
        let layer = if self.has_rows() { bits(payload, 0, 13) } else { bits(payload, 17, 3) };
        Ok(Some(Primitive { layer: Some(layer), is_coarse: outputs.shading_rate(payload >> 28)?, ..primitive }))
    }
}
