//! The sections of a module as they grow, and the capabilities that their contents need.

use hashbrown::HashMap;
use spirv::{AddressingModel, Capability, Decoration, MemoryModel, Op as Spv};
use std::collections::BTreeSet;
use wavesmith_ir::Error;

pub type Id = u32;

#[derive(Default)]
pub struct Section {
    words: Vec<u32>,
    /// An instruction has had more words than its first can count.
    overflowed: bool,
}

impl Section {
    pub fn push(&mut self, op: Spv, operands: &[u32]) {
        self.words.push((operands.len() as u32 + 1) << 16 | op as u32);
        self.words.extend(operands);
        self.overflowed |= operands.len() >= usize::from(u16::MAX);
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
    pub entry_points: Section,
    pub modes: Section,
    strings: Section,
    names: Section,
    decorations: Section,
    declarations: Section,
    pub functions: Section,
    /// The types, constants and decorations so far, by their words.
    known: HashMap<Vec<u32>, Id>,
}

impl Sections {
    pub fn id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub fn bound(&self) -> Id {
        self.last_id + 1
    }

    pub fn require(&mut self, capability: Capability) {
        self.capabilities.insert(capability);
    }

    pub fn glsl(&mut self) -> Id {
        let id = self.glsl.unwrap_or_else(|| self.id());
        *self.glsl.insert(id)
    }

    /// A type, a constant or a variable that is distinct from any other.
    pub fn declare_new(&mut self, op: Spv, ty: Option<Id>, operands: &[u32]) -> Id {
        let id = self.id();
        self.declarations.push(op, &[ty.as_slice(), &[id], operands].concat());
        id
    }

    /// A type or a constant that is declared once.
    pub fn declare(&mut self, op: Spv, ty: Option<Id>, operands: &[u32]) -> Id {
        let key = [&[op as u32], ty.as_slice(), operands].concat();
        self.known.get(&key).copied().unwrap_or_else(|| {
            let id = self.declare_new(op, ty, operands);
            self.known.insert(key, id);
            id
        })
    }

    /// Does nothing if the decoration is there already.
    pub fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        let words = [&[Spv::Decorate as u32, id, decoration as u32], operands].concat();
        if !self.known.contains_key(&words) {
            self.decorations.push(Spv::Decorate, &words[1..]);
            self.known.insert(words, id);
        }
    }

    pub fn decorate_member(&mut self, id: Id, member: u32, decoration: Decoration, operands: &[u32]) {
        self.decorations.push(Spv::MemberDecorate, &[&[id, member, decoration as u32], operands].concat());
    }

    pub fn name(&mut self, id: Id, name: &str) {
        if !name.is_empty() {
            self.names.push(Spv::Name, &[vec![id], string(name)].concat());
        }
    }

    pub fn string(&mut self, text: &str) -> Id {
        let id = self.id();
        self.strings.push(Spv::String, &[vec![id], string(text)].concat());
        id
    }

    pub fn assemble(mut self, vulkan_memory_model: bool) -> Result<Vec<u32>, Error> {
        const VERSION: u32 = 0x0001_0600;
        self.require(Capability::Shader);
        self.capabilities.extend(vulkan_memory_model.then_some(Capability::VulkanMemoryModel));
        let mut head = Section { words: vec![spirv::MAGIC_NUMBER, VERSION, 0, self.bound(), 0], overflowed: false };
        self.capabilities.iter().for_each(|&capability| head.push(Spv::Capability, &[capability as u32]));
        self.extensions.extend(self.capabilities.iter().copied().flat_map(extensions));
        self.extensions.iter().for_each(|name| head.push(Spv::Extension, &string(name)));
        if let Some(id) = self.glsl {
            head.push(Spv::ExtInstImport, &[vec![id], string("GLSL.std.450")].concat());
        }
        let is_physical = self.capabilities.contains(&Capability::PhysicalStorageBufferAddresses);
        let addressing = if is_physical { AddressingModel::PhysicalStorageBuffer64 } else { AddressingModel::Logical };
        let memory = if vulkan_memory_model { MemoryModel::Vulkan } else { MemoryModel::GLSL450 };
        head.push(Spv::MemoryModel, &[addressing as u32, memory as u32]);
        let Self { entry_points, modes, strings, names, decorations, declarations, functions, .. } = self;
        for section in [entry_points, modes, strings, names, decorations, declarations, functions] {
            head.append(section);
        }
        if head.overflowed {
            return Err(Error::new("a composite or a name is too long for one SPIR-V instruction"));
        }
        Ok(head.words)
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
        SampleMaskPostDepthCoverage => &["SPV_KHR_post_depth_coverage"],
        StencilExportEXT => &["SPV_EXT_shader_stencil_export"],
        _ => &[],
    }
}
