//! `split`: a fragment shader in, the passes that replace it out.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use wavesmith::{Chip, Compiler, Options, Source, SpirvOptions, Split, SplitOptions, Stage};

use crate::arguments::{ShaderArgs, misuse};
use crate::files::Files;
use crate::inputs::Input;
use crate::output::{Console, describe};

#[derive(clap::Args)]
pub struct Args {
    /// A fragment shader in SPIR-V, GLSL, WGSL, HLSL or Slang
    input: PathBuf,
    /// The folder for the phases and phases.json
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    phases: PhaseArgs,
    /// The number of samples that --resolve loops over
    #[arg(long, value_name = "N", default_value = "4", value_parser = parse_samples(), requires = "resolve")]
    samples: u32,
    /// Leave out names, source text and line numbers
    #[arg(long)]
    strip_debug: bool,
    /// Fix every specialisation constant, at its --spec value or else at its default
    #[arg(long)]
    freeze_spec: bool,
    #[command(flatten)]
    shader: ShaderArgs,
}

/// How a shader is split, for `run` too.
#[derive(clap::Args)]
pub struct PhaseArgs {
    /// Compute this function's calls, with all that feeds them, once for each block of pixels
    #[arg(long, value_name = "FUNCTION")]
    pub coarse: Vec<String>,
    /// The size of those blocks: each side 1, 2 or 4
    #[arg(long, value_name = "WxH", default_value = "2x2", value_parser = parse_rate)]
    rate: [u32; 2],
    /// Loop over the samples in the pixel phase and write their mean, instead of making a sample phase
    #[arg(long)]
    pub resolve: bool,
    /// The most attachments that a pass may write
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u32).range(1..=8))]
    max_attachments: u32,
    /// The descriptor set for the attachments [default: the one after the shader's last]
    #[arg(long, value_name = "N")]
    set: Option<u32>,
}

fn parse_rate(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|side| matches!(side, 1 | 2 | 4));
    let rate = text.split_once('x').and_then(|(width, height)| Some([side(width)?, side(height)?]));
    rate.ok_or("expected a width and a height of 1, 2 or 4, such as 2x2")
}

pub fn parse_samples() -> impl TypedValueParser<Value = u32> {
    PossibleValuesParser::new(["1", "2", "4", "8"]).map(|count| count.parse().expect("clap has checked it"))
}

impl PhaseArgs {
    pub fn options(&self, samples: u32) -> Result<SplitOptions> {
        if self.resolve && samples == 1 {
            return Err(misuse("--resolve needs --samples 2, 4 or 8"));
        }
        let &Self { rate, max_attachments, set, .. } = self;
        let (coarse, resolve) = (self.coarse.clone(), self.resolve.then_some(samples));
        Ok(SplitOptions { coarse, rate, max_attachments, set, resolve, random_cut: None })
    }
}

/// Splits the shader in a file, and prints the warnings.
pub fn split_file(
    path: &Path,
    options: &Options,
    output: &SpirvOptions,
    phases: &SplitOptions,
    console: &mut Console,
) -> Result<Split> {
    let split = Source::read(path)
        .and_then(|source| Compiler::new().split(&source.to_spirv(options)?, options, output, phases));
    let split = split.map_err(|error| anyhow!(describe(path, &error)))?;
    split.warnings.iter().for_each(|warning| console.note(format_args!("warning: {}", describe(path, warning))));
    Ok(split)
}

pub fn run(args: &Args, console: &mut Console) -> Result<()> {
    let variant = &args.shader.variant;
    if variant.link || variant.position_only || args.shader.stage.is_some_and(|stage| stage != Stage::Fragment) {
        return Err(misuse("split takes one whole fragment shader; link or trim it with `wavesmith opt` first"));
    }
    let output =
        SpirvOptions { strip_debug: args.strip_debug, freeze_specs: args.freeze_spec, ..SpirvOptions::default() };
    let (options, phases) = (args.shader.options(Chip::GFX1100)?, args.phases.options(args.samples)?);
    let split = split_file(&args.input, &options, &output, &phases, console)?;
    let bytes = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
    let mut files: Vec<_> = split.passes.iter().map(|pass| (&*pass.shader, bytes(&pass.words))).collect();
    files.push(("phases.json", (serde_json::to_string_pretty(&split)? + "\n").into_bytes()));
    let files: Vec<_> = files.iter().map(|(name, bytes)| (args.output.join(name), &bytes[..])).collect();
    let written = Files::new(&[Input::new(&args.input, Path::new(""), None)]).write(&args.input, &files);
    written.map_err(|error| anyhow!(describe(&args.input, &error)))
}
