//! Copies declarations from the origin, with their names and decorations, as the code comes to need them.

use super::declarations::Declarer;
use super::sections::{Id, Words};
use super::source::{Source, decoration_of};
use crate::binary::{Instruction, Result};
use crate::grammar::{self, Word};
use hashbrown::HashMap;
use spirv::{BuiltIn, Decoration, Op as Spv, StorageClass};

/// Specialisation constants can be derived from each other in chains of any length.
const MAX_DEPTH: u32 = 256;

/// Vulkan allows a layout only on what buffers hold, so an array or a struct may be copied twice.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Dress {
    Decorated,
    Bare,
}

#[derive(Default)]
pub struct Imports {
    /// By the origin's id.
    decorated: Vec<Id>,
    bare: HashMap<u32, Id>,
    has_decorations: HashMap<u32, bool>,
    /// The pointer types that have only been declared ahead so far.
    unfinished: Vec<u32>,
    depth: u32,
    /// No entry point captures its outputs any more.
    pub drops_feedback: bool,
    in_output: bool,
}

impl<'d> Declarer<'d> {
    pub fn source(&self) -> &'d Source<'d> {
        self.source.expect("only a module with an origin refers to one")
    }

    /// The copy of a type, a constant, a variable, a string or an instruction set.
    pub fn import(&mut self, id: u32) -> Id {
        self.import_as(id, Dress::Decorated)
    }

    pub fn import_as(&mut self, id: u32, dress: Dress) -> Id {
        let copy = self.import_part(id, dress);
        self.finish_pointers();
        copy
    }

    fn import_part(&mut self, id: u32, dress: Dress) -> Id {
        let is_bare = dress == Dress::Bare && self.has_decorations(id);
        let known = if is_bare { self.imports.bare.get(&id) } else { self.imports.decorated.get(id as usize) };
        if let Some(&copy) = known.filter(|&&copy| copy != 0) {
            return copy;
        }
        let Some(inst) = self.source().definition(id).filter(|_| !self.out.has_failed()) else {
            return self.out.fail(format!("%{id} is not defined"));
        };
        if self.imports.depth == MAX_DEPTH {
            return self.out.fail(format!("declarations depend on each other more than {MAX_DEPTH} deep"));
        }
        self.imports.depth += 1;
        let copy = self.copy_declaration(id, inst, if is_bare { Dress::Bare } else { Dress::Decorated });
        self.imports.depth -= 1;
        let copy =
            copy.unwrap_or_else(|fault| self.out.fail(fault.into_error(&self.source().origin.words).to_string()));
        if is_bare {
            self.imports.bare.insert(id, copy);
        } else {
            self.imports.decorated.resize(self.source().origin.definitions.len(), 0);
            self.imports.decorated[id as usize] = copy;
        }
        copy
    }

    /// Whether an array or a struct has a decoration, within it too, that a plain value's type must not have.
    fn has_decorations(&mut self, id: u32) -> bool {
        let source = self.source();
        let parts = match source.definition(id).map(|inst| (inst.op(), inst.rest(2))) {
            Some((Some(Spv::TypeStruct), members)) => members,
            Some((Some(Spv::TypeArray | Spv::TypeRuntimeArray), [element, ..])) => std::slice::from_ref(element),
            _ => return false,
        };
        self.imports.has_decorations.get(&id).copied().unwrap_or_else(|| {
            let found = source.decorations(id).any(|decoration| !suits_values(decoration))
                || parts.iter().any(|&part| self.has_decorations(part));
            *self.imports.has_decorations.entry(id).or_insert(found)
        })
    }

    fn copy_declaration(&mut self, id: u32, inst: Instruction, dress: Dress) -> Result<Id> {
        let (source, mut op) = (self.source(), inst.op().unwrap_or(Spv::Nop));
        match op {
            Spv::String => return Ok(self.out.string(inst.rest(2))),
            Spv::ExtInstImport => return Ok(self.out.instruction_set(inst.rest(2))),
            Spv::Variable => return self.copy_variable(inst),
            Spv::TypeForwardPointer => {
                let copy = self.out.id();
                self.out.declarations.push(op, &[copy, inst.word(2)?]);
                self.imports.unfinished.push(id);
                return Ok(copy);
            }
            _ => ensure!(op.is_type() || op.is_constant() || op == Spv::Undef, "%{id} is not a declaration"),
        }
        if let Some(bits) = source.frozen(id) {
            let ty = self.import(inst.words[1]);
            return Ok(self.scalar_as(ty, bits));
        }
        if let Some(&default) = source.defaults.get(&id) {
            let ty = self.import(inst.words[1]);
            let copy = self.open_scalar(ty, default);
            self.annotate(id, copy, dress);
            return Ok(copy);
        }
        let (mut ty, mut operands, mut is_open) = (None, Words::new(), false);
        for (kind, &word) in grammar::classify(inst)?.into_iter().zip(inst.rest(1)) {
            match kind {
                Word::ResultType => ty = Some(self.import(word)),
                Word::Result => {}
                // As the reader does, since specialisation can leave an unused array with no elements.
                Word::Id if op == Spv::TypeArray && source.frozen(word) == Some(0) => operands.push(self.u32(1)),
                Word::Id => {
                    let part = self.import_part(word, dress);
                    is_open |= self.out.is_open(part);
                    operands.push(part);
                }
                Word::Literal => operands.push(word),
            }
        }
        if op == Spv::SpecConstantComposite && !is_open {
            op = Spv::ConstantComposite;
        }
        // Other types must be unique, and have no decoration that means anything.
        let is_unique = op.is_type() && !matches!(op, Spv::TypeArray | Spv::TypeRuntimeArray | Spv::TypePointer);
        if op != Spv::TypeStruct && (is_unique || dress == Dress::Bare || source.decorations(id).next().is_none()) {
            return Ok(self.out.declare(op, ty, &operands));
        }
        let copy = self.out.declare_new(op, ty, &operands);
        self.annotate(id, copy, dress);
        Ok(copy)
    }

    fn finish_pointers(&mut self) {
        while let Some(id) = self.imports.unfinished.pop() {
            let Some(&inst) = self.source().late_pointers.get(&id) else {
                self.out.fail(format!("the pointer type %{id} is never completed"));
                return;
            };
            let (copy, pointee) =
                (self.import_part(id, Dress::Decorated), self.import_part(inst.get(3), Dress::Decorated));
            self.out.declare_as(copy, Spv::TypePointer, None, &[inst.get(2), pointee]);
            self.annotate(id, copy, Dress::Decorated);
        }
    }

    fn copy_variable(&mut self, inst: Instruction) -> Result<Id> {
        let Some(class) = StorageClass::from_u32(inst.word(3)?) else { bail!("the storage class is unknown") };
        self.imports.in_output = class == StorageClass::Output;
        let pointee = self.import_pointee(inst, class);
        let initializer = inst.words.get(4).map(|&id| self.import(id));
        let initializer = match initializer.map(|id| self.out.declaration(id)) {
            Some(&[_, ty, ..]) if ty != pointee => Some(self.out.declare(Spv::ConstantNull, Some(pointee), &[])),
            _ => initializer,
        };
        let copy = self.variable(class, pointee, initializer);
        self.imports.decorated.resize(self.source().origin.definitions.len(), 0);
        self.imports.decorated[inst.words[2] as usize] = copy;
        self.annotate(inst.words[2], copy, Dress::Decorated);
        self.imports.in_output = false;
        Ok(copy)
    }

    /// The type of what a variable holds. Some producers give a layout to memory that must not have one.
    pub fn import_pointee(&mut self, variable: Instruction, class: StorageClass) -> Id {
        let source = self.source();
        let pointee = source.definition(variable.get(1)).map_or(0, |pointer| pointer.get(3));
        let is_bare = match class {
            StorageClass::Function | StorageClass::Private => true,
            StorageClass::Workgroup => !source.decorations(pointee).any(|found| found == [Decoration::Block as u32]),
            _ => false,
        };
        self.import_as(pointee, if is_bare { Dress::Bare } else { Dress::Decorated })
    }

    /// Gives `copy` the names and decorations of the origin's `id`.
    pub fn annotate(&mut self, id: u32, copy: Id, dress: Dress) {
        let annotations = self.source().annotations(id);
        for &inst in annotations {
            let (op, operands) = (inst.op().unwrap_or(Spv::Nop), inst.rest(2));
            let Some(decoration) = decoration_of(inst) else {
                self.out.names.push_parts(op, &[copy], operands);
                continue;
            };
            if (dress == Dress::Bare && !suits_values(decoration)) || self.is_dropped_feedback(decoration) {
                continue;
            } else if op == Spv::DecorateId {
                let ids: Vec<Id> = inst.rest(3).iter().map(|&id| self.import(id)).collect();
                self.out.decorations.push_parts(op, &[copy, inst.get(2)], &ids);
                continue;
            }
            self.out.decorations.push_parts(op, &[copy], operands);
            // Then every variant of the shader gives the same position on a driver too.
            let is_position = decoration == [Decoration::BuiltIn as u32, BuiltIn::Position as u32];
            if is_position && (self.imports.in_output || op == Spv::MemberDecorate) {
                let invariant = [&operands[..operands.len() - 2], &[Decoration::Invariant as u32]].concat();
                if !annotations.iter().any(|other| other.op() == Some(op) && other.rest(2) == invariant) {
                    self.out.decorations.push_parts(op, &[copy], &invariant);
                }
            }
        }
    }

    fn is_dropped_feedback(&self, decoration: &[u32]) -> bool {
        use Decoration::*;
        let kind = decoration.first().and_then(|&number| Decoration::from_u32(number));
        self.imports.drops_feedback && self.imports.in_output && matches!(kind, Some(XfbBuffer | XfbStride | Offset))
    }
}

fn suits_values(decoration: &[u32]) -> bool {
    decoration == [Decoration::RelaxedPrecision as u32]
}
