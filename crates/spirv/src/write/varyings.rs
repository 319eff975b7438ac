//! New variables for varyings that the origin does not have as they now are.
//!
//! Stages must agree on types, so varyings that make up a whole variable are written as that variable again.

use super::FunctionWriter;
use super::declarations::storage_class;
use super::interface::Place;
use super::sections::Id;
use super::values::Typed;
use spirv::{BuiltIn, Capability, Decoration, Op as Spv, StorageClass};
use wavesmith_ir::{Interpolation, Length, Sampling, Slot, Space, Stage, Type, TypeDef, Varying};

type Decorations = Vec<(Decoration, Option<u32>)>;

impl FunctionWriter<'_, '_> {
    /// The places of a `group` of varyings that have one global, among `all` those of their side.
    pub(super) fn new_places(&mut self, group: &[Varying], all: &[Varying], space: Space) -> Vec<Place> {
        let global = self.module.decls.globals.get(group[0].global as usize).filter(|global| global.space == space);
        let is_located = group.iter().all(|varying| matches!(varying.slot, Slot::Location { .. }));
        if let Some(global) = global.filter(|global| is_located && self.leaf_count(global.ty) == group.len()) {
            let variable = self.located_variable(global.ty, group, space);
            self.module.out.name(variable.id, &global.name);
            return group.iter().map(|varying| (variable, varying.path.clone())).collect();
        }
        let place = |varying: &Varying| match slot_builtin(varying.slot) {
            None => (self.located_variable(varying.ty, std::slice::from_ref(varying), space), Vec::new()),
            Some((builtin, element)) => {
                (self.builtin_varying(builtin, varying, all, space), element.into_iter().collect())
            }
        };
        group.iter().map(place).collect()
    }

    fn parts(&self, ty: Type) -> Vec<Type> {
        let types = &self.module.decls.types;
        let count = types.part_count(ty).filter(|_| !ty.is_vector()).unwrap_or(0);
        (0..count).filter_map(|index| types.part(ty, index)).collect()
    }

    fn leaf_count(&self, ty: Type) -> usize {
        self.parts(ty).into_iter().map(|part| self.leaf_count(part)).sum::<usize>().max(1)
    }

    fn located_variable(&mut self, ty: Type, leaves: &[Varying], space: Space) -> Typed {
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
            (
                varying.invariant || (varying.slot == Slot::Position && self.module.source.is_some()),
                Decoration::Invariant,
            ),
            (varying.relaxed, Decoration::RelaxedPrecision),
        ];
        qualifiers.into_iter().filter(|row| row.0).map(|row| (row.1, None)).collect()
    }

    fn interface_variable(&mut self, class: StorageClass, ty: Id, decorations: Decorations) -> Typed {
        let id = self.module.variable(class, ty, None);
        for (decoration, operand) in decorations {
            self.module.out.decorate(id, decoration, operand.as_slice());
        }
        self.list_variable(id)
    }

    fn builtin_varying(&mut self, builtin: BuiltIn, varying: &Varying, all: &[Varying], space: Space) -> Typed {
        let siblings = all.iter().filter_map(|other| slot_builtin(other.slot));
        let length = siblings.filter(|other| other.0 == builtin).filter_map(|other| other.1).max().map(|last| last + 1);
        let (ty, qualifiers) = (self.module.numeric(varying.ty, varying.signed), self.qualifiers(varying, space));
        self.builtin_variable(builtin, storage_class(space), ty, length, qualifiers)
    }

    pub(super) fn builtin_variable(
        &mut self,
        builtin: BuiltIn,
        class: StorageClass,
        mut ty: Id,
        length: Option<u32>,
        mut decorations: Decorations,
    ) -> Typed {
        if let Some(known) = self.interface.builtins.iter().find(|known| (known.0, known.1) == (builtin, class)) {
            return known.2;
        }
        if let Some(length) = length {
            ty = self.module.array(ty, Length::Fixed(length));
        }
        match capability(builtin, class) {
            // An origin may have an extension in place of these.
            Some(needed @ (Capability::ShaderLayer | Capability::ShaderViewportIndex | Capability::Geometry)) => {
                self.module.inherit(needed)
            }
            needed => needed.into_iter().for_each(|needed| self.module.out.require(needed)),
        }
        decorations.push((Decoration::BuiltIn, Some(builtin as u32)));
        let id = self.interface_variable(class, ty, decorations);
        self.interface.builtins.push((builtin, class, id));
        id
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
        Slot::TessLevelOuter(element) => (BuiltIn::TessLevelOuter, Some(element)),
        Slot::TessLevelInner(element) => (BuiltIn::TessLevelInner, Some(element)),
        Slot::PrimitiveIndices => (BuiltIn::PrimitiveTriangleIndicesEXT, None),
        Slot::CullPrimitive => (BuiltIn::CullPrimitiveEXT, None),
        Slot::ShadingRate => (BuiltIn::PrimitiveShadingRateKHR, None),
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
        ShadingRateKHR | PrimitiveShadingRateKHR => Capability::FragmentShadingRateKHR,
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
