//! The dependencies that a chip does not detect by itself. [`Features`] describes each one.
//!
//! Distances are counted in VALU instructions, so the state keeps what the last few of them wrote. Where paths meet
//! it keeps the union, which can add a wait but never lose one.

use wavesmith_amdgpu_isa::{Chip, Dependency, Family, Features, Fields, Flags, Inst, Op, Operand, Type, Wave};

use super::register_set::{Sgprs, Vgprs};

/// The hazards that a program can meet.
#[derive(Clone, Copy)]
pub struct Watch(Features);

impl Watch {
    pub fn new(chip: &Chip, wave: Wave, has_param_loads: bool) -> Self {
        let mut possible = Features::CMPX_PERMLANE_HAZARD | Features::TRANS_USE_HAZARD;
        possible.set(Features::PARTIAL_FORWARDING_HAZARD | Features::MASK_WRITE_HAZARD, wave == Wave::W64);
        possible.set(Features::PARAM_LOAD_HAZARD, has_param_loads);
        Self(chip.features & possible)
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
        (self.masks, self.after_cmpx) = (Sgprs::FULL, true);
    }

    /// An instruction that changes nothing, if one must come before `inst`.
    #[inline]
    pub fn spacer(&self, inst: &Inst) -> Option<Inst> {
        let is_permute = matches!(inst.op, Op::v_permlane16_b32 | Op::v_permlanex16_b32 | Op::v_permlane64_b32);
        (self.after_cmpx && is_permute).then(|| Inst::new(Op::v_mov_b32, &[inst.source(0)], &[inst.source(0)]))
    }

    /// The immediate of the `s_waitcnt_depctr` that `inst` needs.
    #[inline]
    pub fn needed_by(&self, inst: &Inst, watch: Watch) -> u16 {
        let family = inst.op.family();
        let mut wait = Dependency::NONE;
        let is_exposed = self.transcendental != [0, 0] || self.before_exec_write != 0;
        if is_exposed && family.is_valu() && self.reads_too_soon(inst, watch) {
            wait &= !Dependency::VaVdst.mask();
        }
        if !(self.masks_written_by_salu | self.masks_written_by_valu).is_empty()
            && (family.is_valu() || family.is_salu())
        {
            inst.for_each_read(|range| wait &= !self.stale_mask_waits(range));
        }
        if family == Family::Ldsdir && self.used_by_memory.touches(inst.dst[0]) {
            wait &= !Dependency::VmVsrc.mask();
        }
        wait
    }

    fn reads_too_soon(&self, inst: &Inst, watch: Watch) -> bool {
        let mut reads = vgprs(inst, &[]);
        inst.for_each_read(|range| reads = reads | vgprs(inst, &[range]));
        let from = |back: usize| reads & self.written(back);
        let transcendental = self.transcendental[0] | self.transcendental[1];
        if (0..TRANS_DISTANCE).any(|back| transcendental >> back & 1 != 0 && !from(back).is_empty()) {
            return true;
        }
        if self.before_exec_write == 0 || !watch.has(Features::PARTIAL_FORWARDING_HAZARD) {
            return false;
        }
        let (between_writes, before_read) = FORWARDING_DISTANCES;
        (0..before_read).filter(|&second| !from(second).is_empty()).any(|second| {
            (second + 1..=second + between_writes).any(|first| {
                let straddles = (second + 1..=first).any(|back| self.before_exec_write >> back & 1 != 0);
                straddles && !from(first).is_empty() && (from(first) | from(second)).len() > 1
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

    /// The `wait_vdst` of a parameter load. Transcendentals finish out of order, so only zero is sure.
    pub fn param_load_wait(&self, inst: &Inst) -> u8 {
        if self.used_by_valu.touches(inst.dst[0]) { 0 } else { NO_VALU_WAIT }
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

    /// Notes what `inst` does.
    #[inline]
    pub fn record(&mut self, inst: &Inst, watch: Watch) {
        match (inst.op.family(), inst.fields) {
            (family, _) if family.is_valu() => self.record_valu(inst, watch),
            (family, _) if family.is_salu() => inst.for_each_write(|range| {
                if range.overlaps(Operand::EXEC.sized(2)) {
                    self.before_exec_write |= self.unfinished & 1;
                } else if self.masks.touches(range) {
                    self.masks_written_by_salu.insert(range);
                }
            }),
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
                    self.used_by_memory = self.used_by_memory | all_vgprs(inst);
                }
            }
            _ => {}
        }
    }

    #[inline]
    fn record_valu(&mut self, inst: &Inst, watch: Watch) {
        let is_transcendental = inst.op.has(Flags::TRANSCENDENTAL) && watch.has(Features::TRANS_USE_HAZARD);
        let is_kept = is_transcendental || watch.has(Features::PARTIAL_FORWARDING_HAZARD);
        let in_reach = (1 << TRANS_DISTANCE) - 1;
        let [last, earlier] = self.transcendental.map(|mask| mask << 1 & in_reach);
        self.transcendental = if is_transcendental { [1, last] } else { [last, earlier] };
        self.unfinished = self.unfinished << 1 | u8::from(is_kept);
        self.before_exec_write <<= 1;
        self.newest = (self.newest + HISTORY - 1) % HISTORY;
        if is_kept {
            self.written[self.newest] = vgprs(
                inst,
                &[inst.dst[0], if inst.op.has(Flags::WRITES_SOURCE) { inst.source(0) } else { inst.dst[1] }],
            );
        }
        self.after_cmpx = inst.op.has(Flags::WRITES_EXEC) && watch.has(Features::CMPX_PERMLANE_HAZARD);
        if watch.has(Features::PARAM_LOAD_HAZARD) {
            (self.used_by_valu, self.used_by_memory) = (self.used_by_valu | all_vgprs(inst), Vgprs::EMPTY);
        }
        if watch.has(Features::MASK_WRITE_HAZARD) {
            self.record_masks(inst);
        }
    }

    #[inline]
    fn record_masks(&mut self, inst: &Inst) {
        let is_sgpr = |range: &Operand| range.is_scalar_register() && range.code() < Operand::M0.code();
        let mask = match inst.op.row().src[2] {
            Type::Mask => inst.source(2),
            _ if inst.op.has(Flags::READS_VCC) => Operand::VCC.sized(2),
            _ => Operand::NONE,
        };
        if !self.masks.is_empty() {
            // The next SGPR that the VALU reads takes the mask's place.
            if is_sgpr(&mask) || inst.src().iter().any(is_sgpr) {
                self.masks = Sgprs::EMPTY;
            }
            for range in inst.dst.into_iter().filter(|range| is_sgpr(range) && self.masks.touches(*range)) {
                self.masks_written_by_valu.insert(range);
            }
        }
        if is_sgpr(&mask) {
            self.masks.insert(mask);
        }
    }
}

/// The VGPRs among some operands of `inst`. An indirect instruction may touch any.
#[inline]
fn vgprs(inst: &Inst, operands: &[Operand]) -> Vgprs {
    let mut set = if inst.is_indirect() { Vgprs::FULL } else { Vgprs::EMPTY };
    operands.iter().filter(|range| range.is_vgpr()).for_each(|&range| set.insert(range));
    set
}

fn all_vgprs(inst: &Inst) -> Vgprs {
    vgprs(inst, &inst.dst) | vgprs(inst, inst.src())
}
