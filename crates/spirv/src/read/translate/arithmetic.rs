//! The arithmetic instructions that are not simply one IR operation.

use super::Translator;
use crate::binary::{Instruction, Result};
use crate::opcodes;
use crate::read::limits::unsupported;
use spirv::{Decoration, FPRoundingMode, Op as Spv};
use wavesmith_ir::{Derivative, DotMode, FloatControls, Op, Scalar, Type, Value};

const BYTES: Type = Type::vector(Scalar::I8, 4);

impl Translator<'_, '_> {
    /// `None` if the instruction is of another kind.
    pub(super) fn arithmetic(&mut self, op: Spv, inst: Instruction, ty: Type) -> Result<Option<Value>> {
        use Spv::*;
        let value = match op {
            Bitcast => self.operand(inst, 3).and_then(|value| self.bitcast(value, ty)),
            UConvert | ConvertPtrToU | ConvertUToPtr | SConvert => {
                let extend = if op == SConvert { Op::SignExtend } else { Op::ZeroExtend };
                self.operand(inst, 3).and_then(|value| self.resize(extend, ty.scalar(), value))
            }
            FConvert => self.operand(inst, 3).and_then(|value| self.float_conversion(inst, value, ty)),
            SNegate => {
                let args = [self.b.bits(Type::of(ty.scalar()), 0), self.operand(inst, 3)?];
                self.emit(Op::ISub, ty, &args)
            }
            LogicalEqual => self
                .two_operands(inst)
                .and_then(|args| self.emit(Op::Xor, ty, &args))
                .and_then(|differ| self.emit(Op::Not, ty, &[differ])),
            PtrEqual | PtrNotEqual => self
                .two_operands(inst)
                .and_then(|args| self.emit(if op == PtrEqual { Op::IEq } else { Op::INe }, ty, &args)),
            BitCount => self.operand(inst, 3).and_then(|value| self.count_bits(Op::BitCount, value, ty)),
            IAddCarry | ISubBorrow | UMulExtended | SMulExtended => self.extended_arithmetic(op, inst, ty),
            SDot | UDot | SUDot | SDotAccSat | UDotAccSat | SUDotAccSat => self.integer_dot(op, inst, ty),
            Fwidth => self.width(inst, ty, [Derivative::X, Derivative::Y]),
            FwidthFine => self.width(inst, ty, [Derivative::FineX, Derivative::FineY]),
            FwidthCoarse => self.width(inst, ty, [Derivative::CoarseX, Derivative::CoarseY]),
            _ => match (opcodes::from_swapped(op), opcodes::from_counted(op), opcodes::from_derivative(op)) {
                (Some(op), ..) => self.two_operands(inst).and_then(|[a, b]| self.emit(op, ty, &[b, a])),
                (_, Some(op), _) => self.counted(op, inst, ty),
                (.., Some(derivative)) => self.derivative(inst, ty, derivative),
                _ => return Ok(None),
            },
        };
        value.map(Some)
    }

    fn two_operands(&mut self, inst: Instruction) -> Result<[Value; 2]> {
        Ok([self.operand(inst, 3)?, self.operand(inst, 4)?])
    }

    pub(super) fn bitcast(&mut self, value: Value, ty: Type) -> Result<Value> {
        match self.b.ty(value) {
            from if from == ty => Ok(value),
            from => self.emit(if from.lanes() == ty.lanes() { Op::Bitcast } else { Op::Repack }, ty, &[value]),
        }
    }

    fn counted(&mut self, op: Op, inst: Instruction, ty: Type) -> Result<Value> {
        let (mut args, count) = self.operands(inst.rest(3))?;
        let data = if matches!(op, Op::BitInsert | Op::InsertDynamic) { 2 } else { 1 };
        for arg in args[..count].iter_mut().skip(data) {
            *arg = self.resize(Op::ZeroExtend, Scalar::I32, *arg)?;
        }
        self.emit(op, ty, &args[..count])
    }

    /// An operation that gives `i32`s in the IR, and integers of any width in SPIR-V.
    pub(super) fn count_bits(&mut self, op: Op, value: Value, ty: Type) -> Result<Value> {
        ensure!(ty.is_int(), "an integer is expected");
        let count = self.emit(op, ty.with_scalar(Scalar::I32), &[value])?;
        self.resize(Op::SignExtend, ty.scalar(), count)
    }

    pub(super) fn float_conversion(&mut self, inst: Instruction, value: Value, ty: Type) -> Result<Value> {
        ensure!(ty.is_float(), "a float is expected");
        let mode = self.index.ids.decoration(self.index.ids.find(inst.words[2]), Decoration::FPRoundingMode);
        let rounds_to_zero = self.b.entry.controls(ty.scalar()).contains(FloatControls::ROUND_TO_ZERO);
        let op = match mode.map(FPRoundingMode::from_u32) {
            None => Op::FConvert,
            Some(Some(FPRoundingMode::RTE)) if !rounds_to_zero => Op::FConvert,
            Some(Some(FPRoundingMode::RTZ)) => Op::FConvertToZero,
            Some(known) => return Err(unsupported("in this shader, the rounding mode ", known, mode.unwrap_or(0))),
        };
        self.emit(op, ty, &[value])
    }

    fn extended_arithmetic(&mut self, op: Spv, inst: Instruction, ty: Type) -> Result<Value> {
        let [a, b] = self.two_operands(inst)?;
        let part = self.b.ty(a);
        let low_op = match op {
            Spv::IAddCarry => Op::IAdd,
            Spv::ISubBorrow => Op::ISub,
            _ => Op::IMul,
        };
        let low = self.emit(low_op, part, &[a, b])?;
        let high = match op {
            Spv::UMulExtended => self.b.binary(Op::UMulHigh, a, b),
            Spv::SMulExtended => self.b.binary(Op::SMulHigh, a, b),
            _ => {
                let wrapped =
                    if op == Spv::IAddCarry { self.b.compare(Op::ULt, low, a) } else { self.b.compare(Op::ULt, a, b) };
                let (one, zero) = (self.b.bits(part, 1), self.b.bits(part, 0));
                self.b.select(wrapped, one, zero)
            }
        };
        self.emit(Op::Construct, ty, &[low, high])
    }

    fn integer_dot(&mut self, op: Spv, inst: Instruction, ty: Type) -> Result<Value> {
        let mut mode = match op {
            Spv::SDot | Spv::SDotAccSat => DotMode::LEFT_SIGNED | DotMode::RIGHT_SIGNED,
            Spv::SUDot | Spv::SUDotAccSat => DotMode::LEFT_SIGNED,
            _ => DotMode::empty(),
        };
        mode.set(DotMode::SATURATE, matches!(op, Spv::SDotAccSat | Spv::UDotAccSat | Spv::SUDotAccSat));
        let [a, b] = self.two_operands(inst)?;
        let factor = self.b.ty(a);
        ensure!(
            factor.is_int() && factor == self.b.ty(b) && ty.is_int() && ty.is_scalar(),
            "a dot product needs integers"
        );
        let addend = if mode.contains(DotMode::SATURATE) { self.operand(inst, 5)? } else { self.b.bits(ty, 0) };
        if ty == Type::I32 && (factor == BYTES || factor == Type::I32) {
            let args = [self.bitcast(a, ty)?, self.bitcast(b, ty)?, addend];
            return self.emit_with(Op::Dot4x8, ty, &args, mode.bits());
        }
        let mut widen = |value, signed| {
            let value = if factor.is_scalar() { self.bitcast(value, BYTES)? } else { value };
            self.resize(if mode.contains(signed) { Op::SignExtend } else { Op::ZeroExtend }, ty.scalar(), value)
        };
        let (a, b) = (widen(a, DotMode::LEFT_SIGNED)?, widen(b, DotMode::RIGHT_SIGNED)?);
        let products = self.b.binary(Op::IMul, a, b);
        let mut sum = self.b.extract(products, 0);
        for lane in 1..self.b.ty(products).lanes() {
            let product = self.b.extract(products, lane);
            sum = self.b.binary(Op::IAdd, sum, product);
        }
        if mode.contains(DotMode::SATURATE) {
            self.saturating_add(sum, addend, mode.contains(DotMode::LEFT_SIGNED))
        } else {
            Ok(sum)
        }
    }

    fn saturating_add(&mut self, x: Value, y: Value, signed: bool) -> Result<Value> {
        let ty = self.b.ty(x);
        let (sum, b) = (self.emit(Op::IAdd, ty, &[x, y])?, &mut self.b);
        let (overflowed, limit) = if signed {
            // The sum has overflowed if adding a negative number did not make it smaller, or the reverse.
            let zero = b.bits(ty, 0);
            let (is_negative, is_smaller) = (b.compare(Op::SLt, y, zero), b.compare(Op::SLt, sum, x));
            let sign = b.with_bits(Op::AShr, y, (ty.bits() - 1).into());
            (b.binary(Op::Xor, is_negative, is_smaller), b.with_bits(Op::Xor, sign, ty.scalar().mask() >> 1))
        } else {
            (b.compare(Op::ULt, sum, x), b.bits(ty, u64::MAX))
        };
        Ok(b.select(overflowed, limit, sum))
    }

    fn derivative(&mut self, inst: Instruction, ty: Type, derivative: Derivative) -> Result<Value> {
        let value = self.operand(inst, 3)?;
        self.emit_in_stage(Op::Derivative, ty, &[value], derivative as u32)
    }

    fn width(&mut self, inst: Instruction, ty: Type, derivatives: [Derivative; 2]) -> Result<Value> {
        let mut sizes = [Value::NONE; 2];
        for (size, derivative) in sizes.iter_mut().zip(derivatives) {
            let slope = self.derivative(inst, ty, derivative)?;
            *size = self.emit(Op::FAbs, ty, &[slope])?;
        }
        self.emit(Op::FAdd, ty, &sizes)
    }
}
