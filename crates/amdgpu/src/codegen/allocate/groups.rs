//! The allocator's rare paths: bringing a scattered group together, and clearing room for a new one.

use super::{Allocator, Move};
use crate::codegen::mir::{Bank, Inst, Program, Slot, Temp, Traits};
use std::ops::Range;

/// The groups of more than one temporary among some slots.
fn groups(program: &Program, slots: Range<usize>) -> impl Iterator<Item = (Temp, u16)> {
    program.slots[slots]
        .iter()
        .filter(|slot| slot.dwords > 1)
        .filter_map(|slot| Some((slot.temp()?, slot.dwords.into())))
}

fn members((first, dwords): (Temp, u16)) -> impl Iterator<Item = (Temp, u16)> + Clone {
    (0..dwords).map(move |index| (first.offset(index.into()), index))
}

#[derive(Clone, Copy, PartialEq)]
enum Placement {
    FewestMoves,
    /// Every group of this bank moves down as far as it can, so all the other registers lie side by side.
    Packed(Bank),
}

impl Allocator {
    #[inline]
    fn is_whole(&self, group: (Temp, u16)) -> bool {
        let first = self.file.home(group.0);
        group.0.bank().is_aligned(first, group.1)
            && members(group).all(|(temp, index)| self.file.home(temp) == first + index)
    }

    #[inline]
    pub(super) fn groups_are_whole(&self, program: &Program, inst: &Inst) -> bool {
        groups(program, inst.uses()).all(|group| self.is_whole(group))
    }

    pub(super) fn gather_groups(&mut self, program: &Program, inst: &Inst) -> Option<()> {
        // Groups that are whole already may stand so that no gap between them holds another.
        self.place_groups(program, inst, Placement::FewestMoves).or_else(|| {
            Bank::BOTH.into_iter().try_for_each(|bank| self.place_groups(program, inst, Placement::Packed(bank)))
        })
    }

    fn place_groups(&mut self, program: &Program, inst: &Inst, placement: Placement) -> Option<()> {
        // Slices of one load may overlap, and then move as one.
        let mut all: Vec<(Temp, u16)> = groups(program, inst.uses()).collect();
        all.sort_unstable_by_key(|&(first, dwords)| (first, std::cmp::Reverse(dwords)));
        all.dedup_by(|next, group| {
            let overlaps = next.0 < group.0.offset(group.1.into());
            if overlaps {
                group.1 = group.1.max((next.0.index() - group.0.index()) as u16 + next.1);
            }
            overlaps
        });
        let is_packed = placement != Placement::FewestMoves;
        all.retain(|group| !is_packed || placement == Placement::Packed(group.0.bank()));
        all.sort_by_key(|&group| (is_packed || !self.is_whole(group), std::cmp::Reverse(group.1)));
        let mut pinned: Vec<Range<u16>> = Vec::new();
        for group in all {
            if is_packed || !self.is_whole(group) {
                let is_in_place = |temp: Temp, index: u16| temp == group.0.offset(index.into());
                let first = if is_packed {
                    self.windows(group.0.bank(), group.1, &pinned).next()?
                } else {
                    self.cheapest_window(group.0.bank(), group.1, &pinned, is_in_place)?
                };
                members(group).for_each(|(temp, _)| self.lift(temp));
                let evicted = self.clear(first..first + group.1);
                members(group).for_each(|(temp, index)| self.file.put(temp, first + index));
                self.rehome(evicted)?;
            }
            pinned.push(self.file.home(group.0)..self.file.home(group.0) + group.1);
        }
        Some(())
    }

    /// Finds a place for the result in `slot` by moving other temporaries away before the instruction.
    pub(super) fn make_room(&mut self, program: &mut Program, inst: &Inst, slot: usize) -> Option<u16> {
        let (result, dwords) = (program.slots[slot].temp()?, u16::from(program.slots[slot].dwords));
        let (earlier, operands) = (&program.slots[inst.defs().start..slot], &program.slots[inst.uses()]);
        // Until the instruction runs, its dying operands need their registers.
        let is_released = |slot: &&Slot| {
            slot.dies && !inst.traits.contains(Traits::EARLY_CLOBBER) && self.file.owner(slot.code).is_none()
        };
        let dying: Vec<Temp> = operands.iter().filter(is_released).filter_map(Slot::temp).collect();
        dying.iter().for_each(|&temp| self.file.put(temp, self.file.home(temp)));

        let window = |this: &Self| {
            let span =
                |slot: &Slot| slot.temp().map(|temp| this.file.home(temp)).map(|at| at..at + u16::from(slot.dwords));
            let pinned: Vec<Range<u16>> =
                earlier.iter().chain(operands.iter().filter(|slot| slot.dwords > 1)).filter_map(span).collect();
            this.cheapest_window(result.bank(), dwords, &pinned, |_, _| false)
        };
        let first = window(self).or_else(|| {
            // An earlier result has its register for good, and packing might take that.
            let may_pack = earlier.iter().filter_map(Slot::temp).all(|temp| temp.bank() != result.bank());
            may_pack.then(|| self.place_groups(program, inst, Placement::Packed(result.bank())))??;
            window(self)
        })?;
        let evicted = self.clear(first..first + dwords);
        // Held for the moment, so that nothing is moved back in. A mask that is updated in place keeps its home.
        (first..first + dwords).for_each(|register| self.file.hold(register));
        self.rehome(evicted)?;
        dying.iter().for_each(|&temp| self.file.release(self.file.home(temp)));
        self.read_operands(program, inst, false);
        Some(first)
    }

    /// The window, clear of `pinned`, that takes the fewest moves.
    fn cheapest_window(
        &self,
        bank: Bank,
        dwords: u16,
        pinned: &[Range<u16>],
        is_in_place: impl Fn(Temp, u16) -> bool,
    ) -> Option<u16> {
        let cost = |first: u16| -> i32 {
            let owners = (0..dwords).filter_map(|index| Some((self.file.owner(first + index)?, index)));
            owners.map(|(owner, index)| if is_in_place(owner, index) { -1 } else { 1 }).sum()
        };
        self.windows(bank, dwords, pinned).min_by_key(|&first| cost(first))
    }

    /// Where a group could start, clear of `pinned`, from the lowest register up.
    fn windows(&self, bank: Bank, dwords: u16, pinned: &[Range<u16>]) -> impl Iterator<Item = u16> {
        let range = self.file.range(bank);
        (range.start..(range.end + 1).saturating_sub(dwords)).filter(move |&first| {
            bank.is_aligned(first, dwords)
                && pinned.iter().all(|span| span.is_empty() || first >= span.end || first + dwords <= span.start)
        })
    }

    /// Takes a temporary out of its register, remembering where it was before this instruction's moves.
    fn lift(&mut self, temp: Temp) {
        if !self.displaced.iter().any(|&(moved, _)| moved == temp) {
            self.displaced.push((temp, self.file.home(temp)));
        }
        self.file.release(self.file.home(temp));
    }

    fn clear(&mut self, window: Range<u16>) -> Vec<Temp> {
        let evicted: Vec<Temp> = window.filter_map(|register| self.file.owner(register)).collect();
        evicted.iter().for_each(|&temp| self.lift(temp));
        evicted
    }

    fn rehome(&mut self, evicted: Vec<Temp>) -> Option<()> {
        for temp in evicted {
            self.file.put(temp, self.file.find(temp.bank(), 1, self.now)?);
        }
        Some(())
    }

    pub(super) fn record_moves(&mut self, program: &Program, inst: &Inst) {
        let moves = &mut self.allocation.moves;
        let start = moves.len();
        for (temp, from) in self.displaced.drain(..) {
            // An operand that the instruction also defines has moved on from where it is read.
            let read = program.slots[inst.uses()].iter().find(|slot| slot.temp() == Some(temp));
            let to = read.map_or(self.file.home(temp), |slot| slot.code);
            moves.extend((to != from).then_some(Move { to, from }));
        }
        self.allocation.before.push((self.now as usize, start..moves.len()));
    }
}
