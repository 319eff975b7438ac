//! Turns expressions into IR, and keeps each within what the IR defines.

use crate::build::{Emitter, INPUT};
use crate::program::{Expression, INPUT_WORDS, Kind};
use wavesmith_ir::{Access, Builtin, Draft, Flags, Op, Scalar, Scan, Type, Value};

/// Floats are whole numbers up to this size. Even halves hold a sum of 64 of them, or of four products, exactly.
const FLOAT_LIMIT: f64 = 22.0;

impl Emitter<'_> {
    pub fn expression(&mut self, expression: &Expression) -> Value {
        let args: Vec<Value> = expression.operands.iter().map(|operand| self.expression(operand)).collect();
        let ty = Type::of(expression.ty);
        match expression.kind {
            Kind::Constant(value) if ty.is_float() => self.b.float(ty, value as f64),
            Kind::Constant(bits) => self.b.bits(ty, bits as u64),
            Kind::Variable(variable) => self.b.get(self.variables[variable]),
            Kind::Counter(_) if self.counters.is_empty() => self.b.u32(3),
            Kind::Counter(levels) => self.counters[self.counters.len() - 1 - levels % self.counters.len()],
            Kind::Builtin(builtin) => self.builtin(builtin),
            Kind::Input => {
                let first = self.b.u32(0);
                let pointer = self.buffer_word(INPUT, first, args[0], INPUT_WORDS);
                self.b.load(pointer, Access::PLAIN, Flags::READ_ONLY)
            }
            Kind::Output => {
                let pointer = self.own_word(args[0]);
                self.b.load(pointer, Access::PLAIN, Flags::empty())
            }
            Kind::Array(array) => {
                let pointer = self.array_word(array, args[0]);
                self.b.load(pointer, Access::PLAIN, Flags::empty())
            }
            Kind::Convert(signed) => self.convert(args[0], expression.ty, signed),
            Kind::Operation(op) if is_across_lanes(op) => self.across_lanes(op, ty, &args),
            Kind::Operation(op) if ty.is_float() => self.float_operation(op, ty, &args),
            Kind::Operation(op) => self.operation(op, ty, &args),
            Kind::Dot(lanes) => {
                let vectors = [0, 1].map(|turn| self.vector(&args, lanes, turn));
                let product = self.b.emit(Op::Dot, ty, &vectors);
                self.limit(product)
            }
            Kind::Reduce(reduction) => {
                let value = self.b.build(Draft::new(Op::Reduce, ty, &args).imm(reduction.imm()));
                if ty.is_float() { self.limit(value) } else { value }
            }
        }
    }

    pub fn builtin(&mut self, builtin: Builtin) -> Value {
        let whole = self.b.builtin(builtin);
        self.b.lane(whole, 0)
    }

    fn vector(&mut self, scalars: &[Value], lanes: u32, turn: u32) -> Value {
        let ty = Type::vector(self.b.ty(scalars[0]).scalar(), lanes);
        self.b.construct_with(ty, |_, lane| scalars[(lane + turn) as usize % scalars.len()])
    }

    fn limit(&mut self, float: Value) -> Value {
        let raised = self.b.with_float(Op::FMax, float, -FLOAT_LIMIT);
        self.b.with_float(Op::FMin, raised, FLOAT_LIMIT)
    }

    /// A word that depends on every bit of a value, but the sign of a zero.
    pub fn digest(&mut self, value: Value) -> Value {
        let low = self.convert(value, Scalar::I32, true);
        if self.b.ty(value) != Type::I64 {
            return low;
        }
        let high = self.b.emit(Op::HighHalf, Type::I32, &[value]);
        let spread = self.b.with_bits(Op::IMul, high, 0x9e37_79b1);
        self.b.binary(Op::IAdd, low, spread)
    }

    pub fn convert(&mut self, value: Value, to: Scalar, signed: bool) -> Value {
        let from = self.b.ty(value).scalar();
        match (from, to) {
            _ if from == to => value,
            (Scalar::Bool, _) => {
                let ty = Type::of(to);
                let [no, yes] =
                    [0, 1].map(|x| if to.is_float() { self.b.float(ty, x.into()) } else { self.b.bits(ty, x as u64) });
                self.b.select(value, yes, no)
            }
            (_, Scalar::Bool) => {
                let zero = self.b.bits(Type::of(from), 0);
                self.b.compare(if from.is_float() { Op::FLt } else { Op::SLt }, value, zero)
            }
            _ if from.is_float() && to.is_float() => self.b.convert(Op::FConvert, to, value),
            _ if from.is_float() && signed => self.b.convert(Op::FToS, to, value),
            _ if from.is_float() => {
                let magnitude = self.b.unary(Op::FAbs, value);
                self.b.convert(Op::FToU, to, magnitude)
            }
            _ if to.is_float() => {
                let small = self.b.with_bits(Op::And, value, 15);
                let small = if signed { self.b.with_bits(Op::ISub, small, 8) } else { small };
                self.b.convert(if signed { Op::SToF } else { Op::UToF }, to, small)
            }
            _ => self.b.resize(if signed { Op::SignExtend } else { Op::ZeroExtend }, to, value),
        }
    }

    fn float_operation(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let value = match op {
            Op::Floor | Op::Ceil | Op::Trunc | Op::RoundEven => {
                let fraction = self.b.with_float(Op::FMul, args[0], 0.25);
                self.b.unary(op, fraction)
            }
            Op::FMul => {
                let product = self.b.binary(op, args[0], args[1]);
                self.b.binary(Op::FSub, args[2], product)
            }
            _ => self.b.emit(op, ty, args),
        };
        if matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::Fma) { self.limit(value) } else { value }
    }

    fn operation(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let mut below = |index: usize, limit: u64| self.b.with_bits(Op::And, args[index], limit - 1);
        let args = match op {
            Op::Shl | Op::LShr | Op::AShr => vec![args[0], below(1, ty.bits().into())],
            Op::UBitExtract | Op::SBitExtract => vec![args[0], below(1, 16), below(2, 16)],
            Op::BitInsert => vec![args[0], args[1], below(2, 16), below(1, 16)],
            Op::ExtractDynamic => {
                let index = below(2, 4);
                vec![self.vector(args, 4, 0), index]
            }
            Op::Repack => {
                let bytes: Vec<Value> =
                    args.iter().map(|&word| self.b.convert(Op::Truncate, Scalar::I8, word)).collect();
                vec![self.vector(&bytes, 4, 0)]
            }
            // Neither 0 nor -1.
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem | Op::SMod => {
                let (above, [two, three]) =
                    (self.b.with_bits(Op::IAdd, args[1], 1), [2, 3].map(|bits| self.b.bits(ty, bits)));
                let is_unsafe = self.b.compare(Op::ULt, above, two);
                vec![args[0], self.b.select(is_unsafe, three, args[1])]
            }
            _ => args.to_vec(),
        };
        self.b.emit(op, ty, &args)
    }

    fn across_lanes(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        match op {
            Op::Elect => self.b.emit(op, ty, &[]),
            Op::Ballot | Op::BallotBitCount => {
                let ballot = [self.b.emit(Op::Ballot, Type::vector(Scalar::I32, 4), args)];
                if op == Op::BallotBitCount {
                    return self.b.build(Draft::new(op, ty, &ballot).imm(Scan::Exclusive as u32));
                }
                let [low, high] = [0, 1].map(|word| self.b.extract(ballot[0], word));
                self.b.binary(Op::ISub, low, high)
            }
            Op::QuadSwap => self.b.build(Draft::new(op, ty, &args[..1]).imm(1 + args[1].0 % 3)),
            Op::Broadcast | Op::QuadBroadcast => {
                let lane = self.b.u32(args[1].0 % if op == Op::Broadcast { 32 } else { 4 });
                self.b.binary(op, args[0], lane)
            }
            Op::Shuffle | Op::ShuffleXor => {
                let (size, lane) = (self.b.builtin(Builtin::SubgroupSize), args[1]);
                let last = self.b.with_bits(Op::ISub, size, 1);
                let lane = self.b.binary(Op::And, lane, last);
                self.b.binary(op, args[0], lane)
            }
            _ => self.b.emit(op, ty, args),
        }
    }
}

fn is_across_lanes(op: Op) -> bool {
    op.class() == wavesmith_ir::Class::Lanes || op == Op::BallotBitCount
}
