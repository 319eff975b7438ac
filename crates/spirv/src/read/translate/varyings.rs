//! Reads and writes the leaves of inputs and outputs.
//!
//! An input is read where it is loaded. Each leaf of an output is a builder variable, written out at the very end or,
//! in a geometry shader, for each vertex. Outputs that invocations share are loaded and stored instead.

use super::Translator;
use super::interface::Leaf;
use super::places::{Home, Place, Reading};
use crate::binary::Result;
use crate::read::index::{NONE, TypeRef};
use crate::read::limits::unsupported;
use spirv::BuiltIn;
use wavesmith_ir::{Draft, Flags, Interpolation, Op, Slot, Type, Value, Var};

impl Translator<'_, '_> {
    pub(super) fn read_interface(&mut self, place: Place, reading: Reading) -> Result<Value> {
        match place.home {
            Home::Interface { first_leaf, whole, path, vertex } => {
                let whole = self.read_leaves(first_leaf, whole, vertex, reading)?;
                self.follow(whole, path)
            }
            Home::Vertices { first_leaf } => {
                let (ty, one) = (self.value_type(place.ty)?, self.index.part(place.ty, 0)?.ty);
                self.assemble(ty, self.index.part_count(place.ty).unwrap_or(0), |this, index| {
                    let vertex = this.b.u32(index);
                    this.read_leaves(first_leaf, one, vertex, reading)
                })
            }
            _ => bail!("only an input can be interpolated"),
        }
    }

    fn read_leaves(&mut self, first: u32, source: TypeRef, vertex: Value, reading: Reading) -> Result<Value> {
        let ty = self.value_type(source)?;
        if !ty.is_scalar() && !ty.is_vector() {
            return self.assemble(ty, self.index.part_count(source).unwrap_or(0), |this, index| {
                let part = this.index.part(source, index)?;
                this.read_leaves(first + part.first_leaf, part.ty, vertex, reading)
            });
        }
        Ok(match self.buffers.leaves[first as usize] {
            Leaf::Input(input) if vertex != Value::NONE => {
                self.b.build(Draft::new(Op::LoadInput, ty, &[vertex]).imm(input).flags(Flags::READ_ONLY))
            }
            Leaf::Input(input) => {
                self.check_stage(reading.op)?;
                let is_flat = self.b.entry.inputs[input as usize].interpolation == Interpolation::Flat;
                match reading {
                    Reading { op: Op::Input, .. } => self.b.build(Draft::new(Op::Input, ty, &[]).imm(input)),
                    _ if is_flat => self.b.build(Draft::new(Op::Input, ty, &[]).imm(input)),
                    Reading { op, at } => self.emit_with(op, ty, at.as_slice(), input)?,
                }
            }
            Leaf::Unsupported(number) => return Err(self.unsupported_builtin(number)),
            _ if reading.op != Op::Input => bail!("only an input that has a location can be interpolated"),
            Leaf::Builtin(builtin) => self.b.builtin(builtin),
            Leaf::IsHelper => self.b.emit(Op::IsHelper, ty, &[]),
            Leaf::WorkgroupSize => {
                self.assemble(ty, 3, |this, axis| this.length(this.b.entry.workgroup_size[axis as usize]))?
            }
            Leaf::Output { var, .. } => self.b.get(var),
            Leaf::Shared { output, .. } => {
                // What is loaded must stay declared.
                self.buffers.leaves[first as usize] = Leaf::Shared { output, written: true };
                let vertex = if vertex == Value::NONE { self.b.u32(0) } else { vertex };
                self.b.build(Draft::new(Op::LoadOutput, ty, &[vertex]).imm(output))
            }
        })
    }

    pub(super) fn unsupported_builtin(&self, number: u32) -> Box<crate::binary::Fault> {
        let what = format!("in a {} shader, the built-in ", self.b.entry.stage.name());
        unsupported(&what, BuiltIn::from_u32(number), number)
    }

    pub(super) fn write_interface(&mut self, place: Place, mut value: Value) -> Result<()> {
        let (first_leaf, whole, path, vertex) = match place.home {
            Home::Interface { first_leaf, whole, path, vertex } => (first_leaf, whole, path, vertex),
            Home::Vertices { first_leaf } => {
                let one = self.index.part(place.ty, 0)?.ty;
                return (0..self.index.part_count(place.ty).unwrap_or(0)).try_for_each(|index| {
                    let (vertex, value) = (self.b.u32(index), self.b.extract(value, index));
                    self.store_shared((first_leaf, one), &[], vertex, value)
                });
            }
            _ => unreachable!("an input or an output is expected"),
        };
        if self.b.entry.stage.shares_outputs() {
            let vertex = if vertex == Value::NONE { self.b.u32(0) } else { vertex };
            return self.store_shared((first_leaf, whole), &self.picks(path), vertex, value);
        }
        if path != NONE {
            let old = self.read_leaves(first_leaf, whole, vertex, Reading { op: Op::Input, at: None })?;
            value = self.replace(old, path, value)?;
        }
        self.write_leaves(first_leaf, whole, value)
    }

    fn write_leaves(&mut self, first: u32, source: TypeRef, value: Value) -> Result<()> {
        let ty = self.value_type(source)?;
        if !ty.is_scalar() && !ty.is_vector() {
            return (0..self.index.part_count(source).unwrap_or(0)).try_for_each(|index| {
                let (part, value) = (self.index.part(source, index)?, self.b.extract(value, index));
                self.write_leaves(first + part.first_leaf, part.ty, value)
            });
        }
        match self.buffers.leaves[first as usize] {
            Leaf::Output { output, var, .. } => {
                self.buffers.leaves[first as usize] = Leaf::Output { output, var, written: true };
                self.b.set(var, value);
                Ok(())
            }
            Leaf::Unsupported(number) => Err(self.unsupported_builtin(number)),
            _ => bail!("an input cannot be written"),
        }
    }

    pub(super) fn output_vars(&self, first_leaf: u32, whole: TypeRef) -> impl Iterator<Item = Var> {
        let leaves = &self.buffers.leaves[first_leaf as usize..][..self.index[whole].leaves as usize];
        leaves.iter().filter_map(|leaf| if let Leaf::Output { var, .. } = *leaf { Some(var) } else { None })
    }

    /// Drops the built-in outputs that are only declared, and writes out the rest.
    pub(super) fn write_outputs(&mut self) {
        let leaves = std::mem::take(&mut self.buffers.leaves);
        let states = leaves.iter().filter_map(|leaf| match *leaf {
            Leaf::Output { var, written, .. } => Some((Some(var), written)),
            Leaf::Shared { written, .. } => Some((None, written)),
            _ => None,
        });
        let outputs = std::mem::take(&mut self.b.entry.outputs);
        let is_written =
            |kind: fn(Slot) -> bool| states.clone().zip(&outputs).any(|(state, output)| state.1 && kind(output.slot));
        let clips = is_written(|slot| matches!(slot, Slot::ClipDistance(_)));
        let culls = is_written(|slot| matches!(slot, Slot::CullDistance(_)));
        let (stores, mut numbers) = (Op::StoreOutput.is_allowed_in(self.b.entry.stage), Vec::new());
        for ((var, written), output) in states.zip(outputs) {
            let is_kept = match output.slot {
                Slot::Location { .. } => true,
                Slot::ClipDistance(_) => clips,
                Slot::CullDistance(_) => culls,
                _ => written,
            };
            if stores {
                numbers.push(is_kept.then_some(self.b.entry.outputs.len() as u32));
            }
            if is_kept {
                self.b.entry.outputs.push(output);
            }
            if let Some(var) = var.filter(|_| written && !stores && self.b.is_reachable()) {
                let (value, index) = (self.b.get(var), self.b.entry.outputs.len() as u32 - 1);
                self.b.build(Draft::new(Op::Output, Type::VOID, &[value]).imm(index));
            }
        }
        if numbers.contains(&None) {
            self.renumber_outputs(&numbers);
        }
        self.buffers.leaves = leaves;
    }
}
