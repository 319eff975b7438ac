//! Constants, as trees that become IR values only when they are used.
//!
//! Specialisation happens here, since array lengths depend on it. What stays open becomes the module's `specs`.

use super::{Holds, Index, Kind, Shape, TypeRef};
use crate::binary::{Instruction, Result};
use crate::opcodes;
use crate::read::limits::{MAX_VALUE_SIZE, unsupported, unsupported_instruction};
use crate::read::{ReadOptions, SpecValue};
use spirv::{BuiltIn, Decoration, Op as Spv};
use wavesmith_ir::{Declarations, Op, Scalar, Spec, SpecKind, Type, check_types, eval};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ConstantRef(pub u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Bits(u64),
    /// An index into the module's `specs`.
    Spec(u32),
    Parts {
        first: u32,
        count: u32,
    },
    /// Only of a composite.
    Null,
    Undef,
}

#[derive(Clone, Copy)]
pub struct Constant {
    pub ty: TypeRef,
    pub form: Form,
    /// Some part of it is an open specialisation constant.
    pub open: bool,
    /// The global that holds it, once it is indexed dynamically.
    pub table: Option<u32>,
}

impl std::ops::Index<ConstantRef> for Index {
    type Output = Constant;

    #[inline]
    fn index(&self, constant: ConstantRef) -> &Constant {
        &self.constants[constant.0 as usize]
    }
}

/// A scalar operand of a specialisation constant's operation.
type Term = (Type, Form);

impl Index {
    pub fn constant_named(&self, id: u32) -> Result<ConstantRef> {
        let Kind::Constant(constant) = self.ids.get(id).kind else { bail!("%{id} is not a constant") };
        Ok(constant)
    }

    /// The value of an id, if it is a scalar constant that is not open.
    #[inline]
    pub fn known_bits(&self, id: u32) -> Option<u64> {
        let Kind::Constant(constant) = self.ids.get(id).kind else { return None };
        if let Form::Bits(bits) = self[constant].form { Some(bits) } else { None }
    }

    /// The value of an operand that must be a constant, such as a scope.
    pub fn literal(&self, id: u32) -> Result<u32> {
        let bits = self.known_bits(id).and_then(|bits| bits.try_into().ok());
        let is_open = self.constant_named(id).is_ok_and(|constant| self[constant].open);
        refuse_unless!(!is_open, "%{id} must not be an open specialisation constant");
        bits.ok_or_else(|| fault!("%{id} must be an integer constant"))
    }

    /// Empty unless the constant was given part by part.
    #[inline]
    pub fn constant_parts(&self, constant: ConstantRef) -> &[ConstantRef] {
        let Form::Parts { first, count } = self[constant].form else { return &[] };
        &self.constant_parts[first as usize..][..count as usize]
    }

    /// Appends the bits of each scalar of a constant that is not open.
    pub fn flatten_constant(&self, constant: ConstantRef, scalars: &mut Vec<u64>) {
        match self[constant].form {
            Form::Bits(bits) => scalars.push(bits),
            Form::Parts { .. } => {
                self.constant_parts(constant).iter().for_each(|&part| self.flatten_constant(part, scalars))
            }
            _ => scalars.resize(scalars.len() + self[self[constant].ty].size as usize, 0),
        }
    }

    #[inline]
    fn add_constant(&mut self, ty: TypeRef, form: Form) -> ConstantRef {
        let form = if form == Form::Null && self[ty].ir.is_scalar() { Form::Bits(0) } else { form };
        self.constants.push(Constant { ty, form, open: matches!(form, Form::Spec(_)), table: None });
        ConstantRef(self.constants.len() as u32 - 1)
    }

    /// `part` must not make a composite of its own.
    #[inline]
    fn add_composite(
        &mut self,
        ty: TypeRef,
        count: u32,
        mut part: impl FnMut(&mut Self, u32) -> Result<ConstantRef>,
    ) -> Result<ConstantRef> {
        let is_open_array = matches!(self[ty].shape, Shape::Array(_, wavesmith_ir::Length::Spec(_)));
        ensure!(is_open_array || self.part_count(ty) == Some(count), "a constant has the wrong number of parts");
        ensure!(count <= MAX_VALUE_SIZE, "a constant has more than {MAX_VALUE_SIZE} parts");
        self.work.charge(count as usize)?;
        let (first, mut open) = (self.constant_parts.len() as u32, is_open_array);
        for index in 0..count {
            let part = part(self, index)?;
            ensure!(
                self[self[part].ty].ir == self[self.part(ty, index)?.ty].ir,
                "a constant's part has the wrong type"
            );
            open |= self[part].open;
            self.constant_parts.push(part);
        }
        self.constants.push(Constant { ty, form: Form::Parts { first, count }, open, table: None });
        Ok(ConstantRef(self.constants.len() as u32 - 1))
    }

    pub(super) fn constant_part(&mut self, whole: ConstantRef, index: u32) -> Result<ConstantRef> {
        let Constant { ty, form, .. } = self[whole];
        match form {
            Form::Null | Form::Undef => Ok(self.add_constant(self.part(ty, index)?.ty, form)),
            _ => self
                .constant_parts(whole)
                .get(index as usize)
                .copied()
                .ok_or_else(|| fault!("there is no part {index}")),
        }
    }

    #[inline]
    pub(super) fn declare_constant(
        &mut self,
        op: Spv,
        inst: Instruction,
        options: &ReadOptions,
        decls: &mut Declarations,
    ) -> Result<()> {
        let (ty, id) = (self.type_named(inst.word(1)?)?, inst.word(2)?);
        let is_opaque = self[ty].holds.contains(Holds::OPAQUE);
        let constant = match op {
            Spv::Undef => self.add_constant(ty, Form::Undef),
            Spv::SpecConstant if is_opaque && !(options.open_specs && options.specs.is_empty()) => {
                return Err(refusal!("a constant of this type cannot be specialised"));
            }
            _ if is_opaque => self.opaque_constant(ty, decls),
            Spv::ConstantNull => self.add_constant(ty, Form::Null),
            Spv::Constant | Spv::ConstantTrue | Spv::ConstantFalse => {
                self.add_constant(ty, Form::Bits(literal_bits(op, inst, self[ty].ir)?))
            }
            Spv::SpecConstant | Spv::SpecConstantTrue | Spv::SpecConstantFalse => {
                let form = self.specialise(id, ty, literal_bits(op, inst, self[ty].ir)?, options, decls)?;
                self.add_constant(ty, form)
            }
            Spv::SpecConstantOp => match self.operation(inst, ty, decls) {
                Err(fault) if fault.is_unsupported && self.keeps_origin => self.opaque_constant(ty, decls),
                result => result?,
            },
            Spv::ConstantComposite | Spv::SpecConstantComposite if self[ty].matrix_role.is_none() => {
                let parts = inst.rest(3);
                self.add_composite(ty, parts.len() as u32, |index, at| index.constant_named(parts[at as usize]))?
            }
            _ => self
                .add_composite(ty, self.part_count(ty).unwrap_or(0), |index, _| index.constant_named(inst.word(3)?))?,
        };
        let def = self.ids.define(id, Kind::Constant(constant), inst.at)?;
        let is_specialised = matches!(op, Spv::SpecConstant | Spv::SpecConstantTrue | Spv::SpecConstantFalse);
        if is_opaque || is_specialised || op == Spv::SpecConstantOp {
            self.spec_constants.push((id, constant));
        }
        if self.ids.decoration(def, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32) {
            self.workgroup_size = Some(constant);
        }
        Ok(())
    }

    fn opaque_constant(&mut self, ty: TypeRef, decls: &mut Declarations) -> ConstantRef {
        self.add_constant(ty, Form::Spec(add_spec(decls, self[ty].ir, SpecKind::Opaque)))
    }

    fn specialise(
        &self,
        id: u32,
        ty: TypeRef,
        default: u64,
        options: &ReadOptions,
        decls: &mut Declarations,
    ) -> Result<Form> {
        let Some(id) = self.ids.decoration(self.ids.find(id), Decoration::SpecId) else {
            return Ok(Form::Bits(default));
        };
        let ty = self[ty].ir;
        let bits = match options.specs.iter().rfind(|given| given.0 == id) {
            Some(&(_, value)) => spec_bits(value, ty.scalar()).ok_or_else(|| {
                fault!("the value {value} does not suit specialisation constant {id}, of type {}", ty.scalar().name())
            })?,
            None => default,
        };
        let open = || Form::Spec(add_spec(decls, ty, SpecKind::Open { id, default: bits }));
        Ok(options.open_specs.then(open).unwrap_or(Form::Bits(bits)))
    }

    fn operation(&mut self, inst: Instruction, ty: TypeRef, decls: &mut Declarations) -> Result<ConstantRef> {
        let (number, first) = (inst.word(3)?, inst.word(4)?);
        if number == Spv::CooperativeMatrixLengthKHR as u32 && self.has_matrices {
            ensure!(self[ty].ir == Type::I32, "the result has the wrong type");
            return Ok(self.add_constant(ty, Form::Bits(self.matrix_length(first)?.into())));
        }
        let (Some(op), Err(_)) = (Spv::from_u32(number), self.type_named(first)) else {
            return Err(unsupported_instruction(number));
        };
        let first = self.constant_named(first)?;
        refuse_unless!(!self[self[first].ty].holds.contains(Holds::OPAQUE), "the operand's type is not supported");
        let result = match op {
            Spv::CompositeExtract => inst.rest(5).iter().try_fold(first, |whole, &at| self.constant_part(whole, at))?,
            Spv::CompositeInsert => self.replace_part(self.constant_named(inst.word(5)?)?, inst.rest(6), first)?,
            Spv::VectorShuffle => {
                let (second, picks) = (self.constant_named(inst.word(5)?)?, inst.rest(6));
                let split = self.part_count(self[first].ty).unwrap_or(0);
                self.add_composite(ty, picks.len() as u32, |index, at| match picks[at as usize] {
                    u32::MAX => Ok(index.add_constant(index.part(ty, at)?.ty, Form::Undef)),
                    pick if pick < split => index.constant_part(first, pick),
                    pick => index.constant_part(second, pick - split),
                })?
            }
            Spv::Select if self.known_bits(inst.words[4]).is_some() => {
                self.constant_named(inst.word(if self[first].form == Form::Bits(0) { 6 } else { 5 })?)?
            }
            _ => match self[ty].shape {
                Shape::Vector(part) => self.add_composite(ty, self[ty].ir.lanes(), |index, lane| {
                    index.lane_operation(op, part, inst.rest(4), lane, decls)
                })?,
                _ => self.lane_operation(op, ty, inst.rest(4), 0, decls)?,
            },
        };
        ensure!(self[self[result].ty].ir == self[ty].ir, "the result has the wrong type");
        Ok(result)
    }

    fn replace_part(&mut self, whole: ConstantRef, path: &[u32], part: ConstantRef) -> Result<ConstantRef> {
        let Some((&at, path)) = path.split_first() else { return Ok(part) };
        let old = self.constant_part(whole, at)?;
        let (new, ty) = (self.replace_part(old, path, part)?, self[whole].ty);
        self.add_composite(ty, self.part_count(ty).unwrap_or(0), |index, other| {
            if other == at { Ok(new) } else { index.constant_part(whole, other) }
        })
    }

    fn lane_operation(
        &mut self,
        op: Spv,
        ty: TypeRef,
        operands: &[u32],
        lane: u32,
        decls: &mut Declarations,
    ) -> Result<ConstantRef> {
        let mut terms = [(Type::VOID, Form::Undef); 3];
        for (term, &id) in terms.iter_mut().zip(operands) {
            let mut constant = self.constant_named(id)?;
            if self[self[constant].ty].ir.is_vector() {
                constant = self.constant_part(constant, lane)?;
            }
            *term = (self[self[constant].ty].ir, self[constant].form);
        }
        let (_, form) = scalar_operation(op, self[ty].ir, &terms[..operands.len().min(3)], decls)?;
        Ok(self.add_constant(ty, form))
    }
}

fn scalar_operation(op: Spv, ty: Type, terms: &[Term], decls: &mut Declarations) -> Result<Term> {
    ensure!(ty.is_scalar() && terms.iter().all(|term| term.0.is_scalar()), "the operands must be scalars or vectors");
    let mut apply = |op, ty, terms: &[Term]| derive(op, ty, terms, decls);
    let resizing = |from: Type, to: Type, extend| if to.bits() < from.bits() { Op::Truncate } else { extend };
    match (op, terms, opcodes::from_swapped(op), opcodes::from_counted(op)) {
        (_, &[a, b], Some(op), _) => apply(op, ty, &[b, a]),
        (_, &[a, count], _, Some(op)) => {
            let count = match count.0 {
                Type::I32 => count,
                other => apply(resizing(other, Type::I32, Op::ZeroExtend), Type::I32, &[count])?,
            };
            apply(op, ty, &[a, count])
        }
        (Spv::SNegate, &[a], ..) => apply(Op::ISub, ty, &[(ty, Form::Bits(0)), a]),
        (Spv::LogicalEqual, ..) => {
            let differ = apply(Op::Xor, ty, terms)?;
            apply(Op::Not, ty, &[differ])
        }
        (Spv::UConvert, &[a], ..) => apply(resizing(a.0, ty, Op::ZeroExtend), ty, terms),
        (Spv::SConvert, &[a], ..) => apply(resizing(a.0, ty, Op::SignExtend), ty, terms),
        (Spv::FConvert, ..) => apply(Op::FConvert, ty, terms),
        (Spv::QuantizeToF16, &[(Type::F32, Form::Bits(bits))], ..) if ty == Type::F32 => {
            let half = eval::from_f64(Scalar::F16, eval::to_f64(Scalar::F32, bits));
            let flushed = if half & 0x7c00 == 0 { half & 0x8000 } else { half };
            apply(Op::FConvert, ty, &[(Type::F16, Form::Bits(flushed))])
        }
        _ => match opcodes::from_core(op) {
            Some(op) => apply(op, ty, terms),
            None => Err(unsupported("in a specialisation constant, Op", Some(op), op as u32)),
        },
    }
}

/// Evaluates an operation, or records it if an operand is open.
fn derive(op: Op, ty: Type, terms: &[Term], decls: &mut Declarations) -> Result<Term> {
    let (mut types, mut bits) = ([Type::VOID; 3], [0; 3]);
    for (index, &(ty, form)) in terms.iter().enumerate() {
        types[index] = ty;
        bits[index] = if let Form::Bits(bits) = form { bits } else { 0 };
    }
    check_types(&decls.types, op, ty, &types[..terms.len()], 0).map_err(|error| fault!("{error}"))?;
    if terms.iter().any(|term| matches!(term.1, Form::Spec(_))) {
        let operand = |(&(ty, form), bits): (&Term, u64)| match form {
            Form::Spec(spec) => spec,
            _ => add_spec(decls, ty, SpecKind::Literal(bits)),
        };
        let args = terms.iter().zip(bits).map(operand).collect();
        return Ok((ty, Form::Spec(add_spec(decls, ty, SpecKind::Derived { op, args }))));
    }
    match eval::Operation::new(op, ty.scalar(), types[0].scalar()).eval(bits) {
        Some(outcome) => Ok((ty, Form::Bits(outcome.bits))),
        None => Err(refusal!("a specialisation constant cannot be computed with `{}`", op.name())),
    }
}

fn add_spec(decls: &mut Declarations, ty: Type, kind: SpecKind) -> u32 {
    decls.specs.push(Spec { ty, kind });
    decls.specs.len() as u32 - 1
}

#[inline]
fn literal_bits(op: Spv, inst: Instruction, ty: Type) -> Result<u64> {
    let is_number = matches!(op, Spv::Constant | Spv::SpecConstant);
    ensure!(ty.is_scalar() && is_number == (ty != Type::BOOL), "a constant has the wrong type");
    if !is_number {
        return Ok(matches!(op, Spv::ConstantTrue | Spv::SpecConstantTrue).into());
    }
    let high = if ty.bits() == 64 { inst.word(4)? } else { 0 };
    Ok((u64::from(high) << 32 | u64::from(inst.word(3)?)) & ty.scalar().mask())
}

/// An integer may be given as signed or as unsigned.
fn spec_bits(value: SpecValue, scalar: Scalar) -> Option<u64> {
    let mask = scalar.mask();
    match value {
        SpecValue::Bits(bits) if scalar == Scalar::Bool => Some((bits != 0).into()),
        SpecValue::Bits(bits) => (bits <= mask).then_some(bits),
        SpecValue::Bool(value) => (scalar == Scalar::Bool).then_some(value.into()),
        SpecValue::Int(value) if scalar.is_float() => Some(eval::from_f64(scalar, value as f64)),
        SpecValue::Int(value) => {
            let least = if scalar == Scalar::Bool { 0 } else { -1 << (scalar.bits() - 1) };
            (least..=mask.into()).contains(&value).then_some(value as u64 & mask)
        }
        SpecValue::Float(value) => scalar.is_float().then(|| eval::from_f64(scalar, value)),
    }
}

impl std::fmt::Display for SpecValue {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Bool(value) => write!(out, "{value}"),
            Self::Int(value) => write!(out, "{value}"),
            Self::Float(value) => write!(out, "{value:?}"),
            Self::Bits(bits) => write!(out, "{bits:#x}"),
        }
    }
}
