//! `optimized`: what `opt` writes must be valid, ask no more of a device, and keep what a host can see.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use spirv::{Capability, Decoration, Op};
use wavesmith::{Compiler, Options, SpirvOptions};

use crate::shaders::{self, spirv_val};

pub fn run(args: &shaders::Args) -> Result<()> {
    let everything = SpirvOptions { preserve_bindings: true, preserve_interface: true, ..SpirvOptions::default() };
    let least = SpirvOptions { small: true, strip_debug: true, freeze_specs: true, ..SpirvOptions::default() };
    let passed = args.check_each(|shader| {
        let each = |output| check(&shader.words, &output).with_context(|| format!("{output:?}"));
        [SpirvOptions::default(), everything, least].into_iter().try_for_each(each)
    })?;
    println!("{} modules are valid once optimised, in each of three ways", passed.len());
    Ok(())
}

fn check(words: &[u32], output: &SpirvOptions) -> Result<()> {
    let (mut compiler, options) = (Compiler::new(), Options { verify: true, ..Options::default() });
    let optimized = compiler.optimize(words, &options, output)?;
    ensure!(optimized.warnings.is_empty(), "{}", optimized.warnings.join("; "));
    spirv_val(&optimized.words)?;
    let again = compiler.optimize(&optimized.words, &options, output).context("optimising it again")?;
    ensure!(again.warnings.is_empty(), "optimising it again: {}", again.warnings.join("; "));
    ensure!(optimized.words[1] == words[1], "its version has changed");

    // The packed form comes with the same device feature as the others.
    let is_feature = |operands: &&[u32]| operands[0] != Capability::DotProductInput4x8BitPacked as u32;
    let capabilities = |words| operands_of(words, Op::Capability).filter(is_feature).collect::<BTreeSet<_>>();
    ensure!(capabilities(&optimized.words) == capabilities(words), "its capabilities have changed");
    let kept = [
        (Decoration::SpecId, !output.freeze_specs),
        (Decoration::Binding, output.preserve_bindings),
        (Decoration::Location, output.preserve_interface),
    ];
    for (decoration, _) in kept.into_iter().filter(|row| row.1) {
        let values = |words| {
            let found = operands_of(words, Op::Decorate).filter(|operands| operands[1] == decoration as u32);
            found.map(|operands| operands[2]).collect::<BTreeSet<u32>>()
        };
        ensure!(values(&optimized.words) == values(words), "its {decoration:?} decorations have changed");
    }
    Ok(())
}

fn operands_of(words: &[u32], op: Op) -> impl Iterator<Item = &[u32]> {
    shaders::instructions(words).filter(move |inst| inst[0] & 0xffff == op as u32).map(|inst| &inst[1..])
}
