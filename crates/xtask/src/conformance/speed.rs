//! How many wave-instructions the emulator runs in a second, with every check on.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use wavesmith::Chip;
use wavesmith_emu::hsa::{Argument, CodeObject, Grid};
use wavesmith_emu::{Memory, Options};

use super::{Target, opencl};

const INVOCATIONS: u32 = 1024;
const ROUNDS: u32 = 1000;
/// The best of this many runs counts.
const RUNS: usize = 20;
/// In millions a second on one core.
const GOAL: f64 = 10.0;

pub fn run() -> Result<()> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/conformance/speed.cl");
    let one_core = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    // As in Vulkan, and more work for the emulator.
    let flush_denormals = ["-cl-denorms-are-zero".to_owned()];
    let mut slowest = f64::INFINITY;
    println!("million wave-instructions a second, on 1 and {} threads", rayon::current_num_threads());
    for target in Target::all().filter(|target| [Chip::GFX1030, Chip::GFX1100].contains(&target.chip)) {
        let mut memory = Memory::new();
        let object = CodeObject::load(&opencl::build(&source, &flush_denormals, target)?, &mut memory)?;
        let output = memory.allocate(&[0; 4 * INVOCATIONS as usize]);
        let arguments = [Argument::Pointer(output), Argument::Value(ROUNDS.to_le_bytes().into())];
        let grid = Grid { size: [INVOCATIONS, 1, 1], workgroup_size: [64, 1, 1], offset: [0; 3], dimensions: 1 };
        for kernel in &object.kernels {
            let mut measure = || {
                (0..RUNS).try_fold(0f64, |best, _| {
                    let start = Instant::now();
                    let executed = object.launch(kernel, &grid, &arguments, &mut memory, &Options::default())?;
                    anyhow::Ok(best.max(executed as f64 / start.elapsed().as_secs_f64() / 1e6))
                })
            };
            let (single, all) = (one_core.install(&mut measure)?, measure()?);
            println!("{target} {:<8} {single:6.1} {all:6.1}", kernel.name);
            slowest = slowest.min(single);
        }
    }
    ensure!(slowest >= GOAL, "the goal is {GOAL} million on one core");
    Ok(())
}
