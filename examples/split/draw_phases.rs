//! Draws a fragment shader whole, and then as the passes in a `phases.json`, on the first Vulkan 1.3 device. It prints
//! both frame times and the difference. The shaders must need no vertex buffer, and no resource but the attachments.
//!
//! It uses nothing of wavesmith's. To stay short it keeps every image in the general layout, and leaves its objects for
//! the end of the process to free.
#![allow(unsafe_code, reason = "every block is a Vulkan call whose arguments outlive it")]

use std::collections::HashMap;
use std::ffi::CString;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use ash::vk::{self, ImageUsageFlags as Usage};
use clap::Parser;
use serde::Deserialize;

const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;
const COLOUR: vk::Format = vk::Format::R8G8B8A8_UNORM;
const DEPTH: vk::Format = vk::Format::D32_SFLOAT;

#[derive(Parser)]
struct Args {
    /// The vertex shader's SPIR-V
    vertex: PathBuf,
    /// The SPIR-V of the fragment shader before it was split
    whole: PathBuf,
    /// The folder that `wavesmith split` wrote
    phases: PathBuf,
    /// The width and height of the picture
    #[arg(long, default_value_t = 512)]
    size: u32,
    #[arg(long, default_value_t = 1)]
    samples: u32,
    #[arg(long, default_value_t = 3)]
    vertices: u32,
    /// Take the least time of this many frames
    #[arg(long, default_value_t = 5)]
    frames: u32,
    /// Fail below this many decibels; `inf` asks for identical pictures
    #[arg(long, default_value_t = 40.0)]
    psnr: f64,
}

#[derive(Deserialize)]
struct Phases {
    entry: String,
    attachments: Vec<Attachment>,
    passes: Vec<Pass>,
}

#[derive(Deserialize)]
struct Attachment {
    name: String,
    format: String,
    set: u32,
    binding: u32,
}

#[derive(Clone, Deserialize)]
struct Pass {
    shader: PathBuf,
    size_divisor: [u32; 2],
    multisampled: bool,
    depth: String,
    writes: Vec<String>,
    reads: Vec<String>,
    bindings: Vec<serde::de::IgnoredAny>,
    push_constants: bool,
}

#[derive(Clone, Copy)]
struct Image {
    handle: vk::Image,
    view: vk::ImageView,
    format: vk::Format,
}

/// Records and runs one frame.
struct Frame<'a> {
    args: &'a Args,
    device: &'a ash::Device,
    memory_types: &'a [vk::MemoryType],
    commands: vk::CommandBuffer,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut phases: Phases = serde_json::from_slice(&std::fs::read(args.phases.join("phases.json"))?)?;
    let is_bare = |pass: &Pass| pass.bindings.len() == pass.reads.len() && !pass.push_constants;
    ensure!(phases.passes.iter().all(is_bare), "this example binds nothing but the attachments");
    phases.passes.iter_mut().for_each(|pass| pass.shader = args.phases.join(&pass.shader));
    let last = phases.passes.last().context("there is no pass")?;
    let passes = vec![Pass { shader: args.whole.clone(), reads: Vec::new(), ..last.clone() }];
    let whole = Phases { entry: phases.entry.clone(), attachments: Vec::new(), passes };

    let entry = unsafe { ash::Entry::load() }?;
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
    let instance =
        unsafe { entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None) }?;
    let gpu = *unsafe { instance.enumerate_physical_devices() }?.first().context("there is no Vulkan device")?;
    let features = vk::PhysicalDeviceFeatures::default().sample_rate_shading(true);
    let mut recent = vk::PhysicalDeviceVulkan13Features::default()
        .dynamic_rendering(true)
        .shader_demote_to_helper_invocation(true)
        .shader_terminate_invocation(true);
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let info =
        vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_features(&features).push_next(&mut recent);
    let device = &unsafe { instance.create_device(gpu, &info, None) }?;
    let memory = unsafe { instance.get_physical_device_memory_properties(gpu) };
    let pool = unsafe { device.create_command_pool(&Default::default(), None) }?;
    let draw = |phases: &Phases| {
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = unsafe { device.allocate_command_buffers(&info) }?[0];
        Frame { args: &args, device, memory_types: memory.memory_types_as_slice(), commands }.draw(phases)
    };

    let ((original, before), (split, after)) = (draw(&whole)?, draw(&phases)?);
    ensure!(original.chunks(4).any(|pixel| pixel != &original[..4]), "the original draws no picture");
    let errors = original.iter().zip(&split).enumerate().filter(|(at, _)| at % 4 != 3);
    let squares: f64 = errors.map(|(_, (&a, &b))| f64::from(a.abs_diff(b)).powi(2)).sum();
    let psnr = 10.0 * (255.0 * 255.0 * 0.75 * original.len() as f64 / squares).log10();
    let name =
        unsafe { instance.get_physical_device_properties(gpu) }.device_name_as_c_str()?.to_string_lossy().into_owned();
    println!("{name}: {before:.2} ms whole, {after:.2} ms split, {psnr:.1} dB PSNR");
    ensure!(psnr >= args.psnr, "the pictures differ too much");
    Ok(())
}

impl Frame<'_> {
    /// Gives the picture, and the milliseconds that it took.
    fn draw(&self, phases: &Phases) -> Result<(Vec<u8>, f64)> {
        let (device, commands, size) = (self.device, self.commands, self.args.size);
        unsafe { device.begin_command_buffer(commands, &Default::default()) }?;
        let picture = self.image(COLOUR, [size; 2], 1)?;
        let (mut attachments, mut depth) = (HashMap::new(), None);
        for pass in &phases.passes {
            let extent = pass.size_divisor.map(|divisor| (size / divisor).max(1));
            let samples = if pass.multisampled { self.args.samples } else { 1 };
            if pass.depth != "equal" {
                depth = Some(self.image(DEPTH, extent, samples)?);
            }
            for attachment in phases.attachments.iter().filter(|attachment| pass.writes.contains(&attachment.name)) {
                attachments
                    .insert(&*attachment.name, (attachment, self.image(format(&attachment.format)?, extent, samples)?));
            }
            let mut colours: Vec<Image> = pass.writes.iter().map(|name| attachments[&**name].1).collect();
            if pass.depth == "target" {
                colours.push(if samples > 1 { self.image(COLOUR, extent, samples)? } else { picture });
            }
            let layout = self.bind(&pass.reads.iter().map(|name| attachments[&**name]).collect::<Vec<_>>())?;
            let pipeline = self.pipeline(pass, &phases.entry, layout, &colours, samples, extent)?;
            let resolved = (pass.depth == "target" && samples > 1).then_some(picture);
            self.render(pass, pipeline, &colours, depth.context("no pass has made a depth buffer")?, resolved, extent);
        }
        let pixels = self.read_back(picture)?;
        unsafe { device.end_command_buffer(commands) }?;

        let (queue, mut least) = (unsafe { device.get_device_queue(0, 0) }, f64::INFINITY);
        // One more, since a driver may compile during the first.
        for _ in 0..=self.args.frames {
            let start = Instant::now();
            unsafe {
                device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&[commands])], vk::Fence::null())
            }?;
            unsafe { device.queue_wait_idle(queue) }?;
            least = least.min(1000.0 * start.elapsed().as_secs_f64());
        }
        Ok((unsafe { std::slice::from_raw_parts(pixels, 4 * (size as usize).pow(2)) }.to_vec(), least))
    }

    fn allocate(&self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> Result<vk::DeviceMemory> {
        let suits = |&index: &usize| {
            needs.memory_type_bits >> index & 1 != 0 && self.memory_types[index].property_flags.contains(flags)
        };
        let index = (0..self.memory_types.len()).find(suits).context("no memory suits")?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index as u32);
        Ok(unsafe { self.device.allocate_memory(&info, None) }?)
    }

    fn image(&self, format: vk::Format, [width, height]: [u32; 2], samples: u32) -> Result<Image> {
        let (usage, aspect) = match format {
            DEPTH => (Usage::DEPTH_STENCIL_ATTACHMENT, vk::ImageAspectFlags::DEPTH),
            _ => (Usage::COLOR_ATTACHMENT | Usage::SAMPLED | Usage::TRANSFER_SRC, vk::ImageAspectFlags::COLOR),
        };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::from_raw(samples))
            .usage(usage);
        let handle = unsafe { self.device.create_image(&info, None) }?;
        let memory = self.allocate(
            unsafe { self.device.get_image_memory_requirements(handle) },
            vk::MemoryPropertyFlags::DEVICE_LOCAL,
        )?;
        unsafe { self.device.bind_image_memory(handle, memory, 0) }?;
        let whole = vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1);
        let access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
        self.barrier(&[vk::ImageMemoryBarrier::default()
            .image(handle)
            .subresource_range(whole)
            .new_layout(LAYOUT)
            .dst_access_mask(access)]);
        let info =
            vk::ImageViewCreateInfo::default().image(handle).view_type(vk::ImageViewType::TYPE_2D).format(format);
        Ok(Image {
            handle,
            view: unsafe { self.device.create_image_view(&info.subresource_range(whole), None) }?,
            format,
        })
    }

    /// Orders all that came before with all that follows.
    fn barrier(&self, images: &[vk::ImageMemoryBarrier]) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stages};
        let later = Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ;
        let memory = [vk::MemoryBarrier::default().src_access_mask(Access::MEMORY_WRITE).dst_access_mask(later)];
        let (from, to) = (Stages::ALL_COMMANDS, Stages::ALL_COMMANDS | Stages::HOST);
        unsafe { self.device.cmd_pipeline_barrier(self.commands, from, to, Default::default(), &memory, &[], images) };
    }

    /// Binds the attachments that a pass reads, which are all in one set, and gives the pass's layout.
    fn bind(&self, reads: &[(&Attachment, Image)]) -> Result<vk::PipelineLayout> {
        let (device, kind) = (self.device, vk::DescriptorType::SAMPLED_IMAGE);
        let Some(set) = reads.first().map(|(attachment, _)| attachment.set) else {
            return Ok(unsafe { device.create_pipeline_layout(&Default::default(), None) }?);
        };
        let one = vk::DescriptorSetLayoutBinding::default().descriptor_type(kind).descriptor_count(1);
        let one = one.stage_flags(vk::ShaderStageFlags::FRAGMENT);
        let bindings: Vec<_> = reads.iter().map(|(attachment, _)| one.binding(attachment.binding)).collect();
        let layout_of = |bindings| unsafe {
            device.create_descriptor_set_layout(&vk::DescriptorSetLayoutCreateInfo::default().bindings(bindings), None)
        };
        let mut sets = vec![layout_of(&[])?; set as usize];
        sets.push(layout_of(&bindings)?);
        let layout = unsafe {
            device.create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&sets), None)
        }?;

        let sizes = [vk::DescriptorPoolSize { ty: kind, descriptor_count: reads.len() as u32 }];
        let pool = unsafe {
            device.create_descriptor_pool(&vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes), None)
        }?;
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&sets[set as usize..]);
        let descriptors = unsafe { device.allocate_descriptor_sets(&info) }?;
        for (attachment, image) in reads {
            let images = [vk::DescriptorImageInfo::default().image_view(image.view).image_layout(LAYOUT)];
            let write = vk::WriteDescriptorSet::default().dst_set(descriptors[0]).dst_binding(attachment.binding);
            unsafe { device.update_descriptor_sets(&[write.descriptor_type(kind).image_info(&images)], &[]) };
        }
        unsafe {
            device.cmd_bind_descriptor_sets(
                self.commands,
                vk::PipelineBindPoint::GRAPHICS,
                layout,
                set,
                &descriptors,
                &[],
            )
        };
        Ok(layout)
    }

    fn module(&self, path: &Path) -> Result<vk::ShaderModule> {
        let words = std::fs::File::open(path).and_then(|mut file| ash::util::read_spv(&mut file));
        let words = words.with_context(|| path.display().to_string())?;
        Ok(unsafe { self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None) }?)
    }

    fn pipeline(
        &self,
        pass: &Pass,
        entry: &str,
        layout: vk::PipelineLayout,
        colours: &[Image],
        samples: u32,
        extent: [u32; 2],
    ) -> Result<vk::Pipeline> {
        let (entry, stage) = (CString::new(entry)?, vk::PipelineShaderStageCreateInfo::default());
        let stages = [
            stage.stage(vk::ShaderStageFlags::VERTEX).module(self.module(&self.args.vertex)?).name(c"main"),
            stage.stage(vk::ShaderStageFlags::FRAGMENT).module(self.module(&pass.shader)?).name(&entry),
        ];
        // The viewport is not rounded, so that a block's centre is that of its pixels.
        let [width, height] = pass.size_divisor.map(|divisor| self.args.size as f32 / divisor as f32);
        let (viewports, scissors) =
            ([vk::Viewport { width, height, max_depth: 1.0, ..Default::default() }], [area(extent)]);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let rasteriser = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(samples));
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(pass.depth != "equal")
            .depth_compare_op(if pass.depth == "equal" { vk::CompareOp::EQUAL } else { vk::CompareOp::LESS_OR_EQUAL });
        let opaque = vec![
            vk::PipelineColorBlendAttachmentState::default()
                .color_write_mask(vk::ColorComponentFlags::RGBA);
            colours.len()
        ];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&opaque);
        let formats: Vec<_> = colours.iter().map(|image| image.format).collect();
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&formats)
            .depth_attachment_format(DEPTH);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .layout(layout)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasteriser)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .push_next(&mut rendering);
        Ok(unsafe { self.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) }
            .map_err(|(_, error)| error)?[0])
    }

    fn render(
        &self,
        pass: &Pass,
        pipeline: vk::Pipeline,
        colours: &[Image],
        depth: Image,
        resolved: Option<Image>,
        extent: [u32; 2],
    ) {
        let cleared = |image: &Image| {
            vk::RenderingAttachmentInfo::default()
                .image_view(image.view)
                .image_layout(LAYOUT)
                .load_op(vk::AttachmentLoadOp::CLEAR)
        };
        let mut colours: Vec<_> = colours.iter().map(cleared).collect();
        if let Some(resolved) = resolved {
            colours[0] = colours[0]
                .resolve_mode(vk::ResolveModeFlags::AVERAGE)
                .resolve_image_view(resolved.view)
                .resolve_image_layout(LAYOUT);
        }
        let far = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } };
        let load = if pass.depth == "equal" { vk::AttachmentLoadOp::LOAD } else { vk::AttachmentLoadOp::CLEAR };
        let depth = cleared(&depth).clear_value(far).load_op(load);
        let info = vk::RenderingInfo::default()
            .render_area(area(extent))
            .layer_count(1)
            .color_attachments(&colours)
            .depth_attachment(&depth);
        unsafe {
            self.device.cmd_begin_rendering(self.commands, &info);
            self.device.cmd_bind_pipeline(self.commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
            self.device.cmd_draw(self.commands, self.args.vertices, 1, 0, 0);
            self.device.cmd_end_rendering(self.commands);
        }
        self.barrier(&[]);
    }

    /// Gives where the picture's bytes will be once the commands have run.
    fn read_back(&self, picture: Image) -> Result<*const u8> {
        let (device, size) = (self.device, self.args.size);
        let info =
            vk::BufferCreateInfo::default().size(4 * u64::from(size).pow(2)).usage(vk::BufferUsageFlags::TRANSFER_DST);
        let buffer = unsafe { device.create_buffer(&info, None) }?;
        let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let memory = self.allocate(unsafe { device.get_buffer_memory_requirements(buffer) }, visible)?;
        unsafe { device.bind_buffer_memory(buffer, memory, 0) }?;
        let layer = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let whole = vk::BufferImageCopy::default().image_subresource(layer).image_extent(area([size; 2]).extent.into());
        unsafe { device.cmd_copy_image_to_buffer(self.commands, picture.handle, LAYOUT, buffer, &[whole]) };
        self.barrier(&[]);
        Ok(unsafe { device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()) }?.cast_const().cast())
    }
}

fn area([width, height]: [u32; 2]) -> vk::Rect2D {
    vk::Extent2D { width, height }.into()
}

fn format(name: &str) -> Result<vk::Format> {
    Ok(match name {
        "R32_SFLOAT" => vk::Format::R32_SFLOAT,
        "R32G32_SFLOAT" => vk::Format::R32G32_SFLOAT,
        "R32G32B32A32_SFLOAT" => vk::Format::R32G32B32A32_SFLOAT,
        _ => bail!("an attachment has the unknown format {name}"),
    })
}
