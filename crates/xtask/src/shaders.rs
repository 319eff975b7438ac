//! The shaders that a check works on: found in folders, and turned into SPIR-V.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use walkdir::WalkDir;
use wavesmith::{Language, Options, Source, Stage};

use crate::tools;

/// The arguments of every check that takes shaders.
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Shader files, or folders to search
    #[arg(required = true)]
    pub inputs: Vec<PathBuf>,
    /// Keep only the shaders whose path contains this text
    #[arg(long, value_name = "TEXT")]
    pub filter: Option<String>,
    /// Keep only every Nth shader
    #[arg(long, value_name = "N", default_value = "1")]
    pub every: std::num::NonZeroUsize,
}

/// One module, as SPIR-V.
pub struct Shader {
    pub path: PathBuf,
    pub words: Vec<u32>,
}

impl Args {
    /// The chosen files, sorted by name within each input. Finding none is an error.
    pub fn paths(&self) -> Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for entry in self.inputs.iter().flat_map(|input| WalkDir::new(input).sort_by_file_name()) {
            let path = entry?.into_path();
            if is_shader(&path) && self.filter.as_ref().is_none_or(|text| path.to_string_lossy().contains(text)) {
                paths.push(path);
            }
        }
        ensure!(!paths.is_empty(), "no shaders found");
        Ok(paths.into_iter().step_by(self.every.get()).collect())
    }

    /// Runs `check` on every chosen shader in parallel and prints each failure. Gives the results if none failed.
    pub fn check_each<T: Send>(&self, check: impl Fn(&Shader) -> Result<T> + Sync) -> Result<Vec<T>> {
        let paths = self.paths()?;
        let passed: Vec<T> = paths
            .par_iter()
            .filter_map(|path| {
                let result = contain(|| check(&Shader::load(path)?));
                result.inspect_err(|error| eprintln!("{}: {error:#}", path.display())).ok()
            })
            .collect();
        ensure!(passed.len() == paths.len(), "{} of {} shaders failed", paths.len() - passed.len(), paths.len());
        Ok(passed)
    }

    /// Like [`check_each`](Self::check_each), but a failure whose message contains `refusal` is only counted.
    /// Gives the numbers that passed and that were refused.
    pub fn count_accepted(
        &self,
        refusal: Option<&str>,
        check: impl Fn(&Shader) -> Result<()> + Sync,
    ) -> Result<(usize, usize)> {
        let outcomes = self.check_each(|shader| match check(shader) {
            Err(error) if refusal.is_some_and(|text| format!("{error:#}").contains(text)) => Ok(false),
            result => result.map(|()| true),
        })?;
        let passed = outcomes.iter().filter(|&&passed| passed).count();
        ensure!(passed > 0, "every module was refused");
        Ok((passed, outcomes.len() - passed))
    }
}

pub fn is_shader(path: &Path) -> bool {
    let known = Stage::ALL.iter().map(|stage| stage.suffix()).chain(["spv", "wgsl"]);
    path.extension().is_some_and(|found| known.into_iter().any(|known| found == known))
}

/// Each vertex and fragment shader that belong together, where the fragment shader or the vertex shader is among `paths`.
/// A corpus's manifest, in the folder above, names the partners. Elsewhere they differ only in `.vert` and `.frag`.
pub fn pairs(paths: &[PathBuf]) -> Result<Vec<[PathBuf; 2]>> {
    let (mut manifests, mut pairs) = (HashMap::new(), BTreeSet::new());
    for path in paths {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name().and_then(|name| name.to_str())) else {
            continue;
        };
        let (is_vertex, namesake) = match Source::stage_in_name(path) {
            Some(Stage::Vertex) => (true, name.replace(".vert", ".frag")),
            Some(Stage::Fragment) => (false, name.replace(".frag", ".vert")),
            _ => continue,
        };
        let manifest = folder.with_file_name("manifest.tsv");
        if manifest.is_file() && !manifests.contains_key(&manifest) {
            manifests.insert(manifest.clone(), std::fs::read_to_string(&manifest)?);
        }
        let start = format!("{}\t{name}\t", folder.file_name().unwrap_or_default().display());
        let row = manifests.get(&manifest).and_then(|text| text.lines().find(|line| line.starts_with(&start)));
        let partner = folder.join(row.and_then(|row| row.rsplit('\t').next()).unwrap_or(&namesake));
        if partner.is_file() {
            pairs.insert(if is_vertex { [path.clone(), partner] } else { [partner, path.clone()] });
        }
    }
    Ok(pairs.into_iter().collect())
}

/// A module as a file holds it.
pub fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The words of each instruction of a module that is known to be whole.
pub fn instructions(words: &[u32]) -> impl Iterator<Item = &[u32]> {
    let mut rest = &words[5..];
    std::iter::from_fn(move || rest.split_off(..(*rest.first()? >> 16).max(1) as usize))
}

/// Turns a panic into an error, so that a run goes on to its other shaders.
pub fn contain<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|_| anyhow::bail!("panicked"))
}

impl Shader {
    /// Reads a SPIR-V file, or compiles WGSL with our front end, or GLSL with `glslangValidator`.
    pub fn load(path: &Path) -> Result<Self> {
        let mut source = Source::read(path)?;
        if source.language == Language::Glsl {
            (source.language, source.bytes) = (Language::Spirv, tools::glslang(path, "vulkan1.3")?);
        }
        Ok(Self { path: path.to_owned(), words: source.to_spirv(&Options::default())?.into_owned() })
    }
}

/// Asks `spirv-val` whether `words` are a valid module for Vulkan 1.3.
pub fn spirv_val(words: &[u32]) -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(file.path(), bytes(words))?;
    tools::run(tools::command("spirv-val").args(["--target-env", "vulkan1.3"]).arg(file.path())).map(drop)
}

/// The `inputs` subcommand.
pub fn validate(args: &Args) -> Result<()> {
    let valid = args.check_each(|shader| spirv_val(&shader.words))?;
    println!("{} shaders are valid", valid.len());
    Ok(())
}
