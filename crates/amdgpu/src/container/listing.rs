//! Code as text that LLVM's assembler turns back into the same bytes.

use std::fmt::{self, Display, Formatter};

use wavesmith_amdgpu_isa::register::Registers;
use wavesmith_amdgpu_isa::{Chip, Fields, Inst, Op, Wave, decode_all};

use crate::Shader;

/// Where each line's comment starts.
const COMMENT_COLUMN: usize = 64;

impl Shader {
    /// The assembly text, with the launch state and the cost in comments.
    pub fn listing(&self) -> String {
        let function = Function {
            chip: self.chip,
            wave: self.wave,
            name: &self.layout.entry,
            code: &self.padded_code(),
            address: 0,
        };
        format!("{}\n\t.text\n{function}{}", fmt::from_fn(|f| self.heading(f)), fmt::from_fn(|f| self.constants(f)))
    }

    fn heading(&self, f: &mut Formatter) -> fmt::Result {
        let (layout, chip, lanes) = (&self.layout, self.chip.name, self.wave.lanes());
        let cost = self.statistics();
        writeln!(
            f,
            "; {} shader {:?} for {chip}, wave{lanes}, {} ABI",
            self.stage.name(),
            layout.entry,
            layout.abi.name()
        )?;
        write!(f, "; {} instructions ({} hints) in {} bytes: ", cost.instructions, cost.hints, cost.code_bytes)?;
        writeln!(
            f,
            "{} VALU, {} SALU, {} VMEM, {} SMEM; about {} cycles",
            cost.valu, cost.salu, cost.vmem, cost.smem, cost.cycles
        )?;
        write!(f, "; {} VGPRs, {} SGPRs, {} spills, ", cost.vgprs, cost.sgprs, cost.vgpr_spills + cost.sgpr_spills)?;
        write!(f, "{} bytes of scratch, {} of LDS; ", cost.scratch_bytes, cost.lds_bytes)?;
        writeln!(f, "{} waves per SIMD, limited by {}", cost.waves_per_simd, cost.limited_by)?;
        write!(f, "{};\n{}", assembler_comment(self.chip, self.wave), register_comments(&self.registers))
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
    format!("; llvm-mc -triple=amdgcn -mcpu={} -mattr=+wavefrontsize{}\n", chip.name, wave.lanes())
}

pub fn register_comments(registers: &Registers) -> String {
    registers.settings().iter().map(|setting| format!("; {setting}\n")).collect()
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
        let mut lines: Vec<(usize, Option<Inst>)> =
            decode_all(self.chip, self.wave, self.code).map(|(start, inst)| (start, inst.ok())).collect();
        let is_padding = |line: &&(usize, Option<Inst>)| line.1 == Some(Inst::control(Op::s_code_end, 0));
        let padding = lines.iter().rev().take_while(is_padding).count();
        lines.truncate(lines.len() - padding);
        let is_target = self.name_targets(&mut lines);
        let code_end = self.code.len() - padding;

        let symbol = identifier(self.name);
        writeln!(f, "\t.globl {symbol}\n\t.type {symbol},@function\n{symbol}:")?;
        for (index, &(start, inst)) in lines.iter().enumerate() {
            if is_target[index] {
                writeln!(f, ".L{:x}:", self.address_of(start))?;
            }
            let text = inst.map_or_else(
                || format!(".long {:#010x}", self.code[start]),
                |inst| inst.display(self.chip).to_string(),
            );
            write!(f, "\t{text:COMMENT_COLUMN$} ; {:04x}:", self.address_of(start))?;
            let end = lines.get(index + 1).map_or(code_end, |next| next.0);
            self.code[start..end].iter().try_for_each(|word| write!(f, " {word:08x}"))?;
            writeln!(f)?;
        }
        self.code.get(code_end).map_or(Ok(()), |word| writeln!(f, "\t.fill {padding}, 4, {word:#010x} ; s_code_end"))
    }
}

impl Function<'_> {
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
