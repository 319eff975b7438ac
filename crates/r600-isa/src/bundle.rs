//! ALU instructions that issue together. All read their sources before any writes.
//!
//! The encoding does not name slots. An instruction goes to the slot of its destination's channel, unless that is
//! taken or only the transcendental unit can run it.

use crate::{Alu, Chip, Operand, Problem, Source, Units};

/// The fifth slot, after x, y, z and w.
pub const TRANSCENDENTAL: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Bundle {
    pub slots: [Option<Alu>; 5],
    pub literals: [u32; 4],
    /// How many of the literals are taken.
    pub literal_count: u8,
}

impl Bundle {
    /// Each instruction with its slot.
    #[inline]
    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = (usize, &Alu)> {
        self.slots.iter().enumerate().filter_map(|(slot, alu)| Some((slot, alu.as_ref()?)))
    }

    #[inline]
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.slots.iter().flatten().flat_map(Alu::used_sources)
    }

    /// A source that gives these bits: an inline constant, or else a literal, if there is room for it.
    pub fn constant(&mut self, bits: u32) -> Option<Source> {
        if let Some(operand) = Operand::inline(bits) {
            return Some(Source::new(operand, 0));
        }
        let count = usize::from(self.literal_count);
        let index = self.literals[..count].iter().position(|&known| known == bits).unwrap_or(count);
        *self.literals.get_mut(index)? = bits;
        self.literal_count = self.literal_count.max(index as u8 + 1);
        Some(Source::new(Operand::Literal, index as u8))
    }

    /// The hardware takes literals up to the last that a source names.
    fn named_literals(&self) -> u8 {
        let literals = self.sources().filter(|source| source.operand == Operand::Literal);
        literals.map(|source| source.channel % 4 + 1).max().unwrap_or(0)
    }

    /// The 64-bit slots that it takes in its clause.
    pub fn size(&self) -> usize {
        self.instructions().count() + usize::from(self.named_literals().div_ceil(2))
    }

    /// The slot that the hardware gives an instruction which comes after those in the vector slots.
    #[inline]
    pub fn slot_for(&self, chip: &Chip, alu: &Alu) -> Result<usize, Problem> {
        let channel = usize::from(alu.channel % 4);
        Ok(match alu.op.units(chip).ok_or(Problem::UnknownOpcode)? {
            Units::Transcendental => TRANSCENDENTAL,
            Units::Any if self.slots[channel].is_some() && chip.slots() > TRANSCENDENTAL => TRANSCENDENTAL,
            _ => channel,
        })
    }

    /// Whether the hardware would put each instruction where it is.
    pub(crate) fn check_slots(&self, chip: &Chip) -> Result<(), Problem> {
        self.instructions().next().ok_or(Problem::EmptyBundle)?;
        self.instructions().try_for_each(|(slot, alu)| {
            let fits = match alu.op.units(chip).ok_or(Problem::UnknownOpcode)? {
                _ if slot == TRANSCENDENTAL => self.slot_for(chip, alu)? == slot,
                units => units != Units::Transcendental && usize::from(alu.channel) == slot,
            };
            if fits { Ok(()) } else { Err(Problem::WrongSlot(alu.op)) }
        })
    }

    /// Fills `code`, which is of the bundle's size.
    pub(crate) fn encode(&self, chip: &Chip, code: &mut [u64]) -> Result<(), Problem> {
        self.check_slots(chip)?;
        let count = self.instructions().count();
        for (index, (_, alu)) in self.instructions().enumerate() {
            code[index] = alu.encode(chip, index + 1 == count)?;
        }
        for (word, &[low, high]) in code[count..].iter_mut().zip(self.literals.as_chunks().0) {
            *word = u64::from(high) << 32 | u64::from(low);
        }
        Ok(())
    }

    /// Reads the bundle at the start of `code`. An error comes with the index of the word at fault.
    pub(crate) fn decode(chip: &Chip, code: &[u64]) -> Result<Self, (usize, Problem)> {
        let mut bundle = Self::default();
        for (index, &word) in code.iter().enumerate() {
            let (alu, is_last) = Alu::decode(chip, word).map_err(|problem| (index, problem))?;
            let slot = bundle.slot_for(chip, &alu).map_err(|problem| (index, problem))?;
            if bundle.slots[slot..].iter().any(Option::is_some) {
                return Err((index, Problem::SlotTaken(alu.op)));
            }
            bundle.slots[slot] = Some(alu);
            if is_last {
                bundle.literal_count = bundle.named_literals();
                let words = code.get(index + 1..bundle.size()).ok_or((index, Problem::ClauseLength))?;
                for (pair, &word) in bundle.literals.as_chunks_mut().0.iter_mut().zip(words) {
                    *pair = [word as u32, (word >> 32) as u32];
                }
                return Ok(bundle);
            }
        }
        Err((code.len() - 1, Problem::ClauseLength))
    }
}
