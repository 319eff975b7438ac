//! The numbers that descriptors and typed buffer instructions give to formats.

use super::bits;
use crate::format::Numeric::{self, Float, Sint, Snorm, Srgb, Sscaled, Uint, Unorm, Uscaled};
use crate::format::{Format, Select};
use crate::{Cause, Generation};

const SMALL: &[Numeric] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint];
const SHORT: &[Numeric] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float];
const WORD: &[Numeric] = &[Uint, Sint, Float];

/// Channel widths, the numeric kinds that have consecutive numbers, and the first number on gfx10 and on gfx11.
const RUNS: &[([u8; 4], &[Numeric], [u32; 2])] = &[
    ([8, 0, 0, 0], SMALL, [1, 1]),
    ([16, 0, 0, 0], SHORT, [7, 7]),
    ([8, 8, 0, 0], SMALL, [14, 14]),
    ([32, 0, 0, 0], WORD, [20, 20]),
    ([16, 16, 0, 0], SHORT, [23, 23]),
    ([11, 11, 10, 0], &[Float], [36, 30]),
    ([10, 10, 10, 2], SMALL, [50, 36]),
    ([8; 4], SMALL, [56, 42]),
    ([32, 32, 0, 0], WORD, [62, 48]),
    ([16; 4], SHORT, [65, 51]),
    ([32, 32, 32, 0], WORD, [72, 58]),
    ([32; 4], WORD, [75, 61]),
    ([8, 0, 0, 0], &[Srgb], [128, 64]),
    ([8, 8, 0, 0], &[Srgb], [129, 65]),
    ([8; 4], &[Srgb], [130, 66]),
    ([5, 6, 5, 0], &[Unorm], [133, 68]),
];

fn all(generation: Generation) -> impl Iterator<Item = (u32, Format)> {
    RUNS.iter().flat_map(move |&(widths, numerics, first)| {
        let first = first[usize::from(generation == Generation::Gfx11)];
        (first..).zip(numerics.iter().map(move |&numeric| Format::new(widths, numeric)))
    })
}

pub(super) fn describe(format: Format) -> String {
    format.name().unwrap_or_else(|| format!("{format:?}"))
}

pub(super) fn number_of(generation: Generation, format: Format) -> Result<u32, Cause> {
    let found = all(generation).find(|(_, known)| (known.widths, known.numeric) == (format.widths, format.numeric));
    found.map(|row| row.0).ok_or_else(|| Cause::Unsupported(format!("the format {}", describe(format))))
}

/// The four `DST_SEL` fields.
pub(super) fn selects(format: Format) -> u32 {
    let code = |select| match select {
        Select::Zero => 0,
        Select::One => 1,
        Select::Channel(index) => 4 + u32::from(index),
    };
    format.swizzle.iter().rev().fold(0, |fields, &select| fields << 3 | code(select))
}

/// A format with the `DST_SEL` fields in the low bits of `selects`.
pub(crate) fn format_of(generation: Generation, number: u32, selects: u32) -> Result<Format, Cause> {
    let Some((_, format)) = all(generation).find(|row| row.0 == number) else {
        return Err(Cause::Unsupported(format!("format number {number}")));
    };
    let swizzle = [0, 3, 6, 9].map(|low| match bits(selects, low, 3) {
        1 => Select::One,
        code @ 4.. => Select::Channel(code as u8 - 4),
        _ => Select::Zero,
    });
    Ok(Format { swizzle, ..format })
}

/// A format whose channels come in order, and are zero where it has none.
pub(crate) fn plain_format_of(generation: Generation, number: u32) -> Result<Format, Cause> {
    format_of(generation, number, 0o7654)
}
