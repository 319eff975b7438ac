//! What the program registers say about every wave of a shader.

use std::ops::Range;

use crate::Generation;

/// The hardware stage. From gfx9 the hull stage does the local stage's work too, and the geometry stage the export
/// stage's.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Stage {
    Compute,
    Local,
    Hull,
    Export,
    /// A geometry shader that has a copy shader.
    Geometry,
    /// A primitive (NGG) shader, which has the geometry stage's registers.
    Primitive,
    Vertex,
    Pixel,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Setup {
    pub generation: Generation,
    pub stage: Stage,
    /// 32 or 64.
    pub wave_size: u32,
    /// The stage's `PGM_RSRC1` register: the VGPR count and the float mode.
    pub rsrc1: u32,
    /// The `SHARED_VGPR_CNT` field: blocks of eight VGPRs that the halves of a gfx10 wave64 have in common.
    pub shared_vgpr_blocks: u32,
    /// Zero when scratch memory is off.
    pub scratch_bytes_per_wave: u32,
}

impl Setup {
    /// The shared ones included.
    pub fn vgpr_count(&self) -> u32 {
        self.shared_vgprs().end
    }

    /// They follow the private ones, as those are allocated: in fours, or from gfx10.3 in eights.
    pub(crate) fn shared_vgprs(&self) -> Range<u32> {
        let declared = ((self.rsrc1 & 0x3f) + 1) * if self.wave_size == 32 { 8 } else { 4 };
        let shares = (Generation::Gfx10..Generation::Gfx11).contains(&self.generation) && self.wave_size == 64;
        let blocks = if shares { self.shared_vgpr_blocks } else { 0 };
        let first =
            if blocks == 0 || self.generation < Generation::Gfx10_3 { declared } else { declared.next_multiple_of(8) };
        first.min(256)..(first + 8 * blocks).min(256)
    }

    /// The SGPRs that code may name. A GCN wave is given only those that it asks for, and VCC is the last two.
    pub(crate) fn sgpr_count(&self) -> u32 {
        let declared = ((self.rsrc1 >> 6 & 15) + 1) * 8;
        match self.generation {
            Generation::Gfx6 | Generation::Gfx7 => declared,
            generation if generation.is_gcn() => declared.next_multiple_of(16),
            _ => 106,
        }
    }

    /// The unit of the `WAVESIZE` field of a `TMPRING_SIZE` register.
    pub fn scratch_granule(generation: Generation) -> u32 {
        if generation < Generation::Gfx11 { 1024 } else { 256 }
    }

    /// The lanes that exist.
    pub fn all_lanes(&self) -> u64 {
        u64::MAX >> (64 - self.wave_size)
    }

    pub(crate) fn initial_mode(&self) -> Mode {
        let saturates_f16 = match self.stage {
            Stage::Compute => 26,
            Stage::Pixel => 29,
            Stage::Local | Stage::Hull => 30,
            Stage::Export | Stage::Geometry | Stage::Primitive | Stage::Vertex => 31,
        };
        let bit = |index: u32| self.rsrc1 >> index & 1;
        // gfx12 has neither switch: it clamps a NaN to zero, and has opcodes of their own for IEEE's minimum and maximum.
        let nan_rules = if self.generation == Generation::Gfx12 { 1 } else { bit(21) | bit(23) << 1 };
        let saturates_f16 = if self.generation < Generation::Gfx9 { 0 } else { bit(saturates_f16) };
        Mode(self.rsrc1 >> 12 & 0xff | nan_rules << 8 | saturates_f16 << 23)
    }
}

/// The `MODE` register of a wave.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Mode(pub u32);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Rounding {
    NearestEven,
    Up,
    Down,
    TowardZero,
}

impl Mode {
    /// 16-bit floats share their two-bit fields with 64-bit floats.
    fn field(self, first: u32, float_bits: u32) -> u32 {
        self.0 >> (first + if float_bits == 32 { 0 } else { 2 }) & 3
    }

    pub fn rounding(self, float_bits: u32) -> Rounding {
        [Rounding::NearestEven, Rounding::Up, Rounding::Down, Rounding::TowardZero][self.field(0, float_bits) as usize]
    }

    pub fn flushes_inputs(self, float_bits: u32) -> bool {
        self.field(4, float_bits) & 1 == 0
    }

    pub fn flushes_results(self, float_bits: u32) -> bool {
        self.field(4, float_bits) & 2 == 0
    }

    pub fn clamps_nan_to_zero(self) -> bool {
        self.0 & 1 << 8 != 0
    }

    pub fn is_ieee(self) -> bool {
        self.0 & 1 << 9 != 0
    }

    /// Whether a 16-bit float result that overflows becomes the largest finite value.
    pub fn saturates_f16(self) -> bool {
        self.0 & 1 << 23 != 0
    }
}
