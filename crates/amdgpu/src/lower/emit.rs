//! The shorthands that lowerings are written in.

use super::Lowering;
use crate::abi::{Preloaded, UserSgpr};
use crate::intrinsic::Intrinsic;
use wavesmith_amdgpu_isa::{Features, Op as MachineOp};
use wavesmith_ir::{Builder, Draft, Facts, Flags, Op, Scalar, Type, Value};

/// A value, or a number that stands for a constant of the type that its place needs.
pub(super) trait Term: Copy {
    fn value(self, b: &mut Builder, ty: Type) -> Value;
}

impl Term for Value {
    fn value(self, _: &mut Builder, _: Type) -> Value {
        self
    }
}

impl Term for u32 {
    fn value(self, b: &mut Builder, ty: Type) -> Value {
        b.bits(ty, self.into())
    }
}

impl Term for f64 {
    fn value(self, b: &mut Builder, ty: Type) -> Value {
        b.float(ty, self)
    }
}

impl Lowering<'_, '_, '_> {
    pub fn has(&self, features: Features) -> bool {
        self.cx.chip.has(features)
    }

    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let flags = if self.b.ty(args[0]).is_float() { self.precision } else { Flags::empty() };
        if super::missing::is_missing(self.cx.chip, &self.b.entry, op, ty, flags) {
            return self.stand_in(op, ty, args);
        }
        self.b.build(Draft::new(op, ty, args).flags(flags))
    }

    /// Emits code that relies on each rounding.
    pub fn exactly<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.precision, Flags::EXACT);
        let result = emit(self);
        self.precision = outer;
        result
    }

    pub fn unary(&mut self, op: Op, a: Value) -> Value {
        self.emit(op, self.b.ty(a), &[a])
    }

    /// A binary operation whose result has its first operand's type.
    pub fn op(&mut self, op: Op, a: Value, b: impl Term) -> Value {
        let ty = self.b.ty(a);
        let b = b.value(self.b, if matches!(op, Op::Shl | Op::LShr | Op::AShr | Op::Ldexp) { Type::I32 } else { ty });
        self.emit(op, ty, &[a, b])
    }

    /// `a - b`, where `a` may be a number.
    pub fn subtract(&mut self, a: impl Term, b: Value) -> Value {
        let ty = self.b.ty(b);
        let a = a.value(self.b, ty);
        self.emit(Op::ISub, ty, &[a, b])
    }

    /// `a * b + c` on integers.
    pub fn multiply_add(&mut self, a: Value, b: impl Term, c: impl Term) -> Value {
        let product = self.op(Op::IMul, a, b);
        self.op(Op::IAdd, product, c)
    }

    pub fn fma(&mut self, a: Value, b: impl Term, c: impl Term) -> Value {
        let ty = self.b.ty(a);
        let args = [a, b.value(self.b, ty), c.value(self.b, ty)];
        self.emit(Op::Fma, ty, &args)
    }

    pub fn compare(&mut self, op: Op, a: Value, b: impl Term) -> Value {
        let b = b.value(self.b, self.b.ty(a));
        self.emit(op, Type::BOOL, &[a, b])
    }

    pub fn select(&mut self, ty: Type, condition: Value, yes: impl Term, no: impl Term) -> Value {
        let args = [condition, yes.value(self.b, ty), no.value(self.b, ty)];
        self.emit(Op::Select, ty, &args)
    }

    pub fn bit_field(&mut self, word: Value, offset: u32, count: u32) -> Value {
        if offset + count == 32 {
            return self.op(Op::LShr, word, offset);
        }
        if offset == 0 {
            return self.op(Op::And, word, (1 << count) - 1);
        }
        let args = [word, self.b.u32(offset), self.b.u32(count)];
        self.emit(Op::UBitExtract, Type::I32, &args)
    }

    /// Records that `value` is always in `min..=max`.
    pub fn within(&mut self, value: Value, min: u32, max: u32) -> Value {
        if self.b.constant(value).is_none() {
            self.b.assume(value, Facts::between(min, max));
        }
        value
    }

    /// The bits of a scalar, as another scalar of the same width.
    pub fn bitcast(&mut self, to: Scalar, value: Value) -> Value {
        self.b.convert(Op::Bitcast, to, value)
    }

    /// The bits of a scalar that is not a boolean, as an integer.
    pub fn as_integer(&mut self, value: Value) -> Value {
        self.bitcast(Scalar::int(self.b.ty(value).bits()).expect("not a boolean"), value)
    }

    /// The low and high words of a 64-bit scalar.
    pub fn halves(&mut self, value: Value) -> [Value; 2] {
        let value = self.as_integer(value);
        [Op::Truncate, Op::HighHalf].map(|op| self.emit(op, Type::I32, &[value]))
    }

    pub fn join(&mut self, low: impl Term, high: impl Term) -> Value {
        let halves = [low.value(self.b, Type::I32), high.value(self.b, Type::I32)];
        self.emit(Op::Join, Type::I64, &halves)
    }

    /// A scalar of up to 32 bits in the low bits of a word, with anything above them. A boolean is 0 or 1.
    pub fn word_of(&mut self, value: Value) -> Value {
        if self.b.ty(value) == Type::BOOL {
            return self.select(Type::I32, value, 1, 0);
        }
        let value = self.as_integer(value);
        let inst = self.b[value];
        if inst.op == Op::Truncate && self.b.ty(inst.arg(0)) == Type::I32 {
            return inst.arg(0);
        }
        self.b.convert(Op::ZeroExtend, Scalar::I32, value)
    }

    /// Undoes [`Self::word_of`].
    pub fn narrowed(&mut self, to: Scalar, word: Value) -> Value {
        let Some(integer) = Scalar::int(to.bits()) else { return self.compare(Op::INe, word, 0) };
        let bits = self.b.convert(Op::Truncate, integer, word);
        self.bitcast(to, bits)
    }

    /// One 32-bit value, or a vector of several of one type.
    pub fn vector(&mut self, parts: &[Value]) -> Value {
        let &[first, _, ..] = parts else { return parts[0] };
        self.b.construct(Type::vector(self.b.ty(first).scalar(), parts.len() as u32), parts)
    }

    /// The replacement of a scalar or vector `source`, made from the components that are read.
    pub fn used_parts(&mut self, source: Value, mut part: impl FnMut(&mut Self, u32) -> Value) -> Value {
        let (ty, used) = (self.cx.source.ty(source), self.used(source));
        let mut parts = [Value::NONE; 4];
        for index in 0..ty.lanes() {
            parts[index as usize] =
                if used >> index & 1 != 0 { part(self, index) } else { self.b.undef(Type::of(ty.scalar())) };
        }
        self.vector(&parts[..ty.lanes() as usize])
    }

    pub fn used(&self, source: Value) -> u32 {
        self.cx.survey.used_components(self.cx.source, source)
    }

    /// A vector that this gives stays whole.
    pub fn intrinsic(&mut self, class: Op, intrinsic: Intrinsic, ty: Type, args: &[Value], flags: Flags) -> Value {
        let imm = self.cx.intrinsics.number(intrinsic);
        self.b.append(Draft::new(class, ty, args).imm(imm).flags(flags))
    }

    pub fn pure(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Value {
        self.intrinsic(Op::TargetPure, intrinsic, ty, args, Flags::empty())
    }

    pub fn effect(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Value {
        self.intrinsic(Op::TargetEffect, intrinsic, ty, args, Flags::empty())
    }

    pub fn alu(&mut self, vector: MachineOp, scalar: Option<MachineOp>, ty: Type, args: &[Value]) -> Value {
        self.pure(Intrinsic::Alu { vector, scalar, clamp: false, neg: 0 }, ty, args)
    }

    pub fn control(&mut self, op: MachineOp, imm: u16) {
        self.effect(Intrinsic::Control { op, imm }, Type::VOID, &[]);
    }

    pub fn preloaded_as(&mut self, ty: Type, register: Preloaded) -> Value {
        let argument = self.cx.launch.name(register);
        self.pure(Intrinsic::Argument(argument), ty, &[])
    }

    pub fn preloaded(&mut self, register: Preloaded) -> Value {
        self.preloaded_as(Type::I32, register)
    }

    pub fn user_sgpr(&mut self, sgpr: UserSgpr) -> Value {
        self.preloaded(Preloaded::User(sgpr))
    }

    /// An address that arrives in two registers.
    pub fn preloaded_address(&mut self, half: fn(u32) -> Preloaded) -> Value {
        let [low, high] = [0, 1].map(|index| self.preloaded(half(index)));
        self.join(low, high)
    }

    /// The address that a 32-bit pointer in a user SGPR stands for.
    pub fn user_pointer(&mut self, sgpr: UserSgpr) -> Value {
        let low = self.user_sgpr(sgpr);
        self.join(low, self.cx.layout.address_high)
    }
}
