//! From a kernel descriptor and arguments to a dispatch: the argument block, the packet and the user SGPRs.

use super::{CodeObject, Error, Kernel, invalid};
use crate::compute::lds_granule;
use crate::execute::{PRIVATE_APERTURE, SHARED_APERTURE};
use crate::memory::little_endian;
use crate::{Dispatch, Generation, Machine, Memory, Options, Program, Setup, Stage};

const MAX_WORKGROUP_SIZE: u32 = 1024;
const MAX_LDS_BYTES: u32 = 1 << 16;
const MAX_SCRATCH_BYTES_PER_LANE: u32 = 1 << 18;
/// Each lane's extra stack where the compiler could not bound it.
const DYNAMIC_STACK_BYTES: u32 = 1 << 13;

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Argument {
    /// The address of a buffer.
    Pointer(u64),
    /// A value's bytes.
    Value(Vec<u8>),
    /// That many bytes of LDS.
    Local(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Grid {
    /// In invocations.
    pub size: [u32; 3],
    pub workgroup_size: [u32; 3],
    /// OpenCL's global offset.
    pub offset: [u32; 3],
    pub dimensions: u32,
}

impl Grid {
    /// Whole workgroups, from the origin.
    pub fn of_workgroups(groups: [u32; 3], workgroup_size: [u32; 3]) -> Result<Self, Error> {
        let mut size = workgroup_size;
        for (size, count) in size.iter_mut().zip(groups) {
            *size = size.checked_mul(count).ok_or(Error::Launch("a grid is under 2^32 invocations wide".into()))?;
        }
        let dimensions = size.iter().rposition(|&extent| extent > 1).unwrap_or(0) as u32 + 1;
        Ok(Self { size, workgroup_size, offset: [0; 3], dimensions })
    }
}

/// The fields of a kernel descriptor.
struct Descriptor {
    lds_bytes: u32,
    scratch_bytes_per_lane: u32,
    entry: u32,
    rsrc1: u32,
    rsrc2: u32,
    rsrc3: u32,
    properties: u32,
}

impl Descriptor {
    fn read(image: &[u8], offset: u64) -> Result<Self, Error> {
        let bytes = image.get(offset as usize..).and_then(|rest| rest.get(..64));
        let bytes = bytes.ok_or_else(|| invalid("a kernel descriptor lies outside its segments"))?;
        let dword = |at: usize| little_endian(&bytes[at..at + 4]) as u32;
        let entry = offset.wrapping_add(little_endian(&bytes[16..24]));
        if entry >= image.len() as u64 / 4 * 4 || !entry.is_multiple_of(256) {
            return Err(invalid("a kernel's entry is not a multiple of 256 within its segments"));
        }
        if dword(4) > MAX_SCRATCH_BYTES_PER_LANE {
            return Err(invalid(format!("a kernel needs over {MAX_SCRATCH_BYTES_PER_LANE} bytes of scratch per lane")));
        }
        let properties = dword(56) & 0xffff;
        Ok(Self {
            lds_bytes: dword(0),
            scratch_bytes_per_lane: dword(4).next_multiple_of(4) + (properties >> 11 & 1) * DYNAMIC_STACK_BYTES,
            entry: entry as u32,
            rsrc1: dword(48),
            rsrc2: dword(52),
            rsrc3: dword(44),
            properties,
        })
    }

    fn wave_size(&self) -> u32 {
        if self.properties >> 10 & 1 == 1 { 32 } else { 64 }
    }

    /// The user SGPRs that the low bits of the properties ask for, in order.
    fn user_data(&self, generation: Generation, packet: u64, arguments: u64) -> Vec<u32> {
        let pair = |value: u64| vec![value as u32, (value >> 32) as u32];
        let scratch = Memory::SCRATCH_ADDRESS;
        // Swizzled, with the lane as index, a wave's lanes to a group, and no bounds.
        let by_generation = if generation.is_gcn() { 1 << 19 } else { 1 << 24 | 2 << 28 };
        let lane_format = 1 << 23 | (self.wave_size().ilog2() - 3) << 21 | by_generation;
        // Before gfx9 it is an offset from the queue's scratch memory, and a lane's size.
        let flat_scratch =
            if generation < Generation::Gfx9 { vec![0, self.scratch_bytes_per_lane] } else { pair(scratch) };
        let scratch_buffer = vec![scratch as u32, (scratch >> 32) as u32 | 1 << 31, u32::MAX, lane_format];
        let (queue, dispatch_id) = (pair(0), pair(0));
        let offered = [
            scratch_buffer,
            pair(packet),
            queue,
            pair(arguments),
            dispatch_id,
            flat_scratch,
            vec![self.scratch_bytes_per_lane],
        ];
        (0..).zip(offered).filter(|(bit, _)| self.properties >> bit & 1 == 1).flat_map(|(_, data)| data).collect()
    }
}

impl CodeObject {
    /// Runs one of this object's kernels, and returns the number of wave-instructions.
    pub fn launch(
        &self,
        kernel: &Kernel,
        grid: &Grid,
        arguments: &[Argument],
        memory: &mut Memory,
        options: &Options,
    ) -> Result<u64, Error> {
        check_grid(kernel, grid)?;
        let mut descriptor = Descriptor::read(&self.image, kernel.descriptor)?;
        let block = memory.allocate(&argument_block(kernel, grid, arguments, &mut descriptor.lds_bytes)?);
        if descriptor.lds_bytes > self.chip.lds_bytes {
            memory.free(block);
            return Err(Error::Launch(format!("{} needs over {} bytes of LDS", kernel.name, self.chip.lds_bytes)));
        }
        let packet = memory.allocate(&packet(grid, &descriptor, self.address + kernel.descriptor, block));
        let setup = Setup {
            generation: self.chip.generation,
            stage: Stage::Compute,
            wave_size: descriptor.wave_size(),
            rsrc1: descriptor.rsrc1,
            shared_vgpr_blocks: descriptor.rsrc3 & 15,
            scratch_bytes_per_wave: descriptor.scratch_bytes_per_lane * descriptor.wave_size(),
        };
        let result = Machine { memory, options }.dispatch(&Dispatch {
            program: &Program::new(setup, &self.image, self.address).with_entry(descriptor.entry),
            rsrc2: descriptor.rsrc2 & !(0x1ff << 15)
                | descriptor.lds_bytes.div_ceil(lds_granule(setup.generation)) << 15,
            user_data: &descriptor.user_data(setup.generation, packet, block),
            workgroup_size: grid.workgroup_size,
            workgroups: [0, 1, 2].map(|axis| grid.size[axis].div_ceil(grid.workgroup_size[axis])),
            remainder: [0, 1, 2].map(|axis| grid.size[axis] % grid.workgroup_size[axis]),
        });
        memory.free(block);
        memory.free(packet);
        Ok(result?)
    }
}

fn check_grid(kernel: &Kernel, grid: &Grid) -> Result<(), Error> {
    let limit = kernel.max_workgroup_size.min(MAX_WORKGROUP_SIZE);
    let count = grid.workgroup_size.iter().fold(1u32, |count, &size| count.saturating_mul(size));
    match kernel.required_workgroup_size {
        Some(required @ [x, y, z]) if required != grid.workgroup_size => {
            Err(Error::Launch(format!("{} needs workgroups of {x},{y},{z}", kernel.name)))
        }
        _ if count == 0 || count > limit => {
            Err(Error::Launch(format!("{} takes workgroups of 1 to {limit} invocations, not {count}", kernel.name)))
        }
        _ => Ok(()),
    }
}

/// Adds the LDS that arguments ask for to `lds_bytes`.
fn argument_block(kernel: &Kernel, grid: &Grid, arguments: &[Argument], lds_bytes: &mut u32) -> Result<Vec<u8>, Error> {
    let expected = kernel.parameters().count();
    if arguments.len() != expected {
        return Err(Error::Launch(format!("{} takes {expected} arguments, not {}", kernel.name, arguments.len())));
    }
    let mut block = vec![0; kernel.argument_bytes.into()];
    let mut put = |offset: u16, bytes: &[u8]| {
        let place = block.get_mut(usize::from(offset)..usize::from(offset) + bytes.len());
        place.map(|place| place.copy_from_slice(bytes)).ok_or_else(|| invalid("an argument lies outside its block"))
    };
    let fixed_lds = *lds_bytes;
    for (index, (parameter, argument)) in kernel.parameters().zip(arguments).enumerate() {
        let bytes = match argument {
            Argument::Pointer(address) => address.to_le_bytes().to_vec(),
            Argument::Value(bytes) => bytes.clone(),
            Argument::Local(size) => {
                let alignment = parameter.alignment.unwrap_or(16).max(1).into();
                let start = (*lds_bytes).min(2 * MAX_LDS_BYTES).next_multiple_of(alignment);
                *lds_bytes = start.saturating_add(*size);
                start.to_le_bytes().to_vec()
            }
        };
        if bytes.len() != parameter.size.into() {
            let (name, size) = (&kernel.name, parameter.size);
            return Err(Error::Launch(format!("argument {index} of {name} takes {size} bytes, not {}", bytes.len())));
        }
        put(parameter.offset, &bytes)?;
    }
    for parameter in &kernel.parameters {
        if let Some(name) = parameter.hidden_name() {
            let value = hidden_argument(name, grid, lds_bytes.saturating_sub(fixed_lds));
            put(parameter.offset, &value.to_le_bytes()[..usize::from(parameter.size).min(4)])?;
        }
    }
    Ok(block)
}

/// Services of a runtime, such as the buffer for `printf`, get a null pointer.
fn hidden_argument(name: &str, grid: &Grid, dynamic_lds_bytes: u32) -> u32 {
    let (stem, last) = name.rsplit_once('_').unwrap_or_default();
    match (stem, ["x", "y", "z"].iter().position(|&axis| axis == last)) {
        ("block_count", Some(axis)) => grid.size[axis] / grid.workgroup_size[axis],
        ("group_size", Some(axis)) => grid.workgroup_size[axis],
        ("remainder", Some(axis)) => grid.size[axis] % grid.workgroup_size[axis],
        ("global_offset", Some(axis)) => grid.offset[axis],
        _ if name == "shared_base" => (SHARED_APERTURE >> 32) as u32,
        _ if name == "private_base" => (PRIVATE_APERTURE >> 32) as u32,
        _ if name == "grid_dims" => grid.dimensions,
        _ if name == "dynamic_lds_size" => dynamic_lds_bytes,
        _ => 0,
    }
}

/// The AQL packet that would have started the kernel.
fn packet(grid: &Grid, descriptor: &Descriptor, kernel: u64, arguments: u64) -> Vec<u8> {
    const KERNEL_DISPATCH: u32 = 2;
    let [x, y, z] = grid.workgroup_size;
    let header = [KERNEL_DISPATCH | grid.dimensions << 16, x | y << 16, z];
    let sizes = header.into_iter().chain(grid.size).chain([descriptor.scratch_bytes_per_lane, descriptor.lds_bytes]);
    sizes.flat_map(u32::to_le_bytes).chain([kernel, arguments, 0, 0].into_iter().flat_map(u64::to_le_bytes)).collect()
}
