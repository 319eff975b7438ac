//! LDS loads, stores and atomics.

use wavesmith_amdgpu_isa::{Fields, Inst, Op};

use super::transfer::{Place, Transfer};
use super::{Action, action, nothing, vgpr};
use crate::M0;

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
            let address = address.map_or(by_lane, |address| cx.wave.vgprs[address][lane]).wrapping_add(offset);
            transfer.run(cx, lane, |_, _| Place::Lds(address))
        })
    })
}

/// Two accesses from one address register.
fn pair(first: Transfer, address: usize, offsets: [u32; 2]) -> Option<Action> {
    let mut second = first;
    second.result = first.result.map(|result| result + first.bytes / 4);
    second.data = [first.data[1], None];
    action(move |cx| {
        cx.wave.active_lanes().try_for_each(|lane| {
            let [low, high] = offsets.map(|offset| Place::Lds(cx.wave.vgprs[address][lane].wrapping_add(offset)));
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
