//! Instructions and the flat array that holds them.

use crate::{Class, Draft, EntryPoint, Facts, Op, Type, Unroll};

/// An instruction's index, and so the value that it defines.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Value(pub u32);

impl Value {
    /// For side tables: no value.
    pub const NONE: Self = Self(u32::MAX);

    pub const fn index(self) -> usize {
        self.0 as usize
    }

    pub const fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Flags: u8 {
        /// No rewrite may change the result's bits (`NoContraction`).
        const EXACT = 1 << 0;
        /// Half precision would do (`RelaxedPrecision`).
        const RELAXED = 1 << 1;
        /// On the `Element` that picks a descriptor: lanes may pick different ones.
        const NON_UNIFORM = 1 << 2;
        /// Nothing writes the memory that this reads while the shader runs.
        const READ_ONLY = 1 << 3;
        /// This read sees other invocations' writes, so it is neither merged, moved nor removed.
        const VOLATILE = 1 << 4;
        /// This addition, multiplication or shift does not overflow as unsigned.
        const NO_WRAP = 1 << 5;
        /// Belongs to no construct, and is usable anywhere after it: constants, `Undef`, `Spec`, `Address`,
        /// and a `Construct` of such values. The builder sets it.
        const FLOATS = 1 << 6;
    }
}

/// The slots hold up to three operands, or the start and length of a list. The last doubles as the immediate.
/// A control mark keeps its edge in the first slot that is free of an operand, and links to its partners in the rest.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Inst {
    pub op: Op,
    pub flags: Flags,
    pub ty: Type,
    pub(crate) slots: [Value; 3],
}

impl Inst {
    pub const NOP: Self = Self::mark(Op::Nop, [Value(0); 3]);

    pub(crate) const fn mark(op: Op, slots: [Value; 3]) -> Self {
        Self { op, flags: Flags::empty(), ty: Type::VOID, slots }
    }

    /// An operand of an operation that has a fixed number of them.
    pub const fn arg(&self, index: usize) -> Value {
        self.slots[index]
    }

    pub const fn imm(&self) -> u32 {
        if matches!(self.op.arity(), Some(3)) { 0 } else { self.slots[2].0 }
    }

    /// The bits of a `Const`, zero-extended.
    pub const fn bits(&self) -> u64 {
        self.slots[0].0 as u64 | (self.slots[1].0 as u64) << 32
    }

    /// The `End` of a `Block`, `If` or `Loop`.
    pub const fn end(&self) -> Value {
        self.slots[2]
    }

    /// The `Else` of an `If`.
    pub const fn else_mark(&self) -> Value {
        self.slots[1]
    }

    /// The `Block`, `If` or `Loop` that an `Else`, `End` or `Exit` belongs to.
    pub const fn opener(&self) -> Value {
        self.slots[2]
    }

    /// Which operand of the construct's results an `Exit` supplies, or the arm before an `Else` or `End`.
    /// `None` if that arm never gets there. At a loop's `End`, `Some` says that the loop can repeat.
    pub const fn edge(&self) -> Option<usize> {
        if self.slots[0].0 == Value::NONE.0 { None } else { Some(self.slots[0].index()) }
    }

    /// How many edges the construct of an `End` has. With none, the code after it is never reached.
    pub const fn edge_count(&self) -> usize {
        self.slots[1].index()
    }

    /// What the source asked for a `Loop`.
    pub const fn unroll(&self) -> Unroll {
        Unroll::from_imm(self.slots[0].0)
    }

    pub const fn floats(&self) -> bool {
        self.flags.contains(Flags::FLOATS)
    }

    /// Must be kept even if nothing uses its value.
    pub const fn has_effect(&self) -> bool {
        matches!(self.op.class(), Class::Effect) || self.flags.contains(Flags::VOLATILE)
    }
}

/// A place in the source. `file` indexes [`Declarations::files`](crate::Declarations::files).
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Location {
    pub file: u32,
    pub line: u32,
}

/// One entry point.
#[derive(Clone, Debug)]
pub struct Function {
    pub entry: EntryPoint,
    pub body: Body,
}

/// Instructions in execution order. Every operand comes before its user, except the `next` of a `Param`.
#[derive(Clone, Default, Debug)]
pub struct Body {
    pub(crate) insts: Vec<Inst>,
    pub(crate) pool: Vec<Value>,
    pub(crate) facts: Vec<Facts>,
    /// Each holds from its instruction up to the next entry's.
    pub(crate) locations: Vec<(Value, Option<Location>)>,
}

impl Body {
    /// For code whose source files have been put after `files` others.
    pub fn shift_files(&mut self, files: u32) {
        self.locations.iter_mut().flat_map(|(_, location)| location).for_each(|location| location.file += files);
    }

    pub fn len(&self) -> usize {
        self.insts.len()
    }

    pub fn is_empty(&self) -> bool {
        self.insts.is_empty()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Value, &Inst)> + ExactSizeIterator {
        self.insts.iter().enumerate().map(|(index, inst)| (Value(index as u32), inst))
    }

    #[inline]
    pub fn args(&self, value: Value) -> &[Value] {
        let inst = &self[value];
        match inst.op.arity() {
            Some(count) => &inst.slots[..count],
            None => &self.pool[inst.slots[0].index()..][..inst.slots[1].index()],
        }
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self[value].ty
    }

    #[inline]
    pub fn facts(&self, value: Value) -> Facts {
        self.facts[value.index()]
    }

    /// The bits of a scalar constant.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<u64> {
        let inst = &self[value];
        (inst.op == Op::Const).then(|| inst.bits())
    }

    /// The parameters that follow a `Loop`, or the results that follow an `End`.
    pub fn merges(&self, mark: Value) -> impl Iterator<Item = Value> + Clone {
        (mark.0 + 1..self.len() as u32)
            .map(Value)
            .take_while(|&value| matches!(self[value].op, Op::Param | Op::Result | Op::Nop))
            .filter(|&value| self[value].op != Op::Nop)
    }

    pub fn location(&self, value: Value) -> Option<Location> {
        let after = self.locations.partition_point(|&(start, _)| start <= value);
        self.locations[..after].last()?.1
    }

    /// Turns an instruction into a `Nop`. Whatever uses it must go too, and so must the rest of a construct.
    pub fn remove(&mut self, value: Value) {
        self.insts[value.index()] = Inst::NOP;
    }

    /// Records what an analysis knows of a value.
    pub fn assume(&mut self, value: Value, facts: Facts) {
        let known = &mut self.facts[value.index()];
        *known = known.both(facts);
    }

    pub fn flags_mut(&mut self, value: Value) -> &mut Flags {
        &mut self.insts[value.index()].flags
    }

    /// Changes the immediate of an operation that has one.
    pub fn set_imm(&mut self, value: Value, imm: u32) {
        self.insts[value.index()].slots[2] = Value(imm);
    }

    /// The instruction for `draft`, with its operands in the pool if they are a list.
    #[inline(always)]
    pub(crate) fn encode(&mut self, draft: &Draft) -> Inst {
        let mut slots = [Value(0), Value(0), Value(draft.imm)];
        if draft.op.arity().is_some() {
            debug_assert_eq!(draft.op.arity(), Some(draft.args.len()), "{draft:?}");
            slots = std::array::from_fn(|index| draft.args.get(index).copied().unwrap_or(slots[index]));
        } else {
            slots[0] = Value(self.pool.len() as u32);
            slots[1] = Value(draft.args.len() as u32);
            self.pool.extend_from_slice(draft.args);
        }
        Inst { op: draft.op, flags: draft.flags, ty: draft.ty, slots }
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, inst: Inst, facts: Facts) -> Value {
        self.insts.push(inst);
        self.facts.push(facts);
        Value(self.insts.len() as u32 - 1)
    }

    pub(crate) fn clear(&mut self) {
        self.insts.clear();
        self.pool.clear();
        self.facts.clear();
        self.locations.clear();
    }
}

impl std::ops::Index<Value> for Body {
    type Output = Inst;

    #[inline]
    fn index(&self, value: Value) -> &Inst {
        &self.insts[value.index()]
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_instruction_stays_small() {
        assert_eq!(size_of::<super::Inst>(), 20);
    }
}
