//! Vector comparisons.

macro_rules! compare_rows { ($next:ident $($rest:ident)* ; $($rows:tt)*) => { $next! { $($rest)* ; $($rows)*

Vopc {
    v_cmp_f_f16    (F16, F16) -> Mask [COMMUTES]                { Gfx8: 0x20, Gfx10: 0xc8, Gfx11: 0x00, Gfx12: GONE }
    v_cmp_lt_f16   (F16, F16) -> Mask [] swaps v_cmp_gt_f16     { Gfx8: 0x21, Gfx10: 0xc9, Gfx11: 0x01 }
    v_cmp_eq_f16   (F16, F16) -> Mask [COMMUTES]                { Gfx8: 0x22, Gfx10: 0xca, Gfx11: 0x02 }
    v_cmp_le_f16   (F16, F16) -> Mask [] swaps v_cmp_ge_f16     { Gfx8: 0x23, Gfx10: 0xcb, Gfx11: 0x03 }
    v_cmp_gt_f16   (F16, F16) -> Mask [] swaps v_cmp_lt_f16     { Gfx8: 0x24, Gfx10: 0xcc, Gfx11: 0x04 }
    v_cmp_lg_f16   (F16, F16) -> Mask [COMMUTES]                { Gfx8: 0x25, Gfx10: 0xcd, Gfx11: 0x05 }
    v_cmp_ge_f16   (F16, F16) -> Mask [] swaps v_cmp_le_f16     { Gfx8: 0x26, Gfx10: 0xce, Gfx11: 0x06 }
    v_cmp_o_f16    (F16, F16) -> Mask [COMMUTES]                { Gfx8: 0x27, Gfx10: 0xcf, Gfx11: 0x07 }
    v_cmp_u_f16    (F16, F16) -> Mask [COMMUTES]                { Gfx8: 0x28, Gfx10: 0xe8, Gfx11: 0x08 }
    v_cmp_nge_f16  (F16, F16) -> Mask [] swaps v_cmp_nle_f16    { Gfx8: 0x29, Gfx10: 0xe9, Gfx11: 0x09 }
    v_cmp_nlg_f16  (F16, F16) -> Mask [COMMUTES]                { Gfx8: 0x2a, Gfx10: 0xea, Gfx11: 0x0a }
    v_cmp_ngt_f16  (F16, F16) -> Mask [] swaps v_cmp_nlt_f16    { Gfx8: 0x2b, Gfx10: 0xeb, Gfx11: 0x0b }
    v_cmp_nle_f16  (F16, F16) -> Mask [] swaps v_cmp_nge_f16    { Gfx8: 0x2c, Gfx10: 0xec, Gfx11: 0x0c }
    v_cmp_neq_f16  (F16, F16) -> Mask [COMMUTES]                { Gfx8: 0x2d, Gfx10: 0xed, Gfx11: 0x0d }
    v_cmp_nlt_f16  (F16, F16) -> Mask [] swaps v_cmp_ngt_f16    { Gfx8: 0x2e, Gfx10: 0xee, Gfx11: 0x0e }
    v_cmp_t_f16    (F16, F16) -> Mask [COMMUTES]                { Gfx8: 0x2f "v_cmp_tru_f16", Gfx10: 0xef, Gfx11: 0x0f, Gfx12: GONE }
    v_cmp_f_f32    (F32, F32) -> Mask [COMMUTES]                { Gfx6: 0x00, Gfx8: 0x40, Gfx10: 0x00, Gfx11: 0x10, Gfx12: GONE }
    v_cmp_lt_f32   (F32, F32) -> Mask [] swaps v_cmp_gt_f32     { Gfx6: 0x01, Gfx8: 0x41, Gfx10: 0x01, Gfx11: 0x11 }
    v_cmp_eq_f32   (F32, F32) -> Mask [COMMUTES]                { Gfx6: 0x02, Gfx8: 0x42, Gfx10: 0x02, Gfx11: 0x12 }
    v_cmp_le_f32   (F32, F32) -> Mask [] swaps v_cmp_ge_f32     { Gfx6: 0x03, Gfx8: 0x43, Gfx10: 0x03, Gfx11: 0x13 }
    v_cmp_gt_f32   (F32, F32) -> Mask [] swaps v_cmp_lt_f32     { Gfx6: 0x04, Gfx8: 0x44, Gfx10: 0x04, Gfx11: 0x14 }
    v_cmp_lg_f32   (F32, F32) -> Mask [COMMUTES]                { Gfx6: 0x05, Gfx8: 0x45, Gfx10: 0x05, Gfx11: 0x15 }
    v_cmp_ge_f32   (F32, F32) -> Mask [] swaps v_cmp_le_f32     { Gfx6: 0x06, Gfx8: 0x46, Gfx10: 0x06, Gfx11: 0x16 }
    v_cmp_o_f32    (F32, F32) -> Mask [COMMUTES]                { Gfx6: 0x07, Gfx8: 0x47, Gfx10: 0x07, Gfx11: 0x17 }
    v_cmp_u_f32    (F32, F32) -> Mask [COMMUTES]                { Gfx6: 0x08, Gfx8: 0x48, Gfx10: 0x08, Gfx11: 0x18 }
    v_cmp_nge_f32  (F32, F32) -> Mask [] swaps v_cmp_nle_f32    { Gfx6: 0x09, Gfx8: 0x49, Gfx10: 0x09, Gfx11: 0x19 }
    v_cmp_nlg_f32  (F32, F32) -> Mask [COMMUTES]                { Gfx6: 0x0a, Gfx8: 0x4a, Gfx10: 0x0a, Gfx11: 0x1a }
    v_cmp_ngt_f32  (F32, F32) -> Mask [] swaps v_cmp_nlt_f32    { Gfx6: 0x0b, Gfx8: 0x4b, Gfx10: 0x0b, Gfx11: 0x1b }
    v_cmp_nle_f32  (F32, F32) -> Mask [] swaps v_cmp_nge_f32    { Gfx6: 0x0c, Gfx8: 0x4c, Gfx10: 0x0c, Gfx11: 0x1c }
    v_cmp_neq_f32  (F32, F32) -> Mask [COMMUTES]                { Gfx6: 0x0d, Gfx8: 0x4d, Gfx10: 0x0d, Gfx11: 0x1d }
    v_cmp_nlt_f32  (F32, F32) -> Mask [] swaps v_cmp_ngt_f32    { Gfx6: 0x0e, Gfx8: 0x4e, Gfx10: 0x0e, Gfx11: 0x1e }
    v_cmp_t_f32    (F32, F32) -> Mask [COMMUTES]                { Gfx6: 0x0f "v_cmp_tru_f32", Gfx8: 0x4f, Gfx10: 0x0f, Gfx11: 0x1f, Gfx12: GONE }
    v_cmp_f_f64    (F64, F64) -> Mask [COMMUTES]                { Gfx6: 0x20, Gfx8: 0x60, Gfx10: 0x20, Gfx12: GONE }
    v_cmp_lt_f64   (F64, F64) -> Mask [] swaps v_cmp_gt_f64     { Gfx6: 0x21, Gfx8: 0x61, Gfx10: 0x21 }
    v_cmp_eq_f64   (F64, F64) -> Mask [COMMUTES]                { Gfx6: 0x22, Gfx8: 0x62, Gfx10: 0x22 }
    v_cmp_le_f64   (F64, F64) -> Mask [] swaps v_cmp_ge_f64     { Gfx6: 0x23, Gfx8: 0x63, Gfx10: 0x23 }
    v_cmp_gt_f64   (F64, F64) -> Mask [] swaps v_cmp_lt_f64     { Gfx6: 0x24, Gfx8: 0x64, Gfx10: 0x24 }
    v_cmp_lg_f64   (F64, F64) -> Mask [COMMUTES]                { Gfx6: 0x25, Gfx8: 0x65, Gfx10: 0x25 }
    v_cmp_ge_f64   (F64, F64) -> Mask [] swaps v_cmp_le_f64     { Gfx6: 0x26, Gfx8: 0x66, Gfx10: 0x26 }
    v_cmp_o_f64    (F64, F64) -> Mask [COMMUTES]                { Gfx6: 0x27, Gfx8: 0x67, Gfx10: 0x27 }
    v_cmp_u_f64    (F64, F64) -> Mask [COMMUTES]                { Gfx6: 0x28, Gfx8: 0x68, Gfx10: 0x28 }
    v_cmp_nge_f64  (F64, F64) -> Mask [] swaps v_cmp_nle_f64    { Gfx6: 0x29, Gfx8: 0x69, Gfx10: 0x29 }
    v_cmp_nlg_f64  (F64, F64) -> Mask [COMMUTES]                { Gfx6: 0x2a, Gfx8: 0x6a, Gfx10: 0x2a }
    v_cmp_ngt_f64  (F64, F64) -> Mask [] swaps v_cmp_nlt_f64    { Gfx6: 0x2b, Gfx8: 0x6b, Gfx10: 0x2b }
    v_cmp_nle_f64  (F64, F64) -> Mask [] swaps v_cmp_nge_f64    { Gfx6: 0x2c, Gfx8: 0x6c, Gfx10: 0x2c }
    v_cmp_neq_f64  (F64, F64) -> Mask [COMMUTES]                { Gfx6: 0x2d, Gfx8: 0x6d, Gfx10: 0x2d }
    v_cmp_nlt_f64  (F64, F64) -> Mask [] swaps v_cmp_ngt_f64    { Gfx6: 0x2e, Gfx8: 0x6e, Gfx10: 0x2e }
    v_cmp_t_f64    (F64, F64) -> Mask [COMMUTES]                { Gfx6: 0x2f "v_cmp_tru_f64", Gfx8: 0x6f, Gfx10: 0x2f, Gfx12: GONE }
    v_cmp_lt_i16   (B16, B16) -> Mask [] swaps v_cmp_gt_i16     { Gfx8: 0xa1, Gfx10: 0x89, Gfx11: 0x31 }
    v_cmp_eq_i16   (B16, B16) -> Mask [COMMUTES]                { Gfx8: 0xa2, Gfx10: 0x8a, Gfx11: 0x32 }
    v_cmp_le_i16   (B16, B16) -> Mask [] swaps v_cmp_ge_i16     { Gfx8: 0xa3, Gfx10: 0x8b, Gfx11: 0x33 }
    v_cmp_gt_i16   (B16, B16) -> Mask [] swaps v_cmp_lt_i16     { Gfx8: 0xa4, Gfx10: 0x8c, Gfx11: 0x34 }
    v_cmp_ne_i16   (B16, B16) -> Mask [COMMUTES]                { Gfx8: 0xa5, Gfx10: 0x8d, Gfx11: 0x35 }
    v_cmp_ge_i16   (B16, B16) -> Mask [] swaps v_cmp_le_i16     { Gfx8: 0xa6, Gfx10: 0x8e, Gfx11: 0x36 }
    v_cmp_lt_u16   (B16, B16) -> Mask [] swaps v_cmp_gt_u16     { Gfx8: 0xa9, Gfx11: 0x39 }
    v_cmp_eq_u16   (B16, B16) -> Mask [COMMUTES]                { Gfx8: 0xaa, Gfx11: 0x3a }
    v_cmp_le_u16   (B16, B16) -> Mask [] swaps v_cmp_ge_u16     { Gfx8: 0xab, Gfx11: 0x3b }
    v_cmp_gt_u16   (B16, B16) -> Mask [] swaps v_cmp_lt_u16     { Gfx8: 0xac, Gfx11: 0x3c }
    v_cmp_ne_u16   (B16, B16) -> Mask [COMMUTES]                { Gfx8: 0xad, Gfx11: 0x3d }
    v_cmp_ge_u16   (B16, B16) -> Mask [] swaps v_cmp_le_u16     { Gfx8: 0xae, Gfx11: 0x3e }
    v_cmp_f_i32    (B32, B32) -> Mask [COMMUTES]                { Gfx6: 0x80, Gfx8: 0xc0, Gfx10: 0x80, Gfx11: 0x40, Gfx12: GONE }
    v_cmp_lt_i32   (B32, B32) -> Mask [] swaps v_cmp_gt_i32     { Gfx6: 0x81, Gfx8: 0xc1, Gfx10: 0x81, Gfx11: 0x41 }
    v_cmp_eq_i32   (B32, B32) -> Mask [COMMUTES]                { Gfx6: 0x82, Gfx8: 0xc2, Gfx10: 0x82, Gfx11: 0x42 }
    v_cmp_le_i32   (B32, B32) -> Mask [] swaps v_cmp_ge_i32     { Gfx6: 0x83, Gfx8: 0xc3, Gfx10: 0x83, Gfx11: 0x43 }
    v_cmp_gt_i32   (B32, B32) -> Mask [] swaps v_cmp_lt_i32     { Gfx6: 0x84, Gfx8: 0xc4, Gfx10: 0x84, Gfx11: 0x44 }
    v_cmp_ne_i32   (B32, B32) -> Mask [COMMUTES]                { Gfx6: 0x85, Gfx8: 0xc5, Gfx10: 0x85, Gfx11: 0x45 }
    v_cmp_ge_i32   (B32, B32) -> Mask [] swaps v_cmp_le_i32     { Gfx6: 0x86, Gfx8: 0xc6, Gfx10: 0x86, Gfx11: 0x46 }
    v_cmp_t_i32    (B32, B32) -> Mask [COMMUTES]                { Gfx6: 0x87, Gfx8: 0xc7, Gfx10: 0x87, Gfx11: 0x47, Gfx12: GONE }
    v_cmp_f_u32    (B32, B32) -> Mask [COMMUTES]                { Gfx6: 0xc0, Gfx8: 0xc8, Gfx10: 0xc0, Gfx11: 0x48, Gfx12: GONE }
    v_cmp_lt_u32   (B32, B32) -> Mask [] swaps v_cmp_gt_u32     { Gfx6: 0xc1, Gfx8: 0xc9, Gfx10: 0xc1, Gfx11: 0x49 }
    v_cmp_eq_u32   (B32, B32) -> Mask [COMMUTES]                { Gfx6: 0xc2, Gfx8: 0xca, Gfx10: 0xc2, Gfx11: 0x4a }
    v_cmp_le_u32   (B32, B32) -> Mask [] swaps v_cmp_ge_u32     { Gfx6: 0xc3, Gfx8: 0xcb, Gfx10: 0xc3, Gfx11: 0x4b }
    v_cmp_gt_u32   (B32, B32) -> Mask [] swaps v_cmp_lt_u32     { Gfx6: 0xc4, Gfx8: 0xcc, Gfx10: 0xc4, Gfx11: 0x4c }
    v_cmp_ne_u32   (B32, B32) -> Mask [COMMUTES]                { Gfx6: 0xc5, Gfx8: 0xcd, Gfx10: 0xc5, Gfx11: 0x4d }
    v_cmp_ge_u32   (B32, B32) -> Mask [] swaps v_cmp_le_u32     { Gfx6: 0xc6, Gfx8: 0xce, Gfx10: 0xc6, Gfx11: 0x4e }
    v_cmp_t_u32    (B32, B32) -> Mask [COMMUTES]                { Gfx6: 0xc7, Gfx8: 0xcf, Gfx10: 0xc7, Gfx11: 0x4f, Gfx12: GONE }
    v_cmp_f_i64    (I64, I64) -> Mask [COMMUTES]                { Gfx6: 0xa0, Gfx8: 0xe0, Gfx10: 0xa0, Gfx11: 0x50, Gfx12: GONE }
    v_cmp_lt_i64   (I64, I64) -> Mask [] swaps v_cmp_gt_i64     { Gfx6: 0xa1, Gfx8: 0xe1, Gfx10: 0xa1, Gfx11: 0x51 }
    v_cmp_eq_i64   (I64, I64) -> Mask [COMMUTES]                { Gfx6: 0xa2, Gfx8: 0xe2, Gfx10: 0xa2, Gfx11: 0x52 }
    v_cmp_le_i64   (I64, I64) -> Mask [] swaps v_cmp_ge_i64     { Gfx6: 0xa3, Gfx8: 0xe3, Gfx10: 0xa3, Gfx11: 0x53 }
    v_cmp_gt_i64   (I64, I64) -> Mask [] swaps v_cmp_lt_i64     { Gfx6: 0xa4, Gfx8: 0xe4, Gfx10: 0xa4, Gfx11: 0x54 }
    v_cmp_ne_i64   (I64, I64) -> Mask [COMMUTES]                { Gfx6: 0xa5, Gfx8: 0xe5, Gfx10: 0xa5, Gfx11: 0x55 }
    v_cmp_ge_i64   (I64, I64) -> Mask [] swaps v_cmp_le_i64     { Gfx6: 0xa6, Gfx8: 0xe6, Gfx10: 0xa6, Gfx11: 0x56 }
    v_cmp_t_i64    (I64, I64) -> Mask [COMMUTES]                { Gfx6: 0xa7, Gfx8: 0xe7, Gfx10: 0xa7, Gfx11: 0x57, Gfx12: GONE }
    v_cmp_f_u64    (B64, B64) -> Mask [COMMUTES]                { Gfx6: 0xe0, Gfx8: 0xe8, Gfx10: 0xe0, Gfx11: 0x58, Gfx12: GONE }
    v_cmp_lt_u64   (B64, B64) -> Mask [] swaps v_cmp_gt_u64     { Gfx6: 0xe1, Gfx8: 0xe9, Gfx10: 0xe1, Gfx11: 0x59 }
    v_cmp_eq_u64   (B64, B64) -> Mask [COMMUTES]                { Gfx6: 0xe2, Gfx8: 0xea, Gfx10: 0xe2, Gfx11: 0x5a }
    v_cmp_le_u64   (B64, B64) -> Mask [] swaps v_cmp_ge_u64     { Gfx6: 0xe3, Gfx8: 0xeb, Gfx10: 0xe3, Gfx11: 0x5b }
    v_cmp_gt_u64   (B64, B64) -> Mask [] swaps v_cmp_lt_u64     { Gfx6: 0xe4, Gfx8: 0xec, Gfx10: 0xe4, Gfx11: 0x5c }
    v_cmp_ne_u64   (B64, B64) -> Mask [COMMUTES]                { Gfx6: 0xe5, Gfx8: 0xed, Gfx10: 0xe5, Gfx11: 0x5d }
    v_cmp_ge_u64   (B64, B64) -> Mask [] swaps v_cmp_le_u64     { Gfx6: 0xe6, Gfx8: 0xee, Gfx10: 0xe6, Gfx11: 0x5e }
    v_cmp_t_u64    (B64, B64) -> Mask [COMMUTES]                { Gfx6: 0xe7, Gfx8: 0xef, Gfx10: 0xe7, Gfx11: 0x5f, Gfx12: GONE }
    v_cmp_class_f16 (F16, B16) -> Mask []                       { Gfx8: 0x14, Gfx10: 0x8f, Gfx11: 0x7d }
    v_cmp_class_f32 (F32, B32) -> Mask []                       { Gfx6: 0x88, Gfx8: 0x10, Gfx10: 0x88, Gfx11: 0x7e }
    v_cmp_class_f64 (F64, B32) -> Mask []                       { Gfx6: 0xa8, Gfx8: 0x12, Gfx10: 0xa8, Gfx11: 0x7f }
    v_cmpx_f_f16   (F16, F16) [COMMUTES, WRITES_EXEC]           { Gfx8: 0x30, Gfx10: 0xd8, Gfx11: 0x80, Gfx12: GONE }
    v_cmpx_lt_f16  (F16, F16) [WRITES_EXEC] swaps v_cmpx_gt_f16 { Gfx8: 0x31, Gfx10: 0xd9, Gfx11: 0x81 }
    v_cmpx_eq_f16  (F16, F16) [COMMUTES, WRITES_EXEC]           { Gfx8: 0x32, Gfx10: 0xda, Gfx11: 0x82 }
    v_cmpx_le_f16  (F16, F16) [WRITES_EXEC] swaps v_cmpx_ge_f16 { Gfx8: 0x33, Gfx10: 0xdb, Gfx11: 0x83 }
    v_cmpx_gt_f16  (F16, F16) [WRITES_EXEC] swaps v_cmpx_lt_f16 { Gfx8: 0x34, Gfx10: 0xdc, Gfx11: 0x84 }
    v_cmpx_lg_f16  (F16, F16) [COMMUTES, WRITES_EXEC]           { Gfx8: 0x35, Gfx10: 0xdd, Gfx11: 0x85 }
    v_cmpx_ge_f16  (F16, F16) [WRITES_EXEC] swaps v_cmpx_le_f16 { Gfx8: 0x36, Gfx10: 0xde, Gfx11: 0x86 }
    v_cmpx_o_f16   (F16, F16) [COMMUTES, WRITES_EXEC]           { Gfx8: 0x37, Gfx10: 0xdf, Gfx11: 0x87 }
    v_cmpx_u_f16   (F16, F16) [COMMUTES, WRITES_EXEC]           { Gfx8: 0x38, Gfx10: 0xf8, Gfx11: 0x88 }
    v_cmpx_nge_f16 (F16, F16) [WRITES_EXEC] swaps v_cmpx_nle_f16 { Gfx8: 0x39, Gfx10: 0xf9, Gfx11: 0x89 }
    v_cmpx_nlg_f16 (F16, F16) [COMMUTES, WRITES_EXEC]           { Gfx8: 0x3a, Gfx10: 0xfa, Gfx11: 0x8a }
    v_cmpx_ngt_f16 (F16, F16) [WRITES_EXEC] swaps v_cmpx_nlt_f16 { Gfx8: 0x3b, Gfx10: 0xfb, Gfx11: 0x8b }
    v_cmpx_nle_f16 (F16, F16) [WRITES_EXEC] swaps v_cmpx_nge_f16 { Gfx8: 0x3c, Gfx10: 0xfc, Gfx11: 0x8c }
    v_cmpx_neq_f16 (F16, F16) [COMMUTES, WRITES_EXEC]           { Gfx8: 0x3d, Gfx10: 0xfd, Gfx11: 0x8d }
    v_cmpx_nlt_f16 (F16, F16) [WRITES_EXEC] swaps v_cmpx_ngt_f16 { Gfx8: 0x3e, Gfx10: 0xfe, Gfx11: 0x8e }
    v_cmpx_t_f16   (F16, F16) [COMMUTES, WRITES_EXEC]           { Gfx8: 0x3f "v_cmpx_tru_f16", Gfx10: 0xff, Gfx11: 0x8f, Gfx12: GONE }
    v_cmpx_f_f32   (F32, F32) [COMMUTES, WRITES_EXEC]           { Gfx6: 0x10, Gfx8: 0x50, Gfx10: 0x10, Gfx11: 0x90, Gfx12: GONE }
    v_cmpx_lt_f32  (F32, F32) [WRITES_EXEC] swaps v_cmpx_gt_f32 { Gfx6: 0x11, Gfx8: 0x51, Gfx10: 0x11, Gfx11: 0x91 }
    v_cmpx_eq_f32  (F32, F32) [COMMUTES, WRITES_EXEC]           { Gfx6: 0x12, Gfx8: 0x52, Gfx10: 0x12, Gfx11: 0x92 }
    v_cmpx_le_f32  (F32, F32) [WRITES_EXEC] swaps v_cmpx_ge_f32 { Gfx6: 0x13, Gfx8: 0x53, Gfx10: 0x13, Gfx11: 0x93 }
    v_cmpx_gt_f32  (F32, F32) [WRITES_EXEC] swaps v_cmpx_lt_f32 { Gfx6: 0x14, Gfx8: 0x54, Gfx10: 0x14, Gfx11: 0x94 }
    v_cmpx_lg_f32  (F32, F32) [COMMUTES, WRITES_EXEC]           { Gfx6: 0x15, Gfx8: 0x55, Gfx10: 0x15, Gfx11: 0x95 }
    v_cmpx_ge_f32  (F32, F32) [WRITES_EXEC] swaps v_cmpx_le_f32 { Gfx6: 0x16, Gfx8: 0x56, Gfx10: 0x16, Gfx11: 0x96 }
    v_cmpx_o_f32   (F32, F32) [COMMUTES, WRITES_EXEC]           { Gfx6: 0x17, Gfx8: 0x57, Gfx10: 0x17, Gfx11: 0x97 }
    v_cmpx_u_f32   (F32, F32) [COMMUTES, WRITES_EXEC]           { Gfx6: 0x18, Gfx8: 0x58, Gfx10: 0x18, Gfx11: 0x98 }
    v_cmpx_nge_f32 (F32, F32) [WRITES_EXEC] swaps v_cmpx_nle_f32 { Gfx6: 0x19, Gfx8: 0x59, Gfx10: 0x19, Gfx11: 0x99 }
    v_cmpx_nlg_f32 (F32, F32) [COMMUTES, WRITES_EXEC]           { Gfx6: 0x1a, Gfx8: 0x5a, Gfx10: 0x1a, Gfx11: 0x9a }
    v_cmpx_ngt_f32 (F32, F32) [WRITES_EXEC] swaps v_cmpx_nlt_f32 { Gfx6: 0x1b, Gfx8: 0x5b, Gfx10: 0x1b, Gfx11: 0x9b }
    v_cmpx_nle_f32 (F32, F32) [WRITES_EXEC] swaps v_cmpx_nge_f32 { Gfx6: 0x1c, Gfx8: 0x5c, Gfx10: 0x1c, Gfx11: 0x9c }
    v_cmpx_neq_f32 (F32, F32) [COMMUTES, WRITES_EXEC]           { Gfx6: 0x1d, Gfx8: 0x5d, Gfx10: 0x1d, Gfx11: 0x9d }
    v_cmpx_nlt_f32 (F32, F32) [WRITES_EXEC] swaps v_cmpx_ngt_f32 { Gfx6: 0x1e, Gfx8: 0x5e, Gfx10: 0x1e, Gfx11: 0x9e }
    v_cmpx_t_f32   (F32, F32) [COMMUTES, WRITES_EXEC]           { Gfx6: 0x1f "v_cmpx_tru_f32", Gfx8: 0x5f, Gfx10: 0x1f, Gfx11: 0x9f, Gfx12: GONE }
    v_cmpx_f_f64   (F64, F64) [COMMUTES, WRITES_EXEC]           { Gfx6: 0x30, Gfx8: 0x70, Gfx10: 0x30, Gfx11: 0xa0, Gfx12: GONE }
    v_cmpx_lt_f64  (F64, F64) [WRITES_EXEC] swaps v_cmpx_gt_f64 { Gfx6: 0x31, Gfx8: 0x71, Gfx10: 0x31, Gfx11: 0xa1 }
    v_cmpx_eq_f64  (F64, F64) [COMMUTES, WRITES_EXEC]           { Gfx6: 0x32, Gfx8: 0x72, Gfx10: 0x32, Gfx11: 0xa2 }
    v_cmpx_le_f64  (F64, F64) [WRITES_EXEC] swaps v_cmpx_ge_f64 { Gfx6: 0x33, Gfx8: 0x73, Gfx10: 0x33, Gfx11: 0xa3 }
    v_cmpx_gt_f64  (F64, F64) [WRITES_EXEC] swaps v_cmpx_lt_f64 { Gfx6: 0x34, Gfx8: 0x74, Gfx10: 0x34, Gfx11: 0xa4 }
    v_cmpx_lg_f64  (F64, F64) [COMMUTES, WRITES_EXEC]           { Gfx6: 0x35, Gfx8: 0x75, Gfx10: 0x35, Gfx11: 0xa5 }
    v_cmpx_ge_f64  (F64, F64) [WRITES_EXEC] swaps v_cmpx_le_f64 { Gfx6: 0x36, Gfx8: 0x76, Gfx10: 0x36, Gfx11: 0xa6 }
    v_cmpx_o_f64   (F64, F64) [COMMUTES, WRITES_EXEC]           { Gfx6: 0x37, Gfx8: 0x77, Gfx10: 0x37, Gfx11: 0xa7 }
    v_cmpx_u_f64   (F64, F64) [COMMUTES, WRITES_EXEC]           { Gfx6: 0x38, Gfx8: 0x78, Gfx10: 0x38, Gfx11: 0xa8 }
    v_cmpx_nge_f64 (F64, F64) [WRITES_EXEC] swaps v_cmpx_nle_f64 { Gfx6: 0x39, Gfx8: 0x79, Gfx10: 0x39, Gfx11: 0xa9 }
    v_cmpx_nlg_f64 (F64, F64) [COMMUTES, WRITES_EXEC]           { Gfx6: 0x3a, Gfx8: 0x7a, Gfx10: 0x3a, Gfx11: 0xaa }
    v_cmpx_ngt_f64 (F64, F64) [WRITES_EXEC] swaps v_cmpx_nlt_f64 { Gfx6: 0x3b, Gfx8: 0x7b, Gfx10: 0x3b, Gfx11: 0xab }
    v_cmpx_nle_f64 (F64, F64) [WRITES_EXEC] swaps v_cmpx_nge_f64 { Gfx6: 0x3c, Gfx8: 0x7c, Gfx10: 0x3c, Gfx11: 0xac }
    v_cmpx_neq_f64 (F64, F64) [COMMUTES, WRITES_EXEC]           { Gfx6: 0x3d, Gfx8: 0x7d, Gfx10: 0x3d, Gfx11: 0xad }
    v_cmpx_nlt_f64 (F64, F64) [WRITES_EXEC] swaps v_cmpx_ngt_f64 { Gfx6: 0x3e, Gfx8: 0x7e, Gfx10: 0x3e, Gfx11: 0xae }
    v_cmpx_t_f64   (F64, F64) [COMMUTES, WRITES_EXEC]           { Gfx6: 0x3f "v_cmpx_tru_f64", Gfx8: 0x7f, Gfx10: 0x3f, Gfx11: 0xaf, Gfx12: GONE }
    v_cmpx_lt_i16  (B16, B16) [WRITES_EXEC] swaps v_cmpx_gt_i16 { Gfx8: 0xb1, Gfx10: 0x99, Gfx11: 0xb1 }
    v_cmpx_eq_i16  (B16, B16) [COMMUTES, WRITES_EXEC]           { Gfx8: 0xb2, Gfx10: 0x9a, Gfx11: 0xb2 }
    v_cmpx_le_i16  (B16, B16) [WRITES_EXEC] swaps v_cmpx_ge_i16 { Gfx8: 0xb3, Gfx10: 0x9b, Gfx11: 0xb3 }
    v_cmpx_gt_i16  (B16, B16) [WRITES_EXEC] swaps v_cmpx_lt_i16 { Gfx8: 0xb4, Gfx10: 0x9c, Gfx11: 0xb4 }
    v_cmpx_ne_i16  (B16, B16) [COMMUTES, WRITES_EXEC]           { Gfx8: 0xb5, Gfx10: 0x9d, Gfx11: 0xb5 }
    v_cmpx_ge_i16  (B16, B16) [WRITES_EXEC] swaps v_cmpx_le_i16 { Gfx8: 0xb6, Gfx10: 0x9e, Gfx11: 0xb6 }
    v_cmpx_lt_u16  (B16, B16) [WRITES_EXEC] swaps v_cmpx_gt_u16 { Gfx8: 0xb9 }
    v_cmpx_eq_u16  (B16, B16) [COMMUTES, WRITES_EXEC]           { Gfx8: 0xba }
    v_cmpx_le_u16  (B16, B16) [WRITES_EXEC] swaps v_cmpx_ge_u16 { Gfx8: 0xbb }
    v_cmpx_gt_u16  (B16, B16) [WRITES_EXEC] swaps v_cmpx_lt_u16 { Gfx8: 0xbc }
    v_cmpx_ne_u16  (B16, B16) [COMMUTES, WRITES_EXEC]           { Gfx8: 0xbd }
    v_cmpx_ge_u16  (B16, B16) [WRITES_EXEC] swaps v_cmpx_le_u16 { Gfx8: 0xbe }
    v_cmpx_f_i32   (B32, B32) [COMMUTES, WRITES_EXEC]           { Gfx6: 0x90, Gfx8: 0xd0, Gfx10: 0x90, Gfx11: 0xc0, Gfx12: GONE }
    v_cmpx_lt_i32  (B32, B32) [WRITES_EXEC] swaps v_cmpx_gt_i32 { Gfx6: 0x91, Gfx8: 0xd1, Gfx10: 0x91, Gfx11: 0xc1 }
    v_cmpx_eq_i32  (B32, B32) [COMMUTES, WRITES_EXEC]           { Gfx6: 0x92, Gfx8: 0xd2, Gfx10: 0x92, Gfx11: 0xc2 }
    v_cmpx_le_i32  (B32, B32) [WRITES_EXEC] swaps v_cmpx_ge_i32 { Gfx6: 0x93, Gfx8: 0xd3, Gfx10: 0x93, Gfx11: 0xc3 }
    v_cmpx_gt_i32  (B32, B32) [WRITES_EXEC] swaps v_cmpx_lt_i32 { Gfx6: 0x94, Gfx8: 0xd4, Gfx10: 0x94, Gfx11: 0xc4 }
    v_cmpx_ne_i32  (B32, B32) [COMMUTES, WRITES_EXEC]           { Gfx6: 0x95, Gfx8: 0xd5, Gfx10: 0x95, Gfx11: 0xc5 }
    v_cmpx_ge_i32  (B32, B32) [WRITES_EXEC] swaps v_cmpx_le_i32 { Gfx6: 0x96, Gfx8: 0xd6, Gfx10: 0x96, Gfx11: 0xc6 }
    v_cmpx_t_i32   (B32, B32) [COMMUTES, WRITES_EXEC]           { Gfx6: 0x97, Gfx8: 0xd7, Gfx10: 0x97, Gfx11: 0xc7, Gfx12: GONE }
    v_cmpx_f_u32   (B32, B32) [COMMUTES, WRITES_EXEC]           { Gfx6: 0xd0, Gfx8: 0xd8, Gfx10: 0xd0, Gfx11: 0xc8, Gfx12: GONE }
    v_cmpx_lt_u32  (B32, B32) [WRITES_EXEC] swaps v_cmpx_gt_u32 { Gfx6: 0xd1, Gfx8: 0xd9, Gfx10: 0xd1, Gfx11: 0xc9 }
    v_cmpx_eq_u32  (B32, B32) [COMMUTES, WRITES_EXEC]           { Gfx6: 0xd2, Gfx8: 0xda, Gfx10: 0xd2, Gfx11: 0xca }
    v_cmpx_le_u32  (B32, B32) [WRITES_EXEC] swaps v_cmpx_ge_u32 { Gfx6: 0xd3, Gfx8: 0xdb, Gfx10: 0xd3, Gfx11: 0xcb }
    v_cmpx_gt_u32  (B32, B32) [WRITES_EXEC] swaps v_cmpx_lt_u32 { Gfx6: 0xd4, Gfx8: 0xdc, Gfx10: 0xd4, Gfx11: 0xcc }
    v_cmpx_ne_u32  (B32, B32) [COMMUTES, WRITES_EXEC]           { Gfx6: 0xd5, Gfx8: 0xdd, Gfx10: 0xd5, Gfx11: 0xcd }
    v_cmpx_ge_u32  (B32, B32) [WRITES_EXEC] swaps v_cmpx_le_u32 { Gfx6: 0xd6, Gfx8: 0xde, Gfx10: 0xd6, Gfx11: 0xce }
    v_cmpx_t_u32   (B32, B32) [COMMUTES, WRITES_EXEC]           { Gfx6: 0xd7, Gfx8: 0xdf, Gfx10: 0xd7, Gfx11: 0xcf, Gfx12: GONE }
    v_cmpx_f_i64   (I64, I64) [COMMUTES, WRITES_EXEC]           { Gfx6: 0xb0, Gfx8: 0xf0, Gfx10: 0xb0, Gfx11: 0xd0, Gfx12: GONE }
    v_cmpx_lt_i64  (I64, I64) [WRITES_EXEC] swaps v_cmpx_gt_i64 { Gfx6: 0xb1, Gfx8: 0xf1, Gfx10: 0xb1, Gfx11: 0xd1 }
    v_cmpx_eq_i64  (I64, I64) [COMMUTES, WRITES_EXEC]           { Gfx6: 0xb2, Gfx8: 0xf2, Gfx10: 0xb2, Gfx11: 0xd2 }
    v_cmpx_le_i64  (I64, I64) [WRITES_EXEC] swaps v_cmpx_ge_i64 { Gfx6: 0xb3, Gfx8: 0xf3, Gfx10: 0xb3, Gfx11: 0xd3 }
    v_cmpx_gt_i64  (I64, I64) [WRITES_EXEC] swaps v_cmpx_lt_i64 { Gfx6: 0xb4, Gfx8: 0xf4, Gfx10: 0xb4, Gfx11: 0xd4 }
    v_cmpx_ne_i64  (I64, I64) [COMMUTES, WRITES_EXEC]           { Gfx6: 0xb5, Gfx8: 0xf5, Gfx10: 0xb5, Gfx11: 0xd5 }
    v_cmpx_ge_i64  (I64, I64) [WRITES_EXEC] swaps v_cmpx_le_i64 { Gfx6: 0xb6, Gfx8: 0xf6, Gfx10: 0xb6, Gfx11: 0xd6 }
    v_cmpx_t_i64   (I64, I64) [COMMUTES, WRITES_EXEC]           { Gfx6: 0xb7, Gfx8: 0xf7, Gfx10: 0xb7, Gfx11: 0xd7, Gfx12: GONE }
    v_cmpx_f_u64   (B64, B64) [COMMUTES, WRITES_EXEC]           { Gfx6: 0xf0, Gfx8: 0xf8, Gfx10: 0xf0, Gfx11: 0xd8, Gfx12: GONE }
    v_cmpx_lt_u64  (B64, B64) [WRITES_EXEC] swaps v_cmpx_gt_u64 { Gfx6: 0xf1, Gfx8: 0xf9, Gfx10: 0xf1, Gfx11: 0xd9 }
    v_cmpx_eq_u64  (B64, B64) [COMMUTES, WRITES_EXEC]           { Gfx6: 0xf2, Gfx8: 0xfa, Gfx10: 0xf2, Gfx11: 0xda }
    v_cmpx_le_u64  (B64, B64) [WRITES_EXEC] swaps v_cmpx_ge_u64 { Gfx6: 0xf3, Gfx8: 0xfb, Gfx10: 0xf3, Gfx11: 0xdb }
    v_cmpx_gt_u64  (B64, B64) [WRITES_EXEC] swaps v_cmpx_lt_u64 { Gfx6: 0xf4, Gfx8: 0xfc, Gfx10: 0xf4, Gfx11: 0xdc }
    v_cmpx_ne_u64  (B64, B64) [COMMUTES, WRITES_EXEC]           { Gfx6: 0xf5, Gfx8: 0xfd, Gfx10: 0xf5, Gfx11: 0xdd }
    v_cmpx_ge_u64  (B64, B64) [WRITES_EXEC] swaps v_cmpx_le_u64 { Gfx6: 0xf6, Gfx8: 0xfe, Gfx10: 0xf6, Gfx11: 0xde }
    v_cmpx_t_u64   (B64, B64) [COMMUTES, WRITES_EXEC]           { Gfx6: 0xf7, Gfx8: 0xff, Gfx10: 0xf7, Gfx11: 0xdf, Gfx12: GONE }
    v_cmpx_class_f16 (F16, B16) [WRITES_EXEC]                   { Gfx8: 0x15, Gfx10: 0x9f, Gfx11: 0xfd }
    v_cmpx_class_f32 (F32, B32) [WRITES_EXEC]                   { Gfx6: 0x98, Gfx8: 0x11, Gfx10: 0x98, Gfx11: 0xfe }
    v_cmpx_class_f64 (F64, B32) [WRITES_EXEC]                   { Gfx6: 0xb8, Gfx8: 0x13, Gfx10: 0xb8, Gfx11: 0xff }
}

}}}
