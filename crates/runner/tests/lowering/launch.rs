//! Layouts, program registers and refusals: what running the code does not show.

use super::compile;
use wavesmith::amdgpu::Options;
use wavesmith::amdgpu::abi::{
    AttachmentState, BindingState, DescriptorKind, ExportFormat, KernelValue, UserSgpr, VaryingSlot,
};
use wavesmith::isa::register::*;
use wavesmith::{Abi, Chip, PipelineState, Shader, Wave};

fn compiled(text: &str, options: &Options) -> Result<Shader, String> {
    compile(&text.parse().unwrap_or_else(|error| panic!("{error}\n{text}")), options)
}

fn with_state(state: PipelineState) -> Options {
    Options { abi: Abi::Vulkan, state, ..Options::default() }
}

/// It declares more than it uses.
const RESOURCES: &str = "block $words { [? x i32 stride 4] offset 0 }
    block $push { i32 offset 0, i16 offset 4 }
    storage @data: $words set 1 binding 3
    storage @unused: $words set 0 binding 7
    handle @textures: [4 x sampled_image<2d f32>] set 1 binding 0
    push @constants: $push
    func @main compute size 64 1 1 {
        %counts = builtin[workgroup_count]
        %index = extract[1] %counts
        %first = member[0] @constants
        %value = load %first
        %words = member[0] @data
        %out = element %words, %index
        store %out, %value
    }";

#[test]
fn kernel_arguments_follow_the_declarations() {
    use KernelValue::*;
    let layout = compiled(RESOURCES, &Options::default()).unwrap().layout;
    let found = Vec::from_iter(layout.kernel_arguments.iter().map(|argument| (argument.offset, argument.value)));
    let buffers = [
        BufferAddress { set: 0, binding: 7 },
        BufferSize { set: 0, binding: 7 },
        BufferAddress { set: 1, binding: 3 },
        BufferSize { set: 1, binding: 3 },
    ];
    let fixed = (0..).step_by(8).zip(buffers.into_iter().chain([Set { set: 1 }, PushConstants]));
    assert_eq!(found, Vec::from_iter(fixed.chain((0..3).map(|axis| (48 + 4 * axis, WorkgroupCount { axis })))));
    assert_eq!((layout.sets.len(), layout.sets[0].bytes), (1, 4 * 48));
}

#[test]
fn only_what_is_read_gets_a_user_sgpr() {
    let wanted = [UserSgpr::Set(1), UserSgpr::PushDword(0), UserSgpr::WorkgroupCount(1)];
    let options = with_state(PipelineState::default());
    assert_eq!(compiled(RESOURCES, &options).unwrap().layout.user_sgprs, wanted);
    let padded = compiled(RESOURCES, &Options { wave: Some(Wave::W32), ..options }).unwrap();
    assert_eq!((&padded.layout.user_sgprs[..3], padded.registers.get(compute_pgm_rsrc2::USER_SGPR)), (&wanted[..], 16));
}

#[test]
fn the_state_adds_and_resizes_bindings() {
    let binding = |binding, kind, count| BindingState { set: 1, binding, kind, count };
    let bindings =
        vec![binding(1, DescriptorKind::StorageImage, None), binding(0, DescriptorKind::CombinedImageSampler, Some(2))];
    let layout =
        compiled(RESOURCES, &with_state(PipelineState { bindings, ..PipelineState::default() })).unwrap().layout;
    assert_eq!(Vec::from_iter(layout.sets[1].bindings.iter().map(|binding| binding.offset)), [0, 96, 128]);
    let bindings = vec![binding(3, DescriptorKind::Sampler, None)];
    let refusal = compiled(RESOURCES, &with_state(PipelineState { bindings, ..PipelineState::default() })).unwrap_err();
    assert_eq!(refusal, "binding 1.3 has one kind in the shader and another in the pipeline state");
}

const FRAGMENT: &str = "func @main fragment {
        in 0: f32 location 4 flat
        out 0: f32x4 location 0
        out 1: f32 depth
        %value = input[0]
        %is_negative = flt %value, 0.0
        terminate %is_negative
        %colour: f32x4 = construct %value, %value, %value, %value
        output[0] %colour
        output[1] %value
    }";

#[test]
fn a_fragment_shader_tells_the_hardware_what_it_does() {
    let registers = compiled(FRAGMENT, &Options::default()).unwrap().registers;
    // With only a flat input, one interpolation mode must still be on.
    assert_eq!(registers.word(spi_ps_input_ena::ADDRESS), 0x2);
    assert_eq!(registers.word(spi_ps_input_cntl::ADDRESS), 0x400);
    assert_eq!(registers.word(db_shader_control::ADDRESS), 0x51);
    assert_eq!([spi_shader_z_format::ADDRESS, spi_shader_col_format::ADDRESS].map(|at| registers.word(at)), [1, 4]);
}

#[test]
fn alpha_to_coverage_keeps_alpha_where_the_chip_looks_for_it() {
    let attachments = vec![AttachmentState { location: 0, format: None }];
    for (chip, depth_format) in [(Chip::GFX1030, ExportFormat::R32), (Chip::GFX1100, ExportFormat::Abgr32)] {
        let state =
            PipelineState { alpha_to_coverage: true, attachments: attachments.clone(), ..PipelineState::default() };
        let shader = compiled(FRAGMENT, &Options { chip, ..with_state(state) }).unwrap();
        assert_eq!(shader.registers.word(spi_shader_z_format::ADDRESS), depth_format as u32);
        assert_eq!(shader.layout.color_exports.len(), 1);
    }
}

#[test]
fn an_early_exit_exports_to_a_target_that_exists() {
    let attachments = vec![AttachmentState { location: 0, format: None }];
    let listing =
        compiled(FRAGMENT, &with_state(PipelineState { attachments, ..PipelineState::default() })).unwrap().listing();
    assert!(listing.contains("exp mrtz off, off, off, off done") && !listing.contains("mrt0"), "{listing}");
}

#[test]
fn the_state_drops_varyings_and_routes_views() {
    let vertex = "func @main vertex {
            out 0: f32 location 2
            out 1: f32 location 4
            output[0] 1.0
            output[1] 2.0
        }";
    let state = PipelineState { varyings: Some(vec![4]), multiview: true, ..PipelineState::default() };
    let shader = compiled(vertex, &with_state(state)).unwrap();
    assert_eq!(Vec::from_iter(shader.layout.outputs.iter().map(|output| output.slot)), [VaryingSlot::Location(4)]);
    assert_eq!(shader.layout.user_sgprs, [UserSgpr::ViewIndex]);
    assert_eq!(shader.registers.get(pa_cl_vs_out_cntl::USE_VTX_RENDER_TARGET_INDX), 1);

    let mut fragment = compiled(FRAGMENT, &Options::default()).unwrap();
    for (vertex, control) in [(vertex.to_owned(), 0x401), (vertex.replace("location 4", "location 5"), 0x20)] {
        fragment.connect(&compiled(&vertex, &Options::default()).unwrap().layout).unwrap();
        assert_eq!(fragment.registers.word(spi_ps_input_cntl::ADDRESS), control);
    }
}

#[test]
fn float_controls_set_the_float_mode() {
    let mode = |controls| {
        let shader = compiled(&format!("func @main compute size 1 1 1 {controls} {{\n}}"), &Options::default());
        shader.map(|shader| shader.registers.get(compute_pgm_rsrc1::FLOAT_MODE))
    };
    assert_eq!(
        ["", "f32.denorm_preserve.round_to_zero", "f16.denorm_flush.round_to_zero"].map(mode),
        [Ok(0xc0), Ok(0xf3), Ok(0x0c)]
    );
    assert!(mode("f16.denorm_flush f64.denorm_preserve").unwrap_err().contains("different rounding or denormal modes"));
}

#[test]
fn limits_are_refused_by_name() {
    let shader = |size: u32, space: &str, length: u32| {
        let text = format!(
            "block $word {{ i32 offset 0 }}
             storage @data: $word set 0 binding 0
             {space} @array: [{length} x i32]
             func @main compute size {size} 1 1 {{
                 %word = member[0] @data
                 %index = load %word
                 %at = element @array, %index
                 %value = load %at
                 store %word, %value
             }}"
        );
        compiled(&text, &Options::default())
    };
    assert_eq!(shader(1024, "workgroup", 16384).unwrap().registers.get(compute_pgm_rsrc2::LDS_SIZE), 128);
    assert!(shader(1025, "workgroup", 1).unwrap_err().contains("from 1 to 1024 invocations"));
    assert!(shader(64, "workgroup", 16385).unwrap_err().contains("65536 bytes of workgroup memory"));
    assert!(shader(64, "private", 40000).unwrap_err().contains("bytes of private memory"));
    assert!(shader(64, "constant", 1 << 30).unwrap_err().contains("bytes of constant tables"));
}
