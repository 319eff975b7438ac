//! `RUN`, `CLEAR` and `COPY`: the commands that change memory.

use wavesmith::Stage;
use wavesmith_emu::format::{Format, Numeric};
use wavesmith_emu::graphics::{ColorTarget, DepthTarget, Draw, Topology};
use wavesmith_emu::texture::Image;

use super::data::Number;
use super::lexer::Lexer;
use super::pipeline::{Descriptor, Pipeline, Usage};
use super::{Result, Script, fail, plain};
use crate::{Attribute, Between, Binding, Buffer, Job, Resource, Shader, Work};

const MAX_VERTICES: u32 = 1 << 24;
const DRAWS: &str = "DRAW_ARRAY, DRAW_RECT, DRAW_GRID or DRAW_MESH";

const TOPOLOGIES: &[(&str, Topology)] = &[
    ("POINT_LIST", Topology::Points),
    ("LINE_LIST", Topology::Lines),
    ("LINE_STRIP", Topology::LineStrip),
    ("TRIANGLE_LIST", Topology::Triangles),
    ("TRIANGLE_STRIP", Topology::TriangleStrip),
    ("TRIANGLE_FAN", Topology::TriangleFan),
    ("LINE_LIST_WITH_ADJACENCY", Topology::LinesAdjacency),
    ("LINE_STRIP_WITH_ADJACENCY", Topology::LineStripAdjacency),
    ("TRIANGLE_LIST_WITH_ADJACENCY", Topology::TrianglesAdjacency),
    ("TRIANGLE_STRIP_WITH_ADJACENCY", Topology::TriangleStripAdjacency),
    ("PATCH_LIST", Topology::Patches),
];

impl Script<'_> {
    pub(super) fn run_pipeline(&mut self, lexer: &mut Lexer) -> Result<()> {
        lexer.eat("TIMED_EXECUTION");
        let pipeline = &self.pipelines[self.pipelines.find(lexer)?].clone();
        let work = if pipeline.is_graphics {
            self.read_draw(lexer, pipeline)?
        } else {
            let groups = [lexer.count()?, lexer.count()?, lexer.count()?];
            Work::Dispatch { shader: shader(pipeline, Stage::Compute)?, groups }
        };
        lexer.end_of_line()?;
        let mut bindings = Vec::new();
        for (&(set, binding), descriptors) in &pipeline.descriptors {
            let elements = descriptors.iter().map(|&descriptor| self.resource(descriptor)).collect::<Result<_>>()?;
            bindings.push(Binding { set, binding, elements });
        }
        let push_constants = pipeline.push_constants.map(|buffer| self.buffers[buffer].contents(&self.memory));
        let job = Job { work, bindings, push_constants: push_constants.transpose()?.unwrap_or_default() };
        self.host.run(&job, pipeline.subgroup_size, &mut self.memory)
    }

    fn read_draw(&mut self, lexer: &mut Lexer, pipeline: &Pipeline) -> Result<Work> {
        let (command, optional) = (lexer.word(DRAWS)?, |stage| pipeline.shaders.get(&stage).cloned());
        let is_foreign = |stage: &&Stage| {
            **stage != Stage::Fragment && matches!(stage, Stage::Task | Stage::Mesh) != (command == "DRAW_MESH")
        };
        let (attributes, draw) = match (command, pipeline.shaders.keys().find(is_foreign)) {
            ("DRAW_ARRAY", None) => self.read_array(lexer, pipeline)?,
            ("DRAW_RECT", None) => self.read_grid(lexer, pipeline, false)?,
            ("DRAW_GRID", None) => self.read_grid(lexer, pipeline, true)?,
            ("DRAW_MESH", None) => {
                return Ok(Work::DrawMesh {
                    task: optional(Stage::Task),
                    mesh: shader(pipeline, Stage::Mesh)?,
                    fragment: shader(pipeline, Stage::Fragment)?,
                    groups: [lexer.count()?, lexer.count()?, lexer.count()?],
                    draw: Box::new(self.with_targets(Draw::new(pipeline.size, Topology::Triangles, []), pipeline)?),
                });
            }
            (_, Some(stage)) if command.starts_with("DRAW_") => fail!("{command} runs no {} shader", stage.name()),
            _ => fail!("expected {DRAWS}, found `{command}`"),
        };
        let tessellation = match [Stage::TessellationControl, Stage::TessellationEvaluation].map(optional) {
            [Some(control), Some(evaluation)] => Some(Box::new([control, evaluation])),
            [None, None] => None,
            _ => fail!("tessellation needs both its control and its evaluation shader"),
        };
        Ok(Work::Draw {
            vertex: shader(pipeline, Stage::Vertex)?,
            between: Between { tessellation, geometry: optional(Stage::Geometry).map(Box::new) },
            fragment: shader(pipeline, Stage::Fragment)?,
            attributes,
            draw: Box::new(self.with_targets(draw, pipeline)?),
        })
    }

    fn resource(&self, descriptor: Descriptor) -> Result<Resource> {
        let (usage, buffer, offset, range, level, sampler) = match descriptor {
            Descriptor::Sampler(sampler) => return Ok(Resource::Sampler(sampler)),
            Descriptor::Buffer { usage, buffer, offset, range, level, sampler } => {
                (usage, buffer, offset, range, level, sampler)
            }
        };
        let (span, buffer) = (self.span(buffer, offset, range)?, &self.buffers[buffer]);
        Ok(match (usage, sampler) {
            (Usage::Uniform, _) => Resource::UniformBuffer(span),
            (Usage::Storage, _) => Resource::StorageBuffer(span),
            (Usage::UniformTexels, _) => Resource::SampledImage(buffer.texel_buffer()?),
            (Usage::StorageTexels, _) => Resource::StorageImage(buffer.texel_buffer()?),
            (Usage::StorageImage, _) => Resource::StorageImage(Image { levels: 1, ..buffer.image(level)? }),
            (_, None) => Resource::SampledImage(buffer.image(level)?),
            (_, Some(sampler)) => Resource::CombinedImageSampler(buffer.image(level)?, sampler),
        })
    }

    fn span(&self, buffer: usize, offset: u32, range: Option<u32>) -> Result<Buffer> {
        let buffer = &self.buffers[buffer];
        match (buffer.bytes as u32).checked_sub(offset).filter(|&rest| range.is_none_or(|range| range <= rest)) {
            Some(rest) => Ok(Buffer { address: buffer.address + u64::from(offset), size: range.unwrap_or(rest) }),
            None => fail!("the offset and range reach past the {} bytes of {}", buffer.bytes, buffer.name),
        }
    }

    fn read_array(&self, lexer: &mut Lexer, pipeline: &Pipeline) -> Result<(Vec<Attribute>, Draw)> {
        let topology = lexer.keyword("AS")?.choice(TOPOLOGIES)?;
        let indices = lexer.eat("INDEXED").then(|| self.indices(pipeline)).transpose()?;
        let mut attributes = Vec::new();
        for (&location, data) in &pipeline.vertex_data {
            let (format, stride, per_instance) = (data.format, data.stride, data.per_instance);
            let buffer = self.span(data.buffer, data.offset, None)?;
            attributes.push(Attribute { location, format, buffer, stride, per_instance });
        }
        let stored = attributes.iter().filter(|attribute| !attribute.per_instance);
        let stored = stored.map(|attribute| attribute.buffer.size.div_ceil(attribute.stride.max(1))).min();
        let available = indices.as_ref().map_or(stored, |indices| Some(indices.len() as u32));
        let start = lexer.count_after("START_IDX")?.unwrap_or(0);
        let end = lexer.count_after("COUNT")?.map(|count| start.saturating_add(count)).or(available);
        let Some(end) = end.filter(|&end| start <= end && end <= available.unwrap_or(MAX_VERTICES)) else {
            fail!("the draw needs more vertices or indices than are bound");
        };
        let vertices = (start..end).map(|at| indices.as_ref().map_or(at, |indices| indices[at as usize]));
        let first = lexer.count_after("START_INSTANCE")?.unwrap_or(0);
        let instances = first..first.saturating_add(lexer.count_after("INSTANCE_COUNT")?.unwrap_or(1));
        Ok((
            attributes,
            Draw { instances, patch_size: pipeline.patch_size, ..Draw::new(pipeline.size, topology, vertices) },
        ))
    }

    fn indices(&self, pipeline: &Pipeline) -> Result<Vec<u32>> {
        let Some(buffer) = pipeline.index_data.map(|buffer| &self.buffers[buffer]) else {
            fail!("an indexed draw needs INDEX_DATA");
        };
        let (bytes, component) = (buffer.contents(&self.memory)?, buffer.element.component);
        let index = |element| match component.load(element) {
            Some(number @ Number::Int(_)) => Ok(component.bits(number) as u32),
            _ => fail!("the indices in {} are not integers", buffer.name),
        };
        bytes.chunks(buffer.element.stride).map(index).collect()
    }

    /// Two triangles for each cell, with their positions at location 0.
    fn read_grid(&mut self, lexer: &mut Lexer, pipeline: &Pipeline, has_cells: bool) -> Result<(Vec<Attribute>, Draw)> {
        let origin = [lexer.keyword("POS")?.float()?, lexer.float()?];
        let size = [lexer.keyword("SIZE")?.float()?, lexer.float()?];
        let cells = if has_cells { [lexer.keyword("CELLS")?.count()?, lexer.count()?] } else { [1, 1] };
        let count = cells[0].saturating_mul(cells[1]).saturating_mul(6);
        if !(1..=MAX_VERTICES).contains(&count) {
            fail!("a draw has from 1 to {MAX_VERTICES} vertices");
        }
        let position = |vertex: u32| {
            let cell = [vertex / 6 % cells[0], vertex / 6 / cells[0]];
            let corner = [[0, 1], [0, 0], [1, 1], [1, 1], [0, 0], [1, 0]][vertex as usize % 6];
            [0, 1].map(|axis| {
                let pixel = origin[axis] + size[axis] * (cell[axis] + corner[axis]) as f32 / cells[axis] as f32;
                pixel / pipeline.size[axis] as f32 * 2.0 - 1.0
            })
        };
        let bytes: Vec<u8> = (0..count).flat_map(position).flat_map(f32::to_le_bytes).collect();
        let buffer = Buffer { address: self.memory.allocate(&bytes), size: bytes.len() as u32 };
        let format = Format::new([32, 32, 0, 0], Numeric::Float);
        let attribute = Attribute { location: 0, format, buffer, stride: 8, per_instance: false };
        Ok((vec![attribute], Draw::new(pipeline.size, Topology::Triangles, 0..count)))
    }

    fn with_targets(&self, mut draw: Draw, pipeline: &Pipeline) -> Result<Draw> {
        for (&location, &(buffer, level)) in &pipeline.colors {
            let image = self.target(buffer, level)?;
            draw.colors.resize(location as usize, None);
            draw.colors.push(Some(ColorTarget { blend: pipeline.blend, ..image.into() }));
        }
        if let Some(buffer) = pipeline.depth_buffer.filter(|_| pipeline.depth.test) {
            let (compare, write) = (pipeline.depth.compare, pipeline.depth.write);
            draw.depth = Some(DepthTarget { image: self.target(buffer, 0)?, compare, write });
        }
        let images = draw.colors.iter().flatten().map(|color| color.image).chain(draw.depth.map(|depth| depth.image));
        let images: Vec<_> = images.collect();
        draw.samples = images.first().map_or(1, |image| image.samples);
        if images.iter().any(|image| image.samples != draw.samples || image.size[..2] != draw.size) {
            fail!("the attachments differ in size or in their number of samples");
        }
        Ok(Draw { viewport: pipeline.viewport.unwrap_or(draw.viewport), depth_clamp: pipeline.depth.clamp, ..draw })
    }

    fn target(&self, buffer: usize, level: u32) -> Result<Image> {
        Ok(Image { levels: 1, ..self.buffers[buffer].image(level)? })
    }

    pub(super) fn clear(&mut self, lexer: &mut Lexer) -> Result<()> {
        let pipeline = &self.pipelines[self.pipelines.find(lexer)?];
        for &(buffer, level) in pipeline.colors.values() {
            let image = self.target(buffer, level)?;
            let channel = |value: f32| if image.format.is_integer() { value as u32 } else { (value / 255.0).to_bits() };
            image.clear(&self.memory, pipeline.clear_color.map(channel)).map_err(plain)?;
        }
        if let Some(buffer) = pipeline.depth_buffer {
            self.target(buffer, 0)?.clear(&self.memory, [pipeline.clear_depth.to_bits(); 4]).map_err(plain)?;
        }
        Ok(())
    }

    pub(super) fn copy(&mut self, lexer: &mut Lexer) -> Result<()> {
        let (from, to) = (self.buffers.find(lexer)?, self.buffers.find(lexer.keyword("TO")?)?);
        let (from, to) = (self.buffers[from].clone(), &mut self.buffers[to]);
        let bytes = from.contents(&self.memory)?;
        if to.bytes == 0 && to.element == from.element {
            (to.address, to.bytes, to.shape) = (self.memory.allocate(&bytes), bytes.len(), from.shape);
        } else if to.bytes == from.bytes && to.element == from.element {
            self.memory.write(to.address, &bytes).map_err(plain)?;
        } else {
            fail!("{} and {} differ in type or size", from.name, to.name);
        }
        Ok(())
    }
}

fn shader(pipeline: &Pipeline, stage: Stage) -> Result<Shader> {
    let Some(shader) = pipeline.shaders.get(&stage) else {
        fail!("a pipeline with no {} shader is not supported", stage.name());
    };
    Ok(shader.clone())
}
