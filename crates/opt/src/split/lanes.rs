//! Gives the components that effects depend on their own arithmetic.
//!
//! In `(vec4(light, 1) * texel).a` the alpha does not depend on the light, but the vector does. A discard that tests it
//! would pin the whole of the lighting to the last phase.

use std::collections::HashMap;

use super::Rates;
use super::cut::needs_exact_operands;
use crate::Editor;
use wavesmith_ir::{Body, Class, Draft, Error, Op, Rebuilder, Rewrite, Target, Type, Value};

/// How many vector operations are followed back from one component.
const DEEPEST: u32 = 24;

/// For each instruction, whether an effect depends on it.
struct Separation(Vec<bool>);

fn is_separable(body: &Body, vector: Value) -> bool {
    let (op, ty) = (body[vector].op, body.ty(vector));
    ty.is_vector() && (op == Op::Scale || (op.is_componentwise() && op.class() == Class::Pure))
}

impl Editor<'_> {
    pub(super) fn separate_lanes(&mut self) {
        let body = &self.function.body;
        let is_candidate =
            |value: Value| body.operand_of(value, Op::Extract).is_some_and(|vector| is_separable(body, vector));
        let only_colours =
            self.function.entry.outputs.iter().all(|output| matches!(output.slot, wavesmith_ir::Slot::Location { .. }));
        if only_colours && body.iter().all(|(_, inst)| inst.op == Op::Output || !inst.has_effect()) {
            return;
        }
        let rates = Rates::of(self.decls, self.function);
        let effects = rates.values().filter(|&value| needs_exact_operands(&rates, value));
        let is_needed = rates.graph.needs.reach(effects.map(Value::index), |_| true);
        if rates.values().any(|value| is_needed[value.index()] && is_candidate(value)) {
            self.rebuild(Target { simplify: false, ..self.target }, &mut Separation(is_needed));
            self.prune();
        }
    }
}

fn component(r: &mut Rebuilder, vector: Value, lane: u32, depth: u32, known: &mut HashMap<Value, Value>) -> Value {
    let (body, inst) = (r.source, r.source[vector]);
    if let Some(&part) = known.get(&vector) {
        return part;
    }
    let part = match inst.op {
        Op::Insert if inst.imm() != lane && depth < DEEPEST => component(r, inst.arg(0), lane, depth + 1, known),
        _ if is_separable(body, vector) && depth < DEEPEST => {
            let args: Vec<Value> =
                body.args(vector).iter().map(|&arg| component(r, arg, lane, depth + 1, known)).collect();
            let op = if inst.op == Op::Scale { Op::FMul } else { inst.op };
            r.b.build(Draft::new(op, Type::of(inst.ty.scalar()), &args).imm(inst.imm()).flags(inst.flags))
        }
        _ => {
            let whole = r.get(vector);
            r.b.lane(whole, lane)
        }
    };
    known.insert(vector, part);
    part
}

impl Rewrite for Separation {
    fn instruction(&mut self, r: &mut Rebuilder, source: Value) -> Result<Option<Value>, Error> {
        let vector = r
            .source
            .operand_of(source, Op::Extract)
            .filter(|&vector| self.0[source.index()] && is_separable(r.source, vector));
        let copy = match vector {
            Some(vector) => component(r, vector, r.source[source].imm(), 0, &mut HashMap::new()),
            None => r.copy(source),
        };
        r.b.assume(copy, r.source.facts(source));
        Ok(Some(copy))
    }
}
