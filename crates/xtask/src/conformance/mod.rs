//! Outside test suites, run on the emulator. What the suites share: targets, sampling and the verdict.

mod amber;
mod cache;
mod cases;
mod compute;
mod corpus;
mod device;
mod fragment;
mod matrices;
mod opencl;
mod pictures;
mod piglit;
pub mod r600;
mod registers;
mod rewrite;
mod speed;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use wavesmith_amdgpu_isa::Chip;

pub use device::{Compiler, RunJob};

#[derive(clap::Subcommand)]
pub enum Suite {
    /// Runs the Vulkan CTS's AmberScript compute tests on our code
    Amber(amber::Args),
    /// Compares the emulator with the interpreter, or with lavapipe too, on a folder of modules
    Corpus(corpus::Args),
    /// Runs piglit's OpenCL tests, built by clang, against piglit's values
    Opencl(Selection),
    /// Runs compute shaders of ours, against lavapipe's results
    Compute(compute::Args),
    /// Runs shaders with cooperative matrices, against lavapipe's results for the same sums written out
    Matrices(matrices::Args),
    /// Draws scenes of ours, against lavapipe's results
    Fragment(fragment::Args),
    /// Draws with the tessellation, geometry, task and mesh shaders of a folder, against lavapipe's pictures
    Pictures(pictures::Args),
    /// Runs piglit's shader tests, those that pass on lavapipe
    Piglit(piglit::Args),
    /// Runs clang's and Mesa's code for R600 to Cayman, and checks our encoder and printer against it
    R600(r600::Args),
    /// Compares the program registers of small shaders with those that llc or RADV sets
    Registers(registers::Args),
    /// Measures the emulator's speed on an arithmetic kernel built by clang
    Speed,
}

pub fn run(suite: &Suite) -> Result<()> {
    match suite {
        Suite::Amber(args) => amber::run(args),
        Suite::Corpus(args) => corpus::run(args),
        Suite::Opencl(selection) => opencl::run(selection),
        Suite::Compute(args) => compute::run(args),
        Suite::Matrices(args) => matrices::run(args),
        Suite::Fragment(args) => fragment::run(args),
        Suite::Pictures(args) => pictures::run(args),
        Suite::Piglit(args) => piglit::run(args),
        Suite::R600(args) => r600::run(args),
        Suite::Registers(args) => registers::run(args),
        Suite::Speed => speed::run(),
    }
}

/// The folder that holds piglit's `tests` and `generated_tests`: under `$PIGLIT_HOME`, or `~/.cache/piglit`.
pub fn piglit() -> Result<PathBuf> {
    let default = || std::env::home_dir().unwrap_or_default().join(".cache/piglit");
    let home = std::env::var_os("PIGLIT_HOME").map_or_else(default, PathBuf::from);
    let folder = home.join("usr/lib/x86_64-linux-gnu/piglit");
    ensure!(folder.is_dir(), "piglit is not unpacked in {}; `.ci/run tools` does that", home.display());
    Ok(folder)
}

#[derive(Clone, Copy)]
pub struct Target {
    pub chip: &'static Chip,
    pub wave: u32,
}

impl Target {
    /// One chip of each generation, at each of its wave sizes. Figures are taken on the first, gfx1100.
    pub fn all() -> impl Iterator<Item = Self> {
        let sizes = |chip: &'static Chip| chip.waves().iter().map(move |wave| Self { chip, wave: wave.lanes() });
        let others = Chip::OF_EACH_GENERATION.into_iter().filter(|&chip| chip != Chip::GFX1100);
        [Chip::GFX1100].into_iter().chain(others).flat_map(sizes)
    }

    pub fn has_matrices(self) -> bool {
        self.chip.supports(wavesmith_amdgpu_isa::Op::v_wmma_f32_16x16x16_f16)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-wave{}", self.chip.name, self.wave)
    }
}

/// Which tests of a suite to run.
#[derive(clap::Args)]
pub struct Selection {
    /// Runs only the tests whose names contain this
    #[arg(long, default_value = "")]
    pub filter: String,
    /// Runs only this many tests, picked by the seed
    #[arg(long)]
    pub sample: Option<usize>,
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// Runs only on the targets whose names contain one of these, such as gfx900,gfx1030 or wave64
    #[arg(long, default_value = "")]
    pub target: String,
    /// Runs each test on only this many of the targets, taking them in turn
    #[arg(long)]
    pub rotate: Option<usize>,
}

/// How a test ended, other than by failing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    /// It proves nothing, for this reason.
    Skipped(&'static str),
}

/// An error from deep in a test that makes it [`Outcome::Skipped`].
#[derive(Debug)]
pub struct Skip(pub &'static str);

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for Skip {}

impl Selection {
    /// A larger sample with the same seed contains the smaller one.
    pub fn pick(&self, mut names: Vec<String>) -> Vec<String> {
        names.retain(|name| name.contains(&self.filter));
        names.sort();
        fastrand::Rng::with_seed(self.seed).shuffle(&mut names);
        names.truncate(self.sample.unwrap_or(usize::MAX));
        names.sort();
        names
    }

    pub fn targets(&self) -> Vec<Target> {
        Target::all().filter(|target| self.target.split(',').any(|part| target.to_string().contains(part))).collect()
    }

    /// On how many of this many targets each test runs.
    pub fn runs_per_test(&self, targets: usize) -> usize {
        self.rotate.map_or(targets, |runs| runs.min(targets))
    }

    /// Runs the selected tests on each target and prints the counts.
    ///
    /// `expected` has a line for each known failure: the test, a part of the targets' names or `all`, and the
    /// reason. Any other failure is an error, and so is a listed test that passes.
    pub fn check(
        &self,
        names: Vec<String>,
        expected: &str,
        test: impl Fn(&str, Target) -> Result<Outcome> + Sync,
    ) -> Result<()> {
        self.check_on(&self.targets(), names, expected, test)
    }

    /// The same, on targets of any kind.
    pub fn check_on<T: Copy + Sync + fmt::Display>(
        &self,
        targets: &[T],
        names: Vec<String>,
        expected: &str,
        test: impl Fn(&str, T) -> Result<Outcome> + Sync,
    ) -> Result<()> {
        let names = self.pick(names);
        let judge = |name: &str, target: T| match (test(name, target), is_listed(expected, name, target)) {
            (Ok(Outcome::Passed), false) => Ok("passed".to_owned()),
            (Ok(Outcome::Skipped(reason)), _) => Ok(format!("skipped ({reason})")),
            (Err(error), _) if format!("{error:#}").contains("cannot run in wave32") => {
                Ok("skipped (the geometry stage has no wave32)".to_owned())
            }
            (Err(ref error), _) if let Some(reason) = error.downcast_ref::<Skip>() => Ok(format!("skipped ({reason})")),
            (Err(_), true) => Ok("failed as expected".to_owned()),
            (Ok(Outcome::Passed), true) => Err("passes, but is listed as failing".to_owned()),
            (Err(error), false) => Err(format!("{error:#}")),
        };
        let report = |name: &str, target| judge(name, target).map_err(|reason| println!("{name} {target}: {reason}"));
        let runs = self.runs_per_test(targets.len());
        let run_test = |(number, name): (usize, &String)| {
            let turns = (0..runs).map(|turn| (number * runs + turn) % targets.len());
            turns.map(|index| (index, report(name, targets[index]))).collect::<Vec<_>>()
        };
        let verdicts: Vec<_> = names.par_iter().enumerate().flat_map_iter(run_test).collect();
        for (index, target) in targets.iter().enumerate() {
            let mut counts = BTreeMap::<&str, usize>::new();
            for (_, verdict) in verdicts.iter().filter(|&&(on, _)| on == index) {
                *counts.entry(verdict.as_deref().unwrap_or("FAILED")).or_default() += 1;
            }
            let counts: Vec<String> = counts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
            println!("{target}: {}", counts.join(", "));
        }
        let failures = verdicts.iter().filter(|(_, verdict)| verdict.is_err()).count();
        ensure!(failures == 0, "{failures} runs did not go as expected");
        ensure!(verdicts.iter().any(|(_, verdict)| verdict.as_deref() == Ok("passed")), "no test passed");
        Ok(())
    }
}

fn is_listed(expected: &str, name: &str, target: impl fmt::Display) -> bool {
    expected.lines().any(|line| {
        let mut words = line.split_whitespace();
        words.next() == Some(name) && words.next().is_some_and(|on| on == "all" || target.to_string().contains(on))
    })
}
