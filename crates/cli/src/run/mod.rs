//! `run`: one dispatch or one draw, on the emulator or the interpreter.

mod draw;
mod kernel;
mod resources;
mod split;
mod variant;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use wavesmith::ir::{self, Module, SpecKind};
use wavesmith::spirv::{EntryPointInfo, ReadOptions, Reader, entry_points};
use wavesmith::{Abi, Chip, Options, Source, SpecValue, Stage, Wave};
use wavesmith_runner::emu::graphics::Topology;
use wavesmith_runner::emu::{self, Memory, Trace};
use wavesmith_runner::{Device, Emulator, Interpreter, Job, Shader, Work};

use crate::arguments::{DEFAULT_GPU, Jobs, Processor, ShaderArgs, misuse, parse_abi, parse_device};
use crate::output::{Console, describe, write_files};
use crate::split::{PhaseArgs, parse_samples};

#[derive(clap::Args)]
pub struct Args {
    /// A compute shader, an HSA code object, a fragment shader, or the stages of a draw in their order
    #[arg(required = true, num_args = 1..=5, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The GPU to emulate, or `ir` to interpret the shaders instead
    #[arg(long, value_name = "NAME", default_value = DEFAULT_GPU, value_parser = parse_device)]
    gpu: Processor,
    /// The number of workgroups of a compute, task or mesh shader [default: 1,1,1]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_triple::<1>)]
    groups: Option<[u32; 3]>,
    /// A code object's workgroup size [default: the one that the kernel requires]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_triple::<1>, conflicts_with = "output")]
    threads: Option<[u32; 3]>,
    /// Fill a buffer with a file's bytes. A code object takes N=FILE for its Nth argument
    #[arg(long = "buffer", value_name = "SET.BINDING=FILE", value_parser = parse_assignment::<PathBuf>)]
    buffers: Vec<(Target, PathBuf)>,
    /// Make a buffer of this many zero bytes, or a code object's LDS argument of this size
    #[arg(long, value_name = "SET.BINDING=BYTES", value_parser = parse_assignment::<u32>)]
    zeros: Vec<(Target, u32)>,
    /// Fill an image from a PNG file
    #[arg(long = "image", value_name = "SET.BINDING=FILE", value_parser = parse_assignment::<PathBuf>)]
    images: Vec<(Target, PathBuf)>,
    /// Take the push constants from a file's bytes
    #[arg(long, value_name = "FILE")]
    push: Option<PathBuf>,
    /// Afterwards write a buffer's bytes, or an image as PNG
    #[arg(long = "save", value_name = "SET.BINDING=FILE", value_parser = parse_assignment::<PathBuf>)]
    saves: Vec<(Target, PathBuf)>,
    /// Draw, and write the colour at location 0 to this file, or the depth if it is a depth pass
    #[arg(short, long, value_name = "OUT.png")]
    output: Option<PathBuf>,
    /// Also write the depth buffer, as 32-bit floats
    #[arg(long, value_name = "FILE", requires = "output")]
    depth: Option<PathBuf>,
    /// The size of the picture
    #[arg(long, value_name = "WxH", default_value = "256x256", value_parser = draw::parse_size, requires = "output")]
    size: [u32; 2],
    /// The samples of each pixel, whose mean is the picture
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_samples(), requires = "output")]
    samples: u32,
    /// Draw the fragment shader whole and split, and compare them; --coarse and --resolve imply it
    #[arg(long)]
    split: bool,
    #[command(flatten)]
    phases: PhaseArgs,
    /// How vertices make primitives [default: a list of what the shaders take]
    #[arg(long, value_name = "NAME", requires = "output", value_parser = draw::parse_topology())]
    topology: Option<Topology>,
    /// The vertices of each patch [default: as many as the control shader makes]
    #[arg(long, value_name = "N", requires = "output", value_parser = clap::value_parser!(u32).range(1..=32))]
    patch_size: Option<u32>,
    /// For each vertex, its attributes in order of location, at 32 bits a component
    #[arg(long, value_name = "FILE", requires = "output")]
    vertices: Option<PathBuf>,
    /// How many vertices to draw [default: all in --vertices, or else one primitive's]
    #[arg(long, value_name = "N", requires = "output", value_parser = clap::value_parser!(u32).range(..=draw::MAX_VERTICES))]
    vertex_count: Option<u32>,
    /// Print each machine instruction that this invocation or pixel runs, with what it wrote
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_triple::<0>, num_args = 0..=1, default_missing_value = "0")]
    trace: Option<[u32; 3]>,
    /// Stop when one wave has run this many instructions
    #[arg(long, value_name = "N", default_value_t = emu::Options::default().step_limit)]
    step_limit: u64,
    /// How a compute shader finds its resources
    #[arg(long, default_value = Abi::Hsa.name(), value_parser = parse_abi())]
    abi: Abi,
    #[command(flatten)]
    shader: ShaderArgs,
    #[command(flatten)]
    jobs: Jobs,
}

/// What a file is given for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Target {
    Binding(ir::Binding),
    Argument(usize),
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Binding(at) => write!(f, "{}.{}", at.set, at.binding),
            Self::Argument(index) => write!(f, "{index}"),
        }
    }
}

fn parse_assignment<T: std::str::FromStr>(text: &str) -> Result<(Target, T), &'static str> {
    let parse = || {
        let (target, value) = text.split_once('=').filter(|(_, value)| !value.is_empty())?;
        let target = match target.split_once('.') {
            Some((set, binding)) => {
                Target::Binding(ir::Binding { set: set.parse().ok()?, binding: binding.parse().ok()? })
            }
            None => Target::Argument(target.parse().ok()?),
        };
        Some((target, value.parse().ok()?))
    };
    parse().ok_or("expected a set and a binding, or an argument's number, then `=` and a value, such as 0.1=...")
}

/// The numbers that are left out are `REST`.
fn parse_triple<const REST: u32>(text: &str) -> Result<[u32; 3], &'static str> {
    let numbers: Option<Vec<u32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let numbers = numbers.filter(|numbers| numbers.len() <= 3).ok_or("expected up to three numbers, such as 4,2,1")?;
    Ok(std::array::from_fn(|axis| numbers.get(axis).copied().unwrap_or(REST)))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    wavesmith::read_file(path).map_err(|error| anyhow!(describe(path, &error)))
}

/// A shader, and what it reads as.
struct Program {
    shader: Shader,
    module: Module,
}

/// The files that a run writes. None is written unless all can be made.
type Files = Vec<(PathBuf, Vec<u8>)>;

/// A job that is ready to run.
struct Setup {
    job: Job,
    memory: Memory,
    options: Options,
    wave: Wave,
}

pub fn run(args: &Args, console: &mut Console) -> Result<()> {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(args.jobs.jobs.map_or(0, Into::into)).build()?;
    let first = read(&args.inputs[0])?;
    let is_object = first.starts_with(b"\x7fELF");
    let files = threads.install(|| if is_object { kernel::run(args, &first) } else { args.run_shaders(console) })?;
    Ok(write_files(&files)?)
}

impl Args {
    fn run_shaders(&self, console: &mut Console) -> Result<Files> {
        if self.is_split() {
            return self.run_split(console);
        }
        let mut setup = self.set_up(console)?;
        self.execute(&setup.job.clone(), &mut setup, console)?;
        self.results(&setup.job, &setup.memory)
    }

    fn set_up(&self, console: &mut Console) -> Result<Setup> {
        if self.threads.is_some() {
            return Err(misuse("--threads is for code objects; a shader declares its workgroup size"));
        }
        let gpu = if let Processor::Gpu(gpu) = self.gpu { gpu } else { Chip::GFX1100 };
        let (options, mut memory) = (Options { abi: self.abi, ..self.shader.options(gpu)? }, Memory::new());
        let files = self.inputs.iter().map(|path| ShaderFile::read(path, &options)).collect::<Result<Vec<_>>>()?;
        let mut origins = Vec::new();
        let (mut work, modules) = match (&files[..], &self.output) {
            (_, Some(_)) => {
                origins = draw::find_stages(&files, &options)?;
                self.draw(&origins, &options, &mut memory)?
            }
            _ if self.has_variant() => {
                return Err(misuse("--position-only and --link are for draws, which need -o OUT.png"));
            }
            ([file], None) if !file.has(Stage::Compute) => return Err(misuse("a draw needs -o OUT.png")),
            ([file], None) => {
                let Program { shader, module } = file.load(Stage::Compute, &options)?;
                (Work::Dispatch { shader, groups: self.groups.unwrap_or([1; 3]) }, vec![module])
            }
            _ => return Err(misuse("several inputs make a draw, which needs -o OUT.png")),
        };
        let variants =
            self.has_variant().then(|| self.make_variant(&mut work, &origins, &options, console)).transpose()?;
        let push_constants = self.push_constants(variants.as_ref().unwrap_or(&modules))?;
        let job = Job { work, bindings: self.bindings(&modules, &mut memory)?, push_constants };
        let wave = options.wave_for(&modules[0].functions[0].entry);
        Ok(Setup { job, memory, options, wave })
    }

    /// Gives the number of instructions that the job's waves ran, if a split is being compared.
    fn execute(&self, job: &Job, setup: &mut Setup, console: &mut Console) -> Result<u64> {
        let inputs = || self.inputs.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(" and ");
        if let Processor::Gpu(_) = self.gpu {
            let emulator =
                Emulator { compiler: setup.options.clone(), link: self.shader.variant.link, machine: self.machine() };
            emulator.run(job, &mut setup.memory).with_context(inputs)?;
            return Ok(emulator.machine.executed.unwrap_or_default().into_inner());
        }
        if self.trace.is_some() {
            return Err(misuse("--trace follows machine code, so it needs a GPU rather than `ir`"));
        }
        let mut interpreter = Interpreter::new(setup.wave.lanes());
        interpreter.options.step_limit = self.step_limit;
        let report = interpreter.interpret(job, &mut setup.memory).with_context(inputs)?;
        if let Some(undefined) = report.undefined_use {
            console.note(format_args!("warning: {undefined}"));
        }
        Ok(report.steps)
    }

    fn machine(&self) -> emu::Options {
        // A trace that nobody reads any more does not spoil the run.
        let print = |line: &str| drop(writeln!(std::io::stdout(), "{line}"));
        let trace = self.trace.map(|invocation| Trace { invocation, sink: Box::new(print) });
        emu::Options {
            step_limit: self.step_limit,
            trace,
            executed: self.is_split().then(|| 0.into()),
            ..emu::Options::default()
        }
    }
}

/// An input, as SPIR-V.
struct ShaderFile<'a> {
    path: &'a Path,
    words: Vec<u32>,
    entries: Vec<EntryPointInfo>,
}

fn is_named(entry: &EntryPointInfo, options: &Options) -> bool {
    options.entry.as_ref().is_some_and(|list| list.split(',').any(|name| name == entry.name))
}

impl<'a> ShaderFile<'a> {
    fn read(path: &'a Path, options: &Options) -> Result<Self> {
        let in_file = |error| anyhow!(describe(path, &error));
        let words = Source::read(path).map_err(in_file)?.to_spirv(options).map_err(in_file)?.to_vec();
        let entries = entry_points(&words).map_err(in_file)?;
        if let Some(name) = options.entry.as_ref().filter(|_| !entries.iter().any(|entry| is_named(entry, options))) {
            bail!("{}: there is no entry point `{name}`", path.display());
        }
        if entries.iter().all(|entry| entry.stage.is_none_or(Stage::is_ray_tracing)) {
            bail!("{}: only compute shaders and the stages of a draw can be run", path.display());
        }
        Ok(Self { path, words, entries })
    }

    fn has(&self, stage: Stage) -> bool {
        self.entries.iter().any(|entry| entry.stage == Some(stage))
    }

    /// The entry point of this stage that `--entry` names.
    fn named(&self, stage: Stage, options: &Options) -> Option<&EntryPointInfo> {
        self.entries.iter().find(|entry| entry.stage == Some(stage) && is_named(entry, options))
    }

    fn load(&self, stage: Stage, options: &Options) -> Result<Program> {
        let entry = self.named(stage, options).map(|entry| entry.name.clone());
        let constants = constant_bits(&self.words, entry.as_deref(), stage, &options.specs);
        let constants = constants.map_err(|error| anyhow!(describe(self.path, &error)))?;
        let shader = Shader { entry, constants, ..Shader::from_words(&self.words) };
        // Cooperative matrices need a subgroup size, and any workgroup that can have them is whole subgroups of this one.
        let target = ir::Target { simplify: false, ..ir::Target::machine(32) };
        let target = if stage == Stage::Compute { target } else { ir::Target::SPIRV };
        let module = shader.read(stage, target).with_context(|| self.path.display().to_string())?;
        Ok(Program { shader, module })
    }
}

/// The bits of each specialisation constant that is set, which depend on the type that the module gives it.
fn constant_bits(
    words: &[u32],
    entry: Option<&str>,
    stage: Stage,
    specs: &[(u32, SpecValue)],
) -> Result<Vec<(u32, u64)>, ir::Error> {
    if specs.is_empty() {
        return Ok(Vec::new());
    }
    let options = ReadOptions { entry, stage: Some(stage), open_specs: true, ..ReadOptions::new(ir::Target::SPIRV) };
    let read = |options| Reader::default().read_with_origin(words, &options, &mut ir::Workspace::default());
    // This refuses a value that does not suit its constant.
    read(ReadOptions { specs, ..options })?;
    let bits = |spec: &ir::Spec| {
        let SpecKind::Open { id, .. } = spec.kind else { return None };
        let ty = spec.ty.scalar();
        let bits = match specs.iter().find(|given| given.0 == id)?.1 {
            SpecValue::Int(value) if ty.is_float() => ir::eval::from_f64(ty, value as f64),
            SpecValue::Int(value) => value as u64 & ty.mask(),
            SpecValue::Float(value) => ir::eval::from_f64(ty, value),
            SpecValue::Bool(value) => value.into(),
            SpecValue::Bits(bits) => bits,
        };
        Some((id, bits))
    };
    Ok(read(options)?.decls.specs.iter().filter_map(bits).collect())
}
