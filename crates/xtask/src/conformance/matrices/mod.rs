//! Runs shaders with cooperative matrices, against what lavapipe makes of the same sums written out.
//!
//! With ACO's or clang's code this tries the emulator; with ours, the compiler.

#[path = "../../../../../tests/matrices/scene.rs"]
mod scene;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use wavesmith_emu::hsa::{Argument, CodeObject, Grid};
use wavesmith_emu::{Generation, Memory, Options};
use wavesmith_runner::Shader;

use super::cache::{Cache, Stage};
use super::{Compiler, Outcome, Selection, Target, opencl};
use crate::driver::Vulkan;
use scene::Contents;

const KERNELS: [&str; 4] = ["singles", "halves", "bytes", "chained"];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// What runs the shaders
    #[arg(long, value_enum, default_value_t)]
    with: Compiler,
    /// Runs OpenCL kernels that clang has built instead
    #[arg(long, conflicts_with = "with")]
    clang: bool,
}

pub fn run(Args { selection, with, clang }: &Args) -> Result<()> {
    let mut targets = selection.targets();
    targets.retain(|target| target.has_matrices());
    if *clang {
        return selection.check_on(&targets, KERNELS.map(str::to_owned).into(), "", run_kernel);
    }
    let (cache, lavapipe) = (Cache::open()?, Vulkan::lavapipe()?);
    let names = selection.pick(scene::names().map(str::to_owned).collect());
    let sources = Vec::from_iter(names.iter().map(|name| scene::sources(name).map(|text| (Stage::Compute, text))));
    cache.compile(sources.iter().flatten())?;
    let mut cases = HashMap::new();
    for (name, [plain, cooperative]) in names.iter().zip(&sources) {
        let shader = |source| {
            cache
                .spirv(source)
                .map(Shader::new)
                .with_context(|| format!("glslc refuses {}", cache.path(source).display()))
        };
        let expected = Contents::default().after(&shader(plain)?, |job, memory| lavapipe.run(job, memory));
        cases.insert(name.clone(), (expected.with_context(|| format!("{name} on lavapipe"))?, shader(cooperative)?));
    }
    selection.check_on(&targets, names, with.expected_failures(), |name, target| {
        if *with == Compiler::Aco && target.chip.generation == Generation::Gfx12 {
            return Ok(Outcome::Skipped("this RADV has no cooperative matrices on gfx12"));
        }
        let (expected, shader) = &cases[name];
        match expected.after(shader, with.device(target)?)?.fault(expected) {
            Some(fault) => bail!(fault),
            None => Ok(Outcome::Passed),
        }
    })
}

fn run_kernel(name: &str, target: Target) -> Result<Outcome> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/conformance/matrices/kernels.cl");
    let mut memory = Memory::new();
    let code = opencl::build(&source, &[format!("-DLANES={}", target.wave)], target)?;
    let object = CodeObject::load(&code, &mut memory)?;
    let outputs = [0x11, 0x22].map(|byte| memory.allocate(&[byte; 1024]));
    let size = [target.wave, 1, 1];
    let grid = Grid { size, workgroup_size: size, offset: [0; 3], dimensions: 1 };
    let kernel = object.kernel(name).context("there is no such kernel")?;
    object.launch(kernel, &grid, &outputs.map(Argument::Pointer), &mut memory, &Options::default())?;
    for at in 0..256 {
        let [found, expected] = outputs.map(|output| memory.read_u32(output + 4 * at).map(|word| word as i32));
        let (found, expected) = (found?, expected?);
        ensure!(found == expected, "row {}, column {} is {found}, not {expected}", at / 16, at % 16);
    }
    Ok(Outcome::Passed)
}
