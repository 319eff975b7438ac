//! The two ABIs, as data: what the pipeline state says, where inputs and outputs live, and which registers launch it.

mod format;
mod layout;
mod state;

pub use format::{Format, Numeric};
pub use layout::*;
pub use state::{AttachmentState, AttributeState, BindingState, PipelineState};
