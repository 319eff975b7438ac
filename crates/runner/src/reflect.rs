//! What a shader asks of its host, for hosts that make resources to suit it.

use std::collections::BTreeMap;

use wavesmith::ir::{self, EntryPoint, Global, ImageType, Module, Op, Slot, Space, Type, TypeDef, Varying};
use wavesmith_emu::format::{Format, Numeric};
use wavesmith_emu::texture::{Dimension, Image, Sampler};

use crate::{Buffer, Resource};

/// A resource that a module declares.
pub struct Declared<'a> {
    /// Into the module's globals.
    pub index: usize,
    pub global: &'a Global,
    pub at: ir::Binding,
    pub kind: Kind,
    /// 1 unless it is an array; `None` for a runtime array.
    pub count: Option<u32>,
    /// By the module's first function.
    pub is_used: bool,
}

/// A buffer has the type of its block.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    UniformBuffer(Type),
    StorageBuffer(Type),
    Image(ImageType),
    Sampler,
    CombinedImageSampler(ImageType),
}

impl Kind {
    /// A buffer as this kind of resource, if it is one.
    pub fn of_buffer(self, buffer: Buffer) -> Option<Resource> {
        match self {
            Self::UniformBuffer(_) => Some(Resource::UniformBuffer(buffer)),
            Self::StorageBuffer(_) => Some(Resource::StorageBuffer(buffer)),
            _ => None,
        }
    }

    pub fn image_type(self) -> Option<ImageType> {
        if let Self::Image(ty) | Self::CombinedImageSampler(ty) = self { Some(ty) } else { None }
    }

    /// An image as this kind of resource, which may include the sampler.
    pub fn of_image(self, image: Image, sampler: Sampler) -> Resource {
        use ir::Dimension::{Subpass, SubpassMultisampled};
        match self {
            Self::Image(ImageType { dimension: Subpass | SubpassMultisampled, .. }) => Resource::InputAttachment(image),
            Self::Image(ImageType { storage: true, .. }) => Resource::StorageImage(image),
            Self::CombinedImageSampler(_) if image.dimension != Dimension::Buffer => {
                Resource::CombinedImageSampler(image, sampler)
            }
            _ => Resource::SampledImage(image),
        }
    }
}

/// The used ones first. Several may share a binding.
pub fn resources(module: &Module) -> Vec<Declared<'_>> {
    let mut used = vec![false; module.decls.globals.len()];
    let addresses = module.functions[0].body.iter().filter(|(_, inst)| inst.op == Op::Address);
    addresses.for_each(|(_, inst)| used[inst.imm() as usize] = true);
    let mut found = Vec::new();
    for (index, global) in module.decls.globals.iter().enumerate() {
        let Some(at) = global.binding else { continue };
        let (mut ty, mut count) = (global.ty, Some(1u32));
        while let Some(&TypeDef::Array { element, length, .. }) = module.decls.types.def(ty) {
            (ty, count) = (element, count.zip(length.fixed()).map(|(outer, inner)| outer.saturating_mul(inner)));
        }
        let kind = match module.decls.types.def(ty) {
            Some(&TypeDef::Image(image)) => Kind::Image(image),
            Some(&TypeDef::SampledImage(image)) => Kind::CombinedImageSampler(image),
            Some(TypeDef::Sampler) => Kind::Sampler,
            _ if global.space == Space::Uniform => Kind::UniformBuffer(ty),
            _ => Kind::StorageBuffer(ty),
        };
        found.push(Declared { index, global, at, kind, count, is_used: used[index] });
    }
    found.sort_by_key(|declared| !declared.is_used);
    found
}

/// Vulkan's names for SPIR-V's image formats, from number 1 on.
const IMAGE_FORMATS: &str = "R32G32B32A32_SFLOAT R16G16B16A16_SFLOAT R32_SFLOAT R8G8B8A8_UNORM R8G8B8A8_SNORM \
    R32G32_SFLOAT R16G16_SFLOAT B10G11R11_UFLOAT_PACK32 R16_SFLOAT R16G16B16A16_UNORM A2B10G10R10_UNORM_PACK32 \
    R16G16_UNORM R8G8_UNORM R16_UNORM R8_UNORM R16G16B16A16_SNORM R16G16_SNORM R8G8_SNORM R16_SNORM R8_SNORM \
    R32G32B32A32_SINT R16G16B16A16_SINT R8G8B8A8_SINT R32_SINT R32G32_SINT R16G16_SINT R8G8_SINT R16_SINT R8_SINT \
    R32G32B32A32_UINT R16G16B16A16_UINT R8G8B8A8_UINT R32_UINT A2B10G10R10_UINT_PACK32 R32G32_UINT R16G16_UINT \
    R8G8_UINT R16_UINT R8_UINT R64_UINT R64_SINT";

fn numeric(is_float: bool, signed: bool) -> Numeric {
    match (is_float, signed) {
        (true, _) => Numeric::Float,
        (_, true) => Numeric::Sint,
        _ => Numeric::Uint,
    }
}

/// An image of one level, sample and layer that suits a type: in its declared format, or else with four 32-bit channels.
/// It takes as many extents from `size` as it has axes.
pub fn image_for(ty: ImageType, size: [u32; 3]) -> Image {
    let declared = usize::from(ty.format).checked_sub(1).and_then(|index| IMAGE_FORMATS.split(' ').nth(index));
    let format = declared.and_then(Format::from_name);
    let dimension = match ty.dimension.axes() {
        _ if ty.dimension == ir::Dimension::Buffer => Dimension::Buffer,
        _ if ty.dimension.is_cube() => Dimension::Cube,
        1 => Dimension::D1,
        2 => Dimension::D2,
        _ => Dimension::D3,
    };
    let size = std::array::from_fn(|axis| if axis < dimension.axes() { size[axis] } else { 1 });
    let format = format.unwrap_or(Format::new([32; 4], numeric(ty.texel.is_float(), ty.signed)));
    Image { arrayed: ty.dimension.is_arrayed(), ..Image::new(format, dimension, size) }
}

/// For each location that `varyings` occupy, the format of 32-bit channels that holds them.
pub fn location_formats(varyings: &[Varying]) -> BTreeMap<u32, Format> {
    let mut formats = BTreeMap::new();
    for varying in varyings {
        let Slot::Location { location, component, .. } = varying.slot else { continue };
        let kind = numeric(varying.ty.is_float() && varying.ty.bits() < 64, varying.signed);
        for word in component..component + varying.ty.lanes() * varying.ty.bits().div_ceil(32) {
            let format = formats.entry(location + word / 4).or_insert(Format::new([32, 0, 0, 0], kind));
            let channels = format.channels().max(word as usize % 4 + 1);
            *format = Format::new(std::array::from_fn(|channel| if channel < channels { 32 } else { 0 }), kind);
        }
    }
    formats
}

/// The first location that no input of `entry` occupies.
pub fn free_location(entry: &EntryPoint) -> u32 {
    let taken = location_formats(&entry.inputs);
    (0..).find(|location| !taken.contains_key(location)).unwrap_or_default()
}
