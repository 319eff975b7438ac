//! Encodings, refusals and short forms. `cargo xtask llvm table` holds every row against LLVM; these need no tools.

use wavesmith_amdgpu_isa::{
    Chip, DecodeError, Fields, Inst, MemoryFlags, Modifiers, Op, Operand, Wave, decode, encode,
};

fn v(index: u8) -> Operand {
    Operand::vgpr(index, 1)
}

fn s(index: u8) -> Operand {
    Operand::sgpr(index, 1)
}

fn long(op: Op, dst: &[Operand], src: &[Operand]) -> Inst {
    let mut inst = Inst::new(op, dst, src);
    inst.long = op.has_short_form(Chip::GFX1100.generation);
    inst
}

fn with_literal(mut inst: Inst, literal: u32) -> Inst {
    inst.literal = literal;
    inst
}

fn shortened_on(chip: &Chip, mut inst: Inst) -> String {
    inst.shorten(chip);
    encode(chip, &inst, &mut Vec::new()).unwrap();
    inst.display(chip).to_string()
}

fn shortened(inst: Inst) -> String {
    shortened_on(Chip::GFX1100, inst)
}

#[test]
fn an_instruction_is_small() {
    assert_eq!(size_of::<Inst>(), 60);
}

/// The words are `llvm-mc`'s.
#[test]
fn words_text_and_instructions_agree() {
    let cases: [(&Chip, &str, &[u32]); _] = [
        (Chip::GFX1100, "s_mov_b32 m0, 0x12345", &[0xbefd_00ff, 0x0001_2345]),
        (Chip::GFX1100, "s_waitcnt vmcnt(17) lgkmcnt(0)", &[0xbf89_4407]),
        (Chip::GFX1100, "s_load_b64 s[4:5], s[2:3], -0x10", &[0xf404_0101, 0xf81f_fff0]),
        (Chip::GFX1100, "v_add_f16_e32 v1.h, v2.l, v3.h", &[0x6503_0702]),
        (Chip::GFX1100, "v_fma_f32 v0, -|v1|, 0.5, s2 clamp", &[0xd613_8100, 0x2009_e101]),
        (Chip::GFX1100, "v_pk_add_f16 v0, v1, v2 op_sel_hi:[1,0]", &[0xcc0f_4000, 0x0802_0501]),
        (
            Chip::GFX1100,
            "v_dual_mov_b32 v0, 1 :: v_dual_and_b32 v1, 0xff, v2",
            &[0xca24_0081, 0x0000_04ff, 0x0000_00ff],
        ),
        (Chip::GFX1100, "lds_param_load v1, attr2.y wait_vdst:15", &[0xce0f_0901]),
        (Chip::GFX1100, "scratch_store_b32 off, v1, s2 offset:-4", &[0xdc69_1ffc, 0x0002_0100]),
        (Chip::GFX1100, "buffer_atomic_add_u32 v1, v2, s[4:7], 0 offen glc", &[0xe0d4_4000, 0x8041_0102]),
        (Chip::GFX1030, "s_mov_b32 m0, 0x12345", &[0xbefc_03ff, 0x0001_2345]),
        (Chip::GFX1030, "s_waitcnt vmcnt(17) lgkmcnt(0)", &[0xbf8c_4071]),
        (Chip::GFX1030, "v_interp_p2_f32_e32 v2, v1, attr3.z", &[0xc809_0e01]),
        (Chip::GFX1030, "ds_read2_b32 v[0:1], v2 offset0:1 offset1:2", &[0xd8dc_0201, 0x0000_0002]),
        (Chip::GFX1030, "exp mrt0 v0, v0, v1, v1 done compr vm", &[0xf800_1c0f, 0x0000_0100]),
        (
            Chip::GFX1030,
            "image_load v0, [v4, v2], s[8:15] dmask:0x1 dim:SQ_RSRC_IMG_2D",
            &[0xf000_010a, 0x0002_0004, 0x0000_0002],
        ),
    ];
    for (chip, text, words) in cases {
        let (inst, length) = decode(chip, Wave::W32, words).unwrap();
        assert_eq!((inst.display(chip).to_string().as_str(), length), (text, words.len()));
        let mut encoded = Vec::new();
        encode(chip, &inst, &mut encoded).unwrap();
        assert_eq!(encoded, words, "{text}");
        assert_eq!(decode(chip, Wave::W32, &words[..length - 1]), Err(DecodeError::Truncated), "{text}");
    }
}

#[test]
fn any_words_decode_to_an_error_or_to_something_that_survives_encoding() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut survivors = 0;
    for round in 0..100_000 {
        let chip = Chip::OF_EACH_GENERATION[round % Chip::OF_EACH_GENERATION.len()];
        let wave = chip.waves()[random.usize(..chip.waves().len())];
        let words: [u32; 5] = std::array::from_fn(|_| random.u32(..));
        let Ok((inst, _)) = decode(chip, wave, &words) else { continue };
        let (text, mut encoded) = (inst.display(chip).to_string(), Vec::new());
        if encode(chip, &inst, &mut encoded).is_ok() {
            let (again, length) = decode(chip, wave, &encoded).unwrap();
            assert_eq!((again.display(chip).to_string(), length), (text, encoded.len()), "{words:08x?}");
            survivors += 1;
        }
    }
    assert!(survivors > 20_000, "{survivors}");
}

#[test]
fn the_encoder_refuses_what_the_hardware_would_misread() {
    let reason = |inst: Inst| encode(Chip::GFX1100, &inst, &mut Vec::new()).err().map_or("", |error| error.reason);
    let load = |offset| {
        let fields = Fields::Memory { offset, flags: MemoryFlags::empty(), format: 0 };
        Inst::new(Op::global_load_b32, &[v(0)], &[Operand::vgpr(0, 2)]).with(fields)
    };
    assert_eq!(reason(load(4095)), "");
    assert_eq!(reason(load(4096)), "its offset is out of range");
    assert_eq!(reason(long(Op::v_fma_f32, &[v(0)], &[s(0), s(1), s(0)])), "");
    assert_eq!(reason(long(Op::v_fma_f32, &[v(0)], &[s(0), s(1), s(2)])), "it reads too many scalars");
    assert_eq!(reason(Inst::new(Op::v_add_f32, &[v(0)], &[v(0), s(1)])), "an operand must be a VGPR");
    assert_eq!(reason(Inst::new(Op::s_mov_b32, &[s(0)], &[v(0)])), "a value or operand does not fit its field");
    assert_eq!(reason(Inst::new(Op::s_mov_b64, &[s(1).sized(2)], &[Operand::ZERO])), "an SGPR range is misaligned");
    assert_eq!(reason(Inst::new(Op::v_floor_f16, &[v(128)], &[v(0)])), "a short 16-bit form reaches only v0-v127");
    assert_eq!(
        reason(Inst::new(Op::s_memtime, &[s(0).sized(2)], &[])),
        "the chip has no such opcode, or not in this form"
    );
}

#[test]
fn a_scalar_moves_to_the_first_place_if_an_opcode_allows() {
    assert_eq!(shortened(long(Op::v_mul_f32, &[v(0)], &[v(1), s(2)])), "v_mul_f32_e32 v0, s2, v1");
    assert_eq!(shortened(long(Op::v_sub_f32, &[v(0)], &[v(1), s(2)])), "v_subrev_f32_e32 v0, s2, v1");
    assert_eq!(shortened(long(Op::v_lshlrev_b32, &[v(0)], &[v(1), s(2)])), "v_lshlrev_b32_e64 v0, v1, s2");
    assert_eq!(shortened(long(Op::v_cmp_nlt_f32, &[Operand::VCC], &[v(1), s(2)])), "v_cmp_ngt_f32_e32 vcc_lo, s2, v1");
    assert_eq!(shortened(long(Op::v_cmp_nlt_f32, &[s(4)], &[v(1), s(2)])), "v_cmp_nlt_f32_e64 s4, v1, s2");
    let select = |a, b| shortened(long(Op::v_cndmask_b32, &[v(0)], &[a, b, Operand::VCC]));
    assert_eq!(select(s(2), v(1)), "v_cndmask_b32_e32 v0, s2, v1, vcc_lo");
    assert_eq!(select(v(1), s(2)), "v_cndmask_b32_e64 v0, v1, s2, vcc_lo");
}

#[test]
fn swapping_twice_gives_the_opcode_back() {
    for &op in Op::ALL {
        if let Some(other) = op.swapped() {
            assert_eq!(other.swapped(), Some(op));
            assert_eq!(op.row().src[0], op.row().src[1], "{op:?}");
        }
    }
}

#[test]
fn modifiers_and_high_registers_keep_the_long_form() {
    let modified = |op, a, modifiers| long(op, &[v(0)], &[a, v(2)]).with(Fields::Alu(modifiers));
    let (negated, high) =
        (Modifiers { neg: 2, ..Modifiers::default() }, Modifiers { opsel: 1, ..Modifiers::default() });
    assert_eq!(shortened(modified(Op::v_add_f32, v(1), negated)), "v_sub_f32_e32 v0, v1, v2");
    assert_eq!(shortened(modified(Op::v_mul_f32, v(1), negated)), "v_mul_f32_e64 v0, v1, -v2");
    assert_eq!(shortened(modified(Op::v_mul_f16, v(127), high)), "v_mul_f16_e32 v0.l, v127.h, v2.l");
    assert_eq!(shortened(modified(Op::v_mul_f16, s(1), high)), "v_mul_f16_e64 v0.l, s1, v2.l op_sel:[1,0,0]");
    let far = long(Op::v_mul_f16, &[v(0)], &[v(128), v(2)]);
    assert_eq!(shortened(far), "v_mul_f16_e64 v0.l, v128.l, v2.l");
    assert_eq!(shortened_on(Chip::GFX1030, far), "v_mul_f16_e32 v0, v128, v2");
}

#[test]
fn a_multiply_add_takes_the_form_that_its_operands_allow() {
    let fma = |a, b, c| shortened(with_literal(long(Op::v_fma_f32, &[v(0)], &[a, b, c]), 0x1234));
    assert_eq!(fma(v(1), s(2), v(0)), "v_fmac_f32_e32 v0, s2, v1");
    assert_eq!(fma(s(1), s(2), v(0)), "v_fma_f32 v0, s1, s2, v0");
    assert_eq!(fma(v(1), s(2), Operand::LITERAL), "v_fmaak_f32 v0, s2, v1, 0x1234");
    assert_eq!(fma(Operand::LITERAL, s(2), v(3)), "v_fmamk_f32 v0, s2, 0x1234, v3");
    assert_eq!(fma(Operand::LITERAL, v(2), s(3)), "v_fma_f32 v0, 0x1234, v2, s3");
}

#[test]
fn a_scalar_literal_shrinks_only_where_value_and_scc_stay() {
    let scalar =
        |op, dst: &[Operand], src: &[Operand], literal| shortened(with_literal(Inst::new(op, dst, src), literal));
    let constant = |literal| scalar(Op::s_mov_b32, &[s(0)], &[Operand::LITERAL], literal);
    assert_eq!(constant(0xffff_8000), "s_movk_i32 s0, 0x8000");
    assert_eq!(constant(0x8001), "s_mov_b32 s0, 0x8001");
    assert_eq!(constant(0x00ff_0000), "s_bfm_b32 s0, 8, 16");
    assert_eq!(constant(0xa000_0000), "s_brev_b32 s0, 5");
    let add = |op, source| scalar(op, &[s(0)], &[Operand::LITERAL, source], 100);
    assert_eq!(add(Op::s_add_i32, s(0)), "s_addk_i32 s0, 0x64");
    assert_eq!(add(Op::s_add_i32, s(1)), "s_add_i32 s0, 0x64, s1");
    assert_eq!(add(Op::s_add_u32, s(0)), "s_add_u32 s0, 0x64, s0");
    let compare = |op, literal| scalar(op, &[], &[Operand::LITERAL, s(0)], literal);
    assert_eq!(compare(Op::s_cmp_lt_u32, 0x8000), "s_cmpk_gt_u32 s0, 0x8000");
    assert_eq!(compare(Op::s_cmp_lt_i32, 0x8000), "s_cmp_lt_i32 0x8000, s0");
    assert_eq!(compare(Op::s_cmp_eq_u32, 0xffff_ff00), "s_cmpk_eq_i32 s0, 0xff00");
}

#[test]
fn a_pair_needs_independence_and_separate_banks() {
    let binary = |op, to, a, b| Inst::new(op, &[v(to)], &[v(a), v(b)]);
    let first = binary(Op::v_mul_f32, 0, 4, 5);
    let pair = |second| Inst::pair(&first, &second).map(|pair| pair.display(Chip::GFX1100).to_string());
    let expected = "v_dual_mul_f32 v0, v4, v5 :: v_dual_subrev_f32 v1, v9, v8";
    assert_eq!(pair(binary(Op::v_sub_f32, 1, 8, 9)).unwrap(), expected);
    assert_eq!(pair(binary(Op::v_lshlrev_b32, 1, 8, 10)), None);
    assert_eq!(pair(binary(Op::v_add_f32, 2, 10, 11)), None);
    assert_eq!(pair(binary(Op::v_add_f32, 1, 10, 0)), None);
    assert_eq!(pair(binary(Op::v_xor_b32, 1, 10, 11)), None);
}
