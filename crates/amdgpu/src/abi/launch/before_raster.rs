//! Where the stages before the rasteriser find what the hardware gives them.
//!
//! A wave of a merged stage has the VGPRs of a patch or a primitive first, and then those of a vertex. One lane may have
//! both, and they are unrelated.

use super::{LaunchRegisters, Preloaded};
use crate::abi::HardwareStage;
use wavesmith_amdgpu_isa::Features;
use wavesmith_ir::Stage;

impl LaunchRegisters {
    pub(super) fn enable_before_raster(&mut self, used: &[Preloaded], sets_up_scratch: bool) {
        use Preloaded::{
            ExportRingOffset, FactorRingOffset, GeometryRingOffset, GeometryWaveId, Ignored, PatchRingOffset,
        };
        let first = self.first_vertex_vgpr();
        // The least that drivers ask for: a vertex's place in its workgroup, and a point's patch.
        let least = match self.first {
            Stage::TessellationEvaluation => self.input_vgpr(Preloaded::PatchInGroup),
            _ if self.has_vertex_in_group() => self.input_vgpr(Preloaded::VertexInGroup),
            _ => None,
        };
        for vgpr in used.iter().filter_map(|&register| self.input_vgpr(register)).chain(least).collect::<Vec<_>>() {
            match vgpr.checked_sub(first) {
                Some(index) => self.vertex_vgprs = self.vertex_vgprs.max(index + 1),
                None => self.primitive_vgprs = self.primitive_vgprs.max(vgpr + 1),
            }
        }
        let has_vertices = self.is_merged() || first == 0;
        self.vgprs = first + if has_vertices { self.vertex_vgprs } else { 0 };
        if self.is_merged() {
            return;
        }
        self.system.extend_from_slice(match (self.hardware, self.evaluates()) {
            (HardwareStage::Hs, _) => &[PatchRingOffset, FactorRingOffset],
            (HardwareStage::Gs, _) => &[GeometryRingOffset, GeometryWaveId],
            (HardwareStage::Es, false) => &[ExportRingOffset],
            (HardwareStage::Es, true) => &[PatchRingOffset, Ignored, ExportRingOffset],
            (HardwareStage::Vs, true) => &[Ignored, PatchRingOffset],
            _ => &[],
        });
        self.system.extend(sets_up_scratch.then_some(Preloaded::ScratchOffset));
    }

    /// Whether a vertex comes from the tessellator.
    pub fn evaluates(&self) -> bool {
        self.first == Stage::TessellationEvaluation
    }

    pub fn has_vertex_in_group(&self) -> bool {
        matches!(self.hardware, HardwareStage::Ls | HardwareStage::Hs)
            && !self.chip.has(Features::ATTRIBUTE_RING)
            && (self.hardware == HardwareStage::Ls || self.is_merged())
    }

    fn first_vertex_vgpr(&self) -> u32 {
        match self.hardware {
            HardwareStage::Hs => 2,
            HardwareStage::Gs if !self.is_merged() => 8,
            HardwareStage::Ngg if self.chip.has(Features::SHORT_PRIMITIVES) => 3,
            HardwareStage::Gs | HardwareStage::Ngg => 5,
            _ => 0,
        }
    }

    /// `None` for what is not in a VGPR of these stages.
    pub(super) fn input_vgpr(&self, register: Preloaded) -> Option<u32> {
        let (vertex, is_short) = (self.first_vertex_vgpr(), self.chip.has(Features::SHORT_PRIMITIVES));
        let is_hull = self.hardware == HardwareStage::Hs;
        Some(match register {
            Preloaded::Primitive => 0,
            Preloaded::VertexOffsets(index) if is_short => 2 * index,
            Preloaded::VertexOffsets(index) if self.is_merged() => [0, 1, 4][index as usize],
            Preloaded::VertexOffsets(index) => index + u32::from(index >= 2),
            Preloaded::PrimitiveId => 2 - u32::from(is_short),
            Preloaded::GeometryInvocation if self.is_merged() => 3,
            Preloaded::GeometryInvocation => 7,
            Preloaded::PatchId if is_hull => 0,
            Preloaded::PatchInGroup if is_hull => 1,
            Preloaded::VertexId => vertex,
            Preloaded::VertexInGroup => vertex + 1,
            Preloaded::InstanceId if is_short => vertex + 1,
            Preloaded::InstanceId if self.chip.generation.is_gcn() => {
                vertex + 1 + u32::from(self.has_vertex_in_group())
            }
            Preloaded::InstanceId => vertex + 3,
            Preloaded::TessCoord(axis) => vertex + axis,
            Preloaded::PatchInGroup => vertex + 2,
            Preloaded::PatchId => vertex + 3,
            _ => return None,
        })
    }

    pub(super) fn merged_sgpr(&self, register: Preloaded) -> u32 {
        match register {
            Preloaded::RingTable(half) => half,
            Preloaded::PatchRingOffset if self.hardware == HardwareStage::Hs => 2,
            Preloaded::GroupCounts | Preloaded::GeometryRingOffset => 2,
            Preloaded::WaveCounts => 3,
            Preloaded::PatchRingOffset | Preloaded::FactorRingOffset | Preloaded::WorkgroupXy => 4,
            Preloaded::AttributeRingOffset | Preloaded::ScratchOffset => 5,
            _ => unreachable!("a merged stage has no {register:?}"),
        }
    }
}
