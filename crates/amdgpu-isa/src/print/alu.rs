//! Vector ALU and interpolation instructions.

use std::fmt;

use super::{Printer, digits, value};
use crate::{Dpp, Family, Features, Fields, Flags, Generation, Inst, Op, Operand, Sdwa, Type};

impl Printer<'_, '_> {
    pub(super) fn valu(&mut self) -> fmt::Result {
        let (inst, row) = (self.inst, self.inst.op.row());
        let generation = self.chip.generation;
        let (is_long, result) = (inst.is_long(generation), row.results_on(generation)[0]);
        self.f.write_str(match inst.fields {
            Fields::Sdwa(..) if row.family == Family::Vopc && generation == Generation::Gfx8 => "",
            Fields::Sdwa(..) => "_sdwa",
            Fields::Dpp(..) | Fields::Dpp8 { .. } if is_long => "_e64_dpp",
            Fields::Dpp(..) | Fields::Dpp8 { .. } if row.family == Family::Vopc => "",
            Fields::Dpp(..) | Fields::Dpp8 { .. } => "_dpp",
            _ if !inst.op.has_short_form(generation)
                || inst.op.is_short_only(generation)
                || row.src[0] == Type::None =>
            {
                ""
            }
            _ if inst.long => "_e64",
            _ => "_e32",
        })?;
        if result != Type::None {
            self.next(format_args!("{}{}", inst.dst[0], self.half(3, inst.dst[0], result)))?;
        }
        if row.dst[1] != Type::None {
            self.next(if inst.dst[1].is_none() { Operand::NULL } else { inst.dst[1] })?;
        }
        (0..row.src_count()).try_for_each(|index| self.source(index))?;
        if row.family == Family::Vop3p {
            self.packed_modifiers()?;
        } else if is_long || row.family == Family::Vinterp {
            self.opsel()?;
        }
        let modifiers = inst.modifiers();
        self.when(modifiers.clamp, "clamp")?;
        self.when(modifiers.omod != 0, ["", "mul:2", "mul:4", "div:2"][usize::from(modifiers.omod & 3)])?;
        match inst.fields {
            Fields::Dpp(_, dpp) => self.dpp(dpp),
            Fields::Dpp8 { lanes: [low, middle, high], fetch_inactive, .. } => {
                write!(self.f, " dpp8:[{}]", digits(u32::from_le_bytes([low, middle, high, 0]), 3, 8))?;
                self.when(fetch_inactive, "fi:1")
            }
            Fields::Sdwa(_, sdwa) => self.sdwa(sdwa),
            Fields::Interpolate { wait_exp, .. } => write!(self.f, " wait_exp:{wait_exp}"),
            _ => Ok(()),
        }
    }

    /// The suffix of a 16-bit register, which bit `index` of `opsel` picks.
    fn half(&self, index: usize, operand: Operand, ty: Type) -> &'static str {
        let is_shift = index == 2 && matches!(self.inst.op, Op::v_alignbit_b32 | Op::v_alignbyte_b32);
        let is_named = (ty.is_half() || is_shift) && self.inst.op.family() != Family::Vop3p;
        match self.inst.modifiers().opsel >> index & 1 {
            _ if !(is_named && operand.is_vgpr() && self.chip.has(Features::TRUE16)) => "",
            0 => ".l",
            _ => ".h",
        }
    }

    fn is_mixed(&self) -> bool {
        self.inst.op.row().name.contains("_mix")
    }

    fn source(&mut self, index: usize) -> fmt::Result {
        let inst = self.inst;
        let (operand, ty, modifiers) = (inst.source(index), inst.op.row().src[index], inst.modifiers());
        if inst.op.fixed_literal() == Some(index) {
            return self.next(format_args!("{:#x}", inst.literal));
        }
        let has_signs = inst.op.family() != Family::Vop3p || self.is_mixed();
        let is_set = |mask: u8| has_signs && mask >> index & 1 != 0;
        let (open, close) = match (is_set(modifiers.neg), is_set(modifiers.abs)) {
            _ if matches!(inst.fields, Fields::Sdwa(_, sdwa) if is_set(sdwa.sign_extend)) => ("sext(", ")"),
            (true, true) => ("-|", "|"),
            (false, true) => ("|", "|"),
            (true, false) if operand.is_inline_constant() || operand.is_literal() => ("neg(", ")"),
            (true, false) => ("-", ""),
            (false, false) => ("", ""),
        };
        self.next(format_args!("{open}{}{}{close}", value(operand, ty, inst.literal), self.half(index, operand, ty)))
    }

    fn opsel(&mut self) -> fmt::Result {
        let (op, opsel) = (self.inst.op, self.inst.modifiers().opsel);
        let sources = op.row().src_count();
        let text = match op {
            Op::v_permlane16_b32 | Op::v_permlanex16_b32 => digits(opsel, 1, 2),
            Op::v_cndmask_b16 => return Ok(()),
            _ if op.has(Flags::WRITES_EXEC) => digits(opsel, 1, sources),
            _ => digits(opsel & 7 | opsel >> 3 << sources, 1, sources + 1),
        };
        self.when(opsel != 0, format_args!("op_sel:[{text}]"))
    }

    fn packed_modifiers(&mut self) -> fmt::Result {
        let (modifiers, count) = (self.inst.modifiers(), self.inst.op.row().src_count());
        let all = (1 << count) - 1;
        let masks = [
            ("op_sel", modifiers.opsel, 0),
            ("op_sel_hi", modifiers.opsel_hi & all, if self.is_mixed() { 0 } else { all }),
            ("neg_lo", modifiers.neg, 0),
            ("neg_hi", modifiers.abs, 0),
        ];
        masks[..if self.is_mixed() { 2 } else { 4 }].iter().try_for_each(|&(name, mask, default)| {
            self.when(mask != default, format_args!("{name}:[{}]", digits(mask, 1, count)))
        })
    }

    fn dpp(&mut self, dpp: Dpp) -> fmt::Result {
        let amount = dpp.control & 15;
        match dpp.control {
            0..=0xff => write!(self.f, " quad_perm:[{}]", digits(dpp.control, 2, 4)),
            0x101..=0x10f => write!(self.f, " row_shl:{amount}"),
            0x111..=0x11f => write!(self.f, " row_shr:{amount}"),
            0x121..=0x12f => write!(self.f, " row_ror:{amount}"),
            0x130 => write!(self.f, " wave_shl:1"),
            0x134 => write!(self.f, " wave_rol:1"),
            0x138 => write!(self.f, " wave_shr:1"),
            0x13c => write!(self.f, " wave_ror:1"),
            0x142 => write!(self.f, " row_bcast:15"),
            0x143 => write!(self.f, " row_bcast:31"),
            0x140 => write!(self.f, " row_mirror"),
            0x141 => write!(self.f, " row_half_mirror"),
            0x150..=0x15f => write!(self.f, " row_share:{amount}"),
            0x160..=0x16f => write!(self.f, " row_xmask:{amount}"),
            control => write!(self.f, " reserved_control:{control:#x}"),
        }?;
        write!(self.f, " row_mask:{:#x} bank_mask:{:#x}", dpp.row_mask, dpp.bank_mask)?;
        self.when(dpp.zero_fill, "bound_ctrl:1")?;
        self.when(dpp.fetch_inactive, "fi:1")
    }

    fn sdwa(&mut self, sdwa: Sdwa) -> fmt::Result {
        const PARTS: [&str; 8] = ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD", "RESERVED"];
        let part = |select: u8| PARTS[usize::from(select & 7)];
        let row = self.inst.op.row();
        let unused = ["PAD", "SEXT", "PRESERVE", "RESERVED"][usize::from(sdwa.dst_unused & 3)];
        self.when(
            row.family != Family::Vopc,
            format_args!("dst_sel:{} dst_unused:UNUSED_{unused}", part(sdwa.dst_sel)),
        )?;
        (0..row.src_count().min(2))
            .try_for_each(|index| write!(self.f, " src{index}_sel:{}", part(sdwa.src_sel[index])))
    }

    pub(super) fn dual(&mut self, halves: &[Inst; 2]) -> fmt::Result {
        for (half, separator) in halves.iter().zip(["", " :: "]) {
            write!(self.f, "{separator}v_dual_{}", &half.op.row().spelling(self.chip.generation)["v_".len()..])?;
            let mut printer = Printer { chip: self.chip, inst: half, f: self.f, operands: 0 };
            printer.next(half.dst[0])?;
            let types = half.op.row().src;
            (0..half.src().len())
                .filter(|&index| types[index] != Type::Mask)
                .try_for_each(|index| printer.source(index))?;
        }
        Ok(())
    }

    pub(super) fn attribute(&mut self) -> fmt::Result {
        let inst = self.inst;
        let Fields::Attribute { index, channel, high, wait } = inst.fields else { return self.present(&inst.dst) };
        if inst.op.family() == Family::Vintrp && self.chip.generation >= Generation::Gfx8 {
            self.f.write_str("_e32")?;
        }
        self.present(&inst.dst)?;
        match (inst.op, inst.source(0).int_value()) {
            (Op::v_interp_mov_f32, Some(vertex @ 0..3)) => self.next(["p10", "p20", "p0"][vertex as usize])?,
            _ => self.present(&[inst.source(0)])?,
        }
        if inst.op != Op::lds_direct_load {
            self.next(format_args!("attr{index}.{}", ['x', 'y', 'z', 'w'][usize::from(channel & 3)]))?;
        }
        self.present(&[inst.source(1)])?;
        self.when(high, "high")?;
        if self.chip.generation < Generation::Gfx12 {
            return self.when(inst.op.family() == Family::Ldsdir, format_args!("wait_vdst:{wait}"));
        }
        let skips_memory = u8::from(wait & Fields::WAIT_FOR_MEMORY_READS == 0);
        write!(self.f, " wait_va_vdst:{} wait_vm_vsrc:{skips_memory}", wait & 15)
    }
}
