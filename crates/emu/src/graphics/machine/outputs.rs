//! From the exports and the attribute ring of the last stage before the rasteriser to vertices and primitives.

use std::array::from_fn;

use super::register::{POS_FORMAT, SHADER_STAGES_EN, VS_OUT_CNTL, VS_OUT_CONFIG};
use super::{DrawError, LoadedStage};
use crate::descriptor::{Rings, bits};
use crate::graphics::{Primitive, Vertex};
use crate::junk::{junk, junk_bytes};
use crate::{Cause, Export, Generation, Lds, Machine, Memory, Wave};

const POSITION_TARGET: u32 = 12;
const PRIMITIVE_TARGET: u32 = 20;
const PARAMETER_TARGET: u32 = 32;
const PASSTHROUGH_WITHOUT_MESSAGE: u32 = 26;

/// How far apart a primitive's three vertex numbers lie. Each has a bit fewer.
pub(super) fn corner_bits(generation: Generation) -> u32 {
    if generation == Generation::Gfx12 { 9 } else { 10 }
}

/// What goes to the rasteriser.
pub(super) struct Shaded {
    /// Of each primitive.
    pub corners: usize,
    pub vertices: Vec<Vertex>,
    pub primitives: Vec<Primitive>,
}

/// What a finished workgroup left behind.
pub(super) struct Outputs<'a> {
    stage: &'a LoadedStage,
    waves: &'a [Wave],
    memory: &'a Memory,
    ring: u64,
    /// Of each vertex. Those of each primitive follow them, up to `all_attributes`.
    attributes: u32,
    all_attributes: u32,
}

impl<'a> Outputs<'a> {
    pub fn new(stage: &'a LoadedStage, waves: &'a [Wave], memory: &'a Memory, ring: u64) -> Self {
        let attributes = stage.field(VS_OUT_CONFIG, 1, 5) + 1;
        Self { stage, waves, memory, ring, attributes, all_attributes: attributes + stage.field(VS_OUT_CONFIG, 8, 5) }
    }

    /// Runs one workgroup of a primitive shader, with junk in its share of the attribute ring.
    pub fn of_workgroup(
        machine: &Machine<'a>,
        stage: &'a LoadedStage,
        rings: Rings,
        waves: &'a mut [Wave],
        lds: &mut Lds,
    ) -> Result<Self, DrawError> {
        let ring = rings.attributes + u64::from(Rings::ATTRIBUTE_OFFSET);
        if stage.setup.generation >= Generation::Gfx11 {
            let has_rows = waves.iter().any(|wave| wave.exports_rows);
            let threads = if has_rows { 256 } else { waves.len() * stage.setup.wave_size as usize };
            let attributes = Self::new(stage, &[], machine.memory, ring).all_attributes as usize;
            machine.memory.write(ring, &junk_bytes(threads * attributes * 16))?;
        }
        machine.run(&stage.program, waves, lds)?;
        Ok(Self::new(stage, waves, machine.memory, ring))
    }

    /// All that a primitive shader's workgroup exported. It was `launched` with so many vertices and primitives.
    pub fn all(&self, launched: [usize; 2], corners: usize) -> Result<Shaded, Cause> {
        let (vertices, primitives) = self.counts(launched)?;
        self.check_nothing_beyond(vertices, primitives)?;
        let primitives = (0..primitives).filter_map(|thread| self.primitive(thread, corners, vertices).transpose());
        let primitives = primitives.collect::<Result<_, _>>()?;
        Ok(Shaded {
            corners,
            vertices: (0..vertices).map(|thread| self.vertex(thread)).collect::<Result<_, _>>()?,
            primitives,
        })
    }

    /// How many vertices and primitives the shader said that it would export.
    pub fn counts(&self, launched: [usize; 2]) -> Result<(usize, usize), Cause> {
        let is_implied = self.stage.flag(SHADER_STAGES_EN, PASSTHROUGH_WITHOUT_MESSAGE);
        let mut requests = self.waves.iter().map(|wave| wave.output_request);
        match (requests.next().flatten(), requests.any(|request| request.is_some())) {
            (None, false) if is_implied => Ok(launched.into()),
            (Some(m0), false) if !is_implied => Ok((bits(m0, 0, 11) as usize, bits(m0, 12, 11) as usize)),
            _ if is_implied => {
                Err(Cause::Illegal("the shader sends GS_ALLOC_REQ, which its registers rule out".into()))
            }
            _ => {
                Err(Cause::Illegal("the first wave of a primitive shader, and no other, must send GS_ALLOC_REQ".into()))
            }
        }
    }

    /// Each export to `target`, with the first thread that it is for.
    fn exports(&self, target: u32) -> impl Iterator<Item = (usize, &'a Export)> {
        let size = self.stage.setup.wave_size as usize;
        let all =
            self.waves.iter().enumerate().flat_map(|(index, wave)| wave.exports.iter().map(move |at| (index, at)));
        all.filter(move |(_, export)| u32::from(export.target) == target)
            .map(move |(wave, export)| (export.row.map_or(wave, |row| row as usize) * size, export))
    }

    fn find(&self, thread: usize, target: u32) -> Option<(&'a Export, usize)> {
        let lane = thread % self.stage.setup.wave_size as usize;
        let own =
            self.exports(target).filter(|&(first, export)| first + lane == thread && export.exec >> lane & 1 == 1);
        own.last().map(|(_, export)| (export, lane))
    }

    /// Which channels of an export are on.
    pub fn channels(&self, thread: usize, target: u32) -> u8 {
        self.find(thread, target).map_or(0, |(export, _)| export.enable)
    }

    /// There is room for no more than the shader asked for, and for each only once.
    pub fn check_nothing_beyond(&self, vertices: usize, primitives: usize) -> Result<(), Cause> {
        for (target, count, what) in
            [(POSITION_TARGET, vertices, "vertices"), (PRIMITIVE_TARGET, primitives, "primitives")]
        {
            let exported: u32 = self.exports(target).map(|(_, export)| export.exec.count_ones()).sum();
            if exported as usize > count {
                return Err(Cause::Illegal(format!("the workgroup asks for {count} {what}, and exports {exported}")));
            }
        }
        Ok(())
    }

    /// Along which axes the four bits of an exported rate ask for two pixels.
    pub fn shading_rate(&self, rate: u32) -> Result<[bool; 2], Cause> {
        if rate & !0b0101 != 0 {
            return Err(Cause::Unsupported(format!("the shading rate {rate:#x}")));
        }
        let [low, high] = [rate & 1 != 0, rate & 4 != 0];
        Ok(if self.stage.setup.generation < Generation::Gfx11 { [low, high] } else { [high, low] })
    }

    /// Channels that the export left off hold junk.
    pub fn exported(&self, thread: usize, target: u32) -> Option<[u32; 4]> {
        let (export, lane) = self.find(thread, target)?;
        Some(from_fn(
            |channel| if export.enable >> channel & 1 == 1 { export.data[channel][lane] } else { junk(channel) },
        ))
    }

    pub fn required(&self, thread: usize, target: u32, what: &str) -> Result<[u32; 4], Cause> {
        self.exported(thread, target)
            .ok_or_else(|| Cause::Illegal(format!("thread {thread} does not export its {what}")))
    }

    pub fn attribute(&self, thread: usize, index: u32) -> Result<[u32; 4], Cause> {
        if self.stage.setup.generation < Generation::Gfx11 {
            return Ok(self.exported(thread, PARAMETER_TARGET + index).unwrap_or(from_fn(junk)));
        }
        let element = (thread as u32 / 32 * self.all_attributes + index) * 32 + thread as u32 % 32;
        let read = |channel: u32| self.memory.read_u32(self.ring + u64::from(16 * element + 4 * channel));
        Ok([read(0)?, read(1)?, read(2)?, read(3)?])
    }

    /// `None` for a null primitive. Its attributes are numbered with those of the vertices, which it lacks.
    pub fn primitive(&self, thread: usize, corners: usize, vertices: usize) -> Result<Option<Primitive>, Cause> {
        let [packed, ..] = self.required(thread, PRIMITIVE_TARGET, "primitive")?;
        if packed >> 31 == 1 {
            return Ok(None);
        }
        let step = corner_bits(self.stage.setup.generation);
        let corners =
            from_fn(|corner| bits(packed, if corner < corners { step * corner as u32 } else { 0 }, step - 1) as usize);
        if corners.iter().any(|&corner| corner >= vertices) {
            return Err(Cause::Illegal(format!("primitive {thread} names a vertex beyond the {vertices} exported")));
        }
        let attribute = |index| if index < self.attributes { Ok(from_fn(junk)) } else { self.attribute(thread, index) };
        let attributes = (0..self.all_attributes).map(attribute).collect::<Result<_, _>>()?;
        Ok(Some(Primitive { attributes, ..Primitive::new(corners, thread as u32) }))
    }

    pub fn vertex(&self, thread: usize) -> Result<Vertex, Cause> {
        let control = |bit| self.stage.flag(VS_OUT_CNTL, bit);
        // The position, the point size with the layer, and two vectors of distances, in targets with no gaps.
        let (mut vectors, mut targets) = ([[0; 4]; 4], 0);
        for (vector, is_on) in vectors.iter_mut().zip([true, control(21), control(22), control(23)]) {
            if is_on {
                *vector = self.required(thread, POSITION_TARGET + targets, "position vectors")?;
                targets += 1;
            }
        }
        let declared = (0..5).filter(|index| self.stage.field(POS_FORMAT, 4 * index, 4) != 0).count();
        if declared != targets as usize || self.exported(thread, POSITION_TARGET + targets).is_some() {
            return Err(Cause::Illegal("the position exports, their formats and PA_CL_VS_OUT_CNTL disagree".into()));
        }
        let distance = |plane: u32| f32::from_bits(vectors[2 + plane as usize / 4][plane as usize % 4]);
        let distances = |first: u32| (0..8).filter(|plane| control(first + plane)).map(distance).collect();
        let attributes = if self.stage.flag(VS_OUT_CONFIG, 7) { 0 } else { self.attributes };
        Ok(Vertex {
            position: vectors[0].map(f32::from_bits),
            point_size: if control(16) { f32::from_bits(vectors[1][0]) } else { 1.0 },
            clip_distances: distances(0),
            cull_distances: distances(8),
            layer: control(18).then(|| bits(vectors[1][2], 0, 13)),
            is_coarse: if control(28) { self.shading_rate(bits(vectors[1][1], 2, 4))? } else { [false; 2] },
            attributes: (0..attributes).map(|index| self.attribute(thread, index)).collect::<Result<_, _>>()?,
        })
    }
}
