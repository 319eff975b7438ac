//! Arithmetic that is one instruction on most chips, for those that lack it or get it wrong.

use super::Lowering;
use wavesmith_amdgpu_isa::{Chip, Features, Op as MachineOp};
use wavesmith_ir::{DotMode, EntryPoint, Flags, FloatControls, Op, Scalar, Type, Value};

/// Whether an operation that is otherwise native needs [`Lowering::stand_in`].
#[inline]
pub(super) fn is_missing(chip: &Chip, entry: &EntryPoint, op: Op, ty: Type, flags: Flags) -> bool {
    chip.generation.is_gcn()
        && match op {
            Op::Floor | Op::Ceil | Op::Trunc | Op::RoundEven | Op::Fract => {
                ty == Type::F64 && !chip.supports(MachineOp::v_floor_f64)
            }
            // The code generator would pick `v_mad_f32`, which rounds twice.
            Op::Fma => ty == Type::F32 && flags.contains(Flags::EXACT) && !chip.supports(MachineOp::v_fmaak_f32),
            Op::FMin | Op::FMax => {
                chip.has(Features::UNFLUSHED_MIN_MAX)
                    && entry.controls(ty.scalar()).contains(FloatControls::DENORM_FLUSH)
            }
            _ => false,
        }
}

impl Lowering<'_, '_, '_> {
    pub fn stand_in(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        match op {
            Op::Fma => self.alu(MachineOp::v_fma_f32, None, ty, args),
            Op::FMin | Op::FMax => {
                let multiply = match ty {
                    Type::F16 => MachineOp::v_mul_f16,
                    Type::F32 => MachineOp::v_mul_f32,
                    _ => MachineOp::v_mul_f64,
                };
                let (chosen, one) = (self.b.binary(op, args[0], args[1]), self.b.float(ty, 1.0));
                self.alu(multiply, None, ty, &[one, chosen])
            }
            _ => self.exactly(|this| this.round_double(op, args[0])),
        }
    }

    fn round_double(&mut self, op: Op, x: Value) -> Value {
        let whole = self.clear_fraction(x);
        let (moves, step) = match op {
            Op::Trunc => return whole,
            Op::Fract => {
                let below_one = 1f64.next_down();
                let floor = self.round_double(Op::Floor, x);
                let fraction = self.op(Op::FSub, x, floor);
                let is_one = self.compare(Op::FEq, fraction, 1.0);
                return self.select(Type::F64, is_one, below_one, fraction);
            }
            Op::Floor => (self.compare(Op::FLt, x, whole), self.b.float(Type::F64, -1.0)),
            Op::Ceil => (self.compare(Op::FLt, whole, x), self.b.float(Type::F64, 1.0)),
            _ => {
                let (rest, half) = (self.op(Op::FSub, x, whole), self.op(Op::FMul, whole, 0.5));
                let (distance, whole_half) = (self.unary(Op::FAbs, rest), self.clear_fraction(half));
                let (is_odd, is_tie) = (self.compare(Op::FNe, half, whole_half), self.compare(Op::FEq, distance, 0.5));
                let midpoint = self.b.float(Type::F64, 0.5);
                let (is_past, goes_to_even) =
                    (self.compare(Op::FLt, midpoint, distance), self.op(Op::And, is_tie, is_odd));
                let is_negative = self.compare(Op::FLt, x, 0.0);
                (self.op(Op::Or, is_past, goes_to_even), self.select(Type::F64, is_negative, -1.0, 1.0))
            }
        };
        let moved = self.op(Op::FAdd, whole, step);
        self.b.select(moves, moved, whole)
    }

    /// Truncates an `f64` by clearing the bits below its point.
    fn clear_fraction(&mut self, x: Value) -> Value {
        const BIAS: u32 = 1023;
        const FRACTION_BITS: u32 = 52;
        let [_, high] = self.halves(x);
        let biased = self.bit_field(high, 20, 11);
        let exponent = self.op(Op::ISub, biased, BIAS);
        let (is_small, count) = (self.compare(Op::ULt, biased, BIAS), self.op(Op::UMin, exponent, FRACTION_BITS));
        let [sign, sign_and_exponent] = [1 << 63, u64::MAX << FRACTION_BITS].map(|bits| self.b.bits(Type::I64, bits));
        let above_point = self.op(Op::AShr, sign_and_exponent, count);
        let (kept, bits) = (self.b.select(is_small, sign, above_point), self.as_integer(x));
        let whole = self.integer(Op::And, &[bits, kept]);
        self.bitcast(Scalar::F64, whole)
    }

    /// The dot product of the bytes of two words, plus a third.
    pub fn dot_by_bytes(&mut self, mode: DotMode, args: &[Value]) -> Value {
        let signs = [DotMode::LEFT_SIGNED, DotMode::RIGHT_SIGNED].map(|sign| mode.contains(sign));
        let products = (0..4).fold(self.b.u32(0), |sum, byte| {
            let [left, right] = [0, 1].map(|side| {
                let field = [args[side], self.b.u32(8 * byte), self.b.u32(8)];
                self.emit(if signs[side] { Op::SBitExtract } else { Op::UBitExtract }, Type::I32, &field)
            });
            let op = if signs == [false; 2] { MachineOp::v_mad_u32_u24 } else { MachineOp::v_mad_i32_i24 };
            self.alu(op, None, Type::I32, &[left, right, sum])
        });
        let sum = self.op(Op::IAdd, products, args[2]);
        if !mode.contains(DotMode::SATURATE) {
            return sum;
        }
        if signs == [false; 2] {
            let overflows = self.compare(Op::ULt, sum, products);
            return self.select(Type::I32, overflows, u32::MAX, sum);
        }
        let (shrinks, is_negative) = (self.compare(Op::SLt, sum, args[2]), self.compare(Op::SLt, products, 0));
        let overflows = self.op(Op::Xor, shrinks, is_negative);
        let bound = self.select(Type::I32, is_negative, i32::MIN as u32, i32::MAX as u32);
        self.b.select(overflows, bound, sum)
    }
}
