//! Products of cooperative matrices. Their elements were dealt as WMMA wants them, so they only need packing.

use super::Lowering;
use crate::intrinsic::Intrinsic;
use wavesmith_amdgpu_isa::Op as MachineOp;
use wavesmith_ir::{DotMode, Error, Flags, MATRIX_SIDE, MulAdd, Op, Scalar, Type, Value};

impl Lowering<'_, '_, '_> {
    pub fn multiply_matrices(&mut self, ty: Type, imm: u32, args: &[Value]) -> Result<Value, Error> {
        let MulAdd { mode, dealing } = MulAdd::from_imm(imm).expect("a well-typed instruction");
        let teams = self.cx.wave.lanes() / MATRIX_SIDE;
        if self.b.target.matrices != Some(dealing) || dealing.sums.share(teams) != ty.lanes() {
            return Err(self.unsupported("a cooperative matrix that was dealt for another target"));
        }
        let op = match ty.scalar() {
            Scalar::F32 => MachineOp::v_wmma_f32_16x16x16_f16,
            Scalar::F16 => MachineOp::v_wmma_f16_16x16x16_f16,
            _ => MachineOp::v_wmma_i32_16x16x16_iu8,
        };
        let mut operands = Vec::new();
        for &matrix in args {
            let ty = self.b.ty(matrix);
            if ty.scalar() == Scalar::I8 {
                operands.extend((0..ty.lanes()).step_by(4).map(|first| self.word_of_bytes(matrix, first)));
            } else {
                operands.extend((0..ty.lanes()).map(|index| self.b.extract(matrix, index)));
            }
        }
        let neg = u8::from(mode.contains(DotMode::LEFT_SIGNED)) | u8::from(mode.contains(DotMode::RIGHT_SIGNED)) << 1;
        let intrinsic = Intrinsic::MultiplyMatrices { op, clamp: mode.contains(DotMode::SATURATE), neg };
        let dwords: u32 = self.cx.chip.matrix_dwords(op, self.cx.wave)[2].into();
        let registers = if dwords == ty.lanes() { ty } else { Type::vector(Scalar::I32, dwords) };
        let sums = self.intrinsic(Op::TargetLanes, intrinsic, registers, &operands, Flags::empty());
        let element = |index: u32| match registers == ty {
            true => self.b.extract(sums, index),
            false => {
                let pair = self.b.extract(sums, index / 2);
                self.field_of(pair, index % 2 * 2, Scalar::F16)
            }
        };
        let elements = Vec::from_iter((0..ty.lanes()).map(element));
        Ok(self.vector(&elements))
    }

    /// Four elements side by side: the word that they were taken from, if there is one.
    fn word_of_bytes(&mut self, matrix: Value, first: u32) -> Value {
        let bytes = [0, 1, 2, 3].map(|index| self.b.extract(matrix, first + index));
        let lowered = bytes.map(|byte| self.b.operand_of(byte, Op::Truncate));
        let holds_all = |&word: &Value| {
            let is_in_place = |index: usize| {
                let shifted = lowered[index].and_then(|shifted| self.b.constant_operand_of(shifted, Op::LShr));
                shifted == Some((word, 8 * index as u64))
            };
            self.b.ty(word) == Type::I32 && (1..4).all(is_in_place)
        };
        lowered[0].filter(holds_all).unwrap_or_else(|| self.pack(matrix, first, 4))
    }
}
