//! Outside compilers' code for R600 to Cayman. It must decode and encode to the same bits, print as they print it,
//! keep our rules, and compute the right values on the emulator.

mod listing;
mod mesa;
mod opencl;

use anyhow::{Context, Result};
use wavesmith_r600_isa::Chip;

use super::piglit::Kind;
use super::{Selection, fragment, piglit};
pub use mesa::serve;

const EXPECTED_MESA_FAILURES: &str = include_str!("mesa/expected-failures.txt");

#[derive(Clone, Copy, clap::ValueEnum)]
enum Suite {
    /// piglit's OpenCL tests, built by clang
    Opencl,
    /// piglit's compute, vertex and fragment tests, built by Mesa
    Piglit,
    /// Our scenes, built by Mesa, against lavapipe's results
    Fragment,
}

#[derive(clap::Args)]
#[command(mut_arg("target", |option| option.help("The chips, such as rv770,cypress; by default, those that suit the suite")))]
pub struct Args {
    suite: Suite,
    #[command(flatten)]
    selection: Selection,
}

pub fn run(Args { suite, selection }: &Args) -> Result<()> {
    let named = |name| Chip::from_name(name).with_context(|| format!("there is no chip {name}"));
    let chips = match suite {
        _ if !selection.target.is_empty() => selection.target.split(',').map(named).collect::<Result<_>>()?,
        Suite::Opencl | Suite::Fragment => vec![Chip::CYPRESS, Chip::CAYMAN],
        Suite::Piglit => Chip::REPRESENTATIVES.to_vec(),
    };
    match suite {
        Suite::Opencl => opencl::run(selection, &chips),
        Suite::Piglit => {
            piglit::check_on(selection, &[Kind::Compute, Kind::Graphics], &chips, EXPECTED_MESA_FAILURES, mesa::device)
        }
        Suite::Fragment => fragment::check_on(selection, &chips, EXPECTED_MESA_FAILURES, mesa::device),
    }
}
