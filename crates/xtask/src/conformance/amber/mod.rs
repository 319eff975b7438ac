//! The AmberScript compute tests of the Vulkan CTS.
//!
//! A script may be listed as failing only if it is refused, or if its reason says that the script itself is wrong.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, bail, ensure};
use walkdir::WalkDir;
use wavesmith::{Error, Source, Stage};
use wavesmith_emu::Memory;
use wavesmith_runner::{Job, amber};

use super::cache::Cache;
use super::{Compiler, Outcome, Selection, Target};
use crate::shaders::contain;
use crate::tools;

/// Made by fuzzers, meant to crash drivers, and a generator's input.
const LEFT_OUT: [&str; 3] = ["graphicsfuzz", "crash_test", "template.amber"];
const EXPECTED_FAILURES: &str = include_str!("expected-failures.txt");

#[derive(clap::Args)]
pub struct Args {
    /// The CTS's `external/vulkancts/data/vulkan/amber`, or any folder of scripts
    folder: PathBuf,
    #[command(flatten)]
    selection: Selection,
    #[arg(long, value_enum, default_value_t)]
    with: Compiler,
    /// Runs the scripts that draw instead; none of them is listed as failing
    #[arg(long)]
    graphics: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let names = args.selection.pick(find_scripts(args)?);
    let run_script = |name: &str, host: &mut dyn amber::Host| {
        let path = args.folder.join(name);
        contain(|| Ok(amber::run(&wavesmith::read_text(&path)?, &path, host)))
    };
    let (cache, mut survey) = (Cache::open()?, Survey(Vec::new()));
    names.iter().try_for_each(|name| run_script(name, &mut survey).map(drop))?;
    cache.compile(survey.0.iter())?;

    let any_wrong = AtomicBool::new(false);
    args.selection.check(names, EXPECTED_FAILURES, |name, target| {
        let report = run_script(name, &mut Host { with: args.with, target, cache: &cache })?;
        let is_excused = EXPECTED_FAILURES.lines().any(|line| line.starts_with(name) && excuses_values(line));
        any_wrong.fetch_or(!report.differences.is_empty() && !is_excused, Ordering::Relaxed);
        match report.failures().next() {
            Some(failure) => bail!("{}", failure.message),
            None => Ok(Outcome::Passed),
        }
    })?;
    ensure!(!any_wrong.into_inner(), "a script that is listed as refused gives wrong values");
    Ok(())
}

/// Whether a line of the known failures says why the values differ. The others are for refusals.
fn excuses_values(line: &str) -> bool {
    line.contains("wrong script:") || line.contains("inexact:")
}

fn find_scripts(args: &Args) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let walk = WalkDir::new(&args.folder).into_iter();
    for entry in walk.filter_entry(|entry| LEFT_OUT.iter().all(|name| entry.file_name() != *name)) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "amber") {
            let text = wavesmith::read_text(&path)?;
            let draws = text.contains("PIPELINE graphics");
            if draws == args.graphics && (draws || text.contains("PIPELINE compute")) {
                names.push(path.strip_prefix(&args.folder)?.to_string_lossy().into_owned());
            }
        }
    }
    Ok(names)
}

fn glsl(source: &Source, stage: Stage) -> (Stage, String) {
    (stage, String::from_utf8_lossy(&source.bytes).into_owned())
}

/// Runs nothing, but gathers the scripts' GLSL so that it can be compiled in batches.
struct Survey(Vec<(Stage, String)>);

impl amber::Host for Survey {
    fn translate(&mut self, source: &Source, stage: Stage) -> Result<Vec<u8>, Error> {
        self.0.push(glsl(source, stage));
        Ok(Vec::new())
    }

    fn assemble(&mut self, _: &str, _: &str) -> Result<Vec<u8>, Error> {
        Ok(Vec::new())
    }

    fn run(&mut self, _: &Job, _: Option<u32>, _: &mut Memory) -> Result<(), Error> {
        Ok(())
    }
}

struct Host<'a> {
    with: Compiler,
    target: Target,
    cache: &'a Cache,
}

impl amber::Host for Host<'_> {
    fn translate(&mut self, source: &Source, stage: Stage) -> Result<Vec<u8>, Error> {
        self.cache.spirv(&glsl(source, stage)).ok_or_else(|| Error::new("glslc refuses the shader"))
    }

    fn assemble(&mut self, text: &str, environment: &str) -> Result<Vec<u8>, Error> {
        amber::assemble(tools::command("spirv-as"), text, environment)
    }

    fn run(&mut self, job: &Job, required_subgroup_size: Option<u32>, memory: &mut Memory) -> Result<(), Error> {
        let target = Target { wave: required_subgroup_size.unwrap_or(self.target.wave), ..self.target };
        let ran = self.with.device(target).and_then(|mut run| run(job, memory));
        ran.map_err(|error| Error::new(format!("{error:#}")))
    }
}
