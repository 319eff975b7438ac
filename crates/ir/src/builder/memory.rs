//! Pointers, and accesses through them.

use super::{Builder, Draft};
use crate::{Access, Builtin, Flags, Global, ImageArgs, ImageOperand, Op, Type, TypeDef, Value};

impl Builder<'_> {
    /// Gives the new global's index.
    pub fn declare_global(&mut self, global: Global) -> u32 {
        self.decls.globals.push(global);
        self.decls.globals.len() as u32 - 1
    }

    pub fn address(&mut self, global: u32) -> Value {
        let Global { space, ty, .. } = self.decls.globals[global as usize];
        let ty = self.decls.types.pointer(space, ty);
        self.build(Draft::new(Op::Address, ty, &[]).imm(global))
    }

    pub fn member(&mut self, pointer: Value, index: u32) -> Value {
        let ty = self.decls.types.part_pointer(self.ty(pointer), index).expect("a pointer to a struct");
        self.build(Draft::new(Op::Member, ty, &[pointer]).imm(index))
    }

    pub fn element(&mut self, pointer: Value, index: Value, flags: Flags) -> Value {
        let ty = self.decls.types.part_pointer(self.ty(pointer), 0).expect("a pointer to a composite");
        self.build(Draft::new(Op::Element, ty, &[pointer, index]).flags(flags))
    }

    /// The type that a pointer value points at.
    pub fn pointee(&self, pointer: Value) -> Type {
        self.decls.types.pointee(self.ty(pointer)).expect("a pointer").1
    }

    /// A pointer to a member or an element, whichever the pointee has.
    pub fn part_pointer(&mut self, pointer: Value, index: u32) -> Value {
        if let Some(TypeDef::Struct { .. }) = self.decls.types.def(self.pointee(pointer)) {
            return self.member(pointer, index);
        }
        let index = self.u32(index);
        self.element(pointer, index, Flags::empty())
    }

    pub fn load(&mut self, pointer: Value, access: Access, flags: Flags) -> Value {
        self.build(Draft::new(Op::Load, self.pointee(pointer), &[pointer]).imm(access.imm()).flags(flags))
    }

    pub fn store(&mut self, pointer: Value, value: Value, access: Access) {
        self.build(Draft::new(Op::Store, Type::VOID, &[pointer, value]).imm(access.imm()));
    }

    pub fn builtin(&mut self, builtin: Builtin) -> Value {
        self.build(Draft::new(Op::Builtin, builtin.ty(), &[]).imm(builtin as u32))
    }

    /// An image operation. `mode` is the immediate of its [`Access`] or [`Atomic`](crate::Atomic), or 0.
    pub fn image(&mut self, op: Op, ty: Type, operands: &ImageArgs, mode: u32, flags: Flags) -> Value {
        let mut args = [Value::NONE; ImageOperand::ALL.len()];
        let count = args.iter_mut().zip(operands.values()).map(|(slot, value)| *slot = value).count();
        self.build(Draft::new(op, ty, &args[..count]).imm(operands.presence() | mode << 16).flags(flags))
    }

    /// Splits a load or a store that is wider than a vector.
    pub(super) fn split_access(&mut self, draft: &Draft) -> Option<Value> {
        let pointer = draft.args[0];
        let ty = draft.args.get(1).map_or(draft.ty, |&stored| self.ty(stored));
        if ty.is_scalar() || ty.is_vector() {
            return None;
        }
        // A part is only known to be aligned as its type is.
        let access = Access { align_log2: 0, ..Access::from_imm(draft.imm) };
        Some(self.construct_with(ty, |b, index| {
            let pointer = b.part_pointer(pointer, index);
            let Some(&stored) = draft.args.get(1) else { return b.load(pointer, access, draft.flags) };
            let part = b.extract(stored, index);
            b.store(pointer, part, access);
            part
        }))
    }
}
