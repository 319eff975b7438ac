//! Splits a fragment shader into phases that run at different rates.
//!
//! Each split takes an early phase off the shader: a pass of its own, which renders the values that cross to
//! attachments. What is left reads them, and keeps every side effect, discard and depth write that it had.

mod coarse;
mod crossing;
mod cut;
mod dependence;
mod flow;
mod lanes;
mod phases;
mod pixel;
mod rate;
mod resolve;

pub use rate::{Rate, Rates};

use crate::{Components, Editor};
use crossing::{Crossing, Lookup};
use cut::{Cutter, Policy};
use phases::{Early, Late};
use wavesmith_ir::{Binding, Builder, Builtin, EntryPoint, Error, Function, Op, Phase, Rebuilder, Slot, Target, Value};

/// What a channel costs to write and to fetch, in simple instructions. Interpolating it again costs less.
const CHANNEL_COST: u64 = 3;
/// A crossing this many times dearer than usual outweighs any computation.
const HIGHEST_PRICE: u64 = 1 << 24;

#[derive(Clone, Copy)]
pub struct Request {
    /// The most attachments that the early phase may write.
    pub attachments: u32,
    /// Where the late phase finds the first of them. The others follow.
    pub binding: Binding,
}

/// A phase that has been taken off a shader.
pub struct Earlier {
    pub function: Function,
    /// The channels of each attachment that it writes, by location.
    pub attachments: Vec<u32>,
    /// If it cannot tell for itself which samples are visible: the depth pass that must come before it.
    pub depth_pass: Option<Function>,
}

/// All that is decided about a split before any code is made.
struct Plan {
    crossing: Crossing,
    /// For each node, whether the early phase cannot compute it.
    is_late: Vec<bool>,
    entry: EntryPoint,
    outputs: Vec<Option<u32>>,
}

impl Rates<'_> {
    /// An error that names an instruction and its place.
    fn blame(&self, value: Value, message: impl FnOnce(&str) -> String) -> Error {
        let (body, inst) = (&self.function.body, &self.function.body[value]);
        let name = match inst.op {
            Op::Builtin => format!("the built-in `{}`", Builtin::from_imm(inst.imm()).name()),
            Op::Terminate | Op::Demote => "`discard`".into(),
            Op::Coarse => "this call".into(),
            Op::Output => match self.function.entry.outputs[inst.imm() as usize].slot {
                Slot::Depth => "the depth output".into(),
                Slot::SampleMask => "the sample mask output".into(),
                Slot::Location { location, .. } => format!("the output at location {location}"),
                _ => "the stencil output".into(),
            },
            op => format!("`{}`", op.name()),
        };
        // Outputs are written at the very end, so the place of the value says more.
        let place = if inst.op == Op::Output { inst.arg(0) } else { value };
        Error::new(message(&name)).at(self.decls, body.location(place))
    }

    fn values(&self) -> impl Iterator<Item = Value> + Clone + use<> {
        (0..self.function.body.len() as u32).map(Value)
    }

    /// Attachments have one layer, so there is no room for another view's or layer's values.
    fn check_single_layer(&self) -> Result<(), Error> {
        let (body, inputs) = (&self.function.body, &self.function.entry.inputs);
        let is_layered = |&value: &Value| match body[value].op {
            Op::Builtin => body[value].imm() == Builtin::ViewIndex as u32,
            Op::Input => inputs[body[value].imm() as usize].slot == Slot::Layer,
            _ => false,
        };
        let refuse =
            |value| self.blame(value, |name| format!("{name} is about views or layers, and attachments have one"));
        self.values().find(is_layered).map(refuse).map_or(Ok(()), Err)
    }

    /// The channels that a value takes, if it changes within a draw and is made at most once.
    fn channels(&self, components: &Components, value: Value) -> Option<u64> {
        let can_cross = self.rate(value) > Rate::Draw && self.graph.loop_depths[value.index()] == 0;
        can_cross.then(|| crossing::channels(&self.function.body, components, value))?.map(u64::from)
    }

    /// The cheapest cut that fits the attachments, or else the narrowest one.
    fn cut_to_fit(&self, cutter: &Cutter<impl Policy>, components: &Components, attachments: u32) -> Crossing {
        let at = |price| Crossing::new(&self.function.body, components, &cutter.cut(price));
        let fits = |crossing: &Crossing| crossing.channels.div_ceil(4) <= attachments;
        let cheapest = at(1);
        if fits(&cheapest) {
            return cheapest;
        }
        // Fewer channels cross as their price rises.
        let (mut too_low, mut enough, mut best) = (1, HIGHEST_PRICE, at(HIGHEST_PRICE));
        while fits(&best) && enough > too_low + too_low / 8 + 1 {
            let price = (too_low * enough).isqrt().max(too_low + 1);
            match at(price) {
                crossing if fits(&crossing) => (enough, best) = (price, crossing),
                _ => too_low = price,
            }
        }
        best
    }

    fn plan(&self, crossing: Crossing, is_late: Vec<bool>, phase: Phase) -> Plan {
        let (entry, outputs) = phases::early_entry(self, &is_late, phase);
        Plan { crossing, is_late, entry, outputs }
    }
}

impl Editor<'_> {
    /// Gives the early phase, and leaves the late one.
    fn divide(&mut self, plan: Plan, lookup: Lookup, binding: Binding) -> Earlier {
        let Plan { crossing, is_late, mut entry, outputs } = plan;
        let (name, target) = (entry.phase.name(), Target { simplify: false, ..self.target });
        let Function { entry: late_entry, body } = self.take();
        let places = phases::places(&body, &crossing);

        entry.memory_interface.clear();
        let mut b = Builder::new(self.workspace, self.decls, entry, target);
        phases::run_once_for_each_pixel(&mut b);
        let block = if let Lookup::Block(block) = lookup { block } else { [1, 1] };
        let mut early = Early { is_late: &is_late, places, vars: Vec::new(), block, outputs };
        early.declare_vars(&mut b, &body, &crossing);
        Rebuilder::new(&mut b, &body).run(&mut early).expect("no phase refuses its input");
        if b.is_reachable() {
            let copies: Vec<Value> = early.vars.iter().map(|&var| b.get(var)).collect();
            crossing.write(&mut b, &copies, name);
        }
        *self.function = b.finish();
        self.prune();
        let function = self.take();

        let mut b = Builder::new(self.workspace, self.decls, late_entry, target);
        let mut late = Late { places: early.places, crossed: crossing.read(&mut b, &body, lookup, binding, name) };
        Rebuilder::new(&mut b, &body).run(&mut late).expect("no phase refuses its input");
        *self.function = b.finish();
        self.workspace.recycle(body);
        self.prune();
        Earlier { function, attachments: crossing.attachments(), depth_pass: None }
    }
}
