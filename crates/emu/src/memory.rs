//! The GPU's address space: separate allocations with unmapped gaps between them.
//!
//! Storage is an array of 64-bit atomics, so that waves on any thread share it without locks. Every access is
//! sequentially consistent within its word, which is at least what any cache policy promises.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use crate::Cause;
use crate::junk::junk;

/// Hardware keeps 48 bits of an address; the rest repeats bit 47.
const ADDRESS_MASK: u64 = (1 << 48) - 1;
const WINDOW: u64 = 1 << 32;
const ALIGNMENT: u64 = 256;
const GUARD: u64 = 1 << 20;
/// Where ordinary allocations start: far above the windows that drivers pick for 32-bit pointers.
const HEAP: u64 = 0x1000 * WINDOW;
const HEAP_END: u64 = 0x7f00 * WINDOW;

struct Region {
    start: u64,
    size: u64,
    words: Box<[AtomicU64]>,
}

#[derive(Default)]
pub struct Memory {
    /// Sorted by address.
    regions: Vec<Region>,
}

impl Memory {
    /// The base of scratch memory, for the descriptor or the register that a host hands to the code.
    /// Each wave reaches only its own part, at its scratch offset from here.
    pub const SCRATCH_ADDRESS: u64 = 0x800 * WINDOW;

    pub fn new() -> Self {
        Self::default()
    }

    /// Allocates a copy of `bytes`, aligned to 256. It starts just below a multiple of 4 GiB, so that code which
    /// drops the carry of an address faults.
    ///
    /// # Panics
    /// If some 7,000 allocations are alive at once.
    pub fn allocate(&mut self, bytes: &[u8]) -> u64 {
        let below = &self.regions[..self.regions.partition_point(|region| region.start < HEAP_END)];
        let after_last = below.last().map_or(0, |last| (last.start + last.size).next_multiple_of(WINDOW) + 3 * WINDOW);
        let start = after_last.max(HEAP) - ALIGNMENT;
        assert!(start + (bytes.len() as u64) < HEAP_END, "the address space is full");
        self.insert(start, bytes);
        start
    }

    /// Allocates a copy of `bytes` at an address whose upper half is `high`, for 32-bit pointers and for code.
    ///
    /// # Panics
    /// If the 4 GiB with that upper half are used up.
    pub fn allocate_in_window(&mut self, high: u32, bytes: &[u8]) -> u64 {
        let window = (u64::from(high) * WINDOW) & ADDRESS_MASK;
        let below = &self.regions[..self.regions.partition_point(|region| region.start < window + WINDOW)];
        let used = below.last().map_or(0, |region| (region.start + region.size).saturating_sub(window));
        let offset = (used + GUARD).next_multiple_of(GUARD);
        assert!(offset + bytes.len() as u64 <= WINDOW, "the address window {high:#x} is full");
        self.insert(window + offset, bytes);
        u64::from(high) * WINDOW + offset
    }

    /// Releases the allocation that starts at `address`, if there is one.
    pub fn free(&mut self, address: u64) {
        self.regions.retain(|region| region.start != address & ADDRESS_MASK);
    }

    fn insert(&mut self, start: u64, bytes: &[u8]) {
        let words = bytes.chunks(8).map(|chunk| AtomicU64::new(little_endian(chunk))).collect();
        let index = self.regions.partition_point(|region| region.start < start);
        self.regions.insert(index, Region { start, size: bytes.len() as u64, words });
    }

    /// The storage of an allocation, and the offset of an access that lies wholly inside it.
    #[inline]
    fn locate(&self, address: u64, bytes: usize) -> Result<(&[AtomicU64], usize), Cause> {
        let start = address & ADDRESS_MASK;
        let is_canonical = address == start || address as i64 >> 47 == -1;
        let below = &self.regions[..self.regions.partition_point(|region| region.start <= start)];
        match below.last() {
            Some(region) if is_canonical && start - region.start + bytes as u64 <= region.size => {
                Ok((&region.words, (start - region.start) as usize))
            }
            _ => Err(Cause::Unmapped { address, bytes: bytes as u64 }),
        }
    }

    /// Whether an allocation holds all these bytes.
    pub fn contains(&self, address: u64, bytes: usize) -> bool {
        self.locate(address, bytes).is_ok()
    }

    #[inline]
    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), Cause> {
        let (words, offset) = self.locate(address, bytes.len())?;
        for (word, shift, range) in pieces(offset, bytes.len()) {
            let value = words[word].load(SeqCst) >> shift;
            bytes[range].iter_mut().zip(value.to_le_bytes()).for_each(|(byte, loaded)| *byte = loaded);
        }
        Ok(())
    }

    #[inline]
    pub fn write(&self, address: u64, bytes: &[u8]) -> Result<(), Cause> {
        let (words, offset) = self.locate(address, bytes.len())?;
        for (word, shift, range) in pieces(offset, bytes.len()) {
            let value = little_endian(&bytes[range.clone()]);
            update_field(&words[word], shift, range.len(), |_| value);
        }
        Ok(())
    }

    pub fn read_vec(&self, address: u64, size: usize) -> Result<Vec<u8>, Cause> {
        self.locate(address, size)?;
        let mut bytes = vec![0; size];
        self.read(address, &mut bytes)?;
        Ok(bytes)
    }

    pub fn read_u32(&self, address: u64) -> Result<u32, Cause> {
        let mut bytes = [0; 4];
        self.read(address, &mut bytes)?;
        Ok(u32::from_le_bytes(bytes))
    }

    /// An aligned dword for the scalar cache. Compilers round scalar loads up, so the rest of an allocation's last
    /// cache line can be read, as junk.
    pub(crate) fn read_scalar(&self, address: u64) -> Result<u32, Cause> {
        self.read_u32(address).or_else(|unmapped| {
            self.locate(address & !63, 1).map_err(|_| unmapped)?;
            let mut bytes = junk(address as usize / 4).to_le_bytes();
            let inside = (0..4).take_while(|&byte| self.contains(address + byte, 1)).count();
            let _ = self.read(address, &mut bytes[..inside]);
            Ok(u32::from_le_bytes(bytes))
        })
    }

    pub fn write_u32(&self, address: u64, value: u32) -> Result<(), Cause> {
        self.write(address, &value.to_le_bytes())
    }

    /// Replaces an aligned value of 4 or 8 bytes in one step, and returns the old one.
    pub fn atomic(&self, address: u64, bytes: usize, change: impl Fn(u64) -> u64) -> Result<u64, Cause> {
        if !address.is_multiple_of(bytes as u64) {
            return Err(Cause::Misaligned { address, alignment: bytes as u32 });
        }
        let (words, offset) = self.locate(address, bytes)?;
        Ok(update_field(&words[offset / 8], offset % 8 * 8, bytes, change))
    }
}

/// The value of up to eight bytes.
#[inline]
pub(crate) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// Splits an access at word boundaries: the word, the bit where the piece starts, and its place in the access.
#[inline]
fn pieces(offset: usize, size: usize) -> impl Iterator<Item = (usize, usize, Range<usize>)> {
    let end = offset + size;
    (offset / 8..if size == 0 { 0 } else { end.div_ceil(8) }).map(move |word| {
        let start = offset.max(word * 8);
        (word, start % 8 * 8, start - offset..end.min(word * 8 + 8) - offset)
    })
}

#[inline]
fn update_field(word: &AtomicU64, shift: usize, bytes: usize, change: impl Fn(u64) -> u64) -> u64 {
    let mask = u64::MAX >> (64 - 8 * bytes);
    let replace = |old: u64| old & !(mask << shift) | (change(old >> shift & mask) & mask) << shift;
    word.update(SeqCst, SeqCst, replace) >> shift & mask
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unaligned_accesses_touch_only_their_bytes() {
        let mut memory = Memory::new();
        let address = memory.allocate(&[9; 21]);
        memory.write(address + 6, &[1; 11]).unwrap();
        assert_eq!(memory.read_vec(address + 5, 13).unwrap(), [9, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 9]);
        assert_eq!(memory.atomic(address + 4, 4, |old| old + 1), Ok(0x0101_0909));
        assert_eq!(memory.read_u32(address + 4), Ok(0x0101_090a));
    }

    #[test]
    fn freed_addresses_are_used_again() {
        let mut memory = Memory::new();
        for _ in 0..20_000 {
            let address = memory.allocate(&[7; 4]);
            assert_eq!(memory.read_u32(address), Ok(0x0707_0707));
            memory.free(address);
        }
    }

    #[test]
    fn an_access_one_byte_outside_faults() {
        let mut memory = Memory::new();
        for address in [memory.allocate(&[0; 6]), memory.allocate_in_window(0xffff_8000, &[0; 6])] {
            assert_eq!(memory.read_u32(address + 2), Ok(0));
            assert_eq!(memory.read_u32(address + 3), Err(Cause::Unmapped { address: address + 3, bytes: 4 }));
            assert!(memory.read_u32(address - 1).is_err());
            assert!(memory.read_u32(address ^ 1 << 50).is_err());
        }
    }
}
