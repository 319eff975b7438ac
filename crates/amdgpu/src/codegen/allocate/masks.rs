//! Which lane masks get VCC. The short encodings of comparisons, carries and selects name no other.
//!
//! A mask takes it if that shortens at least as many instructions as it keeps long while it lives.

use crate::codegen::mir::{Inst, Kind, Program, Temp, Traits, reset};
use wavesmith_amdgpu_isa::Type;

#[derive(Clone, Copy, Default)]
struct Mask {
    /// [`Masks::chances`] after its last use.
    chances_later: u32,
    own_chances: u16,
    deserves_vcc: bool,
}

#[derive(Default)]
pub struct Masks {
    /// For each temporary.
    masks: Vec<Mask>,
    /// How many of the instructions seen so far VCC would shorten.
    chances: u32,
}

impl Masks {
    pub fn reset(&mut self, program: &Program) {
        reset(&mut self.masks, program.temps.len(), Mask::default());
        self.chances = 0;
    }

    /// Takes the instructions from the last to the first.
    #[inline]
    pub fn note(&mut self, program: &Program, inst: &Inst) {
        let Kind::Machine(op) = inst.kind else { return };
        let row = op.row();
        let makes_mask = row.dst.contains(&Type::Mask);
        if !(makes_mask || row.src[2] == Type::Mask || row.family.is_salu()) {
            return;
        }
        let last_operand = |slots: std::ops::Range<usize>| program.slots[slots].iter().rfind(|slot| slot.dwords > 0);
        if let Some(result) = last_operand(inst.defs()).and_then(|slot| slot.temp()) {
            let mask = &mut self.masks[result.index()];
            let (own, all) = (u32::from(mask.own_chances), self.chances - mask.chances_later);
            mask.deserves_vcc = (makes_mask || own > 0) && all.saturating_sub(own) <= own + u32::from(makes_mask);
            self.chances += u32::from(makes_mask);
        }
        for temp in program.slots[inst.uses()].iter().filter(|slot| slot.dies).filter_map(|slot| slot.temp()) {
            self.masks[temp.index()].chances_later = self.chances;
        }
        let shortened = match row.src[2] {
            Type::Mask => last_operand(inst.uses()),
            _ => program.slots[inst.uses()].first().filter(|_| inst.traits.contains(Traits::TESTS_CLEAN_MASK)),
        };
        if let Some(temp) = shortened.and_then(|slot| slot.temp()) {
            let own = &mut self.masks[temp.index()].own_chances;
            (*own, self.chances) = (own.saturating_add(1), self.chances + 1);
        }
    }

    pub fn deserves_vcc(&self, temp: Temp) -> bool {
        self.masks[temp.index()].deserves_vcc
    }
}
