//! The instruction sets, in the order in which each grew out of the one before.

/// A set of opcode numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Generation {
    Gfx6,
    Gfx7,
    Gfx8,
    Gfx9,
    /// gfx9 with `v_fmac_f32` and dot products.
    Gfx906,
    /// gfx10.1.
    Gfx10,
    /// gfx10.1 with dot products.
    Gfx1011,
    Gfx10_3,
    Gfx11,
    Gfx11_5,
    Gfx12,
}

/// A layout of the fields of instructions, named after the first generation that has it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Encoding {
    Gfx6,
    Gfx8,
    Gfx9,
    Gfx10,
    Gfx11,
    Gfx12,
}

impl Generation {
    #[rustfmt::skip]
    pub const ALL: [Self; 11] = [
        Self::Gfx6, Self::Gfx7, Self::Gfx8, Self::Gfx9, Self::Gfx906, Self::Gfx10, Self::Gfx1011, Self::Gfx10_3,
        Self::Gfx11, Self::Gfx11_5, Self::Gfx12,
    ];
    pub(crate) const COUNT: usize = Self::ALL.len();

    #[inline]
    pub const fn encoding(self) -> Encoding {
        match self {
            Self::Gfx6 | Self::Gfx7 => Encoding::Gfx6,
            Self::Gfx8 => Encoding::Gfx8,
            Self::Gfx9 | Self::Gfx906 => Encoding::Gfx9,
            Self::Gfx10 | Self::Gfx1011 | Self::Gfx10_3 => Encoding::Gfx10,
            Self::Gfx11 | Self::Gfx11_5 => Encoding::Gfx11,
            Self::Gfx12 => Encoding::Gfx12,
        }
    }

    /// gfx6 to gfx9. The later ones are RDNA.
    #[inline]
    pub const fn is_gcn(self) -> bool {
        (self as u8) < Self::Gfx10 as u8
    }
}

impl Encoding {
    pub(crate) const ALL: [Self; 6] = [Self::Gfx6, Self::Gfx8, Self::Gfx9, Self::Gfx10, Self::Gfx11, Self::Gfx12];
    pub(crate) const COUNT: usize = Self::ALL.len();
}
