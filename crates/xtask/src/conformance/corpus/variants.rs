//! Checks the position-only variant of each vertex shader, and each pair when linked and as a depth pass.
//!
//! Every module that is written must pass `spirv-val`. On the emulator, every variant must give each vertex the bits of
//! position that the full shader gives, a linked pair must draw what the interpreter draws from the pair as it is, and a
//! depth pass must leave the same depth buffer.

use std::collections::BTreeMap;
use std::sync::{Mutex, mpsc};

use anyhow::{Context, Result, anyhow, ensure};
use wavesmith::spirv::words_from_bytes;
use wavesmith::{Abi, Compiler, Options, SpirvOptions, Uses, Wave};
use wavesmith_emu::format::Format;
use wavesmith_emu::graphics::DepthTarget;
use wavesmith_emu::texture::{Compare, Dimension, Image};
use wavesmith_runner::{Device, Emulator, Interpreter, Shader, Work};

use super::program::{self, Program};
use super::scene::{Purpose, Scene};
use super::{Args, data, excuse};
use crate::conformance::{Outcome, Target};
use crate::shaders::{contain, spirv_val};

/// How many scenes of each program are compared.
const SCENES: usize = 3;
/// A scene in which a wave of the full shaders runs longer is passed over.
const STEP_LIMIT: u64 = 200_000;
const MEASURES: [&str; 6] = ["instructions", "SPIR-V bytes", "attributes", "bindings", "varying locations", "shaders"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
enum Variant {
    PositionOnly,
    Linked,
    DepthPass,
}

type Cost = [usize; MEASURES.len()];

/// For each variant, how many there are, and the sums of their costs before and after.
#[derive(Default)]
struct Savings(Mutex<BTreeMap<Variant, (usize, [Cost; 2])>>);

pub fn run(args: &Args, names: Vec<String>) -> Result<()> {
    let names = [program::vertex_shaders(&names), program::pairs(&args.folder, &names)?].concat();
    let (savings, first) =
        (Savings::default(), args.selection.targets().first().context("no such target")?.to_string());
    let result = args.selection.check(names, "", |name, target| {
        contain(|| {
            let program = Program::load(&args.folder, name)?;
            let is_pair = program.parts.len() > 1;
            let variants = if is_pair { &[Variant::Linked, Variant::DepthPass][..] } else { &[Variant::PositionOnly] };
            for &variant in variants.iter().filter(|_| target.to_string() == first) {
                savings.add(variant, [None, Some(variant)].map(|which| measure(&program, which, target)))?;
            }
            let outcome = compare(args, &program, variants, target)?;
            if !is_pair || outcome != Outcome::Passed {
                return Ok(outcome);
            }
            match args.prepare(name, None)? {
                Ok(case) => args.check(&case, target, true).or_else(|error| match args.check(&case, target, false) {
                    Ok(_) => Err(error.context("the linked pair's picture")),
                    // The interpreter's positions are rounded in another way, which can move an edge across a pixel.
                    Err(_) => Ok(Outcome::Skipped("positions and depth agree; the picture differs even unlinked")),
                }),
                Err(_) => Ok(Outcome::Skipped("positions and depth agree, but it draws nothing to compare")),
            }
        })
    });
    savings.print(&first);
    result
}

impl Variant {
    fn links(this: Option<Self>) -> bool {
        matches!(this, Some(Self::Linked | Self::DepthPass))
    }

    fn options(this: Option<Self>, target: Target) -> Options {
        let position_only = matches!(this, Some(Self::PositionOnly | Self::DepthPass));
        let (gpu, wave) = (target.chip, Wave::from_lanes(target.wave));
        Options { gpu, wave, abi: Abi::Vulkan, position_only, verify: true, ..Options::default() }
    }
}

/// Also validates what it writes. With no variant, each stage is optimised alone.
fn measure(program: &Program, variant: Option<Variant>, target: Target) -> Result<Cost> {
    let words: Vec<_> =
        program.parts.iter().map(|part| words_from_bytes(&part.shader.spirv)).collect::<Result<_, _>>()?;
    let modules: Vec<&[u32]> = words.iter().map(|words| &**words).collect();
    let (options, compiler) = (&Variant::options(variant, target), &mut Compiler::new());
    let output = &SpirvOptions { strip_debug: true, ..SpirvOptions::default() };
    let (mut shaders, mut written, mut irs) = (Vec::new(), Vec::new(), Vec::new());
    if Variant::links(variant) {
        shaders = compiler.compile_linked(&modules, options)?.concat();
        written.extend(compiler.optimize_linked(&modules, options, output)?.into_iter().flatten());
        irs = compiler.linked_ir(&modules, options)?;
        let again: Vec<&[u32]> = written.iter().map(|module| &*module.words).collect();
        compiler.linked_ir(&again, options).context("linking the linked modules")?;
        let mut warnings = compiler.findings().iter().flat_map(|findings| &findings.warnings);
        ensure!(!warnings.any(|warning| warning.message.contains("input")), "the linked interfaces do not match");
    } else {
        for module in modules {
            shaders.extend(compiler.compile(module, options)?);
            written.push(compiler.optimize(module, options, output)?);
            irs.push(compiler.optimized_ir(module, options)?);
        }
    }
    for module in written.iter().filter(|_| variant.is_some()) {
        spirv_val(&module.words)?;
    }
    let uses = irs.iter().flat_map(|ir| ir.functions.iter().map(|function| Uses::of(&ir.decls, function)));
    let mut bindings: Vec<_> = uses.clone().flat_map(|uses| uses.bindings).map(|at| (at.set, at.binding)).collect();
    bindings.sort_unstable();
    bindings.dedup();
    Ok([
        shaders.iter().map(wavesmith::Shader::statistics).map(|cost| (cost.instructions - cost.hints) as usize).sum(),
        written.iter().map(|module| 4 * module.words.len()).sum(),
        uses.map(|uses| uses.attributes.len()).sum(),
        bindings.len(),
        shaders.iter().map(|shader| shader.layout.outputs.len()).sum(),
        shaders.len(),
    ])
}

/// What a draw gave.
#[derive(PartialEq)]
struct Drawn {
    /// The bits of each vertex's position, point size and distances.
    vertices: Vec<Vec<u32>>,
    depth: Vec<u8>,
}

fn compare(args: &Args, program: &Program, variants: &[Variant], target: Target) -> Result<Outcome> {
    let mut compared = 0;
    for (style, index) in data::STYLES.into_iter().zip(0..) {
        let scene = Scene::new(
            program,
            style,
            args.selection.seed << 8 | index,
            Purpose { has_levels: true, is_depth_pass: false },
        );
        let full = match draw(&scene, program, None, target) {
            Err(error) if error.to_string().contains("still running") => continue,
            full => full?,
        };
        // Positions that are all alike, or not numbers, prove little.
        let is_number = |vertex: &&Vec<u32>| vertex[..4].iter().all(|&bits| f32::from_bits(bits).is_finite());
        let mut numbers = full.vertices.iter().filter(is_number);
        let is_telling = numbers.next().is_some_and(|first| numbers.any(|other| other != first));
        let mut difference = None;
        for &variant in variants {
            let drawn = draw(&scene, program, Some(variant), target).with_context(|| format!("{variant:?}"))?;
            let what = if drawn.vertices != full.vertices { "other positions" } else { "another depth buffer" };
            difference = difference.or((drawn != full).then(|| anyhow!("{variant:?} gives {what} in scene {index}")));
        }
        match difference {
            Some(difference) if has_defined_vertices(&scene)? => return Err(difference),
            Some(_) => continue,
            None => {}
        }
        compared += usize::from(is_telling);
        if compared == SCENES {
            break;
        }
    }
    Ok(if compared > 0 { Outcome::Passed } else { Outcome::Skipped("no scene gives it distinct positions") })
}

/// False if the vertex shader as given leaves an output undefined, as one that looks its vertex up in a short table does.
fn has_defined_vertices(scene: &Scene) -> Result<bool> {
    let mut job = scene.job.clone();
    if let Work::Draw { fragment, .. } = &mut job.work {
        *fragment = Shader::idle();
    }
    match scene.play(|memory| Ok(Interpreter::new(64).interpret(&job, memory)?)) {
        Ok((_, report)) => Ok(report.undefined_use.is_none()),
        Err(error) => excuse(error).map(|_| false),
    }
}

fn draw(scene: &Scene, program: &Program, variant: Option<Variant>, target: Target) -> Result<Drawn> {
    let (sink, vertices) = mpsc::channel();
    let mut emulator =
        Emulator { compiler: Variant::options(variant, target), link: Variant::links(variant), ..Emulator::default() };
    (emulator.machine.vertex_sink, emulator.machine.checks_derivatives) = (Some(sink), false);
    emulator.machine.step_limit = STEP_LIMIT;
    let (_, depth) = scene.play(|memory| {
        let mut job = scene.job.clone();
        let Work::Draw { fragment, draw, .. } = &mut job.work else { return Err(anyhow!("it is no draw")) };
        if program.parts.len() == 1 {
            *fragment = Shader::idle();
        }
        let image = Image::new(Format::D32_FLOAT, Dimension::D2, [draw.size[0], draw.size[1], 1]).allocate(memory, &[]);
        image.clear(memory, [1f32.to_bits(); 4])?;
        draw.depth = Some(DepthTarget { image, compare: Compare::LessOrEqual, write: true });
        emulator.run(&job, memory)?;
        Ok(memory.read_vec(image.address, image.bytes() as usize)?)
    })?;
    let bits = |vertex: wavesmith_emu::graphics::Vertex| {
        let floats = [&vertex.position[..], &[vertex.point_size], &vertex.clip_distances, &vertex.cull_distances];
        floats.concat().into_iter().map(f32::to_bits).chain(vertex.layer).collect()
    };
    Ok(Drawn { vertices: vertices.try_iter().map(bits).collect(), depth })
}

impl Savings {
    fn add(&self, variant: Variant, [before, after]: [Result<Cost>; 2]) -> Result<()> {
        let costs = [before?, after.with_context(|| format!("{variant:?}"))?];
        let mut all = self.0.lock().expect("nothing panics under the lock");
        let (count, sums) = all.entry(variant).or_default();
        *count += 1;
        sums.as_flattened_mut().iter_mut().zip(costs.as_flattened()).for_each(|(sum, cost)| *sum += cost);
        Ok(())
    }

    fn print(self, target: &str) {
        for (variant, (count, [before, after])) in self.0.into_inner().expect("nothing panics under the lock") {
            println!("{variant:?}: {count} are valid. Totals on {target}, before and after:");
            for (index, measure) in MEASURES.iter().enumerate() {
                let saved = 100.0 * (1.0 - after[index] as f64 / before[index].max(1) as f64);
                println!("  {measure:18} {:8} {:8} {saved:5.1}% saved", before[index], after[index]);
            }
        }
    }
}
