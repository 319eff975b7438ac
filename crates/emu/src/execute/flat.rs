//! Global, scratch and flat addressing.

use wavesmith_amdgpu_isa::{Family, Fields, Inst, Op, Operand};

use super::source::{Kind, PRIVATE_APERTURE, SHARED_APERTURE, Scalar};
use super::transfer::{Place, Transfer};
use super::{Action, action, nothing, vgpr};
use crate::{Cause, Context, Wave};

pub(super) fn prepare(inst: &Inst) -> Option<Action> {
    if matches!(inst.op, Op::global_inv | Op::global_wb | Op::global_wbinv) {
        return nothing();
    }
    let Fields::Memory { offset, .. } = inst.fields else { return None };
    let family = inst.op.family();
    let transfer = Transfer::new(inst, inst.source(2), Operand::NONE)?;
    let vector = inst.source(0);
    let scalar = Scalar::new(inst.source(1), if family == Family::Scratch { Kind::B32 } else { Kind::U64 }, 0)?;
    let lane_stride = if inst.op.row().name.contains("addtid") { 4 } else { 0 };
    action(move |cx| {
        let scalar = scalar.read(cx.wave);
        cx.wave.active_lanes().try_for_each(|lane| {
            let base = scalar.wrapping_add(vector_address(cx.wave, vector, lane) + lane as u64 * lane_stride);
            let address = base.wrapping_add(offset as u64);
            // The aperture is chosen before the offset is added.
            match (family, base >> 32 << 32) {
                (Family::Scratch, _) | (Family::Flat, PRIVATE_APERTURE) => scratch(cx, &transfer, lane, address as u32),
                (Family::Flat, SHARED_APERTURE) => {
                    transfer.run(cx, lane, |offset, _| Place::Lds((address as u32).wrapping_add(offset)))
                }
                _ => transfer.run(cx, lane, |offset, _| Place::Address(address.wrapping_add(offset.into()))),
            }
        })
    })
}

#[inline]
fn vector_address(wave: &Wave, operand: Operand, lane: usize) -> u64 {
    let Some(first) = vgpr(operand) else { return 0 };
    let high = if operand.dwords() == 2 { wave.vgprs[first + 1][lane] } else { 0 };
    u64::from(wave.vgprs[first][lane]) | u64::from(high) << 32
}

/// Scratch memory interleaves the lanes' dwords.
fn scratch(cx: &mut Context, transfer: &Transfer, lane: usize, start: u32) -> Result<(), Cause> {
    // Only 48 bits of the base count: ACO sets all of those above.
    let base = cx.wave.scratch_base() % (1 << 48) + 4 * lane as u64;
    let row = u64::from(4 * cx.wave.setup.wave_size);
    transfer.run(cx, lane, |offset, bytes| match u64::from(start.wrapping_add(offset)) {
        offset if offset % 4 + u64::from(bytes) > 4 => Place::Scattered,
        offset => Place::Address(base.wrapping_add(offset / 4 * row + offset % 4)),
    })
}
