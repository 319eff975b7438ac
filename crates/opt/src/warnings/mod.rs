//! Finds code that compiles, but is undefined or far slower than it looks. It reads optimised IR, so what was folded
//! away or promoted to registers is not blamed.

mod uniformity;

use std::collections::HashSet;

use uniformity::{Sharing, Uniformity};
use wavesmith_ir::{Body, Declarations, Flags, Function, Global, Location, Op, Space, TypeDef, Value};

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Warning {
    pub kind: WarningKind,
    pub message: String,
    pub location: Option<Location>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum WarningKind {
    DivergentDerivative,
    DerivativeAfterDiscard,
    DivergentDescriptor,
    ScratchArray,
    /// Only a back end finds these.
    Spill,
}

impl WarningKind {
    pub const ALL: [Self; 5] = [
        Self::DivergentDerivative,
        Self::DerivativeAfterDiscard,
        Self::DivergentDescriptor,
        Self::ScratchArray,
        Self::Spill,
    ];

    pub const fn name(self) -> &'static str {
        ["divergent-derivative", "derivative-after-discard", "divergent-descriptor", "scratch-array", "spill"]
            [self as usize]
    }
}

/// The warnings for a function that was optimised for a machine, each once, however often its line was inlined.
pub fn find_warnings(decls: &Declarations, function: &Function) -> Vec<Warning> {
    let body = &function.body;
    let mut uniformity = None;
    let mut found: Vec<(WarningKind, Value, Option<u32>)> = Vec::new();
    // For each private variable: the use to blame, and whether that has an index that is not constant.
    let mut private_uses = vec![None; decls.globals.len()];
    let mut may_diverge = false;
    for (value, inst) in body.iter() {
        let analyse = || Uniformity::of(decls, function);
        match inst.op {
            Op::If | Op::Loop | Op::Terminate | Op::Demote => may_diverge = true,
            Op::Derivative | Op::SampleImplicit | Op::QueryLod if may_diverge => {
                let uniformity = uniformity.get_or_insert_with(analyse);
                if uniformity.control(value) == Sharing::Lane {
                    found.push((WarningKind::DivergentDerivative, value, None));
                } else if uniformity.follows_discard(value) {
                    found.push((WarningKind::DerivativeAfterDiscard, value, None));
                }
            }
            Op::Element | Op::Load | Op::Store => {
                let Some(global) = root(body, inst.arg(0)) else { continue };
                let is_indexed = inst.op == Op::Element && body.constant(inst.arg(1)).is_none();
                if decls.globals[global as usize].space == Space::Private {
                    let blamed = &mut private_uses[global as usize];
                    if blamed.is_none_or(|(_, was_indexed): (Value, bool)| is_indexed && !was_indexed) {
                        *blamed = Some((value, is_indexed));
                    }
                } else if is_indexed
                    && !inst.flags.contains(Flags::NON_UNIFORM)
                    && picks_descriptor(decls, body, value)
                    && uniformity.get_or_insert_with(analyse).value(inst.arg(1)) > Sharing::Wave
                {
                    found.push((WarningKind::DivergentDescriptor, value, Some(global)));
                }
            }
            _ => {}
        }
    }
    let in_memory = private_uses.into_iter().zip(0..).filter_map(|(blamed, global)| Some((blamed?.0, global)));
    found.extend(in_memory.map(|(value, global)| (WarningKind::ScratchArray, value, Some(global))));

    let mut seen = HashSet::new();
    let warnings = found.into_iter().map(|(kind, value, global)| {
        let message = describe(decls, kind, body[value].op, global.map(|global| &decls.globals[global as usize]));
        Warning { kind, message, location: body.location(value).filter(|at| at.line > 0) }
    });
    warnings.filter(|found| seen.insert((found.message.clone(), found.location.map(|at| (at.file, at.line))))).collect()
}

fn describe(decls: &Declarations, kind: WarningKind, op: Op, global: Option<&Global>) -> String {
    let name = global.filter(|global| !global.name.is_empty()).map(|global| global.name.escape_debug());
    let array = name.map_or_else(|| "an array".to_owned(), |name| format!("`{name}`"));
    let subject = if op == Op::Derivative { "a derivative" } else { "an image's implicit level of detail" };
    match kind {
        WarningKind::DivergentDerivative => {
            format!(
                "{subject} is undefined here, where only some pixels of a quad may run; move it out of the branch or loop"
            )
        }
        WarningKind::DerivativeAfterDiscard => {
            format!("{subject} is undefined after a discard of some pixels of a quad; move it up, or use demote")
        }
        WarningKind::DivergentDescriptor => {
            format!("the descriptor index into {array} can differ between lanes, but is not marked NonUniform")
        }
        _ => {
            let bytes = global.and_then(|global| decls.types.natural_size(global.ty)).unwrap_or(0);
            format!(
                "{array} stays in scratch memory, {bytes} bytes for each lane; make it smaller or its indices constant"
            )
        }
    }
}

/// The global that a pointer leads into.
fn root(body: &Body, mut pointer: Value) -> Option<u32> {
    while matches!(body[pointer].op, Op::Member | Op::Element | Op::Offset) {
        pointer = body[pointer].arg(0);
    }
    (body[pointer].op == Op::Address).then(|| body[pointer].imm())
}

/// Whether only arrays lie between a resource variable and this element.
fn picks_descriptor(decls: &Declarations, body: &Body, element: Value) -> bool {
    let mut pointer = element;
    while body[pointer].op == Op::Element {
        pointer = body[pointer].arg(0);
    }
    body[pointer].op == Op::Address && {
        let global = &decls.globals[body[pointer].imm() as usize];
        matches!(global.space, Space::Uniform | Space::Storage | Space::Handle)
            && matches!(decls.types.def(global.ty), Some(TypeDef::Array { .. }))
    }
}
