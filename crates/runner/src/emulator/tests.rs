//! The emulator is worth something only if it notices a compiler's mistakes. These tests make them on purpose.

use wavesmith::ir::Module;
use wavesmith::isa::{self, Inst, Op};
use wavesmith_emu::format::Format;
use wavesmith_emu::graphics::{ColorTarget, Topology};
use wavesmith_emu::texture::{Dimension, Image, Sampler};

use super::*;
use crate::{Attribute, Binding, Buffer, Resource, Shader};

const COMPUTE: &str = "
    block $data { [? x f32 stride 4] offset 0 }
    storage @data: $data set 0 binding 0
    func @main compute size 16 1 1 {
        %id = builtin[local_index]
        %array = member[0] @data
        %place = element %array, %id
        %value = load %place
        %root = sqrt %value
        %sum = fadd %root, %value
        store %place, %sum
    }";

const DERIVATIVE: &str = "
    %slope = derivative[fine_x] %square
    %color: f32x4 = construct %slope, %slope, %slope, %slope";

const SAMPLE: &str = "
    %place: f32x2 = construct %square, %square
    %color: f32x4 = sample_implicit image=@image, sampler=@sampler, coord=%place";

fn fragment(body: &str) -> String {
    format!(
        "handle @image: image<2d f32> set 0 binding 1
        handle @sampler: sampler set 0 binding 2
        func @main fragment phase pixel {{
            in 0: f32 location 0
            out 0: f32x4 location 0
            %input = input[0]
            %square = fmul %input, %input
            {body}
            output[0] %color
        }}"
    )
}

/// A dispatch of a compute shader, or a draw of one triangle whose edge cuts through quads.
fn job(text: &str, memory: &mut Memory) -> Job {
    let module: Module = text.parse().unwrap();
    let shader = Shader::from_words(&wavesmith::spirv::write(&module).unwrap());
    let corners = [[-1.0f32, -1.0, 0.0, 1.0], [1.0, -1.0, 0.0, 1.0], [-1.0, 1.0, 0.0, 1.0]];
    let bytes: Vec<u8> = corners.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect();
    let buffer = Buffer { address: memory.allocate(&bytes), size: bytes.len() as u32 };
    let [texture, image] =
        [(); 2].map(|()| Image::new(Format::RGBA8_UNORM, Dimension::D2, [4, 4, 1]).allocate(memory, &[]));
    let resources =
        [Resource::StorageBuffer(buffer), Resource::SampledImage(texture), Resource::Sampler(Sampler::default())];
    let bindings =
        (0..).zip(resources).map(|(binding, resource)| Binding { set: 0, binding, elements: vec![resource] });

    let entry = &module.functions[0].entry;
    let work = if entry.stage == Stage::Compute {
        Work::Dispatch { shader, groups: [1; 3] }
    } else {
        let attribute =
            |location| Attribute { location, format: Format::RGBA32_FLOAT, buffer, stride: 16, per_instance: false };
        let colors = vec![Some(ColorTarget { image, blend: None, write_mask: 15 })];
        let draw = Box::new(Draw { colors, ..Draw::new([4, 4], Topology::Triangles, 0..3) });
        Work::Draw {
            vertex: Shader::feeding(entry),
            between: Default::default(),
            fragment: shader,
            attributes: [0, 1].map(attribute).into(),
            draw,
        }
    };
    Job { work, bindings: bindings.collect(), push_constants: Vec::new() }
}

/// Blanks each of the shader's instructions with one of these opcodes in turn, and expects a fault that says `cause`.
fn expect_each_to_be_missed(text: &str, chips: &[&'static Chip], ops: &[Op], cause: &str) {
    for (&chip, wave) in chips.iter().flat_map(|chip| Wave::ALL.map(|wave| (chip, wave))) {
        let (emulator, mut memory) = (Emulator::new(chip, wave, Abi::Vulkan), Memory::new());
        let job = job(text, &mut memory);
        let shaders = emulator.compile(&job).unwrap();
        emulator.launch(&job, &shaders, &mut memory).unwrap();

        let shader = shaders.last().unwrap();
        let places: Vec<_> =
            isa::decode_all(chip, wave, &shader.code).filter(|(_, inst)| ops.contains(&inst.unwrap().op)).collect();
        assert!(!places.is_empty(), "there is nothing to delete in\n{}", shader.listing());
        let mut nop = Vec::new();
        isa::encode(chip, &Inst::control(Op::s_nop, 0), &mut nop).unwrap();
        for (place, _) in places {
            let mut broken = shaders.clone();
            broken.last_mut().unwrap().code[place] = nop[0];
            let result = emulator.launch(&job, &broken, &mut memory).map_err(|error| error.to_string());
            let is_noticed = result.as_ref().is_err_and(|message| message.contains(cause));
            assert!(is_noticed, "without dword {place}: {result:?}\n{}", shader.listing());
        }
    }
}

const CHIPS: &[&Chip] = &[Chip::GFX1030, Chip::GFX1100];

#[test]
fn a_deleted_wait_is_noticed() {
    expect_each_to_be_missed(COMPUTE, CHIPS, &[Op::s_waitcnt], "before the wait on");
    expect_each_to_be_missed(&fragment(SAMPLE), CHIPS, &[Op::s_waitcnt], "before the wait on");
}

#[test]
fn a_deleted_hazard_wait_is_noticed() {
    expect_each_to_be_missed(COMPUTE, &[Chip::GFX1100], &[Op::s_waitcnt_depctr], "hazard");
}

#[test]
fn a_deleted_switch_to_whole_quads_is_noticed() {
    for body in [DERIVATIVE, SAMPLE] {
        expect_each_to_be_missed(&fragment(body), CHIPS, &[Op::s_wqm_b32, Op::s_wqm_b64], "which was off");
    }
}
