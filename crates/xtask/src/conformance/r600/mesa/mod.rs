//! Runs jobs with the code of Mesa's r600 driver, and with their resources where that driver puts them.

mod dump;
mod gl;
mod opengl_spirv;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::File;
use std::io::Read;
use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};
use wavesmith_emu::format::{Format, Numeric, Select};
use wavesmith_emu::r600::{Bindings, Bound, Buffer, Pipeline, Resource, Shader, Target};
use wavesmith_emu::texture::{Dimension, Image};
use wavesmith_emu::{Machine, Memory, Options};
use wavesmith_r600_isa::Chip;
use wavesmith_r600_isa::register::{Registers, Stage};
use wavesmith_runner::{Attribute, Job, Work};

use super::listing;
use crate::bench::timing::Time;
use crate::conformance::{RunJob, Skip};
use crate::tools;
use crate::worker::{self, Worker};
use dump::{Dump, Kind, section};
pub use gl::serve;

const REFUSED: Skip = Skip("Mesa refuses it");
/// The driver's numbers for resources and constant buffers.
const FIRST_TEXTURE: u32 = 18;
const FIRST_RETURN_BUFFER: u32 = 160;
const FIRST_TARGET_AS_RESOURCE: u32 = 168;
const SIZES: u32 = 15;
const DRAW_PARAMETERS: u32 = 16;
/// An attribute's stride is this plus four times its location, by which it is known in the driver's log.
const FIRST_STRIDE: u32 = 64;

/// A worker for one chip, and the file that it prints to.
struct Driver {
    chip: &'static Chip,
    worker: Worker,
    log: File,
}

static IDLE: Mutex<Vec<Driver>> = Mutex::new(Vec::new());

impl Driver {
    fn start(chip: &'static Chip) -> Result<Self> {
        let root = tools::home().join("sid/usr");
        let (log, shim) =
            (tempfile::NamedTempFile::new()?, root.join("lib/x86_64-linux-gnu/libradeon_noop_drm_shim.so"));
        let mut command = worker::with_mesa("sid", Some(&shim))?;
        command
            .arg("r600-worker")
            .stderr(log.reopen()?)
            .env("__EGL_VENDOR_LIBRARY_DIRS", root.join("share/glvnd/egl_vendor.d"));
        command.env("MESA_LOADER_DRIVER_OVERRIDE", "r600").env("RADEON_GPU_ID", chip.name.to_uppercase());
        command.env("MESA_EXTENSION_OVERRIDE", "+GL_ARB_gl_spirv").env("MESA_SHADER_CACHE_DISABLE", "true");
        command.env("R600_DEBUG", "vs,ps,cs,fs");
        let mut driver = Self { chip, worker: Worker::new(command), log: log.reopen()? };
        // A driver that cannot start must not pass for one that crashes on a shader.
        let nothing = gl::Request { stages: Vec::new(), attributes: Vec::new(), draw: None, repeat: 0 };
        driver
            .worker
            .ask::<Option<Time>>(&nothing)
            .context("Mesa's r600 driver does not run; `.ci/run radv` installs it")?;
        Ok(driver)
    }

    /// What the driver prints as it compiles.
    fn compile(chip: &'static Chip, request: &gl::Request) -> Result<String> {
        let idle =
            IDLE.lock().expect("no thread panics with the lock").extract_if(.., |driver| driver.chip == chip).next();
        let mut driver = idle.map_or_else(|| Self::start(chip), Ok)?;
        let (answer, mut log) = (driver.worker.ask::<Option<Time>>(request), String::new());
        driver.log.read_to_string(&mut log)?;
        IDLE.lock().expect("no thread panics with the lock").push(driver);
        match answer {
            Ok(Some(_)) if !log.contains("Failed to build shader") && !log.contains("--Failed shader") => Ok(log),
            Ok(_) => bail!(REFUSED),
            Err(_) => bail!(Skip("Mesa crashes on it")),
        }
    }
}

fn load(chip: &'static Chip, dump: &Dump, stage: Stage, registers: Registers) -> Result<Shader> {
    let program = listing::check(chip, &dump.code, &dump.claims)?;
    let mut laid_out = program.clone();
    laid_out.lay_out();
    ensure!(laid_out == program, "we lay the clauses out differently");
    let shader = Shader::load(stage, &dump.code, registers)?;
    listing::skip_doubles(&program)?;
    Ok(shader)
}

fn stage(chip: &'static Chip, log: &str, stage: Stage) -> Result<(Shader, Dump)> {
    let text = section(log, &format!("name: SPIRV:{}", ["VS", "FS", "CS"][stage as usize])).ok_or(REFUSED)?;
    let dump = Dump::parse(text)?;
    Ok((load(chip, &dump, stage, dump.registers(chip, stage))?, dump))
}

fn gl_attribute(attribute: &Attribute) -> Result<gl::Attribute> {
    const BGRA: u32 = 0x80e1;
    let Format { widths, numeric, swizzle, .. } = attribute.format;
    let is_unsigned = u32::from(matches!(numeric, Numeric::Unorm | Numeric::Uscaled | Numeric::Uint));
    let ty = match (numeric, widths[0]) {
        (Numeric::Float, 32) => 0x1406,
        (Numeric::Float, 16) => 0x140b,
        (_, width @ (8 | 16 | 32)) => 0x1400 + 2 * (width / 8).ilog2() + is_unsigned,
        _ => bail!(Skip("an attribute of a packed format")),
    };
    Ok(gl::Attribute {
        location: attribute.location,
        size: if swizzle[0] == Select::Channel(2) { BGRA } else { attribute.format.channels() as u32 },
        ty,
        is_normalized: matches!(numeric, Numeric::Unorm | Numeric::Snorm),
        is_integer: attribute.format.is_integer(),
        stride: FIRST_STRIDE + 4 * attribute.location,
        divisor: attribute.per_instance.into(),
    })
}

fn vertex_buffers(chip: &Chip, text: &str, attributes: &[Attribute]) -> Result<Bindings> {
    let (mut bindings, first) = (Bindings::default(), if chip.is_evergreen_or_later() { 0 } else { 160 });
    for line in text.lines().filter(|line| line.contains("src_stride")) {
        let number = |name: &str| line.split_once(name)?.1.split([',', '}']).next()?.trim().parse::<u32>().ok();
        let (index, stride) =
            number("vertex_buffer_index =").zip(number("src_stride =")).context("an odd vertex element")?;
        let attribute = attributes.iter().find(|attribute| FIRST_STRIDE + 4 * attribute.location == stride);
        let Attribute { buffer, stride, .. } = *attribute.ok_or(Skip("an attribute has no buffer"))?;
        bindings.resources.insert(first + index, Resource::Buffer(Buffer::new(buffer.address, buffer.size, stride)));
    }
    Ok(bindings)
}

fn allocate(memory: &mut Memory, words: &[u32], stride: u32) -> Buffer {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    Buffer::new(memory.allocate(&bytes), bytes.len() as u32, stride)
}

fn as_resource(image: Image) -> Resource {
    let buffer = Buffer::new(image.address, image.bytes() as u32, image.format.bytes() as u32);
    match image.dimension {
        Dimension::Buffer => Resource::Buffer(Buffer { format: Some(image.format), ..buffer }),
        _ => Resource::Image(image),
    }
}

/// `own` is the driver's constant buffers.
fn bind(job: &Job, dump: &Dump, own: &[(u32, Buffer)], memory: &mut Memory) -> Result<Bindings> {
    let mut bindings = Bindings { constants: own.iter().copied().collect(), ..Bindings::default() };
    for &(kind, binding, first) in &dump.resources {
        if binding == opengl_spirv::PUSH_CONSTANTS {
            let bytes = &job.push_constants;
            bindings.constants.insert(first, Buffer::new(memory.allocate(bytes), bytes.len() as u32, 16));
            continue;
        }
        let given = job.bindings.iter().find(|given| given.binding == binding).context("a resource is not bound")?;
        for (number, element) in (first..).zip(&given.elements) {
            let (number, image) = match (kind, element.buffer(), element.image()) {
                (Kind::UniformBuffer, Some(buffer), _) => {
                    bindings.constants.insert(number, Buffer::new(buffer.address, buffer.size, 16));
                    continue;
                }
                (Kind::Texture, _, Some(image)) => {
                    bindings.resources.insert(FIRST_TEXTURE + number, as_resource(image));
                    bindings.samplers.extend(element.sampler().map(|sampler| (number, sampler)));
                    continue;
                }
                (Kind::StorageBuffer, Some(buffer), _) => {
                    let words = Image::new(
                        Format::new([32, 0, 0, 0], Numeric::Uint),
                        Dimension::Buffer,
                        [buffer.size / 4, 1, 1],
                    );
                    (number + dump.fact("num_images"), Image { address: buffer.address, ..words })
                }
                (Kind::Image, _, Some(image)) => (number, image),
                _ => bail!(Skip("OpenGL has no such resource")),
            };
            let returns = allocate(memory, &[0; 4096], image.format.bytes() as u32);
            bindings.targets.insert(dump.fact("rat_base") + number, Target { image, returns: Some(returns.address) });
            bindings.resources.insert(FIRST_RETURN_BUFFER + number, Resource::Buffer(returns));
            bindings.resources.insert(FIRST_TARGET_AS_RESOURCE + number, as_resource(image));
        }
    }
    bindings.resources.extend(bindings.constants.iter().map(|(&number, &buffer)| (number, Resource::Buffer(buffer))));
    Ok(bindings)
}

fn run(chip: &'static Chip, logs: &mut HashMap<gl::Request, String>, job: &Job, memory: &mut Memory) -> Result<()> {
    let (kinds, attributes): (&[u32], &[Attribute]) = match &job.work {
        Work::Dispatch { .. } if chip.is_evergreen_or_later() => (&[gl::COMPUTE_SHADER], &[]),
        Work::Draw { draw, .. } if draw.samples > 1 => bail!(Skip("the harness draws with one sample")),
        Work::Draw { between, attributes, .. } if between.is_empty() => {
            (&[gl::VERTEX_SHADER, gl::FRAGMENT_SHADER], attributes)
        }
        _ => bail!(Skip("the chip or the emulator lacks a stage")),
    };
    let (mut stages, mut workgroup_size) = (Vec::new(), [1; 3]);
    for (&kind, (_, shader)) in kinds.iter().zip(job.work.shaders()) {
        let words;
        (words, workgroup_size) = opengl_spirv::convert(&shader.spirv);
        stages.push((kind, words, shader.entry.clone().unwrap_or_else(|| "main".into())));
    }
    let draw = job.work.draw().map(|draw| draw.colors.len() as u32);
    let request = gl::Request {
        stages,
        attributes: attributes.iter().map(gl_attribute).collect::<Result<_>>()?,
        draw,
        repeat: 0,
    };
    let log = match logs.entry(request) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(new) => {
            let log = Driver::compile(chip, new.key())?;
            new.insert(log)
        }
    };

    // OpenGL's own uniforms turn the picture over, or with these values do not.
    let unflipped = (0, allocate(memory, &[1f32.to_bits(), 0].repeat(8), 16));
    let options = Options::default();
    if let Work::Dispatch { groups, .. } = job.work {
        let ((shader, dump), sizes) =
            (stage(chip, log, Stage::Compute)?, [&workgroup_size[..], &[0], &groups, &[0]].concat());
        let bindings = bind(job, &dump, &[(SIZES, allocate(memory, &sizes, 16))], memory)?;
        return Ok(Bound { shader: &shader, bindings: &bindings }.dispatch(
            Machine { memory, options: &options },
            groups,
            workgroup_size,
        )?);
    }
    let draw = job.work.draw().context("a job is neither a dispatch nor a draw")?;
    let (vertex, pixel) = (stage(chip, log, Stage::Vertex)?, stage(chip, log, Stage::Pixel)?);
    let elements = section(log, "Vertex elements state").ok_or(REFUSED)?;
    let fetch = load(chip, &Dump::parse(elements)?, Stage::Vertex, Registers::new(chip))?;
    let mut parameters = [0; 12];
    parameters[9] = draw.instances.start;
    let own = [unflipped, (SIZES, allocate(memory, &[0; 4], 16)), (DRAW_PARAMETERS, allocate(memory, &parameters, 16))];
    let bindings = [
        vertex_buffers(chip, elements, attributes)?,
        bind(job, &vertex.1, &own, memory)?,
        bind(job, &pixel.1, &own, memory)?,
    ];
    let pipeline = Pipeline {
        fetch: Some(Bound { shader: &fetch, bindings: &bindings[0] }),
        vertex: Bound { shader: &vertex.0, bindings: &bindings[1] },
        pixel: Bound { shader: &pixel.0, bindings: &bindings[2] },
    };
    Ok(pipeline.draw(Machine { memory, options: &options }, draw)?)
}

pub fn device(chip: &'static Chip) -> Result<Box<RunJob<'static>>> {
    let mut logs = HashMap::new();
    Ok(Box::new(move |job, memory| run(chip, &mut logs, job, memory)))
}
