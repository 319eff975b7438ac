//! The coarse phase: the marked values and all that feeds them, computed once for a block of pixels.
//!
//! Only the marked values may cross, and what is computed from them and from uniforms alone. Anything else that both
//! phases need is computed in both, so the picture changes no more than was asked for.

use super::crossing::Lookup;
use super::cut::{Cutter, Policy, Stuck, needs_exact_operands};
use super::dependence::Node;
use super::pixel::Exact;
use super::{CHANNEL_COST, Earlier, Plan, Rate, Rates, Request};
use crate::{Components, Editor};
use wavesmith_ir::{Class, Error, Op, Phase, Value};

/// Outweighs any computation, and still yields where the late phase has no choice.
const BRANCH_COST: u64 = 1 << 30;

struct Marked<'a> {
    rates: &'a Rates<'a>,
    components: &'a Components,
    /// The conditions that decide whether a marked value is computed. A pixel had better follow its block there.
    is_guard: Vec<bool>,
    /// It depends on the pixel other than through a marked value or a guard.
    is_fine: Vec<bool>,
}

impl Policy for Marked<'_> {
    fn crossing_cost(&self, value: Value) -> Option<u64> {
        self.rates
            .channels(self.components, value)
            .filter(|_| !self.is_fine[value.index()])
            .map(|count| CHANNEL_COST * count)
    }

    fn computing_cost(&self, value: Value) -> Option<u64> {
        let cost = if self.is_guard[value.index()] { BRANCH_COST } else { self.rates.cost(value) };
        (self.rates.function.body[value].op != Op::Coarse).then_some(cost)
    }

    fn is_fragile(&self, value: Value) -> bool {
        self.rates.function.body[value].op == Op::Loop
    }
}

impl Editor<'_> {
    /// Takes off the values that `Coarse` marks. `None` if they are all the same for a whole draw.
    pub fn split_coarse(&mut self, request: Request, block: [u32; 2]) -> Result<Option<Earlier>, Error> {
        self.separate_lanes();
        let plan = Rates::of(self.decls, self.function).plan_coarse(request, block)?;
        if plan.crossing.values.is_empty() {
            self.unmark();
            return Ok(None);
        }
        Ok(Some(self.divide(plan, Lookup::Block(block), request.binding)))
    }

    /// For tests: takes off a coarse phase for blocks of one pixel, at a cut that `seed` picks. Only computed values cross.
    pub fn split_at_random(&mut self, request: Request, seed: u64) -> Option<Earlier> {
        self.separate_lanes();
        let (rates, components) =
            (Rates::of(self.decls, self.function), Components::of(self.decls, &self.function.body));
        let is_late = rates.beyond_coarse([1, 1]);
        let policy =
            Exact { rates: &rates, components: &components, is_late: &is_late, seed: Some(seed), is_local: false };
        let crossing = rates.cut_to_fit(&Cutter::new(&rates, &policy).ok()?, &components, request.attachments);
        let plan = rates.plan(crossing, is_late, Phase::Coarse);
        (!plan.crossing.values.is_empty()).then(|| self.divide(plan, Lookup::Block([1, 1]), request.binding))
    }

    fn unmark(&mut self) {
        let mut plain = super::phases::Late { places: vec![None; self.function.body.len()], crossed: Vec::new() };
        self.rebuild(self.target, &mut plain);
        self.prune();
    }
}

impl Rates<'_> {
    fn coarse_obstacle(&self, value: Value, block: [u32; 2]) -> Option<&'static str> {
        match self.function.body[value].op {
            Op::QueryLod | Op::InterpolateAtOffset if block != [1, 1] => Some("depends on the size of a pixel"),
            Op::InterpolateAtSample => Some("is about the fragment's samples"),
            _ => self.tie(value),
        }
    }

    /// For each node, whether a coarse phase cannot compute it.
    fn beyond_coarse(&self, block: [u32; 2]) -> Vec<bool> {
        let obstacles = self.values().filter(|&value| self.coarse_obstacle(value, block).is_some());
        self.graph.users.reach(obstacles.map(Value::index), |_| true)
    }

    fn plan_coarse(&self, request: Request, block: [u32; 2]) -> Result<Plan, Error> {
        self.check_single_layer()?;
        let (body, components) = (&self.function.body, Components::of(self.decls, &self.function.body));
        let is_mark = |node: Node| {
            node < body.len() && body[Value(node as u32)].op == Op::Coarse && self.rates[node] > Rate::Draw
        };
        let marks: Vec<Node> = (0..body.len()).filter(|&node| is_mark(node)).collect();
        let is_late = self.beyond_coarse(block);
        if marks.iter().any(|&mark| is_late[mark]) {
            let feeds = self.graph.needs.reach(marks.iter().copied(), |_| true);
            let mut fed = self.values().filter(|value| feeds[value.index()]);
            let (value, why) =
                fed.find_map(|value| Some((value, self.coarse_obstacle(value, block)?))).expect("one made it late");
            return Err(self.blame(value, |name| format!("a coarse function needs {name}, which {why}")));
        }
        let is_fed = self.graph.users.reach(marks.iter().copied(), |_| true);
        if let Some(effect) = self.values().find(|&value| is_fed[value.index()] && needs_exact_operands(self, value)) {
            return Err(self.blame(effect, |name| format!("{name} depends on a coarse function, and must stay exact")));
        }

        let is_guard = self.guards(&marks);
        let is_stop = |node: Node| is_mark(node) || is_guard[node];
        let varying = (0..body.len()).filter(|&node| self.own[node] > Rate::Draw && !is_stop(node));
        let mut is_fine = self.graph.users.reach(varying, |node| !is_stop(node));
        is_fine.iter_mut().zip(&is_late).for_each(|(is_fine, is_late)| *is_fine |= is_late);
        let policy = Marked { rates: self, components: &components, is_guard, is_fine };
        let cutter = Cutter::new(self, &policy).map_err(|stuck| self.explain(&stuck))?;
        let crossing = self.cut_to_fit(&cutter, &components, request.attachments);
        if crossing.channels.div_ceil(4) > request.attachments {
            let (channels, room) = (crossing.channels, 4 * request.attachments);
            let message = format!("the coarse functions give {channels} channels, and the attachments hold {room}");
            return Err(Error::new(message).at(self.decls, body.location(crossing.values[0].0)));
        }
        Ok(self.plan(crossing, is_late, Phase::Coarse))
    }

    /// The conditions outside loops that the marks' being reached depends on, but for those that an effect does too.
    fn guards(&self, marks: &[Node]) -> Vec<bool> {
        let body = &self.function.body;
        let is_control = |node: Node| {
            let op = (node < body.len()).then(|| body[Value(node as u32)].op);
            op.is_some_and(|op| op.class() == Class::Control && !matches!(op, Op::Param | Op::Result))
        };
        let controls = self.graph.needs.reach(marks.iter().copied(), is_control);
        let effects = self.values().filter(|&value| needs_exact_operands(self, value));
        let (is_exact, mut is_guard) =
            (self.graph.needs.reach(effects.map(Value::index), |_| true), vec![false; controls.len()]);
        for branch in self.values().filter(|&value| controls[value.index()] && body[value].op == Op::If) {
            let condition = body[branch].arg(0).index();
            is_guard[condition] = !is_exact[condition] && self.graph.loop_depths[condition] == 0;
        }
        is_guard
    }

    fn explain(&self, &Stuck { value, is_needed_exact }: &Stuck) -> Error {
        let problem = if self.graph.loop_depths[value.index()] > 0 {
            "is in a loop that must run for each pixel; name a function that holds the whole loop"
        } else if is_needed_exact {
            "decides when a loop ends, which must not depend on another primitive's values"
        } else {
            "gives a type that no attachment holds: only booleans, 32-bit integers and floats of up to 32 bits can cross"
        };
        self.blame(value, |name| format!("{name} cannot be made coarse: it {problem}"))
    }
}
