//! Blocks, ifs and loops.
//!
//! A construct that turns out not to be needed leaves only `Nop`s: a block that is left only at its end, and an if
//! whose arms are cheap enough to run both. After an if whose first arm exits, the second arm is not nested.

use super::variables::{Checkpoint, EdgeValue, Merge};
use super::{Builder, Var};
use crate::{Facts, Inst, Op, Unroll, Value, simplify};

/// Names an open block or loop.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Label(u32);

#[derive(Default)]
struct Frame {
    opener: u32,
    start: Checkpoint,
    outer_arm_start: Checkpoint,
    outer_lanes_since: u32,
    edges: u32,
    edge_values: Vec<EdgeValue>,
    carried: Vec<Var>,
    /// The depth of the outermost construct that lanes have left from inside this one, plus one; 0 if some stopped.
    outermost_exit: u32,
    /// An if that was ended at its `Else`.
    ended: bool,
}

pub(super) struct Control {
    /// Those from `depth` on are kept for their buffers.
    frames: Vec<Frame>,
    depth: usize,
    reachable: bool,
    /// No memory has been written, and no barrier passed, since this instruction.
    pub memory_since: Value,
    /// The same lanes have been active wherever the values in scope from this one on were made.
    pub lanes_since: Value,
}

impl Default for Control {
    fn default() -> Self {
        Self { frames: Vec::new(), depth: 0, reachable: true, memory_since: Value(0), lanes_since: Value(0) }
    }
}

impl Control {
    pub fn reset(&mut self) {
        *self = Self { frames: std::mem::take(&mut self.frames), ..Self::default() };
    }

    fn top(&mut self) -> &mut Frame {
        &mut self.frames[self.depth - 1]
    }

    fn note_exit(&mut self, outermost: u32) {
        if self.depth > 0 {
            let frame = self.top();
            frame.outermost_exit = frame.outermost_exit.min(outermost);
        }
    }
}

impl Builder<'_> {
    /// False after an exit, and after a construct with no edges. Only `begin_else` and `end` may be called then.
    #[inline]
    pub fn is_reachable(&self) -> bool {
        self.state.control.reachable
    }

    /// How many constructs are open.
    pub fn depth(&self) -> usize {
        self.state.control.depth
    }

    pub fn begin_block(&mut self) -> Label {
        self.open(Op::Block, Value(0))
    }

    /// A caller whose condition may be constant does better to build the one arm that runs.
    pub fn begin_if(&mut self, condition: Value) {
        self.open(Op::If, condition);
        self.state.control.lanes_since = self.position();
    }

    /// `carried` must list, once each, the variables declared outside whose new values a later iteration may read.
    /// A variable that is set in the loop and not listed has its old value again at the start of each iteration.
    pub fn begin_loop(&mut self, carried: &[Var], unroll: Unroll) -> Label {
        self.collect_carried(carried);
        let label = self.open(Op::Loop, Value(unroll as u32));
        self.make_params(carried);
        let position = self.position();
        let control = &mut self.state.control;
        control.top().carried.extend_from_slice(carried);
        (control.memory_since, control.lanes_since) = (position, position);
        label
    }

    pub fn exit(&mut self, label: Label) {
        let edge = self.take_edge(label.0 as usize);
        let opener = Value(self.state.control.frames[label.0 as usize].opener);
        self.push_mark(Op::Exit, [edge, Value(0), opener]);
        self.state.control.note_exit(label.0 + 1);
        self.state.control.reachable = false;
    }

    /// Exits if `condition` holds.
    pub fn exit_if(&mut self, condition: Value, label: Label) {
        self.begin_if(condition);
        self.exit(label);
        self.end();
    }

    pub fn begin_else(&mut self) {
        let edge = self.take_edge(self.depth() - 1);
        let Frame { opener, start, .. } = *self.state.control.top();
        let mark = self.push_mark(Op::Else, [edge, Value(0), Value(opener)]);
        self.body.insts[opener as usize].slots[1] = mark;
        self.state.variables.undo(start);
        self.state.numbering.forget_from(Value(opener));
        (self.state.control.reachable, self.state.control.lanes_since) = (true, mark);
        if edge == Value::NONE {
            self.state.control.top().edges = 1;
            let edges = self.plan_results();
            self.close_with_results(Value(0), edges);
            self.state.control.top().ended = true;
        }
    }

    /// Ends the innermost construct, and gives each variable its merged value.
    pub fn end(&mut self) {
        let opener = Value(self.state.control.top().opener);
        if self[opener].op == Op::If && self[opener].else_mark() == Value::NONE {
            self.begin_else();
        }
        let ended = self.state.control.top().ended;
        match self[opener].op {
            Op::If if ended => {}
            Op::If => self.end_if(opener),
            Op::Loop => self.end_loop(opener),
            _ => self.end_block(opener),
        }
        let position = self.position();
        let control = &mut self.state.control;
        let Frame { outermost_exit, outer_lanes_since, .. } = *control.top();
        control.lanes_since = if outermost_exit < control.depth as u32 { position } else { Value(outer_lanes_since) };
        control.depth -= 1;
        control.note_exit(outermost_exit);
    }

    fn end_block(&mut self, opener: Value) {
        let last = Value(self.position().0 - 1);
        if self[last].op == Op::Exit && self[last].opener() == opener {
            self.body.remove(last);
            let frame = self.state.control.top();
            frame.edges -= 1;
            let edge = frame.edges;
            while frame.edge_values.pop_if(|value| value.edge == edge).is_some() {}
            self.state.control.reachable = true;
        }
        if self.state.control.top().edges == 0 {
            self.body.remove(opener);
            self.state.variables.arm_start = self.state.control.top().outer_arm_start;
            return;
        }
        let edge = self.take_edge(self.depth() - 1);
        let edges = self.plan_results();
        self.close_with_results(edge, edges);
    }

    fn end_loop(&mut self, opener: Value) {
        let repeats = self.is_reachable();
        if repeats {
            let carried = std::mem::take(&mut self.state.control.top().carried);
            self.collect_carried(&carried);
            self.close_params(opener);
            self.state.control.top().carried = carried;
        }
        let edges = self.plan_results();
        self.close_with_results(if repeats { Value(0) } else { Value::NONE }, edges);
    }

    fn end_if(&mut self, opener: Value) {
        let edge = self.take_edge(self.depth() - 1);
        let edges = self.plan_results();
        let selects = self.planned_merges(edges);
        if edges < 2 || !self.target.simplify || !simplify::should_flatten(self, opener, selects) {
            return self.close_with_results(edge, edges);
        }
        let (condition, else_mark) = (self[opener].arg(0), self[opener].else_mark());
        for inst in &mut self.body.insts[opener.index()..else_mark.index()] {
            if matches!(inst.op, Op::Terminate | Op::Demote) {
                inst.slots[0] = condition;
            }
        }
        self.body.remove(opener);
        self.body.remove(else_mark);
        self.state.variables.arm_start = self.state.control.top().outer_arm_start;
        self.merge(edges, Merge::Selects(condition));
    }

    /// Puts the variables back as the innermost construct found them, and works out their merges. Gives its edge count.
    fn plan_results(&mut self) -> usize {
        let frame = self.state.control.top();
        let (opener, edges) = (Value(frame.opener), frame.edges as usize);
        let values = std::mem::take(&mut frame.edge_values);
        self.state.variables.undo(frame.start);
        self.plan_merge(&values, edges, opener);
        self.state.control.top().edge_values = values;
        edges
    }

    fn close_with_results(&mut self, edge: Value, edges: usize) {
        let Frame { opener, outer_arm_start, .. } = *self.state.control.top();
        let end = self.push_mark(Op::End, [edge, Value(edges as u32), Value(opener)]);
        self.body.insts[opener as usize].slots[2] = end;
        self.state.numbering.forget_from(Value(opener));
        self.state.variables.arm_start = outer_arm_start;
        self.state.control.reachable = edges > 0;
        self.merge(edges, Merge::Results);
    }

    fn open(&mut self, op: Op, first_slot: Value) -> Label {
        debug_assert!(self.is_reachable());
        let opener = self.push_mark(op, [first_slot, Value::NONE, Value::NONE]);
        let start = self.state.variables.checkpoint();
        let outer_arm_start = std::mem::replace(&mut self.state.variables.arm_start, start);
        let control = &mut self.state.control;
        if control.depth == control.frames.len() {
            control.frames.push(Frame::default());
        }
        control.depth += 1;
        let outer_lanes_since = control.lanes_since.0;
        let frame = control.top();
        (frame.opener, frame.start, frame.outer_arm_start) = (opener.0, start, outer_arm_start);
        (frame.outer_lanes_since, frame.edges, frame.outermost_exit, frame.ended) =
            (outer_lanes_since, 0, u32::MAX, false);
        frame.edge_values.clear();
        frame.carried.clear();
        Label(control.depth as u32 - 1)
    }

    /// Makes this place an edge of the construct at `depth`, if it is reachable, and gives the edge's number.
    fn take_edge(&mut self, depth: usize) -> Value {
        if !self.is_reachable() {
            return Value::NONE;
        }
        let frame = &mut self.state.control.frames[depth];
        self.state.variables.record_edge(frame.start, frame.edges, &mut frame.edge_values);
        frame.edges += 1;
        Value(frame.edges - 1)
    }

    fn push_mark(&mut self, op: Op, slots: [Value; 3]) -> Value {
        self.push(Inst::mark(op, slots), Facts::NONE)
    }

    /// Stops later reads and lane operations from being merged with those before an effect that could change them.
    pub(super) fn note_effect(&mut self, op: Op) {
        let position = self.position();
        let control = &mut self.state.control;
        control.memory_since = position;
        if matches!(op, Op::Terminate | Op::Demote | Op::Opaque) {
            control.lanes_since = position;
            control.note_exit(0);
        }
    }
}
