//! Compiles a job's shaders, with the pipeline state that the job implies.

use wavesmith::ir::Module;
use wavesmith::spirv::words_from_bytes;
use wavesmith::{Compiler, Options, Stage};

use super::{Emulator, state};
use crate::{Error, Job, Shader};

impl Emulator {
    pub(super) fn compile_alone(
        &self,
        job: &Job,
        shader: &Shader,
        stage: Stage,
    ) -> Result<Vec<wavesmith::Shader>, Error> {
        let mut compiler = Compiler::new();
        let module = self.read(&mut compiler, shader, stage, false)?;
        self.generate(&mut compiler, job, vec![module])
    }

    pub(super) fn compile_pipeline(&self, job: &Job) -> Result<Vec<wavesmith::Shader>, Error> {
        let (stages, compiler) = (job.work.shaders(), &mut Compiler::new());
        let mut modules = Vec::new();
        if self.link {
            modules = self.read_linked(compiler, &stages)?;
        }
        for (index, &(stage, shader)) in stages.iter().enumerate().filter(|_| !self.link) {
            let is_last_before_raster = index + 2 == stages.len();
            modules.push(self.read(compiler, shader, stage, self.compiler.position_only && is_last_before_raster)?);
        }
        // A depth pass may do without its fragment shader, but the hardware cannot.
        if modules.iter().flat_map(|module| &module.functions).all(|function| function.entry.stage != Stage::Fragment) {
            modules.push(self.read(compiler, &Shader::idle(), Stage::Fragment, false)?);
        }
        self.generate(compiler, job, modules)
    }

    fn read(
        &self,
        compiler: &mut Compiler,
        shader: &Shader,
        stage: Stage,
        position_only: bool,
    ) -> Result<Module, Error> {
        let (entry, specs) = (shader.entry.clone(), shader.specs());
        let options = Options { entry, stage: Some(stage), specs, position_only, ..self.compiler.clone() };
        crate::interface::one_entry_point(compiler.optimized_ir(&words_from_bytes(&shader.spirv)?, &options)?)
    }

    fn read_linked(&self, compiler: &mut Compiler, stages: &[(Stage, &Shader)]) -> Result<Vec<Module>, Error> {
        let shaders = || stages.iter().map(|&(_, shader)| shader);
        let mut words = Vec::new();
        for shader in shaders() {
            let module = words_from_bytes(&shader.spirv)?;
            words.extend((!words.contains(&module)).then_some(module));
        }
        let constants = || shaders().flat_map(|shader| &shader.constants);
        if constants().any(|&(id, bits)| constants().any(|other| other.0 == id && other.1 != bits)) {
            return Err(Error::Job("linked stages must agree on the value of each specialisation constant".into()));
        }
        let entry = shaders().filter_map(|shader| shader.entry.clone()).reduce(|a, b| a + "," + &b);
        let options = Options { entry, specs: shaders().flat_map(Shader::specs).collect(), ..self.compiler.clone() };
        let modules: Vec<&[u32]> = words.iter().map(|module| &**module).collect();
        let mut linked = compiler.linked_ir(&modules, &options).map_err(|link| link.error)?;
        for module in &mut linked {
            module.functions.retain(|function| function.entry.stage != Stage::Compute);
        }
        Ok(linked)
    }

    fn generate(
        &self,
        compiler: &mut Compiler,
        job: &Job,
        modules: Vec<Module>,
    ) -> Result<Vec<wavesmith::Shader>, Error> {
        let mut options = self.compiler.clone();
        state::describe(job, &modules, &mut options.state)?;
        if self.link {
            options.state.varyings = None;
        }
        let mut shaders = compiler.generate_pipeline(modules, &options).map_err(|link| link.error)?.concat();
        // A task shader runs on the compute stage.
        shaders.sort_by_key(|shader| (shader.stage != Stage::Task, shader.layout.hardware_stage));
        Ok(shaders)
    }
}
