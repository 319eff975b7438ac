//! What may share a bundle.

use crate::{Bundle, Chip, Class, Predicate, Problem, TRANSCENDENTAL, Units};

/// Where Mesa sends a result that only the next bundle reads, when the instruction cannot leave out its write. It lies
/// beyond the registers that a program declares, so the write is dropped.
pub const DISCARD: u8 = 123;

impl Bundle {
    /// Checks every rule of a bundle, with the bank swizzles that it has.
    pub fn check(&self, chip: &Chip) -> Result<(), Problem> {
        self.check_without_swizzles(chip)?;
        self.check_swizzles()
    }

    pub(super) fn check_without_swizzles(&self, chip: &Chip) -> Result<(), Problem> {
        self.check_slots(chip)?;
        let (mut compares, mut sets_address) = (false, false);
        for (slot, alu) in self.instructions() {
            let needed = match alu.op.units(chip) {
                Some(Units::Two) => slot & 2..(slot & 2) + 2,
                Some(Units::Three) => 0..3,
                Some(Units::Four) => 0..4,
                _ => 0..0,
            };
            if self.slots[needed].iter().any(|other| other.is_none_or(|other| other.op != alu.op)) {
                return Err(Problem::Incomplete(alu.op));
            }
            if alu.op.class() == Class::Predicate && std::mem::replace(&mut compares, true) {
                return Err(Problem::Repeated(alu.op));
            }
            sets_address |= alu.op.class() == Class::Address;
        }
        if sets_address && self.instructions().any(|(_, alu)| alu.is_relative()) {
            return Err(Problem::AddressInUse);
        }
        if let Some(scalar) = self.slots[TRANSCENDENTAL].filter(|scalar| scalar.gpr != DISCARD)
            && let Some(vector) = self.slots[usize::from(scalar.channel % 4)]
            && (vector.writes && scalar.writes && (vector.gpr, vector.relative) == (scalar.gpr, scalar.relative))
            && (vector.predicate == scalar.predicate
                || [vector, scalar].iter().any(|alu| alu.predicate == Predicate::Always))
        {
            return Err(Problem::DoubleWrite(scalar.gpr));
        }
        self.check_constant_ports(chip)
    }
}
