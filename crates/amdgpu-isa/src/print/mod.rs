//! Instructions as text, the way LLVM's disassembler writes them and its assembler reads them.

mod alu;
mod control;
mod memory;

use std::fmt::{self, Display, Formatter};

use crate::{Chip, Family, Generation, Inst, Operand, Type, Wave};

impl Inst {
    /// The instruction as `chip`'s assembler spells it. A [`Fields::Label`](crate::Fields::Label) `n` is `.Ln`, in hex.
    pub fn display<'a>(&'a self, chip: &'a Chip) -> impl Display + 'a {
        fmt::from_fn(move |f| Printer { chip, inst: self, f, operands: 0 }.instruction())
    }
}

impl Chip {
    /// The `-mattr` with which LLVM's tools read and write this spelling.
    pub fn assembler_features(&self, wave: Wave) -> String {
        let halves = if self.generation == Generation::Gfx12 { ",+real-true16" } else { "" };
        format!("+wavefrontsize{}{halves}", wave.lanes())
    }
}

struct Printer<'a, 'f> {
    chip: &'a Chip,
    inst: &'a Inst,
    f: &'a mut Formatter<'f>,
    operands: usize,
}

impl Printer<'_, '_> {
    fn instruction(&mut self) -> fmt::Result {
        if let Some(halves) = self.inst.halves() {
            return self.dual(&halves);
        }
        self.f.write_str(self.inst.op.row().spelling(self.chip.generation))?;
        match self.inst.op.family() {
            Family::Sop1 | Family::Sop2 | Family::Sopc | Family::Sopk | Family::Sopp => self.scalar(),
            Family::Vop1 | Family::Vop2 | Family::Vopc | Family::Vop3 | Family::Vop3p | Family::Vinterp
                if !self.inst.op.is_long_interpolation() =>
            {
                self.valu()
            }
            Family::Smem => self.scalar_memory(),
            Family::Ds => self.lds(),
            Family::Mubuf | Family::Mtbuf => self.buffer(),
            Family::Flat | Family::Global | Family::Scratch => self.flat(),
            Family::Mimg => self.image(),
            Family::Exp => self.export(),
            _ => self.attribute(),
        }
    }

    /// Writes the next operand, after its separator.
    fn next(&mut self, text: impl Display) -> fmt::Result {
        self.operands += 1;
        write!(self.f, "{}{text}", if self.operands > 1 { ", " } else { " " })
    }

    /// Writes the operands that are present.
    fn present(&mut self, operands: &[Operand]) -> fmt::Result {
        operands.iter().filter(|operand| !operand.is_none()).try_for_each(|&operand| self.next(operand))
    }

    /// Writes a modifier if it applies.
    fn when(&mut self, applies: bool, text: impl Display) -> fmt::Result {
        if applies { write!(self.f, " {text}") } else { Ok(()) }
    }
}

/// An operand with the literal's value in its place.
fn value(operand: Operand, ty: Type, literal: u32) -> impl Display {
    fmt::from_fn(move |f| match operand.constant_bits(ty, literal) {
        // Left to itself, the assembler would pick the inline constant and change the code's length.
        Some(bits) if operand.is_literal() && Operand::constant(bits, ty).is_some() => write!(f, "lit({literal:#x})"),
        Some(_) if operand.is_literal() => write!(f, "{literal:#x}"),
        _ if operand.code() == INVERSE_TWO_PI && ty.data_dwords() == 2 => f.write_str("0.15915494309189532"),
        _ => operand.fmt(f),
    })
}

const INVERSE_TWO_PI: u16 = 248;

/// Items between `separator`s.
fn list<T: Display>(items: impl Iterator<Item = T> + Clone, separator: &str) -> impl Display {
    fmt::from_fn(move |f| {
        items
            .clone()
            .enumerate()
            .try_for_each(|(index, item)| write!(f, "{}{item}", if index > 0 { separator } else { "" }))
    })
}

/// The first `count` fields of `width` bits each, from the lowest up.
fn digits(packed: impl Into<u32>, width: u32, count: usize) -> impl Display {
    let packed = packed.into();
    list((0..count as u32).map(move |index| packed >> (index * width) & ((1 << width) - 1)), ",")
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (code, dwords) = (self.code(), u16::from(self.dwords()));
        let mut range = |file: &str, first: u16| match dwords {
            1 => write!(f, "{file}{first}"),
            _ => write!(f, "{file}[{first}:{}]", first + dwords - 1),
        };
        let name = match code {
            _ if self.is_none() => "off",
            0..106 => return range("s", code),
            108..124 => return range("ttmp", code - 108),
            256.. => return range("v", code - 256),
            106 if dwords > 1 => "vcc",
            106 => "vcc_lo",
            107 => "vcc_hi",
            124 => "m0",
            125 => "null",
            126 if dwords > 1 => "exec",
            126 => "exec_lo",
            127 => "exec_hi",
            235..=238 => {
                ["src_shared_base", "src_shared_limit", "src_private_base", "src_private_limit"][code as usize - 235]
            }
            240..=INVERSE_TWO_PI => {
                ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"][code as usize - 240]
            }
            251..=255 => ["src_vccz", "src_execz", "src_scc", "src_lds_direct", "literal"][code as usize - 251],
            _ => match self.int_value() {
                Some(value) => return value.fmt(f),
                None => return write!(f, "reserved_{code}"),
            },
        };
        f.write_str(name)
    }
}
