//! Finds the arrays that are constant tables.
//!
//! Reading a place before it is written gives any value, so it does not matter where the stores are: if all those to
//! one place store the same constant, every load may as well see it.

use super::Variable;
use wavesmith_ir::{Body, Declarations, Global, Op, Space, Value};

/// Bounds the memory that a variable with few stores can ask for.
const LARGEST_TABLE: u32 = 1 << 16;

/// Gives the index of a constant global that can stand for `variable`.
pub(super) fn declare(decls: &mut Declarations, body: &Body, variable: &Variable) -> Option<u32> {
    let ty = decls.globals[variable.global].ty;
    let stores = || variable.accesses.iter().filter(|access| body[access.at].op == Op::Store);
    if stores().any(|store| store.reach > 0 || !body[body[store.at].arg(1)].floats()) {
        return None;
    }
    let mut cells = vec![None; decls.types.scalar_count(ty).filter(|&count| count <= LARGEST_TABLE)? as usize];
    for store in stores() {
        let places = &mut cells[store.scalars.start as usize..store.scalars.end as usize];
        fill(body, body[store.at].arg(1), &mut places.iter_mut())?;
    }
    let initializer: Vec<u64> = cells.into_iter().map(Option::unwrap_or_default).collect();
    let is_same =
        |global: &Global| (global.space, global.ty) == (Space::Constant, ty) && global.initializer == initializer;
    let index = decls.globals.iter().position(is_same).unwrap_or_else(|| {
        let name = decls.globals[variable.global].name.clone();
        decls.globals.push(Global { name, initializer, ..Global::new(Space::Constant, ty) });
        decls.globals.len() - 1
    });
    Some(index as u32)
}

/// `None` if `value` is not a constant, or not the one that is there already.
fn fill(body: &Body, value: Value, places: &mut std::slice::IterMut<Option<u64>>) -> Option<()> {
    if body[value].op == Op::Construct {
        return body.args(value).iter().try_for_each(|&part| fill(body, part, places));
    }
    let bits = body.constant(value)?;
    (*places.next()?.get_or_insert(bits) == bits).then_some(())
}
