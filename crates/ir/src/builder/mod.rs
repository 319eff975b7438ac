//! The one way to make instructions.
//!
//! Each request is made legal for the target, folded, rewritten by bounded one-way rules and looked up among the
//! values in scope before anything is appended, so reading, inlining, unrolling and lowering leave little to clean up.
//! The builder trusts its caller to pass well-typed operands that are in scope.

mod arithmetic;
mod composite;
mod control;
mod memory;
mod numbering;
mod variables;

pub use control::Label;
pub use variables::{Var, Watch};

use crate::{
    Body, Class, Declarations, EntryPoint, Facts, Flags, Function, Inst, Location, Op, Scalar, Target, Type, Value,
    expand, simplify,
};

/// Buffers that outlive a builder, so that a warm compile hardly allocates.
#[derive(Default)]
pub struct Workspace {
    pub stopwatch: crate::Stopwatch,
    spare_bodies: Vec<Body>,
    state: State,
}

impl Workspace {
    /// Takes back a body that is no longer needed, for its memory.
    pub fn recycle(&mut self, body: Body) {
        self.spare_bodies.push(body);
    }
}

#[derive(Default)]
struct State {
    numbering: numbering::Numbering,
    variables: variables::Variables,
    control: control::Control,
    /// Operand lists under construction, innermost last.
    stack: Vec<Value>,
}

/// An instruction that has been asked for and not yet made. The builder passes it on by reference, since copying what
/// has just been written field by field stalls the processor.
#[derive(Clone, Copy, Debug)]
pub struct Draft<'a> {
    pub op: Op,
    pub ty: Type,
    pub args: &'a [Value],
    pub imm: u32,
    pub flags: Flags,
}

impl<'a> Draft<'a> {
    pub const fn new(op: Op, ty: Type, args: &'a [Value]) -> Self {
        Self { op, ty, args, imm: 0, flags: Flags::empty() }
    }

    pub const fn imm(self, imm: u32) -> Self {
        Self { imm, ..self }
    }

    pub const fn flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }
}

pub struct Builder<'a> {
    pub decls: &'a mut Declarations,
    pub entry: EntryPoint,
    pub target: Target,
    body: Body,
    /// The precision flags of the request being served, which all that it expands to inherits.
    precision: Flags,
    state: State,
    workspace: &'a mut Workspace,
}

/// Reading a builder reads the code built so far.
impl std::ops::Deref for Builder<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        &self.body
    }
}

impl<'a> Builder<'a> {
    pub fn new(workspace: &'a mut Workspace, decls: &'a mut Declarations, entry: EntryPoint, target: Target) -> Self {
        let mut body = workspace.spare_bodies.pop().unwrap_or_default();
        body.clear();
        let mut state = std::mem::take(&mut workspace.state);
        state.numbering.reset();
        state.variables.reset();
        state.control.reset();
        Self { decls, entry, target, body, precision: Flags::empty(), state, workspace }
    }

    /// Goes on at the end of a function, which must be reachable, and leaves its code as it is.
    pub fn resume(
        workspace: &'a mut Workspace,
        decls: &'a mut Declarations,
        function: Function,
        target: Target,
    ) -> Self {
        workspace.recycle(Body::default());
        Self { body: function.body, ..Self::new(workspace, decls, function.entry, target) }
    }

    /// Every construct must have been ended.
    pub fn finish(self) -> Function {
        debug_assert_eq!(self.depth(), 0);
        self.workspace.state = self.state;
        Function { entry: self.entry, body: self.body }
    }

    /// Says where in the source the instructions from here on come from.
    pub fn set_location(&mut self, location: Option<Location>) {
        let start = self.position();
        match self.body.locations.last_mut() {
            Some(last) if last.0 == start => last.1 = location,
            last if last.as_ref().and_then(|last| last.1) == location => {}
            _ => self.body.locations.push((start, location)),
        }
    }

    /// The value that the next instruction would define.
    #[inline]
    pub fn position(&self) -> Value {
        Value(self.body.len() as u32)
    }

    /// Gives a value that computes `draft`, appending as little as it can. An effect gives a value not worth using,
    /// unless it has a result.
    pub fn build(&mut self, mut draft: Draft) -> Value {
        let outer = self.precision;
        draft.flags |= outer;
        self.precision = draft.flags & (Flags::EXACT | Flags::RELAXED);
        let draft = &draft;
        let value = if draft.op.is_arithmetic() && draft.ty.is_scalar() && self.target.simplify {
            simplify::scalar(self, draft)
        } else {
            self.legalize(draft).unwrap_or_else(|| self.simplify(draft))
        };
        self.precision = outer;
        value
    }

    #[inline]
    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.build(Draft::new(op, ty, args))
    }

    /// An operation whose result has its operand's type.
    #[inline]
    pub fn unary(&mut self, op: Op, a: Value) -> Value {
        self.emit(op, self.ty(a), &[a])
    }

    /// An operation whose result has its first operand's type.
    #[inline]
    pub fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.emit(op, self.ty(a), &[a, b])
    }

    pub fn compare(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.emit(op, self.ty(a).with_scalar(Scalar::Bool), &[a, b])
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.emit(Op::Select, self.ty(a), &[condition, a, b])
    }

    /// A scalar constant, or a vector with it in every component. Excess bits are dropped.
    pub fn bits(&mut self, ty: Type, bits: u64) -> Value {
        let scalar = self.intern_constant(Op::Const, Type::of(ty.scalar()), bits & ty.scalar().mask());
        if ty.is_scalar() { scalar } else { self.construct_with(ty, |_, _| scalar) }
    }

    pub fn u32(&mut self, value: u32) -> Value {
        self.bits(Type::I32, value.into())
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.bits(Type::BOOL, value.into())
    }

    /// The nearest constant of a float type.
    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        self.bits(ty, crate::eval::from_f64(ty.scalar(), value))
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.intern_constant(Op::Undef, ty, 0)
    }

    /// Changes the code so far. Nothing that is built afterwards may be looked up among what has changed.
    pub fn edit(&mut self, change: impl FnOnce(&mut Body)) {
        change(&mut self.body);
    }

    /// Records what the caller knows of a value and the builder cannot see.
    pub fn assume(&mut self, value: Value, facts: Facts) {
        self.body.assume(value, facts);
    }

    /// Serves the requests that are not one instruction in the target's form.
    #[inline]
    fn legalize(&mut self, draft: &Draft) -> Option<Value> {
        match draft.op {
            Op::Undef => Some(self.undef(draft.ty)),
            Op::Construct => Some(self.construct(draft.ty, draft.args)),
            Op::Extract => Some(self.extract(draft.args[0], draft.imm)),
            Op::Insert => Some(self.insert(draft.args[0], draft.imm, draft.args[1])),
            _ if !self.target.scalar => None,
            Op::Load | Op::Store => self.split_access(draft),
            op if op.is_componentwise() && !draft.ty.is_scalar() => Some(self.split_components(draft)),
            _ => expand::expand(self, draft),
        }
    }

    #[inline]
    fn simplify(&mut self, draft: &Draft) -> Value {
        if self.target.simplify
            && let Some(value) = simplify::simplify(self, draft)
        {
            return value;
        }
        let value = self.place(draft);
        if self.target.scalar && draft.ty.is_vector() { self.take_apart(value) } else { value }
    }

    /// Appends `draft` as it is, unless the same value is in scope. A back end makes its descriptors this way,
    /// since they are only ever used whole.
    #[inline]
    pub fn append(&mut self, draft: Draft) -> Value {
        self.place(&draft)
    }

    fn place(&mut self, draft: &Draft) -> Value {
        let floats = match draft.op {
            Op::Spec | Op::Address => true,
            Op::Construct => draft.args.iter().all(|&part| self[part].floats()),
            _ => false,
        };
        let draft = if floats { &draft.flags(Flags::FLOATS) } else { draft };
        let class = if draft.flags.contains(Flags::VOLATILE) { Class::Effect } else { draft.op.class() };
        if class == Class::Effect {
            self.note_effect(draft.op);
            return self.push_draft(draft);
        }
        // Machine code never holds most of its `Construct`s, so they are not worth looking up.
        if !self.target.simplify || (self.target.scalar && draft.op == Op::Construct) {
            return self.push_draft(draft);
        }
        self.number(draft, class)
    }

    #[inline]
    fn push_draft(&mut self, draft: &Draft) -> Value {
        let inst = self.body.encode(draft);
        self.push_encoded(inst, draft)
    }

    #[inline(always)]
    fn push_encoded(&mut self, inst: Inst, draft: &Draft) -> Value {
        let has_facts = matches!(draft.ty, Type::I32 | Type::I16 | Type::I8);
        let facts = if has_facts && self.target.simplify { simplify::infer_facts(self, draft) } else { Facts::NONE };
        self.push(inst, facts)
    }

    #[inline(always)]
    fn push(&mut self, inst: Inst, facts: Facts) -> Value {
        debug_assert!(self.is_reachable() || inst.floats() || inst.op.class() == Class::Control);
        self.body.push(inst, facts)
    }
}
