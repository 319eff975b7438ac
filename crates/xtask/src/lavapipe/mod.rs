//! Runs a [`Job`] on lavapipe, Mesa's software Vulkan driver: the outside opinion on what a shader computes.
//!
//! It needs Mesa 25 or later. All of lavapipe's
//! memory is host memory in linear layout, so resources are copied in and out with no commands.
//!
//! Nearly every `unsafe` block here is a Vulkan call, whose arguments outlive it and whose handles belong to the one
//! device. Shaders must be valid and must use only what the job binds: the driver runs in this process.
#![allow(unsafe_code)]

mod commands;
mod pipeline;
mod resources;

use anyhow::{Context, Result};
use ash::vk;
use wavesmith_emu::Memory;
use wavesmith_runner::Job;

use pipeline::Pipeline;
use resources::Resources;

/// Enabled where the driver has them.
const EXTENSIONS: &[&std::ffi::CStr] = &[
    c"VK_EXT_shader_atomic_float",
    c"VK_EXT_shader_atomic_float2",
    c"VK_EXT_shader_image_atomic_int64",
    c"VK_EXT_shader_subgroup_ballot",
    c"VK_EXT_shader_subgroup_vote",
    c"VK_KHR_shader_maximal_reconvergence",
    c"VK_KHR_workgroup_memory_explicit_layout",
];

/// Points the Vulkan loader at the lavapipe among the outside tools, unless the user has chosen drivers. Call it
/// before any thread starts, since it changes the environment.
pub fn select_driver() {
    let manifest = crate::tools::home().join("conda/share/vulkan/icd.d/lvp_icd.x86_64.json");
    if manifest.is_file() && std::env::var_os("VK_DRIVER_FILES").is_none() {
        // Older loaders know only the second name.
        for name in ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"] {
            unsafe { std::env::set_var(name, &manifest) };
        }
    }
}

pub struct Lavapipe {
    /// Keeps the loader's library open.
    _entry: ash::Entry,
    instance: ash::Instance,
    device: ash::Device,
    /// The last pipeline, since jobs in a row often differ only in their data.
    pipeline: Option<Pipeline>,
    /// The driver's name and version.
    pub version: String,
}

impl Lavapipe {
    pub fn new() -> Result<Self> {
        let entry = unsafe { ash::Entry::load() }.context("cannot load the Vulkan loader")?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        let instance = unsafe { entry.create_instance(&info, None) }.context("no Vulkan driver")?;
        let (physical, version) = unsafe { instance.enumerate_physical_devices() }?
            .into_iter()
            .find_map(|physical| Some((physical, recent_lavapipe(&instance, physical)?)))
            .context("no lavapipe from Mesa 25 or later: point VK_DRIVER_FILES at its lvp_icd.x86_64.json")?;
        let device = open(&instance, physical)?;
        Ok(Self { _entry: entry, instance, device, pipeline: None, version })
    }

    /// Runs the job, and copies what it may have written back to `memory`.
    pub fn run(&mut self, job: &Job, memory: &Memory) -> Result<()> {
        let pipeline = match self.pipeline.take().filter(|pipeline| pipeline.suits(job)) {
            Some(pipeline) => pipeline,
            None => Pipeline::new(&self.device, job)?,
        };
        let pipeline = self.pipeline.insert(pipeline);
        let mut resources = Resources::new(&self.device, memory);
        commands::execute(&self.device, pipeline, &mut resources, job)?;
        resources.copy_back()
    }
}

impl Drop for Lavapipe {
    fn drop(&mut self) {
        self.pipeline = None;
        unsafe {
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}

fn recent_lavapipe(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Option<String> {
    let mut driver = vk::PhysicalDeviceDriverProperties::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
    unsafe { instance.get_physical_device_properties2(physical, &mut properties) };
    let is_recent = vk::api_version_major(properties.properties.driver_version) >= 25;
    let version = driver.driver_info_as_c_str().ok()?.to_string_lossy().into_owned();
    (is_recent && driver.driver_id == vk::DriverId::MESA_LLVMPIPE).then_some(version)
}

/// A device with every core feature that the driver offers.
fn open(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Result<ash::Device> {
    let mut vulkan11 = vk::PhysicalDeviceVulkan11Features::default();
    let mut vulkan12 = vk::PhysicalDeviceVulkan12Features::default();
    let mut vulkan13 = vk::PhysicalDeviceVulkan13Features::default();
    let features = vk::PhysicalDeviceFeatures2::default();
    let mut features = features.push_next(&mut vulkan11).push_next(&mut vulkan12).push_next(&mut vulkan13);
    unsafe { instance.get_physical_device_features2(physical, &mut features) };
    let offered = unsafe { instance.enumerate_device_extension_properties(physical) }?;
    let is_offered = |name| offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name));
    let extensions: Vec<_> = EXTENSIONS.iter().filter(|name| is_offered(name)).map(|name| name.as_ptr()).collect();
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
    Ok(unsafe { instance.create_device(physical, &info.push_next(&mut features), None) }?)
}

/// Vulkan objects that are destroyed together, the newest first.
struct Owned {
    device: ash::Device,
    destructors: Vec<Destructor>,
}

type Destructor = Box<dyn FnOnce(&ash::Device) + Send>;

/// The type of `ash::Device::destroy_buffer` and its like.
type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>);

impl Owned {
    fn new(device: &ash::Device) -> Self {
        Self { device: device.clone(), destructors: Vec::new() }
    }

    fn keep<T: Copy + Send + 'static>(&mut self, handle: T, destroy: Destroy<T>) -> T {
        self.destructors.push(Box::new(move |device| unsafe { destroy(device, handle, None) }));
        handle
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        self.destructors.drain(..).rev().for_each(|destroy| destroy(&self.device));
    }
}

fn vulkan_format(format: wavesmith_emu::format::Format) -> Result<vk::Format> {
    Ok(vk::Format::from_raw(format.vulkan().with_context(|| format!("Vulkan has no {format:?}"))? as i32))
}
