//! What a wave does before its own code: it finds its constant data, its workgroup, its scratch memory and its LDS.

use super::{LaunchRegisters, Preloaded};
use crate::abi::UserSgpr;
use crate::finish::SCRATCH_DESCRIPTOR;
use wavesmith_amdgpu_isa::{Features, Fields, Generation, Inst, Op, Operand, Type};

/// An instruction whose last source is a constant.
fn with_constant(op: Op, result: Operand, first: Option<Operand>, bits: u32) -> Inst {
    let mut inst = Inst::new(op, &[result], first.as_slice());
    inst.push_src(Operand::constant(bits.into(), Type::B32).unwrap_or(Operand::LITERAL));
    inst.literal = if inst.has_literal() { bits } else { 0 };
    inst
}

impl LaunchRegisters {
    pub(super) fn write_prologue(&mut self, used: &[Preloaded], sets_up_scratch: bool, prologue: &mut Vec<Inst>) {
        if used.iter().any(|register| matches!(register, Preloaded::ConstantData(_))) {
            self.find_constant_data(prologue);
        }
        if self.chip.has(Features::IDS_IN_TRAP_REGISTERS) {
            self.fetch_workgroup_ids(prologue);
        }
        if sets_up_scratch {
            self.set_up_scratch(prologue);
        }
        // On these chips nothing else writes M0 in a stage that has LDS.
        if self.uses_lds && self.chip.has(Features::LDS_LIMIT_IN_M0) {
            prologue.push(with_constant(Op::s_mov_b32, Operand::M0, None, u32::MAX));
        }
    }

    /// Must come first in the program, since it counts back from its own address.
    fn find_constant_data(&mut self, prologue: &mut Vec<Inst>) {
        self.sgprs = self.sgprs.next_multiple_of(2) + 2;
        let [low, high] = [0, 1].map(|half| self.register(Preloaded::ConstantData(half)));
        prologue.push(Inst::new(Op::s_getpc_b64, &[low.sized(2)], &[]));
        if self.chip.has(Features::SHORT_PC_BUG) {
            prologue.push(Inst::new(Op::s_sext_i32_i16, &[high], &[high]));
        }
        prologue.push(with_constant(Op::s_sub_u32, low, Some(low), self.constant_distance + 4));
        prologue.push(with_constant(Op::s_subb_u32, high, Some(high), 0));
    }

    /// Copies them to where other chips have them. `ttmp9` has X, and the halves of `ttmp7` have Y and Z.
    fn fetch_workgroup_ids(&self, prologue: &mut Vec<Inst>) {
        let [ttmp7, ttmp9] = [115, 117].map(|code| Operand::sgpr(code, 1));
        for &register in &self.system {
            let Preloaded::WorkgroupId(axis) = register else { continue };
            let id = self.register(register);
            prologue.push(match axis {
                0 => Inst::new(Op::s_mov_b32, &[id], &[ttmp9]),
                1 => with_constant(Op::s_and_b32, id, Some(ttmp7), 0xffff),
                _ => with_constant(Op::s_lshr_b32, id, Some(ttmp7), 16),
            });
        }
    }

    fn set_up_scratch(&self, prologue: &mut Vec<Inst>) {
        /// All 32 bits of the hardware register `FLAT_SCR_LO`, which `FLAT_SCR_HI` follows.
        const FLAT_SCRATCH: u16 = 20 | 31 << 11;
        let is_given = self.is_given_scratch_descriptor();
        let user = if is_given { UserSgpr::ScratchDescriptor } else { UserSgpr::Scratch };
        let given = |index| self.register(Preloaded::User(user(index)));
        let has_instructions = self.chip.supports(Op::scratch_load_b32);
        let [low, high] = match if has_instructions { self.chip.flat_scratch() } else { Some(SCRATCH_DESCRIPTOR) } {
            Some(pair) => [0, 1].map(|half| pair.dword(half)),
            None => [0, 1].map(given),
        };
        prologue.push(Inst::new(Op::s_add_u32, &[low], &[given(0), self.register(Preloaded::ScratchOffset)]));
        prologue.push(with_constant(Op::s_addc_u32, high, Some(given(1)), 0));
        if is_given {
            let copy = |index| Inst::new(Op::s_mov_b32, &[SCRATCH_DESCRIPTOR.dword(index)], &[given(index.into())]);
            prologue.extend([2, 3].map(copy));
        } else if !has_instructions {
            self.describe_scratch(prologue);
        } else if self.chip.flat_scratch().is_none() {
            let set = |half, register| Inst::new(Op::s_setreg_b32, &[], &[half]).with(Fields::Imm(register));
            prologue.extend([set(low, FLAT_SCRATCH), set(high, FLAT_SCRATCH + 1)]);
        }
    }

    /// Makes a descriptor of the address in its first two dwords: unbounded, with the lanes' dwords interleaved.
    fn describe_scratch(&self, prologue: &mut Vec<Inst>) {
        const SWIZZLES: u32 = 1 << 31;
        const BY_DWORD_AND_LANE: u32 = 1 << 19 | 3 << 21 | 1 << 23;
        /// It must be valid before gfx8, which reads the field as more bits of the stride.
        const FORMAT: u32 = 7 << 12 | 4 << 15;
        let [_, high, size, kind] = [0, 1, 2, 3].map(|index| SCRATCH_DESCRIPTOR.dword(index));
        let format = if self.chip.generation < Generation::Gfx8 { FORMAT } else { 0 };
        prologue.extend([
            with_constant(Op::s_and_b32, high, Some(high), 0xffff),
            with_constant(Op::s_or_b32, high, Some(high), SWIZZLES),
            with_constant(Op::s_mov_b32, size, None, u32::MAX),
            with_constant(Op::s_mov_b32, kind, None, BY_DWORD_AND_LANE | format),
        ]);
    }
}
