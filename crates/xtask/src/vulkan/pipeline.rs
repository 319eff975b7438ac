//! The layout and the pipeline of a job.

use std::ffi::CString;

use anyhow::{Context, Result};
use ash::{Device, vk};
use wavesmith_emu::graphics::{ColorTarget, Draw};
use wavesmith_emu::texture::Dimension;
use wavesmith_runner::{Attribute, Binding, Job, Resource, Shader, Work};

use super::{Owned, vulkan_format};

const PUSH_CONSTANT_BYTES: u32 = 256;

pub struct Pipeline {
    pub handle: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub sets: Vec<vk::DescriptorSetLayout>,
    key: Key,
    _owned: Owned,
}

/// All of a job that its pipeline depends on.
#[derive(PartialEq)]
struct Key {
    work: Work,
    bindings: Vec<(u32, u32, Option<vk::DescriptorType>, usize)>,
}

impl Key {
    fn of(job: &Job) -> Self {
        let mut work = job.work.clone();
        match &mut work {
            Work::Dispatch { groups, .. } | Work::DrawMesh { groups, .. } => *groups = [0; 3],
            Work::Draw { attributes, draw, .. } => {
                attributes.iter_mut().for_each(|attribute| attribute.buffer.address = 0);
                draw.vertices.clear();
            }
        }
        let shape =
            |binding: &Binding| (binding.set, binding.binding, descriptor_type(binding), binding.elements.len());
        Self { work, bindings: job.bindings.iter().map(shape).collect() }
    }
}

/// `None` for a binding with no elements.
pub fn descriptor_type(binding: &Binding) -> Option<vk::DescriptorType> {
    let first = binding.elements.first()?;
    let is_typed_buffer = first.image().is_some_and(|image| image.dimension == Dimension::Buffer);
    Some(match first {
        Resource::StorageImage(_) if is_typed_buffer => vk::DescriptorType::STORAGE_TEXEL_BUFFER,
        _ if is_typed_buffer => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
        Resource::UniformBuffer(_) => vk::DescriptorType::UNIFORM_BUFFER,
        Resource::StorageBuffer(_) => vk::DescriptorType::STORAGE_BUFFER,
        Resource::SampledImage(_) => vk::DescriptorType::SAMPLED_IMAGE,
        Resource::StorageImage(_) => vk::DescriptorType::STORAGE_IMAGE,
        Resource::InputAttachment(_) => vk::DescriptorType::INPUT_ATTACHMENT,
        Resource::Sampler(_) => vk::DescriptorType::SAMPLER,
        Resource::CombinedImageSampler(..) => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
    })
}

impl Pipeline {
    /// `lanes` is the subgroup size that a compute shader must have.
    pub fn new(device: &Device, job: &Job, lanes: Option<u32>) -> Result<Self> {
        let mut owned = Owned::new(device);
        let set_count = job.bindings.iter().map(|binding| binding.set + 1).max().unwrap_or(0);
        let sets = (0..set_count).map(|set| set_layout(&mut owned, job, set)).collect::<Result<Vec<_>>>()?;
        let push =
            [vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::ALL, offset: 0, size: PUSH_CONSTANT_BYTES }];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&push);
        let layout =
            owned.keep(unsafe { device.create_pipeline_layout(&info, None) }?, Device::destroy_pipeline_layout);
        let stages = job.work.shaders().into_iter().map(|(stage, shader)| Stage::new(&mut owned, stage, shader));
        let stages = stages.collect::<Result<Vec<_>>>()?;
        let handle = match &job.work {
            Work::Dispatch { .. } => compute(device, layout, &stages[0], lanes),
            Work::Draw { attributes, draw, .. } => graphics(device, layout, &stages, attributes, draw),
            Work::DrawMesh { draw, .. } => graphics(device, layout, &stages, &[], draw),
        };
        let handle = owned.keep(handle.context("the driver refuses the pipeline")?, Device::destroy_pipeline);
        Ok(Self { handle, layout, sets, key: Key::of(job), _owned: owned })
    }

    pub fn suits(&self, job: &Job) -> bool {
        self.key == Key::of(job)
    }
}

fn set_layout(owned: &mut Owned, job: &Job, set: u32) -> Result<vk::DescriptorSetLayout> {
    let describe = |binding: &Binding| {
        let layout = vk::DescriptorSetLayoutBinding::default().binding(binding.binding);
        let layout = layout.descriptor_type(descriptor_type(binding)?).descriptor_count(binding.elements.len() as u32);
        Some(layout.stage_flags(vk::ShaderStageFlags::ALL))
    };
    let bindings: Vec<_> = job.bindings.iter().filter(|binding| binding.set == set).filter_map(describe).collect();
    let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    let layout = unsafe { owned.device.create_descriptor_set_layout(&info, None) }?;
    Ok(owned.keep(layout, Device::destroy_descriptor_set_layout))
}

struct Stage {
    flag: vk::ShaderStageFlags,
    module: vk::ShaderModule,
    entry: CString,
    constants: Vec<vk::SpecializationMapEntry>,
    values: Vec<u8>,
}

impl Stage {
    fn new(owned: &mut Owned, stage: wavesmith::Stage, shader: &Shader) -> Result<Self> {
        use wavesmith::Stage::*;
        let flag = match stage {
            Vertex => vk::ShaderStageFlags::VERTEX,
            TessellationControl => vk::ShaderStageFlags::TESSELLATION_CONTROL,
            TessellationEvaluation => vk::ShaderStageFlags::TESSELLATION_EVALUATION,
            Geometry => vk::ShaderStageFlags::GEOMETRY,
            Task => vk::ShaderStageFlags::TASK_EXT,
            Mesh => vk::ShaderStageFlags::MESH_EXT,
            Fragment => vk::ShaderStageFlags::FRAGMENT,
            _ => vk::ShaderStageFlags::COMPUTE,
        };
        let words = ash::util::read_spv(&mut std::io::Cursor::new(&shader.spirv))?;
        let module =
            unsafe { owned.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None) }?;
        let entry = |(&(constant_id, value), index): (&(u32, u64), u32)| vk::SpecializationMapEntry {
            constant_id,
            offset: 8 * index,
            size: if value >> 32 == 0 { 4 } else { 8 },
        };
        Ok(Self {
            flag,
            module: owned.keep(module, Device::destroy_shader_module),
            entry: CString::new(shader.entry.clone().or_else(|| first_entry_point(&words)).context("no entry point")?)?,
            constants: shader.constants.iter().zip(0..).map(entry).collect(),
            values: shader.constants.iter().flat_map(|(_, value)| value.to_le_bytes()).collect(),
        })
    }

    fn specialization(&self) -> vk::SpecializationInfo<'_> {
        vk::SpecializationInfo::default().map_entries(&self.constants).data(&self.values)
    }

    fn info<'a>(&'a self, specialization: &'a vk::SpecializationInfo) -> vk::PipelineShaderStageCreateInfo<'a> {
        let info = vk::PipelineShaderStageCreateInfo::default().stage(self.flag).module(self.module);
        info.name(&self.entry).specialization_info(specialization)
    }
}

fn first_entry_point(words: &[u32]) -> Option<String> {
    const OP_ENTRY_POINT: u32 = 15;
    let mut rest = words.get(5..)?;
    while rest.first()? & 0xffff != OP_ENTRY_POINT {
        rest = rest.get((rest[0] as usize >> 16).max(1)..)?;
    }
    String::from_utf8(rest.get(3..)?.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect())
        .ok()
}

fn compute(device: &Device, layout: vk::PipelineLayout, stage: &Stage, lanes: Option<u32>) -> Result<vk::Pipeline> {
    let specialization = stage.specialization();
    let stage = stage.info(&specialization);
    let mut size = lanes
        .map(|lanes| vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default().required_subgroup_size(lanes));
    let info =
        vk::ComputePipelineCreateInfo::default().stage(size.as_mut().map_or(stage, |size| stage.push_next(size)));
    let created = unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &[info.layout(layout)], None) };
    Ok(created.map_err(|(_, error)| error)?[0])
}

fn graphics(
    device: &Device,
    layout: vk::PipelineLayout,
    stages: &[Stage],
    attributes: &[Attribute],
    draw: &Draw,
) -> Result<vk::Pipeline> {
    let specializations: Vec<_> = stages.iter().map(Stage::specialization).collect();
    let stages: Vec<_> = stages.iter().zip(&specializations).map(|(stage, values)| stage.info(values)).collect();
    let tessellation = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(draw.patch_size);
    let (buffers, attributes): (Vec<_>, Vec<_>) =
        attributes.iter().zip(0..).map(vertex_input).collect::<Result<_>>()?;
    let inputs = vk::PipelineVertexInputStateCreateInfo::default().vertex_binding_descriptions(&buffers);
    let inputs = inputs.vertex_attribute_descriptions(&attributes);
    let topology = vk::PrimitiveTopology::from_raw(draw.topology as i32);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
    let ([x, y], [width, height]) = (draw.viewport.origin, draw.viewport.size);
    let [min_depth, max_depth] = draw.viewport.depth;
    let (viewports, scissors) = ([vk::Viewport { x, y, width, height, min_depth, max_depth }], [area(draw)]);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
        .depth_clamp_enable(draw.depth_clamp)
        .cull_mode(vk::CullModeFlags::from_raw(draw.cull as u32))
        .front_face(vk::FrontFace::from_raw(draw.clockwise.into()))
        .line_width(1.0);
    let sample_mask = [draw.sample_mask];
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::from_raw(draw.samples))
        .sample_shading_enable(draw.sample_shading)
        .min_sample_shading(1.0)
        .sample_mask(&sample_mask);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(draw.depth.is_some())
        .depth_write_enable(draw.depth.is_some_and(|target| target.write))
        .depth_compare_op(vk::CompareOp::from_raw(draw.depth.map_or(0, |target| target.compare as i32)));
    let targets: Vec<_> =
        draw.colors.iter().map(|target| target.as_ref().map(blend_state).unwrap_or_default()).collect();
    let constant =
        draw.colors.iter().find_map(|target| target.as_ref()?.blend).map_or([0.0; 4], |blend| blend.constant);
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&targets).blend_constants(constant);
    let format_of = |format: Option<_>| format.map_or(Ok(vk::Format::UNDEFINED), vulkan_format);
    let formats = draw.colors.iter().map(|target| format_of(target.map(|target| target.image.format)));
    let formats = formats.collect::<Result<Vec<_>>>()?;
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&formats)
        .depth_attachment_format(format_of(draw.depth.map(|target| target.image.format))?);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&inputs)
        .input_assembly_state(&assembly)
        .tessellation_state(&tessellation)
        .viewport_state(&viewport)
        .rasterization_state(&rasterization)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .layout(layout)
        .push_next(&mut rendering);
    let created = unsafe { device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
    Ok(created.map_err(|(_, error)| error)?[0])
}

pub fn area(draw: &Draw) -> vk::Rect2D {
    vk::Extent2D { width: draw.size[0], height: draw.size[1] }.into()
}

/// Each attribute has a buffer binding of its own.
fn vertex_input(
    (attribute, binding): (&Attribute, u32),
) -> Result<(vk::VertexInputBindingDescription, vk::VertexInputAttributeDescription)> {
    let input_rate = vk::VertexInputRate::from_raw(attribute.per_instance.into());
    let format = vulkan_format(attribute.format)?;
    Ok((
        vk::VertexInputBindingDescription { binding, stride: attribute.stride, input_rate },
        vk::VertexInputAttributeDescription { location: attribute.location, binding, format, offset: 0 },
    ))
}

fn blend_state(target: &ColorTarget) -> vk::PipelineColorBlendAttachmentState {
    let mask = vk::ColorComponentFlags::from_raw(target.write_mask.into());
    let state = vk::PipelineColorBlendAttachmentState::default().color_write_mask(mask);
    let Some(blend) = target.blend else { return state };
    state
        .blend_enable(true)
        .src_color_blend_factor(vk::BlendFactor::from_raw(blend.color.source as i32))
        .dst_color_blend_factor(vk::BlendFactor::from_raw(blend.color.destination as i32))
        .color_blend_op(vk::BlendOp::from_raw(blend.color.op as i32))
        .src_alpha_blend_factor(vk::BlendFactor::from_raw(blend.alpha.source as i32))
        .dst_alpha_blend_factor(vk::BlendFactor::from_raw(blend.alpha.destination as i32))
        .alpha_blend_op(vk::BlendOp::from_raw(blend.alpha.op as i32))
}
