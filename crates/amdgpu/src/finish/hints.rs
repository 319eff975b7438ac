//! Scheduling hints. They change how waves share a SIMD, never a result, so they look only within straight-line code.
//!
//! `s_clause` keeps a run of like memory instructions together, which keeps their cache lines warm. `s_delay_alu`
//! announces an ALU dependency, so that another wave issues instead of this one stalling the ALU.

use wavesmith_amdgpu_isa::{
    Chip, Delay, Dependency, EncodeError, Family, Features, Flags, Footprint, Inst, Op, Operand, Type, Wave, encode,
};

/// The hardware allows more, but gfx11 goes wrong with them.
const MAX_CLAUSE: u32 = 32;
/// Longer than any ALU latency.
const LONG_AGO: u32 = 128;

#[derive(Clone, Copy, PartialEq, Eq, Default)]
enum Unit {
    #[default]
    Salu,
    Valu,
    Trans,
}

/// The last ALU instruction that wrote a register.
#[derive(Clone, Copy, Default)]
struct Producer {
    ready: u32,
    /// How many instructions its unit had issued before it.
    serial: u16,
    unit: Unit,
}

/// What the instructions of one clause have in common.
#[derive(Clone, Copy, PartialEq)]
struct ClauseKind {
    family: Family,
    access: Flags,
    descriptor: Operand,
}

struct Clause {
    kind: ClauseKind,
    start: usize,
    length: u32,
}

pub struct Hints {
    /// By operand code.
    producers: Box<[Producer; 512]>,
    /// In cycles. It runs on between programs, so that `producers` never needs clearing.
    now: u32,
    issued: [u16; 3],
    /// An `s_delay_alu` whose second half is free, and how many instructions have followed it.
    open_delay: Option<usize>,
    since_delay: u16,
    clause: Option<Clause>,
}

impl Default for Hints {
    fn default() -> Self {
        Self {
            producers: Box::new([Producer::default(); 512]),
            now: 0,
            issued: [0; 3],
            open_delay: None,
            since_delay: 0,
            clause: None,
        }
    }
}

impl Hints {
    /// Ends what cannot span a branch.
    pub fn interrupt(&mut self) {
        (self.open_delay, self.clause) = (None, None);
    }

    /// Starts afresh, as after a taken branch.
    pub fn forget(&mut self) {
        self.interrupt();
        self.now += LONG_AGO;
        if self.now > u32::MAX / 2 {
            *self = Self::default();
        }
    }

    /// Notes an instruction that needs no hint.
    pub fn pass(&mut self, inst: &Inst) {
        self.clause = None;
        self.since_delay = self.since_delay.saturating_add(1);
        let drains_valu = inst.op == Op::s_waitcnt_depctr && Dependency::VaVdst.count(inst.immediate()) == 0;
        self.now += if drains_valu { LONG_AGO } else { 1 };
    }

    /// Adds to `code` the hint for an ALU instruction, which comes next.
    #[inline]
    pub fn announce_alu(
        &mut self,
        chip: &Chip,
        wave: Wave,
        inst: &Inst,
        footprint: &Footprint,
        code: &mut Vec<u32>,
    ) -> Result<(), EncodeError> {
        self.clause = None;
        if chip.has(Features::DELAY_ALU) {
            self.delay(chip, wave, inst, footprint, code)?;
        }
        self.since_delay = self.since_delay.saturating_add(1);
        Ok(())
    }

    /// The same for any other instruction.
    pub fn announce_other(&mut self, chip: &Chip, inst: &Inst, code: &mut Vec<u32>) -> Result<(), EncodeError> {
        self.extend_clause(chip, inst, code)?;
        // Whatever takes VGPRs out of the ALU waits for it by itself.
        self.now += if matches!(inst.op.family(), Family::Sopp | Family::Smem | Family::Ldsdir) { 1 } else { LONG_AGO };
        self.since_delay = self.since_delay.saturating_add(1);
        Ok(())
    }

    fn extend_clause(&mut self, chip: &Chip, inst: &Inst, code: &mut Vec<u32>) -> Result<(), EncodeError> {
        let kind = clause_kind(chip, inst);
        let Some(clause) = self.clause.as_mut().filter(|open| Some(open.kind) == kind && open.length < MAX_CLAUSE)
        else {
            self.clause = kind.map(|kind| Clause { kind, start: code.len(), length: 1 });
            return Ok(());
        };
        clause.length += 1;
        if clause.length > 2 {
            code[clause.start] += 1;
            return Ok(());
        }
        encode(chip, &Inst::control(Op::s_clause, 1), code)?;
        code[clause.start..].rotate_right(1);
        self.since_delay = self.since_delay.saturating_add(1);
        Ok(())
    }

    #[inline]
    fn delay(
        &mut self,
        chip: &Chip,
        wave: Wave,
        inst: &Inst,
        footprint: &Footprint,
        code: &mut Vec<u32>,
    ) -> Result<(), EncodeError> {
        let unit = match inst.op {
            op if op.has(Flags::TRANSCENDENTAL) => Unit::Trans,
            op if op.family().is_valu() => Unit::Valu,
            _ => Unit::Salu,
        };
        // The SALU waits for the VALU by itself, and forwards its own results.
        if unit != Unit::Salu && footprint.reads_any(|range| self.producer(range).ready > self.now) {
            self.await_producers(chip, inst, footprint, code)?;
        }
        let timing = chip.timing(wave, inst.op);
        let producer =
            Producer { ready: self.now + u32::from(timing.latency), serial: self.issued[unit as usize], unit };
        let [first, second] = footprint.writes;
        self.produce(first, producer);
        self.produce(second, producer);
        self.issued[unit as usize] = self.issued[unit as usize].wrapping_add(1);
        self.now += if unit == Unit::Trans { 1 } else { u32::from(timing.issue) };
        Ok(())
    }

    /// Readers look at the first register of a range, and ALU results have two at most.
    #[inline]
    fn produce(&mut self, range: Operand, producer: Producer) {
        if !range.is_none() {
            self.producers[usize::from(range.code())] = producer;
            self.producers[usize::from(range.dword(range.dwords() - 1).code())] = producer;
        }
    }

    #[inline]
    fn producer(&self, range: Operand) -> Producer {
        self.producers[usize::from(range.code())]
    }

    fn await_producers(
        &mut self,
        chip: &Chip,
        inst: &Inst,
        footprint: &Footprint,
        code: &mut Vec<u32>,
    ) -> Result<(), EncodeError> {
        // For each unit, the youngest instruction whose result is not there yet.
        let mut back = [u16::MAX; 3];
        let mut ready = self.now;
        // A comparison's mask reaches a selection without delay.
        let forwarded = if inst.op.row().src[2] == Type::Mask { inst.source(2) } else { Operand::NONE };
        footprint.for_each_read(|range| {
            let producer = self.producer(range);
            if producer.ready > self.now && !range.is_none() && (range != forwarded || producer.unit == Unit::Salu) {
                let distance = match producer.unit {
                    Unit::Salu => (producer.ready - self.now) as u16,
                    other => self.issued[other as usize].wrapping_sub(producer.serial),
                };
                back[producer.unit as usize] = back[producer.unit as usize].min(distance);
                ready = ready.max(producer.ready);
            }
        });
        self.now = ready;
        self.emit_delays(chip, back, code)
    }

    fn emit_delays(
        &mut self,
        chip: &Chip,
        [salu, valu, trans]: [u16; 3],
        code: &mut Vec<u32>,
    ) -> Result<(), EncodeError> {
        let named =
            |distance: u16, reach: u16, delay: fn(u8) -> Delay| (distance <= reach).then(|| delay(distance as u8));
        let mut delays = [named(trans, 3, Delay::Trans), named(valu, 4, Delay::Valu), named(salu, 3, Delay::Salu)]
            .into_iter()
            .flatten();
        let Some(first) = delays.next() else { return Ok(()) };
        match (delays.next(), self.open_delay.take()) {
            (None, Some(at)) if self.since_delay <= Delay::MAX_SKIP => {
                code[at] |= u32::from(first.second(self.since_delay))
            }
            (second, _) => {
                (self.open_delay, self.since_delay) = (second.is_none().then_some(code.len()), 0);
                let immediate = first.first() | second.map_or(0, |second| second.second(0));
                encode(chip, &Inst::control(Op::s_delay_alu, immediate), code)?;
            }
        }
        Ok(())
    }
}

/// Only accesses that are likely to be near each other gain from a clause: those through one descriptor, or through
/// pointers.
fn clause_kind(chip: &Chip, inst: &Inst) -> Option<ClauseKind> {
    let family = inst.op.family();
    let access = inst.op.row().flags & (Flags::LOADS | Flags::STORES | Flags::ATOMIC | Flags::SAMPLER);
    let is_allowed = match family {
        // The manual and LLVM disagree on whether it counts as a sampling instruction.
        _ if inst.op == Op::image_msaa_load => false,
        _ if !chip.supports(Op::s_clause) => false,
        Family::Mimg if inst.src().len() > 4 && chip.has(Features::NSA_BUG) => false,
        _ if family != Family::Smem && !family.is_vmem() => false,
        _ => access.contains(Flags::LOADS) || access == Flags::STORES && chip.has(Features::STORE_CLAUSES),
    };
    let descriptor = Some(inst.source(0)).filter(|source| source.dwords() >= 4).unwrap_or(Operand::NONE);
    is_allowed.then_some(ClauseKind { family, access, descriptor })
}
