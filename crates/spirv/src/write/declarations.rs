//! What the entry points of a module share as they are written, and its global variables.

use super::WriteOptions;
use super::import::Imports;
use super::sections::{Id, Sections, string};
use super::source::Source;
use super::types::arithmetic_capability;
use hashbrown::HashMap;
use spirv::{Capability, Decoration, Op as Spv, StorageClass};
use wavesmith_ir::{Declarations, Length, Scalar, Space, SpecKind, Type, TypeDef};

pub struct Declarer<'d> {
    pub decls: &'d Declarations,
    pub source: Option<&'d Source<'d>>,
    pub options: WriteOptions,
    /// The minor version.
    pub version: u8,
    pub out: Sections,
    pub imports: Imports,
    /// By type, and by the space whose layout it has.
    pub types: HashMap<(Type, Option<Space>), Id>,
    /// By numeric type and sign.
    pub numbers: Vec<Id>,
    /// The constants that index most members.
    pub small_numbers: [Id; 32],
    /// A bit for each scalar type that the origin cannot compute with.
    storage_only: u8,
    /// These three have an entry for each of the declarations'.
    pub specs: Vec<Option<Id>>,
    files: Vec<Option<Id>>,
    globals: Vec<Option<Id>>,
}

pub fn storage_class(space: Space) -> StorageClass {
    match space {
        Space::Private | Space::Constant => StorageClass::Private,
        Space::Workgroup => StorageClass::Workgroup,
        Space::Uniform => StorageClass::Uniform,
        Space::Storage => StorageClass::StorageBuffer,
        Space::PushConstant => StorageClass::PushConstant,
        Space::Physical => StorageClass::PhysicalStorageBuffer,
        Space::Handle => StorageClass::UniformConstant,
        Space::Input => StorageClass::Input,
        Space::Output => StorageClass::Output,
        Space::Payload => StorageClass::TaskPayloadWorkgroupEXT,
        // Only the origin knows.
        Space::Opaque => StorageClass::Generic,
    }
}

impl<'d> Declarer<'d> {
    pub fn new(decls: &'d Declarations, source: Option<&'d Source<'d>>, options: WriteOptions) -> Self {
        let is_lacking = |scalar: Scalar| {
            // Either atomic capability brings 64-bit integers with it.
            let has = |source: &Source, needed| {
                source.has(needed) || (needed == Capability::Int64 && source.has(Capability::Int64Atomics))
            };
            source.zip(arithmetic_capability(scalar)).is_some_and(|(source, needed)| !has(source, needed))
        };
        Self {
            decls,
            source,
            options,
            version: source.map_or(6, Source::version),
            out: Sections::new(),
            imports: Imports::default(),
            types: HashMap::new(),
            numbers: vec![0; 2 * Type::VOID.index()],
            small_numbers: [0; _],
            storage_only: Scalar::ALL
                .iter()
                .fold(0, |bits, &scalar| bits | u8::from(is_lacking(scalar)) << scalar as u8),
            specs: vec![None; decls.specs.len()],
            files: vec![None; decls.files.len()],
            globals: vec![None; decls.globals.len()],
        }
    }

    /// Declares what a host can see even if no code uses it.
    pub fn declare_contract(&mut self) {
        for (index, spec) in (0..).zip(&self.decls.specs) {
            if self.source.is_none() || matches!(spec.kind, SpecKind::Open { .. }) {
                self.spec(index);
            }
        }
        for (index, global) in (0..).zip(&self.decls.globals) {
            if self.options.preserve_bindings && (global.binding.is_some() || global.space == Space::PushConstant) {
                self.global(index);
            }
        }
    }

    /// Copies what the origin says of its language, its text and its history.
    pub fn copy_provenance(&mut self) {
        for inst in self.source.into_iter().flat_map(|source| &source.provenance) {
            let (op, mut words) = (inst.op().unwrap_or(Spv::Nop), inst.rest(1).to_vec());
            if let (Spv::Source, Some(file)) = (op, words.get_mut(2)) {
                *file = self.import(*file);
            }
            if op == Spv::ModuleProcessed { &mut self.out.history } else { &mut self.out.sources }.push(op, &words);
        }
    }

    /// Asks for a capability, unless there is an origin: that has it already, or does as well without.
    pub fn inherit(&mut self, capability: Capability) {
        if self.source.is_none() {
            self.out.require(capability);
        }
    }

    /// Whether values of a type may only be loaded, stored and converted.
    #[inline]
    pub fn is_storage_only(&self, ty: Type) -> bool {
        ty.is_numeric() && self.storage_only >> ty.scalar() as u8 & 1 != 0
    }

    pub fn file(&mut self, index: u32) -> Id {
        let name = &self.decls.files[index as usize];
        *self.files[index as usize].get_or_insert_with(|| self.out.string(&string(name)))
    }

    pub fn variable(&mut self, class: StorageClass, pointee: Id, initializer: Option<Id>) -> Id {
        let pointer = self.pointer(class, pointee);
        self.out.declare_new(Spv::Variable, Some(pointer), &[&[class as u32], initializer.as_slice()].concat())
    }

    pub fn global(&mut self, index: u32) -> Id {
        if let Some(id) = self.globals[index as usize] {
            return id;
        }
        let global = &self.decls.globals[index as usize];
        if let Some(original) = global.origin.filter(|_| self.source.is_some()) {
            let id = self.import(original);
            return *self.globals[index as usize].insert(id);
        }
        let ty = self.type_in(global.ty, global.space);
        let initializer = (global.space == Space::Constant)
            .then(|| self.initializer(global.ty, ty, &mut global.initializer.iter().copied()));
        let id = self.variable(storage_class(global.space), ty, initializer);
        self.out.name(id, &global.name);
        if let Some(binding) = global.binding {
            self.out.decorate(id, Decoration::DescriptorSet, &[binding.set]);
            self.out.decorate(id, Decoration::Binding, &[binding.binding]);
        }
        if let Some(attachment) = global.input_attachment {
            self.out.decorate(id, Decoration::InputAttachmentIndex, &[attachment]);
        }
        if let Some(TypeDef::Array { length: Length::Runtime, .. }) = self.decls.types.def(global.ty) {
            self.out.require(Capability::RuntimeDescriptorArray);
        }
        if global.aliased {
            self.out.decorate(id, Decoration::Aliased, &[]);
        }
        for (allowed, decoration) in
            [(global.readable, Decoration::NonReadable), (global.writable, Decoration::NonWritable)]
        {
            if !allowed && matches!(global.space, Space::Storage | Space::Handle) {
                self.out.decorate(id, decoration, &[]);
            }
        }
        *self.globals[index as usize].insert(id)
    }
}
