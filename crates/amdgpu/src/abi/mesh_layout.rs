//! How a mesh shader is launched.

use super::Layout;
use serde::Serialize;
use wavesmith_amdgpu_isa::{Chip, Features, Wave};
use wavesmith_ir::{EntryPoint, Error, Primitive};

/// The most invocations, vertices and primitives.
const MAX_THREADS: u32 = 256;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
pub struct MeshLayout {
    /// 1 for points, 2 for lines and 3 for triangles.
    pub corners: u32,
    pub max_vertices: u32,
    pub max_primitives: u32,
    /// The lanes of a workgroup's waves, some of which may only export.
    pub threads: u32,
    /// A workgroup's entry in the ring for outputs that do not fit in LDS.
    pub output_ring_bytes: u32,
}

impl MeshLayout {
    pub(crate) fn new(entry: &EntryPoint, chip: &Chip, wave: Wave, invocations: u32) -> Result<Self, Error> {
        let modes = entry.primitives;
        let corners = modes.output.map(Primitive::vertices);
        let (max_vertices, max_primitives) = (modes.max_vertices.max(1), modes.max_primitives.max(1));
        let most = invocations.max(max_vertices).max(max_primitives);
        if most > MAX_THREADS {
            return Err(Error::new(format!(
                "a mesh shader can have at most {MAX_THREADS} invocations, {MAX_THREADS} vertices and {MAX_THREADS} primitives"
            )));
        }
        let threads = if chip.has(Features::ROW_EXPORTS) { invocations } else { most };
        Ok(Self {
            corners: corners.ok_or_else(|| Error::new("a mesh shader must say which primitives it makes"))?,
            max_vertices,
            max_primitives,
            threads: threads.next_multiple_of(wave.lanes()),
            output_ring_bytes: 0,
        })
    }
}

impl Layout {
    /// The threads that the hardware launches for a workgroup.
    pub fn threads(&self) -> u32 {
        self.mesh.map_or_else(|| self.workgroup_size.iter().product(), |mesh| mesh.threads)
    }
}
