//! Vectors, matrices, arrays and structs as values.

use super::Translator;
use crate::binary::{Instruction, Result};
use wavesmith_ir::{Op, Type, TypeDef, Value};

impl Translator<'_, '_> {
    /// The type of a part that is known to exist, as far as an open length can tell.
    #[inline]
    fn part_type(&self, whole: Type, index: u32) -> Result<Type> {
        let types = &self.b.decls.types;
        let part = types.part(whole, index).filter(|_| types.part_count(whole).is_none_or(|count| index < count));
        part.ok_or_else(|| fault!("the type has no part {index}"))
    }

    #[inline]
    fn extract(&mut self, whole: Value, index: u32) -> Result<Value> {
        self.part_type(self.b.ty(whole), index)?;
        Ok(self.b.extract(whole, index))
    }

    #[inline]
    pub(super) fn composite_extract(&mut self, inst: Instruction) -> Result<Value> {
        let whole = self.operand(inst, 3)?;
        inst.rest(4).iter().try_fold(whole, |whole, &index| self.extract(whole, index))
    }

    pub(super) fn composite_insert(&mut self, inst: Instruction) -> Result<Value> {
        let (part, whole) = (self.operand(inst, 3)?, self.operand(inst, 4)?);
        self.insert(whole, inst.rest(5), part)
    }

    fn insert(&mut self, whole: Value, path: &[u32], mut part: Value) -> Result<Value> {
        let Some((&index, rest)) = path.split_first() else { return Ok(part) };
        if !rest.is_empty() {
            let inner = self.extract(whole, index)?;
            part = self.insert(inner, rest, part)?;
        }
        ensure!(self.part_type(self.b.ty(whole), index)? == self.b.ty(part), "a part has the wrong type");
        Ok(self.b.insert(whole, index, part))
    }

    pub(super) fn composite_construct(&mut self, inst: Instruction, ty: Type) -> Result<Value> {
        let ids = inst.rest(3);
        if !ty.is_vector() {
            return self.checked_composite(ty, ids.len() as u32, |this, index| this.value(ids[index as usize]));
        }
        let (mut lanes, mut count) = ([Value::NONE; 4], 0);
        for &id in ids {
            let part = self.value(id)?;
            let part_type = self.b.ty(part);
            let fits = part_type.is_numeric() && part_type == Type::vector(ty.scalar(), part_type.lanes());
            ensure!(fits && count + part_type.lanes() <= ty.lanes(), "the parts do not make up the vector");
            for lane in 0..part_type.lanes() {
                lanes[count as usize] = self.b.lane(part, lane);
                count += 1;
            }
        }
        ensure!(count == ty.lanes(), "the parts do not make up the vector");
        Ok(self.b.construct(ty, &lanes[..count as usize]))
    }

    pub(super) fn replicate(&mut self, inst: Instruction, ty: Type) -> Result<Value> {
        let Some(count) = self.b.decls.types.part_count(ty) else { bail!("a composite of a fixed size is expected") };
        self.checked_composite(ty, count, |this, _| this.operand(inst, 3))
    }

    fn checked_composite(
        &mut self,
        ty: Type,
        count: u32,
        mut part: impl FnMut(&mut Self, u32) -> Result<Value>,
    ) -> Result<Value> {
        let expected = self.b.decls.types.part_count(ty);
        ensure!(!ty.is_scalar() && expected.is_none_or(|expected| expected == count), "the number of parts is wrong");
        self.assemble(ty, count, |this, index| {
            let value = part(this, index)?;
            ensure!(this.part_type(ty, index)? == this.b.ty(value), "a part has the wrong type");
            Ok(value)
        })
    }

    pub(super) fn vector_shuffle(&mut self, inst: Instruction, ty: Type) -> Result<Value> {
        let (first, second, picks) = (self.operand(inst, 3)?, self.operand(inst, 4)?, inst.rest(5));
        let types = [ty, self.b.ty(first), self.b.ty(second)];
        let are_alike = types.iter().all(|other| other.is_vector() && other.scalar() == ty.scalar());
        ensure!(are_alike && picks.len() == ty.lanes() as usize, "a shuffle needs vectors of one kind");
        let (mut lanes, split) = ([Value::NONE; 4], types[1].lanes());
        for (lane, &pick) in lanes.iter_mut().zip(picks) {
            *lane = match pick {
                u32::MAX => self.b.undef(Type::of(ty.scalar())),
                _ if pick < split => self.b.extract(first, pick),
                _ => self.extract(second, pick - split)?,
            };
        }
        Ok(self.b.construct(ty, &lanes[..picks.len()]))
    }

    /// The same value as a type that differs only in layout.
    pub(super) fn copy_logical(&mut self, value: Value, ty: Type) -> Result<Value> {
        let (from, types) = (self.b.ty(value), &self.b.decls.types);
        if from == ty {
            return Ok(value);
        }
        let is_array = |ty| matches!(types.def(ty), Some(TypeDef::Array { .. }));
        let are_alike = !ty.is_numeric() && !from.is_numeric() && is_array(from) == is_array(ty);
        ensure!(are_alike && types.part_count(from) == types.part_count(ty), "the types do not match");
        let Some(count) = types.part_count(ty) else {
            return Err(refusal!("copying an array between layouts needs its length, which is open"));
        };
        self.assemble(ty, count, |this, index| {
            let part = this.b.extract(value, index);
            this.copy_logical(part, this.part_type(ty, index)?)
        })
    }

    /// The part at an index that is not a constant. Only what is small is indexed in this way.
    pub(super) fn extract_dynamic(&mut self, whole: Value, index: Value) -> Result<Value> {
        let ty = self.b.ty(whole);
        if ty.is_vector() {
            return Ok(self.b.emit(Op::ExtractDynamic, Type::of(ty.scalar()), &[whole, index]));
        }
        let mut picked = self.b.extract(whole, 0);
        for at in 1..self.indexed_parts(ty)? {
            let (is_here, part) = (self.equals(index, at), self.b.extract(whole, at));
            picked = self.b.select(is_here, part, picked);
        }
        Ok(picked)
    }

    pub(super) fn insert_dynamic(&mut self, whole: Value, index: Value, part: Value) -> Result<Value> {
        let ty = self.b.ty(whole);
        if ty.is_vector() {
            return Ok(self.b.emit(Op::InsertDynamic, ty, &[whole, part, index]));
        }
        let count = self.indexed_parts(ty)?;
        self.assemble(ty, count, |this, at| {
            let (is_here, old) = (this.equals(index, at), this.b.extract(whole, at));
            Ok(this.b.select(is_here, part, old))
        })
    }

    fn indexed_parts(&mut self, ty: Type) -> Result<u32> {
        let count = self.b.decls.types.part_count(ty).expect("what is held in registers has a fixed size");
        self.index.work.charge(count as usize * 4).map(|()| count)
    }

    pub(super) fn equals(&mut self, value: Value, constant: u32) -> Value {
        let constant = self.b.bits(self.b.ty(value), constant.into());
        self.b.compare(Op::IEq, value, constant)
    }
}
