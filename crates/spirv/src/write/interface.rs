//! The variables of an entry point's inputs and outputs.
//!
//! Stages must agree on types, so varyings that make up a whole variable are written as that variable again.

use super::FunctionWriter;
use super::declarations::storage_class;
use super::sections::Id;
use crate::opcodes;
use spirv::{BuiltIn, Capability, Decoration, GlslStd450Op as Glsl, Op as Spv, StorageClass};
use std::collections::BTreeSet;
use wavesmith_ir::{
    Builtin, Interpolation, Length, Modes, Op, Sampling, Slot, Space, Stage, Type, TypeDef, Value, Varying,
};

#[derive(Default)]
pub struct Interface {
    /// Every global variable that the entry point uses.
    pub variables: BTreeSet<Id>,
    /// The variable of each varying, and the indices that lead to it there.
    inputs: Vec<(Id, Vec<u32>)>,
    outputs: Vec<(Id, Vec<u32>)>,
    builtins: Vec<(BuiltIn, StorageClass, Id)>,
}

type Decorations = Vec<(Decoration, Option<u32>)>;

impl FunctionWriter<'_, '_> {
    pub(super) fn global(&mut self, index: u32) -> Id {
        let id = self.module.global(index);
        self.interface.variables.insert(id);
        id
    }

    pub(super) fn declare_varyings(&mut self) {
        self.interface.inputs = self.declare_side(&self.function.entry.inputs, Space::Input);
        self.interface.outputs = self.declare_side(&self.function.entry.outputs, Space::Output);
    }

    fn declare_side(&mut self, varyings: &[Varying], space: Space) -> Vec<(Id, Vec<u32>)> {
        let mut places = Vec::new();
        for group in varyings.chunk_by(|a, b| a.global == b.global) {
            let global = self.module.decls.globals.get(group[0].global as usize).filter(|global| global.space == space);
            let is_located = group.iter().all(|varying| matches!(varying.slot, Slot::Location { .. }));
            if let Some(global) = global.filter(|global| is_located && self.leaf_count(global.ty) == group.len()) {
                let id = self.located_variable(global.ty, group, space);
                self.module.out.name(id, &global.name);
                places.extend(group.iter().map(|varying| (id, varying.path.clone())));
                continue;
            }
            for varying in group {
                places.push(match slot_builtin(varying.slot) {
                    None => (self.located_variable(varying.ty, std::slice::from_ref(varying), space), Vec::new()),
                    Some((builtin, element)) => {
                        (self.builtin_varying(builtin, varying, varyings, space), element.into_iter().collect())
                    }
                });
            }
        }
        places
    }

    fn parts(&self, ty: Type) -> Vec<Type> {
        let types = &self.module.decls.types;
        let count = types.part_count(ty).filter(|_| !ty.is_vector()).unwrap_or(0);
        (0..count).filter_map(|index| types.part(ty, index)).collect()
    }

    fn leaf_count(&self, ty: Type) -> usize {
        self.parts(ty).into_iter().map(|part| self.leaf_count(part)).sum::<usize>().max(1)
    }

    fn located_variable(&mut self, ty: Type, leaves: &[Varying], space: Space) -> Id {
        let is_block = matches!(self.module.decls.types.def(ty), Some(TypeDef::Struct { block: true, .. }));
        let mut for_variable = if is_block { Vec::new() } else { location(&leaves[0]) };
        // Mesa ignores the qualifiers on the members of a struct that is no block.
        let first = self.qualifiers(&leaves[0], space);
        let is_uniform = !is_block && leaves.iter().all(|leaf| self.qualifiers(leaf, space) == first);
        let declared = self.varying_type(ty, leaves, space, is_block, &mut { is_uniform });
        if is_uniform {
            for_variable.extend(first);
        }
        self.interface_variable(storage_class(space), declared, for_variable)
    }

    /// A type with the signs of its leaves. Unless `qualified` is set, the outermost struct takes their qualifiers.
    fn varying_type(
        &mut self,
        ty: Type,
        mut leaves: &[Varying],
        space: Space,
        locates: bool,
        qualified: &mut bool,
    ) -> Id {
        let block = match self.module.decls.types.def(ty) {
            Some(&TypeDef::Struct { block, .. }) => block,
            Some(&TypeDef::Array { element, length, .. }) => {
                let element = self.varying_type(element, leaves, space, false, qualified);
                return self.module.array(element, length);
            }
            _ => {
                self.module.require_storage(ty, space);
                return self.module.numeric(ty, leaves[0].signed);
            }
        };
        let is_outermost = !std::mem::replace(qualified, true);
        let (mut members, mut decorations) = (Vec::new(), Vec::new());
        for part in self.parts(ty) {
            members.push(self.varying_type(part, leaves, space, false, qualified));
            let located = if locates { location(&leaves[0]) } else { Vec::new() };
            decorations.push([located, self.qualifiers(&leaves[0], space)].concat());
            leaves = &leaves[self.leaf_count(part)..];
        }
        let id = self.module.out.declare_new(Spv::TypeStruct, None, &members);
        if block {
            self.module.out.decorate(id, Decoration::Block, &[]);
        }
        for (member, decorations) in (0..).zip(decorations).filter(|_| is_outermost) {
            for (decoration, operand) in decorations {
                self.module.out.decorate_member(id, member, decoration, operand.as_slice());
            }
        }
        id
    }

    fn qualifiers(&mut self, varying: &Varying, space: Space) -> Decorations {
        let is_rasterised = (self.function.entry.stage == Stage::Fragment) == (space == Space::Input);
        if is_rasterised && varying.sampling == Sampling::Sample {
            self.module.out.require(Capability::SampleRateShading);
        }
        let qualifiers = [
            (is_rasterised && varying.interpolation == Interpolation::Flat, Decoration::Flat),
            (is_rasterised && varying.interpolation == Interpolation::Linear, Decoration::NoPerspective),
            (is_rasterised && varying.sampling == Sampling::Centroid, Decoration::Centroid),
            (is_rasterised && varying.sampling == Sampling::Sample, Decoration::Sample),
            (varying.invariant, Decoration::Invariant),
            (varying.relaxed, Decoration::RelaxedPrecision),
        ];
        qualifiers.into_iter().filter(|row| row.0).map(|row| (row.1, None)).collect()
    }

    fn interface_variable(&mut self, class: StorageClass, ty: Id, decorations: Decorations) -> Id {
        let id = self.module.variable(class, ty, None);
        for (decoration, operand) in decorations {
            self.module.out.decorate(id, decoration, operand.as_slice());
        }
        self.interface.variables.insert(id);
        id
    }

    fn builtin_varying(&mut self, builtin: BuiltIn, varying: &Varying, all: &[Varying], space: Space) -> Id {
        let siblings = all.iter().filter_map(|other| slot_builtin(other.slot));
        let length = siblings.filter(|other| other.0 == builtin).filter_map(|other| other.1).max().map(|last| last + 1);
        let (ty, qualifiers) = (self.module.numeric(varying.ty, varying.signed), self.qualifiers(varying, space));
        self.builtin_variable(builtin, storage_class(space), ty, length, qualifiers)
    }

    fn builtin_variable(
        &mut self,
        builtin: BuiltIn,
        class: StorageClass,
        mut ty: Id,
        length: Option<u32>,
        mut decorations: Decorations,
    ) -> Id {
        if let Some(known) = self.interface.builtins.iter().find(|known| (known.0, known.1) == (builtin, class)) {
            return known.2;
        }
        if let Some(length) = length {
            ty = self.module.array(ty, Length::Fixed(length));
        }
        capability(builtin, class).into_iter().for_each(|capability| self.module.out.require(capability));
        decorations.push((Decoration::BuiltIn, Some(builtin as u32)));
        let id = self.interface_variable(class, ty, decorations);
        self.interface.builtins.push((builtin, class, id));
        id
    }

    fn pointer_to(&mut self, class: StorageClass, (variable, path): (Id, Vec<u32>), pointee: Id) -> Id {
        if path.is_empty() {
            return variable;
        }
        let ty = self.module.pointer(class, pointee);
        let operands: Vec<Id> =
            [variable].into_iter().chain(path.into_iter().map(|index| self.module.u32(index))).collect();
        self.compute_as(Spv::AccessChain, ty, &operands)
    }

    fn read_builtin(&mut self, builtin: Builtin) -> Id {
        let (ty, length) = (self.module.ty(builtin.ty()), (builtin == Builtin::SampleMask).then_some(1));
        let is_flat = self.function.entry.stage == Stage::Fragment && builtin.ty().is_int();
        let flat = is_flat.then_some((Decoration::Flat, None)).into_iter().collect();
        let theirs = opcodes::to_builtin(builtin).expect("each has a number");
        let variable = self.builtin_variable(theirs, StorageClass::Input, ty, length, flat);
        let pointer = self.pointer_to(StorageClass::Input, (variable, length.map(|_| 0).into_iter().collect()), ty);
        self.compute_as(Spv::Load, ty, &[pointer])
    }

    /// A shader runs for each sample only while it uses something that asks for that.
    pub(super) fn keep_sample_shading(&mut self) {
        if self.function.entry.modes.contains(Modes::SAMPLE_SHADING) && self.block.is_some() {
            self.read_builtin(Builtin::SampleId);
        }
    }

    pub(super) fn interface(&mut self, value: Value, args: &[Id]) -> Id {
        let (inst, entry) = (self.body[value], &self.function.entry);
        let index = inst.imm() as usize;
        let (varying, class, place) = match inst.op {
            Op::Builtin => return self.read_builtin(Builtin::from_imm(inst.imm())),
            Op::Output => (&entry.outputs[index], StorageClass::Output, self.interface.outputs[index].clone()),
            _ => (&entry.inputs[index], StorageClass::Input, self.interface.inputs[index].clone()),
        };
        let pointee = self.module.numeric(varying.ty, varying.signed);
        let pointer = self.pointer_to(class, place, pointee);
        let interpolation = match inst.op {
            Op::Input => return self.compute_signed(Spv::Load, varying.ty, varying.signed, &[pointer]),
            Op::Output => {
                let stored = self.with_sign(inst.arg(0), varying.signed);
                self.emit(Spv::Store, &[pointer, stored]);
                return 0;
            }
            Op::InterpolateAtCentroid => Glsl::InterpolateAtCentroid,
            Op::InterpolateAtSample => Glsl::InterpolateAtSample,
            _ => Glsl::InterpolateAtOffset,
        };
        self.module.out.require(Capability::InterpolationFunction);
        self.extended(interpolation, varying.ty, &[&[pointer], args].concat())
    }
}

fn location(varying: &Varying) -> Decorations {
    let Slot::Location { location, component, index } = varying.slot else { return Vec::new() };
    let rest = [(Decoration::Component, component), (Decoration::Index, index)].into_iter().filter(|row| row.1 != 0);
    [(Decoration::Location, location)].into_iter().chain(rest).map(|row| (row.0, Some(row.1))).collect()
}

/// The built-in of a slot that has no location, and its element there if that is an array.
fn slot_builtin(slot: Slot) -> Option<(BuiltIn, Option<u32>)> {
    Some(match slot {
        Slot::Location { .. } => return None,
        Slot::Position => (BuiltIn::Position, None),
        Slot::PointSize => (BuiltIn::PointSize, None),
        Slot::ClipDistance(element) => (BuiltIn::ClipDistance, Some(element)),
        Slot::CullDistance(element) => (BuiltIn::CullDistance, Some(element)),
        Slot::Layer => (BuiltIn::Layer, None),
        Slot::ViewportIndex => (BuiltIn::ViewportIndex, None),
        Slot::PrimitiveId => (BuiltIn::PrimitiveId, None),
        Slot::PointCoord => (BuiltIn::PointCoord, None),
        Slot::Depth => (BuiltIn::FragDepth, None),
        Slot::StencilReference => (BuiltIn::FragStencilRefEXT, None),
        Slot::SampleMask => (BuiltIn::SampleMask, Some(0)),
    })
}

fn capability(builtin: BuiltIn, class: StorageClass) -> Option<Capability> {
    use BuiltIn::*;
    Some(match builtin {
        ClipDistance => Capability::ClipDistance,
        CullDistance => Capability::CullDistance,
        Layer if class == StorageClass::Output => Capability::ShaderLayer,
        ViewportIndex if class == StorageClass::Output => Capability::ShaderViewportIndex,
        ViewportIndex => Capability::MultiViewport,
        Layer | PrimitiveId => Capability::Geometry,
        FragStencilRefEXT => Capability::StencilExportEXT,
        BaseVertex | BaseInstance | DrawIndex => Capability::DrawParameters,
        ViewIndex => Capability::MultiView,
        DeviceIndex => Capability::DeviceGroup,
        SampleId | SamplePosition => Capability::SampleRateShading,
        SubgroupSize | SubgroupId | NumSubgroups | SubgroupLocalInvocationId => Capability::GroupNonUniform,
        SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
            Capability::GroupNonUniformBallot
        }
        _ => return None,
    })
}
