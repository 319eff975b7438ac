//! The lanes of a tessellation, geometry, task or mesh shader: what each is given, and what it has made.

use wavesmith::Error;
use wavesmith::ir::{Builtin, EntryPoint, Op, Per, Primitive, Stage, Varying};
use wavesmith_emu::graphics::{Vertex, strip};

use super::varyings::grown;

/// What an invocation is given.
#[derive(Clone, Copy, Default)]
pub(super) struct Given<'a> {
    pub vertices: &'a [Vertex],
    pub patch: Option<&'a Vertex>,
    pub primitive_id: u32,
    pub invocation: u32,
    pub coordinate: [f32; 3],
}

#[derive(Clone, Default)]
pub(super) struct Made {
    pub vertices: Vec<Vertex>,
    /// The outputs of the patch, or of each primitive.
    pub others: Vec<Vertex>,
    /// The corners of the primitives that a geometry shader has completed.
    pub emitted: Vec<[usize; 3]>,
    /// A mesh shader's vertices and primitives, or a task shader's grid.
    pub counts: [u32; 3],
}

/// Both lists have an item for each lane, or one for a whole workgroup or patch.
pub(super) struct Primitives<'a> {
    pub entry: &'a EntryPoint,
    pub view: u32,
    pub given: &'a [Given<'a>],
    pub made: &'a mut [Made],
}

impl Primitives<'_> {
    fn owner(&self, lane: usize) -> usize {
        lane.min(self.given.len() - 1)
    }

    pub fn builtin(&self, builtin: Builtin, lane: usize) -> [u32; 4] {
        let given = self.given[self.owner(lane)];
        [match builtin {
            Builtin::TessCoord => return [0, 1, 2, 2].map(|axis| given.coordinate[axis].to_bits()),
            Builtin::InvocationId => given.invocation,
            Builtin::PrimitiveId => given.primitive_id,
            Builtin::PatchVertices => given.vertices.len() as u32,
            Builtin::ViewIndex => self.view,
            _ => 0,
        }; 4]
    }

    /// What holds an input.
    pub fn source(&self, input: &Varying, lane: usize, vertex: u32) -> Option<&Vertex> {
        let given = self.given[self.owner(lane)];
        if input.per == Per::Patch { given.patch } else { given.vertices.get(vertex as usize) }
    }

    /// What holds an output, if anything of it has been written.
    pub fn written(&self, output: &Varying, lane: usize, index: u32) -> Option<&Vertex> {
        let made = &self.made[self.owner(lane)];
        if output.per == Per::Vertex { &made.vertices } else { &made.others }.get(index as usize)
    }

    /// What is to hold an output.
    pub fn target(&mut self, output: &Varying, lane: usize, index: u32) -> Result<&mut Vertex, Error> {
        let (made, modes) = (&mut self.made[self.owner(lane)], self.entry.primitives);
        let (items, count, what) = match output.per {
            Per::Invocation => (&mut made.vertices, 1, "vertex"),
            Per::Vertex => (&mut made.vertices, modes.max_vertices, "vertex"),
            Per::Patch => (&mut made.others, 1, "patch"),
            Per::Primitive => (&mut made.others, modes.max_primitives, "primitive"),
        };
        if index >= count {
            return Err(Error::new(format!("lane {lane} writes an output of {what} {index}, and there are {count}")));
        }
        Ok(grown(items, index as usize))
    }

    pub fn signal(&mut self, op: Op, lane: usize, operands: [u32; 3]) -> Result<(), Error> {
        let (made, modes) = (&mut self.made[self.owner(lane)], self.entry.primitives);
        let [first, second, _] = operands.map(|operand| operand as usize);
        match op {
            Op::EmitVertex => {
                grown(&mut made.vertices, first);
                let corners = modes.output.map_or(1, Primitive::vertices) as usize;
                made.emitted.extend(strip(corners, first.saturating_sub(second)..first + 1).last());
            }
            Op::SetOutputCounts if self.entry.stage == Stage::Geometry => {
                if (first, second) != (made.vertices.len(), made.emitted.len()) {
                    return Err(Error::new("these are not the counts of what has been emitted"));
                }
            }
            Op::SetOutputCounts if operands[0] > modes.max_vertices || operands[1] > modes.max_primitives => {
                return Err(Error::new(format!("{first} vertices and {second} primitives are more than declared")));
            }
            Op::SetOutputCounts | Op::EmitMeshTasks => made.counts = operands,
            _ => {}
        }
        Ok(())
    }
}
