//! The textures that piglit's commands make, and their parameters.

use anyhow::{Result, bail};
use wavesmith_emu::Memory;
use wavesmith_emu::format::Format;
use wavesmith_emu::texture::{AddressMode, Compare, Dimension, Filter, Image, Place, Sampler};

const RED_GREEN_BLUE_WHITE: [[f32; 4]; 4] =
    [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0], [1.0; 4]];

#[derive(Clone, Copy)]
pub struct Texture {
    pub image: Image,
    pub sampler: Sampler,
}

impl Texture {
    /// `numbers` are those of the command, after the unit.
    pub fn new(memory: &mut Memory, pattern: &str, numbers: &[f32]) -> Result<Self> {
        let quadrant =
            |place: Place, size: [u32; 3]| [0, 1].map(|axis| usize::from(place.position[axis] >= size[axis] / 2));
        match (pattern, numbers) {
            ("rgbw", &[width, height]) => {
                Self::painted(memory, Format::RGBA8_UNORM, [width, height], 1, |place, size| {
                    let [right, top] = quadrant(place, size);
                    RED_GREEN_BLUE_WHITE[right + 2 * top]
                })
            }
            ("miptree", []) => Self::painted(memory, Format::RGBA8_UNORM, [8.0; 2], 4, |place, _| {
                RED_GREEN_BLUE_WHITE[place.level as usize]
            }),
            ("checkerboard", &[0.0, width, height, ref colors @ ..]) if colors.len() == 8 => {
                Self::painted(memory, Format::RGBA8_UNORM, [width, height], 1, |place, size| {
                    let [right, top] = quadrant(place, size);
                    colors.as_chunks().0[right ^ top]
                })
            }
            ("shadow2D", &[width, height]) => {
                Self::painted(memory, Format::D32_FLOAT, [width, height], 1, |place, _| {
                    [place.position[0] as f32 / (width - 1.0); 4]
                })
            }
            _ => bail!("a texture command that the converter lacks"),
        }
    }

    fn painted(
        memory: &mut Memory,
        format: Format,
        [width, height]: [f32; 2],
        levels: u32,
        color: impl Fn(Place, [u32; 3]) -> [f32; 4],
    ) -> Result<Self> {
        let image = Image { levels, ..Image::new(format, Dimension::D2, [width as u32, height as u32, 1]) };
        let image = image.allocate(memory, &[]);
        for place in image.places() {
            image.store(memory, place, color(place, image.size).map(f32::to_bits))?;
        }
        let compare = if format.depth { Compare::Greater } else { Compare::default() };
        Ok(Self { image, sampler: Sampler { address: [AddressMode::ClampToEdge; 3], compare, ..Sampler::default() } })
    }

    pub fn set_parameter(&mut self, name: &str, value: &str) -> Result<()> {
        let filter = |is_linear| if is_linear { Filter::Linear } else { Filter::Nearest };
        let sampler = &mut self.sampler;
        match (name, value) {
            ("mag", _) => sampler.mag_filter = filter(value == "linear"),
            ("min", _) => {
                sampler.min_filter = filter(value.starts_with("linear"));
                sampler.mip_filter = filter(value.ends_with("mipmap_linear"));
                sampler.max_lod = if value.contains("mipmap") { 15.0 } else { 0.25 };
            }
            ("wrap_s" | "wrap_t", "repeat") => sampler.address[usize::from(name == "wrap_t")] = AddressMode::Repeat,
            ("wrap_s" | "wrap_t", "clamp_to_edge") | ("depth_mode", "luminance") => {}
            ("lod_bias", _) => sampler.lod_bias = value.parse()?,
            ("compare_func", "less") => sampler.compare = Compare::Less,
            ("compare_func", "lequal") => sampler.compare = Compare::LessOrEqual,
            ("compare_func", "greater") => sampler.compare = Compare::Greater,
            ("compare_func", "gequal") => sampler.compare = Compare::GreaterOrEqual,
            _ => bail!("a texture parameter that the converter lacks"),
        }
        Ok(())
    }
}
