//! A job for any one module: seeded resources for all that it declares, and a partner if it is a graphics stage.

use anyhow::Result;
use wavesmith::ir::{self, EntryPoint, ImageArgs, ImageOperand, ImageType, Module, Op, Slot, Space, Stage, Type};
use wavesmith_emu::Memory;
use wavesmith_emu::format::Format;
use wavesmith_emu::graphics::{ColorTarget, DepthTarget, Draw, Topology};
use wavesmith_emu::texture::{AddressMode, Compare, Dimension, Filter, Image, Sampler};
use wavesmith_runner::reflect::{self, Declared, Kind};
use wavesmith_runner::{Attribute, Binding, Buffer, Job, Resource, Shader, Work};

use super::data::{self, Cell, Source, Style};
use super::program::{Part, Program};

const TARGET_SIZE: [u32; 2] = [12, 8];
const IMAGE_SIZE: [u32; 3] = [16, 16, 4];
const VERTICES: u32 = 72;
/// Of one array: more than any parameter counts to.
const MAX_DESCRIPTORS: u32 = 260;
const DISTINCT_DESCRIPTORS: usize = 3;

/// One allocation, as it is before the job runs.
pub struct Region {
    pub name: String,
    pub address: u64,
    pub bytes: Vec<u8>,
    pub shape: Shape,
}

pub enum Shape {
    Buffer(Vec<Cell>),
    Texels(Format),
}

pub struct Scene {
    pub job: Job,
    pub stage: Stage,
    pub regions: Vec<Region>,
    /// The job holds addresses, which mean nothing to a device with a memory of its own.
    pub has_pointers: bool,
    /// It takes a derivative inside a construct, where a quad may be incomplete.
    pub has_nested_derivatives: bool,
}

#[derive(Clone, Copy)]
pub struct Purpose {
    /// Without this, no result depends on a level of detail.
    pub has_levels: bool,
    /// A vertex shader's scene has a depth buffer, and shows nothing that a depth pass may drop.
    pub is_depth_pass: bool,
}

struct Builder<'a> {
    module: &'a Module,
    source: Source,
    purpose: Purpose,
    memory: Memory,
    regions: Vec<Region>,
}

impl Scene {
    pub fn new(program: &Program, style: Style, seed: u64, purpose: Purpose) -> Self {
        let (Part { shader, module }, parts) = (&program.parts[0], &program.parts);
        let source = Source { random: fastrand::Rng::with_seed(seed), style, pointee: None };
        let mut builder = Builder { module, source, purpose, memory: Memory::new(), regions: Vec::new() };
        let function = &module.functions[0];
        let has_pointers = program.instructions().any(|inst| inst.op == Op::FromAddress);
        if has_pointers {
            let format = Format::from_name("R16_SFLOAT").expect("a known format");
            builder.source.pointee = Some(builder.elements("physical memory", format, 1 << 16).address);
        }
        let mut depth = 0;
        let has_nested_derivatives = program.instructions().any(|inst| {
            depth += i32::from(inst.op.opens()) - i32::from(inst.op == Op::End);
            depth > 0 && matches!(inst.op, Op::Derivative | Op::SampleImplicit | Op::QueryLod)
        });
        let (mut bindings, mut push_constants) = (Vec::new(), Vec::new());
        // Where stages declare one resource, a stage that uses it knows best what it is.
        for (is_used, Part { module, .. }) in
            [true, false].into_iter().flat_map(|used| parts.iter().map(move |part| (used, part)))
        {
            builder.module = module;
            builder.bind(&mut bindings, is_used);
        }
        for Part { module, .. } in parts {
            if let Some(global) = module.decls.globals.iter().find(|global| global.space == Space::PushConstant) {
                let bytes = builder.source.buffer(&data::cells(&module.decls.types, global.ty), false);
                push_constants.extend(bytes.iter().skip(push_constants.len()));
            }
        }
        let work = match function.entry.stage {
            Stage::Compute => {
                let is_small = function.entry.workgroup_invocations().is_some_and(|count| count <= 64);
                Work::Dispatch { shader: shader.clone(), groups: [2, 1 + u32::from(is_small), 1] }
            }
            Stage::Vertex => builder.vertex_work(shader, &function.entry, parts.get(1)),
            _ => builder.fragment_work(shader, &function.entry),
        };
        let job = Job { work, bindings, push_constants };
        Self { job, stage: function.entry.stage, regions: builder.regions, has_pointers, has_nested_derivatives }
    }

    /// Runs a job on a fresh copy of the regions, and gives what it leaves in each.
    pub fn play<T>(&self, run: impl FnOnce(&mut Memory) -> Result<T>) -> Result<(Vec<Vec<u8>>, T)> {
        let mut memory = Memory::new();
        for region in &self.regions {
            assert_eq!(memory.allocate(&region.bytes), region.address);
        }
        let outcome = run(&mut memory)?;
        let contents = self.regions.iter().map(|region| memory.read_vec(region.address, region.bytes.len()));
        Ok((contents.collect::<Result<_, _>>()?, outcome))
    }
}

impl Builder<'_> {
    fn add(&mut self, name: &str, bytes: Vec<u8>, shape: Shape) -> Buffer {
        let buffer = Buffer { address: self.memory.allocate(&bytes), size: bytes.len() as u32 };
        self.regions.push(Region { name: name.to_owned(), address: buffer.address, bytes, shape });
        buffer
    }

    fn elements(&mut self, name: &str, format: Format, count: usize) -> Buffer {
        let bytes = self.source.elements(format, count);
        self.add(name, bytes, Shape::Texels(format))
    }

    fn noise(&mut self, name: &str, image: Image) -> Image {
        Image {
            address: self.elements(name, image.format, image.bytes() as usize / image.format.bytes()).address,
            ..image
        }
    }

    fn bind(&mut self, bindings: &mut Vec<Binding>, is_used: bool) {
        for declared in reflect::resources(self.module).into_iter().filter(|declared| declared.is_used == is_used) {
            let ir::Binding { set, binding } = declared.at;
            if bindings.iter().all(|bound| (bound.set, bound.binding) != (set, binding)) {
                let count = declared.count.unwrap_or(u32::MAX).min(MAX_DESCRIPTORS) as usize;
                let distinct: Vec<_> = (0..count.min(DISTINCT_DESCRIPTORS)).map(|_| self.resource(&declared)).collect();
                let elements = distinct.into_iter().cycle().take(count).collect();
                bindings.push(Binding { set, binding, elements });
            }
        }
    }

    fn resource(&mut self, declared: &Declared) -> Resource {
        let name = format!("{}.{} `{}`", declared.at.set, declared.at.binding, declared.global.name);
        match declared.kind {
            Kind::UniformBuffer(block) => Resource::UniformBuffer(self.buffer(&name, block, false)),
            Kind::StorageBuffer(block) => Resource::StorageBuffer(self.buffer(&name, block, true)),
            Kind::Sampler => Resource::Sampler(self.sampler(declared, true)),
            Kind::Image(ty) | Kind::CombinedImageSampler(ty) => {
                let image = self.noise(&name, self.image(declared, ty));
                declared.kind.of_image(image, self.sampler(declared, ty.texel.is_float()))
            }
        }
    }

    fn buffer(&mut self, name: &str, block: Type, is_storage: bool) -> Buffer {
        let mut cells = data::cells(&self.module.decls.types, block);
        if !is_storage && self.source.style.float_words && data::is_untyped(&self.module.decls.types, block) {
            cells.iter_mut().for_each(|cell| cell.ty = ir::Scalar::F32);
        }
        let bytes = self.source.buffer(&cells, is_storage);
        self.add(name, bytes, Shape::Buffer(cells))
    }

    /// Whether the shader uses this image or sampler in a depth comparison.
    fn compares(&self, declared: &Declared) -> bool {
        let body = &self.module.functions[0].body;
        body.iter().filter(|(_, inst)| inst.op.is_image()).any(|(value, inst)| {
            let args = ImageArgs::unpack(body.args(value), inst.imm());
            let mut handles = [ImageOperand::Image, ImageOperand::Sampler].into_iter().filter_map(|role| args[role]);
            args[ImageOperand::Reference].is_some()
                && handles.any(|handle| body.root_global(handle) == Some(declared.index))
        })
    }

    fn image(&self, declared: &Declared, ty: ImageType) -> Image {
        let mut image = reflect::image_for(ty, IMAGE_SIZE);
        if self.compares(declared) {
            image.format = Format::D32_FLOAT;
        }
        if ty.dimension.is_multisampled() {
            image.samples = 4;
        } else if self.purpose.has_levels && !ty.storage && image.dimension != Dimension::Buffer {
            image.levels = 3;
        }
        Image { layers: image.layers * if image.arrayed { 3 } else { 1 }, ..image }
    }

    fn sampler(&mut self, declared: &Declared, filters: bool) -> Sampler {
        let filter = if filters { Filter::Linear } else { Filter::Nearest };
        let address = if self.source.random.bool() { AddressMode::Repeat } else { AddressMode::ClampToEdge };
        Sampler {
            mag_filter: filter,
            min_filter: filter,
            mip_filter: filter,
            address: [address; 3],
            compare: if self.compares(declared) { Compare::Less } else { Compare::Never },
            ..Sampler::default()
        }
    }

    fn attributes(&mut self, entry: &EntryPoint, count: u32) -> Vec<Attribute> {
        let attribute = |(location, format): (u32, Format)| {
            let buffer = self.elements(&format!("attribute {location}"), format, count as usize);
            Attribute { location, format, buffer, stride: format.bytes() as u32, per_instance: false }
        };
        reflect::location_formats(&entry.inputs).into_iter().map(attribute).collect()
    }

    /// Has four channels, since devices need not draw to three. Those that `format` lacks are masked.
    fn target(&mut self, draw: &mut Draw, location: usize, format: Format) {
        let image = Image::new(Format::new([32; 4], format.numeric), Dimension::D2, [draw.size[0], draw.size[1], 1]);
        draw.colors.resize(draw.colors.len().max(location + 1), None);
        let image = self.noise(&format!("attachment {location}"), image);
        draw.colors[location] = Some(ColorTarget { image, blend: None, write_mask: (1 << format.channels()) - 1 });
    }

    /// For all that a fragment shader writes.
    fn targets(&mut self, draw: &mut Draw, entry: &EntryPoint) {
        for (location, format) in reflect::location_formats(&entry.outputs) {
            self.target(draw, location as usize, format);
        }
        if entry.outputs.iter().any(|output| output.slot == Slot::Depth) {
            self.depth_target(draw);
        }
    }

    fn depth_target(&mut self, draw: &mut Draw) {
        let image = Image::new(Format::D32_FLOAT, Dimension::D2, [draw.size[0], draw.size[1], 1]);
        draw.depth = Some(DepthTarget { image: self.noise("depth", image), compare: Compare::Always, write: true });
    }

    /// One triangle in perspective, which covers all but a corner of the target.
    fn fragment_work(&mut self, fragment: &Shader, entry: &EntryPoint) -> Work {
        let mut draw = Draw::new(TARGET_SIZE, Topology::Triangles, 0..3);
        draw.clockwise = self.source.random.bool();
        self.targets(&mut draw, entry);
        let mut attributes = self.attributes(entry, 3);
        let corners: [[f32; 4]; 3] = [[-1.0, -1.0, 0.25, 1.0], [5.0, -2.0, 1.0, 2.0], [-1.5, 3.0, 1.125, 1.5]];
        let (bytes, format) = (corners.as_flattened().iter().flat_map(|part| part.to_le_bytes()), Format::RGBA32_FLOAT);
        let buffer = self.add("positions", bytes.collect(), Shape::Texels(format));
        let location = reflect::free_location(entry);
        attributes.push(Attribute { location, format, buffer, stride: 16, per_instance: false });
        Work::Draw {
            vertex: Shader::feeding(entry),
            between: Default::default(),
            fragment: fragment.clone(),
            attributes,
            draw: Box::new(draw),
        }
    }

    /// Triangles wherever the shader puts them.
    fn vertex_work(&mut self, vertex: &Shader, entry: &EntryPoint, partner: Option<&Part>) -> Work {
        // Some shaders make a rectangle of each instance, from a table of six corners.
        let per_instance = self.source.style.is_instanced;
        let (vertices, instances) = if per_instance { (0..6, 1..9) } else { (0..VERTICES, 1..3) };
        let mut draw = Draw { instances, depth_clamp: true, ..Draw::new([16; 2], Topology::Triangles, vertices) };
        if self.purpose.is_depth_pass {
            self.depth_target(&mut draw);
        }
        let fragment = match partner {
            Some(Part { shader, .. }) if self.purpose.is_depth_pass => shader.clone(),
            Some(Part { shader, module }) => {
                self.targets(&mut draw, &module.functions[0].entry);
                shader.clone()
            }
            None => self.showing(&mut draw, entry),
        };
        let mut attributes = self.attributes(entry, VERTICES);
        attributes.iter_mut().for_each(|attribute| attribute.per_instance = per_instance);
        Work::Draw { vertex: vertex.clone(), between: Default::default(), fragment, attributes, draw: Box::new(draw) }
    }

    /// A fragment shader that shows each pixel's position, and up to seven of a vertex shader's varyings.
    fn showing(&mut self, draw: &mut Draw, entry: &EntryPoint) -> Shader {
        let mut shown: Vec<_> = reflect::location_formats(&entry.outputs).into_iter().collect();
        self.source.random.shuffle(&mut shown);
        shown.truncate(if self.purpose.is_depth_pass { 0 } else { 7 });
        let (locations, formats): (Vec<_>, Vec<_>) = shown.into_iter().unzip();
        for (location, format) in [Format::RGBA32_FLOAT].into_iter().chain(formats).enumerate() {
            self.target(draw, location, format);
        }
        Shader::showing(entry, &locations)
    }
}
