//! Lets arithmetic read another lane by itself, in place of a move that does only that.

use super::mir::{Bank, Inst, Kind, Program, Slot, Traits};
use wavesmith_amdgpu_isa::{Chip, Family, Features, Fields, Modifiers, Op, Type};

/// Each user grows by a dword, and the move has two.
const MOST_USERS: u8 = 2;

fn is_lane_move(inst: &Inst) -> bool {
    inst.kind == Kind::Machine(Op::v_mov_b32)
        && matches!(inst.fields, Fields::Dpp(..))
        && inst.traits.contains(Traits::PURE)
}

/// Says whether any move may now be unused.
pub fn fold_moves(program: &mut Program, chip: &Chip) -> bool {
    let Some(first) = program.insts.iter().position(is_lane_move) else { return false };
    let mut users = vec![0u8; program.temps.len()];
    for temp in program.insts[first..].iter().flat_map(|inst| program.uses(inst)) {
        users[temp.index()] = users[temp.index()].saturating_add(1);
    }
    let (mut moves, mut has_folded) = (vec![0; program.temps.len()], false);
    for block in 0..program.blocks.len() {
        let insts = program.blocks[block].insts.clone();
        // The same lanes have been on since this instruction. The first of all is the launch, and so no move.
        let mut same_lanes = insts.start.max(1);
        for index in insts.start.max(first)..insts.end {
            let inst = program.insts[index];
            if inst.traits.contains(Traits::FENCE) {
                same_lanes = index + 1;
            } else if is_lane_move(&inst) {
                let results = program.defs(&inst).filter(|temp| users[temp.index()] <= MOST_USERS);
                results.for_each(|temp| moves[temp.index()] = index);
            } else {
                let moved = |slot: &Slot| slot.temp().map(|temp| moves[temp.index()]).filter(|&at| at >= same_lanes);
                let mut sources = program.slots[inst.uses()].iter().take(2).enumerate();
                if let Some((source, at)) = sources.find_map(|(source, slot)| Some((source, moved(slot)?))) {
                    has_folded |= fold(program, chip, index, source, at).is_some();
                }
            }
        }
    }
    has_folded
}

/// Makes the instruction at `user` read what the move at `moved` does, as its source number `source`.
fn fold(program: &mut Program, chip: &Chip, user: usize, source: usize, moved: usize) -> Option<()> {
    let (inst, lane_move) = (program.insts[user], program.insts[moved]);
    let (Kind::Machine(op), Fields::Dpp(_, dpp)) = (inst.kind, lane_move.fields) else { return None };
    let mut modifiers = match inst.fields {
        Fields::None => Modifiers::default(),
        Fields::Alu(modifiers) => modifiers,
        _ => return None,
    };
    let row = op.row();
    let is_short = matches!(row.family, Family::Vop1 | Family::Vop2)
        && modifiers == Modifiers { neg: modifiers.neg, abs: modifiers.abs, ..Modifiers::default() };
    let has_form = row.family.is_valu() && row.family != Family::Vop3p && (is_short || chip.has(Features::LONG_DPP));
    let is_word = |ty: &Type| matches!(ty, Type::None | Type::B32 | Type::F32);
    let is_in_vgpr = |slot: &Slot| slot.temp().is_some_and(|temp| temp.bank() == Bank::Vector);
    let fits = inst.traits & (Traits::PURE | Traits::TIED) == Traits::PURE
        && has_form
        && op.takes_dpp()
        && row.src.iter().chain(&row.dst).all(is_word)
        && program.slots[inst.uses()].iter().all(is_in_vgpr);
    let op = if source == 0 { Some(op) } else { op.swapped() }.filter(|_| fits)?;
    let first = inst.uses().start;
    if source == 1 {
        program.slots.swap(first, first + 1);
        for mask in [&mut modifiers.neg, &mut modifiers.abs] {
            *mask = *mask & !3 | (*mask & 1) << 1 | (*mask & 2) >> 1;
        }
    }
    program.slots[first] = program.slots[lane_move.uses().start];
    (program.insts[user].kind, program.insts[user].fields) = (Kind::Machine(op), Fields::Dpp(modifiers, dpp));
    Some(())
}
