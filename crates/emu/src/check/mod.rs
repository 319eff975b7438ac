//! The checks that make the emulator strict.
//!
//! Instructions take effect at once and in order. These checks follow beside them, and fault wherever real
//! hardware, which overlaps them, could give another result.

mod barriers;
mod footprint;
mod hazards;
mod quads;
mod rules;
mod spacing;
mod waits;

pub(crate) use barriers::StoreLog;
pub(crate) use footprint::Footprint;
pub(crate) use hazards::Hazards;
pub(crate) use quads::{QuadEffect, Quads};
pub(crate) use rules::check_operands;
pub(crate) use spacing::Spacing;
pub(crate) use waits::{Counters, WaitEffect};
