//! The instructions that are carried to the writer as they are.
//!
//! An opaque instruction has one operand for each id that names a value or a pointer, and two for a handle: its image's
//! descriptor and its sampler's. The writer takes every other id from the origin.

use super::Translator;
use super::places::Home;
use crate::binary::{Instruction, Result};
use crate::grammar::{self, Word};
use crate::opcodes;
use crate::read::index::{Holds, Kind, Operand, TypeRef};
use spirv::{Decoration, Op as Spv};
use wavesmith_ir::{Draft, Op, Space, Type, Value};

impl Translator<'_, '_> {
    /// Whether the IR's form of an instruction would lose a detail, or need a feature that the module does not ask for.
    #[inline]
    pub(super) fn is_better_kept(&self, op: Spv, inst: Instruction) -> bool {
        use Spv::*;
        match op {
            Load | Store | AccessChain | InBoundsAccessChain | Variable | Phi | CopyMemory | CopyObject | Undef
            | Line | NoLine | LoopMerge | SelectionMerge => false,
            ExtInst | ExtInstWithForwardRefsKHR if self.index.ids.get(inst.get(3)).kind != Kind::GlslSet => {
                self.index.ids.get(inst.get(3)).kind == Kind::Other
            }
            ControlBarrier
            | MemoryBarrier
            | FmaKHR
            | PtrAccessChain
            | InBoundsPtrAccessChain
            | PtrEqual
            | PtrNotEqual
            | SubgroupBallotKHR
            | SubgroupFirstInvocationKHR
            | SubgroupReadInvocationKHR
            | SubgroupAllKHR
            | SubgroupAnyKHR
            | SubgroupAllEqualKHR => true,
            FConvert if self.has_rounding_mode(inst.get(2)) => true,
            _ if opcodes::from_atomic(op).is_some() => self.is_ordered(inst, if op == AtomicStore { 1 } else { 3 }),
            _ => self.index.has_opaque_types && inst.rest(1).iter().any(|&id| self.has_opaque_type(id)),
        }
    }

    fn has_rounding_mode(&self, id: u32) -> bool {
        self.index.ids.decoration(self.index.ids.find(id), Decoration::FPRoundingMode).is_some()
    }

    /// Whether an atomic whose pointer is at word `first` has semantics. One on a texel is never kept.
    fn is_ordered(&self, inst: Instruction, first: usize) -> bool {
        let place = self.current_place(self.index.ids.find(inst.get(first)));
        self.index.known_bits(inst.get(first + 2)) != Some(0)
            && !place.is_some_and(|place| matches!(place.home, Home::Texel { .. }))
    }

    /// A literal that is taken for such an id only keeps an instruction that could have been modelled.
    fn has_opaque_type(&self, id: u32) -> bool {
        let ty = match self.index.ids.get(id).kind {
            Kind::Local | Kind::Constant(_) => self.type_of(id).ok(),
            _ => None,
        };
        ty.is_some_and(|ty| self.index[ty].holds.contains(Holds::OPAQUE))
    }

    #[cold]
    pub(super) fn opaque(&mut self, inst: Instruction) -> Result<()> {
        let kinds = grammar::classify(inst)?;
        let is_declaration = |op: Spv| op.is_constant() || op.is_annotation() || op.is_debug() || op == Spv::Function;
        let is_misplaced = kinds.first() == Some(&Word::Result) || inst.op().is_some_and(is_declaration);
        ensure!(!is_misplaced, "a declaration is inside a function");
        let (mut args, mut ty) = (Vec::new(), Type::VOID);
        for (kind, &word) in kinds.into_iter().zip(inst.rest(1)) {
            match kind {
                Word::ResultType => ty = self.opaque_result(self.index.type_named(word)?)?,
                Word::Id => self.opaque_operand(word, &mut args)?,
                Word::Result | Word::Literal => {}
            }
        }
        let value = self.b.build(Draft::new(Op::Opaque, ty, &args).imm(inst.at));
        if ty == Type::VOID { Ok(()) } else { self.define_value(inst, value) }
    }

    fn opaque_result(&mut self, ty: TypeRef) -> Result<Type> {
        let info = self.index[ty];
        if self.words[self.index.ids[info.def].at as usize] & 0xffff == Spv::TypeVoid as u32 {
            return Ok(Type::VOID);
        }
        refuse_unless!(info.is_value() || info.holds.contains(Holds::OPAQUE), "its result is a pointer or a handle");
        Ok(info.ir)
    }

    fn opaque_operand(&mut self, id: u32, args: &mut Vec<Value>) -> Result<()> {
        let definition = *self.index.ids.get(id);
        match definition.kind {
            Kind::Local | Kind::Variable => {}
            Kind::Type(_) | Kind::Constant(_) | Kind::String(_) | Kind::GlslSet | Kind::Other => return Ok(()),
            Kind::Function(_) => return Err(refusal!("an instruction that takes a function is not supported")),
            _ => bail!("%{id} is not a value that is defined here"),
        }
        let info = self.index[self.type_of(id)?];
        if info.is_value() || matches!(definition.operand, Operand::Value(_)) {
            let value = self.value(id)?;
            let count = if info.holds.contains(Holds::HANDLE) { 2 } else { 1 };
            args.extend(std::iter::repeat_n(value, count));
            return Ok(());
        }
        match self.place(id)?.home {
            Home::Memory { pointer, space, .. } if space != Space::Constant => args.push(pointer),
            Home::Handle { image, sampler, .. } => args.extend([image, sampler]),
            _ => return Err(refusal!("this use of a pointer is not supported")),
        }
        Ok(())
    }
}
