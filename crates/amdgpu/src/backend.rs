//! The back end's pipeline: lower, generate code, finish it, and say how to launch it.

use crate::abi::{Configuration, HardwareStage, LaunchRegisters, Layout, MeshLayout, float_mode};
use crate::codegen::{CodeGenerator, Settings, Usage};
use crate::finish::{self, Adapter, Assembly, Finisher};
use crate::lower::{self, Lowered, Lowerer, Plan};
use crate::{Annotations, Options, Shader};
use wavesmith_amdgpu_isa::{Demand, Features, Generation, Wave};
use wavesmith_ir::{Declarations, EntryPoint, Error, Function, Stage, Workspace};
use wavesmith_opt::Optimizer;

const MAX_INVOCATIONS: u32 = 1024;

/// The stages that may come between a vertex and a fragment shader, in order.
pub const BETWEEN_STAGES: [Stage; 3] = [Stage::TessellationControl, Stage::TessellationEvaluation, Stage::Geometry];

/// Compiles one entry point after another, keeping its buffers.
#[derive(Default)]
pub struct Backend {
    lowerer: Lowerer,
    optimizer: Optimizer,
    generator: CodeGenerator,
    assembly: Assembly,
    adapter: Adapter,
    finisher: Finisher,
}

/// An entry point of a pipeline. It must be specialised, and built for [`Options::target_for`] it.
#[derive(Clone, Copy)]
pub struct ApiStage<'a> {
    pub decls: &'a Declarations,
    pub function: &'a Function,
}

/// An error, and the stage of a pipeline that it is about.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct StageError {
    pub stage: Stage,
    pub error: Error,
}

impl StageError {
    pub(crate) fn of(function: &Function) -> impl Fn(Error) -> Self + Copy + use<> {
        let stage = function.entry.stage;
        move |error| Self { stage, error }
    }
}

/// What one hardware stage runs.
pub(crate) struct Program<'a> {
    pub hardware: HardwareStage,
    /// The shader that comes first in a merged stage. Its source files are listed with the later one's.
    pub earlier: Option<(Declarations, Function)>,
    pub decls: &'a mut Declarations,
    pub function: &'a Function,
    pub plan: &'a Plan,
}

impl Backend {
    /// Compiles a shader that has a hardware stage to itself: any but a tessellation or a geometry shader, or the
    /// vertex shader before one. `function` must be specialised, and built for [`Options::target_for`] its entry point.
    pub fn compile(
        &mut self,
        workspace: &mut Workspace,
        decls: &mut Declarations,
        function: &Function,
        options: &Options,
    ) -> Result<Shader, Error> {
        let stage = function.entry.stage;
        if BETWEEN_STAGES.contains(&stage) {
            return Err(Error::new(format!("a {} shader is compiled with `compile_early_stages`", stage.name())));
        }
        options.state.check()?;
        let (hardware, plan) = (HardwareStage::of(options.chip, stage), &Plan::default());
        let program = Program { hardware, earlier: None, decls, function, plan };
        self.compile_program(workspace, program, options).map_err(|blamed| blamed.error)
    }

    /// Compiles the stages before the rasteriser, given in order, and gives a shader for each hardware stage in order.
    /// They are a vertex shader and all that follows it, or one alone.
    pub fn compile_early_stages(
        &mut self,
        workspace: &mut Workspace,
        stages: &[ApiStage],
        options: &Options,
    ) -> Result<Vec<Shader>, StageError> {
        let Some(first) = stages.first() else { return Ok(Vec::new()) };
        options.state.check().map_err(StageError::of(first.function))?;
        let (plan, mut shaders) = (&Plan::new(stages, options)?, Vec::new());
        let order: Vec<Stage> = stages.iter().map(|stage| stage.function.entry.stage).collect();
        for (hardware, range) in HardwareStage::assign(options.chip, &order, plan.geometry()) {
            let ApiStage { decls, function } = stages[range.end - 1];
            let mut decls = decls.clone();
            let earlier = (range.len() > 1).then(|| share_files(stages[range.start], &mut decls));
            let program = Program { hardware, earlier, decls: &mut decls, function, plan };
            shaders.push(self.compile_program(workspace, program, options)?);
        }
        Ok(shaders)
    }

    fn compile_program(
        &mut self,
        workspace: &mut Workspace,
        mut program: Program,
        options: &Options,
    ) -> Result<Shader, StageError> {
        let (entry, blame) = (&program.function.entry, StageError::of(program.function));
        let (chip, wave) = (options.chip, options.wave_for(entry));
        if !chip.waves().contains(&wave) {
            return Err(blame(Error::new(format!("wave{} is not supported on {}", wave.lanes(), chip.name))));
        }
        let mut layout = empty_layout(entry, options).map_err(blame)?;
        let first = program.earlier.as_ref().map(|(_, function)| &function.entry);
        if first.is_some_and(|first| float_mode(first).ok() != float_mode(entry).ok()) {
            let message = format!(
                "this shader and the one before it run in one wave on {}, so they cannot have different rounding or denormal modes",
                chip.name
            );
            return Err(blame(Error::new(message)));
        }
        layout.merged_with = first.map(|first| first.stage.name());
        program.plan.describe(program.hardware, chip, &mut layout);
        let mut launch = LaunchRegisters::new(chip, wave, program.hardware, first.unwrap_or(entry).stage, layout.abi);
        let lowered = self.lowerer.run(workspace, &mut program, options, &mut layout, &mut launch)?;
        self.generate(workspace, program, lowered, layout, launch, options).map_err(blame)
    }

    fn generate(
        &mut self,
        workspace: &mut Workspace,
        Program { earlier, decls, function, .. }: Program,
        Lowered { function: mut lowered, behaviour, scratch_bytes }: Lowered,
        mut layout: Layout,
        mut launch: LaunchRegisters,
        options: &Options,
    ) -> Result<Shader, Error> {
        let (entry, chip, wave) = (&function.entry, options.chip, options.wave_for(&function.entry));
        workspace.stopwatch.lap("lower");
        self.optimizer.remove_dead_code(decls, &mut lowered.body);
        workspace.stopwatch.lap("dead code");
        if options.verify {
            lower::check(decls, &lowered, options.target_for(entry))?;
        }

        let settings = settings(options, wave, &layout, scratch_bytes);
        let usage = self.generator.run(
            &lowered,
            &self.lowerer.intrinsics,
            &settings,
            &mut launch,
            &mut self.assembly,
            &mut workspace.stopwatch,
        )?;
        let sgprs = self.adapter.run(chip, &mut self.assembly, launch.sgprs).unwrap_or(usage.sgprs.max(launch.sgprs));
        let code = self.finisher.run(chip, wave, &self.assembly, finish::Options::default());
        let code = code.map_err(|error| Error::new(format!("internal error: {error}")))?;
        workspace.stopwatch.lap("finish");
        let mut annotations = Annotations::default();
        if options.annotate || options.warn {
            if options.annotate || usage.vgpr_spills + usage.sgpr_spills > 0 {
                annotations.trace(&lowered.body, &self.generator.origins(), &self.assembly, self.finisher.ends());
            }
            let earlier = earlier.iter().map(|(decls, function)| ApiStage { decls, function });
            // A copy shader has none of the geometry shader's own code.
            let is_copy = entry.stage == Stage::Geometry && layout.hardware_stage == HardwareStage::Vs;
            annotations.files.clone_from(&decls.files);
            annotations.explain(earlier.chain((!is_copy).then_some(ApiStage { decls, function })), &usage);
            let has_rates = options.annotate && entry.stage == Stage::Fragment;
            annotations.rates = has_rates.then(|| wavesmith_opt::split::Rates::of(decls, function).shares());
            workspace.stopwatch.lap("annotate");
        }
        workspace.recycle(lowered.body);

        if usage.scratch_bytes > chip.max_scratch_bytes(wave) {
            return Err(Error::new("the shader's arrays and spills need more scratch memory than a wave can have"));
        }
        let usage = Usage { vgprs: usage.vgprs.max(launch.vgprs), sgprs, ..usage };
        layout.scratch_bytes_per_wave = (usage.scratch_bytes * wave.lanes()).next_multiple_of(chip.scratch_granule);
        let registers =
            Configuration { chip, wave, entry, layout: &layout, launch: &launch, behaviour, usage }.registers()?;
        layout.user_sgprs = launch.user;
        Ok(Shader { chip, wave, stage: entry.stage, code, registers, usage, layout, annotations })
    }
}

/// A copy of the earlier shader of a merged stage, whose source files follow the later one's in both.
fn share_files(earlier: ApiStage, later: &mut Declarations) -> (Declarations, Function) {
    let mut function = earlier.function.clone();
    function.body.shift_files(later.files.len() as u32);
    later.files.extend_from_slice(&earlier.decls.files);
    (Declarations { files: later.files.clone(), ..earlier.decls.clone() }, function)
}

fn empty_layout(entry: &EntryPoint, options: &Options) -> Result<Layout, Error> {
    let mut workgroup_size = [1; 3];
    if matches!(entry.stage, Stage::Task | Stage::Mesh) && !options.chip.has(Features::MESH_SHADERS) {
        return Err(Error::new(format!("a {} shader is not supported on {}", entry.stage.name(), options.chip.name)));
    }
    if entry.stage.has_workgroups() {
        if !entry.workgroup_invocations().is_some_and(|count| (1..=MAX_INVOCATIONS).contains(&count)) {
            return Err(Error::new(format!("a workgroup must have from 1 to {MAX_INVOCATIONS} invocations")));
        }
        workgroup_size = entry.workgroup_size.map(|size| size.fixed().unwrap_or(1));
    }
    let mesh = || MeshLayout::new(entry, options.chip, options.wave_for(entry), workgroup_size.iter().product());
    Ok(Layout {
        mesh: (entry.stage == Stage::Mesh).then(mesh).transpose()?,
        entry: entry.name.clone(),
        stage: entry.stage.name(),
        gpu: options.chip.name,
        wave: options.wave_for(entry).lanes(),
        abi: options.abi_for(entry.stage),
        workgroup_size,
        // Before gfx9 an address has 40 bits.
        address_high: options.state.address_high
            & if options.chip.generation < Generation::Gfx9 { 0xff } else { u32::MAX },
        ..Layout::default()
    })
}

fn settings(options: &Options, wave: Wave, layout: &Layout, scratch_bytes: u32) -> Settings {
    let chip = options.chip;
    // A workgroup must fit the SIMDs of the compute units that it may spread over.
    let waves = layout.threads().div_ceil(wave.lanes());
    let max_vgprs = chip.vgprs_for_waves(wave, waves.div_ceil(chip.workgroup_units() * chip.simds_per_cu));
    let workgroup_threads = layout.threads();
    let demand = Demand {
        wave,
        vgprs: 1,
        sgprs: 1,
        lds_bytes: layout.lds_bytes,
        workgroup_threads,
        wgp_mode: chip.workgroup_units() > 1 && layout.mesh.is_none(),
    };
    let max_waves = chip.occupancy(&demand).waves_per_simd;
    Settings {
        chip,
        wave,
        max_vgprs,
        max_waves,
        force_spills: options.force_spills,
        scratch_bytes,
        verify: options.verify,
    }
}
