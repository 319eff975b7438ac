//! Mesa's RADV, on a GPU that does not exist.
//!
//! The driver lives in a Debian tree of its own and runs in a worker, where a preloaded shim stands in for the kernel.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wavesmith::{Chip, Wave};

use super::driver::Driver;
use super::interface::Interface;
use super::timing::Time;
use crate::tools;
use crate::worker::{self, Worker};

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub words: Vec<u32>,
    pub entry: String,
    pub lanes: u32,
    pub interface: Interface,
    pub repeat: u32,
}

/// What one compiler made of one entry point.
#[derive(Clone, Serialize, Deserialize)]
pub struct Measurement {
    pub time: Time,
    /// Without `s_delay_alu` and `s_clause`.
    pub instructions: u32,
    pub code_bytes: u32,
    /// Counting a wave64 as one.
    pub waves_per_simd: u32,
    pub scratch_bytes: u32,
}

/// A measurement, or why the driver gave none.
pub type Answer = Result<Measurement, String>;

pub struct Radv {
    worker: Worker,
    pub version: String,
}

/// The driver's version, and the measurement if one was asked for.
type Reply = (String, Option<Measurement>);

impl Radv {
    pub fn start(chip: &Chip, wave: Wave) -> Result<Self> {
        let shim = tools::home().join("sid/usr/lib/x86_64-linux-gnu/libamdgpu_noop_drm_shim.so");
        let mut command = worker::with_radv("sid", Some(&shim), wave.lanes())?;
        command.arg("radv-worker").env("AMDGPU_GPU_ID", chip.code_name).env("MESA_SHADER_CACHE_DISABLE", "true");
        let mut worker = Worker::new(command);
        let (version, _): Reply = worker.ask(&None::<Request>)?;
        Ok(Self { worker, version })
    }

    pub fn measure(&mut self, request: &Request) -> Answer {
        let (_, measurement): Reply = self.worker.ask(&Some(request)).map_err(|error| format!("{error:#}"))?;
        measurement.ok_or_else(|| "the driver measured nothing".to_owned())
    }
}

/// The other end of [`Radv`].
pub fn serve() -> Result<()> {
    let driver = Driver::open()?;
    worker::serve(|request: Option<Request>| -> Result<Reply> {
        Ok((driver.version.clone(), request.map(|request| driver.measure(&request)).transpose()?))
    })
}
