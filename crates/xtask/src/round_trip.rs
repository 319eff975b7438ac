//! `round-trip`: reads shaders, with vectors whole and specialisation constants open, and writes them back.
//! `spirv-val` must accept the result, and so must the reader.

use anyhow::{Context, Result, ensure};
use wavesmith::ir::{self, Module, Target, Workspace};
use wavesmith::spirv::{ReadOptions, Reader, write};

use crate::shaders::{self, spirv_val};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    shaders: shaders::Args,
    /// Also write the scalar form, which machine code is made from
    #[arg(long)]
    scalar: bool,
    /// Accept, and count, a refusal whose message contains this text
    #[arg(long, value_name = "TEXT")]
    refusal: Option<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let targets = [Target::SPIRV, Target::machine(64)];
    let targets = &targets[..1 + usize::from(args.scalar)];
    let survivors = args.shaders.count_accepted(args.refusal.as_deref(), |shader| {
        targets.iter().try_for_each(|&target| check(&shader.words, target))
    })?;
    println!("{} modules survive; {} are refused as expected", survivors.0, survivors.1);
    Ok(())
}

fn read(words: &[u32], target: Target) -> Result<Module> {
    let options = ReadOptions { open_specs: !target.scalar, ..ReadOptions::new(target) };
    let module = Reader::default().read(words, &options, &mut Workspace::default())?;
    module.functions.iter().try_for_each(|function| ir::verify(&module.decls, function, target))?;
    Ok(module)
}

fn check(words: &[u32], target: Target) -> Result<()> {
    let before = read(words, target)?;
    let written = write(&before)?;
    spirv_val(&written)?;
    let after = read(&written, target).context("reading it back")?;
    ensure!(contract(&before) == contract(&after), "its resources, constants or varyings have changed");
    Ok(())
}

/// What a host or another stage can see of a module.
fn contract(module: &Module) -> impl PartialEq {
    let resources = module.decls.globals.iter().filter(|global| global.binding.is_some());
    let is_open = |kind: &&ir::SpecKind| matches!(kind, ir::SpecKind::Open { .. });
    let varyings =
        module.functions.iter().flat_map(|function| function.entry.inputs.iter().chain(&function.entry.outputs));
    let located = varyings.filter(|varying| matches!(varying.slot, ir::Slot::Location { .. }));
    let mut located: Vec<_> =
        located.map(|v| format!("{:?}", (v.slot, v.ty, v.signed, v.interpolation, v.sampling, &v.path))).collect();
    located.sort();
    (
        resources.map(|global| (global.binding, global.space, global.readable, global.writable)).collect::<Vec<_>>(),
        module.decls.specs.iter().map(|spec| &spec.kind).filter(is_open).collect::<Vec<_>>(),
        module.functions.iter().map(|function| (&function.entry.name, function.entry.modes)).collect::<Vec<_>>(),
        located,
    )
}
