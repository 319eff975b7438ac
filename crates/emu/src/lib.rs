//! A strict emulator of AMD GPU machine code, with a sampler and a rasteriser.

mod check;
mod compute;
pub mod descriptor;
mod execute;
mod fault;
mod float;
pub mod format;
pub mod graphics;
pub mod hsa;
mod junk;
mod lds;
mod machine;
mod memory;
mod program;
pub mod r600;
mod setup;
pub mod texture;
mod wave;

pub use compute::Dispatch;
pub use fault::{Cause, Fault};
pub use lds::Lds;
pub use machine::{Machine, Options, Trace};
pub use memory::Memory;
pub use program::Program;
pub use setup::{Mode, Rounding, Setup, Stage};
pub use wave::{Context, EXEC, Export, Lanes, M0, NULL, VCC, Wave, set_bits};
pub use wavesmith_amdgpu_isa::Generation;
