//! The range and the zero bits of each integer, from those of its operands.

use super::{has_facts, known, low_bits};
use crate::{Builder, Builtin, Draft, Facts, Flags, Op, Stage, Type, Value};

/// What is known of the integer that `draft` computes.
#[inline(never)]
pub(crate) fn infer_facts(b: &Builder, draft: &Draft) -> Facts {
    let mask = draft.ty.scalar().mask() as u32;
    let facts = match *draft.args {
        _ if draft.op == Op::Result => draft.args.iter().map(|&arg| known(b, arg)).reduce(Facts::either),
        [] if draft.op == Op::Builtin => builtin(b, Builtin::from_imm(draft.imm), 0),
        [x] => unary(b, draft, x),
        [x, y] if b.ty(x) == draft.ty => binary(draft, known(b, x), known(b, y), mask),
        [_, yes, no] if draft.op == Op::Select => Some(known(b, yes).either(known(b, no))),
        [x, offset, count] if draft.op == Op::UBitExtract => {
            let moved =
                b.constant(offset).map_or(mask, |offset| known(b, x).ones.checked_shr(offset as u32).unwrap_or(0));
            Some(with_ones(moved & low_bits(known(b, count).max.into()) as u32))
        }
        _ => None,
    };
    settle(facts, mask)
}

impl Facts {
    /// What is known of a binary operation on 32-bit integers.
    pub fn of_operation(op: Op, x: Self, y: Self) -> Self {
        settle(binary(&Draft::new(op, Type::I32, &[]), x, y, u32::MAX), u32::MAX)
    }
}

/// Lets the range and the zero bits tighten each other.
#[inline]
fn settle(facts: Option<Facts>, mask: u32) -> Facts {
    let Some(Facts { min, max, ones }) = facts else { return with_ones(mask) };
    let max = max.min(ones & mask);
    Facts { min: min.min(max), max, ones: ones & Facts::between(0, max).ones }
}

const fn with_ones(ones: u32) -> Facts {
    Facts { min: 0, max: ones, ones }
}

/// Whether the operands' ranges show that an addition, multiplication or left shift stays in range.
#[inline]
pub(super) fn cannot_wrap(b: &Builder, op: Op, x: Value, y: Value) -> bool {
    let ty = b.ty(x);
    if !has_facts(ty) {
        return false;
    }
    let (x, y) = (u64::from(known(b, x).max), u64::from(known(b, y).max));
    match op {
        Op::IAdd => x + y <= ty.scalar().mask(),
        Op::IMul => x * y <= ty.scalar().mask(),
        Op::Shl => y < ty.bits().into() && x << y <= ty.scalar().mask(),
        _ => false,
    }
}

fn builtin(b: &Builder, builtin: Builtin, lane: u32) -> Option<Facts> {
    let below = |count: u32| Facts::between(0, count.saturating_sub(1));
    let (narrowest, widest) = (b.target.min_subgroup_size, b.target.max_subgroup_size);
    let most_subgroups = || b.entry.workgroup_invocations().map(|invocations| invocations.div_ceil(narrowest));
    Some(match builtin {
        Builtin::LocalId => below(b.entry.workgroup_size[lane as usize].fixed()?),
        Builtin::LocalIndex => below(b.entry.workgroup_invocations()?),
        Builtin::LaneId => below(widest),
        Builtin::SubgroupSize => Facts::between(narrowest, widest),
        Builtin::SubgroupId => below(most_subgroups()?),
        Builtin::SubgroupCount => Facts::between(b.entry.workgroup_invocations()?.div_ceil(widest), most_subgroups()?),
        Builtin::InvocationId => match (b.entry.stage, b.entry.primitives) {
            (Stage::Geometry, modes) if modes.invocations != 0 => below(modes.invocations),
            (Stage::TessellationControl, modes) if modes.max_vertices != 0 => below(modes.max_vertices),
            _ => return None,
        },
        Builtin::SampleId => below(64),
        Builtin::EqMask | Builtin::GeMask | Builtin::GtMask | Builtin::LeMask | Builtin::LtMask => ballot(b, lane)?,
        _ => return None,
    })
}

/// The words of a ballot that no lane reaches are zero.
fn ballot(b: &Builder, word: u32) -> Option<Facts> {
    (word * 32 >= b.target.max_subgroup_size).then_some(Facts::exactly(0))
}

#[inline]
fn unary(b: &Builder, draft: &Draft, x: Value) -> Option<Facts> {
    let operand = || has_facts(b.ty(x)).then(|| known(b, x));
    let mask = draft.ty.scalar().mask() as u32;
    match draft.op {
        Op::Extract if b[x].op == Op::Builtin => builtin(b, Builtin::from_imm(b[x].imm()), draft.imm),
        Op::Extract if b[x].op == Op::Ballot => ballot(b, draft.imm),
        Op::ZeroExtend | Op::BroadcastFirst => operand(),
        Op::Truncate => operand().map(|x| if x.max <= mask { x } else { with_ones(x.ones & mask) }),
        Op::Not => operand().map(|x| Facts { min: mask - x.max, max: mask - x.min, ones: mask }),
        Op::BitCount => Some(Facts::between(0, operand().map_or(64, |x| x.ones.count_ones()))),
        Op::FindLsb | Op::FindUMsb => operand().filter(|x| x.min > 0).map(|x| Facts::between(0, x.max.ilog2())),
        Op::BallotBitCount => Some(Facts::between(0, b.target.max_subgroup_size)),
        _ => None,
    }
}

/// The facts of a result whose exact value lies between two bounds, and has at least `zeros` low zero bits.
#[inline]
fn wrapped(draft: &Draft, low: i128, high: i128, zeros: u32) -> Facts {
    let (width, mask) = (draft.ty.bits(), draft.ty.scalar().mask() as u32);
    let ones = u32::MAX.checked_shl(zeros).unwrap_or(0);
    if low >> width == high >> width {
        Facts { min: low as u32 & mask, max: high as u32 & mask, ones }
    } else if draft.flags.contains(Flags::NO_WRAP) && low >> width == 0 {
        Facts { min: low as u32, max: mask, ones }
    } else {
        with_ones(ones)
    }
}

#[inline]
fn binary(draft: &Draft, x: Facts, y: Facts, mask: u32) -> Option<Facts> {
    let [x_min, x_max, y_min, y_max] = [x.min, x.max, y.min, y.max].map(i128::from);
    let (x_zeros, y_zeros) = (x.ones.trailing_zeros(), y.ones.trailing_zeros());
    let (width, either_ones) = (draft.ty.bits(), x.ones | y.ones);
    let is_positive = |facts: Facts| facts.max <= mask >> 1;
    let (least_shift, most_shift) = if y.max < width { (y.min, y.max) } else { (0, width - 1) };
    let lesser = || Facts { min: x.min.min(y.min), max: x.max.min(y.max), ones: either_ones };
    let greater = || Facts { min: x.min.max(y.min), max: x.max.max(y.max), ones: either_ones };
    Some(match draft.op {
        Op::IAdd | Op::Or | Op::Xor if x.ones & y.ones == 0 => {
            Facts { min: x.min.saturating_add(y.min), max: x.max.saturating_add(y.max), ones: either_ones }
        }
        Op::IAdd => wrapped(draft, x_min + y_min, x_max + y_max, x_zeros.min(y_zeros)),
        Op::ISub => wrapped(draft, x_min - y_max, x_max - y_min, x_zeros.min(y_zeros)),
        Op::IMul => wrapped(draft, x_min * y_min, x_max * y_max, x_zeros + y_zeros),
        Op::Shl => {
            let facts = wrapped(draft, x_min << least_shift, x_max << most_shift, x_zeros + least_shift);
            if least_shift == most_shift { Facts { ones: x.ones << least_shift, ..facts } } else { facts }
        }
        Op::LShr => {
            let ones = if least_shift == most_shift { x.ones >> least_shift } else { u32::MAX };
            Facts { min: x.min >> most_shift, max: x.max >> least_shift, ones }
        }
        Op::UMulHigh => Facts::between(((x_min * y_min) >> width) as u32, ((x_max * y_max) >> width) as u32),
        Op::UDiv if y.min > 0 => Facts::between(x.min / y.max.max(1), x.max / y.min),
        Op::URem if y.min > 0 => Facts::between(0, x.max.min(y.max.saturating_sub(1))),
        Op::And => Facts { min: 0, max: x.max.min(y.max), ones: x.ones & y.ones },
        Op::Or => Facts { min: x.min.max(y.min), ..with_ones(either_ones) },
        Op::Xor => with_ones(either_ones),
        Op::UMin => lesser(),
        Op::UMax => greater(),
        Op::SMin if is_positive(x) && is_positive(y) => lesser(),
        Op::SMax if is_positive(x) && is_positive(y) => greater(),
        Op::SMax if is_positive(y) => Facts::between(y.min, mask >> 1),
        Op::SMax if is_positive(x) => Facts::between(x.min, mask >> 1),
        Op::SMin | Op::SMax => x.either(y),
        _ => return None,
    })
}
