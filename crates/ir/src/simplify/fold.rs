//! Constant folding, and the few rules for what is not arithmetic on a scalar.

use super::{float, has_facts, keep, select};
use crate::eval::Operation;
use crate::{Builder, Draft, Op, Space, Type, Value};

pub(super) fn scalar(b: &mut Builder, draft: &Draft, first: Value, args: [u64; 3]) -> Value {
    let (result, operand) = (draft.ty.scalar(), b.ty(first).scalar());
    let operation = Operation { op: draft.op, result, operand, imm: draft.imm, controls: b.entry.float_controls };
    b.bits(draft.ty, operation.eval(args).expect("a primitive operation").bits)
}

fn is_constant(b: &Builder, value: Value) -> bool {
    match b[value].op {
        Op::Construct => b[value].floats() && b.args(value).iter().all(|&part| is_constant(b, part)),
        op => op == Op::Const,
    }
}

/// The scalar that fills a constant vector, or a scalar constant itself.
fn splat(b: &Builder, value: Value) -> Option<Value> {
    let parts = if b[value].op == Op::Construct { b.args(value) } else { std::slice::from_ref(&value) };
    (b[parts[0]].op == Op::Const && parts.iter().all(|&part| part == parts[0])).then(|| parts[0])
}

/// Vector arithmetic and library operations, which only the SPIR-V form has.
pub(super) fn whole(b: &mut Builder, draft: &Draft) -> Option<Value> {
    if draft.op == Op::Select {
        return select::choice(
            b,
            draft.ty,
            splat(b, draft.args[0]).unwrap_or(draft.args[0]),
            draft.args[1],
            draft.args[2],
        );
    }
    if draft.args.iter().all(|&arg| is_constant(b, arg)) {
        // The scalar form of such an operation is nothing but constants.
        b.target.scalar = true;
        let value = b.build(*draft);
        b.target.scalar = false;
        return Some(if draft.ty.is_scalar() {
            value
        } else {
            b.construct_with(draft.ty, |b, at| b.extract(value, at))
        });
    }
    match *draft.args {
        [x, y] if draft.op.commutes() && (is_constant(b, x), x) > (is_constant(b, y), y) => {
            Some(b.build(Draft { args: &[y, x], ..*draft }))
        }
        [x, y] if b.ty(x) == draft.ty && is_neutral(b, draft, splat(b, y)?) => Some(x),
        [x] if matches!(draft.op, Op::FNeg | Op::Not | Op::Bitcast | Op::Repack | Op::Transpose) => {
            b.operand_of(x, draft.op).filter(|&inner| b.ty(inner) == draft.ty)
        }
        [vector, index] if draft.op == Op::ExtractDynamic => Some(b.extract(vector, lane_at(b, vector, index)?)),
        [vector, part, index] if draft.op == Op::InsertDynamic => {
            Some(b.insert(vector, lane_at(b, vector, index)?, part))
        }
        _ => None,
    }
}

fn lane_at(b: &Builder, vector: Value, index: Value) -> Option<u32> {
    b.constant(index).map(|index| index as u32).filter(|&index| index < b.ty(vector).lanes())
}

/// Whether a constant second operand leaves the first as it is.
fn is_neutral(b: &Builder, draft: &Draft, constant: Value) -> bool {
    let bits = b[constant].bits();
    match draft.op {
        Op::IAdd | Op::ISub | Op::Or | Op::Xor | Op::Shl | Op::LShr | Op::AShr => bits == 0,
        Op::IMul | Op::UDiv | Op::SDiv => bits == 1,
        Op::And => bits == draft.ty.scalar().mask(),
        Op::FAdd | Op::FSub => b.float_constant(constant) == Some(0.0) && float::is_loose(b, draft),
        Op::FMul | Op::FDiv | Op::Scale | Op::Pow => {
            b.float_constant(constant) == Some(1.0) && float::is_loose(b, draft)
        }
        _ => false,
    }
}

#[inline]
pub(super) fn special(b: &mut Builder, draft: &Draft) -> Option<Value> {
    match (draft.op, draft.args) {
        (Op::Extract | Op::Builtin, _) if has_facts(draft.ty) => Some(keep(b, draft)),
        (Op::Load, &[pointer]) => load_constant(b, draft.ty, pointer),
        (Op::Store, &[_, value]) => (b[value].op == Op::Undef).then_some(value),
        (Op::Terminate | Op::Demote, &[condition]) => (b.constant(condition) == Some(0)).then_some(condition),
        (Op::ToAddress, &[pointer]) => b.operand_of(pointer, Op::FromAddress),
        (Op::VoteAll | Op::VoteAny | Op::QuadAll | Op::QuadAny, &[x])
        | (Op::Broadcast | Op::BroadcastFirst | Op::Shuffle | Op::QuadBroadcast, &[x, ..]) => {
            (b.ty(x) == draft.ty && is_constant(b, x)).then_some(x)
        }
        (Op::Dot4x8, &[x, y, z]) => {
            let args = [b.constant(x)?, b.constant(y)?, b.constant(z)?];
            Some(scalar(b, draft, x, args))
        }
        (op, _) if op.is_library() => whole(b, draft),
        _ => None,
    }
}

/// Reads a constant table at a constant place.
#[inline]
fn load_constant(b: &mut Builder, ty: Type, pointer: Value) -> Option<Value> {
    if b.decls.types.pointee(b.ty(pointer))?.0 != Space::Constant || !(ty.is_scalar() || ty.is_vector()) {
        return None;
    }
    let (global, first) = b.scalar_position(&b.decls.types, pointer)?;
    let read = |b: &mut Builder, lane: u32| {
        b.bits(Type::of(ty.scalar()), b.decls.globals[global].initializer[(first + lane) as usize])
    };
    Some(if ty.is_scalar() { read(b, 0) } else { b.construct_with(ty, read) })
}
