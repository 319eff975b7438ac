//! Types, constants and global variables.
//!
//! Vulkan allows offsets and strides only on what buffers hold, so an aggregate has up to two SPIR-V types. Values
//! always have the plain one.

use super::operation::opcode;
use super::sections::{Id, Sections};
use hashbrown::{HashMap, HashSet};
use spirv::{Capability, Decoration, Dim, ImageFormat, Op as Spv, StorageClass};
use wavesmith_ir::{Declarations, Dimension, Error, ImageType, Length, Member, Scalar, Space, SpecKind, Type, TypeDef};

pub struct Declarer<'d> {
    pub decls: &'d Declarations,
    pub out: Sections,
    /// By type, and by the space whose layout it has.
    types: HashMap<(Type, Option<Space>), Id>,
    /// The constants that depend on specialisation.
    open: HashSet<Id>,
    /// These three have an entry for each of the declarations'.
    pub specs: Vec<Id>,
    pub files: Vec<Id>,
    globals: Vec<Option<Id>>,
}

pub fn storage_class(space: Space) -> StorageClass {
    match space {
        Space::Private | Space::Constant => StorageClass::Private,
        Space::Workgroup => StorageClass::Workgroup,
        Space::Uniform => StorageClass::Uniform,
        Space::Storage => StorageClass::StorageBuffer,
        Space::PushConstant => StorageClass::PushConstant,
        Space::Physical => StorageClass::PhysicalStorageBuffer,
        Space::Handle => StorageClass::UniformConstant,
        Space::Input => StorageClass::Input,
        Space::Output | Space::Opaque => StorageClass::Output,
    }
}

impl<'d> Declarer<'d> {
    /// Declares what a host can see even if no code uses it: specialisation constants and resources.
    pub fn new(decls: &'d Declarations) -> Result<Self, Error> {
        let mut out = Sections::default();
        let files = decls.files.iter().map(|file| out.string(file)).collect();
        let globals = vec![None; decls.globals.len()];
        let mut this =
            Self { decls, out, types: HashMap::new(), open: HashSet::new(), specs: Vec::new(), files, globals };
        for spec in &decls.specs {
            let id = this.spec(spec.ty, &spec.kind)?;
            this.specs.push(id);
        }
        for (index, global) in (0..).zip(&decls.globals) {
            if global.binding.is_some() || global.space == Space::PushConstant {
                this.global(index);
            }
        }
        Ok(this)
    }

    fn spec(&mut self, ty: Type, kind: &SpecKind) -> Result<Id, Error> {
        let declared = Some(self.ty(ty));
        let id = match *kind {
            SpecKind::Literal(bits) => return Ok(self.scalar(ty, bits)),
            SpecKind::Opaque => return Err(Error::new("an opaque constant has lost its origin")),
            SpecKind::Open { id: spec_id, default } => {
                let (op, words) =
                    literal(ty, default, [Spv::SpecConstantFalse, Spv::SpecConstantTrue, Spv::SpecConstant]);
                let id = self.out.declare_new(op, declared, &words);
                self.out.decorate(id, Decoration::SpecId, &[spec_id]);
                id
            }
            SpecKind::Derived { op, ref args } => {
                let unknown =
                    || Error::new(format!("a specialisation constant cannot be computed with `{}`", op.name()));
                let mut operands = vec![opcode(op, ty).ok_or_else(unknown)? as u32];
                operands.extend(args.iter().map(|&arg| self.specs[arg as usize]));
                self.out.declare(Spv::SpecConstantOp, declared, &operands)
            }
        };
        self.open.insert(id);
        Ok(id)
    }

    pub fn scalar(&mut self, ty: Type, bits: u64) -> Id {
        let (op, words) = literal(ty, bits, [Spv::ConstantFalse, Spv::ConstantTrue, Spv::Constant]);
        let ty = self.ty(ty);
        self.out.declare(op, Some(ty), &words)
    }

    pub fn u32(&mut self, value: u32) -> Id {
        self.scalar(Type::I32, value.into())
    }

    pub fn undefined(&mut self, ty: Type) -> Id {
        let ty = self.ty(ty);
        self.out.declare(Spv::Undef, Some(ty), &[])
    }

    pub fn composite(&mut self, ty: Type, parts: &[Id]) -> Id {
        let (ty, is_open) = (self.ty(ty), parts.iter().any(|part| self.open.contains(part)));
        let id = self.out.declare(
            if is_open { Spv::SpecConstantComposite } else { Spv::ConstantComposite },
            Some(ty),
            parts,
        );
        self.open.extend(is_open.then_some(id));
        id
    }

    fn initializer(&mut self, ty: Type, scalars: &mut impl Iterator<Item = u64>) -> Id {
        let types = &self.decls.types;
        let Some(count) = types.part_count(ty) else { return self.scalar(ty, scalars.next().unwrap_or(0)) };
        let parts = (0..count).filter_map(|index| types.part(ty, index));
        let parts: Vec<Id> = parts.map(|part| self.initializer(part, scalars)).collect();
        self.composite(ty, &parts)
    }

    pub fn length(&mut self, length: Length) -> Option<Id> {
        match length {
            Length::Fixed(length) => Some(self.u32(length)),
            Length::Spec(spec) => Some(self.specs[spec as usize]),
            Length::Runtime => None,
        }
    }

    /// The type of a value.
    pub fn ty(&mut self, ty: Type) -> Id {
        self.type_in(ty, Space::Private)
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
        match self.decls.types.def(ty) {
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
            Some(TypeDef::Sampler | TypeDef::Opaque { .. }) => self.out.declare(Spv::TypeSampler, None, &[]),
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

    pub fn numeric(&mut self, ty: Type, signed: bool) -> Id {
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
            Scalar::I8 => self.out.require(Capability::Int8),
            Scalar::I16 => self.out.require(Capability::Int16),
            Scalar::I64 => self.out.require(Capability::Int64),
            Scalar::F16 => self.out.require(Capability::Float16),
            Scalar::F64 => self.out.require(Capability::Float64),
            Scalar::I32 | Scalar::F32 => {}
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

    pub fn variable(&mut self, class: StorageClass, pointee: Id, initializer: Option<Id>) -> Id {
        let pointer = self.pointer(class, pointee);
        self.out.declare_new(Spv::Variable, Some(pointer), &[&[class as u32], initializer.as_slice()].concat())
    }

    pub fn global(&mut self, index: u32) -> Id {
        if let Some(id) = self.globals[index as usize] {
            return id;
        }
        let global = &self.decls.globals[index as usize];
        let ty = self.type_in(global.ty, global.space);
        let initializer = (global.space == Space::Constant)
            .then(|| self.initializer(global.ty, &mut global.initializer.iter().copied()));
        let id = self.variable(storage_class(global.space), ty, initializer);
        self.out.name(id, &global.name);
        if let Some(binding) = global.binding {
            self.out.decorate(id, Decoration::DescriptorSet, &[binding.set]);
            self.out.decorate(id, Decoration::Binding, &[binding.binding]);
        }
        if let Some(attachment) = global.input_attachment {
            self.out.decorate(id, Decoration::InputAttachmentIndex, &[attachment]);
        }
        if let Some(TypeDef::Array { length: Length::Runtime, .. }) = self.decls.types.def(global.ty) {
            self.out.require(Capability::RuntimeDescriptorArray);
        }
        if global.aliased {
            self.out.decorate(id, Decoration::Aliased, &[]);
        }
        for (allowed, decoration) in
            [(global.readable, Decoration::NonReadable), (global.writable, Decoration::NonWritable)]
        {
            if !allowed && matches!(global.space, Space::Storage | Space::Handle) {
                self.out.decorate(id, decoration, &[]);
            }
        }
        *self.globals[index as usize].insert(id)
    }
}

/// The opcode, among those for false, for true and for numbers, and the words of a scalar constant.
fn literal(ty: Type, bits: u64, ops: [Spv; 3]) -> (Spv, Vec<u32>) {
    match ty.bits() {
        1 => (ops[usize::from(bits != 0)], Vec::new()),
        64 => (ops[2], vec![bits as u32, (bits >> 32) as u32]),
        _ => (ops[2], vec![bits as u32]),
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
