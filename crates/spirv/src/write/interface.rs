//! An entry point's inputs and outputs. Where they are still as they were read, the origin's variables are copied.

use super::FunctionWriter;
use super::sections::Id;
use super::values::Typed;
use crate::opcodes;
use hashbrown::HashMap;
use spirv::{BuiltIn, Capability, Decoration, GlslStd450Op as Glsl, Op as Spv, StorageClass};
use std::collections::BTreeSet;
use wavesmith_ir::{Builtin, Modes, Op, Sampling, Slot, Space, Stage, Type, Value, Varying};

/// The variable of a varying, and the indices that lead to it there.
pub type Place = (Typed, Vec<u32>);

#[derive(Default)]
pub struct Interface {
    /// Every global variable that the entry point uses.
    pub variables: BTreeSet<Id>,
    /// `None` for an input that is left out.
    inputs: Vec<Option<Place>>,
    outputs: Vec<Option<Place>>,
    pub builtins: Vec<(BuiltIn, StorageClass, Typed)>,
}

impl<'d> FunctionWriter<'_, 'd> {
    pub(super) fn list_variable(&mut self, id: Id) -> Typed {
        self.interface.variables.insert(id);
        Typed { id, ty: self.module.out.declaration(id).get(1).copied().unwrap_or(0) }
    }

    fn original_variables(&self) -> &'d [u32] {
        self.module.source.zip(self.function.entry.origin).map_or(&[], |(source, entry)| source.interface(entry))
    }

    pub(super) fn declare_interface(&mut self) {
        let (entry, before) = (&self.function.entry, self.original_entry().map(|original| &original.1));
        let mut is_read = vec![self.module.options.preserve_interface; entry.inputs.len()];
        let reads = self.body.iter().filter(|(_, inst)| (Op::Input..=Op::InterpolateAtOffset).contains(&inst.op));
        reads.for_each(|(_, inst)| is_read[inst.imm() as usize] = true);
        let (inputs, outputs) = before.map_or((&[][..], &[][..]), |before| (&before.inputs, &before.outputs));
        self.interface.inputs = self.declare_side(&entry.inputs, inputs, &is_read, Space::Input);
        self.interface.outputs =
            self.declare_side(&entry.outputs, outputs, &vec![true; entry.outputs.len()], Space::Output);
        self.keep_unused_variables();
    }

    fn declare_side(
        &mut self,
        varyings: &[Varying],
        before: &[Varying],
        is_needed: &[bool],
        space: Space,
    ) -> Vec<Option<Place>> {
        let is_together = |a: &Varying, b: &Varying| a.global == b.global;
        let before: HashMap<u32, &[Varying]> =
            before.chunk_by(is_together).map(|group| (group[0].global, group)).collect();
        let is_same = |(now, before): (&Varying, &Varying)| {
            now == before || (now.slot == Slot::Position && *now == Varying { invariant: true, ..before.clone() })
        };
        let mut places = Vec::new();
        for group in varyings.chunk_by(is_together) {
            let global = group[0].global;
            let is_unchanged = before
                .get(&global)
                .is_some_and(|before| before.len() == group.len() && group.iter().zip(*before).all(is_same));
            if !is_needed[places.len()..][..group.len()].contains(&true) {
                places.extend(group.iter().map(|_| None));
            } else if is_unchanged && self.module.decls.globals[global as usize].origin.is_some() {
                let variable = self.global(global);
                places.extend(group.iter().map(|varying| Some((variable, varying.path.clone()))));
            } else {
                places.extend(self.new_places(group, varyings, space).into_iter().map(Some));
            }
        }
        places
    }

    /// Lists the origin's variables that are not made of varyings, and that must stay even if no code uses them.
    fn keep_unused_variables(&mut self) {
        let (Some(source), Some((_, before))) = (self.module.source, self.original_entry()) else { return };
        let (options, globals) = (self.module.options, &self.module.decls.globals);
        let by_origin: HashMap<u32, u32> =
            (0..).zip(globals).filter_map(|(index, global)| Some((global.origin?, index))).collect();
        for &id in self.original_variables() {
            let index = by_origin.get(&id);
            let is_input = source.definition(id).is_some_and(|variable| variable.get(3) == StorageClass::Input as u32);
            let is_kept = match index.map(|&index| (index, globals[index as usize].space)) {
                None => is_input && options.preserve_interface,
                Some((index, Space::Input | Space::Output))
                    if !self.function.entry.memory_interface.contains(&index) =>
                {
                    false
                }
                Some((_, Space::Output)) => true,
                // It may be what asks for sample shading.
                Some((_, Space::Input)) => options.preserve_interface || before.stage == Stage::Fragment,
                Some((_, Space::Opaque)) => options.preserve_interface,
                Some((_, Space::Private | Space::Constant | Space::Workgroup)) => false,
                Some(_) => options.preserve_bindings,
            };
            if is_kept {
                let copy = self.module.import(id);
                self.list_variable(copy);
            }
        }
    }

    fn pointer_to(&mut self, (variable, path): Place) -> Typed {
        let path = path.into_iter().map(|index| (index, self.module.u32(index))).collect();
        self.access_chain(variable, &path)
    }

    /// Reads a built-in that is no varying.
    pub(super) fn read_variable(&mut self, builtin: BuiltIn, ty: Type) -> Typed {
        let is_it = |&&id: &&u32| {
            let source = self.module.source();
            source.definition(id).is_some_and(|variable| variable.get(3) == StorageClass::Input as u32)
                && source.decorations(id).any(|found| found == [Decoration::BuiltIn as u32, builtin as u32])
        };
        let length = (builtin == BuiltIn::SampleMask).then_some(1);
        let variable = if let Some(&id) = self.original_variables().iter().find(is_it) {
            let copy = self.module.import(id);
            self.list_variable(copy)
        } else {
            let is_flat = self.function.entry.stage == Stage::Fragment && ty.is_int();
            let (ty, flat) = (self.module.ty(ty), is_flat.then_some((Decoration::Flat, None)));
            self.builtin_variable(builtin, StorageClass::Input, ty, length, flat.into_iter().collect())
        };
        let pointer = self.pointer_to((variable, length.map(|_| 0).into_iter().collect()));
        self.load(pointer)
    }

    /// A shader runs for each sample only while it uses something that asks for that.
    pub(super) fn keep_sample_shading(&mut self) {
        let entry = &self.function.entry;
        let asks = |(_, inst): (Value, &wavesmith_ir::Inst)| match inst.op {
            Op::Input => entry.inputs[inst.imm() as usize].sampling == Sampling::Sample,
            Op::Builtin => matches!(Builtin::from_imm(inst.imm()), Builtin::SampleId | Builtin::SamplePosition),
            _ => false,
        };
        let is_written = |&(value, _): &(Value, _)| self.values[value.index()].id != 0;
        if entry.modes.contains(Modes::SAMPLE_SHADING) && !self.body.iter().filter(is_written).any(asks) {
            self.read_variable(BuiltIn::SampleId, Type::I32);
        }
    }

    pub(super) fn interface(&mut self, value: Value) -> Typed {
        let inst = self.body[value];
        let places = match inst.op {
            Op::Builtin => {
                let builtin = opcodes::to_builtin(Builtin::from_imm(inst.imm())).expect("each has a number");
                return self.read_variable(builtin, inst.ty);
            }
            Op::Output => &self.interface.outputs,
            _ => &self.interface.inputs,
        };
        let pointer = self.pointer_to(places[inst.imm() as usize].clone().expect("what is used is declared"));
        let interpolation = match inst.op {
            Op::Input => return self.load(pointer),
            Op::Output => {
                let stored = self.id_as(inst.arg(0), self.module.out.pointee(pointer.ty).1);
                self.emit(Spv::Store, &[pointer.id, stored]);
                return Typed::default();
            }
            Op::InterpolateAtCentroid => Glsl::InterpolateAtCentroid,
            Op::InterpolateAtSample => Glsl::InterpolateAtSample,
            _ => Glsl::InterpolateAtOffset,
        };
        self.module.out.require(Capability::InterpolationFunction);
        let operands = [vec![self.module.out.glsl(), interpolation as u32, pointer.id], self.args(value)].concat();
        self.compute(Spv::ExtInst, inst.ty, &operands)
    }
}
