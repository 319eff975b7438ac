//! Branches, barriers, messages and hardware registers.

use wavesmith_amdgpu_isa::{Inst, Op};

use super::source::{Kind, PRIVATE_APERTURE, SHARED_APERTURE, Scalar, write_scalar};
use super::{Action, action, infallible, low_mask, nothing};
use crate::wave::{Message, Status};
use crate::{Cause, Generation, M0, Stage, VCC, Wave};

const MODE: u16 = 1;
const MEMORY_BASES: u16 = 15;
const FLAT_SCRATCH_LOW: u16 = 20;
const FLAT_SCRATCH_HIGH: u16 = 21;
const SHADER_CYCLES: u16 = 29;

const INTERRUPT: u16 = 1;
/// From gfx11. Before, it ends a geometry wave.
const RELEASE_VGPRS: u16 = 3;
const ALLOCATE_OUTPUTS: u16 = 9;
const GET_REALTIME: u16 = 0x83;

pub(super) fn prepare(inst: &Inst) -> Option<Action> {
    let (imm, dst) = (inst.immediate(), inst.dst[0]);
    let source = |kind| Scalar::new(inst.source(0), kind, inst.literal);
    let distance = (i64::from(imm as i16) * 4) as u64;
    let branch = |is_taken: fn(&Wave) -> bool| {
        infallible(move |wave| wave.pc = wave.pc.wrapping_add(if is_taken(wave) { distance } else { 0 }))
    };
    match inst.op {
        Op::s_branch => branch(|_| true),
        Op::s_cbranch_scc0 => branch(|wave| !wave.scc),
        Op::s_cbranch_scc1 => branch(|wave| wave.scc),
        Op::s_cbranch_vccz => branch(|wave| wave.mask(VCC) == 0),
        Op::s_cbranch_vccnz => branch(|wave| wave.mask(VCC) != 0),
        Op::s_cbranch_execz => branch(|wave| wave.exec() == 0),
        Op::s_cbranch_execnz => branch(|wave| wave.exec() != 0),
        Op::s_getpc_b64 | Op::s_call_b64 => infallible(move |wave| {
            write_scalar(wave, dst, wave.pc);
            wave.pc = wave.pc.wrapping_add(distance);
        }),
        Op::s_setpc_b64 | Op::s_swappc_b64 => {
            let target = source(Kind::U64)?;
            infallible(move |wave| {
                let target = target.read(wave);
                let next = std::mem::replace(&mut wave.pc, target);
                write_scalar(wave, dst, next);
            })
        }
        Op::s_set_gpr_idx_on => {
            let index = source(Kind::B32)?;
            infallible(move |wave| {
                wave.sgprs[M0] = wave.sgprs[M0] & !0xf0ff | index.read(wave) as u32 & 255 | u32::from(imm & 15) << 12;
                wave.indexes_vgprs = true;
            })
        }
        Op::s_set_gpr_idx_off => infallible(|wave| wave.indexes_vgprs = false),
        // A wave that has signalled may run on until it waits, but need not.
        Op::s_barrier_signal => nothing(),
        Op::s_barrier | Op::s_barrier_wait => infallible(|wave| wave.status = Status::AtBarrier),
        Op::s_endpgm => action(|cx| {
            cx.wave.status = Status::Ended;
            super::check_final_exports(cx.wave)
        }),
        Op::s_trap => action(|_| Err(Cause::Trap)),
        Op::s_code_end => action(|_| Err(Cause::Illegal("the wave runs past the end of its code".into()))),
        Op::s_round_mode => infallible(move |wave| wave.mode.0 = wave.mode.0 & !0xf | u32::from(imm & 15)),
        Op::s_denorm_mode => infallible(move |wave| wave.mode.0 = wave.mode.0 & !0xf0 | u32::from(imm & 15) << 4),
        Op::s_getreg_b32 => action(move |cx| {
            let (id, shift, mask) = register_field(imm);
            write_scalar(cx.wave, dst, ((get_register(cx.wave, id)? & mask) >> shift).into());
            Ok(())
        }),
        Op::s_setreg_b32 | Op::s_setreg_imm32_b32 => {
            let value = source(Kind::B32)?;
            action(move |cx| {
                let (id, shift, mask) = register_field(imm);
                let merged = get_register(cx.wave, id)? & !mask | (value.read(cx.wave) as u32) << shift & mask;
                set_register(cx.wave, id, merged)
            })
        }
        Op::s_sendmsg if imm == ALLOCATE_OUTPUTS => infallible(|wave| wave.output_request = Some(wave.sgprs[M0])),
        Op::s_sendmsg => action(move |cx| {
            let wave = &mut *cx.wave;
            match wave.setup.stage {
                _ if imm == INTERRUPT || imm == RELEASE_VGPRS && wave.setup.generation >= Generation::Gfx11 => {}
                Stage::Hull | Stage::Geometry => {
                    wave.messages.push(Message { kind: imm, m0: wave.sgprs[M0], exec: wave.exec() })
                }
                _ => return Err(Cause::Illegal("this stage has no such message".into())),
            }
            Ok(())
        }),
        Op::s_sendmsg_rtn_b32 | Op::s_sendmsg_rtn_b64 if imm == GET_REALTIME => {
            infallible(move |wave| write_scalar(wave, dst, wave.executed))
        }
        // Waits matter to the checks alone; the rest only changes timing.
        Op::s_waitcnt
        | Op::s_waitcnt_vmcnt
        | Op::s_waitcnt_vscnt
        | Op::s_waitcnt_expcnt
        | Op::s_waitcnt_lgkmcnt
        | Op::s_waitcnt_depctr
        | Op::s_wait_loadcnt
        | Op::s_wait_storecnt
        | Op::s_wait_samplecnt
        | Op::s_wait_bvhcnt
        | Op::s_wait_expcnt
        | Op::s_wait_dscnt
        | Op::s_wait_kmcnt
        | Op::s_wait_loadcnt_dscnt
        | Op::s_wait_storecnt_dscnt
        | Op::s_wait_idle
        | Op::s_wait_event
        | Op::s_nop
        | Op::s_sleep
        | Op::s_wakeup
        | Op::s_clause
        | Op::s_delay_alu
        | Op::s_setprio
        | Op::s_version
        | Op::s_set_inst_prefetch_distance
        | Op::s_icache_inv
        | Op::s_incperflevel
        | Op::s_decperflevel
        | Op::s_ttracedata
        | Op::s_ttracedata_imm => nothing(),
        _ => None,
    }
}

/// The register, the first bit and the mask that a `hwreg` immediate names.
fn register_field(imm: u16) -> (u16, u32, u32) {
    let shift = u32::from(imm >> 6 & 31);
    (imm & 63, shift, (low_mask(u32::from(imm >> 11) + 1) << shift) as u32)
}

fn get_register(wave: &Wave, id: u16) -> Result<u32, Cause> {
    Ok(match id {
        MODE => wave.mode.0,
        MEMORY_BASES => (SHARED_APERTURE >> 32 | PRIVATE_APERTURE >> 48) as u32,
        FLAT_SCRATCH_LOW => wave.flat_scratch as u32,
        FLAT_SCRATCH_HIGH => (wave.flat_scratch >> 32) as u32,
        SHADER_CYCLES => wave.executed as u32 & 0xf_ffff,
        _ => return Err(Cause::Unsupported(format!("hardware register {id}"))),
    })
}

fn set_register(wave: &mut Wave, id: u16, value: u32) -> Result<(), Cause> {
    let sets_scratch = (Generation::Gfx10..Generation::Gfx11).contains(&wave.setup.generation);
    match id {
        MODE => wave.mode.0 = value,
        FLAT_SCRATCH_LOW if sets_scratch => wave.flat_scratch = wave.flat_scratch >> 32 << 32 | u64::from(value),
        FLAT_SCRATCH_HIGH if sets_scratch => {
            wave.flat_scratch = wave.flat_scratch & 0xffff_ffff | u64::from(value) << 32
        }
        _ => return Err(Cause::Illegal(format!("hardware register {id} is read-only"))),
    }
    Ok(())
}
