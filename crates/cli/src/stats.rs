//! `stats`: what each shader costs on each GPU, and how that compares with a baseline.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use wavesmith::{Chip, Compiler, Error, Options, Shader, Source, Stage};
use wavesmith_report::html::{self, Part};
use wavesmith_report::{
    Baseline, Comparison, Failure, Recalled, Recipe, Report, Row, Sources, Style, Threshold, Thresholds,
};

use crate::arguments::{DEFAULT_GPU, Jobs, ShaderArgs, parse_gpu};
use crate::batch;
use crate::files::Files;
use crate::inputs::{self, Input};
use crate::output::{Console, describe};
use crate::site::Site;
use crate::variant::Variant;
use crate::warnings::{WarningArgs, Warnings};

#[derive(clap::Args)]
pub struct Args {
    /// SPIR-V, GLSL, WGSL, HLSL or Slang files, or folders to search
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The form of the report [default: as FILE's extension says, or else table]
    #[arg(long)]
    format: Option<Format>,
    /// Write the report to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Compare with an earlier JSON report, and fail if a shader is worse than the thresholds allow
    #[arg(long, value_name = "OLD.json")]
    baseline: Option<PathBuf>,
    /// How much worse a shader may become: a number, a percentage or `off`
    /// [default: no lost wave, no more spills or scratch, instructions=5%, cycles=5%]
    #[arg(long = "threshold", value_name = "METRIC=LIMIT", requires = "baseline")]
    thresholds: Vec<Threshold>,
    /// Also write a report to browse, with source beside machine code, to this folder
    #[arg(long, value_name = "DIR")]
    html: Option<PathBuf>,
    /// A GPU to report on; repeat it for several
    #[arg(long = "gpu", value_name = "NAME", default_value = DEFAULT_GPU, value_parser = parse_gpu)]
    gpus: Vec<&'static Chip>,
    #[command(flatten)]
    shader: ShaderArgs,
    #[command(flatten)]
    warnings: WarningArgs,
    #[command(flatten)]
    jobs: Jobs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Aligned text; with --baseline, the comparison
    Table,
    /// The same for a pull request
    Markdown,
    /// Everything; it can serve as a baseline
    Json,
    /// A row for each shader
    Csv,
    /// CSV with the columns of Radeon GPU Analyzer's statistics
    Rga,
}

impl Format {
    /// It shows the main figures, or else the comparison alone.
    fn is_prose(self) -> bool {
        matches!(self, Self::Table | Self::Markdown)
    }
}

/// What the work on each input shares.
struct Survey<'a> {
    args: &'a Args,
    options: &'a Options,
    variant: &'a Variant<'a>,
    baseline: Option<&'a Baseline>,
    recipe: Option<Recipe>,
}

/// What one input gave.
#[derive(Default)]
struct Measured {
    rows: Vec<Row>,
    recalled: Vec<Recalled>,
    errors: Vec<Error>,
    sources: Sources,
    /// For the HTML report: a part for each row, and for each source file.
    pages: Vec<Part>,
    texts: Vec<Part>,
}

pub fn run(args: &Args, console: &mut Console) -> Result<()> {
    let options = Options { abi: Report::ABI, annotate: true, ..args.shader.options(args.gpus[0])? };
    let inputs = inputs::shaders(&args.inputs, &args.shader.variant, &options);
    let variant = Variant::new(&args.shader.variant, &inputs, &options)?;
    let baseline = args.read_baseline(&inputs)?;
    let recipe = args.recipe(&options);
    let survey = Survey { args, options: &options, variant: &variant, baseline: baseline.as_ref(), recipe };
    let (mut report, mut warnings) = (Report::default(), Warnings::new(&args.warnings));
    let mut site = args.html.as_deref().map(Site::new);
    let work = |compiler: &mut Compiler, input: &Input| survey.measure(compiler, input);
    batch::run(&inputs, &args.jobs, work, |input, measured| {
        let Measured { rows, recalled, mut errors, sources, pages, texts } =
            measured.unwrap_or_else(|error| Measured { errors: vec![error], ..Measured::default() });
        for row in &rows {
            let is_known = |kind| row.change.as_ref().is_some_and(|change| change.had_warning(kind));
            let new = row.warnings.iter().filter(|warning| !is_known(warning.kind));
            errors.extend(warnings.tell(console, &input.path, new).err());
        }
        for error in errors {
            console.fail(describe(&input.path, &error));
            report.errors.push(Failure { file: input.path.display().to_string(), message: error.to_string() });
        }
        if args.format() == Format::Json {
            report.remember(&sources);
        }
        report.shaders.extend(rows);
        report.recalled.extend(recalled);
        site.as_mut().map_or(Ok(()), |site| site.add(pages, texts))
    })?;
    variant.report(console)?;

    let comparison = baseline.as_ref().map(|baseline| baseline.conclude(&report));
    if let Some(site) = site {
        site.finish(&report, comparison.as_ref())?;
    }
    let delivered = args.deliver(&report, comparison.as_ref(), &inputs, console);
    // Even if the reader has gone, the verdict stands.
    comparison.and_then(|comparison| comparison.failure()).into_iter().for_each(|failure| console.fail(failure));
    delivered
}

impl Args {
    fn format(&self) -> Format {
        let extension = self.output.as_ref().and_then(|path| path.extension()).unwrap_or_default();
        let implied = [("json", Format::Json), ("csv", Format::Csv), ("md", Format::Markdown)];
        let implied = implied.into_iter().find(|(known, _)| extension.eq_ignore_ascii_case(known));
        self.format.or(implied.map(|(_, format)| format)).unwrap_or(Format::Table)
    }

    fn shows_only_changes(&self) -> bool {
        self.baseline.is_some() && self.format().is_prose() && self.html.is_none()
    }

    /// `None` if no row will be stamped or recalled. Variants never are, since they have more to tell than figures.
    fn recipe(&self, options: &Options) -> Option<Recipe> {
        let is_plain = !self.shader.variant.link && !self.shader.variant.position_only;
        let is_used = self.format() == Format::Json || self.shows_only_changes();
        let program = (is_plain && is_used).then(|| std::env::current_exe().and_then(std::fs::read))?.ok()?;
        Some(Recipe::new(&program, &format!("{options:?} {:?}", self.gpus)))
    }

    fn read_baseline(&self, inputs: &[Input]) -> Result<Option<Baseline>> {
        let Some(path) = &self.baseline else { return Ok(None) };
        let thresholds = Thresholds::default().with(&self.thresholds);
        let read = wavesmith::read_text(path).and_then(|text| Baseline::parse(&text, path, thresholds));
        let mut baseline = read.map_err(|error| anyhow!(describe(path, &error)))?;
        baseline.align(inputs.iter().map(|input| input.path.display().to_string()));
        Ok(Some(baseline))
    }

    fn deliver(
        &self,
        report: &Report,
        comparison: Option<&Comparison>,
        inputs: &[Input],
        console: &mut Console,
    ) -> Result<()> {
        let prose = |style| comparison.map_or_else(|| report.table(style), |comparison| comparison.summary(style));
        let text = match self.format() {
            Format::Table => prose(Style::Text),
            Format::Markdown => prose(Style::Markdown),
            Format::Json => report.json(comparison),
            Format::Csv => report.csv(),
            Format::Rga => report.rga_csv(),
        };
        // A log always says why the check failed.
        if comparison.is_some() && (self.output.is_some() || !self.format().is_prose()) {
            console.note(prose(Style::Text).trim_end());
        }
        match &self.output {
            Some(path) => Ok(Files::new(inputs).write(path, &[(path.clone(), text.as_bytes())])?),
            None => Ok(console.print(text)?),
        }
    }
}

impl Survey<'_> {
    fn measure(&self, compiler: &mut Compiler, input: &Input) -> Result<Measured, Error> {
        let source = Source::read(&input.path)?;
        let translation = source.translate(self.options)?;
        let (file, recipe) =
            (input.path.display().to_string(), self.recipe.map(|recipe| recipe.with(&translation.spirv)));
        if self.args.shows_only_changes()
            && let Some(recalled) =
                self.baseline.zip(recipe).and_then(|(baseline, recipe)| baseline.recall(&file, recipe))
        {
            return Ok(Measured { recalled, ..Measured::default() });
        }
        let (shaders, errors) = self.compile(compiler, input, &translation.spirv)?;
        let sources = Sources::gather(&source, &translation, &shaders);
        let measure = |shader: &Shader| {
            let mut row = Row::new(file.clone(), shader, &sources);
            row.paths = (!self.args.format().is_prose()).then(|| shader.paths());
            if !self.args.shows_only_changes() {
                let variant = self.position_only(compiler, &translation.spirv, shader);
                row.position_only = variant.map(|shader| shader.statistics());
            }
            row.change = self.baseline.and_then(|baseline| baseline.compare(&row, &sources));
            row
        };
        let mut rows: Vec<Row> = shaders.iter().map(measure).collect();
        if let Some(recipe) = recipe.filter(|_| errors.is_empty() && self.args.format() == Format::Json) {
            recipe.stamp(&mut rows);
        }
        let (mut pages, mut texts) = (Vec::new(), Vec::new());
        if self.args.html.is_some() {
            texts = html::source_parts(&sources);
            pages.extend(
                rows.iter().zip(&shaders).map(|(row, shader)| html::shader_part(row, shader, &sources, &texts)),
            );
        }
        Ok(Measured { rows, recalled: Vec::new(), errors, sources, pages, texts })
    }

    /// A GPU that refuses the shader does not hide the others' figures.
    fn compile(
        &self,
        compiler: &mut Compiler,
        input: &Input,
        spirv: &[u32],
    ) -> Result<(Vec<Shader>, Vec<Error>), Error> {
        let (mut shaders, mut errors) = (Vec::new(), Vec::new());
        for &gpu in &self.args.gpus {
            match self.variant.compile(compiler, &input.path, spirv, &Options { gpu, ..self.options.clone() }) {
                Ok(compiled) => shaders.extend(compiled),
                Err(error) => errors.push((gpu, error)),
            }
        }
        if errors.len() == self.args.gpus.len() && errors.iter().all(|(_, error)| *error == errors[0].1) {
            return Err(errors.remove(0).1);
        }
        let named =
            |(gpu, error): (&Chip, Error)| Error { message: format!("on {}: {}", gpu.name, error.message), ..error };
        Ok((shaders, errors.into_iter().map(named).collect()))
    }

    /// `None` where there is no such variant, which is no fault of the full shader's.
    fn position_only(&self, compiler: &mut Compiler, spirv: &[u32], full: &Shader) -> Option<Shader> {
        if full.stage != Stage::Vertex || self.options.position_only {
            return None;
        }
        let (gpu, stage, entry) = (full.chip, Some(full.stage), Some(full.layout.entry.clone()));
        let options = Options { gpu, stage, entry, position_only: true, annotate: false, ..self.options.clone() };
        compiler.compile(spirv, &options).ok()?.pop()
    }
}
