//! Image descriptors, whose fields have moved four times.

use super::{bits, format_of, formats, high_half, resource_level, typed_buffer};
use crate::texture::{Dimension, Image};
use crate::{Cause, Generation};

/// The descriptor's `TYPE` less 8, and an image instruction's `DIM`: dimension, arrayed, multisampled.
pub(crate) const SHAPES: [(Dimension, bool, bool); 8] = [
    (Dimension::D1, false, false),
    (Dimension::D2, false, false),
    (Dimension::D3, false, false),
    (Dimension::Cube, false, false),
    (Dimension::D1, true, false),
    (Dimension::D2, true, false),
    (Dimension::D2, false, true),
    (Dimension::D2, true, true),
];

/// A field's first bit among the descriptor's 256, and its width.
type Field = (u32, u32);

const fn at(dword: u32, low: u32, width: u32) -> Field {
    (32 * dword + low, width)
}

const ABSENT: Field = (0, 0);

struct Layout {
    format: Field,
    width: Field,
    height: Field,
    /// For an array, the last layer, unless that has a field of its own.
    depth: Field,
    last_layer: Field,
    first_layer: Field,
    first_level: Field,
    /// For a multisampled image, both are the logarithm of the sample count.
    last_level: Field,
    max_level: Field,
}

const GFX6: Layout = Layout {
    format: at(1, 20, 10),
    width: at(2, 0, 14),
    height: at(2, 14, 14),
    depth: at(4, 0, 13),
    last_layer: at(5, 13, 13),
    first_layer: at(5, 0, 13),
    first_level: at(3, 12, 4),
    last_level: at(3, 16, 4),
    max_level: ABSENT,
};
const GFX9: Layout = Layout { last_layer: ABSENT, max_level: at(5, 28, 4), ..GFX6 };
const GFX10: Layout =
    Layout { format: at(1, 20, 9), width: at(1, 30, 14), first_layer: at(4, 16, 13), max_level: at(5, 4, 4), ..GFX9 };
const GFX11: Layout = Layout { format: at(1, 20, 8), max_level: at(1, 16, 4), ..GFX10 };
const GFX12: Layout = Layout {
    format: at(1, 17, 8),
    width: at(1, 30, 16),
    height: at(2, 14, 16),
    depth: at(4, 0, 14),
    last_layer: ABSENT,
    first_layer: at(4, 16, 14),
    first_level: at(1, 25, 5),
    last_level: at(3, 15, 5),
    max_level: at(1, 12, 5),
};

fn layout(generation: Generation) -> &'static Layout {
    match generation {
        Generation::Gfx6 | Generation::Gfx7 | Generation::Gfx8 => &GFX6,
        Generation::Gfx9 | Generation::Gfx906 => &GFX9,
        Generation::Gfx10 | Generation::Gfx1011 | Generation::Gfx10_3 => &GFX10,
        Generation::Gfx11 | Generation::Gfx11_5 => &GFX11,
        Generation::Gfx12 => &GFX12,
    }
}

/// A sampled or storage image. A typed buffer has the first four dwords alone. On gfx9 a 1D image is a 2D one.
pub fn image(generation: Generation, image: &Image) -> Result<[u32; 8], Cause> {
    if image.dimension == Dimension::Buffer {
        let words =
            typed_buffer(generation, image.address, image.bytes() as u32, image.format.bytes() as u32, image.format)?;
        return Ok(std::array::from_fn(|index| words.get(index).copied().unwrap_or(0)));
    }
    let is_widened = image.dimension == Dimension::D1 && matches!(generation, Generation::Gfx9 | Generation::Gfx906);
    let dimension = if is_widened { Dimension::D2 } else { image.dimension };
    let shape = (dimension, image.arrayed && dimension != Dimension::Cube, image.samples > 1);
    let slices = if dimension == Dimension::D3 { image.size[2] } else { image.layers };
    let limits = [(image.size[0], 1 << 14), (image.size[1], 1 << 14), (slices, 1 << 13), (image.levels, 16)];
    let fits = limits.iter().all(|&(count, most)| (1..=most).contains(&count)) && image.address.is_multiple_of(256);
    let Some(kind) = SHAPES.iter().position(|&known| known == shape).filter(|_| fits && image.samples != 0) else {
        return Err(Cause::Illegal(format!("no descriptor describes {image:?}")));
    };
    let last_level = if image.samples > 1 { image.samples.ilog2() } else { image.levels - 1 };
    let mut words = [0; 8];
    words[0] = (image.address >> 8) as u32;
    words[1] = high_half(image.address) >> 8;
    words[2] = resource_level(generation) << 31;
    words[3] = formats::selects(image.format) | (8 + kind as u32) << 28;
    // Before gfx8 RADV's shaders mask the sampler with this dword, to turn anisotropy off where there is one level.
    words[7] = if generation < Generation::Gfx8 { u32::MAX } else { 0 };
    let layout = layout(generation);
    let fields = [
        (layout.format, formats::number_of(generation, image.format)?),
        (layout.width, image.size[0] - 1),
        (layout.height, image.size[1] - 1),
        (layout.depth, slices - 1),
        (layout.last_layer, image.layers - 1),
        (layout.last_level, last_level),
        (layout.max_level, last_level),
    ];
    for ((first, width), value) in fields {
        let placed = u64::from(bits(value, 0, width)) << (first % 32);
        words[first as usize / 32] |= placed as u32;
        words[first as usize / 32 + 1] |= (placed >> 32) as u32;
    }
    Ok(words)
}

/// `None` for an unbound image.
pub(crate) fn image_of(generation: Generation, words: [u32; 8]) -> Result<Option<Image>, Cause> {
    if words[0] | words[1] | words[3] == 0 {
        return Ok(None);
    }
    let Some(kind) = bits(words[3], 28, 4).checked_sub(8) else {
        return Err(Cause::Illegal(format!("{words:08x?} is not an image descriptor")));
    };
    let field = |(first, width): Field| {
        let pair = u64::from(words[first as usize / 32]) | u64::from(words[first as usize / 32 + 1]) << 32;
        bits((pair >> (first % 32)) as u32, 0, width)
    };
    let ((dimension, arrayed, multisampled), layout) = (SHAPES[kind as usize], layout(generation));
    if field(layout.first_level) | bits(words[3], 20, 5) | field(layout.first_layer) != 0 {
        return Err(Cause::Unsupported("a tiled image, or a view that skips levels or layers,".into()));
    }
    let (last_level, slices) = (field(layout.last_level), field(layout.depth) + 1);
    let layers = if layout.last_layer == ABSENT { slices } else { field(layout.last_layer) + 1 };
    Ok(Some(Image {
        address: u64::from(words[0]) << 8 | u64::from(bits(words[1], 0, 8)) << 40,
        format: format_of(generation, field(layout.format), words[3])?,
        dimension,
        arrayed,
        size: [field(layout.width) + 1, field(layout.height) + 1, if dimension == Dimension::D3 { slices } else { 1 }],
        layers: if arrayed || dimension == Dimension::Cube { layers } else { 1 },
        levels: if multisampled { 1 } else { last_level + 1 },
        samples: if multisampled { 1 << last_level } else { 1 },
    }))
}
