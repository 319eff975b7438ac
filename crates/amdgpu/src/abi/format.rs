//! Vulkan's format names, read for what a shader needs of them: the width of each channel and its kind of number.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Numeric {
    /// Fixed point, sRGB and scaled integers: the shader sees floats.
    Fixed,
    Float,
    Unsigned,
    Signed,
}

/// A `VkFormat` by name, such as `R8G8B8A8_UNORM`, in any case and with or without `VK_FORMAT_`.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Format {
    name: String,
    /// Of red, green, blue and alpha; 0 where there is none.
    bits: [u32; 4],
    numeric: Numeric,
}

impl Format {
    /// The format that has the first `channels` of RGBA, all `bits` wide.
    pub(crate) fn plain(channels: u32, bits: u32, numeric: Numeric) -> Self {
        let suffix = ["UNORM", "SFLOAT", "UINT", "SINT"][numeric as usize];
        let layout: String = "RGBA".chars().take(channels as usize).map(|channel| format!("{channel}{bits}")).collect();
        let bits = [0, 1, 2, 3].map(|channel| if channel < channels { bits } else { 0 });
        Self { name: format!("{layout}_{suffix}"), bits, numeric }
    }

    /// The format of one of this format's channels, which must all be alike.
    pub(crate) fn one_channel(&self) -> Self {
        let suffix = self.name.split('_').nth(1).unwrap_or_default();
        Self { name: format!("R{}_{suffix}", self.bits[0]), bits: [self.bits[0], 0, 0, 0], numeric: self.numeric }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn bits(&self) -> [u32; 4] {
        self.bits
    }

    pub fn numeric(&self) -> Numeric {
        self.numeric
    }

    pub fn channels(&self) -> u32 {
        self.bits.iter().filter(|&&bits| bits != 0).count() as u32
    }

    pub fn widest(&self) -> u32 {
        self.bits.into_iter().max().unwrap_or(0)
    }

    fn parse(text: &str) -> Option<Self> {
        let upper = text.to_ascii_uppercase();
        let name = upper.strip_prefix("VK_FORMAT_").unwrap_or(&upper);
        let mut parts = name.split('_');
        let (layout, suffix) = (parts.next()?, parts.next()?);
        if !parts.all(|part| ["PACK8", "PACK16", "PACK32"].contains(&part)) {
            return None;
        }
        let numeric = match suffix {
            "UNORM" | "SNORM" | "SRGB" | "USCALED" | "SSCALED" => Numeric::Fixed,
            "SFLOAT" | "UFLOAT" => Numeric::Float,
            "UINT" => Numeric::Unsigned,
            "SINT" => Numeric::Signed,
            _ => return None,
        };
        let mut widths = layout.split(char::is_alphabetic);
        widths.next().filter(|lead| lead.is_empty())?;
        let mut bits = [0; 4];
        for (letter, width) in layout.matches(char::is_alphabetic).zip(widths) {
            let width = width.parse().ok().filter(|width| matches!(width, 1..=11 | 16 | 32 | 64))?;
            if std::mem::replace(&mut bits["RGBA".find(letter)?], width) != 0 {
                return None;
            }
        }
        (bits != [0; 4]).then(|| Self { name: name.to_owned(), bits, numeric })
    }
}

impl std::str::FromStr for Format {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text).ok_or_else(|| format!("`{text}` is not a Vulkan colour format such as R8G8B8A8_UNORM"))
    }
}

impl TryFrom<String> for Format {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Format> for String {
    fn from(format: Format) -> Self {
        format.name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_channels_in_rgba_order() {
        let format: Format = "vk_format_a2b10g10r10_uint_pack32".parse().unwrap();
        assert_eq!((format.bits(), format.numeric()), ([10, 10, 10, 2], Numeric::Unsigned));
        assert_eq!("R32G32_SFLOAT".parse(), Ok(Format::plain(2, 32, Numeric::Float)));
    }

    #[test]
    fn other_names_are_refused() {
        for name in ["", "_UINT", "R8", "RG8_UNORM", "R8R8_UNORM", "8R8_UNORM", "D32_SFLOAT", "R8_UNORM_X", "R99_UINT"]
        {
            assert!(name.parse::<Format>().is_err(), "{name}");
        }
    }
}
