//! Draws with machine code: launches the waves of each stage as the hardware does, and collects their exports.
//!
//! Nothing here knows which compiler made the code. All comes from program registers and user data.

mod exports;
mod geometry;
mod groups;
mod hull;
mod mesh;
mod outputs;
mod pipeline;
mod pixel;
mod register;
mod task;
mod vertex;

use thiserror::Error;

use crate::descriptor::bits;
use crate::{Cause, Fault, Generation, Lds, Machine, Program, Setup, Stage, Wave};
pub use mesh::{MeshCode, MeshPipeline};
pub use pipeline::Pipeline;
pub use task::TaskCode;

/// What a driver gives the hardware for one stage.
#[derive(Clone, Copy, Debug)]
pub struct StageCode<'a> {
    pub code: &'a [u8],
    /// Where the code lies in memory, for its constant data.
    pub address: u64,
    /// The byte offset and the value of each register that the stage depends on. Others are zero.
    pub registers: &'a [(u32, u32)],
    /// The values of the user SGPRs. A merged stage's start at s8, and the base vertex should be zero.
    pub user_data: &'a [u32],
}

/// A fault in an instruction, or in what a stage was given or gave.
#[derive(Clone, PartialEq, Eq, Debug, Error)]
pub enum DrawError {
    #[error(transparent)]
    Instruction(#[from] Fault),
    #[error(transparent)]
    Stage(#[from] Cause),
}

struct LoadedStage {
    program: Program,
    setup: Setup,
    has_scratch: bool,
    registers: Vec<(u32, u32)>,
    user_data: Vec<u32>,
}

fn register_in(registers: &[(u32, u32)], offset: u32) -> u32 {
    registers.iter().rfind(|register| register.0 == offset).map_or(0, |register| register.1)
}

impl LoadedStage {
    fn new(generation: Generation, stage: Stage, code: StageCode) -> Result<Self, Cause> {
        let registers = register::normalized(generation, code.registers);
        let read = |offset| register_in(&registers, offset);
        let stages = read(register::SHADER_STAGES_EN);
        let (rsrc1, rsrc2, is_wave32) = match stage {
            Stage::Local => (register::RSRC1_LS, register::RSRC2_LS, 0),
            Stage::Hull => (register::RSRC1_HS, register::RSRC2_HS, bits(stages, 21, 1)),
            Stage::Export => (register::RSRC1_ES, register::RSRC2_ES, 0),
            Stage::Geometry | Stage::Primitive => (register::RSRC1_GS, register::RSRC2_GS, bits(stages, 22, 1)),
            Stage::Vertex => (register::RSRC1_VS, register::RSRC2_VS, bits(stages, 23, 1)),
            _ => (register::RSRC1_PS, register::RSRC2_PS, bits(read(register::PS_IN_CONTROL), 15, 1)),
        };
        let is_wave32 = if generation.is_gcn() { 0 } else { is_wave32 };
        let size_bits = if generation < Generation::Gfx11 { 13 } else { 15 };
        let scratch = bits(read(register::TMPRING_SIZE), 12, size_bits) * Setup::scratch_granule(generation);
        let scratch_bytes_per_wave = scratch * bits(read(rsrc2), 0, 1);
        let setup = Setup {
            generation,
            stage,
            wave_size: 64 >> is_wave32,
            rsrc1: read(rsrc1),
            shared_vgpr_blocks: bits(read(rsrc2), 28, 4),
            scratch_bytes_per_wave,
        };
        let top_bit = if generation.is_gcn() { 28 } else { 27 };
        let user_sgprs = (bits(read(rsrc2), 1, 5) | bits(read(rsrc2), top_bit, 1) << 5) as usize;
        if generation < Generation::Gfx9 && user_sgprs > 16 {
            return Err(Cause::Illegal(format!("the stage takes {user_sgprs} user SGPRs, and can have 16")));
        }
        let Some(user_data) = code.user_data.get(..user_sgprs) else {
            return Err(Cause::Illegal(format!("the stage takes {user_sgprs} user SGPRs, and is given fewer")));
        };
        let program = Program::new(setup, code.code, code.address);
        Ok(Self { program, setup, has_scratch: bits(read(rsrc2), 0, 1) == 1, registers, user_data: user_data.to_vec() })
    }

    fn register(&self, offset: u32) -> u32 {
        register_in(&self.registers, offset)
    }

    fn field(&self, offset: u32, low: u32, width: u32) -> u32 {
        bits(self.register(offset), low, width)
    }

    fn flag(&self, offset: u32, bit: u32) -> bool {
        self.field(offset, bit, 1) == 1
    }

    /// Runs waves that have no barriers.
    fn run_apart(&self, machine: &Machine, waves: &mut [Wave], lds: &mut Lds) -> Result<(), Fault> {
        waves.chunks_mut(1).try_for_each(|wave| machine.run(&self.program, wave, lds))
    }

    /// A wave with its user data from SGPR `first` on.
    fn wave(&self, name: String, first: usize) -> Wave {
        let mut wave = Wave::new(self.setup, name);
        wave.sgprs[first..first + self.user_data.len()].copy_from_slice(&self.user_data);
        wave
    }
}

/// Hardware fills in VGPRs whether or not the program declares them, and so would overwrite another wave's.
fn set_input(wave: &mut Wave, register: usize, lane: usize, value: u32) -> Result<(), Cause> {
    let declared = wave.vgprs.len() as u32;
    wave.vgprs.get_mut(register).ok_or(Cause::VgprOutOfRange { register: register as u32, declared })?[lane] = value;
    Ok(())
}
