//! The sections of a module as they grow, and the capabilities that their contents need.

use super::source::Source;
use crate::binary::Instruction;
use hashbrown::{DefaultHashBuilder, HashTable};
use spirv::{AddressingModel, Capability, Decoration, MemoryModel, Op as Spv, StorageClass};
use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::ops::Range;
use wavesmith_ir::Error;

pub type Id = u32;
/// The operands of one instruction.
pub type Words = smallvec::SmallVec<u32, 12>;

#[derive(Default)]
pub struct Section {
    words: Vec<u32>,
    /// An instruction has had more words than its first can count.
    overflowed: bool,
}

impl Section {
    pub fn with_capacity(words: usize) -> Self {
        Self { words: Vec::with_capacity(words), overflowed: false }
    }

    pub fn push(&mut self, op: Spv, operands: &[u32]) {
        self.push_parts(op, &[], operands);
    }

    #[inline]
    pub fn push_parts(&mut self, op: Spv, head: &[u32], tail: &[u32]) {
        let length = 1 + head.len() + tail.len();
        self.words.push((length as u32) << 16 | op as u32);
        self.words.extend_from_slice(head);
        self.words.extend_from_slice(tail);
        self.overflowed |= length > usize::from(u16::MAX);
    }

    pub fn append(&mut self, other: Self) {
        self.words.extend(other.words);
        self.overflowed |= other.overflowed;
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    pub fn patch(&mut self, position: usize, word: u32) {
        self.words[position] = word;
    }
}

#[derive(Default)]
pub struct Sections {
    last_id: Id,
    capabilities: BTreeSet<Capability>,
    /// Those that no capability stands for.
    pub extensions: BTreeSet<&'static str>,
    glsl: Option<Id>,
    sets: Section,
    pub entry_points: Section,
    pub modes: Section,
    strings: Section,
    pub sources: Section,
    pub names: Section,
    pub history: Section,
    pub decorations: Section,
    pub declarations: Section,
    pub functions: Section,
    /// Where each declaration starts, by its id.
    positions: Vec<Option<u32>>,
    /// The types, constants, strings and decorations so far, each with its hash and the place of its words in `keys`.
    known: HashTable<(u64, Range<usize>, Id)>,
    keys: Vec<u32>,
    hasher: DefaultHashBuilder,
    /// The first thing that could not be written.
    failure: Option<String>,
}

impl Sections {
    /// With room for a typical module.
    pub fn new() -> Self {
        let [names, decorations, declarations] = [512; 3].map(Section::with_capacity);
        let (positions, known, keys) =
            (Vec::with_capacity(512), HashTable::with_capacity(112), Vec::with_capacity(512));
        Self { names, decorations, declarations, positions, known, keys, ..Self::default() }
    }

    pub fn id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub fn bound(&self) -> Id {
        self.last_id + 1
    }

    /// Dooms the module, and gives an id to go on with.
    #[cold]
    pub fn fail(&mut self, message: impl Into<String>) -> Id {
        self.failure.get_or_insert_with(|| message.into());
        0
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    pub fn require(&mut self, capability: Capability) {
        self.capabilities.insert(capability);
    }

    /// What `make` gave when it was first asked for these words.
    #[inline]
    fn once(&mut self, op: Spv, ty: Option<Id>, operands: &[u32], make: impl FnOnce(&mut Self) -> Id) -> Id {
        let start = self.keys.len();
        self.keys.extend([op as u32, ty.unwrap_or(0)]);
        self.keys.extend_from_slice(operands);
        let key = start..self.keys.len();
        let hash = self.hasher.hash_one(&self.keys[start..]);
        if let Some(&(.., id)) = self.known.find(hash, |entry| self.keys[entry.1.clone()] == self.keys[start..]) {
            self.keys.truncate(start);
            return id;
        }
        let id = make(self);
        self.known.insert_unique(hash, (hash, key, id), |entry| entry.0);
        id
    }

    pub fn instruction_set(&mut self, name: &[u32]) -> Id {
        self.once(Spv::ExtInstImport, None, name, |this| {
            let id = this.id();
            this.sets.push_parts(Spv::ExtInstImport, &[id], name);
            id
        })
    }

    pub fn glsl(&mut self) -> Id {
        let id = self.glsl.unwrap_or_else(|| self.instruction_set(&string("GLSL.std.450")));
        *self.glsl.insert(id)
    }

    pub fn string(&mut self, text: &[u32]) -> Id {
        self.once(Spv::String, None, text, |this| {
            let id = this.id();
            this.strings.push_parts(Spv::String, &[id], text);
            id
        })
    }

    pub fn declare_as(&mut self, id: Id, op: Spv, ty: Option<Id>, operands: &[u32]) {
        self.positions.resize(self.bound() as usize, None);
        self.positions[id as usize] = Some(self.declarations.len() as u32);
        self.declarations.push_parts(op, &[ty.unwrap_or(0), id][usize::from(ty.is_none())..], operands);
    }

    /// A type, a constant or a variable that is distinct from any other.
    pub fn declare_new(&mut self, op: Spv, ty: Option<Id>, operands: &[u32]) -> Id {
        let id = self.id();
        self.declare_as(id, op, ty, operands);
        id
    }

    /// A type or a constant that is declared once.
    pub fn declare(&mut self, op: Spv, ty: Option<Id>, operands: &[u32]) -> Id {
        self.once(op, ty, operands, |this| this.declare_new(op, ty, operands))
    }

    /// The words that declare an id, if any do.
    #[inline]
    pub fn declaration(&self, id: Id) -> &[u32] {
        let at = self.positions.get(id as usize).copied().flatten();
        at.map_or(&[], |at| Instruction::at(&self.declarations.words, at).words)
    }

    #[inline]
    pub fn is(&self, id: Id, op: Spv) -> bool {
        self.declaration(id).first().is_some_and(|word| word & 0xffff == op as u32)
    }

    /// Whether a constant depends on specialisation.
    pub fn is_open(&self, id: Id) -> bool {
        use Spv::*;
        let opcode = self.declaration(id).first().map_or(0, |word| word & 0xffff);
        (SpecConstantTrue as u32..=SpecConstantOp as u32).contains(&opcode)
            || opcode == SpecConstantCompositeReplicateEXT as u32
    }

    /// The type of a composite's part, or the image in a sampled image.
    #[inline]
    pub fn part(&self, ty: Id, index: u32) -> Id {
        let member = if self.is(ty, Spv::TypeStruct) { index as usize } else { 0 };
        self.declaration(ty).get(2 + member).copied().unwrap_or(0)
    }

    /// The storage class of a pointer type, and what it points at.
    #[inline]
    pub fn pointee(&self, pointer: Id) -> (StorageClass, Id) {
        let &[_, _, class, pointee] = self.declaration(pointer) else { return (StorageClass::Function, 0) };
        (StorageClass::from_u32(class).unwrap_or(StorageClass::Function), pointee)
    }

    /// Whether a type is a signed integer, or a vector of them.
    pub fn is_signed(&self, ty: Id) -> bool {
        let scalar = if self.is(ty, Spv::TypeVector) { self.part(ty, 0) } else { ty };
        self.is(scalar, Spv::TypeInt) && self.declaration(scalar)[3] == 1
    }

    /// Does nothing if the decoration is there already.
    fn annotate(&mut self, op: Spv, operands: &[u32]) {
        self.once(op, None, operands, |this| {
            this.decorations.push(op, operands);
            0
        });
    }

    pub fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        self.annotate(Spv::Decorate, &[id, decoration as u32].iter().chain(operands).copied().collect::<Words>());
    }

    pub fn decorate_member(&mut self, id: Id, member: u32, decoration: Decoration, operands: &[u32]) {
        self.annotate(Spv::MemberDecorate, &[&[id, member, decoration as u32], operands].concat());
    }

    pub fn name(&mut self, id: Id, name: &str) {
        if !name.is_empty() {
            self.names.push_parts(Spv::Name, &[id], &string(name));
        }
    }

    /// The header, capabilities and extensions, and then the memory model.
    fn preamble(&mut self, source: Option<&Source>, version: u8, vulkan_memory_model: bool) -> [Section; 2] {
        self.capabilities.extend(source.is_none().then_some(Capability::Shader));
        self.capabilities.extend(vulkan_memory_model.then_some(Capability::VulkanMemoryModel));
        let is_physical = self.capabilities.contains(&Capability::PhysicalStorageBufferAddresses);
        let inherited =
            |op| source.iter().flat_map(|source| &source.requirements).filter(move |inst| inst.op() == Some(op));
        self.capabilities.retain(|&capability| !source.is_some_and(|source| source.has(capability)));
        let header = vec![spirv::MAGIC_NUMBER, 1 << 16 | u32::from(version) << 8, 0, self.bound(), 0];
        let mut head = Section { words: header, overflowed: false };
        inherited(Spv::Capability).for_each(|inst| head.words.extend(inst.words));
        self.capabilities.iter().for_each(|&capability| head.push(Spv::Capability, &[capability as u32]));
        inherited(Spv::Extension).for_each(|inst| head.words.extend(inst.words));
        self.extensions.extend(self.capabilities.iter().copied().flat_map(extensions));
        let names = self.extensions.iter().map(|name| string(name));
        let is_new = |name: &Vec<u32>| inherited(Spv::Extension).all(|inst| inst.rest(1) != name);
        names.filter(is_new).for_each(|name| head.push(Spv::Extension, &name));
        let addressing = if is_physical { AddressingModel::PhysicalStorageBuffer64 } else { AddressingModel::Logical };
        let memory = if vulkan_memory_model { MemoryModel::Vulkan } else { MemoryModel::GLSL450 };
        let (own, mut model) = ([addressing as u32, memory as u32], Section::default());
        model.push(Spv::MemoryModel, inherited(Spv::MemoryModel).next().map_or(&own, |inst| inst.rest(1)));
        [head, model]
    }

    pub fn assemble(
        mut self,
        source: Option<&Source>,
        version: u8,
        vulkan_memory_model: bool,
    ) -> Result<Vec<u32>, Error> {
        let [mut module, model] = self.preamble(source, version, vulkan_memory_model);
        let Self {
            sets,
            entry_points,
            modes,
            strings,
            sources,
            names,
            history,
            decorations,
            declarations,
            functions,
            ..
        } = self;
        let rest =
            [sets, model, entry_points, modes, strings, sources, names, history, decorations, declarations, functions];
        module.words.reserve(rest.iter().map(Section::len).sum());
        rest.into_iter().for_each(|section| module.append(section));
        let overflow = module.overflowed.then(|| "a composite or a name is too long for one SPIR-V instruction".into());
        self.failure.or(overflow).map_or(Ok(module.words), |message| Err(Error::new(message)))
    }
}

pub fn string(text: &str) -> Vec<u32> {
    let mut bytes: Vec<u8> = text.bytes().take_while(|&byte| byte != 0).collect();
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    bytes.as_chunks().0.iter().map(|&chunk| u32::from_le_bytes(chunk)).collect()
}

/// The extensions that a capability needs in SPIR-V 1.6.
fn extensions(capability: Capability) -> &'static [&'static str] {
    use Capability::*;
    match capability {
        AtomicFloat32AddEXT | AtomicFloat64AddEXT => &["SPV_EXT_shader_atomic_float_add"],
        AtomicFloat16AddEXT => &["SPV_EXT_shader_atomic_float_add", "SPV_EXT_shader_atomic_float16_add"],
        AtomicFloat16MinMaxEXT | AtomicFloat32MinMaxEXT | AtomicFloat64MinMaxEXT => {
            &["SPV_EXT_shader_atomic_float_min_max"]
        }
        DemoteToHelperInvocation => &["SPV_EXT_demote_to_helper_invocation"],
        GroupNonUniformRotateKHR => &["SPV_KHR_subgroup_rotate"],
        ImageGatherBiasLodAMD => &["SPV_AMD_texture_gather_bias_lod"],
        ImageReadWriteLodAMD => &["SPV_AMD_shader_image_load_store_lod"],
        Int64ImageEXT => &["SPV_EXT_shader_image_int64"],
        QuadControlKHR => &["SPV_KHR_quad_control"],
        FragmentShadingRateKHR => &["SPV_KHR_fragment_shading_rate"],
        SampleMaskPostDepthCoverage => &["SPV_KHR_post_depth_coverage"],
        StencilExportEXT => &["SPV_EXT_shader_stencil_export"],
        _ => &[],
    }
}
