//! Sets of registers, a bit each.

use std::ops::{BitAnd, BitOr, Not};

use wavesmith_amdgpu_isa::Operand;

/// Operand codes modulo `64 * WORDS`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct RegisterSet<const WORDS: usize>([u64; WORDS]);

pub type Vgprs = RegisterSet<4>;
pub type Sgprs = RegisterSet<2>;

impl<const WORDS: usize> RegisterSet<WORDS> {
    pub const EMPTY: Self = Self([0; WORDS]);
    pub const FULL: Self = Self([!0; WORDS]);

    #[inline]
    pub fn of(range: Operand) -> Self {
        let (word, bits, rest) = Self::split(range);
        let (next, more, _) = rest.map_or((0, 0, None), Self::split);
        Self(std::array::from_fn(|at| if at == word { bits } else { 0 } | if at == next { more } else { 0 }))
    }

    /// The word that a range starts in and its bits there, then the rest of the range if it goes on in the next word.
    #[inline]
    fn split(range: Operand) -> (usize, u64, Option<Operand>) {
        let (word, bit) = (range.code() / 64, range.code() % 64);
        let over = (bit as u8 + range.dwords()).saturating_sub(64);
        let rest = (over > 0).then(|| Operand::new((word + 1) % 8 * 64, over));
        (usize::from(word) % WORDS, ((1 << range.dwords()) - 1) << bit, rest)
    }

    #[inline]
    pub fn insert(&mut self, range: Operand) {
        let (word, bits, rest) = Self::split(range);
        self.0[word] |= bits;
        if let Some((word, bits, _)) = rest.map(Self::split) {
            self.0[word] |= bits;
        }
    }

    #[inline]
    pub fn touches(&self, range: Operand) -> bool {
        let (word, bits, rest) = Self::split(range);
        (self.0[word] & bits != 0) | rest.map(Self::split).is_some_and(|(word, bits, _)| self.0[word] & bits != 0)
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
