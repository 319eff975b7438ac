//! Tries the rules on seeded random expressions. These are shallow, and draw on few values and on the constants that
//! rules look for, so each pattern comes up many times. `RULE_SEEDS` asks for a longer run.

use crate::eval::{from_f64, to_f64};
use crate::testing::{Expression, input};
use crate::{Builder, Draft, Facts, Flags, Op, Scalar, Type, Value, Workspace};
use fastrand::Rng;

const ARITHMETIC: &[Op] = &[Op::IAdd, Op::IAdd, Op::ISub, Op::IMul, Op::Shl, Op::LShr];
const BITS: &[Op] =
    &[Op::And, Op::And, Op::Or, Op::Xor, Op::Not, Op::Shl, Op::LShr, Op::AShr, Op::UBitExtract, Op::SBitExtract];
const DIVISIONS: &[Op] = &[Op::UDiv, Op::SDiv, Op::URem, Op::SRem, Op::SMod, Op::UMulHigh, Op::IMul, Op::Shl];
const CHOICES: &[Op] = &[Op::Select, Op::Select, Op::UMin, Op::UMax, Op::SMin, Op::SMax, Op::IAbs, Op::IAdd];
const WIDTHS: &[Op] =
    &[Op::ZeroExtend, Op::SignExtend, Op::Join, Op::HighHalf, Op::BitCount, Op::FindLsb, Op::FindUMsb, Op::FToS];
const FLOAT_SUMS: &[Op] = &[Op::FAdd, Op::FSub, Op::FMul, Op::Fma, Op::FNeg, Op::FAbs, Op::Select];
const FLOAT_LIMITS: &[Op] = &[Op::FMin, Op::FMax, Op::Saturate, Op::Floor, Op::Trunc, Op::FConvert, Op::UToF, Op::SToF];
const INTEGER_TESTS: &[Op] = &[Op::IEq, Op::INe, Op::ULt, Op::ULe, Op::SLt, Op::SLe];
const FLOAT_TESTS: &[Op] =
    &[Op::FEq, Op::FNe, Op::FLt, Op::FLe, Op::FEqUnordered, Op::FNeUnordered, Op::FLtUnordered, Op::FLeUnordered];
const INTEGERS: &[Scalar] = &[Scalar::I32, Scalar::I32, Scalar::I32, Scalar::I32, Scalar::I8, Scalar::I16, Scalar::I64];
const FLOATS: &[Scalar] = &[Scalar::F32, Scalar::F32, Scalar::F64];

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

/// Loose code gets small binary fractions, on which reassociation changes nothing.
fn edge_value(rng: &mut Rng, ty: Scalar, exact: bool) -> u64 {
    if ty.is_float() {
        let extremes = [-0.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e-40, 0.1, 3e38];
        let value = if exact && rng.bool() {
            pick(rng, &extremes)
        } else {
            pick(rng, &[0.0, 0.0, 1.0, 1.0, -1.0, 0.5, 2.0, -1.5])
        };
        return from_f64(ty, value);
    }
    let power = 1u64 << rng.u32(..ty.bits());
    let (small, any) = (rng.u64(..20), rng.u64(..));
    let choices = [
        0,
        1,
        small,
        small,
        small.wrapping_neg(),
        power,
        power - 1,
        power + 1,
        power.wrapping_neg(),
        255,
        any,
        any % power,
    ];
    pick(rng, &choices) & ty.mask()
}

struct Grower {
    rng: Rng,
    ops: [&'static [Op]; 4],
    flags: Flags,
    /// The type and the greatest value of each input.
    inputs: Vec<(Scalar, u64)>,
    made: Vec<Value>,
}

impl Grower {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut integer = || pick(&mut rng, &[ARITHMETIC, BITS, DIVISIONS, CHOICES, WIDTHS]);
        let ops = [integer(), integer(), FLOAT_SUMS, FLOAT_LIMITS];
        let flags = if rng.bool() { Flags::EXACT } else { Flags::empty() };
        Self { rng, ops, flags, inputs: Vec::new(), made: Vec::new() }
    }

    fn root(&mut self, b: &mut Builder) -> Value {
        let (integer, float) = (pick(&mut self.rng, INTEGERS), pick(&mut self.rng, FLOATS));
        let (ty, depth) = (pick(&mut self.rng, &[integer, integer, integer, float, Scalar::Bool]), self.rng.u32(2..5));
        self.grow(b, ty, depth)
    }

    fn leaf(&mut self, b: &mut Builder, ty: Scalar) -> Value {
        let earlier: Vec<Value> = self.made.iter().copied().filter(|&value| b.ty(value) == Type::of(ty)).collect();
        if !earlier.is_empty() && self.rng.bool() {
            return pick(&mut self.rng, &earlier);
        }
        let value = input(b, Type::of(ty), self.inputs.len() as u32);
        let is_bounded = ty.is_int() && ty != Scalar::I64 && self.rng.bool();
        let max = if is_bounded { edge_value(&mut self.rng, ty, true).max(1) } else { ty.mask() };
        if is_bounded {
            b.assume(value, Facts::between(0, max as u32));
        }
        self.inputs.push((ty, max));
        value
    }

    fn operand(&mut self, b: &mut Builder, ty: Scalar, depth: u32, constant_percent: u32) -> Value {
        if self.rng.u32(..100) < constant_percent {
            return b.bits(Type::of(ty), edge_value(&mut self.rng, ty, !self.flags.is_empty()));
        }
        let depth = if self.rng.u32(..4) == 0 { 0 } else { depth - 1 };
        self.grow(b, ty, depth)
    }

    fn grow(&mut self, b: &mut Builder, ty: Scalar, depth: u32) -> Value {
        let value = if depth == 0 { self.leaf(b, ty) } else { self.operation(b, ty, depth) };
        self.made.push(value);
        value
    }

    fn operation(&mut self, b: &mut Builder, ty: Scalar, depth: u32) -> Value {
        let logic = [Op::And, Op::Or, Op::Xor, Op::Not, Op::Select];
        let family = match ty {
            Scalar::Bool => pick(&mut self.rng, &[&logic[..], INTEGER_TESTS, INTEGER_TESTS, FLOAT_TESTS]),
            _ => self.ops[self.rng.usize(..2) + 2 * usize::from(ty.is_float())],
        };
        let op = pick(&mut self.rng, family);
        let (integer, float) = (pick(&mut self.rng, INTEGERS), pick(&mut self.rng, FLOATS));
        let (result, operands) = match op {
            Op::Select => (ty, vec![Scalar::Bool, ty, ty]),
            Op::Shl | Op::LShr | Op::AShr => (ty, vec![ty, Scalar::I32]),
            Op::UBitExtract | Op::SBitExtract => {
                let offset = self.rng.u32(..ty.bits()) * self.rng.u32(..2);
                let args = [self.grow(b, ty, depth - 1), b.u32(offset), b.u32(self.rng.u32(..=ty.bits() - offset))];
                return b.emit(op, Type::of(ty), &args);
            }
            Op::ZeroExtend | Op::SignExtend => {
                let narrow = self.grow(b, integer, depth - 1);
                return b.resize(op, ty, narrow);
            }
            Op::FConvert => {
                let other = self.grow(b, float, depth - 1);
                return b.convert(op, ty, other);
            }
            Op::Join => (Scalar::I64, vec![Scalar::I32; 2]),
            Op::HighHalf => (Scalar::I32, vec![Scalar::I64]),
            Op::BitCount | Op::FindLsb | Op::FindUMsb => (Scalar::I32, vec![integer]),
            Op::UToF | Op::SToF => (ty, vec![Scalar::I8]),
            Op::FToS => (ty, vec![float]),
            _ if INTEGER_TESTS.contains(&op) => (ty, vec![integer; 2]),
            _ if FLOAT_TESTS.contains(&op) => (ty, vec![float; 2]),
            _ => (ty, vec![ty; op.arity().expect("a fixed count")]),
        };
        let chances = if op == Op::Select { [5, 50, 50] } else { [10, 60, 30] };
        let args: Vec<Value> =
            operands.iter().zip(chances).map(|(&ty, chance)| self.operand(b, ty, depth, chance)).collect();
        let value = b.build(Draft::new(op, Type::of(result), &args).flags(self.flags));
        b.resize(Op::ZeroExtend, ty, value)
    }

    fn sample_inputs(&mut self) -> Vec<u64> {
        let sample = |&(ty, max): &(Scalar, u64)| edge_value(&mut self.rng, ty, !self.flags.is_empty()).min(max);
        self.inputs.iter().map(sample).collect()
    }
}

#[test]
fn rules_keep_values_and_facts_hold() {
    let seeds = std::env::var("RULE_SEEDS").map_or(20_000, |count| count.parse().expect("a number"));
    let (mut workspace, mut compared) = (Workspace::default(), 0);
    for seed in 0..seeds {
        let mut grower = Grower::new(seed);
        let mut ty = Scalar::Bool;
        let plain = Expression::new(&mut workspace, false, |b| {
            let root = grower.root(b);
            ty = b.ty(root).scalar();
            root
        });
        let simplified = Expression::new(&mut workspace, true, |b| Grower::new(seed).root(b));
        for _ in 0..6 {
            let inputs = grower.sample_inputs();
            let Some(expected) = plain.eval(&inputs) else { continue };
            let (expected, actual) = (expected[0], simplified.eval(&inputs).expect("no rule adds undefined values")[0]);
            let [wanted, got] = [expected, actual].map(|bits| to_f64(ty, bits));
            let is_as_good =
                ty.is_float() && ((wanted.is_nan() && got.is_nan()) || (grower.flags.is_empty() && wanted == got));
            assert!(
                expected == actual || is_as_good,
                "seed {seed}, {inputs:x?}: {actual:#x}, not {expected:#x}\n{:?}",
                plain.body.insts
            );
            compared += 1;
        }
    }
    assert!(compared > 4 * seeds);
}

#[test]
fn division_by_constants_is_exact_around_every_multiple() {
    let (mut workspace, mut rng) = (Workspace::default(), Rng::with_seed(1));
    for round in 0..3000 {
        let (ty, op) = (pick(&mut rng, INTEGERS), pick(&mut rng, &DIVISIONS[..5]));
        let divisor = if round % 2 == 0 { round / 2 } else { edge_value(&mut rng, ty, true) } & ty.mask();
        let max = if ty == Scalar::I32 && rng.bool() { ty.mask() >> rng.u32(..30) } else { ty.mask() };
        let [plain, simplified] = [false, true].map(|simplify| {
            Expression::new(&mut workspace, simplify, |b| {
                let x = input(b, Type::of(ty), 0);
                b.assume(x, Facts::between(0, max as u32));
                b.with_bits(op, x, divisor)
            })
        });
        assert!(divisor == 0 || simplified.body.iter().all(|(_, inst)| !DIVISIONS[..5].contains(&inst.op)));
        for near in [0, max, max / 2, rng.u64(..=max)] {
            let multiple = near - near % divisor.max(1);
            for x in [near, multiple, multiple.wrapping_sub(1), multiple.wrapping_neg(), near.wrapping_add(1)] {
                let expected = plain.eval(&[x & max]);
                assert!(
                    expected.is_none() || simplified.eval(&[x & max]) == expected,
                    "{op:?} {ty:?} {x} by {divisor}"
                );
            }
        }
    }
}
