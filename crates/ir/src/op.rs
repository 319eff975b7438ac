//! The operations, one row each: spelling, operand count, class and traits.

/// What may be done to an instruction.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Class {
    /// Depends on its operands alone.
    Pure,
    /// Reads memory. With [`Flags::READ_ONLY`](crate::Flags::READ_ONLY) it is as good as pure, though it may fault.
    Read,
    /// Depends on which lanes are active, so it is never merged or moved across a change in that set.
    Lanes,
    /// Must happen, in order.
    Effect,
    /// Marks control flow, or is tied to such a mark.
    Control,
}

/// The operand count of an operation that keeps its operands in the function's pool.
const LIST: u8 = u8::MAX;
/// Applies to each component of its vector operands; a scalar operand serves every component.
const EACH: u8 = 1;
/// The first two operands can be swapped.
const COMMUTES: u8 = 2;
/// Means what its expansion does, and does not occur in the scalar form.
const LIBRARY: u8 = 4;

macro_rules! ops {
    ($($(#[$doc:meta])* $op:ident $text:literal $arity:tt $class:ident $($trait:ident)*;)*) => {
        named_enum! {
            /// Operations with fewer than three operands, or with a list of them, also have a 32-bit immediate.
            Op { $($(#[$doc])* $op = $text,)* }
        }

        const ROWS: &[(u8, Class, u8)] = &[$(($arity, Class::$class, 0 $(| $trait)*),)*];
    };
}

impl Op {
    /// `None` if the operands are a list.
    pub const fn arity(self) -> Option<usize> {
        let arity = ROWS[self as usize].0;
        if arity == LIST { None } else { Some(arity as usize) }
    }

    pub const fn class(self) -> Class {
        ROWS[self as usize].1
    }

    pub const fn is_componentwise(self) -> bool {
        ROWS[self as usize].2 & EACH != 0
    }

    /// Pure, component-wise, and kept by the scalar form for every type.
    pub(crate) const fn is_arithmetic(self) -> bool {
        let (_, class, traits) = ROWS[self as usize];
        matches!(class, Class::Pure) && traits & (EACH | LIBRARY) == EACH && !matches!(self, Self::FDiv)
    }

    pub const fn commutes(self) -> bool {
        ROWS[self as usize].2 & COMMUTES != 0
    }

    pub const fn is_library(self) -> bool {
        ROWS[self as usize].2 & LIBRARY != 0
    }
}

ops! {
    /// What is left of a removed instruction.
    Nop "nop" 0 Pure;

    /// Opens a construct that an `Exit` can leave early. `End` closes it.
    ///
    /// The ways to reach the code after a construct are its edges, numbered in stream order: each `Exit` that names it,
    /// and each arm of a block or an if that runs to its end. Lanes reconverge there. A value made inside is usable
    /// outside only through a `Result`, unless it [floats](crate::Flags::FLOATS).
    Block "block" 0 Control;
    /// `(condition)`. Always has an `Else`, perhaps with an empty arm.
    If "if" 1 Control;
    Else "else" 0 Control;
    /// Starts again on reaching its `End`; only an `Exit` leaves it. `continue` is an exit from a block inside it.
    Loop "loop" 0 Control;
    End "end" 0 Control;
    /// Leaves an enclosing block or loop. Only floating values and `Nop`s follow it in its arm.
    Exit "exit" 0 Control;
    /// `(first, next)`: a value carried round a loop. The parameters directly follow `Loop`, and change together.
    Param "param" 2 Control;
    /// One operand for each edge of the construct just ended. The results directly follow `End`.
    Result "result" LIST Control;

    /// A scalar; see [`Inst::bits`](crate::Inst::bits).
    Const "const" 0 Pure;
    /// Any value of its type, perhaps another at each use.
    Undef "undef" 0 Pure;
    /// Immediate: an index into [`Declarations::specs`](crate::Declarations::specs).
    Spec "spec" 0 Pure;
    /// One operand for each part of a composite.
    Construct "construct" LIST Pure;
    /// `(composite)`. Immediate: the part.
    Extract "extract" 1 Pure;
    /// `(composite, part)`. Immediate: the part. Not in the scalar form.
    Insert "insert" 2 Pure;
    /// `(vector, index)`.
    ExtractDynamic "extract_dynamic" 2 Pure LIBRARY;
    /// `(vector, component, index)`.
    InsertDynamic "insert_dynamic" 3 Pure LIBRARY;
    /// `(condition, if true, if false)`. In the scalar form it splits any composite.
    Select "select" 3 Pure EACH;

    IAdd "iadd" 2 Pure EACH COMMUTES;
    ISub "isub" 2 Pure EACH;
    IMul "imul" 2 Pure EACH COMMUTES;
    UMulHigh "umul_high" 2 Pure EACH COMMUTES;
    SMulHigh "smul_high" 2 Pure EACH COMMUTES;
    /// Division by zero gives an undefined value, and never traps.
    UDiv "udiv" 2 Pure EACH;
    SDiv "sdiv" 2 Pure EACH;
    URem "urem" 2 Pure EACH;
    /// Has the sign of the dividend.
    SRem "srem" 2 Pure EACH;
    /// Has the sign of the divisor.
    SMod "smod" 2 Pure EACH;
    IAbs "iabs" 1 Pure EACH;
    UMin "umin" 2 Pure EACH COMMUTES;
    UMax "umax" 2 Pure EACH COMMUTES;
    SMin "smin" 2 Pure EACH COMMUTES;
    SMax "smax" 2 Pure EACH COMMUTES;
    /// These four also take booleans.
    And "and" 2 Pure EACH COMMUTES;
    Or "or" 2 Pure EACH COMMUTES;
    Xor "xor" 2 Pure EACH COMMUTES;
    Not "not" 1 Pure EACH;
    /// The count of a shift is an `i32`, taken modulo the width.
    Shl "shl" 2 Pure EACH;
    LShr "lshr" 2 Pure EACH;
    AShr "ashr" 2 Pure EACH;
    /// This and the three searches give an `i32`; a search gives -1 if it finds nothing.
    BitCount "bit_count" 1 Pure EACH;
    FindLsb "find_lsb" 1 Pure EACH;
    FindUMsb "find_umsb" 1 Pure EACH;
    FindSMsb "find_smsb" 1 Pure EACH;
    BitReverse "bit_reverse" 1 Pure EACH;
    /// `(base, offset, count)`, the last two being scalar `i32`s. The count may be 0 or the whole width.
    UBitExtract "ubit_extract" 3 Pure EACH;
    SBitExtract "sbit_extract" 3 Pure EACH;
    /// `(base, insert, offset, count)`.
    BitInsert "bit_insert" LIST Pure EACH LIBRARY;
    ISign "isign" 1 Pure EACH LIBRARY;
    UClamp "uclamp" 3 Pure EACH LIBRARY;
    SClamp "sclamp" 3 Pure EACH LIBRARY;
    /// `(left, right, addend)`: the dot product of four packed bytes. Immediate: a [`DotMode`](crate::DotMode).
    Dot4x8 "dot4x8" LIST Pure;

    /// Not for booleans, which compare with `Xor`.
    IEq "ieq" 2 Pure EACH COMMUTES;
    INe "ine" 2 Pure EACH COMMUTES;
    ULt "ult" 2 Pure EACH;
    ULe "ule" 2 Pure EACH;
    SLt "slt" 2 Pure EACH;
    SLe "sle" 2 Pure EACH;
    /// These four are false if an operand is NaN.
    FEq "feq" 2 Pure EACH COMMUTES;
    FNe "fne" 2 Pure EACH COMMUTES;
    FLt "flt" 2 Pure EACH;
    FLe "fle" 2 Pure EACH;
    /// These four are true if an operand is NaN.
    FEqUnordered "feq_unordered" 2 Pure EACH COMMUTES;
    FNeUnordered "fne_unordered" 2 Pure EACH COMMUTES;
    FLtUnordered "flt_unordered" 2 Pure EACH;
    FLeUnordered "fle_unordered" 2 Pure EACH;
    IsNan "is_nan" 1 Pure EACH LIBRARY;
    IsInf "is_inf" 1 Pure EACH LIBRARY;
    Any "any" 1 Pure LIBRARY;
    All "all" 1 Pure LIBRARY;

    FAdd "fadd" 2 Pure EACH COMMUTES;
    FSub "fsub" 2 Pure EACH;
    FMul "fmul" 2 Pure EACH COMMUTES;
    /// In the scalar form only for `f64`: narrower types multiply by the reciprocal.
    FDiv "fdiv" 2 Pure EACH;
    /// Rounds once.
    Fma "fma" 3 Pure EACH COMMUTES;
    FNeg "fneg" 1 Pure EACH;
    FAbs "fabs" 1 Pure EACH;
    /// With one NaN operand these two give the other.
    FMin "fmin" 2 Pure EACH COMMUTES;
    FMax "fmax" 2 Pure EACH COMMUTES;
    /// Clamps to `[0, 1]`; NaN gives 0.
    Saturate "saturate" 1 Pure EACH;
    Floor "floor" 1 Pure EACH;
    Ceil "ceil" 1 Pure EACH;
    Trunc "trunc" 1 Pure EACH;
    RoundEven "round_even" 1 Pure EACH;
    Fract "fract" 1 Pure EACH;
    Reciprocal "reciprocal" 1 Pure EACH;
    Sqrt "sqrt" 1 Pure EACH;
    InverseSqrt "inverse_sqrt" 1 Pure EACH;
    Exp2 "exp2" 1 Pure EACH;
    Log2 "log2" 1 Pure EACH;
    Sin "sin" 1 Pure EACH;
    Cos "cos" 1 Pure EACH;
    /// `(float, i32 exponent)`.
    Ldexp "ldexp" 2 Pure EACH;
    FrexpMantissa "frexp_mantissa" 1 Pure EACH;
    /// Gives an `i32`.
    FrexpExponent "frexp_exponent" 1 Pure EACH;

    FRem "frem" 2 Pure EACH LIBRARY;
    FMod "fmod" 2 Pure EACH LIBRARY;
    FSign "fsign" 1 Pure EACH LIBRARY;
    FClamp "fclamp" 3 Pure EACH LIBRARY;
    Mix "mix" 3 Pure EACH LIBRARY;
    Step "step" 2 Pure EACH LIBRARY;
    SmoothStep "smooth_step" 3 Pure EACH LIBRARY;
    Radians "radians" 1 Pure EACH LIBRARY;
    Degrees "degrees" 1 Pure EACH LIBRARY;
    Pow "pow" 2 Pure EACH LIBRARY;
    Exp "exp" 1 Pure EACH LIBRARY;
    Log "log" 1 Pure EACH LIBRARY;
    Tan "tan" 1 Pure EACH LIBRARY;
    Asin "asin" 1 Pure EACH LIBRARY;
    Acos "acos" 1 Pure EACH LIBRARY;
    Atan "atan" 1 Pure EACH LIBRARY;
    /// `(y, x)`.
    Atan2 "atan2" 2 Pure EACH LIBRARY;
    Sinh "sinh" 1 Pure EACH LIBRARY;
    Cosh "cosh" 1 Pure EACH LIBRARY;
    Tanh "tanh" 1 Pure EACH LIBRARY;
    Asinh "asinh" 1 Pure EACH LIBRARY;
    Acosh "acosh" 1 Pure EACH LIBRARY;
    Atanh "atanh" 1 Pure EACH LIBRARY;
    QuantizeToF16 "quantize_to_f16" 1 Pure EACH LIBRARY;
    /// `(vector or matrix, scalar)`.
    Scale "scale" 2 Pure LIBRARY;
    Dot "dot" 2 Pure LIBRARY COMMUTES;
    Length "length" 1 Pure LIBRARY;
    Distance "distance" 2 Pure LIBRARY;
    Cross "cross" 2 Pure LIBRARY;
    Normalize "normalize" 1 Pure LIBRARY;
    FaceForward "face_forward" 3 Pure LIBRARY;
    Reflect "reflect" 2 Pure LIBRARY;
    Refract "refract" 3 Pure LIBRARY;
    /// A matrix times a vector or a matrix, or a vector times a matrix.
    MatrixProduct "matrix_product" 2 Pure LIBRARY;
    OuterProduct "outer_product" 2 Pure LIBRARY;
    Transpose "transpose" 1 Pure LIBRARY;
    Determinant "determinant" 1 Pure LIBRARY;
    MatrixInverse "matrix_inverse" 1 Pure LIBRARY;
    PackSnorm4x8 "pack_snorm4x8" 1 Pure LIBRARY;
    PackUnorm4x8 "pack_unorm4x8" 1 Pure LIBRARY;
    PackSnorm2x16 "pack_snorm2x16" 1 Pure LIBRARY;
    PackUnorm2x16 "pack_unorm2x16" 1 Pure LIBRARY;
    PackHalf2x16 "pack_half2x16" 1 Pure LIBRARY;
    UnpackSnorm4x8 "unpack_snorm4x8" 1 Pure LIBRARY;
    UnpackUnorm4x8 "unpack_unorm4x8" 1 Pure LIBRARY;
    UnpackSnorm2x16 "unpack_snorm2x16" 1 Pure LIBRARY;
    UnpackUnorm2x16 "unpack_unorm2x16" 1 Pure LIBRARY;
    UnpackHalf2x16 "unpack_half2x16" 1 Pure LIBRARY;

    /// These three change an integer's width.
    ZeroExtend "zext" 1 Pure EACH;
    SignExtend "sext" 1 Pure EACH;
    Truncate "truncate" 1 Pure EACH;
    /// Changes a float's width, rounding as the float controls say.
    FConvert "fconvert" 1 Pure EACH;
    FConvertToZero "fconvert_to_zero" 1 Pure EACH;
    UToF "utof" 1 Pure EACH;
    SToF "stof" 1 Pure EACH;
    /// These two round towards zero. Out of range they give an undefined value.
    FToU "ftou" 1 Pure EACH;
    FToS "ftos" 1 Pure EACH;
    /// Between an integer and a float of one width.
    Bitcast "bitcast" 1 Pure EACH;
    /// A bit cast that changes the number of components, the first being the lowest.
    Repack "repack" 1 Pure LIBRARY;
    /// `(low, high)`: an `i64` from two `i32`s. `Truncate` and `HighHalf` undo it.
    Join "join" 2 Pure EACH;
    HighHalf "high_half" 1 Pure EACH;

    /// A pointer to a global. Immediate: its index.
    Address "address" 0 Pure;
    /// `(pointer to a struct)`. Immediate: the member.
    Member "member" 1 Pure;
    /// `(pointer to an array, matrix or vector, i32 index)`. In physical memory the index may be an `i64`, and is signed.
    Element "element" 2 Pure;
    /// `(pointer to a scalar or a vector, bytes)`: a pointer to another, of any type, further on in the same workgroup
    /// variable, storage buffer or physical memory. The distance is as an index of `Element` is.
    Offset "offset" 2 Pure;
    /// These two convert between an `i64` and a physical pointer. The first one's immediate is 0, or the id of the
    /// pointer's type in the [`Origin`](crate::Origin).
    FromAddress "from_address" 1 Pure;
    ToAddress "to_address" 1 Pure;
    /// `(pointer to a buffer's struct)`: the length of its last member, a runtime array.
    ArrayLength "array_length" 1 Pure;
    /// `(pointer)`. Immediate: an [`Access`](crate::Access).
    Load "load" 1 Read;
    /// `(pointer, value)`. Immediate: an [`Access`](crate::Access).
    Store "store" 2 Effect;
    /// `(pointer, [value, [comparator]])`, giving the old value. Immediate: an [`Atomic`](crate::Atomic).
    Atomic "atomic" LIST Effect;
    /// Immediate: a [`Barrier`](crate::Barrier).
    Barrier "barrier" 0 Effect;

    /// Immediate: a [`Builtin`](crate::Builtin).
    Builtin "builtin" 0 Pure;
    /// This and the next three have an index into the entry point's inputs as their immediate.
    Input "input" 0 Pure;
    InterpolateAtCentroid "interpolate_at_centroid" 0 Pure;
    /// `(sample index)`.
    InterpolateAtSample "interpolate_at_sample" 1 Lanes;
    /// `(offset from the pixel's centre)`.
    InterpolateAtOffset "interpolate_at_offset" 1 Lanes;
    /// `(value)`. Immediate: an index into the entry point's outputs. Each output is written at most once,
    /// outside every construct and after the last one.
    Output "output" 1 Effect;
    /// `(vertex)`: an input that is per vertex. Immediate: its index.
    LoadInput "load_input" 1 Read;
    /// `(vertex or primitive)`, which is 0 for a patch. Immediate: an index into the entry point's outputs.
    LoadOutput "load_output" 1 Read;
    /// `(vertex or primitive, value)`: the whole of an output of a control, geometry or mesh shader, or one component.
    /// Immediate: an [`OutputPart`](crate::OutputPart).
    StoreOutput "store_output" 2 Effect;
    /// `(vertex, vertices before it in its strip)`: that vertex is complete. An invocation's are numbered from 0, and
    /// stay below the declared count.
    EmitVertex "emit_vertex" 2 Effect;
    EndPrimitive "end_primitive" 0 Effect;
    /// `(vertices, primitives)`: what a mesh shader's workgroup will make. A geometry shader ends with what its
    /// invocation has made.
    SetOutputCounts "set_output_counts" 2 Effect;
    /// `(x, y, z)`: the grid of mesh workgroups. A task shader ends with this.
    EmitMeshTasks "emit_mesh_tasks" 3 Effect;
    /// `(value)`, which may be computed once for a block of pixels. Only a shader that is about to be split has it.
    Coarse "coarse" 1 Pure;
    /// Immediate: a [`Derivative`](crate::Derivative).
    Derivative "derivative" 1 Lanes EACH;
    /// `(condition)`: those lanes stop. They take no later edge, whatever the code that follows says.
    Terminate "terminate" 1 Effect;
    /// `(condition)`: those lanes go on as helpers, which feed derivatives and have no effects.
    Demote "demote" 1 Effect;
    IsHelper "is_helper" 0 Lanes;

    /// The image operations take [`ImageArgs`](crate::ImageArgs). This one finds its level from derivatives.
    /// A sample gives four components, or a scalar if it compares.
    SampleImplicit "sample_implicit" LIST Lanes;
    /// Has a level or gradients.
    SampleExplicit "sample_explicit" LIST Pure;
    Gather "gather" LIST Pure;
    /// Reads four components from a sampled image, by integer coordinates.
    Fetch "fetch" LIST Pure;
    /// Reads four components from a storage image or an input attachment.
    ImageLoad "image_load" LIST Read;
    /// Its data has one to four components.
    ImageStore "image_store" LIST Effect;
    ImageAtomic "image_atomic" LIST Effect;
    QuerySize "query_size" LIST Pure;
    QueryLevels "query_levels" LIST Pure;
    QuerySamples "query_samples" LIST Pure;
    QueryLod "query_lod" LIST Lanes;

    /// True in the lowest active lane.
    Elect "elect" 0 Lanes;
    VoteAll "vote_all" 1 Lanes;
    VoteAny "vote_any" 1 Lanes;
    /// `(scalar)`. Floats compare as floats.
    VoteEqual "vote_equal" 1 Lanes;
    QuadAll "quad_all" 1 Lanes;
    QuadAny "quad_any" 1 Lanes;
    /// `(value, uniform i32 lane)`.
    Broadcast "broadcast" 2 Lanes EACH;
    BroadcastFirst "broadcast_first" 1 Lanes EACH;
    /// A ballot is four `i32`s.
    Ballot "ballot" 1 Lanes;
    InverseBallot "inverse_ballot" 1 Lanes;
    /// `(ballot, lane)`.
    BallotBitExtract "ballot_bit_extract" 2 Pure;
    /// Immediate: a [`Scan`](crate::Scan).
    BallotBitCount "ballot_bit_count" 1 Pure;
    BallotFindLsb "ballot_find_lsb" 1 Pure;
    BallotFindMsb "ballot_find_msb" 1 Pure;
    /// These six take `(value, i32)`.
    Shuffle "shuffle" 2 Lanes EACH;
    ShuffleXor "shuffle_xor" 2 Lanes EACH;
    ShuffleUp "shuffle_up" 2 Lanes EACH;
    ShuffleDown "shuffle_down" 2 Lanes EACH;
    /// Immediate: the cluster size, or 0.
    Rotate "rotate" 2 Lanes EACH;
    QuadBroadcast "quad_broadcast" 2 Lanes EACH;
    /// Immediate: 1, 2 or 3, to be XORed with the lane.
    QuadSwap "quad_swap" 1 Lanes EACH;
    /// Immediate: a [`Reduction`](crate::Reduction).
    Reduce "reduce" 1 Lanes EACH;
    /// `(left, right, addend)`, each a vector with the lane's share of a cooperative matrix, as is the result. Every lane
    /// must be active. Floats may be added in any order. Immediate: a [`MulAdd`](crate::MulAdd).
    CooperativeMulAdd "cooperative_mul_add" LIST Lanes;

    /// An instruction that is not modelled; the immediate is its position in the [`Origin`](crate::Origin). It may
    /// depend on the active lanes, stop them, and read or write any shared memory and each variable that it is given.
    Opaque "opaque" LIST Effect;

    /// A back end's own operations, one for each class. The immediate means what the back end says.
    TargetPure "target_pure" LIST Pure;
    TargetRead "target_read" LIST Read;
    TargetLanes "target_lanes" LIST Lanes;
    TargetEffect "target_effect" LIST Effect;
}
