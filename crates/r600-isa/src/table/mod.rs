//! One row for each instruction. The encoder, the decoder, the printer and the rules all read it.

/// An enum of mnemonics, each with a row.
macro_rules! mnemonics {
    ($(#[$meta:meta])* $op:ident: $row:ty { $($name:ident => $value:expr,)* }) => {
        $(#[$meta])*
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum $op { $($name),* }

        impl $op {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub const fn name(self) -> &'static str {
                (&[$(stringify!($name)),*])[self as usize]
            }

            #[inline]
            const fn row(self) -> &'static $row {
                const ROWS: &[$row] = &[$($value),*];
                &ROWS[self as usize]
            }
        }

        impl std::fmt::Display for $op {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}

mod alu;
mod control;
mod fetch;

pub use alu::{AluOp, Class, Units};
pub use control::{ControlForm, ControlOp, RatOp};
pub use fetch::{FetchForm, FetchOp};

/// In a row: the generation lacks the instruction.
const NO: u8 = 0xff;
