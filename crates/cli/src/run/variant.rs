//! Draws with position-only and linked shaders.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use wavesmith::ir::{Module, Slot};
use wavesmith::opt::Components;
use wavesmith::{Compiler, Options, Source, SpirvOptions, Stage};
use wavesmith_runner::{Shader, Work};

use super::Args;
use super::draw::Origins;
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
        origins: &Origins,
        options: &Options,
        console: &mut Console,
    ) -> Result<Vec<Module>> {
        let (link, mut modules, mut options) = (self.shader.variant.link, Vec::new(), options.clone());
        let (mut stages, mut changed) = (work.shaders_mut(), origins.clone());
        if !link {
            let [earlier @ .., (last, shader), (_, fragment)] = &stages[..] else { bail!("only a draw has variants") };
            (options.entry, options.stage) = (shader.entry.clone(), Some(*last));
            changed.retain(|origin| origin.0 == *last);
            modules.push(self.check_needs_no_varyings(fragment)?);
            for (stage, shader) in earlier {
                modules.push(shader.read(*stage, wavesmith::ir::Target::SPIRV)?);
            }
        }
        let mut paths: Vec<&Path> = self.inputs.iter().map(|path| &**path).collect();
        paths.retain(|&path| changed.iter().any(|origin| origin.1.path == path));
        paths.dedup();
        let inputs: Vec<_> = paths.iter().map(|path| Input::new(path, Path::new(""), None)).collect();
        let (variant, compiler) = (Variant::new(&self.shader.variant, &inputs, &options)?, &mut Compiler::new());
        // The fragment shader goes first, since a mismatch is told as its error.
        for &path in paths.iter().rev() {
            let in_file = |error| anyhow!(describe(path, &error));
            let source = Source::read(path).map_err(in_file)?;
            let spirv = source.to_spirv(&options).map_err(in_file)?;
            let module = variant.optimized_ir(compiler, path, &spirv, &options).map_err(in_file)?;
            if let Processor::Interpreter = self.gpu {
                let output = SpirvOptions { freeze_specs: true, ..SpirvOptions::default() };
                let written = variant.optimize(compiler, path, &spirv, &options, &output).map_err(in_file)?;
                let shader = written.map_or_else(Shader::idle, |written| Shader::from_words(&written.words));
                let is_here = |stage| changed.iter().any(|origin| (origin.0, origin.1.path) == (stage, path));
                for (stage, given) in stages.iter_mut().filter(|(stage, _)| is_here(*stage)) {
                    let is_left = module.functions.iter().any(|function| function.entry.stage == *stage);
                    **given = if is_left { shader.clone() } else { Shader::idle() };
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
