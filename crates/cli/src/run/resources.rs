//! Files to resources, and back.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use image::{ImageFormat, RgbaImage};
use wavesmith::ir::{self, ImageType, MatrixLayout, Module, Op, Space};
use wavesmith_runner::emu::Memory;
use wavesmith_runner::emu::format::Format;
use wavesmith_runner::emu::texture::{Filter, Image, Place, Sampler};
use wavesmith_runner::reflect::{self, Declared, Kind};
use wavesmith_runner::{Binding, Buffer, Job, Resource};

use super::{Args, Files, Target, read};
use crate::arguments::misuse;

/// The size of the largest file, too.
const MAX_BUFFER_BYTES: u32 = 1 << 28;

pub(super) fn upload(memory: &mut Memory, bytes: &[u8]) -> Buffer {
    Buffer { address: memory.allocate(bytes), size: bytes.len() as u32 }
}

/// The values given for `target`, in order.
pub(super) fn given<T>(assignments: &[(Target, T)], target: Target) -> impl Iterator<Item = &T> {
    assignments.iter().filter(move |assignment| assignment.0 == target).map(|assignment| &assignment.1)
}

impl Args {
    /// Everything that an option gives contents to.
    pub(super) fn filled(&self) -> impl Iterator<Item = Target> {
        let files = self.buffers.iter().chain(&self.images).map(|file| file.0);
        files.chain(self.zeros.iter().map(|zeros| zeros.0))
    }

    pub(super) fn check_saves(&self) -> Result<()> {
        match self.saves.iter().find(|save| self.filled().filter(|&target| target == save.0).count() != 1) {
            Some((target, _)) => {
                Err(misuse(&format!("--save {target} needs one --buffer, --zeros or --image for {target}")))
            }
            None => Ok(()),
        }
    }

    /// The contents of each buffer that is given for `target`.
    pub(super) fn contents(&self, target: Target) -> Result<Vec<Vec<u8>>> {
        let zeros = given(&self.zeros, target).map(|&bytes| {
            ensure!(bytes <= MAX_BUFFER_BYTES, "a buffer has at most {} MiB", MAX_BUFFER_BYTES >> 20);
            Ok(vec![0; bytes as usize])
        });
        given(&self.buffers, target).map(|path| read(path)).chain(zeros).collect()
    }

    pub(super) fn push_constants(&self, modules: &[Module]) -> Result<Vec<u8>> {
        let bytes = self.push.as_deref().map(read).transpose()?.unwrap_or_default();
        for Module { decls, functions } in modules {
            let addresses =
                functions.iter().flat_map(|function| function.body.iter()).filter(|(_, inst)| inst.op == Op::Address);
            let used = addresses.map(|(_, inst)| &decls.globals[inst.imm() as usize]);
            for block in used.filter(|global| global.space == Space::PushConstant) {
                let needed = decls.types.explicit_size(block.ty, MatrixLayout::default()).unwrap_or(0) as usize;
                ensure!(
                    bytes.len() >= needed,
                    "the shader has {needed} bytes of push constants, and --push gives {}",
                    bytes.len()
                );
            }
        }
        Ok(bytes)
    }

    pub(super) fn bindings(&self, modules: &[Module], memory: &mut Memory) -> Result<Vec<Binding>> {
        self.check_saves()?;
        let mut declared: Vec<_> = modules.iter().flat_map(reflect::resources).collect();
        if let Some(target) = self.filled().find(|&target| declared.iter().all(|one| target != Target::Binding(one.at)))
        {
            let known: Vec<_> = declared.iter().map(|one| Target::Binding(one.at).to_string()).collect();
            bail!("no shader declares a resource at {target}; they have [{}]", known.join(", "));
        }
        declared.sort_by_key(|one| (one.at, !one.is_used));
        declared.dedup_by_key(|one| one.at);
        let mut bindings = Vec::new();
        for one in &declared {
            let (elements, ir::Binding { set, binding }) = (self.elements(one, memory)?, one.at);
            bindings.extend((!elements.is_empty()).then_some(Binding { set, binding, elements }));
        }
        Ok(bindings)
    }

    fn elements(&self, declared: &Declared, memory: &mut Memory) -> Result<Vec<Resource>> {
        let (target, kind) = (Target::Binding(declared.at), declared.kind);
        let is_smooth = kind.image_type().is_none_or(|ty| ty.texel.is_float());
        let filter = if is_smooth { Filter::Linear } else { Filter::Nearest };
        let sampler = Sampler { mag_filter: filter, min_filter: filter, ..Sampler::default() };
        let mut elements = Vec::new();
        for bytes in self.contents(target)? {
            let buffer = upload(memory, &bytes);
            let typed = kind.image_type().filter(|ty| ty.dimension == ir::Dimension::Buffer).map(|ty| {
                let width = buffer.size / reflect::image_for(ty, [1; 3]).format.bytes() as u32;
                kind.of_image(Image { address: buffer.address, ..reflect::image_for(ty, [width; 3]) }, sampler)
            });
            elements.push(kind.of_buffer(buffer).or(typed).with_context(|| format!("{target} is not a buffer"))?);
        }
        for path in given(&self.images, target) {
            let ty = kind.image_type().with_context(|| format!("{target} is not an image"))?;
            elements.push(kind.of_image(load_image(path, ty, memory)?, sampler));
        }
        if kind == Kind::Sampler {
            elements.resize(declared.count.unwrap_or(1).min(1 << 12) as usize, Resource::Sampler(sampler));
        }
        let count = declared.count.map_or(elements.len(), |count| count as usize);
        ensure!(
            elements.is_empty() || elements.len() == count,
            "{target} takes {count}, and is given {}",
            elements.len()
        );
        Ok(elements)
    }

    pub(super) fn results(&self, job: &Job, memory: &Memory) -> Result<Files> {
        let mut files = Files::new();
        if let (Some(draw), Some(path)) = (job.work.draw(), &self.output) {
            let depth = draw.depth.context("a draw has a depth buffer")?.image;
            let shown = draw.colors.first().copied().flatten().map_or(depth, |target| target.image);
            files.push((path.clone(), png(&shown, memory)?));
            if let Some(path) = &self.depth {
                files.push((path.clone(), memory.read_vec(depth.address, depth.bytes() as usize)?));
            }
        }
        for (target, path) in &self.saves {
            let Target::Binding(at) = *target else { continue };
            let resource = job.elements(at.set, at.binding)[0];
            let bytes = match (resource.buffer(), resource.image()) {
                (Some(buffer), _) => memory.read_vec(buffer.address, buffer.size as usize)?,
                (_, Some(image)) if given(&self.images, *target).next().is_some() => png(&image, memory)?,
                (_, image) => {
                    image.map_or(Ok(Vec::new()), |image| memory.read_vec(image.address, image.bytes() as usize))?
                }
            };
            files.push((path.clone(), bytes));
        }
        Ok(files)
    }
}

/// Channels become floats from 0 to 1, or integers from 0 to 255.
fn load_image(path: &Path, ty: ImageType, memory: &mut Memory) -> Result<Image> {
    let name = || path.display().to_string();
    ensure!(
        ty.dimension.axes() == 2 && !ty.dimension.is_multisampled(),
        "{}: a PNG file fills only a 2D image",
        name()
    );
    let picture =
        image::load_from_memory_with_format(&read(path)?, ImageFormat::Png).with_context(name)?.into_rgba32f();
    let image = reflect::image_for(ty, [picture.width(), picture.height(), 1]);
    let mut bytes = vec![0; image.bytes() as usize];
    for (pixel, texel) in picture.pixels().zip(bytes.chunks_mut(image.format.bytes())) {
        let word =
            |value: f32| if image.format.is_integer() { (value * 255.0).round() as u32 } else { value.to_bits() };
        image.format.encode(pixel.0.map(word), texel);
    }
    Ok(image.allocate(memory, &bytes))
}

fn png(image: &Image, memory: &Memory) -> Result<Vec<u8>> {
    super::split::png(&picture(image, memory)?)
}

/// Shows the mean of a pixel's samples, or the first if they are integers. Depth is grey.
pub(super) fn picture(image: &Image, memory: &Memory) -> Result<RgbaImage> {
    let mut picture = RgbaImage::new(image.size[0], image.size[1]);
    for (x, y, pixel) in picture.enumerate_pixels_mut() {
        if image.format.is_integer() {
            pixel.0 = image.load(memory, Place::at(x, y))?.map(|word| word.min(255) as u8);
            continue;
        }
        let mut mean = [0.0; 4];
        for sample in 0..image.samples {
            let texel = image.load(memory, Place { sample, ..Place::at(x, y) })?;
            mean.iter_mut().zip(texel).for_each(|(sum, bits)| *sum += f32::from_bits(bits) / image.samples as f32);
        }
        let shown = if image.format == Format::D32_FLOAT { [mean[0], mean[0], mean[0], 1.0] } else { mean };
        Format::RGBA8_UNORM.encode(shown.map(f32::to_bits), &mut pixel.0);
    }
    Ok(picture)
}
