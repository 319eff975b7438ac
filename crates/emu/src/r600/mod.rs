//! A strict emulator of the VLIW chips, R600 to Cayman.
//!
//! Loading decodes a program and checks every rule that [`Program::check`] knows. Running checks the rest: the
//! stack and the registers against what the program registers declare, addresses, and the order of exports.

mod alu;
mod arithmetic;
mod bindings;
mod compute;
mod control;
mod fetch;
mod graphics;
mod stack;
mod texture;
mod transfer;
mod wave;

use wavesmith_r600_isa::register::{Registers, Stage};
use wavesmith_r600_isa::{Chip, Program};

pub use bindings::{Bindings, Buffer, Resource, Target};
pub use graphics::Pipeline;

use crate::{Cause, Fault};

/// A program that keeps the rules, with its registers.
#[derive(Clone, Debug)]
pub struct Shader {
    chip: &'static Chip,
    stage: Stage,
    program: Program,
    registers: Registers,
}

impl Shader {
    /// The registers say which chip it is for. A fetch shader is of the vertex stage, and needs none set.
    pub fn load(stage: Stage, code: &[u64], registers: Registers) -> Result<Self, Fault> {
        let chip = registers.chip;
        let checked = Program::decode(chip, code).and_then(|program| program.check(chip).map(|()| program));
        let program = checked.map_err(|error| Fault {
            offset: 8 * error.address,
            instruction: error.instruction,
            wave: format!("as loaded on {chip}"),
            cause: Cause::Illegal(error.problem.to_string()),
        })?;
        Ok(Self { chip, stage, program, registers })
    }
}

/// A shader, and the resources of its stage.
#[derive(Clone, Copy)]
pub struct Bound<'a> {
    pub shader: &'a Shader,
    pub bindings: &'a Bindings,
}

fn illegal<T>(message: impl Into<String>) -> Result<T, Cause> {
    Err(Cause::Illegal(message.into()))
}

fn unsupported<T>(what: impl ToString) -> Result<T, Cause> {
    Err(Cause::Unsupported(what.to_string()))
}
