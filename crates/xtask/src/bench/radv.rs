//! Mesa's RADV, on a GPU that does not exist.
//!
//! The driver lives in a Debian tree of its own and runs in a worker, where a preloaded shim stands in for the kernel.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wavesmith::{Chip, Wave};
use wavesmith_amdgpu_isa::Generation;

use super::driver::Driver;
use super::interface::Interface;
use super::timing::Time;
use crate::tools;
use crate::worker::{self, Worker};

/// One pipeline: a stage alone, or a vertex and a fragment shader.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub stages: Vec<Stage>,
    pub repeat: u32,
}

#[derive(Hash, Serialize, Deserialize)]
pub struct Stage {
    pub words: Vec<u32>,
    pub entry: String,
    pub lanes: u32,
    pub interface: Interface,
}

/// What the driver says of one stage.
#[derive(Clone, Serialize, Deserialize)]
pub struct Executable {
    /// With each instruction's encoding in a comment.
    pub listing: String,
    pub code_bytes: u32,
    /// Counting a wave64 as one.
    pub waves_per_simd: u32,
    pub spills: u32,
    pub scratch_bytes: u32,
    /// ACO's own two estimates.
    pub latency: u32,
    pub inverse_throughput: u32,
}

impl Executable {
    /// The listing shows a run of equal instructions once, with a count.
    pub fn code(&self) -> Vec<u32> {
        let (mut code, mut last) = (Vec::new(), 0..0);
        for line in self.listing.lines() {
            let count = line.trim().strip_prefix("(then repeated ").and_then(|rest| rest.strip_suffix(" times)"));
            if let Some(count) = count.and_then(|count| count.parse().ok()) {
                (0..count).for_each(|_: usize| code.extend_from_within(last.clone()));
            } else if let Some((_, comment)) = line.rsplit_once("; ") {
                let start = code.len();
                code.extend(comment.split_whitespace().filter_map(|word| u32::from_str_radix(word, 16).ok()));
                last = start..code.len();
            }
        }
        code.truncate(self.code_bytes as usize / 4);
        code
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Pipeline {
    pub time: Time,
    pub executables: Vec<Executable>,
}

/// A pipeline, or why the driver gave none.
pub type Answer = Result<Pipeline, String>;

pub struct Radv {
    worker: Worker,
    pub version: String,
}

/// The driver's version, and the pipeline if one was asked for.
type Reply = (String, Option<Pipeline>);

impl Radv {
    pub fn start(chip: &Chip, wave: Wave) -> Result<Self> {
        let shim = tools::home().join("sid/usr/lib/x86_64-linux-gnu/libamdgpu_noop_drm_shim.so");
        // The shim does not know this chip, but the older driver can pretend to have any.
        let is_older = chip == Chip::GFX600;
        let (suite, shim) = if is_older { ("trixie", None) } else { ("sid", Some(&*shim)) };
        let mut command = worker::with_radv(suite, shim, wave.lanes())?;
        if chip.generation < Generation::Gfx8 {
            let words = concat!(env!("CARGO_MANIFEST_DIR"), "/src/bench/words");
            command.env("PATH", format!("{words}:{}", std::env::var("PATH")?));
        }
        let name = match chip.name {
            "gfx1150" => "strix1",
            "gfx1201" => chip.name,
            _ => chip.code_name,
        };
        let choice = if is_older { "RADV_FORCE_FAMILY" } else { "AMDGPU_GPU_ID" };
        command.arg("radv-worker").env(choice, name).env("MESA_SHADER_CACHE_DISABLE", "true");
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

#[test]
fn repeated_instructions_are_all_in_the_code() {
    let listing = "BB0:\n\tv_add ; 0000000a 0000000b\n\t(then repeated 2 times)\n\ts_endpgm ; 0000000c\n".to_owned();
    let (waves_per_simd, spills, scratch_bytes, latency, inverse_throughput) = Default::default();
    let executable =
        Executable { listing, code_bytes: 28, waves_per_simd, spills, scratch_bytes, latency, inverse_throughput };
    assert_eq!(executable.code(), [10, 11, 10, 11, 10, 11, 12]);
}
