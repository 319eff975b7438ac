//! Comparisons, logic and selects.
//!
//! A boolean is a lane mask with junk in the bits of inactive lanes. SCC is never allocated: a scalar comparison is
//! made again just before each instruction that reads it, unless SCC still holds it.

use super::Selector;
use super::float::by_width;
use super::operands::Source;
use crate::codegen::mir::{Bank, Kind, Place, Traits};
use wavesmith_amdgpu_isa::{Family, Modifiers, Op as M, Operand};
use wavesmith_ir::{Op, Type, Value};

/// The scalar, the vector and the 64-bit vector instruction.
fn integer_comparison(op: Op) -> Option<[M; 3]> {
    Some(match op {
        Op::IEq => [M::s_cmp_eq_u32, M::v_cmp_eq_u32, M::v_cmp_eq_u64],
        Op::INe => [M::s_cmp_lg_u32, M::v_cmp_ne_u32, M::v_cmp_ne_u64],
        Op::ULt => [M::s_cmp_lt_u32, M::v_cmp_lt_u32, M::v_cmp_lt_u64],
        Op::ULe => [M::s_cmp_le_u32, M::v_cmp_le_u32, M::v_cmp_le_u64],
        Op::SLt => [M::s_cmp_lt_i32, M::v_cmp_lt_i32, M::v_cmp_lt_i64],
        Op::SLe => [M::s_cmp_le_i32, M::v_cmp_le_i32, M::v_cmp_le_i64],
        _ => return None,
    })
}

fn float_comparison(op: Op) -> Option<[M; 3]> {
    Some(match op {
        Op::FEq => [M::v_cmp_eq_f16, M::v_cmp_eq_f32, M::v_cmp_eq_f64],
        Op::FNe => [M::v_cmp_lg_f16, M::v_cmp_lg_f32, M::v_cmp_lg_f64],
        Op::FLt => [M::v_cmp_lt_f16, M::v_cmp_lt_f32, M::v_cmp_lt_f64],
        Op::FLe => [M::v_cmp_le_f16, M::v_cmp_le_f32, M::v_cmp_le_f64],
        Op::FEqUnordered => [M::v_cmp_nlg_f16, M::v_cmp_nlg_f32, M::v_cmp_nlg_f64],
        Op::FNeUnordered => [M::v_cmp_neq_f16, M::v_cmp_neq_f32, M::v_cmp_neq_f64],
        Op::FLtUnordered => [M::v_cmp_nge_f16, M::v_cmp_nge_f32, M::v_cmp_nge_f64],
        Op::FLeUnordered => [M::v_cmp_ngt_f16, M::v_cmp_ngt_f32, M::v_cmp_ngt_f64],
        _ => return None,
    })
}

pub const TRUE: Place = Place::Const(u64::MAX);
pub const FALSE: Place = Place::Const(0);

impl Selector<'_> {
    pub(super) fn is_scalar_comparison(&self, value: Value) -> bool {
        let inst = &self.code[value];
        integer_comparison(inst.op).is_some() && self.is_scalar(value) && self.code.ty(inst.arg(0)).bits() >= 32
    }

    /// Whether the bits of the inactive lanes are zero.
    pub(super) fn is_clean(&self, mask: Value) -> bool {
        self.is_from_this_block(mask)
    }

    /// Makes SCC say whether a boolean that is not divergent holds, and gives the value of SCC that means yes.
    pub(super) fn test(&mut self, condition: Value) -> bool {
        if self.scc == Some(condition) {
            return true;
        }
        if self.is_scalar_comparison(condition) {
            let inst = self.code[condition];
            let is_zero_test = matches!(inst.op, Op::IEq | Op::INe) && self.code.constant(inst.arg(1)) == Some(0);
            if is_zero_test && self.scc_result.is_some() && self.scc_result == self.state.places[inst.arg(0).index()] {
                return inst.op == Op::INe;
            }
            self.scalar_comparison(condition);
        } else {
            let mask = self.place(condition);
            if self.is_scalar(condition) {
                self.salu(M::s_cmp_lg_u32, &[mask.dword(0), FALSE]);
            } else {
                let unused = Place::Fixed(Operand::NULL.sized(self.wave.mask_dwords()));
                let traits = if self.is_clean(condition) { Traits::TESTS_CLEAN_MASK } else { Traits::empty() };
                self.salu_to(self.sized(M::s_and_b32), &[unused], &[mask, self.exec()], traits | Traits::PURE);
            }
        }
        self.scc = Some(condition);
        true
    }

    fn scalar_comparison(&mut self, value: Value) {
        let inst = self.code[value];
        let (a, b, is_equal) = (inst.arg(0), inst.arg(1), inst.op == Op::IEq);
        let is_zero_test = matches!(inst.op, Op::IEq | Op::INe) && self.code.constant(b) == Some(0);
        let bit = (self.sole(a, Op::And).filter(|_| is_zero_test))
            .and_then(|[word, mask]| Some((word, self.code.constant(mask).filter(|mask| mask.is_power_of_two())?)));
        if let Some((word, mask)) = bit {
            let sources = [self.place(word), Place::Const(mask.ilog2().into())];
            self.salu(if is_equal { M::s_bitcmp0_b32 } else { M::s_bitcmp1_b32 }, &sources);
            return;
        }
        let op = match self.code.ty(a) {
            Type::I64 if is_equal => M::s_cmp_eq_u64,
            Type::I64 => M::s_cmp_lg_u64,
            _ => integer_comparison(inst.op).expect("a comparison")[0],
        };
        let sources = [a, b].map(|arg| self.place(arg));
        self.salu(op, &sources);
    }

    pub(super) fn mask_of_comparison(&mut self, value: Value) -> Place {
        self.scalar_select(value, self.wave.mask_dwords(), [TRUE, FALSE])
    }

    fn scalar_select(&mut self, condition: Value, dwords: u8, mut choices: [Place; 2]) -> Place {
        if !self.test(condition) {
            choices.reverse();
        }
        self.salu(if dwords == 1 { M::s_cselect_b32 } else { M::s_cselect_b64 }, &choices)
    }

    pub(super) fn boolean(&mut self, value: Value) -> Option<Place> {
        let (inst, args) = (self.code[value], self.code.args(value));
        let operand = self.code.ty(*args.first()?);
        let comparison = match operand {
            Type::BOOL => return self.logic(value),
            Type::I32 => integer_comparison(inst.op)?[1],
            Type::I64 => integer_comparison(inst.op)?[2],
            _ => by_width(operand, float_comparison(inst.op)?),
        };
        let mask = self.float_operation(comparison, args);
        self.state.producers[value.index()] = self.program.insts.len() as u32 - 1;
        Some(mask)
    }

    fn logic(&mut self, value: Value) -> Option<Place> {
        let inst = self.code[value];
        let (a, b) = (inst.arg(0), inst.arg(1));
        let negated = |value: Value| (self.code[value].op == Op::Not).then(|| self.code[value].arg(0));
        let (op, args) = match inst.op {
            Op::Select => return Some(self.select_masks(value)),
            Op::And | Op::Or => {
                let (is_and, dwords) = (inst.op == Op::And, self.wave.mask_dwords());
                // The later comparison goes last, so that the earlier one is out of SCC by then.
                if let Some((test, other)) = [(a.max(b), a.min(b)), (a.min(b), a.max(b))]
                    .into_iter()
                    .find(|&(test, _)| self.is_scalar_comparison(test) && self.state.places[test.index()].is_none())
                {
                    let other = self.place(other);
                    return Some(self.scalar_select(test, dwords, if is_and { [other, FALSE] } else { [TRUE, other] }));
                }
                let [plain, with_not] =
                    if is_and { [M::s_and_b32, M::s_and_not1_b32] } else { [M::s_or_b32, M::s_or_not1_b32] };
                match (negated(a), negated(b)) {
                    (_, Some(b)) => (with_not, &[a, b][..]),
                    (Some(a), None) => (with_not, &[b, a][..]),
                    (None, None) => (plain, &[a, b][..]),
                }
            }
            Op::Xor => (M::s_xor_b32, &[a, b][..]),
            Op::Not => (M::s_not_b32, &[a][..]),
            _ => return None,
        };
        let sources = [args[0], args[args.len() - 1]].map(|arg| self.place(arg));
        let mask = self.salu(self.sized(op), &sources[..args.len()]);
        let is_clean = match op {
            M::s_and_b32 => args.iter().any(|&arg| self.is_clean(arg)),
            M::s_and_not1_b32 => self.is_clean(args[0]),
            M::s_or_b32 | M::s_xor_b32 => args.iter().all(|&arg| self.is_clean(arg)),
            _ => false,
        };
        if is_clean {
            self.state.producers[value.index()] = self.program.insts.len() as u32 - 1;
        }
        if self.is_scalar(value) || (is_clean && self.spread(value) != super::Spread::Divergent) {
            self.scc = Some(value);
        }
        Some(mask)
    }

    fn select_masks(&mut self, value: Value) -> Place {
        let inst = self.code[value];
        let choices = [1, 2].map(|arg| self.place(inst.arg(arg)));
        if self.is_scalar(inst.arg(0)) {
            return self.scalar_select(inst.arg(0), self.wave.mask_dwords(), choices);
        }
        let condition = self.place(inst.arg(0));
        let yes = self.salu(self.sized(M::s_and_b32), &[choices[0], condition]);
        let no = self.salu(self.sized(M::s_and_not1_b32), &[choices[1], condition]);
        self.salu(self.sized(M::s_or_b32), &[yes, no])
    }

    /// Turns the vector comparison that makes `condition` into its opposite, if only the caller uses it.
    fn negate_comparison(&mut self, condition: Value) -> bool {
        let producer = self.program.insts.get_mut(self.state.producers[condition.index()] as usize);
        let Some(inst) = producer.filter(|_| self.analysis.demand[condition].count == 1) else { return false };
        let Kind::Machine(op) = inst.kind else { return false };
        let opposite = (op.family() == Family::Vopc).then(|| op.negated()).flatten();
        opposite.inspect(|&opposite| inst.kind = Kind::Machine(opposite)).is_some()
    }

    /// `condition ? x + 1 : x` is an addition with carry.
    fn conditional_increment(&mut self, value: Value) -> Option<Place> {
        let inst = self.code[value];
        let (condition, [base, step]) = (inst.arg(0), self.sole(inst.arg(1), Op::IAdd)?);
        if inst.ty != Type::I32 || base != inst.arg(2) || self.code.constant(step) != Some(1) {
            return None;
        }
        let base = self.place(base);
        if !self.is_scalar(value) {
            let carry = self.place(condition);
            return Some(self.valu(M::v_add_co_ci_u32, [FALSE, base, carry]));
        }
        Some(if self.test(condition) {
            self.salu(M::s_addc_u32, &[base, FALSE])
        } else {
            self.salu(M::s_subb_u32, &[base, Place::Const(u32::MAX.into())])
        })
    }

    /// A select of numbers.
    pub(super) fn select(&mut self, value: Value) -> Place {
        let inst = self.code[value];
        let (condition, mut choices, dwords) = (inst.arg(0), [inst.arg(1), inst.arg(2)], self.dwords(inst.ty));
        if let Some(place) = self.conditional_increment(value) {
            return place;
        }
        if self.is_scalar(value) {
            let choices = choices.map(|choice| self.place(choice));
            return self.scalar_select(condition, dwords, choices);
        }
        // The short encoding has room for a VGPR alone as the value for yes.
        let is_vector = choices.map(|choice| self.state.places[choice.index()].is_some_and(Place::is_vector));
        if is_vector == [false, true] && self.negate_comparison(condition) {
            choices.reverse();
        }
        let mask = self.place(condition).into();
        let result = self.program.new_temps(Bank::Vector, dwords);
        for dword in 0..dwords.into() {
            let [yes, no]: [Source; 2] = choices.map(|choice| match inst.ty {
                Type::F32 => self.float_source(choice),
                _ => self.slice(choice, dword, 1).into(),
            });
            self.valu_to(M::v_cndmask_b32, &[result.dword(dword)], &[no, yes, mask], Modifiers::default());
        }
        result
    }
}
