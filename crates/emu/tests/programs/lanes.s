.test gfx1030 64: DPP
    v_mov_b32_e32 v1, -1                                         // 7e0202c1
    v_mov_b32_dpp v1, v0 row_shr:1 row_mask:0xf bank_mask:0xf    // 7e0202fa ff011100 ; v1[16]=-1 v1[17]=16 v1[63]=62
    v_mov_b32_dpp v1, v0 row_shl:2 row_mask:0x5 bank_mask:0x8 bound_ctrl:1 // 7e0202fa 58090200 ; v1[11]=10 v1[13]=15 v1[14]=0 v1[29]=28 v1[45]=47
    v_mov_b32_dpp v1, v0 row_ror:3 row_mask:0xf bank_mask:0xf    // 7e0202fa ff012300 ; v1[16]=29 v1[19]=16
    v_mov_b32_dpp v1, v0 quad_perm:[3,2,0,0] row_mask:0xf bank_mask:0xf // 7e0202fa ff000b00 ; v1[4]=7 v1[5]=6 v1[7]=4
    v_mov_b32_dpp v1, v0 row_half_mirror row_mask:0xf bank_mask:0xf // 7e0202fa ff014100 ; v1[9]=14
    v_mov_b32_dpp v1, v0 row_share:5 row_mask:0xf bank_mask:0xf  // 7e0202fa ff015500 ; v1[50]=53
    v_add_nc_u32_dpp v1, v0, v0 row_xmask:8 row_mask:0xf bank_mask:0xf // 4a0200fa ff016800 ; v1[33]=74
    v_mov_b32_dpp v1, v0 dpp8:[7,6,5,4,3,2,1,2]                  // 7e0202e9 45397700 ; v1[40]=47 v1[47]=42
    ; Lane 3 is off, so only fi reaches it.
    s_bitset0_b64 exec, 3                                        // befe1c83
    v_mov_b32_dpp v1, v0 quad_perm:[3,3,3,3] row_mask:0xf bank_mask:0xf // 7e0202fa ff00ff00 ; v1=7
    v_mov_b32_dpp v1, v0 quad_perm:[3,3,3,3] row_mask:0xf bank_mask:0xf bound_ctrl:1 // 7e0202fa ff08ff00 ; v1=0
    v_mov_b32_dpp v1, v0 quad_perm:[3,3,3,3] row_mask:0xf bank_mask:0xf fi:1 // 7e0202fa ff04ff00 ; v1=3 v1[3]=4

.test gfx1100 64: permutations stay in a half wave, but for v_permlane64
    s_mov_b32 s2, 0x87654321                                // be8200ff 87654321
    v_permlane16_b32 v1, v0, s2, 0                          // d65b0001 02000500 ; v1[16]=17 v1[24]=16
    v_permlanex16_b32 v1, v0, s2, 0                         // d65c0001 02000500 ; v1=17 v1[48]=33
    v_permlane64_b32 v1, v0                                 // 7e02cf00 ; v1[1]=33 v1[33]=1
    v_mov_b32_e32 v2, 0x94                                  // 7e0402ff 00000094
    ds_bpermute_b32 v1, v2, v0                              // dacc0000 01000002 ; v1=5 v1[32]=37
    ds_permute_b32 v1, v2, v0                               // dac80000 01000002 ; v1=0 v1[5]=31 v1[37]=63
    ds_swizzle_b32 v1, v0 offset:swizzle(SWAP,16)           // d8d4401f 01000000 ; v1[1]=17 v1[49]=33
    ds_swizzle_b32 v1, v0 offset:swizzle(QUAD_PERM,3,2,1,0) // d8d4801b 01000000 ; v1[4]=7
    ds_swizzle_b32 v1, v0 offset:49184                      // d8d4c020 01000000 ; v1[31]=0 v1[32]=33
    ds_swizzle_b32 v1, v0 offset:57344                      // d8d4e000 01000000 ; v1[1]=16 v1[34]=40
    s_bitset0_b64 exec, 5                                   // befe1185
    ds_bpermute_b32 v1, v2, v0                              // dacc0000 01000002 ; v1=0 v1[32]=37

.test gfx1100 64: masks and single lanes
    v_mbcnt_lo_u32_b32 v1, 0xff00, 0 // d71f0001 000100ff 0000ff00 ; v1[10]=2 v1[40]=8
    v_mbcnt_hi_u32_b32 v1, -1, v1    // d7200001 000202c1 ; v1[10]=2 v1[40]=16
    v_cmpx_lt_u32_e32 35, v0         // 7d9200a3 ; exec=0
    v_cmp_gt_u32_e64 s[2:3], 40, v0  // d44c0002 000200a8 ; s2=0 s3=0xf0
    v_readfirstlane_b32 s2, v0       // 7e040500 ; s2=36
    v_writelane_b32 v1, s2, 3        // d7610001 00010602 ; v1[3]=36
    v_readlane_b32 s2, v1, 3         // d7600002 00010701 ; s2=36

.test gfx1030 64 shared: the halves of a wave meet in a shared VGPR
    v_mov_b32_dpp v16, v0 quad_perm:[0,1,2,3] row_mask:0xc bank_mask:0xf // 7e2002fa cf00e400
    v_mov_b32_dpp v17, v0 quad_perm:[0,1,2,3] row_mask:0x3 bank_mask:0xf // 7e2202fa 3f00e400
    v_sub_nc_u32_e32 v1, v16, v17                                // 4c022310 ; v1=32 v1[63]=32
    v_mov_b32_e32 v24, 0                                         // 7e300280 ; fault: beyond the 24 VGPRs
