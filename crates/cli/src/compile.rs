//! `compile`: what to make of each input, and where it goes.

use std::path::{Path, PathBuf};

use anyhow::Result;
use wavesmith::{Abi, Chip, Compiler, Error, Options, Shader, Source};
use wavesmith_report::{Remark, Sources};

use crate::arguments::{DEFAULT_GPU, Jobs, ShaderArgs, misuse, parse_abi, parse_gpu};
use crate::batch;
use crate::depfile::{Depfile, DepfileArgs};
use crate::files::{Files, one_file, output_name};
use crate::inputs::{self, Input};
use crate::output::{Console, describe};
use crate::variant::Variant;
use crate::warnings::{WarningArgs, Warnings};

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
    /// Put each source line above its instructions in the listing, and show the live registers
    #[arg(long)]
    source: bool,
    /// The GPU to compile for
    #[arg(long, value_name = "NAME", default_value = DEFAULT_GPU, value_parser = parse_gpu)]
    gpu: &'static Chip,
    /// How a compute shader finds its resources
    #[arg(long, default_value = Abi::default().name(), value_parser = parse_abi())]
    abi: Abi,
    #[command(flatten)]
    shader: ShaderArgs,
    #[command(flatten)]
    warnings: WarningArgs,
    #[command(flatten)]
    depfile: DepfileArgs,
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

impl Product {
    /// The label goes before the extension.
    fn path(&self, plain: &Path) -> PathBuf {
        let labelled = |label| plain.with_extension(label).with_added_extension(plain.extension().unwrap_or_default());
        self.label.as_ref().map_or_else(|| plain.to_owned(), labelled)
    }
}

/// All that one input gave.
struct Built {
    products: Vec<Product>,
    warnings: Vec<Remark>,
    headers: Vec<PathBuf>,
}

pub fn run(args: &Args, console: &mut Console) -> Result<()> {
    let one_input = matches!(&args.inputs[..], [input] if !input.is_dir());
    let file = args.output.as_deref().map(|output| one_file(&args.inputs, output)).transpose()?.flatten();
    let default = if args.output.is_some() && !args.source { Emit::Elf } else { Emit::Asm };
    let emit = args.emit.or(file.and_then(Emit::of)).unwrap_or(default);
    if args.output.is_none() && matches!(emit, Emit::Elf | Emit::Bin) {
        return Err(misuse("binary output needs -o"));
    }
    if args.source && emit != Emit::Asm {
        return Err(misuse("--source goes with a listing, which is --emit asm"));
    }
    let (abi, dump_passes, annotate) = (args.abi, args.dump_passes, args.source);
    let options = Options { abi, dump_passes, warn: true, annotate, ..args.shader.options(args.gpu)? };
    let inputs = inputs::shaders(&args.inputs, &args.shader.variant, &options);
    let variant = Variant::new(&args.shader.variant, &inputs, &options)?;
    let (mut files, mut depfile) = (Files::new(&inputs), Depfile::new(&args.depfile, &args.shader));
    let mut warnings = Warnings::new(&args.warnings);
    let work = |compiler: &mut Compiler, input: &Input| build(compiler, &variant, &input.path, &options, emit);
    batch::run(&inputs, &args.jobs, work, |input, built| {
        let built = built.and_then(|built| warnings.tell(console, &input.path, &built.warnings).map(|()| built));
        let done = match (built, &args.output) {
            (Err(error), _) => Err(error),
            (Ok(Built { products, headers, .. }), Some(output)) => {
                let path =
                    file.map_or_else(|| output.join(output_name(&input.relative, emit.extension())), Path::to_owned);
                let outputs: Vec<_> = products.iter().map(|product| (product.path(&path), &*product.bytes)).collect();
                depfile.add(outputs.iter().map(|(path, _)| path.clone()).collect(), &input.path, headers);
                files.write(&input.path, &outputs)
            }
            (Ok(built), None) => {
                if !one_input && emit != Emit::Layout {
                    console.print(format!("; {:?}\n", input.path))?;
                }
                built.products.iter().try_for_each(|product| console.print(&product.bytes))?;
                Ok(())
            }
        };
        done.unwrap_or_else(|error| console.fail(describe(&input.path, &error)));
        Ok(())
    })?;
    depfile.write(&mut files, console)?;
    variant.report(console)
}

fn build(
    compiler: &mut Compiler,
    variant: &Variant,
    path: &Path,
    options: &Options,
    emit: Emit,
) -> Result<Built, Error> {
    let source = Source::read(path)?;
    let translation = source.translate(options)?;
    let listing = |shader: &Shader| {
        if !options.annotate {
            return shader.listing();
        }
        let sources = Sources::gather(&source, &translation, [shader]);
        shader.listing_with_source(|location| sources.line(&shader.annotations, location))
    };
    let mut warnings = Vec::new();
    let mut each = |write: &dyn Fn(&Shader) -> Vec<u8>| {
        let shaders = variant.compile(compiler, path, &translation.spirv, options)?;
        warnings.extend(shaders.iter().flat_map(Remark::about));
        Ok(shaders.iter().map(|shader| Product { label: label(shader, &shaders), bytes: write(shader) }).collect())
    };
    let products = match emit {
        Emit::Elf => each(&Shader::elf),
        Emit::Asm => each(&|shader| listing(shader).into_bytes()),
        Emit::Bin => each(&Shader::binary),
        Emit::Layout => each(&layout_json),
        Emit::Ir => variant.optimized_ir(compiler, path, &translation.spirv, options).map(|module| {
            let text = (!module.functions.is_empty()).then(|| module.to_string());
            text.into_iter().map(|text| Product { label: None, bytes: text.into_bytes() }).collect()
        }),
    };
    for (pass, text) in compiler.pass_dumps() {
        Console::default().note(format_args!("; {path:?} after {pass}\n{text}"));
    }
    Ok(Built { products: products?, warnings, headers: translation.headers })
}

fn layout_json(shader: &Shader) -> Vec<u8> {
    (serde_json::to_string_pretty(&shader.layout).expect("a layout has only string keys") + "\n").into_bytes()
}

/// The entry point's name, fit for a file's, and its stage too if another has the same name.
fn label(shader: &Shader, all: &[Shader]) -> Option<String> {
    let name = shader.layout.entry.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
    let namesakes = all.iter().filter(|other| other.layout.entry == shader.layout.entry).count();
    (all.len() > 1).then(|| if namesakes > 1 { format!("{name}.{}", shader.layout.stage) } else { name })
}
