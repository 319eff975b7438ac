//! Our SPIR-V output, put in the place of a job's shaders so that a Vulkan driver can run both.

use std::path::PathBuf;

use anyhow::{Context, Result};
use wavesmith::spirv::words_from_bytes;
use wavesmith::{Compiler, Options, SpirvOptions};
use wavesmith_runner::{Job, Shader, Work};

use crate::driver::Vulkan;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Runs the shaders on a Vulkan driver, as given and after our optimiser, and compares the results
    #[arg(long, group = "rewrite")]
    optimized: bool,
    /// The ICD manifest of the driver to use instead of lavapipe
    #[arg(long, value_name = "JSON", requires = "rewrite")]
    driver: Option<PathBuf>,
}

impl Args {
    pub fn chosen(&self) -> Option<Rewrite> {
        self.optimized.then_some(Rewrite::Optimized)
    }

    pub fn driver(&self) -> Result<Vulkan> {
        let driver = Vulkan::open(self.driver.as_deref())?;
        println!("on {}", driver.about.description);
        Ok(driver)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rewrite {
    /// Each stage by itself.
    Optimized,
}

impl Rewrite {
    /// What a list of expected failures calls this run.
    pub fn label(self, driver: &Vulkan) -> String {
        format!("{}-{}", ["optimized"][self as usize], driver.about.name)
    }

    /// Calls `inspect` with each module that it writes.
    pub fn apply(self, job: &Job, mut inspect: impl FnMut(&[u32]) -> Result<()>) -> Result<Job> {
        let mut job = job.clone();
        let stages = match &mut job.work {
            Work::Dispatch { shader, .. } => vec![shader],
            Work::Draw { vertex, fragment, .. } => vec![vertex, fragment],
        };
        let options = Options { verify: true, ..Options::default() };
        for shader in stages {
            let optimized =
                Compiler::default().optimize(&words_from_bytes(&shader.spirv)?, &options, &SpirvOptions::default());
            let words = optimized.context("the optimiser")?.words;
            inspect(&words)?;
            shader.spirv = Shader::from_words(&words).spirv;
        }
        Ok(job)
    }
}
