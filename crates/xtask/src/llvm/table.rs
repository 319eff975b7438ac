//! Every row of the instruction table: LLVM must assemble our text to our words and print them as we do, and our
//! decoder must give the instruction back.

use anyhow::{Context, Result};
use rayon::prelude::*;
use wavesmith::isa::{Inst, Op, decode, encode};

use super::forms::forms;
use super::toolchain::{Line, Toolchain, differences};

pub fn run() -> Result<()> {
    let results: Vec<_> = super::toolchains().into_par_iter().map(check).collect::<Result<_>>()?;
    let (counts, faults): (Vec<usize>, Vec<Vec<String>>) = results.into_iter().unzip();
    super::verdict(&faults.concat())?;
    println!("{} opcodes in {} forms agree with LLVM", Op::ALL.len(), counts.iter().sum::<usize>());
    Ok(())
}

fn check(toolchain: Toolchain) -> Result<(usize, Vec<String>)> {
    let Toolchain { chip, wave } = toolchain;
    let insts: Vec<Inst> =
        Op::ALL.iter().filter(|&&op| chip.supports(op)).flat_map(|&op| forms(chip, wave, op)).collect();
    let (mut ours, mut faults) = (Vec::new(), Vec::new());
    for inst in insts.iter().filter(|inst| inst.op != Op::s_code_end) {
        let mut line = Line { text: inst.display(chip).to_string(), words: Vec::new() };
        encode(chip, inst, &mut line.words).with_context(|| format!("{toolchain}: {}", line.text))?;
        let decoded = decode(chip, wave, &line.words);
        if decoded != Ok((*inst, line.words.len())) {
            faults.push(format!("`{}` is {inst:?}, but decodes as {decoded:?}", line.text));
        }
        ours.push(line);
    }
    let folder = tempfile::tempdir()?;
    let source: String = ours.iter().map(|line| line.text.clone() + "\n").collect();
    match toolchain.assemble(&source, folder.path()) {
        Ok(object) => faults.extend(differences(&ours, &toolchain.disassemble(&[object])?.concat())),
        Err(error) => faults.push(error.to_string()),
    }
    Ok((ours.len(), faults.iter().map(|fault| format!("{toolchain}: {fault}")).collect()))
}
