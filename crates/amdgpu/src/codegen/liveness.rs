//! Which temporaries are live into each block, where each dies, and how many registers each instruction needs.
//!
//! Live-in sets come from walking back from each use to the definitions, on the graph of the temporary's bank
//! (path exploration, in Brandner et al., "Computing Liveness Sets for SSA-Form Programs"). That takes time in
//! proportion to the sets, however the loops nest. The sets stay small too: a temporary that would be live into a block
//! which is crowded already is left out of them all, for the spiller to keep in memory.

use super::mir::{Bank, Inst, Kind, Program, Temp, Traits, reset};

/// Lists of items, one list for each key, built from pairs in any order.
pub struct Lists<T> {
    pairs: Vec<(u32, T)>,
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { pairs: Vec::new(), starts: Vec::new(), items: Vec::new() }
    }
}

impl<T: Copy> Lists<T> {
    fn add(&mut self, key: usize, item: T) {
        self.pairs.push((key as u32, item));
    }

    /// Replaces the lists with the pairs added since the last call, keeping their order.
    fn sort(&mut self, keys: usize) {
        reset(&mut self.starts, keys + 2, 0);
        self.pairs.iter().for_each(|&(key, _)| self.starts[key as usize + 2] += 1);
        (2..keys + 2).for_each(|key| self.starts[key] += self.starts[key - 1]);
        self.items.clear();
        self.items.extend(self.pairs.iter().map(|&(_, item)| item));
        for (key, item) in self.pairs.drain(..) {
            let next = &mut self.starts[key as usize + 1];
            self.items[*next as usize] = item;
            *next += 1;
        }
    }

    pub fn get(&self, key: usize) -> &[T] {
        &self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}

const NEVER: u32 = u32::MAX;
/// More than either bank has registers.
const CROWD: u32 = 384;

#[derive(Default)]
pub struct Liveness {
    /// These two have a list for each block and bank.
    predecessors: Lists<u32>,
    live_in: Lists<Temp>,
    /// By bank, for each instruction.
    pub pressure: Vec<[u32; 2]>,
    peak: [u32; 2],
    /// For each temporary: the last block that met it, and the first that defines it.
    met_in: Vec<u32>,
    defined_in: Vec<u32>,
    /// A use that comes before any definition in its block, or one more block that defines the temporary.
    events: Vec<(Temp, bool, u32)>,
    /// For each block: the last temporary found to be live into it, and to be defined in it.
    marks: Vec<[Temp; 2]>,
    pending: Vec<u32>,
    /// For each block and bank: how many walks have passed through it.
    visits: Vec<u32>,
    /// The temporaries that are treated as if they never left a block.
    pub crowded_out: Vec<Temp>,
}

fn key(block: usize, bank: Bank) -> usize {
    2 * block + bank as usize
}

impl Liveness {
    pub fn predecessors(&self, block: usize, bank: Bank) -> &[u32] {
        self.predecessors.get(key(block, bank))
    }

    pub fn live_in(&self, block: usize, bank: Bank) -> &[Temp] {
        self.live_in.get(key(block, bank))
    }

    /// May name a temporary twice.
    pub fn live_out(&self, program: &Program, block: usize, bank: Bank) -> impl Iterator<Item = Temp> + use<'_> {
        program.blocks[block].successors(bank).flat_map(move |next| self.live_in(next, bank)).copied()
    }

    pub fn peak(&self, bank: Bank) -> u32 {
        self.peak[bank as usize]
    }

    pub fn run(&mut self, program: &mut Program) {
        for (index, block) in program.blocks.iter().enumerate() {
            for bank in Bank::BOTH {
                block.successors(bank).for_each(|next| self.predecessors.add(key(next, bank), index as u32));
            }
        }
        self.predecessors.sort(2 * program.blocks.len());
        self.crowded_out.clear();
        if program.blocks.len() > 1 {
            self.find_events(program);
            self.explore(program);
        }
        self.live_in.sort(2 * program.blocks.len());
        self.mark_deaths(program);
    }

    fn find_events(&mut self, program: &Program) {
        reset(&mut self.met_in, program.temps.len(), NEVER);
        reset(&mut self.defined_in, program.temps.len(), NEVER);
        self.events.clear();
        for (index, block) in (0..).zip(&program.blocks) {
            for inst in &program.insts[block.insts.clone()] {
                for temp in program.uses(inst) {
                    if std::mem::replace(&mut self.met_in[temp.index()], index) != index {
                        self.events.push((temp, true, index));
                    }
                }
                for temp in program.defs(inst) {
                    self.met_in[temp.index()] = index;
                    match &mut self.defined_in[temp.index()] {
                        first @ &mut NEVER => *first = index,
                        _ => self.events.push((temp, false, index)),
                    }
                }
            }
        }
        self.events.sort_unstable_by_key(|event| event.0);
    }

    fn explore(&mut self, program: &Program) {
        reset(&mut self.marks, program.blocks.len(), [Temp::NONE; 2]);
        reset(&mut self.visits, 2 * program.blocks.len(), 0);
        for events in self.events.chunk_by(|a, b| a.0 == b.0) {
            let (temp, bank) = (events[0].0, events[0].0.bank());
            self.marks[self.defined_in[temp.index()] as usize][1] = temp;
            for &(_, is_use, block) in events {
                self.marks[block as usize][usize::from(!is_use)] = temp;
                self.pending.extend(is_use.then_some(block));
            }
            let known = self.live_in.pairs.len();
            while let Some(block) = self.pending.pop() {
                let visits = &mut self.visits[key(block as usize, bank)];
                *visits += 1;
                if *visits > CROWD {
                    self.live_in.pairs.truncate(known);
                    self.pending.clear();
                    self.crowded_out.push(temp);
                    break;
                }
                self.live_in.add(key(block as usize, bank), temp);
                for &previous in self.predecessors.get(key(block as usize, bank)) {
                    let marks = &mut self.marks[previous as usize];
                    if !marks.contains(&temp) {
                        marks[0] = temp;
                        self.pending.push(previous);
                    }
                }
            }
        }
    }

    /// Sets each slot's `dies` and the pressures. Enough after instructions have only moved within their blocks.
    pub fn mark_deaths(&mut self, program: &mut Program) {
        let mut live_at = std::mem::take(&mut self.met_in);
        reset(&mut live_at, program.temps.len(), NEVER);
        reset(&mut self.pressure, program.insts.len(), [0; 2]);
        self.peak = [0; 2];
        for block in 0..program.blocks.len() {
            let stamp = block as u32;
            let mut live = Bank::BOTH.map(|bank| {
                let is_new = |temp: &Temp| std::mem::replace(&mut live_at[temp.index()], stamp) != stamp;
                self.live_out(program, block, bank).filter(is_new).count() as u32
            });
            let mut peak = live;
            for index in program.blocks[block].insts.clone().rev() {
                let inst = &program.insts[index];
                let (mut after, mut defs, mut has_group) = (live, [0; 2], false);
                for slot in &mut program.slots[inst.defs()] {
                    let Some(temp) = slot.temp() else { continue };
                    let bank = temp.bank() as usize;
                    slot.dies = std::mem::replace(&mut live_at[temp.index()], NEVER) != stamp;
                    after[bank] += u32::from(slot.dies);
                    live[bank] -= u32::from(!slot.dies);
                    defs[bank] += 1;
                    has_group |= slot.dwords > 1;
                }
                for slot in &mut program.slots[inst.uses()] {
                    let Some(temp) = slot.temp() else { continue };
                    slot.dies = std::mem::replace(&mut live_at[temp.index()], stamp) != stamp;
                    live[temp.bank() as usize] += u32::from(slot.dies);
                }
                let apart = keeps_results_apart(inst, has_group);
                let needed = [0, 1].map(|bank| after[bank].max(live[bank] + if apart { defs[bank] } else { 0 }));
                self.pressure[index] = needed;
                peak = [0, 1].map(|bank| peak[bank].max(needed[bank]));
            }
            self.peak = [0, 1].map(|bank| self.peak[bank].max(peak[bank]));
        }
        self.met_in = live_at;
    }
}

/// Room for a group may have to be cleared before the instruction, while its operands still need theirs.
fn keeps_results_apart(inst: &Inst, has_group: bool) -> bool {
    inst.traits.contains(Traits::EARLY_CLOBBER) || (has_group && inst.kind != Kind::Copy)
}
