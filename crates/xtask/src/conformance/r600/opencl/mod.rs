//! piglit's OpenCL tests, built by clang and launched as Mesa's Clover did.
//!
//! Constant buffer 0, which is also vertex buffer 3, holds the sizes of the grid and then the arguments. Pointers are
//! offsets into one pool, which is read as vertex buffer 1 and written as target 0.

mod llvm_listing;

use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Context, Result, bail};
use wavesmith_emu::format::{Format, Numeric};
use wavesmith_emu::r600::{Bindings, Bound, Buffer, Resource, Shader, Target};
use wavesmith_emu::texture::{Dimension, Image};
use wavesmith_emu::{Machine, Memory, Options};
use wavesmith_r600_isa::register::{LDS_DWORDS, SQ_LDS_ALLOC, SQ_PGM_RESOURCES_LS, STACK_SIZE, Stage};
use wavesmith_r600_isa::{Chip, Generation, Object};

use super::listing;
use crate::conformance::opencl::script::{Script, Test};
use crate::conformance::opencl::{PADDING, STEP_LIMIT, names};
use crate::conformance::{Outcome, Selection, Skip, piglit};
use crate::tools;

const REFUSED: Skip = Skip("LLVM refuses it");

struct Built {
    ir: String,
    assembly: String,
    object: Object,
}

pub fn run(selection: &Selection, chips: &[&'static Chip]) -> Result<()> {
    let root = piglit()?;
    selection.check_on(chips, names(&root)?, include_str!("expected-failures.txt"), |name, chip| {
        let script = Script::read(&root.join(name))?;
        if script.needs_images {
            return Ok(Outcome::Skipped("libclc has no images"));
        }
        if script.tests.iter().all(|test| test.outputs.is_empty()) {
            return Ok(Outcome::Skipped("no values to check"));
        }
        let built = build(&script, chip)?;
        for function in &built.object.functions {
            let claims = llvm_listing::claims(&built.assembly, &function.name)?;
            listing::check(chip, &function.code, &claims)
                .with_context(|| format!("the listing of {}", function.name))?;
        }
        if built.assembly.contains("MEM_RAT ATOMIC_") {
            return Ok(Outcome::Skipped("LLVM gives a global atomic an address in bytes, not dwords"));
        }
        script.tests.iter().try_for_each(|test| run_test(&built, test).with_context(|| test.name.clone()))?;
        Ok(Outcome::Passed)
    })
}

/// Keeps what it builds, and what fails to build, in a cache beside the tools.
fn build(script: &Script, chip: &Chip) -> Result<Built> {
    let (processor, library) = (format!("-mcpu={chip}"), format!("/usr/lib/clc/{chip}-r600--.bc"));
    anyhow::ensure!(std::fs::exists(&library)?, "{library} is missing; `.ci/run tools` installs it");
    let mut clang = tools::command("clang-22");
    clang.args(["-x", "cl", "-cl-std=CL1.2", "-O2", "-w", "--target=r600--", "-nogpulib", "-S", "-emit-llvm"]);
    clang.args(["-Xclang", "-mlink-builtin-bitcode", "-Xclang", &library, &processor]);
    // The target has no calls, so a copy of each kernel as a function would not compile.
    clang
        .args(["-mllvm", "-amdgpu-internalize-symbols", "-Wno-error=incompatible-pointer-types"])
        .args(&script.options);
    let mut hasher = DefaultHasher::new();
    (std::fs::read(&script.source)?, clang.get_args().collect::<Vec<_>>()).hash(&mut hasher);
    let cache = tools::home().join("opencl");
    let stem = cache.join(format!(
        "{}-{chip}-{:016x}",
        script.source.file_stem().unwrap_or_default().display(),
        hasher.finish()
    ));
    let [ir, assembly, object, refusal] = ["ll", "s", "o", "refused"].map(|end| stem.with_added_extension(end));
    if !object.is_file() && !refusal.is_file() {
        std::fs::create_dir_all(&cache)?;
        clang.arg(&script.source).arg("-o").arg(&ir);
        let llc = [("asm", &assembly), ("obj", &object)].map(|(kind, output)| {
            let mut llc = tools::command("llc-22");
            llc.args([&processor, "-filetype", kind]).arg(&ir).arg("-o").arg(output);
            llc
        });
        for mut step in [clang].into_iter().chain(llc) {
            let output = step
                .env("LLVM_DISABLE_SYMBOLIZATION", "1")
                .output()
                .context("cannot run LLVM; `.ci/run tools` installs it")?;
            if !output.status.success() {
                std::fs::write(&refusal, output.stderr)?;
                break;
            }
        }
    }
    if refusal.is_file() {
        bail!(REFUSED);
    }
    let [ir, assembly] = [ir, assembly].map(std::fs::read_to_string);
    Ok(Built { ir: ir?, assembly: assembly?, object: Object::parse(&std::fs::read(object)?)? })
}

/// For each parameter of a kernel, its address space if it is a pointer.
fn address_spaces(ir: &str, kernel: &str) -> Option<Vec<Option<char>>> {
    let heading = ir.lines().find_map(|line| line.strip_prefix("define ")?.split_once(&format!("@{kernel}(")))?.1;
    let parameters = heading.split_inclusive('%').filter(|parameter| parameter.ends_with('%'));
    Some(parameters.map(|parameter| parameter.split_once("ptr addrspace(")?.1.chars().next()).collect())
}

fn run_test(built: &Built, test: &Test) -> Result<()> {
    const LOCAL: char = '3';
    let function = built.object.functions.iter().find(|function| function.name == test.kernel);
    // A kernel that needs an extension is left out by the preprocessor.
    let (function, spaces) = function.zip(address_spaces(&built.ir, &test.kernel)).ok_or(REFUSED)?;
    let (grid, mut registers) = (test.grid(None), function.registers.clone());
    let groups = [0, 1, 2].map(|axis| grid.size[axis] / grid.workgroup_size[axis]);
    let mut lds_dwords = registers.get(SQ_LDS_ALLOC, LDS_DWORDS);
    // The pool starts past the null pointer.
    let (mut pool, mut arguments, mut offsets) = (vec![0; 256], Vec::new(), Vec::new());
    for (index, space) in spaces.into_iter().enumerate() {
        let mut place = |bytes: Vec<u8>| {
            let offset = pool.len() as u32;
            pool.extend(bytes);
            pool.resize((pool.len() + PADDING).next_multiple_of(256), 0);
            offset.to_le_bytes().to_vec()
        };
        let bytes = match (space, test.inputs.get(&index), test.outputs.get(&index)) {
            (None, Some(input), _) => input.bytes(),
            (Some(LOCAL), Some(input), _) => {
                let start = lds_dwords.next_multiple_of(32);
                lds_dwords = start + input.size().div_ceil(4) as u32;
                (4 * start).to_le_bytes().to_vec()
            }
            (_, Some(input), _) if !input.is_null() => place(input.bytes()),
            (_, _, Some(output)) => place(vec![0xcd; output.size()]),
            (_, Some(_), None) => vec![0; 4],
            (_, None, None) => bail!("the test leaves out argument {index}"),
        };
        offsets.push(bytes.first_chunk().map_or(0, |&offset| u32::from_le_bytes(offset)));
        arguments.resize(arguments.len().next_multiple_of(bytes.len().next_power_of_two()), 0);
        arguments.extend(bytes);
    }
    arguments.resize(arguments.len().next_multiple_of(4), 0);
    let bytes =
        |words: &[[u32; 3]]| words.as_flattened().iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let sizes = bytes(&[groups, grid.size, grid.workgroup_size]);
    let arguments = [sizes, arguments, grid.dimensions.to_le_bytes().to_vec(), bytes(&[grid.offset])].concat();

    let mut memory = Memory::new();
    let [arguments, pool, text] =
        [&arguments, &pool, &built.object.text].map(|bytes| Buffer::new(memory.allocate(bytes), bytes.len() as u32, 1));
    let words = Image::new(Format::new([32, 0, 0, 0], Numeric::Uint), Dimension::Buffer, [pool.size / 4, 1, 1]);
    let bindings = Bindings {
        constants: [(0, arguments)].into(),
        resources: [(1, pool), (2, text), (3, arguments)]
            .map(|(number, buffer)| (number, Resource::Buffer(buffer)))
            .into(),
        targets: [(0, Target { image: Image { address: pool.address, ..words }, returns: None })].into(),
        ..Bindings::default()
    };
    registers.set(SQ_LDS_ALLOC, LDS_DWORDS, lds_dwords);
    if registers.chip.generation == Generation::Cayman {
        // LLVM leaves out the two elements that Mesa reserves on Cayman.
        registers.set(SQ_PGM_RESOURCES_LS, STACK_SIZE, registers.get(SQ_PGM_RESOURCES_LS, STACK_SIZE) + 1);
    }
    let shader = Shader::load(Stage::Compute, &function.code, registers)?;
    let machine = Machine { memory: &memory, options: &Options { step_limit: STEP_LIMIT, ..Options::default() } };
    Bound { shader: &shader, bindings: &bindings }.dispatch(machine, groups, grid.workgroup_size)?;
    for (&index, expected) in &test.outputs {
        let found = memory.read_vec(pool.address + u64::from(offsets[index]), expected.size())?;
        expected.compare(&found).with_context(|| format!("argument {index}"))?;
    }
    Ok(())
}
