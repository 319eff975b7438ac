use wavesmith_r600_isa::register::{NUM_GPRS, Registers, STACK_SIZE, Stage};
use wavesmith_r600_isa::*;

use crate::{bundle, clause, mov, plain};

/// The bits are those that Mesa gives for this shader, with the fetch of another.
#[test]
fn known_bits_print_as_they_should() {
    let code = [
        0xa008_0000_4000_0003,
        0x8040_0000_0000_0006,
        0x9520_0681_c001_0000,
        0x0063_0c80_0110_0401,
        0x4080_4310_8000_0c01,
        0x0000_4301_8000_08fe,
        0xb00d_1000_0000_1310,
        0x0000_0000_e810_8000,
    ];
    let program = Program::decode(Chip::CYPRESS, &code).unwrap();
    let expected = "    0  ALU @3, 3 KC0[CB0:0-16]
          3  * x: MULADD_IEEE R3.x, R1.y, KC0[0].z, KC0[0].w
          4    t: RECIP_IEEE R4.z, R1.w
          5  * t: RECIP_IEEE __.x, |PV.z|
    1  TEX @6, 1
          6  SAMPLE R0.xyzw, R0.yxz_, RID19, SID1 CT:NNUN
    2  EXPORT_DONE PIXEL0, R2.yxzw END_OF_PROGRAM
";
    assert_eq!(program.listing().to_string(), expected);
    assert_eq!(program.encode(Chip::CYPRESS).unwrap(), code);
    assert_eq!(
        Statistics::of(Chip::CYPRESS, &program).to_string(),
        "bundles 2, slots 3 of 10, fetches 1, ALU clauses 1, fetch clauses 1, GPRs 3, stack 0, bytes 64"
    );
}

#[test]
fn every_operation_round_trips_on_every_chip_that_has_it() {
    for (&chip, &op) in Chip::ALL.iter().flat_map(|chip| AluOp::ALL.iter().map(move |op| (chip, op))) {
        let sources = [Source::gpr(5, 1), Source::new(Operand::Half, 0), Source::gpr(127, 3)];
        let alu = Alu::new(op, if op.is_lds() { 0 } else { 9 }, 2, &sources[..op.sources()]);
        if op.units(chip).is_some() {
            let program = clause(chip, plain(), &[alu]);
            assert_eq!(Program::decode(chip, &program.encode(chip).unwrap()), Ok(program), "{op} on {chip}");
        }
    }
}

/// So the decoder drops no bit, and nothing that it gives makes the printer or the rules panic.
#[test]
fn damaged_code_is_refused_or_round_trips() {
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for chip in Chip::REPRESENTATIVES {
        let mut program = Program::default();
        let mut full = bundle(chip, &[mov(1, 0, Source::gpr(2, 1))]);
        let literal = full.constant(77).unwrap();
        full.slots[3] = Some(Alu::new(AluOp::MULADD, 1, 3, &[literal; 3]));
        program.push_alu_clause(plain(), [full]);
        program.push_fetch_clause(
            Control::new(ControlOp::TEX),
            [FetchOp::SAMPLE, FetchOp::VFETCH].map(|op| Fetch::new(op, 1, 2, 3)),
        );
        program.control.extend([ControlOp::JUMP, ControlOp::MEM_SCRATCH, ControlOp::EXPORT].map(Control::new));
        program.finish(chip);
        let whole = program.encode(chip).unwrap();
        for _ in 0..3000 {
            let mut code = whole.clone();
            (0..2).for_each(|_| code[random.usize(..whole.len())] ^= 1 << random.u32(..64));
            let Ok(decoded) = Program::decode(chip, &code) else { continue };
            let encoded = decoded.encode(chip).unwrap();
            let clauses = decoded.control.iter().flat_map(|at| (at.address as usize..).take(at.clause_size()));
            assert!((0..decoded.control.len()).chain(clauses).all(|slot| encoded[slot] == code[slot]), "{code:x?}");
            let _ = (decoded.check(chip), decoded.listing().to_string(), Statistics::of(chip, &decoded));
            accepted += 1;
        }
    }
    assert!(accepted > 3000, "{accepted}");
}

#[test]
fn what_the_bits_cannot_say_is_refused() {
    let problem = |chip, alu| clause(chip, plain(), &[alu]).encode(chip).unwrap_err().problem;
    let absolute = Source { absolute: true, ..Source::gpr(0, 0) };
    assert_eq!(problem(Chip::CYPRESS, Alu::new(AluOp::MULADD, 0, 0, &[absolute; 3])), Problem::LostModifier);
    assert_eq!(problem(Chip::CYPRESS, mov(128, 0, absolute)), Problem::BadField(53));
    assert_eq!(problem(Chip::CAYMAN, mov(0, 0, Source::new(Operand::PreviousScalar, 0))), Problem::BadField(0));
    assert_eq!(
        problem(Chip::RV770, mov(0, 0, Source::new(Operand::Cached { lock: 2, index: 0 }, 0))),
        Problem::BadField(0)
    );
}

#[test]
fn the_resource_register_moves_with_the_chip_and_the_stage() {
    let text = |chip, stage: Stage| {
        let mut registers = Registers::new(chip);
        registers.set(stage.resources(), NUM_GPRS, 15);
        registers.set(stage.resources(), STACK_SIZE, 2);
        (registers.values.first_key_value().map(|(&address, &value)| (address, value)), registers.to_string())
    };
    assert_eq!(text(Chip::RV770, Stage::Pixel).0, Some((0x28850, 527)));
    assert_eq!(text(Chip::CYPRESS, Stage::Pixel).0, Some((0x28844, 527)));
    let expected = "; SQ_PGM_RESOURCES_LS = 0x20f NUM_GPRS=15 STACK_SIZE=2\n";
    assert_eq!(text(Chip::CYPRESS, Stage::Compute), (Some((166_100, 527)), expected.into()));
    assert_eq!(Chip::REPRESENTATIVES.map(|chip| chip.name), ["rv670", "rv770", "cypress", "barts", "cayman"]);
}
