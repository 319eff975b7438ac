//! The way through for a module that cannot be rewritten.

use crate::binary::{self, HEADER_WORDS, Instruction, Result, instructions};
use hashbrown::HashSet;
use spirv::Op as Spv;
use wavesmith_ir::Error;

/// Copies a module, once it is seen to be whole. Stripping leaves its strings, which other instructions may name.
pub fn copy(words: &[u32], strip_debug: bool) -> Result<Vec<u32>, Error> {
    let whole = whole_instructions(words).map_err(|fault| fault.into_error(words))?;
    let is_stripped = |op: Spv| strip_debug && op.is_debug() && op != Spv::String;
    let kept = whole.into_iter().filter(|inst| !inst.op().is_some_and(is_stripped));
    Ok(words[..HEADER_WORDS as usize].iter().chain(kept.flat_map(|inst| inst.words)).copied().collect())
}

fn whole_instructions(words: &[u32]) -> Result<Vec<Instruction<'_>>> {
    binary::header(words)?;
    let all: Vec<_> = instructions(words, HEADER_WORDS).collect::<Result<_>>()?;
    let having = |op| all.iter().filter(move |inst| inst.op() == Some(op));
    let functions: HashSet<u32> = having(Spv::Function).map(|inst| inst.get(2)).collect();
    ensure!(having(Spv::EntryPoint).next().is_some(), "the module has no entry point");
    ensure!(having(Spv::FunctionEnd).count() == functions.len(), "the module is truncated within a function");
    let named = having(Spv::EntryPoint).map(|inst| (inst, 2)).chain(having(Spv::FunctionCall).map(|inst| (inst, 3)));
    for (inst, word) in named {
        if !functions.contains(&inst.get(word)) {
            return Err(fault!("%{} is not a function; is the module truncated?", inst.get(word)).at(inst.at));
        }
    }
    Ok(all)
}
