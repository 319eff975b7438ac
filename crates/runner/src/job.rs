//! One dispatch or draw, with its shaders and resources, described for no device in particular.
//!
//! Buffers and images live in a [`Memory`](wavesmith_emu::Memory) that the caller owns, and a job names them by
//! address. So jobs run one after another on the same memory, and results are read from it.

use serde::{Deserialize, Serialize};
use wavesmith::Stage;
use wavesmith_emu::format::Format;
use wavesmith_emu::graphics::Draw;
use wavesmith_emu::texture::{Image, Sampler};

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Job {
    pub work: Work,
    pub bindings: Vec<Binding>,
    pub push_constants: Vec<u8>,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub enum Work {
    Dispatch {
        shader: Shader,
        groups: [u32; 3],
    },
    Draw {
        vertex: Shader,
        between: Between,
        fragment: Shader,
        attributes: Vec<Attribute>,
        draw: Box<Draw>,
    },
    /// `groups` is the grid of the task shader, if there is one. The topology, vertices and instances of `draw` are unused.
    DrawMesh {
        task: Option<Shader>,
        mesh: Shader,
        fragment: Shader,
        groups: [u32; 3],
        draw: Box<Draw>,
    },
}

/// The stages that may lie between a vertex shader and rasterisation.
#[derive(Clone, PartialEq, Debug, Default, Serialize, Deserialize)]
pub struct Between {
    /// The control shader and the evaluation shader.
    pub tessellation: Option<Box<[Shader; 2]>>,
    pub geometry: Option<Box<Shader>>,
}

impl Between {
    pub fn is_empty(&self) -> bool {
        self.tessellation.is_none() && self.geometry.is_none()
    }
}

/// The stages of a [`Work`], borrowed as it is.
macro_rules! stages {
    ($work:expr, $iter:ident) => {{
        let mut stages = Vec::new();
        match $work {
            Work::Dispatch { shader, .. } => stages.push((Stage::Compute, shader)),
            Work::Draw { vertex, between: Between { tessellation, geometry }, fragment, .. } => {
                stages.push((Stage::Vertex, vertex));
                let pair = tessellation.$iter().flat_map(|pair| pair.$iter());
                stages.extend([Stage::TessellationControl, Stage::TessellationEvaluation].into_iter().zip(pair));
                if let Some(geometry) = geometry {
                    stages.push((Stage::Geometry, geometry));
                }
                stages.push((Stage::Fragment, fragment));
            }
            Work::DrawMesh { task, mesh, fragment, .. } => {
                stages.extend(task.$iter().map(|task| (Stage::Task, task)));
                stages.extend([(Stage::Mesh, mesh), (Stage::Fragment, fragment)]);
            }
        }
        stages
    }};
}

impl Work {
    /// In the order in which they run.
    pub fn shaders(&self) -> Vec<(Stage, &Shader)> {
        stages!(self, iter)
    }

    pub fn shaders_mut(&mut self) -> Vec<(Stage, &mut Shader)> {
        stages!(self, iter_mut)
    }

    /// `None` for a dispatch.
    pub fn draw(&self) -> Option<&Draw> {
        match self {
            Self::Dispatch { .. } => None,
            Self::Draw { draw, .. } | Self::DrawMesh { draw, .. } => Some(draw),
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug, Default, Serialize, Deserialize)]
pub struct Shader {
    /// A SPIR-V module.
    pub spirv: Vec<u8>,
    /// `None` where the module has one entry point.
    pub entry: Option<String>,
    /// Specialisation constants: each id with the bits of its value.
    pub constants: Vec<(u32, u64)>,
}

impl Shader {
    pub fn new(spirv: Vec<u8>) -> Self {
        Self { spirv, ..Self::default() }
    }

    pub fn from_words(spirv: &[u32]) -> Self {
        Self::new(spirv.iter().flat_map(|word| word.to_le_bytes()).collect())
    }
}

/// A range of memory.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Buffer {
    pub address: u64,
    pub size: u32,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
    /// All of one kind; several for a descriptor array.
    pub elements: Vec<Resource>,
}

/// What a descriptor refers to. A typed buffer is an image of the dimension `Buffer`.
#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
pub enum Resource {
    UniformBuffer(Buffer),
    StorageBuffer(Buffer),
    SampledImage(Image),
    StorageImage(Image),
    InputAttachment(Image),
    Sampler(Sampler),
    CombinedImageSampler(Image, Sampler),
}

impl Resource {
    pub fn buffer(self) -> Option<Buffer> {
        match self {
            Self::UniformBuffer(buffer) | Self::StorageBuffer(buffer) => Some(buffer),
            _ => None,
        }
    }

    pub fn image(self) -> Option<Image> {
        match self {
            Self::SampledImage(image) | Self::StorageImage(image) | Self::InputAttachment(image) => Some(image),
            Self::CombinedImageSampler(image, _) => Some(image),
            _ => None,
        }
    }

    pub fn sampler(self) -> Option<Sampler> {
        match self {
            Self::Sampler(sampler) | Self::CombinedImageSampler(_, sampler) => Some(sampler),
            _ => None,
        }
    }
}

/// A vertex shader's input. One of 64-bit components is given as twice as many of 32 bits, a location at a time.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Attribute {
    pub location: u32,
    pub format: Format,
    /// Starts at this attribute of the first vertex or instance.
    pub buffer: Buffer,
    pub stride: u32,
    pub per_instance: bool,
}
