//! The byte offsets of the registers that a draw reads, as they are before gfx12. They are apart from the compiler's on
//! purpose, so that a mistake in either shows.

use crate::Generation;
use crate::descriptor::bits;

pub const RSRC1_PS: u32 = 0xb028;
pub const RSRC2_PS: u32 = 0xb02c;
pub const RSRC1_VS: u32 = 0xb128;
pub const RSRC2_VS: u32 = 0xb12c;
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
pub const PRIMITIVEID_EN: u32 = 0x28a84;
pub const SHADER_STAGES_EN: u32 = 0x28b54;

/// The registers that a driver wrote, at the offsets and with the fields of the generations before gfx12.
pub fn normalized(generation: Generation, written: &[(u32, u32)]) -> Vec<(u32, u32)> {
    /// It has the counts of `VS_OUT_CONFIG` and `PS_IN_CONTROL`.
    const GS_OUT_CONFIG_PS: u32 = 0xb0c4;
    if generation < Generation::Gfx12 {
        return written.to_vec();
    }
    let read = |offset| super::register_in(written, offset);
    let counts = read(GS_OUT_CONFIG_PS);
    let moved = [
        (VS_OUT_CONFIG, bits(counts, 0, 5) << 1 | bits(counts, 10, 1) << 7 | bits(counts, 5, 5) << 8),
        (PS_IN_CONTROL, read(0x28640) & 0xc000 | bits(counts, 11, 6) | bits(counts, 17, 5) << 9),
        (POS_FORMAT, read(0x2864c)),
        (Z_FORMAT, read(0x28650)),
        (COL_FORMAT, read(0x28654)),
        (BARYC_CNTL, read(0x28658)),
        (PS_INPUT_ENA, read(0x2865c)),
        (PS_INPUT_ADDR, read(0x28660)),
        (CB_SHADER_MASK, read(0x28854)),
        (DB_SHADER_CONTROL, read(0x2806c)),
        (VS_OUT_CNTL, read(0x28818)),
        (SHADER_STAGES_EN, read(0x28a98)),
    ];
    let inputs = (0..32).map(|index| (PS_INPUT_CNTL + 4 * index, read(0x28664 + 4 * index)));
    let kept = [RSRC1_PS, RSRC2_PS, RSRC1_GS, RSRC2_GS, TMPRING_SIZE].map(|offset| (offset, read(offset)));
    moved.into_iter().chain(inputs).chain(kept).collect()
}
