//! The frame of a vertex shader, and its outputs.
//!
//! It runs as an NGG pass-through shader: each lane may have a primitive, which it exports as it came, and may have a
//! vertex, for which it runs the shader.

use super::Lowering;
use super::descriptor::BUFFER_DESCRIPTOR;
use super::export::{Channels, Export, target};
use super::varying::{channel_count, place_of};
use crate::abi::{Parameter, Preloaded, UserSgpr, VaryingSlot};
use crate::intrinsic::Intrinsic;
use wavesmith_amdgpu_isa::{Features, MemoryFlags, Op as MachineOp, message};
use wavesmith_ir::{Error, Op, Slot, Type, Value};

const MAX_DISTANCES: u32 = 8;
/// Where the driver's table of rings has the attribute ring's descriptor.
const ATTRIBUTE_RING_ENTRY: u32 = 160;

impl Lowering<'_, '_, '_> {
    pub fn vertex_shader(&mut self) -> Result<(), Error> {
        self.declare_attributes()?;
        self.effect(Intrinsic::EnableAllLanes, Type::VOID, &[]);
        if !self.has(Features::IMPLICIT_EXPORT_SPACE) {
            self.request_export_space();
        }
        self.begin_lanes_below(8);
        let primitive = self.preloaded(Preloaded::Primitive);
        self.export(Export::new(target::PRIMITIVE, [Some(primitive), None, None, None]), true);
        self.b.end();
        self.begin_lanes_below(0);
        self.body()?;
        if self.b.is_reachable() {
            self.write_vertex()?;
        }
        self.b.end();
        Ok(())
    }

    fn wave_index(&mut self) -> Value {
        let counts = self.preloaded(Preloaded::WaveCounts);
        self.bit_field(counts, 24, 4)
    }

    /// The first wave asks for room for the whole workgroup.
    fn request_export_space(&mut self) {
        let wave = self.wave_index();
        let is_first = self.compare(Op::IEq, wave, 0);
        self.b.begin_if(is_first);
        let counts = self.preloaded(Preloaded::GroupCounts);
        let [vertices, primitives] = [12, 22].map(|offset| self.bit_field(counts, offset, 9));
        let request = self.multiply_add(primitives, 1 << 12, vertices);
        self.effect(
            Intrinsic::Control { op: MachineOp::s_sendmsg, imm: message::GS_ALLOC_REQ },
            Type::VOID,
            &[request],
        );
        self.b.end();
    }

    /// Opens an if for as many lanes as the count at bit `offset` of the wave's counts says.
    fn begin_lanes_below(&mut self, offset: u32) {
        let (lane, counts) = (self.lane_id(), self.preloaded(Preloaded::WaveCounts));
        let count = self.bit_field(counts, offset, 8);
        let has_work = self.compare(Op::ULt, lane, count);
        self.b.begin_if(has_work);
    }

    fn write_vertex(&mut self) -> Result<(), Error> {
        let (parameters, positions) = (self.parameters()?, self.positions()?);
        let uses_ring = self.has(Features::ATTRIBUTE_RING) && !parameters.is_empty();
        if uses_ring {
            self.store_to_ring(&parameters);
        }
        // Once the last position is out, pixels may start, and the ring's entries may be given to another workgroup.
        if self.cx.survey.writes_memory || (uses_ring && self.has(Features::ATTRIBUTE_STORE_ORDER_BUG)) {
            self.wait_for_stores();
        }
        self.export_all(&positions);
        for (index, &channels) in (0..).zip(&parameters).filter(|_| !uses_ring) {
            self.export(Export::new(target::PARAMETER + index, channels), false);
        }
        Ok(())
    }

    /// Numbers the parameters that are written and wanted, in order of location, and gives each one's channels.
    fn parameters(&mut self) -> Result<Vec<Channels>, Error> {
        let wanted = self.cx.options.state.varyings.as_deref();
        let mut parameters: Vec<(VaryingSlot, Channels)> = Vec::new();
        for output in 0..self.cx.outputs.len() {
            let (slot, channels) = (self.b.entry.outputs[output].slot, channel_count(&self.b.entry.outputs[output]));
            for channel in 0..channels {
                let Some((slot, place)) = place_of(slot, channel) else { continue };
                if matches!((slot, wanted), (VaryingSlot::Location(at), Some(wanted)) if !wanted.contains(&at)) {
                    continue;
                }
                let Some(value) = self.output_channel(output, channel) else { continue };
                let index = parameters.binary_search_by_key(&slot, |&(slot, _)| slot).unwrap_or_else(|index| {
                    parameters.insert(index, (slot, [None; 4]));
                    index
                });
                parameters[index].1[place as usize] = Some(value);
                self.check_location_count(parameters.len(), "output locations")?;
            }
        }
        let numbered = (0..).zip(&parameters).map(|(index, &(slot, _))| Parameter { index, slot, flat: false });
        self.cx.layout.outputs.extend(numbered);
        Ok(parameters.into_iter().map(|(_, channels)| channels).collect())
    }

    fn store_to_ring(&mut self, parameters: &[Channels]) {
        let table = self.preloaded_address(Preloaded::RingTable);
        let ring = self.load_table(BUFFER_DESCRIPTOR, table, None, ATTRIBUTE_RING_ENTRY);
        let mut words = [0, 1, 2, 3].map(|index| self.b.extract(ring, index));
        words[1] = self.op(Op::Or, words[1], (16 * parameters.len() as u32) << 16);
        let (ring, wave, lane) = (self.vector(&words), self.wave_index(), self.lane_id());
        let vertex = self.multiply_add(wave, self.cx.wave.lanes(), lane);
        let start = self.preloaded(Preloaded::AttributeRingOffset);
        let start = self.bit_field(start, 0, 15);
        let (start, undefined) = (self.op(Op::Shl, start, 9), self.b.undef(Type::I32));
        for (index, channels) in (0..).zip(parameters) {
            // The ring is fastest when whole entries are written.
            let words = channels.map(|channel| channel.map_or(undefined, |value| self.as_integer(value)));
            let (op, data) = (MachineOp::buffer_store_b128, self.vector(&words));
            let store = Intrinsic::Buffer { op, offset: 16 * index, format: 0, flags: MemoryFlags::empty() };
            self.effect(store, Type::VOID, &[ring, vertex, undefined, start, data]);
        }
    }

    /// The position, and after it only those vectors that are needed: point size and routing, then the distances.
    fn positions(&mut self) -> Result<Vec<Export>, Error> {
        let output = self.b.entry.outputs.iter().position(|output| output.slot == Slot::Position);
        let position = [0, 1, 2, 3].map(|channel| {
            let value = output.and_then(|output| self.output_channel(output, channel));
            value.or_else(|| Some(self.b.float(Type::F32, (channel == 3).into())))
        });
        let (misc, [near, far]) = (self.point_size_and_routing(), self.distances()?);
        let vectors = [position, misc, near, far].into_iter().filter(|&channels| channels != [None; 4]);
        let exports: Vec<_> =
            (target::POSITION..).zip(vectors).map(|(target, channels)| Export::new(target, channels)).collect();
        self.cx.behaviour.position_exports = exports.len() as u32;
        Ok(exports)
    }

    fn point_size_and_routing(&mut self) -> Channels {
        let [size, layer, viewport] =
            [Slot::PointSize, Slot::Layer, Slot::ViewportIndex].map(|slot| self.builtin_output(slot));
        let layer = if self.cx.options.state.multiview { Some(self.user_sgpr(UserSgpr::ViewIndex)) } else { layer };
        let does = &mut self.cx.behaviour;
        (does.writes_point_size, does.writes_layer, does.writes_viewport) =
            (size.is_some(), layer.is_some(), viewport.is_some());
        let viewport = viewport.map(|index| self.op(Op::Shl, index, 16));
        let routing =
            [layer, viewport].into_iter().flatten().reduce(|layer, viewport| self.op(Op::Or, layer, viewport));
        [size, None, routing, None]
    }

    fn distances(&mut self) -> Result<[Channels; 2], Error> {
        let (mut vectors, mut count) = ([[None; 4]; 2], 0);
        for clips in [true, false] {
            for output in 0..self.cx.outputs.len() {
                let ((Slot::ClipDistance(_), true) | (Slot::CullDistance(_), false)) =
                    (self.b.entry.outputs[output].slot, clips)
                else {
                    continue;
                };
                let Some(distance) = self.output_channel(output, 0) else { continue };
                if count == MAX_DISTANCES {
                    return Err(self.unsupported("a shader with more than 8 clip and cull distances"));
                }
                vectors[count as usize / 4][count as usize % 4] = Some(distance);
                self.cx.behaviour.clip_mask |= u32::from(clips) << count;
                self.cx.behaviour.distance_mask |= 1 << count;
                count += 1;
            }
        }
        Ok(vectors)
    }
}
