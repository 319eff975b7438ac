//! Integer arithmetic that is not one instruction. Narrow integers are computed in 32 bits, and wide ones by halves.

use super::Lowering;
use crate::intrinsic::Intrinsic;
use wavesmith_amdgpu_isa::Op as MachineOp;
use wavesmith_ir::{DotMode, Op, Scalar, Type, Value};

impl Lowering<'_, '_, '_> {
    /// Any integer operation but a conversion, at any width.
    pub fn integer(&mut self, op: Op, args: &[Value]) -> Value {
        match self.b.ty(args[0]) {
            Type::I32 => self.word_operation(op, args),
            Type::I64 => self.wide_operation(op, args),
            ty => self.narrow_operation(op, ty.scalar(), args),
        }
    }

    fn word_operation(&mut self, op: Op, args: &[Value]) -> Value {
        use Op::*;
        match op {
            UDiv | SDiv | URem | SRem | SMod => self.divide(op, args[0], args[1]),
            FindUMsb => self.highest_bit(MachineOp::v_clz_i32_u32, MachineOp::s_clz_i32_u32, args[0]),
            FindSMsb => self.highest_bit(MachineOp::v_cls_i32, MachineOp::s_cls_i32, args[0]),
            UBitExtract | SBitExtract if self.b.facts(args[2]).max >= 32 => {
                let (is_whole, count) = (self.compare(IEq, args[2], 32), self.op(And, args[2], 31));
                let field = self.emit(op, Type::I32, &[args[0], args[1], count]);
                self.b.select(is_whole, args[0], field)
            }
            IEq | INe | ULt | ULe | SLt | SLe => self.emit(op, Type::BOOL, args),
            _ => self.emit(op, Type::I32, args),
        }
    }

    /// The hardware counts from the top, and gives -1 if it finds nothing.
    fn highest_bit(&mut self, vector: MachineOp, scalar: MachineOp, x: Value) -> Value {
        let from_top = self.alu(vector, Some(scalar), Type::I32, &[x]);
        if vector == MachineOp::v_clz_i32_u32 && self.b.facts(x).min > 0 {
            self.within(from_top, 0, 31);
        }
        let bounded = self.op(Op::UMin, from_top, 32);
        self.subtract(31, bounded)
    }

    fn narrow_operation(&mut self, op: Op, scalar: Scalar, args: &[Value]) -> Value {
        use Op::*;
        let (bits, mut words) = (scalar.bits(), [Value::NONE; 3]);
        for (word, &arg) in words.iter_mut().zip(args) {
            *word = match op {
                IAdd | ISub | IMul | And | Or | Xor | Not | Shl | BitReverse | UBitExtract | SBitExtract => {
                    self.word_of(arg)
                }
                SMulHigh | SDiv | SRem | SMod | IAbs | SMin | SMax | AShr | FindSMsb | SLt | SLe => {
                    self.b.convert(SignExtend, Scalar::I32, arg)
                }
                _ => self.b.convert(ZeroExtend, Scalar::I32, arg),
            };
        }
        let word = match op {
            IEq | INe | ULt | ULe | SLt | SLe | BitCount | FindLsb | FindUMsb | FindSMsb => {
                return self.word_operation(op, &words[..args.len()]);
            }
            Shl | LShr | AShr => {
                let count = self.op(And, args[1], bits - 1);
                self.op(op, words[0], count)
            }
            UMulHigh | SMulHigh => {
                let product = self.op(IMul, words[0], words[1]);
                self.op(LShr, product, bits)
            }
            BitReverse => {
                let reversed = self.unary(BitReverse, words[0]);
                self.op(LShr, reversed, 32 - bits)
            }
            _ => self.word_operation(op, &words[..args.len()]),
        };
        self.narrowed(scalar, word)
    }

    fn wide_operation(&mut self, op: Op, args: &[Value]) -> Value {
        use Op::*;
        let (a, b) = (args[0], args[args.len() - 1]);
        match op {
            UDiv | SDiv | URem | SRem | SMod => self.divide(op, a, b),
            IMul => self.wide_product(a, b),
            UMulHigh | SMulHigh => self.wide_high_product(op == SMulHigh, a, b),
            And | Or | Xor => {
                let (a, b) = (self.halves(a), self.halves(b));
                let [low, high] = [0, 1].map(|half| self.op(op, a[half], b[half]));
                self.join(low, high)
            }
            Not | BitReverse => {
                let [low, high] = self.halves(a).map(|half| self.unary(op, half));
                if op == Not { self.join(low, high) } else { self.join(high, low) }
            }
            UMin | UMax | SMin | SMax => {
                let is_less = self.compare(if matches!(op, UMin | UMax) { ULt } else { SLt }, a, b);
                if matches!(op, UMin | SMin) { self.b.select(is_less, a, b) } else { self.b.select(is_less, b, a) }
            }
            IAbs => {
                let sign = self.sign_mask(a);
                self.negate_where(sign, a)
            }
            BitCount | FindLsb | FindUMsb | FindSMsb => self.wide_search(op, a),
            UBitExtract | SBitExtract => {
                let spare = self.subtract(64, b);
                let above = self.op(ISub, spare, args[1]);
                let top = self.op(Shl, a, above);
                let field = self.op(if op == SBitExtract { AShr } else { LShr }, top, spare);
                let is_empty = self.compare(IEq, b, 0);
                self.select(Type::I64, is_empty, 0, field)
            }
            _ => self.op(op, a, b),
        }
    }

    fn wide_search(&mut self, op: Op, x: Value) -> Value {
        if op == Op::FindSMsb {
            let sign = self.sign_mask(x);
            let magnitude = self.integer(Op::Xor, &[x, sign]);
            return self.wide_search(Op::FindUMsb, magnitude);
        }
        let [low, high] = self.halves(x).map(|half| self.word_operation(op, &[half]));
        if op == Op::BitCount {
            return self.op(Op::IAdd, low, high);
        }
        // Setting a bit leaves -1 as it is.
        let high = self.op(Op::Or, high, 32);
        self.op(if op == Op::FindLsb { Op::UMin } else { Op::SMax }, low, high)
    }

    fn wide_product(&mut self, a: Value, b: Value) -> Value {
        if let Some(factor) = self.b.constant(b).filter(|factor| factor.is_power_of_two()) {
            return self.op(Op::Shl, a, factor.ilog2());
        }
        let ([a_low, a_high], [b_low, b_high]) = (self.halves(a), self.halves(b));
        let (low, carry) = (self.op(Op::IMul, a_low, b_low), self.op(Op::UMulHigh, a_low, b_low));
        let high = self.multiply_add(a_low, b_high, carry);
        let high = self.multiply_add(a_high, b_low, high);
        self.join(low, high)
    }

    fn wide_high_product(&mut self, signed: bool, a: Value, b: Value) -> Value {
        let [[a_low, a_high], [b_low, b_high]] = [a, b].map(|x| self.halves(x).map(|half| self.join(half, 0)));
        let mut product_plus = |x, y, addend: Option<Value>| {
            let product = self.wide_product(x, y);
            let sum = addend.map_or(product, |addend| self.op(Op::IAdd, product, addend));
            (sum, self.halves(sum).map(|half| self.join(half, 0)))
        };
        let (_, [_, carry]) = product_plus(a_low, b_low, None);
        let (_, [middle, first_carry]) = product_plus(a_high, b_low, Some(carry));
        let (_, [_, second_carry]) = product_plus(a_low, b_high, Some(middle));
        let (top, _) = product_plus(a_high, b_high, Some(first_carry));
        let mut high = self.op(Op::IAdd, top, second_carry);
        // A negative factor, read as unsigned, is too large by 2^64.
        for (factor, other) in [(a, b), (b, a)].into_iter().filter(|_| signed) {
            let sign = self.sign_mask(factor);
            let excess = self.integer(Op::And, &[sign, other]);
            high = self.op(Op::ISub, high, excess);
        }
        high
    }

    /// All ones if a 32- or 64-bit integer is negative, and otherwise zero.
    pub fn sign_mask(&mut self, x: Value) -> Value {
        if self.b.ty(x) == Type::I32 {
            return self.op(Op::AShr, x, 31);
        }
        let [_, high] = self.halves(x);
        let sign = self.sign_mask(high);
        self.join(sign, sign)
    }

    pub fn negate_where(&mut self, sign_mask: Value, x: Value) -> Value {
        let flipped = self.integer(Op::Xor, &[x, sign_mask]);
        self.op(Op::ISub, flipped, sign_mask)
    }

    pub fn dot4x8(&mut self, imm: u32, args: &[Value]) -> Value {
        use MachineOp::{v_dot4_i32_i8, v_dot4_i32_iu8, v_dot4_u32_u8};
        let mode = DotMode::from_bits_truncate(imm);
        if !self.cx.chip.supports(v_dot4_u32_u8) {
            return self.dot_by_bytes(mode, args);
        }
        let (signs, clamp) = (mode - DotMode::SATURATE, mode.contains(DotMode::SATURATE));
        let dot = |this: &mut Self, vector, clamp, neg, args: &[Value]| {
            this.pure(Intrinsic::Alu { vector, scalar: None, clamp, neg }, Type::I32, args)
        };
        let (signed, unsigned) = match signs {
            _ if signs.is_empty() => return dot(self, v_dot4_u32_u8, clamp, 0, args),
            _ if self.cx.chip.supports(v_dot4_i32_iu8) => {
                return dot(self, v_dot4_i32_iu8, clamp, signs.bits() as u8, args);
            }
            DotMode::LEFT_SIGNED => (args[0], args[1]),
            DotMode::RIGHT_SIGNED => (args[1], args[0]),
            _ => return dot(self, v_dot4_i32_i8, clamp, 0, args),
        };
        // Read as signed, a byte with its top bit flipped is 128 less.
        let (zero, minus_128) = (self.b.u32(0), self.b.u32(0x8080_8080));
        let centred = self.op(Op::Xor, unsigned, minus_128);
        let lack = dot(self, v_dot4_i32_i8, false, 0, &[signed, minus_128, zero]);
        let lack = self.subtract(0, lack);
        let products = dot(self, v_dot4_i32_i8, false, 0, &[signed, centred, lack]);
        if clamp {
            dot(self, MachineOp::v_add_nc_i32, true, 0, &[products, args[2]])
        } else {
            self.op(Op::IAdd, products, args[2])
        }
    }
}
