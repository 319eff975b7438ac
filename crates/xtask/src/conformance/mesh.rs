//! Draws with each mesh shader of a folder on our emulator and on lavapipe, and compares the pictures.
//!
//! A mesh shader is drawn with the task and fragment shaders of its name, or else with none and with `colour.frag`.
//! Those for lavapipe have `ON_LAVAPIPE` defined.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use wavesmith_amdgpu_isa::Features;
use wavesmith_emu::Memory;
use wavesmith_emu::format::Format;
use wavesmith_emu::graphics::{Draw, Topology};
use wavesmith_emu::texture::{Dimension, Image};
use wavesmith_runner::{Job, Shader, Work};

use super::{Compiler, Outcome, Selection};
use crate::driver::Vulkan;
use crate::tools;

const GROUPS: [u32; 3] = [3, 2, 2];
const SIDE: u32 = 128;
const LAYERS: u32 = 3;
/// In steps of 1/255. Rasterisers snap vertices alike, but do not all interpolate from the snapped ones.
const TOLERANCE: u8 = 2;

#[derive(clap::Args)]
pub struct Args {
    folder: PathBuf,
    #[command(flatten)]
    selection: Selection,
    /// What draws the pictures
    #[arg(long, value_enum, default_value_t)]
    with: Compiler,
}

/// The task, the mesh and the fragment shader.
type Stages = (Option<Shader>, Shader, Shader);

fn load(mesh: &Path, options: &[&str]) -> Result<Stages> {
    let read = |path: &Path| tools::glslang_with(path, "vulkan1.3", options).map(Shader::new);
    let partner = |suffix| Some(mesh.with_extension(suffix)).filter(|path| path.is_file());
    let fragment = partner("frag").unwrap_or_else(|| mesh.with_file_name("colour.frag"));
    Ok((partner("task").as_deref().map(read).transpose()?, read(mesh)?, read(&fragment)?))
}

fn picture(stages: &Stages, run: impl FnOnce(&Job, &mut Memory) -> Result<()>) -> Result<Vec<u8>> {
    let (mut memory, (task, mesh, fragment)) = (Memory::default(), stages.clone());
    let format = Format::from_name("R8G8B8A8_UNORM").context("no such format")?;
    let target = Image { layers: LAYERS, arrayed: true, ..Image::new(format, Dimension::D2, [SIDE, SIDE, 1]) };
    let target = target.allocate(&mut memory, &[]);
    let draw = Draw { colors: vec![Some(target.into())], ..Draw::new([SIDE; 2], Topology::Triangles, []) };
    let work = Work::DrawMesh { task, mesh, fragment, groups: GROUPS, draw: draw.into() };
    run(&Job { work, bindings: Vec::new(), push_constants: Vec::new() }, &mut memory)?;
    Ok(memory.read_vec(target.address, target.bytes() as usize)?)
}

fn compare(ours: &[u8], theirs: &[u8]) -> Result<()> {
    let texels = (0..).zip(ours.as_chunks::<4>().0.iter().zip(theirs.as_chunks::<4>().0));
    let differs = |ours: &[u8; 4], theirs: &[u8; 4]| ours.iter().zip(theirs).any(|(a, b)| a.abs_diff(*b) > TOLERANCE);
    let differences: Vec<_> = texels.filter(|(_, (ours, theirs))| differs(ours, theirs)).collect();
    let Some(&(at, (ours, theirs))) = differences.first() else { return Ok(()) };
    let (x, y, layer): (u32, _, _) = (at % SIDE, at / SIDE % SIDE, at / SIDE / SIDE);
    bail!("{} texels differ; {x},{y} of layer {layer} is {ours:?}, and {theirs:?} on lavapipe", differences.len())
}

pub fn run(Args { folder, selection, with }: &Args) -> Result<()> {
    let (lavapipe, mut names) = (Vulkan::lavapipe()?, Vec::new());
    for entry in std::fs::read_dir(folder).with_context(|| folder.display().to_string())? {
        names.extend(entry?.file_name().to_string_lossy().strip_suffix(".mesh").map(str::to_owned));
    }
    let (names, mut tests) = (selection.pick(names), BTreeMap::new());
    for name in &names {
        let path = folder.join(format!("{name}.mesh"));
        let reference = picture(&load(&path, &["-DON_LAVAPIPE"])?, |job, memory| lavapipe.run(job, memory));
        let reference = reference.with_context(|| format!("{name} on lavapipe"))?;
        ensure!(compare(&vec![0; reference.len()], &reference).is_err(), "{name} draws nothing");
        tests.insert(name.clone(), (load(&path, &[])?, reference));
    }
    let mut targets = selection.targets();
    targets.retain(|target| target.chip.has(Features::MESH_SHADERS));
    selection.check_on(&targets, names, with.expected_failures(), |name, target| {
        let (stages, reference) = &tests[name];
        compare(&picture(stages, with.device(target)?)?, reference)?;
        Ok(Outcome::Passed)
    })
}
