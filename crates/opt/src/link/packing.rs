//! Packs the components that are read into the fewest locations.
//!
//! A location is interpolated in one way, so each way is packed apart. The components of one input stay together unless
//! that would take another location.

use std::collections::{BTreeMap, BTreeSet};

use super::offer::{Offer, Offered, Origin, word_of};
use super::{Source, Wiring, alone, name_of};
use wavesmith_ir::{Declarations, Global, Interpolation, Sampling, Scalar, Slot, Space, Type, Varying};

/// The inputs that a linked stage has.
#[derive(Default)]
pub struct Packing {
    pub(super) vectors: Vec<Packed>,
    /// The outputs that stay where they are.
    pub(super) unmoved: BTreeSet<usize>,
    /// The earlier stage's variables that stay as they are.
    pub(super) whole: BTreeSet<u32>,
    /// The built-ins that the later stage reads, if the others may go.
    pub(super) builtins: Option<Vec<Slot>>,
}

/// One location.
pub(super) struct Packed {
    pub varying: Varying,
    name: String,
    /// An output of the earlier stage and a lane of it, for each component.
    pub lanes: Vec<(usize, u32)>,
}

impl Packed {
    pub fn declare(&self, decls: &mut Declarations, space: Space) -> Varying {
        decls.globals.push(Global { name: self.name.clone(), ..Global::new(space, self.varying.ty) });
        let invariant = self.varying.invariant && space == Space::Output;
        Varying { global: decls.globals.len() as u32 - 1, invariant, ..self.varying.clone() }
    }
}

type Mode = (Interpolation, Sampling);

fn mode_of(input: &Varying) -> Mode {
    (input.interpolation, if input.interpolation == Interpolation::Flat { Sampling::Center } else { input.sampling })
}

/// A distinct value that must cross.
struct Component {
    offered: Offered,
    /// The inputs that read it, each with a lane.
    readers: Vec<(usize, u32)>,
}

impl Packing {
    pub(super) fn in_place<'v>(offer: &Offer, inputs: impl Iterator<Item = &'v Varying>) -> Self {
        let served = inputs.flat_map(|input| (0..input.ty.lanes()).filter_map(|lane| offer.find(input, lane)));
        let unmoved: BTreeSet<usize> = served.map(|offered| offered.output).collect();
        let globals = unmoved.iter().map(|&output| offer.outputs[output].global);
        Self { whole: globals.filter(|&global| global != Varying::NO_GLOBAL).collect(), unmoved, ..Self::default() }
    }

    /// Also gives the inputs that come before the packed ones, and what becomes of each old input.
    pub(super) fn plan(
        decls: &Declarations,
        inputs: &[Varying],
        read: &[u32],
        offer: &Offer,
    ) -> (Self, Vec<Varying>, Vec<Wiring>) {
        let mut packing = Self::default();
        let (mut kept, mut wiring, mut taken) = (Vec::new(), Vec::new(), BTreeSet::new());
        let mut modes: BTreeMap<Mode, Vec<Component>> = BTreeMap::new();
        let mut known: BTreeMap<(Mode, Origin), usize> = BTreeMap::new();
        for (index, input) in inputs.iter().enumerate() {
            let is_located = word_of(input, 0).is_some();
            let lanes = (0..input.ty.lanes()).filter(|lane| read[index] >> lane & 1 != 0);
            if !is_located || (input.ty.bits() != 32 && read[index] != 0) {
                let served = (0..input.ty.lanes()).filter_map(|lane| offer.find(input, lane));
                packing.unmoved.extend(served.map(|offered| offered.output));
                wiring.push(Wiring::Whole(kept.len() as u32));
                kept.push(if is_located { alone(input) } else { input.clone() });
                continue;
            }
            wiring.push(Wiring::Lanes(vec![Source::Unread; input.ty.lanes() as usize]));
            for (lane, offered) in lanes.filter_map(|lane| Some((lane, offer.find(input, lane)?))) {
                let components = modes.entry(mode_of(input)).or_default();
                let at = *known.entry((mode_of(input), offered.origin)).or_insert_with(|| {
                    components.push(Component { offered, readers: Vec::new() });
                    components.len() - 1
                });
                components[at].readers.push((index, lane));
            }
        }
        for varying in kept.iter().chain(packing.unmoved.iter().map(|&output| &offer.outputs[output])) {
            taken.extend((0..varying.ty.lanes()).filter_map(|lane| word_of(varying, lane)).map(|word| word / 4));
        }

        let mut locations = (0..).filter(|location| !taken.contains(location));
        for vector in modes.values().flat_map(|components| fill_locations(components, inputs)) {
            let index = (kept.len() + packing.vectors.len()) as u32;
            for (lane, component) in (0..).zip(&vector) {
                for &(input, at) in &component.readers {
                    let Wiring::Lanes(lanes) = &mut wiring[input] else { unreachable!("a packed input has lanes") };
                    lanes[at as usize] = Source::Input { index, lane };
                }
            }
            let location = locations.next().expect("locations never run out");
            packing.vectors.push(describe(decls, inputs, offer, &vector, location));
        }
        (packing, kept, wiring)
    }
}

/// First fit, widest first. Those of relaxed precision go last, so that they tend to share locations.
fn fill_locations<'c>(components: &'c [Component], inputs: &[Varying]) -> Vec<Vec<&'c Component>> {
    let mut groups: Vec<_> = components.chunk_by(|a, b| a.readers[0].0 == b.readers[0].0).collect();
    groups.sort_by_key(|group| (inputs[group[0].readers[0].0].relaxed, std::cmp::Reverse(group.len())));
    let (mut vectors, mut loose) = (vec![Vec::new(); components.len().div_ceil(4)], Vec::new());
    for group in groups {
        vectors.iter_mut().find(|vector| vector.len() + group.len() <= 4).unwrap_or(&mut loose).extend(group);
    }
    let mut loose = loose.into_iter();
    vectors.iter_mut().for_each(|vector| vector.extend(loose.by_ref().take(4 - vector.len())));
    vectors
}

fn describe(decls: &Declarations, inputs: &[Varying], offer: &Offer, vector: &[&Component], location: u32) -> Packed {
    let readers = || vector.iter().flat_map(|component| &component.readers).map(|&(input, _)| &inputs[input]);
    let first = &inputs[vector[0].readers[0].0];
    let is_uniform = readers().all(|input| (input.ty.scalar(), input.signed) == (first.ty.scalar(), first.signed));
    // Only flat components can differ in type, and those cross as bits.
    let scalar = if is_uniform { first.ty.scalar() } else { Scalar::I32 };
    let (interpolation, sampling) = mode_of(first);
    let varying = Varying {
        signed: is_uniform && first.signed,
        slot: Slot::Location { location, component: 0, index: 0 },
        interpolation,
        sampling,
        invariant: vector.iter().any(|component| offer.outputs[component.offered.output].invariant),
        relaxed: is_uniform && readers().all(|input| input.relaxed),
        ..Varying::plain(Type::vector(scalar, vector.len() as u32), location)
    };
    let mut names: Vec<_> = vector.iter().map(|part| name_of(&decls.globals, &inputs[part.readers[0].0])).collect();
    names.retain(|name| !name.is_empty());
    names.dedup();
    let lanes = vector.iter().map(|component| (component.offered.output, component.offered.lane)).collect();
    Packed { varying, name: names.join("_"), lanes }
}
