//! Draws small scenes on our emulator and on lavapipe, and compares every texel that they may write.
//!
//! With ACO's code, this checks the emulator's graphics half against two outside readings at once.

mod scene;

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use wavesmith_emu::format::Numeric;
use wavesmith_emu::texture::Image;
use wavesmith_runner::Shader;

use super::cache::{Cache, Stage};
use super::{Compiler, Outcome, RunJob, Selection, cases};
use crate::driver::Vulkan;
use scene::Scene;

const VERTEX_SHADER: &str = include_str!("scene.vert");
const CASES: &str = include_str!("cases.frag");

/// Absolute, or relative above 1.
const TOLERANCE: f32 = 0.002;
/// For half precision, and for implicit levels of detail, which lavapipe approximates.
const LOOSE_TOLERANCE: f32 = 0.06;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// What draws the scenes
    #[arg(long, value_enum, default_value_t)]
    with: Compiler,
}

/// The GLSL of a case. Lavapipe has no 16-bit varyings, so the reference passes them in 32 bits.
fn sources(name: &str, is_reference: bool) -> [(Stage, String); 2] {
    let halves = if is_reference && name == "half_inputs" { "vec4" } else { "f16vec4" };
    [(Stage::Vertex, VERTEX_SHADER), (Stage::Fragment, CASES)]
        .map(|(stage, text)| (stage, text.replacen('\n', &format!("\n#define {name}\n#define HALVES {halves}\n"), 1)))
}

pub fn run(Args { selection, with }: &Args) -> Result<()> {
    check_on(selection, &selection.targets(), with.expected_failures(), |target| with.device(target))
}

/// The same, on targets of any kind.
pub fn check_on<T: Copy + Sync + std::fmt::Display>(
    selection: &Selection,
    targets: &[T],
    expected_failures: &str,
    device: impl Fn(T) -> Result<Box<RunJob<'static>>> + Sync,
) -> Result<()> {
    let (cases, cache, lavapipe) = (cases::list(CASES), Cache::open()?, Vulkan::lavapipe()?);
    let names = selection.pick(cases.keys().cloned().collect());
    let all: Vec<_> =
        names.iter().flat_map(|name| [false, true].map(|is_reference| sources(name, is_reference))).collect();
    cache.compile(all.as_flattened().iter())?;
    let scene = |name: &str, is_reference| -> Result<Scene> {
        let compiled =
            |source| cache.spirv(&source).with_context(|| format!("glslc refuses {}", cache.path(&source).display()));
        let [vertex, fragment] = sources(name, is_reference).map(compiled);
        Ok(Scene::new([vertex?, fragment?].map(Shader::new), &cases[name]))
    };
    let mut references = HashMap::new();
    for name in &names {
        let reference = scene(name, true)?;
        lavapipe.run(&reference.job, &reference.memory).with_context(|| format!("{name} on lavapipe"))?;
        ensure!(compare(&scene(name, true)?, &reference, LOOSE_TOLERANCE).is_err(), "{name} draws nothing");
        references.insert(name.clone(), reference);
    }
    selection.check_on(targets, names, expected_failures, |name, target| {
        let mut scene = scene(name, false)?;
        device(target)?(&scene.job, &mut scene.memory)?;
        compare(&scene, &references[name], if cases[name].contains(&"loose") { LOOSE_TOLERANCE } else { TOLERANCE })?;
        Ok(Outcome::Passed)
    })
}

/// Integers must be equal. Floats may also differ by one step of their format.
fn agree(image: &Image, ours: u32, theirs: u32, tolerance: f32) -> bool {
    let step = match image.format.numeric {
        Numeric::Uint | Numeric::Sint => return ours == theirs,
        Numeric::Float => 0.0,
        _ => 2.0 / 2f32.powi(image.format.widths[0].into()),
    };
    let [ours, theirs] = [ours, theirs].map(f32::from_bits);
    (ours - theirs).abs() <= step + tolerance * theirs.abs().max(1.0)
}

fn compare(scene: &Scene, reference: &Scene, tolerance: f32) -> Result<()> {
    let mut differences = Vec::new();
    for (index, image) in scene.outputs.iter().enumerate() {
        for place in image.places() {
            let (ours, theirs) = (image.load(&scene.memory, place)?, image.load(&reference.memory, place)?);
            if !(0..4).all(|at| agree(image, ours[at], theirs[at], tolerance)) {
                differences.push((index, place, [ours, theirs]));
            }
        }
    }
    let Some(&(index, place, texels)) = differences.first() else { return Ok(()) };
    let [ours, theirs] = texels.map(|texel| match scene.outputs[index].format.is_integer() {
        true => format!("{texel:x?}"),
        false => format!("{:?}", texel.map(f32::from_bits)),
    });
    bail!("{} texels differ; in output {index}, {place:?} is {ours}, and {theirs} on lavapipe", differences.len())
}
