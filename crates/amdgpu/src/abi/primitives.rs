//! What a driver must know of a pipeline's tessellation and geometry stages. Each of its shaders has the same copy.

use serde::{Serialize, Serializer};
use wavesmith_ir::{Domain, Primitive, Spacing, Winding};

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
pub struct TessellationLayout {
    /// Of the patches that a draw must have, and of those that the control shader makes.
    pub input_vertices: u32,
    pub output_vertices: u32,
    #[serde(serialize_with = "by_name")]
    pub domain: Domain,
    #[serde(serialize_with = "by_name")]
    pub spacing: Spacing,
    /// With the domain's origin at the upper left.
    #[serde(serialize_with = "by_name")]
    pub winding: Winding,
    pub point_mode: bool,
    pub patches_per_group: u32,
    pub patch_ring_bytes_per_group: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
pub struct GeometryLayout {
    #[serde(serialize_with = "by_name")]
    pub input: Primitive,
    #[serde(serialize_with = "by_name")]
    pub output: Primitive,
    /// For each invocation, and at least 1.
    pub max_vertices: u32,
    pub invocations: u32,
    /// The vertices go through the geometry ring to a shader on the vertex stage.
    pub copy_shader: bool,
    /// A primitive's invocations together may emit more vertices than one primitive shader's workgroup can export.
    pub group_per_invocation: bool,
    /// Where stages are merged.
    pub primitives_per_group: u32,
    /// Of each vertex: in the export ring where stages are not merged, and in the geometry ring.
    pub input_dwords: u32,
    pub output_dwords: u32,
}

impl TessellationLayout {
    pub fn threads(&self) -> u32 {
        self.patches_per_group * self.input_vertices.max(self.output_vertices)
    }

    /// How many outer and inner levels the tessellator takes.
    pub const fn levels(&self) -> [u32; 2] {
        [[2, 0], [3, 1], [4, 2]][self.domain as usize]
    }
}

impl GeometryLayout {
    /// The most invocations of the geometry shader in a workgroup.
    pub const fn threads(&self) -> u32 {
        if self.group_per_invocation { 1 } else { self.primitives_per_group * self.invocations }
    }

    /// The most input vertices in a workgroup: there is room for them even if no primitives share one.
    pub const fn input_vertices(&self) -> u32 {
        self.primitives_per_group * self.input.vertices()
    }

    /// The most that a primitive shader's workgroup exports.
    pub const fn exported_vertices(&self) -> u32 {
        if self.copy_shader { 0 } else { self.threads() * self.max_vertices }
    }
}

trait Named: Copy {
    const NAME: fn(Self) -> &'static str;
}

macro_rules! named {
    ($($mode:ident)*) => { $(impl Named for $mode { const NAME: fn(Self) -> &'static str = Self::name; })* };
}

named!(Domain Spacing Winding Primitive);

fn by_name<T: Named, S: Serializer>(mode: &T, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(T::NAME(*mode))
}
