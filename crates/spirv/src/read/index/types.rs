//! Types. Beside its IR type each keeps what only the reader needs: signs, member decorations and sizes.

use super::{Def, Form, Index, Kind, NONE, Traits};
use crate::binary::{Instruction, Result};
use crate::read::limits::{MAX_TYPE_DEPTH, unsupported};
use spirv::{CooperativeMatrixUse, Decoration, Dim, Op as Spv, StorageClass};
use wavesmith_ir::{Dimension, ImageType, Length, MatrixLayout, Member, Scalar, Type, TypeDef, Types};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TypeRef(u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// A scalar, an image or a sampler; or void, or a function's type.
    Simple,
    Vector(TypeRef),
    Matrix(TypeRef),
    Array(TypeRef, Length),
    Struct {
        first_member: u32,
        count: u32,
    },
    /// What is not modelled, and the part that an access chain can pick from it.
    Opaque(Option<TypeRef>),
    /// `pointee` is an id, since a physical pointer can come before what it points at.
    Pointer {
        class: StorageClass,
        pointee: u32,
    },
}

bitflags::bitflags! {
    /// What a type is, or has within it.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Holds: u8 {
        /// Void, a function or a logical pointer.
        const NO_DATA = 1 << 0;
        const HANDLE = 1 << 1;
        const RUNTIME_ARRAY = 1 << 2;
        /// An array whose length is an open specialisation constant.
        const OPEN_ARRAY = 1 << 3;
        /// Something that memory with an explicit layout cannot hold.
        const NO_LAYOUT = 1 << 4;
        /// A matrix that still needs a member to give its stride.
        const BARE_MATRIX = 1 << 5;
        const OPAQUE = 1 << 6;
    }
}

#[derive(Clone, Copy)]
pub struct TypeInfo {
    /// A physical pointer is an `i64`; a type without data is void.
    pub ir: Type,
    pub def: Def,
    pub shape: Shape,
    pub holds: Holds,
    pub signed: bool,
    /// Set if it is a cooperative matrix, which has the shape of an array.
    pub matrix_role: Option<CooperativeMatrixUse>,
    pub(super) depth: u8,
    /// Its scalars, and its scalars and vectors. Both saturate, and an array of unknown length counts one element.
    pub size: u32,
    pub leaves: u32,
}

impl TypeInfo {
    fn simple(ir: Type, holds: Holds) -> Self {
        Self {
            ir,
            def: Def::default(),
            shape: Shape::Simple,
            holds,
            signed: false,
            matrix_role: None,
            depth: 0,
            size: 1,
            leaves: 1,
        }
    }

    /// Whether an SSA value can have this type.
    pub fn is_value(&self) -> bool {
        !self.holds.intersects(Holds::NO_DATA | Holds::HANDLE | Holds::RUNTIME_ARRAY)
    }
}

#[derive(Clone, Copy)]
pub struct MemberInfo {
    pub ty: TypeRef,
    pub traits: Traits,
    /// The leaves of the members before it.
    pub first_leaf: u32,
}

impl std::ops::Index<TypeRef> for Index {
    type Output = TypeInfo;

    #[inline]
    fn index(&self, ty: TypeRef) -> &TypeInfo {
        &self.types[ty.0 as usize]
    }
}

impl Index {
    #[inline]
    pub fn type_named(&self, id: u32) -> Result<TypeRef> {
        let Kind::Type(ty) = self.ids.get(id).kind else { bail!("%{id} is not a type") };
        Ok(ty)
    }

    /// The storage class of a pointer type, and what it points at.
    pub fn pointee(&self, pointer: TypeRef) -> Result<(StorageClass, TypeRef)> {
        let Shape::Pointer { class, pointee } = self[pointer].shape else { bail!("a pointer is expected") };
        Ok((class, self.type_named(pointee)?))
    }

    /// Empty for any type but a struct.
    #[inline]
    pub fn members(&self, ty: TypeRef) -> &[MemberInfo] {
        let Shape::Struct { first_member, count } = self[ty].shape else { return &[] };
        &self.members[first_member as usize..][..count as usize]
    }

    /// A part of a composite, described as a member. Only a struct checks `index`.
    #[inline]
    pub fn part(&self, ty: TypeRef, index: u32) -> Result<MemberInfo> {
        match self[ty].shape {
            Shape::Vector(ty) | Shape::Matrix(ty) | Shape::Array(ty, _) | Shape::Opaque(Some(ty)) => {
                Ok(MemberInfo { ty, traits: Traits::empty(), first_leaf: self[ty].leaves.saturating_mul(index) })
            }
            _ => self.members(ty).get(index as usize).copied().ok_or_else(|| fault!("the type has no part {index}")),
        }
    }

    /// The number of parts of a composite, where it is fixed.
    #[inline]
    pub fn part_count(&self, ty: TypeRef) -> Option<u32> {
        match self[ty].shape {
            Shape::Vector(_) => Some(self[ty].ir.lanes()),
            Shape::Matrix(_) => Some(self[ty].ir.columns()),
            Shape::Array(_, length) => length.fixed(),
            Shape::Struct { count, .. } => Some(count),
            _ => None,
        }
    }

    pub(super) fn declare_type(&mut self, op: Spv, inst: Instruction, types: &mut Types) -> Result<()> {
        let (id, ty) = (inst.word(1)?, TypeRef(self.types.len() as u32));
        if let (Spv::TypePointer, Kind::Type(forward)) = (op, self.ids.get(id).kind)
            && let Shape::Pointer { pointee: pointee @ NONE, .. } = &mut self.types[forward.0 as usize].shape
        {
            *pointee = inst.word(3)?;
            return Ok(());
        }
        let def = self.ids.find(id);
        let handle = |ir| TypeInfo::simple(ir, Holds::HANDLE | Holds::NO_LAYOUT);
        let info = match op {
            _ if self.keeps_origin && self.is_opaque(op, inst) => self.opaque(op, inst, types),
            Spv::TypeBool => TypeInfo::simple(Type::BOOL, Holds::NO_LAYOUT),
            Spv::TypeInt | Spv::TypeFloat => number(op, inst)?,
            Spv::TypeVector | Spv::TypeMatrix => self.vector_or_matrix(op, inst)?,
            Spv::TypeImage => handle(types.intern(TypeDef::Image(self.image(inst)?))),
            Spv::TypeSampler => handle(types.intern(TypeDef::Sampler)),
            Spv::TypeSampledImage => match types.def(self[self.type_named(inst.word(2)?)?].ir) {
                // A texel buffer has no sampler, though it could be declared with one before SPIR-V 1.6.
                Some(&TypeDef::Image(image)) if image.dimension == Dimension::Buffer => {
                    handle(types.intern(TypeDef::Image(image)))
                }
                Some(&TypeDef::Image(image)) => handle(types.intern(TypeDef::SampledImage(image))),
                _ => bail!("a sampled image must be made of an image"),
            },
            Spv::TypeArray => self.array(def, inst, self.length(inst.word(3)?)?, types)?,
            Spv::TypeRuntimeArray => self.array(def, inst, Length::Runtime, types)?,
            Spv::TypeCooperativeMatrixKHR => self.cooperative_matrix(inst, types)?,
            Spv::TypeStruct => self.structure(def, inst, types)?,
            Spv::TypePointer => pointer(inst.word(2)?, inst.word(3)?)?,
            Spv::TypeForwardPointer => pointer(inst.word(2)?, NONE)?,
            _ => TypeInfo::simple(Type::VOID, Holds::NO_DATA),
        };
        ensure!(info.depth <= MAX_TYPE_DEPTH, "types are nested more than {MAX_TYPE_DEPTH} deep");
        let def = self.ids.define(id, Kind::Type(ty), inst.at)?;
        self.types.push(TypeInfo { def, ..info });
        Ok(())
    }

    fn is_opaque(&self, op: Spv, inst: Instruction) -> bool {
        use Spv::*;
        match op {
            TypeFloat => inst.words.len() > 3,
            TypeVector | TypeMatrix => {
                inst.get(3) > 4
                    || self.type_named(inst.get(2)).is_ok_and(|part| self[part].holds.contains(Holds::OPAQUE))
            }
            TypeVoid | TypeBool | TypeInt | TypeImage | TypeSampler | TypeSampledImage | TypeArray
            | TypeRuntimeArray | TypeStruct | TypePointer | TypeForwardPointer | TypeFunction => false,
            _ => true,
        }
    }

    fn opaque(&mut self, op: Spv, inst: Instruction, types: &mut Types) -> TypeInfo {
        self.has_opaque_types = true;
        let part = self.type_named(inst.get(2)).ok().filter(|&part| op != Spv::TypeFloat && self[part].is_value());
        let ir = types.intern(TypeDef::Opaque { id: inst.get(1), part: part.map(|part| self[part].ir) });
        if op == Spv::TypeAccelerationStructureKHR {
            return TypeInfo::simple(ir, Holds::OPAQUE | Holds::HANDLE);
        }
        let depth = part.map_or(0, |part| self[part].depth + 1);
        TypeInfo { shape: Shape::Opaque(part), depth, ..TypeInfo::simple(ir, Holds::OPAQUE) }
    }

    fn vector_or_matrix(&self, op: Spv, inst: Instruction) -> Result<TypeInfo> {
        let (part, count) = (self.type_named(inst.word(2)?)?, inst.word(3)?);
        ensure!((2..=4).contains(&count), "vectors and matrices have 2 to 4 parts, not {count}");
        let info = TypeInfo { size: self[part].size.saturating_mul(count), ..self.numeric(part)? };
        if op == Spv::TypeVector {
            ensure!(info.ir.is_scalar(), "a vector must be made of scalars");
            return Ok(TypeInfo { ir: Type::vector(info.ir.scalar(), count), shape: Shape::Vector(part), ..info });
        }
        ensure!(info.ir.is_vector() && info.ir.is_float(), "a matrix must be made of float vectors");
        let (ir, shape) = (Type::matrix(info.ir, count), Shape::Matrix(part));
        Ok(TypeInfo { ir, shape, holds: Holds::BARE_MATRIX, leaves: count, ..info })
    }

    fn numeric(&self, ty: TypeRef) -> Result<TypeInfo> {
        ensure!(self[ty].ir.is_numeric(), "a numeric type is expected");
        Ok(self[ty])
    }

    fn image(&self, inst: Instruction) -> Result<ImageType> {
        let &[_, _, texel, dim, depth, arrayed, multisampled, sampled, format, ..] = inst.words else {
            bail!("an operand is missing")
        };
        let texel = self.numeric(self.type_named(texel)?)?;
        ensure!(texel.ir.is_scalar() && texel.ir != Type::BOOL, "an image's texels must be numbers");
        ensure!(sampled == 1 || sampled == 2, "an image must say whether it is sampled");
        ensure!(spirv::ImageFormat::from_u32(format).is_some(), "image format {format} is unknown");
        let dimension = match (Dim::from_u32(dim), arrayed != 0, multisampled != 0) {
            (Some(Dim::DimBuffer), false, false) => Dimension::Buffer,
            (Some(Dim::Dim1D), false, false) => Dimension::D1,
            (Some(Dim::Dim1D), true, false) => Dimension::D1Array,
            (Some(Dim::Dim2D), false, false) => Dimension::D2,
            (Some(Dim::Dim2D), true, false) => Dimension::D2Array,
            (Some(Dim::Dim2D), false, true) => Dimension::D2Multisampled,
            (Some(Dim::Dim2D), true, true) => Dimension::D2MultisampledArray,
            (Some(Dim::Dim3D), false, false) => Dimension::D3,
            (Some(Dim::DimCube), false, false) => Dimension::Cube,
            (Some(Dim::DimCube), true, false) => Dimension::CubeArray,
            (Some(Dim::DimSubpassData), false, false) => Dimension::Subpass,
            (Some(Dim::DimSubpassData), false, true) => Dimension::SubpassMultisampled,
            (known, false, false) => return Err(unsupported("the image dimension ", known, dim)),
            _ => bail!("an image of this dimension cannot be arrayed or multisampled"),
        };
        let (signed, texel) = (texel.signed, texel.ir.scalar());
        Ok(ImageType { dimension, texel, signed, depth: depth == 1, storage: sampled == 2, format: format as u8 })
    }

    /// An array's length, or one of a workgroup's sizes.
    pub(super) fn length_of(&self, constant: super::ConstantRef) -> Result<Length> {
        let ir = self[self[constant].ty].ir;
        match self[constant].form {
            Form::Bits(bits) if ir.is_int() && (1..=i32::MAX as u64).contains(&bits) => Ok(Length::Fixed(bits as u32)),
            Form::Spec(spec) if ir.is_int() => Ok(Length::Spec(spec)),
            _ => bail!("a length or size must be an integer constant from 1 to {}", i32::MAX),
        }
    }

    /// Specialisation can leave an unused array with no elements, which drivers put up with.
    fn length(&self, id: u32) -> Result<Length> {
        let constant = self.constant_named(id)?;
        if self[constant].form == Form::Bits(0) { Ok(Length::Fixed(1)) } else { self.length_of(constant) }
    }

    pub(super) fn array(&self, def: Def, inst: Instruction, length: Length, types: &mut Types) -> Result<TypeInfo> {
        let element = self.type_named(inst.word(2)?)?;
        let info = self[element];
        refuse_unless!(!info.holds.contains(Holds::NO_DATA), "arrays of logical pointers or of void are not supported");
        let stride = self.ids.decoration(def, Decoration::ArrayStride);
        let mut holds = info.holds;
        holds.set(Holds::NO_LAYOUT, stride.is_none() || holds.contains(Holds::NO_LAYOUT));
        let count = match length {
            Length::Fixed(count) => count,
            Length::Spec(_) | Length::Runtime => {
                holds |= if length == Length::Runtime { Holds::RUNTIME_ARRAY } else { Holds::OPEN_ARRAY };
                1
            }
        };
        Ok(TypeInfo {
            ir: types.intern(TypeDef::Array { element: info.ir, length, stride }),
            shape: Shape::Array(element, length),
            holds,
            matrix_role: None,
            depth: info.depth + 1,
            size: info.size.saturating_mul(count),
            leaves: info.leaves.saturating_mul(count),
            ..info
        })
    }

    fn structure(&mut self, def: Def, inst: Instruction, types: &mut Types) -> Result<TypeInfo> {
        let (first_member, ids) = (self.members.len(), inst.rest(2));
        let shape = Shape::Struct { first_member: first_member as u32, count: ids.len() as u32 };
        let mut whole = TypeInfo { shape, size: 0, leaves: 0, ..TypeInfo::simple(Type::VOID, Holds::empty()) };
        let mut members = Vec::with_capacity(ids.len());
        for &id in ids {
            let ty = self.type_named(id)?;
            let info = self[ty];
            let is_data = !info.holds.intersects(Holds::NO_DATA | Holds::HANDLE);
            refuse_unless!(is_data, "structs that hold images, samplers or logical pointers are not supported");
            self.members.push(MemberInfo { ty, traits: Traits::empty(), first_leaf: whole.leaves });
            members.push(Member { ty: info.ir, offset: None, matrix: MatrixLayout::default() });
            whole.holds |= info.holds - Holds::BARE_MATRIX;
            whole.depth = whole.depth.max(info.depth + 1);
            whole.size = whole.size.saturating_add(info.size);
            whole.leaves = whole.leaves.saturating_add(info.leaves);
        }
        for note in self.ids.notes(def) {
            let Some(member) = members.get_mut(note.member as usize) else { continue };
            match note.decoration {
                Decoration::Offset => member.offset = Some(note.value),
                Decoration::MatrixStride => member.matrix.stride = note.value,
                Decoration::RowMajor => member.matrix.row_major = true,
                _ => self.members[first_member + note.member as usize].traits |= note.traits(),
            }
        }
        for (member, info) in members.iter_mut().zip(&self.members[first_member..]) {
            let is_matrix = self[info.ty].holds.contains(Holds::BARE_MATRIX);
            if member.offset.is_none() || (is_matrix && member.matrix.stride == 0) {
                whole.holds |= Holds::NO_LAYOUT;
            }
            if !is_matrix {
                member.matrix = MatrixLayout::default();
            }
        }
        let block = self.ids[def].traits.intersects(Traits::BLOCK | Traits::BUFFER_BLOCK);
        // Even an empty struct takes time to walk.
        let (size, leaves) = (whole.size.max(1), whole.leaves.max(1));
        Ok(TypeInfo { ir: types.intern(TypeDef::Struct { members, block }), size, leaves, ..whole })
    }
}

fn number(op: Spv, inst: Instruction) -> Result<TypeInfo> {
    let width = inst.word(2)?;
    let scalar = match (op, width) {
        (Spv::TypeInt, _) => Scalar::int(width),
        _ if inst.words.len() > 3 => {
            return Err(unsupported("the float encoding ", spirv::FPEncoding::from_u32(inst.words[3]), inst.words[3]));
        }
        (_, 16) => Some(Scalar::F16),
        (_, 32) => Some(Scalar::F32),
        (_, 64) => Some(Scalar::F64),
        _ => None,
    };
    let Some(scalar) = scalar else { bail!("numbers of {width} bits are not supported") };
    Ok(TypeInfo { signed: inst.rest(3) == [1], ..TypeInfo::simple(Type::of(scalar), Holds::empty()) })
}

fn pointer(class: u32, pointee: u32) -> Result<TypeInfo> {
    let class = StorageClass::from_u32(class).ok_or_else(|| refusal!("storage class {class} is unknown"))?;
    let info = match class {
        StorageClass::PhysicalStorageBuffer => TypeInfo::simple(Type::I64, Holds::empty()),
        _ => TypeInfo::simple(Type::VOID, Holds::NO_DATA),
    };
    Ok(TypeInfo { shape: Shape::Pointer { class, pointee }, ..info })
}
