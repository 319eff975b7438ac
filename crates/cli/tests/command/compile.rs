//! What `compile` writes, and where.

use serde_json::Value;

use crate::{Folder, KERNEL, LIT};

/// Without labels, whose names depend on the code's address.
fn instructions(listing: &str) -> Vec<&str> {
    let lines = listing.lines().filter_map(|line| line.strip_prefix('\t')).filter(|line| !line.starts_with('.'));
    lines.map(|line| line.split([';', '.']).next().unwrap().trim()).collect()
}

#[test]
fn every_form_holds_the_same_code() {
    let folder = Folder::with(&[("a.wgsl", KERNEL)]);
    let listing = folder.output("compile a.wgsl");
    assert!(listing.contains("gfx1100, wave64, hsa ABI") && listing.contains("waves per SIMD"), "{listing}");
    for output in ["a.s", "a.bin", "a.out"] {
        assert_eq!(folder.output(&format!("compile a.wgsl -o {output}")), "");
    }
    assert_eq!(folder.read("a.s"), listing.as_bytes());
    let code = folder.read("a.bin");
    assert!(folder.read("a.out").windows(code.len()).any(|window| window == code));
    assert!(instructions(&listing).contains(&"s_endpgm"));
    assert_eq!(instructions(&folder.output("disasm a.out")), instructions(&listing));
    assert!(folder.error("disasm a.wgsl").starts_with("a.wgsl: "));
}

#[test]
fn the_layout_follows_the_abi() {
    let folder = Folder::with(&[("a.wgsl", KERNEL)]);
    let layout = |options| {
        serde_json::from_str::<Value>(&folder.output(&format!("compile a.wgsl --emit layout {options}"))).unwrap()
    };
    let (hsa, vulkan) = (layout(""), layout("--abi vulkan --wave 32"));
    assert_eq!(
        (&hsa["kernel_arguments"][2]["binding"], &hsa["kernel_arguments"][2]["offset"]),
        (&1.into(), &16.into())
    );
    assert_eq!(
        (&vulkan["abi"], &vulkan["wave"], &vulkan["kernel_argument_bytes"]),
        (&"vulkan".into(), &32.into(), &0.into())
    );
}

#[test]
fn the_ir_parses_again_and_can_be_watched() {
    let folder = Folder::with(&[("a.wgsl", LIT)]);
    let outcome = folder.run("compile a.wgsl --emit ir --verify --dump-passes");
    assert_eq!(outcome.stdout.parse::<wavesmith::ir::Module>().unwrap().functions.len(), 2);
    assert!(outcome.stderr.contains("after read") && outcome.stderr.contains("after optimize"));
}

#[test]
fn a_folder_keeps_its_shape_and_a_bad_input_stops_no_other() {
    let folder = Folder::with(&[
        ("in/a.spv", "not a module"),
        ("in/deep/b.wgsl", KERNEL),
        ("in/deep/header.glsl", "float twice(float x) { return 2.0 * x; }"),
        ("in/lit.wgsl", LIT),
        ("in/.hidden/c.wgsl", KERNEL),
        ("in/notes.txt", "words"),
    ]);
    assert_eq!(folder.error("compile in -o out"), "in/a.spv: not SPIR-V: the magic number is missing");
    assert_eq!(folder.list("out"), ["deep/b.wgsl.elf", "lit.wgsl.place.elf", "lit.wgsl.shade.elf"]);
    folder.output("compile in/lit.wgsl --entry shade -o one.elf");
    assert_eq!(folder.read("one.elf"), folder.read("out/lit.wgsl.shade.elf"));
    assert_eq!(folder.error("compile out"), "out: the folder holds no shaders");
}

#[test]
fn no_output_replaces_another_or_an_input() {
    let folder =
        Folder::with(&[("x/a.wgsl", KERNEL), ("y/a.wgsl", &KERNEL.replace("2.0", "3.0")), ("kept.elf", "old")]);
    assert_eq!(
        folder.error("compile x y -o out --emit asm"),
        "y/a.wgsl: out/a.wgsl.s is already the output of x/a.wgsl"
    );
    assert_eq!(folder.read("out/a.wgsl.s"), folder.output("compile x/a.wgsl").as_bytes());
    assert!(folder.error("compile x/a.wgsl -o y/../x/a.wgsl").contains("would replace an input"));
    assert!(folder.error("compile missing.spv -o kept.elf").starts_with("missing.spv: cannot read the file"));
    assert_eq!(folder.read("kept.elf"), b"old");
}

#[test]
fn the_thread_count_changes_nothing() {
    let folder = Folder::with(&[]);
    (0..12).for_each(|n| folder.write(&format!("{n}.wgsl"), LIT.replace("0.1", &format!("{n}.5"))));
    assert_eq!(folder.output("compile . -j 1"), folder.output("compile . -j 5"));
}

#[test]
fn state_changes_the_code_and_its_mistakes_name_their_line() {
    let state = include_str!("../../../../examples/state.toml");
    let folder =
        Folder::with(&[("a.wgsl", LIT), ("good.toml", state), ("bad.toml", "\u{feff}samples = 1\r\nsample = 4\r\n")]);
    let packs = |options| folder.output(&format!("compile a.wgsl --stage fragment {options}")).contains("f16");
    assert_eq!((packs(""), packs("--state good.toml")), (true, false));
    assert!(folder.error("compile a.wgsl --state bad.toml").starts_with("bad.toml:2: unknown field `sample`"));
    folder.write("bad.toml", "[[attachments]]\nlocation = 0\n");
    assert_eq!(folder.error("compile a.wgsl --state bad.toml"), "bad.toml:1: missing field `format`");
    folder.write("good.toml", "[[attachments]]\nlocation = 0\nformat = 'UNDEFINED'\n");
    assert!(!folder.output("compile a.wgsl --state good.toml").contains("image_sample"));
}
