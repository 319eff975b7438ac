.test gfx1030 64: reverses the ids of a workgroup of 96 through LDS
    v_mad_u32_u24 v1, s2, 0x60, v0    // d5430001 0401fe02 00000060
    v_lshlrev_b32_e32 v2, 2, v0       // 34040082
    ds_write_b32 v2, v1               // d8340000 00000102
    s_waitcnt lgkmcnt(0)              // bf8cc07f ; settles the store
    s_barrier                         // bf8a0000
    v_sub_nc_u32_e32 v2, 0x17c, v2    // 4c0404ff 0000017c
    ds_read_b32 v2, v2                // d8d80000 02000002
    v_lshlrev_b32_e32 v1, 2, v1       // 34020282
    s_waitcnt lgkmcnt(0)              // bf8cc07f
    global_store_dword v1, v2, s[0:1] // dc708000 00000201
