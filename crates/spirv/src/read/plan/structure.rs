//! Orders a function's blocks into ifs, loops and blocks that can be left early.
//!
//! Every sequence knows its `follow`: the block that comes next if it just runs to its end. A branch to that block
//! costs nothing, and a branch to the end of any other open construct is an exit. Each block is placed once, so a
//! graph that is not structured is found out rather than copied.

use super::{Planner, Step, Test};
use crate::binary::{Instruction, Result};
use crate::read::index::{Kind, NONE};
use spirv::{LoopControl, Op as Spv};
use wavesmith_ir::Unroll;

/// The `follow` of a sequence that the function's return follows.
pub const RETURN: u32 = NONE - 1;

/// The block with which a sequence goes on, if it does.
type Next = Result<Option<u32>>;

impl<'a> Planner<'a> {
    /// Places `block` and all that follows it in the same arm.
    pub(super) fn sequence(&mut self, block: u32, follow: u32) -> Result<()> {
        self.descend(1)?;
        let mut next = Some(block);
        while let Some(block) = next {
            let placed = std::mem::replace(&mut self.plan.blocks[block as usize].placed, true);
            ensure!(!placed, "the control flow is not structured");
            next = match self.merge_instruction(block) {
                Some(merge) if merge.op() == Some(Spv::LoopMerge) => self.whole_loop(block, merge, follow)?,
                merge => {
                    self.place_code(block)?;
                    self.terminator(block, merge, follow)?
                }
            };
        }
        self.depth -= 1;
        Ok(())
    }

    fn merge_instruction(&self, block: u32) -> Option<Instruction<'a>> {
        let at = self.index.blocks[block as usize].merge;
        (at != 0).then(|| Instruction::at(self.words, at))
    }

    pub(super) fn terminator_of(&self, block: u32) -> Instruction<'a> {
        Instruction::at(self.words, self.index.blocks[block as usize].terminator)
    }

    #[inline]
    pub(super) fn block_named(&self, id: u32) -> Result<u32> {
        match self.index.ids.get(id).kind {
            Kind::Block(block) if self.source.blocks.contains(&block) => Ok(block),
            _ => bail!("%{id} is not a block of this function"),
        }
    }

    fn place_code(&mut self, block: u32) -> Result<()> {
        let source = self.index.blocks[block as usize];
        let merge = self.merge_instruction(block).filter(|merge| merge.end() == source.terminator);
        let end = merge.map_or(source.terminator, |merge| merge.at);
        if source.phi_count > 0 {
            ensure!(block != self.source.blocks.start, "a function begins with a phi");
            self.plan.steps.push(Step::ReadPhis(block));
        }
        if source.start < end {
            self.plan.steps.push(Step::Code { start: source.start, end });
            self.scan(source.start, end)?;
        }
        Ok(())
    }

    /// A block that holds only `OpUnreachable`, to which any number of branches may lead.
    pub(super) fn is_dead_end(&self, block: u32) -> bool {
        let source = &self.index.blocks[block as usize];
        source.start == source.terminator && self.terminator_of(block).op() == Some(Spv::Unreachable)
    }

    /// Whether a branch to `block` leaves the current sequence for an open construct's end.
    pub(super) fn is_target(&self, block: u32, follow: u32) -> bool {
        block == follow || self.plan.blocks[block as usize].exit != NONE
    }

    fn declare_phis(&mut self, block: u32) {
        if self.index.blocks[block as usize].phi_count > 0 {
            self.plan.steps.push(Step::DeclarePhis(block));
        }
    }

    /// Opens a block whose end leads to `target`.
    pub(super) fn open_region(&mut self, target: u32) {
        self.declare_phis(target);
        self.plan.blocks[target as usize].exit = self.open(Step::Block);
    }

    pub(super) fn close_region(&mut self, target: u32) -> Option<u32> {
        self.close_block();
        self.arrive(target)
    }

    /// Makes `target` an ordinary block again, and gives it if anything leads there.
    fn arrive(&mut self, target: u32) -> Option<u32> {
        let state = &mut self.plan.blocks[target as usize];
        state.exit = NONE;
        state.reached.then_some(target)
    }

    /// Takes the edge from one block to another.
    pub(super) fn edge(&mut self, from: u32, to: u32, follow: u32) -> Next {
        let goes_on = !self.is_target(to, follow);
        if goes_on {
            if self.is_dead_end(to) {
                return Ok(None);
            }
            self.declare_phis(to);
        }
        self.set_phis(from, to)?;
        let state = &mut self.plan.blocks[to as usize];
        state.reached = true;
        if let (false, exit) = (goes_on || to == follow, state.exit) {
            self.exit(exit);
        }
        Ok(goes_on.then_some(to))
    }

    /// Takes an edge, and places all that follows it in the same arm.
    pub(super) fn branch(&mut self, from: u32, to: u32, follow: u32) -> Result<()> {
        match self.edge(from, to, follow)? {
            Some(block) => self.sequence(block, follow),
            None => Ok(()),
        }
    }

    fn set_phis(&mut self, from: u32, to: u32) -> Result<()> {
        let (label, target) = (self.index.blocks[from as usize].label, self.index.blocks[to as usize]);
        for phi in 0..target.phi_count {
            let inst = Instruction::at(self.words, self.index.phis[(target.first_phi + phi) as usize]);
            self.index.work.charge(1 + inst.words.len() / 8)?;
            let Some(pair) = inst.rest(3).as_chunks::<2>().0.iter().find(|pair| pair[1] == label) else {
                return Err(fault!("a phi has no value for the edge from %{label}").at(inst.at));
            };
            self.note_use(pair[0])?;
            self.plan.steps.push(Step::SetPhi { block: to, phi, value: pair[0] });
        }
        Ok(())
    }

    fn terminator(&mut self, block: u32, merge: Option<Instruction>, follow: u32) -> Next {
        let inst = self.terminator_of(block);
        self.at = inst.at;
        match inst.op() {
            Some(Spv::Branch) => self.edge(block, self.block_named(inst.word(1)?)?, follow),
            Some(Spv::BranchConditional | Spv::Switch) => {
                let merge = merge.map(|merge| self.block_named(merge.word(1)?)).transpose()?;
                let merge = merge.filter(|&merge| !self.is_target(merge, follow) && !self.is_dead_end(merge));
                let Some(merge) = merge else { return self.choice(block, inst, follow) };
                self.open_region(merge);
                if let Some(rest) = self.choice(block, inst, merge)? {
                    self.sequence(rest, merge)?;
                }
                Ok(self.close_region(merge))
            }
            _ => self.leave_function(inst, follow).map(|()| None),
        }
    }

    fn leave_function(&mut self, inst: Instruction, follow: u32) -> Result<()> {
        match inst.op() {
            Some(op @ (Spv::Return | Spv::ReturnValue)) => {
                if op == Spv::ReturnValue {
                    self.note_use(inst.word(1)?)?;
                    self.plan.steps.push(Step::Return { value: inst.words[1], at: inst.at });
                }
                if follow != RETURN {
                    self.exit(self.root);
                }
            }
            Some(Spv::Kill | Spv::TerminateInvocation) => self.plan.steps.push(Step::Kill { at: inst.at }),
            Some(Spv::Unreachable) => {}
            _ => {
                self.plan.steps.push(Step::Code { start: inst.at, end: inst.end() });
                self.scan(inst.at, inst.end())?;
            }
        }
        Ok(())
    }

    /// A conditional branch or a switch, whose arms all run on to `follow`. The last may be left to the caller.
    fn choice(&mut self, block: u32, inst: Instruction, follow: u32) -> Next {
        self.note_use(inst.word(1)?)?;
        if inst.op() == Some(Spv::Switch) {
            return self.switch(block, inst, follow);
        }
        let (mut first, mut second) = (self.block_named(inst.word(2)?)?, self.block_named(inst.word(3)?)?);
        if let Some(bits) = self.index.known_bits(inst.words[1]).or((first == second).then_some(1)) {
            return self.edge(block, if bits != 0 { first } else { second }, follow);
        }
        let first_leaves = self.leaves(first, follow)?;
        let second_leaves = !first_leaves && self.leaves(second, follow)?;
        let negated = second_leaves || (!first_leaves && first == follow);
        if negated {
            (first, second) = (second, first);
        }
        self.open(|arm| Step::If { arm, test: Test::Condition(inst.words[1]), negated, at: inst.at });
        if first_leaves || second_leaves {
            self.branch(block, first, NONE)?;
            self.close_construct();
            return self.edge(block, second, follow);
        }
        self.branch(block, first, follow)?;
        self.open_else();
        self.branch(block, second, follow)?;
        self.close_construct();
        Ok(None)
    }

    /// Whether the sequence from `block` plainly ends in an exit, rather than by running on to `follow`.
    fn leaves(&mut self, mut block: u32, follow: u32) -> Result<bool> {
        for _ in self.source.blocks.clone() {
            if self.is_target(block, follow) {
                return Ok(block != follow);
            }
            self.index.work.charge(1)?;
            let inst = self.merge_instruction(block).unwrap_or_else(|| self.terminator_of(block));
            match inst.op() {
                Some(Spv::Branch | Spv::SelectionMerge | Spv::LoopMerge) => block = self.block_named(inst.word(1)?)?,
                Some(Spv::Return | Spv::ReturnValue) => return Ok(follow != RETURN),
                _ => break,
            }
        }
        Ok(false)
    }

    fn whole_loop(&mut self, header: u32, inst: Instruction, follow: u32) -> Next {
        self.at = inst.at;
        let (merge, latch) = (self.block_named(inst.word(1)?)?, self.block_named(inst.word(2)?)?);
        ensure!(!self.is_target(latch, follow) && merge != latch && merge != header, "the loop is not structured");
        // Older producers let a loop merge straight into the end of an outer construct.
        let shared = self.is_target(merge, follow).then_some(self.plan.blocks[merge as usize].exit);
        let unroll = unroll(inst.word(3)?);
        if shared.is_none() {
            self.declare_phis(merge);
        }
        let (step, first_store) = (self.plan.steps.len(), self.plan.stores.len() as u32);
        let outer_stores = std::mem::replace(&mut self.fresh_stores, first_store);
        let arm = self.open(Step::Block);
        self.plan.arms[arm as usize].header = Some(header);
        self.plan.blocks[merge as usize].exit = arm;
        self.plan.blocks[header as usize].reached = false;
        self.loop_body(header, latch)?;
        self.fresh_stores = outer_stores;
        if self.plan.blocks[header as usize].reached {
            let end_store = self.plan.stores.len() as u32;
            self.plan.steps[step] = Step::Loop { arm, header, unroll, first_store, end_store };
            self.close_construct();
        } else {
            self.close_block();
        }
        let Some(outer) = shared else { return Ok(self.arrive(merge)) };
        self.plan.blocks[merge as usize].exit = outer;
        if merge != follow {
            self.exit(outer);
        }
        Ok(None)
    }

    /// `continue` is an exit from a block that the continue target follows.
    fn loop_body(&mut self, header: u32, latch: u32) -> Result<()> {
        self.place_code(header)?;
        if latch != header {
            self.open_region(latch);
        }
        if let Some(body) = self.terminator(header, None, latch)? {
            self.sequence(body, latch)?;
        }
        if latch != header && self.close_region(latch).is_some() {
            self.sequence(latch, header)?;
        }
        Ok(())
    }
}

fn unroll(control: u32) -> Unroll {
    match LoopControl::from_bits_retain(control) {
        control if control.contains(LoopControl::DONT_UNROLL) => Unroll::Never,
        control if control.contains(LoopControl::UNROLL) => Unroll::Always,
        _ => Unroll::Free,
    }
}
