//! Benchmarks and checks against outside tools. Each subcommand is one module, with `Args` and `run`.

pub mod conformance;
pub mod lavapipe;
pub mod shaders;
pub mod tools;

use clap::Parser;

/// Benchmarks wavesmith and checks it against outside tools
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Validates a folder of shaders with spirv-val, so that a check never blames us for a bad input
    Inputs(shaders::Args),
    /// Runs an outside test suite on the emulator
    #[command(subcommand)]
    Conformance(conformance::Suite),
}

fn main() -> anyhow::Result<()> {
    lavapipe::select_driver();
    match Task::parse() {
        Task::Inputs(args) => shaders::validate(&args),
        Task::Conformance(suite) => conformance::run(&suite),
    }
}
