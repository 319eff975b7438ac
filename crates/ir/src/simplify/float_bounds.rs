//! The interval that a float lies in, found on demand from the few operations before it.

use crate::{Builder, Op, Value};

/// Holds unless the value is NaN. Only the bounds 0 and 1 are asked about, and rounding never crosses those.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub low: f64,
    pub high: f64,
}

impl Bounds {
    const ANY: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };
    const NON_NEGATIVE: Self = Self { low: 0.0, high: f64::INFINITY };
    const UNIT: Self = Self { low: 0.0, high: 1.0 };

    pub fn of(b: &Builder, value: Value) -> Self {
        const DEPTH: u32 = 4;
        bounds(b, value, DEPTH)
    }

    /// Keeps only what rounding cannot upset.
    fn coarse(self) -> Self {
        let low = if self.low >= 0.0 { 0.0 } else { f64::NEG_INFINITY };
        Self { low, high: if self.high <= 1.0 { 1.0 } else { f64::INFINITY } }
    }

    fn plus(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }.coarse()
    }

    fn either(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn negated(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }
}

fn bounds(b: &Builder, value: Value, depth: u32) -> Bounds {
    let inst = &b[value];
    let of = |index: usize| if depth == 0 { Bounds::ANY } else { bounds(b, inst.arg(index), depth - 1) };
    let product = || {
        let x = of(0);
        if inst.arg(0) == inst.arg(1) {
            return if x.low >= -1.0 && x.high <= 1.0 { Bounds::UNIT } else { Bounds::NON_NEGATIVE };
        } else if x.low < 0.0 {
            return Bounds::ANY;
        }
        let y = of(1);
        if y.low < 0.0 { Bounds::ANY } else { Bounds { low: 0.0, high: x.high * y.high }.coarse() }
    };
    let has_constant = || b[inst.arg(1)].op == Op::Const;
    match inst.op {
        Op::Const => {
            b.float_constant(value).filter(|x| !x.is_nan()).map_or(Bounds::ANY, |x| Bounds { low: x, high: x })
        }
        Op::Saturate | Op::Fract => Bounds::UNIT,
        Op::FAbs | Op::Exp2 | Op::Sqrt | Op::UToF => Bounds::NON_NEGATIVE,
        Op::FNeg => of(0).negated(),
        Op::FMul => product(),
        Op::Fma => {
            Some(product()).filter(|product| product.low >= 0.0).map_or(Bounds::ANY, |product| product.plus(of(2)))
        }
        Op::FAdd => of(0).plus(of(1)),
        Op::FSub => of(0).plus(of(1).negated()),
        // Where one operand is NaN these give the other, so only a constant can tighten its bounds.
        Op::FMin | Op::FMax => match (of(0), of(1)) {
            (x, y) if has_constant() && inst.op == Op::FMin => Bounds { low: x.low.min(y.low), high: y.high },
            (x, y) if has_constant() => Bounds { low: y.low, high: x.high.max(y.high) },
            (x, y) => x.either(y),
        },
        Op::Select => of(1).either(of(2)),
        _ => Bounds::ANY,
    }
}
