//! How values cross a stage's interface: in 32-bit channels, four to a location. A narrow value is widened to a
//! channel, and a 64-bit one takes two.

use super::Lowering;
use crate::abi::VaryingSlot;
use wavesmith_ir::{Error, Op, Scalar, Slot, Value, Varying};

/// The parameters that can pass between two stages, and the attributes of a vertex.
pub(super) const MAX_LOCATIONS: usize = 32;

pub(super) const fn channels_per_component(scalar: Scalar) -> u32 {
    if scalar.bits() == 64 { 2 } else { 1 }
}

pub(super) const fn channel_count(varying: &Varying) -> u32 {
    varying.ty.lanes() * channels_per_component(varying.ty.scalar())
}

/// The parameter that holds a varying's channel, and its place there. `None` if it is not passed as a parameter.
pub(super) fn place_of(slot: Slot, channel: u32) -> Option<(VaryingSlot, u32)> {
    Some(match slot {
        Slot::Location { location, component, .. } => {
            let at = component.saturating_add(channel);
            (VaryingSlot::Location(location.saturating_add(at / 4)), at % 4)
        }
        Slot::ClipDistance(index) => (VaryingSlot::ClipDistances(index / 4), index % 4),
        Slot::CullDistance(index) => (VaryingSlot::CullDistances(index / 4), index % 4),
        Slot::ViewportIndex => (VaryingSlot::ViewportIndex, 0),
        Slot::PrimitiveId => (VaryingSlot::PrimitiveId, 0),
        Slot::PointCoord => (VaryingSlot::PointCoord, channel),
        _ => return None,
    })
}

impl Lowering<'_, '_, '_> {
    /// A scalar of up to 32 bits, as the `f32` or `i32` with the same value.
    pub fn widened(&mut self, value: Value, signed: bool) -> Value {
        match self.b.ty(value).scalar() {
            Scalar::Bool => self.word_of(value),
            scalar if scalar.is_float() => self.convert(Op::FConvert, Scalar::F32, value),
            _ => self.convert(if signed { Op::SignExtend } else { Op::ZeroExtend }, Scalar::I32, value),
        }
    }

    /// One channel of an output. It is `None` where the shader left it undefined.
    pub fn output_channel(&mut self, output: usize, channel: u32) -> Option<Value> {
        self.channel_of(self.cx.outputs[output]?, self.b.entry.outputs[output].signed, channel)
    }

    /// One channel of a scalar or a vector, unless it is undefined.
    pub fn channel_of(&mut self, value: Value, signed: bool, channel: u32) -> Option<Value> {
        let per_component = channels_per_component(self.b.ty(value).scalar());
        let part = self.b.lane(value, channel / per_component);
        (self.b[part].op != Op::Undef).then(|| match per_component {
            1 => self.widened(part, signed),
            _ => self.halves(part)[channel as usize % 2],
        })
    }

    /// The first channel of the built-in output in `slot`, if it is written.
    pub fn builtin_output(&mut self, slot: Slot) -> Option<Value> {
        self.output_channel(self.b.entry.outputs.iter().position(|output| output.slot == slot)?, 0)
    }

    /// The replacement of an input, from a function that gives each of its channels as any 32-bit type.
    pub fn input_from_channels(&mut self, source: Value, mut channel: impl FnMut(&mut Self, u32) -> Value) -> Value {
        let scalar = self.cx.source.ty(source).scalar();
        self.used_parts(source, |this, index| this.component_from_channels(scalar, index, &mut channel))
    }

    /// Component `index` of a varying.
    pub fn component_from_channels(
        &mut self,
        scalar: Scalar,
        index: u32,
        mut channel: impl FnMut(&mut Self, u32) -> Value,
    ) -> Value {
        if scalar.bits() == 64 {
            let [low, high] = [0, 1].map(|half| {
                let word = channel(self, 2 * index + half);
                self.as_integer(word)
            });
            let bits = self.join(low, high);
            return self.bitcast(scalar, bits);
        }
        let value = channel(self, index);
        if scalar.is_float() {
            let single = self.bitcast(Scalar::F32, value);
            return self.convert(Op::FConvert, scalar, single);
        }
        let word = self.as_integer(value);
        self.narrowed(scalar, word)
    }

    pub fn check_location_count(&self, count: usize, what: &str) -> Result<(), Error> {
        if count > MAX_LOCATIONS {
            return Err(self.unsupported(&format!("a shader with more than {MAX_LOCATIONS} {what}")));
        }
        Ok(())
    }
}
