//! How often a fragment shader runs: for each sample, each pixel or several pixels. The expected values are worked out
//! here from Vulkan's rules, so they judge the interpreter too.

use super::{Scene, shader};
use wavesmith::isa::Features;
use wavesmith::{Abi, Chip};
use wavesmith_runner::emu::graphics::Draw;
use wavesmith_runner::emu::texture::Place;
use wavesmith_runner::{Device, Emulator, Interpreter, Job, Work};

/// A triangle over all 8 by 8 pixels, whose `pixel` is the place in the picture.
const VERTEX: &str = "layout(location = 0) out vec2 pixel;
    void main() {
        pixel = vec2(gl_VertexIndex == 1, gl_VertexIndex == 2) * 32;
        gl_Position = vec4(pixel / 4 - 1, 0.5, 1);
        MORE
    }";

const MESH: &str = "#extension GL_EXT_mesh_shader : require
    layout(local_size_x = 3) in;
    layout(triangles, max_vertices = 3, max_primitives = 3) out;
    layout(location = 0) out vec2 pixel[];
    perprimitiveEXT out gl_MeshPerPrimitiveEXT { int gl_PrimitiveShadingRateEXT; } gl_MeshPrimitivesEXT[];
    void main() {
        uint index = gl_LocalInvocationIndex;
        vec2 corner = vec2(index == 1, index == 2) * 32;
        SetMeshOutputsEXT(3, 3);
        pixel[index] = corner;
        gl_MeshVerticesEXT[index].gl_Position = vec4(corner / 4 - 1, 0.5, 1);
        gl_PrimitiveTriangleIndicesEXT[index] = uvec3(0, 1, 2);
        gl_MeshPrimitivesEXT[index].gl_PrimitiveShadingRateEXT = rate;
    }";

const RATE: &str =
    "#extension GL_EXT_fragment_shading_rate : require\nlayout(push_constant) uniform P { int rate; };\n";

fn with_vertex(vertex: &str, fragment: &str, draw: Draw) -> Work {
    let (vertex, fragment) = (shader("vert", vertex), shader("frag", fragment));
    Work::Draw { vertex, between: Default::default(), fragment, attributes: Vec::new(), draw: draw.into() }
}

/// Draws on the interpreter and on each generation that has `features`, and checks every sample.
fn check(
    features: Features,
    samples: u32,
    rate: u32,
    work: impl FnOnce(Draw) -> Work,
    expected: impl Fn(Place) -> [f32; 4],
) {
    let mut scene = Scene::default();
    let draw = scene.draw(&["R32G32B32A32_SFLOAT"], samples);
    let target = draw.colors[0].unwrap().image;
    let job = Job { work: work(draw), bindings: Vec::new(), push_constants: rate.to_le_bytes().into() };
    let chips = Chip::OF_EACH_GENERATION.into_iter().filter(|chip| chip.has(features)).zip(rate as usize..);
    let emulators = chips.map(|(chip, turn)| {
        let device: Box<dyn Device> =
            Box::new(Emulator::new(chip, chip.waves()[turn % chip.waves().len()], Abi::Vulkan));
        (chip.name, device)
    });
    for (name, device) in emulators.chain([("ir", Box::new(Interpreter::new(32)) as _)]) {
        target.clear(&scene.memory, [0; 4]).unwrap();
        device.run(&job, &mut scene.memory).unwrap_or_else(|error| panic!("{name}: {error}"));
        for place in target.places() {
            let (found, expected) = (target.load(&scene.memory, place).unwrap().map(f32::from_bits), expected(place));
            let agrees = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-3);
            assert!(agrees, "{name}, rate {rate}: {place:?} is {found:?}, not {expected:?}");
        }
    }
}

#[test]
fn each_way_to_ask_for_sample_shading() {
    /// Vulkan's standard positions, in sixteenths of a pixel.
    const POSITIONS: [&[[u8; 2]]; 3] = [
        &[[12, 12], [4, 4]],
        &[[6, 2], [14, 6], [2, 10], [10, 14]],
        &[[9, 5], [7, 11], [13, 9], [5, 3], [3, 13], [1, 7], [11, 15], [15, 1]],
    ];
    let ways = [
        (2, false, "in", "vec4(gl_SamplePosition + floor(pixel), gl_SampleMaskIn[0], gl_FragCoord.x)"),
        (4, false, "sample in", "vec4(pixel, gl_SampleMaskIn[0], gl_FragCoord.x)"),
        (8, false, "in", "vec4(interpolateAtSample(pixel, gl_SampleID), 1 << gl_SampleID, gl_FragCoord.x)"),
        (4, true, "in", "vec4(gl_FragCoord.xy, gl_SampleMaskIn[0], gl_FragCoord.x)"),
    ];
    for (samples, sample_shading, qualifier, colour) in ways {
        let fragment = format!(
            "layout(location = 0) {qualifier} vec2 pixel; layout(location = 0) out vec4 colour;
             void main() {{ colour = {colour}; }}"
        );
        // The draw's own rate must give way, on the chips that have rates.
        let work = |draw| {
            with_vertex(&VERTEX.replace("MORE", ""), &fragment, Draw { sample_shading, is_coarse: [true; 2], ..draw })
        };
        check(Features::empty(), samples, samples, work, |place| {
            let within = POSITIONS[samples.ilog2() as usize - 1][place.sample as usize];
            let [x, y] = [0, 1].map(|axis| place.position[axis] as f32 + f32::from(within[axis]) / 16.0);
            [x, y, (1 << place.sample) as f32, x]
        });
    }
}

/// The centre of the fragment that a pixel is in, its rate, and how far the next fragment is.
fn coarse_fragment(rate: u32) -> impl Fn(Place) -> [f32; 4] {
    let size = [rate >> 2, rate & 3].map(|logarithm| 1 << logarithm.min(1));
    move |place| {
        let [x, y] =
            [0, 1].map(|axis| (place.position[axis] / size[axis] * size[axis]) as f32 + size[axis] as f32 / 2.0);
        [x, y, (4 * (size[0] - 1) + size[1] - 1) as f32, (size[0] + 10 * size[1]) as f32]
    }
}

fn coarse_shader() -> String {
    format!(
        "{RATE}layout(location = 0) in vec2 pixel; layout(location = 0) out vec4 colour;
         void main() {{ colour = vec4(gl_FragCoord.x, pixel.y, gl_ShadingRateEXT, dFdx(pixel.x) + 10 * dFdy(pixel.y)); }}"
    )
}

#[test]
fn a_vertex_shader_sets_the_rate_of_its_primitive() {
    // Only the provoking vertex counts, and four pixels are cut to two.
    let vertex = RATE.to_owned()
        + &VERTEX.replace("MORE", "gl_PrimitiveShadingRateEXT = gl_VertexIndex == 0 ? rate : 5 - rate % 6;");
    for (rate, samples) in [(0, 1), (1, 1), (4, 4), (5, 1), (10, 2)] {
        let work = |draw| with_vertex(&vertex, &coarse_shader(), draw);
        check(Features::SHADING_RATES, samples, rate, work, coarse_fragment(rate));
    }
}

#[test]
fn a_mesh_shader_sets_the_rate_of_its_primitive() {
    for rate in [1, 8] {
        let (mesh, fragment) = (shader("mesh", &format!("{RATE}{MESH}")), shader("frag", &coarse_shader()));
        let work = |draw: Draw| Work::DrawMesh { task: None, mesh, fragment, groups: [1; 3], draw: draw.into() };
        check(Features::MESH_SHADERS, 1, rate, work, coarse_fragment(rate));
    }
}

#[test]
fn a_geometry_shader_sets_the_rate_of_its_primitive() {
    let geometry = "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        layout(location = 0) in vec2 given[]; layout(location = 0) out vec2 pixel;
        void main() {
            for (int corner = 0; corner < 3; corner++) {
                gl_Position = gl_in[corner].gl_Position;
                pixel = given[corner];
                gl_PrimitiveShadingRateEXT = corner == 0 ? rate : 0;
                EmitVertex();
            }
        }";
    for rate in [1, 4] {
        let work = |draw| {
            let mut work = with_vertex(&VERTEX.replace("MORE", ""), &coarse_shader(), draw);
            if let Work::Draw { between, .. } = &mut work {
                between.geometry = Some(shader("geom", &format!("{RATE}{geometry}")).into());
            }
            work
        };
        check(Features::SHADING_RATES, 1, rate, work, coarse_fragment(rate));
    }
}

#[test]
fn a_shader_that_reads_the_sample_mask_keeps_the_full_rate() {
    let vertex = RATE.to_owned() + &VERTEX.replace("MORE", "gl_PrimitiveShadingRateEXT = rate;");
    let fragment = coarse_shader().replace("pixel.y, ", "pixel.y * gl_SampleMaskIn[0] / 15, ");
    check(Features::SHADING_RATES, 4, 5, |draw| with_vertex(&vertex, &fragment, draw), coarse_fragment(0));
}

/// The emulator was written from the same reading as the compiler, so these are the words that RADV's code exports.
#[test]
fn two_pixels_across_are_exported_as_other_compilers_export_them() {
    let vertex = RATE.to_owned() + &VERTEX.replace("MORE", "gl_PrimitiveShadingRateEXT = 4;");
    let mesh = format!("{RATE}{}", MESH.replace("= rate", "= 4"));
    // The last two are 0x10000000, with its bits reversed, and 0x40000000.
    for (stage, code, chip, export, word) in [
        ("vert", &vertex, Chip::GFX1030, "exp pos1 off, ", ", 4"),
        ("vert", &vertex, Chip::GFX1100, "exp pos1 off, ", ", 16"),
        ("mesh", &mesh, Chip::GFX1030, "exp prim ", ", 8"),
        ("mesh", &mesh, Chip::GFX1100, "exp prim ", ", 2.0"),
    ] {
        let listing = super::compile(stage, code, chip).unwrap()[0].listing();
        let (before, after) = listing.split_once(export).unwrap();
        let register = after.split(", ").nth(usize::from(stage == "mesh")).unwrap();
        let (_, last_write) = before.rsplit_once(&format!(" {register},")).unwrap();
        assert!(format!(",{last_write}").starts_with(&format!("{word} ")), "{listing}");
    }
}

#[test]
fn chips_without_rates_refuse_them_by_name() {
    let writer = RATE.to_owned() + &VERTEX.replace("MORE", "gl_PrimitiveShadingRateEXT = rate;");
    for (stage, code, name) in
        [("vert", writer, "PrimitiveShadingRateKHR"), ("frag", coarse_shader(), "ShadingRateKHR")]
    {
        let error = super::compile(stage, &code, Chip::GFX1010).unwrap_err().to_string();
        assert!(error.contains(&format!("the built-in `{name}` is not supported on gfx1010")), "{error}");
    }
}
