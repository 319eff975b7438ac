//! `test`, on both kinds of device.

use crate::{Folder, SAXPY};

const SCRIPT: &str = include_str!("../../../../examples/saxpy.amber");
const DEVICES: [&str; 3] = ["--gpu gfx1100", "--gpu gfx1030 --wave 32 --abi hsa", "--gpu ir"];

#[test]
fn a_wrong_value_is_named_with_its_line() {
    let folder = Folder::with(&[
        ("saxpy.comp", SAXPY),
        ("good.amber", SCRIPT),
        ("bad.amber", &SCRIPT.replace("16 10", "16 18")),
    ]);
    for device in DEVICES {
        let outcome = folder.run(&format!("test . {device}"));
        assert_eq!(
            outcome.stderr,
            "error: ./bad.amber:19: y differs in 1 of 4 values: at byte 12, expected 18.0, found 10.0\n"
        );
        let summary = "FAIL ./bad.amber: 0 of 1 expectations hold\nok   ./good.amber: 1 of 1 expectations hold\n1 passed, 1 failed\n";
        assert_eq!((outcome.code, &*outcome.stdout), (1, summary));
    }
}

#[test]
fn a_script_draws_and_samples_what_it_drew() {
    let folder = Folder::with(&[("a.amber", include_str!("draw.amber"))]);
    for device in DEVICES {
        assert!(folder.output(&format!("test a.amber {device}")).contains("4 of 4 expectations hold"));
    }
}

#[test]
fn library_functions_hold_at_their_edges() {
    let folder = Folder::with(&[("a.amber", include_str!("edges.amber"))]);
    assert!(folder.output("test a.amber").contains("2 of 2 expectations hold"));
}

#[test]
fn a_shader_s_error_has_the_line_of_the_script() {
    let folder =
        Folder::with(&[("a.amber", "#!amber\n\nSHADER compute s GLSL\n#version 310 es\nvoid main() { x; }\nEND\n")]);
    assert_eq!(folder.run("test a.amber").stderr, "error: a.amber:5: 'x' : undeclared identifier\n");
}
