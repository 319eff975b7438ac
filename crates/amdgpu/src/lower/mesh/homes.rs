//! Where a mesh shader's outputs wait to be exported.

use crate::abi::Preloaded;
use crate::intrinsic::Memory;
use crate::lower::Lowering;
use crate::lower::access::Place;
use crate::lower::export::Channels;
use crate::lower::rings::Ring;
use crate::lower::varying::{channel_count, channels_per_component, place_of};
use wavesmith_amdgpu_isa::Features;
use wavesmith_ir::{Builtin, Error, Flags, Op, OutputPart, Per, Scalar, Slot, Space, Type, Value, Var, Varying};

/// All the LDS that a primitive shader can address.
const MAX_LDS_BYTES: u32 = 32 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    /// It is never written, or nothing wants it.
    Nowhere,
    /// A variable for each component, since each invocation touches only the vertex or primitive that it will export.
    Registers(Var),
    /// It goes straight to where the fragment shader reads it.
    AttributeRing,
    /// An array that starts at this byte.
    Lds(u32),
    /// The same in the output ring, for what LDS has no room for.
    OutputRing(u32),
}

/// How the shader uses one output.
#[derive(Clone, Copy, Default)]
struct Uses {
    is_stored: bool,
    is_loaded: bool,
    /// An invocation may name another vertex or primitive than its own.
    is_shared: bool,
}

/// In memory. Each corner of a primitive has a byte, and any other component at least a dword.
fn component_bytes(output: &Varying) -> u32 {
    if output.slot == Slot::PrimitiveIndices { 1 } else { 4 * channels_per_component(output.ty.scalar()) }
}

fn stride(output: &Varying) -> u32 {
    (output.ty.lanes() * component_bytes(output)).next_multiple_of(4)
}

impl Lowering<'_, '_, '_> {
    /// The most vertices, or the most primitives.
    pub(super) fn most(&self, per: Per) -> u32 {
        let modes = self.b.entry.primitives;
        if per == Per::Primitive { modes.max_primitives } else { modes.max_vertices }
    }

    fn is_own_index(&self, index: Value) -> bool {
        let (source, is_row) = (self.cx.source, self.cx.layout.workgroup_size[1..] == [1, 1]);
        let is = |value: Value, builtin| source[value].op == Op::Builtin && source[value].imm() == builtin as u32;
        match source[index].op {
            Op::Const => source[index].bits() == 0 && self.invocations() == 1,
            Op::Extract => is_row && source[index].imm() == 0 && is(source[index].arg(0), Builtin::LocalId),
            _ => is(index, Builtin::LocalIndex),
        }
    }

    fn output_uses(&self) -> Vec<Uses> {
        let mut uses = vec![Uses::default(); self.b.entry.outputs.len()];
        for (_, inst) in self.cx.source.iter().filter(|(_, inst)| matches!(inst.op, Op::StoreOutput | Op::LoadOutput)) {
            let uses = &mut uses[OutputPart::from_imm(inst.imm()).output as usize];
            uses.is_stored |= inst.op == Op::StoreOutput;
            uses.is_loaded |= inst.op == Op::LoadOutput;
            uses.is_shared |= !self.is_own_index(inst.arg(0));
        }
        uses
    }

    pub(super) fn find_homes(&mut self) -> Result<(), Error> {
        let mut in_memory = Vec::new();
        for (index, uses) in self.output_uses().into_iter().enumerate() {
            let output = &self.b.entry.outputs[index];
            let &Varying { ty, slot, per, .. } = output;
            let is_only_parameter = matches!(slot, Slot::Location { .. } | Slot::PrimitiveId);
            let is_wanted = (0..channel_count(output)).any(|channel| self.parameter_of(slot, channel).is_some());
            // A primitive that no thread owns must not get the flag of the thread that exports it.
            let is_shared =
                uses.is_shared || (slot == Slot::CullPrimitive && self.most(per) > self.cx.layout.threads());
            let home = if !uses.is_stored || (is_only_parameter && !is_wanted && !uses.is_loaded) {
                Home::Nowhere
            } else if !is_shared {
                let component = Type::of(ty.scalar());
                let initial =
                    if slot == Slot::CullPrimitive { self.b.bits(component, 0) } else { self.b.undef(component) };
                let first = self.b.declare_var(initial);
                (1..ty.lanes()).for_each(|_| _ = self.b.declare_var(initial));
                Home::Registers(first)
            } else if is_only_parameter && !uses.is_loaded && self.has(Features::ATTRIBUTE_RING) {
                // Made here, so that every store finds it.
                self.attribute_ring();
                Home::AttributeRing
            } else {
                in_memory.push(index);
                Home::Nowhere
            };
            self.cx.mesh.homes.push(home);
        }
        for (at, inst) in self.cx.source.iter().filter(|(_, inst)| inst.op == Op::StoreOutput) {
            let OutputPart { output, lane } = OutputPart::from_imm(inst.imm());
            if let Home::Registers(first) = self.cx.mesh.homes[output as usize] {
                let lanes = lane..lane + self.cx.source.ty(inst.arg(1)).lanes();
                self.cx.mesh.writes.extend(lanes.map(|lane| (at, first.offset(lane))));
            }
        }
        // Built-ins get LDS first, so that the rasteriser does not wait for the ring.
        in_memory.sort_by_key(|&index| matches!(self.b.entry.outputs[index].slot, Slot::Location { .. }));
        self.place_in_memory(&in_memory)
    }

    /// The most LDS that the shader's own variables can take.
    fn shared_bytes(&self) -> u32 {
        let used = self.b.decls.globals.iter().zip(&self.cx.survey.globals).filter(|&(_, &is_used)| is_used);
        let shared = used.filter(|(global, _)| global.space == Space::Workgroup);
        let sizes = shared.map(|(global, _)| self.b.decls.types.natural_size(global.ty).unwrap_or(u32::MAX));
        sizes.fold(0, |total: u32, size| total.saturating_add(size.checked_next_multiple_of(16).unwrap_or(size)))
    }

    fn place_in_memory(&mut self, outputs: &[usize]) -> Result<(), Error> {
        let (shared, mut ring_bytes) = (self.shared_bytes(), 0);
        let room = MAX_LDS_BYTES.saturating_sub(shared);
        for &index in outputs {
            let output = &self.b.entry.outputs[index];
            let (start, bytes) =
                (self.cx.layout.lds_bytes, (self.most(output.per) * stride(output)).next_multiple_of(16));
            // With row exports, the hardware gives a workgroup no number by which to find an entry.
            self.cx.mesh.homes[index] = if start + bytes <= room || self.has(Features::ROW_EXPORTS) {
                self.cx.layout.lds_bytes += bytes;
                Home::Lds(start)
            } else {
                ring_bytes += bytes;
                Home::OutputRing(ring_bytes - bytes)
            };
        }
        if self.cx.layout.lds_bytes.saturating_add(shared) > MAX_LDS_BYTES {
            return Err(self.unsupported(&format!(
                "a mesh shader whose workgroup memory and built-in outputs take more than {MAX_LDS_BYTES} bytes"
            )));
        }
        if ring_bytes > 0 {
            let (ring, group) = (self.ring(Ring::MeshOutputs), self.preloaded(Preloaded::GroupCounts));
            let (entry, bytes) = (self.bit_field(group, 0, 12), self.b.u32(ring_bytes));
            self.cx.mesh.output_ring = Some(self.ring_entry(ring, entry, bytes));
            self.cx.layout.mesh.as_mut().expect("a mesh shader's layout").output_ring_bytes = ring_bytes;
        }
        Ok(())
    }

    /// Keeps the primitives whose flag is never written. Says whether that took stores.
    pub(super) fn clear_cull_flags(&mut self) -> bool {
        let Some(output) = self.b.entry.outputs.iter().position(|output| output.slot == Slot::CullPrimitive) else {
            return false;
        };
        if !matches!(self.cx.mesh.homes[output], Home::Lds(_) | Home::OutputRing(_)) {
            return false;
        }
        let (most, zero) = (self.b.u32(self.most(Per::Primitive)), self.b.u32(0));
        self.for_each_own(Per::Primitive, most, |this, index, _| {
            let place = this.output_place(output, index, 0, false);
            this.store_scalar(place, zero);
        });
        if matches!(self.cx.mesh.homes[output], Home::OutputRing(_)) {
            self.wait_for_stores();
        }
        true
    }

    /// Of a component of an output that is in memory.
    fn output_place(&mut self, output: usize, index: Value, lane: u32, loads: bool) -> Place {
        let varying = &self.b.entry.outputs[output];
        let (stride, within) = (stride(varying), lane * component_bytes(varying));
        match (self.cx.mesh.homes[output], self.cx.mesh.output_ring) {
            (Home::OutputRing(start), Some(entry)) => {
                let (offset, policy) = (self.op(Op::IMul, index, stride), self.ring_policy(loads));
                Place {
                    memory: Memory::Buffer,
                    resource: entry,
                    offset,
                    constant: start + within,
                    policy,
                    flags: Flags::empty(),
                }
            }
            (Home::Lds(start), _) => self.in_lds(index, stride, start + within),
            _ => unreachable!("the output is not in memory"),
        }
    }

    pub fn store_mesh_output(&mut self, imm: u32, index: Value, value: Value) {
        let OutputPart { output, lane: first } = OutputPart::from_imm(imm);
        let (output, lanes) = (output as usize, self.b.ty(value).lanes());
        let parts: Vec<Value> = (0..lanes).map(|lane| self.b.lane(value, lane)).collect();
        let &Varying { ty, slot, .. } = &self.b.entry.outputs[output];
        match self.cx.mesh.homes[output] {
            Home::Nowhere => {}
            Home::Registers(var) => (first..).zip(parts).for_each(|(lane, part)| self.b.set(var.offset(lane), part)),
            Home::AttributeRing => {
                let undefined = self.b.undef(Type::of(ty.scalar()));
                let part = |lane: u32| lane.checked_sub(first).and_then(|at| parts.get(at as usize).copied());
                let whole: Vec<Value> = (0..ty.lanes()).map(|lane| part(lane).unwrap_or(undefined)).collect();
                self.cx.outputs[output] = Some(self.vector(&whole));
                let parameters: Vec<(u32, Channels)> = self.parameters();
                self.cx.outputs[output] = None;
                self.store_to_ring(index, &parameters, false);
            }
            _ if slot == Slot::PrimitiveIndices => {
                let zero = self.b.u32(0);
                let word = parts.iter().rev().fold(zero, |word, &corner| {
                    let later = self.op(Op::Shl, word, 8);
                    self.op(Op::Or, later, corner)
                });
                let data = if lanes == ty.lanes() { word } else { self.narrowed(Scalar::I8, word) };
                let place = self.output_place(output, index, first, false);
                self.store_scalar(place, data);
            }
            _ => {
                let places: Vec<Place> =
                    (first..first + lanes).map(|lane| self.output_place(output, index, lane, false)).collect();
                places.into_iter().zip(parts).for_each(|(place, part)| self.store_scalar(place, part));
            }
        }
    }

    /// Undefined unless the output is in registers or in memory.
    pub fn load_mesh_output(&mut self, output: usize, index: Value) -> Value {
        let &Varying { ty, slot, .. } = &self.b.entry.outputs[output];
        let mut load = |lane| match self.cx.mesh.homes[output] {
            Home::Nowhere | Home::AttributeRing => self.b.undef(Type::of(ty.scalar())),
            Home::Registers(first) => self.b.get(first.offset(lane)),
            _ if slot == Slot::PrimitiveIndices => {
                let place = self.output_place(output, index, 0, true);
                let word = self.load_scalar(Scalar::I32, place);
                self.bit_field(word, 8 * lane, 8)
            }
            _ => {
                let place = self.output_place(output, index, lane, true);
                self.load_scalar(ty.scalar(), place)
            }
        };
        let parts: Vec<Value> = (0..ty.lanes()).map(&mut load).collect();
        self.vector(&parts)
    }

    /// The index of the parameter that holds a channel of an output.
    pub(super) fn parameter_of(&self, slot: Slot, channel: u32) -> Option<u32> {
        let (slot, _) = place_of(slot, channel)?;
        self.cx.layout.outputs.iter().find(|parameter| parameter.slot == slot).map(|parameter| parameter.index)
    }
}
