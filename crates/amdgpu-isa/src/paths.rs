//! How long one wave keeps each unit busy, at least and at most, whichever way its branches go.
//!
//! Every branch is taken to be free to go either way, and each unit has its own worst path, so the figures are bounds.
//! The longest path makes one trip round each loop: a jump back to a loop's head goes on from any of its exits.
//! A wave of a vertex shader may have no vertices and skip everything, so there a path must export a position.

use crate::{Chip, DecodeError, Family, Fields, Flags, Inst, Op, Wave, decode_all};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Unit {
    Valu,
    Transcendental,
    Salu,
    Vmem,
    Smem,
    Lds,
    Export,
}

/// By [`Unit`].
pub type UnitCycles = [u32; Unit::ALL.len()];

impl Unit {
    pub const ALL: [Self; 7] =
        [Self::Valu, Self::Transcendental, Self::Salu, Self::Vmem, Self::Smem, Self::Lds, Self::Export];

    pub const fn name(self) -> &'static str {
        ["valu", "transcendental", "salu", "vmem", "smem", "lds", "export"][self as usize]
    }

    /// Branches, waits and hints use none.
    pub fn of(op: Op) -> Option<Self> {
        Some(match op.family() {
            family if family.is_valu() && op.has(Flags::TRANSCENDENTAL) => Self::Transcendental,
            family if family.is_valu() => Self::Valu,
            family if family.is_salu() && op != Op::s_waitcnt_vscnt => Self::Salu,
            family if family.is_vmem() => Self::Vmem,
            Family::Smem => Self::Smem,
            Family::Ds | Family::Ldsdir => Self::Lds,
            Family::Exp => Self::Export,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Paths {
    pub shortest: UnitCycles,
    pub longest: UnitCycles,
    pub has_loops: bool,
}

#[derive(Clone, Default)]
struct Block {
    cycles: UnitCycles,
    successors: Vec<usize>,
    /// The program ends here.
    is_last: bool,
    exports_position: bool,
}

const POSITION_TARGET: u8 = 12;

impl Paths {
    pub fn of(chip: &Chip, wave: Wave, code: &[u32]) -> Result<Self, DecodeError> {
        let mut blocks = blocks(chip, wave, code)?;
        let (order, back_edges) = search(&blocks);
        let shortest = extreme(&blocks, &order, u32::min);
        let has_loops = !back_edges.is_empty();
        let order = if has_loops { unwind(&mut blocks, back_edges) } else { order };
        Ok(Self { shortest, longest: extreme(&blocks, &order, u32::max), has_loops })
    }
}

fn blocks(chip: &Chip, wave: Wave, code: &[u32]) -> Result<Vec<Block>, DecodeError> {
    // Each instruction's start, unit and cycles; and each way out of a block: its dword, a target, and whether it may
    // fall through.
    let (mut steps, mut exits, mut positions) = (Vec::with_capacity(code.len()), Vec::new(), Vec::new());
    let mut computed = ComputedTarget::default();
    for (start, inst) in decode_all(chip, wave, code) {
        let inst = inst?;
        steps.push((start, Unit::of(inst.op), chip.timing(wave, inst.op).issue));
        computed.follow(start, &inst);
        positions.extend(matches!(inst.fields, Fields::Export { target: POSITION_TARGET, .. }).then_some(start));
        match (inst.op, inst.branch_distance()) {
            (Op::s_endpgm, _) => exits.push((start, None, false)),
            (Op::s_setpc_b64, _) => exits.push((start, computed.target.take(), false)),
            (op, Some(distance)) => exits.push((start, start.checked_add_signed(distance), op != Op::s_branch)),
            _ => {}
        }
    }
    let mut starts: Vec<usize> = exits.iter().flat_map(|&(at, target, _)| [Some(at + 1), target]).flatten().collect();
    starts.push(0);
    starts.sort_unstable();
    starts.dedup();
    let block_at = |dword: usize| starts.partition_point(|&start| start <= dword) - 1;
    let last = starts.len() - 1;
    let falls_through =
        |index| Block { successors: (index + 1..=last).take(1).collect(), is_last: index == last, ..Block::default() };
    let mut blocks: Vec<Block> = (0..=last).map(falls_through).collect();
    for (start, unit, cycles) in steps {
        if let Some(unit) = unit {
            blocks[block_at(start)].cycles[unit as usize] += u32::from(cycles);
        }
    }
    positions.into_iter().for_each(|start| blocks[block_at(start)].exports_position = true);
    for (at, target, may_fall_through) in exits {
        let block = &mut blocks[block_at(at)];
        block.successors.truncate(usize::from(may_fall_through));
        block.successors.extend(target.map(block_at));
        block.is_last = block.successors.is_empty();
    }
    Ok(blocks)
}

/// A long branch adds a literal to the address after `s_getpc_b64`.
#[derive(Default)]
struct ComputedTarget {
    base: Option<usize>,
    target: Option<usize>,
}

impl ComputedTarget {
    fn follow(&mut self, start: usize, inst: &Inst) {
        if inst.op == Op::s_getpc_b64 {
            self.base = Some(start + 1);
        } else if let Some(base) = self.base.take_if(|_| inst.op == Op::s_add_u32) {
            self.target = base.checked_add_signed(inst.literal as i32 as isize / 4);
        }
    }
}

/// The blocks that are reached, each after its successors; and the edges that prevent that, as head and tail.
fn search(blocks: &[Block]) -> (Vec<usize>, Vec<(usize, usize)>) {
    let (mut order, mut back_edges) = (Vec::new(), Vec::new());
    let mut is_done = vec![None; blocks.len()];
    let mut path = vec![(0, blocks[0].successors.iter())];
    is_done[0] = Some(false);
    while let Some((block, rest)) = path.last_mut() {
        match rest.next().map(|&next| (next, is_done[next])) {
            Some((next, None)) => {
                is_done[next] = Some(false);
                path.push((next, blocks[next].successors.iter()));
            }
            Some((head, Some(false))) => back_edges.push((head, *block)),
            Some(_) => {}
            None => {
                is_done[*block] = Some(true);
                order.push(*block);
                path.pop();
            }
        }
    }
    (order, back_edges)
}

/// Points each loop's backward edges at a new block that leads to all its exits, and gives the new order.
fn unwind(blocks: &mut Vec<Block>, mut back_edges: Vec<(usize, usize)>) -> Vec<usize> {
    let count = blocks.len();
    let mut predecessors = vec![Vec::new(); count];
    for (index, block) in blocks.iter().enumerate() {
        block.successors.iter().for_each(|&next| predecessors[next].push(index));
    }
    back_edges.sort_unstable();
    let loops: Vec<_> = back_edges.chunk_by(|a, b| a.0 == b.0).collect();
    let redirect = |from: usize, to: usize| match back_edges.binary_search(&(to, from)) {
        Ok(_) => count + loops.partition_point(|edges| edges[0].0 < to),
        Err(_) => to,
    };
    let mut loop_of = vec![usize::MAX; count];
    for (number, edges) in loops.iter().enumerate() {
        let (mut body, mut pending) = (vec![edges[0].0], edges.iter().map(|edge| edge.1).collect::<Vec<_>>());
        loop_of[body[0]] = number;
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut loop_of[block], number) != number {
                body.push(block);
                pending.extend(&predecessors[block]);
            }
        }
        let leaving = body.iter().flat_map(|&from| blocks[from].successors.iter().map(move |&to| (from, to)));
        let successors: Vec<_> =
            leaving.filter(|&(_, to)| loop_of[to] != number).map(|(from, to)| redirect(from, to)).collect();
        blocks.push(Block { is_last: successors.is_empty(), successors, ..Block::default() });
    }
    for (from, block) in blocks[..count].iter_mut().enumerate() {
        block.successors.iter_mut().for_each(|to| *to = redirect(from, *to));
    }
    search(blocks).0
}

/// Edges to a block that comes later in `order` are left out.
fn extreme(blocks: &[Block], order: &[usize], choose: fn(u32, u32) -> u32) -> UnitCycles {
    // From each block to the end: by any path, and by one that exports a position.
    let mut to_end: Vec<[Option<UnitCycles>; 2]> = vec![[None; 2]; blocks.len()];
    for &index in order {
        let Block { cycles, successors, is_last, exports_position } = &blocks[index];
        let [any, exporting] = [0, 1].map(|kind| {
            let stop = (*is_last && kind == 0).then(UnitCycles::default);
            let ways = successors.iter().filter_map(|&next| to_end[next][kind]).chain(stop);
            let rest = ways.reduce(|a, b| std::array::from_fn(|unit| choose(a[unit], b[unit])));
            rest.map(|rest| std::array::from_fn(|unit| rest[unit].saturating_add(cycles[unit])))
        });
        to_end[index] = [any, if *exports_position { any } else { exporting }];
    }
    let [any, exporting] = to_end[0];
    exporting.or(any).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Operand, encode};

    /// A letter for each dword: `v` and `t` are ALU work, `.` the end, and `?` and `!` a conditional and a plain
    /// branch, to the next of `targets`. Gives the VALU's and the transcendental unit's shortest and longest.
    fn paths(program: &str, targets: &[usize]) -> [[u32; 2]; 2] {
        let (mut code, mut targets) = (Vec::new(), targets.iter());
        for (at, letter) in program.char_indices() {
            let mut branch = |op| Inst::control(op, targets.next().unwrap().wrapping_sub(at + 1) as u16);
            let alu = |op| Inst::new(op, &[Operand::vgpr(0, 1)], &[Operand::vgpr(1, 1)]);
            let inst = match letter {
                'v' => alu(Op::v_floor_f32),
                't' => alu(Op::v_rcp_f32),
                '?' => branch(Op::s_cbranch_scc0),
                '!' => branch(Op::s_branch),
                _ => Inst::control(Op::s_endpgm, 0),
            };
            encode(Chip::GFX1100, &inst, &mut code).unwrap();
        }
        let paths = Paths::of(Chip::GFX1100, Wave::W32, &code).unwrap();
        [Unit::Valu, Unit::Transcendental].map(|unit| [paths.shortest[unit as usize], paths.longest[unit as usize]])
    }

    #[test]
    fn only_one_arm_of_a_branch_counts() {
        assert_eq!(paths("vvt.", &[]), [[2, 2], [4, 4]]);
        assert_eq!(paths("v?vvv!tvv.", &[6, 8]), [[3, 5], [0, 4]]);
        assert_eq!(paths("v?.vv.", &[3]), [[1, 3], [0, 0]]);
    }

    #[test]
    fn a_loop_makes_one_trip_wherever_its_test_is() {
        assert_eq!(paths("vvv?v.", &[1]), [[4, 4], [0, 0]]);
        assert_eq!(paths("v?vvt!v.", &[6, 1]), [[2, 4], [0, 4]]);
        // The inner loop leaves straight to the outer one's head.
        assert_eq!(paths("?v?t!v.", &[5, 0, 2]), [[1, 2], [0, 4]]);
    }

    #[test]
    fn a_stub_after_the_end_is_no_loop() {
        assert_eq!(paths("?vv.tv!", &[4, 2]), [[2, 2], [0, 4]]);
    }
}
