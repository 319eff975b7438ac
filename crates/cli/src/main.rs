//! The `wavesmith` command. `docs/cli.md` is its manual.

mod arguments;
mod batch;
mod compile;
mod depfile;
mod examples;
mod files;
mod inputs;
mod inspect;
mod opt;
mod output;
mod run;
mod site;
mod split;
mod stats;
mod test;
mod variant;
mod warnings;

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use output::Console;

/// Compiles GPU shaders to AMD machine code, and reports what they cost
#[derive(Parser)]
#[command(name = "wavesmith", version, after_help = examples::MAIN)]
enum Command {
    /// Compile shaders to machine code
    #[command(after_help = examples::COMPILE)]
    Compile(compile::Args),
    /// Report each shader's cost, or compare it with a baseline
    #[command(after_help = examples::STATS)]
    Stats(stats::Args),
    /// Optimise SPIR-V
    #[command(after_help = examples::OPT)]
    Opt(opt::Args),
    /// Split a fragment shader into coarse, pixel and sample phases
    #[command(after_help = examples::SPLIT)]
    Split(split::Args),
    /// Run a shader or an HSA code object without a GPU
    #[command(after_help = examples::RUN)]
    Run(Box<run::Args>),
    /// Run AmberScript tests without a GPU
    #[command(after_help = examples::TEST)]
    Test(test::Args),
    /// Print the instructions in an AMD GPU ELF file
    Disasm(inspect::DisasmArgs),
    /// List the GPUs that --gpu accepts
    Gpus,
    /// Print a script that completes this command's options in a shell
    #[command(after_help = examples::COMPLETIONS)]
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let mut console = Console::default();
    let result = match Command::parse() {
        Command::Compile(args) => compile::run(&args, &mut console),
        Command::Stats(args) => stats::run(&args, &mut console),
        Command::Opt(args) => opt::run(&args, &mut console),
        Command::Split(args) => split::run(&args, &mut console),
        Command::Test(args) => test::run(&args, &mut console),
        Command::Run(args) => run::run(&args, &mut console),
        Command::Disasm(args) => inspect::disasm(&args, &mut console),
        Command::Gpus => inspect::gpus(&mut console),
        Command::Completions { shell } => inspect::completions(Command::command(), shell, &mut console),
    };
    if let Err(error) = result {
        if let Some(misuse) = error.downcast_ref::<clap::Error>() {
            misuse.exit();
        }
        // A reader that has seen enough, such as `head`, is no failure.
        if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != ErrorKind::BrokenPipe) {
            console.fail(format_args!("{error:#}"));
        }
    }
    console.exit_code()
}
