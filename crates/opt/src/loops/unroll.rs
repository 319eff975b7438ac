//! Unrolling. The copies go through the builder, so the counter and its tests fold as they are made.
//!
//! A loop that fills a private array up to a count that is not known gets a copy for each element. The loop stays behind
//! them for a count that is too high, but its stores then miss the array, which mostly leaves it dead.

use super::Loop;
use super::trips;
use wavesmith_ir::{Error, Function, Op, Rebuilder, Rewrite, Target, Unroll, Value};

/// The most iterations and instructions that a loop may unroll to.
struct Limits {
    trips: u32,
    size: u32,
    /// The most iterations whose test does not fold.
    in_doubt: u32,
}

const PLAIN: Limits = Limits { trips: 32, size: 800, in_doubt: 1 };
/// A few copies of a long body let its loads start together.
const FEW: Limits = Limits { trips: 3, size: 1300, in_doubt: 1 };
/// Copies of an inner loop save next to nothing.
const NESTED: Limits = Limits { trips: 32, size: 160, in_doubt: 1 };
/// Constant indices let an array live in registers.
const INDEXING: Limits = Limits { trips: 64, size: 3000, in_doubt: 16 };
/// Each copy keeps its test.
const FILLING: Limits = Limits { trips: 8, size: 3000, in_doubt: 8 };
const REQUESTED: Limits = Limits { trips: 1024, size: 20_000, in_doubt: 16 };
/// A driver unrolls for itself, knowing its registers.
const ONCE: Limits = Limits { trips: 1, size: u32::MAX, in_doubt: 1 };
/// No function grows past this many instructions.
const FUNCTION_SIZE: u32 = 50_000;

#[derive(Clone, Copy)]
pub enum Copies {
    /// The loop is sure to leave once this many iterations have reached its end.
    All(u32),
    /// This many iterations go ahead of the loop.
    First(u32),
}

/// The loops to unroll, in order.
#[derive(Default)]
pub struct Unrolling(Vec<(Value, Copies)>);

impl Unrolling {
    /// Decides for inner loops first, since they make the outer ones larger.
    pub fn plan(function: &Function, loops: &[Loop], target: Target) -> Self {
        let mut sizes: Vec<u32> = loops.iter().map(|found| found.size).collect();
        let mut room = FUNCTION_SIZE.saturating_sub(function.body.len() as u32);
        let (mut plan, mut holds_loop) = (Vec::new(), vec![false; loops.len()]);
        for (index, found) in loops.iter().enumerate().rev() {
            let mut size = sizes[index].max(1);
            if let Some(limits) = limits(function, found, target, size, holds_loop[index])
                && let limit = limits.trips.min(limits.size / size).min(room / size).max(1)
                && let Some((most, test)) = trips::count(function, found, limit, limits.in_doubt)
                && let copies = most + u32::from(test.is_late)
                && copies <= limit
            {
                room = room.saturating_sub(size * copies.saturating_sub(1));
                size *= copies.max(1);
                plan.push((found.opener, Copies::All(most)));
            } else if let Some(copies) = elements(function, found).filter(|_| target.scalar && !holds_loop[index])
                && copies <= FILLING.trips.min(FILLING.size.min(room) / size)
            {
                room -= size * copies;
                size *= copies;
                plan.push((found.opener, Copies::First(copies)));
            } else {
                holds_loop[index] = true;
            }
            if let Some(parent) = found.parent {
                sizes[parent] += size;
                holds_loop[parent] |= holds_loop[index];
            }
        }
        plan.reverse();
        Self(plan)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn copies(&self, opener: Value) -> Option<Copies> {
        self.0.binary_search_by_key(&opener, |&(opener, _)| opener).ok().map(|index| self.0[index].1)
    }
}

fn limits(function: &Function, found: &Loop, target: Target, size: u32, holds_loop: bool) -> Option<Limits> {
    match function.body[found.opener].unroll() {
        Unroll::Never => None,
        Unroll::Always if target.scalar && holds_loop && !found.indexes_private_memory => Some(PLAIN),
        Unroll::Always if !target.small => Some(REQUESTED),
        _ if !target.scalar => Some(ONCE),
        _ if found.indexes_private_memory => Some(INDEXING),
        _ if holds_loop => Some(NESTED),
        _ => Some(if size * FEW.trips > PLAIN.size { FEW } else { PLAIN }),
    }
}

/// How many elements of a private array a loop counts through, if it has no effect but to store to private memory.
fn elements(function: &Function, found: &Loop) -> Option<u32> {
    let (body, (counter, length)) = (&function.body, found.array_index?);
    let steps_by_one = body.constant_operand_of(body[counter].arg(1), Op::IAdd) == Some((counter, 1));
    let may_unroll = body[found.opener].unroll() != Unroll::Never && found.stores_privately && !found.has_other_effects;
    let first = body.constant(body[counter].arg(0)).filter(|_| steps_by_one && may_unroll)?;
    length.checked_sub(first.try_into().ok()?).filter(|&count| count > 0)
}

pub fn unroll(r: &mut Rebuilder, rewrite: &mut impl Rewrite, opener: Value, copies: Copies) -> Result<(), Error> {
    let label = r.b.begin_block();
    r.redirect_exits(label);
    let iterations = match copies {
        Copies::All(trips) => trips + 1,
        Copies::First(count) => count,
    };
    for iteration in 0..iterations {
        if r.b.is_reachable() {
            r.set_params(opener, iteration > 0);
            r.copy_range(rewrite, opener.next(), r.source[opener].end())?;
        }
    }
    if matches!(copies, Copies::First(_)) && r.b.is_reachable() {
        r.copy_loop(rewrite, opener, true)?;
    }
    r.b.end();
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::Optimizer;
    use wavesmith_ir::{Module, Target, Workspace};

    /// Each of these loops has one whole iteration, but runs the loop inside it twice.
    #[test]
    fn deep_nests_stay_within_the_budget() {
        let nest = (0..40).fold("barrier[subgroup subgroup]".to_owned(), |inner, n| {
            format!("loop ^l{n} {{\n %p{n} = param false, true\n {inner}\n if %p{n} {{\n exit ^l{n}\n }}\n }}")
        });
        let Module { mut decls, mut functions } = format!("func @main compute {{\n {nest}\n }}").parse().unwrap();
        let (function, target) = (functions.remove(0), Target::machine(64));
        let function = Optimizer::default().optimize(&mut Workspace::default(), &mut decls, function, target);
        assert!(function.body.len() < 2 * super::FUNCTION_SIZE as usize);
    }
}
