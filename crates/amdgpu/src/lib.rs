//! The AMD GPU back end of the wavesmith shader compiler.

pub mod abi;
pub mod codegen;
mod container;
pub mod finish;
pub mod intrinsic;
mod options;
mod shader;

pub use container::{Statistics, disassemble};
pub use options::Options;
pub use shader::Shader;

use wavesmith_ir::{Declarations, Error, Function, Workspace};

/// Compiles one entry point after another, keeping its buffers.
#[derive(Default)]
pub struct Backend {}

impl Backend {
    /// `function` must be specialised, and built for [`Options::target_for`] its entry point.
    pub fn compile(
        &mut self,
        _workspace: &mut Workspace,
        _decls: &mut Declarations,
        _function: &Function,
        options: &Options,
    ) -> Result<Shader, Error> {
        options.state.check()?;
        Err(Error::new("this build has no AMD code generator"))
    }
}
