//! `test`: runs AmberScript on the emulator or the interpreter.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use wavesmith::{Abi, Error, Options, Source, Stage, Wave};
use wavesmith_runner::emu::Memory;
use wavesmith_runner::{Device, Emulator, Interpreter, Job, amber};

use crate::arguments::{DEFAULT_GPU, Jobs, Preprocessor, Processor, parse_abi, parse_device, parse_wave};
use crate::batch;
use crate::inputs::{self, Input};
use crate::output::{Console, describe};

#[derive(clap::Args)]
pub struct Args {
    /// AmberScript files, or folders to search for .amber files
    #[arg(required = true, value_name = "SCRIPT")]
    scripts: Vec<PathBuf>,
    /// The GPU to emulate, or `ir` to interpret the shaders instead
    #[arg(long, value_name = "NAME", default_value = DEFAULT_GPU, value_parser = parse_device)]
    gpu: Processor,
    /// The wave size, unless a script requires one [default: 64, or 32 for workgroups of up to 32]
    #[arg(long, value_name = "32|64", value_parser = parse_wave)]
    wave: Option<Wave>,
    /// How a compute shader finds its resources
    #[arg(long, default_value = Abi::Vulkan.name(), value_parser = parse_abi())]
    abi: Abi,
    #[command(flatten)]
    preprocessor: Preprocessor,
    #[command(flatten)]
    jobs: Jobs,
}

pub fn run(args: &Args, console: &mut Console) -> Result<()> {
    let is_script = |path: &Path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("amber"));
    let scripts = inputs::find(&args.scripts, ".amber files", is_script);
    let work =
        |_: &mut _, script: &Input| Ok(amber::run(&wavesmith::read_text(&script.path)?, &script.path, &mut &*args));
    let mut passed = 0;
    batch::run(&scripts, &args.jobs, work, |script, report| {
        let report = report.unwrap_or_else(|error| amber::Report { stopped_by: Some(error), ..Default::default() });
        report.failures().for_each(|failure| console.fail(describe(&script.path, failure)));
        let has_passed = report.failures().next().is_none();
        passed += usize::from(has_passed);
        let (verdict, held) =
            (if has_passed { "ok  " } else { "FAIL" }, report.expectations - report.differences.len());
        Ok(console.print(format!(
            "{verdict} {}: {held} of {} expectations hold\n",
            script.path.display(),
            report.expectations
        ))?)
    })?;
    Ok(console.print(format!("{passed} passed, {} failed\n", scripts.len() - passed))?)
}

impl amber::Host for &Args {
    fn translate(&mut self, source: &Source, stage: Stage) -> Result<Vec<u8>, Error> {
        let words = source.to_spirv(&Options { stage: Some(stage), ..self.preprocessor.options() })?;
        Ok(words.iter().flat_map(|word| word.to_le_bytes()).collect())
    }

    fn assemble(&mut self, text: &str, environment: &str) -> Result<Vec<u8>, Error> {
        amber::assemble(Command::new("spirv-as"), text, environment)
    }

    fn run(&mut self, job: &Job, required_subgroup_size: Option<u32>, memory: &mut Memory) -> Result<(), Error> {
        match self.gpu {
            Processor::Interpreter => {
                let lanes = required_subgroup_size.or(self.wave.map(Wave::lanes)).unwrap_or(64);
                Ok(Interpreter::new(lanes).run(job, memory)?)
            }
            Processor::Gpu(gpu) => {
                let wave = required_subgroup_size.map(amber::required_wave).transpose()?.or(self.wave);
                let compiler = Options { gpu, wave, abi: self.abi, ..Options::default() };
                Ok(Emulator { compiler, ..Emulator::default() }.run(job, memory)?)
            }
        }
    }
}
