//! Holds our decoder, encoder and printer against another compiler's code and its listing of that.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use wavesmith_r600_isa::{Chip, Class, Program};

use crate::conformance::Skip;

/// What another compiler says of one instruction, in our words.
#[derive(Clone, Debug, Default)]
pub struct Claim {
    /// Our line starts with these: the mnemonic and the operands. A `?` stands for any one word.
    pub start: Vec<String>,
    /// It has these somewhere after them.
    pub flags: Vec<String>,
    /// It has no others.
    pub is_complete: bool,
    pub line: String,
}

pub fn words(text: &str) -> Vec<String> {
    text.split([' ', '\t', ',']).filter(|word| !word.is_empty()).map(String::from).collect()
}

/// Swizzles go by their numbers, and other compilers print neither a parameter's channel nor the index that Cayman
/// loads.
fn comparable(word: String) -> Option<String> {
    const SWIZZLES: [&str; 5] = ["VEC_021 SCL_122", "VEC_120 SCL_212", "VEC_102 SCL_221", "VEC_201", "VEC_210"];
    match SWIZZLES.iter().position(|names| names.split(' ').any(|name| name == word)) {
        Some(index) => Some(format!("BS:{}", index + 1)),
        None if word.starts_with("Param") => word.split('.').next().map(String::from),
        None => Some(word).filter(|word| !word.starts_with("TO:") && !word.starts_with("OFFSET:0")),
    }
}

/// Returns the program, which has every instruction that is claimed and no other.
pub fn check(chip: &Chip, code: &[u64], claims: &BTreeMap<usize, Claim>) -> Result<Program> {
    let program = Program::decode(chip, code)?;
    let encoded = program.encode(chip)?;
    let differs = (0..code.len()).find(|&slot| code[slot] != encoded.get(slot).copied().unwrap_or(0));
    ensure!(differs.is_none(), "slot {differs:?} is encoded differently");
    let listing = program.listing().to_string();
    for line in listing.lines() {
        let mut ours = words(line).into_iter();
        let address: usize = ours.next().context("a line has no address")?.parse()?;
        let claim = claims.get(&address).with_context(|| format!("they have nothing for `{line}`"))?;
        let names_slot = claim.start.first().is_some_and(|word| word.ends_with(':'));
        let ours: Vec<_> =
            ours.filter(|word| word != "*" && (names_slot || !word.ends_with(':'))).filter_map(comparable).collect();
        let agrees = ours.split_at_checked(claim.start.len()).is_some_and(|(start, flags)| {
            start.iter().zip(&claim.start).all(|(ours, theirs)| ours == theirs || theirs == "?")
                && claim.flags.iter().all(|flag| flags.contains(flag))
                && (!claim.is_complete
                    || flags.iter().all(|flag| claim.flags.contains(flag) || flag.starts_with("OFFSET")))
        });
        ensure!(agrees, "we print `{}` for `{}`", line.trim(), claim.line.trim());
    }
    ensure!(listing.lines().count() == claims.len(), "they list instructions that we do not");
    Ok(program)
}

/// For after the checks of the encoding.
pub fn skip_doubles(program: &Program) -> Result<(), Skip> {
    let mut instructions = program.bundles.iter().flat_map(|bundle| bundle.instructions());
    if instructions.any(|(_, alu)| alu.op.class() == Class::Double) {
        Err(Skip("64-bit floats are not emulated"))
    } else {
        Ok(())
    }
}
