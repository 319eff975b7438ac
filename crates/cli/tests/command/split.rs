use serde_json::{Value, json};

use crate::Folder;

const CARDS: &str = include_str!("../../../../examples/split/leaves.vert");
const LEAVES: &str = include_str!("../../../../examples/split/leaves.frag");
const FOG: &str = include_str!("../../../../examples/split/fog.frag");
const DRAW_CARDS: &str = "run a.vert a.frag --vertex-count 30 --size 20x20 -o out.png";

/// A shader for the cards, with a `light` that is worth moving.
fn shader(main: &str) -> String {
    format!(
        "#version 450
        layout(location = 0) sample in vec2 edge; layout(location = 1) in vec2 uv;
        layout(location = 3) flat in float hue; layout(location = 0) out vec4 colour;
        layout(binding = 0) buffer Log {{ uint count; }} log; layout(binding = 1) uniform sampler2D map;
        vec3 light(vec2 p) {{ return 0.5 + 0.5 * sin(3.0 * cos(vec3(p, hue) + exp(p.yxy)) + sqrt(hue)); }}
        void main() {{
        {main} }}"
    )
}

fn cards(fragment: &str) -> Folder {
    let folder = Folder::with(&[("a.vert", CARDS), ("a.frag", fragment)]);
    let texel = |x: u32, y: u32| image::Rgba([16 * x as u8, 16 * y as u8, (x * y) as u8, 255]);
    image::RgbaImage::from_fn(16, 16, texel).save(folder.path("map.png")).unwrap();
    folder
}

impl Folder {
    fn phases(&self, arguments: &str) -> Vec<String> {
        self.output(&format!("split a.frag -o phases {arguments}"));
        let manifest: Value = serde_json::from_slice(&self.read("phases/phases.json")).unwrap();
        manifest["passes"].as_array().unwrap().iter().map(|pass| pass["phase"].as_str().unwrap().into()).collect()
    }

    /// The most that any channel of the split's picture is out by.
    fn largest_error(&self) -> u8 {
        let [whole, split] =
            ["out.original.png", "out.png"].map(|name| image::open(self.path(name)).unwrap().into_rgba8());
        assert!(whole.pixels().any(|pixel| pixel != &whole[(0, 0)]));
        whole.iter().zip(split.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
    }
}

#[test]
fn a_pixel_phase_is_exact_where_triangles_overlap() {
    let (two, three) = (&["pixel", "sample"][..], &["depth", "pixel", "sample"][..]);
    for (main, phases) in [
        ("colour = vec4(light(uv) * step(0.3, length(edge)), 1);", two),
        ("if (length(uv) < 0.4) discard; colour = vec4(light(uv) * abs(edge.x), 1);", two),
        ("gl_FragDepth = 0.5 + 0.4 * uv.y; colour = vec4(light(uv), abs(edge.x));", two),
        (
            "int n = int(-9e4 * light(uv).x); colour = vec4(light(uv), 1) * float((n >> (10 + gl_SampleID) & 63) > 20);",
            two,
        ),
        (
            "colour = vec4(abs(edge), 0, 1); if (uv.x > 0.0) { colour.rgb *= light(uv); if (edge.y > 0.0) return; } colour.b = light(-uv).x;",
            two,
        ),
        (
            "vec3 l = light(uv); colour = texture(map, l.xy + edge) * 0.5 + vec4(fwidth(l.z * edge.x), light(2.0 * uv));",
            two,
        ),
        ("colour = vec4(light(uv), 1) * vec4(1, 1, 1, length(edge)); if (colour.a > 0.9) discard;", three),
        ("gl_SampleMask[0] = edge.x > 0.2 ? 5 : 15; colour = vec4(light(uv), 1);", three),
    ] {
        let folder = cards(&shader(main));
        assert_eq!(folder.phases(""), phases, "{main}");
        folder.output(&format!("{DRAW_CARDS} --image 0.1=map.png --samples 4 --split"));
        // The back end may fuse a product and a sum that the cut has parted.
        assert!(folder.largest_error() <= 1, "{main}");
    }
}

#[test]
fn side_effects_happen_as_often_as_before() {
    let folder =
        cards(&shader("if (light(uv).x > 0.5) atomicAdd(log.count, 1); colour = vec4(light(-uv), abs(edge.x));"));
    assert_eq!(folder.phases(""), ["pixel", "sample"]);
    let counts = ["", "--split"].map(|split| {
        folder.output(&format!("{DRAW_CARDS} --samples 4 --zeros 0.0=4 --save 0.0=count {split}"));
        u32::from_le_bytes(folder.read("count").try_into().unwrap())
    });
    assert!(counts[0] > 100 && counts[0] == counts[1], "{counts:?}");
}

#[test]
fn each_phase_interpolates_at_its_own_rate() {
    let folder = cards(LEAVES);
    assert_eq!(folder.phases(""), ["depth", "pixel", "sample"]);
    for (phase, is_per_sample) in [("depth", true), ("pixel", false), ("sample", true)] {
        let layout: Value =
            serde_json::from_str(&folder.output(&format!("compile phases/{phase}.frag.spv --emit layout"))).unwrap();
        assert_eq!(layout["sample_shading"], is_per_sample);
    }
    let stats: Value = serde_json::from_str(&folder.output("stats a.frag --format json")).unwrap();
    let share = |rate: &str| stats["shaders"][0]["rates"][rate].as_u64().unwrap();
    assert!(share("pixel") > 80 && (1..10).contains(&share("sample")), "{stats}");
}

#[test]
fn a_loop_over_the_samples_resolves_as_the_target_would() {
    for main in [
        "if (length(edge) > 0.9) discard; colour = vec4(light(uv) * step(0.3, abs(edge.x)), 1);",
        "colour = vec4(light(uv).x * gl_SamplePosition, fract(gl_FragCoord.x) * gl_FragCoord.z, gl_SampleID & 1);",
    ] {
        let folder = cards(&shader(main));
        assert_eq!(folder.phases("--resolve"), ["pixel"]);
        // One card, since a mean is only right if no sample of it is covered later.
        folder.output("run a.vert a.frag --vertex-count 6 --size 20x20 -o out.png --samples 4 --resolve");
        assert!(folder.largest_error() <= 1, "{main}");
    }
}

#[test]
fn a_coarse_phase_saves_instructions_at_a_small_error() {
    let folder = Folder::with(&[("a.frag", FOG)]);
    let report = folder.output("run a.frag --coarse fog --size 49x48 -o out.png");
    let figure = |before: &str, after: &str| -> f64 {
        report.split_once(after).unwrap().0.rsplit_once(before).unwrap().1.parse().unwrap()
    };
    assert!(figure("(", "x)") > 2.0 && figure("error: ", " dB") > 35.0, "{report}");
    assert!(folder.path("out.difference.png").is_file());

    assert_eq!(folder.phases("--coarse fog --rate 4x2 --set 3"), ["coarse", "pixel"]);
    let manifest: Value = serde_json::from_slice(&folder.read("phases/phases.json")).unwrap();
    assert_eq!(
        manifest["attachments"],
        json!([{"name": "coarse0", "format": "R32G32B32A32_SFLOAT", "set": 3, "binding": 0}])
    );
    let expected = json!({
        "phase": "coarse", "shader": "coarse.frag.spv", "size_divisor": [4, 2], "multisampled": false, "depth": "own",
        "writes": ["coarse0"], "reads": [], "bindings": [], "push_constants": false,
    });
    assert_eq!((&manifest["passes"][0], &manifest["passes"][1]["reads"]), (&expected, &json!(["coarse0"])));
}

#[test]
fn derivatives_and_coordinates_are_scaled_for_the_block() {
    let text = "#version 450
        layout(location = 0) in vec2 uv; layout(location = 0) out vec4 colour;
        void slopes(vec2 p, out vec2 both, inout float side) {
            both = 8.0 * vec2(dFdx(p.x), dFdy(p.y)); side += step(8.0, gl_FragCoord.x);
        }
        void main() { vec2 both; float side = 0.0; slopes(uv, both, side); colour = vec4(both, side, 1); }";
    let folder = Folder::with(&[("a.frag", text)]);
    for rate in ["1x1", "2x2", "4x2"] {
        folder.output(&format!("run a.frag --coarse slopes --rate {rate} --size 16x20 -o out.png"));
        assert!(folder.largest_error() <= 1, "{rate}");
    }
}

#[test]
fn a_shader_can_have_all_three_phases() {
    let folder = cards(&shader("colour = vec4(sqrt(light(uv) * exp(sin(9.0 * uv.xyx))) * abs(edge.x), 1);"));
    assert_eq!(folder.phases("--coarse light"), ["coarse", "pixel", "sample"]);
}

#[test]
fn a_request_that_cannot_be_met_names_what_is_in_the_way() {
    for (main, arguments, reason) in [
        ("colour = vec4(light(uv), 1);", "--coarse lamp", "no function named `lamp`; it calls light"),
        (
            "if (light(uv).x < 0.5) discard; colour = vec4(1);",
            "--coarse light",
            "a.frag:7: `discard` depends on a coarse",
        ),
        (
            "colour = vec4(light(gl_SamplePosition), 1);",
            "--coarse light",
            "a.frag:7: a coarse function needs the built-in `sample_position`",
        ),
        (
            "colour = vec4(light(vec2(atomicAdd(log.count, 1))), 1);",
            "--coarse light",
            "needs `atomic`, which has a side effect",
        ),
        (
            "colour = vec4(0); for (int i = 0; i < log.count; i++) colour.rgb += light(uv * i) * uv.x;",
            "--coarse light",
            "is in a loop",
        ),
        ("colour = vec4(uv, 0, 0); while (colour.a < 1.0) colour += light(uv).x;", "--coarse light", "a loop"),
        (
            "colour = vec4(light(uv) * uv.x + light(-uv) * uv.y, 1);",
            "--coarse light --max-attachments 1",
            "give 6 channels",
        ),
        (
            "log.count = 1; colour = vec4(edge, 0, 1);",
            "--resolve",
            "a.frag:7: the samples cannot be resolved in a loop: `store`",
        ),
    ] {
        let folder = cards(&shader(main));
        let error = folder.error(&format!("split a.frag -o phases {arguments}"));
        assert!(error.contains(reason) && !folder.path("phases").exists(), "{main}: {error}");
    }
    let folder = cards(&shader("colour = vec4(light(uv), 1);").replace("{ return", "{ if (p.x > 0.0) discard; return"));
    assert!(folder.error("split a.frag -o phases --coarse light").contains("its `discard` on line 5"));

    let folder = cards(&shader("gl_FragDepth = abs(edge.x); colour = vec4(light(uv), 1);"));
    let outcome = folder.run("split a.frag -o phases");
    assert!(outcome.stderr.contains("no pixel phase: the depth output differs between samples"), "{outcome:?}");
    assert_eq!(folder.list("phases"), ["phases.json", "sample.frag.spv"]);
}

#[test]
fn only_the_variables_that_a_call_changes_are_coarse() {
    let folder = cards(
        "#version 450
        layout(location = 1) in vec2 uv; layout(location = 0) out vec4 colour; float total;
        void light(vec2 p, inout float glow) { if (p.x > 0.5) glow = sin(p.y); total += cos(p.x); }
        void main() {
            float before = exp(uv.x), glow = 0.25; total = 0.5;
            if (uv.y > 0.1) before *= uv.y;
            light(uv, glow);
            colour = vec4(before, glow, total, 1);
        }",
    );
    folder.phases("--coarse light");
    let manifest: Value = serde_json::from_slice(&folder.read("phases/phases.json")).unwrap();
    assert_eq!(manifest["attachments"][0]["format"], "R32G32_SFLOAT");
}

/// The command's images have one level, so this draws through the library.
#[test]
fn a_coarse_phase_samples_the_level_that_a_pixel_would() {
    use wavesmith::{Compiler, Language, Options, Source, SpirvOptions, SplitOptions};
    use wavesmith_runner::emu::graphics::{Draw, Topology};
    use wavesmith_runner::emu::texture::{Dimension, Filter, Image, Place, Sampler};
    use wavesmith_runner::emu::{Memory, format::Format};
    use wavesmith_runner::{Binding, Device, Emulator, Job, Resource, Shader, Work};

    let spirv = |name: &str, text: &str| {
        let source = Source { path: name.into(), language: Language::Glsl, bytes: text.into() };
        source.to_spirv(&Options::default()).unwrap().into_owned()
    };
    let vertex = spirv("a.vert", include_str!("../../../../examples/split/screen.vert"));
    let fragment = spirv(
        "a.frag",
        "#version 450
        layout(location = 0) in vec2 uv; layout(location = 0) out vec2 levels; layout(binding = 0) uniform sampler2D map;
        vec2 look(vec2 p) { return vec2(texture(map, p).r, texture(map, p * vec2(0.25, 1), 1.0).r); }
        void main() { levels = look(uv); }",
    );
    // Each level holds its own number, and a pixel spans four texels.
    let mut memory = Memory::new();
    let map =
        Image { levels: 6, ..Image::new(Format::RGBA32_FLOAT, Dimension::D2, [32, 32, 1]) }.allocate(&mut memory, &[]);
    map.places().for_each(|place| map.store(&memory, place, [(place.level as f32).to_bits(); 4]).unwrap());
    let sampler = Sampler { mip_filter: Filter::Linear, ..Sampler::default() };
    for rate in [[2, 2], [4, 4], [4, 1], [1, 2]] {
        let target = Image::new(Format::RGBA32_FLOAT, Dimension::D2, [8, 8, 1]).allocate(&mut memory, &[]);
        let draw = Box::new(Draw { colors: vec![Some(target.into())], ..Draw::new([8, 8], Topology::Triangles, 0..3) });
        let [vertex, whole] = [&vertex, &fragment].map(|words| Shader::from_words(words));
        let job = Job {
            work: Work::Draw { vertex, between: Default::default(), fragment: whole, attributes: Vec::new(), draw },
            bindings: vec![Binding {
                set: 0,
                binding: 0,
                elements: vec![Resource::CombinedImageSampler(map, sampler)],
            }],
            push_constants: Vec::new(),
        };
        let options = SplitOptions { coarse: vec!["look".into()], rate, ..SplitOptions::default() };
        let split = Compiler::new().split(&fragment, &Options::default(), &SpirvOptions::default(), &options).unwrap();
        assert_eq!(split.passes.len(), 2);
        for job in job.in_phases(&split, &mut memory).unwrap() {
            Emulator::default().run(&job, &mut memory).unwrap();
        }
        let [plain, biased, ..] = target.load(&memory, Place::at(3, 5)).unwrap().map(f32::from_bits);
        assert!((plain - 2.0).abs() < 0.01 && (biased - 3.0).abs() < 0.01, "{rate:?}: {plain}, {biased}");
    }
}
