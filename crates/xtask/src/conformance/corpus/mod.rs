//! Runs production shaders on seeded inputs, and compares the emulator with the interpreter and with lavapipe.

mod before_after;
mod data;
mod executed;
mod expectation;
mod program;
mod scene;
mod split;
mod split_report;
mod variants;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow};
use wavesmith::{Abi, Chip, Wave, ir};
use wavesmith_runner::{Device, Emulator, Interpreter};

use super::{Outcome, Selection, Target, rewrite};
use crate::driver::Vulkan;
use crate::shaders::{self, contain};
use expectation::{Contents, Expectation, Tolerance, interpret};
use program::Program;
use scene::{Purpose, Scene};

const EXPECTED_FAILURES: &str = include_str!("expected-failures.txt");
const EXPECTED_LAVAPIPE_FAILURES: &str = include_str!("expected-lavapipe-failures.txt");

const OURS: Tolerance = Tolerance { spreads: 8.0, relative: 1e-6, absolute: 0.0 };
/// Its library functions are other approximations than ours.
const LAVAPIPE: Tolerance = Tolerance { spreads: 64.0, relative: 1e-4, absolute: 1e-6 };
const LAVAPIPE_SUBGROUP_SIZE: u32 = 8;

/// A scene that takes more steps than this is the last choice.
const SLOW_SCENE: u64 = 100_000;
/// No more styles are tried after this many steps, once there is a scene.
const SEARCH_STEPS: u64 = 200_000;

const COOPERATIVE: &str = "lavapipe has no cooperative matrices of this size";
const POINTERS: &str = "needs physical pointers";
const UNDEFINED: &str = "writes nothing that is well defined";

const VARIATIONS: std::ops::Range<u64> = 2..6;
/// Tried before a difference is believed.
const MORE_VARIATIONS: std::ops::Range<u64> = 6..22;

#[derive(clap::Args)]
pub struct Args {
    /// A folder of SPIR-V modules or GLSL shaders
    folder: PathBuf,
    /// Also requires lavapipe to agree, on scenes that do not depend on levels of detail or on the subgroup size
    #[arg(long, conflicts_with = "rewrite")]
    lavapipe: bool,
    #[command(flatten)]
    rewrite: rewrite::Args,
    /// Checks position-only shaders, linked pairs and depth passes instead
    #[arg(long, conflicts_with_all = ["rewrite", "lavapipe", "ir"])]
    variants: bool,
    /// Checks fragment shaders that are split in this way instead
    #[arg(long, value_name = "CUT", conflicts_with_all = ["rewrite", "lavapipe", "ir", "variants"])]
    split: Option<split::Cut>,
    /// Requires each vertex shader's position-only variant to give the full shader's depths on the driver, bit for
    /// bit. With `--linked`, the same of each pair's depth pass
    #[arg(long, group = "rewrite")]
    position_only: bool,
    /// Counts the instructions that our code and ACO's run instead
    #[arg(long, conflicts_with_all = ["rewrite", "lavapipe", "ir", "variants"])]
    executed: bool,
    /// Interprets the optimised IR instead of emulating machine code
    #[arg(long)]
    ir: bool,
    /// Allocates with very few registers
    #[arg(long)]
    force_spills: bool,
    #[command(flatten)]
    selection: Selection,
}

/// A scene, and what one plain run of it gave.
struct Candidate {
    scene: Scene,
    contents: Contents,
    report: ir::interpret::Report,
}

/// A module's scene, and what it must give at each wave size.
struct Case {
    scene: Scene,
    wave32: Expectation,
    wave64: Expectation,
    /// No undefined value, such as a derivative in divergent control flow, matters in it.
    is_defined: bool,
    has_matrices: bool,
    /// How lavapipe's results compare with the interpreter's, if that was asked.
    verdict: Result<Outcome, String>,
}

/// A case, or why a module has none.
type Prepared = Result<Case, &'static str>;

pub fn run(args: &Args) -> Result<()> {
    let files = walkdir::WalkDir::new(&args.folder).into_iter().map(|entry| Ok(entry?.into_path()));
    let files = files.collect::<Result<Vec<_>>>()?;
    let modules = files.iter().filter(|path| shaders::is_shader(path));
    let names = modules.filter_map(|path| Some(path.strip_prefix(&args.folder).ok()?.to_str()?.to_owned())).collect();
    if let Some(rewrite) = args.rewrite.chosen(args.position_only) {
        return before_after::run(args, rewrite, names);
    }
    if args.executed {
        return executed::run(args, names);
    }
    if let Some(cut) = args.split {
        return split::run(args, cut, names);
    }
    if args.variants {
        return variants::run(args, names);
    }
    let lavapipe = args.lavapipe.then(Vulkan::lavapipe).transpose()?;
    // A module's targets come one after another, and share its case.
    let (open, runs) = (Mutex::new(HashMap::new()), args.selection.runs_per_test(args.selection.targets().len()));
    let expected = if args.lavapipe { EXPECTED_LAVAPIPE_FAILURES } else { EXPECTED_FAILURES };
    args.selection.check(names, expected, |name, target| {
        let known = open.lock().expect("nothing panics under the lock").remove(name);
        let (prepared, left): (Arc<Result<Prepared>>, usize) =
            known.unwrap_or_else(|| (Arc::new(contain(|| args.prepare(name, lavapipe.as_ref()))), runs));
        if left > 1 {
            open.lock().expect("nothing panics under the lock").insert(name.to_owned(), (prepared.clone(), left - 1));
        }
        match &*prepared {
            Ok(Ok(case)) => contain(|| args.check(case, target, false)),
            Ok(Err(reason)) => Ok(Outcome::Skipped(reason)),
            Err(error) => Err(anyhow!("{error:#}")),
        }
    })
}

/// Why a scene that stopped the reference proves nothing. Any other error is a fault of ours.
fn excuse(error: anyhow::Error) -> Result<&'static str> {
    let excuses = [
        ("step limit", "reaches the step limit"),
        ("index out of range", "indexes out of range"),
        ("no allocation holds", "follows a stray pointer"),
    ];
    excuses.iter().find(|(sign, _)| error.to_string().contains(sign)).map(|excuse| excuse.1).ok_or(error)
}

impl Args {
    fn prepare(&self, name: &str, lavapipe: Option<&Vulkan>) -> Result<Prepared> {
        let program = Program::load(&self.folder, name)?;
        if program.has_matrices() && lavapipe.is_some() {
            return Ok(Err(COOPERATIVE));
        }
        let (scenes, mut reason) = self.scenes(&program, 64)?;
        let mut best: Option<(usize, Case)> = None;
        for candidate in scenes.into_iter().take(3) {
            match self.case(candidate, program.has_subgroups() && !program.has_matrices()) {
                Err(error) => reason = excuse(error)?,
                Ok(case) => {
                    let ((written, checked), (_, checked32)) =
                        (case.wave64.written(&case.scene), case.wave32.written(&case.scene));
                    let checked = checked.min(checked32);
                    reason = UNDEFINED;
                    if checked > best.as_ref().map_or(0, |best| best.0) {
                        best = Some((checked, case));
                    }
                    if 2 * checked >= written {
                        break;
                    }
                }
            }
        }
        let Some((_, mut case)) = best else { return Ok(Err(reason)) };
        case.has_matrices = program.has_matrices();
        if let Some(lavapipe) = lavapipe {
            if case.scene.has_pointers {
                return Ok(Err(POINTERS));
            }
            let run = |memory: &mut _| lavapipe.run(&case.scene.job, memory);
            let verdict = case.scene.play(run).and_then(|(theirs, ())| {
                judge(&case.scene, &case.wave64, [64, LAVAPIPE_SUBGROUP_SIZE], &theirs, LAVAPIPE)
            });
            case.verdict = verdict.map_err(|error| format!("lavapipe: {error:#}"));
        }
        Ok(Ok(case))
    }

    /// The scenes in which the module writes something, best first: quick, well defined, and reaching much of its code.
    /// Also says why there are none, if so.
    fn scenes(&self, program: &Program, subgroup_size: u32) -> Result<(Vec<Candidate>, &'static str)> {
        let (mut scenes, mut reason, mut steps) = (Vec::new(), "writes nothing", 0);
        let purpose = Purpose { has_levels: !self.lavapipe, is_depth_pass: self.position_only };
        for (style, index) in data::STYLES.into_iter().zip(0..) {
            if steps > SEARCH_STEPS && !scenes.is_empty() {
                break;
            }
            let scene = Scene::new(program, style, self.selection.seed << 8 | index, purpose);
            match interpret(&scene, subgroup_size, 0) {
                Ok((contents, report)) => {
                    steps += report.steps;
                    if !scene.regions.iter().map(|region| &region.bytes).eq(&contents) {
                        scenes.push(Candidate { scene, contents, report });
                    }
                }
                Err(error) => (reason, steps) = (excuse(error)?, steps + SLOW_SCENE / 2),
            }
        }
        scenes.sort_by_key(|Candidate { report, .. }| {
            (report.steps > SLOW_SCENE, report.undefined_use.is_some(), std::cmp::Reverse(report.reached))
        });
        Ok((scenes, reason))
    }

    fn case(&self, Candidate { scene, contents, report }: Candidate, has_subgroups: bool) -> Result<Case> {
        let mut wave64 = Expectation::new(contents);
        wave64.vary(&scene, 64, VARIATIONS)?;
        for subgroup_size in [32, LAVAPIPE_SUBGROUP_SIZE].into_iter().filter(|_| self.lavapipe && has_subgroups) {
            wave64.vary(&scene, subgroup_size, 0..2)?;
        }
        let mut wave32 = wave64.clone();
        if has_subgroups && !self.lavapipe {
            wave32 = Expectation::new(interpret(&scene, 32, 0)?.0);
            wave32.vary(&scene, 32, VARIATIONS)?;
        }
        Ok(Case {
            scene,
            wave32,
            wave64,
            is_defined: report.undefined_use.is_none(),
            has_matrices: false,
            verdict: Ok(Outcome::Passed),
        })
    }

    fn check(
        &self,
        Case { scene, wave32, wave64, is_defined, has_matrices, verdict }: &Case,
        target: Target,
        link: bool,
    ) -> Result<Outcome> {
        // Such a shader gives each subgroup a tile, and so is written for one subgroup size.
        if *has_matrices && !(target.has_matrices() && target.wave == 64) {
            return Ok(Outcome::Skipped("it needs cooperative matrices in wave64"));
        }
        let expectation = if target.wave == 32 { wave32 } else { wave64 };
        let check = |device: &(dyn Device + Sync)| {
            let (contents, ()) = scene.play(|memory| Ok(in_order(|| device.run(&scene.job, memory))??))?;
            judge(scene, expectation, [target.wave; 2], &contents, OURS)
        };
        let optimized = || check(&Interpreter { optimize: true, ..Interpreter::new(target.wave) });
        let outcome = if self.ir {
            optimized()?
        } else {
            // Each chip and each wave size gets both ABIs.
            let abi = if (target.chip == Chip::GFX1100) == (target.wave == 32) { Abi::Hsa } else { Abi::Vulkan };
            let mut emulator = Emulator::new(target.chip, Wave::from_lanes(target.wave).context("a wave size")?, abi);
            (emulator.compiler.force_spills, emulator.link) = (self.force_spills, link);
            emulator.machine.checks_derivatives = *is_defined && !scene.has_nested_derivatives;
            check(&emulator).map_err(|error| optimized().context("the optimised IR").err().unwrap_or(error))?
        };
        if outcome == Outcome::Passed { verdict.clone().map_err(|error| anyhow!(error)) } else { Ok(outcome) }
    }
}

/// `expectation` is for subgroups of `wave` invocations, and `contents` come from a device whose subgroups have `lanes`.
fn judge(
    scene: &Scene,
    expectation: &Expectation,
    [wave, lanes]: [u32; 2],
    contents: &Contents,
    tolerance: Tolerance,
) -> Result<Outcome> {
    if expectation.check(scene, contents, tolerance).is_ok() {
        return Ok(Outcome::Passed);
    }
    let mut wider = expectation.clone();
    wider.vary(scene, wave, MORE_VARIATIONS)?;
    if lanes != wave {
        // Invocations that ran in lock step for the reference may race on the device.
        wider.vary(scene, lanes, 0..4)?;
    }
    if wider.written(scene).1 == 0 {
        return Ok(Outcome::Skipped(UNDEFINED));
    }
    wider.check(scene, contents, tolerance).map(|()| Outcome::Passed)
}

/// Runs `work` with one thread for its workgroups, so that a race ends the same way each time.
fn in_order<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join()).map_err(|_| anyhow!("panicked"))
}
