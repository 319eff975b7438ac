//! 16-bit floats, two to a register.
//!
//! The builder splits a vector operation into neighbouring scalar ones. Two of those become one packed instruction if
//! their operands lie together already. The first result is then where any `f16` is, and the second in the upper half,
//! from which it is shifted only for a user that cannot read it there.

use super::Selector;
use super::operands::{Derived, Source};
use crate::codegen::mir::{Bank, Place};
use wavesmith_amdgpu_isa::{Modifiers, Op as M, Operand, Type as MachineType};
use wavesmith_ir::{Class, FloatControls, Op, Scalar, Type, Value};

/// How many instructions on an operation's partner may be.
const NEIGHBOURHOOD: u32 = 8;

/// One half of a packed instruction.
#[derive(Clone, Copy)]
struct Form {
    op: M,
    clamp: bool,
    /// Each with whether it is negated. One that the instruction lacks repeats the first.
    operands: [(Value, bool); 3],
}

impl Selector<'_> {
    /// The dword whose upper half a 16-bit value is, if it comes from one.
    fn word_above(&self, half: Value) -> Option<Value> {
        let bits = self.code.operand_of(half, Op::Bitcast).unwrap_or(half);
        let (word, count) = self.code.constant_operand_of(self.code.operand_of(bits, Op::Truncate)?, Op::LShr)?;
        (self.code.ty(word) == Type::I32 && count == 16).then_some(word)
    }

    /// The register whose upper half a 16-bit value is.
    pub(super) fn upper_half(&self, value: Value) -> Option<Place> {
        self.state.uppers[value.index()].or_else(|| self.state.places[self.word_above(value)?.index()])
    }

    /// Where a 16-bit value is, and whether in the upper half.
    pub(super) fn half(&mut self, value: Value) -> (Place, bool) {
        self.upper_half(value).map_or_else(|| (self.place(value), false), |word| (word, true))
    }

    /// The same, if that takes no instruction.
    fn known_half(&self, value: Value) -> Option<(Place, bool)> {
        let lower = || self.code.constant(value).map(Place::Const).or(self.state.places[value.index()]);
        self.upper_half(value).map(|word| (word, true)).or_else(|| Some((lower()?, false)))
    }

    /// The instructions just after `value` that run with the same lanes.
    fn neighbours(&self, value: Value) -> impl Iterator<Item = Value> {
        let ahead = (value.0 + 1..(self.code.len() as u32).min(value.0 + 1 + NEIGHBOURHOOD)).map(Value);
        ahead
            .take_while(|&next| matches!(self.code[next].op.class(), Class::Pure | Class::Lanes))
            .filter(move |&next| self.code.ty(next) == Type::F16 && self.code[next].op == self.code[value].op)
            .filter(|&next| self.state.uppers[next.index()].is_none())
    }

    fn form(&self, value: Value) -> Option<Form> {
        let inst = self.code[value];
        let [a, b, c] = [0, 1, 2].map(|index| (inst.arg(index), false));
        let (op, operands) = match inst.op {
            Op::FAdd | Op::FSub => match self.fusable_product(value) {
                Some((product, negate, addend)) => {
                    let factors = self.code[product];
                    (M::v_pk_fma_f16, [(factors.arg(0), negate), (factors.arg(1), false), addend])
                }
                None => (M::v_pk_add_f16, [a, (b.0, inst.op == Op::FSub), a]),
            },
            Op::Fma => (M::v_pk_fma_f16, [a, b, c]),
            Op::FMul => (M::v_pk_mul_f16, [a, b, a]),
            Op::FMin => (M::v_pk_min_f16, [a, b, a]),
            Op::FMax => (M::v_pk_max_f16, [a, b, a]),
            Op::Saturate => (M::v_pk_max_f16, [a; 3]),
            _ => return None,
        };
        let [a, b, c] = operands.map(|(operand, negate)| {
            let (operand, neg, abs) = self.peel(operand);
            (!abs && self.known_half(operand)?.0 != Place::Undefined).then_some((operand, neg != negate))
        });
        Some(Form { op, clamp: inst.op == Op::Saturate, operands: [a?, b?, c?] })
    }

    /// Two values as one operand, if they need no instruction for that: its place, and which half holds each.
    fn together(&self, values: [Value; 2]) -> Option<(Place, [bool; 2])> {
        match values.map(|value| self.known_half(value)) {
            [Some((first, low)), Some((second, high))] if first == second => Some((first, [low, high])),
            // What the upper half of an inline constant holds differs from chip to chip.
            [Some((Place::Const(low), false)), Some((Place::Const(high), false))] => {
                let word = low | high << 16;
                Operand::constant(word, MachineType::V2F16).is_none().then_some((Place::Const(word), [false, true]))
            }
            _ => None,
        }
    }

    /// Makes an operation on `f16` together with one of its neighbours, if that takes no more instructions.
    pub(super) fn pair_up(&mut self, value: Value) -> Option<Place> {
        let first = self.form(value).filter(|form| self.chip.supports(form.op))?;
        let count = first.op.row().src_count();
        let (partner, second) = self.neighbours(value).find_map(|partner| {
            let second = self.form(partner).filter(|second| second.op == first.op)?;
            let mut pairs = (0..count).map(|index| [first, second].map(|form| form.operands[index].0));
            let is_apart =
                |pair: &[Value; 2]| self.together(*pair).is_none() && !pair.iter().all(|&half| self.is_narrowing(half));
            (!pairs.any(|pair| is_apart(&pair))).then_some((partner, second))
        })?;
        let mut sources = [Source::from(Place::NONE); 3];
        let mut modifiers = Modifiers { clamp: first.clamp, ..Modifiers::default() };
        for (index, source) in sources[..count].iter_mut().enumerate() {
            let [(low, neg), (high, neg_hi)] = [first, second].map(|form| form.operands[index]);
            let (place, halves) = self.together([low, high]).unwrap_or_else(|| (self.pack([low, high]), [false, true]));
            *source = Source { neg, abs: neg_hi, ..place.into() };
            modifiers.opsel |= u8::from(halves[0]) << index;
            modifiers.opsel_hi |= u8::from(halves[1]) << index;
        }
        let word = self.valu_with(first.op, &sources[..count], modifiers);
        self.state.uppers[partner.index()] = Some(word);
        Some(word)
    }

    /// A move between lanes takes the upper half along, which serves a neighbour that moves that half alike.
    pub(super) fn share_lane_move(&mut self, value: Value, result: Place) {
        let data = |value: Value| self.known_half(self.code.args(value)[0]);
        let Some((word, false)) = data(value).filter(|_| self.code.ty(value) == Type::F16) else { return };
        let is_alike =
            |&next: &Value| self.code[next].imm() == self.code[value].imm() && data(next) == Some((word, true));
        let partner = self.neighbours(value).find(is_alike);
        if let Some(partner) = partner {
            self.state.uppers[partner.index()] = Some(result);
        }
    }

    /// Whether two neighbouring parameters or results are likely to be made, and used, by packed instructions.
    pub(super) fn may_share_register(&self, merges: [Value; 2]) -> bool {
        let is_half = |merge: Value| self.code.ty(merge) == Type::F16 && self.bank(merge) == Bank::Vector;
        let [low, high] = merges.map(|merge| self.code.args(merge));
        let are_neighbours = |(&low, &high): (&Value, &Value)| {
            if let Some(word) = self.word_above(high) {
                let bits = self.code.operand_of(low, Op::Bitcast);
                return bits.and_then(|bits| self.code.operand_of(bits, Op::Truncate)) == Some(word);
            }
            let op = self.code[low].op;
            matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::Fma | Op::FMin | Op::FMax | Op::Param | Op::Result)
                && self.code[high].op == op
                && (1..=NEIGHBOURHOOD).contains(&high.0.wrapping_sub(low.0))
        };
        merges.into_iter().all(|merge| is_half(merge) && !self.code.args(merge).contains(&merge))
            && self.chip.supports(M::v_pk_add_f16)
            && low.iter().zip(high).any(are_neighbours)
    }

    /// Whether a value is an `f32` rounded to `f16`, which its only user may do for itself.
    fn is_narrowing(&self, value: Value) -> bool {
        self.code.operand_of(value, Op::FConvert).is_some_and(|wide| self.code.ty(wide) == Type::F32)
            && self.code.ty(value) == Type::F16
            && self.analysis.demand[value].count == 1
            && self.is_from_this_block(value)
            && self.chip.supports(M::v_fma_mixhi_f16)
    }

    /// Two 16-bit values in one word.
    pub(super) fn pack(&mut self, values: [Value; 2]) -> Place {
        if self.is_narrowing(values[1]) {
            let lower = match values[0] {
                low if self.is_narrowing(low) => self.narrow(M::v_fma_mixlo_f16, self.code[low].arg(0)),
                low => self.collect(Bank::Vector, 1, |this, _| this.place(low)),
            };
            let word = self.narrow(M::v_fma_mixhi_f16, self.code[values[1]].arg(0));
            self.program.tie_last(lower);
            return word;
        }
        match values.map(|value| self.half(value)) {
            [(low, false), (high, true)] if low == high => low,
            [(low, false), (Place::Undefined, _)] => low,
            [(Place::Const(low), false), (Place::Const(high), false)] => {
                Place::Const(low & 0xffff | (high & 0xffff) << 16)
            }
            [(low, low_is_upper), (high, high_is_upper)] => {
                // The short way is arithmetic, which may change a NaN or flush a denormal.
                let entry = &self.code.function.entry;
                let flushes =
                    [Scalar::F16, Scalar::F64].map(|of| entry.controls(of).contains(FloatControls::DENORM_FLUSH));
                let is_computed = |value: Value| self.code.ty(value) == Type::F16 && self.is_from_this_block(value);
                let is_arithmetic = values.into_iter().all(is_computed) && flushes == [false; 2];
                if is_arithmetic && self.chip.supports(M::v_pack_b32_f16) {
                    return self.reuse(low, Derived::Below(high), |this| this.valu(M::v_pack_b32_f16, [low, high]));
                }
                let bytes = 0x0504_0100 + u64::from(low_is_upper) * 0x0202 + u64::from(high_is_upper) * 0x0202_0000;
                self.valu(M::v_perm_b32, [high, low, Place::Const(bytes)])
            }
        }
    }
}
