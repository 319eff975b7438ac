//! The opcodes of the atomic operations.

use crate::intrinsic::Memory;
use wavesmith_amdgpu_isa::{Chip, Op};
use wavesmith_ir::AtomicOp;

/// `None` if the chip has no such instruction.
pub fn atomic_op(chip: &Chip, memory: Memory, kind: AtomicOp, dwords: u8, returns: bool) -> Option<Op> {
    use {AtomicOp::*, Op::*};
    let compares_first = memory == Memory::Lds && !chip.supports(ds_cmpstore_b32);
    let [buffer, global, lds, lds_returning] = match (kind, dwords) {
        (CompareExchange, 1) if compares_first => return Some(if returns { ds_cmpst_rtn_b32 } else { ds_cmpst_b32 }),
        (CompareExchange, 2) if compares_first => return Some(if returns { ds_cmpst_rtn_b64 } else { ds_cmpst_b64 }),
        (Exchange, 1) => [buffer_atomic_swap_b32, global_atomic_swap_b32, ds_storexchg_rtn_b32, ds_storexchg_rtn_b32],
        (Exchange, 2) => [buffer_atomic_swap_b64, global_atomic_swap_b64, ds_storexchg_rtn_b64, ds_storexchg_rtn_b64],
        (CompareExchange, 1) => {
            [buffer_atomic_cmpswap_b32, global_atomic_cmpswap_b32, ds_cmpstore_b32, ds_cmpstore_rtn_b32]
        }
        (CompareExchange, 2) => {
            [buffer_atomic_cmpswap_b64, global_atomic_cmpswap_b64, ds_cmpstore_b64, ds_cmpstore_rtn_b64]
        }
        (Add, 1) => [buffer_atomic_add_u32, global_atomic_add_u32, ds_add_u32, ds_add_rtn_u32],
        (Add, 2) => [buffer_atomic_add_u64, global_atomic_add_u64, ds_add_u64, ds_add_rtn_u64],
        (Sub, 1) => [buffer_atomic_sub_u32, global_atomic_sub_u32, ds_sub_u32, ds_sub_rtn_u32],
        (Sub, 2) => [buffer_atomic_sub_u64, global_atomic_sub_u64, ds_sub_u64, ds_sub_rtn_u64],
        (SMin, 1) => [buffer_atomic_min_i32, global_atomic_min_i32, ds_min_i32, ds_min_rtn_i32],
        (SMin, 2) => [buffer_atomic_min_i64, global_atomic_min_i64, ds_min_i64, ds_min_rtn_i64],
        (SMax, 1) => [buffer_atomic_max_i32, global_atomic_max_i32, ds_max_i32, ds_max_rtn_i32],
        (SMax, 2) => [buffer_atomic_max_i64, global_atomic_max_i64, ds_max_i64, ds_max_rtn_i64],
        (UMin, 1) => [buffer_atomic_min_u32, global_atomic_min_u32, ds_min_u32, ds_min_rtn_u32],
        (UMin, 2) => [buffer_atomic_min_u64, global_atomic_min_u64, ds_min_u64, ds_min_rtn_u64],
        (UMax, 1) => [buffer_atomic_max_u32, global_atomic_max_u32, ds_max_u32, ds_max_rtn_u32],
        (UMax, 2) => [buffer_atomic_max_u64, global_atomic_max_u64, ds_max_u64, ds_max_rtn_u64],
        (And, 1) => [buffer_atomic_and_b32, global_atomic_and_b32, ds_and_b32, ds_and_rtn_b32],
        (And, 2) => [buffer_atomic_and_b64, global_atomic_and_b64, ds_and_b64, ds_and_rtn_b64],
        (Or, 1) => [buffer_atomic_or_b32, global_atomic_or_b32, ds_or_b32, ds_or_rtn_b32],
        (Or, 2) => [buffer_atomic_or_b64, global_atomic_or_b64, ds_or_b64, ds_or_rtn_b64],
        (Xor, 1) => [buffer_atomic_xor_b32, global_atomic_xor_b32, ds_xor_b32, ds_xor_rtn_b32],
        (Xor, 2) => [buffer_atomic_xor_b64, global_atomic_xor_b64, ds_xor_b64, ds_xor_rtn_b64],
        (FMin, 1) => [buffer_atomic_min_f32, global_atomic_min_f32, ds_min_f32, ds_min_rtn_f32],
        (FMin, 2) => [buffer_atomic_min_f64, global_atomic_min_f64, ds_min_f64, ds_min_rtn_f64],
        (FMax, 1) => [buffer_atomic_max_f32, global_atomic_max_f32, ds_max_f32, ds_max_rtn_f32],
        (FMax, 2) => [buffer_atomic_max_f64, global_atomic_max_f64, ds_max_f64, ds_max_rtn_f64],
        (FAdd, 1) => [buffer_atomic_add_f32, global_atomic_add_f32, ds_add_f32, ds_add_rtn_f32],
        _ => return None,
    };
    let op = match memory {
        Memory::Buffer => buffer,
        Memory::Global => global,
        Memory::Lds if returns => lds_returning,
        Memory::Lds => lds,
        Memory::Scratch => return None,
    };
    // A chip with no global instructions gets a buffer or flat one in its place.
    chip.supports(if memory == Memory::Global { buffer } else { op }).then_some(op)
}
