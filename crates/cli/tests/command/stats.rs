//! The reports of `stats`.

use serde_json::{Value, json};

use crate::{Folder, KERNEL, LIT};

#[test]
fn json_has_every_name_of_its_format() {
    let folder = Folder::with(&[("a.wgsl", KERNEL), ("b.spv", "")]);
    let outcome = folder.run("stats . --format json --gpu navi21 --gpu gfx1100");
    let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!((outcome.code, &report["format"]), (1, &json!(1)));
    assert_eq!(report["errors"], json!([{"file": "./b.spv", "message": "not SPIR-V: the magic number is missing"}]));
    let [older, newer] = &report["shaders"].as_array().unwrap()[..] else { panic!("{report}") };
    let names = "code_bytes cycles entry file gpu hints instructions lds_bytes limited_by next_wave salu scratch_bytes sgpr_spills \
        sgprs smem stage valu vgpr_spills vgprs vmem wave waves_per_simd";
    assert!(newer.as_object().unwrap().keys().eq(names.split_whitespace()), "{newer}");
    let seen = json!([
        older["gpu"],
        newer["gpu"],
        newer["file"],
        newer["entry"],
        newer["stage"],
        newer["wave"],
        newer["vmem"]
    ]);
    assert_eq!(seen, json!(["gfx1030", "gfx1100", "./a.wgsl", "main", "compute", 64, 3]));
}

#[test]
fn each_entry_point_gets_a_row_and_a_wave_size_of_its_own() {
    let kernels = "@compute @workgroup_size(8, 4) fn small() {}\n@compute @workgroup_size(33) fn large() {}\n";
    let folder = Folder::with(&[("a.wgsl", &format!("{LIT}{kernels}"))]);
    let table = folder.output("stats a.wgsl");
    let rows = table.lines().skip(1).take(4).map(|row| row.split_whitespace().take(5).collect::<Vec<_>>().join(" "));
    let expected = [
        "place vertex gfx1100 64",
        "shade fragment gfx1100 64",
        "small compute gfx1100 32",
        "large compute gfx1100 64",
    ];
    assert!(rows.eq(expected.map(|row| format!("a.wgsl {row}"))), "{table}");
    assert!(table.contains("ABI: vulkan"));
    assert!(folder.error("stats a.wgsl --entry absent").contains("absent"));
}
