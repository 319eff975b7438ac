//! Control flow. An if is a selection and a loop is a loop. A block is a loop's `continue` or the function's return where
//! it can be, and otherwise a switch with only a default.
//!
//! SPIR-V can break only from the innermost loop, or from the innermost switch within it. An exit that must go further
//! puts its results in variables, raises its target's flag and breaks as far as it can; after each merge on the way, a
//! test of the flag breaks again.

use super::sections::{Id, Words};
use super::values::Typed;
use super::{FunctionWriter, folding};
use spirv::{LoopControl, Op as Spv};
use wavesmith_ir::{Class, Op, Type, Unroll, Value};

#[derive(Default)]
pub struct Flow {
    open: Vec<Construct>,
    /// The depth of the loop whose header is the block being written, and still lacks its merge instruction.
    header_of: Option<usize>,
    /// The block being written is the merge of a construct.
    in_merge: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Selection,
    Loop,
    Switch,
    /// A block whose end is the continue target of the loop round it.
    Continue,
    /// A block that only the function's end follows.
    Return,
}

struct Construct {
    opener: Value,
    shape: Shape,
    merge: Id,
    /// An if's second arm, a loop's continue target once that is known, or else 0.
    other: Id,
    /// A loop's header, where the operands are that its parameters get from the back edge, and where it names its
    /// continue target.
    header: Id,
    back_edge_operands: Vec<usize>,
    continue_operand: usize,
    /// The types of the results, which the first edge decides.
    types: Words,
    /// The blocks that branch to the merge, with the results that each brings.
    edges: Vec<(Id, Words)>,
    /// The flag of the exits from afar, and a variable for each result.
    far: Option<(Typed, Vec<Typed>)>,
    /// The depths of the outer constructs to which exits are on their way through this one's merge.
    passing: Vec<usize>,
}

impl FunctionWriter<'_, '_> {
    /// Gives the last instruction that it has dealt with.
    pub(super) fn mark(&mut self, value: Value) -> Value {
        let inst = self.body[value];
        match inst.op {
            Op::Block | Op::If | Op::Loop if self.block.is_none() => return inst.end(),
            Op::If if self.conditional_exit(value) => return inst.end(),
            Op::Block | Op::If | Op::Loop => self.begin(value),
            Op::Else => {
                let depth = self.flow.open.len() - 1;
                let Construct { merge, other, .. } = self.flow.open[depth];
                self.take_edge(depth, inst.edge());
                if other != merge {
                    self.begin_block(other);
                }
            }
            Op::Exit if self.block.is_none() => {}
            Op::Exit => self.exit(value),
            _ => self.end(value),
        }
        value
    }

    fn begin_block(&mut self, label: Id) {
        // Whatever is still open has no edge in the IR.
        self.end_block(Spv::Unreachable, &[]);
        self.emit(Spv::Label, &[label]);
        self.handles.clear();
        (self.block, self.location, self.flow.in_merge) = (Some(label), None, false);
    }

    fn begin_merge(&mut self, label: Id) {
        self.begin_block(label);
        self.flow.in_merge = true;
    }

    /// Writes the merge instruction of the loop whose header this is, if it is one. A branch must follow.
    fn declare_loop(&mut self) -> bool {
        let Some(depth) = self.flow.header_of.take() else { return false };
        let Construct { opener, merge, .. } = self.flow.open[depth];
        let control = match self.body[opener].unroll() {
            Unroll::Free => LoopControl::NONE,
            Unroll::Always => LoopControl::UNROLL,
            Unroll::Never => LoopControl::DONT_UNROLL,
        };
        self.emit(Spv::LoopMerge, &[merge, 0, control.bits()]);
        self.flow.open[depth].continue_operand = self.code.len() - 2;
        true
    }

    fn leave_header(&mut self) {
        if self.declare_loop() {
            let body = self.module.out.id();
            self.end_block(Spv::Branch, &[body]);
            self.begin_block(body);
        }
    }

    /// Gives the label of the block that it ends, if one is open.
    pub(super) fn end_block(&mut self, terminator: Spv, operands: &[u32]) -> Option<Id> {
        self.leave_header();
        self.block.take().inspect(|_| self.emit(terminator, operands))
    }

    /// Ends a block that heads a selection or a switch, and gives its label.
    fn choose(&mut self, merge: Id, terminator: Spv, operands: &[u32]) -> Id {
        self.leave_header();
        self.emit(Spv::SelectionMerge, &[merge, 0]);
        self.end_block(terminator, operands).expect("a construct is reached")
    }

    /// Runs `arm` if a condition holds. It may end its block. Gives the label of the block that tests the condition.
    pub(super) fn guarded(&mut self, condition: Id, arm: impl FnOnce(&mut Self)) -> Id {
        let (inside, merge) = (self.module.out.id(), self.module.out.id());
        let head = self.choose(merge, Spv::BranchConditional, &[condition, inside, merge]);
        self.begin_block(inside);
        arm(self);
        self.end_block(Spv::Branch, &[merge]);
        self.begin_merge(merge);
        head
    }

    /// The instructions between two places that do anything.
    fn busy(&self, after: Value, before: Value) -> impl Iterator<Item = Value> {
        (after.0 + 1..before.0).map(Value).filter(|&at| !self.body[at].floats() && self.body[at].op != Op::Nop)
    }

    /// The operands of the branch of the if at `opener`.
    fn test(&mut self, opener: Value, yes: Id, no: Id) -> [Id; 3] {
        let (condition, is_negated) = folding::condition(self.body, self.body[opener].arg(0));
        let condition = self.id(condition);
        if is_negated { [condition, no, yes] } else { [condition, yes, no] }
    }

    /// Writes an if that does nothing but break or continue as one branch. False if it is not such an if.
    fn conditional_exit(&mut self, opener: Value) -> bool {
        let (body, inst) = (self.body, self.body[opener]);
        let Some(exit) = self.busy(opener, inst.else_mark()).next().filter(|&first| body[first].op == Op::Exit) else {
            return false;
        };
        let target = self.depth_of(body[exit].opener());
        let is_plain =
            self.busy(inst.else_mark(), inst.end()).next().is_none() && body.merges(inst.end()).next().is_none();
        if !is_plain || self.flow.open[target].shape == Shape::Return || self.first_stop(target) != target {
            return false;
        }
        let (results, rest) =
            (self.results(target, body[exit].edge().expect("an exit is reached")), self.module.out.id());
        let operands = self.test(opener, self.flow.open[target].merge, rest);
        self.declare_loop();
        let from = self.end_block(Spv::BranchConditional, &operands);
        self.flow.open[target].edges.extend(from.map(|from| (from, results)));
        self.begin_block(rest);
        true
    }

    fn shape(&self, opener: Value) -> Shape {
        let (body, end) = (self.body, self.body[opener].end());
        let is_straight =
            |at: Value| (body[at].op == Op::Result || body[at].op.class() != Class::Control) && !self.may_stop(at);
        match (body[opener].op, self.flow.open.last()) {
            (Op::If, _) => Shape::Selection,
            (Op::Loop, _) => Shape::Loop,
            (_, None) if self.busy(end, Value(body.len() as u32)).next().is_none() => Shape::Return,
            (_, Some(&Construct { shape: Shape::Loop, opener: outer, .. }))
                if body[body[outer].end()].edge().is_some() && self.busy(end, body[outer].end()).all(is_straight) =>
            {
                Shape::Continue
            }
            _ => Shape::Switch,
        }
    }

    fn begin(&mut self, opener: Value) {
        let (inst, shape, merge, depth) =
            (self.body[opener], self.shape(opener), self.module.out.id(), self.flow.open.len());
        self.flow.open.push(Construct {
            opener,
            shape,
            merge,
            other: 0,
            header: 0,
            back_edge_operands: Vec::new(),
            continue_operand: 0,
            types: Words::new(),
            edges: Vec::new(),
            far: None,
            passing: Vec::new(),
        });
        match shape {
            Shape::Return => {}
            Shape::Continue => self.flow.open[depth - 1].other = merge,
            Shape::Loop => self.loop_header(depth),
            Shape::Switch => {
                let (selector, inside) = (self.module.u32(0), self.module.out.id());
                self.choose(merge, Spv::Switch, &[selector, inside]);
                self.begin_block(inside);
            }
            Shape::Selection => {
                let has_else = self.busy(inst.else_mark(), inst.end()).next().is_some();
                let (inside, other) = (self.module.out.id(), if has_else { self.module.out.id() } else { merge });
                let results = self.body[inst.end()].edge().filter(|_| !has_else).map(|edge| self.results(depth, edge));
                let operands = self.test(opener, inside, other);
                let head = self.choose(merge, Spv::BranchConditional, &operands);
                self.flow.open[depth].edges.extend(results.map(|results| (head, results)));
                self.flow.open[depth].other = other;
                self.begin_block(inside);
            }
        }
    }

    fn loop_header(&mut self, depth: usize) {
        let (body, opener, header) = (self.body, self.flow.open[depth].opener, self.module.out.id());
        let mut first = |param: Value| {
            let ty = self.like(body.ty(param), &[body[param].arg(0)]);
            Typed { id: self.id_as(body[param].arg(0), ty), ty }
        };
        let firsts: Vec<Typed> = body.merges(opener).map(&mut first).collect();
        let before = self.end_block(Spv::Branch, &[header]).expect("a loop is reached");
        self.begin_block(header);
        for (param, first) in body.merges(opener).zip(firsts) {
            self.values[param.index()] = self.compute_as(Spv::Phi, first.ty, &[first.id, before, first.id, 0]);
            self.flow.open[depth].back_edge_operands.push(self.code.len() - 2);
        }
        (self.flow.open[depth].header, self.flow.header_of) = (header, Some(depth));
    }

    /// The types of a construct's results. If they are still to be decided, they suit the values on `edge`.
    fn result_types(&mut self, depth: usize, edge: Option<usize>) -> Words {
        let body = self.body;
        if self.flow.open[depth].types.is_empty() {
            let results = body.merges(body[self.flow.open[depth].opener].end());
            let ty =
                |result: Value| self.like(body.ty(result), edge.map_or(&[], |edge| &body.args(result)[edge..=edge]));
            self.flow.open[depth].types = results.map(ty).collect();
        }
        self.flow.open[depth].types.clone()
    }

    /// What a construct's results are on one of its edges.
    fn results(&mut self, depth: usize, edge: usize) -> Words {
        let (body, types) = (self.body, self.result_types(depth, Some(edge)));
        let results = body.merges(body[self.flow.open[depth].opener].end());
        results.zip(types).map(|(result, ty)| self.id_as(body.args(result)[edge], ty)).collect()
    }

    fn take_edge(&mut self, depth: usize, edge: Option<usize>) {
        match edge.filter(|_| self.block.is_some()) {
            Some(_) if self.flow.open[depth].shape == Shape::Return => _ = self.end_block(Spv::Return, &[]),
            Some(edge) => {
                let results = self.results(depth, edge);
                self.branch_to_merge(depth, results);
            }
            None => _ = self.end_block(Spv::Unreachable, &[]),
        }
    }

    fn branch_to_merge(&mut self, depth: usize, results: Words) {
        let from = self.end_block(Spv::Branch, &[self.flow.open[depth].merge]);
        self.flow.open[depth].edges.extend(from.map(|from| (from, results)));
    }

    fn depth_of(&self, opener: Value) -> usize {
        self.flow.open.iter().rposition(|open| open.opener == opener).expect("an exit is inside its construct")
    }

    /// The furthest construct, on the way to the one at `target`, from which one branch can break.
    fn first_stop(&self, target: usize) -> usize {
        let open = &self.flow.open;
        let innermost = |shape| (target..open.len()).rfind(|&depth| open[depth].shape == shape);
        match open[target].shape {
            Shape::Return => target,
            Shape::Switch => innermost(Shape::Loop).or_else(|| innermost(Shape::Switch)).unwrap_or(target),
            _ => innermost(Shape::Loop).unwrap_or(target),
        }
    }

    fn exit(&mut self, exit: Value) {
        let (target, edge) =
            (self.depth_of(self.body[exit].opener()), self.body[exit].edge().expect("an exit is reached"));
        if self.first_stop(target) == target {
            return self.take_edge(target, Some(edge));
        }
        let results = self.results(target, edge);
        let (flag, variables) = self.far_variables(target);
        for (variable, result) in variables.into_iter().zip(results) {
            self.emit(Spv::Store, &[variable.id, result]);
        }
        self.set_flag(flag, true);
        self.break_towards(target);
    }

    fn set_flag(&mut self, flag: Typed, value: bool) {
        let value = self.module.scalar(Type::BOOL, value.into());
        self.emit(Spv::Store, &[flag.id, value]);
    }

    fn far_variables(&mut self, target: usize) -> (Typed, Vec<Typed>) {
        let far = self.flow.open[target].far.take().unwrap_or_else(|| {
            let (boolean, lowered) = (self.module.ty(Type::BOOL), self.module.scalar(Type::BOOL, 0));
            let flag = self.local_variable(boolean, Some(lowered));
            (flag, self.result_types(target, None).into_iter().map(|ty| self.local_variable(ty, None)).collect())
        });
        self.flow.open[target].far.insert(far).clone()
    }

    /// Takes an exit whose flag is raised one break further.
    fn break_towards(&mut self, target: usize) {
        let stop = self.first_stop(target);
        let results = if stop == target {
            let (flag, variables) = self.far_variables(target);
            self.set_flag(flag, false);
            variables.into_iter().map(|variable| self.load(variable).id).collect()
        } else {
            if !self.flow.open[stop].passing.contains(&target) {
                self.flow.open[stop].passing.push(target);
            }
            self.result_types(stop, None).into_iter().map(|ty| self.module.undefined(ty)).collect()
        };
        self.branch_to_merge(stop, results);
    }

    fn end(&mut self, end: Value) {
        let (inst, depth) = (self.body[end], self.flow.open.len() - 1);
        if self.flow.open[depth].shape == Shape::Loop {
            self.back_edge(depth, inst.edge().is_some());
        } else {
            self.take_edge(depth, inst.edge());
        }
        let construct = self.flow.open.pop().expect("a construct is open");
        let is_reached = !construct.edges.is_empty();
        if construct.shape == Shape::Return || (construct.shape == Shape::Continue && !is_reached) {
            // The loop makes a continue target of its own.
            self.flow.open.last_mut().into_iter().for_each(|outer| outer.other = 0);
            return;
        }
        self.begin_merge(construct.merge);
        for ((index, result), &ty) in self.body.merges(end).enumerate().zip(&construct.types).filter(|_| is_reached) {
            let operands: Words = construct.edges.iter().flat_map(|(from, results)| [results[index], *from]).collect();
            self.values[result.index()] = match operands[..] {
                [id, _] => Typed { id, ty },
                _ => self.compute_as(Spv::Phi, ty, &operands),
            };
        }
        for target in construct.passing {
            let flag = self.far_variables(target).0;
            let is_leaving = self.load(flag).id;
            self.guarded(is_leaving, |this| this.break_towards(target));
        }
        if inst.edge_count() == 0 || !is_reached {
            self.end_block(Spv::Unreachable, &[]);
        }
    }

    fn back_edge(&mut self, depth: usize, repeats: bool) {
        let Construct { opener, header, .. } = self.flow.open[depth];
        let (positions, repeats) =
            (std::mem::take(&mut self.flow.open[depth].back_edge_operands), repeats && self.block.is_some());
        for (param, &position) in self.body.merges(opener).zip(&positions).filter(|_| repeats) {
            let next = self.id_as(self.body[param].arg(1), self.values[param.index()].ty);
            self.code.patch(position, next);
        }
        // The body's last block serves as the continue target, unless it has another role.
        if !repeats || (self.flow.open[depth].other == 0 && (self.flow.in_merge || self.flow.header_of.is_some())) {
            let latch = self.module.out.id();
            self.end_block(if repeats { Spv::Branch } else { Spv::Unreachable }, &[latch][..usize::from(repeats)]);
            self.begin_block(latch);
        }
        let latch = self.end_block(Spv::Branch, &[header]).expect("a block has just begun");
        let Construct { other, continue_operand, .. } = self.flow.open[depth];
        self.code.patch(continue_operand, if other == 0 { latch } else { other });
        positions.into_iter().for_each(|position| self.code.patch(position + 1, latch));
    }
}
