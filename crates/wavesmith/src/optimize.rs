//! The pipeline from SPIR-V to optimised SPIR-V.

use wavesmith_ir::{Module, Target};
use wavesmith_spirv::ReadOptions;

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
    /// Optimises the entry points that `options` selects, and gives them as one module.
    pub fn optimize(&mut self, spirv: &[u32], options: &Options, output: &SpirvOptions) -> Result<Optimized, Error> {
        let module = self.variant(spirv, options, Goal::Spirv(output))?;
        let words = self.write_spirv(module, output)?;
        Ok(Optimized { words, warnings: Vec::new() })
    }

    /// The IR that [`optimize`](Self::optimize) would write, before any variant is made of it.
    pub(crate) fn optimized_for_spirv(
        &mut self,
        spirv: &[u32],
        options: &Options,
        output: &SpirvOptions,
    ) -> Result<Module, Error> {
        let target = output.target();
        let reading = ReadOptions {
            entry: options.entry.as_deref(),
            stage: options.stage,
            specs: &options.specs,
            open_specs: !output.freeze_specs,
            ..ReadOptions::new(target)
        };
        let Module { mut decls, functions: read } = self.reader.read(spirv, &reading, &mut self.workspace)?;
        let mut functions = Vec::new();
        for function in read {
            self.end_pass("read", &decls, &function, target, options)?;
            let function = self.optimizer.optimize(&mut self.workspace, &mut decls, function, target);
            self.end_pass("optimize", &decls, &function, target, options)?;
            functions.push(function);
        }
        Ok(Module { decls, functions })
    }

    pub(crate) fn write_spirv(&mut self, module: Module, _output: &SpirvOptions) -> Result<Vec<u32>, Error> {
        let words = wavesmith_spirv::write(&module);
        self.workspace.stopwatch.lap("write");
        module.functions.into_iter().for_each(|function| self.workspace.recycle(function.body));
        words
    }
}
