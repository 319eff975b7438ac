//! Runs jobs on the IR interpreter.

mod graphics;
mod host;
mod images;

use wavesmith::ir::interpret::{self, Options, Report};
use wavesmith::ir::{Module, Target};
use wavesmith::{Stage, opt};
use wavesmith_emu::Memory;

use crate::{Device, Error, Job, Shader, Work};
use host::{Host, Invocations};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Interpreter {
    pub options: Options,
    /// Runs the IR that a back end would get. Off, nothing is simplified, which makes it the reference.
    pub optimize: bool,
}

impl Device for Interpreter {
    fn run(&self, job: &Job, memory: &mut Memory) -> Result<(), Error> {
        self.interpret(job, memory).map(drop)
    }
}

impl Interpreter {
    /// The reference, with subgroups of this size.
    pub const fn new(subgroup_size: u32) -> Self {
        Self { options: Options::new(subgroup_size), optimize: false }
    }

    /// Runs `job`, and reports on its shaders together.
    pub fn interpret(&self, job: &Job, memory: &mut Memory) -> Result<Report, Error> {
        let push_constants = memory.allocate(&job.push_constants);
        let result = self.run_work(job, memory, push_constants);
        memory.free(push_constants);
        result
    }

    fn run_work(&self, job: &Job, memory: &Memory, push_constants: u64) -> Result<Report, Error> {
        let load = |shader, stage| {
            let Module { decls, functions } = self.read(shader, stage)?;
            let interpreter = interpret::Interpreter::new(&decls, &functions[0], self.options)?;
            Ok::<_, Error>(Loaded { module: Module { decls, functions }, interpreter, job, memory, push_constants })
        };
        match &job.work {
            Work::Dispatch { shader, groups } => {
                let mut compute = load(shader, Stage::Compute)?;
                compute.with_host(Invocations::Compute, |interpreter, host| interpreter.dispatch(host, *groups))?;
                Ok(compute.interpreter.report().clone())
            }
            Work::Draw { vertex, between, fragment, attributes, draw } if between.is_empty() => {
                let (vertex, fragment) = (load(vertex, Stage::Vertex)?, load(fragment, Stage::Fragment)?);
                let subgroup_size = self.options.subgroup_size as usize;
                if subgroup_size < 4 {
                    return Err(Error::Job("a subgroup of fragments must hold a quad".into()));
                }
                crate::interface::check_attributes(&vertex.module, attributes)?;
                let mut stages = graphics::Stages { vertex, fragment, attributes, draw, subgroup_size };
                draw.run(memory, &mut stages)?;
                let [first, second] = [stages.vertex, stages.fragment].map(|stage| stage.interpreter.report().clone());
                Ok(Report {
                    steps: first.steps + second.steps,
                    reached: first.reached + second.reached,
                    undefined_use: first.undefined_use.or(second.undefined_use),
                })
            }
            _ => Err(Error::Job("the interpreter has no tessellation, geometry or mesh stage".into())),
        }
    }

    fn read(&self, shader: &Shader, stage: Stage) -> Result<Module, Error> {
        let target = Target { simplify: self.optimize, ..Target::machine(self.options.subgroup_size) };
        let mut module = shader.read(stage, target)?;
        if self.optimize {
            let (function, workspace) = (module.functions.remove(0), &mut Default::default());
            module.functions.push(opt::Optimizer::default().optimize(workspace, &mut module.decls, function, target));
        }
        Ok(module)
    }
}

/// A shader that is ready to run, and its resources.
struct Loaded<'a> {
    module: Module,
    interpreter: interpret::Interpreter,
    job: &'a Job,
    memory: &'a Memory,
    push_constants: u64,
}

impl Loaded<'_> {
    fn with_host<T>(
        &mut self,
        invocations: Invocations,
        run: impl FnOnce(&mut interpret::Interpreter, &mut Host) -> Result<T, wavesmith::Error>,
    ) -> Result<T, Error> {
        let Self { ref module, job, memory, push_constants, .. } = *self;
        run(&mut self.interpreter, &mut Host { module, job, memory, push_constants, invocations })
            .map_err(Error::Interpreted)
    }
}
