.test gfx1100 32: loads finish in order, and stores do not count
    global_load_b32 v1, v0, s[0:1] // dc520000 01000000
    global_load_b32 v2, v0, s[0:1] // dc520000 02000000 ; needed: v1 is used before the wait on vmcnt for the instruction at 0x0000
    global_store_b8 v0, v0, s[0:1] // dc620000 00000000
    s_waitcnt vmcnt(1)             // bf8907f7 ; needed: vmcnt
    v_mov_b32_e32 v3, v1           // 7e060301
    ; A later load may overwrite an earlier one's result, but the VALU may not.
    global_load_b32 v2, v0, s[0:1] // dc520000 02000000
    s_waitcnt vmcnt(0)             // bf8903f7 ; needed: v2 is used
    v_mov_b32_e32 v2, 0            // 7e040280

.test gfx1030 32: scalar loads finish in any order
    s_load_dword s2, s[0:1], null // f4000080 fa000000
    s_load_dword s3, s[0:1], 0x4  // f40000c0 fa000004
    s_waitcnt lgkmcnt(1)          // bf8cc17f
    s_mov_b32 s10, s2             // be8a0302 ; fault: s2 is used before the wait on lgkmcnt

.test gfx1030 32: only later LDS instructions prove that one has finished
    ds_read_b32 v1, v0            // d8d80000 01000000
    s_load_dword s2, s[0:1], null // f4000080 fa000000
    ds_write_b8 v0, v0            // d8780000 00000000 ; needed: v1 is used before the wait on lgkmcnt
    s_waitcnt lgkmcnt(1)          // bf8cc17f
    v_mov_b32_e32 v2, v1          // 7e040301

.test gfx1100 32: a flat load needs both counters if it reaches LDS
    v_dual_mov_b32 v2, s0 :: v_dual_mov_b32 v3, s1 // ca100000 02020001
    flat_load_b32 v1, v[2:3]                       // dc500000 017c0002
    s_waitcnt vmcnt(0)                             // bf8903f7 ; needed: vmcnt
    v_mov_b32_e32 v2, v1                           // 7e040301
    s_mov_b64 s[10:11], src_shared_base            // be8a01eb
    v_mov_b32_e32 v2, 0                            // 7e040280
    v_mov_b32_e32 v3, s11                          // 7e06020b
    flat_load_b32 v1, v[2:3]                       // dc500000 017c0002
    s_waitcnt vmcnt(0)                             // bf8903f7
    s_waitcnt lgkmcnt(0)                           // bf89fc07 ; needed: lgkmcnt
    v_mov_b32_e32 v2, v1                           // 7e040301

.test gfx1030 32: a sample and a load may write in either order
    s_mov_b64 exec, 0                                            // befe0480
    s_mov_b64 s[12:13], 0                                        // be8c0480
    s_mov_b64 s[14:15], 0                                        // be8e0480
    s_mov_b32 exec_lo, 1                                         // befe0381
    global_load_dword v1, v0, s[0:1]                             // dc308000 01000000
    s_waitcnt vmcnt(0)                                           // bf8c3f70 ; needed: v1 is used
    image_sample_lz v1, v0, s[12:19], s[12:15] dmask:0x1 dim:SQ_RSRC_IMG_1D // f09c0100 00630100

.test gfx1030 32: lanes that were off may use a load's register on gfx10.3
    s_mov_b32 exec_lo, 1             // befe0381
    global_load_dword v1, v0, s[0:1] // dc308000 01000000
    s_mov_b32 exec_lo, 2             // befe0382 ; needed: v1 is used
    v_mov_b32_e32 v1, 0              // 7e020280

.test gfx1100 32: but not on gfx11
    s_mov_b32 exec_lo, 1           // befe0081
    global_load_b32 v1, v0, s[0:1] // dc520000 01000000
    s_mov_b32 exec_lo, 2           // befe0082
    v_mov_b32_e32 v1, 0            // 7e020280 ; fault: v1 is used

.test gfx1030 32 pixel: an export reads its registers and EXEC late
    exp mrt0 v0, off, off, off         // f8000001 00000000
    v_mov_b32_e32 v1, v0               // 7e020300
    s_waitcnt expcnt(0)                // bf8cff0f ; needed: v0 is used before the wait on expcnt
    v_mov_b32_e32 v0, 0                // 7e000280
    exp mrt1 v0, off, off, off done vm // f8001811 00000000
    s_waitcnt expcnt(0)                // bf8cff0f ; needed: exec_lo is used
    s_mov_b32 exec_lo, 0               // befe0380

.test gfx1100 32 pixel: interpolation has a wait of its own
    s_mov_b32 m0, 0                            // befd0080
    lds_param_load v1, attr0.x wait_vdst:15    // ce0f0001
    lds_param_load v2, attr0.y wait_vdst:15    // ce0f0102
    v_interp_p10_f32 v3, v1, v0, v1 wait_exp:1 // cd000103 04060101
    v_interp_p10_f32 v3, v2, v0, v2 wait_exp:1 // cd000103 040a0102 ; fault: v2 is used before the wait on expcnt
