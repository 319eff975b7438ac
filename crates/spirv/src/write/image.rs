//! Image operations. Their handles are loaded, and combined, in each block that uses them.

use super::FunctionWriter;
use super::sections::Words;
use super::values::Typed;
use spirv::{Capability, Decoration, ImageOperands, Op as Spv, StorageClass};
use wavesmith_ir::ImageOperand::*;
use wavesmith_ir::{Access, Atomic, Dimension, ImageArgs, ImageType, Op, Scope, Type, Value};

impl FunctionWriter<'_, '_> {
    pub(super) fn image(&mut self, value: Value) -> Typed {
        let inst = self.body[value];
        let args = ImageArgs::unpack(self.body.args(value), inst.imm());
        let pointer = args[Image].expect("always present");
        let image = self.module.decls.types.image_behind(self.body.ty(pointer)).expect("an image");
        if inst.op == Op::ImageAtomic {
            return self.image_atomic(Atomic::from_imm(inst.imm() >> 16), pointer, image, &args);
        }
        let mut operands = Words::from([self.handle(pointer, args[Sampler]).id]);
        operands.extend([Coordinate, Reference, Component].into_iter().filter_map(|role| Some(self.id(args[role]?))));
        let compares = args[Reference].is_some();
        let opcode = match inst.op {
            Op::SampleImplicit if compares => Spv::ImageSampleDrefImplicitLod,
            Op::SampleImplicit => Spv::ImageSampleImplicitLod,
            Op::SampleExplicit if compares => Spv::ImageSampleDrefExplicitLod,
            Op::SampleExplicit => Spv::ImageSampleExplicitLod,
            Op::Gather if compares => Spv::ImageDrefGather,
            Op::Gather => Spv::ImageGather,
            Op::Fetch => Spv::ImageFetch,
            Op::ImageLoad => Spv::ImageRead,
            Op::ImageStore => Spv::ImageWrite,
            _ => return self.image_query(value, image, &args, operands),
        };
        match (opcode, args[Component]) {
            (Spv::ImageGather, None) => operands.push(self.module.u32(0)),
            (Spv::ImageDrefGather, Some(_)) => _ = operands.pop(),
            _ => {
                let texel = self.module.numeric(Type::of(image.texel), image.signed);
                operands.extend(args[Data].map(|data| self.with_sign_of(data, texel)));
            }
        }
        operands.extend(self.image_operands(value, image, &args));
        if inst.op != Op::ImageStore {
            let ty = self.module.numeric(inst.ty, image.signed);
            return self.compute_as(opcode, ty, &operands);
        }
        self.emit(opcode, &operands);
        Typed::default()
    }

    /// An image, or a sampled image if there is a sampler.
    pub(super) fn handle(&mut self, pointer: Value, sampler: Option<Value>) -> Typed {
        self.handles.get(&(pointer, sampler)).copied().unwrap_or_else(|| {
            let handle = self.new_handle(pointer, sampler);
            *self.handles.entry((pointer, sampler)).or_insert(handle)
        })
    }

    fn new_handle(&mut self, pointer: Value, sampler: Option<Value>) -> Typed {
        let descriptor = self.typed(pointer);
        let held = self.module.out.pointee(descriptor.ty).1;
        let made = match (self.module.out.is(held, Spv::TypeSampledImage), sampler) {
            (false, None) => self.load(descriptor),
            (true, Some(sampler)) if sampler == pointer => self.load(descriptor),
            (true, None) => {
                let combined = self.handle(pointer, Some(pointer));
                self.compute_as(Spv::Image, self.module.out.part(held, 0), &[combined.id])
            }
            (_, Some(sampler)) => {
                let [image, second] = [pointer, sampler].map(|pointer| self.handle(pointer, None));
                if !self.module.out.is(second.ty, Spv::TypeSampler) {
                    self.module.out.fail("SPIR-V cannot take the sampler out of a combined image and sampler");
                }
                let ty = self.module.out.declare(Spv::TypeSampledImage, None, &[image.ty]);
                let combined = self.compute_as(Spv::SampledImage, ty, &[image.id, second.id]);
                self.mark_non_uniform(combined, sampler)
            }
        };
        self.mark_non_uniform(made, pointer)
    }

    fn image_operands(&mut self, value: Value, image: ImageType, args: &ImageArgs) -> Words {
        let op = self.body[value].op;
        let is_constant = args[Offset].is_some_and(|offset| self.body[offset].floats());
        let roles = [
            (Bias, ImageOperands::BIAS),
            (Lod, ImageOperands::LOD),
            (GradientX, ImageOperands::GRAD),
            (GradientY, ImageOperands::GRAD),
            (Offset, if is_constant { ImageOperands::CONST_OFFSET } else { ImageOperands::OFFSET }),
            (SampleIndex, ImageOperands::SAMPLE),
            (MinLod, ImageOperands::MIN_LOD),
        ];
        let (mut mask, mut words) = (ImageOperands::NONE, Words::from([0]));
        for (role, bit) in roles {
            if let Some(operand) = args[role] {
                mask |= bit;
                // Some drivers take an offset's sign from its type.
                let signed = (role == Offset).then(|| self.module.numeric(self.body.ty(operand), true));
                words.push(signed.map(|ty| self.id_as(operand, ty)).unwrap_or_else(|| self.id(operand)));
            }
        }
        let is_unformatted =
            image.format == 0 && !matches!(image.dimension, Dimension::Subpass | Dimension::SubpassMultisampled);
        let needs = [
            (mask.contains(ImageOperands::OFFSET), Capability::ImageGatherExtended),
            (mask.contains(ImageOperands::MIN_LOD), Capability::MinLod),
            (mask.contains(ImageOperands::LOD) && op == Op::Gather, Capability::ImageGatherBiasLodAMD),
            (mask.contains(ImageOperands::LOD) && image.storage, Capability::ImageReadWriteLodAMD),
            (is_unformatted && op == Op::ImageLoad, Capability::StorageImageReadWithoutFormat),
            (is_unformatted && op == Op::ImageStore, Capability::StorageImageWriteWithoutFormat),
        ];
        needs.into_iter().filter(|need| need.0).for_each(|need| self.module.inherit(need.1));
        if image.storage {
            mask |= self.texel_access(value, &mut words);
        }
        words[0] = mask.bits();
        if mask.is_empty() { Words::new() } else { words }
    }

    fn texel_access(&mut self, value: Value, words: &mut Words) -> ImageOperands {
        let (inst, pointer) = (self.body[value], self.body.args(value)[0]);
        let access = self.stated_access(value, Access::from_imm(inst.imm() >> 16));
        let (is_coherent, mut mask) = (access.coherent > Scope::Invocation, ImageOperands::NONE);
        mask.set(ImageOperands::NONTEMPORAL, access.non_temporal);
        if !self.module.decls.vulkan_memory_model {
            let decorations = [(is_coherent, Decoration::Coherent), (access.volatile, Decoration::Volatile)];
            decorations.into_iter().filter(|row| row.0).for_each(|row| _ = self.decorate_variable(pointer, row.1));
            return mask;
        }
        mask.set(ImageOperands::VOLATILE_TEXEL, access.volatile);
        mask.set(ImageOperands::NON_PRIVATE_TEXEL, access.non_private || is_coherent);
        if is_coherent {
            mask |= if inst.op == Op::ImageLoad {
                ImageOperands::MAKE_TEXEL_VISIBLE
            } else {
                ImageOperands::MAKE_TEXEL_AVAILABLE
            };
            words.push(self.scope(access.coherent));
        }
        mask
    }

    fn image_query(&mut self, value: Value, image: ImageType, args: &ImageArgs, mut operands: Words) -> Typed {
        self.module.out.require(Capability::ImageQuery);
        let has_levels = !image.storage && !image.dimension.is_multisampled() && image.dimension != Dimension::Buffer;
        let opcode = match self.body[value].op {
            Op::QueryLod => Spv::ImageQueryLod,
            Op::QueryLevels => Spv::ImageQueryLevels,
            Op::QuerySamples => Spv::ImageQuerySamples,
            _ if !has_levels => Spv::ImageQuerySize,
            _ => {
                operands.push(args[Lod].map(|lod| self.id(lod)).unwrap_or_else(|| self.module.u32(0)));
                Spv::ImageQuerySizeLod
            }
        };
        self.compute(opcode, self.body.ty(value), &operands)
    }

    fn image_atomic(&mut self, atomic: Atomic, pointer: Value, image: ImageType, args: &ImageArgs) -> Typed {
        let (cell, first_sample) = (Type::of(image.texel), self.module.u32(0));
        let operands =
            [Image, Coordinate, SampleIndex].map(|role| args[role].map_or(first_sample, |value| self.id(value)));
        let pointee = self.module.numeric(cell, image.signed);
        let ty = self.module.pointer(StorageClass::Image, pointee);
        let texel = self.compute_as(Spv::ImageTexelPointer, ty, &operands);
        let (texel, data) = (self.mark_non_uniform(texel, pointer), [args[Data], args[Comparator]]);
        self.atomic(atomic, cell, texel, &data.into_iter().flatten().collect::<Vec<_>>())
    }
}
