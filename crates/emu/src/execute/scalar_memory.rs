//! Scalar loads.

use wavesmith_amdgpu_isa::{Fields, Inst};

use super::buffer::base_and_stride;
use super::source::{Kind, Scalar, write_scalar};
use super::{Action, action, infallible, low_mask, nothing, sign_extend, stem_and_type};
use crate::{Cause, Generation};

pub(super) fn prepare(inst: &Inst) -> Option<Action> {
    let dst = inst.dst[0];
    let (stem, ty) = stem_and_type(inst.op);
    let is_buffer = match (stem, ty) {
        ("load", _) => false,
        ("buffer_load", _) => true,
        ("memtime" | "memrealtime", _) => return infallible(move |wave| write_scalar(wave, dst, wave.executed)),
        (_, "inv") => return nothing(),
        _ => return None,
    };
    let Fields::Memory { offset: constant, .. } = inst.fields else { return None };
    let (base, bits, is_signed) = (inst.source(0), ty[1..].parse::<u32>().ok()?.min(32), ty.starts_with('i'));
    let pointer = Scalar::new(base, Kind::U64, 0)?;
    let register = Scalar::new(inst.source(1), Kind::B32, 0)?;
    action(move |cx| {
        let register = register.read(cx.wave);
        let offset = register as i64 + i64::from(constant);
        if constant < 0 && (is_buffer || register != 0 && offset < 0) {
            return Err(Cause::Illegal("a scalar load has a negative offset".into()));
        }
        let (address, offset, size) = if is_buffer {
            let descriptor = cx.wave.sgpr_range(base.code().into());
            let (address, stride) = base_and_stride(descriptor);
            let unit = if cx.wave.setup.generation == Generation::Gfx8 { 1 } else { stride.max(1) };
            (address, offset, (unit * u64::from(descriptor[2])) as i64)
        } else {
            (pointer.read(cx.wave), offset, i64::MAX)
        };
        if bits < 32 {
            let address = address.wrapping_add_signed(offset) & !u64::from(bits / 8 - 1);
            let word = if offset < size { cx.memory.read_scalar(address & !3)? } else { 0 };
            let field = u64::from(word >> (address % 4 * 8)) & low_mask(bits);
            write_scalar(cx.wave, dst, if is_signed { sign_extend(field, bits) as u64 } else { field });
            return Ok(());
        }
        for index in 0..dst.dwords() {
            let offset = (offset & !3) + 4 * i64::from(index);
            let value =
                if offset < size { cx.memory.read_scalar((address & !3).wrapping_add_signed(offset))? } else { 0 };
            write_scalar(cx.wave, dst.dword(index), value.into());
        }
        Ok(())
    })
}
