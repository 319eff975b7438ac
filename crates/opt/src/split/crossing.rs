//! How values travel between phases: as the channels of 32-bit float attachments.
//!
//! Vulkan promises multisampling only for float formats, and lets them change NaNs and denormals. So an integer crosses as
//! two floats, each the value of one half.

use crate::Components;
use wavesmith_ir::{
    Binding, Body, Builder, Builtin, Dimension, Draft, Flags, Global, ImageArgs, ImageOperand, ImageType, Op, Scalar,
    Space, Type, TypeDef, Value, Varying,
};

/// The values that cross, each with the lanes that do.
pub(super) struct Crossing {
    pub values: Vec<(Value, Vec<u32>)>,
    pub channels: u32,
}

/// Where a late phase finds what an early one wrote for its fragment.
#[derive(Clone, Copy)]
pub(super) enum Lookup {
    /// The texel of its block, whose width and height are powers of two.
    Block([u32; 2]),
    Sample,
}

fn lanes(body: &Body, components: &Components, value: Value) -> impl Iterator<Item = u32> {
    (0..body.ty(value).lanes()).filter(move |&lane| components.is_used(value, lane))
}

/// `None` if values of this type cannot cross.
pub(super) fn channels(body: &Body, components: &Components, value: Value) -> Option<u32> {
    let ty = body.ty(value);
    let each = match (ty.is_scalar() || ty.is_vector()).then(|| ty.scalar())? {
        Scalar::Bool | Scalar::F16 | Scalar::F32 => 1,
        Scalar::I32 => 2,
        _ => return None,
    };
    Some(each * lanes(body, components, value).count() as u32)
}

fn assemble(b: &mut Builder, parts: &[Value]) -> Value {
    if let [only] = parts {
        *only
    } else {
        b.construct(Type::vector(b.ty(parts[0]).scalar(), parts.len() as u32), parts)
    }
}

impl Crossing {
    pub fn new(body: &Body, components: &Components, values: &[Value]) -> Self {
        Self {
            values: values.iter().map(|&value| (value, lanes(body, components, value).collect())).collect(),
            channels: values.iter().filter_map(|&value| channels(body, components, value)).sum(),
        }
    }

    /// How many channels each attachment has. None has three, since devices need not draw to such a format.
    pub fn attachments(&self) -> Vec<u32> {
        (0..self.channels).step_by(4).map(|first| (self.channels - first).min(4).next_power_of_two()).collect()
    }

    /// Adds the outputs of an early phase, given its copy of each value.
    pub fn write(&self, b: &mut Builder, copies: &[Value], name: &str) {
        let mut channels = Vec::new();
        for (&copy, lane) in
            copies.iter().zip(&self.values).flat_map(|(copy, (_, lanes))| lanes.iter().map(move |&lane| (copy, lane)))
        {
            let part = b.lane(copy, lane);
            match b.ty(part).scalar() {
                Scalar::Bool => {
                    let [no, yes] = [0.0, 1.0].map(|value| b.float(Type::F32, value));
                    channels.push(b.select(part, yes, no));
                }
                Scalar::I32 => {
                    let halves = [b.with_bits(Op::And, part, 0xffff), b.with_bits(Op::LShr, part, 16)];
                    channels.extend(halves.map(|half| b.convert(Op::UToF, Scalar::F32, half)));
                }
                _ => channels.push(b.convert(Op::FConvert, Scalar::F32, part)),
            }
        }
        channels.resize(self.attachments().iter().sum::<u32>() as usize, b.float(Type::F32, 0.0));
        for (location, parts) in (0..).zip(channels.chunks(4)) {
            let value = assemble(b, parts);
            let global = b.declare_global(Global {
                name: format!("{name}{location}"),
                ..Global::new(Space::Output, b.ty(value))
            });
            let index = b.entry.outputs.len() as u32;
            b.entry.outputs.push(Varying { global, ..Varying::plain(b.ty(value), location) });
            b.build(Draft::new(Op::Output, Type::VOID, &[value]).imm(index));
        }
    }

    /// Declares the attachments from the binding `first` on, and gives each value as a late phase reads it from them.
    pub fn read(&self, b: &mut Builder, source: &Body, lookup: Lookup, first: Binding, name: &str) -> Vec<Value> {
        let dimension = if let Lookup::Sample = lookup { Dimension::D2Multisampled } else { Dimension::D2 };
        let image = ImageType { dimension, texel: Scalar::F32, signed: false, depth: false, storage: false, format: 0 };
        let (ty, mut place, mut channels) = (b.decls.types.intern(TypeDef::Image(image)), None, Vec::new());
        for (index, count) in (0..).zip(self.attachments()) {
            let binding = Some(Binding { binding: first.binding + index, ..first });
            let global =
                b.declare_global(Global { name: format!("{name}{index}"), binding, ..Global::new(Space::Handle, ty) });
            let handle = b.address(global);
            let mut operands = *place.get_or_insert_with(|| locate(b, handle, lookup));
            operands[ImageOperand::Image] = Some(handle);
            let texel = b.image(Op::Fetch, Type::vector(Scalar::F32, 4), &operands, 0, Flags::empty());
            channels.extend((0..count).map(|channel| b.extract(texel, channel)));
        }
        let mut channels = channels.into_iter();
        let mut part = |b: &mut Builder, scalar: Scalar| {
            let mut next = || channels.next().expect("each lane has its channels");
            match scalar {
                Scalar::Bool => {
                    let half = b.float(Type::F32, 0.5);
                    b.compare(Op::FLt, half, next())
                }
                Scalar::I32 => {
                    let [low, high] = [next(), next()].map(|half| b.convert(Op::FToU, Scalar::I32, half));
                    let high = b.with_bits(Op::Shl, high, 16);
                    b.binary(Op::Or, low, high)
                }
                _ => b.convert(Op::FConvert, scalar, next()),
            }
        };
        let whole = |(value, lanes): &(Value, Vec<u32>)| {
            let (ty, scalar) = (source.ty(*value), source.ty(*value).scalar());
            let lane = |lane| if lanes.contains(&lane) { part(b, scalar) } else { b.undef(Type::of(scalar)) };
            let parts: Vec<Value> = (0..ty.lanes()).map(lane).collect();
            assemble(b, &parts)
        };
        self.values.iter().map(whole).collect()
    }
}

/// The operands that fetch this fragment's texel from an attachment like `handle`.
fn locate(b: &mut Builder, handle: Value, lookup: Lookup) -> ImageArgs {
    let (coordinate, mut operands) = (b.builtin(Builtin::FragCoord), ImageArgs::default());
    let axes = [0, 1].map(|axis| b.extract(coordinate, axis));
    let position = assemble(b, &axes);
    let mut texel = b.convert(Op::FToS, Scalar::I32, position);
    match lookup {
        Lookup::Sample => operands[ImageOperand::SampleIndex] = Some(b.builtin(Builtin::SampleId)),
        Lookup::Block(block) => {
            (operands[ImageOperand::Image], operands[ImageOperand::Lod]) = (Some(handle), Some(b.u32(0)));
            if block != [1, 1] {
                // Blocks that the target's edge cuts short have no texel, and share their neighbours'.
                let size = b.image(Op::QuerySize, b.ty(texel), &operands, 0, Flags::empty());
                let (last, shifts) = (b.with_bits(Op::ISub, size, 1), block.map(|extent| b.u32(extent.ilog2())));
                let shifts = assemble(b, &shifts);
                texel = b.binary(Op::LShr, texel, shifts);
                texel = b.binary(Op::UMin, texel, last);
            }
        }
    }
    operands[ImageOperand::Coordinate] = Some(texel);
    operands
}
