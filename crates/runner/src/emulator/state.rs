//! The pipeline state of a job.

use wavesmith::PipelineState;
use wavesmith::amdgpu::abi::{self, AttachmentState, AttributeState, BindingState, DescriptorKind};
use wavesmith::ir::{Function, Module, Slot, Stage};
use wavesmith_emu::format::Format;
use wavesmith_emu::graphics::Topology;
use wavesmith_emu::texture::Dimension;

use crate::reflect::{self, Declared, Kind};
use crate::{Error, Job, Resource, Work};

/// Fills in what `job` says about the pipeline, and checks that it gives the entry points of `modules` all that they use.
pub(super) fn describe(job: &Job, modules: &[Module], state: &mut PipelineState) -> Result<(), Error> {
    let alone = |module: &Module, function: &Function| Module {
        decls: module.decls.clone(),
        functions: vec![function.clone()],
    };
    let stages = modules.iter().flat_map(|module| module.functions.iter().map(|function| alone(module, function)));
    let mut stages: Vec<Module> = stages.collect();
    stages.sort_by_key(|module| module.functions[0].entry.stage);
    state.bindings.clear();
    for module in &stages {
        for declared in reflect::resources(module).iter().filter(|declared| declared.is_used) {
            let binding = runtime_array(job, declared)?;
            let is_new =
                |new: &BindingState| state.bindings.iter().all(|old| (old.set, old.binding) != (new.set, new.binding));
            state.bindings.extend(binding.filter(is_new));
        }
    }
    let Some(draw) = job.work.draw() else { return Ok(()) };
    let attributes = if let Work::Draw { attributes, .. } = &job.work { &attributes[..] } else { &[] };
    stages.iter().try_for_each(|module| crate::interface::check_attributes(module, attributes))?;
    if let Work::Draw { .. } = job.work {
        stages.retain(|module| module.functions[0].entry.stage != Stage::Fragment);
        crate::interface::join_stages(&mut stages, draw)?;
    }
    let vertex = stages.iter().map(|module| &module.functions[0].entry).find(|entry| entry.stage == Stage::Vertex);
    let is_wide = |wanted| {
        let mut wide = vertex.iter().flat_map(|entry| &entry.inputs).filter(|input| input.ty.bits() == 64);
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
    let blend = draw.colors.first().and_then(|target| target.as_ref()?.blend);
    state.dual_source = blend.is_some_and(|blend| blend.is_dual_source());
    // Where a mesh shader exports a viewport or a shading rate, it exports a layer too.
    state.multiview |= draw.layer != 0 && matches!(job.work, Work::DrawMesh { .. });
    state.patch_size = (draw.topology == Topology::Patches).then_some(draw.patch_size);
    (state.samples, state.sample_shading) = (draw.samples, draw.sample_shading);
    Ok(())
}

fn named(format: Format) -> Result<abi::Format, Error> {
    format.name().ok_or_else(|| format!("Vulkan has no {format:?}")).and_then(|name| name.parse()).map_err(Error::Job)
}

/// Checks that a global is bound, and gives the binding if only the job knows its length.
fn runtime_array(job: &Job, declared: &Declared) -> Result<Option<BindingState>, Error> {
    let (at, elements) = (declared.at, job.elements(declared.at.set, declared.at.binding));
    let first = elements.first().copied();
    let (kind, is_bound) = match declared.kind {
        Kind::Image(_) | Kind::CombinedImageSampler(_) => ("image", first.and_then(Resource::image).is_some()),
        Kind::Sampler => ("sampler", first.and_then(Resource::sampler).is_some()),
        Kind::UniformBuffer(_) | Kind::StorageBuffer(_) => ("buffer", first.and_then(Resource::buffer).is_some()),
    };
    if !is_bound {
        return Err(Error::Job(crate::interface::unbound(declared.global, kind, 0)));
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
    Ok(declared.count.is_none().then_some(BindingState {
        set: at.set,
        binding: at.binding,
        kind,
        count: Some(elements.len() as u32),
    }))
}
