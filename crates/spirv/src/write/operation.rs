//! Sends each operation to its instruction, and writes the arithmetic ones.

use super::FunctionWriter;
use super::folding;
use super::sections::Id;
use super::values::Typed;
use crate::opcodes;
use spirv::{BuiltIn, Capability, GlslStd450Op as Glsl, Op as Spv, PackedVectorFormat};
use wavesmith_ir::{Derivative, DotMode, Error, Inst, Op, Scalar, Type, Value};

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
    /// Gives zeros for an operation with no result.
    pub(super) fn operation(&mut self, value: Value) -> Result<Typed, Error> {
        use Op::*;
        let inst = self.body[value];
        Ok(match inst.op {
            Construct | Extract | Insert | ExtractDynamic | InsertDynamic => self.composite(value),
            Select => self.select(value),
            Member | Element | FromAddress | ToAddress | ArrayLength | Load | Store | Atomic | Barrier => {
                self.memory(value)
            }
            Builtin | Input | InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset | Output => {
                self.interface(value)
            }
            Terminate | Demote | IsHelper => self.lane_state(value),
            Opaque => self.opaque(value)?,
            UMulHigh | SMulHigh | FrexpMantissa | FrexpExponent => self.part_of_pair(value),
            Dot4x8 => self.packed_dot(value),
            Derivative => {
                let kind = self::Derivative::from_imm(inst.imm());
                self.derivative(opcodes::to_derivative(kind).expect("each has an instruction"), kind, inst.arg(0))
            }
            FAdd if let Some((operand, kind)) = folding::width(self.body, value) => {
                self.derivative([Spv::Fwidth, Spv::FwidthFine, Spv::FwidthCoarse][kind as usize / 2], kind, operand)
            }
            // Either an address stays a pair of words, or a pointer becomes one.
            Repack if inst.ty == Type::I64 && self.module.is_storage_only(inst.ty) => self.typed(inst.arg(0)),
            Repack if self.module.is_storage_only(self.body.ty(inst.arg(0))) => {
                let ty = self.module.ty(inst.ty);
                Typed { id: self.id_as(inst.arg(0), ty), ty }
            }
            op if op.is_image() => self.image(value),
            op => (self.arithmetic(value).or_else(|| self.subgroup(value)))
                .ok_or_else(|| Error::new(format!("SPIR-V has no operation `{}`", op.name())))?,
        })
    }

    /// `None` for an operation of another kind.
    fn arithmetic(&mut self, value: Value) -> Option<Typed> {
        use Op::*;
        let (Inst { op, ty: ir, .. }, mut args) = (self.body[value], self.body.args(value));
        let core = opcode(op, ir);
        let glsl = if core.is_some() { None } else { Some(self.library_opcode(op)?) };
        let ty = match op {
            _ if !ir.is_int() => self.module.ty(ir),
            UDiv | URem | ZeroExtend | FToU => self.module.ty(ir),
            SignExtend | FToS => self.module.numeric(ir, true),
            _ => self.like(ir, args),
        };
        let core = match op {
            ISub if self.body.constant(args[0]) == Some(0) => args.split_off_first().map(|_| Spv::SNegate),
            Truncate if self.module.out.is_signed(ty) => Some(Spv::SConvert),
            MatrixProduct if self.body.ty(args[0]).is_vector() => Some(Spv::VectorTimesMatrix),
            _ => core,
        };
        // These operands must have the result's very type.
        let alike = match op {
            UDiv | URem | BitInsert => 2,
            BitReverse | UBitExtract | SBitExtract => 1,
            _ => 0,
        };
        let mut operands = [0; 6];
        for (index, &arg) in args.iter().enumerate() {
            operands[2 + index] = if index < alike { self.id_as(arg, ty) } else { self.number(arg) };
        }
        if let Some(glsl) = glsl {
            (operands[0], operands[1]) = (self.module.out.glsl(), glsl as u32);
        }
        Some(self.compute_as(
            core.unwrap_or(Spv::ExtInst),
            ty,
            &operands[2 * usize::from(glsl.is_none())..2 + args.len()],
        ))
    }

    /// A number of either sign, but not the pointer that an address may still be.
    #[inline]
    pub(super) fn number(&mut self, value: Value) -> Id {
        let found = self.typed(value);
        let is_pointer = self.body.ty(value) == Type::I64 && self.module.out.is(found.ty, Spv::TypePointer);
        if is_pointer { self.unsigned(value) } else { found.id }
    }

    /// Defining NaN's result can cost a driver instructions, so that is asked for only if the origin ever does.
    fn library_opcode(&self, op: Op) -> Option<Glsl> {
        match (op, self.module.source.is_none_or(|source| source.minds_nan)) {
            (Op::FMin, false) => Some(Glsl::FMin),
            (Op::FMax, false) => Some(Glsl::FMax),
            (Op::FClamp, false) => Some(Glsl::FClamp),
            _ => opcodes::to_glsl(op),
        }
    }

    /// One result of an instruction that gives two.
    fn part_of_pair(&mut self, value: Value) -> Typed {
        let (op, args) = (self.body[value].op, self.body.args(value));
        let (first, mut operands) = (self.body.ty(args[0]), Vec::new());
        let (opcode, second) = match op {
            Op::UMulHigh => (Spv::UMulExtended, first),
            Op::SMulHigh => (Spv::SMulExtended, first),
            _ => {
                operands.extend([self.module.out.glsl(), Glsl::FrexpStruct as u32]);
                (Spv::ExtInst, first.with_scalar(Scalar::I32))
            }
        };
        operands.extend(args.iter().map(|&arg| self.unsigned(arg)));
        let (members, part) = ([first, second].map(|ty| self.module.ty(ty)), usize::from(op != Op::FrexpMantissa));
        let pair = self.module.out.declare(Spv::TypeStruct, None, &members);
        let both = self.compute_as(opcode, pair, &operands);
        self.compute_as(Spv::CompositeExtract, members[part], &[both.id, part as u32])
    }

    fn packed_dot(&mut self, value: Value) -> Typed {
        self.module.out.require(Capability::DotProduct);
        self.module.out.require(Capability::DotProductInput4x8BitPacked);
        let (mode, args) = (DotMode::from_bits_retain(self.body[value].imm()), self.body.args(value));
        let (ops, left, right) = match (mode.contains(DotMode::LEFT_SIGNED), mode.contains(DotMode::RIGHT_SIGNED)) {
            (false, false) => ([Spv::UDot, Spv::UDotAccSat], args[0], args[1]),
            (true, true) => ([Spv::SDot, Spv::SDotAccSat], args[0], args[1]),
            (true, false) => ([Spv::SUDot, Spv::SUDotAccSat], args[0], args[1]),
            (false, true) => ([Spv::SUDot, Spv::SUDotAccSat], args[1], args[0]),
        };
        let ty = if ops[0] == Spv::SDot { self.like(Type::I32, &[left]) } else { self.module.ty(Type::I32) };
        let (left, right) = (self.id_as(left, ty), self.id_as(right, ty));
        let packed = PackedVectorFormat::PackedVectorFormat4x8Bit as u32;
        if mode.contains(DotMode::SATURATE) {
            let addend = self.id_as(args[2], ty);
            return self.compute_as(ops[1], ty, &[left, right, addend, packed]);
        }
        let product = self.compute_as(ops[0], ty, &[left, right, packed]);
        if self.body.constant(args[2]) == Some(0) {
            return product;
        }
        let addend = self.id(args[2]);
        self.compute_as(Spv::IAdd, ty, &[product.id, addend])
    }

    fn derivative(&mut self, op: Spv, kind: Derivative, operand: Value) -> Typed {
        if !matches!(kind, Derivative::X | Derivative::Y) {
            self.module.out.require(Capability::DerivativeControl);
        }
        let operand = self.typed(operand);
        self.compute_as(op, operand.ty, &[operand.id])
    }

    fn lane_state(&mut self, value: Value) -> Typed {
        let (inst, source) = (self.body[value], self.module.source);
        if inst.op == Op::IsHelper && source.is_some_and(|source| !source.has(Capability::DemoteToHelperInvocation)) {
            return self.read_variable(BuiltIn::HelperInvocation, Type::BOOL);
        } else if inst.op != Op::Terminate {
            self.module.out.require(Capability::DemoteToHelperInvocation);
        }
        let stop = |this: &mut Self| match inst.op {
            Op::Demote => this.emit(Spv::DemoteToHelperInvocation, &[]),
            _ if source.is_some_and(|source| !source.terminates) => _ = this.end_block(Spv::Kill, &[]),
            _ => _ = this.end_block(Spv::TerminateInvocation, &[]),
        };
        if inst.op == Op::IsHelper {
            return self.compute(Spv::IsHelperInvocationEXT, Type::BOOL, &[]);
        } else if self.body.constant(inst.arg(0)) == Some(1) {
            stop(self);
        } else {
            let condition = self.id(inst.arg(0));
            self.guarded(condition, stop);
        }
        Typed::default()
    }
}
