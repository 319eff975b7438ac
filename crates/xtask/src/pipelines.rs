//! `pipelines`: the variants of pipelines with any stages must be valid, and their stages must still fit together.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use wavesmith::{Compiler, Options, Source, SpirvOptions, can_precede_rasterisation};

use crate::shaders::{self, Shader, spirv_val};

/// The shaders of each folder are one pipeline.
pub fn run(args: &shaders::Args) -> Result<()> {
    let mut folders: BTreeMap<_, Vec<Shader>> = BTreeMap::new();
    for path in args.paths()? {
        folders.entry(path.with_file_name("")).or_default().push(Shader::load(&path)?);
    }
    for (folder, stages) in &folders {
        check(stages).with_context(|| folder.display().to_string())?;
    }
    println!("{} pipelines are valid when linked, as a depth pass and position-only", folders.len());
    Ok(())
}

fn check(stages: &[Shader]) -> Result<()> {
    let (compiler, output) = (&mut Compiler::new(), &SpirvOptions::default());
    let modules: Vec<&[u32]> = stages.iter().map(|stage| &*stage.words).collect();
    for position_only in [false, true] {
        let options = &Options { position_only, verify: true, ..Options::default() };
        let linked = compiler.optimize_linked(&modules, options, output)?;
        let linked: Vec<&[u32]> = linked.iter().flatten().map(|module| &*module.words).collect();
        linked.iter().try_for_each(|words| spirv_val(words))?;
        compiler.optimize_linked(&linked, options, output).context("linking the linked modules")?;
        ensure!(compiler.findings().iter().all(|findings| findings.warnings.is_empty()), "{:?}", compiler.findings());
    }
    let options = &Options { position_only: true, verify: true, ..Options::default() };
    let mut last =
        stages.iter().filter(|stage| Source::stage_in_name(&stage.path).is_some_and(can_precede_rasterisation));
    last.try_for_each(|stage| spirv_val(&compiler.optimize(&stage.words, options, output)?.words))
}
