//! Image types, and the operands of the operations on images.

use crate::{Scalar, Value};

named_enum! {
    /// The shape of a resource.
    Dimension {
        Buffer = "buffer",
        D1 = "1d",
        D1Array = "1d_array",
        D2 = "2d",
        D2Array = "2d_array",
        D2Multisampled = "2d_ms",
        D2MultisampledArray = "2d_ms_array",
        D3 = "3d",
        Cube = "cube",
        CubeArray = "cube_array",
        /// An input attachment. Its coordinate is an offset from the fragment.
        Subpass = "subpass",
        SubpassMultisampled = "subpass_ms",
    }
}

impl Dimension {
    /// The components of a sampling coordinate, not counting the layer.
    pub const fn axes(self) -> u32 {
        match self {
            Self::Buffer | Self::D1 | Self::D1Array => 1,
            Self::D3 | Self::Cube | Self::CubeArray => 3,
            _ => 2,
        }
    }

    pub const fn is_arrayed(self) -> bool {
        matches!(self, Self::D1Array | Self::D2Array | Self::D2MultisampledArray | Self::CubeArray)
    }

    pub const fn is_multisampled(self) -> bool {
        matches!(self, Self::D2Multisampled | Self::D2MultisampledArray | Self::SubpassMultisampled)
    }

    pub const fn is_cube(self) -> bool {
        matches!(self, Self::Cube | Self::CubeArray)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ImageType {
    pub dimension: Dimension,
    pub texel: Scalar,
    pub signed: bool,
    pub depth: bool,
    /// A storage image, storage texel buffer or input attachment, as opposed to a sampled one.
    pub storage: bool,
    /// SPIR-V's number for the declared format; 0 if there is none.
    pub format: u8,
}

named_enum! {
    ImageOperand {
        /// A pointer to an image or a sampled image. Always present.
        Image = "image",
        /// A pointer to a sampler or a sampled image.
        Sampler = "sampler",
        /// Exactly the components that the operation needs, the layer last.
        Coordinate = "coord",
        Reference = "reference",
        Bias = "bias",
        Lod = "lod",
        GradientX = "ddx",
        GradientY = "ddy",
        Offset = "offset",
        MinLod = "min_lod",
        SampleIndex = "sample",
        /// The constant that says which component a gather reads.
        Component = "component",
        Data = "data",
        Comparator = "comparator",
    }
}

/// The operands of an image operation, by role. The low 16 bits of its immediate say which are present;
/// the high 16 hold its [`Access`](crate::Access) or [`Atomic`](crate::Atomic).
#[derive(Clone, Copy, Default, Debug)]
pub struct ImageArgs([Option<Value>; ImageOperand::ALL.len()]);

impl ImageArgs {
    pub fn unpack(args: &[Value], imm: u32) -> Self {
        let mut args = args.iter().copied();
        Self(std::array::from_fn(|role| if imm >> role & 1 != 0 { args.next() } else { None }))
    }

    /// The operands that are present, in order.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.0.into_iter().flatten()
    }

    pub fn presence(&self) -> u32 {
        self.0.iter().rev().fold(0, |mask, operand| mask << 1 | u32::from(operand.is_some()))
    }
}

impl std::ops::Index<ImageOperand> for ImageArgs {
    type Output = Option<Value>;

    fn index(&self, role: ImageOperand) -> &Option<Value> {
        &self.0[role as usize]
    }
}

impl std::ops::IndexMut<ImageOperand> for ImageArgs {
    fn index_mut(&mut self, role: ImageOperand) -> &mut Option<Value> {
        &mut self.0[role as usize]
    }
}
