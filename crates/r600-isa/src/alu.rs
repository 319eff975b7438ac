//! One ALU instruction, and its 64 bits.

use crate::bits::{Coded, Packer, Unpacker, Walk, coded};
use crate::{AluOp, Chip, Generation, Problem};

/// Where a source comes from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Operand {
    Gpr(u8),
    /// One of the 32 vectors that a lock of the clause holds.
    Cached {
        lock: u8,
        index: u8,
    },
    Zero,
    OneFloat,
    OneInteger,
    MinusOneInteger,
    Half,
    /// The channel picks one of the bundle's literals.
    Literal,
    /// What a vector slot of the bundle before gave, whether or not it wrote a register.
    PreviousVector,
    PreviousScalar,
    /// The oldest value in the LDS queue.
    Queue,
    /// The same, which then leaves the queue.
    QueuePop,
    /// An input of a pixel shader, for the interpolation instructions.
    Parameter(u8),
    /// Any other selector from 192 to 247: clocks, lane masks and the ids of the hardware.
    Special(u8),
}

impl Operand {
    pub const WAVE_ID: Self = Self::Special(231);
    pub const SIMD_ID: Self = Self::Special(232);
    pub const ENGINE_ID: Self = Self::Special(233);
    const INLINE: [(Self, u32); 5] = [
        (Self::Zero, 0),
        (Self::OneFloat, 0x3f80_0000),
        (Self::OneInteger, 1),
        (Self::MinusOneInteger, !0),
        (Self::Half, 0x3f00_0000),
    ];

    /// The operand that gives these bits without a literal.
    pub fn inline(bits: u32) -> Option<Self> {
        Self::INLINE.iter().find(|row| row.1 == bits).map(|row| row.0)
    }

    pub fn inline_bits(self) -> Option<u32> {
        Self::INLINE.iter().find(|row| row.0 == self).map(|row| row.1)
    }

    fn exists_on(self, chip: &Chip) -> bool {
        match self {
            Self::Cached { lock: 2.., .. } | Self::Queue | Self::QueuePop | Self::Parameter(_) | Self::Special(_) => {
                chip.is_evergreen_or_later()
            }
            Self::PreviousScalar => chip.generation != Generation::Cayman,
            _ => true,
        }
    }
}

impl Coded for Operand {
    #[inline]
    fn code(self) -> u32 {
        match self {
            Self::Gpr(index @ ..128) => index.into(),
            Self::Cached { lock: lock @ ..4, index: index @ ..32 } => {
                [128, 160, 256, 288][usize::from(lock)] + u32::from(index)
            }
            Self::Queue => 219,
            Self::QueuePop => 221,
            Self::Special(selector @ 192..248) => selector.into(),
            Self::Zero => 248,
            Self::OneFloat => 249,
            Self::OneInteger => 250,
            Self::MinusOneInteger => 251,
            Self::Half => 252,
            Self::Literal => 253,
            Self::PreviousVector => 254,
            Self::PreviousScalar => 255,
            Self::Parameter(index @ ..32) => 448 + u32::from(index),
            _ => u32::MAX,
        }
    }

    fn from_code(code: u32) -> Option<Self> {
        let index = code as u8 % 32;
        Some(match code {
            0..128 => Self::Gpr(code as u8),
            128..192 => Self::Cached { lock: (code / 32 - 4) as u8, index },
            256..320 => Self::Cached { lock: (code / 32 - 6) as u8, index },
            219 => Self::Queue,
            221 => Self::QueuePop,
            192..248 => Self::Special(code as u8),
            248..253 => Self::INLINE[code as usize - 248].0,
            253 => Self::Literal,
            254 => Self::PreviousVector,
            255 => Self::PreviousScalar,
            448..480 => Self::Parameter(index),
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Source {
    pub operand: Operand,
    /// 0 to 3, for x to w.
    pub channel: u8,
    pub negate: bool,
    /// Instructions of three sources lack it.
    pub absolute: bool,
    /// The address register is added to the register's number.
    pub relative: bool,
}

impl Source {
    pub const fn new(operand: Operand, channel: u8) -> Self {
        Self { operand, channel, negate: false, absolute: false, relative: false }
    }

    pub const fn gpr(gpr: u8, channel: u8) -> Self {
        Self::new(Operand::Gpr(gpr), channel)
    }
}

/// A factor on a float result.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Scale {
    One,
    Two,
    Four,
    Half,
}
coded!(Scale: One Two Four Half);

/// Which of the active lanes run an instruction.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Predicate {
    Always = 0,
    IfClear = 2,
    IfSet = 3,
}
coded!(Predicate: Always IfClear IfSet);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Alu {
    pub op: AluOp,
    /// Those that the operation does not take are ignored, but encoded.
    pub sources: [Source; 3],
    pub gpr: u8,
    pub channel: u8,
    pub relative: bool,
    /// Always true with three sources, and never for LDS.
    pub writes: bool,
    /// To between 0 and 1.
    pub clamp: bool,
    pub scale: Scale,
    /// The cycles in which the sources are read. [`crate::Bundle::choose_swizzles`] sets it.
    pub swizzle: u8,
    pub predicate: Predicate,
    pub sets_predicate: bool,
    /// Lanes that fail the comparison go inactive at the end of the clause.
    pub sets_active: bool,
    /// What `relative` adds; 0 is the x of the address register.
    pub index_mode: u8,
    /// In dwords, from the first address of an LDS instruction to its second.
    pub lds_offset: u8,
}

/// The opcode among those of three sources that stands for every LDS instruction.
const LDS: u8 = 0x11;

impl Alu {
    /// An instruction that writes a channel of a register, if it is of a kind that can.
    #[inline]
    pub fn new(op: AluOp, gpr: u8, channel: u8, sources: &[Source]) -> Self {
        Self {
            op,
            sources: std::array::from_fn(|index| sources.get(index).copied().unwrap_or(Source::gpr(0, 0))),
            gpr,
            channel,
            relative: false,
            writes: !op.is_lds(),
            clamp: false,
            scale: Scale::One,
            swizzle: 0,
            predicate: Predicate::Always,
            sets_predicate: false,
            sets_active: false,
            index_mode: 0,
            lds_offset: 0,
        }
    }

    /// The sources that the operation takes.
    #[inline]
    pub fn used_sources(&self) -> &[Source] {
        &self.sources[..self.op.sources()]
    }

    pub fn is_relative(&self) -> bool {
        self.relative || self.used_sources().iter().any(|source| source.relative)
    }

    #[inline]
    fn walk(&mut self, generation: Generation, is_last: &mut bool, bits: &mut impl Walk) {
        let (space, mut opcode) = (self.op.space(), self.op.opcode(generation));
        for (source, low) in self.sources.iter_mut().zip([0, 13, 32]).take(if space == 0 { 2 } else { 3 }) {
            bits.field(&mut source.operand, low, 9);
            bits.flag(&mut source.relative, low + 9);
            bits.field(&mut source.channel, low + 10, 2);
            if !self.op.is_lds() {
                bits.flag(&mut source.negate, low + 12);
            }
        }
        bits.field(&mut self.index_mode, 26, 3);
        bits.field(&mut self.predicate, 29, 2);
        bits.flag(is_last, 31);
        bits.field(&mut self.swizzle, 50, 3);
        bits.field(&mut self.channel, 61, 2);
        if self.op.is_lds() {
            bits.field(&mut { LDS }, 45, 5);
            bits.field(&mut opcode, 53, 6);
            return bits.scattered(&mut self.lds_offset, &[59, 44, 60, 63, 12, 25]);
        }
        bits.field(&mut self.gpr, 53, 7);
        bits.flag(&mut self.relative, 60);
        bits.flag(&mut self.clamp, 63);
        if space == 1 {
            return bits.field(&mut opcode, 45, 5);
        }
        bits.flag(&mut self.sources[0].absolute, 32);
        bits.flag(&mut self.sources[1].absolute, 33);
        bits.flag(&mut self.sets_active, 34);
        bits.flag(&mut self.sets_predicate, 35);
        bits.flag(&mut self.writes, 36);
        let shift = u32::from(generation == Generation::R600);
        bits.field(&mut self.scale, 37 + shift, 2);
        bits.field(&mut opcode, 39 + shift, 8 - shift);
    }

    /// Whether encoding would drop something that changes the meaning.
    fn has_lost_modifier(&self) -> bool {
        let any = |is_set: fn(&Source) -> bool| self.sources.iter().any(is_set);
        let needs_short_form =
            any(|source| source.absolute) || self.scale != Scale::One || self.sets_active || self.sets_predicate;
        match self.op.space() {
            0 => false,
            1 => needs_short_form || !self.writes,
            _ => needs_short_form || self.writes || self.clamp || any(|source| source.negate),
        }
    }

    fn exists_on(&self, chip: &Chip) -> Result<(), Problem> {
        self.op.units(chip).ok_or(Problem::UnknownOpcode)?;
        let missing = self.used_sources().iter().zip([0, 13, 32]).find(|(source, _)| !source.operand.exists_on(chip));
        missing.map_or(Ok(()), |(_, low)| Err(Problem::BadField(low)))
    }

    pub(crate) fn encode(mut self, chip: &Chip, mut is_last: bool) -> Result<u64, Problem> {
        self.exists_on(chip)?;
        if self.has_lost_modifier() {
            return Err(Problem::LostModifier);
        }
        let mut packer = Packer::default();
        self.walk(chip.generation, &mut is_last, &mut packer);
        Ok(packer.finish()? as u64)
    }

    /// Also says whether it is the last of its bundle.
    pub(crate) fn decode(chip: &Chip, word: u64) -> Result<(Self, bool), Problem> {
        let (space, opcode) = match word >> 45 & 31 {
            ..4 if chip.generation == Generation::R600 => (0, word >> 40 & 127),
            ..4 => (0, word >> 39 & 255),
            long if long == LDS.into() && chip.is_evergreen_or_later() => (2, word >> 53 & 63),
            long => (1, long),
        };
        let op = AluOp::from_opcode(chip, space, opcode as usize).ok_or(Problem::UnknownOpcode)?;
        let (mut alu, mut is_last, mut unpacker) = (Self::new(op, 0, 0, &[]), false, Unpacker::new(word));
        alu.walk(chip.generation, &mut is_last, &mut unpacker);
        unpacker.finish()?;
        alu.exists_on(chip)?;
        Ok((alu, is_last))
    }
}
