//! Keeps private variables out of memory.
//!
//! A variable is taken as a row of scalars. Those that only constant indices reach become values. So do small arrays
//! with other indices, through selects. An array that only ever gets one constant in each place becomes a constant table.

mod promote;
mod tables;

pub use promote::Promotion;

use std::ops::Range;
use wavesmith_ir::{Body, Declarations, Inst, Op, Space, Target, Types, Value};

/// A larger variable stays in memory whatever its indices.
const LARGEST_PROMOTED: u32 = 4096;
/// The most bytes that an index may choose among through selects.
const LARGEST_SELECTED: u32 = 256;
/// The most selects that one variable may cost.
const SELECT_BUDGET: u32 = 4096;
/// Fewer constants than this are quicker to select than to load.
const SMALLEST_TABLE: u32 = 9;

/// A load or a store.
struct Access {
    at: Value,
    /// The scalars of its variable that it may touch.
    scalars: Range<u32>,
    /// How many bytes its indices choose among; 0 if they are constant.
    reach: u32,
}

#[derive(Clone, PartialEq)]
enum Fate {
    Memory,
    /// Each scalar becomes a value, except those in these ranges.
    Values {
        in_memory: Vec<Range<u32>>,
    },
    /// Loads read this constant global instead.
    Table(u32),
}

struct Variable {
    global: usize,
    accesses: Vec<Access>,
    fate: Fate,
}

/// Lists the private variables that should leave memory. While loops are still to be unrolled, indices may yet
/// become constant, so `is_final` is false and only the variables that need no select are chosen.
fn plan(decls: &mut Declarations, body: &Body, target: Target, is_final: bool) -> Vec<Variable> {
    let mut variables = find_variables(decls, body);
    for variable in &mut variables {
        let count = decls.types.scalar_count(decls.globals[variable.global].ty).unwrap_or(u32::MAX);
        let is_indexed = variable.accesses.iter().any(|access| access.reach > 0);
        let has_only_plain_accesses =
            variable.accesses.iter().all(|access| matches!(body[access.at].op, Op::Load | Op::Store));
        variable.fate = if !has_only_plain_accesses {
            Fate::Memory
        } else if is_indexed
            && count >= SMALLEST_TABLE
            && let Some(table) = tables::declare(decls, body, variable)
        {
            Fate::Table(table)
        } else if count > LARGEST_PROMOTED || (is_indexed && !(is_final && target.scalar)) {
            Fate::Memory
        } else {
            split(variable, count)
        };
    }
    variables.retain(|variable| variable.fate != Fate::Memory);
    variables
}

fn find_variables(decls: &Declarations, body: &Body) -> Vec<Variable> {
    let mut variables: Vec<Variable> = Vec::new();
    if decls.globals.iter().all(|global| global.space != Space::Private) {
        return variables;
    }
    let mut numbers = vec![None; decls.globals.len()];
    let pointers = |(at, inst): (Value, &Inst)| {
        let pointers = match inst.op {
            Op::Load | Op::Store | Op::Atomic => &body.args(at)[..1],
            Op::Opaque => body.args(at),
            _ => &[],
        };
        pointers.iter().map(move |&pointer| (at, pointer))
    };
    for (at, pointer) in body.iter().flat_map(pointers) {
        let Some(global) = body.root_global(pointer).filter(|&global| decls.globals[global].space == Space::Private)
        else {
            continue;
        };
        let number = *numbers[global].get_or_insert_with(|| {
            variables.push(Variable { global, accesses: Vec::new(), fate: Fate::Memory });
            variables.len() - 1
        });
        variables[number].accesses.push(describe(&decls.types, body, at, pointer));
    }
    variables
}

fn describe(types: &Types, body: &Body, at: Value, pointer: Value) -> Access {
    let mut whole = pointer;
    let start = loop {
        match body.scalar_position(types, whole) {
            Some((_, start)) => break start,
            None => whole = body[whole].arg(0),
        }
    };
    let ty = types.pointee(body.ty(whole)).expect("a pointer").1;
    let reach = if whole == pointer { 0 } else { types.natural_size(ty).unwrap_or(u32::MAX).max(1) };
    Access { at, scalars: start..start.saturating_add(types.scalar_count(ty).unwrap_or(u32::MAX)), reach }
}

/// Leaves in memory the arrays that would take too many selects.
fn split(variable: &Variable, count: u32) -> Fate {
    let indexed = || variable.accesses.iter().filter(|access| access.reach > 0);
    let selects = indexed().filter(|access| access.reach <= LARGEST_SELECTED).map(|access| access.scalars.len());
    let largest = if selects.sum::<usize>() <= SELECT_BUDGET as usize { LARGEST_SELECTED } else { 0 };
    let mut in_memory: Vec<Range<u32>> =
        indexed().filter(|access| access.reach > largest).map(|access| access.scalars.clone()).collect();
    in_memory.sort_unstable_by_key(|range| (range.start, !range.end));
    in_memory.dedup_by(|inner, outer| inner.end <= outer.end);
    let stays = |access: &Access| is_in_memory(&in_memory, &access.scalars);
    if count == 0 || variable.accesses.iter().all(stays) { Fate::Memory } else { Fate::Values { in_memory } }
}

/// The parts of a variable nest or lie apart, and so do the ranges.
fn is_in_memory(in_memory: &[Range<u32>], scalars: &Range<u32>) -> bool {
    let after = in_memory.partition_point(|range| range.start <= scalars.start);
    in_memory[..after].last().is_some_and(|range| scalars.end <= range.end)
}
