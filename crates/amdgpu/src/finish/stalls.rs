//! The hazards of GCN, gfx10.1 and gfx12, each of which is cured by one more instruction. [`Features`] describes them.
//!
//! Where paths meet, the state keeps the union, which can add an instruction but never lose one.

use wavesmith_amdgpu_isa::{Chip, Dependency, Family, Features, Fields, Flags, Footprint, Inst, Op, Operand, Waits};

use super::register_set::{Sgprs, Vgprs};

pub const ANY: Features =
    Features::WAIT_STATES.union(Features::SCALAR_OVERWRITE_HAZARD).union(Features::SGPR_READ_HAZARD);

const EXEC: Operand = Operand::EXEC.sized(2);
const VCC: Operand = Operand::VCC.sized(2);

#[derive(Clone, Copy, PartialEq, Default)]
pub struct Stalls {
    recent: WaitStates,
    reads: PendingReads,
    rewrites: Rewrites,
}

impl Stalls {
    /// Adds another path's state, and says whether that changed anything.
    pub fn merge(&mut self, other: &Self) -> bool {
        let merged = Self {
            recent: self.recent.union(&other.recent),
            reads: self.reads.union(&other.reads),
            rewrites: self.rewrites.union(&other.rewrites),
        };
        std::mem::replace(self, merged) != merged
    }

    /// Assumes that anything may have come before.
    pub fn assume_everything(&mut self) {
        let (sgprs, vgprs) = (Sgprs::FULL, Vgprs::FULL);
        *self = Self {
            recent: WaitStates { by_valu: [sgprs; 5], by_salu: [sgprs; 4], vgprs: [vgprs; 2], held: vgprs },
            reads: PendingReads { by_memory: sgprs, by_scalar_load: sgprs, events: Events::all() },
            rewrites: Rewrites { read: sgprs, by_salu: sgprs, by_valu: sgprs },
        };
    }

    /// An instruction that must come before `inst`. Once it has been recorded, another may be needed.
    pub fn cure(&self, chip: &Chip, inst: &Inst) -> Option<Inst> {
        let footprint = inst.footprint();
        if chip.has(Features::WAIT_STATES) {
            self.recent.needed_by(chip, inst, &footprint).checked_sub(1).map(|count| Inst::control(Op::s_nop, count))
        } else if chip.has(Features::SCALAR_OVERWRITE_HAZARD) {
            self.reads.cure(inst, &footprint)
        } else {
            self.rewrites.cure(inst, &footprint)
        }
    }

    pub fn record(&mut self, chip: &Chip, inst: &Inst) {
        let footprint = inst.footprint();
        if chip.has(Features::WAIT_STATES) {
            self.recent.record(chip, inst, &footprint);
        } else if chip.has(Features::SCALAR_OVERWRITE_HAZARD) {
            self.reads.record(chip, inst, &footprint);
        } else {
            self.rewrites.record(inst, &footprint);
        }
    }
}

fn read_sgprs(footprint: &Footprint) -> Sgprs {
    let mut set = Sgprs::EMPTY;
    footprint.for_each_read(|range| set.insert(if range.is_scalar_register() { range } else { Operand::NONE }));
    set
}

fn written_sgprs(footprint: &Footprint) -> Sgprs {
    let scalars = footprint.writes.into_iter().filter(|range| range.is_scalar_register());
    scalars.fold(Sgprs::EMPTY, |set, range| set | Sgprs::of(range))
}

fn vgprs_of(range: Operand) -> Vgprs {
    if range.is_vgpr() { Vgprs::of(range) } else { Vgprs::EMPTY }
}

fn wait_for(counters: u16) -> Inst {
    Inst::control(Op::s_waitcnt_depctr, Dependency::NONE & !counters)
}

fn waits_for(inst: &Inst, counter: Dependency) -> bool {
    inst.op == Op::s_waitcnt_depctr && counter.count(inst.immediate()) == 0
}

/// GCN: what the last few instructions wrote, the newest first.
#[derive(Clone, Copy, PartialEq, Default)]
struct WaitStates {
    by_valu: [Sgprs; 5],
    by_salu: [Sgprs; 4],
    vgprs: [Vgprs; 2],
    /// The data of a wide store, or on gfx6 an interpolated value.
    held: Vgprs,
}

impl WaitStates {
    fn union(&self, other: &Self) -> Self {
        Self {
            by_valu: std::array::from_fn(|age| self.by_valu[age] | other.by_valu[age]),
            by_salu: std::array::from_fn(|age| self.by_salu[age] | other.by_salu[age]),
            vgprs: std::array::from_fn(|age| self.vgprs[age] | other.vgprs[age]),
            held: self.held | other.held,
        }
    }

    /// How many more instructions must come first.
    fn needed_by(&self, chip: &Chip, inst: &Inst, footprint: &Footprint) -> u16 {
        let lacking = |writes: &[Sgprs], read: Sgprs| {
            writes.iter().position(|&written| !(written & read).is_empty()).map_or(0, |age| writes.len() - age)
        };
        let (family, minds_scalar_loads) = (inst.op.family(), chip.has(Features::SCALAR_LOAD_WAIT_STATES));
        let mut needed = match inst.op {
            _ if family.is_vmem() => lacking(&self.by_valu, read_sgprs(footprint) | Sgprs::of(EXEC)),
            _ if family == Family::Smem && minds_scalar_loads => {
                lacking(&self.by_valu[..4], read_sgprs(footprint)).max(lacking(&self.by_salu, read_sgprs(footprint)))
            }
            Op::v_readlane_b32 | Op::v_writelane_b32 if inst.source(1).is_scalar_register() => {
                lacking(&self.by_valu[..4], Sgprs::of(inst.source(1)))
            }
            Op::v_div_fmas_f32 | Op::v_div_fmas_f64 => lacking(&self.by_valu[..4], Sgprs::of(VCC)),
            op if op.has(Flags::READS_M0) => lacking(&self.by_salu[..1], Sgprs::of(Operand::M0)),
            _ => 0,
        };
        if let Fields::Dpp(..) = inst.fields {
            // A lane with no source keeps the result's old value, so that is read too.
            let is_read = |written: &Vgprs| {
                written.touches(inst.dst[0]) || footprint.reads_any(|range| range.is_vgpr() && written.touches(range))
            };
            let for_data = self.vgprs.iter().position(is_read).map_or(0, |age| self.vgprs.len() - age);
            needed = needed.max(for_data).max(lacking(&self.by_valu, Sgprs::of(EXEC)));
        }
        let reads_lane = minds_scalar_loads && matches!(inst.op, Op::v_readlane_b32 | Op::v_readfirstlane_b32);
        let disturbed = if reads_lane { inst.source(0) } else { inst.dst[0] };
        let meets_held =
            family.is_valu() && (reads_lane || !minds_scalar_loads) && !(self.held & vgprs_of(disturbed)).is_empty();
        needed.max(meets_held.into()) as u16
    }

    fn record(&mut self, chip: &Chip, inst: &Inst, footprint: &Footprint) {
        let family = inst.op.family();
        let slots = if inst.op == Op::s_nop { inst.immediate() + 1 } else { 1 };
        let only = |applies: bool| if applies { written_sgprs(footprint) } else { Sgprs::EMPTY };
        for _ in 0..slots {
            let ([a, b, c, d, _], [e, f, g, _]) = (self.by_valu, self.by_salu);
            (self.by_valu, self.by_salu) = ([only(family.is_valu()), a, b, c, d], [only(family.is_salu()), e, f, g]);
            self.vgprs = [if family.is_valu() { vgprs_of(inst.dst[0]) } else { Vgprs::EMPTY }, self.vgprs[0]];
        }
        let data = inst.source(if matches!(family, Family::Mubuf | Family::Mtbuf) { 3 } else { 2 });
        self.held = match family {
            Family::Vintrp if chip.has(Features::SCALAR_LOAD_WAIT_STATES) => vgprs_of(inst.dst[0]),
            _ if family.is_vmem() && data.dwords() > 2 => vgprs_of(data),
            _ => Vgprs::EMPTY,
        };
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Default)]
    struct Events: u8 {
        const EXEC_READ = 1 << 0;
        const LDS = 1 << 1;
        const MEMORY = 1 << 2;
        const LDS_THEN_BRANCH = 1 << 3;
        const MEMORY_THEN_BRANCH = 1 << 4;
        const LANE_WRITE = 1 << 5;
    }
}

/// gfx10.1: the SGPRs that other units may have yet to read, and which kinds of access came before a branch.
#[derive(Clone, Copy, PartialEq, Default)]
struct PendingReads {
    by_memory: Sgprs,
    by_scalar_load: Sgprs,
    events: Events,
}

impl PendingReads {
    fn union(&self, other: &Self) -> Self {
        Self {
            by_memory: self.by_memory | other.by_memory,
            by_scalar_load: self.by_scalar_load | other.by_scalar_load,
            events: self.events | other.events,
        }
    }

    fn cure(&self, inst: &Inst, footprint: &Footprint) -> Option<Inst> {
        let (family, written) = (inst.op.family(), written_sgprs(footprint));
        let overtakes = match family {
            Family::Ds => self.events.contains(Events::MEMORY_THEN_BRANCH),
            _ => family.is_vmem() && self.events.contains(Events::LDS_THEN_BRANCH),
        };
        let is_scattered = family == Family::Mimg && inst.src().len() > 4;
        Some(match family {
            _ if overtakes => Inst::new(Op::s_waitcnt_vscnt, &[], &[Operand::NULL]).with(Fields::Imm(0)),
            _ if is_scattered && self.events.contains(Events::LANE_WRITE) => Inst::control(Op::s_nop, 0),
            _ if !family.is_valu() && !(written & self.by_memory).is_empty() => wait_for(Dependency::VmVsrc.mask()),
            _ if !family.is_valu() => return None,
            _ if !(written & self.by_scalar_load).is_empty() => {
                Inst::new(Op::s_mov_b32, &[Operand::NULL], &[Operand::ZERO])
            }
            _ if written.touches(EXEC) && self.events.contains(Events::EXEC_READ) => {
                wait_for(Dependency::SaSdst.mask())
            }
            _ => return None,
        })
    }

    fn record(&mut self, chip: &Chip, inst: &Inst, footprint: &Footprint) {
        let family = inst.op.family();
        let is_memory = family.is_vmem() || family == Family::Ds;
        let reads =
            read_sgprs(footprint) | if is_memory || family == Family::Exp { Sgprs::of(EXEC) } else { Sgprs::EMPTY };
        if family.is_valu() || waits_for(inst, Dependency::VmVsrc) {
            self.by_memory = Sgprs::EMPTY;
        } else if is_memory {
            self.by_memory = self.by_memory | reads;
        }
        let is_wait = family == Family::Sopk && inst.op.row().name.starts_with("s_waitcnt");
        let drains_scalar_loads = inst.op == Op::s_waitcnt && Waits::decode(chip, inst.immediate()).lgkm == 0;
        if family.is_salu() && !is_wait || drains_scalar_loads {
            self.by_scalar_load = Sgprs::EMPTY;
        } else if family == Family::Smem {
            self.by_scalar_load = self.by_scalar_load | reads;
        }
        let events = &mut self.events;
        if family.is_valu() && inst.dst.iter().any(|result| result.is_scalar_register())
            || waits_for(inst, Dependency::SaSdst)
        {
            events.remove(Events::EXEC_READ);
        } else if !family.is_valu() && reads.touches(EXEC) {
            events.insert(Events::EXEC_READ);
        }
        events.set(Events::LANE_WRITE, inst.op == Op::v_writelane_b32);
        if inst.op == Op::s_waitcnt_vscnt && inst.immediate() == 0 {
            events.remove(Events::LDS | Events::MEMORY | Events::LDS_THEN_BRANCH | Events::MEMORY_THEN_BRANCH);
        } else if is_memory {
            events.insert(if family == Family::Ds { Events::LDS } else { Events::MEMORY });
        } else if inst.op.has(Flags::BRANCH) {
            *events |= Events::from_bits_retain((*events & (Events::LDS | Events::MEMORY)).bits() << 2);
        }
    }
}

/// gfx12: the SGPR pairs that the VALU has ever read, and those of them that each ALU has written since the last wait.
#[derive(Clone, Copy, PartialEq, Default)]
struct Rewrites {
    read: Sgprs,
    by_salu: Sgprs,
    by_valu: Sgprs,
}

impl Rewrites {
    fn union(&self, other: &Self) -> Self {
        Self {
            read: self.read | other.read,
            by_salu: self.by_salu | other.by_salu,
            by_valu: self.by_valu | other.by_valu,
        }
    }

    fn cure(&self, inst: &Inst, footprint: &Footprint) -> Option<Inst> {
        let family = inst.op.family();
        if !family.is_valu() && !family.is_salu() || (self.by_salu | self.by_valu).is_empty() {
            return None;
        }
        let reads = read_sgprs(footprint);
        let from_valu = if family.is_valu() { reads & self.by_valu } else { Sgprs::EMPTY };
        let stale = [
            (reads & self.by_salu, Dependency::SaSdst),
            (from_valu & Sgprs::of(VCC), Dependency::VaVcc),
            (from_valu & !Sgprs::of(VCC), Dependency::VaSdst),
        ];
        let counters =
            stale.iter().filter(|(set, _)| !set.is_empty()).fold(0, |all, (_, counter)| all | counter.mask());
        (counters != 0).then(|| wait_for(counters))
    }

    fn record(&mut self, inst: &Inst, footprint: &Footprint) {
        let family = inst.op.family();
        if family.is_valu() {
            footprint.for_each_read(|range| {
                if range.is_scalar_register() && range.code() < Operand::M0.code() {
                    self.read.insert(Operand::new(range.code() & !1, range.dwords().max(2)));
                }
            });
            self.by_valu = self.by_valu | written_sgprs(footprint) & self.read;
        } else if family.is_salu() {
            self.by_salu = self.by_salu | written_sgprs(footprint) & self.read;
        } else if inst.op == Op::s_waitcnt_depctr {
            let stays = |counter, registers| if waits_for(inst, counter) { Sgprs::EMPTY } else { registers };
            let vcc = Sgprs::of(VCC);
            self.by_salu = stays(Dependency::SaSdst, self.by_salu);
            self.by_valu = self.by_valu & (stays(Dependency::VaVcc, vcc) | stays(Dependency::VaSdst, !vcc));
        }
    }
}
