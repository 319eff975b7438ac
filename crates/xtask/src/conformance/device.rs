//! What runs a suite's jobs.

use anyhow::{Context, Result};
use wavesmith::{Abi, Wave};
use wavesmith_emu::Memory;
use wavesmith_runner::{Device, Emulator, Interpreter, Job};

use super::Target;
use crate::aco::Aco;

#[derive(Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum)]
pub enum Compiler {
    /// Our machine code on the emulator
    #[default]
    Ours,
    /// The same, with compute shaders as HSA kernels
    Hsa,
    /// ACO's machine code on the emulator
    Aco,
    /// Our optimised IR on the interpreter, with the target's subgroup size
    Interpreter,
}

pub type RunJob<'a> = dyn FnMut(&Job, &mut Memory) -> Result<()> + 'a;

impl Compiler {
    /// Of our own compute and fragment cases.
    pub fn expected_failures(self) -> &'static str {
        if matches!(self, Self::Aco) { include_str!("expected-aco-failures.txt") } else { "" }
    }

    pub fn device(self, target: Target) -> Result<Box<RunJob<'static>>> {
        let wave = Wave::from_lanes(target.wave).context("no such wave size")?;
        let device: Box<dyn Device> = match self {
            Self::Ours => Box::new(Emulator::new(target.chip, wave, Abi::Vulkan)),
            Self::Hsa => Box::new(Emulator::new(target.chip, wave, Abi::Hsa)),
            Self::Interpreter => Box::new(Interpreter { optimize: true, ..Interpreter::new(target.wave) }),
            Self::Aco => {
                let mut aco = Aco::start(target)?;
                return Ok(Box::new(move |job, memory| aco.run(job, memory)));
            }
        };
        Ok(Box::new(move |job, memory| Ok(device.run(job, memory)?)))
    }
}
