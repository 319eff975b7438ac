//! Turns a parallel copy into moves and swaps. None of them changes SCC.

use crate::codegen::mir::SPARE_SGPRS;
use wavesmith_amdgpu_isa::{Inst, Op, Operand, Type};

/// `from` is a register or a constant, and `bits` the value of a constant.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub to: Operand,
    pub from: Operand,
    pub bits: u32,
}

/// Empties `transfers`.
pub fn sequence(transfers: &mut Vec<Transfer>, mut emit: impl FnMut(Inst)) {
    transfers.retain(|transfer| transfer.to != transfer.from);
    while !transfers.is_empty() {
        let is_ready = |transfer: &Transfer| transfers.iter().all(|other| other.from != transfer.to);
        let Some(index) = transfers.iter().position(is_ready) else {
            break_cycle(transfers, &mut emit);
            continue;
        };
        let transfer = transfers[index];
        let paired = transfers.iter().enumerate().find_map(|(other, partner)| {
            let inst = wide_move(&transfer, partner).or_else(|| wide_move(partner, &transfer))?;
            is_ready(partner).then_some((other, inst))
        });
        if let Some((other, inst)) = paired {
            transfers.remove(index.max(other));
            transfers.remove(index.min(other));
            emit(inst);
        } else {
            transfers.remove(index);
            emit(single_move(transfer));
        }
    }
}

fn single_move(Transfer { to, from, bits }: Transfer) -> Inst {
    let mut inst = Inst::new(if to.is_vgpr() { Op::v_mov_b32 } else { Op::s_mov_b32 }, &[to], &[from]);
    inst.literal = if from.is_literal() { bits } else { 0 };
    inst
}

fn wide_move(low: &Transfer, high: &Transfer) -> Option<Inst> {
    let is_pair = |a: Operand, b: Operand| a.is_scalar_register() && a.code().is_multiple_of(2) && b == a.dword(1);
    let is_constant = |transfer: &Transfer| transfer.from.is_literal() || transfer.from.is_inline_constant();
    let from = match is_pair(low.to, high.to) {
        true if is_pair(low.from, high.from) => low.from.sized(2),
        true if is_constant(low) && is_constant(high) => {
            Operand::constant(u64::from(low.bits) | u64::from(high.bits) << 32, Type::B64)?
        }
        _ => return None,
    };
    Some(Inst::new(Op::s_mov_b64, &[low.to.sized(2)], &[from]))
}

/// Only cycles are left, and each lies within one bank.
fn break_cycle(transfers: &mut Vec<Transfer>, emit: &mut impl FnMut(Inst)) {
    let Transfer { to, from, .. } = transfers[0];
    let refuge = if to.is_vgpr() {
        emit(Inst::new(Op::v_swap_b32, &[to], &[from]));
        transfers.swap_remove(0);
        from
    } else {
        emit(Inst::new(Op::s_mov_b32, &[SPARE_SGPRS.dword(0)], &[to]));
        SPARE_SGPRS.dword(0)
    };
    transfers.iter_mut().filter(|transfer| transfer.from == to).for_each(|transfer| transfer.from = refuge);
    transfers.retain(|transfer| transfer.to != transfer.from);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every way for three registers to be filled from four, cycles and shared sources among them, in each bank.
    #[test]
    fn a_sequence_does_what_the_parallel_copy_says() {
        for (bank, choice) in [0, 256].into_iter().flat_map(|bank| (0..64).map(move |choice| (bank, choice))) {
            let register = |index: u16| Operand::new(bank + index, 1);
            let sources = [0, 1, 2].map(|index| choice >> (2 * index) & 3);
            let transfer = |(to, from)| Transfer { to: register(to), from: register(from), bits: 0 };
            let mut held: Vec<u16> = (0..512).collect();
            sequence(&mut (0..).zip(sources).map(transfer).collect(), |inst| {
                let [to, from] = [inst.dst[0], inst.source(0)].map(|operand| usize::from(operand.code()));
                match inst.op {
                    Op::v_swap_b32 => held.swap(to, from),
                    _ => held.copy_within(from..from + usize::from(inst.dst[0].dwords()), to),
                }
            });
            assert_eq!(held[bank.into()..][..4], [sources[0], sources[1], sources[2], 3].map(|index| bank + index));
        }
    }
}
