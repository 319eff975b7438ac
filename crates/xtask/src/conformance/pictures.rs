//! Draws with each pipeline of a folder, and compares the pictures with lavapipe's or with those of its variants.
//!
//! The files of one name are a pipeline if one of them is an evaluation, geometry or mesh shader. For a stage that it
//! needs and lacks, it takes `numbered.vert`, `levels.tesc` or `colour.frag`. A line `// draw: TOPOLOGY VERTICES`, perhaps
//! with a patch size, says what a pipeline with a vertex shader draws. Shaders for the driver have `ON_LAVAPIPE` defined.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use wavesmith::{Abi, Source, Stage, Wave};
use wavesmith_amdgpu_isa::Features;
use wavesmith_emu::Memory;
use wavesmith_emu::format::Format;
use wavesmith_emu::graphics::{DepthTarget, Draw, Topology};
use wavesmith_emu::texture::{Compare, Dimension, Image};
use wavesmith_runner::{Between, Device, Emulator, Job, Shader, Work};

use super::rewrite::{self, Rewrite};
use super::{Compiler, Outcome, Selection, Target};
use crate::driver::Vulkan;
use crate::shaders::spirv_val;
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
    /// Also draws the machine code linked, position-only and as a depth pass
    #[arg(long, conflicts_with = "with")]
    variants: bool,
    /// Compares depth buffers on a Vulkan driver, with and without the position-only variant
    #[arg(long, group = "rewrite")]
    position_only: bool,
    #[command(flatten)]
    rewrite: rewrite::Args,
}

struct Picture {
    colours: Vec<u8>,
    depth: Vec<u8>,
}

fn load(folder: &Path, name: &str, options: &[&str]) -> Result<Work> {
    let own = |stage: Stage| Some(folder.join(name).with_added_extension(stage.suffix())).filter(|path| path.is_file());
    let read = |path: PathBuf| tools::glslang_with(&path, "vulkan1.3", options).map(Shader::new);
    let optional = |stage| own(stage).map(read).transpose();
    let needed = |stage, common| read(own(stage).unwrap_or_else(|| folder.join(common)));
    let (fragment, mut draw) = (needed(Stage::Fragment, "colour.frag")?, Draw::new([SIDE; 2], Topology::Triangles, []));
    if let Some(mesh) = optional(Stage::Mesh)? {
        return Ok(Work::DrawMesh { task: optional(Stage::Task)?, mesh, fragment, groups: GROUPS, draw: draw.into() });
    }
    let texts = Stage::ALL.iter().filter_map(|&stage| own(stage)).map(std::fs::read_to_string);
    let texts = texts.collect::<Result<String, _>>()?;
    let line = texts.lines().find_map(|line| line.strip_prefix("// draw: ")).context("no line says what to draw")?;
    let [topology, count, ref size @ ..] = line.split(' ').collect::<Vec<_>>()[..] else {
        bail!("`{line}` has no count")
    };
    (draw.topology, draw.vertices) = (serde_json::from_value(topology.into())?, (0..count.parse()?).collect());
    draw.patch_size = size.first().map_or(Ok(draw.patch_size), |size| size.parse())?;
    let with_control =
        |evaluation| anyhow::Ok(Box::new([needed(Stage::TessellationControl, "levels.tesc")?, evaluation]));
    let tessellation = optional(Stage::TessellationEvaluation)?.map(with_control).transpose()?;
    let between = Between { tessellation, geometry: optional(Stage::Geometry)?.map(Box::new) };
    let vertex = needed(Stage::Vertex, "numbered.vert")?;
    Ok(Work::Draw { vertex, between, fragment, attributes: Vec::new(), draw: draw.into() })
}

/// The work with a fragment shader that does nothing, which is all that a position-only shader can feed.
fn without_colour(work: &Work) -> Work {
    let mut work = work.clone();
    work.shaders_mut().pop().into_iter().for_each(|(_, fragment)| *fragment = Shader::idle());
    work
}

fn picture(work: &Work, run: impl FnOnce(&Job, &mut Memory) -> Result<()>) -> Result<Picture> {
    let (mut memory, mut work) = (Memory::default(), work.clone());
    let [colours, depth] = [Format::RGBA8_UNORM, Format::D32_FLOAT].map(|format| {
        let image = Image { layers: LAYERS, arrayed: true, ..Image::new(format, Dimension::D2, [SIDE, SIDE, 1]) };
        image.allocate(&mut memory, &[])
    });
    let (Work::Draw { draw, .. } | Work::DrawMesh { draw, .. }) = &mut work else { bail!("it is no draw") };
    draw.colors = vec![Some(colours.into())];
    draw.depth = Some(DepthTarget { image: depth, compare: Compare::Always, write: true });
    run(&Job { work, bindings: Vec::new(), push_constants: Vec::new() }, &mut memory)?;
    let read = |image: Image| memory.read_vec(image.address, image.bytes() as usize);
    Ok(Picture { colours: read(colours)?, depth: read(depth)? })
}

/// No byte may differ by more than `tolerance`.
fn compare(found: &[u8], expected: &[u8], tolerance: u8) -> Result<()> {
    ensure!(expected.iter().any(|&byte| byte > tolerance), "nothing is drawn");
    let texels = (0..).zip(found.as_chunks::<4>().0.iter().zip(expected.as_chunks::<4>().0));
    let differs = |a: &[u8; 4], b: &[u8; 4]| a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > tolerance);
    let differences: Vec<_> = texels.filter(|(_, (found, expected))| differs(found, expected)).collect();
    let Some(&(at, (found, expected))) = differences.first() else { return Ok(()) };
    let (x, y, layer): (u32, _, _) = (at % SIDE, at / SIDE % SIDE, at / SIDE / SIDE);
    bail!("{} texels differ; {x},{y} of layer {layer} is {found:?}, and should be {expected:?}", differences.len())
}

/// Linking must keep the picture, and every variant the bits of depth.
fn check_variants(work: &Work, reference: &Picture, target: Target) -> Result<()> {
    let wave = Wave::from_lanes(target.wave).context("no such wave size")?;
    let draw = |work: &Work, link: bool, position_only: bool| {
        let mut emulator = Emulator { link, ..Emulator::new(target.chip, wave, Abi::Vulkan) };
        emulator.compiler.position_only = position_only;
        picture(work, |job, memory| Ok(emulator.run(job, memory)?))
    };
    let (full, linked, bare) =
        (draw(work, false, false)?, draw(work, true, false).context("linked")?, without_colour(work));
    compare(&full.colours, &reference.colours, TOLERANCE)?;
    compare(&linked.colours, &reference.colours, TOLERANCE).context("linked")?;
    compare(&linked.depth, &full.depth, 0).context("linked")?;
    draw(work, true, true).and_then(|pass| compare(&pass.depth, &full.depth, 0)).context("the depth pass")?;
    let whole = draw(&bare, false, false)?;
    draw(&bare, false, true).and_then(|cut| compare(&cut.depth, &whole.depth, 0)).context("position-only")
}

fn check_rewritten(work: &Work, reference: &Picture, rewrite: Rewrite, driver: &Vulkan) -> Result<()> {
    let work = if rewrite.position_only && !rewrite.linked { &without_colour(work) } else { work };
    let draw = |rewrite: Rewrite| picture(work, |job, memory| driver.run(&rewrite.apply(job, spirv_val)?, memory));
    let full = draw(Rewrite { position_only: false, ..rewrite })?;
    match rewrite.position_only {
        true => compare(&draw(rewrite)?.depth, &full.depth, 0),
        false => compare(&full.colours, &reference.colours, 1),
    }
}

pub fn run(args: &Args) -> Result<()> {
    let Args { folder, selection, with, .. } = args;
    let (driver, mut names) = (args.rewrite.driver()?, Vec::new());
    for entry in std::fs::read_dir(folder).with_context(|| folder.display().to_string())? {
        let path = entry?.path();
        if let Some(Stage::TessellationEvaluation | Stage::Geometry | Stage::Mesh) = Source::stage_in_name(&path) {
            names.extend(path.file_stem().map(|name| name.to_string_lossy().into_owned()));
        }
    }
    names.sort();
    names.dedup();
    let (names, mut tests) = (selection.pick(names), BTreeMap::new());
    let rewrite = args.rewrite.chosen(args.position_only);
    for name in &names {
        let work = load(folder, name, &["-DON_LAVAPIPE"]).with_context(|| name.clone())?;
        let reference = picture(&work, |job, memory| driver.run(job, memory));
        let work = if rewrite.is_some() { work } else { load(folder, name, &[])? };
        tests.insert(name.clone(), (work, reference.with_context(|| format!("{name} on the driver"))?));
    }
    if let Some(rewrite) = rewrite {
        return selection.check_on(&[&rewrite.label(&driver)], names, "", |name, _| {
            check_rewritten(&tests[name].0, &tests[name].1, rewrite, &driver).map(|()| Outcome::Passed)
        });
    }
    let mut targets = selection.targets();
    let has_meshes = tests.values().any(|(work, _)| matches!(work, Work::DrawMesh { .. }));
    targets.retain(|target| !has_meshes || target.chip.has(Features::MESH_SHADERS));
    selection.check_on(&targets, names, with.expected_failures(), |name, target| {
        let (work, reference) = &tests[name];
        match args.variants {
            true => check_variants(work, reference, target)?,
            false => compare(&picture(work, with.device(target)?)?.colours, &reference.colours, TOLERANCE)?,
        }
        Ok(Outcome::Passed)
    })
}
