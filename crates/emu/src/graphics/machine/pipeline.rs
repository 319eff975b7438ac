//! The hardware stages of a draw, as `VGT_SHADER_STAGES_EN` chains them.

use super::geometry::Geometry;
use super::groups::{Assembled, Input, Limits};
use super::hull::Hull;
use super::outputs::Shaded;
use super::pixel::{self, Pixels};
use super::register::{self, SHADER_STAGES_EN};
use super::{DrawError, LoadedStage, StageCode, register_in, vertex};
use crate::descriptor::{Rings, bits};
use crate::graphics::{Draw, Topology};
use crate::{Cause, Generation, Machine, Stage};

/// Two waves of 64, where no register limits a group.
const USUAL_LIMITS: Limits = Limits { vertices: 128, primitives: 128, is_late: false };

/// What follows the draw or the tessellator.
enum Last {
    Vertex(Box<LoadedStage>),
    Geometry(Box<Geometry>),
}

pub struct Pipeline {
    hull: Option<Hull>,
    last: Last,
    pixel: LoadedStage,
    rings: Rings,
}

impl Pipeline {
    /// `early` has the code for each hardware stage before the rasteriser that the registers turn on, in order.
    ///
    /// A merged stage or a primitive shader gets the address of the ring table in s0 and s1. Any other that wants it
    /// has it in its user data.
    pub fn new(generation: Generation, early: &[StageCode], pixel: StageCode, rings: Rings) -> Result<Self, Cause> {
        let enables =
            |code: &StageCode| register_in(&register::normalized(generation, code.registers), SHADER_STAGES_EN);
        let stages = early.first().map_or(0, enables);
        let (tessellates, amplifies) = (bits(stages, 2, 1) == 1, bits(stages, 5, 1) == 1);
        let is_ngg = generation >= Generation::Gfx11 || !generation.is_gcn() && bits(stages, 13, 1) == 1;
        // What the local, the export and the vertex stage must be told to run.
        let source = if tessellates { 1 } else { 2 };
        let last = if amplifies { 2 } else { tessellates.into() };
        let expected =
            [tessellates.into(), if amplifies || is_ngg { source } else { 0 }, if is_ngg { 0 } else { last }];
        let is_chained = generation == Generation::Gfx12 || [0, 3, 6].map(|low| bits(stages, low, 2)) == expected;
        let misfit = || {
            Cause::Illegal(format!("VGT_SHADER_STAGES_EN = {stages:#x} does not fit the {} stages given", early.len()))
        };
        if (tessellates || amplifies) && !is_chained || early.iter().any(|code| enables(code) != stages) {
            return Err(misfit());
        }
        let (mut codes, is_merged) = (early.iter(), generation >= Generation::Gfx9);
        let mut load = |stage| LoadedStage::new(generation, stage, *codes.next().ok_or_else(misfit)?);
        let hull = match tessellates {
            true => {
                Some(Hull { local: (!is_merged).then(|| load(Stage::Local)).transpose()?, stage: load(Stage::Hull)? })
            }
            false => None,
        };
        let last = match amplifies {
            true => Last::Geometry(Box::new(Geometry {
                export: (!is_merged).then(|| load(Stage::Export)).transpose()?,
                stage: load(if is_ngg { Stage::Primitive } else { Stage::Geometry })?,
                copy: (!is_ngg).then(|| load(Stage::Vertex)).transpose()?,
            })),
            false => Last::Vertex(Box::new(load(if is_ngg { Stage::Primitive } else { Stage::Vertex })?)),
        };
        if codes.next().is_some() {
            return Err(misfit());
        }
        let pixel = LoadedStage::new(generation, Stage::Pixel, pixel)?;
        pixel::check_inputs(&pixel)?;
        Ok(Self { hull, last, pixel, rings })
    }

    /// The pixel shader runs for each sample only if `draw` says so.
    pub fn draw(&self, machine: &Machine, draw: &Draw) -> Result<(), DrawError> {
        if self.hull.is_none() && draw.topology == Topology::Patches {
            return Err(Cause::Illegal("the draw has patches, and the hull stage is off".into()).into());
        }
        let keeps_adjacent = self.hull.is_some() || matches!(self.last, Last::Geometry(_));
        for instance in 0..draw.instances.len() as u32 {
            let assemble = |(vertices, id): (Vec<u32>, u32)| {
                let vertices = if keeps_adjacent { vertices } else { draw.topology.without_adjacent(&vertices) };
                Assembled {
                    corners: vertices.into_iter().map(|vertex| Input::Drawn { vertex, instance }).collect(),
                    id,
                }
            };
            let primitives: Vec<_> = draw.input_primitives().zip(0..).map(assemble).collect();
            let Some(hull) = &self.hull else {
                self.finish(machine, draw, &primitives)?;
                continue;
            };
            for patches in primitives.chunks(hull.group_size(draw)?) {
                self.finish(machine, draw, &hull.run(machine, self.rings, patches)?)?;
            }
        }
        Ok(())
    }

    /// Takes primitives through the stages that follow the draw or the tessellator.
    fn finish(&self, machine: &Machine, draw: &Draw, primitives: &[Assembled]) -> Result<(), DrawError> {
        let limits = match &self.last {
            Last::Geometry(geometry) => geometry.limits()?,
            Last::Vertex(stage) if self.hull.is_some() && stage.setup.stage == Stage::Primitive => {
                stage.primitive_limits()?
            }
            Last::Vertex(_) => USUAL_LIMITS,
        };
        let pixels = &mut Pixels { stage: &self.pixel, machine, draw };
        for group in limits.cut(primitives)? {
            let results = match &self.last {
                Last::Vertex(stage) => vec![vertex::shade(machine, stage, self.rings, &group)?],
                Last::Geometry(geometry) => geometry.run(machine, self.rings, &group)?,
            };
            for Shaded { corners, vertices, primitives } in results {
                if let Some(sink) = &machine.options.vertex_sink {
                    let is_used = |at: &usize| primitives.iter().any(|primitive| primitive.corners.contains(at));
                    (0..vertices.len()).filter(is_used).for_each(|at| drop(sink.send(vertices[at].clone())));
                }
                draw.rasterise(machine.memory, pixels, corners, &vertices, &primitives)?;
            }
        }
        Ok(())
    }
}
