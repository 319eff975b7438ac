.stage gfx1030 vertex
    s_movk_i32 m0, 0x1003               // b07c1003
    s_sendmsg sendmsg(MSG_GS_ALLOC_REQ) // bf900009
    s_mov_b32 exec_lo, 1                // befe0381
    exp prim v0, off, off, off done     // f8000941 00000000
    s_waitcnt expcnt(0)                 // bf8cff0f
    s_mov_b32 exec_lo, 7                // befe0387
    v_and_b32_e32 v1, 1, v5             // 36020a81
    v_lshrrev_b32_e32 v2, 1, v5         // 2c040a81
    v_cvt_f32_u32_e32 v1, v1            // 7e020d01
    v_cvt_f32_u32_e32 v2, v2            // 7e040d02
    v_fma_f32 v3, v1, 4.0, -1.0         // d54b0003 03cded01
    v_fma_f32 v4, v2, 4.0, -1.0         // d54b0004 03cded02
    v_mov_b32_e32 v6, 0                 // 7e0c0280
    v_mov_b32_e32 v7, 1.0               // 7e0e02f2
    exp pos0 v3, v4, v6, v7 done        // f80008cf 07060403
    exp param0 v1, v2, off, off         // f8000203 00000201
    s_endpgm                            // bf810000

.stage gfx1100 vertex
    s_mov_b32 exec_lo, 1                            // befe0081
    exp prim v0, off, off, off done                 // f8000941 00000000
    s_waitcnt expcnt(0)                             // bf89fff0
    s_mov_b32 exec_lo, 7                            // befe0087
    v_and_b32_e32 v1, 1, v5                         // 36020a81
    v_lshrrev_b32_e32 v2, 1, v5                     // 32040a81
    v_cvt_f32_u32_e32 v1, v1                        // 7e020d01
    v_cvt_f32_u32_e32 v2, v2                        // 7e040d02
    v_fma_f32 v3, v1, 4.0, -1.0                     // d6130003 03cded01
    v_fma_f32 v4, v2, 4.0, -1.0                     // d6130004 03cded02
    v_mov_b32_e32 v6, 0                             // 7e0c0280
    v_mov_b32_e32 v7, 1.0                           // 7e0e02f2
    s_load_b128 s[12:15], s[0:1], 0xa0              // f4080300 f80000a0
    s_lshl_b32 s5, s5, 9                            // 84058905
    s_waitcnt lgkmcnt(0)                            // bf89fc07
    s_or_b32 s13, s13, 0x100000                     // 8c0dff0d 00100000
    buffer_store_b64 v[1:2], v5, s[12:15], s5 idxen // e06c0000 05830105
    s_waitcnt_vscnt null, 0x0                       // bc7c0000
    exp pos0 v3, v4, v6, v7 done                    // f80008cf 07060403
    s_endpgm                                        // bfb00000

.stage gfx1030 pixel
    s_mov_b32 m0, s12                                                     // befc030c
    v_interp_p1_f32_e32 v2, v0, attr0.x                                   // c8080000
    v_interp_p1_f32_e32 v3, v0, attr0.y                                   // c80c0100
    v_interp_p2_f32_e32 v2, v1, attr0.x                                   // c8090001
    v_interp_p2_f32_e32 v3, v1, attr0.y                                   // c80d0101
    image_sample v4, v[2:3], s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_2D // f0800108 00400402
    s_waitcnt vmcnt(0)                                                    // bf8c3f70
    s_mov_b32 exec_lo, 14                                                 // befe038e
    exp mrt0 v4, off, off, off done vm                                    // f8001801 00000004
    s_endpgm                                                              // bf810000

.stage gfx1100 pixel
    s_mov_b32 m0, s12                                                     // befd000c
    lds_param_load v5, attr0.x wait_vdst:0                                // ce000005
    lds_param_load v6, attr0.y wait_vdst:0                                // ce000106
    v_interp_p10_f32 v2, v5, v0, v5 wait_exp:1                            // cd000102 04160105
    v_interp_p10_f32 v3, v6, v0, v6 wait_exp:0                            // cd000003 041a0106
    v_interp_p2_f32 v2, v5, v1, v2 wait_exp:7                             // cd010702 040a0305
    v_interp_p2_f32 v3, v6, v1, v3 wait_exp:7                             // cd010703 040e0306
    image_sample v4, v[2:3], s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_2D // f06c0104 08000402
    s_waitcnt vmcnt(0)                                                    // bf8903f7
    s_mov_b32 exec_lo, 14                                                 // befe008e
    exp mrt0 v4, off, off, off done                                       // f8000801 00000004
    s_endpgm                                                              // bfb00000
