//! The SPIR-V types that are made from the IR's.
//!
//! Vulkan allows offsets and strides only on what buffers hold, so an aggregate has up to two SPIR-V types.

use super::declarations::{Declarer, storage_class};
use super::import::Dress;
use super::sections::Id;
use spirv::{Capability, Decoration, Dim, ImageFormat, Op as Spv, StorageClass};
use wavesmith_ir::{Dimension, ImageType, Length, Member, Scalar, Space, Type, TypeDef};

impl Declarer<'_> {
    /// The type that a value has unless something calls for another. It has no layout, and a number in it no sign.
    #[inline]
    pub fn ty(&mut self, ty: Type) -> Id {
        if ty.is_numeric() { self.numeric(ty, false) } else { self.type_in(ty, Space::Private) }
    }

    /// The type of what a space holds.
    pub fn type_in(&mut self, ty: Type, space: Space) -> Id {
        let key = (ty, space.has_explicit_layout().then_some(space));
        self.types.get(&key).copied().unwrap_or_else(|| {
            let id = self.new_type(ty, space);
            self.types.insert(key, id);
            id
        })
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.out.declare(Spv::TypePointer, None, &[class as u32, pointee])
    }

    fn new_type(&mut self, ty: Type, space: Space) -> Id {
        let original = self.source.and_then(|source| source.aggregates.get(&ty));
        if let Some(&id) = original.filter(|_| !space.has_explicit_layout()) {
            return self.import_as(id, Dress::Bare);
        }
        match self.decls.types.def(ty) {
            Some(&TypeDef::Opaque { id, .. }) if self.source.is_some() => self.import(id),
            Some(TypeDef::Opaque { .. }) => self.out.fail("an opaque type has lost its origin"),
            None if ty == Type::VOID => self.out.declare(Spv::TypeVoid, None, &[]),
            None => {
                self.require_storage(ty, space);
                self.numeric(ty, false)
            }
            Some(&TypeDef::Array { element, length, stride }) => {
                let element = self.type_in(element, space);
                let id = self.array(element, length);
                if let Some(stride) = stride.filter(|_| space.has_explicit_layout()) {
                    self.out.decorate(id, Decoration::ArrayStride, &[stride]);
                }
                id
            }
            Some(TypeDef::Struct { members, block }) => self.structure(members, *block, space),
            Some(&TypeDef::Pointer { space, pointee, .. }) => {
                let pointee = self.type_in(pointee, space);
                self.pointer(storage_class(space), pointee)
            }
            Some(&TypeDef::Image(image)) => self.image(image),
            Some(TypeDef::Sampler) => self.out.declare(Spv::TypeSampler, None, &[]),
            Some(&TypeDef::SampledImage(image)) => self.sampled_image(image),
        }
    }

    pub fn array(&mut self, element: Id, length: Length) -> Id {
        match self.length(length) {
            Some(length) => self.out.declare_new(Spv::TypeArray, None, &[element, length]),
            None => self.out.declare_new(Spv::TypeRuntimeArray, None, &[element]),
        }
    }

    fn structure(&mut self, members: &[Member], block: bool, space: Space) -> Id {
        let types: Vec<Id> = members.iter().map(|member| self.type_in(member.ty, space)).collect();
        let id = self.out.declare_new(Spv::TypeStruct, None, &types);
        if !space.has_explicit_layout() {
            return id;
        }
        if block {
            self.out.decorate(id, Decoration::Block, &[]);
        }
        for (index, Member { offset, matrix, .. }) in (0..).zip(members) {
            if let Some(offset) = offset {
                self.out.decorate_member(id, index, Decoration::Offset, &[*offset]);
            }
            if matrix.stride != 0 {
                let order = if matrix.row_major { Decoration::RowMajor } else { Decoration::ColMajor };
                self.out.decorate_member(id, index, order, &[]);
                self.out.decorate_member(id, index, Decoration::MatrixStride, &[matrix.stride]);
            }
        }
        id
    }

    #[inline]
    pub fn numeric(&mut self, ty: Type, signed: bool) -> Id {
        let slot = ty.index() * 2 + usize::from(signed && ty.is_int());
        if self.numbers[slot] == 0 {
            self.numbers[slot] = self.new_numeric(ty, signed);
        }
        self.numbers[slot]
    }

    fn new_numeric(&mut self, ty: Type, signed: bool) -> Id {
        if !ty.is_scalar() {
            let (op, part, count) = match ty.is_matrix() {
                true => (Spv::TypeMatrix, ty.column(), ty.columns()),
                false => (Spv::TypeVector, Type::of(ty.scalar()), ty.lanes()),
            };
            let part = self.numeric(part, signed);
            return self.out.declare(op, None, &[part, count]);
        }
        match ty.scalar() {
            Scalar::Bool => return self.out.declare(Spv::TypeBool, None, &[]),
            // Without 64-bit integers, an `i64` can only be an address.
            Scalar::I64 if self.is_storage_only(ty) => return self.numeric(Type::vector(Scalar::I32, 2), false),
            scalar => arithmetic_capability(scalar).into_iter().for_each(|capability| self.inherit(capability)),
        }
        match ty.is_float() {
            true => self.out.declare(Spv::TypeFloat, None, &[ty.bits()]),
            false => self.out.declare(Spv::TypeInt, None, &[ty.bits(), signed.into()]),
        }
    }

    pub fn require_storage(&mut self, ty: Type, space: Space) {
        self.out.require(match (space, ty.bits()) {
            (Space::Storage | Space::Physical, 8) => Capability::StorageBuffer8BitAccess,
            (Space::Storage | Space::Physical, 16) => Capability::StorageBuffer16BitAccess,
            (Space::Uniform, 8) => Capability::UniformAndStorageBuffer8BitAccess,
            (Space::Uniform, 16) => Capability::UniformAndStorageBuffer16BitAccess,
            (Space::PushConstant, 8) => Capability::StoragePushConstant8,
            (Space::PushConstant, 16) => Capability::StoragePushConstant16,
            (Space::Input | Space::Output, 16) => Capability::StorageInputOutput16,
            _ => return,
        });
    }

    pub fn image(&mut self, image: ImageType) -> Id {
        use {Capability::*, Dimension::*};
        let ImageType { dimension, texel, signed, depth, storage, format } = image;
        let (dim, needs): (_, [&[Capability]; 2]) = match dimension {
            Buffer => (Dim::DimBuffer, [&[SampledBuffer], &[ImageBuffer]]),
            D1 | D1Array => (Dim::Dim1D, [&[Sampled1D], &[Image1D]]),
            D2 | D2Array => (Dim::Dim2D, [&[], &[]]),
            D2Multisampled => (Dim::Dim2D, [&[], &[StorageImageMultisample]]),
            D2MultisampledArray => (Dim::Dim2D, [&[], &[StorageImageMultisample, ImageMSArray]]),
            D3 => (Dim::Dim3D, [&[], &[]]),
            Cube => (Dim::DimCube, [&[], &[]]),
            CubeArray => (Dim::DimCube, [&[SampledCubeArray], &[ImageCubeArray]]),
            Subpass | SubpassMultisampled => (Dim::DimSubpassData, [&[], &[InputAttachment]]),
        };
        let needs = needs[usize::from(storage)].iter().copied().chain((texel == Scalar::I64).then_some(Int64ImageEXT));
        needs.chain(format_capability(format)).for_each(|capability| self.out.require(capability));
        let texel = self.numeric(Type::of(texel), signed);
        let (arrayed, multisampled) = (dimension.is_arrayed().into(), dimension.is_multisampled().into());
        let operands = [texel, dim as u32, depth.into(), arrayed, multisampled, 1 + u32::from(storage), format.into()];
        self.out.declare(Spv::TypeImage, None, &operands)
    }

    pub fn sampled_image(&mut self, image: ImageType) -> Id {
        let image = self.image(image);
        self.out.declare(Spv::TypeSampledImage, None, &[image])
    }
}

/// What a module needs in order to compute with a type.
pub fn arithmetic_capability(scalar: Scalar) -> Option<Capability> {
    match scalar {
        Scalar::I8 => Some(Capability::Int8),
        Scalar::I16 => Some(Capability::Int16),
        Scalar::I64 => Some(Capability::Int64),
        Scalar::F16 => Some(Capability::Float16),
        Scalar::F64 => Some(Capability::Float64),
        Scalar::Bool | Scalar::I32 | Scalar::F32 => None,
    }
}

fn format_capability(format: u8) -> Option<Capability> {
    use ImageFormat::*;
    match ImageFormat::from_u32(format.into())? {
        Unknown | Rgba32f | Rgba16f | R32f | Rgba8 | Rgba8Snorm | Rgba32i | Rgba16i | Rgba8i | R32i | Rgba32ui
        | Rgba16ui | Rgba8ui | R32ui => None,
        R64ui | R64i => Some(Capability::Int64ImageEXT),
        _ => Some(Capability::StorageImageExtendedFormats),
    }
}
