//! The typed views of an instruction's 32-bit immediate.

named_enum! {
    Scope {
        Invocation = "invocation",
        Subgroup = "subgroup",
        Workgroup = "workgroup",
        QueueFamily = "queue_family",
        Device = "device",
    }
}

/// How a load or a store behaves.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Access {
    /// The scope within which the access must be visible without a further cache operation.
    pub coherent: Scope,
    /// Takes part in ordering between invocations under the Vulkan memory model.
    pub non_private: bool,
    pub non_temporal: bool,
    /// The instruction itself asked for this, rather than a declaration.
    pub volatile: bool,
    /// Of the alignment in bytes that the shader promised for a physical pointer; otherwise 0.
    pub align_log2: u8,
}

impl Access {
    pub const PLAIN: Self = Self::from_imm(0);

    pub const fn imm(self) -> u32 {
        self.coherent as u32
            | (self.non_private as u32) << 3
            | (self.non_temporal as u32) << 4
            | (self.volatile as u32) << 5
            | (self.align_log2 as u32) << 6
    }

    pub const fn from_imm(imm: u32) -> Self {
        Self {
            coherent: Scope::from_imm(imm & 7),
            non_private: imm & 8 != 0,
            non_temporal: imm & 16 != 0,
            volatile: imm & 32 != 0,
            align_log2: (imm >> 6 & 31) as u8,
        }
    }
}

named_enum! {
    AtomicOp {
        Load = "load",
        Store = "store",
        Exchange = "exchange",
        CompareExchange = "compare_exchange",
        Add = "add",
        Sub = "sub",
        SMin = "smin",
        SMax = "smax",
        UMin = "umin",
        UMax = "umax",
        And = "and",
        Or = "or",
        Xor = "xor",
        FAdd = "fadd",
        FMin = "fmin",
        FMax = "fmax",
    }
}

/// An atomic is always relaxed: a [`Barrier`] before it releases, and one after it acquires.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Atomic {
    pub op: AtomicOp,
    pub scope: Scope,
    /// No atomic is ever removed or merged here, so this only matters to whoever compiles our SPIR-V.
    pub volatile: bool,
}

impl Atomic {
    pub const fn imm(self) -> u32 {
        self.op as u32 | (self.scope as u32) << 8 | (self.volatile as u32) << 11
    }

    pub const fn from_imm(imm: u32) -> Self {
        Self { op: AtomicOp::from_imm(imm & 255), scope: Scope::from_imm(imm >> 8 & 7), volatile: imm >> 11 & 1 != 0 }
    }
}

bitflags::bitflags! {
    /// What a barrier orders, and in which memory.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Semantics: u8 {
        const ACQUIRE = 1 << 0;
        const RELEASE = 1 << 1;
        const MAKE_AVAILABLE = 1 << 2;
        const MAKE_VISIBLE = 1 << 3;
        const BUFFER = 1 << 4;
        const IMAGE = 1 << 5;
        /// Also a task's payload, and the outputs that invocations share.
        const WORKGROUP = 1 << 6;
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Barrier {
    /// The invocations that wait for each other: `Invocation` for a memory barrier alone.
    pub execution: Scope,
    pub memory: Scope,
    pub semantics: Semantics,
}

impl Barrier {
    pub const fn imm(self) -> u32 {
        self.execution as u32 | (self.memory as u32) << 4 | (self.semantics.bits() as u32) << 8
    }

    pub const fn from_imm(imm: u32) -> Self {
        Self {
            execution: Scope::from_imm(imm & 15),
            memory: Scope::from_imm(imm >> 4 & 15),
            semantics: Semantics::from_bits_truncate((imm >> 8) as u8),
        }
    }
}

/// Where a stored value starts.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct OutputPart {
    /// An index into the entry point's outputs.
    pub output: u32,
    pub lane: u32,
}

impl OutputPart {
    pub const fn imm(self) -> u32 {
        self.output | self.lane << 30
    }

    pub const fn from_imm(imm: u32) -> Self {
        Self { output: imm & u32::MAX >> 2, lane: imm >> 30 }
    }
}

named_enum! { Scan { Reduce = "reduce", Inclusive = "inclusive", Exclusive = "exclusive", } }

/// Combines a value across the active lanes of a subgroup.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Reduction {
    /// An addition, multiplication, minimum, maximum or bitwise operation.
    pub op: crate::Op,
    pub scan: Scan,
    /// A power of two, or 0 for the whole subgroup. Only `Scan::Reduce` has clusters.
    pub cluster: u8,
}

impl Reduction {
    pub const fn imm(self) -> u32 {
        self.op as u32 | (self.scan as u32) << 8 | (self.cluster as u32) << 16
    }

    pub const fn from_imm(imm: u32) -> Self {
        Self { op: crate::Op::from_imm(imm & 255), scan: Scan::from_imm(imm >> 8 & 255), cluster: (imm >> 16) as u8 }
    }
}

bitflags::bitflags! {
    /// The immediate of a packed dot product. It saturates as a signed sum if either side is signed.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct DotMode: u32 {
        const LEFT_SIGNED = 1 << 0;
        const RIGHT_SIGNED = 1 << 1;
        const SATURATE = 1 << 2;
    }
}

named_enum! {
    Derivative {
        X = "x",
        Y = "y",
        FineX = "fine_x",
        FineY = "fine_y",
        CoarseX = "coarse_x",
        CoarseY = "coarse_y",
    }
}

named_enum! {
    /// What the source asked for a loop.
    Unroll { Free = "free", Always = "unroll", Never = "dont_unroll", }
}
