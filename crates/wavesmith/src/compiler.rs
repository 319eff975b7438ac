//! The pipeline from SPIR-V to machine code.

use std::time::Duration;

use wavesmith_amdgpu::{ApiStage, BETWEEN_STAGES, Backend};
use wavesmith_ir::{Declarations, Function, Module, Target, Workspace};
use wavesmith_opt::Optimizer;
use wavesmith_spirv::{ReadOptions, Reader};

use crate::variant::Goal;
use crate::{Error, Findings, Options, Shader};

/// Compiles SPIR-V. It keeps its buffers from one module to the next, so keep one for each thread. What it has
/// compiled before never changes a result.
#[derive(Default)]
pub struct Compiler {
    pub(crate) workspace: Workspace,
    pub(crate) reader: Reader,
    pub(crate) optimizer: Optimizer,
    pub(crate) backend: Backend,
    dumps: Vec<(&'static str, String)>,
    pub(crate) findings: Vec<Findings>,
}

impl Compiler {
    pub fn new() -> Self {
        Self::default()
    }

    /// Compiles each entry point that `options` selects, in the module's order. A geometry shader may be followed by
    /// its copy shader.
    pub fn compile(&mut self, spirv: &[u32], options: &Options) -> Result<Vec<Shader>, Error> {
        let module = self.optimized_ir(spirv, options)?;
        self.generate(module, options)
    }

    /// The IR that [`compile`](Self::compile) would hand to the back end.
    pub fn optimized_ir(&mut self, spirv: &[u32], options: &Options) -> Result<Module, Error> {
        self.variant(spirv, options, Goal::Machine)
    }

    /// How long each pass of the last compilation took, in order, if [`Options::time_passes`] was set.
    pub fn pass_times(&self) -> &[(&'static str, Duration)] {
        self.workspace.stopwatch.laps()
    }

    /// The IR's text after each pass of the last compilation, failed or not, if [`Options::dump_passes`] was set.
    pub fn pass_dumps(&self) -> &[(&'static str, String)] {
        &self.dumps
    }

    /// The first half of the pipeline. Variants are made, and stages linked, between the halves.
    pub(crate) fn optimized_for_machine(&mut self, spirv: &[u32], options: &Options) -> Result<Module, Error> {
        let machine = options.for_backend();
        let reading = ReadOptions {
            entry: options.entry.as_deref(),
            stage: options.stage,
            specs: &options.specs,
            target_for: Some(&|entry| machine.target_for(entry)),
            ..ReadOptions::new(Target::SPIRV)
        };

        let Module { mut decls, functions: read } = self.reader.read(spirv, &reading, &mut self.workspace)?;
        let mut functions = Vec::new();
        for function in read {
            let target = machine.target_for(&function.entry);
            self.end_pass("read", &decls, &function, target, options)?;

            let function = self.optimizer.optimize(&mut self.workspace, &mut decls, function, target);
            self.end_pass("optimize", &decls, &function, target, options)?;
            functions.push(function);
        }
        Ok(Module { decls, functions })
    }

    /// The second half.
    pub(crate) fn generate(&mut self, mut module: Module, options: &Options) -> Result<Vec<Shader>, Error> {
        let (machine, mut shaders) = (options.for_backend(), Vec::new());
        for function in module.functions {
            if BETWEEN_STAGES.contains(&function.entry.stage) {
                let alone = [ApiStage { decls: &module.decls, function: &function }];
                let compiled = self.backend.compile_early_stages(&mut self.workspace, &alone, &machine);
                shaders.extend(compiled.map_err(|blamed| blamed.error)?);
            } else {
                shaders.push(self.backend.compile(&mut self.workspace, &mut module.decls, &function, &machine)?);
            }
            self.workspace.stopwatch.lap("back end");
            self.workspace.recycle(function.body);
        }
        Ok(shaders)
    }

    /// Forgets the last compilation's times and dumps.
    pub(crate) fn begin(&mut self, options: &Options) {
        self.workspace.stopwatch.reset(options.time_passes);
        self.dumps.clear();
    }

    /// Times, dumps and verifies what a pass has made.
    pub(crate) fn end_pass(
        &mut self,
        pass: &'static str,
        decls: &Declarations,
        function: &Function,
        target: Target,
        options: &Options,
    ) -> Result<(), Error> {
        self.workspace.stopwatch.lap(pass);
        if options.dump_passes {
            self.dumps.push((pass, function.display(decls).to_string()));
        }
        if options.verify {
            let blame = |error| Error::new(format!("internal error: the IR is invalid after `{pass}`: {error}"));
            wavesmith_ir::verify(decls, function, target).map_err(blame)?;
        }
        Ok(())
    }
}
