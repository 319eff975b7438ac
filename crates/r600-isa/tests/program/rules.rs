//! Each rule, with the near miss beside the hit.

use wavesmith_r600_isa::*;

use crate::{bundle, clause, mov, plain};

const CYPRESS: &Chip = Chip::CYPRESS;

fn cached(index: u8, channel: u8) -> Source {
    Source::new(Operand::Cached { lock: 0, index }, channel)
}

fn add(channel: u8, first: Source, second: Source) -> Alu {
    Alu::new(AluOp::ADD, 9, channel, &[first, second])
}

#[test]
fn three_registers_can_be_read_in_one_channel_and_not_four() {
    let x = |gpr| Source::gpr(gpr, 0);
    let mut three = bundle(CYPRESS, &[add(0, x(1), x(2)), add(1, x(3), x(1))]);
    assert_eq!(three.check(CYPRESS), Err(Problem::ReadPorts));
    assert_eq!(three.choose_swizzles(CYPRESS), Ok(()));
    assert_eq!(three.check(CYPRESS), Ok(()));
    assert_eq!(
        bundle(CYPRESS, &[add(0, x(1), x(2)), add(1, x(3), x(4))]).choose_swizzles(CYPRESS),
        Err(Problem::ReadPorts)
    );
}

#[test]
fn swizzles_are_found_whenever_there_are_any() {
    let (mut random, mut legal) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..60 {
        let mut alu = |(gpr, channel)| {
            let sources = [(); 3].map(|()| Source::gpr(random.u8(..3), random.u8(..3)));
            Alu::new([AluOp::MOV, AluOp::ADD, AluOp::MULADD][random.usize(..3)], gpr, channel, &sources)
        };
        let mut bundle = bundle(CYPRESS, &[(8, 0), (8, 1), (8, 2), (9, 0)].map(&mut alu));
        let exists = (0..6u32.pow(4)).any(|choice| {
            (0..)
                .zip(bundle.slots.iter_mut().flatten())
                .for_each(|(at, alu)| alu.swizzle = (choice / 6u32.pow(at) % 6) as u8);
            bundle.check(CYPRESS).is_ok()
        });
        assert_eq!(bundle.choose_swizzles(CYPRESS).and_then(|()| bundle.check(CYPRESS)).is_ok(), exists, "{bundle}");
        legal += u32::from(exists);
    }
    assert!((5..58).contains(&legal), "{legal}");
}

#[test]
fn constants_have_few_ports() {
    let check = |chip, last| bundle(chip, &[add(0, cached(0, 0), cached(1, 0)), mov(9, 1, last)]).check(chip);
    assert_eq!(check(CYPRESS, cached(1, 1)), Ok(()));
    assert_eq!(check(CYPRESS, cached(1, 2)), Err(Problem::ConstantPorts));
    assert_eq!(check(Chip::RV670, cached(1, 2)), Ok(()));

    let half = Source::new(Operand::Half, 0);
    let scalar = |last| bundle(CYPRESS, &[mov(1, 0, half), Alu::new(AluOp::MULADD, 2, 0, &[half, half, last])]);
    assert_eq!(scalar(Source::gpr(0, 0)).check(CYPRESS), Err(Problem::TranscendentalConstants));
    assert_eq!(scalar(Source::gpr(0, 0)).choose_swizzles(CYPRESS), Ok(()));
    assert_eq!(scalar(half).choose_swizzles(CYPRESS), Err(Problem::TranscendentalConstants));
}

#[test]
fn a_bundle_has_four_literals() {
    let mut bundle = Bundle::default();
    let channels = [10, 11, 10, 12, 1, 13, 14].map(|bits| bundle.constant(bits).map(|source| source.channel));
    assert_eq!(channels, [Some(0), Some(1), Some(0), Some(2), Some(0), Some(3), None]);
}

#[test]
fn instructions_keep_to_their_slots() {
    let x = Source::gpr(0, 0);
    let mut stray = Bundle::default();
    stray.slots[TRANSCENDENTAL] = Some(mov(1, 0, x));
    assert_eq!(stray.check(CYPRESS), Err(Problem::WrongSlot(AluOp::MOV)));
    assert_eq!(bundle(CYPRESS, &[mov(1, 0, x), mov(1, 0, x)]).check(CYPRESS), Err(Problem::DoubleWrite(1)));

    let sines = [0, 1, 2].map(|channel| Alu::new(AluOp::SIN, 1, channel, &[x]));
    assert_eq!(bundle(CYPRESS, &sines[..1]).check(CYPRESS), Ok(()));
    assert_eq!(bundle(Chip::CAYMAN, &sines[..1]).check(Chip::CAYMAN), Err(Problem::Incomplete(AluOp::SIN)));
    assert_eq!(bundle(Chip::CAYMAN, &sines).check(Chip::CAYMAN), Ok(()));
}

#[test]
fn a_clause_reads_only_what_it_has_set() {
    let problem =
        |instructions: &[Alu]| clause(CYPRESS, plain(), instructions).check(CYPRESS).err().map(|error| error.problem);
    let (x, previous) = (Source::gpr(0, 0), |channel| Source::new(Operand::PreviousVector, channel));
    assert_eq!(problem(&[mov(1, 1, x), mov(1, 0, previous(1))]), None);
    assert_eq!(problem(&[mov(1, 1, x), mov(1, 0, previous(0))]), Some(Problem::Unset("PV")));
    assert_eq!(problem(&[mov(124, 1, x), mov(1, 0, Source::gpr(124, 1))]), None);
    assert_eq!(problem(&[mov(1, 0, Source::gpr(124, 1))]), Some(Problem::Unset("a clause temporary")));
    assert_eq!(problem(&[mov(1, 0, Source { relative: true, ..x })]), Some(Problem::Unset("the address register")));
    assert_eq!(problem(&[mov(1, 0, cached(3, 0))]), Some(Problem::Unlocked(0, 3)));
    let read = Alu::new(AluOp::LDS_READ_RET, 0, 0, &[x]);
    assert_eq!(problem(&[read, mov(1, 0, Source::new(Operand::QueuePop, 0))]), None);
    assert_eq!(problem(&[read]), Some(Problem::QueueNotEmpty));
    assert_eq!(problem(&[mov(1, 0, x); 128]), None);
    assert_eq!(problem(&[mov(1, 0, x); 129]), Some(Problem::ClauseLimit(128)));
}

#[test]
fn locks_grow_and_run_out() {
    for (chip, last) in [(Chip::RV770, None), (CYPRESS, Some((2, 0)))] {
        let mut locks = Locks::default();
        let found =
            [(0, 20), (0, 40), (1, 5), (0, 17), (0, 48)].map(|(buffer, vector)| locks.reach(chip, buffer, vector));
        let expected = [Some((0, 4)), Some((0, 24)), Some((1, 5)), Some((0, 1)), last];
        assert_eq!(found, expected.map(|at| at.map(|(lock, index)| Operand::Cached { lock, index })));

        let (extension, control) = locks.controls(ControlOp::ALU);
        let program = Program { control: extension.into_iter().chain([control]).collect(), ..Program::default() };
        assert_eq!((extension.is_some(), program.locks_of(program.control.len() - 1)), (last.is_some(), locks));
    }
}

#[test]
fn the_stack_has_hidden_elements_and_bugs() {
    let at = |pushes, loops| Depth { pushes, loops };
    let entries = |chip| [at(0, 0), at(2, 0), at(3, 0), at(4, 0), at(0, 1), at(1, 1)].map(|depth| depth.entries(chip));
    assert_eq!(entries(Chip::RV770), [0, 1, 2, 2, 1, 2]);
    assert_eq!(entries(CYPRESS), [0, 1, 1, 2, 1, 2]);
    assert_eq!(entries(Chip::CAYMAN), [0, 1, 2, 2, 2, 2]);
    assert_eq!(entries(Chip::from_name("cedar").unwrap()), [0, 1, 1, 2, 2, 3]);

    let bugs = |chip| [at(2, 0), at(3, 0), at(4, 0), at(5, 0), at(1, 2)].map(|depth| depth.needs_separate_push(chip));
    assert_eq!(bugs(CYPRESS), [false; 5]);
    assert_eq!(bugs(Chip::BARTS), [false, true, true, false, false]);
    assert_eq!(bugs(Chip::CAYMAN), [false, false, false, false, true]);
}
