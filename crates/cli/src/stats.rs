//! `stats`: what each shader costs on each GPU, under the Vulkan ABI.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use wavesmith::{Abi, Chip, Compiler, Error, Options, Source, Statistics};

use crate::arguments::{DEFAULT_GPU, Jobs, ShaderArgs, parse_gpu};
use crate::inputs::{self, Input};
use crate::output::{Console, describe};
use crate::variant::Variant;
use crate::{batch, table};

#[derive(clap::Args)]
pub struct Args {
    /// SPIR-V, GLSL, WGSL, HLSL or Slang files, or folders to search
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The form of the report
    #[arg(long, default_value = "table")]
    format: Format,
    /// A GPU to report on; repeat it for several
    #[arg(long = "gpu", value_name = "NAME", default_value = DEFAULT_GPU, value_parser = parse_gpu)]
    gpus: Vec<&'static Chip>,
    #[command(flatten)]
    shader: ShaderArgs,
    #[command(flatten)]
    jobs: Jobs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
}

#[derive(Serialize)]
struct Report {
    format: u32,
    abi: Abi,
    shaders: Vec<Row>,
    errors: Vec<Failure>,
}

#[derive(Serialize)]
struct Row {
    file: String,
    entry: String,
    stage: &'static str,
    gpu: &'static str,
    wave: u32,
    #[serde(flatten)]
    cost: Statistics,
}

#[derive(Serialize)]
struct Failure {
    file: String,
    message: String,
}

pub fn run(args: &Args, console: &mut Console) -> Result<()> {
    let options = Options { abi: Abi::Vulkan, ..args.shader.options(args.gpus[0])? };
    let inputs = inputs::shaders(&args.inputs, &args.shader.variant, &options);
    let variant = Variant::new(&args.shader.variant, &inputs, &options)?;
    let mut report = Report { format: 1, abi: options.abi, shaders: Vec::new(), errors: Vec::new() };
    let work = |compiler: &mut Compiler, input: &Input| measure(compiler, &variant, input, &args.gpus, &options);
    batch::run(&inputs, &args.jobs, work, |input, measured| {
        let (rows, errors) = measured.unwrap_or_else(|error| (Vec::new(), vec![error]));
        report.shaders.extend(rows);
        for error in errors {
            console.fail(describe(&input.path, &error));
            report.errors.push(Failure { file: input.path.display().to_string(), message: error.to_string() });
        }
        Ok(())
    })?;
    variant.report(console)?;
    match args.format {
        Format::Json => console.print(serde_json::to_string_pretty(&report)? + "\n")?,
        Format::Table if report.shaders.is_empty() => {}
        Format::Table => console.print(as_table(&report))?,
    }
    Ok(())
}

/// A GPU that refuses the shader does not hide the others' figures.
fn measure(
    compiler: &mut Compiler,
    variant: &Variant,
    input: &Input,
    gpus: &[&'static Chip],
    options: &Options,
) -> Result<(Vec<Row>, Vec<Error>), Error> {
    let source = Source::read(&input.path)?;
    let spirv = source.to_spirv(options)?;
    let (mut rows, mut errors) = (Vec::new(), Vec::new());
    for &gpu in gpus {
        match variant.compile(compiler, &input.path, &spirv, &Options { gpu, ..options.clone() }) {
            Ok(shaders) => rows.extend(shaders.into_iter().map(|shader| Row {
                file: input.path.display().to_string(),
                stage: shader.stage.name(),
                gpu: gpu.name,
                wave: shader.wave.lanes(),
                cost: shader.statistics(),
                entry: shader.layout.entry,
            })),
            Err(error) => errors.push((gpu, error)),
        }
    }
    if rows.is_empty() && errors.iter().all(|(_, error)| *error == errors[0].1) {
        return Err(errors.remove(0).1);
    }
    let named =
        |(gpu, error): (&Chip, Error)| Error { message: format!("on {}: {}", gpu.name, error.message), ..error };
    Ok((rows, errors.into_iter().map(named).collect()))
}

type Column = (&'static str, fn(&Row) -> String);

const TEXT_COLUMNS: usize = 4;
const COLUMNS: &[Column] = &[
    ("file", |row| row.file.clone()),
    ("entry", |row| row.entry.escape_debug().to_string()),
    ("stage", |row| row.stage.to_owned()),
    ("gpu", |row| row.gpu.to_owned()),
    ("wave", |row| row.wave.to_string()),
    ("instructions", |row| row.cost.instructions.to_string()),
    ("bytes", |row| row.cost.code_bytes.to_string()),
    ("vgprs", |row| row.cost.vgprs.to_string()),
    ("sgprs", |row| row.cost.sgprs.to_string()),
    ("spills", |row| (row.cost.vgpr_spills + row.cost.sgpr_spills).to_string()),
    ("scratch", |row| row.cost.scratch_bytes.to_string()),
    ("lds", |row| row.cost.lds_bytes.to_string()),
    ("waves", |row| row.cost.waves_per_simd.to_string()),
    ("limited by", |row| row.cost.limited_by.to_string()),
    ("cycles", |row| row.cost.cycles.to_string()),
];

fn as_table(report: &Report) -> String {
    let heading = COLUMNS.iter().map(|(name, _)| name.to_string()).collect();
    let rows = report.shaders.iter().map(|row| COLUMNS.iter().map(|(_, cell)| cell(row)).collect());
    let rows: Vec<_> = [heading].into_iter().chain(rows).collect();
    format!(
        "{}ABI: {}. Waves are per SIMD; cycles are an estimate.\n",
        table::render(&rows, TEXT_COLUMNS),
        report.abi.name()
    )
}
