//! The geometry and the target of a draw.

use anyhow::{Result, bail, ensure};
use wavesmith::ir::{EntryPoint, Module, Target};
use wavesmith::{Options, Stage};
use wavesmith_runner::emu::Memory;
use wavesmith_runner::emu::format::Format;
use wavesmith_runner::emu::graphics::{DepthTarget, Draw, Topology};
use wavesmith_runner::emu::texture::{Compare, Dimension, Image};
use wavesmith_runner::{Attribute, Buffer, Shader, Work, reflect};

use super::resources::upload;
use super::{Args, Program, load, read};
use crate::arguments::misuse;

pub const MAX_VERTICES: i64 = 1 << 24;
const MAX_EXTENT: u32 = 8192;

pub fn parse_size(text: &str) -> Result<[u32; 2], String> {
    let extent = |text: &str| text.parse().ok().filter(|extent| (1..=MAX_EXTENT).contains(extent));
    let size = text.split_once('x').and_then(|(width, height)| Some([extent(width)?, extent(height)?]));
    size.ok_or(format!("expected a width and a height from 1 to {MAX_EXTENT}, such as 640x480"))
}

impl Args {
    pub(super) fn draw(&self, options: &Options, memory: &mut Memory) -> Result<(Work, Vec<Module>)> {
        let (first, last) = (&self.inputs[0], &self.inputs[self.inputs.len() - 1]);
        // A position-only shader that is given alone is drawn without a fragment shader.
        let is_alone = options.position_only && self.inputs.len() == 1;
        let Program { shader: fragment, module } = match load(last, Stage::Fragment, options)? {
            Some(program) if !is_alone || self.shader.variant.link => program,
            _ if is_alone => {
                Program { module: Shader::idle().read(Stage::Fragment, Target::SPIRV)?, shader: Shader::idle() }
            }
            _ => bail!("{}: no fragment shader", last.display()),
        };
        let (entry, mut modules) = (module.functions[0].entry.clone(), vec![module]);
        let (vertex, (attributes, count)) = match load(first, Stage::Vertex, options)? {
            Some(Program { shader, module }) => {
                let geometry = self.mesh(&module.functions[0].entry, memory)?;
                modules.push(module);
                (shader, geometry)
            }
            None if self.vertices.is_some() || self.vertex_count.is_some() => {
                return Err(misuse("--vertices and --vertex-count need a vertex shader"));
            }
            None => {
                ensure!(self.inputs.len() == 1 && !self.has_variant(), "{}: no vertex shader", first.display());
                (Shader::feeding(&entry), (full_screen(&entry, memory), 3))
            }
        };
        let mut draw = Draw { samples: self.samples, ..Draw::new(self.size, Topology::Triangles, 0..count) };
        let image = |format| Image {
            samples: self.samples,
            ..Image::new(format, Dimension::D2, [self.size[0], self.size[1], 1])
        };
        let mut target = |format| image(format).allocate(memory, &[]);
        let integer = reflect::location_formats(&entry.outputs).remove(&0).filter(|format| format.is_integer());
        draw.colors = vec![Some(
            target(integer.map_or(Format::RGBA8_UNORM, |format| Format::new([8; 4], format.numeric))).into(),
        )];
        let depth = target(Format::D32_FLOAT);
        if options.position_only && (is_alone || self.shader.variant.link) {
            draw.colors.clear();
        }
        depth.clear(memory, [1f32.to_bits(); 4])?;
        draw.depth = Some(DepthTarget { image: depth, compare: Compare::LessOrEqual, write: true });
        Ok((Work::Draw { vertex, between: Default::default(), fragment, attributes, draw: Box::new(draw) }, modules))
    }

    /// The attributes in the vertex file, and how many vertices to draw.
    fn mesh(&self, vertex: &EntryPoint, memory: &mut Memory) -> Result<(Vec<Attribute>, u32)> {
        let Some(path) = &self.vertices else { return Ok((Vec::new(), self.vertex_count.unwrap_or(3))) };
        let (formats, all) = (reflect::location_formats(&vertex.inputs), upload(memory, &read(path)?));
        let (name, stride) = (path.display(), formats.values().map(|format| format.bytes() as u32).sum::<u32>());
        ensure!(stride > 0, "{name}: the vertex shader has no attributes");
        ensure!(
            all.size > 0 && all.size % stride == 0,
            "{name}: its {} bytes are not whole vertices of {stride}",
            all.size
        );
        let count = self.vertex_count.unwrap_or(all.size / stride);
        ensure!(count <= all.size / stride, "{name}: it has only {} vertices", all.size / stride);
        let attributes = formats.into_iter().scan(0, |offset, (location, format)| {
            let buffer = Buffer { address: all.address + u64::from(*offset), size: all.size - *offset };
            *offset += format.bytes() as u32;
            Some(Attribute { location, format, buffer, stride, per_instance: false })
        });
        Ok((attributes.collect(), count))
    }
}

/// One triangle over the whole picture. Each float input gets (u, v, 0, 1), from 0 at the top left to 1 at the bottom
/// right, and each other input gets 0.
fn full_screen(fragment: &EntryPoint, memory: &mut Memory) -> Vec<Attribute> {
    let corners = [[0.0, 0.0], [2.0, 0.0], [0.0, 2.0f32]];
    let mut attribute = |location, format, value: fn([f32; 2]) -> [f32; 4]| {
        let bytes: Vec<u8> = corners.into_iter().flat_map(value).flat_map(f32::to_le_bytes).collect();
        Attribute { location, format, buffer: upload(memory, &bytes), stride: 16, per_instance: false }
    };
    let position = |[u, v]: [f32; 2]| [2.0 * u - 1.0, 2.0 * v - 1.0, 0.0, 1.0];
    let mut attributes = vec![attribute(reflect::free_location(fragment), Format::RGBA32_FLOAT, position)];
    for (location, format) in reflect::location_formats(&fragment.inputs) {
        attributes.push(attribute(
            location,
            format,
            if format.is_integer() { |_| [0.0; 4] } else { |[u, v]| [u, v, 0.0, 1.0] },
        ));
    }
    attributes
}
