//! Which register a temporary would like, so that copies vanish and accumulators stay in place.
//!
//! A temporary that ends in a copy or an accumulation names what it turns into as its heir. Whichever of such a chain
//! gets a register first leaves it as a wish for the rest, and for the other members of their groups.

use super::file::{NOWHERE, RegisterFile};
use crate::codegen::mir::{Bank, Inst, Kind, Place, Program, Temp, Traits, reset};
use wavesmith_amdgpu_isa::{Fields, Flags, Op};

#[derive(Clone, Copy)]
struct Entry {
    heir: Temp,
    /// The last copy that defines it.
    defined_at: u32,
    wish: u16,
}

/// How far along a chain of heirs a wish is looked for, and left.
const CHAIN: usize = 4;

#[derive(Default)]
pub struct Affinities {
    entries: Vec<Entry>,
    pub masks: super::masks::Masks,
}

/// The slot of the operand whose register the result should take.
#[inline]
pub fn accumulator(program: &Program, inst: &Inst) -> Option<usize> {
    match inst.kind {
        _ if inst.traits.contains(Traits::TIED) => Some(program.tied_slot(inst)),
        Kind::Machine(Op::v_fma_f32 | Op::v_fma_f16 | Op::v_dot4_i32_i8) => Some(inst.uses().end - 1),
        _ => None,
    }
}

impl Affinities {
    pub fn collect(&mut self, program: &mut Program) {
        reset(&mut self.entries, program.temps.len(), Entry { heir: Temp::NONE, defined_at: 0, wish: NOWHERE });
        self.masks.reset(program);
        for index in (0..program.insts.len()).rev() {
            if matches!(program.insts[index].fields, Fields::Image { .. }) {
                self.line_up_addresses(program, index);
            }
            let inst = &program.insts[index];
            self.masks.note(program, inst);
            let dying = |slot: usize| program.slots[slot].temp().filter(|_| program.slots[slot].dies);
            if inst.kind == Kind::Copy {
                for (heir, slot) in program.defs(inst).zip(inst.uses()) {
                    let entry = &mut self.entries[heir.index()];
                    entry.defined_at = entry.defined_at.max(index as u32);
                    // A loop's back edge comes last, and so is met first: it matters more than the exits.
                    if let Some(source) = dying(slot).filter(|source| source.bank() == heir.bank()) {
                        let entry = &mut self.entries[source.index()];
                        entry.heir = if entry.heir == Temp::NONE { heir } else { entry.heir };
                    }
                }
            } else if let Some(first) = accumulator(program, inst) {
                for (slot, result) in (first..inst.uses().end).zip(program.defs(inst)) {
                    if let Some(source) = dying(slot).filter(|source| source.bank() == result.bank())
                        && self.entries[source.index()].heir == Temp::NONE
                    {
                        self.entries[source.index()].heir = self.entries[result.index()].heir;
                    }
                }
            }
        }
    }

    /// An image instruction is shorter if its addresses are side by side. They get heirs in a group that is never made.
    fn line_up_addresses(&mut self, program: &mut Program, index: usize) {
        let inst = program.insts[index];
        let is_single = |temp: Temp| temp.bank() == Bank::Vector && program.temps[temp.index()].dwords == 1;
        let singles =
            program.slots[inst.uses()].iter().rev().map_while(|slot| slot.temp().filter(|&temp| is_single(temp)));
        let count = singles.clone().count();
        if count < 2
            || inst.has(Flags::STORES | Flags::ATOMIC)
            || singles.into_iter().any(|temp| self.entries[temp.index()].heir != Temp::NONE)
        {
            return;
        }
        let Place::Temps(group, _) = program.new_temps(Bank::Vector, count as u8) else { return };
        self.entries.resize(program.temps.len(), Entry { heir: Temp::NONE, defined_at: index as u32, wish: NOWHERE });
        for (position, slot) in (0..).zip(&program.slots[inst.uses().end - count..inst.uses().end]) {
            slot.temp().into_iter().for_each(|address| self.entries[address.index()].heir = group.offset(position));
        }
    }

    /// Notes where a temporary is at the start of a block, which is where the block's other edges must bring it.
    #[inline]
    pub fn fix(&mut self, temp: Temp, register: u16) {
        self.entries[temp.index()].wish = register;
    }

    fn chain(&self, temp: Temp) -> impl Iterator<Item = Temp> {
        let heir = |temp: &Temp| Some(self.entries[temp.index()].heir).filter(|&heir| heir != Temp::NONE);
        std::iter::successors(Some(temp), heir).take(CHAIN)
    }

    /// A free place for the group of `dwords` that starts with `temp`, where some later copy wants it.
    #[inline]
    pub fn wish(&self, program: &Program, file: &RegisterFile, temp: Temp, dwords: u16, now: u32) -> Option<u16> {
        let entry = self.entries[temp.index()];
        if entry.heir == Temp::NONE && entry.wish == NOWHERE && u16::from(program.temps[temp.index()].dwords) == dwords
        {
            return None;
        }
        let mut wishes = self.chain(temp).map(|link| self.entries[link.index()].wish);
        if let Some(wish) = wishes.find(|&wish| wish != NOWHERE && file.fits(temp.bank(), wish, dwords)) {
            return Some(wish);
        }
        // The first of a group to be placed finds room for them all.
        let is_unplaced_group = |link: &Temp| {
            u16::from(program.temps[link.index()].dwords) > dwords && self.entries[link.index()].wish == NOWHERE
        };
        let family = program.temps[self.chain(temp).find(is_unplaced_group)?.index()];
        let first = file.find(temp.bank(), family.dwords.into(), now)?;
        Some(first + u16::from(family.position)).filter(|&wish| file.fits(temp.bank(), wish, dwords))
    }

    /// Tells a temporary's heirs, and their groups, which register it got.
    #[inline]
    pub fn bequeath(&mut self, program: &Program, file: &mut RegisterFile, temp: Temp, register: u16) {
        let mut link = temp;
        for _ in 0..CHAIN {
            let entry = self.entries[link.index()];
            if entry.wish == NOWHERE {
                self.place_family(program, file, link, register);
            }
            link = entry.heir;
            if link == Temp::NONE {
                return;
            }
        }
    }

    #[inline]
    fn place_family(&mut self, program: &Program, file: &mut RegisterFile, member: Temp, register: u16) {
        let family = program.temps[member.index()];
        let (position, dwords) = (u16::from(family.position), u16::from(family.dwords));
        let (range, first) = (file.range(member.bank()), register.wrapping_sub(position));
        let has_room = member.bank().is_aligned(first, dwords) && range.contains(&first) && first + dwords <= range.end;
        for index in if has_room { 0..dwords } else { position..position + 1 } {
            let entry = &mut self.entries[member.offset(i32::from(index) - i32::from(position)).index()];
            entry.wish = first.wrapping_add(index);
            let until = &mut file.promised_until[usize::from(entry.wish)];
            *until = (*until).max(entry.defined_at);
        }
    }
}
