//! `SHADER`.

use std::io::ErrorKind;
use std::process::Command;

use wavesmith::{Error, Language, Source, Stage};

use super::lexer::{Lexer, integer};
use super::{Result, Script, fail, in_file, plain};

const PASSTHROUGH: &str =
    "#version 450\nlayout(location = 0) in vec4 position;\nvoid main() { gl_Position = position; }\n";

pub const STAGES: &[(&str, Stage)] = &[
    ("vertex", Stage::Vertex),
    ("tessellation_control", Stage::TessellationControl),
    ("tessellation_evaluation", Stage::TessellationEvaluation),
    ("geometry", Stage::Geometry),
    ("task", Stage::Task),
    ("mesh", Stage::Mesh),
    ("fragment", Stage::Fragment),
    ("compute", Stage::Compute),
];

pub struct Module {
    /// `None` if it has entry points of several stages.
    pub stage: Option<Stage>,
    pub spirv: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Passthrough,
    Text(Language),
    Assembly,
    Hex,
    Binary,
}

const FORMS: &[(&str, Form)] = &[
    ("PASSTHROUGH", Form::Passthrough),
    ("GLSL", Form::Text(Language::Glsl)),
    ("HLSL", Form::Text(Language::Hlsl)),
    ("SPIRV-ASM", Form::Assembly),
    ("SPIRV-HEX", Form::Hex),
    ("SPIRV-BIN", Form::Binary),
];

impl<'a> Script<'a> {
    pub(super) fn declare_shader(&mut self, lexer: &mut Lexer<'a>) -> Result<()> {
        let kind = lexer.word("a stage")?;
        let stage = STAGES.iter().find(|(name, _)| *name == kind).map(|&(_, stage)| stage);
        if stage.is_none() && kind != "multi" {
            fail!("{kind} shaders are not supported");
        }
        let (name, form) = (lexer.word("a name")?, lexer.choice(FORMS)?);
        let environment = if lexer.eat("TARGET_ENV") { lexer.word("a target environment")? } else { "spv1.0" };
        let spirv = if form == Form::Binary {
            let path = self.folder().join(lexer.keyword("FILE")?.word("a file's name")?);
            wavesmith::read_file(&path).map_err(in_file(&path))?
        } else {
            let (path, text) = self.read_shader_text(lexer, form)?;
            let source = |language| Source { path: path.clone(), language, bytes: text.clone().into_bytes() };
            match (form, stage) {
                (Form::Hex, _) => from_hex(&text)?,
                (Form::Assembly, _) => self.host.assemble(&text, environment)?,
                (Form::Text(language), Some(stage)) => self.host.translate(&source(language), stage)?,
                (Form::Passthrough, Some(Stage::Vertex)) => {
                    self.host.translate(&source(Language::Glsl), Stage::Vertex)?
                }
                _ => fail!("a {kind} shader cannot be of this form"),
            }
        };
        self.modules.declare(name, Module { stage, spirv })
    }

    /// The text, and the file that messages should name.
    fn read_shader_text(&self, lexer: &mut Lexer<'a>, form: Form) -> Result<(std::path::PathBuf, String)> {
        if form == Form::Passthrough {
            return Ok((self.path.to_owned(), PASSTHROUGH.to_owned()));
        }
        if lexer.eat("VIRTUAL_FILE") {
            return Ok((self.path.to_owned(), self.files[self.files.find(lexer)?].clone()));
        }
        if lexer.eat("FILE") {
            let path = self.folder().join(lexer.word("a file's name")?);
            return wavesmith::read_text(&path).map_err(in_file(&path)).map(|text| (path, text));
        }
        Ok((self.path.to_owned(), read_in_place(lexer)?))
    }
}

/// Reads a block of source, and adds empty lines so that its lines keep the numbers that they have in the script.
pub fn read_in_place(lexer: &mut Lexer) -> Result<String> {
    lexer.end_of_line()?;
    let padding = "\n".repeat(lexer.line);
    let text = lexer.raw_block()?;
    // GLSL ES allows nothing ahead of its version.
    let is_version = |line: &&str| line.trim_start().starts_with("#version");
    let version = text.split_inclusive('\n').next().filter(is_version).unwrap_or_default();
    Ok([version, &padding, &text[version.len()..]].concat())
}

fn from_hex(text: &str) -> Result<Vec<u8>> {
    let byte = |word: &str| integer(word).and_then(|value| value.try_into().ok());
    let read = |word| byte(word).ok_or_else(|| Error::new(format!("`{word}` is not a byte such as 0x07")));
    text.split_whitespace().map(read).collect()
}

/// Assembles SPIR-V text for a target environment such as `spv1.3`, with a command that runs `spirv-as`.
pub fn assemble(mut spirv_as: Command, text: &str, environment: &str) -> Result<Vec<u8>> {
    let input = tempfile::NamedTempFile::new().map_err(plain)?;
    std::fs::write(&input, text).map_err(plain)?;
    match spirv_as.args(["--target-env", environment, "-o", "-"]).arg(input.path()).output() {
        Ok(output) if output.status.success() => Ok(output.stdout),
        Ok(output) => fail!("spirv-as failed: {}", String::from_utf8_lossy(&output.stderr).trim()),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            fail!("SPIR-V assembly needs spirv-as on PATH; the Vulkan SDK and SPIRV-Tools have it")
        }
        Err(error) => fail!("cannot run spirv-as: {error}"),
    }
}
