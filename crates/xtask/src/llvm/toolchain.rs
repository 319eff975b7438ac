//! LLVM's tools for one target, and the comparison of two listings.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use wavesmith::isa::Generation;
use wavesmith::{Chip, Wave};

use crate::tools;

#[derive(Clone, Copy)]
pub struct Toolchain {
    pub chip: &'static Chip,
    pub wave: Wave,
}

/// One instruction of a listing.
#[derive(Clone, PartialEq)]
pub struct Line {
    pub text: String,
    pub words: Vec<u32>,
}

impl Toolchain {
    fn features(self) -> String {
        self.chip.assembler_features(self.wave)
    }

    fn assembler(self, source: &str, folder: &Path) -> Result<Command> {
        let input = folder.join("listing.s");
        std::fs::write(&input, source)?;
        let mut assembler = tools::command("llvm-mc-22");
        assembler.args(["-triple=amdgcn", "-mcpu", self.chip.name, "-mattr", &self.features()]).arg(input);
        Ok(assembler)
    }

    /// Assembles `source` in `folder`, and gives the object file.
    pub fn assemble(self, source: &str, folder: &Path) -> Result<PathBuf> {
        let output = folder.join("listing.o");
        tools::run(self.assembler(source, folder)?.args(["-filetype=obj", "-o"]).arg(&output))?;
        Ok(output)
    }

    /// LLVM has no disassembler for gfx6 and gfx7.
    pub fn can_disassemble(self) -> bool {
        self.chip.generation >= Generation::Gfx8
    }

    /// The words that LLVM makes of `source`, with its own text for them: the disassembler's, if there is one.
    pub fn read_back(self, source: &str, folder: &Path) -> Result<Vec<Line>> {
        if self.can_disassemble() {
            return Ok(self.disassemble(&[self.assemble(source, folder)?])?.concat());
        }
        let text = String::from_utf8(tools::run(self.assembler(source, folder)?.arg("-show-encoding"))?)?;
        let line = |line: &str| {
            let (text, bytes) = line.strip_suffix(']')?.split_once("; encoding: [")?;
            let bytes: Vec<u8> = bytes.split(',').flat_map(|byte| u8::from_str_radix(&byte[2..], 16)).collect();
            let words = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
            Some(Line { text: text.split_whitespace().collect::<Vec<_>>().join(" "), words })
        };
        Ok(text.lines().filter_map(line).collect())
    }

    /// The instructions of each file.
    pub fn disassemble(self, files: &[PathBuf]) -> Result<Vec<Vec<Line>>> {
        let mut objdump = tools::command("llvm-objdump-22");
        objdump.args(["-d", "--disassemble-zeroes", &format!("--mattr={}", self.features())]).args(files);
        let text = String::from_utf8(tools::run(&mut objdump)?)?;
        let listings: Vec<_> = text.split(":\tfile format ").skip(1).map(|text| lines(text, "//")).collect();
        ensure!(listings.len() == files.len(), "llvm-objdump listed {} of {} files", listings.len(), files.len());
        Ok(listings)
    }
}

impl Display for Toolchain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-wave{}", self.chip.name, self.wave.lanes())
    }
}

/// The instructions of one of our listings.
pub fn instructions(listing: &str) -> Vec<Line> {
    lines(listing, " ; ")
}

/// Reads lines of the form `text COMMENT address: words`, without padding.
fn lines(listing: &str, comment: &str) -> Vec<Line> {
    let line = |line: &str| {
        let (text, comment) = line.strip_prefix('\t')?.split_once(comment)?;
        let words = comment.split_once(':')?.1.split_whitespace().map_while(|word| u32::from_str_radix(word, 16).ok());
        Some(Line { text: text.split_whitespace().collect::<Vec<_>>().join(" "), words: words.collect() })
    };
    listing.lines().filter_map(line).filter(|line| line.text != "s_code_end").collect()
}

/// The lines that differ, up to the first at which the two fall out of step.
pub fn differences(ours: &[Line], theirs: &[Line]) -> Vec<String> {
    let mut found = Vec::new();
    for (ours, theirs) in ours.iter().zip(theirs) {
        // Labels have other names, but equal words have equal targets.
        let compared = |line: &'_ Line| match line.text.split_once(' ') {
            Some((name, _)) if name.contains("branch") => name.to_owned(),
            _ => line.text.clone(),
        };
        if ours.words != theirs.words || compared(ours) != compared(theirs) {
            found.push(format!(
                "`{}` {:08x?}, but LLVM has `{}` {:08x?}",
                ours.text, ours.words, theirs.text, theirs.words
            ));
        }
        if ours.words.len() > theirs.words.len() {
            return found;
        }
    }
    if ours.len() != theirs.len() {
        found.push(format!("{} instructions, but LLVM has {}", ours.len(), theirs.len()));
    }
    found
}
