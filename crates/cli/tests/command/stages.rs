//! Tessellation, geometry, task and mesh shaders in `run` and `test`, and what they may not do.

use crate::Folder;

const DEVICES: [&str; 3] = ["ir", "gfx1030", "gfx1100"];

/// Shaders from one of the repository's folders of tests, as SPIR-V too, since glslang is slow to start.
fn translated(tests: &str, names: &str) -> Folder {
    let folder = Folder::with(&[]);
    for file in std::fs::read_dir(format!("{}/../../tests/{tests}", env!("CARGO_MANIFEST_DIR"))).unwrap() {
        let path = file.unwrap().path();
        folder.write(path.file_name().unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
    }
    folder.output(&format!("opt {names} -o spirv"));
    folder
}

/// The same arguments, with each shader's SPIR-V in its place.
fn spirv(arguments: &str) -> String {
    let word = |word: &str| if word.contains('.') { format!("spirv/{word}.spv ") } else { format!("{word} ") };
    arguments.split_whitespace().map(word).collect()
}

#[test]
fn scripts_draw_with_every_stage() {
    let folder = Folder::with(&[("a.amber", include_str!("stages.amber")), ("b.amber", include_str!("mesh.amber"))]);
    for gpu in DEVICES {
        assert_eq!(folder.output(&format!("test . --gpu {gpu}")).matches("3 of 3 expectations hold").count(), 2);
    }
}

#[test]
fn variants_keep_the_picture_and_the_depth() {
    for (tests, stages, draw) in [
        ("stages", "numbered.vert levels.tesc ribbons.tese ribbons.geom", "--vertex-count 8"),
        ("stages", "numbered.vert shared.tesc shared.tese", "--vertex-count 14 --patch-size 7"),
        ("mesh", "payload.task payload.mesh", "--groups 2,1"),
    ] {
        let folder = translated(tests, &format!("{stages} colour.frag"));
        for gpu in DEVICES {
            let draw = |rest: &str| {
                let outcome = folder
                    .run(&spirv(&format!("run {stages} {rest} {draw} --size 64x64 --gpu {gpu} -o png --depth z")));
                assert_eq!(outcome.code, 0, "{stages} {rest}: {outcome:?}");
                (folder.read("png"), folder.read("z"))
            };
            let full = draw("colour.frag");
            assert!(full.1.as_chunks().0.iter().any(|&depth| f32::from_le_bytes(depth) < 1.0));
            assert!(draw("colour.frag --link") == full, "{stages} on {gpu}");
            assert!(draw("--position-only").1 == full.1, "{stages} on {gpu}");
            assert!(draw("colour.frag --link --position-only").1 == full.1, "{stages} on {gpu}");
        }
    }
}

#[test]
fn linking_for_a_machine_drops_what_later_stages_do_not_read() {
    let stages = "numbered.vert shared.tesc shared.tese colour.frag";
    let folder = translated("stages", stages);
    let outputs = |options: &str, file: &str| {
        assert_eq!(folder.run(&spirv(&format!("compile {stages} {options} --emit ir --verify -o out"))).code, 0);
        let text = String::from_utf8(folder.read(&format!("out/{file}.ir"))).unwrap();
        text.lines().filter(|line| line.trim_start().starts_with("out ")).count()
    };
    // Position and six levels; two outputs that are only read back; the pair's two leaves; six more of the patch.
    assert_eq!([outputs("", "numbered.vert"), outputs("", "shared.tesc")], [4, 17]);
    assert_eq!([outputs("--link", "numbered.vert"), outputs("--link", "shared.tesc")], [3, 17]);
    assert_eq!(["numbered.vert", "shared.tesc"].map(|file| outputs("--link --position-only", file)), [1, 7]);
}

#[test]
fn stages_that_do_not_fit_together_are_named() {
    let folder = translated("stages", "numbered.vert levels.tesc shared.tese strips.geom routing.geom colour.frag");
    for (arguments, message) in [
        ("numbered.vert strips.geom colour.frag --topology lines", "takes points, and is given lines"),
        ("numbered.vert levels.tesc shared.tese colour.frag --topology triangles", "tessellation shaders need patches"),
        ("numbered.vert strips.geom colour.frag --topology patches", "patches need tessellation shaders"),
        ("numbered.vert shared.tese colour.frag", "needs both its control and its evaluation shader"),
        ("strips.geom colour.frag", "strips.geom.spv: no vertex or mesh shader"),
        ("numbered.vert strips.geom routing.geom colour.frag", "routing.geom.spv: the draw has no use for it"),
    ] {
        for gpu in DEVICES {
            let error = folder.error(&spirv(&format!("run {arguments} --gpu {gpu} -o png")));
            assert!(error.contains(message), "{arguments}: {error}");
        }
    }
}

#[test]
fn streams_and_transform_feedback_are_refused() {
    let header = "#version 450\nlayout(points) in; layout(points, max_vertices = 1) out;\n";
    let folder = Folder::with(&[
        ("stream.geom", &format!("{header}void main() {{ EmitStreamVertex(1); }}")),
        (
            "capture.geom",
            &format!("{header}layout(location = 0, xfb_offset = 0) out float x; void main() {{ x = 1; }}"),
        ),
    ]);
    assert!(
        folder.error("compile stream.geom").contains("stream.geom:3: vertex streams other than 0 are not supported")
    );
    assert!(folder.error("compile capture.geom").contains("transform feedback is not supported"));
}
