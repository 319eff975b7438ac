//! Sends each operation to its instruction, and writes the arithmetic ones.

use super::FunctionWriter;
use super::sections::Id;
use crate::opcodes;
use spirv::{Capability, GlslStd450Op as Glsl, Op as Spv, PackedVectorFormat};
use wavesmith_ir::{Derivative, DotMode, Error, Op, Scalar, Type, Value};

/// The core instruction that takes the same operands as an operation whose result has the type `ty`.
pub fn opcode(op: Op, ty: Type) -> Option<Spv> {
    let is_logical = ty.is_numeric() && ty.scalar() == Scalar::Bool;
    Some(match op {
        Op::And if is_logical => Spv::LogicalAnd,
        Op::Or if is_logical => Spv::LogicalOr,
        Op::Xor if is_logical => Spv::LogicalNotEqual,
        Op::Not if is_logical => Spv::LogicalNot,
        Op::Scale if ty.is_matrix() => Spv::MatrixTimesScalar,
        Op::MatrixProduct if ty.is_matrix() => Spv::MatrixTimesMatrix,
        Op::Construct => Spv::CompositeConstruct,
        Op::BitCount => Spv::BitCount,
        Op::ZeroExtend | Op::Truncate => Spv::UConvert,
        Op::SignExtend => Spv::SConvert,
        Op::FConvert => Spv::FConvert,
        Op::Bitcast | Op::Repack => Spv::Bitcast,
        _ => return opcodes::to_core(op).or(opcodes::to_counted(op)),
    })
}

impl FunctionWriter<'_, '_> {
    /// Gives 0 for an operation with no result.
    pub(super) fn operation(&mut self, value: Value) -> Result<Id, Error> {
        use Op::*;
        let (inst, args) = (self.body[value], self.args(value));
        let (op, ty) = (inst.op, inst.ty);
        Ok(match op {
            Extract => self.compute(Spv::CompositeExtract, ty, &[args[0], inst.imm()]),
            Insert => self.compute(Spv::CompositeInsert, ty, &[args[1], args[0], inst.imm()]),
            MatrixProduct if self.body.ty(inst.arg(0)).is_vector() => self.compute(Spv::VectorTimesMatrix, ty, &args),
            UMulHigh => self.part_of_pair(Spv::UMulExtended, [ty, ty], &args, 1),
            SMulHigh => self.part_of_pair(Spv::SMulExtended, [ty, ty], &args, 1),
            FrexpMantissa | FrexpExponent => {
                let (float, operands) =
                    (self.body.ty(inst.arg(0)), [self.module.out.glsl(), Glsl::FrexpStruct as u32, args[0]]);
                self.part_of_pair(
                    Spv::ExtInst,
                    [float, float.with_scalar(Scalar::I32)],
                    &operands,
                    usize::from(op == FrexpExponent),
                )
            }
            Dot4x8 => self.packed_dot(DotMode::from_bits_retain(inst.imm()), &args),
            Derivative => self.derivative(self::Derivative::from_imm(inst.imm()), ty, &args),
            Terminate | Demote | IsHelper => self.lane_state(value, &args),
            Member | Element | FromAddress | ToAddress | ArrayLength | Load | Store | Atomic | Barrier => {
                self.memory(value, &args)
            }
            Builtin | Input | InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset | Output => {
                self.interface(value, &args)
            }
            _ if op.is_image() => self.image(value)?,
            _ => match (opcode(op, ty), opcodes::to_glsl(op)) {
                (Some(opcode), _) => self.compute(opcode, ty, &args),
                (_, Some(glsl)) => self.extended(glsl, ty, &args),
                _ => self
                    .subgroup(value, &args)
                    .ok_or_else(|| Error::new(format!("SPIR-V has no operation `{}`", op.name())))?,
            },
        })
    }

    pub(super) fn extended(&mut self, op: Glsl, ty: Type, args: &[Id]) -> Id {
        let set = self.module.out.glsl();
        self.compute(Spv::ExtInst, ty, &[&[set, op as u32], args].concat())
    }

    /// One result of an instruction that gives two.
    fn part_of_pair(&mut self, op: Spv, types: [Type; 2], operands: &[u32], part: usize) -> Id {
        let members = types.map(|ty| self.module.ty(ty));
        let pair = self.module.out.declare(Spv::TypeStruct, None, &members);
        let both = self.compute_as(op, pair, operands);
        self.compute(Spv::CompositeExtract, types[part], &[both, part as u32])
    }

    fn packed_dot(&mut self, mode: DotMode, args: &[Id]) -> Id {
        self.module.out.require(Capability::DotProduct);
        self.module.out.require(Capability::DotProductInput4x8BitPacked);
        let (ops, left, right) = match (mode.contains(DotMode::LEFT_SIGNED), mode.contains(DotMode::RIGHT_SIGNED)) {
            (false, false) => ([Spv::UDot, Spv::UDotAccSat], args[0], args[1]),
            (true, true) => ([Spv::SDot, Spv::SDotAccSat], args[0], args[1]),
            (true, false) => ([Spv::SUDot, Spv::SUDotAccSat], args[0], args[1]),
            (false, true) => ([Spv::SUDot, Spv::SUDotAccSat], args[1], args[0]),
        };
        let packed = PackedVectorFormat::PackedVectorFormat4x8Bit as u32;
        if mode.contains(DotMode::SATURATE) {
            return self.compute(ops[1], Type::I32, &[left, right, args[2], packed]);
        }
        let product = self.compute(ops[0], Type::I32, &[left, right, packed]);
        if args[2] == self.module.u32(0) { product } else { self.compute(Spv::IAdd, Type::I32, &[product, args[2]]) }
    }

    fn derivative(&mut self, derivative: Derivative, ty: Type, args: &[Id]) -> Id {
        if !matches!(derivative, Derivative::X | Derivative::Y) {
            self.module.out.require(Capability::DerivativeControl);
        }
        self.compute(opcodes::to_derivative(derivative).expect("each has an instruction"), ty, args)
    }

    fn lane_state(&mut self, value: Value, args: &[Id]) -> Id {
        let op = self.body[value].op;
        if op == Op::Terminate {
            self.guarded(args[0], |this| _ = this.end_block(Spv::TerminateInvocation, &[]));
            return 0;
        }
        self.module.out.require(Capability::DemoteToHelperInvocation);
        if op == Op::IsHelper {
            return self.compute(Spv::IsHelperInvocationEXT, Type::BOOL, &[]);
        }
        self.guarded(args[0], |this| this.emit(Spv::DemoteToHelperInvocation, &[]));
        0
    }
}
