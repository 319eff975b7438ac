//! Integer division, which the hardware lacks.
//!
//! The builder turns 32-bit division by a constant into multiplication. Any other starts from a floating-point
//! reciprocal that is a little too small, so that each correction can only add.

use super::Lowering;
use wavesmith_ir::{FloatControls, Op, Scalar, Type, Value};

impl Lowering<'_, '_, '_> {
    /// Any of the five division operations, on 32 or 64 bits.
    pub fn divide(&mut self, op: Op, x: Value, y: Value) -> Value {
        if self.b.ty(y) == Type::I32 && self.b.constant(y).is_some_and(|divisor| divisor != 0) {
            return self.op(op, x, y);
        }
        if matches!(op, Op::UDiv | Op::URem) {
            return self.divide_unsigned(x, y)[usize::from(op == Op::URem)];
        }
        let [quotient, remainder] = self.divide_magnitudes(x, y);
        if op != Op::SMod {
            return if op == Op::SDiv { quotient } else { remainder };
        }
        let signs = self.integer(Op::Xor, &[remainder, y]);
        let (differ, is_inexact) = (self.compare(Op::SLt, signs, 0), self.compare(Op::INe, remainder, 0));
        let (must_wrap, wrapped) = (self.op(Op::And, differ, is_inexact), self.op(Op::IAdd, remainder, y));
        self.b.select(must_wrap, wrapped, remainder)
    }

    fn divide_magnitudes(&mut self, x: Value, y: Value) -> [Value; 2] {
        let [x_sign, y_sign] = [x, y].map(|value| self.sign_mask(value));
        let [x, y] = [x, y].map(|value| self.integer(Op::IAbs, &[value]));
        let [quotient, remainder] = self.divide_unsigned(x, y);
        let sign = self.integer(Op::Xor, &[x_sign, y_sign]);
        [self.negate_where(sign, quotient), self.negate_where(x_sign, remainder)]
    }

    fn remainder(&mut self, x: Value, y: Value, quotient: Value) -> Value {
        let product = self.integer(Op::IMul, &[quotient, y]);
        self.op(Op::ISub, x, product)
    }

    /// The quotient and the remainder.
    fn divide_unsigned(&mut self, x: Value, y: Value) -> [Value; 2] {
        if self.b.ty(x) == Type::I64 { self.divide_wide(x, y) } else { self.divide_words(x, y) }
    }

    /// One Newton step in fixed point leaves the quotient at most 2 short (Rodeheffer, "Software integer division").
    fn divide_words(&mut self, x: Value, y: Value) -> [Value; 2] {
        // Rounding towards zero shrinks the divisor, so it takes a wider margin.
        let truncates = self.b.entry.controls(Scalar::F32).contains(FloatControls::ROUND_TO_ZERO);
        let scale = 2f64.powi(32) - if truncates { 1024.0 } else { 512.0 };
        let estimate = self.exactly(|this| {
            let divisor = this.convert(Op::UToF, Scalar::F32, y);
            let inverse = this.unary(Op::Reciprocal, divisor);
            let scaled = this.op(Op::FMul, inverse, scale);
            this.convert(Op::FToU, Scalar::I32, scaled)
        });
        let negated = self.subtract(0, y);
        let error = self.op(Op::IMul, negated, estimate);
        let step = self.op(Op::UMulHigh, estimate, error);
        let inverse = self.op(Op::IAdd, estimate, step);
        let quotient = self.op(Op::UMulHigh, x, inverse);
        let remainder = self.remainder(x, y, quotient);
        let closer = self.correct([quotient, remainder], y);
        self.correct(closer, y)
    }

    /// Each of two rounds of 64-bit floating point finds some 47 bits of the quotient, and leaves it at most 1 short.
    fn divide_wide(&mut self, x: Value, y: Value) -> [Value; 2] {
        let ([x_low, x_high], [y_low, y_high]) = (self.halves(x), self.halves(y));
        if self.b.constant(x_high) == Some(0) && self.b.constant(y_high) == Some(0) {
            let words = [Op::UDiv, Op::URem].map(|op| self.divide(op, x_low, y_low));
            return words.map(|word| self.join(word, 0));
        }
        self.exactly(|this| {
            let divisor = this.convert(Op::UToF, Scalar::F64, y);
            let inverse = this.refined_reciprocal(divisor);
            let inverse = this.op(Op::FMul, inverse, 1.0 - 0.5f64.powi(48));
            let (mut quotient, mut remainder) = (this.b.bits(Type::I64, 0), x);
            for _ in 0..2 {
                let rest = this.convert(Op::UToF, Scalar::F64, remainder);
                let ratio = this.op(Op::FMul, rest, inverse);
                let part = this.convert(Op::FToU, Scalar::I64, ratio);
                (quotient, remainder) = (this.op(Op::IAdd, quotient, part), this.remainder(remainder, y, part));
            }
            this.correct([quotient, remainder], y)
        })
    }

    fn correct(&mut self, [quotient, remainder]: [Value; 2], divisor: Value) -> [Value; 2] {
        let (next, less) = (self.op(Op::IAdd, quotient, 1), self.op(Op::ISub, remainder, divisor));
        let is_short = self.compare(Op::ULe, divisor, remainder);
        let quotient = self.b.select(is_short, next, quotient);
        // The subtraction wraps to something larger just when it is not wanted.
        let is_word = self.b.ty(divisor) == Type::I32;
        [quotient, if is_word { self.op(Op::UMin, remainder, less) } else { self.b.select(is_short, less, remainder) }]
    }
}
