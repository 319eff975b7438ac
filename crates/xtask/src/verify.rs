//! `verify`: compiles shaders for each generation at each wave size, with the IR verifier and the allocation checker
//! on, and sees that a reused compiler gives what a fresh one does.

use anyhow::{Context, Result, ensure};
use wavesmith::{Abi, Chip, Compiler, Options, Stage};

use crate::shaders::{self, Shader};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    shaders: shaders::Args,
    /// Allocate with very few registers
    #[arg(long)]
    force_spills: bool,
    /// Accept, and count, a refusal whose message contains this text
    #[arg(long, value_name = "TEXT")]
    refusal: Option<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let (compiled, refused) =
        args.shaders.count_accepted(args.refusal.as_deref(), |shader| check(shader, args.force_spills))?;
    println!("{compiled} modules verify on every target; {refused} are refused as expected");
    Ok(())
}

fn check(shader: &Shader, force_spills: bool) -> Result<()> {
    let mut compiler = Compiler::new();
    for gpu in Chip::OF_EACH_GENERATION {
        for &wave in gpu.waves() {
            for abi in [Abi::Vulkan, Abi::Hsa] {
                let target = || format!("{}, wave{}, {} ABI", gpu.name, wave.lanes(), abi.name());
                let options = Options { gpu, wave: Some(wave), abi, force_spills, verify: true, ..Options::default() };
                let verified = compiler.compile(&shader.words, &options).with_context(target)?;
                let plain = Compiler::new().compile(&shader.words, &Options { verify: false, ..options })?;
                ensure!(verified == plain, "{}: a fresh compiler gives other code", target());
                if verified.iter().all(|shader| shader.stage != Stage::Compute) {
                    break;
                }
            }
        }
    }
    Ok(())
}
