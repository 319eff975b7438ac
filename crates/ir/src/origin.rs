//! The link from IR back to the SPIR-V module that it was read from.
//!
//! When the output is SPIR-V again, the writer copies from that module all that the IR does not model: names, signs and
//! decorations, and whatever [`Op::Opaque`](crate::Op::Opaque) and [`TypeDef::Opaque`](crate::TypeDef::Opaque) stand for.

use crate::{EntryPoint, Type};

#[derive(Default, Debug)]
pub struct Origin {
    pub words: Vec<u32>,
    /// For each id, the position of the instruction that defines it, or 0.
    pub definitions: Vec<u32>,
    /// The values of the specialisation constants that are scalars and no longer open, in the order of their ids.
    pub frozen: Vec<(u32, u64)>,
    /// The constant that each of [`Declarations::specs`](crate::Declarations::specs) is, or is a component of.
    pub specs: Vec<Option<(u32, Option<u32>)>>,
    /// The id of each array and struct type, with what it became.
    pub aggregates: Vec<(Type, u32)>,
    /// The position of each entry point's declaration, and the entry point as it was read.
    pub entries: Vec<(u32, EntryPoint)>,
}
