//! Compares the program registers of small shaders, field by field, with what `llc` or RADV sets for the same.
//!
//! Every bit of each register that both sides give is compared. `differences.txt` has the reason for each difference;
//! any other fails the check, and so does a reason that a whole run has no use for.

mod llc;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use wavesmith::isa::register::{Register, Registers};
use wavesmith::{Abi, Wave};
use wavesmith_emu::format::Format;
use wavesmith_emu::graphics::{DepthTarget, Draw, Topology};
use wavesmith_emu::texture::{Compare, Dimension, Image};
use wavesmith_runner::{Between, Binding, Buffer, Emulator, Job, Resource, Shader, Work};

use super::cache::{Cache, Stage};
use super::{Outcome, Selection, Target, cases};
use crate::aco::Aco;

const CASES: &str = include_str!("cases.glsl");
const DIFFERENCES: &str = include_str!("differences.txt");

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Peer {
    Llc,
    Radv,
}

#[derive(clap::Args)]
pub struct Args {
    /// Whose registers ours are compared with
    #[arg(value_enum)]
    peer: Peer,
    #[command(flatten)]
    selection: Selection,
}

/// A line of `differences.txt`.
struct Known {
    /// The peer, the end of the field's name, our value, the peer's, the cases and parts of the targets' names.
    words: [&'static str; 6],
    is_met: AtomicBool,
}

#[derive(Default)]
struct Counts {
    compared: AtomicUsize,
    different: AtomicUsize,
}

pub fn run(Args { peer, selection }: &Args) -> Result<()> {
    let (cases, cache) = (cases::list(CASES), Cache::open()?);
    let names = selection.pick(cases.keys().cloned().collect());
    let sources = Vec::from_iter(names.iter().map(|name| sources(name, cases[name].contains(&"compute"))));
    cache.compile(sources.iter().flatten())?;
    let mut jobs = BTreeMap::new();
    for (name, sources) in names.iter().zip(&sources) {
        let spirv =
            |source| cache.spirv(source).with_context(|| format!("glslc refuses {}", cache.path(source).display()));
        jobs.insert(
            name.as_str(),
            job(name, sources.iter().map(|source| spirv(source).map(Shader::new)).collect::<Result<_>>()?),
        );
    }
    let known = known_differences(*peer)?;
    let (is_whole, counts) =
        (names.len() == cases.len() && selection.target.is_empty() && selection.rotate.is_none(), Counts::default());
    selection.check(names.clone(), "", |case, target| {
        let emulator = Emulator::new(target.chip, Wave::from_lanes(target.wave).context("a wave size")?, Abi::Vulkan);
        let ours = Emulator { link: true, ..emulator }.compile(&jobs[case])?;
        let theirs = match peer {
            Peer::Llc => llc::registers(target, &ours, &cases[case])?,
            Peer::Radv => Aco::start(target)?.registers(&jobs[case])?,
        };
        ensure!(ours.len() == theirs.len(), "the peer has other stages");
        let mut faults = String::new();
        for (shader, theirs) in ours.iter().zip(&theirs) {
            let compared = fields(target, &shader.registers, theirs);
            ensure!(!compared.is_empty(), "the {} shader has no register in common", shader.stage.name());
            counts.compared.fetch_add(compared.len(), Ordering::Relaxed);
            for (field, [ours, theirs]) in compared.into_iter().filter(|(_, [ours, theirs])| ours != theirs) {
                counts.different.fetch_add(1, Ordering::Relaxed);
                if !known.iter().any(|known| known.explains(&field, [ours, theirs], case, target)) {
                    faults += &format!("\n  {field} is {ours}, and {theirs} there");
                }
            }
        }
        ensure!(faults.is_empty(), "fields differ for no known reason:{faults}");
        Ok(Outcome::Passed)
    })?;
    println!("of {:?} fields, {:?} differ, each for a known reason", counts.compared, counts.different);
    let unused = known.iter().filter(|known| is_whole && !known.is_met.load(Ordering::Relaxed));
    let unused = Vec::from_iter(unused.map(|known| known.words.join(" ")));
    ensure!(unused.is_empty(), "these differences are listed, but were not met:\n{}", unused.join("\n"));
    Ok(())
}

fn sources(name: &str, is_compute: bool) -> Vec<(Stage, String)> {
    let stages: &[_] = if is_compute {
        &[(Stage::Compute, "COMPUTE")]
    } else {
        &[(Stage::Vertex, "VERTEX"), (Stage::Fragment, "FRAGMENT")]
    };
    stages.iter().map(|&(stage, mark)| (stage, cases::choose(&cases::choose(CASES, name), mark))).collect()
}

/// Nothing runs, so no memory is behind its resources.
fn job(name: &str, mut shaders: Vec<Shader>) -> Job {
    let last = shaders.pop().expect("a case has a shader");
    let work = match shaders.pop() {
        None => Work::Dispatch { shader: last, groups: [1; 3] },
        Some(vertex) => {
            let image = |format| Image { samples: 4, ..Image::new(format, Dimension::D2, [8, 8, 1]) };
            let color = |name| Format::from_name(name).map(|format| image(format).into());
            let draw = Draw {
                colors: vec![color("R8G8B8A8_UNORM"), None, color("R32G32_SFLOAT")],
                depth: Some(DepthTarget { image: image(Format::D32_FLOAT), compare: Compare::Less, write: true }),
                samples: 4,
                ..Draw::new([8, 8], if name == "points" { Topology::Points } else { Topology::Triangles }, 0..3)
            };
            Work::Draw {
                vertex,
                between: Between::default(),
                fragment: last,
                attributes: Vec::new(),
                draw: draw.into(),
            }
        }
    };
    let data = Resource::StorageBuffer(Buffer { address: 0, size: 0 });
    Job { work, bindings: vec![Binding { set: 0, binding: 0, elements: vec![data] }], push_constants: Vec::new() }
}

fn known_differences(peer: Peer) -> Result<Vec<Known>> {
    let mut known = Vec::new();
    for line in DIFFERENCES.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let words = Vec::from_iter(line.split_whitespace()).try_into().ok();
        known.push(Known { words: words.with_context(|| format!("`{line}` is not six words"))?, is_met: false.into() });
    }
    known.retain(|known| known.words[0] == if peer == Peer::Llc { "llc" } else { "radv" });
    Ok(known)
}

impl Known {
    fn explains(&self, field: &str, [own, other]: [u32; 2], case: &str, target: Target) -> bool {
        let [_, fields, ours, theirs, cases, targets] = self.words;
        let any = |list: &str, suits: &dyn Fn(&str) -> bool| list == "*" || list.split(',').any(suits);
        let explains = any(fields, &|end| field.ends_with(end))
            && any(ours, &|word| word.parse() == Ok(own))
            && any(theirs, &|word| if word == "+1" { other == own + 1 } else { word.parse() == Ok(other) })
            && any(cases, &|name| name == case)
            && any(targets, &|part| target.to_string().contains(part));
        self.is_met.fetch_or(explains, Ordering::Relaxed);
        explains
    }
}

/// Each field of the registers that both have set, with our value and the peer's. So are the bits that have no name.
fn fields(target: Target, ours: &Registers, theirs: &Registers) -> Vec<(String, [u32; 2])> {
    let mut fields = Vec::new();
    for own in ours.settings() {
        let Some(other) = theirs.settings().iter().find(|other| other.address == own.address) else { continue };
        let (name, words, mut unnamed) = (own.name(), [own.value, other.value], u32::MAX);
        let all = Register::at(own.address).into_iter().flat_map(|register| register.fields);
        for field in all.filter(|field| field.is_on(target.chip.generation)) {
            fields.push((format!("{name}.{}", field.name), words.map(|word| field.get(word))));
            unnamed &= !field.bits(field.max());
        }
        fields.push((format!("{name}.UNNAMED"), words.map(|word| word & unnamed)));
    }
    fields
}
