//! Says what the inputs and outputs that stayed variables in memory are, from the module that they were read from.

use crate::binary::Instruction;
use crate::write::Source;
use spirv::{BuiltIn, Decoration, Op as Spv};
use wavesmith_ir::{Declarations, EntryPoint, Per, Port, Role, Sampling, Slot, Space, Stage, Type, Varying};

/// More than any device has.
const MAX_LOCATIONS: u32 = 4096;

/// One for each of the entry point's [`memory_interface`](EntryPoint::memory_interface).
pub fn ports(decls: &Declarations, entry: &EntryPoint) -> Vec<Port> {
    let Some(origin) = decls.origin.as_deref().filter(|_| !entry.memory_interface.is_empty()) else {
        return Vec::new();
    };
    let source = Source::new(origin, decls);
    entry.memory_interface.iter().map(|&global| port(&source, decls, entry.stage, global)).collect()
}

fn value_of<'w>(mut decorations: impl Iterator<Item = &'w [u32]>, kind: Decoration) -> Option<u32> {
    decorations.find(|found| found.first() == Some(&(kind as u32))).map(|found| found.get(1).copied().unwrap_or(0))
}

fn port(source: &Source, decls: &Declarations, stage: Stage, global: u32) -> Port {
    let declared = &decls.globals[global as usize];
    let (id, is_output) = (declared.origin.unwrap_or(0), declared.space == Space::Output);
    let word = |id, index| source.definition(id).map_or(0, |inst| inst.get(index));
    let is_array = |id| {
        source.definition(id).is_some_and(|inst| matches!(inst.op(), Some(Spv::TypeArray | Spv::TypeRuntimeArray)))
    };
    let pointee = word(word(id, 1), 3);
    let innermost =
        std::iter::successors(Some(pointee), |&ty| is_array(ty).then(|| word(ty, 2))).take(64).last().unwrap_or(0);
    let anywhere = |kind| value_of(source.decorations(id).chain(source.decorations(innermost)), kind);

    let has_vertices = match stage {
        Stage::TessellationControl => anywhere(Decoration::Patch).is_none(),
        Stage::TessellationEvaluation => !is_output && anywhere(Decoration::Patch).is_none(),
        Stage::Geometry => !is_output,
        Stage::Mesh => is_output,
        _ => anywhere(Decoration::PerVertexKHR).is_some(),
    };
    let role = match anywhere(Decoration::BuiltIn) {
        None => {
            let mut walk = Walk {
                source,
                decls,
                global,
                per: if anywhere(Decoration::Patch).is_some() { Per::Patch } else { Per::Invocation },
                location: value_of(source.decorations(id), Decoration::Location),
                leaves: Vec::new(),
            };
            let component = value_of(source.decorations(id), Decoration::Component).unwrap_or(0);
            let one = if has_vertices {
                decls.types.part(declared.ty, 0).map(|ty| (ty, word(pointee, 2)))
            } else {
                Some((declared.ty, pointee))
            };
            Role::Located(one.and_then(|(ty, id)| walk.flatten(ty, id, component)).map(|()| walk.leaves))
        }
        Some(_) if value_of(source.decorations(id), Decoration::BuiltIn) == Some(BuiltIn::PrimitiveId as u32) => {
            Role::PrimitiveId
        }
        Some(_) => Role::BuiltIn,
    };
    let sampling = if anywhere(Decoration::Sample).is_some() { Sampling::Sample } else { Sampling::Center };
    Port { global, is_output, role, sampling, has_initializer: word(id, 4) != 0 }
}

struct Walk<'a> {
    source: &'a Source<'a>,
    decls: &'a Declarations,
    global: u32,
    per: Per,
    /// Of the next leaf.
    location: Option<u32>,
    leaves: Vec<Varying>,
}

impl Walk<'_> {
    /// `id` is the type's in the source. `None` if its locations cannot be told.
    fn flatten(&mut self, ty: Type, id: u32, component: u32) -> Option<()> {
        let (types, definition) = (&self.decls.types, self.source.definition(id)?);
        if ty.is_scalar() || ty.is_vector() {
            let location = self.location.filter(|&location| location < MAX_LOCATIONS && component < 4)?;
            let scalar = if ty.is_vector() { self.source.definition(definition.get(2))? } else { definition };
            let (signed, slot) = (ty.is_int() && scalar.get(3) == 1, Slot::Location { location, component, index: 0 });
            self.leaves.push(Varying {
                signed,
                slot,
                per: self.per,
                global: self.global,
                ..Varying::plain(ty, location)
            });
            self.location = Some(location + (ty.lanes() * ty.bits()).div_ceil(128));
            return (self.leaves.len() <= 4 * MAX_LOCATIONS as usize).then_some(());
        }
        for index in 0..types.part_count(ty).filter(|&count| count > 0)? {
            if definition.op() != Some(Spv::TypeStruct) {
                self.flatten(types.part(ty, index)?, definition.get(2), component)?;
                continue;
            }
            let is_its = |inst: &&Instruction| inst.op() == Some(Spv::MemberDecorate) && inst.get(2) == index;
            let own = |kind| value_of(self.source.annotations(id).iter().filter(is_its).map(|inst| inst.rest(3)), kind);
            let (location, component) = (own(Decoration::Location), own(Decoration::Component).unwrap_or(0));
            self.location = location.or(self.location);
            self.flatten(types.part(ty, index)?, definition.get(2 + index as usize), component)?;
        }
        Some(())
    }
}
