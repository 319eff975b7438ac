//! What a program costs: how many instructions of each kind it has, and an estimate of its cycles.
//!
//! The estimate is for one wave alone on its SIMD that runs each instruction once, in layout order: both arms of a
//! branch count, and a loop counts one trip. The wave issues in order, and stalls for a busy unit, for an ALU result,
//! and at each wait until enough memory operations have returned. Latencies are typical ones, so the figure ranks two
//! versions of a shader but does not predict a time.

use std::collections::VecDeque;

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
    pub cycles: u64,
}

impl Cost {
    pub fn of(chip: &Chip, wave: Wave, code: &[u32]) -> Result<Self, DecodeError> {
        let mut cost = Self::default();
        let mut timeline =
            Timeline { chip, wave, now: 0, ready: [0; 512], alu_free: [0; 2], returns: Default::default() };
        for (_, inst) in decode_all(chip, wave, code) {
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
            match inst.op {
                Op::s_delay_alu | Op::s_clause => cost.hints += 1,
                _ => timeline.run(&inst),
            }
        }
        Ok(Self { cycles: timeline.now, ..cost })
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
        let has_second_alu = self.has(Features::DUAL_ISSUE);
        let passes = u16::from(wave.mask_dwords());
        let (issue, pipeline) = match op {
            _ if op.row().is_double() => (passes * if has_second_alu { 32 } else { 16 }, 6),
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
        footprint.for_each_read(|range| range.codes().for_each(|code| self.now = self.now.max(self.ready[code])));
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
            (Op::s_waitcnt_vscnt, _) => self.wait(Counter::Vs, inst.immediate() as u8),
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
        assert_eq!(together, Cost { instructions: 4, hints: 1, vmem: 2, cycles: 322, ..Cost::default() });
        assert_eq!(cost(&[load, wait, load, wait]).cycles, 642);
    }
}
