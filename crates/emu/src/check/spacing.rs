//! The pairs of instructions that GCN, gfx10.1 and gfx12 need kept apart.
//!
//! Each is checked on the path that a wave really takes. The rules are those of the Vega manual's table of wait states,
//! and those that both LLVM and Mesa work around.

use wavesmith_amdgpu_isa::{Family, Fields, Flags, Inst, Op, Operand};

use super::WaitEffect;
use super::footprint::{EXEC_BITS, Footprint, Registers, VCC_BITS};
use crate::{Cause, Generation, M0, Setup};

#[derive(Default)]
pub(crate) struct Spacing {
    gcn: WaitStates,
    gfx10: Overwrites,
    gfx12: StaleScalars,
}

impl Spacing {
    #[inline]
    pub fn step(&mut self, inst: &Inst, footprint: &Footprint, waits: &WaitEffect, setup: &Setup) -> Result<(), Cause> {
        match setup.generation {
            Generation::Gfx10_3 | Generation::Gfx11 | Generation::Gfx11_5 => Ok(()),
            Generation::Gfx10 | Generation::Gfx1011 => self.gfx10.step(inst, footprint, waits),
            Generation::Gfx12 => self.gfx12.step(inst, footprint),
            _ => self.gcn.step(inst, footprint, setup),
        }
    }
}

fn scalars(scalar: u128) -> Registers {
    Registers { scalar, vector: [0; 4] }
}

/// What one of the last instructions left unsettled.
#[derive(Clone, Copy, Default)]
struct Slot {
    by_valu: Registers,
    writes_m0: bool,
    /// The data of a store of over 64 bits.
    stored: Registers,
}

#[derive(Default)]
struct WaitStates {
    /// A ring, with the newest at `now`.
    slots: [Slot; 8],
    now: usize,
    /// Every scalar register that the wave has written.
    written: u128,
}

impl WaitStates {
    fn back(&self, distance: usize) -> &Slot {
        &self.slots[self.now.wrapping_sub(distance) % 8]
    }

    /// Faults if the VALU wrote one of `read` with fewer than `states` instructions since.
    fn settled(&self, read: Registers, states: usize, user: &str) -> Result<(), Cause> {
        match (0..states).map(|distance| self.back(distance).by_valu & read).find(|fresh| !fresh.is_empty()) {
            Some(fresh) => Err(Cause::Hazard(format!(
                "{} needs {states} wait states between the VALU's write and {user}",
                fresh.name()
            ))),
            None => Ok(()),
        }
    }

    fn step(&mut self, inst: &Inst, footprint: &Footprint, setup: &Setup) -> Result<(), Cause> {
        let (family, read_scalars, generation) = (footprint.family, scalars(footprint.reads.scalar), setup.generation);
        self.written |= footprint.writes.scalar;
        let last_two = setup.sgpr_count() - 2;
        if self.written & VCC_BITS != 0 && last_two < 102 && self.written >> last_two & 3 != 0 {
            return Err(Cause::Illegal("the count of SGPRs in RSRC1 leaves no room for VCC".into()));
        }
        match (inst.op, inst.fields) {
            _ if family.is_vmem() && generation >= Generation::Gfx8 => {
                self.settled(read_scalars, 5, "a memory instruction")?
            }
            _ if family == Family::Smem && generation == Generation::Gfx6 => {
                self.settled(read_scalars, 4, "a scalar load")?
            }
            (Op::v_readlane_b32 | Op::v_writelane_b32, _) => {
                self.settled(Registers::of([inst.source(1)]), 4, "its use to pick a lane")?;
            }
            (Op::v_div_fmas_f32 | Op::v_div_fmas_f64, _) => self.settled(scalars(VCC_BITS), 4, "v_div_fmas")?,
            (_, Fields::Dpp(..)) => {
                self.settled(Registers::of([inst.source(0)]), 2, "DPP")?;
                self.settled(scalars(EXEC_BITS), 5, "DPP")?;
            }
            _ => {}
        }
        let needs_m0 = inst.op == Op::s_sendmsg || family == Family::Vintrp && generation >= Generation::Gfx9;
        if needs_m0 && self.back(0).writes_m0 {
            return Err(Cause::Hazard("m0 needs a wait state between its write and this read".into()));
        }
        let overwritten = self.back(0).stored & footprint.writes;
        if family.is_valu() && overwritten.has_vgprs() {
            return Err(Cause::Hazard(format!(
                "{} needs a wait state between a wide store and this write",
                overwritten.name()
            )));
        }
        let data = match family {
            Family::Mubuf | Family::Mtbuf if !inst.source(2).is_scalar_register() => inst.source(3),
            Family::Flat | Family::Global | Family::Scratch => inst.source(2),
            _ => Operand::NONE,
        };
        if family.is_salu() {
            self.slots.iter_mut().for_each(|slot| slot.by_valu.scalar &= !footprint.writes.scalar);
        }
        let slot = Slot {
            by_valu: if family.is_valu() { footprint.writes } else { Registers::default() },
            writes_m0: family.is_salu() && footprint.writes.scalar >> M0 & 1 != 0,
            stored: Registers::of((data.dwords() > 2 && generation > Generation::Gfx6).then_some(data)),
        };
        for _ in 0..=if inst.op == Op::s_nop { inst.immediate() & 7 } else { 0 } {
            self.now = self.now.wrapping_add(1);
            self.slots[self.now % 8] = slot;
        }
        Ok(())
    }
}

#[derive(Default)]
struct Overwrites {
    /// SGPRs that vector memory and LDS instructions, and scalar loads, may have yet to read.
    unread_by_memory: u128,
    unread_by_scalar_loads: u128,
    salu_reads_exec: bool,
    follows_cmpx: bool,
    /// Whether the last access was to LDS, and whether a branch has come since.
    last_access: Option<(bool, bool)>,
}

impl Overwrites {
    fn step(&mut self, inst: &Inst, footprint: &Footprint, waits: &WaitEffect) -> Result<(), Cause> {
        let (family, reads, writes) = (footprint.family, footprint.reads.scalar, footprint.writes.scalar);
        let fault = |registers, rest: &str| Err(Cause::Hazard(format!("{} {rest}", scalars(registers).name())));
        if family.is_valu() {
            if writes & self.unread_by_scalar_loads != 0 {
                return fault(
                    writes & self.unread_by_scalar_loads,
                    "may be unread by a scalar load, and needs a SALU instruction first",
                );
            }
            if writes & EXEC_BITS != 0 && self.salu_reads_exec {
                return fault(EXEC_BITS, "may be unread by the SALU, and needs sa_sdst(0) before this write");
            }
            if self.follows_cmpx && matches!(inst.op, Op::v_permlane16_b32 | Op::v_permlanex16_b32) {
                return Err(Cause::Hazard(
                    "a lane permutation needs another VALU instruction between it and v_cmpx".into(),
                ));
            }
            self.salu_reads_exec &= writes == 0 && inst.dst[1].is_none();
            (self.unread_by_memory, self.follows_cmpx) = (0, family == Family::Vopc && writes & EXEC_BITS != 0);
            return Ok(());
        }
        // LLVM does not count the write of EXEC in `s_and_saveexec` and its kin.
        let overwritten = Registers::of(inst.dst).scalar & self.unread_by_memory;
        if overwritten != 0 {
            return fault(overwritten, "may be unread by a memory instruction, and needs vm_vsrc(0) before this write");
        }
        let (is_depctr, immediate) = (inst.op == Op::s_waitcnt_depctr, inst.immediate());
        let drains_stores = inst.op == Op::s_waitcnt_vscnt && immediate == 0;
        if is_depctr && immediate >> 2 & 7 == 0 || waits.drains_loads() || waits.drains_lds() || drains_stores {
            self.unread_by_memory = 0;
        }
        if family.is_salu() || waits.drains_lds() {
            self.unread_by_scalar_loads = 0;
        }
        self.salu_reads_exec = (self.salu_reads_exec || reads & EXEC_BITS != 0) && !(is_depctr && immediate & 1 == 0);
        let is_access = family == Family::Ds || family.is_vmem() && family != Family::Flat;
        match self.last_access {
            Some((was_lds, true)) if is_access && was_lds != (family == Family::Ds) => {
                return Err(Cause::Hazard(
                    "LDS and memory accesses need s_waitcnt_vscnt 0 if a branch lies between".into(),
                ));
            }
            _ if is_access => self.last_access = Some((family == Family::Ds, false)),
            _ if drains_stores => self.last_access = None,
            Some((was_lds, _)) if inst.op.has(Flags::BRANCH) => self.last_access = Some((was_lds, true)),
            _ => {}
        }
        if family == Family::Ds || family.is_vmem() {
            self.unread_by_memory |= reads | EXEC_BITS;
        } else if family == Family::Smem {
            self.unread_by_scalar_loads |= reads;
        }
        Ok(())
    }
}

/// A scalar write is safe after this many more SALU instructions.
const SALU_DISTANCE: usize = 10;

#[derive(Default)]
struct StaleScalars {
    /// Both registers of each pair of which the VALU has read one.
    read_by_valu: u128,
    /// Those of them that each of the last SALU instructions wrote, the newest first, and those that the VALU wrote.
    by_salu: [u128; SALU_DISTANCE],
    by_valu: u128,
}

impl StaleScalars {
    fn step(&mut self, inst: &Inst, footprint: &Footprint) -> Result<(), Cause> {
        const BELOW_TRAP_REGISTERS: u128 = (1 << 108) - 1;
        const EVEN: u128 = u128::MAX / 3;
        let family = footprint.family;
        let [reads, writes] = [footprint.reads, footprint.writes].map(|set| set.scalar & BELOW_TRAP_REGISTERS);
        let fault = |stale, wait| {
            let name = scalars(stale).name();
            Err(Cause::Hazard(format!(
                "{name} was read by the VALU and then written, so it needs {wait}(0) before this read"
            )))
        };
        let from_salu = if reads == 0 { 0 } else { reads & self.by_salu.iter().fold(0, |all, written| all | written) };
        if from_salu != 0 && (family.is_valu() || family.is_salu()) {
            return fault(from_salu, "sa_sdst");
        }
        if family.is_valu() {
            if reads & self.by_valu != 0 {
                return fault(
                    reads & self.by_valu,
                    if reads & self.by_valu & VCC_BITS == 0 { "va_sdst" } else { "va_vcc" },
                );
            }
            self.read_by_valu |= ((reads | reads >> 1) & EVEN) * 3;
            self.by_valu |= writes & self.read_by_valu;
            // A VALU write of an SGPR waits for the SALU's.
            if writes != 0 {
                self.by_salu.fill(0);
            }
        } else if family.is_salu() || inst.op.has(Flags::READS_VCC) {
            // The SALU waits by itself for the VALU's writes of the kind of register that it uses.
            for kind in [VCC_BITS, !VCC_BITS] {
                self.by_valu &= if (reads | writes) & kind != 0 { !kind } else { u128::MAX };
            }
            self.by_salu.rotate_right(1);
            self.by_salu[0] = writes & self.read_by_valu;
        } else if inst.op == Op::s_waitcnt_depctr {
            let fields = inst.immediate();
            self.by_salu = if fields & 1 == 0 { [0; SALU_DISTANCE] } else { self.by_salu };
            self.by_valu &= if fields >> 1 & 1 == 0 { !VCC_BITS } else { u128::MAX };
            self.by_valu &= if fields >> 9 & 7 == 0 { VCC_BITS } else { u128::MAX };
        } else if family.is_vmem() || family == Family::Smem {
            (self.by_salu, self.by_valu) = ([0; SALU_DISTANCE], 0);
        }
        Ok(())
    }
}
