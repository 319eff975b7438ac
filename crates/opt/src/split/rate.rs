//! Rate analysis: the lowest rate at which each value of a fragment shader is exact.

use super::dependence::{Dependences, Node, is_pixel_index};
use crate::variant::{is_write, reads_writable};
use wavesmith_ir::{
    Body, Builtin, Class, Declarations, Dimension, Flags, Function, Interpolation, Modes, Op, Sampling, Slot, Space,
    Value,
};

/// How often a value can change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Rate {
    /// Known once the pipeline is made.
    Constant,
    Draw,
    Primitive,
    Pixel,
    Sample,
}

impl Rate {
    pub const ALL: [Self; 5] = [Self::Constant, Self::Draw, Self::Primitive, Self::Pixel, Self::Sample];

    pub const fn name(self) -> &'static str {
        ["constant", "draw", "primitive", "pixel", "sample"][self as usize]
    }
}

/// A loop is taken to run this many times, to a depth of [`COUNTED_LOOPS`].
const TRIPS: u64 = 8;
const COUNTED_LOOPS: u8 = 3;

pub struct Rates<'a> {
    pub(super) decls: &'a Declarations,
    pub(super) function: &'a Function,
    pub(super) graph: Dependences,
    /// For each node.
    pub(super) rates: Vec<Rate>,
    /// For each instruction, what its rate is at least.
    pub(super) own: Vec<Rate>,
    writes_memory: bool,
}

impl<'a> Rates<'a> {
    /// `function` must be a fragment shader with no dead code.
    pub fn of(decls: &'a Declarations, function: &'a Function) -> Self {
        let body = &function.body;
        let graph = Dependences::of(decls, body);
        let writes_memory = body.iter().any(|(value, _)| is_write(decls, body, value));
        let rates = vec![Rate::Constant; graph.users.len()];
        let mut this = Self { decls, function, graph, rates, own: Vec::new(), writes_memory };
        this.own = body.iter().map(|(value, _)| this.own_rate(value)).collect();
        let mut pending: Vec<Node> = Vec::new();
        for rate in [Rate::Sample, Rate::Pixel, Rate::Primitive, Rate::Draw] {
            pending.extend((0..body.len()).filter(|&node| this.own[node] == rate));
            while let Some(node) = pending.pop() {
                if this.rates[node] < rate {
                    this.rates[node] = rate;
                    pending.extend(this.graph.users.of(node));
                }
            }
        }
        this
    }

    pub fn rate(&self, value: Value) -> Rate {
        self.rates[value.index()]
    }

    /// The share of the estimated cost at each of [`Rate::ALL`], from 0 to 1. A shader that does nothing has none at any.
    pub fn shares(&self) -> [f64; Rate::ALL.len()] {
        let mut costs = [0; Rate::ALL.len()];
        self.function.body.iter().for_each(|(value, _)| costs[self.rate(value) as usize] += self.cost(value));
        let total = costs.iter().sum::<u64>().max(1);
        costs.map(|cost| cost as f64 / total as f64)
    }

    /// The rate at which the shader runs.
    pub(super) fn invocations(&self) -> Rate {
        if self.function.entry.modes.contains(Modes::SAMPLE_SHADING) { Rate::Sample } else { Rate::Pixel }
    }

    fn own_rate(&self, value: Value) -> Rate {
        let (body, inst) = (&self.function.body, &self.function.body[value]);
        match inst.op {
            _ if self.tie(value).is_some() || inst.op == Op::InterpolateAtCentroid => self.invocations(),
            _ if is_pixel_index(body, value) => Rate::Pixel,
            Op::InterpolateAtSample | Op::InterpolateAtOffset => Rate::Pixel,
            Op::Input => match &self.function.entry.inputs[inst.imm() as usize] {
                input if input.interpolation == Interpolation::Flat => Rate::Primitive,
                input if input.sampling == Sampling::Center && input.slot != Slot::PointCoord => Rate::Pixel,
                _ => self.invocations(),
            },
            Op::Builtin => match Builtin::from_imm(inst.imm()) {
                Builtin::ViewIndex | Builtin::DeviceIndex | Builtin::SubgroupSize => Rate::Draw,
                Builtin::FrontFacing => Rate::Primitive,
                _ => self.invocations(),
            },
            Op::Load if matches!(self.space_of(value), Some(Space::Private | Space::Constant)) => Rate::Constant,
            op if op.is_image() || matches!(op, Op::Load | Op::ArrayLength) => Rate::Draw,
            _ => Rate::Constant,
        }
    }

    pub(super) fn space_of(&self, access: Value) -> Option<Space> {
        let body = &self.function.body;
        Some(self.decls.types.pointee(body.ty(*body.args(access).first()?))?.0)
    }

    /// What ties an instruction to the invocation that runs it, so that no other pass can run it instead.
    pub(super) fn tie(&self, value: Value) -> Option<&'static str> {
        let (body, inst) = (&self.function.body, &self.function.body[value]);
        Some(match inst.op {
            Op::Builtin => match Builtin::from_imm(inst.imm()) {
                Builtin::SampleId | Builtin::SamplePosition | Builtin::SampleMask => "is about the fragment's samples",
                builtin if builtin > Builtin::SubgroupSize => "is about the subgroup",
                _ => return None,
            },
            op if op.class() == Class::Pure || op.class() == Class::Control => return None,
            Op::Terminate | Op::Demote | Op::Output => return None,
            Op::Load | Op::Store if self.space_of(value) == Some(Space::Private) => return None,
            Op::Load if matches!(self.space_of(value), Some(Space::Input | Space::Output)) => {
                "reads an input or an output that is not modelled"
            }
            Op::Opaque => "is not modelled",
            _ if inst.flags.contains(Flags::VOLATILE) => "is volatile",
            _ if inst.has_effect() => "has a side effect",
            Op::ImageLoad if is_subpass(self.decls, body, value) => "reads an input attachment",
            _ if self.writes_memory && reads_writable(self.decls, body, value) => {
                "reads memory that the shader may write"
            }
            Op::IsHelper => "is about the invocation",
            op if op.class() == Class::Lanes && !looks_at_quad(op) => "is about the subgroup",
            _ => return None,
        })
    }

    /// An estimate in simple instructions, for any GPU.
    pub(super) fn cost(&self, value: Value) -> u64 {
        use Op::*;
        let (body, inst) = (&self.function.body, &self.function.body[value]);
        let scalars = |ty: wavesmith_ir::Type| if ty.is_numeric() { u64::from(ty.lanes() * ty.columns()) } else { 1 };
        let widest = || body.args(value).iter().map(|&arg| scalars(body.ty(arg))).fold(scalars(inst.ty), u64::max);
        let once = match inst.op {
            _ if inst.floats() => 0,
            Nop | Block | Else | End | Param | Result | Construct | Extract | Insert | Member | Coarse => 0,
            FNeg | FAbs | Saturate | Bitcast | Transpose => 0,
            If | Loop | Exit | Load | Store => 2,
            Input | InterpolateAtCentroid => 2 * widest(),
            op if op.is_image() => 16,
            Reciprocal | Sqrt | InverseSqrt | Exp2 | Log2 | Sin | Cos | FDiv | Exp | Log => 4 * widest(),
            UDiv | SDiv | URem | SRem | SMod | Tan | Asin | Acos | Atan | Atan2 | Pow => 10 * widest(),
            Dot | Scale | MatrixProduct => widest(),
            op if op.is_library() || op.class() == Class::Lanes => 3 * widest(),
            _ => widest(),
        };
        once * TRIPS.pow(self.graph.loop_depths[value.index()].min(COUNTED_LOOPS).into())
    }
}

/// Whether it takes differences between neighbouring pixels, and asks no more of the other lanes.
pub(super) const fn looks_at_quad(op: Op) -> bool {
    matches!(op, Op::Derivative | Op::SampleImplicit | Op::QueryLod | Op::InterpolateAtSample | Op::InterpolateAtOffset)
}

fn is_subpass(decls: &Declarations, body: &Body, load: Value) -> bool {
    let image = decls.types.image_behind(body.ty(body.args(load)[0]));
    image.is_some_and(|image| matches!(image.dimension, Dimension::Subpass | Dimension::SubpassMultisampled))
}
