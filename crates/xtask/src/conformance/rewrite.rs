//! Our SPIR-V output, put in the place of a job's shaders so that a Vulkan driver can run both.

use std::path::PathBuf;

use anyhow::{Context, Result};
use wavesmith::spirv::words_from_bytes;
use wavesmith::{Compiler, Options, SpirvOptions};
use wavesmith_runner::{Job, Shader};

use crate::driver::Vulkan;

#[derive(clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("rewrite").multiple(true))]
pub struct Args {
    /// Runs the shaders on a Vulkan driver, as given and after our optimiser, and compares the results
    #[arg(long, group = "rewrite")]
    optimized: bool,
    /// The same, with the stages of each draw linked
    #[arg(long, group = "rewrite")]
    linked: bool,
    /// The ICD manifest of the driver to use instead of lavapipe
    #[arg(long, value_name = "JSON", requires = "rewrite")]
    driver: Option<PathBuf>,
}

impl Args {
    pub fn chosen(&self, position_only: bool) -> Option<Rewrite> {
        (self.optimized || self.linked || position_only).then_some(Rewrite { linked: self.linked, position_only })
    }

    pub fn driver(&self) -> Result<Vulkan> {
        let driver = Vulkan::open(self.driver.as_deref())?;
        println!("on {}", driver.about.description);
        Ok(driver)
    }
}

/// What is done besides optimising.
#[derive(Clone, Copy)]
pub struct Rewrite {
    pub linked: bool,
    pub position_only: bool,
}

impl Rewrite {
    /// What a list of expected failures calls this run.
    pub fn label(self, driver: &Vulkan) -> String {
        let names = [["optimized", "position-only"], ["linked", "depth-pass"]];
        format!("{}-{}", names[usize::from(self.linked)][usize::from(self.position_only)], driver.about.name)
    }

    /// Calls `inspect` with each module that it writes.
    pub fn apply(self, job: &Job, mut inspect: impl FnMut(&[u32]) -> Result<()>) -> Result<Job> {
        let mut job = job.clone();
        let stages: Vec<_> = job.work.shaders_mut().into_iter().map(|(_, shader)| shader).collect();
        let given = stages.iter().map(|shader| words_from_bytes(&shader.spirv)).collect::<Result<Vec<_>, _>>()?;
        let given: Vec<&[u32]> = given.iter().map(|words| &words[..]).collect();
        let written = self.write(&given).context("the optimiser")?;
        for (shader, words) in stages.into_iter().zip(written) {
            match words {
                Some(words) => {
                    inspect(&words)?;
                    shader.spirv = Shader::from_words(&words).spirv;
                }
                None => *shader = Shader::idle(),
            }
        }
        Ok(job)
    }

    /// `None` for a fragment shader that is not needed.
    fn write(self, stages: &[&[u32]]) -> Result<Vec<Option<Vec<u32>>>> {
        let (mut compiler, output) = (Compiler::new(), SpirvOptions::default());
        let options = |position_only| Options { verify: true, position_only, ..Options::default() };
        if self.linked && stages.len() > 1 {
            let modules = compiler.optimize_linked(stages, &options(self.position_only), &output)?;
            return Ok(modules.into_iter().map(|module| Some(module?.words)).collect());
        }
        let alone = |(index, words): (usize, &&[u32])| {
            Ok(Some(
                compiler.optimize(words, &options(self.position_only && index + 2 == stages.len()), &output)?.words,
            ))
        };
        stages.iter().enumerate().map(alone).collect()
    }
}
