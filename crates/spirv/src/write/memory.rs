//! Pointers, accesses, atomics and barriers, in the memory model that the module has.

use super::FunctionWriter;
use super::folding;
use super::sections::{Id, Words};
use super::values::Typed;
use crate::opcodes;
use spirv::{Capability, Decoration, MemoryAccess, MemorySemantics, Op as Spv};
use wavesmith_ir::{
    Access, Atomic, AtomicOp, Barrier, Dimension, Flags, Op, Scope, Semantics, Space, Type, TypeDef, Value,
};

/// The steps of an access chain: the number of a member, if it picks one, and the id of its index.
pub type Path = smallvec::SmallVec<(u32, Id), 6>;

impl FunctionWriter<'_, '_> {
    pub(super) fn memory(&mut self, value: Value) -> Typed {
        let inst = self.body[value];
        match inst.op {
            Op::Member | Op::Element => self.pointer(value),
            Op::FromAddress => {
                self.module.out.require(Capability::PhysicalStorageBufferAddresses);
                let is_original = self.module.source.is_some() && inst.imm() != 0;
                let ty = if is_original { self.module.import(inst.imm()) } else { self.module.ty(inst.ty) };
                Typed { id: self.id_as(inst.arg(0), ty), ty }
            }
            Op::ToAddress => self.typed(inst.arg(0)),
            Op::ArrayLength => {
                let members = self.module.decls.types.part_count(self.pointee(inst.arg(0)).1).expect("a struct");
                let buffer = self.id(inst.arg(0));
                self.compute(Spv::ArrayLength, inst.ty, &[buffer, members - 1])
            }
            Op::Load | Op::Store => self.access(value),
            Op::Atomic => {
                let args = self.body.args(value);
                let (pointer, cell) = (self.typed(args[0]), self.pointee(args[0]).1);
                self.atomic(Atomic::from_imm(inst.imm()), cell, pointer, &args[1..])
            }
            _ => self.barrier(Barrier::from_imm(inst.imm())),
        }
    }

    fn pointer(&mut self, value: Value) -> Typed {
        let (body, mut path) = (self.body, Path::new());
        for step in folding::chain(body, value) {
            path.push(match body[step].op {
                Op::Member => (body[step].imm(), self.module.u32(body[step].imm())),
                _ => (0, self.number(body[step].arg(1))),
            });
        }
        path.reverse();
        let base = self.typed(folding::root(body, value));
        let pointer = self.access_chain(base, &path);
        self.mark_non_uniform(pointer, value)
    }

    pub(super) fn access_chain(&mut self, base: Typed, path: &Path) -> Typed {
        if path.is_empty() {
            return base;
        }
        let (class, whole) = self.module.out.pointee(base.ty);
        let part = path.iter().fold(whole, |ty, step| self.module.out.part(ty, step.0));
        let ty = self.module.pointer(class, part);
        let operands: Words = [base.id].into_iter().chain(path.iter().map(|step| step.1)).collect();
        self.compute_as(Spv::AccessChain, ty, &operands)
    }

    pub(super) fn load(&mut self, pointer: Typed) -> Typed {
        self.compute_as(Spv::Load, self.module.out.pointee(pointer.ty).1, &[pointer.id])
    }

    pub(super) fn pointee(&self, pointer: Value) -> (Space, Type) {
        self.module.decls.types.pointee(self.body.ty(pointer)).expect("a pointer")
    }

    /// Decorates what was `made`, if it comes from a pointer whose descriptor can differ between lanes.
    pub(super) fn mark_non_uniform(&mut self, made: Typed, pointer: Value) -> Typed {
        let Some(pick) =
            folding::chain(self.body, pointer).find(|&step| self.body[step].flags.contains(Flags::NON_UNIFORM))
        else {
            return made;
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
        self.module.inherit(indexing);
        self.module.out.decorate(made.id, Decoration::NonUniform, &[]);
        made
    }

    /// Decorates the variable that a pointer leads into, if there is one.
    pub(super) fn decorate_variable(&mut self, pointer: Value, decoration: Decoration) -> bool {
        let root = Some(folding::root(self.body, pointer)).filter(|&root| self.body[root].op == Op::Address);
        root.inspect(|&root| self.module.out.decorate(self.values[root.index()].id, decoration, &[])).is_some()
    }

    /// What an access must say for itself. The origin's declarations are copied, and say the rest.
    pub(super) fn stated_access(&self, value: Value, mut access: Access) -> Access {
        if self.module.source.is_none() {
            access.volatile |= self.body[value].flags.contains(Flags::VOLATILE);
        } else if !access.non_private {
            access.coherent = Scope::Invocation;
        }
        access
    }

    pub(super) fn scope(&mut self, mut scope: Scope) -> Id {
        match (scope, self.module.decls.vulkan_memory_model) {
            (Scope::Device, true) => self.module.out.require(Capability::VulkanMemoryModelDeviceScope),
            (Scope::QueueFamily, false) => scope = Scope::Device,
            (Scope::Subgroup, _) => self.module.inherit(Capability::GroupNonUniform),
            _ => {}
        }
        self.module.u32(opcodes::to_scope(scope).expect("each has a number") as u32)
    }

    fn access(&mut self, value: Value) -> Typed {
        let (inst, pointer) = (self.body[value], self.typed(self.body[value].arg(0)));
        let (held, operands) = (self.module.out.pointee(pointer.ty).1, self.memory_operands(value));
        let (result, head) = match inst.op {
            Op::Load => {
                let id = self.module.out.id();
                (Typed { id, ty: held }, &[held, id, pointer.id][..])
            }
            _ => (Typed::default(), &[pointer.id, self.id_as(inst.arg(1), held)][..]),
        };
        self.code.push_parts(if inst.op == Op::Load { Spv::Load } else { Spv::Store }, head, &operands);
        result
    }

    fn memory_operands(&mut self, value: Value) -> Vec<u32> {
        let inst = self.body[value];
        let (access, (space, ty)) =
            (self.stated_access(value, Access::from_imm(inst.imm())), self.pointee(inst.arg(0)));
        if access == Access::PLAIN && space != Space::Physical {
            return Vec::new();
        }
        let (mut mask, mut words) = (MemoryAccess::NONE, vec![0]);
        mask.set(MemoryAccess::VOLATILE, access.volatile);
        mask.set(MemoryAccess::NONTEMPORAL, access.non_temporal);
        if space == Space::Physical {
            mask |= MemoryAccess::ALIGNED;
            words.push((1 << access.align_log2).max(self.largest_scalar(ty)));
        }
        let is_shared = matches!(space, Space::Workgroup | Space::Storage | Space::Physical | Space::Opaque);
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

    pub(super) fn atomic(
        &mut self,
        Atomic { op, scope, volatile }: Atomic,
        cell: Type,
        pointer: Typed,
        data: &[Value],
    ) -> Typed {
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
        let relaxed =
            self.module.u32(if volatile { MemorySemantics::VOLATILE } else { MemorySemantics::RELAXED }.bits());
        let (ty, mut operands) = (self.module.out.pointee(pointer.ty).1, vec![pointer.id, self.scope(scope), relaxed]);
        operands.extend((op == AtomicOp::CompareExchange).then_some(relaxed));
        operands.extend(data.iter().map(|&value| self.id_as(value, ty)));
        let opcode = opcodes::to_atomic(op).expect("each has an instruction");
        if op != AtomicOp::Store {
            return self.compute_as(opcode, ty, &operands);
        }
        self.emit(opcode, &operands);
        Typed::default()
    }

    fn barrier(&mut self, Barrier { execution, memory, mut semantics }: Barrier) -> Typed {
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
        Typed::default()
    }
}
