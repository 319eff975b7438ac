//! Guesses how often each instruction runs, by following one wave's share of the paths through the code.
//!
//! A branch splits the share that reaches it, and a loop multiplies the share that enters it. The guess depends on the
//! paths alone, so the same ifs and loops count the same however a compiler lays them out.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::{Chip, DecodeError, Inst, Op, Wave, decode_all};

/// The trips of an outermost loop, of one inside that, and of any deeper one.
const TRIPS: [f64; 3] = [8.0, 4.0, 2.0];
/// Loops nested deeper than this count one trip.
const DEEPEST_LOOP: usize = 8;
/// In dwords.
const LONGEST_STUB: usize = 8;
/// The target of `s_endpgm`.
const END: usize = usize::MAX;

/// Places are in dwords.
pub struct Frequency {
    /// The first and the last place of each loop that is still to come, from the last loop to the first.
    loops: Vec<(usize, usize)>,
    /// The conditional branches, in order.
    choices: Vec<usize>,
    /// Innermost last.
    open: Vec<Loop>,
    /// The targets ahead, each with the bits of a share that goes there.
    arrivals: BinaryHeap<(Reverse<usize>, u64)>,
    /// The share that falls through to the next instruction.
    runs: f64,
    /// Where a wave with no living lane goes to end early.
    stub: Option<usize>,
}

struct Loop {
    start: usize,
    last: usize,
    entries: f64,
    exits: Vec<usize>,
}

impl Loop {
    fn holds(&self, place: usize) -> bool {
        (self.start..=self.last).contains(&place)
    }
}

fn target(at: usize, inst: &Inst) -> Option<usize> {
    let branch = inst.branch_distance().map(|distance| at.saturating_add_signed(distance));
    branch.or((inst.op == Op::s_endpgm).then_some(END))
}

impl Frequency {
    pub fn new(chip: &Chip, wave: Wave, code: &[u32]) -> Result<Self, DecodeError> {
        let (mut loops, mut choices, mut ends) = (Vec::new(), Vec::new(), Vec::new());
        for (at, inst) in decode_all(chip, wave, code) {
            let inst = inst?;
            loops.extend(target(at, &inst).filter(|&target| target <= at).map(|target| (target, at)));
            choices.extend(inst.branch_distance().filter(|_| inst.op != Op::s_branch).map(|_| at));
            ends.extend((inst.op == Op::s_endpgm).then_some(at + 1));
        }
        loops.sort_unstable_by(|a, b| b.cmp(a));
        loops.dedup_by_key(|&mut (start, _)| start);
        // A loop may be continued from the top of one inside it, and then holds all of that.
        let mut outermost: Vec<(usize, usize)> = Vec::new();
        for (start, last) in &mut loops {
            while let Some((_, inner)) = outermost.pop_if(|&mut (inner, _)| inner <= *last) {
                *last = inner.max(*last);
            }
            outermost.push((*start, *last));
        }
        let stub = ends.into_iter().rev().nth(1).filter(|&stub| code.len() - stub <= LONGEST_STUB);
        Ok(Self { loops, choices, open: Vec::new(), arrivals: BinaryHeap::new(), runs: 1.0, stub })
    }

    /// Takes each instruction in turn.
    pub fn step(&mut self, at: usize, inst: &Inst) -> f64 {
        while let Some(ended) = self.open.pop_if(|open| open.last < at) {
            self.leave(ended, at);
        }
        self.arrive(at);
        if let Some((start, last)) = self.loops.pop_if(|&mut (start, _)| start <= at) {
            // It may be entered in the middle.
            self.arrive(last);
            let depth = self.open.len();
            self.open.push(Loop { start, last, entries: self.runs, exits: Vec::new() });
            self.runs *= if depth < DEEPEST_LOOP { TRIPS[depth.min(2)] } else { 1.0 };
        }
        let runs = self.runs;
        if let Some(target) = target(at, inst).filter(|&target| Some(target) != self.stub) {
            self.branch(at, inst.op, target);
        }
        runs
    }

    fn arrive(&mut self, up_to: usize) {
        while let Some(&(_, share)) = self.arrivals.peek().filter(|(target, _)| target.0 <= up_to) {
            self.runs += f64::from_bits(share);
            self.arrivals.pop();
        }
    }

    fn send(&mut self, at: usize, target: usize, share: f64) {
        self.arrivals.extend((at..END).contains(&target).then_some((Reverse(target), share.to_bits())));
    }

    fn branch(&mut self, at: usize, op: Op, target: usize) {
        // Most trips do not leave.
        if let Some(innermost) = self.open.last_mut().filter(|innermost| !innermost.holds(target)) {
            innermost.exits.push(target);
            if at < innermost.last {
                return;
            }
        }
        let taken = match op {
            _ if op != Op::s_branch && self.guards_loop(at, target) => 0.0,
            Op::s_branch | Op::s_endpgm => 1.0,
            // Lanes that disagree make a wave run both arms.
            Op::s_cbranch_execz => 0.25,
            Op::s_cbranch_execnz => 0.75,
            _ => 0.5,
        };
        if self.open.last().is_none_or(|innermost| innermost.holds(target)) {
            self.send(at + 1, target, self.runs * taken);
        }
        self.runs *= 1.0 - taken;
    }

    /// Whether a branch is the first test of a loop that has its own at the bottom: it is the last choice before that
    /// loop, and goes to just after it.
    fn guards_loop(&self, at: usize, target: usize) -> bool {
        self.loops.last().is_some_and(|&(start, last)| {
            let next_choice = self.choices.get(self.choices.partition_point(|&choice| choice <= at));
            next_choice.is_some_and(|&choice| choice >= start)
                && self.choices.binary_search(&last).is_ok()
                && (last + 1..=last + LONGEST_STUB).contains(&target)
        })
    }

    /// Shares out what entered a loop among its exits. Those that leave the loop around it too belong to that one.
    fn leave(&mut self, Loop { entries, mut exits, .. }: Loop, at: usize) {
        exits.extend((std::mem::take(&mut self.runs) > 0.0).then_some(at));
        exits.sort_unstable();
        exits.dedup();
        if let Some(outer) = self.open.last_mut() {
            let further: Vec<usize> = exits.extract_if(.., |&mut exit| !outer.holds(exit)).collect();
            outer.exits.extend(further);
        }
        for &exit in &exits {
            self.send(at, exit, entries / exits.len() as f64);
        }
    }
}
