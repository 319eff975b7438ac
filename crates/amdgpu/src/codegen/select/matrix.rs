//! WMMA. Its result may take the registers of its addend, but overlap no other operand, nor a part of that one.

use super::Selector;
use crate::codegen::mir::{Bank, Kind, Place, Traits};
use wavesmith_amdgpu_isa::{Fields, Modifiers, Op as M, Operand, Type as MachineType};
use wavesmith_ir::Value;

/// How many factors back one is looked for.
const RECENT_FACTORS: usize = 32;

impl Selector<'_> {
    pub(super) fn multiply_matrices(&mut self, args: &[Value], op: M, modifiers: Modifiers) -> Place {
        let ([factor_dwords, _, dwords], types) = (self.chip.matrix_dwords(op, self.wave), op.row().src);
        let count = usize::from(factor_dwords) * if types[0] == MachineType::V2F16 { 2 } else { 1 };
        let [left, right] = [&args[..count], &args[count..2 * count]].map(|factor| self.factor(factor, factor_dwords));
        let addend = &args[2 * count..];
        let is_inline = |&bits: &u64| Operand::constant(bits, types[2]).is_some();
        let constant = self.code.constant(addend[0]).filter(|_| addend.iter().all(|&other| other == addend[0]));
        let (addend, placement) = match constant.filter(is_inline) {
            Some(bits) => (Place::Const(bits), Traits::EARLY_CLOBBER),
            None => (
                self.collect(Bank::Vector, dwords, |this, index| this.matrix_word(addend, dwords, index)),
                Traits::TIED,
            ),
        };
        let result = self.program.new_temps(Bank::Vector, dwords);
        self.push(
            Kind::Machine(op),
            &[result],
            &[left, right, addend],
            Fields::Alu(modifiers),
            Traits::PURE | placement,
        );
        result
    }

    /// A factor is often used many times over, so it is put together once in a block.
    fn factor(&mut self, elements: &[Value], dwords: u8) -> Place {
        let mut recent = self.state.recent.factors.iter().rev().take(RECENT_FACTORS);
        if let Some(&(_, place)) = recent.find(|(known, _)| known == elements) {
            return place;
        }
        let place = self.group(Bank::Vector, dwords, |this, index| this.matrix_word(elements, dwords, index));
        self.state.recent.factors.push((elements.to_vec(), place));
        place
    }

    /// One of the `dwords` registers that hold `elements`, one or two in each.
    fn matrix_word(&mut self, elements: &[Value], dwords: u8, index: u32) -> Place {
        let index = index as usize;
        if elements.len() == usize::from(dwords) {
            return self.place(elements[index]);
        }
        self.pack([elements[2 * index], elements[2 * index + 1]])
    }
}
