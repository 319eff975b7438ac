//! `mutate`: damages valid SPIR-V, and sees that compiling and optimising it end soon, in little memory, with a result or
//! an error. A case depends only on the inputs and its number, so `--first N --count 1` repeats it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use rustix::time::{ClockId, clock_gettime};
use wavesmith::{Abi, Chip, Compiler, Error, Options, SpirvOptions};

use crate::shaders::{self, Shader, contain};

/// Of a thread's own time, for one case.
const SLOW: Duration = Duration::from_secs(5);
/// With no case finished for this long, one is taken to hang.
const HUNG: Duration = Duration::from_secs(120);
const MAX_MIB: u64 = 1024;
const HEADER_WORDS: usize = 5;
const EDGES: [u32; 14] = [0, 1, 2, 3, 5, 16, 31, 32, 64, 1025, 0xffff, 0x10_0000, 0x8000_0000, u32::MAX];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    shaders: shaders::Args,
    /// How many damaged modules to try
    #[arg(long, default_value = "10000")]
    count: u64,
    /// The number of the first
    #[arg(long, default_value = "0")]
    first: u64,
    /// Where each one that fails is saved
    #[arg(long, value_name = "FOLDER", default_value = "target/mutants")]
    keep: PathBuf,
    /// Use this many threads
    #[arg(short, default_value = "2")]
    jobs: usize,
}

struct Seed {
    words: Vec<u32>,
    instructions: Vec<Range<usize>>,
}

#[derive(Default)]
struct Tally {
    next: AtomicU64,
    accepted: AtomicU64,
    failed: AtomicU64,
    slowest_micros: AtomicU64,
}

pub fn run(args: &Args) -> Result<()> {
    let mut seeds = args.shaders.check_each(|Shader { words, .. }| Ok(Seed::new(words.clone())))?;
    seeds.sort_by_key(|seed| seed.words.len());
    let tally = Tally::default();
    let current: Vec<AtomicU64> = (0..args.jobs).map(|_| AtomicU64::new(0)).collect();
    std::thread::scope(|scope| {
        // Each has Rust's usual 2 MiB of stack.
        let workers: Vec<_> =
            current.iter().map(|current| scope.spawn(|| work(args, &seeds, &tally, current))).collect();
        let mut progress = (0, std::time::Instant::now());
        while !workers.iter().all(|worker| worker.is_finished()) {
            std::thread::sleep(Duration::from_millis(100));
            let oldest = current.iter().map(|case| case.load(Relaxed)).min().unwrap_or(0);
            progress = if oldest == progress.0 { progress } else { (oldest, std::time::Instant::now()) };
            if progress.1.elapsed() > HUNG || peak_mib().is_ok_and(|mib| mib > 4 * MAX_MIB) {
                eprintln!("one of the cases {current:?} hangs, or takes ever more memory");
                std::process::exit(1);
            }
        }
    });
    let [accepted, failed, slowest] = [tally.accepted, tally.failed, tally.slowest_micros].map(AtomicU64::into_inner);
    let (count, peak) = (args.count, peak_mib()?);
    println!(
        "{count} mutations of {} modules: {accepted} compiled, {failed} failed; the slowest took {} ms, and the run {peak} MiB",
        seeds.len(),
        slowest / 1000,
    );
    ensure!(failed == 0, "the failures are in {}", args.keep.display());
    ensure!(peak <= MAX_MIB, "that is over the limit of {MAX_MIB} MiB");
    Ok(())
}

fn work(args: &Args, seeds: &[Seed], tally: &Tally, current: &AtomicU64) {
    let mut compiler = Compiler::new();
    let cases = std::iter::repeat_with(|| tally.next.fetch_add(1, Relaxed)).take_while(|&done| done < args.count);
    for case in cases.map(|done| args.first + done) {
        current.store(case, Relaxed);
        let rng = &mut Rng::with_seed(case);
        // Small modules are quicker, and one change is a larger part of them.
        let words = seeds[rng.usize(..seeds.len()).min(rng.usize(..seeds.len()))].mutated(rng);
        let start = thread_time();
        let outcome = contain(|| attempt(&mut compiler, &words, rng));
        let time = thread_time() - start;
        tally.slowest_micros.fetch_max(time.as_micros() as u64, Relaxed);
        match outcome.and_then(|accepted| (time < SLOW).then_some(accepted).context("it is too slow")) {
            Ok(accepted) => _ = tally.accepted.fetch_add(accepted.into(), Relaxed),
            Err(error) => {
                compiler = Compiler::new();
                tally.failed.fetch_add(1, Relaxed);
                eprintln!("case {case}: {error:#}");
                keep(&args.keep, case, &words).unwrap_or_else(|error| eprintln!("cannot save it: {error}"));
            }
        }
    }
    current.store(u64::MAX, Relaxed);
}

/// Says whether the module compiled. An error that owns up to a bug is a failure, as a panic is.
fn attempt(compiler: &mut Compiler, words: &[u32], rng: &mut Rng) -> Result<bool> {
    let gpu = Chip::ALL[rng.usize(..Chip::ALL.len())];
    let options = Options {
        gpu,
        wave: rng.choice(gpu.waves()).copied(),
        abi: if rng.bool() { Abi::Hsa } else { Abi::Vulkan },
        position_only: rng.u8(..16) == 0,
        verify: rng.u8(..8) == 0,
        annotate: rng.bool(),
        ..Options::default()
    };
    let excuse = |error: Error| if error.message.contains("internal error") { Err(error) } else { Ok(false) };
    let output = SpirvOptions { strip_debug: rng.bool(), freeze_specs: rng.bool(), ..SpirvOptions::default() };
    compiler.optimize(words, &options, &output).map(|_| true).or_else(excuse).context("optimising")?;
    let shaders = match compiler.compile(words, &options) {
        Ok(shaders) => shaders,
        Err(error) => return excuse(error).context("compiling"),
    };
    if rng.u8(..16) == 0 {
        wavesmith::spirv::embedded_sources(words);
        shaders.iter().for_each(|shader| _ = (shader.elf(), shader.listing_with_source(|_| None)));
    }
    Ok(true)
}

impl Seed {
    fn new(words: Vec<u32>) -> Self {
        let at = |start: usize| Some(start..start + (*words.get(start)? >> 16).max(1) as usize);
        let instructions = std::iter::successors(at(HEADER_WORDS), |last| at(last.end)).collect();
        Self { words, instructions }
    }

    /// Most changes keep the instructions' lengths true, so that they reach far into the compiler.
    fn mutated(&self, rng: &mut Rng) -> Vec<u32> {
        let mut words = self.words.clone();
        let mut order = self.instructions.clone();
        for _ in 0..1 + rng.u8(..4).saturating_sub(1) {
            let index = rng.usize(..order.len());
            let near = (index + rng.usize(..17)).saturating_sub(8).min(order.len() - 1);
            let other = if rng.bool() { near } else { rng.usize(..order.len()) };
            let (inst, donor) = (order[index].clone(), order[other].clone());
            let operand = rng.usize((inst.start + 1).min(inst.end - 1)..inst.end);
            match rng.u8(..16) {
                0..3 => words[operand] = words[rng.usize(donor)],
                3..5 => words[operand] = words[(donor.start + operand - inst.start).min(donor.end - 1)],
                5 => words[operand] = words[operand].wrapping_add_signed(rng.i32(-3..=3)),
                6 | 7 => words[operand] = EDGES[rng.usize(..EDGES.len())],
                8 => words[rng.usize(..self.words.len())] ^= 1 << rng.u32(..32),
                9 => words[inst.start] = words[inst.start] & !0xffff | words[donor.start] & 0xffff,
                10 => words[inst.start] = words[inst.start] & !0xffff | rng.u32(..420),
                11 if order.len() > 1 => _ = order.remove(index),
                12 => order.insert(other, inst),
                13 => order.swap(index, other),
                14 if inst.len() > 1 => {
                    words[inst.start] = words[inst.start].wrapping_sub(1 << 16);
                    order[index].end -= 1;
                }
                _ if rng.u8(..8) == 0 => order.truncate(index + 1),
                _ => words.swap(operand, rng.usize(inst.start + 1..=inst.end).min(inst.end - 1)),
            }
        }
        std::iter::once(0..HEADER_WORDS).chain(order).flat_map(|range| &words[range]).copied().collect()
    }
}

fn keep(folder: &Path, case: u64, words: &[u32]) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    std::fs::write(folder.join(format!("{case}.spv")), shaders::bytes(words))
}

fn thread_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().expect("it is not negative")
}

fn peak_mib() -> Result<u64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB")).context("no VmHWM")?;
    Ok(kib.trim().parse::<u64>()? / 1024)
}
