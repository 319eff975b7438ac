//! Primitive assembly: cuts a draw into batches of primitives that share their vertices.

use super::{Draw, Topology};

/// The most vertices, and the most primitives, in a batch: two waves of 64.
const BATCH: usize = 128;

/// What a vertex shader gave for one vertex.
#[derive(Clone, PartialEq, Debug)]
pub struct Vertex {
    pub position: [f32; 4],
    pub point_size: f32,
    pub clip_distances: Vec<f32>,
    pub cull_distances: Vec<f32>,
    pub layer: Option<u32>,
    /// Varyings, numbered as the two stages agree.
    pub attributes: Vec<[u32; 4]>,
}

impl Default for Vertex {
    fn default() -> Self {
        Self {
            position: [0.0, 0.0, 0.0, 1.0],
            point_size: 1.0,
            clip_distances: Vec::new(),
            cull_distances: Vec::new(),
            layer: None,
            attributes: Vec::new(),
        }
    }
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Primitive {
    /// Positions in the batch's vertices, the provoking one first. Points and lines repeat that one.
    pub corners: [usize; 3],
    /// `PrimitiveId`.
    pub id: u32,
    /// Varyings of the whole primitive.
    pub attributes: Vec<[u32; 4]>,
}

/// Up to 128 vertices of one instance, and up to 128 primitives made of them.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Batch {
    /// `InstanceIndex`.
    pub instance: u32,
    /// The `VertexIndex` of each vertex, without repeats.
    pub vertices: Vec<u32>,
    pub primitives: Vec<Primitive>,
}

impl Batch {
    fn position_of(&mut self, vertex: u32) -> usize {
        self.vertices.iter().position(|&known| known == vertex).unwrap_or_else(|| {
            self.vertices.push(vertex);
            self.vertices.len() - 1
        })
    }
}

/// The batches of instance 0.
pub(super) fn assemble(draw: &Draw) -> Vec<Batch> {
    let mut batches: Vec<Batch> = Vec::new();
    let primitives = (0..).map(|index| corners(draw.topology, index));
    for (corners, id) in primitives.take_while(|corners| corners.iter().all(|&at| at < draw.vertices.len())).zip(0..) {
        if batches.last().is_none_or(|batch| batch.vertices.len() + 3 > BATCH || batch.primitives.len() == BATCH) {
            batches.push(Batch::default());
        }
        let last = batches.len() - 1;
        let corners = corners.map(|at| batches[last].position_of(draw.vertices[at]));
        batches[last].primitives.push(Primitive { corners, id, attributes: Vec::new() });
    }
    batches
}

fn corners(topology: Topology, index: usize) -> [usize; 3] {
    match topology {
        Topology::Points => [index; 3],
        Topology::Lines => [2 * index, 2 * index + 1, 2 * index],
        Topology::LineStrip => [index, index + 1, index],
        Topology::Triangles => [3 * index, 3 * index + 1, 3 * index + 2],
        Topology::TriangleStrip => [index, index + 1 + index % 2, index + 2 - index % 2],
        Topology::TriangleFan => [index + 1, index + 2, 0],
    }
}
