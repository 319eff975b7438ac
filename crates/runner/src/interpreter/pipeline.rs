//! Draws through tessellation and geometry shaders, or task and mesh shaders.

use wavesmith::ir::interpret::first_lanes;
use wavesmith::ir::{self, PrimitiveModes, Slot, Winding};
use wavesmith_emu::graphics::{Batch, Domain, Draw, Primitive, Shaders, Spacing, Tessellator, Vertex};

use super::Loaded;
use super::graphics::{FragmentShader, Stages};
use super::host::Invocations;
use super::primitives::{Given, Made, Primitives};
use super::varyings::read;
use crate::Error;

/// The primitives whose vertices are shaded together.
const BATCH: usize = 64;
/// The most mesh workgroups along an axis, and in all, that Vulkan promises.
const MAX_GRID: (u32, u64) = (65535, 1 << 22);

/// The `PrimitiveId` and the vertices of a primitive on its way from one stage to the next.
type Assembled = (u32, Vec<Vertex>);

impl Loaded<'_> {
    /// Runs an invocation for each item.
    fn shade_each(&mut self, draw: &Draw, given: &[Given]) -> Result<Vec<Made>, Error> {
        let (mut made, size) = (vec![Made::default(); given.len()], self.subgroup_size);
        for (given, made) in given.chunks(size).zip(made.chunks_mut(size)) {
            let lanes = Invocations::Primitives(Primitives { entry: self.entry(), view: draw.layer, given, made });
            self.with_host(lanes, |interpreter, host| interpreter.shade(host, first_lanes(given.len() as u32), 0))?;
        }
        Ok(made)
    }

    /// Runs the invocations of a patch, or of one workgroup of a grid.
    fn shade_group(&mut self, draw: &Draw, given: Given, id: [u32; 3], grid: [u32; 3]) -> Result<Made, Error> {
        let mut made = [Made::default()];
        let group = Primitives { entry: self.entry(), view: draw.layer, given: &[given], made: &mut made };
        self.with_host(Invocations::Primitives(group), |interpreter, host| interpreter.run_group(host, id, grid))?;
        let [made] = made;
        Ok(made)
    }

    fn output_corners(&self) -> usize {
        self.entry().primitives.output.map_or(1, ir::Primitive::vertices) as usize
    }
}

/// `modes` are those of both tessellation shaders.
fn tessellator(modes: PrimitiveModes) -> Tessellator {
    Tessellator {
        domain: match modes.domain {
            Some(ir::Domain::Isolines) => Domain::Isolines,
            Some(ir::Domain::Triangles) => Domain::Triangles,
            _ => Domain::Quads,
        },
        spacing: match modes.spacing {
            Some(ir::Spacing::FractionalOdd) => Spacing::FractionalOdd,
            Some(ir::Spacing::FractionalEven) => Spacing::FractionalEven,
            _ => Spacing::Equal,
        },
        clockwise: modes.winding == Some(Winding::Clockwise),
        point_mode: modes.point_mode,
    }
}

/// A draw that has tessellation shaders, a geometry shader or both.
pub(super) struct Pipeline<'a, 'b> {
    pub ends: Stages<'a, 'b>,
    pub tessellation: Option<&'b mut [Loaded<'a>; 2]>,
    pub geometry: Option<&'b mut Loaded<'a>>,
}

impl Pipeline<'_, '_> {
    pub fn run(&mut self) -> Result<(), Error> {
        let draw = self.ends.fragment.draw;
        let primitives: Vec<_> = (0..).zip(draw.input_primitives()).collect();
        for instance in draw.instances.clone() {
            for batch in primitives.chunks(BATCH) {
                let assembled = self.shade_vertices(instance, batch)?;
                match self.tessellation {
                    Some(_) => assembled.iter().try_for_each(|patch| self.tessellate(patch))?,
                    None => self.amplify(&assembled)?,
                }
            }
        }
        Ok(())
    }

    fn shade_vertices(&mut self, instance: u32, primitives: &[(u32, Vec<u32>)]) -> Result<Vec<Assembled>, Error> {
        let mut vertices: Vec<u32> = primitives.iter().flat_map(|primitive| &primitive.1).copied().collect();
        vertices.sort_unstable();
        vertices.dedup();
        let mut batch = Batch { instance, vertices, ..Batch::default() };
        let shaded = self.ends.shade_vertices(&mut batch)?;
        let vertex = |index: &u32| shaded[batch.vertices.partition_point(|other| other < index)].clone();
        Ok(primitives.iter().map(|(id, indices)| (*id, indices.iter().map(vertex).collect())).collect())
    }

    fn tessellate(&mut self, &(primitive_id, ref vertices): &Assembled) -> Result<(), Error> {
        let Some([control, evaluation]) = self.tessellation.as_deref_mut() else { return Ok(()) };
        let (draw, modes) = (self.ends.fragment.draw, control.entry().primitives);
        let given = Given { vertices, primitive_id, ..Given::default() };
        let Made { mut vertices, others, .. } = control.shade_group(draw, given, [0; 3], [1; 3])?;
        vertices.resize(modes.max_vertices as usize, Vertex::default());
        let patch = others.into_iter().next().unwrap_or_default();
        let level = |slot| f32::from_bits(read(&patch, slot, 0));
        let (outer, inner) = ([0, 1, 2, 3].map(Slot::TessLevelOuter), [0, 1].map(Slot::TessLevelInner));
        let (tessellator, given) = (tessellator(modes), Given { vertices: &vertices, patch: Some(&patch), ..given });
        let (mesh, corners) = (tessellator.run(outer.map(level), inner.map(level)), tessellator.corners());
        let given: Vec<_> = mesh.coordinates.iter().map(|&coordinate| Given { coordinate, ..given }).collect();
        let made = evaluation.shade_each(draw, &given)?.into_iter();
        let vertices: Vec<_> = made.map(|mut made| made.vertices.pop().unwrap_or_default()).collect();
        if self.geometry.is_some() {
            let assemble = |at: &[usize; 3]| at[..corners].iter().map(|&corner| vertices[corner].clone()).collect();
            return self.amplify(&mesh.primitives.iter().map(|at| (primitive_id, assemble(at))).collect::<Vec<_>>());
        }
        let primitives: Vec<_> = mesh.primitives.iter().map(|&corners| Primitive::new(corners, primitive_id)).collect();
        self.ends.fragment.rasterise(corners, &vertices, &primitives)
    }

    fn amplify(&mut self, inputs: &[Assembled]) -> Result<(), Error> {
        let Some(geometry) = self.geometry.as_deref_mut() else { return Ok(()) };
        let invocations = 0..geometry.entry().primitives.invocations;
        let given = inputs.iter().flat_map(|&(primitive_id, ref vertices)| {
            invocations.clone().map(move |invocation| Given { vertices, primitive_id, invocation, ..Given::default() })
        });
        for given in given.collect::<Vec<_>>().chunks(geometry.subgroup_size) {
            let (mut vertices, mut primitives) = (Vec::new(), Vec::new());
            for made in geometry.shade_each(self.ends.fragment.draw, given)? {
                primitives.extend(made.emitted.iter().map(|corners| {
                    let id = read(&made.vertices[corners[0]], Slot::PrimitiveId, 0);
                    Primitive::new(corners.map(|corner| vertices.len() + corner), id)
                }));
                vertices.extend(made.vertices);
            }
            self.ends.fragment.rasterise(geometry.output_corners(), &vertices, &primitives)?;
        }
        Ok(())
    }
}

/// Each workgroup of a grid of task or mesh shaders, in the order in which their primitives are drawn.
fn workgroups(grid @ [columns, rows, slices]: [u32; 3]) -> Result<impl Iterator<Item = [u32; 3]>, Error> {
    if grid.iter().any(|&count| count > MAX_GRID.0) || grid.map(u64::from).iter().product::<u64>() > MAX_GRID.1 {
        return Err(Error::Job(format!("a grid of {columns} by {rows} by {slices} workgroups is too large to draw")));
    }
    Ok((0..columns * rows * slices).map(move |at| [at % columns, at / columns % rows, at / columns / rows]))
}

pub(super) fn draw_tasks(
    task: &mut Loaded,
    mesh: &mut Loaded,
    fragment: &mut FragmentShader,
    grid: [u32; 3],
) -> Result<(), Error> {
    workgroups(grid)?.try_for_each(|id| {
        let launched = task.shade_group(fragment.draw, Given::default(), id, grid)?.counts;
        mesh.interpreter.take_payload(&mut task.interpreter);
        draw_meshes(mesh, fragment, launched)
    })
}

pub(super) fn draw_meshes(mesh: &mut Loaded, fragment: &mut FragmentShader, grid: [u32; 3]) -> Result<(), Error> {
    let count = mesh.output_corners();
    for id in workgroups(grid)? {
        let Made { mut vertices, mut others, counts, .. } =
            mesh.shade_group(fragment.draw, Given::default(), id, grid)?;
        vertices.resize(counts[0] as usize, Vertex::default());
        others.resize(counts[1] as usize, Vertex::default());
        let mut primitives = Vec::new();
        for outputs in others.into_iter().filter(|outputs| read(outputs, Slot::CullPrimitive, 0) == 0) {
            let corners = [0, 1, 2].map(|at| read(&outputs, Slot::PrimitiveIndices, if at < count { at } else { 0 }));
            if let Some(corner) = corners.iter().find(|&&corner| corner >= counts[0]) {
                let problem =
                    format!("a primitive of workgroup {id:?} has vertex {corner}, and there are {}", counts[0]);
                return Err(Error::Interpreted(wavesmith::Error::new(problem)));
            }
            let primitive = Primitive::new(corners.map(|corner| corner as usize), read(&outputs, Slot::PrimitiveId, 0));
            primitives.push(Primitive {
                layer: outputs.layer,
                is_coarse: outputs.is_coarse,
                attributes: outputs.attributes,
                ..primitive
            });
        }
        fragment.rasterise(count, &vertices, &primitives)?;
    }
    Ok(())
}
