//! The instructions of GLSL.std.450.

use super::Translator;
use super::places::{Home, Reading};
use crate::binary::{Instruction, Result};
use crate::opcodes;
use crate::read::index::Kind;
use crate::read::limits::unsupported;
use spirv::GlslStd450Op as Glsl;
use wavesmith_ir::{Access, FloatControls, Op, Scalar, Space, Type, Value};

impl Translator<'_, '_> {
    pub(super) fn extended(&mut self, inst: Instruction, ty: Type) -> Result<Value> {
        let (set, number) = (self.index.ids.get(inst.word(3)?), inst.word(4)?);
        match set.kind {
            Kind::GlslSet => {}
            Kind::Other => {
                bail!("the instruction set {} is not supported", Instruction::at(self.words, set.at).string(2)?.0)
            }
            _ => bail!("%{} is not an instruction set", inst.words[3]),
        }
        let known = Glsl::from_u32(number);
        match (known, known.and_then(opcodes::from_glsl)) {
            (_, Some(op)) => self.library_call(op, inst, ty),
            (Some(op @ (Glsl::Modf | Glsl::ModfStruct | Glsl::Frexp | Glsl::FrexpStruct)), _) => {
                self.split_float(op, inst, ty)
            }
            (Some(Glsl::InterpolateAtCentroid), _) => self.interpolate(Op::InterpolateAtCentroid, inst),
            (Some(Glsl::InterpolateAtSample), _) => self.interpolate(Op::InterpolateAtSample, inst),
            (Some(Glsl::InterpolateAtOffset), _) => self.interpolate(Op::InterpolateAtOffset, inst),
            _ => Err(unsupported("the GLSL.std.450 instruction ", known, number)),
        }
    }

    #[inline]
    fn library_call(&mut self, op: Op, inst: Instruction, ty: Type) -> Result<Value> {
        let (mut args, count) = self.operands(inst.rest(5))?;
        match (op, count) {
            (Op::FindLsb | Op::FindUMsb | Op::FindSMsb, 1) => return self.count_bits(op, args[0], ty),
            (Op::Ldexp, 2) => args[1] = self.exponent(args[1])?,
            (Op::Refract, 3) => args[2] = self.convert_float(ty.scalar(), args[2])?,
            _ => {}
        }
        self.emit(op, ty, &args[..count])
    }

    /// `Ldexp`'s exponent in 32 bits. A wider one is clamped, since any beyond that range gives zero or infinity.
    fn exponent(&mut self, mut exponent: Value) -> Result<Value> {
        let ty = self.b.ty(exponent);
        if ty.is_int() && ty.scalar() == Scalar::I64 {
            exponent = self.b.with_bits(Op::SMin, exponent, i32::MAX as u64);
            exponent = self.b.with_bits(Op::SMax, exponent, i64::from(i32::MIN) as u64);
        }
        self.resize(Op::SignExtend, Scalar::I32, exponent)
    }

    /// `Modf` and `Frexp`, whose second result goes through a pointer or into a struct.
    fn split_float(&mut self, op: Glsl, inst: Instruction, ty: Type) -> Result<Value> {
        let x = self.operand(inst, 5)?;
        let place = matches!(op, Glsl::Modf | Glsl::Frexp).then(|| self.place(inst.word(6)?)).transpose()?;
        let (first, second) = if matches!(op, Glsl::Modf | Glsl::ModfStruct) {
            self.fraction_and_whole(x)?
        } else {
            let exponent = place.map(|place| self.index[place.ty].ir).or(self.b.decls.types.part(ty, 1));
            (
                self.emit(Op::FrexpMantissa, self.b.ty(x), &[x])?,
                self.count_bits(Op::FrexpExponent, x, exponent.unwrap_or(ty))?,
            )
        };
        match place {
            Some(place) => self.write(place, second, Access::PLAIN).map(|()| first),
            None => self.emit(Op::Construct, ty, &[first, second]),
        }
    }

    fn fraction_and_whole(&mut self, x: Value) -> Result<(Value, Value)> {
        let ty = self.b.ty(x);
        let whole = self.emit(Op::Trunc, ty, &[x])?;
        let fraction = self.emit(Op::FSub, ty, &[x, whole])?;
        if !self.b.entry.controls(ty.scalar()).contains(FloatControls::SIGNED_ZERO_INF_NAN_PRESERVE) {
            return Ok((fraction, whole));
        }
        // The fraction of a whole number, infinity included, is a zero with the number's sign.
        let b = &mut self.b;
        let bits = b.convert(Op::Bitcast, Scalar::int(ty.bits()).expect("a float's width"), x);
        let sign = b.with_bits(Op::And, bits, 1 << (ty.bits() - 1));
        let (zero, is_whole) = (b.convert(Op::Bitcast, ty.scalar(), sign), b.compare(Op::FEq, x, whole));
        Ok((b.select(is_whole, zero, fraction), whole))
    }

    fn interpolate(&mut self, op: Op, inst: Instruction) -> Result<Value> {
        self.check_stage(op)?;
        let at = match op {
            Op::InterpolateAtCentroid => None,
            Op::InterpolateAtSample => {
                Some(self.operand(inst, 6).and_then(|at| self.resize(Op::ZeroExtend, Scalar::I32, at))?)
            }
            _ => Some(self.operand(inst, 6).and_then(|at| self.convert_float(Scalar::F32, at))?),
        };
        let place = self.place(inst.word(5)?)?;
        let is_kept = matches!(place.home, Home::Memory { space: Space::Input, .. });
        refuse_unless!(!is_kept, "this input cannot be interpolated");
        self.read_interface(place, Reading { op, at })
    }
}
