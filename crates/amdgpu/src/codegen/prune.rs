//! Drops the instructions that all their users absorbed, and marks where SCC is live.

use super::mir::{Program, Traits, reset};
use wavesmith_amdgpu_isa::{Flags, Op};

#[derive(Default)]
pub struct Pruner {
    used: Vec<bool>,
    dead: Vec<bool>,
}

impl Pruner {
    pub fn run(&mut self, program: &mut Program) {
        // Whatever is made in one block for an earlier one is made by a copy, which is never dropped.
        reset(&mut self.used, program.temps.len(), false);
        reset(&mut self.dead, program.insts.len(), false);
        for block in program.blocks.iter().rev() {
            let mut scc_live = matches!(block.branch, Some(Op::s_cbranch_scc0 | Op::s_cbranch_scc1));
            for index in block.insts.clone().rev() {
                let inst = &program.insts[index];
                let writes_scc = inst.writes_scc();
                let is_needed = !inst.traits.contains(Traits::PURE)
                    || (scc_live && writes_scc)
                    || program.defs(inst).any(|temp| self.used[temp.index()]);
                if !is_needed {
                    self.dead[index] = true;
                    continue;
                }
                program.uses(inst).for_each(|temp| self.used[temp.index()] = true);
                let reads_scc = inst.has(Flags::READS_SCC);
                program.insts[index].traits.set(Traits::SCC_LIVE, scc_live);
                scc_live = reads_scc || (scc_live && !writes_scc);
            }
        }
        let mut kept = 0;
        for block in &mut program.blocks {
            let start = kept;
            for index in block.insts.clone().filter(|&index| !self.dead[index]) {
                program.insts[kept] = program.insts[index];
                kept += 1;
            }
            block.insts = start..kept;
        }
        program.insts.truncate(kept);
    }
}
