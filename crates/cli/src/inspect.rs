//! `disasm`, `gpus` and `completions`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::builder::PossibleValuesParser;
use wavesmith::Chip;
use wavesmith_report::Style;

use crate::output::{Console, describe};

#[derive(clap::Args)]
pub struct DisasmArgs {
    /// An ELF file from `wavesmith compile`, or an HSA code object or R600 object from any compiler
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
    Ok(console.print(Style::Text.table(&rows, heading.len()))?)
}

pub fn completions(command: clap::Command, shell: clap_complete::Shell, console: &mut Console) -> Result<()> {
    // The real parser takes code names too, which would only clutter the choice.
    let with_gpus = |option: clap::Arg| match option.get_long() {
        Some("gpu") => option.value_parser(PossibleValuesParser::new(Chip::ALL.iter().map(|chip| chip.name))),
        _ => option,
    };
    let mut script = Vec::new();
    clap_complete::generate(
        shell,
        &mut command.mut_subcommands(|each| each.mut_args(with_gpus)),
        "wavesmith",
        &mut script,
    );
    Ok(console.print(script)?)
}
