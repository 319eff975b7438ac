//! One row per instruction. The encoder, decoder, printer and cost model all read it.
//!
//! A row is `name (sources) -> results [flags] swaps other { opcodes }`. An opcode stands until a later generation
//! changes it. `in Vop2` after it moves it to another family, and a string is its spelling from there on; on gfx11
//! every spelling returns to the name. `swaps` names the opcode that gives the same
//! result with the first two sources exchanged.
//!
//! Names are LLVM's for gfx11, and for what gfx11 lacks those of the nearest generation that has it. Where the meaning changed there are two
//! rows: `ds_cmpst_*` takes the compared value first and `ds_cmpstore_*` last, and `v_interp_p2_attr_f32` is what
//! gfx10 calls `v_interp_p2_f32`.
//!
//! Buffer, flat, global and scratch rows list only their data; scalar memory rows list their base; image rows list
//! nothing, since the instruction's fields decide the sizes. The one source of `v_interp_mov_f32` is the constant
//! 0, 1 or 2, for P10, P20 or P0.

#[macro_use]
mod compare;
#[macro_use]
mod memory;
#[macro_use]
mod scalar;
#[macro_use]
mod vector;

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::Generation;
use crate::row::{Family, Flags, GONE, Row, Type};

macro_rules! define_ops {
    (; $($family:ident { $(
        $name:ident ($($src:ident),*) $(-> $($dst:ident),+)? [$($flag:ident),*] $(swaps $other:ident)?
        { $($generation:ident: $opcode:tt $(in $moved:ident)? $($spelling:literal)?),+ }
    )* })*) => {
        /// An opcode, whichever generation encodes it.
        #[allow(non_camel_case_types)]
        #[repr(u16)]
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub enum Op { $($($name,)*)* }

        impl Op {
            pub const ALL: &[Op] = &[$($(Op::$name,)*)*];
        }

        pub(crate) static ROWS: [Row; Op::ALL.len()] = [$($(
            Row::new(stringify!($name), Family::$family, &[$(Type::$src),*], &[$($(Type::$dst),+)?])
                $(.flagged(Flags::$flag))*
                $(.swapping(Op::$other))?
                $(.since(Generation::$generation, $opcode, &[$(Family::$moved)?]))+
                .spelled(&[$($((Generation::$generation, $spelling),)?)+]),
        )*)*];
    };
}

scalar_rows! { vector_rows compare_rows memory_rows define_ops ; }

impl Op {
    #[inline]
    pub const fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    #[inline]
    pub const fn family(self) -> Family {
        self.row().family
    }

    /// The same access in another family of vector memory instructions: `global_load_b32` as `buffer_load_b32`.
    pub fn in_family(self, family: Family) -> Option<Op> {
        static BY_NAME: LazyLock<HashMap<(Family, &str), Op>> =
            LazyLock::new(|| Op::ALL.iter().map(|&op| ((op.family(), op.unprefixed()), op)).collect());
        BY_NAME.get(&(family, self.unprefixed())).copied()
    }

    fn unprefixed(self) -> &'static str {
        self.row().name.split_once('_').map_or("", |(_, rest)| rest)
    }

    /// Whether the row has any of `flags`.
    #[inline]
    pub const fn has(self, flags: Flags) -> bool {
        self.row().flags.intersects(flags)
    }

    /// The opcode that gives the same result with the first two sources exchanged.
    #[inline]
    pub const fn swapped(self) -> Option<Op> {
        if self.has(Flags::COMMUTES) { Some(self) } else { self.row().reverse }
    }
}
