//! The program registers: what a driver writes so that the hardware launches the code as it expects.

use super::{ExportFormat, HardwareStage, LaunchRegisters, Layout, PixelInput, Preloaded, route_inputs};
use crate::codegen::Usage;
use wavesmith_amdgpu_isa::register::*;
use wavesmith_amdgpu_isa::{Chip, Features, Generation, Wave};
use wavesmith_ir::{EntryPoint, Error, FloatControls, Modes, Scalar};

/// What lowering found that the fixed-function units must be told.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Behaviour {
    pub writes_memory: bool,
    pub kills: bool,
    pub writes_depth: bool,
    pub writes_stencil: bool,
    pub writes_sample_mask: bool,
    pub depth_format: ExportFormat,
    pub writes_point_size: bool,
    pub writes_layer: bool,
    pub writes_viewport: bool,
    pub writes_shading_rate: bool,
    /// A mesh shader's primitives have a layer, a viewport or a shading rate.
    pub has_primitive_payload: bool,
    /// A fragment must be a single pixel, whatever the shading rate.
    pub needs_full_rate: bool,
    /// The exported distances that clip. Those that only cull come after them.
    pub clip_mask: u32,
    pub distance_mask: u32,
    pub position_exports: u32,
}

/// All that the registers follow from.
pub(crate) struct Configuration<'a> {
    pub chip: &'static Chip,
    pub wave: Wave,
    pub entry: &'a EntryPoint,
    pub layout: &'a Layout,
    pub launch: &'a LaunchRegisters,
    pub behaviour: Behaviour,
    pub usage: Usage,
}

/// The fields that each stage has, at places of its own.
macro_rules! common_fields {
    ($program:ident, $registers:ident, $rsrc1:ident, $rsrc2:ident) => {
        common_fields!(gcn $program, $registers, $rsrc1, $rsrc2).set($rsrc1::MEM_ORDERED, $program.orders_memory())
    };
    (gcn $program:ident, $registers:ident, $rsrc1:ident, $rsrc2:ident) => {
        $registers
            .set($rsrc1::VGPRS, $program.usage.vgprs.div_ceil($program.chip.vgpr_field_granule($program.wave)) - 1)
            .set($rsrc1::FLOAT_MODE, float_mode($program.entry)?)
            .set($rsrc1::SGPRS, $program.sgpr_blocks())
            .set($rsrc1::DX10_CLAMP, $program.chip.generation < Generation::Gfx12)
            .set($rsrc2::SCRATCH_EN, $program.usage.scratch_bytes > 0)
            .set($rsrc2::USER_SGPR, $program.launch.user.len() as u32 % 32)
    };
}

mod before_raster;
mod mesh;

impl Configuration<'_> {
    pub fn registers(&self) -> Result<Registers, Error> {
        let mut registers = Registers::default();
        let (many_user_sgprs, shared_blocks) = (self.launch.user.len() >= 32, self.usage.shared_vgprs.div_ceil(8));
        match self.layout.hardware_stage {
            HardwareStage::Cs => {
                common_fields!(self, registers, compute_pgm_rsrc1, compute_pgm_rsrc2)
                    .set(compute_pgm_rsrc3::SHARED_VGPR_CNT, shared_blocks);
                self.compute(&mut registers);
            }
            HardwareStage::Ps => {
                common_fields!(self, registers, spi_shader_pgm_rsrc1_ps, spi_shader_pgm_rsrc2_ps)
                    .set(spi_shader_pgm_rsrc2_ps::USER_SGPR_MSB, many_user_sgprs)
                    .set(spi_shader_pgm_rsrc2_ps::SHARED_VGPR_CNT, shared_blocks);
                self.fragment_inputs(&mut registers);
                self.fragment_outputs(&mut registers);
            }
            _ => self.before_raster(&mut registers)?,
        }
        if self.usage.scratch_bytes > 0 {
            let is_compute = self.layout.hardware_stage == HardwareStage::Cs;
            let field = if is_compute { compute_tmpring_size::WAVESIZE } else { spi_tmpring_size::WAVESIZE };
            registers.set(field, self.layout.scratch_bytes_per_wave / self.chip.scratch_granule);
        }
        Ok(registers)
    }

    /// RDNA gives every wave all the SGPRs.
    fn sgpr_blocks(&self) -> u32 {
        self.chip.sgpr_file.map_or(0, |_| self.usage.counted_sgprs(self.chip).div_ceil(8) - 1)
    }

    /// Samples and other loads must leave their counter in order. GCN has no choice, nor gfx12's graphics stages.
    fn orders_memory(&self) -> bool {
        let generation = self.chip.generation;
        !generation.is_gcn() && (generation < Generation::Gfx12 || self.layout.hardware_stage == HardwareStage::Cs)
    }

    fn compute(&self, registers: &mut Registers) {
        use compute_pgm_rsrc2 as rsrc2;
        let enabled = |register| self.launch.system.contains(&register);
        let [x, y, z] = self.layout.workgroup_size;
        let last_axis = if z > 1 { 2 } else { u32::from(y > 1) };
        let packed = self.chip.has(Features::PACKED_LOCAL_IDS);
        registers
            .set(compute_dispatch_initiator::COMPUTE_SHADER_EN, true)
            .set(compute_dispatch_initiator::CS_W32_EN, self.wave == Wave::W32)
            .set(compute_num_thread_x::NUM_THREAD_FULL, x)
            .set(compute_num_thread_y::NUM_THREAD_FULL, y)
            .set(compute_num_thread_z::NUM_THREAD_FULL, z)
            .set(compute_pgm_rsrc1::WGP_MODE, self.chip.has(Features::WGP_MODE))
            .set(rsrc2::TGID_X_EN, enabled(Preloaded::WorkgroupId(0)))
            .set(rsrc2::TGID_Y_EN, enabled(Preloaded::WorkgroupId(1)))
            .set(rsrc2::TGID_Z_EN, enabled(Preloaded::WorkgroupId(2)))
            .set(rsrc2::TG_SIZE_EN, enabled(Preloaded::WorkgroupInfo))
            .set(rsrc2::TIDIG_COMP_CNT, if packed { last_axis } else { self.launch.local_ids - 1 })
            .set(rsrc2::LDS_SIZE, self.layout.lds_bytes.div_ceil(self.chip.lds_field_granule));
    }

    fn fragment_inputs(&self, registers: &mut Registers) {
        const AT_SAMPLE: u32 = 2;
        let inputs = self.launch.pixel_inputs;
        // Left on, the hardware skips the centroid in fully covered waves, and the code would have to pick.
        let has_centroid = inputs & (PixelInput::PerspectiveCentroid.bit() | PixelInput::LinearCentroid.bit()) != 0;
        registers
            .set_word(spi_ps_input_ena::ADDRESS, inputs)
            .set_word(spi_ps_input_addr::ADDRESS, inputs)
            .set(spi_ps_in_control::BC_OPTIMIZE_DISABLE, has_centroid)
            .set(spi_ps_in_control::PS_W32_EN, self.wave == Wave::W32)
            .set(spi_baryc_cntl::POS_FLOAT_LOCATION, if self.layout.sample_shading { AT_SAMPLE } else { 0 });
        route_inputs(registers, self.chip, &self.layout.inputs, self.layout.inputs.iter().copied().map(Some));
    }

    fn fragment_outputs(&self, registers: &mut Registers) {
        use db_shader_control as db;
        let (does, modes) = (self.behaviour, self.entry.modes);
        let early_tests = modes.contains(Modes::EARLY_FRAGMENT_TESTS);
        let conservative =
            if modes.contains(Modes::DEPTH_GREATER) { 2 } else { modes.contains(Modes::DEPTH_LESS).into() };
        registers
            .set(spi_shader_z_format::Z_EXPORT_FORMAT, does.depth_format as u32)
            .set_word(spi_shader_col_format::ADDRESS, 0)
            .set_word(cb_shader_mask::ADDRESS, 0)
            .set(db::Z_EXPORT_ENABLE, does.writes_depth)
            .set(db::STENCIL_TEST_VAL_EXPORT_ENABLE, does.writes_stencil)
            .set(db::MASK_EXPORT_ENABLE, does.writes_sample_mask)
            .set(db::KILL_ENABLE, does.kills)
            .set(db::Z_ORDER, early_tests || !does.writes_memory)
            .set(db::DEPTH_BEFORE_SHADER, early_tests)
            .set(db::EXEC_ON_HIER_FAIL, does.writes_memory && !early_tests)
            .set(db::DUAL_QUAD_DISABLE, self.chip.has(Features::DUAL_QUAD_BUG))
            .set(db::EXEC_ON_NOOP, does.writes_memory)
            .set(db::CONSERVATIVE_Z_EXPORT, conservative as u32)
            .set(db::PRE_SHADER_DEPTH_COVERAGE_ENABLE, modes.contains(Modes::POST_DEPTH_COVERAGE));
        if self.chip.has(Features::SHADING_RATES) {
            // The mode that overrides the rate with that of sample shading.
            registers.set(pa_cl_vrs_cntl::SAMPLE_ITER_COMBINER_MODE, does.needs_full_rate);
        }
        for export in &self.layout.color_exports {
            registers
                .set(spi_shader_col_format::COL0_EXPORT_FORMAT.nth(export.target), export.format as u32)
                .set(cb_shader_mask::OUTPUT0_ENABLE.nth(export.location + export.index), export.format.channel_mask());
        }
        // The hardware ignores a kill unless some export has memory, and GCN needs some in any case.
        let must_export = does.kills || !self.chip.has(Features::OPTIONAL_PIXEL_EXPORT);
        if must_export && self.layout.color_exports.is_empty() && does.depth_format == ExportFormat::Zero {
            registers.set(spi_shader_col_format::COL0_EXPORT_FORMAT, ExportFormat::R32 as u32);
        }
    }
}

/// Unless the shader says otherwise, results round to even and only 32-bit denormals are flushed.
pub(crate) fn float_mode(entry: &EntryPoint) -> Result<u32, Error> {
    const BOTH_WAYS: u32 = 3;
    let (single, others) = (entry.controls(Scalar::F32), entry.controls(Scalar::F16) | entry.controls(Scalar::F64));
    if others.contains(FloatControls::DENORM_FLUSH | FloatControls::DENORM_PRESERVE)
        || others.contains(FloatControls::ROUND_TO_ZERO | FloatControls::ROUND_TO_EVEN)
    {
        return Err(Error::new("16- and 64-bit floats cannot have different rounding or denormal modes on AMD GPUs"));
    }
    let fields = [
        single.contains(FloatControls::ROUND_TO_ZERO),
        others.contains(FloatControls::ROUND_TO_ZERO),
        single.contains(FloatControls::DENORM_PRESERVE),
        !others.contains(FloatControls::DENORM_FLUSH),
    ];
    Ok(fields.iter().rev().fold(0, |mode, &on| mode << 2 | if on { BOTH_WAYS } else { 0 }))
}
