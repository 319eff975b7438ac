.test gfx900 64: GCN needs wait states after the VALU writes an SGPR
    v_readfirstlane_b32 s10, v0            // 7e140500
    s_nop 3                                // bf800003
    s_nop 0                                // bf800000 ; needed: s10 needs 5 wait states
    buffer_load_dword v1, off, s[4:7], s10 // e0500000 0a010100
    v_readfirstlane_b32 s11, v0            // 7e160500
    s_nop 2                                // bf800002
    s_nop 0                                // bf800000 ; needed: its use to pick a lane
    v_readlane_b32 s12, v0, s11            // d289000c 00001700
    v_cmp_eq_u32_e32 vcc, 0, v0            // 7d940080
    s_nop 3                                // bf800003 ; needed: v_div_fmas
    v_div_fmas_f32 v2, v0, v0, v0          // d1e20002 04020100

.test gfx803 64: GCN's DPP needs settled data, and reaches across rows
    v_mov_b32_e32 v1, v0                                         // 7e020300
    s_nop 0                                                      // bf800000
    s_nop 0                                                      // bf800000 ; needed: v1 needs 2 wait states
    v_mov_b32_dpp v2, v1 wave_shr:1 row_mask:0xf bank_mask:0xf   // 7e0402fa ff013801 ; v2[16]=15 v2[32]=31
    v_mov_b32_dpp v3, v1 row_bcast:15 row_mask:0xa bank_mask:0xf // 7e0602fa af014201 ; v3[20]=15 v3[50]=47
    v_mov_b32_dpp v3, v1 row_bcast:31 row_mask:0xc bank_mask:0xf // 7e0602fa cf014301 ; v3[33]=31 v3[63]=31

.test gfx900 64: a wide store holds its data for one more instruction
    v_mov_b32_e32 v4, 0                     // 7e080280
    global_store_dwordx3 v4, v[0:2], s[0:1] // dc788000 00000004
    s_nop 0                                 // bf800000 ; needed: between a wide store and this write
    v_mov_b32_e32 v1, 0                     // 7e020280

.test gfx600 64: gfx6's scalar loads need wait states, and count their offset in dwords
    v_readfirstlane_b32 s10, v0   // 7e140500
    s_nop 3                       // bf800003 ; needed: a scalar load
    s_load_dword s11, s[0:1], s10 // c005800a
    s_load_dword s12, s[0:1], 0x1 // c0060101
    s_waitcnt lgkmcnt(0)          // bf8c007f ; s12=0x07060504

.test gfx600 64: gfx6's stores hold their data until expcnt says so
    buffer_store_dword v0, off, s[4:7], 0 // e0700000 80010000
    s_waitcnt expcnt(0)                   // bf8c0f0f ; needed: before the wait on expcnt
    v_mov_b32_e32 v0, 0                   // 7e000280

.test gfx803 64: GCN counts stores in order with loads
    buffer_load_dword v1, off, s[4:7], 0 offset:4 // e0500004 80010100
    buffer_store_dword v0, off, s[4:7], 0         // e0700000 80010000 ; needed: before the wait on vmcnt
    s_waitcnt vmcnt(1)                            // bf8c0f71
    v_mov_b32_e32 v2, v1                          // 7e040301 ; v2=0x07060504

.test gfx803 64: before gfx9, M0 bounds LDS
    s_mov_b32 m0, -1     // befc00c1
    v_mov_b32_e32 v1, 8  // 7e020288
    ds_write_b32 v1, v1  // d81a0000 00000101
    ds_read_b32 v2, v1   // d86c0000 02000001
    s_waitcnt lgkmcnt(0) // bf8c007f ; v2=8

.test gfx900 64: v_mad_f32 rounds its product
    v_mov_b32_e32 v1, 0x3f800001 // 7e0202ff 3f800001
    v_mov_b32_e32 v2, 0xbf800002 // 7e0402ff bf800002
    v_mad_f32 v3, v1, v1, v2     // d1c10003 040a0301 ; v3=0
    v_fma_f32 v3, v1, v1, v2     // d1cb0003 040a0301 ; v3=0x28800000

.test gfx1010 32: gfx10.1 must not overwrite an SGPR that memory has yet to read
    s_mov_b32 s10, 0                       // be8a0380
    buffer_load_dword v1, off, s[4:7], s10 // e0300000 0a010100
    s_waitcnt_depctr 0xffe3                // bfa3ffe3 ; needed: vm_vsrc(0)
    s_mov_b32 s10, 4                       // be8a0384
    s_load_dword s11, s[0:1], s10          // f40002c0 14000000
    s_mov_b32 null, 0                      // befd0380 ; needed: unread by a scalar load
    v_readfirstlane_b32 s10, v0            // 7e140500

.test gfx1010 32: nor let a branch come between LDS and memory
    ds_write_b8 v0, v0                    // d8780000 00000000
    s_branch 0                            // bf820000
    s_waitcnt_vscnt null, 0x0             // bbfd0000 ; needed: a branch lies between
    buffer_store_dword v0, off, s[4:7], 0 // e0700000 80010000

.test gfx1010 32: nor have the VALU write EXEC under the SALU
    s_mov_b32 s10, exec_lo   // be8a037e
    s_waitcnt_depctr 0xfffe  // bfa3fffe ; needed: unread by the SALU
    v_cmpx_eq_u32_e32 v0, v0 // 7da40100

.test gfx1151 32: gfx11.5 has scalar floats, and no wait after a transcendental
    v_rcp_f32_e32 v1, 2.0   // 7e0254f4
    v_mov_b32_e32 v2, v1    // 7e040301 ; v2=0.5
    s_mov_b32 s10, 4.0      // be8a00f6
    s_mul_f32 s10, s10, 0.5 // a20af00a ; s10=2.0

.test gfx1201 32: gfx12 counts scalar loads apart from LDS
    s_load_b32 s10, s[0:1], 0x4 // f4000280 f8000004
    v_lshlrev_b32_e32 v2, 2, v0 // 30040082
    ds_load_b32 v1, v2          // d8d80000 01000002
    s_wait_dscnt 0x0            // bfc60000 ; needed: before the wait on dscnt
    v_mov_b32_e32 v2, v1        // 7e040301
    s_wait_kmcnt 0x0            // bfc70000 ; needed: before the wait on kmcnt
    v_mov_b32_e32 v2, s10       // 7e04020a ; v2=0x07060504

.test gfx1201 32: an SGPR that gfx12's VALU has read is stale after a write
    v_mov_b32_e32 v1, s2       // 7e020202
    s_mov_b32 s3, 1            // be830081
    s_wait_alu 0xfffe          // bf88fffe ; needed: sa_sdst(0)
    v_mov_b32_e32 v1, s3       // 7e020203
    v_readfirstlane_b32 s2, v0 // 7e040500
    s_wait_alu 0xf1ff          // bf88f1ff ; needed: va_sdst(0)
    v_mov_b32_e32 v1, s2       // 7e020202

.test gfx1201 32: only two moves may read one bank
    v_mov_b32_e32 v4, 7                                         // 7e080287
    v_dual_mov_b32 v1, v0 :: v_dual_mov_b32 v2, v4              // ca100100 01020104 ; v1[3]=3 v2=7
    v_dual_mov_b32 v1, v0 :: v_dual_add_nc_u32 v2, v4, v4       // ca200100 01020904 ; fault: same VGPR bank

.test gfx1100 32: not even two moves may read one bank
    v_dual_mov_b32 v1, v0 :: v_dual_mov_b32 v2, v4              // ca100100 01020104 ; fault: same VGPR bank
