//! The tessellator, as the Vulkan specification describes it, with the domain's origin at the upper left.
//!
//! The specification leaves two things open. The short segments of a fractional level lie where Direct3D 11 has them.
//! The triangles between two rings are any that fill the band, so they need not be a device's.

/// The greatest level.
const MAX_LEVEL: f32 = 64.0;
/// Coordinates are multiples of the inverse of this, so that `1 - x` is exact.
const GRID: f64 = 65536.0;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Domain {
    Isolines,
    Triangles,
    Quads,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Spacing {
    Equal,
    FractionalOdd,
    FractionalEven,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Tessellator {
    pub domain: Domain,
    pub spacing: Spacing,
    pub clockwise: bool,
    pub point_mode: bool,
}

/// What one patch becomes.
#[derive(Clone, PartialEq, Debug, Default)]
pub struct Tessellated {
    /// The `TessCoord` of each vertex.
    pub coordinates: Vec<[f32; 3]>,
    /// As [`Primitive::corners`](super::Primitive::corners).
    pub primitives: Vec<[usize; 3]>,
}

impl Tessellator {
    /// 1 if it makes points, 2 for lines and 3 for triangles.
    pub fn corners(&self) -> usize {
        match self.domain {
            _ if self.point_mode => 1,
            Domain::Isolines => 2,
            _ => 3,
        }
    }

    /// Gives nothing if an outer level that the domain has is not positive.
    pub fn run(&self, outer: [f32; 4], inner: [f32; 2]) -> Tessellated {
        let (outer, inner) = match self.domain {
            Domain::Isolines => (&outer[..2], &inner[..0]),
            Domain::Triangles => (&outer[..3], &inner[..1]),
            Domain::Quads => (&outer[..], &inner[..]),
        };
        let mut patch = Tessellated::default();
        if !outer.iter().all(|&level| level > 0.0) {
            return patch;
        }
        let edges: Vec<_> = outer.iter().map(|&level| divide(self.spacing, level)).collect();
        let is_whole = |&level: &f32| divide(self.spacing, level).len() == 2;
        // Unless nothing at all is divided, the outer edges need an inside to be joined to.
        let least = if outer.iter().chain(inner).all(is_whole) { 1.0 } else { 1.0 + 2.0 / GRID as f32 };
        let inside: Vec<_> = inner.iter().map(|level| divide(self.spacing, level.max(least))).collect();
        match self.domain {
            Domain::Isolines => patch.isolines(&divide(Spacing::Equal, outer[0]), &edges[1]),
            Domain::Triangles => patch.triangles(&edges, &inside[0]),
            Domain::Quads => patch.quads(&edges, &inside[0], &inside[1]),
        }
        if self.domain == Domain::Triangles {
            patch.coordinates.iter_mut().for_each(|[u, v, w]| *w = 1.0 - *u - *v);
        }
        if self.point_mode {
            patch.primitives = (0..patch.coordinates.len()).map(|vertex| [vertex; 3]).collect();
        } else if self.domain != Domain::Isolines && !self.clockwise {
            patch.primitives.iter_mut().for_each(|corners| corners.swap(1, 2));
        }
        patch
    }
}

fn snap(coordinate: f64) -> f64 {
    (coordinate * GRID).round() / GRID
}

/// The points that a level puts on the way from 0 to 1, ends included. They are symmetric.
fn divide(spacing: Spacing, level: f32) -> Vec<f64> {
    // Unlike `clamp`, this makes NaN the least.
    let within = |least: f32, most: f32| if level > least { level.min(most) } else { least };
    let level = f64::from(match spacing {
        Spacing::Equal => within(1.0, MAX_LEVEL).ceil(),
        Spacing::FractionalOdd => within(1.0, MAX_LEVEL - 1.0),
        Spacing::FractionalEven => within(2.0, MAX_LEVEL),
    });
    let odd = u32::from(spacing == Spacing::FractionalOdd || (spacing == Spacing::Equal && level % 2.0 == 1.0));
    // A fractional level blends two whole ones, of which the finer has one more segment in each half.
    let coarse = (level - f64::from(odd)) as u32 / 2 * 2 + odd;
    let blend = (level - f64::from(coarse)) / 2.0;
    let fine = if blend > 0.0 { coarse + 2 } else { coarse };
    // From one level to the next the new segment moves along by two, and starts again at each power of two.
    let split = (coarse / 2).checked_ilog2().map_or(0, |power| 2 * (coarse / 2 - (1 << power)) + 1);
    let in_first_half = |point: u32| {
        let before = point - u32::from(fine > coarse && point > split);
        snap(f64::from(before) / f64::from(coarse) * (1.0 - blend) + f64::from(point) / f64::from(fine) * blend)
    };
    let place = |point| if 2 * point <= fine { in_first_half(point) } else { 1.0 - in_first_half(fine - point) };
    (0..=fine).map(place).collect()
}

/// Each triangle runs the way from u to v, which is clockwise when v points down.
impl Tessellated {
    fn vertex(&mut self, [u, v]: [f64; 2]) -> usize {
        self.coordinates.push([snap(u) as f32, snap(v) as f32, 0.0]);
        self.coordinates.len() - 1
    }

    /// The vertices of each side of a ring. `place` gives a side's points but its last, which is the next side's first.
    fn ring(&mut self, sides: usize, place: impl Fn(usize) -> Vec<[f64; 2]>) -> Vec<Vec<usize>> {
        let mut ring: Vec<Vec<_>> =
            (0..sides).map(|side| place(side).into_iter().map(|point| self.vertex(point)).collect()).collect();
        for side in 0..sides {
            let end = ring[(side + 1) % sides][0];
            ring[side].push(end);
        }
        ring
    }

    /// Fills the band between a side of a ring and that side of the next ring in.
    fn join(&mut self, outer: &[usize], inner: &[usize]) {
        let (segments, inner_segments, mut at, mut inner_at) = (outer.len() - 1, inner.len() - 1, 0, 0);
        while at < segments || inner_at < inner_segments {
            let outer_is_behind = (2 * at + 1) * (inner_segments + 2) <= (2 * inner_at + 3) * segments;
            if inner_at == inner_segments || (at < segments && outer_is_behind) {
                self.primitives.push([outer[at], outer[at + 1], inner[inner_at]]);
                at += 1;
            } else {
                self.primitives.push([outer[at], inner[inner_at + 1], inner[inner_at]]);
                inner_at += 1;
            }
        }
    }

    fn isolines(&mut self, lines: &[f64], points: &[f64]) {
        for &v in &lines[..lines.len() - 1] {
            let first = self.coordinates.len();
            points.iter().for_each(|&u| _ = self.vertex([u, v]));
            self.primitives.extend(super::strip(2, first..first + points.len()));
        }
    }

    fn triangles(&mut self, edges: &[Vec<f64>], inside: &[f64]) {
        // `depth` is the coordinate that is the same all along the side.
        let side_points = |side: usize, points: &[f64], depth: f64| {
            let place = |&along: &f64| {
                let rising = snap(along - depth / 2.0);
                let falling = 1.0 - rising - depth;
                [[depth, falling], [rising, depth], [falling, rising]][side]
            };
            points[..points.len() - 1].iter().map(place).collect()
        };
        let mut outer = self.ring(3, |side| side_points(side, &edges[side], 0.0));
        let segments = inside.len() - 1;
        for step in 1..=segments / 2 {
            let depth = snap(inside[step] * 2.0 / 3.0);
            let inner = match &inside[step..=segments - step] {
                [_] => vec![vec![self.vertex([1.0 / 3.0; 2])]; 3],
                points => self.ring(3, |side| side_points(side, points, depth)),
            };
            outer.iter().zip(&inner).for_each(|(outer, inner)| self.join(outer, inner));
            outer = inner;
        }
        if segments % 2 == 1 {
            self.primitives.push([outer[0][0], outer[1][0], outer[2][0]]);
        }
    }

    fn quads(&mut self, edges: &[Vec<f64>], along_u: &[f64], along_v: &[f64]) {
        let outer = self.ring(4, |side| {
            let place = |&along: &f64| [[0.0, 1.0 - along], [along, 0.0], [1.0, along], [1.0 - along, 1.0]][side];
            edges[side][..edges[side].len() - 1].iter().map(place).collect()
        });
        let (us, vs) = (&along_u[1..along_u.len() - 1], &along_v[1..along_v.len() - 1]);
        if us.is_empty() {
            return self.quad([0, 1, 2, 3].map(|side| outer[side][0]));
        }
        let rows: Vec<Vec<_>> = vs.iter().map(|&v| us.iter().map(|&u| self.vertex([u, v])).collect()).collect();
        let inner: [Vec<usize>; 4] = [
            rows.iter().rev().map(|row| row[0]).collect(),
            rows[0].clone(),
            rows.iter().map(|row| row[us.len() - 1]).collect(),
            rows[vs.len() - 1].iter().rev().copied().collect(),
        ];
        outer.iter().zip(&inner).for_each(|(outer, inner)| self.join(outer, inner));
        for [row, next] in rows.array_windows() {
            (1..us.len()).for_each(|at| self.quad([next[at - 1], row[at - 1], row[at], next[at]]));
        }
    }

    fn quad(&mut self, [a, b, c, d]: [usize; 4]) {
        self.primitives.extend([[a, b, d], [b, c, d]]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPACINGS: [Spacing; 3] = [Spacing::Equal, Spacing::FractionalOdd, Spacing::FractionalEven];

    fn tessellator(domain: Domain, spacing: Spacing) -> Tessellator {
        Tessellator { domain, spacing, clockwise: true, point_mode: false }
    }

    #[test]
    fn a_level_gives_equal_segments_and_two_shorter_ones() {
        for (spacing, level) in SPACINGS.into_iter().flat_map(|one| (0..280).map(move |at| (one, at as f32 / 4.0))) {
            let rounded = |least: u32, step: usize| (least..=64).step_by(step).find(|&count| count as f32 >= level);
            let count = match spacing {
                Spacing::Equal => rounded(1, 1).unwrap_or(64),
                Spacing::FractionalOdd => rounded(1, 2).unwrap_or(63),
                Spacing::FractionalEven => rounded(2, 2).unwrap_or(64),
            };
            let lengths: Vec<f64> = divide(spacing, level).array_windows().map(|[a, b]| b - a).collect();
            assert_eq!(lengths.len(), count as usize, "{spacing:?} {level}");
            assert!(lengths.iter().eq(lengths.iter().rev()));
            let longest = lengths.iter().copied().fold(0.0, f64::max);
            let shorter = lengths.iter().filter(|&&length| length < longest - 3.0 / GRID).count();
            assert!(shorter == 0 || (shorter == 2 && spacing != Spacing::Equal), "{spacing:?} {level}");
        }
    }

    #[test]
    fn triangles_cover_the_domain_once_and_run_one_way() {
        let levels = [1.0, 2.0, 2.5, 3.0, 5.75, 8.0];
        for (domain, whole) in [(Domain::Triangles, 1.0), (Domain::Quads, 2.0)] {
            for (spacing, case) in SPACINGS.into_iter().flat_map(|one| (0..216).map(move |case| (one, case))) {
                let [a, b, c] = [case % 6, case / 6 % 6, case / 36].map(|at| levels[at]);
                let patch = tessellator(domain, spacing).run([a, 1.0, b, a], [c, b]);
                let area = |corners: &[usize; 3]| {
                    let [p, q, r] = corners.map(|corner| patch.coordinates[corner].map(f64::from));
                    (q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0])
                };
                assert!(patch.primitives.iter().all(|corners| area(corners) > -1e-4), "{domain:?} {spacing:?} {case}");
                assert!((patch.primitives.iter().map(area).sum::<f64>() - whole).abs() < 1e-9);
            }
        }
    }

    #[test]
    fn counts_are_the_specifications() {
        let counts = |domain, outer, inner| {
            let patch = tessellator(domain, Spacing::Equal).run(outer, inner);
            (patch.coordinates.len(), patch.primitives.len())
        };
        assert_eq!(counts(Domain::Triangles, [1.0; 4], [1.0; 2]), (3, 1));
        assert_eq!(counts(Domain::Triangles, [2.0, 1.0, 1.0, 0.0], [1.0; 2]), (5, 4));
        assert_eq!(counts(Domain::Triangles, [3.0; 4], [3.0; 2]), (12, 13));
        assert_eq!(counts(Domain::Quads, [1.0; 4], [f32::NAN, -1.0]), (4, 2));
        assert_eq!(counts(Domain::Quads, [4.0; 4], [4.0; 2]), (25, 32));
        assert_eq!(counts(Domain::Isolines, [3.0, 2.0, 0.0, 0.0], [0.0; 2]), (9, 6));
        assert_eq!(counts(Domain::Quads, [1.0, 1.0, 1.0, f32::NAN], [1.0; 2]), (0, 0));
    }
}
