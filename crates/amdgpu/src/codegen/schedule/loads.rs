//! Which loads become urgent: in their order, those within reach of the head whose operands can be computed now and
//! whose results have room until they would have been loaded anyway.

use super::Schedule;
use super::graph::Status;
use crate::codegen::mir::{Inst, Kind};
use wavesmith_amdgpu_isa::Family;

/// Loads of one kind share a counter and a clause.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Queue {
    Scalar,
    Vector,
    Lds,
    Attribute,
}

impl Queue {
    #[inline]
    pub fn of(inst: &Inst) -> Option<Self> {
        let Kind::Machine(op) = inst.kind else { return None };
        match op.family() {
            Family::Smem => Some(Self::Scalar),
            Family::Ds => Some(Self::Lds),
            Family::Ldsdir => Some(Self::Attribute),
            family => family.is_vmem().then_some(Self::Vector),
        }
    }

    /// How many instructions are worth putting between a load and its first use.
    const fn reach(self) -> usize {
        match self {
            Self::Vector => 320,
            Self::Scalar => 192,
            Self::Lds => 48,
            Self::Attribute => 32,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Usual,
    /// The wave is about to stall for long.
    Thorough,
}

/// How many loads one survey looks at, and how many instructions may be urgent at once.
const MOST_LOADS: usize = 24;
const MOST_URGENT: usize = 48;
/// How far the head moves before a load that failed for no one instruction is tried again.
const PAUSE: usize = 8;

enum Obstacle {
    Instruction(usize),
    Length,
    Registers,
}

impl Schedule<'_> {
    /// Says whether any load became urgent.
    pub(super) fn survey_loads(&mut self, effort: Effort) -> bool {
        let (head, known) = (self.head, self.kept.urgent.len());
        let (mut looked_at, mut is_full) = (0, [false; 4]);
        self.next_survey = usize::MAX;
        for position in self.settled_loads..self.kept.graph.loads.len() {
            let load = self.kept.graph.loads[position] as usize;
            let node = self.kept.graph.nodes[load];
            let Some(queue) = node.queue.filter(|_| node.status == Status::Waiting) else {
                self.settled_loads += usize::from(position == self.settled_loads);
                continue;
            };
            if looked_at == MOST_LOADS || load > head + Queue::Vector.reach() {
                let due = load.saturating_sub(Queue::Vector.reach());
                self.next_survey = self.next_survey.min(due.max(head + PAUSE));
                break;
            }
            looked_at += 1;
            let mut due = load.saturating_sub(queue.reach());
            due = if effort == Effort::Usual { due.max(node.retry_at as usize) } else { due };
            if due <= head {
                let outcome = if is_full[queue as usize] { Err(Obstacle::Registers) } else { self.hurry(load, effort) };
                due = match outcome {
                    Ok(()) => {
                        self.starving.take_if(|starving| *starving == load);
                        continue;
                    }
                    Err(Obstacle::Instruction(index)) => index + 1,
                    Err(Obstacle::Length) => head + 2 * PAUSE,
                    Err(Obstacle::Registers) => {
                        is_full[queue as usize] = true;
                        if queue == Queue::Vector {
                            self.starving.get_or_insert(load);
                        }
                        head + PAUSE
                    }
                };
                self.kept.graph.nodes[load].retry_at = due as u32;
            }
            self.next_survey = self.next_survey.min(due);
        }
        self.kept.urgent.len() > known
    }

    /// Makes a load urgent, with all that it needs.
    fn hurry(&mut self, load: usize, effort: Effort) -> Result<(), Obstacle> {
        let most = if effort == Effort::Usual { MOST_URGENT } else { 2 * MOST_URGENT };
        let outcome = self.gather_slice(load, most.saturating_sub(self.kept.urgent.len()).min(most * 2 / 3));
        let kept = &mut *self.kept;
        if outcome.is_err() {
            kept.slice.iter().for_each(|&index| kept.graph.nodes[index as usize].status = Status::Waiting);
            return outcome;
        }
        kept.slice.sort_unstable();
        for index in kept.slice.iter().map(|&index| index as usize) {
            kept.graph.offer(index);
            if kept.graph.nodes[index].queue.is_some() {
                kept.pressure.add(self.head..index, kept.graph.nodes[index].results);
            }
        }
        kept.urgent.extend_from_slice(&kept.slice);
        Ok(())
    }

    /// Lists what must be issued for a load, marking it as urgent.
    fn gather_slice(&mut self, load: usize, most: usize) -> Result<(), Obstacle> {
        let super::Scheduler { graph, slice, pressure, .. } = &mut *self.kept;
        slice.clear();
        let mut growth = graph.nodes[load].results;
        if !pressure.has_room(self.head..load, growth) {
            return Err(Obstacle::Registers);
        }
        graph.nodes[load].status = Status::Urgent;
        slice.push(load as u32);
        let mut done = 0;
        while let Some(&member) = slice.get(done) {
            if slice.len() > most {
                return Err(Obstacle::Length);
            }
            for edge in graph.edges_into(member as usize) {
                let producer = graph.producer(edge);
                let node = &mut graph.nodes[producer];
                if node.status != Status::Waiting {
                    continue;
                } else if !node.is_movable {
                    return Err(Obstacle::Instruction(producer));
                } else if node.queue.is_some() {
                    growth = [0, 1].map(|bank| growth[bank] + node.results[bank]);
                }
                node.status = Status::Urgent;
                slice.push(producer as u32);
            }
            done += 1;
        }
        if pressure.has_room(self.head..load, growth) { Ok(()) } else { Err(Obstacle::Registers) }
    }
}
