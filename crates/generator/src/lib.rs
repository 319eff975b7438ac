//! Seeded random compute shaders whose every result is defined, bit for bit, and the means to shrink one that fails.
//!
//! A [`Program`] is a tree that stays well defined whatever is cut from it: indices and counters wrap into range,
//! divisors are made safe, and floats hold small whole numbers, on which fusing and reassociating change nothing.

mod build;
mod check;
mod expression;
mod grow;
mod program;
mod shrink;

pub use check::{Failure, check, check_on};
pub use program::Program;
