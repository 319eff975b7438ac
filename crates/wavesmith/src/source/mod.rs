//! Front ends: each turns one language into SPIR-V, which is all that the compiler proper reads.

#[cfg(feature = "hlsl")]
mod external;
#[cfg(feature = "glsl")]
mod glsl;
#[cfg(feature = "glsl")]
mod glslang;
#[cfg(feature = "hlsl")]
mod imports;
#[cfg(feature = "wgsl")]
mod wgsl;

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::{Error, Options, Stage};

const MAX_FILE_MIB: u64 = 64;

/// Takes a shader's text and its path.
type FrontEnd = fn(&str, &Path, &Options) -> Result<Translation<'static>, Error>;

/// What a front end makes of a [`Source`].
#[derive(Clone, Debug)]
pub struct Translation<'a> {
    pub spirv: Cow<'a, [u32]>,
    /// Every file that was included, each once.
    pub headers: Vec<PathBuf>,
}

const FRONT_ENDS: &[(Language, FrontEnd)] = &[
    #[cfg(feature = "glsl")]
    (Language::Glsl, glsl::translate),
    #[cfg(feature = "wgsl")]
    (Language::Wgsl, wgsl::translate),
    #[cfg(feature = "hlsl")]
    (Language::Hlsl, external::dxc),
    #[cfg(feature = "hlsl")]
    (Language::Slang, external::slangc),
];

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Language {
    Spirv,
    Glsl,
    Wgsl,
    Hlsl,
    Slang,
}

impl Language {
    pub const fn name(self) -> &'static str {
        ["SPIR-V", "GLSL", "WGSL", "HLSL", "Slang"][self as usize]
    }

    /// The language that a file's extension names, in any case. A stage's suffix, such as `.frag`, means GLSL.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "spv" => Some(Self::Spirv),
            "glsl" => Some(Self::Glsl),
            "wgsl" => Some(Self::Wgsl),
            "hlsl" => Some(Self::Hlsl),
            "slang" => Some(Self::Slang),
            other => stage_named(other.as_ref()).map(|_| Self::Glsl),
        }
    }
}

/// A shader as its author wrote it.
#[derive(Clone, Debug)]
pub struct Source {
    /// Names it in messages, may give its stage, and locates its headers. The file need not exist.
    pub path: PathBuf,
    pub language: Language,
    /// Text is UTF-8, or UTF-16 with a byte order mark. Comments may hold anything.
    pub bytes: Vec<u8>,
}

impl Source {
    /// Reads a file of up to 64 MiB. With an unknown extension it is SPIR-V if it starts as SPIR-V does, or else GLSL.
    pub fn read(path: impl Into<PathBuf>) -> Result<Self, Error> {
        let path = path.into();
        let bytes = read_file(&path)?;
        let is_spirv = || bytes.get(..4).is_some_and(|magic| wavesmith_spirv::words_from_bytes(magic).is_ok());
        let language = Language::of(&path).unwrap_or_else(|| if is_spirv() { Language::Spirv } else { Language::Glsl });
        Ok(Self { path, language, bytes })
    }

    /// Runs the language's front end, if it has one.
    pub fn to_spirv(&self, options: &Options) -> Result<Cow<'_, [u32]>, Error> {
        Ok(self.translate(options)?.spirv)
    }

    /// Like [`to_spirv`](Self::to_spirv), for a build that must know when to run it again.
    pub fn translate(&self, options: &Options) -> Result<Translation<'_>, Error> {
        if self.language == Language::Spirv {
            return Ok(Translation { spirv: wavesmith_spirv::words_from_bytes(&self.bytes)?, headers: Vec::new() });
        }
        let missing = || Error::new(format!("this build has no front end for {}", self.language.name()));
        let (_, translate) = FRONT_ENDS.iter().find(|(language, _)| *language == self.language).ok_or_else(missing)?;
        let text = self.text()?;
        if text.trim().is_empty() {
            return Err(Error::new("the file is empty"));
        }
        let mut translation =
            translate(&text, &self.path, options).map_err(|error| point_out_unseen(error, &text, &self.path))?;
        translation.headers.sort_unstable();
        translation.headers.dedup();
        Ok(translation)
    }

    /// The bytes as a front end sees them: decoded, and with `\n` at the end of each line.
    pub fn text(&self) -> Result<Cow<'_, str>, Error> {
        decode_text(&self.bytes)
    }

    /// The stage that a name like `sky.frag` or `sky.frag.hlsl` gives.
    pub fn stage_in_name(path: &Path) -> Option<Stage> {
        let inner = path.file_stem().and_then(|stem| Path::new(stem).extension());
        path.extension().into_iter().chain(inner).find_map(stage_named)
    }
}

/// The stage for a front end that must be told one.
#[cfg(any(feature = "glsl", feature = "hlsl"))]
fn stage(path: &Path, options: &Options) -> Option<Stage> {
    options.stage.or_else(|| Source::stage_in_name(path))
}

/// A path as it can stand in a `#line` directive.
#[cfg(any(feature = "glsl", feature = "hlsl"))]
fn name_of(path: &Path) -> String {
    path.to_string_lossy().replace(['"', '\n', '\r'], "_").replace('\\', "/")
}

fn stage_named(suffix: &OsStr) -> Option<Stage> {
    Stage::ALL.iter().copied().find(|stage| suffix.eq_ignore_ascii_case(stage.suffix()))
}

/// Reads a text file as a [`Source`] would be read.
pub fn read_text(path: &Path) -> Result<String, Error> {
    decode_text(&read_file(path)?).map(Cow::into_owned)
}

/// Reads a file of up to 64 MiB.
pub fn read_file(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take((MAX_FILE_MIB << 20) + 1).read_to_end(&mut bytes));
    match read {
        Ok(length) if length as u64 <= MAX_FILE_MIB << 20 => Ok(bytes),
        Ok(_) => Err(Error::new(format!("the file is larger than the limit of {MAX_FILE_MIB} MiB"))),
        Err(error) => Err(Error::new(format!("cannot read the file: {error}"))),
    }
}

/// Adds to an error in `text` what its line holds that an editor does not show, as text from a web page or a terminal may.
pub fn point_out_unseen(mut error: Error, text: &str, path: &Path) -> Error {
    let is_unseen = |c: &char| {
        (c.is_control() || c.is_whitespace()) && !c.is_ascii_whitespace()
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{feff}')
    };
    let place = error.place.as_deref().and_then(|place| place.rsplit_once(':')).filter(|&(file, _)| path == file);
    let line = place.and_then(|(_, line)| text.lines().nth(line.parse::<usize>().ok()?.checked_sub(1)?));
    if let Some(unseen) = line.and_then(|line| line.chars().find(is_unseen)) {
        error.message =
            format!("the line holds the invisible character U+{:04X}; {}", u32::from(unseen), error.message);
    }
    error
}

fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        return Err(Error::new("the file is not text: it holds NUL bytes (UTF-16 needs a byte order mark)"));
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text })
}
