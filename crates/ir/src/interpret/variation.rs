//! The choices that the IR leaves to a device; see [`Options::variation`](super::Options::variation).

use crate::eval::{self, Operation};
use crate::{Op, Scalar};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) struct Variation(pub u64);

impl Variation {
    pub const fn is_on(self) -> bool {
        self.0 != 0
    }

    /// Odd seeds take the other side of each two-way choice.
    pub const fn is_contrary(self) -> bool {
        self.0 & 1 != 0
    }

    /// The numbers below `count`, in the order in which such invocations run.
    pub fn order(self, count: u32) -> impl Iterator<Item = u32> + Clone + use<> {
        (0..count).map(move |index| if self.is_contrary() { count - 1 - index } else { index })
    }

    /// An undefined value, which is `plain` unless this is on.
    pub fn junk(self, plain: u64, salt: u64) -> u64 {
        if self.is_on() { self.hash(salt) } else { plain }
    }

    fn hash(self, salt: u64) -> u64 {
        let mix = |bits: u64| (bits ^ bits >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mix(mix(mix(salt) ^ self.0)).rotate_left(32)
    }

    /// Moves an inexact result by up to two units in the last place. Equal results move alike, and so stay equal.
    pub fn blur(self, operation: &Operation, args: [u64; 3], bits: u64) -> u64 {
        use Op::*;
        let (ty, op) = (operation.result, operation.op);
        let is_approximate = matches!(op, Reciprocal | Sqrt | InverseSqrt | Exp2 | Log2 | Sin | Cos);
        if !is_approximate && !matches!(op, FAdd | FSub | FMul | Fma | FDiv) {
            return bits;
        }
        let value = eval::to_f64(ty, bits);
        let wide_args = args.map(|arg| eval::to_f64(ty, arg).to_bits());
        let wide = Operation::new(op, Scalar::F64, Scalar::F64).eval(wide_args).map(|outcome| outcome.bits);
        // A double whose last bits are all zero is taken to be exact.
        if !value.is_normal() || (wide == Some(value.to_bits()) && value.to_bits().trailing_zeros() >= 16) {
            return bits;
        }
        let sign = if self.hash(value.abs().to_bits()) & 1 == 0 { 1.0 } else { -1.0 };
        let epsilon = eval::to_f64(ty, eval::from_f64(ty, 1.0) + 1) - 1.0;
        // Hardware scales an angle to turns first, so the error grows with the angle.
        let scale = if matches!(op, Sin | Cos) { value.abs() + f64::from_bits(wide_args[0]).abs() } else { value };
        eval::from_f64(ty, value + sign * epsilon * scale)
    }
}
