//! Scalar instructions, and the symbolic forms of their immediates.

use std::fmt;

use super::{Printer, list, value};
use crate::{Dependency, Family, Fields, Flags, Generation, Op, Operand, Waits, message};

impl Printer<'_, '_> {
    pub(super) fn scalar(&mut self) -> fmt::Result {
        let (inst, op, immediate) = (self.inst, self.inst.op, self.inst.immediate());
        if let Some(name) = self.scratch_name(inst.dst[0]) {
            self.next(name)?;
        } else {
            self.present(&inst.dst)?;
        }
        if matches!(op, Op::s_setreg_b32 | Op::s_setreg_imm32_b32) {
            self.hardware_register(immediate)?;
            return match inst.source(0) {
                source if !source.is_literal() => self.next(source),
                _ if inst.literal <= 64 => self.next(inst.literal),
                _ => self.next(format_args!("{:#x}", inst.literal)),
            };
        }
        for (index, (&source, ty)) in inst.src().iter().zip(op.row().src).enumerate() {
            match self.scratch_name(source) {
                Some(name) => self.next(name)?,
                None if op.fixed_literal() == Some(index) => self.next(format_args!("{:#x}", inst.literal))?,
                None => self.next(value(source, ty, inst.literal))?,
            }
        }
        match op {
            _ if let Fields::Label(label) = inst.fields => self.next(format_args!(".L{label:x}")),
            Op::s_set_gpr_idx_on => {
                let modes = ["SRC0", "SRC1", "SRC2", "DST"].into_iter().enumerate();
                let on = modes.filter(|(bit, _)| immediate >> bit & 1 != 0).map(|(_, name)| name);
                self.next(format_args!("gpr_idx({})", list(on, ",")))
            }
            Op::s_barrier_wait => self.hex(immediate),
            Op::s_getreg_b32 => self.hardware_register(immediate),
            Op::s_sendmsg | Op::s_sendmsghalt | Op::s_sendmsg_rtn_b32 | Op::s_sendmsg_rtn_b64 => {
                self.message(immediate)
            }
            _ if !matches!(op.family(), Family::Sopk | Family::Sopp) || op.has(Flags::NO_IMMEDIATE) => Ok(()),
            Op::s_endpgm if immediate == 0 => Ok(()),
            Op::s_waitcnt => self.waits(immediate),
            Op::s_waitcnt_depctr => self.dependencies(immediate),
            Op::s_delay_alu => self.delays(immediate),
            Op::s_clause
            | Op::s_set_inst_prefetch_distance
            | Op::s_round_mode
            | Op::s_wait_event
            | Op::s_ttracedata_imm => self.hex(immediate),
            _ if op.row().name.starts_with("s_wait_") => self.hex(immediate),
            Op::s_version => self.next(immediate),
            _ if op.has(Flags::BRANCH) || op.family() == Family::Sopp && immediate <= 64 => self.next(immediate),
            _ => self.hex(immediate),
        }
    }

    /// The name of GCN's flat scratch pair, or of a half of it.
    fn scratch_name(&self, operand: Operand) -> Option<&'static str> {
        let pair = self.chip.flat_scratch()?;
        let names = [(pair, "flat_scratch"), (pair.dword(0), "flat_scratch_lo"), (pair.dword(1), "flat_scratch_hi")];
        names.into_iter().find(|entry| entry.0 == operand).map(|entry| entry.1)
    }

    fn hex(&mut self, immediate: u16) -> fmt::Result {
        self.next(format_args!("{immediate:#x}"))
    }

    fn waits(&mut self, immediate: u16) -> fmt::Result {
        let (waits, none) = (Waits::decode(self.chip, immediate), Waits::NONE);
        if waits.encode(self.chip) != immediate {
            return self.hex(immediate);
        }
        let held = Waits::read(self.chip, immediate);
        let counters = [
            ("vmcnt", waits.vm < none.vm, held.vm),
            ("expcnt", waits.exp < none.exp, held.exp),
            ("lgkmcnt", waits.lgkm < none.lgkm, held.lgkm),
        ];
        counters
            .iter()
            .try_for_each(|&(name, is_on, count)| self.when(is_on || waits == none, format_args!("{name}({count})")))
    }

    fn dependencies(&mut self, immediate: u16) -> fmt::Result {
        // gfx10.1 has no `hold_cnt`.
        let unknown = if self.chip.generation < Generation::Gfx10_3 { Dependency::HoldCnt.mask() } else { 0 };
        if immediate & (!Dependency::NONE | unknown) != 0 {
            return self.hex(immediate);
        }
        Dependency::NAMES.iter().filter(|(counter, _)| counter.mask() != unknown).try_for_each(|(counter, name)| {
            let shown = immediate & counter.mask() != counter.mask() || immediate | unknown == Dependency::NONE;
            self.when(shown, format_args!("depctr_{name}({})", counter.count(immediate)))
        })
    }

    fn delays(&mut self, immediate: u16) -> fmt::Result {
        #[rustfmt::skip]
        const DELAYS: &[&str] = &[
            "NO_DEP", "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4", "TRANS32_DEP_1", "TRANS32_DEP_2",
            "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3",
        ];
        const SKIPS: &[&str] = &["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];
        let bits = usize::from(immediate);
        let parts =
            [("instid0", DELAYS, bits & 15), ("instskip", SKIPS, bits >> 4 & 7), ("instid1", DELAYS, bits >> 7)];
        if immediate == 0 || parts.iter().any(|(_, names, index)| *index >= names.len()) {
            return self.next(immediate);
        }
        let set = parts.iter().filter(|part| part.2 != 0);
        self.next(list(set.map(|(field, names, index)| format!("{field}({})", names[*index])), " | "))
    }

    fn message(&mut self, immediate: u16) -> fmt::Result {
        let has_geometry_stage = self.chip.generation < Generation::Gfx11;
        match immediate {
            message::GS_DONE if has_geometry_stage => self.next("sendmsg(MSG_GS_DONE, GS_OP_NOP)"),
            message::GS_CUT if has_geometry_stage => self.next("sendmsg(MSG_GS, GS_OP_CUT, 0)"),
            message::GS_EMIT if has_geometry_stage => self.next("sendmsg(MSG_GS, GS_OP_EMIT, 0)"),
            message::INTERRUPT => self.next("sendmsg(MSG_INTERRUPT)"),
            message::DEALLOC_VGPRS if self.chip.generation >= Generation::Gfx11 => {
                self.next("sendmsg(MSG_DEALLOC_VGPRS)")
            }
            message::GS_ALLOC_REQ if self.chip.generation >= Generation::Gfx9 => self.next("sendmsg(MSG_GS_ALLOC_REQ)"),
            _ if immediate <= if self.chip.generation >= Generation::Gfx11 { 255 } else { 15 } => {
                self.next(format_args!("sendmsg({immediate}, 0, 0)"))
            }
            _ => self.next(immediate),
        }
    }

    fn hardware_register(&mut self, immediate: u16) -> fmt::Result {
        let (id, offset, size) = (immediate & 63, immediate >> 6 & 31, (immediate >> 11) + 1);
        let (first, name) = match id {
            1 => (Generation::Gfx6, "MODE"),
            2 => (Generation::Gfx6, "STATUS"),
            5 => (Generation::Gfx6, "GPR_ALLOC"),
            6 => (Generation::Gfx6, "LDS_ALLOC"),
            20 | 21 if self.chip.generation == Generation::Gfx12 => {
                (Generation::Gfx12, if id == 20 { "SCRATCH_BASE_LO" } else { "SCRATCH_BASE_HI" })
            }
            23 => (Generation::Gfx10, "HW_ID1"),
            24 => (Generation::Gfx10, "HW_ID2"),
            _ if self.chip.generation == Generation::Gfx12 => (Generation::Gfx6, ""),
            3 => (Generation::Gfx6, "TRAPSTS"),
            15 => (Generation::Gfx9, "SH_MEM_BASES"),
            20 => (Generation::Gfx10, "FLAT_SCR_LO"),
            21 => (Generation::Gfx10, "FLAT_SCR_HI"),
            29 => (Generation::Gfx10_3, "SHADER_CYCLES"),
            _ => (Generation::Gfx6, ""),
        };
        let name = match self.chip.generation {
            generation if name.is_empty() || generation < first => id.to_string(),
            Generation::Gfx12 => format!("HW_REG_WAVE_{name}"),
            _ => format!("HW_REG_{name}"),
        };
        match (offset, size) {
            (0, 32) => self.next(format_args!("hwreg({name})")),
            _ => self.next(format_args!("hwreg({name}, {offset}, {size})")),
        }
    }
}
