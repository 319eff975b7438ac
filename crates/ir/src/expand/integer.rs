//! The library functions of scalar integers.

use crate::{Builder, Draft, Op, Value};

pub(super) fn expand(b: &mut Builder, draft: Draft) -> Option<Value> {
    Some(match (draft.op, draft.args) {
        (Op::UClamp | Op::SClamp, &[x, low, high]) => {
            let (max, min) = if draft.op == Op::UClamp { (Op::UMax, Op::UMin) } else { (Op::SMax, Op::SMin) };
            let raised = b.binary(max, x, low);
            b.binary(min, raised, high)
        }
        (Op::ISign, &[x]) => {
            let raised = b.with_bits(Op::SMax, x, u64::MAX);
            b.with_bits(Op::SMin, raised, 1)
        }
        (Op::BitInsert, &[base, insert, offset, count]) => {
            // An extraction, unlike a shift, can make a mask of the whole width.
            let (ones, zero) = (b.bits(draft.ty, u64::MAX), b.u32(0));
            let low_mask = b.emit(Op::UBitExtract, draft.ty, &[ones, zero, count]);
            let [mask, moved] = [low_mask, insert].map(|value| b.binary(Op::Shl, value, offset));
            let outside = b.unary(Op::Not, mask);
            let (field, kept) = (b.binary(Op::And, moved, mask), b.binary(Op::And, base, outside));
            b.binary(Op::Or, field, kept)
        }
        _ => return None,
    })
}
