//! Between directions and places on the faces of a cube: the Vulkan specification's "Cube Map Face Selection".

/// For each face, the axis and sign of its s, its t and its major direction.
const BASES: [[(usize, f32); 3]; 6] = [
    [(2, -1.0), (1, -1.0), (0, 1.0)],
    [(2, 1.0), (1, -1.0), (0, -1.0)],
    [(0, 1.0), (2, 1.0), (1, 1.0)],
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, 1.0), (1, -1.0), (2, 1.0)],
    [(0, -1.0), (1, -1.0), (2, -1.0)],
];

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Face(pub u32);

impl Face {
    /// Ties go to z, then y.
    pub fn of(direction: [f32; 3]) -> Self {
        let [x, y, z] = direction.map(f32::abs);
        let axis = if z >= x && z >= y { 2 } else { usize::from(y >= x) };
        Self(2 * axis as u32 + u32::from(direction[axis] < 0.0))
    }

    /// A vector's parts along s, t and the major direction.
    pub fn local(self, vector: [f32; 3]) -> [f32; 3] {
        BASES[self.0 as usize].map(|(axis, sign)| vector[axis] * sign)
    }

    /// The inverse of [`Self::local`].
    pub fn global(self, local: [f32; 3]) -> [f32; 3] {
        let mut vector = [0.0; 3];
        for ((axis, sign), part) in BASES[self.0 as usize].into_iter().zip(local) {
            vector[axis] = part * sign;
        }
        vector
    }

    /// Coordinates that run from 0 to 1 across the face.
    pub fn project(self, direction: [f32; 3]) -> [f32; 2] {
        let [s, t, major] = self.local(direction);
        [s, t].map(|part| 0.5 * part / major + 0.5)
    }

    /// The inverse of [`Self::project`].
    pub fn direction(self, [s, t]: [f32; 2]) -> [f32; 3] {
        self.global([2.0 * s - 1.0, 2.0 * t - 1.0, 1.0])
    }

    /// How the projection changes when `direction` changes by `gradient`.
    pub fn project_gradient(self, direction: [f32; 3], gradient: [f32; 3]) -> [f32; 3] {
        let (at, change) = (self.local(direction), self.local(gradient));
        let slope = |axis: usize| 0.5 * (change[axis] - at[axis] / at[2] * change[2]) / at[2];
        [slope(0), slope(1), 0.0]
    }

    /// The texel of the next face that stands in for one just beyond an edge of this face.
    pub fn across_edge(self, texel: [i64; 2], size: u32) -> (Self, [u32; 2]) {
        let direction = self.direction(texel.map(|index| (index as f32 + 0.5) / size as f32));
        let face = Self::of(direction);
        (face, face.project(direction).map(|coordinate| ((coordinate * size as f32) as u32).min(size - 1)))
    }
}
