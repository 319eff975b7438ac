//! Scalar loads.

use wavesmith_amdgpu_isa::{Fields, Inst};

use super::buffer::base_and_stride;
use super::source::{Kind, Scalar, write_scalar};
use super::{Action, action, infallible, nothing, stem_and_type};
use crate::Cause;

pub(super) fn prepare(inst: &Inst) -> Option<Action> {
    let dst = inst.dst[0];
    let is_buffer = match stem_and_type(inst.op) {
        ("load", _) => false,
        ("buffer_load", _) => true,
        ("memtime" | "memrealtime", _) => return infallible(move |wave| write_scalar(wave, dst, wave.executed)),
        (_, "inv") => return nothing(),
        _ => return None,
    };
    let Fields::Memory { offset: constant, .. } = inst.fields else { return None };
    let base = inst.source(0);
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
            (address, offset, (stride.max(1) * u64::from(descriptor[2])) as i64)
        } else {
            (pointer.read(cx.wave), offset, i64::MAX)
        };
        for index in 0..dst.dwords() {
            let offset = (offset & !3) + 4 * i64::from(index);
            let value =
                if offset < size { cx.memory.read_scalar((address & !3).wrapping_add_signed(offset))? } else { 0 };
            write_scalar(cx.wave, dst.dword(index), value.into());
        }
        Ok(())
    })
}
