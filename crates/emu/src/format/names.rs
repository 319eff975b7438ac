//! The Vulkan names and numbers of the formats that we model.

use super::Numeric::{self, Float, Sint, Snorm, Srgb, Sscaled, Uint, Unorm, Uscaled};
use super::{Format, Select};

#[derive(Clone, Copy, PartialEq)]
enum Order {
    Rgba,
    Bgra,
    Depth,
    /// One 64-bit integer, which the shader sees as its two halves followed by those of a 64-bit 1.
    Wide,
}

/// Formats that differ only in their numeric kind and have consecutive numbers.
struct Family(&'static str, &'static str, u32, [u8; 4], Order, &'static [Numeric]);

const BYTE: &[Numeric] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Srgb];
const PACKED: &[Numeric] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint];
const SHORT: &[Numeric] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float];
const WORD: &[Numeric] = &[Uint, Sint, Float];

const FAMILIES: &[Family] = &[
    Family("R5G6B5", "_PACK16", 4, [5, 6, 5, 0], Order::Bgra, &[Unorm]),
    Family("B5G6R5", "_PACK16", 5, [5, 6, 5, 0], Order::Rgba, &[Unorm]),
    Family("R8", "", 9, [8, 0, 0, 0], Order::Rgba, BYTE),
    Family("R8G8", "", 16, [8, 8, 0, 0], Order::Rgba, BYTE),
    Family("R8G8B8A8", "", 37, [8; 4], Order::Rgba, BYTE),
    Family("B8G8R8A8", "", 44, [8; 4], Order::Bgra, BYTE),
    Family("A8B8G8R8", "_PACK32", 51, [8; 4], Order::Rgba, BYTE),
    Family("A2R10G10B10", "_PACK32", 58, [10, 10, 10, 2], Order::Bgra, PACKED),
    Family("A2B10G10R10", "_PACK32", 64, [10, 10, 10, 2], Order::Rgba, PACKED),
    Family("R16", "", 70, [16, 0, 0, 0], Order::Rgba, SHORT),
    Family("R16G16", "", 77, [16, 16, 0, 0], Order::Rgba, SHORT),
    Family("R16G16B16A16", "", 91, [16; 4], Order::Rgba, SHORT),
    Family("R32", "", 98, [32, 0, 0, 0], Order::Rgba, WORD),
    Family("R32G32", "", 101, [32, 32, 0, 0], Order::Rgba, WORD),
    Family("R32G32B32", "", 104, [32, 32, 32, 0], Order::Rgba, WORD),
    Family("R32G32B32A32", "", 107, [32; 4], Order::Rgba, WORD),
    Family("R64", "", 110, [32, 32, 0, 0], Order::Wide, &[Uint, Sint]),
    Family("B10G11R11", "_PACK32", 122, [11, 11, 10, 0], Order::Rgba, &[Float]),
    Family("D16", "", 124, [16, 0, 0, 0], Order::Depth, &[Unorm]),
    Family("D32", "", 126, [32, 0, 0, 0], Order::Depth, &[Float]),
];

/// Each format with its name and its `VkFormat` number.
pub(super) fn all() -> impl Iterator<Item = (String, u32, Format)> {
    FAMILIES.iter().flat_map(|&Family(channels, suffix, first, widths, order, numerics)| {
        numerics.iter().zip(first..).map(move |(&numeric, number)| {
            let mut format = Format::new(widths, numeric);
            match order {
                Order::Rgba => {}
                Order::Bgra => format.swizzle.swap(0, 2),
                Order::Depth => format.depth = true,
                Order::Wide => format.swizzle[2..].copy_from_slice(&[Select::One, Select::Zero]),
            }
            let kind = match numeric {
                Float if widths[0] < 16 => "UFLOAT".to_owned(),
                Float => "SFLOAT".to_owned(),
                _ => format!("{numeric:?}").to_uppercase(),
            };
            (format!("{channels}_{kind}{suffix}"), number, format)
        })
    })
}

impl Format {
    /// Takes Vulkan's name without `VK_FORMAT_`, such as `R8G8B8A8_UNORM`, in either case.
    pub fn from_name(name: &str) -> Option<Self> {
        all().find(|row| row.0.eq_ignore_ascii_case(name)).map(|row| row.2)
    }

    /// Takes a `VkFormat` number.
    pub fn from_vulkan(number: u32) -> Option<Self> {
        all().find(|row| row.1 == number).map(|row| row.2)
    }

    /// Vulkan's name without `VK_FORMAT_`, if Vulkan has this format.
    pub fn name(self) -> Option<String> {
        all().find(|row| row.2 == self).map(|row| row.0)
    }

    /// The `VkFormat` number, if Vulkan has this format.
    pub fn vulkan(self) -> Option<u32> {
        all().find(|row| row.2 == self).map(|row| row.1)
    }
}
