//! A `.shader_test` file, and its OpenGL shaders rewritten for Vulkan.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use crate::conformance::cache::Stage;

/// A regular expression that is compiled once.
macro_rules! pattern {
    ($text:expr) => {{
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new($text).expect("the pattern is valid"));
        &*PATTERN
    }};
}

/// The names of the blocks that hold loose uniforms and atomic counters start with these.
pub const UNIFORM_BLOCK: &str = "piglit_uniforms";
pub const COUNTER_BLOCK: &str = "piglit_counters";

/// Identifiers that old tests use, and that later versions of GLSL reserve.
const RESERVED: [&str; 6] = ["sample", "sampler", "buffer", "precise", "patch", "texture"];

/// Built-in variables that Vulkan lacks: the name, and its declaration in a vertex and in a fragment shader.
const LEGACY: [(&str, &str, &str); 11] = [
    ("gl_Vertex", "in vec4 piglit_Vertex;", ""),
    ("gl_MultiTexCoord0", "in vec4 piglit_MultiTexCoord0;", ""),
    ("gl_Color", "in vec4 piglit_Color;", "in vec4 piglit_FrontColor;\n#define piglit_Color piglit_FrontColor"),
    ("gl_FrontColor", "out vec4 piglit_FrontColor;", ""),
    (
        "gl_FrontSecondaryColor",
        "out vec4 piglit_SecondaryColor;\n#define piglit_FrontSecondaryColor piglit_SecondaryColor",
        "",
    ),
    ("gl_SecondaryColor", "", "in vec4 piglit_SecondaryColor;"),
    ("gl_TexCoord", "out vec4 piglit_TexCoord[8];", "in vec4 piglit_TexCoord[8];"),
    ("gl_FragColor", "", "layout(location = 0) out vec4 piglit_FragColor;"),
    ("gl_FragData", "", "layout(location = 0) out vec4 piglit_FragData[8];"),
    ("gl_ModelViewProjectionMatrix", "uniform mat4 piglit_ModelViewProjectionMatrix;", ""),
    ("gl_ProjectionMatrix", "#define piglit_ProjectionMatrix piglit_projection\nuniform mat4 piglit_projection;", ""),
];

const MACROS: &str = "#define atomicCounter(c) atomicAdd(c, 0u)
#define atomicCounterIncrement(c) atomicAdd(c, 1u)
#define atomicCounterDecrement(c) (atomicAdd(c, ~0u) - 1u)
#define shadow2D(s, c) vec4(vec3(texture(s, c)), 1)";

const PASSTHROUGH: &str = "in vec4 piglit_vertex;\nvoid main() { gl_Position = piglit_vertex; }";
const FIXED_FUNCTION: &str =
    "void main() { gl_Position = ftransform(); gl_FrontColor = gl_Color; gl_TexCoord[0] = gl_MultiTexCoord0; }";

/// OpenGL's depth runs from -w to w.
const VERTEX_MAIN: &str = "#undef main
void main() { piglit_main(); gl_Position.z = (gl_Position.z + gl_Position.w) / 2; }";
const EMIT_VERTEX: &str = "#define EmitVertex() (gl_Position.z = (gl_Position.z + gl_Position.w) / 2, EmitVertex())";

const SECTIONS: [(Stage, &str); 5] = [
    (Stage::Vertex, "vertex shader"),
    (Stage::TessellationControl, "tessellation control shader"),
    (Stage::TessellationEvaluation, "tessellation evaluation shader"),
    (Stage::Geometry, "geometry shader"),
    (Stage::Fragment, "fragment shader"),
];

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Kind {
    Compute,
    /// Vertex and fragment shaders alone
    Graphics,
    /// With a geometry shader, and no tessellation
    Geometry,
    Tessellation,
}

/// The text of each section. Sections of one name are joined.
pub struct Test(BTreeMap<String, String>);

impl Test {
    /// `None` unless it runs a compute shader, or draws with a fragment shader, and probes the result.
    pub fn parse(text: &str) -> Option<Self> {
        let (mut sections, mut current) = (BTreeMap::<String, String>::new(), "");
        for line in text.lines() {
            if let Some((name, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
                current = name;
            }
            let body = sections.entry(current.to_owned()).or_default();
            if !line.starts_with('[') {
                body.extend([line, "\n"]);
            }
        }
        let known = ["", "require", "test", "vertex data", "vertex shader passthrough"];
        let is_known = |name: &str| known.contains(&name) || SECTIONS[..4].iter().any(|section| section.1 == name);
        let others: Vec<_> = sections.keys().filter(|name| !is_known(name)).collect();
        let is_wanted = others == ["compute shader"] || others == ["fragment shader"];
        Some(Self(sections)).filter(|test| is_wanted && test.section("test").contains("probe"))
    }

    pub fn section(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    /// The lines of a section, without comments.
    pub fn lines(&self, name: &str) -> impl Iterator<Item = &str> {
        self.section(name)
            .lines()
            .filter_map(|line| line.split('#').next())
            .map(str::trim)
            .filter(|line| !line.is_empty())
    }

    pub fn is_compute(&self) -> bool {
        self.0.contains_key("compute shader")
    }

    pub fn kind(&self) -> Kind {
        match () {
            () if self.is_compute() => Kind::Compute,
            () if self.0.keys().any(|name| name.starts_with("tessellation")) => Kind::Tessellation,
            () if self.0.contains_key("geometry shader") => Kind::Geometry,
            () => Kind::Graphics,
        }
    }

    /// The stages of a test that draws, in order.
    pub fn stages(&self) -> impl Iterator<Item = Stage> {
        let has = |&(stage, name): &(Stage, &str)| stage == Stage::Vertex || self.0.contains_key(name);
        SECTIONS.into_iter().filter(has).map(|(stage, _)| stage)
    }

    /// The binding that the shaders declare for a block or a sampler. Each kind has its own numbers in OpenGL.
    pub fn declared_binding(&self, name: &str) -> Option<u32> {
        let declarations =
            self.0.values().flat_map(|text| pattern!(r"\bbinding\s*=\s*(\d+)([^;{]*)").captures_iter(text));
        let names = |rest: &str| rest.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
        declarations.filter(|found| names(&found[2])).find_map(|found| found[1].parse().ok())
    }

    /// Vulkan GLSL for each stage.
    pub fn shaders(&self) -> Vec<(Stage, String)> {
        if self.is_compute() {
            return vec![(Stage::Compute, self.convert(Stage::Compute, self.section("compute shader")))];
        }
        let vertex = match self.0.get("vertex shader") {
            Some(text) => text,
            None if self.0.contains_key("vertex shader passthrough") => PASSTHROUGH,
            None => FIXED_FUNCTION,
        };
        let texts =
            SECTIONS.map(|(stage, name)| (stage, if stage == Stage::Vertex { vertex } else { self.section(name) }));
        let present = texts.into_iter().filter(|&(stage, _)| self.stages().any(|other| other == stage));
        present.map(|(stage, text)| (stage, self.convert(stage, text))).collect()
    }

    fn convert(&self, stage: Stage, text: &str) -> String {
        let text = pattern!(r"(?s)/\*.*?\*/|//[^\n]*|#[ \t]*version[^\n]*").replace_all(text, " ");
        // What is core in GLSL 4.60 may be unknown to glslang as an extension.
        let text = pattern!(r"(#\s*extension[^\n]*:\s*)require").replace_all(&text, "${1}enable");
        let text = pattern!(r"(layout\s*\([^)]*)\b(shared|packed)\b").replace_all(&text, "${1}std140");
        let text = pattern!(r"\buniform\s+(struct\s+(\w+)\s*\{[^}]*\})").replace_all(&text, "$1; uniform $2");
        let text = text.replace("ftransform()", "(gl_ModelViewProjectionMatrix * gl_Vertex)");
        let mut declarations = BTreeMap::new();
        let text = pattern!(r"\b([A-Za-z_]\w*)(\s*\()?").replace_all(&text, |found: &Captures| {
            let call = found.get(2).map_or("", |call| call.as_str());
            if let Some(&(name, in_vertex, in_fragment)) = LEGACY.iter().find(|row| row.0 == &found[1]) {
                declarations.insert(name, if stage == Stage::Fragment { in_fragment } else { in_vertex });
                return name.replace("gl_", "piglit_") + call;
            }
            self.modern_word(stage, &found[1], !call.is_empty()) + call
        });
        let declarations = declarations.into_values().collect::<Vec<_>>().join("\n");
        let (rename, main) = match stage {
            _ if self.stages().filter(|&stage| stage != Stage::Fragment).last() != Some(stage) => ("", ""),
            Stage::Geometry => (EMIT_VERTEX, ""),
            _ => ("#define main piglit_main", VERTEX_MAIN),
        };
        let body = self.in_blocks(&in_counter_blocks(&format!("{declarations}\n{text}")));
        format!("#version 460\n{MACROS}\n{rename}\n{body}\n{main}\n")
    }

    fn modern_word(&self, stage: Stage, word: &str, is_called: bool) -> String {
        match word {
            "varying" if stage == Stage::Vertex => "out".into(),
            "varying" | "attribute" => "in".into(),
            // OpenGL's tessellation domain has its origin at the lower left.
            "cw" if stage == Stage::TessellationEvaluation => "ccw".into(),
            "ccw" if stage == Stage::TessellationEvaluation => "cw".into(),
            "gl_VertexID" => "gl_VertexIndex".into(),
            "gl_InstanceID" | "gl_InstanceIDARB" => "gl_InstanceIndex".into(),
            _ if is_called => {
                pattern!(r"^texture(?:[123]D|Cube)(?:Array)?(\w*?)(?:ARB|EXT)?$").replace(word, "texture$1").into()
            }
            _ => self.identifier(word),
        }
    }

    /// The name that a variable of the test has in the converted shaders.
    pub fn identifier(&self, word: &str) -> String {
        let is_old = || pattern!(r"GLSL >= 1\.[12]").is_match(self.section("require"));
        if RESERVED.contains(&word) && is_old() { format!("{word}_") } else { word.to_owned() }
    }

    /// Puts each run of loose uniforms in a block. One with an initialiser that no command sets becomes a variable.
    fn in_blocks(&self, text: &str) -> String {
        let loose = pattern!(r"(?:layout\s*\([^)]*\)\s*)?\buniform\s+([^;{}=]+)(=[^;]*)?;");
        let marked = loose.replace_all(text, |found: &Captures| {
            let is_set = |name: &str| {
                let names =
                    self.lines("test").filter_map(|line| line.strip_prefix("uniform ")?.split_whitespace().nth(1));
                names.filter_map(|path| path.split(['[', '.']).next()).any(|set| set == name)
            };
            if pattern!(r"\b[iu]?(sampler|image)(\dD|Cube|Buffer)").is_match(&found[1]) {
                found[0].to_owned()
            } else if let Some(value) = found.get(2).filter(|_| !found[1].split([' ', '[']).any(is_set)) {
                format!("{}{};", &found[1], value.as_str())
            } else {
                format!("\u{1}{};\u{2}", &found[1])
            }
        });
        let mut blocks = 0;
        let joined = pattern!("\u{2}(\\s*)\u{1}").replace_all(&marked, "$1").replace('\u{2}', "};");
        let open = |_: &Captures| {
            blocks += 1;
            format!("layout(std140, column_major) uniform {UNIFORM_BLOCK}_{blocks} {{ ")
        };
        pattern!("\u{1}").replace_all(&joined, open).into_owned()
    }
}

/// Makes each atomic counter a storage buffer, whose name ends with its binding and its offset.
fn in_counter_blocks(text: &str) -> String {
    let mut next = BTreeMap::new();
    let counter = pattern!(
        r"layout\s*\(\s*binding\s*=\s*(\d+)\s*(?:,\s*offset\s*=\s*(\d+)\s*)?\)\s*uniform\s+atomic_uint([^;]*;)"
    );
    let replace = |found: &Captures| {
        let next = next.entry(found[1].to_owned()).or_insert(0);
        let offset = found.get(2).and_then(|offset| offset.as_str().parse().ok()).unwrap_or(*next);
        let lengths =
            pattern!(r"\[(\d+)\]").captures_iter(&found[3]).filter_map(|length| length[1].parse::<u32>().ok());
        *next = offset + 4 * lengths.product::<u32>();
        format!(
            "layout(std430) buffer {COUNTER_BLOCK}_{}_{offset} {{ layout(offset = {offset}) uint{} }};",
            &found[1], &found[3]
        )
    };
    counter.replace_all(text, replace).into_owned()
}
