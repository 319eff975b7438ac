//! The registers that a driver writes to launch a program, with the fields that depend on the program.
//!
//! Each register is a module with one constant per field: `compute_pgm_rsrc2::USER_SGPR`. A register is known by its
//! first address, although gfx11 and gfx12 moved some; [`Registers::for_hardware`] gives the addresses to write. A field
//! that has moved has a constant for each place, with a suffix such as `_GFX9` that listings leave out.

use std::collections::BTreeMap;
use std::fmt;

use crate::Generation;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Field {
    pub name: &'static str,
    /// The byte address of its register.
    pub address: u32,
    shift: u32,
    width: u32,
    /// The first and the last generation that have it here.
    generations: (Generation, Generation),
}

impl Field {
    pub const fn max(self) -> u32 {
        u32::MAX >> (32 - self.width)
    }

    pub fn is_on(self, generation: Generation) -> bool {
        (self.generations.0..=self.generations.1).contains(&generation)
    }

    /// This field of a register's `value`.
    pub const fn get(self, value: u32) -> u32 {
        value >> self.shift & self.max()
    }

    /// The register's bits that hold `value` here. Panics if it does not fit.
    pub const fn bits(self, value: u32) -> u32 {
        assert!(value <= self.max(), "the value does not fit its register field");
        value << self.shift
    }

    /// The same field of a later register of an array, such as `SPI_PS_INPUT_CNTL`.
    pub const fn of(self, index: u32) -> Self {
        Self { address: self.address + 4 * index, ..self }
    }

    /// The field `index` places on in a run of like fields, such as one per colour target.
    pub const fn nth(self, index: u32) -> Self {
        Self { shift: self.shift + self.width * index, ..self }
    }
}

/// A register, or an array of `count` of them.
#[derive(Debug)]
pub struct Register {
    /// In lower case.
    pub name: &'static str,
    pub address: u32,
    pub count: u32,
    pub fields: &'static [Field],
}

impl Register {
    pub fn at(address: u32) -> Option<&'static Self> {
        ALL.iter()
            .copied()
            .find(|register| (register.address..register.address + 4 * register.count).contains(&address))
    }
}

/// The values of the registers that have been set, in order of address.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Registers(Vec<Setting>);

/// One register's value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Setting {
    pub address: u32,
    pub value: u32,
}

impl Registers {
    pub fn set(&mut self, field: Field, value: impl Into<u32>) -> &mut Self {
        let others = self.word(field.address) & !field.bits(field.max());
        self.set_word(field.address, others | field.bits(value.into()))
    }

    pub fn set_word(&mut self, address: u32, value: u32) -> &mut Self {
        match self.position(address) {
            Ok(index) => self.0[index].value = value,
            Err(index) => self.0.insert(index, Setting { address, value }),
        }
        self
    }

    pub fn get(&self, field: Field) -> u32 {
        field.get(self.word(field.address))
    }

    /// Zero for a register that was never set.
    pub fn word(&self, address: u32) -> u32 {
        self.position(address).map_or(0, |index| self.0[index].value)
    }

    pub fn settings(&self) -> &[Setting] {
        &self.0
    }

    /// Each register's byte address on `generation`, and its value.
    pub fn for_hardware(&self, generation: Generation) -> Vec<(u32, u32)> {
        self.0.iter().map(|setting| (moved(setting.address, generation, 0), setting.value)).collect()
    }

    /// Undoes [`Self::for_hardware`].
    pub fn from_hardware(generation: Generation, pairs: impl IntoIterator<Item = (u32, u32)>) -> Self {
        let sorted: BTreeMap<u32, u32> =
            pairs.into_iter().map(|(at, value)| (moved(at, generation, 1), value)).collect();
        Self(sorted.into_iter().map(|(address, value)| Setting { address, value }).collect())
    }

    fn position(&self, address: u32) -> Result<usize, usize> {
        self.0.binary_search_by_key(&address, |setting| setting.address)
    }
}

/// Translates an address from column `from` of the moves to the other.
fn moved(address: u32, generation: Generation, from: usize) -> u32 {
    const GFX11_MOVES: &[(&Register, u32)] = &[(&vgt_gs_out_prim_type::REGISTER, 0x30998)];
    const GFX12_MOVES: &[(&Register, u32)] = &[
        (&spi_ps_in_control::REGISTER, 0x28640),
        (&spi_shader_idx_format::REGISTER, 0x28648),
        (&spi_shader_pos_format::REGISTER, 0x2864c),
        (&spi_shader_z_format::REGISTER, 0x28650),
        (&spi_shader_col_format::REGISTER, 0x28654),
        (&spi_baryc_cntl::REGISTER, 0x28658),
        (&spi_ps_input_ena::REGISTER, 0x2865c),
        (&spi_ps_input_addr::REGISTER, 0x28660),
        (&spi_ps_input_cntl::REGISTER, 0x28664),
        (&cb_shader_mask::REGISTER, 0x28854),
        (&db_shader_control::REGISTER, 0x2806c),
        (&pa_cl_vs_out_cntl::REGISTER, 0x28818),
        (&vgt_shader_stages_en::REGISTER, 0x28a98),
        (&vgt_draw_payload_cntl::REGISTER, 0x28aa0),
        (&vgt_tf_param::REGISTER, 0x28aa4),
        (&vgt_gs_instance_cnt::REGISTER, 0x28b3c),
    ];
    let translate = |&(register, new): &(&Register, u32)| {
        let starts = [register.address, new];
        let within = address.checked_sub(starts[from]).filter(|&within| within < 4 * register.count)?;
        Some(starts[1 - from] + within)
    };
    let moves = [(Generation::Gfx11, GFX11_MOVES), (Generation::Gfx12, GFX12_MOVES)];
    let made = moves.into_iter().filter(|&(since, _)| generation >= since);
    made.flat_map(|(_, moves)| moves).find_map(translate).unwrap_or(address)
}

impl Setting {
    /// The name in the register manuals, or the address of a register that we do not know.
    pub fn name(self) -> String {
        let Some(register) = Register::at(self.address) else { return format!("{:#x}", self.address) };
        let name = register.name.to_ascii_uppercase();
        if register.count > 1 { format!("{name}_{}", (self.address - register.address) / 4) } else { name }
    }

    /// The register's name, its value, and each field that is not zero.
    pub fn display(self, generation: Generation) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            write!(f, "{} = {:#010x}", self.name(), self.value)?;
            let fields = Register::at(self.address).map_or(&[][..], |register| register.fields);
            let known = fields.iter().filter(|field| field.is_on(generation));
            known.filter(|field| field.get(self.value) != 0).try_for_each(|field| {
                let name = field.name.split_once("_GFX").map_or(field.name, |(name, _)| name);
                write!(f, " {name}={}", field.get(self.value))
            })
        })
    }
}

/// `name address [* count] { FIELD lowest bit : width [(first generation, last generation)] }`
macro_rules! registers {
    ($($name:ident $address:literal $(* $count:literal)? { $($field:ident $shift:literal : $width:literal $(($first:ident, $last:ident))?)* })*) => {
        $(pub mod $name {
            use super::{Field, Generation, Register};

            pub const ADDRESS: u32 = $address;
            $(pub const $field: Field = Field {
                name: stringify!($field),
                address: ADDRESS,
                shift: $shift,
                width: $width,
                generations: [$((Generation::$first, Generation::$last),)? (Generation::Gfx6, Generation::Gfx12)][0],
            };)*
            pub const REGISTER: Register =
                Register { name: stringify!($name), address: ADDRESS, count: 1 $(+ $count - 1)?, fields: &[$($field),*] };
        })*

        pub const ALL: &[&Register] = &[$(&$name::REGISTER),*];
    };
}

registers! {
    compute_dispatch_initiator 0xb800 { COMPUTE_SHADER_EN 0:1  FORCE_START_AT_000 2:1  CS_W32_EN 15:1 }
    compute_num_thread_x 0xb81c { NUM_THREAD_FULL 0:16 }
    compute_num_thread_y 0xb820 { NUM_THREAD_FULL 0:16 }
    compute_num_thread_z 0xb824 { NUM_THREAD_FULL 0:16 }
    compute_pgm_rsrc1 0xb848 {
        VGPRS 0:6  SGPRS 6:4  FLOAT_MODE 12:8  DX10_CLAMP 21:1  IEEE_MODE 23:1  FP16_OVFL 26:1  WGP_MODE 29:1
        MEM_ORDERED 30:1  FWD_PROGRESS 31:1
    }
    compute_pgm_rsrc2 0xb84c {
        SCRATCH_EN 0:1  USER_SGPR 1:5  TGID_X_EN 7:1  TGID_Y_EN 8:1  TGID_Z_EN 9:1  TG_SIZE_EN 10:1
        TIDIG_COMP_CNT 11:2  LDS_SIZE 15:9
    }
    compute_pgm_rsrc3 0xb8a0 { SHARED_VGPR_CNT 0:4  INST_PREF_SIZE 4:6  IMAGE_OP 31:1 }
    compute_tmpring_size 0xb860 { WAVES 0:12  WAVESIZE 12:15 }
    spi_tmpring_size 0x286e8 { WAVES 0:12  WAVESIZE 12:15 }
    spi_shader_pgm_rsrc1_ps 0xb028 {
        VGPRS 0:6  SGPRS 6:4  FLOAT_MODE 12:8  DX10_CLAMP 21:1  IEEE_MODE 23:1  MEM_ORDERED 25:1  FWD_PROGRESS 26:1
        LOAD_PROVOKING_VTX 27:1  FP16_OVFL 29:1
    }
    spi_shader_pgm_rsrc2_ps 0xb02c {
        SCRATCH_EN 0:1  USER_SGPR 1:5  EXTRA_LDS_SIZE 8:8  USER_SGPR_MSB 27:1  SHARED_VGPR_CNT 28:4
    }
    spi_shader_pgm_rsrc1_vs 0xb128 {
        VGPRS 0:6  SGPRS 6:4  FLOAT_MODE 12:8  DX10_CLAMP 21:1  IEEE_MODE 23:1  VGPR_COMP_CNT 24:2  MEM_ORDERED 27:1
        FWD_PROGRESS 28:1  FP16_OVFL 31:1
    }
    spi_shader_pgm_rsrc2_vs 0xb12c {
        SCRATCH_EN 0:1  USER_SGPR 1:5  OC_LDS_EN 7:1  USER_SGPR_MSB 27:1  SHARED_VGPR_CNT 28:4
    }
    spi_shader_pgm_rsrc1_gs 0xb228 {
        VGPRS 0:6  SGPRS 6:4  FLOAT_MODE 12:8  DX10_CLAMP 21:1  IEEE_MODE 23:1  MEM_ORDERED 25:1  FWD_PROGRESS 26:1
        WGP_MODE 27:1  GS_VGPR_COMP_CNT 29:2  FP16_OVFL 31:1
    }
    spi_shader_pgm_rsrc2_gs 0xb22c {
        SCRATCH_EN 0:1  USER_SGPR 1:5  ES_VGPR_COMP_CNT 16:2  OC_LDS_EN 18:1  LDS_SIZE 19:8  USER_SGPR_MSB 27:1
        SHARED_VGPR_CNT 28:4
    }
    spi_shader_pgm_rsrc1_es 0xb328 {
        VGPRS 0:6  SGPRS 6:4  FLOAT_MODE 12:8  DX10_CLAMP 21:1  IEEE_MODE 23:1  VGPR_COMP_CNT 24:2
    }
    spi_shader_pgm_rsrc2_es 0xb32c { SCRATCH_EN 0:1  USER_SGPR 1:5  OC_LDS_EN 7:1 }
    spi_shader_pgm_rsrc1_hs 0xb428 {
        VGPRS 0:6  SGPRS 6:4  FLOAT_MODE 12:8  DX10_CLAMP 21:1  IEEE_MODE 23:1  MEM_ORDERED 24:1  FWD_PROGRESS 25:1
        WGP_MODE 26:1  LS_VGPR_COMP_CNT 28:2  FP16_OVFL 30:1
    }
    spi_shader_pgm_rsrc2_hs 0xb42c {
        SCRATCH_EN 0:1  USER_SGPR 1:5  OC_LDS_EN 7:1 (Gfx6, Gfx8)  LDS_SIZE_GFX9 16:9 (Gfx9, Gfx906)
        LDS_SIZE_GFX10 18:9 (Gfx10, Gfx12)  USER_SGPR_MSB 27:1  SHARED_VGPR_CNT 28:4
    }
    spi_shader_pgm_rsrc1_ls 0xb528 {
        VGPRS 0:6  SGPRS 6:4  FLOAT_MODE 12:8  DX10_CLAMP 21:1  IEEE_MODE 23:1  VGPR_COMP_CNT 24:2
    }
    spi_shader_pgm_rsrc2_ls 0xb52c { SCRATCH_EN 0:1  USER_SGPR 1:5  LDS_SIZE 7:9 }
    spi_ps_input_ena 0x286cc {
        PERSP_SAMPLE_ENA 0:1  PERSP_CENTER_ENA 1:1  PERSP_CENTROID_ENA 2:1  PERSP_PULL_MODEL_ENA 3:1
        LINEAR_SAMPLE_ENA 4:1  LINEAR_CENTER_ENA 5:1  LINEAR_CENTROID_ENA 6:1  LINE_STIPPLE_TEX_ENA 7:1
        POS_X_FLOAT_ENA 8:1  POS_Y_FLOAT_ENA 9:1  POS_Z_FLOAT_ENA 10:1  POS_W_FLOAT_ENA 11:1  FRONT_FACE_ENA 12:1
        ANCILLARY_ENA 13:1  SAMPLE_COVERAGE_ENA 14:1  POS_FIXED_PT_ENA 15:1
    }
    spi_ps_input_addr 0x286d0 {
        PERSP_SAMPLE_ENA 0:1  PERSP_CENTER_ENA 1:1  PERSP_CENTROID_ENA 2:1  PERSP_PULL_MODEL_ENA 3:1
        LINEAR_SAMPLE_ENA 4:1  LINEAR_CENTER_ENA 5:1  LINEAR_CENTROID_ENA 6:1  LINE_STIPPLE_TEX_ENA 7:1
        POS_X_FLOAT_ENA 8:1  POS_Y_FLOAT_ENA 9:1  POS_Z_FLOAT_ENA 10:1  POS_W_FLOAT_ENA 11:1  FRONT_FACE_ENA 12:1
        ANCILLARY_ENA 13:1  SAMPLE_COVERAGE_ENA 14:1  POS_FIXED_PT_ENA 15:1
    }
    spi_ps_in_control 0x286d8 {
        NUM_INTERP 0:6  PARAM_GEN 6:1  NUM_PRIM_INTERP 9:5  BC_OPTIMIZE_DISABLE 14:1  PS_W32_EN 15:1
    }
    spi_ps_input_cntl 0x28644 * 32 {
        OFFSET 0:6  DEFAULT_VAL 8:2  FLAT_SHADE 10:1  ROTATE_PC_PTR 11:1  PRIM_ATTR 12:1  PT_SPRITE_TEX 17:1
        FP16_INTERP_MODE 19:1  USE_DEFAULT_ATTR1 20:1  DEFAULT_VAL_ATTR1 21:2  PT_SPRITE_TEX_ATTR1 23:1
        ATTR0_VALID 24:1  ATTR1_VALID 25:1
    }
    spi_baryc_cntl 0x286e0 { POS_FLOAT_LOCATION 16:2  POS_FLOAT_ULC 20:1  FRONT_FACE_ALL_BITS 24:1 }
    spi_shader_z_format 0x28710 { Z_EXPORT_FORMAT 0:4 }
    spi_shader_col_format 0x28714 {
        COL0_EXPORT_FORMAT 0:4  COL1_EXPORT_FORMAT 4:4  COL2_EXPORT_FORMAT 8:4  COL3_EXPORT_FORMAT 12:4
        COL4_EXPORT_FORMAT 16:4  COL5_EXPORT_FORMAT 20:4  COL6_EXPORT_FORMAT 24:4  COL7_EXPORT_FORMAT 28:4
    }
    spi_shader_pos_format 0x2870c {
        POS0_EXPORT_FORMAT 0:4  POS1_EXPORT_FORMAT 4:4  POS2_EXPORT_FORMAT 8:4  POS3_EXPORT_FORMAT 12:4
        POS4_EXPORT_FORMAT 16:4
    }
    spi_shader_idx_format 0x28708 { IDX0_EXPORT_FORMAT 0:4 }
    spi_vs_out_config 0x286c4 { VS_EXPORT_COUNT 1:5  NO_PC_EXPORT 7:1  PRIM_EXPORT_COUNT 8:5 }
    spi_shader_gs_out_config_ps 0xb0c4 {
        VS_EXPORT_COUNT 0:5  PRIM_EXPORT_COUNT 5:5  NO_PC_EXPORT 10:1  NUM_INTERP 11:6  NUM_PRIM_INTERP 17:5
    }
    cb_shader_mask 0x2823c {
        OUTPUT0_ENABLE 0:4  OUTPUT1_ENABLE 4:4  OUTPUT2_ENABLE 8:4  OUTPUT3_ENABLE 12:4  OUTPUT4_ENABLE 16:4
        OUTPUT5_ENABLE 20:4  OUTPUT6_ENABLE 24:4  OUTPUT7_ENABLE 28:4
    }
    db_shader_control 0x2880c {
        Z_EXPORT_ENABLE 0:1  STENCIL_TEST_VAL_EXPORT_ENABLE 1:1  STENCIL_OP_VAL_EXPORT_ENABLE 2:1  Z_ORDER 4:2
        KILL_ENABLE 6:1  COVERAGE_TO_MASK_ENABLE 7:1  MASK_EXPORT_ENABLE 8:1  EXEC_ON_HIER_FAIL 9:1  EXEC_ON_NOOP 10:1
        ALPHA_TO_MASK_DISABLE 11:1  DEPTH_BEFORE_SHADER 12:1  CONSERVATIVE_Z_EXPORT 13:2  DUAL_QUAD_DISABLE 15:1
        PRIMITIVE_ORDERED_PIXEL_SHADER 16:1  PRE_SHADER_DEPTH_COVERAGE_ENABLE 23:1
    }
    pa_cl_vs_out_cntl 0x2881c {
        CLIP_DIST_ENA_0 0:1  CLIP_DIST_ENA_1 1:1  CLIP_DIST_ENA_2 2:1  CLIP_DIST_ENA_3 3:1  CLIP_DIST_ENA_4 4:1
        CLIP_DIST_ENA_5 5:1  CLIP_DIST_ENA_6 6:1  CLIP_DIST_ENA_7 7:1  CULL_DIST_ENA_0 8:1  CULL_DIST_ENA_1 9:1
        CULL_DIST_ENA_2 10:1  CULL_DIST_ENA_3 11:1  CULL_DIST_ENA_4 12:1  CULL_DIST_ENA_5 13:1  CULL_DIST_ENA_6 14:1
        CULL_DIST_ENA_7 15:1  USE_VTX_POINT_SIZE 16:1  USE_VTX_EDGE_FLAG 17:1  USE_VTX_RENDER_TARGET_INDX 18:1
        USE_VTX_VIEWPORT_INDX 19:1  VS_OUT_MISC_VEC_ENA 21:1  VS_OUT_CCDIST0_VEC_ENA 22:1  VS_OUT_CCDIST1_VEC_ENA 23:1
        VS_OUT_MISC_SIDE_BUS_ENA 24:1  USE_VTX_LINE_WIDTH 27:1  USE_VTX_VRS_RATE 28:1  BYPASS_VTX_RATE_COMBINER 29:1
        BYPASS_PRIM_RATE_COMBINER 30:1
    }
    vgt_gs_mode 0x28a40 { MODE 0:3  CUT_MODE 4:2  ES_WRITE_OPTIMIZE 19:1  GS_WRITE_OPTIMIZE 20:1  ONCHIP 21:2 }
    vgt_gs_onchip_cntl 0x28a44 { ES_VERTS_PER_SUBGRP 0:11  GS_PRIMS_PER_SUBGRP 11:11  GS_INST_PRIMS_IN_SUBGRP 22:10 }
    vgt_gsvs_ring_offset_1 0x28a60 { OFFSET 0:15 }
    vgt_gsvs_ring_offset_2 0x28a64 { OFFSET 0:15 }
    vgt_gsvs_ring_offset_3 0x28a68 { OFFSET 0:15 }
    vgt_gs_out_prim_type 0x28a6c { OUTPRIM_TYPE 0:6 }
    vgt_gs_max_prims_per_subgroup 0x28a94 { MAX_PRIMS_PER_SUBGROUP 0:16 }
    vgt_esgs_ring_itemsize 0x28aac { ITEMSIZE 0:15 }
    vgt_gsvs_ring_itemsize 0x28ab0 { ITEMSIZE 0:15 }
    vgt_gs_max_vert_out 0x28b38 { MAX_VERT_OUT 0:11 }
    vgt_ls_hs_config 0x28b58 { NUM_PATCHES 0:8  HS_NUM_INPUT_CP 8:6  HS_NUM_OUTPUT_CP 14:6 }
    vgt_gs_vert_itemsize 0x28b5c { ITEMSIZE 0:15 }
    vgt_tf_param 0x28b6c { TYPE 0:2  PARTITIONING 2:3  TOPOLOGY 5:3 }
    vgt_gs_instance_cnt 0x28b90 { ENABLE 0:1  CNT 2:7  EN_MAX_VERT_OUT_PER_GS_INSTANCE 31:1 }
    vgt_primitive_type 0x30908 { PRIM_TYPE 0:6  NUM_INPUT_CP 6:6 }
    ge_max_output_per_subgroup 0x287fc { MAX_VERTS_PER_SUBGROUP 0:10 }
    ge_ngg_subgrp_cntl 0x28b4c { PRIM_AMP_FACTOR 0:9  THDS_PER_SUBGRP 9:9 }
    ge_cntl 0x3096c {
        PRIM_GRP_SIZE_GFX10 0:9 (Gfx10, Gfx10_3)  VERT_GRP_SIZE 9:9 (Gfx10, Gfx10_3)
        BREAK_WAVE_AT_EOI 18:1 (Gfx10, Gfx10_3)  PRIMS_PER_SUBGRP 0:9 (Gfx11, Gfx12)  VERTS_PER_SUBGRP 9:9 (Gfx11, Gfx12)
        BREAK_PRIMGRP_AT_EOI 20:1  PRIM_GRP_SIZE_GFX11 21:9  DIS_PG_SIZE_ADJUST_FOR_STRIP 31:1
    }
    spi_shader_gs_meshlet_dim 0xb2b0 {
        MESHLET_NUM_THREAD_X 0:8  MESHLET_NUM_THREAD_Y 8:8  MESHLET_NUM_THREAD_Z 16:8  MESHLET_THREADGROUP_SIZE 24:8
    }
    spi_shader_gs_meshlet_exp_alloc 0xb2b4 { MAX_EXP_VERTS 0:9  MAX_EXP_PRIMS 9:9 }
    vgt_draw_payload_cntl 0x28a98 { EN_PRIM_PAYLOAD 3:1  EN_VRS_RATE 6:1 }
    pa_cl_vrs_cntl 0x28848 {
        VERTEX_RATE_COMBINER_MODE 0:3  PRIMITIVE_RATE_COMBINER_MODE 3:3  HTILE_RATE_COMBINER_MODE 6:3
        SAMPLE_ITER_COMBINER_MODE 9:3
    }
    vgt_primitiveid_en 0x28a84 { PRIMITIVEID_EN 0:1 }
    vgt_shader_stages_en 0x28b54 {
        LS_EN 0:2  HS_EN 2:1  ES_EN 3:2  GS_EN 5:1  VS_EN 6:2  DYNAMIC_HS 8:1  PRIMGEN_EN 13:1  MAX_PRIMGRP_IN_WAVE 15:4
        GS_FAST_LAUNCH 19:2  HS_W32_EN 21:1  GS_W32_EN 22:1  VS_W32_EN 23:1  NGG_WAVE_ID_EN 24:1
        PRIMGEN_PASSTHRU_EN 25:1  PRIMGEN_PASSTHRU_NO_MSG 26:1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_set_one_by_one_and_shown_by_name() {
        let mut registers = Registers::default();
        registers.set(spi_ps_input_cntl::OFFSET.of(2), 7u32).set(spi_ps_input_cntl::FLAT_SHADE.of(2), true);
        registers.set(compute_pgm_rsrc2::USER_SGPR, 31u32).set(compute_pgm_rsrc2::USER_SGPR, 4u32);
        let lines: Vec<String> =
            registers.settings().iter().map(|setting| setting.display(Generation::Gfx11).to_string()).collect();
        let expected =
            ["COMPUTE_PGM_RSRC2 = 0x00000008 USER_SGPR=4", "SPI_PS_INPUT_CNTL_2 = 0x00000407 OFFSET=7 FLAT_SHADE=1"];
        assert_eq!(lines, expected);
        assert_eq!(registers.for_hardware(Generation::Gfx11), [(0xb84c, 8), (0x2864c, 0x407)]);
        assert_eq!(registers.for_hardware(Generation::Gfx12), [(0xb84c, 8), (0x2866c, 0x407)]);
        assert_eq!(Registers::from_hardware(Generation::Gfx12, [(0x2866c, 0x407), (0xb84c, 8)]), registers);
    }

    #[test]
    fn a_field_that_moved_is_shown_where_each_generation_has_it() {
        let setting = Setting { address: spi_shader_pgm_rsrc2_hs::ADDRESS, value: 4 << 16 };
        let shown = [Generation::Gfx8, Generation::Gfx906, Generation::Gfx10].map(|on| setting.display(on).to_string());
        let heading = "SPI_SHADER_PGM_RSRC2_HS = 0x00040000";
        assert_eq!(shown, ["", " LDS_SIZE=4", " LDS_SIZE=1"].map(|fields| format!("{heading}{fields}")));
    }
}
