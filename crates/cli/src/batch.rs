//! Works through many inputs in parallel, and hands the results on in the inputs' order.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressDrawTarget};
use rayon::prelude::*;
use wavesmith::{Compiler, Error};

use crate::arguments::Jobs;
use crate::inputs::Input;

/// How many results for each thread may wait to be handed on.
const RESULTS_PER_THREAD: usize = 64;
/// Front ends recurse as deeply as an expression nests. Pages that are never touched cost nothing.
const STACK_BYTES: usize = 256 << 20;
/// A run shorter than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);

pub fn run<T: Send>(
    inputs: &[Input],
    jobs: &Jobs,
    work: impl Fn(&mut Compiler, &Input) -> Result<T, Error> + Sync,
    mut take: impl FnMut(&Input, Result<T, Error>) -> Result<()>,
) -> Result<()> {
    // Counting the cores takes as long as a small shader does.
    let cores = || (inputs.len() > 1).then(std::thread::available_parallelism)?.ok();
    let threads = jobs.jobs.or_else(cores).map_or(1, NonZeroUsize::get);
    let threads = threads.min(inputs.len());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build()?;
    let progress = ProgressBar::with_draw_target(Some(inputs.len() as u64), ProgressDrawTarget::hidden());
    // A compiler that has grown its buffers is worth keeping.
    let idle = Mutex::new(Vec::new());
    let idle = || idle.lock().expect("nothing panics under the lock");
    let step = |input: &Input| {
        let mut compiler = idle().pop().unwrap_or_default();
        let result = input.fault.clone().map_or_else(|| contain(&mut compiler, |compiler| work(compiler, input)), Err);
        idle().push(compiler);
        result
    };
    // Each chunk is handed on while the next is worked through.
    let mut waiting = Vec::new();
    let mut hand_on =
        |done: Vec<_>| progress.suspend(|| done.into_iter().try_for_each(|(input, result)| take(input, result)));
    for chunk in inputs.chunks(threads.max(1) * RESULTS_PER_THREAD) {
        let done = std::mem::take(&mut waiting);
        pool.in_place_scope(|scope| {
            scope.spawn(|_| waiting = chunk.par_iter().with_max_len(1).map(|input| (input, step(input))).collect());
            hand_on(done)
        })?;
        if progress.is_hidden() && progress.elapsed() > PATIENCE {
            progress.set_draw_target(ProgressDrawTarget::stderr());
        }
        progress.inc(chunk.len() as u64);
    }
    hand_on(waiting)
}

/// Keeps a bug that one input meets from stopping the others.
fn contain<T>(compiler: &mut Compiler, work: impl FnOnce(&mut Compiler) -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(|| work(compiler))).unwrap_or_else(|_| {
        *compiler = Compiler::new();
        Err(Error::new("internal error: this is a bug in wavesmith"))
    })
}
