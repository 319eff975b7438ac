//! The terminal, and files that are written whole or not at all.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use tempfile::TempPath;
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

    pub fn has_failed(&self) -> bool {
        self.failed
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

pub fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    write_files(&[(path, bytes)])
}

/// Replaces each file in one step, once all have been drafted, making their folders if need be. A device or a pipe is
/// written through instead.
pub fn write_files(files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<(), Error> {
    let blame = |path: &Path, error: io::Error| Error::new(format!("cannot write {}: {error}", path.display()));
    let files = files.iter().map(|(path, bytes)| (path.as_ref(), bytes.as_ref()));
    let (streams, files): (Vec<_>, Vec<_>) = files.partition(|(path, _)| is_stream(path));
    streams.into_iter().try_for_each(|(path, bytes)| match fs::write(path, bytes) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(blame(path, error)),
        _ => Ok(()),
    })?;
    uninterrupted(|| {
        let drafts = files.iter().map(|&(path, bytes)| draft(path, bytes).map_err(|error| blame(path, error)));
        let mut drafts = drafts.collect::<Result<Vec<_>, _>>()?.into_iter();
        drafts.try_for_each(|(draft, path)| draft.persist(&path).map_err(|failure| blame(&path, failure.error)))
    })
}

/// `/dev/stdout` and its like may lead to a file that the shell holds open.
fn is_stream(path: &Path) -> bool {
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|start| path.starts_with(start));
    is_descriptor || path.metadata().is_ok_and(|found| !found.is_file())
}

/// Gives a file that removes itself, and the place that it is meant for: for a link, where that leads.
fn draft(path: &Path, bytes: &[u8]) -> io::Result<(TempPath, PathBuf)> {
    let path = match path.read_link() {
        Ok(target) => path.canonicalize().unwrap_or_else(|_| path.with_file_name(target)),
        Err(_) => path.to_owned(),
    };
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let (mut file, draft) = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?.into_parts();
    file.write_all(bytes)?;
    Ok((draft, path))
}

/// Holds back an interrupt until `work` is done, so that no draft stays behind. Only one thread writes files.
fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    static IS_IDLE: AtomicBool = AtomicBool::new(true);
    static HELD_BACK: AtomicUsize = AtomicUsize::new(0);
    static HANDLERS: Once = Once::new();
    // Without a handler, an interrupt may leave a hidden draft, but still no part of an output.
    HANDLERS.call_once(|| {
        for signal in [SIGINT, SIGTERM] {
            let _ = flag::register_usize(signal, &HELD_BACK, signal as usize)
                .and(flag::register_conditional_default(signal, &IS_IDLE));
        }
        // With any handler, a limit on file sizes makes the write fail instead of ending the process.
        #[cfg(unix)]
        let _ = flag::register_usize(signal_hook::consts::SIGXFSZ, &HELD_BACK, 0);
    });
    IS_IDLE.store(false, SeqCst);
    let result = work();
    IS_IDLE.store(true, SeqCst);
    if let signal @ 1.. = HELD_BACK.load(SeqCst) {
        let _ = signal_hook::low_level::emulate_default_handler(signal as i32);
    }
    result
}
