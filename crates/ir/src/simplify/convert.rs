//! Conversions that cancel. Only round trips do: a machine may have no conversion that skips the middle of a chain.

use super::bits::{field, strip};
use super::{float, has_facts, is_non_negative, known};
use crate::{Builder, Draft, Op, Scalar, Type, Value};

pub(super) fn unary(b: &mut Builder, draft: &Draft, x: Value) -> Option<Value> {
    let (inner, ty) = (b[x], draft.ty);
    let source = inner.arg(0);
    let returns = |b: &Builder| b.ty(source) == ty;
    match (draft.op, inner.op) {
        (Op::Bitcast, Op::Bitcast) => Some(source),
        (Op::Truncate, Op::ZeroExtend | Op::SignExtend | Op::Join) if returns(b) => Some(source),
        (Op::Truncate, _) => truncate(b, ty, x),
        (Op::HighHalf, Op::Join) => Some(inner.arg(1)),
        (Op::SignExtend, _) if is_non_negative(b, x) => Some(b.emit(Op::ZeroExtend, ty, &[x])),
        (Op::ZeroExtend | Op::SignExtend, _) if ty == Type::I64 && b.target.scalar => {
            Some(extend_to_halves(b, draft.op, x))
        }
        (Op::ZeroExtend, Op::Truncate) if returns(b) => Some(b.with_bits(Op::And, source, inner.ty.scalar().mask())),
        (Op::SignExtend, Op::Truncate) if returns(b) && ty == Type::I32 => {
            Some(field(b, Op::SBitExtract, source, 0, inner.ty.bits().into()))
        }
        (Op::SToF, _) if is_non_negative(b, x) => Some(b.emit(Op::UToF, ty, &[x])),
        (Op::FToU | Op::FToS, Op::Trunc) if float::is_loose_value(b, x) => Some(b.emit(draft.op, ty, &[source])),
        (Op::FToU | Op::FToS, Op::UToF) if returns(b) && converts_exactly(b, source, inner.ty) => Some(source),
        (Op::FConvert | Op::FConvertToZero, Op::FConvert) if returns(b) && inner.ty.bits() > ty.bits() => {
            float::is_loose(b, draft).then_some(source)
        }
        _ => None,
    }
}

fn converts_exactly(b: &Builder, integer: Value, float: Type) -> bool {
    let digits = if float == Type::F16 { 11 } else { 24 };
    has_facts(b.ty(integer)) && is_non_negative(b, integer) && known(b, integer).max >> digits == 0
}

fn extend_to_halves(b: &mut Builder, extend: Op, x: Value) -> Value {
    let low = b.convert(extend, Scalar::I32, x);
    let high = if extend == Op::ZeroExtend { b.u32(0) } else { b.with_bits(Op::AShr, low, 31) };
    b.emit(Op::Join, Type::I64, &[low, high])
}

/// Drops the work on the bits that are cut off.
fn truncate(b: &mut Builder, ty: Type, x: Value) -> Option<Value> {
    let (inner, wanted) = (b[x], ty.scalar().mask());
    let stripped = strip(b, x, wanted);
    if stripped != x {
        return Some(b.emit(Op::Truncate, ty, &[stripped]));
    }
    // The low bits of these depend only on the low bits of their operands.
    if !matches!(inner.op, Op::IAdd | Op::ISub | Op::IMul | Op::And | Op::Or | Op::Xor) {
        return None;
    }
    let args = [inner.arg(0), inner.arg(1)];
    if ty == Type::I32 && args.iter().all(|&arg| matches!(b[arg].op, Op::Join | Op::Const)) {
        let args = args.map(|arg| b.emit(Op::Truncate, ty, &[arg]));
        return Some(b.emit(inner.op, ty, &args));
    }
    // A product is cheaper with the masks, which show that its factors are short.
    let stripped = args.map(|arg| strip(b, arg, wanted));
    (stripped != args && inner.op != Op::IMul).then(|| {
        let wide = b.emit(inner.op, inner.ty, &stripped);
        b.emit(Op::Truncate, ty, &[wide])
    })
}

pub(super) fn join(b: &Builder, low: Value, high: Value) -> Option<Value> {
    b.operand_of(high, Op::HighHalf).filter(|&whole| b.operand_of(low, Op::Truncate) == Some(whole))
}
