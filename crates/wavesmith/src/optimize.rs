//! The pipeline from SPIR-V to optimised SPIR-V.

use wavesmith_ir::{Module, Target};
use wavesmith_spirv::{ReadOptions, WriteOptions};

use crate::variant::Goal;
use crate::{Compiler, Error, Options};

/// What a caller chooses about SPIR-V output. The defaults are those of `wavesmith opt`.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct SpirvOptions {
    /// Unrolls no loop, even one that asks for it.
    pub small: bool,
    /// Leaves out names, source text and line numbers.
    pub strip_debug: bool,
    /// Keeps the resources that nothing uses.
    pub preserve_bindings: bool,
    /// Keeps the inputs that nothing reads.
    pub preserve_interface: bool,
    /// Fixes every specialisation constant, at its value in [`Options::specs`] or else at its default. Without this they
    /// all stay open, and the values given become their defaults.
    pub freeze_specs: bool,
}

impl SpirvOptions {
    pub(crate) const fn target(&self) -> Target {
        Target { small: self.small, ..Target::SPIRV }
    }
}

/// An optimised module.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Optimized {
    pub words: Vec<u32>,
    pub warnings: Vec<String>,
}

impl Compiler {
    /// Optimises the entry points that `options` selects, and gives them as one module. It keeps its version, and needs
    /// no more of a device. One that cannot be rewritten is copied, with a warning.
    pub fn optimize(&mut self, spirv: &[u32], options: &Options, output: &SpirvOptions) -> Result<Optimized, Error> {
        let written = match self.variant(spirv, options, Goal::Spirv(output)) {
            Ok(module) => self.write_spirv(module, output),
            Err(error) if self.reader.met_unsupported() && version(spirv) <= options.spirv_version => Err(error),
            Err(error) => return Err(error),
        };
        match written {
            Ok(words) => Ok(Optimized { words, warnings: Vec::new() }),
            Err(reason) if asks_for_variant(options, output) => Err(reason),
            Err(reason) => Ok(Optimized {
                words: wavesmith_spirv::copy(spirv, output.strip_debug)?,
                warnings: vec![format!("the module is copied, not optimised: {reason}")],
            }),
        }
    }

    /// The IR that [`optimize`](Self::optimize) would write, before any variant is made of it.
    pub(crate) fn optimized_for_spirv(
        &mut self,
        spirv: &[u32],
        options: &Options,
        output: &SpirvOptions,
        coarse: &[u32],
    ) -> Result<Module, Error> {
        let target = output.target();
        let reading = ReadOptions {
            entry: options.entry.as_deref(),
            stage: options.stage,
            specs: &options.specs,
            open_specs: !output.freeze_specs,
            coarse,
            ..ReadOptions::new(target)
        };
        let Module { mut decls, functions: read } =
            self.reader.read_with_origin(spirv, &reading, &mut self.workspace)?;
        let (version, limit) = (version(spirv), options.spirv_version);
        if version > limit {
            return Err(Error::new(format!(
                "the module is SPIR-V 1.{version}, but the environment stops at 1.{limit}"
            )));
        }
        let mut functions = Vec::new();
        for function in read {
            self.end_pass("read", &decls, &function, target, options)?;
            let function = self.optimizer.optimize(&mut self.workspace, &mut decls, function, target);
            self.end_pass("optimize", &decls, &function, target, options)?;
            functions.push(function);
        }
        Ok(Module { decls, functions })
    }

    pub(crate) fn write_spirv(&mut self, module: Module, output: &SpirvOptions) -> Result<Vec<u32>, Error> {
        let &SpirvOptions { strip_debug, preserve_bindings, preserve_interface, .. } = output;
        let options = WriteOptions { strip_debug, preserve_bindings, preserve_interface };
        let words = wavesmith_spirv::write_with(module, options, &mut self.workspace);
        self.workspace.stopwatch.lap("write");
        words
    }
}

/// Whether a copy of the input would not be what was asked for.
fn asks_for_variant(options: &Options, output: &SpirvOptions) -> bool {
    let selects = options.entry.is_some() || options.stage.is_some();
    selects || options.position_only || output.freeze_specs || !options.specs.is_empty()
}

/// The minor version.
fn version(spirv: &[u32]) -> u8 {
    spirv.get(1).map_or(0, |word| (word >> 8) as u8)
}
