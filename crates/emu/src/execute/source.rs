//! Scalar operands: registers, constants, and the status bits that read like registers.

use half::f16;
use wavesmith_amdgpu_isa::Operand;

use crate::{NULL, VCC, Wave};

/// The upper halves of the flat addresses that lead to LDS and to scratch memory.
pub(crate) const SHARED_APERTURE: u64 = 1 << 48;
pub(crate) const PRIVATE_APERTURE: u64 = 2 << 48;

/// How an instruction reads an operand, which decides what a constant means.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Kind {
    /// The operand does not exist.
    Absent,
    B16,
    B32,
    U64,
    I64,
    F16,
    F32,
    F64,
    /// Two 16-bit floats in a dword.
    F16Pair,
}

impl Kind {
    pub fn bits(self) -> u32 {
        match self {
            Self::Absent => 0,
            Self::B16 | Self::F16 => 16,
            Self::B32 | Self::F32 | Self::F16Pair => 32,
            Self::U64 | Self::I64 | Self::F64 => 64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Scalar {
    Constant(u64),
    Register(u8),
    Pair(u8),
    Scc,
    VccIsZero,
    ExecIsZero,
}

impl Scalar {
    /// An absent operand reads as zero. `None` for a VGPR or a reserved code.
    pub fn new(operand: Operand, kind: Kind, literal: u32) -> Option<Self> {
        /// The hardware's 1/(2 pi) is one step below the nearest double.
        const INVERSE_TAU: f64 = f64::from_bits(0x3fc4_5f30_6dc9_c882);
        let code = operand.code();
        let constant = match code {
            _ if operand.is_none() || usize::from(code) == NULL => 0,
            0..128 if kind.bits() == 64 => return Some(Self::Pair(code as u8)),
            0..128 => return Some(Self::Register(code as u8)),
            128..=192 => u64::from(code - 128),
            193..=208 => u64::from(code - 192).wrapping_neg(),
            235 => SHARED_APERTURE,
            236 => SHARED_APERTURE | 0xffff_ffff,
            237 => PRIVATE_APERTURE,
            238 => PRIVATE_APERTURE | 0xffff_ffff,
            240..=248 => {
                let value = [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, INVERSE_TAU][usize::from(code - 240)];
                match kind {
                    Kind::F16 | Kind::F16Pair => f16::from_f32(value as f32).to_bits().into(),
                    Kind::U64 | Kind::I64 | Kind::F64 => value.to_bits(),
                    _ => (value as f32).to_bits().into(),
                }
            }
            251 => return Some(Self::VccIsZero),
            252 => return Some(Self::ExecIsZero),
            253 => return Some(Self::Scc),
            255 if kind == Kind::F64 => u64::from(literal) << 32,
            255 if kind == Kind::I64 => literal as i32 as u64,
            255 => literal.into(),
            _ => return None,
        };
        Some(Self::Constant(if kind.bits() == 64 { constant } else { constant & 0xffff_ffff }))
    }

    #[inline]
    pub fn read(self, wave: &Wave) -> u64 {
        let register = |index: u8| u64::from(wave.sgprs[usize::from(index % 128)]);
        match self {
            Self::Constant(value) => value,
            Self::Register(index) => register(index),
            Self::Pair(index) => register(index) | register(index + 1) << 32,
            Self::Scc => wave.scc.into(),
            Self::VccIsZero => (wave.mask(VCC) == 0).into(),
            Self::ExecIsZero => (wave.exec() == 0).into(),
        }
    }
}

/// Writes one scalar register or a pair. An absent or null destination drops the value.
#[inline]
pub(super) fn write_scalar(wave: &mut Wave, destination: Operand, value: u64) {
    if destination.is_scalar_register() {
        let index = usize::from(destination.code());
        wave.sgprs[index % 128] = value as u32;
        if destination.dwords() == 2 {
            wave.sgprs[(index + 1) % 128] = (value >> 32) as u32;
        }
    }
}
