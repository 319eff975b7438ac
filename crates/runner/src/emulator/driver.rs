//! What a driver puts in memory and in user SGPRs for a shader: code, descriptor sets and tables.

use wavesmith::Layout;
use wavesmith::amdgpu::abi::{DescriptorKind, UserSgpr};
use wavesmith_emu::format::Format;
use wavesmith_emu::graphics::StageCode;
use wavesmith_emu::{Generation, Memory, descriptor};

use crate::{Buffer, Error, Job, Resource, Work};

/// Frees what it has uploaded when it is dropped.
pub(super) struct Driver<'a> {
    job: &'a Job,
    pub generation: Generation,
    pub memory: &'a mut Memory,
    uploads: Vec<u64>,
}

/// A shader in memory, with what the hardware is given to launch it.
pub(super) struct Loaded {
    pub code: Vec<u8>,
    pub address: u64,
    pub registers: Vec<(u32, u32)>,
    pub user_data: Vec<u32>,
}

impl Loaded {
    pub fn stage_code(&self) -> StageCode<'_> {
        StageCode { code: &self.code, address: self.address, registers: &self.registers, user_data: &self.user_data }
    }
}

fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

impl<'a> Driver<'a> {
    pub fn new(job: &'a Job, generation: Generation, memory: &'a mut Memory) -> Self {
        Self { job, generation, memory, uploads: Vec::new() }
    }

    fn upload(&mut self, layout: &Layout, bytes: &[u8]) -> u64 {
        let address = self.memory.allocate_in_window(layout.address_high, bytes);
        self.uploads.push(address);
        address
    }

    /// `parameter` gives the user SGPRs that describe the dispatch or the draw.
    pub fn load(&mut self, shader: &wavesmith::Shader, parameter: impl Fn(UserSgpr) -> u32) -> Result<Loaded, Error> {
        let (layout, code) = (&shader.layout, shader.binary());
        let mut image = bytes_of(&layout.constant_data.words);
        image.resize(layout.constant_data.bytes_before_entry as usize, 0);
        image.extend(&code);
        let address = self.upload(layout, &image) + u64::from(layout.constant_data.bytes_before_entry);
        let push_constants = self.push_constants(layout.push_constant_bytes.next_multiple_of(4));
        let mut user_data = Vec::new();
        for &sgpr in &layout.user_sgprs {
            user_data.push(match sgpr {
                UserSgpr::Scratch(half) => (Memory::SCRATCH_ADDRESS >> (32 * half)) as u32,
                UserSgpr::Set(set) => self.upload_set(layout, set)? as u32,
                UserSgpr::PushConstants => self.upload(layout, &push_constants) as u32,
                UserSgpr::PushDword(index) => u32::from_le_bytes(push_constants.as_chunks().0[index as usize]),
                UserSgpr::VertexBuffers => self.upload_vertex_buffers(layout)? as u32,
                _ => parameter(sgpr),
            });
        }
        let registers = shader.registers.for_hardware(self.generation);
        Ok(Loaded { code, address, registers, user_data })
    }

    /// Those that the job lacks are 0.
    pub fn push_constants(&self, bytes: u32) -> Vec<u8> {
        self.job.push_constants.iter().copied().chain(std::iter::repeat(0)).take(bytes as usize).collect()
    }

    /// Empty if nothing is bound there.
    pub fn buffer(&self, set: u32, binding: u32) -> Buffer {
        let bound = self.job.elements(set, binding).first().and_then(|resource| resource.buffer());
        bound.unwrap_or(Buffer { address: 0, size: 0 })
    }

    pub fn upload_set(&mut self, layout: &Layout, set: u32) -> Result<u64, Error> {
        let mut words = Vec::new();
        for set in layout.sets.iter().filter(|candidate| candidate.set == set) {
            words.resize(set.bytes as usize / 4, 0);
            for binding in &set.bindings {
                for (index, &resource) in (0..binding.count).zip(self.job.elements(set.set, binding.binding)) {
                    let descriptor = self.descriptor(binding.kind, resource)?;
                    let start = (binding.offset + index * binding.stride) as usize / 4;
                    words[start..][..descriptor.len()].copy_from_slice(&descriptor);
                }
            }
        }
        Ok(self.upload(layout, &bytes_of(&words)))
    }

    /// Whatever `resource` lacks of this kind of descriptor is null.
    fn descriptor(&self, kind: DescriptorKind, resource: Resource) -> Result<Vec<u32>, Error> {
        let sampler =
            resource.sampler().map(|sampler| descriptor::sampler(self.generation, &sampler)).unwrap_or_default();
        let image = resource.image().map(|image| descriptor::image(self.generation, &image));
        let buffer = resource.buffer().map(|buffer| descriptor::buffer(self.generation, buffer.address, buffer.size));
        let words = match kind {
            _ if kind.is_buffer() => buffer.unwrap_or_default().to_vec(),
            DescriptorKind::Sampler => sampler.to_vec(),
            _ => [&image.transpose()?.unwrap_or_default()[..], &sampler].concat(),
        };
        Ok(words[..kind.bytes() as usize / 4].to_vec())
    }

    fn upload_vertex_buffers(&mut self, layout: &Layout) -> Result<u64, Error> {
        let given = if let Work::Draw { attributes, .. } = &self.job.work { &attributes[..] } else { &[] };
        let mut words = Vec::new();
        for wanted in &layout.attributes {
            let describe = |attribute: &crate::Attribute| {
                let format = Format::from_name(wanted.format.name()).unwrap_or(attribute.format);
                let Buffer { address, size } = attribute.buffer;
                descriptor::typed_buffer(self.generation, address, size, attribute.stride, format)
            };
            let attribute = given.iter().find(|attribute| attribute.location == wanted.location);
            words.extend(attribute.map(describe).transpose()?.unwrap_or_default());
        }
        Ok(self.upload(layout, &bytes_of(&words)))
    }
}

impl Drop for Driver<'_> {
    fn drop(&mut self) {
        self.uploads.iter().for_each(|&address| self.memory.free(address));
    }
}
