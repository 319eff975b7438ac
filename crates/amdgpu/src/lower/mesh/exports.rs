//! The end of a mesh shader: each thread exports the vertices and primitives that are its own.

use super::homes::Home;
use crate::abi::UserSgpr;
use crate::intrinsic::target;
use crate::lower::Lowering;
use crate::lower::export::Export;
use wavesmith_amdgpu_isa::Features;
use wavesmith_ir::{Error, Op, Per, Slot, Type, Unroll, Value};

const KINDS: [Per; 2] = [Per::Vertex, Per::Primitive];

impl Lowering<'_, '_, '_> {
    pub(super) fn export_mesh(&mut self, counts: [Value; 2]) -> Result<(), Error> {
        // More than were declared could hang the hardware, and so could some of one kind with none of the other.
        let counts = [0, 1].map(|kind| self.op(Op::UMin, counts[kind], self.most(KINDS[kind])));
        let least = self.op(Op::UMin, counts[0], counts[1]);
        let is_empty = self.compare(Op::IEq, least, 0);
        let counts = counts.map(|count| self.select(Type::I32, is_empty, 0, count));
        self.request_export_space(|_| counts);
        if self.has(Features::ATTRIBUTE_RING) {
            self.store_waiting_parameters(counts);
        }
        let (mut result, last_vertex) = (Ok(()), self.op(Op::ISub, counts[0], 1));
        self.for_each_own(Per::Vertex, counts[0], |this, index, row| {
            this.fetch_outputs(Per::Vertex, index);
            result = this.positions().map(|positions| this.export_with_parameters(&positions, row));
        });
        self.for_each_own(Per::Primitive, counts[1], |this, index, row| {
            this.fetch_outputs(Per::Primitive, index);
            let channels = [Some(this.connectivity(last_vertex)), this.primitive_payload(), None, None];
            this.export_with_parameters(&[Export::new(target::PRIMITIVE, channels)], row);
        });
        result
    }

    /// Emits code for each of the first `count` vertices or primitives that is the thread's, given its index and its row.
    pub(super) fn for_each_own(&mut self, per: Per, count: Value, emit: impl FnOnce(&mut Self, Value, Value)) {
        let (thread, wave, threads) = (self.mesh_thread(), self.wave_index(), self.cx.layout.threads());
        if self.b.facts(count).max.min(self.most(per)) <= threads {
            let has_one = self.compare(Op::ULt, thread, count);
            if self.b.constant(has_one) == Some(1) {
                return emit(self, thread, wave);
            }
            self.b.begin_if(has_one);
            emit(self, thread, wave);
            return self.b.end();
        }
        let vars = [thread, wave].map(|first| self.b.declare_var(first));
        let label = self.b.begin_loop(&vars, Unroll::Never);
        let [index, row] = vars.map(|var| self.b.get(var));
        self.within(index, 0, self.most(per) + threads);
        let is_done = self.compare(Op::ULe, count, index);
        self.b.exit_if(is_done, label);
        emit(self, index, row);
        for (var, (value, step)) in vars.into_iter().zip([(index, threads), (row, self.mesh_waves())]) {
            let next = self.op(Op::IAdd, value, step);
            self.b.set(var, next);
        }
        self.b.end();
    }

    /// Whether the output still has to reach the hardware.
    fn is_waiting(&self, output: usize, per: Per) -> bool {
        self.b.entry.outputs[output].per == per
            && !matches!(self.cx.mesh.homes[output], Home::Nowhere | Home::AttributeRing)
    }

    /// Makes the outputs of one vertex or primitive the only ones that have values.
    fn fetch_outputs(&mut self, per: Per, index: Value) {
        for output in 0..self.cx.outputs.len() {
            self.cx.outputs[output] = self.is_waiting(output, per).then(|| self.load_mesh_output(output, index));
        }
    }

    /// They all go before any export, so that the wave waits for them only once.
    fn store_waiting_parameters(&mut self, counts: [Value; 2]) {
        // Padding could overwrite the channels that went straight to the ring.
        let (may_pad, mut has_stores) = (!self.cx.mesh.homes.contains(&Home::AttributeRing), false);
        for (per, count) in KINDS.into_iter().zip(counts) {
            let is_parameter = |output: usize| self.parameter_of(self.b.entry.outputs[output].slot, 0).is_some();
            let is_location = |output: usize| matches!(self.b.entry.outputs[output].slot, Slot::Location { .. });
            if (0..self.cx.outputs.len()).any(|at| self.is_waiting(at, per) && (is_location(at) || is_parameter(at))) {
                has_stores = true;
                self.attribute_ring();
                self.for_each_own(per, count, |this, index, _| {
                    this.fetch_outputs(per, index);
                    let parameters = this.parameters();
                    this.store_to_ring(index, &parameters, may_pad);
                });
            }
        }
        if has_stores && self.has(Features::ATTRIBUTE_STORE_ORDER_BUG) {
            self.wait_for_stores();
        }
    }

    fn export_with_parameters(&mut self, exports: &[Export], row: Value) {
        let row = self.has(Features::ROW_EXPORTS).then_some(row);
        self.export_all(&exports.iter().map(|&export| Export { row, ..export }).collect::<Vec<_>>());
        if !self.has(Features::ATTRIBUTE_RING) {
            for (index, channels) in self.parameters() {
                self.export(Export::new(target::PARAMETER + index as u8, channels), false);
            }
        }
    }

    /// A corner beyond the last vertex could hang the hardware.
    fn connectivity(&mut self, last_vertex: Value) -> Value {
        let find = |slot| self.b.entry.outputs.iter().position(|output| output.slot == slot);
        let (indices, flag) = (find(Slot::PrimitiveIndices), find(Slot::CullPrimitive));
        let count = indices.map_or(0, |indices| self.b.entry.outputs[indices].ty.lanes());
        let corners: Vec<Value> = (0..count)
            .map(|corner| match indices.and_then(|indices| self.output_channel(indices, corner)) {
                Some(vertex) => self.op(Op::UMin, vertex, last_vertex),
                None => self.b.u32(0),
            })
            .collect();
        let is_culled = flag.and_then(|flag| self.cx.outputs[flag]).unwrap_or_else(|| self.b.bits(Type::BOOL, 0));
        self.pack_primitive(&corners, is_culled)
    }

    /// The second channel of a primitive's export, if the shader has anything for it.
    fn primitive_payload(&mut self) -> Option<Value> {
        let [layer, viewport, rate] =
            [Slot::Layer, Slot::ViewportIndex, Slot::ShadingRate].map(|slot| self.builtin_output(slot));
        let layer = if self.cx.options.state.multiview { Some(self.user_sgpr(UserSgpr::ViewIndex)) } else { layer };
        let (layer_start, layer_bits) = if self.has(Features::WIDE_PRIMITIVE_PAYLOAD) { (0, 13) } else { (17, 3) };
        let rate = rate.map(|flags| self.hardware_shading_rate(flags));
        let mut payload = None;
        for (value, start, bits) in [(layer, layer_start, layer_bits), (viewport, 20, 4), (rate, 28, 4)] {
            let Some(value) = value else { continue };
            let field = self.bit_field(value, 0, bits);
            let field = self.op(Op::Shl, field, start);
            payload = Some(payload.map_or(field, |others| self.op(Op::Or, field, others)));
        }
        self.cx.behaviour.has_primitive_payload = payload.is_some();
        payload
    }
}
