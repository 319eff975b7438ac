//! The pipeline state that RADV needs and a shader does not hold, chosen as our own defaults are: 32-bit vertex
//! attributes, RGBA8 for float outputs, and set layouts from the declarations.

use std::collections::BTreeMap;

use ash::vk::{DescriptorType, Format, ShaderStageFlags};
use serde::{Deserialize, Serialize};
use wavesmith::ir::{Declarations, Dimension, EntryPoint, Slot, Space, Stage, TypeDef, Varying};

/// The length given to a descriptor array that has none.
const RUNTIME_ARRAY_LENGTH: u32 = 1024;

/// Vulkan's enumerations are held as their numbers.
#[derive(Default, Hash, Serialize, Deserialize)]
pub struct Interface {
    pub stage: u32,
    /// For each set, the type and the count of each binding.
    pub sets: Vec<BTreeMap<u32, (i32, u32)>>,
    pub push_constants: bool,
    /// The format at each location: of a vertex shader's attributes, or of a fragment shader's attachments.
    pub formats: BTreeMap<u32, i32>,
    pub dual_source: bool,
}

impl Interface {
    pub fn of(decls: &Declarations, entry: &EntryPoint) -> Self {
        let (stage, varyings) = match entry.stage {
            Stage::Vertex => (ShaderStageFlags::VERTEX, &entry.inputs[..]),
            Stage::Fragment => (ShaderStageFlags::FRAGMENT, &entry.outputs[..]),
            _ => (ShaderStageFlags::COMPUTE, &[][..]),
        };
        let push_constants = decls.globals.iter().any(|global| global.space == Space::PushConstant);
        let mut interface = Self { stage: stage.as_raw(), sets: sets(decls), push_constants, ..Self::default() };
        for varying in varyings {
            let Slot::Location { location, component, index } = varying.slot else { continue };
            let format = match entry.stage {
                Stage::Fragment if varying.ty.is_float() => Format::R8G8B8A8_UNORM.as_raw(),
                Stage::Fragment => plain_format(varying, 4),
                _ => plain_format(varying, component + varying.ty.lanes()),
            };
            let widest = interface.formats.entry(location).or_default();
            *widest = format.max(*widest);
            interface.dual_source |= index == 1;
        }
        interface
    }

    /// The resources of several stages together.
    pub fn shared_by<'a>(stages: impl Iterator<Item = &'a Self>) -> Self {
        let mut shared = Self::default();
        for stage in stages {
            shared.push_constants |= stage.push_constants;
            shared.sets.resize(shared.sets.len().max(stage.sets.len()), BTreeMap::new());
            shared.sets.iter_mut().zip(&stage.sets).for_each(|(all, own)| all.extend(own));
        }
        shared
    }
}

/// Vulkan numbers the formats of one width as unsigned, signed and float, for each count of components.
fn plain_format(varying: &Varying, components: u32) -> i32 {
    let first = if varying.ty.bits() == 64 { Format::R64_UINT } else { Format::R32_UINT };
    let kind = if varying.ty.is_float() { 2 } else { i32::from(varying.signed) };
    first.as_raw() + 3 * (components as i32 - 1) + kind
}

fn sets(decls: &Declarations) -> Vec<BTreeMap<u32, (i32, u32)>> {
    let mut sets = Vec::new();
    for (global, at) in decls.globals.iter().filter_map(|global| Some((global, global.binding?))) {
        let (mut ty, mut count) = (global.ty, 1);
        while let Some(&TypeDef::Array { element, length, .. }) = decls.types.def(ty) {
            (ty, count) = (element, count * length.fixed().unwrap_or(RUNTIME_ARRAY_LENGTH));
        }
        let kind = descriptor_type(decls.types.def(ty), global.space).as_raw();
        sets.resize(sets.len().max(at.set as usize + 1), BTreeMap::new());
        let (known, longest) = sets[at.set as usize].entry(at.binding).or_insert((kind, count));
        *longest = count.max(*longest);
        // An image and a sampler that share a binding are one combined descriptor.
        if kind != *known && kind.max(*known) <= DescriptorType::SAMPLED_IMAGE.as_raw() {
            *known = DescriptorType::COMBINED_IMAGE_SAMPLER.as_raw();
        }
    }
    sets
}

fn descriptor_type(def: Option<&TypeDef>, space: Space) -> DescriptorType {
    match def {
        Some(TypeDef::Sampler) => DescriptorType::SAMPLER,
        Some(TypeDef::SampledImage(image)) if image.dimension != Dimension::Buffer => {
            DescriptorType::COMBINED_IMAGE_SAMPLER
        }
        Some(TypeDef::Image(image) | TypeDef::SampledImage(image)) => match (image.dimension, image.storage) {
            (Dimension::Subpass | Dimension::SubpassMultisampled, _) => DescriptorType::INPUT_ATTACHMENT,
            (Dimension::Buffer, true) => DescriptorType::STORAGE_TEXEL_BUFFER,
            (Dimension::Buffer, false) => DescriptorType::UNIFORM_TEXEL_BUFFER,
            (_, true) => DescriptorType::STORAGE_IMAGE,
            (_, false) => DescriptorType::SAMPLED_IMAGE,
        },
        _ if space == Space::Uniform => DescriptorType::UNIFORM_BUFFER,
        _ => DescriptorType::STORAGE_BUFFER,
    }
}
