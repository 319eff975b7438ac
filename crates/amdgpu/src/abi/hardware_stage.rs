//! The hardware's stages, which are not the API's: where a shader runs depends on the chip and on what follows it.

use std::ops::Range;

use super::GeometryLayout;
use serde::Serialize;
use wavesmith_amdgpu_isa::{Chip, Features};
use wavesmith_ir::Stage;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum HardwareStage {
    /// The local stage: a vertex shader before tessellation, on chips that do not merge stages.
    Ls,
    /// The hull stage: a tessellation control shader.
    Hs,
    /// The export stage: the shader before a geometry shader, on chips that do not merge stages.
    Es,
    /// A geometry shader that writes its vertices to a ring, for a copy shader to export.
    Gs,
    /// A primitive shader: it has the geometry stage's registers, and exports vertices and primitives itself.
    Ngg,
    /// The vertex stage, which gfx11 dropped: the last shader before the rasteriser, or a copy shader.
    Vs,
    Ps,
    #[default]
    Cs,
}

impl HardwareStage {
    /// Where a shader runs if no tessellation or geometry shader changes that.
    pub fn of(chip: &Chip, stage: Stage) -> Self {
        match stage {
            Stage::Fragment => Self::Ps,
            Stage::TessellationControl => Self::Hs,
            Stage::Vertex | Stage::TessellationEvaluation | Stage::Geometry | Stage::Mesh
                if chip.has(Features::PRIMITIVE_SHADERS) =>
            {
                Self::Ngg
            }
            Stage::Vertex | Stage::TessellationEvaluation => Self::Vs,
            Stage::Geometry => Self::Gs,
            _ => Self::Cs,
        }
    }

    /// The hardware stages of the `stages` before the rasteriser, each with the one or two of those that it runs.
    pub(crate) fn assign(chip: &Chip, stages: &[Stage], geometry: Option<GeometryLayout>) -> Vec<(Self, Range<usize>)> {
        let (mut assigned, mut start) = (Vec::new(), 0);
        for (index, &stage) in stages.iter().enumerate() {
            let (hardware, own) = match (stage, stages.get(index + 1)) {
                (Stage::Vertex | Stage::TessellationEvaluation, Some(_)) if chip.has(Features::MERGED_STAGES) => {
                    continue;
                }
                (Stage::Vertex, Some(Stage::TessellationControl)) => (Self::Ls, start..index + 1),
                (Stage::Vertex | Stage::TessellationEvaluation, Some(_)) => (Self::Es, start..index + 1),
                (Stage::Geometry, _) if geometry.is_some_and(|geometry| geometry.copy_shader) => {
                    assigned.push((Self::Gs, start..index + 1));
                    (Self::Vs, index..index + 1)
                }
                _ => (Self::of(chip, stage), start..index + 1),
            };
            assigned.push((hardware, own));
            start = index + 1;
        }
        assigned
    }

    pub const fn name(self) -> &'static str {
        ["ls", "hs", "es", "gs", "ngg", "vs", "ps", "cs"][self as usize]
    }

    /// Whether its waves have room for two shaders: they start with eight system SGPRs, and with junk in EXEC.
    pub fn is_merged(self, chip: &Chip) -> bool {
        matches!(self, Self::Hs | Self::Gs | Self::Ngg) && chip.has(Features::MERGED_STAGES)
    }

    /// Whether its exports go to the rasteriser.
    pub const fn feeds_rasteriser(self) -> bool {
        matches!(self, Self::Ngg | Self::Vs)
    }
}
