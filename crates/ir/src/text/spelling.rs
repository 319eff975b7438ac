//! How numbers, slots and immediates are spelled, for the printer and the parser alike.

use crate::{AtomicOp, Builtin, Dealing, Derivative, Op, Scalar, Scan, Scope, Slot, Type, eval};

/// Some bits of an immediate.
pub(super) enum Field {
    /// One of a list of names. An `optional` one is left out when it is the first.
    Name {
        shift: u32,
        bits: u32,
        name: fn(usize) -> Option<&'static str>,
        optional: bool,
    },
    Flag(u32, &'static str),
    /// So many of the lowest bits.
    Index(u32),
    /// All the bits from a position up, after a label unless that is empty. Left out when labelled and 0.
    Number(u32, &'static str),
}

macro_rules! name {
    ($names:ident, $shift:literal, $bits:literal, $optional:literal) => {
        Field::Name {
            shift: $shift,
            bits: $bits,
            name: |index| $names::ALL.get(index).map(|item| item.name()),
            optional: $optional,
        }
    };
}

/// The fields of an operation's immediate; for an image operation, of its upper half.
pub(super) fn fields(op: Op) -> &'static [Field] {
    use Field::{Flag, Index, Number};
    match op {
        Op::Atomic | Op::ImageAtomic => {
            &[name!(AtomicOp, 0, 8, false), name!(Scope, 8, 3, false), Flag(11, "volatile")]
        }
        _ if op.is_image() || matches!(op, Op::Load | Op::Store) => &[
            name!(Scope, 0, 3, true),
            Flag(3, "non_private"),
            Flag(4, "non_temporal"),
            Flag(5, "volatile"),
            Number(6, "align_log2"),
        ],
        Op::Barrier => &[
            name!(Scope, 0, 4, false),
            name!(Scope, 4, 4, false),
            Flag(8, "acquire"),
            Flag(9, "release"),
            Flag(10, "make_available"),
            Flag(11, "make_visible"),
            Flag(12, "buffer"),
            Flag(13, "image"),
            Flag(14, "workgroup"),
        ],
        Op::Builtin => &[name!(Builtin, 0, 8, false)],
        Op::Derivative => &[name!(Derivative, 0, 8, false)],
        Op::BallotBitCount => &[name!(Scan, 0, 8, false)],
        Op::Reduce => &[name!(Op, 0, 8, false), name!(Scan, 8, 8, true), Number(16, "cluster")],
        Op::Rotate => &[Number(0, "cluster")],
        Op::Dot4x8 => &[Flag(0, "left_signed"), Flag(1, "right_signed"), Flag(2, "saturate")],
        Op::CooperativeMulAdd => &[
            name!(Dealing, 4, 2, false),
            name!(Dealing, 6, 2, false),
            Flag(0, "left_signed"),
            Flag(1, "right_signed"),
            Flag(2, "saturate"),
        ],
        Op::Extract | Op::Insert | Op::Member | Op::QuadSwap | Op::Input | Op::Output => &[Number(0, "")],
        Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset => &[Number(0, "")],
        Op::LoadInput | Op::LoadOutput => &[Number(0, "")],
        Op::StoreOutput => &[Index(30), Number(30, "lane")],
        Op::FromAddress => &[Number(0, "origin")],
        Op::Opaque | Op::TargetPure | Op::TargetRead | Op::TargetLanes | Op::TargetEffect => &[Number(0, "")],
        _ => &[],
    }
}

/// The slots that carry no number.
pub(super) const SLOTS: [(Slot, &str); 12] = [
    (Slot::Position, "position"),
    (Slot::PointSize, "point_size"),
    (Slot::Layer, "layer"),
    (Slot::ViewportIndex, "viewport_index"),
    (Slot::PrimitiveId, "primitive_id"),
    (Slot::PointCoord, "point_coord"),
    (Slot::Depth, "depth"),
    (Slot::StencilReference, "stencil_reference"),
    (Slot::SampleMask, "sample_mask"),
    (Slot::PrimitiveIndices, "primitive_indices"),
    (Slot::CullPrimitive, "cull_primitive"),
    (Slot::ShadingRate, "shading_rate"),
];

pub(super) const FLOATS: [Scalar; 3] = [Scalar::F16, Scalar::F32, Scalar::F64];

pub(super) fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

pub(super) fn unsigned(number: u64) -> String {
    if number < 0xffff { number.to_string() } else { format!("{number:#x}") }
}

/// A scalar's bits, without its type. Hexadecimal always stands for the bits themselves.
pub(super) fn literal(ty: Scalar, bits: u64) -> String {
    let signed = eval::sign_extend(ty, bits);
    match ty {
        Scalar::Bool => (bits != 0).to_string(),
        _ if ty.is_int() && (-4096..0).contains(&signed) => signed.to_string(),
        _ if ty.is_int() => unsigned(bits),
        _ if !eval::to_f64(ty, bits).is_finite() => format!("{bits:#x}"),
        Scalar::F64 => format!("{:?}", f64::from_bits(bits)),
        _ => format!("{:?}", eval::to_f64(ty, bits) as f32),
    }
}

/// The type of a literal that does not give one.
pub(super) fn default_type(literal: &str) -> Scalar {
    match literal {
        "true" | "false" => Scalar::Bool,
        _ if !literal.starts_with("0x") && literal.contains(['.', 'e']) => Scalar::F32,
        _ => Scalar::I32,
    }
}

pub(super) fn parse_literal(ty: Scalar, text: &str) -> Option<u64> {
    let bits = match (text.strip_prefix("0x"), ty) {
        (Some(digits), _) => u64::from_str_radix(digits, 16).ok()?,
        (_, Scalar::Bool) => text.parse::<bool>().ok()?.into(),
        (_, Scalar::F32) => text.parse::<f32>().ok()?.to_bits().into(),
        (_, Scalar::F16 | Scalar::F64) => eval::from_f64(ty, text.parse().ok()?),
        _ if text.starts_with('-') => {
            let signed: i64 = text.parse().ok()?;
            (eval::sign_extend(ty, signed as u64) == signed).then_some(signed as u64 & ty.mask())?
        }
        _ => text.parse().ok()?,
    };
    (bits <= ty.mask()).then_some(bits)
}

/// `f32`, `f32x4`, or `f32x4x2` for two columns of four.
pub(super) fn numeric_type(ty: Type) -> String {
    let counts = [ty.lanes(), ty.columns()].into_iter().filter(|&count| count > 1);
    counts.fold(ty.scalar().name().to_owned(), |text, count| format!("{text}x{count}"))
}

pub(super) fn parse_numeric_type(text: &str) -> Option<Type> {
    let mut parts = text.split('x');
    let scalar = Scalar::from_name(parts.next()?)?;
    let mut count = |max| parts.next().map_or(Some(1), |part| part.parse().ok().filter(|n| (2..=max).contains(n)));
    let ty = Type::matrix(Type::vector(scalar, count(Type::MAX_LANES)?), count(4)?);
    parts.next().is_none().then_some(ty)
}

/// Quotes a string. Whatever could end it or its line becomes a hexadecimal code between backslashes.
pub(super) fn quote(text: &str) -> String {
    let escape =
        |c: char| if c.is_control() || c == '"' || c == '\\' { format!("\\{:x}\\", c as u32) } else { c.into() };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

pub(super) fn unquote(quoted: &str) -> Option<String> {
    let unescape = |(index, piece): (usize, &str)| match index % 2 {
        0 => Some(piece.to_owned()),
        _ => Some(char::from_u32(u32::from_str_radix(piece, 16).ok()?)?.into()),
    };
    quoted.strip_prefix('"')?.strip_suffix('"')?.split('\\').enumerate().map(unescape).collect()
}
