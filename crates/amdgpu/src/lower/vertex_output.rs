//! The frame of a vertex or tessellation evaluation shader, and the outputs that go to the rasteriser.
//!
//! Where it is the last stage, from gfx10.3 it runs as an NGG pass-through shader: each lane may have a primitive, which it exports as it came, and
//! may have a vertex, for which it runs the shader. Before that it runs on the vertex stage, with a vertex in each lane.

use super::Lowering;
use super::export::{Channels, Export};
use super::record::Filled;
use super::varying::{channel_count, place_of};
use crate::abi::{Parameter, Preloaded, UserSgpr, VaryingSlot};
use crate::intrinsic::target;
use wavesmith_amdgpu_isa::Features;
use wavesmith_ir::{Error, Op, OutputPart, Per, Slot, Stage, Type};

const MAX_DISTANCES: u32 = 8;

impl Lowering<'_, '_, '_> {
    /// A vertex or a tessellation evaluation shader.
    pub fn vertex_shader(&mut self) -> Result<(), Error> {
        let is_vertex_shader = self.b.entry.stage == Stage::Vertex;
        if is_vertex_shader {
            self.declare_attributes()?;
        }
        let plan = self.cx.plan;
        if is_vertex_shader && plan.patches.is_some() {
            return self.hand_on_vertex(Self::pass_to_control_shader);
        } else if plan.primitives.is_some() {
            return self.hand_on_vertex(Self::pass_to_geometry_shader);
        }
        self.declare_parameters()?;
        if self.cx.launch.is_merged() {
            if !self.has(Features::IMPLICIT_EXPORT_SPACE) {
                self.request_export_space(Self::group_counts);
            }
            self.load_attribute_descriptors();
            self.enable_all_lanes();
            self.begin_lanes_below(8);
            self.pass_primitive_through();
            self.b.end();
        }
        self.first_half(|this| {
            this.body()?;
            if this.b.is_reachable() { this.write_vertex() } else { Ok(()) }
        })
    }

    /// The shader, where another comes between it and the rasteriser.
    fn hand_on_vertex(&mut self, pass: fn(&mut Self, &[Filled])) -> Result<(), Error> {
        self.enable_all_lanes();
        self.first_half(|this| {
            this.body()?;
            if this.b.is_reachable() {
                let written: Vec<_> =
                    this.cx.outputs.iter().enumerate().filter_map(|(at, &value)| Some((at, value?))).collect();
                let channels = written.into_iter().flat_map(|(output, value)| this.channels_of(output, 0, value));
                let mut channels: Vec<Filled> = channels.collect();
                channels.sort_by_key(|&(channel, _)| channel);
                pass(this, &channels);
            }
            Ok(())
        })
    }

    /// Numbers the parameters that are written and wanted, in order of location, with those of primitives last.
    pub fn declare_parameters(&mut self) -> Result<(), Error> {
        let (state, stage, mut slots) = (&self.cx.options.state, self.b.entry.stage, Vec::new());
        let interface = self.cx.survey.interface.iter().map(|&source| &self.cx.source[source]);
        for inst in interface.filter(|inst| matches!(inst.op, Op::Output | Op::StoreOutput)) {
            let output = &self.b.entry.outputs[OutputPart::from_imm(inst.imm()).output as usize];
            let places = (0..channel_count(output)).filter_map(|channel| place_of(output.slot, channel));
            slots.extend(places.map(|(slot, _)| (output.per == Per::Primitive, slot)));
        }
        slots.retain(|(_, slot)| match slot {
            VaryingSlot::Location(at) => state.varyings.as_ref().is_none_or(|wanted| wanted.contains(at)),
            VaryingSlot::ClipDistances(_) | VaryingSlot::CullDistances(_) => state.distances,
            VaryingSlot::PrimitiveId => matches!(stage, Stage::Geometry | Stage::Mesh),
            _ => *slot != VaryingSlot::PointCoord,
        });
        slots.sort_unstable();
        slots.dedup();
        // The hardware counts at least one for each vertex.
        let first = slots.first().map_or(0, |&(per_primitive, _)| u32::from(per_primitive));
        let layout = &mut *self.cx.layout;
        layout.outputs.extend((first..).zip(slots).map(|(index, (per_primitive, slot))| Parameter {
            index,
            slot,
            flat: false,
            per_primitive,
        }));
        if state.primitive_id && !matches!(stage, Stage::Geometry | Stage::Mesh) {
            // All vertices from one patch have its index.
            let is_apart = self.cx.launch.is_merged() && stage == Stage::Vertex;
            layout.outputs.push(Parameter {
                index: if is_apart { layout.vertex_parameters() } else { layout.outputs.len() as u32 },
                slot: VaryingSlot::PrimitiveId,
                flat: false,
                per_primitive: is_apart,
            });
        }
        self.check_location_count(first as usize + self.cx.layout.outputs.len(), "output locations")
    }

    fn pass_primitive_through(&mut self) {
        let id = self.cx.layout.outputs.last().filter(|output| output.per_primitive).map(|output| output.index);
        let id = id.map(|index| (index, [Some(self.preloaded(Preloaded::PrimitiveId)), None, None, None]));
        let primitive = self.preloaded(Preloaded::Primitive);
        self.export_primitive(primitive, id.as_slice());
    }

    /// The parameters that hold some of the outputs that have values.
    pub fn parameters(&mut self) -> Vec<(u32, Channels)> {
        let mut parameters: Vec<(u32, Channels)> =
            self.cx.layout.outputs.iter().map(|at| (at.index, [None; 4])).collect();
        for output in 0..self.cx.outputs.len() {
            let (slot, channels) = (self.b.entry.outputs[output].slot, channel_count(&self.b.entry.outputs[output]));
            for (channel, (slot, place)) in
                (0..channels).filter_map(|channel| Some((channel, place_of(slot, channel)?)))
            {
                let Some(at) = self.cx.layout.outputs.iter().position(|parameter| parameter.slot == slot) else {
                    continue;
                };
                let held = &mut parameters[at].1[place as usize];
                *held = self.output_channel(output, channel).or(*held);
            }
        }
        parameters.retain(|&(_, channels)| channels != [None; 4]);
        parameters
    }

    pub fn write_vertex(&mut self) -> Result<(), Error> {
        let mut parameters = self.parameters();
        let id = match self.b.entry.stage {
            Stage::Vertex if !self.cx.launch.is_merged() => Some(Preloaded::PrimitiveId),
            Stage::TessellationEvaluation => Some(Preloaded::PatchId),
            _ => None,
        };
        if let Some(id) = id.filter(|_| self.cx.options.state.primitive_id) {
            let index = self.cx.layout.outputs.last().expect("it is declared last").index;
            parameters.push((index, [Some(self.preloaded(id)), None, None, None]));
        }
        let positions = self.positions()?;
        // A geometry shader has waited for its own stores.
        let has_stores = self.cx.survey.writes_memory && self.b.entry.stage != Stage::Geometry;
        self.write_outputs(&positions, &parameters, has_stores);
        Ok(())
    }

    /// Once the last of `exports` is out, pixels may start, and the ring's entries may be given to another workgroup.
    /// So the stores must have finished by then.
    pub fn write_outputs(&mut self, exports: &[Export], parameters: &[(u32, Channels)], has_other_stores: bool) {
        let uses_ring = self.has(Features::ATTRIBUTE_RING) && !parameters.is_empty();
        if uses_ring {
            let thread = self.thread_index();
            self.store_to_ring(thread, parameters, true);
        }
        if has_other_stores || (uses_ring && self.has(Features::ATTRIBUTE_STORE_ORDER_BUG)) {
            self.wait_for_stores();
        }
        self.export_all(exports);
        for &(index, channels) in parameters.iter().filter(|_| !uses_ring) {
            self.export(Export::new(target::PARAMETER + index as u8, channels), false);
        }
    }

    /// The position, and after it only those vectors that are needed: point size and routing, then the distances.
    pub fn positions(&mut self) -> Result<Vec<Export>, Error> {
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
        let routes_views = self.cx.options.state.multiview && self.cx.layout.mesh.is_none();
        let layer = if routes_views { Some(self.user_sgpr(UserSgpr::ViewIndex)) } else { layer };
        let rate = self.builtin_output(Slot::ShadingRate).map(|flags| self.hardware_shading_rate(flags));
        let rate = rate.map(|rate| self.op(Op::Shl, rate, 2));
        let does = &mut self.cx.behaviour;
        does.writes_shading_rate = rate.is_some();
        (does.writes_point_size, does.writes_layer, does.writes_viewport) =
            (size.is_some(), layer.is_some(), viewport.is_some());
        if !self.has(Features::PACKED_VIEWPORT) {
            return [size, None, layer, viewport];
        }
        let viewport = viewport.map(|index| self.op(Op::Shl, index, 16));
        let routing =
            [layer, viewport].into_iter().flatten().reduce(|layer, viewport| self.op(Op::Or, layer, viewport));
        [size, rate, routing, None]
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
