//! Decides which of the IR's instructions need none of their own.
//!
//! One SPIR-V instruction does the work of a chain of pointers or of extracts, one shuffle that of a `Construct` and its
//! extracts, and a branch can take its condition either way round. A backward walk picks each form, and counts only the
//! operands that it needs.

use wavesmith_ir::{Body, Derivative, Op, Value};

/// How a `Construct` of a vector is written.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Form {
    /// From scalars and whole vectors.
    #[default]
    Pieces,
    /// From the components of one or two vectors. With one, the other components are constants.
    Shuffle(Value, Option<Value>),
    /// By replacing some components of a vector.
    Inserts(Value),
}

pub struct Folding {
    /// How many written instructions use each value.
    pub uses: Vec<u32>,
    forms: hashbrown::HashMap<Value, Form>,
}

impl Folding {
    pub fn new(body: &Body) -> Self {
        let mut mentions = vec![0u32; body.len()];
        let mut this = Self { uses: vec![0; body.len()], forms: hashbrown::HashMap::new() };
        for (value, inst) in body.iter() {
            body.args(value).iter().for_each(|arg| mentions[arg.index()] += 1);
            // The next value of a parameter comes after it.
            if inst.op == Op::Param {
                this.uses[inst.arg(1).index()] += 1;
            }
        }
        for (value, inst) in body.iter().rev() {
            if this.is_folded(body, value) || inst.floats() {
                continue;
            }
            let form = if inst.op == Op::Construct && inst.ty.is_vector() {
                choose(body, value, &mentions)
            } else {
                Form::Pieces
            };
            if form != Form::Pieces {
                this.forms.insert(value, form);
            }
            needs(body, value, form, |arg| this.uses[arg.index()] += 1);
        }
        this
    }

    #[inline]
    pub fn is_folded(&self, body: &Body, value: Value) -> bool {
        use Op::*;
        self.uses[value.index()] == 0
            && matches!(body[value].op, Member | Element | Extract | Construct | Not | FAbs | Derivative)
    }

    pub fn form(&self, value: Value) -> Form {
        self.forms.get(&value).copied().unwrap_or_default()
    }
}

fn needs(body: &Body, value: Value, form: Form, mut need: impl FnMut(Value)) {
    let (inst, args) = (&body[value], body.args(value));
    match (inst.op, form) {
        (Op::Member | Op::Element | Op::Extract, _) => {
            chain(body, value).filter(|&step| body[step].op == Op::Element).for_each(|step| need(body[step].arg(1)));
            need(root(body, value));
        }
        (Op::If, _) => need(condition(body, inst.arg(0)).0),
        (Op::Param, _) => need(inst.arg(0)),
        (Op::FAdd, _) if let Some((operand, _)) = width(body, value) => need(operand),
        (_, Form::Shuffle(first, second)) => [first].into_iter().chain(second).for_each(need),
        (_, Form::Inserts(base)) => replaced(body, value, base).map(|lane| lane.1).chain([base]).for_each(need),
        (Op::Construct, _) if inst.ty.is_vector() => pieces(body, value).for_each(need),
        _ => args.iter().copied().for_each(need),
    }
}

/// A pointer or an extract and those of its kind that it is derived from, last first.
pub fn chain(body: &Body, value: Value) -> impl Iterator<Item = Value> {
    let is_pointer = body[value].op != Op::Extract;
    let is_step = move |&step: &Value| match body[step].op {
        Op::Member | Op::Element => is_pointer,
        op => op == Op::Extract && !is_pointer,
    };
    std::iter::successors(Some(value).filter(is_step), move |&step| Some(body[step].arg(0)).filter(is_step))
}

/// What the [`chain`] starts from.
pub fn root(body: &Body, value: Value) -> Value {
    chain(body, value).last().map_or(value, |first| body[first].arg(0))
}

/// What a branch tests, and whether that is the opposite of `value`.
pub fn condition(body: &Body, value: Value) -> (Value, bool) {
    body.operand_of(value, Op::Not).map_or((value, false), |opposite| (opposite, true))
}

/// The operand of a sum that is `Fwidth`, and the kind of its derivative in x.
pub fn width(body: &Body, sum: Value) -> Option<(Value, Derivative)> {
    let slope = |term| {
        let slope = body.operand_of(term, Op::FAbs)?;
        Some((body.operand_of(slope, Op::Derivative)?, body[slope].imm(), slope))
    };
    let (a, b) = (slope(body[sum].arg(0))?, slope(body[sum].arg(1))?);
    // The sum must follow at once, so that the same lanes are active.
    let is_adjacent = (a.2.min(b.2).0..sum.0).len() <= 4
        && (a.2.min(b.2).0..sum.0).all(|at| matches!(body[Value(at)].op, Op::Derivative | Op::FAbs));
    (a.0 == b.0 && a.1 ^ b.1 == 1 && is_adjacent).then(|| (a.0, Derivative::from_imm(a.1 & !1)))
}

/// The vector that a scalar is a component of, and which.
pub fn component(body: &Body, scalar: Value) -> Option<(Value, u32)> {
    body.operand_of(scalar, Op::Extract)
        .filter(|&whole| body.ty(whole).is_vector())
        .map(|whole| (whole, body[scalar].imm()))
}

/// The operands of a vector's `Construct`, with each run that is a whole vector replaced by that.
pub fn pieces(body: &Body, vector: Value) -> impl Iterator<Item = Value> {
    let mut lanes = body.args(vector);
    std::iter::from_fn(move || {
        let is_run = |&(whole, _): &(Value, u32)| {
            let run = lanes.get(..body.ty(whole).lanes() as usize).filter(|_| body.ty(whole) != body.ty(vector));
            run.is_some_and(|run| (0..).zip(run).all(|(at, &lane)| component(body, lane) == Some((whole, at))))
        };
        let piece = component(body, *lanes.first()?).filter(is_run).map_or(lanes[0], |run| run.0);
        lanes = &lanes[body.ty(piece).lanes() as usize..];
        Some(piece)
    })
}

/// The components of `vector` that are not those of `base`.
pub fn replaced(body: &Body, vector: Value, base: Value) -> impl Iterator<Item = (u32, Value)> {
    (0..).zip(body.args(vector).iter().copied()).filter(move |&(at, lane)| component(body, lane) != Some((base, at)))
}

/// The form that takes the fewest words.
fn choose(body: &Body, vector: Value, mentions: &[u32]) -> Form {
    const EXTRACT: usize = 5;
    let lanes = body.args(vector);
    // An extract that has other users is probably written anyway.
    let price = |lane: Value| component(body, lane).map_or(0, |_| EXTRACT / mentions[lane.index()].max(1) as usize);
    let sources = || lanes.iter().filter_map(|&lane| component(body, lane)).map(|found| found.0);
    let Some(first) = sources().next() else { return Form::Pieces };
    let second = sources().find(|&source| source != first);
    let is_constant = |lane: Value| second.is_none() && body[lane].op == Op::Const;
    let is_picked = |&lane: &Value| match component(body, lane) {
        Some((source, _)) => source == first || Some(source) == second,
        None => body[lane].op == Op::Undef || is_constant(lane),
    };
    let constants = if lanes.iter().any(|&lane| is_constant(lane)) { 3 + lanes.len() } else { 0 };
    let shuffle = lanes.iter().all(is_picked).then_some((5 + lanes.len() + constants, Form::Shuffle(first, second)));
    let bases = [first].into_iter().chain(second).filter(|&base| body.ty(base) == body.ty(vector));
    let inserts =
        bases.map(|base| (replaced(body, vector, base).map(|lane| 6 + price(lane.1)).sum(), Form::Inserts(base)));
    let by_pieces = (3 + pieces(body, vector).map(|piece| 1 + price(piece)).sum::<usize>(), Form::Pieces);
    shuffle.into_iter().chain([by_pieces]).chain(inserts).min_by_key(|choice| choice.0).expect("there are pieces").1
}
