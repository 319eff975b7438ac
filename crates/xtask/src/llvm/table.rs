//! Every row of the instruction table: LLVM must assemble our text to our words and print them as we do, and our
//! decoder must give the instruction back.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use wavesmith::isa::{Inst, Op, decode, encode};

use super::forms::forms;
use super::toolchain::{Line, Toolchain, differences};

pub fn run(target: &str) -> Result<()> {
    let results: Vec<_> = super::toolchains(target).into_par_iter().map(check).collect::<Result<_>>()?;
    let (counts, faults): (Vec<usize>, Vec<Vec<String>>) = results.into_iter().unzip();
    super::verdict(&faults.concat())?;
    ensure!(!counts.is_empty(), "no target has such a name");
    let is_checked = |op: &&Op| super::toolchains(target).iter().any(|toolchain| toolchain.chip.supports(**op));
    let (opcodes, forms) = (Op::ALL.iter().filter(is_checked).count(), counts.iter().sum::<usize>());
    println!("{opcodes} opcodes in {forms} forms agree with LLVM, on {} targets", counts.len());
    Ok(())
}

fn check(toolchain: Toolchain) -> Result<(usize, Vec<String>)> {
    let Toolchain { chip, wave } = toolchain;
    let insts: Vec<Inst> =
        Op::ALL.iter().filter(|&&op| chip.supports(op)).flat_map(|&op| forms(chip, wave, op)).collect();
    let (mut ours, mut faults) = (Vec::new(), Vec::new());
    for inst in insts.iter().filter(|inst| inst.op != Op::s_code_end) {
        let mut line = Line { text: inst.display(chip).to_string(), words: Vec::new() };
        if let Err(error) = encode(chip, inst, &mut line.words) {
            faults.push(format!("`{}`: {error}", line.text));
            continue;
        }
        let decoded = decode(chip, wave, &line.words);
        if decoded != Ok((*inst, line.words.len())) {
            faults.push(format!("`{}` is {inst:?}, but decodes as {decoded:?}", line.text));
        }
        ours.push(line);
    }
    let folder = tempfile::tempdir()?;
    let source: String = ours.iter().map(|line| line.text.clone() + "\n").collect();
    match toolchain.read_back(&source, folder.path()) {
        Ok(theirs) => faults.extend(differences(&ours, &theirs)),
        Err(error) => faults.push(error.to_string()),
    }
    Ok((ours.len(), faults.iter().map(|fault| format!("{toolchain}: {fault}")).collect()))
}
