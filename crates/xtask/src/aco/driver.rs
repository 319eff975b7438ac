//! The process in which RADV runs. It answers each job with the pipeline's binaries.
//!
//! `ash` has no `VK_KHR_pipeline_binary` yet, so its structures and functions are declared here.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

use anyhow::{Context, Result, anyhow, ensure};
use ash::vk;
use wavesmith_runner::{Binding, Job};

use super::Compiled;
use super::record::MESA;
use crate::vulkan::{Driver, Pipeline};

/// A Vulkan structure: its type, an empty chain, and its own members.
#[repr(C)]
struct Structure<T>(i32, *const c_void, T);

#[repr(C)]
struct CreateInfo(*const c_void, vk::Pipeline, *const c_void);

#[repr(C)]
struct Handles(u32, *mut u64);

type Key = [u32; 9];
type Create =
    unsafe extern "system" fn(vk::Device, &Structure<CreateInfo>, *const c_void, &mut Structure<Handles>) -> vk::Result;
type GetData =
    unsafe extern "system" fn(vk::Device, &Structure<u64>, &mut Structure<Key>, &mut usize, *mut u8) -> vk::Result;
type Destroy = unsafe extern "system" fn(vk::Device, u64, *const c_void);

/// The other end of [`Aco`](super::Aco).
pub fn serve(lanes: u32) -> Result<()> {
    let driver = Driver::open(Some(vk::DriverId::MESA_RADV));
    crate::worker::serve(|job: Job| compile(driver.as_ref().map_err(|error| anyhow!("{error:#}"))?, &job, lanes))
}

fn compile(driver: &Driver, job: &Job, lanes: u32) -> Result<Compiled> {
    ensure!(driver.version.split('-').next() == Some(MESA), "only {MESA} is understood, not {}", driver.version);
    let pipeline = Pipeline::new(&driver.device, job, Some(lanes))?;
    let layouts = ash::ext::descriptor_buffer::Device::new(&driver.instance, &driver.device);
    let offset = |binding: &Binding| unsafe {
        layouts.get_descriptor_set_layout_binding_offset(pipeline.sets[binding.set as usize], binding.binding)
    };
    Ok(Compiled { records: binaries(driver, pipeline.handle)?, offsets: job.bindings.iter().map(offset).collect() })
}

fn binaries(driver: &Driver, pipeline: vk::Pipeline) -> Result<Vec<Vec<u8>>> {
    type Untyped = unsafe extern "system" fn();
    let device = driver.device.handle();
    let find = |name: &CStr| {
        unsafe { driver.instance.get_device_proc_addr(device, name.as_ptr()) }.context("no pipeline binaries")
    };
    // The types are those of the extension's specification.
    let create = unsafe { std::mem::transmute::<Untyped, Create>(find(c"vkCreatePipelineBinariesKHR")?) };
    let get_data = unsafe { std::mem::transmute::<Untyped, GetData>(find(c"vkGetPipelineBinaryDataKHR")?) };
    let destroy = unsafe { std::mem::transmute::<Untyped, Destroy>(find(c"vkDestroyPipelineBinaryKHR")?) };

    let mut binaries = [0; 16];
    let mut handles = Structure(1_000_483_009, null(), Handles(binaries.len() as u32, binaries.as_mut_ptr()));
    let info = Structure(1_000_483_001, null(), CreateInfo(null(), pipeline, null()));
    unsafe { create(device, &info, null(), &mut handles) }.result()?;
    let read = |&binary: &u64| unsafe {
        let (info, mut key) = (Structure(1_000_483_006, null(), binary), Structure(1_000_483_003, null(), [0; 9]));
        let mut size = 0;
        get_data(device, &info, &mut key, &mut size, null_mut()).result()?;
        let mut data = vec![0; size];
        get_data(device, &info, &mut key, &mut size, data.as_mut_ptr()).result()?;
        destroy(device, binary, null());
        Ok(data)
    };
    binaries[..handles.2.0 as usize].iter().map(read).collect()
}
