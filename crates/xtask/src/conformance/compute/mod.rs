//! Runs small compute shaders on our emulator and on lavapipe, with seeded inputs, and compares all that they write.
//!
//! With ACO's code this tries the emulator; with ours, the compiler.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use wavesmith_emu::Memory;
use wavesmith_runner::{Binding, Buffer, Job, Resource, Shader, Work};

use super::cache::{Cache, Stage};
use super::{Compiler, Outcome, Selection, cases};
use crate::driver::Vulkan;

const CASES: &str = include_str!("cases.comp");
const GROUPS: u32 = 2;
const INVOCATIONS: usize = 128 * GROUPS as usize;
/// The vectors that an invocation may write to each output.
const SLOTS: usize = 32;
const OUTPUTS: [&str; 3] = ["integers", "floats", "totals"];

/// Absolute, or relative above 1.
const TOLERANCE: f32 = 1e-5;
/// For half precision, and for functions that Vulkan lets a device approximate.
const LOOSE_TOLERANCE: f32 = 1e-2;

type Outputs = [Vec<u32>; 3];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// What runs the shaders
    #[arg(long, value_enum, default_value_t)]
    with: Compiler,
}

pub fn run(Args { selection, with }: &Args) -> Result<()> {
    let (cases, cache, lavapipe) = (cases::list(CASES), Cache::open()?, Vulkan::lavapipe()?);
    let names = selection.pick(cases.keys().cloned().collect());
    let sources: Vec<_> = names.iter().map(|name| (Stage::Compute, cases::choose(CASES, name))).collect();
    cache.compile(sources.iter())?;
    let mut references = HashMap::new();
    for (name, source) in names.iter().zip(&sources) {
        let spirv = cache.spirv(source).with_context(|| format!("glslc refuses {}", cache.path(source).display()))?;
        let shader = Shader::new(spirv);
        let outputs = dispatch(&shader, selection.seed, |job, memory| lavapipe.run(job, memory));
        references.insert(name.clone(), (outputs.with_context(|| format!("{name} on lavapipe"))?, shader));
    }
    selection.check(names, with.expected_failures(), |name, target| {
        let (expected, shader) = &references[name];
        ensure!(expected.iter().flatten().any(|&word| word != 0), "it writes nothing");
        let found = dispatch(shader, selection.seed, with.device(target)?)?;
        compare(&found, expected, if cases[name].contains(&"loose") { LOOSE_TOLERANCE } else { TOLERANCE })?;
        Ok(Outcome::Passed)
    })
}

fn integer(rng: &mut fastrand::Rng) -> u32 {
    const EDGES: [u32; 10] = [0, 1, 2, 0x7f, 0x8000, 0xffff, 0x7f80_0000, 0x7fff_ffff, 0x8000_0000, u32::MAX];
    if rng.u32(..5) == 0 { EDGES[rng.usize(..EDGES.len())] } else { rng.u32(..) }
}

fn dispatch(shader: &Shader, seed: u64, device: impl FnOnce(&Job, &mut Memory) -> Result<()>) -> Result<Outputs> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut words = |count: usize, is_float: fn(usize) -> bool| -> Vec<u8> {
        let word = |index| if is_float(index) { (16.0 * rng.f32() - 8.0).to_bits() } else { integer(&mut rng) };
        (0..count).map(word).flat_map(u32::to_le_bytes).collect()
    };
    let inputs = words(24 * INVOCATIONS, |index| index % 24 >= 12);
    let (table, push_constants) = (words(256, |_| false), words(16, |_| false));

    let mut memory = Memory::new();
    let mut allocate = |bytes: &[u8]| Buffer { address: memory.allocate(bytes), size: bytes.len() as u32 };
    let outputs = [16 * SLOTS * INVOCATIONS, 16 * SLOTS * INVOCATIONS, 80].map(|size| allocate(&vec![0; size]));
    let storage = [allocate(&inputs)].into_iter().chain(outputs).map(Resource::StorageBuffer);
    let resources = storage.chain([Resource::UniformBuffer(allocate(&table))]);
    let bindings =
        (0..).zip(resources).map(|(binding, resource)| Binding { set: 0, binding, elements: vec![resource] });
    let work = Work::Dispatch { shader: shader.clone(), groups: [GROUPS, 1, 1] };
    device(&Job { work, bindings: bindings.collect(), push_constants }, &mut memory)?;

    let [integers, floats, totals] = outputs.map(|buffer| {
        (0..buffer.size)
            .step_by(4)
            .map(|offset| memory.read_u32(buffer.address + u64::from(offset)))
            .collect::<Result<_, _>>()
    });
    Ok([integers?, floats?, totals?])
}

fn compare(found: &Outputs, expected: &Outputs, tolerance: f32) -> Result<()> {
    for ((name, found), expected) in OUTPUTS.into_iter().zip(found).zip(expected) {
        for (index, (&ours, &theirs)) in found.iter().zip(expected).enumerate() {
            let [a, b] = [ours, theirs].map(f32::from_bits);
            let is_close = name == "floats" && (a - b).abs() <= tolerance * b.abs().max(1.0);
            let (invocation, slot, component) = (index / 4 / SLOTS, index / 4 % SLOTS, index % 4);
            ensure!(
                ours == theirs || is_close,
                "{name}, invocation {invocation}, slot {slot}.{component}: {ours:#x} ({a:?}), and {theirs:#x} ({b:?}) on lavapipe"
            );
        }
    }
    Ok(())
}
