//! The reader.

use crate::binary::Instruction;
use wavesmith_ir::{Error, Module, Stage, Target, Workspace};

/// A value for a specialisation constant. It must suit the constant's type.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum SpecValue {
    Bool(bool),
    /// Also suits a float, and a boolean if it is 0 or 1.
    Int(i128),
    Float(f64),
    /// The bits as Vulkan's `VkSpecializationInfo` would hold them. Suits any type.
    Bits(u64),
}

#[derive(Clone, Copy, Debug)]
pub struct ReadOptions<'a> {
    /// Reads only the entry points of this name.
    pub entry: Option<&'a str>,
    /// Reads only the entry points of this stage.
    pub stage: Option<Stage>,
    /// Values by `SpecId`. As in Vulkan, an id that the module lacks is ignored.
    pub specs: &'a [(u32, SpecValue)],
    /// Leaves the other specialisation constants open, rather than at their defaults. Not for the scalar form.
    pub open_specs: bool,
    pub target: Target,
}

impl ReadOptions<'_> {
    /// Every entry point, with specialisation constants at their defaults.
    pub const fn new(target: Target) -> Self {
        Self { entry: None, stage: None, specs: &[], open_specs: false, target }
    }
}

/// Reads modules, and keeps its buffers from one to the next.
#[derive(Default)]
pub struct Reader {}

impl Reader {
    /// Gives one function for each entry point that `options` selects, of which there must be one at least.
    pub fn read(&mut self, words: &[u32], _: &ReadOptions, _: &mut Workspace) -> Result<Module, Error> {
        crate::entry_points(words)?;
        Err(Error::new(format!("instructions from word {} on cannot be read yet", Instruction::at(words, 5).end())))
    }
}
