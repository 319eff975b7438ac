//! The back end's result. Containers are thin writers over it.

use crate::Annotations;
use crate::abi::{Layout, Parameter, VaryingSlot};
use crate::codegen::Usage;
use wavesmith_amdgpu_isa::register::{Registers, spi_ps_input_cntl};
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

    /// Points a fragment shader's inputs at the parameters of the vertex shader that it is drawn with.
    /// A location that the vertex shader lacks reads as zero.
    pub fn connect(&mut self, vertex: &Layout) -> Result<(), Error> {
        /// An offset with this bit selects the default value, unless the input is flat.
        const ABSENT: u32 = 0x20;
        for &Parameter { index, slot, flat } in &self.layout.inputs {
            let output = vertex.outputs.iter().find(|output| output.slot == slot);
            if output.is_none() && slot == VaryingSlot::PrimitiveId {
                return Err(Error::new(
                    "the fragment shader reads PrimitiveId, so the vertex shader's pipeline state needs `primitive_id`",
                ));
            }
            self.registers
                .set(spi_ps_input_cntl::OFFSET.of(index), output.map_or(ABSENT, |output| output.index))
                .set(spi_ps_input_cntl::FLAT_SHADE.of(index), flat && output.is_some());
        }
        Ok(())
    }
}
