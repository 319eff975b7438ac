//! Compiles a job's shaders and runs them on the machine emulator, as a driver or the HSA runtime would.
//!
//! The emulator is set up from a compiled shader's program registers and launch layout, and from nothing else.

mod driver;
mod linked;
mod mesh;
mod state;
#[cfg(test)]
mod tests;

use wavesmith::amdgpu::abi::{KernelValue, UserSgpr, VaryingSlot};
use wavesmith::isa::register::{
    compute_dispatch_initiator, compute_num_thread_x, compute_num_thread_y, compute_num_thread_z, compute_pgm_rsrc1,
    compute_pgm_rsrc2, compute_pgm_rsrc3, compute_tmpring_size,
};
use wavesmith::{Abi, Chip, Compiler, Options, Stage, Wave};
use wavesmith_emu::descriptor::Rings;
use wavesmith_emu::graphics::{Draw, Pipeline};
use wavesmith_emu::hsa::{Argument, CodeObject, Grid};
use wavesmith_emu::{self as emu, Dispatch, Machine, Memory, Program, Setup};

use crate::{Device, Error, Job, Shader, Work};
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

    /// The job's compute shader, or its vertex and its fragment shader.
    pub fn compile(&self, job: &Job) -> Result<Vec<wavesmith::Shader>, Error> {
        match &job.work {
            Work::Dispatch { shader, .. } => Ok(vec![self.compile_stage(job, shader, Stage::Compute, false)?]),
            Work::DrawMesh { .. } => self.compile_mesh(job),
            Work::Draw { between, .. } if !between.is_empty() => {
                Err(Error::Job("the emulator has no tessellation or geometry stage".into()))
            }
            Work::Draw { vertex, fragment, .. } if self.link => self.compile_linked(job, vertex, fragment),
            Work::Draw { vertex, fragment, .. } => {
                let mut fragment = self.compile_stage(job, fragment, Stage::Fragment, false)?;
                let primitive_id = fragment.layout.inputs.iter().any(|input| input.slot == VaryingSlot::PrimitiveId);
                let vertex = self.compile_stage(job, vertex, Stage::Vertex, primitive_id)?;
                fragment.connect(&vertex.layout)?;
                Ok(vec![vertex, fragment])
            }
        }
    }

    fn compile_stage(
        &self,
        job: &Job,
        shader: &Shader,
        stage: Stage,
        primitive_id: bool,
    ) -> Result<wavesmith::Shader, Error> {
        let (words, mut compiler) = (wavesmith::spirv::words_from_bytes(&shader.spirv)?, Compiler::new());
        let (entry, specs) = (shader.entry.clone(), shader.specs());
        let position_only = self.compiler.position_only && stage != Stage::Fragment;
        let mut options = Options { entry, stage: Some(stage), specs, position_only, ..self.compiler.clone() };
        let module = crate::interface::one_entry_point(compiler.optimized_ir(&words, &options)?)?;
        state::describe(job, &module, &mut options.state)?;
        options.state.primitive_id = primitive_id;
        Ok(compiler.compile(&words, &options)?.remove(0))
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
            (Work::Draw { draw, .. }, [vertex, fragment]) => self.draw(driver, vertex, fragment, draw),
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
        vertex: &wavesmith::Shader,
        fragment: &wavesmith::Shader,
        draw: &Draw,
    ) -> Result<(), Error> {
        let parameter = |sgpr| match sgpr {
            UserSgpr::BaseInstance => draw.instances.start,
            UserSgpr::ViewIndex => draw.layer,
            _ => 0,
        };
        let draw = Draw { sample_shading: draw.sample_shading || fragment.layout.sample_shading, ..draw.clone() };
        let stages = [driver.load(vertex, parameter)?, driver.load(fragment, parameter)?];
        let [vertex, pixel] = stages.each_ref().map(Loaded::stage_code);
        let rings = Rings::allocate(driver.memory, driver.generation);
        let machine = Machine { memory: driver.memory, options: &self.machine };
        let pipeline = Pipeline::new(driver.generation, vertex, pixel, rings).map_err(Error::from);
        let result = pipeline.and_then(|pipeline| Ok(pipeline.draw(&machine, &draw)?));
        rings.free(driver.memory);
        result
    }
}
