//! SPIR-V reader and writer of the wavesmith shader compiler.
//!
//! A [`Reader`] turns a binary module into IR, and [`write()`] turns IR into a module.
//! `docs/language.md` says what is accepted.

#[macro_use]
mod binary;
mod copy;
mod debug_info;
mod grammar;
mod names;
mod opcodes;
mod ports;
mod read;
mod write;

pub use binary::{EntryPointInfo, entry_points, words_from_bytes};
pub use copy::copy;
pub use debug_info::{EmbeddedSource, embedded_sources};
pub use names::{function_names, functions_named};
pub use ports::ports;
pub use read::{ReadOptions, Reader, SpecValue};
pub use write::{WriteOptions, write, write_with};
