//! The pipeline state that changes a shader's code. Whatever is left out is taken from the shader.

use super::{DescriptorKind, Format};
use serde::{Deserialize, Serialize};
use wavesmith_ir::Error;

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PipelineState {
    /// By default an attribute is per vertex, with a 32-bit channel (64 for 64-bit types) for each component.
    pub attributes: Vec<AttributeState>,
    /// By default a float output goes to RGBA8, and an integer one to RGBA32.
    pub attachments: Vec<AttachmentState>,
    /// Added to the bindings that the shader declares, or put in their place.
    pub bindings: Vec<BindingState>,
    /// The locations that the next stage reads. By default a vertex shader exports them all.
    pub varyings: Option<Vec<u32>>,
    /// 1, 2, 4 or 8, at Vulkan's standard positions.
    pub samples: u32,
    /// Runs the fragment shader for each sample, even if it does not ask to be.
    pub sample_shading: bool,
    pub alpha_to_coverage: bool,
    /// Blending uses the fragment shader's second source, if it has one. Otherwise that output is dropped.
    pub dual_source: bool,
    /// The vertex shader sends each view to the layer of its index.
    pub multiview: bool,
    /// The vertex shader passes on the primitive's index, which a fragment shader needs to read `PrimitiveId`.
    pub primitive_id: bool,
    /// The vertex shader passes on its clip and cull distances, which a fragment shader needs to read them.
    pub distances: bool,
    /// The vertices of the patches that are drawn. By default as many as the tessellation control shader makes.
    pub patch_size: Option<u32>,
    /// The upper half of every 32-bit pointer.
    pub address_high: u32,
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AttributeState {
    pub location: u32,
    pub format: Option<Format>,
    /// Makes the attribute step once for this many instances, and never if it is 0.
    pub instance_divisor: Option<u32>,
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AttachmentState {
    pub location: u32,
    /// `None` if nothing is attached. A file must spell that `UNDEFINED`, lest a forgotten key drop an output.
    #[serde(deserialize_with = "format_or_undefined")]
    pub format: Option<Format>,
}

fn format_or_undefined<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Format>, D::Error> {
    let name = String::deserialize(deserializer)?;
    (name != "UNDEFINED").then(|| name.parse().map_err(serde::de::Error::custom)).transpose()
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BindingState {
    pub set: u32,
    pub binding: u32,
    pub kind: DescriptorKind,
    /// The length, if it is an array.
    pub count: Option<u32>,
}

impl Default for PipelineState {
    fn default() -> Self {
        Self {
            attributes: Vec::new(),
            attachments: Vec::new(),
            bindings: Vec::new(),
            varyings: None,
            samples: 1,
            sample_shading: false,
            alpha_to_coverage: false,
            dual_source: true,
            multiview: false,
            primitive_id: false,
            distances: true,
            patch_size: None,
            address_high: 0xffff_8000,
        }
    }
}

impl PipelineState {
    /// Finds what no pipeline could have. Compiling checks this too.
    pub fn check(&self) -> Result<(), Error> {
        fn repeat<T, K: PartialEq>(items: &[T], key: impl Fn(&T) -> K) -> Option<K> {
            let is_repeat = |&at: &usize| items[..at].iter().any(|earlier| key(earlier) == key(&items[at]));
            (0..items.len()).find(is_repeat).map(|at| key(&items[at]))
        }
        let problem = if !matches!(self.samples, 1 | 2 | 4 | 8) {
            format!("has {} samples, not 1, 2, 4 or 8", self.samples)
        } else if let Some(size @ (0 | 33..)) = self.patch_size {
            format!("has patches of {size} vertices, not from 1 to 32")
        } else if let Some(location) = repeat(&self.attributes, |attribute| attribute.location) {
            format!("lists attribute {location} twice")
        } else if let Some(location) = repeat(&self.attachments, |attachment| attachment.location) {
            format!("lists attachment {location} twice")
        } else if let Some((set, binding)) = repeat(&self.bindings, |binding| (binding.set, binding.binding)) {
            format!("lists binding {set}.{binding} twice")
        } else {
            return Ok(());
        };
        Err(Error::new(format!("the pipeline state {problem}")))
    }
}
