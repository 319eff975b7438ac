//! Built-in inputs, from the launch registers, each with its range.

use super::Lowering;
use super::subgroup::Move;
use crate::abi::{Abi, KernelValue, Preloaded, UserSgpr};
use wavesmith_amdgpu_isa::Features;
use wavesmith_ir::{Builtin, Error, Op, Stage, Type, Value};

/// The most workgroups along Y and Z, in Vulkan and in HIP.
const MAX_WORKGROUPS: u32 = 1 << 16;

impl Lowering<'_, '_, '_> {
    pub fn builtin(&mut self, source: Value) -> Result<Value, Error> {
        use Builtin::*;
        let builtin = Builtin::from_imm(self.cx.source[source].imm());
        let (stage, lanes) = (self.b.entry.stage, self.cx.wave.lanes());
        let has_workgroups = stage.has_workgroups();
        Ok(match (builtin, stage) {
            (SubgroupSize, _) => self.b.u32(lanes),
            (LaneId, _) => self.lane_id(),
            (EqMask | GeMask | GtMask | LeMask | LtMask, _) => self.lane_mask(builtin),
            (DeviceIndex, _) => self.b.u32(0),
            (ViewIndex, _) if stage != Stage::Compute => self.user_sgpr(UserSgpr::ViewIndex),
            (VertexIndex, Stage::Vertex) => self.vertex_index(),
            (InstanceIndex, Stage::Vertex) => self.instance_index(1),
            (BaseVertex, Stage::Vertex) => self.user_sgpr(UserSgpr::BaseVertex),
            (BaseInstance, Stage::Vertex) => self.user_sgpr(UserSgpr::BaseInstance),
            (DrawIndex, Stage::Vertex | Stage::Task | Stage::Mesh) => self.user_sgpr(UserSgpr::DrawIndex),
            (FragCoord | FrontFacing | SampleId | SamplePosition | SampleMask, Stage::Fragment) => {
                self.used_parts(source, |this, index| this.fragment_builtin(builtin, index))
            }
            (InvocationId | PrimitiveId | PatchVertices, Stage::TessellationControl)
            | (TessCoord | PrimitiveId | PatchVertices, Stage::TessellationEvaluation) => {
                self.used_parts(source, |this, index| this.tessellation_builtin(builtin, index))
            }
            (InvocationId | PrimitiveId, Stage::Geometry) => self.geometry_builtin(builtin),
            (ShadingRate, Stage::Fragment) => self.fragment_shading_rate(),
            (LocalId, _) if has_workgroups => self.used_parts(source, Self::local_id),
            (WorkgroupId, _) if has_workgroups => self.used_parts(source, Self::workgroup_id),
            (WorkgroupCount, _) if has_workgroups => self.used_parts(source, Self::workgroup_count),
            (GlobalId, _) if has_workgroups => self.used_parts(source, |this, axis| {
                let (group, local) = (this.workgroup_id(axis), this.local_id(axis));
                this.multiply_add(group, this.cx.layout.workgroup_size[axis as usize], local)
            }),
            (LocalIndex, _) if has_workgroups => self.local_index(),
            (SubgroupCount, _) if has_workgroups => self.b.u32(self.waves_in_workgroup()),
            (SubgroupId, _) if has_workgroups => self.subgroup_id(),
            _ => return Err(Error::new(format!("a {} shader has no built-in `{}`", stage.name(), builtin.name()))),
        })
    }

    pub fn waves_in_workgroup(&self) -> u32 {
        self.cx.layout.workgroup_size.iter().product::<u32>().div_ceil(self.cx.wave.lanes())
    }

    pub fn lane_id(&mut self) -> Value {
        if self.b.entry.stage == Stage::Compute && self.cx.layout.workgroup_size[1..] == [1, 1] {
            let index = self.local_id(0);
            return self.op(Op::And, index, self.cx.wave.lanes() - 1);
        }
        let (all, zero) = (self.b.bits(self.mask_type(), u64::MAX), self.b.u32(0));
        self.count_lower_lanes(all, zero)
    }

    fn lane_mask(&mut self, builtin: Builtin) -> Value {
        let lane_zero = match builtin {
            Builtin::EqMask => 1,
            Builtin::GeMask | Builtin::LtMask => u64::MAX,
            _ => !1,
        };
        let (lane, bits) = (self.lane_id(), self.b.bits(self.mask_type(), lane_zero));
        let mask = self.op(Op::Shl, bits, lane);
        let is_lower = matches!(builtin, Builtin::LeMask | Builtin::LtMask);
        let mask = if is_lower { self.integer(Op::Not, &[mask]) } else { mask };
        self.spread_mask(mask)
    }

    fn local_id(&mut self, axis: u32) -> Value {
        let sizes = self.cx.layout.workgroup_size;
        let size = sizes[axis as usize];
        let id = if size == 1 {
            self.b.u32(0)
        } else if self.b.entry.stage == Stage::Mesh {
            return self.mesh_local_id(axis);
        } else if self.has(Features::PACKED_LOCAL_IDS) {
            let all = self.preloaded(Preloaded::LocalId(0));
            let is_last = sizes[axis as usize + 1..].iter().all(|&later| later == 1);
            let bits = if is_last { 32 - 10 * axis } else { size.next_power_of_two().ilog2() };
            self.bit_field(all, 10 * axis, bits)
        } else {
            self.preloaded(Preloaded::LocalId(axis))
        };
        self.within(id, 0, size - 1)
    }

    pub fn local_index(&mut self) -> Value {
        if self.b.entry.stage == Stage::Mesh {
            return self.mesh_local_index();
        }
        let [width, height, _] = self.cx.layout.workgroup_size;
        if self.waves_in_workgroup() == 1 {
            let lane = self.lane_id();
            return self.within(lane, 0, self.cx.layout.workgroup_size.iter().product::<u32>() - 1);
        }
        let [x, y, z] = [0, 1, 2].map(|axis| self.local_id(axis));
        let row = self.multiply_add(z, height, y);
        self.multiply_add(row, width, x)
    }

    fn subgroup_id(&mut self) -> Value {
        let waves = self.waves_in_workgroup();
        if waves == 1 {
            return self.b.u32(0);
        }
        if self.b.entry.stage == Stage::Mesh {
            let wave = self.wave_index();
            return self.op(Op::UMin, wave, waves - 1);
        }
        let id = if self.has(Features::WAVE_INDEX) {
            let info = self.preloaded(Preloaded::WorkgroupInfo);
            self.bit_field(info, 20, 5)
        } else {
            let index = self.local_index();
            let first = self.move_lanes(index, Move::FirstLane);
            self.op(Op::LShr, first, self.cx.wave.lanes().ilog2())
        };
        self.within(id, 0, waves - 1)
    }

    pub fn workgroup_id(&mut self, axis: u32) -> Value {
        if self.b.entry.stage == Stage::Mesh {
            return self.mesh_workgroup_id(axis);
        }
        let id = self.preloaded(Preloaded::WorkgroupId(axis));
        if axis == 0 { id } else { self.within(id, 0, MAX_WORKGROUPS - 1) }
    }

    pub fn workgroup_count(&mut self, axis: u32) -> Value {
        let count = if self.cx.layout.abi == Abi::Hsa {
            self.kernel_argument(Type::I32, self.cx.layout.kernel_argument_offset(KernelValue::WorkgroupCount { axis }))
        } else {
            self.user_sgpr(UserSgpr::WorkgroupCount(axis))
        };
        self.within(count, 1, if axis == 0 { u32::MAX } else { MAX_WORKGROUPS })
    }
}
