//! Control flow. An if is a selection, a loop is a loop, and a block is a switch with only a default.
//!
//! SPIR-V can break only from the innermost loop, or from the innermost switch within it. An exit that must go further
//! puts its results in variables, raises its target's flag and breaks as far as it can; after each merge on the way, a
//! test of the flag breaks again.

use super::FunctionWriter;
use super::sections::Id;
use spirv::{LoopControl, Op as Spv, StorageClass};
use wavesmith_ir::{Op, Type, Unroll, Value};

pub struct Construct {
    opener: Value,
    merge: Id,
    /// An if's second arm, or a loop's continue target.
    other: Id,
    /// A loop's header, and where the operands are that its parameters get from the back edge.
    header: Id,
    back_edge_operands: Vec<usize>,
    /// The blocks that branch to the merge, with the results that each brings.
    edges: Vec<(Id, Vec<Id>)>,
    /// The flag of the exits from afar, and a variable for each result.
    far: Option<(Id, Vec<Id>)>,
    /// The depths of the outer constructs to which exits are on their way through this one's merge.
    passing: Vec<usize>,
}

impl FunctionWriter<'_, '_> {
    pub(super) fn mark(&mut self, value: Value) {
        let inst = self.body[value];
        match inst.op {
            Op::Block | Op::If | Op::Loop => self.begin(value),
            Op::Else => {
                let depth = self.open.len() - 1;
                let Construct { merge, other, .. } = self.open[depth];
                self.take_edge(depth, inst.edge());
                if other != merge {
                    self.begin_block(other);
                }
            }
            Op::Exit => self.exit(inst.opener(), inst.edge().expect("an exit is reached")),
            _ => self.end(value),
        }
    }

    fn begin_block(&mut self, label: Id) {
        // Whatever is still open has no edge in the IR.
        self.end_block(Spv::Unreachable, &[]);
        self.emit(Spv::Label, &[label]);
        (self.block, self.location) = (Some(label), None);
    }

    /// Gives the label of the block that it ends, if one is open.
    pub(super) fn end_block(&mut self, terminator: Spv, operands: &[u32]) -> Option<Id> {
        self.block.take().inspect(|_| self.emit(terminator, operands))
    }

    /// Runs `arm` if a condition holds. It may end its block.
    pub(super) fn guarded(&mut self, condition: Id, arm: impl FnOnce(&mut Self)) {
        let (inside, merge) = (self.module.out.id(), self.module.out.id());
        self.emit(Spv::SelectionMerge, &[merge, 0]);
        self.end_block(Spv::BranchConditional, &[condition, inside, merge]);
        self.begin_block(inside);
        arm(self);
        self.end_block(Spv::Branch, &[merge]);
        self.begin_block(merge);
    }

    fn begin(&mut self, opener: Value) {
        let (inst, [inside, merge, other, header]) = (self.body[opener], [(); 4].map(|()| self.module.out.id()));
        let (back_edge_operands, edges, passing) = (Vec::new(), Vec::new(), Vec::new());
        let mut construct = Construct { opener, merge, other, header, back_edge_operands, edges, far: None, passing };
        match inst.op {
            Op::Loop => self.loop_header(&mut construct, inside),
            Op::Block => {
                let selector = self.module.u32(0);
                self.emit(Spv::SelectionMerge, &[merge, 0]);
                self.end_block(Spv::Switch, &[selector, inside]);
            }
            _ => {
                let is_idle = |at| self.body[Value(at)].floats() || self.body[Value(at)].op == Op::Nop;
                if (inst.else_mark().0 + 1..inst.end().0).all(is_idle) {
                    construct.other = merge;
                    construct
                        .edges
                        .extend(self.block.zip(self.body[inst.end()].edge().map(|edge| self.results(opener, edge))));
                }
                let condition = self.id(inst.arg(0));
                self.emit(Spv::SelectionMerge, &[merge, 0]);
                self.end_block(Spv::BranchConditional, &[condition, inside, construct.other]);
            }
        }
        self.open.push(construct);
        self.begin_block(inside);
    }

    fn loop_header(&mut self, construct: &mut Construct, inside: Id) {
        let before = self.end_block(Spv::Branch, &[construct.header]).expect("a loop is reached");
        self.begin_block(construct.header);
        for param in self.body.merges(construct.opener) {
            let first = self.id(self.body[param].arg(0));
            self.ids[param.index()] =
                self.compute(Spv::Phi, self.body.ty(param), &[first, before, first, construct.other]);
            construct.back_edge_operands.push(self.code.len() - 2);
        }
        let control = match self.body[construct.opener].unroll() {
            Unroll::Free => LoopControl::NONE,
            Unroll::Always => LoopControl::UNROLL,
            Unroll::Never => LoopControl::DONT_UNROLL,
        };
        self.emit(Spv::LoopMerge, &[construct.merge, construct.other, control.bits()]);
        self.end_block(Spv::Branch, &[inside]);
    }

    /// What a construct's results are on one of its edges.
    fn results(&mut self, opener: Value, edge: usize) -> Vec<Id> {
        let body = self.body;
        body.merges(body[opener].end()).map(|result| self.id(body.args(result)[edge])).collect()
    }

    fn result_types(&self, depth: usize) -> Vec<Type> {
        self.body.merges(self.body[self.open[depth].opener].end()).map(|result| self.body.ty(result)).collect()
    }

    fn take_edge(&mut self, depth: usize, edge: Option<usize>) {
        if let (Some(edge), Some(_)) = (edge, self.block) {
            let results = self.results(self.open[depth].opener, edge);
            self.branch_to_merge(depth, results);
        }
        self.end_block(Spv::Unreachable, &[]);
    }

    fn branch_to_merge(&mut self, depth: usize, results: Vec<Id>) {
        let from = self.end_block(Spv::Branch, &[self.open[depth].merge]);
        self.open[depth].edges.extend(from.map(|from| (from, results)));
    }

    /// The furthest construct, on the way to the one at `target`, from which one branch can break.
    fn first_stop(&self, target: usize) -> usize {
        let innermost = |op| (target..self.open.len()).rfind(|&depth| self.body[self.open[depth].opener].op == op);
        innermost(Op::Loop).or_else(|| innermost(Op::Block)).expect("an exit leaves a block or a loop")
    }

    fn exit(&mut self, opener: Value, edge: usize) {
        let target = self.open.iter().rposition(|open| open.opener == opener).expect("an exit is inside its construct");
        if self.first_stop(target) == target {
            return self.take_edge(target, Some(edge));
        }
        let (flag, variables) = self.far_variables(target);
        for (variable, result) in variables.into_iter().zip(self.results(opener, edge)) {
            self.emit(Spv::Store, &[variable, result]);
        }
        self.set_flag(flag, true);
        self.break_towards(target);
    }

    fn set_flag(&mut self, flag: Id, value: bool) {
        let value = self.module.scalar(Type::BOOL, value.into());
        self.emit(Spv::Store, &[flag, value]);
    }

    fn far_variables(&mut self, target: usize) -> (Id, Vec<Id>) {
        let far = self.open[target].far.take().unwrap_or_else(|| {
            let lowered = self.module.scalar(Type::BOOL, 0);
            let flag = self.local_variable(Type::BOOL, Some(lowered));
            (flag, self.result_types(target).into_iter().map(|ty| self.local_variable(ty, None)).collect())
        });
        self.open[target].far.insert(far).clone()
    }

    fn local_variable(&mut self, ty: Type, initializer: Option<Id>) -> Id {
        let pointee = self.module.ty(ty);
        let (pointer, id) = (self.module.pointer(StorageClass::Function, pointee), self.module.out.id());
        self.variables
            .push(Spv::Variable, &[&[pointer, id, StorageClass::Function as u32], initializer.as_slice()].concat());
        id
    }

    /// Takes an exit whose flag is raised one break further.
    fn break_towards(&mut self, target: usize) {
        let stop = self.first_stop(target);
        let types = self.result_types(stop).into_iter();
        let results = if stop == target {
            let (flag, variables) = self.far_variables(target);
            self.set_flag(flag, false);
            types.zip(variables).map(|(ty, variable)| self.compute(Spv::Load, ty, &[variable])).collect()
        } else {
            if !self.open[stop].passing.contains(&target) {
                self.open[stop].passing.push(target);
            }
            types.map(|ty| self.module.undefined(ty)).collect()
        };
        self.branch_to_merge(stop, results);
    }

    fn end(&mut self, end: Value) {
        let (inst, depth) = (self.body[end], self.open.len() - 1);
        if self.body[inst.opener()].op == Op::Loop {
            self.back_edge(depth, inst.edge().is_some());
        } else {
            self.take_edge(depth, inst.edge());
        }
        let construct = self.open.pop().expect("a construct is open");
        self.begin_block(construct.merge);
        for (index, result) in self.body.merges(end).enumerate() {
            let operands: Vec<u32> =
                construct.edges.iter().flat_map(|(from, results)| [results[index], *from]).collect();
            self.ids[result.index()] = self.compute(Spv::Phi, self.body.ty(result), &operands);
        }
        for target in construct.passing {
            let flag = self.far_variables(target).0;
            let is_leaving = self.compute(Spv::Load, Type::BOOL, &[flag]);
            self.guarded(is_leaving, |this| this.break_towards(target));
        }
        if inst.edge_count() == 0 {
            self.end_block(Spv::Unreachable, &[]);
        }
    }

    fn back_edge(&mut self, depth: usize, repeats: bool) {
        let Construct { opener, other, header, .. } = self.open[depth];
        if repeats {
            for (param, position) in
                self.body.merges(opener).zip(std::mem::take(&mut self.open[depth].back_edge_operands))
            {
                let next = self.id(self.body[param].arg(1));
                self.code.patch(position, next);
            }
            self.end_block(Spv::Branch, &[other]);
        }
        self.begin_block(other);
        self.end_block(Spv::Branch, &[header]);
    }
}
