//! Runs a [`Job`] on a Vulkan driver: the outside opinion on what a shader computes. That is lavapipe, Mesa's software
//! driver, unless another is named.
//!
//! The driver runs in processes of its own: if it crashes or hangs, the job fails and the next one starts afresh.
#![allow(unsafe_code)]

mod commands;
mod resources;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use ash::vk;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use wavesmith_emu::Memory;
use wavesmith_runner::{Job, Work};

use crate::bench::timing::cpu_seconds;
use crate::tools;
use crate::vulkan::{Driver, Pipeline};
use crate::worker::{self, Worker};
use resources::Resources;

/// The bytes of buffers and images, by their address and size.
type Contents = BTreeMap<(u64, u64), ByteBuf>;

/// A driver that any number of threads can run jobs on.
pub struct Vulkan {
    pub about: About,
    /// Of a driver other than lavapipe.
    manifest: Option<PathBuf>,
    /// Lavapipe optimises its code, as it does for users.
    is_timed: bool,
    idle: Mutex<Vec<Worker>>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct About {
    /// One word, such as `llvmpipe`.
    pub name: String,
    /// The device and the driver's version.
    pub description: String,
    pub subgroup_size: u32,
}

impl Vulkan {
    /// The lavapipe among the outside tools, if there is one, or else the system's.
    pub fn lavapipe() -> Result<Self> {
        Self::open(None)
    }

    /// Lavapipe, for [`time`](Self::time).
    pub fn for_timing() -> Result<Self> {
        Ok(Self { is_timed: true, idle: Mutex::default(), ..Self::lavapipe()? })
    }

    /// The first device of the driver with this ICD manifest, or else lavapipe.
    pub fn open(manifest: Option<&Path>) -> Result<Self> {
        if let Some(manifest) = manifest {
            ensure!(manifest.is_file(), "there is no driver manifest at {}", manifest.display());
        }
        let mut vulkan = Self {
            about: About::default(),
            manifest: manifest.map(Path::to_owned),
            is_timed: false,
            idle: Mutex::default(),
        };
        vulkan.about = vulkan.ask(&None::<()>)?.0;
        Ok(vulkan)
    }

    /// Runs the job, and copies what it may have written back to `memory`.
    pub fn run(&self, job: &Job, memory: &Memory) -> Result<()> {
        self.time(job, memory).map(drop)
    }

    /// The same, giving the seconds of CPU time that the driver took once the commands were submitted.
    pub fn time(&self, job: &Job, memory: &Memory) -> Result<f64> {
        let read = |(address, size)| Ok(((address, size), memory.read_vec(address, size as usize)?.into()));
        let contents = ranges(job).into_iter().map(read).collect::<Result<Contents>>()?;
        let (_, written, seconds) = self.ask(&Some((job, contents)))?;
        written.iter().try_for_each(|(&(address, _), bytes)| memory.write(address, bytes))?;
        Ok(seconds)
    }

    fn ask(&self, request: &impl Serialize) -> Result<(About, Contents, f64)> {
        let idle = || self.idle.lock().expect("nothing panics under the lock");
        let spare = idle().pop();
        let mut worker = spare.map_or_else(|| self.start(), Ok)?;
        let answer = worker.ask(request);
        idle().push(worker);
        answer
    }

    fn start(&self) -> Result<Worker> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("driver-worker").args(self.manifest.is_some().then_some("--any"));
        command.env("LP_NUM_THREADS", "0").env("MESA_SHADER_CACHE_DIR", tools::home().join("lavapipe"));
        // LLVM's optimiser takes minutes over some shaders, and the quick sampler filters 8-bit formats in 8 bits.
        command.envs((!self.is_timed).then_some(("GALLIVM_PERF", "nopt,no_aos_sampling")));
        let installed = tools::home().join("conda/share/vulkan/icd.d/lvp_icd.x86_64.json");
        if let Some(manifest) = self.manifest.as_ref().or(installed.is_file().then_some(&installed)) {
            // Older loaders know only the second name.
            command.env("VK_DRIVER_FILES", manifest).env("VK_ICD_FILENAMES", manifest);
        }
        Ok(Worker::new(command))
    }
}

fn ranges(job: &Job) -> Vec<(u64, u64)> {
    let resources = || job.bindings.iter().flat_map(|binding| &binding.elements);
    let mut buffers: Vec<_> = resources().filter_map(|resource| resource.buffer()).collect();
    let mut images: Vec<_> = resources().filter_map(|resource| resource.image()).collect();
    if let Work::Draw { attributes, .. } = &job.work {
        buffers.extend(attributes.iter().map(|attribute| attribute.buffer));
    }
    if let Some(draw) = job.work.draw() {
        images
            .extend(draw.colors.iter().flatten().map(|target| target.image).chain(draw.depth.map(|depth| depth.image)));
    }
    let buffers = buffers.iter().map(|buffer| (buffer.address, buffer.size.into()));
    buffers.chain(images.iter().map(|image| (image.address, image.bytes()))).collect()
}

/// The other end of [`Vulkan`]. An empty request only asks about the driver.
pub fn serve(any: bool) -> Result<()> {
    let driver = Driver::open((!any).then_some(vk::DriverId::MESA_LLVMPIPE))?;
    // Jobs in a row often differ only in their data.
    let mut last: Option<Pipeline> = None;
    worker::serve(|request: Option<(Job, Contents)>| {
        let Some((job, contents)) = request else { return Ok((about(&driver)?, Contents::new(), 0.0)) };
        let kept = last.take().filter(|pipeline| pipeline.suits(&job));
        let pipeline = last.insert(kept.map_or_else(|| Pipeline::new(&driver.device, &job, None), Ok)?);
        let mut resources = Resources::new(&driver, &contents)?;
        commands::record(&driver, pipeline, &mut resources, &job)?;
        let start = cpu_seconds();
        match resources.finish() {
            // A lost device fails every later job too, so the next one gets a new process.
            Err(vk::Result::ERROR_DEVICE_LOST) => panic!("the device is lost"),
            written => Ok((About::default(), written?, cpu_seconds() - start)),
        }
    })
}

fn about(driver: &Driver) -> Result<About> {
    let mut vulkan11 = vk::PhysicalDeviceVulkan11Properties::default();
    let mut vulkan12 = vk::PhysicalDeviceVulkan12Properties::default();
    let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut vulkan11).push_next(&mut vulkan12);
    unsafe { driver.instance.get_physical_device_properties2(driver.physical, &mut all) };
    let description = format!("{}, {}", all.properties.device_name_as_c_str()?.to_str()?, driver.version);
    let name = vulkan12.driver_name_as_c_str()?.to_str()?.to_lowercase().replace(' ', "-");
    Ok(About { name, description, subgroup_size: vulkan11.subgroup_size })
}
