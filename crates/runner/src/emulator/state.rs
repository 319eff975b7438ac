//! The pipeline state of a job.

use wavesmith::PipelineState;
use wavesmith::amdgpu::abi::{self, AttachmentState, AttributeState, BindingState, DescriptorKind};
use wavesmith::ir::{Global, Module, Op, Slot, TypeDef};
use wavesmith_emu::format::Format;
use wavesmith_emu::texture::Dimension;

use crate::{Error, Job, Resource, Work};

/// Fills in what `job` says about the pipeline, and checks that it gives `module` all that it uses.
pub(super) fn describe(job: &Job, module: &Module, state: &mut PipelineState) -> Result<(), Error> {
    let function = &module.functions[0];
    state.bindings.clear();
    for (_, inst) in function.body.iter().filter(|(_, inst)| inst.op == Op::Address) {
        let binding = runtime_array(job, module, &module.decls.globals[inst.imm() as usize])?;
        let is_new =
            |new: &BindingState| state.bindings.iter().all(|old| (old.set, old.binding) != (new.set, new.binding));
        state.bindings.extend(binding.filter(is_new));
    }
    let Work::Draw { attributes, draw, .. } = &job.work else { return Ok(()) };
    crate::interface::check_attributes(module, attributes)?;
    let is_wide = |wanted| {
        let mut wide = function.entry.inputs.iter().filter(|input| input.ty.bits() == 64);
        wide.any(|input| matches!(input.slot, Slot::Location { location, .. } if location == wanted))
    };
    state.attributes.clear();
    for attribute in attributes {
        let format = if is_wide(attribute.location) { None } else { Some(named(attribute.format)?) };
        let instance_divisor = attribute.per_instance.then_some(1);
        state.attributes.push(AttributeState { location: attribute.location, format, instance_divisor });
    }
    state.attachments.clear();
    for location in 0..8 {
        let target = draw.colors.get(location as usize).copied().flatten();
        let format = target.map(|target| named(target.image.format)).transpose()?;
        state.attachments.push(AttachmentState { location, format });
    }
    (state.samples, state.sample_shading) = (draw.samples, draw.sample_shading);
    Ok(())
}

fn named(format: Format) -> Result<abi::Format, Error> {
    format.name().ok_or_else(|| format!("Vulkan has no {format:?}")).and_then(|name| name.parse()).map_err(Error::Job)
}

/// Checks that a global is bound, and gives the binding if only the job knows its length.
fn runtime_array(job: &Job, module: &Module, global: &Global) -> Result<Option<BindingState>, Error> {
    let Some(at) = global.binding else { return Ok(None) };
    let (types, elements) = (&module.decls.types, job.elements(at.set, at.binding));
    let mut ty = global.ty;
    while let Some(&TypeDef::Array { element, .. }) = types.def(ty) {
        ty = element;
    }
    let lacking = |resource: Option<&Resource>| match types.def(ty) {
        Some(TypeDef::Image(_) | TypeDef::SampledImage(_)) => {
            resource.and_then(|resource| resource.image()).is_none().then_some("image")
        }
        Some(TypeDef::Sampler) => resource.and_then(|resource| resource.sampler()).is_none().then_some("sampler"),
        _ => resource.and_then(|resource| resource.buffer()).is_none().then_some("buffer"),
    };
    if let Some(kind) = lacking(elements.first()) {
        return Err(Error::Job(crate::interface::unbound(global, kind, 0)));
    }
    let is_typed_buffer = elements[0].image().is_some_and(|image| image.dimension == Dimension::Buffer);
    let kind = match elements[0] {
        Resource::UniformBuffer(_) => DescriptorKind::UniformBuffer,
        Resource::StorageBuffer(_) => DescriptorKind::StorageBuffer,
        Resource::StorageImage(_) if is_typed_buffer => DescriptorKind::StorageTexelBuffer,
        _ if is_typed_buffer => DescriptorKind::UniformTexelBuffer,
        Resource::SampledImage(_) => DescriptorKind::SampledImage,
        Resource::StorageImage(_) => DescriptorKind::StorageImage,
        Resource::InputAttachment(_) => DescriptorKind::InputAttachment,
        Resource::Sampler(_) => DescriptorKind::Sampler,
        Resource::CombinedImageSampler(..) => DescriptorKind::CombinedImageSampler,
    };
    let is_open = ty != global.ty && types.part_count(global.ty).is_none();
    Ok(is_open.then_some(BindingState { set: at.set, binding: at.binding, kind, count: Some(elements.len() as u32) }))
}
