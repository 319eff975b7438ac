//! Object files as LLVM writes them: 32-bit ELF, with pairs of a register and its value in `.AMDGPU.config`.

use std::fmt::Write;

use object::read::elf::{ElfFile32, FileHeader};
use object::{LittleEndian, Object as _, ObjectSection, ObjectSymbol, RelocationTarget, SymbolKind};
use thiserror::Error;

use crate::register::{self, Registers};
use crate::{Chip, Program, Statistics};

#[derive(Debug, Error)]
pub enum ObjectError {
    #[error("not a readable 32-bit ELF file: {0}")]
    Unreadable(#[from] object::Error),
    #[error("this ELF file is not for an AMD GPU")]
    OtherMachine,
    #[error("its chip, number {0:#x}, is not among the supported ones")]
    UnknownChip(u32),
    #[error("this ELF file holds no code")]
    NoCode,
    #[error("a symbol or a relocation lies outside the code")]
    OutOfPlace,
    #[error("in {0:?}: {1}")]
    Code(String, crate::Error),
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub code: Vec<u64>,
    pub registers: Registers,
}

#[derive(Clone, Debug)]
pub struct Object {
    pub chip: &'static Chip,
    pub functions: Vec<Function>,
    /// The code and its constant data, relocated to address 0. LLVM's kernels read it as vertex buffer 2.
    pub text: Vec<u8>,
}

impl Object {
    /// Whether the bytes start as a 32-bit ELF file does. Later AMD GPUs have 64-bit ones.
    pub fn is_one(bytes: &[u8]) -> bool {
        bytes.starts_with(b"\x7fELF\x01")
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, ObjectError> {
        let elf = ElfFile32::<LittleEndian>::parse(bytes)?;
        if elf.elf_header().e_machine(LittleEndian) != object::elf::EM_AMDGPU {
            return Err(ObjectError::OtherMachine);
        }
        let flags = elf.elf_header().e_flags(LittleEndian).0;
        let chip = Chip::from_elf_flags(flags).ok_or(ObjectError::UnknownChip(flags & 0xff))?;
        let section = elf.section_by_name(".text").ok_or(ObjectError::NoCode)?;
        let mut text = section.data()?.to_vec();
        for (offset, relocation) in section.relocations() {
            let RelocationTarget::Symbol(symbol) = relocation.target() else { continue };
            let word =
                text.get_mut(offset as usize..).and_then(<[u8]>::first_chunk_mut).ok_or(ObjectError::OutOfPlace)?;
            *word = u32::from_le_bytes(*word).wrapping_add(elf.symbol_by_index(symbol)?.address() as u32).to_le_bytes();
        }

        let config = elf.section_by_name(".AMDGPU.config").map(|config| config.data()).transpose()?.unwrap_or_default();
        let pairs: Vec<_> = slots(config).map(|pair| (pair as u32, (pair >> 32) as u32)).collect();
        let mut groups = pairs.chunk_by(|_, next| !register::is_resources(chip, next.0));
        let in_text = elf.symbols().filter(|symbol| symbol.section_index() == Some(section.index()));
        let mut symbols: Vec<_> = in_text.filter(|symbol| symbol.kind() == SymbolKind::Text).collect();
        symbols.sort_by_key(|symbol| symbol.address());
        let (mut functions, mut free) = (Vec::new(), 0);
        for symbol in symbols {
            let (start, end) = (symbol.address() as usize, (symbol.address() + symbol.size()) as usize);
            let code = text.get(start..end).filter(|_| start >= free).ok_or(ObjectError::OutOfPlace)?;
            free = end;
            functions.push(Function {
                name: String::from_utf8_lossy(symbol.name_bytes()?).into_owned(),
                code: slots(code).collect(),
                registers: Registers { chip, values: groups.next().unwrap_or_default().iter().copied().collect() },
            });
        }
        if functions.is_empty() { Err(ObjectError::NoCode) } else { Ok(Self { chip, functions, text }) }
    }

    /// Each function's registers, statistics and instructions, and the first rule that it breaks.
    pub fn listing(&self) -> Result<String, ObjectError> {
        let mut text = format!("; {}\n", self.chip);
        for Function { name, code, registers } in &self.functions {
            let program = Program::decode(self.chip, code).map_err(|error| ObjectError::Code(name.clone(), error))?;
            let broken =
                program.check(self.chip).err().map(|error| format!("; illegal: {error}\n")).unwrap_or_default();
            let statistics = Statistics::of(self.chip, &program);
            let _ = write!(text, "\n; {name:?}\n{registers}; {statistics}\n{broken}{}", program.listing());
        }
        Ok(text)
    }
}

fn slots(bytes: &[u8]) -> impl Iterator<Item = u64> {
    bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes)
}
