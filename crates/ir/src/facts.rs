//! What is known about a scalar integer of up to 32 bits: its range and its zero bits.

/// Holds for the value zero-extended to 32 bits. Values of other types have [`Facts::NONE`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Facts {
    pub min: u32,
    /// Inclusive, so that the whole range can be said.
    pub max: u32,
    /// The bits that may be 1.
    pub ones: u32,
}

impl Facts {
    pub const NONE: Self = Self { min: 0, max: u32::MAX, ones: u32::MAX };

    pub const fn exactly(value: u32) -> Self {
        Self { min: value, max: value, ones: value }
    }

    pub const fn between(min: u32, max: u32) -> Self {
        Self { min, max, ones: (u32::MAX as u64 >> max.leading_zeros()) as u32 }
    }

    /// What holds for a value of which either is true.
    pub fn either(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max), ones: self.ones | other.ones }
    }

    /// What holds for a value of which both are true.
    pub fn both(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max), ones: self.ones & other.ones }
    }
}
