//! Runs jobs on the IR interpreter.

mod graphics;
mod host;
mod images;
mod pipeline;
mod primitives;
mod varyings;

use wavesmith::ir::interpret::{self, Options, Report};
use wavesmith::ir::{EntryPoint, Module, Target};
use wavesmith::{Stage, opt};
use wavesmith_emu::Memory;

use crate::{Device, Error, Job, Shader, Work};
use graphics::{FragmentShader, Stages};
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
        let modules = job.work.shaders().into_iter().map(|(stage, shader)| self.read(shader, stage));
        let mut modules = modules.collect::<Result<Vec<_>, _>>()?;
        if let Work::Draw { attributes, draw, .. } = &job.work {
            crate::interface::check_attributes(&modules[0], attributes)?;
            crate::interface::join_stages(&mut modules, draw)?;
        }
        let subgroup_size = self.options.subgroup_size as usize;
        if subgroup_size < 4 && job.work.draw().is_some() {
            return Err(Error::Job("a subgroup of fragments must hold a quad".into()));
        }
        let mut stages = Vec::new();
        for module in &modules {
            let interpreter = interpret::Interpreter::new(&module.decls, &module.functions[0], self.options)?;
            stages.push(Loaded { module, interpreter, subgroup_size, job, memory, push_constants });
        }
        run_stages(&job.work, &mut stages)?;
        let reports = stages.iter().map(|stage| stage.interpreter.report());
        Ok(reports.fold(Report::default(), |sum, report| Report {
            steps: sum.steps + report.steps,
            reached: sum.reached + report.reached,
            undefined_use: sum.undefined_use.or_else(|| report.undefined_use.clone()),
        }))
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

/// `stages` are the work's shaders, in order.
fn run_stages<'a>(work: &'a Work, stages: &mut [Loaded<'a>]) -> Result<(), Error> {
    match (work, stages) {
        (Work::Dispatch { groups, .. }, [compute]) => {
            compute.with_host(Invocations::Compute, |interpreter, host| interpreter.dispatch(host, *groups))
        }
        (Work::Draw { attributes, draw, .. }, [vertex, between @ .., shader]) => {
            let memory = vertex.memory;
            let mut ends = Stages { vertex, fragment: FragmentShader { shader, draw }, attributes };
            let (pairs, rest) = between.as_chunks_mut();
            match (pairs.first_mut(), rest.first_mut()) {
                (None, None) => draw.run(memory, &mut ends),
                (tessellation, geometry) => pipeline::Pipeline { ends, tessellation, geometry }.run(),
            }
        }
        (Work::DrawMesh { groups, draw, .. }, [mesh, shader]) => {
            pipeline::draw_meshes(mesh, &mut FragmentShader { shader, draw }, *groups)
        }
        (Work::DrawMesh { groups, draw, .. }, [task, mesh, shader]) => {
            pipeline::draw_tasks(task, mesh, &mut FragmentShader { shader, draw }, *groups)
        }
        _ => unreachable!("each of the work's shaders is loaded"),
    }
}

/// A shader that is ready to run, and its resources.
struct Loaded<'a> {
    module: &'a Module,
    interpreter: interpret::Interpreter,
    subgroup_size: usize,
    job: &'a Job,
    memory: &'a Memory,
    push_constants: u64,
}

impl<'a> Loaded<'a> {
    fn entry(&self) -> &'a EntryPoint {
        &self.module.functions[0].entry
    }

    fn with_host<T>(
        &mut self,
        invocations: Invocations,
        run: impl FnOnce(&mut interpret::Interpreter, &mut Host) -> Result<T, wavesmith::Error>,
    ) -> Result<T, Error> {
        let Self { module, job, memory, push_constants, .. } = *self;
        run(&mut self.interpreter, &mut Host { module, job, memory, push_constants, invocations })
            .map_err(Error::Interpreted)
    }
}
