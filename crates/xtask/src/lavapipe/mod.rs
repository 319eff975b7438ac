//! Runs a [`Job`] on lavapipe, Mesa's software Vulkan driver: the outside opinion on what a shader computes.
//!
//! All of lavapipe's memory is host memory in linear layout, so resources are copied in and out with no commands.
//! The driver runs in a process of its own: if it crashes or hangs, the job fails and the next one starts afresh.
#![allow(unsafe_code)]

mod commands;
mod resources;

use std::collections::BTreeMap;
use std::process::Command;

use anyhow::Result;
use ash::vk;
use serde_bytes::ByteBuf;
use wavesmith_emu::Memory;
use wavesmith_runner::{Job, Work};

use crate::tools;
use crate::vulkan::{Driver, Pipeline};
use crate::worker::{self, Worker};
use resources::Resources;

/// The bytes of buffers and images, by their address and size.
type Contents = BTreeMap<(u64, u64), ByteBuf>;

pub struct Lavapipe(Worker);

impl Lavapipe {
    /// Takes the lavapipe among the outside tools, if there is one, or else the system's.
    pub fn new() -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("lavapipe-worker").env("LP_NUM_THREADS", "0").env("MESA_SHADER_CACHE_DISABLE", "true");
        let manifest = tools::home().join("conda/share/vulkan/icd.d/lvp_icd.x86_64.json");
        if manifest.is_file() {
            // Older loaders know only the second name.
            command.env("VK_DRIVER_FILES", &manifest).env("VK_ICD_FILENAMES", &manifest);
        }
        let mut lavapipe = Self(Worker::new(command));
        lavapipe.0.ask::<Contents>(&None::<()>)?;
        Ok(lavapipe)
    }

    /// Runs the job, and copies what it may have written back to `memory`.
    pub fn run(&mut self, job: &Job, memory: &Memory) -> Result<()> {
        let read = |(address, size)| Ok(((address, size), memory.read_vec(address, size as usize)?.into()));
        let contents = ranges(job).into_iter().map(read).collect::<Result<Contents>>()?;
        let written: Contents = self.0.ask(&Some((job, contents)))?;
        Ok(written.iter().try_for_each(|(&(address, _), bytes)| memory.write(address, bytes))?)
    }
}

fn ranges(job: &Job) -> Vec<(u64, u64)> {
    let resources = || job.bindings.iter().flat_map(|binding| &binding.elements);
    let mut buffers: Vec<_> = resources().filter_map(|resource| resource.buffer()).collect();
    let mut images: Vec<_> = resources().filter_map(|resource| resource.image()).collect();
    if let Work::Draw { attributes, draw, .. } = &job.work {
        buffers.extend(attributes.iter().map(|attribute| attribute.buffer));
        images
            .extend(draw.colors.iter().flatten().map(|target| target.image).chain(draw.depth.map(|depth| depth.image)));
    }
    let buffers = buffers.iter().map(|buffer| (buffer.address, buffer.size.into()));
    buffers.chain(images.iter().map(|image| (image.address, image.bytes()))).collect()
}

/// The other end of [`Lavapipe`]. An empty request asks only whether the driver is there.
pub fn serve() -> Result<()> {
    let driver = Driver::open(vk::DriverId::MESA_LLVMPIPE)?;
    // Jobs in a row often differ only in their data.
    let mut last: Option<Pipeline> = None;
    worker::serve(|request: Option<(Job, Contents)>| {
        let Some((job, contents)) = request else { return Ok(Contents::new()) };
        let kept = last.take().filter(|pipeline| pipeline.suits(&job));
        let pipeline = last.insert(kept.map_or_else(|| Pipeline::new(&driver.device, &job, None), Ok)?);
        let mut resources = Resources::new(&driver.device, &contents);
        commands::execute(&driver.device, pipeline, &mut resources, &job)?;
        Ok(resources.written())
    })
}
