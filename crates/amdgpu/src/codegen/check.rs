//! Checks a register allocation without trusting anything that made it, liveness included.
//!
//! It follows which temporary each register and spill slot holds, over each bank's graph until nothing changes, and
//! then asks that every operand be where its instruction reads it.

use super::allocate::{Allocation, Move};
use super::mir::{Bank, Inst, Kind, Program, Slot, Temp, Traits};
use wavesmith_amdgpu_isa::{Fields, Operand};
use wavesmith_ir::Error;

/// Spill slots are numbered after the operand codes.
const FIRST_SLOT: usize = 512;

/// What each register and slot holds, on every path to some place.
type Contents = Vec<Temp>;

struct Checker<'a> {
    program: &'a Program,
    allocation: &'a Allocation,
    bank: Bank,
    /// For each temporary: whether it is given more than one value.
    reassigned: Vec<bool>,
}

fn fault(what: impl std::fmt::Display) -> Error {
    Error::new(format!("internal error: wrong register allocation: {what}"))
}

pub fn check(program: &Program, allocation: &Allocation, arguments: &[Operand], limits: [u32; 2]) -> Result<(), Error> {
    let mut definitions = vec![0u32; program.temps.len()];
    let mut size = FIRST_SLOT;
    for (index, inst) in program.insts.iter().enumerate() {
        check_constraints(program, inst, arguments, limits)
            .map_err(|what| fault(format_args!("instruction {index} {what}")))?;
        program.defs(inst).for_each(|temp| definitions[temp.index()] += u32::from(inst.kind != Kind::Reload));
        size = size.max(spill_slot(inst).map_or(0, |slot| slot + 1));
    }
    let mut checker = Checker {
        program,
        allocation,
        bank: Bank::Scalar,
        reassigned: definitions.iter().map(|&count| count > 1).collect(),
    };
    for bank in Bank::BOTH {
        checker.bank = bank;
        checker.run(size)?;
    }
    Ok(())
}

fn spill_slot(inst: &Inst) -> Option<usize> {
    match (inst.kind, inst.fields) {
        (Kind::Spill | Kind::Reload, Fields::Label(slot)) => Some(FIRST_SLOT + slot as usize),
        _ => None,
    }
}

fn check_constraints(
    program: &Program,
    inst: &Inst,
    arguments: &[Operand],
    limits: [u32; 2],
) -> Result<(), &'static str> {
    let (defs, uses) = (&program.slots[inst.defs()], &program.slots[inst.uses()]);
    let is_temp = |slot: &&Slot| slot.temp().is_some();
    if inst.kind == Kind::Launch {
        let in_place = defs.iter().map(|slot| slot.code).eq(arguments.iter().map(|register| register.code()));
        return if in_place { Ok(()) } else { Err("misplaces an argument") };
    }
    for slots in [defs, uses] {
        for (index, slot) in slots.iter().enumerate() {
            let Some(bank) = slot.temp().map(Temp::bank) else { continue };
            let (register, code) = (Operand::new(slot.code, 1), u32::from(slot.code));
            let is_argument = arguments.iter().any(|argument| argument.code() == slot.code);
            let exists = match bank {
                Bank::Scalar => {
                    code < limits[0] || slot.code & !1 == Operand::VCC.code() || (is_argument && !register.is_vgpr())
                }
                Bank::Vector => register.is_vgpr() && (code - 256 < limits[1] || is_argument),
            };
            let is_whole =
                (0..).zip(&slots[index..][..slot.dwords.into()]).all(|(at, member)| member.code == slot.code + at);
            if !exists {
                return Err("uses a register that it may not");
            } else if inst.kind != Kind::Copy && !(is_whole && bank.is_aligned(slot.code, slot.dwords.into())) {
                return Err("has a scattered or misaligned group");
            }
        }
    }
    let overlaps =
        defs.iter().filter(is_temp).any(|def| uses.iter().filter(is_temp).any(|operand| operand.code == def.code));
    if inst.traits.contains(Traits::EARLY_CLOBBER) && overlaps {
        return Err("overwrites an operand too early");
    } else if inst.traits.contains(Traits::TIED) && defs[0].code != program.slots[program.tied_slot(inst)].code {
        return Err("is not tied to its operand");
    }
    Ok(())
}

impl Checker<'_> {
    fn run(&self, size: usize) -> Result<(), Error> {
        let blocks = &self.program.blocks;
        let mut entries: Vec<Option<Contents>> = vec![None; blocks.len()];
        entries[0] = Some(vec![Temp::NONE; size]);
        // Knowledge only shrinks, so an operand that is missing in any round is missing in the last.
        let mut pending = std::collections::BTreeSet::from([0]);
        while let Some(index) = pending.pop_first() {
            let mut contents = entries[index].clone().expect("a block that was reached");
            for at in blocks[index].insts.clone() {
                self.step(&mut contents, at)?;
            }
            let successors = blocks[index].successors[self.bank as usize];
            for (next, moves) in successors.iter().zip(&self.allocation.edges[index][self.bank as usize]) {
                let Some(next) = next.map(|next| next as usize) else { continue };
                if self.bank == Bank::Vector && successors[1].is_some() && !moves.is_empty() {
                    return Err(fault(format_args!("block {index} moves the lanes of one arm before it branches")));
                }
                let mut arriving = contents.clone();
                apply(&mut arriving, &self.allocation.moves[moves.clone()]);
                if let Some(known) = &entries[next] {
                    arriving
                        .iter_mut()
                        .zip(known)
                        .filter(|(new, old)| new != old)
                        .for_each(|(new, _)| *new = Temp::NONE);
                }
                if entries[next].as_ref() != Some(&arriving) {
                    entries[next] = Some(arriving);
                    pending.insert(next);
                }
            }
        }
        Ok(())
    }

    fn step(&self, contents: &mut Contents, at: usize) -> Result<(), Error> {
        let (program, inst) = (self.program, &self.program.insts[at]);
        if let Ok(found) = self.allocation.before.binary_search_by_key(&at, |&(at, _)| at) {
            apply(contents, &self.allocation.moves[self.allocation.before[found].1.clone()]);
        }
        let own = |slots: std::ops::Range<usize>| {
            let temps = program.slots[slots].iter().filter_map(|slot| Some((slot.temp()?, usize::from(slot.code))));
            temps.filter(|(temp, _)| temp.bank() == self.bank)
        };
        let expect = |contents: &Contents, temp: Temp, place: usize| match contents[place] == temp {
            true => Ok(()),
            false => Err(fault(format_args!("instruction {at} ({:?}) finds no {temp:?} at {place}", inst.kind))),
        };
        for (temp, register) in own(inst.uses()) {
            expect(contents, temp, register)?;
            if let Some(slot) = spill_slot(inst) {
                contents[slot] = temp;
            }
        }
        for (temp, register) in own(inst.defs()) {
            match spill_slot(inst) {
                Some(slot) => expect(contents, temp, slot)?,
                None if self.reassigned[temp.index()] => {
                    contents.iter_mut().filter(|held| **held == temp).for_each(|held| *held = Temp::NONE)
                }
                None => {}
            }
            contents[register] = temp;
        }
        Ok(())
    }
}

fn apply(contents: &mut Contents, moves: &[Move]) {
    let values: Vec<Temp> = moves.iter().map(|step| contents[usize::from(step.from)]).collect();
    moves.iter().zip(values).for_each(|(step, value)| contents[usize::from(step.to)] = value);
}
