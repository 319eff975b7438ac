//! What a position-only shader, or a stage of a depth pass, still needs of its host.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use serde::Serialize;
use wavesmith_ir::{Declarations, Function, Op, Slot, Space, Stage};
use wavesmith_opt::{Components, variant};

/// One entry point of a variant. It prints as a few lines of text.
#[derive(Clone, PartialEq, Eq, Debug, Serialize)]
pub struct Needs {
    pub entry: String,
    pub stage: &'static str,
    /// False for a fragment shader that a depth pass can do without.
    pub needed: bool,
    #[serde(flatten)]
    pub kept: Uses,
    /// It writes memory, as the full shader does.
    pub side_effects: bool,
    /// What only the full shader uses.
    pub dropped: Uses,
}

#[derive(Clone, PartialEq, Eq, Debug, Default, Serialize)]
pub struct Uses {
    /// In order of location.
    pub attributes: Vec<UsedAttribute>,
    /// In order of set and binding.
    pub bindings: Vec<UsedBinding>,
    pub push_constants: bool,
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize)]
pub struct UsedAttribute {
    pub location: u32,
    /// Empty if the module gives none.
    pub name: String,
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize)]
pub struct UsedBinding {
    pub set: u32,
    pub binding: u32,
    /// Empty if the module gives none.
    pub name: String,
}

impl Uses {
    /// What the code of a function that has no dead code uses.
    pub fn of(decls: &Declarations, function: &Function) -> Self {
        let (mut attributes, mut bindings, mut push_constants) = (BTreeMap::new(), BTreeMap::new(), false);
        for (_, inst) in function.body.iter().filter(|(_, inst)| inst.op == Op::Address) {
            let global = &decls.globals[inst.imm() as usize];
            bindings.extend(global.binding.map(|at| (at, global.name.clone())));
            push_constants |= global.space == Space::PushConstant;
        }
        if function.entry.stage == Stage::Vertex {
            let inputs = &function.entry.inputs;
            let read = Components::of(decls, &function.body).of_inputs(&function.body, inputs.len());
            // A variable is declared whole, so each of its locations needs an attribute.
            let is_read = |global| inputs.iter().zip(&read).any(|(input, &read)| input.global == global && read != 0);
            for input in inputs.iter().filter(|input| is_read(input.global)) {
                let Slot::Location { location, .. } = input.slot else { continue };
                let name = decls.globals.get(input.global as usize).map(|global| global.name.clone());
                let count = (input.ty.lanes() * input.ty.bits()).div_ceil(128);
                attributes.extend((location..location + count).map(|at| (at, name.clone().unwrap_or_default())));
            }
        }
        Self {
            attributes: attributes.into_iter().map(|(location, name)| UsedAttribute { location, name }).collect(),
            bindings: bindings
                .into_iter()
                .map(|(at, name)| UsedBinding { set: at.set, binding: at.binding, name })
                .collect(),
            push_constants,
        }
    }

    fn without(mut self, other: &Self) -> Self {
        self.attributes.retain(|own| other.attributes.iter().all(|kept| kept.location != own.location));
        self.bindings
            .retain(|own| other.bindings.iter().all(|kept| (kept.set, kept.binding) != (own.set, own.binding)));
        Self { push_constants: self.push_constants && !other.push_constants, ..self }
    }
}

impl Needs {
    pub(crate) fn of(decls: &Declarations, function: &Function, full: Uses) -> Self {
        let needed = function.entry.stage != Stage::Fragment || variant::decides_depth(function);
        let kept = if needed { Uses::of(decls, function) } else { Uses::default() };
        Self {
            entry: function.entry.name.clone(),
            stage: function.entry.stage.name(),
            needed,
            side_effects: needed && variant::first_side_effect(decls, &function.body).is_some(),
            dropped: full.without(&kept),
            kept,
        }
    }
}

impl Display for Uses {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let named = |what: String, name: &str| {
            if name.is_empty() { what } else { format!("{what} ({})", name.escape_debug()) }
        };
        let attributes = self.attributes.iter().map(|at| named(format!("attribute {}", at.location), &at.name));
        let bindings = self.bindings.iter().map(|at| named(format!("binding {}.{}", at.set, at.binding), &at.name));
        let all: Vec<_> =
            attributes.chain(bindings).chain(self.push_constants.then(|| "push constants".into())).collect();
        f.write_str(&if all.is_empty() { "nothing".into() } else { all.join(", ") })
    }
}

impl Display for Needs {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{} shader `{}`", self.stage, self.entry.escape_debug())?;
        if self.needed {
            write!(f, "\n  needs: {}\n  drops: {}", self.kept, self.dropped)
        } else {
            f.write_str(" is left out: a depth pass has no use for it")
        }
    }
}
