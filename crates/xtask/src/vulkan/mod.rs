//! What the checks that drive a Vulkan driver share: the device, and the pipeline of a job.
//!
//! Every `unsafe` block is a Vulkan call, whose arguments outlive it and whose handles belong to the one device.
#![allow(unsafe_code)]

mod pipeline;

use anyhow::{Context, Result};
use ash::vk;

pub use pipeline::{Pipeline, area, descriptor_type};

/// Enabled where the driver has them.
const EXTENSIONS: &[&std::ffi::CStr] = &[
    c"VK_EXT_descriptor_buffer",
    c"VK_EXT_shader_atomic_float",
    c"VK_EXT_shader_atomic_float2",
    c"VK_EXT_shader_image_atomic_int64",
    c"VK_EXT_shader_subgroup_ballot",
    c"VK_EXT_shader_subgroup_vote",
    c"VK_KHR_maintenance5",
    c"VK_KHR_pipeline_binary",
    c"VK_KHR_shader_maximal_reconvergence",
    c"VK_KHR_workgroup_memory_explicit_layout",
];

pub struct Driver {
    /// Keeps the loader's library open.
    _entry: ash::Entry,
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub device: ash::Device,
    pub id: vk::DriverId,
    /// The driver's name and version.
    pub version: String,
}

impl Driver {
    /// Opens the first device of this driver, from Mesa 25 or later; or else the first device of all.
    pub fn open(wanted: Option<vk::DriverId>) -> Result<Self> {
        let entry = unsafe { ash::Entry::load() }.context("cannot load the Vulkan loader")?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        let instance = unsafe { entry.create_instance(&info, None) }.context("no Vulkan driver")?;
        let devices = unsafe { instance.enumerate_physical_devices() }?;
        let found = devices.into_iter().find_map(|physical| Some((physical, identify(&instance, physical, wanted)?)));
        let (physical, (id, version)) = found.with_context(|| match wanted {
            Some(id) => format!("no {id:?} from Mesa 25 or later; `.ci/run tools` installs it"),
            None => "the driver has no device".to_owned(),
        })?;
        let device = open_device(&instance, physical, wanted.is_none())?;
        Ok(Self { _entry: entry, instance, physical, device, id, version })
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        unsafe {
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}

/// The driver and its version, if it is a wanted one.
fn identify(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    wanted: Option<vk::DriverId>,
) -> Option<(vk::DriverId, String)> {
    let mut driver = vk::PhysicalDeviceDriverProperties::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
    unsafe { instance.get_physical_device_properties2(physical, &mut properties) };
    let is_recent = vk::api_version_major(properties.properties.driver_version) >= 25;
    let version = driver.driver_info_as_c_str().ok()?.to_string_lossy().into_owned();
    wanted.is_none_or(|id| is_recent && driver.driver_id == id).then_some((driver.driver_id, version))
}

/// A device with every core feature that the driver offers. If it is `robust` and able to, it reads zeros outside a
/// resource, as lavapipe always does.
fn open_device(instance: &ash::Instance, physical: vk::PhysicalDevice, robust: bool) -> Result<ash::Device> {
    let mut vulkan11 = vk::PhysicalDeviceVulkan11Features::default();
    let mut vulkan12 = vk::PhysicalDeviceVulkan12Features::default();
    let mut vulkan13 = vk::PhysicalDeviceVulkan13Features::default();
    let mut robustness = vk::PhysicalDeviceRobustness2FeaturesEXT::default();
    let mut mesh = vk::PhysicalDeviceMeshShaderFeaturesEXT::default();
    let features = vk::PhysicalDeviceFeatures2::default();
    let mut features = features.push_next(&mut vulkan11).push_next(&mut vulkan12).push_next(&mut vulkan13);
    let offered = unsafe { instance.enumerate_device_extension_properties(physical) }?;
    let is_offered = |name| offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name));
    let mut extensions: Vec<_> = EXTENSIONS.iter().filter(|name| is_offered(name)).map(|name| name.as_ptr()).collect();
    if robust && is_offered(vk::EXT_ROBUSTNESS2_NAME) {
        extensions.push(vk::EXT_ROBUSTNESS2_NAME.as_ptr());
        features = features.push_next(&mut robustness);
    }
    if is_offered(vk::EXT_MESH_SHADER_NAME) {
        extensions.push(vk::EXT_MESH_SHADER_NAME.as_ptr());
        features = features.push_next(&mut mesh);
    }
    unsafe { instance.get_physical_device_features2(physical, &mut features) };
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
    Ok(unsafe { instance.create_device(physical, &info.push_next(&mut features), None) }?)
}

/// Vulkan objects that are destroyed together, the newest first.
pub struct Owned {
    device: ash::Device,
    destructors: Vec<Destructor>,
}

type Destructor = Box<dyn FnOnce(&ash::Device) + Send>;

/// The type of `ash::Device::destroy_buffer` and its like.
type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>);

impl Owned {
    pub fn new(device: &ash::Device) -> Self {
        Self { device: device.clone(), destructors: Vec::new() }
    }

    pub fn keep<T: Copy + Send + 'static>(&mut self, handle: T, destroy: Destroy<T>) -> T {
        self.destructors.push(Box::new(move |device| unsafe { destroy(device, handle, None) }));
        handle
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        self.destructors.drain(..).rev().for_each(|destroy| destroy(&self.device));
    }
}

pub fn vulkan_format(format: wavesmith_emu::format::Format) -> Result<vk::Format> {
    Ok(vk::Format::from_raw(format.vulkan().with_context(|| format!("Vulkan has no {format:?}"))? as i32))
}
