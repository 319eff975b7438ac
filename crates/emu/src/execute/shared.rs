//! LDS loads, stores and atomics.

use wavesmith_amdgpu_isa::{Fields, Inst, Op};

use super::transfer::{Place, Transfer};
use super::{Action, action, nothing, vgpr};
use crate::junk::junk;
use crate::{Cause, Generation, M0, Wave};

pub(super) fn prepare(inst: &Inst) -> Option<Action> {
    if inst.op == Op::ds_nop {
        return nothing();
    }
    let Fields::Lds { offset, gds: false } = inst.fields else { return None };
    let offset = u32::from(offset);
    if matches!(inst.op, Op::ds_append | Op::ds_consume) {
        return counter(vgpr(inst.dst[0])?, offset, if inst.op == Op::ds_append { 1 } else { -1 });
    }
    let name = inst.op.row().name;
    let transfer = Transfer::new(inst, inst.source(1), inst.source(2))?;
    let address = vgpr(inst.source(0)).filter(|_| !name.contains("addtid"));
    if name.contains("2addr") {
        let unit = transfer.bytes as u32 * if name.contains("stride64") { 64 } else { 1 };
        return pair(transfer, address?, [(offset & 0xff) * unit, (offset >> 8) * unit]);
    }
    action(move |cx| {
        cx.wave.active_lanes().try_for_each(|lane| {
            let by_lane = (cx.wave.sgprs[M0] & 0xffff) + 4 * lane as u32;
            let address = locate(cx.wave, address.map_or(by_lane, |address| cx.wave.vgprs[address][lane]), offset)?;
            transfer.run(cx, lane, |_, _| Place::Lds(address))
        })
    })
}

/// Adds an instruction's offset to an address. Before gfx9 M0 bounds the sum, and gfx6 bounds the address alone too.
#[inline]
fn locate(wave: &Wave, base: u32, offset: u32) -> Result<u32, Cause> {
    let (address, generation, limit) = (base.wrapping_add(offset), wave.setup.generation, wave.sgprs[M0]);
    if generation < Generation::Gfx9 && (limit == junk(M0) || address >= limit && limit != u32::MAX) {
        return Err(Cause::Illegal("an LDS access lies beyond the limit in M0, or M0 was never set".into()));
    }
    if generation == Generation::Gfx6 && address < base {
        return Err(Cause::Illegal("an LDS address is negative before its offset is added".into()));
    }
    Ok(address)
}

/// Two accesses from one address register.
fn pair(first: Transfer, address: usize, offsets: [u32; 2]) -> Option<Action> {
    let mut second = first;
    second.result = first.result.map(|result| result + first.bytes / 4);
    second.data = [first.data[1], None];
    action(move |cx| {
        cx.wave.active_lanes().try_for_each(|lane| {
            let [low, high] =
                offsets.map(|offset| locate(cx.wave, cx.wave.vgprs[address][lane], offset).map(Place::Lds));
            let (low, high) = (low?, high?);
            let loaded = first.access(cx, lane, |_, _| low)?;
            second.run(cx, lane, |_, _| high)?;
            first.write_result(cx.wave, lane, loaded);
            Ok(())
        })
    })
}

/// Moves a counter by the number of active lanes, and gives each of them its old value.
fn counter(result: usize, offset: u32, step: i32) -> Option<Action> {
    action(move |cx| {
        let address = (cx.wave.sgprs[M0] & 0xffff) + offset;
        let old = cx.lds.read_u32(address)?;
        cx.wave.active_lanes().for_each(|lane| cx.wave.vgprs[result][lane] = old);
        cx.lds.write_u32(address, old.wrapping_add_signed(step * cx.wave.exec().count_ones() as i32))
    })
}
