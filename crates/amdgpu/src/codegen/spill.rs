//! Brings register pressure under the limits. Scalars go to lanes of VGPRs set aside, and vectors to scratch memory.
//!
//! First the least used of the temporaries that cross blocks are made to cross them in memory, until every block has
//! room for its own work. Then each block evicts what it needs last (Belady's rule). A reload defines the same
//! temporary again, so nothing is renamed.

use super::Settings;
use super::liveness::Liveness;
use super::mir::{Bank, Inst, Kind, Place, Program, Slot, SlotKind, Temp, Traits};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use wavesmith_amdgpu_isa::{Fields, Wave};
use wavesmith_ir::Error;

/// By bank.
#[derive(Default)]
pub struct Spills {
    /// The temporaries that were spilled.
    pub counts: [u32; 2],
    pub slots: [u32; 2],
}

impl Spills {
    /// The VGPRs whose lanes hold scalars.
    pub fn lane_registers(&self, wave: Wave) -> u32 {
        self.slots[Bank::Scalar as usize].div_ceil(wave.lanes())
    }
}

pub fn spill(program: &mut Program, liveness: &mut Liveness, settings: &Settings) -> Result<Spills, Error> {
    let mut spills = Spills::default();
    let vgprs_set_aside = program.reserved_vgprs;
    let limit = |bank, spills: &Spills| match bank {
        Bank::Scalar => settings.allocatable_sgprs(),
        Bank::Vector => settings.allocatable_vgprs(vgprs_set_aside + spills.lane_registers(settings.wave)),
    };
    let fits = |liveness: &Liveness, bank, limit| {
        liveness.peak(bank) <= limit && liveness.crowded_out.iter().all(|temp| temp.bank() != bank)
    };
    if Bank::BOTH.into_iter().all(|bank| fits(liveness, bank, limit(bank, &spills))) {
        return Ok(spills);
    }
    // This can raise the pressure of a bank that did fit, so it comes before either is judged.
    split_copies(program);
    liveness.run(program);
    for bank in Bank::BOTH {
        let limit = limit(bank, &spills);
        if fits(liveness, bank, limit) {
            continue;
        }
        let mut spiller = Spiller::new(program, bank, limit);
        spiller.choose_crossing(program, liveness)?;
        let spans = spiller.spans(program, liveness);
        spiller.rewrite(program, liveness);
        (spills.counts[bank as usize], spills.slots[bank as usize]) = assign_slots(program, bank, &spans);
        liveness.run(program);
    }
    Ok(spills)
}

/// Replaces each block's instructions with what `rewrite` appends for it.
fn rewrite_blocks(program: &mut Program, mut rewrite: impl FnMut(&mut Program, usize, &[Inst])) {
    let old = std::mem::take(&mut program.insts);
    for block in 0..program.blocks.len() {
        let start = program.insts.len();
        rewrite(program, block, &old[program.blocks[block].insts.clone()]);
        program.blocks[block].insts = start..program.insts.len();
    }
}

fn push(program: &mut Program, kind: Kind, defs: &[Place], uses: &[Place], fields: Fields) {
    let inst = program.make(kind, defs, uses, fields, Traits::FENCE);
    program.insts.push(inst);
}

/// Turns the parallel copies of edges into single ones, so that no instruction needs many registers at once.
fn split_copies(program: &mut Program) {
    let mut written_by = vec![usize::MAX; program.temps.len()];
    let place = |slot: &Slot| match slot.temp() {
        Some(temp) => Place::Temps(temp, 1),
        None if slot.kind == SlotKind::Undefined => Place::Undefined,
        None => Place::Const(slot.payload().into()),
    };
    rewrite_blocks(program, |program, _, insts| {
        for inst in insts {
            program.source = Some(inst.source);
            if inst.kind != Kind::Copy || !inst.traits.contains(Traits::FENCE) || inst.defs().len() == 1 {
                program.insts.push(*inst);
                continue;
            }
            let stamp = inst.defs().start;
            program.defs(inst).for_each(|temp| written_by[temp.index()] = stamp);
            let mut sources: Vec<Place> = program.slots[inst.uses()].iter().map(place).collect();
            for source in &mut sources {
                if let Place::Temps(temp, _) = *source
                    && written_by[temp.index()] == stamp
                {
                    let saved = program.new_temps(temp.bank(), 1);
                    push(program, Kind::Copy, &[saved], &[std::mem::replace(source, saved)], Fields::None);
                }
            }
            for (slot, source) in inst.defs().zip(sources) {
                push(program, Kind::Copy, &[place(&program.slots[slot])], &[source], Fields::None);
            }
        }
    });
}

const NO_USE: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Status {
    /// It is in memory, and in no register, wherever a block begins.
    crosses_in_memory: bool,
    resident: bool,
    /// Its slot holds its current value.
    stored: bool,
    /// The block that must keep it in a register to its end, plus one.
    pinned_in: u32,
    next_use: u32,
    /// Its uses and definitions, those in loops counting for more.
    weight: u32,
}

struct Spiller {
    bank: Bank,
    limit: u32,
    status: Vec<Status>,
    residents: Vec<Temp>,
}

impl Spiller {
    fn new(program: &Program, bank: Bank, limit: u32) -> Self {
        let mut status = vec![Status::default(); program.temps.len()];
        let mut open_loops: Vec<usize> = Vec::new();
        for (index, block) in program.blocks.iter().enumerate().rev() {
            while open_loops.pop_if(|header| *header > index).is_some() {}
            open_loops.extend(block.successors(Bank::Scalar).filter(|&next| next <= index));
            for inst in &program.insts[block.insts.clone()] {
                for temp in program.uses(inst).chain(program.defs(inst)) {
                    let weight = &mut status[temp.index()].weight;
                    *weight = weight.saturating_add(1 << (3 * open_loops.len().min(6)));
                }
            }
        }
        Self { bank, limit, status, residents: Vec::new() }
    }

    fn touched<'a>(&self, program: &'a Program, inst: &'a Inst) -> impl Iterator<Item = Temp> + use<'a> {
        let bank = self.bank;
        program.uses(inst).chain(program.defs(inst)).filter(move |temp| temp.bank() == bank)
    }

    fn choose_crossing(&mut self, program: &Program, liveness: &Liveness) -> Result<(), Error> {
        liveness.crowded_out.iter().for_each(|temp| self.status[temp.index()].crosses_in_memory = true);
        let mut touched_in = vec![usize::MAX; program.temps.len()];
        for (index, block) in program.blocks.iter().enumerate() {
            let insts = || program.insts[block.insts.clone()].iter().filter(|inst| inst.kind != Kind::Launch);
            let widest = insts().map(|inst| self.touched(program, inst).count() as u32).max().unwrap_or(0);
            let Some(room) = self.limit.checked_sub(widest) else {
                return Err(Error::new("the shader needs more registers at once than the hardware can spill"));
            };
            insts().flat_map(|inst| self.touched(program, inst)).for_each(|temp| touched_in[temp.index()] = index);
            let peak = liveness.pressure[block.insts.clone()].iter().map(|needed| needed[self.bank as usize]).max();
            let excess = peak.unwrap_or(0).saturating_sub(self.limit) as usize;

            let mut leaving: Vec<Temp> = liveness.live_out(program, index, self.bank).collect();
            leaving.sort_unstable();
            leaving.dedup();
            let is_idle = |temp: &Temp| touched_in[temp.index()] != index;
            let in_memory = |temp: &Temp| self.status[temp.index()].crosses_in_memory;
            let relieved = leaving.iter().filter(|temp| in_memory(temp) && is_idle(temp)).count();
            leaving.retain(|temp| !in_memory(temp));
            let excess = excess.saturating_sub(relieved);
            let room = if excess > 0 { room.min(self.limit * 3 / 4) } else { room };
            let idle = leaving.iter().filter(|temp| is_idle(temp)).count();
            let count = excess.min(idle).max(leaving.len().saturating_sub(room as usize));
            leaving.sort_by_key(|temp| (!is_idle(temp), self.status[temp.index()].weight));
            leaving[..count].iter().for_each(|temp| self.status[temp.index()].crosses_in_memory = true);
        }
        Ok(())
    }

    /// For each temporary, the first and the last instruction at which it may be live.
    fn spans(&self, program: &Program, liveness: &Liveness) -> Vec<(usize, usize)> {
        let mut spans = vec![(usize::MAX, 0); program.temps.len()];
        liveness.crowded_out.iter().for_each(|temp| spans[temp.index()] = (0, usize::MAX));
        let mut cover = |temp: Temp, at: usize| {
            let span = &mut spans[temp.index()];
            *span = (span.0.min(at), span.1.max(at));
        };
        for (index, block) in program.blocks.iter().enumerate() {
            liveness.live_in(index, self.bank).iter().for_each(|&temp| cover(temp, block.insts.start));
            liveness.live_out(program, index, self.bank).for_each(|temp| cover(temp, block.insts.end));
            for at in block.insts.clone() {
                self.touched(program, &program.insts[at]).for_each(|temp| cover(temp, at));
            }
        }
        spans
    }

    fn rewrite(&mut self, program: &mut Program, liveness: &Liveness) {
        let mut next_uses = vec![NO_USE; program.slots.len()];
        rewrite_blocks(program, |program, block, insts| {
            self.enter(program, liveness, block, insts, &mut next_uses);
            for (at, inst) in (0..).zip(insts) {
                program.source = Some(inst.source);
                self.instruction(program, block as u32 + 1, at, inst, &next_uses);
            }
            self.residents.drain(..).for_each(|temp| self.status[temp.index()].resident = false);
        });
    }

    /// Finds each slot's next use in the block, and what is in registers at its start.
    fn enter(&mut self, program: &Program, liveness: &Liveness, block: usize, insts: &[Inst], next_uses: &mut [u32]) {
        let live_in = liveness.live_in(block, self.bank);
        let all: Vec<Temp> =
            insts.iter().flat_map(|inst| self.touched(program, inst)).chain(live_in.iter().copied()).collect();
        all.iter().for_each(|temp| self.status[temp.index()].next_use = NO_USE);
        for (at, inst) in insts.iter().enumerate().rev() {
            for (slots, earlier) in [(inst.defs(), NO_USE), (inst.uses(), at as u32)] {
                let temps = || slots.clone().filter_map(|slot| Some((slot, program.slots[slot].temp()?)));
                temps().for_each(|(slot, temp)| next_uses[slot] = self.status[temp.index()].next_use);
                temps().for_each(|(_, temp)| self.status[temp.index()].next_use = earlier);
            }
        }
        for temp in liveness.live_out(program, block, self.bank) {
            let status = &mut self.status[temp.index()];
            status.pinned_in = if status.crosses_in_memory { 0 } else { block as u32 + 1 };
        }
        for &temp in live_in {
            let status = &mut self.status[temp.index()];
            status.stored = status.crosses_in_memory;
            if !status.crosses_in_memory {
                self.admit(temp);
            }
        }
    }

    fn admit(&mut self, temp: Temp) {
        if !std::mem::replace(&mut self.status[temp.index()].resident, true) {
            self.residents.push(temp);
        }
    }

    fn dismiss(&mut self, temp: Temp) {
        if std::mem::take(&mut self.status[temp.index()].resident) {
            let index = self.residents.iter().rposition(|&resident| resident == temp).expect("a resident");
            self.residents.swap_remove(index);
        }
    }

    fn store(&mut self, program: &mut Program, temp: Temp) {
        if !std::mem::replace(&mut self.status[temp.index()].stored, true) {
            push(program, Kind::Spill, &[], &[Place::Temps(temp, 1)], Fields::None);
        }
    }

    fn instruction(&mut self, program: &mut Program, pin: u32, at: u32, inst: &Inst, next_uses: &[u32]) {
        let bank = self.bank;
        let own = |program: &Program, slot: usize| program.slots[slot].temp().filter(|temp| temp.bank() == bank);
        let missing =
            program.uses(inst).filter(|temp| temp.bank() == bank && !self.status[temp.index()].resident).count();
        let needed = missing + program.defs(inst).filter(|temp| temp.bank() == bank).count();
        while self.residents.len() + needed > self.limit as usize {
            let may_go =
                |temp: &&Temp| self.status[temp.index()].pinned_in != pin && self.status[temp.index()].next_use != at;
            let victim = self.residents.iter().filter(may_go).max_by_key(|temp| self.status[temp.index()].next_use);
            let Some(&victim) = victim else { break };
            self.store(program, victim);
            self.dismiss(victim);
        }
        for slot in inst.uses() {
            if let Some(temp) = own(program, slot).filter(|temp| !self.status[temp.index()].resident) {
                push(program, Kind::Reload, &[Place::Temps(temp, 1)], &[], Fields::None);
                self.status[temp.index()].stored = true;
                self.admit(temp);
            }
        }
        program.insts.push(*inst);
        for slot in inst.uses().chain(inst.defs()) {
            let Some(temp) = own(program, slot) else { continue };
            let is_def = inst.defs().contains(&slot);
            self.status[temp.index()].next_use = next_uses[slot];
            if is_def {
                self.status[temp.index()].stored = false;
                self.admit(temp);
                if self.status[temp.index()].crosses_in_memory {
                    self.store(program, temp);
                }
            }
            if program.slots[slot].dies {
                self.dismiss(temp);
            }
        }
    }
}

/// Gives each spilled temporary a slot that no other needs during its span. Returns how many there are of each.
fn assign_slots(program: &mut Program, bank: Bank, spans: &[(usize, usize)]) -> (u32, u32) {
    let moved = |program: &Program, inst: &Inst| {
        let temp = program.uses(inst).chain(program.defs(inst)).next();
        temp.filter(|temp| matches!(inst.kind, Kind::Spill | Kind::Reload) && temp.bank() == bank)
    };
    let mut spilled: Vec<Temp> = program.insts.iter().filter_map(|inst| moved(program, inst)).collect();
    spilled.sort_unstable_by_key(|&temp| (spans[temp.index()], temp));
    spilled.dedup();
    let mut slots = vec![0; program.temps.len()];
    let mut taken: BinaryHeap<Reverse<(usize, u32)>> = BinaryHeap::new();
    for temp in &spilled {
        let (start, end) = spans[temp.index()];
        let is_over = taken.peek().is_some_and(|&Reverse((until, _))| until < start);
        slots[temp.index()] =
            if is_over { taken.pop().map_or(0, |Reverse((_, slot))| slot) } else { taken.len() as u32 };
        taken.push(Reverse((end, slots[temp.index()])));
    }
    for index in 0..program.insts.len() {
        if let Some(temp) = moved(program, &program.insts[index]) {
            program.insts[index].fields = Fields::Label(slots[temp.index()]);
        }
    }
    (spilled.len() as u32, taken.len() as u32)
}
