//! The rings through which stages hand data on. A driver lists their descriptors in one table.

use super::Lowering;
use super::descriptor::BUFFER_DESCRIPTOR;
use crate::abi::Preloaded;
use wavesmith_ir::Value;

/// The discriminants are the places in the table.
#[derive(Clone, Copy)]
pub(super) enum Ring {
    Attributes = 10,
}

impl Lowering<'_, '_, '_> {
    pub fn ring(&mut self, ring: Ring) -> Value {
        let table = self.preloaded_address(Preloaded::RingTable);
        self.load_table(BUFFER_DESCRIPTOR, table, None, 16 * ring as u32)
    }
}
