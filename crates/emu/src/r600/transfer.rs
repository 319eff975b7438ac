//! What leaves a wave: exports, and writes to scratch memory and to random-access targets.

use std::collections::BTreeMap;
use std::ops::Range;

use wavesmith_r600_isa::register::{
    EXPORT_COLORS, EXPORT_Z, SPI_VS_OUT_CONFIG, SQ_PGM_EXPORTS_PS, Stage, VS_EXPORT_COUNT,
};
use wavesmith_r600_isa::{Control, ControlOp, Generation, RatOp, Select, Transfer};

use super::bindings::bound;
use super::texture::place;
use super::wave::{Context, Lanes, Wave, junk_lanes};
use super::{Shader, illegal, unsupported};
use crate::execute::atomic::Atomic;
use crate::{Cause, Mode, set_bits};

#[derive(Default)]
pub(super) struct Exports {
    /// By kind and base: the values, and which channels were given.
    pub values: BTreeMap<(u8, u16), ([Lanes; 4], u8)>,
    /// For each kind, whether `EXPORT_DONE` has come.
    done: [bool; 3],
}

/// What an atomic makes of the old value and its two operands, by the core of its mnemonic.
pub(super) fn atomic(name: &str) -> Result<impl Fn(u32, u32, u32) -> u32 + use<>, Cause> {
    let (operation, ty) = name.split_once('_').unwrap_or((name, "UINT"));
    let operation = operation.to_lowercase().replace("xchg", "swap");
    let Some(atomic) = Atomic::new(&operation, if ty == "INT" { "i32" } else { "u32" }) else {
        return unsupported(name);
    };
    Ok(move |old: u32, data: u32, second: u32| atomic.apply(old.into(), data.into(), second.into(), Mode(0)) as u32)
}

impl Wave {
    pub fn export(&mut self, shader: &Shader, control: &Control, lanes: u64) -> Result<(), Cause> {
        let (transfer, registers) = (&control.transfer, &shader.registers);
        if transfer.relative {
            return unsupported("an export indexed by the loop");
        }
        for step in 0..=transfer.burst {
            let base = transfer.base + u16::from(step);
            let is_declared = match (shader.stage, transfer.kind, base) {
                (Stage::Pixel, Transfer::PIXEL, Transfer::DEPTH) => registers.is_set(SQ_PGM_EXPORTS_PS, EXPORT_Z),
                (Stage::Pixel, Transfer::PIXEL, ..8) => {
                    u32::from(base) < registers.get(SQ_PGM_EXPORTS_PS, EXPORT_COLORS)
                }
                (Stage::Vertex, Transfer::POSITION, Transfer::FIRST_POSITION..64) => true,
                (Stage::Vertex, Transfer::PARAMETER, _) => {
                    u32::from(base) <= registers.get(SPI_VS_OUT_CONFIG, VS_EXPORT_COUNT)
                }
                _ => false,
            };
            if !is_declared {
                return illegal("the stage's registers declare no such export");
            }
            if self.exports.done[usize::from(transfer.kind)] {
                return illegal("an export follows the EXPORT_DONE of its kind");
            }
            let given = self.selected(transfer.gpr + step, transfer.select)?;
            let fresh = || (std::array::from_fn(junk_lanes), 0);
            let (values, mask) = self.exports.values.entry((transfer.kind, base)).or_insert_with(fresh);
            for channel in (0..4).filter(|&channel| transfer.select[channel] != Select::Masked) {
                set_bits(lanes).for_each(|lane| values[channel][lane] = given[channel][lane]);
                *mask |= 1 << channel;
            }
        }
        self.exports.done[usize::from(transfer.kind)] = control.op == ControlOp::EXPORT_DONE;
        Ok(())
    }

    /// The hardware waits for ever for an `EXPORT_DONE` of each kind that the stage has.
    pub fn check_end(&self, shader: &Shader) -> Result<(), Cause> {
        if self.exports.done
            != [shader.stage == Stage::Pixel, shader.stage == Stage::Vertex, shader.stage == Stage::Vertex]
        {
            return Err(Cause::NoFinalExport);
        }
        if self.stack.is_empty() { Ok(()) } else { illegal("the program ends with entries on the stack") }
    }

    /// The dwords of a lane's scratch memory that hold an element.
    pub fn scratch_element(&self, base: u16, index: u32, element_size: u8) -> Result<Range<usize>, Cause> {
        let width = usize::from(element_size) + 1;
        let start = (usize::from(base) + index as usize) * width;
        if start + width > self.scratch.len() {
            return Err(Cause::ScratchOutOfRange { offset: 4 * start as i64, size: 4 * self.scratch.len() as u32 });
        }
        Ok(start..start + width)
    }

    pub fn access_scratch(&mut self, shader: &Shader, transfer: &Transfer, lanes: u64) -> Result<(), Cause> {
        if transfer.burst > 0 || transfer.relative {
            return unsupported("a burst or a loop index on scratch memory");
        }
        let reads = shader.chip.generation == Generation::R600 && transfer.kind & Transfer::ACKNOWLEDGED != 0;
        let indices = if transfer.kind & Transfer::INDEXED == 0 { [0; 64] } else { self.gpr(transfer.index_gpr)?[0] };
        let mut data = *self.gpr(transfer.gpr)?;
        for lane in set_bits(lanes) {
            let element = self.scratch_element(
                transfer.base,
                indices[lane].min(transfer.array_size.into()),
                transfer.element_size,
            )?;
            for (channel, dword) in element.enumerate().filter(|(channel, _)| transfer.mask >> channel & 1 == 1) {
                let (register, stored) = (&mut data[channel][lane], &mut self.scratch[dword][lane]);
                if reads { *register = *stored } else { *stored = *register }
            }
        }
        *self.gpr_mut(transfer.gpr)? = data;
        Ok(())
    }

    /// What falls outside the target is dropped.
    pub fn write_target(&mut self, context: &Context, transfer: &Transfer, lanes: u64) -> Result<(), Cause> {
        if transfer.burst > 0 || transfer.relative || transfer.kind & Transfer::INDEXED == 0 {
            return unsupported("a write to a target that is not of one register, at an index");
        }
        let (memory, op) = (context.machine.memory, transfer.rat_op);
        let target = bound(&context.main.bindings.targets, "target", self.indexed(transfer.rat, transfer.rat_index)?)?;
        let (image, data, index) = (target.image, self.gpr(transfer.gpr)?, self.gpr(transfer.index_gpr)?);
        let is_cayman = context.main.shader.chip.generation == Generation::Cayman;
        for lane in set_bits(lanes) {
            let (texel, place) = (from_lane(data, lane), place(&image, from_lane(index, lane)));
            let mut old = [0; 16];
            match (op, image.texel_address(place)) {
                (RatOp::STORE_RAW | RatOp::STORE_DWORD, _) => {
                    for channel in set_bits(transfer.mask.into()) {
                        let offset = 4 * (u64::from(index[0][lane]) + channel as u64);
                        if offset + 4 <= image.bytes() {
                            memory.write_u32(image.address + offset, texel[channel])?;
                        }
                    }
                }
                (RatOp::NOP, _) | (_, None) => {}
                (RatOp::STORE_TYPED, _) => image.store(memory, place, texel)?,
                (RatOp::NOP_RTN, Some(address)) => memory.read(address, &mut old[..image.format.bytes()])?,
                (_, Some(_)) if image.format.bytes() != 4 => {
                    return illegal("an atomic's target is not of 32-bit texels");
                }
                (_, Some(address)) => {
                    let change = atomic(op.name().trim_end_matches("_RTN"))?;
                    let [first, second] = match op {
                        RatOp::MSKOR | RatOp::MSKOR_RTN => [texel[3], texel[0]],
                        _ => [texel[0], texel[if is_cayman { 2 } else { 3 }]],
                    };
                    old = u128::from(memory.atomic(address, 4, |old| change(old as u32, first, second).into())?)
                        .to_le_bytes();
                }
            }
            if let Some(returns) = target.returns.filter(|_| op.returns()) {
                let size = image.format.bytes();
                memory.write(returns + u64::from(texel[1]) * size as u64, &old[..size])?;
            }
        }
        Ok(())
    }
}

pub(super) fn from_lane(register: &[Lanes; 4], lane: usize) -> [u32; 4] {
    register.each_ref().map(|channel| channel[lane])
}
