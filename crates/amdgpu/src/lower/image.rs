//! Image operations that name a texel by integers: fetches, loads, stores and atomics, on images and texel buffers.

use super::Lowering;
use super::atomic::{COHERENT, buffer_atomic};
use super::descriptor::Wanted;
use crate::abi::{PixelInput, Preloaded};
use crate::intrinsic::Intrinsic;
use wavesmith_amdgpu_isa::{Chip, Features, MemoryFlags, Op as MachineOp};
use wavesmith_ir::{
    Atomic, AtomicOp, Dimension, Error, Flags, ImageArgs, ImageOperand, ImageType, Op, Scalar, Stage, Type, Value,
};

/// The operands of an image instruction: its descriptor, sampler and data, and then its addresses.
#[derive(Clone, Copy)]
pub(super) struct Operands {
    values: [Value; 19],
    len: usize,
}

impl Operands {
    pub const DESCRIPTOR: usize = 0;
    pub const SAMPLER: usize = 1;
    const DATA: usize = 2;
    const ADDRESSES: usize = 3;

    pub const fn new(undefined: Value) -> Self {
        Self { values: [undefined; 19], len: Self::ADDRESSES }
    }

    pub fn push(&mut self, addresses: impl IntoIterator<Item = Value>) {
        for address in addresses {
            self.values[self.len] = address;
            self.len += 1;
        }
    }

    pub const fn with(mut self, role: usize, value: Value) -> Self {
        self.values[role] = value;
        self
    }

    pub const fn len(&self) -> usize {
        self.len
    }

    pub fn as_slice(&self) -> &[Value] {
        &self.values[..self.len]
    }
}

/// One texel of an image whose descriptor is at hand.
#[derive(Clone, Copy)]
struct Texel {
    image: ImageType,
    operands: Operands,
    has_level: bool,
}

/// The hardware's number for a dimension. Only a sampler knows of cubes.
pub(super) const fn dimension_code(chip: &Chip, dimension: Dimension, samples: bool) -> u8 {
    match dimension {
        Dimension::D1 if chip.has(Features::NO_1D_IMAGES) => 1,
        Dimension::D1Array if chip.has(Features::NO_1D_IMAGES) => 5,
        Dimension::Buffer | Dimension::D1 => 0,
        Dimension::D2 => 1,
        Dimension::D3 => 2,
        Dimension::Cube | Dimension::CubeArray if samples => 3,
        Dimension::D1Array => 4,
        Dimension::D2Array | Dimension::Cube | Dimension::CubeArray | Dimension::Subpass => 5,
        Dimension::D2Multisampled => 6,
        Dimension::D2MultisampledArray | Dimension::SubpassMultisampled => 7,
    }
}

/// The channels of a format that SPIR-V numbers.
const fn declared_channels(format: u8) -> u32 {
    match format {
        3 | 9 | 14 | 15 | 19 | 20 | 24 | 28 | 29 | 33 | 38..=41 => 1,
        6 | 7 | 12 | 13 | 17 | 18 | 25..=27 | 35..=37 => 2,
        8 => 3,
        _ => 4,
    }
}

fn image_atomic(op: AtomicOp) -> Option<MachineOp> {
    use MachineOp::*;
    Some(match op {
        AtomicOp::Load | AtomicOp::Store => return None,
        AtomicOp::FAdd => image_atomic_fadd,
        AtomicOp::Exchange => image_atomic_swap,
        AtomicOp::CompareExchange => image_atomic_cmpswap,
        AtomicOp::Add => image_atomic_add,
        AtomicOp::Sub => image_atomic_sub,
        AtomicOp::SMin => image_atomic_smin,
        AtomicOp::SMax => image_atomic_smax,
        AtomicOp::UMin => image_atomic_umin,
        AtomicOp::UMax => image_atomic_umax,
        AtomicOp::And => image_atomic_and,
        AtomicOp::Or => image_atomic_or,
        AtomicOp::Xor => image_atomic_xor,
        AtomicOp::FMin => image_atomic_fmin,
        AtomicOp::FMax => image_atomic_fmax,
    })
}

/// The loads of one to four channels through a buffer descriptor's format.
pub(super) const FORMAT_LOADS: [MachineOp; 4] = {
    use MachineOp::*;
    [buffer_load_format_x, buffer_load_format_xy, buffer_load_format_xyz, buffer_load_format_xyzw]
};

const FORMAT_STORES: [MachineOp; 4] = {
    use MachineOp::*;
    [buffer_store_format_x, buffer_store_format_xy, buffer_store_format_xyz, buffer_store_format_xyzw]
};

/// The 32-bit scalar in which the hardware delivers a channel.
pub(super) const fn channel_type(texel: Scalar) -> Scalar {
    if texel.is_float() { Scalar::F32 } else { Scalar::I32 }
}

impl Lowering<'_, '_, '_> {
    pub fn image_operation(&mut self, source: Value, args: &ImageArgs) -> Result<Value, Error> {
        let (inst, body) = (&self.cx.source[source], self.cx.source);
        let image = self.b.decls.types.image_behind(body.ty(body.args(source)[0])).expect("a pointer to an image");
        let pointer = self.pointer(args[ImageOperand::Image].expect("always present"));
        let wanted = Wanted { pointer, dwords: if image.dimension == Dimension::Buffer { 4 } else { 8 }, offset: 0 };
        let is_attachment = matches!(image.dimension, Dimension::Subpass | Dimension::SubpassMultisampled);
        if is_attachment && self.b.entry.stage != Stage::Fragment {
            return Err(Error::new("only a fragment shader has input attachments"));
        }
        if image.texel == Scalar::F64 || (inst.op == Op::ImageAtomic && image.texel.bits() < 32) {
            return Err(self.unsupported(&format!("this operation on {} texels", image.texel.name())));
        }
        if args[ImageOperand::Sampler].is_some() {
            return self.sample(source, image, wanted, args);
        }
        if matches!(inst.op, Op::QuerySize | Op::QueryLevels | Op::QuerySamples) {
            return Ok(self.with_descriptors([wanted], inst.ty, false, |this, [descriptor]| {
                this.query(source, image.dimension, descriptor, args[ImageOperand::Lod])
            }));
        }
        let texel = self.address_texel(image, is_attachment, args);
        let ty = if inst.op != Op::ImageAtomic || self.cx.survey.uses_result(source) { inst.ty } else { Type::VOID };
        Ok(self.with_descriptors([wanted], ty, false, |this, [descriptor]| {
            let texel = Texel { operands: texel.operands.with(Operands::DESCRIPTOR, descriptor), ..texel };
            let (data, mode) = (args[ImageOperand::Data], inst.imm() >> 16);
            if inst.op == Op::ImageAtomic {
                return this.texel_atomic(texel, Atomic::from_imm(mode).op, ty, [data, args[ImageOperand::Comparator]]);
            }
            let policy = this.cache_policy(this.access_of(source, mode), data.is_none());
            if let Some(data) = data {
                return this.store_texel(texel, data, policy);
            }
            let flags =
                if inst.op == Op::Fetch { Flags::READ_ONLY } else { inst.flags & (Flags::READ_ONLY | Flags::VOLATILE) };
            let loaded = this.load_texel(texel, this.used(source), policy, flags);
            this.used_parts(source, |this, index| this.texel_component(image.texel, loaded, index))
        }))
    }

    /// Whether an address needs a second axis that the image does not have.
    pub fn needs_row(&self, dimension: Dimension) -> bool {
        matches!(dimension, Dimension::D1 | Dimension::D1Array) && self.has(Features::NO_1D_IMAGES)
    }

    fn address_texel(&mut self, image: ImageType, is_attachment: bool, args: &ImageArgs) -> Texel {
        let coordinate = args[ImageOperand::Coordinate].expect("a texel has a coordinate");
        let mut operands = Operands::new(self.b.undef(Type::I32));
        for axis in 0..image.dimension.texel_coordinates() {
            let mut part = self.b.lane(coordinate, axis);
            if let Some(offset) = args[ImageOperand::Offset].filter(|_| axis < image.dimension.axes()) {
                let offset = self.b.lane(offset, axis);
                part = self.op(Op::IAdd, part, offset);
            }
            if is_attachment {
                let pixel = self.preloaded(Preloaded::Pixel(PixelInput::FixedPosition, 0));
                let origin = self.bit_field(pixel, 16 * axis, 16);
                part = self.op(Op::IAdd, origin, part);
            }
            operands.push([part]);
            if axis == 0 && self.needs_row(image.dimension) {
                operands.push([self.b.u32(0)]);
            }
        }
        operands.push(is_attachment.then(|| self.layer()));
        operands.push(args[ImageOperand::SampleIndex]);
        let has_levels = !image.dimension.is_multisampled() && image.dimension != Dimension::Buffer;
        let level = args[ImageOperand::Lod].filter(|&level| has_levels && self.b.constant(level) != Some(0));
        operands.push(level);
        Texel { image, operands, has_level: level.is_some() }
    }

    /// An instruction that reads or writes one record of a buffer.
    pub fn record_access(
        &mut self,
        intrinsic: Intrinsic,
        ty: Type,
        operands: [Value; 2],
        data: Option<Value>,
        flags: Flags,
    ) -> Value {
        let args = [operands[0], operands[1], self.b.undef(Type::I32), self.b.u32(0), data.unwrap_or(Value::NONE)];
        match data {
            Some(_) => self.effect(intrinsic, ty, &args),
            None => self.intrinsic(Op::TargetRead, intrinsic, ty, &args[..4], flags),
        }
    }

    /// Emits `op`, which is a buffer or an image instruction as the texel needs.
    fn texel_access(
        &mut self,
        texel: Texel,
        op: MachineOp,
        dmask: u32,
        ty: Type,
        data: Option<Value>,
        mode: (MemoryFlags, Flags),
    ) -> Value {
        let (policy, flags) = mode;
        if texel.image.dimension == Dimension::Buffer {
            let operands = [Operands::DESCRIPTOR, Operands::ADDRESSES].map(|role| texel.operands.values[role]);
            return self.record_access(
                Intrinsic::Buffer { op, offset: 0, format: 0, flags: policy },
                ty,
                operands,
                data,
                flags,
            );
        }
        let dim = dimension_code(self.cx.chip, texel.image.dimension, false);
        // Before gfx12 the bit must be set where there is no sampler, and there it is gone.
        let unnormalized = if self.has(Features::CACHE_SCOPES) { MemoryFlags::empty() } else { MemoryFlags::UNORM };
        let intrinsic = Intrinsic::Image { op, dim, dmask: dmask as u8, flags: policy | unnormalized };
        match data {
            Some(data) => self.effect(intrinsic, ty, texel.operands.with(Operands::DATA, data).as_slice()),
            None => self.intrinsic(Op::TargetRead, intrinsic, ty, texel.operands.as_slice(), flags),
        }
    }

    /// Gives what was loaded, and which channels it holds.
    fn load_texel(&mut self, texel: Texel, used: u32, policy: MemoryFlags, flags: Flags) -> (Value, u32) {
        let mut mask = used;
        if texel.image.texel == Scalar::I64 {
            mask = if used & 8 == 0 { 0b0011 } else { 0b1111 };
        }
        let op = if texel.image.dimension == Dimension::Buffer {
            mask = (2 << mask.ilog2()) - 1;
            FORMAT_LOADS[mask.ilog2() as usize]
        } else if texel.has_level {
            MachineOp::image_load_mip
        } else {
            MachineOp::image_load
        };
        let ty = Type::vector(channel_type(texel.image.texel), mask.count_ones());
        (self.texel_access(texel, op, mask, ty, None, (policy, flags)), mask)
    }

    /// One component of a texel, from the channels in `mask`. The four of a 64-bit texel are its value and its alpha.
    pub fn texel_component(&mut self, texel: Scalar, (loaded, mask): (Value, u32), index: u32) -> Value {
        let mut channel = |index: u32| self.b.lane(loaded, (mask & ((1 << index) - 1)).count_ones());
        match (texel, index) {
            (Scalar::I64, 1 | 2) => self.b.bits(Type::I64, 0),
            (Scalar::I64, _) => {
                let (low, high) = (channel(index & 2), channel(index & 2 | 1));
                self.join(low, high)
            }
            _ => {
                let value = channel(index);
                self.convert(if texel.is_float() { Op::FConvert } else { Op::Truncate }, texel, value)
            }
        }
    }

    fn store_texel(&mut self, texel: Texel, data: Value, policy: MemoryFlags) -> Value {
        let mut channels = [Value::NONE; 4];
        let mut count = self.b.ty(data).lanes().min(declared_channels(texel.image.format)) as usize;
        if texel.image.texel == Scalar::I64 {
            let value = self.b.lane(data, 0);
            channels[..2].copy_from_slice(&self.halves(value));
            count = 2;
        } else {
            for (index, channel) in (0..).zip(&mut channels[..count]) {
                let part = self.b.lane(data, index);
                *channel = self.widened(part, texel.image.signed);
            }
        }
        let op = match texel.image.dimension {
            Dimension::Buffer => FORMAT_STORES[count - 1],
            _ if texel.has_level => MachineOp::image_store_mip,
            _ => MachineOp::image_store,
        };
        let data = self.vector(&channels[..count]);
        self.texel_access(texel, op, (1 << count) - 1, Type::VOID, Some(data), (policy, Flags::empty()))
    }

    /// `operands` are the value and the comparator.
    fn texel_atomic(&mut self, texel: Texel, op: AtomicOp, ty: Type, operands: [Option<Value>; 2]) -> Value {
        let scalar = texel.image.texel;
        let Some(value) = operands[0] else {
            let loaded = self.load_texel(texel, 1, self.cache_policy(COHERENT, true), Flags::VOLATILE);
            return self.texel_component(scalar, loaded, 0);
        };
        if op == AtomicOp::Store {
            return self.store_texel(texel, value, self.cache_policy(COHERENT, false));
        }
        let is_buffer = texel.image.dimension == Dimension::Buffer;
        let instruction = if is_buffer { buffer_atomic(op, scalar) } else { image_atomic(op) };
        let Some(instruction) = instruction.filter(|&instruction| self.cx.chip.supports(instruction)) else {
            let guess = self.texel_atomic(texel, AtomicOp::Load, ty, [None; 2]);
            let guess = self.as_integer(guess);
            return self.swap_loop(op, guess, value, |this, new, old| {
                this.texel_atomic(texel, AtomicOp::CompareExchange, Type::I32, [Some(new), Some(old)])
            });
        };
        let is_wide = scalar == Scalar::I64;
        let mut words = Operands::new(Value::NONE);
        for operand in operands.into_iter().flatten() {
            if is_wide { words.push(self.halves(operand)) } else { words.push([operand]) }
        }
        let words = &words.as_slice()[Operands::ADDRESSES..];
        let (data, mode) = (Some(self.vector(words)), (MemoryFlags::empty(), Flags::empty()));
        let returned = if ty == Type::I64 { Type::vector(Scalar::I32, 2) } else { ty };
        let old = self.texel_access(texel, instruction, (1 << words.len()) - 1, returned, data, mode);
        if ty == Type::I64 { self.texel_component(scalar, (old, 0b11), 0) } else { old }
    }
}
