//! The dependencies that gfx11 does not detect by itself. gfx10.3 has none that shaders meet.
//!
//! Each is checked on the path that a wave really takes, against the last few VALU instructions. The rules are
//! those of the RDNA3 manual, and those that both LLVM and Mesa work around.

use std::collections::VecDeque;

use wavesmith_amdgpu_isa::{Family, Fields, Inst, Op};

use super::WaitEffect;
use super::footprint::{EXEC_BITS, Footprint, Registers, VCC_BITS};
use crate::{Cause, Wave};

/// No hazard reaches further back than this many VALU instructions.
const REACH: usize = 15;
const RELEASE_VGPRS: u16 = 3;

#[derive(Clone, Copy)]
struct Recent {
    reads: [u64; 4],
    writes: [u64; 4],
    is_transcendental: bool,
    /// The SALU wrote EXEC between this instruction and the next VALU one.
    precedes_exec_write: bool,
}

impl Recent {
    fn written(&self) -> Registers {
        Registers { scalar: 0, vector: self.writes }
    }
}

#[derive(Default)]
pub(crate) struct Hazards {
    /// The VALU instructions that may be unfinished, newest first.
    recent: VecDeque<Recent>,
    /// How many more VALU instructions have to look through `recent`.
    watch: u8,
    follows_cmpx: bool,
    follows_nop: bool,
    /// SGPRs that the VALU may still be reading as a mask, and those of them that the SALU has since written.
    masks: u128,
    rewritten_masks: u128,
    /// VGPRs that memory loads, memory stores and LDS instructions may not have read yet.
    unread: [Registers; 3],
    stores_scratch: bool,
    has_released_vgprs: bool,
}

fn hazard(text: String) -> Result<(), Cause> {
    Err(Cause::Hazard(text))
}

impl Hazards {
    #[inline]
    pub fn step(&mut self, inst: &Inst, footprint: &Footprint, waits: &WaitEffect, wave: &Wave) -> Result<(), Cause> {
        if self.has_released_vgprs && inst.op != Op::s_endpgm {
            return hazard("the wave goes on after releasing its VGPRs".into());
        }
        let family = footprint.family;
        let stale = footprint.reads.scalar & self.rewritten_masks;
        if stale != 0 && (family.is_valu() || family.is_salu()) {
            let name = Registers { scalar: stale, vector: [0; 4] }.name();
            return hazard(format!(
                "{name} was a lane mask, then the SALU wrote it; it needs sa_sdst(0) before a read"
            ));
        }
        if family.is_valu() {
            self.vector(inst, footprint, wave.setup.wave_size == 64)?;
        } else if family.is_salu() {
            self.rewritten_masks |= footprint.writes.scalar & self.masks;
            if let Some(last) = self.recent.front_mut().filter(|_| footprint.writes.scalar & EXEC_BITS != 0) {
                last.precedes_exec_write = true;
                self.watch = 8;
            }
        } else {
            self.other(inst, footprint, waits)?;
        }
        self.follows_nop = inst.op == Op::s_nop;
        Ok(())
    }

    #[inline]
    fn vector(&mut self, inst: &Inst, footprint: &Footprint, is_wave64: bool) -> Result<(), Cause> {
        if self.follows_cmpx && matches!(inst.op, Op::v_permlane16_b32 | Op::v_permlanex16_b32 | Op::v_permlane64_b32) {
            return hazard("a lane permutation needs another VALU instruction between it and v_cmpx".into());
        }
        self.follows_cmpx = footprint.family == Family::Vopc && footprint.writes.scalar & EXEC_BITS != 0;
        if self.watch > 0 {
            self.watch -= 1;
            self.check_transcendental_use(footprint.reads)?;
            if is_wave64 {
                self.check_partial_forwarding(footprint.reads)?;
            }
        }
        if is_wave64 {
            // The read port that holds a mask is taken over by the next scalar operand.
            let has_literal = self.masks != 0 && inst.src().iter().any(|source| source.is_literal());
            if footprint.reads.scalar & !EXEC_BITS != 0 || has_literal {
                self.masks = footprint.masks & !EXEC_BITS;
            }
            if footprint.writes.scalar != 0 {
                self.rewritten_masks = 0;
            }
        }
        if footprint.is_transcendental {
            self.watch = 8;
        }
        self.recent.truncate(REACH - 1);
        self.recent.push_front(Recent {
            reads: footprint.reads.vector,
            writes: footprint.writes.vector,
            is_transcendental: footprint.is_transcendental,
            precedes_exec_write: false,
        });
        self.unread = Default::default();
        Ok(())
    }

    /// A transcendental result is stale until six VALU instructions or two more transcendental ones have passed.
    fn check_transcendental_use(&self, reads: Registers) -> Result<(), Cause> {
        let mut unfinished = self.recent.iter().take(6).filter(|recent| recent.is_transcendental).take(2);
        match unfinished.find(|recent| (recent.written() & reads).has_vgprs()) {
            Some(producer) => {
                let name = (producer.written() & reads).name();
                hazard(format!("{name} comes from a transcendental instruction and needs va_vdst(0) before this read"))
            }
            None => Ok(()),
        }
    }

    /// Two sources that were written just before and just after a scalar write of EXEC are forwarded wrongly.
    fn check_partial_forwarding(&self, reads: Registers) -> Result<(), Cause> {
        let writes_source = |recent: &Recent| (recent.written() & reads).has_vgprs();
        let Some(after) = self.recent.iter().take(5).position(writes_source) else { return Ok(()) };
        let mut unwritten = reads.without(self.recent[after].written());
        let mut has_crossed = false;
        for recent in self.recent.iter().skip(after + 1).take(3) {
            has_crossed |= recent.precedes_exec_write;
            let before = recent.written() & unwritten;
            if has_crossed && before.has_vgprs() {
                let (before, after) = (before.name(), (self.recent[after].written() & reads).name());
                return hazard(format!(
                    "{before} and {after} were written around a change of EXEC and need va_vdst(0)"
                ));
            }
            unwritten = unwritten.without(before);
        }
        Ok(())
    }

    fn other(&mut self, inst: &Inst, footprint: &Footprint, waits: &WaitEffect) -> Result<(), Cause> {
        let (family, imm) = (footprint.family, inst.immediate());
        if waits.drains_loads() {
            self.unread[0] = Registers::default();
        }
        if waits.drains_lds() {
            self.unread[2] = Registers::default();
        }
        match (inst.op, inst.fields) {
            (Op::s_waitcnt_depctr, _) => self.wait_for_dependencies(imm),
            (Op::s_wait_idle, _) => *self = Self::default(),
            (Op::s_waitcnt_vscnt, _) if imm == 0 => (self.unread[1], self.stores_scratch) = Default::default(),
            (Op::s_sendmsg, _) if imm == RELEASE_VGPRS => self.release_vgprs()?,
            (Op::s_cbranch_vccz | Op::s_cbranch_vccnz, _) => self.rewritten_masks &= !VCC_BITS,
            (_, Fields::Attribute { wait, .. }) if family == Family::Ldsdir => self.load_parameter(footprint, wait)?,
            _ => {}
        }
        // These wait for the VALU by themselves, and the memory instructions for the SALU too.
        if family.is_vmem() || matches!(family, Family::Ds | Family::Exp) {
            self.recent.clear();
            let unit = if family == Family::Ds { 2 } else { usize::from(!footprint.writes.has_vgprs()) };
            self.unread[unit] = self.unread[unit] | (footprint.reads | footprint.writes).only_vgprs();
            self.stores_scratch |= family == Family::Scratch && unit == 1;
        }
        if family == Family::Exp {
            self.unread = Default::default();
        }
        if family.is_vmem() || family == Family::Smem {
            self.rewritten_masks = 0;
        }
        Ok(())
    }

    fn wait_for_dependencies(&mut self, fields: u16) {
        self.wait_for_valu((fields >> 12) as u8);
        if fields >> 2 & 7 == 0 {
            self.unread = Default::default();
        }
        if fields & 1 == 0 {
            (self.masks, self.rewritten_masks) = (0, 0);
        }
    }

    /// Transcendental instructions finish out of order, so with one in flight only a wait for zero proves anything.
    fn wait_for_valu(&mut self, limit: u8) {
        let limit = usize::from(limit);
        if limit == 0 || !self.recent.iter().take(limit + 1).any(|recent| recent.is_transcendental) {
            let last_transcendental = self.recent.iter().rposition(|recent| recent.is_transcendental);
            self.recent.truncate(last_transcendental.filter(|_| limit > 0).map_or(limit, |index| index + 1));
        }
    }

    /// A parameter load writes its register without regard to earlier instructions that use it.
    fn load_parameter(&mut self, footprint: &Footprint, wait: u8) -> Result<(), Cause> {
        let name = || footprint.writes.name();
        let uses = |recent: &Recent| {
            ((Registers { scalar: 0, vector: recent.reads } | recent.written()) & footprint.writes).has_vgprs()
        };
        if let Some(distance) = self.recent.iter().position(uses) {
            let is_mixed = self.recent.iter().take(distance + 1).any(|recent| recent.is_transcendental);
            let needed = if is_mixed { 0 } else { distance };
            if usize::from(wait) > needed {
                return hazard(format!("the VALU may still use {}; the load needs wait_vdst:{needed}", name()));
            }
        }
        if self.unread.iter().any(|&unread| (unread & footprint.writes).has_vgprs()) {
            return hazard(format!("a memory instruction may still use {}; the load needs vm_vsrc(0)", name()));
        }
        self.wait_for_valu(wait);
        Ok(())
    }

    fn release_vgprs(&mut self) -> Result<(), Cause> {
        self.has_released_vgprs = true;
        if !self.follows_nop {
            return hazard("releasing the VGPRs needs an s_nop just before".into());
        }
        if self.stores_scratch {
            return hazard("releasing the VGPRs also releases scratch memory, which a store may still write".into());
        }
        Ok(())
    }
}
