//! The rings between a vertex shader and the last stage before the rasteriser.

use super::{Rings, bits, buffer};
use crate::{Cause, Generation, Memory};

/// Their addresses, or 0 for those that a draw does without.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Between {
    pub export: u64,
    pub geometry: u64,
    pub factors: u64,
    pub patches: u64,
}

impl Rings {
    /// Where in each ring a workgroup is told that its share starts. None is 0, which catches code that forgets it.
    pub(crate) const EXPORT_OFFSET: u32 = 3 << 8;
    pub(crate) const GEOMETRY_OFFSET: u32 = 5 << 8;
    pub(crate) const FACTOR_OFFSET: u32 = 7 << 8;
    pub(crate) const PATCH_OFFSET: u32 = 9 << 8;
    pub(crate) const PATCH_BLOCK_BYTES: u32 = 32 << 10;
    /// Those of a whole wave of triangles with adjacency.
    pub(crate) const EXPORT_VERTICES: u32 = 6 * 64;

    /// Adds the rings that a pipeline needs, with room for one workgroup, given the registers of all its stages.
    pub fn provide_for(
        &mut self,
        memory: &mut Memory,
        generation: Generation,
        registers: impl IntoIterator<Item = (u32, u32)>,
    ) -> Result<(), Cause> {
        let table = self.table;
        let mut add = |bytes: u32, entries: &[(u64, Option<u32>)]| {
            let address = memory.allocate(&vec![0; bytes as usize]);
            for &(entry, lanes) in entries {
                let words = lanes
                    .map_or(buffer(generation, address, bytes), |lanes| interleaved(generation, address, bytes, lanes));
                memory.write(table + 16 * entry, words.map(u32::to_le_bytes).as_flattened())?;
            }
            Ok::<_, Cause>(address)
        };
        let between = &mut self.between;
        for (offset, value) in registers {
            let item_bytes = 4 * bits(value, 0, 15);
            match offset {
                0x28aac if generation < Generation::Gfx9 && between.export == 0 => {
                    between.export =
                        add(Self::EXPORT_OFFSET + Self::EXPORT_VERTICES * item_bytes, &[(1, Some(64)), (2, None)])?;
                }
                0x28ab0 if between.geometry == 0 => {
                    between.geometry = add(Self::GEOMETRY_OFFSET + 256 * item_bytes, &[(3, None), (4, Some(16))])?;
                }
                0x28b58 if between.factors == 0 => {
                    between.factors = add(Self::FACTOR_OFFSET + 4 + 256 * 6 * 4, &[(5, None)])?;
                    between.patches = add(Self::PATCH_OFFSET + Self::PATCH_BLOCK_BYTES, &[(6, None)])?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}

impl Between {
    pub(super) fn free(self, memory: &mut Memory) {
        let all = [self.export, self.geometry, self.factors, self.patches];
        all.into_iter().filter(|&address| address != 0).for_each(|address| memory.free(address));
    }
}

/// A descriptor that adds each lane's number as its index, and interleaves the dwords of so many `lanes`.
fn interleaved(generation: Generation, address: u64, bytes: u32, lanes: u32) -> [u32; 4] {
    const UNCHECKED: u32 = 2 << 28;
    let [low, high, _, kind] = buffer(generation, address, bytes);
    let kind = match generation {
        Generation::Gfx6 | Generation::Gfx7 => kind | 1 << 19,
        // The format's field becomes more bits of the stride.
        Generation::Gfx8 => kind & !(15 << 15) | 1 << 19,
        _ if generation.is_gcn() => kind & !(15 << 15),
        _ => kind & !(3 << 28) | UNCHECKED,
    };
    [low, high | 1 << 31, bytes, kind | (lanes.ilog2() - 3) << 21 | 1 << 23]
}
