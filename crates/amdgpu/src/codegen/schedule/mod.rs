//! Orders each block's instructions to hide latency.
//!
//! It is a list scheduler that keeps to the given order while that runs without a stall. The first instruction not yet
//! issued is the head. Loads ahead of it are made urgent, together with what computes their operands, and go as soon
//! as they can. Where the head would stall, the first instruction that would not takes its turn.
//!
//! It first keeps to the registers that cost no wave. If loads then stall for want of registers, it tries again with
//! more, and keeps that order if the time saved outweighs the waves lost.

mod graph;
mod loads;
mod pressure;

use super::Settings;
use super::liveness::Liveness;
use super::mir::{Bank, Inst, Kind, Program, Traits};
use graph::{Graph, Status, UNAVAILABLE};
use loads::{Effort, Queue};
use pressure::Pressure;
use std::ops::Range;
use wavesmith_amdgpu_isa::{Family, Timing};

/// How far beyond the head an instruction is looked for that fills a stall.
const WINDOW: usize = 96;
/// A stall of more cycles than this is worth a harder look for loads.
const LONG_STALL: u32 = 48;
/// How many times the budget may grow by the registers of a wave.
const MOST_WAVES_GIVEN: usize = 2;
/// Giving up a share of the waves must save this many times that share of a wave's time.
const WAVE_PRICE: f32 = 1.2;

/// The buffers of a [`Schedule`].
#[derive(Default)]
pub struct Scheduler {
    graph: Graph,
    pressure: Pressure,
    order: Vec<Inst>,
    /// The order of the best attempt.
    best: Vec<Inst>,
    /// Not yet issued, in the order in which they became urgent.
    urgent: Vec<u32>,
    /// A load and what it needs.
    slice: Vec<u32>,
}

struct Schedule<'a> {
    program: &'a Program,
    settings: &'a Settings,
    kept: &'a mut Scheduler,
    block: Range<usize>,
    head: usize,
    clock: u32,
    /// When the transcendental unit takes its next instruction.
    transcendental_free: u32,
    last_queue: Option<Queue>,
    /// How many of the block's loads are no longer waiting.
    settled_loads: usize,
    /// Loads are looked at again when the head gets here.
    next_survey: usize,
    /// Where the head was when a thorough look last found nothing.
    exhausted_at: usize,
    /// The first vector load that found no registers when it was last looked at.
    starving: Option<usize>,
    /// The cycles of this block's long stalls while there was one.
    starved: u32,
}

/// In cycles, with those in loops counting for more.
#[derive(Clone, Copy, Default)]
struct Outcome {
    time: f32,
    /// Stalls while a vector load waited for registers.
    starved: f32,
}

impl Scheduler {
    pub fn run(&mut self, program: &mut Program, liveness: &mut Liveness, settings: &Settings) {
        let set_aside = program.reserved_vgprs;
        let waves = |budget: [u32; 2]| settings.waves(budget[Bank::Vector as usize] + set_aside) as f32;
        let [sgprs, vgprs] = Bank::BOTH.map(|bank| liveness.peak(bank));
        let mut budget = settings.budget([sgprs, vgprs], set_aside);
        let mut outcome = self.attempt(program, liveness, settings, budget);
        std::mem::swap(&mut self.best, &mut self.order);
        for _ in 0..MOST_WAVES_GIVEN {
            let wider = settings.budget([sgprs, budget[Bank::Vector as usize] + 1], set_aside);
            let goal = outcome.time * (1.0 - WAVE_PRICE * (1.0 - waves(wider) / waves(budget)));
            if wider == budget || outcome.time - outcome.starved >= goal {
                break;
            }
            let next = self.attempt(program, liveness, settings, wider);
            if next.time >= goal {
                break;
            }
            (budget, outcome) = (wider, next);
            std::mem::swap(&mut self.best, &mut self.order);
        }
        std::mem::swap(&mut program.insts, &mut self.best);
        liveness.mark_deaths(program);
    }

    /// `budget` is by bank.
    fn attempt(&mut self, program: &Program, liveness: &Liveness, settings: &Settings, budget: [u32; 2]) -> Outcome {
        self.graph.reset(program);
        self.pressure.reset(&liveness.pressure, budget);
        self.order.clear();
        let mut schedule = Schedule {
            program,
            settings,
            kept: self,
            block: 0..0,
            head: 0,
            clock: 0,
            transcendental_free: 0,
            last_queue: None,
            settled_loads: 0,
            next_survey: 0,
            exhausted_at: usize::MAX,
            starving: None,
            starved: 0,
        };
        let mut outcome = Outcome::default();
        for block in &program.blocks {
            let (start, weight) = (schedule.clock, (1 << (3 * block.loop_depth.min(2))) as f32);
            schedule.block(block.insts.clone());
            outcome.time += weight * (schedule.clock - start) as f32;
            outcome.starved += weight * std::mem::take(&mut schedule.starved) as f32;
        }
        outcome
    }
}

fn is_comparison(inst: &Inst) -> bool {
    matches!(inst.kind, Kind::Machine(op) if op.family() == Family::Vopc)
}

impl Schedule<'_> {
    fn block(&mut self, block: Range<usize>) {
        self.kept.graph.build(self.program, block.clone());
        (self.head, self.next_survey, self.settled_loads) = (block.start, block.start, 0);
        (self.block, self.starving) = (block, None);
        while self.head < self.block.end {
            let next =
                if self.program.insts[self.head].traits.contains(Traits::FENCE) { self.head } else { self.pick() };
            self.issue(next);
            while self.head < self.block.end && self.kept.graph.nodes[self.head].status == Status::Issued {
                self.head += 1;
            }
        }
    }

    #[inline]
    fn pick(&mut self) -> usize {
        if self.head >= self.next_survey {
            self.survey_loads(Effort::Usual);
        }
        let (start, index) = self.earliest();
        if start > self.clock + LONG_STALL && self.exhausted_at != self.head {
            if self.survey_loads(Effort::Thorough) {
                return self.earliest().1;
            }
            self.exhausted_at = self.head;
        }
        index
    }

    /// The instruction that can start first, and when. Of those that can start now, urgent ones go before the head.
    #[inline]
    fn earliest(&self) -> (u32, usize) {
        let head = (self.start_time(self.head, self.kept.graph.nodes[self.head].earliest), self.head);
        let mut best = (UNAVAILABLE, self.head);
        if !self.kept.urgent.is_empty() {
            best = self.earliest_urgent();
        }
        if best.0 <= self.clock || head.0 <= self.clock {
            return if best.0 <= self.clock { best } else { head };
        }
        best = if best.0 <= head.0 { best } else { head };
        let window = self.head + 1..self.block.end.min(self.head + WINDOW);
        for (index, &available) in window.clone().zip(&self.kept.graph.available[window]) {
            if available < best.0
                && self.kept.graph.nodes[index].status == Status::Waiting
                && let start = self.start_time(index, available)
                && start < best.0
                && self.may_pass_head(index)
            {
                best = (start, index);
                if start <= self.clock {
                    break;
                }
            }
        }
        best
    }

    /// Arithmetic goes before vector loads, which then come together as a clause.
    fn earliest_urgent(&self) -> (u32, usize) {
        let mut best = (UNAVAILABLE, u8::MAX, self.head);
        for index in self.kept.urgent.iter().map(|&index| index as usize) {
            let (node, available) = (&self.kept.graph.nodes[index], self.kept.graph.available[index]);
            if available > best.0 || available == UNAVAILABLE {
                continue;
            }
            let rank = match node.queue {
                Some(_) if node.queue == self.last_queue => 0,
                Some(Queue::Vector) => 3,
                Some(_) => 1,
                None => 2,
            };
            let candidate = (self.start_time(index, available), rank, index);
            if (candidate.0, candidate.1) < (best.0, best.1) && self.may_pass_head(index) {
                best = candidate;
            }
        }
        (best.0, best.2)
    }

    #[inline]
    fn start_time(&self, index: usize, operands_ready: u32) -> u32 {
        let unit_free = if self.kept.graph.nodes[index].is_transcendental { self.transcendental_free } else { 0 };
        operands_ready.max(unit_free).max(self.clock)
    }

    #[inline]
    fn may_pass_head(&self, index: usize) -> bool {
        let (inst, head) = (&self.program.insts[index], self.head);
        if index == head {
            return true;
        }
        let scc_live = head > self.block.start && self.program.insts[head - 1].traits.contains(Traits::SCC_LIVE);
        let has_room = || {
            self.kept.graph.nodes[index].queue.is_some() || self.kept.pressure.has_room(head..index, self.growth(index))
        };
        !(scc_live && inst.writes_scc()) && has_room()
    }

    /// By bank: how many more registers are taken if an instruction passes the head. An urgent load has its own already.
    #[inline(always)]
    fn growth(&self, index: usize) -> [i16; 2] {
        let (inst, node) = (&self.program.insts[index], &self.kept.graph.nodes[index]);
        let taken = if node.queue.is_some() { [0; 2] } else { node.results };
        let freed = self.kept.graph.freed(self.program, inst);
        [0, 1].map(|bank| taken[bank] - freed[bank])
    }

    #[inline]
    fn timing(&self, inst: &Inst) -> Timing {
        match inst.kind {
            // The next instruction can select by the mask.
            Kind::Machine(op) if is_comparison(inst) => {
                let issue = self.settings.chip.timing(self.settings.wave, op).issue;
                Timing { issue, latency: issue }
            }
            Kind::Machine(op) => self.settings.chip.timing(self.settings.wave, op),
            _ => Timing { issue: 0, latency: 0 },
        }
    }

    #[inline]
    fn issue(&mut self, index: usize) {
        let (inst, node) = (&self.program.insts[index], self.kept.graph.nodes[index]);
        if index != self.head {
            self.kept.pressure.add(self.head..index, self.growth(index));
        }
        if node.status == Status::Urgent {
            let place = self.kept.urgent.iter().position(|&other| other as usize == index);
            self.kept.urgent.remove(place.expect("it is listed"));
        }
        let Timing { issue, latency } = self.timing(inst);
        let mut start = self.clock.max(node.earliest);
        if self.starving.is_some() && start > self.clock + LONG_STALL {
            self.starved += start - self.clock;
        }
        self.starving.take_if(|load| *load == index);
        self.clock = start + u32::from(issue);
        if node.is_transcendental {
            start = start.max(self.transcendental_free);
            (self.clock, self.transcendental_free) = (start + 1, start + u32::from(issue));
        }
        self.last_queue = node.queue;
        self.kept.graph.issue(self.program, index, start + u32::from(latency));
        self.kept.order.push(*inst);
    }
}
