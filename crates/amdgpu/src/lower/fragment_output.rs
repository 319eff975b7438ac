//! The frame of a fragment shader, and its exports: depth first, then the colours, in the narrowest format that
//! loses nothing of the attachment's precision.

use super::Lowering;
use super::export::{Channels, Export};
use super::subgroup::Move;
use crate::abi::{ColorExport, ExportFormat, Format, Numeric};
use crate::intrinsic::target;
use wavesmith_amdgpu_isa::{Features, Op as MachineOp};
use wavesmith_ir::{Error, Modes, Op, Scalar, Slot, Type, Value, Varying};

const MAX_COLORS: u32 = 8;

/// What the shader writes for one attachment, or for the second source of the first.
#[derive(Clone, Copy, Default)]
struct Color {
    /// Of the declared output.
    numeric: Option<Numeric>,
    channels: Channels,
}

fn export_format(bits: [u32; 4], numeric: Numeric, has_alpha: bool) -> ExportFormat {
    match (bits.into_iter().max().unwrap_or(0), numeric) {
        (..=10, Numeric::Fixed) | (..=16, Numeric::Float) => ExportFormat::Fp16,
        (..=16, Numeric::Unsigned) => ExportFormat::Uint16,
        (..=16, Numeric::Signed) => ExportFormat::Sint16,
        // Blending and coverage may need an alpha that the attachment does not keep.
        _ => match (bits, has_alpha) {
            ([_, 0, 0, 0], false) => ExportFormat::R32,
            ([_, 0, 0, 0], true) => ExportFormat::Ar32,
            ([_, _, 0, 0], false) => ExportFormat::Gr32,
            _ => ExportFormat::Abgr32,
        },
    }
}

impl Lowering<'_, '_, '_> {
    pub fn fragment_shader(&mut self) -> Result<(), Error> {
        let is_second_source = |output: &Varying| matches!(output.slot, Slot::Location { index: 1.., .. });
        let is_dual = self.cx.options.state.dual_source && self.b.entry.outputs.iter().any(is_second_source);
        let interleaves = is_dual && self.has(Features::INTERLEAVED_DUAL_SOURCE);
        self.prepare_fragment_inputs()?;
        if interleaves && self.cx.survey.terminates {
            self.body_with_rejoining_lanes()?;
        } else {
            self.body()?;
        }
        if !self.b.is_reachable() {
            return Ok(());
        }
        let colors = self.colors(is_dual)?;
        let mut exports = Vec::from_iter(self.depth_export(colors[0]));
        self.cx.behaviour.needs_full_rate = self.needs_full_rate();
        let first_color = exports.len();
        for (index, color) in (0..).zip(colors) {
            let (location, index) = if is_dual { (0, index) } else { (index, 0) };
            exports.extend(self.color_export(location, index, color));
        }
        if let ([first, second], true) = (&mut exports[first_color..], interleaves) {
            self.interleave(first, second);
        }
        if exports.is_empty() && (self.cx.survey.kills || !self.has(Features::OPTIONAL_PIXEL_EXPORT)) {
            let target = if self.has(Features::VALID_MASK_EXPORTS) { target::NULL } else { target::COLOR };
            exports.push(Export::new(target, [None; 4]));
        }
        self.export_all(&exports);
        Ok(())
    }

    /// Interleaved exports need the lanes that terminated, so those become helpers and skip the rest of the body.
    fn body_with_rejoining_lanes(&mut self) -> Result<(), Error> {
        let declare = |this: &mut Self, output: usize| {
            let undefined = this.b.undef(this.b.entry.outputs[output].ty);
            this.b.declare_var(undefined)
        };
        let vars: Vec<_> = (0..self.cx.outputs.len()).map(|output| declare(self, output)).collect();
        self.cx.rejoin = Some(self.b.begin_block());
        self.body()?;
        for (&var, &value) in vars.iter().zip(&self.cx.outputs) {
            if let Some(value) = value {
                self.b.set(var, value);
            }
        }
        self.b.end();
        for (&var, value) in vars.iter().zip(&mut self.cx.outputs) {
            *value = value.map(|_| self.b.get(var));
        }
        Ok(())
    }

    pub fn terminate_until_exports(&mut self, condition: Value) -> Value {
        self.b.emit(Op::Demote, Type::VOID, &[condition]);
        self.b.exit_if(condition, self.cx.rejoin.expect("otherwise termination is native"));
        Value::NONE
    }

    fn colors(&mut self, is_dual: bool) -> Result<[Color; MAX_COLORS as usize], Error> {
        let mut colors = [Color::default(); MAX_COLORS as usize];
        for output in 0..self.cx.outputs.len() {
            let Varying { ty, signed, slot, .. } = self.b.entry.outputs[output];
            let Slot::Location { location, component, index } = slot else { continue };
            if index > 0 && !is_dual {
                continue;
            }
            if location >= if is_dual { 1 } else { MAX_COLORS } || index > 1 {
                return Err(self.unsupported("more than 8 colour outputs, or than one with dual-source blending,"));
            }
            if ty.bits() == 64 || component.saturating_add(ty.lanes()) > 4 {
                return Err(Error::new(format!("colour output {location} is larger than four 32-bit channels")));
            }
            let color = &mut colors[(location + index) as usize];
            let integer = if signed { Numeric::Signed } else { Numeric::Unsigned };
            color.numeric = Some(if ty.is_float() { Numeric::Float } else { integer });
            for channel in 0..ty.lanes() {
                color.channels[(component + channel) as usize] = self.output_channel(output, channel);
            }
        }
        if is_dual {
            // The blender takes both sources in one format, with the same channels.
            let [first, second, ..] = colors;
            for (color, other) in colors.iter_mut().zip([second, first]) {
                color.numeric = color.numeric.or(other.numeric);
                color.channels = std::array::from_fn(|index| color.channels[index].or(other.channels[index]));
            }
        }
        Ok(colors)
    }

    fn depth_export(&mut self, first_color: Color) -> Option<Export> {
        // After early tests the depth and the stencil reference are already spent.
        let tests_late = !self.b.entry.modes.contains(Modes::EARLY_FRAGMENT_TESTS);
        let [depth, stencil] =
            [Slot::Depth, Slot::StencilReference].map(|slot| self.builtin_output(slot).filter(|_| tests_late));
        let mask = self.builtin_output(Slot::SampleMask);
        depth.or(stencil).or(mask)?;
        let needs_alpha = self.cx.options.state.alpha_to_coverage && self.has(Features::COVERAGE_ALPHA_WITH_DEPTH);
        let alpha = first_color.channels[3].filter(|_| needs_alpha);
        let format = match (stencil, mask, alpha) {
            (None, None, None) => ExportFormat::R32,
            (Some(_), None, None) => ExportFormat::Gr32,
            _ => ExportFormat::Abgr32,
        };
        let does = &mut self.cx.behaviour;
        (does.writes_depth, does.writes_stencil, does.writes_sample_mask) =
            (depth.is_some(), stencil.is_some(), mask.is_some());
        does.depth_format = format;
        Some(Export::new(target::DEPTH, [depth, stencil, mask, alpha]))
    }

    fn color_export(&mut self, location: u32, index: u32, Color { numeric, channels }: Color) -> Option<Export> {
        let (declared, state) = (numeric.filter(|_| channels != [None; 4])?, &self.cx.options.state);
        let given = state.attachments.iter().find(|attachment| attachment.location == location);
        let covers = state.alpha_to_coverage && location == 0;
        let (bits, numeric) = match given.map(|attachment| attachment.format.as_ref()) {
            Some(Some(format)) => (format.bits(), Format::numeric(format)),
            Some(None) if !covers => return None,
            _ if declared == Numeric::Float => ([8; 4], Numeric::Fixed),
            _ => ([32; 4], declared),
        };
        let format = export_format(bits, numeric, channels[3].is_some() && declared == Numeric::Float);
        let exports = &mut self.cx.layout.color_exports;
        let number = exports.len() as u32;
        exports.push(ColorExport { target: number, location, index, format });
        let [red, green, _, alpha] = channels;
        let packed = matches!(format, ExportFormat::Fp16 | ExportFormat::Uint16 | ExportFormat::Sint16);
        let channels = match format {
            ExportFormat::R32 => [red, None, None, None],
            ExportFormat::Gr32 => [red, green, None, None],
            ExportFormat::Ar32 if self.has(Features::PACKED_RED_ALPHA) => [red, alpha, None, None],
            ExportFormat::Ar32 => [red, None, None, alpha],
            _ if packed => {
                let [low, high] =
                    [0, 2].map(|at| self.pack_color(format, [0, 1].map(|half| (channels[at + half], bits[at + half]))));
                [low, high, None, None]
            }
            _ => channels,
        };
        Some(Export { target: target::COLOR + number as u8, channels, packed, row: None })
    }

    /// Two channels, each with its width in the attachment, in one word.
    fn pack_color(&mut self, format: ExportFormat, pair: [(Option<Value>, u32); 2]) -> Option<Value> {
        let either = pair[0].0.or(pair[1].0)?;
        let values = pair.map(|(value, bits)| (value.unwrap_or(either), bits));
        if format == ExportFormat::Fp16 {
            return Some(self.pack_floats(values.map(|(value, _)| value)));
        }
        let signed = format == ExportFormat::Sint16;
        // The colour unit would drop the upper bits of what the attachment cannot hold.
        let words = values.map(|(value, bits)| {
            let word = self.as_integer(value);
            match bits {
                1..16 if signed => {
                    let raised = self.op(Op::SMax, word, u32::MAX << (bits - 1));
                    self.op(Op::SMin, raised, (1 << (bits - 1)) - 1)
                }
                1..16 => self.op(Op::UMin, word, (1 << bits) - 1),
                _ => word,
            }
        });
        let op = if signed { MachineOp::v_cvt_pk_i16_i32 } else { MachineOp::v_cvt_pk_u16_u32 };
        Some(self.alu(op, None, Type::I32, &words))
    }

    fn pack_floats(&mut self, pair: [Value; 2]) -> Value {
        let pair = pair.map(|value| self.bitcast(Scalar::F32, value));
        let original = |value: Value| (self.b[value].op == Op::FConvert).then(|| self.b[value].arg(0));
        if let [Some(low), Some(high)] = pair.map(|value| original(value).filter(|&half| self.b.ty(half) == Type::F16))
        {
            return self.pack_halves([low, high]);
        }
        if pair.iter().all(|&value| self.b.constant(value).is_some()) {
            let halves = pair.map(|value| self.b.convert(Op::FConvertToZero, Scalar::F16, value));
            return self.pack_halves(halves);
        }
        self.alu(MachineOp::v_cvt_pk_rtz_f16_f32, None, Type::I32, &pair)
    }

    /// Of each two lanes, the even one exports both lanes' first source, and the odd one both lanes' second.
    fn interleave(&mut self, first: &mut Export, second: &mut Export) {
        let even_lanes = self.b.bits(self.mask_type(), 0x5555_5555_5555_5555);
        let (is_even, neighbour) = (self.inverse_ballot(even_lanes), Move::xor(1).expect("within a quad"));
        (first.target, second.target) = (target::DUAL_SOURCE, target::DUAL_SOURCE + 1);
        for channels in first.channels.iter_mut().zip(&mut second.channels) {
            let (Some(first), Some(second)) = channels else { continue };
            let own = [*first, *second].map(|value| self.as_integer(value));
            let other = own.map(|value| self.move_lanes(value, neighbour));
            (*first, *second) = (self.b.select(is_even, own[0], other[1]), self.b.select(is_even, other[0], own[1]));
        }
    }
}
