//! Runs a [`Job`] on our emulator with the code of ACO, RADV's compiler: another reading of the same hardware.
//!
//! RADV builds the job's pipeline for a GPU that does not exist, and we stand in for its command buffer. The code
//! and its launch state come from a private record of the driver, so this takes one Mesa release only: Debian 13's.
//! That lives in a tree of its own, and runs in a second copy of this program, started by the tree's loader.

mod between;
mod driver;
mod host;
mod mesh;
mod record;

use std::process::Stdio;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wavesmith_amdgpu_isa::register::{Register, Registers};
use wavesmith_emu::{Generation, Memory};
use wavesmith_runner::Job;

use crate::conformance::Target;
use crate::worker::Worker;
pub use driver::serve;

#[derive(Serialize, Deserialize)]
struct Compiled {
    /// The driver's record of each stage.
    records: Vec<Vec<u8>>,
    /// Where each of the job's bindings starts in its descriptor set.
    offsets: Vec<u64>,
}

pub struct Aco {
    worker: Worker,
    target: Target,
    pub options: wavesmith_emu::Options,
}

impl Aco {
    pub fn start(target: Target) -> Result<Self> {
        // This release knows the newest chips only by number.
        let family =
            if target.chip.generation < Generation::Gfx11_5 { target.chip.code_name } else { target.chip.name };
        let mut command = crate::worker::with_radv("trixie", None, target.wave)?;
        command
            .args(["aco-worker", &target.wave.to_string()])
            .env("RADV_FORCE_FAMILY", family)
            .stderr(if std::env::var_os("RADV_DEBUG").is_some() { Stdio::inherit() } else { Stdio::null() });
        Ok(Self { worker: Worker::new(command), target, options: Default::default() })
    }

    /// The program registers that RADV has worked out for each stage of a dispatch, or of a draw with two stages.
    pub fn registers(&mut self, job: &Job) -> Result<Vec<Registers>> {
        let Compiled { records, .. } = self.worker.ask(job)?;
        let (generation, find) = (self.target.chip.generation, |stage| record::Record::find(&records, stage));
        if job.work.draw().is_none() {
            return Ok(vec![find(record::COMPUTE)?.compute_registers(generation)]);
        }
        // We stand in for the command buffer, which works these out.
        let is_ours = |at| {
            let name = Register::at(at).map_or("", |register| register.name);
            ["vgt_shader_stages_en", "vgt_primitiveid_en", "spi_baryc_cntl", "spi_ps_input_cntl"].contains(&name)
        };
        let (vertex, pixel) = (find(record::VERTEX)?, find(record::FRAGMENT)?);
        let stages = [vertex.vertex_registers(generation), pixel.pixel_registers(generation, vertex, false)];
        Ok(Vec::from(stages.map(|pairs| {
            let (all, mut own) = (Registers::from_hardware(generation, pairs), Registers::default());
            for setting in all.settings().iter().filter(|setting| !is_ours(setting.address)) {
                own.set_word(setting.address, setting.value);
            }
            own
        })))
    }

    pub fn run(&mut self, job: &Job, memory: &mut Memory) -> Result<()> {
        host::run(&self.worker.ask(job)?, job, self.target, memory, &self.options)
    }
}
