//! Scheduling hints. They change how waves share a SIMD, never a result, so they look only within straight-line code.
//!
//! `s_clause` keeps a run of like memory instructions together, which keeps their cache lines warm. `s_delay_alu`
//! announces an ALU dependency, so that another wave issues instead of this one stalling the ALU.

use wavesmith_amdgpu_isa::{
    Chip, Delay, Dependency, EncodeError, Family, Features, Flags, Inst, Op, Operand, Type, Wave, encode,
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
    open_delay: Option<(usize, u16)>,
    clause: Option<Clause>,
}

impl Default for Hints {
    fn default() -> Self {
        Self { producers: Box::new([Producer::default(); 512]), now: 0, issued: [0; 3], open_delay: None, clause: None }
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
        self.count_instruction();
        let drains_valu = inst.op == Op::s_waitcnt_depctr && Dependency::VaVdst.count(inst.immediate()) == 0;
        self.now += if drains_valu { LONG_AGO } else { 1 };
    }

    #[inline]
    fn count_instruction(&mut self) {
        self.open_delay = self.open_delay.filter(|open| open.1 < Delay::MAX_SKIP).map(|(at, skip)| (at, skip + 1));
    }

    /// Adds to `code` the hints for `inst`, which comes next.
    #[inline]
    pub fn announce(&mut self, chip: &Chip, wave: Wave, inst: &Inst, code: &mut Vec<u32>) -> Result<(), EncodeError> {
        let family = inst.op.family();
        if family.is_valu() || family.is_salu() {
            self.clause = None;
            if chip.has(Features::DELAY_ALU) {
                self.delay(chip, wave, inst, code)?;
            }
        } else {
            self.extend_clause(chip, inst, code)?;
            // Whatever takes VGPRs out of the ALU waits for it by itself.
            self.now += if matches!(family, Family::Sopp | Family::Smem | Family::Ldsdir) { 1 } else { LONG_AGO };
        }
        self.count_instruction();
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
        self.count_instruction();
        Ok(())
    }

    #[inline]
    fn delay(&mut self, chip: &Chip, wave: Wave, inst: &Inst, code: &mut Vec<u32>) -> Result<(), EncodeError> {
        let unit = match inst.op {
            op if op.has(Flags::TRANSCENDENTAL) => Unit::Trans,
            op if op.family().is_valu() => Unit::Valu,
            _ => Unit::Salu,
        };
        // For each unit, the youngest instruction whose result is not there yet.
        let mut back = [u16::MAX; 3];
        let mut ready = self.now;
        // A comparison's mask reaches a selection without delay.
        let forwarded = if inst.op.row().src[2] == Type::Mask { inst.source(2) } else { Operand::NONE };
        inst.for_each_read(|range| {
            let producer = self.producers[usize::from(range.code())];
            // The SALU waits for the VALU by itself, and forwards its own results.
            if producer.ready > self.now && unit != Unit::Salu && (range != forwarded || producer.unit == Unit::Salu) {
                let distance = match producer.unit {
                    Unit::Salu => (producer.ready - self.now) as u16,
                    other => self.issued[other as usize].wrapping_sub(producer.serial),
                };
                back[producer.unit as usize] = back[producer.unit as usize].min(distance);
                ready = ready.max(producer.ready);
            }
        });
        if ready > self.now {
            self.emit_delays(chip, back, code)?;
        }
        let timing = chip.timing(wave, inst.op);
        let producer = Producer { ready: ready + u32::from(timing.latency), serial: self.issued[unit as usize], unit };
        inst.for_each_write(|range| range.codes().for_each(|code| self.producers[code] = producer));
        self.issued[unit as usize] = self.issued[unit as usize].wrapping_add(1);
        self.now = ready + if unit == Unit::Trans { 1 } else { u32::from(timing.issue) };
        Ok(())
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
            (None, Some((at, skip))) => code[at] |= u32::from(first.second(skip)),
            (second, _) => {
                self.open_delay = second.is_none().then_some((code.len(), 0));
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
        _ if family != Family::Smem && !family.is_vmem() => false,
        _ => access.contains(Flags::LOADS) || access == Flags::STORES && chip.has(Features::STORE_CLAUSES),
    };
    let descriptor = Some(inst.source(0)).filter(|source| source.dwords() >= 4).unwrap_or(Operand::NONE);
    is_allowed.then_some(ClauseKind { family, access, descriptor })
}
