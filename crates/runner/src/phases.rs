//! The draws that stand for one whose fragment shader has been split.

use wavesmith::{DepthBuffer, Pass, Split};
use wavesmith_emu::Memory;
use wavesmith_emu::format::Format;
use wavesmith_emu::graphics::{DepthTarget, Draw};
use wavesmith_emu::texture::{Compare, Dimension, Image, Place};

use crate::{Binding, Error, Job, Resource, Shader, Work};

impl Job {
    /// A job for each pass of `split`, to be run in order. Their attachments and depth buffers are made in `memory`.
    pub fn in_phases(&self, split: &Split, memory: &mut Memory) -> Result<Vec<Self>, Error> {
        let (mut jobs, mut bindings, mut last_depth) = (Vec::new(), self.bindings.clone(), None);
        for pass in &split.passes {
            let mut job = Self { bindings: bindings.clone(), ..self.clone() };
            let Work::Draw { fragment, draw, .. } = &mut job.work else {
                return Err(Error::Job("only a draw has phases".into()));
            };
            fragment.spirv = Shader::from_words(&pass.words).spirv;
            if pass.depth != DepthBuffer::Target {
                shrink(draw, pass);
                draw.depth = match (pass.depth, draw.depth) {
                    (DepthBuffer::Equal, _) => {
                        last_depth.map(|own| DepthTarget { compare: Compare::Equal, write: false, ..own })
                    }
                    (_, Some(target)) => {
                        Some(DepthTarget { image: copy_depth(&target.image, draw, pass, memory)?, ..target })
                    }
                    _ => None,
                };
                last_depth = draw.depth;
                draw.colors.clear();
            }
            for attachment in split.attachments.iter().filter(|attachment| pass.writes.contains(&attachment.name)) {
                let (set, binding) = (attachment.set, attachment.binding);
                if !self.elements(set, binding).is_empty() {
                    return Err(Error::Job(format!(
                        "binding {set}.{binding} is taken, so the attachments need another set"
                    )));
                }
                let image = image_for(draw, Format::from_name(attachment.format).expect("a float format"), memory);
                draw.colors.push(Some(image.into()));
                bindings.push(Binding { set, binding, elements: vec![Resource::SampledImage(image)] });
            }
            jobs.push(job);
        }
        Ok(jobs)
    }
}

fn shrink(draw: &mut Draw, pass: &Pass) {
    for (axis, divisor) in pass.size_divisor.into_iter().enumerate() {
        draw.size[axis] = (draw.size[axis] / divisor).max(1);
        draw.viewport.origin[axis] /= divisor as f32;
        draw.viewport.size[axis] /= divisor as f32;
    }
    if !pass.multisampled {
        (draw.samples, draw.sample_mask) = (1, !0);
    }
}

fn image_for(draw: &Draw, format: Format, memory: &mut Memory) -> Image {
    Image { samples: draw.samples, ..Image::new(format, Dimension::D2, [draw.size[0], draw.size[1], 1]) }
        .allocate(memory, &[])
}

/// A block takes the depth of its first pixel.
fn copy_depth(target: &Image, draw: &Draw, pass: &Pass, memory: &mut Memory) -> Result<Image, Error> {
    let (image, [width, height]) = (image_for(draw, target.format, memory), pass.size_divisor);
    for (x, y) in (0..draw.size[1]).flat_map(|y| (0..draw.size[0]).map(move |x| (x, y))) {
        for sample in 0..draw.samples {
            let depth = target.load(memory, Place { sample, ..Place::at(x * width, y * height) })?;
            image.store(memory, Place { sample, ..Place::at(x, y) }, depth)?;
        }
    }
    Ok(image)
}
