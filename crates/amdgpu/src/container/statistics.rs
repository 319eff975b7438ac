//! The cost report of one shader.

use serde::Serialize;
use wavesmith_amdgpu_isa::register::{compute_pgm_rsrc1, spi_shader_pgm_rsrc1_gs};
use wavesmith_amdgpu_isa::{Cost, Demand, Paths};

use super::NextWave;
use crate::Shader;

/// A fragment shader's attribute takes LDS for three vertices of four channels.
const LDS_BYTES_PER_INPUT: u32 = 48;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
pub struct Statistics {
    /// Without padding.
    pub instructions: u32,
    /// Those of them that are `s_delay_alu` or `s_clause`.
    pub hints: u32,
    /// Without padding and constant data.
    pub code_bytes: u32,
    pub vgprs: u32,
    pub sgprs: u32,
    pub vgpr_spills: u32,
    pub sgpr_spills: u32,
    /// Per lane.
    pub scratch_bytes: u32,
    /// Per workgroup.
    pub lds_bytes: u32,
    pub waves_per_simd: u32,
    /// `hardware`, `vgprs`, `sgprs`, `lds` or `workgroup`.
    pub limited_by: &'static str,
    /// `None` if fewer registers and less LDS would gain nothing.
    pub next_wave: Option<NextWave>,
    pub valu: u32,
    pub salu: u32,
    pub vmem: u32,
    pub smem: u32,
    /// An estimate for one wave alone.
    pub cycles: u64,
}

impl Shader {
    /// The fewest and the most cycles for which a wave keeps each unit busy.
    pub fn paths(&self) -> Paths {
        Paths::of(self.chip, self.wave, &self.code).expect("the decoder reads all that the encoder writes")
    }

    /// Decodes the code, so the figures are those of the bytes.
    pub fn statistics(&self) -> Statistics {
        let Cost { instructions, hints, valu, salu, vmem, smem, cycles, .. } =
            Cost::of(self.chip, self.wave, &self.code).expect("the decoder reads all that the encoder writes");
        let (usage, layout) = (&self.usage, &self.layout);
        let modes = [compute_pgm_rsrc1::WGP_MODE, spi_shader_pgm_rsrc1_gs::WGP_MODE];
        let demand = Demand {
            wave: self.wave,
            // A shared register has half the lanes.
            vgprs: usage.vgprs + usage.shared_vgprs / 2,
            sgprs: self.counted_sgprs(),
            lds_bytes: layout.lds_bytes + LDS_BYTES_PER_INPUT * layout.inputs.len() as u32,
            workgroup_threads: layout.threads(),
            wgp_mode: modes.into_iter().any(|mode| self.registers.get(mode) != 0),
        };
        let occupancy = self.chip.occupancy(&demand);
        Statistics {
            instructions,
            hints,
            code_bytes: 4 * self.code.len() as u32,
            vgprs: usage.vgprs,
            sgprs: usage.sgprs,
            vgpr_spills: usage.vgpr_spills,
            sgpr_spills: usage.sgpr_spills,
            scratch_bytes: usage.scratch_bytes,
            lds_bytes: layout.lds_bytes,
            waves_per_simd: occupancy.waves_per_simd,
            limited_by: occupancy.limited_by.name(),
            next_wave: NextWave::of(self.chip, demand, demand.lds_bytes - layout.lds_bytes),
            valu,
            salu,
            vmem,
            smem,
            cycles,
        }
    }
}
