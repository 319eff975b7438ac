//! The SPIR-V instructions that are one IR operation each, for the reader and the writer alike.

use spirv::{
    BuiltIn, Capability, ExecutionMode, ExecutionModel, GlslStd450Op as Glsl, MemorySemantics, Op as Spv,
    Scope as SpvScope,
};
use wavesmith_ir::{AtomicOp, Builtin, Derivative, FloatControls, Modes, Op, Scope, Semantics, Stage};

/// Defines a look-up each way. Rows after `also` are only read.
macro_rules! correspondence {
    ($read:ident, $write:ident, $theirs:ident, $ours:ident;
     $($their:ident $our:ident,)* ; also $($other:ident $same:ident,)*) => {
        #[inline]
        pub fn $read(op: $theirs) -> Option<$ours> {
            match op {
                $($theirs::$their => Some($ours::$our),)*
                $($theirs::$other => Some($ours::$same),)*
                _ => None,
            }
        }

        pub fn $write(op: $ours) -> Option<$theirs> {
            #[allow(unreachable_patterns, reason = "some tables have every one of ours")]
            match op {
                $($ours::$our => Some($theirs::$their),)*
                _ => None,
            }
        }
    };
}

correspondence! {
    from_core, to_core, Spv, Op;
    IAdd IAdd, ISub ISub, IMul IMul, UDiv UDiv, SDiv SDiv, UMod URem, SRem SRem, SMod SMod,
    BitwiseAnd And, BitwiseOr Or, BitwiseXor Xor, Not Not, BitReverse BitReverse,
    IEqual IEq, INotEqual INe, ULessThan ULt, ULessThanEqual ULe, SLessThan SLt, SLessThanEqual SLe,
    FOrdEqual FEq, FOrdNotEqual FNe, FOrdLessThan FLt, FOrdLessThanEqual FLe,
    FUnordEqual FEqUnordered, FUnordNotEqual FNeUnordered,
    FUnordLessThan FLtUnordered, FUnordLessThanEqual FLeUnordered,
    IsNan IsNan, IsInf IsInf, Any Any, All All, Select Select,
    FAdd FAdd, FSub FSub, FMul FMul, FDiv FDiv, FRem FRem, FMod FMod, FNegate FNeg, QuantizeToF16 QuantizeToF16,
    VectorTimesScalar Scale, MatrixTimesVector MatrixProduct, OuterProduct OuterProduct, Dot Dot, Transpose Transpose,
    ConvertUToF UToF, ConvertSToF SToF, ConvertFToU FToU, ConvertFToS FToS,
    ; also
    LogicalAnd And, LogicalOr Or, LogicalNotEqual Xor, LogicalNot Not, FmaKHR Fma,
    MatrixTimesScalar Scale, VectorTimesMatrix MatrixProduct, MatrixTimesMatrix MatrixProduct,
}

/// The comparisons that the IR has with their operands swapped.
pub fn from_swapped(op: Spv) -> Option<Op> {
    Some(match op {
        Spv::UGreaterThan => Op::ULt,
        Spv::UGreaterThanEqual => Op::ULe,
        Spv::SGreaterThan => Op::SLt,
        Spv::SGreaterThanEqual => Op::SLe,
        Spv::FOrdGreaterThan => Op::FLt,
        Spv::FOrdGreaterThanEqual => Op::FLe,
        Spv::FUnordGreaterThan => Op::FLtUnordered,
        Spv::FUnordGreaterThanEqual => Op::FLeUnordered,
        _ => return None,
    })
}

// SPIR-V lets the operands that count bits or components have any width; the IR's are `i32`s.
correspondence! {
    from_counted, to_counted, Spv, Op;
    ShiftLeftLogical Shl, ShiftRightLogical LShr, ShiftRightArithmetic AShr,
    BitFieldUExtract UBitExtract, BitFieldSExtract SBitExtract, BitFieldInsert BitInsert,
    VectorExtractDynamic ExtractDynamic, VectorInsertDynamic InsertDynamic,
    ; also
}

correspondence! {
    from_glsl, to_glsl, Glsl, Op;
    RoundEven RoundEven, Trunc Trunc, FAbs FAbs, SAbs IAbs, FSign FSign, SSign ISign, Floor Floor, Ceil Ceil,
    Fract Fract, Radians Radians, Degrees Degrees, Sin Sin, Cos Cos, Tan Tan, Asin Asin, Acos Acos, Atan Atan,
    Sinh Sinh, Cosh Cosh, Tanh Tanh, Asinh Asinh, Acosh Acosh, Atanh Atanh, Atan2 Atan2,
    Pow Pow, Exp Exp, Log Log, Exp2 Exp2, Log2 Log2, Sqrt Sqrt, InverseSqrt InverseSqrt,
    Determinant Determinant, MatrixInverse MatrixInverse,
    NMin FMin, UMin UMin, SMin SMin, NMax FMax, UMax UMax, SMax SMax, NClamp FClamp, UClamp UClamp, SClamp SClamp,
    FMix Mix, Step Step, SmoothStep SmoothStep, Fma Fma, Ldexp Ldexp,
    PackSnorm4x8 PackSnorm4x8, PackUnorm4x8 PackUnorm4x8, PackSnorm2x16 PackSnorm2x16, PackUnorm2x16 PackUnorm2x16,
    PackHalf2x16 PackHalf2x16, UnpackSnorm4x8 UnpackSnorm4x8, UnpackUnorm4x8 UnpackUnorm4x8,
    UnpackSnorm2x16 UnpackSnorm2x16, UnpackUnorm2x16 UnpackUnorm2x16, UnpackHalf2x16 UnpackHalf2x16,
    Length Length, Distance Distance, Cross Cross, Normalize Normalize, FaceForward FaceForward,
    Reflect Reflect, Refract Refract, FindILsb FindLsb, FindSMsb FindSMsb, FindUMsb FindUMsb,
    ; also
    Round RoundEven, FMin FMin, FMax FMax, FClamp FClamp, PackDouble2x32 Repack, UnpackDouble2x32 Repack,
}

// These take a scope before the operands of the IR's operation.
correspondence! {
    from_subgroup, to_subgroup, Spv, Op;
    GroupNonUniformElect Elect, GroupNonUniformAll VoteAll, GroupNonUniformAny VoteAny,
    GroupNonUniformAllEqual VoteEqual, GroupNonUniformBroadcast Broadcast,
    GroupNonUniformBroadcastFirst BroadcastFirst, GroupNonUniformBallot Ballot,
    GroupNonUniformInverseBallot InverseBallot, GroupNonUniformBallotBitExtract BallotBitExtract,
    GroupNonUniformBallotBitCount BallotBitCount, GroupNonUniformBallotFindLSB BallotFindLsb,
    GroupNonUniformBallotFindMSB BallotFindMsb, GroupNonUniformShuffle Shuffle, GroupNonUniformShuffleXor ShuffleXor,
    GroupNonUniformShuffleUp ShuffleUp, GroupNonUniformShuffleDown ShuffleDown, GroupNonUniformRotateKHR Rotate,
    GroupNonUniformQuadBroadcast QuadBroadcast, GroupNonUniformQuadSwap QuadSwap,
    ; also
}

// These take no scope.
correspondence! {
    from_unscoped, to_unscoped, Spv, Op;
    GroupNonUniformQuadAllKHR QuadAll, GroupNonUniformQuadAnyKHR QuadAny,
    ; also
    SubgroupBallotKHR Ballot, SubgroupFirstInvocationKHR BroadcastFirst, SubgroupReadInvocationKHR Broadcast,
    SubgroupAllKHR VoteAll, SubgroupAnyKHR VoteAny, SubgroupAllEqualKHR VoteEqual,
}

correspondence! {
    from_reduction, to_reduction, Spv, Op;
    GroupNonUniformIAdd IAdd, GroupNonUniformFAdd FAdd, GroupNonUniformIMul IMul, GroupNonUniformFMul FMul,
    GroupNonUniformSMin SMin, GroupNonUniformUMin UMin, GroupNonUniformFMin FMin,
    GroupNonUniformSMax SMax, GroupNonUniformUMax UMax, GroupNonUniformFMax FMax,
    GroupNonUniformBitwiseAnd And, GroupNonUniformBitwiseOr Or, GroupNonUniformBitwiseXor Xor,
    ; also
    GroupNonUniformLogicalAnd And, GroupNonUniformLogicalOr Or, GroupNonUniformLogicalXor Xor,
}

correspondence! {
    from_atomic, to_atomic, Spv, AtomicOp;
    AtomicLoad Load, AtomicStore Store, AtomicExchange Exchange, AtomicCompareExchange CompareExchange,
    AtomicIAdd Add, AtomicISub Sub, AtomicSMin SMin, AtomicSMax SMax, AtomicUMin UMin, AtomicUMax UMax,
    AtomicAnd And, AtomicOr Or, AtomicXor Xor, AtomicFAddEXT FAdd, AtomicFMinEXT FMin, AtomicFMaxEXT FMax,
    ; also
    AtomicIIncrement Add, AtomicIDecrement Sub,
}

correspondence! {
    from_derivative, to_derivative, Spv, Derivative;
    DPdx X, DPdy Y, DPdxFine FineX, DPdyFine FineY, DPdxCoarse CoarseX, DPdyCoarse CoarseY,
    ; also
}

correspondence! {
    from_builtin, to_builtin, BuiltIn, Builtin;
    VertexIndex VertexIndex, InstanceIndex InstanceIndex, BaseVertex BaseVertex, BaseInstance BaseInstance,
    DrawIndex DrawIndex, ViewIndex ViewIndex, DeviceIndex DeviceIndex, FragCoord FragCoord, FrontFacing FrontFacing,
    InvocationId InvocationId, PrimitiveId PrimitiveId, PatchVertices PatchVertices, TessCoord TessCoord,
    ShadingRateKHR ShadingRate, SampleId SampleId, SamplePosition SamplePosition, SampleMask SampleMask,
    LocalInvocationId LocalId, LocalInvocationIndex LocalIndex, GlobalInvocationId GlobalId,
    WorkgroupId WorkgroupId, NumWorkgroups WorkgroupCount,
    SubgroupSize SubgroupSize, SubgroupId SubgroupId, NumSubgroups SubgroupCount, SubgroupLocalInvocationId LaneId,
    SubgroupEqMask EqMask, SubgroupGeMask GeMask, SubgroupGtMask GtMask, SubgroupLeMask LeMask, SubgroupLtMask LtMask,
    ; also
}

correspondence! {
    from_scope, to_scope, SpvScope, Scope;
    Invocation Invocation, Subgroup Subgroup, Workgroup Workgroup, QueueFamily QueueFamily, Device Device,
    ; also
    CrossDevice Device,
}

correspondence! {
    from_model, to_model, ExecutionModel, Stage;
    Vertex Vertex, Fragment Fragment, GLCompute Compute, TessellationControl TessellationControl,
    TessellationEvaluation TessellationEvaluation, Geometry Geometry, TaskEXT Task, MeshEXT Mesh,
    RayGenerationKHR RayGeneration, IntersectionKHR Intersection, AnyHitKHR AnyHit, ClosestHitKHR ClosestHit,
    MissKHR Miss, CallableKHR Callable,
    ; also
    TaskNV Task, MeshNV Mesh,
}

pub const MODES: [(ExecutionMode, Modes); 7] = [
    (ExecutionMode::EarlyFragmentTests, Modes::EARLY_FRAGMENT_TESTS),
    (ExecutionMode::PostDepthCoverage, Modes::POST_DEPTH_COVERAGE),
    (ExecutionMode::DepthGreater, Modes::DEPTH_GREATER),
    (ExecutionMode::DepthLess, Modes::DEPTH_LESS),
    (ExecutionMode::DepthUnchanged, Modes::DEPTH_UNCHANGED),
    (ExecutionMode::MaximallyReconvergesKHR, Modes::MAXIMAL_RECONVERGENCE),
    (ExecutionMode::SubgroupUniformControlFlowKHR, Modes::SUBGROUP_UNIFORM_CONTROL_FLOW),
];

pub const FLOAT_CONTROLS: [(ExecutionMode, FloatControls, Capability); 5] = [
    (ExecutionMode::DenormPreserve, FloatControls::DENORM_PRESERVE, Capability::DenormPreserve),
    (ExecutionMode::DenormFlushToZero, FloatControls::DENORM_FLUSH, Capability::DenormFlushToZero),
    (
        ExecutionMode::SignedZeroInfNanPreserve,
        FloatControls::SIGNED_ZERO_INF_NAN_PRESERVE,
        Capability::SignedZeroInfNanPreserve,
    ),
    (ExecutionMode::RoundingModeRTE, FloatControls::ROUND_TO_EVEN, Capability::RoundingModeRTE),
    (ExecutionMode::RoundingModeRTZ, FloatControls::ROUND_TO_ZERO, Capability::RoundingModeRTZ),
];

/// A module may name only one order, so the row for both comes first.
pub const SEMANTICS: [(MemorySemantics, Semantics); 8] = [
    (MemorySemantics::ACQUIRE_RELEASE, Semantics::ACQUIRE.union(Semantics::RELEASE)),
    (MemorySemantics::ACQUIRE, Semantics::ACQUIRE),
    (MemorySemantics::RELEASE, Semantics::RELEASE),
    (MemorySemantics::MAKE_AVAILABLE, Semantics::MAKE_AVAILABLE),
    (MemorySemantics::MAKE_VISIBLE, Semantics::MAKE_VISIBLE),
    (MemorySemantics::UNIFORM_MEMORY, Semantics::BUFFER),
    (MemorySemantics::IMAGE_MEMORY, Semantics::IMAGE),
    (MemorySemantics::WORKGROUP_MEMORY, Semantics::WORKGROUP),
];
