//! The byte offsets of the registers that a draw reads, the same on gfx10.3 and gfx11. They are apart from the
//! compiler's on purpose, so that a mistake in either shows.

pub const RSRC1_PS: u32 = 0xb028;
pub const RSRC2_PS: u32 = 0xb02c;
pub const RSRC1_GS: u32 = 0xb228;
pub const RSRC2_GS: u32 = 0xb22c;
pub const CB_SHADER_MASK: u32 = 0x2823c;
/// The first of 32.
pub const PS_INPUT_CNTL: u32 = 0x28644;
pub const VS_OUT_CONFIG: u32 = 0x286c4;
pub const PS_INPUT_ENA: u32 = 0x286cc;
pub const PS_INPUT_ADDR: u32 = 0x286d0;
pub const PS_IN_CONTROL: u32 = 0x286d8;
pub const BARYC_CNTL: u32 = 0x286e0;
pub const TMPRING_SIZE: u32 = 0x286e8;
pub const POS_FORMAT: u32 = 0x2870c;
pub const Z_FORMAT: u32 = 0x28710;
pub const COL_FORMAT: u32 = 0x28714;
pub const DB_SHADER_CONTROL: u32 = 0x2880c;
pub const VS_OUT_CNTL: u32 = 0x2881c;
pub const SHADER_STAGES_EN: u32 = 0x28b54;
