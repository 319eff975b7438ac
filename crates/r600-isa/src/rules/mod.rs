//! What the hardware asks of code beyond its encoding. It checks none of this itself, and computes something else.
//!
//! A back end asks as it builds: [`Bundle::choose_swizzles`](crate::Bundle::choose_swizzles), [`Locks`] and
//! [`Depth`]. [`Program::check`] goes over a finished program.

mod bundle;
mod clause;
mod locks;
mod ports;
mod stack;

pub use bundle::DISCARD;
pub use clause::{ALU_CLAUSE_SLOTS, CLAUSE_TEMPORARIES};
pub use locks::Locks;
pub use stack::Depth;

use crate::{Chip, Control, ControlForm, ControlOp, Error, Features, FetchForm, Problem, Program};

impl Program {
    /// Finds the first broken rule. The program must be laid out.
    pub fn check(&self, chip: &Chip) -> Result<(), Error> {
        for (index, control) in self.control.iter().enumerate() {
            self.check_control(chip, index, control).map_err(|problem| problem.at(index, control))?;
            self.check_alu_clause(chip, index)?;
            for (address, fetch) in self.placed_fetches(control) {
                let fits = match fetch.op.form() {
                    FetchForm::Texture => control.op == ControlOp::TEX,
                    _ => control.op != ControlOp::TEX || chip.is_evergreen_or_later(),
                };
                // The earlier chips without a vertex cache take `VTX` all the same.
                let is_missing = chip.is_evergreen_or_later() && !chip.has(Features::VERTEX_CACHE);
                if !fits || is_missing && control.op == ControlOp::VTX {
                    return Err(Problem::WrongCache.at(address, fetch));
                }
            }
        }
        self.stack_entries(chip).map(drop)
    }

    fn check_control(&self, chip: &Chip, index: usize, control: &Control) -> Result<(), Problem> {
        let (next, limit) = (self.control.get(index + 1), chip.fetch_clause_limit());
        Err(match control.op.form() {
            _ if next.is_none() && !control.is_final() => Problem::NoEnd,
            ControlForm::Branch if control.address as usize >= self.control.len() => Problem::BadTarget,
            ControlForm::Extension if next.is_none_or(|next| next.op.form() != ControlForm::AluClause) => {
                Problem::BadTarget
            }
            ControlForm::AluClause if !(1..=ALU_CLAUSE_SLOTS).contains(&self.size_of(control)) => {
                Problem::ClauseLimit(ALU_CLAUSE_SLOTS)
            }
            ControlForm::FetchClause if !(1..=limit).contains(&self.fetches_of(control).len()) => {
                Problem::ClauseLimit(limit)
            }
            ControlForm::FetchClause if control.address % 2 == 1 => Problem::ClauseAlignment,
            _ => return Ok(()),
        })
    }
}
