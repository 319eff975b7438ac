//! An entry point's contract with the pipeline: its stage, modes, inputs and outputs.

use crate::{Length, PrimitiveModes, Scalar, Type};

named_enum! {
    Stage {
        Vertex = "vertex",
        Fragment = "fragment",
        Compute = "compute",
        TessellationControl = "tessellation_control",
        TessellationEvaluation = "tessellation_evaluation",
        Geometry = "geometry",
        Task = "task",
        Mesh = "mesh",
        RayGeneration = "ray_generation",
        Intersection = "intersection",
        AnyHit = "any_hit",
        ClosestHit = "closest_hit",
        Miss = "miss",
        Callable = "callable",
    }
}

impl Stage {
    /// Whether its inputs and outputs are [`Varying`]s and [`Builtin`]s even on the way to SPIR-V. On that way, those of
    /// other stages are memory.
    pub const fn is_written_from_varyings(self) -> bool {
        matches!(self, Self::Vertex | Self::Fragment | Self::Compute)
    }

    /// Whether its invocations can write and read each other's outputs.
    pub const fn shares_outputs(self) -> bool {
        matches!(self, Self::TessellationControl | Self::Mesh)
    }

    pub const fn has_workgroups(self) -> bool {
        matches!(self, Self::Compute | Self::Task | Self::Mesh)
    }

    pub const fn is_ray_tracing(self) -> bool {
        self as u8 >= Self::RayGeneration as u8
    }

    /// The extension of a GLSL file.
    pub const fn suffix(self) -> &'static str {
        const SUFFIXES: [&str; Stage::ALL.len()] = [
            "vert", "frag", "comp", "tesc", "tese", "geom", "task", "mesh", "rgen", "rint", "rahit", "rchit", "rmiss",
            "rcall",
        ];
        SUFFIXES[self as usize]
    }
}

named_enum! {
    /// The rate at which a part of a split fragment shader runs. Unsplit shaders and other stages are `Single`.
    Phase { Single = "single", Coarse = "coarse", Pixel = "pixel", Sample = "sample", }
}

#[derive(Clone, PartialEq, Debug)]
pub struct EntryPoint {
    pub name: String,
    pub stage: Stage,
    pub phase: Phase,
    pub workgroup_size: [Length; 3],
    pub modes: Modes,
    pub primitives: PrimitiveModes,
    /// For 16-, 32- and 64-bit floats.
    pub float_controls: [FloatControls; 3],
    pub inputs: Vec<Varying>,
    pub outputs: Vec<Varying>,
    /// The globals of the inputs and outputs that are not varyings, but memory that is loaded and stored.
    pub memory_interface: Vec<u32>,
    /// An index into [`Origin::entries`](crate::Origin::entries).
    pub origin: Option<u32>,
}

impl EntryPoint {
    pub fn new(name: impl Into<String>, stage: Stage) -> Self {
        Self {
            name: name.into(),
            stage,
            phase: Phase::Single,
            workgroup_size: [Length::Fixed(1); 3],
            modes: Modes::empty(),
            primitives: PrimitiveModes::default(),
            float_controls: [FloatControls::empty(); 3],
            inputs: Vec::new(),
            outputs: Vec::new(),
            memory_interface: Vec::new(),
            origin: None,
        }
    }

    /// The controls for a float type.
    pub fn controls(&self, float: Scalar) -> FloatControls {
        self.float_controls[float as usize - Scalar::F16 as usize]
    }

    /// The invocations in a workgroup, unless an open specialisation constant decides.
    pub fn workgroup_invocations(&self) -> Option<u32> {
        self.workgroup_size.iter().try_fold(1u32, |product, size| product.checked_mul(size.fixed()?))
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Modes: u16 {
        const EARLY_FRAGMENT_TESTS = 1 << 0;
        const POST_DEPTH_COVERAGE = 1 << 1;
        const DEPTH_GREATER = 1 << 2;
        const DEPTH_LESS = 1 << 3;
        const DEPTH_UNCHANGED = 1 << 4;
        /// The shader asks to run once per sample, even if the input that asked is optimised away.
        const SAMPLE_SHADING = 1 << 5;
        const MAXIMAL_RECONVERGENCE = 1 << 6;
        const SUBGROUP_UNIFORM_CONTROL_FLOW = 1 << 7;
        /// Outputs are captured, as the decorations in the [`Origin`](crate::Origin) say.
        const TRANSFORM_FEEDBACK = 1 << 8;
    }

    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct FloatControls: u8 {
        const DENORM_PRESERVE = 1 << 0;
        const DENORM_FLUSH = 1 << 1;
        const SIGNED_ZERO_INF_NAN_PRESERVE = 1 << 2;
        const ROUND_TO_EVEN = 1 << 3;
        const ROUND_TO_ZERO = 1 << 4;
    }
}

/// One scalar or vector of a stage's interface. A variable of a larger type has one for each of its leaves.
#[derive(Clone, PartialEq, Debug)]
pub struct Varying {
    pub ty: Type,
    /// For integers: attribute and attachment formats can tell.
    pub signed: bool,
    pub slot: Slot,
    pub per: Per,
    pub interpolation: Interpolation,
    pub sampling: Sampling,
    pub invariant: bool,
    pub relaxed: bool,
    /// The variable that holds it, and the indices that lead to it there.
    pub global: u32,
    pub path: Vec<u32>,
}

/// What one of an entry point's [`memory_interface`](EntryPoint::memory_interface) is to the pipeline.
#[derive(Clone, PartialEq, Debug)]
pub struct Port {
    pub global: u32,
    pub is_output: bool,
    pub role: Role,
    /// `Sample` if any part of it is.
    pub sampling: Sampling,
    pub has_initializer: bool,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Role {
    /// With the type, sign and place of each leaf of one vertex's share, unless a specialisation constant decides those.
    Located(Option<Vec<Varying>>),
    PrimitiveId,
    /// Any other, or a block of them.
    BuiltIn,
}

impl Port {
    pub const fn is_located(&self) -> bool {
        matches!(self.role, Role::Located(_))
    }

    /// Empty for a built-in.
    pub fn leaves(&self) -> &[Varying] {
        if let Role::Located(Some(leaves)) = &self.role { leaves } else { &[] }
    }
}

/// Vulkan's standard sample positions for 2, 4 and 8 samples, in sixteenths of a pixel: for X and for Y, a digit
/// for each sample, the first being the lowest.
pub const SAMPLE_POSITIONS: [[u32; 2]; 3] = [[0x4c, 0x4c], [0xa2e6, 0xea62], [0xfb13_5d79, 0x1f7d_39b5]];

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Slot {
    /// `index` is 1 for the second source of dual-source blending.
    Location {
        location: u32,
        component: u32,
        index: u32,
    },
    Position,
    PointSize,
    ClipDistance(u32),
    CullDistance(u32),
    Layer,
    ViewportIndex,
    PrimitiveId,
    PointCoord,
    Depth,
    StencilReference,
    /// The output. The input is a [`Builtin`].
    SampleMask,
    TessLevelOuter(u32),
    TessLevelInner(u32),
    /// The vertices of a mesh shader's primitive.
    PrimitiveIndices,
    CullPrimitive,
    ShadingRate,
}

named_enum! {
    /// What a varying has one value for.
    Per {
        Invocation = "per_invocation",
        Vertex = "per_vertex",
        Patch = "per_patch",
        Primitive = "per_primitive",
    }
}

named_enum! { Interpolation { Perspective = "perspective", Linear = "linear", Flat = "flat", } }

named_enum! { Sampling { Center = "center", Centroid = "centroid", Sample = "sample", } }

named_enum! {
    /// An input that the system makes, rather than the stage before.
    Builtin {
        VertexIndex = "vertex_index",
        InstanceIndex = "instance_index",
        BaseVertex = "base_vertex",
        BaseInstance = "base_instance",
        DrawIndex = "draw_index",
        ViewIndex = "view_index",
        DeviceIndex = "device_index",
        /// A control shader's output vertex, or which of a geometry shader's runs this is.
        InvocationId = "invocation_id",
        /// Before rasterisation. A fragment shader's is a [`Slot`].
        PrimitiveId = "primitive_id",
        /// The size of the input patch.
        PatchVertices = "patch_vertices",
        TessCoord = "tess_coord",
        FragCoord = "frag_coord",
        FrontFacing = "front_facing",
        /// The fragment's size, as Vulkan's flags.
        ShadingRate = "shading_rate",
        SampleId = "sample_id",
        SamplePosition = "sample_position",
        /// The first word of the coverage mask.
        SampleMask = "sample_mask",
        LocalId = "local_id",
        LocalIndex = "local_index",
        GlobalId = "global_id",
        WorkgroupId = "workgroup_id",
        WorkgroupCount = "workgroup_count",
        SubgroupSize = "subgroup_size",
        SubgroupId = "subgroup_id",
        SubgroupCount = "subgroup_count",
        LaneId = "lane_id",
        EqMask = "eq_mask",
        GeMask = "ge_mask",
        GtMask = "gt_mask",
        LeMask = "le_mask",
        LtMask = "lt_mask",
    }
}

impl Builtin {
    pub const fn ty(self) -> Type {
        match self {
            Self::FrontFacing => Type::BOOL,
            Self::FragCoord => Type::vector(Scalar::F32, 4),
            Self::TessCoord => Type::vector(Scalar::F32, 3),
            Self::SamplePosition => Type::vector(Scalar::F32, 2),
            Self::LocalId | Self::GlobalId | Self::WorkgroupId | Self::WorkgroupCount => Type::vector(Scalar::I32, 3),
            Self::EqMask | Self::GeMask | Self::GtMask | Self::LeMask | Self::LtMask => Type::vector(Scalar::I32, 4),
            _ => Type::I32,
        }
    }
}
