//! One libFuzzer target for every parser, so that the compiler is linked once. `PARSER` chooses; `run` drives it.
#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use wavesmith::ir::{Module, Target};
use wavesmith::{Compiler, Error, Options, Source, SpirvOptions, Stage};
use wavesmith_report::{Baseline, Report, Style, Thresholds};
use wavesmith_runner::emu::{Memory, hsa::CodeObject};
use wavesmith_runner::{Job, amber};

static PARSER: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("PARSER").as_deref() {
    Ok("spirv") => spirv,
    Ok("ir") => |bytes| ir(&String::from_utf8_lossy(bytes)),
    Ok("amber") => |bytes| _ = amber::run(&String::from_utf8_lossy(bytes), Path::new("absent/a.amber"), &mut Idle),
    Ok("object") => object,
    Ok("state") => |bytes| state(&String::from_utf8_lossy(bytes)),
    Ok("baseline") => |bytes| baseline(&String::from_utf8_lossy(bytes)),
    _ => panic!("set PARSER to spirv, ir, amber, object, state or baseline"),
});

/// The valid modules that the other inputs are tried with, from the folder `SHADERS`.
static SHADERS: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
    let folder = std::env::var("SHADERS").expect("set SHADERS");
    ["vertex", "fragment", "compute"]
        .map(|stage| std::fs::read(format!("{folder}/{stage}.spv")).expect("`run` makes it"))
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| PARSER(bytes));

/// An error may say anything but that it is our fault.
fn judge<T>(result: Result<T, Error>) -> Option<T> {
    result.inspect_err(|error| assert!(!error.message.contains("internal error"), "{error}")).ok()
}

fn spirv(bytes: &[u8]) {
    let Ok(words) = wavesmith::spirv::words_from_bytes(bytes) else { return };
    let (options, mut compiler) = (Options { annotate: true, ..Options::default() }, Compiler::new());
    wavesmith::spirv::embedded_sources(&words);
    judge(compiler.optimize(&words, &options, &SpirvOptions::default()));
    judge(compiler.compile(&words, &options));
}

fn ir(text: &str) {
    let Ok(module) = text.parse::<Module>() else { return };
    if module.functions.iter().all(|function| wavesmith::ir::verify(&module.decls, function, Target::SPIRV).is_ok()) {
        module.to_string();
    }
}

fn object(bytes: &[u8]) {
    judge(wavesmith::disassemble(bytes));
    let _ = CodeObject::load(bytes, &mut Memory::new());
}

fn state(text: &str) {
    let Some(state) = judge(wavesmith::parse_state(text, Path::new("state"))) else { return };
    let options = Options { state, ..Options::default() };
    for module in SHADERS.iter().flat_map(|bytes| wavesmith::spirv::words_from_bytes(bytes)) {
        judge(Compiler::new().compile(&module, &options));
    }
}

fn baseline(text: &str) {
    let Some(mut baseline) = judge(Baseline::parse(text, Path::new("old.json"), Thresholds::default())) else { return };
    let source = Source { path: "compute.spv".into(), language: wavesmith::Language::Spirv, bytes: SHADERS[2].clone() };
    let options = Options { abi: Report::ABI, annotate: true, ..Options::default() };
    let translation = source.translate(&options).unwrap();
    let shaders = Compiler::new().compile(&translation.spirv, &options).unwrap();
    let sources = wavesmith_report::Sources::gather(&source, &translation, &shaders);
    let mut row = wavesmith_report::Row::new("new/compute.spv".into(), &shaders[0], &sources);
    baseline.align(std::iter::once(row.name.file.clone()));
    row.change = baseline.compare(&row, &sources);
    let mut report = Report::default();
    report.shaders.push(row);
    baseline.conclude(&report).summary(Style::Markdown);
}

/// Gives a script valid shaders, and runs none of them.
struct Idle;

impl amber::Host for Idle {
    fn translate(&mut self, _: &Source, stage: Stage) -> Result<Vec<u8>, Error> {
        Ok(SHADERS[[Stage::Vertex, Stage::Fragment].iter().position(|&known| known == stage).unwrap_or(2)].clone())
    }

    fn assemble(&mut self, _: &str, _: &str) -> Result<Vec<u8>, Error> {
        Err(Error::new("no assembler"))
    }

    fn run(&mut self, _: &Job, _: Option<u32>, _: &mut Memory) -> Result<(), Error> {
        Ok(())
    }
}
