//! The functions of whole vectors. Most of them take scalars too.

use crate::{Builder, Draft, Op, Type, Value};

pub(super) fn expand(b: &mut Builder, draft: Draft) -> Option<Value> {
    Some(match (draft.op, draft.args) {
        (Op::Scale, &[x, factor]) if draft.ty.is_matrix() => b.construct_with(draft.ty, |b, index| {
            let column = b.extract(x, index);
            b.mul(column, factor)
        }),
        (Op::Scale, &[x, factor]) => b.mul(x, factor),
        (Op::Dot, &[x, y]) => dot(b, x, y),
        (Op::Length, &[x]) => length(b, x),
        (Op::Distance, &[x, y]) => {
            let difference = b.binary(Op::FSub, x, y);
            length(b, difference)
        }
        (Op::Normalize, &[x]) if draft.ty.is_scalar() => b.unary(Op::FSign, x),
        (Op::Normalize, &[x]) => {
            let square = dot(b, x, x);
            let factor = b.unary(Op::InverseSqrt, square);
            b.mul(x, factor)
        }
        (Op::Cross, &[x, y]) => b.construct_with(draft.ty, |b, index| {
            let [x1, x2, y1, y2] = [(x, 1), (x, 2), (y, 1), (y, 2)].map(|(v, step)| b.extract(v, (index + step) % 3));
            let product = b.mul(x1, y2);
            b.mul_subtract(x2, y1, product)
        }),
        (Op::FaceForward, &[normal, incident, reference]) => {
            let (cosine, flipped) = (dot(b, reference, incident), b.unary(Op::FNeg, normal));
            select_if_negative(b, cosine, normal, flipped)
        }
        (Op::Reflect, &[incident, normal]) => {
            let cosine = dot(b, normal, incident);
            let twice = b.with_float(Op::FMul, cosine, 2.0);
            b.mul_subtract(normal, twice, incident)
        }
        (Op::Refract, &[incident, normal, ratio]) => refract(b, incident, normal, ratio),
        (Op::Any | Op::All, &[x]) => {
            let (op, first) = (if draft.op == Op::Any { Op::Or } else { Op::And }, b.lane(x, 0));
            (1..b.ty(x).lanes()).fold(first, |so_far, index| {
                let next = b.extract(x, index);
                b.binary(op, so_far, next)
            })
        }
        (Op::ExtractDynamic, &[vector, index]) => {
            let first = b.extract(vector, 0);
            (1..b.ty(vector).lanes()).fold(first, |other, at| {
                let component = b.extract(vector, at);
                select_if_at(b, index, at, component, other)
            })
        }
        (Op::InsertDynamic, &[vector, component, index]) => b.construct_with(draft.ty, |b, at| {
            let old = b.extract(vector, at);
            select_if_at(b, index, at, component, old)
        }),
        _ => return None,
    })
}

/// Adds up the products of `count` pairs of scalars, in order. A last factor of 1, as a position has, goes first instead,
/// where it needs no instruction.
pub(super) fn sum_of_products(b: &mut Builder, count: u32, pair: impl Fn(&mut Builder, u32) -> [Value; 2]) -> Value {
    let last = pair(b, count - 1);
    let ends_in_one = !b.is_exact() && last.iter().any(|&factor| b.float_constant(factor) == Some(1.0));
    let ([x, y], rest) = if ends_in_one { (last, 0..count - 1) } else { (pair(b, 0), 1..count) };
    let first = b.mul(x, y);
    rest.fold(first, |sum, index| {
        let [x, y] = pair(b, index);
        b.mul_add(x, y, sum)
    })
}

pub(super) fn dot(b: &mut Builder, x: Value, y: Value) -> Value {
    sum_of_products(b, b.ty(x).lanes(), |b, index| [b.lane(x, index), b.lane(y, index)])
}

fn length(b: &mut Builder, x: Value) -> Value {
    if b.ty(x).is_scalar() {
        return b.unary(Op::FAbs, x);
    }
    let square = dot(b, x, x);
    b.unary(Op::Sqrt, square)
}

fn select_if_negative(b: &mut Builder, test: Value, yes: Value, no: Value) -> Value {
    let zero = b.float(b.ty(test), 0.0);
    let is_negative = b.compare(Op::FLt, test, zero);
    b.select(is_negative, yes, no)
}

fn select_if_at(b: &mut Builder, index: Value, at: u32, yes: Value, no: Value) -> Value {
    let at = b.bits(b.ty(index), at.into());
    let is_at = b.compare(Op::IEq, index, at);
    b.select(is_at, yes, no)
}

fn refract(b: &mut Builder, incident: Value, normal: Value, ratio: Value) -> Value {
    let ty = b.ty(incident);
    let ratio = b.convert(Op::FConvert, ty.scalar(), ratio);
    let (cosine, one) = (dot(b, normal, incident), b.float(Type::of(ty.scalar()), 1.0));
    let (sine_squared, ratio_squared) = (b.mul_subtract(cosine, cosine, one), b.mul(ratio, ratio));
    let discriminant = b.mul_subtract(ratio_squared, sine_squared, one);
    let root = b.unary(Op::Sqrt, discriminant);
    let (along_normal, bent) = (b.mul_add(ratio, cosine, root), b.mul(incident, ratio));
    let (refracted, zero) = (b.mul_subtract(normal, along_normal, bent), b.float(ty, 0.0));
    select_if_negative(b, discriminant, zero, refracted)
}
