//! Draws with RADV's task and mesh shaders, and compares the registers that it sets for a mesh shader with ours.

use anyhow::{Context, Result, ensure};
use wavesmith::{Abi, Wave};
use wavesmith_amdgpu_isa::register::*;
use wavesmith_emu::graphics::{Draw, MeshCode, MeshPipeline, StageCode, TaskCode};
use wavesmith_emu::{Dispatch, Generation, Machine, Options, Program};
use wavesmith_runner::{Emulator, Job};

use super::host::Host;
use super::record::{Record, UserSgpr};
use crate::conformance::Target;

/// RADV builds the size of the task rings into its code. This is that of each chip that stands for a generation.
pub const TASK_ENTRIES: u32 = 1024;

/// Where the record has these.
const OUTPUT_PRIMITIVE: usize = 904;
const NEEDS_OUTPUT_RING: usize = 905;
const REGISTERS: [(u32, usize); 8] = [
    (ge_cntl::ADDRESS, 1064),
    (ge_max_output_per_subgroup::ADDRESS, 1068),
    (ge_ngg_subgrp_cntl::ADDRESS, 1072),
    (spi_shader_idx_format::ADDRESS, 1076),
    (spi_shader_gs_meshlet_dim::ADDRESS, 1084),
    (spi_shader_gs_meshlet_exp_alloc::ADDRESS, 1088),
    (vgt_gs_max_vert_out::ADDRESS, 1132),
    (vgt_gs_onchip_cntl::ADDRESS, 1136),
];

/// Those of the record, and those that RADV's command buffer works out.
fn registers(mesh: Record, generation: Generation) -> Registers {
    use vgt_shader_stages_en as stages;
    let mut registers = Registers::from_hardware(generation, mesh.vertex_registers(generation));
    let meshlets = [spi_shader_gs_meshlet_dim::ADDRESS, spi_shader_gs_meshlet_exp_alloc::ADDRESS];
    for (address, at) in REGISTERS {
        if generation >= Generation::Gfx11 || !meshlets.contains(&address) {
            registers.set_word(address, mesh.word(at));
        }
    }
    let has_payload = registers.get(spi_shader_idx_format::IDX0_EXPORT_FORMAT) == 2;
    let is_gfx11 = (Generation::Gfx11..Generation::Gfx12).contains(&generation);
    // Mesa numbers points, lines and triangles 0, 1 and 4.
    registers
        .set(vgt_gs_out_prim_type::OUTPRIM_TYPE, (mesh.word(OUTPUT_PRIMITIVE) & 0xff).min(2))
        .set(vgt_primitive_type::PRIM_TYPE, 1u32)
        .set(vgt_draw_payload_cntl::EN_PRIM_PAYLOAD, has_payload)
        .set(stages::GS_EN, generation < Generation::Gfx12)
        .set(stages::GS_FAST_LAUNCH, 1 + u32::from(is_gfx11))
        .set(stages::NGG_WAVE_ID_EN, mesh.flag(NEEDS_OUTPUT_RING));
    registers
}

/// The registers that follow from what a mesh shader declares, and not from its code, must be equal.
pub fn compare_registers(mesh: Record, job: &Job, target: Target) -> Result<()> {
    let (generation, wave) = (target.chip.generation, Wave::from_lanes(target.wave).context("no such wave size")?);
    let shaders = Emulator::new(target.chip, wave, Abi::Vulkan).compile(job)?;
    let (ours, theirs) = (&shaders[shaders.len() - 2].registers, registers(mesh, generation));
    let others = [vgt_gs_out_prim_type::ADDRESS, spi_shader_pos_format::ADDRESS, pa_cl_vs_out_cntl::ADDRESS];
    for address in REGISTERS.map(|(address, _)| address).into_iter().chain(others) {
        let [ours, theirs] = [ours, &theirs].map(|registers| Setting { address, value: registers.word(address) });
        ensure!(ours == theirs, "we set {}, and RADV {}", ours.display(generation), theirs.display(generation));
    }
    Ok(())
}

fn sgpr_of(record: Record, is_wanted: fn(&UserSgpr) -> bool) -> Result<Option<usize>> {
    Ok(record.user_sgprs()?.iter().position(is_wanted))
}

impl Host<'_> {
    pub fn draw_mesh(
        &mut self,
        task: Option<Record>,
        [mesh, pixel]: [Record; 2],
        grid: [u32; 3],
        draw: &Draw,
        options: &Options,
    ) -> Result<()> {
        let (generation, rings) = (self.generation, self.rings);
        let registers =
            [registers(mesh, generation).for_hardware(generation), pixel.pixel_registers(generation, mesh, false)];
        let user_data = [self.user_data(mesh, false)?, self.user_data(pixel, false)?];
        let [stage, pixel] = [(0, mesh.code()), (1, pixel.code())].map(|(stage, code)| StageCode {
            code,
            address: self.upload(code),
            registers: &registers[stage],
            user_data: &user_data[stage],
        });
        let is_entry = |sgpr: &UserSgpr| matches!(sgpr, UserSgpr::TaskRingEntry);
        let grid_sgpr = sgpr_of(mesh, |sgpr| matches!(sgpr, UserSgpr::Groups(0)))?;
        let code = MeshCode { stage, grid_sgpr, ring_entry_sgpr: sgpr_of(mesh, is_entry)? };
        let pipeline = MeshPipeline::new(generation, code, pixel, rings)?;
        let Some(task) = task else {
            return Ok(pipeline.draw(&Machine { memory: self.memory, options }, draw, None, grid)?);
        };
        let program = &Program::new(task.compute_setup(generation), task.code(), self.upload(task.code()));
        let (user_data, workgroup_size, rsrc2) =
            (&self.user_data(task, false)?, task.workgroup_size(), task.resources()[1]);
        let dispatch = &Dispatch { program, rsrc2, user_data, workgroup_size, workgroups: grid, remainder: [0; 3] };
        let task = TaskCode { dispatch, ring_entry_sgpr: sgpr_of(task, is_entry)?.context("no ring entry")? };
        Ok(pipeline.draw(&Machine { memory: self.memory, options }, draw, Some(task), grid)?)
    }
}
