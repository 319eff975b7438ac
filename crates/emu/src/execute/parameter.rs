//! Instructions that read a pixel wave's attributes from LDS: gfx10's interpolation, and gfx11's parameter load.
//!
//! M0 has the attributes' address in its low half, and above it a bit for each quad after the first that starts a
//! primitive. Each attribute has twelve dwords for each primitive: four channels each of P0, P10 and P20.

use half::f16;
use wavesmith_amdgpu_isa::{Fields, Inst, Op};

use super::vgpr;
use crate::descriptor::bits;
use crate::format::f32_from_half;
use crate::{Cause, Context, M0, set_bits};

/// P0, P10 and P20 for a lane.
fn parameters(cx: &Context, lane: usize, attribute: u8, channel: u8) -> Result<[u32; 3], Cause> {
    let m0 = cx.wave.sgprs[M0];
    let starts = bits(m0, 16, 15);
    let (primitive, primitives) = (bits(starts, 0, lane as u32 / 4).count_ones(), starts.count_ones() + 1);
    let first = bits(m0, 0, 16) + 48 * (u32::from(attribute) * primitives + primitive) + 4 * u32::from(channel);
    Ok([cx.lds.read_u32(first)?, cx.lds.read_u32(first + 16)?, cx.lds.read_u32(first + 32)?])
}

pub(super) fn execute(cx: &mut Context, inst: &Inst) -> Result<(), Cause> {
    let (Fields::Attribute { index, channel, high, .. }, Some(dst)) = (inst.fields, vgpr(inst.dst[0])) else {
        return Err(Cause::Unsupported("this instruction".into()));
    };
    let exec = cx.wave.exec();
    // A parameter load fills every quad that has a lane on.
    let is_on =
        |lane: &usize| if inst.op == Op::lds_param_load { exec >> (lane & !3) & 15 } else { exec >> lane & 1 } != 0;
    let mode = cx.wave.mode;
    let flush = |value: f32, flushes: bool| if flushes && value.is_subnormal() { 0f32.copysign(value) } else { value };
    let single = |raw: u32| flush(f32::from_bits(raw), mode.flushes_inputs(32));
    let half = |raw: u32| f32_from_half(raw >> (16 * u32::from(high)));
    let fused = |a: f32, b: f32, c: f32| flush(a.mul_add(b, c), mode.flushes_results(32)).to_bits();
    for lane in set_bits(cx.wave.setup.all_lanes()).filter(is_on) {
        let [p0, p10, p20] = parameters(cx, lane, index, channel)?;
        let source = |index: usize| {
            let register = vgpr(inst.source(index)).ok_or_else(|| Cause::Illegal("a source is not a VGPR".into()))?;
            Ok::<_, Cause>(cx.wave.vgprs[register][lane])
        };
        let old = cx.wave.vgprs[dst][lane];
        cx.wave.vgprs[dst][lane] = match inst.op {
            Op::lds_param_load => [p0, p10, p20, 0][lane % 4],
            Op::v_interp_mov_f32 => [p10, p20, p0][usize::from(inst.source(0).code() - 128) % 3],
            Op::v_interp_p1_f32 => fused(single(p10), single(source(0)?), single(p0)),
            Op::v_interp_p2_attr_f32 => fused(single(p20), single(source(0)?), single(old)),
            Op::v_interp_p1ll_f16 => fused(half(p10), single(source(0)?), half(p0)),
            Op::v_interp_p1lv_f16 => fused(half(p10), single(source(0)?), half(source(1)?)),
            Op::v_interp_p2_f16 => {
                let sum = f64::from(half(p20)).mul_add(single(source(0)?).into(), single(source(1)?).into());
                old & !0xffff | u32::from(f16::from_f64(sum).to_bits())
            }
            _ => return Err(Cause::Unsupported("this instruction".into())),
        };
    }
    Ok(())
}
