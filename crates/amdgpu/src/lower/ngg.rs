//! What primitive (NGG) shaders and the other merged stages share: the counts that a wave starts with, the request
//! for export space, primitives, and the attribute ring.

use super::Lowering;
use super::export::{Channels, Export};
use super::rings::Ring;
use crate::abi::Preloaded;
use crate::intrinsic::{Intrinsic, target};
use wavesmith_amdgpu_isa::{Features, MemoryFlags, Op as MachineOp, message};
use wavesmith_ir::{Barrier, Error, Op, Scope, Semantics, Type, Value};

impl Lowering<'_, '_, '_> {
    pub fn wave_index(&mut self) -> Value {
        if self.cx.layout.mesh.is_some() && self.mesh_waves() == 1 {
            return self.b.u32(0);
        }
        let counts = self.preloaded(Preloaded::WaveCounts);
        self.bit_field(counts, 24, 4)
    }

    /// The lane's place in its workgroup.
    pub fn thread_index(&mut self) -> Value {
        let (wave, lane) = (self.wave_index(), self.lane_id());
        self.multiply_add(wave, self.cx.wave.lanes(), lane)
    }

    /// The vertices and the primitives that the workgroup was launched with.
    pub fn group_counts(&mut self) -> [Value; 2] {
        let counts = self.preloaded(Preloaded::GroupCounts);
        [12, 22].map(|offset| self.bit_field(counts, offset, 9))
    }

    /// The first wave asks for room for the whole workgroup. `counts` gives its vertices and its primitives.
    pub fn request_export_space(&mut self, counts: impl FnOnce(&mut Self) -> [Value; 2]) {
        let wave = self.wave_index();
        let is_first = self.compare(Op::IEq, wave, 0);
        let has_others = self.b.constant(is_first).is_none();
        if has_others {
            self.b.begin_if(is_first);
        }
        let [vertices, primitives] = counts(self);
        let request = self.multiply_add(primitives, 1 << 12, vertices);
        self.send_message(message::GS_ALLOC_REQ, request);
        if has_others {
            self.b.end();
        }
    }

    pub fn send_message(&mut self, message: u16, m0: Value) {
        self.effect(Intrinsic::Control { op: MachineOp::s_sendmsg, imm: message }, Type::VOID, &[m0]);
    }

    /// Emits a shader that has vertices for its lanes. In a merged stage it comes first.
    pub fn first_half(&mut self, shader: impl FnOnce(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        self.half(0, shader)
    }

    /// Emits a control or a geometry shader. In a merged stage it comes second, once its inputs are in LDS.
    pub fn second_half(&mut self, shader: impl FnOnce(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        match self.cx.layout.merged_with {
            Some(_) => self.share_lds(),
            None => self.enable_all_lanes(),
        }
        self.half(8, shader)
    }

    fn half(&mut self, count_at: u32, shader: impl FnOnce(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        if !self.cx.launch.is_merged() {
            return shader(self);
        }
        self.begin_lanes_below(count_at);
        shader(self)?;
        self.b.end();
        Ok(())
    }

    /// A merged stage starts with junk in EXEC.
    pub fn enable_all_lanes(&mut self) {
        if self.cx.launch.is_merged() {
            self.effect(Intrinsic::EnableAllLanes, Type::VOID, &[]);
        }
    }

    /// Lets the whole workgroup see what it has stored in LDS.
    pub fn share_lds(&mut self) {
        self.barrier(Barrier {
            execution: Scope::Workgroup,
            memory: Scope::Workgroup,
            semantics: Semantics::WORKGROUP,
        });
    }

    /// Opens an if for as many lanes as the count at bit `offset` of the wave's counts says.
    pub fn begin_lanes_below(&mut self, offset: u32) {
        let counts = self.preloaded(Preloaded::WaveCounts);
        // Stores to the ring need the lane's number anyway.
        let has_work = if self.has(Features::ATTRIBUTE_RING) {
            let (lane, count) = (self.lane_id(), self.bit_field(counts, offset, 8));
            self.compare(Op::ULt, lane, count)
        } else {
            // The field's width is read from bit 16 on, and its start from the lowest six bits.
            let (all, field) = (self.b.bits(Type::I64, u64::MAX), self.op(Op::Shl, counts, 16 - offset));
            let mask = self.alu(MachineOp::s_bfe_u64, Some(MachineOp::s_bfe_u64), Type::I64, &[all, field]);
            let mask = if self.mask_type() == Type::I64 { mask } else { self.halves(mask)[0] };
            self.inverse_ballot(mask)
        };
        self.b.begin_if(has_work);
    }

    /// How far apart a primitive's corners lie in its export.
    pub fn corner_bits(&self) -> u32 {
        if self.has(Features::SHORT_PRIMITIVES) { 9 } else { 10 }
    }

    /// The first channel of a primitive's export, from the threads that export its vertices.
    pub fn pack_primitive(&mut self, corners: &[Value], is_null: Value) -> Value {
        let mut packed = self.select(Type::I32, is_null, 1 << 31, 0);
        for (index, &corner) in (0..).zip(corners) {
            let field = self.op(Op::Shl, corner, index * self.corner_bits());
            packed = self.op(Op::Or, field, packed);
        }
        packed
    }

    pub fn export_primitive(&mut self, packed: Value, parameters: &[(u32, Channels)]) {
        self.write_outputs(&[Export::new(target::PRIMITIVE, [Some(packed), None, None, None])], parameters, false);
    }

    /// Its descriptor, and where the workgroup's share starts.
    pub fn attribute_ring(&mut self) -> [Value; 2] {
        let entries = self.cx.layout.vertex_parameters() + self.cx.layout.primitive_parameters();
        let ring = self.ring(Ring::Attributes);
        let mut words = [0, 1, 2, 3].map(|index| self.b.extract(ring, index));
        words[1] = self.op(Op::Or, words[1], (16 * entries) << 16);
        let start = self.preloaded(Preloaded::AttributeRingOffset);
        let start = self.bit_field(start, 0, 15);
        [self.vector(&words), self.op(Op::Shl, start, 9)]
    }

    /// Stores the parameters of the vertex or the primitive that `thread` exports. The ring is fastest when whole entries
    /// are written, which `may_pad` allows.
    pub fn store_to_ring(&mut self, thread: Value, parameters: &[(u32, Channels)], may_pad: bool) {
        use MachineOp::{buffer_store_b32, buffer_store_b64, buffer_store_b96, buffer_store_b128};
        let ([ring, start], undefined) = (self.attribute_ring(), self.b.undef(Type::I32));
        // Pixel shaders on other compute units read it.
        let flags = if self.has(Features::CACHE_SCOPES) { MemoryFlags::SCOPE_DEV } else { MemoryFlags::empty() };
        for &(index, channels) in parameters {
            let words =
                channels.map(|channel| channel.map(|value| self.as_integer(value)).or(may_pad.then_some(undefined)));
            let mut offset = 16 * index as u16;
            for run in words.chunk_by(|a, b| a.is_some() == b.is_some()) {
                if let Some(run) = run.iter().copied().collect::<Option<Vec<Value>>>() {
                    let op = [buffer_store_b32, buffer_store_b64, buffer_store_b96, buffer_store_b128][run.len() - 1];
                    let (store, data) = (Intrinsic::Buffer { op, offset, format: 0, flags }, self.vector(&run));
                    self.effect(store, Type::VOID, &[ring, thread, undefined, start, data]);
                }
                offset += 4 * run.len() as u16;
            }
        }
    }
}
