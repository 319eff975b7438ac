//! A fragment shader's inputs: interpolation in each mode, and what the rasteriser supplies.

use super::Lowering;
use super::varying::{channels_per_component, place_of};
use crate::abi::{Parameter, PixelInput, Preloaded, VaryingSlot};
use crate::intrinsic::Intrinsic;
use wavesmith_amdgpu_isa::{Features, Generation};
use wavesmith_ir::{
    Builtin, Derivative, Draft, Error, Interpolation, Modes, Op, Per, SAMPLE_POSITIONS, Sampling, Scalar, Slot, Stage,
    Type, Value, Varying,
};

fn is_flat(input: &Varying) -> bool {
    input.interpolation == Interpolation::Flat
        || input.per == Per::Primitive
        || !matches!(input.ty.scalar(), Scalar::F16 | Scalar::F32)
}

impl Lowering<'_, '_, '_> {
    /// Numbers the attributes, settles the shading rate, and takes derivatives while every lane is still on.
    pub fn prepare_fragment_inputs(&mut self) -> Result<(), Error> {
        if self.b.entry.modes.contains(Modes::POST_DEPTH_COVERAGE) && self.cx.chip.generation.is_gcn() {
            return Err(self.unsupported("post-depth coverage"));
        }
        let is_of_primitive =
            |input: &Varying| input.per == Per::Primitive && matches!(input.slot, Slot::Location { .. });
        if !self.has(Features::MESH_SHADERS) && self.b.entry.inputs.iter().any(is_of_primitive) {
            return Err(self.unsupported("a per-primitive input from a mesh shader"));
        }
        self.declare_inputs()?;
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
        self.read_repeated_flat_inputs()
    }

    /// A flat input that several branches read is read once before them all.
    fn read_repeated_flat_inputs(&mut self) -> Result<(), Error> {
        /// Each keeps up to four registers.
        const MOST_INPUTS: usize = 4;
        let source = self.cx.source;
        let is_flat_input =
            |&read: &Value| source[read].op == Op::Input && is_flat(&self.b.entry.inputs[source[read].imm() as usize]);
        let mut reads: Vec<Value> = self.cx.survey.interface.iter().copied().filter(is_flat_input).collect();
        reads.sort_by_key(|&read| source[read].imm());
        let inputs = reads.chunk_by(|&a, &b| source[a].imm() == source[b].imm());
        let mut repeated = inputs.filter(|reads| reads.len() > 1).take(MOST_INPUTS).flatten();
        repeated.try_for_each(|&read| self.fragment_input(read, &[]).map(drop))
    }

    fn declare_inputs(&mut self) -> Result<(), Error> {
        let mut read = Vec::new();
        for &source in self.cx.survey.interface.iter().filter(|&&source| self.cx.source[source].op != Op::Output) {
            let input = &self.b.entry.inputs[self.cx.source[source].imm() as usize];
            let last_channel = (self.used(source).ilog2() + 1) * channels_per_component(input.ty.scalar()) - 1;
            let places = (0..=last_channel).filter_map(|channel| place_of(input.slot, channel));
            read.extend(places.map(|(slot, _)| self.attribute(input, slot)));
        }
        let is_location = |slot| matches!(slot, VaryingSlot::Location(_));
        read.sort_unstable_by_key(|at| (at.per_primitive && is_location(at.slot), at.slot, at.flat));
        read.dedup();
        self.cx.layout.inputs.extend((0..).zip(read).map(|(index, unnumbered)| Parameter { index, ..unnumbered }));
        self.check_location_count(self.cx.layout.inputs.len(), "input locations")
    }

    /// The attribute through which `input` reads `slot`, with no index yet.
    fn attribute(&self, input: &Varying, slot: VaryingSlot) -> Parameter {
        let per_primitive =
            (input.per == Per::Primitive || slot == VaryingSlot::PrimitiveId) && self.has(Features::PRIMITIVE_SHADERS);
        Parameter { index: 0, slot, flat: is_flat(input) && !per_primitive, per_primitive }
    }

    pub fn fragment_input(&mut self, source: Value, args: &[Value]) -> Result<Value, Error> {
        let inst = &self.cx.source[source];
        if self.b.entry.stage != Stage::Fragment {
            return Err(Error::new("only a fragment shader has interpolated inputs"));
        }
        let input = &self.b.entry.inputs[inst.imm() as usize];
        let (&Varying { slot, interpolation, sampling, .. }, flat) = (input, is_flat(input));
        if slot == Slot::Layer {
            return Ok(self.layer());
        }
        place_of(slot, 0).ok_or_else(|| Error::new("a fragment shader cannot read this built-in"))?;
        let weights = (!flat).then(|| self.weights(inst.op, interpolation == Interpolation::Linear, sampling, args));
        let primitive = self.preloaded(Preloaded::PrimitiveMask);
        Ok(self.input_from_channels(source, |this, channel| {
            let (slot, channel) = place_of(slot, channel).expect("it has an attribute");
            let wanted = this.attribute(&this.b.entry.inputs[inst.imm() as usize], slot);
            let serves = |input: &Parameter| Parameter { index: 0, ..*input } == wanted;
            let attribute = this.cx.layout.inputs.iter().position(serves).expect("it was declared") as u8;
            let channel = channel as u8;
            match weights {
                Some([i, j]) => this.pure(Intrinsic::Interpolate { attribute, channel }, Type::F32, &[primitive, i, j]),
                None => this.pure(Intrinsic::FlatInput { attribute, channel }, Type::I32, &[primitive]),
            }
        }))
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
        self.bit_field(ancillary, 16, if self.cx.chip.generation < Generation::Gfx12 { 13 } else { 14 })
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
