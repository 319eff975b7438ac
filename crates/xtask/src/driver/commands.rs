//! Binds a job's resources and records its one command.

use anyhow::Result;
use ash::{Device, vk};
use wavesmith_emu::graphics::Draw;
use wavesmith_emu::texture::{Dimension, Image};
use wavesmith_runner::{Job, Resource, Work};

use super::resources::Resources;
use crate::vulkan::{Driver, Pipeline, area, descriptor_type};

pub fn record(driver: &Driver, pipeline: &Pipeline, resources: &mut Resources, job: &Job) -> Result<()> {
    let (device, commands) = (&driver.device, resources.commands);
    let point = match job.work {
        Work::Dispatch { .. } => vk::PipelineBindPoint::COMPUTE,
        _ => vk::PipelineBindPoint::GRAPHICS,
    };
    let sets = descriptor_sets(device, pipeline, resources, job)?;
    unsafe {
        device.cmd_bind_pipeline(commands, point, pipeline.handle);
        if !sets.is_empty() {
            device.cmd_bind_descriptor_sets(commands, point, pipeline.layout, 0, &sets, &[]);
        }
        if !job.push_constants.is_empty() {
            device.cmd_push_constants(commands, pipeline.layout, vk::ShaderStageFlags::ALL, 0, &job.push_constants);
        }
    }
    match &job.work {
        &Work::Dispatch { groups: [x, y, z], .. } => unsafe { device.cmd_dispatch(commands, x, y, z) },
        Work::Draw { attributes, draw, .. } => unsafe {
            for (attribute, binding) in attributes.iter().zip(0..) {
                device.cmd_bind_vertex_buffers(commands, binding, &[resources.buffer(attribute.buffer, false)?], &[0]);
            }
            device.cmd_bind_index_buffer(commands, resources.index_buffer(&draw.vertices)?, 0, vk::IndexType::UINT32);
            let (vertices, instances) = (draw.vertices.len() as u32, draw.instances.len() as u32);
            render(device, resources, draw, || {
                device.cmd_draw_indexed(commands, vertices, instances, 0, 0, draw.instances.start)
            })?
        },
        &Work::DrawMesh { groups: [x, y, z], ref draw, .. } => {
            let mesh = ash::ext::mesh_shader::Device::new(&driver.instance, device);
            render(device, resources, draw, || unsafe { mesh.cmd_draw_mesh_tasks(commands, x, y, z) })?
        }
    }
    Ok(())
}

fn descriptor_sets(
    device: &Device,
    pipeline: &Pipeline,
    resources: &mut Resources,
    job: &Job,
) -> Result<Vec<vk::DescriptorSet>> {
    if pipeline.sets.is_empty() {
        return Ok(Vec::new());
    }
    let bindings = || job.bindings.iter().filter_map(|binding| Some((binding, descriptor_type(binding)?)));
    let size = |(binding, ty): (&wavesmith_runner::Binding, _)| vk::DescriptorPoolSize {
        ty,
        descriptor_count: binding.elements.len() as u32,
    };
    let sizes: Vec<_> = bindings().map(size).collect();
    let info = vk::DescriptorPoolCreateInfo::default().max_sets(pipeline.sets.len() as u32).pool_sizes(&sizes);
    let pool =
        resources.owned.keep(unsafe { device.create_descriptor_pool(&info, None) }?, Device::destroy_descriptor_pool);
    let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&pipeline.sets);
    let sets = unsafe { device.allocate_descriptor_sets(&info) }?;
    for (binding, kind) in bindings() {
        let write = vk::WriteDescriptorSet::default().dst_set(sets[binding.set as usize]).dst_binding(binding.binding);
        for (&resource, element) in binding.elements.iter().zip(0..) {
            write_descriptor(device, resources, write.descriptor_type(kind).dst_array_element(element), resource)?;
        }
    }
    Ok(sets)
}

fn write_descriptor(
    device: &Device,
    resources: &mut Resources,
    write: vk::WriteDescriptorSet,
    resource: Resource,
) -> Result<()> {
    let update = |write: vk::WriteDescriptorSet| unsafe { device.update_descriptor_sets(&[write], &[]) };
    let written = matches!(resource, Resource::StorageBuffer(_) | Resource::StorageImage(_));
    if let Some(buffer) = resource.buffer() {
        let buffer = resources.buffer(buffer, written)?;
        update(write.buffer_info(&[vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE }]));
    } else if let Some(image) = resource.image().filter(|image| image.dimension == Dimension::Buffer) {
        update(write.texel_buffer_view(&[resources.typed_buffer(image, written)?]));
    } else {
        let integer = resource.image().is_some_and(|image| image.format.is_integer());
        let sampler = resource.sampler().map(|sampler| resources.sampler(sampler, integer)).transpose()?;
        let view = resource.image().map(|image| resources.image(image, written)).transpose()?;
        let info = vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL);
        update(write.image_info(&[info.sampler(sampler.unwrap_or_default()).image_view(view.unwrap_or_default())]));
    }
    Ok(())
}

/// Records a command between the beginning and the end of rendering to the targets of `draw`.
fn render(device: &Device, resources: &mut Resources, draw: &Draw, command: impl FnOnce()) -> Result<()> {
    let (commands, mut layers) = (resources.commands, 1);
    let mut attachment = |image: Option<Image>| -> Result<_> {
        layers = layers.max(image.map_or(1, |image| image.layers));
        let view = image.map(|image| resources.image(image, true)).transpose()?.unwrap_or_default();
        Ok(vk::RenderingAttachmentInfo::default().image_view(view).image_layout(vk::ImageLayout::GENERAL))
    };
    let colors = draw.colors.iter().map(|target| attachment(target.map(|target| target.image)));
    let colors = colors.collect::<Result<Vec<_>>>()?;
    let depth = attachment(draw.depth.map(|target| target.image))?;
    let rendering = vk::RenderingInfo::default().render_area(area(draw)).layer_count(layers);
    unsafe {
        device.cmd_begin_rendering(commands, &rendering.color_attachments(&colors).depth_attachment(&depth));
        command();
        device.cmd_end_rendering(commands);
    }
    Ok(())
}
