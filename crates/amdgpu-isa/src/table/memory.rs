//! LDS, buffer, flat, image and export instructions.

macro_rules! memory_rows { ($next:ident $($rest:ident)* ; $($rows:tt)*) => { $next! { $($rest)* ; $($rows)*

Ds {
    ds_add_u32          (B32, B32) [ATOMIC]          { Gfx6: 0x00 }
    ds_sub_u32          (B32, B32) [ATOMIC]          { Gfx6: 0x01 }
    ds_rsub_u32         (B32, B32) [ATOMIC]          { Gfx6: 0x02 }
    ds_inc_u32          (B32, B32) [ATOMIC]          { Gfx6: 0x03 }
    ds_dec_u32          (B32, B32) [ATOMIC]          { Gfx6: 0x04 }
    ds_min_i32          (B32, B32) [ATOMIC]          { Gfx6: 0x05 }
    ds_max_i32          (B32, B32) [ATOMIC]          { Gfx6: 0x06 }
    ds_min_u32          (B32, B32) [ATOMIC]          { Gfx6: 0x07 }
    ds_max_u32          (B32, B32) [ATOMIC]          { Gfx6: 0x08 }
    ds_and_b32          (B32, B32) [ATOMIC]          { Gfx6: 0x09 }
    ds_or_b32           (B32, B32) [ATOMIC]          { Gfx6: 0x0a }
    ds_xor_b32          (B32, B32) [ATOMIC]          { Gfx6: 0x0b }
    ds_mskor_b32        (B32, B32, B32) [ATOMIC]     { Gfx6: 0x0c }
    ds_store_b32        (B32, B32) [STORES]          { Gfx6: 0x0d "ds_write_b32" }
    ds_store_2addr_b32  (B32, B32, B32) [STORES, TWO_ADDRESSES] { Gfx6: 0x0e "ds_write2_b32" }
    ds_store_2addr_stride64_b32 (B32, B32, B32) [STORES, TWO_ADDRESSES] { Gfx6: 0x0f "ds_write2st64_b32" }
    ds_cmpstore_b32     (B32, B32, B32) [ATOMIC]     { Gfx11: 0x10 }
    ds_cmpstore_f32     (B32, F32, F32) [ATOMIC]     { Gfx11: 0x11, Gfx12: GONE }
    ds_min_f32          (B32, F32) [ATOMIC]          { Gfx6: 0x12, Gfx12: 0x12 "ds_min_num_f32" }
    ds_max_f32          (B32, F32) [ATOMIC]          { Gfx6: 0x13, Gfx12: 0x13 "ds_max_num_f32" }
    ds_nop              () []                        { Gfx7: 0x14 }
    ds_add_f32          (B32, F32) [ATOMIC]          { Gfx8: 0x15 }
    ds_store_b8         (B32, B32) [STORES]          { Gfx6: 0x1e "ds_write_b8" }
    ds_store_b16        (B32, B32) [STORES]          { Gfx6: 0x1f "ds_write_b16" }
    ds_add_rtn_u32      (B32, B32) -> B32 [ATOMIC]   { Gfx6: 0x20 }
    ds_sub_rtn_u32      (B32, B32) -> B32 [ATOMIC]   { Gfx6: 0x21 }
    ds_rsub_rtn_u32     (B32, B32) -> B32 [ATOMIC]   { Gfx6: 0x22 }
    ds_inc_rtn_u32      (B32, B32) -> B32 [ATOMIC]   { Gfx6: 0x23 }
    ds_dec_rtn_u32      (B32, B32) -> B32 [ATOMIC]   { Gfx6: 0x24 }
    ds_min_rtn_i32      (B32, B32) -> B32 [ATOMIC]   { Gfx6: 0x25 }
    ds_max_rtn_i32      (B32, B32) -> B32 [ATOMIC]   { Gfx6: 0x26 }
    ds_min_rtn_u32      (B32, B32) -> B32 [ATOMIC]   { Gfx6: 0x27 }
    ds_max_rtn_u32      (B32, B32) -> B32 [ATOMIC]   { Gfx6: 0x28 }
    ds_and_rtn_b32      (B32, B32) -> B32 [ATOMIC]   { Gfx6: 0x29 }
    ds_or_rtn_b32       (B32, B32) -> B32 [ATOMIC]   { Gfx6: 0x2a }
    ds_xor_rtn_b32      (B32, B32) -> B32 [ATOMIC]   { Gfx6: 0x2b }
    ds_mskor_rtn_b32    (B32, B32, B32) -> B32 [ATOMIC] { Gfx6: 0x2c }
    ds_storexchg_rtn_b32 (B32, B32) -> B32 [ATOMIC]  { Gfx6: 0x2d "ds_wrxchg_rtn_b32" }
    ds_storexchg_2addr_rtn_b32 (B32, B32, B32) -> B64 [ATOMIC, TWO_ADDRESSES] { Gfx6: 0x2e "ds_wrxchg2_rtn_b32" }
    ds_storexchg_2addr_stride64_rtn_b32 (B32, B32, B32) -> B64 [ATOMIC, TWO_ADDRESSES] { Gfx6: 0x2f "ds_wrxchg2st64_rtn_b32" }
    ds_cmpstore_rtn_b32 (B32, B32, B32) -> B32 [ATOMIC] { Gfx11: 0x30 }
    ds_cmpstore_rtn_f32 (B32, F32, F32) -> F32 [ATOMIC] { Gfx11: 0x31, Gfx12: GONE }
    ds_min_rtn_f32      (B32, F32) -> F32 [ATOMIC]   { Gfx6: 0x32, Gfx12: 0x32 "ds_min_num_rtn_f32" }
    ds_max_rtn_f32      (B32, F32) -> F32 [ATOMIC]   { Gfx6: 0x33, Gfx12: 0x33 "ds_max_num_rtn_f32" }
    ds_wrap_rtn_b32     (B32, B32, B32) -> B32 [ATOMIC] { Gfx7: 0x34, Gfx12: GONE }
    ds_swizzle_b32      (B32) -> B32 []              { Gfx6: 0x35, Gfx8: 0x3d, Gfx10: 0x35 }
    ds_load_b32         (B32) -> B32 [LOADS]         { Gfx6: 0x36 "ds_read_b32" }
    ds_load_2addr_b32   (B32) -> B64 [LOADS, TWO_ADDRESSES] { Gfx6: 0x37 "ds_read2_b32" }
    ds_load_2addr_stride64_b32 (B32) -> B64 [LOADS, TWO_ADDRESSES] { Gfx6: 0x38 "ds_read2st64_b32" }
    ds_load_i8          (B32) -> B32 [LOADS]         { Gfx6: 0x39 "ds_read_i8" }
    ds_load_u8          (B32) -> B32 [LOADS]         { Gfx6: 0x3a "ds_read_u8" }
    ds_load_i16         (B32) -> B32 [LOADS]         { Gfx6: 0x3b "ds_read_i16" }
    ds_load_u16         (B32) -> B32 [LOADS]         { Gfx6: 0x3c "ds_read_u16" }
    ds_consume          () -> B32 [ATOMIC, READS_M0] { Gfx6: 0x3d, Gfx8: 0xbd, Gfx10: 0x3d }
    ds_append           () -> B32 [ATOMIC, READS_M0] { Gfx6: 0x3e, Gfx8: 0xbe, Gfx10: 0x3e }
    ds_add_u64          (B32, B64) [ATOMIC]          { Gfx6: 0x40 }
    ds_sub_u64          (B32, B64) [ATOMIC]          { Gfx6: 0x41 }
    ds_rsub_u64         (B32, B64) [ATOMIC]          { Gfx6: 0x42 }
    ds_inc_u64          (B32, B64) [ATOMIC]          { Gfx6: 0x43 }
    ds_dec_u64          (B32, B64) [ATOMIC]          { Gfx6: 0x44 }
    ds_min_i64          (B32, B64) [ATOMIC]          { Gfx6: 0x45 }
    ds_max_i64          (B32, B64) [ATOMIC]          { Gfx6: 0x46 }
    ds_min_u64          (B32, B64) [ATOMIC]          { Gfx6: 0x47 }
    ds_max_u64          (B32, B64) [ATOMIC]          { Gfx6: 0x48 }
    ds_and_b64          (B32, B64) [ATOMIC]          { Gfx6: 0x49 }
    ds_or_b64           (B32, B64) [ATOMIC]          { Gfx6: 0x4a }
    ds_xor_b64          (B32, B64) [ATOMIC]          { Gfx6: 0x4b }
    ds_mskor_b64        (B32, B64, B64) [ATOMIC]     { Gfx6: 0x4c }
    ds_store_b64        (B32, B64) [STORES]          { Gfx6: 0x4d "ds_write_b64" }
    ds_store_2addr_b64  (B32, B64, B64) [STORES, TWO_ADDRESSES] { Gfx6: 0x4e "ds_write2_b64" }
    ds_store_2addr_stride64_b64 (B32, B64, B64) [STORES, TWO_ADDRESSES] { Gfx6: 0x4f "ds_write2st64_b64" }
    ds_cmpstore_b64     (B32, B64, B64) [ATOMIC]     { Gfx11: 0x50 }
    ds_cmpstore_f64     (B32, F64, F64) [ATOMIC]     { Gfx11: 0x51, Gfx12: GONE }
    ds_min_f64          (B32, F64) [ATOMIC]          { Gfx6: 0x52, Gfx12: 0x52 "ds_min_num_f64" }
    ds_max_f64          (B32, F64) [ATOMIC]          { Gfx6: 0x53, Gfx12: 0x53 "ds_max_num_f64" }
    ds_add_rtn_u64      (B32, B64) -> B64 [ATOMIC]   { Gfx6: 0x60 }
    ds_sub_rtn_u64      (B32, B64) -> B64 [ATOMIC]   { Gfx6: 0x61 }
    ds_rsub_rtn_u64     (B32, B64) -> B64 [ATOMIC]   { Gfx6: 0x62 }
    ds_inc_rtn_u64      (B32, B64) -> B64 [ATOMIC]   { Gfx6: 0x63 }
    ds_dec_rtn_u64      (B32, B64) -> B64 [ATOMIC]   { Gfx6: 0x64 }
    ds_min_rtn_i64      (B32, B64) -> B64 [ATOMIC]   { Gfx6: 0x65 }
    ds_max_rtn_i64      (B32, B64) -> B64 [ATOMIC]   { Gfx6: 0x66 }
    ds_min_rtn_u64      (B32, B64) -> B64 [ATOMIC]   { Gfx6: 0x67 }
    ds_max_rtn_u64      (B32, B64) -> B64 [ATOMIC]   { Gfx6: 0x68 }
    ds_and_rtn_b64      (B32, B64) -> B64 [ATOMIC]   { Gfx6: 0x69 }
    ds_or_rtn_b64       (B32, B64) -> B64 [ATOMIC]   { Gfx6: 0x6a }
    ds_xor_rtn_b64      (B32, B64) -> B64 [ATOMIC]   { Gfx6: 0x6b }
    ds_mskor_rtn_b64    (B32, B64, B64) -> B64 [ATOMIC] { Gfx6: 0x6c }
    ds_storexchg_rtn_b64 (B32, B64) -> B64 [ATOMIC]  { Gfx6: 0x6d "ds_wrxchg_rtn_b64" }
    ds_storexchg_2addr_rtn_b64 (B32, B64, B64) -> B128 [ATOMIC, TWO_ADDRESSES] { Gfx6: 0x6e "ds_wrxchg2_rtn_b64" }
    ds_storexchg_2addr_stride64_rtn_b64 (B32, B64, B64) -> B128 [ATOMIC, TWO_ADDRESSES] { Gfx6: 0x6f "ds_wrxchg2st64_rtn_b64" }
    ds_cmpstore_rtn_b64 (B32, B64, B64) -> B64 [ATOMIC] { Gfx11: 0x70 }
    ds_cmpstore_rtn_f64 (B32, F64, F64) -> F64 [ATOMIC] { Gfx11: 0x71, Gfx12: GONE }
    ds_min_rtn_f64      (B32, F64) -> F64 [ATOMIC]   { Gfx6: 0x72, Gfx12: 0x72 "ds_min_num_rtn_f64" }
    ds_max_rtn_f64      (B32, F64) -> F64 [ATOMIC]   { Gfx6: 0x73, Gfx12: 0x73 "ds_max_num_rtn_f64" }
    ds_load_b64         (B32) -> B64 [LOADS]         { Gfx6: 0x76 "ds_read_b64" }
    ds_load_2addr_b64   (B32) -> B128 [LOADS, TWO_ADDRESSES] { Gfx6: 0x77 "ds_read2_b64" }
    ds_load_2addr_stride64_b64 (B32) -> B128 [LOADS, TWO_ADDRESSES] { Gfx6: 0x78 "ds_read2st64_b64" }
    ds_add_rtn_f32      (B32, F32) -> F32 [ATOMIC]   { Gfx8: 0x35, Gfx10: 0x55, Gfx11: 0x79 }
    ds_condxchg32_rtn_b64 (B32, B64) -> B64 [ATOMIC] { Gfx7: 0x7e }
    ds_store_b8_d16_hi  (B32, B32) [STORES]          { Gfx9: 0x54 "ds_write_b8_d16_hi", Gfx10: 0xa0 }
    ds_store_b16_d16_hi (B32, B32) [STORES]          { Gfx9: 0x55 "ds_write_b16_d16_hi", Gfx10: 0xa1 }
    ds_load_u8_d16      (B32) -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x56 "ds_read_u8_d16", Gfx10: 0xa2 }
    ds_load_u8_d16_hi   (B32) -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x57 "ds_read_u8_d16_hi", Gfx10: 0xa3 }
    ds_load_i8_d16      (B32) -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x58 "ds_read_i8_d16", Gfx10: 0xa4 }
    ds_load_i8_d16_hi   (B32) -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x59 "ds_read_i8_d16_hi", Gfx10: 0xa5 }
    ds_load_u16_d16     (B32) -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x5a "ds_read_u16_d16", Gfx10: 0xa6 }
    ds_load_u16_d16_hi  (B32) -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x5b "ds_read_u16_d16_hi", Gfx10: 0xa7 }
    ds_store_addtid_b32 (None, B32) [STORES, READS_M0] { Gfx9: 0x1d "ds_write_addtid_b32", Gfx10: 0xb0 }
    ds_load_addtid_b32  () -> B32 [LOADS, READS_M0]  { Gfx9: 0xb6 "ds_read_addtid_b32", Gfx10: 0xb1 }
    ds_permute_b32      (B32, B32) -> B32 []         { Gfx8: 0x3e, Gfx10: 0xb2 }
    ds_bpermute_b32     (B32, B32) -> B32 []         { Gfx8: 0x3f, Gfx10: 0xb3 }
    ds_store_b96        (B32, B96) [STORES]          { Gfx7: 0xde "ds_write_b96" }
    ds_store_b128       (B32, B128) [STORES]         { Gfx7: 0xdf "ds_write_b128" }
    ds_load_b96         (B32) -> B96 [LOADS]         { Gfx7: 0xfe "ds_read_b96" }
    ds_load_b128        (B32) -> B128 [LOADS]        { Gfx7: 0xff "ds_read_b128" }
    ds_cmpst_b32        (B32, B32, B32) [ATOMIC]     { Gfx6: 0x10, Gfx11: GONE }
    ds_cmpst_f32        (B32, F32, F32) [ATOMIC]     { Gfx6: 0x11, Gfx11: GONE }
    ds_cmpst_rtn_b32    (B32, B32, B32) -> B32 [ATOMIC] { Gfx6: 0x30, Gfx11: GONE }
    ds_cmpst_rtn_f32    (B32, F32, F32) -> F32 [ATOMIC] { Gfx6: 0x31, Gfx11: GONE }
    ds_cmpst_b64        (B32, B64, B64) [ATOMIC]     { Gfx6: 0x50, Gfx11: GONE }
    ds_cmpst_f64        (B32, F64, F64) [ATOMIC]     { Gfx6: 0x51, Gfx11: GONE }
    ds_cmpst_rtn_b64    (B32, B64, B64) -> B64 [ATOMIC] { Gfx6: 0x70, Gfx11: GONE }
    ds_cmpst_rtn_f64    (B32, F64, F64) -> F64 [ATOMIC] { Gfx6: 0x71, Gfx11: GONE }
}

Mubuf {
    buffer_load_format_x      () -> B32 [LOADS]     { Gfx6: 0x00 }
    buffer_load_format_xy     () -> B64 [LOADS]     { Gfx6: 0x01 }
    buffer_load_format_xyz    () -> B96 [LOADS]     { Gfx6: 0x02 }
    buffer_load_format_xyzw   () -> B128 [LOADS]    { Gfx6: 0x03 }
    buffer_store_format_x     (B32) [STORES]        { Gfx6: 0x04 }
    buffer_store_format_xy    (B64) [STORES]        { Gfx6: 0x05 }
    buffer_store_format_xyz   (B96) [STORES]        { Gfx6: 0x06 }
    buffer_store_format_xyzw  (B128) [STORES]       { Gfx6: 0x07 }
    buffer_load_d16_format_x  () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x08 "buffer_load_format_d16_x", Gfx10: 0x80, Gfx11: 0x08 }
    buffer_load_d16_format_xy () -> B32 [LOADS]     { Gfx9: 0x09 "buffer_load_format_d16_xy", Gfx10: 0x81, Gfx11: 0x09 }
    buffer_load_d16_format_xyz () -> B64 [LOADS, ACCUMULATES] { Gfx9: 0x0a "buffer_load_format_d16_xyz", Gfx10: 0x82, Gfx11: 0x0a }
    buffer_load_d16_format_xyzw () -> B64 [LOADS]   { Gfx9: 0x0b "buffer_load_format_d16_xyzw", Gfx10: 0x83, Gfx11: 0x0b }
    buffer_store_d16_format_x (B32) [STORES]        { Gfx9: 0x0c "buffer_store_format_d16_x", Gfx10: 0x84, Gfx11: 0x0c }
    buffer_store_d16_format_xy (B32) [STORES]       { Gfx9: 0x0d "buffer_store_format_d16_xy", Gfx10: 0x85, Gfx11: 0x0d }
    buffer_store_d16_format_xyz (B64) [STORES]      { Gfx9: 0x0e "buffer_store_format_d16_xyz", Gfx10: 0x86, Gfx11: 0x0e }
    buffer_store_d16_format_xyzw (B64) [STORES]     { Gfx9: 0x0f "buffer_store_format_d16_xyzw", Gfx10: 0x87, Gfx11: 0x0f }
    buffer_load_u8            () -> B32 [LOADS]     { Gfx6: 0x08 "buffer_load_ubyte", Gfx8: 0x10, Gfx10: 0x08, Gfx11: 0x10 }
    buffer_load_i8            () -> B32 [LOADS]     { Gfx6: 0x09 "buffer_load_sbyte", Gfx8: 0x11, Gfx10: 0x09, Gfx11: 0x11 }
    buffer_load_u16           () -> B32 [LOADS]     { Gfx6: 0x0a "buffer_load_ushort", Gfx8: 0x12, Gfx10: 0x0a, Gfx11: 0x12 }
    buffer_load_i16           () -> B32 [LOADS]     { Gfx6: 0x0b "buffer_load_sshort", Gfx8: 0x13, Gfx10: 0x0b, Gfx11: 0x13 }
    buffer_load_b32           () -> B32 [LOADS]     { Gfx6: 0x0c "buffer_load_dword", Gfx8: 0x14, Gfx10: 0x0c, Gfx11: 0x14 }
    buffer_load_b64           () -> B64 [LOADS]     { Gfx6: 0x0d "buffer_load_dwordx2", Gfx8: 0x15, Gfx10: 0x0d, Gfx11: 0x15 }
    buffer_load_b96           () -> B96 [LOADS]     { Gfx7: 0x0f "buffer_load_dwordx3", Gfx8: 0x16, Gfx10: 0x0f, Gfx11: 0x16 }
    buffer_load_b128          () -> B128 [LOADS]    { Gfx6: 0x0e "buffer_load_dwordx4", Gfx8: 0x17, Gfx10: 0x0e, Gfx11: 0x17 }
    buffer_store_b8           (B32) [STORES]        { Gfx6: 0x18 "buffer_store_byte" }
    buffer_store_b16          (B32) [STORES]        { Gfx6: 0x1a "buffer_store_short", Gfx11: 0x19 }
    buffer_store_b32          (B32) [STORES]        { Gfx6: 0x1c "buffer_store_dword", Gfx11: 0x1a }
    buffer_store_b64          (B64) [STORES]        { Gfx6: 0x1d "buffer_store_dwordx2", Gfx11: 0x1b }
    buffer_store_b96          (B96) [STORES]        { Gfx7: 0x1f "buffer_store_dwordx3", Gfx8: 0x1e, Gfx10: 0x1f, Gfx11: 0x1c }
    buffer_store_b128         (B128) [STORES]       { Gfx6: 0x1e "buffer_store_dwordx4", Gfx8: 0x1f, Gfx10: 0x1e, Gfx11: 0x1d }
    buffer_load_d16_u8        () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x20 "buffer_load_ubyte_d16", Gfx11: 0x1e }
    buffer_load_d16_i8        () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x22 "buffer_load_sbyte_d16", Gfx11: 0x1f }
    buffer_load_d16_b16       () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x24 "buffer_load_short_d16", Gfx11: 0x20 }
    buffer_load_d16_hi_u8     () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x21 "buffer_load_ubyte_d16_hi" }
    buffer_load_d16_hi_i8     () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x23 "buffer_load_sbyte_d16_hi", Gfx11: 0x22 }
    buffer_load_d16_hi_b16    () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x25 "buffer_load_short_d16_hi", Gfx11: 0x23 }
    buffer_store_d16_hi_b8    (B32) [STORES]        { Gfx9: 0x19 "buffer_store_byte_d16_hi", Gfx11: 0x24 }
    buffer_store_d16_hi_b16   (B32) [STORES]        { Gfx9: 0x1b "buffer_store_short_d16_hi", Gfx11: 0x25 }
    buffer_load_d16_hi_format_x () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x26 "buffer_load_format_d16_hi_x" }
    buffer_store_d16_hi_format_x (B32) [STORES]     { Gfx9: 0x27 "buffer_store_format_d16_hi_x" }
    buffer_gl0_inv            () []                 { Gfx10: 0x71, Gfx11: 0x2b, Gfx12: GONE }
    buffer_gl1_inv            () []                 { Gfx10: 0x72, Gfx11: 0x2c, Gfx12: GONE }
    buffer_atomic_swap_b32    (B32) -> B32 [ATOMIC] { Gfx6: 0x30 "buffer_atomic_swap", Gfx8: 0x40, Gfx10: 0x30, Gfx11: 0x33 }
    buffer_atomic_cmpswap_b32 (B64) -> B32 [ATOMIC] { Gfx6: 0x31 "buffer_atomic_cmpswap", Gfx8: 0x41, Gfx10: 0x31, Gfx11: 0x34 }
    buffer_atomic_add_u32     (B32) -> B32 [ATOMIC] { Gfx6: 0x32 "buffer_atomic_add", Gfx8: 0x42, Gfx10: 0x32, Gfx11: 0x35 }
    buffer_atomic_sub_u32     (B32) -> B32 [ATOMIC] { Gfx6: 0x33 "buffer_atomic_sub", Gfx8: 0x43, Gfx10: 0x33, Gfx11: 0x36 }
    buffer_atomic_csub_u32    (B32) -> B32 [ATOMIC] { Gfx10_3: 0x34 "buffer_atomic_csub", Gfx11: 0x37, Gfx12: 0x37 "buffer_atomic_sub_clamp_u32" }
    buffer_atomic_min_i32     (B32) -> B32 [ATOMIC] { Gfx6: 0x35 "buffer_atomic_smin", Gfx8: 0x44, Gfx10: 0x35, Gfx11: 0x38 }
    buffer_atomic_min_u32     (B32) -> B32 [ATOMIC] { Gfx6: 0x36 "buffer_atomic_umin", Gfx8: 0x45, Gfx10: 0x36, Gfx11: 0x39 }
    buffer_atomic_max_i32     (B32) -> B32 [ATOMIC] { Gfx6: 0x37 "buffer_atomic_smax", Gfx8: 0x46, Gfx10: 0x37, Gfx11: 0x3a }
    buffer_atomic_max_u32     (B32) -> B32 [ATOMIC] { Gfx6: 0x38 "buffer_atomic_umax", Gfx8: 0x47, Gfx10: 0x38, Gfx11: 0x3b }
    buffer_atomic_and_b32     (B32) -> B32 [ATOMIC] { Gfx6: 0x39 "buffer_atomic_and", Gfx8: 0x48, Gfx10: 0x39, Gfx11: 0x3c }
    buffer_atomic_or_b32      (B32) -> B32 [ATOMIC] { Gfx6: 0x3a "buffer_atomic_or", Gfx8: 0x49, Gfx10: 0x3a, Gfx11: 0x3d }
    buffer_atomic_xor_b32     (B32) -> B32 [ATOMIC] { Gfx6: 0x3b "buffer_atomic_xor", Gfx8: 0x4a, Gfx10: 0x3b, Gfx11: 0x3e }
    buffer_atomic_inc_u32     (B32) -> B32 [ATOMIC] { Gfx6: 0x3c "buffer_atomic_inc", Gfx8: 0x4b, Gfx10: 0x3c, Gfx11: 0x3f }
    buffer_atomic_dec_u32     (B32) -> B32 [ATOMIC] { Gfx6: 0x3d "buffer_atomic_dec", Gfx8: 0x4c, Gfx10: 0x3d, Gfx11: 0x40 }
    buffer_atomic_swap_b64    (B64) -> B64 [ATOMIC] { Gfx6: 0x50 "buffer_atomic_swap_x2", Gfx8: 0x60, Gfx10: 0x50, Gfx11: 0x41 }
    buffer_atomic_cmpswap_b64 (B128) -> B64 [ATOMIC] { Gfx6: 0x51 "buffer_atomic_cmpswap_x2", Gfx8: 0x61, Gfx10: 0x51, Gfx11: 0x42 }
    buffer_atomic_add_u64     (B64) -> B64 [ATOMIC] { Gfx6: 0x52 "buffer_atomic_add_x2", Gfx8: 0x62, Gfx10: 0x52, Gfx11: 0x43 }
    buffer_atomic_sub_u64     (B64) -> B64 [ATOMIC] { Gfx6: 0x53 "buffer_atomic_sub_x2", Gfx8: 0x63, Gfx10: 0x53, Gfx11: 0x44 }
    buffer_atomic_min_i64     (B64) -> B64 [ATOMIC] { Gfx6: 0x55 "buffer_atomic_smin_x2", Gfx8: 0x64, Gfx10: 0x55, Gfx11: 0x45 }
    buffer_atomic_min_u64     (B64) -> B64 [ATOMIC] { Gfx6: 0x56 "buffer_atomic_umin_x2", Gfx8: 0x65, Gfx10: 0x56, Gfx11: 0x46 }
    buffer_atomic_max_i64     (B64) -> B64 [ATOMIC] { Gfx6: 0x57 "buffer_atomic_smax_x2", Gfx8: 0x66, Gfx10: 0x57, Gfx11: 0x47 }
    buffer_atomic_max_u64     (B64) -> B64 [ATOMIC] { Gfx6: 0x58 "buffer_atomic_umax_x2", Gfx8: 0x67, Gfx10: 0x58, Gfx11: 0x48 }
    buffer_atomic_and_b64     (B64) -> B64 [ATOMIC] { Gfx6: 0x59 "buffer_atomic_and_x2", Gfx8: 0x68, Gfx10: 0x59, Gfx11: 0x49 }
    buffer_atomic_or_b64      (B64) -> B64 [ATOMIC] { Gfx6: 0x5a "buffer_atomic_or_x2", Gfx8: 0x69, Gfx10: 0x5a, Gfx11: 0x4a }
    buffer_atomic_xor_b64     (B64) -> B64 [ATOMIC] { Gfx6: 0x5b "buffer_atomic_xor_x2", Gfx8: 0x6a, Gfx10: 0x5b, Gfx11: 0x4b }
    buffer_atomic_inc_u64     (B64) -> B64 [ATOMIC] { Gfx6: 0x5c "buffer_atomic_inc_x2", Gfx8: 0x6b, Gfx10: 0x5c, Gfx11: 0x4c }
    buffer_atomic_dec_u64     (B64) -> B64 [ATOMIC] { Gfx6: 0x5d "buffer_atomic_dec_x2", Gfx8: 0x6c, Gfx10: 0x5d, Gfx11: 0x4d }
    buffer_atomic_cmpswap_f32 (B64) -> F32 [ATOMIC] { Gfx6: 0x3e "buffer_atomic_fcmpswap", Gfx8: GONE, Gfx10: 0x3e, Gfx11: 0x50, Gfx12: GONE }
    buffer_atomic_min_f32     (F32) -> F32 [ATOMIC] { Gfx6: 0x3f "buffer_atomic_fmin", Gfx8: GONE, Gfx10: 0x3f, Gfx11: 0x51, Gfx12: 0x51 "buffer_atomic_min_num_f32" }
    buffer_atomic_max_f32     (F32) -> F32 [ATOMIC] { Gfx6: 0x40 "buffer_atomic_fmax", Gfx8: GONE, Gfx10: 0x40, Gfx11: 0x52, Gfx12: 0x52 "buffer_atomic_max_num_f32" }
    buffer_atomic_add_f32     (F32) -> F32 [ATOMIC] { Gfx11: 0x56 }
    buffer_atomic_cmpswap_f64 (B128) -> F64 [ATOMIC] { Gfx6: 0x5e "buffer_atomic_fcmpswap_x2", Gfx8: GONE, Gfx10: 0x5e, Gfx11: GONE }
    buffer_atomic_min_f64     (F64) -> F64 [ATOMIC] { Gfx6: 0x5f "buffer_atomic_fmin_x2", Gfx8: GONE, Gfx10: 0x5f, Gfx11: GONE }
    buffer_atomic_max_f64     (F64) -> F64 [ATOMIC] { Gfx6: 0x60 "buffer_atomic_fmax_x2", Gfx8: GONE, Gfx10: 0x60, Gfx11: GONE }
    buffer_wbinvl1            () []                 { Gfx6: 0x71, Gfx8: 0x3e, Gfx10: GONE }
    buffer_wbinvl1_vol        () []                 { Gfx7: 0x70, Gfx8: 0x3f, Gfx10: GONE }
}

Mtbuf {
    tbuffer_load_format_x        () -> B32 [LOADS] { Gfx6: 0x00 }
    tbuffer_load_format_xy       () -> B64 [LOADS] { Gfx6: 0x01 }
    tbuffer_load_format_xyz      () -> B96 [LOADS] { Gfx6: 0x02 }
    tbuffer_load_format_xyzw     () -> B128 [LOADS] { Gfx6: 0x03 }
    tbuffer_store_format_x       (B32) [STORES]    { Gfx6: 0x04 }
    tbuffer_store_format_xy      (B64) [STORES]    { Gfx6: 0x05 }
    tbuffer_store_format_xyz     (B96) [STORES]    { Gfx6: 0x06 }
    tbuffer_store_format_xyzw    (B128) [STORES]   { Gfx6: 0x07 }
    tbuffer_load_d16_format_x    () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x08 "tbuffer_load_format_d16_x" }
    tbuffer_load_d16_format_xy   () -> B32 [LOADS] { Gfx9: 0x09 "tbuffer_load_format_d16_xy" }
    tbuffer_load_d16_format_xyz  () -> B64 [LOADS, ACCUMULATES] { Gfx9: 0x0a "tbuffer_load_format_d16_xyz" }
    tbuffer_load_d16_format_xyzw () -> B64 [LOADS] { Gfx9: 0x0b "tbuffer_load_format_d16_xyzw" }
    tbuffer_store_d16_format_x   (B32) [STORES]    { Gfx9: 0x0c "tbuffer_store_format_d16_x" }
    tbuffer_store_d16_format_xy  (B32) [STORES]    { Gfx9: 0x0d "tbuffer_store_format_d16_xy" }
    tbuffer_store_d16_format_xyz (B64) [STORES]    { Gfx9: 0x0e "tbuffer_store_format_d16_xyz" }
    tbuffer_store_d16_format_xyzw (B64) [STORES]   { Gfx9: 0x0f "tbuffer_store_format_d16_xyzw" }
}

Flat {
    flat_load_u8         () -> B32 [LOADS]     { Gfx7: 0x08 "flat_load_ubyte", Gfx8: 0x10, Gfx10: 0x08, Gfx11: 0x10 }
    flat_load_i8         () -> B32 [LOADS]     { Gfx7: 0x09 "flat_load_sbyte", Gfx8: 0x11, Gfx10: 0x09, Gfx11: 0x11 }
    flat_load_u16        () -> B32 [LOADS]     { Gfx7: 0x0a "flat_load_ushort", Gfx8: 0x12, Gfx10: 0x0a, Gfx11: 0x12 }
    flat_load_i16        () -> B32 [LOADS]     { Gfx7: 0x0b "flat_load_sshort", Gfx8: 0x13, Gfx10: 0x0b, Gfx11: 0x13 }
    flat_load_b32        () -> B32 [LOADS]     { Gfx7: 0x0c "flat_load_dword", Gfx8: 0x14, Gfx10: 0x0c, Gfx11: 0x14 }
    flat_load_b64        () -> B64 [LOADS]     { Gfx7: 0x0d "flat_load_dwordx2", Gfx8: 0x15, Gfx10: 0x0d, Gfx11: 0x15 }
    flat_load_b96        () -> B96 [LOADS]     { Gfx7: 0x0f "flat_load_dwordx3", Gfx8: 0x16, Gfx10: 0x0f, Gfx11: 0x16 }
    flat_load_b128       () -> B128 [LOADS]    { Gfx7: 0x0e "flat_load_dwordx4", Gfx8: 0x17, Gfx10: 0x0e, Gfx11: 0x17 }
    flat_store_b8        (B32) [STORES]        { Gfx7: 0x18 "flat_store_byte" }
    flat_store_b16       (B32) [STORES]        { Gfx7: 0x1a "flat_store_short", Gfx11: 0x19 }
    flat_store_b32       (B32) [STORES]        { Gfx7: 0x1c "flat_store_dword", Gfx11: 0x1a }
    flat_store_b64       (B64) [STORES]        { Gfx7: 0x1d "flat_store_dwordx2", Gfx11: 0x1b }
    flat_store_b96       (B96) [STORES]        { Gfx7: 0x1f "flat_store_dwordx3", Gfx8: 0x1e, Gfx10: 0x1f, Gfx11: 0x1c }
    flat_store_b128      (B128) [STORES]       { Gfx7: 0x1e "flat_store_dwordx4", Gfx8: 0x1f, Gfx10: 0x1e, Gfx11: 0x1d }
    flat_load_d16_u8     () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x20 "flat_load_ubyte_d16", Gfx11: 0x1e }
    flat_load_d16_i8     () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x22 "flat_load_sbyte_d16", Gfx11: 0x1f }
    flat_load_d16_b16    () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x24 "flat_load_short_d16", Gfx11: 0x20 }
    flat_load_d16_hi_u8  () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x21 "flat_load_ubyte_d16_hi" }
    flat_load_d16_hi_i8  () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x23 "flat_load_sbyte_d16_hi", Gfx11: 0x22 }
    flat_load_d16_hi_b16 () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x25 "flat_load_short_d16_hi", Gfx11: 0x23 }
    flat_store_d16_hi_b8 (B32) [STORES]        { Gfx9: 0x19 "flat_store_byte_d16_hi", Gfx11: 0x24 }
    flat_store_d16_hi_b16 (B32) [STORES]       { Gfx9: 0x1b "flat_store_short_d16_hi", Gfx11: 0x25 }
    flat_atomic_swap_b32 (B32) -> B32 [ATOMIC] { Gfx7: 0x30 "flat_atomic_swap", Gfx8: 0x40, Gfx10: 0x30, Gfx11: 0x33 }
    flat_atomic_cmpswap_b32 (B64) -> B32 [ATOMIC] { Gfx7: 0x31 "flat_atomic_cmpswap", Gfx8: 0x41, Gfx10: 0x31, Gfx11: 0x34 }
    flat_atomic_add_u32  (B32) -> B32 [ATOMIC] { Gfx7: 0x32 "flat_atomic_add", Gfx8: 0x42, Gfx10: 0x32, Gfx11: 0x35 }
    flat_atomic_sub_u32  (B32) -> B32 [ATOMIC] { Gfx7: 0x33 "flat_atomic_sub", Gfx8: 0x43, Gfx10: 0x33, Gfx11: 0x36 }
    flat_atomic_min_i32  (B32) -> B32 [ATOMIC] { Gfx7: 0x35 "flat_atomic_smin", Gfx8: 0x44, Gfx10: 0x35, Gfx11: 0x38 }
    flat_atomic_min_u32  (B32) -> B32 [ATOMIC] { Gfx7: 0x36 "flat_atomic_umin", Gfx8: 0x45, Gfx10: 0x36, Gfx11: 0x39 }
    flat_atomic_max_i32  (B32) -> B32 [ATOMIC] { Gfx7: 0x37 "flat_atomic_smax", Gfx8: 0x46, Gfx10: 0x37, Gfx11: 0x3a }
    flat_atomic_max_u32  (B32) -> B32 [ATOMIC] { Gfx7: 0x38 "flat_atomic_umax", Gfx8: 0x47, Gfx10: 0x38, Gfx11: 0x3b }
    flat_atomic_and_b32  (B32) -> B32 [ATOMIC] { Gfx7: 0x39 "flat_atomic_and", Gfx8: 0x48, Gfx10: 0x39, Gfx11: 0x3c }
    flat_atomic_or_b32   (B32) -> B32 [ATOMIC] { Gfx7: 0x3a "flat_atomic_or", Gfx8: 0x49, Gfx10: 0x3a, Gfx11: 0x3d }
    flat_atomic_xor_b32  (B32) -> B32 [ATOMIC] { Gfx7: 0x3b "flat_atomic_xor", Gfx8: 0x4a, Gfx10: 0x3b, Gfx11: 0x3e }
    flat_atomic_inc_u32  (B32) -> B32 [ATOMIC] { Gfx7: 0x3c "flat_atomic_inc", Gfx8: 0x4b, Gfx10: 0x3c, Gfx11: 0x3f }
    flat_atomic_dec_u32  (B32) -> B32 [ATOMIC] { Gfx7: 0x3d "flat_atomic_dec", Gfx8: 0x4c, Gfx10: 0x3d, Gfx11: 0x40 }
    flat_atomic_swap_b64 (B64) -> B64 [ATOMIC] { Gfx7: 0x50 "flat_atomic_swap_x2", Gfx8: 0x60, Gfx10: 0x50, Gfx11: 0x41 }
    flat_atomic_cmpswap_b64 (B128) -> B64 [ATOMIC] { Gfx7: 0x51 "flat_atomic_cmpswap_x2", Gfx8: 0x61, Gfx10: 0x51, Gfx11: 0x42 }
    flat_atomic_add_u64  (B64) -> B64 [ATOMIC] { Gfx7: 0x52 "flat_atomic_add_x2", Gfx8: 0x62, Gfx10: 0x52, Gfx11: 0x43 }
    flat_atomic_sub_u64  (B64) -> B64 [ATOMIC] { Gfx7: 0x53 "flat_atomic_sub_x2", Gfx8: 0x63, Gfx10: 0x53, Gfx11: 0x44 }
    flat_atomic_min_i64  (B64) -> B64 [ATOMIC] { Gfx7: 0x55 "flat_atomic_smin_x2", Gfx8: 0x64, Gfx10: 0x55, Gfx11: 0x45 }
    flat_atomic_min_u64  (B64) -> B64 [ATOMIC] { Gfx7: 0x56 "flat_atomic_umin_x2", Gfx8: 0x65, Gfx10: 0x56, Gfx11: 0x46 }
    flat_atomic_max_i64  (B64) -> B64 [ATOMIC] { Gfx7: 0x57 "flat_atomic_smax_x2", Gfx8: 0x66, Gfx10: 0x57, Gfx11: 0x47 }
    flat_atomic_max_u64  (B64) -> B64 [ATOMIC] { Gfx7: 0x58 "flat_atomic_umax_x2", Gfx8: 0x67, Gfx10: 0x58, Gfx11: 0x48 }
    flat_atomic_and_b64  (B64) -> B64 [ATOMIC] { Gfx7: 0x59 "flat_atomic_and_x2", Gfx8: 0x68, Gfx10: 0x59, Gfx11: 0x49 }
    flat_atomic_or_b64   (B64) -> B64 [ATOMIC] { Gfx7: 0x5a "flat_atomic_or_x2", Gfx8: 0x69, Gfx10: 0x5a, Gfx11: 0x4a }
    flat_atomic_xor_b64  (B64) -> B64 [ATOMIC] { Gfx7: 0x5b "flat_atomic_xor_x2", Gfx8: 0x6a, Gfx10: 0x5b, Gfx11: 0x4b }
    flat_atomic_inc_u64  (B64) -> B64 [ATOMIC] { Gfx7: 0x5c "flat_atomic_inc_x2", Gfx8: 0x6b, Gfx10: 0x5c, Gfx11: 0x4c }
    flat_atomic_dec_u64  (B64) -> B64 [ATOMIC] { Gfx7: 0x5d "flat_atomic_dec_x2", Gfx8: 0x6c, Gfx10: 0x5d, Gfx11: 0x4d }
    flat_atomic_cmpswap_f32 (B64) -> F32 [ATOMIC] { Gfx7: 0x3e "flat_atomic_fcmpswap", Gfx8: GONE, Gfx10: 0x3e, Gfx11: 0x50, Gfx12: GONE }
    flat_atomic_min_f32  (F32) -> F32 [ATOMIC] { Gfx7: 0x3f "flat_atomic_fmin", Gfx8: GONE, Gfx10: 0x3f, Gfx11: 0x51, Gfx12: 0x51 "flat_atomic_min_num_f32" }
    flat_atomic_max_f32  (F32) -> F32 [ATOMIC] { Gfx7: 0x40 "flat_atomic_fmax", Gfx8: GONE, Gfx10: 0x40, Gfx11: 0x52, Gfx12: 0x52 "flat_atomic_max_num_f32" }
    flat_atomic_add_f32  (F32) -> F32 [ATOMIC] { Gfx11: 0x56 }
    flat_atomic_cmpswap_f64 (B128) -> F64 [ATOMIC] { Gfx7: 0x5e "flat_atomic_fcmpswap_x2", Gfx8: GONE, Gfx10: 0x5e, Gfx11: GONE }
    flat_atomic_min_f64  (F64) -> F64 [ATOMIC] { Gfx7: 0x5f "flat_atomic_fmin_x2", Gfx8: GONE, Gfx10: 0x5f, Gfx11: GONE }
    flat_atomic_max_f64  (F64) -> F64 [ATOMIC] { Gfx7: 0x60 "flat_atomic_fmax_x2", Gfx8: GONE, Gfx10: 0x60, Gfx11: GONE }
}

Global {
    global_load_u8         () -> B32 [LOADS]     { Gfx9: 0x10 "global_load_ubyte", Gfx10: 0x08, Gfx11: 0x10 }
    global_load_i8         () -> B32 [LOADS]     { Gfx9: 0x11 "global_load_sbyte", Gfx10: 0x09, Gfx11: 0x11 }
    global_load_u16        () -> B32 [LOADS]     { Gfx9: 0x12 "global_load_ushort", Gfx10: 0x0a, Gfx11: 0x12 }
    global_load_i16        () -> B32 [LOADS]     { Gfx9: 0x13 "global_load_sshort", Gfx10: 0x0b, Gfx11: 0x13 }
    global_load_b32        () -> B32 [LOADS]     { Gfx9: 0x14 "global_load_dword", Gfx10: 0x0c, Gfx11: 0x14 }
    global_load_b64        () -> B64 [LOADS]     { Gfx9: 0x15 "global_load_dwordx2", Gfx10: 0x0d, Gfx11: 0x15 }
    global_load_b96        () -> B96 [LOADS]     { Gfx9: 0x16 "global_load_dwordx3", Gfx10: 0x0f, Gfx11: 0x16 }
    global_load_b128       () -> B128 [LOADS]    { Gfx9: 0x17 "global_load_dwordx4", Gfx10: 0x0e, Gfx11: 0x17 }
    global_store_b8        (B32) [STORES]        { Gfx9: 0x18 "global_store_byte" }
    global_store_b16       (B32) [STORES]        { Gfx9: 0x1a "global_store_short", Gfx11: 0x19 }
    global_store_b32       (B32) [STORES]        { Gfx9: 0x1c "global_store_dword", Gfx11: 0x1a }
    global_store_b64       (B64) [STORES]        { Gfx9: 0x1d "global_store_dwordx2", Gfx11: 0x1b }
    global_store_b96       (B96) [STORES]        { Gfx9: 0x1e "global_store_dwordx3", Gfx10: 0x1f, Gfx11: 0x1c }
    global_store_b128      (B128) [STORES]       { Gfx9: 0x1f "global_store_dwordx4", Gfx10: 0x1e, Gfx11: 0x1d }
    global_load_d16_u8     () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x20 "global_load_ubyte_d16", Gfx11: 0x1e }
    global_load_d16_i8     () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x22 "global_load_sbyte_d16", Gfx11: 0x1f }
    global_load_d16_b16    () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x24 "global_load_short_d16", Gfx11: 0x20 }
    global_load_d16_hi_u8  () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x21 "global_load_ubyte_d16_hi" }
    global_load_d16_hi_i8  () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x23 "global_load_sbyte_d16_hi", Gfx11: 0x22 }
    global_load_d16_hi_b16 () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x25 "global_load_short_d16_hi", Gfx11: 0x23 }
    global_store_d16_hi_b8 (B32) [STORES]        { Gfx9: 0x19 "global_store_byte_d16_hi", Gfx11: 0x24 }
    global_store_d16_hi_b16 (B32) [STORES]       { Gfx9: 0x1b "global_store_short_d16_hi", Gfx11: 0x25 }
    global_load_addtid_b32 () -> B32 [LOADS]     { Gfx10_3: 0x16 "global_load_dword_addtid", Gfx11: 0x28 }
    global_store_addtid_b32 (B32) [STORES]       { Gfx10_3: 0x17 "global_store_dword_addtid", Gfx11: 0x29 }
    global_atomic_swap_b32 (B32) -> B32 [ATOMIC] { Gfx9: 0x40 "global_atomic_swap", Gfx10: 0x30, Gfx11: 0x33 }
    global_atomic_cmpswap_b32 (B64) -> B32 [ATOMIC] { Gfx9: 0x41 "global_atomic_cmpswap", Gfx10: 0x31, Gfx11: 0x34 }
    global_atomic_add_u32  (B32) -> B32 [ATOMIC] { Gfx9: 0x42 "global_atomic_add", Gfx10: 0x32, Gfx11: 0x35 }
    global_atomic_sub_u32  (B32) -> B32 [ATOMIC] { Gfx9: 0x43 "global_atomic_sub", Gfx10: 0x33, Gfx11: 0x36 }
    global_atomic_csub_u32 (B32) -> B32 [ATOMIC] { Gfx10_3: 0x34 "global_atomic_csub", Gfx11: 0x37, Gfx12: 0x37 "global_atomic_sub_clamp_u32" }
    global_atomic_min_i32  (B32) -> B32 [ATOMIC] { Gfx9: 0x44 "global_atomic_smin", Gfx10: 0x35, Gfx11: 0x38 }
    global_atomic_min_u32  (B32) -> B32 [ATOMIC] { Gfx9: 0x45 "global_atomic_umin", Gfx10: 0x36, Gfx11: 0x39 }
    global_atomic_max_i32  (B32) -> B32 [ATOMIC] { Gfx9: 0x46 "global_atomic_smax", Gfx10: 0x37, Gfx11: 0x3a }
    global_atomic_max_u32  (B32) -> B32 [ATOMIC] { Gfx9: 0x47 "global_atomic_umax", Gfx10: 0x38, Gfx11: 0x3b }
    global_atomic_and_b32  (B32) -> B32 [ATOMIC] { Gfx9: 0x48 "global_atomic_and", Gfx10: 0x39, Gfx11: 0x3c }
    global_atomic_or_b32   (B32) -> B32 [ATOMIC] { Gfx9: 0x49 "global_atomic_or", Gfx10: 0x3a, Gfx11: 0x3d }
    global_atomic_xor_b32  (B32) -> B32 [ATOMIC] { Gfx9: 0x4a "global_atomic_xor", Gfx10: 0x3b, Gfx11: 0x3e }
    global_atomic_inc_u32  (B32) -> B32 [ATOMIC] { Gfx9: 0x4b "global_atomic_inc", Gfx10: 0x3c, Gfx11: 0x3f }
    global_atomic_dec_u32  (B32) -> B32 [ATOMIC] { Gfx9: 0x4c "global_atomic_dec", Gfx10: 0x3d, Gfx11: 0x40 }
    global_atomic_swap_b64 (B64) -> B64 [ATOMIC] { Gfx9: 0x60 "global_atomic_swap_x2", Gfx10: 0x50, Gfx11: 0x41 }
    global_atomic_cmpswap_b64 (B128) -> B64 [ATOMIC] { Gfx9: 0x61 "global_atomic_cmpswap_x2", Gfx10: 0x51, Gfx11: 0x42 }
    global_atomic_add_u64  (B64) -> B64 [ATOMIC] { Gfx9: 0x62 "global_atomic_add_x2", Gfx10: 0x52, Gfx11: 0x43 }
    global_atomic_sub_u64  (B64) -> B64 [ATOMIC] { Gfx9: 0x63 "global_atomic_sub_x2", Gfx10: 0x53, Gfx11: 0x44 }
    global_atomic_min_i64  (B64) -> B64 [ATOMIC] { Gfx9: 0x64 "global_atomic_smin_x2", Gfx10: 0x55, Gfx11: 0x45 }
    global_atomic_min_u64  (B64) -> B64 [ATOMIC] { Gfx9: 0x65 "global_atomic_umin_x2", Gfx10: 0x56, Gfx11: 0x46 }
    global_atomic_max_i64  (B64) -> B64 [ATOMIC] { Gfx9: 0x66 "global_atomic_smax_x2", Gfx10: 0x57, Gfx11: 0x47 }
    global_atomic_max_u64  (B64) -> B64 [ATOMIC] { Gfx9: 0x67 "global_atomic_umax_x2", Gfx10: 0x58, Gfx11: 0x48 }
    global_atomic_and_b64  (B64) -> B64 [ATOMIC] { Gfx9: 0x68 "global_atomic_and_x2", Gfx10: 0x59, Gfx11: 0x49 }
    global_atomic_or_b64   (B64) -> B64 [ATOMIC] { Gfx9: 0x69 "global_atomic_or_x2", Gfx10: 0x5a, Gfx11: 0x4a }
    global_atomic_xor_b64  (B64) -> B64 [ATOMIC] { Gfx9: 0x6a "global_atomic_xor_x2", Gfx10: 0x5b, Gfx11: 0x4b }
    global_atomic_inc_u64  (B64) -> B64 [ATOMIC] { Gfx9: 0x6b "global_atomic_inc_x2", Gfx10: 0x5c, Gfx11: 0x4c }
    global_atomic_dec_u64  (B64) -> B64 [ATOMIC] { Gfx9: 0x6c "global_atomic_dec_x2", Gfx10: 0x5d, Gfx11: 0x4d }
    global_atomic_cmpswap_f32 (B64) -> F32 [ATOMIC] { Gfx10: 0x3e "global_atomic_fcmpswap", Gfx11: 0x50, Gfx12: GONE }
    global_atomic_min_f32  (F32) -> F32 [ATOMIC] { Gfx10: 0x3f "global_atomic_fmin", Gfx11: 0x51, Gfx12: 0x51 "global_atomic_min_num_f32" }
    global_atomic_max_f32  (F32) -> F32 [ATOMIC] { Gfx10: 0x40 "global_atomic_fmax", Gfx11: 0x52, Gfx12: 0x52 "global_atomic_max_num_f32" }
    global_atomic_add_f32  (F32) -> F32 [ATOMIC] { Gfx11: 0x56 }
    global_atomic_cmpswap_f64 (B128) -> F64 [ATOMIC] { Gfx10: 0x5e "global_atomic_fcmpswap_x2", Gfx11: GONE }
    global_atomic_min_f64  (F64) -> F64 [ATOMIC] { Gfx10: 0x5f "global_atomic_fmin_x2", Gfx11: GONE }
    global_atomic_max_f64  (F64) -> F64 [ATOMIC] { Gfx10: 0x60 "global_atomic_fmax_x2", Gfx11: GONE }
    global_inv             () []                 { Gfx12: 0x2b }
    global_wb              () []                 { Gfx12: 0x2c }
    global_wbinv           () []                 { Gfx12: 0x4f }
}

Scratch {
    scratch_load_u8         () -> B32 [LOADS]              { Gfx9: 0x10 "scratch_load_ubyte", Gfx10: 0x08, Gfx11: 0x10 }
    scratch_load_i8         () -> B32 [LOADS]              { Gfx9: 0x11 "scratch_load_sbyte", Gfx10: 0x09, Gfx11: 0x11 }
    scratch_load_u16        () -> B32 [LOADS]              { Gfx9: 0x12 "scratch_load_ushort", Gfx10: 0x0a, Gfx11: 0x12 }
    scratch_load_i16        () -> B32 [LOADS]              { Gfx9: 0x13 "scratch_load_sshort", Gfx10: 0x0b, Gfx11: 0x13 }
    scratch_load_b32        () -> B32 [LOADS]              { Gfx9: 0x14 "scratch_load_dword", Gfx10: 0x0c, Gfx11: 0x14 }
    scratch_load_b64        () -> B64 [LOADS]              { Gfx9: 0x15 "scratch_load_dwordx2", Gfx10: 0x0d, Gfx11: 0x15 }
    scratch_load_b96        () -> B96 [LOADS]              { Gfx9: 0x16 "scratch_load_dwordx3", Gfx10: 0x0f, Gfx11: 0x16 }
    scratch_load_b128       () -> B128 [LOADS]             { Gfx9: 0x17 "scratch_load_dwordx4", Gfx10: 0x0e, Gfx11: 0x17 }
    scratch_store_b8        (B32) [STORES]                 { Gfx9: 0x18 "scratch_store_byte" }
    scratch_store_b16       (B32) [STORES]                 { Gfx9: 0x1a "scratch_store_short", Gfx11: 0x19 }
    scratch_store_b32       (B32) [STORES]                 { Gfx9: 0x1c "scratch_store_dword", Gfx11: 0x1a }
    scratch_store_b64       (B64) [STORES]                 { Gfx9: 0x1d "scratch_store_dwordx2", Gfx11: 0x1b }
    scratch_store_b96       (B96) [STORES]                 { Gfx9: 0x1e "scratch_store_dwordx3", Gfx10: 0x1f, Gfx11: 0x1c }
    scratch_store_b128      (B128) [STORES]                { Gfx9: 0x1f "scratch_store_dwordx4", Gfx10: 0x1e, Gfx11: 0x1d }
    scratch_load_d16_u8     () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x20 "scratch_load_ubyte_d16", Gfx11: 0x1e }
    scratch_load_d16_i8     () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x22 "scratch_load_sbyte_d16", Gfx11: 0x1f }
    scratch_load_d16_b16    () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x24 "scratch_load_short_d16", Gfx11: 0x20 }
    scratch_load_d16_hi_u8  () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x21 "scratch_load_ubyte_d16_hi" }
    scratch_load_d16_hi_i8  () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x23 "scratch_load_sbyte_d16_hi", Gfx11: 0x22 }
    scratch_load_d16_hi_b16 () -> B32 [LOADS, ACCUMULATES] { Gfx9: 0x25 "scratch_load_short_d16_hi", Gfx11: 0x23 }
    scratch_store_d16_hi_b8 (B32) [STORES]                 { Gfx9: 0x19 "scratch_store_byte_d16_hi", Gfx11: 0x24 }
    scratch_store_d16_hi_b16 (B32) [STORES]                { Gfx9: 0x1b "scratch_store_short_d16_hi", Gfx11: 0x25 }
}

Mimg {
    image_load            () [LOADS]                                             { Gfx6: 0x00 }
    image_load_mip        () [LOADS, LEVEL]                                      { Gfx6: 0x01 }
    image_load_pck        () [LOADS]                                             { Gfx6: 0x02 }
    image_load_pck_sgn    () [LOADS]                                             { Gfx6: 0x03 }
    image_load_mip_pck    () [LOADS, LEVEL]                                      { Gfx6: 0x04 }
    image_load_mip_pck_sgn () [LOADS, LEVEL]                                     { Gfx6: 0x05 }
    image_store           () [STORES]                                            { Gfx6: 0x08, Gfx11: 0x06 }
    image_store_mip       () [STORES, LEVEL]                                     { Gfx6: 0x09, Gfx11: 0x07 }
    image_store_pck       () [STORES]                                            { Gfx6: 0x0a, Gfx11: 0x08 }
    image_store_mip_pck   () [STORES, LEVEL]                                     { Gfx6: 0x0b, Gfx11: 0x09 }
    image_atomic_swap     () [ATOMIC]                                            { Gfx6: 0x0f, Gfx8: 0x10, Gfx10: 0x0f, Gfx11: 0x0a }
    image_atomic_cmpswap  () [ATOMIC]                                            { Gfx6: 0x10, Gfx8: 0x11, Gfx10: 0x10, Gfx11: 0x0b }
    image_atomic_add      () [ATOMIC]                                            { Gfx6: 0x11, Gfx8: 0x12, Gfx10: 0x11, Gfx11: 0x0c, Gfx12: 0x0c "image_atomic_add_uint" }
    image_atomic_sub      () [ATOMIC]                                            { Gfx6: 0x12, Gfx8: 0x13, Gfx10: 0x12, Gfx11: 0x0d, Gfx12: 0x0d "image_atomic_sub_uint" }
    image_atomic_smin     () [ATOMIC]                                            { Gfx6: 0x14, Gfx11: 0x0e, Gfx12: 0x0e "image_atomic_min_int" }
    image_atomic_umin     () [ATOMIC]                                            { Gfx6: 0x15, Gfx11: 0x0f, Gfx12: 0x0f "image_atomic_min_uint" }
    image_atomic_smax     () [ATOMIC]                                            { Gfx6: 0x16, Gfx11: 0x10, Gfx12: 0x10 "image_atomic_max_int" }
    image_atomic_umax     () [ATOMIC]                                            { Gfx6: 0x17, Gfx11: 0x11, Gfx12: 0x11 "image_atomic_max_uint" }
    image_atomic_and      () [ATOMIC]                                            { Gfx6: 0x18, Gfx11: 0x12 }
    image_atomic_or       () [ATOMIC]                                            { Gfx6: 0x19, Gfx11: 0x13 }
    image_atomic_xor      () [ATOMIC]                                            { Gfx6: 0x1a, Gfx11: 0x14 }
    image_atomic_inc      () [ATOMIC]                                            { Gfx6: 0x1b, Gfx11: 0x15, Gfx12: 0x15 "image_atomic_inc_uint" }
    image_atomic_dec      () [ATOMIC]                                            { Gfx6: 0x1c, Gfx11: 0x16, Gfx12: 0x16 "image_atomic_dec_uint" }
    image_get_resinfo     () [LOADS, LEVEL]                                      { Gfx6: 0x0e, Gfx11: 0x17 }
    image_msaa_load       () [LOADS, FOUR_TEXELS]                                { Gfx11: 0x18 }
    image_sample          () [LOADS, SAMPLER, DERIVATIVES]                       { Gfx6: 0x20, Gfx11: 0x1b }
    image_sample_d        () [LOADS, SAMPLER, GRADIENTS]                         { Gfx6: 0x22, Gfx11: 0x1c }
    image_sample_l        () [LOADS, SAMPLER, LEVEL]                             { Gfx6: 0x24, Gfx11: 0x1d }
    image_sample_b        () [LOADS, SAMPLER, BIAS, DERIVATIVES]                 { Gfx6: 0x25, Gfx11: 0x1e }
    image_sample_lz       () [LOADS, SAMPLER]                                    { Gfx6: 0x27, Gfx11: 0x1f }
    image_sample_c        () [LOADS, SAMPLER, COMPARE, DERIVATIVES]              { Gfx6: 0x28, Gfx11: 0x20 }
    image_sample_c_d      () [LOADS, SAMPLER, COMPARE, GRADIENTS]                { Gfx6: 0x2a, Gfx11: 0x21 }
    image_sample_c_l      () [LOADS, SAMPLER, COMPARE, LEVEL]                    { Gfx6: 0x2c, Gfx11: 0x22 }
    image_sample_c_b      () [LOADS, SAMPLER, BIAS, COMPARE, DERIVATIVES]        { Gfx6: 0x2d, Gfx11: 0x23 }
    image_sample_c_lz     () [LOADS, SAMPLER, COMPARE]                           { Gfx6: 0x2f, Gfx11: 0x24 }
    image_sample_o        () [LOADS, SAMPLER, OFFSET, DERIVATIVES]               { Gfx6: 0x30, Gfx11: 0x25 }
    image_sample_d_o      () [LOADS, SAMPLER, OFFSET, GRADIENTS]                 { Gfx6: 0x32, Gfx11: 0x26 }
    image_sample_l_o      () [LOADS, SAMPLER, OFFSET, LEVEL]                     { Gfx6: 0x34, Gfx11: 0x27 }
    image_sample_b_o      () [LOADS, SAMPLER, OFFSET, BIAS, DERIVATIVES]         { Gfx6: 0x35, Gfx11: 0x28 }
    image_sample_lz_o     () [LOADS, SAMPLER, OFFSET]                            { Gfx6: 0x37, Gfx11: 0x29 }
    image_sample_c_o      () [LOADS, SAMPLER, OFFSET, COMPARE, DERIVATIVES]      { Gfx6: 0x38, Gfx11: 0x2a }
    image_sample_c_d_o    () [LOADS, SAMPLER, OFFSET, COMPARE, GRADIENTS]        { Gfx6: 0x3a, Gfx11: 0x2b }
    image_sample_c_l_o    () [LOADS, SAMPLER, OFFSET, COMPARE, LEVEL]            { Gfx6: 0x3c, Gfx11: 0x2c }
    image_sample_c_b_o    () [LOADS, SAMPLER, OFFSET, BIAS, COMPARE, DERIVATIVES] { Gfx6: 0x3d, Gfx11: 0x2d }
    image_sample_c_lz_o   () [LOADS, SAMPLER, OFFSET, COMPARE]                   { Gfx6: 0x3f, Gfx11: 0x2e }
    image_gather4         () [LOADS, SAMPLER, FOUR_TEXELS, DERIVATIVES]          { Gfx6: 0x40, Gfx11: 0x2f }
    image_gather4_l       () [LOADS, SAMPLER, FOUR_TEXELS, LEVEL]                { Gfx6: 0x44, Gfx11: 0x30 }
    image_gather4_b       () [LOADS, SAMPLER, FOUR_TEXELS, BIAS, DERIVATIVES]    { Gfx6: 0x45, Gfx11: 0x31 }
    image_gather4_lz      () [LOADS, SAMPLER, FOUR_TEXELS]                       { Gfx6: 0x47, Gfx11: 0x32 }
    image_gather4_c       () [LOADS, SAMPLER, FOUR_TEXELS, COMPARE, DERIVATIVES] { Gfx6: 0x48, Gfx11: 0x33 }
    image_gather4_c_lz    () [LOADS, SAMPLER, FOUR_TEXELS, COMPARE]              { Gfx6: 0x4f, Gfx11: 0x34 }
    image_gather4_o       () [LOADS, SAMPLER, FOUR_TEXELS, OFFSET, DERIVATIVES]  { Gfx6: 0x50, Gfx11: 0x35 }
    image_gather4_lz_o    () [LOADS, SAMPLER, FOUR_TEXELS, OFFSET]               { Gfx6: 0x57, Gfx11: 0x36 }
    image_gather4_c_lz_o  () [LOADS, SAMPLER, FOUR_TEXELS, OFFSET, COMPARE]      { Gfx6: 0x5f, Gfx11: 0x37 }
    image_get_lod         () [LOADS, SAMPLER, DERIVATIVES]                       { Gfx6: 0x60, Gfx11: 0x38 }
    image_sample_d_g16    () [LOADS, SAMPLER, GRADIENTS, HALF_GRADIENTS]         { Gfx10: 0xa2, Gfx11: 0x39 }
    image_sample_c_d_g16  () [LOADS, SAMPLER, COMPARE, GRADIENTS, HALF_GRADIENTS] { Gfx10: 0xaa, Gfx11: 0x3a }
    image_sample_d_o_g16  () [LOADS, SAMPLER, OFFSET, GRADIENTS, HALF_GRADIENTS] { Gfx10: 0xb2, Gfx11: 0x3b }
    image_sample_c_d_o_g16 () [LOADS, SAMPLER, OFFSET, COMPARE, GRADIENTS, HALF_GRADIENTS] { Gfx10: 0xba, Gfx11: 0x3c }
    image_sample_cl       () [LOADS, SAMPLER, CLAMP, DERIVATIVES]                { Gfx6: 0x21, Gfx11: 0x40 }
    image_sample_d_cl     () [LOADS, SAMPLER, GRADIENTS, CLAMP]                  { Gfx6: 0x23, Gfx11: 0x41 }
    image_sample_b_cl     () [LOADS, SAMPLER, BIAS, CLAMP, DERIVATIVES]          { Gfx6: 0x26, Gfx11: 0x42 }
    image_sample_c_cl     () [LOADS, SAMPLER, COMPARE, CLAMP, DERIVATIVES]       { Gfx6: 0x29, Gfx11: 0x43 }
    image_sample_c_d_cl   () [LOADS, SAMPLER, COMPARE, GRADIENTS, CLAMP]         { Gfx6: 0x2b, Gfx11: 0x44 }
    image_sample_c_b_cl   () [LOADS, SAMPLER, BIAS, COMPARE, CLAMP, DERIVATIVES] { Gfx6: 0x2e, Gfx11: 0x45 }
    image_sample_cl_o     () [LOADS, SAMPLER, OFFSET, CLAMP, DERIVATIVES]        { Gfx6: 0x31, Gfx11: 0x46 }
    image_sample_d_cl_o   () [LOADS, SAMPLER, OFFSET, GRADIENTS, CLAMP]          { Gfx6: 0x33, Gfx11: 0x47 }
    image_sample_b_cl_o   () [LOADS, SAMPLER, OFFSET, BIAS, CLAMP, DERIVATIVES]  { Gfx6: 0x36, Gfx11: 0x48 }
    image_sample_c_cl_o   () [LOADS, SAMPLER, OFFSET, COMPARE, CLAMP, DERIVATIVES] { Gfx6: 0x39, Gfx11: 0x49 }
    image_sample_c_d_cl_o () [LOADS, SAMPLER, OFFSET, COMPARE, GRADIENTS, CLAMP] { Gfx6: 0x3b, Gfx11: 0x4a }
    image_sample_c_b_cl_o () [LOADS, SAMPLER, OFFSET, BIAS, COMPARE, CLAMP, DERIVATIVES] { Gfx6: 0x3e, Gfx11: 0x4b }
    image_sample_c_d_cl_g16 () [LOADS, SAMPLER, COMPARE, GRADIENTS, HALF_GRADIENTS, CLAMP] { Gfx10: 0xab, Gfx11: 0x54 }
    image_sample_d_cl_o_g16 () [LOADS, SAMPLER, OFFSET, GRADIENTS, HALF_GRADIENTS, CLAMP] { Gfx10: 0xb3, Gfx11: 0x55 }
    image_sample_c_d_cl_o_g16 () [LOADS, SAMPLER, OFFSET, COMPARE, GRADIENTS, HALF_GRADIENTS, CLAMP] { Gfx10: 0xbb, Gfx11: 0x56 }
    image_sample_d_cl_g16 () [LOADS, SAMPLER, GRADIENTS, HALF_GRADIENTS, CLAMP]  { Gfx10: 0xa3, Gfx11: 0x5f }
    image_gather4_cl      () [LOADS, SAMPLER, FOUR_TEXELS, CLAMP, DERIVATIVES]   { Gfx6: 0x41, Gfx11: 0x60 }
    image_gather4_b_cl    () [LOADS, SAMPLER, FOUR_TEXELS, BIAS, CLAMP, DERIVATIVES] { Gfx6: 0x46, Gfx11: 0x61 }
    image_gather4_c_cl    () [LOADS, SAMPLER, FOUR_TEXELS, COMPARE, CLAMP, DERIVATIVES] { Gfx6: 0x49, Gfx11: 0x62 }
    image_gather4_c_l     () [LOADS, SAMPLER, FOUR_TEXELS, COMPARE, LEVEL]       { Gfx6: 0x4c, Gfx11: 0x63 }
    image_gather4_c_b     () [LOADS, SAMPLER, FOUR_TEXELS, BIAS, COMPARE, DERIVATIVES] { Gfx6: 0x4d, Gfx11: 0x64 }
    image_gather4_c_b_cl  () [LOADS, SAMPLER, FOUR_TEXELS, BIAS, COMPARE, CLAMP, DERIVATIVES] { Gfx6: 0x4e, Gfx11: 0x65 }
    image_gather4h        () [LOADS, SAMPLER, FOUR_TEXELS, DERIVATIVES]          { Gfx9: 0x42, Gfx10: 0x61, Gfx11: 0x90 }
    image_atomic_fcmpswap () [ATOMIC]                                            { Gfx6: 0x1d, Gfx8: GONE, Gfx10: 0x1d, Gfx11: GONE }
    image_atomic_fmin     () [ATOMIC]                                            { Gfx6: 0x1e, Gfx8: GONE, Gfx10: 0x1e, Gfx11: GONE, Gfx12: 0x84 "image_atomic_min_flt" }
    image_atomic_fmax     () [ATOMIC]                                            { Gfx6: 0x1f, Gfx8: GONE, Gfx10: 0x1f, Gfx11: GONE, Gfx12: 0x85 "image_atomic_max_flt" }
    image_gather4_cl_o    () [LOADS, SAMPLER, FOUR_TEXELS, OFFSET, CLAMP, DERIVATIVES] { Gfx6: 0x51, Gfx11: GONE }
    image_gather4_l_o     () [LOADS, SAMPLER, FOUR_TEXELS, OFFSET, LEVEL]        { Gfx6: 0x54, Gfx11: GONE }
    image_gather4_b_o     () [LOADS, SAMPLER, FOUR_TEXELS, OFFSET, BIAS, DERIVATIVES] { Gfx6: 0x55, Gfx11: GONE }
    image_gather4_b_cl_o  () [LOADS, SAMPLER, FOUR_TEXELS, OFFSET, BIAS, CLAMP, DERIVATIVES] { Gfx6: 0x56, Gfx11: GONE }
    image_gather4_c_o     () [LOADS, SAMPLER, FOUR_TEXELS, OFFSET, COMPARE, DERIVATIVES] { Gfx6: 0x58, Gfx11: GONE }
    image_gather4_c_cl_o  () [LOADS, SAMPLER, FOUR_TEXELS, OFFSET, COMPARE, CLAMP, DERIVATIVES] { Gfx6: 0x59, Gfx11: GONE }
    image_gather4_c_l_o   () [LOADS, SAMPLER, FOUR_TEXELS, OFFSET, COMPARE, LEVEL] { Gfx6: 0x5c, Gfx11: GONE }
    image_gather4_c_b_o   () [LOADS, SAMPLER, FOUR_TEXELS, OFFSET, BIAS, COMPARE, DERIVATIVES] { Gfx6: 0x5d, Gfx11: GONE }
    image_gather4_c_b_cl_o () [LOADS, SAMPLER, FOUR_TEXELS, OFFSET, BIAS, COMPARE, CLAMP, DERIVATIVES] { Gfx6: 0x5e, Gfx11: GONE }
    image_atomic_fadd     () [ATOMIC]                                            { Gfx12: 0x83 "image_atomic_add_flt" }
}

Exp {
    exp () [] { Gfx6: 0x00, Gfx12: 0x00 "export" }
}

}}}
