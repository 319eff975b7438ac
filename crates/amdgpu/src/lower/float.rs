//! Floating-point operations that are not one instruction.
//!
//! The hardware's 64-bit reciprocals have only single precision. Newton steps bring division and the square root to
//! within a rounding of the true result.

use super::Lowering;
use wavesmith_amdgpu_isa::{Features, Op as MachineOp};
use wavesmith_ir::{Error, Op, Scalar, Type, Value};

impl Lowering<'_, '_, '_> {
    pub fn float(&mut self, op: Op, args: &[Value]) -> Result<Value, Error> {
        let (x, ty) = (args[0], self.b.ty(args[0]));
        Ok(match (op, ty) {
            (Op::Sin | Op::Cos, Type::F16 | Type::F32) => {
                let [half, single] = match op {
                    Op::Sin => [MachineOp::v_sin_f16, MachineOp::v_sin_f32],
                    _ => [MachineOp::v_cos_f16, MachineOp::v_cos_f32],
                };
                let turns = self.op(Op::FMul, x, 1.0 / std::f64::consts::TAU);
                let turns = if self.has(Features::NARROW_TRIG_RANGE) { self.near_zero(turns) } else { turns };
                self.alu(if ty == Type::F16 { half } else { single }, None, ty, &[turns])
            }
            (Op::Ldexp | Op::FrexpExponent, Type::F16) => {
                let single = self.convert(Op::FConvert, Scalar::F32, x);
                let &[_, exponent] = args else { return Ok(self.emit(op, Type::I32, &[single])) };
                let scaled = self.op(op, single, exponent);
                self.convert(Op::FConvert, Scalar::F16, scaled)
            }
            (Op::FDiv, Type::F64) => self.exactly(|this| this.divide_doubles(x, args[1])),
            (Op::Sqrt, Type::F64) => self.exactly(|this| this.double_root(x)),
            (Op::Reciprocal | Op::InverseSqrt, Type::F64) => self.exactly(|this| {
                let divisor = if op == Op::InverseSqrt { this.double_root(x) } else { x };
                let one = this.b.float(ty, 1.0);
                this.divide_doubles(one, divisor)
            }),
            _ => return Err(self.unsupported(&format!("`{}` of an {}", op.name(), ty.scalar().name()))),
        })
    }

    /// Takes whole turns away. `fract` would cost a small negative angle its precision.
    fn near_zero(&mut self, turns: Value) -> Value {
        self.exactly(|this| {
            let whole = this.unary(Op::RoundEven, turns);
            this.op(Op::FSub, turns, whole)
        })
    }

    /// `c - a * b`, rounded once.
    fn residual(&mut self, a: Value, b: Value, c: impl super::emit::Term) -> Value {
        let negated = self.unary(Op::FNeg, a);
        self.fma(negated, b, c)
    }

    /// For a finite `f64` that is far from zero and from overflow.
    pub fn refined_reciprocal(&mut self, x: Value) -> Value {
        if let Some(constant) = self.b.float_constant(x) {
            return self.b.float(Type::F64, constant.recip());
        }
        let estimate = self.alu(MachineOp::v_rcp_f64, None, Type::F64, &[x]);
        (0..2).fold(estimate, |inverse, _| {
            let error = self.residual(x, inverse, 1.0);
            self.fma(inverse, error, inverse)
        })
    }

    /// Divides the mantissas, so that no step overflows. The last instruction sees to zeros, infinities and NaNs.
    fn divide_doubles(&mut self, x: Value, y: Value) -> Value {
        let [top, bottom] = [x, y].map(|value| self.unary(Op::FrexpMantissa, value));
        let [top_exponent, bottom_exponent] = [x, y].map(|value| self.emit(Op::FrexpExponent, Type::I32, &[value]));
        let inverse = self.refined_reciprocal(bottom);
        let estimate = self.op(Op::FMul, top, inverse);
        let rest = self.residual(bottom, estimate, top);
        let mantissa = self.fma(rest, inverse, estimate);
        let exponent = self.op(Op::ISub, top_exponent, bottom_exponent);
        let quotient = self.op(Op::Ldexp, mantissa, exponent);
        self.alu(MachineOp::v_div_fixup_f64, None, Type::F64, &[quotient, y, x])
    }

    /// Goldschmidt's iteration, on the operand with an even power of two taken out.
    fn double_root(&mut self, x: Value) -> Value {
        let exponent = self.emit(Op::FrexpExponent, Type::I32, &[x]);
        let (even, half_exponent) = (self.op(Op::And, exponent, !1), self.op(Op::AShr, exponent, 1));
        let down = self.subtract(0, even);
        let scaled = self.op(Op::Ldexp, x, down);
        let inverse = self.alu(MachineOp::v_rsq_f64, None, Type::F64, &[scaled]);
        let (root, half_inverse) = (self.op(Op::FMul, scaled, inverse), self.op(Op::FMul, inverse, 0.5));
        let error = self.residual(half_inverse, root, 0.5);
        let [root, half_inverse] = [root, half_inverse].map(|value| self.fma(value, error, value));
        let root = (0..2).fold(root, |root, _| {
            let rest = self.residual(root, root, scaled);
            self.fma(rest, half_inverse, root)
        });
        let root = self.op(Op::Ldexp, root, half_exponent);
        let [is_zero, is_infinite] = [0.0, f64::INFINITY].map(|special| self.compare(Op::FEq, x, special));
        let is_own_root = self.op(Op::Or, is_zero, is_infinite);
        self.b.select(is_own_root, x, root)
    }
}
