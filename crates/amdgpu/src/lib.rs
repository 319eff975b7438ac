//! The AMD GPU back end of the wavesmith shader compiler.

pub mod abi;
mod annotations;
mod backend;
pub mod codegen;
mod container;
pub mod finish;
pub mod intrinsic;
mod lower;
mod options;
mod shader;

pub use annotations::{Annotations, Span};
pub use backend::{ApiStage, BETWEEN_STAGES, Backend, StageError};
pub use container::{Line, NextWave, Statistics, disassemble};
pub use options::Options;
pub use shader::Shader;
