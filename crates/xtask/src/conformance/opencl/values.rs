//! An argument of a piglit OpenCL test, such as `buffer float2[1] 0.5 nan tolerance 2 ulp`.

use anyhow::{Context, Result, bail, ensure};
use half::f16;

#[derive(Clone, Copy)]
enum Tolerance {
    Absolute(f64),
    Ulps(f64),
}

#[derive(Clone)]
pub struct Values {
    is_float: bool,
    scalar_bytes: usize,
    width: usize,
    length: usize,
    /// The bits of each scalar, or none for `NULL`.
    scalars: Vec<u64>,
    tolerance: Tolerance,
}

impl Values {
    pub fn parse(text: &str) -> Result<Self> {
        let (text, tolerance) = text.split_once("tolerance").unwrap_or((text, "0"));
        let amount = float(tolerance.split_whitespace().next().context("a tolerance has no amount")?)?;
        let tolerance = if tolerance.contains("ulp") { Tolerance::Ulps(amount) } else { Tolerance::Absolute(amount) };

        let mut words = text.split_whitespace().filter(|&word| word != "buffer" && word != "repeat");
        let ty = words.next().context("an argument has no type")?;
        let (ty, length) = ty.trim_end_matches(']').split_once('[').unwrap_or((ty, "1"));
        let (scalar, width) = ty.split_at(ty.find(|c: char| c.is_ascii_digit()).unwrap_or(ty.len()));
        let (is_float, scalar_bytes) = match scalar.trim_start_matches('u') {
            "char" => (false, 1),
            "short" => (false, 2),
            "int" => (false, 4),
            "long" => (false, 8),
            "half" => (true, 2),
            "float" => (true, 4),
            "double" => (true, 8),
            _ => bail!("unknown type {scalar}"),
        };
        let (width, length) = (width.parse().unwrap_or(1), length.parse()?);
        let mut values = Self { is_float, scalar_bytes, width, length, scalars: Vec::new(), tolerance };
        let given = words.filter(|&word| word != "NULL").map(|word| values.bits(word)).collect::<Result<Vec<_>>>()?;
        values.scalars = given.into_iter().cycle().take(width * length).collect();
        Ok(values)
    }

    fn bits(&self, word: &str) -> Result<u64> {
        Ok(match (self.is_float, self.scalar_bytes) {
            (false, bytes) => integer(word)? & u64::MAX >> (64 - 8 * bytes),
            (true, 2) => f16::from_f64(float(word)?).to_bits().into(),
            (true, 4) => (float(word)? as f32).to_bits().into(),
            (true, _) => float(word)?.to_bits(),
        })
    }

    pub fn is_null(&self) -> bool {
        self.scalars.is_empty()
    }

    /// A vector of three takes the room of four.
    fn offset(&self, scalar: usize) -> usize {
        (scalar / self.width * self.width.next_power_of_two() + scalar % self.width) * self.scalar_bytes
    }

    pub fn size(&self) -> usize {
        self.offset(self.width * self.length)
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.size()];
        for (index, scalar) in self.scalars.iter().enumerate() {
            bytes[self.offset(index)..][..self.scalar_bytes]
                .copy_from_slice(&scalar.to_le_bytes()[..self.scalar_bytes]);
        }
        bytes
    }

    pub fn compare(&self, bytes: &[u8]) -> Result<()> {
        for (index, &expected) in self.scalars.iter().enumerate() {
            let scalar = &bytes[self.offset(index)..][..self.scalar_bytes];
            let found = scalar.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let (got, wanted) = (self.number(found), self.number(expected));
            let allowed = match self.tolerance {
                Tolerance::Absolute(amount) => amount,
                Tolerance::Ulps(count) => count * (self.number(expected.wrapping_add(1)) - wanted).abs(),
            };
            let is_close = if self.is_float {
                got == wanted || (got - wanted).abs() <= allowed || got.is_nan() && wanted.is_nan()
            } else {
                found.abs_diff(expected) <= allowed as u64
            };
            ensure!(is_close, "value {index} is {got} ({found:#x}), not {wanted} ({expected:#x})");
        }
        Ok(())
    }

    fn number(&self, bits: u64) -> f64 {
        match (self.is_float, self.scalar_bytes) {
            (false, _) => bits as f64,
            (true, 2) => f16::from_bits(bits as u16).into(),
            (true, 4) => f32::from_bits(bits as u32).into(),
            (true, _) => f64::from_bits(bits),
        }
    }
}

fn split_sign(word: &str) -> (bool, String) {
    (word.starts_with('-'), word.trim_start_matches(['-', '+']).to_lowercase())
}

/// As C's `strtoull` reads it.
fn integer(word: &str) -> Result<u64> {
    let (is_negative, digits) = split_sign(word);
    let magnitude = match digits.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => u64::from_str_radix(&digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    let magnitude = magnitude.with_context(|| format!("{word} is no integer"))?;
    Ok(if is_negative { magnitude.wrapping_neg() } else { magnitude })
}

/// As C's `strtod` reads it.
fn float(word: &str) -> Result<f64> {
    let (is_negative, digits) = split_sign(word);
    let Some(hex) = digits.strip_prefix("0x") else {
        return word.parse().with_context(|| format!("{word} is no number"));
    };
    let (significand, exponent) = hex.split_once('p').unwrap_or((hex, "0"));
    let (whole, fraction) = significand.split_once('.').unwrap_or((significand, ""));
    let digits = u128::from_str_radix(&format!("{whole}{fraction}"), 16)?;
    let magnitude = libm::ldexp(digits as f64, exponent.parse::<i32>()? - 4 * fraction.len() as i32);
    Ok(if is_negative { -magnitude } else { magnitude })
}
