//! Runs shaders on the wavesmith emulator or interpreter.

pub mod amber;
mod job;

pub use job::{Attribute, Binding, Buffer, Job, Resource, Shader, Work};
