//! Primitive assembly: cuts a draw into batches of primitives that share their vertices.

use std::ops::Range;

use super::{Draw, Topology};

/// The most vertices, and the most primitives, in a batch: two waves of 64.
const BATCH: usize = 128;

/// What the last stage before rasterisation gave for one vertex.
#[derive(Clone, PartialEq, Debug)]
pub struct Vertex {
    pub position: [f32; 4],
    pub point_size: f32,
    pub clip_distances: Vec<f32>,
    pub cull_distances: Vec<f32>,
    pub layer: Option<u32>,
    /// Along which axes it asks for fragments of two pixels, if it is the provoking vertex.
    pub is_coarse: [bool; 2],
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
            is_coarse: [false; 2],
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
    /// Replaces the provoking vertex's.
    pub layer: Option<u32>,
    /// Along which axes it asks for fragments of two pixels.
    pub is_coarse: [bool; 2],
    /// Varyings of the whole primitive.
    pub attributes: Vec<[u32; 4]>,
}

impl Primitive {
    pub const fn new(corners: [usize; 3], id: u32) -> Self {
        Self { corners, id, layer: None, is_coarse: [false; 2], attributes: Vec::new() }
    }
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

/// The batches of instance 0, without the adjacent vertices.
pub(super) fn assemble(draw: &Draw) -> Vec<Batch> {
    let mut batches: Vec<Batch> = Vec::new();
    for (vertices, id) in draw.input_primitives().zip(0..) {
        if batches.last().is_none_or(|batch| batch.vertices.len() + 3 > BATCH || batch.primitives.len() == BATCH) {
            batches.push(Batch::default());
        }
        let last = batches.len() - 1;
        let drawn = draw.topology.without_adjacent(&vertices);
        let corners = [0, 1, 2].map(|at| batches[last].position_of(*drawn.get(at).unwrap_or(&drawn[0])));
        batches[last].primitives.push(Primitive::new(corners, id));
    }
    batches
}

impl Topology {
    /// Those of a primitive's vertices that are drawn where no geometry shader takes them all.
    pub(super) fn without_adjacent(self, vertices: &[u32]) -> Vec<u32> {
        match (self.corners(), self.has_adjacency()) {
            (2, true) => vertices[1..3].to_vec(),
            (3, true) => vertices.iter().copied().step_by(2).collect(),
            (corners, _) => vertices[..corners].to_vec(),
        }
    }
}

impl Draw {
    /// The `VertexIndex` of each vertex of each primitive, in the order in which a geometry or control shader gets them.
    pub fn input_primitives(&self) -> impl Iterator<Item = Vec<u32>> {
        let vertices = move |index| self.places(index).into_iter().map(|at| self.vertices.get(at).copied()).collect();
        (0..).map_while(vertices).take_while(|vertices: &Vec<u32>| !vertices.is_empty())
    }

    /// Where in the draw a primitive's vertices are.
    fn places(&self, index: usize) -> Vec<usize> {
        let run = |step: usize, count: usize| (index * step..index * step + count).collect();
        match self.topology {
            Topology::Points => run(1, 1),
            Topology::Lines => run(2, 2),
            Topology::LineStrip => run(1, 2),
            Topology::Triangles => run(3, 3),
            Topology::TriangleStrip => in_strip(3, index).into(),
            Topology::TriangleFan => vec![index + 1, index + 2, 0],
            Topology::LinesAdjacency => run(4, 4),
            Topology::LineStripAdjacency => run(1, 4),
            Topology::TrianglesAdjacency => run(6, 6),
            Topology::TriangleStripAdjacency => {
                let at = 2 * index;
                let before = if index == 0 { 1 } else { at - 2 };
                let after = if at + 8 > self.vertices.len() { at + 5 } else { at + 6 };
                match index % 2 {
                    0 => vec![at, before, at + 2, after, at + 4, at + 3],
                    _ => vec![at, at + 3, at + 4, after, at + 2, before],
                }
            }
            Topology::Patches if self.patch_size as usize > self.vertices.len() => Vec::new(),
            Topology::Patches => run(self.patch_size as usize, self.patch_size as usize),
        }
    }
}

fn in_strip(corners: usize, index: usize) -> [usize; 3] {
    match corners {
        1 => [index; 3],
        2 => [index, index + 1, index],
        _ => [index, index + 1 + index % 2, index + 2 - index % 2],
    }
}

/// The points, lines or triangles of a strip, as [`Primitive::corners`].
pub fn strip(corners: usize, vertices: Range<usize>) -> impl Iterator<Item = [usize; 3]> {
    let count = (vertices.len() + 1).saturating_sub(corners);
    (0..count).map(move |index| in_strip(corners, index).map(|at| vertices.start + at))
}
