//! GLSL, through the bundled glslang, under Vulkan's rules.
//!
//! glslang's C interface resolves includes only when it preprocesses to text, so that text is what gets compiled.

use std::ffi::CString;
use std::path::{Path, PathBuf};

use super::{glslang, name_of, read_text};
use crate::{Error, Options, Translation};

/// With this ahead of it, a shader may use `#include` whether or not it asks for the extension.
const INCLUDE_EXTENSION: &str = "#extension GL_GOOGLE_include_directive : enable\n";
const MAX_INCLUDE_DEPTH: usize = 100;

pub fn translate(text: &str, path: &Path, options: &Options) -> Result<Translation<'static>, Error> {
    let stage = super::stage(path, options)
        .ok_or_else(|| Error::new("the stage is not known: give --stage, or end the name in .vert, .frag or .comp"))?;
    let file = name_of(path);
    let target = glslang::Target { stage, spirv_version: options.spirv_version };
    let mut headers = Vec::new();
    let expanded = preprocess(text, path, target, options, &mut headers)?;
    let code = c_string(repair(&expanded, &file))?;
    let spirv = glslang::compile(&code, &c_string(INCLUDE_EXTENSION)?, target, &c_string(&*file)?)
        .map_err(|log| first_error(&log, &file))?;
    Ok(Translation { spirv: spirv.into(), headers })
}

fn preprocess(
    text: &str,
    path: &Path,
    target: glslang::Target,
    options: &Options,
    headers: &mut Vec<PathBuf>,
) -> Result<String, Error> {
    let defines = options.defines.iter().map(|(name, value)| format!("#define {name} {value}\n"));
    let preamble = c_string(INCLUDE_EXTENSION.to_owned() + &defines.collect::<String>())?;
    let mut refusal = None;
    let mut includer = |header: &str, from: &str, quoted, depth| {
        let from = if from.is_empty() { path } else { Path::new(from) };
        let beside = from.parent().filter(|_| quoted);
        let folders = beside.into_iter().chain(options.include_folders.iter().map(AsRef::as_ref));
        let path = folders.map(|folder| folder.join(header)).find(|path| path.is_file());
        let loaded = match path {
            // glslang tries the quoted form first, and then the other.
            None if quoted => return None,
            None => Err(format!("cannot find the header '{header}'; -I adds a folder to search")),
            Some(_) if depth > MAX_INCLUDE_DEPTH => Err(format!("includes are nested over {MAX_INCLUDE_DEPTH} deep")),
            Some(path) => {
                let path = headers.push_mut(path);
                read_header(path).map_err(|error| format!("{}: {error}", path.display()))
            }
        };
        loaded.map_err(|message| refusal = refusal.take().or(Some(message))).ok()
    };
    let expanded = glslang::preprocess(&c_string(text)?, &preamble, target, &mut includer);
    expanded.map_err(|log| {
        let error = first_error(&log, &name_of(path));
        Error { message: refusal.unwrap_or(error.message), ..error }
    })
}

fn read_header(path: &Path) -> Result<(CString, CString), Error> {
    Ok((c_string(name_of(path))?, c_string(read_text(path)?)?))
}

/// Mends what glslang's preprocessor writes, so that it means what the source did.
fn repair(expanded: &str, file: &str) -> String {
    let mut code = String::with_capacity(expanded.len());
    // The preamble is echoed ahead of `#version`.
    for line in expanded.strip_prefix(INCLUDE_EXTENSION).unwrap_or(expanded).lines() {
        if let Some(start) = line.strip_suffix(" 0").filter(|start| start.starts_with("#line ")) {
            // Back in the shader itself, `OpLine` would go on naming the header.
            code += &format!("{start} \"{file}\"");
        } else if let Some(rest) = line.strip_prefix("#pragma STDGL") {
            // A pragma's words are run together.
            code += &format!("#pragma STDGL {rest}");
        } else {
            code += line;
        }
        code.push('\n');
    }
    code
}

fn c_string(text: impl Into<String>) -> Result<CString, Error> {
    CString::new(text.into()).map_err(|_| Error::new("a definition or a path holds a NUL character"))
}

/// The first `ERROR: FILE:LINE: MESSAGE` of a log, where the shader itself is file 0.
fn first_error(log: &str, file: &str) -> Error {
    let line = log.lines().find_map(|line| line.strip_prefix("ERROR: ")).unwrap_or(log).trim();
    let located = line.match_indices(": ").find_map(|(at, _)| {
        let (name, number) = line[..at].rsplit_once(':')?;
        Some((name, number.parse::<u32>().ok()?, &line[at + 2..]))
    });
    let Some((name, number, message)) = located else { return Error::new(line) };
    let name = if name == "0" { file } else { name };
    let message = message.trim_start_matches("'' :").split_whitespace().collect::<Vec<_>>().join(" ");
    Error { message, place: Some(format!("{name}:{number}")) }
}
