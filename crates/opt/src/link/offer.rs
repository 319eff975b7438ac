//! What a stage writes, by location and component, and whether that serves the next.

use std::collections::BTreeMap;

use super::name_of;
use crate::Components;
use crate::components::reads_input;
use crate::editor::output_values;
use crate::ports::used_globals;
use wavesmith_ir::{
    Body, Declarations, Error, Function, Modes, Op, OutputPart, Per, Port, Role, Slot, Stage, Value, Varying,
};

/// Equal origins have equal values at every vertex.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    Undefined,
    Constant(u64),
    /// A scalar, or a lane of a vector.
    Computed(Value, u32),
    /// Unknown, and never compared.
    Memory,
}

/// One component of an output.
#[derive(Clone, Copy)]
pub(super) struct Offered {
    pub output: usize,
    pub lane: u32,
    pub origin: Origin,
}

/// The outputs of a stage.
pub struct Offer {
    stage: Stage,
    /// The entry point's own, and then the leaves of its ports.
    pub(super) outputs: Vec<Varying>,
    /// Some outputs cannot move: they are memory, stored, or captured.
    pub(super) is_fixed: bool,
    names: Vec<String>,
    /// By whether they are per patch, which has locations of its own, and by [`word_of`].
    components: BTreeMap<(bool, u32), Offered>,
}

/// Counts 32-bit components from the start of location 0. A 64-bit lane takes two, and is found at the first.
pub(super) fn word_of(varying: &Varying, lane: u32) -> Option<u32> {
    let Slot::Location { location, component, .. } = varying.slot else { return None };
    Some(4 * location + component + lane * varying.ty.bits().div_ceil(32))
}

fn origin(body: &Body, mut value: Value, mut lane: u32) -> Origin {
    loop {
        let inst = &body[value];
        (value, lane) = match inst.op {
            Op::Undef => return Origin::Undefined,
            Op::Const => return Origin::Constant(inst.bits()),
            Op::Construct => (body.args(value)[lane as usize], 0),
            Op::Insert if inst.imm() == lane => (inst.arg(1), 0),
            Op::Insert => (inst.arg(0), lane),
            Op::Extract if body.ty(inst.arg(0)).is_vector() => (inst.arg(0), inst.imm()),
            _ => return Origin::Computed(value, lane),
        };
    }
}

/// The origin of each lane of each output, from the stores to it.
fn stored_origins(Function { entry, body }: &Function) -> Vec<[Origin; 4]> {
    let mut origins = vec![[Origin::Undefined; 4]; entry.outputs.len()];
    for (_, store) in body.iter().filter(|(_, inst)| inst.op == Op::StoreOutput) {
        let (OutputPart { output, lane: first }, value) = (OutputPart::from_imm(store.imm()), store.arg(1));
        for lane in 0..body.ty(value).lanes() {
            let known = &mut origins[output as usize][(first + lane) as usize];
            *known = match (*known, origin(body, value, lane)) {
                (known, Origin::Undefined) => known,
                (known, new @ Origin::Constant(_)) if known == new || known == Origin::Undefined => new,
                _ => Origin::Memory,
            };
        }
    }
    origins
}

/// One side's varyings, and after them the leaves of its ports.
pub(super) fn with_leaves(
    decls: &Declarations,
    varyings: &[Varying],
    ports: &[Port],
    is_output: bool,
) -> Result<Vec<Varying>, Error> {
    let ports = || ports.iter().filter(|port| port.is_output == is_output);
    if let Some(port) = ports().find(|port| port.role == Role::Located(None)) {
        return Err(Error::new(format!(
            "the locations of the {} `{}` cannot be told, so it cannot be linked; if a specialisation constant sizes it, freeze that",
            if is_output { "output" } else { "input" },
            decls.globals[port.global as usize].name.escape_debug()
        )));
    }
    Ok(varyings.iter().chain(ports().flat_map(Port::leaves)).cloned().collect())
}

impl Offer {
    pub fn of(decls: &Declarations, function: &Function, ports: &[Port]) -> Result<Self, Error> {
        let (outputs, mut components) = (with_leaves(decls, &function.entry.outputs, ports, true)?, BTreeMap::new());
        let (values, stored) = (output_values(function), stored_origins(function));
        for (output, varying) in outputs.iter().enumerate() {
            for lane in 0..varying.ty.lanes() {
                let origin = match values.get(output) {
                    Some(&Some(value)) => origin(&function.body, value, lane),
                    Some(None) => stored[output][lane as usize],
                    None => Origin::Memory,
                };
                let key = word_of(varying, lane).map(|word| (varying.per == Per::Patch, word));
                components.extend(key.map(|key| (key, Offered { output, lane, origin })));
            }
        }
        let names = outputs.iter().map(|output| name_of(&decls.globals, output)).collect();
        let is_fixed = outputs.len() > values.len()
            || Op::StoreOutput.is_allowed_in(function.entry.stage)
            || function.entry.modes.contains(Modes::TRANSFORM_FEEDBACK);
        Ok(Self { stage: function.entry.stage, outputs, is_fixed, names, components })
    }

    /// What serves a component of an input, if anything of its type does.
    pub(super) fn find(&self, input: &Varying, lane: u32) -> Option<Offered> {
        let offered = *self.components.get(&(input.per == Per::Patch, word_of(input, lane)?))?;
        let output = &self.outputs[offered.output];
        let kind = |varying: &Varying| (varying.ty.scalar(), varying.signed, varying.per == Per::Primitive);
        (kind(output) == kind(input)).then_some(offered)
    }

    pub(super) fn origin(&self, input: &Varying, lane: u32) -> Option<Origin> {
        self.find(input, lane).map(|offered| offered.origin)
    }

    /// Fails if `next` reads a component that is not declared, or has another type. Otherwise gives warnings: of the
    /// same faults in what it does not read, and of what it reads that is declared and never written.
    pub fn check(&self, decls: &Declarations, next: &Function, ports: &[Port]) -> Result<Vec<Error>, Error> {
        let (body, inputs) = (&next.body, with_leaves(decls, &next.entry.inputs, ports, false)?);
        let (mut read, mut warnings) =
            (Components::of(decls, body).of_inputs(body, next.entry.inputs.len()), Vec::new());
        let used = used_globals(body, decls.globals.len());
        read.extend(inputs[read.len()..].iter().map(|leaf| if used[leaf.global as usize] { u32::MAX } else { 0 }));
        for (index, input) in inputs.iter().enumerate().filter(|(_, input)| word_of(input, 0).is_some()) {
            let lanes = || 0..input.ty.lanes();
            let is_read = |&lane: &u32| read[index] >> lane & 1 != 0;
            let is_unserved = |&lane: &u32| self.find(input, lane).is_none();
            let complaint = |lane: u32, problem: String| {
                let word = word_of(input, lane).expect("it has a location");
                let component =
                    if word.is_multiple_of(4) { String::new() } else { format!(", component {}", word % 4) };
                let (stage, described) = (spoken(next.entry.stage), describe(&name_of(&decls.globals, input), input));
                let first_read = body.iter().find(|(_, inst)| reads_input(inst.op) && inst.imm() as usize == index);
                Error::new(format!(
                    "the {stage} shader's input {described} at location {}{component} {problem}",
                    word / 4
                ))
                .at(decls, first_read.and_then(|(value, _)| body.location(value)))
            };
            if let Some(lane) = lanes().filter(is_read).find(is_unserved) {
                return Err(complaint(lane, self.mismatch(input, lane)));
            }
            let is_unwritten = |&lane: &u32| self.origin(input, lane) == Some(Origin::Undefined);
            if let Some(lane) = lanes().filter(is_read).find(is_unwritten) {
                let problem = format!("is declared by the {} shader, but never written", spoken(self.stage));
                warnings.push(complaint(lane, problem));
            } else if let Some(lane) = lanes().find(is_unserved) {
                warnings.push(complaint(lane, self.mismatch(input, lane) + ", but nothing reads it"));
            }
        }
        Ok(warnings)
    }

    fn mismatch(&self, input: &Varying, lane: u32) -> String {
        let (stage, word) = (spoken(self.stage), word_of(input, lane).expect("it has a location"));
        let reaches = |&(&(_, start), offered): &(&(bool, u32), &Offered)| {
            start == word || self.outputs[offered.output].ty.bits() == 64
        };
        let is_patch = input.per == Per::Patch;
        match self.components.range((is_patch, word.saturating_sub(1))..=(is_patch, word)).rfind(reaches) {
            Some((_, offered))
                if (self.outputs[offered.output].per == Per::Primitive) != (input.per == Per::Primitive) =>
            {
                format!("is per primitive, or the {stage} shader's output is, but not both")
            }
            Some((_, &Offered { output, .. })) => {
                let described = describe(&self.names[output], &self.outputs[output]);
                format!("does not match the type of the {stage} shader's output {described}")
            }
            None => format!("is not written by the {stage} shader"),
        }
    }
}

fn spoken(stage: Stage) -> String {
    stage.name().replace('_', " ")
}

/// A name and a type, such as `` `uv` (f32x2) ``.
fn describe(name: &str, varying: &Varying) -> String {
    let ty = varying.ty;
    let kind = if ty.is_float() {
        'f'
    } else if varying.signed {
        'i'
    } else {
        'u'
    };
    let lanes = if ty.is_vector() { format!("x{}", ty.lanes()) } else { String::new() };
    let name = if name.is_empty() { String::new() } else { format!("`{}` ", name.escape_debug()) };
    format!("{name}({kind}{}{lanes})", ty.bits())
}
