//! Images and samplers, shared by the machine emulator and by hosts that interpret shaders.
//!
//! Lookups follow the Vulkan specification's chapter "Image Operations", with filter weights in full precision
//! where hardware keeps 8 bits. Anisotropy is ignored, as the specification allows.

mod cube;
mod image;
mod sampler;

pub(crate) use cube::Face;
pub use image::{Dimension, Image, Place};
pub use sampler::{AddressMode, Border, Compare, Filter, Lod, Lookup, Sampler};

#[cfg(test)]
mod tests;
