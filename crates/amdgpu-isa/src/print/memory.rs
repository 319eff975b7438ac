//! Memory, LDS, image and export instructions.

use std::fmt;

use super::{Printer, digits, list};
use crate::{Family, Fields, Flags, Generation, MemoryFlags, Op, Operand};

impl Printer<'_, '_> {
    fn offset(&self) -> i32 {
        if let Fields::Memory { offset, .. } = self.inst.fields { offset } else { 0 }
    }

    fn flags(&mut self, names: &[(MemoryFlags, &str)]) -> fmt::Result {
        names.iter().try_for_each(|&(flag, name)| self.when(self.inst.memory_flags().contains(flag), name))
    }

    fn cache_policy(&mut self) -> fmt::Result {
        if self.chip.generation < Generation::Gfx12 {
            return self.flags(&[(MemoryFlags::GLC, "glc"), (MemoryFlags::SLC, "slc"), (MemoryFlags::DLC, "dlc")]);
        }
        let (op, flags) = (self.inst.op, self.inst.memory_flags().bits());
        let hint = usize::from(flags & 7);
        let scope = usize::from(flags >> MemoryFlags::SCOPE_SE.bits().ilog2() & 3);
        let (kind, mut hints) = match op {
            _ if op.has(Flags::ATOMIC) => {
                ("ATOMIC", ["", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "", "CASCADE_NT", ""])
            }
            _ if op.has(Flags::STORES) => ("STORE", ["", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"]),
            _ => ("LOAD", ["", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT", ""]),
        };
        if scope == 3 && !op.has(Flags::ATOMIC) {
            hints[3] = "BYPASS";
        }
        match hints[hint] {
            "" => self.when(hint != 0, format_args!("th:{hint:#x}"))?,
            name => write!(self.f, " th:TH_{kind}_{name}")?,
        }
        self.when(scope != 0, format_args!("scope:SCOPE_{}", ["CU", "SE", "DEV", "SYS"][scope]))
    }

    fn offset_and_cache_policy(&mut self) -> fmt::Result {
        let offset = self.offset();
        self.when(offset != 0, format_args!("offset:{offset}"))?;
        self.cache_policy()
    }

    /// The one data operand of a buffer or image instruction.
    fn data(&mut self, stored: Operand) -> fmt::Result {
        self.next(if stored.is_none() { self.inst.dst[0] } else { stored })
    }

    pub(super) fn scalar_memory(&mut self) -> fmt::Result {
        let (inst, offset) = (self.inst, self.offset());
        self.present(&[inst.dst[0], inst.source(0)])?;
        let generation = self.chip.generation;
        let offset = if generation < Generation::Gfx8 { offset / 4 } else { offset };
        // These two generations spell no offset at all as `null`.
        let says_null = offset == 0 && (Generation::Gfx10..Generation::Gfx12).contains(&generation);
        let hex = format!("{}{:#x}", if offset < 0 { "-" } else { "" }, offset.unsigned_abs());
        match inst.source(1) {
            _ if inst.source(0).is_none() => {}
            Operand::NONE | Operand::NULL => self.next(if says_null { "null" } else { &hex })?,
            register => {
                self.next(register)?;
                self.when(offset != 0 || generation == Generation::Gfx12, format_args!("offset:{hex}"))?;
            }
        }
        self.cache_policy()
    }

    pub(super) fn lds(&mut self) -> fmt::Result {
        let inst = self.inst;
        self.present(&inst.dst)?;
        self.present(inst.src())?;
        let Fields::Lds { offset, gds } = inst.fields else { return Ok(()) };
        if inst.op.has(Flags::TWO_ADDRESSES) {
            let [first, second] = offset.to_le_bytes();
            self.when(first != 0, format_args!("offset0:{first}"))?;
            self.when(second != 0, format_args!("offset1:{second}"))?;
        } else {
            let pattern = (inst.op == Op::ds_swizzle_b32).then(|| swizzle(offset)).flatten();
            self.when(offset != 0, format_args!("offset:{}", pattern.unwrap_or_else(|| offset.to_string())))?;
        }
        self.when(gds, "gds")
    }

    pub(super) fn buffer(&mut self) -> fmt::Result {
        let inst = self.inst;
        if inst.src().is_empty() {
            return Ok(());
        }
        self.data(inst.source(3))?;
        self.next(inst.source(1))?;
        self.next(inst.source(0))?;
        self.next(match inst.source(2) {
            Operand::NONE | Operand::ZERO if self.chip.generation == Generation::Gfx12 => Operand::NULL,
            Operand::NONE => Operand::ZERO,
            offset => offset,
        })?;
        if let (Family::Mtbuf, Fields::Memory { format, .. }) = (inst.op.family(), inst.fields) {
            match format_name(self.chip.generation, format) {
                _ if self.chip.generation.is_gcn() => self.split_format(format)?,
                Some((bits, number)) => self.when(format != 1, format_args!("format:[BUF_FMT_{bits}_{number}]"))?,
                None => write!(self.f, " format:{format}")?,
            }
        }
        self.flags(&[(MemoryFlags::IDXEN, "idxen"), (MemoryFlags::OFFEN, "offen"), (MemoryFlags::ADDR64, "addr64")])?;
        self.offset_and_cache_policy()?;
        self.flags(&[(MemoryFlags::TFE, "tfe")])
    }

    /// GCN has a field for the channel sizes and one for the kind of number. Each is left out at its default.
    fn split_format(&mut self, format: u8) -> fmt::Result {
        let (data, number) = (usize::from(format & 15), usize::from(format >> 4 & 7));
        let data_name = match data {
            0 => "INVALID",
            15 => "RESERVED_15",
            _ => LAYOUTS[data - 1],
        };
        let number_name = match number {
            6 if self.chip.generation < Generation::Gfx8 => "SNORM_OGL",
            6 => "RESERVED_6",
            _ => NUMBERS[number.min(6)],
        };
        let parts = [(data != 1, "DATA", data_name), (number != 0, "NUM", number_name)];
        let shown = parts.iter().filter(|part| part.0).map(|(_, kind, name)| format!("BUF_{kind}_FORMAT_{name}"));
        self.when(format != 1, format_args!("format:[{}]", list(shown, ",")))
    }

    pub(super) fn flat(&mut self) -> fmt::Result {
        let inst = self.inst;
        if inst.src().is_empty() {
            return self.cache_policy();
        }
        self.present(&inst.dst)?;
        if inst.op.flat_address_dwords(false) > 0 {
            self.next(inst.source(0))?;
        }
        self.present(&[inst.source(2)])?;
        if inst.op.family() != Family::Flat {
            self.next(inst.source(1))?;
        }
        self.offset_and_cache_policy()
    }

    pub(super) fn image(&mut self) -> fmt::Result {
        const DIMS: [&str; 8] = ["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"];
        let inst = self.inst;
        self.data(inst.source(2))?;
        match inst.src().get(3..).unwrap_or_default() {
            [range] if self.chip.generation == Generation::Gfx12 && range.dwords() > 1 => {
                let last = range.dwords().min(self.chip.image_addresses(inst.op) as u8) - 1;
                let part = |index| range.dword(index).sized(if index == last { range.dwords() - last } else { 1 });
                self.next(format_args!("[{}]", list((0..=last).map(part), ", ")))?;
            }
            [range] => self.next(range)?,
            separate => self.next(format_args!("[{}]", list(separate.iter(), ", ")))?,
        }
        self.present(&[inst.source(0), inst.source(1)])?;
        let Fields::Image { dmask, dim, .. } = inst.fields else { return Ok(()) };
        self.when(dmask != 0, format_args!("dmask:{dmask:#x}"))?;
        let is_gcn = self.chip.generation.is_gcn();
        self.when(!is_gcn, format_args!("dim:SQ_RSRC_IMG_{}", DIMS[usize::from(dim & 7)]))?;
        self.flags(&[(MemoryFlags::UNORM, "unorm")])?;
        self.cache_policy()?;
        self.flags(&[(MemoryFlags::R128, "r128"), (MemoryFlags::A16, "a16"), (MemoryFlags::TFE, "tfe")])?;
        self.flags(&[(MemoryFlags::LWE, "lwe")])?;
        self.when(is_gcn && matches!(dim, 3..=5 | 7), "da")?;
        self.flags(&[(MemoryFlags::D16, "d16")])
    }

    pub(super) fn export(&mut self) -> fmt::Result {
        let Fields::Export { target, enable, compressed, done, valid_mask, row } = self.inst.fields else {
            return Ok(());
        };
        match target {
            0..8 => write!(self.f, " mrt{target}"),
            8 => write!(self.f, " mrtz"),
            9 => write!(self.f, " null"),
            12..=16 => write!(self.f, " pos{}", target - 12),
            20 => write!(self.f, " prim"),
            21 | 22 => write!(self.f, " dual_src_blend{}", target - 21),
            32.. => write!(self.f, " param{}", target - 32),
            _ => write!(self.f, " invalid_target_{target}"),
        }?;
        for channel in 0..4 {
            let register = self.inst.source(channel >> u8::from(compressed));
            self.next(if enable >> channel & 1 != 0 { register } else { Operand::NONE })?;
        }
        self.when(done, "done")?;
        self.when(compressed, "compr")?;
        self.when(valid_mask && self.chip.generation < Generation::Gfx11, "vm")?;
        self.when(row, "row_en")
    }
}

/// The assembler's macro for a `ds_swizzle_b32` pattern, if one gives exactly these bits.
fn swizzle(pattern: u16) -> Option<String> {
    if pattern >= 0x8000 {
        return (pattern < 0x8100).then(|| format!("swizzle(QUAD_PERM,{})", digits(pattern, 2, 4)));
    }
    let (and, or, xor) = (pattern & 31, pattern >> 5 & 31, pattern >> 10);
    let group = 32 - and;
    Some(match (and, or) {
        (31, 0) if xor.is_power_of_two() => format!("swizzle(SWAP,{xor})"),
        (31, 0) if xor > 0 && (xor + 1).is_power_of_two() => format!("swizzle(REVERSE,{})", xor + 1),
        _ if group > 1 && group.is_power_of_two() && or < group && xor == 0 => {
            format!("swizzle(BROADCAST,{group},{or})")
        }
        _ if and & or != 0 || xor & !and != 0 => return None,
        _ => {
            let rule = |bit: u16| ['0', '1', 'p', 'i'][usize::from(2 * (and >> bit & 1) + ((or | xor) >> bit & 1))];
            format!("swizzle(BITMASK_PERM,\"{}\")", (0..5).rev().map(rule).collect::<String>())
        }
    })
}

const NUMBERS: [&str; 7] = ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "FLOAT"];
#[rustfmt::skip]
const LAYOUTS: [&str; 14] = [
    "8", "16", "8_8", "32", "16_16", "10_11_11", "11_11_10", "10_10_10_2", "2_10_10_10", "8_8_8_8", "32_32",
    "16_16_16_16", "32_32_32", "32_32_32_32",
];

/// A typed buffer format's channel sizes and kind of number. Formats are numbered from one, in the order above.
fn format_name(generation: Generation, format: u8) -> Option<(&'static str, &'static str)> {
    const ALL: u8 = 0x7f;
    const NO_FLOAT: u8 = 0x3f;
    const WIDE: u8 = 0x70;
    let (packed_float, alpha_first) = if generation < Generation::Gfx11 { (ALL, NO_FLOAT) } else { (0x40, 0x33) };
    #[rustfmt::skip]
    let numbers = [
        NO_FLOAT, ALL, NO_FLOAT, WIDE, ALL, packed_float, packed_float, alpha_first, NO_FLOAT, NO_FLOAT, WIDE, ALL, WIDE,
        WIDE,
    ];
    let mut formats = LAYOUTS.into_iter().zip(numbers).flat_map(|(bits, numbers)| {
        (0..NUMBERS.len()).filter(move |index| numbers >> index & 1 != 0).map(move |index| (bits, NUMBERS[index]))
    });
    formats.nth(usize::from(format).checked_sub(1)?)
}
