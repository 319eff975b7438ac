//! The size of the control stack, and the depths at which a chip mishandles it.
//!
//! A push takes one element and a loop a whole row. `STACK_SIZE` counts entries of four elements.

use crate::{Chip, ControlOp, Error, Features, Generation, Problem, Program};

/// What is on the stack.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Depth {
    pub pushes: u32,
    pub loops: u32,
}

/// The elements in a row: narrower waves have more.
fn row(chip: &Chip) -> u32 {
    if chip.lanes < 64 { 8 } else { 4 }
}

impl Depth {
    /// With those that the hardware takes for itself.
    fn elements(self, chip: &Chip) -> u32 {
        let hidden = match chip.generation {
            Generation::R600 | Generation::R700 if self.pushes > 0 => 2,
            Generation::Evergreen if self.pushes > 0 => 1,
            Generation::Cayman if self != Self::default() => 2,
            _ => 0,
        };
        self.loops * row(chip) + self.pushes + hidden
    }

    /// The `STACK_SIZE` that holds this much.
    pub fn entries(self, chip: &Chip) -> u32 {
        self.elements(chip).div_ceil(4)
    }

    /// Whether a push that gives this depth must be a `PUSH` of its own, rather than `ALU_PUSH_BEFORE`.
    pub fn needs_separate_push(self, chip: &Chip) -> bool {
        chip.has(Features::PUSH_AT_ROW_END_BUG) && self.elements(chip) % row(chip) < 2
            || chip.has(Features::PUSH_IN_NESTED_LOOP_BUG) && self.loops > 1
    }
}

impl Program {
    /// The least `STACK_SIZE`, taking pushes and loops to nest as they stand in the program.
    pub fn stack_entries(&self, chip: &Chip) -> Result<u32, Error> {
        use ControlOp::*;
        let (mut depth, mut most) = (Depth::default(), 0);
        for (index, control) in self.control.iter().enumerate() {
            let less =
                |count: u32, by: u32| count.checked_sub(by).ok_or_else(|| Problem::Unbalanced.at(index, control));
            match control.op {
                PUSH | ALU_PUSH_BEFORE => depth.pushes += 1,
                POP => depth.pushes = less(depth.pushes, control.pop_count.into())?,
                ALU_POP_AFTER => depth.pushes = less(depth.pushes, 1)?,
                ALU_POP2_AFTER => depth.pushes = less(depth.pushes, 2)?,
                LOOP_START | LOOP_START_DX10 | LOOP_START_NO_AL => depth.loops += 1,
                LOOP_END => depth.loops = less(depth.loops, 1)?,
                CALL | CALL_FS => most = most.max(depth.entries(chip) + 1),
                _ => {}
            }
            if control.op == ALU_PUSH_BEFORE && depth.needs_separate_push(chip) {
                return Err(Problem::PushBug.at(index, control));
            }
            most = most.max(depth.entries(chip));
        }
        Ok(most)
    }
}
