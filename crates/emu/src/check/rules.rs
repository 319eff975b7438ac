//! Rules that one instruction's operands must keep, whatever runs before it.

use wavesmith_amdgpu_isa::{Family, Fields, Inst, Op, Operand, Type};

use crate::{Cause, Generation, Setup};

pub(crate) fn check_operands(inst: &Inst, setup: &Setup) -> Result<(), Cause> {
    let illegal = |rule: &str| Err(Cause::Illegal(rule.into()));
    let generation = setup.generation;
    let (flat_scratch, sgprs) = match generation {
        Generation::Gfx6 => (0..0, 104),
        Generation::Gfx7 => (104..106, 104),
        _ => (102..104, 102),
    };
    for &operand in inst.dst.iter().chain(inst.src()) {
        let (first, count) = (u32::from(operand.code()), u32::from(operand.dwords()));
        if operand.is_vgpr() && first - 256 + count > setup.vgpr_count() {
            return Err(Cause::VgprOutOfRange { register: first - 256 + count - 1, declared: setup.vgpr_count() });
        }
        if first < 106
            && first + count > setup.sgpr_count().min(sgprs)
            && !flat_scratch.contains(&first)
            && generation.is_gcn()
        {
            return illegal("an SGPR is beyond the count in RSRC1");
        }
        let is_too_new = match first {
            125 => generation.is_gcn(),
            235..=238 => generation < Generation::Gfx9,
            248 => generation < Generation::Gfx8,
            _ => false,
        };
        if is_too_new || matches!(first, 209..=234 | 239 | 249 | 250 | 254) {
            return illegal("an operand has a reserved code");
        }
        if operand.is_scalar_register() && first % count.next_power_of_two().min(4) != 0 {
            return illegal("a range of SGPRs is misaligned");
        }
        if operand.is_scalar_register() && first < 124 && first + count > 108 && !reads_id(inst, operand, setup) {
            return illegal("only a trap handler may use the registers after VCC");
        }
    }
    if inst.src().iter().zip(inst.op.row().src).any(|(source, ty)| ty == Type::Mask && source.is_vgpr()) {
        return illegal("a lane mask is in a VGPR");
    }
    if inst.dst.iter().any(|dst| (128..256).contains(&dst.code())) {
        return illegal("a result goes to a constant");
    }
    if inst.op.family().is_valu() && scalar_values(inst) > scalar_value_limit(inst.op, generation) {
        return illegal("a vector instruction reads too many SGPRs and literals");
    }
    if let Fields::Dual(second) = inst.fields {
        // From gfx12 the second of two moves reads through a port of its own.
        let is_excused = generation >= Generation::Gfx12 && [inst.op, second] == [Op::v_mov_b32; 2];
        let same_bank = |index: usize| {
            let [x, y] = [index, index + 3].map(|index| inst.source(index));
            x.is_vgpr() && y.is_vgpr() && x.code() % 4 == y.code() % 4 && !is_excused
        };
        if setup.wave_size == 64 {
            return illegal("a wave64 cannot issue a pair");
        }
        if same_bank(0) || same_bank(1) {
            return illegal("the two halves of a pair read the same VGPR bank");
        }
    }
    Ok(())
}

/// gfx12 has the workgroup's ids in `ttmp7` to `ttmp9`.
fn reads_id(inst: &Inst, operand: Operand, setup: &Setup) -> bool {
    setup.generation == Generation::Gfx12 && (115..=117).contains(&operand.code()) && !inst.dst.contains(&operand)
}

fn scalar_values(inst: &Inst) -> usize {
    let implied = matches!(inst.op, Op::v_div_fmas_f32 | Op::v_div_fmas_f64).then_some(Operand::VCC);
    let uses_bus = |operand: &Operand| operand.is_scalar_register() || operand.is_literal();
    let mut codes: Vec<u16> = inst.src().iter().copied().chain(implied).filter(uses_bus).map(Operand::code).collect();
    codes.sort_unstable();
    codes.dedup();
    codes.len()
}

fn scalar_value_limit(op: Op, generation: Generation) -> usize {
    match op {
        Op::v_lshlrev_b64 | Op::v_lshrrev_b64 | Op::v_ashrrev_i64 => 1,
        _ if op.family() == Family::Vintrp => usize::MAX,
        // M0 may pick its lane.
        Op::v_writelane_b32 => 2,
        _ if generation.is_gcn() => 1,
        _ => 2,
    }
}
