//! The fixed-function state of a draw. Enums are in Vulkan's order.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::texture::{Compare, Image};

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub enum Topology {
    Points,
    Lines,
    LineStrip,
    #[default]
    Triangles,
    TriangleStrip,
    TriangleFan,
    LinesAdjacency,
    LineStripAdjacency,
    TrianglesAdjacency,
    TriangleStripAdjacency,
    Patches,
}

impl Topology {
    /// The vertices of one primitive that are drawn, if no stage makes other primitives of it.
    pub fn corners(self) -> usize {
        match self {
            Self::Points | Self::Patches => 1,
            Self::Lines | Self::LineStrip | Self::LinesAdjacency | Self::LineStripAdjacency => 2,
            _ => 3,
        }
    }

    pub fn has_adjacency(self) -> bool {
        (Self::LinesAdjacency as u8..Self::Patches as u8).contains(&(self as u8))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub enum Cull {
    #[default]
    None,
    Front,
    Back,
    Both,
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
pub struct Viewport {
    pub origin: [f32; 2],
    /// A negative height flips the picture.
    pub size: [f32; 2],
    pub depth: [f32; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum BlendFactor {
    Zero,
    One,
    SourceColor,
    OneMinusSourceColor,
    DestinationColor,
    OneMinusDestinationColor,
    SourceAlpha,
    OneMinusSourceAlpha,
    DestinationAlpha,
    OneMinusDestinationAlpha,
    ConstantColor,
    OneMinusConstantColor,
    ConstantAlpha,
    OneMinusConstantAlpha,
    SourceAlphaSaturate,
    SecondColor,
    OneMinusSecondColor,
    SecondAlpha,
    OneMinusSecondAlpha,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum BlendOp {
    Add,
    Subtract,
    ReverseSubtract,
    Min,
    Max,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Equation {
    pub source: BlendFactor,
    pub destination: BlendFactor,
    pub op: BlendOp,
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
pub struct Blend {
    pub color: Equation,
    pub alpha: Equation,
    pub constant: [f32; 4],
}

impl Blend {
    /// Whether it reads the shader's second colour.
    pub fn is_dual_source(&self) -> bool {
        let factors = [self.color.source, self.color.destination, self.alpha.source, self.alpha.destination];
        factors.iter().any(|&factor| factor as u8 >= BlendFactor::SecondColor as u8)
    }
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
pub struct ColorTarget {
    pub image: Image,
    pub blend: Option<Blend>,
    /// Bit 0 is red.
    pub write_mask: u8,
}

impl From<Image> for ColorTarget {
    fn from(image: Image) -> Self {
        Self { image, blend: None, write_mask: 15 }
    }
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
pub struct DepthTarget {
    pub image: Image,
    pub compare: Compare,
    pub write: bool,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Draw {
    pub topology: Topology,
    /// The vertices of each of [`Topology::Patches`].
    pub patch_size: u32,
    /// The `VertexIndex` of each vertex in turn: a range, or an index buffer with the base vertex added.
    pub vertices: Vec<u32>,
    /// The values of `InstanceIndex`.
    pub instances: Range<u32>,
    /// The framebuffer's width and height.
    pub size: [u32; 2],
    pub viewport: Viewport,
    pub cull: Cull,
    /// Front faces run clockwise.
    pub clockwise: bool,
    /// Clamps depth to the viewport's range instead of clipping to the near and far planes.
    pub depth_clamp: bool,
    /// 1, 2, 4 or 8, as in every target.
    pub samples: u32,
    pub sample_mask: u32,
    /// Runs the fragment shader for each sample, even if it does not ask for that.
    pub sample_shading: bool,
    /// Along which axes a fragment is two pixels, even if its primitive does not ask for that.
    pub is_coarse: [bool; 2],
    /// The layer of the targets for primitives that name none: the view, in multiview.
    pub layer: u32,
    /// By location.
    pub colors: Vec<Option<ColorTarget>>,
    pub depth: Option<DepthTarget>,
}

impl Draw {
    /// One instance over the whole of a framebuffer with one sample and no targets yet.
    pub fn new(size: [u32; 2], topology: Topology, vertices: impl IntoIterator<Item = u32>) -> Self {
        Self {
            topology,
            patch_size: 3,
            vertices: vertices.into_iter().collect(),
            instances: 0..1,
            size,
            viewport: Viewport { origin: [0.0; 2], size: size.map(|extent| extent as f32), depth: [0.0, 1.0] },
            cull: Cull::None,
            clockwise: false,
            depth_clamp: false,
            samples: 1,
            sample_mask: !0,
            sample_shading: false,
            is_coarse: [false; 2],
            layer: 0,
            colors: Vec::new(),
            depth: None,
        }
    }
}
