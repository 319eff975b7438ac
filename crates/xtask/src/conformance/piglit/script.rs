//! Runs the commands of a test's `[test]` section as jobs, on any device.
//!
//! Rows of the framebuffer run upwards, as OpenGL's do, so nothing is flipped but the sense of rotation. To save time,
//! the window is small if only its whole is probed, and otherwise nothing is drawn beyond the farthest probe.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use wavesmith::Stage;
use wavesmith_emu::Memory;
use wavesmith_emu::format::Format;
use wavesmith_emu::graphics::{DepthTarget, Draw, Viewport};
use wavesmith_emu::texture::{Compare, Dimension, Image, Place};
use wavesmith_runner::{Between, Binding, Buffer, Job, Resource, Work};

use super::geometry::{self, Column};
use super::program::{Program, parse_value};
use super::reflect::Kind;
use super::source::{COUNTER_BLOCK, Test};
use super::textures::Texture;
use crate::conformance::RunJob;

/// Commands that ask about OpenGL's own state, or set what changes nothing here.
const IGNORED: [&str; 6] = ["link success", "active uniform", "verify", "memory barrier", "shade model", "enable GL_"];

const WINDOW: u32 = 250;
const SMALL_WINDOW: u32 = 12;

pub struct Script<'a> {
    test: &'a Test,
    pub program: Program,
    memory: Memory,
    target: Image,
    /// The part of the target that is drawn.
    area: [u32; 2],
    depth: Option<DepthTarget>,
    clear_color: [f32; 4],
    color: [f32; 4],
    tolerance: [f32; 4],
    textures: BTreeMap<u32, Texture>,
    /// The unit of the last texture made.
    active_texture: u32,
    /// By whether they hold atomic counters, and their binding point.
    buffers: BTreeMap<(bool, u32), Buffer>,
    block_element: usize,
    patch_size: u32,
}

fn words(line: &str) -> Vec<&str> {
    line.split([' ', '\t', '(', ')', ',', ';']).filter(|word| !word.is_empty()).collect()
}

fn numbers(words: &[&str]) -> Vec<f32> {
    words.iter().filter_map(|word| word.trim_end_matches('f').parse().ok()).collect()
}

fn first<const N: usize>(numbers: &[f32]) -> Result<[f32; N]> {
    numbers.first_chunk().copied().context("too few numbers")
}

/// The pixels that a probe of colour reads, as two corners, and the colour that it expects.
fn probed(words: &[&str], [width, height]: [u32; 2]) -> Option<([u32; 4], Vec<f32>)> {
    let channels = words.iter().find(|word| matches!(**word, "rgb" | "rgba"))?.len();
    let (numbers, is_relative) = (numbers(words), words[0] == "relative");
    let pixel = |at: usize| {
        let size = [width, height][at % 2];
        numbers.get(at).map(|&number| {
            if is_relative { ((number * size as f32) as u32).min(size - u32::from(at < 2)) } else { number as u32 }
        })
    };
    let (corners, used) = match () {
        () if words.contains(&"all") => ([0, 0, width, height], 0),
        () if words.contains(&"rect") => ([pixel(0)?, pixel(1)?, pixel(0)? + pixel(2)?, pixel(1)? + pixel(3)?], 4),
        () => ([pixel(0)?, pixel(1)?, pixel(0)? + 1, pixel(1)? + 1], 2),
    };
    Some((corners, numbers.get(used..used + channels)?.to_vec()))
}

/// The window's size, and the part of it that matters.
fn window(test: &Test) -> ([u32; 2], [u32; 2]) {
    let required = test.lines("require").find_map(|line| first(&numbers(&words(line.strip_prefix("SIZE")?))).ok());
    let size = required.map_or([WINDOW; 2], |size: [f32; 2]| size.map(|extent| extent as u32));
    let probes: Vec<_> = test.lines("test").filter(|line| line.contains("probe ")).map(words).collect();
    let counts_pixels =
        test.section("test").contains("ortho") || test.section("fragment shader").contains("gl_FragCoord");
    if test.is_compute() || (required.is_none() && !counts_pixels && probes.iter().all(|probe| probe[1] == "all")) {
        return ([SMALL_WINDOW; 2], [SMALL_WINDOW; 2]);
    }
    let end =
        |axis: usize| probes.iter().map(|probe| probed(probe, size).map_or(size[axis], |at| at.0[2 + axis])).max();
    (size, [0, 1].map(|axis| end(axis).unwrap_or(0).next_multiple_of(2).min(size[axis])))
}

impl<'a> Script<'a> {
    pub fn new(test: &'a Test, spirv: &[Vec<u8>]) -> Result<Self> {
        let mut memory = Memory::new();
        let ([width, height], area) = window(test);
        let mut script = Self {
            test,
            program: Program::link(test, spirv, &mut memory)?,
            target: Image::new(Format::RGBA8_UNORM, Dimension::D2, [width, height, 1]).allocate(&mut memory, &[]),
            memory,
            area,
            depth: None,
            clear_color: [0.0; 4],
            color: [1.0; 4],
            tolerance: [0.01; 4],
            textures: BTreeMap::new(),
            active_texture: 0,
            buffers: BTreeMap::new(),
            block_element: 0,
            patch_size: 3,
        };
        script.orthographic([-1.0, 1.0, -1.0, 1.0], -1.0)?;
        Ok(script)
    }

    pub fn run(mut self, device: &mut RunJob) -> Result<()> {
        let test = self.test;
        test.lines("test").try_for_each(|line| self.command(line, device).with_context(|| format!("`{line}`")))
    }

    fn command(&mut self, line: &str, device: &mut RunJob) -> Result<()> {
        let words = words(line);
        let (numbers, [width, height, _]) = (numbers(&words), self.target.size.map(|extent| extent as f32));
        match words[..] {
            ["uniform", ty, path, ref values @ ..] => {
                let values = values.iter().map(|value| parse_value(ty, value)).collect::<Result<Vec<_>>>()?;
                self.program.set(&self.memory, &self.test.identifier(path), self.block_element, &values)?;
            }
            ["ubo", "array", "index", index] => self.block_element = index.parse()?,
            ["clear", "color", ..] => self.clear_color = first(&numbers)?,
            ["clear"] => {
                self.target.clear(&self.memory, self.clear_color.map(f32::to_bits))?;
                self.depth.map_or(Ok(()), |depth| depth.image.clear(&self.memory, [1f32.to_bits(); 4]))?;
            }
            ["enable", "GL_DEPTH_TEST"] => {
                let image = Image { format: Format::D32_FLOAT, ..self.target }.allocate(&mut self.memory, &[]);
                image.clear(&self.memory, [1f32.to_bits(); 4])?;
                self.depth = Some(DepthTarget { image, compare: Compare::Less, write: true });
            }
            ["patch", "parameter", "vertices", count] => self.patch_size = count.parse()?,
            ["color", ..] => self.color = first(&numbers)?,
            ["tolerance", ..] => self.tolerance = first(&numbers)?,
            ["ortho", ..] => self.orthographic(first(&numbers).unwrap_or([0.0, width, 0.0, height]), -1.0)?,
            ["frustum", ..] => self.frustum(first(&numbers)?)?,
            ["texture", pattern, unit, ..] => {
                self.active_texture = unit.parse()?;
                self.textures.insert(self.active_texture, Texture::new(&mut self.memory, pattern, &numbers[1..])?);
            }
            ["texparameter", "2D", name, value] => {
                self.textures.get_mut(&self.active_texture).context("no texture")?.set_parameter(name, value)?;
            }
            // Image units are the texture units of the same numbers.
            ["image", "texture", _, "GL_RGBA8"] => {}
            ["fb", "tex", "2d", unit] => {
                self.target = self.textures.get(&unit.parse()?).context("no texture")?.image;
                self.area = [self.target.size[0], self.target.size[1]];
            }
            ["ssbo", index, size] => self.allocate((false, index.parse()?), size.parse()?),
            ["atomic", "counters", count] => self.allocate((true, 0), 4 * count.parse::<u32>()?),
            ["atomic", "counter", "buffer", index, count] => {
                self.allocate((true, index.parse()?), 4 * count.parse::<u32>()?)
            }
            ["ssbo", index, "subdata", ty @ ("int" | "float"), offset, value] => {
                let address = self.buffer((false, index.parse()?))?.address + offset.parse::<u64>()?;
                self.memory.write_u32(address, parse_value(ty, value)? as u32)?;
            }
            ["compute", _, _, _] => {
                let groups = first(&numbers)?.map(|count| count as u32);
                self.submit(Work::Dispatch { shader: self.program.shader(0), groups }, device)?;
            }
            ["draw", "rect", ref rest @ ..] => {
                let mut rectangle: [f32; 4] = first(&numbers)?;
                if rest[0] == "ortho" {
                    let [x, y, w, h] = rectangle;
                    rectangle = [2.0 * x / width - 1.0, 2.0 * y / height - 1.0, 2.0 * w / width, 2.0 * h / height];
                }
                let coordinates = first(&numbers[4..]).unwrap_or([0.0; 4]);
                let named = [
                    ("piglit_vertex", rectangle),
                    ("piglit_MultiTexCoord0", coordinates),
                    ("piglit_texcoord", coordinates),
                ];
                let columns = named.map(|(name, at)| Column::rectangle(name, at)).into();
                let mode = if rest.contains(&"patch") { "GL_PATCHES" } else { "GL_TRIANGLE_STRIP" };
                self.draw(columns, mode, None, 1, device)?;
            }
            ["draw", "arrays", mode, _, _] | ["draw", "arrays", "instanced", mode, _, _, _] => {
                let instances = numbers.get(2).map_or(1, |&count| count as u32);
                self.draw(Column::table(self.test)?, mode, Some(first(&numbers)?), instances, device)?;
            }
            ["probe", "atomic", "counter", index, relation, value] => {
                self.probe_buffer((true, 0), 4 * index.parse::<u64>()?, "uint", relation, value)?;
            }
            ["probe", "ssbo", ty, index, offset, relation, value] => {
                self.probe_buffer((false, index.parse()?), offset.parse()?, ty, relation, value)?;
            }
            ["probe", ..] | ["relative", "probe", ..] => self.probe_colors(&words)?,
            _ if IGNORED.iter().any(|ignored| line.starts_with(ignored)) => {}
            _ => bail!("a command that the converter lacks"),
        }
        Ok(())
    }

    fn set_projection(&mut self, columns: [[f32; 4]; 4]) -> Result<()> {
        let values: Vec<u64> = columns.as_flattened().iter().map(|value| value.to_bits().into()).collect();
        let names = ["piglit_ModelViewProjectionMatrix", "piglit_projection"];
        names.into_iter().try_for_each(|name| self.program.set(&self.memory, name, 0, &values))
    }

    fn orthographic(&mut self, [left, right, bottom, top]: [f32; 4], depth: f32) -> Result<()> {
        let (width, height) = (right - left, top - bottom);
        let shift = [-(right + left) / width, -(top + bottom) / height, 0.0, 1.0];
        self.set_projection([
            [2.0 / width, 0.0, 0.0, 0.0],
            [0.0, 2.0 / height, 0.0, 0.0],
            [0.0, 0.0, depth, 0.0],
            shift,
        ])
    }

    fn frustum(&mut self, [left, right, bottom, top, near, far]: [f32; 6]) -> Result<()> {
        let (width, height, depth) = (right - left, top - bottom, far - near);
        self.set_projection([
            [2.0 * near / width, 0.0, 0.0, 0.0],
            [0.0, 2.0 * near / height, 0.0, 0.0],
            [(right + left) / width, (top + bottom) / height, -(far + near) / depth, -1.0],
            [0.0, 0.0, -2.0 * far * near / depth, 0.0],
        ])
    }

    fn allocate(&mut self, point: (bool, u32), size: u32) {
        self.buffers.insert(point, Buffer { address: self.memory.allocate(&vec![0; size as usize]), size });
    }

    fn buffer(&self, point: (bool, u32)) -> Result<Buffer> {
        self.buffers.get(&point).copied().context("no buffer is bound")
    }

    /// Draws a range of the columns, or else a rectangle, as primitives of a mode.
    fn draw(
        &mut self,
        mut columns: Vec<Column>,
        mode: &str,
        range: Option<[f32; 2]>,
        instances: u32,
        device: &mut RunJob,
    ) -> Result<()> {
        columns.push(Column::floats("piglit_Color", &[self.color]));
        let attributes = geometry::attributes(&self.program, &columns, range.is_none(), &mut self.memory)?;
        let [first, count] = range.unwrap_or([0.0, 4.0]).map(|number| number as u32);
        let shader = |stage| Some(self.program.shader(self.test.stages().position(|other| other == stage)?));
        let tessellation = match [Stage::TessellationControl, Stage::TessellationEvaluation].map(shader) {
            [Some(control), Some(evaluation)] => Some(Box::new([control, evaluation])),
            [None, None] => None,
            _ => bail!("Vulkan needs both tessellation shaders"),
        };
        let between = Between { tessellation, geometry: shader(Stage::Geometry).map(Box::new) };
        let (topology, vertices) = match between.is_empty() {
            true => geometry::primitives(mode, first, count)?,
            false => (geometry::topology(mode)?, (first..first + count).collect()),
        };
        let size = [0, 1].map(|axis| self.target.size[axis] as f32);
        let draw = Box::new(Draw {
            instances: 0..instances,
            viewport: Viewport { origin: [0.0; 2], size, depth: [0.0, 1.0] },
            clockwise: true,
            patch_size: if range.is_some() { self.patch_size } else { 4 },
            colors: vec![Some(self.target.into())],
            depth: self.depth,
            ..Draw::new(self.area, topology, vertices)
        });
        self.submit(
            Work::Draw {
                vertex: self.program.shader(0),
                between,
                fragment: self.program.shader(self.program.modules.len() - 1),
                attributes,
                draw,
            },
            device,
        )
    }

    fn submit(&mut self, work: Work, device: &mut RunJob) -> Result<()> {
        let mut bindings = Vec::new();
        for (slot, binding) in self.program.slots.iter().zip(0..) {
            let texture = |unit| self.textures.get(&unit).context("no texture is bound");
            let element = |(index, &unit): (usize, &u32)| {
                Ok(match slot.variable.kind {
                    Kind::Sampler => Resource::CombinedImageSampler(texture(unit)?.image, texture(unit)?.sampler),
                    Kind::Image => Resource::StorageImage(texture(unit)?.image),
                    Kind::UniformBlock => Resource::UniformBuffer(slot.buffers[index]),
                    _ => Resource::StorageBuffer(self.buffer((slot.variable.name.starts_with(COUNTER_BLOCK), unit))?),
                })
            };
            bindings.push(Binding {
                set: 0,
                binding,
                elements: slot.units.iter().enumerate().map(element).collect::<Result<_>>()?,
            });
        }
        device(&Job { work, bindings, push_constants: Vec::new() }, &mut self.memory)
    }

    fn probe_colors(&self, words: &[&str]) -> Result<()> {
        let size = [self.target.size[0], self.target.size[1]];
        let ([left, bottom, right, top], expected) = probed(words, size).context("a probe that the converter lacks")?;
        for (x, y) in (bottom..top).flat_map(|y| (left..right).map(move |x| (x, y))) {
            let found = self.target.load(&self.memory, Place::at(x, y))?.map(f32::from_bits);
            let is_close = |channel: usize| (found[channel] - expected[channel]).abs() <= self.tolerance[channel];
            ensure!((0..expected.len()).all(is_close), "wrong value {found:?} at {x},{y}");
        }
        Ok(())
    }

    fn probe_buffer(&self, point: (bool, u32), offset: u64, ty: &str, relation: &str, value: &str) -> Result<()> {
        let size = if ty.contains("64") || ty == "double" { 8 } else { 4 };
        let mut bytes = [0; 8];
        self.memory.read(self.buffer(point)?.address + offset, &mut bytes[..size])?;
        let (found, expected) = (u64::from_le_bytes(bytes), parse_value(ty, value)? & u64::MAX >> (64 - 8 * size));
        let holds = match relation {
            "==" => found == expected,
            "!=" => found != expected,
            _ => bail!("a probe that the converter lacks"),
        };
        ensure!(holds, "wrong value {found:#x}");
        Ok(())
    }
}
