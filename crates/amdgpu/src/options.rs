//! What a caller chooses about a compilation.

use crate::abi::{Abi, PipelineState};
use wavesmith_amdgpu_isa::{Chip, Features, Op, Wave};
use wavesmith_ir::{Dealing, EntryPoint, MatrixDealing, Stage, Target};

#[derive(Clone, PartialEq, Debug)]
pub struct Options {
    pub chip: &'static Chip,
    /// `None` leaves the choice to [`Options::wave_for`].
    pub wave: Option<Wave>,
    /// For compute shaders. Graphics stages have only the Vulkan ABI.
    pub abi: Abi,
    pub state: PipelineState,
    /// Checks the lowered IR and the register allocation.
    pub verify: bool,
    /// Allocates with very few registers, so that tests reach the spiller.
    pub force_spills: bool,
    /// Fills in the warnings of [`Shader::annotations`](crate::Shader::annotations).
    pub warn: bool,
    /// Fills in all of [`Shader::annotations`](crate::Shader::annotations).
    pub annotate: bool,
}

impl Options {
    pub fn new(chip: &'static Chip) -> Self {
        Self {
            chip,
            wave: None,
            abi: Abi::Hsa,
            state: PipelineState::default(),
            verify: false,
            force_spills: false,
            warn: false,
            annotate: false,
        }
    }

    /// The wave size of an entry point whose stage and workgroup size are known: unless one was chosen, 64, or 32 for
    /// a workgroup that fits in 32 lanes on a chip that has such waves.
    pub fn wave_for(&self, entry: &EntryPoint) -> Wave {
        let is_small = entry.stage.has_workgroups() && entry.workgroup_invocations().is_some_and(|count| count <= 32);
        self.wave.unwrap_or(if is_small && self.chip.has(Features::WAVE32) { Wave::W32 } else { Wave::W64 })
    }

    /// What an entry point must be read and optimised for.
    pub fn target_for(&self, entry: &EntryPoint) -> Target {
        let dealing = match self.chip.has(Features::DENSE_MATRICES) {
            // The hardware has some factors in another order, which is the same for both and so changes no product.
            true => MatrixDealing::HALVED,
            false => MatrixDealing { factors: Dealing::Whole, sums: Dealing::InTurn },
        };
        let matrices = self.chip.supports(Op::v_wmma_f32_16x16x16_f16).then_some(dealing);
        Target { matrices, ..Target::machine(self.wave_for(entry).lanes()) }
    }

    pub fn abi_for(&self, stage: Stage) -> Abi {
        if stage == Stage::Compute { self.abi } else { Abi::Vulkan }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new(Chip::GFX1100)
    }
}
