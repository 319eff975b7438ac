//! `compile`: what to make of each input, and where it goes.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use wavesmith::{Abi, Chip, Compiler, Error, Options, Shader, Source};

use crate::arguments::{DEFAULT_GPU, Jobs, ShaderArgs, misuse, parse_abi, parse_gpu};
use crate::batch;
use crate::inputs::{self, Input};
use crate::output::{Console, describe, write_file};

#[derive(clap::Args)]
pub struct Args {
    /// SPIR-V, GLSL, WGSL, HLSL or Slang files, or folders to search
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The output file, or a folder if there are several inputs [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// What to write [default: as OUT's extension says, or else elf; asm on standard output]
    #[arg(long)]
    emit: Option<Emit>,
    /// The GPU to compile for
    #[arg(long, value_name = "NAME", default_value = DEFAULT_GPU, value_parser = parse_gpu)]
    gpu: &'static Chip,
    /// How a compute shader finds its resources
    #[arg(long, default_value = Abi::default().name(), value_parser = parse_abi())]
    abi: Abi,
    #[command(flatten)]
    shader: ShaderArgs,
    /// Print the IR after each pass, on standard error
    #[arg(long)]
    dump_passes: bool,
    #[command(flatten)]
    jobs: Jobs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Emit {
    /// An ELF file; for compute shaders, an HSA code object
    Elf,
    /// A listing, with the shader's cost
    Asm,
    /// The bare machine code
    Bin,
    /// The optimised IR
    Ir,
    /// The JSON that a host needs to launch the code
    Layout,
}

impl Emit {
    fn extension(self) -> &'static str {
        ["elf", "s", "bin", "ir", "json"][self as usize]
    }

    fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        <Self as clap::ValueEnum>::value_variants().iter().copied().find(|emit| extension == emit.extension())
    }
}

/// One file's worth of output.
struct Product {
    /// Tells it from the other products of its input, if there are any.
    label: Option<String>,
    bytes: Vec<u8>,
}

pub fn run(args: &Args, console: &mut Console) -> Result<()> {
    let is_folder = |path: &Path| path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
    let one_input = matches!(&args.inputs[..], [input] if !input.is_dir());
    let file = args.output.as_deref().filter(|output| one_input && !is_folder(output));
    let default = if args.output.is_some() { Emit::Elf } else { Emit::Asm };
    let emit = args.emit.or(file.and_then(Emit::of)).unwrap_or(default);
    match &args.output {
        None if matches!(emit, Emit::Elf | Emit::Bin) => return Err(misuse("binary output needs -o")),
        Some(output) if !one_input && output.is_file() => return Err(misuse("with several inputs, -o names a folder")),
        _ => {}
    }
    let options = Options { abi: args.abi, dump_passes: args.dump_passes, ..args.shader.options(args.gpu)? };
    let inputs = inputs::find(&args.inputs, "shaders", |path| inputs::is_shader(path, &options));
    let mut files = Files::new(&inputs);
    let work = |compiler: &mut Compiler, input: &Input| build(compiler, &input.path, &options, emit);
    batch::run(&inputs, &args.jobs, work, |input, products| {
        let done = match (products, &args.output) {
            (Err(error), _) => Err(error),
            (Ok(products), Some(output)) => {
                let path = file.map_or_else(|| output.join(output_name(&input.relative, emit)), Path::to_owned);
                files.write(&input.path, &path, &products)
            }
            (Ok(products), None) => {
                if !one_input && emit != Emit::Layout {
                    console.print(format!("; {:?}\n", input.path))?;
                }
                products.iter().try_for_each(|product| console.print(&product.bytes))?;
                Ok(())
            }
        };
        done.unwrap_or_else(|error| console.fail(describe(&input.path, &error)));
        Ok(())
    })
}

fn build(compiler: &mut Compiler, path: &Path, options: &Options, emit: Emit) -> Result<Vec<Product>, Error> {
    let source = Source::read(path)?;
    let spirv = source.to_spirv(options)?;
    let each = |shaders: Vec<Shader>, write: fn(&Shader) -> Vec<u8>| {
        shaders.iter().map(|shader| Product { label: label(shader, &shaders), bytes: write(shader) }).collect()
    };
    let mut compile = || compiler.compile(&spirv, options);
    let products = match emit {
        Emit::Elf => compile().map(|shaders| each(shaders, Shader::elf)),
        Emit::Asm => compile().map(|shaders| each(shaders, |shader| shader.listing().into_bytes())),
        Emit::Bin => compile().map(|shaders| each(shaders, Shader::binary)),
        Emit::Layout => compile().map(|shaders| each(shaders, layout_json)),
        Emit::Ir => (compiler.optimized_ir(&spirv, options))
            .map(|module| vec![Product { label: None, bytes: module.to_string().into_bytes() }]),
    };
    for (pass, text) in compiler.pass_dumps() {
        Console::default().note(format_args!("; {path:?} after {pass}\n{text}"));
    }
    products
}

fn layout_json(shader: &Shader) -> Vec<u8> {
    (serde_json::to_string_pretty(&shader.layout).expect("a layout has only string keys") + "\n").into_bytes()
}

/// The entry point's name, fit for a file's, and its stage too if another has the same name.
fn label(shader: &Shader, all: &[Shader]) -> Option<String> {
    let name = shader.layout.entry.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
    let namesakes = all.iter().filter(|other| other.layout.entry == shader.layout.entry).count();
    (all.len() > 1).then(|| if namesakes > 1 { format!("{name}.{}", shader.stage.name()) } else { name })
}

fn output_name(input: &Path, emit: Emit) -> PathBuf {
    if input.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("spv")) {
        input.with_extension(emit.extension())
    } else {
        input.with_added_extension(emit.extension())
    }
}

/// Sees to it that no output replaces an input or another output.
struct Files {
    inputs: HashSet<PathBuf>,
    /// The input that each output was made from.
    outputs: HashMap<PathBuf, PathBuf>,
}

impl Files {
    fn new(inputs: &[Input]) -> Self {
        let inputs = inputs.iter().filter_map(|input| input.path.canonicalize().ok()).collect();
        Self { inputs, outputs: HashMap::new() }
    }

    /// A product's label goes before the extension of `path`.
    fn write(&mut self, input: &Path, path: &Path, products: &[Product]) -> Result<(), Error> {
        let labelled = |label| path.with_extension(label).with_added_extension(path.extension().unwrap_or_default());
        let paths = products.iter().map(|product| product.label.as_ref().map_or_else(|| path.to_owned(), labelled));
        let paths: Vec<_> = paths.collect();
        for path in &paths {
            if path.canonicalize().is_ok_and(|path| self.inputs.contains(&path)) {
                return Err(Error::new(format!("its output {} would replace an input", path.display())));
            }
            if let Some(owner) = self.outputs.get(path) {
                return Err(Error::new(format!("{} is already the output of {}", path.display(), owner.display())));
            }
            self.outputs.insert(path.clone(), input.to_owned());
        }
        paths.iter().zip(products).try_for_each(|(path, product)| {
            write_file(path, &product.bytes)
                .map_err(|error| Error::new(format!("cannot write {}: {error}", path.display())))
        })
    }
}
