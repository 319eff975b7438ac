//! AMD GPU instruction sets: tables, encoder, decoder, printer and cost.

mod chip;
mod constant;
mod inst;
pub mod register;
mod row;
mod table;

pub use chip::{Chip, Features, Generation, Wave};
pub use inst::{Dpp, Fields, Inst, MemoryFlags, Modifiers, Operand, Sdwa};
pub use row::{Family, Flags, Row, Type};
pub use table::Op;
