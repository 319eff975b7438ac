//! Building and taking apart vectors, matrices, arrays and structs.
//!
//! In the scalar form every composite that a caller holds is a `Construct` or `Undef`, so its parts are a look-up away
//! and the `Construct` itself usually ends up unused.

use super::{Builder, Draft};
use crate::{Op, Type, Value};

impl Builder<'_> {
    pub fn construct(&mut self, ty: Type, parts: &[Value]) -> Value {
        if !self.target.scalar {
            if let Some(whole) = self.reassembled(ty, parts) {
                return whole;
            } else if self.target.simplify && parts.iter().all(|&part| self[part].op == Op::Undef) {
                return self.undef(ty);
            }
        }
        self.append(Draft::new(Op::Construct, ty, parts))
    }

    /// The composite that `parts` are all the parts of, in order.
    fn reassembled(&self, ty: Type, parts: &[Value]) -> Option<Value> {
        let whole = self[*parts.first()?].arg(0);
        let is_part = |(index, &part): (usize, &Value)| {
            self[part].op == Op::Extract && self[part].arg(0) == whole && self[part].imm() as usize == index
        };
        (parts.iter().enumerate().all(is_part) && self.ty(whole) == ty).then_some(whole)
    }

    /// Builds a composite of a fixed size from a function of each part's index.
    #[inline]
    pub fn construct_with(&mut self, ty: Type, mut part: impl FnMut(&mut Self, u32) -> Value) -> Value {
        if ty.is_vector() {
            let mut parts = [Value::NONE; Type::MAX_LANES as usize];
            for index in 0..ty.lanes() {
                parts[index as usize] = part(self, index);
            }
            return self.construct(ty, &parts[..ty.lanes() as usize]);
        }
        let start = self.state.stack.len();
        for index in 0..self.decls.types.part_count(ty).expect("a composite of a fixed size") {
            let value = part(self, index);
            self.state.stack.push(value);
        }
        // Constructing builds no other list, so the stack can be lent out.
        let mut stack = std::mem::take(&mut self.state.stack);
        let value = self.construct(ty, &stack[start..]);
        stack.truncate(start);
        self.state.stack = stack;
        value
    }

    #[inline]
    pub fn extract(&mut self, composite: Value, index: u32) -> Value {
        if self[composite].op == Op::Construct {
            return self.args(composite)[index as usize];
        }
        self.extract_from_whole(composite, index)
    }

    fn extract_from_whole(&mut self, mut composite: Value, index: u32) -> Value {
        const INSERTS_SEARCHED: usize = 16;
        let ty = self.decls.types.part(self.ty(composite), index).expect("a composite");
        for _ in 0..INSERTS_SEARCHED {
            let inst = self[composite];
            match inst.op {
                Op::Undef => return self.undef(ty),
                Op::Insert if inst.imm() == index => return inst.arg(1),
                Op::Insert => composite = inst.arg(0),
                _ => break,
            }
        }
        let args = [composite];
        self.simplify(&Draft::new(Op::Extract, ty, &args).imm(index))
    }

    /// A vector's component, or a scalar itself.
    #[inline]
    pub fn lane(&mut self, value: Value, index: u32) -> Value {
        if self.ty(value).is_scalar() { value } else { self.extract(value, index) }
    }

    /// A copy of `composite` with one part replaced.
    pub fn insert(&mut self, composite: Value, index: u32, part: Value) -> Value {
        let ty = self.ty(composite);
        if ty.is_numeric() || self.is_kept_in_parts(ty) {
            return self.construct_with(ty, |b, at| if at == index { part } else { b.extract(composite, at) });
        }
        self.append(Draft::new(Op::Insert, ty, &[composite, part]).imm(index))
    }

    /// Whether a variable of this type is merged part by part.
    pub(super) fn is_kept_in_parts(&self, ty: Type) -> bool {
        const LARGEST_SPLIT: u32 = 256;
        if self.target.scalar {
            return !ty.is_scalar();
        }
        !ty.is_numeric() && self.decls.types.scalar_count(ty).is_some_and(|count| (1..=LARGEST_SPLIT).contains(&count))
    }

    /// Gives a vector from outside the form that the scalar form's callers expect.
    pub(super) fn take_apart(&mut self, vector: Value) -> Value {
        self.construct_with(self.ty(vector), |b, index| b.extract_from_whole(vector, index))
    }

    pub(super) fn split_components(&mut self, draft: &Draft) -> Value {
        self.construct_with(draft.ty, |b, index| {
            let mut args = [Value::NONE; 4];
            for (part, &arg) in args.iter_mut().zip(draft.args) {
                *part = b.lane(arg, index);
            }
            let ty = if draft.op == Op::Select { b.ty(args[1]) } else { Type::of(draft.ty.scalar()) };
            b.build(Draft { ty, args: &args[..draft.args.len()], ..*draft })
        })
    }
}
