//! Which parameter of the stage before it each input of a fragment shader reads.

use super::{Layout, Parameter, VaryingSlot};
use wavesmith_amdgpu_isa::register::{Registers, spi_ps_in_control, spi_ps_input_cntl, spi_shader_gs_out_config_ps};
use wavesmith_amdgpu_isa::{Chip, Features, Generation};
use wavesmith_ir::{Error, Stage};

/// An offset with this bit selects the default value, unless the input is flat.
const ABSENT: u32 = 0x20;

impl Layout {
    /// The output that feeds `input`, if there is one.
    pub(crate) fn output_for(&self, input: &Parameter) -> Result<Option<Parameter>, Error> {
        let output = self.outputs.iter().copied().find(|output| output.slot == input.slot);
        match (input.slot, output) {
            (VaryingSlot::PrimitiveId, None)
                if [Stage::Vertex, Stage::TessellationEvaluation].map(Stage::name).contains(&self.stage) =>
            {
                Err(Error::new(
                    "the fragment shader reads PrimitiveId, so the earlier shader's pipeline state needs `primitive_id`",
                ))
            }
            (VaryingSlot::Location(location), Some(output)) if output.per_primitive != input.per_primitive => {
                Err(Error::new(format!("location {location} is per primitive in only one of the stages that share it")))
            }
            _ => Ok(output),
        }
    }
}

/// Points each of `inputs` at its source, or at zero where it has none.
pub(crate) fn route_inputs(
    registers: &mut Registers,
    chip: &Chip,
    inputs: &[Parameter],
    sources: impl IntoIterator<Item = Option<Parameter>>,
) {
    // An input of the primitive is either marked, or counted apart. Those that are counted apart come last.
    let (marks, mut counted_apart) = (chip.has(Features::ATTRIBUTE_RING), 0);
    for (input, source) in inputs.iter().zip(sources) {
        let per_primitive = source.is_some_and(|source| source.per_primitive);
        let is_flat = (input.flat || input.per_primitive) && source.is_some() && !per_primitive;
        counted_apart += u32::from(!marks && (per_primitive || counted_apart > 0));
        registers
            .set(spi_ps_input_cntl::OFFSET.of(input.index), source.map_or(ABSENT, |source| source.index))
            .set(spi_ps_input_cntl::FLAT_SHADE.of(input.index), is_flat)
            .set(spi_ps_input_cntl::PRIM_ATTR.of(input.index), marks && per_primitive)
            .set(spi_ps_input_cntl::PT_SPRITE_TEX.of(input.index), input.slot == VaryingSlot::PointCoord);
    }
    let count = match chip.generation {
        Generation::Gfx12 => spi_shader_gs_out_config_ps::NUM_INTERP,
        _ => spi_ps_in_control::NUM_INTERP,
    };
    registers.set(count, inputs.len() as u32 - counted_apart).set(spi_ps_in_control::NUM_PRIM_INTERP, counted_apart);
}
