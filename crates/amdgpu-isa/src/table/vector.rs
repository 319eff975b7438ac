//! Vector ALU and interpolation instructions.

macro_rules! vector_rows { ($next:ident $($rest:ident)* ; $($rows:tt)*) => { $next! { $($rest)* ; $($rows)*

Vop1 {
    v_nop            () []                         { Gfx6: 0x00 }
    v_mov_b32        (B32) -> B32 []               { Gfx6: 0x01 }
    v_readfirstlane_b32 (B32) -> B32 [SCALAR_RESULT, CROSSES_LANES, SHORT_ONLY] { Gfx6: 0x02 }
    v_cvt_i32_f64    (F64) -> B32 []               { Gfx6: 0x03 }
    v_cvt_f64_i32    (B32) -> F64 []               { Gfx6: 0x04 }
    v_cvt_f32_i32    (B32) -> F32 []               { Gfx6: 0x05 }
    v_cvt_f32_u32    (B32) -> F32 []               { Gfx6: 0x06 }
    v_cvt_u32_f32    (F32) -> B32 []               { Gfx6: 0x07 }
    v_cvt_i32_f32    (F32) -> B32 []               { Gfx6: 0x08 }
    v_cvt_f16_f32    (F32) -> F16 []               { Gfx6: 0x0a }
    v_cvt_f32_f16    (F16) -> F32 []               { Gfx6: 0x0b }
    v_cvt_nearest_i32_f32 (F32) -> B32 []          { Gfx6: 0x0c "v_cvt_rpi_i32_f32" }
    v_cvt_floor_i32_f32 (F32) -> B32 []            { Gfx6: 0x0d "v_cvt_flr_i32_f32" }
    v_cvt_off_f32_i4 (B32) -> F32 []               { Gfx6: 0x0e }
    v_cvt_f32_f64    (F64) -> F32 []               { Gfx6: 0x0f }
    v_cvt_f64_f32    (F32) -> F64 []               { Gfx6: 0x10 }
    v_cvt_f32_ubyte0 (B32) -> F32 []               { Gfx6: 0x11 }
    v_cvt_f32_ubyte1 (B32) -> F32 []               { Gfx6: 0x12 }
    v_cvt_f32_ubyte2 (B32) -> F32 []               { Gfx6: 0x13 }
    v_cvt_f32_ubyte3 (B32) -> F32 []               { Gfx6: 0x14 }
    v_cvt_u32_f64    (F64) -> B32 []               { Gfx6: 0x15 }
    v_cvt_f64_u32    (B32) -> F64 []               { Gfx6: 0x16 }
    v_trunc_f64      (F64) -> F64 []               { Gfx7: 0x17 }
    v_ceil_f64       (F64) -> F64 []               { Gfx7: 0x18 }
    v_rndne_f64      (F64) -> F64 []               { Gfx7: 0x19 }
    v_floor_f64      (F64) -> F64 []               { Gfx7: 0x1a }
    v_pipeflush      () []                         { Gfx10: 0x1b }
    v_mov_b16        (B16) -> B16 []               { Gfx11: 0x1c }
    v_fract_f32      (F32) -> F32 []               { Gfx6: 0x20, Gfx8: 0x1b, Gfx10: 0x20 }
    v_trunc_f32      (F32) -> F32 []               { Gfx6: 0x21, Gfx8: 0x1c, Gfx10: 0x21 }
    v_ceil_f32       (F32) -> F32 []               { Gfx6: 0x22, Gfx8: 0x1d, Gfx10: 0x22 }
    v_rndne_f32      (F32) -> F32 []               { Gfx6: 0x23, Gfx8: 0x1e, Gfx10: 0x23 }
    v_floor_f32      (F32) -> F32 []               { Gfx6: 0x24, Gfx8: 0x1f, Gfx10: 0x24 }
    v_exp_f32        (F32) -> F32 [TRANSCENDENTAL] { Gfx6: 0x25, Gfx8: 0x20, Gfx10: 0x25 }
    v_log_f32        (F32) -> F32 [TRANSCENDENTAL] { Gfx6: 0x27, Gfx8: 0x21, Gfx10: 0x27 }
    v_rcp_f32        (F32) -> F32 [TRANSCENDENTAL] { Gfx6: 0x2a, Gfx8: 0x22, Gfx10: 0x2a }
    v_rcp_iflag_f32  (F32) -> F32 [TRANSCENDENTAL] { Gfx6: 0x2b, Gfx8: 0x23, Gfx10: 0x2b }
    v_rsq_f32        (F32) -> F32 [TRANSCENDENTAL] { Gfx6: 0x2e, Gfx8: 0x24, Gfx10: 0x2e }
    v_rcp_f64        (F64) -> F64 [TRANSCENDENTAL] { Gfx6: 0x2f, Gfx8: 0x25, Gfx10: 0x2f }
    v_rsq_f64        (F64) -> F64 [TRANSCENDENTAL] { Gfx6: 0x31, Gfx8: 0x26, Gfx10: 0x31 }
    v_sqrt_f32       (F32) -> F32 [TRANSCENDENTAL] { Gfx6: 0x33, Gfx8: 0x27, Gfx10: 0x33 }
    v_sqrt_f64       (F64) -> F64 [TRANSCENDENTAL] { Gfx6: 0x34, Gfx8: 0x28, Gfx10: 0x34 }
    v_sin_f32        (F32) -> F32 [TRANSCENDENTAL] { Gfx6: 0x35, Gfx8: 0x29, Gfx10: 0x35 }
    v_cos_f32        (F32) -> F32 [TRANSCENDENTAL] { Gfx6: 0x36, Gfx8: 0x2a, Gfx10: 0x36 }
    v_not_b32        (B32) -> B32 []               { Gfx6: 0x37, Gfx8: 0x2b, Gfx10: 0x37 }
    v_bfrev_b32      (B32) -> B32 []               { Gfx6: 0x38, Gfx8: 0x2c, Gfx10: 0x38 }
    v_clz_i32_u32    (B32) -> B32 []               { Gfx6: 0x39 "v_ffbh_u32", Gfx8: 0x2d, Gfx10: 0x39 }
    v_ctz_i32_b32    (B32) -> B32 []               { Gfx6: 0x3a "v_ffbl_b32", Gfx8: 0x2e, Gfx10: 0x3a }
    v_cls_i32        (B32) -> B32 []               { Gfx6: 0x3b "v_ffbh_i32", Gfx8: 0x2f, Gfx10: 0x3b }
    v_frexp_exp_i32_f64 (F64) -> B32 []            { Gfx6: 0x3c, Gfx8: 0x30, Gfx10: 0x3c }
    v_frexp_mant_f64 (F64) -> F64 []               { Gfx6: 0x3d, Gfx8: 0x31, Gfx10: 0x3d }
    v_fract_f64      (F64) -> F64 []               { Gfx6: 0x3e, Gfx8: 0x32, Gfx10: 0x3e }
    v_frexp_exp_i32_f32 (F32) -> B32 []            { Gfx6: 0x3f, Gfx8: 0x33, Gfx10: 0x3f }
    v_frexp_mant_f32 (F32) -> F32 []               { Gfx6: 0x40, Gfx8: 0x34, Gfx10: 0x40 }
    v_movreld_b32    (B32) -> B32 [READS_M0]       { Gfx6: 0x42, Gfx8: 0x36, Gfx9: GONE, Gfx10: 0x42 }
    v_movrels_b32    (B32) -> B32 [READS_M0]       { Gfx6: 0x43, Gfx8: 0x37, Gfx9: GONE, Gfx10: 0x43 }
    v_movrelsd_b32   (B32) -> B32 [READS_M0]       { Gfx6: 0x44, Gfx8: 0x38, Gfx9: GONE, Gfx10: 0x44 }
    v_movrelsd_2_b32 (B32) -> B32 [READS_M0]       { Gfx10: 0x48 }
    v_cvt_f16_u16    (B16) -> F16 []               { Gfx8: 0x39, Gfx10: 0x50 }
    v_cvt_f16_i16    (B16) -> F16 []               { Gfx8: 0x3a, Gfx10: 0x51 }
    v_cvt_u16_f16    (F16) -> B16 []               { Gfx8: 0x3b, Gfx10: 0x52 }
    v_cvt_i16_f16    (F16) -> B16 []               { Gfx8: 0x3c, Gfx10: 0x53 }
    v_rcp_f16        (F16) -> F16 [TRANSCENDENTAL] { Gfx8: 0x3d, Gfx10: 0x54 }
    v_sqrt_f16       (F16) -> F16 [TRANSCENDENTAL] { Gfx8: 0x3e, Gfx10: 0x55 }
    v_rsq_f16        (F16) -> F16 [TRANSCENDENTAL] { Gfx8: 0x3f, Gfx10: 0x56 }
    v_log_f16        (F16) -> F16 [TRANSCENDENTAL] { Gfx8: 0x40, Gfx10: 0x57 }
    v_exp_f16        (F16) -> F16 [TRANSCENDENTAL] { Gfx8: 0x41, Gfx10: 0x58 }
    v_frexp_mant_f16 (F16) -> F16 []               { Gfx8: 0x42, Gfx10: 0x59 }
    v_frexp_exp_i16_f16 (F16) -> B16 []            { Gfx8: 0x43, Gfx10: 0x5a }
    v_floor_f16      (F16) -> F16 []               { Gfx8: 0x44, Gfx10: 0x5b }
    v_ceil_f16       (F16) -> F16 []               { Gfx8: 0x45, Gfx10: 0x5c }
    v_trunc_f16      (F16) -> F16 []               { Gfx8: 0x46, Gfx10: 0x5d }
    v_rndne_f16      (F16) -> F16 []               { Gfx8: 0x47, Gfx10: 0x5e }
    v_fract_f16      (F16) -> F16 []               { Gfx8: 0x48, Gfx10: 0x5f }
    v_sin_f16        (F16) -> F16 [TRANSCENDENTAL] { Gfx8: 0x49, Gfx10: 0x60 }
    v_cos_f16        (F16) -> F16 [TRANSCENDENTAL] { Gfx8: 0x4a, Gfx10: 0x61 }
    v_sat_pk_u8_i16  (B32) -> B16 []               { Gfx9: 0x4f, Gfx10: 0x62 }
    v_cvt_norm_i16_f16 (F16) -> B16 []             { Gfx9: 0x4d, Gfx10: 0x63 }
    v_cvt_norm_u16_f16 (F16) -> B16 []             { Gfx9: 0x4e, Gfx10: 0x64 }
    v_swap_b32       (B32) -> B32 [ACCUMULATES, WRITES_SOURCE, SHORT_ONLY] { Gfx9: 0x51, Gfx10: 0x65 }
    v_swap_b16       (B16) -> B16 [ACCUMULATES, WRITES_SOURCE, SHORT_ONLY] { Gfx11: 0x66 }
    v_permlane64_b32 (B32) -> B32 [CROSSES_LANES, SHORT_ONLY] { Gfx11: 0x67 }
    v_swaprel_b32    (B32) -> B32 [ACCUMULATES, WRITES_SOURCE, READS_M0, SHORT_ONLY] { Gfx10: 0x68 }
    v_not_b16        (B16) -> B16 []               { Gfx11: 0x69 }
    v_cvt_i32_i16    (B16) -> B32 []               { Gfx11: 0x6a }
    v_cvt_u32_u16    (B16) -> B32 []               { Gfx11: 0x6b }
    v_clrexcp        () []                         { Gfx6: 0x41, Gfx8: 0x35, Gfx10: 0x41, Gfx11: GONE }
    v_rcp_legacy_f32 (F32) -> F32 [TRANSCENDENTAL] { Gfx6: 0x29, Gfx8: GONE }
    v_rsq_legacy_f32 (F32) -> F32 [TRANSCENDENTAL] { Gfx6: 0x2d, Gfx8: GONE }
    v_rsq_clamp_f32  (F32) -> F32 [TRANSCENDENTAL] { Gfx6: 0x2c, Gfx8: GONE }
    v_exp_legacy_f32 (F32) -> F32 [TRANSCENDENTAL] { Gfx7: 0x46, Gfx8: 0x4b, Gfx10: GONE }
    v_log_legacy_f32 (F32) -> F32 [TRANSCENDENTAL] { Gfx7: 0x45, Gfx8: 0x4c, Gfx10: GONE }
}

Vop2 {
    v_cndmask_b32    (B32, B32, Mask) -> B32 []                { Gfx6: 0x00, Gfx10: 0x01 }
    v_dot2acc_f32_f16 (V2F16, V2F16) -> F32 [COMMUTES, ACCUMULATES, SHORT_ONLY] { Gfx1011: 0x02 "v_dot2c_f32_f16", Gfx12: GONE }
    v_add_f32        (F32, F32) -> F32 [COMMUTES]              { Gfx6: 0x03, Gfx8: 0x01, Gfx10: 0x03 }
    v_sub_f32        (F32, F32) -> F32 [] swaps v_subrev_f32   { Gfx6: 0x04, Gfx8: 0x02, Gfx10: 0x04 }
    v_subrev_f32     (F32, F32) -> F32 [] swaps v_sub_f32      { Gfx6: 0x05, Gfx8: 0x03, Gfx10: 0x05 }
    v_fmac_dx9_zero_f32 (F32, F32) -> F32 [COMMUTES, ACCUMULATES] { Gfx10_3: 0x06 "v_fmac_legacy_f32", Gfx12: GONE }
    v_mul_dx9_zero_f32 (F32, F32) -> F32 [COMMUTES]            { Gfx6: 0x07 "v_mul_legacy_f32", Gfx8: 0x04, Gfx10: 0x07 }
    v_mul_f32        (F32, F32) -> F32 [COMMUTES]              { Gfx6: 0x08, Gfx8: 0x05, Gfx10: 0x08 }
    v_mul_i32_i24    (B32, B32) -> B32 [COMMUTES]              { Gfx6: 0x09, Gfx8: 0x06, Gfx10: 0x09 }
    v_mul_hi_i32_i24 (B32, B32) -> B32 [COMMUTES]              { Gfx6: 0x0a, Gfx8: 0x07, Gfx10: 0x0a }
    v_mul_u32_u24    (B32, B32) -> B32 [COMMUTES]              { Gfx6: 0x0b, Gfx8: 0x08, Gfx10: 0x0b }
    v_mul_hi_u32_u24 (B32, B32) -> B32 [COMMUTES]              { Gfx6: 0x0c, Gfx8: 0x09, Gfx10: 0x0c }
    v_min_f32        (F32, F32) -> F32 [COMMUTES]              { Gfx6: 0x0f, Gfx8: 0x0a, Gfx10: 0x0f, Gfx12: 0x15 "v_min_num_f32" }
    v_max_f32        (F32, F32) -> F32 [COMMUTES]              { Gfx6: 0x10, Gfx8: 0x0b, Gfx10: 0x10, Gfx12: 0x16 "v_max_num_f32" }
    v_min_i32        (B32, B32) -> B32 [COMMUTES]              { Gfx6: 0x11, Gfx8: 0x0c, Gfx10: 0x11 }
    v_max_i32        (B32, B32) -> B32 [COMMUTES]              { Gfx6: 0x12, Gfx8: 0x0d, Gfx10: 0x12 }
    v_min_u32        (B32, B32) -> B32 [COMMUTES]              { Gfx6: 0x13, Gfx8: 0x0e, Gfx10: 0x13 }
    v_max_u32        (B32, B32) -> B32 [COMMUTES]              { Gfx6: 0x14, Gfx8: 0x0f, Gfx10: 0x14 }
    v_lshlrev_b32    (B32, B32) -> B32 []                      { Gfx6: 0x1a, Gfx8: 0x12, Gfx10: 0x1a, Gfx11: 0x18 }
    v_lshrrev_b32    (B32, B32) -> B32 []                      { Gfx6: 0x16, Gfx8: 0x10, Gfx10: 0x16, Gfx11: 0x19 }
    v_ashrrev_i32    (B32, B32) -> B32 []                      { Gfx6: 0x18, Gfx8: 0x11, Gfx10: 0x18, Gfx11: 0x1a }
    v_and_b32        (B32, B32) -> B32 [COMMUTES]              { Gfx6: 0x1b, Gfx8: 0x13, Gfx10: 0x1b }
    v_or_b32         (B32, B32) -> B32 [COMMUTES]              { Gfx6: 0x1c, Gfx8: 0x14, Gfx10: 0x1c }
    v_xor_b32        (B32, B32) -> B32 [COMMUTES]              { Gfx6: 0x1d, Gfx8: 0x15, Gfx10: 0x1d }
    v_xnor_b32       (B32, B32) -> B32 [COMMUTES]              { Gfx906: 0x3d, Gfx10: 0x1e }
    v_add_co_ci_u32  (B32, B32, Mask) -> B32, Mask [COMMUTES]  { Gfx6: 0x28 "v_addc_u32", Gfx8: 0x1c, Gfx9: 0x1c "v_addc_co_u32", Gfx10: 0x28 "v_add_co_ci_u32", Gfx11: 0x20 }
    v_sub_co_ci_u32  (B32, B32, Mask) -> B32, Mask [] swaps v_subrev_co_ci_u32 { Gfx6: 0x29 "v_subb_u32", Gfx8: 0x1d, Gfx9: 0x1d "v_subb_co_u32", Gfx10: 0x29 "v_sub_co_ci_u32", Gfx11: 0x21 }
    v_subrev_co_ci_u32 (B32, B32, Mask) -> B32, Mask [] swaps v_sub_co_ci_u32 { Gfx6: 0x2a "v_subbrev_u32", Gfx8: 0x1e, Gfx9: 0x1e "v_subbrev_co_u32", Gfx10: 0x2a "v_subrev_co_ci_u32", Gfx11: 0x22 }
    v_add_nc_u32     (B32, B32) -> B32 [COMMUTES]              { Gfx9: 0x34 "v_add_u32", Gfx10: 0x25 "v_add_nc_u32" }
    v_sub_nc_u32     (B32, B32) -> B32 [] swaps v_subrev_nc_u32 { Gfx9: 0x35 "v_sub_u32", Gfx10: 0x26 "v_sub_nc_u32" }
    v_subrev_nc_u32  (B32, B32) -> B32 [] swaps v_sub_nc_u32   { Gfx9: 0x36 "v_subrev_u32", Gfx10: 0x27 "v_subrev_nc_u32" }
    v_fmac_f32       (F32, F32) -> F32 [COMMUTES, ACCUMULATES] { Gfx906: 0x3b, Gfx10: 0x2b }
    v_fmamk_f32      (F32, F32, F32) -> F32 [SHORT_ONLY]       { Gfx10: 0x2c }
    v_fmaak_f32      (F32, F32, F32) -> F32 [COMMUTES, SHORT_ONLY] { Gfx10: 0x2d }
    v_cvt_pk_rtz_f16_f32 (F32, F32) -> V2F16 []                { Gfx6: 0x2f "v_cvt_pkrtz_f16_f32", Gfx8: 0x296 in Vop3, Gfx10: 0x2f }
    v_add_f16        (F16, F16) -> F16 [COMMUTES]              { Gfx8: 0x1f, Gfx10: 0x32 }
    v_sub_f16        (F16, F16) -> F16 [] swaps v_subrev_f16   { Gfx8: 0x20, Gfx10: 0x33 }
    v_subrev_f16     (F16, F16) -> F16 [] swaps v_sub_f16      { Gfx8: 0x21, Gfx10: 0x34 }
    v_mul_f16        (F16, F16) -> F16 [COMMUTES]              { Gfx8: 0x22, Gfx10: 0x35 }
    v_fmac_f16       (F16, F16) -> F16 [COMMUTES, ACCUMULATES] { Gfx10: 0x36 }
    v_fmamk_f16      (F16, F16, F16) -> F16 [SHORT_ONLY]       { Gfx10: 0x37 }
    v_fmaak_f16      (F16, F16, F16) -> F16 [COMMUTES, SHORT_ONLY] { Gfx10: 0x38 }
    v_max_f16        (F16, F16) -> F16 [COMMUTES]              { Gfx8: 0x2d, Gfx10: 0x39, Gfx12: 0x31 "v_max_num_f16" }
    v_min_f16        (F16, F16) -> F16 [COMMUTES]              { Gfx8: 0x2e, Gfx10: 0x3a, Gfx12: 0x30 "v_min_num_f16" }
    v_ldexp_f16      (F16, B16) -> F16 []                      { Gfx8: 0x33, Gfx10: 0x3b }
    v_pk_fmac_f16    (V2F16, V2F16) -> V2F16 [COMMUTES, ACCUMULATES, SHORT_ONLY] { Gfx10: 0x3c }
    v_dot4c_i32_i8   (B32, B32) -> B32 [COMMUTES, ACCUMULATES, SHORT_ONLY] { Gfx1011: 0x0d, Gfx11: GONE }
    v_mac_f32        (F32, F32) -> F32 [COMMUTES, ACCUMULATES] { Gfx6: 0x1f, Gfx8: 0x16, Gfx10: 0x1f, Gfx10_3: GONE }
    v_madmk_f32      (F32, F32, F32) -> F32 [SHORT_ONLY]       { Gfx6: 0x20, Gfx8: 0x17, Gfx10: 0x20, Gfx10_3: GONE }
    v_madak_f32      (F32, F32, F32) -> F32 [COMMUTES, SHORT_ONLY] { Gfx6: 0x21, Gfx8: 0x18, Gfx10: 0x21, Gfx10_3: GONE }
    v_mac_f16        (F16, F16) -> F16 [COMMUTES, ACCUMULATES] { Gfx8: 0x23, Gfx10: GONE }
    v_madmk_f16      (F16, F16, F16) -> F16 [SHORT_ONLY]       { Gfx8: 0x24, Gfx10: GONE }
    v_madak_f16      (F16, F16, F16) -> F16 [COMMUTES, SHORT_ONLY] { Gfx8: 0x25, Gfx10: GONE }
    v_lshl_b32       (B32, B32) -> B32 []                      { Gfx6: 0x19, Gfx8: GONE }
    v_lshr_b32       (B32, B32) -> B32 []                      { Gfx6: 0x15, Gfx8: GONE }
    v_ashr_i32       (B32, B32) -> B32 []                      { Gfx6: 0x17, Gfx8: GONE }
    v_min_legacy_f32 (F32, F32) -> F32 []                      { Gfx6: 0x0d, Gfx8: GONE }
    v_max_legacy_f32 (F32, F32) -> F32 []                      { Gfx6: 0x0e, Gfx8: GONE }
    v_mac_legacy_f32 (F32, F32) -> F32 [COMMUTES, ACCUMULATES] { Gfx6: 0x06, Gfx8: GONE, Gfx10: 0x06, Gfx10_3: GONE }
    v_subrev_u16     (B16, B16) -> B16 []                      { Gfx8: 0x28, Gfx10: GONE }
}

Vop3 {
    v_fma_dx9_zero_f32 (F32, F32, F32) -> F32 [COMMUTES] { Gfx10_3: 0x140 "v_fma_legacy_f32", Gfx11: 0x209 }
    v_mad_i32_i24    (B32, B32, B32) -> B32 [COMMUTES] { Gfx6: 0x142, Gfx8: 0x1c2, Gfx10: 0x142, Gfx11: 0x20a }
    v_mad_u32_u24    (B32, B32, B32) -> B32 [COMMUTES] { Gfx6: 0x143, Gfx8: 0x1c3, Gfx10: 0x143, Gfx11: 0x20b }
    v_cubeid_f32     (F32, F32, F32) -> F32 []         { Gfx6: 0x144, Gfx8: 0x1c4, Gfx10: 0x144, Gfx11: 0x20c }
    v_cubesc_f32     (F32, F32, F32) -> F32 []         { Gfx6: 0x145, Gfx8: 0x1c5, Gfx10: 0x145, Gfx11: 0x20d }
    v_cubetc_f32     (F32, F32, F32) -> F32 []         { Gfx6: 0x146, Gfx8: 0x1c6, Gfx10: 0x146, Gfx11: 0x20e }
    v_cubema_f32     (F32, F32, F32) -> F32 []         { Gfx6: 0x147, Gfx8: 0x1c7, Gfx10: 0x147, Gfx11: 0x20f }
    v_bfe_u32        (B32, B32, B32) -> B32 []         { Gfx6: 0x148, Gfx8: 0x1c8, Gfx10: 0x148, Gfx11: 0x210 }
    v_bfe_i32        (B32, B32, B32) -> B32 []         { Gfx6: 0x149, Gfx8: 0x1c9, Gfx10: 0x149, Gfx11: 0x211 }
    v_bfi_b32        (B32, B32, B32) -> B32 []         { Gfx6: 0x14a, Gfx8: 0x1ca, Gfx10: 0x14a, Gfx11: 0x212 }
    v_fma_f32        (F32, F32, F32) -> F32 [COMMUTES] { Gfx6: 0x14b, Gfx8: 0x1cb, Gfx10: 0x14b, Gfx11: 0x213 }
    v_fma_f64        (F64, F64, F64) -> F64 [COMMUTES] { Gfx6: 0x14c, Gfx8: 0x1cc, Gfx10: 0x14c, Gfx11: 0x214 }
    v_lerp_u8        (B32, B32, B32) -> B32 []         { Gfx6: 0x14d, Gfx8: 0x1cd, Gfx10: 0x14d, Gfx11: 0x215 }
    v_alignbit_b32   (B32, B32, B32) -> B32 []         { Gfx6: 0x14e, Gfx8: 0x1ce, Gfx10: 0x14e, Gfx11: 0x216 }
    v_alignbyte_b32  (B32, B32, B32) -> B32 []         { Gfx6: 0x14f, Gfx8: 0x1cf, Gfx10: 0x14f, Gfx11: 0x217 }
    v_mullit_f32     (F32, F32, F32) -> F32 []         { Gfx6: 0x150, Gfx8: GONE, Gfx10: 0x150, Gfx11: 0x218 }
    v_min3_f32       (F32, F32, F32) -> F32 [COMMUTES] { Gfx6: 0x151, Gfx8: 0x1d0, Gfx10: 0x151, Gfx11: 0x219, Gfx12: 0x229 "v_min3_num_f32" }
    v_min3_i32       (B32, B32, B32) -> B32 [COMMUTES] { Gfx6: 0x152, Gfx8: 0x1d1, Gfx10: 0x152, Gfx11: 0x21a }
    v_min3_u32       (B32, B32, B32) -> B32 [COMMUTES] { Gfx6: 0x153, Gfx8: 0x1d2, Gfx10: 0x153, Gfx11: 0x21b }
    v_max3_f32       (F32, F32, F32) -> F32 [COMMUTES] { Gfx6: 0x154, Gfx8: 0x1d3, Gfx10: 0x154, Gfx11: 0x21c, Gfx12: 0x22a "v_max3_num_f32" }
    v_max3_i32       (B32, B32, B32) -> B32 [COMMUTES] { Gfx6: 0x155, Gfx8: 0x1d4, Gfx10: 0x155, Gfx11: 0x21d }
    v_max3_u32       (B32, B32, B32) -> B32 [COMMUTES] { Gfx6: 0x156, Gfx8: 0x1d5, Gfx10: 0x156, Gfx11: 0x21e }
    v_med3_f32       (F32, F32, F32) -> F32 [COMMUTES] { Gfx6: 0x157, Gfx8: 0x1d6, Gfx10: 0x157, Gfx11: 0x21f, Gfx12: 0x231 "v_med3_num_f32" }
    v_med3_i32       (B32, B32, B32) -> B32 [COMMUTES] { Gfx6: 0x158, Gfx8: 0x1d7, Gfx10: 0x158, Gfx11: 0x220 }
    v_med3_u32       (B32, B32, B32) -> B32 [COMMUTES] { Gfx6: 0x159, Gfx8: 0x1d8, Gfx10: 0x159, Gfx11: 0x221 }
    v_sad_u8         (B32, B32, B32) -> B32 []         { Gfx6: 0x15a, Gfx8: 0x1d9, Gfx10: 0x15a, Gfx11: 0x222 }
    v_sad_hi_u8      (B32, B32, B32) -> B32 []         { Gfx6: 0x15b, Gfx8: 0x1da, Gfx10: 0x15b, Gfx11: 0x223 }
    v_sad_u16        (B32, B32, B32) -> B32 []         { Gfx6: 0x15c, Gfx8: 0x1db, Gfx10: 0x15c, Gfx11: 0x224 }
    v_sad_u32        (B32, B32, B32) -> B32 []         { Gfx6: 0x15d, Gfx8: 0x1dc, Gfx10: 0x15d, Gfx11: 0x225 }
    v_cvt_pk_u8_f32  (F32, B32, B32) -> B32 []         { Gfx6: 0x15e, Gfx8: 0x1dd, Gfx10: 0x15e, Gfx11: 0x226 }
    v_div_fixup_f32  (F32, F32, F32) -> F32 []         { Gfx6: 0x15f, Gfx8: 0x1de, Gfx10: 0x15f, Gfx11: 0x227 }
    v_div_fixup_f64  (F64, F64, F64) -> F64 []         { Gfx6: 0x160, Gfx8: 0x1df, Gfx10: 0x160, Gfx11: 0x228 }
    v_div_fmas_f32   (F32, F32, F32) -> F32 [READS_VCC] { Gfx6: 0x16f, Gfx8: 0x1e2, Gfx10: 0x16f, Gfx11: 0x237 }
    v_div_fmas_f64   (F64, F64, F64) -> F64 [READS_VCC] { Gfx6: 0x170, Gfx8: 0x1e3, Gfx10: 0x170, Gfx11: 0x238 }
    v_msad_u8        (B32, B32, B32) -> B32 []         { Gfx6: 0x171, Gfx8: 0x1e4, Gfx10: 0x171, Gfx11: 0x239 }
    v_qsad_pk_u16_u8 (B64, B32, B64) -> B64 [QUARTER_RATE] { Gfx7: 0x172, Gfx8: 0x1e5, Gfx10: 0x172, Gfx11: 0x23a }
    v_mqsad_pk_u16_u8 (B64, B32, B64) -> B64 [QUARTER_RATE] { Gfx6: 0x173, Gfx8: 0x1e6, Gfx10: 0x173, Gfx11: 0x23b }
    v_mqsad_u32_u8   (B64, B32, B128) -> B128 [QUARTER_RATE] { Gfx7: 0x175, Gfx8: 0x1e7, Gfx10: 0x175, Gfx11: 0x23d }
    v_xor3_b32       (B32, B32, B32) -> B32 [COMMUTES] { Gfx10: 0x178, Gfx11: 0x240 }
    v_mad_u16        (B16, B16, B16) -> B16 [COMMUTES] { Gfx8: 0x1eb, Gfx9: 0x204, Gfx10: 0x340, Gfx11: 0x241 }
    v_perm_b32       (B32, B32, B32) -> B32 []         { Gfx8: 0x1ed, Gfx10: 0x344, Gfx11: 0x244 }
    v_xad_u32        (B32, B32, B32) -> B32 []         { Gfx9: 0x1f3, Gfx10: 0x345, Gfx11: 0x245 }
    v_lshl_add_u32   (B32, B32, B32) -> B32 []         { Gfx9: 0x1fd, Gfx10: 0x346, Gfx11: 0x246 }
    v_add_lshl_u32   (B32, B32, B32) -> B32 [COMMUTES] { Gfx9: 0x1fe, Gfx10: 0x347, Gfx11: 0x247 }
    v_fma_f16        (F16, F16, F16) -> F16 [COMMUTES] { Gfx8: 0x1ee, Gfx9: 0x206, Gfx10: 0x34b, Gfx11: 0x248 }
    v_min3_f16       (F16, F16, F16) -> F16 [COMMUTES] { Gfx9: 0x1f4, Gfx10: 0x351, Gfx11: 0x249, Gfx12: 0x22b "v_min3_num_f16" }
    v_min3_i16       (B16, B16, B16) -> B16 [COMMUTES] { Gfx9: 0x1f5, Gfx10: 0x352, Gfx11: 0x24a }
    v_min3_u16       (B16, B16, B16) -> B16 [COMMUTES] { Gfx9: 0x1f6, Gfx10: 0x353, Gfx11: 0x24b }
    v_max3_f16       (F16, F16, F16) -> F16 [COMMUTES] { Gfx9: 0x1f7, Gfx10: 0x354, Gfx11: 0x24c, Gfx12: 0x22c "v_max3_num_f16" }
    v_max3_i16       (B16, B16, B16) -> B16 [COMMUTES] { Gfx9: 0x1f8, Gfx10: 0x355, Gfx11: 0x24d }
    v_max3_u16       (B16, B16, B16) -> B16 [COMMUTES] { Gfx9: 0x1f9, Gfx10: 0x356, Gfx11: 0x24e }
    v_med3_f16       (F16, F16, F16) -> F16 [COMMUTES] { Gfx9: 0x1fa, Gfx10: 0x357, Gfx11: 0x24f, Gfx12: 0x232 "v_med3_num_f16" }
    v_med3_i16       (B16, B16, B16) -> B16 [COMMUTES] { Gfx9: 0x1fb, Gfx10: 0x358, Gfx11: 0x250 }
    v_med3_u16       (B16, B16, B16) -> B16 [COMMUTES] { Gfx9: 0x1fc, Gfx10: 0x359, Gfx11: 0x251 }
    v_mad_i16        (B16, B16, B16) -> B16 [COMMUTES] { Gfx8: 0x1ec, Gfx9: 0x205, Gfx10: 0x35e, Gfx11: 0x253 }
    v_div_fixup_f16  (F16, F16, F16) -> F16 []         { Gfx8: 0x1ef, Gfx9: 0x207, Gfx10: 0x35f, Gfx11: 0x254 }
    v_add3_u32       (B32, B32, B32) -> B32 [COMMUTES] { Gfx9: 0x1ff, Gfx10: 0x36d, Gfx11: 0x255 }
    v_lshl_or_b32    (B32, B32, B32) -> B32 []         { Gfx9: 0x200, Gfx10: 0x36f, Gfx11: 0x256 }
    v_and_or_b32     (B32, B32, B32) -> B32 [COMMUTES] { Gfx9: 0x201, Gfx10: 0x371, Gfx11: 0x257 }
    v_or3_b32        (B32, B32, B32) -> B32 [COMMUTES] { Gfx9: 0x202, Gfx10: 0x372, Gfx11: 0x258 }
    v_mad_u32_u16    (B16, B16, B32) -> B32 [COMMUTES] { Gfx9: 0x1f1, Gfx10: 0x373, Gfx11: 0x259 }
    v_mad_i32_i16    (B16, B16, B32) -> B32 [COMMUTES] { Gfx9: 0x1f2, Gfx10: 0x375, Gfx11: 0x25a }
    v_permlane16_b32 (B32, B32, B32) -> B32 [ACCUMULATES, CROSSES_LANES] { Gfx10: 0x377, Gfx11: 0x25b }
    v_permlanex16_b32 (B32, B32, B32) -> B32 [ACCUMULATES, CROSSES_LANES] { Gfx10: 0x378, Gfx11: 0x25c }
    v_cndmask_b16    (B16, B16, Mask) -> B16 []        { Gfx11: 0x25d }
    v_maxmin_f32     (F32, F32, F32) -> F32 [COMMUTES] { Gfx11: 0x25e, Gfx12: 0x269 "v_maxmin_num_f32" }
    v_minmax_f32     (F32, F32, F32) -> F32 [COMMUTES] { Gfx11: 0x25f, Gfx12: 0x268 "v_minmax_num_f32" }
    v_maxmin_f16     (F16, F16, F16) -> F16 [COMMUTES] { Gfx11: 0x260, Gfx12: 0x26b "v_maxmin_num_f16" }
    v_minmax_f16     (F16, F16, F16) -> F16 [COMMUTES] { Gfx11: 0x261, Gfx12: 0x26a "v_minmax_num_f16" }
    v_maxmin_u32     (B32, B32, B32) -> B32 [COMMUTES] { Gfx11: 0x262 }
    v_minmax_u32     (B32, B32, B32) -> B32 [COMMUTES] { Gfx11: 0x263 }
    v_maxmin_i32     (B32, B32, B32) -> B32 [COMMUTES] { Gfx11: 0x264 }
    v_minmax_i32     (B32, B32, B32) -> B32 [COMMUTES] { Gfx11: 0x265 }
    v_dot2_f16_f16   (V2F16, V2F16, F16) -> F16 [COMMUTES] { Gfx11: 0x266 }
    v_dot2_bf16_bf16 (V2B16, V2B16, B16) -> B16 [COMMUTES] { Gfx11: 0x267 }
    v_div_scale_f32  (F32, F32, F32) -> F32, Mask []   { Gfx6: 0x16d, Gfx8: 0x1e0, Gfx10: 0x16d, Gfx11: 0x2fc }
    v_div_scale_f64  (F64, F64, F64) -> F64, Mask []   { Gfx6: 0x16e, Gfx8: 0x1e1, Gfx10: 0x16e, Gfx11: 0x2fd }
    v_mad_u64_u32    (B32, B32, B64) -> B64, Mask [COMMUTES, QUARTER_RATE] { Gfx7: 0x176, Gfx8: 0x1e8, Gfx10: 0x176, Gfx11: 0x2fe, Gfx12: 0x2fe "v_mad_co_u64_u32" }
    v_mad_i64_i32    (B32, B32, I64) -> I64, Mask [COMMUTES, QUARTER_RATE] { Gfx7: 0x177, Gfx8: 0x1e9, Gfx10: 0x177, Gfx11: 0x2ff, Gfx12: 0x2ff "v_mad_co_i64_i32" }
    v_add_co_u32     (B32, B32) -> B32, Mask [COMMUTES] { Gfx6: 0x25 in Vop2 "v_add_i32", Gfx8: 0x19 in Vop2 "v_add_u32", Gfx9: 0x19 in Vop2 "v_add_co_u32", Gfx10: 0x30f, Gfx11: 0x300 }
    v_sub_co_u32     (B32, B32) -> B32, Mask [] swaps v_subrev_co_u32 { Gfx6: 0x26 in Vop2 "v_sub_i32", Gfx8: 0x1a in Vop2 "v_sub_u32", Gfx9: 0x1a in Vop2 "v_sub_co_u32", Gfx10: 0x310, Gfx11: 0x301 }
    v_subrev_co_u32  (B32, B32) -> B32, Mask [] swaps v_sub_co_u32 { Gfx6: 0x27 in Vop2 "v_subrev_i32", Gfx8: 0x1b in Vop2 "v_subrev_u32", Gfx9: 0x1b in Vop2 "v_subrev_co_u32", Gfx10: 0x319, Gfx11: 0x302 }
    v_add_nc_u16     (B16, B16) -> B16 [COMMUTES]      { Gfx8: 0x26 in Vop2 "v_add_u16", Gfx10: 0x303 "v_add_nc_u16" }
    v_sub_nc_u16     (B16, B16) -> B16 []              { Gfx8: 0x27 in Vop2 "v_sub_u16", Gfx10: 0x304 "v_sub_nc_u16" }
    v_mul_lo_u16     (B16, B16) -> B16 [COMMUTES]      { Gfx8: 0x29 in Vop2, Gfx10: 0x305 }
    v_cvt_pk_i16_f32 (F32, F32) -> V2B16 []            { Gfx11: 0x306 }
    v_cvt_pk_u16_f32 (F32, F32) -> V2B16 []            { Gfx11: 0x307 }
    v_max_u16        (B16, B16) -> B16 [COMMUTES]      { Gfx8: 0x2f in Vop2, Gfx10: 0x309 }
    v_max_i16        (B16, B16) -> B16 [COMMUTES]      { Gfx8: 0x30 in Vop2, Gfx10: 0x30a }
    v_min_u16        (B16, B16) -> B16 [COMMUTES]      { Gfx8: 0x31 in Vop2, Gfx10: 0x30b }
    v_min_i16        (B16, B16) -> B16 [COMMUTES]      { Gfx8: 0x32 in Vop2, Gfx10: 0x30c }
    v_add_nc_i16     (B16, B16) -> B16 [COMMUTES]      { Gfx9: 0x29e "v_add_i16", Gfx10: 0x30d "v_add_nc_i16" }
    v_sub_nc_i16     (B16, B16) -> B16 []              { Gfx9: 0x29f "v_sub_i16", Gfx10: 0x30e "v_sub_nc_i16" }
    v_pack_b32_f16   (F16, F16) -> V2F16 []            { Gfx9: 0x2a0, Gfx10: 0x311 }
    v_cvt_pk_norm_i16_f16 (F16, F16) -> V2B16 []       { Gfx9: 0x299 "v_cvt_pknorm_i16_f16", Gfx10: 0x312 }
    v_cvt_pk_norm_u16_f16 (F16, F16) -> V2B16 []       { Gfx9: 0x29a "v_cvt_pknorm_u16_f16", Gfx10: 0x313 }
    v_ldexp_f32      (F32, B32) -> F32 []              { Gfx6: 0x2b in Vop2, Gfx8: 0x288, Gfx10: 0x362, Gfx11: 0x31c }
    v_bfm_b32        (B32, B32) -> B32 []              { Gfx6: 0x1e in Vop2, Gfx8: 0x293, Gfx10: 0x363, Gfx11: 0x31d }
    v_bcnt_u32_b32   (B32, B32) -> B32 []              { Gfx6: 0x22 in Vop2, Gfx8: 0x28b, Gfx10: 0x364, Gfx11: 0x31e }
    v_mbcnt_lo_u32_b32 (B32, B32) -> B32 []            { Gfx6: 0x23 in Vop2, Gfx8: 0x28c, Gfx10: 0x365, Gfx11: 0x31f }
    v_mbcnt_hi_u32_b32 (B32, B32) -> B32 []            { Gfx6: 0x24 in Vop2, Gfx8: 0x28d, Gfx10: 0x366, Gfx11: 0x320 }
    v_cvt_pk_norm_i16_f32 (F32, F32) -> V2B16 []       { Gfx6: 0x2d in Vop2 "v_cvt_pknorm_i16_f32", Gfx8: 0x294, Gfx10: 0x368, Gfx11: 0x321 }
    v_cvt_pk_norm_u16_f32 (F32, F32) -> V2B16 []       { Gfx6: 0x2e in Vop2 "v_cvt_pknorm_u16_f32", Gfx8: 0x295, Gfx10: 0x369, Gfx11: 0x322 }
    v_cvt_pk_u16_u32 (B32, B32) -> V2B16 []            { Gfx6: 0x30 in Vop2, Gfx8: 0x297, Gfx10: 0x36a, Gfx11: 0x323 }
    v_cvt_pk_i16_i32 (B32, B32) -> V2B16 []            { Gfx6: 0x31 in Vop2, Gfx8: 0x298, Gfx10: 0x36b, Gfx11: 0x324 }
    v_sub_nc_i32     (B32, B32) -> B32 []              { Gfx9: 0x29d "v_sub_i32", Gfx10: 0x376 "v_sub_nc_i32", Gfx11: 0x325 }
    v_add_nc_i32     (B32, B32) -> B32 [COMMUTES]      { Gfx9: 0x29c "v_add_i32", Gfx10: 0x37f "v_add_nc_i32", Gfx11: 0x326 }
    v_add_f64        (F64, F64) -> F64 [COMMUTES]      { Gfx6: 0x164, Gfx8: 0x280, Gfx10: 0x164, Gfx11: 0x327, Gfx12: 0x02 in Vop2 }
    v_mul_f64        (F64, F64) -> F64 [COMMUTES]      { Gfx6: 0x165, Gfx8: 0x281, Gfx10: 0x165, Gfx11: 0x328, Gfx12: 0x06 in Vop2 }
    v_min_f64        (F64, F64) -> F64 [COMMUTES]      { Gfx6: 0x166, Gfx8: 0x282, Gfx10: 0x166, Gfx11: 0x329, Gfx12: 0x0d in Vop2 "v_min_num_f64" }
    v_max_f64        (F64, F64) -> F64 [COMMUTES]      { Gfx6: 0x167, Gfx8: 0x283, Gfx10: 0x167, Gfx11: 0x32a, Gfx12: 0x0e in Vop2 "v_max_num_f64" }
    v_ldexp_f64      (F64, B32) -> F64 []              { Gfx6: 0x168, Gfx8: 0x284, Gfx10: 0x168, Gfx11: 0x32b }
    v_mul_lo_u32     (B32, B32) -> B32 [COMMUTES, QUARTER_RATE] { Gfx6: 0x169, Gfx8: 0x285, Gfx10: 0x169, Gfx11: 0x32c }
    v_mul_hi_u32     (B32, B32) -> B32 [COMMUTES, QUARTER_RATE] { Gfx6: 0x16a, Gfx8: 0x286, Gfx10: 0x16a, Gfx11: 0x32d }
    v_mul_hi_i32     (B32, B32) -> B32 [COMMUTES, QUARTER_RATE] { Gfx6: 0x16c, Gfx8: 0x287, Gfx10: 0x16c, Gfx11: 0x32e }
    v_trig_preop_f64 (F64, B32) -> F64 []              { Gfx6: 0x174, Gfx8: 0x292, Gfx10: 0x174, Gfx11: 0x32f }
    v_lshlrev_b16    (B16, B16) -> B16 []              { Gfx8: 0x2a in Vop2, Gfx10: 0x314, Gfx11: 0x338 }
    v_lshrrev_b16    (B16, B16) -> B16 []              { Gfx8: 0x2b in Vop2, Gfx10: 0x307, Gfx11: 0x339 }
    v_ashrrev_i16    (B16, B16) -> B16 []              { Gfx8: 0x2c in Vop2, Gfx10: 0x308, Gfx11: 0x33a }
    v_lshlrev_b64    (B32, B64) -> B64 [QUARTER_RATE]  { Gfx8: 0x28f, Gfx10: 0x2ff, Gfx11: 0x33c, Gfx12: 0x1f in Vop2 }
    v_lshrrev_b64    (B32, B64) -> B64 [QUARTER_RATE]  { Gfx8: 0x290, Gfx10: 0x300, Gfx11: 0x33d }
    v_ashrrev_i64    (B32, I64) -> I64 [QUARTER_RATE]  { Gfx8: 0x291, Gfx10: 0x301, Gfx11: 0x33e }
    v_readlane_b32   (B32, B32) -> B32 [SCALAR_RESULT, CROSSES_LANES] { Gfx6: 0x01 in Vop2, Gfx8: 0x289, Gfx10: 0x360 }
    v_writelane_b32  (B32, B32) -> B32 [ACCUMULATES, CROSSES_LANES] { Gfx6: 0x02 in Vop2, Gfx8: 0x28a, Gfx10: 0x361 }
    v_and_b16        (B16, B16) -> B16 [COMMUTES]      { Gfx11: 0x362 }
    v_or_b16         (B16, B16) -> B16 [COMMUTES]      { Gfx11: 0x363 }
    v_xor_b16        (B16, B16) -> B16 [COMMUTES]      { Gfx11: 0x364 }
    v_interp_p1ll_f16 (F32) -> F32 [READS_M0]          { Gfx8: 0x274, Gfx10: 0x342, Gfx11: GONE }
    v_interp_p1lv_f16 (F32, F16) -> F32 [READS_M0]     { Gfx8: 0x275, Gfx10: 0x343, Gfx11: GONE }
    v_interp_p2_f16  (F32, F32) -> F16 [READS_M0]      { Gfx8: 0x276, Gfx9: 0x277, Gfx10: 0x35a, Gfx11: GONE }
    v_minimum_f32    (F32, F32) -> F32 [COMMUTES]      { Gfx12: 0x365 }
    v_maximum_f32    (F32, F32) -> F32 [COMMUTES]      { Gfx12: 0x366 }
    v_minimum3_f32   (F32, F32, F32) -> F32 [COMMUTES] { Gfx12: 0x22d }
    v_maximum3_f32   (F32, F32, F32) -> F32 [COMMUTES] { Gfx12: 0x22e }
    v_minimummaximum_f32 (F32, F32, F32) -> F32 [COMMUTES] { Gfx12: 0x26c }
    v_maximumminimum_f32 (F32, F32, F32) -> F32 [COMMUTES] { Gfx12: 0x26d }
    v_s_exp_f32      (F32) -> F32 [TRANSCENDENTAL, SCALAR_RESULT] { Gfx12: 0x280 }
    v_s_log_f32      (F32) -> F32 [TRANSCENDENTAL, SCALAR_RESULT] { Gfx12: 0x282 }
    v_s_rcp_f32      (F32) -> F32 [TRANSCENDENTAL, SCALAR_RESULT] { Gfx12: 0x284 }
    v_s_rsq_f32      (F32) -> F32 [TRANSCENDENTAL, SCALAR_RESULT] { Gfx12: 0x286 }
    v_s_sqrt_f32     (F32) -> F32 [TRANSCENDENTAL, SCALAR_RESULT] { Gfx12: 0x288 }
    v_mad_f32        (F32, F32, F32) -> F32 [COMMUTES] { Gfx6: 0x141, Gfx8: 0x1c1, Gfx10: 0x141, Gfx10_3: GONE }
    v_mad_legacy_f32 (F32, F32, F32) -> F32 [COMMUTES] { Gfx6: 0x140, Gfx8: 0x1c0, Gfx10: 0x140, Gfx10_3: GONE }
    v_minimum_f16    (F16, F16) -> F16 [COMMUTES]      { Gfx12: 0x367 }
    v_maximum_f16    (F16, F16) -> F16 [COMMUTES]      { Gfx12: 0x368 }
    v_minimum3_f16   (F16, F16, F16) -> F16 [COMMUTES] { Gfx12: 0x22f }
    v_maximum3_f16   (F16, F16, F16) -> F16 [COMMUTES] { Gfx12: 0x230 }
    v_minimummaximum_f16 (F16, F16, F16) -> F16 [COMMUTES] { Gfx12: 0x26e }
    v_maximumminimum_f16 (F16, F16, F16) -> F16 [COMMUTES] { Gfx12: 0x26f }
    v_s_exp_f16      (F16) -> F16 [TRANSCENDENTAL, SCALAR_RESULT] { Gfx12: 0x281 }
    v_s_log_f16      (F16) -> F16 [TRANSCENDENTAL, SCALAR_RESULT] { Gfx12: 0x283 }
    v_s_rcp_f16      (F16) -> F16 [TRANSCENDENTAL, SCALAR_RESULT] { Gfx12: 0x285 }
    v_s_rsq_f16      (F16) -> F16 [TRANSCENDENTAL, SCALAR_RESULT] { Gfx12: 0x287 }
    v_s_sqrt_f16     (F16) -> F16 [TRANSCENDENTAL, SCALAR_RESULT] { Gfx12: 0x289 }
    v_mad_f16        (F16, F16, F16) -> F16 [COMMUTES] { Gfx8: 0x1ea, Gfx9: 0x203, Gfx10: GONE }
    v_mad_legacy_f16 (F16, F16, F16) -> F16 [COMMUTES] { Gfx9: 0x1ea, Gfx10: GONE }
    v_lshl_b64       (B64, B32) -> B64 [QUARTER_RATE]  { Gfx6: 0x161, Gfx8: GONE }
    v_lshr_b64       (B64, B32) -> B64 [QUARTER_RATE]  { Gfx6: 0x162, Gfx8: GONE }
    v_ashr_i64       (I64, B32) -> I64 [QUARTER_RATE]  { Gfx6: 0x163, Gfx8: GONE }
    v_mul_lo_i32     (B32, B32) -> B32 [COMMUTES, QUARTER_RATE] { Gfx6: 0x16b, Gfx8: GONE, Gfx10: 0x16b, Gfx10_3: GONE }
    v_minimum_f64    (F64, F64) -> F64 [COMMUTES]      { Gfx12: 0x341 }
    v_maximum_f64    (F64, F64) -> F64 [COMMUTES]      { Gfx12: 0x342 }
    v_mad_legacy_u16 (B16, B16, B16) -> B16 [COMMUTES] { Gfx9: 0x1eb, Gfx10: GONE }
    v_mad_legacy_i16 (B16, B16, B16) -> B16 [COMMUTES] { Gfx9: 0x1ec, Gfx10: GONE }
    v_fma_legacy_f16 (F16, F16, F16) -> F16 [COMMUTES] { Gfx9: 0x1ee, Gfx10: GONE }
    v_div_fixup_legacy_f16 (F16, F16, F16) -> F16 []   { Gfx9: 0x1ef, Gfx10: GONE }
}

Vop3p {
    v_pk_mad_i16     (V2B16, V2B16, V2B16) -> V2B16 [COMMUTES] { Gfx9: 0x00 }
    v_pk_mul_lo_u16  (V2B16, V2B16) -> V2B16 [COMMUTES]   { Gfx9: 0x01 }
    v_pk_add_i16     (V2B16, V2B16) -> V2B16 [COMMUTES]   { Gfx9: 0x02 }
    v_pk_sub_i16     (V2B16, V2B16) -> V2B16 []           { Gfx9: 0x03 }
    v_pk_lshlrev_b16 (V2B16, V2B16) -> V2B16 []           { Gfx9: 0x04 }
    v_pk_lshrrev_b16 (V2B16, V2B16) -> V2B16 []           { Gfx9: 0x05 }
    v_pk_ashrrev_i16 (V2B16, V2B16) -> V2B16 []           { Gfx9: 0x06 }
    v_pk_max_i16     (V2B16, V2B16) -> V2B16 [COMMUTES]   { Gfx9: 0x07 }
    v_pk_min_i16     (V2B16, V2B16) -> V2B16 [COMMUTES]   { Gfx9: 0x08 }
    v_pk_mad_u16     (V2B16, V2B16, V2B16) -> V2B16 [COMMUTES] { Gfx9: 0x09 }
    v_pk_add_u16     (V2B16, V2B16) -> V2B16 [COMMUTES]   { Gfx9: 0x0a }
    v_pk_sub_u16     (V2B16, V2B16) -> V2B16 []           { Gfx9: 0x0b }
    v_pk_max_u16     (V2B16, V2B16) -> V2B16 [COMMUTES]   { Gfx9: 0x0c }
    v_pk_min_u16     (V2B16, V2B16) -> V2B16 [COMMUTES]   { Gfx9: 0x0d }
    v_pk_fma_f16     (V2F16, V2F16, V2F16) -> V2F16 [COMMUTES] { Gfx9: 0x0e }
    v_pk_add_f16     (V2F16, V2F16) -> V2F16 [COMMUTES]   { Gfx9: 0x0f }
    v_pk_mul_f16     (V2F16, V2F16) -> V2F16 [COMMUTES]   { Gfx9: 0x10 }
    v_pk_min_f16     (V2F16, V2F16) -> V2F16 [COMMUTES]   { Gfx9: 0x11, Gfx12: 0x1b "v_pk_min_num_f16" }
    v_pk_max_f16     (V2F16, V2F16) -> V2F16 [COMMUTES]   { Gfx9: 0x12, Gfx12: 0x1c "v_pk_max_num_f16" }
    v_dot2_f32_f16   (V2F16, V2F16, F32) -> F32 [COMMUTES] { Gfx906: 0x23, Gfx10: GONE, Gfx1011: 0x13 }
    v_dot4_i32_iu8   (B32, B32, B32) -> B32 []            { Gfx11: 0x16 }
    v_dot4_u32_u8    (B32, B32, B32) -> B32 [COMMUTES]    { Gfx906: 0x29, Gfx10: GONE, Gfx1011: 0x17 }
    v_dot8_i32_iu4   (B32, B32, B32) -> B32 []            { Gfx11: 0x18 }
    v_dot8_u32_u4    (B32, B32, B32) -> B32 [COMMUTES]    { Gfx906: 0x2b, Gfx10: GONE, Gfx1011: 0x19 }
    v_dot2_f32_bf16  (V2B16, V2B16, F32) -> F32 [COMMUTES] { Gfx11: 0x1a }
    v_fma_mix_f32    (F32, F32, F32) -> F32 []            { Gfx906: 0x20 }
    v_fma_mixlo_f16  (F32, F32, F32) -> F16 [ACCUMULATES] { Gfx906: 0x21 }
    v_fma_mixhi_f16  (F32, F32, F32) -> F16 [ACCUMULATES] { Gfx906: 0x22 }
    v_dot2_i32_i16   (V2B16, V2B16, B32) -> B32 [COMMUTES] { Gfx906: 0x26, Gfx10: GONE, Gfx1011: 0x14, Gfx11: GONE }
    v_dot2_u32_u16   (V2B16, V2B16, B32) -> B32 [COMMUTES] { Gfx906: 0x27, Gfx10: GONE, Gfx1011: 0x15, Gfx11: GONE }
    v_dot4_i32_i8    (B32, B32, B32) -> B32 [COMMUTES]    { Gfx906: 0x28, Gfx10: GONE, Gfx1011: 0x16, Gfx11: GONE }
    v_dot8_i32_i4    (B32, B32, B32) -> B32 [COMMUTES]    { Gfx906: 0x2a, Gfx10: GONE, Gfx1011: 0x18, Gfx11: GONE }
    v_mad_mix_f32    (F32, F32, F32) -> F32 []            { Gfx9: 0x20, Gfx906: GONE }
    v_mad_mixlo_f16  (F32, F32, F32) -> F16 [ACCUMULATES] { Gfx9: 0x21, Gfx906: GONE }
    v_mad_mixhi_f16  (F32, F32, F32) -> F16 [ACCUMULATES] { Gfx9: 0x22, Gfx906: GONE }
    v_pk_minimum_f16 (V2F16, V2F16) -> V2F16 [COMMUTES]   { Gfx12: 0x1d }
    v_pk_maximum_f16 (V2F16, V2F16) -> V2F16 [COMMUTES]   { Gfx12: 0x1e }
    v_wmma_f32_16x16x16_f16 (V2F16, V2F16, F32) -> F32 [MATRICES, CROSSES_LANES] { Gfx11: 0x40 }
    v_wmma_f16_16x16x16_f16 (V2F16, V2F16, F16) -> F16 [MATRICES, CROSSES_LANES] { Gfx11: 0x42 }
    v_wmma_i32_16x16x16_iu8 (B32, B32, B32) -> B32 [MATRICES, CROSSES_LANES]     { Gfx11: 0x44 }
}

Vintrp {
    v_interp_p1_f32      (F32) -> F32 [READS_M0]              { Gfx6: 0x00, Gfx11: GONE }
    v_interp_p2_attr_f32 (F32) -> F32 [ACCUMULATES, READS_M0] { Gfx6: 0x01 "v_interp_p2_f32", Gfx11: GONE }
    v_interp_mov_f32     (B32) -> F32 [READS_M0]              { Gfx6: 0x02, Gfx11: GONE }
}

Vinterp {
    v_interp_p10_f32         (F32, F32, F32) -> F32 [CROSSES_LANES] { Gfx11: 0x00 }
    v_interp_p2_f32          (F32, F32, F32) -> F32 [CROSSES_LANES] { Gfx11: 0x01 }
    v_interp_p10_f16_f32     (F16, F32, F16) -> F32 [CROSSES_LANES] { Gfx11: 0x02 }
    v_interp_p2_f16_f32      (F16, F32, F32) -> F16 [CROSSES_LANES] { Gfx11: 0x03 }
    v_interp_p10_rtz_f16_f32 (F16, F32, F16) -> F32 [CROSSES_LANES] { Gfx11: 0x04 }
    v_interp_p2_rtz_f16_f32  (F16, F32, F32) -> F16 [CROSSES_LANES] { Gfx11: 0x05 }
}

Ldsdir {
    lds_param_load  () -> B32 [LOADS, READS_M0] { Gfx11: 0x00, Gfx12: 0x00 "ds_param_load" }
    lds_direct_load () -> B32 [LOADS, READS_M0] { Gfx11: 0x01, Gfx12: 0x01 "ds_direct_load" }
}

}}}
