//! SPIR-V and lavapipe's verdicts, kept on disk under a hash of all that they depend on.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use anyhow::{Context, Result};
use rayon::prelude::*;

pub use wavesmith::Stage;

use crate::tools;

/// glslang takes far longer to start than to compile a test.
const BATCH: usize = 100;

pub struct Cache(PathBuf);

fn hashed(key: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

fn file_name((stage, text): &(Stage, String)) -> String {
    format!("{}.{}", hashed(text), stage.suffix())
}

impl Cache {
    pub fn open() -> Result<Self> {
        let folder = tools::home().join("converted");
        std::fs::create_dir_all(&folder)?;
        Ok(Self(folder))
    }

    /// Where the GLSL of a shader is. Its SPIR-V has `.spv` added.
    pub fn path(&self, shader: &(Stage, String)) -> PathBuf {
        self.0.join(file_name(shader))
    }

    /// Compiles the shaders that have not been tried before.
    pub fn compile<'a>(&self, shaders: impl Iterator<Item = &'a (Stage, String)>) -> Result<()> {
        let untried =
            shaders.map(|shader| (file_name(shader), &shader.1)).filter(|(name, _)| !self.0.join(name).exists());
        let untried: Vec<_> = untried.collect::<BTreeMap<_, _>>().into_iter().collect();
        untried.par_chunks(BATCH).try_for_each(|batch| self.compile_batch(batch))
    }

    fn compile_batch(&self, batch: &[(String, &String)]) -> Result<()> {
        let folder = tempfile::tempdir_in(&self.0)?;
        batch.iter().try_for_each(|(name, text)| std::fs::write(folder.path().join(name), text))?;
        let mut glslc = tools::command("glslc");
        glslc.args(["-c", "-w", "--target-env=vulkan1.2", "-fauto-bind-uniforms", "-fauto-map-locations"]);
        let output = glslc.args(batch.iter().map(|(name, _)| name)).current_dir(&folder).output();
        // A shader that glslang refuses just has no SPIR-V, but one that makes it crash must not take others along.
        if output.context("cannot run glslc; `.ci/run tools` installs it")?.status.code().is_none() && batch.len() > 1 {
            return batch.chunks(batch.len().div_ceil(2)).try_for_each(|half| self.compile_batch(half));
        }
        for entry in std::fs::read_dir(&folder)? {
            let entry = entry?;
            std::fs::rename(entry.path(), self.0.join(entry.file_name()))?;
        }
        Ok(())
    }

    /// `None` if glslang refused it.
    pub fn spirv(&self, shader: &(Stage, String)) -> Option<Vec<u8>> {
        std::fs::read(self.path(shader).with_added_extension("spv")).ok()
    }

    pub fn verdict(&self, key: impl Hash, judge: impl FnOnce() -> Result<String>) -> Result<String> {
        let path = self.0.join(hashed(key)).with_extension("verdict");
        if let Ok(verdict) = std::fs::read_to_string(&path) {
            return Ok(verdict);
        }
        let (verdict, file) = (judge()?, tempfile::NamedTempFile::new_in(&self.0)?);
        std::fs::write(&file, &verdict)?;
        file.persist(path)?;
        Ok(verdict)
    }
}
