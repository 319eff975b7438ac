//! One machine instruction with physical operands: what the encoder takes and the decoder gives.
//!
//! It does not depend on the generation. Register numbers that moved between generations have one
//! value here, and the encoder translates them.

use crate::Op;

/// A register range, an inline constant or the instruction's literal.
///
/// The low 9 bits are the source operand code as on gfx10 (VGPRs from 256), the next 5 the size in dwords.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Operand(u16);

impl Operand {
    /// An absent operand, such as an `off` address.
    pub const NONE: Self = Self(0);
    pub const VCC: Self = Self::new(106, 1);
    pub const M0: Self = Self::new(124, 1);
    pub const NULL: Self = Self::new(125, 1);
    pub const EXEC: Self = Self::new(126, 1);
    pub const SCC: Self = Self::new(253, 1);
    /// Stands for [`Inst::literal`].
    pub const LITERAL: Self = Self::new(255, 1);

    pub const fn new(code: u16, dwords: u8) -> Self {
        Self(code | (dwords as u16) << 9)
    }

    pub const fn sgpr(index: u8, dwords: u8) -> Self {
        Self::new(index as u16, dwords)
    }

    pub const fn vgpr(index: u8, dwords: u8) -> Self {
        Self::new(256 + index as u16, dwords)
    }

    pub const fn code(self) -> u16 {
        self.0 & 511
    }

    pub const fn dwords(self) -> u8 {
        (self.0 >> 9) as u8
    }

    /// The range of `dwords` registers that starts at the same place: `EXEC.sized(2)` is a wave64 mask.
    pub const fn sized(self, dwords: u8) -> Self {
        Self::new(self.code(), dwords)
    }

    /// One register of a range.
    pub const fn dword(self, index: u8) -> Self {
        Self::new(self.code() + index as u16, 1)
    }

    pub const fn is_none(self) -> bool {
        self.0 == 0
    }

    pub const fn is_vgpr(self) -> bool {
        self.code() >= 256
    }

    /// An SGPR, VCC, M0 or EXEC.
    pub const fn is_scalar_register(self) -> bool {
        !self.is_none() & (self.code() < 128) & (self.code() != Self::NULL.code())
    }
}

/// An instruction's operands are in assembly order, with every lane mask spelled out (the `vcc` of a
/// short `v_cndmask_b32` is `src[2]`). What the opcode alone implies, such as SCC or the accumulator
/// of `v_fmac_f32`, is in its row instead.
///
/// | Family | `dst` | `src` |
/// |---|---|---|
/// | scalar memory | data | base, offset register or none |
/// | buffer | loaded data, or what an atomic returns | descriptor, address or none, scalar offset, stored data |
/// | global, scratch, flat | the same | vector address or none, scalar address or none, stored data |
/// | LDS | loaded or returned data | address, data 0, data 1 |
/// | image | loaded data, or what an atomic returns | descriptor, sampler or none, stored data or none, addresses |
/// | export | | four registers, none where off |
/// | dual issue | X's, Y's | X's three, Y's three |
///
/// An image address is one range, or several operands in the non-sequential form. GCN does not encode its size or the
/// dimension, only whether that is layered: it decodes as 1D or a 1D array, with the shortest address that LLVM takes.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Inst {
    pub op: Op,
    /// Uses the 64-bit VOP3 encoding of a VOP1, VOP2 or VOPC opcode.
    pub long: bool,
    pub(crate) src_count: u8,
    pub dst: [Operand; 2],
    pub(crate) src: [Operand; Self::MAX_SOURCES],
    pub literal: u32,
    pub fields: Fields,
    pub origin: Origin,
}

/// A compiler's note of what it made an instruction from. It is not encoded, and never makes two instructions differ.
#[derive(Clone, Copy, Debug)]
pub struct Origin(pub u32);

impl Origin {
    pub const UNKNOWN: Self = Self(u32::MAX);
}

impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Inst {
    pub const MAX_SOURCES: usize = 16;

    pub fn new(op: Op, dst: &[Operand], src: &[Operand]) -> Self {
        let mut inst = Self {
            op,
            long: false,
            src_count: src.len() as u8,
            dst: [Operand::NONE; 2],
            src: [Operand::NONE; Self::MAX_SOURCES],
            literal: 0,
            fields: Fields::None,
            origin: Origin::UNKNOWN,
        };
        inst.dst[..dst.len()].copy_from_slice(dst);
        inst.src[..src.len()].copy_from_slice(src);
        inst
    }

    pub fn with(self, fields: Fields) -> Self {
        Self { fields, ..self }
    }

    pub fn src(&self) -> &[Operand] {
        &self.src[..usize::from(self.src_count)]
    }

    pub fn src_mut(&mut self) -> &mut [Operand] {
        &mut self.src[..usize::from(self.src_count)]
    }

    pub fn push_src(&mut self, operand: Operand) {
        self.src[usize::from(self.src_count)] = operand;
        self.src_count += 1;
    }
}

/// What an instruction holds besides its operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum Fields {
    #[default]
    None,
    /// The 16-bit immediate of a SOPP or SOPK instruction.
    Imm(u16),
    /// A branch target before addresses are known. The encoder takes only `Imm`.
    Label(u32),
    Alu(Modifiers),
    Dpp(Modifiers, Dpp),
    /// Three bits for each of eight lanes, little-endian.
    Dpp8 {
        modifiers: Modifiers,
        lanes: [u8; 3],
        fetch_inactive: bool,
    },
    Sdwa(Modifiers, Sdwa),
    /// Scalar, buffer, global, scratch and flat accesses. `format` is for typed buffer opcodes.
    Memory {
        offset: i32,
        flags: MemoryFlags,
        format: u8,
    },
    /// Two-address opcodes keep their second offset in the high byte.
    Lds {
        offset: u16,
        gds: bool,
    },
    Image {
        dmask: u8,
        dim: u8,
        flags: MemoryFlags,
    },
    /// `enable` is the hardware's four-bit field.
    Export {
        target: u8,
        enable: u8,
        compressed: bool,
        done: bool,
        valid_mask: bool,
        row: bool,
    },
    /// `v_interp_*` of gfx10 and `lds_param_load` of gfx11. `wait` is the latter's `wait_vdst`, with
    /// [`Fields::WAIT_FOR_MEMORY_READS`] on gfx12.
    Attribute {
        index: u8,
        channel: u8,
        high: bool,
        wait: u8,
    },
    /// The register interpolation opcodes of gfx11.
    Interpolate {
        modifiers: Modifiers,
        wait_exp: u8,
    },
    /// The Y opcode of a dual-issue pair.
    Dual(Op),
}

impl Fields {
    /// A parameter load's `wait_vm_vsrc:0`.
    pub const WAIT_FOR_MEMORY_READS: u8 = 16;
}

/// Bit `n` of a mask is for source `n`; bit 3 of `opsel` is for the result.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Modifiers {
    pub neg: u8,
    /// `neg_hi` in packed instructions.
    pub abs: u8,
    pub opsel: u8,
    pub opsel_hi: u8,
    pub omod: u8,
    pub clamp: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Dpp {
    pub control: u16,
    pub row_mask: u8,
    pub bank_mask: u8,
    /// The hardware's `bound_ctrl`: a lane with no source reads zero, rather than being left unwritten.
    pub zero_fill: bool,
    pub fetch_inactive: bool,
}

/// Sub-dword selection, in the hardware's numbering.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Sdwa {
    pub dst_sel: u8,
    pub dst_unused: u8,
    pub src_sel: [u8; 2],
    pub sign_extend: u8,
}

impl Sdwa {
    /// The selection of a whole register.
    pub const DWORD: u8 = 6;
    /// The `dst_unused` that keeps the rest of the result's register.
    pub const PRESERVE: u8 = 2;
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct MemoryFlags: u16 {
        const GLC = 1 << 0;
        const SLC = 1 << 1;
        const DLC = 1 << 2;
        const OFFEN = 1 << 3;
        const IDXEN = 1 << 4;
        const TFE = 1 << 5;
        const LWE = 1 << 6;
        /// The address is 64 bits in VGPRs, and is not bounded.
        const ADDR64 = 1 << 7;
        const UNORM = 1 << 8;
        const A16 = 1 << 9;
        const D16 = 1 << 10;
        const R128 = 1 << 11;
        /// On gfx12, where `GLC`, `SLC` and `DLC` are the bits of the temporal hint: coherent in the shader engine,
        /// in the device, or with both in the system.
        const SCOPE_SE = 1 << 12;
        const SCOPE_DEV = 1 << 13;
    }
}
