//! The local data share of one workgroup.

use std::ops::Range;

use crate::Cause;
use crate::check::StoreLog;
use crate::junk::junk_bytes;

pub struct Lds {
    bytes: Vec<u8>,
    pub(crate) log: StoreLog,
}

impl Lds {
    /// `size` bytes of junk.
    pub fn new(size: u32) -> Self {
        Self { bytes: junk_bytes(size as usize), log: StoreLog::default() }
    }

    #[inline]
    fn range(&self, address: u32, bytes: usize) -> Result<Range<usize>, Cause> {
        let range = address as usize..address as usize + bytes;
        if range.end > self.bytes.len() {
            return Err(Cause::LdsOutOfRange { address, bytes: bytes as u32, size: self.bytes.len() as u32 });
        }
        Ok(range)
    }

    #[inline]
    pub fn read(&self, address: u32, bytes: &mut [u8]) -> Result<(), Cause> {
        bytes.copy_from_slice(&self.bytes[self.range(address, bytes.len())?]);
        Ok(())
    }

    #[inline]
    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Cause> {
        let range = self.range(address, bytes.len())?;
        self.bytes[range].copy_from_slice(bytes);
        Ok(())
    }

    pub fn read_u32(&self, address: u32) -> Result<u32, Cause> {
        let mut bytes = [0; 4];
        self.read(address, &mut bytes)?;
        Ok(u32::from_le_bytes(bytes))
    }

    pub fn write_u32(&mut self, address: u32, value: u32) -> Result<(), Cause> {
        self.write(address, &value.to_le_bytes())
    }
}
