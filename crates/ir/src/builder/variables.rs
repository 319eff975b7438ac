//! Variables, and their promotion to SSA values as the code is built.
//!
//! A variable is only its current value. An undo log restores the values at the start of a construct, each edge notes
//! the values that differ from those, and the end of the construct makes a `Result` wherever its edges disagree.

use super::{Builder, Draft};
use crate::{Facts, Flags, Inst, Op, Type, Value};

/// A variable lives until the end of the construct in which it was declared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Var(u32);

impl Var {
    /// The variable declared `count` declarations after this one.
    pub const fn offset(self, count: u32) -> Self {
        Self(self.0 + count)
    }
}

#[derive(Clone, Copy)]
struct Slot {
    value: Value,
    /// Where in the log its newest entry is, if that has not been undone.
    logged_at: u32,
    /// The last scan that met it, and the row that the scan gave it.
    scan: u32,
    row: u32,
    retired: bool,
}

/// A variable's value on one edge of a construct.
#[derive(Clone, Copy)]
pub(super) struct EdgeValue {
    pub edge: u32,
    var: Var,
    value: Value,
}

/// The state of the variables when a construct began.
#[derive(Clone, Copy, Default)]
pub(super) struct Checkpoint {
    log: u32,
    vars: u32,
}

/// From [`Builder::watch`].
pub struct Watch {
    start: Checkpoint,
    arm_start: Checkpoint,
}

#[derive(Default)]
pub(super) struct Variables {
    slots: Vec<Slot>,
    /// Each entry holds the value that a write replaced.
    log: Vec<(Var, Value)>,
    /// A variable logged before this place must be logged again.
    pub arm_start: Checkpoint,
    scan: u32,
    /// The variables being merged, and a row of one value per edge for each.
    merging: Vec<Var>,
    rows: Vec<Value>,
    /// The scalar rows that need a merge, and the values that the merges gave.
    leaves: Vec<Value>,
    merged: Vec<Value>,
    /// What is left to do to rebuild each variable from those.
    plan: Vec<Step>,
}

#[derive(Clone, Copy)]
enum Step {
    Keep(Value),
    Merged,
    Construct(Type),
}

impl Variables {
    pub fn reset(&mut self) {
        self.slots.clear();
        self.log.clear();
        self.arm_start = Checkpoint::default();
        self.scan = 0;
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { log: self.log.len() as u32, vars: self.slots.len() as u32 }
    }

    pub fn undo(&mut self, to: Checkpoint) {
        for (var, old) in self.log.drain(to.log as usize..).rev() {
            self.slots[var.0 as usize].value = old;
        }
    }

    /// Notes the variables that outlive the construct begun at `start` and have been written in it.
    pub fn record_edge(&mut self, start: Checkpoint, edge: u32, values: &mut Vec<EdgeValue>) {
        self.scan += 1;
        for &(var, _) in &self.log[start.log as usize..] {
            let slot = &mut self.slots[var.0 as usize];
            if var.0 < start.vars && !slot.retired && std::mem::replace(&mut slot.scan, self.scan) != self.scan {
                values.push(EdgeValue { edge, var, value: slot.value });
            }
        }
    }

    /// Fills `merging` and `rows`. The variables must be as they were when the construct began.
    fn tabulate(&mut self, values: &[EdgeValue], edges: usize) {
        self.scan += 1;
        self.merging.clear();
        self.rows.clear();
        for &EdgeValue { edge, var, value } in values {
            let slot = &mut self.slots[var.0 as usize];
            if slot.retired {
                continue;
            }
            if std::mem::replace(&mut slot.scan, self.scan) != self.scan {
                slot.row = self.rows.len() as u32;
                self.merging.push(var);
                self.rows.extend(std::iter::repeat_n(slot.value, edges));
            }
            self.rows[(slot.row + edge) as usize] = value;
        }
    }
}

/// How the scalar rows of a merge become values.
#[derive(Clone, Copy)]
pub(super) enum Merge {
    Results,
    /// Both arms of an if have been made unconditional.
    Selects(Value),
}

impl Builder<'_> {
    #[inline]
    pub fn declare_var(&mut self, initial: Value) -> Var {
        let slots = &mut self.state.variables.slots;
        slots.push(Slot { value: initial, logged_at: u32::MAX, scan: 0, row: 0, retired: false });
        Var(slots.len() as u32 - 1)
    }

    #[inline]
    pub fn get(&self, var: Var) -> Value {
        self.state.variables.slots[var.0 as usize].value
    }

    /// Begins to note the writes to the variables declared so far. The watch must end in the same arm of a construct.
    pub fn watch(&mut self) -> Watch {
        let start = self.state.variables.checkpoint();
        Watch { start, arm_start: std::mem::replace(&mut self.state.variables.arm_start, start) }
    }

    /// The watched variables that have another value now, in the order of their declarations.
    pub fn end_watch(&mut self, Watch { start, arm_start }: Watch) -> Vec<Var> {
        let vars = &mut self.state.variables;
        vars.arm_start = arm_start;
        let mut writes = vars.log[start.log as usize..].to_vec();
        writes.sort_by_key(|&(var, _)| var);
        writes.dedup_by_key(|&mut (var, _)| var);
        let has_changed = |&(var, old): &(Var, Value)| var.0 < start.vars && vars.slots[var.0 as usize].value != old;
        writes.into_iter().filter(has_changed).map(|(var, _)| var).collect()
    }

    /// Promises that nothing reads the variable after the next `end`, so that it needs no more results.
    /// A loop that this `end` closes still carries it.
    pub fn retire(&mut self, var: Var) {
        self.state.variables.slots[var.0 as usize].retired = true;
    }

    /// A bound on the work of an exit from here, which looks at each write that is still undoable.
    pub fn exit_cost(&self) -> usize {
        self.state.variables.log.len()
    }

    /// `value` must have the type of the variable's first value, which must not be a pointer.
    #[inline]
    pub fn set(&mut self, var: Var, value: Value) {
        let vars = &mut self.state.variables;
        let slot = &mut vars.slots[var.0 as usize];
        let old = std::mem::replace(&mut slot.value, value);
        let logged = slot.logged_at >= vars.arm_start.log
            && vars.log.get(slot.logged_at as usize).is_some_and(|entry| entry.0 == var);
        if !logged && old != value && var.0 < vars.arm_start.vars {
            slot.logged_at = vars.log.len() as u32;
            vars.log.push((var, old));
        }
    }

    /// Works out which values a construct must merge. Those from `inside` on are about to go out of scope.
    pub(super) fn plan_merge(&mut self, values: &[EdgeValue], edges: usize, inside: Value) {
        let vars = &mut self.state.variables;
        vars.tabulate(values, edges);
        vars.leaves.clear();
        vars.plan.clear();
        for index in 0..vars.merging.len() {
            self.plan_row(index * edges, edges, inside);
        }
    }

    pub(super) fn planned_merges(&self, edges: usize) -> usize {
        self.state.variables.leaves.len() / edges.max(1)
    }

    fn plan_row(&mut self, row: usize, edges: usize, inside: Value) {
        let values = &self.state.variables.rows[row..row + edges];
        // An undefined value may as well be the one that the other edges agree on.
        let mut defined = values.iter().copied().filter(|&value| self[value].op != Op::Undef);
        let first = defined.next().unwrap_or(values[0]);
        let ty = self.ty(first);
        let has_parts_at_hand = |&value: &Value| matches!(self[value].op, Op::Construct | Op::Undef);
        if defined.all(|value| value == first) && (first < inside || self[first].floats()) {
            self.state.variables.plan.push(Step::Keep(first));
        } else if self.is_kept_in_parts(ty) && values.iter().all(has_parts_at_hand) {
            self.state.variables.plan.push(Step::Construct(ty));
            let part_row = self.state.variables.rows.len();
            for index in 0..self.decls.types.part_count(ty).expect("a composite of a fixed size") {
                for edge in 0..edges {
                    let part = self.extract(self.state.variables.rows[row + edge], index);
                    self.state.variables.rows.push(part);
                }
                self.plan_row(part_row, edges, inside);
                self.state.variables.rows.truncate(part_row);
            }
        } else {
            let vars = &mut self.state.variables;
            vars.plan.push(Step::Merged);
            vars.leaves.extend_from_slice(&vars.rows[row..row + edges]);
        }
    }

    /// Carries out the last [`plan_merge`](Self::plan_merge).
    pub(super) fn merge(&mut self, edges: usize, how: Merge) {
        let leaves = std::mem::take(&mut self.state.variables.leaves);
        self.state.variables.merged.clear();
        for row in leaves.chunks_exact(edges.max(1)) {
            let value = match how {
                Merge::Selects(condition) => self.select(condition, row[0], row[1]),
                Merge::Results => self.push_draft(&Draft::new(Op::Result, self.ty(row[0]), row)),
            };
            self.state.variables.merged.push(value);
        }
        self.state.variables.leaves = leaves;
        let mut next = (0, 0);
        for index in 0..self.state.variables.merging.len() {
            let value = self.follow_plan(&mut next);
            self.set(self.state.variables.merging[index], value);
        }
    }

    /// `next` holds the next step and the next merged value.
    fn follow_plan(&mut self, next: &mut (usize, usize)) -> Value {
        next.0 += 1;
        match self.state.variables.plan[next.0 - 1] {
            Step::Keep(value) => value,
            Step::Construct(ty) => self.construct_with(ty, |b, _| b.follow_plan(next)),
            Step::Merged => {
                next.1 += 1;
                self.state.variables.merged[next.1 - 1]
            }
        }
    }

    /// Lists the values that parameters would carry for `vars`: each variable's own, or its scalars.
    pub(super) fn collect_carried(&mut self, vars: &[Var]) {
        self.state.variables.leaves.clear();
        self.state.variables.plan.clear();
        for &var in vars {
            self.collect_leaves(self.get(var));
        }
    }

    fn collect_leaves(&mut self, value: Value) {
        let ty = self.ty(value);
        if !self.is_kept_in_parts(ty) {
            self.state.variables.plan.push(Step::Merged);
            return self.state.variables.leaves.push(value);
        }
        self.state.variables.plan.push(Step::Construct(ty));
        for index in 0..self.decls.types.part_count(ty).expect("a composite of a fixed size") {
            let part = self.extract(value, index);
            self.collect_leaves(part);
        }
    }

    /// Makes a parameter for each value just collected, and sets `vars` to them.
    pub(super) fn make_params(&mut self, vars: &[Var]) {
        self.state.variables.merged.clear();
        for index in 0..self.state.variables.leaves.len() {
            let first = self.state.variables.leaves[index];
            let slots = [first, self.position(), Value(0)];
            let param =
                self.push(Inst { op: Op::Param, flags: Flags::empty(), ty: self.ty(first), slots }, Facts::NONE);
            self.state.variables.merged.push(param);
        }
        let mut next = (0, 0);
        for &var in vars {
            let value = self.follow_plan(&mut next);
            self.set(var, value);
        }
    }

    /// Gives the parameters of the loop at `opener` the values just collected as their next ones.
    pub(super) fn close_params(&mut self, opener: Value) {
        for (param, &next) in self.body.insts[opener.index() + 1..].iter_mut().zip(&self.state.variables.leaves) {
            param.slots[1] = next;
        }
    }
}
