//! Scalar instructions, and the symbolic forms of their immediates.

use std::fmt;

use super::{Printer, list, value};
use crate::{Dependency, Family, Features, Fields, Flags, Generation, Op, Waits, message};

impl Printer<'_, '_> {
    pub(super) fn scalar(&mut self) -> fmt::Result {
        let (inst, op, immediate) = (self.inst, self.inst.op, self.inst.immediate());
        self.present(&inst.dst)?;
        if matches!(op, Op::s_setreg_b32 | Op::s_setreg_imm32_b32) {
            self.hardware_register(immediate)?;
            return match inst.source(0) {
                source if !source.is_literal() => self.next(source),
                _ if inst.literal <= 64 => self.next(inst.literal),
                _ => self.next(format_args!("{:#x}", inst.literal)),
            };
        }
        for (&source, ty) in inst.src().iter().zip(op.row().src) {
            self.next(value(source, ty, inst.literal))?;
        }
        match op {
            _ if let Fields::Label(label) = inst.fields => self.next(format_args!(".L{label:x}")),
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
            Op::s_version => self.next(immediate),
            _ if op.has(Flags::BRANCH) || op.family() == Family::Sopp && immediate <= 64 => self.next(immediate),
            _ => self.hex(immediate),
        }
    }

    fn hex(&mut self, immediate: u16) -> fmt::Result {
        self.next(format_args!("{immediate:#x}"))
    }

    fn waits(&mut self, immediate: u16) -> fmt::Result {
        let (waits, none) = (Waits::decode(self.chip, immediate), Waits::NONE);
        if waits.encode(self.chip) != immediate {
            return self.hex(immediate);
        }
        let counters =
            [("vmcnt", waits.vm, none.vm), ("expcnt", waits.exp, none.exp), ("lgkmcnt", waits.lgkm, none.lgkm)];
        counters.iter().try_for_each(|(name, count, most)| {
            self.when(count < most || waits == none, format_args!("{name}({count})"))
        })
    }

    fn dependencies(&mut self, immediate: u16) -> fmt::Result {
        if immediate & !Dependency::NONE != 0 {
            return self.hex(immediate);
        }
        Dependency::NAMES.iter().try_for_each(|(counter, name)| {
            let shown = immediate & counter.mask() != counter.mask() || immediate == Dependency::NONE;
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
        match immediate {
            message::INTERRUPT => self.next("sendmsg(MSG_INTERRUPT)"),
            message::DEALLOC_VGPRS if self.chip.has(Features::DEALLOC_VGPRS) => self.next("sendmsg(MSG_DEALLOC_VGPRS)"),
            message::GS_ALLOC_REQ => self.next("sendmsg(MSG_GS_ALLOC_REQ)"),
            ..=255 if self.chip.generation >= Generation::Gfx11 => {
                self.next(format_args!("sendmsg({immediate}, 0, 0)"))
            }
            _ => self.next(immediate),
        }
    }

    fn hardware_register(&mut self, immediate: u16) -> fmt::Result {
        let (id, offset, size) = (immediate & 63, immediate >> 6 & 31, (immediate >> 11) + 1);
        let name = match id {
            1 => "HW_REG_MODE",
            2 => "HW_REG_STATUS",
            3 => "HW_REG_TRAPSTS",
            5 => "HW_REG_GPR_ALLOC",
            6 => "HW_REG_LDS_ALLOC",
            15 => "HW_REG_SH_MEM_BASES",
            20 => "HW_REG_FLAT_SCR_LO",
            21 => "HW_REG_FLAT_SCR_HI",
            23 => "HW_REG_HW_ID1",
            24 => "HW_REG_HW_ID2",
            29 => "HW_REG_SHADER_CYCLES",
            _ => &id.to_string(),
        };
        match (offset, size) {
            (0, 32) => self.next(format_args!("hwreg({name})")),
            _ => self.next(format_args!("hwreg({name}, {offset}, {size})")),
        }
    }
}
