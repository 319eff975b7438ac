//! Draws a shader whole and split, and compares the two.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use image::{ImageFormat, Rgba, RgbaImage};
use wavesmith::{Options, SpirvOptions, Split};
use wavesmith_runner::emu::format::Format;
use wavesmith_runner::{Job, Work};

use super::resources::picture;
use super::{Args, Files, Setup};
use crate::arguments::{Processor, misuse};
use crate::output::Console;
use crate::split::split_file;

/// How much the picture of the difference is brightened.
const GAIN: u8 = 16;

impl Args {
    pub(super) fn is_split(&self) -> bool {
        self.split || self.phases.resolve || !self.phases.coarse.is_empty()
    }

    pub(super) fn run_split(&self, console: &mut Console) -> Result<Files> {
        let Some(output) = self.output.as_deref().filter(|_| !self.has_variant()) else {
            return Err(misuse(
                "a split is drawn, so it needs -o OUT.png, and goes with neither --link nor --position-only",
            ));
        };
        // Each gets memory of its own, since a shader may write to it.
        let (mut whole, mut parts) = (self.set_up(console)?, self.set_up(console)?);
        let Work::Draw { fragment, draw, .. } = &whole.job.work else {
            bail!("a draw with a mesh shader cannot be split")
        };
        let mut phases = self.phases.options(draw.samples)?;
        phases.set = phases.set.or(whole.job.bindings.iter().map(|bound| bound.set.saturating_add(1)).max());
        let options = Options { entry: fragment.entry.clone(), ..whole.options.clone() };
        let spirv = SpirvOptions { freeze_specs: true, ..SpirvOptions::default() };
        let split = split_file(&self.inputs[self.inputs.len() - 1], &options, &spirv, &phases, console)?;

        let before = self.execute(&whole.job.clone(), &mut whole, console)?;
        let (jobs, mut counts) = (parts.job.in_phases(&split, &mut parts.memory)?, Vec::new());
        for job in &jobs {
            counts.push(self.execute(job, &mut parts, console)?);
        }
        let [original, picture] = [colours(&whole)?, colours(&parts)?];
        let mut report = self.savings(&split, before, &counts);
        report +=
            &format!("attachments: {} bytes written, and read again\n", attachment_bytes(&jobs[..jobs.len() - 1]));
        console.print(report + &error(&original, &picture))?;

        let mut files = self.results(&parts.job, &parts.memory)?;
        files.push((beside(output, "difference"), png(&difference(&original, &picture))?));
        files.push((beside(output, "original"), png(&original)?));
        Ok(files)
    }

    fn savings(&self, split: &Split, before: u64, counts: &[u64]) -> String {
        let unit = if let Processor::Interpreter = self.gpu { "IR instructions" } else { "instructions" };
        let after: u64 = counts.iter().sum();
        let each: Vec<_> =
            split.passes.iter().zip(counts).map(|(pass, count)| format!("{} {count}", pass.phase)).collect();
        let (ratio, saved) = (before as f64 / after.max(1) as f64, 100.0 * (1.0 - after as f64 / before.max(1) as f64));
        format!(
            "executed {unit}: {before} whole, {after} split ({})\nsaved: {saved:.1}% ({ratio:.2}x)\n",
            each.join(", ")
        )
    }
}

fn colours(setup: &Setup) -> Result<RgbaImage> {
    let Work::Draw { draw, .. } = &setup.job.work else { bail!("only a draw has a picture") };
    let Some(Some(target)) = draw.colors.first() else { bail!("a draw has a target") };
    picture(&target.image, &setup.memory)
}

fn attachment_bytes(jobs: &[Job]) -> u64 {
    let draws = jobs.iter().filter_map(|job| if let Work::Draw { draw, .. } = &job.work { Some(draw) } else { None });
    let texels =
        |image: &wavesmith_runner::emu::texture::Image| u64::from(image.size[0] * image.size[1] * image.samples);
    let images = draws.flat_map(|draw| draw.colors.iter().flatten()).map(|target| target.image);
    images.map(|image| texels(&image) * Format::bytes(image.format) as u64).sum()
}

/// The peak signal-to-noise ratio is that of red, green and blue.
fn error(original: &RgbaImage, split: &RgbaImage) -> String {
    let steps = || original.iter().zip(split.iter()).map(|(&a, &b)| a.abs_diff(b));
    let Some(largest @ 1..) = steps().max() else { return "error: none, the pictures are identical\n".into() };
    let colours = || steps().enumerate().filter(|(at, _)| at % 4 != 3).map(|(_, step)| f64::from(step).powi(2));
    let psnr = 10.0 * (255.0 * 255.0 * colours().count() as f64 / colours().sum::<f64>()).log10();
    format!("error: {psnr:.1} dB PSNR, at most {largest} of 255\n")
}

fn difference(original: &RgbaImage, split: &RgbaImage) -> RgbaImage {
    RgbaImage::from_fn(original.width(), original.height(), |x, y| {
        let step = |channel: usize| original[(x, y)][channel].abs_diff(split[(x, y)][channel]).saturating_mul(GAIN);
        Rgba([step(0), step(1), step(2), u8::MAX])
    })
}

fn beside(output: &Path, label: &str) -> PathBuf {
    output.with_extension(label).with_added_extension("png")
}

pub(super) fn png(picture: &RgbaImage) -> Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, ImageFormat::Png)?;
    Ok(bytes.into_inner())
}
