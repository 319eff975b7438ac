//! A switch is a row of ifs, each of which ends in an exit.
//!
//! Cases that fall through into each other form a chain, and share one if. Within it each later case follows a block,
//! which its own lanes leave at once. The chain that holds the default comes last, and needs no test.

use super::{Planner, Step, Test};
use crate::binary::{Instruction, Result};
use crate::read::index::{Kind, NONE};
use spirv::Op as Spv;

/// All the labels that lead to one block.
struct Case {
    block: u32,
    literals: Vec<u64>,
    falls_into: Option<usize>,
    fallen_into: bool,
}

impl Planner<'_> {
    pub(super) fn switch(&mut self, header: u32, inst: Instruction, follow: u32) -> Result<Option<u32>> {
        let default = self.block_named(inst.word(2)?)?;
        if inst.words.len() == 3 {
            return self.edge(header, default, follow);
        }
        let mut cases = self.cases(inst, default)?;
        let found = self.find_fall_throughs(&mut cases, follow);
        cases.iter().for_each(|case| self.plan.blocks[case.block as usize].case = NONE);
        found?;
        let chain_from = |head| std::iter::successors(Some(head), |&case: &usize| cases[case].falls_into);
        let heads = (0..cases.len()).filter(|&case| !cases[case].fallen_into);
        let mut chains: Vec<Vec<usize>> = heads.map(|head| chain_from(head).collect()).collect();
        ensure!(chains.iter().map(Vec::len).sum::<usize>() == cases.len(), "cases fall through in a circle");
        chains.sort_by_key(|chain| chain.contains(&0));
        for chain in &chains {
            self.chain(header, inst, &cases, chain, follow)?;
        }
        Ok(None)
    }

    /// The default is the first.
    fn cases(&mut self, inst: Instruction, default: u32) -> Result<Vec<Case>> {
        let selector = self.index.ids.get(inst.words[1]);
        ensure!(matches!(selector.kind, Kind::Local | Kind::Constant(_)), "%{} is not a value", inst.words[1]);
        let ty = self.index[self.index.type_named(self.words[selector.at as usize + 1])?].ir;
        ensure!(ty.is_scalar() && ty.is_int(), "a switch needs an integer");
        let width = ty.bits().div_ceil(32) as usize;
        let labels = inst.rest(3).chunks_exact(width + 1).map(|label| {
            let literal = label[..width].iter().rev().fold(0, |high, &word| high << 32 | u64::from(word));
            Ok((Some(literal), self.block_named(label[width])?))
        });
        let labels: Vec<_> = [Ok((None, default))].into_iter().chain(labels).collect::<Result<_>>()?;
        let mut cases: Vec<Case> = Vec::new();
        for (literal, block) in labels {
            let case = &mut self.plan.blocks[block as usize].case;
            if *case == NONE {
                *case = cases.len() as u32;
                cases.push(Case { block, literals: Vec::new(), falls_into: None, fallen_into: false });
            }
            cases[*case as usize].literals.extend(literal);
        }
        Ok(cases)
    }

    fn find_fall_throughs(&mut self, cases: &mut [Case], follow: u32) -> Result<()> {
        let mut pending = Vec::new();
        self.plan.searches += 1;
        for from in 0..cases.len() {
            let ends_search = |planner: &Self, block| planner.is_target(block, follow) || planner.is_dead_end(block);
            pending.extend(Some(cases[from].block).filter(|&block| !ends_search(self, block)));
            while let Some(block) = pending.pop() {
                let inst = self.terminator_of(block);
                self.index.work.charge(inst.words.len())?;
                for &id in self.successors(inst) {
                    let Ok(next) = self.block_named(id) else { continue };
                    if ends_search(self, next) || next == cases[from].block {
                        continue;
                    }
                    let state = &mut self.plan.blocks[next as usize];
                    let into = state.case as usize;
                    if state.case == NONE {
                        if std::mem::replace(&mut state.search, self.plan.searches) != self.plan.searches {
                            pending.push(next);
                        }
                    } else if cases[from].falls_into != Some(into) {
                        let is_free = cases[from].falls_into.is_none() && !cases[into].fallen_into;
                        ensure!(is_free, "the cases of a switch are not structured");
                        (cases[from].falls_into, cases[into].fallen_into) = (Some(into), true);
                    }
                }
            }
        }
        Ok(())
    }

    /// The ids of the blocks to which a terminator can lead.
    fn successors<'w>(&self, inst: Instruction<'w>) -> impl Iterator<Item = &'w u32> + use<'w> {
        let rest = inst.rest(2);
        let (ids, stride) = match inst.op() {
            Some(Spv::Branch) => (inst.rest(1), 1),
            Some(Spv::BranchConditional) => (&rest[..rest.len().min(2)], 1),
            // The selector's type is not known yet, but only the right width finds a block after every literal.
            Some(Spv::Switch)
                if rest.len() % 2 == 1 && rest.iter().step_by(2).all(|&id| self.block_named(id).is_ok()) =>
            {
                (rest, 2)
            }
            Some(Spv::Switch) => (rest, 3),
            _ => (&[][..], 1),
        };
        ids.iter().step_by(stride)
    }

    fn chain(&mut self, header: u32, inst: Instruction, cases: &[Case], chain: &[usize], follow: u32) -> Result<()> {
        let (selector, at, is_last) = (inst.words[1], inst.at, chain.contains(&0));
        self.at = at;
        self.descend(chain.len() - 1)?;
        let mut starts = vec![self.plan.literals.len() as u32];
        for &case in chain {
            self.plan.literals.extend(&cases[case].literals);
            starts.push(self.plan.literals.len() as u32);
        }
        let among = |first: usize, end: usize| Test::Case { selector, first: starts[first], end: starts[end] };
        if !is_last {
            self.open(|arm| Step::If { arm, test: among(0, chain.len()), negated: false, at });
        }
        for (link, &case) in chain.iter().enumerate().skip(1).rev() {
            self.open_region(cases[case].block);
            let test = if case == 0 { among(0, link) } else { among(link, link + 1) };
            self.open(|arm| Step::If { arm, test, negated: case == 0, at });
            self.edge(header, cases[case].block, NONE)?;
            self.close_construct();
        }
        let follow = if is_last { follow } else { NONE };
        let after = |link: usize| chain.get(link + 1).map_or(follow, |&case| cases[case].block);
        self.branch(header, cases[chain[0]].block, after(0))?;
        for (link, &case) in chain.iter().enumerate().skip(1) {
            self.close_region(cases[case].block);
            self.sequence(cases[case].block, after(link))?;
        }
        if !is_last {
            self.close_construct();
        }
        self.depth -= chain.len() - 1;
        Ok(())
    }
}
