//! `spirv-opt -O`, as the library that the command is made of.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::null_mut;

use anyhow::{Context, Result, ensure};
use libloading::Library;

use crate::tools;

const VULKAN_1_3: c_int = 25;

#[repr(C)]
struct Binary {
    code: *const u32,
    length: usize,
}

type Handle = *mut c_void;

pub struct SpirvOpt(Library);

impl SpirvOpt {
    pub fn open() -> Result<Self> {
        let path = tools::home().join("conda/lib/libSPIRV-Tools-opt.so");
        // SAFETY: the library's initialisers have no preconditions.
        unsafe { Library::new(&path) }.map(Self).context("cannot load spirv-opt; `.ci/run tools` installs it")
    }

    pub fn version(&self) -> Result<String> {
        // SAFETY: this is the function's signature, and it gives a static string.
        unsafe {
            let version = self.0.get::<unsafe extern "C" fn() -> *const c_char>(b"spvSoftwareVersionString")?;
            Ok(CStr::from_ptr(version()).to_string_lossy().into_owned())
        }
    }

    /// With the validator off. The passes serve once, so each run has to make them again.
    pub fn optimize(&self, words: &[u32]) -> Result<Vec<u32>> {
        type Run = unsafe extern "C" fn(Handle, *const u32, usize, *mut *mut Binary, Handle) -> c_int;
        // SAFETY: the signatures are those of `libspirv.h`, and each handle is destroyed after its last use.
        unsafe {
            let call = |name: &[u8], handle| self.0.get::<unsafe extern "C" fn(Handle)>(name).map(|it| it(handle));
            let optimizer = self.0.get::<unsafe extern "C" fn(c_int) -> Handle>(b"spvOptimizerCreate")?(VULKAN_1_3);
            let options = self.0.get::<unsafe extern "C" fn() -> Handle>(b"spvOptimizerOptionsCreate")?();
            self.0.get::<unsafe extern "C" fn(Handle, bool)>(b"spvOptimizerOptionsSetRunValidator")?(options, false);
            call(b"spvOptimizerRegisterPerformancePasses", optimizer)?;
            let mut binary = null_mut();
            let status =
                self.0.get::<Run>(b"spvOptimizerRun")?(optimizer, words.as_ptr(), words.len(), &mut binary, options);
            call(b"spvOptimizerOptionsDestroy", options)?;
            call(b"spvOptimizerDestroy", optimizer)?;
            ensure!(status == 0, "spirv-opt failed with status {status}");
            let optimized = std::slice::from_raw_parts((*binary).code, (*binary).length).to_vec();
            call(b"spvBinaryDestroy", binary.cast())?;
            Ok(optimized)
        }
    }
}
