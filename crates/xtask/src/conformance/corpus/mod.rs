//! Runs production shaders on seeded inputs, and compares the emulator with the interpreter and with lavapipe.

mod data;
mod expectation;
mod scene;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow};
use wavesmith::ir::{self, Module};
use wavesmith::{Abi, Wave};
use wavesmith_runner::{Device, Emulator, Interpreter, Shader};

use super::{Outcome, Selection, Target};
use crate::lavapipe::Lavapipe;
use crate::shaders::contain;
use expectation::{Contents, Expectation, Tolerance, interpret};
use scene::Scene;

const EXPECTED_FAILURES: &str = include_str!("expected-failures.txt");
const EXPECTED_LAVAPIPE_FAILURES: &str = include_str!("expected-lavapipe-failures.txt");

const OURS: Tolerance = Tolerance { spreads: 8.0, relative: 1e-6, absolute: 0.0 };
/// Its library functions are other approximations than ours.
const LAVAPIPE: Tolerance = Tolerance { spreads: 64.0, relative: 1e-4, absolute: 1e-6 };
const LAVAPIPE_SUBGROUP_SIZE: u32 = 8;

const VARIATIONS: std::ops::Range<u64> = 2..6;
/// Tried before a difference is believed.
const MORE_VARIATIONS: std::ops::Range<u64> = 6..22;

#[derive(clap::Args)]
pub struct Args {
    /// A folder of SPIR-V modules
    folder: PathBuf,
    /// Also requires lavapipe to agree, on scenes that do not depend on levels of detail or on the subgroup size
    #[arg(long)]
    lavapipe: bool,
    /// Interprets the optimised IR instead of emulating machine code
    #[arg(long)]
    ir: bool,
    /// Allocates with very few registers
    #[arg(long)]
    force_spills: bool,
    #[command(flatten)]
    selection: Selection,
}

/// A module's scene, and what it must give at each wave size.
struct Case {
    scene: Scene,
    wave32: Expectation,
    wave64: Expectation,
    /// How lavapipe's results compare with the interpreter's, if that was asked.
    verdict: Result<(), String>,
}

/// A case, or why a module has none.
type Prepared = Result<Case, &'static str>;

pub fn run(args: &Args) -> Result<()> {
    let files = walkdir::WalkDir::new(&args.folder).into_iter().map(|entry| Ok(entry?.into_path()));
    let files = files.collect::<Result<Vec<_>>>()?;
    let modules = files.iter().filter(|path| path.extension().is_some_and(|extension| extension == "spv"));
    let names = modules.filter_map(|path| Some(path.strip_prefix(&args.folder).ok()?.to_str()?.to_owned())).collect();
    let lavapipe = args.lavapipe.then(Lavapipe::new).transpose()?.map(Mutex::new);
    // A module's targets come one after another, and share its case.
    let (open, last_target) = (Mutex::new(HashMap::new()), args.selection.targets().pop().context("no such target")?);
    let expected = if args.lavapipe { EXPECTED_LAVAPIPE_FAILURES } else { EXPECTED_FAILURES };
    args.selection.check(names, expected, |name, target| {
        let known = open.lock().expect("nothing panics under the lock").remove(name);
        let prepared: Arc<Result<Prepared>> =
            known.unwrap_or_else(|| Arc::new(contain(|| args.prepare(name, lavapipe.as_ref()))));
        if target.to_string() != last_target.to_string() {
            open.lock().expect("nothing panics under the lock").insert(name.to_owned(), prepared.clone());
        }
        match &*prepared {
            Ok(Ok(case)) => contain(|| args.check(case, target)).map(|()| Outcome::Passed),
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
    fn prepare(&self, name: &str, lavapipe: Option<&Mutex<Lavapipe>>) -> Result<Prepared> {
        let shader = Shader::new(std::fs::read(self.folder.join(name))?);
        let entries = wavesmith::spirv::entry_points(&wavesmith::spirv::words_from_bytes(&shader.spirv)?)?;
        let entry = entries.into_iter().next().context("no entry point")?;
        let shader = Shader { entry: Some(entry.name), ..shader };
        let target = ir::Target { simplify: false, ..ir::Target::machine(64) };
        let module = match shader.read(entry.stage.context("an unsupported stage")?, target) {
            Err(error) if error.to_string().to_lowercase().contains("cooperative") => {
                return Ok(Err("cooperative matrices"));
            }
            module => module?,
        };
        let (scenes, mut reason) = self.scenes(&shader, &module)?;
        let mut best: Option<(usize, Case)> = None;
        for (scene, reference) in scenes {
            match self.case(scene, reference) {
                Err(error) => reason = excuse(error)?,
                Ok(case) => {
                    let ((written, checked), (_, checked32)) =
                        (case.wave64.written(&case.scene), case.wave32.written(&case.scene));
                    let checked = checked.min(checked32);
                    reason = "writes nothing that is well defined";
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
        match lavapipe {
            Some(_) if case.scene.has_pointers => return Ok(Err("needs physical pointers")),
            Some(lavapipe) => {
                let run = |memory: &mut _| lavapipe.lock().expect("no run panics").run(&case.scene.job, memory);
                let verdict = case
                    .scene
                    .play(run)
                    .and_then(|(theirs, ())| judge(&case.scene, &case.wave64, 64, &theirs, LAVAPIPE));
                case.verdict = verdict.map_err(|error| format!("lavapipe: {error:#}"));
            }
            None => {}
        }
        Ok(Ok(case))
    }

    /// The scenes in which the module writes something, those that reach the most of its code first.
    /// Also says why there are none, if so.
    fn scenes(&self, shader: &Shader, module: &Module) -> Result<(Vec<(Scene, Contents)>, &'static str)> {
        let (mut scenes, mut reason) = (Vec::new(), "writes nothing");
        for (style, index) in data::STYLES.into_iter().zip(0..) {
            let scene = Scene::new(shader, module, style, self.selection.seed << 8 | index, !self.lavapipe);
            match interpret(&scene, 64, 0) {
                Ok((contents, _)) if scene.regions.iter().map(|region| &region.bytes).eq(&contents) => {}
                Ok((contents, report)) => scenes.push((report.reached, scene, contents)),
                Err(error) => reason = excuse(error)?,
            }
        }
        scenes.sort_by_key(|&(reached, ..)| std::cmp::Reverse(reached));
        Ok((scenes.into_iter().map(|(_, scene, contents)| (scene, contents)).collect(), reason))
    }

    fn case(&self, scene: Scene, reference: Contents) -> Result<Case> {
        let mut wave64 = Expectation::new(reference);
        wave64.vary(&scene, 64, VARIATIONS)?;
        let wave32 = if self.lavapipe {
            for subgroup_size in [32, LAVAPIPE_SUBGROUP_SIZE] {
                wave64.vary(&scene, subgroup_size, 0..2)?;
            }
            wave64.clone()
        } else {
            let mut wave32 = Expectation::new(interpret(&scene, 32, 0)?.0);
            wave32.vary(&scene, 32, VARIATIONS)?;
            wave32
        };
        Ok(Case { scene, wave32, wave64, verdict: Ok(()) })
    }

    fn check(&self, Case { scene, wave32, wave64, verdict }: &Case, target: Target) -> Result<()> {
        let expectation = if target.wave == 32 { wave32 } else { wave64 };
        let check = |device: &(dyn Device + Sync)| {
            let (contents, ()) = scene.play(|memory| Ok(in_order(|| device.run(&scene.job, memory))??))?;
            judge(scene, expectation, target.wave, &contents, OURS)
        };
        let optimized = || check(&Interpreter { optimize: true, ..Interpreter::new(target.wave) });
        let abis = if scene.stage == ir::Stage::Compute { &[Abi::Vulkan, Abi::Hsa][..] } else { &[Abi::Vulkan] };
        if self.ir {
            optimized()?;
        }
        for &abi in abis.iter().filter(|_| !self.ir) {
            let mut emulator = Emulator::new(target.chip, Wave::from_lanes(target.wave).context("a wave size")?, abi);
            emulator.compiler.force_spills = self.force_spills;
            emulator.machine.checks_derivatives =
                scene.stage == ir::Stage::Fragment && interpret(scene, target.wave, 0)?.1.undefined_use.is_none();
            check(&emulator).map_err(|error| match optimized() {
                Ok(()) => error.context(abi.name()),
                Err(error) => error.context("the optimised IR"),
            })?;
        }
        verdict.clone().map_err(|error| anyhow!(error))
    }
}

fn judge(scene: &Scene, expectation: &Expectation, wave: u32, contents: &Contents, tolerance: Tolerance) -> Result<()> {
    expectation.check(scene, contents, tolerance).or_else(|_| {
        let mut wider = expectation.clone();
        wider.vary(scene, wave, MORE_VARIATIONS)?;
        anyhow::ensure!(wider.written(scene).1 > 0, "nothing that it writes is well defined after all");
        wider.check(scene, contents, tolerance)
    })
}

/// Runs `work` with one thread for its workgroups, so that a race ends the same way each time.
fn in_order<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join()).map_err(|_| anyhow!("panicked"))
}
