//! Fetch instructions.

use super::NO;
use crate::Generation;

/// Which fields a fetch has.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FetchForm {
    Vertex,
    Scratch,
    Texture,
}

macro_rules! rows {
    ($($name:ident $form:ident $opcodes:tt)*) => {
        mnemonics! {
            /// AMD's names.
            FetchOp: (FetchForm, [u8; 4]) { $($name => (FetchForm::$form, $opcodes),)* }
        }
    };
}

rows! {
    VFETCH                Vertex  [0x00, 0x00, 0x00, 0x00]
    GET_BUFFER_RESINFO    Vertex  [NO,   NO,   0x0e, 0x0e]
    READ_SCRATCH          Scratch [NO,   0x02, 0x02, 0x02]
    LD                    Texture [0x03, 0x03, 0x03, 0x03]
    GET_TEXTURE_RESINFO   Texture [0x04, 0x04, 0x04, 0x04]
    GET_NUMBER_OF_SAMPLES Texture [0x05, 0x05, 0x05, 0x05]
    GET_LOD               Texture [0x06, 0x06, 0x06, 0x06]
    GET_GRADIENTS_H       Texture [0x07, 0x07, 0x07, 0x07]
    GET_GRADIENTS_V       Texture [0x08, 0x08, 0x08, 0x08]
    SET_TEXTURE_OFFSETS   Texture [NO,   NO,   0x09, 0x09]
    SET_GRADIENTS_H       Texture [0x0b, 0x0b, 0x0b, 0x0b]
    SET_GRADIENTS_V       Texture [0x0c, 0x0c, 0x0c, 0x0c]
    SAMPLE                Texture [0x10, 0x10, 0x10, 0x10]
    SAMPLE_L              Texture [0x11, 0x11, 0x11, 0x11]
    SAMPLE_LB             Texture [0x12, 0x12, 0x12, 0x12]
    SAMPLE_LZ             Texture [0x13, 0x13, 0x13, 0x13]
    SAMPLE_G              Texture [0x14, 0x14, 0x14, 0x14]
    SAMPLE_C              Texture [0x18, 0x18, 0x18, 0x18]
    SAMPLE_C_L            Texture [0x19, 0x19, 0x19, 0x19]
    SAMPLE_C_LB           Texture [0x1a, 0x1a, 0x1a, 0x1a]
    SAMPLE_C_LZ           Texture [0x1b, 0x1b, 0x1b, 0x1b]
    SAMPLE_C_G            Texture [0x1c, 0x1c, 0x1c, 0x1c]
    GATHER4               Texture [NO,   NO,   0x15, 0x15]
    GATHER4_O             Texture [NO,   NO,   0x17, 0x17]
    GATHER4_C             Texture [NO,   NO,   0x1d, 0x1d]
    GATHER4_C_O           Texture [NO,   NO,   0x1f, 0x1f]
}

impl FetchOp {
    #[inline]
    pub const fn form(self) -> FetchForm {
        self.row().0
    }

    pub(crate) fn opcode(self, generation: Generation) -> Option<u8> {
        Some(self.row().1[generation as usize]).filter(|&opcode| opcode != NO)
    }
}
