//! `disasm` and `gpus`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use wavesmith::Chip;

use crate::output::{Console, describe};
use crate::table;

#[derive(clap::Args)]
pub struct DisasmArgs {
    /// An ELF file from `wavesmith compile`, or an HSA code object from any compiler
    object: PathBuf,
}

pub fn disasm(args: &DisasmArgs, console: &mut Console) -> Result<()> {
    let listing = wavesmith::read_file(&args.object).and_then(|bytes| wavesmith::disassemble(&bytes));
    Ok(console.print(listing.map_err(|error| anyhow!(describe(&args.object, &error)))?)?)
}

pub fn gpus(console: &mut Console) -> Result<()> {
    let heading = ["name", "code name", "architecture", "products"];
    let chips = Chip::ALL.iter().map(|chip| [chip.name, chip.code_name, chip.architecture, chip.products]);
    let rows: Vec<_> = [heading].into_iter().chain(chips).map(|row| row.map(String::from).to_vec()).collect();
    Ok(console.print(table::render(&rows, heading.len()))?)
}
