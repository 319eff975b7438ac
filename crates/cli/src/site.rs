//! Writes the HTML report's folder. The index goes last, and then what only an older index needed is removed.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use wavesmith_report::html::{self, Part};
use wavesmith_report::{Comparison, Report};

use crate::output::write_file;

pub struct Site {
    folder: PathBuf,
    /// The name of each shader's part.
    pages: Vec<String>,
    written: HashSet<String>,
}

impl Site {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), pages: Vec::new(), written: HashSet::new() }
    }

    pub fn add(&mut self, pages: Vec<Part>, texts: Vec<Part>) -> Result<()> {
        self.pages.extend(pages.iter().map(|part| part.name.clone()));
        for Part { name, text } in pages.into_iter().chain(texts) {
            let path = self.folder.join(html::PARTS).join(&name);
            if self.written.insert(name) {
                write_file(&path, text.as_bytes())?;
            }
        }
        Ok(())
    }

    pub fn finish(self, report: &Report, comparison: Option<&Comparison>) -> Result<()> {
        write_file(&self.folder.join(html::INDEX), html::index(report, &self.pages, comparison).as_bytes())?;
        for entry in fs::read_dir(self.folder.join(html::PARTS)).into_iter().flatten().flatten() {
            if entry.file_name().to_str().is_some_and(|name| Part::is_name(name) && !self.written.contains(name)) {
                // One that stays behind only takes room.
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(())
    }
}
