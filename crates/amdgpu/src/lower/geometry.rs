//! Geometry shaders: their inputs, and the two ways in which their vertices reach the rasteriser.
//!
//! On the geometry stage a shader stores each vertex to a ring and announces it in a message. The hardware builds the
//! strips, and runs a copy shader for each vertex. A primitive shader leaves its vertices in LDS instead. Then each
//! thread of the workgroup takes one place there, and exports its vertex and the primitive that this completes, if any.

use super::Lowering;
use super::access::Place;
use super::plan::Primitives;
use super::record::{Channel, Filled};
use super::rings::Ring;
use super::varying::channel_count;
use crate::abi::Preloaded;
use wavesmith_amdgpu_isa::{Features, MemoryFlags, Op as MachineOp, message};
use wavesmith_ir::{Builtin, Error, Op, Scalar, Type, Value, Varying};

/// The export ring interleaves the dwords of this many lanes, and the geometry ring those of this many.
const EXPORT_RING_LANES: u32 = 64;
const GEOMETRY_RING_LANES: u32 = 16;

impl<'s> Lowering<'_, '_, 's> {
    fn primitives(&self) -> &'s Primitives {
        self.cx.plan.primitives.as_ref().expect("a geometry shader has a plan")
    }

    /// What the shader before a geometry shader does with its outputs.
    pub fn pass_to_geometry_shader(&mut self, channels: &[Filled]) {
        let primitives = self.primitives();
        if self.cx.launch.is_merged() {
            let thread = self.thread_below(primitives.layout.input_vertices());
            let place = self.in_lds(thread, primitives.input_bytes(), 0);
            return self.store_record(&primitives.inputs, place, channels);
        }
        let share = [self.ring(Ring::ExportWrites), self.preloaded(Preloaded::ExportRingOffset)];
        for &(channel, bits) in channels {
            if let Some(dword) = primitives.inputs.place(channel) {
                self.store_for_later_stage(share, None, 4 * dword, bits);
            }
        }
    }

    /// The ring's descriptor interleaves the lanes, so each dword is a store of its own.
    fn store_for_later_stage(&mut self, share: [Value; 2], offset: Option<Value>, constant: u32, bits: Value) {
        let policy = self.ring_policy(false) | MemoryFlags::SLC;
        self.store_in_share(MachineOp::buffer_store_b32, share, offset, constant, policy, bits);
    }

    /// The lane's place in its workgroup, where only `count` can be at work.
    fn thread_below(&mut self, count: u32) -> Value {
        let thread = if count <= self.cx.wave.lanes() { self.lane_id() } else { self.thread_index() };
        // The same value may stand for more threads elsewhere.
        self.within(thread, 0, self.waves_in_workgroup() * self.cx.wave.lanes() - 1)
    }

    pub fn geometry_builtin(&mut self, builtin: Builtin) -> Value {
        let invocations = self.primitives().layout.invocations;
        if builtin == Builtin::PrimitiveId {
            return self.preloaded(Preloaded::PrimitiveId);
        } else if invocations == 1 {
            return self.b.u32(0);
        }
        let word = self.preloaded(Preloaded::GeometryInvocation);
        let id = match self.cx.chip.generation.is_gcn() {
            true => word,
            false => self.bit_field(word, if self.has(Features::SHORT_PRIMITIVES) { 27 } else { 0 }, 5),
        };
        self.within(id, 0, invocations - 1)
    }

    /// Where an input vertex is: its thread, or its dword in the export ring.
    fn input_vertex(&mut self, corner: u32) -> Value {
        let (per_register, step, bits) = match self.cx.launch.is_merged() {
            false => return self.preloaded(Preloaded::VertexOffsets(corner)),
            true if self.has(Features::SHORT_PRIMITIVES) => (3, 9, 8),
            true => (2, 16, 16),
        };
        let word = self.preloaded(Preloaded::VertexOffsets(corner / per_register));
        let thread = self.bit_field(word, corner % per_register * step, bits);
        self.within(thread, 0, self.primitives().layout.input_vertices() - 1)
    }

    pub fn geometry_input(&mut self, source: Value, corner: Value) -> Value {
        let primitives = self.primitives();
        let mut vertex = self.input_vertex(0);
        for other in 1..primitives.layout.input.vertices() {
            let (is_wanted, candidate) = (self.compare(Op::IEq, corner, other), self.input_vertex(other));
            vertex = self.b.select(is_wanted, candidate, vertex);
        }
        let (place, step) = if self.cx.launch.is_merged() {
            (self.in_lds(vertex, primitives.input_bytes(), 0), 4)
        } else {
            let offset = self.op(Op::Shl, vertex, 2);
            (self.in_ring(Ring::ExportReads, offset, true), 4 * EXPORT_RING_LANES)
        };
        let slot = self.b.entry.inputs[self.cx.source[source].imm() as usize].slot;
        self.load_record(source, slot, &primitives.inputs, place, step)
    }

    pub fn geometry_shader(&mut self) -> Result<(), Error> {
        if !self.primitives().layout.copy_shader {
            self.declare_parameters()?;
            self.second_half(Self::body)?;
            return self.export_emitted_vertices();
        }
        self.second_half(|this| {
            this.cx.geometry_ring = Some(this.describe_geometry_ring());
            this.body()?;
            if this.b.is_reachable() {
                this.wait_for_stores();
                this.tell_geometry_stage(message::GS_DONE);
            }
            Ok(())
        })
    }

    /// The driver's descriptor lacks the size of a lane's share, and the number of lanes.
    fn describe_geometry_ring(&mut self) -> Value {
        let (layout, ring) = (self.primitives().layout, self.ring(Ring::GeometryWrites));
        let mut words = [0, 1, 2, 3].map(|index| self.b.extract(ring, index));
        words[1] = self.op(Op::Or, words[1], (4 * layout.output_dwords * layout.max_vertices) << 16);
        words[2] = self.b.u32(self.cx.wave.lanes());
        self.vector(&words)
    }

    fn tell_geometry_stage(&mut self, message: u16) {
        let id = if self.cx.launch.is_merged() {
            let counts = self.preloaded(Preloaded::WaveCounts);
            self.bit_field(counts, 16, 8)
        } else {
            self.preloaded(Preloaded::GeometryWaveId)
        };
        self.send_message(message, id);
    }

    /// The record in LDS of this invocation's vertex `index`.
    fn in_emitted_vertices(&mut self, index: Value) -> Place {
        let primitives = self.primitives();
        let (most, bytes) = (primitives.layout.max_vertices, primitives.output_bytes());
        let (thread, index) = (self.thread_below(primitives.layout.threads()), self.op(Op::UMin, index, most - 1));
        if let Some(known) = self.b.constant(index) {
            return self.in_lds(thread, most * bytes, primitives.outputs_start() + known as u32 * bytes);
        }
        let place = self.multiply_add(thread, most, index);
        self.in_lds(place, bytes, primitives.outputs_start())
    }

    pub fn store_geometry_output(&mut self, source: Value, index: Value, value: Value) {
        let (primitives, (channels, _)) = (self.primitives(), self.stored_channels(source, value));
        let Some(ring) = self.cx.geometry_ring else {
            let place = self.in_emitted_vertices(index);
            return self.store_record(&primitives.outputs, place, &channels);
        };
        // A lane's share has one channel of all its vertices, and then the next.
        let (share, offset) = ([ring, self.preloaded(Preloaded::GeometryRingOffset)], self.op(Op::Shl, index, 2));
        for (channel, bits) in channels {
            if let Some(dword) = primitives.outputs.place(channel) {
                self.store_for_later_stage(share, Some(offset), 4 * dword * primitives.layout.max_vertices, bits);
            }
        }
    }

    /// `before` is the number of vertices before this one in its strip.
    pub fn emit_vertex(&mut self, index: Value, before: Value) {
        let primitives = self.primitives();
        if primitives.layout.copy_shader {
            self.tell_geometry_stage(message::GS_EMIT);
        } else if primitives.layout.output.vertices() > 1 {
            let place = self.in_emitted_vertices(index);
            self.store_scalar(place.after(4 * primitives.outputs.dwords()), before);
        }
    }

    pub fn end_primitive(&mut self) {
        if self.primitives().layout.copy_shader {
            self.tell_geometry_stage(message::GS_CUT);
        }
    }

    /// Notes how many vertices the invocation has emitted in all.
    pub fn count_vertices(&mut self, count: Value) {
        let primitives = self.primitives();
        self.cx.emitted = self.b.constant(count).map(|known| known as u32);
        if !primitives.layout.copy_shader && self.cx.emitted.is_none() {
            let thread = self.thread_below(primitives.layout.threads());
            let place = self.in_lds(thread, 4, primitives.counts_start());
            self.store_scalar(place, count);
        }
    }

    /// A place that no vertex was emitted to is exported too, so that no thread needs another's number. No primitive
    /// names it.
    fn export_emitted_vertices(&mut self) -> Result<(), Error> {
        let primitives = self.primitives();
        let [places, _] = self.group_counts();
        self.request_export_space(|_| [places; 2]);
        if self.cx.behaviour.writes_memory {
            self.wait_for_stores();
        }
        self.share_lds();
        let thread = self.thread_below(self.cx.layout.workgroup_size[0]);
        let has_place = self.compare(Op::ULt, thread, places);
        self.b.begin_if(has_place);
        let place = self.in_lds(thread, primitives.output_bytes(), primitives.outputs_start());
        let primitive = self.completed_primitive(thread, place);
        self.load_outputs(place, 4);
        self.export_primitive(primitive, &[]);
        self.write_vertex()?;
        self.b.end();
        Ok(())
    }

    /// The export of the primitive that ends with the vertex at `place`.
    fn completed_primitive(&mut self, thread: Value, place: Place) -> Value {
        let primitives = self.primitives();
        let (most, corners) = (primitives.layout.max_vertices, primitives.layout.output.vertices());
        let owner = self.op(Op::UDiv, thread, most);
        let first = self.op(Op::IMul, owner, most);
        let index = self.op(Op::ISub, thread, first);
        let is_unused = match self.cx.emitted {
            Some(count) if count >= most => self.b.bool(false),
            known => {
                let counts = self.in_lds(owner, 4, primitives.counts_start());
                let count =
                    known.map(|count| self.b.u32(count)).unwrap_or_else(|| self.load_scalar(Scalar::I32, counts));
                self.compare(Op::ULe, count, index)
            }
        };
        if corners == 1 {
            return self.pack_primitive(&[thread], is_unused);
        }
        let before = self.load_scalar(Scalar::I32, place.after(4 * primitives.outputs.dwords()));
        let is_incomplete = self.compare(Op::ULt, before, corners - 1);
        let is_null = self.op(Op::Or, is_unused, is_incomplete);
        let previous = self.op(Op::ISub, thread, 1);
        if corners == 2 {
            return self.pack_primitive(&[previous, thread], is_null);
        }
        // Every other triangle of a strip swaps its last two corners, so that all face the same way.
        let is_odd = self.op(Op::And, before, 1);
        let turned =
            [self.op(Op::ISub, thread, 2), self.op(Op::IAdd, previous, is_odd), self.op(Op::ISub, thread, is_odd)];
        self.pack_primitive(&turned, is_null)
    }

    /// Gives each output the value that it has in the record at `place`.
    fn load_outputs(&mut self, place: Place, step: u32) {
        let record = &self.primitives().outputs;
        for output in 0..self.cx.outputs.len() {
            let varying @ &Varying { ty, slot, .. } = &self.b.entry.outputs[output];
            let (channels, per_component) = (channel_count(varying), channel_count(varying) / ty.lanes());
            let is_kept = |at| Channel::of(slot, at).is_some_and(|channel| record.place(channel).is_some());
            if !(0..channels).any(is_kept) {
                continue;
            }
            let component = |index| match is_kept(index * per_component) {
                true => self.component_from_channels(ty.scalar(), index, |this, at| {
                    this.load_channel(record, place, step, Channel::of(slot, at))
                }),
                false => self.b.undef(Type::of(ty.scalar())),
            };
            let components: Vec<Value> = (0..ty.lanes()).map(component).collect();
            self.cx.outputs[output] = Some(self.vector(&components));
        }
    }

    /// The hardware gives a copy shader the dword of the geometry ring at which its vertex starts.
    pub fn copy_shader(&mut self) -> Result<(), Error> {
        self.declare_parameters()?;
        let start = self.preloaded(Preloaded::VertexId);
        let offset = self.op(Op::Shl, start, 2);
        let mut place = self.in_ring(Ring::GeometryReads, offset, true);
        place.policy |= MemoryFlags::SLC;
        self.load_outputs(place, 4 * GEOMETRY_RING_LANES * self.primitives().layout.max_vertices);
        self.write_vertex()
    }
}
