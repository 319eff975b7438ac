//! Tessellation and geometry stages: resources in both halves of a merged stage, and what the emulator refuses.

use super::{Scene, noise, shader};
use wavesmith::isa::register::*;
use wavesmith::{Abi, Chip, Wave};
use wavesmith_runner::emu::graphics::{Draw, Topology};
use wavesmith_runner::{Between, Emulator, Job, Work};

const IDLE: &str = "void main() {}";

/// Takes the shaders before the fragment shader, with an empty string for each that is missing.
fn work([vertex, control, evaluation, geometry]: [&str; 4], fragment: &str, draw: Draw) -> Work {
    let pair = || Box::new([shader("tesc", control), shader("tese", evaluation)]);
    let between = Between {
        tessellation: (!control.is_empty()).then(pair),
        geometry: (!geometry.is_empty()).then(|| Box::new(shader("geom", geometry))),
    };
    let (vertex, fragment) = (shader("vert", vertex), shader("frag", fragment));
    Work::Draw { vertex, between, fragment, attributes: Vec::new(), draw: draw.into() }
}

fn patches(size: u32, count: u32) -> Draw {
    Draw { patch_size: size, ..Draw::new([8, 8], Topology::Patches, 0..size * count) }
}

#[test]
fn each_stage_finds_its_own_resources_and_instance() {
    let mut scene = Scene { push_constants: noise(160), ..Scene::default() };
    (0..4).for_each(|_| scene.bind_buffer(&noise(4096)));
    let resources = |binding| {
        format!(
            "layout(binding = {binding}) buffer Own {{ uint own[]; }};
             layout(push_constant) uniform Push {{ uint push[40]; }};
             uint pushed() {{ uint sum = 0; for (int at = 0; at < 10; at++) sum = 3 * sum + push[4 * at + {binding}]; return sum; }}"
        )
    };
    let stages = [
        "layout(location = 0) out uvec2 made;
         void main() { made = uvec2(gl_InstanceIndex - 3, own[gl_VertexIndex] + pushed()); }",
        "layout(vertices = 2) out;
         layout(location = 0) in uvec2 made[];
         layout(location = 0) out uvec2 passed[];
         void main() {
             uvec2 sum = made[gl_InvocationID] + uvec2(0, made[4].y + pushed());
             passed[gl_InvocationID] = sum;
             own[100 * sum.x + 2 * gl_PrimitiveID + gl_InvocationID] = sum.y;
             gl_TessLevelOuter[gl_InvocationID] = 1.0;
         }",
        "layout(isolines) in;
         layout(location = 0) in uvec2 passed[];
         layout(location = 0) out uvec3 point;
         void main() { point = uvec3(passed[int(gl_TessCoord.x)] + uvec2(0, own[7] + pushed()), gl_PrimitiveID); }",
        "layout(lines, invocations = 3) in;
         layout(points, max_vertices = 1) out;
         layout(location = 0) in uvec3 point[];
         void main() { own[200 * point[0].x + 3 * point[1].z + gl_InvocationID] = point[0].y - 5 * point[1].y + pushed(); }",
    ];
    let stages = [0, 1, 2, 3].map(|stage| resources(stage) + stages[stage]);
    let draw = Draw { instances: 3..5, ..patches(5, 30) };
    scene.check(work(stages.each_ref().map(String::as_str), IDLE, draw), "four stages", |a, b| a == b);
}

#[test]
fn narrow_and_wide_values_cross_a_geometry_shader_that_emits_more_than_an_offset_reaches() {
    let mut scene = Scene::default();
    let draw = Draw {
        topology: Topology::TrianglesAdjacency,
        vertices: (0..12).collect(),
        ..scene.draw(&["R32G32B32A32_UINT"], 1)
    };
    let varyings = |way: &str, name: &str, array: &str| {
        format!(
            "layout(location = 0) flat {way} u64vec3 {name}_wide{array};
             layout(location = 2) flat {way} int16_t {name}_short{array};
             layout(location = 3, component = 1) flat {way} f16vec2 {name}_halves{array};"
        )
    };
    let vertex = varyings("out", "made", "")
        + "void main() {
               made_wide = u64vec3(1, 2, 3) * 0x100000007ul * uint64_t(gl_VertexIndex + 1);
               made_short = int16_t(-gl_VertexIndex);
               made_halves = f16vec2(gl_VertexIndex, 0.5);
           }";
    let geometry = varyings("in", "made", "[]")
        + &varyings("out", "sent", "")
        + "layout(triangles_adjacency) in;
           layout(points, max_vertices = 100) out;
           void main() {
               for (int at = 0; at < 31 + gl_PrimitiveIDIn; at++) {
                   gl_Position = vec4((vec2(at % 8, at / 8 + 4 * gl_PrimitiveIDIn) + 0.5) / 4.0 - 1.0, 0.0, 1.0);
                   gl_PointSize = 1.0;
                   sent_wide = made_wide[at % 6] + at;
                   sent_short = made_short[(at + 1) % 6];
                   sent_halves = made_halves[5 - at % 6].yx;
                   EmitVertex();
               }
           }";
    let fragment = varyings("in", "sent", "")
        + "layout(location = 0) out uvec4 result;
           void main() {
               result = uvec4(unpack32(sent_wide.x + 3 * sent_wide.z), int(sent_short), packFloat2x16(sent_halves));
           }";
    scene.check(work([&vertex, "", "", &geometry], &fragment, draw), &geometry, |a, b| a == b);
}

const VERTEX: &str = "void main() { gl_Position = vec4(gl_VertexIndex); }";
const CONTROL: &str = "layout(vertices = 3) out;
    void main() {
        gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
        gl_TessLevelOuter[gl_InvocationID] = 2.0;
    }";
const EVALUATION: &str = "layout(triangles) in; void main() { gl_Position = gl_in[1].gl_Position; }";
const GEOMETRY: &str = "layout(triangles) in; layout(points, max_vertices = 3) out;
    void main() { for (int at = 0; at < 3; at++) { gl_Position = gl_in[at].gl_Position; EmitVertex(); } }";

fn job(work: Work) -> Job {
    Job { work, bindings: Vec::new(), push_constants: Vec::new() }
}

#[test]
fn stages_are_placed_as_each_generation_needs() {
    let many = GEOMETRY.replace("(triangles)", "(triangles, invocations = 30)").replace("= 3)", "= 9)");
    for (chip, geometry, expected) in [
        (Chip::GFX600, "", "ls hs vs ps"),
        (Chip::GFX803, GEOMETRY, "ls hs es gs vs ps"),
        (Chip::GFX900, GEOMETRY, "hs gs vs ps"),
        (Chip::GFX1010, "", "hs vs ps"),
        (Chip::GFX1030, GEOMETRY, "hs ngg ps"),
        (Chip::GFX1030, &many, "hs gs vs ps"),
        (Chip::GFX1100, &many, "hs ngg ps"),
        (Chip::GFX1201, "", "hs ngg ps"),
    ] {
        let job = job(work([VERTEX, CONTROL, EVALUATION, geometry], IDLE, patches(3, 1)));
        let shaders = Emulator::new(chip, Wave::W64, Abi::Vulkan).compile(&job).unwrap();
        let stages: Vec<_> = shaders.iter().map(|shader| shader.layout.hardware_stage.name()).collect();
        assert_eq!(stages.join(" "), expected, "{}", chip.name);
    }
}

#[test]
fn the_emulator_goes_by_the_registers() {
    let job = job(work([VERTEX, CONTROL, EVALUATION, GEOMETRY], IDLE, patches(3, 25)));
    for (chip, stage, field, value, fault) in [
        (Chip::GFX600, 0, spi_shader_pgm_rsrc2_ls::LDS_SIZE, 1u32, "LDS"),
        (Chip::GFX600, 1, vgt_ls_hs_config::NUM_PATCHES, 22, "cannot have 22 patches"),
        (Chip::GFX803, 1, spi_shader_pgm_rsrc2_hs::OC_LDS_EN, 0, "outside every allocation"),
        (Chip::GFX803, 3, vgt_gs_max_vert_out::MAX_VERT_OUT, 2, "emits 3 vertices"),
        (Chip::GFX803, 4, vgt_shader_stages_en::VS_EN, 0, "VGT_SHADER_STAGES_EN"),
        (Chip::GFX900, 0, vgt_ls_hs_config::HS_NUM_INPUT_CP, 4, "patches of 4 vertices"),
        (Chip::GFX900, 1, vgt_gs_mode::ONCHIP, 0, "VGT_GS_MODE"),
        (Chip::GFX900, 1, vgt_gsvs_ring_itemsize::ITEMSIZE, 11, "room in the ring"),
        (Chip::GFX1030, 1, vgt_gs_onchip_cntl::ES_VERTS_PER_SUBGRP, 28, "29 vertices"),
        (Chip::GFX1100, 1, ge_max_output_per_subgroup::MAX_VERTS_PER_SUBGROUP, 9, "GE_MAX_OUTPUT_PER_SUBGROUP"),
        (Chip::GFX1201, 1, spi_shader_pgm_rsrc2_gs::LDS_SIZE, 1, "LDS"),
    ] {
        let emulator = Emulator::new(chip, Wave::W64, Abi::Vulkan);
        let mut shaders = emulator.compile(&job).unwrap();
        emulator.launch(&job, &shaders, &mut Default::default()).unwrap();
        shaders[stage].registers.set(field, value);
        let error = emulator.launch(&job, &shaders, &mut Default::default()).expect_err(field.name).to_string();
        assert!(error.contains(fault), "{} {}: {error}", chip.name, field.name);
    }
}

#[test]
fn what_the_hardware_has_no_room_for_is_refused_by_name() {
    let wide = "layout(triangles) in; layout(points, max_vertices = 256) out; layout(location = 0) out vec4 all[16];
        void main() { for (int at = 0; at < 16; at++) all[at] = gl_in[0].gl_Position * at; EmitVertex(); }";
    for (chip, wave, geometry, message) in [
        (Chip::GFX1010, Wave::W32, GEOMETRY, "this geometry shader cannot run in wave32 on gfx1010"),
        (Chip::GFX900, Wave::W64, wide, "the geometry shader's vertices need more memory than it can have on gfx900"),
        (Chip::GFX1100, Wave::W64, wide, "the geometry shader's vertices need more memory than it can have on gfx1100"),
    ] {
        let job = job(work([VERTEX, "", "", geometry], IDLE, Draw::new([8, 8], Topology::Triangles, 0..3)));
        assert_eq!(Emulator::new(chip, wave, Abi::Vulkan).compile(&job).unwrap_err().to_string(), message);
    }
}
