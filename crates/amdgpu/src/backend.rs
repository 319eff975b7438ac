//! The back end's pipeline: lower, generate code, finish it, and say how to launch it.

use crate::abi::{HardwareStage, LaunchRegisters, Layout, Program};
use crate::codegen::{CodeGenerator, Settings, Usage};
use crate::finish::{self, Adapter, Assembly, Finisher};
use crate::lower::{self, Lowered, Lowerer};
use crate::{Annotations, Options, Shader};
use wavesmith_amdgpu_isa::{Demand, Generation, Wave};
use wavesmith_ir::{Declarations, EntryPoint, Error, Function, Stage, Workspace};
use wavesmith_opt::Optimizer;

const MAX_INVOCATIONS: u32 = 1024;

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

impl Backend {
    /// `function` must be specialised, and built for [`Options::target_for`] its entry point.
    pub fn compile(
        &mut self,
        workspace: &mut Workspace,
        decls: &mut Declarations,
        function: &Function,
        options: &Options,
    ) -> Result<Shader, Error> {
        options.state.check()?;
        let (entry, chip, wave) = (&function.entry, options.chip, options.wave_for(&function.entry));
        if !chip.waves().contains(&wave) {
            return Err(Error::new(format!("wave{} is not supported on {}", wave.lanes(), chip.name)));
        }
        let mut layout = empty_layout(entry, options)?;
        let mut launch = LaunchRegisters::new(chip, wave, layout.hardware_stage, entry.stage, layout.abi);

        let Lowered { function: mut lowered, behaviour, scratch_bytes } =
            self.lowerer.run(workspace, decls, function, options, &mut layout, &mut launch)?;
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
            annotations.explain(decls, function, &usage);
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
            Program { chip, wave, entry, layout: &layout, launch: &launch, behaviour, usage }.registers()?;
        layout.user_sgprs = launch.user;
        Ok(Shader { chip, wave, stage: entry.stage, code, registers, usage, layout, annotations })
    }
}

fn empty_layout(entry: &EntryPoint, options: &Options) -> Result<Layout, Error> {
    let mut workgroup_size = [1; 3];
    if entry.stage == Stage::Compute {
        if !entry.workgroup_invocations().is_some_and(|count| (1..=MAX_INVOCATIONS).contains(&count)) {
            return Err(Error::new(format!("a workgroup must have from 1 to {MAX_INVOCATIONS} invocations")));
        }
        workgroup_size = entry.workgroup_size.map(|size| size.fixed().unwrap_or(1));
    }
    Ok(Layout {
        entry: entry.name.clone(),
        stage: entry.stage.name(),
        hardware_stage: HardwareStage::of(options.chip, entry.stage),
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
    let waves = layout.workgroup_size.iter().product::<u32>().div_ceil(wave.lanes());
    let max_vgprs = chip.vgprs_for_waves(wave, waves.div_ceil(chip.workgroup_units() * chip.simds_per_cu));
    let workgroup_threads = layout.workgroup_size.iter().product();
    let demand = Demand {
        wave,
        vgprs: 1,
        sgprs: 1,
        lds_bytes: layout.lds_bytes,
        workgroup_threads,
        wgp_mode: chip.workgroup_units() > 1,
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
