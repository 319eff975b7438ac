//! `opt`: SPIR-V in, optimised SPIR-V out. Its flags are spelled as `spirv-opt`'s are.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use wavesmith::{Chip, Compiler, Language, Options, Source, SpirvOptions, Translation};

use crate::arguments::{Jobs, ShaderArgs};
use crate::batch;
use crate::depfile::{Depfile, DepfileArgs};
use crate::files::{Files, one_file, output_name};
use crate::inputs::{self, Input};
use crate::output::{Console, describe};
use crate::variant::Variant;

/// Each with the newest SPIR-V 1.x that it takes.
const ENVIRONMENTS: [(&str, u8); 13] = [
    ("vulkan1.0", 0),
    ("vulkan1.1", 3),
    ("vulkan1.1spv1.4", 4),
    ("vulkan1.2", 5),
    ("vulkan1.3", 6),
    ("vulkan1.4", 6),
    ("spv1.0", 0),
    ("spv1.1", 1),
    ("spv1.2", 2),
    ("spv1.3", 3),
    ("spv1.4", 4),
    ("spv1.5", 5),
    ("spv1.6", 6),
];

#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Args {
    /// SPIR-V, GLSL, WGSL, HLSL or Slang files, or folders to search
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The output file, or a folder if there are several inputs; it may be the input
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Optimise for speed, which is the default; -Os optimises for size
    #[arg(short = 'O')]
    optimize: bool,
    /// The second letter of `-Os`.
    #[arg(short = 's', hide = true, requires = "optimize")]
    small: bool,
    /// Compile sources for this environment, and refuse SPIR-V that is too new for it
    #[arg(long, value_name = "ENV", default_value = "vulkan1.3", value_parser = parse_environment())]
    target_env: u8,
    /// Leave out names, source text and line numbers
    #[arg(long)]
    strip_debug: bool,
    /// Keep the resources that nothing uses
    #[arg(long)]
    preserve_bindings: bool,
    /// Keep the inputs that nothing reads
    #[arg(long)]
    preserve_interface: bool,
    /// Keep every specialisation constant, which is the default
    #[arg(long, conflicts_with = "freeze_spec")]
    preserve_spec_constants: bool,
    /// Fix every specialisation constant, at its --spec value or else at its default
    #[arg(long)]
    freeze_spec: bool,
    #[command(flatten)]
    shader: ShaderArgs,
    #[command(flatten)]
    depfile: DepfileArgs,
    #[command(flatten)]
    jobs: Jobs,
}

fn parse_environment() -> impl TypedValueParser<Value = u8> {
    let version = |name: String| ENVIRONMENTS.iter().find(|row| row.0 == name).expect("clap has checked it").1;
    PossibleValuesParser::new(ENVIRONMENTS.map(|row| row.0)).map(version)
}

pub fn run(args: &Args, console: &mut Console) -> Result<()> {
    let file = one_file(&args.inputs, &args.output)?;
    let options = Options { spirv_version: args.target_env, ..args.shader.options(Chip::GFX1100)? };
    let output = SpirvOptions {
        small: args.small,
        strip_debug: args.strip_debug,
        preserve_bindings: args.preserve_bindings,
        preserve_interface: args.preserve_interface,
        freeze_specs: args.freeze_spec,
    };
    let inputs = inputs::shaders(&args.inputs, &args.shader.variant, &options);
    let variant = Variant::new(&args.shader.variant, &inputs, &options)?;
    let (mut files, mut depfile) = (Files::new(&inputs), Depfile::new(&args.depfile, &args.shader));
    let work = |compiler: &mut Compiler, input: &Input| {
        let source = Source::read(&input.path)?;
        let Translation { spirv, headers } = source.translate(&options)?;
        Ok((source.language, headers, variant.optimize(compiler, &input.path, &spirv, &options, &output)?))
    };
    batch::run(&inputs, &args.jobs, work, |input, result| {
        let done = result.and_then(|(language, headers, optimized)| {
            let path = file.map_or_else(|| args.output.join(output_name(&input.relative, "spv")), Path::to_owned);
            depfile.add(optimized.iter().map(|_| path.clone()).collect(), &input.path, headers);
            let Some(optimized) = optimized else { return Ok(()) };
            for warning in &optimized.warnings {
                console.note(format_args!("warning: {}: {warning}", input.path.display()));
            }
            if language == Language::Spirv {
                files.release(&input.path, &path);
            }
            let bytes: Vec<u8> = optimized.words.iter().flat_map(|word| word.to_le_bytes()).collect();
            files.write(&input.path, &[(path, &bytes)])
        });
        done.unwrap_or_else(|error| console.fail(describe(&input.path, &error)));
        Ok(())
    })?;
    depfile.write(&mut files, console)?;
    variant.report(console)
}
