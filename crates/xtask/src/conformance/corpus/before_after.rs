//! Runs each module on a Vulkan driver as it is given and as we rewrite it. Needs no other outside tool.
//!
//! The driver's first run is what is expected. The interpreter only picks the scene and, unless the two runs agree in
//! every byte, says which numbers are well defined and how far each may stray.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use wavesmith_runner::Job;

use super::expectation::Expectation;
use super::program::{self, Program};
use super::{Args, COOPERATIVE, Candidate, LAVAPIPE, POINTERS, UNDEFINED, VARIATIONS, excuse, judge};
use crate::conformance::Outcome;
use crate::conformance::rewrite::Rewrite;
use crate::driver::Vulkan;
use crate::shaders::contain;

const EXPECTED_FAILURES: &str = include_str!("expected-driver-failures.txt");
const REFUSED: &str = "the driver fails on it as it is given";

struct Comparison<'a> {
    args: &'a Args,
    rewrite: Rewrite,
    driver: Vulkan,
    identical: AtomicUsize,
}

pub fn run(args: &Args, rewrite: Rewrite, mut names: Vec<String>) -> Result<()> {
    if rewrite.linked {
        names = program::pairs(&args.folder, &names)?;
    } else if rewrite.position_only {
        names = program::vertex_shaders(&names);
    }
    let comparison = Comparison { args, rewrite, driver: args.rewrite.driver()?, identical: AtomicUsize::new(0) };
    let label = rewrite.label(&comparison.driver);
    let result =
        args.selection.check_on(&[&label], names, EXPECTED_FAILURES, |name, _| contain(|| comparison.check(name)));
    println!("{} agree in every byte", comparison.identical.into_inner());
    result
}

impl Comparison<'_> {
    fn check(&self, name: &str) -> Result<Outcome> {
        let program = Program::load(&self.args.folder, name)?;
        if program.has_matrices() {
            return Ok(Outcome::Skipped(COOPERATIVE));
        }
        let subgroup_size = if program.has_subgroups() { self.driver.about.subgroup_size } else { 64 };
        let (scenes, mut reason) = self.args.scenes(&program, subgroup_size)?;
        for candidate in scenes.into_iter().take(3) {
            match self.compare(name, candidate, subgroup_size)? {
                outcome @ (Outcome::Passed | Outcome::Skipped(REFUSED | POINTERS)) => return Ok(outcome),
                Outcome::Skipped(why) => reason = why,
            }
        }
        Ok(Outcome::Skipped(reason))
    }

    fn compare(&self, name: &str, Candidate { scene, contents, .. }: Candidate, subgroup_size: u32) -> Result<Outcome> {
        if scene.has_pointers {
            return Ok(Outcome::Skipped(POINTERS));
        }
        let play = |job: &Job| scene.play(|memory| self.driver.run(job, memory)).map(|(contents, ())| contents);
        let rewritten = self.rewrite.apply(&scene.job, |_| Ok(()))?;
        // The promise is made of what we write, whose position is invariant.
        let full = Rewrite { position_only: false, ..self.rewrite };
        let first = if self.rewrite.position_only { &full.apply(&scene.job, |_| Ok(()))? } else { &scene.job };
        let Ok(before) = play(first).inspect_err(|error| println!("{name}, as it is given: {error:#}")) else {
            return Ok(Outcome::Skipped(REFUSED));
        };
        if scene.regions.iter().map(|region| &region.bytes).eq(&before) {
            return Ok(Outcome::Skipped("writes nothing on the driver"));
        }
        let after = play(&rewritten).context("rewritten")?;
        if after == before {
            self.identical.fetch_add(1, Ordering::Relaxed);
            return Ok(Outcome::Passed);
        }
        ensure!(!self.rewrite.position_only, "the depths differ");
        let mut expectation = Expectation::new(contents);
        expectation.baseline = Some(before);
        if let Err(error) = expectation.vary(&scene, subgroup_size, VARIATIONS) {
            return excuse(error).map(Outcome::Skipped);
        }
        if expectation.written(&scene).1 == 0 {
            return Ok(Outcome::Skipped(UNDEFINED));
        }
        judge(&scene, &expectation, [subgroup_size, self.driver.about.subgroup_size], &after, LAVAPIPE)
    }
}
