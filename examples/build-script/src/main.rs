//! Holds the shader that `build.rs` compiled. The program itself does not depend on wavesmith.

static CODE_OBJECT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/double.elf"));
static SPIRV: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/double.spv"));

fn main() {
    assert!(CODE_OBJECT.starts_with(b"\x7fELF") && SPIRV.starts_with(&0x0723_0203_u32.to_le_bytes()));
    println!("a code object of {} bytes, and SPIR-V of {}", CODE_OBJECT.len(), SPIRV.len());
}
