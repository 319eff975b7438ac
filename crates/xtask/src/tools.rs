//! Outside programs. A missing one is an error: no check is ever skipped.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Where the outside tools are installed: `$PEERS_HOME`, or `~/.cache/shader-peers`.
pub fn home() -> PathBuf {
    let default = || std::env::home_dir().unwrap_or_default().join(".cache/shader-peers");
    std::env::var_os("PEERS_HOME").map_or_else(default, PathBuf::from)
}

/// A command for the program `name`, from the conda environment in [`home`] or else from `PATH`.
pub fn command(name: &str) -> Command {
    let installed = home().join("conda/bin").join(name);
    Command::new(if installed.is_file() { installed.as_os_str() } else { OsStr::new(name) })
}

/// Runs `command` and returns its standard output. If it fails, the error holds all that it printed.
pub fn run(command: &mut Command) -> Result<Vec<u8>> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {name}; `.ci/run tools` installs it"))?;
    let printed = || String::from_utf8_lossy(&[&output.stdout[..], &output.stderr[..]].concat()).into_owned();
    ensure!(output.status.success(), "{name} failed ({}):\n{}", output.status, printed().trim_end());
    Ok(output.stdout)
}

/// The SPIR-V that `glslangValidator` makes of a GLSL file, for a target environment such as `vulkan1.3`.
pub fn glslang(path: &Path, environment: &str) -> Result<Vec<u8>> {
    glslang_with(path, environment, &[])
}

/// The same, with more options.
pub fn glslang_with(path: &Path, environment: &str, options: &[&str]) -> Result<Vec<u8>> {
    let output = tempfile::NamedTempFile::new()?;
    run(command("glslangValidator")
        .args(options)
        .args(["-V", "--target-env", environment, "-o"])
        .arg(output.path())
        .arg(path))?;
    Ok(std::fs::read(output.path())?)
}
