//! Counts the instructions that our code and ACO's run on each module's scene, where both give the right results.
//!
//! A draw is linked by both compilers, and the stage that the scene adds counts too.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;

use anyhow::{Context, Result};
use wavesmith::{Abi, Wave};
use wavesmith_runner::{Device, Emulator};

use super::{Args, Case, LAVAPIPE, in_order, judge};
use crate::aco::Aco;
use crate::bench::geometric_mean;
use crate::conformance::{Outcome, Target};
use crate::shaders::contain;

pub fn run(args: &Args, names: Vec<String>) -> Result<()> {
    let ratios = Mutex::new(BTreeMap::<(String, String), Vec<f64>>::new());
    let result = args.selection.check(names, "", |name, target| {
        let case = match contain(|| args.prepare(name, None))? {
            Ok(case) => case,
            Err(reason) => return Ok(Outcome::Skipped(reason)),
        };
        let Ok(theirs) = contain(|| count_aco(&case, target)) else {
            return Ok(Outcome::Skipped("ACO's code does not run, or gives other results"));
        };
        let ratio = contain(|| count_ours(&case, target))? as f64 / theirs as f64;
        let mut ratios = ratios.lock().expect("nothing panics under the lock");
        for group in [name.split_once('/').map_or("", |(subset, _)| subset), "(all)"] {
            ratios.entry((target.to_string(), group.to_owned())).or_default().push(ratio);
        }
        Ok(Outcome::Passed)
    });
    println!("Executed instructions, ours over ACO's, as geometric means:");
    for ((target, group), ratios) in ratios.into_inner()? {
        println!("{target} {group}: {:.3} over {} modules", geometric_mean(ratios.iter().copied()), ratios.len());
    }
    result
}

fn counting() -> wavesmith_emu::Options {
    wavesmith_emu::Options { executed: Some(AtomicU64::new(0)), checks_derivatives: false, ..Default::default() }
}

fn count_ours(case: &Case, target: Target) -> Result<u64> {
    let wave = Wave::from_lanes(target.wave).context("a wave size")?;
    let emulator = Emulator { link: true, machine: counting(), ..Emulator::new(target.chip, wave, Abi::Vulkan) };
    case.scene.play(|memory| Ok(in_order(|| emulator.run(&case.scene.job, memory))??))?;
    Ok(emulator.machine.executed.context("it counts")?.into_inner())
}

fn count_aco(case: &Case, target: Target) -> Result<u64> {
    let mut aco = Aco::start(target)?;
    aco.options = counting();
    let (contents, ()) = case.scene.play(|memory| in_order(|| aco.run(&case.scene.job, memory))?)?;
    let expectation = if target.wave == 32 { &case.wave32 } else { &case.wave64 };
    judge(&case.scene, expectation, [target.wave; 2], &contents, LAVAPIPE)?;
    Ok(aco.options.executed.take().context("it counts")?.into_inner())
}
