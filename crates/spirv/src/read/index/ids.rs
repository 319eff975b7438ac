//! What is known about each id, and its decorations.
//!
//! Ids can be sparse, so the table by id holds only the number of a dense [`Definition`].

use super::{ConstantRef, TypeRef};
use crate::binary::{Instruction, Result};
use crate::read::limits::MAX_ID_BOUND;
use spirv::{Decoration, FPFastMathMode};
use wavesmith_ir::{Value, Var};

/// No index, in any of the reader's tables.
pub const NONE: u32 = u32::MAX;

/// Names a [`Definition`]. The first stands for every id that has not been met.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub struct Def(u32);

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Kind {
    #[default]
    Undefined,
    Type(TypeRef),
    Constant(ConstantRef),
    /// An `OpVariable`.
    Variable,
    Function(u32),
    Block(u32),
    /// Any other result within a function.
    Local,
    /// An `OpString`, and its index among the source files once a line names it.
    String(u32),
    GlslSet,
    /// An instruction set without meaning.
    IgnoredSet,
    Other,
}

bitflags::bitflags! {
    /// The decorations that have no operand, and what planning adds.
    #[derive(Clone, Copy, PartialEq, Eq, Default)]
    pub struct Traits: u32 {
        const RELAXED = 1 << 0;
        const EXACT = 1 << 1;
        const NON_UNIFORM = 1 << 2;
        const NON_WRITABLE = 1 << 3;
        const NON_READABLE = 1 << 4;
        const VOLATILE = 1 << 5;
        const COHERENT = 1 << 6;
        const ALIASED = 1 << 7;
        const BLOCK = 1 << 8;
        const BUFFER_BLOCK = 1 << 9;
        const PATCH = 1 << 10;
        const FLAT = 1 << 11;
        const NO_PERSPECTIVE = 1 << 12;
        const CENTROID = 1 << 13;
        const SAMPLE = 1 << 14;
        const INVARIANT = 1 << 15;
        const PER_VERTEX = 1 << 16;
        const PER_PRIMITIVE = 1 << 17;
        /// A value that is used outside its construct, and so travels in a variable.
        const ESCAPES = 1 << 18;
        /// A pointer or a handle that is used outside its construct, and so is made again at each use.
        const REMADE = 1 << 19;
        /// Memory that already holds all that is ever stored to it.
        const TABLE = 1 << 20;
        /// A parameter has made it coherent or volatile. Inlining loses that declaration, so each access must say so.
        const QUALIFIED_BY_PARAMETER = 1 << 31;
    }
}

/// What an id stands for in the call being translated.
#[derive(Clone, Copy, Default)]
pub enum Operand {
    #[default]
    Nothing,
    Value(Value),
    Escaped(Var),
    /// A pointer or a handle, by its index among the translator's places.
    Place(u32),
}

#[derive(Clone, Copy, Default)]
pub struct Definition {
    pub kind: Kind,
    /// Where its instruction starts.
    pub at: u32,
    pub traits: Traits,
    /// The newest of its notes, plus one.
    notes: u32,
    /// The arm of the plan in which it is defined.
    pub arm: u32,
    /// The variable that it is, points into or escapes in.
    pub variable: Option<u32>,
    /// The call in which `operand` was set.
    pub call: u32,
    pub operand: Operand,
}

/// A decoration that has an operand or belongs to a member.
#[derive(Clone, Copy)]
pub struct Note {
    pub member: u32,
    pub decoration: Decoration,
    pub value: u32,
    older: u32,
}

impl Note {
    pub fn traits(self) -> Traits {
        match self.decoration {
            Decoration::RelaxedPrecision => Traits::RELAXED,
            Decoration::NoContraction => Traits::EXACT,
            Decoration::FPFastMathMode if !allows_everything(self.value) => Traits::EXACT,
            Decoration::NonUniform => Traits::NON_UNIFORM,
            Decoration::NonWritable => Traits::NON_WRITABLE,
            Decoration::NonReadable => Traits::NON_READABLE,
            Decoration::Volatile => Traits::VOLATILE,
            Decoration::Coherent => Traits::COHERENT,
            Decoration::Aliased => Traits::ALIASED,
            Decoration::Block => Traits::BLOCK,
            Decoration::BufferBlock => Traits::BUFFER_BLOCK,
            Decoration::Patch => Traits::PATCH,
            Decoration::Flat => Traits::FLAT,
            Decoration::NoPerspective => Traits::NO_PERSPECTIVE,
            Decoration::Centroid => Traits::CENTROID,
            Decoration::Sample => Traits::SAMPLE,
            Decoration::Invariant => Traits::INVARIANT,
            Decoration::PerVertexKHR | Decoration::ExplicitInterpAMD => Traits::PER_VERTEX,
            Decoration::PerPrimitiveEXT => Traits::PER_PRIMITIVE,
            _ => Traits::empty(),
        }
    }
}

/// Whether a fast-math mode gives all the freedom that an inexact operation has in the IR.
pub fn allows_everything(mode: u32) -> bool {
    let mode = FPFastMathMode::from_bits_retain(mode);
    mode.contains(FPFastMathMode::FAST) || mode.contains(FPFastMathMode::all() - FPFastMathMode::FAST)
}

#[derive(Default)]
pub struct Ids {
    by_id: Vec<Def>,
    definitions: Vec<Definition>,
    notes: Vec<Note>,
}

impl Ids {
    pub fn reset(&mut self, bound: u32) -> Result<()> {
        ensure!(bound <= MAX_ID_BOUND, "the id bound of {bound} is above the limit of {MAX_ID_BOUND}");
        self.by_id.clear();
        self.by_id.resize(bound as usize, Def(0));
        self.definitions.clear();
        self.definitions.push(Definition::default());
        self.notes.clear();
        Ok(())
    }

    pub fn bound(&self) -> u32 {
        self.by_id.len() as u32
    }

    #[inline]
    pub fn find(&self, id: u32) -> Def {
        self.by_id.get(id as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub fn get(&self, id: u32) -> &Definition {
        &self[self.find(id)]
    }

    #[inline]
    fn mention(&mut self, id: u32) -> Result<Def> {
        let Some(def) = self.by_id.get_mut(id as usize) else { bail!("%{id} is not below the module's id bound") };
        if *def == Def(0) {
            *def = Def(self.definitions.len() as u32);
            self.definitions.push(Definition::default());
        }
        Ok(*def)
    }

    #[inline]
    pub fn define(&mut self, id: u32, kind: Kind, at: u32) -> Result<Def> {
        let def = self.mention(id)?;
        let definition = &mut self[def];
        ensure!(definition.kind == Kind::Undefined, "%{id} is defined twice");
        (definition.kind, definition.at) = (kind, at);
        Ok(def)
    }

    /// Records the decoration that starts at word `first` of `inst`.
    #[inline]
    pub fn decorate(&mut self, inst: Instruction, member: u32, first: usize) -> Result<()> {
        let Some(decoration) = Decoration::from_u32(inst.word(first)?) else { return Ok(()) };
        let value = inst.words.get(first + 1).copied().unwrap_or_default();
        let def = self.mention(inst.word(1)?)?;
        self.add_note(def, Note { member, decoration, value, older: 0 });
        Ok(())
    }

    #[inline]
    fn add_note(&mut self, def: Def, note: Note) {
        let definition = &mut self.definitions[def.0 as usize];
        if note.member == NONE {
            definition.traits |= note.traits();
        }
        self.notes.push(Note { older: definition.notes, ..note });
        definition.notes = self.notes.len() as u32;
    }

    /// Gives an id, or a member of it, the decorations of a group. Says how many there were.
    pub fn apply_group(&mut self, group: u32, id: u32, member: u32) -> Result<usize> {
        const MAX_GROUP: usize = 64;
        let notes: Vec<Note> = self.notes(self.find(group)).take(MAX_GROUP + 1).collect();
        ensure!(notes.len() <= MAX_GROUP, "a decoration group has more than {MAX_GROUP} decorations");
        let def = self.mention(id)?;
        notes.iter().for_each(|&note| self.add_note(def, Note { member, ..note }));
        Ok(notes.len())
    }

    #[inline]
    pub fn notes(&self, def: Def) -> impl Iterator<Item = Note> {
        let note = |link: u32| self.notes.get((link as usize).wrapping_sub(1)).copied();
        std::iter::successors(note(self[def].notes), move |newer| note(newer.older))
    }

    /// The operand of a decoration on the id itself.
    #[inline]
    pub fn decoration(&self, def: Def, decoration: Decoration) -> Option<u32> {
        self.notes(def).find(|note| note.member == NONE && note.decoration == decoration).map(|note| note.value)
    }
}

impl std::ops::Index<Def> for Ids {
    type Output = Definition;

    #[inline]
    fn index(&self, def: Def) -> &Definition {
        &self.definitions[def.0 as usize]
    }
}

impl std::ops::IndexMut<Def> for Ids {
    #[inline]
    fn index_mut(&mut self, def: Def) -> &mut Definition {
        &mut self.definitions[def.0 as usize]
    }
}
