//! Turns a function's blocks into a list of steps that has the IR's structure.
//!
//! A function is planned once, however often it is inlined. [`structure`] and [`switch`] order the blocks, and
//! [`uses`] looks at each block's instructions as it is placed.

mod structure;
mod switch;
mod uses;

use super::index::{Index, NONE};
use super::limits::{MAX_CALL_DEPTH, MAX_INLINED_WORDS, MAX_NESTING};
use crate::binary::{Instruction, Result};
use std::ops::Range;
use wavesmith_ir::{Label, Unroll, Var};

/// What an if tests.
#[derive(Clone, Copy)]
pub enum Test {
    Condition(u32),
    /// The selector equals one of `Plan::literals[first..end]`.
    Case {
        selector: u32,
        first: u32,
        end: u32,
    },
}

/// Blocks are indices into the [`Index`], arms into the [`Plan`], and values are ids.
#[derive(Clone, Copy)]
pub enum Step {
    /// The instructions between two positions.
    Code {
        start: u32,
        end: u32,
    },
    /// Needed only if something exits it.
    Block(u32),
    /// Carries its header's phis, and the variables in `Plan::stores[first_store..end_store]`.
    Loop {
        arm: u32,
        header: u32,
        unroll: Unroll,
        first_store: u32,
        end_store: u32,
    },
    If {
        arm: u32,
        test: Test,
        negated: bool,
        at: u32,
    },
    Else(u32),
    End(u32),
    Exit(u32),
    /// Declares a variable for each phi of a block.
    DeclarePhis(u32),
    SetPhi {
        block: u32,
        phi: u32,
        value: u32,
    },
    ReadPhis(u32),
    Return {
        value: u32,
        at: u32,
    },
    Kill {
        at: u32,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArmState {
    Open,
    Closed,
    /// A block that nothing exits, so that what it held belongs to its parent.
    Dissolved,
}

/// The inside of a block or a loop, or one side of an if. A construct goes by the number of its first arm.
#[derive(Clone, Copy)]
pub struct Arm {
    pub parent: u32,
    pub construct: u32,
    pub state: ArmState,
    /// The header, if this is a loop.
    pub header: Option<u32>,
    exited: bool,
    /// The `Else` or `End` that closes it.
    pub end: u32,
    /// The first of the variables that nothing reads after this construct.
    pub first_dying: u32,
    /// What the builder made of the construct, in the call being translated.
    pub built: bool,
    pub label: Option<Label>,
}

#[derive(Clone, Copy)]
pub struct BlockState {
    /// The open construct whose end leads here.
    exit: u32,
    /// Some edge that has been planned leads here.
    reached: bool,
    placed: bool,
    /// The last search for a fall-through that met it, and the case that it heads there.
    search: u32,
    case: u32,
    /// The variable of its first phi, in the call being translated.
    pub phis: Option<Var>,
}

#[derive(Clone, Default)]
pub struct FunctionPlan {
    pub steps: Range<u32>,
    /// Its part of the index's variables.
    pub variables: Range<u32>,
    stores: Range<u32>,
    /// Its size in words, with its calls inlined.
    size: u32,
    started: bool,
}

#[derive(Default)]
pub struct Plan {
    pub functions: Vec<FunctionPlan>,
    pub steps: Vec<Step>,
    pub arms: Vec<Arm>,
    pub blocks: Vec<BlockState>,
    /// The variables that are stored, in order, though not again within one loop.
    pub stores: Vec<u32>,
    pub literals: Vec<u64>,
    searches: u32,
}

impl Plan {
    pub fn clear(&mut self) {
        self.functions.clear();
        self.steps.clear();
        self.arms.clear();
        self.blocks.clear();
        self.stores.clear();
        self.literals.clear();
        self.searches = 0;
    }

    /// Plans a function after all that it calls, since a call needs to know what its callee does to its arguments.
    pub fn add_with_callees(&mut self, words: &[u32], index: &mut Index, function: u32, depth: usize) -> Result<u32> {
        self.functions.resize(index.functions.len(), FunctionPlan::default());
        let fresh = BlockState { exit: NONE, reached: false, placed: false, search: 0, case: NONE, phis: None };
        self.blocks.resize(index.blocks.len(), fresh);
        let planned = &mut self.functions[function as usize];
        if std::mem::replace(&mut planned.started, true) {
            ensure!(planned.size > 0, "recursion is not supported, as in Vulkan");
            return Ok(planned.size);
        }
        ensure!(depth <= MAX_CALL_DEPTH, "calls are nested more than {MAX_CALL_DEPTH} deep");
        let source = index.functions[function as usize].clone();
        let mut size = source.words.len() as u32;
        for call in source.calls.clone() {
            let call = Instruction::at(words, index.calls[call as usize]);
            let callee = call.word(3).and_then(|id| index.function_named(id));
            let added = callee.and_then(|callee| self.add_with_callees(words, index, callee, depth + 1));
            size = size.saturating_add(added.map_err(|fault| fault.at(call.at))?);
        }
        let mut planner = Planner {
            words,
            first_variable: index.variables.len() as u32,
            fresh_stores: self.stores.len() as u32,
            root: self.arms.len() as u32,
            arm: NONE,
            depth: 0,
            at: source.words.start,
            source,
            index,
            plan: self,
        };
        let planned = planner.function(size).map_err(|fault| fault.at(planner.at))?;
        self.functions[function as usize] = planned;
        Ok(size)
    }
}

struct Planner<'a> {
    words: &'a [u32],
    index: &'a mut Index,
    plan: &'a mut Plan,
    source: super::index::Function,
    first_variable: u32,
    /// Where the stores of the innermost loop, or else of the function, begin.
    fresh_stores: u32,
    /// The block round the function, and the arm being filled.
    root: u32,
    arm: u32,
    /// How many constructs of the source are open.
    depth: usize,
    /// The instruction to blame.
    at: u32,
}

impl Planner<'_> {
    fn function(&mut self, size: u32) -> Result<FunctionPlan> {
        ensure!(size <= MAX_INLINED_WORDS, "inlining makes the shader larger than {MAX_INLINED_WORDS} words");
        ensure!(!self.source.blocks.is_empty(), "a function has no body; modules must be linked first");
        let (first_step, first_store) = (self.plan.steps.len() as u32, self.fresh_stores);
        self.open(Step::Block);
        self.parameters()?;
        self.sequence(self.source.blocks.start, structure::RETURN)?;
        self.close_block();
        self.find_deaths()?;
        Ok(FunctionPlan {
            steps: first_step..self.plan.steps.len() as u32,
            variables: self.first_variable..self.index.variables.len() as u32,
            stores: first_store..self.plan.stores.len() as u32,
            size,
            started: true,
        })
    }

    /// Counts one more level of the source's nesting, or several.
    fn descend(&mut self, levels: usize) -> Result<()> {
        self.depth += levels;
        ensure!(self.depth <= MAX_NESTING, "control flow is nested more than {MAX_NESTING} deep");
        Ok(())
    }

    /// Begins an arm with the step that `step` makes of its number.
    #[inline]
    fn open(&mut self, step: impl FnOnce(u32) -> Step) -> u32 {
        let arm = self.plan.arms.len() as u32;
        self.plan.steps.push(step(arm));
        self.plan.arms.push(Arm {
            parent: self.arm,
            construct: arm,
            state: ArmState::Open,
            header: None,
            exited: false,
            end: 0,
            first_dying: NONE,
            built: false,
            label: None,
        });
        self.arm = arm;
        arm
    }

    /// Ends the innermost arm before the next step, and gives its construct.
    fn leave_arm(&mut self) -> u32 {
        let arm = &mut self.plan.arms[self.arm as usize];
        (arm.state, arm.end, self.arm) = (ArmState::Closed, self.plan.steps.len() as u32, arm.parent);
        arm.construct
    }

    fn open_else(&mut self) {
        let construct = self.leave_arm();
        let arm = self.open(Step::Else);
        self.plan.arms[arm as usize].construct = construct;
    }

    fn close_construct(&mut self) -> u32 {
        let construct = self.leave_arm();
        self.plan.steps.push(Step::End(construct));
        construct
    }

    fn close_block(&mut self) {
        let construct = self.close_construct();
        let arm = &mut self.plan.arms[construct as usize];
        if !arm.exited {
            arm.state = ArmState::Dissolved;
        }
    }

    fn exit(&mut self, construct: u32) {
        self.plan.arms[construct as usize].exited = true;
        self.plan.steps.push(Step::Exit(construct));
    }
}
