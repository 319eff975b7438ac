//! The registers that an instruction reads and writes, as bit sets.

use std::ops::{BitAnd, BitOr};

use wavesmith_amdgpu_isa::{Family, Fields, Flags, Inst, Op, Operand};

use crate::execute::stem_and_type;
use crate::wave::scalar_name;
use crate::{EXEC, Setup, VCC, set_bits};

/// A set of registers, numbered by operand code.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Registers {
    pub scalar: u128,
    pub vector: [u64; 4],
}

impl Registers {
    pub fn of(operands: impl IntoIterator<Item = Operand>) -> Self {
        let mut set = Self::default();
        for operand in operands {
            for code in (operand.code()..).take(operand.dwords().into()).map(usize::from) {
                match code {
                    256..512 => set.vector[code / 64 - 4] |= 1 << (code % 64),
                    0..128 if operand.is_scalar_register() => set.scalar |= 1 << code,
                    _ => {}
                }
            }
        }
        set
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.scalar == 0 && !self.has_vgprs()
    }

    #[inline]
    pub fn has_vgprs(self) -> bool {
        self.vector.iter().fold(0, |all, word| all | word) != 0
    }

    pub fn vgprs(self) -> impl Iterator<Item = usize> {
        (0..4).flat_map(move |word| set_bits(self.vector[word]).map(move |bit| 64 * word + bit))
    }

    pub fn only_vgprs(self) -> Self {
        Self { scalar: 0, ..self }
    }

    pub fn without(self, other: Self) -> Self {
        self & Self { scalar: !other.scalar, vector: other.vector.map(|word| !word) }
    }

    /// The name of the lowest register.
    pub fn name(self) -> String {
        self.vgprs()
            .next()
            .map_or_else(|| scalar_name(self.scalar.trailing_zeros() as usize), |vgpr| format!("v{vgpr}"))
    }
}

impl BitOr for Registers {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self { scalar: self.scalar | other.scalar, vector: std::array::from_fn(|i| self.vector[i] | other.vector[i]) }
    }
}

impl BitAnd for Registers {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self { scalar: self.scalar & other.scalar, vector: std::array::from_fn(|i| self.vector[i] & other.vector[i]) }
    }
}

pub(super) const EXEC_BITS: u128 = 3 << EXEC;
pub(super) const VCC_BITS: u128 = 3 << VCC;

pub(crate) struct Footprint {
    pub family: Family,
    /// Leaves out the EXEC that every vector instruction reads, and the parts of a result that are merely kept.
    pub reads: Registers,
    pub writes: Registers,
    /// The SGPRs that a vector instruction reads as a lane mask.
    pub masks: u128,
    pub is_transcendental: bool,
}

impl Footprint {
    pub fn new(inst: &Inst, setup: &Setup) -> Self {
        let mask = |operand: Operand| operand.sized((setup.wave_size / 32) as u8);
        let mut reads = Registers::of(inst.src().iter().copied());
        let mut writes = Registers::of(inst.dst);
        let mut masks = Registers::default();
        let second = if let Fields::Dual(op) = inst.fields { Some(op) } else { None };
        for (index, op) in std::iter::once(inst.op).chain(second).enumerate() {
            let (stem, _) = stem_and_type(op);
            let when = |condition: bool, operand| Registers::of(condition.then_some(operand));
            if stem == "cndmask" || stem.ends_with("_co_ci") || stem == "div_fmas" {
                let listed = Some(inst.source(3 * index + 2)).filter(|mask| !mask.is_none() && stem != "div_fmas");
                masks = masks | Registers::of([listed.unwrap_or(mask(Operand::VCC))]);
            }
            let accumulates = op.has(Flags::ACCUMULATES) && matches!(op.family(), Family::Vop2 | Family::Vintrp);
            reads = reads
                | when(accumulates || stem == "swap", inst.dst[index])
                | when(op.has(Flags::READS_M0) && op != Op::s_sendmsg, Operand::M0)
                | when(op.has(Flags::READS_VCC), mask(Operand::VCC));
            writes = writes
                | when(op.has(Flags::WRITES_EXEC), mask(Operand::EXEC))
                | when(stem == "swap" && op.family().is_valu(), inst.source(0));
        }
        Self {
            family: inst.op.family(),
            reads: reads | masks,
            writes,
            masks: masks.scalar,
            is_transcendental: inst.op.has(Flags::TRANSCENDENTAL),
        }
    }
}
