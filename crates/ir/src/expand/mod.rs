//! Library operations, in terms of the primitive ones. The expansion is their meaning.
//!
//! Each meets Vulkan's precision. A multiplication fuses with an addition only inside one source operation, and not
//! if that is exact, so the bits never depend on what else the shader computes.

mod geometry;
mod integer;
mod matrix;
mod packing;
mod real;
#[cfg(test)]
mod tests;
mod trigonometry;

use crate::{Builder, Draft, Op, Type, Value};

/// Builds `draft` from primitive operations, if the scalar form does not have it.
/// A component-wise operation arrives with scalar operands.
#[inline]
pub(crate) fn expand(b: &mut Builder, draft: &Draft) -> Option<Value> {
    let is_expanded = draft.op.is_library() || (draft.op == Op::FDiv && draft.ty != Type::F64);
    is_expanded.then(|| expansion(b, *draft))
}

fn expansion(b: &mut Builder, draft: Draft) -> Value {
    let families = [real::expand, geometry::expand, matrix::expand, integer::expand, packing::expand];
    let common = families.iter().find_map(|expand| expand(b, draft));
    common.unwrap_or_else(|| trigonometry::expand(b, draft))
}
