//! SPIR-V reader and writer of the wavesmith shader compiler.
//!
//! A [`Reader`] turns a binary module into IR. `docs/language.md` says what it accepts.

#[macro_use]
mod binary;
mod opcodes;
mod read;

pub use binary::{EntryPointInfo, entry_points, words_from_bytes};
pub use read::{ReadOptions, Reader, SpecValue};
