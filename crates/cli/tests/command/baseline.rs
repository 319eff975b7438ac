//! `stats --baseline`.

use serde_json::{Value, json};

use crate::{Folder, KERNEL, LIT};

const BLUR: &str = "#version 450
#include \"taps.h\"
layout(local_size_x = 64) in;
layout(binding = 0) buffer B { vec4 data[]; };
layout(push_constant) uniform P { uint count; };
void main() {
    vec4 sums[TAPS];
    for (uint t = 0; t < TAPS; t++) sums[t] = vec4(t);
    for (uint i = 0; i < count; i++)
        for (uint t = 0; t < TAPS; t++) sums[t] = sums[t].yzwx * data[gl_GlobalInvocationID.x + i];
    for (uint t = 0; t < TAPS; t++) data[gl_GlobalInvocationID.x * TAPS + t] = sums[t];
}";

fn taps(count: u32) -> String {
    format!("// The filter's width.\n#define TAPS {count}\n")
}

/// The baseline was made by an absolute path in a checkout that has since moved.
fn checkout() -> Folder {
    let folder = Folder::with(&[
        ("old/blur.comp", BLUR),
        ("old/taps.h", &taps(4)),
        ("old/a/main.wgsl", KERNEL),
        ("old/b/main.wgsl", LIT),
    ]);
    assert!(folder.command("stats -o base.json").arg(folder.path("old")).status().unwrap().success());
    std::fs::rename(folder.path("old"), folder.path("new")).unwrap();
    folder
}

#[test]
fn another_checkout_matches() {
    let summary = checkout().output("stats new --baseline base.json");
    let counts = "passed. 4 compared: 0 worse (0 over a threshold), 0 better, 4 the same; 0 added, 0 removed.";
    assert!(summary.contains(counts), "{summary}");
}

#[test]
fn only_an_input_that_would_give_the_same_figures_is_not_compiled_again() {
    let scratch = "#version 450
        layout(binding = 0) buffer B { uint data[]; };
        void main() { uint kept[999]; kept[data[0]] = data[1]; data[2] = kept[data[3]]; }";
    let folder = Folder::with(&[("in/a.comp", scratch), ("in/b.wgsl", LIT)]);
    folder.output("stats in -o base.json --allow all");
    let mut stored: Value = serde_json::from_slice(&folder.read("base.json")).unwrap();
    // A compile now shows itself by a warning that the baseline lacks.
    stored["shaders"][0]["warnings"] = json!([]);
    let check = |stored: &Value, options: &str| {
        folder.write("base.json", stored.to_string());
        let outcome = folder.run(&format!("stats in --baseline base.json {options}"));
        (outcome.stderr.contains("scratch-array"), outcome.code, outcome.stdout)
    };
    let [recalled, compiled] = ["", "--html report"].map(|options| check(&stored, options));
    assert_eq!((recalled.0, compiled.0, recalled.1, &recalled.2), (false, true, 0, &compiled.2));
    assert!(check(&stored, "--wave 64 --threshold all=off").0);

    stored["shaders"].as_array_mut().unwrap().pop();
    assert!(check(&stored, "").2.contains("1 added"));
    stored["shaders"][0]["instructions"] = json!(1);
    assert_eq!(check(&stored, "").1, 1);
}

#[test]
fn a_line_that_costs_a_wave_fails_and_is_named() {
    let folder = checkout();
    folder.write("new/taps.h", format!("// A new first line.\n{}", taps(14)).replace('\n', "\r\n"));
    let outcome = folder.run("stats new --baseline base.json");
    assert_eq!((outcome.code, &*outcome.stderr), (1, "error: 1 shader is worse than its thresholds allow\n"));
    for part in [
        "waves_per_simd 16 -> ",
        "edited: new/taps.h:3: #define TAPS 14",
        "VGPRs is at new/blur.comp:10: for",
        "VGPRs fewer",
    ] {
        assert!(outcome.stdout.contains(part), "no `{part}` in\n{}", outcome.stdout);
    }
    let markdown = folder.run("stats new --baseline base.json --format markdown").stdout;
    assert!(
        markdown.starts_with("**Shader costs: failed.**")
            && markdown.contains("  - edited: `new/taps.h:3`: `#define TAPS 14`\n")
    );
    let report: Value =
        serde_json::from_str(&folder.run("stats new --baseline base.json --format json").stdout).unwrap();
    let change = &report["comparison"]["changes"][0];
    assert_eq!(
        json!([change["file"], change["over"]["waves_per_simd"], change["edits"][1]["line"]]),
        json!(["new/blur.comp", "0", 3])
    );

    assert!(folder.output("stats new --baseline base.json --threshold all=off").contains("1 worse (0 over"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(
        folder.command("stats new --baseline base.json").stdout(writer).output().unwrap().status.code(),
        Some(1)
    );
}

#[test]
fn better_added_and_removed_shaders_pass_and_a_broken_one_does_not() {
    let folder = checkout();
    folder.write("new/taps.h", taps(2));
    std::fs::rename(folder.path("new/a"), folder.path("new/c")).unwrap();
    let summary = folder.output("stats new --baseline base.json");
    assert!(summary.contains("1 better, 2 the same; 1 added, 1 removed"), "{summary}");
    assert!(
        summary.contains("Added:\n  new/c/main.wgsl (main, compute, gfx1100)\n")
            && summary.contains("/old/a/main.wgsl")
    );
    folder.write("new/taps.h", "");
    let outcome = folder.run("stats new --baseline base.json");
    assert!(
        outcome.code == 1
            && outcome.stdout.contains("1 removed")
            && outcome.stdout.contains("Not compiled:\n  new/blur.comp")
    );
}

#[test]
fn a_baseline_that_checks_nothing_is_an_error() {
    let folder = checkout();
    let outcome = folder.run("stats new --baseline base.json --gpu gfx1030");
    assert!(outcome.code == 1 && outcome.stderr.contains("has none of these shaders"), "{outcome:?}");
    let whole = String::from_utf8(folder.read("base.json")).unwrap();
    for (text, cause) in [
        (&whole[..300], "bad.json:5: not a report"),
        ("", "the file is empty"),
        ("file,entry\n", "bad.json:1: not a report"),
        (&whole.replacen("\"cycles\"", "\"cycle\"", 1), "missing field `cycles`"),
        (&whole.replace("\"format\": 1", "\"format\": 2"), "format 2"),
    ] {
        folder.write("bad.json", text);
        assert!(folder.error("stats new --baseline bad.json").contains(cause), "{cause}");
    }
    // As PowerShell saves it.
    let windows = format!("\u{feff}{}", whole.replace('\n', "\r\n").replace('/', "\\\\"));
    folder.write("windows.json", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(folder.output("stats new --baseline windows.json"), folder.output("stats new --baseline base.json"));
}
