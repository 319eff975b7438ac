//! Register allocation: one walk over the blocks, giving each temporary a register where it is defined.
//!
//! The spiller has made sure that there are enough registers, and any temporary fits any of its bank, so this never
//! fails for want of one. Where a group finds no room side by side, the fewest temporaries are moved out of its way.
//! A block starts as one of its predecessors ends, and its other edges get the moves that make them agree.

mod affinity;
mod file;
mod groups;
mod masks;

use super::Settings;
use super::liveness::Liveness;
use super::mir::{Bank, Inst, Kind, Program, Temp, Traits};
use file::{NOWHERE, RegisterFile, VCC};
use std::ops::Range;
use wavesmith_amdgpu_isa::{Features, Operand, Type, Wave};
use wavesmith_ir::Error;

/// Between operand codes. The moves of one place happen at once.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub to: u16,
    pub from: u16,
}

/// What the allocator adds to the registers that it writes into the program's slots.
#[derive(Default)]
pub struct Allocation {
    pub moves: Vec<Move>,
    /// The moves before an instruction, in program order.
    pub before: Vec<(usize, Range<usize>)>,
    /// The moves on each of a block's edges, indexed as its successors are.
    pub edges: Vec<[[Range<usize>; 2]; 2]>,
    /// By bank.
    pub used: [u32; 2],
}

#[derive(Default)]
pub struct Allocator {
    allocation: Allocation,
    file: RegisterFile,
    affinities: affinity::Affinities,
    /// Lists of registers, each for the live-in temporaries of some block and bank.
    snapshots: Vec<u16>,
    /// Where those start: for each block and bank at its start, and on each of its edges.
    entries: Vec<[usize; 2]>,
    exits: Vec<[[usize; 2]; 2]>,
    /// The temporaries moved for the current instruction, and where they were.
    displaced: Vec<(Temp, u16)>,
    /// Whether it takes a wait to write a mask that is the last thing the vector unit read from SGPRs.
    spares_masks: bool,
    now: u32,
}

/// For how many instructions a load is taken to be on its way.
const IN_FLIGHT: u32 = 32;

fn no_room() -> Error {
    Error::new("internal error: the register allocator ran out of registers")
}

impl Allocator {
    /// `arguments` are the registers of the launch's definitions, and `limits` are by bank.
    pub fn run(
        &mut self,
        program: &mut Program,
        liveness: &Liveness,
        arguments: &[Operand],
        limits: [u32; 2],
        settings: &Settings,
    ) -> Result<&Allocation, Error> {
        self.spares_masks = settings.wave == Wave::W64 && settings.chip.has(Features::MASK_WRITE_HAZARD);
        self.affinities.collect(program);
        self.file.reset(program.temps.len(), limits);
        self.allocation.moves.clear();
        self.allocation.before.clear();
        self.snapshots.clear();
        self.entries.clear();
        self.exits.clear();
        self.displaced.clear();
        for block in 0..program.blocks.len() {
            self.file.empty();
            let [scalar, vector] = Bank::BOTH.map(|bank| self.enter(program, liveness, block, bank));
            self.entries.push([scalar?, vector?]);
            for index in program.blocks[block].insts.clone() {
                self.now = index as u32;
                let inst = program.insts[index];
                match inst.kind {
                    Kind::Launch => inst
                        .defs()
                        .zip(arguments)
                        .for_each(|(slot, register)| self.define(program, slot, register.code())),
                    Kind::Copy => self.copy(program, &inst).ok_or_else(no_room)?,
                    _ => self.instruction(program, &inst).ok_or_else(no_room)?,
                }
                for slot in program.slots[inst.defs()].iter().filter(|slot| slot.dies) {
                    self.file.release(slot.code);
                    if inst.traits.contains(Traits::SLOW) {
                        // The load writes it all the same, so the next to do so would have to wait.
                        self.file.promised_until[usize::from(slot.code)] = self.now + IN_FLIGHT;
                    }
                }
            }
            let exits = Bank::BOTH.map(|bank| {
                program.blocks[block].successors[bank as usize].map(|next| {
                    let start = self.snapshots.len();
                    let live = next.map_or(&[][..], |next| liveness.live_in(next as usize, bank));
                    self.snapshots.extend(live.iter().map(|&temp| self.file.home(temp)));
                    start
                })
            });
            self.exits.push(exits);
        }
        self.resolve_edges(program, liveness);
        self.allocation.used = self.file.used;
        Ok(&self.allocation)
    }

    /// Starts a block as the predecessor ends that is worst placed to take moves, and gives that snapshot.
    fn enter(&mut self, program: &Program, liveness: &Liveness, block: usize, bank: Bank) -> Result<usize, Error> {
        let live = liveness.live_in(block, bank);
        if live.is_empty() {
            return Ok(0);
        }
        let earlier =
            || liveness.predecessors(block, bank).iter().map(|&index| index as usize).filter(|&index| index < block);
        let branches = |&index: &usize| program.blocks[index].branch.is_some();
        let is_bare = |&index: &usize| {
            program.insts[program.blocks[index].insts.clone()].iter().all(|inst| inst.kind == Kind::Copy)
        };
        let model = earlier().find(branches).or_else(|| earlier().find(is_bare)).or_else(|| earlier().next());
        let model = model.ok_or_else(|| Error::new("internal error: a value is used before it is defined"))?;
        let edge = usize::from(program.blocks[model].successors[bank as usize][0] != Some(block as u32));
        let start = self.exits[model][bank as usize][edge];
        for (&temp, &register) in live.iter().zip(&self.snapshots[start..]) {
            self.file.put(temp, register);
            self.affinities.fix(temp, register);
        }
        Ok(start)
    }

    fn resolve_edges(&mut self, program: &Program, liveness: &Liveness) {
        let Allocation { moves, edges, .. } = &mut self.allocation;
        edges.clear();
        edges.extend(program.blocks.iter().zip(&self.exits).map(|(block, exits)| {
            Bank::BOTH.map(|bank| {
                [0, 1].map(|edge| {
                    let start = moves.len();
                    if let Some(next) = block.successors[bank as usize][edge].map(|next| next as usize) {
                        let (here, there) = (exits[bank as usize][edge], self.entries[next][bank as usize]);
                        let count = if here == there { 0 } else { liveness.live_in(next, bank).len() };
                        let pairs = self.snapshots[here..][..count].iter().zip(&self.snapshots[there..]);
                        moves.extend(pairs.filter(|(from, to)| from != to).map(|(&from, &to)| Move { to, from }));
                    }
                    start..moves.len()
                })
            })
        }));
    }

    #[inline]
    fn define(&mut self, program: &mut Program, slot: usize, register: u16) {
        let temp = program.slots[slot].temp().expect("a temporary");
        program.slots[slot].code = register;
        self.file.put(temp, register);
        self.affinities.bequeath(program, &mut self.file, temp, register);
    }

    /// Writes down where the operands are, and may free the registers of those that die.
    #[inline]
    fn read_operands(&mut self, program: &mut Program, inst: &Inst, release: bool) {
        for slot in &mut program.slots[inst.uses()] {
            if let Some(temp) = slot.temp() {
                slot.code = self.file.home(temp);
                if slot.dies && release {
                    self.file.release(slot.code);
                }
            }
        }
    }

    #[inline]
    fn instruction(&mut self, program: &mut Program, inst: &Inst) -> Option<()> {
        if !self.groups_are_whole(program, inst) {
            self.gather_groups(program, inst)?;
        }
        let overlaps = !inst.traits.contains(Traits::EARLY_CLOBBER);
        self.read_operands(program, inst, overlaps);
        if self.spares_masks {
            self.note_mask(program, inst);
        }
        for slot in inst.defs() {
            let dwords = u16::from(program.slots[slot].dwords);
            let Some(temp) = program.slots[slot].temp().filter(|_| dwords > 0) else { continue };
            let first = match self.choose(program, inst, slot, temp, dwords) {
                Some(first) => first,
                None => self.make_room(program, inst, slot)?,
            };
            (0..dwords).for_each(|index| self.define(program, slot + usize::from(index), first + index));
        }
        if !overlaps {
            self.read_operands(program, inst, true);
        }
        if !self.displaced.is_empty() {
            self.record_moves(program, inst);
        }
        Some(())
    }

    #[inline]
    fn note_mask(&mut self, program: &Program, inst: &Inst) {
        let Kind::Machine(op) = inst.kind else { return };
        let uses = &program.slots[inst.uses()];
        if op.row().src[2] == Type::Mask {
            self.file.last_mask = uses[uses.len().saturating_sub(2)].code;
        } else if self.file.last_mask != NOWHERE
            && op.family().is_valu()
            && uses.iter().any(|slot| slot.temp().is_some() && slot.code <= VCC)
        {
            self.file.last_mask = NOWHERE;
        }
    }

    #[inline]
    fn choose(&self, program: &Program, inst: &Inst, slot: usize, temp: Temp, dwords: u16) -> Option<u16> {
        let accumulator = affinity::accumulator(program, inst).map(|slot| program.slots[slot]).filter(|slot| slot.dies);
        if inst.traits.contains(Traits::TIED) {
            return accumulator.map(|slot| slot.code);
        }
        if let Some(wish) = self.affinities.wish(program, &self.file, temp, dwords, self.now) {
            return Some(wish);
        }
        let is_mask = temp.bank() == Bank::Scalar
            && (self.affinities.masks.deserves_vcc(temp)
                || (program.slots[slot].dies && matches!(inst.kind, Kind::Machine(op) if op.family().is_valu())));
        let preferred =
            if is_mask { (self.file.last_mask != VCC).then_some(VCC) } else { accumulator.map(|slot| slot.code) };
        preferred
            .filter(|&first| self.file.fits(temp.bank(), first, dwords))
            .or_else(|| self.file.find(temp.bank(), dwords, self.now))
    }

    /// A copy's results go where they are wanted, or else where their dying sources are. They need not be side by side
    /// until they are used so.
    fn copy(&mut self, program: &mut Program, inst: &Inst) -> Option<()> {
        self.read_operands(program, inst, true);
        let count = inst.defs().len();
        program.slots[inst.defs()].iter_mut().for_each(|slot| slot.code = NOWHERE);
        for slot in inst.defs() {
            let family = program.temps[program.slots[slot].temp()?.index()];
            if family.position == 0
                && family.dwords > 1
                && let Some(first) = self.place_copied_group(program, slot, count)
            {
                (0..family.dwords.into())
                    .for_each(|index: u16| self.define(program, slot + usize::from(index), first + index));
            }
        }
        for slot in inst.defs() {
            let (source, temp) = (program.slots[slot + count], program.slots[slot].temp()?);
            if program.slots[slot].code == NOWHERE && source.dies && self.file.fits(temp.bank(), source.code, 1) {
                self.define(program, slot, source.code);
            }
        }
        for slot in inst.defs() {
            if program.slots[slot].code == NOWHERE {
                let temp = program.slots[slot].temp()?;
                let wish = self.affinities.wish(program, &self.file, temp, 1, self.now);
                self.define(program, slot, wish.or_else(|| self.file.find(temp.bank(), 1, self.now))?);
            }
        }
        Some(())
    }

    /// The free place for a copy's group that leaves the most sources where they are. Its source is `distance` slots on.
    fn place_copied_group(&self, program: &Program, slot: usize, distance: usize) -> Option<u16> {
        let temp = program.slots[slot].temp()?;
        let dwords = u16::from(program.temps[temp.index()].dwords);
        let defs = program.slots.get(slot..slot + usize::from(dwords)).filter(|defs| defs.len() <= distance)?;
        if !(0..).zip(defs).all(|(index, def)| def.temp() == Some(temp.offset(index))) {
            return None;
        }
        let sources = &program.slots[slot + distance..][..dwords.into()];
        let starts = || {
            (0..).zip(sources).filter(|(_, source)| source.dies).map(|(index, source)| source.code.wrapping_sub(index))
        };
        let wish = self.affinities.wish(program, &self.file, temp, dwords, self.now);
        let candidates = starts().filter(|&first| self.file.fits(temp.bank(), first, dwords)).chain(wish);
        let best = candidates.max_by_key(|&first| starts().filter(|&start| start == first).count());
        best.or_else(|| self.file.find(temp.bank(), dwords, self.now))
    }
}
