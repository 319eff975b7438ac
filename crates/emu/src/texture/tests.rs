use super::*;
use crate::Memory;
use crate::format::{Format, Numeric};

/// An image of floats in which each texel holds its own index.
fn counting(dimension: Dimension, size: [u32; 3], levels: u32) -> (Memory, Image) {
    let image = Image { levels, ..Image::new(Format::new([32, 0, 0, 0], Numeric::Float), dimension, size) };
    let texels: Vec<u8> = (0..image.bytes() / 4).flat_map(|index| (index as f32).to_le_bytes()).collect();
    let mut memory = Memory::new();
    let image = image.allocate(&mut memory, &texels);
    (memory, image)
}

fn at(coordinates: [f32; 3]) -> Lookup {
    Lookup { coordinates, ..Lookup::default() }
}

fn red(sampler: Sampler, (memory, image): &(Memory, Image), lookup: Lookup) -> f32 {
    f32::from_bits(sampler.sample(memory, image, &lookup).unwrap()[0])
}

fn linear() -> Sampler {
    Sampler { mag_filter: Filter::Linear, min_filter: Filter::Linear, mip_filter: Filter::Linear, ..Sampler::default() }
}

#[test]
fn address_modes_fold_coordinates_outside_the_image() {
    let line = counting(Dimension::D1, [4, 1, 1], 1);
    for (mode, expected) in [
        (AddressMode::Repeat, [2.0, 1.0]),
        (AddressMode::MirroredRepeat, [1.0, 2.0]),
        (AddressMode::ClampToEdge, [0.0, 3.0]),
        (AddressMode::ClampToBorder, [1.0, 1.0]),
        (AddressMode::MirrorClampToEdge, [1.0, 3.0]),
    ] {
        let sampler = Sampler { address: [mode; 3], border: Border::OpaqueWhite, ..Sampler::default() };
        assert_eq!([-0.375, 1.375].map(|s| red(sampler, &line, at([s, 0.0, 0.0]))), expected, "{mode:?}");
    }
}

#[test]
fn linear_filters_blend_along_each_axis_and_between_levels() {
    let volume = counting(Dimension::D3, [2, 2, 2], 2);
    assert_eq!(red(linear(), &volume, at([0.375, 0.5, 0.625])), 0.25 + 2.0 * 0.5 + 4.0 * 0.75);
    assert_eq!(red(linear(), &volume, Lookup { lod: Lod::Explicit(0.25), ..at([0.25; 3]) }), 2.0);
}

#[test]
fn the_steeper_gradient_picks_the_level() {
    let (memory, image) = counting(Dimension::D2, [16, 8, 1], 3);
    let lod = Lod::implicit(Dimension::D2, [[0.0; 3], [0.125, 0.0, 0.0], [0.0, 1.0, 0.0]], [0.0; 3]);
    assert_eq!(linear().query_lod(&memory, &image, &Lookup { lod, ..Lookup::default() }), [2.0, 3.0]);
}

#[test]
fn gather_goes_anticlockwise_and_compares_each_texel() {
    let (memory, image) = counting(Dimension::D2, [2, 2, 1], 1);
    let sampler = Sampler { compare: Compare::Less, ..Sampler::default() };
    let gather = |lookup| sampler.gather(&memory, &image, &lookup, 0).unwrap().map(f32::from_bits);
    assert_eq!(gather(at([0.5; 3])), [2.0, 3.0, 1.0, 0.0]);
    assert_eq!(gather(Lookup { reference: Some(1.0), ..at([0.5; 3]) }), [1.0, 1.0, 0.0, 0.0]);
}

#[test]
fn cubes_filter_across_edges() {
    let cube = counting(Dimension::Cube, [2, 2, 1], 1);
    assert_eq!(red(Sampler::default(), &cube, at([0.5, -2.0, 0.5])), 13.0);
    // The top right texel of +Z meets the top left one of +X.
    assert_eq!(red(linear(), &cube, at([1.0, 0.5, 1.0])), 17.0 / 2.0);
}

#[test]
fn texels_outside_read_zero_and_ignore_stores() {
    let (memory, image) = counting(Dimension::D2, [2, 2, 1], 2);
    image.store(&memory, Place::at(2, 0), [9; 4]).unwrap();
    assert_eq!(image.load(&memory, Place::at(0, 1)).unwrap()[0], 2f32.to_bits());
    assert_eq!(image.load(&memory, Place { level: 1, ..Place::at(1, 0) }), Ok([0, 0, 0, 1f32.to_bits()]));
}
