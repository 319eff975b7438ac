//! Lowered IR to machine instructions with physical registers.

mod contract;

pub use contract::{Launch, Settings, Usage};
