//! The constant cache. An ALU clause reads constant buffers only through the windows that it locks.

use crate::{Chip, Control, ControlOp, Lock, Operand, Program};

/// Two locks, or from Evergreen on four.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Locks(pub [Lock; 4]);

impl Locks {
    /// The operand for a vector of a constant buffer, after locking its line if need be; `None` if that takes a new
    /// clause. A lock grows only upwards, so earlier operands stay right.
    pub fn reach(&mut self, chip: &Chip, buffer: u8, vector: u16) -> Option<Operand> {
        let line = u8::try_from(vector / 16).ok()?;
        let locks = &mut self.0[..if chip.is_evergreen_or_later() { 4 } else { 2 }];
        let is_near = |lock: &Lock| {
            (lock.buffer, lock.buffer_index) == (buffer, 0) && matches!(line.checked_sub(lock.line), Some(0 | 1))
        };
        let index = locks.iter().position(|lock| lock.lines == 0 || is_near(lock))?;
        let lock = &mut locks[index];
        if lock.lines == 0 {
            *lock = Lock { buffer, line, ..Lock::default() };
        }
        lock.lines = lock.lines.max(line - lock.line + 1);
        Some(Operand::Cached { lock: index as u8, index: (vector - 16 * u16::from(lock.line)) as u8 })
    }

    pub fn holds(&self, lock: u8, index: u8) -> bool {
        self.0.get(usize::from(lock)).is_some_and(|lock| index / 16 < lock.lines)
    }

    /// The `ALU_EXTENDED` that these locks need, if any, and the instruction that starts their clause.
    pub fn controls(&self, op: ControlOp) -> (Option<Control>, Control) {
        let (mut extension, mut clause) = (Control::new(ControlOp::ALU_EXTENDED), Control::new(op));
        extension.locks = self.0;
        for index in 0..2 {
            clause.locks[index] = Lock { buffer_index: 0, ..self.0[index] };
            extension.locks[index] = Lock { buffer_index: self.0[index].buffer_index, ..Lock::default() };
        }
        ((extension.locks != [Lock::default(); 4]).then_some(extension), clause)
    }
}

impl Program {
    /// The locks of the ALU clause that the control instruction at `index` starts.
    pub fn locks_of(&self, index: usize) -> Locks {
        let extension = self.control[..index].last().filter(|before| before.op == ControlOp::ALU_EXTENDED);
        let mut locks = extension.map(|extension| extension.locks).unwrap_or_default();
        for (lock, own) in locks.iter_mut().zip(&self.control[index].locks[..2]) {
            *lock = Lock { buffer_index: lock.buffer_index, ..*own };
        }
        Locks(locks)
    }
}
