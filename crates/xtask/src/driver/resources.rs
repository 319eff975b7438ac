//! Vulkan copies of the buffers and images that a job names, and the commands that bring them in and out.

use anyhow::{Context, Result, ensure};
use ash::prelude::VkResult;
use ash::{Device, vk};
use wavesmith_emu::texture::{Dimension, Image, Place, Sampler};
use wavesmith_runner::Buffer;

use super::Contents;
use crate::vulkan::{Driver, Owned, vulkan_format};

/// Bytes that lie together both in a resource of ours and in the driver's memory.
struct Span {
    offset: usize,
    mapped: *mut u8,
    size: usize,
}

impl Span {
    fn with_mapped<T>(&self, access: impl FnOnce(&mut [u8]) -> T) -> T {
        // The span lies in a mapped allocation that is still alive, and the device is idle.
        access(unsafe { std::slice::from_raw_parts_mut(self.mapped, self.size) })
    }
}

/// The one Vulkan object for something that a job may name several times.
struct Mirror<T, Handle> {
    original: T,
    handle: Handle,
    range: (u64, u64),
    spans: Vec<Span>,
    written: bool,
}

/// The buffer through which an image's texels travel.
struct Staging {
    original: Image,
    image: vk::Image,
    buffer: vk::Buffer,
}

pub struct Resources<'a> {
    driver: &'a Driver,
    device: &'a Device,
    contents: &'a Contents,
    /// Is being recorded. An image must be asked for outside rendering, since that records its copy.
    pub(super) commands: vk::CommandBuffer,
    pub(super) owned: Owned,
    buffers: Vec<Mirror<Buffer, vk::Buffer>>,
    images: Vec<Mirror<Image, vk::ImageView>>,
    staged: Vec<Staging>,
}

const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

impl<'a> Resources<'a> {
    pub fn new(driver: &'a Driver, contents: &'a Contents) -> Result<Self> {
        let (device, mut owned) = (&driver.device, Owned::new(&driver.device));
        let pool = unsafe { device.create_command_pool(&vk::CommandPoolCreateInfo::default(), None) }?;
        owned.keep(pool, Device::destroy_command_pool);
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = unsafe { device.allocate_command_buffers(&info) }?[0];
        unsafe { device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default()) }?;
        let (buffers, images, staged) = Default::default();
        Ok(Self { driver, device, contents, commands, owned, buffers, images, staged })
    }

    /// Runs the commands, and gives what the job may have changed.
    pub fn finish(self) -> VkResult<Contents> {
        let Self { device, commands, .. } = self;
        self.barrier(&[]);
        for Staging { original, image, buffer } in &self.staged {
            unsafe { device.cmd_copy_image_to_buffer(commands, *image, LAYOUT, *buffer, &levels(original)) };
        }
        self.barrier(&[]);
        unsafe {
            device.end_command_buffer(commands)?;
            let queue = device.get_device_queue(0, 0);
            device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&[commands])], vk::Fence::null())?;
            device.queue_wait_idle(queue)?;
        }
        Ok(self.written())
    }

    /// Orders all that came before with all that follows, the host's reads included.
    fn barrier(&self, images: &[vk::ImageMemoryBarrier]) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stages};
        let later = Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ;
        let memory = [vk::MemoryBarrier::default().src_access_mask(Access::MEMORY_WRITE).dst_access_mask(later)];
        let (from, to) = (Stages::ALL_COMMANDS, Stages::ALL_COMMANDS | Stages::HOST);
        unsafe { self.device.cmd_pipeline_barrier(self.commands, from, to, Default::default(), &memory, &[], images) };
    }

    fn written(&self) -> Contents {
        let buffers = self.buffers.iter().map(|mirror| (mirror.written, mirror.range, &mirror.spans));
        let images = self.images.iter().map(|mirror| (mirror.written, mirror.range, &mirror.spans));
        let read = |(_, range, spans): (bool, (u64, u64), &Vec<Span>)| {
            let mut bytes = vec![0; range.1 as usize];
            for span in spans {
                span.with_mapped(|mapped| bytes[span.offset..][..span.size].copy_from_slice(mapped));
            }
            (range, bytes.into())
        };
        buffers.chain(images).filter(|mirror| mirror.0).map(read).collect()
    }

    fn copy_in(&self, range: (u64, u64), spans: &[Span]) {
        for span in spans {
            span.with_mapped(|mapped| mapped.copy_from_slice(&self.contents[&range][span.offset..][..span.size]));
        }
    }

    fn allocate(&mut self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> Result<vk::DeviceMemory> {
        let offered = unsafe { self.driver.instance.get_physical_device_memory_properties(self.driver.physical) };
        let suits = |&index: &u32| {
            needs.memory_type_bits >> index & 1 != 0
                && offered.memory_types[index as usize].property_flags.contains(flags)
        };
        let index = (0..offered.memory_type_count).find(suits).context("the driver has no suitable memory")?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        Ok(self.owned.keep(unsafe { self.device.allocate_memory(&info, None) }?, Device::free_memory))
    }

    /// Cleared, since a robust access may read a little past the end of its buffer.
    fn allocate_mapped(&mut self, needs: vk::MemoryRequirements) -> Result<(vk::DeviceMemory, *mut u8)> {
        let memory =
            self.allocate(needs, vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT)?;
        let mapped: *mut u8 = unsafe { self.device.map_memory(memory, 0, needs.size, Default::default()) }?.cast();
        unsafe { mapped.write_bytes(0, needs.size as usize) };
        Ok((memory, mapped))
    }

    fn empty_buffer(&mut self, size: usize) -> Result<(vk::Buffer, *mut u8)> {
        use vk::BufferUsageFlags as Usage;
        let typed = Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_TEXEL_BUFFER;
        let usage = typed | Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER | Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER;
        let usage = usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(size.max(1) as u64).usage(usage);
        let buffer = unsafe { self.device.create_buffer(&info, None) }?;
        self.owned.keep(buffer, Device::destroy_buffer);
        let (memory, mapped) = self.allocate_mapped(unsafe { self.device.get_buffer_memory_requirements(buffer) })?;
        unsafe { self.device.bind_buffer_memory(buffer, memory, 0) }?;
        Ok((buffer, mapped))
    }

    pub fn index_buffer(&mut self, indices: &[u32]) -> Result<vk::Buffer> {
        let (buffer, mapped) = self.empty_buffer(size_of_val(indices))?;
        unsafe { mapped.copy_from(indices.as_ptr().cast(), size_of_val(indices)) };
        Ok(buffer)
    }

    pub fn buffer(&mut self, original: Buffer, written: bool) -> Result<vk::Buffer> {
        if let Some(mirror) = self.buffers.iter_mut().find(|mirror| mirror.original == original) {
            mirror.written |= written;
            return Ok(mirror.handle);
        }
        let (handle, mapped) = self.empty_buffer(original.size as usize)?;
        let spans = vec![Span { offset: 0, mapped, size: original.size as usize }];
        let range = (original.address, original.size.into());
        self.copy_in(range, &spans);
        self.buffers.push(Mirror { original, handle, range, spans, written });
        Ok(handle)
    }

    pub fn typed_buffer(&mut self, image: Image, written: bool) -> Result<vk::BufferView> {
        let buffer = self.buffer(Buffer { address: image.address, size: image.bytes() as u32 }, written)?;
        let info = vk::BufferViewCreateInfo::default().buffer(buffer).format(vulkan_format(image.format)?);
        let view = unsafe { self.device.create_buffer_view(&info.range(vk::WHOLE_SIZE), None) }?;
        Ok(self.owned.keep(view, Device::destroy_buffer_view))
    }

    pub fn image(&mut self, original: Image, written: bool) -> Result<vk::ImageView> {
        if let Some(mirror) = self.images.iter_mut().find(|mirror| mirror.original == original) {
            mirror.written |= written;
            return Ok(mirror.handle);
        }
        let info = image_info(self.driver, &original)?;
        let image = self.owned.keep(unsafe { self.device.create_image(&info, None) }?, Device::destroy_image);
        let needs = unsafe { self.device.get_image_memory_requirements(image) };
        let whole = vk::ImageSubresourceRange::default().aspect_mask(aspect(&original));
        let whole = whole.level_count(original.levels).layer_count(original.layers);
        let spans = if original.samples == 1 {
            let (memory, (buffer, mapped)) =
                (self.allocate(needs, Default::default())?, self.empty_buffer(original.bytes() as usize)?);
            unsafe { self.device.bind_image_memory(image, memory, 0) }?;
            let transition = vk::ImageMemoryBarrier::default().image(image).subresource_range(whole).new_layout(LAYOUT);
            self.barrier(&[transition.dst_access_mask(vk::AccessFlags::TRANSFER_WRITE)]);
            unsafe { self.device.cmd_copy_buffer_to_image(self.commands, buffer, image, LAYOUT, &levels(&original)) };
            self.barrier(&[]);
            self.staged.push(Staging { original, image, buffer });
            vec![Span { offset: 0, mapped, size: original.bytes() as usize }]
        } else {
            let (memory, mapped) = self.allocate_mapped(needs)?;
            unsafe { self.device.bind_image_memory(image, memory, 0) }?;
            self.sample_spans(&original, image, mapped, needs.size)
        };
        let range = (original.address, original.bytes());
        self.copy_in(range, &spans);
        let info = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(view_type(&original))
            .format(vulkan_format(original.format)?)
            .subresource_range(whole);
        let handle =
            self.owned.keep(unsafe { self.device.create_image_view(&info, None) }?, Device::destroy_image_view);
        self.images.push(Mirror { original, handle, range, spans, written });
        Ok(handle)
    }

    /// No command copies single samples, so this relies on lavapipe's layout: a whole image for each sample.
    fn sample_spans(&self, original: &Image, image: vk::Image, mapped: *mut u8, size: u64) -> Vec<Span> {
        let bytes = original.format.bytes() as u64;
        let span = |place: Place| {
            let part = vk::ImageSubresource::default().aspect_mask(aspect(original)).array_layer(place.layer);
            let layout = unsafe { self.device.get_image_subresource_layout(image, part) };
            let steps = [place.position[0], place.position[1], place.sample].map(u64::from);
            let pitches = [bytes, layout.row_pitch, size / u64::from(original.samples)];
            let offset = layout.offset + steps.into_iter().zip(pitches).map(|(step, pitch)| step * pitch).sum::<u64>();
            assert!(offset + bytes <= size, "lavapipe's image layout has changed");
            Some(Span {
                offset: (original.texel_address(place)? - original.address) as usize,
                mapped: mapped.wrapping_add(offset as usize),
                size: bytes as usize,
            })
        };
        original.places().filter_map(span).collect()
    }

    /// Integer images need a border colour of their own kind.
    pub fn sampler(&mut self, sampler: Sampler, integer: bool) -> Result<vk::Sampler> {
        let [u, v, w] = sampler.address.map(|mode| vk::SamplerAddressMode::from_raw(mode as i32));
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(vk::Filter::from_raw(sampler.mag_filter as i32))
            .min_filter(vk::Filter::from_raw(sampler.min_filter as i32))
            .mipmap_mode(vk::SamplerMipmapMode::from_raw(sampler.mip_filter as i32))
            .address_mode_u(u)
            .address_mode_v(v)
            .address_mode_w(w)
            .border_color(vk::BorderColor::from_raw(2 * sampler.border as i32 + i32::from(integer)))
            .compare_enable(sampler.compare != Default::default())
            .compare_op(vk::CompareOp::from_raw(sampler.compare as i32))
            .mip_lod_bias(sampler.lod_bias)
            .min_lod(sampler.min_lod)
            .max_lod(sampler.max_lod)
            .unnormalized_coordinates(sampler.unnormalized);
        Ok(self.owned.keep(unsafe { self.device.create_sampler(&info, None) }?, Device::destroy_sampler))
    }
}

fn aspect(image: &Image) -> vk::ImageAspectFlags {
    if image.format.depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR }
}

/// Where each level of an image lies in its staging buffer.
fn levels(image: &Image) -> Vec<vk::BufferImageCopy> {
    let copy = |level| {
        let [width, height, depth] = image.level_size(level);
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(aspect(image)).layer_count(image.layers);
        let copy = vk::BufferImageCopy::default().buffer_offset(image.level_offset(level));
        copy.image_subresource(layers.mip_level(level)).image_extent(vk::Extent3D { width, height, depth })
    };
    (0..image.levels).map(copy).collect()
}

/// With every usage that the driver allows its format.
fn image_info(driver: &Driver, image: &Image) -> Result<vk::ImageCreateInfo<'static>> {
    use vk::{FormatFeatureFlags as Feature, ImageUsageFlags as Usage};
    let (format, is_mapped) = (vulkan_format(image.format)?, image.samples > 1);
    ensure!(!is_mapped || driver.id == vk::DriverId::MESA_LLVMPIPE, "multisampled images work only on lavapipe");
    let features = unsafe { driver.instance.get_physical_device_format_properties(driver.physical, format) };
    let usages = [
        (Feature::SAMPLED_IMAGE, Usage::SAMPLED),
        (Feature::STORAGE_IMAGE, Usage::STORAGE),
        (Feature::COLOR_ATTACHMENT, Usage::COLOR_ATTACHMENT | Usage::INPUT_ATTACHMENT),
        (Feature::DEPTH_STENCIL_ATTACHMENT, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::INPUT_ATTACHMENT),
    ];
    let allowed = usages.into_iter().filter(|&(feature, _)| features.optimal_tiling_features.contains(feature));
    let is_cube = image.dimension == Dimension::Cube;
    let [width, height, depth] = image.size;
    Ok(vk::ImageCreateInfo::default()
        .flags(if is_cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { vk::ImageCreateFlags::empty() })
        .image_type(vk::ImageType::from_raw(image.dimension.axes() as i32 - 1))
        .format(format)
        .extent(vk::Extent3D { width, height, depth })
        .mip_levels(image.levels)
        .array_layers(image.layers)
        .samples(vk::SampleCountFlags::from_raw(image.samples))
        .tiling(if is_mapped { vk::ImageTiling::LINEAR } else { vk::ImageTiling::OPTIMAL })
        .initial_layout(if is_mapped { vk::ImageLayout::PREINITIALIZED } else { vk::ImageLayout::UNDEFINED })
        .usage(allowed.fold(Usage::TRANSFER_SRC | Usage::TRANSFER_DST, |all, (_, usage)| all | usage)))
}

fn view_type(image: &Image) -> vk::ImageViewType {
    match (image.dimension, image.arrayed) {
        (Dimension::Buffer | Dimension::D1, false) => vk::ImageViewType::TYPE_1D,
        (Dimension::Buffer | Dimension::D1, true) => vk::ImageViewType::TYPE_1D_ARRAY,
        (Dimension::D2, false) => vk::ImageViewType::TYPE_2D,
        (Dimension::D2, true) => vk::ImageViewType::TYPE_2D_ARRAY,
        (Dimension::D3, _) => vk::ImageViewType::TYPE_3D,
        (Dimension::Cube, false) => vk::ImageViewType::CUBE,
        (Dimension::Cube, true) => vk::ImageViewType::CUBE_ARRAY,
    }
}
