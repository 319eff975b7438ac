//! Each rule beside its near miss. A test gives a program and the instructions that must be added to it.

use wavesmith_amdgpu_isa::{Modifiers, decode, decode_all};

use super::*;

fn v(index: u8) -> Operand {
    Operand::vgpr(index, 1)
}

fn s(index: u8, dwords: u8) -> Operand {
    Operand::sgpr(index, dwords)
}

fn unary(op: Op, to: u8, from: u8) -> Inst {
    Inst::new(op, &[v(to)], &[v(from)])
}

fn mov(to: u8, from: u8) -> Inst {
    unary(Op::v_mov_b32, to, from)
}

fn add(to: u8, a: u8, b: u8) -> Inst {
    Inst::new(Op::v_add_f32, &[v(to)], &[v(a), v(b)])
}

fn load(to: u8) -> Inst {
    Inst::new(Op::global_load_b32, &[v(to)], &[v(0), s(0, 2)])
}

fn store(data: u8) -> Inst {
    Inst::new(Op::global_store_b32, &[], &[v(0), s(0, 2), v(data)])
}

fn sample(to: u8) -> Inst {
    Inst::new(Op::image_sample_lz, &[v(to)], &[s(8, 8), s(16, 4), Operand::NONE, v(0)]).with(Fields::Image {
        dmask: 1,
        dim: 0,
        flags: Default::default(),
    })
}

fn lds_load(to: u8) -> Inst {
    Inst::new(Op::ds_load_b32, &[v(to)], &[v(0)])
}

fn scalar_load(to: u8) -> Inst {
    Inst::new(Op::s_load_b32, &[s(to, 1)], &[s(0, 2)])
}

fn scalar_move(to: Operand, from: Operand) -> Inst {
    Inst::new(Op::s_mov_b64, &[to], &[from])
}

fn write_exec() -> Inst {
    scalar_move(Operand::EXEC.sized(2), s(2, 2))
}

fn export(target: u8, data: u8) -> Inst {
    let fields = Fields::Export { target, enable: 1, compressed: false, done: false, valid_mask: false, row: false };
    Inst::new(Op::exp, &[], &[v(data)]).with(fields)
}

fn param_load(to: u8) -> Inst {
    Inst::new(Op::lds_param_load, &[v(to)], &[]).with(Fields::Attribute { index: 0, channel: 0, high: false, wait: 0 })
}

/// In these tests, label `n` is instruction `n`.
fn branch(op: Op, target: u32) -> Inst {
    Inst::new(op, &[], &[]).with(Fields::Label(target))
}

fn finish(chip: &Chip, wave: Wave, insts: &[Inst], options: Options) -> Vec<u32> {
    let insts = [insts, &[Inst::control(Op::s_endpgm, 0)]].concat();
    let assembly = Assembly { labels: (0..insts.len() as u32).collect(), insts, spare: None };
    Finisher::default().run(chip, wave, &assembly, options).unwrap()
}

fn listing(chip: &Chip, wave: Wave, insts: &[Inst], options: Options) -> Vec<String> {
    let code = finish(chip, wave, insts, options);
    decode_all(chip, wave, &code).map(|(_, inst)| inst.unwrap().display(chip).to_string()).collect()
}

/// The lines that start with `prefix`, each after the number of other lines before it. Other hints are left out.
fn added(chip: &Chip, wave: Wave, prefix: &str, insts: &[Inst]) -> String {
    let mut others = 0;
    let mut found = Vec::new();
    for line in listing(chip, wave, insts, Options::default()) {
        match line.strip_prefix(prefix) {
            Some(rest) => found.push(format!("{others}:{rest}")),
            None => {
                others += usize::from(!["s_clause", "s_delay_alu", "s_waitcnt"].iter().any(|p| line.starts_with(p)))
            }
        }
    }
    found.join(", ")
}

fn waits(insts: &[Inst]) -> String {
    added(Chip::GFX1030, Wave::W64, "s_waitcnt", insts)
}

fn hazards(wave: Wave, insts: &[Inst]) -> String {
    added(Chip::GFX1100, wave, "s_waitcnt_depctr depctr_", insts)
}

fn idle(count: usize) -> Vec<Inst> {
    vec![mov(20, 21); count]
}

#[test]
fn one_wait_serves_the_arithmetic_just_ahead() {
    let apart = |gap| waits(&[&[load(1), load(2), mov(3, 1)], &idle(gap)[..], &[mov(3, 2)]].concat());
    assert_eq!(apart(2), "2: vmcnt(0)");
    assert_eq!(apart(20), "2: vmcnt(1), 23: vmcnt(0)");
}

#[test]
fn a_use_waits_only_for_its_own_load() {
    assert_eq!(waits(&[load(1), load(2), mov(3, 1), store(4), mov(3, 2)]), "2: vmcnt(1), 4: vmcnt(0)");
    assert_eq!(waits(&[load(1), store(4), mov(3, 1)]), "2: vmcnt(0)");
    assert_eq!(waits(&[load(1), sample(2), mov(3, 1)]), "2: vmcnt(1)");
    assert_eq!(waits(&[load(1), mov(3, 2), mov(0, 2)]), "");
}

#[test]
fn an_accumulator_and_an_indirect_move_are_uses() {
    assert_eq!(waits(&[load(1), Inst::new(Op::v_fmac_f32, &[v(1)], &[v(2), v(3)])]), "1: vmcnt(0)");
    assert_eq!(waits(&[load(5), unary(Op::v_movrels_b32, 1, 2)]), "1: vmcnt(0)");
}

#[test]
fn only_loads_of_one_kind_overwrite_each_other_in_order() {
    assert_eq!(waits(&[load(1), load(1)]), "");
    assert_eq!(waits(&[sample(1), load(1)]), "1: vmcnt(0)");
    assert_eq!(waits(&[load(1), mov(1, 2)]), "1: vmcnt(0)");
    assert_eq!(waits(&[scalar_load(4), scalar_load(4)]), "1: lgkmcnt(0)");
}

#[test]
fn scalar_loads_return_in_any_order() {
    let read = Inst::new(Op::v_mov_b32, &[v(9)], &[s(4, 1)]);
    assert_eq!(waits(&[scalar_load(4), scalar_load(5), lds_load(1), read]), "3: lgkmcnt(0)");
    assert_eq!(waits(&[lds_load(1), scalar_load(4), lds_load(2), mov(3, 1)]), "3: lgkmcnt(1)");
}

#[test]
fn a_count_stays_below_the_one_that_means_no_wait() {
    let program: Vec<Inst> = (1..80).map(load).chain([mov(0, 1)]).collect();
    assert_eq!(waits(&program), "79: vmcnt(62)");
}

#[test]
fn an_export_holds_its_data_and_exec() {
    assert_eq!(waits(&[export(0, 1), mov(2, 1)]), "");
    assert_eq!(waits(&[export(0, 1), export(1, 2), mov(1, 3)]), "2: expcnt(1)");
    assert_eq!(waits(&[export(12, 1), export(32, 2), mov(1, 3)]), "2: expcnt(0)");
    assert_eq!(waits(&[export(20, 1), write_exec()]), "1: expcnt(0)");
}

#[test]
fn a_requested_wait_is_merged_or_dropped() {
    let all = Inst::control(Op::s_waitcnt, 0);
    let stores = Inst::new(Op::s_waitcnt_vscnt, &[], &[Operand::NULL]);
    assert_eq!(waits(&[all, stores, mov(1, 2)]), "");
    assert_eq!(waits(&[lds_load(1), load(2), all, mov(3, 2), all]), "2: vmcnt(0) lgkmcnt(0)");
    assert_eq!(waits(&[store(1), all, stores, stores]), "1:_vscnt null, 0x0");
    assert_eq!(waits(&[stores, store(1), branch(Op::s_cbranch_scc1, 0)]), "0:_vscnt null, 0x0");
}

#[test]
fn a_join_takes_the_shorter_path() {
    assert_eq!(waits(&[load(1), branch(Op::s_cbranch_scc0, 3), load(2), mov(3, 1)]), "3: vmcnt(0)");
    assert_eq!(waits(&[load(1), load(4), branch(Op::s_cbranch_scc0, 4), load(2), mov(3, 1)]), "4: vmcnt(1)");
    let skipped_wait = [load(1), branch(Op::s_cbranch_execz, 3), mov(2, 1), mov(3, 1)];
    assert_eq!(waits(&skipped_wait), "2: vmcnt(0), 3: vmcnt(0)");
    let other_arm = [branch(Op::s_cbranch_scc0, 3), load(1), branch(Op::s_branch, 4), mov(2, 1), mov(5, 6)];
    assert_eq!(waits(&other_arm), "");
}

#[test]
fn a_load_stays_in_flight_around_a_loop_and_out_of_a_stub() {
    assert_eq!(waits(&[mov(5, 6), mov(3, 1), load(1), load(2), branch(Op::s_cbranch_scc1, 0)]), "1: vmcnt(1)");
    let end = Inst::control(Op::s_endpgm, 0);
    let mut insts = vec![branch(Op::s_cbranch_scc0, 3), mov(2, 1), end, load(1), branch(Op::s_branch, 1)];
    insts.push(branch(Op::s_branch, 2));
    let assembly = Assembly { labels: (0..6).collect(), insts, spare: None };
    let code = Finisher::default().run(Chip::GFX1030, Wave::W32, &assembly, Options::default()).unwrap();
    let (second, _) = decode(Chip::GFX1030, Wave::W32, &code[1..]).unwrap();
    assert_eq!(second.display(Chip::GFX1030).to_string(), "s_waitcnt vmcnt(0)");
}

#[test]
fn a_long_loop_keeps_loads_from_before_it_and_from_its_middle() {
    let padding = idle(2 * PREVIEW);
    let body = [&[mov(3, 1), mov(3, 2), mov(3, 4), load(2)], &padding[..], &[load(4), branch(Op::s_cbranch_scc1, 1)]];
    assert_eq!(waits(&[&[load(1)], &body.concat()[..]].concat()), "1: vmcnt(0)");
    let body = [&[mov(3, 2), store(5), mov(3, 4), load(2)], &padding[..], &[load(4), branch(Op::s_cbranch_scc1, 0)]];
    assert_eq!(waits(&body.concat()), "0: vmcnt(1), 2: vmcnt(0)");
}

#[test]
fn loops_that_outrun_the_budget_wait_at_their_heads() {
    let depth = 200;
    let mut program = idle(depth.into());
    program.extend((0..depth).rev().flat_map(|head| [load(30 + head), branch(Op::s_cbranch_scc1, head.into())]));
    let found = waits(&program);
    assert!(found.starts_with("0: vmcnt(0) expcnt(0) lgkmcnt(0)"), "{found}");
    assert_eq!(found.matches("vmcnt(0)").count(), usize::from(depth));
}

#[test]
fn interpolation_carries_its_own_waits() {
    let fields = Fields::Interpolate { modifiers: Modifiers::default(), wait_exp: 0 };
    let interpolate = |from| Inst::new(Op::v_interp_p10_f32, &[v(9)], &[v(from), v(0), v(from)]).with(fields);
    let program =
        [param_load(1), param_load(2), interpolate(1), interpolate(1), param_load(3), param_load(1), mov(4, 1)];
    let lines = listing(Chip::GFX1100, Wave::W32, &program, Options::default());
    let last_words: Vec<&str> = lines.iter().filter_map(|line| line.rsplit(' ').next()).collect();
    let expected =
        ["wait_vdst:15", "wait_vdst:15", "wait_exp:1", "wait_exp:7", "wait_vdst:15", "wait_vdst:0", "expcnt(0)"];
    assert_eq!(last_words[..7], expected);
}

#[test]
fn a_parameter_load_waits_for_memory_to_read_its_register() {
    assert_eq!(hazards(Wave::W32, &[store(1), param_load(1)]), "1:vm_vsrc(0)");
    assert_eq!(hazards(Wave::W32, &[store(1), param_load(2)]), "");
    assert_eq!(hazards(Wave::W32, &[store(1), mov(5, 6), param_load(1)]), "");
}

#[test]
fn a_transcendental_result_needs_distance() {
    let rcp = |to| unary(Op::v_rcp_f32, to, 0);
    let with = |between: &[Inst]| hazards(Wave::W32, &[&[rcp(1)], between, &[mov(2, 1)]].concat());
    assert_eq!(with(&idle(5)), "6:va_vdst(0)");
    assert_eq!(with(&idle(6)), "");
    assert_eq!(with(&[rcp(3)]), "2:va_vdst(0)");
    assert_eq!(with(&[rcp(3), rcp(4)]), "");
    assert_eq!(with(&[store(5)]), "");
    assert_eq!(with(&[&[branch(Op::s_cbranch_scc0, 8)], &idle(6)[..]].concat()), "8:va_vdst(0)");
    assert_eq!(hazards(Wave::W32, &[mov(2, 1), rcp(1), branch(Op::s_cbranch_scc1, 0)]), "0:va_vdst(0)");
    assert_eq!(waits(&[rcp(1), mov(2, 1)]), "");
}

#[test]
fn sources_from_both_sides_of_an_exec_write_need_distance() {
    let with = |wave, between, after, reader| {
        hazards(wave, &[&[mov(1, 0), write_exec()], &idle(between)[..], &[mov(2, 0)], &idle(after), &[reader]].concat())
    };
    assert_eq!(with(Wave::W64, 2, 4, add(3, 1, 2)), "9:va_vdst(0)");
    assert_eq!(with(Wave::W64, 3, 0, add(3, 1, 2)), "");
    assert_eq!(with(Wave::W64, 0, 5, add(3, 1, 2)), "");
    assert_eq!(with(Wave::W64, 0, 0, add(3, 2, 2)), "");
    assert_eq!(with(Wave::W32, 0, 0, add(3, 1, 2)), "");
    assert_eq!(hazards(Wave::W64, &[mov(1, 0), mov(2, 0), write_exec(), add(3, 1, 2)]), "");
}

#[test]
fn an_overwritten_mask_is_read_only_after_a_wait() {
    let long = |op, dst, src: &[Operand]| {
        let mut inst = Inst::new(op, &[dst], src);
        inst.long = true;
        inst
    };
    let select = |mask| long(Op::v_cndmask_b32, v(1), &[v(2), v(3), mask]);
    let compare = |mask| long(Op::v_cmp_lt_f32, mask, &[v(2), v(3)]);
    let (mask, other, vcc) = (s(4, 2), s(6, 2), Operand::VCC.sized(2));
    let (write, read) = (scalar_move(mask, other), scalar_move(other, mask));
    assert_eq!(hazards(Wave::W64, &[select(mask), write, read, read]), "2:sa_sdst(0)");
    assert_eq!(hazards(Wave::W64, &[select(mask), select(other), write, read]), "");
    assert_eq!(hazards(Wave::W64, &[select(mask), write]), "");
    assert_eq!(hazards(Wave::W32, &[select(mask), write, read]), "");
    assert_eq!(hazards(Wave::W64, &[select(mask), compare(mask), select(mask)]), "2:va_sdst(0)");
    assert_eq!(hazards(Wave::W64, &[select(vcc), compare(vcc), select(vcc)]), "2:va_vcc(0)");
    assert_eq!(hazards(Wave::W64, &[select(vcc), compare(mask), select(mask)]), "");
}

#[test]
fn a_permute_never_follows_cmpx_directly() {
    let cmpx = Inst::new(Op::v_cmpx_lt_f32, &[], &[v(2), v(3)]);
    let permute = unary(Op::v_permlane64_b32, 4, 5);
    let moves = |insts: &[Inst]| added(Chip::GFX1100, Wave::W64, "v_mov_b32_e32", insts);
    assert_eq!(moves(&[cmpx, permute]), "1: v5, v5");
    assert_eq!(moves(&[cmpx, add(1, 2, 3), permute]), "");
}

#[test]
fn a_matrix_product_is_not_the_very_next_factor() {
    let product = |to, left, addend| {
        let [to, left, right, addend] = [to, left, 0, addend].map(|first| Operand::vgpr(first, 8));
        Inst::new(Op::v_wmma_f16_16x16x16_f16, &[to], &[left, right, addend])
    };
    let spacers = |insts: &[Inst]| added(Chip::GFX1100, Wave::W32, "v_nop", insts).matches(':').count();
    assert_eq!(spacers(&[product(8, 0, 8), product(24, 12, 24)]), 1);
    assert_eq!(spacers(&[product(8, 0, 8), mov(40, 41), product(24, 12, 24)]), 0);
    assert_eq!(spacers(&[product(8, 0, 8), product(8, 0, 8)]), 0);
}

#[test]
fn a_clause_holds_like_accesses_with_no_wait_or_label_between() {
    let clauses = |chip, insts: &[Inst]| added(chip, Wave::W32, "s_clause", insts);
    assert_eq!(clauses(Chip::GFX1030, &[load(1), load(2), load(3), sample(4), sample(5)]), "0: 0x2, 3: 0x1");
    assert_eq!(clauses(Chip::GFX1030, &[load(0), load(2)]), "");
    assert_eq!(clauses(Chip::GFX1030, &[branch(Op::s_cbranch_scc0, 2), load(1), load(2)]), "");
    assert_eq!(clauses(Chip::GFX1030, &[store(1), store(2)]), "");
    assert_eq!(clauses(Chip::GFX1100, &[store(1), store(2)]), "0: 0x1");
    assert_eq!(clauses(Chip::GFX1100, &(1..35).map(load).collect::<Vec<_>>()), "0: 0x1f, 32: 0x1");
}

#[test]
fn delays_name_their_producer_and_share_an_instruction() {
    let delays = |insts: &[Inst]| added(Chip::GFX1100, Wave::W32, "s_delay_alu", insts);
    let chain = [mov(1, 0), mov(2, 0), mov(3, 1), mov(9, 0), mov(4, 3)];
    assert_eq!(delays(&chain), "2: instid0(VALU_DEP_2) | instskip(SKIP_1) | instid1(VALU_DEP_2)");
    assert_eq!(delays(&[&[mov(1, 0)], &idle(4)[..], &[mov(2, 1)]].concat()), "");
    assert_eq!(added(Chip::GFX1030, Wave::W32, "s_delay_alu", &chain), "");
}

#[test]
fn registers_are_released_only_where_that_is_safe_and_pays() {
    let messages = |insts: &[Inst]| added(Chip::GFX1100, Wave::W32, "s_sendmsg", insts);
    let scratch = Inst::new(Op::scratch_store_b32, &[], &[v(0), Operand::NONE, v(1)]);
    assert_eq!(messages(&[mov(96, 0), store(96)]), "3: sendmsg(MSG_DEALLOC_VGPRS)");
    assert_eq!(messages(&[mov(95, 0), store(95)]), "");
    assert_eq!(messages(&[mov(96, 0), scratch, store(96)]), "");
}

#[test]
fn forced_waits_follow_each_instruction() {
    let lines = listing(Chip::GFX1030, Wave::W32, &[load(1), store(2)], Options { force_waits: true });
    assert_eq!([&lines[1], &lines[3]], ["s_waitcnt vmcnt(0)", "s_waitcnt_vscnt null, 0x0"]);
}

#[test]
fn a_branch_turns_long_just_past_sixteen_bits() {
    let around = |count: usize| {
        let (forward, backward) = (branch(Op::s_cbranch_scc0, count as u32 + 1), branch(Op::s_branch, 0));
        let code =
            finish(Chip::GFX1030, Wave::W32, &[&[forward], &idle(count)[..], &[backward]].concat(), Options::default());
        let insts = decode_all(Chip::GFX1030, Wave::W32, &code).map(|(_, inst)| inst.unwrap());
        insts
            .filter(|inst| inst.op != Op::v_mov_b32)
            .map(|inst| inst.display(Chip::GFX1030).to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(around(32766), ["s_cbranch_scc0 32766", "s_branch 32768", "s_endpgm"]);
    let long = around(32767);
    // Each sum starts from the dword after its `s_getpc_b64`.
    let (forward, backward) = (4 * (4 + 32767), -4 * (6 + 32767 + 1));
    assert_eq!(
        long[..3],
        ["s_cbranch_scc1 5", "s_getpc_b64 s[104:105]", &format!("s_add_u32 s104, s104, {forward:#x}")]
    );
    assert_eq!(long[6..8], [&format!("s_add_u32 s104, s104, {backward:#x}"), "s_addc_u32 s105, s105, -1"]);
}

#[test]
fn gcn_gets_only_the_wait_states_that_are_lacking() {
    let first_lane = |to| Inst::new(Op::v_readfirstlane_b32, &[s(to, 1)], &[v(0)]);
    let nops = |insts: &[Inst]| added(Chip::GFX900, Wave::W64, "s_nop", insts);
    assert_eq!(nops(&[first_lane(0), load(1)]), "1: 4");
    assert_eq!(nops(&[first_lane(0), mov(2, 3), mov(2, 3), load(1)]), "3: 2");
    assert_eq!(nops(&[first_lane(2), load(1)]), "");
    // The short way counts.
    assert_eq!(nops(&[first_lane(0), branch(Op::s_cbranch_scc0, 4), mov(2, 3), mov(2, 3), load(1)]), "4: 3");
}

#[test]
fn gcn_counts_stores_with_loads() {
    let insts = [load(1), store(2), mov(3, 1)];
    assert_eq!(added(Chip::GFX900, Wave::W64, "s_waitcnt", &insts), "2: vmcnt(1)");
    assert_eq!(waits(&insts), "2: vmcnt(0)");
}

#[test]
fn gfx10_1_lets_a_load_read_its_sgprs_first() {
    let cures = |insts: &[Inst]| added(Chip::GFX1010, Wave::W64, "s_waitcnt_depctr", insts);
    let overwrite = scalar_move(s(0, 2), s(2, 2));
    assert_eq!(cures(&[load(1), overwrite]), "1: 0xff83");
    assert_eq!(cures(&[load(1), mov(2, 3), overwrite]), "");
}

#[test]
fn gfx12_waits_on_each_counter_alone() {
    let lines = listing(Chip::GFX1201, Wave::W32, &[scalar_load(4), lds_load(1), mov(2, 1)], Options::default());
    assert_eq!(lines.iter().filter(|line| line.starts_with("s_wait")).collect::<Vec<_>>(), ["s_wait_dscnt 0x0"]);
}
