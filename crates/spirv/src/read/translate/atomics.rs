//! Barriers, and atomics, whose semantics become barriers round a relaxed operation.

use super::Translator;
use super::places::Home;
use crate::binary::{Instruction, Result};
use crate::opcodes;
use spirv::{MemorySemantics, Op as Spv};
use wavesmith_ir::{Atomic, AtomicOp, Barrier, Draft, Flags, Op, Scope, Semantics, Space, Stage, Type, Value};

const ORDERS: Semantics = Semantics::ACQUIRE.union(Semantics::RELEASE);
const MEMORIES: Semantics = Semantics::BUFFER.union(Semantics::IMAGE).union(Semantics::WORKGROUP);

impl Translator<'_, '_> {
    fn semantics(&self, id: u32) -> Result<Semantics> {
        let given = MemorySemantics::from_bits_retain(self.index.literal(id)?);
        let known = opcodes::SEMANTICS.iter().filter(|row| given.contains(row.0));
        let mut semantics = known.fold(Semantics::empty(), |semantics, row| semantics | row.1);
        if given.contains(MemorySemantics::SEQUENTIALLY_CONSISTENT) {
            semantics |= ORDERS;
        }
        if given.contains(MemorySemantics::OUTPUT_MEMORY) && !self.index.keeps_origin {
            semantics |= Semantics::WORKGROUP;
        }
        Ok(semantics)
    }

    /// The invocations of a patch are a workgroup too.
    fn works_in_groups(&self) -> bool {
        self.b.entry.stage.has_workgroups() || self.b.entry.stage == Stage::TessellationControl
    }

    pub(super) fn emit_barrier(&mut self, mut barrier: Barrier) {
        if !self.works_in_groups() {
            barrier.semantics -= Semantics::WORKGROUP;
        }
        if !barrier.semantics.intersects(MEMORIES) || barrier.memory == Scope::Invocation {
            (barrier.memory, barrier.semantics) = (Scope::Invocation, Semantics::empty());
        }
        if barrier.execution != Scope::Invocation || !barrier.semantics.is_empty() {
            self.b.build(Draft::new(Op::Barrier, Type::VOID, &[]).imm(barrier.imm()));
        }
    }

    pub(super) fn barrier(&mut self, op: Spv, inst: Instruction) -> Result<()> {
        let first = if op == Spv::ControlBarrier { 2 } else { 1 };
        let execution = if op == Spv::ControlBarrier { self.scope(inst.word(1)?)? } else { Scope::Invocation };
        let widest = if self.works_in_groups() { Scope::Workgroup } else { Scope::Subgroup };
        ensure!(execution <= widest, "the invocations of a {} cannot wait for each other here", execution.name());
        let (mut memory, mut semantics) = (self.scope(inst.word(first)?)?, self.semantics(inst.word(first + 1)?)?);
        // Early producers left out the order, and the workgroup memory that GLSL's `barrier` orders.
        if !self.b.decls.vulkan_memory_model && execution == Scope::Workgroup && semantics.is_empty() {
            (memory, semantics) = (Scope::Workgroup, Semantics::WORKGROUP);
        }
        // Outside the Vulkan memory model, waiting for the others orders the outputs without saying so.
        if !self.b.decls.vulkan_memory_model && execution == Scope::Workgroup && self.b.entry.stage.shares_outputs() {
            (memory, semantics) = (memory.max(Scope::Workgroup), semantics | ORDERS | Semantics::WORKGROUP);
        }
        if !semantics.intersects(ORDERS) {
            semantics |= ORDERS;
        }
        self.emit_barrier(Barrier { execution, memory, semantics });
        Ok(())
    }

    pub(super) fn atomic(&mut self, spv: Spv, inst: Instruction, ty: Type) -> Result<Value> {
        let op = opcodes::from_atomic(spv).expect("an atomic");
        let first = if op == AtomicOp::Store { 1 } else { 3 };
        let (place, scope) = (self.place(inst.word(first)?)?, self.scope(inst.word(first + 1)?)?);
        let mut semantics = self.semantics(inst.word(first + 2)?)?;
        let (mut data, mut count) =
            self.operands(inst.rest(first + if op == AtomicOp::CompareExchange { 4 } else { 3 }))?;
        ensure!(count <= 2, "there are too many operands");
        if matches!(spv, Spv::AtomicIIncrement | Spv::AtomicIDecrement) {
            (data[0], count) = (self.b.bits(Type::of(ty.scalar()), 1), 1);
        }
        // An atomic orders the memory that it is in, named or not.
        semantics |= match place.home {
            Home::Texel { .. } => Semantics::IMAGE,
            Home::Memory { space: space @ (Space::Workgroup | Space::Payload), .. } => {
                self.check_writable(space)?;
                Semantics::WORKGROUP
            }
            Home::Memory { space: Space::Storage | Space::Physical, .. } => Semantics::BUFFER,
            Home::Memory { space: Space::Opaque | Space::Output, .. } => {
                return Err(refusal!("this atomic is not supported"));
            }
            _ => bail!("an atomic needs workgroup memory, a storage buffer or an image"),
        };
        let volatile = self.index.literal(inst.word(first + 2)?)? & MemorySemantics::VOLATILE.bits() != 0;
        let mode = Atomic { op, scope, volatile }.imm();
        self.precision = Flags::empty();
        self.fence(scope, semantics, Semantics::RELEASE, Semantics::MAKE_AVAILABLE);
        let old = match place.home {
            Home::Texel { image, coordinate, sample } => {
                self.image_atomic([image, coordinate, sample], &data[..count], ty, mode)?
            }
            Home::Memory { pointer, .. } => {
                self.emit_with(Op::Atomic, ty, &[pointer, data[0], data[1]][..=count], mode)?
            }
            _ => unreachable!("other places have been refused"),
        };
        self.fence(scope, semantics, Semantics::ACQUIRE, Semantics::MAKE_VISIBLE);
        Ok(old)
    }

    /// The half of an atomic's semantics that has the given order, if it has that order.
    fn fence(&mut self, memory: Scope, semantics: Semantics, order: Semantics, cache_operation: Semantics) {
        if semantics.contains(order) {
            let semantics = semantics & (MEMORIES | order | cache_operation);
            self.emit_barrier(Barrier { execution: Scope::Invocation, memory, semantics });
        }
    }
}
