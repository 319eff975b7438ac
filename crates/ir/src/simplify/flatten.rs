//! If-conversion: running both arms and selecting is cheaper than branching when the arms are short.

use crate::{Builder, Class, Flags, Op, Space, Type, TypeDef, Value};

/// The most work that lanes may do unasked, in units of one simple instruction.
const BUDGET: usize = 16;
/// Bounds the time spent on arms that are mostly free instructions.
const LONGEST_SCAN: u32 = 192;

/// Whether to run both arms of the if at `opener`, which reach to the end of the code so far, and then pick with
/// `selects` selects. The builder can only do so if all in them is safe to run unasked, except that the first arm
/// may hold a `Terminate` or `Demote` whose condition is the constant true.
pub(crate) fn should_flatten(b: &Builder, opener: Value, selects: usize) -> bool {
    let (else_mark, end) = (b[opener].else_mark(), b.position());
    if !b.target.flatten || end.0 - opener.0 > LONGEST_SCAN {
        return false;
    }
    // Half of the selects stand in for moves that the branches would need.
    let total = (opener.0 + 1..end.0).map(Value).try_fold(selects / 2, |total, value| {
        let cost = match b[value].op {
            Op::Else if value == else_mark => 0,
            Op::Terminate | Op::Demote if value < else_mark && b.constant(b[value].arg(0)) == Some(1) => 0,
            _ => speculation_cost(b, value)?,
        };
        Some(total + cost).filter(|&total| total <= BUDGET)
    });
    total.is_some()
}

/// `None` if the instruction must not run unasked.
fn speculation_cost(b: &Builder, value: Value) -> Option<usize> {
    let inst = &b[value];
    let each = match inst.op {
        _ if inst.floats() => 0,
        Op::Nop | Op::Construct | Op::Extract | Op::Insert | Op::Member | Op::Element | Op::Builtin => 0,
        Op::FNeg | Op::FAbs | Op::Saturate | Op::Bitcast | Op::Truncate | Op::Join | Op::HighHalf => 0,
        Op::Load => return load_cost(b, value),
        Op::Reciprocal | Op::Sqrt | Op::InverseSqrt | Op::Exp2 | Op::Log2 | Op::Sin | Op::Cos | Op::FDiv => {
            if inst.ty == Type::F64 { BUDGET } else { 2 }
        }
        // A driver may trap on a division that the shader guards.
        Op::UDiv | Op::SDiv | Op::URem | Op::SRem | Op::SMod | Op::ArrayLength => return None,
        // A vector operand is a descriptor, so this reads memory.
        Op::TargetPure if b.args(value).iter().any(|&arg| b.ty(arg).is_vector()) => return None,
        op if op.class() != Class::Pure || op.is_image() => return None,
        op if op.is_library() => 4,
        _ => 1,
    };
    Some(each * if inst.ty.is_numeric() { (inst.ty.lanes() * inst.ty.columns()) as usize } else { 1 })
}

fn load_cost(b: &Builder, load: Value) -> Option<usize> {
    let types = &b.decls.types;
    let (mut pointer, mut is_fixed) = (b[load].arg(0), true);
    let space = types.pointee(b.ty(pointer))?.0;
    if b[load].flags & (Flags::READ_ONLY | Flags::VOLATILE) != Flags::READ_ONLY {
        return None;
    }
    while matches!(b[pointer].op, Op::Member | Op::Element | Op::Offset) {
        if let Some((whole, index)) = b.operands_of(pointer, Op::Element) {
            let length = types.part_count(b.pointee(whole));
            let is_inside = length.is_some_and(|length| b.facts(index).max < length);
            let picks_descriptor = matches!(types.def(b.pointee(pointer)), Some(TypeDef::Struct { block: true, .. }));
            let is_bounded = b.target.scalar && matches!(space, Space::Uniform | Space::Storage);
            if picks_descriptor || !(is_inside || is_bounded) {
                return None;
            }
            is_fixed &= b.constant(index).is_some();
        }
        pointer = b[pointer].arg(0);
    }
    match space {
        Space::Uniform | Space::PushConstant if is_fixed => Some(1),
        Space::Uniform | Space::PushConstant | Space::Constant => Some(4),
        Space::Storage if b.target.scalar => Some(4),
        _ => None,
    }
}
