//! AMD GPU instruction sets: tables, encoder, decoder, printer and cost.
//!
//! ```
//! use wavesmith_amdgpu_isa::{Chip, Inst, Op, Operand, Wave, decode, encode};
//!
//! let [a, b] = [1, 2].map(|index| Operand::vgpr(index, 1));
//! let mut inst = Inst::new(Op::v_fma_f32, &[a], &[b, Operand::sgpr(4, 1), a]);
//! inst.shorten(Chip::GFX1100);
//! assert_eq!(inst.display(Chip::GFX1100).to_string(), "v_fmac_f32_e32 v1, s4, v2");
//!
//! let mut code = Vec::new();
//! encode(Chip::GFX1100, &inst, &mut code)?;
//! assert_eq!(decode(Chip::GFX1100, Wave::W32, &code)?, (inst, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

/// An array of references to a constant table for each generation. Each is evaluated on its own, which keeps the
/// compiler's step limit far off.
macro_rules! for_each_generation {
    ($table:ident) => { for_each_generation!($table: 0 1 2 3 4 5 6 7 8 9 10) };
    ($table:ident: $($index:literal)*) => { [$(&const { $table(crate::Generation::ALL[$index]) }),*] };
}

mod chip;
mod comparison;
mod constant;
mod cost;
mod decode;
mod effects;
mod encode;
mod features;
mod frequency;
mod generation;
mod immediate;
mod inst;
mod layout;
mod occupancy;
mod paths;
mod print;
pub mod register;
mod row;
mod shape;
mod shorten;
mod table;

pub use chip::{Chip, Wave};
pub use cost::{Cost, Timing};
pub use decode::{DecodeError, decode, decode_all};
pub use effects::Footprint;
pub use encode::{EncodeError, encode};
pub use features::Features;
pub use generation::{Encoding, Generation};
pub use immediate::{Delay, Dependency, Waits, message};
pub use inst::{Dpp, Fields, Inst, MemoryFlags, Modifiers, Operand, Origin, Sdwa};
pub use occupancy::{Demand, Limit, Occupancy};
pub use paths::{Paths, Unit, UnitCycles};
pub use row::{Family, Flags, Row, Type};
pub use table::Op;
