//! From the files and folders on the command line to a list of shaders.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};
use wavesmith::{Error, Language, Options, Source};

use crate::variant::VariantArgs;

pub struct Input {
    pub path: PathBuf,
    /// The path below the folder in which it was found, or else the file's name.
    pub relative: PathBuf,
    /// Why the search could not go on here. It is reported in its turn, as any bad input is.
    pub fault: Option<Error>,
}

impl Input {
    pub fn new(path: &Path, below: &Path, fault: Option<String>) -> Self {
        let relative = path.strip_prefix(below).unwrap_or(path).to_owned();
        Self { path: path.to_owned(), relative, fault: fault.map(Error::new) }
    }
}

/// Keeps the order of `arguments`. A folder gives the files that are `wanted`, by name, leaving out hidden ones.
pub fn find(arguments: &[PathBuf], kind: &str, wanted: impl Fn(&Path) -> bool) -> Vec<Input> {
    let mut inputs = Vec::new();
    for argument in arguments {
        if !argument.is_dir() {
            inputs.push(Input::new(argument, argument.parent().unwrap_or(argument), None));
            continue;
        }
        let before = inputs.len();
        let is_shown = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        let walk = WalkDir::new(argument).min_depth(1).follow_links(true).sort_by_file_name();
        inputs.extend(walk.into_iter().filter_entry(is_shown).filter_map(|entry| match entry {
            Ok(entry) if entry.file_type().is_file() && wanted(entry.path()) => {
                Some(Input::new(entry.path(), argument, None))
            }
            Ok(_) => None,
            Err(error) => {
                let path = error.path().unwrap_or(argument);
                // A link back to a folder above has no I/O error, and all that it leads to is found anyway.
                let cause = error.io_error().filter(|_| path.is_dir() || wanted(path))?;
                Some(Input::new(path, argument, Some(format!("cannot read it: {cause}"))))
            }
        }));
        if inputs.len() == before {
            inputs.push(Input::new(argument, argument, Some(format!("the folder holds no {kind}"))));
        }
    }
    inputs
}

/// The shaders that a command with these options works on.
pub fn shaders(arguments: &[PathBuf], variant: &VariantArgs, options: &Options) -> Vec<Input> {
    let kind = if options.position_only { "shaders that write a position" } else { "shaders" };
    find(arguments, kind, |path| is_shader(path, options) && variant.wants(path, options))
}

/// Tells a shader of the stage that was asked for from a header, or from any other file.
fn is_shader(path: &Path, options: &Options) -> bool {
    let Some(language) = Language::of(path) else { return false };
    match (Source::stage_in_name(path), language) {
        (Some(named), _) => options.stage.is_none_or(|chosen| named == chosen),
        (None, Language::Spirv | Language::Wgsl) => true,
        (None, Language::Glsl) => holds(path, "#version"),
        (None, Language::Hlsl | Language::Slang) => {
            holds(path, "[shader(") || holds(path, &format!("{}(", options.entry.as_deref().unwrap_or("main")))
        }
    }
}

/// A file that cannot be read counts, so that its error is reported.
fn holds(path: &Path, mark: &str) -> bool {
    wavesmith::read_text(path).map_or(true, |text| text.contains(mark))
}
