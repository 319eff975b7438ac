//! Inline constants and literals: which bits an operand code stands for in an operand of each type.

use crate::{Operand, Type};

const ZERO: u16 = 128;
const FIRST_FLOAT: u16 = 240;

// 0.5, 1, 2 and 4 with either sign, then 1/(2 pi).
const HALVES: [u16; 9] = [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118];
const SINGLES: [f32; 9] = [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, f32::from_bits(0x3e22_f983)];
const DOUBLES: [f64; 9] = [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, f64::from_bits(0x3fc4_5f30_6dc9_c882)];

impl Operand {
    pub const ZERO: Self = Self::new(ZERO, 1);

    /// A constant that gfx6 and gfx7 lack.
    pub const INVERSE_TWO_PI: Self = Self::new(248, 1);

    /// The inline constant for an integer from -16 to 64.
    #[inline]
    pub const fn int(value: i64) -> Option<Self> {
        match value {
            0..=64 => Some(Self::new(ZERO + value as u16, 1)),
            -16..0 => Some(Self::new(192 + value.unsigned_abs() as u16, 1)),
            _ => None,
        }
    }

    /// The inline constant that an operand of type `ty` reads as `bits`; bits beyond the type's width are ignored.
    ///
    /// A packed operand is taken as its 32 bits, before `opsel` picks halves. For one value in both halves, ask for
    /// the 16-bit type and clear the source's `opsel_hi` bit.
    #[inline]
    pub fn constant(bits: u64, ty: Type) -> Option<Self> {
        let (value, float) = match ty {
            Type::B16 => (i64::from(bits as i16), None),
            Type::F16 => (i64::from(bits as i16), HALVES.iter().position(|&half| half == bits as u16)),
            Type::V2B16 => (i64::from(bits as i32), None),
            Type::V2F16 => (i64::from(bits as i32), HALVES.iter().position(|&half| u32::from(half) == bits as u32)),
            Type::B32 | Type::F32 => (i64::from(bits as i32), SINGLES.iter().position(|f| f.to_bits() == bits as u32)),
            Type::B64 | Type::I64 | Type::F64 => (bits as i64, DOUBLES.iter().position(|f| f.to_bits() == bits)),
            Type::Mask => (bits as i64, None),
            Type::None | Type::B96 | Type::B128 | Type::B256 | Type::B512 => return None,
        };
        Self::int(value).or(float.map(|index| Self::new(FIRST_FLOAT + index as u16, 1)))
    }

    pub const fn is_inline_constant(self) -> bool {
        matches!(self.code(), ZERO..=208 | FIRST_FLOAT..=248)
    }

    pub const fn is_literal(self) -> bool {
        self.code() == Self::LITERAL.code()
    }

    /// The value of an inline integer constant.
    pub const fn int_value(self) -> Option<i64> {
        match self.code() {
            code @ ZERO..=192 => Some((code - ZERO) as i64),
            code @ 193..=208 => Some(192 - code as i64),
            _ => None,
        }
    }

    /// What an operand of type `ty` reads, if this is an inline constant or the `literal`.
    /// Integers come sign-extended to 64 bits.
    pub fn constant_bits(self, ty: Type, literal: u32) -> Option<u64> {
        if self.is_literal() {
            return Some(match ty {
                Type::F64 => u64::from(literal) << 32,
                Type::I64 => literal as i32 as u64,
                _ => literal.into(),
            });
        }
        if let Some(value) = self.int_value() {
            return Some(value as u64);
        }
        let index = usize::from(self.code().checked_sub(FIRST_FLOAT)?);
        match ty {
            Type::F16 | Type::V2F16 => HALVES.get(index).map(|&half| half.into()),
            Type::B64 | Type::I64 | Type::F64 => DOUBLES.get(index).map(|double| double.to_bits()),
            _ => SINGLES.get(index).map(|single| single.to_bits().into()),
        }
    }
}

impl Type {
    /// The literal that an operand of this type reads as `bits`, if there is one.
    pub fn literal(self, bits: u64) -> Option<u32> {
        match self {
            Self::B16 | Self::F16 => Some(u32::from(bits as u16)),
            Self::F64 => (bits as u32 == 0).then_some((bits >> 32) as u32),
            // With the top bit clear it does not matter how the opcode extends it.
            Self::B64 | Self::I64 | Self::Mask => (bits < 1 << 31).then_some(bits as u32),
            _ => Some(bits as u32),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constant_depends_on_the_operand_type() {
        let code = |bits, ty| Operand::constant(bits, ty).map(Operand::code);
        assert_eq!(code(0x3f80_0000, Type::B32), Some(242));
        assert_eq!(code(0x3f80_0000, Type::F64), None);
        assert_eq!(code(1.0f64.to_bits(), Type::F64), Some(242));
        assert_eq!(code(0x3c00, Type::F16), Some(242));
        assert_eq!(code(0x3c00, Type::B16), None);
        assert_eq!(code(0x3c00_3c00, Type::V2F16), None);
        assert_eq!(code(0xffff_fff0, Type::B32), Some(208));
        assert_eq!(code(0xffff_fff0, Type::B64), None);
        assert_eq!(code(65, Type::B32), None);
        assert_eq!(code(0x8000_0000, Type::F32), None);
    }

    #[test]
    fn every_constant_reads_back() {
        for ty in [Type::F16, Type::V2F16, Type::B32, Type::F64] {
            for operand in (0..255).map(|code| Operand::new(code, 1)) {
                let found = operand.constant_bits(ty, 0).and_then(|bits| Operand::constant(bits, ty));
                assert_eq!(found, operand.is_inline_constant().then_some(operand));
            }
        }
    }
}
