//! Sets of registers, a bit each.

use std::ops::{BitAnd, BitOr, Not};

use wavesmith_amdgpu_isa::Operand;

/// Operand codes modulo `64 * WORDS`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct RegisterSet<const WORDS: usize>([u64; WORDS]);

pub type AnyRegisters = RegisterSet<8>;
pub type Vgprs = RegisterSet<4>;
pub type Sgprs = RegisterSet<2>;

impl<const WORDS: usize> RegisterSet<WORDS> {
    pub const EMPTY: Self = Self([0; WORDS]);
    pub const FULL: Self = Self([!0; WORDS]);

    #[inline]
    pub fn of(range: Operand) -> Self {
        let mut set = Self::EMPTY;
        set.insert(range);
        set
    }

    /// The word that a range starts in, and its bits there and in the next.
    #[inline]
    fn place(range: Operand) -> (usize, u64, u64) {
        let bits = u128::from((1u64 << range.dwords()) - 1) << (range.code() % 64);
        (usize::from(range.code() / 64), bits as u64, (bits >> 64) as u64)
    }

    #[inline]
    pub fn insert(&mut self, range: Operand) {
        let (word, low, high) = Self::place(range);
        self.0[word % WORDS] |= low;
        self.0[(word + 1) % WORDS] |= high;
    }

    #[inline]
    pub fn touches(&self, range: Operand) -> bool {
        let (word, low, high) = Self::place(range);
        self.0[word % WORDS] & low | self.0[(word + 1) % WORDS] & high != 0
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) == 0
    }

    pub fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }
}

impl<const WORDS: usize> Default for RegisterSet<WORDS> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<const WORDS: usize> BitOr for RegisterSet<WORDS> {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl<const WORDS: usize> BitAnd for RegisterSet<WORDS> {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl<const WORDS: usize> Not for RegisterSet<WORDS> {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}
