//! What the interpreter asks of the world outside the shader.

use super::program::unsupported;
use crate::{AtomicOp, Builtin, Error, ImageOperand, ImageType, Op, OutputPart};

/// The bits of a scalar or of a vector's components; the rest are 0.
pub type Components = [u64; 4];

/// A resource: a global, and the element if that is an array of descriptors.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Descriptor {
    pub global: u32,
    pub element: u32,
}

/// Where an input is wanted.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Interpolate {
    AsDeclared,
    Centroid,
    Sample(u32),
    Offset([f32; 2]),
}

/// One lane's part in an image operation.
#[derive(Clone, Copy, Debug)]
pub struct ImageRequest {
    pub op: Op,
    pub ty: ImageType,
    pub image: Descriptor,
    pub sampler: Option<Descriptor>,
    pub atomic: Option<AtomicOp>,
    /// For an implicit level of detail, the coordinates in the top left, top right and bottom left lanes of the quad.
    pub quad: Option<[Components; 3]>,
    pub(super) operands: [Option<Components>; ImageOperand::ALL.len()],
}

impl ImageRequest {
    /// An operand other than the image and the sampler.
    pub fn operand(&self, role: ImageOperand) -> Option<Components> {
        self.operands[role as usize]
    }
}

/// Lanes are those of the subgroup that is running.
pub trait Host {
    /// The address and the size of a buffer, or of the push constants.
    fn buffer(&self, descriptor: Descriptor) -> Result<(u64, u32), Error>;

    /// Reads up to eight bytes as a little-endian number. `None` if there is no memory there.
    fn load(&self, address: u64, bytes: usize) -> Option<u64>;

    fn store(&mut self, address: u64, bytes: usize, bits: u64) -> Option<()>;

    /// Is not asked about workgroups and subgroups.
    fn builtin(&self, builtin: Builtin, lane: usize) -> Components;

    fn input(&self, index: u32, lane: usize, at: Interpolate) -> Components;

    fn output(&mut self, index: u32, lane: usize, value: Components);

    /// `None` if there is no such vertex.
    fn vertex_input(&self, _index: u32, _lane: usize, _vertex: u32) -> Option<Components> {
        None
    }

    /// The output of a vertex, a primitive or a patch. `None` if nothing of that has been written.
    fn load_output(&self, _index: u32, _lane: usize, _owner: u32) -> Option<Components> {
        None
    }

    fn store_output(&mut self, _: OutputPart, _lane: usize, _owner: u32, _components: &[u64]) -> Result<(), Error> {
        Err(unsupported(Op::StoreOutput))
    }

    /// An operation from [`Op::EmitVertex`] to [`Op::EmitMeshTasks`], with its operands.
    fn signal(&mut self, op: Op, _lane: usize, _operands: [u32; 3]) -> Result<(), Error> {
        Err(unsupported(op))
    }

    fn image(&mut self, request: &ImageRequest, lane: usize) -> Result<Components, Error>;
}
