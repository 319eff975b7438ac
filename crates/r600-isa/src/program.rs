//! A whole program: the control instructions from slot 0, and after them their clauses.

use std::range::Range;

use crate::{Alu, Bundle, Chip, Control, ControlForm, ControlOp, Error, Fetch, Generation, Problem};

/// A control instruction's index is its address.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Program {
    pub control: Vec<Control>,
    pub bundles: Vec<Bundle>,
    pub fetches: Vec<Fetch>,
}

fn append<T>(items: &mut Vec<T>, more: impl IntoIterator<Item = T>) -> Range<u32> {
    let start = items.len() as u32;
    items.extend(more);
    Range { start, end: items.len() as u32 }
}

impl Program {
    /// Keeps the storage, for the next program.
    pub fn clear(&mut self) {
        self.control.clear();
        self.bundles.clear();
        self.fetches.clear();
    }

    pub fn push_alu_clause(&mut self, control: Control, bundles: impl IntoIterator<Item = Bundle>) {
        self.control.push(Control { items: append(&mut self.bundles, bundles), ..control });
    }

    pub fn push_fetch_clause(&mut self, control: Control, fetches: impl IntoIterator<Item = Fetch>) {
        self.control.push(Control { items: append(&mut self.fetches, fetches), ..control });
    }

    /// Empty unless `control` starts an ALU clause.
    pub fn bundles_of(&self, control: &Control) -> &[Bundle] {
        let Range { start, end } = control.items;
        if control.op.form() == ControlForm::AluClause { &self.bundles[start as usize..end as usize] } else { &[] }
    }

    /// Empty unless `control` starts a fetch clause.
    pub fn fetches_of(&self, control: &Control) -> &[Fetch] {
        let Range { start, end } = control.items;
        if control.op.form() == ControlForm::FetchClause { &self.fetches[start as usize..end as usize] } else { &[] }
    }

    /// Each bundle of a clause with its address.
    pub fn placed_bundles(&self, control: &Control) -> impl Iterator<Item = (usize, &Bundle)> {
        let place = |next: &mut usize, bundle| Some((std::mem::replace(next, *next + Bundle::size(bundle)), bundle));
        self.bundles_of(control).iter().scan(control.address as usize, place)
    }

    /// Each fetch of a clause with its address.
    pub fn placed_fetches(&self, control: &Control) -> impl Iterator<Item = (usize, &Fetch)> {
        (control.address as usize..).step_by(2).zip(self.fetches_of(control))
    }

    /// The slots that a clause's instructions take.
    pub(crate) fn size_of(&self, control: &Control) -> usize {
        self.bundles_of(control).iter().map(Bundle::size).sum::<usize>() + 2 * self.fetches_of(control).len()
    }

    /// The slots of the whole.
    pub fn size(&self) -> usize {
        let clauses = self.control.iter().filter(|control| control.clause_size() > 0);
        clauses.map(|control| control.address as usize + control.clause_size()).fold(self.control.len(), usize::max)
    }

    /// Ends the program in the chip's way, unless it ends in `RETURN`, and lays it out.
    pub fn finish(&mut self, chip: &Chip) {
        let length = self.control.len() as u32;
        let is_target = self.control.iter().any(|at| at.op.form() == ControlForm::Branch && at.address == length);
        match self.control.last_mut() {
            Some(last) if last.is_final() && !is_target => {}
            _ if chip.generation == Generation::Cayman => self.control.push(Control::new(ControlOp::END)),
            Some(last) if matches!(last.op.form(), ControlForm::Export | ControlForm::Rat) && !is_target => {
                last.ends_program = true;
            }
            _ => self.control.push(Control { ends_program: true, ..Control::new(ControlOp::NOP) }),
        }
        self.lay_out();
    }

    /// Gives each clause its address and its count, in the order of the control instructions.
    pub fn lay_out(&mut self) {
        let mut next = self.control.len();
        for index in 0..self.control.len() {
            let size = self.size_of(&self.control[index]);
            let control = &mut self.control[index];
            let unit = match control.op.form() {
                ControlForm::AluClause => 1,
                ControlForm::FetchClause => 2,
                _ => continue,
            };
            next = next.next_multiple_of(unit);
            // A count that does not fit stays wrong, and encoding refuses it.
            (control.address, control.count) = (next as u32, (size / unit).saturating_sub(1).min(255) as u8);
            next += size;
        }
    }

    /// Gaps between clauses are zero. It refuses what the bits cannot say; [`Self::check`] has the other rules.
    pub fn encode(&self, chip: &Chip) -> Result<Vec<u64>, Error> {
        self.check_overlaps()?;
        let mut code = vec![0; self.size()];
        for (index, control) in self.control.iter().enumerate() {
            if self.size_of(control) != control.clause_size() {
                return Err(Problem::ClauseLength.at(index, control));
            }
            code[index] = control.encode(chip).map_err(|problem| problem.at(index, control))?;
            for (address, bundle) in self.placed_bundles(control) {
                let words = &mut code[address..address + bundle.size()];
                bundle.encode(chip, words).map_err(|problem| problem.at(address, bundle))?;
            }
            for (address, fetch) in self.placed_fetches(control) {
                let words = fetch.encode(chip).map_err(|problem| problem.at(address, fetch))?;
                code[address..address + 2].copy_from_slice(&words);
            }
        }
        Ok(code)
    }

    /// This also keeps the work of decoding in proportion to the code.
    fn check_overlaps(&self) -> Result<(), Error> {
        let mut clauses: Vec<_> = self.control.iter().enumerate().filter(|(_, at)| at.clause_size() > 0).collect();
        clauses.sort_unstable_by_key(|(_, control)| control.address);
        let mut free = self.control.len();
        for (index, control) in clauses {
            if (control.address as usize) < free {
                return Err(Problem::Overlap.at(index, control));
            }
            free = control.address as usize + control.clause_size();
        }
        Ok(())
    }

    /// Reads up to the first end that no branch passes, and the clauses that those instructions start. LLVM puts a
    /// second end after the first, so whatever else lies before the clauses is read too, unless it is zero.
    pub fn decode(chip: &Chip, code: &[u64]) -> Result<Self, Error> {
        let unreadable = |address: usize, problem: Problem| problem.at(address, format!("{:#018x}", code[address]));
        let (mut program, mut farthest, mut first_clause) = (Self::default(), 0, None::<usize>);
        while program.control.last().is_none_or(|last| !last.is_final()) || program.control.len() <= farthest {
            let address = program.control.len();
            let &word = code.get(address).ok_or_else(|| Problem::NoEnd.at(address, "the end of the code"))?;
            let control = Control::decode(chip, word).map_err(|problem| unreadable(address, problem))?;
            if control.op.form() == ControlForm::Branch {
                farthest = farthest.max(control.address as usize);
            }
            if control.clause_size() > 0 {
                first_clause = Some(first_clause.unwrap_or(usize::MAX).min(control.address as usize));
            }
            if first_clause > Some(address + 1) && code.get(address + 1).is_some_and(|&next| next != 0) {
                farthest = farthest.max(address + 1);
            }
            program.control.push(control);
        }
        program.check_overlaps()?;
        for (index, control) in program.control.iter_mut().enumerate().filter(|(_, at)| at.clause_size() > 0) {
            let (mut next, end) = (control.address as usize, control.address as usize + control.clause_size());
            let clause = code.get(..end).ok_or_else(|| Problem::Truncated.at(index, *control))?;
            let is_alu = control.op.form() == ControlForm::AluClause;
            let start = if is_alu { program.bundles.len() } else { program.fetches.len() } as u32;
            control.items = Range { start, end: start };
            while next < end {
                if is_alu {
                    let bundle =
                        Bundle::decode(chip, &clause[next..]).map_err(|(offset, problem)| {
                            match Alu::decode(chip, code[next + offset]) {
                                Ok((alu, _)) => problem.at(next + offset, alu),
                                Err(_) => unreadable(next + offset, problem),
                            }
                        })?;
                    next += bundle.size();
                    program.bundles.push(bundle);
                } else {
                    let fetch = Fetch::decode(chip, [clause[next], clause[next + 1]]);
                    program.fetches.push(fetch.map_err(|problem| unreadable(next, problem))?);
                    next += 2;
                }
                control.items.end += 1;
            }
        }
        Ok(program)
    }
}
