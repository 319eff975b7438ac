//! The terminal, and files that are written whole or not at all.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use wavesmith::Error;

/// Standard output and standard error. It remembers whether anything has failed.
#[derive(Default)]
pub struct Console {
    failed: bool,
}

impl Console {
    pub fn print(&mut self, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        let mut stdout = io::stdout().lock();
        stdout.write_all(bytes.as_ref())?;
        stdout.flush()
    }

    pub fn note(&mut self, text: impl Display) {
        // With standard error gone there is nowhere left to complain.
        let _ = writeln!(io::stderr(), "{text}");
    }

    pub fn fail(&mut self, message: impl Display) {
        self.failed = true;
        self.note(format_args!("error: {message}"));
    }

    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(u8::from(self.failed))
    }
}

/// An error with the name of its input, which is given once even if the error's place has it too.
pub fn describe(input: &Path, error: &Error) -> String {
    let input = input.display().to_string();
    let place = error.place.as_deref().and_then(|place| place.rsplit_once(':'));
    if place.is_some_and(|(file, _)| file == input) { error.to_string() } else { format!("{input}: {error}") }
}

/// Replaces a file in one step, making its folder if need be. A link, a device or a pipe is written through instead.
pub fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return fs::write(path, bytes);
    }
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    draft.write_all(bytes)?;
    draft.persist(path)?;
    Ok(())
}
