//! Moving one lane's data between registers and storage. The instruction families differ only in addressing.

use std::ops::Range;

use wavesmith_amdgpu_isa::{Inst, Operand};

use super::atomic::Atomic;
use super::{sign_extend, vgpr};
use crate::memory::little_endian;
use crate::{Cause, Context, Memory, Mode, Wave};

/// Where some bytes of an access lie.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Address(u64),
    Lds(u32),
    /// Out of bounds: a load gives zero and a store is dropped.
    Nowhere,
    /// Not in one piece: ask again for each dword, or for each byte of a dword.
    Scattered,
}

/// Gives the place of a range of bytes within one lane's access.
pub(super) trait Locate: Fn(u32, u32) -> Place + Copy {}
impl<T: Fn(u32, u32) -> Place + Copy> Locate for T {}

#[derive(Clone, Copy)]
enum Direction {
    /// `half` is the shift of the 16 bits that the load replaces, if it keeps the others.
    Load {
        signed: bool,
        half: Option<u32>,
    },
    Store {
        shift: u32,
    },
    Atomic(Atomic),
}

#[derive(Clone, Copy)]
pub(super) struct Transfer {
    direction: Direction,
    pub bytes: usize,
    pub result: Option<usize>,
    /// The first VGPR of the data, and of an atomic's second data.
    pub data: [Option<usize>; 2],
}

impl Transfer {
    /// `second` is the second data operand of an LDS instruction. Elsewhere that data follows the first.
    pub fn new(inst: &Inst, data: Operand, second: Operand) -> Option<Self> {
        let words: Vec<&str> = inst.op.row().name.split('_').skip(1).filter(|&word| word != "atomic").collect();
        let is_type = |word: &&&str| word.starts_with(['b', 'u', 'i', 'f']) && word[1..].parse::<usize>().is_ok();
        let ty = *words.iter().find(is_type)?;
        let bytes = ty[1..].parse::<usize>().ok()? / 8;
        let shift = if words.contains(&"hi") { 16 } else { 0 };
        let follows = (usize::from(data.dwords()) * 4 > bytes).then(|| vgpr(data).map(|first| first + bytes / 4));
        let mut data = [vgpr(data), vgpr(second).or(follows.flatten())];
        let direction = match words[0] {
            "load" => Direction::Load { signed: ty.starts_with('i'), half: words.contains(&"d16").then_some(shift) },
            "store" => Direction::Store { shift },
            "storexchg" => Direction::Atomic(Atomic::new("swap", ty)?),
            "cmpstore" => Direction::Atomic(Atomic::new("cmpswap", ty)?),
            "cmpst" => {
                data.reverse();
                Direction::Atomic(Atomic::new("cmpswap", ty)?)
            }
            name => Direction::Atomic(Atomic::new(name, ty)?),
        };
        Some(Self { direction, bytes, result: vgpr(inst.dst[0]), data })
    }

    #[inline]
    pub fn run(&self, cx: &mut Context, lane: usize, locate: impl Locate) -> Result<(), Cause> {
        let loaded = self.access(cx, lane, locate)?;
        self.write_result(cx.wave, lane, loaded);
        Ok(())
    }

    /// Reads the data registers and the storage, and changes the storage. Returns what was loaded.
    #[inline]
    pub fn access(&self, cx: &mut Context, lane: usize, locate: impl Locate) -> Result<u128, Cause> {
        let data = |index: usize| {
            let registers = self.data[index].map_or(&[][..], |first| &cx.wave.vgprs[first..][..self.bytes.div_ceil(4)]);
            registers.iter().rev().fold(0, |value, register| value << 32 | u128::from(register[lane]))
        };
        match self.direction {
            Direction::Load { .. } => {
                if let Place::Lds(address) = locate(0, self.bytes as u32) {
                    cx.lds.log.check_load(address, self.bytes, cx.wave)?;
                }
                let mut bytes = [0; 16];
                load(cx, locate, 0, &mut bytes[..self.bytes])?;
                Ok(u128::from_le_bytes(bytes))
            }
            Direction::Store { shift } => {
                let bytes = (data(0) >> shift).to_le_bytes();
                store(cx, locate, 0, &bytes[..self.bytes]).map(|()| 0)
            }
            Direction::Atomic(atomic) => {
                let data = [data(0) as u64, data(1) as u64];
                update(cx, locate, atomic, data).map(u128::from)
            }
        }
    }

    #[inline]
    pub fn write_result(&self, wave: &mut Wave, lane: usize, mut loaded: u128) {
        let Some(first) = self.result else { return };
        if let Direction::Load { signed, half } = self.direction {
            if signed {
                loaded = sign_extend(loaded as u64, 8 * self.bytes as u32) as u128;
            }
            if let Some(shift) = half {
                loaded = u128::from(wave.vgprs[first][lane] & !(0xffff << shift)) | (loaded & 0xffff) << shift;
            }
        }
        for register in &mut wave.vgprs[first..][..self.bytes.div_ceil(4)] {
            register[lane] = loaded as u32;
            loaded >>= 32;
        }
    }
}

/// The part of the wave's own scratch storage that an address means, if it is anywhere near scratch memory.
#[inline]
fn scratch_range(wave: &Wave, address: u64, bytes: usize) -> Result<Option<Range<usize>>, Cause> {
    if address.abs_diff(Memory::SCRATCH_ADDRESS) >= 1 << 40 {
        return Ok(None);
    }
    let offset = address as i64 - Memory::SCRATCH_ADDRESS as i64 - i64::from(wave.scratch_offset());
    match usize::try_from(offset) {
        Ok(start) if start + bytes <= wave.scratch.len() => Ok(Some(start..start + bytes)),
        _ => Err(Cause::ScratchOutOfRange { offset, size: wave.setup.scratch_bytes_per_wave }),
    }
}

fn piece_size(bytes: usize) -> usize {
    if bytes > 4 { 4 } else { 1 }
}

fn load(cx: &Context, locate: impl Locate, offset: u32, bytes: &mut [u8]) -> Result<(), Cause> {
    match locate(offset, bytes.len() as u32) {
        Place::Address(address) => match scratch_range(cx.wave, address, bytes.len())? {
            Some(range) => bytes.copy_from_slice(&cx.wave.scratch[range]),
            None => cx.memory.read(address, bytes)?,
        },
        Place::Lds(address) => cx.lds.read(address, bytes)?,
        Place::Nowhere => {}
        Place::Scattered => {
            let size = piece_size(bytes.len());
            for (piece, offset) in bytes.chunks_mut(size).zip((offset..).step_by(size)) {
                load(cx, locate, offset, piece)?;
            }
        }
    }
    Ok(())
}

fn store(cx: &mut Context, locate: impl Locate, offset: u32, bytes: &[u8]) -> Result<(), Cause> {
    match locate(offset, bytes.len() as u32) {
        Place::Address(address) => match scratch_range(cx.wave, address, bytes.len())? {
            Some(range) => cx.wave.scratch[range].copy_from_slice(bytes),
            None => cx.memory.write(address, bytes)?,
        },
        Place::Lds(address) => {
            cx.lds.write(address, bytes)?;
            cx.lds.log.record(address, bytes.len(), cx.wave);
        }
        Place::Nowhere => {}
        Place::Scattered => {
            let size = piece_size(bytes.len());
            for (piece, offset) in bytes.chunks(size).zip((offset..).step_by(size)) {
                store(cx, locate, offset, piece)?;
            }
        }
    }
    Ok(())
}

fn update(cx: &mut Context, locate: impl Locate, atomic: Atomic, [data, second]: [u64; 2]) -> Result<u64, Cause> {
    let size = atomic.bytes;
    match locate(0, size as u32) {
        Place::Address(address) if scratch_range(cx.wave, address, size)?.is_none() => {
            let mode = if atomic.is_float_add() { Mode(0) } else { cx.wave.mode };
            cx.memory.atomic(address, size, |old| atomic.apply(old, data, second, mode))
        }
        Place::Lds(address) if !address.is_multiple_of(size as u32) => {
            Err(Cause::Misaligned { address: address.into(), alignment: size as u32 })
        }
        // An atomic is in bounds as a whole or not at all.
        Place::Scattered if matches!(locate(size as u32 - 4, 4), Place::Nowhere) => Ok(0),
        // No other thread reaches LDS or scratch memory.
        _ => {
            let mut bytes = [0; 8];
            load(cx, locate, 0, &mut bytes[..size])?;
            let old = little_endian(&bytes);
            store(cx, locate, 0, &atomic.apply(old, data, second, cx.wave.mode).to_le_bytes()[..size])?;
            Ok(old)
        }
    }
}
