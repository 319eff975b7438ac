//! Task shaders, and the payload that they hand to mesh shaders.
//!
//! A task shader is a compute shader. Each of its workgroups has an entry in two rings: one for its payload, and one
//! for the grid that it launches, which the command processor reads once the entry is marked as ready. The rings'
//! descriptors tell how many entries there are, and how large a payload's is.

use super::Lowering;
use super::rings::Ring;
use crate::abi::UserSgpr;
use crate::intrinsic::Intrinsic;
use wavesmith_amdgpu_isa::{Features, MemoryFlags, Op as MachineOp};
use wavesmith_ir::{Barrier, Error, Op, Scope, Semantics, Space, Stage, Type, Value};

const MAX_PAYLOAD_BYTES: u32 = 16 << 10;
/// Three counts, and a dword whose lowest bit says that they are ready.
const DRAW_ENTRY_BYTES: u32 = 16;

impl Lowering<'_, '_, '_> {
    pub fn task_shader(&mut self) -> Result<(), Error> {
        // Loaded early, since the last thing that the shader does waits for it.
        self.ring(Ring::TaskDraws);
        self.prepare_payload()?;
        self.body()
    }

    /// The workgroup's entry before it is wrapped, and the number of entries, which is a power of two.
    fn task_entry(&mut self) -> [Value; 2] {
        let mut entry = self.user_sgpr(UserSgpr::TaskRingEntry);
        if self.b.entry.stage == Stage::Task {
            let [x, y, z] = [0, 1, 2].map(|axis| self.workgroup_id(axis));
            let [width, height] = [0, 1].map(|axis| self.workgroup_count(axis));
            let row = self.multiply_add(z, height, y);
            let index = self.multiply_add(row, width, x);
            entry = self.op(Op::IAdd, entry, index);
        }
        let draws = self.ring(Ring::TaskDraws);
        let bytes = self.b.extract(draws, 2);
        [entry, self.op(Op::UDiv, bytes, DRAW_ENTRY_BYTES)]
    }

    fn wrapped(&mut self, [entry, entries]: [Value; 2]) -> Value {
        let last = self.op(Op::ISub, entries, 1);
        self.op(Op::And, entry, last)
    }

    pub fn prepare_payload(&mut self) -> Result<(), Error> {
        let mut globals = self.b.decls.globals.iter().zip(&self.cx.survey.globals);
        let Some((payload, _)) = globals.find(|&(global, &is_used)| is_used && global.space == Space::Payload) else {
            return Ok(());
        };
        let bytes = self.b.decls.types.natural_size(payload.ty).filter(|&bytes| bytes <= MAX_PAYLOAD_BYTES);
        let too_large = || self.unsupported(&format!("a task payload of more than {MAX_PAYLOAD_BYTES} bytes"));
        self.cx.layout.payload_bytes = bytes.ok_or_else(too_large)?.next_multiple_of(4);

        let ([entry, entries], ring) = (self.task_entry(), self.ring(Ring::TaskPayloads));
        let (ring_bytes, shift) = (self.b.extract(ring, 2), self.unary(Op::FindLsb, entries));
        let (entry, entry_bytes) = (self.wrapped([entry, entries]), self.op(Op::LShr, ring_bytes, shift));
        self.cx.payload = Some(self.ring_entry(ring, entry, entry_bytes));
        Ok(())
    }

    pub fn emit_mesh_tasks(&mut self, grid: &[Value]) -> Value {
        // The mesh shaders may start as soon as the entry is ready.
        let semantics = Semantics::RELEASE | Semantics::BUFFER | Semantics::IMAGE;
        if self.cx.survey.writes_memory || self.cx.payload.is_some() {
            self.barrier(Barrier { execution: Scope::Workgroup, memory: Scope::Device, semantics });
        }
        let index = self.local_index();
        let is_first = self.compare(Op::IEq, index, 0);
        let is_alone = self.b.constant(is_first).is_some();
        if !is_alone {
            self.b.begin_if(is_first);
        }
        // The command processor skips an entry soonest by its first count.
        let least = self.op(Op::UMin, grid[1], grid[2]);
        let is_empty = self.compare(Op::IEq, least, 0);
        let width = self.select(Type::I32, is_empty, 0, grid[0]);
        let (grid, entry) = (self.vector(&[width, grid[1], grid[2]]), self.task_entry());
        // What means ready changes with each pass through the ring. The rest of that dword is the command processor's.
        let pass = self.op(Op::And, entry[0], entry[1]);
        let (is_odd, entry) = (self.compare(Op::INe, pass, 0), self.wrapped(entry));
        let (ready, start) = (self.word_of(is_odd), self.op(Op::IMul, entry, DRAW_ENTRY_BYTES));
        let (draws, undefined) = (self.ring(Ring::TaskDraws), self.b.undef(Type::I32));
        let flags = match self.has(Features::CACHE_SCOPES) {
            // The command processor does not read through the device's cache.
            true => MemoryFlags::SCOPE_SE | MemoryFlags::SCOPE_DEV,
            false => self.ring_policy(false),
        };
        for (op, offset, data) in [(MachineOp::buffer_store_b96, 0, grid), (MachineOp::buffer_store_b8, 12, ready)] {
            let store = Intrinsic::Buffer { op, offset, format: 0, flags };
            self.effect(store, Type::VOID, &[draws, undefined, undefined, start, data]);
        }
        if !is_alone {
            self.b.end();
        }
        Value::NONE
    }
}
