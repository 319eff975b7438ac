//! A fast GPU shader compiler with no LLVM inside: shaders in, AMD machine code and its cost out.
//!
//! A [`Source`] is a file in any supported language, and gives SPIR-V. A [`Compiler`] turns SPIR-V into one
//! [`Shader`] for each entry point. [`Options`] steer both.
//!
//! # Features
//! SPIR-V input needs none. `glsl` builds the bundled glslang, `wgsl` brings in naga, and `hlsl` runs the installed
//! `dxc` for HLSL and `slangc` for Slang.

mod compiler;
mod options;
mod source;

pub use compiler::Compiler;
pub use options::{Options, read_state};
pub use source::{Language, Source, read_file, read_text};

pub use wavesmith_amdgpu::abi::{Abi, Layout, PipelineState};
pub use wavesmith_amdgpu::{Shader, Statistics, disassemble};
pub use wavesmith_amdgpu_isa::{Chip, Wave};
pub use wavesmith_ir::{Error, Stage};
pub use wavesmith_spirv::SpecValue;

pub use wavesmith_amdgpu as amdgpu;
pub use wavesmith_amdgpu_isa as isa;
pub use wavesmith_ir as ir;
pub use wavesmith_opt as opt;
pub use wavesmith_spirv as spirv;
