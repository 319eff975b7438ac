//! The geometry and the target of a draw.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use wavesmith::ir::{EntryPoint, Module, Primitive, Target};
use wavesmith::{Options, Stage};
use wavesmith_runner::emu::Memory;
use wavesmith_runner::emu::format::Format;
use wavesmith_runner::emu::graphics::{DepthTarget, Draw, Topology};
use wavesmith_runner::emu::texture::{Compare, Dimension, Image};
use wavesmith_runner::{Attribute, Between, Buffer, Shader, Work, reflect};

use super::resources::upload;
use super::{Args, Program, ShaderFile, read};
use crate::arguments::misuse;

pub const MAX_VERTICES: i64 = 1 << 24;
const MAX_EXTENT: u32 = 8192;

pub fn parse_size(text: &str) -> Result<[u32; 2], String> {
    let extent = |text: &str| text.parse().ok().filter(|extent| (1..=MAX_EXTENT).contains(extent));
    let size = text.split_once('x').and_then(|(width, height)| Some([extent(width)?, extent(height)?]));
    size.ok_or(format!("expected a width and a height from 1 to {MAX_EXTENT}, such as 640x480"))
}

const TOPOLOGIES: [(&str, Topology); 11] = [
    ("points", Topology::Points),
    ("lines", Topology::Lines),
    ("line-strip", Topology::LineStrip),
    ("triangles", Topology::Triangles),
    ("triangle-strip", Topology::TriangleStrip),
    ("triangle-fan", Topology::TriangleFan),
    ("lines-adjacency", Topology::LinesAdjacency),
    ("line-strip-adjacency", Topology::LineStripAdjacency),
    ("triangles-adjacency", Topology::TrianglesAdjacency),
    ("triangle-strip-adjacency", Topology::TriangleStripAdjacency),
    ("patches", Topology::Patches),
];

pub fn parse_topology() -> impl TypedValueParser<Value = Topology> {
    let find = |name: String| TOPOLOGIES.iter().find(|row| row.0 == name).expect("it is a possible value").1;
    PossibleValuesParser::new(TOPOLOGIES.map(|row| row.0)).map(find)
}

/// The stages of a draw, in order, each with the input that holds it.
pub(super) type Origins<'a> = Vec<(Stage, &'a ShaderFile<'a>)>;

/// The first input that has a stage gives it, but the last gives the fragment shader. Where `--entry` names entry
/// points, a stage that a draw can do without runs only if it is named.
pub(super) fn find_stages<'a>(files: &'a [ShaderFile], options: &Options) -> Result<Origins<'a>> {
    use Stage::*;
    let find = |stage| {
        let is_chosen = |file: &&ShaderFile| match stage {
            Vertex | Mesh => file.has(stage),
            _ => file.has(stage) && (options.entry.is_none() || file.named(stage, options).is_some()),
        };
        Some((stage, files.iter().find(is_chosen)?))
    };
    let is_meshed = find(Mesh).is_some_and(|(_, file)| find(Vertex).is_none() || file.named(Mesh, options).is_some());
    let early: &[Stage] =
        if is_meshed { &[Task, Mesh] } else { &[Vertex, TessellationControl, TessellationEvaluation, Geometry] };
    let mut stages: Origins = early.iter().copied().filter_map(find).collect();
    let (first, last) = (&files[0], &files[files.len() - 1]);
    let is_lone_fragment = files.len() == 1 && stages.is_empty() && !first.has(Task);
    ensure!(
        is_meshed || is_lone_fragment || find(Vertex).is_some(),
        "{}: no vertex or mesh shader",
        first.path.display()
    );
    ensure!(last.has(Fragment) || options.position_only, "{}: no fragment shader", last.path.display());
    stages.extend(last.has(Fragment).then_some((Fragment, last)));
    match files.iter().find(|file| stages.iter().all(|stage| stage.1.path != file.path)) {
        Some(file) => bail!("{}: the draw has no use for it", file.path.display()),
        None => Ok(stages),
    }
}

impl Args {
    /// The modules start with the fragment shader's.
    pub(super) fn draw(
        &self,
        origins: &Origins,
        options: &Options,
        memory: &mut Memory,
    ) -> Result<(Work, Vec<Module>)> {
        let link = self.shader.variant.link;
        // A position-only shader that is given alone is drawn without a fragment shader.
        let is_alone = options.position_only && self.inputs.len() == 1 && !link;
        let (mut shaders, mut modules) = (BTreeMap::new(), Vec::new());
        for &(stage, file) in origins.iter().rev().filter(|origin| origin.0 != Stage::Fragment || !is_alone) {
            let Program { shader, module } = file.load(stage, options)?;
            shaders.insert(stage, shader);
            modules.push(module);
        }
        let fragment = shaders.remove(&Stage::Fragment);
        let shows_depth = options.position_only && (link || fragment.is_none());
        if fragment.is_none() {
            modules.insert(0, Shader::idle().read(Stage::Fragment, Target::SPIRV)?);
        }
        ensure!(!shaders.is_empty() || !self.has_variant(), "{}: no vertex shader", self.inputs[0].display());
        let entries: Vec<_> = modules.iter().map(|module| &module.functions[0].entry).collect();
        let (fragment, mut draw) =
            (fragment.unwrap_or_else(Shader::idle), self.targets(entries[0], shows_depth, memory)?);
        let vertex = entries.iter().find(|entry| entry.stage == Stage::Vertex);
        if vertex.is_none() && (self.vertices.is_some() || self.vertex_count.is_some() || self.topology.is_some()) {
            return Err(misuse("--vertices, --vertex-count and --topology need a vertex shader"));
        }
        let stages = [Stage::TessellationControl, Stage::TessellationEvaluation];
        let tessellation = match stages.map(|stage| shaders.remove(&stage)) {
            [Some(control), Some(evaluation)] => Some(Box::new([control, evaluation])),
            [None, None] if self.patch_size.is_some() => return Err(misuse("--patch-size needs tessellation shaders")),
            [None, None] => None,
            _ => bail!("tessellation needs both its control and its evaluation shader"),
        };
        if let Some(mesh) = shaders.remove(&Stage::Mesh) {
            let (task, groups) = (shaders.remove(&Stage::Task), self.groups.unwrap_or([1; 3]));
            return Ok((Work::DrawMesh { task, mesh, fragment, groups, draw }, modules));
        }
        if self.groups.is_some() {
            return Err(misuse("--groups is for compute, task and mesh shaders"));
        }
        let corners = self.choose_topology(&entries, &mut draw);
        let (attributes, count) = match vertex {
            Some(vertex) => self.attributes(vertex, corners, memory)?,
            None => (full_screen(entries[0], memory), 3),
        };
        draw.vertices = (0..count).collect();
        let vertex = shaders.remove(&Stage::Vertex).unwrap_or_else(|| Shader::feeding(entries[0]));
        let between = Between { tessellation, geometry: shaders.remove(&Stage::Geometry).map(Box::new) };
        Ok((Work::Draw { vertex, between, fragment, attributes, draw }, modules))
    }

    /// Gives the vertices of one primitive of the kind that the shaders take.
    fn choose_topology(&self, entries: &[&EntryPoint], draw: &mut Draw) -> u32 {
        let tessellates =
            |entry: &&&EntryPoint| matches!(entry.stage, Stage::TessellationControl | Stage::TessellationEvaluation);
        let patch_size = entries.iter().filter(tessellates).map(|entry| entry.primitives.max_vertices).max();
        let taken = entries.iter().find_map(|entry| entry.primitives.input).unwrap_or(Primitive::Triangles);
        draw.patch_size = self.patch_size.or(patch_size).unwrap_or(taken.vertices());
        draw.topology = self.topology.unwrap_or(match taken {
            _ if patch_size.is_some() => Topology::Patches,
            Primitive::Points => Topology::Points,
            Primitive::Lines => Topology::Lines,
            Primitive::LinesAdjacency => Topology::LinesAdjacency,
            Primitive::Triangles => Topology::Triangles,
            Primitive::TrianglesAdjacency => Topology::TrianglesAdjacency,
        });
        draw.patch_size
    }

    /// A draw with no vertices yet.
    fn targets(&self, entry: &EntryPoint, shows_depth: bool, memory: &mut Memory) -> Result<Box<Draw>> {
        let mut draw = Draw { samples: self.samples, ..Draw::new(self.size, Topology::Triangles, []) };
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
        if shows_depth {
            draw.colors.clear();
        }
        depth.clear(memory, [1f32.to_bits(); 4])?;
        draw.depth = Some(DepthTarget { image: depth, compare: Compare::LessOrEqual, write: true });
        Ok(Box::new(draw))
    }

    /// The attributes in the vertex file, and how many vertices to draw.
    fn attributes(&self, vertex: &EntryPoint, corners: u32, memory: &mut Memory) -> Result<(Vec<Attribute>, u32)> {
        let Some(path) = &self.vertices else { return Ok((Vec::new(), self.vertex_count.unwrap_or(corners))) };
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
