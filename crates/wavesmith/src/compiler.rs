//! The pipeline from SPIR-V to machine code.

use std::time::Duration;

use wavesmith_amdgpu::Backend;
use wavesmith_ir::{Declarations, Function, Module, Target, Workspace};
use wavesmith_opt::Optimizer;
use wavesmith_spirv::{ReadOptions, Reader};

use crate::{Error, Options, Shader, amdgpu};

/// Compiles SPIR-V. It keeps its buffers from one module to the next, so keep one for each thread. What it has
/// compiled before never changes a result.
#[derive(Default)]
pub struct Compiler {
    workspace: Workspace,
    reader: Reader,
    optimizer: Optimizer,
    backend: Backend,
    dumps: Vec<(&'static str, String)>,
}

impl Compiler {
    pub fn new() -> Self {
        Self::default()
    }

    /// Compiles each entry point that `options` selects, in the module's order.
    pub fn compile(&mut self, spirv: &[u32], options: &Options) -> Result<Vec<Shader>, Error> {
        let machine = options.for_backend();
        let Module { mut decls, functions } = self.read_and_optimize(spirv, options, &machine)?;
        let mut shaders = Vec::with_capacity(functions.len());
        for function in functions {
            shaders.push(self.backend.compile(&mut self.workspace, &mut decls, &function, &machine)?);
            self.workspace.recycle(function.body);
            self.workspace.stopwatch.lap("back end");
        }
        Ok(shaders)
    }

    /// The IR that [`compile`](Self::compile) would hand to the back end.
    pub fn optimized_ir(&mut self, spirv: &[u32], options: &Options) -> Result<Module, Error> {
        self.read_and_optimize(spirv, options, &options.for_backend())
    }

    /// How long each pass of the last compilation took, in order, if [`Options::time_passes`] was set.
    pub fn pass_times(&self) -> &[(&'static str, Duration)] {
        self.workspace.stopwatch.laps()
    }

    /// The IR's text after each pass of the last compilation, failed or not, if [`Options::dump_passes`] was set.
    pub fn pass_dumps(&self) -> &[(&'static str, String)] {
        &self.dumps
    }

    fn read_and_optimize(
        &mut self,
        spirv: &[u32],
        options: &Options,
        machine: &amdgpu::Options,
    ) -> Result<Module, Error> {
        self.workspace.stopwatch.reset(options.time_passes);
        self.dumps.clear();
        let Module { mut decls, functions } = self.read(spirv, options, machine)?;
        let mut optimized = Vec::with_capacity(functions.len());
        for function in functions {
            self.end_pass("read", &decls, &function, options)?;
            let target = machine.target_for(&function.entry);
            let function = self.optimizer.optimize(&mut self.workspace, &mut decls, function, target);
            self.end_pass("optimize", &decls, &function, options)?;
            optimized.push(function);
        }
        Ok(Module { decls, functions: optimized })
    }

    /// The wave size may follow from the workgroup size, which only reading finds.
    fn read(&mut self, spirv: &[u32], options: &Options, machine: &amdgpu::Options) -> Result<Module, Error> {
        let mut read = |target| {
            let (entry, stage, specs) = (options.entry.as_deref(), options.stage, &options.specs[..]);
            self.reader.read(
                spirv,
                &ReadOptions { entry, stage, specs, ..ReadOptions::new(target) },
                &mut self.workspace,
            )
        };
        let guess = Target::machine(options.wave.unwrap_or(crate::Wave::W64).lanes());
        let module = read(guess)?;
        let target = machine.target_for(&module.functions[0].entry);
        if module.functions.iter().any(|function| machine.target_for(&function.entry) != target) {
            return Err(Error::new("the entry points need different wave sizes: choose an entry point or a wave size"));
        }
        if target == guess { Ok(module) } else { read(target) }
    }

    /// Times, dumps and verifies what a pass has made.
    fn end_pass(
        &mut self,
        pass: &'static str,
        decls: &Declarations,
        function: &Function,
        options: &Options,
    ) -> Result<(), Error> {
        self.workspace.stopwatch.lap(pass);
        if options.dump_passes {
            self.dumps.push((pass, function.display(decls).to_string()));
        }
        if options.verify {
            let blame = |error| Error::new(format!("internal error: the IR is invalid after `{pass}`: {error}"));
            wavesmith_ir::verify(decls, function, Target::machine(options.wave_for(&function.entry).lanes()))
                .map_err(blame)?;
        }
        Ok(())
    }
}
