//! HSA code objects from any compiler, loaded and launched as the ROCm runtime and the command processor would.

mod launch;
mod metadata;

use object::elf::{EM_AMDGPU, ET_DYN};
use object::read::elf::{ElfFile64, FileHeader, ProgramHeader};
use object::{LittleEndian, Object, ObjectSegment, ObjectSymbol, ObjectSymbolTable, RelocationFlags, RelocationTarget};
use thiserror::Error;
use wavesmith_amdgpu_isa::Chip;

pub use launch::{Argument, Grid};
pub use metadata::{Kernel, Parameter};

use crate::{Fault, Memory};

/// The largest loaded image.
const MAX_IMAGE_BYTES: u64 = 1 << 28;
/// The upper half of the addresses that code is loaded at.
const CODE_WINDOW: u32 = 0x7f00;

const METADATA_NOTE: u32 = 32;
const RELOCATE_ABSOLUTE: u32 = 3;
const RELOCATE_RELATIVE: u32 = 13;

type Elf<'a> = ElfFile64<'a, LittleEndian>;

#[derive(Debug, Error)]
pub enum Error {
    #[error("not an HSA code object that can run: {0}")]
    Object(String),
    /// The arguments or the grid do not suit the kernel.
    #[error("{0}")]
    Launch(String),
    #[error(transparent)]
    Fault(#[from] Fault),
}

fn invalid(reason: impl ToString) -> Error {
    Error::Object(reason.to_string())
}

/// A code object that has been loaded into a [`Memory`].
pub struct CodeObject {
    pub chip: &'static Chip,
    pub kernels: Vec<Kernel>,
    /// The segments at their addresses, so that offsets in faults are those that a disassembler shows.
    image: Vec<u8>,
    address: u64,
}

impl CodeObject {
    pub fn load(bytes: &[u8], memory: &mut Memory) -> Result<Self, Error> {
        let elf = Elf::parse(bytes).map_err(invalid)?;
        let header = elf.elf_header();
        if header.e_machine(LittleEndian) != EM_AMDGPU || header.e_type(LittleEndian) != ET_DYN {
            return Err(invalid("it is not a linked AMDGPU shared object"));
        }
        let flags = header.e_flags(LittleEndian).0;
        let chip = Chip::from_elf_flags(flags)
            .ok_or_else(|| invalid("it is for a chip that is not among the supported ones"))?;
        let mut kernels = metadata::parse(metadata_note(&elf)?)?;
        for kernel in &mut kernels {
            let symbol = elf.dynamic_symbols().find(|symbol| symbol.name() == Ok(&kernel.symbol));
            kernel.descriptor = symbol.ok_or_else(|| invalid(format!("it has no symbol {}", kernel.symbol)))?.address();
        }
        let image = lay_out(&elf)?;
        let address = memory.allocate_in_window(CODE_WINDOW, &image);
        relocate(&elf, memory, address)?;
        Ok(Self { chip, kernels, image, address })
    }

    pub fn unload(self, memory: &mut Memory) {
        memory.free(self.address);
    }

    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        self.kernels.iter().find(|kernel| kernel.name == name)
    }
}

fn metadata_note<'a>(elf: &Elf<'a>) -> Result<&'a [u8], Error> {
    for header in elf.elf_program_headers() {
        for note in header.notes(LittleEndian, elf.data()).map_err(invalid)?.into_iter().flatten() {
            let note = note.map_err(invalid)?;
            if note.name() == b"AMDGPU" && note.n_type(LittleEndian).0 == METADATA_NOTE {
                return Ok(note.desc());
            }
        }
    }
    Err(invalid("it has no metadata note"))
}

fn lay_out(elf: &Elf) -> Result<Vec<u8>, Error> {
    let size = elf.segments().map(|segment| segment.address().saturating_add(segment.size())).max().unwrap_or(0);
    if size > MAX_IMAGE_BYTES {
        return Err(invalid(format!("its segments take over {} MiB", MAX_IMAGE_BYTES >> 20)));
    }
    let mut image = vec![0; size as usize];
    for segment in elf.segments() {
        let data = segment.data().map_err(invalid)?;
        let place = image[segment.address() as usize..].get_mut(..data.len());
        place.ok_or_else(|| invalid("a segment is larger in the file than in memory"))?.copy_from_slice(data);
    }
    Ok(image)
}

fn relocate(elf: &Elf, memory: &Memory, base: u64) -> Result<(), Error> {
    for (offset, relocation) in elf.dynamic_relocations().into_iter().flatten() {
        let RelocationFlags::Elf { r_type } = relocation.flags() else { continue };
        let target = match (r_type.0, relocation.target(), elf.dynamic_symbol_table()) {
            (RELOCATE_RELATIVE, ..) => 0,
            (RELOCATE_ABSOLUTE, RelocationTarget::Symbol(index), Some(symbols)) => {
                let symbol = symbols.symbol_by_index(index).map_err(invalid)?;
                if symbol.is_undefined() {
                    return Err(invalid(format!("it needs the outside symbol {}", symbol.name().map_err(invalid)?)));
                }
                symbol.address()
            }
            (other, ..) => return Err(invalid(format!("it has a relocation of type {other}"))),
        };
        let value = base.wrapping_add(target).wrapping_add_signed(relocation.addend());
        let place = base + offset.min(MAX_IMAGE_BYTES);
        memory.write(place, &value.to_le_bytes()).map_err(|_| invalid("a relocation lies outside its segments"))?;
    }
    Ok(())
}
