//! What passes from bundle to bundle. None of it outlives the clause.

use std::ops::Range;

use super::Locks;
use crate::{
    AluOp, Bundle, Chip, Class, Error, Features, Generation, Operand, Predicate, Problem, Program, TRANSCENDENTAL,
};

/// The most slots in an ALU clause, literals included.
pub const ALU_CLAUSE_SLOTS: usize = 128;

/// Registers that count against no wave, and keep their values only within an ALU clause. A driver picks how many
/// there are; this is Mesa's choice.
pub const CLAUSE_TEMPORARIES: Range<u8> = 124..128;

#[derive(Default)]
struct State<'a> {
    previous: Option<&'a Bundle>,
    has_address: bool,
    has_predicate: bool,
    queued: usize,
    /// A bit for each channel of the clause temporaries.
    temporaries: u16,
}

fn temporary(gpr: u8, channel: u8) -> u16 {
    if CLAUSE_TEMPORARIES.contains(&gpr) { 1 << (4 * (gpr - CLAUSE_TEMPORARIES.start) + channel % 4) } else { 0 }
}

impl<'a> State<'a> {
    fn check_reads(&self, chip: &Chip, locks: &Locks, bundle: &Bundle) -> Result<(), Problem> {
        let gave = |slot: usize| self.previous.is_some_and(|previous| previous.slots[slot].is_some());
        for source in bundle.sources() {
            return Err(match source.operand {
                Operand::PreviousVector if !gave(usize::from(source.channel % 4)) => Problem::Unset("PV"),
                Operand::PreviousScalar if !gave(TRANSCENDENTAL) => Problem::Unset("PS"),
                Operand::Queue | Operand::QueuePop if self.queued == 0 => Problem::Unset("the LDS queue"),
                Operand::Cached { lock, index } if !locks.holds(lock, index) => Problem::Unlocked(lock, index),
                Operand::Gpr(gpr) if temporary(gpr, source.channel) & !self.temporaries != 0 => {
                    Problem::Unset("a clause temporary")
                }
                Operand::Gpr(gpr) if chip.has(Features::LATE_RELATIVE_WRITE_BUG) => {
                    let mut writes = self.previous.into_iter().flat_map(Bundle::instructions).map(|(_, alu)| alu);
                    // Where else an index leads is known only when the code runs.
                    if !writes.any(|alu| alu.writes && alu.relative && (alu.gpr, alu.channel) == (gpr, source.channel))
                    {
                        continue;
                    }
                    Problem::LateRelativeWrite
                }
                _ => continue,
            });
        }
        for (_, alu) in bundle.instructions() {
            let copies_address = matches!(alu.op, AluOp::SET_CF_IDX0 | AluOp::SET_CF_IDX1);
            if (alu.is_relative() || copies_address) && !self.has_address {
                return Err(Problem::Unset("the address register"));
            }
            if alu.predicate != Predicate::Always && !self.has_predicate {
                return Err(Problem::Unset("the predicate"));
            }
        }
        Ok(())
    }

    fn advance(&mut self, chip: &Chip, bundle: &'a Bundle) {
        self.queued -= usize::from(bundle.sources().any(|source| source.operand == Operand::QueuePop));
        for (_, alu) in bundle.instructions() {
            self.has_address |=
                alu.op.class() == Class::Address && (chip.generation != Generation::Cayman || alu.gpr == 0);
            self.has_predicate |= alu.sets_predicate;
            self.queued += usize::from(alu.op.class() == Class::LdsReturn);
            self.temporaries |= if alu.writes { temporary(alu.gpr, alu.channel) } else { 0 };
        }
        self.previous = Some(bundle);
    }
}

impl Program {
    pub(super) fn check_alu_clause(&self, chip: &Chip, index: usize) -> Result<(), Error> {
        let (control, locks, mut state) = (&self.control[index], self.locks_of(index), State::default());
        for (address, bundle) in self.placed_bundles(control) {
            let checked = bundle.check(chip).and_then(|()| state.check_reads(chip, &locks, bundle));
            checked.map_err(|problem| problem.at(address, bundle))?;
            state.advance(chip, bundle);
        }
        if state.queued == 0 { Ok(()) } else { Err(Problem::QueueNotEmpty.at(index, control)) }
    }
}
