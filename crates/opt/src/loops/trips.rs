//! How often a loop runs, found by running its tests on what is known: constants, and the ranges of words.
//!
//! This needs no pattern for the counter, so steps that multiply, float counters and flags all work, and so does a
//! counter that starts at a lane's id.

use super::{Loop, Test};
use wavesmith_ir::eval::Operation;
use wavesmith_ir::{Facts, Function, Op, Type, Value};

#[derive(Clone, Copy, PartialEq)]
enum Known {
    Bits(u64),
    Range(Facts),
    Nothing,
}

impl Known {
    fn of_word(facts: Facts) -> Self {
        match facts {
            _ if facts.min == facts.max => Self::Bits(facts.min.into()),
            Facts { min: 0, max: u32::MAX, .. } => Self::Nothing,
            _ => Self::Range(facts),
        }
    }

    fn bits(self) -> Option<u64> {
        if let Self::Bits(bits) = self { Some(bits) } else { None }
    }

    fn facts(self) -> Facts {
        match self {
            Self::Bits(bits) => Facts::exactly(bits as u32),
            Self::Range(facts) => facts,
            Self::Nothing => Facts::NONE,
        }
    }
}

/// How many instructions one question may look at.
const EFFORT: u32 = 48;

struct Iteration<'a> {
    function: &'a Function,
    opener: Value,
    /// By distance from the opener.
    params: Vec<Known>,
    effort_left: u32,
}

/// The most iterations that run to their end, and the test that stops the next. `None` if they may be over `limit`,
/// or if more than `doubts_allowed` of them might leave at that test.
pub fn count(function: &Function, found: &Loop, limit: u32, doubts_allowed: u32) -> Option<(u32, Test)> {
    const TESTS_FOLLOWED: usize = 4;
    let (body, opener) = (&function.body, found.opener);
    let tests = &found.tests[..found.tests.len().min(TESTS_FOLLOWED)];
    let params = || (opener.0 + 1..=body.merges(opener).last().map_or(0, |last| last.0)).map(Value);
    let mut iteration = Iteration { function, opener, params: Vec::new(), effort_left: 0 };
    let first =
        |param: Value| if body[param].op == Op::Param { iteration.ask(body[param].arg(0)) } else { Known::Nothing };
    let mut next: Vec<Known> = params().map(first).collect();
    let mut doubts = [0; TESTS_FOLLOWED];
    for most in 0..=limit {
        std::mem::swap(&mut iteration.params, &mut next);
        for (test, in_doubt) in tests.iter().zip(&mut doubts) {
            match iteration.ask(test.condition).bits() {
                Some(bits) if (bits != 0) == test.leaves_if => {
                    return (*in_doubt <= doubts_allowed).then_some((most, *test));
                }
                Some(_) => {}
                None => *in_doubt += 1,
            }
        }
        next.clear();
        for (index, param) in params().enumerate() {
            let is_lost = iteration.params[index] == Known::Nothing;
            next.push(if is_lost { Known::Nothing } else { iteration.ask(body[param].arg(1)) });
        }
        if next == iteration.params || doubts[..tests.len()].iter().all(|&in_doubt| in_doubt > doubts_allowed) {
            break;
        }
    }
    None
}

impl Iteration<'_> {
    fn ask(&mut self, value: Value) -> Known {
        self.effort_left = EFFORT;
        self.evaluate(value)
    }

    fn evaluate(&mut self, value: Value) -> Known {
        let body = &self.function.body;
        let inst = &body[value];
        let always = || if inst.ty == Type::I32 { Known::of_word(body.facts(value)) } else { Known::Nothing };
        match inst.op {
            Op::Const => return Known::Bits(inst.bits()),
            _ if value < self.opener || self.effort_left == 0 || !inst.ty.is_scalar() => return always(),
            Op::Param => {
                return self.params.get((value.0 - self.opener.0 - 1) as usize).copied().unwrap_or_else(always);
            }
            _ => self.effort_left -= 1,
        }
        let known = match (inst.op, body.args(value)) {
            (Op::Select, &[condition, yes, no]) => self.choose(condition, [yes, no]),
            (Op::Result, &[yes, no]) => self.result(value, [yes, no]),
            (op, &[x]) if op.is_componentwise() => self.operation(value, [x, x]),
            (op, &[x, y]) if op.is_componentwise() => self.operation(value, [x, y]),
            _ => None,
        };
        known.unwrap_or_else(always)
    }

    fn choose(&mut self, condition: Value, values: [Value; 2]) -> Option<Known> {
        let picked = values[usize::from(self.evaluate(condition).bits()? == 0)];
        Some(self.evaluate(picked))
    }

    /// A result of an if is a select.
    fn result(&mut self, result: Value, values: [Value; 2]) -> Option<Known> {
        let body = &self.function.body;
        let end = (0..result.0).rev().take(256).map(Value).find(|&mark| body[mark].op == Op::End)?;
        self.choose(body.operand_of(body[end].opener(), Op::If)?, values)
    }

    fn operation(&mut self, value: Value, args: [Value; 2]) -> Option<Known> {
        let Function { entry, body } = self.function;
        let (inst, operand) = (&body[value], body.ty(args[0]));
        let x = self.evaluate(args[0]);
        let y = if args[1] == args[0] { x } else { self.evaluate(args[1]) };
        if let (Known::Bits(x), Known::Bits(y)) = (x, y) {
            let (result, operand) = (inst.ty.scalar(), operand.scalar());
            let operation = Operation { op: inst.op, result, operand, imm: inst.imm(), controls: entry.float_controls };
            return Some(Known::Bits(operation.eval([x, y, 0])?.bits));
        }
        match (operand, inst.ty) {
            (Type::BOOL, _) if matches!(inst.op, Op::And | Op::Or) => {
                Some(Known::Bits((inst.op == Op::Or).into())).filter(|decisive| [x, y].contains(decisive))
            }
            (Type::I32, Type::BOOL) => compare(inst.op, x.facts(), y.facts()).map(|holds| Known::Bits(holds.into())),
            (Type::I32, Type::I32) if inst.op.arity() == Some(2) => {
                Some(Known::of_word(Facts::of_operation(inst.op, x.facts(), y.facts()).both(body.facts(value))))
            }
            _ => None,
        }
    }
}

/// A comparison that gives the same at the far corners of two ranges gives it everywhere between.
fn compare(op: Op, x: Facts, y: Facts) -> Option<bool> {
    let is_in_order = |facts: Facts| (facts.min ^ facts.max) >> 31 == 0 || matches!(op, Op::ULt | Op::ULe);
    if matches!(op, Op::IEq | Op::INe) {
        return (x.max < y.min || y.max < x.min).then_some(op == Op::INe);
    }
    let operation = Operation::new(op, Type::BOOL.scalar(), Type::I32.scalar());
    let [one, other] = [(x.min, y.max), (x.max, y.min)].map(|(x, y)| operation.eval([x.into(), y.into(), 0]));
    (is_in_order(x) && is_in_order(y) && one == other).then_some(one?.bits != 0)
}
