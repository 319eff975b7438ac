; WMMA. Where every lane has the same factors, each sum is 16 equal products.

.test gfx1100 64: signs, saturation and the lanes that are off
    v_mov_b32_e32 v1, -1 // 7E0202C1
    v_mov_b32_e32 v2, -1 // 7E0402C1
    v_mov_b32_e32 v3, -1 // 7E0602C1
    v_mov_b32_e32 v4, -1 // 7E0802C1
    v_wmma_i32_16x16x16_iu8 v[8:11], v[1:4], v[1:4], 1 // CC444008 1A060301 ; v8=1040401 v11[63]=1040401
    v_wmma_i32_16x16x16_iu8 v[8:11], v[1:4], v[1:4], v[8:11] neg_lo:[1,0,0] // CC444008 3C220301 ; v8=1036321
    v_bfrev_b32_e32 v8, -2 // 7E1070C2
    s_mov_b64 exec, 1 // BEFE0181
    v_wmma_i32_16x16x16_iu8 v[8:11], v[1:4], v[1:4], v[8:11] neg_lo:[1,1,0] clamp // CC44C008 7C220301 ; v8[40]=0x7fffffff v9[40]=1036337
    v_wmma_i32_16x16x16_iu8 v[8:11], v[1:4], v[1:4], v[8:11] neg_lo:[1,1,0] // CC444008 7C220301 ; v8=0x8000000f

.test gfx1100 64: a factor must repeat every 16 lanes
    v_and_b32_e32 v1, 15, v0 // 3602008F
    v_mov_b32_e32 v2, v1 // 7E040301
    v_mov_b32_e32 v3, v1 // 7E060301
    v_mov_b32_e32 v4, v1 // 7E080301
    v_wmma_i32_16x16x16_iu8 v[8:11], v[1:4], v[1:4], 0 // CC444008 1A020301 ; v8[19]=12 v9[35]=72 v11[63]=900
    v_wmma_i32_16x16x16_iu8 v[8:11], v[1:4], v[0:3], 0 // CC444008 1A020101 ; fault: not the same in every 16 lanes

.test gfx1201 64: the rows of a wave64 on gfx12
    v_and_b32_e32 v1, 15, v0 // 3602008F
    v_mov_b32_e32 v2, 1 // 7E040281
    v_wmma_i32_16x16x16_iu8 v[8:11], v1, v2, 0 // CC444008 1A020501 ; v9[0]=4 v8[16]=32 v8[32]=16 v11[48]=60

.test gfx1201 64: negation, and a product as the next factor
    v_mov_b32_e32 v1, 0x40003c00 // 7E0202FF 40003C00
    v_mov_b32_e32 v2, 0x40003c00 // 7E0402FF 40003C00
    v_wmma_f32_16x16x16_f16 v[8:11], v[1:2], v[1:2], -4.0 neg_lo:[1,0,0] neg_hi:[0,0,1] // CC404408 3BDE0301 ; v8=28.0
    v_wmma_f16_16x16x16_f16 v[4:5], v[1:2], v[1:2], 1.0 neg_lo:[0,0,1] neg_hi:[0,1,0] // CC424204 9BCA0301 ; v4=0xce40ce40
    v_nop // 7E000000 ; needed: before it can be a factor
    v_wmma_f32_16x16x16_f16 v[8:11], v[1:2], v[4:5], 0 // CC404008 1A020901 ; v8=-600.0

.test gfx1201 64: a result overlaps a factor
    v_wmma_f16_16x16x16_f16 v[2:3], v[1:2], v[6:7], 0 // CC424002 1A020D01 ; fault: overlaps a factor

.test gfx1201 64: a result overlaps a part of its addend
    v_wmma_f16_16x16x16_f16 v[4:5], v[1:2], v[1:2], v[5:6] // CC424004 1C160301 ; fault: a part of its addend
