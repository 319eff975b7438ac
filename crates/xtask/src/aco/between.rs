//! Draws with RADV's tessellation and geometry shaders, and compares the registers that it sets for them with ours.

use anyhow::{Context, Result, ensure};
use wavesmith::{Abi, Wave};
use wavesmith_amdgpu_isa::register::*;
use wavesmith_emu::Generation;
use wavesmith_emu::graphics::Draw;
use wavesmith_runner::{Emulator, Job};

use super::record::Record;
use crate::conformance::Target;

/// Where the record has these.
const PATCHES: usize = 208;
const OUTPUT_PRIMITIVE: usize = 604;
const DOMAIN: usize = 688;
const SPACING: usize = 692;
const COUNTER_CLOCKWISE: usize = 696;
const POINT_MODE: usize = 697;
const OUTPUT_VERTICES: usize = 880;
const HULL_LDS_BLOCKS: usize = 884;
const PASSED_OUTPUTS: usize = 889;
const GEOMETRY_LDS_BLOCKS: usize = 940;
const OF_GEOMETRY_STAGE: [(u32, usize); 6] = [
    (vgt_esgs_ring_itemsize::ADDRESS, 1020),
    (vgt_gs_instance_cnt::ADDRESS, 1024),
    (vgt_gs_vert_itemsize::ADDRESS, 1032),
    (vgt_gsvs_ring_itemsize::ADDRESS, 1048),
    (vgt_gs_max_vert_out::ADDRESS, 1132),
    (vgt_gs_onchip_cntl::ADDRESS, 1136),
];
const OF_PRIMITIVE_SHADER: [(u32, usize); 7] = [
    (ge_cntl::ADDRESS, 1064),
    (ge_max_output_per_subgroup::ADDRESS, 1068),
    (ge_ngg_subgrp_cntl::ADDRESS, 1072),
    (spi_shader_idx_format::ADDRESS, 1076),
    (vgt_gs_max_vert_out::ADDRESS, 1132),
    (vgt_gs_onchip_cntl::ADDRESS, 1136),
    (vgt_gs_instance_cnt::ADDRESS, 1164),
];

/// Mesa's numbers for stages.
const CONTROL: u32 = 1;
const EVALUATION: u32 = 2;
const GEOMETRY: u32 = 3;

/// The registers of each of `early`: those of its record, and those that RADV's command buffer works out.
pub fn registers(early: &[Record], generation: Generation, draw: &Draw) -> Result<Vec<Registers>> {
    let find = |stage| early.iter().copied().find(|record| record.stage() == stage);
    let (control, geometry, last) = (find(CONTROL), find(GEOMETRY), *early.last().context("RADV made no code")?);
    let stages = stages_enabled(control, geometry, last, generation);
    let of_record = |&record: &Record| {
        let mut registers = Registers::from_hardware(generation, record.vertex_registers(generation));
        let copy =
            |registers: &mut Registers, &(address, at): &(u32, usize)| _ = registers.set_word(address, record.word(at));
        registers.set_word(vgt_shader_stages_en::ADDRESS, stages);
        match (record.first_register(), control) {
            (spi_shader_pgm_rsrc1_ls::ADDRESS, Some(control)) => {
                registers.set(spi_shader_pgm_rsrc2_ls::LDS_SIZE, control.word(HULL_LDS_BLOCKS));
            }
            (spi_shader_pgm_rsrc1_hs::ADDRESS, _) => {
                // Where it is merged, the geometry shader's record has the evaluation shader's modes.
                let evaluation = find(EVALUATION).or(geometry).context("RADV made no evaluation shader")?;
                hull_stage(&mut registers, record, evaluation, generation, draw);
            }
            (spi_shader_pgm_rsrc1_gs::ADDRESS, _) if record.is_ngg() => {
                OF_PRIMITIVE_SHADER.iter().for_each(|kept| copy(&mut registers, kept));
            }
            (spi_shader_pgm_rsrc1_gs::ADDRESS, _) => {
                OF_GEOMETRY_STAGE.iter().for_each(|kept| copy(&mut registers, kept));
                let (is_merged, most) =
                    (generation >= Generation::Gfx9, registers.get(vgt_gs_max_vert_out::MAX_VERT_OUT));
                registers
                    .set(vgt_gs_mode::MODE, 3u32)
                    .set(vgt_gs_mode::CUT_MODE, if most <= 128 { 3u32 } else { 2 })
                    .set(vgt_gs_mode::ONCHIP, is_merged)
                    .set(spi_shader_pgm_rsrc2_gs::LDS_SIZE, record.word(GEOMETRY_LDS_BLOCKS) * u32::from(is_merged));
            }
            _ => {}
        }
        if record.first_register() == spi_shader_pgm_rsrc1_gs::ADDRESS && geometry.is_some() {
            // Mesa numbers points and the two kinds of strip 0, 3 and 5.
            registers.set(vgt_gs_out_prim_type::OUTPRIM_TYPE, record.word(OUTPUT_PRIMITIVE) / 2);
            if (Generation::Gfx9..Generation::Gfx12).contains(&generation) {
                registers.set(vgt_esgs_ring_itemsize::ITEMSIZE, 1u32);
            }
        }
        Ok(registers)
    };
    early.iter().map(of_record).collect()
}

/// What an evaluation shader that is merged with a geometry shader is told of the patch ring.
pub fn patch_layout(early: &[Record]) -> u32 {
    early.iter().find(|record| record.stage() == CONTROL).map_or(0, |control| {
        (control.word(PATCHES) - 1)
            | (control.word(OUTPUT_VERTICES) - 1) << 7
            | (control.word(PASSED_OUTPUTS) & 0xff) << 23
    })
}

fn stages_enabled(control: Option<Record>, geometry: Option<Record>, last: Record, generation: Generation) -> u32 {
    use vgt_shader_stages_en as stages;
    let mut registers = Registers::from_hardware(generation, last.vertex_registers(generation));
    let (tessellates, amplifies) = (control.is_some(), geometry.is_some());
    registers
        .set(stages::HS_EN, tessellates)
        .set(stages::GS_EN, amplifies)
        .set(stages::HS_W32_EN, control.is_some_and(|control| control.wave_size() == 32))
        .set(stages::LS_EN, tessellates)
        .set(stages::ES_EN, if amplifies || last.is_ngg() { 2 - u32::from(tessellates) } else { 0 })
        .set(stages::VS_EN, if last.is_ngg() { 0 } else { 1 + u32::from(amplifies) })
        .word(stages::ADDRESS)
}

fn hull_stage(registers: &mut Registers, control: Record, evaluation: Record, generation: Generation, draw: &Draw) {
    // Mesa numbers triangles, quads and isolines from 1, and so equal, odd and even spacing.
    let (domain, spacing) = (evaluation.word(DOMAIN) % 3, [0u32, 0, 2, 3][evaluation.word(SPACING) as usize % 4]);
    let topology = match domain {
        _ if evaluation.flag(POINT_MODE) => 0,
        0 => 1,
        _ => 2 + u32::from(evaluation.flag(COUNTER_CLOCKWISE)),
    };
    let inputs = if generation == Generation::Gfx12 {
        vgt_primitive_type::NUM_INPUT_CP
    } else {
        vgt_ls_hs_config::HS_NUM_INPUT_CP
    };
    registers
        .set(inputs, draw.patch_size)
        .set(vgt_ls_hs_config::NUM_PATCHES, control.word(PATCHES))
        .set(vgt_ls_hs_config::HS_NUM_OUTPUT_CP, control.word(OUTPUT_VERTICES))
        .set(vgt_tf_param::TYPE, domain)
        .set(vgt_tf_param::PARTITIONING, spacing)
        .set(vgt_tf_param::TOPOLOGY, topology);
    if generation >= Generation::Gfx9 {
        use spi_shader_pgm_rsrc2_hs::{LDS_SIZE_GFX9, LDS_SIZE_GFX10};
        registers.set(if generation.is_gcn() { LDS_SIZE_GFX9 } else { LDS_SIZE_GFX10 }, control.word(HULL_LDS_BLOCKS));
    }
}

/// Both must use the same hardware stages, and agree on the fields that follow from what the shaders declare.
pub fn compare_registers(early: &[Record], theirs: &[Registers], job: &Job, target: Target) -> Result<()> {
    const FIELDS: &[Field] = &[
        spi_shader_pgm_rsrc2_hs::OC_LDS_EN,
        spi_shader_pgm_rsrc2_es::OC_LDS_EN,
        spi_shader_pgm_rsrc2_gs::OC_LDS_EN,
        spi_shader_pgm_rsrc2_vs::OC_LDS_EN,
        vgt_ls_hs_config::HS_NUM_OUTPUT_CP,
        vgt_tf_param::TYPE,
        vgt_tf_param::PARTITIONING,
        vgt_tf_param::TOPOLOGY,
        vgt_gs_instance_cnt::ENABLE,
        vgt_gs_instance_cnt::EN_MAX_VERT_OUT_PER_GS_INSTANCE,
        ge_cntl::PRIM_GRP_SIZE_GFX11,
        ge_cntl::DIS_PG_SIZE_ADJUST_FOR_STRIP,
        spi_shader_idx_format::IDX0_EXPORT_FORMAT,
    ];
    /// A count of 0 here is as good as 1.
    const COUNTS: &[Field] =
        &[vgt_gs_instance_cnt::CNT, vgt_gs_max_vert_out::MAX_VERT_OUT, ge_ngg_subgrp_cntl::PRIM_AMP_FACTOR];
    let wave = Wave::from_lanes(target.wave).context("no such wave size")?;
    // RADV uses primitive shaders on gfx10.1 too, where we do not.
    if early.iter().any(|record| record.is_ngg()) && target.chip.generation < Generation::Gfx10_3 {
        return Ok(());
    }
    let shaders = Emulator::new(target.chip, wave, Abi::Vulkan).compile(job)?;
    ensure!(shaders.len() == early.len() + 1, "we use {} hardware stages, and RADV {}", shaders.len(), early.len() + 1);
    for ((ours, theirs), record) in shaders.iter().map(|shader| &shader.registers).zip(theirs).zip(early) {
        ensure!(ours.word(record.first_register()) != 0, "RADV uses a hardware stage that we do not");
        for (field, least) in FIELDS.iter().map(|&field| (field, 0)).chain(COUNTS.iter().map(|&field| (field, 1))) {
            let [ours, theirs] = [ours, theirs].map(|registers| registers.get(field).max(least));
            ensure!(ours == theirs, "we set {} to {ours}, and RADV to {theirs}", field.name);
        }
    }
    Ok(())
}
