//! What a compiler made of a pipeline. Both compilers' code goes through the same decoder and cost model.

use anyhow::{Context, Result};
use serde::Serialize;
use wavesmith::{Chip, Shader, Wave};
use wavesmith_amdgpu_isa::{Cost, Op, decode_all};

use super::radv::{Pipeline, Request};
use super::timing::Time;

/// Counts are summed over the stages.
#[derive(Clone, Default, Serialize)]
pub struct Measurement {
    pub time: Time,
    /// Without `s_delay_alu` and `s_clause`.
    pub instructions: u32,
    pub code_bytes: u32,
    /// The mean of the stages, counting a wave64 as one.
    pub waves_per_simd: f64,
    /// Registers of either kind.
    pub spills: u32,
    pub scratch_bytes: u32,
    pub cycles: u64,
    pub busy_cycles: u64,
    /// ACO's own estimates, for its code.
    pub latency: u32,
    pub inverse_throughput: u32,
}

impl Measurement {
    pub fn of_ours(shaders: &[Shader], time: Time) -> Result<Self> {
        let mut sum = Self { time, ..Self::default() };
        for shader in shaders {
            let statistics = shader.statistics();
            sum.add_code(shader.chip, shader.wave, &shader.code)?;
            sum.waves_per_simd += f64::from(statistics.waves_per_simd) / shaders.len() as f64;
            sum.spills += statistics.sgpr_spills + statistics.vgpr_spills;
            sum.scratch_bytes += statistics.scratch_bytes;
        }
        Ok(sum)
    }

    pub fn of_radv(chip: &Chip, request: &Request, pipeline: &Pipeline) -> Result<Self> {
        let mut sum = Self { time: pipeline.time, ..Self::default() };
        for (executable, stage) in pipeline.executables.iter().zip(&request.stages) {
            let wave = Wave::from_lanes(stage.lanes).context("no such wave size")?;
            sum.add_code(chip, wave, &executable.code()).context("ACO's code")?;
            sum.waves_per_simd += f64::from(executable.waves_per_simd) / request.stages.len() as f64;
            sum.spills += executable.spills;
            sum.scratch_bytes += executable.scratch_bytes;
            sum.latency += executable.latency;
            sum.inverse_throughput += executable.inverse_throughput;
        }
        Ok(sum)
    }

    fn add_code(&mut self, chip: &Chip, wave: Wave, code: &[u32]) -> Result<()> {
        let cost = Cost::of(chip, wave, code)?;
        self.instructions += cost.instructions - cost.hints - alignment(chip, wave, code);
        self.code_bytes += 4 * code.len() as u32;
        self.cycles += cost.cycles;
        self.busy_cycles += cost.busy_cycles;
        Ok(())
    }
}

/// How many `s_nop` pad the code, as ACO's do before a loop: those that repeat one, or that follow a jump.
fn alignment(chip: &Chip, wave: Wave, code: &[u32]) -> u32 {
    let ops = Vec::from_iter(decode_all(chip, wave, code).filter_map(|(_, inst)| Some(inst.ok()?.op)));
    ops.array_windows().filter(|pair| matches!(pair, [Op::s_nop | Op::s_branch, Op::s_nop])).count() as u32
}
