//! Floating-point arithmetic and conversions, with modifiers and fusion.

use super::Selector;
use super::operands::Source;
use crate::codegen::mir::{Bank, Kind, Place};
use wavesmith_amdgpu_isa::{Family, Features, Fields, Modifiers, Op as M, Type as MachineType};
use wavesmith_ir::{Flags, FloatControls, Op, Scalar, Type, Value, eval};

/// Picks the opcode for a float type from those for 16, 32 and 64 bits.
pub fn by_width(ty: Type, ops: [M; 3]) -> M {
    ops[ty.bits().ilog2() as usize - 4]
}

const ADD: [M; 3] = [M::v_add_f16, M::v_add_f32, M::v_add_f64];
const FMA: [M; 3] = [M::v_fma_f16, M::v_fma_f32, M::v_fma_f64];
const MAX: [M; 3] = [M::v_max_f16, M::v_max_f32, M::v_max_f64];

/// The instruction for an operation whose result has the type of its first operand.
pub fn arithmetic(op: Op, ty: Type) -> Option<M> {
    let narrow = |half, single| (ty != Type::F64).then(|| by_width(ty, [half, single, single]));
    let ops = match op {
        Op::FAdd => ADD,
        Op::FMul => [M::v_mul_f16, M::v_mul_f32, M::v_mul_f64],

        Op::FMin => [M::v_min_f16, M::v_min_f32, M::v_min_f64],
        Op::FMax => MAX,
        Op::Floor => [M::v_floor_f16, M::v_floor_f32, M::v_floor_f64],
        Op::Ceil => [M::v_ceil_f16, M::v_ceil_f32, M::v_ceil_f64],
        Op::Trunc => [M::v_trunc_f16, M::v_trunc_f32, M::v_trunc_f64],
        Op::RoundEven => [M::v_rndne_f16, M::v_rndne_f32, M::v_rndne_f64],
        Op::Fract => [M::v_fract_f16, M::v_fract_f32, M::v_fract_f64],
        Op::Reciprocal => [M::v_rcp_f16, M::v_rcp_f32, M::v_rcp_f64],
        Op::Sqrt => [M::v_sqrt_f16, M::v_sqrt_f32, M::v_sqrt_f64],
        Op::InverseSqrt => [M::v_rsq_f16, M::v_rsq_f32, M::v_rsq_f64],
        Op::FrexpMantissa => [M::v_frexp_mant_f16, M::v_frexp_mant_f32, M::v_frexp_mant_f64],
        Op::Ldexp if ty != Type::F16 => [M::v_ldexp_f16, M::v_ldexp_f32, M::v_ldexp_f64],
        Op::Exp2 => return narrow(M::v_exp_f16, M::v_exp_f32),
        Op::Log2 => return narrow(M::v_log_f16, M::v_log_f32),
        _ => return None,
    };
    Some(by_width(ty, ops))
}

fn conversion(op: Op, from: Type, to: Type) -> Option<M> {
    Some(match (op, from, to) {
        (Op::FConvert, Type::F16, Type::F32) => M::v_cvt_f32_f16,
        (Op::FConvert, Type::F32, Type::F16) => M::v_cvt_f16_f32,
        (Op::FConvert, Type::F64, Type::F32) => M::v_cvt_f32_f64,
        (Op::FConvert, Type::F32, Type::F64) => M::v_cvt_f64_f32,
        (Op::UToF, Type::I32, Type::F32) => M::v_cvt_f32_u32,
        (Op::SToF, Type::I32, Type::F32) => M::v_cvt_f32_i32,
        (Op::UToF, Type::I32, Type::F64) => M::v_cvt_f64_u32,
        (Op::SToF, Type::I32, Type::F64) => M::v_cvt_f64_i32,
        (Op::FToU, Type::F32, Type::I32) => M::v_cvt_u32_f32,
        (Op::FToS, Type::F32, Type::I32) => M::v_cvt_i32_f32,
        (Op::FToU, Type::F64, Type::I32) => M::v_cvt_u32_f64,
        (Op::FToS, Type::F64, Type::I32) => M::v_cvt_i32_f64,
        (Op::FrexpExponent, Type::F32, _) => M::v_frexp_exp_i32_f32,
        (Op::FrexpExponent, Type::F64, _) => M::v_frexp_exp_i32_f64,
        _ => return None,
    })
}

/// An operand of a multiply-add.
#[derive(Clone, Copy)]
struct Term {
    source: Source,
    /// It is an `f16` to be widened, and this says whether from the upper half of its register.
    half: Option<bool>,
}

impl Term {
    const ONE: Self = Self::plain(Place::Const(1f32.to_bits() as u64));
    /// Adding -0 changes nothing.
    const NOTHING: Self =
        Self { source: Source { place: Place::Const(0), neg: true, abs: false, upper: false }, half: None };

    const fn plain(place: Place) -> Self {
        Self { source: Source { place, neg: false, abs: false, upper: false }, half: None }
    }
}

impl Source {
    fn negated_if(self, negate: bool) -> Self {
        Self { neg: self.neg != negate, ..self }
    }
}

impl Selector<'_> {
    /// A value under its negations and absolute values: `(value, neg, abs)`.
    #[inline]
    pub(super) fn peel(&self, mut value: Value) -> (Value, bool, bool) {
        let (mut neg, mut abs) = (false, false);
        loop {
            match self.code[value].op {
                Op::FNeg => neg ^= !abs,
                Op::FAbs => abs = true,
                _ => return (value, neg, abs),
            }
            value = self.code[value].arg(0);
        }
    }

    #[inline(always)]
    pub(super) fn float_source(&mut self, value: Value) -> Source {
        let (value, neg, abs) = self.peel(value);
        let reads_halves = self.code.ty(value) == Type::F16 && self.chip.has(Features::TRUE16);
        let (place, upper) = if reads_halves { self.half(value) } else { (self.place(value), false) };
        Source { place, neg, abs, upper }
    }

    pub(super) fn float(&mut self, value: Value) -> Option<Place> {
        let (inst, args) = (self.code[value], self.code.args(value));
        let combined = match inst.op {
            Op::FAdd | Op::FSub => Some(self.sum(value)),
            Op::Fma => Some(self.multiply_add(inst.ty, Some((args[0], false)), args[1], Some((args[2], false)))),
            Op::FMul if args.iter().any(|&arg| self.half_under(arg).is_some()) => {
                Some(self.multiply_add(inst.ty, Some((args[0], false)), args[1], None))
            }
            Op::FMul if let Some(place) = self.scale_result(value) => return Some(place),
            Op::FToU if self.is_scalar(value) => {
                let word = self.float_operation(conversion(inst.op, self.code.ty(args[0]), inst.ty)?, args);
                return Some(self.move_to(word, 1, Bank::Scalar));
            }
            Op::FConvert => self.mixed_conversion(value),
            Op::Saturate => return Some(self.saturate(args[0])),
            Op::FMin | Op::FMax => self.min_max(value),
            Op::UToF | Op::SToF if inst.ty == Type::F32 => self.byte_to_float(args[0]),
            Op::FToS if self.code.ty(args[0]) == Type::F32 => {
                self.sole(args[0], Op::Floor).map(|[x, _]| self.float_operation(M::v_cvt_floor_i32_f32, &[x]))
            }
            _ => None,
        };
        let place = match combined {
            Some(place) => place,
            None => {
                let op =
                    conversion(inst.op, self.code.ty(args[0]), inst.ty).or_else(|| arithmetic(inst.op, inst.ty))?;
                self.float_operation(op, args)
            }
        };
        self.state.producers[value.index()] = self.program.insts.len() as u32 - 1;
        Some(place)
    }

    #[inline]
    pub(super) fn float_operation(&mut self, op: M, args: &[Value]) -> Place {
        let mut sources = [Source::from(Place::NONE); 3];
        for (source, &arg) in sources.iter_mut().zip(args) {
            *source = self.float_source(arg);
        }
        self.valu_with(op, &sources[..args.len()], Modifiers::default())
    }

    /// Whether rounding once instead of twice is allowed for this value.
    fn may_fuse(&self, value: Value) -> bool {
        !self.code[value].flags.contains(Flags::EXACT) && !self.analysis.demand[value].feeds_position
    }

    /// The product that a sum can take in, whether it is negated, and the other term.
    pub(super) fn fusable_product(&self, value: Value) -> Option<(Value, bool, (Value, bool))> {
        let inst = self.code[value];
        let terms = [(inst.arg(0), false), (inst.arg(1), inst.op == Op::FSub)];
        let product = |index: usize| {
            let (term, neg, abs) = self.peel(terms[index].0);
            let uses = self.analysis.demand[term];
            let fuses = self.code[term].op == Op::FMul && !abs && !uses.beyond_sums && self.may_fuse(term);
            fuses.then_some((uses.count, 1 - index, term, neg != terms[index].1))
        };
        let best = [product(0), product(1)].into_iter().flatten().min().filter(|_| self.may_fuse(value));
        best.map(|(_, other, product, negate)| (product, negate, terms[other]))
    }

    fn sum(&mut self, value: Value) -> Place {
        let inst = self.code[value];
        let terms = [(inst.arg(0), false), (inst.arg(1), inst.op == Op::FSub)];
        if let Some((product, negate, addend)) = self.fusable_product(value) {
            let factors = self.code[product];
            return self.multiply_add(inst.ty, Some((factors.arg(0), negate)), factors.arg(1), Some(addend));
        }
        for [(chain, negate), addend] in [terms, [terms[1], terms[0]]] {
            if !negate && self.may_start_chain(value, chain, addend.0) {
                let addend = self.term(addend);
                return self.chain(chain, addend);
            }
        }
        match terms {
            [(first, _), second] if terms.iter().any(|term| self.half_under(term.0).is_some()) => {
                self.multiply_add(inst.ty, None, first, Some(second))
            }
            _ => {
                let sources = terms.map(|(term, negate)| self.float_source(term).negated_if(negate));
                self.valu_with(by_width(inst.ty, ADD), &sources, Modifiers::default())
            }
        }
    }

    /// Whether `chain` is multiply-adds that start with a bare product, to which `addend` may as well be added.
    fn may_start_chain(&self, sum: Value, mut chain: Value, addend: Value) -> bool {
        /// Further back, the chain's factors would hold their registers for too long.
        const NEAR: u32 = 32;
        /// Adding as much as this is how shaders round.
        const HUGE: f64 = 512.0;
        if !self.may_reorder(sum) || self.code.float_constant(addend).is_some_and(|addend| addend.abs() >= HUGE) {
            return false;
        }
        let is_near = |link: Value| sum.0 - link.0 <= NEAR && self.is_from_this_block(link);
        let is_link = |link: Value| self.analysis.demand[link].count == 1 && self.may_reorder(link) && is_near(link);
        while self.code[chain].op == Op::Fma && is_link(chain) {
            chain = self.code[chain].arg(2);
        }
        self.code[chain].op == Op::FMul && is_link(chain)
    }

    fn chain(&mut self, link: Value, start: Term) -> Place {
        let inst = self.code[link];
        let addend = if inst.op == Op::Fma { Term::plain(self.chain(inst.arg(2), start)) } else { start };
        let [a, b] = [0, 1].map(|index| self.term((inst.arg(index), false)));
        self.fused(inst.ty, [a, b, addend])
    }

    /// Whether the instruction that makes a value ran with the lanes that are on now, and since the last branch.
    pub(super) fn is_from_this_block(&self, value: Value) -> bool {
        (self.exec_since..u32::MAX).contains(&self.state.producers[value.index()])
    }

    /// Whether a value's last bits, and the sign of a zero, are ours to choose.
    fn may_reorder(&self, value: Value) -> bool {
        let strict = FloatControls::SIGNED_ZERO_INF_NAN_PRESERVE | FloatControls::ROUND_TO_ZERO;
        self.may_fuse(value) && !self.code.function.entry.controls(self.code.ty(value).scalar()).intersects(strict)
    }

    /// Leaves a product with 2, 4 or 0.5 to the output modifier of the instruction before it.
    fn scale_result(&mut self, product: Value) -> Option<Place> {
        let (inst, operand) = (self.code[product], self.code[product].arg(0));
        let bits = self.code.constant(inst.arg(1)).filter(|_| inst.ty == Type::F32)? as u32;
        let omod = 1 + [2f32, 4.0, 0.5].iter().position(|factor| factor.to_bits() == bits)? as u8;
        // The hardware ignores the modifier while it keeps denormals. A sum takes the product in for nothing.
        let keeps_denormals = self.code.function.entry.controls(Scalar::F32).contains(FloatControls::DENORM_PRESERVE);
        let demand = &self.analysis.demand;
        let is_kept = demand[product].beyond_sums && !demand[product].accumulated;
        if keeps_denormals || !self.may_reorder(product) || !is_kept || demand[operand].count != 1 {
            return None;
        }
        let producer = self.state.producers[operand.index()];
        let machine = self.program.insts.get_mut(producer as usize)?;
        let modifiers = if let Fields::Alu(modifiers) = machine.fields { modifiers } else { Modifiers::default() };
        let takes_modifier = matches!(machine.kind, Kind::Machine(op)
            if op.family() != Family::Vop3p && op.row().dst[0] == MachineType::F32);
        if !takes_modifier || modifiers.omod != 0 || modifiers.clamp {
            return None;
        }
        machine.fields = Fields::Alu(Modifiers { omod, ..modifiers });
        self.state.producers[product.index()] = producer;
        Some(self.place(operand))
    }

    /// The `f16` that an `f32` is converted from, if every user can convert it on the way in.
    #[inline]
    fn half_under(&self, value: Value) -> Option<Value> {
        let converted = self.peel(value).0;
        let inst = &self.code[converted];
        let is_widened = inst.op == Op::FConvert && inst.ty == Type::F32 && self.code.ty(inst.arg(0)) == Type::F16;
        let is_absorbed = is_widened && !self.analysis.demand[converted].beyond_products;
        // A constant would be read as an `f32`.
        (is_absorbed && self.chip.supports(M::v_fma_mix_f32) && !self.code[inst.arg(0)].floats()).then(|| inst.arg(0))
    }

    fn term(&mut self, (value, negate): (Value, bool)) -> Term {
        let mut term = Term { source: self.float_source(value).negated_if(negate), half: None };
        if let Some(half) = self.half_under(value) {
            let (place, upper) = self.half(half);
            (term.source.place, term.half) = (place, Some(upper));
        }
        term
    }

    /// `a * b + c`, where `a` and `c` may be negated. With no `a` it is a sum, and with no `c` a product.
    fn multiply_add(&mut self, ty: Type, a: Option<(Value, bool)>, b: Value, c: Option<(Value, bool)>) -> Place {
        let terms =
            [a.map_or(Term::ONE, |a| self.term(a)), self.term((b, false)), c.map_or(Term::NOTHING, |c| self.term(c))];
        self.fused(ty, terms)
    }

    /// Converts between `f16` and `f32` with a mixed multiply-add, where that saves an instruction.
    fn mixed_conversion(&mut self, value: Value) -> Option<Place> {
        let operand = self.code[value].arg(0);
        match (self.code.ty(operand), self.code.ty(value)) {
            _ if !self.chip.supports(M::v_fma_mix_f32) => None,
            (Type::F32, Type::F16) if self.is_narrowed_product(operand) => {
                Some(self.narrow(M::v_fma_mixlo_f16, operand))
            }
            (Type::F16, Type::F32) if !self.chip.has(Features::TRUE16) => {
                let upper = Term { half: Some(true), ..Term::plain(self.upper_half(operand)?) };
                Some(self.fused(Type::F32, [Term::ONE, upper, Term::NOTHING]))
            }
            _ => None,
        }
    }

    /// Whether a product or a multiply-add may be made by its only user, which rounds it to `f16`.
    fn is_narrowed_product(&self, wide: Value) -> bool {
        let inst = &self.code[wide];
        matches!(inst.op, Op::FMul | Op::Fma)
            && self.analysis.demand[wide].count == 1
            && self.may_reorder(wide)
            && self.is_from_this_block(wide)
            // An output modifier has changed the operand into the product, and other constants need a register.
            && self.code.args(wide).iter().all(|&arg| !self.code[arg].floats())
    }

    /// Rounds an `f32` into one half of a register.
    pub(super) fn narrow(&mut self, op: M, wide: Value) -> Place {
        let mut terms = [Term::NOTHING, Term::ONE, Term::NOTHING];
        let args = if self.is_narrowed_product(wide) { self.code.args(wide) } else { &[wide] };
        for (term, &arg) in terms.iter_mut().zip(args) {
            *term = self.term((arg, false));
        }
        self.multiply_terms(Type::F32, Some(op), terms)
    }

    fn fused(&mut self, ty: Type, terms: [Term; 3]) -> Place {
        self.multiply_terms(ty, terms.iter().any(|term| term.half.is_some()).then_some(M::v_fma_mix_f32), terms)
    }

    /// `mixed` is the instruction, if it is one that converts.
    fn multiply_terms(&mut self, ty: Type, mixed: Option<M>, mut terms: [Term; 3]) -> Place {
        let mut modifiers = Modifiers::default();
        for (index, term) in terms.iter().enumerate() {
            modifiers.opsel_hi |= u8::from(term.half.is_some()) << index;
            modifiers.opsel |= u8::from(term.half == Some(true)) << index;
        }
        // The short encodings have no room for a sign.
        let [a, b, _] = &mut terms;
        match b.source.place {
            _ if a.source.neg && b.source.neg => (a.source.neg, b.source.neg) = (false, false),
            Place::Const(bits) if a.source.neg && ty == Type::F32 && !b.source.abs => {
                (a.source.neg, b.source.place) = (false, Place::Const(bits ^ 1 << 31));
            }
            _ => {}
        }
        let op = mixed.unwrap_or_else(|| if ty == Type::F32 { self.single_multiply_add() } else { by_width(ty, FMA) });
        self.valu_with(op, &terms.map(|term| term.source), modifiers)
    }

    fn saturate(&mut self, operand: Value) -> Place {
        let producer = self.state.producers[operand.index()] as usize;
        if let Some(inst) = self.program.insts.get_mut(producer).filter(|_| self.analysis.demand[operand].count == 1) {
            let modifiers = if let Fields::Alu(modifiers) = inst.fields { modifiers } else { Modifiers::default() };
            inst.fields = Fields::Alu(Modifiers { clamp: true, ..modifiers });
            return self.place(operand);
        }
        let source = self.float_source(operand);
        let clamp = Modifiers { clamp: true, ..Modifiers::default() };
        self.valu_with(by_width(self.code.ty(operand), MAX), &[source, source], clamp)
    }

    fn min_max(&mut self, value: Value) -> Option<Place> {
        let inst = self.code[value];
        let (is_min, ty) = (inst.op == Op::FMin, inst.ty);
        let opposite = if is_min { Op::FMax } else { Op::FMin };
        let narrow = |half, single| by_width(ty, [half, single, single]);
        let number = |value| self.code.constant(value).map(|bits| eval::to_f64(ty.scalar(), bits));
        let orders = [[inst.arg(0), inst.arg(1)], [inst.arg(1), inst.arg(0)]];
        let (op, args) = orders.into_iter().filter(|_| ty != Type::F64).find_map(|[inner, c]| {
            if let Some([a, b]) = self.sole(inner, inst.op) {
                let op =
                    if is_min { narrow(M::v_min3_f16, M::v_min3_f32) } else { narrow(M::v_max3_f16, M::v_max3_f32) };
                return self.chip.supports(op).then_some((op, [a, b, c]));
            }
            let [a, b] = self.sole(inner, opposite)?;
            // For NaN the median is the lower bound, as it is when the maximum comes first.
            let is_clamp = is_min && number(b).zip(number(c)).is_some_and(|(low, high)| low < high);
            let op = match is_min {
                _ if is_clamp => narrow(M::v_med3_f16, M::v_med3_f32),
                true => narrow(M::v_maxmin_f16, M::v_maxmin_f32),
                false => narrow(M::v_minmax_f16, M::v_minmax_f32),
            };
            self.chip.supports(op).then_some((op, [a, b, c]))
        })?;
        Some(self.float_operation(op, &args))
    }

    /// Converts a byte straight from its place in a dword.
    fn byte_to_float(&mut self, operand: Value) -> Option<Place> {
        let inst = self.code[operand];
        let constant = |index| self.code.constant(inst.arg(index));
        let shift = match inst.op {
            Op::And if constant(1) == Some(0xff) => 0,
            Op::ZeroExtend if self.code.ty(inst.arg(0)) == Type::I8 => 0,
            Op::LShr => constant(1).filter(|&shift| shift == 24)?,
            Op::UBitExtract if constant(2) == Some(8) => constant(1).filter(|shift| shift % 8 == 0)?,
            _ => return None,
        };
        let ops = [M::v_cvt_f32_ubyte0, M::v_cvt_f32_ubyte1, M::v_cvt_f32_ubyte2, M::v_cvt_f32_ubyte3];
        let (op, word) = (*ops.get(shift as usize / 8)?, self.place(inst.arg(0)));
        Some(self.valu(op, [word]))
    }

    /// Whether to make a multiply-add again with its terms negated, which changes the sign of a sum that is zero. For
    /// position that must not depend on its other uses.
    fn may_negate_terms(&self, value: Value) -> bool {
        let (inst, uses) = (&self.code[value], self.analysis.demand[value]);
        let strict = FloatControls::SIGNED_ZERO_INF_NAN_PRESERVE | FloatControls::ROUND_TO_ZERO;
        (inst.op, inst.ty) == (Op::Fma, Type::F32)
            && !inst.flags.contains(Flags::EXACT)
            && !self.code.function.entry.controls(Scalar::F32).intersects(strict)
            && (uses.feeds_position || (uses.count == 1 && self.is_from_this_block(value)))
    }

    /// A negation or absolute value that no instruction absorbed.
    pub(super) fn change_sign(&mut self, value: Value) -> Place {
        let (inner, neg, abs) = self.peel(value);
        let (ty, bank) = (self.code.ty(value), self.bank(value));
        if neg && !abs && !self.code[value].flags.contains(Flags::EXACT) && self.may_negate_terms(inner) {
            let inst = self.code[inner];
            return self.multiply_add(ty, Some((inst.arg(0), true)), inst.arg(1), Some((inst.arg(2), true)));
        }
        let sign = 1 << ((ty.bits() - 1) % 32);
        let (op, mask) = match (neg, abs) {
            (true, true) => (Op::Or, sign),
            (false, true) => (Op::And, sign - 1),
            (true, false) => (Op::Xor, sign),
            (false, false) => return self.place(inner),
        };
        let top = u32::from(self.dwords(ty)) - 1;
        let word = self.slice(inner, top, 1);
        let changed = self.binary(op, bank, word, Place::Const(mask)).expect("a bitwise operation");
        if top == 0 {
            changed
        } else {
            self.collect(bank, 2, |this, at| if at == top { changed } else { this.slice(inner, 0, 1) })
        }
    }
}
