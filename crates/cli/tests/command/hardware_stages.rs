//! What `compile`, `stats` and `disasm` make of tessellation and geometry shaders.

use serde_json::{Value, json};

use super::Folder;

fn pipeline() -> Folder {
    Folder::with(&[
        ("in/a.vert", "#version 460\nvoid main() {\n gl_Position = vec4(sqrt(gl_VertexIndex));\n}"),
        (
            "in/b.tesc",
            "#version 460\nlayout(vertices = 2) out;\nvoid main() {\n gl_TessLevelOuter[gl_InvocationID] = gl_in[3].gl_Position.x;\n}",
        ),
        ("in/c.tese", "#version 460\nlayout(isolines) in;\nvoid main() { gl_Position = gl_TessCoord.xyxy; }"),
        (
            "in/d.geom",
            "#version 460\nlayout(lines) in; layout(points, max_vertices = 7) out;\nvoid main() { gl_Position = gl_in[1].gl_Position; EmitVertex(); }",
        ),
        ("state.toml", "patch_size = 4"),
    ])
}

#[test]
fn a_linked_pipeline_gives_a_file_for_each_hardware_stage() {
    let folder = pipeline();
    for (gpu, files) in [
        ("gfx803", "a.vert b.tesc c.tese d.geom.main.geometry d.geom.main.geometry_copy"),
        ("gfx900", "b.tesc d.geom.main.geometry d.geom.main.geometry_copy"),
        ("gfx1100", "b.tesc d.geom"),
    ] {
        folder.output(&format!("compile in --link --state state.toml --gpu {gpu} -o {gpu}"));
        let expected: Vec<_> = files.split(' ').map(|file| format!("{file}.elf")).collect();
        assert_eq!(folder.list(gpu), expected);
    }
    for (file, fields) in [
        ("gfx803/a.vert.elf", "SPI_SHADER_PGM_RSRC1_LS"),
        ("gfx803/c.tese.elf", "SPI_SHADER_PGM_RSRC2_ES = 0x00000084 USER_SGPR=2 OC_LDS_EN=1"),
        ("gfx900/b.tesc.elf", "NUM_PATCHES=16 HS_NUM_INPUT_CP=4 HS_NUM_OUTPUT_CP=2"),
        ("gfx900/d.geom.main.geometry.elf", "s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0)"),
        ("gfx1100/d.geom.elf", "VGT_GS_MAX_VERT_OUT = 0x00000007 MAX_VERT_OUT=7"),
    ] {
        let listing = folder.output(&format!("disasm {file}"));
        assert!(listing.contains(fields), "{listing}");
    }
}

#[test]
fn a_merged_stage_has_the_lines_and_the_layout_of_both_its_shaders() {
    let folder = pipeline();
    let listing = folder.output("compile in --link --source --state state.toml");
    assert!(listing.contains("a.vert:3  gl_Position") && listing.contains("b.tesc:4  gl_TessLevelOuter"), "{listing}");
    folder.output("compile in --link --state state.toml --emit layout -o out");
    let layout: Value = serde_json::from_slice(&folder.read("out/b.tesc.json")).unwrap();
    let found = json!([
        layout["hardware_stage"],
        layout["merged_with"],
        layout["user_sgprs"],
        layout["tessellation"]["domain"]
    ]);
    assert_eq!(found, json!(["hs", "vertex", [{"holds": "base_vertex"}], "isolines"]));
}

#[test]
fn each_stage_alone_has_its_statistics() {
    let report: Value = serde_json::from_str(&pipeline().output("stats in --gpu gfx600 --format json")).unwrap();
    let stages: Vec<_> =
        report["shaders"].as_array().unwrap().iter().map(|shader| shader["stage"].as_str().unwrap()).collect();
    assert_eq!(stages, ["vertex", "tessellation_control", "tessellation_evaluation", "geometry", "geometry_copy"]);
}
