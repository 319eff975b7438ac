//! The registers of the stages before the rasteriser. Each shader has those of its own hardware stage and of the
//! fixed-function unit that it feeds, and all of a pipeline's have the same `VGT_SHADER_STAGES_EN`.

use super::{Configuration, float_mode};
use crate::abi::{GeometryLayout, HardwareStage, Preloaded, TessellationLayout, VaryingSlot};
use wavesmith_amdgpu_isa::register::*;
use wavesmith_amdgpu_isa::{Features, Generation, Wave};
use wavesmith_ir::{Domain, Error, Primitive, Spacing, Stage, Winding};

/// A primitive shader's workgroup after the tessellator, where no geometry shader sets its size.
const TESSELLATED_GROUP: u32 = 128;

impl Configuration<'_> {
    pub(super) fn before_raster(&self, registers: &mut Registers) -> Result<(), Error> {
        let (launch, layout, evaluates) = (self.launch, self.layout, self.launch.evaluates());
        let (many_user_sgprs, shared_blocks) = (launch.user.len() >= 32, self.usage.shared_vgprs.div_ceil(8));
        let (is_merged, last_vertex_vgpr) = (launch.is_merged(), launch.vertex_vgprs - 1);
        let lds_blocks = layout.lds_bytes.next_multiple_of(self.chip.lds_granule) / self.chip.lds_field_granule;
        match layout.hardware_stage {
            HardwareStage::Ls => common_fields!(gcn self, registers, spi_shader_pgm_rsrc1_ls, spi_shader_pgm_rsrc2_ls)
                .set(spi_shader_pgm_rsrc1_ls::VGPR_COMP_CNT, last_vertex_vgpr)
                .set(spi_shader_pgm_rsrc2_ls::LDS_SIZE, lds_blocks),
            HardwareStage::Hs => {
                use spi_shader_pgm_rsrc2_hs as rsrc2;
                let lds = if self.chip.generation.is_gcn() { rsrc2::LDS_SIZE_GFX9 } else { rsrc2::LDS_SIZE_GFX10 };
                common_fields!(self, registers, spi_shader_pgm_rsrc1_hs, spi_shader_pgm_rsrc2_hs)
                    .set(spi_shader_pgm_rsrc1_hs::LS_VGPR_COMP_CNT, last_vertex_vgpr)
                    .set(rsrc2::OC_LDS_EN, !is_merged)
                    .set(lds, if is_merged { lds_blocks } else { 0 })
                    .set(rsrc2::USER_SGPR_MSB, many_user_sgprs)
                    .set(rsrc2::SHARED_VGPR_CNT, shared_blocks)
            }
            HardwareStage::Es => common_fields!(gcn self, registers, spi_shader_pgm_rsrc1_es, spi_shader_pgm_rsrc2_es)
                .set(spi_shader_pgm_rsrc1_es::VGPR_COMP_CNT, last_vertex_vgpr)
                .set(spi_shader_pgm_rsrc2_es::OC_LDS_EN, evaluates),
            HardwareStage::Vs => common_fields!(self, registers, spi_shader_pgm_rsrc1_vs, spi_shader_pgm_rsrc2_vs)
                .set(spi_shader_pgm_rsrc1_vs::VGPR_COMP_CNT, last_vertex_vgpr)
                .set(spi_shader_pgm_rsrc2_vs::OC_LDS_EN, evaluates)
                .set(spi_shader_pgm_rsrc2_vs::USER_SGPR_MSB, many_user_sgprs)
                .set(spi_shader_pgm_rsrc2_vs::SHARED_VGPR_CNT, shared_blocks),
            _ => common_fields!(self, registers, spi_shader_pgm_rsrc1_gs, spi_shader_pgm_rsrc2_gs)
                .set(spi_shader_pgm_rsrc1_gs::GS_VGPR_COMP_CNT, if is_merged { self.last_primitive_vgpr() } else { 0 })
                .set(spi_shader_pgm_rsrc2_gs::ES_VGPR_COMP_CNT, last_vertex_vgpr)
                .set(spi_shader_pgm_rsrc2_gs::OC_LDS_EN, evaluates)
                .set(spi_shader_pgm_rsrc2_gs::LDS_SIZE, lds_blocks)
                .set(spi_shader_pgm_rsrc2_gs::USER_SGPR_MSB, many_user_sgprs)
                .set(spi_shader_pgm_rsrc2_gs::SHARED_VGPR_CNT, shared_blocks),
        };
        self.enable_stages(registers);
        match (layout.hardware_stage, layout.tessellation, layout.geometry) {
            (HardwareStage::Hs, Some(tessellation), _) => self.tessellator(registers, tessellation),
            (HardwareStage::Gs, _, Some(geometry)) => self.geometry_stage(registers, geometry),
            (HardwareStage::Vs, ..) => self.vertex_stage(registers),
            (HardwareStage::Ngg, ..) => self.primitive_stage(registers),
            _ => {}
        }
        Ok(())
    }

    /// The field reaches the fourth register. The fifth comes with it, for primitives that have that many vertices.
    fn last_primitive_vgpr(&self) -> u32 {
        self.launch.primitive_vgprs.min(4) - 1
    }

    fn enable_stages(&self, registers: &mut Registers) {
        use vgt_shader_stages_en as stages;
        /// What the export and the vertex stage run.
        const FROM_TESSELLATOR: u32 = 1;
        const FROM_DRAW: u32 = 2;
        const COPY_SHADER: u32 = 2;
        let (chip, generation, is_wave32) = (self.chip, self.chip.generation, self.wave == Wave::W32);
        let (tessellates, geometry) = (self.layout.tessellation.is_some(), self.layout.geometry);
        let copies = geometry.is_some_and(|geometry| geometry.copy_shader);
        let is_ngg = chip.has(Features::PRIMITIVE_SHADERS) && !copies;
        let passes_through = is_ngg && geometry.is_none() && self.layout.mesh.is_none();
        registers
            .set(stages::HS_EN, tessellates)
            .set(stages::GS_EN, geometry.is_some())
            .set(stages::HS_W32_EN, is_wave32 && tessellates)
            .set(stages::GS_W32_EN, is_wave32 && is_ngg)
            .set(stages::VS_W32_EN, is_wave32 && !is_ngg)
            .set(stages::PRIMGEN_PASSTHRU_NO_MSG, passes_through && chip.has(Features::IMPLICIT_EXPORT_SPACE));
        if generation == Generation::Gfx12 {
            return;
        }
        let source = if tessellates { FROM_TESSELLATOR } else { FROM_DRAW };
        let is_gfx9 = generation.is_gcn() && chip.has(Features::MERGED_STAGES);
        registers
            .set(stages::LS_EN, tessellates)
            .set(stages::DYNAMIC_HS, tessellates && !is_gfx9)
            .set(stages::ES_EN, if is_ngg || copies { source } else { 0 })
            .set(stages::VS_EN, if copies { COPY_SHADER } else { FROM_TESSELLATOR * u32::from(tessellates && !is_ngg) })
            .set(stages::PRIMGEN_EN, is_ngg)
            .set(stages::PRIMGEN_PASSTHRU_EN, passes_through)
            .set(stages::MAX_PRIMGRP_IN_WAVE, if generation >= Generation::Gfx9 { 2u32 } else { 0 });
    }

    fn tessellator(&self, registers: &mut Registers, layout: TessellationLayout) {
        const PATCHES: u32 = 9;
        const COUNTER_CLOCKWISE: u32 = 3;
        let partitioning: u32 = match layout.spacing {
            Spacing::Equal => 0,
            Spacing::FractionalOdd => 2,
            Spacing::FractionalEven => 3,
        };
        let topology = match (tessellated(layout), layout.winding) {
            (Primitive::Triangles, Winding::CounterClockwise) => COUNTER_CLOCKWISE,
            (primitive, _) => primitive_type(primitive),
        };
        registers
            .set(vgt_ls_hs_config::NUM_PATCHES, layout.patches_per_group)
            .set(vgt_ls_hs_config::HS_NUM_OUTPUT_CP, layout.output_vertices)
            .set(vgt_tf_param::TYPE, layout.domain as u32)
            .set(vgt_tf_param::PARTITIONING, partitioning)
            .set(vgt_tf_param::TOPOLOGY, topology);
        if self.chip.generation == Generation::Gfx12 {
            registers
                .set(vgt_primitive_type::PRIM_TYPE, PATCHES)
                .set(vgt_primitive_type::NUM_INPUT_CP, layout.input_vertices);
        } else {
            registers.set(vgt_ls_hs_config::HS_NUM_INPUT_CP, layout.input_vertices);
        }
    }

    /// What both kinds of geometry shader have.
    fn amplification(&self, registers: &mut Registers, layout: GeometryLayout) {
        registers
            .set(vgt_gs_max_vert_out::MAX_VERT_OUT, layout.max_vertices)
            .set(vgt_gs_out_prim_type::OUTPRIM_TYPE, primitive_type(layout.output))
            .set(vgt_gs_instance_cnt::ENABLE, layout.invocations > 1 || layout.copy_shader)
            .set(vgt_gs_instance_cnt::CNT, layout.invocations)
            .set(vgt_gs_instance_cnt::EN_MAX_VERT_OUT_PER_GS_INSTANCE, layout.group_per_invocation);
        if self.chip.generation < Generation::Gfx12 {
            // Where stages are merged it only scales the numbers of the input vertices, which the code does itself.
            let item = if self.launch.is_merged() { 1 } else { layout.input_dwords };
            registers.set(vgt_esgs_ring_itemsize::ITEMSIZE, item);
        }
    }

    fn geometry_stage(&self, registers: &mut Registers, layout: GeometryLayout) {
        const SCENARIO_G: u32 = 3;
        let (is_merged, share) = (self.launch.is_merged(), layout.max_vertices * layout.output_dwords);
        self.amplification(registers, layout);
        registers
            .set(vgt_gs_mode::MODE, SCENARIO_G)
            .set(vgt_gs_mode::CUT_MODE, 10 - layout.max_vertices.max(128).next_power_of_two().ilog2())
            .set(vgt_gs_mode::ES_WRITE_OPTIMIZE, !is_merged)
            .set(vgt_gs_mode::GS_WRITE_OPTIMIZE, true)
            .set(vgt_gs_mode::ONCHIP, is_merged)
            .set(vgt_gs_vert_itemsize::ITEMSIZE, layout.output_dwords)
            .set(vgt_gsvs_ring_itemsize::ITEMSIZE, share)
            .set(vgt_gsvs_ring_offset_1::OFFSET, share)
            .set(vgt_gsvs_ring_offset_2::OFFSET, share)
            .set(vgt_gsvs_ring_offset_3::OFFSET, share);
        if is_merged {
            // The hardware looks at this limit only after it has taken a whole primitive.
            registers
                .set(vgt_gs_onchip_cntl::ES_VERTS_PER_SUBGRP, layout.input_vertices() - (layout.input.vertices() - 1))
                .set(vgt_gs_onchip_cntl::GS_PRIMS_PER_SUBGRP, layout.primitives_per_group)
                .set(vgt_gs_onchip_cntl::GS_INST_PRIMS_IN_SUBGRP, layout.threads());
        }
        if is_merged && self.chip.generation.is_gcn() {
            registers
                .set(vgt_gs_max_prims_per_subgroup::MAX_PRIMS_PER_SUBGROUP, layout.threads() * layout.max_vertices);
        }
    }

    fn vertex_stage(&self, registers: &mut Registers) {
        /// The mode in which no vertex is shared between primitives, so that it can carry one's index.
        const SCENARIO_A: u32 = 1;
        let outputs = self.layout.outputs.len() as u32;
        registers
            .set(spi_vs_out_config::VS_EXPORT_COUNT, outputs.max(1) - 1)
            .set(spi_vs_out_config::NO_PC_EXPORT, outputs == 0 && !self.chip.generation.is_gcn())
            .set(vgt_primitiveid_en::PRIMITIVEID_EN, self.needs_primitive_id());
        if self.layout.geometry.is_none() {
            registers.set(vgt_gs_mode::MODE, if self.needs_primitive_id() { SCENARIO_A } else { 0 });
            self.tessellated_primitives(registers);
        }
        self.positions(registers);
    }

    /// Whether a vertex is told which primitive or patch it is of.
    fn needs_primitive_id(&self) -> bool {
        let exports_id = self.layout.outputs.iter().any(|output| output.slot == VaryingSlot::PrimitiveId);
        self.launch.is_named(Preloaded::PatchId) || (exports_id && self.entry.stage != Stage::Geometry)
    }

    fn tessellated_primitives(&self, registers: &mut Registers) {
        if let Some(layout) = self.layout.tessellation {
            registers.set(vgt_gs_out_prim_type::OUTPRIM_TYPE, primitive_type(tessellated(layout)));
        }
    }

    fn primitive_stage(&self, registers: &mut Registers) {
        use {spi_shader_gs_out_config_ps as new, spi_vs_out_config as old};
        const ONE_COMPONENT: u32 = 1;
        let is_gfx12 = self.chip.generation == Generation::Gfx12;
        let [of_vertices, of_primitives, has_none] = match is_gfx12 {
            true => [new::VS_EXPORT_COUNT, new::PRIM_EXPORT_COUNT, new::NO_PC_EXPORT],
            false => [old::VS_EXPORT_COUNT, old::PRIM_EXPORT_COUNT, old::NO_PC_EXPORT],
        };
        registers
            .set(of_vertices, self.layout.vertex_parameters() - 1)
            .set(of_primitives, self.layout.primitive_parameters())
            .set(has_none, self.layout.outputs.is_empty())
            .set(spi_shader_idx_format::IDX0_EXPORT_FORMAT, ONE_COMPONENT);
        self.positions(registers);
        if let Some(layout) = self.layout.geometry {
            self.amplification(registers, layout);
            let inputs = [layout.input_vertices(), layout.primitives_per_group];
            self.group_size(registers, inputs, layout.invocations, layout.max_vertices, layout.exported_vertices());
        } else if let Some(layout) = self.layout.mesh {
            self.mesh_stage(registers, layout);
        } else if self.layout.tessellation.is_some() {
            self.tessellated_primitives(registers);
            self.group_size(registers, [TESSELLATED_GROUP; 2], 1, 1, TESSELLATED_GROUP);
        }
        if self.launch.evaluates() && !is_gfx12 {
            registers.set(vgt_primitiveid_en::PRIMITIVEID_EN, self.needs_primitive_id());
        }
    }

    /// The most that a primitive shader's workgroup takes and exports.
    pub(super) fn group_size(
        &self,
        registers: &mut Registers,
        taken: [u32; 2],
        invocations: u32,
        factor: u32,
        exported: u32,
    ) {
        /// gfx10.3 takes no smaller limit, but for a mesh shader. The limit on primitives still holds.
        const FEWEST_VERTICES: u32 = 29;
        let [vertices, primitives] = taken;
        let fewest = if self.layout.mesh.is_some() { 1 } else { FEWEST_VERTICES };
        // Ids start again with each instance, which a workgroup after the tessellator must then not span.
        let breaks =
            self.launch.evaluates() && (self.needs_primitive_id() || self.launch.is_named(Preloaded::PrimitiveId));
        registers
            .set(ge_max_output_per_subgroup::MAX_VERTS_PER_SUBGROUP, exported)
            .set(ge_ngg_subgrp_cntl::PRIM_AMP_FACTOR, factor);
        if self.chip.generation < Generation::Gfx11 {
            registers
                .set(vgt_gs_onchip_cntl::ES_VERTS_PER_SUBGRP, vertices.max(fewest))
                .set(vgt_gs_onchip_cntl::GS_PRIMS_PER_SUBGRP, primitives)
                .set(vgt_gs_onchip_cntl::GS_INST_PRIMS_IN_SUBGRP, primitives * invocations)
                .set(ge_cntl::PRIM_GRP_SIZE_GFX10, primitives)
                .set(ge_cntl::VERT_GRP_SIZE, vertices.max(fewest))
                .set(ge_cntl::BREAK_WAVE_AT_EOI, breaks);
            return;
        }
        let is_gfx12 = self.chip.generation == Generation::Gfx12;
        registers
            .set(ge_cntl::PRIMS_PER_SUBGRP, primitives)
            .set(ge_cntl::VERTS_PER_SUBGRP, vertices)
            .set(ge_cntl::PRIM_GRP_SIZE_GFX11, if is_gfx12 { 256u32 } else { 252 })
            .set(ge_cntl::DIS_PG_SIZE_ADJUST_FOR_STRIP, is_gfx12)
            .set(ge_cntl::BREAK_PRIMGRP_AT_EOI, breaks);
    }

    pub(super) fn positions(&self, registers: &mut Registers) {
        use pa_cl_vs_out_cntl as out;
        const FOUR_COMPONENTS: u32 = 4;
        let does = self.behaviour;
        let has_misc = does.writes_point_size || does.writes_layer || does.writes_viewport || does.writes_shading_rate;
        let uses_side_bus = has_misc || self.chip.generation >= Generation::Gfx10_3 && does.position_exports > 1;
        registers
            .set_word(out::ADDRESS, does.clip_mask | does.distance_mask << 8)
            .set(out::USE_VTX_POINT_SIZE, does.writes_point_size)
            .set(out::USE_VTX_RENDER_TARGET_INDX, does.writes_layer)
            .set(out::USE_VTX_VIEWPORT_INDX, does.writes_viewport)
            .set(out::USE_VTX_VRS_RATE, does.writes_shading_rate)
            .set(out::VS_OUT_MISC_VEC_ENA, has_misc)
            .set(out::VS_OUT_MISC_SIDE_BUS_ENA, uses_side_bus)
            .set(out::VS_OUT_CCDIST0_VEC_ENA, does.distance_mask & 0x0f != 0)
            .set(out::VS_OUT_CCDIST1_VEC_ENA, does.distance_mask & 0xf0 != 0);
        for index in 0..does.position_exports {
            registers.set(spi_shader_pos_format::POS0_EXPORT_FORMAT.nth(index), FOUR_COMPONENTS);
        }
    }
}

/// What the tessellator makes.
fn tessellated(layout: TessellationLayout) -> Primitive {
    match layout.domain {
        _ if layout.point_mode => Primitive::Points,
        Domain::Isolines => Primitive::Lines,
        _ => Primitive::Triangles,
    }
}

/// Points, lines and triangles are numbered from 0.
const fn primitive_type(primitive: Primitive) -> u32 {
    primitive.vertices() - 1
}
