//! Images and samplers. A handle stays a pointer to its descriptor.

use super::Translator;
use super::memory::qualify;
use super::places::{Home, Place};
use crate::binary::{Instruction, Result};
use crate::read::index::Traits;
use spirv::{ImageOperands, Op as Spv};
use wavesmith_ir::ImageOperand::{self, *};
use wavesmith_ir::{Access, Flags, ImageArgs, ImageType, Op, Scalar, Space, Type, Value};

/// An image instruction's operands, as they are gathered.
struct Request {
    args: ImageArgs,
    image: ImageType,
    traits: Traits,
    access: Access,
    /// A gather's four offsets.
    offsets: Option<Value>,
}

impl Translator<'_, '_> {
    /// The instructions that make one handle of others, or a pointer to a texel.
    pub(super) fn handle(&mut self, op: Spv, inst: Instruction) -> Result<()> {
        let first = self.place(inst.word(3)?)?;
        let home = match (op, first.home) {
            (Spv::Image, Home::Handle { .. }) => first.home,
            (Spv::SampledImage, Home::Handle { image, traits, .. }) => {
                let Home::Handle { sampler, .. } = self.place(inst.word(4)?)?.home else {
                    bail!("a sampler is expected")
                };
                Home::Handle { image, sampler, traits }
            }
            (Spv::ImageTexelPointer, Home::Memory { pointer: image, space: Space::Handle, .. }) => {
                Home::Texel { image, coordinate: self.operand(inst, 4)?, sample: self.operand(inst, 5)? }
            }
            _ => bail!("an image is expected"),
        };
        let handle = self.add_place(Place { home, ..first });
        self.define(inst, handle)
    }

    fn request_on(&self, pointer: Value, traits: Traits) -> Result<Request> {
        let Some(image) = self.b.decls.types.image_behind(self.b.ty(pointer)) else { bail!("an image is expected") };
        let mut args = ImageArgs::default();
        args[Image] = Some(pointer);
        Ok(Request { args, image, traits, access: Access::PLAIN, offsets: None })
    }

    fn request(&mut self, id: u32, filters: bool) -> Result<Request> {
        let Home::Handle { image, sampler, traits } = self.place(id)?.home else { bail!("an image is expected") };
        let mut request = self.request_on(image, traits)?;
        request.args[Sampler] = filters.then_some(sampler);
        Ok(request)
    }

    /// An operand at the width that the IR has for it.
    fn widened(&mut self, value: Value) -> Result<Value> {
        if self.b.ty(value).is_float() {
            self.convert_float(Scalar::F32, value)
        } else {
            self.resize(Op::SignExtend, Scalar::I32, value)
        }
    }

    fn widened_operand(&mut self, id: u32) -> Result<Value> {
        self.value(id).and_then(|value| self.widened(value))
    }

    /// The first components of a scalar or a vector.
    fn leading(&mut self, value: Value, count: u32) -> Result<Value> {
        let ty = self.b.ty(value);
        ensure!((ty.is_scalar() || ty.is_vector()) && ty.lanes() >= count, "there are too few components");
        Ok(match count {
            _ if count == ty.lanes() => value,
            1 => self.b.extract(value, 0),
            _ => self.b.construct_with(Type::vector(ty.scalar(), count), |b, lane| b.extract(value, lane)),
        })
    }

    fn set_coordinate(&mut self, request: &mut Request, coordinate: Value, count: u32) -> Result<()> {
        let coordinate = self.leading(coordinate, count)?;
        request.args[Coordinate] = Some(self.widened(coordinate)?);
        Ok(())
    }

    fn image_operands(&mut self, request: &mut Request, words: &[u32]) -> Result<()> {
        let Some((&mask, mut ids)) = words.split_first() else { return Ok(()) };
        let mut next = || ids.split_off_first().copied().ok_or_else(|| fault!("an operand is missing"));
        for operand in ImageOperands::from_bits_retain(mask).iter() {
            let access = &mut request.access;
            let mut roles: &[ImageOperand] = &[];
            match operand {
                ImageOperands::BIAS => roles = &[Bias],
                ImageOperands::LOD => roles = &[Lod],
                ImageOperands::GRAD => roles = &[GradientX, GradientY],
                ImageOperands::CONST_OFFSET | ImageOperands::OFFSET => roles = &[Offset],
                ImageOperands::SAMPLE => roles = &[SampleIndex],
                ImageOperands::MIN_LOD => roles = &[MinLod],
                ImageOperands::CONST_OFFSETS | ImageOperands::OFFSETS => request.offsets = Some(self.value(next()?)?),
                ImageOperands::MAKE_TEXEL_AVAILABLE | ImageOperands::MAKE_TEXEL_VISIBLE => {
                    access.coherent = self.scope(next()?)?
                }
                ImageOperands::NON_PRIVATE_TEXEL => access.non_private = true,
                ImageOperands::NONTEMPORAL => access.non_temporal = true,
                ImageOperands::VOLATILE_TEXEL => access.volatile = true,
                ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND
                    if self.index.keeps_origin && request.image.signed != (operand == ImageOperands::SIGN_EXTEND) =>
                {
                    return Err(refusal!("a texel's sign differs from its image's"));
                }
                // Vulkan makes these two agree with the image's format, which decides.
                ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND => {}
                _ => return Err(refusal!("the image operands {:#x} are unknown", operand.bits())),
            }
            for &role in roles {
                request.args[role] = Some(self.widened_operand(next()?)?);
            }
        }
        Ok(())
    }

    fn emit_image(&mut self, op: Op, ty: Type, args: &ImageArgs, mode: u32, flags: Flags) -> Result<Value> {
        self.check_stage(op)?;
        let mut types = [Type::VOID; ImageOperand::ALL.len()];
        let count = types.iter_mut().zip(args.values()).map(|(ty, value)| *ty = self.b.ty(value)).count();
        self.check(op, ty, &types[..count], args.presence() | mode << 16)?;
        Ok(self.b.image(op, ty, args, mode, flags | self.precision & Flags::RELAXED))
    }

    /// Texels as another instruction wants them: perhaps fewer components, perhaps of another width.
    fn fit_texels(&mut self, texels: Value, ty: Type, image: ImageType) -> Result<Value> {
        let texels = self.leading(texels, ty.lanes())?;
        match ty.is_float() {
            true => self.convert_float(ty.scalar(), texels),
            false => self.resize(if image.signed { Op::SignExtend } else { Op::ZeroExtend }, ty.scalar(), texels),
        }
    }

    pub(super) fn sample(&mut self, op: Spv, inst: Instruction, ty: Type) -> Result<Value> {
        use Spv::*;
        let (ir, role) = match op {
            ImageSampleImplicitLod | ImageSampleProjImplicitLod => (Op::SampleImplicit, None),
            ImageSampleDrefImplicitLod | ImageSampleProjDrefImplicitLod => (Op::SampleImplicit, Some(Reference)),
            ImageSampleExplicitLod | ImageSampleProjExplicitLod => (Op::SampleExplicit, None),
            ImageSampleDrefExplicitLod | ImageSampleProjDrefExplicitLod => (Op::SampleExplicit, Some(Reference)),
            ImageGather => (Op::Gather, Some(Component)),
            _ => (Op::Gather, Some(Reference)),
        };
        let (mut request, coordinate) = (self.request(inst.word(3)?, true)?, self.operand(inst, 4)?);
        let ImageType { dimension, texel, .. } = request.image;
        self.set_coordinate(&mut request, coordinate, dimension.axes() + u32::from(dimension.is_arrayed()))?;
        if let Some(role) = role {
            ensure!(
                role == Reference || self.index.literal(inst.word(5)?)? < 4,
                "a gather's component is out of range"
            );
            request.args[role] = Some(self.widened_operand(inst.word(5)?)?);
        }
        self.image_operands(&mut request, inst.rest(5 + usize::from(role.is_some())))?;
        if (ImageSampleProjImplicitLod as u32..=ImageSampleProjDrefExplicitLod as u32).contains(&(op as u32)) {
            self.project(&mut request, coordinate)?;
        }
        let is_biased_gather = ir == Op::Gather && request.args[Bias].is_some();
        refuse_unless!(!is_biased_gather, "a gather with a bias is not supported");
        let result = Type::vector(texel, if ir != Op::Gather && role.is_some() { 1 } else { 4 });
        let texels = match request.offsets {
            None => self.emit_image(ir, result, &request.args, 0, Flags::empty())?,
            Some(offsets) => self.gather_each(ir, result, &mut request, offsets)?,
        };
        self.fit_texels(texels, ty, request.image)
    }

    fn project(&mut self, request: &mut Request, coordinate: Value) -> Result<()> {
        let axes = request.image.dimension.axes();
        let whole = self.leading(coordinate, axes + 1)?;
        let divisor = self.b.extract(whole, axes);
        let divisor = self.widened(divisor)?;
        for role in [Coordinate, Reference] {
            if let Some(value) = request.args[role] {
                request.args[role] = Some(self.emit(Op::FDiv, self.b.ty(value), &[value, divisor])?);
            }
        }
        Ok(())
    }

    /// Each offset names the texel that a gather gives last.
    fn gather_each(&mut self, op: Op, ty: Type, request: &mut Request, offsets: Value) -> Result<Value> {
        let is_four = self.b.decls.types.part_count(self.b.ty(offsets)) == Some(4);
        ensure!(op == Op::Gather && is_four, "only a gather has several offsets, and it has four");
        self.assemble(ty, 4, |this, lane| {
            let offset = this.b.extract(offsets, lane);
            request.args[Offset] = Some(this.widened(offset)?);
            let texels = this.emit_image(op, ty, &request.args, 0, Flags::empty())?;
            Ok(this.b.extract(texels, 3))
        })
    }

    /// The image at word `first`, the integer coordinate after it, and the operands from word `rest` on.
    fn texel_request(&mut self, inst: Instruction, first: usize, rest: usize) -> Result<Request> {
        let (mut request, coordinate) = (self.request(inst.word(first)?, false)?, self.operand(inst, first + 1)?);
        let count = request.image.dimension.texel_coordinates();
        self.set_coordinate(&mut request, coordinate, count)?;
        self.image_operands(&mut request, inst.rest(rest))?;
        ensure!(request.offsets.is_none(), "only a gather has several offsets");
        Ok(request)
    }

    pub(super) fn image_read(&mut self, op: Spv, inst: Instruction, ty: Type) -> Result<Value> {
        let Request { args, image, traits, access, .. } = self.texel_request(inst, 3, 5)?;
        ensure!(image.storage == (op == Spv::ImageRead), "the image is of the wrong kind");
        let (access, flags) = qualify(access, Space::Handle, traits);
        let (op, mode, flags) =
            if image.storage { (Op::ImageLoad, access.imm(), flags) } else { (Op::Fetch, 0, Flags::empty()) };
        let texels = self.emit_image(op, Type::vector(image.texel, 4), &args, mode, flags)?;
        self.fit_texels(texels, ty, image)
    }

    pub(super) fn image_write(&mut self, inst: Instruction) -> Result<()> {
        let Request { mut args, image, traits, access, .. } = self.texel_request(inst, 1, 4)?;
        ensure!(image.storage, "only a storage image can be written");
        let data = self.operand(inst, 3)?;
        args[Data] = Some(self.fit_texels(data, Type::vector(image.texel, self.b.ty(data).lanes()), image)?);
        self.precision = Flags::empty();
        self.emit_image(
            Op::ImageStore,
            Type::VOID,
            &args,
            qualify(access, Space::Handle, traits).0.imm(),
            Flags::empty(),
        )
        .map(drop)
    }

    /// `texel` holds the image, the coordinate and the sample; `data` the value and the comparator, if any.
    pub(super) fn image_atomic(&mut self, texel: [Value; 3], data: &[Value], ty: Type, mode: u32) -> Result<Value> {
        let mut request = self.request_on(texel[0], Traits::empty())?;
        let ImageType { dimension, storage, .. } = request.image;
        ensure!(storage, "only a storage image has atomics");
        self.set_coordinate(&mut request, texel[1], dimension.texel_coordinates())?;
        request.args[SampleIndex] = dimension.is_multisampled().then(|| self.widened(texel[2])).transpose()?;
        (request.args[Data], request.args[Comparator]) = (data.first().copied(), data.get(1).copied());
        self.emit_image(Op::ImageAtomic, ty, &request.args, mode, Flags::empty())
    }

    pub(super) fn image_query(&mut self, op: Spv, inst: Instruction, ty: Type) -> Result<Value> {
        let mut request = self.request(inst.word(3)?, op == Spv::ImageQueryLod)?;
        let dimension = request.image.dimension;
        let (ir, result) = match op {
            Spv::ImageQueryLod => (Op::QueryLod, Type::vector(Scalar::F32, 2)),
            Spv::ImageQueryLevels => (Op::QueryLevels, Type::I32),
            Spv::ImageQuerySamples => (Op::QuerySamples, Type::I32),
            _ => (Op::QuerySize, Type::vector(Scalar::I32, dimension.extents())),
        };
        if op == Spv::ImageQueryLod {
            let coordinate = self.operand(inst, 4)?;
            self.set_coordinate(&mut request, coordinate, dimension.axes())?;
        } else if op == Spv::ImageQuerySizeLod {
            request.args[Lod] = Some(self.widened_operand(inst.word(4)?)?);
        }
        let answer = self.emit_image(ir, result, &request.args, 0, Flags::empty())?;
        self.fit_texels(answer, ty, request.image)
    }
}
