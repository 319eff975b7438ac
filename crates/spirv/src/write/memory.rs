//! Pointers, accesses, atomics and barriers, in the memory model that the module has.

use super::FunctionWriter;
use super::sections::Id;
use crate::opcodes;
use spirv::{Capability, Decoration, MemoryAccess, MemorySemantics, Op as Spv};
use wavesmith_ir::{
    Access, Atomic, AtomicOp, Barrier, Dimension, Flags, Op, Scope, Semantics, Space, Type, TypeDef, Value,
};

impl FunctionWriter<'_, '_> {
    pub(super) fn memory(&mut self, value: Value, args: &[Id]) -> Id {
        let inst = self.body[value];
        match inst.op {
            Op::Member | Op::Element => {
                let index = if inst.op == Op::Member { self.module.u32(inst.imm()) } else { args[1] };
                let id = self.compute(Spv::AccessChain, inst.ty, &[args[0], index]);
                self.mark_non_uniform(id, value)
            }
            Op::FromAddress => {
                self.module.out.require(Capability::PhysicalStorageBufferAddresses);
                self.compute(Spv::ConvertUToPtr, inst.ty, args)
            }
            Op::ToAddress => self.compute(Spv::ConvertPtrToU, inst.ty, args),
            Op::ArrayLength => {
                let members = self.module.decls.types.part_count(self.pointee(inst.arg(0)).1).expect("a struct");
                self.compute(Spv::ArrayLength, inst.ty, &[args[0], members - 1])
            }
            Op::Load | Op::Store => self.access(value, args),
            Op::Atomic => {
                let cell = self.pointee(self.body.args(value)[0]).1;
                self.atomic(Atomic::from_imm(inst.imm()), cell, false, args)
            }
            _ => self.barrier(Barrier::from_imm(inst.imm())),
        }
    }

    pub(super) fn pointee(&self, pointer: Value) -> (Space, Type) {
        self.module.decls.types.pointee(self.body.ty(pointer)).expect("a pointer")
    }

    /// A pointer, and those that it is derived from.
    fn derivation(&self, pointer: Value) -> impl Iterator<Item = Value> {
        let base = |&pointer: &Value| {
            matches!(self.body[pointer].op, Op::Member | Op::Element).then(|| self.body[pointer].arg(0))
        };
        std::iter::successors(Some(pointer), base)
    }

    /// Decorates `id` if it comes from a pointer whose descriptor can differ between lanes.
    pub(super) fn mark_non_uniform(&mut self, id: Id, pointer: Value) -> Id {
        let Some(pick) = self.derivation(pointer).find(|&step| self.body[step].flags.contains(Flags::NON_UNIFORM))
        else {
            return id;
        };
        let (space, picked) = self.pointee(pick);
        let indexing = match (space, self.module.decls.types.def(picked)) {
            (Space::Uniform, _) => Capability::UniformBufferArrayNonUniformIndexing,
            (Space::Storage, _) => Capability::StorageBufferArrayNonUniformIndexing,
            (_, Some(TypeDef::Image(image) | TypeDef::SampledImage(image))) => match (image.dimension, image.storage) {
                (Dimension::Subpass | Dimension::SubpassMultisampled, _) => {
                    Capability::InputAttachmentArrayNonUniformIndexing
                }
                (Dimension::Buffer, true) => Capability::StorageTexelBufferArrayNonUniformIndexing,
                (Dimension::Buffer, false) => Capability::UniformTexelBufferArrayNonUniformIndexing,
                (_, true) => Capability::StorageImageArrayNonUniformIndexing,
                (_, false) => Capability::SampledImageArrayNonUniformIndexing,
            },
            _ => Capability::SampledImageArrayNonUniformIndexing,
        };
        self.module.out.require(Capability::ShaderNonUniform);
        self.module.out.require(indexing);
        self.module.out.decorate(id, Decoration::NonUniform, &[]);
        id
    }

    /// Decorates the variable that a pointer leads into, if there is one.
    pub(super) fn decorate_variable(&mut self, pointer: Value, decoration: Decoration) -> bool {
        let root = self.derivation(pointer).last().filter(|&root| self.body[root].op == Op::Address);
        root.inspect(|&root| self.module.out.decorate(self.ids[root.index()], decoration, &[])).is_some()
    }

    pub(super) fn scope(&mut self, mut scope: Scope) -> Id {
        match (scope, self.module.decls.vulkan_memory_model) {
            (Scope::Device, true) => self.module.out.require(Capability::VulkanMemoryModelDeviceScope),
            (Scope::QueueFamily, false) => scope = Scope::Device,
            (Scope::Subgroup, _) => self.module.out.require(Capability::GroupNonUniform),
            _ => {}
        }
        self.module.u32(opcodes::to_scope(scope).expect("each has a number") as u32)
    }

    fn access(&mut self, value: Value, args: &[Id]) -> Id {
        let (op, (space, ty)) = (self.body[value].op, self.pointee(self.body[value].arg(0)));
        let (held, plain, operands) = (self.module.type_in(ty, space), self.module.ty(ty), self.memory_operands(value));
        if op == Op::Load {
            let loaded = self.compute_as(Spv::Load, held, &[args, &operands].concat());
            return if held == plain { loaded } else { self.compute_as(Spv::CopyLogical, plain, &[loaded]) };
        }
        let stored = if held == plain { args[1] } else { self.compute_as(Spv::CopyLogical, held, &[args[1]]) };
        self.emit(Spv::Store, &[&[args[0], stored], &operands[..]].concat());
        0
    }

    fn memory_operands(&mut self, value: Value) -> Vec<u32> {
        let inst = self.body[value];
        let (access, (space, ty)) = (Access::from_imm(inst.imm()), self.pointee(inst.arg(0)));
        let (mut mask, mut words) = (MemoryAccess::NONE, vec![0]);
        mask.set(MemoryAccess::VOLATILE, inst.flags.contains(Flags::VOLATILE));
        mask.set(MemoryAccess::NONTEMPORAL, access.non_temporal);
        if space == Space::Physical {
            mask |= MemoryAccess::ALIGNED;
            words.push((1 << access.align_log2).max(self.largest_scalar(ty)));
        }
        let is_shared = matches!(space, Space::Workgroup | Space::Storage | Space::Physical);
        let is_coherent = is_shared && access.coherent > Scope::Invocation;
        if self.module.decls.vulkan_memory_model {
            mask.set(MemoryAccess::NON_PRIVATE_POINTER, (is_shared && access.non_private) || is_coherent);
            if is_coherent {
                mask |= if inst.op == Op::Load {
                    MemoryAccess::MAKE_POINTER_VISIBLE
                } else {
                    MemoryAccess::MAKE_POINTER_AVAILABLE
                };
                words.push(self.scope(access.coherent));
            }
        } else if is_coherent && space != Space::Workgroup && !self.decorate_variable(inst.arg(0), Decoration::Coherent)
        {
            mask |= MemoryAccess::VOLATILE;
        }
        words[0] = mask.bits();
        if mask.is_empty() { Vec::new() } else { words }
    }

    /// In bytes.
    fn largest_scalar(&self, ty: Type) -> u32 {
        match self.module.decls.types.def(ty) {
            Some(TypeDef::Struct { members, .. }) => {
                members.iter().map(|member| self.largest_scalar(member.ty)).max().unwrap_or(1)
            }
            Some(&TypeDef::Array { element, .. }) => self.largest_scalar(element),
            _ => ty.scalar().bytes(),
        }
    }

    /// `args` holds the pointer and then the data, which is signed if the cell is.
    pub(super) fn atomic(&mut self, Atomic { op, scope }: Atomic, cell: Type, signed: bool, args: &[Id]) -> Id {
        use Capability::*;
        let by_width = |needs: [Capability; 3]| needs[cell.bits().ilog2() as usize - 4];
        match op {
            AtomicOp::FAdd => {
                self.module.out.require(by_width([AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT]))
            }
            AtomicOp::FMin | AtomicOp::FMax => {
                self.module.out.require(by_width([
                    AtomicFloat16MinMaxEXT,
                    AtomicFloat32MinMaxEXT,
                    AtomicFloat64MinMaxEXT,
                ]));
            }
            _ if cell == Type::I64 => self.module.out.require(Int64Atomics),
            _ => {}
        }
        let relaxed = self.module.u32(MemorySemantics::RELAXED.bits());
        let head = [args[0], self.scope(scope), relaxed, relaxed];
        let operands = [&head[..if op == AtomicOp::CompareExchange { 4 } else { 3 }], &args[1..]].concat();
        let opcode = opcodes::to_atomic(op).expect("each has an instruction");
        if op != AtomicOp::Store {
            return self.compute_signed(opcode, cell, signed, &operands);
        }
        self.emit(opcode, &operands);
        0
    }

    fn barrier(&mut self, Barrier { execution, memory, mut semantics }: Barrier) -> Id {
        if !self.module.decls.vulkan_memory_model {
            semantics -= Semantics::MAKE_AVAILABLE | Semantics::MAKE_VISIBLE;
        }
        let mut bits = MemorySemantics::RELAXED;
        for (theirs, ours) in opcodes::SEMANTICS {
            if semantics.contains(ours) {
                (bits, semantics) = (bits | theirs, semantics - ours);
            }
        }
        let (memory, bits) = (self.scope(memory), self.module.u32(bits.bits()));
        if execution == Scope::Invocation {
            self.emit(Spv::MemoryBarrier, &[memory, bits]);
        } else {
            let execution = self.scope(execution);
            self.emit(Spv::ControlBarrier, &[execution, memory, bits]);
        }
        0
    }
}
