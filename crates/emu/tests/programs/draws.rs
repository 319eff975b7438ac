//! Draws with the code in `draws.s`: a triangle over a 2x2 target, whose pixels sample a 4x4 image at an
//! interpolated coordinate. The first pixel is killed.

use wavesmith_emu::descriptor::{self, Rings};
use wavesmith_emu::format::{Format, Numeric};
use wavesmith_emu::graphics::{Draw, DrawError, Pipeline, StageCode, Topology};
use wavesmith_emu::texture::{Dimension, Image, Sampler};
use wavesmith_emu::{Generation, Machine, Memory, Options};

use super::Line;

const INPUT_CNTL: u32 = 0x28644;
const INPUT_ENA: u32 = 0x286cc;
const IN_CONTROL: u32 = 0x286d8;
const COL_FORMAT: u32 = 0x28714;
const SHADER_CONTROL: u32 = 0x2880c;
const VS_OUT_CNTL: u32 = 0x2881c;
const STAGES_EN: u32 = 0x28b54;

const PASSES_THROUGH_IN_WAVE32: u32 = 1 << 13 | 1 << 25 | 1 << 22;
const WAVE32: u32 = 1 << 15;
const KILLS: u32 = 1 << 6;
const GENERATIONS: [Generation; 2] = [Generation::Gfx10_3, Generation::Gfx11];

fn code(generation: Generation, stage: &str) -> Vec<u8> {
    let heading = format!(".stage {} {stage}", generation.chip().name);
    let lines = include_str!("draws.s").lines().skip_while(|line| *line != heading).skip(1);
    lines
        .take_while(|line| !line.is_empty())
        .flat_map(|line| Line::parse(line).words)
        .flat_map(u32::to_le_bytes)
        .collect()
}

/// The target's pixels, after a draw with one register changed.
fn draw(generation: Generation, change: Option<(u32, u32)>) -> Result<Vec<f32>, DrawError> {
    let stages = PASSES_THROUGH_IN_WAVE32 | u32::from(generation == Generation::Gfx11) << 26;
    // Eight VGPRs, twelve user SGPRs, a position, and a red channel from the perspective weights at the centre.
    let mut registers =
        vec![(0xb02c, 12 << 1), (0x2870c, 4), (0x2823c, 1), (COL_FORMAT, 1), (0x286d0, 2), (INPUT_ENA, 2)];
    registers
        .extend([(STAGES_EN, stages), (IN_CONTROL, WAVE32 | 1), (SHADER_CONTROL, KILLS)].into_iter().chain(change));

    let mut memory = Memory::new();
    let flat = |size| Image::new(Format::new([32, 0, 0, 0], Numeric::Float), Dimension::D2, [size, size, 1]);
    let texels: Vec<u8> = (10..26u8).flat_map(|value| f32::from(value).to_le_bytes()).collect();
    let (image, target) = (flat(4).allocate(&mut memory, &texels), flat(2).allocate(&mut memory, &[]));
    let user_data =
        [&descriptor::image(generation, &image)?[..], &descriptor::sampler(generation, &Sampler::default())].concat();
    let [vertex, pixel] = ["vertex", "pixel"].map(|stage| code(generation, stage));
    let stage = |code| StageCode { code, address: 0x1000, registers: &registers, user_data: &user_data };
    let pipeline =
        Pipeline::new(generation, &[stage(&vertex)], stage(&pixel), Rings::allocate(&mut memory, generation))?;
    let draw = Draw { colors: vec![Some(target.into())], ..Draw::new([2, 2], Topology::Triangles, 0..3) };
    pipeline.draw(&Machine { memory: &memory, options: &Options::default() }, &draw)?;
    target.places().map(|place| Ok(f32::from_bits(target.load(&memory, place)?[0]))).collect()
}

#[test]
fn attributes_reach_the_pixels_as_their_control_register_says() {
    for generation in GENERATIONS {
        assert_eq!(draw(generation, None), Ok(vec![0.0, 11.0, 14.0, 15.0]));
        assert_eq!(draw(generation, Some((INPUT_CNTL, 1 << 10))), Ok(vec![0.0, 10.0, 10.0, 10.0]), "flat");
    }
}

#[test]
fn registers_that_disagree_with_the_code_are_faults() {
    for generation in GENERATIONS {
        let wrong_message_rule = PASSES_THROUGH_IN_WAVE32 | u32::from(generation != Generation::Gfx11) << 26;
        for (register, value, fault) in [
            (STAGES_EN, wrong_message_rule, "GS_ALLOC_REQ"),
            (VS_OUT_CNTL, 1 << 22, "does not export its position vectors"),
            (INPUT_ENA, 0, "no interpolation mode"),
            (INPUT_ENA, 3, "SPI_PS_INPUT_ADDR lacks"),
            (IN_CONTROL, WAVE32, "outside the 128 bytes of LDS"),
            (COL_FORMAT, 0, "has no format"),
            (SHADER_CONTROL, 0, "kills pixels"),
            (SHADER_CONTROL, KILLS | 1, "depth or mask export"),
        ] {
            let error = draw(generation, Some((register, value))).unwrap_err().to_string();
            assert!(error.contains(fault), "{generation:?}, {register:#x}: {error}");
        }
    }
}
