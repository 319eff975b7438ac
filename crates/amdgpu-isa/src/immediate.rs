//! The packed immediates of waits, hints and messages.

use crate::layout::{Bits, ByEncoding, bits};
use crate::{Chip, Fields, Inst, Op};

impl Inst {
    /// A program control instruction.
    pub fn control(op: Op, immediate: u16) -> Self {
        Self::new(op, &[], &[]).with(Fields::Imm(immediate))
    }
}

/// Messages of `s_sendmsg`.
pub mod message {
    pub const INTERRUPT: u16 = 1;
    /// Before gfx11: a geometry shader's wave has finished, ends a strip, or emits a vertex, on stream 0.
    pub const GS_DONE: u16 = 3;
    pub const GS_CUT: u16 = 0x12;
    pub const GS_EMIT: u16 = 0x22;
    /// From gfx11.
    pub const DEALLOC_VGPRS: u16 = 3;
    pub const GS_ALLOC_REQ: u16 = 9;
}

/// What `s_waitcnt` waits for: how many operations of each kind may still be outstanding.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Waits {
    pub vm: u8,
    pub exp: u8,
    pub lgkm: u8,
}

impl Waits {
    /// The largest counts, which wait for nothing.
    pub const NONE: Self = Self { vm: 63, exp: 7, lgkm: 63 };

    /// The low and high parts of `vm`, then `exp` and `lgkm`.
    const FIELDS: ByEncoding<[Bits; 4]> = [
        [bits(0, 4), bits(0, 0), bits(4, 3), bits(8, 4)],
        [bits(0, 4), bits(0, 0), bits(4, 3), bits(8, 4)],
        [bits(0, 4), bits(14, 2), bits(4, 3), bits(8, 4)],
        [bits(0, 4), bits(14, 2), bits(4, 3), bits(8, 6)],
        [bits(10, 4), bits(14, 2), bits(0, 3), bits(4, 6)],
        [bits(10, 4), bits(14, 2), bits(0, 3), bits(4, 6)],
    ];

    /// The chip's fields with every bit set, which is how they wait for nothing.
    fn largest(chip: &Chip) -> Self {
        Self::read(chip, u16::MAX)
    }

    pub(crate) fn read(chip: &Chip, immediate: u16) -> Self {
        let [low, high, exp, lgkm] =
            Self::FIELDS[chip.generation.encoding() as usize].map(|field| field.get(immediate.into()) as u8);
        Self { vm: low | high << 4, exp, lgkm }
    }

    pub fn decode(chip: &Chip, immediate: u16) -> Self {
        let (waits, largest) = (Self::read(chip, immediate), Self::largest(chip));
        let widened = |count: u8, largest: u8, none: u8| if count == largest { none } else { count };
        Self {
            vm: widened(waits.vm, largest.vm, Self::NONE.vm),
            lgkm: widened(waits.lgkm, largest.lgkm, Self::NONE.lgkm),
            ..waits
        }
    }

    /// A count that the chip's field cannot hold becomes the largest that still waits.
    pub fn encode(self, chip: &Chip) -> u16 {
        let (fields, largest) = (Self::FIELDS[chip.generation.encoding() as usize], Self::largest(chip));
        let narrowed = |count: u8, largest: u8, none: u8| if count == none { largest } else { count.min(largest - 1) };
        let vm = narrowed(self.vm, largest.vm, Self::NONE.vm);
        let counts = [vm & 15, vm >> 4, self.exp, narrowed(self.lgkm, largest.lgkm, Self::NONE.lgkm)];
        fields.iter().zip(counts).fold(0, |all, (field, count)| all | u16::from(count) << field.shift)
    }
}

/// A counter of `s_waitcnt_depctr`, which waits for ALU results and operand reads.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Dependency {
    HoldCnt,
    /// Scalar writes of SGPRs.
    SaSdst,
    /// VALU writes of VGPRs.
    VaVdst,
    /// VALU writes of SGPRs.
    VaSdst,
    /// VALU reads of SGPRs.
    VaSsrc,
    /// VALU writes of VCC.
    VaVcc,
    /// Memory and LDS reads of VGPRs.
    VmVsrc,
}

impl Dependency {
    pub(crate) const NAMES: [(Self, &str); 7] = [
        (Self::HoldCnt, "hold_cnt"),
        (Self::SaSdst, "sa_sdst"),
        (Self::VaVdst, "va_vdst"),
        (Self::VaSdst, "va_sdst"),
        (Self::VaSsrc, "va_ssrc"),
        (Self::VaVcc, "va_vcc"),
        (Self::VmVsrc, "vm_vsrc"),
    ];

    /// The immediate that waits for nothing.
    pub const NONE: u16 = 0xff9f;

    /// The counter's bits in the immediate. Clearing them waits until it is zero.
    pub const fn mask(self) -> u16 {
        [0x0080, 0x0001, 0xf000, 0x0e00, 0x0100, 0x0002, 0x001c][self as usize]
    }

    pub const fn count(self, immediate: u16) -> u16 {
        (immediate & self.mask()) >> self.mask().trailing_zeros()
    }
}

/// One of the two dependencies that `s_delay_alu` can name.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Delay {
    /// On the VALU instruction 1 to 4 back, transcendentals not counted.
    Valu(u8),
    /// On the transcendental 1 to 3 back.
    Trans(u8),
    /// 1 to 3 cycles, for a scalar result.
    Salu(u8),
}

impl Delay {
    /// The most instructions that the second delay can lie after the first.
    pub const MAX_SKIP: u16 = 5;

    /// The immediate with this as the delay of the next instruction.
    pub const fn first(self) -> u16 {
        (match self {
            Self::Valu(back) => back,
            Self::Trans(back) => 4 + back,
            Self::Salu(cycles) => 8 + cycles,
        }) as u16
    }

    /// The bits that add this as the delay of the instruction `skip` after that one.
    pub const fn second(self, skip: u16) -> u16 {
        skip << 4 | self.first() << 7
    }
}
