//! Makes a program from a seed. Each seed has its own mix of features, since rare faults hide behind common ones.

use crate::program::{Action, Array, Expression, Kind, Program, Statement, Step};
use fastrand::Rng;
use wavesmith_ir::Scalar::{self, Bool, F16, F32, F64, I8, I16, I32, I64};
use wavesmith_ir::{Builtin, Op, Reduction, Scan, Unroll};

struct Grower {
    rng: Rng,
    types: Vec<Scalar>,
    variables: Vec<Scalar>,
    arrays: usize,
    /// The chances, in percent, that a leaf differs by lane and that an operation is a subgroup's.
    divergence: u32,
    subgroups: u32,
    /// Every lane of every subgroup is active here.
    is_converged: bool,
    statements_left: u32,
}

impl Program {
    pub fn generate(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut types = vec![I32, I32, I32, Bool];
        types.extend([F32, F32, I8, I16, I64, F16, F64].into_iter().filter(|_| rng.u32(..3) == 0));
        let mut g = Grower {
            types,
            variables: Vec::new(),
            arrays: 0,
            divergence: [0, 20, 50, 80][rng.usize(..4)],
            subgroups: [0, 0, 4, 15][rng.usize(..4)],
            is_converged: false,
            statements_left: rng.u32(3..50),
            rng,
        };
        let workgroup_size: u32 = g.pick(&[64, 64, 64, 128, 32, 40, 1]);
        let count = if g.chance(6) { g.rng.usize(40..300) } else { g.rng.usize(1..10) };
        let first_value = |g: &mut Grower, index| {
            let ty = if index == 0 { I32 } else { g.any_type() };
            g.expression(ty, 1)
        };
        let variables: Vec<Expression> = (0..count).map(|index| first_value(&mut g, index)).collect();
        g.variables = variables.iter().map(|first| first.ty).collect();
        g.arrays = g.pick(&[0, 0, 1, 3]);
        let arrays = (0..g.arrays).map(|_| g.array()).collect();
        let mut body = Vec::new();
        while g.statements_left > 0 {
            g.is_converged = workgroup_size.is_multiple_of(64);
            body.push(g.statement(0, 0));
        }
        Self { seed, workgroup_size, variables, arrays, body }
    }
}

impl Grower {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn any_type(&mut self) -> Scalar {
        self.types[self.rng.usize(..self.types.len())]
    }

    fn array(&mut self) -> Array {
        Array {
            length: self.pick(&[2, 3, 4, 7, 16, 70]),
            lanes: self.pick(&[1, 1, 2, 3]),
            starts_constant: self.rng.bool(),
        }
    }

    fn body(&mut self, depth: u32, loops: u32) -> Vec<Statement> {
        self.is_converged = false;
        let count = self.rng.u32(..5).min(self.statements_left);
        let mut body: Vec<Statement> = (0..count).map(|_| self.statement(depth + 1, loops)).collect();
        if self.chance(25) {
            let action = Action::Exit(self.pick(&[0, 0, 0, 1, 1, 2, 3, 4]));
            body.push(Statement { action, operands: Vec::new(), bodies: Vec::new() });
        }
        body
    }

    fn statement(&mut self, depth: u32, loops: u32) -> Statement {
        self.statements_left = self.statements_left.saturating_sub(1);
        let variable = self.rng.usize(..self.variables.len());
        let (action, types, bodies): (Action, &[Scalar], u32) = match self.rng.u32(..20) {
            0..5 if depth < 6 => (Action::If, &[Bool], 2),
            5..7 if depth < 6 => (Action::Block, &[], 1),
            7..10 if depth < 6 && loops < 3 => (self.loop_action(), &[I32, I32], 1),
            10..12 if self.arrays > 0 => (Action::StoreArray(self.rng.usize(..self.arrays)), &[I32, I32], 0),
            12 => (Action::StoreOutput, &[I32, I32], 0),
            13 if self.chance(30) => (Action::AtomicAdd, &[I32, I32], 0),
            14 if depth == 0 && self.chance(40) => (Action::Exchange(variable), &[I32, I32], 0),
            _ => (Action::Assign(variable), &[self.variables[variable]], 0),
        };
        let is_loop = matches!(action, Action::Loop { .. });
        let operand = |&ty: &Scalar| {
            let depth = self.rng.u32(..4);
            if is_loop && self.chance(65) {
                Expression::leaf(Kind::Constant(self.rng.i64(0..8)), ty)
            } else {
                self.expression(ty, depth)
            }
        };
        let operands = types.iter().map(operand).collect();
        let bodies = (0..bodies).map(|_| self.body(depth, loops + u32::from(is_loop))).collect();
        Statement { action, operands, bodies }
    }

    fn loop_action(&mut self) -> Action {
        let up = Step::Up { by: self.pick(&[1, 1, 2, 3, 4]), signed: self.rng.bool() };
        Action::Loop {
            step: self.pick(&[up, up, up, Step::Down, Step::Halve]),
            tests_first: self.chance(75),
            unroll: self.pick(&[Unroll::Free, Unroll::Free, Unroll::Never, Unroll::Always]),
        }
    }

    fn constant(&mut self, ty: Scalar) -> Expression {
        let (small, power, any) = (self.rng.i64(-8..20), 1i64 << self.rng.u32(..ty.bits()), self.rng.i64(..));
        let choices = [0, 1, small, small, small, power, power.wrapping_sub(1), any];
        let count = if ty.is_float() { 5 } else { choices.len() };
        Expression::leaf(Kind::Constant(self.pick(&choices[..count])), ty)
    }

    fn leaf(&mut self, ty: Scalar) -> Expression {
        let variable = self.rng.usize(..self.variables.len().max(1));
        let leaf = match self.rng.u32(..10) {
            0..2 => return self.constant(ty),
            2..6 if !self.variables.is_empty() => Expression::leaf(Kind::Variable(variable), self.variables[variable]),
            6..8 if !self.variables.is_empty() => Expression::leaf(Kind::Counter(self.rng.usize(..3)), I32),
            _ => {
                let varying = self.pick(&[Builtin::LocalIndex, Builtin::LaneId, Builtin::GlobalId, Builtin::LocalId]);
                let id = Expression::leaf(
                    Kind::Builtin(if self.chance(self.divergence) { varying } else { Builtin::WorkgroupId }),
                    I32,
                );
                let index = Expression {
                    kind: Kind::Operation(Op::IAdd),
                    ty: I32,
                    operands: vec![id.clone(), self.constant(I32)],
                };
                if self.chance(30) { id } else { Expression { kind: Kind::Input, ty: I32, operands: vec![index] } }
            }
        };
        if leaf.ty == ty { leaf } else { Expression { kind: Kind::Convert(self.rng.bool()), ty, operands: vec![leaf] } }
    }

    fn expression(&mut self, ty: Scalar, depth: u32) -> Expression {
        if depth == 0 {
            return self.leaf(ty);
        }
        let (kind, types) = if self.chance(self.subgroups) { self.subgroup_operation(ty) } else { self.operation(ty) };
        let operand = |(position, ty): (usize, Scalar)| {
            let depth = self.rng.u32(..depth);
            if position > 0 && self.chance(35) { self.constant(ty) } else { self.expression(ty, depth) }
        };
        Expression { kind, ty, operands: types.into_iter().enumerate().map(operand).collect() }
    }

    fn operation(&mut self, ty: Scalar) -> (Kind, Vec<Scalar>) {
        use Op::*;
        let other = self.any_type();
        let (ops, types): (&[Op], Vec<Scalar>) = match self.rng.u32(..20) {
            0..2 => return (Kind::Convert(self.rng.bool()), vec![other]),
            2..4 => (&[Select], vec![Bool, ty, ty]),
            4..8 if ty == Bool => (&[And, Or, Xor], vec![ty; 2]),
            9 if !ty.is_float() => (&[Not], vec![ty]),
            _ if ty == Bool && other.is_float() => (&[FEq, FNe, FLt, FLe, FNeUnordered, FLtUnordered], vec![other; 2]),
            _ if ty == Bool => (&[IEq, INe, ULt, ULe, SLt, SLe], vec![if other == Bool { I32 } else { other }; 2]),
            4..8 if ty.is_float() => (&[FNeg, FAbs, Saturate, FSign, Floor, Ceil, Trunc, RoundEven], vec![ty]),
            8..12 if ty.is_float() => (&[Fma, FMul], vec![ty; 3]),
            12 if ty.is_float() => return (Kind::Dot(self.rng.u32(2..5)), vec![ty; 3]),
            _ if ty.is_float() => (&[FAdd, FSub, FMin, FMax, Step], vec![ty; 2]),
            4..6 if ty == I32 && self.arrays > 0 => return (Kind::Array(self.rng.usize(..self.arrays)), vec![I32]),
            6 if ty == I32 => return (self.pick(&[Kind::Input, Kind::Output]), vec![I32]),
            7 if ty == I32 => (&[BitCount, FindLsb, FindUMsb, FindSMsb, BitReverse, IAbs, ISign], vec![ty]),
            8 if ty == I32 => (&[UBitExtract, SBitExtract, BitInsert, ExtractDynamic, Repack], vec![ty; 3]),
            10..12 => (&[Shl, LShr, AShr], vec![ty, I32]),
            12 => (&[UDiv, SDiv, URem, SRem, SMod], vec![ty; 2]),
            13 if ty == I32 => (&[UMulHigh, SMulHigh], vec![ty; 2]),
            13..15 => (&[UMin, UMax, SMin, SMax], vec![ty; 2]),
            _ => (&[IAdd, IAdd, ISub, IMul, And, Or, Xor], vec![ty; 2]),
        };
        (Kind::Operation(self.pick(ops)), types)
    }

    fn subgroup_operation(&mut self, ty: Scalar) -> (Kind, Vec<Scalar>) {
        use Op::*;
        let (ops, types): (&[Op], Vec<Scalar>) = match self.rng.u32(..8) {
            0 => (&[BroadcastFirst], vec![ty]),
            1..3 if self.is_converged => (&[Shuffle, ShuffleXor, QuadSwap, QuadBroadcast, Broadcast], vec![ty, I32]),
            3..6 if ty == Bool => (&[VoteAll, VoteAny, Elect], vec![Bool]),
            3..5 if ty == I32 => (&[Ballot, BallotBitCount], vec![Bool]),
            _ => {
                let (scan, cluster) = self.pick(&[
                    (Scan::Reduce, 0),
                    (Scan::Reduce, 4),
                    (Scan::Reduce, 16),
                    (Scan::Inclusive, 0),
                    (Scan::Exclusive, 0),
                ]);
                let op = match ty {
                    Bool => self.pick(&[And, Or, Xor]),
                    _ if ty.is_float() => self.pick(&[FAdd, FMin, FMax]),
                    _ => self.pick(&[IAdd, IAdd, IMul, UMin, UMax, SMin, SMax, And, Or, Xor]),
                };
                return (Kind::Reduce(Reduction { op, scan, cluster }), vec![ty]);
            }
        };
        (Kind::Operation(self.pick(ops)), types)
    }
}
