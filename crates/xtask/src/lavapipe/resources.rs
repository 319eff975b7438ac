//! Vulkan copies of the buffers and images that a job names.

use anyhow::Result;
use ash::{Device, vk};
use wavesmith_emu::texture::{Dimension, Image, Place, Sampler};
use wavesmith_runner::Buffer;

use super::Contents;
use crate::vulkan::{Owned, vulkan_format};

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

pub struct Resources<'a> {
    device: &'a Device,
    contents: &'a Contents,
    pub(super) owned: Owned,
    buffers: Vec<Mirror<Buffer, vk::Buffer>>,
    images: Vec<Mirror<Image, vk::ImageView>>,
}

impl<'a> Resources<'a> {
    pub fn new(device: &'a Device, contents: &'a Contents) -> Self {
        Self { device, contents, owned: Owned::new(device), buffers: Vec::new(), images: Vec::new() }
    }

    /// What the job may have changed.
    pub fn written(&self) -> Contents {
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

    fn allocate(&mut self, size: u64) -> Result<(vk::DeviceMemory, *mut u8)> {
        let memory =
            unsafe { self.device.allocate_memory(&vk::MemoryAllocateInfo::default().allocation_size(size), None) }?;
        self.owned.keep(memory, Device::free_memory);
        Ok((memory, unsafe { self.device.map_memory(memory, 0, size, vk::MemoryMapFlags::empty()) }?.cast()))
    }

    fn empty_buffer(&mut self, size: usize) -> Result<(vk::Buffer, *mut u8)> {
        use vk::BufferUsageFlags as Usage;
        let typed = Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_TEXEL_BUFFER;
        let usage = typed | Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER | Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER;
        let info = vk::BufferCreateInfo::default().size(size.max(1) as u64).usage(usage);
        let buffer = unsafe { self.device.create_buffer(&info, None) }?;
        self.owned.keep(buffer, Device::destroy_buffer);
        let (memory, mapped) = self.allocate(unsafe { self.device.get_buffer_memory_requirements(buffer) }.size)?;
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
        let image = unsafe { self.device.create_image(&image_info(&original)?, None) }?;
        self.owned.keep(image, Device::destroy_image);
        let size = unsafe { self.device.get_image_memory_requirements(image) }.size;
        let (memory, mapped) = self.allocate(size)?;
        unsafe { self.device.bind_image_memory(image, memory, 0) }?;
        let spans = self.image_spans(&original, image, mapped, size);
        let range = (original.address, original.bytes());
        self.copy_in(range, &spans);
        let whole = vk::ImageSubresourceRange::default().aspect_mask(aspect(&original));
        let info = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(view_type(&original))
            .format(vulkan_format(original.format)?)
            .subresource_range(whole.level_count(original.levels).layer_count(original.layers));
        let handle =
            self.owned.keep(unsafe { self.device.create_image_view(&info, None) }?, Device::destroy_image_view);
        self.images.push(Mirror { original, handle, range, spans, written });
        Ok(handle)
    }

    /// A span for each row; or, since lavapipe keeps a whole image for each sample, for each sample of each texel.
    fn image_spans(&self, original: &Image, image: vk::Image, mapped: *mut u8, size: u64) -> Vec<Span> {
        let (mut spans, bytes) = (Vec::new(), original.format.bytes() as u64);
        for (level, layer) in (0..original.levels).flat_map(|level| (0..original.layers).map(move |at| (level, at))) {
            let part = vk::ImageSubresource { aspect_mask: aspect(original), mip_level: level, array_layer: layer };
            let layout = unsafe { self.device.get_image_subresource_layout(image, part) };
            let [width, height, depth] = original.level_size(level);
            let run = if original.samples == 1 { width } else { 1 };
            for index in (0..width * height * depth * original.samples).step_by(run as usize) {
                let (texel, sample) = (index / original.samples, index % original.samples);
                let position = [texel % width, texel / width % height, texel / width / height];
                let steps = position.into_iter().chain([sample]).map(u64::from);
                let pitches = [bytes, layout.row_pitch, layout.depth_pitch, size / u64::from(original.samples)];
                let offset = layout.offset + steps.zip(pitches).map(|(step, pitch)| step * pitch).sum::<u64>();
                assert!(offset + u64::from(run) * bytes <= size, "lavapipe's image layout has changed");
                spans.extend(original.texel_address(Place { position, layer, level, sample }).map(|address| Span {
                    offset: (address - original.address) as usize,
                    mapped: mapped.wrapping_add(offset as usize),
                    size: run as usize * bytes as usize,
                }));
            }
        }
        spans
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

fn image_info(image: &Image) -> Result<vk::ImageCreateInfo<'static>> {
    use vk::ImageUsageFlags as Usage;
    let target =
        if image.format.depth { Usage::DEPTH_STENCIL_ATTACHMENT } else { Usage::COLOR_ATTACHMENT | Usage::STORAGE };
    let is_cube = image.dimension == Dimension::Cube;
    let [width, height, depth] = image.size;
    Ok(vk::ImageCreateInfo::default()
        .flags(if is_cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { vk::ImageCreateFlags::empty() })
        .image_type(vk::ImageType::from_raw(image.dimension.axes() as i32 - 1))
        .format(vulkan_format(image.format)?)
        .extent(vk::Extent3D { width, height, depth })
        .mip_levels(image.levels)
        .array_layers(image.layers)
        .samples(vk::SampleCountFlags::from_raw(image.samples))
        .tiling(vk::ImageTiling::LINEAR)
        .initial_layout(vk::ImageLayout::PREINITIALIZED)
        .usage(target | Usage::SAMPLED | Usage::INPUT_ATTACHMENT))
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
