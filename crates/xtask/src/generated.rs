//! Runs seeded random programs through the optimiser and the back end, and shrinks those that fail.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use wavesmith::Chip;
use wavesmith::ir::Module;
use wavesmith_generator::{Failure, Program, check, check_on};

#[derive(clap::Args)]
pub struct Args {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// How many programs to try
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// Stops after this many have failed
    #[arg(long, default_value_t = 5)]
    failures: usize,
    /// Runs every program on these chips, instead of on gfx1100 and one other in turn
    #[arg(long, value_delimiter = ',', value_parser = |name: &str| Chip::find(name).ok_or("no such chip"))]
    gpu: Vec<&'static Chip>,
    /// Saves each shrunk program in this folder, as SEED.spv
    #[arg(long)]
    save: Option<PathBuf>,
    /// Saves every program instead, and runs none
    #[arg(long, requires = "save")]
    all: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let seeds = (args.first..args.first.saturating_add(args.count)).into_par_iter();
    if args.all {
        return seeds.try_for_each(|seed| save(args, seed, &Program::generate(seed).module()));
    }
    let try_seed = |seed| if args.gpu.is_empty() { check(seed) } else { check_on(seed, &args.gpu) };
    let failures = seeds.filter_map(|seed| try_seed(seed).err()).take_any(args.failures.max(1));
    let failed = failures.map(|failure| report(args, &failure)).collect::<Result<Vec<()>>>()?.len();
    ensure!(failed == 0, "{failed} programs failed");
    println!("{} programs agree", args.count);
    Ok(())
}

fn report(args: &Args, failure: &Failure) -> Result<()> {
    println!("{failure}");
    save(args, failure.seed, &failure.module)
}

fn save(args: &Args, seed: u64, module: &Module) -> Result<()> {
    if let Some(folder) = &args.save {
        let words = wavesmith::spirv::write(module)?;
        std::fs::create_dir_all(folder)?;
        std::fs::write(folder.join(format!("{seed}.spv")), crate::shaders::bytes(&words))?;
    }
    Ok(())
}
