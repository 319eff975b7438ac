//! Draws with position-only and linked shaders.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use wavesmith::ir::{Module, Slot};
use wavesmith::opt::Components;
use wavesmith::{Compiler, Options, Source, SpirvOptions, Stage};
use wavesmith_runner::{Shader, Work};

use super::Args;
use crate::arguments::Processor;
use crate::inputs::Input;
use crate::output::{Console, describe};
use crate::variant::Variant;

impl Args {
    pub(super) fn has_variant(&self) -> bool {
        self.shader.variant.position_only || self.shader.variant.link
    }

    /// Reports on the variant, and gives the IR of all that will run. The emulator compiles the variant for itself; for the
    /// interpreter, this puts its SPIR-V in the place of the shaders.
    pub(super) fn make_variant(
        &self,
        work: &mut Work,
        options: &Options,
        console: &mut Console,
    ) -> Result<Vec<Module>> {
        let Work::Draw { vertex, fragment, .. } = work else { bail!("only a draw has variants") };
        let (link, mut modules) = (self.shader.variant.link, Vec::new());
        let mut paths: Vec<&Path> = self.inputs.iter().map(|path| &**path).take(if link { 2 } else { 1 }).collect();
        paths.dedup();
        let mut options = options.clone();
        if !link {
            options.entry = vertex.entry.clone();
            modules.push(self.check_needs_no_varyings(fragment)?);
        }
        let inputs: Vec<_> = paths.iter().map(|path| Input::new(path, Path::new(""), None)).collect();
        let (variant, compiler) = (Variant::new(&self.shader.variant, &inputs, &options)?, &mut Compiler::new());
        // The fragment shader goes first, since a mismatch is told as its error.
        for (index, &path) in paths.iter().enumerate().rev() {
            let in_file = |error| anyhow!(describe(path, &error));
            let source = Source::read(path).map_err(in_file)?;
            let spirv = source.to_spirv(&options).map_err(in_file)?;
            let module = variant.optimized_ir(compiler, path, &spirv, &options).map_err(in_file)?;
            if let Processor::Interpreter = self.gpu {
                let output = SpirvOptions { freeze_specs: true, ..SpirvOptions::default() };
                let written = variant.optimize(compiler, path, &spirv, &options, &output).map_err(in_file)?;
                let shader = written.map_or_else(Shader::idle, |written| Shader::from_words(&written.words));
                if link && index + 1 == paths.len() {
                    let is_left = module.functions.iter().any(|function| function.entry.stage == Stage::Fragment);
                    *fragment = if is_left { shader.clone() } else { Shader::idle() };
                }
                if index == 0 {
                    *vertex = shader;
                }
            }
            modules.push(module);
        }
        variant.report(console)?;
        Ok(modules)
    }

    fn check_needs_no_varyings(&self, fragment: &Shader) -> Result<Module> {
        let module = fragment.read(Stage::Fragment, wavesmith::ir::Target::SPIRV)?;
        let (body, inputs) = (&module.functions[0].body, &module.functions[0].entry.inputs);
        let read = Components::of(&module.decls, body).of_inputs(body, inputs.len());
        for (input, _) in inputs.iter().zip(read).filter(|&(_, read)| read != 0) {
            if let Slot::Location { location, .. } = input.slot {
                bail!(
                    "{}: it reads location {location}, which a position-only shader does not write; --link makes a \
                     depth pass of both shaders",
                    self.inputs[self.inputs.len() - 1].display()
                );
            }
        }
        Ok(module)
    }
}
