//! What each instruction does.
//!
//! An instruction is prepared once, into a closure that has its operands resolved. Meaning is looked up by
//! mnemonic, as the manuals list it, and not taken from the operand types in the compiler's tables.

pub(crate) mod atomic;
mod buffer;
mod control;
mod export;
mod flat;
mod image;
mod lanes;
mod matrix;
mod parameter;
mod scalar;
mod scalar_memory;
mod shared;
mod source;
mod texel;
mod transfer;
mod vector;

use wavesmith_amdgpu_isa::{Family, Inst, Op, Operand};

pub(crate) use export::{ExportKind, check_final_exports};
pub(crate) use image::resolve_dimension;
pub(crate) use source::{PRIVATE_APERTURE, SHARED_APERTURE};
pub(crate) use vector::Pass;

use crate::{Cause, Context, Generation, Setup};

pub(crate) type Action = Box<dyn Fn(&mut Context) -> Result<(), Cause> + Send + Sync>;

/// Returns `None` for an instruction that is not emulated.
pub(crate) fn prepare(inst: &Inst, generation: Generation) -> Option<Action> {
    if let Some(float) = vector::prepare_for_scalars(inst, generation) {
        return Some(float);
    }
    if let Some(arithmetic) = inst.op.family().is_valu().then(|| vector::prepare(inst, generation)).flatten() {
        return Some(arithmetic);
    }
    let run = prepare_other(inst)?;
    let Some(first) = vgpr(inst.dst[0]) else { return Some(run) };
    let results = first..first + usize::from(inst.dst[0].dwords());
    action(move |cx| {
        cx.wave.flushed_lanes[results.clone()].fill(0);
        run(cx)
    })
}

fn prepare_other(inst: &Inst) -> Option<Action> {
    let name = inst.op.row().name;
    match inst.op.family() {
        Family::Sop1 | Family::Sop2 | Family::Sopk | Family::Sopc | Family::Sopp => {
            control::prepare(inst).or_else(|| scalar::prepare(inst))
        }
        Family::Smem => scalar_memory::prepare(inst),
        Family::Mimg => interpreted(inst, image::execute),
        Family::Mubuf | Family::Mtbuf if name.contains("_format_") => interpreted(inst, texel::transfer),
        Family::Vintrp | Family::Ldsdir => interpreted(inst, parameter::execute),
        Family::Vop3 if name.starts_with("v_interp_") => interpreted(inst, parameter::execute),
        Family::Vop3p if name.starts_with("v_wmma_") => interpreted(inst, matrix::execute),
        Family::Vop1 | Family::Vop2 | Family::Vopc | Family::Vop3 | Family::Vop3p | Family::Vinterp => {
            lanes::prepare(inst)
        }
        Family::Ds => lanes::prepare(inst).or_else(|| shared::prepare(inst)),
        Family::Mubuf | Family::Mtbuf => buffer::prepare(inst),
        Family::Flat | Family::Global | Family::Scratch => flat::prepare(inst),
        Family::Exp => interpreted(inst, export::execute),
    }
}

/// Makes the two halves of each shared VGPR that an instruction writes one value again. The upper half runs last.
pub(crate) fn sharing_vgprs(run: Action, inst: &Inst, setup: &Setup) -> Action {
    let written = inst.dst.iter().filter_map(|&dst| vgpr(dst).map(|first| first..first + usize::from(dst.dwords())));
    let shared: Vec<usize> =
        written.flatten().filter(|&index| setup.shared_vgprs().contains(&(index as u32))).collect();
    if shared.is_empty() {
        return run;
    }
    Box::new(move |cx| {
        let before: Vec<_> = shared.iter().map(|&index| cx.wave.vgprs[index]).collect();
        run(cx)?;
        for (&index, before) in shared.iter().zip(before) {
            let after = cx.wave.vgprs[index];
            let value = |lane: usize| after[if after[lane + 32] == before[lane + 32] { lane } else { lane + 32 }];
            cx.wave.vgprs[index] = std::array::from_fn(|lane| value(lane % 32));
            cx.wave.flushed_lanes[index] = 0;
        }
        Ok(())
    })
}

fn action(run: impl Fn(&mut Context) -> Result<(), Cause> + Send + Sync + 'static) -> Option<Action> {
    Some(Box::new(run))
}

/// An action that cannot fault.
fn infallible(run: impl Fn(&mut crate::Wave) + Send + Sync + 'static) -> Option<Action> {
    action(move |cx| {
        run(cx.wave);
        Ok(())
    })
}

fn nothing() -> Option<Action> {
    infallible(|_| {})
}

/// An action that looks at the instruction each time, where the work dwarfs that cost.
fn interpreted(inst: &Inst, run: fn(&mut Context, &Inst) -> Result<(), Cause>) -> Option<Action> {
    let inst = *inst;
    action(move |cx| run(cx, &inst))
}

/// The number of a VGPR operand.
pub(crate) fn vgpr(operand: Operand) -> Option<usize> {
    usize::from(operand.code()).checked_sub(256)
}

/// Splits a mnemonic into its stem and its last type: `v_cvt_f32_u32` gives `cvt_f32` and `u32`.
pub(crate) fn stem_and_type(op: Op) -> (&'static str, &'static str) {
    let name = op.row().name;
    let name = name.split_once('_').map_or(name, |(_, rest)| rest);
    name.rsplit_once('_').unwrap_or((name, ""))
}

/// The plain move or swap that an instruction indexed by M0 stands for. `None` if it leaves its register file.
pub(crate) fn resolve_indexing(inst: &Inst, m0: u32) -> Option<Inst> {
    let (src_index, dst_index) = match stem_and_type(inst.op).0 {
        "movrels" => (m0, 0),
        "movreld" => (0, m0),
        "movrelsd" => (m0, m0),
        _ => (m0 & 0x3ff, m0 >> 16 & 0x3ff),
    };
    let shift = |operand: Operand, index: u32| {
        let code = u32::from(operand.code()).checked_add(index)?;
        let end = if operand.is_vgpr() { 512 } else { 108 };
        (index == 0 || code <= end - u32::from(operand.dwords())).then(|| Operand::new(code as u16, operand.dwords()))
    };
    let mut plain = *inst;
    plain.op = match inst.op {
        Op::s_movrels_b64 | Op::s_movreld_b64 => Op::s_mov_b64,
        Op::v_swaprel_b32 => Op::v_swap_b32,
        op if op.family().is_salu() => Op::s_mov_b32,
        _ => Op::v_mov_b32,
    };
    plain.dst[0] = shift(inst.dst[0], dst_index)?;
    plain.src_mut()[0] = shift(inst.src()[0], src_index)?;
    Some(plain)
}

/// The instruction with the index in M0's low byte added to the VGPRs that its bits 12 to 15 pick.
pub(crate) fn resolve_index_mode(inst: &Inst, m0: u32) -> Option<Inst> {
    let shift = |operand: &mut Operand, bit: usize| {
        if operand.is_vgpr() && m0 >> (12 + bit) & 1 != 0 {
            let code =
                Some(operand.code() + (m0 & 255) as u16).filter(|code| code + u16::from(operand.dwords()) <= 512)?;
            *operand = Operand::new(code, operand.dwords());
        }
        Some(())
    };
    let mut plain = *inst;
    plain.src_mut().iter_mut().take(3).enumerate().try_for_each(|(bit, source)| shift(source, bit))?;
    shift(&mut plain.dst[0], 3).map(|()| plain)
}

pub(crate) fn is_indexed(op: Op) -> bool {
    let stem = stem_and_type(op).0;
    stem.starts_with("movrel") || stem == "swaprel"
}

/// The low `bits` of a value, extended from their sign.
#[inline]
fn sign_extend(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

/// A mask of the low `bits`, from 0 to 64.
#[inline]
fn low_mask(bits: u32) -> u64 {
    u64::MAX.checked_shr(64 - bits).unwrap_or(0)
}
