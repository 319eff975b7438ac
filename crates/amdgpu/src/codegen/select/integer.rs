//! Integer arithmetic, on whichever unit the divergence analysis chose, with the three-operand combinations.

use super::Selector;
use super::operands::Source;
use crate::codegen::mir::{Bank, Place, Traits};
use crate::intrinsic::Intrinsic;
use wavesmith_amdgpu_isa::{Modifiers, Op as M};
use wavesmith_ir::{Op, Type, Value};

/// The scalar and the vector instruction of a 32-bit operation on two operands.
pub fn binary_ops(op: Op) -> Option<[M; 2]> {
    Some(match op {
        Op::IAdd => [M::s_add_i32, M::v_add_nc_u32],
        Op::ISub => [M::s_sub_i32, M::v_sub_nc_u32],
        Op::IMul => [M::s_mul_i32, M::v_mul_lo_u32],
        Op::UMulHigh => [M::s_mul_hi_u32, M::v_mul_hi_u32],
        Op::SMulHigh => [M::s_mul_hi_i32, M::v_mul_hi_i32],
        Op::UMin => [M::s_min_u32, M::v_min_u32],
        Op::UMax => [M::s_max_u32, M::v_max_u32],
        Op::SMin => [M::s_min_i32, M::v_min_i32],
        Op::SMax => [M::s_max_i32, M::v_max_i32],
        Op::And => [M::s_and_b32, M::v_and_b32],
        Op::Or => [M::s_or_b32, M::v_or_b32],
        Op::Xor => [M::s_xor_b32, M::v_xor_b32],
        Op::Shl => [M::s_lshl_b32, M::v_lshlrev_b32],
        Op::LShr => [M::s_lshr_b32, M::v_lshrrev_b32],
        Op::AShr => [M::s_ashr_i32, M::v_ashrrev_i32],
        _ => return None,
    })
}

/// The vector instruction for `outer(inner(a, b), c)`, where `outer` commutes.
fn nested(outer: Op, inner: Op) -> Option<M> {
    Some(match (outer, inner) {
        (Op::IAdd, Op::IAdd) => M::v_add3_u32,
        (Op::IAdd, Op::Shl) => M::v_lshl_add_u32,
        (Op::IAdd, Op::Xor) => M::v_xad_u32,
        (Op::Or, Op::Or) => M::v_or3_b32,
        (Op::Or, Op::Shl) => M::v_lshl_or_b32,
        (Op::Or, Op::And) => M::v_and_or_b32,
        (Op::Xor, Op::Xor) => M::v_xor3_b32,
        (Op::UMin, Op::UMin) => M::v_min3_u32,
        (Op::UMax, Op::UMax) => M::v_max3_u32,
        (Op::SMin, Op::SMin) => M::v_min3_i32,
        (Op::SMax, Op::SMax) => M::v_max3_i32,
        (Op::UMin, Op::UMax) => M::v_maxmin_u32,
        (Op::UMax, Op::UMin) => M::v_minmax_u32,
        (Op::SMin, Op::SMax) => M::v_maxmin_i32,
        (Op::SMax, Op::SMin) => M::v_minmax_i32,
        _ => return None,
    })
}

impl Selector<'_> {
    pub(super) fn binary(&mut self, op: Op, bank: Bank, a: Place, b: Place) -> Option<Place> {
        let [scalar, vector] = binary_ops(op)?;
        Some(match op {
            _ if bank == Bank::Scalar => self.salu(scalar, &[a, b]),
            Op::Shl | Op::LShr | Op::AShr => self.valu(vector, [b, a]),
            _ => self.valu(vector, [a, b]),
        })
    }

    pub(super) fn integer(&mut self, value: Value) -> Option<Place> {
        let (inst, args, bank) = (self.code[value], self.code.args(value), self.bank(value));
        match inst.ty {
            Type::I64 => return self.wide_integer(value),
            Type::I32 => {}
            _ => return None,
        }
        let &first = args.first()?;
        if matches!(inst.op, Op::ZeroExtend | Op::SignExtend) {
            return Some(self.extend(value));
        } else if self.code.ty(first) != Type::I32 {
            return None;
        }
        let combined = if bank == Bank::Scalar { self.combine_scalar(value) } else { self.combine_vector(value) };
        if combined.is_some() {
            return combined;
        }
        let a = self.place(first);
        let [scalar, vector] = match inst.op {
            Op::UBitExtract | Op::SBitExtract => {
                let [offset, count] = [args[1], args[2]].map(|arg| self.place(arg));
                return Some(self.bit_extract(inst.op == Op::SBitExtract, bank, [a, offset, count]));
            }
            Op::IAbs if bank == Bank::Vector => {
                let negated = self.valu(M::v_sub_nc_u32, [Place::Const(0), a]);
                return Some(self.valu(M::v_max_i32, [a, negated]));
            }
            Op::BitCount if bank == Bank::Vector => return Some(self.valu(M::v_bcnt_u32_b32, [a, Place::Const(0)])),
            Op::IAbs => [M::s_abs_i32; 2],
            Op::BitCount => [M::s_bcnt1_i32_b32; 2],
            Op::Not => [M::s_not_b32, M::v_not_b32],
            Op::BitReverse => [M::s_brev_b32, M::v_bfrev_b32],
            Op::FindLsb => [M::s_ctz_i32_b32, M::v_ctz_i32_b32],
            op => {
                let b = self.place(*args.get(1)?);
                return self.binary(op, bank, a, b);
            }
        };
        Some(if bank == Bank::Scalar { self.salu(scalar, &[a]) } else { self.valu(vector, [a]) })
    }

    fn bit_extract(&mut self, signed: bool, bank: Bank, [base, offset, count]: [Place; 3]) -> Place {
        if bank == Bank::Vector {
            return self.valu(if signed { M::v_bfe_i32 } else { M::v_bfe_u32 }, [base, offset, count]);
        }
        let field = match (offset, count) {
            (Place::Const(offset), Place::Const(count)) => Place::Const(offset & 31 | (count & 31) << 16),
            _ => self.salu(M::s_pack_ll_b32_b16, &[offset, count]),
        };
        self.salu(if signed { M::s_bfe_i32 } else { M::s_bfe_u32 }, &[base, field])
    }

    /// The `SignExtend` that is the only user of a narrow load, which then extends as it loads.
    pub(super) fn loads_signed(&self, load: Value) -> bool {
        self.analysis.demand[load].count == 1 && self.analysis.demand[load].sign_extended
    }

    fn extend(&mut self, value: Value) -> Place {
        let (inst, bank) = (self.code[value], self.bank(value));
        let (narrow, signed) = (inst.arg(0), inst.op == Op::SignExtend);
        let (place, ty) = (self.place(narrow), self.code.ty(narrow));
        let is_load = matches!(self.code.intrinsic(narrow), Some(Intrinsic::Load(..)));
        match (signed, bank, ty) {
            _ if is_load && signed == self.loads_signed(narrow) => place,
            (false, ..) => self.binary(Op::And, bank, place, Place::Const(ty.scalar().mask())).expect("an AND"),
            (true, Bank::Scalar, Type::I8) => self.salu(M::s_sext_i32_i8, &[place]),
            (true, Bank::Scalar, _) => self.salu(M::s_sext_i32_i16, &[place]),
            (true, Bank::Vector, _) => {
                self.bit_extract(true, bank, [place, Place::Const(0), Place::Const(ty.bits().into())])
            }
        }
    }

    fn fits_24_bits(&self, factors: [Value; 2]) -> bool {
        factors.iter().all(|&factor| self.code.facts(factor).max < 1 << 24)
    }

    /// Both ways round, if the operation commutes.
    fn orders(&self, value: Value) -> impl Iterator<Item = [Value; 2]> + use<> {
        let inst = &self.code[value];
        let [a, b] = [inst.arg(0), inst.arg(1)];
        [[a, b], [b, a]].into_iter().take(if inst.op.commutes() { 2 } else { 0 })
    }

    fn combine_scalar(&mut self, value: Value) -> Option<Place> {
        let outer = self.code[value].op;
        let (op, args) = self.orders(value).find_map(|[inner, other]| match outer {
            Op::IAdd => {
                let [base, shift] = self.sole(inner, Op::Shl)?;
                let ops = [M::s_lshl1_add_u32, M::s_lshl2_add_u32, M::s_lshl3_add_u32, M::s_lshl4_add_u32];
                Some((*ops.get((self.code.constant(shift)? as usize).checked_sub(1)?)?, [base, other]))
            }
            Op::And => Some((M::s_and_not1_b32, [other, self.sole(inner, Op::Not)?[0]])),
            Op::Or => Some((M::s_or_not1_b32, [other, self.sole(inner, Op::Not)?[0]])),
            _ => None,
        })?;
        let places = args.map(|arg| self.place(arg));
        Some(self.salu(op, &places))
    }

    fn combine_vector(&mut self, value: Value) -> Option<Place> {
        let inst = self.code[value];
        let (a, b) = (inst.arg(0), inst.arg(1));
        match inst.op {
            Op::IMul if self.fits_24_bits([a, b]) => return Some(self.valu_on(M::v_mul_u32_u24, [a, b])),
            Op::UMulHigh if self.fits_24_bits([a, b]) => return Some(self.valu_on(M::v_mul_hi_u32_u24, [a, b])),
            Op::Shl => return self.sole(a, Op::IAdd).map(|[x, y]| self.valu_on(M::v_add_lshl_u32, [x, y, b])),
            Op::Not => return self.sole(a, Op::Xor).map(|args| self.valu_on(M::v_xnor_b32, args)),
            Op::IAdd if let Some(sum) = self.add_to_dot(b, a).or_else(|| self.add_to_dot(a, b)) => return Some(sum),
            _ => {}
        }
        self.orders(value).find_map(|[inner, other]| self.combine_pair(inst.op, inner, other))
    }

    /// A dot product of bytes that adds to zero can add to something else.
    fn add_to_dot(&mut self, dot: Value, addend: Value) -> Option<Place> {
        let Intrinsic::Alu { vector, clamp: false, neg, .. } = self.code.intrinsic(dot)? else { return None };
        let &[a, b, zero] = self.code.args(dot) else { return None };
        let is_dot = matches!(vector, M::v_dot4_u32_u8 | M::v_dot4_i32_i8 | M::v_dot4_i32_iu8);
        (is_dot && self.code.constant(zero) == Some(0) && self.analysis.demand[dot].count == 1).then(|| {
            let sources = [a, b, addend].map(|arg| self.place(arg).into());
            self.valu_with(vector, &sources, Modifiers { neg, opsel_hi: 7, ..Modifiers::default() })
        })
    }

    fn combine_pair(&mut self, outer: Op, inner: Value, c: Value) -> Option<Place> {
        let op = self.code[inner].op;
        let [a, b] = self.sole(inner, op)?;
        let constant = |value| self.code.constant(value).map(|bits| bits as u32);
        // The constant that a clamp applies first must be on the right side of the other.
        let bounds = || {
            if matches!(outer, Op::UMin | Op::SMin) {
                constant(b).zip(constant(c))
            } else {
                constant(c).zip(constant(b))
            }
        };
        Some(match (outer, op) {
            (Op::IAdd, Op::IMul) if self.fits_24_bits([a, b]) => self.valu_on(M::v_mad_u32_u24, [a, b, c]),
            (Op::IAdd, Op::BitCount) => self.valu_on(M::v_bcnt_u32_b32, [a, c]),
            (Op::IAdd, Op::Select)
                if !self.is_scalar(a) && [b, self.code[inner].arg(2)].map(constant) == [Some(1), Some(0)] =>
            {
                let places = [Place::Const(0), self.place(c), self.place(a)];
                self.valu(M::v_add_co_ci_u32, places)
            }
            (Op::And, Op::Not) => {
                let places = [self.place(a), Place::Const(0), self.place(c)];
                self.valu(M::v_bfi_b32, places)
            }
            (Op::UMin, Op::UMax) | (Op::UMax, Op::UMin) if bounds().is_some_and(|(low, high)| low <= high) => {
                self.valu_on(M::v_med3_u32, [a, b, c])
            }
            (Op::SMin, Op::SMax) | (Op::SMax, Op::SMin)
                if bounds().is_some_and(|(low, high)| low as i32 <= high as i32) =>
            {
                self.valu_on(M::v_med3_i32, [a, b, c])
            }
            _ => self.valu_on(nested(outer, op).filter(|&op| self.chip.supports(op))?, [a, b, c]),
        })
    }

    fn valu_on<const N: usize>(&mut self, op: M, args: [Value; N]) -> Place {
        let places = args.map(|arg| self.place(arg));
        self.valu(op, places)
    }

    fn wide_integer(&mut self, value: Value) -> Option<Place> {
        let (inst, bank) = (self.code[value], self.bank(value));
        let [scalar, vector] = match inst.op {
            Op::IAdd | Op::ISub => {
                let halves = [0, 1].map(|half| [0, 1].map(|arg| self.slice(inst.arg(arg), half, 1)));
                return Some(self.wide_sum(inst.op == Op::ISub, bank, halves));
            }
            Op::Shl => [M::s_lshl_b64, M::v_lshlrev_b64],
            Op::LShr => [M::s_lshr_b64, M::v_lshrrev_b64],
            Op::AShr => [M::s_ashr_i64, M::v_ashrrev_i64],
            _ => return None,
        };
        let [base, count] = [0, 1].map(|arg| self.place(inst.arg(arg)));
        Some(if bank == Bank::Scalar { self.salu(scalar, &[base, count]) } else { self.valu(vector, [count, base]) })
    }

    /// Takes both operands' low halves, then their high ones.
    pub(super) fn wide_sum(&mut self, subtract: bool, bank: Bank, [low, high]: [[Place; 2]; 2]) -> Place {
        let result = self.program.new_temps(bank, 2);
        if bank == Bank::Scalar {
            let [first, second] = if subtract { [M::s_sub_u32, M::s_subb_u32] } else { [M::s_add_u32, M::s_addc_u32] };
            self.salu_to(first, &[result.dword(0)], &low, Traits::PURE);
            self.salu_to(second, &[result.dword(1)], &high, Traits::PURE);
            return result;
        }
        let [first, second] =
            if subtract { [M::v_sub_co_u32, M::v_sub_co_ci_u32] } else { [M::v_add_co_u32, M::v_add_co_ci_u32] };
        let carry = self.program.new_temps(Bank::Scalar, self.wave.mask_dwords());
        let unused = self.unused_mask();
        self.valu_to(first, &[result.dword(0), carry], &low.map(Source::from), Modifiers::default());
        self.valu_to(
            second,
            &[result.dword(1), unused],
            &[high[0], high[1], carry].map(Source::from),
            Modifiers::default(),
        );
        result
    }
}
