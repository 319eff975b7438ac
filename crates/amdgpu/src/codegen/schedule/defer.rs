//! Lets independent instructions pass vector arithmetic whose operands are not ready.
//!
//! Time is counted in vector instructions. Those that would wait join a short queue, and leave it as soon as they can.
//! When the queue is full, registers run short or another kind of instruction needs one, the oldest goes anyway.

use super::Queue;
use crate::codegen::mir::{Bank, Inst, Kind, Program, Traits, reset};
use wavesmith_amdgpu_isa::Flags;

const CAPACITY: usize = 12;
/// A transcendental's result is slow to come, and on some chips is not safe to read any sooner.
const TRANSCENDENTAL_LATENCY: u32 = 7;
/// The time at which the result of a waiting instruction is ready.
const UNKNOWN: u32 = u32::MAX;

struct Waiting {
    inst: Inst,
    /// When its operands are ready.
    ready: u32,
    /// The registers, by bank, that it may keep in use by waiting.
    held: [u32; 2],
}

#[derive(Default)]
pub struct Deferrer {
    /// For each temporary.
    ready: Vec<u32>,
    waiting: Vec<Waiting>,
    held: [u32; 2],
    clock: u32,
    /// No waiting instruction is ready before this time.
    wake: u32,
    /// Where the next instruction goes.
    place: usize,
}

impl Deferrer {
    pub fn run(&mut self, program: &mut Program, pressure: &[[u32; 2]], budget: [u32; 2]) {
        reset(&mut self.ready, program.temps.len(), 0);
        (self.clock, self.place, self.wake) = (0, 0, UNKNOWN);
        for block in 0..program.blocks.len() {
            for index in program.blocks[block].insts.clone() {
                let inst = program.insts[index];
                let is_over = |held: [u32; 2]| (0..2).any(|bank| pressure[index][bank] + held[bank] > budget[bank]);
                while !self.waiting.is_empty() && (self.waiting.len() == CAPACITY || is_over(self.held)) {
                    self.force(program);
                }
                self.take(program, inst);
            }
            while !self.waiting.is_empty() {
                self.force(program);
            }
        }
    }

    #[inline]
    fn ready_time(&self, program: &Program, inst: &Inst) -> u32 {
        program.uses(inst).map(|temp| self.ready[temp.index()]).max().unwrap_or(0)
    }

    #[inline]
    fn take(&mut self, program: &mut Program, inst: Inst) {
        if !(inst.traits.contains(Traits::PURE) && is_vector_alu(&inst)) {
            // What a branch tests stays last in its block.
            let is_fence = inst.traits.intersects(Traits::FENCE | Traits::TESTS_CLEAN_MASK);
            while !self.waiting.is_empty() && (is_fence || self.ready_time(program, &inst) == UNKNOWN) {
                self.force(program);
            }
            return self.issue(program, inst);
        }
        let ready = self.ready_time(program, &inst);
        if ready <= self.clock {
            self.issue(program, inst);
            return self.issue_ready(program);
        }
        let mut held = [0u32; 2];
        program.uses(&inst).for_each(|temp| held[temp.bank() as usize] += 1);
        held[Bank::Vector as usize] = held[Bank::Vector as usize].saturating_sub(u32::from(!inst.has_scalar_result()));
        program.defs(&inst).for_each(|temp| self.ready[temp.index()] = UNKNOWN);
        self.held = [0, 1].map(|bank| self.held[bank] + held[bank]);
        self.wake = self.wake.min(ready);
        self.waiting.push(Waiting { inst, ready, held });
    }

    #[inline]
    fn issue(&mut self, program: &mut Program, inst: Inst) {
        let latency = match Queue::of(&inst) {
            Some(queue) => queue.reach() as u32 / 4,
            None if inst.has(Flags::TRANSCENDENTAL) => TRANSCENDENTAL_LATENCY,
            None => 0,
        };
        program.defs(&inst).for_each(|temp| self.ready[temp.index()] = self.clock + latency);
        self.clock += u32::from(is_vector_alu(&inst));
        program.insts[self.place] = inst;
        self.place += 1;
    }

    /// Waits for the oldest instruction, whose operands have all been issued.
    fn force(&mut self, program: &mut Program) {
        self.clock = self.clock.max(self.ready_time(program, &self.waiting[0].inst));
        self.wake = 0;
        self.issue_ready(program);
    }

    fn issue_ready(&mut self, program: &mut Program) {
        if self.clock < self.wake {
            return;
        }
        let (mut index, mut has_issued) = (0, false);
        self.wake = UNKNOWN;
        while let Some(&Waiting { inst, mut ready, held }) = self.waiting.get(index) {
            if ready == UNKNOWN && has_issued {
                ready = self.ready_time(program, &inst);
            }
            if ready <= self.clock {
                self.waiting.remove(index);
                self.held = [0, 1].map(|bank| self.held[bank] - held[bank]);
                self.issue(program, inst);
                has_issued = true;
            } else {
                (self.waiting[index].ready, self.wake) = (ready, self.wake.min(ready));
                index += 1;
            }
        }
    }
}

#[inline]
fn is_vector_alu(inst: &Inst) -> bool {
    matches!(inst.kind, Kind::Machine(op) if op.family().is_valu())
}
