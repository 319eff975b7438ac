//! A barrier does not wait for LDS stores: the wave that makes one must do so before it arrives.
//!
//! Some barriers order no memory, so arriving with a store in flight is allowed. The fault comes when another wave
//! loads what that store wrote.

use std::ops::Range;

use crate::{Cause, Wave};

#[derive(Default)]
pub(crate) struct StoreLog {
    /// For each dword of LDS, the wave that last stored to it and that wave's instruction count then.
    stores: Vec<(usize, u64)>,
    /// The waves that reached the last barrier with LDS instructions in flight, and the counts of those.
    pub unsettled: Vec<(usize, Range<u64>)>,
}

fn dwords(address: u32, bytes: usize) -> Range<usize> {
    address as usize / 4..(address as usize + bytes).div_ceil(4)
}

impl StoreLog {
    /// Notes a store that lies inside LDS.
    #[inline]
    pub fn record(&mut self, address: u32, bytes: usize, wave: &Wave) {
        let dwords = dwords(address, bytes);
        if self.stores.len() < dwords.end {
            self.stores.resize(dwords.end, (usize::MAX, 0));
        }
        self.stores[dwords].fill((wave.index, wave.executed));
    }

    #[inline]
    pub fn check_load(&self, address: u32, bytes: usize, wave: &Wave) -> Result<(), Cause> {
        for (other, in_flight) in self.unsettled.iter().filter(|(other, _)| *other != wave.index) {
            let mut stores = dwords(address, bytes).filter_map(|dword| self.stores.get(dword));
            if stores.any(|(writer, count)| writer == other && in_flight.contains(count)) {
                return Err(Cause::UnsettledStore { address, wave: *other });
            }
        }
        Ok(())
    }
}
