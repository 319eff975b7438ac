//! The text form, which [`Module`](crate::Module)s print as and parse from. `docs/ir.md` describes it.
//!
//! Printing renumbers values, writes constants where they are used, and hides `Nop`s and whatever types can be inferred,
//! so that a difference between two texts is a difference in the code. Printing what was parsed gives the same text.

mod lexer;
mod parse_body;
mod parse_declarations;
mod print_body;
mod print_declarations;
mod spelling;

use crate::{Declarations, EntryPoint, Function, Interpolation, Op, Per, Sampling, Scalar, Slot, Type, Types, Varying};
use std::fmt::Display;

impl Function {
    /// The text of this function, after that of `decls`. With `{:#}`, values keep their indices as their numbers.
    pub fn display<'a>(&'a self, decls: &'a Declarations) -> impl Display {
        std::fmt::from_fn(move |out| print_declarations::print(out, decls, std::slice::from_ref(self)))
    }
}

impl Varying {
    /// The `global` of a varying that no variable holds.
    pub const NO_GLOBAL: u32 = u32::MAX;

    /// A varying with a location and nothing else: what a parameter or a `return` declares in the text form.
    pub const fn plain(ty: Type, location: u32) -> Self {
        Self {
            ty,
            signed: false,
            slot: Slot::Location { location, component: 0, index: 0 },
            per: Per::Invocation,
            interpolation: Interpolation::Perspective,
            sampling: Sampling::Center,
            invariant: false,
            relaxed: false,
            global: Self::NO_GLOBAL,
            path: Vec::new(),
        }
    }
}

/// The result type of an instruction whose text gives none.
fn implied_type(types: &mut Types, entry: &EntryPoint, op: Op, args: &[Type], imm: u32) -> Option<Type> {
    let first = args.first().copied().unwrap_or(Type::VOID);
    match op {
        Op::Param | Op::Result => args.first().copied(),
        Op::Member | Op::Element => types.part_pointer(first, imm),
        Op::Extract => types.part(first, imm),
        Op::Load => Some(types.pointee(first)?.1),
        Op::Builtin => Some(crate::Builtin::ALL.get(imm as usize)?.ty()),
        Op::LoadOutput => Some(entry.outputs.get(imm as usize)?.ty),
        Op::Input | Op::LoadInput | Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset => {
            Some(entry.inputs.get(imm as usize)?.ty)
        }
        Op::Opaque | Op::TargetPure | Op::TargetRead | Op::TargetLanes | Op::TargetEffect => Some(Type::VOID),
        _ => {
            let shaped = |scalar| if first.is_numeric() { first.with_scalar(scalar) } else { Type::of(scalar) };
            let candidates = args.iter().copied().chain([
                Type::VOID,
                shaped(Scalar::Bool),
                shaped(Scalar::I32),
                Type::BOOL,
                Type::I32,
            ]);
            let widest_first = candidates.clone().filter(|ty| ty.is_vector()).chain(candidates);
            widest_first.into_iter().find(|&ty| crate::check_types(types, op, ty, args, imm).is_ok())
        }
    }
}
