//! The instruction sets of AMD's VLIW GPUs, R600 to Cayman: tables, encoder, decoder, printer and rules.
//!
//! A [`Program`] is a list of [`Control`] instructions. Some start a clause: a run of [`Bundle`]s, each of up to five
//! [`Alu`] instructions that issue together, or a run of [`Fetch`]es. All are plain values of a fixed size, in three
//! flat arrays. Addresses count slots of 64 bits.
//!
//! ```
//! use wavesmith_r600_isa::{Alu, AluOp, Bundle, Chip, Control, ControlOp, Program, Source};
//!
//! let mut bundle = Bundle::default();
//! let factor = bundle.constant(2.5f32.to_bits()).unwrap();
//! bundle.slots[1] = Some(Alu::new(AluOp::MUL_IEEE, 3, 1, &[Source::gpr(0, 0), factor]));
//! bundle.choose_swizzles(Chip::CYPRESS)?;
//!
//! let mut program = Program::default();
//! program.push_alu_clause(Control::new(ControlOp::ALU), [bundle]);
//! program.finish(Chip::CYPRESS);
//! program.check(Chip::CYPRESS)?;
//!
//! let code = program.encode(Chip::CYPRESS)?;
//! assert_eq!(Program::decode(Chip::CYPRESS, &code)?, program);
//! assert!(program.listing().to_string().contains("y: MUL_IEEE R3.y, R0.x, 0x40200000"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod alu;
mod bits;
mod bundle;
mod chip;
mod control;
mod elf;
mod error;
mod fetch;
mod print;
mod program;
pub mod register;
mod rules;
mod statistics;
mod table;

pub use alu::{Alu, Operand, Predicate, Scale, Source};
pub use bundle::{Bundle, TRANSCENDENTAL};
pub use chip::{Chip, Features, Generation};
pub use control::{Control, Lock, Transfer};
pub use elf::{Function, Object, ObjectError};
pub use error::{Error, Problem};
pub use fetch::{Fetch, ScratchFields, Select, TextureFields, VertexFields};
pub use program::Program;
pub use rules::{ALU_CLAUSE_SLOTS, CLAUSE_TEMPORARIES, DISCARD, Depth, Locks};
pub use statistics::Statistics;
pub use table::{AluOp, Class, ControlForm, ControlOp, FetchForm, FetchOp, RatOp, Units};
