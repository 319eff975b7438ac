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
        self.code() < other.code() + other.dwords() as u16 && other.code() < self.code() + self.dwords() as u16
    }
}

impl Inst {
    /// Visits each register range that it reads, apart from SCC and the EXEC of a vector instruction.
    #[inline]
    pub fn for_each_read(&self, mut visit: impl FnMut(Operand)) {
        for &source in self.src() {
            if source.is_register() {
                visit(source);
            }
        }
        if self.op.has(Flags::ACCUMULATES | Flags::READS_VCC | Flags::READS_M0 | Flags::READS_EXEC) {
            let implied = [
                (Flags::ACCUMULATES, self.dst[0]),
                (Flags::READS_VCC, Operand::VCC.sized(2)),
                (Flags::READS_M0, Operand::M0),
                (Flags::READS_EXEC, Operand::EXEC.sized(2)),
            ];
            implied.into_iter().filter(|&(flag, _)| self.op.has(flag)).for_each(|(_, register)| visit(register));
        }
        if matches!(self.fields, Fields::Dual(y) if y.has(Flags::ACCUMULATES)) {
            visit(self.dst[1]);
        }
    }

    /// Visits each register range that it writes, apart from SCC.
    #[inline]
    pub fn for_each_write(&self, mut visit: impl FnMut(Operand)) {
        for result in self.dst {
            if result.is_register() {
                visit(result);
            }
        }
        if self.op.has(Flags::WRITES_EXEC | Flags::WRITES_SOURCE) {
            visit(if self.op.has(Flags::WRITES_EXEC) { Operand::EXEC.sized(2) } else { self.source(0) });
        }
    }

    /// Whether M0 picks a register, so that the operands do not tell which ones it touches.
    #[inline]
    pub fn is_indirect(&self) -> bool {
        self.op.has(Flags::READS_M0) && matches!(self.op.family(), Family::Vop1 | Family::Sop1)
    }
}
