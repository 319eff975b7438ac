//! Why code cannot be encoded, decoded or run.

use thiserror::Error;

use crate::AluOp;

/// A problem, and the instruction that has it.
#[derive(Clone, PartialEq, Eq, Debug, Error)]
#[error("{problem}, at slot {address}: {instruction}")]
pub struct Error {
    /// In slots of 64 bits.
    pub address: u32,
    /// As assembly, or as hexadecimal if it has no meaning.
    pub instruction: String,
    pub problem: Problem,
}

/// Small, so that a scheduler can try bundles and throw the refusals away.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Error)]
pub enum Problem {
    #[error("the code ends too soon")]
    Truncated,
    #[error("the chip has no such instruction")]
    UnknownOpcode,
    #[error("reserved bits are set")]
    ReservedBits,
    #[error("the field at bit {0} has a value that is reserved, or does not fit")]
    BadField(u32),
    #[error("the instruction has a modifier that its encoding lacks")]
    LostModifier,
    #[error("the clause overlaps another part of the program")]
    Overlap,
    #[error("the clause is not of the length that its control instruction says")]
    ClauseLength,
    #[error("the clause is empty, or longer than the limit of {0}")]
    ClauseLimit(usize),
    #[error("a fetch clause does not start at a multiple of 128 bits")]
    ClauseAlignment,
    #[error("the fetch cannot go through this clause's cache")]
    WrongCache,
    #[error("the target is outside the control program")]
    BadTarget,
    #[error("the program has no end")]
    NoEnd,
    #[error("pushes, pops and loops do not nest")]
    Unbalanced,
    #[error("the bundle is empty")]
    EmptyBundle,
    #[error("{0} is out of order, or its slot is taken")]
    SlotTaken(AluOp),
    #[error("{0} would not go to the slot that it is in")]
    WrongSlot(AluOp),
    #[error("{0} does not fill all the slots that it needs")]
    Incomplete(AluOp),
    #[error("{0} shares a bundle with another instruction of its kind")]
    Repeated(AluOp),
    #[error("two slots write R{0}")]
    DoubleWrite(u8),
    #[error("the bank swizzles read two registers through one port")]
    ReadPorts,
    #[error("{0} cannot have this bank swizzle")]
    BadSwizzle(AluOp),
    #[error("the bundle reads more of the constant cache than its ports allow")]
    ConstantPorts,
    #[error("the transcendental slot reads three constants, or a register in a cycle that its constants take")]
    TranscendentalConstants,
    #[error("the clause has not locked KC{0}[{1}]")]
    Unlocked(u8, u8),
    #[error("{0} is read, but no earlier bundle that could has set it")]
    Unset(&'static str),
    #[error("the address register is set and used in one bundle")]
    AddressInUse,
    #[error("a register is read in the bundle after a relative write that may be to it")]
    LateRelativeWrite,
    #[error("the clause ends with values in the LDS queue")]
    QueueNotEmpty,
    #[error("the chip gets `ALU_PUSH_BEFORE` wrong at this depth of the stack")]
    PushBug,
}

impl Problem {
    pub(crate) fn at(self, address: usize, instruction: impl ToString) -> Error {
        Error { address: address as u32, instruction: instruction.to_string(), problem: self }
    }
}
