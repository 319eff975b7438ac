//! Exports, which hand positions, parameters and pixels to the fixed-function units.

use super::Lowering;
use crate::intrinsic::{Intrinsic, target};
use wavesmith_amdgpu_isa::Features;
use wavesmith_ir::{Stage, Type, Value};

/// Four 32-bit values, each of which may be off.
pub(super) type Channels = [Option<Value>; 4];

#[derive(Clone, Copy)]
pub(super) struct Export {
    pub target: u8,
    pub channels: Channels,
    /// The first two channels hold two 16-bit values each.
    pub packed: bool,
    /// Which wave's worth of a mesh shader's vertices or primitives it is, where the hardware must be told.
    pub row: Option<Value>,
}

impl Export {
    pub const fn new(target: u8, channels: Channels) -> Self {
        Self { target, channels, packed: false, row: None }
    }
}

impl Lowering<'_, '_, '_> {
    /// `done` marks the last export of its kind.
    pub fn export(&mut self, Export { target, mut channels, packed, row }: Export, done: bool) {
        if target == target::DEPTH && self.has(Features::DEPTH_EXPORT_MASK_BUG) {
            channels[0] = channels.into_iter().flatten().next();
        }
        let compressed = packed && self.has(Features::COMPRESSED_EXPORTS);
        let (bits, width) = if compressed { (3, 2) } else { (1, 1) };
        let enable = (0..4).filter(|&index| channels[index].is_some()).map(|index| bits << (width * index)).sum();
        let valid_mask = done && self.b.entry.stage == Stage::Fragment && self.has(Features::VALID_MASK_EXPORTS);
        let args = channels.map(|channel| channel.unwrap_or_else(|| self.b.undef(Type::I32)));
        let args = [args[0], args[1], args[2], args[3], row.unwrap_or(Value::NONE)];
        let export = Intrinsic::Export { target, enable, compressed, done, valid_mask };
        self.effect(export, Type::VOID, &args[..4 + usize::from(row.is_some())]);
    }

    /// Exports each, and marks the last as done.
    pub fn export_all(&mut self, exports: &[Export]) {
        for (index, &export) in exports.iter().enumerate() {
            self.export(export, index + 1 == exports.len());
        }
    }
}
