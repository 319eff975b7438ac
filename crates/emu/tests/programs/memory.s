.test gfx1100 32: sizes, signs and halves
    global_load_i8 v1, v0, s[0:1] offset:127        // dc46007f 01000000 ; v1=127 v1[1]=-128
    global_load_b64 v[1:2], v0, s[0:1]              // dc560000 01000000 ; v1[1]=0x04030201 v2[1]=0x08070605
    s_waitcnt vmcnt(0)                              // bf8903f7
    global_load_d16_hi_i8 v1, v0, s[0:1] offset:128 // dc8a0080 01000000 ; v1=0xff800100
    global_load_b32 v1, v0, s[0:1] offset:-1        // dc521fff 01000000 ; fault: outside every allocation

.test gfx1030 32: a raw buffer is bounded dword by dword, with the scalar offset counted
    v_lshlrev_b32_e32 v1, 2, v0                     // 34020082
    buffer_load_dwordx2 v[2:3], v1, s[4:7], 0 offen // e0341000 80010201 ; v2[4]=0x13121110 v3[4]=0 v2[5]=0
    buffer_load_dword v2, v1, s[4:7], 4 offen       // e0301000 84010201 ; v2[3]=0x13121110 v2[4]=0
    buffer_load_ushort v2, v0, s[4:7], 0 offen      // e0281000 80010200 ; v2[18]=0x1312 v2[19]=0
    buffer_store_dword v0, v1, s[4:7], 0 offen      // e0701000 80010001
    global_load_dword v2, v1, s[0:1]                // dc308000 02000001 ; v2[4]=4 v2[5]=0x17161514
    s_buffer_load_dwordx2 s[2:3], s[4:7], 0x10      // f4240082 fa000010 ; s2=4 s3=0
    ; Swizzling needs an index.
    s_or_b32 s5, s5, 0xffff0000                     // 8805ff05 ffff0000
    buffer_load_dword v3, v1, s[4:7], 0 offen       // e0301000 80010301 ; v3[4]=4

.test gfx1100 32: a structured buffer is bounded by its index
    s_or_b32 s5, s5, 0x80000                        // 8c05ff05 00080000
    s_bitset0_b32 s7, 29                            // be87109d
    buffer_load_u8 v1, v0, s[4:7], 0 idxen offset:1 // e0400001 80810100 ; v1[19]=153 v1[20]=0

.test gfx1100 32: atomics run lane after lane
    v_dual_mov_b32 v1, 0 :: v_dual_mov_b32 v2, 1         // ca100080 01020081
    global_store_b32 v1, v1, s[0:1]                      // dc6a0000 00000101
    global_atomic_add_u32 v3, v1, v2, s[0:1] glc         // dcd64000 03000201 ; v3[7]=7
    global_atomic_inc_u32 v3, v1, v2, s[0:1] glc         // dcfe4000 03000201 ; v3=32 v3[1]=0 v3[2]=1 v3[3]=0
    v_add_nc_u32_e32 v4, 1, v0                           // 4a080081
    v_add_nc_u32_e32 v5, 0, v0                           // 4a0a0080
    global_store_b32 v1, v1, s[0:1]                      // dc6a0000 00000101
    buffer_atomic_cmpswap_b32 v[4:5], off, s[4:7], 0 glc // e0d04000 80010400 ; v4[9]=9
    global_atomic_add_u32 v1, v2, s[0:1] offset:2        // dcd60002 00000201 ; fault: not a multiple of 4

.test gfx1030 32: the two chips order a compare-and-store's operands differently
    v_mov_b32_e32 v1, 0             // 7e020280
    v_add_nc_u32_e32 v2, 1, v0      // 4a040081
    ds_write_b32 v1, v1             // d8340000 00000101
    ds_cmpst_rtn_b32 v3, v1, v0, v2 // d8c00000 03020001 ; v3[9]=9

.test gfx1100 32: LDS
    v_mov_b32_e32 v1, 0                               // 7e020280
    v_add_nc_u32_e32 v2, 1, v0                        // 4a040081
    ds_load_b32 v3, v1 offset:508                     // d8d801fc 03000001 ; v3=0xdead7d49
    ds_store_b32 v1, v1                               // d8340000 00000101
    ds_cmpstore_rtn_b32 v3, v1, v2, v0                // d8c00000 03000201 ; v3[9]=9
    v_lshlrev_b32_e32 v1, 2, v0                       // 30020082
    ds_store_2addr_stride64_b32 v1, v0, v2 offset1:1  // d83c0100 00020001
    ds_load_2addr_b32 v[1:2], v1 offset0:64 offset1:1 // d8dc0140 01000001 ; v1[3]=4 v2[3]=4
    s_mov_b64 s[2:3], src_shared_base                 // be8201eb
    v_dual_mov_b32 v4, 8 :: v_dual_mov_b32 v5, s3     // ca100088 04040003
    flat_load_b32 v6, v[4:5]                          // dc500000 067c0004 ; v6=2
    ds_load_b32 v7, v4 offset:501                     // d8d801f5 07000004 ; fault: outside the 512 bytes of LDS

.test gfx1100 64: scratch memory is private to each lane
    scratch_store_b32 off, v0, off offset:12    // dc69000c 007c0000
    scratch_store_b8 off, v0, off offset:11     // dc61000b 007c0000
    scratch_load_u16 v1, off, off offset:11     // dc49000b 017c0000 ; v1[63]=0x3f3f
    scratch_load_b64 v[1:2], off, off offset:12 // dc55000c 017c0000 ; fault: outside the wave's 1024 bytes of scratch

.test gfx1030 32: gfx10.3 code sets the scratch base itself, or swizzles through a descriptor
    s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s8  // b988f814 ; needed: outside the wave's 512 bytes of scratch
    s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s9  // b989f815
    scratch_store_dword off, v0, s2 offset:4    // dc704004 00020000
    s_bitset1_b32 s9, 31                        // be891d9f
    s_mov_b32 s10, -1                           // be8a03c1
    s_mov_b32 s11, 0x31c16000                   // be8b03ff 31c16000
    buffer_load_dwordx2 v[1:2], off, s[8:11], 0 // e0340000 80020100 ; v2[9]=9
