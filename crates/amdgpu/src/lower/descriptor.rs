//! Finds descriptors and push constants under either ABI, and loops where lanes want different descriptors.

use super::Lowering;
use super::pointer::Pointer;
use super::subgroup::Move;
use crate::abi::{Abi, HardwareStage, Home, KernelValue, Preloaded, UserSgpr};
use crate::intrinsic::{Intrinsic, Memory, raw_buffer_kind};
use wavesmith_amdgpu_isa::MemoryFlags;
use wavesmith_ir::{Builtin, Error, Flags, Op, Scalar, Space, Stage, Type, TypeDef, Unroll, Value};

/// How many buffer descriptors are loaded at the start and then kept. Any others are loaded where they are used.
const KEPT_DESCRIPTORS: usize = 8;
/// A shader this long needs its scalar registers for the uniforms themselves, so it keeps only a few of their buffers.
const LONG_SHADER: usize = 4096;
const KEPT_IN_LONG_SHADER: usize = 2;
pub(super) const BUFFER_DESCRIPTOR: Type = Type::vector(Scalar::I32, 4);

/// A descriptor that an operation needs.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub pointer: Pointer,
    pub dwords: u32,
    /// From the start of the binding's element.
    pub offset: u32,
}

impl Wanted {
    pub const fn buffer(pointer: Pointer) -> Self {
        Self { pointer, dwords: 4, offset: 0 }
    }
}

impl Lowering<'_, '_, '_> {
    /// Shares out the user SGPRs, and emits what is worth having in every part of the shader.
    pub fn prepare_descriptors(&mut self) -> Result<(), Error> {
        let (survey, mut kept) = (self.cx.survey, 0);
        for index in (0..survey.globals.len()).filter(|&index| survey.globals[index]) {
            let global = &self.b.decls.globals[index];
            let is_array = matches!(self.b.decls.types.def(global.ty), Some(TypeDef::Array { .. }));
            self.cx.variables[index].descriptor = match self.cx.variables[index].home {
                Some(Home::KernelArguments(offset)) => Some(self.describe_kernel_buffer(offset)),
                Some(Home::Set { set, offset, .. }) => {
                    let is_crowded = global.space == Space::Uniform && self.cx.source.len() > LONG_SHADER;
                    let most = if is_crowded { KEPT_IN_LONG_SHADER } else { KEPT_DESCRIPTORS };
                    let is_kept = global.space != Space::Handle && !is_array && kept < most;
                    kept += usize::from(is_kept);
                    let table = self.set_address(set);
                    is_kept.then(|| self.load_table(BUFFER_DESCRIPTOR, table, None, offset))
                }
                None if matches!(global.space, Space::Uniform | Space::Storage | Space::Handle) => {
                    return Err(Error::new(format!("the resource `{}` has no set and binding", global.name)));
                }
                None => None,
            };
        }
        if self.cx.layout.abi == Abi::Vulkan {
            let for_stage = match self.b.entry.stage {
                Stage::Compute => 3 * u32::from(survey.reads(Builtin::WorkgroupCount)),
                Stage::Fragment => 1,
                Stage::Task | Stage::Mesh => 7,
                // The address of the ring table comes on top of a vertex shader's own.
                _ if self.cx.layout.hardware_stage == HardwareStage::Es => 7,
                _ => 5,
            };
            let for_sets = self.cx.launch.user_sgpr_budget() - for_stage - 1;
            let too_many = || self.unsupported(&format!("using more than {for_sets} descriptor sets in this shader"));
            self.cx.spare_user_sgprs =
                for_sets.checked_sub(self.cx.sets).ok_or_else(too_many)? - self.cx.launch.push_dwords();
        }
        Ok(())
    }

    /// Loads from memory that the host fills before the launch.
    pub fn load_table(&mut self, ty: Type, address: Value, offset: Option<Value>, constant: u32) -> Value {
        let args = [address, offset.unwrap_or_else(|| self.b.u32(0)), self.b.u32(constant)];
        let load = Intrinsic::Load(Memory::Global, MemoryFlags::empty());
        self.intrinsic(Op::TargetRead, load, ty, &args, Flags::READ_ONLY)
    }

    fn kernel_arguments(&mut self) -> Value {
        self.preloaded_address(|half| Preloaded::User(UserSgpr::KernelArguments(half)))
    }

    pub fn kernel_argument(&mut self, ty: Type, offset: u32) -> Value {
        let arguments = self.kernel_arguments();
        self.load_table(ty, arguments, None, offset)
    }

    fn set_address(&mut self, set: u32) -> Value {
        if self.cx.layout.abi == Abi::Vulkan {
            return self.user_pointer(UserSgpr::Set(set));
        }
        let offset = self.cx.layout.kernel_argument_offset(KernelValue::Set { set });
        let words = self.kernel_argument(Type::vector(Scalar::I32, 2), offset);
        let [low, high] = [0, 1].map(|index| self.b.extract(words, index));
        self.join(low, high)
    }

    /// An address, and how far beyond it the push constants lie.
    pub fn push_constants(&mut self) -> (Value, u32) {
        match self.cx.layout.abi {
            Abi::Hsa => (self.kernel_arguments(), self.cx.layout.kernel_argument_offset(KernelValue::PushConstants)),
            Abi::Vulkan => (self.user_pointer(UserSgpr::PushConstants), 0),
        }
    }

    /// The first dwords that the shader reads arrive in user SGPRs.
    pub fn push_dword(&mut self, index: u32) -> Value {
        let register = Preloaded::User(UserSgpr::PushDword(index));
        if !self.cx.launch.is_named(register) {
            if self.cx.spare_user_sgprs == 0 {
                let (address, start) = self.push_constants();
                return self.load_table(Type::I32, address, None, start + 4 * index);
            }
            self.cx.spare_user_sgprs -= 1;
        }
        self.preloaded(register)
    }

    fn describe_kernel_buffer(&mut self, offset: u32) -> Value {
        let argument = self.kernel_argument(BUFFER_DESCRIPTOR, offset);
        let [low, high, size] = [0, 1, 2].map(|index| self.b.extract(argument, index));
        let high = self.op(Op::And, high, 0xffff);
        let kind = self.b.u32(raw_buffer_kind(self.cx.chip));
        self.vector(&[low, high, size, kind])
    }

    /// `index` is the same in every lane.
    fn descriptor(&mut self, wanted: Wanted, index: Option<Value>) -> Value {
        let variable = self.cx.variables[wanted.pointer.global as usize];
        let (None, Some(Home::Set { set, offset, stride })) = (variable.descriptor, variable.home) else {
            return variable.descriptor.expect("a buffer in the kernel arguments is described at the start");
        };
        let (table, bytes) = (self.set_address(set), index.map(|index| self.op(Op::IMul, index, stride)));
        let (ty, offset) = (Type::vector(Scalar::I32, wanted.dwords), offset + wanted.offset);
        match bytes.and_then(|bytes| offset.checked_add(self.b.constant(bytes)? as u32)) {
            Some(constant) => self.load_table(ty, table, None, constant),
            None => self.load_table(ty, table, bytes, offset),
        }
    }

    /// Whether a value is plainly the same in every lane.
    fn is_uniform(&self, value: Value) -> bool {
        let inst = self.b[value];
        let is_scalar_argument = |imm| matches!(self.cx.intrinsics.get(imm), Intrinsic::Argument(at) if !at.vector);
        inst.floats() || (inst.op == Op::TargetPure && is_scalar_argument(inst.imm()))
    }

    /// Emits an operation that gives a `ty`, with its descriptors in scalar registers. If lanes may want different
    /// ones, it runs once for each choice; `needs_quads` keeps every lane on for each run.
    pub fn with_descriptors<const N: usize>(
        &mut self,
        wanted: [Wanted; N],
        ty: Type,
        needs_quads: bool,
        operation: impl FnOnce(&mut Self, [Value; N]) -> Value,
    ) -> Value {
        let indices = wanted.map(|wanted| wanted.pointer.base);
        let varies = |at: usize| indices[at].is_some_and(|index| !self.is_uniform(index));
        let varies: [bool; N] = std::array::from_fn(varies);
        // Gives the descriptors that one lane wants, and which lanes want the same.
        let pick = |this: &mut Self, from: Move| {
            let mut agrees = None;
            let descriptors = std::array::from_fn(|at| {
                let Some(index) = indices[at].filter(|_| varies[at]) else {
                    return this.descriptor(wanted[at], indices[at]);
                };
                let picked = this.move_lanes(index, from);
                if wanted[at].pointer.non_uniform {
                    let is_same = this.compare(Op::IEq, index, picked);
                    agrees = Some(agrees.map_or(is_same, |earlier| this.op(Op::And, earlier, is_same)));
                }
                this.descriptor(wanted[at], Some(picked))
            });
            (descriptors, agrees)
        };
        if !(0..N).any(|at| varies[at] && wanted[at].pointer.non_uniform) {
            let (descriptors, _) = pick(self, Move::FirstLane);
            return operation(self, descriptors);
        }
        let initial = self.b.undef(if ty == Type::VOID { Type::I32 } else { ty });
        let run = |this: &mut Self, descriptors| match operation(this, descriptors) {
            _ if ty == Type::VOID => initial,
            value if ty.is_vector() => this.b.construct_with(ty, |b, index| b.extract(value, index)),
            value => value,
        };
        if needs_quads {
            return self.visit_lanes(initial, |this, lane, kept| {
                let (descriptors, agrees) = pick(this, Move::Lane(lane));
                let (value, agrees) = (run(this, descriptors), agrees.expect("an index varies"));
                (this.b.select(agrees, value, kept), agrees)
            });
        }
        let result = self.b.declare_var(initial);
        let label = self.b.begin_loop(&[], Unroll::Never);
        let (descriptors, agrees) = pick(self, Move::FirstLane);
        self.b.begin_if(agrees.expect("an index varies"));
        let value = run(self, descriptors);
        self.b.set(result, value);
        self.b.exit(label);
        self.b.end();
        self.b.end();
        self.b.get(result)
    }
}
