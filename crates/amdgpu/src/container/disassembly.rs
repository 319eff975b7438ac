//! The listing of an AMD GPU ELF file, ours or another compiler's, linked or not.

use std::collections::BTreeMap;

use object::read::elf::{ElfFile64, ElfSection64, FileHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};
use wavesmith_amdgpu_isa::register::{Registers, compute_dispatch_initiator, spi_ps_in_control, vgt_shader_stages_en};
use wavesmith_amdgpu_isa::{Chip, Wave};
use wavesmith_ir::Error;

use super::listing::{Function, assembler_comment, register_comments};
use super::{CONFIG_SECTION, hsa};

type Elf<'a> = ElfFile64<'a, LittleEndian>;

/// The text of every function in `bytes`, with the program registers that the file holds in comments.
pub fn disassemble(bytes: &[u8]) -> Result<String, Error> {
    let elf = Elf::parse(bytes).map_err(unreadable)?;
    let header = elf.elf_header();
    if header.e_machine(LittleEndian) != object::elf::EM_AMDGPU {
        return Err(Error::new("this ELF file is not for an AMD GPU"));
    }
    let flags = header.e_flags(LittleEndian).0;
    let unknown = || Error::new(format!("its chip, number {:#x}, is not among the supported ones", flags & 0xff));
    let chip = Chip::from_elf_flags(flags).ok_or_else(unknown)?;
    let kernels = kernels(&elf);
    let config = config(&elf, chip)?;
    let mut text = format!("; {}{}\n{}", chip.name, abi_name(&elf), register_comments(chip, &config));
    // A function with no descriptor is called by the kernels, or is a graphics stage.
    let usual_wave = kernels.values().next().map_or_else(|| configured_wave(&config), |kernel| kernel.0);

    let heading_bytes = text.len();
    for section in elf.sections().filter(|section| section.kind() == SectionKind::Text) {
        let code = words(section.data().map_err(unreadable)?);
        let mut starts = functions(&elf, &section, code.len()).into_iter().peekable();
        text += "\n\t.text\n";
        while let Some((start, name)) = starts.next() {
            let code = &code[start..starts.peek().map_or(code.len(), |next| next.0)];
            let wave = kernels.get(name).map_or(usual_wave, |kernel| kernel.0);
            let registers = kernels.get(name).map(|kernel| register_comments(chip, &kernel.1)).unwrap_or_default();
            let address = (section.address() as u32).wrapping_add(4 * start as u32);
            let function = Function { chip, wave, name, code, address };
            text +=
                &format!("\n; {name:?}, wave{}\n{}{registers}{function}", wave.lanes(), assembler_comment(chip, wave));
        }
    }
    if text.len() == heading_bytes { Err(Error::new("this ELF file holds no code")) } else { Ok(text) }
}

fn unreadable(error: object::Error) -> Error {
    Error::new(format!("not a readable 64-bit ELF file: {error}"))
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn abi_name(elf: &Elf) -> &'static str {
    match elf.elf_header().e_ident().os_abi {
        super::elf::HSA_OS_ABI => ", hsa ABI",
        super::elf::MESA_OS_ABI => ", vulkan ABI",
        _ => "",
    }
}

/// What each kernel's descriptor says, by the kernel's name.
fn kernels<'a>(elf: &Elf<'a>) -> BTreeMap<&'a str, (Wave, Registers)> {
    let described = elf.symbols().chain(elf.dynamic_symbols()).filter_map(|symbol| {
        let name = symbol.name().ok()?.strip_suffix(hsa::DESCRIPTOR_SUFFIX)?;
        let section = elf.section_by_index(symbol.section_index()?).ok()?;
        let bytes = section.data_range(symbol.address(), size_of::<hsa::Descriptor>() as u64).ok()??;
        Some((name, hsa::read_descriptor(&words(bytes).try_into().ok()?)))
    });
    described.collect()
}

fn config(elf: &Elf, chip: &Chip) -> Result<Registers, Error> {
    let data = elf.section_by_name(CONFIG_SECTION).map(|section| section.data()).transpose().map_err(unreadable)?;
    let words = words(data.unwrap_or_default());
    Ok(Registers::from_hardware(chip.generation, words.as_chunks().0.iter().map(|&[address, value]| (address, value))))
}

/// The hardware runs wave64 unless a register says otherwise.
fn configured_wave(registers: &Registers) -> Wave {
    use vgt_shader_stages_en::{GS_W32_EN, HS_W32_EN, VS_W32_EN};
    let switches =
        [compute_dispatch_initiator::CS_W32_EN, spi_ps_in_control::PS_W32_EN, HS_W32_EN, GS_W32_EN, VS_W32_EN];
    if switches.into_iter().any(|switch| registers.get(switch) != 0) { Wave::W32 } else { Wave::W64 }
}

/// The name at each dword of `section` where a function starts. One always starts at the first.
fn functions<'a>(
    elf: &Elf<'a>,
    section: &ElfSection64<'a, '_, LittleEndian>,
    dwords: usize,
) -> BTreeMap<usize, &'a str> {
    let symbols = elf.symbols().chain(elf.dynamic_symbols());
    let named = symbols
        .filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.section_index() == Some(section.index()))
        .filter_map(|symbol| {
            Some(((symbol.address().checked_sub(section.address())? / 4) as usize, symbol.name().ok()?))
        });
    [(0, "code")].into_iter().chain(named.filter(|&(start, _)| start < dwords)).collect()
}
