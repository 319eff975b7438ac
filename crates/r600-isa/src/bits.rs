//! Each encoding is written once, as a walk over its fields, which a [`Packer`] or an [`Unpacker`] follows.

use crate::Problem;

/// A value that has a number in an encoding.
pub(crate) trait Coded: Copy {
    fn code(self) -> u32;
    fn from_code(code: u32) -> Option<Self>;
}

macro_rules! numbers {
    ($($ty:ty)*) => {$(
        impl Coded for $ty {
            fn code(self) -> u32 {
                self.into()
            }

            fn from_code(code: u32) -> Option<Self> {
                code.try_into().ok()
            }
        }
    )*};
}
numbers!(u8 u16 u32 bool);

/// Makes an enum [`Coded`] by its discriminants.
macro_rules! coded {
    ($ty:ident: $($variant:ident)*) => {
        impl $crate::bits::Coded for $ty {
            fn code(self) -> u32 {
                self as u32
            }

            fn from_code(code: u32) -> Option<Self> {
                [$(Self::$variant),*].into_iter().find(|&known| known as u32 == code)
            }
        }
    };
}
pub(crate) use coded;

pub(crate) trait Walk {
    fn field<T: Coded>(&mut self, value: &mut T, low: u32, width: u32);

    #[inline]
    fn flag(&mut self, value: &mut bool, bit: u32) {
        self.field(value, bit, 1);
    }

    /// Like fields, side by side.
    #[inline]
    fn each<T: Coded>(&mut self, values: &mut [T], low: u32, width: u32) {
        (0..).zip(values).for_each(|(index, value)| self.field(value, low + index * width, width));
    }

    /// A number whose bits lie apart, lowest first.
    fn scattered(&mut self, value: &mut u8, places: &[u32]) {
        let mut gathered = 0;
        for (index, &place) in places.iter().enumerate() {
            // The last takes all that is left, so that too large a number is refused.
            let mut bit = if index + 1 == places.len() { *value >> index } else { *value >> index & 1 };
            self.field(&mut bit, place, 1);
            gathered |= bit << index;
        }
        *value = gathered;
    }

    fn signed(&mut self, value: &mut i8, low: u32, width: u32) {
        let half = 1i32 << (width - 1);
        let mut biased = (i32::from(*value) + half) as u32 ^ half as u32;
        self.field(&mut biased, low, width);
        *value = ((biased ^ half as u32) as i32 - half) as i8;
    }
}

#[derive(Default)]
pub(crate) struct Packer {
    bits: u128,
    problem: Option<Problem>,
}

impl Walk for Packer {
    #[inline]
    fn field<T: Coded>(&mut self, value: &mut T, low: u32, width: u32) {
        if u64::from(value.code()) >> width != 0 {
            self.problem = Some(Problem::BadField(low));
        }
        self.bits |= u128::from(value.code()) << low;
    }
}

impl Packer {
    pub fn finish(self) -> Result<u128, Problem> {
        self.problem.map_or(Ok(self.bits), Err)
    }
}

pub(crate) struct Unpacker {
    /// The bits that no field has taken yet.
    rest: u128,
    problem: Option<Problem>,
}

impl Walk for Unpacker {
    #[inline]
    fn field<T: Coded>(&mut self, value: &mut T, low: u32, width: u32) {
        let mask = ((1 << width) - 1) << low;
        match T::from_code(((self.rest & mask) >> low) as u32) {
            Some(found) => *value = found,
            None => self.problem = Some(Problem::BadField(low)),
        }
        self.rest &= !mask;
    }
}

impl Unpacker {
    pub fn new(bits: impl Into<u128>) -> Self {
        Self { rest: bits.into(), problem: None }
    }

    /// A bit that no field took is an error, so nothing is lost in decoding.
    pub fn finish(self) -> Result<(), Problem> {
        self.problem.or((self.rest != 0).then_some(Problem::ReservedBits)).map_or(Ok(()), Err)
    }
}
