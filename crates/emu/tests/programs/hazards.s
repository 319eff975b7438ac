.test gfx1100 32: a transcendental result needs a wait, six VALU instructions, or two transcendental ones
    v_rcp_f32_e32 v1, 2.0  // 7e0254f4
    s_waitcnt_depctr 0xfff // bf880fff ; needed: v1 comes from a transcendental
    v_mov_b32_e32 v2, v1   // 7e040301
    v_rcp_f32_e32 v3, 2.0  // 7e0654f4
    v_nop                  // 7e000000
    v_nop                  // 7e000000
    v_nop                  // 7e000000
    v_nop                  // 7e000000
    v_nop                  // 7e000000
    v_nop                  // 7e000000 ; needed: v3 comes from a transcendental
    v_mov_b32_e32 v2, v3   // 7e040303
    v_rcp_f32_e32 v4, 2.0  // 7e0854f4
    v_rcp_f32_e32 v5, 2.0  // 7e0a54f4
    v_rcp_f32_e32 v6, 2.0  // 7e0c54f4 ; needed: v4 comes from a transcendental
    v_mov_b32_e32 v2, v4   // 7e040304
    ; A memory instruction waits for the VALU.
    ds_store_b8 v0, v0     // d8780000 00000000 ; needed: v6 comes from a transcendental
    v_mov_b32_e32 v2, v6   // 7e040306

.test gfx1030 64: gfx10.3 needs none of these waits
    v_rcp_f32_e32 v1, 2.0         // 7e0254f4
    v_cmpx_eq_u32_e32 v0, v0      // 7da40100
    v_permlane16_b32 v2, v1, 0, 0 // d7770002 02010101 ; v2=0.5

.test gfx1100 32: a permutation after v_cmpx
    v_cmpx_eq_u32_e32 v0, v0      // 7d940100
    s_nop 0                       // bf800000
    v_nop                         // 7e000000 ; needed: v_cmpx
    v_permlane16_b32 v1, v0, 0, 0 // d65b0001 02010100

.test gfx1100 64: two sources written around a change of EXEC
    v_mov_b32_e32 v1, 1         // 7e020281
    s_mov_b64 exec, -1          // befe01c1
    v_mov_b32_e32 v2, 2         // 7e040282
    s_waitcnt_depctr 0xfff      // bf880fff ; needed: v1 and v2 were written around a change of EXEC
    v_add_nc_u32_e32 v3, v1, v2 // 4a060501
    v_mov_b32_e32 v4, 1         // 7e080281
    v_nop                       // 7e000000
    s_mov_b64 exec, -1          // befe01c1
    v_nop                       // 7e000000
    v_nop                       // 7e000000 ; needed: v4 and v5
    v_mov_b32_e32 v5, 2         // 7e0a0282
    v_add_nc_u32_e32 v3, v4, v5 // 4a060b04

.test gfx1100 64: a mask that is overwritten and read again
    v_cndmask_b32_e64 v1, 0, 1, s[2:3] // d5010001 00090280
    s_mov_b64 s[2:3], 1                // be820181
    s_waitcnt_depctr 0xfffe            // bf88fffe ; needed: sa_sdst(0)
    s_mov_b32 s10, s2                  // be8a0002
    v_cndmask_b32_e64 v1, 0, 1, s[2:3] // d5010001 00090280
    v_mov_b32_e32 v1, s0               // 7e020200 ; needed: sa_sdst(0)
    s_mov_b64 s[2:3], 1                // be820181
    s_mov_b32 s10, s2                  // be8a0002
    v_cndmask_b32_e32 v1, 0, v0, vcc   // 02020080
    v_cmp_eq_u32_e32 vcc, 0, v0        // 7c940080
    s_waitcnt_depctr 0xfffd            // bf88fffd ; needed: va_vcc(0)
    v_cndmask_b32_e32 v1, 0, v0, vcc   // 02020080

.test gfx1100 32: wave32 has neither of those two
    v_cndmask_b32_e64 v1, 0, 1, s2 // d5010001 00090280
    s_mov_b32 exec_lo, -1          // befe00c1
    s_mov_b32 s2, 1                // be820081
    v_mov_b32_e32 v2, s2           // 7e040202
    v_add_nc_u32_e32 v3, v1, v2    // 4a060501 ; v3=1

.test gfx1100 32 pixel: a parameter load overtakes the VALU and memory instructions
    s_mov_b32 m0, 0                         // befd0080
    v_mov_b32_e32 v2, v1                    // 7e040301
    v_nop                                   // 7e000000 ; needed: wait_vdst:0
    lds_param_load v1, attr0.x wait_vdst:1  // ce010001
    ds_store_b8 v0, v3                      // d8780000 00000300
    s_waitcnt_depctr 0xffe3                 // bf88ffe3 ; needed: vm_vsrc(0)
    lds_param_load v3, attr0.x wait_vdst:15 // ce0f0003
    exp mrt0 off, off, off, off done        // f8000800 00000000

.test gfx1100 32: releasing the VGPRs
    s_nop 0                              // bf800000 ; needed: s_nop
    s_sendmsg sendmsg(MSG_DEALLOC_VGPRS) // bfb60003
