//! Chooses which values cross from an early phase to the late one, and which the late one computes itself.
//!
//! Each value has three states in the late phase, each a node of a flow network whose source side means "true":
//! it is *needed*; it is *computed* there; it is needed *exact*, so computed there from nothing that has crossed. Cutting
//! between the first two pays for a crossing, and cutting between the second and the sink pays for the computation.
//!
//! An attachment holds the values of the primitive that is visible in the end. A fragment that will be covered, and a
//! helper lane beyond an edge, read another primitive's. That harms no visible colour, but it must not reach a side
//! effect, a discard, a depth, the end of a loop, an address or a derivative. Those need their operands exact.

use super::dependence::Node;
use super::flow::{Network, SINK, SOURCE, UNCUTTABLE};
use super::rate::{Rate, Rates};
use wavesmith_ir::{Class, Op, Slot, Space, Value};

/// What an early phase can and must do.
pub(super) trait Policy {
    /// `None` if the value cannot cross.
    fn crossing_cost(&self, value: Value) -> Option<u64>;

    /// `None` if the late phase must not compute it.
    fn computing_cost(&self, value: Value) -> Option<u64>;

    /// Whether the late phase's copy of this instruction needs exact operands, though it has no effect.
    fn is_fragile(&self, value: Value) -> bool;

    /// Whether what crosses stays in one invocation, and so is always its own.
    fn is_local(&self) -> bool {
        false
    }
}

/// A value that the late phase must not compute, and has to.
pub(super) struct Stuck {
    pub value: Value,
    pub is_needed_exact: bool,
}

const NEEDED: usize = 0;
const COMPUTED: usize = 1;
const EXACT: usize = 2;
const STATES: usize = 3;

pub(super) struct Cutter<'a, P> {
    rates: &'a Rates<'a>,
    policy: &'a P,
    /// The states that hold whatever is chosen.
    forced: Vec<bool>,
    /// The values that are certainly needed, and could cross.
    frontier: Vec<Node>,
}

/// Whether it has an effect other than on colour and on private memory.
pub(super) fn needs_exact_operands(rates: &Rates, value: Value) -> bool {
    let inst = &rates.function.body[value];
    match inst.op {
        Op::Output => !matches!(rates.function.entry.outputs[inst.imm() as usize].slot, Slot::Location { .. }),
        Op::Store => rates.space_of(value) != Some(Space::Private),
        _ => inst.has_effect(),
    }
}

/// Whether a value from another primitive could make this hang or fault, or spoil a neighbour's result.
pub(super) fn is_fragile(rates: &Rates, value: Value) -> bool {
    let op = rates.function.body[value].op;
    op.class() == Class::Lanes || matches!(op, Op::Loop | Op::Element | Op::FromAddress | Op::Fetch | Op::ImageLoad)
}

impl<'a, P: Policy> Cutter<'a, P> {
    pub fn new(rates: &'a Rates<'a>, policy: &'a P) -> Result<Self, Stuck> {
        let body = &rates.function.body;
        let mut this = Self { rates, policy, forced: vec![false; STATES * rates.rates.len()], frontier: Vec::new() };
        let root = |(value, inst): (Value, &wavesmith_ir::Inst)| match needs_exact_operands(rates, value) {
            true if !policy.is_local() => Some(STATES * value.index() + EXACT),
            is_effect => (is_effect || inst.op == Op::Output).then_some(STATES * value.index() + COMPUTED),
        };
        let mut pending: Vec<usize> = body.iter().filter_map(root).collect();
        while let Some(state) = pending.pop() {
            if std::mem::replace(&mut this.forced[state], true) {
                continue;
            }
            let node = state / STATES;
            if state % STATES == NEEDED {
                this.frontier.push(node);
            } else if this.computing_cost(node).is_none() {
                return Err(Stuck { value: Value(node as u32), is_needed_exact: state % STATES == EXACT });
            }
            this.implied(state, |next| pending.push(next));
        }
        Ok(this)
    }

    fn value(&self, node: Node) -> Option<Value> {
        (node < self.rates.function.body.len()).then_some(Value(node as u32))
    }

    fn crossing_cost(&self, node: Node) -> Option<u64> {
        self.policy.crossing_cost(self.value(node)?)
    }

    fn computing_cost(&self, node: Node) -> Option<u64> {
        self.value(node).map_or(Some(0), |value| self.policy.computing_cost(value))
    }

    /// The states that must hold if this one does. Uniform values are left out: they are always computed where needed.
    fn implied(&self, state: usize, mut imply: impl FnMut(usize)) {
        let node = state / STATES;
        if state % STATES == NEEDED {
            return;
        } else if state % STATES == EXACT {
            imply(STATES * node + COMPUTED);
        }
        let is_exact = state % STATES == EXACT || self.value(node).is_some_and(|value| self.policy.is_fragile(value));
        for needed in self.rates.graph.needs.of(node).filter(|&needed| self.rates.rates[needed] > Rate::Draw) {
            let next = match self.crossing_cost(needed) {
                _ if is_exact => EXACT,
                Some(_) => NEEDED,
                None => COMPUTED,
            };
            imply(STATES * needed + next);
        }
    }

    /// The values that cross in the cheapest split, in order, when a crossing costs `price` times the usual.
    pub fn cut(&self, price: u64) -> Vec<Value> {
        let (mut network, mut states) = (Network::default(), vec![usize::MAX; 2]);
        let mut numbers = vec![u32::MAX; self.forced.len()];
        let mut number = |states: &mut Vec<usize>, state: usize| {
            if self.forced[state] {
                return SOURCE;
            } else if numbers[state] == u32::MAX {
                numbers[state] = states.len() as u32;
                states.push(state);
            }
            numbers[state] as usize
        };
        let mut crossings = Vec::new();
        let mut offer = |network: &mut Network, node: Node, needed: usize, computed: usize| {
            network.connect(needed, computed, price * self.crossing_cost(node).expect("only such a value is needed"));
            crossings.push((node, needed, computed));
        };
        for &node in &self.frontier {
            offer(&mut network, node, SOURCE, number(&mut states, STATES * node + COMPUTED));
        }
        let mut next = SINK + 1;
        while let Some(&state) = states.get(next) {
            let node = state / STATES;
            match (state % STATES, self.computing_cost(node)) {
                (NEEDED, _) => offer(&mut network, node, next, number(&mut states, state + COMPUTED)),
                (_, None) => network.connect(next, SINK, UNCUTTABLE),
                (kind, Some(cost)) => {
                    network.connect(next, SINK, if kind == COMPUTED { cost } else { 0 });
                    self.implied(state, |implied| network.connect(next, number(&mut states, implied), UNCUTTABLE));
                }
            }
            next += 1;
        }
        let holds = network.cut(states.len());
        let crosses = crossings.into_iter().filter(|&(_, needed, computed)| holds[needed] && !holds[computed]);
        let mut values: Vec<Value> = crosses.map(|(node, ..)| Value(node as u32)).collect();
        values.sort_unstable();
        values
    }
}
