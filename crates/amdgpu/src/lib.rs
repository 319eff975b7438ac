//! The AMD GPU back end of the wavesmith shader compiler.

pub mod abi;
mod backend;
pub mod codegen;
mod container;
pub mod finish;
pub mod intrinsic;
mod lower;
mod options;
mod shader;

pub use backend::Backend;
pub use container::{Statistics, disassemble};
pub use options::Options;
pub use shader::Shader;
