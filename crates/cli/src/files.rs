//! Where outputs go.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use wavesmith::Error;

use crate::arguments::misuse;
use crate::inputs::Input;
use crate::output::write_files;

/// The file that `-o` names, unless it names a folder.
pub fn one_file<'a>(inputs: &[PathBuf], output: &'a Path) -> anyhow::Result<Option<&'a Path>> {
    let one_input = matches!(inputs, [input] if !input.is_dir());
    if !one_input && output.is_file() {
        return Err(misuse("with several inputs, -o names a folder"));
    }
    let is_folder = output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator);
    Ok((one_input && !is_folder).then_some(output))
}

pub fn output_name(input: &Path, extension: &str) -> PathBuf {
    if input.extension().is_some_and(|found| found.eq_ignore_ascii_case("spv")) {
        input.with_extension(extension)
    } else {
        input.with_added_extension(extension)
    }
}

/// Sees to it that no output replaces an input or another output.
pub struct Files {
    inputs: HashSet<PathBuf>,
    /// The input that each output was made from.
    outputs: HashMap<PathBuf, PathBuf>,
}

impl Files {
    pub fn new(inputs: &[Input]) -> Self {
        let inputs = inputs.iter().filter_map(|input| input.path.canonicalize().ok()).collect();
        Self { inputs, outputs: HashMap::new() }
    }

    /// Lets an input's own output replace it.
    pub fn release(&mut self, input: &Path, output: &Path) {
        if let (Ok(input), Ok(output)) = (input.canonicalize(), output.canonicalize())
            && input == output
        {
            self.inputs.remove(&input);
        }
    }

    /// Writes all that was made from `input`, if every path is free.
    pub fn write(&mut self, input: &Path, outputs: &[(PathBuf, &[u8])]) -> Result<(), Error> {
        for (path, _) in outputs {
            if path.canonicalize().is_ok_and(|path| self.inputs.contains(&path)) {
                return Err(Error::new(format!("its output {} would replace an input", path.display())));
            }
            if let Some(owner) = self.outputs.get(path) {
                return Err(Error::new(format!("{} is already the output of {}", path.display(), owner.display())));
            }
            self.outputs.insert(path.clone(), input.to_owned());
        }
        write_files(outputs)
    }
}
