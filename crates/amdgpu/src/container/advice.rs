//! What a shader must give up to gain a wave.

use serde::Serialize;
use wavesmith_amdgpu_isa::{Chip, Demand};

/// The next step in occupancy. It takes all the savings together.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
pub struct NextWave {
    pub waves_per_simd: u32,
    pub fewer_vgprs: u32,
    pub fewer_sgprs: u32,
    pub fewer_lds_bytes: u32,
}

impl NextWave {
    /// `None` if no saving of registers or of LDS above `fixed_lds_bytes` gains anything.
    pub(super) fn of(chip: &Chip, demand: Demand, fixed_lds_bytes: u32) -> Option<Self> {
        let waves =
            |vgprs, sgprs, lds_bytes| chip.occupancy(&Demand { vgprs, sgprs, lds_bytes, ..demand }).waves_per_simd;
        let now = waves(demand.vgprs, demand.sgprs, demand.lds_bytes);
        let vgprs = largest(0, demand.vgprs, |vgprs| waves(vgprs, 0, fixed_lds_bytes) > now)?;
        let sgprs = largest(0, demand.sgprs, |sgprs| waves(vgprs, sgprs, fixed_lds_bytes) > now)?;
        let lds_bytes = largest(fixed_lds_bytes, demand.lds_bytes, |bytes| waves(vgprs, sgprs, bytes) > now)?;
        Some(Self {
            waves_per_simd: waves(vgprs, sgprs, lds_bytes),
            fewer_vgprs: demand.vgprs - vgprs,
            fewer_sgprs: demand.sgprs - sgprs,
            fewer_lds_bytes: demand.lds_bytes - lds_bytes,
        })
    }
}

impl std::fmt::Display for NextWave {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let savings = [(self.fewer_vgprs, "VGPR"), (self.fewer_sgprs, "SGPR"), (self.fewer_lds_bytes, "LDS byte")];
        let savings = savings.iter().filter(|(count, _)| *count > 0);
        let savings = savings.map(|(count, unit)| format!("{count} {unit}{}", if *count == 1 { "" } else { "s" }));
        write!(f, "{} waves with {} fewer", self.waves_per_simd, savings.collect::<Vec<_>>().join(" and "))
    }
}

/// The last number from `low` to `high` that passes a test which, once failed, stays failed.
fn largest(mut low: u32, mut high: u32, passes: impl Fn(u32) -> bool) -> Option<u32> {
    passes(low).then(|| {
        while low < high {
            let middle = high - (high - low) / 2;
            (low, high) = if passes(middle) { (middle, high) } else { (low, middle - 1) };
        }
        low
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use wavesmith_amdgpu_isa::Wave;

    fn advice(vgprs: u32, lds_bytes: u32, workgroup_threads: u32) -> Option<String> {
        let demand = Demand { wave: Wave::W64, vgprs, sgprs: 2, lds_bytes, workgroup_threads, wgp_mode: true };
        NextWave::of(Chip::GFX1030, demand, 0).map(|next| next.to_string())
    }

    #[test]
    fn the_savings_are_the_least_that_gain_a_wave() {
        assert_eq!(advice(32, 0, 64), None);
        assert_eq!(advice(33, 0, 64).unwrap(), "16 waves with 1 VGPR fewer");
        assert_eq!(advice(70, 0, 64).unwrap(), "8 waves with 6 VGPRs fewer");
        assert_eq!(advice(8, 32768, 256).unwrap(), "5 waves with 7168 LDS bytes fewer");
        assert_eq!(advice(128, 32768, 256).unwrap(), "5 waves with 32 VGPRs and 7168 LDS bytes fewer");
        // Only the workgroup's size is in the way.
        assert_eq!(advice(8, 0, 768), None);
        let scalar =
            Demand { wave: Wave::W64, vgprs: 8, sgprs: 83, lds_bytes: 0, workgroup_threads: 64, wgp_mode: false };
        assert_eq!(NextWave::of(Chip::GFX900, scalar, 0).unwrap().to_string(), "10 waves with 3 SGPRs fewer");
    }
}
