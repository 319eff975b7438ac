//! Control instructions, and the operations on random-access targets.

use super::NO;
use crate::Generation;

/// Which fields a control instruction has.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ControlForm {
    Plain,
    /// Has a target.
    Branch,
    AluClause,
    /// Two more locks of the constant cache, for the ALU clause that follows.
    Extension,
    FetchClause,
    Export,
    /// A write to scratch memory or a ring.
    Memory,
    /// A write to a random-access target: a buffer or an image.
    Rat,
}

macro_rules! rows {
    ($($name:ident $form:ident $opcodes:tt)*) => {
        mnemonics! {
            /// AMD's names, without `CF_INST_`.
            ControlOp: (ControlForm, [u8; 4]) { $($name => (ControlForm::$form, $opcodes),)* }
        }
    };
}

rows! {
    NOP               Plain       [0x00, 0x00, 0x00, 0x00]
    END               Plain       [NO,   NO,   NO,   0x20]
    TEX               FetchClause [0x01, 0x01, 0x01, 0x01]
    VTX               FetchClause [0x02, 0x02, 0x02, NO  ]
    VTX_TC            FetchClause [0x03, 0x03, NO,   NO  ]
    ALU               AluClause   [0x08, 0x08, 0x08, 0x08]
    ALU_PUSH_BEFORE   AluClause   [0x09, 0x09, 0x09, 0x09]
    ALU_POP_AFTER     AluClause   [0x0a, 0x0a, 0x0a, 0x0a]
    ALU_POP2_AFTER    AluClause   [0x0b, 0x0b, 0x0b, 0x0b]
    ALU_EXTENDED      Extension   [NO,   NO,   0x0c, 0x0c]
    ALU_CONTINUE      AluClause   [0x0d, 0x0d, 0x0d, NO  ]
    ALU_BREAK         AluClause   [0x0e, 0x0e, 0x0e, NO  ]
    ALU_ELSE_AFTER    AluClause   [0x0f, 0x0f, 0x0f, 0x0f]
    LOOP_START        Branch      [0x04, 0x04, 0x04, 0x04]
    LOOP_END          Branch      [0x05, 0x05, 0x05, 0x05]
    LOOP_START_DX10   Branch      [0x06, 0x06, 0x06, 0x06]
    LOOP_START_NO_AL  Branch      [0x07, 0x07, 0x07, 0x07]
    LOOP_CONTINUE     Branch      [0x08, 0x08, 0x08, 0x08]
    LOOP_BREAK        Branch      [0x09, 0x09, 0x09, 0x09]
    JUMP              Branch      [0x0a, 0x0a, 0x0a, 0x0a]
    PUSH              Branch      [0x0b, 0x0b, 0x0b, 0x0b]
    ELSE              Branch      [0x0d, 0x0d, 0x0d, 0x0d]
    POP               Branch      [0x0e, 0x0e, 0x0e, 0x0e]
    CALL              Branch      [0x12, 0x12, 0x12, 0x12]
    CALL_FS           Plain       [0x13, 0x13, 0x13, 0x13]
    RETURN            Plain       [0x14, 0x14, 0x14, 0x14]
    EMIT_VERTEX       Plain       [0x15, 0x15, 0x15, 0x15]
    EMIT_CUT_VERTEX   Plain       [0x16, 0x16, 0x16, 0x16]
    CUT_VERTEX        Plain       [0x17, 0x17, 0x17, 0x17]
    KILL              Plain       [0x18, 0x18, 0x18, 0x18]
    WAIT_ACK          Plain       [NO,   0x1a, 0x1a, 0x1a]
    EXPORT            Export      [0x27, 0x27, 0x53, 0x53]
    EXPORT_DONE       Export      [0x28, 0x28, 0x54, 0x54]
    MEM_SCRATCH       Memory      [0x24, 0x24, 0x50, 0x50]
    MEM_RING          Memory      [0x26, 0x26, 0x52, 0x52]
    MEM_RING1         Memory      [NO,   NO,   0x58, 0x58]
    MEM_RING2         Memory      [NO,   NO,   0x59, 0x59]
    MEM_RING3         Memory      [NO,   NO,   0x5a, 0x5a]
    MEM_RAT           Rat         [NO,   NO,   0x56, 0x56]
    MEM_RAT_CACHELESS Rat         [NO,   NO,   0x57, 0x57]
}

impl ControlOp {
    #[inline]
    pub const fn form(self) -> ControlForm {
        self.row().0
    }

    /// These have opcodes of their own, in a shorter field.
    pub(crate) const fn has_short_opcode(self) -> bool {
        matches!(self.form(), ControlForm::AluClause | ControlForm::Extension)
    }

    pub(crate) fn opcode(self, generation: Generation) -> Option<u8> {
        Some(self.row().1[generation as usize]).filter(|&opcode| opcode != NO)
    }
}

mnemonics! {
    /// What a write to a random-access target does. One that ends in `_RTN` leaves the old value in the target's
    /// return buffer.
    RatOp: u8 {
        NOP => 0, STORE_TYPED => 1, STORE_RAW => 2, CMPXCHG_INT => 4, ADD => 7, SUB => 8, RSUB => 9, MIN_INT => 10,
        MIN_UINT => 11, MAX_INT => 12, MAX_UINT => 13, AND => 14, OR => 15, XOR => 16, MSKOR => 17, INC_UINT => 18,
        DEC_UINT => 19, STORE_DWORD => 20, NOP_RTN => 32, XCHG_RTN => 34, CMPXCHG_INT_RTN => 36, ADD_RTN => 39,
        SUB_RTN => 40, RSUB_RTN => 41, MIN_INT_RTN => 42, MIN_UINT_RTN => 43, MAX_INT_RTN => 44, MAX_UINT_RTN => 45,
        AND_RTN => 46, OR_RTN => 47, XOR_RTN => 48, MSKOR_RTN => 49, INC_UINT_RTN => 50, DEC_UINT_RTN => 51,
    }
}

impl RatOp {
    pub const fn returns(self) -> bool {
        *self.row() >= 32
    }
}

impl crate::bits::Coded for RatOp {
    fn code(self) -> u32 {
        (*self.row()).into()
    }

    fn from_code(code: u32) -> Option<Self> {
        Self::ALL.iter().copied().find(|op| op.code() == code)
    }
}
