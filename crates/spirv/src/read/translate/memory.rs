//! Loads, stores and copies, and what their memory operands ask for.

use super::Translator;
use super::places::{Home, Place};
use crate::binary::{Instruction, Result};
use crate::opcodes;
use crate::read::index::{Form, Holds, Kind, NONE, Operand, Shape, Traits};
use crate::read::limits::{unsupported, unsupported_instruction};
use spirv::{MemoryAccess, Op as Spv};
use wavesmith_ir::{Access, Flags, Op, Scope, Space, Type, Value};

/// Adds what the declarations say to what an instruction says. The flags are those of a read.
#[inline]
pub fn qualify(mut access: Access, space: Space, traits: Traits) -> (Access, Flags) {
    match space {
        Space::Private => return (Access::PLAIN, Flags::empty()),
        Space::Constant | Space::Uniform | Space::PushConstant => return (Access::PLAIN, Flags::READ_ONLY),
        Space::Physical => {}
        _ => access.align_log2 = 0,
    }
    if traits.contains(Traits::QUALIFIED_BY_PARAMETER) {
        (access.non_private, access.volatile) = (true, access.volatile || traits.contains(Traits::VOLATILE));
    }
    let is_shared = matches!(space, Space::Workgroup | Space::Payload);
    if access.volatile || traits.intersects(Traits::COHERENT | Traits::VOLATILE) {
        let least = if access.volatile { Scope::QueueFamily } else { Scope::Device };
        access.coherent = access.coherent.max(if is_shared { Scope::Workgroup } else { least });
    }
    let volatile =
        access.volatile || traits.contains(Traits::VOLATILE) || (!is_shared && access.coherent > Scope::Invocation);
    let read_only = traits & (Traits::NON_WRITABLE | Traits::ALIASED) == Traits::NON_WRITABLE;
    (
        access,
        if volatile {
            Flags::VOLATILE
        } else if read_only {
            Flags::READ_ONLY
        } else {
            Flags::empty()
        },
    )
}

impl Translator<'_, '_> {
    /// Translates again an instruction that gives a pointer or a handle.
    pub(super) fn remake(&mut self, inst: Instruction) -> Result<()> {
        match inst.op() {
            Some(Spv::Load) => self.load(inst),
            Some(Spv::AccessChain | Spv::InBoundsAccessChain) => self.access_chain(inst),
            Some(op @ (Spv::SampledImage | Spv::Image | Spv::ImageTexelPointer)) => self.handle(op, inst),
            Some(Spv::CopyObject) => self.copy_object(inst),
            _ => Err(unsupported_instruction(inst.words[0])),
        }
    }

    /// Lets a parameter's own copy of a place have the qualifiers that the parameter is `declared` with.
    pub(super) fn qualify_parameter(&mut self, operand: Operand, declared: Traits) {
        let qualifiers = declared & (Traits::COHERENT | Traits::VOLATILE);
        if let Operand::Place(place) = operand
            && let Home::Memory { traits, .. } | Home::Handle { traits, .. } =
                &mut self.buffers.places[place as usize].home
            && !traits.contains(qualifiers)
        {
            *traits |= qualifiers | Traits::QUALIFIED_BY_PARAMETER;
        }
    }

    pub(super) fn copy_object(&mut self, inst: Instruction) -> Result<()> {
        let operand = self.copy_of(inst.word(3)?, self.index.type_named(inst.word(1)?)?)?;
        self.define(inst, operand)
    }

    pub(super) fn scope(&self, id: u32) -> Result<Scope> {
        let number = self.index.literal(id)?;
        let known = spirv::Scope::from_u32(number);
        known.and_then(opcodes::from_scope).ok_or_else(|| unsupported("the scope ", known, number))
    }

    /// Takes one set of memory operands, if there is one, from the front of `words`.
    #[inline]
    pub(super) fn given_access(&self, words: &mut &[u32]) -> Result<Access> {
        match words.split_off_first() {
            None => Ok(Access::PLAIN),
            Some(&mask) => self.memory_operands(MemoryAccess::from_bits_retain(mask), words),
        }
    }

    fn memory_operands(&self, mask: MemoryAccess, words: &mut &[u32]) -> Result<Access> {
        let mut next = || words.split_off_first().copied().ok_or_else(|| fault!("an operand is missing"));
        let mut access = Access {
            non_private: mask.contains(MemoryAccess::NON_PRIVATE_POINTER),
            volatile: mask.contains(MemoryAccess::VOLATILE),
            non_temporal: mask.contains(MemoryAccess::NONTEMPORAL),
            ..Access::PLAIN
        };
        if mask.contains(MemoryAccess::ALIGNED) {
            access.align_log2 = (next()?.trailing_zeros() % 32) as u8;
        }
        for _ in (mask & (MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE)).iter() {
            access.coherent = access.coherent.max(self.scope(next()?)?);
        }
        Ok(access)
    }

    #[inline]
    pub(super) fn load(&mut self, inst: Instruction) -> Result<()> {
        let place = self.place(inst.word(3)?)?;
        if let Home::Memory { pointer, space: Space::Handle, traits } = place.home {
            let is_one = self.index[place.ty].shape == Shape::Simple;
            refuse_unless!(is_one, "an array of images or samplers cannot be loaded whole");
            let handle =
                self.add_place(Place { home: Home::Handle { image: pointer, sampler: pointer, traits }, ..place });
            return self.define(inst, handle);
        }
        let value = self.read(place, self.given_access(&mut inst.rest(4))?)?;
        self.define_value(inst, value)
    }

    #[inline]
    pub(super) fn store(&mut self, inst: Instruction) -> Result<()> {
        let (place, id) = (self.place(inst.word(1)?)?, inst.word(2)?);
        let access = self.given_access(&mut inst.rest(3))?;
        if let (Home::Memory { traits, .. }, Kind::Constant(constant)) = (place.home, self.index.ids.get(id).kind) {
            if traits.contains(Traits::TABLE) {
                return Ok(());
            }
            if self.index[constant].form == Form::Null
                && self.index[self.index[constant].ty].ir == self.index[place.ty].ir
            {
                return self.clear(place, access);
            }
        }
        let value = self.value(id)?;
        self.store_through(inst.words[1], place, value, access)
    }

    #[inline]
    fn store_through(&mut self, pointer: u32, place: Place, value: Value, access: Access) -> Result<()> {
        let Home::Unborn = place.home else { return self.write(place, value, access) };
        ensure!(self.b.ty(value) == self.index[place.ty].ir, "the value stored has the wrong type");
        if let Operand::Place(slot) = self.index.ids.get(pointer).operand {
            self.buffers.places[slot as usize].home = Home::Register { var: self.b.declare_var(value), path: NONE };
        }
        Ok(())
    }

    pub(super) fn copy_memory(&mut self, inst: Instruction) -> Result<()> {
        let (target, source, mut rest) = (self.place(inst.word(1)?)?, self.place(inst.word(2)?)?, inst.rest(3));
        let writing = self.given_access(&mut rest)?;
        let reading = if rest.is_empty() { writing } else { self.given_access(&mut rest)? };
        let value = self.read(source, reading)?;
        ensure!(!self.index[target.ty].holds.contains(Holds::NO_DATA), "this cannot be stored to");
        let value = self.copy_logical(value, self.index[target.ty].ir)?;
        self.store_through(inst.words[1], target, value, writing)
    }

    pub(super) fn array_length(&mut self, inst: Instruction, ty: Type) -> Result<Value> {
        let place = self.place(inst.word(3)?)?;
        let Home::Memory { pointer, .. } = place.home else { bail!("a pointer to a buffer is expected") };
        let length = self.emit(Op::ArrayLength, Type::I32, &[pointer])?;
        self.resize(Op::ZeroExtend, ty.scalar(), length)
    }
}
