//! What tessellation, geometry and mesh shaders declare about the primitives that they take and make.

use crate::Error;

named_enum! {
    /// A geometry shader's lines and triangles leave it as strips.
    Primitive {
        Points = "points",
        Lines = "lines",
        LinesAdjacency = "lines_adjacency",
        Triangles = "triangles",
        TrianglesAdjacency = "triangles_adjacency",
    }
}

impl Primitive {
    pub const fn vertices(self) -> u32 {
        [1, 2, 4, 3, 6][self as usize]
    }
}

named_enum! { Domain { Isolines = "isolines", Triangles = "triangles", Quads = "quads", } }

named_enum! { Spacing { Equal = "equal", FractionalOdd = "fractional_odd", FractionalEven = "fractional_even", } }

named_enum! { Winding { Clockwise = "clockwise", CounterClockwise = "counter_clockwise", } }

/// A count is 0 where it is not declared.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct PrimitiveModes {
    /// What a geometry shader takes.
    pub input: Option<Primitive>,
    /// What a geometry or mesh shader makes.
    pub output: Option<Primitive>,
    /// The most vertices that a geometry or mesh shader makes, or the size of a control shader's output patch.
    pub max_vertices: u32,
    /// The most primitives that a mesh shader makes.
    pub max_primitives: u32,
    /// How often a geometry shader runs for each primitive.
    pub invocations: u32,
    pub domain: Option<Domain>,
    pub spacing: Option<Spacing>,
    pub winding: Option<Winding>,
    pub point_mode: bool,
}

impl PrimitiveModes {
    /// The modes of a control and an evaluation shader together, since either may declare each. The result has a
    /// domain, a spacing, a winding and a patch size.
    pub fn merged(self, other: Self) -> Result<Self, Error> {
        fn either<T: PartialEq>(what: &str, first: Option<T>, second: Option<T>) -> Result<Option<T>, Error> {
            if first.is_some() && second.is_some() && first != second {
                return Err(Error::new(format!("the two tessellation shaders disagree on the {what}")));
            }
            Ok(first.or(second))
        }
        let missing = |what| Error::new(format!("neither tessellation shader declares the {what}"));
        let [own, others] = [self, other].map(|modes| Some(modes.max_vertices).filter(|&count| count != 0));
        Ok(Self {
            max_vertices: either("patch size", own, others)?.ok_or_else(|| missing("patch size"))?,
            domain: Some(either("domain", self.domain, other.domain)?.ok_or_else(|| missing("domain"))?),
            spacing: either("spacing", self.spacing, other.spacing)?.or(Some(Spacing::Equal)),
            winding: either("winding", self.winding, other.winding)?.or(Some(Winding::CounterClockwise)),
            point_mode: self.point_mode || other.point_mode,
            ..Self::default()
        })
    }
}
