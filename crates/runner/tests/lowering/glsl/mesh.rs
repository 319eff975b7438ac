//! Task and mesh shaders. `cargo xtask conformance pictures tests/mesh` compares others with lavapipe.

use std::path::Path;

use super::{Scene, close, compile, image, shader};
use crate::Target;
use wavesmith::isa::register::*;
use wavesmith::{Abi, Chip, Options, Source, Wave};
use wavesmith_runner::emu::graphics::{Draw, Topology};
use wavesmith_runner::emu::texture::{Dimension, Image};
use wavesmith_runner::{Emulator, Job, Shader, Work};

/// Each kind of launch comes at both wave sizes in each half.
const TARGETS: [Target; 8] = [
    (Chip::GFX1030, Wave::W32, Abi::Vulkan),
    (Chip::GFX1100, Wave::W64, Abi::Vulkan),
    (Chip::GFX1030, Wave::W64, Abi::Vulkan),
    (Chip::GFX1201, Wave::W32, Abi::Vulkan),
    (Chip::GFX1030, Wave::W32, Abi::Vulkan),
    (Chip::GFX1201, Wave::W64, Abi::Vulkan),
    (Chip::GFX1151, Wave::W32, Abi::Vulkan),
    (Chip::GFX1100, Wave::W32, Abi::Vulkan),
];

const COLOUR: &str =
    "layout(location = 0) in vec4 colour; layout(location = 0) out vec4 result; void main() { result = colour; }";

fn source(path: &Path) -> Shader {
    Shader::from_words(&Source::read(path).unwrap().to_spirv(&Options::default()).unwrap())
}

/// The draw of `tests/mesh/NAME.mesh`, into a small picture.
fn pipeline(name: &str, scene: &mut Scene) -> Work {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/mesh");
    let own =
        |suffix| Some(folder.join(format!("{name}.{suffix}"))).filter(|path| path.is_file()).map(|path| source(&path));
    let target = Image { layers: 3, arrayed: true, ..image("R32G32B32A32_SFLOAT", Dimension::D2, [32, 32, 1]) };
    let colors = vec![Some(scene.image(target, &[]).into())];
    let draw = Draw { colors, ..Draw::new([32; 2], Topology::Triangles, []) }.into();
    let fragment = own("frag").unwrap_or_else(|| shader("frag", COLOUR));
    Work::DrawMesh { task: own("task"), mesh: own("mesh").unwrap(), fragment, groups: [3, 2, 2], draw }
}

#[test]
fn the_shaders_of_the_mesh_folder() {
    let folder = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/mesh")).unwrap();
    let files = folder.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<String> = files.filter_map(|file| Some(file.strip_suffix(".mesh")?.to_owned())).collect();
    names.sort();
    assert!(names.len() > 10);
    for (name, targets) in names.iter().zip(TARGETS[..6].chunks(2).cycle()) {
        let mut scene = Scene { targets: targets.into(), ..Scene::default() };
        let work = pipeline(name, &mut scene);
        scene.check(work, name, close);
    }
}

#[test]
fn spills_survive_the_frame() {
    for name in ["barriers", "payload-atomics"] {
        let mut scene = Scene { targets: TARGETS[..4].into(), force_spills: true, ..Scene::default() };
        let work = pipeline(name, &mut scene);
        scene.check(work, name, close);
    }
}

/// A strip of `count` triangles across the picture, each with vertices of its own. `code` runs for each, as `index`.
fn strip(invocations: u32, count: u32, declarations: &str, code: &str) -> String {
    format!(
        "#extension GL_EXT_mesh_shader : require
         layout(local_size_x = {invocations}) in;
         layout(triangles, max_vertices = 3 * {count}, max_primitives = {count}) out;
         layout(location = 0) out vec4 colour[];
         {declarations}
         void main() {{
             SetMeshOutputsEXT(3 * {count}, {count});
             for (uint index = gl_LocalInvocationIndex; index < {count}; index += {invocations}) {{
                 for (uint corner = 0; corner < 3; corner++) {{
                     vec2 at = vec2(index % 8, index / 8) + 1.9 * vec2(corner == 1, corner == 2);
                     gl_MeshVerticesEXT[3 * index + corner].gl_Position = vec4(at / 4 - 1, 0.5, 1);
                     colour[3 * index + corner] = vec4(index, corner, 1, 1);
                 }}
                 gl_PrimitiveTriangleIndicesEXT[index] = 3 * index + uvec3(0, 1, 2);
                 {code}
             }}
         }}"
    )
}

fn check(mut scene: Scene, task: Option<&str>, mesh: &str) {
    scene.targets = TARGETS.into();
    let (task, draw) = (task.map(|code| shader("task", code)), scene.draw(&["R32G32B32A32_SFLOAT"], 1).into());
    let work =
        Work::DrawMesh { task, mesh: shader("mesh", mesh), fragment: shader("frag", COLOUR), groups: [2, 1, 1], draw };
    scene.check(work, mesh, close);
}

#[test]
fn both_stages_reach_buffers_and_push_constants() {
    let declarations = "layout(binding = 0) buffer B { uint seen[2]; uint marks[]; };
         layout(push_constant) uniform P { uint numbers[20]; };
         struct Payload { uint8_t small[3]; double wide; uint group; };
         taskPayloadSharedEXT Payload payload;";
    let sum: String = (0..20).map(|at| format!(" + numbers[{at}]")).collect();
    let task = format!(
        "#extension GL_EXT_mesh_shader : require
         layout(local_size_x = 3) in;
         {declarations}
         void main() {{
             payload.small[gl_LocalInvocationIndex] = uint8_t(gl_GlobalInvocationID.x + 250);
             payload.wide = 1.0LF / (0{sum});
             payload.group = gl_WorkGroupID.x;
             atomicAdd(seen[gl_WorkGroupID.x], 1);
             EmitMeshTasksEXT(1, 1, 1);
         }}"
    );
    let code = "marks[payload.group * 64 + index] = uint(payload.small[index % 3]) + numbers[index % 20];
         colour[3 * index].z = float(payload.wide * 1000);";
    let mut scene = Scene { push_constants: (1..=20u32).flat_map(u32::to_le_bytes).collect(), ..Scene::default() };
    scene.bind_buffer(&[0; 4 * 130]);
    check(scene, Some(&task), &strip(40, 64, declarations, code));
}

#[test]
fn outputs_can_be_read_back() {
    check(Scene::default(), None, &strip(16, 48, "", "colour[3 * index + 1].xy *= colour[3 * index + 2].y;"));
}

#[test]
fn a_view_goes_to_its_layer() {
    let mesh = strip(8, 8, "", "gl_MeshPrimitivesEXT[index].gl_ViewportIndex = 0; colour[3 * index].z = gl_ViewIndex;");
    let mut scene = Scene { targets: TARGETS[..4].into(), ..Scene::default() };
    let target = Image { layers: 6, arrayed: true, ..image("R32G32B32A32_SFLOAT", Dimension::D2, [8, 8, 1]) };
    let colors = vec![Some(scene.image(target, &[]).into())];
    let draw = Draw { colors, layer: 5, ..Draw::new([8; 2], Topology::Triangles, []) }.into();
    let fragment = shader("frag", COLOUR);
    scene.check(
        Work::DrawMesh { task: None, mesh: shader("mesh", &mesh), fragment, groups: [1; 3], draw },
        &mesh,
        close,
    );
}

#[test]
fn a_primitive_whose_flag_is_not_written_stays() {
    let code = "if (index % 3 == 1) gl_MeshPrimitivesEXT[index].gl_CullPrimitiveEXT = true;";
    // The first keeps the flag in a register, and the others in LDS.
    let own =
        strip(64, 64, "", "").replacen("for (", &format!("uint index = gl_LocalInvocationIndex; {code} for ("), 1);
    for mesh in [own, strip(8, 64, "", code), strip(40, 64, "", code)] {
        check(Scene::default(), None, &mesh);
    }
}

#[test]
fn own_outputs_need_no_lds_and_others_overflow_into_the_ring() {
    let layout = |name, chip, wave| {
        let work = pipeline(name, &mut Scene::default());
        let job = Job { work, bindings: Vec::new(), push_constants: Vec::new() };
        Emulator::new(chip, wave, Abi::Vulkan).compile(&job).unwrap().remove(0).layout
    };
    assert_eq!(layout("own-outputs", Chip::GFX1100, Wave::W64).lds_bytes, 0);
    let [old, new] = [Chip::GFX1030, Chip::GFX1100].map(|chip| layout("beyond-lds", chip, Wave::W32).mesh.unwrap());
    assert_eq!((old.threads, new.threads), (256, 96));
    assert_eq!((old.output_ring_bytes, new.output_ring_bytes), (144 * 16 + 242 * 16, 0));
}

#[test]
fn what_a_chip_cannot_do_is_refused_by_name() {
    let task = |declarations: &str, code: &str| {
        format!(
            "#extension GL_EXT_mesh_shader : require\n{declarations} void main() {{ {code} EmitMeshTasksEXT(1, 1, 1); }}"
        )
    };
    let of_primitive =
        "#extension GL_EXT_mesh_shader : require\n".to_owned() + &COLOUR.replace(" in ", " perprimitiveEXT in ");
    let large_payload = task("taskPayloadSharedEXT uint words[4097];", "words[0] = 1;");
    let much_shared =
        strip(8, 64, "shared uint words[7800];", "atomicAdd(words[index], 1); colour[index].x = words[1];");
    for (stage, code, chip, message) in [
        ("task", task("", ""), Chip::GFX900, "a task shader is not supported on gfx900"),
        ("mesh", strip(1, 1, "", ""), Chip::GFX1010, "a mesh shader is not supported on gfx1010"),
        ("frag", of_primitive, Chip::GFX1010, "a per-primitive input from a mesh shader is not supported on gfx1010"),
        ("task", large_payload, Chip::GFX1100, "a task payload of more than 16384 bytes"),
        ("mesh", much_shared, Chip::GFX1100, "workgroup memory and built-in outputs take more than 32768 bytes"),
    ] {
        let error = compile(stage, &code, chip).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn the_emulator_refuses_registers_that_do_not_suit_the_code() {
    use vgt_shader_stages_en::GS_FAST_LAUNCH;
    let mut scene = Scene::default();
    let job = Job { work: pipeline("primitives-only", &mut scene), bindings: Vec::new(), push_constants: Vec::new() };
    for (chip, field, value, fault) in [
        (Chip::GFX1030, GS_FAST_LAUNCH, 2u32, "does not ask for the fast launch"),
        (Chip::GFX1100, GS_FAST_LAUNCH, 1, "does not ask for the fast launch"),
        (Chip::GFX1030, ge_cntl::VERT_GRP_SIZE, 29, "must stand for one point"),
        (Chip::GFX1030, ge_max_output_per_subgroup::MAX_VERTS_PER_SUBGROUP, 24, "its registers allow 24 and 32"),
        (Chip::GFX1201, spi_shader_gs_meshlet_exp_alloc::MAX_EXP_PRIMS, 31, "its registers allow 25 and 31"),
        (Chip::GFX1201, vgt_draw_payload_cntl::EN_PRIM_PAYLOAD, 0, "VGT_DRAW_PAYLOAD_CNTL disagree"),
        (Chip::GFX1100, spi_shader_pgm_rsrc2_gs::LDS_SIZE, 65, "at most 32 KiB of LDS"),
    ] {
        let emulator = Emulator::new(chip, Wave::W32, Abi::Vulkan);
        let mut shaders = emulator.compile(&job).unwrap();
        shaders[0].registers.set(field, value);
        let error = emulator.launch(&job, &shaders, &mut scene.memory).unwrap_err().to_string();
        assert!(error.contains(fault), "{}: {error}", field.name);
    }
}

#[test]
fn the_emulator_refuses_code_that_breaks_the_protocol() {
    /// `s_movk_i32 m0, 0x2004`, which asks for two primitives and four vertices.
    const REQUEST: u32 = 0xb07d_2004;
    /// The first word of `buffer_store_b8 ... offset:12`.
    const READY: u32 = 0xe060_000c;
    let mut scene = Scene::default();
    let job = Job { work: pipeline("payload", &mut scene), bindings: Vec::new(), push_constants: Vec::new() };
    let emulator = Emulator::new(Chip::GFX1100, Wave::W32, Abi::Vulkan);
    let shaders = emulator.compile(&job).unwrap();
    for (stage, word, change, fault) in [
        (1, REQUEST, 0x3000, "asks for 1 primitives, and exports 2"),
        (1, REQUEST, 0x2000, "of which only one is none"),
        (0, READY, 1, "does not mark its entry of the draw ring as ready"),
    ] {
        let mut shaders = shaders.clone();
        *shaders[stage].code.iter_mut().find(|found| **found == word).unwrap() ^= change;
        let error = emulator.launch(&job, &shaders, &mut scene.memory).unwrap_err().to_string();
        assert!(error.contains(fault), "{error}");
    }
}

/// The emulator has no caches and runs one workgroup at a time, so it cannot see these go wrong.
#[test]
fn a_task_shader_finishes_its_stores_before_it_is_ready() {
    let job =
        Job { work: pipeline("payload", &mut Scene::default()), bindings: Vec::new(), push_constants: Vec::new() };
    for (chip, steps, load) in [
        (
            Chip::GFX1030,
            ["buffer_store", "s_waitcnt_vscnt null, 0x0", "s_barrier", "buffer_store_dwordx3", "offset:12 glc"],
            "glc dlc",
        ),
        (
            Chip::GFX1201,
            ["SCOPE_DEV", "s_wait_storecnt 0x0", "s_barrier_wait", "SCOPE_SYS", "offset:12 scope:SCOPE_SYS"],
            "SCOPE_DEV",
        ),
    ] {
        let shaders = Emulator::new(chip, Wave::W32, Abi::Vulkan).compile(&job).unwrap();
        let (task, mesh) = (shaders[0].listing(), shaders[1].listing());
        let mut lines = task.lines();
        assert!(steps.iter().all(|step| lines.any(|line| line.contains(step))), "{task}");
        let loads: Vec<&str> = mesh.lines().filter(|line| line.contains("buffer_load")).collect();
        assert!(loads.len() == 2 && loads.iter().all(|line| line.contains(load)), "{mesh}");
    }
}
