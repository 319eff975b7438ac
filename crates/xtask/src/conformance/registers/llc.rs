//! Each shader's twin in LLVM's IR, and the registers that `llc` sets for it.
//!
//! A twin needs what its case says, and pretends to use as many registers as our code does.

use std::fmt::Write;

use anyhow::{Context, Result};
use wavesmith::isa::register::*;
use wavesmith::isa::{Features, Generation};
use wavesmith::{Shader, Stage, Wave};

use super::Target;
use crate::tools;

/// A pixel shader's launch registers, in the order of their bits.
const PIXEL_INPUTS: [(&str, &str); 16] = [
    ("persp_sample", "<2 x float>"),
    ("persp_center", "<2 x float>"),
    ("persp_centroid", "<2 x float>"),
    ("persp_pull_model", "<3 x float>"),
    ("linear_sample", "<2 x float>"),
    ("linear_center", "<2 x float>"),
    ("linear_centroid", "<2 x float>"),
    ("line_stipple", "float"),
    ("pos_x", "float"),
    ("pos_y", "float"),
    ("pos_z", "float"),
    ("pos_w", "float"),
    ("front_face", "i32"),
    ("ancillary", "i32"),
    ("sample_coverage", "i32"),
    ("pos_fixed", "i32"),
];

/// LLVM gives a driver different registers for each system, so both are asked.
#[derive(Clone, Copy, PartialEq, Eq)]
enum System {
    /// The scratch size, and how a kernel is launched.
    Mesa,
    /// The rest.
    Pal,
}

/// The registers of each shader's twin. `needs` are the words after the case's name.
pub fn registers(target: Target, shaders: &[Shader], needs: &[&str]) -> Result<Vec<Registers>> {
    const FROM_MESA: [u32; 3] = [compute_pgm_rsrc2::ADDRESS, compute_tmpring_size::ADDRESS, spi_tmpring_size::ADDRESS];
    let [mesa, pal] = [System::Mesa, System::Pal].map(|system| compile(target, shaders, needs, system));
    let hexadecimal = |text: &str| u32::from_str_radix(text.trim_start_matches("0x"), 16).ok();
    let setting = |line: &str| {
        let (key, value) = line.trim().strip_prefix("'0x")?.split_once("': ")?;
        Some((4 * hexadecimal(key.split_once(' ')?.0)?, hexadecimal(value)?))
    };
    let pipeline = Vec::from_iter(pal?.lines().filter_map(setting));
    let configure = |section: &str| {
        let words = section.lines().skip(1).map_while(|line| line.trim().strip_prefix(".long"));
        let words = words.map(|word| word.trim().parse()).collect::<Result<Vec<u32>, _>>()?;
        let own = words.as_chunks().0.iter().map(|&[at, value]| (at, value)).filter(|(at, _)| FROM_MESA.contains(at));
        // LLVM names each register by the address that it had first, as we do.
        Ok(Registers::from_hardware(Generation::Gfx6, pipeline.iter().copied().chain(own)))
    };
    mesa?.split(".AMDGPU.config").skip(1).map(configure).collect()
}

fn compile(target: Target, shaders: &[Shader], needs: &[&str], system: System) -> Result<String> {
    let module = shaders.iter().map(|shader| twin(shader, needs, system)).collect::<Result<String>>()?;
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, module)?;
    let triple = if system == System::Pal { "-mtriple=amdgcn-amd-amdpal" } else { "-mtriple=amdgcn--" };
    // As our ELF files say.
    let xnack = if target.chip.has(Features::XNACK) { ",-xnack" } else { "" };
    let features = target.chip.assembler_features(Wave::from_lanes(target.wave).context("a wave size")?) + xnack;
    let mut llc = tools::command("llc-22");
    llc.args([triple, "-mcpu", target.chip.name, "-mattr", &features, "-o", "-"]).arg(file.path());
    Ok(String::from_utf8(tools::run(&mut llc)?)?)
}

fn twin(shader: &Shader, needs: &[&str], system: System) -> Result<String> {
    let is_primitive_shader = shader.registers.word(spi_shader_pgm_rsrc1_gs::ADDRESS) != 0;
    let (convention, prefix) = match shader.stage {
        Stage::Compute => (if system == System::Mesa { "kernel" } else { "cs" }, ""),
        Stage::Fragment => ("ps", "pixel_"),
        _ => (if is_primitive_shader { "gs" } else { "vs" }, "vertex_"),
    };
    let need = |name: &str| needs.iter().find_map(|need| need.strip_prefix(prefix)?.strip_prefix(name));
    let (mut globals, mut parameters, mut body, mut attributes) =
        (String::new(), Vec::new(), String::new(), String::new());
    let consume = |body: &mut String, ty: &str, value: &str| {
        writeln!(body, r#"  call void asm sideeffect "", "v"({ty} {value})"#)
    };
    if let Some(bytes) = need("scratch=") {
        writeln!(body, "  %kept = alloca [{bytes} x i8], align 4, addrspace(5)")?;
        writeln!(body, "  store volatile i32 0, ptr addrspace(5) %kept")?;
    }
    if let Some(bytes) = need("lds=") {
        writeln!(globals, "@tile = addrspace(3) global [{bytes} x i8] poison, align 4")?;
        writeln!(body, "  store volatile i32 0, ptr addrspace(3) @tile")?;
    }
    if convention == "ps" {
        for (name, ty) in PIXEL_INPUTS {
            parameters.push(format!("{ty} %{name}"));
            if needs.contains(&name) {
                consume(&mut body, ty, &format!("%{name}"))?;
            }
        }
    } else if convention == "kernel" {
        attributes += r#" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z""#;
        for id in ["workgroup", "workitem"]
            .into_iter()
            .flat_map(|kind| ['x', 'y', 'z'].map(|axis| format!("{kind}.id.{axis}")))
        {
            if needs.contains(&&*id) {
                writeln!(body, "  %{id} = call i32 @llvm.amdgcn.{id}()")?;
                consume(&mut body, "i32", &format!("%{id}"))?;
            } else {
                write!(attributes, r#" "amdgpu-no-{}""#, id.replace('.', "-"))?;
            }
        }
    }
    // Vulkan's defaults on AMD, where LLVM's are those of IEEE 754.
    let mode = |keeps: bool| if keeps { "ieee,ieee" } else { "preserve-sign,preserve-sign" };
    let [single, double] = [need("keeps_denormals").is_some(), need("flushes_doubles").is_none()].map(mode);
    let [vgpr, sgpr] = [shader.usage.vgprs, shader.usage.sgprs].map(|count| count.max(1) - 1);
    Ok(format!(
        r#"{globals}define amdgpu_{convention} void @{convention}({}){attributes}
    "denormal-fp-math-f32"="{single}" "denormal-fp-math"="{double}" {{
{body}  call void asm sideeffect "", "~{{v{vgpr}}},~{{s{sgpr}}},~{{vcc}}"()
  ret void
}}
"#,
        parameters.join(", ")
    ))
}
