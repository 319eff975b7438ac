//! Lays the blocks out with as few branches and writes of EXEC as will do, now that it is known which are empty.

use super::dual;
use crate::codegen::mir::reset;
use crate::codegen::{Settings, mask_op};
use crate::finish::Assembly;
use std::ops::Range;
use wavesmith_amdgpu_isa::{Family, Features, Fields, Flags, Inst, Op, Operand, Wave};

#[derive(Clone)]
pub struct Node {
    pub insts: Range<usize>,
    pub branch: Option<(Op, usize)>,
    /// `None` ends the program.
    pub next: Option<usize>,
    /// The first operand of the first instruction is not needed afterwards.
    pub drops_saved_exec: bool,
    /// Nor is the mask that the last instruction reads, if that changes EXEC.
    pub drops_condition: bool,
}

#[derive(Default)]
pub struct Layout {
    /// For each node: the node where a jump to it may as well go.
    shortcuts: Vec<usize>,
    reached: Vec<bool>,
    /// For each node: how many jumps go back to it.
    repeats: Vec<u32>,
}

/// Running this many ALU instructions with no lanes on costs less than the branch that would skip them.
const SKIP_WORTH: usize = 8;

fn writes_exec(inst: &Inst) -> bool {
    inst.dst[0].code() == Operand::EXEC.code() && inst.op.family().is_salu()
}

fn is_harmless_without_lanes(inst: &Inst) -> bool {
    let family = inst.op.family();
    (family.is_salu() || family.is_valu()) && !inst.op.has(Flags::CROSSES_LANES)
}

fn opposite(branch: Op) -> Op {
    match branch {
        Op::s_cbranch_scc0 => Op::s_cbranch_scc1,
        Op::s_cbranch_scc1 => Op::s_cbranch_scc0,
        Op::s_cbranch_vccz => Op::s_cbranch_vccnz,
        Op::s_cbranch_execz => Op::s_cbranch_execnz,
        _ => unreachable!("selection makes no {branch:?}"),
    }
}

impl Layout {
    pub fn run(&mut self, nodes: &mut [Node], insts: &mut [Inst], settings: &Settings, assembly: &mut Assembly) {
        for index in (0..nodes.len()).rev() {
            drop_skip(nodes, insts, index);
            simplify_exec(nodes, insts, index, settings.wave);
            compare_into_exec(&mut nodes[index], insts, settings);
            narrow_from_all(&mut nodes[index], insts, settings.wave);
        }
        self.thread_jumps(nodes);
        self.write(nodes, insts, settings, assembly);
    }

    fn thread_jumps(&mut self, nodes: &mut [Node]) {
        self.shortcuts.clear();
        self.shortcuts.extend(0..nodes.len());
        for index in (0..nodes.len()).rev() {
            let shortcut = |target: usize| if target > index { self.shortcuts[target] } else { target };
            let next = nodes[index].next.map(shortcut);
            let branch = nodes[index].branch.map(|(op, target)| {
                let target = shortcut(target);
                match nodes[target].branch {
                    Some((Op::s_cbranch_execz, further))
                        if op == Op::s_cbranch_execz && nodes[target].insts.is_empty() =>
                    {
                        (op, further)
                    }
                    _ => (op, target),
                }
            });
            let node = &mut nodes[index];
            (node.next, node.branch) = (next, branch.filter(|&(_, target)| Some(target) != next));
            if let (true, None, Some(next)) = (node.insts.is_empty(), node.branch, next) {
                self.shortcuts[index] = next;
            }
        }
        reset(&mut self.reached, nodes.len(), false);
        reset(&mut self.repeats, nodes.len(), 0);
        let mut pending = vec![0];
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut self.reached[index], true) {
                for target in nodes[index].next.into_iter().chain(nodes[index].branch.map(|(_, target)| target)) {
                    self.repeats[target] += u32::from(target <= index);
                    pending.push(target);
                }
            }
        }
    }

    fn write(&self, nodes: &[Node], insts: &mut [Inst], settings: &Settings, assembly: &mut Assembly) {
        let pairs = settings.wave == Wave::W32 && settings.chip.has(Features::DUAL_ISSUE);
        assembly.labels.clear();
        let mut order = (0..nodes.len()).filter(|&index| self.reached[index]).peekable();
        while let Some(index) = order.next() {
            assembly.labels.resize(index + 1, assembly.insts.len() as u32);
            let Node { insts: range, mut branch, mut next, .. } = nodes[index].clone();
            if pairs {
                dual::pair_up(&mut insts[range], &mut assembly.insts);
            } else {
                assembly.insts.extend_from_slice(&insts[range]);
            }
            let following = order.peek().copied();
            // A loop whose test is one instruction repeats it at the bottom, and takes one branch a trip instead of two.
            // With another way back it would become two loops.
            if let (None, Some(head)) = (branch, next.filter(|&head| head < index && self.repeats[head] == 1))
                && let Node { insts: test, branch: Some((_, target)), next: Some(other), .. } = &nodes[head]
                && test.len() <= 1
                && following.is_some_and(|exit| [*target, *other].contains(&exit))
            {
                assembly.insts.extend_from_slice(&insts[test.clone()]);
                (branch, next) = (nodes[head].branch, nodes[head].next);
            }
            if let (Some((op, target)), Some(other)) = (branch, next)
                && Some(target) == following
            {
                (branch, next) = (Some((opposite(op), other)), following);
            }
            let jump = |(op, target): (Op, usize)| Inst::new(op, &[], &[]).with(Fields::Label(target as u32));
            assembly.insts.extend(branch.map(jump));
            let only_ends = |next: usize| nodes[next].insts.is_empty() && nodes[next].next.is_none();
            match next {
                Some(_) if next == following => {}
                Some(next) if !only_ends(next) => assembly.insts.push(jump((Op::s_branch, next))),
                _ => assembly.insts.push(Inst::new(Op::s_endpgm, &[], &[])),
            }
        }
    }
}

/// Removes a branch that skips little, if what it skips does nothing when no lane is on.
fn drop_skip(nodes: &mut [Node], insts: &[Inst], index: usize) {
    let Some((Op::s_cbranch_execz, target)) = nodes[index].branch else { return };
    let (mut at, mut cost) = (nodes[index].next, 0);
    for _ in 0..SKIP_WORTH {
        let Some(node) = at.filter(|&at| at > index && at <= target).map(|at| &nodes[at]) else { return };
        if at == Some(target) {
            return nodes[index].branch = None;
        }
        cost += node.insts.len();
        if node.branch.is_some()
            || cost > SKIP_WORTH
            || !insts[node.insts.clone()].iter().all(is_harmless_without_lanes)
        {
            return;
        }
        at = node.next;
    }
}

/// Looks at the last instruction of a node together with the one that must follow it.
fn simplify_exec(nodes: &mut [Node], insts: &mut [Inst], index: usize, wave: Wave) {
    let Node { insts: ref range, branch: None, next, .. } = nodes[index] else { return };
    let Some(last) = range.clone().next_back() else { return };
    let passes_on = |&at: &usize| nodes[at].insts.is_empty() && nodes[at].branch.is_none() && nodes[at].next.is_some();
    let following = std::iter::successors(next, |&at| nodes[at].next)
        .take(4)
        .take_while(|&at| at > index)
        .find(|at| !passes_on(at));
    let Some(following) = following.filter(|&at| !nodes[at].insts.is_empty()) else { return };
    let second = insts[nodes[following].insts.start];
    if !writes_exec(&second) {
        return;
    }
    let (first, exec) = (insts[last], second.dst[0]);
    let and_not = mask_op(Op::s_and_not1_b32, wave);
    if second.op == mask_op(Op::s_mov_b32, wave) && writes_exec(&first) {
        (nodes[index].insts.end, nodes[index].drops_condition) = (last, false);
    } else if first.op == mask_op(Op::s_and_saveexec_b32, wave)
        && (second.op, second.src()) == (and_not, &[first.dst[0], exec][..])
        && nodes[following].drops_saved_exec
        && following == index + 2
    {
        // An if with nothing in its arm but the exit. Its two blocks have no other way in.
        let mut merged = Inst::new(and_not, &[exec], &[exec, first.source(0)]);
        merged.literal = first.literal;
        insts[last] = merged;
        nodes[following].insts.start += 1;
    }
}

/// Joins a comparison with the instruction that turns off the lanes where it fails, or where it holds.
fn compare_into_exec(node: &mut Node, insts: &mut [Inst], settings: &Settings) {
    let [.., compare, narrow] = &mut insts[node.insts.clone()] else { return };
    if !node.drops_condition || !writes_exec(narrow) || compare.op.family() != Family::Vopc {
        return;
    }
    let (mask, exec) = (compare.dst[0], narrow.dst[0]);
    let op = match (narrow.op, narrow.src()) {
        form if form == (mask_op(Op::s_and_b32, settings.wave), &[mask, exec][..]) => Some(compare.op),
        form if form == (mask_op(Op::s_and_not1_b32, settings.wave), &[exec, mask][..]) => compare.op.negated(),
        _ => None,
    };
    let Some(op) = op.and_then(Op::writing_exec) else { return };
    // On GCN it writes the mask as well.
    (compare.op, compare.dst[0]) = (op, if settings.chip.generation.is_gcn() { mask } else { Operand::NONE });
    compare.shorten(settings.chip);
    node.insts.end -= 1;
    // A kill tests SCC to learn whether any lane is left.
    node.branch = node.branch.map(|(_, target)| (Op::s_cbranch_execz, target));
}

/// Where all lanes are turned on only to be narrowed by a mask, the mask goes straight into EXEC.
fn narrow_from_all(node: &mut Node, insts: &mut [Inst], wave: Wave) {
    let [before @ .., narrow] = &mut insts[node.insts.clone()] else { return };
    let (mask, exec, copy) = (narrow.source(0), narrow.dst[0], mask_op(Op::s_mov_b32, wave));
    let tests_scc = node.branch.is_some_and(|(op, _)| op != Op::s_cbranch_execz);
    if narrow.op != mask_op(Op::s_and_b32, wave) || !writes_exec(narrow) || narrow.source(1) != exec || tests_scc {
        return;
    }
    let ignores_exec = |inst: &Inst| {
        let (family, footprint) = (inst.op.family(), inst.footprint());
        (family.is_salu() || family == Family::Smem)
            && !footprint.reads_any(|read| read.overlaps(exec))
            && !footprint.writes.iter().any(|written| written.overlaps(exec))
    };
    let turns_all_on = |inst: &Inst| inst.op == copy && writes_exec(inst) && Some(inst.source(0)) == Operand::int(-1);
    let Some(at) = before.iter().rposition(|inst| !ignores_exec(inst)).filter(|&at| turns_all_on(&before[at])) else {
        return;
    };
    if !mask.is_scalar_register() || mask.overlaps(exec) {
        return;
    }
    before[..=at].rotate_right(1);
    node.insts.start += 1;
    match before.last_mut() {
        Some(last) if node.drops_condition && last.op.family() == Family::Sop2 && last.dst[0] == mask => {
            (last.dst[0], node.insts.end) = (exec, node.insts.end - 1);
        }
        _ => {
            let origin = std::mem::replace(narrow, Inst::new(copy, &[exec], &[mask])).origin;
            narrow.origin = origin;
        }
    }
}
