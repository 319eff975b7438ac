//! The memory that a driver sets aside for graphics shaders, and the table through which they find it.

use crate::graphics::sample_position;
use crate::junk::junk_bytes;
use crate::{Generation, Memory};

/// Room for 256 vertices of 64 attributes, after a gap that catches code which forgets the ring offset.
const ATTRIBUTE_RING_BYTES: u32 = Rings::ATTRIBUTE_OFFSET + 256 * 64 * 16;

/// Laid out as RADV lays it out: the first two dwords of the scratch descriptor at 0, the descriptors of the
/// geometry and tessellation rings from 16 on, those of the task and mesh rings from 112 on, that of the attribute ring at 160, and the positions of 1, 2, 4 and 8 samples at 176.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Rings {
    /// The 64-bit address that graphics shaders take in their first two SGPRs.
    pub table: u64,
    /// Where vertex shaders, from gfx11, store their attributes.
    pub attributes: u64,
    /// For each task workgroup in flight: the grid that it launches, and its payload.
    pub task_entries: u32,
    pub task_draws: u64,
    pub task_payloads: u64,
    /// Where mesh shaders keep the outputs that LDS has no room for.
    pub mesh_outputs: u64,
    pub between: super::Between,
}

impl Rings {
    /// Where in the attribute ring each workgroup is told to store.
    pub(crate) const ATTRIBUTE_OFFSET: u32 = 3 * 512;
    pub(crate) const PAYLOAD_BYTES: u32 = 16 << 10;
    /// Three of RADV's entries, which are the largest that a shader can need.
    pub(crate) const MESH_OUTPUT_BYTES: u32 = 3 * (160 << 10);

    /// With empty rings for task and mesh shaders.
    pub fn allocate(memory: &mut Memory, generation: Generation) -> Self {
        Self::with_task_entries(memory, generation, 0)
    }

    /// `task_entries` is a power of two.
    pub fn with_task_entries(memory: &mut Memory, generation: Generation, task_entries: u32) -> Self {
        let attributes = memory.allocate(&junk_bytes(ATTRIBUTE_RING_BYTES as usize));
        let mut table = vec![0; 44];
        let swizzles_dwords = if generation >= Generation::Gfx11 { 1 << 30 } else { 1 << 31 };
        table[..2].copy_from_slice(&[0, super::high_half(Memory::SCRATCH_ADDRESS) | swizzles_dwords]);
        // Four floats, swizzled in elements of 16 bytes over 32 indices. The shader fills in the stride.
        let kind = 0o7654 | 63 << 12 | 2 << 21;
        table[40..].copy_from_slice(&[
            attributes as u32,
            super::high_half(attributes) | 3 << 30,
            ATTRIBUTE_RING_BYTES,
            kind,
        ]);
        let sizes =
            [16 * task_entries, Self::PAYLOAD_BYTES * task_entries, Self::MESH_OUTPUT_BYTES * task_entries.min(1)];
        let [task_draws, task_payloads, mesh_outputs] = [0, 1, 2].map(|ring| {
            let address = memory.allocate(&vec![0; sizes[ring] as usize]);
            table[28 + 4 * ring..][..4].copy_from_slice(&super::buffer(generation, address, sizes[ring]));
            address
        });
        let positions = |samples| (0..samples).flat_map(move |sample| sample_position(samples, sample));
        table.extend([1, 2, 4, 8].into_iter().flat_map(positions).map(f32::to_bits));
        let bytes: Vec<u8> = table.into_iter().flat_map(u32::to_le_bytes).collect();
        Self {
            table: memory.allocate(&bytes),
            attributes,
            task_entries,
            task_draws,
            task_payloads,
            mesh_outputs,
            between: Default::default(),
        }
    }

    pub fn free(self, memory: &mut Memory) {
        self.between.free(memory);
        memory.free(self.table);
        memory.free(self.attributes);
        [self.task_draws, self.task_payloads, self.mesh_outputs].into_iter().for_each(|ring| memory.free(ring));
    }
}
