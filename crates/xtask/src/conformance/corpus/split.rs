//! Checks that each fragment shader draws the same split as whole, with triangles that overlap and cut through each other.
//!
//! One split is a coarse phase for blocks of one pixel, at a seeded random cut. For the other the shader is first made to
//! run for each sample, by way of one of its inputs. Every phase must pass `spirv-val` and compile, and on the interpreter
//! every byte must be that of the optimised shader. The random cut also runs on the emulator, against the shader as given.

use anyhow::{Context, Result, bail, ensure};
use spirv::{Capability, Decoration, Op};
use wavesmith::ir::{Interpolation, Slot};
use wavesmith::spirv::words_from_bytes;
use wavesmith::{Abi, Compiler, Options, SpirvOptions, Split, SplitOptions, Stage, Wave};
use wavesmith_emu::Memory;
use wavesmith_emu::format::Format;
use wavesmith_emu::graphics::DepthTarget;
use wavesmith_emu::texture::{Compare, Dimension, Image};
use wavesmith_runner::{Buffer, Device, Emulator, Interpreter, Job, Shader, Work};

use super::program::Program;
use super::scene::Scene;
use super::{Args, OURS, judge};
use crate::conformance::{Outcome, Target};
use crate::shaders::{self, contain, spirv_val};

const CORNERS: [[f32; 4]; 9] = [
    [-0.9, -1.1, 0.2, 1.0],
    [2.2, -1.2, 1.6, 2.0],
    [-1.2, 1.4, 0.6, 1.5],
    [1.1, 1.0, 0.1, 1.0],
    [-1.6, 0.9, 1.2, 1.5],
    [0.5, -1.1, 0.6, 1.0],
    [-0.8, -0.7, 0.9, 1.0],
    [0.9, 0.1, 0.3, 1.0],
    [-0.2, 0.9, 0.2, 1.0],
];

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Cut {
    Random,
    Samples,
    /// Reports on a coarse phase for each shader's lighting functions, and checks nothing but that it is valid
    Lighting,
}

pub fn run(args: &Args, cut: Cut, mut names: Vec<String>) -> Result<()> {
    names.retain(|name| wavesmith::Source::stage_in_name(name.as_ref()) == Some(Stage::Fragment));
    if cut == Cut::Lighting {
        return super::split_report::run(args, names);
    }
    args.selection.check(names, "", |name, target| {
        contain(|| if cut == Cut::Random { at_random(args, name, target) } else { by_sample(args, name, target) })
    })
}

/// Also validates each phase.
pub(super) fn split(words: &[u32], options: &SplitOptions) -> Result<Split> {
    let checked = Options { verify: true, ..Options::default() };
    let split = Compiler::new().split(words, &checked, &SpirvOptions::default(), options)?;
    for pass in &split.passes {
        spirv_val(&pass.words).with_context(|| pass.shader.clone())?;
    }
    Ok(split)
}

fn at_random(args: &Args, name: &str, target: Target) -> Result<Outcome> {
    let case = match args.prepare(name, None)? {
        Ok(case) => case,
        Err(reason) => return Ok(Outcome::Skipped(reason)),
    };
    let words = shaders::Shader::load(&args.folder.join(name))?.words;
    let seed = name.bytes().fold(args.selection.seed, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()));
    let split = split(&words, &SplitOptions { random_cut: Some(seed), ..SplitOptions::default() })?;
    if split.passes.len() == 1 {
        return Ok(Outcome::Skipped("no computed value can cross"));
    }
    if !agree(&case.scene, &words, &split, 1)? {
        return Ok(Outcome::Skipped("the overlapping triangles show nothing"));
    }
    let mut emulator = Emulator::new(target.chip, Wave::from_lanes(target.wave).context("a wave size")?, Abi::Vulkan);
    emulator.machine.checks_derivatives = false;
    let (contents, ()) = case.scene.play(|memory| {
        Ok(case.scene.job.in_phases(&split, memory)?.iter().try_for_each(|job| emulator.run(job, memory))?)
    })?;
    let expectation = if target.wave == 32 { &case.wave32 } else { &case.wave64 };
    judge(&case.scene, expectation, [target.wave; 2], &contents, OURS).context("on the emulator")
}

fn by_sample(args: &Args, name: &str, target: Target) -> Result<Outcome> {
    let program = Program::load(&args.folder, name)?;
    let Some(words) = with_sample_input(&program, args.selection.seed)? else {
        return Ok(Outcome::Skipped("it has no input to take at each sample"));
    };
    let split = split(&words, &SplitOptions::default())?;
    if split.passes.len() == 1 {
        return Ok(Outcome::Skipped("nothing is worth a pixel phase"));
    }
    let options = Options { gpu: target.chip, wave: Wave::from_lanes(target.wave), verify: true, ..Options::default() };
    for pass in &split.passes {
        let runs_for_each_sample = Compiler::new().compile(&pass.words, &options)?[0].layout.sample_shading;
        ensure!(runs_for_each_sample == (pass.phase != "pixel"), "the {} phase runs at the wrong rate", pass.phase);
    }
    let (scenes, reason) = args.scenes(&program, 64)?;
    let Some(best) = scenes.first() else { return Ok(Outcome::Skipped(reason)) };
    Ok(if agree(&best.scene, &words, &split, 4)? {
        Outcome::Passed
    } else {
        Outcome::Skipped("the overlapping triangles show nothing")
    })
}

/// The module with one of its interpolated inputs decorated `Sample`.
fn with_sample_input(program: &Program, seed: u64) -> Result<Option<Vec<u32>>> {
    let (words, entry) =
        (words_from_bytes(&program.parts[0].shader.spirv)?, &program.parts[0].module.functions[0].entry);
    let is = |inst: &[u32], op: Op| inst[0] & 0xffff == op as u32;
    let is_input = |id: u32| shaders::instructions(&words).any(|inst| is(inst, Op::Variable) && inst[2..4] == [id, 1]);
    let is_smooth = |at: u32| {
        let mut found =
            entry.inputs.iter().filter(|input| matches!(input.slot, Slot::Location { location, .. } if location == at));
        found.any(|input| {
            input.interpolation != Interpolation::Flat && input.sampling == wavesmith::ir::Sampling::Center
        })
    };
    let is_candidate = |inst: &&[u32]| {
        is(inst, Op::Decorate) && inst[2] == Decoration::Location as u32 && is_smooth(inst[3]) && is_input(inst[1])
    };
    let Some(chosen) =
        fastrand::Rng::with_seed(seed).choice(Vec::from_iter(shaders::instructions(&words).filter(is_candidate)))
    else {
        return Ok(None);
    };
    let mut changed = [&words[..5], &[2 << 16 | Op::Capability as u32, Capability::SampleRateShading as u32]].concat();
    for inst in shaders::instructions(&words) {
        changed.extend(inst);
        if inst == chosen {
            changed.extend([3 << 16 | Op::Decorate as u32, chosen[1], Decoration::Sample as u32]);
        }
    }
    Ok(Some(changed))
}

/// Fails if the split differs from the optimised shader. False if they agree because nothing is drawn.
fn agree(scene: &Scene, words: &[u32], split: &Split, samples: u32) -> Result<bool> {
    let whole = Compiler::new().optimize(words, &Options::default(), &SpirvOptions::default())?.words;
    let draw = |split: Option<&Split>| {
        scene.play(|memory| {
            let (job, targets) = overlapping(&scene.job, &whole, samples, memory)?;
            let jobs = split.map_or_else(|| Ok(vec![job.clone()]), |split| job.in_phases(split, memory))?;
            jobs.iter().try_for_each(|job| Interpreter::new(64).run(job, memory))?;
            let read = |image: &Image| Ok(memory.read_vec(image.address, image.bytes() as usize)?);
            targets.iter().map(read).collect::<Result<Vec<_>>>()
        })
    };
    let (before, after) = (draw(None)?, draw(Some(split))?);
    ensure!(before.0 == after.0, "the split writes other things to memory");
    let words = |images: &[Vec<u8>]| {
        Vec::from_iter(images.concat().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)))
    };
    let (whole, parts) = (words(&before.1), words(&after.1));
    let differs = |(a, b): &(&f32, &f32)| a.to_bits() != b.to_bits() && !(a.is_nan() && b.is_nan());
    if let Some((a, b)) = whole.iter().zip(&parts).find(differs) {
        bail!(
            "{} of {} numbers differ: the first is {b:e}, not {a:e}",
            whole.iter().zip(&parts).filter(differs).count(),
            whole.len()
        );
    }
    Ok(before.1.last().is_some_and(|depth| depth.as_chunks().0.iter().any(|&bytes| f32::from_le_bytes(bytes) != 1.0)))
}

/// A scene's job with three triangles, a depth test and empty targets. Gives those too, the depth buffer last.
fn overlapping(job: &Job, spirv: &[u32], samples: u32, memory: &mut Memory) -> Result<(Job, Vec<Image>)> {
    let mut job = job.clone();
    let Work::Draw { fragment, attributes, draw, .. } = &mut job.work else { bail!("it is no draw") };
    fragment.spirv = Shader::from_words(spirv).spirv;
    let last = attributes.len() - 1;
    for (index, attribute) in attributes.iter_mut().enumerate() {
        let old = memory.read_vec(attribute.buffer.address, attribute.buffer.size as usize)?;
        let corner =
            |vertex: usize| &old[(vertex + vertex / 3) % 3 * attribute.stride as usize..][..attribute.stride as usize];
        let bytes: Vec<u8> = match index == last {
            true => CORNERS.as_flattened().iter().flat_map(|part| part.to_le_bytes()).collect(),
            false => (0..CORNERS.len()).flat_map(corner).copied().collect(),
        };
        attribute.buffer = Buffer { address: memory.allocate(&bytes), size: bytes.len() as u32 };
    }
    (draw.vertices, draw.samples) = ((0..CORNERS.len() as u32).collect(), samples);
    let size = [draw.size[0], draw.size[1], 1];
    let mut empty = |format| Image { samples, ..Image::new(format, Dimension::D2, size) }.allocate(memory, &[]);
    draw.colors.iter_mut().flatten().for_each(|target| target.image = empty(target.image.format));
    let depth = empty(Format::D32_FLOAT);
    depth.clear(memory, [1f32.to_bits(); 4])?;
    draw.depth = Some(DepthTarget { image: depth, compare: Compare::Less, write: true });
    let targets = draw.colors.iter().flatten().map(|target| target.image).chain([depth]).collect();
    Ok((job, targets))
}
