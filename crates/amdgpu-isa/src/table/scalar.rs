//! Scalar ALU, program control and scalar memory instructions.

macro_rules! scalar_rows { ($next:ident $($rest:ident)* ; $($rows:tt)*) => { $next! { $($rest)* ; $($rows)*

Sop1 {
    s_mov_b32              (B32) -> B32 []                                    { Gfx6: 0x03, Gfx8: 0x00, Gfx10: 0x03, Gfx11: 0x00 }
    s_mov_b64              (B64) -> B64 []                                    { Gfx6: 0x04, Gfx8: 0x01, Gfx10: 0x04, Gfx11: 0x01 }
    s_cmov_b32             (B32) -> B32 [ACCUMULATES, READS_SCC]              { Gfx6: 0x05, Gfx8: 0x02, Gfx10: 0x05, Gfx11: 0x02 }
    s_cmov_b64             (B64) -> B64 [ACCUMULATES, READS_SCC]              { Gfx6: 0x06, Gfx8: 0x03, Gfx10: 0x06, Gfx11: 0x03 }
    s_brev_b32             (B32) -> B32 []                                    { Gfx6: 0x0b, Gfx8: 0x08, Gfx10: 0x0b, Gfx11: 0x04 }
    s_brev_b64             (B64) -> B64 []                                    { Gfx6: 0x0c, Gfx8: 0x09, Gfx10: 0x0c, Gfx11: 0x05 }
    s_ctz_i32_b32          (B32) -> B32 []                                    { Gfx6: 0x13 "s_ff1_i32_b32", Gfx8: 0x10, Gfx10: 0x13, Gfx11: 0x08 }
    s_ctz_i32_b64          (B64) -> B32 []                                    { Gfx6: 0x14 "s_ff1_i32_b64", Gfx8: 0x11, Gfx10: 0x14, Gfx11: 0x09 }
    s_clz_i32_u32          (B32) -> B32 []                                    { Gfx6: 0x15 "s_flbit_i32_b32", Gfx8: 0x12, Gfx10: 0x15, Gfx11: 0x0a }
    s_clz_i32_u64          (B64) -> B32 []                                    { Gfx6: 0x16 "s_flbit_i32_b64", Gfx8: 0x13, Gfx10: 0x16, Gfx11: 0x0b }
    s_cls_i32              (B32) -> B32 []                                    { Gfx6: 0x17 "s_flbit_i32", Gfx8: 0x14, Gfx10: 0x17, Gfx11: 0x0c }
    s_cls_i32_i64          (I64) -> B32 []                                    { Gfx6: 0x18 "s_flbit_i32_i64", Gfx8: 0x15, Gfx10: 0x18, Gfx11: 0x0d }
    s_sext_i32_i8          (B32) -> B32 []                                    { Gfx6: 0x19, Gfx8: 0x16, Gfx10: 0x19, Gfx11: 0x0e }
    s_sext_i32_i16         (B32) -> B32 []                                    { Gfx6: 0x1a, Gfx8: 0x17, Gfx10: 0x1a, Gfx11: 0x0f }
    s_bitset0_b32          (B32) -> B32 [ACCUMULATES]                         { Gfx6: 0x1b, Gfx8: 0x18, Gfx10: 0x1b, Gfx11: 0x10 }
    s_bitset0_b64          (B32) -> B64 [ACCUMULATES]                         { Gfx6: 0x1c, Gfx8: 0x19, Gfx10: 0x1c, Gfx11: 0x11 }
    s_bitset1_b32          (B32) -> B32 [ACCUMULATES]                         { Gfx6: 0x1d, Gfx8: 0x1a, Gfx10: 0x1d, Gfx11: 0x12 }
    s_bitset1_b64          (B32) -> B64 [ACCUMULATES]                         { Gfx6: 0x1e, Gfx8: 0x1b, Gfx10: 0x1e, Gfx11: 0x13 }
    s_bitreplicate_b64_b32 (B32) -> B64 []                                    { Gfx9: 0x37, Gfx10: 0x3b, Gfx11: 0x14 }
    s_abs_i32              (B32) -> B32 [WRITES_SCC]                          { Gfx6: 0x34, Gfx8: 0x30, Gfx10: 0x34, Gfx11: 0x15 }
    s_bcnt0_i32_b32        (B32) -> B32 [WRITES_SCC]                          { Gfx6: 0x0d, Gfx8: 0x0a, Gfx10: 0x0d, Gfx11: 0x16 }
    s_bcnt0_i32_b64        (B64) -> B32 [WRITES_SCC]                          { Gfx6: 0x0e, Gfx8: 0x0b, Gfx10: 0x0e, Gfx11: 0x17 }
    s_bcnt1_i32_b32        (B32) -> B32 [WRITES_SCC]                          { Gfx6: 0x0f, Gfx8: 0x0c, Gfx10: 0x0f, Gfx11: 0x18 }
    s_bcnt1_i32_b64        (B64) -> B32 [WRITES_SCC]                          { Gfx6: 0x10, Gfx8: 0x0d, Gfx10: 0x10, Gfx11: 0x19 }
    s_quadmask_b32         (B32) -> B32 [WRITES_SCC]                          { Gfx6: 0x2c, Gfx8: 0x28, Gfx10: 0x2c, Gfx11: 0x1a }
    s_quadmask_b64         (B64) -> B64 [WRITES_SCC]                          { Gfx6: 0x2d, Gfx8: 0x29, Gfx10: 0x2d, Gfx11: 0x1b }
    s_wqm_b32              (B32) -> B32 [WRITES_SCC]                          { Gfx6: 0x09, Gfx8: 0x06, Gfx10: 0x09, Gfx11: 0x1c }
    s_wqm_b64              (B64) -> B64 [WRITES_SCC]                          { Gfx6: 0x0a, Gfx8: 0x07, Gfx10: 0x0a, Gfx11: 0x1d }
    s_not_b32              (B32) -> B32 [WRITES_SCC]                          { Gfx6: 0x07, Gfx8: 0x04, Gfx10: 0x07, Gfx11: 0x1e }
    s_not_b64              (B64) -> B64 [WRITES_SCC]                          { Gfx6: 0x08, Gfx8: 0x05, Gfx10: 0x08, Gfx11: 0x1f }
    s_and_saveexec_b32     (B32) -> B32 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx10: 0x3c, Gfx11: 0x20 }
    s_and_saveexec_b64     (B64) -> B64 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx6: 0x24, Gfx8: 0x20, Gfx10: 0x24, Gfx11: 0x21 }
    s_or_saveexec_b32      (B32) -> B32 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx10: 0x3d, Gfx11: 0x22 }
    s_or_saveexec_b64      (B64) -> B64 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx6: 0x25, Gfx8: 0x21, Gfx10: 0x25, Gfx11: 0x23 }
    s_xor_saveexec_b32     (B32) -> B32 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx10: 0x3e, Gfx11: 0x24 }
    s_xor_saveexec_b64     (B64) -> B64 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx6: 0x26, Gfx8: 0x22, Gfx10: 0x26, Gfx11: 0x25 }
    s_nand_saveexec_b32    (B32) -> B32 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx10: 0x41, Gfx11: 0x26 }
    s_nand_saveexec_b64    (B64) -> B64 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx6: 0x29, Gfx8: 0x25, Gfx10: 0x29, Gfx11: 0x27 }
    s_nor_saveexec_b32     (B32) -> B32 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx10: 0x42, Gfx11: 0x28 }
    s_nor_saveexec_b64     (B64) -> B64 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx6: 0x2a, Gfx8: 0x26, Gfx10: 0x2a, Gfx11: 0x29 }
    s_xnor_saveexec_b32    (B32) -> B32 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx10: 0x43, Gfx11: 0x2a }
    s_xnor_saveexec_b64    (B64) -> B64 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx6: 0x2b, Gfx8: 0x27, Gfx10: 0x2b }
    s_and_not0_saveexec_b32 (B32) -> B32 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx10: 0x44 "s_andn1_saveexec_b32", Gfx11: 0x2c }
    s_and_not0_saveexec_b64 (B64) -> B64 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx9: 0x33 "s_andn1_saveexec_b64", Gfx10: 0x37, Gfx11: 0x2d }
    s_or_not0_saveexec_b32 (B32) -> B32 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx10: 0x45 "s_orn1_saveexec_b32", Gfx11: 0x2e }
    s_or_not0_saveexec_b64 (B64) -> B64 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx9: 0x34 "s_orn1_saveexec_b64", Gfx10: 0x38, Gfx11: 0x2f }
    s_and_not1_saveexec_b32 (B32) -> B32 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx10: 0x3f "s_andn2_saveexec_b32", Gfx11: 0x30 }
    s_and_not1_saveexec_b64 (B64) -> B64 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx6: 0x27 "s_andn2_saveexec_b64", Gfx8: 0x23, Gfx10: 0x27, Gfx11: 0x31 }
    s_or_not1_saveexec_b32 (B32) -> B32 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx10: 0x40 "s_orn2_saveexec_b32", Gfx11: 0x32 }
    s_or_not1_saveexec_b64 (B64) -> B64 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx6: 0x28 "s_orn2_saveexec_b64", Gfx8: 0x24, Gfx10: 0x28, Gfx11: 0x33 }
    s_and_not0_wrexec_b32  (B32) -> B32 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx10: 0x46 "s_andn1_wrexec_b32", Gfx11: 0x34 }
    s_and_not0_wrexec_b64  (B64) -> B64 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx9: 0x35 "s_andn1_wrexec_b64", Gfx10: 0x39, Gfx11: 0x35 }
    s_and_not1_wrexec_b32  (B32) -> B32 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx10: 0x47 "s_andn2_wrexec_b32", Gfx11: 0x36 }
    s_and_not1_wrexec_b64  (B64) -> B64 [WRITES_SCC, READS_EXEC, WRITES_EXEC] { Gfx9: 0x36 "s_andn2_wrexec_b64", Gfx10: 0x3a, Gfx11: 0x37 }
    s_movrels_b32          (B32) -> B32 [READS_M0]                            { Gfx6: 0x2e, Gfx8: 0x2a, Gfx10: 0x2e, Gfx11: 0x40 }
    s_movrels_b64          (B64) -> B64 [READS_M0]                            { Gfx6: 0x2f, Gfx8: 0x2b, Gfx10: 0x2f, Gfx11: 0x41 }
    s_movreld_b32          (B32) -> B32 [READS_M0]                            { Gfx6: 0x30, Gfx8: 0x2c, Gfx10: 0x30, Gfx11: 0x42 }
    s_movreld_b64          (B64) -> B64 [READS_M0]                            { Gfx6: 0x31, Gfx8: 0x2d, Gfx10: 0x31, Gfx11: 0x43 }
    s_movrelsd_2_b32       (B32) -> B32 [READS_M0]                            { Gfx10: 0x49, Gfx11: 0x44 }
    s_getpc_b64            () -> B64 []                                       { Gfx6: 0x1f, Gfx8: 0x1c, Gfx10: 0x1f, Gfx11: 0x47 }
    s_setpc_b64            (B64) []                                           { Gfx6: 0x20, Gfx8: 0x1d, Gfx10: 0x20, Gfx11: 0x48 }
    s_swappc_b64           (B64) -> B64 []                                    { Gfx6: 0x21, Gfx8: 0x1e, Gfx10: 0x21, Gfx11: 0x49 }
    s_rfe_b64              (B64) []                                           { Gfx6: 0x22, Gfx8: 0x1f, Gfx10: 0x22, Gfx11: 0x4a }
    s_sendmsg_rtn_b32      () -> B32 []                                       { Gfx11: 0x4c }
    s_sendmsg_rtn_b64      () -> B64 []                                       { Gfx11: 0x4d }
    s_ff0_i32_b32          (B32) -> B32 []                                    { Gfx6: 0x11, Gfx8: 0x0e, Gfx10: 0x11, Gfx11: GONE }
    s_ff0_i32_b64          (B64) -> B32 []                                    { Gfx6: 0x12, Gfx8: 0x0f, Gfx10: 0x12, Gfx11: GONE }
    s_ceil_f32             (F32) -> F32 []                                    { Gfx11_5: 0x60 }
    s_floor_f32            (F32) -> F32 []                                    { Gfx11_5: 0x61 }
    s_trunc_f32            (F32) -> F32 []                                    { Gfx11_5: 0x62 }
    s_rndne_f32            (F32) -> F32 []                                    { Gfx11_5: 0x63 }
    s_ceil_f16             (F16) -> F16 []                                    { Gfx11_5: 0x6b }
    s_floor_f16            (F16) -> F16 []                                    { Gfx11_5: 0x6c }
    s_trunc_f16            (F16) -> F16 []                                    { Gfx11_5: 0x6d }
    s_rndne_f16            (F16) -> F16 []                                    { Gfx11_5: 0x6e }
    s_cvt_f32_i32          (B32) -> F32 []                                    { Gfx11_5: 0x64 }
    s_cvt_f32_u32          (B32) -> F32 []                                    { Gfx11_5: 0x65 }
    s_cvt_i32_f32          (F32) -> B32 []                                    { Gfx11_5: 0x66 }
    s_cvt_u32_f32          (F32) -> B32 []                                    { Gfx11_5: 0x67 }
    s_cvt_f16_f32          (F32) -> F16 []                                    { Gfx11_5: 0x68 }
    s_cvt_f32_f16          (F16) -> F32 []                                    { Gfx11_5: 0x69 }
    s_cvt_hi_f32_f16       (F16) -> F32 []                                    { Gfx11_5: 0x6a }
    s_barrier_signal       (B32) []                                           { Gfx12: 0x4e }
}

Sop2 {
    s_add_u32       (B32, B32) -> B32 [COMMUTES, WRITES_SCC] { Gfx6: 0x00, Gfx12: 0x00 "s_add_co_u32" }
    s_sub_u32       (B32, B32) -> B32 [WRITES_SCC]           { Gfx6: 0x01, Gfx12: 0x01 "s_sub_co_u32" }
    s_add_i32       (B32, B32) -> B32 [COMMUTES, WRITES_SCC] { Gfx6: 0x02, Gfx12: 0x02 "s_add_co_i32" }
    s_sub_i32       (B32, B32) -> B32 [WRITES_SCC]           { Gfx6: 0x03, Gfx12: 0x03 "s_sub_co_i32" }
    s_addc_u32      (B32, B32) -> B32 [COMMUTES, READS_SCC, WRITES_SCC] { Gfx6: 0x04, Gfx12: 0x04 "s_add_co_ci_u32" }
    s_subb_u32      (B32, B32) -> B32 [READS_SCC, WRITES_SCC] { Gfx6: 0x05, Gfx12: 0x05 "s_sub_co_ci_u32" }
    s_absdiff_i32   (B32, B32) -> B32 [WRITES_SCC]           { Gfx6: 0x2c, Gfx8: 0x2a, Gfx10: 0x2c, Gfx11: 0x06 }
    s_lshl_b32      (B32, B32) -> B32 [WRITES_SCC]           { Gfx6: 0x1e, Gfx8: 0x1c, Gfx10: 0x1e, Gfx11: 0x08 }
    s_lshl_b64      (B64, B32) -> B64 [WRITES_SCC]           { Gfx6: 0x1f, Gfx8: 0x1d, Gfx10: 0x1f, Gfx11: 0x09 }
    s_lshr_b32      (B32, B32) -> B32 [WRITES_SCC]           { Gfx6: 0x20, Gfx8: 0x1e, Gfx10: 0x20, Gfx11: 0x0a }
    s_lshr_b64      (B64, B32) -> B64 [WRITES_SCC]           { Gfx6: 0x21, Gfx8: 0x1f, Gfx10: 0x21, Gfx11: 0x0b }
    s_ashr_i32      (B32, B32) -> B32 [WRITES_SCC]           { Gfx6: 0x22, Gfx8: 0x20, Gfx10: 0x22, Gfx11: 0x0c }
    s_ashr_i64      (I64, B32) -> I64 [WRITES_SCC]           { Gfx6: 0x23, Gfx8: 0x21, Gfx10: 0x23, Gfx11: 0x0d }
    s_lshl1_add_u32 (B32, B32) -> B32 [WRITES_SCC]           { Gfx9: 0x2e, Gfx11: 0x0e }
    s_lshl2_add_u32 (B32, B32) -> B32 [WRITES_SCC]           { Gfx9: 0x2f, Gfx11: 0x0f }
    s_lshl3_add_u32 (B32, B32) -> B32 [WRITES_SCC]           { Gfx9: 0x30, Gfx11: 0x10 }
    s_lshl4_add_u32 (B32, B32) -> B32 [WRITES_SCC]           { Gfx9: 0x31, Gfx11: 0x11 }
    s_min_i32       (B32, B32) -> B32 [COMMUTES, WRITES_SCC] { Gfx6: 0x06, Gfx11: 0x12 }
    s_min_u32       (B32, B32) -> B32 [COMMUTES, WRITES_SCC] { Gfx6: 0x07, Gfx11: 0x13 }
    s_max_i32       (B32, B32) -> B32 [COMMUTES, WRITES_SCC] { Gfx6: 0x08, Gfx11: 0x14 }
    s_max_u32       (B32, B32) -> B32 [COMMUTES, WRITES_SCC] { Gfx6: 0x09, Gfx11: 0x15 }
    s_and_b32       (B32, B32) -> B32 [COMMUTES, WRITES_SCC] { Gfx6: 0x0e, Gfx8: 0x0c, Gfx10: 0x0e, Gfx11: 0x16 }
    s_and_b64       (B64, B64) -> B64 [COMMUTES, WRITES_SCC] { Gfx6: 0x0f, Gfx8: 0x0d, Gfx10: 0x0f, Gfx11: 0x17 }
    s_or_b32        (B32, B32) -> B32 [COMMUTES, WRITES_SCC] { Gfx6: 0x10, Gfx8: 0x0e, Gfx10: 0x10, Gfx11: 0x18 }
    s_or_b64        (B64, B64) -> B64 [COMMUTES, WRITES_SCC] { Gfx6: 0x11, Gfx8: 0x0f, Gfx10: 0x11, Gfx11: 0x19 }
    s_xor_b32       (B32, B32) -> B32 [COMMUTES, WRITES_SCC] { Gfx6: 0x12, Gfx8: 0x10, Gfx10: 0x12, Gfx11: 0x1a }
    s_xor_b64       (B64, B64) -> B64 [COMMUTES, WRITES_SCC] { Gfx6: 0x13, Gfx8: 0x11, Gfx10: 0x13, Gfx11: 0x1b }
    s_nand_b32      (B32, B32) -> B32 [COMMUTES, WRITES_SCC] { Gfx6: 0x18, Gfx8: 0x16, Gfx10: 0x18, Gfx11: 0x1c }
    s_nand_b64      (B64, B64) -> B64 [COMMUTES, WRITES_SCC] { Gfx6: 0x19, Gfx8: 0x17, Gfx10: 0x19, Gfx11: 0x1d }
    s_nor_b32       (B32, B32) -> B32 [COMMUTES, WRITES_SCC] { Gfx6: 0x1a, Gfx8: 0x18, Gfx10: 0x1a, Gfx11: 0x1e }
    s_nor_b64       (B64, B64) -> B64 [COMMUTES, WRITES_SCC] { Gfx6: 0x1b, Gfx8: 0x19, Gfx10: 0x1b, Gfx11: 0x1f }
    s_xnor_b32      (B32, B32) -> B32 [COMMUTES, WRITES_SCC] { Gfx6: 0x1c, Gfx8: 0x1a, Gfx10: 0x1c, Gfx11: 0x20 }
    s_xnor_b64      (B64, B64) -> B64 [COMMUTES, WRITES_SCC] { Gfx6: 0x1d, Gfx8: 0x1b, Gfx10: 0x1d, Gfx11: 0x21 }
    s_and_not1_b32  (B32, B32) -> B32 [WRITES_SCC]           { Gfx6: 0x14 "s_andn2_b32", Gfx8: 0x12, Gfx10: 0x14, Gfx11: 0x22 }
    s_and_not1_b64  (B64, B64) -> B64 [WRITES_SCC]           { Gfx6: 0x15 "s_andn2_b64", Gfx8: 0x13, Gfx10: 0x15, Gfx11: 0x23 }
    s_or_not1_b32   (B32, B32) -> B32 [WRITES_SCC]           { Gfx6: 0x16 "s_orn2_b32", Gfx8: 0x14, Gfx10: 0x16, Gfx11: 0x24 }
    s_or_not1_b64   (B64, B64) -> B64 [WRITES_SCC]           { Gfx6: 0x17 "s_orn2_b64", Gfx8: 0x15, Gfx10: 0x17, Gfx11: 0x25 }
    s_bfe_u32       (B32, B32) -> B32 [WRITES_SCC]           { Gfx6: 0x27, Gfx8: 0x25, Gfx10: 0x27, Gfx11: 0x26 }
    s_bfe_i32       (B32, B32) -> B32 [WRITES_SCC]           { Gfx6: 0x28, Gfx8: 0x26, Gfx10: 0x28, Gfx11: 0x27 }
    s_bfe_u64       (B64, B32) -> B64 [WRITES_SCC]           { Gfx6: 0x29, Gfx8: 0x27, Gfx10: 0x29, Gfx11: 0x28 }
    s_bfe_i64       (I64, B32) -> I64 [WRITES_SCC]           { Gfx6: 0x2a, Gfx8: 0x28, Gfx10: 0x2a, Gfx11: 0x29 }
    s_bfm_b32       (B32, B32) -> B32 []                     { Gfx6: 0x24, Gfx8: 0x22, Gfx10: 0x24, Gfx11: 0x2a }
    s_bfm_b64       (B32, B32) -> B64 []                     { Gfx6: 0x25, Gfx8: 0x23, Gfx10: 0x25, Gfx11: 0x2b }
    s_mul_i32       (B32, B32) -> B32 [COMMUTES]             { Gfx6: 0x26, Gfx8: 0x24, Gfx10: 0x26, Gfx11: 0x2c }
    s_mul_hi_u32    (B32, B32) -> B32 [COMMUTES]             { Gfx9: 0x2c, Gfx10: 0x35, Gfx11: 0x2d }
    s_mul_hi_i32    (B32, B32) -> B32 [COMMUTES]             { Gfx9: 0x2d, Gfx10: 0x36, Gfx11: 0x2e }
    s_cselect_b32   (B32, B32) -> B32 [READS_SCC]            { Gfx6: 0x0a, Gfx11: 0x30 }
    s_cselect_b64   (B64, B64) -> B64 [READS_SCC]            { Gfx6: 0x0b, Gfx11: 0x31 }
    s_pack_ll_b32_b16 (B32, B32) -> B32 []                   { Gfx9: 0x32 }
    s_pack_lh_b32_b16 (B32, B32) -> B32 []                   { Gfx9: 0x33 }
    s_pack_hh_b32_b16 (B32, B32) -> B32 []                   { Gfx9: 0x34 }
    s_pack_hl_b32_b16 (B32, B32) -> B32 []                   { Gfx11: 0x35 }
    s_add_f32       (F32, F32) -> F32 [COMMUTES]             { Gfx11_5: 0x40 }
    s_mul_f32       (F32, F32) -> F32 [COMMUTES]             { Gfx11_5: 0x44 }
    s_min_f32       (F32, F32) -> F32 [COMMUTES]             { Gfx11_5: 0x42, Gfx12: 0x42 "s_min_num_f32" }
    s_max_f32       (F32, F32) -> F32 [COMMUTES]             { Gfx11_5: 0x43, Gfx12: 0x43 "s_max_num_f32" }
    s_minimum_f32   (F32, F32) -> F32 [COMMUTES]             { Gfx12: 0x4f }
    s_maximum_f32   (F32, F32) -> F32 [COMMUTES]             { Gfx12: 0x50 }
    s_sub_f32       (F32, F32) -> F32 []                     { Gfx11_5: 0x41 }
    s_fmac_f32      (F32, F32) -> F32 [COMMUTES, ACCUMULATES] { Gfx11_5: 0x47 }
    s_add_f16       (F16, F16) -> F16 [COMMUTES]             { Gfx11_5: 0x49 }
    s_mul_f16       (F16, F16) -> F16 [COMMUTES]             { Gfx11_5: 0x4d }
    s_min_f16       (F16, F16) -> F16 [COMMUTES]             { Gfx11_5: 0x4b, Gfx12: 0x4b "s_min_num_f16" }
    s_max_f16       (F16, F16) -> F16 [COMMUTES]             { Gfx11_5: 0x4c, Gfx12: 0x4c "s_max_num_f16" }
    s_minimum_f16   (F16, F16) -> F16 [COMMUTES]             { Gfx12: 0x51 }
    s_maximum_f16   (F16, F16) -> F16 [COMMUTES]             { Gfx12: 0x52 }
    s_sub_f16       (F16, F16) -> F16 []                     { Gfx11_5: 0x4a }
    s_fmac_f16      (F16, F16) -> F16 [COMMUTES, ACCUMULATES] { Gfx11_5: 0x4e }
    s_fmamk_f32     (F32, F32, F32) -> F32 []                { Gfx11_5: 0x46 }
    s_fmaak_f32     (F32, F32, F32) -> F32 []                { Gfx11_5: 0x45 }
    s_cvt_pk_rtz_f16_f32 (F32, F32) -> V2F16 []              { Gfx11_5: 0x48 }
    s_add_nc_u64    (B64, B64) -> B64 [COMMUTES]             { Gfx12: 0x53 }
    s_mul_u64       (B64, B64) -> B64 [COMMUTES]             { Gfx12: 0x55 }
    s_sub_nc_u64    (B64, B64) -> B64 []                     { Gfx12: 0x54 }
}

Sopk {
    s_movk_i32       () -> B32 []       { Gfx6: 0x00 }
    s_version        () []              { Gfx10: 0x01 }
    s_cmovk_i32      () -> B32 [ACCUMULATES, READS_SCC] { Gfx6: 0x02, Gfx8: 0x01, Gfx10: 0x02 }
    s_cmpk_eq_i32    (B32) [WRITES_SCC] { Gfx6: 0x03, Gfx8: 0x02, Gfx10: 0x03, Gfx12: GONE }
    s_cmpk_lg_i32    (B32) [WRITES_SCC] { Gfx6: 0x04, Gfx8: 0x03, Gfx10: 0x04, Gfx12: GONE }
    s_cmpk_gt_i32    (B32) [WRITES_SCC] { Gfx6: 0x05, Gfx8: 0x04, Gfx10: 0x05, Gfx12: GONE }
    s_cmpk_ge_i32    (B32) [WRITES_SCC] { Gfx6: 0x06, Gfx8: 0x05, Gfx10: 0x06, Gfx12: GONE }
    s_cmpk_lt_i32    (B32) [WRITES_SCC] { Gfx6: 0x07, Gfx8: 0x06, Gfx10: 0x07, Gfx12: GONE }
    s_cmpk_le_i32    (B32) [WRITES_SCC] { Gfx6: 0x08, Gfx8: 0x07, Gfx10: 0x08, Gfx12: GONE }
    s_cmpk_eq_u32    (B32) [WRITES_SCC] { Gfx6: 0x09, Gfx8: 0x08, Gfx10: 0x09, Gfx12: GONE }
    s_cmpk_lg_u32    (B32) [WRITES_SCC] { Gfx6: 0x0a, Gfx8: 0x09, Gfx10: 0x0a, Gfx12: GONE }
    s_cmpk_gt_u32    (B32) [WRITES_SCC] { Gfx6: 0x0b, Gfx8: 0x0a, Gfx10: 0x0b, Gfx12: GONE }
    s_cmpk_ge_u32    (B32) [WRITES_SCC] { Gfx6: 0x0c, Gfx8: 0x0b, Gfx10: 0x0c, Gfx12: GONE }
    s_cmpk_lt_u32    (B32) [WRITES_SCC] { Gfx6: 0x0d, Gfx8: 0x0c, Gfx10: 0x0d, Gfx12: GONE }
    s_cmpk_le_u32    (B32) [WRITES_SCC] { Gfx6: 0x0e, Gfx8: 0x0d, Gfx10: 0x0e, Gfx12: GONE }
    s_addk_i32       () -> B32 [ACCUMULATES, WRITES_SCC] { Gfx6: 0x0f, Gfx8: 0x0e, Gfx10: 0x0f, Gfx12: 0x0f "s_addk_co_i32" }
    s_mulk_i32       () -> B32 [ACCUMULATES] { Gfx6: 0x10, Gfx8: 0x0f, Gfx10: 0x10 }
    s_getreg_b32     () -> B32 []       { Gfx6: 0x12, Gfx8: 0x11, Gfx10: 0x12, Gfx11: 0x11 }
    s_setreg_b32     (B32) []           { Gfx6: 0x13, Gfx8: 0x12, Gfx10: 0x13, Gfx11: 0x12 }
    s_setreg_imm32_b32 (B32) []         { Gfx6: 0x15, Gfx8: 0x14, Gfx10: 0x15, Gfx11: 0x13 }
    s_call_b64       () -> B64 [BRANCH] { Gfx9: 0x15, Gfx10: 0x16, Gfx11: 0x14 }
    s_waitcnt_vscnt  (B32) []           { Gfx10: 0x17, Gfx11: 0x18, Gfx12: GONE }
    s_waitcnt_vmcnt  (B32) []           { Gfx10: 0x18, Gfx11: 0x19, Gfx12: GONE }
    s_waitcnt_expcnt (B32) []           { Gfx10: 0x19, Gfx11: 0x1a, Gfx12: GONE }
    s_waitcnt_lgkmcnt (B32) []          { Gfx10: 0x1a, Gfx11: 0x1b, Gfx12: GONE }
}

Sopc {
    s_cmp_eq_i32  (B32, B32) [COMMUTES, WRITES_SCC] { Gfx6: 0x00 }
    s_cmp_lg_i32  (B32, B32) [COMMUTES, WRITES_SCC] { Gfx6: 0x01 }
    s_cmp_gt_i32  (B32, B32) [WRITES_SCC] swaps s_cmp_lt_i32 { Gfx6: 0x02 }
    s_cmp_ge_i32  (B32, B32) [WRITES_SCC] swaps s_cmp_le_i32 { Gfx6: 0x03 }
    s_cmp_lt_i32  (B32, B32) [WRITES_SCC] swaps s_cmp_gt_i32 { Gfx6: 0x04 }
    s_cmp_le_i32  (B32, B32) [WRITES_SCC] swaps s_cmp_ge_i32 { Gfx6: 0x05 }
    s_cmp_eq_u32  (B32, B32) [COMMUTES, WRITES_SCC] { Gfx6: 0x06 }
    s_cmp_lg_u32  (B32, B32) [COMMUTES, WRITES_SCC] { Gfx6: 0x07 }
    s_cmp_gt_u32  (B32, B32) [WRITES_SCC] swaps s_cmp_lt_u32 { Gfx6: 0x08 }
    s_cmp_ge_u32  (B32, B32) [WRITES_SCC] swaps s_cmp_le_u32 { Gfx6: 0x09 }
    s_cmp_lt_u32  (B32, B32) [WRITES_SCC] swaps s_cmp_gt_u32 { Gfx6: 0x0a }
    s_cmp_le_u32  (B32, B32) [WRITES_SCC] swaps s_cmp_ge_u32 { Gfx6: 0x0b }
    s_bitcmp0_b32 (B32, B32) [WRITES_SCC]           { Gfx6: 0x0c }
    s_bitcmp1_b32 (B32, B32) [WRITES_SCC]           { Gfx6: 0x0d }
    s_bitcmp0_b64 (B64, B32) [WRITES_SCC]           { Gfx6: 0x0e }
    s_bitcmp1_b64 (B64, B32) [WRITES_SCC]           { Gfx6: 0x0f }
    s_cmp_eq_u64  (B64, B64) [COMMUTES, WRITES_SCC] { Gfx8: 0x12, Gfx11: 0x10 }
    s_cmp_lg_u64  (B64, B64) [COMMUTES, WRITES_SCC] { Gfx8: 0x13, Gfx11: 0x11 }
    s_cmp_lt_f32  (F32, F32) [WRITES_SCC]           { Gfx11_5: 0x41 }
    s_cmp_eq_f32  (F32, F32) [WRITES_SCC]           { Gfx11_5: 0x42 }
    s_cmp_le_f32  (F32, F32) [WRITES_SCC]           { Gfx11_5: 0x43 }
    s_cmp_gt_f32  (F32, F32) [WRITES_SCC]           { Gfx11_5: 0x44 }
    s_cmp_lg_f32  (F32, F32) [WRITES_SCC]           { Gfx11_5: 0x45 }
    s_cmp_ge_f32  (F32, F32) [WRITES_SCC]           { Gfx11_5: 0x46 }
    s_cmp_o_f32   (F32, F32) [WRITES_SCC]           { Gfx11_5: 0x47 }
    s_cmp_u_f32   (F32, F32) [WRITES_SCC]           { Gfx11_5: 0x48 }
    s_cmp_nge_f32 (F32, F32) [WRITES_SCC]           { Gfx11_5: 0x49 }
    s_cmp_nlg_f32 (F32, F32) [WRITES_SCC]           { Gfx11_5: 0x4a }
    s_cmp_ngt_f32 (F32, F32) [WRITES_SCC]           { Gfx11_5: 0x4b }
    s_cmp_nle_f32 (F32, F32) [WRITES_SCC]           { Gfx11_5: 0x4c }
    s_cmp_neq_f32 (F32, F32) [WRITES_SCC]           { Gfx11_5: 0x4d }
    s_cmp_nlt_f32 (F32, F32) [WRITES_SCC]           { Gfx11_5: 0x4e }
    s_cmp_lt_f16  (F16, F16) [WRITES_SCC]           { Gfx11_5: 0x51 }
    s_cmp_eq_f16  (F16, F16) [WRITES_SCC]           { Gfx11_5: 0x52 }
    s_cmp_le_f16  (F16, F16) [WRITES_SCC]           { Gfx11_5: 0x53 }
    s_cmp_gt_f16  (F16, F16) [WRITES_SCC]           { Gfx11_5: 0x54 }
    s_cmp_lg_f16  (F16, F16) [WRITES_SCC]           { Gfx11_5: 0x55 }
    s_cmp_ge_f16  (F16, F16) [WRITES_SCC]           { Gfx11_5: 0x56 }
    s_cmp_o_f16   (F16, F16) [WRITES_SCC]           { Gfx11_5: 0x57 }
    s_cmp_u_f16   (F16, F16) [WRITES_SCC]           { Gfx11_5: 0x58 }
    s_cmp_nge_f16 (F16, F16) [WRITES_SCC]           { Gfx11_5: 0x59 }
    s_cmp_nlg_f16 (F16, F16) [WRITES_SCC]           { Gfx11_5: 0x5a }
    s_cmp_ngt_f16 (F16, F16) [WRITES_SCC]           { Gfx11_5: 0x5b }
    s_cmp_nle_f16 (F16, F16) [WRITES_SCC]           { Gfx11_5: 0x5c }
    s_cmp_neq_f16 (F16, F16) [WRITES_SCC]           { Gfx11_5: 0x5d }
    s_cmp_nlt_f16 (F16, F16) [WRITES_SCC]           { Gfx11_5: 0x5e }
    s_set_gpr_idx_on (B32) []                       { Gfx8: 0x11, Gfx10: GONE }
}

Sopp {
    s_nop             () []             { Gfx6: 0x00 }
    s_setkill         () []             { Gfx6: 0x0b, Gfx11: 0x01 }
    s_sethalt         () []             { Gfx6: 0x0d, Gfx11: 0x02 }
    s_sleep           () []             { Gfx6: 0x0e, Gfx11: 0x03 }
    s_set_inst_prefetch_distance () []  { Gfx10: 0x20 "s_inst_prefetch", Gfx11: 0x04, Gfx12: GONE }
    s_clause          () []             { Gfx10: 0x21, Gfx11: 0x05 }
    s_delay_alu       () []             { Gfx11: 0x07 }
    s_waitcnt_depctr  () []             { Gfx10: 0x23, Gfx11: 0x08, Gfx12: 0x08 "s_wait_alu" }
    s_waitcnt         () []             { Gfx6: 0x0c, Gfx11: 0x09 }
    s_wait_idle       () [NO_IMMEDIATE] { Gfx10: 0x22, Gfx11: 0x0a }
    s_wait_event      () []             { Gfx11: 0x0b }
    s_trap            () []             { Gfx6: 0x12, Gfx11: 0x10 }
    s_round_mode      () []             { Gfx10: 0x24, Gfx11: 0x11 }
    s_denorm_mode     () []             { Gfx10: 0x25, Gfx11: 0x12 }
    s_code_end        () [NO_IMMEDIATE] { Gfx10: 0x1f }
    s_branch          () [BRANCH]       { Gfx6: 0x02, Gfx11: 0x20 }
    s_cbranch_scc0    () [BRANCH, READS_SCC] { Gfx6: 0x04, Gfx11: 0x21 }
    s_cbranch_scc1    () [BRANCH, READS_SCC] { Gfx6: 0x05, Gfx11: 0x22 }
    s_cbranch_vccz    () [BRANCH, READS_VCC] { Gfx6: 0x06, Gfx11: 0x23 }
    s_cbranch_vccnz   () [BRANCH, READS_VCC] { Gfx6: 0x07, Gfx11: 0x24 }
    s_cbranch_execz   () [BRANCH, READS_EXEC] { Gfx6: 0x08, Gfx11: 0x25 }
    s_cbranch_execnz  () [BRANCH, READS_EXEC] { Gfx6: 0x09, Gfx11: 0x26 }
    s_endpgm          () []             { Gfx6: 0x01, Gfx11: 0x30 }
    s_endpgm_saved    () [NO_IMMEDIATE] { Gfx8: 0x1b, Gfx11: 0x31 }
    s_endpgm_ordered_ps_done () [NO_IMMEDIATE] { Gfx9: 0x1e, Gfx11: 0x32, Gfx12: GONE }
    s_wakeup          () [NO_IMMEDIATE] { Gfx8: 0x03, Gfx11: 0x34 }
    s_setprio         () []             { Gfx6: 0x0f, Gfx11: 0x35 }
    s_sendmsg         () [READS_M0]     { Gfx6: 0x10, Gfx11: 0x36 }
    s_sendmsghalt     () [READS_M0]     { Gfx6: 0x11, Gfx11: 0x37 }
    s_incperflevel    () []             { Gfx6: 0x14, Gfx11: 0x38 }
    s_decperflevel    () []             { Gfx6: 0x15, Gfx11: 0x39 }
    s_ttracedata      () [NO_IMMEDIATE, READS_M0] { Gfx6: 0x16, Gfx11: 0x3a }
    s_ttracedata_imm  () []             { Gfx10: 0x28, Gfx11: 0x3b }
    s_icache_inv      () [NO_IMMEDIATE] { Gfx6: 0x13, Gfx11: 0x3c }
    s_barrier         () [NO_IMMEDIATE] { Gfx6: 0x0a, Gfx11: 0x3d, Gfx12: GONE }
    s_set_gpr_idx_off () [NO_IMMEDIATE] { Gfx8: 0x1c, Gfx10: GONE }
    s_barrier_wait    () []             { Gfx12: 0x14 }
    s_wait_loadcnt    () []             { Gfx12: 0x40 }
    s_wait_storecnt   () []             { Gfx12: 0x41 }
    s_wait_samplecnt  () []             { Gfx12: 0x42 }
    s_wait_bvhcnt     () []             { Gfx12: 0x43 }
    s_wait_expcnt     () []             { Gfx12: 0x44 }
    s_wait_dscnt      () []             { Gfx12: 0x46 }
    s_wait_kmcnt      () []             { Gfx12: 0x47 }
    s_wait_loadcnt_dscnt () []          { Gfx12: 0x48 }
    s_wait_storecnt_dscnt () []         { Gfx12: 0x49 }
}

Smem {
    s_load_b32         (B64) -> B32 [LOADS]  { Gfx6: 0x00 "s_load_dword" }
    s_load_b64         (B64) -> B64 [LOADS]  { Gfx6: 0x01 "s_load_dwordx2" }
    s_load_b128        (B64) -> B128 [LOADS] { Gfx6: 0x02 "s_load_dwordx4" }
    s_load_b256        (B64) -> B256 [LOADS] { Gfx6: 0x03 "s_load_dwordx8" }
    s_load_b512        (B64) -> B512 [LOADS] { Gfx6: 0x04 "s_load_dwordx16" }
    s_buffer_load_b32  (B128) -> B32 [LOADS] { Gfx6: 0x08 "s_buffer_load_dword", Gfx12: 0x10 }
    s_buffer_load_b64  (B128) -> B64 [LOADS] { Gfx6: 0x09 "s_buffer_load_dwordx2", Gfx12: 0x11 }
    s_buffer_load_b128 (B128) -> B128 [LOADS] { Gfx6: 0x0a "s_buffer_load_dwordx4", Gfx12: 0x12 }
    s_buffer_load_b256 (B128) -> B256 [LOADS] { Gfx6: 0x0b "s_buffer_load_dwordx8", Gfx12: 0x13 }
    s_buffer_load_b512 (B128) -> B512 [LOADS] { Gfx6: 0x0c "s_buffer_load_dwordx16", Gfx12: 0x14 }
    s_gl1_inv          () []                 { Gfx10: 0x1f, Gfx11: 0x20, Gfx12: GONE }
    s_dcache_inv       () []                 { Gfx6: 0x1f, Gfx8: 0x20, Gfx11: 0x21 }
    s_memtime          () -> B64 []          { Gfx6: 0x1e, Gfx8: 0x24, Gfx11: GONE }
    s_memrealtime      () -> B64 []          { Gfx8: 0x25, Gfx11: GONE }
    s_load_b96         (B64) -> B96 [LOADS]  { Gfx12: 0x05 }
    s_load_i8          (B64) -> B32 [LOADS]  { Gfx12: 0x08 }
    s_load_u8          (B64) -> B32 [LOADS]  { Gfx12: 0x09 }
    s_load_i16         (B64) -> B32 [LOADS]  { Gfx12: 0x0a }
    s_load_u16         (B64) -> B32 [LOADS]  { Gfx12: 0x0b }
    s_buffer_load_b96  (B128) -> B96 [LOADS] { Gfx12: 0x15 }
    s_buffer_load_i8   (B128) -> B32 [LOADS] { Gfx12: 0x18 }
    s_buffer_load_u8   (B128) -> B32 [LOADS] { Gfx12: 0x19 }
    s_buffer_load_i16  (B128) -> B32 [LOADS] { Gfx12: 0x1a }
    s_buffer_load_u16  (B128) -> B32 [LOADS] { Gfx12: 0x1b }
}

}}}
