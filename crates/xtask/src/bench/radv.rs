//! Mesa's RADV, on a GPU that does not exist.
//!
//! The driver lives in a Debian tree of its own, and a preloaded shim stands in for the kernel. It runs in a second
//! copy of this program, started by that tree's loader, which answers one line of JSON for each that it is sent.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use wavesmith::{Chip, Wave};

use super::driver::Driver;
use super::interface::Interface;
use super::timing::Time;
use crate::tools;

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
    process: Child,
    answers: BufReader<ChildStdout>,
    chip: &'static Chip,
    wave: Wave,
    pub version: String,
}

impl Radv {
    pub fn start(chip: &'static Chip, wave: Wave) -> Result<Self> {
        let root = tools::home().join("sid");
        let libraries = root.join("usr/lib/x86_64-linux-gnu");
        let shim = libraries.join("libamdgpu_noop_drm_shim.so");
        ensure!(shim.is_file(), "RADV is not in {}; `.ci/run radv` installs it", root.display());
        let mut process = Command::new(libraries.join("ld-linux-x86-64.so.2"))
            .args(["--inhibit-cache", "--library-path"])
            .arg(&libraries)
            .arg("--preload")
            .args([shim, std::env::current_exe()?])
            .arg("radv-worker")
            .env("AMDGPU_GPU_ID", chip.code_name)
            .env("VK_DRIVER_FILES", root.join("usr/share/vulkan/icd.d/radeon_icd.json"))
            .env("VK_LOADER_LAYERS_DISABLE", "~all~")
            .env("MESA_SHADER_CACHE_DISABLE", "true")
            .env("RADV_DEBUG", "nocache,nonggc")
            .env("RADV_PERFTEST", if wave == Wave::W32 { "cswave32,pswave32,gewave32" } else { "" })
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let mut answers = BufReader::new(process.stdout.take().context("no pipe from RADV")?);
        let mut version = String::new();
        ensure!(answers.read_line(&mut version)? > 0, "RADV did not start on {}", chip.name);
        Ok(Self { process, answers, chip, wave, version: version.trim().to_owned() })
    }

    pub fn measure(&mut self, request: &Request) -> Result<Answer> {
        let requests = self.process.stdin.as_mut().context("no pipe to RADV")?;
        writeln!(requests, "{}", serde_json::to_string(request)?)?;
        let mut answer = String::new();
        if self.answers.read_line(&mut answer)? > 0 {
            return Ok(serde_json::from_str(&answer)?);
        }
        let status = self.process.wait()?;
        *self = Self::start(self.chip, self.wave)?;
        Ok(Err(format!("the driver ended with {status}")))
    }
}

/// The other end of [`Radv`]. It ends when its input does.
pub fn serve() -> Result<()> {
    let driver = Driver::open()?;
    println!("{}", driver.version);
    for line in std::io::stdin().lines() {
        let answer: Answer = driver.measure(&serde_json::from_str(&line?)?).map_err(|error| format!("{error:#}"));
        println!("{}", serde_json::to_string(&answer)?);
    }
    Ok(())
}
