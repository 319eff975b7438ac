//! What each instruction of a block must come after, and when it can start.
//!
//! Only pure instructions that leave a live SCC alone ever pass the head. So all others stay in their order, and the
//! graph needs just three kinds of edge: from a definition, from the last fence, and from the last write to memory.

use super::is_comparison;
use super::loads::Queue;
use crate::codegen::mir::{Bank, Inst, Kind, Program, SlotKind, Traits, reset};
use std::ops::Range;
use wavesmith_amdgpu_isa::{Family, Flags, Operand};

pub const UNAVAILABLE: u32 = u32::MAX;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Waiting,
    Urgent,
    Issued,
}

#[derive(Clone, Copy)]
pub struct Node {
    /// When the results of those of its producers that have been issued are there.
    pub earliest: u32,
    /// A load that could not be made urgent is tried again when the head gets here.
    pub retry_at: u32,
    /// Its edges from its producers start here.
    first_edge: u32,
    /// The last of its edges to its users.
    last_user: u32,
    pending: u32,
    pub status: Status,
    pub is_movable: bool,
    pub is_transcendental: bool,
    pub queue: Option<Queue>,
    /// By bank: the registers that it defines.
    pub results: [i16; 2],
}

#[derive(Clone, Copy)]
struct Edge {
    producer: u32,
    user: u32,
    /// The producer's edge before this one.
    previous: u32,
    /// Otherwise the user needs only come later.
    carries_data: bool,
}

#[derive(Clone, Copy)]
struct Life {
    /// Its last definition so far.
    defined_at: u32,
    /// In this block.
    uses_left: u32,
    /// The end of the block in which it dies.
    dies_before: u32,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// For each instruction that may pass the head and has all its producers issued: when it can start.
    pub available: Vec<u32>,
    /// The block's loads that are worth starting early.
    pub loads: Vec<u32>,
    edges: Vec<Edge>,
    lives: Vec<Life>,
    /// For each issued instruction: when its results are there.
    finished: Vec<u32>,
    end: u32,
}

/// Whether it does the same on either side of a fence.
fn ignores_fences(program: &Program, inst: &Inst) -> bool {
    let is_scalar = match inst.kind {
        Kind::Machine(op) => op.family().is_salu() || op.family() == Family::Smem,
        _ => program.defs(inst).all(|temp| temp.bank() == Bank::Scalar),
    };
    is_scalar
        && program.slots[inst.uses()]
            .iter()
            .all(|slot| slot.kind != SlotKind::Fixed || !Operand::new(slot.code, slot.dwords).is_scalar_register())
}

fn is_movable(program: &Program, index: usize, end: usize) -> bool {
    let inst = &program.insts[index];
    // Emission joins a comparison with the change of EXEC, or the branch, that ends its block.
    let decides_branch = is_comparison(inst) && index + 2 == end;
    inst.traits & (Traits::PURE | Traits::FENCE) == Traits::PURE
        && !inst.has(Flags::READS_SCC)
        && !(inst.traits.contains(Traits::SCC_LIVE) && inst.writes_scc())
        && !decides_branch
}

impl Graph {
    pub fn reset(&mut self, program: &Program) {
        self.nodes.clear();
        reset(&mut self.available, program.insts.len(), UNAVAILABLE);
        reset(&mut self.finished, program.insts.len(), 0);
        reset(&mut self.lives, program.temps.len(), Life { defined_at: NONE, uses_left: 0, dies_before: 0 });
    }

    /// Takes the blocks in order, each once the one before has been issued.
    pub fn build(&mut self, program: &Program, block: Range<usize>) {
        self.edges.clear();
        self.loads.clear();
        self.end = block.end as u32;
        // The last fence, and the last write to LDS and to other memory.
        let (mut fence, mut writes) = (NONE, [NONE; 2]);
        for index in block.clone() {
            let inst = &program.insts[index];
            let queue = Queue::of(inst);
            let mut node = Node {
                earliest: 0,
                retry_at: 0,
                first_edge: self.edges.len() as u32,
                last_user: NONE,
                pending: 0,
                status: Status::Waiting,
                is_movable: is_movable(program, index, block.end),
                is_transcendental: inst.has(Flags::TRANSCENDENTAL),
                queue: queue.filter(|_| inst.traits.contains(Traits::SLOW)),
                results: [0; 2],
            };
            let mut previous = NONE;
            for slot in &program.slots[inst.uses()] {
                let Some(temp) = slot.temp() else { continue };
                let life = &mut self.lives[temp.index()];
                life.uses_left += 1;
                life.dies_before = if slot.dies { self.end } else { life.dies_before };
                let producer = life.defined_at;
                if producer == NONE || producer == std::mem::replace(&mut previous, producer) {
                    continue;
                } else if producer as usize >= block.start {
                    self.connect(producer, &mut node, true);
                } else {
                    node.earliest = node.earliest.max(self.finished[producer as usize]);
                }
            }
            if fence != NONE && node.is_movable && !ignores_fences(program, inst) {
                self.connect(fence, &mut node, false);
            }
            let write = writes[usize::from(queue != Some(Queue::Lds))];
            if inst.traits.contains(Traits::READS) && write != NONE {
                self.connect(write, &mut node, false);
            }
            if inst.traits.contains(Traits::FENCE) {
                fence = index as u32;
            }
            if inst.traits.contains(Traits::WRITES) {
                let touches = [queue != Some(Queue::Vector), queue != Some(Queue::Lds)];
                writes = [0, 1].map(|memory| if touches[memory] { index as u32 } else { writes[memory] });
            }
            let (mut all, mut vector) = (0, 0);
            for temp in program.defs(inst) {
                self.lives[temp.index()].defined_at = index as u32;
                (all, vector) = (all + 1, vector + temp.bank() as i16);
            }
            node.results = [all - vector, vector];
            self.loads.extend(node.queue.filter(|_| node.is_movable).map(|_| index as u32));
            self.nodes.push(node);
            self.offer(index);
        }
    }

    /// Adds an edge to the node that is pushed next.
    #[inline]
    fn connect(&mut self, producer: u32, node: &mut Node, carries_data: bool) {
        let previous = std::mem::replace(&mut self.nodes[producer as usize].last_user, self.edges.len() as u32);
        self.edges.push(Edge { producer, user: self.nodes.len() as u32, previous, carries_data });
        node.pending += 1;
    }

    pub fn edges_into(&self, index: usize) -> Range<usize> {
        let end = self.nodes.get(index + 1).map_or(self.edges.len(), |next| next.first_edge as usize);
        self.nodes[index].first_edge as usize..end
    }

    pub fn producer(&self, edge: usize) -> usize {
        self.edges[edge].producer as usize
    }

    /// Makes an instruction available if it can be. A load must be urgent for that.
    #[inline]
    pub fn offer(&mut self, index: usize) {
        let node = &self.nodes[index];
        if node.pending == 0 && node.is_movable && (node.queue.is_none() || node.status == Status::Urgent) {
            self.available[index] = node.earliest;
        }
    }

    #[inline]
    pub fn issue(&mut self, program: &Program, index: usize, finished: u32) {
        self.nodes[index].status = Status::Issued;
        (self.available[index], self.finished[index]) = (UNAVAILABLE, finished);
        program.uses(&program.insts[index]).for_each(|temp| self.lives[temp.index()].uses_left -= 1);
        let mut at = self.nodes[index].last_user;
        while let Some(&Edge { user, previous, carries_data, .. }) = self.edges.get(at as usize) {
            let waiting = &mut self.nodes[user as usize];
            waiting.pending -= 1;
            if carries_data {
                waiting.earliest = waiting.earliest.max(finished);
            }
            self.offer(user as usize);
            at = previous;
        }
    }

    /// By bank: how many operands die at the instruction, if it is issued now.
    #[inline]
    pub fn freed(&self, program: &Program, inst: &Inst) -> [i16; 2] {
        let (mut all, mut vector) = (0, 0);
        for temp in program.uses(inst) {
            let life = &self.lives[temp.index()];
            let dies = i16::from((life.uses_left == 1) & (life.dies_before == self.end));
            (all, vector) = (all + dies, vector + dies * temp.bank() as i16);
        }
        [all - vector, vector]
    }
}
