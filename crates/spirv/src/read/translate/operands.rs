//! From ids to values and back, and the checked way to build an instruction.

use super::Translator;
use super::places::{Home, Place};
use crate::binary::{Instruction, Result};
use crate::read::index::{ConstantRef, Def, Form, Holds, Kind, Operand, Traits, TypeRef};
use crate::read::limits::MAX_VALUE_SIZE;
use wavesmith_ir::{Draft, Op, Scalar, Space, Type, Value, Var, check_types};

impl Translator<'_, '_> {
    #[inline]
    pub(super) fn value(&mut self, id: u32) -> Result<Value> {
        let definition = self.index.ids.get(id);
        match (definition.operand, definition.kind) {
            (Operand::Value(value), _) if definition.call == self.call.number => Ok(value),
            (_, Kind::Constant(constant)) => self.constant(constant),
            _ => self.uncommon_value(id),
        }
    }

    fn uncommon_value(&mut self, id: u32) -> Result<Value> {
        let definition = self.index.ids.get(id);
        match definition.operand {
            Operand::Escaped(var) if definition.call == self.call.number => Ok(self.b.get(var)),
            Operand::Place(_) if self.current_place(self.index.ids.find(id)).is_some() => match self.place(id)?.home {
                Home::Memory { pointer, space: Space::Physical, .. } => {
                    Ok(self.b.emit(Op::ToAddress, Type::I64, &[pointer]))
                }
                _ => bail!("%{id} is a pointer or a handle, which cannot be selected, stored or computed with"),
            },
            _ => bail!("%{id} is not a value that is defined here"),
        }
    }

    #[inline]
    pub(super) fn operand(&mut self, inst: Instruction, index: usize) -> Result<Value> {
        self.value(inst.word(index)?)
    }

    /// The values of up to four ids, and how many they are.
    #[inline]
    pub(super) fn operands(&mut self, ids: &[u32]) -> Result<([Value; 4], usize)> {
        let mut values = [Value::NONE; 4];
        ensure!(ids.len() <= values.len(), "there are too many operands");
        for (value, &id) in values.iter_mut().zip(ids) {
            *value = self.value(id)?;
        }
        Ok((values, ids.len()))
    }

    /// The operand of another id that stands for the same as `id`, and has the type `ty`.
    pub(super) fn copy_of(&mut self, id: u32, ty: TypeRef) -> Result<Operand> {
        if !self.index[ty].is_value() {
            let place = self.place(id)?;
            return Ok(self.add_place(place));
        }
        let value = self.value(id)?;
        ensure!(self.b.ty(value) == self.index[ty].ir, "%{id} has the wrong type");
        Ok(Operand::Value(value))
    }

    #[inline]
    pub(super) fn constant(&mut self, constant: ConstantRef) -> Result<Value> {
        match self.buffers.constants[constant.0 as usize] {
            Value::NONE => self.build_constant(constant),
            value => Ok(value),
        }
    }

    fn build_constant(&mut self, constant: ConstantRef) -> Result<Value> {
        let source = self.index[constant].ty;
        let ty = self.value_type(source)?;
        let value = match self.index[constant].form {
            Form::Bits(bits) => self.b.bits(ty, bits),
            Form::Spec(spec) => self.b.build(Draft::new(Op::Spec, ty, &[]).imm(spec)),
            Form::Undef => self.b.undef(ty),
            Form::Null => {
                let is_open = self.index[source].holds.contains(Holds::OPEN_ARRAY);
                refuse_unless!(
                    !is_open,
                    "a null array whose length is an open specialisation constant can only be stored"
                );
                self.zero(ty)
            }
            Form::Parts { count, .. } => self
                .assemble(ty, count, |this, part| this.constant(this.index.constant_parts(constant)[part as usize]))?,
        };
        self.buffers.constants[constant.0 as usize] = value;
        Ok(value)
    }

    pub(super) fn zero(&mut self, ty: Type) -> Value {
        fn build(b: &mut wavesmith_ir::Builder, ty: Type) -> Value {
            if ty.is_scalar() {
                return b.bits(ty, 0);
            }
            let mut last = (Type::VOID, Value::NONE);
            b.construct_with(ty, |b, index| {
                let part = b.decls.types.part(ty, index).expect("a part of a composite");
                if part != last.0 {
                    last = (part, build(b, part));
                }
                last.1
            })
        }
        build(&mut self.b, ty)
    }

    /// A composite of `count` parts, which must be of the right number and types.
    #[inline]
    pub(super) fn assemble(
        &mut self,
        ty: Type,
        count: u32,
        mut part: impl FnMut(&mut Self, u32) -> Result<Value>,
    ) -> Result<Value> {
        let start = self.buffers.values.len();
        for index in 0..count {
            let value = part(self, index)?;
            self.buffers.values.push(value);
        }
        let value = self.b.construct(ty, &self.buffers.values[start..]);
        self.buffers.values.truncate(start);
        Ok(value)
    }

    /// The IR type of a value that is about to be made.
    #[inline]
    pub(super) fn value_type(&mut self, ty: TypeRef) -> Result<Type> {
        let info = &self.index[ty];
        let ir = info.ir;
        if !ir.is_numeric() {
            ensure!(
                info.is_value(),
                "pointers, handles and runtime arrays cannot be selected, merged or computed with"
            );
            ensure!(info.size <= MAX_VALUE_SIZE, "a value holds more than {MAX_VALUE_SIZE} scalars");
            self.index.work.charge(info.size as usize)?;
        }
        Ok(ir)
    }

    pub(super) fn undefined_var(&mut self, ty: TypeRef) -> Result<Var> {
        let ty = self.value_type(ty)?;
        let undefined = self.b.undef(ty);
        Ok(self.b.declare_var(undefined))
    }

    pub(super) fn define(&mut self, inst: Instruction, operand: Operand) -> Result<()> {
        if let Operand::Value(value) = operand {
            return self.define_value(inst, value);
        }
        let def = self.index.ids.find(inst.word(2)?);
        let definition = &mut self.index.ids[def];
        ensure!(!definition.traits.contains(Traits::ESCAPES), "the result has the wrong type");
        (definition.call, definition.operand) = (self.call.number, operand);
        Ok(())
    }

    pub(super) fn define_value(&mut self, inst: Instruction, value: Value) -> Result<()> {
        let ty = self.index[self.index.type_named(inst.word(1)?)?].ir;
        self.set_value(self.index.ids.find(inst.word(2)?), ty, value)
    }

    #[inline(always)]
    pub(super) fn set_value(&mut self, def: Def, ty: Type, value: Value) -> Result<()> {
        ensure!(self.b.ty(value) == ty, "the result has the wrong type");
        let definition = &mut self.index.ids[def];
        match definition.operand {
            Operand::Escaped(var) => self.b.set(var, value),
            _ => (definition.call, definition.operand) = (self.call.number, Operand::Value(value)),
        }
        Ok(())
    }

    pub(super) fn add_place(&mut self, place: Place) -> Operand {
        self.buffers.places.push(place);
        Operand::Place(self.buffers.places.len() as u32 - 1)
    }

    /// Builds an instruction of up to four operands if they suit it.
    #[inline]
    pub(super) fn emit_with(&mut self, op: Op, ty: Type, args: &[Value], imm: u32) -> Result<Value> {
        let mut types = [Type::VOID; 4];
        for (ty, &arg) in types.iter_mut().zip(args) {
            *ty = self.b.ty(arg);
        }
        self.check(op, ty, &types[..args.len()], imm)?;
        Ok(self.b.build(Draft { op, ty, args, imm, flags: self.precision }))
    }

    #[inline]
    pub(super) fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Result<Value> {
        self.emit_with(op, ty, args, 0)
    }

    pub(super) fn emit_in_stage(&mut self, op: Op, ty: Type, args: &[Value], imm: u32) -> Result<Value> {
        self.check_stage(op)?;
        self.emit_with(op, ty, args, imm)
    }

    #[inline]
    pub(super) fn check(&self, op: Op, ty: Type, args: &[Type], imm: u32) -> Result<()> {
        check_types(&self.b.decls.types, op, ty, args, imm).map_err(|error| fault!("{error}"))
    }

    pub(super) fn check_stage(&self, op: Op) -> Result<()> {
        let stage = self.b.entry.stage;
        refuse_unless!(
            op.is_allowed_in(stage),
            "the operation `{}` is not supported in a {} shader",
            op.name(),
            stage.name()
        );
        Ok(())
    }

    /// An integer, or a vector of them, at another width.
    #[inline]
    pub(super) fn resize(&mut self, extend: Op, to: Scalar, value: Value) -> Result<Value> {
        let ty = self.b.ty(value);
        ensure!(ty.is_int() && to.is_int(), "an integer is expected");
        Ok(if ty.scalar() == to { value } else { self.b.resize(extend, to, value) })
    }

    /// A float, or a vector of them, at another width.
    pub(super) fn convert_float(&mut self, to: Scalar, value: Value) -> Result<Value> {
        let ty = self.b.ty(value);
        ensure!(ty.is_float() && !ty.is_matrix() && to.is_float(), "a float or a vector of them is expected");
        Ok(self.b.convert(Op::FConvert, to, value))
    }
}
