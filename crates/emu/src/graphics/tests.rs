use super::*;
use crate::format::Format;
use crate::texture::{Compare, Dimension, Image, Place};
use crate::{Cause, Memory};

/// Passes vertices through, and colours each lane by a function.
struct Painter<F>(Vec<Vertex>, F);

impl<F: Fn(&Quad, usize) -> [f32; 4]> Shaders for Painter<F> {
    fn shade_vertices(&mut self, batch: &mut Batch) -> Result<Vec<Vertex>, Cause> {
        Ok(batch.vertices.iter().map(|&index| self.0[index as usize].clone()).collect())
    }
}

impl<F: Fn(&Quad, usize) -> [f32; 4]> FragmentStage for Painter<F> {
    type Error = Cause;

    fn fragment_mode(&self) -> FragmentMode {
        FragmentMode { quads: 2, per_sample: false, early_tests: false, full_rate: false }
    }

    fn shade_fragments(&mut self, quads: &[Quad], fragments: &mut [Fragment]) -> Result<(), Cause> {
        for (index, fragment) in fragments.iter_mut().enumerate() {
            fragment.colors[0] = self.1(&quads[index / 4], index % 4).map(f32::to_bits);
            fragment.written[0] = 15;
        }
        Ok(())
    }
}

fn vertices(positions: &[[f32; 4]]) -> Vec<Vertex> {
    positions.iter().map(|&position| Vertex { position, ..Vertex::default() }).collect()
}

fn square(z: f32) -> Vec<Vertex> {
    vertices(&[[-1.0, -1.0, z, 1.0], [1.0, -1.0, z, 1.0], [-1.0, 1.0, z, 1.0], [1.0, 1.0, z, 1.0]])
}

/// A 4x4 target that adds up what is drawn.
struct Canvas {
    memory: Memory,
    image: Image,
    draw: Draw,
}

impl Canvas {
    fn new(topology: Topology, samples: u32) -> Self {
        let mut memory = Memory::new();
        let image = Image { samples, ..Image::new(Format::RGBA32_FLOAT, Dimension::D2, [4, 4, 1]) };
        let image = image.allocate(&mut memory, &[]);
        let add = Equation { source: BlendFactor::One, destination: BlendFactor::One, op: BlendOp::Add };
        let blend = Some(Blend { color: add, alpha: add, constant: [0.0; 4] });
        let colors = vec![Some(ColorTarget { blend, ..image.into() })];
        Self { memory, image, draw: Draw { colors, samples, ..Draw::new([4, 4], topology, []) } }
    }

    fn paint(&mut self, vertices: Vec<Vertex>, color: impl Fn(&Quad, usize) -> [f32; 4]) {
        self.draw.vertices = (0..vertices.len() as u32).collect();
        self.draw.run(&self.memory, &mut Painter(vertices, color)).unwrap();
    }

    fn texel(&self, place: Place) -> [f32; 4] {
        self.image.load(&self.memory, place).unwrap().map(f32::from_bits)
    }

    fn row(&self, y: u32) -> [f32; 4] {
        [0, 1, 2, 3].map(|x| self.texel(Place::at(x, y))[0])
    }
}

#[test]
fn a_shared_edge_is_drawn_once_and_a_strip_keeps_its_facing() {
    let mut canvas = Canvas::new(Topology::TriangleStrip, 1);
    canvas.paint(square(0.0), |quad, _| [if quad.front_facing() { 5.0 } else { 1.0 }; 4]);
    assert_eq!([0, 1, 2, 3].map(|y| canvas.row(y)), [[1.0; 4]; 4]);
}

#[test]
fn weights_are_perspective_correct_with_a_vertex_behind_the_eye() {
    let positions = [[-1.0, -1.0, 0.5, 1.0], [8.0, -2.0, 0.5, 2.0], [0.0, 6.0, -3.0, -0.5]];
    let mut canvas = Canvas::new(Topology::Triangles, 1);
    canvas.paint(vertices(&positions), |quad, lane| {
        let weights = quad.barycentrics(lane, Location::Center).perspective;
        [0, 1, 2, 3].map(|axis| Quad::interpolate(positions.map(|position| position[axis]), weights))
    });
    let [x, y, _, w] = canvas.texel(Place::at(2, 0));
    assert!((x / w - 0.25).abs() < 1e-5 && (y / w + 0.75).abs() < 1e-5);
    assert_eq!(canvas.row(3), [0.0; 4], "the near plane cuts off the bottom");
}

#[test]
fn clip_distances_cut_and_cull_distances_drop() {
    let mut canvas = Canvas::new(Topology::TriangleStrip, 1);
    let clipped = square(0.0).into_iter().map(|at| Vertex { clip_distances: vec![at.position[0]], ..at });
    canvas.paint(clipped.collect(), |_, _| [1.0; 4]);
    let culled = square(0.0).into_iter().map(|at| Vertex { cull_distances: vec![-1.0], ..at });
    canvas.paint(culled.collect(), |_, _| [4.0; 4]);
    assert_eq!(canvas.row(1), [0.0, 0.0, 1.0, 1.0]);
}

#[test]
fn the_depth_test_hides_what_is_farther() {
    let mut canvas = Canvas::new(Topology::TriangleStrip, 1);
    let image = Image::new(Format::D32_FLOAT, Dimension::D2, [4, 4, 1]).allocate(&mut canvas.memory, &[]);
    image.clear(&canvas.memory, [1f32.to_bits(); 4]).unwrap();
    canvas.draw.depth = Some(DepthTarget { image, compare: Compare::Less, write: true });
    for (z, color) in [(0.5, 1.0), (0.75, 2.0), (0.25, 4.0)] {
        canvas.paint(square(z), |_, _| [color; 4]);
    }
    assert_eq!(canvas.row(2), [5.0; 4]);
}

#[test]
fn an_edge_covers_some_samples_and_moves_the_centroid() {
    let mut canvas = Canvas::new(Topology::Triangles, 4);
    let corner = square(0.0)[..3].to_vec();
    canvas.paint(corner, |quad, lane| [quad.position(lane, Location::Centroid)[0]; 4]);
    let samples = [0, 1, 2, 3].map(|sample| canvas.texel(Place { sample, ..Place::at(3, 0) })[0]);
    assert_eq!(samples, [3.375, 0.0, 3.375, 0.0]);
}

#[test]
fn points_have_coordinates_and_lines_interpolate() {
    let weight = |quad: &Quad, lane| [quad.barycentrics(lane, Location::Center).perspective[0]; 4];
    let mut canvas = Canvas::new(Topology::Points, 1);
    canvas.paint(vec![Vertex { point_size: 2.0, ..Vertex::default() }], weight);
    assert_eq!([canvas.row(0), canvas.row(1)], [[0.0; 4], [0.0, 0.25, 0.75, 0.0]]);
    let mut canvas = Canvas::new(Topology::Lines, 1);
    canvas.paint(vertices(&[[-1.0, 0.25, 0.0, 1.0], [1.0, 0.25, 0.0, 1.0]]), weight);
    assert_eq!([canvas.row(1), canvas.row(2)], [[0.0; 4], [0.125, 0.375, 0.625, 0.875]]);
}
