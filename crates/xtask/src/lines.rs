//! `lines`: sees that source lines never change the code, and that both of glslang's forms of them are read.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use wavesmith::{Compiler, Language, Options, Shader};

use crate::{shaders, tools};

pub fn run(args: &shaders::Args) -> Result<()> {
    let modules = args.check_each(|shader| {
        if Language::of(&shader.path) != Some(Language::Glsl) {
            return same_without_lines(&shader.words).map(|compiled| usize::from(!compiled.is_empty()));
        }
        let [plain, rich] = ["-g", "-gVS"].map(|flag| -> Result<_> {
            let words = filtered("glslangValidator", &["-V", "--target-env", "vulkan1.1", flag], &shader.path)?;
            let text = wavesmith::read_text(&shader.path)?;
            let embedded = wavesmith::spirv::embedded_sources(&words);
            ensure!(embedded.iter().any(|source| source.text == text), "the text is not found with {flag}");
            Ok(lines(&same_without_lines(&words)?))
        });
        // glslang marks a few statements differently in the two forms.
        let (plain, rich) = (plain?, rich?);
        ensure!(2 * plain.intersection(&rich).count() >= plain.len().max(rich.len()), "{plain:?} are not {rich:?}");
        Ok(2 * usize::from(!plain.is_empty()))
    })?;
    let count: usize = modules.iter().sum();
    ensure!(count > 0, "no shader compiled");
    println!("{count} modules give the same code with and without their lines");
    Ok(())
}

/// A module that is refused must be refused both ways, and gives no shaders.
fn same_without_lines(words: &[u32]) -> Result<Vec<Shader>> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, shaders::bytes(words))?;
    let stripped = filtered("spirv-opt", &["--skip-validation", "--strip-nonsemantic", "--strip-debug"], file.path())?;
    let with = Compiler::new().compile(words, &Options { annotate: true, ..Options::default() }).unwrap_or_default();
    let without = Compiler::new().compile(&stripped, &Options::default()).unwrap_or_default();
    ensure!(with.iter().map(Shader::elf).eq(without.iter().map(Shader::elf)), "lines change the code");
    Ok(with)
}

fn filtered(tool: &str, options: &[&str], input: &Path) -> Result<Vec<u32>> {
    let output = tempfile::NamedTempFile::new()?;
    tools::run(tools::command(tool).args(options).arg(input).arg("-o").arg(output.path()))?;
    Ok(wavesmith::spirv::words_from_bytes(&std::fs::read(output.path())?)?.into_owned())
}

fn lines(shaders: &[Shader]) -> BTreeSet<String> {
    let places = |shader: &Shader| -> Vec<String> {
        let notes = &shader.annotations;
        notes.spans.iter().filter_map(|span| Some(notes.place(span.location?))).collect()
    };
    shaders.iter().flat_map(places).collect()
}
