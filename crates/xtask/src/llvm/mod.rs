//! Our encodings, listings and ELF files, held against LLVM's assembler, disassembler and ELF reader.

mod forms;
mod listings;
mod table;
mod toolchain;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use object::{FileFlags, Object};
use wavesmith::{Chip, Wave};

use toolchain::Toolchain;

#[derive(clap::Subcommand)]
pub enum Check {
    /// Every opcode in each of its forms must encode, decode and print as LLVM does
    Table {
        /// Checks only the targets whose names contain one of these, such as gfx900,gfx1030 or wave64
        #[arg(long, default_value = "")]
        target: String,
    },
    /// Each shader's listing must assemble to its bytes, and LLVM must read its ELF file as we wrote it
    Shaders(listings::Args),
    /// Another compiler's ELF files must disassemble as they do with LLVM
    Objects {
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// They hold wave32 code
        #[arg(long)]
        wave32: bool,
    },
}

pub fn run(check: &Check) -> Result<()> {
    match check {
        Check::Table { target } => table::run(target),
        Check::Shaders(args) => listings::run(args),
        Check::Objects { files, wave32 } => objects(files, if *wave32 { Wave::W32 } else { Wave::W64 }),
    }
}

/// One chip of each generation, at each of its wave sizes.
fn toolchains(target: &str) -> Vec<Toolchain> {
    let all = Chip::OF_EACH_GENERATION
        .into_iter()
        .flat_map(|chip| chip.waves().iter().map(move |&wave| Toolchain { chip, wave }));
    all.filter(|toolchain| target.split(',').any(|part| toolchain.to_string().contains(part))).collect()
}

/// Prints each fault, and fails if there is one.
fn verdict(faults: &[String]) -> Result<()> {
    faults.iter().for_each(|fault| eprintln!("{fault}"));
    ensure!(faults.is_empty(), "{} faults", faults.len());
    Ok(())
}

fn objects(files: &[PathBuf], wave: Wave) -> Result<()> {
    let (mut faults, mut instructions) = (Vec::new(), 0);
    for path in files {
        let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let FileFlags::Elf { e_flags, .. } = object::File::parse(&*bytes)?.flags() else {
            unreachable!("only ELF is read")
        };
        let chip =
            Chip::from_elf_flags(e_flags.0).with_context(|| format!("{} is for another chip", path.display()))?;
        let ours = toolchain::instructions(&wavesmith::amdgpu::disassemble(&bytes)?);
        let theirs = Toolchain { chip, wave }.disassemble(std::slice::from_ref(path))?.concat();
        instructions += ours.len();
        faults
            .extend(toolchain::differences(&ours, &theirs).iter().map(|fault| format!("{}: {fault}", path.display())));
    }
    verdict(&faults)?;
    println!("{instructions} instructions in {} files disassemble as with LLVM", files.len());
    Ok(())
}
