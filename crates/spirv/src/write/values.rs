//! The id and the SPIR-V type of each value, and the conversions between types that the IR takes for one.
//!
//! The IR has no signs, one type for aggregates of one layout, and addresses for physical pointers. A value keeps the
//! SPIR-V type that it came with, and is converted only for an instruction that insists on another.

use super::FunctionWriter;
use super::sections::{Id, Words};
use spirv::Op as Spv;
use wavesmith_ir::{Op, Scalar, Type, Value, eval};

#[derive(Clone, Copy, Default)]
pub struct Typed {
    pub id: Id,
    pub ty: Id,
}

impl FunctionWriter<'_, '_> {
    /// A value in whichever type it has.
    #[inline]
    pub(super) fn typed(&mut self, value: Value) -> Typed {
        let (known, inst) = (self.values[value.index()], &self.body[value]);
        match inst.op {
            Op::Spec => self.module.spec(inst.imm()),
            Op::Address if known.id == 0 => {
                self.values[value.index()] = self.global(inst.imm());
                self.values[value.index()]
            }
            _ if known.id != 0 && (!inst.floats() || inst.op == Op::Address) => known,
            _ => {
                let ty = self.module.ty(inst.ty);
                Typed { id: self.id_as(value, ty), ty }
            }
        }
    }

    #[inline]
    pub(super) fn id(&mut self, value: Value) -> Id {
        self.typed(value).id
    }

    /// A value in the SPIR-V type `ty`. A constant, or an aggregate that has one use, is made only now.
    #[inline]
    pub(super) fn id_as(&mut self, value: Value, ty: Id) -> Id {
        let (known, inst) = (self.values[value.index()], self.body[value]);
        if known.ty == ty {
            known.id
        } else if known.id != 0 && !inst.floats() {
            self.convert(known, inst.ty, ty)
        } else {
            self.constant(value, ty).unwrap_or_else(|| self.make_here(value, ty))
        }
    }

    /// A number without a sign.
    pub(super) fn unsigned(&mut self, value: Value) -> Id {
        let ty = self.module.ty(self.body.ty(value));
        self.id_as(value, ty)
    }

    /// The type for a number that is computed from `operands`: signed if the first that is no constant is.
    pub(super) fn like(&mut self, ty: Type, operands: &[Value]) -> Id {
        let is_telling = |&&operand: &&Value| self.body.ty(operand).is_int() && !self.body[operand].floats();
        let first = operands.iter().find(is_telling).filter(|_| ty.is_int());
        match first.map(|first| self.module.out.is_signed(self.values[first.index()].ty)) {
            Some(signed) => self.module.numeric(ty, signed),
            None => self.module.ty(ty),
        }
    }

    /// `None` unless the value floats, and `ty` can have constants.
    fn constant(&mut self, value: Value, ty: Id) -> Option<Id> {
        let (inst, known) = (self.body[value], self.values[value.index()]);
        if known.ty == ty && inst.floats() {
            return Some(known.id);
        }
        let has_no_constants = self.module.is_storage_only(inst.ty) || self.module.out.is(ty, Spv::TypePointer);
        let id = match inst.op {
            Op::Undef if !self.module.is_storage_only(inst.ty) => self.module.undefined(ty),
            _ if !inst.floats() || has_no_constants => return None,
            Op::Const => self.module.scalar_as(ty, inst.bits()),
            Op::Spec => match self.module.spec(inst.imm()) {
                spec if spec.ty == ty => spec.id,
                spec if inst.ty.is_int() => {
                    let zero = self.module.scalar(inst.ty, 0);
                    self.module.out.declare(Spv::SpecConstantOp, Some(ty), &[Spv::IAdd as u32, spec.id, zero])
                }
                _ => return None,
            },
            _ if inst.ty.is_vector()
                && self.body.args(value).iter().all(|&lane| self.body.constant(lane) == Some(0)) =>
            {
                self.module.out.declare(Spv::ConstantNull, Some(ty), &[])
            }
            _ => {
                let parts = (0..).zip(self.body.args(value));
                let parts: Option<Words> =
                    parts.map(|(at, &part)| self.constant(part, self.module.out.part(ty, at))).collect();
                self.module.composite(ty, &parts?)
            }
        };
        self.values[value.index()] = Typed { id, ty };
        Some(id)
    }

    fn make_here(&mut self, value: Value, ty: Id) -> Id {
        let inst = self.body[value];
        let found = match inst.op {
            Op::Spec => self.module.spec(inst.imm()),
            _ if self.module.is_storage_only(inst.ty) && inst.floats() => return self.stored_constant(value, ty),
            Op::Construct => return self.construct_by_parts(value, ty).id,
            Op::Const => self.typed(value),
            _ => return self.module.out.fail("a value is used where it cannot be reached"),
        };
        self.convert(found, inst.ty, ty)
    }

    /// A constant of a type that can only be stored, made from one of 32-bit parts.
    fn stored_constant(&mut self, value: Value, ty: Id) -> Id {
        let (ir, is_vector) = (self.body.ty(value), self.body[value].op == Op::Construct);
        let lane = |at: usize| if is_vector { self.body.args(value)[at] } else { value };
        if ir.is_matrix() || (0..ir.lanes() as usize).any(|at| self.body[lane(at)].op == Op::Spec) {
            return self.module.out.fail("a constant's type can only be stored");
        }
        let lanes = (0..ir.lanes() as usize).map(|at| self.body.constant(lane(at)).unwrap_or(0));
        let (wide, bits): (_, Vec<u64>) = match ir.scalar() {
            Scalar::I64 => {
                (Type::vector(Scalar::I32, 2), lanes.flat_map(|bits| [bits & 0xffff_ffff, bits >> 32]).collect())
            }
            Scalar::F16 => {
                let widen = |bits| eval::from_f64(Scalar::F32, eval::to_f64(Scalar::F16, bits));
                (ir.with_scalar(Scalar::F32), lanes.map(widen).collect())
            }
            _ => (ir.with_scalar(Scalar::I32), lanes.collect()),
        };
        let wide_type = self.module.ty(wide);
        let id = self.module.initializer(wide, wide_type, &mut bits.into_iter());
        match ir.scalar() {
            Scalar::I64 => self.convert(Typed { id, ty: wide_type }, ir, ty),
            Scalar::F16 => self.compute_as(Spv::FConvert, ty, &[id]).id,
            _ => self.narrow(id, ty),
        }
    }

    fn narrow(&mut self, id: Id, to: Id) -> Id {
        self.compute_as(if self.module.out.is_signed(to) { Spv::SConvert } else { Spv::UConvert }, to, &[id]).id
    }

    pub(super) fn convert(&mut self, from: Typed, ir: Type, to: Id) -> Id {
        let out = &self.module.out;
        let crosses = |pointer, integer| out.is(pointer, Spv::TypePointer) && out.is(integer, Spv::TypeInt);
        let op = match () {
            _ if from.ty == to => return from.id,
            _ if crosses(from.ty, to) => Spv::ConvertPtrToU,
            _ if crosses(to, from.ty) => Spv::ConvertUToPtr,
            _ if self.module.is_storage_only(ir) && ir.bits() < 32 => {
                let wide = self.compute(Spv::UConvert, ir.with_scalar(Scalar::I32), &[from.id]);
                return self.narrow(wide.id, to);
            }
            _ if ir.is_numeric() => Spv::Bitcast,
            _ if self.module.version >= 4 && self.differ_only_in_layout(from.ty, to) => Spv::CopyLogical,
            _ => return self.convert_by_parts(from, ir, to),
        };
        self.compute_as(op, to, &[from.id]).id
    }

    fn differ_only_in_layout(&self, a: Id, b: Id) -> bool {
        let out = &self.module.out;
        let (first, second) = (out.declaration(a), out.declaration(b));
        let are_alike = first.first() == second.first() && (out.is(a, Spv::TypeStruct) || out.is(a, Spv::TypeArray));
        a == b || (are_alike && first[2..].iter().zip(&second[2..]).all(|(&a, &b)| self.differ_only_in_layout(a, b)))
    }

    fn convert_by_parts(&mut self, from: Typed, ir: Type, to: Id) -> Id {
        let types = &self.module.decls.types;
        let Some(count) = types.part_count(ir) else {
            return self.module.out.fail("a value whose size is not known cannot change its layout");
        };
        let mut convert = |index| {
            let part = self.compute_as(Spv::CompositeExtract, self.module.out.part(from.ty, index), &[from.id, index]);
            self.convert(part, types.part(ir, index).expect("a composite"), self.module.out.part(to, index))
        };
        let parts: Words = (0..count).map(&mut convert).collect();
        self.compute_as(Spv::CompositeConstruct, to, &parts).id
    }
}
