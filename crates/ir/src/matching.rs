//! Recognising the shapes of values.

use crate::{Body, Flags, Op, Types, Value, eval};

impl Body {
    /// The operand of `value`, if `op` makes it.
    #[inline]
    pub fn operand_of(&self, value: Value, op: Op) -> Option<Value> {
        let inst = &self[value];
        (inst.op == op).then_some(inst.arg(0))
    }

    /// The first two operands of `value`, if `op` makes it.
    #[inline]
    pub fn operands_of(&self, value: Value, op: Op) -> Option<(Value, Value)> {
        let inst = &self[value];
        (inst.op == op).then_some((inst.arg(0), inst.arg(1)))
    }

    /// Likewise, if the second is a constant. That is where the builder puts the constant of an operation that commutes.
    #[inline]
    pub fn constant_operand_of(&self, value: Value, op: Op) -> Option<(Value, u64)> {
        let (first, second) = self.operands_of(value, op)?;
        Some((first, self.constant(second)?))
    }

    /// The value of a scalar float constant.
    #[inline]
    pub fn float_constant(&self, value: Value) -> Option<f64> {
        self.constant(value).map(|bits| eval::to_f64(self.ty(value).scalar(), bits))
    }

    #[inline]
    pub fn never_wraps(&self, value: Value) -> bool {
        self[value].flags.contains(Flags::NO_WRAP)
    }

    /// The index of the global that `pointer` points into. A physical pointer has none.
    #[inline]
    pub fn root_global(&self, mut pointer: Value) -> Option<usize> {
        while matches!(self[pointer].op, Op::Member | Op::Element | Op::Offset) {
            pointer = self[pointer].arg(0);
        }
        (self[pointer].op == Op::Address).then(|| self[pointer].imm() as usize)
    }

    /// For a pointer whose indices are constant and in range: its global, and how many scalars lie before it there.
    pub fn scalar_position(&self, types: &Types, pointer: Value) -> Option<(usize, u32)> {
        let inst = &self[pointer];
        let index = match inst.op {
            Op::Address => return Some((inst.imm() as usize, 0)),
            Op::Member => inst.imm(),
            Op::Element => self.constant(inst.arg(1))? as u32,
            _ => return None,
        };
        let (global, start) = self.scalar_position(types, inst.arg(0))?;
        let whole = types.pointee(self.ty(inst.arg(0)))?.1;
        Some((global, start.checked_add(types.scalars_before(whole, index)?)?))
    }
}
