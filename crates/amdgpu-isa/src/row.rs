//! What the table knows of one opcode.

use crate::{Generation, Op, Wave};

/// The encoding that an opcode belongs to, as the manuals name it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Family {
    Sop1,
    Sop2,
    Sopk,
    Sopc,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    /// Interpolation straight from LDS, until gfx10.3.
    Vintrp,
    /// Interpolation from registers, from gfx11.
    Vinterp,
    Ldsdir,
    Ds,
    Mubuf,
    Mtbuf,
    Flat,
    Global,
    Scratch,
    Mimg,
    Exp,
}

impl Family {
    /// In an order in which each family's mark is tried before any shorter one that it starts with.
    #[rustfmt::skip]
    pub const ALL: [Self; 22] = [
        Self::Vop1, Self::Vopc, Self::Vop2, Self::Vop3p, Self::Sop1, Self::Sopc, Self::Sopp, Self::Sopk, Self::Sop2,
        Self::Smem, Self::Vop3, Self::Vintrp, Self::Vinterp, Self::Ldsdir, Self::Ds, Self::Mubuf, Self::Mtbuf,
        Self::Flat, Self::Global, Self::Scratch, Self::Mimg, Self::Exp,
    ];

    /// Scalar arithmetic; program control (`Sopp`) is not.
    pub const fn is_salu(self) -> bool {
        matches!(self, Self::Sop1 | Self::Sop2 | Self::Sopk | Self::Sopc)
    }

    pub const fn is_valu(self) -> bool {
        matches!(self, Self::Vop1 | Self::Vop2 | Self::Vopc | Self::Vop3 | Self::Vop3p | Self::Vintrp | Self::Vinterp)
    }

    pub const fn is_vmem(self) -> bool {
        matches!(self, Self::Mubuf | Self::Mtbuf | Self::Flat | Self::Global | Self::Scratch | Self::Mimg)
    }
}

/// How an instruction reads or writes an operand: enough to know its size and what constants mean in it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Type {
    None,
    B16,
    F16,
    V2B16,
    V2F16,
    B32,
    F32,
    /// A literal is zero-extended.
    B64,
    /// A literal is sign-extended.
    I64,
    /// A literal is the high dword.
    F64,
    B96,
    B128,
    B256,
    B512,
    /// One bit per lane.
    Mask,
}

impl Type {
    pub const fn dwords(self, wave: Wave) -> u8 {
        match self {
            Self::None => 0,
            Self::B16 | Self::F16 | Self::V2B16 | Self::V2F16 | Self::B32 | Self::F32 => 1,
            Self::B64 | Self::I64 | Self::F64 => 2,
            Self::B96 => 3,
            Self::B128 => 4,
            Self::B256 => 8,
            Self::B512 => 16,
            Self::Mask => wave.mask_dwords(),
        }
    }

    /// The size of memory data, which is never a lane mask.
    pub const fn data_dwords(self) -> u8 {
        self.dwords(Wave::W32)
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::V2F16 | Self::F32 | Self::F64)
    }

    /// Whether it takes half a register.
    pub const fn is_half(self) -> bool {
        matches!(self, Self::B16 | Self::F16)
    }
}

bitflags::bitflags! {
    /// What an opcode does beyond its listed operands. Every vector instruction also reads EXEC.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct Flags: u32 {
        /// The first two sources can be exchanged.
        const COMMUTES = 1 << 0;
        /// Reads its first result's register, or keeps a part of it.
        const ACCUMULATES = 1 << 1;
        const WRITES_SOURCE = 1 << 2;
        const READS_SCC = 1 << 3;
        const WRITES_SCC = 1 << 4;
        const READS_EXEC = 1 << 5;
        const WRITES_EXEC = 1 << 6;
        const READS_VCC = 1 << 7;
        const READS_M0 = 1 << 8;
        const TRANSCENDENTAL = 1 << 9;
        const QUARTER_RATE = 1 << 10;
        /// A vector instruction whose result, though no mask, goes to an SGPR.
        const SCALAR_RESULT = 1 << 11;
        const CROSSES_LANES = 1 << 12;
        /// A VOP1 or VOP2 opcode with no VOP3 form.
        const SHORT_ONLY = 1 << 13;
        /// The immediate is a distance in dwords from the next instruction.
        const BRANCH = 1 << 14;
        const NO_IMMEDIATE = 1 << 15;
        const LOADS = 1 << 16;
        const STORES = 1 << 17;
        /// Outside LDS, it returns the old value only with `glc`.
        const ATOMIC = 1 << 18;
        const TWO_ADDRESSES = 1 << 19;
        const SAMPLER = 1 << 20;
        /// Returns one channel of four texels or samples, whatever the channel mask.
        const FOUR_TEXELS = 1 << 21;
        /// Takes differences across the quad, so it needs the helper lanes.
        const DERIVATIVES = 1 << 22;
        // The parts of an image address, in order. The coordinates come before `LEVEL`.
        const OFFSET = 1 << 23;
        const BIAS = 1 << 24;
        const COMPARE = 1 << 25;
        const GRADIENTS = 1 << 26;
        const HALF_GRADIENTS = 1 << 27;
        const LEVEL = 1 << 28;
        const CLAMP = 1 << 29;
        /// Each operand is a matrix, spread over the wave. The row gives the types of the elements' registers, and
        /// [`Chip::matrix_dwords`](crate::Chip::matrix_dwords) their numbers.
        const MATRICES = 1 << 30;
    }
}

/// In place of an opcode: the generation has no such instruction.
pub(crate) const GONE: u16 = u16::MAX;

#[derive(Debug)]
pub struct Row {
    /// The name of the [`Op`] variant.
    pub name: &'static str,
    pub family: Family,
    /// Padded with [`Type::None`], like `dst`.
    pub src: [Type; 3],
    pub dst: [Type; 2],
    pub flags: Flags,
    pub(crate) reverse: Option<Op>,
    opcodes: [u16; Generation::COUNT],
    families: [Family; Generation::COUNT],
    /// Each stands from its generation on, but none from before gfx11 outlasts gfx10.
    spellings: &'static [(Generation, &'static str)],
}

impl Row {
    /// The opcode field in the row's [family there](Self::family_on), if the generation has the instruction.
    #[inline]
    pub const fn opcode(&self, generation: Generation) -> Option<u16> {
        let opcode = self.opcodes[generation as usize];
        if opcode == GONE { None } else { Some(opcode) }
    }

    /// Some opcodes are VOP2 on one generation and VOP3 on another.
    #[inline]
    pub const fn family_on(&self, generation: Generation) -> Family {
        self.families[generation as usize]
    }

    pub fn spelling(&self, generation: Generation) -> &'static str {
        let first = if generation < Generation::Gfx11 { Generation::Gfx6 } else { Generation::Gfx11 };
        self.spellings
            .iter()
            .rfind(|(since, _)| (first..=generation).contains(since))
            .map_or(self.name, |entry| entry.1)
    }

    /// The results that the generation's encoding names. On GCN `v_cmpx` writes a mask as well as EXEC.
    #[inline]
    pub const fn results_on(&self, generation: Generation) -> [Type; 2] {
        if matches!(self.family, Family::Vopc) && generation.is_gcn() { [Type::Mask, Type::None] } else { self.dst }
    }

    pub fn src_count(&self) -> usize {
        self.src.iter().rposition(|&ty| ty != Type::None).map_or(0, |last| last + 1)
    }

    /// Whether it runs on the slow double-precision unit.
    #[inline]
    pub fn is_double(&self) -> bool {
        self.family.is_valu() & ((self.dst[0] == Type::F64) | (self.src[0] == Type::F64))
    }

    pub(crate) const fn new(name: &'static str, family: Family, src: &[Type], dst: &[Type]) -> Self {
        Self {
            name,
            family,
            src: padded(src),
            dst: padded(dst),
            flags: Flags::empty(),
            reverse: None,
            opcodes: [GONE; Generation::COUNT],
            families: [family; Generation::COUNT],
            spellings: &[],
        }
    }

    pub(crate) const fn flagged(self, flag: Flags) -> Self {
        Self { flags: self.flags.union(flag), ..self }
    }

    pub(crate) const fn swapping(self, other: Op) -> Self {
        Self { reverse: Some(other), ..self }
    }

    pub(crate) const fn since(mut self, generation: Generation, opcode: u16, moved_to: &[Family]) -> Self {
        let mut index = generation as usize;
        while index < Generation::COUNT {
            self.opcodes[index] = opcode;
            self.families[index] = if let [family] = *moved_to { family } else { self.family };
            index += 1;
        }
        self
    }

    pub(crate) const fn spelled(self, spellings: &'static [(Generation, &'static str)]) -> Self {
        Self { spellings, ..self }
    }
}

const fn padded<const N: usize>(types: &[Type]) -> [Type; N] {
    let mut all = [Type::None; N];
    all.split_at_mut(types.len()).0.copy_from_slice(types);
    all
}
