//! A strict emulator of AMD GPU machine code, with a sampler and a rasteriser.

mod fault;
pub mod format;
pub mod graphics;
mod junk;
mod lds;
mod memory;
mod setup;
pub mod texture;
mod wave;

pub use fault::{Cause, Fault};
pub use lds::Lds;
pub use memory::Memory;
pub use setup::{Generation, Mode, Rounding, Setup, Stage};
pub use wave::{Context, EXEC, Export, Lanes, M0, NULL, VCC, Wave, set_bits};
