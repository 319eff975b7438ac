//! What one stage leaves in LDS or in a ring for another: a record of 32-bit channels, with no gaps.
//!
//! A record has only the channels that its reader reads. So it follows from the later stage alone.

use super::Lowering;
use super::access::Place;
use super::survey::Survey;
use super::varying::{channel_count, channels_per_component};
use wavesmith_ir::{Function, Op, OutputPart, Per, Slot, Type, Value, Varying};

/// A channel of a stage's interface, named alike however a shader cuts its locations into variables.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(super) enum Channel {
    Position(u32),
    OuterLevel(u32),
    InnerLevel(u32),
    /// Counted from the first channel of location 0.
    Located(u64),
    ClipDistance(u32),
    CullDistance(u32),
    PointSize,
    Layer,
    ViewportIndex,
    PrimitiveId,
    ShadingRate,
}

impl Channel {
    /// `None` for what only fragment and mesh shaders have.
    pub fn of(slot: Slot, channel: u32) -> Option<Self> {
        Some(match slot {
            Slot::Position => Self::Position(channel),
            Slot::TessLevelOuter(index) => Self::OuterLevel(index),
            Slot::TessLevelInner(index) => Self::InnerLevel(index),
            Slot::Location { location, component, .. } => {
                Self::Located(4 * u64::from(location) + u64::from(component) + u64::from(channel))
            }
            Slot::ClipDistance(index) => Self::ClipDistance(index),
            Slot::CullDistance(index) => Self::CullDistance(index),
            Slot::PointSize => Self::PointSize,
            Slot::Layer => Self::Layer,
            Slot::ViewportIndex => Self::ViewportIndex,
            Slot::PrimitiveId => Self::PrimitiveId,
            Slot::ShadingRate => Self::ShadingRate,
            _ => return None,
        })
    }

    pub const fn is_level(self) -> bool {
        matches!(self, Self::OuterLevel(_) | Self::InnerLevel(_))
    }
}

#[derive(Clone, Default, Debug)]
pub(super) struct Record(Vec<Channel>);

impl FromIterator<Channel> for Record {
    fn from_iter<I: IntoIterator<Item = Channel>>(channels: I) -> Self {
        let mut channels: Vec<Channel> = channels.into_iter().collect();
        channels.sort_unstable();
        channels.dedup();
        Self(channels)
    }
}

impl Record {
    /// The channels of each vertex, and those of each patch, that the instructions of these kinds touch.
    pub fn touched(function: &Function, survey: &Survey, ops: &[Op]) -> [Self; 2] {
        let (entry, body, mut touched) = (&function.entry, &function.body, [Vec::new(), Vec::new()]);
        for (value, inst) in body.iter().filter(|(_, inst)| ops.contains(&inst.op)) {
            let (varying, components) = match inst.op {
                Op::StoreOutput => {
                    let OutputPart { output, lane } = OutputPart::from_imm(inst.imm());
                    (&entry.outputs[output as usize], ((1 << body.ty(inst.arg(1)).lanes()) - 1) << lane)
                }
                Op::LoadOutput => (&entry.outputs[inst.imm() as usize], survey.used_components(body, value)),
                _ => (&entry.inputs[inst.imm() as usize], survey.used_components(body, value)),
            };
            let is_touched =
                |channel: &u32| components >> (channel / channels_per_component(varying.ty.scalar())) & 1 != 0;
            let channels = (0..channel_count(varying)).filter(is_touched);
            touched[usize::from(varying.per == Per::Patch)]
                .extend(channels.filter_map(|at| Channel::of(varying.slot, at)));
        }
        touched.map(Self::from_iter)
    }

    pub fn channels(&self) -> impl Iterator<Item = Channel> {
        self.0.iter().copied()
    }

    pub fn dwords(&self) -> u32 {
        self.0.len() as u32
    }

    /// In dwords.
    pub fn place(&self, channel: Channel) -> Option<u32> {
        self.0.binary_search(&channel).ok().map(|index| index as u32)
    }
}

/// The dwords from one lane's record in LDS to the next. An odd number spreads the lanes over the banks.
pub(super) const fn lds_stride(dwords: u32) -> u32 {
    if dwords == 0 { 0 } else { dwords | 1 }
}

/// A channel with its bits.
pub(super) type Filled = (Channel, Value);

impl Lowering<'_, '_, '_> {
    /// The defined channels of `value`, which is the part of an output that starts at component `lane`.
    pub fn channels_of(&mut self, output: usize, lane: u32, value: Value) -> Vec<Filled> {
        let Varying { ty, signed, slot, .. } = self.b.entry.outputs[output];
        let per_component = channels_per_component(ty.scalar());
        let channels = 0..self.b.ty(value).lanes() * per_component;
        let filled = |channel| {
            let bits = self.channel_of(value, signed, channel)?;
            Some((Channel::of(slot, lane * per_component + channel)?, self.as_integer(bits)))
        };
        channels.filter_map(filled).collect()
    }

    /// The channels that a `StoreOutput` writes, and whether they are those of a patch.
    pub fn stored_channels(&mut self, source: Value, value: Value) -> (Vec<Filled>, bool) {
        let OutputPart { output, lane } = OutputPart::from_imm(self.cx.source[source].imm());
        (self.channels_of(output as usize, lane, value), self.b.entry.outputs[output as usize].per == Per::Patch)
    }

    /// Stores those of `channels` that the record at `place` has.
    pub fn store_record(&mut self, record: &Record, place: Place, channels: &[Filled]) {
        for &(channel, bits) in channels {
            if let Some(dword) = record.place(channel) {
                self.store_scalar(place.after(4 * dword), bits);
            }
        }
    }

    /// A channel of the record at `place`, whose dwords lie `step` bytes apart.
    pub fn load_channel(&mut self, record: &Record, place: Place, step: u32, channel: Option<Channel>) -> Value {
        match channel.and_then(|channel| record.place(channel)) {
            Some(dword) => self.load_scalar(Type::I32.scalar(), place.after(step * dword)),
            None => self.b.undef(Type::I32),
        }
    }

    /// The replacement of a load of the varying in `slot`.
    pub fn load_record(&mut self, source: Value, slot: Slot, record: &Record, place: Place, step: u32) -> Value {
        self.input_from_channels(source, |this, at| this.load_channel(record, place, step, Channel::of(slot, at)))
    }
}
