//! Marks all that a call gives its caller, for a split to move to the coarse phase.

use super::{Call, Translator};
use crate::binary::Result;
use crate::read::index::Operand;
use wavesmith_ir::{Builder, Op, Space, Value};

impl Translator<'_, '_> {
    /// Inlines a call, and marks its result and each variable of the caller's that it has changed.
    #[cold]
    pub(super) fn inline_coarse(&mut self, function: u32, call: Call) -> Result<Operand> {
        let (watch, start, (at, location)) = (self.b.watch(), self.b.position(), (self.at, self.location));
        let result = self.inline(function, call)?;
        (self.at, self.location) = (at, location);
        self.b.set_location(location);
        let b = &mut self.b;
        let is_private = |value: Value| {
            b[value].op == Op::Store
                && matches!(b.decls.types.pointee(b.ty(b[value].arg(0))), Some((Space::Private, _)))
        };
        if let Some(effect) =
            (start.0..b.position().0).map(Value).find(|&value| b[value].has_effect() && !is_private(value))
        {
            let name = if matches!(b[effect].op, Op::Terminate | Op::Demote) { "discard" } else { b[effect].op.name() };
            let line = b.location(effect).map(|at| format!(" on line {}", at.line)).unwrap_or_default();
            bail!("this call cannot be made coarse: its `{name}`{line} must happen as often as before");
        }
        for var in b.end_watch(watch) {
            if b.is_reachable() {
                let marked = mark(b, b.get(var));
                b.set(var, marked);
            }
        }
        Ok(result)
    }
}

fn mark(b: &mut Builder, value: Value) -> Value {
    let ty = b.ty(value);
    match b.decls.types.part_count(ty) {
        _ if b[value].floats() => value,
        _ if ty.is_scalar() || ty.is_vector() => b.unary(Op::Coarse, value),
        Some(_) => b.construct_with(ty, |b, index| {
            let part = b.extract(value, index);
            mark(b, part)
        }),
        None => value,
    }
}
