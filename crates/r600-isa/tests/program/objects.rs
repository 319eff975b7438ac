use object::write::{self, StandardSection, Symbol, SymbolSection};
use object::{Architecture, BinaryFormat, Endianness, SectionKind, SymbolFlags, SymbolKind, SymbolScope};
use wavesmith_r600_isa::{Chip, Object, Source};

use crate::{clause, mov, plain};

/// Two kernels as LLVM lays them out. The second reads a constant that it has not locked.
fn file() -> Vec<u8> {
    let mut file = write::Object::new(BinaryFormat::Elf, Architecture::I386, Endianness::Little);
    let (text, config) = (
        file.section_id(StandardSection::Text),
        file.add_section(Vec::new(), b".AMDGPU.config".into(), SectionKind::Other),
    );
    let unlocked = Source::new(wavesmith_r600_isa::Operand::Cached { lock: 0, index: 1 }, 0);
    for (name, source, gprs) in [("first", Source::gpr(2, 3), 3u32), ("second", unlocked, 1)] {
        let code = clause(Chip::CYPRESS, plain(), &[mov(0, 0, source)]).encode(Chip::CYPRESS).unwrap();
        let (kind, scope, section, flags) =
            (SymbolKind::Text, SymbolScope::Dynamic, SymbolSection::Undefined, SymbolFlags::None);
        let symbol =
            file.add_symbol(Symbol { name: name.into(), value: 0, size: 0, kind, scope, weak: false, section, flags });
        file.add_symbol_data(symbol, text, &code.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>(), 256);
        file.append_section_data(config, [0x288d4, gprs, 0x288e8, 64].map(u32::to_le_bytes).as_flattened(), 1);
    }
    let mut bytes = file.write().unwrap();
    // `e_machine` and `e_flags`.
    (bytes[18], bytes[36]) = (224, Chip::CYPRESS.elf_machine as u8);
    bytes
}

#[test]
fn an_object_is_listed_with_each_kernels_registers() {
    let expected = r#"; cypress

; "first"
; SQ_PGM_RESOURCES_LS = 0x3 NUM_GPRS=3
; SQ_LDS_ALLOC = 0x40 LDS_DWORDS=64
; bundles 1, slots 1 of 5, fetches 0, ALU clauses 1, fetch clauses 0, GPRs 3, stack 0, bytes 24
    0  ALU @2, 1
          2  * x: MOV R0.x, R2.w
    1  NOP END_OF_PROGRAM

; "second"
; SQ_PGM_RESOURCES_LS = 0x1 NUM_GPRS=1
"#;
    let listing = Object::parse(&file()).unwrap().listing().unwrap();
    assert!(listing.starts_with(expected), "{listing}");
    assert!(listing.contains("; illegal: the clause has not locked KC0[1], at slot 2: x: MOV R0.x, KC0[1].x\n"));
}

#[test]
fn a_damaged_object_gives_an_error_or_a_listing() {
    let (whole, list) = (file(), |bytes: &[u8]| Object::parse(bytes).and_then(|object| object.listing()));
    assert!((0..whole.len()).all(|length| list(&whole[..length]).is_err()));
    let is_refused = |&index: &usize| {
        let mut damaged = whole.clone();
        damaged[index] ^= 0xff;
        list(&damaged).is_err()
    };
    assert!((0..whole.len()).filter(is_refused).count() > 20);
}
