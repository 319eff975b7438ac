//! `--position-only` and `--link`, as every command has them.
//!
//! Commands work through their inputs one by one. So a pipeline's modules are all read first, and the work on each input
//! links them and takes its own share.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Result;
use serde::Serialize;
use wavesmith::ir::Module;
use wavesmith::spirv::entry_points;
use wavesmith::{
    Compiler, Error, Findings, LinkError, Needs, Optimized, Options, Shader, Source, SpirvOptions,
    can_precede_rasterisation,
};

use crate::arguments::misuse;
use crate::inputs::Input;
use crate::output::{Console, describe, write_file};

/// Vertex, two of tessellation, geometry and fragment.
const MOST_STAGES: usize = 5;

#[derive(clap::Args)]
pub struct VariantArgs {
    /// Keep only what a depth or shadow pass needs; with --link, of the fragment shader too
    #[arg(long)]
    pub position_only: bool,
    /// Take the inputs as the stages of one pipeline, and optimise across them
    #[arg(long)]
    pub link: bool,
    /// Write the attributes and bindings that the position-only variant needs to this file
    #[arg(long, value_name = "FILE.json", requires = "position_only")]
    needs: Option<PathBuf>,
}

/// Stands between a command and the compiler, and gathers what there is to tell.
pub struct Variant<'a> {
    args: &'a VariantArgs,
    paths: Vec<PathBuf>,
    indices: HashMap<PathBuf, usize>,
    /// Each input's SPIR-V, if they are linked.
    pipeline: Vec<Result<Vec<u32>, Error>>,
    /// By the input's index.
    findings: Mutex<BTreeMap<usize, Findings>>,
}

#[derive(Serialize)]
struct Report<'a> {
    format: u32,
    shaders: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    file: Cow<'a, str>,
    #[serde(flatten)]
    needs: &'a Needs,
}

impl VariantArgs {
    /// Whether a file that was found in a folder has a stage that the variant is made of. One that cannot be read counts.
    pub fn wants(&self, path: &Path, options: &Options) -> bool {
        let has_stage = || {
            let source = Source::read(path).ok()?;
            let entries = entry_points(&source.to_spirv(options).ok()?).ok()?;
            Some(entries.iter().filter_map(|entry| entry.stage).any(can_precede_rasterisation))
        };
        let named = || Source::stage_in_name(path).map(can_precede_rasterisation);
        !self.position_only || self.link || named().or_else(has_stage).unwrap_or(true)
    }
}

impl<'a> Variant<'a> {
    pub fn new(args: &'a VariantArgs, inputs: &[Input], options: &Options) -> Result<Self> {
        if args.link && options.stage.is_some() {
            return Err(misuse("--link takes several stages, so it cannot go with --stage"));
        } else if args.link && inputs.len() > MOST_STAGES {
            return Err(misuse(&format!("--link takes the stages of one pipeline, not {} files", inputs.len())));
        }
        let read = |input: &Input| {
            input.fault.clone().map_or(Ok(()), Err)?;
            Ok(Source::read(&input.path)?.to_spirv(options)?.into_owned())
        };
        let pipeline = inputs.iter().filter(|_| args.link).map(read).collect();
        let paths: Vec<PathBuf> = inputs.iter().map(|input| input.path.clone()).collect();
        Ok(Self {
            args,
            indices: paths.iter().cloned().zip(0..).collect(),
            paths,
            pipeline,
            findings: Mutex::default(),
        })
    }

    pub fn compile(
        &self,
        compiler: &mut Compiler,
        path: &Path,
        spirv: &[u32],
        options: &Options,
    ) -> Result<Vec<Shader>, Error> {
        self.make(compiler, path, |c| c.compile(spirv, options), |c, all| c.compile_linked(all, options))
    }

    pub fn optimized_ir(
        &self,
        compiler: &mut Compiler,
        path: &Path,
        spirv: &[u32],
        options: &Options,
    ) -> Result<Module, Error> {
        self.make(compiler, path, |c| c.optimized_ir(spirv, options), |c, all| c.linked_ir(all, options))
    }

    /// `None` for a fragment shader that a depth pass can do without.
    pub fn optimize(
        &self,
        compiler: &mut Compiler,
        path: &Path,
        spirv: &[u32],
        options: &Options,
        output: &SpirvOptions,
    ) -> Result<Option<Optimized>, Error> {
        let alone = |c: &mut Compiler| c.optimize(spirv, options, output).map(Some);
        self.make(compiler, path, alone, |c, all| c.optimize_linked(all, options, output))
    }

    fn make<T>(
        &self,
        compiler: &mut Compiler,
        path: &Path,
        alone: impl FnOnce(&mut Compiler) -> Result<T, Error>,
        linked: impl FnOnce(&mut Compiler, &[&[u32]]) -> Result<Vec<T>, LinkError>,
    ) -> Result<T, Error> {
        let index = self.indices[path];
        let (made, module) = if self.args.link {
            let words =
                self.pipeline.iter().enumerate().map(|(module, words)| {
                    words.as_deref().map_err(|error| LinkError { module, error: error.clone() })
                });
            match words.collect::<Result<Vec<_>, _>>().and_then(|all| linked(compiler, &all)) {
                Ok(mut each) => (each.swap_remove(index), index),
                Err(LinkError { module, error }) if module == index => return Err(error),
                Err(LinkError { module, .. }) => {
                    return Err(Error::new(format!("not linked, because of {}", self.paths[module].display())));
                }
            }
        } else {
            (alone(compiler)?, 0)
        };
        let findings = compiler.findings()[module].clone();
        self.findings.lock().expect("nothing panics under the lock").insert(index, findings);
        Ok(made)
    }

    /// Prints the warnings and the needs of the inputs that went through, and writes the needs as JSON if asked to.
    pub fn report(&self, console: &mut Console) -> Result<()> {
        let findings = self.findings.lock().expect("nothing panics under the lock");
        let mut shaders = Vec::new();
        for (path, findings) in findings.iter().map(|(&index, findings)| (&self.paths[index], findings)) {
            for warning in &findings.warnings {
                console.note(format_args!("warning: {}", describe(path, warning)));
            }
            for needs in &findings.needs {
                console.note(format_args!("{}: {needs}", path.display()));
                shaders.push(Row { file: path.to_string_lossy(), needs });
            }
        }
        let Some(path) = self.args.needs.as_deref().filter(|_| !shaders.is_empty()) else { return Ok(()) };
        anyhow::ensure!(!self.is_input(path), "{} would replace an input", path.display());
        let json = serde_json::to_string_pretty(&Report { format: 1, shaders })? + "\n";
        Ok(write_file(path, json.as_bytes())?)
    }

    fn is_input(&self, path: &Path) -> bool {
        path.canonicalize()
            .is_ok_and(|path| self.paths.iter().any(|input| input.canonicalize().is_ok_and(|at| at == path)))
    }
}
