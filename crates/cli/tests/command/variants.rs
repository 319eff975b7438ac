use serde_json::{Value, json};

use crate::{Folder, LIT, SAXPY};

const FOLIAGE: [(&str, &str); 2] = [
    ("leaf.vert", include_str!("../../../../examples/foliage.vert")),
    ("leaf.frag", include_str!("../../../../examples/foliage.frag")),
];

fn bytes(values: impl IntoIterator<Item = f32>) -> Vec<u8> {
    values.into_iter().flat_map(f32::to_le_bytes).collect()
}

impl Folder {
    /// What a run that must succeed says on standard error.
    #[track_caller]
    fn notes(&self, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!(outcome.code, 0, "{arguments}: {outcome:?}");
        outcome.stderr
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }
}

/// One leaf in the wind, whose texture is clear in two of its quarters.
fn foliage() -> Folder {
    let folder = Folder::with(&FOLIAGE);
    let identity = || (0..16).map(|at| f32::from(at % 5 == 0));
    let corners = [[-0.9, -0.9, 0.2], [0.9, -0.8, 0.5], [-0.7, 0.9, 0.7f32]];
    let vertex = |[x, y, z]: [f32; 3]| [x, y, z, 0.0, 0.6, 0.8, 1.0, 0.0, 0.0, 1.0, x, y, 0.9, 0.8, z, 0.95, z];
    folder.write("mesh", bytes(corners.into_iter().flat_map(vertex)));
    folder.write("view", bytes(identity().chain(identity()).chain([0.0, 0.0, -2.0, 0.1])));
    folder.write("sun", bytes(identity().chain([0.0, 0.6, 0.8, 0.0, 1.0, 0.9, 0.7, 0.0])));
    folder.write("plant", bytes(identity().chain([0.05, 0.02, 0.01, 1.3])));
    let texel = |x: u32, y: u32| image::Rgba([40 + 90 * x as u8, 200, 255 - 90 * y as u8, 255 * u8::from(x == y)]);
    image::RgbaImage::from_fn(2, 2, texel).save(folder.path("leaf.png")).unwrap();
    folder
}

const DEPTH_PASS: &str = "--size 24x24 --vertices mesh --buffer 0.0=view --push plant";
const LIGHTING: &str = "--buffer 0.1=sun --image 1.0=leaf.png --image 1.1=leaf.png --image 1.2=leaf.png";

#[test]
fn linking_keeps_the_picture_and_a_depth_pass_keeps_the_depth() {
    let folder = foliage();
    for device in ["gfx1100", "gfx1030", "ir"] {
        let draw = |arguments: &str| {
            folder.notes(&format!("run {arguments} {DEPTH_PASS} --gpu {device} -o out.png --depth depth"));
            (folder.read("out.png"), folder.read("depth"))
        };
        let full = draw(&format!("leaf.vert leaf.frag {LIGHTING}"));
        assert!(draw(&format!("leaf.vert leaf.frag --link {LIGHTING}")) == full, "{device}");
        assert_eq!(draw("leaf.vert leaf.frag --link --position-only --image 1.0=leaf.png").1, full.1, "{device}");

        // Without the alpha test the holes are filled, and the rest is as it was.
        let solid = draw("leaf.vert --position-only");
        let pixels = || full.1.as_chunks::<4>().0.iter().zip(solid.1.as_chunks::<4>().0);
        let far = 1f32.to_le_bytes();
        assert!(pixels().all(|(tested, solid)| tested == solid || *tested == far), "{device}");
        assert!(pixels().any(|(tested, solid)| tested != solid) && pixels().any(|(tested, _)| *tested != far));
    }
}

#[test]
fn a_variant_reports_what_it_needs() {
    let folder = Folder::with(&FOLIAGE);
    let notes = folder.notes("opt leaf.vert leaf.frag --link --position-only -o out --needs needs.json");
    assert!(notes.contains("  needs: binding 1.0 (albedoMap)\n  drops: binding 0.1 (sun), binding 1.1"), "{notes}");
    assert_eq!(folder.list("out"), ["leaf.frag.spv", "leaf.vert.spv"]);
    let attribute = |location: u32, name: &str| json!({"location": location, "name": name});
    let expected = json!({
        "file": "leaf.vert", "entry": "main", "stage": "vertex", "needed": true,
        "attributes": [attribute(0, "position"), attribute(3, "uv"), attribute(4, "colour"), attribute(5, "stiffness")],
        "bindings": [{"set": 0, "binding": 0, "name": "view"}], "push_constants": true, "side_effects": false,
        "dropped": {
            "attributes": [attribute(1, "normal"), attribute(2, "tangent")],
            "bindings": [{"set": 0, "binding": 1, "name": "sun"}], "push_constants": false,
        },
    });
    assert_eq!(folder.json("needs.json")["shaders"][0], expected);

    folder.notes("compile leaf.vert --position-only -o layout.json");
    let layout = folder.json("layout.json");
    let locations: Vec<_> = layout["attributes"].as_array().unwrap().iter().map(|at| &at["location"]).collect();
    assert_eq!((locations, &layout["outputs"]), (vec![&json!(0), &json!(5)], &json!([])));
}

#[test]
fn linked_stages_agree_on_fewer_locations() {
    let folder = Folder::with(&FOLIAGE);
    folder.output("opt leaf.frag leaf.vert --link -o spirv");
    // Linking what is linked has nothing to say, so the interfaces match.
    folder.output("compile spirv --link --emit layout -o out");
    let count = |file: &str, side: &str| folder.json(file)[side].as_array().unwrap().len();
    assert_eq!((count("out/leaf.vert.json", "outputs"), count("out/leaf.frag.json", "inputs")), (5, 5));
}

#[test]
fn a_depth_pass_leaves_out_a_fragment_shader_that_decides_nothing() {
    let folder = Folder::with(&[("lit.wgsl", LIT)]);
    let outcome = folder.run("stats lit.wgsl --link --position-only --format json");
    assert!(outcome.stderr.contains("fragment shader `shade` is left out"), "{outcome:?}");
    let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
    let entries: Vec<_> = report["shaders"].as_array().unwrap().iter().map(|shader| &shader["entry"]).collect();
    assert_eq!(entries, ["place"]);
}

#[test]
fn side_effects_stay_with_a_warning() {
    let counts = "#version 450\nlayout(binding = 0) buffer Log { uint count; } log;\nvoid main() {\n\
                  atomicAdd(log.count, 1); gl_Position = vec4(0); }";
    let folder = Folder::with(&[("a.vert", counts)]);
    let notes = folder.notes("run a.vert --position-only -o a.png --zeros 0.0=4 --save 0.0=count");
    assert!(notes.starts_with("warning: a.vert:4: the vertex shader's writes to memory now happen in both"), "{notes}");
    assert_eq!(folder.read("count"), 3u32.to_le_bytes());
}

#[test]
fn a_folder_gives_the_variants_of_the_shaders_that_have_one() {
    let folder = Folder::with(&[("in/a.vert", FOLIAGE[0].1), ("in/a.frag", FOLIAGE[1].1), ("in/b.comp", SAXPY)]);
    folder.write("in/lit.wgsl", LIT);
    folder.notes("opt in --position-only -o out");
    assert_eq!(folder.list("out"), ["a.vert.spv", "lit.wgsl.spv"]);
    assert!(folder.error("opt in/a.frag --position-only -o out").contains("only when it is linked"));
}

#[test]
fn a_pipeline_that_cannot_be_linked_is_refused_with_the_reason() {
    let reader = |input: &str| {
        format!("#version 450\n{input};\nlayout(location = 0) out vec4 c;\nvoid main() {{ c = vec4(x); }}")
    };
    let folder = Folder::with(&FOLIAGE);
    folder.write("absent.frag", reader("layout(location = 12) in float x"));
    folder.write("integer.frag", reader("layout(location = 7) flat in int x"));
    folder.write("a.comp", SAXPY);
    folder.write("other.vert", FOLIAGE[0].1);
    for (inputs, reason) in [
        ("absent.frag", "absent.frag:4: the fragment shader's input `x` (f32) at location 12 is not written by"),
        ("integer.frag", "`x` (i32) at location 7 does not match the type of the vertex shader's output `fog` (f32)"),
        ("", "linking needs a fragment shader"),
        ("leaf.frag a.comp", "a.comp: only the stages of a graphics pipeline"),
        ("leaf.frag other.vert", "other.vert: a pipeline has one vertex shader"),
        ("leaf.frag --entry nothing", "no input has an entry point named `nothing`"),
        ("missing.frag", "missing.frag: cannot read"),
    ] {
        let outcome = folder.run(&format!("opt leaf.vert {inputs} --link -o out/"));
        assert!(outcome.code == 1 && outcome.stderr.contains(reason), "{inputs}: {outcome:?}");
        assert!(!folder.path("out").exists());
    }
    assert!(folder.error("run leaf.vert leaf.frag --position-only -o a.png").contains("--link makes a depth pass"));
}

/// The locations that a module declares, on either side, in order.
fn locations(spirv: &[u8]) -> Vec<u32> {
    const DECORATE: u32 = 4 << 16 | 71;
    const DECORATE_MEMBER: u32 = 5 << 16 | 72;
    const LOCATION: u32 = 30;
    let words = wavesmith::spirv::words_from_bytes(spirv).unwrap();
    let location = |window: &[u32; 5]| match *window {
        [DECORATE, _, LOCATION, location, _] | [DECORATE_MEMBER, _, _, LOCATION, location] => Some(location),
        _ => None,
    };
    let mut found: Vec<u32> = words.array_windows().filter_map(location).collect();
    found.sort_unstable();
    found
}

#[test]
fn other_stages_lose_the_variables_that_nothing_needs() {
    let pipelines = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/pipelines");
    let folder = Folder::with(&[]);
    for file in walkdir::WalkDir::new(pipelines).min_depth(2).into_iter().map(Result::unwrap) {
        let name = file.path().strip_prefix(pipelines).unwrap().to_str().unwrap();
        folder.write(name, std::fs::read(file.path()).unwrap());
    }
    for (arguments, file, expected) in [
        // Position is computed by way of an output, from two inputs.
        ("terrain/terrain.tese --position-only", "terrain.tese", &[0, 3][..]),
        // One input and two outputs; and another output that the patch's invocations share.
        ("terrain --link --position-only", "terrain.tesc", &[0, 0, 2, 3]),
        ("terrain --link", "terrain.vert", &[0, 0, 1, 1]),
        ("sprites --link --position-only", "sprites.geom", &[0, 0]),
        ("meshlets --link", "meshlets.mesh", &[0, 2]),
        ("meshlets/meshlets.mesh --position-only", "meshlets.mesh", &[]),
        ("captured --link", "captured.vert", &[0, 1, 3, 5]),
        ("captured/captured.vert --position-only", "captured.vert", &[0]),
        ("barycentric --link", "barycentric.vert", &[0, 1, 2, 3]),
        ("barycentric --link --position-only", "barycentric.frag", &[0]),
    ] {
        folder.notes(&format!("opt {arguments} -o out/ --verify"));
        assert_eq!(locations(&folder.read(&format!("out/{file}.spv"))), expected, "{arguments}");
    }
    let outcome = folder.run("opt sprites/sprites.vert sprites/sprites.geom meshlets/meshlets.frag --link -o out");
    assert!(outcome.stderr.contains("at location 0, component 2 is not written by the geometry shader"), "{outcome:?}");
}
