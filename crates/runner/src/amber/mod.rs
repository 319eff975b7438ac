//! AmberScript, Google's language for shader tests. `docs/cli.md` says how much of it is supported.
//!
//! A script is carried out as it is read, one command after another. A [`Host`] compiles and runs its shaders.

mod buffer;
mod data;
mod expect;
mod lexer;
mod pipeline;
mod run;
mod shader;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::fmt::Display;
use std::ops::{Index, IndexMut};
use std::path::Path;

use wavesmith::{Error, Source, Stage, Wave};
use wavesmith_emu::Memory;
use wavesmith_emu::texture::Sampler;

use crate::Job;
use buffer::Buffer;
use lexer::Lexer;
use pipeline::Pipeline;
use shader::Module;

pub use shader::assemble;

type Result<T> = std::result::Result<T, Error>;

macro_rules! fail {
    ($($message:tt)*) => { return Err(wavesmith::Error::new(format!($($message)*))) };
}
use fail;

/// What a script's shaders are compiled by and run on.
pub trait Host {
    /// Turns GLSL or HLSL into SPIR-V.
    fn translate(&mut self, source: &Source, stage: Stage) -> Result<Vec<u8>>;
    /// Turns SPIR-V assembly into SPIR-V, as [`assemble`] does.
    fn assemble(&mut self, text: &str, environment: &str) -> Result<Vec<u8>>;
    fn run(&mut self, job: &Job, required_subgroup_size: Option<u32>, memory: &mut Memory) -> Result<()>;
}

#[derive(Debug, Default)]
pub struct Report {
    /// How many `EXPECT` commands were checked.
    pub expectations: usize,
    /// What differed, for each of them that failed.
    pub differences: Vec<Error>,
    /// Why the script did not reach its end.
    pub stopped_by: Option<Error>,
}

impl Report {
    /// Empty if the script passed.
    pub fn failures(&self) -> impl Iterator<Item = &Error> {
        self.differences.iter().chain(&self.stopped_by)
    }
}

/// The wave size for a script's required subgroup size.
pub fn required_wave(lanes: u32) -> Result<Wave> {
    Wave::from_lanes(lanes).ok_or_else(|| Error::new(format!("subgroups of {lanes} are not supported, only 32 and 64")))
}

/// Runs a script. `path` names it in messages and locates the files that it reads.
pub fn run(text: &str, path: &Path, host: &mut dyn Host) -> Report {
    let mut script = Script {
        path,
        host,
        memory: Memory::new(),
        files: Names::new("virtual file"),
        modules: Names::new("shader"),
        buffers: Names::new("buffer"),
        samplers: Names::new("sampler"),
        pipelines: Names::new("pipeline"),
        report: Report::default(),
    };
    let mut lexer = Lexer::new(text);
    let stopped_by = script
        .run_all(text, &mut lexer)
        .err()
        .map(|error| wavesmith::point_out_unseen(script.place(error, &lexer), text, path));
    Report { stopped_by, ..script.report }
}

struct Script<'a> {
    path: &'a Path,
    host: &'a mut dyn Host,
    memory: Memory,
    files: Names<'a, String>,
    modules: Names<'a, Module>,
    buffers: Names<'a, Buffer>,
    samplers: Names<'a, Sampler>,
    pipelines: Names<'a, Pipeline>,
    report: Report,
}

impl<'a> Script<'a> {
    fn run_all(&mut self, text: &str, lexer: &mut Lexer<'a>) -> Result<()> {
        if !text.trim_start().starts_with("#!amber") {
            fail!("AmberScript starts with #!amber; VkScript is not supported");
        }
        while lexer.seek().is_some() {
            self.declare_or_perform(lexer)?;
            lexer.end_of_line()?;
        }
        Ok(())
    }

    fn declare_or_perform(&mut self, lexer: &mut Lexer<'a>) -> Result<()> {
        match lexer.word("a command")? {
            "SHADER" => self.declare_shader(lexer),
            "VIRTUAL_FILE" => self.files.declare(lexer.word("a path")?, shader::read_in_place(lexer)?),
            "BUFFER" | "IMAGE" => {
                let name = lexer.word("a name")?;
                let buffer = Buffer::read(name, lexer, self.folder(), &mut self.memory)?;
                self.buffers.declare(name, buffer)
            }
            "SAMPLER" => self.samplers.declare(lexer.word("a name")?, buffer::read_sampler(lexer)?),
            "PIPELINE" => {
                let (empty, name) = (Pipeline::new(lexer.word("compute or graphics")?)?, lexer.word("a name")?);
                let pipeline = self.read_pipeline(lexer, empty)?;
                self.pipelines.declare(name, pipeline)
            }
            "DERIVE_PIPELINE" => {
                let (name, parent) = (lexer.word("a name")?, self.pipelines.find(lexer.keyword("FROM")?)?);
                let pipeline = self.read_pipeline(lexer, self.pipelines[parent].clone())?;
                self.pipelines.declare(name, pipeline)
            }
            // A shader that needs what we lack is refused when it is compiled.
            "DEVICE_FEATURE" | "DEVICE_PROPERTY" | "DEVICE_EXTENSION" | "INSTANCE_EXTENSION" => {
                lexer.word("a name").map(drop)
            }
            "SET" => lexer.keyword("ENGINE_DATA")?.keyword("fence_timeout_ms")?.count().map(drop),
            "REPEAT" => self.repeat(lexer),
            command => self.perform(command, lexer),
        }
    }

    fn repeat(&mut self, lexer: &mut Lexer<'a>) -> Result<()> {
        let count = lexer.read("a count of at least 1", |word| word.parse::<std::num::NonZeroU32>().ok())?;
        let start = lexer.clone();
        for _ in 0..count.get() {
            *lexer = start.clone();
            while lexer.in_block()? {
                self.perform(lexer.word("a command")?, lexer)?;
                lexer.end_of_line()?;
            }
        }
        Ok(())
    }

    fn perform(&mut self, command: &str, lexer: &mut Lexer) -> Result<()> {
        match command {
            "RUN" => self.run_pipeline(lexer)?,
            "CLEAR" => self.clear(lexer)?,
            "COPY" => self.copy(lexer)?,
            "CLEAR_COLOR" => {
                let pipeline = self.pipelines.find(lexer)?;
                self.pipelines[pipeline].clear_color = [lexer.float()?, lexer.float()?, lexer.float()?, lexer.float()?];
            }
            "CLEAR_DEPTH" => {
                let pipeline = self.pipelines.find(lexer)?;
                self.pipelines[pipeline].clear_depth = lexer.float()?;
            }
            "EXPECT" => {
                if let Some(difference) = self.expect(lexer)? {
                    self.report.differences.push(self.place(Error::new(difference), lexer));
                }
                self.report.expectations += 1;
            }
            _ => fail!("the command {command} is not supported here"),
        }
        Ok(())
    }

    /// An error that has no source line of its own gets the script's.
    fn place(&self, error: Error, lexer: &Lexer) -> Error {
        let file = self.path.display();
        let in_script = error.place.as_ref().is_some_and(|place| place.starts_with(&format!("{file}:")));
        if in_script {
            error
        } else {
            Error { message: error.to_string(), place: Some(format!("{file}:{}", lexer.line)) }
        }
    }

    fn folder(&self) -> &'a Path {
        self.path.parent().unwrap_or(self.path)
    }
}

/// The things of one kind that a script has declared.
struct Names<'a, T> {
    kind: &'static str,
    numbers: HashMap<&'a str, usize>,
    items: Vec<T>,
}

impl<'a, T> Names<'a, T> {
    fn new(kind: &'static str) -> Self {
        Self { kind, numbers: HashMap::new(), items: Vec::new() }
    }

    fn add(&mut self, item: T) -> usize {
        self.items.push(item);
        self.items.len() - 1
    }

    fn declare(&mut self, name: &'a str, item: T) -> Result<()> {
        let number = self.add(item);
        if self.numbers.insert(name, number).is_some() {
            fail!("there is already a {} called {name}", self.kind);
        }
        Ok(())
    }

    /// Reads a name.
    fn find(&self, lexer: &mut Lexer) -> Result<usize> {
        let name = lexer.word(&format!("a {}'s name", self.kind))?;
        let Some(&number) = self.numbers.get(name) else { fail!("no {} is called {name}", self.kind) };
        Ok(number)
    }

    /// Reads one name or more, up to the keyword `until`.
    fn find_all(&self, lexer: &mut Lexer, until: &str) -> Result<Vec<usize>> {
        let mut numbers = vec![self.find(lexer)?];
        while lexer.peek().is_some_and(|word| word != until) {
            numbers.push(self.find(lexer)?);
        }
        Ok(numbers)
    }
}

impl<T> Index<usize> for Names<'_, T> {
    type Output = T;

    fn index(&self, number: usize) -> &T {
        &self.items[number]
    }
}

impl<T> IndexMut<usize> for Names<'_, T> {
    fn index_mut(&mut self, number: usize) -> &mut T {
        &mut self.items[number]
    }
}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        match error {
            crate::Error::Compile(error) | crate::Error::Interpreted(error) => error,
            other => plain(other),
        }
    }
}

fn plain(error: impl Display) -> Error {
    Error::new(error.to_string())
}

fn in_file(path: &Path) -> impl Fn(Error) -> Error + use<> {
    let name = path.display().to_string();
    move |error| Error::new(format!("{name}: {error}"))
}
