//! Finds functions by the names that their source gave them.

use crate::binary::{HEADER_WORDS, Result, header, instructions};
use hashbrown::HashMap;
use spirv::Op as Spv;
use std::collections::BTreeSet;
use wavesmith_ir::Error;

/// How many names a message lists.
const LISTED: usize = 40;

/// The ids of the functions that have one of `names`, each of which must be found. A name stands for all its overloads.
pub fn functions_named(words: &[u32], names: &[String]) -> Result<Vec<u32>, Error> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let functions = called_functions(words).map_err(|fault| fault.into_error(words))?;
    let is_called = |function: &(u32, String), name: &String| function.1 == *name || plain(&function.1) == *name;
    if let Some(name) = names.iter().find(|name| !functions.iter().any(|function| is_called(function, name))) {
        let known: Vec<String> = function_names(words)?.iter().map(|name| name.escape_debug().to_string()).collect();
        let hint = match known.len() {
            0 => "it calls none that has a name, so it may have been optimised or stripped".into(),
            1..=LISTED => format!("it calls {}", known.join(", ")),
            _ => format!("it calls {}, and more", known[..LISTED].join(", ")),
        };
        return Err(Error::new(format!("the module calls no function named `{name}`; {hint}")));
    }
    Ok(functions
        .iter()
        .filter(|function| names.iter().any(|name| is_called(function, name)))
        .map(|function| function.0)
        .collect())
}

/// The names of the functions that are called, in order, each once.
pub fn function_names(words: &[u32]) -> Result<Vec<String>, Error> {
    let functions = called_functions(words).map_err(|fault| fault.into_error(words))?;
    Ok(BTreeSet::from_iter(functions.iter().map(|function| plain(&function.1).to_owned())).into_iter().collect())
}

/// glslang adds the types of the parameters.
fn plain(name: &str) -> &str {
    name.split('(').next().unwrap_or_default()
}

fn called_functions(words: &[u32]) -> Result<Vec<(u32, String)>> {
    header(words)?;
    let (mut names, mut called) = (HashMap::new(), Vec::new());
    for inst in instructions(words, HEADER_WORDS) {
        let inst = inst?;
        match inst.op() {
            Some(Spv::Name) => _ = names.insert(inst.get(1), inst),
            Some(Spv::FunctionCall) => {
                if let Some(name) = names.remove(&inst.get(3)) {
                    called.push((inst.get(3), name.string(2)?.0));
                }
            }
            _ => {}
        }
    }
    Ok(called)
}
