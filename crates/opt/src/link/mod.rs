//! Links a stage with the one before it. Varyings match by location and component, never by name.
//!
//! 1. [`Offer::of`] notes where each component of the earlier stage's outputs comes from.
//! 2. [`Offer::check`] finds the inputs that it does not serve.
//! 3. [`Editor::propagate_constants`] gives the fragment shader the constants, and [`Editor::link_inputs`] packs the
//!    distinct components that it then still reads.
//! 4. [`Editor::link_outputs`] has the earlier stage write those and no others. It only adds to the end of the code and
//!    removes what is dead, so position keeps its bits.
//!
//! Only 32-bit components are propagated, merged and moved. Taking a 16-bit vector apart needs a capability that passing
//! it on does not, so varyings of other widths keep their place, or go if nothing reads them.
//!
//! Where either side has varyings that are memory, or outputs that are stored or captured, or where the later stage is
//! not the fragment shader, nothing moves. What nothing reads goes: whole variables in SPIR-V, and leaves in machine code.

mod offer;
mod packing;

pub use offer::Offer;
pub use packing::Packing;

use crate::components::reads_input;
use crate::editor::output_values;
use crate::{Components, Editor};
use offer::Origin;
use wavesmith_ir::{
    Builder, Draft, Error, Global, Modes, Op, Port, Rebuilder, Rewrite, Slot, Space, Stage, Type, Value, Varying,
};

/// Where a component of an input comes from, once linked.
#[derive(Clone, Copy)]
enum Source {
    Unread,
    Constant(u64),
    Input { index: u32, lane: u32 },
}

/// Replaces each input by its components' sources.
struct Rewiring(Vec<Wiring>);

enum Wiring {
    Whole(u32),
    Lanes(Vec<Source>),
}

impl Editor<'_> {
    /// The later stage's half of linking, for an `offer` that has passed its check and given its constants.
    pub fn link_inputs(&mut self, offer: &Offer, ports: &[Port]) -> Packing {
        // Work for components that do not matter must go before their inputs do.
        if !self.target.scalar {
            self.prune();
        }
        self.drop_unread_ports(ports.iter().filter(|port| port.is_located()));
        let entry = &self.function.entry;
        let ports = ports.iter().filter(|port| !port.is_output && entry.memory_interface.contains(&port.global));
        let leaves: Vec<Varying> = ports.flat_map(Port::leaves).cloned().collect();
        if offer.is_fixed || entry.stage != Stage::Fragment || !leaves.is_empty() {
            self.drop_unread_inputs();
            let entry = &self.function.entry;
            let mut packing = Packing::in_place(offer, entry.inputs.iter().chain(&leaves));
            if self.target.scalar && entry.stage != Stage::Fragment {
                packing.whole.clear();
                packing.builtins = Some(entry.inputs.iter().map(|input| input.slot).collect());
            }
            return packing;
        }
        let (packing, inputs, wiring) = Packing::plan(self.decls, &self.function.entry.inputs, &self.read(), offer);
        self.function.entry.inputs = inputs;
        for packed in &packing.vectors {
            self.function.entry.inputs.push(packed.declare(self.decls, Space::Input));
        }
        self.rebuild(self.target, &mut Rewiring(wiring));
        self.optimizer.remove_dead_code(self.decls, &mut self.function.body);
        packing
    }

    fn read(&self) -> Vec<u32> {
        let body = &self.function.body;
        Components::of(self.decls, body).of_inputs(body, self.function.entry.inputs.len())
    }

    /// Optimises again if there are any, since one may decide a branch or a trip count. What is never written reads as 0.
    /// No other stage than the fragment shader gets them, since they could change the bits of position.
    pub fn propagate_constants(&mut self, offer: &Offer) {
        if self.function.entry.stage != Stage::Fragment {
            return;
        }
        let wire = |(index, input): (u32, &Varying)| {
            let source = |lane| match offer.origin(input, lane) {
                Some(Origin::Constant(bits)) => Source::Constant(bits),
                Some(Origin::Undefined) => Source::Constant(0),
                _ => Source::Input { index, lane },
            };
            let lanes: Vec<_> = (0..input.ty.lanes()).map(source).collect();
            let has_constant = lanes.iter().any(|lane| matches!(lane, Source::Constant(_)));
            if has_constant && input.ty.bits() == 32 { Wiring::Lanes(lanes) } else { Wiring::Whole(index) }
        };
        let wiring: Vec<_> = (0..).zip(&self.function.entry.inputs).map(wire).collect();
        let reads_constant = |(wiring, read): (&Wiring, u32)| {
            let is_read =
                |(lane, source): (usize, &Source)| read >> lane & 1 != 0 && matches!(source, Source::Constant(_));
            matches!(wiring, Wiring::Lanes(lanes) if lanes.iter().enumerate().any(is_read))
        };
        let has_constants = wiring.iter().any(|wiring| matches!(wiring, Wiring::Lanes(_)));
        if has_constants && wiring.iter().zip(self.read()).any(reads_constant) {
            self.rebuild(self.target, &mut Rewiring(wiring));
            self.optimize();
        }
    }

    /// The earlier stage's half of linking.
    pub fn link_outputs(&mut self, packing: &Packing, ports: &[Port]) {
        if self.function.entry.modes.contains(Modes::TRANSFORM_FEEDBACK) {
            return;
        }
        self.drop_output_ports(ports.iter().filter(|port| port.is_located() && !packing.whole.contains(&port.global)));
        let values = output_values(self.function);
        let mut kept = Vec::new();
        for (index, output) in self.function.entry.outputs.iter_mut().enumerate() {
            let is_whole = match output.slot {
                Slot::Location { .. } => packing.whole.contains(&output.global),
                Slot::TessLevelOuter(_) | Slot::TessLevelInner(_) => true,
                slot => packing.builtins.as_ref().is_none_or(|read| read.contains(&slot)),
            };
            kept.push(is_whole || packing.unmoved.contains(&index));
            if !is_whole {
                *output = alone(output);
            }
        }
        self.retain_outputs(&kept);
        self.add_outputs(&packing.vectors, |b, packed| {
            let lane = |b: &mut Builder, at: u32| {
                let (output, lane) = packed.lanes[at as usize];
                let part = b.lane(values[output].expect("what is not written is a constant"), lane);
                b.convert(Op::Bitcast, packed.varying.ty.scalar(), part)
            };
            (packed.declare(b.decls, Space::Output), assemble(b, packed.varying.ty, lane))
        });
        self.prune();
    }
}

/// A varying as a variable of its own, since the rest of an array or a struct may go.
fn alone(varying: &Varying) -> Varying {
    let global = if varying.path.is_empty() { varying.global } else { Varying::NO_GLOBAL };
    Varying { global, path: Vec::new(), ..varying.clone() }
}

fn assemble(b: &mut Builder, ty: Type, mut lane: impl FnMut(&mut Builder, u32) -> Value) -> Value {
    if ty.is_scalar() { lane(b, 0) } else { b.construct_with(ty, lane) }
}

fn name_of(globals: &[Global], varying: &Varying) -> String {
    globals.get(varying.global as usize).map(|global| global.name.clone()).unwrap_or_default()
}

impl Rewrite for Rewiring {
    #[inline]
    fn instruction(&mut self, r: &mut Rebuilder, source: Value) -> Result<Option<Value>, Error> {
        let inst = r.source[source];
        if !reads_input(inst.op) {
            return Ok(None);
        }
        let at = r.source.args(source).first().map(|&arg| r.get(arg));
        let read = |b: &mut Builder, index: u32| {
            let ty = b.entry.inputs[index as usize].ty;
            b.build(Draft::new(inst.op, ty, at.as_slice()).imm(index).flags(inst.flags))
        };
        let scalar = inst.ty.scalar();
        Ok(Some(match &self.0[inst.imm() as usize] {
            &Wiring::Whole(index) => read(r.b, index),
            Wiring::Lanes(lanes) => assemble(r.b, inst.ty, |b, lane| match lanes[lane as usize] {
                Source::Unread => b.undef(Type::of(scalar)),
                Source::Constant(bits) => b.bits(Type::of(scalar), bits),
                Source::Input { index, lane } => {
                    let whole = read(b, index);
                    let part = b.lane(whole, lane);
                    b.convert(Op::Bitcast, scalar, part)
                }
            }),
        }))
    }
}
