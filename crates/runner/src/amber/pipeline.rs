//! `PIPELINE` and `DERIVE_PIPELINE`. Buffers are held by number, since a later pipeline may still resize them.

use std::collections::BTreeMap;

use wavesmith::Stage;
use wavesmith_emu::format::Format;
use wavesmith_emu::graphics::{Blend, BlendFactor, BlendOp, Equation, Viewport};
use wavesmith_emu::texture::{Compare, Sampler};

use super::buffer::{Buffer, COMPARISONS, read_extent};
use super::data::{Component, Element};
use super::lexer::{Lexer, integer};
use super::shader::STAGES;
use super::{Result, Script, fail};
use crate::Shader;

const MAX_COLOR_ATTACHMENTS: u32 = 8;

#[derive(Clone, Default)]
pub struct Pipeline {
    pub is_graphics: bool,
    pub shaders: BTreeMap<Stage, Shader>,
    pub subgroup_size: Option<u32>,
    /// By set and binding.
    pub descriptors: BTreeMap<(u32, u32), Vec<Descriptor>>,
    pub push_constants: Option<usize>,
    pub size: [u32; 2],
    pub viewport: Option<Viewport>,
    /// By location: the buffer and its level.
    pub colors: BTreeMap<u32, (usize, u32)>,
    pub blend: Option<Blend>,
    pub depth_buffer: Option<usize>,
    pub depth: DepthState,
    pub vertex_data: BTreeMap<u32, VertexData>,
    pub index_data: Option<usize>,
    pub patch_size: u32,
    /// From 0 to 255.
    pub clear_color: [f32; 4],
    pub clear_depth: f32,
}

#[derive(Clone, Copy, Default)]
pub struct DepthState {
    pub test: bool,
    pub write: bool,
    pub clamp: bool,
    pub compare: Compare,
}

#[derive(Clone, Copy)]
pub enum Descriptor {
    Sampler(Sampler),
    /// `range` is `None` for all that follows the offset.
    Buffer {
        usage: Usage,
        buffer: usize,
        offset: u32,
        range: Option<u32>,
        level: u32,
        sampler: Option<Sampler>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    Uniform,
    Storage,
    UniformTexels,
    StorageTexels,
    StorageImage,
    SampledImage,
    CombinedImageSampler,
}

const USAGES: &[(&str, Usage)] = &[
    ("uniform", Usage::Uniform),
    ("uniform_dynamic", Usage::Uniform),
    ("storage", Usage::Storage),
    ("storage_dynamic", Usage::Storage),
    ("uniform_texel_buffer", Usage::UniformTexels),
    ("storage_texel_buffer", Usage::StorageTexels),
    ("storage_image", Usage::StorageImage),
    ("sampled_image", Usage::SampledImage),
    ("combined_image_sampler", Usage::CombinedImageSampler),
];

#[derive(Clone, Copy)]
pub struct VertexData {
    pub buffer: usize,
    pub format: Format,
    pub offset: u32,
    pub stride: u32,
    pub per_instance: bool,
}

impl Pipeline {
    pub fn new(kind: &str) -> Result<Self> {
        if !matches!(kind, "compute" | "graphics") {
            fail!("{kind} pipelines are not supported");
        }
        let depth = DepthState { compare: Compare::Less, ..DepthState::default() };
        Ok(Self {
            is_graphics: kind == "graphics",
            size: [250; 2],
            depth,
            patch_size: 3,
            clear_depth: 1.0,
            ..Self::default()
        })
    }
}

impl Script<'_> {
    /// Reads a pipeline's block on top of `pipeline`, and sizes its attachments.
    pub(super) fn read_pipeline(&mut self, lexer: &mut Lexer, mut pipeline: Pipeline) -> Result<Pipeline> {
        lexer.end_of_line()?;
        while lexer.in_block()? {
            self.read_setting(lexer, &mut pipeline)?;
            lexer.end_of_line()?;
        }
        if pipeline.depth.test && pipeline.depth_buffer.is_none() {
            pipeline.depth_buffer =
                Some(self.buffers.add(Buffer::new("the depth buffer", Element::of_format(Format::D32_FLOAT, false))));
        }
        for (buffer, level) in pipeline.colors.values().copied().chain(pipeline.depth_buffer.map(|buffer| (buffer, 0)))
        {
            self.buffers[buffer].fit(pipeline.size, level, &mut self.memory)?;
        }
        Ok(pipeline)
    }

    fn read_setting(&self, lexer: &mut Lexer, pipeline: &mut Pipeline) -> Result<()> {
        match lexer.word("a pipeline's setting")? {
            "ATTACH" => self.attach(lexer, pipeline)?,
            "BIND" => self.bind(lexer, pipeline)?,
            "VERTEX_DATA" => self.bind_vertex_data(lexer, pipeline)?,
            "INDEX_DATA" => pipeline.index_data = Some(self.buffers.find(lexer)?),
            "PATCH_CONTROL_POINTS" => pipeline.patch_size = lexer.count()?,
            "FRAMEBUFFER_SIZE" => pipeline.size = [read_extent(lexer)?, read_extent(lexer)?],
            "VIEWPORT" => pipeline.viewport = Some(read_viewport(lexer)?),
            "DEPTH" => read_depth(lexer, &mut pipeline.depth)?,
            "BLEND" => pipeline.blend = Some(read_blend(lexer)?),
            "POLYGON_MODE" if lexer.eat("fill") => {}
            "SUBGROUP" => {
                self.modules.find(lexer)?;
                read_subgroup(lexer, &mut pipeline.subgroup_size)?;
            }
            // These name passes of spirv-opt, which change no result.
            "SHADER_OPTIMIZATION" => {
                self.modules.find(lexer)?;
                lexer.raw_block()?;
            }
            other => fail!("the setting {other} is not supported"),
        }
        Ok(())
    }

    fn attach(&self, lexer: &mut Lexer, pipeline: &mut Pipeline) -> Result<()> {
        let module = &self.modules[self.modules.find(lexer)?];
        let stage = if lexer.eat("TYPE") { Some(lexer.choice(STAGES)?) } else { module.stage };
        let Some(stage) = stage.filter(|&stage| (stage != Stage::Compute) == pipeline.is_graphics) else {
            fail!("this pipeline needs a shader of another stage, or the TYPE of a multi shader");
        };
        let entry = if lexer.eat("ENTRY_POINT") { lexer.word("an entry point's name")? } else { "main" };
        let mut shader = Shader { entry: Some(entry.to_owned()), ..Shader::new(module.spirv.clone()) };
        while let Some(id) = lexer.count_after("SPECIALIZE")? {
            let component = lexer.keyword("AS")?.read("a scalar type", Component::named)?;
            shader.constants.push((id, component.bits(component.read(lexer)?)));
        }
        pipeline.shaders.insert(stage, shader);
        Ok(())
    }

    fn bind(&self, lexer: &mut Lexer, pipeline: &mut Pipeline) -> Result<()> {
        let kinds = [("BUFFER", true), ("BUFFER_ARRAY", true), ("SAMPLER", false), ("SAMPLER_ARRAY", false)];
        if !lexer.choice(&kinds)? {
            let samplers = self.samplers.find_all(lexer, "DESCRIPTOR_SET")?;
            let samplers = samplers.into_iter().map(|sampler| Descriptor::Sampler(self.samplers[sampler]));
            pipeline.descriptors.insert(read_place(lexer)?, samplers.collect());
            return Ok(());
        }
        let buffers = self.buffers.find_all(lexer, "AS")?;
        if lexer.keyword("AS")?.eat("color") {
            let location = lexer.keyword("LOCATION")?.count()?;
            if location >= MAX_COLOR_ATTACHMENTS {
                fail!("there are only {MAX_COLOR_ATTACHMENTS} colour attachments");
            }
            pipeline.colors.insert(location, (buffers[0], lexer.count_after("BASE_MIP_LEVEL")?.unwrap_or(0)));
        } else if lexer.eat("depth_stencil") {
            pipeline.depth_buffer = Some(buffers[0]);
        } else if lexer.eat("push_constant") {
            pipeline.push_constants = Some(buffers[0]);
        } else if lexer.eat("resolve") {
            fail!("resolve attachments are not supported");
        } else {
            self.bind_descriptors(lexer, &buffers, pipeline)?;
        }
        Ok(())
    }

    fn bind_descriptors(&self, lexer: &mut Lexer, buffers: &[usize], pipeline: &mut Pipeline) -> Result<()> {
        let usage = lexer.choice(USAGES)?;
        let sampler = match usage {
            Usage::CombinedImageSampler => Some(self.samplers[self.samplers.find(lexer.keyword("SAMPLER")?)?]),
            _ => None,
        };
        let place = read_place(lexer)?;
        let (mut spans, mut level) = (vec![(0u32, None); buffers.len()], 0);
        while let Some(word) = lexer.take(Some) {
            match word {
                "BASE_MIP_LEVEL" => level = lexer.count()?,
                "OFFSET" | "DESCRIPTOR_OFFSET" => {
                    for (offset, _) in &mut spans {
                        *offset = offset.saturating_add(lexer.count()?);
                    }
                }
                "DESCRIPTOR_RANGE" => {
                    for (_, range) in &mut spans {
                        *range = if lexer.eat("-1") { None } else { Some(lexer.count()?) };
                    }
                }
                _ => fail!("`{word}` is not a binding's setting"),
            }
        }
        let descriptor =
            |(&buffer, (offset, range))| Descriptor::Buffer { usage, buffer, offset, range, level, sampler };
        pipeline.descriptors.insert(place, buffers.iter().zip(spans).map(descriptor).collect());
        Ok(())
    }

    fn bind_vertex_data(&self, lexer: &mut Lexer, pipeline: &mut Pipeline) -> Result<()> {
        let buffer = self.buffers.find(lexer)?;
        let location = lexer.keyword("LOCATION")?.count()?;
        let mut element = self.buffers[buffer].element.clone();
        let (mut offset, mut stride, mut per_instance) = (0, None, false);
        while let Some(word) = lexer.take(Some) {
            match word {
                "RATE" => per_instance = lexer.choice(&[("vertex", false), ("instance", true)])?,
                "FORMAT" => element = Element::read(lexer)?,
                "OFFSET" => offset = lexer.count()?,
                "STRIDE" => stride = Some(lexer.count()?),
                _ => fail!("`{word}` is not a setting of vertex data"),
            }
        }
        let Some(format) = element.format else { fail!("this type is not supported for vertex data") };
        let stride = stride.unwrap_or(element.stride as u32);
        pipeline.vertex_data.insert(location, VertexData { buffer, format, offset, stride, per_instance });
        Ok(())
    }
}

fn read_place(lexer: &mut Lexer) -> Result<(u32, u32)> {
    Ok((lexer.keyword("DESCRIPTOR_SET")?.count()?, lexer.keyword("BINDING")?.count()?))
}

fn read_viewport(lexer: &mut Lexer) -> Result<Viewport> {
    let (origin, size) = ([lexer.float()?, lexer.float()?], [lexer.keyword("SIZE")?.float()?, lexer.float()?]);
    let mut bound = |keyword, default| if lexer.eat(keyword) { lexer.float() } else { Ok(default) };
    Ok(Viewport { origin, size, depth: [bound("MIN_DEPTH", 0.0)?, bound("MAX_DEPTH", 1.0)?] })
}

fn read_subgroup(lexer: &mut Lexer, size: &mut Option<u32>) -> Result<()> {
    while lexer.in_block()? {
        match lexer.word("a subgroup setting")? {
            // Subgroups are always filled in order, and of one size.
            "FULLY_POPULATED" | "VARYING_SIZE" => drop(lexer.switch()?),
            "REQUIRED_SIZE" => {
                let lanes = lexer.read("MIN, MAX or a size", |word| match word {
                    "MIN" => Some(32),
                    "MAX" => Some(64),
                    _ => integer(word)?.try_into().ok(),
                })?;
                *size = Some(lanes);
            }
            other => fail!("`{other}` is not a subgroup setting"),
        }
    }
    Ok(())
}

fn read_depth(lexer: &mut Lexer, depth: &mut DepthState) -> Result<()> {
    while lexer.in_block()? {
        match lexer.word("a depth setting")? {
            "TEST" => depth.test = lexer.switch()?,
            "WRITE" => depth.write = lexer.switch()?,
            "CLAMP" => depth.clamp = lexer.switch()?,
            "COMPARE_OP" => depth.compare = lexer.choice(COMPARISONS)?,
            "BOUNDS" if [lexer.keyword("min")?.float()?, lexer.keyword("max")?.float()?] == [0.0, 1.0] => {}
            "BIAS" => {
                for keyword in ["constant", "clamp", "slope"] {
                    if lexer.keyword(keyword)?.float()? != 0.0 {
                        fail!("depth bias is not supported");
                    }
                }
            }
            other => fail!("the depth setting {other} is not supported"),
        }
    }
    Ok(())
}

fn read_blend(lexer: &mut Lexer) -> Result<Blend> {
    const FACTORS: &[(&str, BlendFactor)] = &[
        ("zero", BlendFactor::Zero),
        ("one", BlendFactor::One),
        ("src_color", BlendFactor::SourceColor),
        ("one_minus_src_color", BlendFactor::OneMinusSourceColor),
        ("dst_color", BlendFactor::DestinationColor),
        ("one_minus_dst_color", BlendFactor::OneMinusDestinationColor),
        ("src_alpha", BlendFactor::SourceAlpha),
        ("one_minus_src_alpha", BlendFactor::OneMinusSourceAlpha),
        ("dst_alpha", BlendFactor::DestinationAlpha),
        ("one_minus_dst_alpha", BlendFactor::OneMinusDestinationAlpha),
        ("src_alpha_saturate", BlendFactor::SourceAlphaSaturate),
        ("src1_color", BlendFactor::SecondColor),
        ("one_minus_src1_color", BlendFactor::OneMinusSecondColor),
        ("src1_alpha", BlendFactor::SecondAlpha),
        ("one_minus_src1_alpha", BlendFactor::OneMinusSecondAlpha),
    ];
    const OPS: &[(&str, BlendOp)] = &[
        ("add", BlendOp::Add),
        ("subtract", BlendOp::Subtract),
        ("substract", BlendOp::Subtract),
        ("reverse_subtract", BlendOp::ReverseSubtract),
        ("reverse_substract", BlendOp::ReverseSubtract),
        ("min", BlendOp::Min),
        ("max", BlendOp::Max),
    ];
    let [mut color, mut alpha] =
        [Equation { source: BlendFactor::One, destination: BlendFactor::Zero, op: BlendOp::Add }; 2];
    while lexer.in_block()? {
        match lexer.word("a blend setting")? {
            "SRC_COLOR_FACTOR" => color.source = lexer.choice(FACTORS)?,
            "DST_COLOR_FACTOR" => color.destination = lexer.choice(FACTORS)?,
            "COLOR_OP" => color.op = lexer.choice(OPS)?,
            "SRC_ALPHA_FACTOR" => alpha.source = lexer.choice(FACTORS)?,
            "DST_ALPHA_FACTOR" => alpha.destination = lexer.choice(FACTORS)?,
            "ALPHA_OP" => alpha.op = lexer.choice(OPS)?,
            other => fail!("`{other}` is not a blend setting"),
        }
    }
    Ok(Blend { color, alpha, constant: [0.0; 4] })
}
