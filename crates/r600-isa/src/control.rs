//! One control instruction, and its 64 bits.

use std::range::Range;

use crate::bits::{Packer, Unpacker, Walk};
use crate::{Chip, ControlForm, ControlOp, Generation, Problem, RatOp, Select};

/// A window on a constant buffer that an ALU clause holds in the constant cache.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Lock {
    pub buffer: u8,
    /// The first line, of 16 vectors.
    pub line: u8,
    /// 0, 1 or 2. With 3 it is two lines, moved by the loop index.
    pub lines: u8,
    /// 1 or 2 adds that index register to the buffer's number. `ALU_EXTENDED` holds it for all four locks.
    pub buffer_index: u8,
}

/// The fields of an export or a write to memory.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Transfer {
    /// For an export, [`Self::PIXEL`], [`Self::POSITION`] or [`Self::PARAMETER`]. For memory, the bits
    /// [`Self::INDEXED`] and [`Self::ACKNOWLEDGED`].
    pub kind: u8,
    /// The first target, parameter or element.
    pub base: u16,
    pub gpr: u8,
    pub relative: bool,
    pub index_gpr: u8,
    /// The dwords of an element, less one.
    pub element_size: u8,
    /// How many further registers go to the next targets.
    pub burst: u8,
    /// For exports.
    pub select: [Select; 4],
    /// For memory: the channels written, with x at bit 0.
    pub mask: u8,
    pub array_size: u16,
    pub rat: u8,
    /// 1 or 2 adds that index register to `rat`.
    pub rat_index: u8,
    pub rat_op: RatOp,
}

impl Transfer {
    pub const PIXEL: u8 = 0;
    pub const POSITION: u8 = 1;
    pub const PARAMETER: u8 = 2;
    pub const INDEXED: u8 = 1;
    /// On R600 it makes the instruction a read instead.
    pub const ACKNOWLEDGED: u8 = 2;
    /// The `base` of the first position export.
    pub const FIRST_POSITION: u16 = 60;
    /// The `base` of the pixel export that has depth in x, stencil in y and the sample mask in z.
    pub const DEPTH: u16 = 61;
}

/// Only the fields of the operation's [`ControlForm`] mean anything.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Control {
    pub op: ControlOp,
    /// A branch's target, or where a clause starts.
    pub address: u32,
    /// The slots of an ALU clause or the instructions of a fetch clause, less one; or a geometry stream.
    pub count: u8,
    /// The clause's bundles or fetches in its [`crate::Program`].
    pub items: Range<u32>,
    pub pop_count: u8,
    /// 0 is the active lanes; others test a boolean constant, or always fail.
    pub condition: u8,
    /// Which boolean or loop constant.
    pub constant: u8,
    /// Waits for all earlier instructions.
    pub barrier: bool,
    /// Runs for the whole of any quad with an active lane. From Evergreen on, it instead marks a write to memory as
    /// one that `WAIT_ACK` waits for.
    pub whole_quad: bool,
    /// Leaves out helper lanes and killed ones.
    pub valid_pixels: bool,
    /// Cayman has `END` instead.
    pub ends_program: bool,
    /// Takes the constants of the stage that shares this one's registers.
    pub alternate: bool,
    /// An ALU clause has the first two, and `ALU_EXTENDED` the others.
    pub locks: [Lock; 4],
    pub transfer: Transfer,
}

impl Control {
    pub fn new(op: ControlOp) -> Self {
        Self {
            op,
            address: 0,
            count: 0,
            items: Range::default(),
            pop_count: 0,
            condition: 0,
            constant: 0,
            barrier: true,
            whole_quad: false,
            valid_pixels: false,
            ends_program: false,
            alternate: false,
            locks: [Lock::default(); 4],
            transfer: Transfer {
                kind: 0,
                base: 0,
                gpr: 0,
                relative: false,
                index_gpr: 0,
                element_size: 0,
                burst: 0,
                select: Select::IN_ORDER,
                mask: 0,
                array_size: 0,
                rat: 0,
                rat_index: 0,
                rat_op: RatOp::NOP,
            },
        }
    }

    pub fn branch(op: ControlOp, address: u32, pop_count: u8) -> Self {
        Self { address, pop_count, ..Self::new(op) }
    }

    /// Whether the next instruction is never run after this one.
    pub fn is_final(&self) -> bool {
        self.ends_program || matches!(self.op, ControlOp::END | ControlOp::RETURN)
    }

    /// The slots of the clause that it starts, if any.
    pub fn clause_size(&self) -> usize {
        match self.op.form() {
            ControlForm::AluClause => usize::from(self.count) + 1,
            ControlForm::FetchClause => 2 * (usize::from(self.count) + 1),
            _ => 0,
        }
    }

    fn walk(&mut self, chip: &Chip, mut opcode: u8, bits: &mut impl Walk) {
        let (form, is_late) = (self.op.form(), chip.is_evergreen_or_later());
        bits.flag(&mut self.whole_quad, 62);
        bits.flag(&mut self.barrier, 63);
        // A field of no bits takes only zero, so an end that cannot be encoded is refused.
        let can_end = !self.op.has_short_opcode() && chip.generation != Generation::Cayman;
        bits.field(&mut self.ends_program, 53, can_end.into());
        if self.op.has_short_opcode() {
            bits.field(&mut opcode, 58, 4);
            return self.walk_alu_clause(bits);
        }
        bits.flag(&mut self.valid_pixels, if is_late { 52 } else { 54 });
        bits.field(&mut opcode, 55 - u32::from(is_late), 7 + u32::from(is_late));
        if matches!(form, ControlForm::Export | ControlForm::Memory | ControlForm::Rat) {
            bits.field(&mut self.transfer.burst, 49 - u32::from(is_late), 4);
            return self.transfer.walk(form, bits);
        }
        bits.field(&mut self.address, 0, if is_late { 24 } else { 32 });
        bits.field(&mut self.pop_count, 32, 3);
        bits.field(&mut self.constant, 35, 5);
        bits.field(&mut self.condition, 40, 2);
        match chip.generation {
            Generation::R600 => bits.field(&mut self.count, 42, 3),
            Generation::R700 => bits.scattered(&mut self.count, &[42, 43, 44, 51]),
            _ => bits.field(&mut self.count, 42, 6),
        }
    }

    fn walk_alu_clause(&mut self, bits: &mut impl Walk) {
        let is_extension = self.op.form() == ControlForm::Extension;
        for (lock, index) in self.locks[2 * usize::from(is_extension)..].iter_mut().zip(0..2) {
            bits.field(&mut lock.buffer, 22 + 4 * index, 4);
            bits.field(&mut lock.lines, 30 + 2 * index, 2);
            bits.field(&mut lock.line, 34 + 8 * index, 8);
        }
        if is_extension {
            self.locks.iter_mut().zip([4, 6, 8, 10]).for_each(|(lock, low)| bits.field(&mut lock.buffer_index, low, 2));
        } else {
            bits.field(&mut self.address, 0, 22);
            bits.field(&mut self.count, 50, 7);
            bits.flag(&mut self.alternate, 57);
        }
    }

    pub(crate) fn encode(mut self, chip: &Chip) -> Result<u64, Problem> {
        let mut packer = Packer::default();
        self.walk(chip, self.op.opcode(chip.generation).ok_or(Problem::UnknownOpcode)?, &mut packer);
        Ok(packer.finish()? as u64)
    }

    pub(crate) fn decode(chip: &Chip, word: u64) -> Result<Self, Problem> {
        let is_short = word >> 61 & 1 == 1;
        let opcode = (word << 2 >> if is_short { 60 } else { 57 - u32::from(chip.is_evergreen_or_later()) }) as u8;
        let matches = |op: &&ControlOp| op.has_short_opcode() == is_short && op.opcode(chip.generation) == Some(opcode);
        let mut control = Self::new(*ControlOp::ALL.iter().find(matches).ok_or(Problem::UnknownOpcode)?);
        let mut unpacker = Unpacker::new(word);
        control.walk(chip, opcode, &mut unpacker);
        unpacker.finish().map(|()| control)
    }
}

impl Transfer {
    fn walk(&mut self, form: ControlForm, bits: &mut impl Walk) {
        if form == ControlForm::Rat {
            bits.field(&mut self.rat, 0, 4);
            bits.field(&mut self.rat_op, 4, 6);
            bits.field(&mut self.rat_index, 11, 2);
        } else {
            bits.field(&mut self.base, 0, 13);
        }
        bits.field(&mut self.kind, 13, 2);
        bits.field(&mut self.gpr, 15, 7);
        bits.flag(&mut self.relative, 22);
        bits.field(&mut self.index_gpr, 23, 7);
        bits.field(&mut self.element_size, 30, 2);
        if form == ControlForm::Export {
            bits.each(&mut self.select, 32, 3);
        } else {
            bits.field(&mut self.array_size, 32, 12);
            bits.field(&mut self.mask, 44, 4);
        }
    }
}
