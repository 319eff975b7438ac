//! `bench-scaling`: how time and memory grow with the size of a shader, and how soon too large a one is refused.

mod shapes;

use std::process::Command;

use anyhow::{Context, Result, ensure};
use wavesmith::{Abi, Chip, Compiler, Options};

use super::{memory, timing};

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value = "gfx1100", value_parser = |name: &str| Chip::find(name).ok_or("unknown GPU"))]
    gpu: &'static Chip,
    /// In SPIR-V instructions
    #[arg(long, value_delimiter = ',', default_value = "10000,100000,1000000")]
    sizes: Vec<usize>,
    /// Keep only the shapes whose name contains this text
    #[arg(long, value_name = "TEXT", default_value = "")]
    filter: String,
    /// Also show where the time goes
    #[arg(long)]
    passes: bool,
    /// Measure in this process, and print only the rows
    #[arg(long, hide = true)]
    rows: bool,
}

fn print_rows(name: &str, words: &[u32], options: &Options) -> Result<()> {
    let count = crate::shaders::instructions(words).count() as f64;
    let (before, mut compiler) = (memory("VmRSS")?, Compiler::new());
    let shader = compiler.compile(words, options).with_context(|| format!("{name} at {count}"))?.remove(0);
    let bytes = 1024.0 * memory("VmHWM")?.saturating_sub(before) as f64 / count;
    let ns = 1e9 * timing::least_of(5, || Compiler::new().compile(words, options)).cpu / count;
    println!("| {name} | {count} | {} | {ns:.0} | {bytes:.0} |", shader.statistics().instructions);
    for (pass, time) in compiler.pass_times() {
        println!("| {name}: {pass} | | | {:.0} | |", 1e9 * time.as_secs_f64() / count);
    }
    Ok(())
}

pub fn run(args: &Args) -> Result<()> {
    let options = Options { gpu: args.gpu, abi: Abi::Vulkan, time_passes: args.passes, ..Options::default() };
    let shapes = shapes::GROWING.into_iter().filter(|(name, _)| name.contains(&args.filter));
    let mut cases = shapes.flat_map(|shape| args.sizes.iter().map(move |&size| (shape, size)));
    if args.rows {
        return cases.try_for_each(|((name, shape), size)| print_rows(name, &shape(size), &options));
    }
    println!("For each SPIR-V instruction, on a compiler's first use.\n");
    println!("| shape | SPIR-V instructions | machine instructions | ns | bytes |\n|---|--:|--:|--:|--:|");
    for ((name, _), size) in cases {
        // A process of its own has no freed memory to reuse, which would hide what the compile needs.
        let mut child = Command::new(std::env::current_exe()?);
        child.args(["bench-scaling", "--rows", "--gpu", args.gpu.name, "--filter", name, "--sizes", &size.to_string()]);
        ensure!(child.args(args.passes.then_some("--passes")).status()?.success(), "{name} failed at {size}");
    }
    println!("\n| past the limit of | ms until it is refused | message |\n|---|--:|---|");
    for (name, shape) in shapes::EXCESSIVE.into_iter().filter(|(name, _)| name.contains(&args.filter)) {
        let (words, mut message) = (shape(), None);
        let time = timing::least_of(3, || message = Compiler::new().compile(&words, &options).err());
        ensure!(message.is_some(), "a module past the limit of {name} was compiled");
        println!("| {name} | {:.0} | {} |", 1e3 * time.cpu, message.map(|error| error.message).unwrap_or_default());
    }
    Ok(())
}

#[test]
fn every_shape_compiles_to_code_that_grows_with_it() {
    let options = Options { verify: true, ..Options::default() };
    for (name, shape) in shapes::GROWING {
        let [small, large] =
            [4000, 12_000].map(|size| Compiler::new().compile(&shape(size), &options).unwrap()[0].code.len());
        assert!(2 * large > 3 * small && small > 500, "{name}: {small} and {large} dwords");
    }
}
