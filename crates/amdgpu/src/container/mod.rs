//! What a compiled [`Shader`] is written as: an ELF file, a listing, bare code or statistics. And back: the listing of
//! any compiler's ELF file.

mod advice;
mod disassembly;
mod elf;
mod hsa;
mod listing;
mod statistics;
#[cfg(test)]
mod tests;

use wavesmith_amdgpu_isa::{Inst, Op, encode};

pub use advice::NextWave;
pub use disassembly::disassemble;
pub use listing::Line;
pub use statistics::Statistics;

use crate::Shader;

/// The section of register and value pairs in a file with the Vulkan ABI.
const CONFIG_SECTION: &str = ".AMDGPU.config";
/// Instruction prefetch runs this many cache lines past the current one.
const PREFETCHED_LINES: usize = 3;

impl Shader {
    /// The code as it must be loaded: padded, so that instruction prefetch stays inside it.
    pub fn binary(&self) -> Vec<u8> {
        bytes_of(&self.padded_code())
    }

    fn padded_code(&self) -> Vec<u32> {
        let line = self.chip.instruction_cache_line as usize / 4;
        let mut code = self.code.clone();
        // GCN does not prefetch.
        while self.chip.supports(Op::s_code_end)
            && code.len() < self.code.len().next_multiple_of(line) + PREFETCHED_LINES * line
        {
            encode(self.chip, &Inst::control(Op::s_code_end, 0), &mut code).expect("the chip has it");
        }
        code
    }
}

fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
