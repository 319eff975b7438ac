//! Which temporary is in which register. Registers are numbered by operand code, so both banks share one table.

use crate::codegen::mir::{Bank, Temp, reset};
use std::ops::Range;
use wavesmith_amdgpu_isa::Operand;

const REGISTERS: usize = 512;
const FIRST_VGPR: u16 = Operand::vgpr(0, 1).code();
pub const VCC: u16 = Operand::VCC.code();
pub const NOWHERE: u16 = u16::MAX;

pub struct RegisterFile {
    /// Meaningful only where `occupied` says.
    owners: [Temp; REGISTERS],
    /// With a spare word, so that a range can be read across two.
    occupied: [u64; REGISTERS / 64 + 1],
    /// For each temporary: its register, or the last that it had.
    homes: Vec<u16>,
    /// Until this instruction a register is better left for the temporary that wishes for it.
    pub promised_until: [u32; REGISTERS],
    /// A pair that is better not written just now, or `NOWHERE`.
    pub last_mask: u16,
    limits: [u16; 2],
    /// By bank: one more than the highest register used, VCC apart.
    pub used: [u32; 2],
}

impl Default for RegisterFile {
    fn default() -> Self {
        Self {
            owners: [Temp::NONE; REGISTERS],
            occupied: [0; REGISTERS / 64 + 1],
            homes: Vec::new(),
            promised_until: [0; REGISTERS],
            last_mask: NOWHERE,
            limits: [0; 2],
            used: [0; 2],
        }
    }
}

impl RegisterFile {
    pub fn reset(&mut self, temps: usize, limits: [u32; 2]) {
        reset(&mut self.homes, temps, NOWHERE);
        self.promised_until.fill(0);
        self.last_mask = NOWHERE;
        (self.limits, self.used) = (limits.map(|limit| limit as u16), [0; 2]);
    }

    pub fn empty(&mut self) {
        self.occupied.fill(0);
    }

    /// The registers that are given out freely. VCC is given only on request.
    #[inline]
    pub fn range(&self, bank: Bank) -> Range<u16> {
        let first = if bank == Bank::Vector { FIRST_VGPR } else { 0 };
        first..first + self.limits[bank as usize]
    }

    #[inline]
    pub fn home(&self, temp: Temp) -> u16 {
        self.homes[temp.index()]
    }

    pub fn owner(&self, register: u16) -> Option<Temp> {
        (!self.is_free(register, 1)).then(|| self.owners[usize::from(register)])
    }

    #[inline]
    fn is_free(&self, first: u16, dwords: u16) -> bool {
        let word = usize::from(first / 64);
        let window = (u128::from(self.occupied[word]) | u128::from(self.occupied[word + 1]) << 64) >> (first % 64);
        window as u32 & ((1 << dwords) - 1) == 0
    }

    /// Whether a group of the bank may start at `first`, and nothing is there.
    #[inline]
    pub fn fits(&self, bank: Bank, first: u16, dwords: u16) -> bool {
        let (range, end) = (self.range(bank), first.saturating_add(dwords));
        let exists =
            (first >= range.start && end <= range.end) || (bank == Bank::Scalar && first >= VCC && end <= VCC + 2);
        exists && bank.is_aligned(first, dwords) && self.is_free(first, dwords)
    }

    #[inline]
    pub fn put(&mut self, temp: Temp, register: u16) {
        self.owners[usize::from(register)] = temp;
        self.hold(register);
        self.homes[temp.index()] = register;
        if !(VCC..FIRST_VGPR).contains(&register) {
            let used = &mut self.used[temp.bank() as usize];
            *used = (*used).max(u32::from(register % FIRST_VGPR) + 1);
        }
    }

    #[inline]
    pub fn hold(&mut self, register: u16) {
        self.occupied[usize::from(register / 64)] |= 1 << (register % 64);
    }

    #[inline]
    pub fn release(&mut self, register: u16) {
        self.occupied[usize::from(register / 64)] &= !(1 << (register % 64));
    }

    /// The lowest free place for a group, if possible one that is not promised beyond the instruction `now`.
    #[inline]
    pub fn find(&self, bank: Bank, dwords: u16, now: u32) -> Option<u16> {
        let range = self.range(bank);
        let mut fallback = None;
        for word in range.start / 64..range.end.div_ceil(64) {
            let mut free = !self.occupied[usize::from(word)];
            while free != 0 {
                let first = 64 * word + free.trailing_zeros() as u16;
                free &= free - 1;
                if first + dwords > range.end {
                    return fallback;
                } else if dwords == 1 || self.fits(bank, first, dwords) {
                    let is_spared = first <= self.last_mask | 1 && self.last_mask < first + dwords;
                    if !is_spared
                        && self.promised_until[usize::from(first)..][..dwords.into()].iter().all(|&until| until <= now)
                    {
                        return Some(first);
                    }
                    fallback.get_or_insert(first);
                }
            }
        }
        fallback
    }
}
