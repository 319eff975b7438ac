//! How many waves a SIMD holds at once, and what stops it from holding more.

use crate::{Chip, Operand, Wave};

/// What one workgroup takes. A graphics wave counts as a workgroup of its own.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    pub wave: Wave,
    pub vgprs: u32,
    /// As [`Chip::counted_sgprs`] gives them.
    pub sgprs: u32,
    /// For a fragment shader, its interpolated attributes too: 48 bytes each.
    pub lds_bytes: u32,
    pub workgroup_threads: u32,
    /// The workgroup may spread over both compute units of a workgroup processor.
    pub wgp_mode: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Occupancy {
    /// Waves of the program's own size. Zero if a workgroup does not fit at all.
    pub waves_per_simd: u32,
    pub limited_by: Limit,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Limit {
    /// Every wave slot is full.
    Hardware,
    Vgprs,
    Sgprs,
    Lds,
    /// Slots stay empty because one more whole workgroup does not fit, or no barrier is left for it.
    Workgroup,
}

impl Limit {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Hardware => "hardware",
            Self::Vgprs => "vgprs",
            Self::Sgprs => "sgprs",
            Self::Lds => "lds",
            Self::Workgroup => "workgroup",
        }
    }
}

const BARRIERS_PER_CU: u32 = 16;
const LDS_BYTES_PER_CU: u32 = 65536;

impl Chip {
    /// How many waves the register file holds, up to the number of wave slots.
    pub fn waves_for_vgprs(&self, wave: Wave, vgprs: u32) -> u32 {
        let allocated = vgprs.max(1).next_multiple_of(self.vgpr_granule(wave));
        (self.vgpr_file / u32::from(wave.mask_dwords()) / allocated).min(self.max_waves_per_simd)
    }

    /// The most VGPRs with which a SIMD still holds `waves`.
    pub fn vgprs_for_waves(&self, wave: Wave, waves: u32) -> u32 {
        let share = self.vgpr_file / u32::from(wave.mask_dwords()) / waves.max(1);
        (share - share % self.vgpr_granule(wave)).min(self.vgprs)
    }

    /// What a wave takes of the scalar file if it names `sgprs`. VCC lies at the top of its share, with the flat
    /// scratch pair below that, and from gfx8 on the XNACK mask between them.
    pub fn counted_sgprs(&self, sgprs: u32, sets_flat_scratch: bool) -> u32 {
        let lowest = self.flat_scratch().filter(|_| sets_flat_scratch).unwrap_or(Operand::VCC);
        sgprs + u32::from(Operand::VCC.code() + 2 - lowest.code())
    }

    /// How many waves the scalar file holds, up to the number of wave slots.
    pub fn waves_for_sgprs(&self, counted: u32) -> u32 {
        let waves = self.sgpr_file.map_or(u32::MAX, |(file, granule)| file / counted.max(1).next_multiple_of(granule));
        waves.min(self.max_waves_per_simd)
    }

    /// The most of the scalar file that each of `waves` can take.
    pub fn sgprs_for_waves(&self, waves: u32) -> u32 {
        self.sgpr_file.map_or(u32::MAX, |(file, granule)| file / waves.max(1) / granule * granule)
    }

    pub fn occupancy(&self, demand: &Demand) -> Occupancy {
        let units = 1 + u32::from(demand.wgp_mode);
        let simds = units * self.simds_per_cu;
        let group_waves = demand.workgroup_threads.div_ceil(demand.wave.lanes()).max(1);
        let groups_with = |waves_per_simd: u32| waves_per_simd * simds / group_waves;
        let lds_bytes = demand.lds_bytes.next_multiple_of(self.lds_granule);
        let barriers = if group_waves > 1 { units * BARRIERS_PER_CU } else { u32::MAX };
        let limits = [
            (groups_with(self.max_waves_per_simd).min(barriers), Limit::Workgroup),
            (groups_with(self.waves_for_vgprs(demand.wave, demand.vgprs)), Limit::Vgprs),
            (groups_with(self.waves_for_sgprs(demand.sgprs)), Limit::Sgprs),
            ((units * LDS_BYTES_PER_CU).checked_div(lds_bytes).unwrap_or(u32::MAX), Limit::Lds),
        ];
        let (groups, limit) =
            limits.into_iter().fold(limits[0], |least, next| if next.0 < least.0 { next } else { least });
        let waves_per_simd = (groups * group_waves).div_ceil(simds);
        let limited_by = if waves_per_simd == self.max_waves_per_simd { Limit::Hardware } else { limit };
        Occupancy { waves_per_simd, limited_by }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn occupancy(chip: &Chip, wave: Wave, vgprs: u32, lds_bytes: u32, workgroup_threads: u32) -> (u32, Limit) {
        let found = chip.occupancy(&Demand { wave, vgprs, sgprs: 2, lds_bytes, workgroup_threads, wgp_mode: true });
        (found.waves_per_simd, found.limited_by)
    }

    #[test]
    fn each_resource_limits_past_its_step() {
        assert_eq!(occupancy(Chip::GFX1100, Wave::W32, 96, 0, 32), (16, Limit::Hardware));
        assert_eq!(occupancy(Chip::GFX1100, Wave::W32, 97, 0, 32), (12, Limit::Vgprs));
        assert_eq!(occupancy(Chip::GFX1030, Wave::W64, 32, 0, 64), (16, Limit::Hardware));
        assert_eq!(occupancy(Chip::GFX1030, Wave::W64, 33, 0, 64), (12, Limit::Vgprs));
        assert_eq!(occupancy(Chip::GFX1100, Wave::W64, 8, 8192, 256), (16, Limit::Hardware));
        assert_eq!(occupancy(Chip::GFX1100, Wave::W64, 8, 8193, 256), (14, Limit::Lds));
        assert_eq!(occupancy(Chip::GFX1100, Wave::W32, 8, 0, 768), (12, Limit::Workgroup));
        assert_eq!(occupancy(Chip::GFX1030, Wave::W32, 129, 0, 1024), (0, Limit::Vgprs));
    }

    #[test]
    fn scalar_registers_limit_gcn() {
        let waves = |chip: &Chip, sgprs| chip.waves_for_sgprs(chip.counted_sgprs(sgprs, false));
        assert_eq!([46, 47, 62, 78, 102].map(|sgprs| waves(Chip::GFX600, sgprs)), [10, 9, 8, 6, 4]);
        assert_eq!([78, 79, 102].map(|sgprs| waves(Chip::GFX900, sgprs)), [10, 8, 7]);
        assert_eq!(waves(Chip::GFX1010, 106), 20);
        assert_eq!([10, 9, 5].map(|waves| Chip::GFX600.sgprs_for_waves(waves)), [48, 56, 96]);
        assert_eq!([Chip::GFX704, Chip::GFX900, Chip::GFX1010].map(|chip| chip.counted_sgprs(10, true)), [14, 16, 12]);
    }

    #[test]
    fn a_register_budget_is_the_most_that_keeps_its_waves() {
        for (chip, wave) in Chip::ALL.iter().flat_map(|chip| chip.waves().iter().map(move |&wave| (chip, wave))) {
            for waves in 1..=chip.max_waves_per_simd {
                let vgprs = chip.vgprs_for_waves(wave, waves);
                assert!(chip.waves_for_vgprs(wave, vgprs) >= waves);
                assert!(vgprs == chip.vgprs || chip.waves_for_vgprs(wave, vgprs + 1) < waves);
            }
        }
    }
}
