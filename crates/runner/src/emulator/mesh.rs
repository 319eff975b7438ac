//! Draws with a mesh shader, and a task shader if there is one.

use wavesmith::amdgpu::abi::UserSgpr;
use wavesmith::{Layout, Stage};
use wavesmith_emu::Machine;
use wavesmith_emu::descriptor::Rings;
use wavesmith_emu::graphics::{Draw, MeshCode, MeshPipeline, TaskCode};

use super::Emulator;
use super::driver::Driver;
use crate::Error;

/// Few, so that short draws wrap.
const TASK_ENTRIES: u32 = 4;

fn sgpr_of(layout: &Layout, wanted: UserSgpr) -> Option<usize> {
    layout.user_sgprs.iter().position(|&sgpr| sgpr == wanted)
}

impl Emulator {
    pub(super) fn draw_mesh(
        &self,
        driver: &mut Driver,
        task: Option<&wavesmith::Shader>,
        [mesh, fragment]: [&wavesmith::Shader; 2],
        grid: [u32; 3],
        draw: &Draw,
    ) -> Result<(), Error> {
        if mesh.stage != Stage::Mesh || task.is_some_and(|task| task.stage != Stage::Task) {
            return Err(Error::Job("these shaders were compiled for another job".into()));
        }
        if task.is_none() && mesh.layout.payload_bytes > 0 {
            return Err(Error::Job("the mesh shader reads a payload, and there is no task shader".into()));
        }
        let rings = Rings::with_task_entries(driver.memory, driver.generation, TASK_ENTRIES);
        let draw = Draw { sample_shading: draw.sample_shading || fragment.layout.sample_shading, ..draw.clone() };
        let parameter = |sgpr| match sgpr {
            UserSgpr::RingTable(half) => (rings.table >> (32 * half)) as u32,
            UserSgpr::ViewIndex => draw.layer,
            _ => 0,
        };
        let mut run = || {
            let stages = [driver.load(mesh, parameter)?, driver.load(fragment, parameter)?];
            let code = MeshCode {
                stage: stages[0].stage_code(),
                grid_sgpr: sgpr_of(&mesh.layout, UserSgpr::WorkgroupCount(0)),
                ring_entry_sgpr: sgpr_of(&mesh.layout, UserSgpr::TaskRingEntry),
            };
            let pipeline = MeshPipeline::new(driver.generation, code, stages[1].stage_code(), rings)?;
            let Some(task) = task else {
                return Ok(pipeline.draw(
                    &Machine { memory: driver.memory, options: &self.machine },
                    &draw,
                    None,
                    grid,
                )?);
            };
            let ring_entry_sgpr = sgpr_of(&task.layout, UserSgpr::TaskRingEntry).unwrap_or(usize::MAX);
            self.with_dispatch(driver, task, grid, parameter, |machine, dispatch| {
                Ok(pipeline.draw(machine, &draw, Some(TaskCode { dispatch, ring_entry_sgpr }), grid)?)
            })
        };
        let result = run();
        rings.free(driver.memory);
        result
    }
}
