//! What pointers and handles stand for, and the access chains that lead from one to another.
//!
//! Only a pointer into memory becomes an IR value. One into a variable that lives in registers is a path through that
//! variable's value.

use super::Translator;
use super::memory::qualify;
use crate::binary::{Instruction, Result};
use crate::read::index::{Def, Holds, Kind, NONE, Operand, Shape, Traits, TypeRef};
use crate::read::limits::MAX_TYPE_DEPTH;
use spirv::{Decoration, StorageClass};
use wavesmith_ir::{Access, Draft, Flags, Op, Scalar, Space, Stage, Type, Value, Var};

#[derive(Clone, Copy)]
pub struct Place {
    pub ty: TypeRef,
    pub home: Home,
}

/// A `path` is the last of a chain of [`Link`]s, or `NONE`.
#[derive(Clone, Copy)]
pub enum Home {
    /// A variable that its first store will declare.
    Unborn,
    Register {
        var: Var,
        path: u32,
    },
    /// The path leads on from a run of an input's or an output's leaves, which have the type `whole`.
    Interface {
        first_leaf: u32,
        whole: TypeRef,
        path: u32,
        /// The vertex or the primitive that they belong to, or `NONE`.
        vertex: Value,
    },
    /// An input or an output that is an array, whose elements are vertices or primitives with the same leaves.
    Vertices {
        first_leaf: u32,
    },
    Memory {
        pointer: Value,
        space: Space,
        traits: Traits,
    },
    /// Pointers to the descriptors of an image, of a sampler, or of both.
    Handle {
        image: Value,
        sampler: Value,
        traits: Traits,
    },
    Texel {
        image: Value,
        coordinate: Value,
        sample: Value,
    },
}

#[derive(Clone, Copy)]
pub enum Pick {
    Fixed(u32),
    Dynamic(Value),
    /// A constant that is out of range: a read is undefined, and a write is lost.
    Outside,
}

#[derive(Clone, Copy)]
pub struct Link {
    parent: u32,
    pick: Pick,
}

/// How inputs are read: plainly, or interpolated somewhere.
#[derive(Clone, Copy)]
pub struct Reading {
    pub op: Op,
    pub at: Option<Value>,
}

/// What an access through a pointer inherits from its variable, and from each member on the way.
pub const MEMORY_TRAITS: Traits =
    Traits::NON_WRITABLE.union(Traits::VOLATILE).union(Traits::COHERENT).union(Traits::ALIASED);

impl Translator<'_, '_> {
    /// The place of a variable or a pointer, if it has one in this call.
    #[inline]
    pub(super) fn current_place(&self, def: Def) -> Option<Place> {
        let definition = &self.index.ids[def];
        let Operand::Place(place) = definition.operand else { return None };
        let is_current = definition.call == self.call.number || definition.call == self.module_call;
        is_current.then(|| self.buffers.places[place as usize])
    }

    #[inline]
    pub(super) fn place(&mut self, id: u32) -> Result<Place> {
        let def = self.index.ids.find(id);
        match self.current_place(def) {
            Some(place) if !self.index.ids[def].traits.contains(Traits::REMADE) => Ok(place),
            _ => self.uncommon_place(id),
        }
    }

    fn uncommon_place(&mut self, id: u32) -> Result<Place> {
        let def = self.index.ids.find(id);
        let definition = self.index.ids[def];
        if definition.kind == Kind::Variable {
            return self.first_use_of_memory(def);
        }
        if definition.traits.contains(Traits::REMADE) && self.current_place(def).is_some() {
            ensure!(self.remaking < MAX_TYPE_DEPTH.into(), "too many access chains lead out of a construct");
            self.index.work.charge(16)?;
            self.remaking += 1;
            self.remake(Instruction::at(self.words, definition.at))?;
            self.remaking -= 1;
            return Ok(self.current_place(def).expect("it has just been defined"));
        }
        let address = self.value(id)?;
        let (class, ty) = self.index.pointee(self.type_of(id)?)?;
        ensure!(class == StorageClass::PhysicalStorageBuffer, "%{id} points at nothing");
        self.physical_place(address, ty, id)
    }

    /// The declared type of a value or a pointer that is known to be defined.
    pub(super) fn type_of(&self, id: u32) -> Result<TypeRef> {
        self.index.type_named(self.words[self.index.ids.get(id).at as usize + 1])
    }

    /// `id` has the type of the pointer.
    fn physical_place(&mut self, address: Value, ty: TypeRef, id: u32) -> Result<Place> {
        let lacks_layout = self.index[ty].holds.intersects(Holds::NO_DATA | Holds::NO_LAYOUT | Holds::BARE_MATRIX);
        refuse_unless!(
            !lacks_layout,
            "what a physical pointer points at lacks an offset or a stride, or holds a boolean"
        );
        let pointer = self.b.decls.types.pointer(Space::Physical, self.index[ty].ir);
        let origin = if self.index.keeps_origin { self.words[self.index.ids.get(id).at as usize + 1] } else { 0 };
        let pointer = self.b.build(Draft::new(Op::FromAddress, pointer, &[address]).imm(origin));
        Ok(Place { ty, home: Home::Memory { pointer, space: Space::Physical, traits: Traits::ALIASED } })
    }

    #[inline]
    pub(super) fn access_chain(&mut self, inst: Instruction) -> Result<()> {
        let mut place = self.place(inst.word(3)?)?;
        let traits = self.index.ids.get(inst.words[2]).traits;
        for &id in inst.rest(4) {
            place = self.descend(place, id, traits)?;
        }
        let operand = self.add_place(place);
        self.define(inst, operand)
    }

    /// Gives the address, since only physical pointers can step from one object to the next.
    pub(super) fn pointer_access_chain(&mut self, inst: Instruction) -> Result<Value> {
        let (base, steps) = (self.operand(inst, 3)?, self.operand(inst, 4)?);
        let pointer = self.type_of(inst.words[3])?;
        let (_, ty) = self.index.pointee(pointer)?;
        let stride = self.index.ids.decoration(self.index[pointer].def, Decoration::ArrayStride);
        let stride =
            self.b.bits(Type::I64, stride.ok_or_else(|| fault!("the pointer's type has no array stride"))?.into());
        let steps = self.resize(Op::SignExtend, Scalar::I64, steps)?;
        let offset = self.emit(Op::IMul, Type::I64, &[steps, stride])?;
        let address = self.emit(Op::IAdd, Type::I64, &[base, offset])?;
        let start = self.physical_place(address, ty, inst.words[3])?;
        let place = inst.rest(5).iter().try_fold(start, |place, &id| self.descend(place, id, Traits::empty()))?;
        let Home::Memory { pointer, .. } = place.home else { unreachable!("a part of memory is memory") };
        Ok(self.b.emit(Op::ToAddress, Type::I64, &[pointer]))
    }

    /// The part of a place that the value `id` picks, within an access chain that has the traits `chain`.
    #[inline]
    fn descend(&mut self, place: Place, id: u32, chain: Traits) -> Result<Place> {
        let (known, shape) = (self.index.known_bits(id), self.index[place.ty].shape);
        let is_struct = matches!(shape, Shape::Struct { .. });
        ensure!(known.is_some() || !is_struct, "a member must be picked by a constant");
        let position = known.map_or(0, |bits| bits.try_into().unwrap_or(NONE));
        let part = self.index.part(place.ty, position)?;
        let home = match place.home {
            Home::Memory { pointer, space, traits } => {
                let pointer =
                    if is_struct { self.b.member(pointer, position) } else { self.element(pointer, space, id, chain)? };
                Home::Memory { pointer, space, traits: traits | part.traits & MEMORY_TRAITS }
            }
            Home::Register { var, path } => Home::Register { var, path: self.link(path, place.ty, id)? },
            Home::Vertices { first_leaf } => {
                Home::Interface { first_leaf, whole: part.ty, path: NONE, vertex: self.index_value(id, false)? }
            }
            Home::Interface { first_leaf, path: NONE, vertex, .. }
                if !matches!(shape, Shape::Vector(_))
                    && known.is_some()
                    && Some(position) < self.index.part_count(place.ty) =>
            {
                Home::Interface { first_leaf: first_leaf + part.first_leaf, whole: part.ty, path: NONE, vertex }
            }
            Home::Interface { first_leaf, whole, path, vertex } => {
                Home::Interface { first_leaf, whole, path: self.link(path, place.ty, id)?, vertex }
            }
            _ => bail!("an access chain needs a pointer to a composite"),
        };
        Ok(Place { ty: part.ty, home })
    }

    fn element(&mut self, pointer: Value, space: Space, id: u32, chain: Traits) -> Result<Value> {
        let index = self.index_value(id, space == Space::Physical)?;
        let diverges = (chain | self.index.ids.get(id).traits).contains(Traits::NON_UNIFORM)
            && matches!(space, Space::Handle | Space::Uniform | Space::Storage)
            && self.b.constant(index).is_none()
            && self.picks_descriptor(pointer);
        Ok(self.b.element(pointer, index, if diverges { Flags::NON_UNIFORM } else { Flags::empty() }))
    }

    /// Whether no member lies between a pointer to an array and its resource.
    fn picks_descriptor(&self, mut pointer: Value) -> bool {
        while self.b[pointer].op == Op::Element {
            pointer = self.b[pointer].arg(0);
        }
        self.b[pointer].op == Op::Address
    }

    #[inline]
    fn index_value(&mut self, id: u32, may_be_wide: bool) -> Result<Value> {
        let index = self.value(id)?;
        match self.b.ty(index) {
            Type::I32 => Ok(index),
            Type::I64 if may_be_wide => Ok(index),
            Type::I8 | Type::I16 | Type::I64 => self.resize(Op::SignExtend, Scalar::I32, index),
            _ => bail!("an index must be an integer"),
        }
    }

    #[inline]
    fn link(&mut self, parent: u32, whole: TypeRef, id: u32) -> Result<u32> {
        let count = self.index.part_count(whole).unwrap_or(0);
        let fixed = |bits: u64| if bits < count.into() { Pick::Fixed(bits as u32) } else { Pick::Outside };
        let pick = match self.index.known_bits(id) {
            Some(bits) => fixed(bits),
            None => {
                self.index_value(id, false).map(|index| self.b.constant(index).map_or(Pick::Dynamic(index), fixed))?
            }
        };
        self.buffers.links.push(Link { parent, pick });
        Ok(self.buffers.links.len() as u32 - 1)
    }

    /// The part of `whole` that a path leads to.
    #[inline]
    pub(super) fn follow(&mut self, whole: Value, path: u32) -> Result<Value> {
        if path == NONE { Ok(whole) } else { self.follow_link(whole, self.buffers.links[path as usize]) }
    }

    fn follow_link(&mut self, whole: Value, link: Link) -> Result<Value> {
        let outer = self.follow(whole, link.parent)?;
        match link.pick {
            Pick::Fixed(index) => Ok(self.b.extract(outer, index)),
            Pick::Dynamic(index) => self.extract_dynamic(outer, index),
            Pick::Outside => Ok(self.b.undef(self.b.decls.types.part(self.b.ty(outer), 0).expect("an element"))),
        }
    }

    /// The steps of a path, from the outermost.
    pub(super) fn picks(&self, path: u32) -> Vec<Pick> {
        let link = |at: u32| self.buffers.links.get(at as usize);
        let mut picks: Vec<_> = std::iter::successors(link(path), |last| link(last.parent)).map(|at| at.pick).collect();
        picks.reverse();
        picks
    }

    /// `whole`, with the part that a path leads to replaced.
    #[inline]
    pub(super) fn replace(&mut self, whole: Value, mut path: u32, mut part: Value) -> Result<Value> {
        while let Some(&Link { parent, pick }) = self.buffers.links.get(path as usize) {
            let outer = self.follow(whole, parent)?;
            part = match pick {
                Pick::Fixed(index) => self.b.insert(outer, index, part),
                Pick::Dynamic(index) => self.insert_dynamic(outer, index, part)?,
                Pick::Outside => return Ok(whole),
            };
            path = parent;
        }
        Ok(part)
    }

    #[inline]
    pub(super) fn read(&mut self, place: Place, access: Access) -> Result<Value> {
        match place.home {
            Home::Register { var, path } => self.follow(self.b.get(var), path),
            Home::Interface { .. } | Home::Vertices { .. } => {
                self.read_interface(place, Reading { op: Op::Input, at: None })
            }
            Home::Memory { pointer, space, traits } => {
                self.value_type(place.ty)?;
                let (access, flags) = qualify(access, space, traits);
                Ok(self.b.load(pointer, access, flags))
            }
            _ => bail!("this cannot be loaded from"),
        }
    }

    #[inline]
    pub(super) fn write(&mut self, place: Place, value: Value, access: Access) -> Result<()> {
        ensure!(self.b.ty(value) == self.index[place.ty].ir, "the value stored has the wrong type");
        match place.home {
            Home::Register { var, path } => {
                let whole = self.replace(self.b.get(var), path, value)?;
                self.b.set(var, whole);
                Ok(())
            }
            Home::Interface { .. } | Home::Vertices { .. } => self.write_interface(place, value),
            Home::Memory { pointer, space, traits } => {
                self.value_type(place.ty)?;
                self.check_writable(space)?;
                self.b.store(pointer, value, qualify(access, space, traits).0);
                Ok(())
            }
            _ => bail!("this cannot be stored to"),
        }
    }

    pub(super) fn check_writable(&self, space: Space) -> Result<()> {
        let is_received = space == Space::Payload && self.b.entry.stage == Stage::Mesh;
        ensure!(space.is_writable() && !is_received, "{} memory cannot be written", space.name());
        Ok(())
    }
}
