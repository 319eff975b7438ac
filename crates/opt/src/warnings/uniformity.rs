//! Which lanes share a value, and which reach an instruction together, by the API's rules.
//!
//! A back end asks what fits a scalar register, and must err towards divergence. A warning asks about quads too, and
//! must err towards silence: so the sweeps start from "shared", and stop at a budget.

use wavesmith_ir::{Builtin, Class, Declarations, Function, Interpolation, Op, Reduction, Scan, Space, Stage, Value};

use super::root;

const SWEEPS: usize = 8;

/// The largest set of lanes that always agree.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub enum Sharing {
    #[default]
    Wave,
    Quad,
    Lane,
}

#[derive(Clone, Copy, PartialEq, Default)]
struct Fact {
    /// For the opener of a construct: which lanes take the same edge to its end.
    value: Sharing,
    /// For the opener of a loop: which lanes make the same trips.
    control: Sharing,
    follows_discard: bool,
}

pub struct Uniformity {
    facts: Vec<Fact>,
    /// For each private variable: what has been stored to it.
    stored: Vec<Sharing>,
    has_changed: bool,
}

/// A construct that the sweep is in.
struct Frame {
    opener: Value,
    /// Which of the lanes that reached the construct are still together.
    together: Sharing,
    /// Whether some of a quad may have been discarded before an if; in its second arm, at the end of the first.
    discarded: bool,
}

impl Uniformity {
    pub fn of(decls: &Declarations, function: &Function) -> Self {
        let (facts, stored) = (vec![Fact::default(); function.body.len()], vec![Sharing::Wave; decls.globals.len()]);
        let mut this = Self { facts, stored, has_changed: true };
        for _ in 0..SWEEPS {
            if std::mem::take(&mut this.has_changed) {
                this.sweep(decls, function);
            }
        }
        this
    }

    pub fn value(&self, value: Value) -> Sharing {
        self.facts[value.index()].value
    }

    pub fn control(&self, at: Value) -> Sharing {
        self.facts[at.index()].control
    }

    pub fn follows_discard(&self, at: Value) -> bool {
        self.facts[at.index()].follows_discard
    }

    fn raise(&mut self, at: Value, fact: Fact) {
        let known = &mut self.facts[at.index()];
        let raised = Fact {
            value: known.value.max(fact.value),
            control: known.control.max(fact.control),
            follows_discard: known.follows_discard | fact.follows_discard,
        };
        self.has_changed |= std::mem::replace(known, raised) != raised;
    }

    fn sweep(&mut self, decls: &Declarations, function: &Function) {
        let body = &function.body;
        let together = |frames: &[Frame]| frames.iter().map(|frame| frame.together).max().unwrap_or_default();
        let mut frames: Vec<Frame> = Vec::new();
        let (mut control, mut discarded, mut last_edges) = (Sharing::Wave, false, Sharing::Wave);
        for (at, inst) in body.iter() {
            let operands = body.args(at).iter().map(|&arg| self.value(arg)).max().unwrap_or_default();
            match inst.op {
                Op::Block | Op::If | Op::Loop => {
                    self.raise(at, Fact { value: operands, ..Fact::default() });
                    discarded |= self.follows_discard(at);
                    frames.push(Frame { opener: at, together: operands.max(self.control(at)), discarded });
                }
                Op::Else => std::mem::swap(&mut discarded, &mut frames.last_mut().expect("an open if").discarded),
                Op::Exit => {
                    let target = frames.iter().rposition(|frame| frame.opener == inst.opener()).expect("it is open");
                    let leaving = together(&frames[target + 1..]);
                    self.raise(inst.opener(), Fact { value: leaving, ..Fact::default() });
                    frames[target..].iter_mut().for_each(|frame| frame.together = frame.together.max(leaving));
                }
                Op::End => {
                    let frame = frames.pop().expect("an open construct");
                    discarded |= frame.discarded;
                    last_edges = self.value(frame.opener);
                    if body[frame.opener].op == Op::Loop && inst.edge().is_some() {
                        let next_trip = Fact { control: frame.together, follows_discard: discarded, ..Fact::default() };
                        self.raise(frame.opener, next_trip);
                    }
                }
                Op::Terminate => discarded |= operands.max(control) == Sharing::Lane,
                Op::Demote => discarded |= decls.demotes_are_discards && operands.max(control) == Sharing::Lane,
                Op::Store => {
                    if let Some(global) = private_root(decls, function, inst.arg(0)) {
                        let stored = self.stored[global].max(operands);
                        self.has_changed |= std::mem::replace(&mut self.stored[global], stored) != stored;
                    }
                }
                op => {
                    let own = if op == Op::Result { last_edges } else { Sharing::Wave };
                    let value = self.result(decls, function, at, operands).max(own);
                    self.raise(at, Fact { value, control, follows_discard: discarded });
                }
            }
            if inst.op.class() == Class::Control {
                control = together(&frames);
            }
        }
    }

    fn result(&self, decls: &Declarations, function: &Function, at: Value, operands: Sharing) -> Sharing {
        use Builtin::*;
        let (inst, entry) = (&function.body[at], &function.entry);
        match inst.op {
            Op::Builtin => match Builtin::ALL[inst.imm() as usize] {
                BaseVertex | BaseInstance | DrawIndex | ViewIndex | DeviceIndex | WorkgroupId | WorkgroupCount
                | SubgroupSize | SubgroupId | SubgroupCount => Sharing::Wave,
                FrontFacing | ShadingRate | SampleId | SamplePosition => Sharing::Quad,
                _ => Sharing::Lane,
            },
            Op::Input | Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset => {
                let is_flat = entry.inputs[inst.imm() as usize].interpolation == Interpolation::Flat;
                if is_flat && entry.stage == Stage::Fragment { Sharing::Quad } else { Sharing::Lane }
            }
            Op::Load => {
                private_root(decls, function, inst.arg(0)).map_or(operands, |global| self.stored[global].max(operands))
            }
            Op::VoteAll | Op::VoteAny | Op::VoteEqual | Op::Broadcast | Op::BroadcastFirst | Op::Ballot => {
                Sharing::Wave
            }
            Op::QuadAll | Op::QuadAny | Op::QuadBroadcast => operands.min(Sharing::Quad),
            Op::Reduce => match Reduction::from_imm(inst.imm()) {
                Reduction { scan: Scan::Reduce, cluster: 0, .. } => Sharing::Wave,
                Reduction { scan: Scan::Reduce, cluster: 4.., .. } => Sharing::Quad,
                _ => Sharing::Lane,
            },
            Op::BallotBitCount if Scan::ALL[inst.imm() as usize] != Scan::Reduce => Sharing::Lane,
            Op::CooperativeMulAdd => Sharing::Lane,
            Op::Atomic | Op::ImageAtomic | Op::Elect | Op::IsHelper | Op::InverseBallot => Sharing::Lane,
            _ => operands,
        }
    }
}

fn private_root(decls: &Declarations, function: &Function, pointer: Value) -> Option<usize> {
    let global = root(&function.body, pointer)? as usize;
    (decls.globals[global].space == Space::Private).then_some(global)
}
