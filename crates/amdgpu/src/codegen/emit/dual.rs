//! Joins instructions into dual-issue pairs, which needs their registers to be known.

use wavesmith_amdgpu_isa::{Flags, Inst, Operand};

/// How many instructions may be passed on the way to a partner. More would undo the scheduler's work.
const REACH: usize = 6;

/// Appends a block's instructions, each with the first later one that can join it.
pub fn pair_up(mut insts: &mut [Inst], out: &mut Vec<Inst>) {
    while let [first, rest @ ..] = insts {
        let found = partner(first, rest);
        if let Some((index, _)) = found {
            rest[..=index].rotate_right(1);
        }
        out.push(found.map_or(*first, |(_, pair)| pair));
        insts = &mut rest[usize::from(found.is_some())..];
    }
}

fn partner(first: &Inst, rest: &[Inst]) -> Option<(usize, Inst)> {
    if !first.may_pair() {
        return None;
    }
    let passable = rest.iter().take(REACH + 1).take_while(|inst| may_be_passed(inst));
    passable.enumerate().find_map(|(index, second)| {
        let pair = Inst::pair(first, second)?;
        rest[..index].iter().all(|between| are_independent(between, second)).then_some((index, pair))
    })
}

fn may_be_passed(inst: &Inst) -> bool {
    let footprint = inst.footprint();
    inst.op.family().is_valu()
        && !inst.op.has(Flags::WRITES_EXEC)
        && !footprint.is_indirect
        && !footprint.writes.iter().any(|written| written.overlaps(Operand::EXEC.sized(2)))
}

fn are_independent(a: &Inst, b: &Inst) -> bool {
    let (a, b) = (a.footprint(), b.footprint());
    [(a, b), (b, a)].iter().all(|(writer, other)| {
        writer.writes.iter().filter(|written| written.is_register()).all(|written| {
            !other.reads_any(|read| written.overlaps(read)) && !other.writes.iter().any(|&also| written.overlaps(also))
        })
    })
}

#[test]
fn a_partner_passes_only_what_it_does_not_depend_on() {
    use wavesmith_amdgpu_isa::Op;
    let v = |index| Operand::vgpr(index, 1);
    let length = |to, from| {
        let mut block = [
            Inst::new(Op::v_mul_f32, &[v(0)], &[v(4), v(5)]),
            Inst::new(Op::v_floor_f32, &[v(to)], &[v(from)]),
            Inst::new(Op::v_add_f32, &[v(1)], &[v(6), v(7)]),
        ];
        let mut out = Vec::new();
        pair_up(&mut block, &mut out);
        out.len()
    };
    assert_eq!([length(2, 0), length(6, 3), length(2, 1), length(1, 3)], [2, 3, 3, 3]);
}
