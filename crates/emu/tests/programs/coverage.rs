//! Every instruction that decodes either runs or is refused, and the refused ones are the documented few.

use std::collections::{BTreeSet, HashSet};

use wavesmith_amdgpu_isa::{self as isa, Chip, Op};
use wavesmith_emu::Cause;

/// The starts of their names.
const NOT_EMULATED: &[&str] = &[
    "ds_condxchg32",
    "image_gather4h",
    "image_load_mip_pck",
    "image_load_pck",
    "image_store_mip_pck",
    "image_store_pck",
    "s_endpgm_",
    "s_rfe",
    "s_sendmsg_rtn",
    "s_sendmsghalt",
    "s_sethalt",
    "s_setkill",
    "v_mqsad",
    "v_qsad",
];

#[test]
fn random_words_never_panic_and_few_opcodes_are_refused() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut emulated, mut refused) = (HashSet::new(), Vec::new());
    for chip in [Chip::GFX1030, Chip::GFX1100, Chip::GFX704, Chip::GFX900, Chip::GFX1201] {
        let wave = chip.waves()[0];
        let setup = wavesmith_emu::Setup {
            rsrc1: 12 << 6 | 63 >> (2 - wave.mask_dwords()),
            ..super::setup(chip, wave.lanes())
        };
        let mut runs = vec![0; Op::ALL.len()];
        // An opcode lies in the upper 25 bits of the first word. Sparse bits elsewhere make most operands legal.
        for _ in 0..400_000 {
            let low = rng.u32(..) & rng.u32(..) & rng.u32(..);
            let opcode =
                [rng.u32(..1 << 16) << 16, 0xbe80_0000 | rng.u32(..256) << 8, 0x7e00_0100 | rng.u32(..256) << 9];
            let first = opcode[rng.usize(..40).saturating_sub(37)] | low & 0xffff;
            let words = vec![first, rng.u32(..) & rng.u32(..) & rng.u32(..) | rng.u32(..2) << 8, 0, 0, 0];
            let Ok((inst, length)) = isa::decode(chip, wave, &words) else { continue };
            runs[inst.op as usize] += 1;
            if runs[inst.op as usize] > 2 && emulated.contains(&inst.op) || runs[inst.op as usize] > 60 {
                continue;
            }
            match super::run(setup, words[..length].to_vec()).map_err(|fault| fault.cause) {
                Err(Cause::Unsupported(what)) if what == "this instruction" => refused.push(inst.op),
                Err(Cause::Illegal(_) | Cause::VgprOutOfRange { .. }) => {}
                _ => _ = emulated.insert(inst.op),
            }
        }
    }
    assert!(emulated.len() > Op::ALL.len() * 9 / 10, "only {} opcodes ran", emulated.len());
    let missing: BTreeSet<&str> = refused.iter().filter(|op| !emulated.contains(op)).map(|op| op.row().name).collect();
    let is_known = |name: &&str| NOT_EMULATED.iter().any(|start| name.starts_with(start));
    assert_eq!(missing.into_iter().filter(|name| !is_known(name)).collect::<Vec<_>>(), [""; 0]);
}
