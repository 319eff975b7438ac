//! The hardware's stages, which are not the API's: where a shader runs depends on the chip and on what follows it.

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
