//! The shaders in `tests/shaders/cases` give the values that their comments state, on every device.

use std::path::Path;

use wavesmith::{Abi, Chip, Options, Source, Stage, Wave, ir};
use wavesmith_runner::emu::Memory;
use wavesmith_runner::emu::format::Format;
use wavesmith_runner::emu::graphics::{Draw, Topology};
use wavesmith_runner::emu::texture::{Dimension, Image};
use wavesmith_runner::{Attribute, Binding, Buffer, Device, Emulator, Interpreter, Job, Resource, Shader, Work};

fn case(name: &str, defines: &[&str]) -> Shader {
    let source =
        Source::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/shaders/cases").join(name)).unwrap();
    let defines = defines.iter().map(|&name| (name.to_owned(), "1".to_owned())).collect();
    Shader::from_words(&source.to_spirv(&Options { defines, ..Options::default() }).unwrap())
}

const CHIPS: [&Chip; 7] =
    [Chip::GFX1100, Chip::GFX1030, Chip::GFX600, Chip::GFX803, Chip::GFX900, Chip::GFX1010, Chip::GFX1201];

/// The IR before and after optimisation, and machine code for each chip and ABI, at both wave sizes.
fn devices() -> Vec<(String, Box<dyn Device>)> {
    let mut devices: Vec<(String, Box<dyn Device>)> = Vec::new();
    for (wave, abi) in [(Wave::W32, Abi::Hsa), (Wave::W64, Abi::Vulkan)] {
        for optimize in [false, true] {
            let interpreter = Interpreter { optimize, ..Interpreter::new(wave.lanes()) };
            devices.push((format!("{interpreter:?}"), Box::new(interpreter)));
        }
        for gpu in CHIPS.into_iter().filter(|gpu| gpu.waves().contains(&wave)) {
            devices.push((format!("{} {wave:?}", gpu.name), Box::new(Emulator::new(gpu, wave, abi))));
        }
    }
    devices
}

fn upload(memory: &mut Memory, words: impl IntoIterator<Item = u32>) -> Buffer {
    let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    Buffer { address: memory.allocate(&bytes), size: bytes.len() as u32 }
}

fn download(memory: &Memory, address: u64, words: u32) -> Vec<u32> {
    (0..words).map(|index| memory.read_u32(address + 4 * u64::from(index)).unwrap()).collect()
}

/// Runs one workgroup of 64, and expects `rows` of 64 results.
fn check_compute(name: &str, rows: u32, expected: impl Fn(u32, u32) -> u32) {
    let (shader, count) = (case(name, &[]), 64 * rows);
    let expected: Vec<u32> = (0..count).map(|index| expected(index / 64, index % 64)).collect();
    for (label, device) in devices() {
        let mut memory = Memory::new();
        let buffers = [upload(&mut memory, 0..256), upload(&mut memory, (0..count).map(|_| 0))];
        let bind = |(buffer, binding)| Binding { set: 0, binding, elements: vec![Resource::StorageBuffer(buffer)] };
        let work = Work::Dispatch { shader: shader.clone(), groups: [1; 3] };
        let job = Job { work, bindings: buffers.into_iter().zip(0..).map(bind).collect(), push_constants: Vec::new() };
        device.run(&job, &mut memory).unwrap();
        assert_eq!(download(&memory, buffers[1].address, count), expected, "{label}");
    }
}

#[test]
fn divergent_loop_exit() {
    check_compute("divergent-loop-exit.comp", 1, |_, i| 7 * (i % 11 + 1) + 3 + i);
}

#[test]
fn row_major_matrix() {
    let expected = |row, i: u32| if row == 0 { 12 * (i % 16) + 4 * (i % 3) + i / 16 } else { 120 * (i % 16) + 100 };
    check_compute("row-major-matrix.comp", 2, expected);
}

#[test]
fn signed_div_mod() {
    let results = |a: i32| [a / 7, a / 8, a % 7, a.rem_euclid(7)];
    check_compute("signed-div-mod.comp", 4, |row, i| results(i as i32 - 32)[row as usize] as u32);
}

#[test]
fn switch_fallthrough() {
    check_compute("switch-fallthrough.comp", 1, |_, i| 1000 * i + [11, 11, 10, 300, 77, 200, 300, 300][i as usize % 8]);
}

fn entry(shader: &Shader, stage: Stage) -> ir::EntryPoint {
    shader.read(stage, ir::Target::SPIRV).unwrap().functions.remove(0).entry
}

/// Draws one triangle on a target of 4 by 2 pixels. Each attribute has four floats for each vertex.
fn draw(device: &dyn Device, shaders: [&Shader; 2], attributes: &[[[f32; 4]; 3]], uniforms: &[f32]) -> Vec<f32> {
    let (mut memory, format) = (Memory::new(), Format::RGBA32_FLOAT);
    let mut floats = |values: &[f32]| upload(&mut memory, values.iter().map(|value| value.to_bits()));
    let attribute = |(values, location): (&[[f32; 4]; 3], u32)| Attribute {
        location,
        format,
        buffer: floats(values.as_flattened()),
        stride: 16,
        per_instance: false,
    };
    let attributes = attributes.iter().zip(0..).map(attribute).collect();
    let bindings = vec![Binding { set: 0, binding: 0, elements: vec![Resource::UniformBuffer(floats(uniforms))] }];
    let target = Image::new(format, Dimension::D2, [4, 2, 1]).allocate(&mut memory, &[]);
    let draw = Box::new(Draw { colors: vec![Some(target.into())], ..Draw::new([4, 2], Topology::Triangles, 0..3) });
    let [vertex, fragment] = shaders.map(Shader::clone);
    let job = Job {
        work: Work::Draw { vertex, between: Default::default(), fragment, attributes, draw },
        bindings,
        push_constants: Vec::new(),
    };
    device.run(&job, &mut memory).unwrap();
    download(&memory, target.address, 32).into_iter().map(f32::from_bits).collect()
}

fn full_screen(z: f32) -> [[f32; 4]; 3] {
    [[-1.0, -1.0, z, 1.0], [3.0, -1.0, z, 1.0], [-1.0, 3.0, z, 1.0]]
}

#[test]
fn derivative_after_demote() {
    let fragment = case("derivative-after-demote.frag", &[]);
    let vertex = Shader::feeding(&entry(&fragment, Stage::Fragment));
    let row = [[2.0, 3.0, 0.0, 1.0], [0.0; 4], [6.0, 3.0, 0.0, 1.0], [0.0; 4]];
    for (label, device) in devices() {
        let pixels = draw(&*device, [&vertex, &fragment], &[full_screen(0.0)], &[]);
        assert_eq!(pixels, row.as_flattened().repeat(2), "{label}");
    }
}

/// The values of the shader's comment go on the z axis, where `FragCoord` shows every bit.
#[test]
fn position_invariance() {
    let variants = [&[][..], &["DEPTH_ONLY"]].map(|defines| case("position-invariance.vert", defines));
    let fragment = Shader::showing(&entry(&variants[1], Stage::Vertex), &[]);
    let amount = 1.0 + 2f32.powi(-12);
    let identity = (0..16).map(|index| if index % 5 == 0 { 1.0 } else { 0.0 });
    let uniforms: Vec<f32> = identity.chain([amount]).collect();
    let attributes = [full_screen(-1.0), [[0.0, 0.0, amount, 0.0]; 3]];
    for (label, device) in devices() {
        let [full, depth_only] =
            variants.each_ref().map(|vertex| draw(&*device, [vertex, &fragment], &attributes, &uniforms)[2]);
        assert!([0.0, 2f32.powi(-24)].contains(&(full - 2f32.powi(-11))), "{label}: {full}");
        assert_eq!(full, depth_only, "{label}");
    }
}
