//! Each image operation on each dimension that has it.

use super::{Scene, close, floats, image, noise};
use wavesmith_runner::Resource;
use wavesmith_runner::emu::texture::{Compare, Dimension, Filter, Image, Sampler};

const VERTEX: &str = "layout(location = 0) out vec4 p;
    void main() {
        vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1;
        gl_Position = vec4(corner, 0, 1);
        p = vec4(corner * vec2(0.83, 0.61) + 0.117, dot(corner, vec2(0.37, -0.45)) + 0.29, corner.x * 1.1 + 1.23);
    }";

/// GLSL's name, the dimension, whether it is an array, and the components of a coordinate without the layer.
const SHAPES: [(&str, Dimension, bool, usize); 7] = [
    ("1D", Dimension::D1, false, 1),
    ("1DArray", Dimension::D1, true, 1),
    ("2D", Dimension::D2, false, 2),
    ("2DArray", Dimension::D2, true, 2),
    ("3D", Dimension::D3, false, 3),
    ("Cube", Dimension::Cube, false, 3),
    ("CubeArray", Dimension::Cube, true, 3),
];

fn shaped(format: &str, dimension: Dimension, arrayed: bool, levels: u32) -> Image {
    let size = match dimension {
        Dimension::D2 => [21, 8, 1],
        Dimension::D3 => [9, 8, 4],
        Dimension::Cube => [16, 16, 1],
        _ => [21, 1, 1],
    };
    let single = image(format, dimension, size);
    Image { arrayed, levels, layers: single.layers * if arrayed { 3 } else { 1 }, ..single }
}

fn smooth_sampler() -> Sampler {
    let linear = Filter::Linear;
    Sampler { mag_filter: linear, min_filter: linear, mip_filter: linear, compare: Compare::Less, ..Sampler::default() }
}

/// Draws with a fragment shader that stores each of `lookups`, which are anything that `vec4` can be made from.
fn check_lookups(mut scene: Scene, declarations: &str, lookups: &[String]) {
    let (binding, count) = (scene.bindings.len(), lookups.len());
    scene.bind_buffer(&vec![0; 16 * 64 * count]);
    let stores: String =
        lookups.iter().enumerate().map(|(at, lookup)| format!("found[{at}][pixel] = vec4({lookup});\n")).collect();
    let fragment = format!(
        "{declarations}
         layout(location = 0) in vec4 p;
         layout(binding = {binding}) buffer Found {{ vec4 found[{count}][64]; }};
         void main() {{
             int pixel = int(gl_FragCoord.y) * 8 + int(gl_FragCoord.x);
             ivec4 n = ivec4(pixel) >> ivec4(0, 1, 2, 3) & 1;
             {stores}
         }}"
    );
    let draw = scene.draw(&[], 1);
    scene.check_draw(VERTEX, &fragment, draw, close);
}

fn with_texture(texture: Image) -> Scene {
    let mut scene = Scene::default();
    let texture = texture.allocate(&mut scene.memory, &noise(texture.bytes() as usize));
    scene.bind([Resource::CombinedImageSampler(texture, smooth_sampler())]);
    scene
}

#[test]
fn sampling_fetching_and_queries() {
    for (name, dimension, arrayed, axes) in SHAPES {
        let (own, layer) = (&"xyz"[..axes], if arrayed { "w" } else { "" });
        let (at, gradients) = (format!("p.{own}{layer}"), format!("vec3(0.2, -0.1, 0.15).{own}, p.wyx.{own} * 0.1"));
        let (offset, texel) = (format!("ivec3(-3, 2, 1).{own}"), format!("n.{own}{layer}"));
        let mut lookups = vec![
            format!("texture(t, {at})"),
            format!("texture(t, {at}, -0.7).yw, 0, 0"),
            format!("textureLod(t, {at}, 0)"),
            format!("textureLod(t, {at}, p.w)"),
            format!("textureGrad(t, {at}, {gradients})"),
            format!("textureClampARB(t, {at}, 1.6)"),
            format!("textureQueryLod(t, p.{own}), textureQueryLevels(t), 0"),
            "vec4(textureSize(t, n.x + n.y), vec4(0))".to_owned(),
        ];
        if dimension != Dimension::Cube {
            lookups.extend([
                format!("textureOffset(t, {at}, {offset}, 0.4)"),
                format!("textureGradOffset(t, {at}, {gradients}, {offset})"),
                format!("texelFetch(t, {texel}, n.z)"),
                format!("texelFetchOffset(t, {texel}, 0, abs({offset}))"),
            ]);
        }
        if matches!(dimension, Dimension::D2 | Dimension::Cube) {
            lookups.push(format!("textureGather(t, {at}, 2)"));
        }
        if dimension == Dimension::D2 {
            lookups.push(format!("textureGatherOffset(t, {at}, n.xy * 9 - 5, 1)"));
        }
        let scene = with_texture(shaped("R8G8B8A8_UNORM", dimension, arrayed, 3));
        check_lookups(scene, &format!("layout(binding = 0) uniform sampler{name} t;"), &lookups);
    }
}

#[test]
fn depth_comparison() {
    let cases: [(_, &[&str]); 4] = [
        (2, &["texture(t, p.xyz)", "textureLodOffset(t, p.xyz, 1.3, ivec2(1, -2))", "textureGather(t, p.xy, 0.4)"]),
        (3, &["textureGrad(t, p.xywz, vec2(0.1), vec2(0.2, 0))", "textureGatherOffset(t, p.xyw, 0.6, n.xy)"]),
        (5, &["texture(t, vec4(p.xyz, 0.5), 0.3)"]),
        (6, &["texture(t, p, 0.5)", "textureGather(t, p, 0.5)"]),
    ];
    for (shape, lookups) in cases {
        let (name, dimension, arrayed, _) = SHAPES[shape];
        let scene = with_texture(shaped("D16_UNORM", dimension, arrayed, 3));
        let lookups = Vec::from_iter(lookups.iter().map(ToString::to_string));
        check_lookups(scene, &format!("layout(binding = 0) uniform sampler{name}Shadow t;"), &lookups);
    }
}

#[test]
fn multisampled_images_and_input_attachments() {
    let mut scene = with_texture(Image { samples: 4, ..shaped("R8G8B8A8_UNORM", Dimension::D2, true, 1) });
    for samples in [1, 4] {
        let attachment = Image { samples, ..image("R8G8B8A8_UNORM", Dimension::D2, [8, 8, 1]) };
        let attachment = attachment.allocate(&mut scene.memory, &noise(1024));
        scene.bind([Resource::InputAttachment(attachment)]);
    }
    let declarations = "layout(binding = 0) uniform sampler2DMSArray t;
        layout(binding = 1, input_attachment_index = 0) uniform subpassInput single;
        layout(binding = 2, input_attachment_index = 1) uniform subpassInputMS several;";
    let lookups = [
        "texelFetch(t, n.xyz, pixel & 3)",
        "textureSize(t), textureSamples(t)",
        "subpassLoad(single)",
        "subpassLoad(several, n.x + 2)",
    ];
    check_lookups(scene, declarations, &lookups.map(String::from));
}

#[test]
fn arrays_of_textures_and_samplers_with_divergent_indices() {
    let mut scene = Scene::default();
    let textures = [3, 4, 2].map(|levels| {
        let texture = shaped("R8G8B8A8_UNORM", Dimension::D2, false, levels);
        Resource::SampledImage(texture.allocate(&mut scene.memory, &noise(2000)[levels as usize..]))
    });
    scene.bind(textures);
    scene.bind([Sampler { lod_bias: -0.5, ..smooth_sampler() }, smooth_sampler()].map(Resource::Sampler));
    let declarations = "layout(binding = 0) uniform texture2D textures[];
        layout(binding = 1) uniform sampler samplers[2];
        #define OWN nonuniformEXT(sampler2D(textures[nonuniformEXT(pixel % 3)], samplers[nonuniformEXT(n.y)]))";
    let lookups = [
        "texture(OWN, p.xy)",
        "textureLod(OWN, p.xy, 1.2)",
        "textureQueryLevels(OWN)",
        "texture(sampler2D(textures[2], samplers[1]), p.xy)",
    ];
    check_lookups(scene, declarations, &lookups.map(String::from));
}

#[test]
fn storage_images_and_texel_buffers() {
    for (name, dimension, arrayed, axes) in SHAPES.into_iter().chain([("Buffer", Dimension::Buffer, false, 1)]) {
        let mut scene = Scene::default();
        for format in ["R16G16B16A16_SINT", "R32_SINT", "R32_SFLOAT", "R64_UINT"] {
            let storage = shaped(format, dimension, arrayed, 1);
            let count = storage.bytes() as usize;
            let texels = if format == "R32_SFLOAT" { floats((0..count / 4).map(|at| at as f32)) } else { noise(count) };
            let storage = scene.image(storage, &texels);
            scene.bind([Resource::StorageImage(storage)]);
        }
        let components = if dimension == Dimension::Cube { 3 } else { axes + usize::from(arrayed) };
        let swizzle = &"xyz"[..components];
        let code = format!(
            "layout(local_size_x = 4) in;
             layout(binding = 0, rgba16i) uniform iimage{name} colours;
             layout(binding = 1, r32i) uniform iimage{name} words;
             layout(binding = 2, r32f) uniform image{name} reals;
             layout(binding = 3, r64ui) uniform u64image{name} wide;
             void main() {{
                 int i = int(gl_LocalInvocationID.x);
                 ivec3 own = ivec3(i, i % 3, 2), next = own + ivec3(4, 0, 0);
                 #define OWN own.{swizzle}
                 #define NEXT next.{swizzle}
                 #define COMMON ivec3(8, 1, 1).{swizzle}
                 imageStore(colours, NEXT, imageLoad(colours, OWN).wxzy / 2 + ivec4(imageSize(colours), ivec4(0)));
                 imageStore(words, NEXT, ivec4(imageAtomicCompSwap(words, OWN, imageLoad(words, OWN).x + i % 2, 7)));
                 imageAtomicMin(words, COMMON, i - 9);
                 imageAtomicAdd(reals, COMMON, float(i));
                 imageStore(reals, NEXT, vec4(imageAtomicMax(reals, OWN, 2.5)));
                 uint64_t old = imageAtomicAdd(wide, OWN, 0x1ffffffffUL);
                 imageStore(wide, NEXT, imageLoad(wide, OWN) + imageAtomicCompSwap(wide, OWN, old + 0x1ffffffffUL, old * 3));
             }}"
        );
        scene.check_compute([1; 3], &code);
    }
}
