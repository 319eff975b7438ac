//! The resources of a stage. These chips keep them in numbered registers, not in descriptors in memory.

use std::collections::BTreeMap;

use crate::format::Format;
use crate::texture::{Image, Sampler};
use crate::{Cause, Memory};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Buffer {
    pub address: u64,
    pub size: u32,
    /// What a fetch multiplies its index by.
    pub stride: u32,
    /// For fetches that name no format of their own.
    pub format: Option<Format>,
}

impl Buffer {
    pub fn new(address: u64, size: u32, stride: u32) -> Self {
        Self { address, size, stride, format: None }
    }

    /// Beyond the end it reads zeros.
    pub(super) fn read(&self, memory: &Memory, offset: u64, bytes: &mut [u8]) -> Result<(), Cause> {
        let inside = u64::from(self.size).saturating_sub(offset).min(bytes.len() as u64) as usize;
        bytes[inside..].fill(0);
        if inside == 0 { Ok(()) } else { memory.read(self.address + offset, &mut bytes[..inside]) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Resource {
    Buffer(Buffer),
    Image(Image),
}

/// A random-access target. A storage buffer is a typed buffer of 32-bit integers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Target {
    pub image: Image,
    /// The address of the buffer where atomics leave old texels, at the index that the shader gives. Without one
    /// they are dropped.
    pub returns: Option<u64>,
}

/// Each by its number in the code.
#[derive(Clone, Debug, Default)]
pub struct Bindings {
    /// What ALU clauses read through the constant cache.
    pub constants: BTreeMap<u32, Buffer>,
    pub resources: BTreeMap<u32, Resource>,
    pub samplers: BTreeMap<u32, Sampler>,
    pub targets: BTreeMap<u32, Target>,
}

pub(super) fn bound<T: Copy>(table: &BTreeMap<u32, T>, kind: &str, number: u32) -> Result<T, Cause> {
    table.get(&number).copied().ok_or_else(|| Cause::Illegal(format!("{kind} {number} is not bound")))
}
