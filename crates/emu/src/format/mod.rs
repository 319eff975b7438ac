//! How a texel or a vertex attribute is stored, and its conversion to and from what a shader sees.
//!
//! A format is described as the hardware describes it: channel widths from the lowest bit up, one
//! numeric kind, and a swizzle that gives the channels their meaning. Conversions follow the Vulkan
//! specification's "Texel Input Operations" and "Fixed-Point Data Conversions".

mod channel;
mod names;

use serde::{Deserialize, Serialize};

pub(crate) use channel::{f16_toward_zero, f32_from_half};

/// Four components as a shader sees them: integers, or the bits of `f32`s.
pub type Texel = [u32; 4];

/// What the bits of a channel mean.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Numeric {
    Unorm,
    Snorm,
    Uscaled,
    Sscaled,
    Uint,
    Sint,
    /// Unsigned in channels of 10 or 11 bits.
    Float,
    /// The fourth channel is linear.
    Srgb,
}

/// Where a component that the shader sees comes from.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Select {
    Zero,
    One,
    Channel(u8),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Format {
    /// Bits in each channel; zero where there is none.
    pub widths: [u8; 4],
    pub numeric: Numeric,
    pub swizzle: [Select; 4],
    /// Tells `D32_SFLOAT` from `R32_SFLOAT`, which store and convert alike.
    pub depth: bool,
}

impl Format {
    pub const RGBA8_UNORM: Self = Self::new([8; 4], Numeric::Unorm);
    pub const RGBA32_FLOAT: Self = Self::new([32; 4], Numeric::Float);
    pub const D32_FLOAT: Self = Self { depth: true, ..Self::new([32, 0, 0, 0], Numeric::Float) };

    /// Channels in the order red, green, blue, alpha; those missing read as 0, 0 and 1.
    pub const fn new(widths: [u8; 4], numeric: Numeric) -> Self {
        let mut swizzle = [Select::Zero, Select::Zero, Select::Zero, Select::One];
        let mut channel = 0;
        while channel < 4 && widths[channel] != 0 {
            swizzle[channel] = Select::Channel(channel as u8);
            channel += 1;
        }
        Self { widths, numeric, swizzle, depth: false }
    }

    /// The size of one texel.
    pub fn bytes(self) -> usize {
        self.widths.iter().map(|&width| usize::from(width)).sum::<usize>() / 8
    }

    pub fn channels(self) -> usize {
        self.widths.iter().filter(|&&width| width != 0).count()
    }

    /// Whether the shader sees integers, not floats.
    pub fn is_integer(self) -> bool {
        matches!(self.numeric, Numeric::Uint | Numeric::Sint)
    }

    pub(crate) fn one(self) -> u32 {
        if self.is_integer() { 1 } else { 1f32.to_bits() }
    }

    /// Converts the texel at the start of `bytes`.
    pub fn decode(self, bytes: &[u8]) -> Texel {
        let mut padded = [0; 16];
        padded[..self.bytes()].copy_from_slice(&bytes[..self.bytes()]);
        let mut bits = u128::from_le_bytes(padded);
        let mut channels = [0; 4];
        for (index, &width) in self.widths[..self.channels()].iter().enumerate() {
            channels[index] = channel::decode(self.numeric_of(index), width, bits as u32 & channel::mask(width));
            bits >>= width;
        }
        self.select(channels)
    }

    /// Converts `texel` into the start of `bytes`.
    pub fn encode(self, texel: Texel, bytes: &mut [u8]) {
        let mut bits = 0u128;
        for (index, &width) in self.widths[..self.channels()].iter().enumerate().rev() {
            let component = self.swizzle.iter().position(|&select| select == Select::Channel(index as u8));
            let value = component.map_or(0, |component| texel[component]);
            bits = bits << width | u128::from(channel::encode(self.numeric_of(index), width, value));
        }
        bytes[..self.bytes()].copy_from_slice(&bits.to_le_bytes()[..self.bytes()]);
    }

    /// Applies the swizzle to converted channels.
    pub(crate) fn select(self, channels: Texel) -> Texel {
        self.swizzle.map(|select| match select {
            Select::Zero => 0,
            Select::One => self.one(),
            Select::Channel(index) => channels[usize::from(index)],
        })
    }

    fn numeric_of(self, channel: usize) -> Numeric {
        if self.numeric == Numeric::Srgb && channel == 3 { Numeric::Unorm } else { self.numeric }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(name: &str) -> Format {
        Format::from_name(name).unwrap()
    }

    fn floats(name: &str, bytes: &[u8]) -> [f32; 4] {
        named(name).decode(bytes).map(f32::from_bits)
    }

    #[test]
    fn decodes_known_texels() {
        assert_eq!(floats("B8G8R8A8_UNORM", &[255, 0, 51, 0]), [0.2, 0.0, 1.0, 0.0]);
        assert_eq!(floats("R8G8_SNORM", &[0x80, 0x7f]), [-1.0, 1.0, 0.0, 1.0]);
        assert_eq!(floats("R16_SFLOAT", &[0x00, 0xc1]), [-2.5, 0.0, 0.0, 1.0]);
        assert_eq!(floats("R5G6B5_UNORM_PACK16", &[0x00, 0xf8]), [1.0, 0.0, 0.0, 1.0]);
        let packed: u32 = 0x3c0 | 0x400 << 11 | 0x1c0 << 22;
        assert_eq!(floats("B10G11R11_UFLOAT_PACK32", &packed.to_le_bytes()), [1.0, 2.0, 0.5, 1.0]);
        assert_eq!(named("R8_SINT").decode(&[0xfe]), [-2i32 as u32, 0, 0, 1]);
        let [red, _, _, alpha] = floats("R8G8B8A8_SRGB", &[188, 0, 0, 51]);
        assert!((red - 0.5029).abs() < 1e-4 && alpha == 0.2);
    }

    #[test]
    fn encoding_clamps_and_rounds() {
        let mut bytes = [0; 4];
        Format::RGBA8_UNORM.encode([-1.0, 0.5, 7.0, f32::NAN].map(f32::to_bits), &mut bytes);
        assert_eq!(bytes, [0, 128, 255, 0]);
        named("R8G8B8A8_SINT").encode([-200, 200, -1, 5].map(i32::cast_unsigned), &mut bytes);
        assert_eq!(bytes, [0x80, 0x7f, 0xff, 5]);
    }

    #[test]
    fn every_format_round_trips() {
        for (name, number, format) in names::all() {
            assert_eq!(Format::from_vulkan(number), Some(format), "{name}");
            let stored = [0x35, 0x12, 0x2a, 0x3b].repeat(4);
            let mut again = [0; 16];
            format.encode(format.decode(&stored), &mut again);
            assert_eq!(again[..format.bytes()], stored[..format.bytes()], "{name}");
        }
    }
}
