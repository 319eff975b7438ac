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

#[cfg(test)]
mod tests {
    use super::super::mir::Place;
    use super::*;
    use wavesmith_amdgpu_isa::Op;

    /// A loop that carries `x` while it makes `y`, then a store of the pair `p`. The registers are in slot order:
    /// `x`; `y, x`; `x, y`; `p, p, x, x`; `x, p, p`.
    fn check_with(registers: [u16; 12], back_edge: &[Move]) -> Result<(), Error> {
        let mut program = Program::default();
        let [x, y, pair] = [1, 1, 2].map(|dwords| program.new_temps(Bank::Vector, dwords));
        let [entry, body, end] = [(); 3].map(|()| program.new_label());
        let push = |program: &mut Program, kind, defs: &[Place], uses: &[Place]| {
            let inst = program.make(kind, defs, uses, Fields::None, Traits::empty());
            program.insts.push(inst);
        };
        program.begin_block(entry, 0);
        push(&mut program, Kind::Launch, &[x], &[]);
        program.end_block(Some(body), None, [Some(body), None]);
        program.begin_block(body, 0);
        push(&mut program, Kind::Machine(Op::v_not_b32), &[y], &[x]);
        push(&mut program, Kind::Copy, &[x], &[y]);
        program.end_block(Some(body), None, [Some(body), None]);
        program.begin_block(end, 0);
        push(&mut program, Kind::Copy, &[pair], &[x, x]);
        push(&mut program, Kind::Machine(Op::ds_store_b64), &[], &[x, pair]);
        program.end_block(None, None, [None; 2]);
        program.resolve_labels();
        program.slots.iter_mut().zip(registers).for_each(|(slot, register)| slot.code = 256 + register);

        let mut allocation = Allocation { moves: back_edge.to_vec(), ..Allocation::default() };
        allocation.edges.resize(3, Default::default());
        allocation.edges[1][Bank::Vector as usize][0] = 0..back_edge.len();
        check(&program, &allocation, &[Operand::vgpr(0, 1)], [8, 8])
    }

    fn complaint(registers: [u16; 12]) -> String {
        check_with(registers, &[]).expect_err("a wrong allocation").message
    }

    #[test]
    fn right_allocations_pass() {
        assert_eq!(check_with([0, 1, 0, 0, 1, 2, 3, 0, 0, 0, 2, 3], &[]), Ok(()));
        assert_eq!(check_with([0, 1, 0, 1, 1, 2, 3, 0, 0, 0, 2, 3], &[Move { to: 256, from: 257 }]), Ok(()));
    }

    #[test]
    fn each_kind_of_mistake_is_found() {
        assert!(complaint([1, 1, 0, 0, 1, 2, 3, 0, 0, 0, 2, 3]).contains("misplaces an argument"));
        assert!(complaint([0, 1, 2, 0, 1, 2, 3, 0, 0, 0, 2, 3]).contains("instruction 1"), "a wrong operand");
        assert!(
            complaint([0, 1, 0, 1, 1, 2, 3, 0, 0, 0, 2, 3]).contains("instruction 1"),
            "a stale value in round two"
        );
        assert!(complaint([0, 8, 0, 0, 8, 2, 3, 0, 0, 0, 2, 3]).contains("may not"));
        assert!(complaint([0, 1, 0, 0, 1, 2, 4, 0, 0, 0, 2, 4]).contains("scattered"));
    }
}
