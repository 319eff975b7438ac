//! Instructions that move values between lanes, and the lane patterns of DPP.

use wavesmith_amdgpu_isa::{Dpp, Fields, Inst, Op};

use super::source::{Kind, Scalar, write_scalar};
use super::{Action, infallible, nothing, vgpr};
use crate::{Lanes, Wave};

/// The lane that a DPP control makes `lane` read. `Some(None)` is outside the row.
pub(super) fn dpp_source(dpp: Dpp, lane: usize) -> Option<Option<usize>> {
    let (row, column, count) = (lane & !15, lane & 15, usize::from(dpp.control & 15));
    let column = match dpp.control {
        // GCN's, which cross rows.
        0x130 => return Some(Some(lane + 1).filter(|&from| from < 64)),
        0x134 => return Some(Some((lane + 1) % 64)),
        0x138 => return Some(lane.checked_sub(1)),
        0x13c => return Some(Some((lane + 63) % 64)),
        0x142 => return Some(row.checked_sub(1)),
        0x143 => return Some((lane >= 32).then_some(31)),
        0..=0xff => Some(column & !3 | usize::from(dpp.control) >> (lane % 4 * 2) & 3),
        0x101..=0x10f => Some(column + count).filter(|&column| column < 16),
        0x111..=0x11f => column.checked_sub(count),
        0x121..=0x12f => Some((column + 16 - count) % 16),
        0x140 => Some(column ^ 15),
        0x141 => Some(column ^ 7),
        0x150..=0x15f => Some(count),
        0x160..=0x16f => Some(column ^ count),
        _ => return None,
    };
    Some(column.map(|column| row + column))
}

/// The lane of its half wave that `ds_swizzle_b32` makes `lane` read.
fn swizzle_source(pattern: usize, lane: usize) -> usize {
    let [low, middle, high] = [0, 5, 10].map(|shift| pattern >> shift & 31);
    match pattern {
        0xe000.. => usize::from((lane as u8).reverse_bits() >> 3) >> low.count_ones() | lane & low,
        0xc000.. => lane & low | (lane + if high & 1 == 0 { middle } else { 32 - middle }) & !low & 31,
        0x8000.. => lane & !3 | pattern >> (lane % 4 * 2) & 3,
        _ => (lane & low | middle) ^ high,
    }
}

/// Gives each active lane the value that `value` picks from a source register, if it picks one.
fn shuffle(wave: &mut Wave, dst: usize, source: usize, value: impl Fn(&Lanes, usize) -> Option<u32>) {
    let source = wave.vgprs[source];
    for lane in wave.active_lanes() {
        wave.vgprs[dst][lane] = value(&source, lane).unwrap_or(wave.vgprs[dst][lane]);
    }
}

/// A value read through the LDS crossbar, which gives zero for a lane that is off.
fn crossbar(source: &Lanes, exec: u64, lane: usize) -> Option<u32> {
    Some(if exec >> lane & 1 == 1 { source[lane] } else { 0 })
}

pub(super) fn prepare(inst: &Inst) -> Option<Action> {
    let scalar = |index| Scalar::new(inst.source(index), Kind::B32, inst.literal);
    let (result, first) = (inst.dst[0], vgpr(inst.source(0)));
    let chosen_lane = |select: Scalar, wave: &Wave| select.read(wave) as usize % wave.setup.wave_size as usize;
    match inst.op {
        Op::v_nop | Op::v_pipeflush | Op::v_clrexcp => nothing(),
        Op::v_readfirstlane_b32 => {
            let source = first?;
            infallible(move |wave| {
                let lane = wave.active_lanes().next().unwrap_or(0);
                write_scalar(wave, result, wave.vgprs[source][lane].into());
            })
        }
        Op::v_readlane_b32 => {
            let (source, select) = (first?, scalar(1)?);
            infallible(move |wave| write_scalar(wave, result, wave.vgprs[source][chosen_lane(select, wave)].into()))
        }
        Op::v_writelane_b32 => {
            let (dst, value, select) = (vgpr(result)?, scalar(0)?, scalar(1)?);
            infallible(move |wave| {
                let lane = chosen_lane(select, wave);
                wave.vgprs[dst][lane] = value.read(wave) as u32;
            })
        }
        Op::v_permlane64_b32 => {
            let (dst, source) = (vgpr(result)?, first?);
            infallible(move |wave| {
                let has_halves = wave.setup.wave_size == 64;
                shuffle(wave, dst, source, |source, lane| has_halves.then(|| source[lane ^ 32]));
            })
        }
        Op::v_permlane16_b32 | Op::v_permlanex16_b32 => permute_rows(inst, [scalar(1)?, scalar(2)?]),
        Op::ds_swizzle_b32 | Op::ds_bpermute_b32 | Op::ds_permute_b32 => permute_through_lds(inst),
        _ => None,
    }
}

fn permute_rows(inst: &Inst, selects: [Scalar; 2]) -> Option<Action> {
    let (dst, source) = (vgpr(inst.dst[0])?, vgpr(inst.source(0))?);
    let opsel = if let Fields::Alu(modifiers) = inst.fields { modifiers.opsel } else { 0 };
    let (fetch_inactive, zero_fill) = (opsel & 1 != 0, opsel & 2 != 0);
    let other_row = if inst.op == Op::v_permlanex16_b32 { 16 } else { 0 };
    infallible(move |wave| {
        let selects = selects[0].read(wave) | selects[1].read(wave) << 32;
        let readable = if fetch_inactive { u64::MAX } else { wave.exec() };
        shuffle(wave, dst, source, |source, lane| {
            let from = (lane & !15 ^ other_row) | (selects >> (lane % 16 * 4) & 15) as usize;
            if readable >> from & 1 == 1 { Some(source[from]) } else { zero_fill.then_some(0) }
        });
    })
}

fn permute_through_lds(inst: &Inst) -> Option<Action> {
    let Fields::Lds { offset, gds: false } = inst.fields else { return None };
    let (op, dst, first) = (inst.op, vgpr(inst.dst[0])?, vgpr(inst.source(0))?);
    let data = vgpr(inst.source(1)).unwrap_or(first);
    infallible(move |wave| {
        let exec = wave.exec();
        // RDNA permutes within each half of a wave64.
        let reach = if wave.setup.generation.is_gcn() { 64 } else { 32 };
        let named: [usize; 64] = std::array::from_fn(|lane| {
            lane / reach * reach + wave.vgprs[first][lane].wrapping_add(offset.into()) as usize / 4 % reach
        });
        shuffle(wave, dst, data, |source, lane| match op {
            Op::ds_swizzle_b32 => crossbar(source, exec, lane & 32 | swizzle_source(offset.into(), lane % 32) & 31),
            Op::ds_bpermute_b32 => crossbar(source, exec, named[lane]),
            _ => {
                let sender = crate::set_bits(exec).filter(|&from| named[from] == lane).last();
                Some(sender.map_or(0, |from| source[from]))
            }
        });
    })
}
