//! What the code generator is told, and what it reports.

use crate::intrinsic::Argument;
use wavesmith_amdgpu_isa::{Chip, Inst, Op, Operand, Wave};

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub chip: &'static Chip,
    pub wave: Wave,
    /// The most VGPRs with which a whole workgroup still fits.
    pub max_vgprs: u32,
    /// The most waves that a SIMD can hold of this shader, whatever its registers.
    pub max_waves: u32,
    /// Allocates very few registers, so that tests reach the spiller.
    pub force_spills: bool,
    /// Bytes of scratch memory per lane that lowering has used. Spills go after them.
    pub scratch_bytes: u32,
    /// Runs the independent checker on the register allocation.
    pub verify: bool,
}

/// The ABI's half of code generation.
pub trait Launch {
    /// Called once, with the arguments that the code really uses. Gives each one's register, and appends to `prologue`
    /// what must run first, which may overwrite any register but those.
    fn place_arguments(&mut self, used: &[Argument], uses_scratch: bool, prologue: &mut Vec<Inst>) -> Vec<Operand>;
}

/// What the generated code needs of the hardware, not counting launch registers that it never touches.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Usage {
    pub vgprs: u32,
    /// Without VCC.
    pub sgprs: u32,
    /// VGPRs that the halves of a wave64 share. They are numbered from `vgprs` rounded up to the allocation granule.
    pub shared_vgprs: u32,
    pub vgpr_spills: u32,
    pub sgpr_spills: u32,
    /// Per lane, spills included.
    pub scratch_bytes: u32,
}

impl Usage {
    /// What a wave takes of the scalar register file: VCC and the flat scratch pair too.
    pub fn counted_sgprs(&self, chip: &Chip) -> u32 {
        chip.counted_sgprs(self.sgprs, self.scratch_bytes > 0 && chip.supports(Op::scratch_load_b32))
    }
}
