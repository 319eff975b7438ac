//! The state in which a pixel wave starts: its SGPRs, the VGPRs that it asks for, and its attributes in LDS.

use std::array::from_fn;

use half::f16;

use super::register::*;
use super::{DrawError, LoadedStage, exports, set_input};
use crate::compute::lds_granule;
use crate::descriptor::bits;
use crate::format::f32_from_half;
use crate::graphics::{Draw, Fragment, FragmentMode, FragmentStage, Location, Quad};
use crate::junk::junk;
use crate::{Cause, Generation, Lds, Machine, Wave, set_bits};

/// The VGPRs that each bit of `SPI_PS_INPUT_ADDR` takes.
const INPUT_SIZES: [usize; 16] = [2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1];

/// The pixel shader of a draw.
pub(super) struct Pixels<'a> {
    pub stage: &'a LoadedStage,
    pub machine: &'a Machine<'a>,
    pub draw: &'a Draw,
}

impl FragmentStage for Pixels<'_> {
    type Error = DrawError;

    fn fragment_mode(&self) -> FragmentMode {
        let stage = self.stage;
        let early_tests = stage.flag(DB_SHADER_CONTROL, 12);
        let full_rate = stage.field(VRS_CNTL, 9, 3) == 1;
        FragmentMode { quads: stage.setup.wave_size as usize / 4, per_sample: false, early_tests, full_rate }
    }

    fn shade_fragments(&mut self, quads: &[Quad], fragments: &mut [Fragment]) -> Result<(), DrawError> {
        let stage = self.stage;
        let knows_samples = stage.flag(PS_INPUT_ENA, 14) || stage.flag(DB_SHADER_CONTROL, 8);
        if knows_samples && quads.iter().any(|quad| quad.size != [1; 2]) {
            return Err(Cause::Unsupported("the sample mask of a fragment of several pixels".into()).into());
        }
        let (mut wave, mut lds) = launch(stage, quads)?;
        let covered = wave.exec();
        let formats = stage.register(COL_FORMAT) | stage.register(Z_FORMAT);
        if formats == 0 && stage.setup.generation.is_gcn() {
            return Err(
                Cause::Illegal("a pixel shader has no export format, and so no memory for its export".into()).into()
            );
        }
        wave.must_export_pixels = formats != 0 || stage.flag(DB_SHADER_CONTROL, 6);
        wave.traced_lane =
            self.machine.options.trace.as_ref().and_then(|trace| {
                set_bits(covered).find(|lane| quads[lane / 4].pixel(lane % 4) == trace.invocation[..2])
            });
        self.machine.run(&stage.program, std::slice::from_mut(&mut wave), &mut lds)?;
        Ok(exports::collect(stage, &wave, covered, self.draw, fragments)?)
    }
}

/// Refuses the input enables that hang the hardware.
pub(super) fn check_inputs(stage: &LoadedStage) -> Result<(), Cause> {
    let enabled = stage.register(PS_INPUT_ENA);
    let fault = if enabled & !stage.register(PS_INPUT_ADDR) != 0 {
        "SPI_PS_INPUT_ENA has a bit that SPI_PS_INPUT_ADDR lacks"
    } else if bits(enabled, 0, 8) == 0 {
        "SPI_PS_INPUT_ENA has no interpolation mode on"
    } else if bits(enabled, 11, 1) == 1 && bits(enabled, 0, 4) == 0 {
        "SPI_PS_INPUT_ENA asks for w with no perspective mode on"
    } else {
        return Ok(());
    };
    Err(Cause::Illegal(fault.into()))
}

fn launch(stage: &LoadedStage, quads: &[Quad]) -> Result<(Wave, Lds), Cause> {
    let [x, y] = quads[0].origin;
    let mut wave = stage.wave(format!("pixel wave from {x},{y}"), 0);
    let lanes = || (0..4 * quads.len()).map(|lane| (lane, &quads[lane / 4]));
    wave.set_exec(lanes().map(|(lane, quad)| u64::from(quad.sample_mask(lane % 4) != 0) << lane).sum());

    let starts = (1..quads.len()).map(|at| u32::from(!quads[at].shares_primitive(&quads[at - 1])) << (at - 1));
    let is_whole = |quad: &Quad| quad.coverage.iter().all(|mask| [0, quad.samples()].contains(&mask.count_ones()));
    let skips_centroids = !stage.flag(PS_IN_CONTROL, 14) && quads.iter().all(is_whole);
    let generation = stage.setup.generation;
    let granule = if generation >= Generation::Gfx11 { 1024 } else { lds_granule(generation) };
    // The gap makes code that forgets to set M0 read junk.
    let lds_offset = stage.field(RSRC2_PS, 8, 8) * granule + 128;
    let primitive_mask = u32::from(skips_centroids) << 31 | starts.sum::<u32>() << 16 | lds_offset;
    let has_scratch_offset = stage.flag(RSRC2_PS, 0) && generation < Generation::Gfx11;
    let system = [
        (true, primitive_mask),
        (stage.flag(RSRC2_PS, 7), 0),
        (stage.flag(RSRC2_PS, 25), 0),
        // The provoking vertex of every primitive.
        (stage.flag(RSRC1_PS, 27) && generation >= Generation::Gfx10_3, 0),
        (has_scratch_offset, wave.scratch_offset()),
    ];
    for (register, (_, value)) in (stage.user_data.len()..).zip(system.into_iter().filter(|input| input.0)) {
        wave.sgprs[register] = value;
    }

    let mut enabled = stage.register(PS_INPUT_ENA);
    if skips_centroids {
        // Where the centre is there too, the shader must use it instead.
        enabled &= !((enabled & 0x22) << 1);
    }
    let mut first = 0;
    for input in set_bits(stage.field(PS_INPUT_ADDR, 0, 16).into()) {
        for (lane, quad) in lanes().filter(|_| enabled >> input & 1 == 1) {
            for (index, &value) in system_value(stage, input, quad, lane % 4)[..INPUT_SIZES[input]].iter().enumerate() {
                set_input(&mut wave, first + index, lane, value)?;
            }
        }
        first += INPUT_SIZES[input];
    }
    Ok((wave, attributes_in_lds(stage, quads, lds_offset)?))
}

/// The VGPRs for one bit of `SPI_PS_INPUT_ENA`.
fn system_value(stage: &LoadedStage, input: usize, quad: &Quad, lane: usize) -> [u32; 3] {
    let location = match input {
        0 | 4 => quad.location(),
        2 | 6 => Location::Centroid,
        8..=11 => [Location::Center, Location::Centroid, quad.location()][stage.field(BARYC_CNTL, 16, 2) as usize % 3],
        _ => Location::Center,
    };
    let at = || quad.barycentrics(lane, location);
    let pair = |[i, j]: [f32; 2]| [i.to_bits(), j.to_bits(), 0];
    let [x, y] = quad.pixel(lane);
    let value = match input {
        0..=2 => return pair(at().perspective),
        3 => return [at().perspective[0], at().perspective[1], 1.0].map(|weight| (weight * at().over_w).to_bits()),
        4..=6 => return pair(at().linear),
        8 | 9 => quad.position(lane, location)[input - 8].to_bits(),
        10 => at().depth.to_bits(),
        11 => at().over_w.recip().to_bits(),
        12 if stage.flag(BARYC_CNTL, 24) => quad.front_facing().into(),
        12 => if quad.front_facing() { 1f32 } else { -1f32 }.to_bits(),
        13 => {
            quad.layer() << 16
                | (quad.size[1] - 1) << 4
                | (quad.size[0] - 1) << 2
                | quad.sample.unwrap_or(0) << 8
                | (quad.corners() as u32 - 1)
        }
        14 => quad.coverage[lane],
        15 => y << 16 | x,
        _ => 0,
    };
    [value, 0, 0]
}

fn attributes_in_lds(stage: &LoadedStage, quads: &[Quad], offset: u32) -> Result<Lds, Cause> {
    let of_vertices = stage.field(PS_IN_CONTROL, 0, 6);
    let mut words = Vec::new();
    for attribute in 0..of_vertices + stage.field(PS_IN_CONTROL, 9, 5) {
        let control = stage.register(PS_INPUT_CNTL + 4 * attribute);
        let per_primitive = attribute >= of_vertices || bits(control, 12, 1) == 1;
        for primitive in quads.chunk_by(|a, b| a.shares_primitive(b)) {
            words.extend(parameters(control, per_primitive, &primitive[0]).as_flattened());
        }
    }
    let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    let mut lds = Lds::new(offset + bytes.len() as u32);
    lds.write(offset, &bytes)?;
    Ok(lds)
}

/// P0, P10 and P20 of an attribute, as its `SPI_PS_INPUT_CNTL` asks.
fn parameters(control: u32, per_primitive: bool, quad: &Quad) -> [[u32; 4]; 3] {
    let flag = |bit| bits(control, bit, 1) == 1;
    let (is_special, is_flat, is_point_coordinate, has_halves) = (flag(5), flag(10), flag(17), flag(19));
    let one = 1f32.to_bits();
    let find = |attributes: &[[u32; 4]]| attributes.get(bits(control, 0, 5) as usize).copied().unwrap_or(from_fn(junk));
    let constant = |value| [value, [0; 4], [0; 4]];
    if is_point_coordinate && quad.corners() == 1 {
        return [[0, 0, 0, one], [one, 0, 0, 0], [0, one, 0, 0]];
    }
    let values = quad.vertices().map(|vertex| find(&vertex.attributes));
    match (is_special, is_flat) {
        (true, false) => constant([9, 9, 9, 8].map(|bit| if flag(bit) { one } else { 0 })),
        _ if per_primitive => constant(find(&quad.primitive().attributes)),
        (true, true) => values,
        (false, true) => constant(values[0]),
        (false, false) => {
            let from_first = |vertex: usize| from_fn(|at| difference(values[vertex][at], values[0][at], has_halves));
            [values[0], from_first(1), from_first(2)]
        }
    }
}

fn difference(a: u32, b: u32, has_halves: bool) -> u32 {
    let half =
        |shift: u32| u32::from(f16::from_f32(f32_from_half(a >> shift) - f32_from_half(b >> shift)).to_bits()) << shift;
    if has_halves { half(0) | half(16) } else { (f32::from_bits(a) - f32::from_bits(b)).to_bits() }
}
