//! The choices that the IR leaves to a device; see [`Options::variation`](super::Options::variation).

use crate::eval::{self, Operation};
use crate::{FloatControls, Op, Scalar};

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
        let start = if self.0 < 4 { 0 } else { self.hash(0) % u64::from(count.max(1)) };
        let rotated = (0..count).map(move |index| ((start + u64::from(index)) % u64::from(count)) as u32);
        rotated.map(move |index| if self.is_contrary() { count - 1 - index } else { index })
    }

    /// After this many steps a subgroup lets the others run, in case it is waiting for one of them.
    pub const fn turn(self) -> u64 {
        if self.0 & 2 == 0 { 10_000 } else { 50_000 }
    }

    /// An undefined value, which is `plain` unless this is on.
    pub fn junk(self, plain: u64, salt: u64) -> u64 {
        if self.is_on() { self.hash(salt) } else { plain }
    }

    fn hash(self, salt: u64) -> u64 {
        let mix = |bits: u64| (bits ^ bits >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mix(mix(mix(salt) ^ self.0)).rotate_left(32)
    }

    /// Moves a float by up to twice its own precision, times `scale`. Equal values move alike, and so stay equal; seeds
    /// that differ only in their last bit move them opposite ways.
    pub fn nudge(self, ty: Scalar, value: f64, scale: f64) -> u64 {
        let is_up = (Self(self.0 | 1).hash(value.abs().to_bits()) ^ self.0) & 1 == 0;
        let epsilon = eval::to_f64(ty, eval::from_f64(ty, 1.0) + 1) - 1.0;
        eval::from_f64(ty, value + if is_up { epsilon } else { -epsilon } * scale)
    }

    /// Nudges a float of unknown history, unless its last bits are zero, which suggests that it is exact.
    pub fn blur(self, ty: Scalar, bits: u64) -> u64 {
        let value = eval::to_f64(ty, bits);
        if value.is_normal() && bits.trailing_zeros() < ty.bits() / 4 { self.nudge(ty, value, value) } else { bits }
    }

    /// Another result that a device might give for an operation that gave `bits`.
    pub fn vary(self, operation: &Operation, args: [u64; 3], bits: u64) -> u64 {
        use Op::*;
        let (ty, op) = (operation.result, operation.op);
        let is_approximate = matches!(op, Reciprocal | Sqrt | InverseSqrt | Exp2 | Log2 | Sin | Cos);
        if !is_approximate && !matches!(op, FAdd | FSub | FMul | Fma | FDiv) {
            return bits;
        }
        let value = eval::to_f64(ty, bits);
        if value.is_nan() && !operation.controls(ty).contains(FloatControls::SIGNED_ZERO_INF_NAN_PRESERVE) {
            return eval::from_f64(ty, f64::from(self.hash(args[0]) as i8) / 16.0);
        }
        if ty == Scalar::F64 || !value.is_normal() {
            return self.blur(ty, bits);
        }
        let wide_args = args.map(|arg| eval::to_f64(ty, arg).to_bits());
        let wide = Operation::new(op, Scalar::F64, Scalar::F64).eval(wide_args).map(|outcome| outcome.bits);
        match op {
            _ if wide == Some(value.to_bits()) => bits,
            // Hardware scales an angle to turns first, so the error grows with the angle.
            Sin | Cos => self.nudge(ty, value, value.abs() + f64::from_bits(wide_args[0]).abs()),
            _ => self.nudge(ty, value, value),
        }
    }
}
