//! The AMD GPU back end of the wavesmith shader compiler.

pub mod codegen;
pub mod intrinsic;
