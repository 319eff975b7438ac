//! The numbers that descriptors and typed buffer instructions give to formats.

use super::bits;
use crate::format::Numeric::{self, Float, Sint, Snorm, Srgb, Sscaled, Uint, Unorm, Uscaled};
use crate::format::{Format, Select};
use crate::{Cause, Generation};

const SMALL: &[Numeric] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint];
const SHORT: &[Numeric] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float];
const WORD: &[Numeric] = &[Uint, Sint, Float];

/// Channel widths, the numeric kinds that have consecutive numbers, the first number on gfx10 and from gfx11,
/// and GCN's data format.
const RUNS: &[([u8; 4], &[Numeric], [u32; 3])] = &[
    ([8, 0, 0, 0], SMALL, [1, 1, 1]),
    ([16, 0, 0, 0], SHORT, [7, 7, 2]),
    ([8, 8, 0, 0], SMALL, [14, 14, 3]),
    ([32, 0, 0, 0], WORD, [20, 20, 4]),
    ([16, 16, 0, 0], SHORT, [23, 23, 5]),
    ([11, 11, 10, 0], &[Float], [36, 30, 6]),
    ([10, 10, 10, 2], SMALL, [50, 36, 9]),
    ([8; 4], SMALL, [56, 42, 10]),
    ([32, 32, 0, 0], WORD, [62, 48, 11]),
    ([16; 4], SHORT, [65, 51, 12]),
    ([32, 32, 32, 0], WORD, [72, 58, 13]),
    ([32; 4], WORD, [75, 61, 14]),
    ([8, 0, 0, 0], &[Srgb], [128, 64, 1]),
    ([8, 8, 0, 0], &[Srgb], [129, 65, 3]),
    ([8; 4], &[Srgb], [130, 66, 10]),
    ([5, 6, 5, 0], &[Unorm], [133, 68, 16]),
];

/// On GCN a format's number is here as in an image descriptor: six bits of data format, then the numeric format.
fn all(generation: Generation) -> impl Iterator<Item = (u32, Format)> {
    RUNS.iter().flat_map(move |&(widths, numerics, [gfx10, gfx11, data])| {
        let number = move |index: u32, numeric| match numeric {
            _ if generation >= Generation::Gfx11 => gfx11 + index,
            _ if !generation.is_gcn() => gfx10 + index,
            Float => data | 7 << 6,
            Srgb => data | 9 << 6,
            _ => data | (SMALL.iter().position(|&small| small == numeric).unwrap_or(0) as u32) << 6,
        };
        (0..).zip(numerics).map(move |(index, &numeric)| (number(index, numeric), Format::new(widths, numeric)))
    })
}

/// The number of the format in a buffer descriptor's last dword. Zero if there is none.
pub(crate) fn buffer_format(generation: Generation, word: u32) -> u32 {
    match generation {
        _ if generation >= Generation::Gfx11 => bits(word, 12, 6),
        _ if !generation.is_gcn() => bits(word, 12, 7),
        _ if bits(word, 15, 4) == 0 => 0,
        _ => bits(word, 15, 4) | bits(word, 12, 3) << 6,
    }
}

/// The bits of that dword for a format's number, if a buffer can have it.
pub(super) fn buffer_format_bits(generation: Generation, number: u32) -> Option<u32> {
    let field = if generation.is_gcn() { (number & 15) << 3 | number >> 6 & 7 } else { number & 127 };
    (buffer_format(generation, field << 12) == number).then_some(field << 12)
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

/// The format that a typed buffer instruction names. Its channels come in order, and are zero where it has none.
pub(crate) fn plain_format_of(generation: Generation, number: u32) -> Result<Format, Cause> {
    format_of(generation, if generation.is_gcn() { number & 15 | number >> 4 << 6 } else { number }, 0o7654)
}
