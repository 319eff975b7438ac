//! The rings through which stages hand data on. A driver lists their descriptors in one table.

use super::Lowering;
use super::access::Place;
use super::descriptor::BUFFER_DESCRIPTOR;
use crate::abi::Preloaded;
use crate::intrinsic::{Intrinsic, Memory, raw_buffer_kind};
use wavesmith_amdgpu_isa::{MemoryFlags, Op as MachineOp};
use wavesmith_ir::{Access, Flags, Op, Scope, Type, Value};

/// The discriminants are the places in the table.
#[derive(Clone, Copy)]
pub(super) enum Ring {
    /// From the export stage to the geometry stage. The two sides address it differently.
    ExportWrites = 1,
    ExportReads = 2,
    /// From the geometry stage to its copy shader.
    GeometryReads = 3,
    GeometryWrites = 4,
    /// From the hull stage to the tessellator, and to the evaluation shader.
    Factors = 5,
    Patches = 6,
    TaskDraws = 7,
    TaskPayloads = 8,
    MeshOutputs = 9,
    Attributes = 10,
}

impl Lowering<'_, '_, '_> {
    pub fn ring(&mut self, ring: Ring) -> Value {
        let table = self.preloaded_address(Preloaded::RingTable);
        self.load_table(BUFFER_DESCRIPTOR, table, None, 16 * ring as u32)
    }

    /// A ring's entries are used again and again, by waves of any compute unit.
    pub fn ring_policy(&self, loads: bool) -> MemoryFlags {
        self.cache_policy(Access { coherent: Scope::Device, ..Access::from_imm(0) }, loads)
    }

    /// A byte of a ring that is a raw buffer. What a wave loads from it does not change while the wave runs.
    pub fn in_ring(&mut self, ring: Ring, offset: Value, loads: bool) -> Place {
        let (resource, policy) = (self.ring(ring), self.ring_policy(loads));
        let flags = if loads { Flags::READ_ONLY } else { Flags::empty() };
        Place { memory: Memory::Buffer, resource, offset, constant: 0, policy, flags }
    }

    /// One store, at `offset + constant` from the `start` of the wave's share of a `ring`.
    pub fn store_in_share(
        &mut self,
        op: MachineOp,
        [ring, start]: [Value; 2],
        offset: Option<Value>,
        constant: u32,
        flags: MemoryFlags,
        data: Value,
    ) {
        const REACH: u32 = 1 << 12;
        let known = offset.map_or(Some(0), |offset| self.b.constant(offset));
        let (constant, absent) = (constant.wrapping_add(known.unwrap_or(0) as u32), self.b.undef(Type::I32));
        let offset = match (offset.filter(|_| known.is_none()), constant / REACH * REACH) {
            (Some(offset), beyond) => self.op(Op::IAdd, offset, beyond),
            (None, 0) => absent,
            (None, beyond) => self.b.u32(beyond),
        };
        let store = Intrinsic::Buffer { op, offset: (constant % REACH) as u16, format: 0, flags };
        self.effect(store, Type::VOID, &[ring, absent, offset, start, data]);
    }

    /// A raw buffer descriptor for one of a ring's entries of `bytes` each.
    pub fn ring_entry(&mut self, ring: Value, entry: Value, bytes: Value) -> Value {
        let ([low, high], start) = ([0, 1].map(|index| self.b.extract(ring, index)), self.op(Op::IMul, entry, bytes));
        let (base, start) = (self.join(low, high), self.join(start, 0));
        let address = self.op(Op::IAdd, base, start);
        let ([low, high], kind) = (self.halves(address), self.b.u32(raw_buffer_kind(self.cx.chip)));
        self.vector(&[low, high, bytes, kind])
    }
}
