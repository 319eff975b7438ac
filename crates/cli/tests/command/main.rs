//! Runs the built command as a user would, each test in a folder of its own.

mod baseline;
mod cases;
mod compile;
mod hardware_stages;
mod opt;
mod outputs;
mod run;
mod sources;
mod split;
mod stages;
mod stats;
mod test;
mod variants;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

const SAXPY: &str = include_str!("../../../../examples/saxpy.comp");
const LIT: &str = include_str!("../../../../examples/lit.wgsl");
const KERNEL: &str = "
    @group(0) @binding(0) var<storage> x: array<f32>;
    @group(0) @binding(1) var<storage, read_write> y: array<f32>;
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u) { y[id.x] += 2.0 * x[id.x]; }";

struct Folder(TempDir);

#[derive(Debug)]
struct Outcome {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The files below `name`, in order.
    fn list(&self, name: &str) -> Vec<String> {
        let entries = walkdir::WalkDir::new(self.path(name)).sort_by_file_name().into_iter().map(Result::unwrap);
        let files = entries.filter(|entry| entry.file_type().is_file());
        files.map(|file| file.path().strip_prefix(self.path(name)).unwrap().display().to_string()).collect()
    }

    /// It finds no other program, so no test depends on what is installed.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavesmith"));
        command.args(arguments.split_whitespace()).current_dir(&self.0).env("PATH", self.path("bin"));
        command
    }

    fn run(&self, arguments: &str) -> Outcome {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { code: output.status.code().unwrap(), stdout, stderr }
    }

    /// What a run that must succeed prints.
    #[track_caller]
    fn output(&self, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!((outcome.code, &*outcome.stderr), (0, ""), "{arguments}");
        outcome.stdout
    }

    /// The one message of a run that must fail with nothing printed.
    #[track_caller]
    fn error(&self, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!((outcome.code, &*outcome.stdout, outcome.stderr.lines().count()), (1, "", 1), "{outcome:?}");
        outcome.stderr.strip_prefix("error: ").unwrap().trim_end().to_owned()
    }
}

#[test]
fn misuse_ends_with_2() {
    let folder = Folder::with(&[("a.comp", SAXPY)]);
    for arguments in [
        "",
        "compile",
        "compile a.comp --gpu gfx9999",
        "compile a.comp --wave 48",
        "compile a.comp --spec 1",
        "compile a.comp --emit elf",
        "compile a.comp -j 0",
        "compile . -o a.comp",
        "stats a.comp --abi hsa",
    ] {
        let outcome = folder.run(arguments);
        assert!(
            outcome.code == 2 && outcome.stdout.is_empty() && !outcome.stderr.is_empty(),
            "{arguments}: {outcome:?}"
        );
    }
}

#[test]
fn every_listed_gpu_is_accepted_by_both_names() {
    let folder = Folder::with(&[("a.wgsl", LIT)]);
    let list = folder.output("gpus");
    assert!(list.contains("gfx1030") && list.contains("gfx1100"));
    for row in list.lines().skip(1) {
        let names: Vec<_> = row.split_whitespace().collect();
        let listing = folder.output(&format!("compile a.wgsl --gpu {}", names[1]));
        assert!(listing.contains(names[0]));
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Folder::with(&[("a.wgsl", LIT)]).command("compile a.wgsl").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &[][..]));
}
