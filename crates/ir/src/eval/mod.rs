//! What each primitive operation computes on one scalar, for the constant folder and the interpreter alike.
//!
//! Values are bit patterns, zero-extended to 64 bits. The results are the same on every host: arithmetic is IEEE's,
//! the transcendental functions are `libm`'s, and every NaN that arithmetic makes is the positive quiet one.

mod float;
mod integer;

pub use float::{from_f64, to_f64};
pub use integer::sign_extend;

use crate::{AtomicOp, FloatControls, Op, Scalar};

/// A primitive operation on scalars.
#[derive(Clone, Copy, Debug)]
pub struct Operation {
    pub op: Op,
    pub result: Scalar,
    /// The type of the first operand.
    pub operand: Scalar,
    pub imm: u32,
    /// As in [`EntryPoint::float_controls`](crate::EntryPoint::float_controls). Unless they say otherwise, results
    /// round to even and denormals are kept.
    pub controls: [FloatControls; 3],
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Outcome {
    pub bits: u64,
    /// False where the IR allows any value, and `bits` is only a fixed choice.
    pub defined: bool,
}

impl Outcome {
    pub const fn defined(bits: u64) -> Self {
        Self { bits, defined: true }
    }
}

impl Operation {
    /// An operation with no immediate and no float controls.
    pub const fn new(op: Op, result: Scalar, operand: Scalar) -> Self {
        Self { op, result, operand, imm: 0, controls: [FloatControls::empty(); 3] }
    }

    pub(crate) const fn controls(&self, float: Scalar) -> FloatControls {
        self.controls[float as usize - Scalar::F16 as usize]
    }

    /// Ignores surplus operands. `None` for library operations, and for those that need more than scalar operands.
    #[inline]
    pub fn eval(&self, args: [u64; 3]) -> Option<Outcome> {
        let outcome = match self.op {
            Op::Select => Outcome::defined(if args[0] != 0 { args[1] } else { args[2] }),
            Op::Bitcast => Outcome::defined(args[0]),
            _ if self.operand.is_float() => float::eval(self, args)?,
            Op::UToF => Outcome::defined(float::from_integer(self, args[0].into())),
            Op::SToF => Outcome::defined(float::from_integer(self, sign_extend(self.operand, args[0]).into())),
            _ => integer::eval(self, args)?,
        };
        Some(Outcome { bits: outcome.bits & self.result.mask(), ..outcome })
    }

    /// Whether the operation overflows as unsigned, which [`Flags::NO_WRAP`](crate::Flags::NO_WRAP) rules out.
    pub fn wraps(&self, a: u64, b: u64) -> bool {
        let (a, b) = (u128::from(a), u128::from(b));
        let exact = match self.op {
            Op::IAdd => a + b,
            Op::ISub => a.wrapping_sub(b),
            Op::IMul => a * b,
            Op::Shl => a << (b % u128::from(self.result.bits())),
            _ => 0,
        };
        exact > self.result.mask().into()
    }
}

/// The value that changes nothing in a [`Reduction`](crate::Reduction) by `op`, and starts an exclusive scan.
pub fn identity(op: Op, ty: Scalar) -> Option<u64> {
    Some(match op {
        Op::IAdd | Op::FAdd | Op::UMax | Op::Or | Op::Xor => 0,
        Op::IMul => 1,
        Op::UMin | Op::And => ty.mask(),
        Op::SMin => ty.mask() >> 1,
        Op::SMax => 1 << (ty.bits() - 1),
        Op::FMul => from_f64(ty, 1.0),
        Op::FMin => from_f64(ty, f64::INFINITY),
        Op::FMax => from_f64(ty, f64::NEG_INFINITY),
        _ => return None,
    })
}

/// What an atomic leaves in memory that held `old`.
pub fn atomic(op: AtomicOp, ty: Scalar, old: u64, value: u64, comparator: u64) -> u64 {
    let op = match op {
        AtomicOp::Load => return old,
        AtomicOp::Store | AtomicOp::Exchange => return value,
        AtomicOp::CompareExchange => return if old == comparator { value } else { old },
        AtomicOp::Add => Op::IAdd,
        AtomicOp::Sub => Op::ISub,
        AtomicOp::SMin => Op::SMin,
        AtomicOp::SMax => Op::SMax,
        AtomicOp::UMin => Op::UMin,
        AtomicOp::UMax => Op::UMax,
        AtomicOp::And => Op::And,
        AtomicOp::Or => Op::Or,
        AtomicOp::Xor => Op::Xor,
        AtomicOp::FAdd => Op::FAdd,
        AtomicOp::FMin => Op::FMin,
        AtomicOp::FMax => Op::FMax,
    };
    Operation::new(op, ty, ty).eval([old, value, 0]).expect("an atomic suits its type").bits
}

#[cfg(test)]
mod tests;
