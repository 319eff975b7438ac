.test gfx1030 32 pixel: a derivative needs its source computed in whole quads
    s_mov_b32 s2, exec_lo                                        // be82037e
    s_wqm_b32 exec_lo, exec_lo                                   // befe097e ; needed: a derivative reads v0 of lane 1
    v_add_nc_u32_e32 v0, 1, v0                                   // 4a000081
    v_mov_b32_dpp v1, v0 quad_perm:[1,1,3,3] row_mask:0xf bank_mask:0xf fi:1 // 7e0202fa ff04f500
    s_mov_b32 exec_lo, s2                                        // befe0302
    exp mrt0 v1, off, off, off done vm                           // f8001801 00000001 ; needed: without a final export

.test gfx1100 64 pixel: leaving whole-quad mode too early spoils what follows from it
    s_mov_b64 s[2:3], exec                                  // be82017e
    s_wqm_b64 exec, exec                                    // befe1d7e
    v_mov_b32_e32 v1, v0                                    // 7e020300
    s_and_saveexec_b64 s[10:11], s[2:3]                     // be8a2102
    v_add_nc_u32_e32 v1, 1, v1                              // 4a020281
    s_mov_b64 exec, s[10:11]                                // befe010a
    v_add_nc_u32_e32 v2, 1, v1                              // 4a040281
    ds_swizzle_b32 v3, v2 offset:swizzle(QUAD_PERM,1,1,1,1) // d8d48055 03000002 ; fault: a derivative reads v2 of lane 1

.test gfx1030 32 pixel: the two sides of a branch fill a register between them
    s_wqm_b32 exec_lo, exec_lo                                   // befe097e
    s_and_saveexec_b32 s2, 0x11111111                            // be823cff 11111111
    v_mov_b32_e32 v1, 1                                          // 7e020281
    s_xor_b32 exec_lo, exec_lo, s2                               // 897e027e
    v_mov_b32_e32 v1, 2                                          // 7e020282 ; needed: a derivative reads v1 of lane 1
    s_mov_b32 exec_lo, s2                                        // befe0302
    v_mov_b32_dpp v2, v1 quad_perm:[1,1,3,3] row_mask:0xf bank_mask:0xf // 7e0402fa ff00f501
    exp null off, off, off, off done vm                          // f8001890 00000000

.test gfx1030 32 pixel: the last export is marked, and only the last
    exp mrt0 v0, off, off, off done vm // f8001801 00000000
    exp mrt1 v0, off, off, off         // f8000011 00000000 ; fault: follows the final one
