//! Texel components in VGPRs, whole or packed as halves, and the buffer instructions that convert formats.

use half::f16;
use wavesmith_amdgpu_isa::{Family, Fields, Flags, Inst, MemoryFlags};

use super::buffer::BufferAccess;
use super::vgpr;
use crate::descriptor::{buffer_format, format_of, plain_format_of};
use crate::format::{Format, Numeric, f16_toward_zero, f32_from_half};
use crate::{Cause, Context, Generation, Wave};

/// The VGPRs that hold an instruction's data.
#[derive(Clone, Copy)]
pub(super) struct Data {
    pub first: usize,
    /// For 16-bit data, the half of the first register where it starts.
    pub first_half: Option<usize>,
}

impl Data {
    pub fn read(self, wave: &Wave, lane: usize, index: usize, format: Format) -> u32 {
        let Some(half) = self.first_half.map(|first| first + index) else {
            return wave.vgprs[self.first + index][lane];
        };
        let value = wave.vgprs[self.first + half / 2][lane] >> (half % 2 * 16) & 0xffff;
        match format.numeric {
            Numeric::Uint => value,
            Numeric::Sint => i32::from(value as i16).cast_unsigned(),
            _ => f32_from_half(value).to_bits(),
        }
    }

    /// A half leaves the rest of its register alone.
    pub fn write(self, wave: &mut Wave, lane: usize, index: usize, format: Format, value: u32) {
        let Some(half) = self.first_half.map(|first| first + index) else {
            wave.vgprs[self.first + index][lane] = value;
            return;
        };
        let narrow = match format.numeric {
            Numeric::Uint => value.min(0xffff) as u16,
            Numeric::Sint => value.cast_signed().clamp(-0x8000, 0x7fff) as u16,
            Numeric::Float if format.widths[0] == 32 => f16_toward_zero(f32::from_bits(value).into()),
            _ => f16::from_f32(f32::from_bits(value)).to_bits(),
        };
        let (register, shift) = (&mut wave.vgprs[self.first + half / 2][lane], half % 2 * 16);
        *register = *register & !(0xffff << shift) | u32::from(narrow) << shift;
    }
}

/// Before gfx9 a two-bit alpha has no sign.
fn unsigned_alpha(format: Format, bytes: &[u8]) -> u32 {
    let numeric = match format.numeric {
        Numeric::Snorm => Numeric::Unorm,
        Numeric::Sscaled => Numeric::Uscaled,
        Numeric::Sint => Numeric::Uint,
        unsigned => unsigned,
    };
    Format { numeric, ..format }.decode(bytes)[3]
}

/// `buffer_{load,store}_format_*` and `tbuffer_*`.
pub(super) fn transfer(cx: &mut Context, inst: &Inst) -> Result<(), Cause> {
    let (name, stores) = (inst.op.row().name, inst.op.has(Flags::STORES));
    let first = vgpr(if stores { inst.source(3) } else { inst.dst[0] });
    let (Fields::Memory { flags, format: own_format, .. }, Some(first)) = (inst.fields, first) else {
        return Err(Cause::Illegal("the data is not in VGPRs".into()));
    };
    if flags.contains(MemoryFlags::TFE) {
        return Err(Cause::Unsupported("a typed load with a status".into()));
    }
    let data = Data { first, first_half: name.contains("_d16_").then(|| usize::from(name.contains("_hi_"))) };
    let count = name.rsplit('_').next().map_or(0, str::len);
    let (access, generation) = (BufferAccess::new(cx.wave, inst), cx.wave.setup.generation);
    let format = match buffer_format(generation, access.descriptor[3]) {
        _ if inst.op.family() == Family::Mtbuf => plain_format_of(generation, own_format.into())?,
        // An unbound buffer has no format, and gives zeros.
        0 => Format::RGBA32_FLOAT,
        number => format_of(generation, number, access.descriptor[3])?,
    };
    for lane in cx.wave.active_lanes() {
        let mut storage = [0; 16];
        let bytes = &mut storage[..format.bytes()];
        let address = access.address(cx.wave, lane, 0, bytes.len() as u32);
        if stores {
            let component = |index| if index < count { data.read(cx.wave, lane, index, format) } else { 0 };
            format.encode(std::array::from_fn(component), bytes);
            address.map_or(Ok(()), |address| cx.memory.write(address, bytes))?;
        } else {
            address.map_or(Ok(()), |address| cx.memory.read(address, bytes))?;
            let mut texel = format.decode(bytes);
            if generation < Generation::Gfx9 && format.widths[3] == 2 {
                texel[3] = unsigned_alpha(format, bytes);
            }
            for (index, value) in texel.into_iter().enumerate().take(count) {
                data.write(cx.wave, lane, index, format, value);
            }
        }
    }
    Ok(())
}
