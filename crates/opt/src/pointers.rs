//! Following a pointer back to its variable.

use wavesmith_ir::{Body, Op, Value};

/// The index of the global that `pointer` points into. A physical pointer has none.
pub fn root(body: &Body, mut pointer: Value) -> Option<usize> {
    loop {
        let inst = &body[pointer];
        match inst.op {
            Op::Member | Op::Element => pointer = inst.arg(0),
            Op::Address => return Some(inst.imm() as usize),
            _ => return None,
        }
    }
}
