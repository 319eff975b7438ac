//! The source text of one input, and the fingerprints by which a later run learns which lines have changed.

use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use imara_diff::{Algorithm, Diff, InternedInput};
use wavesmith::ir::Location;
use wavesmith::{Annotations, Language, Shader, Source, Translation};
use xxhash_rust::xxh3::xxh3_64;

/// A line's fingerprint is two of these, so an edit goes unseen once in 4,096 times. The figures do not depend on that.
const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/// The files that an input was made from, as far as their text can be found.
#[derive(Default)]
pub struct Sources {
    pub(crate) files: Vec<SourceFile>,
}

pub(crate) struct SourceFile {
    pub name: String,
    pub text: String,
    pub hash: String,
    /// Where each line is in the text.
    lines: OnceLock<Vec<Range<usize>>>,
}

impl Sources {
    /// Text comes from the module if it is there. Otherwise a file is looked for under its name, and then beside
    /// the input.
    pub fn gather<'a>(
        source: &Source,
        translation: &Translation,
        shaders: impl IntoIterator<Item = &'a Shader>,
    ) -> Self {
        let mut sources = Self::default();
        if source.language == Language::Spirv {
            for embedded in wavesmith::spirv::embedded_sources(&translation.spirv) {
                sources.add(&embedded.name, || Some(embedded.text.replace("\r\n", "\n")));
            }
        } else {
            sources.add(&source.path.to_string_lossy(), || source.text().ok().map(Into::into));
        }
        let read = |path: &Path| path.is_file().then(|| wavesmith::read_text(path).ok()).flatten();
        for header in &translation.headers {
            sources.add(&header.to_string_lossy(), || read(header));
        }
        for name in shaders.into_iter().flat_map(|shader| &shader.annotations.files) {
            sources.add(name, || read(name.as_ref()).or_else(|| read(&source.path.with_file_name(name))));
        }
        sources
    }

    fn add(&mut self, name: &str, text: impl FnOnce() -> Option<String>) {
        if self.named(name).is_none()
            && let Some(text) = text()
        {
            let hash = content_hash(text.as_bytes());
            self.files.push(SourceFile { name: name.to_owned(), text, hash, lines: OnceLock::new() });
        }
    }

    /// GLSL and HLSL cannot name a file with some characters, which their front ends replace.
    pub(crate) fn named(&self, name: &str) -> Option<&SourceFile> {
        let plain = |c| {
            if c == '\\' {
                '/'
            } else if matches!(c, '"' | '\n' | '\r') {
                '_'
            } else {
                c
            }
        };
        self.files.iter().find(|file| file.name.chars().map(plain).eq(name.chars().map(plain)))
    }

    /// The text at one of a shader's locations.
    pub fn line(&self, annotations: &Annotations, location: Location) -> Option<&str> {
        self.named(&annotations.files[location.file as usize])?.line(location.line)
    }
}

impl SourceFile {
    /// Lines count from 1.
    pub fn line(&self, number: u32) -> Option<&str> {
        let ranges = || self.text.lines().filter_map(|line| self.text.substr_range(line)).map(Into::into).collect();
        Some(&self.text[self.lines.get_or_init(ranges).get((number as usize).checked_sub(1)?)?.clone()])
    }

    /// Indentation makes no difference.
    pub fn fingerprints(&self) -> String {
        let hashes = self.text.lines().map(|line| xxh3_64(line.trim().as_bytes()) as usize);
        hashes.flat_map(|hash| [hash % 64, hash / 64 % 64]).map(|digit| char::from(DIGITS[digit])).collect()
    }

    /// The numbers of the lines that are new since `earlier` fingerprints. An empty range starts where lines were cut.
    pub fn edits_since(&self, earlier: &str) -> Vec<Range<u32>> {
        let (now, mut input) = (self.fingerprints(), InternedInput::default());
        input.update_before(earlier.as_bytes().chunks(2));
        input.update_after(now.as_bytes().chunks(2));
        let diff = Diff::compute(Algorithm::Myers, &input);
        diff.hunks().map(|hunk| hunk.after.start + 1..hunk.after.end + 1).collect()
    }
}

pub(crate) fn content_hash(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_are_found_among_lines_that_have_moved() {
        let mut sources = Sources::default();
        sources.add("old", || Some("one\ntwo\nthree\nfour\nfive\n".into()));
        sources.add("new", || Some("zero\n  one\ntwo\nTHREE\nfour".into()));
        let [old, new] = &sources.files[..] else { unreachable!() };
        assert_eq!(new.edits_since(&old.fingerprints()), [1..2, 4..5, 6..6]);
        assert_eq!([0, 4, 6].map(|number| new.line(number)), [None, Some("THREE"), None]);
    }
}
