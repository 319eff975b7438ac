//! Turns a block whose exits all end top-level ifs (early returns, `continue`, switches) into a chain of ifs.
//!
//! `block { if c { A; exit } B }` is `if c { A } else { B }`, which needs no mask of its own and may flatten.

use super::{Rebuilder, Rewrite};
use crate::{Body, Error, Op, Value};

/// Each level of a chain costs a machine a saved mask, where a block needs one in all.
const DEEPEST_CHAIN: u32 = 12;

/// An if that decides how its range ends: one of its arms leaves, or nothing follows it.
#[derive(Clone, Copy)]
struct Fork {
    opener: Value,
    /// The marks around each arm.
    arms: [(Value, Value); 2],
    /// The arm that goes on to the code after the if, when the other does not.
    staying: Option<usize>,
}

/// A range after which the block does nothing more.
#[derive(Clone, Copy)]
struct Tail<'t> {
    end: Value,
    /// The range whose last instruction is the if that this is an arm of.
    outer: Option<&'t Tail<'t>>,
}

fn is_idle(body: &Body, value: Value) -> bool {
    matches!(body[value].op, Op::Nop | Op::Result) || body[value].floats()
}

/// The last instruction between two marks that does anything, or the first mark.
fn last_before(body: &Body, start: Value, end: Value) -> Value {
    (start.0 + 1..end.0).rev().map(Value).find(|&value| !is_idle(body, value)).unwrap_or(start)
}

fn next_fork(body: &Body, start: Value, end: Value) -> Option<Fork> {
    let (mut at, last) = (start.next(), last_before(body, start, end));
    while at <= last {
        let inst = &body[at];
        if inst.op == Op::If {
            let arms = [(at, inst.else_mark()), (inst.else_mark(), inst.end())];
            let staying = match arms.map(|(_, end)| body[end].edge().is_some()) {
                [true, false] => Some(0),
                [false, true] => Some(1),
                _ => None,
            };
            if staying.is_some() || inst.end() == last {
                return Some(Fork { opener: at, arms, staying });
            }
        }
        at = if matches!(inst.op, Op::Block | Op::If | Op::Loop) { inst.end() } else { at }.next();
    }
    None
}

/// The exit from `block` that ends the range between two marks.
fn final_exit(body: &Body, block: Value, start: Value, end: Value) -> Option<Value> {
    Some(last_before(body, start, end)).filter(|&last| body[last].op == Op::Exit && body[last].opener() == block)
}

/// Counts the exits from `block` that a chain of at most `depth` levels would do away with.
fn chained_exits(body: &Body, block: Value, (start, end): (Value, Value), depth: u32) -> usize {
    let Some(fork) = next_fork(body, start, end).filter(|_| depth > 0) else {
        return final_exit(body, block, start, end).iter().len();
    };
    let range = |arm: usize| if fork.staying == Some(arm) { (body[fork.opener].end(), end) } else { fork.arms[arm] };
    (0..2).map(|arm| chained_exits(body, block, range(arm), depth - 1)).sum()
}

impl Rebuilder<'_, '_> {
    /// Copies the innermost source construct, a block, as a chain if it can be one.
    pub(super) fn copy_as_chain(&mut self, rewrite: &mut impl Rewrite, block: Value) -> Result<bool, Error> {
        let end = self.source[block].end();
        let exits = self.source[end].edge_count() - self.source[end].edge().iter().len();
        let fits = self.b.target.simplify
            && exits <= DEEPEST_CHAIN as usize
            && chained_exits(self.source, block, (block, end), DEEPEST_CHAIN) == exits;
        if fits {
            self.copy_tail(rewrite, block, Tail { end, outer: None }, DEEPEST_CHAIN)?;
        }
        Ok(fits)
    }

    fn copy_tail(&mut self, rewrite: &mut impl Rewrite, start: Value, tail: Tail, depth: u32) -> Result<(), Error> {
        let (source, block) = (self.source, self.open.len() - 1);
        let fork = next_fork(source, start, tail.end).filter(|_| depth > 0);
        let exit = final_exit(source, self.open[block].opener, start, tail.end);
        self.copy_range(rewrite, start.next(), fork.map(|fork| fork.opener).or(exit).unwrap_or(tail.end))?;
        match (fork, exit) {
            _ if !self.b.is_reachable() => {}
            (Some(fork), _) => self.copy_fork(rewrite, fork, tail, depth - 1)?,
            (None, Some(exit)) => self.supply_results(block, source[exit].edge()),
            (None, None) => {
                let mut tail = &tail;
                while let Some(outer) = tail.outer {
                    self.take_edge_at(tail.end);
                    tail = outer;
                }
                self.supply_results(block, source[tail.end].edge());
            }
        }
        Ok(())
    }

    fn copy_fork(&mut self, rewrite: &mut impl Rewrite, fork: Fork, tail: Tail, depth: u32) -> Result<(), Error> {
        let source = self.source;
        let block = self.open[self.open.len() - 1].opener;
        // An arm that really exits goes first, and one that is left empty goes last.
        let rank = |arm: usize| {
            let (start, end) = fork.arms[arm];
            match final_exit(source, block, start, end) {
                Some(exit) => 1 + u8::from(last_before(source, start, exit) == start),
                None if source[end].edge().is_none() => 0,
                None => 1 + u8::from(fork.staying.is_none() && last_before(source, start, end) == start),
            }
        };
        self.copy_arms(fork.opener, rank(1) < rank(0), |this, arm| {
            let (start, end) = fork.arms[arm];
            if fork.staying != Some(arm) {
                return this.copy_tail(rewrite, start, Tail { end, outer: Some(&tail) }, depth);
            }
            this.copy_range(rewrite, start.next(), end)?;
            if this.b.is_reachable() {
                this.take_edge_at(end);
                this.copy_tail(rewrite, source[fork.opener].end(), tail, depth)?;
            }
            Ok(())
        })
    }

    /// Gives the results of an if the values that they have after the arm that ends at `mark`.
    fn take_edge_at(&mut self, mark: Value) {
        let source = self.source;
        let edge = source[mark].edge().expect("the arm reaches its end");
        for result in source.merges(source[source[mark].opener()].end()) {
            let value = self.get(source.args(result)[edge]);
            self.set(result, value);
        }
    }
}
