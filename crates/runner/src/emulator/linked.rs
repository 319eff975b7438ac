//! Compiles the stages of a draw as one pipeline.

use wavesmith::ir::Module;
use wavesmith::spirv::words_from_bytes;
use wavesmith::{Compiler, Options, Stage};

use super::{Emulator, state};
use crate::{Error, Job, Shader};

impl Emulator {
    pub(super) fn compile_linked(
        &self,
        job: &Job,
        vertex: &Shader,
        fragment: &Shader,
    ) -> Result<Vec<wavesmith::Shader>, Error> {
        let words = [words_from_bytes(&vertex.spirv)?, words_from_bytes(&fragment.spirv)?];
        let modules = &[&*words[0], &*words[1]][..if words[0] == words[1] { 1 } else { 2 }];
        let differs =
            |&(id, bits): &(u32, u64)| fragment.constants.iter().any(|other| other.0 == id && other.1 != bits);
        if vertex.constants.iter().any(differs) {
            return Err(Error::Job("linked stages must agree on the value of each specialisation constant".into()));
        }
        let entry = [vertex, fragment].iter().filter_map(|shader| shader.entry.clone()).reduce(|a, b| a + "," + &b);
        let mut options =
            Options { entry, specs: [vertex.specs(), fragment.specs()].concat(), ..self.compiler.clone() };

        let mut compiler = Compiler::new();
        let linked = compiler.linked_ir(modules, &options).map_err(|link| link.error)?;
        let mut bindings = Vec::new();
        // The vertex shader goes last, since the attributes are its own.
        for stage in [Stage::Fragment, Stage::Vertex] {
            for Module { decls, functions } in &linked {
                for function in functions.iter().filter(|function| function.entry.stage == stage) {
                    let module = Module { decls: decls.clone(), functions: vec![function.clone()] };
                    state::describe(job, &module, &mut options.state)?;
                    bindings.append(&mut options.state.bindings);
                }
            }
        }
        bindings.sort_by_key(|bound| (bound.set, bound.binding));
        bindings.dedup();
        options.state.bindings = bindings;

        let mut shaders = compiler.compile_linked(modules, &options).map_err(|link| link.error)?.concat();
        shaders.retain(|shader| shader.stage != Stage::Compute);
        shaders.sort_by_key(|shader| shader.stage);
        if shaders.len() == 1 {
            shaders.push(self.compile_stage(job, &Shader::idle(), Stage::Fragment, false)?);
        }
        Ok(shaders)
    }
}
