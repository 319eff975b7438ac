//! What a program costs, counted from its instructions.

use std::fmt;

use crate::{CLAUSE_TEMPORARIES, Chip, ControlForm, Operand, Program, Select};

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Statistics {
    pub control_instructions: u32,
    pub alu_clauses: u32,
    pub fetch_clauses: u32,
    pub bundles: u32,
    /// The instructions in x, y, z, w and the transcendental slot.
    pub slots: [u32; 5],
    /// The slots that the bundles have, filled or not.
    pub offered_slots: u32,
    pub fetches: u32,
    /// One more than the highest register that is read, or written by a fetch. Inputs that are never read, and
    /// registers that only an index reaches, can make a program need more.
    pub gprs: u32,
    /// `None` if the program breaks a rule of the stack.
    pub stack_entries: Option<u32>,
    pub code_bytes: u32,
}

impl Statistics {
    pub fn of(chip: &Chip, program: &Program) -> Self {
        let count = |form| program.control.iter().filter(|control| control.op.form() == form).count() as u32;
        let in_slot = |slot: usize| program.bundles.iter().filter(|bundle| bundle.slots[slot].is_some()).count() as u32;
        let sources = program.bundles.iter().flat_map(|bundle| bundle.sources());
        let read = sources.filter_map(|source| if let Operand::Gpr(gpr) = source.operand { Some(gpr) } else { None });
        let fetched = program.fetches.iter().flat_map(|fetch| {
            let if_used = |gpr, selects: [Select; 4]| (selects != [Select::Masked; 4]).then_some(gpr);
            [if_used(fetch.source, fetch.source_select), if_used(fetch.gpr, fetch.select)].into_iter().flatten()
        });
        let sent = program
            .control
            .iter()
            .map(|at| at.transfer.index_gpr.max(at.transfer.gpr.saturating_add(at.transfer.burst)));
        let highest = read.chain(fetched).chain(sent).filter(|gpr| !CLAUSE_TEMPORARIES.contains(gpr)).max();
        Self {
            control_instructions: program.control.len() as u32,
            alu_clauses: count(ControlForm::AluClause),
            fetch_clauses: count(ControlForm::FetchClause),
            bundles: program.bundles.len() as u32,
            slots: std::array::from_fn(in_slot),
            offered_slots: (program.bundles.len() * chip.slots()) as u32,
            fetches: program.fetches.len() as u32,
            gprs: highest.map_or(0, |gpr| u32::from(gpr) + 1),
            stack_entries: program.stack_entries(chip).ok(),
            code_bytes: 8 * program.size() as u32,
        }
    }

    pub fn alu_instructions(&self) -> u32 {
        self.slots.iter().sum()
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { bundles, offered_slots, fetches, gprs, alu_clauses, fetch_clauses, code_bytes, .. } = self;
        write!(f, "bundles {bundles}, slots {} of {offered_slots}, fetches {fetches}, ", self.alu_instructions())?;
        write!(f, "ALU clauses {alu_clauses}, fetch clauses {fetch_clauses}, GPRs {gprs}, ")?;
        self.stack_entries.map_or(Ok(()), |entries| write!(f, "stack {entries}, "))?;
        write!(f, "bytes {code_bytes}")
    }
}
