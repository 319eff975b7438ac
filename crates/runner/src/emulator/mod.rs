//! Compiles a job's shaders and runs them on the machine emulator, as a driver or the HSA runtime would.
//!
//! The emulator is set up from a compiled shader's program registers and launch layout, and from nothing else.

mod compile;
mod driver;
mod mesh;
mod state;
#[cfg(test)]
mod tests;

use wavesmith::amdgpu::abi::{KernelValue, UserSgpr};
use wavesmith::isa::register::{
    compute_dispatch_initiator, compute_num_thread_x, compute_num_thread_y, compute_num_thread_z, compute_pgm_rsrc1,
    compute_pgm_rsrc2, compute_pgm_rsrc3, compute_tmpring_size,
};
use wavesmith::{Abi, Chip, Options, Stage, Wave};
use wavesmith_emu::descriptor::Rings;
use wavesmith_emu::graphics::{Draw, Pipeline};
use wavesmith_emu::hsa::{Argument, CodeObject, Grid};
use wavesmith_emu::{self as emu, Dispatch, Machine, Memory, Program, Setup};

use crate::{Device, Error, Job, Work};
use driver::{Driver, Loaded};

#[derive(Default)]
pub struct Emulator {
    /// The entry point, the specialisation constants and most of the pipeline state come from each job instead.
    pub compiler: Options,
    /// Compiles a draw's stages together.
    pub link: bool,
    pub machine: emu::Options,
}

impl Device for Emulator {
    fn run(&self, job: &Job, memory: &mut Memory) -> Result<(), Error> {
        self.launch(job, &self.compile(job)?, memory)
    }
}

impl Emulator {
    /// Verifies each pass of each compilation.
    pub fn new(gpu: &'static Chip, wave: Wave, abi: Abi) -> Self {
        Self { compiler: Options { gpu, wave: Some(wave), abi, verify: true, ..Options::default() }, ..Self::default() }
    }

    /// A shader for each hardware stage of the job, in the order in which they run.
    pub fn compile(&self, job: &Job) -> Result<Vec<wavesmith::Shader>, Error> {
        match &job.work {
            Work::Dispatch { shader, .. } => self.compile_alone(job, shader, Stage::Compute),
            _ => self.compile_pipeline(job),
        }
    }

    /// Runs what [`compile`](Self::compile) gave for this job.
    pub fn launch(&self, job: &Job, shaders: &[wavesmith::Shader], memory: &mut Memory) -> Result<(), Error> {
        let driver = &mut Driver::new(job, self.compiler.gpu.generation, memory);
        match (&job.work, shaders) {
            (&Work::Dispatch { groups, .. }, [kernel]) if kernel.layout.abi == Abi::Hsa => {
                self.launch_kernel(driver, kernel, groups)
            }
            (&Work::Dispatch { groups, .. }, [compute]) => self.with_dispatch(
                driver,
                compute,
                groups,
                |_| 0,
                |machine, dispatch| Ok(machine.dispatch(dispatch).map(drop)?),
            ),
            (Work::DrawMesh { task: Some(_), groups, draw, .. }, [task, mesh, fragment]) => {
                self.draw_mesh(driver, Some(task), [mesh, fragment], *groups, draw)
            }
            (Work::DrawMesh { task: None, groups, draw, .. }, [mesh, fragment]) => {
                self.draw_mesh(driver, None, [mesh, fragment], *groups, draw)
            }
            (Work::Draw { draw, .. }, [early @ .., fragment]) => self.draw(driver, early, fragment, draw),
            _ => Err(Error::Job("these shaders were compiled for another job".into())),
        }
    }

    /// Goes through the code object, as a runtime would.
    fn launch_kernel(&self, driver: &mut Driver, shader: &wavesmith::Shader, groups: [u32; 3]) -> Result<(), Error> {
        let (layout, mut arguments) = (&shader.layout, Vec::new());
        for argument in &layout.kernel_arguments {
            arguments.push(match argument.value {
                KernelValue::BufferAddress { set, binding } => Argument::Pointer(driver.buffer(set, binding).address),
                KernelValue::BufferSize { set, binding } => {
                    Argument::Value(u64::from(driver.buffer(set, binding).size).to_le_bytes().into())
                }
                KernelValue::Set { set } => Argument::Pointer(driver.upload_set(layout, set)?),
                KernelValue::PushConstants => Argument::Value(driver.push_constants(argument.bytes)),
                KernelValue::WorkgroupCount { .. } => continue,
            });
        }
        let grid = Grid::of_workgroups(groups, layout.workgroup_size)?;
        let object = CodeObject::load(&shader.elf(), driver.memory)?;
        let result = object.launch(&object.kernels[0], &grid, &arguments, driver.memory, &self.machine);
        object.unload(driver.memory);
        Ok(result.map(drop)?)
    }

    /// Loads a shader of the compute stage, and hands its dispatch to `run`.
    fn with_dispatch(
        &self,
        driver: &mut Driver,
        shader: &wavesmith::Shader,
        workgroups: [u32; 3],
        parameter: impl Fn(UserSgpr) -> u32,
        run: impl FnOnce(&Machine, &Dispatch) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (registers, generation) = (&shader.registers, driver.generation);
        let setup = Setup {
            generation,
            stage: emu::Stage::Compute,
            wave_size: 64 >> registers.get(compute_dispatch_initiator::CS_W32_EN),
            rsrc1: registers.word(compute_pgm_rsrc1::ADDRESS),
            shared_vgpr_blocks: registers.get(compute_pgm_rsrc3::SHARED_VGPR_CNT),
            scratch_bytes_per_wave: registers.get(compute_tmpring_size::WAVESIZE) * Setup::scratch_granule(generation),
        };
        let loaded = driver.load(shader, |sgpr| match sgpr {
            UserSgpr::WorkgroupCount(axis) => workgroups[axis as usize],
            _ => parameter(sgpr),
        })?;
        let threads = [
            compute_num_thread_x::NUM_THREAD_FULL,
            compute_num_thread_y::NUM_THREAD_FULL,
            compute_num_thread_z::NUM_THREAD_FULL,
        ];
        run(
            &Machine { memory: driver.memory, options: &self.machine },
            &Dispatch {
                program: &Program::new(setup, &loaded.code, loaded.address),
                rsrc2: registers.word(compute_pgm_rsrc2::ADDRESS),
                user_data: &loaded.user_data,
                workgroup_size: threads.map(|field| registers.get(field)),
                workgroups,
                remainder: [0; 3],
            },
        )
    }

    fn draw(
        &self,
        driver: &mut Driver,
        early: &[wavesmith::Shader],
        fragment: &wavesmith::Shader,
        draw: &Draw,
    ) -> Result<(), Error> {
        let mut rings = Rings::allocate(driver.memory, driver.generation);
        let table = rings.table;
        let parameter = |sgpr| match sgpr {
            UserSgpr::RingTable(half) => (table >> (32 * half)) as u32,
            UserSgpr::BaseInstance => draw.instances.start,
            UserSgpr::ViewIndex => draw.layer,
            _ => 0,
        };
        let mut run = || {
            let early = early.iter().map(|shader| driver.load(shader, parameter)).collect::<Result<Vec<_>, _>>()?;
            let pixel = driver.load(fragment, parameter)?;
            let registers = early.iter().flat_map(|stage| stage.registers.iter().copied());
            rings.provide_for(driver.memory, driver.generation, registers)?;
            let early: Vec<_> = early.iter().map(Loaded::stage_code).collect();
            let pipeline = Pipeline::new(driver.generation, &early, pixel.stage_code(), rings)?;
            let draw = Draw { sample_shading: draw.sample_shading || fragment.layout.sample_shading, ..draw.clone() };
            Ok(pipeline.draw(&Machine { memory: driver.memory, options: &self.machine }, &draw)?)
        };
        let result = run();
        rings.free(driver.memory);
        result
    }
}
