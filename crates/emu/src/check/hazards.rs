//! The dependencies that gfx11 does not detect by itself. gfx11.5 and gfx12 each mend some of them.
//!
//! Each is checked on the path that a wave really takes, against the last few VALU instructions. The rules are
//! those of the RDNA3 manual, and those that both LLVM and Mesa work around.

use std::collections::VecDeque;

use wavesmith_amdgpu_isa::{Family, Fields, Flags, Inst, Op, Operand};

use super::WaitEffect;
use super::footprint::{EXEC_BITS, Footprint, Registers, VCC_BITS};
use crate::{Cause, Generation, Setup, VCC, Wave};

/// No hazard reaches further back than this many VALU instructions.
const REACH: usize = 15;
const RELEASE_VGPRS: u16 = 3;
const SGPR_BITS: u128 = (1 << VCC) - 1;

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
    /// The result of the last VALU instruction, if that multiplied matrices.
    matrix_product: Option<Operand>,
    /// SGPRs that the VALU may still be reading as a mask, and those that each ALU has since written.
    masks: u128,
    masks_from_salu: u128,
    masks_from_valu: u128,
    /// VGPRs that memory loads, memory stores and LDS instructions may not have read yet.
    unread: Option<[Registers; 3]>,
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
        if footprint.reads.scalar & (self.masks_from_salu | self.masks_from_valu) != 0 {
            self.check_rewritten_masks(footprint)?;
        }
        if family.is_valu() {
            self.vector(inst, footprint, &wave.setup)?;
        } else if family.is_salu() && inst.op != Op::s_waitcnt_vscnt && !waits.drains_loads() && !waits.drains_lds() {
            self.masks_from_salu |= footprint.writes.scalar & self.masks;
            // The SALU waits by itself for the VALU's writes of the kind of register that it uses.
            for kind in [VCC_BITS, SGPR_BITS] {
                if (footprint.reads.scalar | footprint.writes.scalar) & kind != 0 {
                    self.masks_from_valu &= !kind;
                }
            }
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
    fn vector(&mut self, inst: &Inst, footprint: &Footprint, setup: &Setup) -> Result<(), Cause> {
        let is_wave64 = setup.wave_size == 64 && setup.generation < Generation::Gfx12;
        if self.follows_cmpx && matches!(inst.op, Op::v_permlane16_b32 | Op::v_permlanex16_b32 | Op::v_permlane64_b32) {
            return hazard("a lane permutation needs another VALU instruction between it and v_cmpx".into());
        }
        self.follows_cmpx = footprint.family == Family::Vopc && footprint.writes.scalar & EXEC_BITS != 0;
        let product = std::mem::replace(&mut self.matrix_product, inst.op.has(Flags::MATRICES).then_some(inst.dst[0]));
        if let (Some(product), Some(_)) = (product, self.matrix_product)
            && inst.src()[..2].iter().any(|factor| factor.overlaps(product))
        {
            return hazard("a matrix product needs another VALU instruction before it can be a factor".into());
        }
        if self.watch > 0 {
            self.watch -= 1;
            if setup.generation == Generation::Gfx11 {
                self.check_transcendental_use(footprint.reads)?;
            }
            if is_wave64 {
                self.check_partial_forwarding(inst, footprint.reads)?;
            }
        }
        if is_wave64 {
            self.follow_masks(inst, footprint);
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
        self.unread = None;
        Ok(())
    }

    #[inline]
    fn follow_masks(&mut self, inst: &Inst, footprint: &Footprint) {
        // The read port that holds a mask is taken over by the next scalar operand.
        if self.masks != 0 && (footprint.reads.scalar & !EXEC_BITS != 0 || inst.has_literal()) {
            self.masks = 0;
        }
        if footprint.writes.scalar != 0 {
            self.masks_from_salu = 0;
            self.masks_from_valu |= self.masks & footprint.writes.scalar;
            self.masks &= !footprint.writes.scalar;
        }
        self.masks |= footprint.masks & !EXEC_BITS;
    }

    /// In wave64, a write to an SGPR that was just read as a mask is not seen by the next reads.
    fn check_rewritten_masks(&self, footprint: &Footprint) -> Result<(), Cause> {
        let (family, reads) = (footprint.family, footprint.reads.scalar);
        let (stale, wait) = match (reads & self.masks_from_salu, reads & self.masks_from_valu) {
            (stale @ 1.., _) if family.is_valu() || family.is_salu() => (stale, "sa_sdst"),
            (_, stale @ 1..) if family.is_valu() => (stale, if stale & VCC_BITS == 0 { "va_sdst" } else { "va_vcc" }),
            _ => return Ok(()),
        };
        let name = Registers { scalar: stale, vector: [0; 4] }.name();
        hazard(format!("{name} was a lane mask and then overwritten, so it needs {wait}(0) before this read"))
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
    fn check_partial_forwarding(&self, inst: &Inst, reads: Registers) -> Result<(), Cause> {
        let writes_source = |recent: &Recent| (recent.written() & reads).has_vgprs();
        let Some(after) = self.recent.iter().take(5).position(writes_source) else { return Ok(()) };
        // The halves of one 64-bit source do not count as two.
        let is_later = |&source: &Operand| (Registers::of([source]) & self.recent[after].written()).has_vgprs();
        let later = Registers::of(inst.src().iter().copied().filter(is_later)) | self.recent[after].written();
        let mut unwritten = reads.without(later);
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
        if let Some(unread) = &mut self.unread {
            let drains_stores = matches!(inst.op, Op::s_waitcnt_vscnt | Op::s_wait_storecnt) && imm == 0;
            let drained = [waits.drains_loads(), drains_stores, waits.drains_lds()];
            unread.iter_mut().zip(drained).filter(|unit| unit.1).for_each(|unit| *unit.0 = Registers::default());
        }
        match (inst.op, inst.fields) {
            (Op::s_waitcnt_depctr, _) => self.wait_for_dependencies(imm),
            (Op::s_wait_idle, _) => *self = Self::default(),
            (Op::s_sendmsg, _) if imm == RELEASE_VGPRS => self.release_vgprs()?,
            (Op::s_cbranch_vccz | Op::s_cbranch_vccnz, _) => self.wait_for_dependencies(0xfffc),
            (_, Fields::Attribute { wait, .. }) if family == Family::Ldsdir => self.load_parameter(footprint, wait)?,
            _ => {}
        }
        // These wait for the VALU by themselves, and the memory instructions for the SALU too.
        if family.is_vmem() || matches!(family, Family::Ds | Family::Exp) {
            self.wait_for_valu(0);
            let unit = if family == Family::Ds { 2 } else { usize::from(!footprint.writes.has_vgprs()) };
            let unread = &mut self.unread.get_or_insert_default()[unit];
            *unread = *unread | (footprint.reads | footprint.writes).only_vgprs();
        }
        if family == Family::Exp {
            self.unread = None;
        }
        if family.is_vmem() || family == Family::Smem {
            (self.masks_from_salu, self.masks_from_valu) = (0, 0);
        }
        Ok(())
    }

    fn wait_for_dependencies(&mut self, fields: u16) {
        self.wait_for_valu((fields >> 12) as u8);
        if fields >> 2 & 7 == 0 {
            self.unread = None;
        }
        if fields & 1 == 0 {
            (self.masks, self.masks_from_salu) = (0, 0);
        }
        if fields >> 1 & 1 == 0 {
            self.masks_from_valu &= !VCC_BITS;
        }
        if fields >> 9 & 7 == 0 {
            self.masks_from_valu &= !SGPR_BITS;
        }
    }

    /// Transcendental instructions finish out of order, so with one in flight only a wait for zero proves anything.
    fn wait_for_valu(&mut self, limit: u8) {
        let limit = usize::from(limit);
        if limit == 0 {
            self.masks_from_valu = 0;
        }
        if limit == 0 || !self.recent.iter().take(limit + 1).any(|recent| recent.is_transcendental) {
            let last_transcendental = self.recent.iter().rposition(|recent| recent.is_transcendental);
            self.recent.truncate(last_transcendental.filter(|_| limit > 0).map_or(limit, |index| index + 1));
        }
    }

    /// A parameter load writes its register without regard to earlier instructions that use it.
    fn load_parameter(&mut self, footprint: &Footprint, wait: u8) -> Result<(), Cause> {
        let name = || footprint.writes.name();
        if wait & Fields::WAIT_FOR_MEMORY_READS != 0 {
            self.unread = None;
        }
        let wait = wait & 15;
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
        if self.unread.iter().flatten().any(|&unread| (unread & footprint.writes).has_vgprs()) {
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
        Ok(())
    }
}
