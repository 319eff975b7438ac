//! Image operations that go through a sampler.

use super::Lowering;
use super::descriptor::Wanted;
use super::image::{Operands, channel_type, dimension_code};
use crate::abi::DescriptorKind;
use crate::intrinsic::Intrinsic;
use wavesmith_amdgpu_isa::{Features, Flags as Traits, MemoryFlags, Op as MachineOp};
use wavesmith_ir::{Error, Flags, ImageArgs, ImageOperand, ImageType, Op, Scalar, Stage, Type, TypeDef, Value};

/// The plain instruction, and those with an offset, a comparison, and both.
type Variants = [MachineOp; 4];

impl Lowering<'_, '_, '_> {
    pub fn sample(
        &mut self,
        source: Value,
        image: ImageType,
        wanted: Wanted,
        args: &ImageArgs,
    ) -> Result<Value, Error> {
        use ImageOperand::*;
        let (inst, body) = (&self.cx.source[source], self.cx.source);
        let offset = args[Offset].map(|offset| self.pack_offset(offset));
        let offset = offset.filter(|&offset| self.b.constant(offset) != Some(0));
        let bias = args[Bias].filter(|&bias| self.b.float_constant(bias) != Some(0.0));
        let level = args[Lod].filter(|&level| self.b.float_constant(level) != Some(0.0));
        let variants = variants(inst.op, bias.is_some(), level.is_some(), args);
        let op = variants[usize::from(offset.is_some()) + 2 * usize::from(args[Reference].is_some())];
        if op.has(Traits::DERIVATIVES) && self.b.entry.stage != Stage::Fragment {
            return Err(self.unsupported("an implicit level of detail outside a fragment shader"));
        }
        if !self.cx.chip.supports(op) || image.texel == Scalar::I64 {
            return Err(self.unsupported("a gather with both an offset and a level, or sampling 64-bit texels,"));
        }
        let mut operands = Operands::new(self.b.undef(Type::I32));
        operands.push([offset, bias, args[Reference]].into_iter().flatten());
        let is_off_centre = inst.op == Op::Gather && !image.texel.is_float() && self.has(Features::INTEGER_GATHER_BUG);
        if is_off_centre && image.dimension.is_cube() {
            return Err(self.unsupported("a gather from a cube of integers"));
        }
        let first_coordinate = operands.len();
        self.push_coordinates(&mut operands, image, args);
        operands.push(level.or(args[MinLod]));

        let component = args[Component].and_then(|component| self.b.constant(component)).unwrap_or(0) & 3;
        let (dmask, held) =
            if inst.op == Op::Gather { (1 << component, 0b1111) } else { (self.used(source), self.used(source)) };
        let (dim, texel) = (dimension_code(self.cx.chip, image.dimension, true), inst.ty.scalar());
        let intrinsic = Intrinsic::Image { op, dim, dmask: dmask as u8, flags: MemoryFlags::empty() };
        let ty = Type::vector(channel_type(texel), held.count_ones());

        let handle = self.b.decls.types.pointee(body.ty(body.args(source)[1])).map(|(_, handle)| handle);
        let is_combined = matches!(handle.and_then(|ty| self.b.decls.types.def(ty)), Some(TypeDef::SampledImage(_)));
        let pointer = self.pointer(args[Sampler].expect("this operation has a sampler"));
        let sampler =
            Wanted { pointer, dwords: 4, offset: if is_combined { DescriptorKind::SAMPLER_OFFSET } else { 0 } };
        let needs_quads = op.has(Traits::DERIVATIVES);
        let (class, flags) =
            if needs_quads { (Op::TargetLanes, Flags::empty()) } else { (Op::TargetRead, Flags::READ_ONLY) };
        Ok(self.with_descriptors([wanted, sampler], inst.ty, needs_quads, |this, [descriptor, sampler]| {
            let mut operands = operands.with(Operands::DESCRIPTOR, descriptor).with(Operands::SAMPLER, sampler);
            for axis in (0..2).filter(|_| is_off_centre) {
                let (role, whole_level) =
                    (first_coordinate + axis as usize, level.map(|level| this.nearest_level(level)));
                let texels = this.extent(descriptor, image.dimension, axis, whole_level);
                let texels = this.convert(Op::UToF, Scalar::F32, texels);
                let texel = this.unary(Op::Reciprocal, texels);
                operands = operands.with(role, this.fma(texel, -0.5, operands.as_slice()[role]));
            }
            let loaded = this.intrinsic(class, intrinsic, ty, operands.as_slice(), flags);
            this.used_parts(source, |this, index| this.texel_component(texel, (loaded, held), index))
        }))
    }

    fn nearest_level(&mut self, level: Value) -> Value {
        let rounded = self.unary(Op::RoundEven, level);
        self.convert(Op::FToU, Scalar::I32, rounded)
    }

    /// Six bits for each axis, a byte apart.
    fn pack_offset(&mut self, offset: Value) -> Value {
        (0..self.b.ty(offset).lanes()).fold(self.b.u32(0), |word, axis| {
            let part = self.b.lane(offset, axis);
            let field = self.op(Op::And, part, 63);
            let field = self.op(Op::Shl, field, 8 * axis);
            self.op(Op::Or, word, field)
        })
    }

    /// Adds the gradients and the coordinates.
    fn push_coordinates(&mut self, operands: &mut Operands, image: ImageType, args: &ImageArgs) {
        let (coordinate, axes) = (args[ImageOperand::Coordinate].expect("always present"), image.dimension.axes());
        let gradients = [args[ImageOperand::GradientX], args[ImageOperand::GradientY]].into_iter().flatten();
        let layer = image.dimension.is_arrayed().then(|| {
            if self.b.ty(coordinate).lanes() == axes {
                return self.b.float(Type::F32, 0.0);
            }
            // The hardware truncates.
            let layer = self.b.extract(coordinate, axes);
            if matches!(self.b[layer].op, Op::UToF | Op::SToF) { layer } else { self.unary(Op::RoundEven, layer) }
        });
        if image.dimension.is_cube() {
            return self.push_cube_coordinates(operands, coordinate, layer, gradients);
        }
        // The one row of a 1D image has its middle at a half.
        for (vector, row) in gradients.map(|gradient| (gradient, 0.0)).chain([(coordinate, 0.5)]) {
            operands.push((0..axes).map(|axis| self.b.lane(vector, axis)));
            operands.push(self.needs_row(image.dimension).then(|| self.b.float(Type::F32, row)));
        }
        operands.push(layer);
    }

    /// The hardware wants a place on a face, from 1 to 2 on both axes, and the face plus eight for each layer.
    fn push_cube_coordinates(
        &mut self,
        operands: &mut Operands,
        direction: Value,
        layer: Option<Value>,
        gradients: impl Iterator<Item = Value>,
    ) {
        use MachineOp::{v_cubeid_f32, v_cubema_f32, v_cubesc_f32, v_cubetc_f32};
        let direction = [0, 1, 2].map(|axis| self.b.extract(direction, axis));
        let [twice_major, s, t, face] = [v_cubema_f32, v_cubesc_f32, v_cubetc_f32, v_cubeid_f32]
            .map(|op| self.alu(op, None, Type::F32, &direction));
        let span = self.unary(Op::FAbs, twice_major);
        let scale = self.unary(Op::Reciprocal, span);
        for gradient in gradients {
            // By the quotient rule, s / span changes by (ds - s * dspan / span) / span.
            let [ds, dt, dmajor] = self.on_face(face, twice_major, gradient);
            let shrink = self.op(Op::FMul, dmajor, scale);
            let shrink = self.op(Op::FMul, shrink, -2.0);
            for (place, change) in [(s, ds), (t, dt)] {
                let change = self.fma(place, shrink, change);
                operands.push([self.op(Op::FMul, change, scale)]);
            }
        }
        operands.push([s, t].map(|place| self.fma(place, scale, 1.5)));
        let layer =
            layer.map(|layer| if self.has(Features::CUBE_LAYER_BUG) { self.op(Op::FMax, layer, 0.0) } else { layer });
        operands.push([layer.map_or(face, |layer| self.fma(layer, 8.0, face))]);
    }

    /// A vector's components along a face's two axes and its outward normal.
    fn on_face(&mut self, face: Value, major: Value, vector: Value) -> [Value; 3] {
        let [x, y, z] = [0, 1, 2].map(|axis| self.b.extract(vector, axis));
        let is_negative = self.compare(Op::FLt, major, 0.0);
        let sign = self.select(Type::F32, is_negative, -1.0, 1.0);
        let [signed_x, signed_y, signed_z] = [x, y, z].map(|part| self.op(Op::FMul, part, sign));
        let [minus_y, minus_signed_z] = [y, signed_z].map(|part| self.unary(Op::FNeg, part));
        let [is_x, is_x_or_y] = [2.0, 4.0].map(|limit| self.compare(Op::FLt, face, limit));
        let by_axis = [[minus_signed_z, x, signed_x], [minus_y, signed_z, minus_y], [signed_x, signed_y, signed_z]];
        by_axis.map(|[on_x, on_y, on_z]| {
            let near = self.b.select(is_x, on_x, on_y);
            self.b.select(is_x_or_y, near, on_z)
        })
    }
}

#[rustfmt::skip]
fn variants(op: Op, has_bias: bool, has_level: bool, args: &ImageArgs) -> Variants {
    use MachineOp::*;
    let (has_gradients, clamps) = (args[ImageOperand::GradientX].is_some(), args[ImageOperand::MinLod].is_some());
    match op {
        Op::QueryLod => [image_get_lod; 4],
        Op::Gather if has_level => [image_gather4_l, image_gather4_l_o, image_gather4_c_l, image_gather4_c_l_o],
        Op::Gather => [image_gather4_lz, image_gather4_lz_o, image_gather4_c_lz, image_gather4_c_lz_o],
        _ if has_gradients && clamps => [image_sample_d_cl, image_sample_d_cl_o, image_sample_c_d_cl, image_sample_c_d_cl_o],
        _ if has_gradients => [image_sample_d, image_sample_d_o, image_sample_c_d, image_sample_c_d_o],
        _ if has_level => [image_sample_l, image_sample_l_o, image_sample_c_l, image_sample_c_l_o],
        Op::SampleExplicit => [image_sample_lz, image_sample_lz_o, image_sample_c_lz, image_sample_c_lz_o],
        _ if has_bias && clamps => [image_sample_b_cl, image_sample_b_cl_o, image_sample_c_b_cl, image_sample_c_b_cl_o],
        _ if has_bias => [image_sample_b, image_sample_b_o, image_sample_c_b, image_sample_c_b_o],
        _ if clamps => [image_sample_cl, image_sample_cl_o, image_sample_c_cl, image_sample_c_cl_o],
        _ => [image_sample, image_sample_o, image_sample_c, image_sample_c_o],
    }
}
