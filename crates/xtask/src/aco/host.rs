//! What RADV's command buffer would do: writes descriptor sets and user data, then dispatches or draws.

use anyhow::{Context, Result, ensure};
use wavesmith_emu::descriptor::{self, Rings};
use wavesmith_emu::graphics::{Draw, Pipeline, StageCode};
use wavesmith_emu::texture::Dimension;
use wavesmith_emu::{Dispatch, Generation, Machine, Memory, Options, Program};
use wavesmith_runner::{Attribute, Job, Resource, Work};

use super::record::{COMPUTE, FRAGMENT, MESH, Record, TASK, UserSgpr, VERTEX};
use super::{Compiled, between, mesh};
use crate::conformance::Target;

/// The upper half of RADV's 32-bit pointers.
fn address_high(generation: Generation) -> u32 {
    if generation < Generation::Gfx9 { 0 } else { 0xffff_8000 }
}

pub struct Host<'a> {
    job: &'a Job,
    pub memory: &'a mut Memory,
    pub generation: Generation,
    pub rings: Rings,
    sets: Vec<u32>,
    patch_layout: u32,
    allocations: Vec<u64>,
}

pub fn run(compiled: &Compiled, job: &Job, target: Target, memory: &mut Memory, options: &Options) -> Result<()> {
    let generation = target.chip.generation;
    let task_entries = if matches!(job.work, Work::DrawMesh { .. }) { mesh::TASK_ENTRIES } else { 0 };
    let rings = Rings::with_task_entries(memory, generation, task_entries);
    let mut host = Host { job, memory, generation, rings, sets: Vec::new(), patch_layout: 0, allocations: Vec::new() };
    host.write_sets(&compiled.offsets)?;
    let record = |stage| {
        let record = Record::find(&compiled.records, stage)?;
        ensure!(
            record.wave_size() == target.wave || [VERTEX, TASK, MESH].contains(&stage),
            "RADV chose wave{}",
            record.wave_size()
        );
        Ok(record)
    };
    match &job.work {
        Work::Dispatch { groups, .. } => host.dispatch(record(COMPUTE)?, *groups, options)?,
        Work::Draw { draw, between, .. } if between.is_empty() => {
            let vertex = record(VERTEX)?;
            host.draw(&[(vertex, vertex.vertex_registers(generation))], record(FRAGMENT)?, draw, options)?
        }
        Work::Draw { draw, .. } => {
            let mut early = Record::all(&compiled.records)?;
            early.retain(|record| record.stage() != FRAGMENT);
            early.sort_by_key(|record| std::cmp::Reverse(record.first_register()));
            host.patch_layout = between::patch_layout(&early);
            let registers = between::registers(&early, generation, draw)?;
            between::compare_registers(&early, &registers, job, target)?;
            let registers = registers.iter().map(|registers| registers.for_hardware(generation));
            host.draw(&early.into_iter().zip(registers).collect::<Vec<_>>(), record(FRAGMENT)?, draw, options)?
        }
        Work::DrawMesh { task, groups, draw, .. } => {
            mesh::compare_registers(record(MESH)?, job, target)?;
            let task = task.as_ref().map(|_| record(TASK)).transpose()?;
            host.draw_mesh(task, [record(MESH)?, record(FRAGMENT)?], *groups, draw, options)?
        }
    }
    host.rings.free(host.memory);
    host.allocations.iter().for_each(|&address| host.memory.free(address));
    Ok(())
}

impl Host<'_> {
    pub fn upload(&mut self, bytes: &[u8]) -> u64 {
        // Scalar loads are rounded up, and may read past the end.
        let address = self.memory.allocate_in_window(address_high(self.generation), &[bytes, &[0; 256]].concat());
        self.allocations.push(address);
        address
    }

    fn upload_words(&mut self, words: &[u32]) -> u32 {
        self.upload(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>()) as u32
    }

    fn write_sets(&mut self, offsets: &[u64]) -> Result<()> {
        let mut sets = vec![Vec::new(); self.job.bindings.iter().map(|at| at.set as usize + 1).max().unwrap_or(0)];
        for (binding, offset) in self.job.bindings.iter().zip(offsets) {
            let elements = binding.elements.iter().map(|&resource| self.descriptor(resource));
            let (words, first) = (elements.collect::<Result<Vec<_>>>()?.concat(), *offset as usize / 4);
            let set = &mut sets[binding.set as usize];
            set.resize(set.len().max(first + words.len()), 0);
            set[first..first + words.len()].copy_from_slice(&words);
        }
        self.sets = sets.iter().map(|set| self.upload_words(set)).collect();
        Ok(())
    }

    /// An image that is read only is followed by room for its sample compression, which is off.
    fn descriptor(&self, resource: Resource) -> Result<Vec<u32>> {
        let mut words = Vec::new();
        if let Some(buffer) = resource.buffer() {
            words.extend(descriptor::buffer(self.generation, buffer.address, buffer.size));
        }
        if let Some(image) = resource.image() {
            words.extend(descriptor::image(self.generation, &image)?);
            if image.dimension == Dimension::Buffer {
                return Ok(words[..4].to_vec());
            }
        }
        match resource {
            Resource::SampledImage(_) | Resource::InputAttachment(_) => words.resize(16, 0),
            Resource::CombinedImageSampler(..) => words.resize(20, 0),
            _ => {}
        }
        words.extend(resource.sampler().iter().flat_map(|sampler| descriptor::sampler(self.generation, sampler)));
        Ok(words)
    }

    fn vertex_buffers(&mut self, record: Record, attributes: &[Attribute]) -> Result<u32> {
        let (used, by_location) = record.vertex_buffers();
        let mut table = Vec::new();
        for index in used {
            let at_location = || attributes.iter().find(|attribute| attribute.location as usize == index);
            let attribute = if by_location { at_location() } else { attributes.get(index) };
            let &Attribute { buffer, stride, format, .. } = attribute.context("a vertex attribute is missing")?;
            table.extend(descriptor::typed_buffer(self.generation, buffer.address, buffer.size, stride, format)?);
        }
        Ok(self.upload_words(&table))
    }

    pub fn user_data(&mut self, record: Record, per_sample: bool) -> Result<Vec<u32>> {
        let job = self.job;
        let mut push = job.push_constants.clone();
        push.resize(256, 0);
        let value = |sgpr| {
            Ok(match (sgpr, &job.work) {
                (UserSgpr::Rings(half), _) if record.is_on_compute_stage() => {
                    self.memory.read_u32(self.rings.table + 4 * half as u64)?
                }
                (UserSgpr::Rings(half) | UserSgpr::TaskRings(half), _) => (self.rings.table >> (32 * half)) as u32,
                (UserSgpr::Set(set), _) => *self.sets.get(set).context("a descriptor set is missing")?,
                (UserSgpr::SetTable, _) => self.upload_words(&self.sets.clone()),
                (UserSgpr::PushConstants, _) => self.upload(&push) as u32,
                (UserSgpr::PushDword(index), _) => u32::from_le_bytes(push.as_chunks().0[index]),
                (UserSgpr::Groups(axis), Work::Dispatch { groups, .. } | Work::DrawMesh { groups, .. }) => groups[axis],
                (UserSgpr::GroupsAddress(0), Work::Dispatch { groups, .. }) => self.upload_words(groups),
                (UserSgpr::GroupsAddress(_), _) => address_high(self.generation),
                (UserSgpr::VertexBuffers, Work::Draw { attributes, .. }) => self.vertex_buffers(record, attributes)?,
                (UserSgpr::BaseInstance, Work::Draw { draw, .. }) => draw.instances.start,
                (UserSgpr::PrimitiveState, Work::Draw { draw, .. }) => draw.topology.corners() as u32,
                (UserSgpr::PatchLayout, _) => self.patch_layout,
                (UserSgpr::PixelState, Work::Draw { draw, .. }) => {
                    let own_samples = if per_sample { 1 } else { 0xffff };
                    draw.samples | own_samples << 6 | (draw.topology.corners() as u32 - 1) << 22
                }
                _ => 0,
            })
        };
        record.user_sgprs()?.into_iter().map(value).collect()
    }

    fn dispatch(&mut self, record: Record, workgroups: [u32; 3], options: &Options) -> Result<()> {
        let (setup, [_, rsrc2, _]) = (record.compute_setup(self.generation), record.resources());
        let program = &Program::new(setup, record.code(), self.upload(record.code()));
        let (user_data, workgroup_size) = (&self.user_data(record, false)?, record.workgroup_size());
        let dispatch = Dispatch { program, rsrc2, user_data, workgroup_size, workgroups, remainder: [0; 3] };
        Machine { memory: self.memory, options }.dispatch(&dispatch)?;
        Ok(())
    }

    /// `early` are the stages before the rasteriser, each with its registers.
    fn draw(
        &mut self,
        early: &[(Record, Vec<(u32, u32)>)],
        pixel: Record,
        draw: &Draw,
        options: &Options,
    ) -> Result<()> {
        let (generation, last) = (self.generation, early.last().context("RADV made no code")?.0);
        let sample_shading = (draw.sample_shading || pixel.uses_sample_shading()) && draw.samples > 1;
        let stages = [early, &[(pixel, pixel.pixel_registers(generation, last, sample_shading))]].concat();
        let user_data = stages.iter().map(|&(record, _)| self.user_data(record, sample_shading));
        let user_data = user_data.collect::<Result<Vec<_>>>()?;
        let codes = stages.iter().zip(&user_data).map(|((record, registers), user_data)| StageCode {
            code: record.code(),
            address: self.upload(record.code()),
            registers,
            user_data,
        });
        let codes: Vec<_> = codes.collect();
        self.rings.provide_for(self.memory, generation, early.iter().flat_map(|stage| stage.1.iter().copied()))?;
        let pipeline = Pipeline::new(generation, &codes[..early.len()], codes[early.len()], self.rings)?;
        Ok(pipeline.draw(&Machine { memory: self.memory, options }, &Draw { sample_shading, ..draw.clone() })?)
    }
}
