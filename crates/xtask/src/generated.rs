//! Runs seeded random programs through the optimiser and the back end, and shrinks those that fail.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use wavesmith::ir::Module;
use wavesmith_generator::{Failure, Program};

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
    let failures = seeds.filter_map(|seed| wavesmith_generator::check(seed).err()).take_any(args.failures.max(1));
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
