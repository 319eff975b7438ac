//! A host for tests of the compiler itself.

use super::{Components, Descriptor, Host, ImageRequest, Interpolate};
use crate::{Builtin, Error};

/// Has buffers, inputs and outputs, and no images. Whatever it has not been given is empty or 0.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct SimpleHost {
    /// The bytes of each global that is a buffer. That of global `n` is at the address `(n + 1) << 32`.
    pub buffers: Vec<Vec<u8>>,
    /// By input, then by lane.
    pub inputs: Vec<Vec<Components>>,
    /// By output, then by lane.
    pub outputs: Vec<Vec<Components>>,
}

fn locate(address: u64, bytes: usize) -> (usize, std::ops::Range<usize>) {
    let offset = address as u32 as usize;
    (((address >> 32) as usize).wrapping_sub(1), offset..offset + bytes)
}

impl Host for SimpleHost {
    fn buffer(&self, Descriptor { global, element }: Descriptor) -> Result<(u64, u32), Error> {
        let bytes = self.buffers.get(global as usize).filter(|_| element == 0).map_or(0, Vec::len);
        Ok(((u64::from(global) + 1) << 32, bytes as u32))
    }

    fn load(&self, address: u64, bytes: usize) -> Option<u64> {
        let (buffer, range) = locate(address, bytes);
        Some(super::memory::little_endian(self.buffers.get(buffer)?.get(range)?))
    }

    fn store(&mut self, address: u64, bytes: usize, bits: u64) -> Option<()> {
        let (buffer, range) = locate(address, bytes);
        self.buffers.get_mut(buffer)?.get_mut(range)?.copy_from_slice(&bits.to_le_bytes()[..bytes]);
        Some(())
    }

    fn builtin(&self, _: Builtin, _: usize) -> Components {
        [0; 4]
    }

    fn input(&self, index: u32, lane: usize, _: Interpolate) -> Components {
        self.inputs.get(index as usize).and_then(|lanes| lanes.get(lane)).copied().unwrap_or_default()
    }

    fn output(&mut self, index: u32, lane: usize, value: Components) {
        self.outputs.resize(self.outputs.len().max(index as usize + 1), Vec::new());
        let lanes = &mut self.outputs[index as usize];
        lanes.resize(lanes.len().max(lane + 1), [0; 4]);
        lanes[lane] = value;
    }

    fn image(&mut self, _: &ImageRequest, _: usize) -> Result<Components, Error> {
        Err(Error::new("this host has no images"))
    }
}
