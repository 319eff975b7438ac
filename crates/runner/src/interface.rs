//! Reads a job's shaders, and says what they lack.

use wavesmith::ir::{Domain, Global, Module, Op, Primitive, Slot, Target};
use wavesmith::spirv::{ReadOptions, Reader, words_from_bytes};
use wavesmith::{SpecValue, Stage};
use wavesmith_emu::graphics::{Draw, Topology};

use crate::{Attribute, Error, Job, Resource, Shader};

impl Shader {
    /// A module whose one function is this shader's entry point.
    pub fn read(&self, stage: Stage, target: Target) -> Result<Module, Error> {
        let (words, specs) = (words_from_bytes(&self.spirv)?, &self.specs());
        let options =
            ReadOptions { entry: self.entry.as_deref(), stage: Some(stage), specs, ..ReadOptions::new(target) };
        one_entry_point(Reader::default().read(&words, &options, &mut Default::default())?)
    }

    pub(crate) fn specs(&self) -> Vec<(u32, SpecValue)> {
        self.constants.iter().map(|&(id, bits)| (id, SpecValue::Bits(bits))).collect()
    }
}

impl Job {
    /// Empty if nothing is bound there.
    pub fn elements(&self, set: u32, binding: u32) -> &[Resource] {
        let found = self.bindings.iter().find(|bound| (bound.set, bound.binding) == (set, binding));
        found.map_or(&[], |bound| &bound.elements)
    }
}

pub(crate) fn one_entry_point(module: Module) -> Result<Module, Error> {
    if module.functions.len() == 1 {
        return Ok(module);
    }
    let names: Vec<_> = module.functions.iter().map(|function| function.entry.name.as_str()).collect();
    Err(Error::Job(format!("choose one of the entry points {}", names.join(", "))))
}

/// Says that a shader uses a descriptor that holds no resource of this kind.
pub(crate) fn unbound(global: &Global, kind: &str, element: u32) -> String {
    let name = if global.name.is_empty() { String::new() } else { format!(" for `{}`", global.name) };
    let place = global.binding.map_or("no binding".into(), |at| format!("{}.{}", at.set, at.binding));
    let element = if element == 0 { String::new() } else { format!(", element {element}") };
    format!("no {kind} is bound at {place}{element}{name}")
}

/// Checks that a vertex shader has an attribute for each input that it reads.
pub(crate) fn check_attributes(module: &Module, attributes: &[Attribute]) -> Result<(), Error> {
    let function = &module.functions[0];
    let reads = function.body.iter().filter(|(_, inst)| function.entry.stage == Stage::Vertex && inst.op == Op::Input);
    for (_, inst) in reads {
        if let Slot::Location { location, .. } = function.entry.inputs[inst.imm() as usize].slot
            && attributes.iter().all(|attribute| attribute.location != location)
        {
            return Err(Error::Job(format!("no vertex attribute is given for location {location}")));
        }
    }
    Ok(())
}

/// Checks that each stage of a draw gets the primitives that it takes, and gives both tessellation shaders the modes of
/// the two. `modules` are in the order of the stages.
pub(crate) fn join_stages(modules: &mut [Module], draw: &Draw) -> Result<(), Error> {
    const MAX_PATCH_SIZE: u32 = 32;
    let mut entries: Vec<_> = modules.iter_mut().map(|module| &mut module.functions[0].entry).collect();
    let fail = |problem: String| Err(Error::Job(problem));
    let made = match (&mut entries[..], draw.topology.corners(), draw.topology.has_adjacency()) {
        ([_, control, evaluation, ..], ..) if control.stage == Stage::TessellationControl => {
            let modes = control.primitives.merged(evaluation.primitives)?;
            (control.primitives, evaluation.primitives) = (modes, modes);
            match modes.domain {
                _ if draw.topology != Topology::Patches => return fail("tessellation shaders need patches".into()),
                _ if !(1..=MAX_PATCH_SIZE).contains(&draw.patch_size) => {
                    return fail(format!("a patch must have from 1 to {MAX_PATCH_SIZE} vertices"));
                }
                _ if modes.point_mode => Primitive::Points,
                Some(Domain::Isolines) => Primitive::Lines,
                _ => Primitive::Triangles,
            }
        }
        _ if draw.topology == Topology::Patches => return fail("patches need tessellation shaders".into()),
        (_, 1, _) => Primitive::Points,
        (_, 2, false) => Primitive::Lines,
        (_, 2, true) => Primitive::LinesAdjacency,
        (_, _, false) => Primitive::Triangles,
        (_, _, true) => Primitive::TrianglesAdjacency,
    };
    match entries.iter().find_map(|entry| entry.primitives.input).filter(|&taken| taken != made) {
        Some(taken) => fail(format!("the geometry shader takes {}, and is given {}", taken.name(), made.name())),
        None => Ok(()),
    }
}
