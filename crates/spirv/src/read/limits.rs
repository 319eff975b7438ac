//! What keeps the reader's time, memory and stack bounded, and how it names what it does not support.
//! `docs/language.md` lists the same figures.

use crate::binary::{Fault, Result};

/// SPIR-V's own limit.
pub const MAX_ID_BOUND: u32 = (1 << 22) - 1;
pub const MAX_TYPE_DEPTH: u8 = 64;
/// The scalars in a value.
pub const MAX_VALUE_SIZE: u32 = 1 << 16;
/// The scalars in a private or workgroup variable.
pub const MAX_VARIABLE_SIZE: u32 = 1 << 20;
/// The scalars and vectors in an input or an output.
pub const MAX_INTERFACE_LEAVES: u32 = 1024;
/// Constructs within each other, once calls are inlined.
pub const MAX_NESTING: usize = 512;
pub const MAX_CALL_DEPTH: usize = 128;
/// The words of an entry point, once calls are inlined.
pub const MAX_INLINED_WORDS: u32 = 1 << 23;
pub const MAX_INSTRUCTIONS: usize = 1 << 22;
const MAX_WORK: usize = 1 << 25;

/// Counts the steps of everything that can take more than linear time.
#[derive(Default)]
pub struct Work(usize);

impl Work {
    #[inline]
    pub fn charge(&mut self, steps: usize) -> Result<()> {
        self.0 += steps;
        ensure!(self.0 <= MAX_WORK, "the module is too complex: reading it takes more than {MAX_WORK} steps");
        Ok(())
    }
}

/// Refuses an enumerant by its name, and by the feature that it belongs to if that is a well-known one.
#[cold]
pub fn unsupported(what: &str, known: Option<impl std::fmt::Debug>, number: u32) -> Box<Fault> {
    const FEATURES: [(&str, &[&str]); 5] = [
        ("extensions to cooperative matrices are", &["CooperativeMatrix"]),
        ("cooperative vectors are", &["CooperativeVector"]),
        ("ray tracing is", &["Ray", "AccelerationStructure", "Hit", "Intersection", "Callable", "MissK"]),
        ("transform feedback is", &["Xfb"]),
        ("sparse images are", &["Sparse"]),
    ];
    let Some(known) = known else { return refusal!("{} {number} is unknown", what.trim().replace("Op", "opcode")) };
    let name = format!("{known:?}");
    match FEATURES.iter().find(|(_, marks)| marks.iter().any(|mark| name.contains(mark))) {
        Some((feature, _)) => refusal!("{feature} not supported ({what}{name})"),
        None => refusal!("{what}{name} is not supported"),
    }
}

#[cold]
pub fn unsupported_instruction(first_word: u32) -> Box<Fault> {
    unsupported("Op", spirv::Op::from_u32(first_word & 0xffff), first_word & 0xffff)
}
