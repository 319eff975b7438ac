//! Runs shaders on the wavesmith emulator or interpreter.

mod job;

pub use job::{Attribute, Binding, Buffer, Job, Resource, Shader, Work};
