//! The ranges of loop counters. The next rebuild spreads them to all that the counters feed.

use super::{Loop, Test};
use wavesmith_ir::{Body, Facts, Op, Type, Value};

const GREATEST_SIGNED: u32 = i32::MAX as u32;

pub fn bound_counters(body: &mut Body, loops: &[Loop]) {
    for found in loops {
        let last = body.merges(found.opener).last().unwrap_or(found.opener);
        for param in (found.opener.0 + 1..=last.0).map(Value) {
            if body[param].op == Op::Param
                && body.ty(param) == Type::I32
                && let Some(facts) = counter_facts(body, param, &found.tests)
            {
                body.assume(param, facts);
            }
        }
    }
}

fn counter_facts(body: &Body, param: Value, tests: &[Test]) -> Option<Facts> {
    let (first, next) = (body.facts(body[param].arg(0)), body[param].arg(1));
    let step = match *body.args(next) {
        [counter, step] if counter == param => step,
        [step, counter] if counter == param && body[next].op == Op::IAdd => step,
        _ => return None,
    };
    match body[next].op {
        Op::LShr => Some(Facts::between(0, first.max)),
        Op::AShr if first.max <= GREATEST_SIGNED => Some(Facts::between(0, first.max)),
        Op::IAdd => {
            let step = body.facts(step);
            let ones = u32::MAX.checked_shl((first.ones | step.ones).trailing_zeros()).unwrap_or(0);
            let counter = Counter { param, next, first, step };
            let ranges = tests.iter().filter_map(|&test| counter.range(body, test));
            Some(ranges.fold(Facts { min: 0, max: ones, ones }, Facts::both))
        }
        _ => None,
    }
}

struct Counter {
    param: Value,
    next: Value,
    first: Facts,
    step: Facts,
}

impl Counter {
    /// The range that it keeps to, given that an iteration which repeats has passed `test`.
    fn range(&self, body: &Body, test: Test) -> Option<Facts> {
        let comparison = &body[test.condition];
        let (signed, strictly) = match comparison.op {
            Op::ULt => (false, true),
            Op::ULe => (false, false),
            Op::SLt => (true, true),
            Op::SLe => (true, false),
            _ => return None,
        };
        // While the loop goes on, `lesser + gap <= greater`.
        let (lesser, greater) =
            (comparison.arg(usize::from(test.leaves_if)), comparison.arg(usize::from(!test.leaves_if)));
        let gap = u32::from(strictly != test.leaves_if);
        let ceiling = if signed { GREATEST_SIGNED } else { u32::MAX };
        if self.first.max > ceiling {
            return None;
        }
        if lesser == self.param || lesser == self.next {
            let passing = body.facts(greater).max.min(ceiling).saturating_sub(gap);
            let stepped = |from: u32| from.checked_add(self.step.max).filter(|&to| to <= ceiling);
            let greatest = if lesser == self.param {
                stepped(passing)?
            } else {
                stepped(passing.max(self.first.max)).and(Some(passing))?
            };
            return Some(Facts::between(self.first.min, greatest.max(self.first.max)));
        }
        let (floor, fall) = (body.facts(lesser), self.step.min.wrapping_neg());
        let falls_safely = greater == self.param && self.step.min == self.step.max && floor.max <= ceiling;
        (falls_safely && fall <= floor.min.saturating_add(gap)).then(|| Facts::between(0, self.first.max))
    }
}
