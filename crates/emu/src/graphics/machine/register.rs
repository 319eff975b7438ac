//! The byte offsets of the registers that a draw reads, as they are before gfx12. They are apart from the compiler's on
//! purpose, so that a mistake in either shows.

use crate::Generation;
use crate::descriptor::bits;

pub const RSRC1_PS: u32 = 0xb028;
pub const RSRC2_PS: u32 = 0xb02c;
pub const RSRC1_VS: u32 = 0xb128;
pub const RSRC2_VS: u32 = 0xb12c;
pub const RSRC1_GS: u32 = 0xb228;
pub const RSRC2_GS: u32 = 0xb22c;
pub const RSRC1_ES: u32 = 0xb328;
pub const RSRC2_ES: u32 = 0xb32c;
pub const RSRC1_HS: u32 = 0xb428;
pub const RSRC2_HS: u32 = 0xb42c;
pub const RSRC1_LS: u32 = 0xb528;
pub const RSRC2_LS: u32 = 0xb52c;
pub const MESHLET_DIM: u32 = 0xb2b0;
pub const MESHLET_EXP_ALLOC: u32 = 0xb2b4;
pub const CB_SHADER_MASK: u32 = 0x2823c;
/// The first of 32.
pub const PS_INPUT_CNTL: u32 = 0x28644;
pub const VS_OUT_CONFIG: u32 = 0x286c4;
pub const PS_INPUT_ENA: u32 = 0x286cc;
pub const PS_INPUT_ADDR: u32 = 0x286d0;
pub const PS_IN_CONTROL: u32 = 0x286d8;
pub const BARYC_CNTL: u32 = 0x286e0;
pub const TMPRING_SIZE: u32 = 0x286e8;
pub const IDX_FORMAT: u32 = 0x28708;
pub const POS_FORMAT: u32 = 0x2870c;
pub const Z_FORMAT: u32 = 0x28710;
pub const COL_FORMAT: u32 = 0x28714;
pub const DB_SHADER_CONTROL: u32 = 0x2880c;
pub const VS_OUT_CNTL: u32 = 0x2881c;
pub const MAX_OUTPUT_PER_SUBGROUP: u32 = 0x287fc;
pub const VRS_CNTL: u32 = 0x28848;
pub const GS_OUT_PRIM_TYPE: u32 = 0x28a6c;
pub const DRAW_PAYLOAD_CNTL: u32 = 0x28a98;
pub const GS_MAX_VERT_OUT: u32 = 0x28b38;
pub const NGG_SUBGRP_CNTL: u32 = 0x28b4c;
pub const PRIMITIVE_TYPE: u32 = 0x30908;
pub const GE_CNTL: u32 = 0x3096c;
pub const GS_MODE: u32 = 0x28a40;
pub const GS_ONCHIP_CNTL: u32 = 0x28a44;
pub const ESGS_RING_ITEMSIZE: u32 = 0x28aac;
pub const GSVS_RING_ITEMSIZE: u32 = 0x28ab0;
pub const LS_HS_CONFIG: u32 = 0x28b58;
pub const GS_VERT_ITEMSIZE: u32 = 0x28b5c;
pub const TF_PARAM: u32 = 0x28b6c;
pub const GS_INSTANCE_CNT: u32 = 0x28b90;
pub const PRIMITIVEID_EN: u32 = 0x28a84;
pub const SHADER_STAGES_EN: u32 = 0x28b54;

/// The registers that a driver wrote, at the offsets and with the fields of the generations before gfx12.
pub fn normalized(generation: Generation, written: &[(u32, u32)]) -> Vec<(u32, u32)> {
    /// It has the counts of `VS_OUT_CONFIG` and `PS_IN_CONTROL`.
    const GS_OUT_CONFIG_PS: u32 = 0xb0c4;
    let read = |offset| super::register_in(written, offset);
    let out_prim_type =
        (GS_OUT_PRIM_TYPE, read(if generation < Generation::Gfx11 { GS_OUT_PRIM_TYPE } else { 0x30998 }));
    if generation < Generation::Gfx12 {
        return [written, &[out_prim_type]].concat();
    }
    let counts = read(GS_OUT_CONFIG_PS);
    let moved = [
        (VS_OUT_CONFIG, bits(counts, 0, 5) << 1 | bits(counts, 10, 1) << 7 | bits(counts, 5, 5) << 8),
        (PS_IN_CONTROL, read(0x28640) & 0xc000 | bits(counts, 11, 6) | bits(counts, 17, 5) << 9),
        out_prim_type,
        (DRAW_PAYLOAD_CNTL, read(0x28aa0)),
        (IDX_FORMAT, read(0x28648)),
        (POS_FORMAT, read(0x2864c)),
        (Z_FORMAT, read(0x28650)),
        (COL_FORMAT, read(0x28654)),
        (BARYC_CNTL, read(0x28658)),
        (PS_INPUT_ENA, read(0x2865c)),
        (PS_INPUT_ADDR, read(0x28660)),
        (CB_SHADER_MASK, read(0x28854)),
        (DB_SHADER_CONTROL, read(0x2806c)),
        (VS_OUT_CNTL, read(0x28818)),
        (SHADER_STAGES_EN, read(0x28a98)),
        (TF_PARAM, read(0x28aa4)),
        (GS_INSTANCE_CNT, read(0x28b3c)),
        (LS_HS_CONFIG, read(LS_HS_CONFIG) & !0x3f00 | bits(read(PRIMITIVE_TYPE), 6, 6) << 8),
    ];
    let inputs = (0..32).map(|index| (PS_INPUT_CNTL + 4 * index, read(0x28664 + 4 * index)));
    let kept = [RSRC1_PS, RSRC2_PS, RSRC1_GS, RSRC2_GS, RSRC1_HS, RSRC2_HS, TMPRING_SIZE, VRS_CNTL];
    let of_groups = [
        MESHLET_DIM,
        MESHLET_EXP_ALLOC,
        MAX_OUTPUT_PER_SUBGROUP,
        GS_MAX_VERT_OUT,
        NGG_SUBGRP_CNTL,
        PRIMITIVE_TYPE,
        GE_CNTL,
    ];
    let kept = kept.into_iter().chain(of_groups).map(|offset| (offset, read(offset)));
    moved.into_iter().chain(inputs).chain(kept).collect()
}
