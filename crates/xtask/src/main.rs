//! Benchmarks and checks against outside tools. Each subcommand is one module, with `Args` and `run`.

pub mod aco;
mod bench;
pub mod conformance;
pub mod driver;
mod generated;
mod lines;
pub mod llvm;
mod mutate;
mod optimized;
mod pipelines;
mod round_trip;
pub mod shaders;
pub mod tools;
mod verify;
pub mod vulkan;
pub mod worker;

use clap::Parser;

/// Benchmarks wavesmith and checks it against outside tools
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Compares our compile time and code with RADV's
    Bench(bench::Args),
    /// Compares our optimiser's time and output with spirv-opt's
    BenchOpt(bench::optimizer::Args),
    /// Measures how time and memory grow with the size of a shader
    BenchScaling(bench::scaling::Args),
    /// Optimises shaders, and validates the results with spirv-val
    Optimized(shaders::Args),
    /// Links the shaders of each folder and makes their depth-pass variants, and validates those with spirv-val
    Pipelines(shaders::Args),
    #[command(hide = true)]
    RadvWorker,
    #[command(hide = true)]
    R600Worker,
    /// Compiles shaders for every target, with the IR verifier and the allocation checker on
    Verify(verify::Args),
    /// Compares random programs before and after optimisation, and as machine code
    Generated(generated::Args),
    /// Reads shaders, writes them back as SPIR-V and validates that with spirv-val
    RoundTrip(round_trip::Args),
    /// Compiles and optimises damaged SPIR-V, which must give no panic, hang or runaway memory
    Mutate(mutate::Args),
    /// Compares the code of shaders with and without their source lines
    Lines(shaders::Args),
    /// Validates a folder of shaders with spirv-val, so that a check never blames us for a bad input
    Inputs(shaders::Args),
    /// Checks our machine code, listings and ELF files against LLVM's assembler and disassembler
    #[command(subcommand)]
    Llvm(llvm::Check),
    /// Runs an outside test suite on the emulator
    #[command(subcommand)]
    Conformance(conformance::Suite),
    #[command(hide = true)]
    AcoWorker { lanes: u32 },
    #[command(hide = true)]
    DriverWorker {
        #[arg(long)]
        any: bool,
    },
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(args) => bench::run(&args),
        Task::BenchScaling(args) => bench::scaling::run(&args),
        Task::BenchOpt(args) => bench::optimizer::run(&args),
        Task::Optimized(args) => optimized::run(&args),
        Task::Pipelines(args) => pipelines::run(&args),
        Task::RadvWorker => bench::radv::serve(),
        Task::R600Worker => conformance::r600::serve(),
        Task::Verify(args) => verify::run(&args),
        Task::Generated(args) => generated::run(&args),
        Task::RoundTrip(args) => round_trip::run(&args),
        Task::Mutate(args) => mutate::run(&args),
        Task::Lines(args) => lines::run(&args),
        Task::Inputs(args) => shaders::validate(&args),
        Task::Llvm(check) => llvm::run(&check),
        Task::Conformance(suite) => conformance::run(&suite),
        Task::AcoWorker { lanes } => aco::serve(lanes),
        Task::DriverWorker { any } => driver::serve(any),
    }
}
