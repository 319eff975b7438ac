//! The types of a buffer's elements, and the numbers in them.

use std::fmt;

use wavesmith::ir::{Scalar, eval};
use wavesmith_emu::format::{Format, Numeric};

use super::lexer::{Lexer, integer};
use super::{Result, fail};

#[derive(Clone, Copy, PartialEq, PartialOrd, Debug)]
pub enum Number {
    Int(i128),
    Float(f64),
}

impl Number {
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) if f64::from(value as f32) == value => write!(f, "{:?}", value as f32),
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}

/// The type of one number.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Component {
    scalar: Scalar,
    signed: bool,
}

impl Component {
    pub fn named(name: &str) -> Option<Self> {
        let int = |bits: &str| Scalar::int(bits.parse().ok()?);
        let scalar = match name {
            "float16" => Scalar::F16,
            "float" => Scalar::F32,
            "double" => Scalar::F64,
            _ => int(name.strip_prefix("uint").or(name.strip_prefix("int"))?)?,
        };
        Some(Self { scalar, signed: !name.starts_with('u') })
    }

    pub fn bytes(self) -> usize {
        self.scalar.bits() as usize / 8
    }

    /// An integer must fit the width, as a signed or as an unsigned number.
    pub fn parse(self, word: &str) -> Option<Number> {
        if self.scalar.is_float() {
            return word.parse().ok().or(integer(word).map(|value| value as f64)).map(Number::Float);
        }
        let whole = || word.parse::<f64>().ok().filter(|value| value.fract() == 0.0).map(|value| value as i128);
        let mask = i128::from(self.scalar.mask());
        integer(word).or_else(whole).filter(|value| (!(mask >> 1)..=mask).contains(value)).map(Number::Int)
    }

    pub fn read(self, lexer: &mut Lexer) -> Result<Number> {
        let value = lexer.take(|word| self.parse(word));
        let kind = if self.scalar.is_float() {
            "a number".to_owned()
        } else {
            format!("a {}-bit integer", self.scalar.bits())
        };
        value.map_or_else(|| lexer.unexpected(&kind), Ok)
    }

    pub fn bits(self, number: Number) -> u64 {
        match number {
            Number::Int(value) => value as u64 & self.scalar.mask(),
            // Amber rounds these toward zero, and scripts expect what follows from that.
            Number::Float(value) if self.scalar == Scalar::F16 => {
                let nearest = eval::from_f64(Scalar::F16, value);
                nearest - u64::from(eval::to_f64(Scalar::F16, nearest).abs() > f64::from(value as f32).abs())
            }
            Number::Float(value) => eval::from_f64(self.scalar, value),
        }
    }

    pub fn number(self, bits: u64) -> Number {
        match self.scalar {
            float if float.is_float() => Number::Float(eval::to_f64(float, bits)),
            int if self.signed => Number::Int(eval::sign_extend(int, bits).into()),
            _ => Number::Int(bits.into()),
        }
    }

    /// The number at the start of `bytes`, if it is all there.
    pub fn load(self, bytes: &[u8]) -> Option<Number> {
        Some(self.number(bytes.get(..self.bytes())?.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))))
    }
}

#[derive(Clone, PartialEq, Debug)]
pub struct Element {
    pub component: Component,
    /// Of each component, in bytes.
    pub offsets: Vec<usize>,
    pub stride: usize,
    /// How it reads as a texel or a vertex attribute, if it can.
    pub format: Option<Format>,
}

impl Element {
    /// Reads a type or a format, and the layout rule that may follow it.
    pub fn read(lexer: &mut Lexer) -> Result<Self> {
        let name = lexer.word("a type or a format")?;
        let std140 = !lexer.eat("STD430") && lexer.eat("STD140");
        match Format::from_name(name)
            .map(|format| Self::of_format(format, name.contains("PACK")))
            .or_else(|| Self::of_type(name, std140))
        {
            Some(element) => Ok(element),
            None => fail!("the type or format {name} is not supported"),
        }
    }

    /// A format's data is given as it is stored: integers unless it is float, and one for a whole packed texel.
    pub fn of_format(format: Format, is_packed: bool) -> Self {
        let count = if is_packed { 1 } else { format.channels() };
        let bytes = format.bytes() / count;
        let scalar = match (format.numeric == Numeric::Float && !is_packed, bytes) {
            (true, 2) => Scalar::F16,
            (true, _) => Scalar::F32,
            (false, _) => Scalar::int(8 * bytes as u32).unwrap_or(Scalar::I32),
        };
        let signed = !is_packed && matches!(format.numeric, Numeric::Snorm | Numeric::Sscaled | Numeric::Sint);
        let offsets = (0..count).map(|index| index * bytes).collect();
        Self { component: Component { scalar, signed }, offsets, stride: format.bytes(), format: Some(format) }
    }

    fn of_type(name: &str, std140: bool) -> Option<Self> {
        let (name, is_array) = name.strip_suffix("[]").map_or((name, false), |name| (name, true));
        let (shape, component) = name.strip_suffix('>').and_then(|name| name.split_once('<')).unwrap_or(("", name));
        let component = Component::named(component)?;
        let (columns, rows) = match *shape.as_bytes() {
            [] => (1, 1),
            [b'v', b'e', b'c', rows @ b'2'..=b'4'] => (1, usize::from(rows - b'0')),
            [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => {
                (usize::from(columns - b'0'), usize::from(rows - b'0'))
            }
            _ => return None,
        };
        let least = if std140 && (is_array || columns > 1) { 16 } else { 0 };
        let column_stride = (rows.next_power_of_two() * component.bytes()).max(least);
        let offset = |index: usize| index / rows * column_stride + index % rows * component.bytes();
        let numeric = match component {
            _ if component.scalar.is_float() => Numeric::Float,
            Component { signed: true, .. } => Numeric::Sint,
            Component { signed: false, .. } => Numeric::Uint,
        };
        let widths = std::array::from_fn(|channel| if channel < rows { component.scalar.bits() as u8 } else { 0 });
        let format = Some(Format::new(widths, numeric)).filter(|format| columns == 1 && format.name().is_some());
        Some(Self {
            component,
            offsets: (0..columns * rows).map(offset).collect(),
            stride: columns * column_stride,
            format,
        })
    }

    /// Where a buffer of such elements has its `index`th number.
    pub fn offset(&self, index: usize) -> usize {
        index / self.offsets.len() * self.stride + self.offsets[index % self.offsets.len()]
    }

    /// Whole elements that hold `numbers`, with zeros for padding.
    pub fn pack(&self, numbers: impl ExactSizeIterator<Item = Number>) -> Vec<u8> {
        let mut bytes = vec![0; numbers.len().div_ceil(self.offsets.len()) * self.stride];
        let width = self.component.bytes();
        for (index, number) in numbers.enumerate() {
            bytes[self.offset(index)..][..width].copy_from_slice(&self.component.bits(number).to_le_bytes()[..width]);
        }
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn elements_are_laid_out_as_glsl_does() {
        let layout =
            |text| Element::read(&mut Lexer::new(text)).map(|element| (element.offsets, element.stride)).unwrap();
        assert_eq!(layout("vec3<float>"), (vec![0, 4, 8], 16));
        assert_eq!(layout("mat2x2<float>"), (vec![0, 4, 8, 12], 16));
        assert_eq!(layout("mat2x2<float> STD140"), (vec![0, 4, 16, 20], 32));
        assert_eq!(layout("mat2x3<float16>"), (vec![0, 2, 4, 8, 10, 12], 16));
        assert_eq!(layout("int32 STD140"), (vec![0], 4));
        assert_eq!(layout("int32[] STD140"), (vec![0], 16));
        assert_eq!(layout("R32G32B32_SFLOAT"), (vec![0, 4, 8], 12));
        assert_eq!(layout("A8B8G8R8_UINT_PACK32"), (vec![0], 4));
    }

    #[test]
    fn halves_round_toward_zero() {
        let bits = |value| Component::named("float16").unwrap().bits(Number::Float(value));
        assert_eq!([1.0, 1.0009, -1.0009, f64::INFINITY].map(bits), [0x3c00, 0x3c00, 0xbc00, 0x7c00]);
    }

    #[test]
    fn an_integer_that_does_not_fit_is_refused() {
        let byte = Component::named("int8").unwrap();
        assert_eq!(byte.parse("0xff").map(|number| byte.number(byte.bits(number))), Some(Number::Int(-1)));
        assert_eq!([byte.parse("256"), byte.parse("-129"), byte.parse("1.5")], [None; 3]);
    }
}
