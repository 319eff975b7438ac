//! The intermediate representation of the wavesmith shader compiler.
//!
//! A [`Function`] is one entry point with every call inlined: a flat array of fixed-size instructions in SSA form,
//! in execution order, with structured control flow marked in the same stream (see [`Op::Block`]). A [`Value`] is
//! the index of the instruction that defines it. There are no use lists; facts live in side tables.
//!
//! Instructions are only ever made by a [`Builder`], which simplifies as it goes, and a pass that changes more than
//! a flag is a [`Rebuilder`] that copies one function into another through that builder.

#[macro_use]
mod named;

mod builder;
mod cooperative;
mod declarations;
mod entry;
mod error;
pub mod eval;
mod expand;
mod facts;
mod function;
mod image;
mod immediates;
pub mod interpret;
mod layout;
mod matching;
mod op;
mod origin;
mod primitives;
mod rebuild;
mod simplify;
mod stopwatch;
mod target;
#[cfg(test)]
mod testing;
mod text;
mod types;
mod typing;
mod verify;

pub use builder::{Builder, Draft, Label, Var, Watch, Workspace};
pub use cooperative::{Dealing, MATRIX_SIDE, MatrixDealing, MulAdd};
pub use declarations::*;
pub use entry::*;
pub use error::Error;
pub use facts::Facts;
pub use function::*;
pub use image::*;
pub use immediates::*;
pub use op::{Class, Op};
pub use origin::Origin;
pub use primitives::*;
pub use rebuild::{Moves, Rebuilder, Rewrite};
pub use stopwatch::Stopwatch;
pub use target::Target;
pub use types::*;
pub use typing::{TypeError, check_types};
pub use verify::verify;
