//! What a program costs: how many instructions of each kind it has, and an estimate of its cycles.
//!
//! The estimate is for one wave alone on its SIMD. The wave issues in order, and stalls for a busy unit, for an ALU
//! result, and at each wait until enough memory operations have returned. Each instruction counts as often as the
//! branches round it suggest. Latencies are typical ones, so the figures rank shaders but do not predict a time.

use std::collections::VecDeque;

use crate::frequency::Frequency;
use crate::{Chip, DecodeError, Family, Features, Fields, Flags, Inst, Op, Operand, Type, Waits, Wave, decode_all};

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Cost {
    /// Without padding. A dual-issue pair is one.
    pub instructions: u32,
    /// Those of them that are `s_delay_alu` or `s_clause`.
    pub hints: u32,
    pub valu: u32,
    /// Without branches, waits and other program control.
    pub salu: u32,
    /// Buffer, image, global, scratch and flat instructions.
    pub vmem: u32,
    pub smem: u32,
    /// From the wave's start to its end.
    pub cycles: u64,
    /// How long it keeps the busiest unit, which other waves cannot hide.
    pub busy_cycles: u64,
}

impl Cost {
    pub fn of(chip: &Chip, wave: Wave, code: &[u32]) -> Result<Self, DecodeError> {
        let mut cost = Self::default();
        let mut timeline =
            Timeline { chip, wave, now: 0, ready: [0; 512], alu_free: [0; 2], returns: Default::default() };
        let mut frequency = Frequency::new(chip, wave, code)?;
        let (mut cycles, mut busy) = (0.0, [0.0; Unit::COUNT]);
        for (at, inst) in decode_all(chip, wave, code) {
            let inst = inst?;
            let family = inst.op.family();
            if inst.op == Op::s_code_end {
                continue;
            }
            cost.instructions += 1;
            cost.valu += u32::from(family.is_valu());
            cost.salu += u32::from(family.is_salu() && inst.op != Op::s_waitcnt_vscnt);
            cost.vmem += u32::from(family.is_vmem());
            cost.smem += u32::from(family == Family::Smem);
            let runs = frequency.step(at, &inst);
            if matches!(inst.op, Op::s_delay_alu | Op::s_clause) {
                cost.hints += 1;
                continue;
            }
            let start = timeline.now;
            timeline.run(&inst);
            cycles += runs * (timeline.now - start) as f64;
            busy[Unit::of(inst.op) as usize] += runs * f64::from(chip.timing(wave, inst.op).issue);
        }
        let busiest = busy.into_iter().fold(0.0, f64::max);
        Ok(Self { cycles: cycles.ceil() as u64, busy_cycles: busiest.ceil() as u64, ..cost })
    }
}

/// The parts of a SIMD that work side by side.
#[derive(Clone, Copy)]
enum Unit {
    Vector,
    Transcendental,
    Scalar,
    Memory,
    Lds,
    Export,
}

impl Unit {
    const COUNT: usize = Self::Export as usize + 1;

    fn of(op: Op) -> Self {
        match op.family() {
            _ if op.has(Flags::TRANSCENDENTAL) => Self::Transcendental,
            family if family.is_valu() => Self::Vector,
            family if family.is_vmem() => Self::Memory,
            Family::Ds | Family::Ldsdir => Self::Lds,
            Family::Exp => Self::Export,
            _ => Self::Scalar,
        }
    }
}

/// An instruction's cycles.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Timing {
    /// How long it keeps its unit.
    pub issue: u16,
    /// From its start until its result can be used.
    pub latency: u16,
}

impl Chip {
    #[inline]
    pub fn timing(&self, wave: Wave, op: Op) -> Timing {
        let row = op.row();
        let (issue, latency) = match row.family {
            family if family.is_valu() => return self.valu_timing(wave, op),
            family if family.is_salu() => (1, 2),
            Family::Sopp => (if op.has(Flags::BRANCH) { 4 } else { 1 }, 1),
            Family::Smem => (1, 40),
            Family::Ds => (1, 32),
            Family::Ldsdir | Family::Exp => (1, 16),
            _ => (1, if op.has(Flags::SAMPLER) { 400 } else { 320 }),
        };
        Timing { issue, latency }
    }

    #[inline]
    fn valu_timing(&self, wave: Wave, op: Op) -> Timing {
        // A GCN SIMD is 16 lanes wide, and starts a wave's next instruction when the last has finished.
        if !self.has(Features::WAVE32) {
            let is_slow_fma = op == Op::v_fma_f32 && !self.has(Features::FAST_FMA);
            let issue = match op {
                _ if op.row().is_double() || is_slow_fma => 64,
                _ if op.has(Flags::TRANSCENDENTAL | Flags::QUARTER_RATE) => 16,
                _ => 4,
            };
            return Timing { issue, latency: issue };
        }
        let has_second_alu = self.has(Features::DUAL_ISSUE);
        let passes = u16::from(wave.mask_dwords());
        let (issue, pipeline) = match op {
            _ if op.row().is_double() => (passes * if has_second_alu { 32 } else { 16 }, 6),
            Op::v_wmma_i32_16x16x16_iu8 if self.has(Features::DENSE_MATRICES) => (8, 4),
            _ if op.has(Flags::MATRICES) => (if self.has(Features::DENSE_MATRICES) { 16 } else { 32 }, 4),
            _ if op.has(Flags::TRANSCENDENTAL) => (passes * 4, 6),
            _ if op.has(Flags::QUARTER_RATE) => (passes * 4, 4),
            // The second ALU takes the other half of a wave64, for single-precision arithmetic.
            _ if has_second_alu && op.row().src[1] == Type::F32 => (1, 4),
            _ => (passes, 4),
        };
        Timing { issue, latency: issue + pipeline }
    }
}

#[derive(Clone, Copy)]
enum Counter {
    Vm,
    Exp,
    Lgkm,
    Vs,
}

struct Timeline<'a> {
    chip: &'a Chip,
    wave: Wave,
    now: u64,
    /// When each register's ALU result is there.
    ready: [u64; 512],
    /// When the main and the transcendental unit take their next instruction.
    alu_free: [u64; 2],
    /// When each counter's outstanding operations end, oldest first.
    returns: [VecDeque<u64>; 4],
}

impl Timeline<'_> {
    fn run(&mut self, inst: &Inst) {
        let family = inst.op.family();
        let Timing { issue, latency } = self.chip.timing(self.wave, inst.op);
        self.waits(inst);
        let footprint = inst.footprint();
        // A comparison's mask reaches a selection without delay.
        let forwarded = if inst.op.row().src[2] == Type::Mask { inst.source(2) } else { Operand::NONE };
        footprint.for_each_read(|range| {
            let codes = range.codes().filter(|_| range != forwarded);
            codes.for_each(|code| self.now = self.now.max(self.ready[code]));
        });
        if family.is_valu() {
            let unit = usize::from(inst.op.has(Flags::TRANSCENDENTAL));
            self.now = self.now.max(self.alu_free[unit]);
            self.alu_free[unit] = self.now + u64::from(issue);
        }
        let end = self.now + u64::from(latency);
        match family {
            Family::Smem | Family::Ds => self.returns[Counter::Lgkm as usize].push_back(end),
            Family::Exp | Family::Ldsdir => self.returns[Counter::Exp as usize].push_back(end),
            _ if !family.is_vmem() => {
                let written = footprint.writes.into_iter().filter(|range| range.is_register());
                written.flat_map(Operand::codes).for_each(|code| self.ready[code] = end);
            }
            _ if !inst.dst[0].is_none() => self.returns[Counter::Vm as usize].push_back(end),
            _ if inst.op.has(Flags::STORES | Flags::ATOMIC) => self.returns[Counter::Vs as usize].push_back(end),
            _ => {}
        }
        self.now += if family.is_valu() { 1 } else { u64::from(issue) };
    }

    fn waits(&mut self, inst: &Inst) {
        match (inst.op, inst.fields) {
            (Op::s_waitcnt, _) => {
                let waits = Waits::decode(self.chip, inst.immediate());
                self.wait(Counter::Vm, waits.vm);
                self.wait(Counter::Exp, waits.exp);
                self.wait(Counter::Lgkm, waits.lgkm);
            }
            (Op::s_wait_loadcnt | Op::s_wait_samplecnt, _) => self.wait(Counter::Vm, inst.immediate() as u8),
            (Op::s_wait_dscnt | Op::s_wait_kmcnt, _) => self.wait(Counter::Lgkm, inst.immediate() as u8),
            (Op::s_wait_expcnt, _) => self.wait(Counter::Exp, inst.immediate() as u8),
            (Op::s_wait_loadcnt_dscnt, _) => {
                self.wait(Counter::Vm, (inst.immediate() >> 8) as u8);
                self.wait(Counter::Lgkm, inst.immediate() as u8);
            }
            (Op::s_waitcnt_vscnt | Op::s_wait_storecnt, _) => self.wait(Counter::Vs, inst.immediate() as u8),
            (_, Fields::Interpolate { wait_exp, .. }) => self.wait(Counter::Exp, wait_exp),
            _ => {}
        }
    }

    fn wait(&mut self, counter: Counter, outstanding: u8) {
        let returns = &mut self.returns[counter as usize];
        self.now = returns.drain(..returns.len().saturating_sub(outstanding.into())).fold(self.now, u64::max);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::encode;

    fn cost(insts: &[Inst]) -> Cost {
        let mut code = Vec::new();
        insts.iter().for_each(|inst| encode(Chip::GFX1100, inst, &mut code).unwrap());
        Cost::of(Chip::GFX1100, Wave::W32, &code).unwrap()
    }

    fn unary(op: Op, to: u8, from: u8) -> Inst {
        Inst::new(op, &[Operand::vgpr(to, 1)], &[Operand::vgpr(from, 1)])
    }

    #[test]
    fn a_dependent_instruction_waits_out_the_pipeline() {
        let first = unary(Op::v_floor_f32, 1, 0);
        assert_eq!(cost(&[first, unary(Op::v_floor_f32, 2, 0)]).cycles, 2);
        assert_eq!(cost(&[first, unary(Op::v_floor_f32, 2, 1)]).cycles, 6);
        assert_eq!(cost(&[unary(Op::v_rcp_f32, 1, 0), unary(Op::v_rcp_f32, 2, 0)]).cycles, 5);
    }

    #[test]
    fn loads_overlap_until_a_wait_and_padding_is_free() {
        let load = Inst::new(Op::global_load_b32, &[Operand::vgpr(2, 1)], &[Operand::vgpr(0, 2)]);
        let wait = Inst::control(Op::s_waitcnt, Waits { vm: 0, ..Waits::NONE }.encode(Chip::GFX1100));
        let together = cost(&[Inst::control(Op::s_clause, 1), load, load, wait, Inst::control(Op::s_code_end, 0)]);
        assert_eq!(
            together,
            Cost { instructions: 4, hints: 1, vmem: 2, cycles: 322, busy_cycles: 2, ..Cost::default() }
        );
        assert_eq!(cost(&[load, wait, load, wait]).cycles, 642);
    }

    #[test]
    fn loops_count_several_trips_and_skippable_code_less_than_one() {
        let work = [unary(Op::v_floor_f32, 1, 0); 64];
        let branch = |op, distance: i16| [Inst::control(op, distance as u16)];
        let busy = |parts: &[&[Inst]]| cost(&parts.concat()).busy_cycles;
        assert_eq!(busy(&[&work]), 64);
        assert_eq!(busy(&[&branch(Op::s_cbranch_scc0, 64), &work, &work]), 32 + 64);
        assert_eq!(busy(&[&branch(Op::s_cbranch_execz, 64), &work, &work]), 48 + 64);
        assert_eq!(busy(&[&work, &branch(Op::s_cbranch_scc1, -65), &work]), 8 * 64 + 64);
        // A first test ahead of it is no more likely to leave than the others.
        assert_eq!(
            busy(&[&branch(Op::s_cbranch_scc0, 65), &work, &branch(Op::s_cbranch_scc1, -65), &work]),
            8 * 64 + 64
        );
        let leaves = branch(Op::s_cbranch_scc0, 65);
        assert_eq!(busy(&[&work, &leaves, &work, &branch(Op::s_branch, -130), &work]), 8 * 128 + 64);
        // The same loop with its test at the bottom.
        assert_eq!(busy(&[&branch(Op::s_branch, 64), &work, &work, &branch(Op::s_cbranch_scc1, -129)]), 8 * 128);
    }

    #[test]
    fn the_arms_of_an_if_count_half_each_however_the_first_ends() {
        let work = [unary(Op::v_floor_f32, 1, 0); 64];
        let control = |op, distance: i16| [Inst::control(op, distance as u16)];
        let busy = |parts: &[&[Inst]]| cost(&parts.concat()).busy_cycles;
        let (choice, end) = (control(Op::s_cbranch_scc0, 65), control(Op::s_endpgm, 0));
        assert_eq!(busy(&[&choice, &work, &control(Op::s_branch, 64), &work, &end]), 64);
        assert_eq!(busy(&[&choice, &work, &end, &work, &end]), 64);
        // In a loop, where both go straight back to its start.
        let (leaves, back) = (control(Op::s_cbranch_scc1, 131), |distance| control(Op::s_branch, distance));
        assert_eq!(busy(&[&leaves, &choice, &work, &back(-67), &work, &back(-132), &work, &end]), 8 * 64 + 64);
    }
}
