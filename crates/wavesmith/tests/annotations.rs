//! Source lines and warnings. Each warning is shown beside a near miss that stays quiet.

use wavesmith::{Chip, Compiler, Language, Options, Shader, Source, WarningKind};

/// The lines of a body count from 1.
const HEADER: &str = "#version 460
    #extension GL_EXT_nonuniform_qualifier : require
    #extension GL_EXT_demote_to_helper_invocation : require
    #extension GL_EXT_terminate_invocation : require
    #extension GL_KHR_shader_subgroup_ballot : require
    layout(binding = 0) uniform sampler2D images[8];
    layout(binding = 1) buffer Data { float data[]; } buffers[8];
    layout(push_constant) uniform Push { int count; };
    layout(location = 0) in vec2 uv;
    layout(location = 1) flat in int material;
    layout(location = 0) out vec4 colour;
    void main() {
    #line 1
";

fn compile(body: &str, options: Options) -> Shader {
    let bytes = format!("{HEADER}{body}\n}}").into();
    let source = Source { path: "a.frag".into(), language: Language::Glsl, bytes };
    Compiler::new().compile(&source.to_spirv(&options).unwrap(), &options).unwrap().remove(0)
}

fn annotating() -> Options {
    Options { annotate: true, ..Options::default() }
}

fn warnings(body: &str) -> Vec<(WarningKind, u32)> {
    let shader = compile(body, annotating());
    shader.annotations.warnings.iter().map(|warning| (warning.kind, warning.location.unwrap().line)).collect()
}

#[track_caller]
fn warns(kind: WarningKind, line: u32, body: &str, near_misses: &[(&str, &str)]) {
    assert_eq!(warnings(body), [(kind, line)]);
    for (from, to) in near_misses {
        assert!(body.contains(from));
        assert_eq!(warnings(&body.replace(from, to)), [], "with {to}");
    }
}

const LONG: &str = "vec4 a = texture(images[0], uv);
    vec4 b = texture(images[1], uv);
    float c = sqrt(a.x);
    for (int i = 0; i < count; i++) {
        c = fract(c + b.y);
        buffers[0].data[i] = c;
        c = floor(c * b.z); }
    colour = a * sin(c);";

#[test]
fn each_instruction_has_its_own_line_and_the_code_stays_the_same() {
    let chips = ["gfx600", "gfx900", "gfx1010", "gfx1030", "gfx1100", "gfx1200"].map(|name| Chip::find(name).unwrap());
    for (gpu, wave) in chips.into_iter().flat_map(|gpu| gpu.waves().iter().map(move |&wave| (gpu, wave))) {
        let options = Options { gpu, wave: Some(wave), ..annotating() };
        let shader = compile(LONG, options.clone());
        assert_eq!(shader.code, compile(LONG, Options { annotate: false, ..options }).code);
        let lines_of = |opcode: &str| -> Vec<u32> {
            let lines = shader.lines().into_iter().filter(|line| line.text.starts_with(opcode));
            lines.map(|line| shader.annotations.at(line.dwords.start).unwrap().location.unwrap().line).collect()
        };
        assert_eq!(lines_of("image_sample"), [1, 2]);
        let others = ["v_sqrt", "v_fract_f32", "buffer_store", "v_floor", "v_sin"].map(|opcode| lines_of(opcode)[0]);
        assert_eq!(others, [3, 5, 6, 7, 8]);
        let peak = shader.annotations.peak().unwrap();
        assert!((6..=shader.statistics().vgprs).contains(&peak.vgprs), "{peak:?}");
        assert_eq!(shader.annotations.spans.last().unwrap().end as usize, shader.code.len());
    }
}

#[test]
fn a_listing_with_source_holds_the_same_instructions_and_keeps_text_in_comments() {
    let shader = compile(LONG, annotating());
    let text_at = |at: wavesmith::ir::Location| (at.line == 3).then_some("c = sqrt(x);\r\ts_trap 2\n\ts_trap 3");
    let listing = shader.listing_with_source(text_at);
    let code = |text: &str| -> Vec<String> {
        let lines = text.split(['\n', '\r']).map(|line| line.split(';').next().unwrap().trim().to_owned());
        lines.filter(|line| !line.is_empty()).collect()
    };
    assert_eq!(code(&listing), code(&shader.listing()));
    assert!(listing.contains("; a.frag:3  c = sqrt(x);  s_trap 2  s_trap 3\n"), "{listing}");
}

#[test]
fn a_derivative_in_divergent_control_flow() {
    let kind = WarningKind::DivergentDerivative;
    let uniform = [("uv.x > 0.5", "count > 0"), ("uv.x > 0.5", "material > 0")];
    warns(kind, 2, "if (uv.x > 0.5)\n colour = vec4(dFdx(uv.y));", &uniform);
    warns(kind, 3, "colour = vec4(0);\n if (uv.x > 0.5) return;\n colour = texture(images[0], uv);", &uniform);
    let sample = "colour = vec4(0); for (int i = 0; i < count; i++) {\n colour += texture(images[0], uv * i);\n if (uv.x > 0.5) break; }";
    warns(kind, 2, sample, &[uniform[0], ("texture(images[0], uv * i)", "textureLod(images[0], uv * i, 0)")]);
    assert_eq!(
        warnings("vec2 at = uv; if (uv.x > 0.5) { buffers[0].data[0] = 1; at *= 2; } colour = texture(images[0], at);"),
        []
    );
}

#[test]
fn a_derivative_after_discard() {
    let near_misses = [("discard", "demote"), ("uv.x > 0.5", "material > 0")];
    let kind = WarningKind::DerivativeAfterDiscard;
    warns(kind, 2, "if (uv.x > 0.5) discard;\n colour = texture(images[0], uv);", &near_misses);
    warns(kind, 2, "if (uv.x > 0.5) terminateInvocation;\n colour = vec4(fwidth(uv.y));", &near_misses[1..]);
    assert_eq!(warnings("colour = texture(images[0], uv);\n if (colour.a < 0.5) discard;"), []);
}

#[test]
fn a_divergent_descriptor_index() {
    let near_misses = [
        ("material", "nonuniformEXT(material)"),
        ("material", "count"),
        ("material", "subgroupBroadcastFirst(material)"),
    ];
    let kind = WarningKind::DivergentDescriptor;
    warns(kind, 2, "\ncolour = texture(images[material], uv);", &near_misses);
    warns(kind, 1, "colour = vec4(buffers[material].data[0]);", &[("[material].data[0]", "[count].data[material]")]);
}

#[test]
fn an_array_in_scratch_memory() {
    let body = "float weights[200];\n for (int i = 0; i < count; i++)\n weights[i] = uv.x * i;\n colour = vec4(weights[material]);";
    warns(WarningKind::ScratchArray, 3, body, &[("[200]", "[4]")]);
    let message = &compile(body, annotating()).annotations.warnings[0].message;
    assert!(message.starts_with("`weights` stays in scratch memory, 800 bytes"), "{message}");
}

#[test]
fn a_spill() {
    let each = |format: &str| (0..12).map(|n| format.replace('N', &n.to_string())).collect::<String>();
    let body = format!(
        "{}\n for (int i = 0; i < count; i++) {{ {} }}\n colour = vec4(0) {};",
        each("vec4 aN = uv.xyxy * N;"),
        each("aN = sin(aN.yzwx + i);"),
        each(" + aN")
    );
    let spilled = compile(&body, Options { force_spills: true, ..annotating() });
    let [warning] = &spilled.annotations.warnings[..] else { panic!("{:?}", spilled.annotations.warnings) };
    assert!(warning.kind == WarningKind::Spill && warning.location.unwrap().line <= 2, "{warning:?}");
    assert_eq!(warnings(&body), []);
}
