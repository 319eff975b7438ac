//! Clipping, culling and setup: from shaded vertices to an outline on the screen and interpolation planes.
//!
//! Clipping changes only the outline. The planes come from the unclipped vertices in homogeneous coordinates (Olano
//! and Greer, "Triangle Scan Conversion using 2D Homogeneous Coordinates"), so attributes are never clipped.

use std::array::from_fn;

use super::{Cull, Draw, Primitive, Vertex};

/// Steps of the fixed-point grid in a pixel.
pub(super) const SUBPIXELS: i64 = 256;
/// Keeps outlines within the range of exact integer arithmetic, in viewports.
const GUARD_BAND: f64 = 64.0;

type Vector = [f64; 3];

pub(super) fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vector, b: Vector) -> Vector {
    from_fn(|axis| a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3])
}

fn mix(from: Vector, to: Vector, weight: f64) -> Vector {
    from_fn(|axis| from[axis] + (to[axis] - from[axis]) * weight)
}

pub(super) struct Setup<'a> {
    pub primitive: &'a Primitive,
    pub vertices: [&'a Vertex; 3],
    pub corners: usize,
    pub front: bool,
    pub layer: u32,
    /// A convex polygon on the fixed-point grid.
    outline: Vec<[i64; 2]>,
    /// For each vertex, its perspective-correct weight over w, as a linear function of `(x, y, 1)`.
    pub planes: [Vector; 3],
}

impl<'a> Setup<'a> {
    /// `None` if the primitive is culled or clipped away.
    pub fn new(draw: &Draw, corners: usize, primitive: &'a Primitive, vertices: &'a [Vertex]) -> Option<Self> {
        let vertices = primitive.corners.map(|corner| &vertices[corner]);
        let outside = |vertex: &&Vertex, plane: usize| vertex.cull_distances.get(plane).is_some_and(|&to| to < 0.0);
        let culled = (0..vertices[0].cull_distances.len()).any(|plane| vertices.iter().all(|at| outside(at, plane)));
        if culled || !vertices.iter().flat_map(|vertex| vertex.position).all(f32::is_finite) {
            return None;
        }
        let layer = primitive.layer.or(vertices[0].layer).unwrap_or(draw.layer);
        let mut setup =
            Self { primitive, vertices, corners, front: true, layer, outline: vec![], planes: [[0.0; 3]; 3] };
        let window = vertices.map(|vertex| window_position(draw, vertex));
        let polygon = clip(draw, vertices, corners);
        // Each point of the polygon, as x, y and 1/w on the screen.
        let on_screen = |weights: &Vector| {
            let [x, y, w]: Vector = from_fn(|axis| dot(*weights, window.map(|position| position[axis])));
            [x / w, y / w, 1.0 / w]
        };
        let points: Vec<Vector> = polygon.iter().map(on_screen).collect();
        if points.len() < corners || !points.as_flattened().iter().all(|part| part.is_finite()) {
            return None;
        }
        match corners {
            1 => setup.point(points[0]),
            2 => setup.line(&polygon, &points)?,
            _ => setup.triangle(draw, window, &points)?,
        }
        Some(setup)
    }

    /// The second and third weights are the point coordinate.
    fn point(&mut self, [x, y, over_w]: Vector) {
        let size = f64::from(self.vertices[0].point_size).clamp(0.0, 8192.0);
        let (left, top, scale) = (x - size / 2.0, y - size / 2.0, over_w / size);
        let (s, t) = ([scale, 0.0, -left * scale], [0.0, scale, -top * scale]);
        self.planes = [[-scale, -scale, over_w - s[2] - t[2]], s, t];
        self.snap([[left, top], [left + size, top], [left + size, top + size], [left, top + size]]);
    }

    /// A parallelogram one pixel wide along the minor axis.
    fn line(&mut self, weights: &[Vector], points: &[Vector]) -> Option<()> {
        let along = |&a: &usize, &b: &usize| weights[a][1].total_cmp(&weights[b][1]);
        let ends = [(0..points.len()).min_by(along)?, (0..points.len()).max_by(along)?];
        let [[x0, y0, _], [x1, y1, _]] = ends.map(|end| points[end]);
        let (dx, dy) = (x1 - x0, y1 - y0);
        let progress = [dx, dy, -(x0 * dx + y0 * dy)].map(|part| part / (dx * dx + dy * dy));
        self.planes = from_fn(|vertex| {
            let [start, end] = ends.map(|end| weights[end][vertex] * points[end][2]);
            [progress[0] * (end - start), progress[1] * (end - start), progress[2] * (end - start) + start]
        });
        let (x, y) = if dx.abs() >= dy.abs() { (0.0, 0.5) } else { (0.5, 0.0) };
        self.snap([[x0 - x, y0 - y], [x1 - x, y1 - y], [x1 + x, y1 + y], [x0 + x, y0 + y]]);
        Some(())
    }

    fn triangle(&mut self, draw: &Draw, window: [Vector; 3], points: &[Vector]) -> Option<()> {
        let determinant = dot(window[0], cross(window[1], window[2]));
        self.front = (determinant > 0.0) == draw.clockwise;
        let culled = draw.cull == Cull::Both || draw.cull == if self.front { Cull::Front } else { Cull::Back };
        self.planes = from_fn(|at| cross(window[(at + 1) % 3], window[(at + 2) % 3]).map(|part| part / determinant));
        self.snap(points.iter().map(|&[x, y, _]| [x, y]));
        (determinant != 0.0 && !culled).then_some(())
    }

    fn snap(&mut self, points: impl IntoIterator<Item = [f64; 2]>) {
        let snap = |part: f64| i64::from((part * SUBPIXELS as f64).round_ties_even() as i32);
        self.outline = points.into_iter().map(|point| point.map(snap)).collect();
    }

    /// The pixels along an axis that the outline may touch.
    pub fn span(&self, axis: usize, size: u32) -> std::ops::Range<u32> {
        let pixels = || self.outline.iter().map(|point| point[axis].div_euclid(SUBPIXELS));
        let inside = |pixel: Option<i64>| pixel.unwrap_or(0).clamp(0, size.into()) as u32;
        inside(pixels().min())..inside(pixels().max().map(|last| last + 1))
    }

    /// Whether a point of the fixed-point grid is inside, or on a top or left edge.
    pub fn covers(&self, point: [i64; 2]) -> bool {
        let side = |from: [i64; 2], to: [i64; 2], point: [i64; 2]| {
            let wide = |a: i64, b: i64| i128::from(a - b);
            wide(to[0], from[0]) * wide(point[1], from[1]) - wide(to[1], from[1]) * wide(point[0], from[0])
        };
        let inside = |from: [i64; 2], to: [i64; 2]| {
            let top_left = to[1] < from[1] || (to[1] == from[1] && to[0] > from[0]);
            side(from, to, point) + i128::from(top_left) > 0
        };
        self.outline[1..].windows(2).any(|edge| {
            let (a, area) = (self.outline[0], side(self.outline[0], edge[0], edge[1]));
            let (b, c) = if area > 0 { (edge[0], edge[1]) } else { (edge[1], edge[0]) };
            area != 0 && inside(a, b) && inside(b, c) && inside(c, a)
        })
    }
}

/// x and y in pixels times w, and w.
fn window_position(draw: &Draw, vertex: &Vertex) -> Vector {
    let [x, y, _, w] = vertex.position.map(f64::from);
    let (origin, size) = (draw.viewport.origin.map(f64::from), draw.viewport.size.map(f64::from));
    [(x + w) * size[0] / 2.0 + origin[0] * w, (y + w) * size[1] / 2.0 + origin[1] * w, w]
}

/// What is left of a primitive inside every plane, as weights of its vertices (Sutherland and Hodgman).
fn clip(draw: &Draw, vertices: [&Vertex; 3], corners: usize) -> Vec<Vector> {
    let band = if corners == 1 { 1.0 } else { GUARD_BAND };
    let distances = vertices.map(|vertex| {
        let [x, y, z, w] = vertex.position.map(f64::from);
        let mut distances = vec![band * w + x, band * w - x, band * w + y, band * w - y];
        distances.extend(if draw.depth_clamp { [w, w] } else { [z, w - z] });
        distances.extend(vertex.clip_distances.iter().copied().map(f64::from));
        distances
    });
    let mut polygon: Vec<Vector> = (0..corners).map(|corner| from_fn(|vertex| f64::from(vertex == corner))).collect();
    for plane in 0..distances[0].len() {
        let plane: Vector = from_fn(|vertex| distances[vertex].get(plane).copied().unwrap_or(0.0));
        let mut kept = Vec::new();
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let (here, there) = (dot(from, plane), dot(to, plane));
            if here >= 0.0 {
                kept.push(from);
            }
            if (here > 0.0 && there < 0.0) || (here < 0.0 && there > 0.0) {
                kept.push(mix(from, to, here / (here - there)));
            }
        }
        polygon = kept;
    }
    polygon
}
