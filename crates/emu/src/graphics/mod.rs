//! A rasteriser that calls out for shading, shared by the machine emulator and by hosts that interpret shaders.
//!
//! It follows the Vulkan specification from primitive assembly to blending, with 8 bits of sub-pixel precision,
//! the top-left fill rule, the standard sample positions and the first vertex as the provoking one. There is one
//! viewport and no stencil buffer.

mod assembly;
mod machine;
mod output;
mod quad;
mod rasterise;
mod setup;
mod state;
mod tessellator;

pub use assembly::{Batch, Primitive, Vertex, strip};
pub use machine::{DrawError, MeshCode, MeshPipeline, Pipeline, StageCode, TaskCode};
pub use output::Fragment;
pub use quad::{Barycentrics, Location, Quad, sample_position};
pub use rasterise::{FragmentMode, FragmentStage, Shaders};
pub use state::{Blend, BlendFactor, BlendOp, ColorTarget, Cull, DepthTarget, Draw, Equation, Topology, Viewport};
pub use tessellator::{Domain, Spacing, Tessellated, Tessellator};

#[cfg(test)]
mod tests;
