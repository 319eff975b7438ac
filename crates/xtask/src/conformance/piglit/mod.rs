//! piglit's `.shader_test` files, converted from OpenGL to Vulkan jobs.
//!
//! The converter is rough, so a test that we fail counts against us only if it passes on lavapipe, converted alike.

mod geometry;
mod program;
mod reflect;
mod script;
mod source;
mod textures;

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result};
use rayon::prelude::*;
use walkdir::WalkDir;
use wavesmith_emu::Memory;
use wavesmith_runner::Job;

use super::cache::{Cache, Stage};
use super::{Compiler, Outcome, RunJob, Selection, Skip, rewrite};
use crate::driver::Vulkan;
use crate::shaders::{contain, spirv_val};
use rewrite::Rewrite;
use script::Script;
pub use source::Kind;
use source::Test;

/// Raise it when commands change their meaning, so that lavapipe is asked again.
const REVISION: u32 = 1;
const EXPECTED_DRIVER_FAILURES: &str = include_str!("expected-driver-failures.txt");
const PASSES: &str = "passes";
const EXPECTED_FAILURES: &str = include_str!("expected-failures.txt");

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// What runs the tests
    #[arg(long, value_enum, default_value_t)]
    with: Compiler,
    /// Runs only the tests of these kinds
    #[arg(long, value_enum, value_delimiter = ',')]
    only: Vec<Kind>,
    /// Only counts the tests that pass on lavapipe, and says why the others do not
    #[arg(long)]
    count: bool,
    #[command(flatten)]
    rewrite: rewrite::Args,
}

struct Converted {
    text: String,
    test: Test,
    shaders: Vec<(Stage, String)>,
}

fn convert(selection: &Selection, only: &[Kind], cache: &Cache) -> Result<BTreeMap<String, Converted>> {
    let root = super::piglit()?;
    let mut texts = BTreeMap::new();
    // The `vs_in` folders repeat one test of vertex attributes some 18,000 times.
    for entry in WalkDir::new(&root).into_iter().filter_entry(|entry| entry.file_name() != "vs_in") {
        let path = entry?.into_path();
        let name = path.strip_prefix(&root)?.with_extension("").to_string_lossy().into_owned();
        if path.extension().is_some_and(|found| found == "shader_test") && name.contains(&selection.filter) {
            let text = String::from_utf8_lossy(&std::fs::read(&path)?).into_owned();
            let is_wanted = |test: &Test| only.is_empty() || only.contains(&test.kind());
            texts.extend(Test::parse(&text).filter(is_wanted).map(|test| (name, (text, test))));
        }
    }
    let picked = selection.pick(texts.keys().cloned().collect());
    let picked: Vec<_> = picked.iter().filter_map(|name| texts.remove_entry(name)).collect();
    let convert =
        |(name, (text, test)): (String, (String, Test))| (name, Converted { shaders: test.shaders(), text, test });
    let tests: BTreeMap<String, Converted> = picked.into_par_iter().map(convert).collect();
    cache.compile(tests.values().flat_map(|test| &test.shaders))?;
    Ok(tests)
}

pub fn run(args: &Args) -> Result<()> {
    let cache = Cache::open()?;
    let tests = convert(&args.selection, &args.only, &cache)?;
    let judge = Judge { cache: &cache, driver: args.rewrite.driver()? };
    if args.count {
        return count(&tests, &judge);
    }
    if let Some(rewrite) = args.rewrite.chosen(false) {
        return check_rewritten(&tests, &judge, rewrite, &args.selection);
    }
    let expected = if args.with == Compiler::Aco { "" } else { EXPECTED_FAILURES };
    check(&tests, &judge, &args.selection, &args.selection.targets(), expected, |target| args.with.device(target))
}

/// Runs the tests of some kinds on targets of any kind.
pub fn check_on<T: Copy + Sync + std::fmt::Display>(
    selection: &Selection,
    only: &[Kind],
    targets: &[T],
    expected_failures: &str,
    device: impl Fn(T) -> Result<Box<RunJob<'static>>> + Sync,
) -> Result<()> {
    let cache = Cache::open()?;
    let judge = Judge { cache: &cache, driver: Vulkan::lavapipe()? };
    check(&convert(selection, only, &cache)?, &judge, selection, targets, expected_failures, device)
}

fn check<T: Copy + Sync + std::fmt::Display>(
    tests: &BTreeMap<String, Converted>,
    judge: &Judge,
    selection: &Selection,
    targets: &[T],
    expected: &str,
    device: impl Fn(T) -> Result<Box<RunJob<'static>>> + Sync,
) -> Result<()> {
    selection.check_on(targets, tests.keys().cloned().collect(), expected, |name, target| {
        let converted = &tests[name];
        let Some(spirv) = converted.spirv(judge.cache) else { return Ok(Outcome::Skipped("glslang refuses it")) };
        let run = || Script::new(&converted.test, &spirv)?.run(&mut device(target)?);
        match contain(|| Ok(run()))? {
            Ok(()) => Ok(Outcome::Passed),
            Err(error) if error.is::<Skip>() => Err(error),
            Err(error) if judge.verdict(converted, &spirv)? == PASSES => {
                Err(error.context(converted.files(judge.cache)))
            }
            Err(_) => Ok(Outcome::Skipped("fails on lavapipe too")),
        }
    })
}

impl Converted {
    fn spirv(&self, cache: &Cache) -> Option<Vec<Vec<u8>>> {
        self.shaders.iter().map(|shader| cache.spirv(shader)).collect()
    }

    fn files(&self, cache: &Cache) -> String {
        self.shaders.iter().map(|shader| cache.path(shader).display().to_string()).collect::<Vec<_>>().join(" ")
    }
}

/// Asks the driver, which takes far longer over a test than we do, and remembers its answers.
struct Judge<'a> {
    cache: &'a Cache,
    driver: Vulkan,
}

impl Judge<'_> {
    fn verdict(&self, converted: &Converted, spirv: &[Vec<u8>]) -> Result<String> {
        self.cache.verdict((REVISION, &self.driver.about.description, &converted.text, spirv), || {
            let verdict = Script::new(&converted.test, spirv).and_then(|script| {
                script.program.modules.iter().try_for_each(|module| spirv_val(&module.words))?;
                script.run(&mut |job, memory| self.driver.run(job, memory))
            });
            Ok(verdict.map_or_else(|error| format!("{error:#}"), |()| PASSES.to_owned()))
        })
    }
}

/// A test that passes on the driver must pass there with its shaders rewritten too.
fn check_rewritten(
    tests: &BTreeMap<String, Converted>,
    judge: &Judge,
    rewrite: Rewrite,
    selection: &Selection,
) -> Result<()> {
    let (names, label) = (tests.keys().cloned().collect(), rewrite.label(&judge.driver));
    selection.check_on(&[&label], names, EXPECTED_DRIVER_FAILURES, |name, _| {
        let converted = &tests[name];
        let Some(spirv) = converted.spirv(judge.cache) else { return Ok(Outcome::Skipped("glslang refuses it")) };
        if judge.verdict(converted, &spirv)? != PASSES {
            return Ok(Outcome::Skipped("fails as it is given"));
        }
        let mut valid = HashSet::new();
        let mut run = |job: &Job, memory: &mut Memory| {
            let job =
                rewrite.apply(job, |words| if valid.insert(words.to_vec()) { spirv_val(words) } else { Ok(()) })?;
            judge.driver.run(&job, memory)
        };
        contain(|| Script::new(&converted.test, &spirv)?.run(&mut run))
            .with_context(|| converted.files(judge.cache))?;
        Ok(Outcome::Passed)
    })
}

fn count(tests: &BTreeMap<String, Converted>, judge: &Judge) -> Result<()> {
    let passes = |(name, converted): (&String, &Converted)| {
        let spirv = converted.spirv(judge.cache);
        let verdict = spirv.map_or(Ok("glslang refuses it".to_owned()), |spirv| judge.verdict(converted, &spirv))?;
        if verdict != PASSES {
            println!("{name}: {}: {}", converted.files(judge.cache), verdict.replace('\n', " "));
        }
        Ok(usize::from(verdict == PASSES))
    };
    let name = &judge.driver.about.name;
    println!("{name} passes {} of {} tests", tests.par_iter().map(passes).sum::<Result<usize>>()?, tests.len());
    Ok(())
}
