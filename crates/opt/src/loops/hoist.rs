//! Moves slow invariant operations out of loops. Cheap ones stay: each would hold a register for the whole loop.
//!
//! They are only built once more ahead of the loop. The builder then finds them there when it meets the originals.

use super::{Loop, Unrolling};
use wavesmith_ir::{Body, Class, Declarations, Flags, Op, Rebuilder, Space, TypeDef, Value};

/// The most slow operations that leave one loop.
const MOST_HOISTED: usize = 8;

/// Each instruction to hoist after its loop's opener, in order.
#[derive(Default)]
pub struct Hoisting(Vec<(Value, Value)>);

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Varies,
    Invariant,
    Hoisted,
}

impl Hoisting {
    pub fn plan(decls: &Declarations, body: &Body, loops: &[Loop], unrolling: &Unrolling) -> Self {
        let (mut plan, mut statuses) = (Vec::new(), Vec::new());
        for found in loops.iter().filter(|found| found.has_slow_operation && unrolling.copies(found.opener).is_none()) {
            statuses.resize(body.len(), Status::Varies);
            let opener = found.opener;
            let invariants = find_invariants(decls, body, opener, &mut statuses);
            for value in invariants.iter().filter(|&&value| is_slow(body[value].op)).take(MOST_HOISTED) {
                statuses[value.index()] = Status::Hoisted;
            }
            for &value in invariants.iter().rev() {
                if statuses[value.index()] == Status::Hoisted {
                    let inside = body.args(value).iter().filter(|&&arg| arg > opener);
                    inside.for_each(|arg| statuses[arg.index()] = Status::Hoisted);
                    plan.push((opener, value));
                }
            }
        }
        plan.sort_unstable();
        Self(plan)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// To be called just before the loop at `opener` is copied.
    pub fn hoist(&self, r: &mut Rebuilder, opener: Value) {
        let from_here = &self.0[self.0.partition_point(|entry| entry.0 < opener)..];
        for &(_, value) in from_here.iter().take_while(|entry| entry.0 == opener) {
            let copy = r.copy(value);
            r.set(value, copy);
        }
    }
}

pub(super) const fn is_slow(op: Op) -> bool {
    use Op::*;
    matches!(op, UDiv | SDiv | URem | SRem | SMod | FDiv | Reciprocal | Sqrt | InverseSqrt | Exp2 | Log2 | Sin | Cos)
}

/// Looks at the code outside the loop's ifs and inner loops, which is what most iterations run.
fn find_invariants(decls: &Declarations, body: &Body, opener: Value, statuses: &mut [Status]) -> Vec<Value> {
    let (mut invariants, mut at) = (Vec::new(), opener.next());
    while at < body[opener].end() {
        let inst = &body[at];
        let is_invariant = |&arg: &Value| arg < opener || body[arg].floats() || statuses[arg.index()] != Status::Varies;
        let is_safe = match inst.op {
            Op::Load => reads_fixed_uniform(decls, body, at),
            op => op.class() == Class::Pure && !op.is_image() && !matches!(op, Op::Nop | Op::ArrayLength),
        };
        if is_safe && !inst.floats() && body.args(at).iter().all(is_invariant) {
            statuses[at.index()] = Status::Invariant;
            invariants.push(at);
        }
        at = if matches!(inst.op, Op::If | Op::Loop) { inst.end() } else { at }.next();
    }
    invariants
}

/// Such a load cannot fault, even ahead of a loop that would not have reached it.
fn reads_fixed_uniform(decls: &Declarations, body: &Body, load: Value) -> bool {
    body[load].flags & (Flags::READ_ONLY | Flags::VOLATILE) == Flags::READ_ONLY
        && body.scalar_position(&decls.types, body[load].arg(0)).is_some_and(|(global, _)| {
            let global = &decls.globals[global];
            matches!(global.space, Space::Uniform | Space::PushConstant)
                && matches!(decls.types.def(global.ty), Some(TypeDef::Struct { .. }))
        })
}
