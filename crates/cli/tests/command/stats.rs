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
    let names = "code_bytes cycles entry file gpu has_loops hints instructions lds_bytes limited_by longest_path next_wave \
        peak salu scratch_bytes sgpr_spills sgprs shortest_path smem sources stage stamp valu vgpr_spills vgprs vmem \
        warnings wave waves_per_simd workgroup_size";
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

#[test]
fn a_vertex_shader_has_its_position_only_cost_beside_the_full_one() {
    let folder = Folder::with(&[("a.wgsl", LIT)]);
    let shaders = |options| {
        let report: Value =
            serde_json::from_str(&folder.run(&format!("stats a.wgsl --format json {options}")).stdout).unwrap();
        report["shaders"].clone()
    };
    let (full, alone) = (shaders(""), shaders("--position-only"));
    assert_eq!(full[0]["position_only"]["instructions"], alone[0]["instructions"]);
    assert!(alone[0]["instructions"].as_u64() < full[0]["instructions"].as_u64());
    assert_eq!(full[0]["shortest_path"]["smem"], full[0]["longest_path"]["smem"]);
    assert!(full[1]["position_only"].is_null() && alone[0]["position_only"].is_null());
}

#[test]
fn the_advice_on_lds_gains_the_wave_that_it_promises() {
    let kernel = |words: u64| {
        format!(
            "#version 450\nlayout(local_size_x = 256) in;\nshared uint tile[{words}];\nlayout(binding = 0) buffer B {{ uint x; }};
            void main() {{ tile[gl_LocalInvocationIndex] = x; barrier(); x = tile[x]; }}"
        )
    };
    let cost = |words| {
        let report = Folder::with(&[("a.comp", &kernel(words))]).output("stats a.comp --format json");
        serde_json::from_str::<Value>(&report).unwrap()["shaders"][0].take()
    };
    let first = cost(8000);
    let fewer = first["next_wave"]["fewer_lds_bytes"].as_u64().unwrap() / 4;
    assert_eq!(first["limited_by"], "lds");
    assert_eq!(cost(8000 - fewer)["waves_per_simd"], first["next_wave"]["waves_per_simd"]);
    assert_eq!(cost(8001 - fewer)["waves_per_simd"], first["waves_per_simd"]);
}

#[test]
fn rga_has_its_own_columns_and_names_only_where_there_are_several_shaders() {
    let folder = Folder::with(&[("a.wgsl", KERNEL), ("b.wgsl", LIT)]);
    let heading = "DEVICE,SCRATCH_MEM,THREADS_PER_WORKGROUP,WAVEFRONT_SIZE,AVAILABLE_LDS_BYTES,USED_LDS_BYTES,\
        AVAILABLE_SGPRs,USED_SGPRs,SGPR_SPILLS,AVAILABLE_VGPRs,USED_VGPRs,VGPR_SPILLS,CL_WORKGROUP_X_DIMENSION,\
        CL_WORKGROUP_Y_DIMENSION,CL_WORKGROUP_Z_DIMENSION,ISA_SIZE";
    let cost = &serde_json::from_str::<Value>(&folder.output("stats a.wgsl --format json")).unwrap()["shaders"][0];
    let row = format!(
        "gfx1100,0,64,64,65536,0,106,{},0,256,{},0,64,1,1,{}",
        cost["sgprs"], cost["vgprs"], cost["code_bytes"]
    );
    assert_eq!(folder.output("stats a.wgsl --format rga"), format!("{heading}\n{row}\n"));
    let several = folder.output("stats a.wgsl b.wgsl --format rga");
    assert!(several.starts_with(&format!("{heading},FILE,ENTRY,STAGE\n{row},a.wgsl,main,compute\n")), "{several}");
}

#[cfg(unix)]
#[test]
fn names_and_comments_stay_text() {
    let name = "=1+2,\"`|<b>.wgsl";
    let folder = Folder::with(&[(name, &KERNEL.replace("id.x]; }", "id.x]; } // </script><!-- \"\x1b"))]);
    let csv = folder.output(&format!("stats {name} --format csv"));
    assert!(
        csv.lines().nth(1).unwrap().starts_with("\"'=1+2,\"\"`|<b>.wgsl\",main,compute,gfx1100,vulkan,64,16,"),
        "{csv}"
    );
    assert!(folder.output(&format!("stats {name} --format markdown")).contains("| `` =1+2,\"`\\|<b>.wgsl `` |"));
    let listing = folder.output(&format!("compile {name} --source"));
    let quoted = listing.lines().filter(|line| line.contains("</script>")).collect::<Vec<_>>();
    assert!(
        !quoted.is_empty() && quoted.iter().all(|line| line.starts_with("; ") && !line.contains('\x1b')),
        "{listing}"
    );
    folder.output(&format!("stats {name} --html out"));
    let page = String::from_utf8(folder.read("out/index.html")).unwrap();
    assert!(page.contains("\\u003cb>.wgsl") && !page.contains("<b>"));
}

#[test]
fn a_new_html_report_removes_the_parts_of_the_old_and_nothing_else() {
    let folder = Folder::with(&[("a.wgsl", KERNEL), ("out/parts/mine.js", "")]);
    folder.output("stats a.wgsl --html out");
    let first = folder.list("out/parts");
    folder.write("a.wgsl", KERNEL.replace("2.0", "3.0"));
    folder.output("stats a.wgsl --html out");
    let second = folder.list("out/parts");
    assert_eq!((first.len(), second.len()), (3, 3));
    assert!(first.iter().filter(|name| second.contains(name)).eq(["mine.js"]));
}

#[test]
fn a_warning_is_told_once_and_can_be_allowed_or_denied() {
    let header =
        "layout(location = 0) in float x;\nlayout(location = 0) out float y;\nvoid main() { if (x > 0) y = dFdx(x); }";
    let shader = "#version 450\n#include \"a.h\"\n";
    let folder = Folder::with(&[("a.frag", shader), ("b.frag", shader), ("a.h", header)]);
    for command in ["stats a.frag b.frag", "compile a.frag b.frag"] {
        let outcome = folder.run(command);
        assert_eq!((outcome.code, outcome.stderr.lines().count()), (0, 1), "{outcome:?}");
        assert!(outcome.stderr.starts_with("warning: a.frag: a.h:3: a derivative is undefined here"), "{outcome:?}");
        folder.output(&format!("{command} --deny all --allow divergent-derivative"));
        assert_eq!(folder.run(&format!("{command} --allow all --deny divergent-derivative")).code, 1);
    }
    assert!(folder.error("compile a.frag --deny all -o a.elf").ends_with("[divergent-derivative]"));
    assert!(!folder.path("a.elf").exists());
}
