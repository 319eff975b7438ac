//! Which lanes are active, and the stack that brings the others back.
//!
//! A lane is inactive by a branch until the pop of that branch, by a continue until the end of the loop's body, and by
//! a break until the loop is over.

use wavesmith_r600_isa::{Chip, Depth};

use super::illegal;
use crate::Cause;

#[derive(Clone, Copy)]
enum Frame {
    Push {
        active: u64,
    },
    /// With the state of the loop outside it.
    Loop {
        active: u64,
        broken: u64,
        continued: u64,
    },
}

pub(super) struct Stack {
    chip: &'static Chip,
    /// `STACK_SIZE`.
    capacity: u32,
    frames: Vec<Frame>,
    depth: Depth,
    pub active: u64,
    broken: u64,
    continued: u64,
}

impl Stack {
    pub fn new(chip: &'static Chip, capacity: u32, active: u64) -> Self {
        Self { chip, capacity, frames: Vec::new(), depth: Depth::default(), active, broken: 0, continued: 0 }
    }

    /// Checks that there is room for what is on it, and so many entries more.
    pub fn check_room(&self, more: u32) -> Result<(), Cause> {
        let (needed, capacity) = (self.depth.entries(self.chip) + more, self.capacity);
        if needed > capacity {
            return illegal(format!("the stack overflows: it needs {needed} entries, and STACK_SIZE is {capacity}"));
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    pub fn push(&mut self) -> Result<(), Cause> {
        self.frames.push(Frame::Push { active: self.active });
        self.depth.pushes += 1;
        self.check_room(0)
    }

    /// The lanes that a pop would make active.
    fn pushed(&self) -> Result<u64, Cause> {
        match self.frames.last() {
            Some(Frame::Push { active }) => Ok(active & !(self.broken | self.continued)),
            _ => illegal("the top of the stack is not a push"),
        }
    }

    pub fn pop(&mut self, count: u8) -> Result<(), Cause> {
        for _ in 0..count {
            self.active = self.pushed()?;
            self.frames.pop();
            self.depth.pushes -= 1;
        }
        Ok(())
    }

    pub fn invert(&mut self) -> Result<(), Cause> {
        self.active = self.pushed()? & !self.active;
        Ok(())
    }

    /// `entering` is all or some of the active lanes.
    pub fn start_loop(&mut self, entering: u64) -> Result<(), Cause> {
        self.frames.push(Frame::Loop { active: self.active, broken: self.broken, continued: self.continued });
        (self.broken, self.continued, self.active) = (self.active & !entering, 0, entering);
        self.depth.loops += 1;
        self.check_room(0)
    }

    /// Takes the active lanes out of the body. If no lane is left in it, drops its pushes and returns true.
    pub fn leave_body(&mut self, is_break: bool) -> Result<bool, Cause> {
        let is_loop = |(index, frame): (usize, &Frame)| match *frame {
            Frame::Loop { active, .. } => Some((index, active)),
            Frame::Push { .. } => None,
        };
        let Some((index, entered)) = self.frames.iter().enumerate().rev().find_map(is_loop) else {
            return illegal("no loop is open");
        };
        *if is_break { &mut self.broken } else { &mut self.continued } |= std::mem::take(&mut self.active);
        let is_deserted = entered & !(self.broken | self.continued) == 0;
        if is_deserted {
            self.depth.pushes -= self.frames.drain(index + 1..).count() as u32;
        }
        Ok(is_deserted)
    }

    /// Returns whether the body runs again.
    pub fn end_loop(&mut self) -> Result<bool, Cause> {
        let Some(&Frame::Loop { active, broken, continued }) = self.frames.last() else {
            return illegal("the top of the stack is not a loop");
        };
        self.active |= std::mem::take(&mut self.continued);
        if self.active != 0 {
            return Ok(true);
        }
        (self.active, self.broken, self.continued) = (active, broken, continued);
        self.frames.pop();
        self.depth.loops -= 1;
        Ok(false)
    }
}
