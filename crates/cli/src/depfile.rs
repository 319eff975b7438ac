//! `--depfile`: what each output was made from, as the Make rules that Ninja, CMake and Make itself read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::arguments::ShaderArgs;
use crate::files::Files;
use crate::output::Console;

#[derive(clap::Args)]
pub struct DepfileArgs {
    /// Write Make rules that name every file that the outputs depend on
    #[arg(long, value_name = "FILE", requires = "output")]
    depfile: Option<PathBuf>,
}

pub struct Depfile<'a> {
    path: Option<&'a Path>,
    shader: &'a ShaderArgs,
    /// Outputs, and their inputs.
    rules: Vec<(Vec<PathBuf>, BTreeSet<PathBuf>)>,
}

impl<'a> Depfile<'a> {
    pub fn new(args: &'a DepfileArgs, shader: &'a ShaderArgs) -> Self {
        Self { path: args.depfile.as_deref(), shader, rules: Vec::new() }
    }

    pub fn add(&mut self, outputs: Vec<PathBuf>, input: &Path, headers: Vec<PathBuf>) {
        // Every stage of a linked pipeline depends on the sources of all.
        if self.rules.is_empty() || !self.shader.variant.link {
            self.rules.push(Default::default());
        }
        let (targets, sources) = self.rules.last_mut().expect("there is a rule");
        targets.extend(outputs);
        sources.extend(headers.into_iter().chain([input.to_owned()]).chain(self.shader.state.clone()));
    }

    /// After a failure the old file stays, as the old outputs do.
    pub fn write(self, files: &mut Files, console: &Console) -> Result<()> {
        let Some(path) = self.path.filter(|_| !console.has_failed()) else { return Ok(()) };
        let mut text = String::new();
        for (targets, sources) in self.rules.iter().filter(|(targets, _)| !targets.is_empty()) {
            text += &targets.iter().map(|target| escape(target)).collect::<Result<Vec<_>>>()?.join(" ");
            text += ":";
            for source in sources {
                text += &format!(" \\\n  {}", escape(source)?);
            }
            text += "\n";
        }
        Ok(files.write(path, &[(path.to_owned(), text.as_bytes())])?)
    }
}

fn escape(path: &Path) -> Result<String> {
    let name = path.to_str().filter(|name| !name.contains(char::is_control));
    let name = name.with_context(|| format!("a depfile cannot name {path:?}"))?;
    Ok(name.replace(std::path::MAIN_SEPARATOR, "/").replace('$', "$$").replace('#', "\\#").replace(' ', "\\ "))
}
