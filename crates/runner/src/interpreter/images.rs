//! Hands the interpreter's image operations to the sampler.

use std::array::from_fn;

use wavesmith::Error;
use wavesmith::ir::interpret::{Components, Host as _, ImageRequest};
use wavesmith::ir::{Dimension, ImageOperand, Op, eval};
use wavesmith_emu::Cause;
use wavesmith_emu::texture::{Image, Lod, Lookup, Place};

use super::host::{Host, Invocations, from_words, to_words};
use crate::Resource;

fn float(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

fn lookup(request: &ImageRequest, image: &Image) -> Lookup {
    let axes = request.ty.dimension.axes() as usize;
    let vector = |components: Components| from_fn(|axis| if axis < axes { float(components[axis]) } else { 0.0 });
    let operand = |role| request.operand(role).unwrap_or_default();
    let scalar = |role| request.operand(role).map(|components| float(components[0]));
    let coordinates = vector(operand(ImageOperand::Coordinate));
    let lod = match (request.quad, request.operand(ImageOperand::GradientX)) {
        (Some(quad), _) => Lod::implicit(image.dimension, quad.map(vector), coordinates),
        (_, Some(along_x)) => Lod::Gradients([along_x, operand(ImageOperand::GradientY)].map(vector)),
        _ => Lod::Explicit(scalar(ImageOperand::Lod).unwrap_or(0.0)),
    };
    Lookup {
        coordinates,
        layer: float(operand(ImageOperand::Coordinate)[axes]),
        face: None,
        lod,
        bias: scalar(ImageOperand::Bias).unwrap_or(0.0),
        min_lod: scalar(ImageOperand::MinLod),
        offset: from_fn(|axis| operand(ImageOperand::Offset)[axis] as i32),
        reference: scalar(ImageOperand::Reference),
    }
}

fn size(dimension: Dimension, image: &Image, level: u32) -> [u32; 4] {
    let [width, height, depth] = image.level_size(level);
    let mut size = [width, height, depth, 0];
    if dimension.is_arrayed() {
        size[dimension.extents() as usize - 1] = image.layers / if dimension.is_cube() { 6 } else { 1 };
    }
    size
}

impl Host<'_> {
    pub fn image_operation(&mut self, request: &ImageRequest, lane: usize) -> Result<Components, Error> {
        let image = self.resource(request.image, "image", Resource::image)?;
        let (memory, ty) = (self.memory, request.ty);
        let operand = |role| request.operand(role).unwrap_or_default();
        let failed = |cause: Cause| Error::new(cause.to_string());
        let texel = if let Some(sampler) = request.sampler {
            let (sampler, lookup) = (self.resource(sampler, "sampler", Resource::sampler)?, lookup(request, &image));
            match request.op {
                Op::QueryLod => {
                    let lods = sampler.query_lod(memory, &image, &lookup);
                    return Ok(from_fn(|index| lods[index % 2].to_bits().into()));
                }
                Op::Gather => sampler.gather(memory, &image, &lookup, operand(ImageOperand::Component)[0] as usize % 4),
                _ => sampler.sample(memory, &image, &lookup),
            }
        } else {
            let place = self.place(request, lane);
            match request.op {
                Op::QuerySize => return Ok(size(ty.dimension, &image, place.level).map(u64::from)),
                Op::QueryLevels => return Ok([image.levels.into(); 4]),
                Op::QuerySamples => return Ok([image.samples.into(); 4]),
                Op::ImageAtomic => return Ok([self.atomic(request, image.texel_address(place)).unwrap_or(0); 4]),
                Op::ImageStore => {
                    let words: Vec<u32> = to_words(ty.texel, ty.signed, &operand(ImageOperand::Data)).collect();
                    image.store(memory, place, from_fn(|index| words[index])).map(|()| [0; 4])
                }
                _ => image.load(memory, place),
            }
        };
        let texel = texel.map_err(failed)?;
        let is_wide = ty.texel.bits() == 64;
        // Formats of 64 bits have one channel, so the others read as 0, 0 and 1.
        Ok(from_words(ty.texel, |word| if is_wide && word >= 2 { (word == 6).into() } else { texel[word] }))
    }

    fn place(&self, request: &ImageRequest, lane: usize) -> Place {
        let operand = |role| request.operand(role).unwrap_or_default().map(|bits| bits as u32);
        let (dimension, coordinate) = (request.ty.dimension, operand(ImageOperand::Coordinate));
        let axes = if dimension.is_cube() { 2 } else { dimension.axes() as usize };
        let (origin, layer) = match (&self.invocations, dimension) {
            (Invocations::Fragments(fragments), Dimension::Subpass | Dimension::SubpassMultisampled) => {
                let quad = &fragments.quads[lane / 4];
                let [x, y] = quad.pixel(lane % 4);
                ([x, y, 0, 0], quad.layer())
            }
            _ => (operand(ImageOperand::Offset), coordinate[axes]),
        };
        Place {
            position: from_fn(|axis| if axis < axes { coordinate[axis].wrapping_add(origin[axis]) } else { 0 }),
            layer,
            level: operand(ImageOperand::Lod)[0],
            sample: operand(ImageOperand::SampleIndex)[0],
        }
    }

    /// `None` outside the image.
    fn atomic(&mut self, request: &ImageRequest, address: Option<u64>) -> Option<u64> {
        let (ty, bytes) = (request.ty.texel, request.ty.texel.bytes() as usize);
        let [data, comparator] =
            [ImageOperand::Data, ImageOperand::Comparator].map(|role| request.operand(role).unwrap_or_default()[0]);
        let old = self.load(address?, bytes)?;
        self.store(address?, bytes, eval::atomic(request.atomic?, ty, old, data, comparator)).map(|()| old)
    }
}
