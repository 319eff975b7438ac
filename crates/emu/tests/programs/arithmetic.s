.test gfx1100 32: scalar carries, fields and searches
    s_add_u32 s2, -1, 2                    // 800282c1 ; s2=1 scc=1
    s_addc_u32 s2, 5, 0                    // 82028085 ; s2=6 scc=0
    s_add_i32 s2, 0x7fffffff, 1            // 810281ff 7fffffff ; s2=0x80000000 scc=1
    s_add_i32 s2, -1, 2                    // 810282c1 ; scc=0
    s_sub_u32 s2, 1, 2                     // 80828281 ; s2=-1 scc=1
    s_subb_u32 s2, 1, 0                    // 82828081 ; s2=0 scc=0
    s_lshl4_add_u32 s2, 0x10000001, 1      // 888281ff 10000001 ; s2=17 scc=1
    s_absdiff_i32 s2, 0x80000000, 1        // 830281ff 80000000 ; s2=0x7fffffff
    s_mul_hi_i32 s2, -2, 0x7fffffff        // 9702ffc2 7fffffff ; s2=-1
    s_movk_i32 s2, 0x8f00                  // b0028f00 ; s2=0xffff8f00
    s_bfe_i32 s3, s2, 0x40008              // 9383ff02 00040008 ; s3=-1
    s_bfe_u32 s3, s2, 0x40008              // 9303ff02 00040008 ; s3=15
    s_bfe_i32 s3, s2, 8                    // 93838802 ; s3=0 scc=0
    s_cmpk_lt_i32 s2, 0x9000               // b3829000 ; scc=1
    s_cmpk_lt_u32 s2, 0x9000               // b6829000 ; scc=0
    s_cls_i32 s3, s2                       // be830c02 ; s3=17
    s_clz_i32_u32 s3, 0                    // be830a80 ; s3=-1
    s_bfm_b64 s[2:3], 4, 30                // 95829e84 ; s2=0xc0000000 s3=3
    s_mov_b64 s[2:3], 0xfffffff0           // be8201ff fffffff0 ; s2=0xfffffff0 s3=0
    s_ashr_i64 s[2:3], 0x80000000, 4       // 868284ff 80000000 ; s2=0xf8000000 s3=-1
    s_wqm_b32 s2, 0x10280                  // be821cff 00010280 ; s2=0xf0ff0
    s_quadmask_b32 s2, s2                  // be821a02 ; s2=0x16
    s_bitreplicate_b64_b32 s[2:3], 0x10005 // be8214ff 00010005 ; s2=0x33 s3=3
    s_and_saveexec_b32 s2, 15              // be82208f ; s2=-1 exec=15
    s_and_not1_saveexec_b32 s2, 60         // be8230bc ; s2=15 exec=48
    s_and_not0_wrexec_b32 s2, 16           // be823490 ; s2=32 exec=32

.test gfx1100 32: integers
    v_mov_b32_e32 v1, 0x80ff7f01                       // 7e0202ff 80ff7f01
    v_sub_co_u32 v2, s2, v0, 2                         // d7010202 00010500 ; v2=-2 s2=3
    v_add_co_ci_u32_e64 v2, s3, -1, 0, s2              // d5200302 000900c1 ; v2=0 v2[2]=-1 s3=3
    v_sub_nc_u32_e64 v2, v0, 2 clamp                   // d5268002 00010500 ; v2=0 v2[5]=3
    v_add_nc_i32 v2, v1, v1 clamp                      // d7268002 00020301 ; v2=0x80000000
    v_mul_i32_i24_e32 v2, 2, v1                        // 12040282 ; v2=0xfffefe02
    v_mul_hi_u32_u24_e32 v2, v1, v1                    // 18040301 ; v2=0xfefe
    v_mad_i64_i32 v[2:3], null, -2, 3, 1               // d6ff7c02 020506c2 ; v2=-5 v3=-1
    v_bfe_i32 v2, v1, 20, 8                            // d6110002 02212901 ; v2=15
    v_bfe_i32 v2, v1, 28, 8                            // d6110002 02213901 ; v2=-8
    v_bfe_u32 v2, v1, 0, 32                            // d6100002 02810101 ; v2=0
    v_alignbyte_b32 v2, 5, v1, 5                       // d6170002 02160285 ; v2=0x0580ff7f
    v_perm_b32 v2, 7, v1, 0xd090401                    // d6440002 03fe0287 0d090401 ; v2=0xffff077f
    v_sad_u32 v2, -5, 0, 0                             // d6250002 020100c5 ; v2=-5
    v_msad_u8 v2, v1, 0x10001, 1                       // d6390002 0205ff01 00010001 ; v2=255
    v_med3_i32 v2, v0, -3, 2                           // d6200002 02098700 ; v2[1]=1 v2[9]=2
    v_maxmin_u32 v2, v0, 3, 5                          // d6620002 02150700 ; v2=3 v2[9]=5
    v_dot4_i32_iu8 v2, v1, 0x1010101, 0 neg_lo:[1,0,0] // cc164002 3a01ff01 01010101 ; v2=-1
    v_dot4_u32_u8 v2, v1, v1, -1 clamp                 // cc17c002 1b060301 ; v2=-1
    v_dot8_u32_u4 v2, v1, 0x11111111, 1                // cc194002 1a05ff01 11111111 ; v2=62
    v_cvt_pk_i16_i32 v2, v1, 0x8000                    // d7240002 0001ff01 00008000 ; v2=0x7fff8000

.test gfx1100 32: a 16-bit result keeps the other half
    v_mov_b32_e32 v1, 0x40003c00                                 // 7e0202ff 40003c00
    v_mov_b32_e32 v2, -1                                         // 7e0402c1
    v_add_f16_e32 v2.l, v1.l, v1.h                               // 64050301 ; v2=0xffff4200
    v_mul_f16_e32 v2.h, 4.0, v1.h                                // 6b0502f6 ; v2=0x48004200
    v_fmac_f16_e32 v2.h, v1.l, v1.l                              // 6d040301 ; v2=0x48804200
    v_pk_add_f16 v2, v1, 1.0                                     // cc0f4002 1801e501 ; v2=0x40004000
    v_pk_mul_f16 v2, v1, v1 op_sel:[1,0] neg_hi:[1,0]            // cc104902 18020301 ; v2=0xc4004000
    v_pk_sub_u16 v2, 0x3c003c01, v1 clamp                        // cc0bc002 180202ff 3c003c01 ; v2=1
    v_pk_add_i16 v2, -1, v1                                      // cc024002 180202c1 ; v2=0x3fff3bff
    v_fma_mix_f32 v2, v1, 4.0, -|v1| op_sel:[1,0,0] op_sel_hi:[1,0,1] // cc204c02 8c05ed01 ; v2=7.0
    v_fma_mixhi_f16 v2, v2, 1.0, 1.0                             // cc220002 03c9e502 ; v2=0x48000000
    v_dot2_f32_f16 v2, v1, v1, 0.5                               // cc134002 1bc20301 ; v2=5.5
    v_swap_b32 v1, v2                                            // 7e02cb02 ; v1=5.5 v2=0x40003c00

.test gfx1030 32: sub-dword selection
    v_mov_b32_e32 v1, 0x80ff7f01                                 // 7e0202ff 80ff7f01
    v_mov_b32_e32 v2, -1                                         // 7e0402c1
    v_mov_b32_sdwa v2, v1 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3 // 7e0402f9 00031101 ; v2=0xffff80ff
    v_mov_b32_sdwa v2, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_3 // 7e0402f9 00030901 ; v2=0xffff8000
    v_add_nc_u32_sdwa v2, sext(v1), v1 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_2 src1_sel:WORD_1 // 4a0402f9 050a0601 ; v2=0x80fe
    v_cmp_eq_u32_sdwa s2, v0, v1 src0_sel:DWORD src1_sel:BYTE_0  // 7d8402f9 00068200 ; s2=2

.test gfx1030 32: floats, with denormals kept
    v_mov_b32_e32 v1, 0x7fc00000                 // 7e0202ff 7fc00000
    v_mul_f32_e64 v2, 0x800000, 0.5              // d5080002 0001e0ff 00800000 ; v2=0x400000
    v_rcp_f32_e32 v3, v2                         // 7e065502 ; v3=0x7f800000
    v_add_f32_e64 v2, 1.0, 1.0 mul:2             // d5030002 0801e4f2 ; v2=2.0
    v_add_f32_e64 v2, v1, 1.0 clamp              // d5038002 0001e501 ; v2=0.0
    v_max_f32_e64 v2, v1, -2.0                   // d5100002 0001eb01 ; v2=-2.0
    v_min_f32_e64 v2, 0, 0x80000000              // d50f0002 0001fe80 80000000 ; v2=-0.0
    v_med3_f32 v2, v1, 1.0, 2.0                  // d5570002 03d1e501 ; v2=1.0
    v_cmp_nlt_f32_e64 s2, v1, 1.0                // d40e0002 0001e501 ; s2=-1
    v_cmp_lg_f32_e64 s2, v1, 1.0                 // d4050002 0001e501 ; s2=0
    v_cmp_class_f32_e64 s2, v0, 0x80             // d4880002 0001ff00 00000080 ; s2=-2
    v_mul_legacy_f32_e32 v2, 0, v1               // 0e040280 ; v2=0.0
    v_cvt_i32_f32_e32 v2, v1                     // 7e041101 ; v2=0
    v_cvt_u32_f32_e32 v2, -2.0                   // 7e040ef5 ; v2=0
    v_fract_f32_e32 v2, 0xb0000000               // 7e0440ff b0000000 ; v2=0x3f7fffff
    v_rndne_f32_e32 v2, 0x40200000               // 7e0446ff 40200000 ; v2=2.0
    v_sin_f32_e32 v2, 0.5                        // 7e046af0 ; v2=0.0
    v_cos_f32_e32 v2, 0x40200000                 // 7e046cff 40200000 ; v2=-1.0
    v_mov_b32_e32 v2, 0.15915494                 // 7e0402f8 ; v2=0x3e22f983
    v_cvt_pkrtz_f16_f32_e64 v2, 0x3f801fff, -4.0 // d52f0002 0001eeff 3f801fff ; v2=0xc4003c00
    v_cvt_pknorm_i16_f32 v2, -2.0, 0.5           // d7680002 0001e0f5 ; v2=0x40008001
    v_cubeid_f32 v2, 1.0, -2.0, 0.5              // d5440002 03c1eaf2 ; v2=3.0
    v_cubetc_f32 v2, 1.0, -2.0, 0.5              // d5460002 03c1eaf2 ; v2=-0.5
    v_add_f64 v[2:3], 0x40080000, 1.0            // d5640002 0001e4ff 40080000 ; v2=0 v3=0x40100000
    v_trig_preop_f64 v[2:3], 1.0, 0              // d5740002 000100f2 ; v2=0x6dc9c882 v3=0x3fe45f30

.test gfx1030 32 flush: floats, with denormals flushed
    v_mul_f32_e64 v2, 0x80800000, 0.5 // d5080002 0001e0ff 80800000 ; v2=-0.0
    v_mul_f32_e32 v2, 0x7f000000, v0  // 100400ff 7f000000 ; v2[31]=0.0
    v_cmp_eq_f32_e64 s2, 0, v0        // d4020002 00020080 ; s2=-1
    v_cndmask_b32_e64 v2, 0, -v0, s2  // d5010002 400a0080 ; v2[1]=0x80000001
    v_add_f32_e64 v2, 1.0, 1.0 mul:2  // d5030002 0801e4f2 ; v2=4.0
    v_mul_f32_e64 v3, 0x800000, 1.0   // d5080003 0001e4ff 00800000
    v_add_nc_u32_e32 v3, -1, v3       // 4a0606c1
    v_add_f32_e32 v2, v3, v3          // 06040703 ; v2=0.0
    v_writelane_b32 v2, 0x400000, 0   // d7610002 000100ff 00400000
    v_mul_f32_e32 v2, 4.0, v2         // 100404f6 ; v2=0.0
    s_denorm_mode 15                  // bfa5000f
    v_add_f32_e32 v2, v0, v0          // 06040100 ; v2[3]=6

.test gfx1030 32: rounding modes
    v_cvt_f32_u32_e32 v1, -1                       // 7e020cc1 ; v1=0x4f800000
    s_round_mode 0x3                               // bfa40003
    v_cvt_f32_u32_e32 v1, -1                       // 7e020cc1 ; v1=0x4f7fffff
    v_sub_f32_e64 v1, 1.0, 1                       // d5040001 000102f2 ; v1=0x3f7fffff
    v_mov_b32_e32 v1, 0                            // 7e020280
    v_cvt_f16_f32_e32 v1, 0x3f801fff               // 7e0214ff 3f801fff ; v1=0x3c01
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 2, 2), 3 // ba800881 00000003
    v_cvt_f16_f32_e32 v1, 0x3f801fff               // 7e0214ff 3f801fff ; v1=0x3c00

.test gfx1100 32: both halves of a pair read before either writes
    v_dual_mov_b32 v1, 1.0 :: v_dual_mov_b32 v2, 2.0     // ca1000f2 010200f4
    v_dual_mov_b32 v1, v2 :: v_dual_fmac_f32 v2, 4.0, v1 // ca000102 010202f6 ; v1=2.0 v2=6.0

.test gfx1100 32: registers indexed by M0
    s_mov_b32 m0, 3          // befd0083
    v_movreld_b32_e32 v2, v0 // 7e048500 ; v5[7]=7
    s_movrels_b32 s2, s3     // be824003 ; s2=20
    s_mov_b32 m0, 14         // befd008e
    v_movrels_b32_e32 v1, v2 // 7e028702 ; fault: v16 is beyond the 16 VGPRs declared

.test gfx1030 64: a register beyond the declared count
    v_mov_b32_e32 v15, 0              // 7e1e0280 ; v14=0xdeadc080
    v_lshlrev_b64 v[15:16], 1, v[0:1] // d6ff000f 00020081 ; fault: v16 is beyond the 16 VGPRs declared

.test gfx1030 32: an endless loop
    s_branch 65535 // bf82ffff ; fault: still running after 1000 instructions

.test gfx1030 32: a jump out of the code
    s_branch 100 // bf820064 ; fault: leaves its code
