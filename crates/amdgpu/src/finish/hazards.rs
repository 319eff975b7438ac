//! The dependencies that a chip does not detect by itself. [`Features`] describes each one.
//!
//! Distances are counted in VALU instructions, so the state keeps what the last few of them wrote. Where paths meet
//! it keeps the union, which can add a wait but never lose one.

use wavesmith_amdgpu_isa::{
    Chip, Dependency, Family, Features, Fields, Flags, Footprint, Inst, Op, Operand, Type, Wave,
};

use super::register_set::{Sgprs, Vgprs};

/// The hazards that a program can meet.
#[derive(Clone, Copy)]
pub struct Watch(Features);

impl Watch {
    pub fn new(chip: &Chip, wave: Wave) -> Self {
        let mut possible = Features::CMPX_PERMLANE_HAZARD | Features::TRANS_USE_HAZARD | Features::PARAM_LOAD_HAZARD;
        possible.set(Features::PARTIAL_FORWARDING_HAZARD | Features::MASK_WRITE_HAZARD, wave == Wave::W64);
        Self(chip.features & possible)
    }

    /// For code from which no parameter load can be reached.
    pub fn without_param_loads(self) -> Self {
        Self(self.0 - Features::PARAM_LOAD_HAZARD)
    }

    pub fn any(self) -> bool {
        !self.0.is_empty()
    }

    fn has(self, hazard: Features) -> bool {
        self.0.contains(hazard)
    }
}

/// No hazard reaches further back than this many VALU instructions.
const HISTORY: usize = 8;
/// A transcendental's result is safe after this many VALU instructions, or after two more transcendentals.
const TRANS_DISTANCE: usize = 6;
/// Forwarding goes wrong if fewer VALU instructions than these lie between the two writes, and before the read.
const FORWARDING_DISTANCES: (usize, usize) = (3, 5);
/// The `wait_vdst` that waits for nothing.
const NO_VALU_WAIT: u8 = 15;

/// In the bit masks, bit `n` is for the VALU instruction that has `n` others after it.
#[derive(Clone, Copy, PartialEq, Default)]
pub struct Hazards {
    /// A ring that starts at `newest`.
    written: [Vgprs; HISTORY],
    newest: usize,
    /// The instructions that may be unfinished.
    unfinished: u8,
    /// Transcendentals with none after them, and those with one.
    transcendental: [u8; 2],
    /// Instructions after which the SALU wrote EXEC.
    before_exec_write: u8,
    after_cmpx: bool,
    /// The result of the last VALU instruction, if that multiplied matrices. The next must not take it as a factor.
    matrix_product: Vgprs,
    /// SGPRs that the VALU may still hold as a mask, and those that each ALU has overwritten since.
    masks: Sgprs,
    masks_written_by_salu: Sgprs,
    masks_written_by_valu: Sgprs,
    /// VGPRs that unfinished VALU instructions use, and those that memory instructions may have yet to read.
    used_by_valu: Vgprs,
    used_by_memory: Vgprs,
}

impl Hazards {
    fn written(&self, back: usize) -> Vgprs {
        if self.unfinished >> back & 1 != 0 { self.written[(self.newest + back) % HISTORY] } else { Vgprs::EMPTY }
    }

    /// Adds another path's state, and says whether that changed anything.
    pub fn merge(&mut self, other: &Self) -> bool {
        let merged = Self {
            written: std::array::from_fn(|back| self.written(back) | other.written(back)),
            newest: 0,
            unfinished: self.unfinished | other.unfinished,
            transcendental: [0, 1].map(|later| self.transcendental[later] | other.transcendental[later]),
            before_exec_write: self.before_exec_write | other.before_exec_write,
            after_cmpx: self.after_cmpx | other.after_cmpx,
            matrix_product: self.matrix_product | other.matrix_product,
            masks: self.masks | other.masks,
            masks_written_by_salu: self.masks_written_by_salu | other.masks_written_by_salu,
            masks_written_by_valu: self.masks_written_by_valu | other.masks_written_by_valu,
            used_by_valu: self.used_by_valu | other.used_by_valu,
            used_by_memory: self.used_by_memory | other.used_by_memory,
        };
        std::mem::replace(self, merged) != merged
    }

    /// Assumes the worst of the hazards that no wait ends.
    pub fn assume_what_waits_leave(&mut self) {
        (self.masks, self.after_cmpx, self.matrix_product) = (Sgprs::FULL, true, Vgprs::FULL);
    }

    /// An instruction that changes nothing, if one must come before `inst`.
    #[inline]
    pub fn spacer(&self, inst: &Inst) -> Option<Inst> {
        if inst.op.has(Flags::MATRICES) {
            let takes_product = inst.src()[..2].iter().any(|&factor| self.matrix_product.touches(factor));
            return takes_product.then(|| Inst::new(Op::v_nop, &[], &[]));
        }
        let is_permute = matches!(inst.op, Op::v_permlane16_b32 | Op::v_permlanex16_b32 | Op::v_permlane64_b32);
        (self.after_cmpx && is_permute).then(|| Inst::new(Op::v_mov_b32, &[inst.source(0)], &[inst.source(0)]))
    }

    /// The immediate of the `s_waitcnt_depctr` that an ALU instruction needs.
    #[inline]
    pub fn needed_by_alu(&self, is_vector: bool, footprint: &Footprint) -> u16 {
        let mut wait = Dependency::NONE;
        if is_vector && self.transcendental != [0, 0] && self.reads_transcendental(footprint)
            || is_vector && self.before_exec_write > 1 && self.reads_across_exec_write(footprint)
        {
            wait &= !Dependency::VaVdst.mask();
        }
        if !(self.masks_written_by_salu | self.masks_written_by_valu).is_empty() {
            footprint.for_each_read(|range| wait &= !self.stale_mask_waits(range));
        }
        wait
    }

    /// The same for a parameter load, and its `wait_vdst`. Transcendentals finish out of order, so only zero is sure.
    pub fn needed_by_param_load(&self, result: Operand) -> (u16, u8) {
        let memory = if self.used_by_memory.touches(result) { Dependency::VmVsrc.mask() } else { 0 };
        (Dependency::NONE & !memory, if self.used_by_valu.touches(result) { 0 } else { NO_VALU_WAIT })
    }

    fn reads_transcendental(&self, footprint: &Footprint) -> bool {
        let written = places(self.transcendental[0] | self.transcendental[1])
            .fold(Vgprs::EMPTY, |all, back| all | self.written(back));
        footprint.reads_any(|range| range.is_vgpr() & written.touches(range))
            || footprint.is_indirect && !written.is_empty()
    }

    fn reads_across_exec_write(&self, footprint: &Footprint) -> bool {
        let reads = read_vgprs(footprint);
        let from = |back: usize| reads & self.written(back);
        let feeding = places(self.unfinished).fold(0u8, |mask, back| mask | u8::from(!from(back).is_empty()) << back);
        let (between_writes, before_read) = FORWARDING_DISTANCES;
        places(feeding).filter(|&second| second < before_read).any(|second| {
            places(feeding).filter(|first| (second + 1..=second + between_writes).contains(first)).any(|first| {
                let straddles = (second + 1..=first).any(|back| self.before_exec_write >> back & 1 != 0);
                straddles && (from(first) | from(second)).len() > 1
            })
        })
    }

    /// The counters that must reach zero before an ALU reads `range`.
    fn stale_mask_waits(&self, range: Operand) -> u16 {
        let by_valu = if range.overlaps(Operand::VCC.sized(2)) { Dependency::VaVcc } else { Dependency::VaSdst };
        let wait = |written: &Sgprs, counter: Dependency| if written.touches(range) { counter.mask() } else { 0 };
        if range.is_vgpr() {
            return 0;
        }
        wait(&self.masks_written_by_salu, Dependency::SaSdst) | wait(&self.masks_written_by_valu, by_valu)
    }

    /// Notes an `s_waitcnt_depctr`.
    pub fn apply(&mut self, immediate: u16) {
        let ends = |counter: Dependency| counter.count(immediate) == 0;
        if ends(Dependency::VaVdst) {
            self.finish_valu();
        }
        if ends(Dependency::VmVsrc) {
            self.used_by_memory = Vgprs::EMPTY;
        }
        if ends(Dependency::SaSdst) {
            self.masks_written_by_salu = Sgprs::EMPTY;
        }
        let vcc = Sgprs::of(Operand::VCC.sized(2));
        let stays = |counter, registers| if ends(counter) { Sgprs::EMPTY } else { registers };
        let staying = stays(Dependency::VaVcc, vcc) | stays(Dependency::VaSdst, !vcc);
        self.masks_written_by_valu = self.masks_written_by_valu & staying;
    }

    fn finish_valu(&mut self) {
        (self.unfinished, self.transcendental, self.before_exec_write) = (0, [0, 0], 0);
        self.used_by_valu = Vgprs::EMPTY;
    }

    #[inline]
    pub fn record_salu(&mut self, footprint: &Footprint) {
        let ([result, implied], exec) = (footprint.writes, Operand::EXEC.sized(2));
        self.before_exec_write |= self.unfinished & u8::from(result.overlaps(exec) | implied.overlaps(exec));
        if is_sgpr(result) & self.masks.touches(result) {
            self.masks_written_by_salu.insert(result);
        }
    }

    /// Notes an instruction of neither ALU.
    pub fn record_other(&mut self, inst: &Inst, footprint: &Footprint, watch: Watch) {
        match (inst.op.family(), inst.fields) {
            (Family::Sopp, _) if inst.op == Op::s_waitcnt_depctr => self.apply(inst.immediate()),
            (Family::Ldsdir, Fields::Attribute { wait: 0, .. }) => self.finish_valu(),
            (Family::Sopp | Family::Smem | Family::Ldsdir, _) => {}
            // Exports, LDS and memory instructions wait for the VALU by themselves.
            (Family::Exp, _) => {
                self.finish_valu();
                self.used_by_memory = Vgprs::EMPTY;
            }
            _ if inst.op.has(Flags::LOADS | Flags::STORES | Flags::ATOMIC) || inst.op.family() == Family::Ds => {
                self.finish_valu();
                if watch.has(Features::PARAM_LOAD_HAZARD) {
                    self.used_by_memory = self.used_by_memory | all_vgprs(footprint);
                }
            }
            _ => {}
        }
    }

    #[inline]
    pub fn record_valu(&mut self, inst: &Inst, footprint: &Footprint, watch: Watch) {
        let is_transcendental = inst.op.has(Flags::TRANSCENDENTAL) && watch.has(Features::TRANS_USE_HAZARD);
        let is_kept = is_transcendental || watch.has(Features::PARTIAL_FORWARDING_HAZARD);
        let in_reach = (1 << TRANS_DISTANCE) - 1;
        let [last, earlier] = self.transcendental.map(|mask| mask << 1 & in_reach);
        self.transcendental = if is_transcendental { [1, last] } else { [last, earlier] };
        self.unfinished = self.unfinished << 1 | u8::from(is_kept);
        self.before_exec_write <<= 1;
        self.newest = (self.newest + HISTORY - 1) % HISTORY;
        if is_kept {
            self.written[self.newest] = written_vgprs(footprint);
        }
        self.matrix_product = if inst.op.has(Flags::MATRICES) { Vgprs::of(inst.dst[0]) } else { Vgprs::EMPTY };
        self.after_cmpx = inst.op.has(Flags::WRITES_EXEC) && watch.has(Features::CMPX_PERMLANE_HAZARD);
        if watch.has(Features::PARAM_LOAD_HAZARD) {
            (self.used_by_valu, self.used_by_memory) = (self.used_by_valu | all_vgprs(footprint), Vgprs::EMPTY);
        }
        if watch.has(Features::MASK_WRITE_HAZARD) {
            self.record_masks(inst);
        }
    }

    #[inline]
    fn record_masks(&mut self, inst: &Inst) {
        let mask = match inst.op.row().src[2] {
            Type::Mask => inst.source(2),
            _ if inst.op.has(Flags::READS_VCC) => Operand::VCC.sized(2),
            _ => Operand::NONE,
        };
        if !self.masks.is_empty() {
            // The next SGPR that the VALU reads takes the mask's place.
            if is_sgpr(mask) | is_sgpr(inst.source(0)) | is_sgpr(inst.source(1)) | is_sgpr(inst.source(2)) {
                self.masks = Sgprs::EMPTY;
            }
            for range in inst.dst {
                if is_sgpr(range) && self.masks.touches(range) {
                    self.masks_written_by_valu.insert(range);
                }
            }
        }
        if is_sgpr(mask) {
            self.masks.insert(mask);
        }
    }
}

/// VCC counts, but not M0 or EXEC.
#[inline]
fn is_sgpr(range: Operand) -> bool {
    !range.is_none() & (range.code() < Operand::M0.code())
}

/// The numbers of the bits that are set.
fn places(mask: u8) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)))
        .take_while(|&rest| rest != 0)
        .map(|rest| rest.trailing_zeros() as usize)
}

/// An indirect instruction may touch any VGPR.
#[inline]
fn read_vgprs(footprint: &Footprint) -> Vgprs {
    let mut set = if footprint.is_indirect { Vgprs::FULL } else { Vgprs::EMPTY };
    footprint.for_each_read(|range| set.insert(only_vgprs(range)));
    set
}

#[inline(always)]
fn written_vgprs(footprint: &Footprint) -> Vgprs {
    match footprint.writes {
        _ if footprint.is_indirect => Vgprs::FULL,
        [first, second] if second.is_vgpr() => Vgprs::of(first) | Vgprs::of(second),
        [first, _] => Vgprs::of(only_vgprs(first)),
    }
}

fn all_vgprs(footprint: &Footprint) -> Vgprs {
    read_vgprs(footprint) | written_vgprs(footprint)
}

#[inline]
fn only_vgprs(range: Operand) -> Operand {
    if range.is_vgpr() { range } else { Operand::NONE }
}
