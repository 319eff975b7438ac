//! piglit's OpenCL tests. LLVM compiles them and piglit knows the answers, so they try the emulator alone.

pub mod script;
mod values;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;
use wavesmith_emu::hsa::{Argument, CodeObject};
use wavesmith_emu::{Memory, Options};

use super::{Outcome, Selection, Target};
use crate::tools;
use script::{Script, Test};

const FOLDERS: [&str; 2] = ["tests/cl/program/execute", "generated_tests/cl"];
const LIBRARY: &str = "/usr/lib/clc/amdgcn-amd-amdhsa.bc";
/// Some tests go a little past their buffers.
pub const PADDING: usize = 64;
pub const STEP_LIMIT: u64 = 200_000_000;
const PRELUDE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/conformance/opencl/prelude.cl");

/// The tests, by their paths below piglit's folder.
pub fn names(root: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in FOLDERS.iter().flat_map(|folder| WalkDir::new(root.join(folder))) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "cl" || extension == "program_test") {
            names.push(path.strip_prefix(root)?.display().to_string());
        }
    }
    Ok(names)
}

pub fn run(selection: &Selection) -> Result<()> {
    let root = super::piglit()?;
    selection.check(names(&root)?, include_str!("expected-failures.txt"), |name, target| {
        let script = Script::read(&root.join(name))?;
        if script.needs_images {
            return Ok(Outcome::Skipped("libclc has no images"));
        }
        if script.tests.iter().all(|test| test.outputs.is_empty()) {
            return Ok(Outcome::Skipped("no values to check"));
        }
        let mut memory = Memory::new();
        let object = CodeObject::load(&build(&script.source, &script.options, target)?, &mut memory)?;
        for test in &script.tests {
            run_test(&object, test, &mut memory).with_context(|| test.name.clone())?;
        }
        Ok(Outcome::Passed)
    })
}

/// Compiles OpenCL C to a code object, or takes it from a cache beside the tools.
pub fn build(source: &Path, options: &[String], target: Target) -> Result<Vec<u8>> {
    let mut clang = tools::command("clang-22");
    clang.args(["-x", "cl", "-cl-std=CL1.2", "-O2", "-w", "--target=amdgcn-amd-amdhsa", "-nogpulib"]);
    clang.args(["-Xclang", "-mlink-builtin-bitcode", "-Xclang", LIBRARY, "-include", PRELUDE]);
    // Without this, each kernel is compiled a second time as a function.
    clang.args(["-mllvm", "-amdgpu-internalize-symbols"]);
    // This brings in the instructions for exact division.
    clang.arg("-cl-fp32-correctly-rounded-divide-sqrt");
    clang
        .arg(format!("-mcpu={}", target.chip.name))
        .args((target.wave == 64 && target.chip.waves().len() > 1).then_some("-mwavefrontsize64"));
    clang.args(options);

    let mut hasher = DefaultHasher::new();
    let flags: Vec<_> = clang.get_args().filter(|&flag| flag != PRELUDE).collect();
    (std::fs::read(source)?, include_str!("prelude.cl"), flags).hash(&mut hasher);
    let cache = tools::home().join("opencl");
    let stem = source.file_stem().unwrap_or_default().display();
    let object = cache.join(format!("{stem}-{target}-{:016x}.hsaco", hasher.finish()));
    if !object.is_file() {
        std::fs::create_dir_all(&cache)?;
        tools::run(clang.arg("-Wno-error=incompatible-pointer-types").arg(source).arg("-o").arg(&object))?;
    }
    Ok(std::fs::read(object)?)
}

fn run_test(object: &CodeObject, test: &Test, memory: &mut Memory) -> Result<()> {
    let kernel = object.kernel(&test.kernel).with_context(|| format!("there is no kernel {}", test.kernel))?;
    let mut arguments = Vec::new();
    for (index, parameter) in kernel.parameters().enumerate() {
        arguments.push(match (test.inputs.get(&index), test.outputs.get(&index)) {
            (Some(input), _) if parameter.is_local() => Argument::Local(input.size() as u32),
            (Some(input), _) if !parameter.is_buffer() => Argument::Value(input.bytes()),
            (Some(input), _) if !input.is_null() => {
                Argument::Pointer(memory.allocate(&[input.bytes(), vec![0; PADDING]].concat()))
            }
            (_, Some(output)) => Argument::Pointer(memory.allocate(&vec![0xcd; output.size() + PADDING])),
            (Some(_), None) => Argument::Pointer(0),
            (None, None) => bail!("the test leaves out argument {index}"),
        });
    }
    let options = Options { step_limit: STEP_LIMIT, ..Options::default() };
    object.launch(kernel, &test.grid(kernel.required_workgroup_size), &arguments, memory, &options)?;
    for (&index, expected) in &test.outputs {
        let Some(&Argument::Pointer(address)) = arguments.get(index) else { bail!("argument {index} is no buffer") };
        expected.compare(&memory.read_vec(address, expected.size())?).with_context(|| format!("argument {index}"))?;
    }
    Ok(())
}
