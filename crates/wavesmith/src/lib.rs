//! A fast GPU shader compiler with no LLVM inside: shaders in, AMD machine code and its cost out.
//!
//! A [`Source`] is a file in any supported language, and gives SPIR-V. A [`Compiler`] turns SPIR-V into one
//! [`Shader`] for each entry point. [`Options`] steer both.
//!
//! ```
//! # #[cfg(feature = "wgsl")] {
//! use wavesmith::{Compiler, Language, Options, Source};
//!
//! let text = "
//!     @group(0) @binding(0) var<storage, read_write> values: array<f32>;
//!
//!     @compute @workgroup_size(64)
//!     fn root(@builtin(global_invocation_id) id: vec3u) {
//!         values[id.x] = sqrt(values[id.x]);
//!     }";
//! // `Source::read` takes a file instead.
//! let source = Source { path: "root.wgsl".into(), language: Language::Wgsl, bytes: text.into() };
//! let options = Options::default();
//! let spirv = source.to_spirv(&options)?;
//!
//! let mut compiler = Compiler::new();
//! let shader = &compiler.compile(&spirv, &options)?[0];
//! assert!(shader.listing().contains("v_sqrt_f32"));
//! assert!(shader.elf().starts_with(b"\x7fELF"));
//! assert_eq!(shader.statistics().scratch_bytes, 0);
//! assert_eq!((&*shader.layout.entry, shader.layout.workgroup_size), ("root", [64, 1, 1]));
//!
//! assert!(compiler.optimized_ir(&spirv, &options)?.to_string().contains("sqrt"));
//! # }
//! # Ok::<(), wavesmith::Error>(())
//! ```
//!
//! # Features
//! SPIR-V input needs none. `glsl` builds the bundled glslang, `wgsl` brings in naga, and `hlsl` runs the installed
//! `dxc` for HLSL and `slangc` for Slang.

mod compiler;
mod needs;
mod optimize;
mod options;
mod pipeline;
mod source;
mod split;
mod variant;

pub use compiler::Compiler;
pub use needs::{Needs, UsedAttribute, UsedBinding, Uses};
pub use optimize::{Optimized, SpirvOptions};
pub use options::{Options, parse_state, read_state};
pub use source::{Language, Source, Translation, point_out_unseen, read_file, read_text};
pub use split::{Attachment, DepthBuffer, Pass, Split, SplitOptions};
pub use variant::{Findings, LinkError, can_precede_rasterisation};

pub use wavesmith_amdgpu::abi::{Abi, Layout, PipelineState};
pub use wavesmith_amdgpu::{Annotations, NextWave, Shader, Statistics};
pub use wavesmith_amdgpu_isa::{Chip, Wave};
pub use wavesmith_ir::{Error, Stage};
pub use wavesmith_opt::{Warning, WarningKind};
pub use wavesmith_spirv::SpecValue;

pub use wavesmith_amdgpu as amdgpu;
pub use wavesmith_amdgpu_isa as isa;
pub use wavesmith_ir as ir;
pub use wavesmith_opt as opt;
pub use wavesmith_spirv as spirv;

/// The listing of an ELF file for any supported GPU, or for one of the R600 family.
pub fn disassemble(bytes: &[u8]) -> Result<String, Error> {
    use wavesmith_r600_isa::Object;
    if !Object::is_one(bytes) {
        return wavesmith_amdgpu::disassemble(bytes);
    }
    Object::parse(bytes).and_then(|object| object.listing()).map_err(|error| Error::new(error.to_string()))
}
