//! The typing rule of every operation but the control marks.

use crate::{
    AtomicOp, Builtin, Derivative, Dimension, DotMode, ImageOperand, ImageType, Length, Op, Scalar, Scan, Scope, Space,
    Type, TypeDef, Types, eval,
};

/// An operation whose types or immediate break its rule.
#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
#[error("the operands or the result do not suit the operation `{}`", .0.name())]
pub struct TypeError(pub Op);

/// Checks an instruction that has the result type `ty`, operands of the types `args`, and the immediate `imm`.
/// It does not follow an immediate that indexes the declarations or the entry point.
#[inline]
pub fn check_types(types: &Types, op: Op, ty: Type, args: &[Type], imm: u32) -> Result<(), TypeError> {
    let fits = op.arity().is_none_or(|arity| arity == args.len())
        && match op {
            Op::Select if args[0] == Type::BOOL && args[1] == ty && args[2] == ty => types.is_data(ty),
            _ if op.is_componentwise() => componentwise(op, ty, args, imm),
            _ if op.is_library() => library(op, ty, args),
            _ if op.is_image() => image(types, op, ty, args, imm).unwrap_or(false),
            _ => other(types, op, ty, args, imm).unwrap_or(false),
        };
    if fits { Ok(()) } else { Err(TypeError(op)) }
}

impl Op {
    /// Takes [`ImageArgs`](crate::ImageArgs).
    pub const fn is_image(self) -> bool {
        self as u8 >= Self::SampleImplicit as u8 && self as u8 <= Self::QueryLod as u8
    }
}

const BALLOT: Type = Type::vector(Scalar::I32, 4);

/// A scalar or a vector.
const fn is_flat(ty: Type) -> bool {
    ty.is_scalar() || ty.is_vector()
}

fn is_scope(imm: u32) -> bool {
    (imm as usize) < Scope::ALL.len()
}

fn is_cluster(size: u32) -> bool {
    size == 0 || (size.is_power_of_two() && size <= 128)
}

#[inline]
fn componentwise(op: Op, ty: Type, args: &[Type], imm: u32) -> bool {
    use Op::*;
    let has_shape = |arg: &Type| arg.is_scalar() || (arg.is_vector() && arg.lanes() == ty.lanes());
    if !is_flat(ty) || args.is_empty() || !args.iter().all(has_shape) {
        return false;
    }
    let (result, first) = (ty.scalar(), args[0].scalar());
    let all = |args: &[Type], scalar| args.iter().all(|arg| arg.scalar() == scalar);
    let then_indices = |count| all(&args[..count], result) && args[count..].iter().all(|&arg| arg == Type::I32);
    match op {
        Select => first == Scalar::Bool && all(&args[1..], result),
        IAdd | ISub | IMul | UMulHigh | SMulHigh | UDiv | SDiv | URem | SRem | SMod | IAbs | UMin | UMax | SMin
        | SMax | BitReverse | ISign | UClamp | SClamp => result.is_int() && all(args, result),
        And | Or | Xor | Not => !result.is_float() && all(args, result),
        Shl | LShr | AShr => result.is_int() && first == result && all(&args[1..], Scalar::I32),
        BitCount | FindLsb | FindUMsb | FindSMsb => first.is_int() && result == Scalar::I32,
        UBitExtract | SBitExtract => result.is_int() && then_indices(1),
        BitInsert => result.is_int() && args.len() == 4 && then_indices(2),
        IEq | INe | ULt | ULe | SLt | SLe => result == Scalar::Bool && first.is_int() && all(args, first),
        FEq | FNe | FLt | FLe | FEqUnordered | FNeUnordered | FLtUnordered | FLeUnordered | IsNan | IsInf => {
            result == Scalar::Bool && first.is_float() && all(args, first)
        }
        Ldexp => result.is_float() && first == result && all(&args[1..], Scalar::I32),
        FrexpExponent => first.is_float() && result == Scalar::I32,
        QuantizeToF16 => result == Scalar::F32 && first == result,
        ZeroExtend | SignExtend => first.is_int() && result.is_int() && result > first,
        Truncate => first.is_int() && result.is_int() && result < first,
        FConvert | FConvertToZero => first.is_float() && result.is_float() && result != first,
        UToF | SToF => first.is_int() && result.is_float(),
        FToU | FToS => first.is_float() && result.is_int(),
        Bitcast => first.bits() == result.bits() && first != result,
        Join => result == Scalar::I64 && all(args, Scalar::I32),
        HighHalf => result == Scalar::I32 && first == Scalar::I64,
        Derivative => result.is_float() && first == result && (imm as usize) < self::Derivative::ALL.len(),
        Broadcast | BroadcastFirst | Shuffle | ShuffleXor | ShuffleUp | ShuffleDown | QuadBroadcast => then_indices(1),
        Rotate => then_indices(1) && is_cluster(imm),
        QuadSwap => first == result && (1..=3).contains(&imm),
        Reduce => first == result && reduction(result, imm),
        _ => result.is_float() && all(args, result),
    }
}

fn reduction(scalar: Scalar, imm: u32) -> bool {
    let (op, scan, cluster) = (Op::ALL.get(imm as usize & 255), imm >> 8 & 255, imm >> 16);
    let ty = Type::of(scalar);
    op.is_some_and(|&op| eval::identity(op, scalar).is_some() && componentwise(op, ty, &[ty, ty], 0))
        && (scan as usize) < Scan::ALL.len()
        && is_cluster(cluster)
        && (cluster == 0 || scan == Scan::Reduce as u32)
}

/// The library operations that look at whole vectors and matrices.
fn library(op: Op, ty: Type, args: &[Type]) -> bool {
    use Op::*;
    if !ty.is_numeric() || !args.iter().all(|arg| arg.is_numeric()) {
        return false;
    }
    let (a, b) = (args[0], args[args.len() - 1]);
    let component = Type::of(a.scalar());
    let floats = a.is_float() && is_flat(a);
    let is_square = a.is_float() && a.is_matrix() && a.lanes() == a.columns();
    match op {
        ExtractDynamic => a.is_vector() && ty == component && b == Type::I32,
        InsertDynamic => a.is_vector() && ty == a && args[1] == component && b == Type::I32,
        Any | All => is_flat(a) && component == Type::BOOL && ty == Type::BOOL,
        Scale => a.is_float() && ty == a && b == component,
        Dot | Length | Distance => floats && b == a && ty == component,
        Cross => floats && a.lanes() == 3 && b == a && ty == a,
        Normalize | FaceForward | Reflect => floats && args.iter().all(|&arg| arg == ty),
        Refract => floats && ty == a && args[1] == a && b == component,
        MatrixProduct if !a.is_float() || b.scalar() != a.scalar() || b.is_scalar() => false,
        MatrixProduct if a.is_matrix() => b.lanes() == a.columns() && ty == Type::matrix(a.column(), b.columns()),
        MatrixProduct => b.is_matrix() && b.column() == a && ty == Type::vector(a.scalar(), b.columns()),
        OuterProduct => floats && ty.is_matrix() && ty.column() == a && b == Type::vector(a.scalar(), ty.columns()),
        Transpose => {
            a.is_matrix()
                && ty.is_matrix()
                && (ty.column(), ty.columns()) == (Type::vector(a.scalar(), a.columns()), a.lanes())
        }
        Determinant => is_square && ty == component,
        MatrixInverse => is_square && ty == a,
        PackSnorm4x8 | PackUnorm4x8 => ty == Type::I32 && a == Type::vector(Scalar::F32, 4),
        PackSnorm2x16 | PackUnorm2x16 | PackHalf2x16 => ty == Type::I32 && a == Type::vector(Scalar::F32, 2),
        UnpackSnorm4x8 | UnpackUnorm4x8 => a == Type::I32 && ty == Type::vector(Scalar::F32, 4),
        UnpackSnorm2x16 | UnpackUnorm2x16 | UnpackHalf2x16 => a == Type::I32 && ty == Type::vector(Scalar::F32, 2),
        Repack => {
            [a, ty].iter().all(|&side| is_flat(side) && side.scalar() != Scalar::Bool)
                && a.bits() * a.lanes() == ty.bits() * ty.lanes()
        }
        _ => false,
    }
}

fn other(types: &Types, op: Op, ty: Type, args: &[Type], imm: u32) -> Option<bool> {
    use Op::*;
    let is = |result: Type, operands: &[Type]| ty == result && args == operands;
    let part = |whole| types.part(whole, imm).filter(|_| types.part_count(whole).is_none_or(|count| imm < count));
    Some(match op {
        Nop => ty == Type::VOID,
        Const => ty.is_scalar(),
        Coarse => args[0] == ty && is_flat(ty),
        Undef | Spec => types.is_data(ty),
        Construct => {
            types.is_data(ty)
                && types.part_count(ty).is_none_or(|count| count as usize == args.len())
                && !ty.is_scalar()
                && (0..).zip(args).all(|(index, &arg)| types.part(ty, index) == Some(arg))
        }
        Extract => part(args[0])? == ty,
        Insert => part(ty)? == args[1] && args[0] == ty,
        Dot4x8 => is(Type::I32, &[Type::I32; 3]) && DotMode::from_bits(imm).is_some(),
        Address | Member | Element | Offset | FromAddress | ToAddress | ArrayLength | Load | Store | Atomic => {
            memory(types, op, ty, args, imm)?
        }
        Barrier => ty == Type::VOID && is_scope(imm & 15) && is_scope(imm >> 4 & 15),
        Builtin => self::Builtin::ALL.get(imm as usize)?.ty() == ty,
        Input => is_flat(ty),
        InterpolateAtCentroid => is_flat(ty) && ty.is_float(),
        InterpolateAtSample => is_flat(ty) && ty.is_float() && args[0] == Type::I32,
        InterpolateAtOffset => is_flat(ty) && ty.is_float() && args[0] == Type::vector(Scalar::F32, 2),
        Output => ty == Type::VOID && is_flat(args[0]),
        LoadInput | LoadOutput => is_flat(ty) && args[0] == Type::I32,
        StoreOutput => ty == Type::VOID && args[0] == Type::I32 && is_flat(args[1]),
        EmitVertex | EndPrimitive | SetOutputCounts | EmitMeshTasks => {
            ty == Type::VOID && args.iter().all(|&arg| arg == Type::I32)
        }
        Terminate | Demote => is(Type::VOID, &[Type::BOOL]),
        IsHelper | Elect => ty == Type::BOOL,
        VoteAll | VoteAny | QuadAll | QuadAny => is(Type::BOOL, &[Type::BOOL]),
        VoteEqual => ty == Type::BOOL && args[0].is_scalar(),
        Ballot => is(BALLOT, &[Type::BOOL]),
        InverseBallot => is(Type::BOOL, &[BALLOT]),
        BallotBitExtract => is(Type::BOOL, &[BALLOT, Type::I32]),
        BallotBitCount => is(Type::I32, &[BALLOT]) && (imm as usize) < Scan::ALL.len(),
        BallotFindLsb | BallotFindMsb => is(Type::I32, &[BALLOT]),
        CooperativeMulAdd => {
            let factor = *args.first()?;
            args == [factor, factor, ty] && crate::MulAdd::from_imm(imm)?.teams(factor, ty).is_some()
        }
        Opaque | TargetPure | TargetRead | TargetLanes | TargetEffect => true,
        _ => false,
    })
}

fn memory(types: &Types, op: Op, ty: Type, args: &[Type], imm: u32) -> Option<bool> {
    let pointer = if matches!(op, Op::Address | Op::FromAddress) { ty } else { *args.first()? };
    let (space, pointee) = types.pointee(pointer)?;
    let is_struct = || matches!(types.def(pointee), Some(TypeDef::Struct { .. }));
    let is_writable = space.is_writable();
    Some(match op {
        Op::Member => is_struct() && types.pointee(ty)? == (space, types.part(pointee, imm)?),
        Op::Element => {
            !is_struct()
                && types.pointee(ty)? == (space, types.part(pointee, 0)?)
                && (args[1] == Type::I32 || (args[1] == Type::I64 && space == Space::Physical))
        }
        Op::Offset => {
            let (result_space, result) = types.pointee(ty)?;
            matches!(space, Space::Workgroup | Space::Storage | Space::Physical)
                && result_space == space
                && [pointee, result].into_iter().all(|side| is_flat(side) && side.scalar() != Scalar::Bool)
                && (args[1] == Type::I32 || (args[1] == Type::I64 && space == Space::Physical))
        }
        Op::FromAddress => space == Space::Physical && args[0] == Type::I64,
        Op::ToAddress => space == Space::Physical && ty == Type::I64,
        Op::ArrayLength => {
            let last = types.part(pointee, types.part_count(pointee)?.checked_sub(1)?)?;
            is_struct()
                && matches!(types.def(last)?, TypeDef::Array { length: Length::Runtime, .. })
                && matches!(space, Space::Storage | Space::Uniform)
                && ty == Type::I32
        }
        Op::Load => ty == pointee && types.is_data(ty) && is_scope(imm & 7),
        Op::Store => {
            ty == Type::VOID && args[1] == pointee && types.is_data(pointee) && is_writable && is_scope(imm & 7)
        }
        Op::Atomic => {
            is_writable && atomic(ty, pointee, imm)? == args.len() - 1 && args[1..].iter().all(|&arg| arg == pointee)
        }
        _ => true,
    })
}

/// How many values a well-typed atomic on a `cell` takes.
fn atomic(ty: Type, cell: Type, imm: u32) -> Option<usize> {
    let op = *AtomicOp::ALL.get(imm as usize & 255)?;
    let (operands, suits) = match op {
        AtomicOp::Load => (0, cell.is_int() || cell.is_float()),
        AtomicOp::Store | AtomicOp::Exchange => (1, cell.is_int() || cell.is_float()),
        AtomicOp::CompareExchange => (2, cell.is_int()),
        AtomicOp::FAdd | AtomicOp::FMin | AtomicOp::FMax => (1, cell.is_float()),
        _ => (1, cell.is_int()),
    };
    let result = if op == AtomicOp::Store { Type::VOID } else { cell };
    (suits && cell.is_scalar() && ty == result && is_scope(imm >> 8)).then_some(operands)
}

impl Types {
    /// The image that a pointer to an image or to a sampled image refers to.
    pub fn image_behind(&self, pointer: Type) -> Option<ImageType> {
        match *self.def(self.pointee(pointer)?.1)? {
            TypeDef::Image(image) | TypeDef::SampledImage(image) => Some(image),
            _ => None,
        }
    }
}

impl Dimension {
    /// The components of an integer coordinate. A cube's third counts faces, through all its layers.
    pub const fn texel_coordinates(self) -> u32 {
        if self.is_cube() { 3 } else { self.axes() + self.is_arrayed() as u32 }
    }

    /// The components of a size.
    pub const fn extents(self) -> u32 {
        (if self.is_cube() { 2 } else { self.axes() }) + self.is_arrayed() as u32
    }
}

fn image(types: &Types, op: Op, ty: Type, args: &[Type], imm: u32) -> Option<bool> {
    use ImageOperand::*;
    let (present, mode) = (imm & 0xffff, imm >> 16);
    let set = |roles: &[ImageOperand]| roles.iter().fold(0, |set, &role| set | 1 << role as u32);
    let has = |role| present & set(&[role]) != 0;
    let ImageType { dimension, texel, .. } = types.image_behind(*args.first()?)?;
    let (cell, texels) = (Type::of(texel), Type::vector(texel, 4));
    let sampled = if has(Reference) { cell } else { texels };
    let sample = if dimension.is_multisampled() { set(&[SampleIndex]) } else { 0 };
    let (filtered, direct) = (set(&[Sampler, Coordinate]), set(&[Coordinate]) | sample);
    let (result, required, optional) = match op {
        Op::SampleImplicit => (sampled, filtered, set(&[Reference, Bias, Offset, MinLod])),
        Op::SampleExplicit if has(Lod) => (sampled, filtered | set(&[Lod]), set(&[Reference, Offset])),
        Op::SampleExplicit => (sampled, filtered | set(&[GradientX, GradientY]), set(&[Reference, Offset, MinLod])),
        Op::Gather => (texels, filtered, set(&[Reference, Component, Offset, Lod])),
        Op::QueryLod => (Type::vector(Scalar::F32, 2), filtered, 0),
        Op::Fetch => (texels, direct, set(&[Lod, Offset])),
        Op::ImageLoad => (texels, direct, set(&[Lod])),
        Op::ImageStore => (Type::VOID, direct | set(&[Data]), set(&[Lod])),
        Op::ImageAtomic => (ty, direct | set(&[Data, Comparator][..atomic(ty, cell, mode)?]), 0),
        Op::QuerySize => (Type::vector(Scalar::I32, dimension.extents()), 0, set(&[Lod])),
        _ => (Type::I32, 0, 0),
    };
    let filters = has(Sampler);
    let shape_suits = match dimension {
        Dimension::D2 | Dimension::D2Array => true,
        Dimension::Cube | Dimension::CubeArray => !has(Offset),
        Dimension::D1 | Dimension::D1Array | Dimension::D3 => op != Op::Gather,
        Dimension::Subpass | Dimension::SubpassMultisampled => op == Op::ImageLoad,
        _ => !filters,
    };
    let suits = |role, arg: Type| match role {
        Image => true,
        Sampler => {
            let handle = types.pointee(arg).and_then(|(_, handle)| types.def(handle));
            matches!(handle, Some(TypeDef::Sampler | TypeDef::SampledImage(_)))
        }
        Coordinate if !filters => arg == Type::vector(Scalar::I32, dimension.texel_coordinates()),
        Coordinate if op != Op::QueryLod => {
            arg == Type::vector(Scalar::F32, dimension.axes() + u32::from(dimension.is_arrayed()))
        }
        Coordinate | GradientX | GradientY => arg == Type::vector(Scalar::F32, dimension.axes()),
        Lod if !filters => arg == Type::I32,
        Reference | Bias | Lod | MinLod => arg == Type::F32,
        Offset => arg == Type::vector(Scalar::I32, dimension.axes()),
        SampleIndex | Component => arg == Type::I32,
        Data if op == Op::ImageStore => is_flat(arg) && arg.scalar() == texel && arg.lanes() <= 4,
        Data | Comparator => arg == cell,
    };
    Some(
        ty == result
            && shape_suits
            && present & !optional == required | set(&[Image])
            && present.count_ones() as usize == args.len()
            && (op == Op::ImageAtomic || is_scope(mode & 7))
            && ImageOperand::ALL.iter().filter(|&&role| has(role)).zip(args).all(|(&role, &arg)| suits(role, arg)),
    )
}
