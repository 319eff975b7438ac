//! Declares inputs and outputs, flattened to their scalars and vectors.

use super::Translator;
use super::places::{Home, MEMORY_TRAITS, Place};
use crate::binary::Result;
use crate::opcodes;
use crate::read::index::{Holds, Kind, NONE, Note, Shape, Traits, TypeRef};
use crate::read::limits::MAX_INTERFACE_LEAVES;
use spirv::{BuiltIn, Decoration, StorageClass};
use wavesmith_ir::{
    Builtin, Interpolation, Modes, Op, Per, Primitive, Sampling, Scalar, Slot, Space, Stage, Type, Value, Var, Varying,
};

#[derive(Clone, Copy)]
pub enum Leaf {
    /// An index into the entry point's inputs.
    Input(u32),
    Builtin(Builtin),
    IsHelper,
    WorkgroupSize,
    /// `output` is an index into the entry point's outputs, which are in the same order as their leaves.
    Output {
        output: u32,
        var: Var,
        written: bool,
    },
    Shared {
        output: u32,
        written: bool,
    },
    /// A built-in that is refused only if it is used, since blocks declare more than shaders use.
    Unsupported(u32),
}

/// What the decorations on the way down to a leaf have said.
#[derive(Clone, Copy, Default)]
struct Placement {
    builtin: Option<u32>,
    component: u32,
    index: u32,
    traits: Traits,
}

/// The walk over one variable.
struct Walk {
    variable: usize,
    is_output: bool,
    per: Per,
    /// The location of the next leaf.
    location: Option<u32>,
    path: Vec<u32>,
}

impl Walk {
    fn apply(&mut self, note: Note, placement: &mut Placement) {
        match note.decoration {
            Decoration::Location => self.location = Some(note.value),
            Decoration::Component => placement.component = note.value,
            Decoration::Index => placement.index = note.value,
            Decoration::BuiltIn => placement.builtin = Some(note.value),
            _ => placement.traits |= note.traits(),
        }
    }
}

impl Translator<'_, '_> {
    pub(super) fn declare_interface(&mut self, ids: &[u32]) -> Result<()> {
        for &id in ids {
            let def = self.index.ids.find(id);
            let definition = self.index.ids[def];
            let (Kind::Variable, Some(number)) = (definition.kind, definition.variable) else {
                bail!("%{id}, in the entry point's interface, is not a variable")
            };
            let variable = self.index.variables[number as usize];
            if !matches!(variable.class, StorageClass::Input | StorageClass::Output)
                || definition.call == self.module_call
            {
                continue;
            }
            self.at = definition.at;
            let (entry, first_leaf) = (&self.b.entry, self.buffers.leaves.len());
            let (inputs, outputs) = (entry.inputs.len(), entry.outputs.len());
            match self.declare_leaves(number as usize) {
                Err(fault) if fault.is_unsupported && self.index.keeps_origin => {
                    self.buffers.leaves.truncate(first_leaf);
                    self.b.entry.inputs.truncate(inputs);
                    self.b.entry.outputs.truncate(outputs);
                    self.declare_as_memory(number as usize);
                }
                result => result?,
            }
        }
        Ok(())
    }

    fn declare_leaves(&mut self, number: usize) -> Result<()> {
        let variable = self.index.variables[number];
        let (info, first_leaf) = (self.index[variable.ty], self.buffers.leaves.len() as u32);
        refuse_unless!(
            (self.b.entry.stage.is_written_from_varyings() || !self.index.keeps_origin)
                && !info.holds.intersects(Holds::OPEN_ARRAY | Holds::OPAQUE),
            "the length of an input or an output must not be left open"
        );
        let is_output = variable.class == StorageClass::Output;
        let mut walk = Walk { variable: number, is_output, per: Per::Invocation, location: None, path: Vec::new() };
        let mut placement = Placement::default();
        self.index.ids.notes(variable.def).for_each(|note| walk.apply(note, &mut placement));
        let is_arrayed;
        (walk.per, is_arrayed) = self.multiplicity(variable.ty, placement, is_output)?;
        let (whole, home) = match info.shape {
            Shape::Array(element, _) if is_arrayed => (element, Home::Vertices { first_leaf }),
            _ if is_arrayed => bail!("this input or output must be an array of vertices or primitives"),
            _ => (variable.ty, Home::Interface { first_leaf, whole: variable.ty, path: NONE, vertex: Value::NONE }),
        };
        refuse_unless!(
            self.index[whole].leaves <= MAX_INTERFACE_LEAVES,
            "an input or an output has more than {MAX_INTERFACE_LEAVES} vectors"
        );
        self.flatten(whole, placement, &mut walk)?;
        let place = Place { ty: variable.ty, home };
        self.set_place(variable.def, place, self.module_call);
        if let Some(initializer) = variable.initializer {
            refuse_unless!(
                !self.b.entry.stage.shares_outputs(),
                "an initialiser on an output of a {} shader is not supported",
                self.b.entry.stage.name()
            );
            let value = self.constant(initializer)?;
            self.write_interface(place, value)?;
        }
        Ok(())
    }

    /// What a variable has one value for, and whether it is an array of those values.
    fn multiplicity(&mut self, mut ty: TypeRef, placement: Placement, is_output: bool) -> Result<(Per, bool)> {
        use BuiltIn::*;
        let stage = self.b.entry.stage;
        if stage.is_written_from_varyings() {
            return Ok((Per::Invocation, false));
        }
        while let Shape::Array(element, _) = self.index[ty].shape {
            ty = element;
        }
        // Some producers decorate the members of a block, and not its variable.
        let mut traits = placement.traits;
        let notes = self.index.ids.notes(self.index[ty].def).inspect(|note| traits |= note.traits()).count();
        self.index.work.charge(notes)?;
        let builtin = placement.builtin.and_then(BuiltIn::from_u32);
        let is_of_vertex = matches!(builtin, None | Some(Position | PointSize | ClipDistance | CullDistance));
        let is_of_patch = traits.contains(Traits::PATCH) || matches!(builtin, Some(TessLevelOuter | TessLevelInner));
        let is_of_primitive = traits.contains(Traits::PER_PRIMITIVE);
        Ok(match (stage, is_output) {
            (Stage::Mesh, true) if is_of_primitive || !is_of_vertex => (Per::Primitive, true),
            (Stage::TessellationControl, true) | (Stage::TessellationEvaluation, false) if is_of_patch => {
                (Per::Patch, false)
            }
            (Stage::Geometry, true) => (Per::Vertex, false),
            (Stage::Mesh | Stage::TessellationControl, true) => (Per::Vertex, true),
            (_, false) if is_of_vertex && Op::LoadInput.is_allowed_in(stage) => (Per::Vertex, true),
            _ => (Per::Invocation, false),
        })
    }

    /// An input or an output that has no model stays a variable, which is loaded and stored.
    fn declare_as_memory(&mut self, number: usize) {
        let variable = self.index.variables[number];
        let is_input = variable.class == StorageClass::Input;
        let global = self.own_global(number, if is_input { Space::Input } else { Space::Output });
        self.b.entry.memory_interface.push(global);
        let mut traits = self.index.ids[variable.def].traits & MEMORY_TRAITS;
        // Tracing a ray, or reporting a hit, changes built-ins.
        traits.set(Traits::NON_WRITABLE, is_input && !self.b.entry.stage.is_ray_tracing());
        let place = self.global_place(global, variable.ty, traits);
        self.set_place(variable.def, place, self.module_call);
    }

    fn flatten(&mut self, ty: TypeRef, placement: Placement, walk: &mut Walk) -> Result<()> {
        let info = self.index[ty];
        self.index.work.charge(32)?;
        if matches!(info.shape, Shape::Simple | Shape::Vector(_) | Shape::Pointer { .. }) {
            let leaf = self.leaf(ty, placement, walk)?;
            if let (Leaf::Unsupported(number), true) = (leaf, self.index.keeps_origin) {
                return Err(self.unsupported_builtin(number));
            }
            self.buffers.leaves.push(leaf);
            return Ok(());
        }
        let count = self.index.part_count(ty).unwrap_or(0);
        ensure!(count > 0, "an input or an output has an empty struct");
        for index in 0..count {
            let mut placement = placement;
            if let Shape::Struct { .. } = info.shape {
                let notes = self.index.ids.notes(info.def).inspect(|&note| {
                    if note.member == index {
                        walk.apply(note, &mut placement);
                    }
                });
                let count = notes.count();
                self.index.work.charge(count)?;
            }
            walk.path.push(index);
            self.flatten(self.index.part(ty, index)?.ty, placement, walk)?;
            walk.path.pop();
        }
        Ok(())
    }

    fn leaf(&mut self, source: TypeRef, placement: Placement, walk: &mut Walk) -> Result<Leaf> {
        let (ty, stage) = (self.index[source].ir, self.b.entry.stage);
        refuse_unless!(!placement.traits.contains(Traits::PER_VERTEX), "per-vertex fragment inputs are not supported");
        refuse_unless!(
            !(placement.traits.contains(Traits::PER_PRIMITIVE) && self.index.keeps_origin),
            "a per-primitive input is written as it was read"
        );
        let is_used = self.index.variables[walk.variable].used;
        let slot = match placement.builtin {
            None => {
                let what = if walk.is_output { "outputs" } else { "inputs" };
                ensure!(
                    !stage.has_workgroups() || (stage == Stage::Mesh && walk.is_output),
                    "a {} shader has no {what} but the built-in ones",
                    stage.name()
                );
                location_slot(ty, placement, walk)?
            }
            Some(number) => match builtin_slot(number, stage, walk) {
                Some((slot, expected)) if is_used || walk.is_output => {
                    let corners = self.b.entry.primitives.output.map(Primitive::vertices);
                    let suits = slot != Slot::PrimitiveIndices || corners == Some(ty.lanes());
                    ensure!(ty == expected && suits, "a built-in has the wrong type");
                    slot
                }
                _ => return self.system_value(number, ty, walk),
            },
        };
        let varying = self.varying(source, slot, placement.traits, walk);
        if walk.is_output {
            let output = self.b.entry.outputs.len() as u32;
            self.b.entry.outputs.push(varying);
            return Ok(match stage.shares_outputs() {
                true => Leaf::Shared { output, written: false },
                false => Leaf::Output { output, var: self.undefined_var(source)?, written: false },
            });
        }
        if varying.sampling == Sampling::Sample && stage == Stage::Fragment {
            self.b.entry.modes |= Modes::SAMPLE_SHADING;
        }
        self.b.entry.inputs.push(varying);
        Ok(Leaf::Input(self.b.entry.inputs.len() as u32 - 1))
    }

    fn varying(&mut self, ty: TypeRef, slot: Slot, traits: Traits, walk: &Walk) -> Varying {
        let info = self.index[ty];
        let is_rasterised = self.b.entry.stage == Stage::Fragment && !walk.is_output;
        let per = if is_rasterised && traits.contains(Traits::PER_PRIMITIVE) { Per::Primitive } else { walk.per };
        let interpolation = match traits {
            _ if traits.contains(Traits::FLAT) || (is_rasterised && !info.ir.is_float()) => Interpolation::Flat,
            _ if per == Per::Primitive => Interpolation::Flat,
            _ if traits.contains(Traits::NO_PERSPECTIVE) => Interpolation::Linear,
            _ => Interpolation::Perspective,
        };
        let sampling = match traits {
            _ if traits.contains(Traits::SAMPLE) => Sampling::Sample,
            _ if traits.contains(Traits::CENTROID) => Sampling::Centroid,
            _ => Sampling::Center,
        };
        Varying {
            ty: info.ir,
            signed: info.signed,
            slot,
            per,
            interpolation,
            sampling,
            invariant: traits.contains(Traits::INVARIANT),
            relaxed: traits.contains(Traits::RELAXED),
            global: self.own_global(walk.variable, if walk.is_output { Space::Output } else { Space::Input }),
            path: walk.path.clone(),
        }
    }

    /// A built-in that is no varying.
    fn system_value(&mut self, number: u32, ty: Type, walk: &Walk) -> Result<Leaf> {
        let (known, stage) = (BuiltIn::from_u32(number), self.b.entry.stage);
        let (leaf, expected) = match (known, known.and_then(opcodes::from_builtin)) {
            _ if walk.is_output => return Ok(Leaf::Unsupported(number)),
            (_, Some(Builtin::SampleMask)) if walk.path.last() > Some(&0) => return Ok(Leaf::Unsupported(number)),
            // On the way to SPIR-V it stays memory, which no variant or phase moves.
            (_, Some(Builtin::ShadingRate)) if self.index.keeps_origin => return Ok(Leaf::Unsupported(number)),
            (_, Some(builtin)) if builtin.is_allowed_in(stage) => (Leaf::Builtin(builtin), builtin.ty()),
            (Some(BuiltIn::HelperInvocation), _) if stage == Stage::Fragment => (Leaf::IsHelper, Type::BOOL),
            (Some(BuiltIn::WorkgroupSize), _) => (Leaf::WorkgroupSize, Type::vector(Scalar::I32, 3)),
            _ => return Ok(Leaf::Unsupported(number)),
        };
        ensure!(ty == expected, "a built-in has the wrong type");
        if matches!(leaf, Leaf::Builtin(Builtin::SampleId | Builtin::SamplePosition)) {
            self.b.entry.modes |= Modes::SAMPLE_SHADING;
        }
        Ok(leaf)
    }
}

fn location_slot(ty: Type, placement: Placement, walk: &mut Walk) -> Result<Slot> {
    const MAX_LOCATION: u32 = 4095;
    let Some(location) = walk.location else { bail!("an input or an output has no location") };
    let Placement { component, index, .. } = placement;
    ensure!(ty.bits() >= 16, "an input or an output cannot be a boolean or an 8-bit integer");
    let dwords = ty.lanes() * ty.bits().div_ceil(32);
    let fits =
        if dwords > 4 { component == 0 } else { component <= 4 - dwords && (ty.bits() < 64 || component % 2 == 0) };
    ensure!(fits && index <= 1 && location <= MAX_LOCATION, "a location, component or index is out of range");
    walk.location = Some(location + dwords.div_ceil(4));
    Ok(Slot::Location { location, component, index })
}

/// The slot and the type of a built-in that passes from one stage to the next.
fn builtin_slot(number: u32, stage: Stage, walk: &Walk) -> Option<(Slot, Type)> {
    const MAX_DISTANCES: u32 = 8;
    let element = walk.path.last().copied().unwrap_or(0);
    let (received, exported) =
        (stage == Stage::Fragment && !walk.is_output, stage == Stage::Fragment && walk.is_output);
    // Only the last stage before rasterisation gives its outputs one set for each invocation.
    let is_last = walk.is_output && matches!(stage, Stage::Vertex | Stage::TessellationEvaluation);
    let is_emitted = walk.is_output && stage == Stage::Geometry;
    let (of_vertex, of_patch) = (is_last || walk.per == Per::Vertex, walk.per == Per::Patch);
    let of_primitive = walk.is_output && walk.per == Per::Primitive;
    let (passed, routed) = (of_vertex || received, is_last || is_emitted || of_primitive || received);
    let indices = |corners| (Slot::PrimitiveIndices, Type::vector(Scalar::I32, corners));
    Some(match BuiltIn::from_u32(number)? {
        BuiltIn::TessLevelOuter if of_patch && element < 4 => (Slot::TessLevelOuter(element), Type::F32),
        BuiltIn::TessLevelInner if of_patch && element < 2 => (Slot::TessLevelInner(element), Type::F32),
        BuiltIn::PrimitivePointIndicesEXT if of_primitive => indices(1),
        BuiltIn::PrimitiveLineIndicesEXT if of_primitive => indices(2),
        BuiltIn::PrimitiveTriangleIndicesEXT if of_primitive => indices(3),
        BuiltIn::CullPrimitiveEXT if of_primitive => (Slot::CullPrimitive, Type::BOOL),
        BuiltIn::Position if of_vertex => (Slot::Position, Type::vector(Scalar::F32, 4)),
        BuiltIn::PointSize if of_vertex => (Slot::PointSize, Type::F32),
        BuiltIn::ClipDistance if passed && element < MAX_DISTANCES => (Slot::ClipDistance(element), Type::F32),
        BuiltIn::CullDistance if passed && element < MAX_DISTANCES => (Slot::CullDistance(element), Type::F32),
        BuiltIn::Layer if routed => (Slot::Layer, Type::I32),
        BuiltIn::ViewportIndex if routed => (Slot::ViewportIndex, Type::I32),
        BuiltIn::PrimitiveId if received || is_emitted || of_primitive => (Slot::PrimitiveId, Type::I32),
        BuiltIn::PrimitiveShadingRateKHR if routed && !received => (Slot::ShadingRate, Type::I32),
        BuiltIn::PointCoord if received => (Slot::PointCoord, Type::vector(Scalar::F32, 2)),
        BuiltIn::FragDepth if exported => (Slot::Depth, Type::F32),
        BuiltIn::FragStencilRefEXT if exported => (Slot::StencilReference, Type::I32),
        BuiltIn::SampleMask if exported && element == 0 => (Slot::SampleMask, Type::I32),
        _ => return None,
    })
}
