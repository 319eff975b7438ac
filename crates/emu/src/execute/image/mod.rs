//! Image instructions: they decode descriptors and addresses, and leave the texels to [`crate::texture`].

mod address;

use wavesmith_amdgpu_isa::{Fields, Flags, Inst, MemoryFlags, Op};

use super::atomic::Atomic;
use super::texel::Data;
use super::vgpr;
use crate::descriptor::{SHAPES, TRUNCATE_COORDINATES, image_of, sampler_of};
use crate::format::{Format, Numeric, Texel};
use crate::texture::{Dimension, Image, Lod, Place};
use crate::{Cause, Context, Generation, Wave, set_bits};
use address::Address;

/// One run of an instruction.
struct Access<'a> {
    inst: &'a Inst,
    /// The `dmask` field.
    channels: u64,
    flags: MemoryFlags,
    address: Address,
    data: Data,
}

/// A GCN instruction says only whether its address has a layer. This gives it the dimension of its descriptor.
pub(crate) fn resolve_dimension(inst: &Inst, wave: &Wave) -> Inst {
    let Fields::Image { dmask, dim, flags } = inst.fields else { return *inst };
    let [.., kind] = wave.sgpr_range::<4>(inst.source(0).code().into());
    let (is_layered, samples) = (dim != 0 && inst.op != Op::image_get_lod, inst.op.has(Flags::SAMPLER));
    let shape = match SHAPES[(kind >> 28 & 7) as usize] {
        (Dimension::Cube, ..) if !samples => (Dimension::D2, is_layered, false),
        shape @ (Dimension::Cube | Dimension::D3, ..) => shape,
        (dimension, _, multisampled) => (dimension, is_layered, multisampled),
    };
    let dim = SHAPES.iter().position(|&known| known == shape).unwrap_or(0) as u8;
    let mut resolved = inst.with(Fields::Image { dmask, dim, flags });
    resolved.src_mut()[3] = inst.source(3).sized(inst.op.image_address_dwords(dim, flags));
    resolved
}

pub(super) fn execute(cx: &mut Context, inst: &Inst) -> Result<(), Cause> {
    let first = vgpr(if inst.op.has(Flags::LOADS) { inst.dst[0] } else { inst.source(2) });
    let (Fields::Image { dmask: dmask @ 1.., dim, flags }, Some(first)) = (inst.fields, first) else {
        return Err(Cause::Illegal("an image instruction has no data".into()));
    };
    if inst.op.row().name.contains("_pck") || inst.op == Op::image_gather4h {
        return Err(Cause::Unsupported("this instruction".into()));
    }
    let address = Address::new(inst, dim, flags.contains(MemoryFlags::A16))?;
    address.differenced().try_for_each(|register| cx.wave.check_derivative_source(register))?;
    let data = Data { first, first_half: flags.contains(MemoryFlags::D16).then_some(0) };
    let access = Access { inst, channels: dmask.into(), flags, address, data };
    let mut descriptor: [u32; 8] = cx.wave.sgpr_range(inst.source(0).code().into());
    if flags.contains(MemoryFlags::R128) {
        descriptor[4..].fill(0);
    }
    let Some(image) = image_of(cx.wave.setup.generation, descriptor)? else {
        let returns = if inst.dst[0].is_none() { 0 } else { inst.dst[0].dwords().into() };
        for lane in cx.wave.active_lanes() {
            cx.wave.vgprs[first..first + returns].iter_mut().for_each(|register| register[lane] = 0);
        }
        return Ok(());
    };
    access.check_dimension(&image)?;
    if inst.op.has(Flags::STORES) && !inst.op.has(Flags::ATOMIC) {
        return access.store(cx, &image);
    }
    if inst.op.has(Flags::ATOMIC) {
        return access.atomic(cx, &image);
    }
    // Every lane is read before any is written, since results may overwrite a neighbour's coordinates.
    let texels = if inst.op.has(Flags::SAMPLER) { access.sample(cx, &image)? } else { access.load(cx, &image)? };
    access.write_results(cx, image.format, &texels);
    Ok(())
}

impl Access<'_> {
    /// Hardware would quietly read other texels than the code means.
    fn check_dimension(&self, image: &Image) -> Result<(), Cause> {
        let (asked, bound) = (self.address.dimension, image.dimension);
        // Without a sampler, a cube is an array of faces.
        let suits = if self.inst.op.has(Flags::SAMPLER) { asked == bound } else { asked.axes() == bound.axes() };
        if suits || self.inst.op == Op::image_get_resinfo {
            return Ok(());
        }
        Err(Cause::Illegal(format!("the instruction is for a {asked:?} image, and the descriptor for a {bound:?} one")))
    }

    /// The one channel of an instruction that reads four texels.
    fn component(&self) -> usize {
        self.channels.trailing_zeros() as usize
    }

    fn sample(&self, cx: &Context, image: &Image) -> Result<Vec<Texel>, Cause> {
        let descriptor: [u32; 4] = cx.wave.sgpr_range(self.inst.source(1).code().into());
        let mut sampler = sampler_of(cx.wave.setup.generation, descriptor)?;
        sampler.unnormalized |= self.flags.contains(MemoryFlags::UNORM);
        // Before gfx9 a gather of integers does not step back the half texel that filtering would.
        let is_off_centre = cx.wave.setup.generation < Generation::Gfx9
            && self.inst.op.has(Flags::FOUR_TEXELS)
            && matches!(image.format.numeric, Numeric::Uint | Numeric::Sint)
            && image.dimension != Dimension::Cube;
        let sample = |lane| {
            let mut lookup = self.address.lookup(cx.wave, lane, descriptor[0] & TRUNCATE_COORDINATES != 0);
            for axis in (0..2).filter(|_| is_off_centre) {
                let level = if let Lod::Explicit(level) = lookup.lod { level.round_ties_even() as u32 } else { 0 };
                lookup.coordinates[axis] += 0.5 / image.level_size(level.min(image.levels - 1))[axis] as f32;
            }
            if self.inst.op == Op::image_get_lod {
                let [level, lod] = sampler.query_lod(cx.memory, image, &lookup);
                Ok([level, lod, 0.0, 0.0].map(f32::to_bits))
            } else if self.inst.op.has(Flags::FOUR_TEXELS) {
                sampler.gather(cx.memory, image, &lookup, self.component())
            } else {
                sampler.sample(cx.memory, image, &lookup)
            }
        };
        cx.wave.active_lanes().map(sample).collect()
    }

    fn load(&self, cx: &Context, image: &Image) -> Result<Vec<Texel>, Cause> {
        let load = |place: Place| match self.inst.op {
            Op::image_get_resinfo => Ok(resource_info(image, place.level)),
            Op::image_msaa_load => {
                let mut samples = [0; 4];
                for (value, sample) in samples.iter_mut().zip(place.sample & !3..=u32::MAX) {
                    *value = image.load(cx.memory, Place { sample, ..place })?[self.component()];
                }
                Ok(samples)
            }
            _ => image.load(cx.memory, place),
        };
        cx.wave.active_lanes().map(|lane| load(self.address.place(cx.wave, lane))).collect()
    }

    fn write_results(&self, cx: &mut Context, format: Format, texels: &[Texel]) {
        let channels = if self.inst.op.has(Flags::FOUR_TEXELS) { 15 } else { self.channels };
        for (lane, texel) in cx.wave.active_lanes().zip(texels) {
            for (index, channel) in set_bits(channels).enumerate() {
                self.data.write(cx.wave, lane, index, format, texel[channel]);
            }
            // Every texel is resident, so the status after the data is zero.
            if self.flags.intersects(MemoryFlags::TFE | MemoryFlags::LWE) {
                cx.wave.vgprs[self.data.first + usize::from(self.inst.dst[0].dwords()) - 1][lane] = 0;
            }
        }
    }

    fn store(&self, cx: &Context, image: &Image) -> Result<(), Cause> {
        cx.wave.active_lanes().try_for_each(|lane| {
            let mut texel = [0; 4];
            for (index, channel) in set_bits(self.channels).enumerate() {
                texel[channel] = self.data.read(cx.wave, lane, index, image.format);
            }
            image.store(cx.memory, self.address.place(cx.wave, lane), texel)
        })
    }

    fn atomic(&self, cx: &mut Context, image: &Image) -> Result<(), Cause> {
        let name = self.inst.op.row().name.trim_start_matches("image_atomic_");
        let (kind, name) = match name {
            "smin" | "smax" => ("i", &name[1..]),
            "umin" | "umax" | "fadd" | "fmin" | "fmax" | "fcmpswap" => name.split_at(1),
            _ => ("u", name),
        };
        let (bytes, values) = (image.format.bytes(), if name == "cmpswap" { 2 } else { 1 });
        let atomic = Atomic::new(name, &format!("{kind}{}", 8 * bytes));
        let Some(atomic) =
            atomic.filter(|atomic| atomic.bytes == bytes && self.channels + 1 == 1 << (bytes / 4 * values))
        else {
            return Err(Cause::Illegal(format!("the channel mask does not suit an atomic on {bytes}-byte texels")));
        };
        let (first, dwords, mode) = (self.data.first, bytes / 4, cx.wave.mode);
        for lane in cx.wave.active_lanes() {
            let [data, second] = [0, values - 1].map(|index| {
                let registers = &cx.wave.vgprs[first + index * dwords..][..dwords];
                registers.iter().rev().fold(0, |value, register| value << 32 | u64::from(register[lane]))
            });
            let change = |address| cx.memory.atomic(address, bytes, |old| atomic.apply(old, data, second, mode));
            let old = image.texel_address(self.address.place(cx.wave, lane)).map_or(Ok(0), change)?;
            for dword in (0..dwords).filter(|_| self.flags.contains(MemoryFlags::GLC)) {
                cx.wave.vgprs[first + dword][lane] = (old >> (32 * dword)) as u32;
            }
        }
        Ok(())
    }
}

/// The size of a level, with the layers after the last axis, and the number of levels.
fn resource_info(image: &Image, level: u32) -> Texel {
    let mut size = image.level_size(level);
    if image.arrayed || image.dimension == Dimension::Cube {
        size[image.dimension.axes()] = image.layers;
    }
    let [width, height, depth] = if level < image.levels { size } else { [0; 3] };
    [width, height, depth, image.levels]
}
