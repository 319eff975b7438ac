//! Where each input and output of a compiled shader lives: all that a host needs to launch it.

use super::{Format, GeometryLayout, HardwareStage, MeshLayout, TessellationLayout};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Abi {
    /// An HSA kernel, with its resources in kernel arguments.
    #[default]
    Hsa,
    /// A Vulkan driver's layout, with pointers to descriptor sets in user SGPRs.
    Vulkan,
}

impl Abi {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Hsa => "hsa",
            Self::Vulkan => "vulkan",
        }
    }
}

#[derive(Clone, PartialEq, Eq, Debug, Default, Serialize)]
pub struct Layout {
    pub entry: String,
    /// The API's stage, or `geometry_copy` for a geometry shader's copy shader.
    pub stage: &'static str,
    pub hardware_stage: HardwareStage,
    /// The earlier stage whose shader runs first in the same waves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merged_with: Option<&'static str>,
    pub gpu: &'static str,
    pub wave: u32,
    pub abi: Abi,
    /// All 1 for a stage whose waves share nothing.
    pub workgroup_size: [u32; 3],
    /// What the host puts in each user data register.
    pub user_sgprs: Vec<UserSgpr>,
    /// The upper half of every 32-bit pointer.
    pub address_high: u32,
    pub kernel_arguments: Vec<KernelArgument>,
    pub kernel_argument_bytes: u32,
    pub sets: Vec<SetLayout>,
    pub push_constant_bytes: u32,
    /// The table behind [`UserSgpr::VertexBuffers`] has a 16-byte buffer descriptor for each, in this order.
    pub attributes: Vec<Attribute>,
    /// A fragment shader's interpolated and flat inputs.
    pub inputs: Vec<Parameter>,
    /// A vertex shader's outputs to the fragment shader.
    pub outputs: Vec<Parameter>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tessellation: Option<TessellationLayout>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub geometry: Option<GeometryLayout>,
    pub color_exports: Vec<ColorExport>,
    /// The fragment shader must run once for each sample.
    pub sample_shading: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mesh: Option<MeshLayout>,
    /// What a task or mesh shader needs of an entry in the payload ring.
    pub payload_bytes: u32,
    pub lds_bytes: u32,
    pub scratch_bytes_per_wave: u32,
    pub constant_data: ConstantData,
}

/// One user data register. Pointers are 32-bit unless they have two halves.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize)]
#[serde(tag = "holds", content = "index", rename_all = "snake_case")]
pub enum UserSgpr {
    /// A dword of HSA's private segment buffer: the descriptor of scratch memory, before gfx9.
    ScratchDescriptor(u32),
    /// A half of the address of the kernel arguments.
    KernelArguments(u32),
    /// A half of the address of the table of ring descriptors, in a stage that does not find it in `s[0:1]`.
    RingTable(u32),
    /// A half of the address of scratch memory; HSA's flat scratch init.
    Scratch(u32),
    /// Points at this descriptor set.
    Set(u32),
    /// Points at the push constants.
    PushConstants,
    VertexBuffers,
    /// This dword of the push constants.
    PushDword(u32),
    /// The size of the dispatch on this axis.
    WorkgroupCount(u32),
    /// The entry in the task rings: for a task shader that of its first workgroup, for a mesh shader that of its task.
    TaskRingEntry,
    /// The first vertex, or the vertex offset of an indexed draw.
    BaseVertex,
    BaseInstance,
    DrawIndex,
    ViewIndex,
    /// Padding: any value will do.
    Unused,
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize)]
pub struct KernelArgument {
    pub offset: u32,
    pub bytes: u32,
    #[serde(flatten)]
    pub value: KernelValue,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[serde(tag = "holds", rename_all = "snake_case")]
pub enum KernelValue {
    BufferAddress {
        set: u32,
        binding: u32,
    },
    /// In bytes, and under 4 GiB.
    BufferSize {
        set: u32,
        binding: u32,
    },
    /// The address of a descriptor set.
    Set {
        set: u32,
    },
    PushConstants,
    /// Hidden: the runtime fills it in.
    WorkgroupCount {
        axis: u32,
    },
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize)]
pub struct SetLayout {
    pub set: u32,
    pub bytes: u32,
    /// Without the buffers that are kernel arguments.
    pub bindings: Vec<BindingLayout>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
pub struct BindingLayout {
    pub binding: u32,
    pub kind: DescriptorKind,
    pub offset: u32,
    /// From one element of an array to the next.
    pub stride: u32,
    pub count: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DescriptorKind {
    UniformBuffer,
    StorageBuffer,
    UniformTexelBuffer,
    StorageTexelBuffer,
    Sampler,
    SampledImage,
    StorageImage,
    InputAttachment,
    /// The image, and at [`DescriptorKind::SAMPLER_OFFSET`] the sampler.
    CombinedImageSampler,
}

impl DescriptorKind {
    pub const SAMPLER_OFFSET: u32 = 32;

    pub const fn bytes(self) -> u32 {
        match self {
            Self::SampledImage | Self::StorageImage | Self::InputAttachment => 32,
            Self::CombinedImageSampler => 48,
            _ => 16,
        }
    }

    pub const fn is_buffer(self) -> bool {
        matches!(self, Self::UniformBuffer | Self::StorageBuffer)
    }
}

impl Layout {
    /// How many entries each vertex has room for. The hardware counts at least one.
    pub(crate) fn vertex_parameters(&self) -> u32 {
        (self.outputs.iter().filter(|output| !output.per_primitive).count() as u32).max(1)
    }

    pub(crate) fn primitive_parameters(&self) -> u32 {
        self.outputs.iter().filter(|output| output.per_primitive).count() as u32
    }
}

/// A vertex attribute. Its descriptor starts at the attribute, has the buffer's stride, and counts records.
#[derive(Clone, PartialEq, Eq, Debug, Serialize)]
pub struct Attribute {
    pub location: u32,
    /// What the descriptor must say. A 64-bit channel is two of 32 bits, which may reach into the next location.
    pub format: Format,
    pub instance_divisor: Option<u32>,
}

/// Four 32-bit components that pass from the vertex shader to the fragment shader.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
pub struct Parameter {
    /// The vertex shader's parameter, or the fragment shader's attribute.
    pub index: u32,
    #[serde(flatten)]
    pub slot: VaryingSlot,
    /// Only the fragment shader knows.
    pub flat: bool,
    /// It belongs to the primitive, and so comes after all that belongs to vertices.
    pub per_primitive: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize)]
#[serde(tag = "holds", content = "number", rename_all = "snake_case")]
pub enum VaryingSlot {
    Location(u32),
    /// This group of four clip distances.
    ClipDistances(u32),
    CullDistances(u32),
    /// Made by the rasteriser.
    PointCoord,
    /// These two come last, since the stage before the fragment shader decides whether they belong to the primitive.
    ViewportIndex,
    PrimitiveId,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
pub struct ColorExport {
    /// The export target. They are numbered without gaps.
    pub target: u32,
    pub location: u32,
    /// 1 for the second source of dual-source blending.
    pub index: u32,
    pub format: ExportFormat,
}

/// The discriminants are those of `SPI_SHADER_COL_FORMAT` and `SPI_SHADER_Z_FORMAT`.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    #[default]
    Zero = 0,
    R32 = 1,
    Gr32 = 2,
    Ar32 = 3,
    Fp16 = 4,
    Uint16 = 7,
    Sint16 = 8,
    Abgr32 = 9,
}

impl ExportFormat {
    /// Which of red, green, blue and alpha it carries.
    pub const fn channel_mask(self) -> u32 {
        match self {
            Self::Zero => 0,
            Self::R32 => 0b0001,
            Self::Gr32 => 0b0011,
            Self::Ar32 => 0b1001,
            _ => 0b1111,
        }
    }
}

/// Read-only tables, which the code finds from its own address.
#[derive(Clone, PartialEq, Eq, Debug, Default, Serialize)]
pub struct ConstantData {
    /// The words must be loaded this many bytes before the entry point: their size, rounded up to 256.
    pub bytes_before_entry: u32,
    pub words: Vec<u32>,
}
