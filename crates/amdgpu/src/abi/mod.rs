//! The two ABIs, as data: what the pipeline state says, where inputs and outputs live, and which registers launch it.

mod connection;
mod format;
mod hardware_stage;
mod launch;
mod layout;
mod mesh_layout;
mod primitives;
mod registers;
mod sets;
mod state;

pub(crate) use connection::route_inputs;
pub use format::{Format, Numeric};
pub use hardware_stage::HardwareStage;
pub(crate) use launch::{LaunchRegisters, PixelInput, Preloaded};
pub use layout::*;
pub use mesh_layout::MeshLayout;
pub use primitives::{GeometryLayout, TessellationLayout};
pub(crate) use registers::{Behaviour, Configuration, float_mode};
pub(crate) use sets::Home;
pub use state::{AttachmentState, AttributeState, BindingState, PipelineState};
