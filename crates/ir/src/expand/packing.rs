//! Packing vectors into words, and bit casts between shapes.

use crate::{Builder, Draft, Op, Scalar, Type, Value};

pub(super) fn expand(b: &mut Builder, draft: Draft) -> Option<Value> {
    let &[x] = draft.args else { return None };
    Some(match draft.op {
        Op::PackUnorm4x8 | Op::PackUnorm2x16 => pack_normalized(b, x, false),
        Op::PackSnorm4x8 | Op::PackSnorm2x16 => pack_normalized(b, x, true),
        Op::UnpackUnorm4x8 | Op::UnpackUnorm2x16 => unpack_normalized(b, draft.ty, x, false),
        Op::UnpackSnorm4x8 | Op::UnpackSnorm2x16 => unpack_normalized(b, draft.ty, x, true),
        Op::PackHalf2x16 => {
            let halves = b.convert(Op::FConvert, Scalar::F16, x);
            repack(b, Type::I32, halves)
        }
        Op::UnpackHalf2x16 => {
            let halves = repack(b, Type::vector(Scalar::F16, 2), x);
            b.convert(Op::FConvert, Scalar::F32, halves)
        }
        Op::Repack => repack(b, draft.ty, x),
        _ => return None,
    })
}

/// Makes a word from `count` fields of `width` bits, each given as a word with no other bits.
fn join_fields(b: &mut Builder, count: u32, width: u32, field: impl Fn(&mut Builder, u32) -> Value) -> Value {
    let lowest = field(b, 0);
    (1..count).fold(lowest, |word, index| {
        let field = field(b, index);
        let moved = b.with_bits(Op::Shl, field, (index * width).into());
        b.binary(Op::Or, word, moved)
    })
}

/// The field that stands for 1.
fn full_scale(width: u32, signed: bool) -> f64 {
    f64::from((1u32 << (width - u32::from(signed))) - 1)
}

fn pack_normalized(b: &mut Builder, vector: Value, signed: bool) -> Value {
    let lanes = b.ty(vector).lanes();
    let width = 32 / lanes;
    join_fields(b, lanes, width, |b, index| {
        let x = b.extract(vector, index);
        let raised = b.with_float(Op::FMax, x, if signed { -1.0 } else { 0.0 });
        let clamped = b.with_float(Op::FMin, raised, 1.0);
        let scaled = b.with_float(Op::FMul, clamped, full_scale(width, signed));
        let rounded = b.unary(Op::RoundEven, scaled);
        let field = b.convert(if signed { Op::FToS } else { Op::FToU }, Scalar::I32, rounded);
        if signed { b.with_bits(Op::And, field, (1 << width) - 1) } else { field }
    })
}

fn unpack_normalized(b: &mut Builder, ty: Type, word: Value, signed: bool) -> Value {
    let width = 32 / ty.lanes();
    let (extract, to_float) = if signed { (Op::SBitExtract, Op::SToF) } else { (Op::UBitExtract, Op::UToF) };
    b.construct_with(ty, |b, index| {
        let args = [word, b.u32(index * width), b.u32(width)];
        let field = b.emit(extract, Type::I32, &args);
        let whole = b.convert(to_float, Scalar::F32, field);
        let scaled = b.with_float(Op::FDiv, whole, full_scale(width, signed));
        if signed { b.with_float(Op::FMax, scaled, -1.0) } else { scaled }
    })
}

fn integer_like(ty: Type) -> Scalar {
    Scalar::int(ty.bits()).expect("not a boolean")
}

/// Goes through 32-bit words, which every machine has.
fn repack(b: &mut Builder, ty: Type, source: Value) -> Value {
    let source = b.convert(Op::Bitcast, integer_like(b.ty(source)), source);
    let component = |b: &mut Builder, index: u32| {
        let bits = if ty.bits() == 64 {
            let halves = [word(b, source, 2 * index), word(b, source, 2 * index + 1)];
            b.emit(Op::Join, Type::I64, &halves)
        } else {
            let start = index * ty.bits();
            let word = word(b, source, start / 32);
            let lowered =
                if start.is_multiple_of(32) { word } else { b.with_bits(Op::LShr, word, (start % 32).into()) };
            b.convert(Op::Truncate, integer_like(ty), lowered)
        };
        b.convert(Op::Bitcast, ty.scalar(), bits)
    };
    if ty.is_scalar() { component(b, 0) } else { b.construct_with(ty, component) }
}

/// The word at `index` in the bits of an integer scalar or vector, padded with zeros.
fn word(b: &mut Builder, source: Value, index: u32) -> Value {
    let ty = b.ty(source);
    if ty.bits() == 64 {
        let wide = b.lane(source, index / 2);
        return b.convert(if index.is_multiple_of(2) { Op::Truncate } else { Op::HighHalf }, Scalar::I32, wide);
    }
    let per_word = 32 / ty.bits();
    let first = index * per_word;
    join_fields(b, per_word.min(ty.lanes() - first), ty.bits(), |b, index| {
        let narrow = b.lane(source, first + index);
        b.convert(Op::ZeroExtend, Scalar::I32, narrow)
    })
}
