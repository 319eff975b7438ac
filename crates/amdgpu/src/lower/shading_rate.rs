//! Shading rates. Vulkan gives one as flags: two bits for the height's logarithm, and above them two for the width's.
//! A fragment is at most two pixels each way.

use super::Lowering;
use crate::abi::{PixelInput, Preloaded};
use wavesmith_amdgpu_isa::Features;
use wavesmith_ir::{Builtin, Error, Op, Slot, Type, Value};

const HEIGHT: u32 = 0b0011;
const WIDTH: u32 = 0b1100;

impl Lowering<'_, '_, '_> {
    pub fn check_shading_rates(&self) -> Result<(), Error> {
        let writes = self.b.entry.outputs.iter().any(|output| output.slot == Slot::ShadingRate);
        match (writes, self.cx.survey.reads(Builtin::ShadingRate)) {
            _ if self.has(Features::SHADING_RATES) => Ok(()),
            (true, _) => Err(self.unsupported("the built-in `PrimitiveShadingRateKHR`")),
            (_, true) => Err(self.unsupported("the built-in `ShadingRateKHR`")),
            _ => Ok(()),
        }
    }

    /// The four bits that are exported for Vulkan's `flags`.
    pub fn hardware_shading_rate(&mut self, flags: Value) -> Value {
        let (wide, tall) = if self.has(Features::WIDE_PRIMITIVE_PAYLOAD) { (4, 1) } else { (1, 4) };
        let [across, down] = [(WIDTH, wide), (HEIGHT, tall)].map(|(field, coarse)| {
            let asked = self.op(Op::And, flags, field);
            let is_coarse = self.compare(Op::INe, asked, 0);
            self.select(Type::I32, is_coarse, coarse, 0u32)
        });
        self.op(Op::Or, across, down)
    }

    pub fn fragment_shading_rate(&mut self) -> Value {
        let ancillary = self.preloaded(Preloaded::Pixel(PixelInput::Ancillary, 0));
        let [across, down] = [(2, 4), (4, 1)].map(|(start, flag)| {
            let rate = self.bit_field(ancillary, start, 2);
            let is_coarse = self.compare(Op::IEq, rate, 1);
            self.select(Type::I32, is_coarse, flag, 0u32)
        });
        self.op(Op::Or, across, down)
    }

    /// Whether a fragment shader's code is right only for fragments of one pixel.
    pub fn needs_full_rate(&self) -> bool {
        let (source, does) = (self.cx.source, self.cx.behaviour);
        let is_position = |at: Value| source[at].op == Op::Builtin && source[at].imm() == Builtin::FragCoord as u32;
        let reads_depth = || source.iter().any(|(at, _)| is_position(at) && self.used(at) & 4 != 0);
        // Sample masks and numbers are those of one pixel.
        self.cx.layout.sample_shading
            || self.cx.survey.reads(Builtin::SampleMask)
            || does.writes_sample_mask
            || self.cx.survey.interface.iter().any(|&at| source[at].op == Op::InterpolateAtSample)
            || (self.has(Features::COARSE_DEPTH_BUG) && (does.writes_depth || does.writes_stencil || reads_depth()))
    }
}
