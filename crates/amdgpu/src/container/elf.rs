//! A shader as an ELF shared object, ready to load with no linker and no relocations.
//!
//! Addresses equal file offsets. `.rodata` ends where `.text` starts, so that code finds its constant data at a fixed
//! distance. With the HSA ABI, `.rodata` opens with the kernel descriptor and a note holds the metadata; with the
//! Vulkan ABI, `.AMDGPU.config` holds each program register's address and value.

use object::Endianness;
use object::elf::{
    self, FileFlags, OsAbi, ProgramFlags, ProgramType, SectionFlags, SectionType, SymbolInfo, SymbolType,
};
use object::write::elf::{FileHeader, ProgramHeader, SectionHeader, SinglePhaseWriter, Sym, Writer};
use object::write::{Result, StringId};

use wavesmith_amdgpu_isa::Features;

use super::{CONFIG_SECTION, bytes_of, hsa};
use crate::Shader;
use crate::abi::Abi;

pub const HSA_OS_ABI: OsAbi = OsAbi(64);
pub const MESA_OS_ABI: OsAbi = OsAbi(66);
const CODE_OBJECT_V5: u8 = 3;
const METADATA_NOTE: u32 = 32;
const CODE_ALIGNMENT: u64 = 256;

/// The sections that symbols are in come first.
const TEXT_INDEX: u32 = 1;
const RODATA_INDEX: u32 = 2;

impl Shader {
    /// An HSA code object, or for the Vulkan ABI a file with the program registers in `.AMDGPU.config`.
    pub fn elf(&self) -> Vec<u8> {
        let name = if self.layout.entry.is_empty() { "_".to_owned() } else { self.layout.entry.replace('\0', "_") };
        let [descriptor, data] = [hsa::DESCRIPTOR_SUFFIX, ".data"].map(|suffix| format!("{name}{suffix}"));
        write(self, &name, &descriptor, &data).expect("a shader is far below ELF's limits")
    }
}

struct Section {
    name: StringId,
    header: SectionHeader,
}

impl Section {
    fn write<'a>(
        writer: &mut SinglePhaseWriter<'a>,
        name: &'a str,
        (sh_type, sh_flags, sh_addralign): (SectionType, SectionFlags, u64),
        data: &[u8],
    ) -> Self {
        let sh_offset = writer.write_align(sh_addralign);
        writer.write(data);
        let sh_addr = if sh_flags == SectionFlags(0) { 0 } else { sh_offset };
        let (sh_name, sh_size, sh_link, sh_info, sh_entsize) = (0, data.len() as u64, 0, 0, 0);
        let header = SectionHeader {
            sh_name,
            sh_type,
            sh_flags,
            sh_addr,
            sh_offset,
            sh_size,
            sh_link,
            sh_info,
            sh_addralign,
            sh_entsize,
        };
        Self { name: writer.add_section_name(name.as_bytes()), header }
    }

    fn range(&self) -> (u64, u64) {
        (self.header.sh_offset, self.header.sh_offset + self.header.sh_size)
    }
}

struct Symbol<'a> {
    name: &'a str,
    kind: SymbolType,
    section: u32,
    address: u64,
    size: usize,
}

impl Symbol<'_> {
    fn entry(&self, st_name: u32) -> Sym {
        Sym {
            section: Some(self.section),
            st_name,
            st_info: SymbolInfo::new(elf::STB_GLOBAL, self.kind),
            st_other: elf::STV_PROTECTED.into(),
            st_shndx: elf::SHN_UNDEF,
            st_value: self.address,
            st_size: self.size as u64,
        }
    }
}

fn write(shader: &Shader, name: &str, descriptor_name: &str, data_name: &str) -> Result<Vec<u8>> {
    let is_hsa = shader.layout.abi == Abi::Hsa;
    let mut file = Vec::new();
    let mut writer = Writer::new_single_phase(Endianness::Little, true, &mut file);
    writer.write_file_header(&FileHeader {
        os_abi: if is_hsa { HSA_OS_ABI } else { MESA_OS_ABI },
        abi_version: if is_hsa { CODE_OBJECT_V5 } else { 0 },
        e_type: elf::ET_DYN,
        e_machine: elf::EM_AMDGPU,
        e_entry: 0,
        e_flags: FileFlags(file_flags(shader)),
    })?;
    writer.write_program_headers_placeholder(4 + u32::from(is_hsa));

    let launch = if is_hsa {
        Section::write(&mut writer, ".note", (elf::SHT_NOTE, elf::SHF_ALLOC, 4), &note(&hsa::metadata(shader, name)))
    } else {
        let pairs: Vec<u32> =
            shader.registers.for_hardware(shader.chip.generation).into_iter().flat_map(<[u32; 2]>::from).collect();
        Section::write(&mut writer, CONFIG_SECTION, (elf::SHT_PROGBITS, SectionFlags(0), 4), &bytes_of(&pairs))
    };
    let aligned = |flags| (elf::SHT_PROGBITS, flags, CODE_ALIGNMENT);
    let rodata = Section::write(&mut writer, ".rodata", aligned(elf::SHF_ALLOC), &read_only_data(shader));
    let text = Section::write(&mut writer, ".text", aligned(elf::SHF_ALLOC | elf::SHF_EXECINSTR), &shader.binary());

    let (descriptor, code) = (rodata.header.sh_addr, text.header.sh_addr);
    let descriptor_bytes = size_of::<hsa::Descriptor>();
    let symbols = [
        Symbol { name, kind: elf::STT_FUNC, section: TEXT_INDEX, address: code, size: 4 * shader.code.len() },
        Symbol {
            name: descriptor_name,
            kind: elf::STT_OBJECT,
            section: RODATA_INDEX,
            address: descriptor,
            size: descriptor_bytes,
        },
        // Disassemblers take a descriptor to reach to the next symbol, and decode it only if that makes 64 bytes.
        Symbol {
            name: data_name,
            kind: elf::STT_OBJECT,
            section: RODATA_INDEX,
            address: descriptor + descriptor_bytes as u64,
            size: (code - descriptor).saturating_sub(descriptor_bytes as u64) as usize,
        },
    ];
    let (exported, symbols) = if is_hsa { (&symbols[..2], &symbols[..]) } else { (&symbols[..1], &symbols[..1]) };
    let tables = DynamicTables::write(&mut writer, exported)?;
    let mut segments = vec![
        segment(elf::PT_LOAD, elf::PF_R, CODE_ALIGNMENT, (0, code)),
        segment(elf::PT_LOAD, elf::PF_R | elf::PF_X, CODE_ALIGNMENT, text.range()),
        segment(elf::PT_LOAD, elf::PF_R | elf::PF_W, 8, (tables.symbols, writer.offset())),
        segment(elf::PT_DYNAMIC, elf::PF_R | elf::PF_W, 8, (tables.dynamic, writer.offset())),
    ];
    segments.extend(is_hsa.then(|| segment(elf::PT_NOTE, elf::PF_R, 4, launch.range())));
    write_unloaded_tables(&mut writer, symbols, [text, rodata, launch], &tables)?;

    let mut headers = Vec::new();
    writer.write_headers_to(&mut headers, &segments)?;
    file[..headers.len()].copy_from_slice(&headers);
    Ok(file)
}

/// The code is not safe to replay after a page fault, and does not mind error correction.
fn file_flags(shader: &Shader) -> u32 {
    const XNACK_OFF: u32 = 0x200;
    const ANY_SRAM_ECC: u32 = 0x400;
    let flag = |feature, bits| if shader.layout.abi == Abi::Hsa && shader.chip.has(feature) { bits } else { 0 };
    shader.chip.elf_machine | flag(Features::XNACK, XNACK_OFF) | flag(Features::SRAM_ECC, ANY_SRAM_ECC)
}

/// A whole number of code alignments, so that the code follows it directly.
fn read_only_data(shader: &Shader) -> Vec<u8> {
    let constants = &shader.layout.constant_data;
    let descriptor_room = if shader.layout.abi == Abi::Hsa { CODE_ALIGNMENT as u32 } else { 0 };
    let size = descriptor_room + constants.bytes_before_entry;
    let mut data = if descriptor_room > 0 { bytes_of(&hsa::descriptor(shader, size)) } else { Vec::new() };
    data.resize(descriptor_room as usize, 0);
    data.extend(bytes_of(&constants.words));
    data.resize(size as usize, 0);
    data
}

fn note(metadata: &[u8]) -> Vec<u8> {
    const OWNER: &[u8] = b"AMDGPU\0";
    let mut note = bytes_of(&[OWNER.len() as u32, metadata.len() as u32, METADATA_NOTE]);
    for part in [OWNER, metadata] {
        note.extend(part);
        note.resize(note.len().next_multiple_of(4), 0);
    }
    note
}

fn segment(p_type: ProgramType, p_flags: ProgramFlags, p_align: u64, (start, end): (u64, u64)) -> ProgramHeader {
    let size = end - start;
    ProgramHeader {
        p_type,
        p_flags,
        p_offset: start,
        p_vaddr: start,
        p_paddr: start,
        p_filesz: size,
        p_memsz: size,
        p_align,
    }
}

/// The addresses of what a loader looks symbols up with.
struct DynamicTables {
    symbols: u64,
    strings: u64,
    hash: u64,
    dynamic: u64,
}

impl DynamicTables {
    fn write<'a>(writer: &mut SinglePhaseWriter<'a>, list: &[Symbol<'a>]) -> Result<Self> {
        let symbols = writer.write_null_dynamic_symbol();
        for symbol in list {
            let name = writer.add_dynamic_string(symbol.name.as_bytes());
            writer.write_dynamic_symbol(&symbol.entry(writer.dynamic_string_offset(Some(name))));
        }
        let (strings, string_bytes) = writer.write_dynstr()?;
        // With one bucket, any hash value will do.
        let hash = writer.write_hash(1, 1 + list.len() as u32, |index| (index > 0).then_some(0));
        let dynamic = writer.write_align_dynamic();
        let entries = [
            (elf::DT_SYMTAB, symbols),
            (elf::DT_SYMENT, size_of::<elf::Sym64<Endianness>>() as u64),
            (elf::DT_STRTAB, strings),
            (elf::DT_STRSZ, string_bytes.into()),
            (elf::DT_HASH, hash),
            (elf::DT_NULL, 0),
        ];
        entries.into_iter().try_for_each(|(tag, value)| writer.write_dynamic(tag, value))?;
        Ok(Self { symbols, strings, hash, dynamic })
    }
}

/// Writes the symbol table and the section headers.
fn write_unloaded_tables<'a>(
    writer: &mut SinglePhaseWriter<'a>,
    symbols: &[Symbol<'a>],
    sections: [Section; 3],
    tables: &DynamicTables,
) -> Result<()> {
    writer.write_null_symbol();
    for symbol in symbols {
        let name = writer.add_string(symbol.name.as_bytes());
        writer.write_symbol(&symbol.entry(writer.string_offset(Some(name))));
    }
    writer.write_strtab()?;
    writer.write_shstrtab()?;
    writer.write_null_section_header();
    for Section { name, header } in sections {
        writer.write_section_header(&SectionHeader { sh_name: writer.section_name_offset(Some(name)), ..header });
    }
    writer.write_dynstr_section_header(tables.strings);
    writer.write_dynsym_section_header(tables.symbols, 1);
    writer.write_hash_section_header(tables.hash);
    writer.write_dynamic_section_header(tables.dynamic);
    writer.write_strtab_section_header();
    writer.write_symtab_section_header(1);
    writer.write_shstrtab_section_header();
    Ok(())
}
