//! The registers of a mesh shader. To the hardware it is a geometry shader that takes one point, and whose workgroup is
//! launched whole.

use super::Configuration;
use crate::abi::MeshLayout;
use wavesmith_amdgpu_isa::register::*;
use wavesmith_amdgpu_isa::{Features, Generation};

impl Configuration<'_> {
    pub(super) fn mesh_stage(&self, registers: &mut Registers, mesh: MeshLayout) {
        use {spi_shader_gs_meshlet_dim as dim, vgt_shader_stages_en as stages};
        const POINT_LIST: u32 = 1;
        let (has_rows, has_payload) = (self.chip.has(Features::ROW_EXPORTS), self.behaviour.has_primitive_payload);
        let [x, y, z] = self.layout.workgroup_size;
        let threads = mesh.max_vertices.max(mesh.max_primitives).max(x * y * z);
        // gfx12 has only the second kind of fast launch.
        let fast_launch: u32 = if has_rows && self.chip.generation < Generation::Gfx12 { 2 } else { 1 };
        registers
            .set(stages::ES_EN, 0u32)
            .set(stages::GS_EN, self.chip.generation < Generation::Gfx12)
            .set(stages::GS_FAST_LAUNCH, fast_launch)
            .set(stages::NGG_WAVE_ID_EN, mesh.output_ring_bytes > 0)
            .set(spi_shader_idx_format::IDX0_EXPORT_FORMAT, 1 + u32::from(has_payload))
            .set(vgt_draw_payload_cntl::EN_PRIM_PAYLOAD, has_payload)
            .set(vgt_primitive_type::PRIM_TYPE, POINT_LIST)
            .set(vgt_gs_out_prim_type::OUTPRIM_TYPE, mesh.corners - 1)
            .set(vgt_gs_max_vert_out::MAX_VERT_OUT, if has_rows { mesh.max_vertices } else { threads });
        self.group_size(registers, [1, 1], 1, mesh.max_primitives, mesh.max_vertices);
        if has_rows {
            registers
                .set(dim::MESHLET_NUM_THREAD_X, x - 1)
                .set(dim::MESHLET_NUM_THREAD_Y, y - 1)
                .set(dim::MESHLET_NUM_THREAD_Z, z - 1)
                .set(dim::MESHLET_THREADGROUP_SIZE, x * y * z - 1)
                .set(spi_shader_gs_meshlet_exp_alloc::MAX_EXP_VERTS, mesh.max_vertices)
                .set(spi_shader_gs_meshlet_exp_alloc::MAX_EXP_PRIMS, mesh.max_primitives);
        }
    }
}
