//! piglit's compute, vertex and fragment `.shader_test` files, converted from OpenGL to Vulkan jobs.
//!
//! The converter is rough, and lavapipe keeps it honest: a test counts only if it passes there, converted alike.

mod geometry;
mod program;
mod reflect;
mod script;
mod source;
mod textures;

use std::collections::BTreeMap;
use std::sync::Mutex;

use anyhow::Result;
use rayon::prelude::*;
use walkdir::WalkDir;

use super::cache::{Cache, Stage};
use super::{Compiler, Outcome, Selection};
use crate::lavapipe::Lavapipe;
use crate::shaders::spirv_val;
use script::Script;
use source::Test;

/// Raise it when commands change their meaning, so that lavapipe is asked again.
const REVISION: u32 = 1;
const PASSES: &str = "passes";
const EXPECTED_FAILURES: &str = include_str!("expected-failures.txt");

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// What runs the tests
    #[arg(long, value_enum, default_value_t)]
    with: Compiler,
    /// Runs only the tests of these stages
    #[arg(long, value_parser = ["compute", "graphics"])]
    only: Option<String>,
    /// Prints each test's converted files, and lavapipe's verdict
    #[arg(long)]
    verbose: bool,
}

struct Converted {
    text: String,
    test: Test,
    shaders: Vec<(Stage, String)>,
}

pub fn run(args: &Args) -> Result<()> {
    let root = super::piglit()?;
    let mut texts = BTreeMap::new();
    // The `vs_in` folders repeat one test of vertex attributes some 18,000 times.
    for entry in WalkDir::new(&root).into_iter().filter_entry(|entry| entry.file_name() != "vs_in") {
        let path = entry?.into_path();
        let name = path.strip_prefix(&root)?.with_extension("").to_string_lossy().into_owned();
        if path.extension().is_some_and(|found| found == "shader_test") && name.contains(&args.selection.filter) {
            let text = String::from_utf8_lossy(&std::fs::read(&path)?).into_owned();
            let is_wanted =
                |test: &Test| args.only.as_ref().is_none_or(|only| (only == "compute") == test.is_compute());
            texts.extend(Test::parse(&text).filter(is_wanted).map(|test| (name, (text, test))));
        }
    }
    let picked = args.selection.pick(texts.keys().cloned().collect());
    let picked: Vec<_> = picked.iter().filter_map(|name| texts.remove_entry(name)).collect();
    let convert =
        |(name, (text, test)): (String, (String, Test))| (name, Converted { shaders: test.shaders(), text, test });
    let tests: BTreeMap<String, Converted> = picked.into_par_iter().map(convert).collect();
    let cache = Cache::open()?;
    cache.compile(tests.values().flat_map(|test| &test.shaders))?;

    let names = passing_on_lavapipe(&tests, &cache, args.verbose)?;
    let expected = if args.with == Compiler::Ours { EXPECTED_FAILURES } else { "" };
    args.selection.check(names, expected, |name, target| {
        let converted = &tests[name];
        let spirv: Vec<_> = converted.shaders.iter().filter_map(|shader| cache.spirv(shader)).collect();
        Script::new(&converted.test, &spirv)?.run(&mut args.with.device(target)?)?;
        Ok(Outcome::Passed)
    })
}

fn passing_on_lavapipe(tests: &BTreeMap<String, Converted>, cache: &Cache, verbose: bool) -> Result<Vec<String>> {
    let idle = Mutex::new(vec![Lavapipe::new()?]);
    let idle = || idle.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    let judge = |converted: &Converted| {
        let Some(spirv) = converted.shaders.iter().map(|shader| cache.spirv(shader)).collect::<Option<Vec<_>>>() else {
            return Ok("glslang refuses it".to_owned());
        };
        cache.verdict((REVISION, &converted.text, &spirv), || {
            let spare = idle().pop();
            let mut lavapipe = spare.map_or_else(Lavapipe::new, Ok)?;
            let verdict = Script::new(&converted.test, &spirv).and_then(|script| {
                script.program.modules.iter().try_for_each(|module| spirv_val(&module.words))?;
                script.run(&mut |job, memory| lavapipe.run(job, memory))
            });
            idle().push(lavapipe);
            Ok(verdict.map_or_else(|error| format!("{error:#}"), |()| PASSES.to_owned()))
        })
    };
    let verdicts: Vec<_> = tests.par_iter().map(|(name, test)| Ok((name, judge(test)?))).collect::<Result<_>>()?;
    for (name, verdict) in verdicts.iter().filter(|_| verbose) {
        let files: Vec<_> =
            tests[*name].shaders.iter().map(|shader| cache.path(shader).display().to_string()).collect();
        println!("{name} ({}): {}", files.join(" "), verdict.replace('\n', " "));
    }
    let passing: Vec<_> =
        verdicts.into_iter().filter(|(_, verdict)| verdict == PASSES).map(|at| at.0.clone()).collect();
    let compute = passing.iter().filter(|name| tests[*name].test.is_compute()).count();
    println!(
        "lavapipe passes {} of {} tests: {compute} compute, {} graphics",
        passing.len(),
        tests.len(),
        passing.len() - compute
    );
    Ok(passing)
}
