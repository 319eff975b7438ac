//! HLSL and Slang, through the `dxc` and `slangc` on `PATH`.
//!
//! The tool compiles a copy of the text in a scratch folder, which a `#line` gives the shader's own name.

use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;

use super::{imports, name_of, stage};
use crate::{Error, Options, Stage, Translation};

/// With no stage, the entry points are the functions that have a `[shader("...")]` attribute.
pub fn dxc(text: &str, path: &Path, options: &Options) -> Result<Translation<'static>, Error> {
    let mut dxc = Command::new("dxc");
    let environment = ["1.0", "1.0", "1.0", "1.1", "1.1spirv1.4", "1.2"][usize::from(options.spirv_version.min(5))];
    dxc.args(["-spirv", &format!("-fspv-target-env=vulkan{environment}"), "-fspv-debug=line"]);
    let stage = stage(path, options).filter(|stage| !stage.is_ray_tracing());
    let profile = match stage {
        Some(Stage::Vertex) => "vs_6_6",
        Some(Stage::Fragment) => "ps_6_6",
        Some(Stage::Compute) => "cs_6_6",
        Some(Stage::TessellationControl) => "hs_6_6",
        Some(Stage::TessellationEvaluation) => "ds_6_6",
        Some(Stage::Geometry) => "gs_6_6",
        Some(Stage::Task) => "as_6_6",
        Some(Stage::Mesh) => "ms_6_6",
        _ => "lib_6_6",
    };
    dxc.args(["-T", profile]);
    if stage.is_some() {
        dxc.args(["-E", options.entry.as_deref().unwrap_or("main")]);
    }
    run(dxc.arg("-Fo"), "shader.hlsl", text, path, options)
}

/// With no stage, the entry points are the functions that have a `[shader("...")]` attribute.
pub fn slangc(text: &str, path: &Path, options: &Options) -> Result<Translation<'static>, Error> {
    let mut slangc = Command::new("slangc");
    // Its optimiser is a library of its own, which not every installation has, and ours follows anyway.
    slangc.args(["-target", "spirv", "-fvk-use-entrypoint-name", "-g1", "-O0"]);
    if let Some(stage) = stage(path, options) {
        let stage = match stage {
            Stage::TessellationControl => "hull".into(),
            Stage::TessellationEvaluation => "domain".into(),
            Stage::Task => "amplification".into(),
            other => other.name().replace('_', ""),
        };
        slangc.args(["-entry", options.entry.as_deref().unwrap_or("main"), "-stage", &stage]);
    }
    run(slangc.arg("-o"), "shader.slang", text, path, options)
}

/// `tool` ends with the option that names its output.
fn run(
    tool: &mut Command,
    name: &str,
    text: &str,
    path: &Path,
    options: &Options,
) -> Result<Translation<'static>, Error> {
    let program = tool.get_program().display().to_string();
    let failed = |error: std::io::Error| Error::new(format!("cannot run {program}: {error}"));
    let scratch = tempfile::tempdir().map_err(failed)?;
    let (input, output) = (scratch.path().join(name), scratch.path().join("shader.spv"));
    std::fs::write(&input, format!("#line 1 \"{}\"\n{text}", name_of(path))).map_err(failed)?;
    tool.arg(&output).arg(&input);
    let beside = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    for folder in [beside].into_iter().chain(options.include_folders.iter().map(AsRef::as_ref)) {
        tool.arg("-I").arg(folder);
    }
    tool.args(options.defines.iter().map(|(name, value)| format!("-D{name}={value}")));
    let result = tool.output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => Error::new(format!("this language needs {program} on PATH; the Vulkan SDK has it")),
        _ => failed(error),
    })?;
    if !result.status.success() {
        let log = String::from_utf8_lossy(&result.stderr);
        let cause = if log.trim().is_empty() { result.status.to_string() } else { log.trim().to_owned() };
        let has_entry = stage(path, options).is_some() || text.contains("[shader(");
        let hint = if has_entry { "" } else { " (no function has a [shader] attribute, so give --stage)" };
        return Err(Error::new(format!("{program} failed{hint}:\n{cause}")));
    }
    let spirv = wavesmith_spirv::words_from_bytes(&std::fs::read(output).map_err(failed)?)?.into_owned();
    Ok(Translation { spirv: spirv.into(), headers: imports::find(text, path, &options.include_folders) })
}
