//! The host: binds resources, and dispatches or draws on the machine emulator or on the IR interpreter.
//!
//! A [`Job`] says what to run, and a [`Device`] runs it. Both kinds of device share one sampler and one rasteriser, so
//! where they differ, it is in what the shaders computed.

pub mod amber;
mod emulator;
mod error;
mod interface;
mod interpreter;
mod job;
mod partners;
mod phases;
pub mod reflect;

pub use emulator::Emulator;
pub use error::Error;
pub use interpreter::Interpreter;
pub use job::*;
pub use wavesmith_emu as emu;

use wavesmith_emu::Memory;

/// An [`Emulator`] or an [`Interpreter`].
pub trait Device {
    /// Runs `job` on `memory`, which holds its resources and receives its results.
    fn run(&self, job: &Job, memory: &mut Memory) -> Result<(), Error>;
}
