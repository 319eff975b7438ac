//! Conversions, built from the few that the hardware has without rounding twice.

use super::Lowering;
use wavesmith_amdgpu_isa::Op as MachineOp;
use wavesmith_ir::{Op, Scalar, Type, Value};

const TWO_TO_32: f64 = 4_294_967_296.0;

impl Lowering<'_, '_, '_> {
    /// Any conversion between any two scalars that it suits. It does nothing if they are the same.
    pub fn convert(&mut self, op: Op, to: Scalar, x: Value) -> Value {
        match op {
            _ if self.b.ty(x).scalar() == to => x,
            Op::ZeroExtend | Op::SignExtend | Op::Truncate => self.resize_integer(op, to, x),
            Op::FConvert | Op::FConvertToZero => self.resize_float(op, to, x),
            Op::UToF | Op::SToF => self.integer_to_float(op, to, x),
            _ => self.float_to_integer(op, to, x),
        }
    }

    fn resize_integer(&mut self, op: Op, to: Scalar, x: Value) -> Value {
        let word = match self.b.ty(x) {
            Type::I64 => self.halves(x)[0],
            _ if op == Op::Truncate => self.word_of(x),
            _ => self.b.convert(op, Scalar::I32, x),
        };
        match (to, op) {
            (Scalar::I64, Op::SignExtend) => {
                let sign = self.sign_mask(word);
                self.join(word, sign)
            }
            (Scalar::I64, _) => self.join(word, 0),
            _ => self.narrowed(to, word),
        }
    }

    fn resize_float(&mut self, op: Op, to: Scalar, x: Value) -> Value {
        let single = match (self.b.ty(x), to) {
            (Type::F32, _) => x,
            (Type::F64, Scalar::F16) => self.exactly(|this| this.truncate_double(x, true)),
            (Type::F64, _) if op == Op::FConvertToZero => self.exactly(|this| this.truncate_double(x, false)),
            _ => self.emit(Op::FConvert, Type::F32, &[x]),
        };
        match to {
            Scalar::F32 => single,
            Scalar::F16 if op == Op::FConvertToZero => {
                let pair = self.alu(MachineOp::v_cvt_pk_rtz_f16_f32, None, Type::I32, &[single, single]);
                self.narrowed(to, pair)
            }
            _ => self.emit(Op::FConvert, Type::of(to), &[single]),
        }
    }

    /// Rounds to an `f32` towards zero, or else to odd, after which a second rounding is still right.
    fn truncate_double(&mut self, x: Value, to_odd: bool) -> Value {
        let nearest = self.emit(Op::FConvert, Type::F32, &[x]);
        let back = self.emit(Op::FConvert, Type::F64, &[nearest]);
        let [wanted, got] = [x, back].map(|value| self.unary(Op::FAbs, value));
        let (is_over, is_inexact) = (self.compare(Op::FLt, wanted, got), self.compare(Op::FNe, wanted, got));
        let (bits, excess, sticky) = (self.as_integer(nearest), self.word_of(is_over), self.word_of(is_inexact));
        let truncated = self.op(Op::ISub, bits, excess);
        let bits = if to_odd { self.op(Op::Or, truncated, sticky) } else { truncated };
        self.bitcast(Scalar::F32, bits)
    }

    fn integer_to_float(&mut self, op: Op, to: Scalar, x: Value) -> Value {
        if to == Scalar::F16 {
            // What an `f32` cannot hold exactly is far beyond the largest `f16`.
            let single = self.integer_to_float(op, Scalar::F32, x);
            return self.resize_float(Op::FConvert, to, single);
        }
        if self.b.ty(x) != Type::I64 {
            let word = self.convert(if op == Op::SToF { Op::SignExtend } else { Op::ZeroExtend }, Scalar::I32, x);
            return self.emit(op, Type::of(to), &[word]);
        }
        let [low, high] = self.halves(x);
        let low = if to == Scalar::F32 { self.fit_in_double(op == Op::SToF, low, high) } else { low };
        self.exactly(|this| {
            let (high, low) = (this.emit(op, Type::F64, &[high]), this.emit(Op::UToF, Type::F64, &[low]));
            let double = this.fma(high, TWO_TO_32, low);
            this.convert(Op::FConvert, to, double)
        })
    }

    /// The low word of a 64-bit integer, rounded to odd if the whole has more bits than an `f64` holds.
    fn fit_in_double(&mut self, signed: bool, low: Value, high: Value) -> Value {
        const LOST: u32 = (1 << 11) - 1;
        const LIMIT: u32 = 1 << 21;
        let raised = self.op(Op::IAdd, high, if signed { LIMIT } else { 0 });
        let fits = self.compare(Op::ULt, raised, if signed { 2 * LIMIT } else { LIMIT });
        let lost = self.op(Op::And, low, LOST);
        let carried = self.op(Op::IAdd, lost, LOST);
        let sticky = self.op(Op::Or, low, carried);
        let rounded = self.op(Op::And, sticky, !LOST);
        self.b.select(fits, low, rounded)
    }

    fn float_to_integer(&mut self, op: Op, to: Scalar, x: Value) -> Value {
        if to != Scalar::I64 {
            let x = if self.b.ty(x) == Type::F16 { self.convert(Op::FConvert, Scalar::F32, x) } else { x };
            let word = self.emit(op, Type::I32, &[x]);
            return self.narrowed(to, word);
        }
        self.exactly(|this| {
            let whole = this.unary(Op::Trunc, x);
            let whole = this.convert(Op::FConvert, Scalar::F64, whole);
            let scaled = this.op(Op::FMul, whole, 1.0 / TWO_TO_32);
            let high = this.unary(Op::Floor, scaled);
            let low = this.fma(high, -TWO_TO_32, whole);
            let (low, high) = (this.emit(Op::FToU, Type::I32, &[low]), this.emit(op, Type::I32, &[high]));
            this.join(low, high)
        })
    }
}
