//! The front ends, on files as people save them.

use crate::{Folder, LIT, SAXPY};

const STORE: &str = "layout(binding = 0) buffer B { float value; };\nvoid main() { value = VALUE; }\n";
/// 1234.5, as a literal in a listing.
const LITERAL: &str = "0x449a5000";

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    for (name, text) in [("é.comp", SAXPY), ("é.wgsl", LIT)] {
        let folder = Folder::with(&[(name, text)]);
        let clean = folder.output(&format!("compile {name}"));
        let windows = format!("\u{feff}{}// café\r\n", text.replace('\n', "\r\n"));
        let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [windows.into_bytes(), utf16, [b"// caf\xe9 \xff\r", text.replace('\n', "\r").as_bytes()].concat()]
        {
            folder.write(name, bytes);
            assert_eq!(folder.output(&format!("compile {name}")), clean);
        }
        folder.write(name, "a\0b");
        assert!(folder.error(&format!("compile {name}")).contains("not text"));
        folder.write(name, text.replacen("\n\n", "\n\u{a0}\x1b[0m\n", 1));
        assert!(folder.error(&format!("compile {name}")).contains("the line holds the invisible character U+00A0"));
        folder.write(name, "");
        assert!(folder.error(&format!("compile {name}")).ends_with("the file is empty"));
    }
}

#[test]
fn headers_are_found_with_or_without_the_extension() {
    let folder = Folder::with(&[
        ("src/near.h", "\u{feff}#include <far/a.h>\r\n"),
        ("lib/far/a.h", "#include \"b.h\""),
        ("lib/far/b.h", "#define VALUE (BASE + 0.5)\n"),
    ]);
    for extension in ["", "#extension GL_GOOGLE_include_directive : require\n"] {
        folder.write("src/a.comp", format!("// A title\n#version 450\n{extension}#include \"near.h\"\n{STORE}"));
        assert!(folder.output("compile src/a.comp -I lib -DBASE=1 -D BASE=1234.0").contains(LITERAL));
    }
    let missing = "src/a.comp: src/near.h:1: cannot find the header 'far/a.h'; -I adds a folder to search";
    assert_eq!(folder.error("compile src/a.comp"), missing);
    folder.write("src/near.h", "#include \"near.h\"\n");
    assert!(folder.error("compile src/a.comp").ends_with("includes are nested over 100 deep"));
}

#[test]
fn preprocessing_keeps_the_meaning() {
    let folder = Folder::with(&[
        ("es.comp", &format!("#version 310 es\n#undef value\n{STORE}")),
        ("a.vert", "#version 450\n#pragma STDGL invariant(all)\nvoid main() { gl_Position = vec4(1); }\n"),
    ]);
    assert!(folder.output("compile es.comp -Dvalue=3 -DVALUE=1234.5").contains(LITERAL));
    assert!(folder.output("compile a.vert --emit ir").contains("invariant"));
}

#[test]
fn errors_name_their_line() {
    let sparse = "#version 450\n#extension GL_ARB_sparse_texture2 : require\n#include \"a.h\"\n\
        layout(location = 0) out vec4 color;\nvoid main() {\n    sparseTextureARB(image, vec2(0), color);\n}\n";
    let folder = Folder::with(&[
        ("a.comp", &format!("#version 450\n#include \"a.h\"\n{STORE}")),
        ("a.frag", sparse),
        ("a.h", "layout(binding = 1) uniform sampler2D image;\nfloat one() { return 1.0; }\n"),
        ("a.wgsl", &LIT.replace("color.a", "colour.a")),
        ("b.wgsl", "@compute @workgroup_size(1)\nfn main() {\n    let a = 1u + vec2f().x;\n}\n"),
    ]);
    assert_eq!(folder.error("compile a.comp"), "a.comp:4: 'VALUE' : undeclared identifier");
    assert!(folder.error("compile a.wgsl").starts_with("a.wgsl:29: no definition in scope for identifier: `colour`"));
    assert!(folder.error("compile b.wgsl").starts_with("b.wgsl:3: "));
    let refusal = folder.error("compile a.frag");
    assert!(refusal.starts_with("a.frag:6: ") && refusal.contains("Sparse"), "{refusal}");
}

#[test]
fn the_stage_comes_from_the_name_or_the_option() {
    let folder = Folder::with(&[("a.glsl", SAXPY), ("a.comp.glsl", SAXPY)]);
    assert_eq!(folder.output("compile a.glsl --stage compute"), folder.output("compile a.comp.glsl"));
    assert!(folder.error("compile a.glsl").contains("--stage"));
}

#[test]
fn constants_are_specialised_in_both_languages() {
    let glsl = format!("#version 450\nlayout(constant_id = 0) const float VALUE = 1.0;\n{STORE}");
    let folder = Folder::with(&[("a.comp", &glsl), ("a.wgsl", LIT)]);
    for name in ["a.comp", "a.wgsl"] {
        let has_literal = |spec| folder.output(&format!("compile {name} --spec {spec}")).contains(LITERAL);
        assert_eq!(["0=1234.5", "0=0x449a5000", "7=1234.5"].map(has_literal), [true, true, false]);
    }
}

#[test]
fn a_missing_outside_compiler_is_named() {
    let folder = Folder::with(&[("a.hlsl", "void main() {}"), ("a.slang", "void main() {}")]);
    assert!(folder.error("compile a.hlsl").contains("needs dxc on PATH"));
    assert!(folder.error("compile a.slang").contains("needs slangc on PATH"));
}
