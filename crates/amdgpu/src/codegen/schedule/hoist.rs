//! Starts loads early.
//!
//! Each load rises through its block together with the few instructions that compute its operands. It stops at a load
//! that it needs, at a write that it could see, where registers would run short, and behind the previous load of its
//! kind, which keeps results arriving in the order of their use and forms clauses.

use super::Queue;
use crate::codegen::mir::{Program, Traits, reset};
use wavesmith_amdgpu_isa::Flags;

/// The most instructions that rise with a load.
const COMPANIONS: usize = 12;

#[derive(Default)]
pub struct Hoister {
    /// For each temporary: the last load that needed it.
    needed_by: Vec<u32>,
    /// The load and its companions, from the last to the first.
    rising: Vec<usize>,
}

impl Hoister {
    pub fn run(&mut self, program: &mut Program, pressure: &mut [[u32; 2]], budget: [u32; 2]) {
        reset(&mut self.needed_by, program.temps.len(), u32::MAX);
        for block in 0..program.blocks.len() {
            let insts = program.blocks[block].insts.clone();
            for index in insts.clone() {
                if program.insts[index].traits.contains(Traits::SLOW) {
                    self.hoist(program, pressure, insts.start, index, budget);
                }
            }
        }
    }

    fn hoist(&mut self, program: &mut Program, pressure: &mut [[u32; 2]], start: usize, load: usize, budget: [u32; 2]) {
        let inst = program.insts[load];
        let Some(queue) = Queue::of(&inst) else { return };
        let blockers = if inst.traits.contains(Traits::READS) { Traits::FENCE | Traits::WRITES } else { Traits::FENCE };
        self.rising.clear();
        let mut growth = [0; 2];
        self.join(program, load, &mut growth);
        // The highest place so far, how many instructions go there, and the registers that they take on the way.
        let mut best = None;
        let (mut writes_scc, mut crossed) = (false, [0; 2]);
        for index in (start.max(load.saturating_sub(queue.reach()))..load).rev() {
            let other = &program.insts[index];
            if other.traits.intersects(blockers) || Queue::of(other) == Some(queue) {
                break;
            }
            if program.defs(other).any(|temp| self.needed_by[temp.index()] == load as u32) {
                let uses_scc =
                    other.has(Flags::READS_SCC) || (other.writes_scc() && other.traits.contains(Traits::SCC_LIVE));
                if !other.traits.contains(Traits::PURE)
                    || Queue::of(other).is_some()
                    || uses_scc
                    || self.rising.len() > COMPANIONS
                {
                    break;
                }
                writes_scc |= other.writes_scc();
                self.join(program, index, &mut growth);
                continue;
            }
            crossed = [0, 1].map(|bank| crossed[bank].max(pressure[index][bank]));
            if (0..2).any(|bank| growth[bank] > 0 && crossed[bank] + growth[bank] > budget[bank]) {
                break;
            }
            if !(writes_scc && index > start && program.insts[index - 1].traits.contains(Traits::SCC_LIVE)) {
                best = Some((index, self.rising.len(), growth));
            }
        }
        let Some((mut top, count, growth)) = best else { return };
        let scc_live = top > start && program.insts[top - 1].traits.contains(Traits::SCC_LIVE);
        for needed in &mut pressure[top..=load] {
            *needed = [0, 1].map(|bank| needed[bank] + growth[bank]);
        }
        for &index in self.rising[..count].iter().rev() {
            program.insts[top..=index].rotate_right(1);
            program.insts[top].traits.set(Traits::SCC_LIVE, scc_live);
            pressure.copy_within(top..index, top + 1);
            top += 1;
        }
    }

    /// Makes an instruction rise with the load. `growth` counts the results that will be live for longer.
    fn join(&mut self, program: &Program, index: usize, growth: &mut [u32; 2]) {
        self.rising.push(index);
        let (inst, load) = (&program.insts[index], self.rising[0] as u32);
        for temp in program.defs(inst) {
            let ends_in_group = |&member: &usize| {
                program.slots[program.insts[member].uses()].iter().any(|slot| slot.dies && slot.temp() == Some(temp))
            };
            growth[temp.bank() as usize] += u32::from(!self.rising[..self.rising.len() - 1].iter().any(ends_in_group));
        }
        program.uses(inst).for_each(|temp| self.needed_by[temp.index()] = load);
    }
}
