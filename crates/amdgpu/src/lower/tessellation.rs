//! Tessellation control shaders, and the inputs of evaluation shaders. [`Patches`] says where everything lies.

use super::Lowering;
use super::access::Place;
use super::plan::{PatchRecords, Patches};
use super::record::{Channel, Filled};
use super::rings::Ring;
use crate::abi::Preloaded;
use wavesmith_amdgpu_isa::{Features, MemoryFlags, Op as MachineOp};
use wavesmith_ir::{Builtin, Domain, Error, Op, Per, Stage, Type, Value};

impl<'s> Lowering<'_, '_, 's> {
    fn patches(&self) -> &'s Patches {
        self.cx.plan.patches.as_ref().expect("a tessellation shader has a plan")
    }

    /// What a vertex shader does with its outputs before tessellation.
    pub fn pass_to_control_shader(&mut self, channels: &[Filled]) {
        let patches = self.patches();
        let index = if self.cx.launch.has_vertex_in_group() {
            self.preloaded(Preloaded::VertexInGroup)
        } else {
            self.lane_id()
        };
        let index = self.within(index, 0, self.cx.wave.lanes() - 1);
        let place = self.in_lds(index, patches.input_bytes(), 0);
        self.store_record(&patches.inputs, place, channels);
    }

    pub fn control_shader(&mut self) -> Result<(), Error> {
        self.second_half(|this| {
            this.body()?;
            if this.b.is_reachable() {
                this.write_levels();
            }
            Ok(())
        })
    }

    pub fn tessellation_builtin(&mut self, builtin: Builtin, component: u32) -> Value {
        let layout = self.patches().layout;
        match builtin {
            Builtin::PrimitiveId => self.preloaded(Preloaded::PatchId),
            Builtin::InvocationId if layout.output_vertices == 1 => self.b.u32(0),
            Builtin::InvocationId => {
                let ids = self.preloaded(Preloaded::PatchInGroup);
                let id = self.bit_field(ids, 8, 5);
                self.within(id, 0, layout.output_vertices - 1)
            }
            Builtin::PatchVertices if self.is_control_shader() => self.b.u32(layout.input_vertices),
            Builtin::PatchVertices => self.b.u32(layout.output_vertices),
            _ if component < 2 => self.preloaded_as(Type::F32, Preloaded::TessCoord(component)),
            _ if layout.domain != Domain::Triangles => self.b.float(Type::F32, 0.0),
            _ => self.exactly(|this| {
                let [u, v] = [0, 1].map(|axis| this.preloaded_as(Type::F32, Preloaded::TessCoord(axis)));
                let (one, sum) = (this.b.float(Type::F32, 1.0), this.op(Op::FAdd, u, v));
                this.op(Op::FSub, one, sum)
            }),
        }
    }

    fn is_control_shader(&self) -> bool {
        self.b.entry.stage == Stage::TessellationControl
    }

    fn patch_in_group(&mut self) -> Value {
        let ids = self.preloaded(Preloaded::PatchInGroup);
        let patch = if self.is_control_shader() { self.bit_field(ids, 0, 8) } else { ids };
        self.within(patch, 0, self.patches().layout.patches_per_group - 1)
    }

    /// `vertex` is `None` for an input of the patch itself.
    pub fn tessellation_input(&mut self, source: Value, vertex: Option<Value>) -> Value {
        let (patches, slot) = (self.patches(), self.b.entry.inputs[self.cx.source[source].imm() as usize].slot);
        let (record, place) = match vertex.filter(|_| self.is_control_shader()) {
            Some(vertex) => {
                let size = patches.layout.input_vertices;
                let (patch, vertex) = (self.patch_in_group(), self.op(Op::UMin, vertex, size - 1));
                let index = self.multiply_add(patch, size, vertex);
                (&patches.inputs, self.in_lds(index, patches.input_bytes(), 0))
            }
            None => (patches.passed.record(vertex), self.in_patch_ring(vertex, true)),
        };
        self.load_record(source, slot, record, place, 4)
    }

    pub fn load_control_output(&mut self, source: Value, vertex: Value) -> Value {
        let output = &self.b.entry.outputs[self.cx.source[source].imm() as usize];
        let (slot, vertex) = (output.slot, (output.per != Per::Patch).then_some(vertex));
        let place = self.in_kept_outputs(vertex);
        self.load_record(source, slot, self.patches().kept.record(vertex), place, 4)
    }

    pub fn store_control_output(&mut self, source: Value, vertex: Value, value: Value) {
        let (patches, (channels, of_patch)) = (self.patches(), self.stored_channels(source, value));
        let vertex = (!of_patch).then_some(vertex);
        let (kept, passed) = (self.in_kept_outputs(vertex), self.in_patch_ring(vertex, false));
        self.store_record(patches.kept.record(vertex), kept, &channels);
        self.store_record(patches.passed.record(vertex), passed, &channels);
    }

    /// The variable and the constant part of the offset of a vertex's record, or of the patch's own.
    fn offset_in(&mut self, records: &PatchRecords, vertex: Option<Value>) -> (Value, u32) {
        let patch = self.patch_in_group();
        let start = self.op(Op::IMul, patch, records.bytes());
        let Some(vertex) = vertex else { return (start, records.patch_start) };
        let vertex = self.op(Op::UMin, vertex, self.patches().layout.output_vertices - 1);
        match self.b.constant(vertex) {
            Some(known) => (start, known as u32 * records.vertex_bytes),
            None => (self.multiply_add(vertex, records.vertex_bytes, start), 0),
        }
    }

    fn in_kept_outputs(&mut self, vertex: Option<Value>) -> Place {
        let (offset, constant) = self.offset_in(&self.patches().kept, vertex);
        self.in_lds(offset, 1, self.patches().kept_start() + constant)
    }

    fn in_patch_ring(&mut self, vertex: Option<Value>, loads: bool) -> Place {
        let (offset, constant) = self.offset_in(&self.patches().passed, vertex);
        let start = self.preloaded(Preloaded::PatchRingOffset);
        let offset = self.op(Op::IAdd, offset, start);
        self.in_ring(Ring::Patches, offset, loads).after(constant)
    }

    /// Any invocation may have set a level. The first sends them to the tessellator, the outer ones first.
    fn write_levels(&mut self) {
        /// Where stages are not merged, a workgroup's levels follow a word that says that they are there.
        const CONTROL_WORD: u32 = 1 << 31;
        let patches = self.patches();
        self.share_lds();
        let invocation = self.tessellation_builtin(Builtin::InvocationId, 0);
        let is_first = self.compare(Op::IEq, invocation, 0);
        self.b.begin_if(is_first);
        let [outer, inner] = patches.layout.levels();
        let mut levels: Vec<Channel> =
            (0..outer).map(Channel::OuterLevel).chain((0..inner).map(Channel::InnerLevel)).collect();
        // The hardware takes the segments of a line before the number of lines.
        if patches.layout.domain == Domain::Isolines {
            levels.reverse();
        }
        let (record, place) = (&patches.kept.patch, self.in_kept_outputs(None));
        let load = |level| match record.place(level) {
            Some(_) => self.load_channel(record, place, 4, Some(level)),
            None => self.b.u32(0),
        };
        let levels: Vec<Value> = levels.into_iter().map(load).collect();

        let (ring, start, patch) =
            (self.ring(Ring::Factors), self.preloaded(Preloaded::FactorRingOffset), self.patch_in_group());
        let mut policy = self.ring_policy(false);
        // The tessellator does not read through the shaders' caches.
        policy.set(MemoryFlags::SCOPE_SE, self.has(Features::CACHE_SCOPES));
        let has_control_word = !self.has(Features::MERGED_STAGES);
        let offset = self.op(Op::IMul, patch, 4 * levels.len() as u32);
        for (part, constant) in levels.chunks(4).zip([0, 16]) {
            let op = if part.len() == 4 { MachineOp::buffer_store_b128 } else { MachineOp::buffer_store_b64 };
            let data = self.vector(part);
            self.store_in_share(
                op,
                [ring, start],
                Some(offset),
                constant + 4 * u32::from(has_control_word),
                policy,
                data,
            );
        }
        if has_control_word {
            let (is_first, word) = (self.compare(Op::IEq, patch, 0), self.b.u32(CONTROL_WORD));
            self.b.begin_if(is_first);
            self.store_in_share(MachineOp::buffer_store_b32, [ring, start], None, 0, policy, word);
            self.b.end();
        }
        self.b.end();
    }
}
