//! The crate as a back end and a disassembler use it.

mod encoding;
mod objects;
mod rules;

use wavesmith_r600_isa::{Alu, AluOp, Bundle, Chip, Control, ControlOp, Program, Source};

/// Each instruction goes to the slot that the hardware would give it.
fn bundle(chip: &Chip, instructions: &[Alu]) -> Bundle {
    let mut bundle = Bundle::default();
    for alu in instructions {
        bundle.slots[bundle.slot_for(chip, alu).unwrap()] = Some(*alu);
    }
    bundle
}

fn mov(gpr: u8, channel: u8, source: Source) -> Alu {
    Alu::new(AluOp::MOV, gpr, channel, &[source])
}

/// A program of one ALU clause, with an instruction in each bundle.
fn clause(chip: &Chip, control: Control, instructions: &[Alu]) -> Program {
    let mut program = Program::default();
    program.push_alu_clause(control, instructions.iter().map(|&alu| bundle(chip, &[alu])));
    program.finish(chip);
    program
}

fn plain() -> Control {
    Control::new(ControlOp::ALU)
}
