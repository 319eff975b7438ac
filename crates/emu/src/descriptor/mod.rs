//! Hardware descriptors: built for hosts, and taken apart for the instructions that read them.
//!
//! Every field that shader code can read is as a driver would set it. The texels behind an image descriptor lie
//! as in [`Image`](crate::texture::Image), whatever padding or tiling hardware would want: no instruction shows the difference.

mod between;
mod formats;
mod images;
mod rings;

pub use between::Between;
pub(crate) use formats::{buffer_format, format_of, plain_format_of};
pub use images::image;
pub(crate) use images::{SHAPES, image_of};
pub use rings::Rings;

use crate::format::Format;
use crate::texture::{AddressMode, Border, Compare, Filter, Sampler};
use crate::{Cause, Generation};

/// `width` bits of a register, from bit `low` up.
pub(crate) fn bits(word: u32, low: u32, width: u32) -> u32 {
    word >> low & ((1 << width) - 1)
}

const CHECK_INDEX: u32 = 1 << 28;
const CHECK_BYTES: u32 = 3 << 28;

/// A uniform or storage buffer of `size` bytes.
pub fn buffer(generation: Generation, address: u64, size: u32) -> [u32; 4] {
    let words = if generation.is_gcn() { 7 << 12 | 4 << 15 } else { 22 << 12 | CHECK_BYTES };
    [address as u32, high_half(address), size, 0o7654 | words | resource_level(generation) << 24]
}

/// A vertex buffer or typed buffer of `size` bytes, with an element of `format` at every multiple of `stride`.
pub fn typed_buffer(
    generation: Generation,
    address: u64,
    size: u32,
    stride: u32,
    format: Format,
) -> Result<[u32; 4], Cause> {
    let number = formats::number_of(generation, format)?;
    let Some(format_bits) = formats::buffer_format_bits(generation, number).filter(|_| stride < 1 << 14) else {
        return Err(Cause::Illegal(format!("no buffer holds {} at a stride of {stride}", formats::describe(format))));
    };
    let elements = size.checked_sub(format.bytes() as u32).map_or(0, |spare| spare / stride.max(1) + 1);
    let (records, check) = if stride == 0 { (size, CHECK_BYTES) } else { (elements, CHECK_INDEX) };
    // GCN has no choice of check, and gfx8 counts bytes whatever the stride.
    let (records, check) =
        (if generation == Generation::Gfx8 { size } else { records }, if generation.is_gcn() { 0 } else { check });
    let kind = formats::selects(format) | format_bits | resource_level(generation) << 24 | check;
    Ok([address as u32, high_half(address) | stride << 16, records, kind])
}

fn high_half(address: u64) -> u32 {
    bits((address >> 32) as u32, 0, 16)
}

/// A field that must be one on gfx10, and is gone on gfx11.
fn resource_level(generation: Generation) -> u32 {
    u32::from((Generation::Gfx10..Generation::Gfx11).contains(&generation))
}

const ADDRESS_MODES: [(AddressMode, u32); 5] = [
    (AddressMode::Repeat, 0),
    (AddressMode::MirroredRepeat, 1),
    (AddressMode::ClampToEdge, 2),
    (AddressMode::MirrorClampToEdge, 3),
    (AddressMode::ClampToBorder, 6),
];

/// Makes the sampler cut the fraction off an array index, instead of rounding it. Drivers set it for nearest filters.
pub(crate) const TRUNCATE_COORDINATES: u32 = 1 << 27;

/// The width of each bound on the level of detail.
fn lod_bits(generation: Generation) -> u32 {
    if generation == Generation::Gfx12 { 13 } else { 12 }
}

/// Levels of detail keep 8 fractional bits.
pub fn sampler(generation: Generation, sampler: &Sampler) -> [u32; 4] {
    let code = |mode| ADDRESS_MODES.iter().find(|row| row.0 == mode).map_or(0, |row| row.1);
    let [x, y, z] = sampler.address.map(code);
    let fixed = |value: f32, least: f32| ((value.clamp(least, 15.0) * 256.0) as i32).cast_unsigned();
    let is_nearest = sampler.mag_filter == Filter::Nearest && sampler.min_filter == Filter::Nearest;
    let flags = u32::from(sampler.unnormalized) << 15 | if is_nearest { TRUNCATE_COORDINATES } else { 0 };
    let filters = sampler.mag_filter as u32 | (sampler.min_filter as u32) << 2 | (sampler.mip_filter as u32 + 1) << 6;
    [
        x | y << 3 | z << 6 | (sampler.compare as u32) << 12 | flags,
        fixed(sampler.min_lod, 0.0) | fixed(sampler.max_lod, 0.0) << lod_bits(generation),
        bits(fixed(sampler.lod_bias, -16.0), 0, 14) | filters << 20,
        (sampler.border as u32) << 30,
    ]
}

pub(crate) fn sampler_of(generation: Generation, words: [u32; 4]) -> Result<Sampler, Cause> {
    use Compare::{Always, Equal, Greater, GreaterOrEqual, Less, LessOrEqual, Never, NotEqual};
    let unsupported = || Cause::Unsupported(format!("the sampler {words:08x?}"));
    let mode =
        |axis: u32| ADDRESS_MODES.iter().find(|row| row.1 == bits(words[0], 3 * axis, 3)).ok_or_else(unsupported);
    let filter = |is_linear: bool| if is_linear { Filter::Linear } else { Filter::Nearest };
    let borders = [Border::TransparentBlack, Border::OpaqueBlack, Border::OpaqueWhite];
    let comparisons = [Never, Less, Equal, LessOrEqual, Greater, NotEqual, GreaterOrEqual, Always];
    let (reduces_or_has_seams, mip_filter) = (bits(words[0], 28, 3) != 0, bits(words[2], 26, 2));
    if reduces_or_has_seams || mip_filter == 0 {
        return Err(unsupported());
    }
    Ok(Sampler {
        mag_filter: filter(bits(words[2], 20, 1) == 1),
        min_filter: filter(bits(words[2], 22, 1) == 1),
        mip_filter: filter(mip_filter == 2),
        address: [mode(0)?.0, mode(1)?.0, mode(2)?.0],
        border: *borders.get(words[3] as usize >> 30).ok_or_else(unsupported)?,
        compare: comparisons[bits(words[0], 12, 3) as usize],
        lod_bias: ((words[2] << 18).cast_signed() >> 18) as f32 / 256.0,
        min_lod: bits(words[1], 0, lod_bits(generation)) as f32 / 256.0,
        max_lod: bits(words[1], lod_bits(generation), lod_bits(generation)) as f32 / 256.0,
        unnormalized: bits(words[0], 15, 1) == 1,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::texture::{Dimension, Image};

    #[test]
    fn format_numbers_are_the_hardware_s() {
        for (name, numbers) in [
            ("R16_SFLOAT", [13, 13]),
            ("R32_SFLOAT", [22, 22]),
            ("B10G11R11_UFLOAT_PACK32", [36, 30]),
            ("A2B10G10R10_UINT_PACK32", [54, 40]),
            ("R8G8B8A8_UNORM", [56, 42]),
            ("R32G32B32A32_SFLOAT", [77, 63]),
            ("R8G8B8A8_SRGB", [130, 66]),
            ("B5G6R5_UNORM_PACK16", [133, 68]),
        ] {
            let number = |generation| formats::number_of(generation, Format::from_name(name).unwrap()).unwrap();
            assert_eq!([Generation::Gfx10_3, Generation::Gfx11].map(number), numbers, "{name}");
        }
    }

    #[test]
    fn descriptors_decode_to_what_built_them() {
        let format = Format::from_name("B8G8R8A8_SRGB").unwrap();
        let flat = Image { address: 0x1234_5678_9a00, ..Image::new(format, Dimension::D2, [1001, 77, 1]) };
        let volume = Image { dimension: Dimension::D3, size: [8, 4, 9], levels: 3, ..flat };
        for original in [flat, volume, Image { arrayed: true, layers: 5, samples: 4, ..flat }] {
            for generation in Generation::ALL {
                assert_eq!(image_of(generation, image(generation, &original).unwrap()), Ok(Some(original)));
            }
        }
        let address = [AddressMode::ClampToBorder, AddressMode::MirrorClampToEdge, AddressMode::Repeat];
        let original = Sampler { address, lod_bias: -1.5, min_filter: Filter::Linear, ..Sampler::default() };
        for generation in Generation::ALL {
            assert_eq!(sampler_of(generation, sampler(generation, &original)), Ok(original));
        }
    }
}
