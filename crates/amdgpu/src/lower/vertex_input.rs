//! Vertex attributes. Each location has a descriptor of its own, whose format converts and pads what is fetched.

use super::Lowering;
use super::descriptor::BUFFER_DESCRIPTOR;
use super::image::{FORMAT_LOADS, channel_type};
use super::varying::{channel_count, channels_per_component};
use crate::abi::{Attribute, Format, Numeric, Preloaded, UserSgpr};
use crate::intrinsic::Intrinsic;
use wavesmith_amdgpu_isa::{Features, MemoryFlags};
use wavesmith_ir::{Error, Flags, Op, Scalar, Slot, Type, Value};

/// The hardware has no format of three 8- or 16-bit channels, so those are fetched one at a time.
fn is_fetched_by_channel(format: &Format) -> bool {
    matches!(format.bits(), [8, 8, 8, 0] | [16, 16, 16, 0])
}

#[derive(Clone, Copy, PartialEq)]
enum SignedAlpha {
    Normalized,
    Scaled,
    Integer,
}

impl SignedAlpha {
    fn of(format: &Format) -> Option<Self> {
        let kinds = [("_SNORM", Self::Normalized), ("_SSCALED", Self::Scaled), ("_SINT", Self::Integer)];
        kinds.into_iter().find(|(suffix, _)| format.name().contains(suffix)).map(|(_, kind)| kind)
    }
}

impl Lowering<'_, '_, '_> {
    /// Lists the attributes that the shader declares, used or not.
    pub fn declare_attributes(&mut self) -> Result<(), Error> {
        let mut declared = Vec::new();
        for input in &self.b.entry.inputs {
            let Slot::Location { location: first, component, .. } = input.slot else { continue };
            let numeric = match input.ty.scalar() {
                Scalar::F16 | Scalar::F32 => Numeric::Float,
                scalar if input.signed && scalar.bits() < 64 => Numeric::Signed,
                _ => Numeric::Unsigned,
            };
            let end = component.min(3) + channel_count(input);
            for step in 0..end.div_ceil(4) {
                declared.push((first.saturating_add(step), (end - 4 * step).min(4), numeric, first));
            }
        }
        declared.sort_by_key(|&(location, channels, ..)| (location, std::cmp::Reverse(channels)));
        declared.dedup_by_key(|&mut (location, ..)| location);
        self.check_location_count(declared.len(), "vertex attributes")?;
        for (location, channels, numeric, first) in declared {
            let given = self.cx.options.state.attributes.iter().find(|attribute| attribute.location == first);
            let format = match self.given_format(location) {
                Some(format) if is_fetched_by_channel(format) => format.one_channel(),
                Some(format) => format.clone(),
                None => Format::plain(channels, 32, numeric),
            };
            let instance_divisor = given.and_then(|attribute| attribute.instance_divisor);
            self.cx.layout.attributes.push(Attribute { location, format, instance_divisor });
        }
        Ok(())
    }

    /// Starts on the descriptors of the first attributes that are read, for the fetches to find.
    pub fn load_attribute_descriptors(&mut self) {
        /// Each keeps four scalar registers.
        const MOST: usize = 8;
        let (source, survey) = (self.cx.source, self.cx.survey);
        for &read in survey.interface.iter().filter(|&&read| source[read].op == Op::Input).take(MOST) {
            let slot = self.b.entry.inputs[source[read].imm() as usize].slot;
            let is_read = |own: &Attribute| matches!(slot, Slot::Location { location, .. } if location == own.location);
            if let Some(index) = self.cx.layout.attributes.iter().position(is_read) {
                self.attribute_descriptor(index as u32);
            }
        }
    }

    fn attribute_descriptor(&mut self, index: u32) -> Value {
        let table = self.user_pointer(UserSgpr::VertexBuffers);
        self.load_table(BUFFER_DESCRIPTOR, table, None, 16 * index)
    }

    fn given_format(&self, location: u32) -> Option<&Format> {
        let given = self.cx.options.state.attributes.iter().find(|attribute| attribute.location == location)?;
        given.format.as_ref().filter(|format| format.widest() < 64)
    }

    pub fn vertex_index(&mut self) -> Value {
        let (id, base) = (self.preloaded(Preloaded::VertexId), self.user_sgpr(UserSgpr::BaseVertex));
        self.op(Op::IAdd, id, base)
    }

    pub fn instance_index(&mut self, divisor: u32) -> Value {
        let base = self.user_sgpr(UserSgpr::BaseInstance);
        if divisor == 0 {
            return base;
        }
        let id = self.preloaded(Preloaded::InstanceId);
        let step = self.op(Op::UDiv, id, divisor);
        self.op(Op::IAdd, step, base)
    }

    pub fn vertex_input(&mut self, source: Value) -> Result<Value, Error> {
        let input = &self.b.entry.inputs[self.cx.source[source].imm() as usize];
        let Slot::Location { location, component: component @ ..4, .. } = input.slot else {
            return Err(Error::new("a vertex shader's input must have a location, and a component below 4"));
        };
        let scalar = input.ty.scalar();
        let end = component + (self.used(source).ilog2() + 1) * channels_per_component(scalar);
        let channel_type = if scalar.bits() == 64 { Scalar::I32 } else { channel_type(scalar) };
        Ok(self.input_from_channels(source, |this, channel| {
            let (step, channel) = ((component + channel) / 4, (component + channel) % 4);
            this.fetch(location.saturating_add(step), channel_type, channel, (end - 4 * step).min(4))
        }))
    }

    /// One of an attribute's first `count` channels. The builder makes one fetch of the requests for each of them.
    fn fetch(&mut self, location: u32, scalar: Scalar, channel: u32, count: u32) -> Value {
        let mut attributes = self.cx.layout.attributes.iter().zip(0..);
        let (attribute, slot) =
            attributes.find(|(attribute, _)| attribute.location == location).expect("it is declared");
        let (divisor, format) = (attribute.instance_divisor, self.given_format(location));
        let signed_alpha = format.filter(|format| channel == 3 && format.bits()[3] == 2).and_then(SignedAlpha::of);
        let stored = format.map_or(4, Format::channels);
        if channel >= stored {
            let padding = u32::from(channel == 3);
            return if scalar.is_float() { self.b.float(Type::F32, padding.into()) } else { self.b.u32(padding) };
        }
        let (offset, count, lane) = match format.filter(|format| is_fetched_by_channel(format)) {
            Some(format) => {
                let is_reversed = format.name().starts_with('B');
                (format.widest() / 8 * if is_reversed { 2 - channel } else { channel }, 1, 0)
            }
            None => (0, count.min(stored), channel),
        };
        let index = match divisor {
            Some(divisor) => self.instance_index(divisor),
            None => self.vertex_index(),
        };
        let descriptor = self.attribute_descriptor(slot);
        let op = FORMAT_LOADS[count as usize - 1];
        let load = Intrinsic::Buffer { op, offset: offset as u16, format: 0, flags: MemoryFlags::empty() };
        let loaded = self.record_access(load, Type::vector(scalar, count), [descriptor, index], None, Flags::READ_ONLY);
        let value = self.b.lane(loaded, lane);
        match signed_alpha.filter(|_| self.has(Features::UNSIGNED_ALPHA_BUG)) {
            Some(kind) => self.restore_sign(kind, value),
            None => value,
        }
    }

    /// A two-bit alpha that was fetched as unsigned.
    fn restore_sign(&mut self, kind: SignedAlpha, alpha: Value) -> Value {
        if kind == SignedAlpha::Integer {
            let field = [self.as_integer(alpha), self.b.u32(0), self.b.u32(2)];
            let signed = self.emit(Op::SBitExtract, Type::I32, &field);
            return self.bitcast(self.b.ty(alpha).scalar(), signed);
        }
        let fetched = self.bitcast(Scalar::F32, alpha);
        let signed = if kind == SignedAlpha::Scaled {
            let (is_positive, wrapped) = (self.compare(Op::FLt, fetched, 1.5), self.op(Op::FAdd, fetched, -4.0));
            self.b.select(is_positive, fetched, wrapped)
        } else {
            // It comes in thirds, and -2 and -1 both stand for -1.
            let (is_positive, up) = (self.compare(Op::FLt, fetched, 0.5), self.unary(Op::Ceil, fetched));
            self.select(Type::F32, is_positive, up, -1.0)
        };
        self.bitcast(self.b.ty(alpha).scalar(), signed)
    }
}
