//! Library operations, in terms of the primitive ones. The expansion is their meaning.

use crate::{Builder, Draft, Op, Type, Value};

/// Builds `draft` from primitive operations, if the scalar form does not have it.
/// A component-wise operation arrives with scalar operands.
pub(crate) fn expand(b: &mut Builder, draft: Draft) -> Option<Value> {
    match *draft.args {
        [x, y] if draft.op == Op::FDiv && draft.ty != Type::F64 => {
            let reciprocal = b.unary(Op::Reciprocal, y);
            Some(b.binary(Op::FMul, x, reciprocal))
        }
        _ => None,
    }
}
