//! Follows a function's plan through the IR's builder, and the plans of its callees where they are called.
//!
//! The builder trusts its caller, so every operand is checked here: its type by the IR's own rules, and its scope by
//! the plan, which has put each value that outlives its construct in a variable.

mod arithmetic;
mod atomics;
mod coarse;
mod composite;
mod control;
mod cooperative;
mod glsl;
mod image;
mod instruction;
mod interface;
mod memory;
mod opaque;
mod operands;
mod places;
mod primitives;
mod subgroup;
mod variables;
mod varyings;

use super::index::{Index, Operand};
use super::plan::Plan;
use crate::binary::Result;
use wavesmith_ir::{Builder, Flags, Function, Location, Value, Var};

#[derive(Default)]
pub struct Buffers {
    /// The value of each of the index's constants, or `Value::NONE`.
    constants: Vec<Value>,
    places: Vec<places::Place>,
    links: Vec<places::Link>,
    leaves: Vec<interface::Leaf>,
    /// Lists under construction, innermost last.
    values: Vec<Value>,
    carried: Vec<Var>,
    /// Numbers the calls, so that an operand left by an earlier one is never taken for current.
    calls: u32,
}

/// One inlined call.
#[derive(Clone, Copy)]
struct Call {
    number: u32,
    depth: usize,
    /// Holds the value to return, or else the one pointer or handle that is returned.
    result: Operand,
}

pub struct Translator<'a, 'b> {
    b: Builder<'b>,
    words: &'a [u32],
    index: &'a mut Index,
    plan: &'a mut Plan,
    buffers: &'a mut Buffers,
    /// The ids of the functions whose results are marked.
    coarse: &'a [u32],
    call: Call,
    /// The number under which the module's variables have their operands.
    module_call: u32,
    /// The precision flags of every instruction, and those of the one being translated.
    default_precision: Flags,
    precision: Flags,
    /// How many pointers or handles are being made again, each for the next.
    remaking: usize,
    progress: primitives::Progress,
    /// The number of the variable that is a task's payload.
    payload: Option<usize>,
    location: Option<Location>,
    /// The instruction to blame.
    at: u32,
}

impl<'a, 'b> Translator<'a, 'b> {
    pub fn new(
        b: Builder<'b>,
        words: &'a [u32],
        index: &'a mut Index,
        plan: &'a mut Plan,
        buffers: &'a mut Buffers,
        coarse: &'a [u32],
    ) -> Self {
        buffers.constants.clear();
        buffers.constants.resize(index.constants.len(), Value::NONE);
        buffers.places.clear();
        buffers.links.clear();
        buffers.leaves.clear();
        buffers.values.clear();
        let number = buffers.next_call();
        Self {
            b,
            words,
            index,
            plan,
            buffers,
            coarse,
            call: Call { number, depth: 0, result: Operand::Nothing },
            module_call: number,
            default_precision: Flags::empty(),
            precision: Flags::empty(),
            remaking: 0,
            progress: primitives::Progress::Nothing,
            payload: None,
            location: None,
            at: 0,
        }
    }

    /// Builds an entry point from its function and the ids of its interface.
    pub fn run(mut self, function: u32, interface: &[u32], exact: bool) -> Result<Function> {
        self.default_precision.set(Flags::EXACT, exact);
        self.at = self.index.functions[function as usize].words.start;
        self.entry_point(function, interface).map_err(|fault| fault.at(self.at))?;
        Ok(self.b.finish())
    }

    fn entry_point(&mut self, function: u32, interface: &[u32]) -> Result<()> {
        ensure!(self.index.functions[function as usize].parameters.is_empty(), "an entry point has parameters");
        self.index.work.charge(self.index.constants.len() / 16)?;
        self.declare_interface(interface)?;
        self.declare_module_variables()?;
        let number = self.buffers.next_call();
        self.begin_primitives();
        self.inline(function, Call { number, depth: 0, result: Operand::Nothing })?;
        self.end_primitives();
        self.write_outputs();
        Ok(())
    }
}

impl Buffers {
    fn next_call(&mut self) -> u32 {
        self.calls += 1;
        self.calls
    }

    /// For a module whose ids have no operands yet.
    pub fn begin_module(&mut self) {
        self.calls = 0;
    }
}
