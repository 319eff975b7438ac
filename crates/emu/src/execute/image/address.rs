//! The address VGPRs of an image instruction: offset, bias, reference, gradients, then coordinates and level.

use std::array::from_fn;

use wavesmith_amdgpu_isa::{Flags, Inst, Op};

use crate::descriptor::SHAPES;
use crate::execute::vgpr;
use crate::format::f32_from_half;
use crate::texture::{Dimension, Face, Lod, Lookup, Place};
use crate::{Cause, Wave};

/// A register, or half of one.
#[derive(Clone, Copy)]
struct Component {
    register: usize,
    half: Option<u32>,
}

impl Component {
    fn integer(self, wave: &Wave, lane: usize) -> u32 {
        let value = wave.vgprs[self.register][lane];
        self.half.map_or(value, |half| value >> (16 * half) & 0xffff)
    }

    fn float(self, wave: &Wave, lane: usize) -> f32 {
        let value = self.integer(wave, lane);
        if self.half.is_some() { f32_from_half(value) } else { f32::from_bits(value) }
    }
}

/// Each part has no components where the instruction lacks it.
pub(super) struct Address {
    pub dimension: Dimension,
    flags: Flags,
    offset: Vec<Component>,
    bias: Vec<Component>,
    reference: Vec<Component>,
    gradients: [Vec<Component>; 2],
    coordinates: Vec<Component>,
    /// The array index, or a cube's face.
    layer: Vec<Component>,
    sample: Vec<Component>,
    /// The level of detail, or its lower bound.
    level: Vec<Component>,
}

impl Address {
    pub fn new(inst: &Inst, dim: u8, halves: bool) -> Result<Self, Cause> {
        let ranges = inst.src().iter().skip(3).filter_map(|&range| Some((vgpr(range)?, usize::from(range.dwords()))));
        let mut registers = ranges.flat_map(|(first, count)| first..first + count);
        // Each group starts in a register of its own.
        let mut group = |count: usize, halves: bool| {
            let mut register = None;
            let component = |index: usize| {
                if !halves || index.is_multiple_of(2) {
                    register = registers.next();
                }
                Some(Component { register: register?, half: halves.then_some(index as u32 % 2) })
            };
            let components = (0..count).map(component).collect::<Option<Vec<_>>>();
            components.ok_or_else(|| Cause::Illegal("the address has too few registers".into()))
        };
        let ((dimension, arrayed, multisampled), flags) = (SHAPES[usize::from(dim % 8)], inst.op.row().flags);
        let has = |parts| usize::from(flags.intersects(parts));
        let offset = group(has(Flags::OFFSET), false)?;
        let bias = group(has(Flags::BIAS), halves)?;
        let reference = group(has(Flags::COMPARE), false)?;
        let mut gradient = || group(has(Flags::GRADIENTS) * dimension.axes(), flags.contains(Flags::HALF_GRADIENTS));
        let gradients = [gradient()?, gradient()?];
        let has_layer = dimension == Dimension::Cube || (arrayed && inst.op != Op::image_get_lod);
        let [axes, layers, samples] = match inst.op {
            Op::image_get_resinfo => [0; 3],
            _ => [dimension.axes(), has_layer.into(), multisampled.into()],
        };
        let mut coordinates = group(axes + layers + samples + has(Flags::LEVEL | Flags::CLAMP), halves)?;
        let level = coordinates.split_off(axes + layers + samples);
        let (sample, layer) = (coordinates.split_off(axes + layers), coordinates.split_off(axes));
        Ok(Self { dimension, flags, offset, bias, reference, gradients, coordinates, layer, sample, level })
    }

    /// The registers that an implicit level of detail takes differences of.
    pub fn differenced(&self) -> impl Iterator<Item = usize> {
        let face = self.layer.iter().filter(|_| self.dimension == Dimension::Cube);
        let used = self.coordinates.iter().chain(face).filter(|_| self.flags.contains(Flags::DERIVATIVES));
        used.map(|component| component.register)
    }

    /// The address of an instruction with no sampler.
    pub fn place(&self, wave: &Wave, lane: usize) -> Place {
        let read = |part: &[Component], index: usize| part.get(index).map_or(0, |found| found.integer(wave, lane));
        Place {
            position: from_fn(|axis| read(&self.coordinates, axis)),
            layer: read(&self.layer, 0),
            level: read(&self.level, 0),
            sample: read(&self.sample, 0),
        }
    }

    /// The address of an instruction with a sampler.
    pub fn lookup(&self, wave: &Wave, lane: usize, truncates_layer: bool) -> Lookup {
        let read = |part: &[Component]| part.first().map(|component| component.float(wave, lane));
        let (coordinates, face) = self.position(wave, lane);
        let layer = read(&self.layer).unwrap_or(0.0);
        let lod = if self.flags.contains(Flags::GRADIENTS) {
            let gradients = self.gradients.each_ref().map(|gradient| floats(gradient, wave, lane));
            Lod::Gradients(
                gradients.map(|[s, t, r]| face.map_or([s, t, r], |face| face.global([2.0 * s, 2.0 * t, 0.0]))),
            )
        } else if self.flags.contains(Flags::DERIVATIVES) {
            Lod::implicit(self.dimension, from_fn(|index| self.position(wave, lane / 4 * 4 + index).0), coordinates)
        } else {
            Lod::Explicit(read(&self.level).filter(|_| self.flags.contains(Flags::LEVEL)).unwrap_or(0.0))
        };
        let offsets = self.offset.first().map_or(0, |component| component.integer(wave, lane));
        Lookup {
            coordinates,
            layer: match face {
                Some(_) => (layer / 8.0).floor(),
                None if truncates_layer => layer.floor(),
                None => layer,
            },
            face: face.map(|face| face.0),
            lod,
            bias: read(&self.bias).unwrap_or(0.0),
            min_lod: read(&self.level).filter(|_| self.flags.contains(Flags::CLAMP)),
            offset: [26, 18, 10].map(|above| (offsets << above).cast_signed() >> 26),
            reference: read(&self.reference),
        }
    }

    /// A cube's coordinates run from 1 to 2 across a face, and its layer is eight times the array index plus the face.
    fn position(&self, wave: &Wave, lane: usize) -> ([f32; 3], Option<Face>) {
        let [s, t, r] = floats(&self.coordinates, wave, lane);
        if self.dimension != Dimension::Cube {
            return ([s, t, r], None);
        }
        let face = Face((floats(&self.layer, wave, lane)[0].rem_euclid(8.0) as u32).min(5));
        (face.direction([s - 1.0, t - 1.0]), Some(face))
    }
}

fn floats(part: &[Component], wave: &Wave, lane: usize) -> [f32; 3] {
    from_fn(|index| part.get(index).map_or(0.0, |component| component.float(wave, lane)))
}
