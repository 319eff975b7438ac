//! `bench`: our compile time and code beside RADV's. `docs/performance.md` gives the method.

mod chart;
mod driver;
mod interface;
mod measurement;
pub mod optimizer;
pub mod radv;
mod report;
mod saved;
pub mod scaling;
mod spirv_opt;
pub mod timing;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use wavesmith::{Abi, Chip, Compiler, Options, Wave, spirv};

use crate::shaders::{self, Shader};
use interface::Interface;
use measurement::Measurement;
use radv::{Answer, Radv, Request, Stage};
pub use report::geometric_mean;
use saved::Saved;
use timing::Time;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    shaders: shaders::Args,
    #[arg(long, default_value = "gfx1100", value_parser = |name: &str| Chip::find(name).ok_or("unknown GPU"))]
    gpu: &'static Chip,
    /// The wave size of both compilers [default: our choice for each shader]
    #[arg(long, value_parser = |lanes: &str| lanes.parse().ok().and_then(Wave::from_lanes).ok_or("expected 32 or 64"))]
    wave: Option<Wave>,
    /// Take the least time of this many compiles
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// Use RADV's results from earlier runs where there are any: for tuning, not for publishing
    #[arg(long)]
    reuse: bool,
    /// List this many of the worst shaders by each measure
    #[arg(long, value_name = "N", default_value_t = 5)]
    worst: usize,
    /// Also show where our time goes
    #[arg(long)]
    passes: bool,
    /// Write each shader's results here
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write both compilers' listings of each shader into this folder
    #[arg(long, value_name = "FOLDER")]
    listings: Option<PathBuf>,
    /// Draw the subsets' code beside ACO's, as SVG
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

/// One entry point, compiled by both.
#[derive(Serialize)]
struct Row {
    file: PathBuf,
    entry: String,
    stage: &'static str,
    spirv_instructions: u32,
    ours: Measurement,
    /// Or why the driver gave nothing.
    radv: Result<Measurement, String>,
    /// Seconds in each of our passes.
    passes: Vec<(&'static str, f64)>,
}

impl Row {
    /// The name of its file's folder.
    fn subset(&self) -> &str {
        self.file.parent().and_then(Path::file_name).and_then(|name| name.to_str()).unwrap_or_default()
    }
}

struct Bench<'a> {
    args: &'a Args,
    compiler: Compiler,
    radv: Radv,
    saved: Saved,
}

pub fn run(args: &Args) -> Result<()> {
    let radv = Radv::start(args.gpu, args.wave.unwrap_or(Wave::W64))?;
    let saved = Saved::open(args.gpu, &radv.version)?;
    let mut bench = Bench { args, compiler: Compiler::new(), radv, saved };
    let (mut rows, mut failures) = (Vec::new(), Vec::new());
    for path in args.shaders.paths()? {
        match shaders::contain(|| bench.module(&path)) {
            Ok(entries) => rows.extend(entries),
            Err(error) => {
                failures.push((path, format!("{error:#}")));
                bench.compiler = Compiler::new();
            }
        }
    }
    // Modules are loaded one at a time, so this bounds what any one of them takes.
    let peak_memory = memory("VmHWM")?;
    if let Some(path) = &args.json {
        std::fs::write(path, serde_json::to_string_pretty(&rows)?)?;
    }
    if let Some(path) = &args.chart {
        std::fs::write(path, chart::draw(&rows, args.gpu.name)?)?;
    }
    let reused = if args.reuse { " (results of earlier runs)" } else { "" };
    let build = if cfg!(debug_assertions) { "; OUR BUILD HAS ASSERTIONS ON, so its times mean little" } else { "" };
    println!("{}, against RADV of {}{reused}{build}\n", args.gpu.name, bench.radv.version);
    report::print(&rows, &failures, args);
    println!("Peak memory of the whole run, RADV apart: {peak_memory} KiB");
    anyhow::ensure!(rows.iter().any(|row| row.radv.is_ok()), "no shader was compiled by both");
    Ok(())
}

impl Bench<'_> {
    fn module(&mut self, path: &Path) -> Result<Vec<Row>> {
        let shader = Shader::load(path)?;
        let entries = spirv::entry_points(&shader.words)?;
        let mut rows = entries.into_iter().map(|entry| self.entry_point(&shader, entry)).collect::<Result<Vec<_>>>()?;
        let stem = path.to_str().and_then(|name| name.strip_suffix(".frag.spv"));
        if let Some(vertex) = stem.map(|stem| PathBuf::from(format!("{stem}.vert.spv"))).filter(|path| path.exists()) {
            rows.push(self.pair(&Shader::load(&vertex)?, &shader)?);
        }
        Ok(rows)
    }

    fn options(&self) -> Options {
        Options { gpu: self.args.gpu, wave: self.args.wave, abi: Abi::Vulkan, ..Options::default() }
    }

    fn pair(&mut self, vertex: &Shader, fragment: &Shader) -> Result<Row> {
        let (options, repeat) = (self.options(), self.args.repeat);
        let request = Request { stages: vec![self.stage(vertex, &options)?, self.stage(fragment, &options)?], repeat };
        let answer = self.ask_radv(&request)?;
        let modules = [&vertex.words[..], &fragment.words[..]];
        let compiled = self.compiler.compile_linked(&modules, &options)?.concat();
        let time = timing::least_of(repeat, || self.compiler.compile_linked(&modules, &options));
        self.row(&fragment.path, &request, &compiled, time, answer)
    }

    fn entry_point(&mut self, shader: &Shader, entry: spirv::EntryPointInfo) -> Result<Row> {
        let (options, repeat) =
            (Options { entry: Some(entry.name), stage: entry.stage, ..self.options() }, self.args.repeat);
        let request = Request { stages: vec![self.stage(shader, &options)?], repeat };
        let answer = self.ask_radv(&request)?;
        let compiled = self.compiler.compile(&shader.words, &options)?;
        let time = timing::least_of(repeat, || self.compiler.compile(&shader.words, &options));
        let mut row = self.row(&shader.path, &request, &compiled, time, answer)?;
        if self.args.passes {
            row.passes = self.pass_times(shader, options)?;
        }
        Ok(row)
    }

    fn row(
        &self,
        path: &Path,
        request: &Request,
        ours: &[wavesmith::Shader],
        time: Time,
        answer: Answer,
    ) -> Result<Row> {
        let stage = if let [only] = ours { only.stage.name() } else { "linked pair" };
        let mut row = Row {
            file: path.to_owned(),
            entry: request.stages[0].entry.clone(),
            stage,
            spirv_instructions: request
                .stages
                .iter()
                .map(|stage| shaders::instructions(&stage.words).count() as u32)
                .sum(),
            ours: Measurement::of_ours(ours, time)?,
            radv: Err(String::new()),
            passes: Vec::new(),
        };
        if let (Some(folder), Ok(pipeline)) = (&self.args.listings, &answer) {
            let name = format!("{}.{}", path.file_stem().unwrap_or_default().display(), row.entry);
            let name = folder.join(row.subset()).join(if ours.len() > 1 { name + ".linked" } else { name });
            std::fs::create_dir_all(folder.join(row.subset()))?;
            std::fs::write(name.with_added_extension("s"), String::from_iter(ours.iter().map(|part| part.listing())))?;
            let theirs = pipeline.executables.iter().map(|part| part.listing.trim_end_matches('\0'));
            std::fs::write(name.with_added_extension("aco.s"), String::from_iter(theirs))?;
        }
        row.radv = match answer {
            Ok(pipeline) => Ok(Measurement::of_radv(self.args.gpu, request, &pipeline)?),
            Err(cause) => Err(cause),
        };
        Ok(row)
    }

    fn stage(&mut self, shader: &Shader, options: &Options) -> Result<Stage> {
        let module = self.compiler.optimized_ir(&shader.words, options)?;
        let entry = &module.functions[0].entry;
        Ok(Stage {
            words: shader.words.clone(),
            entry: entry.name.clone(),
            lanes: options.wave_for(entry).lanes(),
            interface: Interface::of(&module.decls, entry),
        })
    }

    fn ask_radv(&mut self, request: &Request) -> Result<Answer> {
        if let Some(answer) = self.args.reuse.then(|| self.saved.get(request)).flatten() {
            return Ok(answer);
        }
        let answer = self.radv.measure(request);
        self.saved.insert(request, &answer)?;
        Ok(answer)
    }

    /// The least time of each pass.
    fn pass_times(&mut self, shader: &Shader, options: Options) -> Result<Vec<(&'static str, f64)>> {
        let options = Options { time_passes: true, ..options };
        let mut least: Vec<(&'static str, f64)> = Vec::new();
        for _ in 0..self.args.repeat {
            self.compiler.compile(&shader.words, &options)?;
            let laps = self.compiler.pass_times();
            least.resize(laps.len(), ("", f64::INFINITY));
            for (least, &(pass, time)) in least.iter_mut().zip(laps) {
                *least = (pass, least.1.min(time.as_secs_f64()));
            }
        }
        Ok(least)
    }
}

/// A figure of this process in KiB, such as `VmHWM`, its peak resident size.
fn memory(field: &str) -> Result<u64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix(field)).context("the kernel gives no memory sizes")?;
    Ok(line.trim_matches(|character: char| !character.is_ascii_digit()).parse()?)
}
