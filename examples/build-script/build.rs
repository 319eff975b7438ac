//! Compiles the shader into `OUT_DIR`, as a code object and as optimised SPIR-V, and fails the build if it spills.

use std::path::PathBuf;
use std::{env, fs};

use wavesmith::{Compiler, Options, Source, SpirvOptions};

const SHADER: &str = "src/double.wgsl";

fn main() {
    if let Err(error) = build() {
        println!("cargo::error={SHADER}: {error}");
    }
}

fn build() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={SHADER}");
    let options = Options { warn: true, ..Options::default() };
    let source = Source::read(SHADER)?;
    let translation = source.translate(&options)?;
    for header in &translation.headers {
        println!("cargo::rerun-if-changed={}", header.display());
    }

    let mut compiler = Compiler::new();
    let shader = compiler.compile(&translation.spirv, &options)?.remove(0);
    for warning in &shader.annotations.warnings {
        let place = warning.location.map_or(SHADER.into(), |location| shader.annotations.place(location));
        println!("cargo::warning={place}: {}", warning.message);
    }
    if shader.statistics().vgpr_spills > 0 {
        return Err("it spills".into());
    }
    let optimized = compiler.optimize(&translation.spirv, &options, &SpirvOptions::default())?;

    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("double.elf"), shader.elf())?;
    fs::write(out.join("double.spv"), optimized.words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?;
    Ok(())
}
