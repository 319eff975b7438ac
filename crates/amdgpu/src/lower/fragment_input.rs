//! A fragment shader's inputs: interpolation in each mode, and what the rasteriser supplies.

use super::Lowering;
use super::varying::{channels_per_component, place_of};
use crate::abi::{Parameter, PixelInput, Preloaded, VaryingSlot};
use crate::intrinsic::Intrinsic;
use wavesmith_ir::{
    Builtin, Derivative, Draft, Error, Interpolation, Modes, Op, Sampling, Scalar, Slot, Stage, Type, Value, Varying,
};

/// Vulkan's standard sample positions for 2, 4 and 8 samples, in sixteenths of a pixel: for X and for Y, a digit
/// for each sample, the first being the lowest.
const SAMPLE_POSITIONS: [[u32; 2]; 3] = [[0x4c, 0x4c], [0xa2e6, 0xea62], [0xfb13_5d79, 0x1f7d_39b5]];

impl Lowering<'_, '_, '_> {
    /// Settles the shading rate, and takes derivatives while every lane is still on.
    pub fn prepare_fragment_inputs(&mut self) {
        let (entry, survey) = (&self.b.entry, self.cx.survey);
        self.cx.layout.sample_shading = entry.modes.contains(Modes::SAMPLE_SHADING)
            || self.cx.options.state.sample_shading
            || entry.inputs.iter().any(|input| input.sampling == Sampling::Sample)
            || survey.reads(Builtin::SampleId)
            || survey.reads(Builtin::SamplePosition);
        if survey.interpolates_elsewhere {
            self.cx.barycentric_slopes = [false, true].map(|linear| {
                self.barycentrics(linear, Sampling::Center).map(|weight| {
                    [Derivative::FineX, Derivative::FineY]
                        .map(|axis| self.b.build(Draft::new(Op::Derivative, Type::F32, &[weight]).imm(axis as u32)))
                })
            });
        }
    }

    pub fn fragment_input(&mut self, source: Value, args: &[Value]) -> Result<Value, Error> {
        let inst = &self.cx.source[source];
        if self.b.entry.stage != Stage::Fragment {
            return Err(Error::new("only a fragment shader has interpolated inputs"));
        }
        let Varying { ty, slot, interpolation, sampling, .. } = self.b.entry.inputs[inst.imm() as usize];
        if slot == Slot::Layer {
            return Ok(self.layer());
        }
        let is_flat = interpolation == Interpolation::Flat || !matches!(ty.scalar(), Scalar::F16 | Scalar::F32);
        let last_channel = (self.used(source).ilog2() + 1) * channels_per_component(ty.scalar()) - 1;
        let mut attributes = [0; 2];
        for (attribute, channel) in attributes.iter_mut().zip([0, last_channel]) {
            let (slot, _) =
                place_of(slot, channel).ok_or_else(|| Error::new("a fragment shader cannot read this built-in"))?;
            *attribute = self.attribute_index(slot, is_flat)?;
        }
        let linear = interpolation == Interpolation::Linear;
        let weights = (!is_flat).then(|| self.weights(inst.op, linear, sampling, args));
        let (primitive, first) = (self.preloaded(Preloaded::PrimitiveMask), place_of(slot, 0));
        Ok(self.input_from_channels(source, |this, channel| {
            let (place, channel) = place_of(slot, channel).expect("it has an attribute");
            let (attribute, channel) =
                (attributes[usize::from(first.is_some_and(|first| first.0 != place))], channel as u8);
            match weights {
                Some([i, j]) => this.pure(Intrinsic::Interpolate { attribute, channel }, Type::F32, &[primitive, i, j]),
                None => this.pure(Intrinsic::FlatInput { attribute, channel }, Type::I32, &[primitive]),
            }
        }))
    }

    fn attribute_index(&mut self, slot: VaryingSlot, flat: bool) -> Result<u8, Error> {
        let inputs = &mut self.cx.layout.inputs;
        let index = inputs.iter().position(|input| (input.slot, input.flat) == (slot, flat)).unwrap_or_else(|| {
            inputs.push(Parameter { index: inputs.len() as u32, slot, flat });
            inputs.len() - 1
        });
        self.check_location_count(index + 1, "input locations")?;
        Ok(index as u8)
    }

    fn barycentrics(&mut self, linear: bool, sampling: Sampling) -> [Value; 2] {
        use PixelInput::*;
        let inputs = match sampling {
            Sampling::Center => [PerspectiveCenter, LinearCenter],
            Sampling::Centroid => [PerspectiveCentroid, LinearCentroid],
            Sampling::Sample => [PerspectiveSample, LinearSample],
        };
        [0, 1].map(|index| self.preloaded_as(Type::F32, Preloaded::Pixel(inputs[usize::from(linear)], index)))
    }

    fn weights(&mut self, op: Op, linear: bool, declared: Sampling, args: &[Value]) -> [Value; 2] {
        let samples = self.cx.options.state.samples;
        let [x, y] = match op {
            Op::InterpolateAtOffset => [0, 1].map(|axis| self.b.extract(args[0], axis)),
            Op::InterpolateAtSample if samples > 1 => SAMPLE_POSITIONS[samples.ilog2() as usize - 1].map(|digits| {
                let args = [self.b.u32(digits), self.op(Op::Shl, args[0], 2), self.b.u32(4)];
                let sixteenths = self.emit(Op::UBitExtract, Type::I32, &args);
                let sixteenths = self.convert(Op::UToF, Scalar::F32, sixteenths);
                self.fma(sixteenths, 1.0 / 16.0, -0.5)
            }),
            Op::InterpolateAtSample => return self.barycentrics(linear, Sampling::Center),
            Op::InterpolateAtCentroid => return self.barycentrics(linear, Sampling::Centroid),
            _ => return self.barycentrics(linear, declared),
        };
        let (center, slopes) =
            (self.barycentrics(linear, Sampling::Center), self.cx.barycentric_slopes[usize::from(linear)]);
        [0, 1].map(|index| {
            let across = self.fma(slopes[index][0], x, center[index]);
            self.fma(slopes[index][1], y, across)
        })
    }

    fn pixel_input(&mut self, ty: Type, input: PixelInput) -> Value {
        self.preloaded_as(ty, Preloaded::Pixel(input, 0))
    }

    pub fn layer(&mut self) -> Value {
        let ancillary = self.pixel_input(Type::I32, PixelInput::Ancillary);
        self.bit_field(ancillary, 16, 13)
    }

    /// One component of a built-in.
    pub fn fragment_builtin(&mut self, builtin: Builtin, index: u32) -> Value {
        use PixelInput::*;
        match builtin {
            Builtin::FragCoord => {
                let value = self.pixel_input(Type::F32, [PositionX, PositionY, PositionZ, PositionW][index as usize]);
                if index == 3 { self.unary(Op::Reciprocal, value) } else { value }
            }
            Builtin::SamplePosition => {
                let position = self.fragment_builtin(Builtin::FragCoord, index);
                self.unary(Op::Fract, position)
            }
            Builtin::FrontFacing => {
                let (zero, facing) = (self.b.float(Type::F32, 0.0), self.pixel_input(Type::F32, FrontFace));
                self.compare(Op::FLt, zero, facing)
            }
            Builtin::SampleId => {
                let ancillary = self.pixel_input(Type::I32, Ancillary);
                self.bit_field(ancillary, 8, 4)
            }
            _ if self.cx.layout.sample_shading => {
                // The hardware gives the whole pixel's coverage.
                let (one, sample) = (self.b.u32(1), self.fragment_builtin(Builtin::SampleId, 0));
                let (own, coverage) = (self.op(Op::Shl, one, sample), self.pixel_input(Type::I32, SampleCoverage));
                self.op(Op::And, coverage, own)
            }
            _ => self.pixel_input(Type::I32, SampleCoverage),
        }
    }
}
