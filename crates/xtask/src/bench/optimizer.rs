//! `bench-opt`: our optimiser's time and output beside `spirv-opt -O`'s. `docs/opt.md` gives the method.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use wavesmith::{Chip, Compiler, Options, SpirvOptions, Wave, spirv};

use super::interface::Interface;
use super::measurement::Measurement;
use super::radv::{Radv, Request, Stage};
use super::saved::Saved;
use super::spirv_opt::SpirvOpt;
use super::timing;
use crate::shaders::{self, Shader};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    shaders: shaders::Args,
    /// Take the least time of this many runs
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// Also compare ACO's code for our output with its code for the input, on gfx1100
    #[arg(long)]
    aco: bool,
    /// List this many of the worst modules by each measure
    #[arg(long, value_name = "N", default_value_t = 5)]
    worst: usize,
}

const MEASURES: [&str; 4] = ["our time, ms", "times faster", "size", "ACO instructions"];

struct Row {
    file: PathBuf,
    /// One for each of [`MEASURES`].
    values: [Option<f64>; 4],
}

struct Bench<'a> {
    args: &'a Args,
    compiler: Compiler,
    peer: SpirvOpt,
    radv: Option<(Radv, Saved)>,
}

pub fn run(args: &Args) -> Result<()> {
    let start = || {
        let radv = Radv::start(Chip::GFX1100, Wave::W64)?;
        Saved::open(Chip::GFX1100, &radv.version).map(|saved| (radv, saved))
    };
    let mut bench =
        Bench { args, compiler: Compiler::new(), peer: SpirvOpt::open()?, radv: args.aco.then(start).transpose()? };
    let build = if cfg!(debug_assertions) { "; OUR BUILD HAS ASSERTIONS ON, so its times mean little" } else { "" };
    println!("Against SPIRV-Tools {}{build}\n", bench.peer.version()?);
    let measure = |path: &PathBuf| bench.module(path).map_err(|error| error.context(path.display().to_string()));
    let rows: Vec<Row> = args.shaders.paths()?.iter().map(measure).collect::<Result<_>>()?;
    report(&rows, args.worst);
    Ok(())
}

impl Bench<'_> {
    fn module(&mut self, path: &Path) -> Result<Row> {
        let (words, options) = (Shader::load(path)?.words, Options::default());
        let ours =
            timing::least_of(self.args.repeat, || self.compiler.optimize(&words, &options, &SpirvOptions::default()));
        let mut output = Ok(Vec::new());
        let theirs = timing::least_of(self.args.repeat, || output = self.peer.optimize(&words));
        let optimized = self.compiler.optimize(&words, &options, &SpirvOptions::default())?;
        ensure!(optimized.warnings.is_empty(), "{}", optimized.warnings.join("; "));
        let [our_size, their_size] = [&optimized.words, &output?].map(|words| stripped_size(words));
        let aco = self.aco_instructions(&optimized.words).zip(self.aco_instructions(&words));
        let values =
            [Some(ours.cpu * 1e3), Some(theirs.cpu / ours.cpu), Some(our_size? / their_size?), aco.map(|(a, b)| a / b)];
        Ok(Row { file: path.to_owned(), values })
    }

    /// `None` if RADV was not asked for, or fails.
    fn aco_instructions(&mut self, words: &[u32]) -> Option<f64> {
        let (radv, saved) = self.radv.as_mut()?;
        let reading = spirv::ReadOptions::new(wavesmith::ir::Target::SPIRV);
        let module = spirv::Reader::default().read_with_origin(words, &reading, &mut Default::default()).ok()?;
        let entry = &module.functions[0].entry;
        let stage = Stage {
            words: words.to_vec(),
            entry: entry.name.clone(),
            lanes: Options::default().wave_for(entry).lanes(),
            interface: Interface::of(&module.decls, entry),
        };
        let request = Request { stages: vec![stage], repeat: 1 };
        let answer = saved.get(&request).unwrap_or_else(|| radv.measure(&request));
        saved.insert(&request, &answer).ok()?;
        Some(Measurement::of_radv(Chip::GFX1100, &request, &answer.ok()?).ok()?.instructions.into())
    }
}

/// In words, without any debug instruction.
fn stripped_size(words: &[u32]) -> Result<f64> {
    let words = spirv::copy(words, true)?;
    let is_code = |inst: &&[u32]| inst[0] & 0xffff != ::spirv::Op::String as u32;
    Ok((5 + shaders::instructions(&words).filter(is_code).map(<[u32]>::len).sum::<usize>()) as f64)
}

fn report(rows: &[Row], worst: usize) {
    let mut groups: BTreeMap<String, Vec<&Row>> = BTreeMap::new();
    for row in rows {
        let folder = row.file.parent().and_then(Path::file_name).unwrap_or_default();
        groups.entry(folder.display().to_string()).or_default().push(row);
    }
    println!("{:12} {:>7}{}", "geometric means", "n", MEASURES.map(|name| format!("{name:>18}")).concat());
    for (name, rows) in groups.into_iter().chain([("all".to_owned(), rows.iter().collect())]) {
        let mean = |measure: usize| {
            let logarithms: Vec<f64> = rows.iter().filter_map(|row| row.values[measure]).map(f64::ln).collect();
            format!("{:18.3}", (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
        };
        println!("{name:15} {:7}{}", rows.len(), [0, 1, 2, 3].map(mean).concat());
    }
    for (measure, name) in MEASURES.iter().enumerate() {
        let mut ranked: Vec<_> = rows.iter().filter_map(|row| Some((row.values[measure]?, &row.file))).collect();
        ranked.sort_by(|a, b| if measure == 1 { a.0.total_cmp(&b.0) } else { b.0.total_cmp(&a.0) });
        println!("\nWorst of {} by {name}", ranked.len());
        ranked.iter().take(worst).for_each(|(value, file)| println!("{value:9.3} {}", file.display()));
    }
}
