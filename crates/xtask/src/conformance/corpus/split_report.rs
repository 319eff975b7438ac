//! What a 2x2 coarse phase does for the lighting functions of production shaders, on their seeded scenes.

use anyhow::{Result, bail, ensure};
use wavesmith::{Compiler, Options, SpirvOptions, SplitOptions};
use wavesmith_emu::Memory;
use wavesmith_emu::format::Format;
use wavesmith_emu::graphics::Viewport;
use wavesmith_emu::texture::{Dimension, Image};
use wavesmith_runner::{Device, Emulator, Job, Work};

use super::Args;
use super::program::Program;
use super::scene::Scene;
use crate::bench::timing;
use crate::driver::Vulkan;
use crate::shaders;

const SHADERS: usize = 10;
const EMULATED_SIZE: u32 = 64;
const TIMED_SIZE: u32 = 512;

pub fn run(args: &Args, names: Vec<String>) -> Result<()> {
    let (lavapipe, mut ratios) = (Vulkan::for_timing()?, Vec::new());
    println!(
        "shader | functions | instructions whole, split | PSNR | lavapipe ms whole, split | bytes a pixel | split / opt"
    );
    for name in args.selection.pick(names) {
        let words = shaders::Shader::load(&args.folder.join(&name))?.words;
        let mut coarse = wavesmith::spirv::function_names(&words)?;
        coarse.retain(|name| name.starts_with("compute") && name.ends_with("Lighting"));
        let options = SplitOptions { coarse, ..SplitOptions::default() };
        if options.coarse.is_empty() || ratios.len() == SHADERS {
            continue;
        }
        let split = match super::split::split(&words, &options) {
            Ok(split) if split.passes.len() > 1 => split,
            Ok(split) => {
                println!("{name}: {}", split.warnings[0]);
                continue;
            }
            Err(error) if error.is::<wavesmith::Error>() => {
                println!("{name}: {error}");
                continue;
            }
            Err(error) => return Err(error),
        };
        let program = Program::load(&args.folder, &name)?;
        let Some(best) = args.scenes(&program, 64)?.0.into_iter().next() else { continue };
        let passes = |job: &Job, memory: &mut Memory, is_split| {
            Ok(if is_split { job.in_phases(&split, memory)? } else { vec![job.clone()] })
        };
        let [whole, parts] =
            [false, true].map(|is_split| emulate(&best.scene, |job, memory| passes(job, memory, is_split)));
        let [before, after] =
            [false, true].map(|is_split| time(&lavapipe, &best.scene, |job, memory| passes(job, memory, is_split)));
        let ((whole, original), (parts, picture)) = (whole?, parts?);
        let colours = original.iter().zip(&picture).enumerate().filter(|(at, _)| at % 4 != 3);
        let squares: f64 = colours.map(|(_, (&a, &b))| f64::from(a.abs_diff(b)).powi(2)).sum();
        let psnr = 10.0 * (255.0 * 255.0 * 0.75 * original.len() as f64 / squares).log10();
        let texel: usize =
            split.attachments.iter().filter_map(|image| Format::from_name(image.format)).map(Format::bytes).sum();

        let (compiler, plain, output) = (&mut Compiler::new(), &Options::default(), &SpirvOptions::default());
        let optimizing = timing::least_of(9, || compiler.optimize(&words, plain, output)).cpu;
        ratios.push(timing::least_of(9, || compiler.split(&words, plain, output, &options)).cpu / optimizing);
        let (functions, ratio) = (options.coarse.join(" "), ratios[ratios.len() - 1]);
        println!(
            "{name} | {functions} | {whole} {parts} | {psnr:.1} | {:.1} {:.1} | {} | {ratio:.2}",
            before?,
            after?,
            texel / 4
        );
    }
    ensure!(!ratios.is_empty(), "no shader has a lighting function that can be coarse");
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!("Splitting takes {mean:.2} times as long as optimising (geometric mean of {})", ratios.len());
    Ok(())
}

/// The scene's job, drawing its first colour to an empty RGBA8 target of another size.
fn enlarged(scene: &Scene, size: u32, memory: &mut Memory) -> Result<(Job, Image)> {
    let mut job = scene.job.clone();
    let Work::Draw { draw, .. } = &mut job.work else { bail!("it is no draw") };
    let image = Image::new(Format::RGBA8_UNORM, Dimension::D2, [size, size, 1]).allocate(memory, &[]);
    (draw.size, draw.colors, draw.depth) = ([size; 2], vec![Some(image.into())], None);
    draw.viewport = Viewport { size: [size as f32; 2], ..draw.viewport };
    Ok((job, image))
}

/// The instructions that the waves ran, and the picture.
fn emulate(scene: &Scene, passes: impl Fn(&Job, &mut Memory) -> Result<Vec<Job>>) -> Result<(u64, Vec<u8>)> {
    let mut emulator = Emulator::default();
    (emulator.machine.checks_derivatives, emulator.machine.executed) = (false, Some(0.into()));
    let (_, picture) = scene.play(|memory| {
        let (job, image) = enlarged(scene, EMULATED_SIZE, memory)?;
        passes(&job, memory)?.iter().try_for_each(|job| emulator.run(job, memory))?;
        Ok(memory.read_vec(image.address, image.bytes() as usize)?)
    })?;
    Ok((emulator.machine.executed.unwrap_or_default().into_inner(), picture))
}

/// Milliseconds of CPU time, less those of the same passes with no vertices, which only copy the resources.
fn time(lavapipe: &Vulkan, scene: &Scene, passes: impl Fn(&Job, &mut Memory) -> Result<Vec<Job>>) -> Result<f64> {
    let (_, seconds) = scene.play(|memory| {
        let (job, mut total) = (enlarged(scene, TIMED_SIZE, memory)?.0, 0.0);
        for mut job in passes(&job, memory)? {
            let least = |job: &Job| {
                (0..4).try_fold(f64::INFINITY, |least, _| anyhow::Ok(least.min(lavapipe.time(job, memory)?)))
            };
            total += least(&job)?;
            if let Work::Draw { draw, .. } = &mut job.work {
                draw.vertices.truncate(1);
            }
            total -= least(&job)?;
        }
        Ok(total)
    })?;
    Ok(1000.0 * seconds)
}
