//! Code as text that LLVM's assembler turns back into the same bytes.

use std::fmt::{self, Display, Formatter, Write};
use std::ops::Range;

use wavesmith_amdgpu_isa::register::Registers;
use wavesmith_amdgpu_isa::{Chip, Fields, Inst, Op, Unit, Wave, decode_all};
use wavesmith_ir::Location;

use crate::Shader;

/// Where each line's comment starts.
const COMMENT_COLUMN: usize = 64;

/// One instruction of a listing.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Line {
    /// Its place in the code.
    pub dwords: Range<usize>,
    /// What branches call it, if any lands here.
    pub label: Option<String>,
    pub text: String,
    /// Branches, waits, hints and data use none.
    pub unit: Option<Unit>,
}

impl Shader {
    /// The assembly text, with the launch state and the cost in comments.
    pub fn listing(&self) -> String {
        self.listing_with(|_, _| Ok(String::new()))
    }

    /// The listing with each source line ahead of its instructions, and the registers that are live at each.
    /// It needs [`annotations`](Self::annotations), and `text_at` gives the text of one of their locations.
    pub fn listing_with_source<'a>(&self, text_at: impl Fn(Location) -> Option<&'a str>) -> String {
        let mut shown = None;
        self.listing_with(|f, line| {
            let Some(span) = self.annotations.at(line.dwords.start) else { return Ok(String::new()) };
            if let Some(location) = span.location.filter(|&location| shown.replace(location) != Some(location)) {
                let comment =
                    format!("{}  {}", self.annotations.place(location), text_at(location).unwrap_or("").trim());
                writeln!(f, "; {}", comment.trim_end().replace(char::is_control, " "))?;
            }
            Ok(format!("v{:<3} s{:<3} ", span.vgprs, span.sgprs))
        })
    }

    /// The instructions of the listing, without padding.
    pub fn lines(&self) -> Vec<Line> {
        self.function(&self.code).lines()
    }

    fn function<'a>(&'a self, code: &'a [u32]) -> Function<'a> {
        Function { chip: self.chip, wave: self.wave, name: &self.layout.entry, code, address: 0 }
    }

    fn listing_with(&self, remark: impl FnMut(&mut dyn Write, &Line) -> Result<String, fmt::Error>) -> String {
        let mut text = format!("{}\n\t.text\n", fmt::from_fn(|f| self.heading(f)));
        self.function(&self.padded_code()).write(&mut text, remark).expect("a string takes any text");
        format!("{text}{}", fmt::from_fn(|f| self.constants(f)))
    }

    fn heading(&self, f: &mut Formatter) -> fmt::Result {
        let (layout, chip, lanes) = (&self.layout, self.chip.name, self.wave.lanes());
        let cost = self.statistics();
        writeln!(f, "; {} shader {:?} for {chip}, wave{lanes}, {} ABI", layout.stage, layout.entry, layout.abi.name())?;
        if layout.tessellation.is_some() || layout.geometry.is_some() {
            let earlier = layout.merged_with.map(|stage| format!(", after the {stage} shader in the same waves"));
            writeln!(f, "; on the hardware's {} stage{}", layout.hardware_stage.name(), earlier.unwrap_or_default())?;
        }
        write!(f, "; {} instructions ({} hints) in {} bytes: ", cost.instructions, cost.hints, cost.code_bytes)?;
        writeln!(
            f,
            "{} VALU, {} SALU, {} VMEM, {} SMEM; about {} cycles",
            cost.valu, cost.salu, cost.vmem, cost.smem, cost.cycles
        )?;
        write!(f, "; {} VGPRs, {} SGPRs, {} spills, ", cost.vgprs, cost.sgprs, cost.vgpr_spills + cost.sgpr_spills)?;
        write!(f, "{} bytes of scratch, {} of LDS; ", cost.scratch_bytes, cost.lds_bytes)?;
        write!(f, "{} waves per SIMD, limited by {}", cost.waves_per_simd, cost.limited_by)?;
        writeln!(f, "{}", cost.next_wave.map(|next| format!("; {next}")).unwrap_or_default())?;
        let paths = self.paths();
        let busy = Unit::ALL.into_iter().filter(|&unit| paths.longest[unit as usize] > 0);
        let busy = busy
            .map(|unit| format!(" {} {}-{}", unit.name(), paths.shortest[unit as usize], paths.longest[unit as usize]));
        writeln!(f, "; cycles on the shortest and the longest path:{}", busy.collect::<Vec<_>>().join(","))?;
        write!(f, "{};\n{}", assembler_comment(self.chip, self.wave), register_comments(self.chip, &self.registers))
    }

    fn constants(&self, f: &mut Formatter) -> fmt::Result {
        let data = &self.layout.constant_data;
        if data.words.is_empty() {
            return Ok(());
        }
        writeln!(f, "\n; The code expects these {} bytes before its entry point.", data.bytes_before_entry)?;
        writeln!(f, "\t.section .rodata,\"a\"\n\t.p2align 8")?;
        data.words.chunks(8).try_for_each(|row| {
            let words: Vec<String> = row.iter().map(|word| format!("{word:#010x}")).collect();
            writeln!(f, "\t.long {}", words.join(", "))
        })
    }
}

pub fn assembler_comment(chip: &Chip, wave: Wave) -> String {
    format!("; llvm-mc -triple=amdgcn -mcpu={} -mattr={}\n", chip.name, chip.assembler_features(wave))
}

pub fn register_comments(chip: &Chip, registers: &Registers) -> String {
    registers.settings().iter().map(|setting| format!("; {}\n", setting.display(chip.generation))).collect()
}

/// A run of code under one symbol. Words that are no known instruction are shown as data.
pub struct Function<'a> {
    pub chip: &'a Chip,
    pub wave: Wave,
    pub name: &'a str,
    pub code: &'a [u32],
    /// Of its first byte. A label is named after its own address.
    pub address: u32,
}

impl Display for Function<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.write(f, |_, _| Ok(String::new()))
    }
}

impl Function<'_> {
    /// `remark` may write whole lines ahead of an instruction, and gives the start of its comment.
    fn write(
        &self,
        f: &mut dyn Write,
        mut remark: impl FnMut(&mut dyn Write, &Line) -> Result<String, fmt::Error>,
    ) -> fmt::Result {
        let (lines, symbol) = (self.lines(), identifier(self.name));
        writeln!(f, "\t.globl {symbol}\n\t.type {symbol},@function\n{symbol}:")?;
        for line in &lines {
            line.label.iter().try_for_each(|label| writeln!(f, "{label}:"))?;
            let remark = remark(f, line)?;
            write!(f, "\t{:COMMENT_COLUMN$} ; {remark}{:04x}:", line.text, self.address_of(line.dwords.start))?;
            self.code[line.dwords.clone()].iter().try_for_each(|word| write!(f, " {word:08x}"))?;
            writeln!(f)?;
        }
        let padding = &self.code[lines.last().map_or(0, |line| line.dwords.end)..];
        padding.first().map_or(Ok(()), |word| writeln!(f, "\t.fill {}, 4, {word:#010x} ; s_code_end", padding.len()))
    }

    fn lines(&self) -> Vec<Line> {
        let mut decoded: Vec<(usize, Option<Inst>)> =
            decode_all(self.chip, self.wave, self.code).map(|(start, inst)| (start, inst.ok())).collect();
        let is_padding = |line: &&(usize, Option<Inst>)| line.1 == Some(Inst::control(Op::s_code_end, 0));
        let padding = decoded.iter().rev().take_while(is_padding).count();
        decoded.truncate(decoded.len() - padding);
        let is_target = self.name_targets(&mut decoded);
        let line = |(index, &(start, inst)): (usize, &(usize, Option<Inst>))| Line {
            dwords: start..decoded.get(index + 1).map_or(self.code.len() - padding, |next| next.0),
            label: is_target[index].then(|| format!(".L{:x}", self.address_of(start))),
            text: inst.map_or_else(
                || format!(".long {:#010x}", self.code[start]),
                |inst| inst.display(self.chip).to_string(),
            ),
            unit: inst.and_then(|inst| Unit::of(inst.op)),
        };
        decoded.iter().enumerate().map(line).collect()
    }

    fn address_of(&self, dword: usize) -> u32 {
        self.address.wrapping_add(4 * dword as u32)
    }

    /// Gives a label to each branch that lands on a line, and says which lines those are.
    fn name_targets(&self, lines: &mut [(usize, Option<Inst>)]) -> Vec<bool> {
        let mut is_target = vec![false; lines.len()];
        for index in 0..lines.len() {
            if let (start, Some(inst)) = lines[index]
                && let Some(target) = inst.branch_distance().and_then(|distance| start.checked_add_signed(distance))
                && let Ok(line) = lines.binary_search_by_key(&target, |line| line.0)
            {
                is_target[line] = true;
                lines[index].1 = Some(inst.with(Fields::Label(self.address_of(target))));
            }
        }
        is_target
    }
}

/// `name` with whatever could mean something to the assembler replaced.
fn identifier(name: &str) -> String {
    let prefix = if name.starts_with(|first: char| !first.is_ascii_digit()) { "" } else { "_" };
    prefix.chars().chain(name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' })).collect()
}
