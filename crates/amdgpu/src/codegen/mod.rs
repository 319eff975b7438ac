//! Lowered IR to machine instructions with physical registers.

mod allocate;
mod analysis;
mod check;
mod contract;
mod dpp;
mod emit;
mod liveness;
mod mir;
mod prune;
mod schedule;
mod select;
mod spill;

pub use contract::{Launch, Settings, Usage};

use crate::finish::Assembly;
use crate::intrinsic::Intrinsics;
use analysis::Code;
use mir::Bank;
use wavesmith_amdgpu_isa::{Op, Wave};
use wavesmith_ir::{Error, Function, Stopwatch, Value};

/// The registers that [`Settings::force_spills`] leaves to allocate.
const FEW_VGPRS: u32 = 22;
const FEW_SGPRS: u32 = 40;
/// Beyond those that are live, so that aligned groups seldom need moves.
const ALIGNING_SGPRS: u32 = 4;

/// Keeps its buffers from one shader to the next.
#[derive(Default)]
pub struct CodeGenerator {
    analysis: analysis::Analysis,
    selection: select::State,
    program: mir::Program,
    pruner: prune::Pruner,
    liveness: liveness::Liveness,
    scheduler: schedule::Scheduler,
    allocator: allocate::Allocator,
    emitter: emit::Emitter,
}

impl CodeGenerator {
    /// `function` must be lowered, with its dead code removed.
    pub fn run(
        &mut self,
        function: &Function,
        intrinsics: &Intrinsics,
        settings: &Settings,
        launch: &mut impl Launch,
        assembly: &mut Assembly,
        stopwatch: &mut Stopwatch,
    ) -> Result<Usage, Error> {
        let Self { analysis, selection, program, pruner, liveness, scheduler, allocator, emitter } = self;
        let code = Code { function, intrinsics, chip: settings.chip };
        analysis.run(code);
        stopwatch.lap("analyse");
        select::select(code, analysis, settings, selection, program)?;
        pruner.run(program);
        if dpp::fold_moves(program, settings.chip) {
            pruner.run(program);
        }
        stopwatch.lap("select");
        let settings = &settings.for_program(program);
        liveness.run(program);
        stopwatch.lap("liveness");
        scheduler.run(program, liveness, settings);
        stopwatch.lap("schedule");
        let spills = spill::spill(program, liveness, settings)?;
        stopwatch.lap("spill");

        let scratch_bytes = settings.scratch_bytes.next_multiple_of(4) + 4 * spills.slots[Bank::Vector as usize];
        assembly.insts.clear();
        let registers = launch.place_arguments(&analysis.demand.arguments, scratch_bytes > 0, &mut assembly.insts);
        let set_aside = program.reserved_vgprs + spills.lane_registers(settings.wave);
        let limits = settings.budget(Bank::BOTH.map(|bank| liveness.peak(bank)), set_aside);
        let allocation = allocator.run(program, liveness, &registers, limits, settings)?;
        stopwatch.lap("allocate");
        if settings.verify {
            check::check(program, allocation, &registers, limits)?;
            stopwatch.lap("check allocation");
        }
        let usage = emitter.run(program, allocation, &spills, settings, assembly);
        stopwatch.lap("emit");
        Ok(Usage { scratch_bytes, ..usage })
    }

    /// By the `origin` of an instruction of the last run: the IR that it was made for, and the live SGPRs and VGPRs.
    pub fn origins(&mut self) -> Vec<(Value, [u32; 2])> {
        self.liveness.run(&mut self.program);
        self.program.insts.iter().map(|inst| inst.source).zip(self.liveness.pressure.iter().copied()).collect()
    }
}

impl Settings {
    /// Shared VGPRs are numbered after the wave's own, so some numbers must be left for them.
    fn for_program(&self, program: &mir::Program) -> Self {
        let left = if program.uses_shared_vgprs { self.chip.vgpr_granule(self.wave) } else { 0 };
        Self { max_vgprs: self.max_vgprs.min(self.chip.vgprs - left), ..*self }
    }

    fn allocatable_sgprs(&self) -> u32 {
        if self.force_spills { FEW_SGPRS } else { crate::finish::allocatable_sgprs(self.chip) }
    }

    fn allocatable_vgprs(&self, set_aside: u32) -> u32 {
        self.max_vgprs.saturating_sub(set_aside).min(if self.force_spills { FEW_VGPRS } else { u32::MAX })
    }

    fn waves(&self, vgprs: u32) -> u32 {
        self.chip.waves_for_vgprs(self.wave, vgprs.min(self.max_vgprs)).min(self.max_waves)
    }

    /// By bank: the registers that can be used without losing a wave, if so many are needed and some VGPRs set aside.
    fn budget(&self, [sgprs, vgprs]: [u32; 2], set_aside: u32) -> [u32; 2] {
        let (chip, has_scratch) = (self.chip, self.scratch_bytes > 0);
        let unallocated = chip.counted_sgprs(mir::SPARE_SGPRS.dwords().into(), has_scratch);
        let sgprs = (sgprs + ALIGNING_SGPRS).min(self.allocatable_sgprs());
        let waves = self.waves(vgprs + set_aside).min(chip.waves_for_sgprs(sgprs + unallocated));
        let vgprs = chip.vgprs_for_waves(self.wave, waves).saturating_sub(set_aside);
        [
            (chip.sgprs_for_waves(waves) - unallocated).min(self.allocatable_sgprs()),
            vgprs.min(self.allocatable_vgprs(set_aside)),
        ]
    }
}

/// The form of a 32-bit scalar opcode that is as wide as a lane mask.
fn mask_op(op: Op, wave: Wave) -> Op {
    match op {
        _ if wave == Wave::W32 => op,
        Op::s_mov_b32 => Op::s_mov_b64,
        Op::s_not_b32 => Op::s_not_b64,
        Op::s_and_b32 => Op::s_and_b64,
        Op::s_or_b32 => Op::s_or_b64,
        Op::s_xor_b32 => Op::s_xor_b64,
        Op::s_and_not1_b32 => Op::s_and_not1_b64,
        Op::s_or_not1_b32 => Op::s_or_not1_b64,
        Op::s_wqm_b32 => Op::s_wqm_b64,
        Op::s_and_saveexec_b32 => Op::s_and_saveexec_b64,
        Op::s_or_saveexec_b32 => Op::s_or_saveexec_b64,
        _ => unreachable!("{op:?} is not used on masks"),
    }
}
