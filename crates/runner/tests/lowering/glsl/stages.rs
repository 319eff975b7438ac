//! What enters and leaves the graphics stages.

use super::{Scene, close, floats, image, noise, shader};
use wavesmith_runner::emu::format::Format;
use wavesmith_runner::emu::graphics::{Blend, BlendFactor, BlendOp, DepthTarget, Draw, Equation, Topology};
use wavesmith_runner::emu::texture::{Compare, Dimension, Image};
use wavesmith_runner::{Attribute, Work};

const FLOATS: &str = "R32G32B32A32_SFLOAT";

/// A vertex shader for a triangle in perspective that leaves some pixels partly covered. It has `corner`.
fn vertex(declarations: &str, code: &str) -> String {
    format!(
        "{declarations}
         void main() {{
             vec2 corner = vec2(gl_VertexIndex % 3 == 1, gl_VertexIndex % 3 == 2) * 2.7 - 0.9;
             gl_Position = vec4(corner, 0.5, 1) * (1 + 0.01 * gl_VertexIndex);
             {code}
         }}"
    )
}

fn exactly(expected: u32, found: u32) -> bool {
    expected == found
}

#[test]
fn every_interpolation_mode() {
    let modes = ["", "noperspective", "centroid", "noperspective centroid", "flat", "sample", "noperspective sample"];
    for (samples, modes) in [(1, &modes[..]), (4, &modes[..5]), (2, &modes[..]), (8, &modes[..2])] {
        let declare = |direction| {
            let varying = |(at, mode)| format!("layout(location = {at}) {mode} {direction} vec2 v{at};");
            modes.iter().enumerate().map(varying).collect::<String>()
        };
        let writes: String = (0..modes.len()).map(|at| format!("v{at} = corner * {at}.5;")).collect();
        let reads: String =
            (0..modes.len()).map(|at| format!("colours[{}].{} = v{at};", at / 2, ["xy", "zw"][at % 2])).collect();
        let fragment = format!(
            "{}
             layout(location = 0) out vec4 colours[6];
             void main() {{
                 colours = vec4[6](vec4(0), vec4(0), vec4(0), vec4(0), vec4(0), vec4(0));
                 {reads}
                 if (gl_FragCoord.x > 2) colours[4] = vec4(interpolateAtOffset(v0, vec2(0.25, -0.375)), interpolateAtCentroid(v1));
                 colours[5] = vec4(interpolateAtSample(v1, int(gl_FragCoord.x) % {samples}), gl_FragCoord.zw);
             }}",
            declare("in")
        );
        let mut scene = Scene::default();
        let draw = scene.draw(&[FLOATS; 6], samples);
        scene.check_draw(&vertex(&declare("out"), &writes), &fragment, draw, close);
    }
}

#[test]
fn varyings_of_every_width_and_component() {
    let declare = |direction| {
        format!(
            "layout(location = 1) flat {direction} u64vec3 wide;
             layout(location = 2, component = 2) flat {direction} double real;
             layout(location = 5, component = 1) flat {direction} i16vec2 narrow;
             layout(location = 9) flat {direction} f16vec3 halves;"
        )
    };
    let writes =
        "wide = u64vec3(1, 2, 3) * 0x100000007UL; real = 1.0LF / 3; narrow = i16vec2(-5, 6); halves = f16vec3(1, 2, 3);
        unread = 1;";
    let fragment = declare("in")
        + "layout(location = 0) out uvec4 a;
           layout(location = 1) out ivec4 b;
           void main() { a = uvec4(unpack32(wide.z), unpackDouble2x32(real)); b = ivec4(narrow, halves.z, wide.x); }";
    let mut scene = Scene::default();
    let draw = scene.draw(&["R32G32B32A32_UINT", "R32G32B32A32_SINT"], 1);
    scene.check_draw(
        &vertex(&(declare("out") + "layout(location = 0) out float unread;"), writes),
        &fragment,
        draw,
        exactly,
    );
}

#[test]
fn each_export_format() {
    let targets = [
        ("R8G8B8A8_UNORM", "vec4", "vec4(0, 1, 0.2, 0.6) * min(gl_FragCoord.x * 2, 1)"),
        ("R16G16B16A16_SFLOAT", "f16vec4", "f16vec4(gl_FragCoord.xy, -2, 0.25)"),
        ("R32_SFLOAT", "vec4", "gl_FragCoord.yxxx"),
        ("R32G32_UINT", "uvec2", "uvec2(gl_FragCoord.xy) << 20"),
        ("R16G16_UNORM", "vec2", "vec2(0.3, 0.9)"),
        ("R8G8B8A8_SINT", "ivec4", "ivec4(gl_FragCoord.xy, -128, 127)"),
        ("A2B10G10R10_UINT_PACK32", "uvec4", "uvec4(gl_FragCoord.xy, 1023, 3)"),
        ("R16G16_SINT", "ivec2", "ivec2(gl_FragCoord.xy) * -4000"),
    ];
    let declare = |(at, (_, ty, _))| format!("layout(location = {at}) out {ty} c{at};");
    let write = |(at, (_, _, value))| format!("c{at} = {value};");
    let each = || targets.into_iter().enumerate();
    let fragment = format!(
        "{} void main() {{ {} }}",
        each().map(declare).collect::<String>(),
        each().map(write).collect::<String>()
    );
    for gap in [None, Some(2)] {
        let mut scene = Scene::default();
        let mut draw = scene.draw(&targets.map(|target| target.0), 1);
        gap.inspect(|&location: &usize| draw.colors[location] = None);
        scene.check_draw(&vertex("", ""), &fragment, draw, exactly);
    }
}

#[test]
fn depth_sample_mask_and_kills() {
    let bodies = [
        "gl_FragDepth = gl_FragCoord.x / 16; colour = vec4(gl_FrontFacing, gl_SampleMaskIn[0], gl_HelperInvocation, 1);",
        "gl_SampleMask[0] = int(gl_FragCoord.x); colour = vec4(1);",
        "gl_FragDepth = 0.25; gl_SampleMask[0] = 5; colour = vec4(gl_SamplePosition, gl_SampleID, gl_SampleMaskIn[0]);",
        "if (gl_FragCoord.x > gl_FragCoord.y) discard;",
        "if (gl_FragCoord.y > 2) discard; gl_FragDepth = 0.25;",
        "if (gl_FragCoord.x > 3) demote; colour = dFdx(gl_FragCoord.xyxy * gl_FragCoord.x);",
    ];
    for body in bodies {
        let mut scene = Scene::default();
        let mut draw = scene.draw(if body.contains("colour") { &[FLOATS] } else { &[] }, 4);
        let depth = scene.image(Image { samples: 4, ..image("D32_SFLOAT", Dimension::D2, [8, 8, 1]) }, &[]);
        draw.depth = Some(DepthTarget { image: depth, compare: Compare::Always, write: true });
        let fragment = format!("layout(location = 0) out vec4 colour; void main() {{ {body} }}");
        scene.check_draw(&vertex("", ""), &fragment, draw, close);
    }
}

#[test]
fn dual_source_blending_beside_killed_lanes() {
    for kill in ["", "while (true) { if (int(gl_FragCoord.x + gl_FragCoord.y) % 3 == 0) discard; if (x-- < 0) break; }"]
    {
        let mut scene = Scene::default();
        let mut draw = scene.draw(&[], 1);
        let target = scene.image(image(FLOATS, Dimension::D2, [8, 8, 1]), &floats([100.0; 256]));
        let equation = Equation { source: BlendFactor::One, destination: BlendFactor::SecondColor, op: BlendOp::Add };
        draw.colors.push(Some(target.into()));
        draw.colors[0].as_mut().unwrap().blend = Some(Blend { color: equation, alpha: equation, constant: [0.0; 4] });
        let fragment = format!(
            "layout(location = 0, index = 0) out vec4 first;
             layout(location = 0, index = 1) out vec4 second;
             void main() {{ float x = gl_FragCoord.x; {kill} first = gl_FragCoord.xyxy + x; second = gl_FragCoord.yxxy / 8; }}"
        );
        scene.check_draw(&vertex("", ""), &fragment, draw, close);
    }
}

#[test]
fn distances_layers_primitives_and_points() {
    let distances = "gl_ClipDistance[0] = corner.x + 0.5; gl_ClipDistance[1] = 1; gl_ClipDistance[2] = 0.4 - corner.y;
        gl_CullDistance[0] = 2; gl_CullDistance[1] = gl_VertexIndex < 3 ? 1 : -1;";
    let cases = [
        (Topology::Triangles, distances, "gl_ClipDistance[2], gl_CullDistance[0], 0, 1"),
        (Topology::Triangles, "gl_Layer = 1 + gl_VertexIndex / 3;", "gl_Layer + 1"),
        (Topology::Triangles, "", "gl_PrimitiveID + 1"),
        (Topology::Triangles, distances, "gl_PrimitiveID, gl_ClipDistance[0], gl_ViewIndex, 1"),
        (Topology::Points, "gl_PointSize = 5;", "gl_PointCoord, 0, 1"),
    ];
    for (topology, code, colour) in cases {
        let mut scene = Scene::default();
        let target = scene.image(Image { layers: 3, arrayed: true, ..image(FLOATS, Dimension::D2, [8, 8, 1]) }, &[]);
        let draw = Draw { colors: vec![Some(target.into())], ..Draw::new([8, 8], topology, 0..6) };
        let fragment = format!("layout(location = 0) out vec4 colour; void main() {{ colour = vec4({colour}); }}");
        scene.check_draw(&vertex("", code), &fragment, draw, close);
    }
}

#[test]
fn vertex_attributes_over_several_waves_and_instances() {
    let inputs = [
        ("R8G8B8A8_UNORM", "layout(location = 0) in vec4 a;", false),
        ("R16G16_SINT", "layout(location = 1) in ivec4 b;", true),
        ("R32G32B32_UINT", "layout(location = 2, component = 1) in uvec2 c;", false),
        ("R32G32B32A32_UINT", "layout(location = 3) in dvec3 d;", true),
        ("R32G32_UINT", "", true),
        ("B8G8R8A8_UNORM", "layout(location = 5) in f16vec2 e;", false),
    ];
    let mut scene = Scene::default();
    scene.bind_buffer(&[0; 3 * 150 * 64]);
    let buffer = scene.buffer(&noise(150 * 24)).buffer().unwrap();
    let attribute = |(location, (format, _, per_instance))| Attribute {
        location,
        format: Format::from_name(format).unwrap(),
        buffer,
        stride: 24,
        per_instance,
    };
    let code = inputs.map(|input| input.1).concat()
        + "layout(binding = 0) buffer Seen { uvec4 seen[3][150][4]; };
           void main() {
               seen[gl_InstanceIndex][gl_VertexIndex] = uvec4[4](
                   uvec4(round(a * 255)), b, uvec4(c, unpackDouble2x32(d.z)), uvec4(unpackDouble2x32(d.x), round(float(e.x) * 255), gl_BaseInstance));
               gl_Position = vec4(9, 9, 0, 1);
               gl_PointSize = 1;
           }";
    let draw = Draw { instances: 1..3, ..Draw::new([8, 8], Topology::Points, 0..150) };
    let (vertex, fragment) = (shader("vert", &code), shader("frag", "void main() {}"));
    scene.check(
        Work::Draw {
            vertex,
            between: Default::default(),
            fragment,
            attributes: (0..).zip(inputs).map(attribute).collect(),
            draw: draw.into(),
        },
        &code,
        exactly,
    );
}

#[test]
fn helper_lanes_leave_a_compare_and_swap_loop() {
    let mut scene = Scene::default();
    scene.bind_buffer(&[0; 16]);
    let fragment = "layout(binding = 0) buffer Sum { double sum; };
        layout(location = 0) out vec4 colour;
        void main() { atomicAdd(sum, 1.0LF); colour = dFdx(gl_FragCoord.xyxy * 2); }";
    let draw = scene.draw(&[FLOATS], 1);
    scene.check_draw(&vertex("", ""), fragment, draw, exactly);
}
