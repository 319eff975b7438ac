//! A vertex or tessellation evaluation shader that feeds the rasteriser: on the vertex stage, where a thread has only
//! a vertex, or as a primitive shader, where thread `n` has the group's `n`th vertex and `n`th primitive.

use std::array::from_fn;

use super::groups::{Group, Input, deal};
use super::outputs::{Outputs, Shaded, corner_bits};
use super::register::{PRIMITIVEID_EN, RSRC1_VS, RSRC2_GS, RSRC2_VS, SHADER_STAGES_EN};
use super::{DrawError, LoadedStage};
use crate::descriptor::Rings;
use crate::graphics::{Primitive, Vertex};
use crate::junk::junk;
use crate::{Generation, Lds, Machine, Stage};

const PASSTHROUGH: u32 = 25;

pub(super) fn shade(machine: &Machine, stage: &LoadedStage, rings: Rings, group: &Group) -> Result<Shaded, DrawError> {
    let corners = group.primitives[0].corners.len();
    if stage.setup.stage == Stage::Vertex {
        return shade_on_vertex_stage(machine, stage, group, corners);
    }
    let (generation, step) = (stage.setup.generation, corner_bits(stage.setup.generation));
    let inputs = group.primitives.iter().map(|primitive| {
        let [a, b, c] = padded(&primitive.corners).map(|corner| corner as u32);
        let packed = a | (b | c << step) << step;
        match generation {
            Generation::Gfx12 => [packed, primitive.id, 0, 0, 0],
            _ => [if stage.flag(SHADER_STAGES_EN, PASSTHROUGH) { packed } else { a | b << 16 }, c, primitive.id, 0, 0],
        }
    });
    let counts = [group.vertices.len(), group.primitives.len()];
    let mut waves = stage.primitive_waves(rings, counts, group, &inputs.collect::<Vec<_>>())?;
    let lds = &mut Lds::new(stage.field(RSRC2_GS, 19, 8) * 512);
    Ok(Outputs::of_workgroup(machine, stage, rings, &mut waves, lds)?.all(counts, corners)?)
}

/// Points and lines repeat their first corner.
fn padded(corners: &[usize]) -> [usize; 3] {
    from_fn(|corner| *corners.get(corner).unwrap_or(&corners[0]))
}

fn shade_on_vertex_stage(
    machine: &Machine,
    stage: &LoadedStage,
    group: &Group,
    corners: usize,
) -> Result<Shaded, DrawError> {
    // A vertex that is to know its primitive is not shared with another.
    let is_unshared = stage.flag(PRIMITIVEID_EN, 0) && !group.vertices[0].is_tessellated();
    let mut threads: Vec<(Input, u32)> =
        group.vertices.iter().filter(|_| !is_unshared).map(|&vertex| (vertex, junk(2))).collect();
    let mut primitives = Vec::new();
    for primitive in &group.primitives {
        let mut places = primitive.corners.clone();
        if is_unshared {
            places = (threads.len()..).take(corners).collect();
            threads.extend(primitive.corners.iter().map(|&corner| (group.vertices[corner], primitive.id)));
        }
        primitives.push(Primitive::new(padded(&places), primitive.id));
    }
    let inputs: Vec<_> = threads.into_iter().map(|(vertex, primitive)| vertex.vgprs(stage, primitive)).collect();
    Ok(Shaded { corners, vertices: run_vertex_stage(machine, stage, &inputs)?, primitives })
}

/// A vertex from each of these sets of VGPRs.
pub(super) fn run_vertex_stage(
    machine: &Machine,
    stage: &LoadedStage,
    inputs: &[[u32; 4]],
) -> Result<Vec<Vertex>, DrawError> {
    // The first is about transform feedback.
    let system = |_| if stage.flag(RSRC2_VS, 7) { vec![junk(0), Rings::PATCH_OFFSET] } else { Vec::new() };
    let mut waves = stage.plain_waves("vertex", inputs.len(), system);
    deal(&mut waves, 0, stage.field(RSRC1_VS, 24, 2), inputs.iter().copied())?;
    stage.run_apart(machine, &mut waves, &mut Lds::new(0))?;
    let outputs = Outputs::new(stage, &waves, machine.memory, 0);
    Ok((0..inputs.len()).map(|thread| outputs.vertex(thread)).collect::<Result<_, _>>()?)
}
