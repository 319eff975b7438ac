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

    pub fn run(&mut self, job: &Job, memory: &mut Memory) -> Result<()> {
        host::run(&self.worker.ask(job)?, job, self.target, memory, &self.options)
    }
}
