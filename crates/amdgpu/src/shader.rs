//! The back end's result. Containers are thin writers over it.

use crate::Annotations;
use crate::abi::{Layout, route_inputs};
use crate::codegen::Usage;
use wavesmith_amdgpu_isa::register::Registers;
use wavesmith_amdgpu_isa::{Chip, Wave};
use wavesmith_ir::{Error, Stage};

#[derive(Clone, PartialEq, Debug)]
pub struct Shader {
    pub chip: &'static Chip,
    pub wave: Wave,
    pub stage: Stage,
    /// Starts at the entry point, which must be loaded at a multiple of 256 bytes.
    pub code: Vec<u32>,
    /// What a driver writes to launch the code.
    pub registers: Registers,
    /// With the launch registers counted in.
    pub usage: Usage,
    /// Has the entry point's name, the ABI, the LDS size and the constant data too.
    pub layout: Layout,
    /// Empty unless the option `warn` or `annotate` was set.
    pub annotations: Annotations,
}

impl Shader {
    /// What a wave takes of the scalar register file: VCC and the flat scratch pair too.
    pub fn counted_sgprs(&self) -> u32 {
        self.usage.counted_sgprs(self.chip)
    }

    /// Points a fragment shader's inputs at the parameters of the stage before it.
    /// A location that this stage lacks reads as zero.
    pub fn connect(&mut self, before: &Layout) -> Result<(), Error> {
        let inputs = &self.layout.inputs;
        let sources: Vec<_> = inputs.iter().map(|input| before.output_for(input)).collect::<Result<_, _>>()?;
        route_inputs(&mut self.registers, self.chip, inputs, sources);
        Ok(())
    }
}
