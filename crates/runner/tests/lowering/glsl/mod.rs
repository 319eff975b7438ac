//! Whole jobs, with shaders in GLSL: the emulator must leave in memory what the unoptimised interpreter does.

mod between;
mod images;
mod matrices;
mod memory;
mod mesh;
mod rates;
mod stages;

use super::{TARGETS, Target, storage_buffer};
use wavesmith::{Chip, Compiler, Language, Options, Source};
use wavesmith_runner::emu::Memory;
use wavesmith_runner::emu::format::Format;
use wavesmith_runner::emu::graphics::{Draw, Topology};
use wavesmith_runner::emu::texture::{Dimension, Image};
use wavesmith_runner::{Binding, Device, Emulator, Interpreter, Job, Resource, Shader, Work};

const EXTENSIONS: [&str; 16] = [
    "EXT_shader_explicit_arithmetic_types",
    "EXT_shader_8bit_storage",
    "EXT_shader_16bit_storage",
    "EXT_scalar_block_layout",
    "EXT_buffer_reference",
    "EXT_nonuniform_qualifier",
    "EXT_shader_atomic_int64",
    "EXT_shader_atomic_float",
    "EXT_shader_atomic_float2",
    "EXT_shader_image_int64",
    "EXT_demote_to_helper_invocation",
    "EXT_multiview",
    "KHR_shader_subgroup_basic",
    "KHR_memory_scope_semantics",
    "ARB_sparse_texture_clamp",
    "ARB_shader_viewport_layer_array",
];

fn shader(stage: &str, code: &str) -> Shader {
    let extensions = EXTENSIONS.map(|name| format!("#extension GL_{name} : enable\n")).concat();
    from_glsl(stage, format!("#version 460\n{extensions}#line 1\n{code}"))
}

fn from_glsl(stage: &str, code: String) -> Shader {
    let source = Source { path: format!("test.{stage}").into(), language: Language::Glsl, bytes: code.clone().into() };
    let words = source.to_spirv(&Options::default()).unwrap_or_else(|error| panic!("{error}\n{code}"));
    Shader::new(words.iter().flat_map(|word| word.to_le_bytes()).collect())
}

fn compile(stage: &str, code: &str, gpu: &'static Chip) -> Result<Vec<wavesmith::Shader>, wavesmith::Error> {
    let spirv = shader(stage, code).spirv;
    Compiler::new().compile(&wavesmith::spirv::words_from_bytes(&spirv)?, &Options { gpu, ..Options::default() })
}

fn noise(bytes: usize) -> Vec<u8> {
    (1..=bytes as u64).map(|index| (index.pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8).collect()
}

fn floats(values: impl IntoIterator<Item = f32>) -> Vec<u8> {
    values.into_iter().flat_map(f32::to_le_bytes).collect()
}

fn image(format: &str, dimension: Dimension, size: [u32; 3]) -> Image {
    Image::new(Format::from_name(format).unwrap(), dimension, size)
}

/// A job that is being put together. Its bindings are numbered in the order in which they are added.
#[derive(Default)]
struct Scene {
    memory: Memory,
    bindings: Vec<Binding>,
    push_constants: Vec<u8>,
    /// The memory that is compared.
    watched: Vec<(u64, usize)>,
    /// In place of the usual ones.
    targets: Vec<Target>,
    force_spills: bool,
}

impl Scene {
    fn bind(&mut self, elements: impl IntoIterator<Item = Resource>) {
        let binding = self.bindings.len() as u32;
        self.bindings.push(Binding { set: 0, binding, elements: elements.into_iter().collect() });
    }

    fn buffer(&mut self, bytes: &[u8]) -> Resource {
        let buffer = storage_buffer(&mut self.memory, bytes);
        self.watched.extend(buffer.buffer().map(|buffer| (buffer.address, bytes.len())));
        buffer
    }

    fn bind_buffer(&mut self, bytes: &[u8]) {
        let buffer = self.buffer(bytes);
        self.bind([buffer]);
    }

    fn image(&mut self, image: Image, texels: &[u8]) -> Image {
        let image = image.allocate(&mut self.memory, texels);
        self.watched.push((image.address, image.bytes() as usize));
        image
    }

    /// One triangle that covers 8 by 8 pixels, with a target of each format.
    fn draw(&mut self, formats: &[&str], samples: u32) -> Draw {
        let target =
            |format: &&str| Some(self.image(Image { samples, ..image(format, Dimension::D2, [8, 8, 1]) }, &[]).into());
        Draw { colors: formats.iter().map(target).collect(), samples, ..Draw::new([8, 8], Topology::Triangles, 0..3) }
    }

    fn contents(&self) -> Vec<Vec<u8>> {
        self.watched.iter().map(|&(address, bytes)| self.memory.read_vec(address, bytes).unwrap()).collect()
    }

    fn check_compute(self, groups: [u32; 3], code: &str) {
        self.check(Work::Dispatch { shader: shader("comp", code), groups }, code, |a, b| a == b);
    }

    fn check_draw(self, vertex: &str, fragment: &str, draw: Draw, same: fn(u32, u32) -> bool) {
        let work = Work::Draw {
            vertex: shader("vert", vertex),
            between: Default::default(),
            fragment: shader("frag", fragment),
            attributes: Vec::new(),
            draw: draw.into(),
        };
        self.check(work, fragment, same);
    }

    /// `same` compares an expected word with the one that was found.
    fn check(mut self, work: Work, name: &str, same: fn(u32, u32) -> bool) {
        let job = Job { work, bindings: self.bindings.clone(), push_constants: self.push_constants.clone() };
        let before = self.contents();
        let targets = if self.targets.is_empty() { TARGETS.to_vec() } else { self.targets.clone() };
        let force_spills = self.force_spills;
        let mut run = |device: &dyn Device| {
            self.watched
                .iter()
                .zip(&before)
                .for_each(|(&(address, _), bytes)| self.memory.write(address, bytes).unwrap());
            device.run(&job, &mut self.memory).unwrap_or_else(|error| panic!("{error}\n{name}"));
            self.contents()
        };
        let expected = [32, 64].map(|lanes| run(&Interpreter::new(lanes)));
        assert_ne!(expected[0], before, "nothing is written by\n{name}");
        for (chip, wave, abi) in targets {
            let mut emulator = Emulator::new(chip, wave, abi);
            emulator.compiler.force_spills = force_spills;
            let found = run(&emulator);
            for (index, (expected, found)) in expected[wave as usize].iter().zip(&found).enumerate() {
                let words =
                    |bytes: &[u8]| Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
                for (at, (expected, found)) in words(expected).into_iter().zip(words(found)).enumerate() {
                    let floats = [found, expected].map(f32::from_bits);
                    assert!(
                        same(expected, found),
                        "{} {wave:?}: word {at} of resource {index} is {found:#x}, not {expected:#x} {floats:?}\n{name}",
                        chip.name
                    );
                }
            }
        }
    }
}

/// For floats that come from interpolation or filtering.
fn close(expected: u32, found: u32) -> bool {
    let [expected_float, found_float] = [expected, found].map(f32::from_bits);
    expected == found || (expected_float - found_float).abs() <= 2e-3 * expected_float.abs().max(1.0)
}
