//! The registers that an instruction reads and writes, the implied ones included.

use crate::{Family, Fields, Flags, Inst, Operand};

impl Operand {
    /// Whether it names SGPRs, VCC, M0, EXEC or VGPRs.
    #[inline]
    pub const fn is_register(self) -> bool {
        self.is_vgpr() || self.is_scalar_register()
    }

    /// The code of each register of the range. All are below 512.
    #[inline]
    pub fn codes(self) -> impl Iterator<Item = usize> {
        let first = usize::from(self.code());
        (first..first + usize::from(self.dwords())).map(|code| code % 512)
    }

    #[inline]
    pub const fn overlaps(self, other: Self) -> bool {
        (self.code() < other.code() + other.dwords() as u16) & (other.code() < self.code() + self.dwords() as u16)
    }
}

/// Every operand that an instruction reads or writes, apart from SCC and the EXEC that vector instructions read.
/// Constants and absent operands are left in, since testing for them costs more than finding them in no set.
#[derive(Clone, Copy)]
pub struct Footprint<'a> {
    /// The first three sources and the accumulator, which is all that most instructions read.
    usual: [Operand; 4],
    /// Whether there may be an implied operand, or more sources.
    has_more: bool,
    implied: Operand,
    inst: &'a Inst,
    pub writes: [Operand; 2],
    /// M0 picks a register, so the operands do not tell which ones it touches.
    pub is_indirect: bool,
}

impl Footprint<'_> {
    #[inline(always)]
    pub fn for_each_read(&self, mut visit: impl FnMut(Operand)) {
        self.usual.into_iter().for_each(&mut visit);
        if self.has_more {
            self.inst.src().iter().skip(3).copied().for_each(&mut visit);
            visit(self.implied);
        }
    }

    /// Whether `test` holds for something that it reads. It tries them all, which takes no branch.
    #[inline(always)]
    pub fn reads_any(&self, test: impl Fn(Operand) -> bool) -> bool {
        let mut found = false;
        self.for_each_read(|operand| found |= test(operand));
        found
    }
}

impl Inst {
    #[inline(always)]
    pub fn footprint(&self) -> Footprint<'_> {
        let [a, b, c, ..] = self.src;
        let usual = [a, b, c, if self.op.has(Flags::ACCUMULATES) { self.dst[0] } else { Operand::NONE }];
        let implies =
            Flags::READS_VCC | Flags::READS_M0 | Flags::READS_EXEC | Flags::WRITES_EXEC | Flags::WRITES_SOURCE;
        let has_more = self.op.has(implies) || self.src_count > 3;
        let (implied, second, is_indirect) =
            if has_more { self.implied() } else { (Operand::NONE, self.dst[1], false) };
        Footprint { usual, has_more, implied, inst: self, writes: [self.dst[0], second], is_indirect }
    }

    /// What it reads without naming it, the second thing that it writes, and whether M0 picks a register.
    #[inline(never)]
    fn implied(&self) -> (Operand, Operand, bool) {
        let op = self.op;
        let read = match self.fields {
            Fields::Dual(y) if y.has(Flags::ACCUMULATES) => self.dst[1],
            _ if op.has(Flags::READS_VCC) => Operand::VCC.sized(2),
            _ if op.has(Flags::READS_EXEC) => Operand::EXEC.sized(2),
            _ if op.has(Flags::READS_M0) => Operand::M0,
            _ => Operand::NONE,
        };
        let written = match op {
            _ if op.has(Flags::WRITES_EXEC) => Operand::EXEC.sized(2),
            _ if op.has(Flags::WRITES_SOURCE) => self.source(0),
            _ => self.dst[1],
        };
        (read, written, op.has(Flags::READS_M0) && matches!(op.family(), Family::Vop1 | Family::Sop1))
    }
}
