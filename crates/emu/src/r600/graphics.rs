//! Draws: launches vertex and pixel waves as their program registers say, and collects their exports.
//!
//! Each parameter of the vertex shader and each input of the pixel shader has a semantic number, which pairs them.
//! Before Evergreen the hardware interpolates input N into register N. From it on, the shader gets weights and
//! interpolates for itself.

use std::array::from_fn;

use wavesmith_r600_isa::Transfer;
use wavesmith_r600_isa::register::*;

use super::control::Stop;
use super::transfer::from_lane;
use super::wave::{Context, ONE, Wave};
use super::{Bound, illegal};
use crate::graphics::{Batch, Draw, DrawError, Fragment, FragmentMode, FragmentStage, Location, Quad, Shaders, Vertex};
use crate::{Cause, Lds, Machine, set_bits};

#[derive(Clone, Copy)]
pub struct Pipeline<'a> {
    /// What the vertex shader's `CALL_FS` runs, with the vertex buffers.
    pub fetch: Option<Bound<'a>>,
    pub vertex: Bound<'a>,
    pub pixel: Bound<'a>,
}

impl Pipeline<'_> {
    /// The pixel shader runs for each sample only if `draw` says so.
    pub fn draw(&self, machine: Machine, draw: &Draw) -> Result<(), DrawError> {
        let (vertex, pixel) = (self.vertex.shader, self.pixel.shader);
        if (vertex.stage, pixel.stage, vertex.chip) != (Stage::Vertex, Stage::Pixel, pixel.chip) {
            illegal("a pipeline takes a vertex shader and a pixel shader for one chip")?;
        }
        draw.run(machine.memory, &mut Launcher { pipeline: *self, machine, draw })
    }
}

struct Launcher<'a> {
    pipeline: Pipeline<'a>,
    machine: Machine<'a>,
    draw: &'a Draw,
}

impl Launcher<'_> {
    fn run(&self, main: Bound, fetch_shader: Option<Bound>, wave: &mut Wave) -> Result<(), DrawError> {
        match wave.run(&mut Context { machine: self.machine, main, fetch_shader, lds: &mut Lds::new(0) })? {
            Stop::End => Ok(()),
            Stop::Barrier => Ok(illegal("a vertex or pixel shader has a barrier")?),
        }
    }

    fn vertex(&self, wave: &Wave, lane: usize) -> Result<Vertex, Cause> {
        let registers = &self.pipeline.vertex.shader.registers;
        let control = |field| registers.get(PA_CL_VS_OUT_CNTL, field);
        // The positions that are switched on follow each other with no gaps.
        let mut next = Transfer::FIRST_POSITION;
        let mut position = |is_on: bool| {
            next += u16::from(is_on);
            match wave.exports.values.get(&(Transfer::POSITION, next - 1)) {
                _ if !is_on => Ok([0; 4]),
                Some((values, _)) => Ok(from_lane(values, lane)),
                None => illegal(format!("the registers declare position export {}, and it never comes", next - 1)),
            }
        };
        let (clip, extras) = (position(true)?, position(control(VS_OUT_MISC_VEC_ENA) == 1)?);
        let distances =
            [position(control(VS_OUT_CCDIST0_VEC_ENA) == 1)?, position(control(VS_OUT_CCDIST1_VEC_ENA) == 1)?];
        let picked =
            |field| set_bits(control(field).into()).map(|at| f32::from_bits(distances[at / 4][at % 4])).collect();
        let parameter =
            |base| wave.exports.values.get(&(Transfer::PARAMETER, base)).map(|export| from_lane(&export.0, lane));
        let parameters = (0..=registers.get(SPI_VS_OUT_CONFIG, VS_EXPORT_COUNT) as u16).map(parameter);
        let Some(attributes) = parameters.collect() else { return illegal("a parameter is declared, and never comes") };
        Ok(Vertex {
            position: clip.map(f32::from_bits),
            point_size: if control(USE_VTX_POINT_SIZE) == 1 { f32::from_bits(extras[0]) } else { 1.0 },
            clip_distances: picked(CLIP_DIST_ENA),
            cull_distances: picked(CULL_DIST_ENA),
            layer: (control(USE_VTX_RENDER_TARGET_INDX) == 1).then_some(extras[2]),
            attributes,
            ..Vertex::default()
        })
    }

    /// An input at each corner of a quad's primitive.
    fn corners(&self, quad: &Quad, input: u32) -> [[u32; 4]; 3] {
        let (exported, wanted) = (&self.pipeline.vertex.shader.registers, &self.pipeline.pixel.shader.registers);
        let (control, corners) = (|field| wanted.get(SPI_PS_INPUT_CNTL.at(input), field), quad.vertices());
        let semantic =
            |parameter: usize| exported.get(SPI_VS_OUT_ID.at(parameter as u32 / 4), SEMANTIC.nth(parameter as u32 % 4));
        match (0..corners[0].attributes.len()).find(|&parameter| semantic(parameter) == control(SEMANTIC)) {
            // A point's perspective weights are its coordinates.
            _ if control(PT_SPRITE_TEX) == 1 => [[0, 0, 0, ONE], [ONE, 0, 0, ONE], [0, ONE, 0, ONE]],
            Some(parameter) if control(FLAT_SHADE) == 1 => [corners[0].attributes[parameter]; 3],
            Some(parameter) => corners.map(|corner| corner.attributes[parameter]),
            None => [from_fn(|channel| ONE * (control(DEFAULT_VAL) >> u32::from(channel < 3) & 1)); 3],
        }
    }

    fn launch_quad(&self, wave: &mut Wave, first_lane: usize, quad: &Quad) -> Result<(), Cause> {
        let registers = &self.pipeline.pixel.shader.registers;
        let count = registers.get(SPI_PS_IN_CONTROL_0, NUM_INTERP);
        if count > 32 {
            return illegal("a pixel shader has at most 32 inputs");
        }
        let inputs: Vec<_> = (0..count).map(|input| self.corners(quad, input)).collect();
        for (corner, lane) in (first_lane..first_lane + 4).enumerate() {
            let weights = |location, is_linear: bool| {
                let at = quad.barycentrics(corner, location);
                if is_linear { at.linear } else { at.perspective }
            };
            let locations = [quad.location(), Location::Center, Location::Centroid];
            if registers.chip.is_evergreen_or_later() {
                let wanted = (0..6).filter(|&kind| registers.is_set(SPI_BARYC_CNTL, BARYCENTRICS[kind]));
                for (pair, kind) in wanted.enumerate() {
                    let values = weights(locations[kind % 3], kind >= 3).map(f32::to_bits);
                    wave.set_input(pair as u32 / 2, pair % 2 * 2, lane, &values)?;
                }
            } else {
                for (input, corners) in (0..).zip(&inputs) {
                    let has = |field| registers.is_set(SPI_PS_INPUT_CNTL.at(input), field);
                    let location = locations[if has(SEL_SAMPLE) { 0 } else { 1 + usize::from(has(SEL_CENTROID)) }];
                    let weights = weights(location, has(SEL_LINEAR));
                    let smooth = |at: usize| {
                        Quad::interpolate(corners.map(|corner| f32::from_bits(corner[at])), weights).to_bits()
                    };
                    wave.set_input(input, 0, lane, &if has(FLAT_SHADE) { corners[0] } else { from_fn(smooth) })?;
                }
            }
            let ([x, y, z, over_w], [column, row]) = (quad.frag_coord(corner), quad.pixel(corner));
            let face = f32::to_bits(if quad.front_facing() { 1.0 } else { -1.0 });
            let extras = [
                (SPI_PS_IN_CONTROL_0, POSITION_ENA, POSITION_ADDR, [x, y, z, 1.0 / over_w].map(f32::to_bits)),
                (SPI_PS_IN_CONTROL_1, FRONT_FACE_ENA, FRONT_FACE_ADDR, [face, 0, quad.coverage[corner], 0]),
                (
                    SPI_PS_IN_CONTROL_1,
                    FIXED_PT_POSITION_ENA,
                    FIXED_PT_POSITION_ADDR,
                    [column, row, 0, quad.sample.unwrap_or(0)],
                ),
            ];
            for (register, _, gpr, values) in extras.into_iter().filter(|extra| registers.is_set(extra.0, extra.1)) {
                wave.set_input(registers.get(register, gpr), 0, lane, &values)?;
            }
            wave.valid &= !(u64::from(quad.sample_mask(corner) == 0) << lane);
        }
        let change =
            |from: [u32; 4], to: [u32; 4]| from_fn(|at| (f32::from_bits(to[at]) - f32::from_bits(from[at])).to_bits());
        wave.parameters.push(
            inputs.iter().map(|&[first, second, third]| [first, change(first, second), change(first, third)]).collect(),
        );
        Ok(())
    }

    fn fragment(&self, wave: &Wave, lane: usize, fragment: &mut Fragment) -> Result<(), Cause> {
        let registers = &self.pipeline.pixel.shader.registers;
        for (&(_, base), (values, mask)) in wave.exports.values.range(..(Transfer::PIXEL, Transfer::DEPTH)) {
            (fragment.colors[usize::from(base)], fragment.written[usize::from(base)]) =
                (from_lane(values, lane), *mask);
        }
        let extra = |field, channel: usize| match wave.exports.values.get(&(Transfer::PIXEL, Transfer::DEPTH)) {
            _ if !registers.is_set(DB_SHADER_CONTROL, field) => Ok(None),
            Some((values, mask)) if mask >> channel & 1 == 1 => Ok(Some(values[channel][lane])),
            _ => illegal("the registers declare a depth or mask export, and it never comes"),
        };
        fragment.depth = extra(Z_EXPORT_ENABLE, 0)?.map(f32::from_bits);
        fragment.sample_mask =
            if wave.valid >> lane & 1 == 1 { extra(MASK_EXPORT_ENABLE, 2)?.unwrap_or(!0) } else { 0 };
        Ok(())
    }
}

impl Shaders for Launcher<'_> {
    /// A lane starts with its vertex's index in R0.x, and in R0.w how many instances came before.
    fn shade_vertices(&mut self, batch: &mut Batch) -> Result<Vec<Vertex>, DrawError> {
        let (main, mut vertices) = (self.pipeline.vertex, Vec::new());
        for indices in batch.vertices.chunks(main.shader.chip.lanes as usize) {
            let name = format!("instance {}, vertices from {}", batch.instance, indices[0]);
            let mut wave = Wave::new(main.shader, name, indices.len());
            wave.first_instance = self.draw.instances.start;
            for (lane, &index) in indices.iter().enumerate() {
                wave.set_input(0, 0, lane, &[index])?;
                wave.set_input(0, 3, lane, &[batch.instance - wave.first_instance])?;
            }
            self.run(main, self.pipeline.fetch, &mut wave)?;
            for lane in 0..indices.len() {
                vertices.push(self.vertex(&wave, lane)?);
            }
        }
        Ok(vertices)
    }
}

impl FragmentStage for Launcher<'_> {
    type Error = DrawError;

    fn fragment_mode(&self) -> FragmentMode {
        let registers = &self.pipeline.pixel.shader.registers;
        let early_tests = registers.is_set(DB_SHADER_CONTROL, DEPTH_BEFORE_SHADER);
        FragmentMode { quads: registers.chip.lanes as usize / 4, per_sample: false, early_tests, full_rate: true }
    }

    fn shade_fragments(&mut self, quads: &[Quad], fragments: &mut [Fragment]) -> Result<(), DrawError> {
        let [x, y] = quads[0].origin;
        let mut wave = Wave::new(self.pipeline.pixel.shader, format!("pixels from {x},{y}"), 4 * quads.len());
        quads.iter().enumerate().try_for_each(|(index, quad)| self.launch_quad(&mut wave, 4 * index, quad))?;
        self.run(self.pipeline.pixel, None, &mut wave)?;
        Ok(fragments.iter_mut().enumerate().try_for_each(|(lane, fragment)| self.fragment(&wave, lane, fragment))?)
    }
}
