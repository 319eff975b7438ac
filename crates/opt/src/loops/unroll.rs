//! Full unrolling. The copies go through the builder, so the counter and its tests fold as they are made.

use super::Loop;
use super::trips;
use wavesmith_ir::{Error, Function, Rebuilder, Rewrite, Target, Unroll, Value};

/// The most iterations and instructions that a loop may unroll to.
struct Limits {
    trips: u32,
    size: u32,
    /// The most iterations whose test does not fold.
    in_doubt: u32,
}

const PLAIN: Limits = Limits { trips: 32, size: 800, in_doubt: 1 };
/// A few copies of a long body let its loads start together.
const FEW: Limits = Limits { trips: 3, size: 1500, in_doubt: 1 };
/// Copies of an inner loop save next to nothing.
const NESTED: Limits = Limits { trips: 32, size: 160, in_doubt: 1 };
/// Constant indices let an array live in registers.
const INDEXING: Limits = Limits { trips: 64, size: 3000, in_doubt: 16 };
const REQUESTED: Limits = Limits { trips: 1024, size: 20_000, in_doubt: 16 };
/// A driver unrolls for itself, knowing its registers.
const ONCE: Limits = Limits { trips: 1, size: u32::MAX, in_doubt: 1 };
/// No function grows past this many instructions.
const FUNCTION_SIZE: u32 = 50_000;

/// The loops to unroll, in order, each with the most iterations that reach its end.
#[derive(Default)]
pub struct Unrolling(Vec<(Value, u32)>);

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
                plan.push((found.opener, most));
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

    pub fn trips(&self, opener: Value) -> Option<u32> {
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

/// Replaces a loop that is sure to leave once `trips` iterations have reached its end.
pub fn unroll(r: &mut Rebuilder, rewrite: &mut impl Rewrite, opener: Value, trips: u32) -> Result<(), Error> {
    let source = r.source;
    let label = r.b.begin_block();
    r.redirect_exits(label);
    let mut values = Vec::new();
    for iteration in 0..=trips {
        values.clear();
        values.extend(source.merges(opener).map(|param| r.get(source[param].arg(usize::from(iteration > 0)))));
        for (param, &value) in source.merges(opener).zip(&values) {
            r.set(param, value);
        }
        r.copy_range(rewrite, opener.next(), source[opener].end())?;
        if !r.b.is_reachable() {
            break;
        }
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
