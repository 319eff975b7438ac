//! Shorthands for the arithmetic that expansions, rules and lowerings are written in.

use super::Builder;
use crate::{Flags, Op, Scalar, Value};

impl Builder<'_> {
    /// A binary operation on an integer and a constant.
    pub fn with_bits(&mut self, op: Op, a: Value, bits: u64) -> Value {
        let is_shift = matches!(op, Op::Shl | Op::LShr | Op::AShr);
        let ty = if is_shift { self.ty(a).with_scalar(Scalar::I32) } else { self.ty(a) };
        let constant = self.bits(ty, bits);
        self.binary(op, a, constant)
    }

    /// A binary operation on a float and a constant.
    pub fn with_float(&mut self, op: Op, a: Value, constant: f64) -> Value {
        let constant = self.float(self.ty(a), constant);
        self.binary(op, a, constant)
    }

    /// A conversion, or any other operation on one operand that gives components of another type.
    pub fn convert(&mut self, op: Op, to: Scalar, a: Value) -> Value {
        if self.ty(a).scalar() == to { a } else { self.emit(op, self.ty(a).with_scalar(to), &[a]) }
    }

    /// Truncates an integer, or widens it with `extend`.
    pub fn resize(&mut self, extend: Op, to: Scalar, a: Value) -> Value {
        self.convert(if to.bits() < self.ty(a).bits() { Op::Truncate } else { extend }, to, a)
    }

    /// Whether the request being served is exact.
    pub(crate) fn is_exact(&self) -> bool {
        self.precision.contains(Flags::EXACT)
    }

    pub(crate) fn mul(&mut self, a: Value, b: Value) -> Value {
        self.binary(Op::FMul, a, b)
    }

    /// `a * b + c`, fused unless the request being served is exact.
    pub(crate) fn mul_add(&mut self, a: Value, b: Value, c: Value) -> Value {
        if !self.is_exact() {
            return self.emit(Op::Fma, self.ty(a), &[a, b, c]);
        }
        let product = self.mul(a, b);
        self.binary(Op::FAdd, product, c)
    }

    /// `c - a * b`, likewise.
    pub(crate) fn mul_subtract(&mut self, a: Value, b: Value, c: Value) -> Value {
        let negated = self.unary(Op::FNeg, a);
        self.mul_add(negated, b, c)
    }

    /// Builds code that no rule may change, for expansions that rely on NaNs, infinities or the sign of zero.
    pub(crate) fn exactly(&mut self, build: impl FnOnce(&mut Self) -> Value) -> Value {
        let outer = self.precision;
        self.precision |= Flags::EXACT;
        let value = build(self);
        self.precision = outer;
        value
    }
}
